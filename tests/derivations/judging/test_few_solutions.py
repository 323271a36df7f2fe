"""Claims whose assumptions are equations with few solutions."""

import pytest

from derivations.judging.judge import judge
from symbolic.notation.text.parser import parse_text
from symbolic.statements.assumptions import Assumptions


@pytest.mark.parametrize(
    ("facts", "truth", "near_miss"),
    [
        ("a*r == 3 and a*r^3 == 6", "a^2 == 9/2", "a == 3/sqrt(2)"),
        ("x > 0 and y > 0 and log(x*y^2) == 1 and log(x^3*y) == 2", "log(x) == 3/5", "x == y"),
        ("1/(x - 1) + 1/(x + 2) == 1/2 and x != 0", "x == 4 or x == -1", "x == 4"),
    ],
)
def test_what_follows_is_proved_and_a_lost_solution_is_found(facts, truth, near_miss):
    known = Assumptions().given(parse_text(facts))
    assert judge(parse_text(truth), known, seconds=60, hints=False).verdict == "proved"
    assert judge(parse_text(near_miss), known, seconds=60, hints=False).verdict == "refuted"
