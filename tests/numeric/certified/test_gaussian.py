from fractions import Fraction

import mpmath
import pytest
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st

from derivations.model.formulas import read
from numeric.certified import balls
from numeric.certified.enclosure import enclose
from numeric.certified.gaussians import gaussian, panels, taylor
from numeric.certified.gaussians.recognition import enclose_gaussian_integral
from numeric.certified.precision import flint_precision, mpmath_precision

means = st.fractions(-8, 8, max_denominator=12)
deviations = st.fractions(Fraction(1, 3), 4, max_denominator=12)
wild = st.tuples(
    st.sampled_from([0, 1, -40, 1000, Fraction(1, 3)]),
    st.sampled_from([1, 7, Fraction(1, 1000), 10**6, "sqrt(pi)"]),
)


def constant(expr, bits):
    return enclose(expr, {}, bits)


def integrals(arms, bits, lower=None, **options):
    pairs = [(read(mean), read(deviation) ** 2) for mean, deviation in arms]
    lower = None if lower is None else read(lower)
    return gaussian.integrals(pairs, constant, bits, lower=lower, **options)


@settings(max_examples=8)
@given(st.lists(st.tuples(means, deviations), min_size=1, max_size=5), means, st.booleans())
def test_an_enclosure_is_tight_and_contains_the_value_of_mpmath(arms, lower, truncate):
    (ball,) = integrals(arms, 50, lower, truncate=truncate, wanted=[0])
    assert ball.rel_accuracy_bits() > 42
    with mpmath_precision(80):
        laws = [tuple(map(mpmath.mpmathify, arm)) for arm in arms]
        start = mpmath.mpmathify(lower)
        masses = [mpmath.ncdf(m - start, 0, s) if truncate else 1 for m, s in laws]

        def integrand(x):  # Divided by the answer, since quad's tolerance is absolute.
            others = zip(laws[1:], masses[1:], strict=True)
            below = [
                (mass - mpmath.ncdf(m - x, 0, s)) / mass if m < start else
                (mpmath.ncdf(x, m, s) - truncate * mpmath.ncdf(start, m, s)) / mass
                for (m, s), mass in others
            ]  # fmt: skip
            return mpmath.npdf(x, *laws[0]) * mpmath.fprod(below) / masses[0] / float(ball)

        cuts = [start + step for step in (0, 0.125, 0.5, *range(2, 24, 2), 32, 64)]
        ratio = mpmath.quad(integrand, cuts, method="gauss-legendre")
        assert ball.contains(arb(ratio) * float(ball))


@given(st.lists(wild, min_size=1, max_size=5), st.sampled_from([None, 0, 3, "-pi"]))
def test_the_chances_sum_to_one_and_each_is_tight(arms, lower):
    chances = integrals(arms, 64, lower, truncate=lower is not None)
    assert all(ball.rel_accuracy_bits() > 50 for ball in chances)
    with flint_precision(200):
        assert sum(chances).contains(1)


@given(wild, wild)
def test_two_arms_match_the_law_of_their_difference(first, second):
    gap, spread = f"{second[0]} - ({first[0]})", f"({first[1]})^2 + ({second[1]})^2"
    with flint_precision(400):
        w = balls.ball(constant(read(f"({gap})/sqrt(2*({spread}))"), 400))
        tail = (-w * w).exp() * (w * w).hypgeom_u(0.5, 0.5) / arb.pi().sqrt() if w > 1 else w.erfc()
        assert integrals([first, second], 100)[0].overlaps(tail / 2)


@pytest.mark.parametrize("rule", ["recurrence", "nodes"])
@pytest.mark.parametrize("weighted", [False, True])
def test_the_error_bounds_hold_when_the_errors_are_large(monkeypatch, rule, weighted):
    arms = [(10, 4), (7, 1), (5, 2)]
    exact = integrals(arms, 200, 1, truncate=True, weighted=weighted)
    learn = panels.Budget.learn

    def careless(budget, panel):
        budget.relative, strict = arb(2) ** -12, budget.relative
        learn(budget, panel)
        budget.relative = strict

    monkeypatch.setattr(panels.Budget, "learn", careless)
    monkeypatch.setattr(taylor, "few_enough", lambda *_: rule == "recurrence")
    for rough, tight in zip(
        integrals(arms, 64, 1, truncate=True, weighted=weighted)[:3], exact, strict=False
    ):
        assert rough.contains(tight)
        assert 4 < rough.rel_accuracy_bits() < 40


def recognised(text):
    return enclose_gaussian_integral(read(text), constant, 100)


@pytest.mark.parametrize(
    ("integral", "value"),
    [
        ("Integral(exp(-x^2)*erfc(-x)^2, (x, -oo, oo))", "4*sqrt(pi)/3"),
        ("Integral(-E^(-t*t)*(1/2 + erf(t)/2), (t, 0, oo))", "-3*sqrt(pi)/8"),
        ("Integral(exp(2x)*exp(-x^2)*(1 - erf(1 - x)), (x, -oo, oo))", "E*sqrt(pi)"),
        ("Integral(exp(-x^2)*(2 - erfc(x - pi))/3, (x, -oo, oo))", "sqrt(pi)*erfc(pi/sqrt(2))/3"),
    ],
)
def test_a_density_times_distribution_functions_is_recognised(integral, value):
    ball = recognised(integral)
    assert ball.overlaps(constant(read(value), 200))
    assert ball.rel_accuracy_bits() > 85


@pytest.mark.parametrize(
    "body",
    [
        "exp(-x^2)*erfc(x)",
        "exp(-x^2)*erf(x)",
        "exp(-x^2)*(2 + erf(x))",
        "exp(-x^2)*(1 + erf(x^2))",
        "exp(-x^2)*(x + erf(x))",
        "exp(-x^2)*(1 + erf(x) + erf(2x))",
        "exp(-x^2)/(1 + erf(x))",
        "exp(-x^2)*(1 + erf(0*x))",
        "x*exp(-x^2)*(1 + erf(x))",
        "exp(x^2)*(1 + erf(x))",
        "exp(-x)*(1 + erf(x))",
        "1 + erf(x)",
    ],
)
def test_a_near_miss_is_not_recognised(body):
    assert recognised(f"Integral({body}, (x, 0, oo))") is None
