from types import SimpleNamespace

import pytest
from hypothesis import find, given

from derivations.model.formulas import read_condition
from derivations.model.messages import InvalidInput
from derivations.processes import E, Var, bernoulli, process
from derivations.testing import assert_agrees, parameters
from symbolic.statements.assumptions import Assumptions

FACTS = ["0 < p < 1", "n >= 2", "integer(n)", "n*p <= 3"]
SOURCE = SimpleNamespace(assumptions=Assumptions().given(*map(read_condition, FACTS)))


@process(x=0)
def coins(state):
    state.x += bernoulli("p")


@given(parameters(SOURCE))
def test_parameters_meet_the_assumptions_and_suit_an_assertion(values):
    assert 0 < values["p"] < 1
    assert values["n"] in range(2, 21)
    assert values["n"] * values["p"] <= 3
    assert_agrees("n*p*(1 - p)", Var(coins.x, after="n"), **values)


def test_parameters_reach_the_edges():
    assert find(parameters(SOURCE), lambda values: values["n"] * values["p"] == 3)


def test_impossible_assumptions_are_refused():
    with pytest.raises(InvalidInput, match="meet the assumptions"):
        parameters(SOURCE, "p > 2")


def test_a_wrong_formula_fails_with_both_values():
    with pytest.raises(AssertionError, match="the process gives 1 and the formula 1/2"):
        assert_agrees("n*p**2", E(coins.x, after="n"), n=2, p=0.5)
    with pytest.raises(AssertionError, match="refuted at n = "):
        assert_agrees("n*p**2", E(coins.x, after="n"))
