"""A claim about an integral up to t proposes its own antiderivative: its other side."""

from collections.abc import Iterator
from dataclasses import dataclass

from symbolic.calculus.polynomials import at
from symbolic.calculus.resolver import is_open
from symbolic.calculus.setting import Setting
from symbolic.methods.working_out import by_closed_forms
from symbolic.statements.goal import Goal, Oracle, Reduction
from symbolic.tree.nodes import Expr, Integral, Relation, Symbol
from symbolic.tree.traversal import free_symbols


@dataclass(frozen=True)
class _OtherSide:
    value: Expr
    end: Symbol

    def antiderivatives(self, body: Expr, x: Symbol, setting: Setting) -> Iterator[Expr]:
        yield from (at(sign * self.value, self.end, x) for sign in (1, -1))

    def zeros(self, expr: Expr, x: Symbol, setting: Setting) -> Iterator[Expr]:
        return iter(())


def by_claimed_antiderivative(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    if not isinstance(claim := goal.statement, Relation) or claim.operator != "==":
        return
    for total, value in [(claim.left, claim.right), (claim.right, claim.left)]:
        if isinstance(total, Integral) and not is_open(value):
            for end in (total.upper, total.lower):
                if isinstance(end, Symbol) and end.name in free_symbols(value):
                    yield from by_closed_forms(goal, oracle, _OtherSide(value, end))
                    return
