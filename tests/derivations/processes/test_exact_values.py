import math
from fractions import Fraction as F

import pytest

from derivations.model.messages import InvalidInput
from derivations.processes import (
    E,
    Var,
    bernoulli,
    binomial,
    clip,
    exp,
    minimum,
    normal,
    poisson,
    process,
    sqrt,
    symbols,
    where,
)

alpha, delta, n, q = symbols("alpha delta n q")


def invitations(moved):
    @process(p=0.5, invited=0, loss=0)
    def invite(state):
        asked, willing = bernoulli(state.p), bernoulli(q)
        state.invited += asked
        state.loss += alpha * asked * (1 - willing) + (1 - alpha) * (1 - asked) * willing
        if asked:
            state.p = moved(state.p, where(willing, delta, -delta))

    return invite


free = invitations(lambda p, change: p + change)
clipped = invitations(lambda p, change: clip(p + change, 0, 1))


def test_the_clipped_walk_matches_other_tools():
    # The figures are icepool's and Storm's.
    walk = clipped.at(delta=0.02, q=0.7, alpha=0.5)
    assert str(E(walk.p, after=100).evaluate()) == "0.940302294744588"
    assert str(Var(walk.p, after=100).evaluate(13)) == "0.008826267537239"
    assert str(E(walk.loss, after=100).evaluate(14)) == "20.311284600576"


def test_a_long_run_is_enclosed_and_agrees_with_its_limit():
    walk = clipped.at(delta=0.1, q=0.6, alpha=0.3)
    assert E(walk.invited, after="oo").exact() == F(743495, 1024)
    assert float(E(walk.invited, after=100_000).evaluate(30)) == 743495 / 1024
    assert float(Var(walk.invited, after=10**6).evaluate()) == pytest.approx(
        float(Var(walk.invited, after="oo").exact())
    )


def test_a_closed_form_serves_only_where_it_is_valid():
    mean = E(free.p, after=n).at(q=0.75, delta=F(1, 10**7))
    assert float(mean.evaluate(n=10**6)) == pytest.approx(math.exp(0.05) / 2)
    with pytest.raises(InvalidInput, match=r"step 7 of invite, from p = -?1?1/10, cannot draw"):
        E(free.p, after=1000).exact(q=0.75, delta=0.1)


def test_a_process_is_valid_past_the_sufficient_condition_if_it_never_gets_there():
    assert E(free.p, after=300).exact(q=0, delta=0.25) == F(3, 4) ** 300 / 2


def test_moments_that_do_not_close_have_exact_values(enumerated):
    def step(s, k, r):
        asked, willing = r.bernoulli(s.p), r.bernoulli(F(4, 5))
        s.p = r.clip(s.p * (1 + asked * (2 * willing - 1) * F(1, 4)), 0, 1)

    walk = invitations(lambda p, change: clip(p * (1 + change), 0, 1)).at(q=0.8, delta=0.25)
    mean, variance = enumerated(step, {"p": F(1, 2)}, lambda s: s.p, 9)[-1]
    assert (E(walk.p, after=9).exact(), Var(walk.p, after=9).exact()) == (mean, variance)


def test_irrational_chances_and_states():
    @process(x=0, y=0)
    def climb(state, k):
        state.x += bernoulli(exp(-sqrt(k + 0 * state.x)))
        state.y = minimum(state.y + bernoulli(0.5) / sqrt(2), 1)

    expected = sum(math.exp(-math.sqrt(k)) for k in range(1, 41))
    assert float(E(climb.x, after=40).evaluate()) == pytest.approx(expected)
    assert float(E(climb.y, after=2).evaluate()) == pytest.approx(0.25 + 0.5**1.5)


def test_the_stationary_law_of_a_chain():
    @process(queue=0)
    def shop(state):
        state.queue = clip(state.queue + where(bernoulli(F(1, 3)), 1, -1), 0, 3)

    assert E(shop.queue == 0, after="oo").exact() == F(8, 15)


def test_a_periodic_chain_is_given_no_limit():
    @process(x=0)
    def urn(state):
        state.x += 1 - 2 * bernoulli(state.x / 3)

    with pytest.raises(InvalidInput, match="periodic"):
        E(urn.x == 0, after="oo").exact()


def test_endless_states_have_exact_moments_if_these_close():
    @process(size=1)
    def family(state):
        state.size = poisson(2 * state.size) + binomial(state.size, 0.5)

    assert E(family.size, after=3).exact() == F(5, 2) ** 3


def test_too_many_states_point_to_simulation():
    @process(x=0)
    def continuous(state):
        state.x = abs(state.x + normal())

    @process(x=0.5)
    def branching(state):
        state.x = (state.x + bernoulli(state.x * (1 - state.x))) / 2

    for endless in continuous, branching:
        with pytest.raises(InvalidInput, match="simulate"):
            E(endless.x, after=50).exact()


@pytest.mark.parametrize("steps", [-1, 2.5, n])
def test_the_number_of_steps_must_be_a_count(steps):
    with pytest.raises(InvalidInput, match=r"number of steps|needs a value for n"):
        E(free.p, after=steps).exact(q=0.5, delta=0)


def test_a_quantity_need_only_be_defined_at_the_end():
    @process(x=0)
    def count(state):
        state.x += bernoulli(q)

    assert E(1 / count.x, after=10).exact(q=1) == F(1, 10)
    with pytest.raises(InvalidInput, match="after 10 steps the quantity divides by zero"):
        E(1 / count.x, after=10).exact(q=0.5)
