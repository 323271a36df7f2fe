from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import product

import mpmath
import pytest
from flint import arb, ctx

from numeric.certified import balls
from numeric.certified.enclosure import Undefined, Unsupported, decide, enclose
from numeric.certified.formal import FORMALS
from numeric.certified.precision import flint_precision
from symbolic.notation.text.parser import parse_text


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("0.1 + 0.2", "3/10"),
        ("(27/8)^(2/3)", "9/4"),
        ("cbrt(-8) + root(-32, 5)", "-4"),
        ("0^0 + 0*pi + 1^pi", "2"),
        ("log(1) + exp(0) + sin(0) + log(8, 4)", "5/2"),
        ("floor(100*pi) + ceiling(-1/2) + Mod(-7, 3)", "316"),
        ("binomial(-1, 3) + binomial(3, 5) + binomial(1/2, 2)", "-9/8"),
        ("harmonic(4) + beta(2, 3) + zeta(-1)", "25/12"),
        ("Sum(k^2, (k, 1, 10)) + Sum(k, (k, 3, 2)) + Sum(k, (k, 1/2, 5/2))", "388"),
        ("Product(1 + 1/k, (k, 1, 5000))", "5001"),
        ("Piecewise((log(-1), pi < 3), (2, True))", "2"),
    ],
)
def test_rational_values_are_exact(formula, expected):
    value = enclose(parse_text(formula))
    assert isinstance(value, Fraction)
    assert value == Fraction(expected)


@pytest.mark.parametrize(
    "formula",
    ["1/0", "0^-1", "(-8)^(1/3)", "log(3 - pi)", "gamma(-2)", "asin(2)", "Piecewise((1, pi < 3))"],
)
def test_a_point_outside_the_domain_is_undefined(formula):
    with pytest.raises(Undefined):
        enclose(parse_text(formula))


@pytest.mark.parametrize(
    "formula", ["1/x", "0/x", "0*log(x)", "sqrt(x)^0", "sin(1/x)", "Piecewise((1, x > 0))"]
)
def test_a_ball_that_straddles_the_edge_of_the_domain_says_nothing(formula):
    assert not enclose(parse_text(formula), {"x": arb(0, 1)}).is_finite()


@pytest.mark.parametrize(
    ("formula", "logarithm"),
    [("9^9^9", 9**9 * mpmath.log(9)), ("factorial(10^9)", mpmath.loggamma(10**9 + 1))],
)
def test_huge_values_become_balls(formula, logarithm):
    assert float(enclose(parse_text(formula)).log()) == pytest.approx(float(logarithm), rel=1e-12)


def test_terms_of_a_sequence_come_from_the_point():
    total = parse_text("Sum(i*x_i, (i, 1, n))")
    assert enclose(total, {"n": Fraction(2), "x_1": Fraction(5), "x_2": Fraction(7)}) == 19
    with pytest.raises(Unsupported, match="x_2"):
        enclose(total, {"n": Fraction(2), "x_1": Fraction(5)})


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("exp(pi*sqrt(163)) < 640320^3 + 744", True),
        ("exp(pi*sqrt(163)) == 640320^3 + 744", False),
        ("sin(1)^2 + cos(1)^2 == 1", None),
        ("sin(1)^2 + cos(1)^2 != 1", None),
        ("not log(-1) > 0", None),
        ("1 < 0 and log(-1) > 0", False),
        ("1 < 0 => log(-1) > 0", True),
        ("pi < oo and integer(6/3)", True),
        ("x^2 >= 0", True),
        ("x >= 0", None),
    ],
)
def test_unknown_never_passes_for_true_or_false(condition, expected):
    assert decide(parse_text(condition), {"x": arb(0, 1)}) is expected


@pytest.mark.parametrize(
    "formula",
    [
        "sin(7*pi/6) + 1/2",
        "sqrt(8) - 2*sqrt(2)",
        "log(1000)/log(10) - 3",
        "exp(2*log(3)) - 9",
        "atan(sqrt(3)) - pi/3",
        "gamma(5/2)^2 - 9*pi/16",
        "GoldenRatio^2 - GoldenRatio - 1",
    ],
)
def test_formal_constants_cancel_exactly_and_near_misses_do_not(formula):
    with flint_precision(64):
        assert FORMALS.compile(parse_text(formula))({}) == 0
        assert FORMALS.compile(parse_text(formula + " + exp(-1000)"))({}) != 0


def test_threads_keep_their_own_precision_and_leave_the_users_alone():
    before, total = ctx.prec, parse_text("Sum(sqrt(k), (k, 1, 200))")
    precisions = [64, 2000] * 8
    with ThreadPoolExecutor(4) as pool:
        values = list(pool.map(lambda bits: enclose(total, {}, bits), precisions))
    assert all(
        abs(x.rel_accuracy_bits() - bits) < 12 for x, bits in zip(values, precisions, strict=True)
    )
    assert ctx.prec == before


def test_exact_arithmetic_agrees_with_fractions_own():
    values = [Fraction(a, b) for a in (-36, -1, 0, 1, 10, 3**50) for b in (1, 4, 6, 15, 7**30)]
    for a, b in product(values, values):
        pairs = [(balls.add, a + b), (balls.subtract, a - b), (balls.multiply, a * b)]
        for operation, wanted in pairs + ([(balls.divide, a / b)] if b else []):
            found = operation(a, b)
            assert (found.as_integer_ratio(), hash(found)) == (
                wanted.as_integer_ratio(),
                hash(wanted),
            )
        assert balls.power(a, Fraction(3)) == a**3
