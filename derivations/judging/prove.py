"""`derivations.prove`: one claim, as a user gives it."""

import math
import sys
from collections.abc import Iterable, Iterator
from typing import Any

from derivations.judging.judge import judge_all
from derivations.model.formulas import Formula, read, read_condition
from derivations.model.report import Finding
from symbolic.errors import InvalidInput
from symbolic.notation.text.parser import parse_text
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.declarations import declared_sorts, with_declarations_assumed
from symbolic.tree.nodes import Expr, Property, Symbol
from symbolic.tree.sort_nodes import Matrix
from symbolic.tree.traversal import has_node, substitute

_SYMPY_FACTS = {  # Of each row, only the first that applies is needed.
    "sign": {
        "zero": "x == 0",
        "positive": "x > 0",
        "negative": "x < 0",
        "nonnegative": "x >= 0",
        "nonpositive": "x <= 0",
        "nonzero": "x != 0",
    },
    "kind": {
        "even": "integer(x) and Mod(x, 2) == 0",
        "odd": "integer(x) and Mod(x, 2) == 1",
        "integer": "integer(x)",
        "noninteger": "not integer(x)",
    },
}
_DENIED = {  # SymPy infers nothing from these, since it does not take a symbol to be real.
    "zero": "x != 0",
    "positive": "x <= 0",
    "negative": "x >= 0",
    "integer": "not integer(x)",
}
_NO_FORM = ("prime", "composite", "irrational", "transcendental", "imaginary", "infinite")


def prove(
    claim: Formula,
    assume: Formula | Iterable[Formula] = (),
    integers: Formula | Iterable[Formula] = (),
    timeout: float = 5,
    *,
    functions: str | Iterable[str] = (),
) -> Finding:
    """Prove or refute `claim`, for all values of its symbols that meet `assume`.

    The claim and each assumption is plain text, LaTeX or a SymPy relation. `integers` names the
    symbols that are whole numbers, and `functions` the letters that stand for arbitrary functions.
    The work is stopped after `timeout` seconds.

    >>> prove("sqrt(x^2) = x").witness
    {'x': Fraction(-1, 1)}
    """
    check_timeout(timeout)
    premises, declared = several(assume), names_of(functions)
    statement = read_condition(claim, declared)
    facts = [read_condition(premise, declared) for premise in premises]
    carried = carried_by_sympy([claim, *premises])
    assumptions = Assumptions().given(*facts, *carried, integers=names_of(integers))
    rest, given = with_declarations_assumed(statement, assumptions)
    if any(sort.shape for sort in declared_sorts(given.facts).values()) or has_node(rest, Matrix):
        from symbolic.methods.other_sorts.posing import stated  # Most claims do without it.

        stated(rest, given)  # Shapes that do not fit are bad input.
    return judge_all([(statement, assumptions)], seconds=timeout)[0]


def check_timeout(timeout: object) -> None:
    if (
        isinstance(timeout, bool)
        or not isinstance(timeout, int | float)
        or not 0 < timeout < math.inf
    ):
        raise InvalidInput(f"the timeout is a positive number of seconds, not {timeout!r}")


def several(given: Any) -> list[Any]:
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def names_of(given: Any) -> list[str]:
    """From "n", "m, n", ["m", "n"] or SymPy's symbols."""
    names = []
    for item in several(given):
        for word in item.replace(",", " ").split() if isinstance(item, str) else [item]:
            if not isinstance(symbol := read(word), Symbol):
                raise InvalidInput(f"expected the name of a variable, not {word!r}")
            names.append(symbol.name)
    return names


def carried_by_sympy(formulas: list[Any]) -> Iterator[Expr]:
    """What SymPy's symbols know of themselves, as from `Symbol("n", positive=True)`."""
    if "sympy" not in sys.modules:
        return
    from sympy import Basic, Idx, Indexed
    from sympy.core.function import AppliedUndef

    theirs = [formula for formula in formulas if isinstance(formula, Basic)]
    if theirs:
        from symbolic.propose.sympy_sorts import declared_by_sympy

        yield from declared_by_sympy(theirs, read)
    unknowns = set().union(*(f.free_symbols | f.atoms(Indexed, AppliedUndef) for f in theirs))
    unknowns = {unknown for unknown in unknowns if not unknown.is_Matrix}
    labels = {unknown.base.label for unknown in unknowns if isinstance(unknown, Indexed)}
    seen: set[Expr] = set()
    for unknown in sorted(unknowns - labels, key=str):
        ours = read(unknown)
        if ours in seen:
            raise InvalidInput(f"two different SymPy symbols are both called {unknown}")
        seen.add(ours)
        known = {word for word, holds in unknown.assumptions0.items() if holds}
        odd = {
            *known.intersection(_NO_FORM),
            *({"rational"} & known if "integer" not in known else ()),
        }
        if odd or unknown.is_real is False:
            raise InvalidInput(f"cannot assume that {unknown} is {min(odd, default='not real')}")
        if isinstance(unknown, Idx) and unknown.lower is not None:
            yield from [ours >= read(unknown.lower)] * (not unknown.lower.is_infinite)
            yield from [ours <= read(unknown.upper)] * (not unknown.upper.is_infinite)
        if unknown.is_complex and not unknown.is_real:
            yield Property("complex", (ours,))
        if ours == Symbol("I"):  # SymPy's imaginary unit is no symbol.
            yield Property("constant", (ours,))
        for row in _SYMPY_FACTS.values():
            if text := next((row[word] for word in row if getattr(unknown, f"is_{word}")), None):
                yield substitute(parse_text(text), {"x": ours})
        for word, text in () if unknown.is_real else _DENIED.items():
            if getattr(unknown, f"is_{word}") is False and (
                word == "zero" or not unknown.is_complex
            ):
                yield substitute(parse_text(text), {"x": ours})
