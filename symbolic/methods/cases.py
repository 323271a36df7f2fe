"""Case splits: on the pieces of Abs, Min, Max and Piecewise, and on signs that a form needs."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from math import inf

from symbolic.algebra.ring import Atom, Ratio
from symbolic.methods.difference import Difference, may_assume, on_comparisons
from symbolic.statements.domain import negation
from symbolic.statements.goal import Oracle, Reduction
from symbolic.statements.templates import evaluated_parts, unfold, with_part
from symbolic.tree.nodes import TRUE, Call, Expr, Piecewise, Pow, as_expr


@on_comparisons
def by_pieces(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    goal = difference.goal
    for node in evaluated_parts(goal.statement):
        if not isinstance(pieces := _pieces(node), Piecewise):
            continue
        (value, when), *others = pieces.branches
        rest = others[0][0] if others and others[0][1] == TRUE else Piecewise(tuple(others))
        truth = difference.algebra.truth(when) if others else True
        if truth is not None or may_assume(goal, when):
            cases = [(value, when)] * (truth is not False) + [(rest, negation(when))] * (not truth)
            subgoals = (
                goal.instead(with_part(goal.statement, node, piece), *[case] * (truth is None))
                for piece, case in cases
            )
            yield Reduction("cases", tuple(subgoals), final=True)
            return


@on_comparisons
def by_signs(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    """Powers, roots and binomials have simpler forms once the signs inside them are known."""
    for atom in difference.nested_atoms:
        for value in _deciding(atom, difference):
            for split in difference.split_on(value, oracle):
                yield replace(split, final=True)


@on_comparisons
def by_corners(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    """A broken line in one variable is least at a corner or an end, unless it falls for ever."""
    value = difference.value
    sizes = [atom for atom in value.atoms() if atom.kind == "Abs" and atom.argument]
    inner = [atom.argument for atom in sizes if atom.argument]
    if not sizes or difference.operator not in (">", ">="):
        return
    if not all(part.bottom.is_one() and part.top.total_degree() == 1 for part in (value, *inner)):
        return
    x, *others = {atom for part in (value, *inner) for atom in part.atoms()} - {*sizes}
    if others or any(part.atoms() != [x] for part in inner):
        return

    def weights(part: Ratio) -> dict[Atom | None, Fraction]:
        return {power[0][0] if power else None: c for c, power in part.ring.terms(part.top)}

    outer, lines = weights(value), [(w[x], w.get(None, 0)) for w in map(weights, inner)]

    def height(t: Fraction) -> Fraction:
        bends = (outer[s] * abs(a * t + b) for s, (a, b) in zip(sizes, lines, strict=True))
        return sum(bends, outer.get(None, 0) + outer.get(x, 0) * t)

    low, high = x.values[:2]
    places = [t for t in (low, high, *(-b / a for a, b in lines)) if isinstance(t, Fraction)]
    places = sorted(t for t in places if low <= t <= high)
    rays = [(end, side) for end, side in [(0, -1), (-1, 1)] if x.values[end % 2] == side * inf]
    if places and all(height(places[i] + side) >= height(places[i]) for i, side in rays):
        least = min(map(height, places))
        yield Reduction("corners", (difference.goal.instead(difference.claim(as_expr(least))),))


def _pieces(node: Expr) -> Expr:
    while (definition := unfold(node)) and isinstance(node, Call):
        node = definition
    return node


def _deciding(atom: Atom, difference: Difference) -> list[Ratio]:
    algebra = difference.algebra
    match atom:
        case Atom(Pow(base, exponent), "power") if algebra.convert(exponent).fraction() is None:
            return [algebra.convert(base), algebra.convert(exponent)]
        case Atom(Call("binomial", (n, k))) if algebra.facts.is_whole(algebra.convert(k)):
            return [algebra.convert(part) for part in (k, n - k, n)]
        case Atom(_, "Abs", Ratio() as inner):
            return [inner]
        case Atom(Call("LambertW"), _, Ratio() as inner):  # Which branch undoes x log x.
            return [algebra.ring.value(a) + 1 for a in inner.atoms() if a.kind == "log"]
    return []
