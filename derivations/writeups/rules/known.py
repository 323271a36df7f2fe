r"""A formula that is one slip from the standard result that the prose names.

Wrong: the Poisson law $p = r^k e^{r}/k!$.  Right: $p = r^k e^{-r}/k!$.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import permutations
from typing import Any

from derivations.writeups.judging.costs import explained
from derivations.writeups.judging.link_case import Case, Suspicion, Version
from derivations.writeups.judging.meanings import spelled_out
from derivations.writeups.model.standard_results import RESULTS, Result, parsed
from derivations.writeups.model.wording import any_of
from derivations.writeups.shapes import is_name, nodes_of, own_unknown, size, unknowns
from symbolic.statements.sorts import Form, Unknown
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, Relation
from symbolic.tree.traversal import free_symbols, substitute, transform, walk

_MOST_LETTERS = 4
_named = cache(any_of)


def suspicions(case: Case) -> Iterator[Suspicion]:
    side = case.written.right
    if case.written.operator not in ("==", "~=") or not is_name(case.written.left):
        return
    found = [
        (result, formula)
        for result in RESULTS
        if 0.7 < size(side) / size(parsed(result.formula)) < 1.7
        and _named(result.words).search(case.wording.near)
        for formula in _in_its_letters(result, side)
    ]
    if any(case.holding(_against(case, formula)) for _, formula in found):
        return
    parts = set(walk(side))
    found.sort(key=lambda pair: -sum(size(node) for node in walk(pair[1]) if node in parts))
    for result, formula in found[:2]:
        innocent = explained("a definition", "stated")
        yield Suspicion(
            "known",
            _against(case, formula),
            f"it is close to {result.name}",
            (innocent,),
            may_refute=False,
        )


def _against(case: Case, formula: Expr) -> Version:
    return replace(case.usual, frame=partial(_compared, case, formula))


def _compared(case: Case, formula: Expr, link: Relation) -> Relation:
    return spelled_out(Relation("==", formula, link.right), case.habits)


def _in_its_letters(result: Result, side: Expr) -> Iterator[Expr]:
    """The result, with the side's letters for its own in every way."""
    formula, present = parsed(result.formula), unknowns(side)
    bound = {node.variable.name for node in nodes_of(side, tree.Binder)} - free_symbols(side)
    found = (x for x in nodes_of(side, tree.Symbol, tree.Indexed) if own_unknown(x) in present)
    named = [x for x in dict.fromkeys(found) if bound.isdisjoint(free_symbols(x))]
    indices = {name for x in named if isinstance(x, tree.Indexed) for name in free_symbols(x)}
    letters = [x for x in named if str(x) not in indices]
    wanted = sorted(free_symbols(formula))
    for form, field in ((Form.FUNCTION, "function"), (Form.SEQUENCE, "base")):
        own, theirs = ([u for u in unknowns(x) if u.form == form] for x in (formula, side))
        if len(own) == 1 == len(theirs):
            formula = transform(formula, partial(_renamed, own[0], {field: theirs[0].name}))
    if len(wanted) == len(letters) <= _MOST_LETTERS:
        yield from (
            substitute(formula, dict(zip(wanted, x, strict=True))) for x in permutations(letters)
        )


def _renamed(unknown: Unknown, change: dict[str, Any], node: Expr) -> Expr:
    return replace(node, **change) if own_unknown(node) == unknown else node
