import pickle
from decimal import Context, Decimal
from fractions import Fraction

import mpmath
import pytest
from flint import arb
from hypothesis import given
from hypothesis import strategies as st

from numeric.certified.balls import ball
from numeric.certified.precision import flint_precision
from numeric.digits.rounded_inputs import reach
from numeric.digits.rounding import Unsettled, rounded, settle_all
from symbolic.notation.text.parser import parse_text


@given(st.fractions().filter(bool), st.integers(-30, 30), st.integers(1, 25))
def test_rounding_matches_the_decimal_module(value, power, digits):
    value *= Fraction(10) ** power
    result = rounded(value, digits)
    assert Decimal(str(result)) == Context(prec=digits).divide(value.numerator, value.denominator)
    assert len(Decimal(str(result)).as_tuple().digits) == digits
    with flint_precision(120):
        assert rounded(ball(value), digits) in (result, None)


@pytest.mark.parametrize(
    ("value", "digits", "text"),
    [
        ("1/8", 2, "0.12"),
        ("3/8", 2, "0.38"),
        ("0.9996", 3, "1.00"),
        ("-999.6", 3, "-1.00e+3"),
        ("900", 3, "900"),
        ("1e-7", 1, "1e-7"),
        ("0", 5, "0"),
    ],
)
def test_ties_carries_and_layout(value, digits, text):
    assert str(rounded(Fraction(value), digits)) == text


@pytest.mark.parametrize("value", [arb(0, 1e-50), arb(0.125, 1e-50), arb.nan()])
def test_a_ball_across_a_boundary_has_no_rounding(value):
    assert rounded(value, 2) is None
    with pytest.raises(Unsettled):
        settle_all(lambda bits: [value], 2)


def test_ten_thousand_digits_convert_and_pickle():
    (pi,) = settle_all(lambda bits: [arb.pi()], 10_000)
    assert len(str(pi)) == 10_001
    assert pickle.loads(pickle.dumps(pi)) == pi
    assert float(pi) == 3.141592653589793
    with mpmath.workdps(10_010):
        assert abs(mpmath.mpf(pi) - mpmath.pi) < mpmath.mpf(10) ** -9999 / 2


def test_the_reach_of_rounded_inputs_is_tight_though_they_are_coarse():
    with flint_precision(64):
        found = reach(parse_text("(1 - 0.8)*0.8/(1 - 0.8)^2"), 64)
        least, most = arb("0.15") * 0.75 / 0.0625, arb("0.25") * arb("0.85") / arb("0.0225")
        assert found.overlaps(least) and found.overlaps(most)
        assert least - 1e-6 < found < most + 1e-6
