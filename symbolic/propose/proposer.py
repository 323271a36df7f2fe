"""SymPy as the last resort of the calculus, which checks whatever it is given."""

from collections.abc import Iterator
from dataclasses import replace

from symbolic.calculus.resolver import Resolver
from symbolic.calculus.setting import Setting
from symbolic.methods.working_out import by_closed_forms
from symbolic.statements.goal import Goal, Oracle, Reduction
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, Symbol
from symbolic.tree.traversal import has_node, walk


class _SymPy:
    """SymPy is loaded only when it is asked."""

    is_quick = False

    def antiderivatives(self, body: Expr, x: Symbol, setting: Setting) -> Iterator[Expr]:
        if has_node(body, tree.Apply | tree.Binder):
            return iter(())
        from symbolic.propose.desk import Desk
        from symbolic.propose.integral_moves import antiderivatives

        return antiderivatives(body, x, Desk(Resolver(frozenset()), setting, body))

    def zeros(self, expr: Expr, x: Symbol, setting: Setting) -> Iterator[Expr]:
        from symbolic.propose.desk import Desk, tried
        from symbolic.propose.equation_moves import real_roots

        desk = Desk(Resolver(frozenset()), setting, expr)
        return tried(lambda: real_roots(desk.out(expr), desk.out(x), desk))


SYMPY = _SymPy()


def by_proposed_antiderivatives(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    integrals = [node for node in walk(goal.statement) if isinstance(node, tree.Integral)]
    if integrals and not any(has_node(node, tree.Apply) for node in integrals):
        for reduction in by_closed_forms(goal, oracle, SYMPY):
            yield replace(reduction, method="an antiderivative from SymPy, checked", final=False)
