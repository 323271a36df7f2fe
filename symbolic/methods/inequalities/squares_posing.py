"""A problem, or one cone of it, as polynomials that a sum of squares may show to be positive."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from math import prod

from flint import fmpq_mpoly_ctx

from symbolic.algebra.ring import Poly
from symbolic.methods.inequalities.polynomial_problems import Problem
from symbolic.methods.inequalities.squares_check import Certificate, Positivity

Finder = Callable[[Positivity], Certificate | None]

_MARGIN = 2**20


def is_shown(problem: Problem, find: Finder) -> bool:
    """Each radical is a variable, with its equation."""
    ring = problem.ring
    places, radicals = ring.used([*problem.above, *problem.below])
    usable = [
        (poly, operator)
        for poly, operator in problem.constraints
        if all(radical in radicals for radical in ring.used([poly])[1])
    ]
    places = ring.used([*problem.above, *problem.below, *(poly for poly, _ in usable)])[0]
    places = [*(radical.position for radical in reversed(radicals)), *places]
    context = fmpq_mpoly_ctx.get(("x", max(len(places), 1)), "degrevlex")
    images = dict(zip(places, context.gens(), strict=False))

    def moved(poly: Poly) -> Poly:
        zero = context.constant(0)
        return poly.compose(
            *(images.get(p, zero) for p in range(ring.context.nvars())), ctx=context
        )

    constraints = [images[place] for place in places if place in ring.nonnegative]
    for poly, operator in usable:
        if operator != "==" and not ring.is_nonnegative(poly) and moved(poly) not in constraints:
            constraints.append(moved(poly))
    equations = [moved(poly) for poly, operator in usable if operator == "=="]
    equations += [images[r.position] ** r.order - moved(r.radicand) for r in radicals]
    whole = Positivity(context.constant(problem.sign), tuple(constraints), tuple(equations))
    factors = list(map(moved, (*problem.above, *problem.below)))
    return is_product_shown(whole, factors, find, is_strict=problem.is_strict)


def is_product_shown(
    setting: Positivity, factors: list[Poly], find: Finder, *, is_strict: bool = False
) -> bool:
    """Whether the setting's target, a sign, times the factors is not negative, or positive."""

    def holds(target: Poly) -> bool:
        if is_strict and not target.is_zero():
            target -= max(map(abs, target.coeffs())) / _MARGIN
        problem = replace(setting, target=target)
        if target.is_constant():
            return bool(target.leading_coefficient() > 0)
        return (certificate := find(problem)) is not None and problem.is_shown_by(certificate)

    *short, last = sorted([setting.target, *factors], key=lambda f: (f.total_degree(), len(f)))
    signs = (next((sign for sign in (1, -1) if holds(sign * f)), f) for f in short)
    return holds(prod(signs, start=last))
