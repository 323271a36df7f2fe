"""When each method for inequalities in several variables is worth its time."""

from collections.abc import Iterator
from contextlib import suppress

from symbolic.algebra.ring import Atom
from symbolic.errors import Unsupported
from symbolic.methods.by_z3 import by_z3
from symbolic.methods.difference import Difference, on_comparisons
from symbolic.statements.goal import Oracle, Reduction
from symbolic.tree import nodes as tree
from symbolic.tree.traversal import free_symbols, walk

_MAX_SIGNED = 3


def _names(difference: Difference) -> frozenset[str]:
    """Those of a claim that is an inequality, and is not linear."""
    if difference.operator not in (">", ">="):
        return frozenset()
    value = difference.value
    is_linear = value.top.total_degree() < 2 and value.bottom.is_constant()
    if is_linear and not any(atom.kind for atom in value.atoms()):
        is_curved = any(map(_is_curved, _equations(difference)))
        return free_symbols(difference.goal.statement) if is_curved else frozenset()
    return free_symbols(difference.goal.statement) - difference.goal.assumptions.integers


def _equations(difference: Difference) -> list[tree.Relation]:
    """Those that tie the claim's variables to each other, and do not just define one."""
    names = free_symbols(difference.goal.statement)
    return [
        fact
        for fact in difference.goal.assumptions.facts
        if isinstance(fact, tree.Relation) and fact.operator == "=="
        if len(free_symbols(fact) & names) > 1
    ]


def _is_curved(fact: tree.Relation) -> bool:
    return any(isinstance(node, tree.Mul | tree.Pow | tree.Div) for node in walk(fact))


@on_comparisons
def in_several_variables(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    """Comes before an equation is used to remove a variable, since that spoils the symmetry."""
    if len(names := _names(difference)) < 3 and not (names and len(_roots(difference)) > 1):
        return
    from symbolic.methods.inequalities.positivity import by_cones
    from symbolic.methods.inequalities.power_means import by_holder
    from symbolic.methods.inequalities.separable import by_tangent_lines, by_terms_as_variables

    algebra = difference.algebra
    signed = [n for n in names if not algebra.signs(algebra.convert(tree.Symbol(n))) <= {0, 1}]
    with suppress(Unsupported):
        if len(signed) <= _MAX_SIGNED:
            yield from by_cones(difference, oracle)
    if len(names) < 3:
        return
    for method in by_terms_as_variables, by_tangent_lines, by_holder:
        with suppress(Unsupported):
            yield from method(difference, oracle)
    if len(_roots(difference)) > 1:
        yield from _at_length(difference, oracle)
    elif _equations(difference):
        yield from by_z3(difference.goal, oracle)
        yield from _at_length(difference, oracle)


@on_comparisons
def at_length(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    if len(_names(difference)) > 2 and not _equations(difference) and len(_roots(difference)) < 2:
        yield from _at_length(difference, oracle)


@on_comparisons
def in_two_variables(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    if len(_names(difference)) == 2:
        from symbolic.methods.inequalities.positivity import by_cones

        yield from by_cones(difference, oracle)


def _roots(difference: Difference) -> list[Atom]:
    """z3 is slow on more than one."""
    return [a for a in difference.value.atoms() if a.kind == "root" and free_symbols(a.expr)]


def _at_length(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    """A claim with pieces is better taken apart first."""
    from symbolic.methods.inequalities.positivity import by_squares_or_cones

    nodes = walk(difference.goal.statement)
    if not any(isinstance(n, tree.Call) and n.function in ("Abs", "Min", "Max") for n in nodes):
        yield from by_squares_or_cones(difference, oracle)
