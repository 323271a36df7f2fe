"""mpmath's methods on their own, without the enclosure that checks them in use."""

import pytest

from numeric.certified.balls import ball
from numeric.certified.enclosure import enclose
from numeric.certified.failures import Undefined
from numeric.certified.precision import mpmath_precision
from numeric.estimates.agreement import agreed_value, estimate
from symbolic.notation.text.parser import parse_text


@pytest.mark.parametrize(
    "formula",
    [
        "Integral(exp(-(x - 100)^2/2), (x, -oo, oo))",
        "Integral(1 + exp(-10^8*(x - 0.3)^2), (x, 0, 1))",
        "Integral(sqrt(1 - x)*log(1 - x), (x, 0, 1))",
        "Integral(Abs(cos(x)), (x, 3, 0))",
        "Integral(x^(-1.1), (x, 1, oo))",
        "Integral(Piecewise((x, x < 3), (0, True)), (x, 0, oo))",
        "Integral(sin(x)/x, (x, 1, oo))",
        "Integral(exp(-x^2/2)*(1 + erf(x - 30)), (x, -oo, oo))",
        "Integral(exp(-x^2/2)*erfc((1 - x)*10^4), (x, 0, oo))",
        "Integral(erfc((4 - x)*10^4)/x^2, (x, 1, oo))",
        "Sum(exp(k)*log(1 + exp(-k))/2^k, (k, 0, oo))",
        "Sum(1/k^(3/2), (k, 1, oo))",
        "Sum((-1)^k/sqrt(k), (k, 1, oo))",
        "Sum(exp(-(k - 70)^2/9), (k, -oo, oo))",
        "Product(1 - 1/2^k, (k, 1, oo))",
        "Limit((1 - cos(x))/x^2, x, 0)",
        "Limit(x^x, x, 0, '+')",
        "Limit(1 + 1/x + erfc(x - 2000), x, oo)",
        "Subs(Derivative(x^x, x, 2), x, 2)",
    ],
)
def test_estimates_meet_the_enclosure(formula):
    with mpmath_precision(64):
        value = agreed_value(parse_text(formula), {})
        assert value.rel_accuracy_bits() > 45
        assert value.overlaps(ball(enclose(parse_text(formula), {}, 100)))


@pytest.mark.parametrize(
    "formula",
    [
        "Sum((-1)^k, (k, 0, oo))",
        "Sum(1/sqrt(k), (k, 1, oo))",
        "Sum(2^k, (k, 0, oo))",
        "Integral(sin(x), (x, 0, oo))",
        "Integral(1/x, (x, 0, 1))",
        "Integral(frac(x) - 1/2 + 1/x^2, (x, 1, oo))",
        "Limit(Abs(x)/x, x, 0)",
        "Subs(Derivative(Abs(x), x), x, 0)",
    ],
)
def test_what_has_no_value_is_given_none(formula):
    with mpmath_precision(64):
        assert not agreed_value(parse_text(formula), {}).is_finite()


def test_a_sparse_series_is_not_cut_short():
    sparse = parse_text("Sum(Piecewise((1/k^2, Mod(k, 100) == 0), (0, True)), (k, 100, oo))")
    with mpmath_precision(64):
        assert agreed_value(sparse, {}).overlaps(enclose(parse_text("pi^2/60000")))


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("Limit(Sum(1/k^2, (k, 1, n)), n, oo)", "pi^2/6"),
        ("Integral(frac(x)/x^2, (x, 1, oo))", "1 - EulerGamma"),
    ],
)
def test_what_has_no_enclosure_is_estimated(formula, expected):
    with mpmath_precision(40):
        value = agreed_value(parse_text(formula), {}, in_floats=False)
        assert value.is_finite() and value.overlaps(enclose(parse_text(expected)))


def test_samples_that_cancel_to_nothing_are_not_believed():
    with mpmath_precision(40):
        limit = parse_text("Limit(exp(x)*(exp(1/x - exp(-x)) - exp(1/x)), x, oo)")
        assert agreed_value(limit, {}).contains(-1)


def test_a_term_that_cannot_be_enclosed_hides_no_peak_or_divergence_in_the_others():
    def series(term):
        return estimate(parse_text(f"Sum(airyai(k) + {term}, (k, 1, oo))"), 50)

    assert series("exp(-(k - 5000)^2)") - series("0") > 1.77
    assert not series("10^-50/k").is_finite()


def test_a_small_term_is_not_taken_for_the_limit():
    with mpmath_precision(64):
        assert agreed_value(parse_text("Limit(erfc(x^3), x, oo)"), {}).contains(0)


@pytest.mark.parametrize(
    ("holed", "whole"),
    [
        ("Sum(1/(k - 10^9)/2^k, (k, 0, oo))", "Sum(1/(k - 10^9 - 1/2)/2^k, (k, 0, oo))"),
        ("Sum(2^k/(k^2 - 10^18), (k, -oo, 0))", "Sum(2^k/(k^2 - 10^17), (k, -oo, 0))"),
        (
            "Integral(exp(-x)*sqrt(10^9 - x), (x, 0, oo))",
            "Integral(exp(-x)*sqrt(10^9 + x), (x, 0, oo))",
        ),
    ],
)
def test_a_hole_beyond_the_samples_leaves_no_value(holed, whole):
    with pytest.raises(Undefined):
        estimate(parse_text(holed), 64)
    assert estimate(parse_text(whole), 64).is_finite()
