"""An equation among the assumptions removes one symbol."""

from collections.abc import Iterator
from contextlib import suppress

from symbolic.algebra.isolation import isolate
from symbolic.algebra.normal_form import Algebra
from symbolic.errors import Unsupported
from symbolic.methods.difference import difference_of, may_assume
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.goal import Goal, Oracle, Reduction
from symbolic.tree import nodes as tree
from symbolic.tree.traversal import free_symbols, substitute, walk


def eliminate(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    """Inequalities count too, where together they leave no room: k >= 0 and k < 1."""
    difference, names = difference_of(goal), free_symbols(goal.statement)
    algebra = difference.algebra if difference else Algebra(goal.assumptions)
    for fact in goal.assumptions.facts:
        if not isinstance(fact, tree.Relation) or fact.operator in ("!=", "~="):
            continue
        with suppress(Unsupported):
            value = algebra.convert(fact.left) - algebra.convert(fact.right)
            if fact.operator != "==" and algebra.signs(value) != {0}:
                continue
            # Real symbols go first, and of those, one that stands alone on a side.
            order = sorted(
                names & free_symbols(fact),
                key=lambda n: (n in goal.assumptions.integers, tree.Symbol(n) != fact.left, n),
            )
            for name in order:
                if may_assume(goal, tree.Symbol(name)) and (root := isolate(algebra, value, name)):
                    subgoal = _with_value(goal, name, root.tree())
                    yield Reduction("an assumed equation", (subgoal,), final=True)
                    return


def by_worked_out_facts(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    """The claim itself may be plain, and follow from an assumption about a sum or an integral."""
    equations = (f for f in goal.assumptions.facts if isinstance(f, tree.Relation))
    kinds = {type(node) for fact in equations for node in walk(fact)}
    if kinds & {tree.Sum, tree.Product, tree.Integral} and not kinds & {tree.Indexed, tree.Apply}:
        from symbolic.methods.working_out import by_closed_forms

        for reduction in by_closed_forms(goal, oracle):
            yield Reduction("working out an assumption", reduction.subgoals)


def _with_value(goal: Goal, name: str, value: tree.Expr) -> Goal:
    def changed(fact: tree.Expr) -> tree.Expr:
        """The symbol may be random. Its value here says nothing of its distribution."""
        lawlike = tree.Statistic | tree.Distributed | tree.Property
        is_law = any(
            isinstance(n, lawlike) and getattr(n, "name", "") != "integer" for n in walk(fact)
        )
        return fact if is_law else substitute(fact, {name: value})

    facts, integers = goal.assumptions.facts, goal.assumptions.integers
    whole = [tree.Property("integer", (value,))] * (name in integers)
    assumptions = Assumptions(integers=integers).given(*map(changed, facts), *whole)
    return Goal(substitute(goal.statement, {name: value}), assumptions)
