"""Textbook facts about the functions that z3 does not know.

Each lemma is listed under the calls that set it off, and is true for all real values of its
letters: its premises keep it inside its functions' domains.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, permutations
from typing import TypeAlias

from symbolic.functions.function_record import Function, crossing, rising
from symbolic.functions.names import RECORDS
from symbolic.statements.templates import template
from symbolic.tree.nodes import Call, Expr, Pow
from symbolic.tree.traversal import children, free_symbols, substitute

Lemmas: TypeAlias = dict[tuple[str, ...], tuple[str, ...]]

_MAX_INSTANCES = 30
_PLAIN_CALL = re.compile(r"\b(\w+)\(([a-z](?:, [a-z])*)\)")


def _shape_of(known: Function) -> Iterator[str]:
    """The lemmas that a function's range, trend and parity amount to."""
    call, where = known.signature, known.domain
    if known.image:
        yield f"{where} => {known.image.replace('y', call)}"
    if known.trend > 0 and known.parity != 1:
        yield rising(known.name, "" if where == "True" else where)
        if known.parity == -1:
            yield crossing(call, "0", "0", where)


def _by_triggers(texts: Iterable[str]) -> Lemmas:
    table: Lemmas = {}
    for text in texts:
        triggers = (
            found[0]
            for found in _PLAIN_CALL.finditer(text)
            if (known := RECORDS.get((found[1], found[2].count(",") + 1))) and not known.definition
        )
        key = tuple(dict.fromkeys(triggers))
        table[key] = (*table.get(key, ()), text)
    return table


_UNKNOWN = [known for known in RECORDS.values() if not known.definition]

ORDER: Lemmas = {
    **_by_triggers(text for known in _UNKNOWN for text in (*_shape_of(known), *known.lemmas)),
    ("u^v",): (
        "u > 0 => u^v > 0 and ((u - 1)*v > 0 <=> u^v > 1) and ((u - 1)*v < 0 <=> u^v < 1)",
        "u == 0 and v > 0 => u^v == 0",
        "v == 0 => u^v == 1",
        "v == 1 => u^v == u",
        "u >= 0 and u != 1 and v > 1 => u^v > 1 + v*(u - 1)",
    ),
    ("u^v", "w^v"): ("u >= 0 and w >= 0 and v > 0 => (u < w <=> u^v < w^v)",),
    ("u^v", "u^w"): ("u > 0 => ((u - 1)*(v - w) < 0 <=> u^v < u^w)",),
}
"""Signs, ranges, which way a function goes, and Bernoulli's inequality."""

TANGENTS: Lemmas = {
    **_by_triggers(text for known in _UNKNOWN for text in known.tangents),
    ("u^v",): ("u >= 0 and u != 1 and 0 < v < 1 => u^v < 1 + v*(u - 1)",),
}
"""Bounds by straight lines, and the quadrants. They make z3 slower, so they come second."""


def instances(lemmas: Lemmas, atoms: Sequence[Expr]) -> Iterator[Expr]:
    """The lemmas that these atoms set off, but for those about constants alone."""
    present = {head[0] for atom in atoms if (head := _head(atom))}
    for triggers, texts in lemmas.items():
        if (triggers[0].rpartition("(")[0] or "^") not in present:
            continue
        patterns = [template(trigger) for trigger in triggers]
        heads = set(map(_head, patterns))
        choices = permutations([atom for atom in atoms if _head(atom) in heads], len(patterns))
        matches = (values for chosen in choices if (values := _matched(patterns, chosen)))
        for values in islice(matches, _MAX_INSTANCES):
            if any(map(free_symbols, values.values())) or triggers == ("sin(u)", "cos(u)"):
                yield from (substitute(template(text), values) for text in texts)


def _head(expr: Expr) -> tuple[str, int] | None:
    if isinstance(expr, Call):
        return expr.function, len(expr.arguments)
    return ("^", 2) if isinstance(expr, Pow) else None


def _matched(patterns: Sequence[Expr], atoms: Sequence[Expr]) -> dict[str, Expr] | None:
    values: dict[str, Expr] = {}
    for pattern, atom in zip(patterns, atoms, strict=True):
        if _head(pattern) != _head(atom):
            return None
        for name, part in zip(children(pattern), children(atom), strict=True):
            if values.setdefault(str(name), part) != part:
                return None
    return values
