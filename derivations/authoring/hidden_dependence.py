"""Dependence that a formula does not show: given X ~ Bernoulli(p), E(X) changes with p."""

from collections.abc import Collection

from symbolic.errors import InvalidInput
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.dependence import hidden_dependent, names_in
from symbolic.statements.elaboration import elaborate, linked
from symbolic.statements.hypotheses import index_names
from symbolic.tree.nodes import (
    ZERO,
    Binder,
    Distributed,
    Expr,
    Integral,
    Relation,
    Statistic,
    Symbol,
    all_of,
)
from symbolic.tree.traversal import children, free_symbols, has_node, map_children, transform


def without_statistics(expr: Expr, assumptions: Assumptions) -> Expr:
    """With E, Var, Cov and Pr worked out from the assumptions, as far as they can be."""
    if not has_node(expr, Statistic):
        return expr
    from derivations.judging import kernel
    from symbolic.calculus.closed_forms import resolve_statistics

    statement = elaborate(expr, assumptions)
    if doubt := kernel.doubt_of_existence(statement):
        raise InvalidInput(doubt)
    return resolve_statistics(statement.claim, statement.assumptions, kernel.holds)


def _is_tie(fact: Expr) -> bool:
    """Whether it makes one thing depend on another, where an inequality only limits them."""
    return isinstance(fact, Distributed) or (isinstance(fact, Relation) and fact.operator == "==")


def untied(expr: Expr, assumptions: Assumptions, varying: Collection[str] = ()) -> Expr:
    """With each statistic worked out that hangs on a bound variable, or on one in `varying`."""
    equations = [fact for fact in assumptions.facts if isinstance(fact, Relation)]
    for name in varying:
        whole = Integral(expr, Symbol(name), ZERO, ZERO)  # Its argument is a dummy, as here.
        if (other := hidden_dependent(whole, equations)) and other not in varying:
            fact = next(f for f in equations if _is_tie(f) and other in names_in(f))
            if other in names_in(transform(expr, _without_statistic)):
                raise InvalidInput(f"{other} changes as {fact} says; write {other} out here")
    if not has_node(expr, Statistic):
        return expr
    return _untied(expr, linked(expr, assumptions)[1], frozenset(varying))


def _without_statistic(node: Expr) -> Expr:
    return ZERO if isinstance(node, Statistic) else node


def _untied(expr: Expr, known: Assumptions, varying: frozenset[str]) -> Expr:
    if isinstance(expr, Statistic) and (ties := _ties(expr, known, varying)):
        # What is assumed of the free variable need not hold where it varies.
        moving = varying - index_names(all_of(*ties))
        facts = tuple(f for f in known.facts if f in ties or moving.isdisjoint(free_symbols(f)))
        value = without_statistics(expr, Assumptions(facts, known.integers - moving))
        if has_node(value, Statistic):
            raise InvalidInput(f"{expr} changes as {ties[0]} says, and has no closed form")
        return value
    if not isinstance(expr, Binder):
        return map_children(expr, lambda part: _untied(part, known, varying))
    body, inner = children(expr)[0], varying | {expr.variable.name}
    return map_children(expr, lambda part: _untied(part, known, inner if part is body else varying))


def _ties(statistic: Statistic, known: Assumptions, varying: frozenset[str]) -> list[Expr]:
    """The facts by which a varying name reaches the statistic's random variables."""
    if not varying:
        return []
    statement = elaborate(statistic, known)
    random = statement.random
    reached, facts = names_in(statement.claim) & random, list(filter(_is_tie, known.facts))
    for _ in facts:
        reached = reached.union(*(names_in(f) & random for f in facts if names_in(f) & reached))
    return [
        f for f in facts if names_in(f) & reached and (free_symbols(f) - index_names(f)) & varying
    ]
