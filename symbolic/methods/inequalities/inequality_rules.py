"""When each method for inequalities in several variables is worth its time."""

from collections.abc import Iterator
from contextlib import suppress

from symbolic.algebra.ring import Atom
from symbolic.errors import Unsupported
from symbolic.methods.by_z3 import by_z3
from symbolic.methods.difference import Difference, on_comparisons
from symbolic.statements.goal import Oracle, Reduction
from symbolic.tree import nodes as tree
from symbolic.tree.traversal import free_symbols, has_node, walk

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
    """The algebraic ones that tie the claim's variables together, and do not just define one."""
    from symbolic.methods.inequalities.polynomial_problems import unknowns_of

    names = free_symbols(difference.goal.statement)
    return [
        fact
        for fact in difference.goal.assumptions.facts
        if isinstance(fact, tree.Relation) and fact.operator == "=="
        if len(free_symbols(fact) & names) > 1 and unknowns_of(fact)
    ]


def _is_curved(fact: tree.Relation) -> bool:
    return has_node(fact, tree.Mul | tree.Pow | tree.Div)


@on_comparisons
def in_several_variables(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    """Comes before an equation is used to remove a variable, since that spoils the symmetry."""
    names, has_roots = _names(difference), len(_roots(difference)) > 1
    if len(names) < 3:
        yield from _quickly(difference, oracle) if names and has_roots else ()
    elif has_roots or _equations(difference):
        yield from _quickly(difference, oracle)
        yield from () if has_roots else by_z3(difference.goal, oracle)
        yield from _at_length(difference, oracle)
    elif not _suits_z3(difference):
        yield from _quickly(difference, oracle)


@on_comparisons
def at_length(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    """What `in_several_variables` left until z3 had tried."""
    if len(_names(difference)) > 2 and not _equations(difference) and len(_roots(difference)) < 2:
        yield from _quickly(difference, oracle) if _suits_z3(difference) else ()
        yield from _at_length(difference, oracle)


@on_comparisons
def in_two_variables(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    if len(_names(difference)) == 2:
        from symbolic.methods.inequalities.positivity import by_cones

        yield from by_cones(difference, oracle)


def _roots(difference: Difference) -> list[Atom]:
    """z3 is slow on more than one."""
    return [a for a in difference.value.atoms() if a.kind == "root" and free_symbols(a.expr)]


def _suits_z3(difference: Difference) -> bool:
    top = difference.value.top
    return bool(top.total_degree() < 3 or max(top.degrees()) < 2 or _has_pieces(difference))


def _has_pieces(difference: Difference) -> bool:
    nodes = walk(difference.goal.statement)
    return any(isinstance(n, tree.Call) and n.function in ("Abs", "Min", "Max") for n in nodes)


def _quickly(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    from symbolic.methods.inequalities.positivity import by_cones
    from symbolic.methods.inequalities.power_means import by_holder
    from symbolic.methods.inequalities.separable import by_tangent_lines, by_terms_as_variables

    algebra, names = difference.algebra, _names(difference)
    signed = [n for n in names if not algebra.signs(algebra.convert(tree.Symbol(n))) <= {0, 1}]
    methods = [by_cones] if len(signed) <= _MAX_SIGNED else []
    methods += [by_terms_as_variables, by_tangent_lines, by_holder] if len(names) > 2 else []
    for method in methods:
        with suppress(Unsupported):
            yield from method(difference, oracle)


def _at_length(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    """A claim with pieces is better taken apart first."""
    from symbolic.methods.inequalities.positivity import by_squares_or_cones

    if not _has_pieces(difference):
        yield from by_squares_or_cones(difference, oracle)
