from fractions import Fraction

import pytest
import sympy

from numeric.certified.enclosure import enclose
from symbolic.errors import InvalidInput, Unsupported
from symbolic.notation.text.parser import parse_text
from symbolic.propose.bridge import from_sympy, to_sympy
from symbolic.statements.assumptions import Assumptions


@pytest.mark.parametrize(
    "text",
    [
        "-x/(2*y) + sqrt(x)^3 - 0.5*log(x, 2)",
        "cbrt(y) + root(y, 5) + Max(x, y)*Heaviside(y)",
        "Mod(8*Mod(x, 4), 64) + floor(x/2) + gamma(x)/pi",
        "Piecewise((1/x, y > 0 or x < 1), (exp(-y), True))",
        "Sum(k*x, (k, 1, 4)) + Integral(t^2, (t, 0, y))",
    ],
)
def test_the_way_there_and_back_keeps_the_value(text):
    expr, point = parse_text(text), {"x": Fraction(7, 2), "y": Fraction(-8, 3)}
    assert float(enclose(from_sympy(to_sympy(expr)), point)) == pytest.approx(
        float(enclose(expr, point))
    )


@pytest.mark.parametrize(
    "text", ["Limit(f(x), x, 0, '+')", "Derivative(f(x), x, 2)", "Sum(a_i, (i, 1, n))"]
)
def test_the_way_there_and_back_keeps_binders(text):
    expr = parse_text(text, ["f"])
    assert from_sympy(to_sympy(expr)) == expr


def test_symbols_carry_only_the_signs_that_are_assumed():
    facts = Assumptions().given(*map(parse_text, ["1 <= n", "x <= 0", "y > -1"]), integers=["n"])
    n, x, y = (to_sympy(parse_text(name), facts) for name in "nxy")
    assert (n.is_integer, n.is_positive, x.is_nonpositive) == (True, True, True)
    assert (x.is_negative, y.is_positive, y.is_real) == (None, None, True)


@pytest.mark.parametrize("text", ["9^9^9", "factorial(10^9)", "(2*x)^(10^9)", "E(X)"])
def test_what_sympy_cannot_take_is_refused(text):
    with pytest.raises(Unsupported):
        to_sympy(parse_text(text))


def test_a_float_is_the_decimal_that_it_prints_as():
    assert enclose(from_sympy(sympy.Float(-0.1))) == Fraction(-1, 10)


@pytest.mark.parametrize(
    "expr",
    [
        *(sympy.zoo, sympy.nan, sympy.Integral(sympy.Symbol("x")), sympy.Interval(0, 1)),
        sympy.Symbol("w", extended_positive=True),
        sympy.Sum(1, (sympy.Symbol("k"), 3, 1)),
    ],
)
def test_what_is_not_a_formula_is_bad_input(expr):
    with pytest.raises(InvalidInput):
        from_sympy(expr)


@pytest.mark.parametrize(
    "bind",
    [
        lambda f, x: sympy.Integral(f, (x, 0, 1)),
        lambda f, x: sympy.Limit(f, x, 1),
        lambda f, x: sympy.Derivative(f, x),
    ],
)
def test_a_bound_symbol_does_not_capture_its_namesake(bind):
    x, other = sympy.Symbol("x"), sympy.Symbol("x", positive=True)
    with pytest.raises(InvalidInput, match="both called x"):
        from_sympy(bind(x * other, x))
    assert from_sympy(bind(other**2, other)) == from_sympy(bind(x**2, x))


def test_a_function_called_e_is_not_taken_for_an_expectation():
    energy = sympy.Function("E")
    with pytest.raises(InvalidInput, match="another name"):
        from_sympy(energy(sympy.Symbol("t")))
    assert from_sympy(energy(sympy.Symbol("X"))) == parse_text("E(X)")


def test_a_sum_from_a_half_is_refused_since_sympy_counts_in_halves():
    k = sympy.Symbol("k")
    with pytest.raises(InvalidInput, match="whole number"):
        from_sympy(sympy.Sum(k, (k, sympy.S.Half, 5 * sympy.S.Half)))
    assert enclose(from_sympy(sympy.Sum(k, (k, 1, 2)))) == 3
