"""An expansion must hold its function's value at every point of its region."""

import random
from contextlib import suppress
from fractions import Fraction

import pytest
from flint import arb, fmpq

from numeric.certified.asymptotics.expansions import Approach
from numeric.certified.balls import ball
from numeric.certified.enclosure import Undefined, Unsupported, enclose
from numeric.certified.precision import flint_precision
from symbolic.notation.text.parser import parse_text

UNARY = [
    "exp({})",
    "exp(-{})",
    "log({})",
    "sqrt({})",
    "cbrt({})",
    "sin({})",
    "cos({})",
    "tan({})",
    "atan({})",
    "asin({})",
    "acos({})",
    "tanh({})",
    "asinh({})",
    "acosh({})",
    "atanh({})",
    "erf({})",
    "erfc({})",
    "erfi({})",
    "Ei({})",
    "Si({})",
    "Ci({})",
    "li({})",
    "gamma({})",
    "loggamma({})",
    "digamma({})",
    "trigamma({})",
    "harmonic({})",
    "harmonic({},3)",
    "zeta({})",
    "Abs({})",
    "floor({})",
    "frac({})",
    "sign({})",
    "sinc({})",
    "acot({})",
    "LambertW({})",
    "fibonacci({})",
    "catalan({})",
    "(-1)^{}",
    "besselj(1,{})",
    "bessely(1/3,{})",
    "besselk(5/2,{})",
    "besseli(2,{})",
    "lowergamma(3/2,{})",
    "expint(2,{})",
    "uppergamma(1/3,{})",
    "betainc(1/2,5/2,0,{})",
    "binomial(1/2,{})",
    "{}^2",
    "{}^(-3)",
    "{}^(2/3)",
    "{}^pi",
    "1/{}",
]
BINARY = [
    "{}+{}",
    "{}-{}",
    "{}*{}",
    "{}/{}",
    "{}+{}",
    "{}*{}",
    "{}^{}",
    "Max({},{})",
    "atan2({},{})",
    "Mod({},{})",
]
LEAVES = ["x", "x", "x", "1/x", "x^2", "x+1", "2*x", "1-x", "1", "2", "1/3", "pi", "0"]
APPROACHES = [
    Approach(None, 1),
    Approach(None, -1),
    Approach(None, 1, whole=True),
    Approach(fmpq(0), 1),
    Approach(fmpq(0), -1),
    Approach(fmpq(1), -1),
]


def random_formula(rng, depth):
    if depth == 0:
        return f"({rng.choice(LEAVES)})"
    form = rng.choice(rng.choice([UNARY, BINARY]))
    return f"({form.format(*(random_formula(rng, rng.randrange(depth)) for _ in range(2)))})"


def compare_at_random(seed):
    """How many points a random expansion could be checked at."""
    rng, checked = random.Random(seed), 0
    expr, approach = parse_text(random_formula(rng, 3)), rng.choice(APPROACHES)
    start = rng.choice([4, 9, 40])
    with flint_precision(128), suppress(Unsupported):
        germ = approach.expand(expr, "x", {}, arb(start), rng.choice([2, 4, 7]))
        for x in [start, start + 1, 3 * start + (not approach.whole) * Fraction(1, 3), 500]:
            target = approach.target
            place = x if target is None else 1 / Fraction(x)
            place = approach.side * Fraction(place) + int(target or 0)
            try:
                value = ball(enclose(expr, {"x": place}, 256))
            except Undefined:
                pytest.fail(f"{expr} has an expansion but no value at {place}")
            assert germ.at(ball(x)).overlaps(value), f"{expr} at {place}"
            checked += value.is_finite()
    return checked


def test_random_expansions_hold_their_functions():
    assert sum(map(compare_at_random, range(300))) > 600


@pytest.mark.parametrize(
    "formula",
    ["sqrt(x^2 + x)", "gamma(x + 1/2)/gamma(x)", "erfc(x + 1)", "besselj(0, x)", "atan(x)^x"],
)
def test_more_terms_give_more_digits(formula):
    with flint_precision(200):
        short, long = (
            Approach(None, 1).expand(parse_text(formula), "x", {}, arb(1000), length).at(arb(1000))
            for length in (6, 14)
        )
    assert short.overlaps(long)
    assert long.rel_accuracy_bits() > short.rel_accuracy_bits() + 20
