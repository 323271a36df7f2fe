"""Random small processes: plain Python, closed form, exact chain and both simulators agree."""

from fractions import Fraction as F
from importlib.util import find_spec

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derivations import processes as api
from numeric.certified.balls import ball
from numeric.certified.enclosure import enclose
from numeric.processes.simulation.runner import simulate

pytestmark = pytest.mark.slow

STEPS = 4
START = {"x": 1, "y": 0, "mode": 0}
numbers = st.sampled_from([F(-1), F(0), F(1, 2), F(1), F(2)])
chances = st.sampled_from([F(0), F(1, 4), F(1, 3), F(1, 2), F(1)])


@st.composite
def steps(draw, linear):
    a, b, c, d, e = (draw(numbers) for _ in range(5))
    p, q = draw(chances), draw(chances)
    kinds = [draw(st.integers(0, 3)) for _ in range(3)]

    def step(s, k, r):
        coin = r.bernoulli(p)
        match kinds[0]:
            case 0:
                s.y = a * s.y + r.categorical([q / 2, 1 - q, q / 2])
            case 1:
                s.y += b * r.bernoulli(q / k)
            case 2:
                s.y = s.y + 1 if coin and r.bernoulli(q) else a
            case 3:
                s.y = a * s.y + r.binomial(2, q) * k
        if kinds[1] == 0:
            s.mode = r.bernoulli(q) if s.mode == 0 else coin
        elif kinds[1] == 1:
            s.mode = min(s.mode + coin, 2)
        s.x = c * s.x + d * s.y + e * s.mode + (kinds[2] - 1) * coin
        if not linear:
            s.x = r.clip(s.x, -2, 3) if kinds[2] % 2 else max(s.x * s.y / 4, s.mode) - abs(s.y) // 2

    return step


def traced(step):
    return api.process(**START)(lambda s, k: step(s, k, api))


@settings(max_examples=20)
@given(steps(linear=True))
def test_closed_form_and_chain_agree_with_plain_python(enumerated, step):
    truth = enumerated(step, START, lambda s: s.x, STEPS)
    for place, statistic in enumerate([api.E, api.Var]):
        moment = statistic(traced(step).x, after="n")
        assert moment.exact(n=STEPS) == truth[STEPS][place]
        formula = moment.closed_form().formula
        for count, pair in enumerate(truth):
            assert abs(ball(enclose(formula, {"n": F(count)}, 128)) - ball(pair[place])) < 1e-9


def assert_simulation_agrees(enumerated, step, engine):
    mean, variance = enumerated(step, START, lambda s: s.x, STEPS)[STEPS]
    moment = api.E(traced(step).x, after=STEPS)
    assert moment.exact() == mean
    question, runs = moment.question, 20_000
    (sample,) = simulate(question.model, question.quantities, STEPS, runs=runs, engine=engine)
    assert abs(sample.mean().value - mean) <= 6 * (variance / runs) ** 0.5 + 1e-9


@settings(max_examples=20)
@given(st.booleans().flatmap(steps))
def test_chain_and_numpy_agree_with_plain_python(enumerated, step):
    assert_simulation_agrees(enumerated, step, "numpy")


@pytest.mark.skipif(not find_spec("numba"), reason="needs the extra `fast`")
@settings(max_examples=3)
@given(st.booleans().flatmap(steps))
def test_numba_agrees_with_plain_python(enumerated, step):
    assert_simulation_agrees(enumerated, step, "numba")
