import math
import subprocess
import sys
from fractions import Fraction as F
from functools import partial

import pytest

from derivations import processes as api
from derivations.model.messages import InvalidInput
from derivations.processes import Cov, E, Var, process, symbols
from numeric.certified.balls import ball
from numeric.certified.enclosure import decide, enclose
from symbolic.tree.nodes import all_of

pytestmark = pytest.mark.slow

a, b, n = symbols("a b n")
HALF = F(1, 2)
LOOPS = {}


def loop(*points, quantity=lambda s: s.x, steps=5, **start):
    """Start values may be functions of the parameters a and b, which take each of `points`."""

    def register(step):
        LOOPS[step.__name__] = step, start, quantity, points, steps

    return register


@loop((F(7, 10), F(1, 20)), (HALF, F(1, 20)), (F(1, 3), 0), p=HALF, x=0)
def invitations(s, k, r, a, b):
    asked, willing = r.bernoulli(s.p), r.bernoulli(a)
    s.x += asked * (1 - willing) + 2 * (1 - asked) * willing
    s.p += asked * r.where(willing, b, -b)


@loop((2, 3), (HALF, 1), x=lambda a, b: a)
def polya(s, k, r, a, b):
    s.x += r.bernoulli(s.x / (a + b + k - 1))


@loop((2, 3), (1, 1), x=lambda a, b: a, y=lambda a, b: b)
def polya_with_two_counts(s, k, r, a, b):
    if r.bernoulli(s.x / (s.x + s.y)):
        s.x += 2
    else:
        s.y += 2


@loop((2, 3), (3, 0), x=lambda a, b: a, y=lambda a, b: b)
def friedman(s, k, r, a, b):
    red = r.bernoulli(s.x / (s.x + s.y))
    s.x, s.y = s.x + 1 - red, s.y + red


@loop((0, 0), x=1, y=2)
def friedman_with_a_bonus(s, k, r, a, b):
    red = r.bernoulli(s.x / (3 * k))
    s.x, s.y = s.x + 1 + red, s.y + 2 - red


@loop((3, 9), (6, 7), x=0)
def without_replacement(s, k, r, a, b):
    s.x += r.bernoulli((a - s.x) / (b - k + 1))


@loop((7, 1), (2, 0), (4, 4), x=lambda a, b: b)
def ehrenfest(s, k, r, a, b):
    s.x += 1 - 2 * r.bernoulli(s.x / a)


@loop((4, 1), (1, 1), x=lambda a, b: b)
def wright_fisher(s, k, r, a, b):
    s.x = r.binomial(a, s.x / a)


@loop((5, 2), (2, 1), x=lambda a, b: b)
def moran(s, k, r, a, b):
    s.x += r.bernoulli(s.x / a) - r.bernoulli(s.x / a)


@loop((F(1, 3), F(1, 4)), (HALF, HALF), steps=3, x=1)
def branching(s, k, r, a, b):
    s.x = r.binomial(2 * s.x, a) + r.bernoulli(b)


@loop((F(4, 5), 2), (1, 2), (-1, 1), (0, 3), x=3)
def autoregression(s, k, r, a, b):
    s.x = a * s.x + 1 + b * r.normal()


@loop((HALF, 2), (1, 1), (0, 1), x=0, y=1, z=0)
def triangular(s, k, r, a, b):
    s.x += s.y
    s.y = a * s.y + s.z
    s.z += b * r.bernoulli(HALF)


@loop((F(1, 3), F(1, 5)), (0, 0), (HALF, HALF), x=1, y=0)
def exchange(s, k, r, a, b):
    s.x, s.y = (1 - a) * s.x + b * s.y + r.normal(), a * s.x + (1 - b) * s.y


@loop((F(1, 3), 0), x=1, y=0)
def fibonacci(s, k, r, a, b):
    s.x, s.y = s.x + s.y + r.bernoulli(a), s.x


@loop((0, 0), x=1, y=0)
def rotation(s, k, r, a, b):
    s.x, s.y = s.x - 2 * s.y + r.normal(), s.x + s.y


@loop((3, 2), x=0)
def running_mean(s, k, r, a, b):
    s.x += (r.normal(a, b) - s.x) / k


@loop((HALF, 1), (1, 1), (2, 1), (F(5, 2), 0), x=4)
def stochastic_approximation(s, k, r, a, b):
    s.x += a * (r.normal(b, 1) - s.x) / k


@loop((F(3, 2), 0), (1, 0), x=0)
def tables(s, k, r, a, b):
    s.x += r.bernoulli(a / (a + k - 1))


@loop((0, 0), x=0)
def records(s, k, r, a, b):
    s.x += r.bernoulli(1 / k)


@loop((0, 0), x=0)
def inversions(s, k, r, a, b):
    s.x += k * r.bernoulli(1 / (k + 1) / (k + 2)) + k**2 * r.bernoulli(HALF)


@loop((F(1, 3), 0), x=0)
def halving_steps(s, k, r, a, b):
    s.x += r.bernoulli(a) / 2**k


@loop((0, 0), x=1)
def preferential_attachment(s, k, r, a, b):
    s.x += r.bernoulli(s.x / (2 * k + 1))


@loop((F(3, 4), 0), (HALF, 0), (1, 0), x=1)
def elephant(s, k, r, a, b):
    s.x += 2 * r.bernoulli(HALF + (2 * a - 1) * s.x / (2 * k)) - 1


@loop((0, 0), quantity=lambda s: 2**s.x, x=0)
def morris(s, k, r, a, b):
    s.x += r.bernoulli(HALF**s.x)


@loop((F(3, 2), 0), (1, 0), quantity=lambda s: s.y, x=0, y=1)
def morris_in_any_base(s, k, r, a, b):
    s.x += r.bernoulli(a**-s.x)
    s.y = a**s.x


@loop((F(1, 3), F(1, 5)), (0, 0), (1, 1), (HALF, HALF), x=0, on=0)
def two_states(s, k, r, a, b):
    s.on = r.bernoulli(a) if s.on == 0 else 1 - r.bernoulli(b)
    s.x += s.on


@loop((F(3, 5), 0), (0, 0), (HALF, 0), x=2)
def ruin_on_five(s, k, r, a, b):
    if 0 < s.x < 4:
        s.x += 1 if r.bernoulli(a) else -1


@loop((F(3, 5), 0), (1, 0), steps=7, x=2)
def ruin_on_six(s, k, r, a, b):
    if 0 < s.x < 5:
        s.x += 1 if r.bernoulli(a) else -1


@loop((F(1, 3), 0), x=0)
def ring_of_three(s, k, r, a, b):
    s.x = (s.x + r.bernoulli(a)) % 3


@loop((F(1, 3), 0), (0, 0), x=0)
def capped_count(s, k, r, a, b):
    s.x = min(s.x + r.bernoulli(a), 3)


@loop((0, 0), x=0)
def best_of_dice(s, k, r, a, b):
    s.x = max(s.x, 1 + r.categorical([F(1, 6)] * 6))


@loop((F(1, 3), 0), (1, 0), x=0)
def streak(s, k, r, a, b):
    s.x = s.x + 1 if r.bernoulli(a) else 0


@loop((F(1, 3), 0), (1, 0), x=0, y=0, z=0)
def delay(s, k, r, a, b):
    s.x, s.y, s.z = s.y, s.z, r.bernoulli(a)


@loop((F(1, 3), 0), x=0, y=0)
def squares_of_a_walk(s, k, r, a, b):
    s.y += 2 * r.bernoulli(a) - 1
    s.x += s.y**2


@loop((0, 0), x=0, y=1)
def finite_but_not_linear(s, k, r, a, b):
    s.x, s.y = r.bernoulli((1 + s.x * s.y) / 3), r.bernoulli((s.x + s.y**2) / 4)


@loop((F(1, 3), F(1, 4)), (F(1, 4), F(1, 3)), x=0)
def cases_on_parameters(s, k, r, a, b):
    s.x += r.where(a > b, r.bernoulli(a), 2 * r.bernoulli(b))


@loop((F(1, 3), 0), x=0)
def first_steps_differ(s, k, r, a, b):
    s.x += 5 if k <= 2 else r.bernoulli(a)


@loop((F(1, 3), 0), x=1)
def odd_steps_differ(s, k, r, a, b):
    s.x = s.x + r.bernoulli(a) if k % 2 == 1 else 2 * s.x


@loop((F(1, 3), 0), x=0)
def alternating(s, k, r, a, b):
    s.x += (-1) ** k * r.bernoulli(a)


@loop((2, 3), (1, HALF), x=0, doubt=lambda a, b: a)
def kalman(s, k, r, a, b):
    gain = s.doubt / (s.doubt + b**2)
    s.x += gain * (r.normal(5, b) - s.x)
    s.doubt *= 1 - gain


@loop((0, 0), steps=7, x=0)
def reservoir_of_three(s, k, r, a, b):
    s.x += r.bernoulli(min(1, 3 / k)) + r.where(2 * k - 9 > 0, 1, 0)


def started(start, a, b):
    return {name: value(a, b) if callable(value) else value for name, value in start.items()}


def is_near(value, exact):
    return abs(ball(value) - ball(exact)) < 1e-12


@pytest.mark.parametrize("name", LOOPS)
def test_closed_forms_match_a_plain_enumeration(name, enumerated):
    step, start, quantity, points, steps = LOOPS[name]
    traced = process(**started(start, a, b))(lambda s, k: step(s, k, api, a, b))
    forms = [moment(quantity(traced), after=n).closed_form().formula for moment in (E, Var)]
    for x, y in (map(F, point) for point in points):
        truth = enumerated(partial(step, a=x, b=y), started(start, x, y), quantity, steps)
        for count, pair in enumerate(truth):
            for form, exact in zip(forms, pair, strict=True):
                assert is_near(enclose(form, {"a": x, "b": y, "n": F(count)}, 128), exact)


def value(moment, **point):
    return enclose(moment.closed_form().formula, {name: F(v) for name, v in point.items()})


def test_a_result_is_set_as_a_person_would_with_the_conditions_that_are_not_assumed():
    p_1, q, delta, i = symbols("p_1 q delta i")

    @process(p=p_1)
    def invite(state):
        state.p += api.bernoulli(state.p) * api.where(api.bernoulli(q), delta, -delta)

    assumed = ["0 <= p_1 <= 1", "0 <= q <= 1", "delta > 0", "integer(i)", "i >= 1"]
    form = E(invite.p, after=i - 1).closed_form(assumed)
    assert str(form.formula) == "p_1*(1 + delta*(2*q - 1))**(i - 1)"
    assert len(form.conditions) == 2
    point = {"p_1": HALF, "delta": F(1, 10)}
    assert decide(all_of(*form.conditions), point | {"i": F(7)})
    assert decide(all_of(*form.conditions), point | {"i": F(8)}) is False


def test_counting_keeps_an_urn_valid_for_any_number_of_steps():
    @process(x=0)
    def coupons(state):
        state.x += api.bernoulli(1 - state.x / a)

    form = E(coupons.x, after=n).closed_form()
    assert not form.caveat
    assert decide(all_of(*form.conditions), {"a": F(5), "n": F(1000)})
    assert decide(all_of(*form.conditions), {"a": F(5, 2), "n": F(1000)}) is False


def test_moments_that_do_not_close_are_explained():
    @process(p=a)
    def unequal_arms(state):
        action = api.bernoulli(state.p)
        state.p += api.bernoulli(api.where(action, HALF, b)) * (action - state.p) / 4

    with pytest.raises(InvalidInput, match=r"E\(p\) needs E\(p\*\*2\), which needs E\(p\*\*3\)"):
        E(unequal_arms.p, after=n).closed_form()


def test_running_extremes_of_uniform_draws():
    @process(high=0, low=7, late=HALF)
    def extremes(state):
        state.high = max(state.high, api.uniform(0, 1))
        state.low = api.minimum(state.low, 2 + 3 * api.uniform())
        state.late = api.maximum(api.uniform(), state.late)

    assert value(E(extremes.high, after=n), n=4) == F(4, 5)
    assert value(Var(extremes.high, after=n), n=4) == F(4, 25 * 6)
    assert [value(E(extremes.low, after=n), n=count) for count in (0, 2)] == [7, 3]
    assert value(E(extremes.late, after=n), n=1) == F(5, 8)


def test_each_continuous_or_unbounded_law_has_its_moments():
    @process(u=0, v=0, w=0, z=0, t=0, gain=1, arch=1)
    def draws(state):
        state.u += api.uniform(a, b)
        state.v += api.beta(a, b)
        state.w = api.poisson(state.w + a)
        state.z += api.normal(a, b)
        state.t += api.truncated_normal(0, 1, lower=0)
        state.gain *= api.exp(api.normal(a, b))
        state.arch = api.sqrt(a + b * state.arch**2) * api.normal()

    at = {"a": 2, "b": 3, "n": 2}
    assert value(Var(draws.u, after=n), **at) == F(2, 12)
    assert value(Var(draws.v, after=n), **at) == F(2 * 6, 25 * 6)
    assert value(Var(draws.w, after=n), **at) == 2 + 4
    assert value(E(draws.z**4, after=n), **at) == 4**4 + 6 * 16 * 18 + 3 * 18**2
    assert float(value(Var(draws.t, after=n), **at)) == pytest.approx(2 - 4 / math.pi)
    assert float(value(E(draws.gain, after=n), **at)) == pytest.approx(math.exp(13))
    assert value(E(draws.arch**2, after=n), **at) == 2 + 3 * (2 + 3)


def test_a_test_of_a_continuous_draw_splits_its_law():
    @process(x=0, y=0)
    def thresholds(state):
        draw = api.uniform()
        if draw < a:
            state.x += draw
        state.y += abs(api.normal())

    form = E(thresholds.x, after=n).closed_form()
    assert enclose(form.formula, {"a": HALF, "n": F(8)}) == 1
    assert decide(all_of(*form.conditions), {"a": F(2), "n": F(8)}) is False
    assert E(thresholds.x, after=8).exact(a=2) == 4
    assert float(value(E(thresholds.y, after=n), n=1)) == pytest.approx(math.sqrt(2 / math.pi))


def test_covariance():
    @process(x=0, total=0)
    def walk(state):
        state.x += api.normal()
        state.total += state.x

    assert value(Cov(walk.x, walk.total, after=n), n=4) == 1 + 2 + 3 + 4


def test_long_runs_with_symbolic_chances():
    @process(x=1, time=0, level=0)
    def ruin(state):
        state.level = a * state.level + 1
        if 0 < state.x < 3:
            state.x += 1 if api.bernoulli(a) else -1
            state.time += 1

    assert value(E(ruin.x == 3, after="oo"), a=F(2, 3)) == F(4, 7)
    assert value(E(ruin.time, after="oo"), a=HALF) == 2
    assert value(Var(ruin.time, after="oo"), a=HALF) == 2
    form = E(ruin.level, after="oo").closed_form()
    assert enclose(form.formula, {"a": HALF}) == 2
    assert decide(all_of(*form.conditions), {"a": F(2)}) is False


def test_closed_forms_need_no_sympy():
    script = """
import sys
from derivations.processes import *
p_1, q, delta, n = symbols("p_1 q delta n")
@process(p=p_1)
def invite(state):
    state.p += bernoulli(state.p) * where(bernoulli(q), delta, -delta)
Var(invite.p, after=n).closed_form()
sys.exit("sympy" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.parametrize("moment", [E, Var])
def test_the_logarithm_of_a_product_is_a_running_total(moment):
    @process(x=3, y=0)
    def stake(s):
        s.x += s.x * api.where(api.bernoulli(a), b, -b)
        s.y += s.x

    formula = moment(api.log(stake.x), after=n).closed_form(["0 < a < 1", "0 < b < 1"]).formula
    value = float(ball(enclose(formula, {"a": F(1, 4), "b": HALF, "n": F(4)})))
    outcomes = [
        (math.comb(4, k) * 0.25**k * 0.75 ** (4 - k), math.log(3 * 1.5**k * 0.5 ** (4 - k)))
        for k in range(5)
    ]
    mean = sum(chance * x for chance, x in outcomes)
    spread = sum(chance * (x - mean) ** 2 for chance, x in outcomes)
    assert value == pytest.approx(mean if moment is E else spread)


def test_the_logarithm_of_a_sum_is_not():
    @process(x=3)
    def save(s):
        s.x += s.x * api.bernoulli(a) + b

    with pytest.raises(InvalidInput, match="no closed form"):
        E(api.log(save.x), after=n).closed_form()


def test_a_variable_is_not_taken_for_a_ratio_that_only_its_first_values_fit():
    @process(x=1, y=0)
    def nearly(state, k):
        state.y += 1 / state.x
        state.x += 1 + (k - 1) * (k - 2) * state.x**2

    with pytest.raises(InvalidInput, match="no closed form"):
        E(nearly.y, after=n).closed_form()


@pytest.mark.parametrize("point", [(F(1, 4), HALF), (HALF, F(1, 4)), (HALF, HALF)])
def test_one_draw_may_be_tested_against_several_thresholds(point):
    @process(x=0, y=0)
    def both(state):
        draw = api.uniform()
        state.x += draw < a
        state.y += draw < b

    x, y = point
    assert value(Cov(both.x, both.y, after=n), a=x, b=y, n=3) == 3 * (min(x, y) - x * y)


def test_records_are_counted_only_where_the_first_draw_is_sure_to_be_one():
    def records(start):
        @process(best=start, count=0)
        def step(state):
            if (draw := api.uniform()) > state.best:
                state.best, state.count = draw, state.count + 1

        return step.count

    assert value(E(records(0), after=n), n=3) == F(11, 6)
    assert value(Var(records(0), after=n), n=3) == F(11, 6) - F(49, 36)
    with pytest.raises(InvalidInput, match="no closed form"):
        E(records(HALF), after=n).closed_form()


def test_any_family_of_a_claim_can_be_drawn():
    @process(days=0, wait=0, size=0)
    def draws(state, k):
        state.days += api.draw("Geometric", (7 - k) / 6)
        state.wait += api.draw("Exponential", a)
        state.size += api.draw("Gamma", a, b)

    assert (E(draws.days, after=6).exact(), Var(draws.days, after=6).exact()) == (
        F("14.7"),
        F("38.99"),
    )
    assert value(E(draws.wait**3, after=n), a=2, n=1) == F(6, 8)
    assert value(Var(draws.size, after=n), a=2, b=3, n=2) == 36
