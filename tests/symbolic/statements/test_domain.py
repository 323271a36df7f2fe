import pytest

from symbolic.notation.text.parser import parse_text
from symbolic.statements.domain import conditions_of, may_not_exist


@pytest.mark.parametrize(
    ("text", "conditions"),
    [
        ("x^2 + 1/2 + 2^x", []),
        ("log(1/x)", ["x != 0", "1/x > 0"]),
        ("x^(-1/2) + y^(1/3) + cbrt(z)", ["x > 0", "y >= 0"]),
        ("x^n", ["x != 0 or n >= 0"]),
        ("factorial(n) + tan(x)", ["n >= 0", "cos(x) != 0"]),
        ("Piecewise((1/x, y > 0), (log(x), True))", ["y > 0 => x != 0", "y <= 0 => x > 0"]),
        ("Piecewise((1, x > 0), (2, x < 0))", ["x > 0 or x < 0"]),
        ("x > 1 => log(x) > 0", ["x > 1 => x > 0"]),
        ("Sum(1/(i*a), (i, 1, n))", ["n >= 0"]),
        ("Sum(i/a, (i, 1, n))", ["n >= 0", "1 <= n => a != 0"]),
        ("Sum(Sum(1, (j, i + 2, n)), (i, 1, x))", ["integer(x)", "x >= 0"]),
        ("Derivative(log(x), x)", ["x > 0"]),
        ("Limit(sin(x)/x, x, 0)", []),
    ],
)
def test_the_conditions_of_an_expression(text, conditions):
    assert list(map(str, conditions_of(parse_text(text), {"n"}))) == conditions


@pytest.mark.parametrize(
    ("text", "is_doubtful"),
    [
        ("Sum(1/k, (k, 1, oo))", True),
        ("Sum(1/k, (k, 1, n))", False),
        ("1 + Integral(1/x, (x, 0, 1))", True),
        ("Integral(x, (x, 0, 1))", False),
        ("Derivative(Abs(x), x)", True),
        ("Derivative(f(x), x)", False),
    ],
)
def test_what_may_not_exist(text, is_doubtful):
    assert may_not_exist(parse_text(text, ["f"])) == is_doubtful
