"""Connectives in the goal, and alternatives among the assumptions."""

from collections.abc import Iterator

from symbolic.algebra.normal_form import Algebra
from symbolic.methods.difference import may_assume
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.domain import may_not_exist, negation
from symbolic.statements.goal import Goal, Oracle, Reduction
from symbolic.tree.nodes import (
    INFINITY,
    TRUE,
    Binder,
    Call,
    Expr,
    Logic,
    Pow,
    Property,
    Relation,
    Statistic,
    as_fraction,
)
from symbolic.tree.traversal import free_symbols, has_node, walk


def connectives(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    if goal.statement == TRUE or goal.statement in goal.assumptions.facts:
        yield Reduction("the assumptions")
    match goal.statement:
        case Logic("and", operands):
            yield Reduction("", tuple(map(goal.instead, operands)), final=True)
        case Logic("implies", (premise, conclusion)) if may_assume(goal, premise):
            yield Reduction("", (goal.instead(conclusion, premise),), final=True)
        case Logic("implies", (premise, conclusion)):
            # A premise about one outcome is no use to a moment, and moments are none to it.
            yield Reduction("", (goal.instead(conclusion),))
            facts = tuple(fact for fact in goal.assumptions.facts if not _has_moment(fact))
            if not _has_moment(goal.statement):
                outcome = Assumptions(facts, goal.assumptions.integers).given(premise)
                yield Reduction("", (Goal(conclusion, outcome),))
        case Logic("iff", (left, right)):
            ways = (Logic("implies", pair) for pair in [(left, right), (right, left)])
            yield Reduction("", tuple(map(goal.instead, ways)), final=True)
        case Logic("not", (operand,)) if (opposite := negation(operand)) != goal.statement:
            yield Reduction("", (goal.instead(opposite),), final=True)
        case Logic("or", operands) if any(c in goal.assumptions.facts for c in operands):
            yield Reduction("the assumptions")
        case Logic("or", operands):
            for place, operand in enumerate(operands):
                others = [negation(other) for other in (*operands[:place], *operands[place + 1 :])]
                # A limit that does not exist is neither positive nor the opposite.
                usable = (c for c in others if may_assume(goal, c) and not may_not_exist(c))
                yield Reduction("", (goal.instead(operand, *usable),))
        case Property("integer") if not may_not_exist(goal.statement):
            if Algebra(goal.assumptions).truth(goal.statement):
                yield Reduction("normal form")


def finiteness(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    """A real number lies between -oo and oo. A series or a moment need not be one."""
    if isinstance(claim := goal.statement, Relation) and claim.operator in ("<", "<=", ">", ">="):
        small, large = (claim.left, claim.right)[:: 1 if "<" in claim.operator else -1]
        other = small if large == INFINITY else large if small == -INFINITY else INFINITY
        if not any(
            node == INFINITY or isinstance(node, Binder | Statistic) for node in walk(other)
        ):
            yield Reduction("finiteness")


def strict_sides(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    """Two numbers differ if one is the larger."""
    match goal.statement:
        case Relation("!=", left, right):
            yield Reduction("", (goal.instead(left > right),))
            yield Reduction("", (goal.instead(left < right),), final=True)


def alternatives(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    """Take the first assumption that offers a choice apart."""
    for fact in goal.assumptions.facts:
        cases, others = _cases(fact), _without(goal, fact)
        if cases and may_assume(goal, fact) and not any(Algebra(others).truth(c) for c in cases):
            subgoals = tuple(Goal(goal.statement, others.given(case)) for case in cases)
            yield Reduction("cases", subgoals, final=True)
            return


def contraposition(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    """The methods work on the goal, so a hard assumption changes places with an easy goal."""
    if _is_transcendental(goal.statement) or not may_assume(goal, goal.statement):
        return
    for fact in goal.assumptions.facts:
        if isinstance(fact, Relation) and fact.operator != "!=" and _is_transcendental(fact):
            others = _without(goal, fact).given(negation(goal.statement))
            if may_assume(goal, fact):
                yield Reduction("contraposition", (Goal(negation(fact), others),))


def _has_moment(expr: Expr) -> bool:
    return has_node(expr, Statistic)


def _is_transcendental(expr: Expr) -> bool:
    return any(
        (isinstance(node, Call) and node.function not in ("Abs", "Min", "Max", "sqrt", "floor"))
        or (isinstance(node, Pow) and as_fraction(node.exponent) is None)
        for node in walk(expr)
        if isinstance(node, Call | Pow) and free_symbols(node)
    )


def _without(goal: Goal, fact: Expr) -> Assumptions:
    others = tuple(other for other in goal.assumptions.facts if other is not fact)
    return Assumptions(others, goal.assumptions.integers)


def _cases(fact: Expr) -> tuple[Expr, ...]:
    match fact:
        case Logic("or", operands):
            return operands
        case Logic("implies", (premise, conclusion)):
            return negation(premise), Logic("and", (premise, conclusion))
        case Relation("<" | "<=" as operator, Call("Abs", (inner,)), bound):
            return (Logic("and", tuple(Relation(operator, x, bound) for x in (inner, -inner))),)
        case Relation(">" | ">=" as operator, Call("Abs", (inner,)), bound):
            return tuple(Relation(operator, x, bound) for x in (inner, -inner))
    return ()
