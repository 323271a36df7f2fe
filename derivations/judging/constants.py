"""The one method that needs numbers: a statement with no unknowns is worked out."""

from collections.abc import Iterator
from contextlib import suppress

from numeric.certified.balls import sign
from numeric.certified.enclosure import decide, enclose
from numeric.certified.failures import Diverges, Undefined
from symbolic.algebra.signs import SIGNS_OF
from symbolic.budget import OutOfTime, seconds_left, time_limit
from symbolic.statements.domain import may_not_exist
from symbolic.statements.goal import Goal, Oracle, Reduction
from symbolic.tree.nodes import Binder, Expr, Integral, Relation
from symbolic.tree.traversal import free_symbols, has_node

_FURTHER_BITS = (4096, 16384)


def by_enclosure(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    statement = goal.statement
    is_equation = isinstance(statement, Relation) and statement.operator == "=="
    has_limit = may_not_exist(statement) or has_node(statement, Integral)
    if free_symbols(statement) or (is_equation and has_limit):  # No ball shows an equation.
        return
    truth = None
    with suppress(OutOfTime), time_limit(seconds_left() / 2):  # Equal sides would take it all.
        truth = decide(statement)
    if truth or (truth is None and _holds_narrowly(statement)):
        yield Reduction("exact arithmetic" if is_equation else "interval arithmetic")


def _holds_narrowly(statement: Expr) -> bool:
    if not isinstance(statement, Relation) or statement.operator not in ("<", ">", "!="):
        return False
    if not has_node(statement, Binder):
        with suppress(Undefined, Diverges):
            signs = (sign(enclose(statement.left - statement.right, {}, b)) for b in _FURTHER_BITS)
            return any(found in SIGNS_OF[statement.operator] for found in signs)
    return False
