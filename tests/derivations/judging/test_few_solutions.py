"""Claims whose assumptions are equations with few solutions."""

import pytest

from derivations.judging.judge import judge
from numeric.witnesses.equation_systems import EquationSystem
from symbolic.notation.text.parser import parse_text
from symbolic.statements.assumptions import Assumptions


@pytest.mark.parametrize(
    ("facts", "truth", "near_miss"),
    [
        ("a*r == 3 and a*r^3 == 6", "a^2 == 9/2", "a == 3/sqrt(2)"),
        ("x > 0 and y > 0 and log(x*y^2) == 1 and log(x^3*y) == 2", "log(x) == 3/5", "x == y"),
        ("1/(x - 1) + 1/(x + 2) == 1/2 and x != 0", "x == 4 or x == -1", "x == 4"),
        ("x > 0 and y > x and Abs(x - 2/x) == 2 and Abs(y - 2/y) == 2", "y - x == 2", "x*y == 1"),
        ("x*(y + z) == 5 and y*(z + x) == 8 and z*(x + y) == 9", "x*y == 2", "x*y*z == 6"),
        ("Sum(a + k*d, (k, 1, 4)) == 9 and Sum(a + k*d, (k, 1, 6)) == 15", "d == 1/4", "a == 1"),
    ],
)
def test_what_follows_is_proved_and_a_lost_solution_is_found(facts, truth, near_miss):
    known = Assumptions().given(parse_text(facts))
    assert judge(parse_text(truth), known, seconds=60, hints=False).verdict == "proved"
    assert judge(parse_text(near_miss), known, seconds=60, hints=False).verdict == "refuted"


@pytest.mark.parametrize(
    ("facts", "is_solvable"),
    [
        ("sin(x) + sin(y) == 1 and cos(x) + cos(y) == 3/2", True),
        ("exp(x) + y == 3 and x*y == 1/3 and x > 1/2", True),
        ("sin(x) + sin(y) == 3/2 and cos(x) + cos(y) == 3/2", False),
        # Floats take each of these for solved.
        ("(x - y)^2 + 1 == 1 - 1/10^20", False),
        ("x + y == 1 and 2*x + 2*y == 2 + 1/10^20", False),
        ("x^3 + x == 1 and y == x and y^3 + y >= 1 + 1/10^20", False),
    ],
)
def test_a_solution_is_certified_only_if_there_is_one(facts, is_solvable):
    system = EquationSystem(["x", "y"], Assumptions().given(parse_text(facts)))
    assert system.has_solution() == is_solvable
