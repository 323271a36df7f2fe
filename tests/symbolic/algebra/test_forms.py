"""The normal form, signs and ranges, against plain evaluation of the tree."""

from fractions import Fraction
from random import Random

import pytest

from numeric.certified.balls import ball, sign
from numeric.certified.enclosure import decide, enclose
from numeric.certified.failures import Undefined
from numeric.certified.precision import flint_precision
from symbolic.algebra.forms import coefficients, factors, is_zero, sign_of, simplify
from symbolic.algebra.intervals import Interval
from symbolic.algebra.ranges import range_of
from symbolic.errors import Unsupported
from symbolic.notation.text.parser import parse_text
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.templates import instance

ROUNDS = 150
LEAVES = ["x", "y", "n", "k", "x", "n", "1", "2", "3", "1/2", "-1", "2/3", "pi", "E", "0"]
SHAPES = [
    *["u + v", "u - v", "u*v", "u/v", "-u", "u^2"] * 4,
    *["u^v", "u^n", "u^(n - 1)", "u^(2*k)", "u^(1/3)", "u^(-3/2)", "u^3", "cbrt(u)", "root(u, 4)"],
    *["exp(u)", "log(u)", "sqrt(u)", "Abs(u)", "exp(u/2)", "exp(u*log(v))", "log(u*v)"] * 2,
    *["sin(u)", "cos(u)", "tan(u)", "sin(pi*u)", "cos(pi*u/2)", "asin(u)", "acos(u)", "atan(u)"],
    *["sin(asin(u)/2)", "cos(3*atan(u)/2)", "sin(2*acos(u) + v)"],
    *["sinh(u)", "tanh(u)", "asinh(u)", "acosh(u)", "atanh(u)", "erf(u)", "erfc(u)", "atan2(u, v)"],
    *["floor(u)", "ceiling(u)", "Mod(u, v)", "sign(u)", "Max(u, v)", "Min(u, v)", "acot(u)"],
    *["factorial(u)", "gamma(u)", "binomial(u, v)", "binomial(u, k)", "harmonic(u)", "beta(u, v)"],
    *["gamma(u)*gamma(1 - u)", "factorial(u + 2)/factorial(u)", "fibonacci(n + 2) - fibonacci(n)"],
    *["Piecewise((u, v > 0), (v, True))", "RisingFactorial(u, k)", "digamma(u)", "cos(pi/5)*u"],
]
FACTS = ["x > 0", "x >= 0", "x < 0", "y <= 1", "y > 0", "x < y", "n >= 0", "n >= 1", "k >= 0"]
FACTS += ["k <= n", "x*y >= 0", "x <= pi/2", "x >= -1", "x != 0", "n < 0", "x + y <= 1"]
VALUES = [Fraction(v) for v in ["0", "1", "-1", "2", "1/2", "-1/2", "1/3", "-7/4", "3", "9/10"]]


def random_expr(random, depth):
    if depth == 0 or random.random() < 0.1:
        return parse_text(random.choice(LEAVES))
    parts = random_expr(random, depth - 1), random_expr(random, depth - 1)
    return instance(random.choice(SHAPES), *parts)


def value_at(expr, point):
    """None where there is no value, or no sharp one."""
    try:
        value = enclose(expr, point, 200)
    except (Undefined, Unsupported):
        return None
    return value if ball(value).rad() < 1e-30 and abs(ball(value)) < 1e15 else None


def samples(seed):
    """An expression, some assumptions, and its values at points that meet them."""
    random = Random(seed)
    expr = random_expr(random, random.choice([2, 3]))
    facts = [parse_text(fact) for fact in random.sample(FACTS, random.randrange(4))]
    points = [
        {name: random.choice(VALUES) for name in "xy"}
        | {name: Fraction(random.randrange(-2, 5)) for name in "nk"}
        for _ in range(12)
    ]
    found = [(p, value_at(expr, p)) for p in points if all(decide(fact, p) for fact in facts)]
    known = [(point, value) for point, value in found if value is not None]
    return expr, Assumptions().given(*facts, integers="nk"), known


def test_the_normal_form_keeps_every_value_and_every_sign():
    compared = 0
    with flint_precision(200):
        for expr, assumptions, known in map(samples, range(ROUNDS)):
            form, signs = simplify(expr, assumptions), sign_of(expr, assumptions)
            for point, value in known:
                assert sign(value) in {*signs, None}, (str(expr), point)
                try:
                    gap = ball(enclose(form, point, 200)) - ball(value)
                except Unsupported:
                    continue
                except Undefined:
                    pytest.fail(f"{form}, the form of {expr}, is undefined at {point}")
                assert not abs(gap) > 1e-20, (str(expr), str(form), point)
                compared += 1
    assert compared > ROUNDS


def test_a_range_holds_every_value_in_its_box():
    with flint_precision(200):
        for expr, _, known in map(samples, range(ROUNDS)):
            for some in (known[:1], known[:2], known) if known else ():
                box = {
                    n: Interval(min(p[n] for p, _ in some), max(p[n] for p, _ in some))
                    for n in "xynk"
                }
                low, high, low_open, high_open = range_of(expr, box)
                for _, value in some:
                    for end, is_open, side in ((low, low_open, -1), (high, high_open, 1)):
                        if isinstance(end, Fraction):
                            gap = value - end if isinstance(value, Fraction) else value - ball(end)
                            assert sign(gap) not in (side, *[0] * is_open), (str(expr), box)


def test_a_range_is_tight_for_a_monotone_function():
    low, high, low_open, high_open = range_of(
        parse_text("exp(-x)"), {"x": Interval(Fraction(0), float("inf"), False, True)}
    )
    assert (low, high, low_open, high_open) == (0, 1, True, False)


@pytest.mark.parametrize(
    ("zero", "near_miss"),
    [
        ("log(x^2) - 2*log(Abs(x))", "sqrt(x^2) - x"),
        ("exp(x/2)*exp(x/3) - exp(5*x/6)", "exp(x/2)*exp(x/3) - exp(x/6)"),
        ("factorial(n + 1) - (n + 1)*factorial(n)", "factorial(n + 1) - n*factorial(n)"),
        ("cos(pi/7) - cos(2*pi/7) + cos(3*pi/7) - 1/2", "cos(pi/7) - cos(2*pi/7) - 1/2"),
        ("f(x + 1) - f(1 + x)", "f(x + 1) - f(x) - f(1)"),
        ("Sum(i*x, (i, 1, n)) - Sum(j*x, (j, 1, n))", "Sum(i*j, (i, 1, n)) - Sum(j*j, (j, 1, n))"),
    ],
)
def test_zero_is_told_from_a_near_miss(zero, near_miss):
    assert is_zero(parse_text(zero, ["f"]))
    assert not is_zero(parse_text(near_miss, ["f"]))


def test_factors_and_coefficients():
    constant, found = factors(parse_text("(2*x^2 - 2)/(x + 1)^3"))
    assert (constant, {(str(f), n) for f, n in found}) == (2, {("x - 1", 1), ("x + 1", -2)})
    assert list(map(str, coefficients(parse_text("(x + a)^2/b"), "x"))) == [
        "a**2/b",
        "2*a/b",
        "1/b",
    ]
    assert coefficients(parse_text("x*exp(x)"), "x") is None


@pytest.mark.parametrize("text", ["9^9^9", "factorial(10^9)", "(x + y + z + 1)^500", "oo - oo"])
def test_what_is_too_large_is_not_worked_out(text):
    assert len(str(simplify(parse_text(text)))) < 40
    assert not is_zero(parse_text(text))
