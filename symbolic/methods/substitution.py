"""A new variable for a part of the goal: for x/y or n p, to leave fewer; or for a floor."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from symbolic.algebra.isolation import isolate
from symbolic.algebra.normal_form import Algebra
from symbolic.errors import Unsupported
from symbolic.methods.difference import Difference, difference_of, may_assume, on_comparisons
from symbolic.statements.goal import Goal, Oracle, Reduction
from symbolic.statements.templates import evaluated_parts, with_part
from symbolic.tree.building import plus, unequal
from symbolic.tree.nodes import Binder, Call, Expr, Pow, Relation, Statistic, Symbol
from symbolic.tree.traversal import children, free_symbols, has_node, substitute


@on_comparisons
def by_substitution(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    goal = difference.goal
    if len(difference.names) < 2 or has_node(goal.statement, Binder | Statistic):
        return
    t = goal.fresh("t")
    for inner in _candidates(difference):
        for name in sorted(free_symbols(inner)):
            with suppress(Unsupported):
                guess = _rewritten(difference, inner, name, t)
                if guess is not None:
                    yield from _checked(difference, guess, inner, t)
                    break


@on_comparisons
def by_unrounding(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    """Let floor(u) be any number in (u - 1, u], which opens the goal to the mean value theorem."""
    goal, atoms = difference.goal, difference.nested_atoms
    floors = [atom for atom in atoms if atom.kind == "floor"]
    if floors and any(atom.kind in ("exp", "log") for atom in atoms):
        t, rounded = goal.fresh("t"), floors[-1].expr
        (u,) = children(rounded)
        if may_assume(goal, u):
            claim = difference.claim(with_part(difference.core.tree(), rounded, t))
            yield Reduction("bounds on rounding", (goal.instead(claim, t > u - 1, t <= u),))


@on_comparisons
def by_whole_bounds(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    """For a whole k, floor(u) >= k says that u >= k, and floor(u) <= k that u < k + 1."""
    core = difference.core
    for atom in core.atoms() if difference.operator != "!=" else ():
        slope = difference.slope(atom)
        if atom.kind == "floor" and atom.argument and slope:
            level = core.ring.value(atom) - core / slope
            if difference.algebra.facts.is_whole(level):
                u, k, step = atom.argument.tree(), level.tree(), int(difference.operator == ">")
                above, below = u >= plus(k, step), u < plus(k, 1 - step)
                is_equation = difference.operator == "=="
                claims = (above, below) if is_equation else (above if slope > 0 else below,)
                yield Reduction("bounds on rounding", tuple(map(difference.goal.instead, claims)))


def _candidates(difference: Difference) -> list[Expr]:
    found: list[Expr] = []
    for node in evaluated_parts(difference.goal.statement):
        if isinstance(node, Call | Pow):
            found += [node.base, node.exponent] if isinstance(node, Pow) else node.arguments
    if len(difference.names) == 2:
        x, y = map(Symbol, difference.names)
        found += [x - y] + [x / y] * (
            0 not in difference.algebra.signs(difference.algebra.convert(y))
        )
    return [inner for inner in dict.fromkeys(found) if len(free_symbols(inner)) > 1][:6]


def _bounds(difference: Difference, inner: Expr, t: Symbol) -> list[Expr]:
    """What is known of `inner`, said of t."""
    algebra = difference.algebra
    value = algebra.convert(inner)
    values, bounds = algebra.facts.range(value), list[Expr]()
    if isinstance(values.low, Fraction):
        bounds.append(t > values.low if values.low_open else t >= values.low)
    if isinstance(values.high, Fraction):
        bounds.append(t < values.high if values.high_open else t <= values.high)
    for limit in (Fraction(1), Fraction(1, 2), Fraction(-1)):
        bounds += [
            claim(t, limit)
            for claim in (Expr.__le__, Expr.__ge__)
            if algebra.truth(claim(inner, limit))
        ]
    return bounds


def _rewritten(difference: Difference, inner: Expr, name: str, t: Symbol) -> Expr | None:
    """A guess at the difference in terms of t, if that leaves fewer symbols that matter."""
    generic = (unequal(Symbol(other), 0) for other in free_symbols(inner))
    assumptions = difference.goal.assumptions.given(*generic, *_bounds(difference, inner, t))
    algebra, equation = Algebra.of(inner - t, assumptions)
    if (root := isolate(algebra, equation, name)) is None:
        return None
    gap = substitute(difference.larger - difference.smaller, {name: root.tree()})
    changed = difference_of(Goal(difference.claim(gap), assumptions))
    return changed.value.tree() if changed and len(changed.names) < len(difference.names) else None


def _checked(difference: Difference, guess: Expr, inner: Expr, t: Symbol) -> Iterator[Reduction]:
    """The new goal is about any t within the bounds. That it gives the old one is a goal too."""
    goal = difference.goal
    same = Relation(
        "==", substitute(guess, {t.name: inner}), difference.larger - difference.smaller
    )
    general = goal.instead(difference.claim(guess), *_bounds(difference, inner, t))
    yield Reduction("a change of variable", (goal.instead(same), general))
