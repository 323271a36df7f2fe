"""Each named function on balls, and off the real line."""

import random
from contextlib import suppress
from fractions import Fraction

import pytest
from flint import acb, arb

from numeric.certified.analytic import bound_near
from numeric.certified.balls import ball, between, is_finite
from numeric.certified.failures import Undefined, Unsupported
from numeric.certified.functions import CONSTANTS, apply
from numeric.certified.precision import flint_precision
from symbolic.functions import names
from symbolic.notation.text.parser import parse_text
from symbolic.tree.nodes import Call, Symbol, as_expr

SHAPES = [(name, count) for name, counts in names.FUNCTIONS.items() for count in counts[:2]]
VALUES = [
    Fraction(x) for x in ["-7/3", "-2", "-1", "-3/10", "0", "1/5", "1/2", "1", "2", "17/5", "6"]
]


def cases(name, count):
    rng = random.Random(name)
    if name == "betainc":
        return [(VALUES[6], VALUES[9], VALUES[4], x) for x in VALUES]
    if count == 1:
        return [(x,) for x in VALUES]
    return [tuple(rng.choices(VALUES, k=count)) for _ in range(40)]


def value_of(name, arguments):
    with suppress(Undefined, Unsupported):
        if is_finite(value := apply(name, *arguments)):
            return ball(value)
    return None


def test_every_constant_but_infinity_has_a_value():
    assert set(CONSTANTS) == names.CONSTANTS - {"oo"}


@pytest.mark.parametrize(("name", "count"), SHAPES)
def test_a_ball_speaks_for_every_point_in_it(name, count):
    for *fixed, x in cases(name, count):
        for points in ([x, x + Fraction(1, 7), x + Fraction(3, 4)], [x - Fraction(1, 10**6), x]):
            with flint_precision(64), suppress(Unsupported):
                try:
                    whole = ball(apply(name, *fixed, between(points[0], points[-1])))
                except Undefined:
                    assert all(value_of(name, [*fixed, at]) is None for at in points)
                    continue
                for at in points * whole.is_finite():
                    assert whole.overlaps(ball(apply(name, *fixed, at))), (fixed, at)


@pytest.mark.parametrize(("name", "count"), SHAPES)
def test_a_function_called_holomorphic_is_real_and_meets_the_mean_value_property(name, count):
    def continued(fixed, z):
        call = Call(name, (*map(as_expr, fixed), Symbol("z")))
        return bound_near(call, {"z": z})

    for *fixed, x in cases(name, count):
        with flint_precision(80), suppress(Unsupported):
            box = acb(arb(0, 0.02), arb(0, 0.02))
            if continued(fixed, ball(x) + box).is_finite():
                circle = [ball(x) + (acb(2 * k + 1) / 12).exp_pi_i() / 100 for k in range(12)]
                mean = sum(continued(fixed, z) for z in circle) / 12
                value = ball(apply(name, *fixed, x))
                assert not abs(mean - value) > 1e-9 * (1 + abs(value)), (fixed, x)


@pytest.mark.parametrize("formula", ["1/(exp(z) - 1)", "(2*cosh(z) + z)^-2", "z/(3 + sinh(z))"])
def test_a_quotient_of_exponentials_is_bounded_on_a_wide_box_unless_it_holds_a_pole(formula):
    expr = parse_text(formula)
    with flint_precision(64):
        bound = bound_near(expr, {"z": acb(arb(20, 15), arb(0, 15))})
        for z in [acb(5), acb(5, 3), acb(6, -14), acb(35, 9)]:
            assert bound.is_finite() and bound.overlaps(bound_near(expr, {"z": z}))
        assert not bound_near(expr, {"z": acb(arb(10, 15), arb(0, 15))}).is_finite()
