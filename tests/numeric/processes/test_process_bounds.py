import pytest

from derivations.processes import E, bernoulli, clip, exp, normal, poisson, process, uniform, where
from numeric.processes.bounds import STRAY, bounds, rounding_matters


def question(update):
    @process(x=0)
    def walk(state):
        state.x = update(state.x)

    return E(walk.x, after=10).question


@pytest.mark.parametrize(
    ("update", "expected"),
    [
        (lambda x: x + uniform(-1, 2), (-10, 20)),
        (lambda x: clip(x + normal(), -1, 3), (-1, 3)),
        (lambda x: max(0, x) + where(bernoulli(0.5), 1, 2), (1, 20)),
        (lambda x: abs(x + normal(1, 2)), (0, 10 + 20 * STRAY)),
    ],
)
def test_bounds_are_those_of_the_most_extreme_runs(update, expected):
    asked = question(update)
    low, high = bounds(asked.model, asked.quantities[0], 10)
    assert low <= expected[0] <= expected[1] <= high
    assert (low, high) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    "update", [lambda x: exp(normal()), lambda x: 1 / uniform(), lambda x: x + poisson(1)]
)
def test_heavy_tails_get_no_bounds(update):
    asked = question(update)
    assert bounds(asked.model, asked.quantities[0], 10) is None


@pytest.mark.parametrize(
    ("update", "matters"),
    [
        (lambda x: where(x < 1, x + 0.1, 0), True),
        (lambda x: where(7 * x == 3, 1, where(7 * x == 5, 2, x / 7 + 1)), True),
        (lambda x: where(x < 1.5, x + bernoulli(0.1), 0), False),
        (lambda x: where(x < 1, x + 0.1 * normal(), 0), False),
    ],
)
def test_tests_of_decimals_may_fall_the_wrong_way_in_floats(update, matters):
    asked = question(update)
    assert rounding_matters(asked.model, asked.quantities) == matters
