"""Plain consequences of a claim about argmin or argmax, each a set of optimisers."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from numeric.witnesses.confirmation import at_most
from numeric.witnesses.special_cases import SpecialCase
from numeric.witnesses.witness import Rivalry, Witness
from symbolic.errors import Unsupported
from symbolic.statements.domain import bounds_on
from symbolic.statements.goal import Oracle
from symbolic.tree import nodes as tree
from symbolic.tree.building import equal
from symbolic.tree.nodes import Expr, Optimum
from symbolic.tree.traversal import free_symbols, fresh_symbol, has_node, substitute

_SOLVING_SECONDS = 0.5


def with_rivals(claim: SpecialCase, oracle: Oracle) -> Iterator[SpecialCase]:
    """If the optimisers are just one point, then every rival does worse than that point."""
    match claim.statement:
        case tree.Logic("implies", (premise, conclusion)):
            yield from with_rivals(
                replace(claim, statement=conclusion, assumptions=claim.assumptions.given(premise)),
                oracle,
            )
        case tree.Logic("and", parts):
            for part in parts:
                yield from with_rivals(replace(claim, statement=part), oracle)
        case tree.Relation("==", left, right):
            yield from _against_rivals(left, right, claim, oracle)


def _against_rivals(
    left: Expr, right: Expr, claim: SpecialCase, oracle: Oracle
) -> Iterator[SpecialCase]:
    for optimum, other in [(left, right), (right, left)]:
        if not _is_set(optimum):
            continue
        assert isinstance(optimum, Optimum)
        taken = free_symbols(tree.all_of(claim.statement, *claim.assumptions.facts))
        rival = fresh_symbol(optimum.variable.name, taken)
        for condition, point in _only_points(other, claim, oracle):
            at_rival, at_point = (
                substitute(optimum.body, {optimum.variable.name: x}) for x in (rival, point)
            )
            is_worse = at_rival > at_point if optimum.kind == "argmin" else at_rival < at_point
            ties = tree.Logic("or", (equal(rival, point), is_worse))
            assumptions = claim.assumptions.given(
                condition, *bounds_on(rival, optimum.lower, optimum.upper)
            )
            plain = tree.all_of(*bounds_on(point, optimum.lower, optimum.upper), ties)
            yield SpecialCase(plain, assumptions, claim.chosen, partial(_rivalled, point, rival))


def _rivalled(point: Expr, rival: Expr, found: Witness) -> Witness:
    values = {name: tree.as_expr(value) for name, value in found.values.items()}
    return replace(found, rivalry=Rivalry(*(substitute(x, values) for x in (point, rival))))


def _is_set(expr: Expr) -> bool:
    return isinstance(expr, Optimum) and expr.kind.startswith("arg")


def _only_points(side: Expr, claim: SpecialCase, oracle: Oracle) -> list[tuple[Expr, Expr]]:
    """Conditions under which `side` is proved to stand for one point, each with that point."""
    if not isinstance(side, Optimum) or not _is_set(side):
        return [] if has_node(side, Optimum) else [(tree.TRUE, side)]
    from symbolic.calculus.closed_forms import prepare
    from symbolic.propose.minimisers import minimisers

    with at_most(_SOLVING_SECONDS), suppress(Unsupported):
        resolver, setting = prepare(side, claim.assumptions, oracle)
        cases = minimisers(resolver.problem(side, setting), setting)
        return [(case.condition, case.point) for case in cases if case.point is not None]
    return []
