"""The working for a moment, and moments that need a step to be looked at closely."""

from fractions import Fraction as F

import pytest

import derivations
from derivations import E, Var, bernoulli, categorical, maximum, process, symbols, uniform, where
from derivations.judging.judge import judge
from derivations.solving.moment_working import moment_working
from symbolic.errors import InvalidInput
from symbolic.statements.assumptions import Assumptions
from symbolic.tree.building import equal
from symbolic.tree.nodes import as_expr
from symbolic.tree.traversal import substitute

a, d, n, q = symbols("a d n q")
COUNT = Assumptions().given(n >= 1, integers=["n"])


@process(p=a)
def invite(state):
    if bernoulli(state.p):
        state.p += where(bernoulli(q), d, -d)


@process(red=1)
def urn(state, k):
    state.red += bernoulli(state.red / (k + 1))


@process(x=0)
def switch(state):
    state.x = bernoulli(a) if state.x == 0 else bernoulli(q)


def test_the_working_goes_from_one_step_to_the_solution():
    lines = moment_working(E(invite.p, after=n - 1), COUNT, {"p": "S"}, first=1)
    assert [(line.kind, str(line.claim)) for line in lines[1:]] == [
        ("step", "E(S[k + 1] | S_k) == (1 + d*(2*q - 1))*S_k"),
        ("recurrence", "E(S[k + 1]) == (1 + d*(2*q - 1))*E(S[k])"),
        ("start", "E(S[1]) == a"),
        ("solution", "E(p[n - 1]) == a*(1 + d*(2*q - 1))**(n - 1)"),
    ]


def test_a_recurrence_that_was_shown_before_is_left_out():
    def recurrences(*earlier):
        lines = moment_working(Var(invite.p, after=n), COUNT, earlier=earlier)
        return [str(line.claim.left) for line in lines if line.kind == "recurrence"]

    assert recurrences(E(switch.x, after=n)) == ["E(p[k + 1])", "E(p[k + 1]**2)"]
    assert recurrences(E(invite.p, after=n - 1)) == ["E(p[k + 1]**2)"]


@pytest.mark.parametrize(
    "moment", [E(invite.p, after=n), Var(urn.red, after=n), E(switch.x, after=n)]
)
def test_each_line_of_the_working_is_a_claim_about_the_process(moment):
    lines = moment_working(moment, COUNT)
    for line in {line.kind: line for line in lines}.values():
        given, near = COUNT.given(*line.given), equal(line.claim.left, line.claim.right + F(1, 50))
        assert judge(line.claim, given, hints=False).verdict == "proved"
        assert judge(near, given, hints=False).verdict == "refuted"


def test_a_branch_that_is_not_taken_does_not_divide_by_zero(enumerated):
    def step(state, k, draws):
        state.x = (
            draws.bernoulli(F(1, 3))
            if k == 1
            else (state.x * k + draws.bernoulli(F(1, 2))) / (k - 1)
        )

    form = E(process(x=0)(lambda state, k: step(state, k, derivations)).x, after=n).closed_form()
    assert not form.caveat
    for count, (mean, _) in enumerate(enumerated(step, {"x": 0}, lambda state: state.x, 4)):
        at = equal(substitute(form.formula, {"n": as_expr(count)}), mean)
        assert judge(at, Assumptions(), hints=False).verdict == "proved"

    @process(x=0)
    def taken(state, k):
        state.x += 1 if k == 1 else 1 / (k - 2)

    with pytest.raises(InvalidInput, match="divides by zero"):
        E(taken.x, after=3).exact()


def once(change):
    @process(x=0)
    def step(state):
        state.x += change()

    return E(step.x, after=1).exact(), Var(step.x, after=1).exact()


def test_draws_are_compared_with_each_other():
    assert once(lambda: uniform(0, 10) > uniform(0, 6)) == (F(7, 10), F(21, 100))
    assert once(lambda: maximum(uniform(), uniform(), uniform())) == (F(3, 4), F(3, 80))
    assert once(lambda: abs(uniform() - uniform())) == (F(1, 3), F(1, 18))
    assert once(lambda: uniform() + uniform() + uniform() < 1)[0] == F(1, 6)
    values = [max(i, 2 * j - 31) for i in range(90) for j in range(70)]
    mean = F(sum(values), len(values))
    wide = once(
        lambda: maximum(categorical([F(1, 90)] * 90), 2 * categorical([F(1, 70)] * 70) - 31)
    )
    assert wide == (mean, sum((value - mean) ** 2 for value in values) / len(values))


@pytest.mark.parametrize("change", [1, -1])
def test_the_tail_of_a_total_with_no_bound(change):
    @process(total=0, live=1)
    def exploding(state):
        if state.live:
            roll = categorical([F(1, 6)] * 6) + 1
            state.total += where(roll == 1, change, roll)
            state.live = roll == 6

    # Two sixes and then at least a two; or, if a one does not take away, any third roll.
    after = "oo" if change > 0 else 9
    assert E(exploding.total >= 13, after=after).exact() == F(1, 36) * (
        1 if change > 0 else F(5, 6)
    )
