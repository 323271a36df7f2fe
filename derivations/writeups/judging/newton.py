"""Points at which some equations hold, found in floats by Newton's method."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache

from flint import arb_mat

from derivations.writeups.shapes import has, unknowns
from numeric.certified.interpreter import by_identity
from numeric.certified.precision import flint_precision
from numeric.witnesses.floats import Floats, Function
from symbolic.tree import nodes as tree
from symbolic.tree.building import terms_of
from symbolic.tree.nodes import Expr, Relation, Symbol
from symbolic.tree.traversal import map_children

SIGN = Symbol("plus_or_minus")
"""The whole number that is the exponent of -1 where an author wrote a double sign."""
_ARITHMETIC = tree.Add, tree.Neg, tree.Mul, tree.Div, tree.Pow, tree.Call, Relation, Symbol
_STEPS, _SETTLED, _NUDGE = 60, 1e-14, 1e-7
_MOST_CRAWLS = 5
_FLOATS = Floats()


@by_identity
def in_plain_letters(expr: Expr) -> Expr:
    """With a letter for each part that is not plain arithmetic, such as f(2), x_i or a sum."""
    if isinstance(expr, _ARITHMETIC) or not (unknowns(expr) or has(expr, tree.Binder)):
        return map_children(expr, in_plain_letters)
    return Symbol(str(expr))


@lru_cache(maxsize=256)
def _terms(equation: Relation) -> list[Function]:
    parts = (*terms_of(equation.left), *(-term for term in terms_of(equation.right)))
    return [_FLOATS.function(part) for part in parts]


def solution_near(
    equations: Sequence[Relation], start: Mapping[str, Fraction]
) -> dict[str, Fraction] | None:
    return _solution(tuple(equations), tuple((name, float(x)) for name, x in start.items()))


@lru_cache(maxsize=1024)  # Links that follow one another have the same premises.
def _solution(
    equations: tuple[Relation, ...], start: tuple[tuple[str, float], ...]
) -> dict[str, Fraction] | None:
    """Each step is the shortest that would do, so what the equations leave free stays generic."""
    point, crawls = dict(start), 0
    names, sides = [name for name in point if name != SIGN.name], list(map(_terms, equations))

    def gaps(at: Mapping[str, float]) -> list[float]:
        return [sum(term(at) for term in terms) for terms in sides]

    now = gaps(point)
    for _ in range(_STEPS):
        sizes = [sum(abs(term(point)) for term in terms) for terms in sides]
        if not all(map(math.isfinite, now)) or max(map(abs, point.values()), default=0) > 1e12:
            return None
        if all(abs(gap) <= _SETTLED * size + 1e-30 for gap, size in zip(now, sizes, strict=True)):
            return {name: _tidied(value) for name, value in point.items()}
        nudges = {name: _NUDGE * (abs(point[name]) + 1e-6) for name in names}
        slopes = [
            [(a - b) / h for a, b in zip(gaps({**point, x: point[x] + h}), now, strict=True)]
            for x, h in nudges.items()
        ]
        if (step := _shortest(slopes, now)) is None:
            return None
        for share in (1, 0.5, 0.25, 0.1, 0.02):
            moved = point | {x: point[x] - share * dx for x, dx in zip(names, step, strict=True)}
            if math.hypot(*(then := gaps(moved))) < math.hypot(*now):
                crawls += math.hypot(*then) > 0.9 * math.hypot(*now)
                point, now = moved, then
                break
        else:
            return None
        if crawls > _MOST_CRAWLS:
            return None
    return None


def _shortest(slopes: list[list[float]], gaps: list[float]) -> list[float] | None:
    if not slopes or not all(math.isfinite(x) for row in slopes for x in row):
        return None
    with flint_precision(128):
        transposed, wanted = arb_mat(slopes), arb_mat([[gap] for gap in gaps])
        try:
            step = transposed * (transposed.transpose() * transposed).solve(wanted)
        except ZeroDivisionError:
            return None
        return [float(x) for x in step.entries()]


def _tidied(value: float) -> Fraction:
    simple = Fraction(value).limit_denominator(10_000)
    return simple if abs(simple - value) < 1e-12 * (1 + abs(value)) else Fraction(value)
