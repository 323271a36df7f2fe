"""Closed forms against a plain loop and against enclosures, which share no code with them."""

from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derivations.judging.kernel import holds
from numeric.certified.enclosure import decide, enclose
from symbolic.algebra.differentiation import differentiate, smoothness_conditions
from symbolic.calculus.closed_forms import NoValue, resolve
from symbolic.notation.text.parser import parse_text
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.elaboration import elaborate
from symbolic.tree.building import call
from symbolic.tree.nodes import as_expr
from symbolic.tree.traversal import substitute

FACTORS = ["k", "n - k", "1/(k + 1)", "(-1)^k", "a^k", "a^(n - k)", "binomial(n, k)", "Abs(k - 2)"]
FUNCTIONS = """
    exp log sqrt cbrt Abs floor frac sin cos tan cot sec csc sinc asin acos atan acot sinh cosh
    tanh coth sech csch asinh atanh erf erfc erfi erfinv erfcinv gamma factorial loggamma digamma
    trigamma harmonic Ei Si Ci li LambertW
"""
OTHERS = """
    asec(1/x) acsc(1/x) acosh(1/x) acoth(1/x) atan2(x,-x^2) root(-x,3) x^x log(2,x) beta(x,2)
    Max(x,x^2) lowergamma(2,x) uppergamma(2,x) polygamma(2,x) polylog(2,x)
"""


def assuming(*facts):
    return Assumptions().given(*map(parse_text, facts), integers=["n"])


def resolved(text, *facts):
    return resolve(parse_text(text), assuming(*facts), holds)


def are_close(first, second, point):
    return decide(call("Abs", first - second) < Fraction(1, 10**9), point)


@settings(max_examples=12)
@given(st.lists(st.sampled_from(FACTORS), min_size=1, max_size=2))
def test_a_finite_sum_agrees_with_a_loop_even_where_its_ratio_is_zero_or_one(factors):
    term = "*".join(f"({factor})" for factor in factors)
    value = resolved(f"Sum({term}, (k, 0, n))", "n >= -1")
    for n, a in product(range(-1, 5) if value else [], [-1, 0, 1, 3]):
        point = {"n": Fraction(n), "a": Fraction(a)}
        terms = (enclose(parse_text(term), {**point, "k": Fraction(k)}) for k in range(n + 1))
        assert enclose(value, point) == sum(terms)


@pytest.mark.parametrize(
    "term",
    [
        "k^2/3^k",
        "1/(factorial(k + 2)*(k + 3))",
        "(k + 1)/factorial(2*k + 1)",
        "(-1)^k/factorial(2*k + 2)",
        "1/((2*k + 3)*4^k)",
        "(-1)^k/((2*k + 1)*3^k)",
        "(-1)^k/(factorial(k)*(2*k + 1))",
        "binomial(2*k, k)/((2*k + 1)*16^k)",
        "binomial(2*k, k)/((k + 1)*8^k)",
        "binomial(1/2, k)*k/2^k",
        "sin(k + 1)/2^k",
    ],
)
def test_a_series_agrees_with_a_long_partial_sum(term):
    partial = parse_text(f"Sum({term}, (k, 0, 60))")
    assert are_close(resolved(f"Sum({term}, (k, 0, oo))"), partial, {})


@pytest.mark.parametrize(
    ("text", "infinity"),
    [
        ("Sum(1/k, (k, 1, oo))", 1),
        ("Sum(-2^k, (k, 0, oo))", -1),
        ("Sum((-1)^k, (k, 0, oo))", 0),
        ("Integral(1/x, (x, -1, 1))", 0),
        ("Integral(exp(x^2)/x, (x, 1, oo))", 1),
        ("Limit(log(x), x, 0, '+')", -1),
        ("Limit(sign(x), x, 0)", 0),
        ("Subs(Derivative(Abs(x), x), x, 0)", 0),
    ],
)
def test_what_has_no_value_says_so(text, infinity):
    with pytest.raises(NoValue) as raised:
        resolved(text)
    assert raised.value.infinity == infinity


def test_what_diverges_only_for_some_parameters_has_no_closed_form():
    assert resolved("Sum(r^k, (k, 0, oo))", "r > 0") is None


@pytest.mark.parametrize("text", [*(f"{name}(x)" for name in FUNCTIONS.split()), *OTHERS.split()])
def test_a_derivative_agrees_with_a_difference_quotient(text):
    expr, h = parse_text(text), Fraction(1, 10**8)
    point = {"x": Fraction(2, 5)}
    above, below = (substitute(expr, {"x": as_expr(point["x"] + step)}) for step in (h, -h))
    assert all(decide(condition, point) for condition in smoothness_conditions(expr, "x"))
    assert are_close(differentiate(expr, "x"), (above - below) / (2 * h), point)


@pytest.mark.parametrize(
    ("claim", "facts", "names"),
    [
        ("E(a*X + Y) == 0", [], {"X", "Y"}),
        ("E(a*X + Y) == 0", ["random(X)"], {"X"}),
        ("E(N*x) == 0", ["x ~ Binomial(N, p)"], {"x"}),
        ("Var(y) == 0", ["y == 2*X", "random(X)"], {"X", "y"}),
        ("Var(X) == u", ["u == E(X)"], {"X"}),
    ],
)
def test_which_names_are_random(claim, facts, names):
    assert elaborate(parse_text(claim), assuming(*facts)).random == names
