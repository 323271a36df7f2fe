"""The one method that needs numbers: a statement with no unknowns is worked out."""

from collections.abc import Iterator
from contextlib import suppress

from numeric.balls import sign
from numeric.enclosure import decide, enclose
from numeric.errors import Diverges, Undefined
from symbolic.algebra.signs import SIGNS_OF
from symbolic.budget import OutOfTime, seconds_left, time_limit
from symbolic.domain import may_not_exist
from symbolic.notation.traversal import free_symbols, walk
from symbolic.notation.tree import Binder, Expr, Integral, Relation
from symbolic.rules.goal import Goal, Oracle, Reduction

_FURTHER_BITS = (4096, 16384)


def by_enclosure(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    statement = goal.statement
    is_equation = isinstance(statement, Relation) and statement.operator == "=="
    has_limit = may_not_exist(statement) or any(isinstance(n, Integral) for n in walk(statement))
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
    if not any(isinstance(node, Binder) for node in walk(statement)):
        with suppress(Undefined, Diverges):
            signs = (sign(enclose(statement.left - statement.right, {}, b)) for b in _FURTHER_BITS)
            return any(found in SIGNS_OF[statement.operator] for found in signs)
    return False
