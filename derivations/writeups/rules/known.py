r"""A formula that is one slip from the standard result that the prose names.

Wrong: the Poisson law $p = r^k e^{r}/k!$.  Right: $p = r^k e^{-r}/k!$.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from derivations.judging import edits
from derivations.model.report import Finding, Verdict
from derivations.writeups.judging.cores import Path, put, sites
from derivations.writeups.judging.costs import explained
from derivations.writeups.judging.fingerprints import Depth, Print, fingerprint, in_every_lettering
from derivations.writeups.judging.link_case import Mend, Ruling
from derivations.writeups.model.customs import parsed
from derivations.writeups.model.wording import Wording, any_of
from derivations.writeups.reading.links import Link
from derivations.writeups.shapes import (
    calls,
    has,
    is_name,
    nodes_of,
    own_unknown,
    size,
    stem,
    unknowns,
)
from derivations.writeups.standard import Result, results_by_word
from symbolic.notation.latex_in.relations import relate
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, Relation, as_expr
from symbolic.tree.sort_nodes import Transpose
from symbolic.tree.traversal import children

_GIVING = ("=", "~=", ":=", "\\equiv", "\\sim", "\\propto", "\\leftarrow", "<=")
_TELLING, _LARGEST, _MOST_READINGS, _CLOSE = 12, 90, 6, 25
"""A formula of less than a telling size must be a whole side, and be named close by."""
_ALTERED = any_of(
    """half, twice, double, negative(?! binomial), modified, generali[sz]ed, truncated, reversed,
    improper, mirror*, minimum of, maximum of, per, like, than, other"""
)
_MOMENTS = {"E": "mean", "Var": "variance"}


class Part(NamedTuple):
    node: Expr
    path: Path
    is_whole: bool
    """If not, a constant factor may stand outside it."""


def doubt_on(link: Link, wording: Wording) -> Ruling | None:
    left, side = link.left.expr, link.right.expr
    if left is None or side is None or not 4 < size(side) < _LARGEST or link.mark not in _GIVING:
        return None
    if (link.position and not is_name(left)) or not (results := _named(left, wording)):
        return None
    if (
        wording.is_denied
        or _ALTERED.search(wording.before)
        or link.right.side.is_doubtful
        or link.is_cut_off
    ):
        return None
    is_whole = link.mark != "\\propto" and (is_name(left) or has(left, tree.Call, tree.Integral))
    if (miss := next(_near_misses(Part(side, (), is_whole), results), None)) is None:
        return None
    readings = (Part(children(x)[-1], (), is_whole) for x in link.readings[1:_MOST_READINGS])
    if any(_known(part, results) for reading in readings for part in _parts(reading)):
        return None
    result, old, new, meant = miss
    why, mend = f"it is one slip from {result.name}", Relation("==", left, meant)
    finding = Finding(Verdict.UNDECIDED, why, doubt=f"{why}; perhaps {meant} was meant")
    finding = replace(finding, rule="known", suggestion=relate(link.mark, left, meant))
    return Ruling(finding, mend=Mend(mend, True, old, new, explained("")))


def _phrases(text: str) -> set[str]:
    words = re.findall("[a-z]+", text.lower())
    return {*words, *map(" ".join, pairwise(words))}


def _named(head: Expr, wording: Wording) -> list[Result]:
    table, titles = results_by_word(), (x.title for x in wording.passage.regions[-2:])
    if not (far := _phrases(" ".join([*titles, wording.near, wording.after])) & table.keys()):
        return []
    near = _phrases(" ".join([*wording.near.split()[-_CLOSE:], wording.after]))
    called = wording.before.lower()
    if isinstance(head, tree.Statistic):
        is_plain = isinstance(head.arguments[0], tree.Symbol)
        called = _MOMENTS.get(head.kind, called) if is_plain else ""
    found = [(word, result) for word in sorted(far) for result in table[word]]
    meant = {
        result.name
        for word, result in found
        if (not result.of or any(name in called for name in result.of))
        and (word in near or _outline(result.formula)[1].size >= _TELLING)
    }
    return [*dict.fromkeys(result for _, result in found if result.name in meant)]


@cache
def _prints(formula: str) -> tuple[set[str], set[str]]:
    found = [*in_every_lettering(parsed(formula))]
    return {x.value for x in found}, {x.shape for x in found}


@cache
def _outline(formula: str) -> tuple[Depth, Print]:
    found = fingerprint(parsed(formula), depth := Depth.of(parsed(formula)))
    assert found is not None
    return depth, found


def _beside(node: Expr, results: Sequence[Result]) -> Iterator[tuple[Result, Print, Print]]:
    """Each result with its print, and that of the node to the same depth."""
    by_depth = dict[Depth, Print | None]()
    for result in results:
        depth, theirs = _outline(result.formula)
        if depth not in by_depth:
            by_depth[depth] = fingerprint(node, depth)
        if own := by_depth[depth]:
            yield result, theirs, own


def _known(part: Part, results: Sequence[Result]) -> list[tuple[Result, Print, Print]]:
    found = ((x, theirs, own) for x, theirs, own in _beside(part.node, results))
    return [
        (result, theirs, own)
        for result, theirs, own in found
        if own.slots == theirs.slots
        and (
            own.value in _prints(result.formula)[0]
            if part.is_whole and not result.is_scaled
            else own.shape in _prints(result.formula)[1]
        )
    ]


def _inside(part: Part) -> Iterator[Part]:
    """What may be a formula of its own: a case, what is summed or multiplied, or a term."""
    node = part.node
    for k, child in enumerate(children(node)):
        is_case = isinstance(node, tree.Piecewise)
        is_range = k > 0 and isinstance(node, tree.Binder | tree.Pow)
        if size(child) > 4 and not is_range and not isinstance(child, tree.Condition):
            yield Part(child, (*part.path, (node, k)), part.is_whole and is_case)


def _parts(part: Part) -> Iterator[Part]:
    yield part
    yield from (x for inner in _inside(part) for x in _parts(inner))


def _near_misses(
    part: Part, results: Sequence[Result]
) -> Iterator[tuple[Result, Expr, Expr, Expr]]:
    """The result, the edit, and the edited side. Nothing is sought within what is known."""
    alike = {
        result: own
        for result, theirs, own in _beside(part.node, results)
        if (part.is_whole or theirs.size >= _TELLING or result.is_scaled)
        and 0.7 < own.size / theirs.size < 1.5
        and abs(sum(own.slots) - sum(theirs.slots)) < 2
        and calls(part.node, "gamma") == ("gamma" in result.formula)
    }
    if not alike or not _known(part, results):
        # One that stands whole inside it has only had something done to it.
        is_scaled = isinstance(part.node, tree.Mul | tree.Div) and (
            sum(bool(unknowns(x)) for x in children(part.node)) < 2
        )
        factors = _inside(part) if alike and not is_scaled else ()
        whole = {x.name for inner in factors for x, _, _ in _known(inner, results)}
        yield from _by_an_edit(part, {x: own for x, own in alike.items() if x.name not in whole})
        is_term = isinstance(part.node, tree.Add)  # Those of a derivative look like the function.
        inner = (x for x in _inside(part) if not (is_term and calls(x.node, "exp")))
        yield from (miss for x in inner for miss in _near_misses(x, results))


def _by_an_edit(
    part: Part, alike: dict[Result, Print]
) -> Iterator[tuple[Result, Expr, Expr, Expr]]:
    same = [x for x, own in alike.items() if own.slots == _outline(x.formula)[1].slots]
    lettered, others = _edits(part)
    for results, found in ((same, others), ([*alike], lettered)):
        for old, new, path in found if results else ():
            edited = part._replace(node=put(path, new))
            for result, theirs, own in _known(edited, results):
                if 0.8 < own.size / theirs.size < 1.35:  # If it is longer, something has cancelled.
                    yield result, old, new, put(part.path, edited.node)


_Edits = Iterator[tuple[Expr, Expr, Path]]


def _edits(part: Part) -> tuple[_Edits, _Edits]:
    """Those that change a letter, and those that leave the letters as they are."""
    whole = part.node
    bound = [node.variable for node in nodes_of(whole, tree.Binder)]
    named = [replace(x, brackets="") for x in nodes_of(whole, tree.Symbol, tree.Indexed)]
    names, places = (
        [*dict.fromkeys(named + bound)],
        [*sites(Relation("==", whole, whole), whole, ())],
    )
    lettered = (
        (node, new, path)
        for parent, node, path in places
        for new in edits.other_name(names, parent, node)
        if _may_be_confused(node, new, named, bound)
    )
    slips = edits.slips(())
    kinds = "sign", "number", "power", *["order"] * has(whole, Transpose, tree.Mul)
    others = (
        (node, new, path)
        for parent, node, path in places
        for kind in (kinds if path else kinds[: 2 * part.is_whole])
        for slip in (*slips[kind], *[_rarer] * (kind == "power"))
        for new in slip(parent, node)
        if kind != "order" or isinstance(new, Transpose) or isinstance(node, Transpose)
    )
    return lettered, others


def _may_be_confused(old: Expr, new: Expr, named: list[Expr], bound: list[tree.Symbol]) -> bool:
    """Any other change of a letter is more likely to turn a wider result into a narrower one."""
    first, second = own_unknown(old), own_unknown(new)
    if first is None or second is None:
        return isinstance(old, tree.Binder)
    return new in bound or (stem(first) == stem(second) and named.count(old) == 1)


def _rarer(parent: Expr, node: Expr) -> Iterator[Expr]:
    """Edits that are too many to try on every link."""
    is_count = isinstance(parent, tree.Pow | tree.Call) and node is children(parent)[-1]
    if isinstance(node, tree.Number):
        yield from (*map(as_expr, range(2, 13)), tree.Call("sqrt", (node,)))
    elif isinstance(node, tree.Pow):
        yield node.exponent**node.base
    elif is_count and isinstance(node, tree.Symbol | tree.Indexed):
        yield from (1 - node, node - 1, node + 1)
    elif isinstance(node, tree.Derivative):
        yield from edits.wrong_count(parent, node)
