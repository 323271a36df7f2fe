"""Between two roots the slope would vanish, so a function whose slope does not has one at most."""

from collections.abc import Iterator

from symbolic.algebra import forms
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.goal import Goal, Oracle, Reduction
from symbolic.tree import nodes as tree
from symbolic.tree.building import equal, unequal
from symbolic.tree.nodes import Expr, Relation, Symbol, all_of
from symbolic.tree.traversal import free_symbols, has_node, substitute, walk


def by_single_root(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    """For x = r, where an equation in x is assumed."""
    match goal.statement:
        case Relation("==", Symbol() as x, root) if x.name not in free_symbols(root):
            facts = goal.assumptions.facts
        case _:
            return
    about = [f for f in facts if isinstance(f, Relation) and x.name in free_symbols(f)]
    gaps = [f.left - f.right for f in about if f.operator == "==" and not _is_linear(f, x)]
    if not gaps or not all(map(_is_plain, (*facts, root))):
        return
    limits = [f for f in about if f.operator in ("<", "<=", ">", ">=") and _is_linear(f, x)]
    t = goal.fresh("t")
    others = Assumptions(
        tuple(f for f in facts if x.name not in free_symbols(f)), goal.assumptions.integers
    )

    def at(expr: Expr, value: Expr) -> Expr:
        return substitute(expr, {x.name: value})

    for gap in gaps:
        for side in ([], [x > 0], [x < 0]):
            interval = [*limits, *side]
            steep = unequal(tree.Derivative(at(gap, t), t, t), 0)
            is_root = all_of(equal(at(gap, root), 0), *(at(limit, root) for limit in interval))
            between = others.given(*(at(limit, t) for limit in interval))
            subgoals = (*map(goal.instead, side), goal.instead(is_root), Goal(steep, between))
            yield Reduction("a slope that is never zero", subgoals)


def _is_linear(fact: Relation, x: Symbol) -> bool:
    """As written, so that nothing such as x/x can leave a gap in the interval."""
    return (
        all(
            isinstance(node, Symbol | Relation | tree.Add | tree.Neg | tree.Mul)
            for node in walk(fact)
            if x.name in free_symbols(node)
        )
        and 0 < len(forms.coefficients(fact.left - fact.right, x.name) or ()) <= 2
    )


def _is_plain(expr: Expr) -> bool:
    kinds = (
        tree.Statistic | tree.Indexed | tree.Apply | tree.Binder | tree.Distributed | tree.Property
    )
    return not has_node(expr, kinds)
