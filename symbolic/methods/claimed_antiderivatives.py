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
    is_quick = True

    def antiderivatives(self, body: Expr, x: Symbol, setting: Setting) -> Iterator[Expr]:
        yield at(self.value, self.end, x)

    def zeros(self, expr: Expr, x: Symbol, setting: Setting) -> Iterator[Expr]:
        return iter(())


def by_working_out(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    return by_closed_forms(goal, oracle, _other_side(goal.statement))


def _other_side(claim: Expr) -> _OtherSide | None:
    if isinstance(claim, Relation) and claim.operator == "==":
        for total, value in [(claim.left, claim.right), (claim.right, claim.left)]:
            if isinstance(total, Integral) and not is_open(value):
                for end, primitive in [(total.upper, value), (total.lower, -value)]:
                    if isinstance(end, Symbol) and end.name in free_symbols(value):
                        return _OtherSide(primitive, end)
    return None
