"""Replacing sums, products, limits, derivatives, integrals and expectations by their values."""

from dataclasses import replace

from symbolic.calculus.open_sums import aligned
from symbolic.calculus.resolver import Resolver, is_open
from symbolic.calculus.setting import NeedsCases, NoValue, Proposer, Setting
from symbolic.calculus.special_values import with_special_values
from symbolic.errors import Unsupported
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.goal import Oracle
from symbolic.statements.randomness import random_names, with_valid_laws
from symbolic.tree.nodes import Expr
from symbolic.tree.traversal import free_symbols

__all__ = ["NoValue", "prepare", "resolve", "resolve_statistics"]


def resolve(
    expr: Expr, assumptions: Assumptions, oracle: Oracle, proposer: Proposer | None = None
) -> Expr | None:
    """A closed form that is proved equal to `expr` under the assumptions, or None.

    Raises `NoValue` if some part is proved to diverge, or to have no limit, at every point.
    """
    resolver, setting = prepare(expr, assumptions, oracle, proposer)
    try:
        (value,) = aligned([resolver.resolve(expr, setting)], setting)
    except Unsupported:
        return None
    value = setting.simplify(value) if is_open(value) else value
    return None if is_open(value) else with_special_values(value)


def resolve_statistics(expr: Expr, assumptions: Assumptions, oracle: Oracle) -> Expr:
    """With E, Var, Cov and Pr worked out where possible, if only as sums and integrals."""
    resolver, setting = prepare(expr, assumptions, oracle)
    try:
        (value,) = aligned([resolver.resolve(expr, setting)], setting)
    except (Unsupported, NoValue, NeedsCases):
        return expr
    return setting.simplify(value) if free_symbols(value) else value


def prepare(
    expr: Expr, assumptions: Assumptions, oracle: Oracle, proposer: Proposer | None = None
) -> tuple[Resolver, Setting]:
    setting = Setting.about(expr, with_valid_laws(assumptions), oracle)
    return Resolver(random_names(expr, assumptions)), replace(setting, proposer=proposer)
