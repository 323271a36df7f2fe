from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from numeric.certified.enclosure import decide
from symbolic.algebra.presentation import tidy
from symbolic.notation.text.parser import parse_text
from symbolic.statements.assumptions import Assumptions
from symbolic.tree.building import call

PARTS = ["x", "1 - y", "x - y", "2", "sqrt(2)", "sqrt(y)", "exp(-x)", "log(y)", "log(3)", "y^x"]


@pytest.mark.parametrize(
    ("derived", "expected"),
    [
        ("n/2 - 1/2", "(n - 1)/2"),
        ("-q + 1", "1 - q"),
        ("-alpha*n*p*q + alpha*n*p", "alpha*n*p*(1 - q)"),
        ("alpha*n*(1 - q)*p", "alpha*n*(1 - q)*p"),
        ("sqrt(-log(t^-4)/(2*n))", "sqrt(2*log(t)/n)"),
        ("p_1*(2*delta*q - delta + 1)^(i - 1)", "p_1*(1 + delta*(2*q - 1))**(i - 1)"),
        ("n^3/3 + n^2/2 + n/6", "n*(n + 1)*(2*n + 1)/6"),
        ("(r*r^(n - 1) - 1)/(r - 1)", "(1 - r**n)/(1 - r)"),
        ("log(t) + log(n) - 2*log(2)", "log(n*t/4)"),
    ],
)
def test_a_result_is_set_as_a_person_would(derived, expected):
    known = Assumptions().given(parse_text("t > 1 and n >= 1"))
    assert str(tidy(parse_text(derived), known)) == expected


@given(st.lists(st.tuples(st.sampled_from("+-*/"), st.sampled_from(PARTS)), max_size=5))
def test_tidying_keeps_the_value(steps):
    expr = parse_text("x" + "".join(f"{operator}({part})" for operator, part in steps))
    point = {"x": Fraction(-3, 2), "y": Fraction(2, 7)}
    assert decide(call("Abs", tidy(expr) - expr) < Fraction(1, 10**9), point)
