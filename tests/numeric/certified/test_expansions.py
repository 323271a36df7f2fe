"""An expansion must hold its function's value at every point of its region."""

import random
from contextlib import suppress
from fractions import Fraction

import pytest
from flint import arb, arb_poly, fmpq

from numeric.certified.asymptotics.convergent import expansion
from numeric.certified.asymptotics.expansions import Approach
from numeric.certified.balls import ball
from numeric.certified.enclosure import Undefined, Unsupported, enclose
from numeric.certified.narrow import DIRECT, values_at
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
        germ = approach.expand(
            expr, "x", {}, arb(start), rng.choice([2, 4, 7, 7, 25 if seed % 8 == 0 else 3])
        )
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


def compare_convergent_at_random(seed):
    """How many of its series had a term, or a remainder, to check."""
    rng = random.Random(seed)
    expr, approach = parse_text(random_formula(rng, 3)), rng.choice(APPROACHES)
    with flint_precision(128):
        short, long = (expansion(approach, expr, "x", {}, n, arb(1)) for n in (6, 40))
        if not (short and long):
            return 0
        for part in long[0] if long[1].is_finite() else ():
            sizes = arb_poly([0, *map(abs, part.series.coeffs()[1:])])
            assert not sizes(long[1]) > part.spread, str(expr)
        parts, radius = short
        first = max(1, int((1 / radius).upper().ceil().unique_fmpz()))
        far = [Fraction(1, 9)] * (not radius.is_finite() and not approach.whole)
        for x in (*far, first, first + 1, 7 * first):
            place = Fraction(x) if approach.target is None else Fraction(1, x)
            place = approach.side * place + int(approach.target or 0)
            t, total = 1 / ball(x), arb(0)
            for part in parts:
                cut_off = arb(0, 1) * part.spread * (t / radius) ** part.series.prec
                scale = t ** arb(part.power) * (-t.log()) ** part.logs
                scale *= (-1) ** int(x * part.alternates)
                total += scale * (arb_poly(part.series.coeffs())(t) + cut_off)
            assert total.overlaps(ball(enclose(expr, {"x": place}, 256))), f"{expr} at {place}"
    return any(part.degree for part in parts)


def test_random_convergent_expansions_hold_their_functions():
    assert sum(map(compare_convergent_at_random, range(600))) > 60


@pytest.mark.parametrize(("formula", "side"), [("loggamma(x - 3/2)", 1), ("Chi(x - 1)", -1)])
def test_a_function_has_no_expansion_outside_its_domain(formula, side):
    approach, expr = Approach(fmpq(0), side), parse_text(formula)
    with flint_precision(64):
        assert expansion(approach, expr, "x", {}, 8, arb(1)) is None
        with pytest.raises(Unsupported):
            approach.expand(expr, "x", {}, arb(16), 4)
        assert approach.expand(parse_text(formula.replace("-", "+")), "x", {}, arb(16), 4).terms


def compare_narrow(expr):
    """At how many places there is a value."""
    found = 0
    for x in map(Fraction, ["-7/2", "-2", "-1", "-1/3", "0", "1/2", "1", "2", "7/3", "12"]):
        with flint_precision(128), suppress(Unsupported):
            try:
                (quick,) = values_at(expr, "x", {}, [ball(x)])
            except Undefined:
                with pytest.raises(Undefined):
                    enclose(expr, {"x": x}, 128)
                continue
            if quick.is_finite():
                assert quick.overlaps(ball(enclose(expr, {"x": x}, 256))), f"{expr} at {x}"
                found += 1
    return found


@pytest.mark.parametrize(
    "formula",
    [
        *(f"{name}(x)" for name in DIRECT),
        *("x^x", "x^(1/2)", "x^(-2)", "0^x", "(-2)^x", "log(x)^0", "1^log(x)", "0*log(x)", "x!"),
        *("binomial(x, 2)", "binomial(2, x)", "binomial(-1/2, x)", "atan(1/x)", "floor(3*x)"),
    ],
)
def test_narrow_balls_have_a_value_only_where_the_formula_has(formula):
    assert compare_narrow(parse_text(formula)) > 2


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
