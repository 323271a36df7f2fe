import math
import random
from fractions import Fraction
from functools import partial

import mpmath
import numpy as np
import pytest
from scipy import stats

from derivations.model.formulas import read
from derivations.processes import (
    E,
    bernoulli,
    beta,
    binomial,
    categorical,
    clip,
    draw,
    log,
    normal,
    poisson,
    process,
    truncated_normal,
    uniform,
    where,
)
from numeric.certified.enclosure import Undefined
from numeric.certified.reals import Reals
from numeric.processes.simulation.draws import normals, throws
from numeric.processes.simulation.lowering import lower_model
from numeric.processes.simulation.runner import simulate
from numeric.processes.simulation.statistics import Sample
from symbolic.errors import InvalidInput, Unsupported
from symbolic.processes.model import STEP_NUMBER, InvalidStep, Model, state_symbol
from symbolic.tree.traversal import substitute

both_engines = pytest.mark.parametrize("engine", ["numpy", "numba"])


def final(walk, steps, **options):
    quantities = list(map(state_symbol, walk.model.variables))
    return simulate(walk.model, quantities, steps, **options)[-1]


def near(estimate, truth):
    return abs(estimate.value - truth) <= 5 * estimate.error


@process(p=0.5, loss=0)
def invite(state):
    asked, willing = bernoulli(state.p), bernoulli(0.7)
    state.loss += 0.5 * (asked != willing)
    state.p = clip(state.p + asked * where(willing, 0.02, -0.02), 0, 1)


@both_engines
def test_a_clipped_walk_matches_its_exact_moments_on_any_number_of_threads(engine):
    alone, shared = (final(invite, 100, engine=engine, workers=count) for count in (1, 3))
    assert near(alone.mean(0), 0.940302294744588)
    assert near(alone.variance(0), 0.008826267537239)
    assert near(alone.mean(1), 20.311284600576)
    assert not near(alone.mean(1), 20.4)
    assert (alone.mean(1), alone.covariance(0, 1)) == (shared.mean(1), shared.covariance(0, 1))
    assert final(invite, 100, engine=engine, seed=1).mean(1) != alone.mean(1)


def truncated_moments(low, high):
    def moment(power):
        return mpmath.quad(lambda x: x**power * mpmath.exp((low**2 - x**2) / 2), [low, high])

    mean = moment(1) / moment(0)
    return float(mean), float(moment(2) / moment(0) - mean**2)


@both_engines
def test_each_draw_has_its_mean_and_variance(engine):
    laws = [
        (lambda: bernoulli(0.3), 0.3, 0.21),
        (lambda: categorical([0.2, 0, 0.8]), 1.6, 0.64),
        (lambda: binomial(200, 0.7), 140, 42),
        (lambda: poisson(3.5), 3.5, 3.5),
        (lambda: uniform(-1, 5), 2, 3),
        (lambda: normal(1, 3), 1, 9),
        (lambda: beta(2, 3), 0.4, 0.04),
        (lambda: draw("Geometric", 0.25), 4, 12),
        (lambda: draw("Exponential", 4), 1 / 4, 1 / 16),
        (lambda: draw("Gamma", 2, 3), 6, 18),
        (lambda: truncated_normal(0, 1, -1, 2), *truncated_moments(-1, 2)),
        (lambda: -truncated_normal(0, 1, upper=-30), *truncated_moments(30, 32)),
    ]

    @process(x=[0] * len(laws))
    def draws(state):
        state.x = [made() for made, _, _ in laws]

    sample = final(draws, 1, engine=engine)
    for i, (_, mean, variance) in enumerate(laws):
        assert near(sample.mean(i), mean), i
        assert near(sample.variance(i), variance), i
    assert near(sample.covariance(0, 4), 0)


@both_engines
def test_a_walk_in_tenths_stops_exactly_at_its_ends(engine):
    @process(x=0.3)
    def ruin(state):
        if 0 < state.x < 1:
            state.x += where(bernoulli(0.5), 0.1, -0.1)

    sample = final(ruin, 400, runs=5_000, engine=engine)
    assert sample.extremes() == (0, 1)
    assert near(sample.mean(), 0.3)


@both_engines
def test_a_chance_outside_the_unit_interval_names_the_step_and_the_state(engine):
    @process(p=0.8)
    def unclipped(state):
        state.p += 0.1 * bernoulli(state.p)

    assert final(unclipped, 3, engine="numpy").extremes()[1] == 1.1
    message = r"step 4 of unclipped, from p = 11/10, cannot draw Bernoulli\(11/10\)"
    with pytest.raises(InvalidStep, match=message):
        final(unclipped, 9, engine=engine)


def test_what_no_taken_branch_uses_may_be_undefined():
    @process(x=0)
    def guarded(state):
        state.x = poisson(1 / state.x) + log(state.x) * 0 if state.x > 0 else bernoulli(0.5)

    @process(x=2)
    def careless(state):
        state.x = clip(1 / (state.x - 1), 0, 1)

    assert final(guarded, 5).extremes()[0] == 0
    with pytest.raises(InvalidStep, match="step 2 of careless, from x = 1, leaves x undefined"):
        final(careless, 2)
    with pytest.raises(InvalidStep, match=r"after step 1 of careless, at x = 1, 1/\(x - 1\) is"):
        simulate(careless.model, [1 / (state_symbol("x") - 1)], 1)


def random_formula(chance, depth):
    if not depth:
        return chance.choice(["x", "y", "x", "y", "k", "0", "1", "3", "100", "0.1", "(-2/3)"])
    forms = [
        *["{} + {}", "{} - {}", "{} * {}", "Max({}, {})", "Min({}, {})", "Mod({}, {})", "{}/4"],
        *["Abs({})", "floor({})", "ceiling({})", "sign({})", "{}^2", "floor({}/{})"],
        *(f"Piecewise(({{}}, {{}} {sign} {{}}), ({{}}, True))" for sign in ["<", ">=", "==", "!="]),
        "Piecewise(({}, {} > 0 and {} <= 1), ({}, {} == 0 or x < y))",
    ]
    parts = [random_formula(chance, chance.randrange(depth)) for _ in range(5)]
    return f"({chance.choice(forms).format(*parts)})"


class Exact(Reals):
    def either(self, values):
        raise Undefined("a condition is undefined")


def compare_with_fractions(seed, engine):
    chance = random.Random(seed)
    names = {"x": state_symbol("x"), "y": state_symbol("y"), "k": STEP_NUMBER}
    texts = [f"Max(-40, Min({random_formula(chance, 3)}, 90))", random_formula(chance, 2)]
    updates = tuple(substitute(read(text), names) for text in texts)
    model = Model("random", ("x", "y"), (read("0.3"), read("2")), (), updates)
    if not all(shape.range.whole for shape in lower_model(model, 3)[1].shapes):
        return  # Off a lattice, rounding may move a value across a threshold.
    run = partial(simulate, model, [names["x"], names["y"]], 3, runs=2, engine=engine)
    state = [Fraction(3, 10), Fraction(2)]
    for step in range(1, 4):
        point = {"state.x": state[0], "state.y": state[1], "step.number": Fraction(step)}
        try:
            state = [Exact().compile(update)(point) for update in updates]
        except (Undefined, Unsupported):  # The second is for a condition that has no value.
            with pytest.raises(InvalidStep, match=f"step {step} "):
                run()
            return
    (sample,) = run()
    assert [sample.mean(i).value for i in (0, 1)] == pytest.approx(state, rel=1e-12), texts


def test_random_arithmetic_agrees_with_exact_fractions():
    for seed in range(200):
        compare_with_fractions(seed, "numpy")
    compare_with_fractions(0, "numba")


def test_every_step_is_observed_from_the_start():
    @process(a=0, b=1)
    def fibonacci(state):
        state.a, state.b = state.b, state.a + state.b

    samples = simulate(fibonacci.model, [state_symbol("a")], 6, runs=2, every_step=True)
    assert [sample.mean().value for sample in samples] == [0, 1, 1, 2, 3, 5, 8]
    assert samples[-1].mean().error == 0


def test_merged_samples_equal_one_sample_even_far_from_zero():
    values = np.random.default_rng(0).exponential(size=(2, 1000)) + 1e9
    merged = Sample.of(values[:, :300]) + Sample.of(values[:, 300:])
    centred = values[0] - values[0].mean()
    assert merged.covariance(0, 1).value == pytest.approx(np.cov(values)[0, 1], rel=1e-5)
    assert merged.mean().error == pytest.approx(centred.std(ddof=1) / math.sqrt(1000), rel=1e-5)


def test_intervals_cover_as_often_as_they_claim():
    generator = np.random.default_rng(0)
    samples = [Sample.of(generator.random((1, 400))) for _ in range(1000)]
    for statistic, truth in (Sample.mean, 1 / 2), (Sample.variance, 1 / 12):
        intervals = [statistic(sample).interval(0.9) for sample in samples]
        assert 860 < sum(low < truth < high for low, high in intervals) < 940
    # An event that was never seen is not thereby impossible.
    assert Sample.of(np.zeros((1, 1000))).bounded_interval(0, 0, 1)[1] > 0.02


def test_an_interruption_stops_a_long_simulation():
    def interrupt(share):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        final(invite, 10**7, runs=10**7, engine="numpy", report=interrupt)


def test_overflow_is_refused():
    @process(x=2)
    def squaring(state):
        state.x *= state.x

    with pytest.raises(Unsupported, match="too large"):
        final(squaring, 20, runs=2)


@pytest.mark.parametrize(
    "options", [{"runs": 1}, {"runs": 10**16}, {"seed": -1}, {"workers": 0}, {"engine": "gpu"}]
)
def test_bad_options_are_refused(options):
    with pytest.raises(InvalidInput):
        final(invite, 5, **options)


def test_a_remainder_is_not_taken_of_a_number_too_long_for_a_float():
    @process(x=1)
    def digits(state):
        state.x = 3 * state.x + bernoulli(0.5)

    assert near(E(digits.x % 2, after=30).simulate(runs=1000), 0.5)
    with pytest.raises(InvalidInput, match="undefined"):
        E(digits.x % 2, after=60).simulate(runs=1000)


def test_normal_draws_follow_their_law_and_the_two_of_a_pair_are_independent():
    values = np.empty(400_001)
    normals(np.random.Generator(np.random.SFC64(0)), values)
    assert stats.kstest(values, "norm").pvalue > 0.001 > stats.kstest(1.02 * values, "norm").pvalue
    assert len(np.unique(values)) == len(values)
    assert abs(np.corrcoef(values[:200_000] ** 2, values[200_001:] ** 2)[0, 1]) < 0.01


@pytest.mark.parametrize("faces", [3, 500, 3 * 2**22 + 1])
def test_a_die_is_fair_whether_or_not_its_faces_divide_a_word(faces):
    values = np.empty(300_001, np.int32)
    throws(np.random.Generator(np.random.SFC64(0)), faces, values)
    assert 0 <= values.min() <= values.max() < faces
    counts = np.bincount(values.astype(int) * min(faces, 500) // faces)
    assert len(counts) == min(faces, 500)
    assert stats.chisquare(counts).pvalue > 0.001


@pytest.mark.parametrize("steps", [63, 64, 127, 128, 300])
def test_counts_and_swaps_are_exact_at_the_edges_of_the_narrow_types(steps):
    @process(up=0, down=1, total=0, x=1, y=2)
    def count(state, k):
        state.total += state.up
        state.up += 1
        state.down = where(k > 1, state.down - 2, state.down)
        state.x, state.y = state.y, state.x

    sample = final(count, steps, runs=2)
    swapped = [2, 1] if steps % 2 else [1, 2]
    expected = [steps, 3 - 2 * steps, steps * (steps - 1) / 2, *swapped]
    assert [sample.mean(place).value for place in range(5)] == expected
