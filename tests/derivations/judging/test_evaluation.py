import mpmath
import pytest

from derivations import E, InvalidInput, bernoulli, evaluate, process


def test_digits_are_significant_rounded_and_certified():
    value = evaluate("exp(pi*sqrt(163)) - 640320^3 - 744", digits=50)
    with mpmath.workdps(120):
        expected = mpmath.exp(mpmath.pi * mpmath.sqrt(163)) - 640320**3 - 744
        assert str(value) == mpmath.nstr(expected, 50, strip_zeros=False, min_fixed=0)
    assert value.certified


@pytest.mark.parametrize("engine", ["arb", "mpmath"])
def test_both_engines_find_a_peak_far_from_the_origin(engine):
    density = "Integral(exp(-(x - 116)^2/(2*3.81^2))/(3.81*sqrt(2*pi)), (x, 0, oo))"
    value = evaluate(density, digits=20, engine=engine)
    assert (str(value), value.certified) == ("1." + "0" * 19, engine == "arb")


def test_mpmath_is_not_fooled_by_losing_the_same_digits_twice():
    assert str(evaluate("1 + (exp(1e-200) - 1)*1e200", 5, engine="mpmath")) == "2.0000"


@pytest.mark.parametrize(
    ("formula", "text"),
    [
        ("sin(pi)", "0"),
        ("sin(1)^2 + cos(1)^2 - 1", "0"),
        ("Integral(x, (x, 0, 1/2))", "0.12"),
        ("1/8 + exp(-5000)", "0.13"),
        ("exp(-10^4) + 1 - 1", "1.1e-4343"),
    ],
)
def test_ties_and_zeros_end_and_near_misses_are_told_apart(formula, text):
    assert str(evaluate(formula, digits=2)) == text


def test_without_an_enclosure_the_digits_are_marked():
    value = evaluate("Integral(airyai(x), (x, 0, oo))", digits=10)
    assert (str(value), value.certified) == ("0.3333333333", False)


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("x + y", {}, "free symbols x, y"),
        ("1 < 2", {}, "claim"),
        (float("nan"), {}, "NaN"),
        ("tan(pi/2)", {}, "undefined"),
        ("1 + Integral(1/x, (x, 0, 1))", {}, r"Integral\(1/x, \(x, 0, 1\)\) diverges"),
        ("Sum((-1)^k, (k, 0, oo))", {"engine": "mpmath"}, "diverges"),
        ("sin(9^9^9)", {}, "cannot establish"),
        ("Sum(sin(k^2), (k, 1, 10^7))", {"timeout": 0.1}, "time ran out"),
        ("pi", {"digits": 100_001}, "100,000"),
        ("pi", {"digits": 0}, "digits"),
        ("pi", {"engine": "numpy"}, "engine"),
        ("pi", {"timeout": -1}, "timeout"),
    ],
)
def test_bad_input_is_named(formula, options, message):
    with pytest.raises(InvalidInput, match=message):
        evaluate(formula, **options)


def test_an_inner_sum_with_a_closed_form_leaves_the_outer_one_certified():
    value = evaluate("Sum(Sum(1/(j^2*k^3), (j, 1, k)), (k, 1, oo))")
    assert value == evaluate("3*zeta(2)*zeta(3) - 9/2*zeta(5)")


def test_the_moments_of_a_process_are_worked_out():
    @process(heads=0)
    def toss(state):
        state.heads += bernoulli(0.25)

    assert str(evaluate(E(toss.heads, after=10) / 3, digits=4)) == "0.8333"
