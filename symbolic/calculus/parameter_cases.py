"""Working a node once for each case of its parameters, such as r == 1 and r != 1."""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice

from symbolic.calculus.equation_roots import zeros
from symbolic.calculus.setting import NeedsCases, NoValue, Setting
from symbolic.errors import Unsupported
from symbolic.statements.domain import negation
from symbolic.tree import nodes as tree
from symbolic.tree.building import equal
from symbolic.tree.nodes import TRUE, Expr, Relation, Symbol
from symbolic.tree.traversal import free_symbols, substitute

MAX_CASE_DEPTH = 4


def by_cases(node: Expr, setting: Setting, evaluate: Callable[[Expr, Setting], Expr]) -> Expr:
    """`evaluate(node, setting)`, worked once for each case that it asks for."""
    try:
        return evaluate(node, setting)
    except NeedsCases as need:
        condition = need.condition
    names = free_symbols(condition)
    about_parameters = names and names <= free_symbols(node) and not setting.is_random(condition)
    if not about_parameters or setting.case_depth == MAX_CASE_DEPTH:
        raise Unsupported(f"cannot tell whether {condition}")
    setting.require(*setting.conditions_of(condition))
    deeper = replace(setting, case_depth=setting.case_depth + 1)
    solved = _solved(condition, setting.given(condition))
    special = substitute(node, solved)
    if setting.holds(condition):
        return by_cases(special, deeper, evaluate)
    try:
        usual = by_cases(node, deeper.given(negation(condition)), evaluate)
        there = deeper.given(condition)
        value = by_cases(special, there, evaluate)
    except NoValue as absence:
        raise Unsupported(f"{absence} in some cases") from None
    continued = substitute(usual, solved)
    if there.is_defined(continued) and there.is_zero(continued - value):
        return usual
    if solved:
        ((name, forced),) = solved.items()
        condition = equal(Symbol(name), forced)
    others = usual.branches if isinstance(usual, tree.Piecewise) else ((usual, TRUE),)
    return tree.Piecewise(((value, condition), *others))


def _solved(condition: Expr, setting: Setting) -> dict[str, Expr]:
    """The value that an equation forces on one of its symbols."""
    if isinstance(condition, Relation) and condition.operator == "==":
        for name in sorted(
            free_symbols(condition), key=lambda n: (n in setting.assumptions.integers, n)
        ):
            for zero in islice(zeros(condition.left - condition.right, Symbol(name), setting), 2):
                if setting.holds(equal(Symbol(name), zero)):
                    return {name: setting.simplify(zero)}
    return {}
