"""The catalog's formulas against simulations and enumerations written from the sources' words.

A mean is rejected if it misses by more than Hoeffding's bound allows at RISK, so a right formula
raises a false alarm with chance under 10^-9 a comparison, and under 10^-6 in this whole file.
"""

import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from derivations import check

pytestmark = pytest.mark.slow

RISK = 1e-9
RUNS = 100_000


def agrees(value, sample, span):
    """`span` is the width of the range in which each run must lie."""
    return abs(float(value) - sample.mean()) <= span * math.sqrt(
        math.log(2 / RISK) / 2 / len(sample)
    )


@pytest.fixture(scope="module")
def result(reports):
    """A result of either built-in, at some values of its symbols."""
    results = reports["invitations"].results | reports["restaurants"].results

    def at(name, values):
        formula = results[name]
        point = {s: sympy.sympify(values[s.name]) for s in formula.free_symbols}
        areas = {part: area(part, point) for part in formula.atoms(sympy.Integral)}
        return formula.xreplace(point | areas)

    return at


def area(integral, point):
    """By the trapezium rule, over a range that holds all the mass."""
    ((x, lower, _),) = integral.limits
    height = sympy.lambdify([x, *point], integral.function, "math")
    places, values = np.linspace(float(max(lower, -60)), 70, 2000), list(map(float, point.values()))
    return sympy.Float(np.trapezoid([height(place, *values) for place in places], places))


def hold_events(n, alpha, q, p_1, delta, runs=RUNS, **_):
    """Each run's loss, invitations and last candidate's chance."""
    rng = np.random.default_rng(0)
    p, loss, invited = np.full(runs, float(p_1)), np.zeros(runs), np.zeros(runs)
    for _ in range(int(n)):
        last = p
        asked, willing = rng.random(runs) < p, rng.random(runs) < float(q)
        loss += float(alpha) * (asked & ~willing) + float(1 - alpha) * (~asked & willing)
        invited += asked
        p = np.clip(p + float(delta) * asked * np.where(willing, 1, -1), 0, 1)
    return loss, invited, last


def enumerate_events(n, alpha, q, p_1, delta, **_):
    """The same three, as exact expectations over every history."""
    totals = np.array([Fraction(0)] * 3)
    for history in product(product((0, 1), repeat=2), repeat=n):
        p, weight, loss, invited = p_1, Fraction(1), 0, 0
        for asked, willing in history:
            last = p
            weight *= (p if asked else 1 - p) * (q if willing else 1 - q)
            loss += alpha * (asked > willing) + (1 - alpha) * (willing > asked)
            invited += asked
            p += asked * (delta if willing else -delta)
        totals += [weight * loss, weight * invited, weight * last]
    return totals


@st.composite
def events(draw, most=12):
    """Parameters for which the chance stays within [0, 1]."""
    n, p_1 = draw(st.integers(2, most)), Fraction(draw(st.integers(1, 9)), 10)
    delta = min(p_1, 1 - p_1) / n * Fraction(draw(st.integers(1, 4)), 4)
    alpha, q = (Fraction(draw(st.integers(0, 10)), 10) for _ in range(2))
    return {"n": n, "i": n, "alpha": alpha, "q": q, "p_1": p_1, "delta": delta}


def printed_chance(n, q, p_1, delta, **_):
    return p_1 + delta * (n - 1) * (2 * q - 1)


@settings(max_examples=10)
@given(events())
def test_the_four_losses_the_chance_and_the_rate_agree_with_simulation(result, values):
    n, rate = values["n"], result("r_star", values)
    for p in (0, 1, values["p_1"]):
        loss, _, _ = hold_events(**{**values, "p_1": p, "delta": 0})
        assert agrees(result("loss", {**values, "p": p}), loss, n)
    loss, invited, last = hold_events(**values)
    assert agrees(result("loss", {**values, "p": rate}), loss, n)
    assert agrees(n * rate, invited, n)
    assert agrees(result("expected_state", values), last, 1)


@given(events(most=4))
def test_they_equal_exact_enumeration_and_so_do_the_conditions_for_improvement(result, values):
    loss, invited, last = enumerate_events(**values)
    fixed, _, _ = enumerate_events(**{**values, "delta": 0})
    rate = result("r_star", values)
    assert result("loss", {**values, "p": values["p_1"]}) == fixed
    assert result("loss", {**values, "p": rate}) == loss
    assert (values["n"] * rate, result("expected_state", values)) == (invited, last)
    assert bool(result("improvement", values)) == (loss < fixed)


@settings(max_examples=10)
@given(events())
def test_the_conditions_for_improvement_never_contradict_simulation(result, values):
    change = hold_events(**values)[0] - hold_events(**{**values, "delta": 0})[0]
    if not agrees(0, change, 2 * values["n"]):
        assert bool(result("improvement", values)) == (change.mean() < 0)
    after, before = (
        result("loss", {**values, "p": p}) for p in (result("r_star", values), values["p_1"])
    )
    assert agrees(after - before, change, 2 * values["n"])


@settings(max_examples=10)
@given(events(most=3))
def test_no_fixed_chance_beats_the_solved_one(result, values):
    grid = [{**values, "p_1": Fraction(k, 4), "delta": 0} for k in range(5)]
    losses = [enumerate_events(**point)[0] for point in grid]
    if values["alpha"] == values["q"]:
        assert len(set(losses)) == 1
    else:
        best = result("argmin", values)
        assert best == grid[losses.index(min(losses))]["p_1"]
        assert agrees(
            min(losses), hold_events(**{**values, "p_1": best, "delta": 0})[0], values["n"]
        )


def test_the_printed_chance_fails_both_comparisons():
    values = {
        "n": 4,
        "alpha": 0,
        "q": Fraction(3, 4),
        "p_1": Fraction(1, 2),
        "delta": Fraction(1, 8),
    }
    assert not agrees(printed_chance(**values), hold_events(**values)[2], 1)
    assert printed_chance(**values) != enumerate_events(**values)[2]


def test_values_for_other_parameters_agree_with_simulation(result):
    values = {"n": 20, "alpha": 0.3, "q": 0.3, "p_1": 0.5, "delta": 0.01}
    reported = check("invitations", set={"q": 0.3, "n": 20}, timeout=60).values
    loss, invited, _ = hold_events(**values)
    assert agrees(reported["loss_adaptive"], loss, 20)
    assert agrees(reported["invitees_adaptive"], invited, 20)
    assert not agrees(20 * result("r", values), hold_events(**values, runs=10 * RUNS)[1], 20)


def take_holidays(values, runs=RUNS):
    """Which restaurant each run keeps, its best first meal, and its regret given that choice."""
    means, deviations = (np.array([values[f"{s}_{a}"] for a in "123"]) for s in ("HR", "sigma"))
    meals = np.random.default_rng(0).normal(means, deviations, (runs, 3))
    kept, gaps = meals.argmax(axis=1), means.max() - means
    return kept, meals.max(axis=1), gaps.sum() + (values["TF"] - 3) * gaps[kept]


DEFAULTS = {"TF": 90, "HR_1": 10, "HR_2": 7, "HR_3": 5, "sigma_1": 4, "sigma_2": 1, "sigma_3": 2}
HOLIDAYS = st.fixed_dictionaries(
    {name: st.integers(*{"T": (3, 200), "H": (-2, 12), "s": (1, 6)}[name[0]]) for name in DEFAULTS}
)


@settings(max_examples=10)
@given(HOLIDAYS)
def test_the_three_chances_and_the_weighted_regret_agree_with_simulation(result, values):
    kept, best_meal, regret = take_holidays(values)
    for a in range(3):
        chance = result(f"P_{a + 1}", values)
        assert agrees(chance, (kept == a) & (best_meal > 0), 1)
    assert agrees(result("regret_exploit", values), regret, 14 * values["TF"])


def test_the_regret_for_other_parameters_agrees_with_simulation():
    changes = {"HR_2": 8, "TF": 30}
    reported = check("restaurants", set=changes, timeout=60).values
    kept, _, regret = take_holidays(DEFAULTS | changes)
    assert agrees(reported["regret_exploit"], regret, 27 * 5)
    assert agrees(reported["P_2"], kept == 1, 1)


@pytest.mark.parametrize(("a", "printed"), [(2, 0.1953), (3, 0.0555)])
def test_the_printed_chances_fail_where_the_derived_ones_pass(result, a, printed):
    kept, _, _ = take_holidays(DEFAULTS, runs=4_000_000)
    assert agrees(result(f"P_{a}", DEFAULTS), kept == a - 1, 1)
    assert not agrees(printed, kept == a - 1, 1)
