"""Integrals, series, products, limits and derivatives against their known values."""

import random
from fractions import Fraction
from types import SimpleNamespace

import pytest
from flint import arb, fmpq

from numeric.certified.asymptotics.convergent_tails import integral_near, sum_beyond
from numeric.certified.asymptotics.expansions import Approach
from numeric.certified.balls import ball
from numeric.certified.enclosure import Diverges, Undefined, Unsupported, enclose
from numeric.certified.gauss_legendre import integrate
from numeric.certified.precision import flint_precision
from symbolic.algebra.differentiation import differentiate
from symbolic.notation.text.parser import parse_text
from symbolic.tree import nodes as tree
from symbolic.tree.traversal import substitute

X = tree.Symbol("x")
DECAYING = ["exp(-x/3)", "1/(x + 1)", "x^(-1/3)", "exp(-x^2/50)", "log(x + 1)/x", "1/sqrt(x^2 + 7)"]
BOUNDED = ["1", "cos(2*x)", "sin(x + 1)", "atan(x)", "erf(x - 3)", "x/(x + 4)", "tanh(x/2)"]


def assert_tightly_encloses(expr, expected, point=None):
    with flint_precision(200):
        value = ball(enclose(expr, point, 80))
        assert value.overlaps(ball(enclose(expected, point, 200))), str(expr)
    assert value.rel_accuracy_bits() > 60, str(expr)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("Integral(exp(-(x-100)^2/2)/sqrt(2*pi), (x, -oo, oo))", "1"),
        (
            "Integral(exp(-(x-116)^2/(2*3.81^2))/(3.81*sqrt(2*pi)), (x, 0, oo))",
            "erfc(-116/3.81/sqrt(2))/2",
        ),
        ("Integral(exp(-(x-10^6)^2*10^6), (x, -oo, oo))", "sqrt(pi)/1000"),
        ("Integral(sqrt(x), (x, 1, 4))", "14/3"),
        ("Integral(sqrt(1-x)*log(1-x), (x, 0, 1))", "-4/9"),
        ("Integral(x^2*log(x)^2, (x, 0, 3))", "9*log(3)^2-6*log(3)+2"),
        ("Integral(log(x-1/3)^2, (x, 4/3, 1/3))", "-2"),
        ("Integral(x*sqrt(5-x), (x, 1, 5))", "208/15"),
        ("Integral(Abs(x-1)*sqrt(x), (x, 0, 4))", "8"),
        ("Integral(sqrt(x)*floor(x), (x, 0, 2))", "(4*sqrt(2)-2)/3"),
        ("Integral(sqrt(x)*(x^99+1), (x, 0, 1))", "2/201+2/3"),
        ("Integral(exp(-x)/sqrt(x), (x, 0, oo))", "sqrt(pi)"),
        ("Integral(Abs(sin(x)*cos(x)), (x, 0, 2*pi))", "2"),
        ("Sum(1/k^2, (k, 1, oo))", "pi^2/6"),
        ("Sum(k/((k+2)*(k+4)*(k+8)), (k, 1, oo))", "4/35"),
        ("Integral(sqrt(x^2-9)/x, (x, -5, -3))", "3*acos(3/5)-4"),
        ("Integral(sqrt(1-(x-1)^2), (x, 0, 1))", "pi/4"),
        ("Integral(sqrt(cos(x)^2)*cos(x)/(1+sin(x)^2), (x, -pi/2, pi/2))", "(sqrt(2)-1)*pi"),
        ("Integral(1/(pi*(1+x^2)), (x, -oo, oo))", "1"),
        ("Integral(exp(-x^2/2)*(1+erf(x/sqrt(2)))/(2*sqrt(2*pi)), (x, -oo, oo))", "1/2"),
        ("Integral(Abs(x)*exp(-x^2/2), (x, -oo, oo))", "2"),
        ("Integral(sin(x)/x, (x, 0, oo))", "pi/2"),
        ("Integral(sin(x)/x, (x, -oo, oo))", "pi"),
        ("Integral(sin(x)^2/x^2, (x, 0, oo))", "pi/2"),
        ("Integral(sin(x^2), (x, 0, oo))", "sqrt(pi/8)"),
        ("Integral(cos(x)/(1+x^2), (x, -oo, oo))", "pi/E"),
        ("Integral(cos(x)/sqrt(x), (x, 0, oo))", "sqrt(pi/2)"),
        ("Integral(sin(1/x), (x, 0, 1))", "sin(1)-Ci(1)"),
        ("Integral(exp(-x)*cos(10*x), (x, 0, oo))", "1/101"),
        ("Integral(x^3/(exp(x)-1), (x, 0, oo))", "pi^4/15"),
        ("Integral(log(sin(x)), (x, 0, pi))", "-pi*log(2)"),
        ("Integral(sqrt(tan(x)), (x, 0, pi/2))", "pi/sqrt(2)"),
        ("Integral(x^x, (x, 0, 1))", "-Sum((-k)^(-k), (k, 1, oo))"),
        ("Integral(x^(-0.999), (x, 0, 1))", "1000"),
        ("Integral(1/x^1.001, (x, 1, oo))", "1000"),
        ("Integral(1/(x*log(x)^2), (x, 2, oo))", "1/log(2)"),
        ("Integral(log(x)*log(1-x), (x, 0, 1))", "2-pi^2/6"),
        ("Integral(log(x)/(1+x^2), (x, 0, 1))", "-Catalan"),
        ("Integral((x-1)/log(x), (x, 0, 1))", "log(2)"),
        ("Integral(log(log(1/x)), (x, 0, 1))", "-EulerGamma"),
        ("Integral(exp(-x)*log(x), (x, 0, oo))", "-EulerGamma"),
        ("Integral(x*exp(-x-exp(-x)), (x, -oo, oo))", "EulerGamma"),
        ("Integral(exp(-cosh(x)), (x, 0, oo))", "besselk(0, 1)"),
        ("Integral(exp(-log(x)^2/2), (x, 0, oo))", "sqrt(2*pi*E)"),
        ("Integral(1/sqrt(Abs(x-1/3)), (x, 0, 1))", "2*sqrt(1/3)+2*sqrt(2/3)"),
        ("Integral(log(Abs(x^2-2)), (x, 0, 2))", "2*log(2)-4+sqrt(2)*log(3+2*sqrt(2))"),
        ("Integral(floor(x^2), (x, 0, 2))", "5-sqrt(2)-sqrt(3)"),
        ("Integral(Piecewise((x, x<1), (2-x, x<2), (0, True)), (x, 0, oo))", "1"),
        ("Integral(Min(1, 1/x^2), (x, -oo, oo))", "4"),
        ("Integral(atan(x)/x/(1+x^2), (x, 0, oo))", "pi*log(2)/2"),
        ("Integral(asin(x)/x, (x, 0, 1))", "pi*log(2)/2"),
        ("Integral(erfc(x)^2, (x, 0, oo))", "(2-sqrt(2))/sqrt(pi)"),
        ("Integral(besselj(0, x), (x, 0, oo))", "1"),
        ("Integral(besselj(1, x)/x, (x, 0, oo))", "1"),
        ("Integral(loggamma(x), (x, 0, 1))", "log(2*pi)/2"),
        ("Integral(1/cosh(x), (x, -oo, oo))", "pi"),
        ("Integral(x^(pi-1)*exp(-x), (x, 0, oo))", "gamma(pi)"),
        ("Integral(x^100*exp(-x), (x, 0, oo))", "100!"),
        ("Integral(x^500*(1-x)^700, (x, 0, 1))", "beta(501, 701)"),
        ("Integral(exp(-x/10^6), (x, 0, oo))", "10^6"),
        ("Integral(exp(-sqrt(x)), (x, 0, oo))", "2"),
        ("Integral(1/(1+x^pi), (x, 0, oo))", "1/sin(1)"),
        ("Integral((x-sin(x))/x^3, (x, 0, oo))", "pi/4"),
        ("Integral(1/(10^-12+x^2), (x, -1, 1))", "2*10^6*atan(10^6)"),
        ("Integral(sin(1000*x), (x, 0, 3))", "(1-cos(3000))/1000"),
        ("Integral(exp(-1/x)/x^2, (x, 0, 1))", "1/E"),
        ("Integral(Abs(sin(x))*exp(-x), (x, 0, oo))", "coth(pi/2)/2"),
        ("Integral(exp(-x)*lowergamma(2.5, x), (x, 0, oo))", "gamma(2.5)/2^2.5"),
        ("Integral(x^(-1/2)*(1-x)^(-1/2)*betainc(1/2, 1/2, 0, x), (x, 0, 1))", "pi^2/2"),
        ("Integral(x*Integral(t^(1/2)*(1-t), (t, 0, x)), (x, 0, 1))", "4/21-4/45"),
        ("Integral(exp(x*y), (y, 0, 1), (x, 0, 1))", "Ei(1)-EulerGamma"),
        ("Integral(x*y, (y, 0, x), (x, 0, 1))", "1/8"),
        ("Integral(1, (y, 0, sqrt(1-x^2)), (x, -1, 1))", "pi/2"),
        ("Integral(cbrt(x), (x, -1, 8))", "45/4"),
        ("Integral(LambertW(x), (x, 0, E))", "E-1"),
        ("Integral(x^2, (x, 3, 0))", "-9"),
        ("Integral(1/(1+sqrt(x))^3, (x, 0, oo))", "1"),
        ("Integral((x^2-1)/log(x), (x, 0, 1))", "log(3)"),
        ("Integral(x/sqrt(log(1/x)), (x, 0, 1))", "sqrt(pi/2)"),
        ("Sum((-1)^(k^2+k)/k^2+(-1)^(3*k+1)/k, (k, 1, oo))", "pi^2/6+log(2)"),
        ("Sum((-150)^k/k!, (k, 0, oo))", "exp(-150)"),
        ("Sum(1/k^3000, (k, 100, oo))", "zeta(3000, 100)"),
        ("Sum((-1)^(k+1)/k, (k, 1, oo))", "log(2)"),
        ("Sum((-1)^k/(2*k+1), (k, 0, oo))", "pi/4"),
        ("Sum((-1)^k*log(k)/k, (k, 1, oo))", "EulerGamma*log(2)-log(2)^2/2"),
        ("Sum(sin(k)/k, (k, 1, oo))", "(pi-1)/2"),
        ("Sum(sin(k)^2/k^2, (k, 1, oo))", "(pi-1)/2"),
        ("Sum(Mod(k, 2)/k^2, (k, 1, oo))", "pi^2/8"),
        ("Sum(factorial2(2*k - 1)/factorial2(2*k)/(2*k + 1), (k, 0, oo))", "pi/2"),
        ("Limit(x*log(x) + 1, x, 0)", "1"),
        ("Sum(1/k!, (k, 0, oo))", "E"),
        ("Sum((-30)^k/k!, (k, 0, oo))", "exp(-30)"),
        ("Sum(k^2*exp(-1000)*1000^k/k!, (k, 0, oo))", "1001000"),
        ("Sum(k*0.999^k, (k, 0, oo))", "999000"),
        ("Sum(1/k^1.01, (k, 1, oo))", "zeta(1.01)"),
        ("Sum(harmonic(k)/k^2, (k, 1, oo))", "2*zeta(3)"),
        ("Sum(1/k-log(1+1/k), (k, 1, oo))", "EulerGamma"),
        ("Sum(binomial(2*k, k)/4^k/(2*k+1), (k, 0, oo))", "pi/2"),
        ("Sum(1/binomial(2*k, k), (k, 0, oo))", "4/3+2*pi/(9*sqrt(3))"),
        ("Sum(binomial(1/2, k), (k, 0, oo))", "sqrt(2)"),
        ("Sum(binomial(5, k), (k, 0, oo))", "32"),
        ("Sum(exp(-pi*k^2), (k, -oo, oo))", "pi^(1/4)/gamma(3/4)"),
        ("Sum(1/(k^2+1), (k, -oo, oo))", "pi*coth(pi)"),
        ("Sum(1/(k^2+10^6), (k, 0, oo))", "(1+1000*pi*coth(1000*pi))/(2*10^6)"),
        ("Sum(zeta(k)-1, (k, 2, oo))", "1"),
        ("Sum(atan(1/(k^2+k+1)), (k, 0, oo))", "pi/2"),
        ("Sum(floor(k/2)/2^k, (k, 0, oo))", "2/3"),
        ("Sum(1/k, (k, 1, 10^12))", "harmonic(10^12)"),
        ("Sum(sqrt(k), (k, 1, 10^9))", "harmonic(10^9, -1/2)"),
        ("Sum(k^3, (k, 1, 10^9))", "(10^9*(10^9+1)/2)^2"),
        ("Product(4*k^2/(4*k^2-1), (k, 1, oo))", "pi/2"),
        ("Product((k^3-1)/(k^3+1), (k, 2, oo))", "2/3"),
        ("Product(cos(1/2^k), (k, 1, oo))", "sin(1)"),
        ("Product(1-1/k, (k, 2, oo))", "0"),
        ("Limit((1-1/n)^n, n, oo)", "1/E"),
        ("Limit((1-cos(x))/x^2, x, 0)", "1/2"),
        ("Limit((2^a-1)/a, a, 0)", "log(2)"),
        ("Limit(factorial(n)*exp(n)/(n^n*sqrt(n)), n, oo)", "sqrt(2*pi)"),
        ("Limit(sqrt(n^2+n)-n, n, oo)", "1/2"),
        ("Limit(x/sqrt(x^2+1), x, -oo)", "-1"),
        ("Limit(t*log(exp(3/t)+exp(2/t)), t, 0, '+')", "3"),
        ("Limit(harmonic(n)-log(n), n, oo)", "EulerGamma"),
        ("Limit((sin(tan(x))-tan(sin(x)))/x^7, x, 0)", "-1/30"),
        ("Limit(x^x, x, 0, '+')", "1"),
        ("Limit(x*sin(1/x), x, 0)", "0"),
        ("Limit((-1)^n/n, n, oo)", "0"),
        ("Limit(n/factorial(n)^(1/n), n, oo)", "E"),
        ("Limit(gamma(x)-1/x, x, 0)", "-EulerGamma"),
        ("Limit(x*exp(x^2)*erfc(x), x, oo)", "1/sqrt(pi)"),
        ("Limit(Piecewise((x^2, x<=2), (5*x-7, True)), x, 2, '+')", "3"),
        ("Limit(floor(x), x, 1, '-')", "0"),
        ("Subs(Derivative(x^x, x, 2), x, 1)", "2"),
        ("Subs(Derivative(zeta(x), x), x, 0)", "-log(2*pi)/2"),
        ("Subs(Derivative(besselj(x, 1), x), x, 0)", "pi*bessely(0, 1)/2"),
        ("Subs(Derivative(tan(x), x, 15), x, 0)", "1903757312"),
        ("Integral(besselk(0, x), (x, 0, oo))", "pi/2"),
        ("Limit(sqrt(x^3 - x^4) + 1, x, 0)", "1"),
        ("binomial(-10^9, 10^6 + 1)", "-binomial(10^9 + 10^6, 10^6 + 1)"),
        ("Mod(2^(10^20), 1001)", "Mod(2^40, 1001)"),
        ("Subs(Derivative(x*Abs(x), x), x, 0)", "0"),
        ("Integral(sqrt(1+Derivative(cosh(x), x)^2), (x, 0, 1))", "sinh(1)"),
    ],
)
def test_known_values(formula, expected):
    assert_tightly_encloses(parse_text(formula), parse_text(expected))


@pytest.mark.parametrize(
    ("formula", "sign"),
    [
        ("Integral(1/x, (x, 0, 1))", 1),
        ("Integral(1/x, (x, -1, 1))", 0),
        ("Integral(1/x^2, (x, -1, 2))", 1),
        ("Integral(sin(x), (x, 0, oo))", 0),
        ("Integral(x/(1+x^2), (x, -oo, oo))", 0),
        ("Integral(tan(x), (x, 0, 2))", 0),
        ("Integral(1/(x*log(x)), (x, 2, oo))", 1),
        ("Integral(sin(x)^2/x, (x, 1, oo))", 1),
        ("Integral(exp(x), (x, 0, oo))", 1),
        ("Sum(1/k, (k, 1, oo))", 1),
        ("Sum((-1)^k, (k, 1, oo))", 0),
        ("Sum((-2)^k, (k, 1, oo))", 0),
        ("Sum(sin(k), (k, 1, oo))", 0),
        ("Sum(1/(k*log(k)), (k, 2, oo))", 1),
        ("Sum((-1)^k/(sqrt(k)+(-1)^k), (k, 2, oo))", -1),
        ("Sum(k!/100^k, (k, 1, oo))", 1),
        ("Product(1+1/k, (k, 1, oo))", 1),
        ("Limit(Abs(x)/x, x, 0)", 0),
        ("Limit(sin(1/x), x, 0)", 0),
        ("Limit(sign(x)*sqrt(10^-100 - x), x, 0)", 0),
        ("Limit(1/x^2, x, 0)", 1),
        ("Limit(sin(x), x, oo)", 0),
    ],
)
def test_divergence_is_proved_with_its_direction(formula, sign):
    with pytest.raises(Diverges) as raised:
        enclose(parse_text(formula))
    assert (raised.value.sign, raised.value.expr) == (sign, parse_text(formula))


@pytest.mark.parametrize(
    "formula",
    [
        "Integral(sqrt(x), (x, -1, 1))",
        "Integral(log(1-x), (x, 0, oo))",
        "Sum(1/k^2, (k, 0, oo))",
        "Sum(1/(k-500)^2, (k, 0, oo))",
        "Subs(Derivative(Abs(x), x), x, 0)",
    ],
)
def test_a_gap_in_the_domain_is_found(formula):
    with pytest.raises(Undefined):
        enclose(parse_text(formula))


def test_a_gap_is_found_in_a_part_that_cancels():
    with pytest.raises((Undefined, Unsupported)):
        enclose(parse_text("Integral(sqrt(x) + 0*sqrt(1 - x), (x, 0, 2))"))


def test_a_limit_that_exists_for_a_sequence_only_is_neither_given_nor_denied():
    with pytest.raises(Unsupported):
        enclose(parse_text("Limit(sin(pi*n), n, oo)"))


@pytest.mark.parametrize(
    "body", ["(1 + sin(pi*x))^x", "frac(x)^x", "(cos(pi*x)^2)^x", "x*cos(2*pi*x)"]
)
def test_a_function_does_not_get_the_limit_of_its_values_at_whole_numbers(body):
    with pytest.raises(Unsupported):
        enclose(parse_text(f"Limit({body}, x, oo)"))


@pytest.mark.parametrize(
    ("body", "value"),
    [("(1/n - 1/2)^n", 0), ("(1 + (-1)^n/n^2)^n", 1), ("(-1)^n*cos(pi*n)", 1)],
)
def test_a_formula_that_needs_whole_numbers_has_the_limit_of_its_sequence(body, value):
    assert enclose(parse_text(f"Limit({body}, n, oo)")) == value


def test_an_odd_integrand_gives_exactly_zero_only_if_it_is_integrable():
    assert enclose(parse_text("Integral(sin(x^3)*exp(-x^4), (x, -oo, oo))")) == Fraction(0)
    assert enclose(parse_text("Integral(sin(x^3)*exp(-x^4), (x, -1, 2))")) > 0


@pytest.mark.parametrize("s", [Fraction(1, 1000), Fraction(7, 3), Fraction(10**4)])
def test_parameters_come_from_the_point(s):
    moment = parse_text("Integral(x^2*exp(-(x - m)^2/(2*s^2))/(s*sqrt(2*pi)), (x, -oo, oo))")
    assert_tightly_encloses(moment, parse_text("m^2 + s^2"), {"m": Fraction(-50), "s": s})


@pytest.mark.parametrize("goal", [2, 12, 40])
def test_each_bound_holds_where_it_is_far_larger_than_the_rounding(goal):
    def runge(x):
        return 1 / (1 + 25 * x * x)

    with flint_precision(300):
        f = SimpleNamespace(bound=runge, height=runge, values=lambda xs: [*map(runge, xs)])
        pairs = [(integrate(f, arb(0), arb(1), goal, arb(1), 10**4), arb(5).atan() / 5)]
        body = parse_text("log(x)^2/(1 - x)")
        x, near = integral_near(Approach(fmpq(0), 1), body, "x", {}, arb(4), goal, None)
        primitive = "2*polylog(3, t) - 2*log(t)*polylog(2, t) - log(t)^2*log(1 - t)"
        pairs.append((near, enclose(parse_text(primitive), {"t": 1 / x}, 300)))
        for term, whole in [
            ("1/(k^2 + k)", "1"),
            ("(-1)^k*log(k)/k", "EulerGamma*log(2) - log(2)^2/2"),
            ("(-1)^k/(2*k - 1)", "-pi/4"),
        ]:
            start, tail = sum_beyond(parse_text(term), "k", {}, 1, goal)
            rest = parse_text(f"{whole} - Sum({term}, (k, 1, {start - 1}))")
            pairs.append((tail, ball(enclose(rest, {}, 300))))
        for value, truth in pairs:
            assert value.contains(truth)
            assert 2**-200 < value.rad() < 2 ** (6 - goal)


def vanishing_function(seed):
    rng = random.Random(seed)
    return parse_text("*".join(map(rng.choice, [DECAYING, BOUNDED, BOUNDED])))


@pytest.mark.parametrize("seed", range(5))
def test_the_integral_of_a_derivative_is_the_change(seed):
    f = vanishing_function(seed)
    integral = tree.Integral(-differentiate(f, "x"), X, tree.ONE, tree.INFINITY)
    assert_tightly_encloses(integral, substitute(f, {"x": tree.ONE}))


@pytest.mark.parametrize("seed", range(5))
def test_a_telescoping_series_is_its_first_term(seed):
    f = vanishing_function(seed)
    series = tree.Sum(f - substitute(f, {"x": X + 1}), X, tree.ONE, tree.INFINITY)
    assert_tightly_encloses(series, substitute(f, {"x": tree.ONE}))
