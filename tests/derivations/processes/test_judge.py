from fractions import Fraction as F

import pytest

from derivations import prove
from derivations.judging.moment_claims import judge_process_claim
from derivations.model.formulas import read, read_condition
from derivations.model.report import Finding, Verdict
from derivations.processes import (
    E,
    Var,
    bernoulli,
    beta,
    clip,
    exp,
    maximum,
    normal,
    process,
    symbols,
    uniform,
    where,
)
from symbolic.budget import time_limit
from symbolic.statements.assumptions import Assumptions
from symbolic.tree.building import equal
from symbolic.tree.nodes import INFINITY, ONE, ZERO, Derivative, Limit, Optimum, Relation, Sum

alpha, delta, i, n, p_1, q = symbols("alpha delta i n p_1 q")
DOMAIN = ["0 <= p_1 <= 1", "0 <= q <= 1", "0 <= alpha <= 1", "delta > 0", "n >= 1", "integer(n)"]


def invitations(clipped):
    @process(p=p_1, invited=0, loss=0)
    def invite(state):
        asked, willing = bernoulli(state.p), bernoulli(q)
        state.invited += asked
        state.loss += alpha * asked * (1 - willing) + (1 - alpha) * (1 - asked) * willing
        state.p += asked * where(willing, delta, -delta)
        if clipped:
            state.p = clip(state.p, 0, 1)

    return invite


free, clipped = invitations(False), invitations(True)
doomed = clipped.at(p_1=0.5, delta=0.1, alpha=0.3)


def judged(claim, *assumed):
    assumptions = Assumptions().given(*map(read_condition, assumed))
    return judge_process_claim(claim, assumptions, seconds=60)


def test_a_closed_form_proves_a_claim_and_states_where_the_process_is_valid():
    finding = judged(equal(E(free.p, after=n), read("p_1*(1 + delta*(2*q - 1))**n")), *DOMAIN)
    assert (finding.verdict, len(finding.conditions)) == ("proved", 2)
    assert "closed form" in finding.how


def test_a_refutation_has_a_small_witness_at_which_the_process_is_valid():
    state = E(free.p, after=n)
    finding = judged(equal(state, read("p_1 + delta*n*(2*q - 1)")), *DOMAIN)
    assert finding.verdict == "refuted"
    assert max(value.denominator for value in finding.witness.values()) <= 10
    assert state.exact(**finding.witness) == F(finding.sides[0]) != F(finding.sides[1])


def test_sums_of_moments():
    total = Sum(E(free.p, after=i - 1), i, read(1), n)
    assert judged(equal(E(free.invited, after=n), total), *DOMAIN).verdict == "proved"
    assert judged(equal(E(free.invited, after=n + 1), total), *DOMAIN).verdict == "refuted"


def test_the_unclipped_formula_is_refuted_for_the_clipped_walk():
    claim = equal(E(clipped.p, after=n), read("p_1*(1 + delta*(2*q - 1))**n"))
    assert judged(claim, *DOMAIN).verdict == "refuted"
    finding = judged(claim, *DOMAIN, "n*delta <= p_1", "p_1 + n*delta <= 1")
    assert finding.verdict == "tested"
    assert "exact values" in finding.how


@process(x=0)
def count(state):
    state.x += bernoulli(q)


def test_a_fault_that_shows_only_after_many_steps_is_found():
    assert judged(E(count.x, after=n) <= 500).verdict == "refuted"


@pytest.mark.parametrize(
    ("side", "value"),
    [
        (Sum(E(count.x, after=i) / 2**i, i, ZERO, INFINITY), 2 * q),
        (Derivative(Var(count.x, after=n), q, q), n * (1 - 2 * q)),
        (Optimum(Var(count.x, after=n), q, "argmax", ZERO, ONE), ONE / 2),
        (Limit(Var(count.x, after=n) / n, n, INFINITY), q * (1 - q)),
        (E(count.x, after=3).at(q="1/sqrt(2)"), read("3/sqrt(2)")),
    ],
)
def test_moments_inside_other_operations(side, value):
    assumed = "0 < q < 1", "n >= 1", "integer(n)"
    assert judged(equal(side, value), *assumed).verdict == "proved"
    assert judged(equal(side, value + F(1, 100)), *assumed).verdict == "refuted"


def test_a_term_that_dies_away_for_fixed_parameters_is_kept_if_they_move_too():
    @process(alive=1)
    def survive(state):
        state.alive *= bernoulli(n**2 / (n**2 + 1))

    assert judged(equal(Limit(E(survive.alive, after=n), n, INFINITY), 0)).verdict != "proved"


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        (equal(E(doomed.invited, after="oo").at(q=0.6), F(743495, 1024)), "proved"),
        (equal(E(doomed.invited, after="oo").at(q=0.6), F(743496, 1024)), "refuted"),
        (Relation("~=", E(doomed.loss, after=1000).at(q=0.6), read("282.80")), "proved"),
        (Relation("~=", E(doomed.loss, after=1000).at(q=0.6), read("282.90")), "refuted"),
        (E(doomed.loss, after=1000).at(q=0.6) > 270, "proved"),
        (equal(Limit(E(doomed.loss, after=n).at(q=0.6) / n, n, INFINITY), 0.42), "proved"),
        (equal(Limit(E(doomed.loss, after=n).at(q=0.6) / n, n, INFINITY), 0.12), "refuted"),
    ],
)
def test_claims_with_numbers_are_settled_by_the_chain(claim, verdict):
    assert judged(claim).verdict == verdict


def test_absorption_is_certain_unless_every_invitee_accepts():
    claim = equal(E(doomed.p, after="oo"), 0)
    assert judged(claim, "0 <= q < 1").verdict == "proved"
    assert judged(claim, "0 <= q <= 1").witness == {"q": 1}
    rate = Limit(E(doomed.loss, after=n) / n, n, INFINITY)
    assert judged(equal(rate, F(7, 10) * q), "0 <= q < 1").verdict == "proved"


def test_nothing_is_proved_of_a_process_that_is_never_valid():
    claim = equal(E(free.p, after=n), read("p_1*(1 + delta*(2*q - 1))**n"))
    assert judged(claim, "q > 1").verdict == "undecided"
    finding = judged(equal(E(free.p, after=9).at(p_1=0.5, q=0.5, delta=0.1), 0.5))
    assert finding.verdict == "undecided"
    assert "step 7" in finding.how


def test_a_threshold_outside_the_range_of_a_draw_is_not_overlooked():
    @process(x=0)
    def coin(state):
        state.x += uniform() < q

    claim = equal(E(coin.x, after=n), n * q)
    assert judged(claim, "0 <= q <= 1").verdict == "proved"
    assert judged(claim).verdict == "refuted"


def test_simulation_tests_and_refutes_where_nothing_else_reaches():
    @process(wait=0)
    def queue(state):
        state.wait = maximum(0, state.wait + normal())

    # Spitzer's identity: the mean is the sum of E[max(S_k, 0)]/k.
    true = read("(1 + 1/sqrt(2) + 1/sqrt(3))/sqrt(2*pi)")
    mean = E(queue.wait, after=3)
    assert judged(equal(mean, true)).verdict == "tested"
    finding = judged(equal(mean, true * 1.03))
    assert finding.verdict == "refuted"
    assert "10⁻⁹" in finding.how
    assert judged(Var(queue.wait, after=3) > 5).verdict == "refuted"


def test_simulation_never_refutes_a_mean_that_rare_runs_decide():
    @process(x=0, prize=0)
    def lottery(state):
        state.x += normal()
        state.prize += 10**12 * (abs(state.x) > 9)

    assert judged(E(lottery.prize, after=2) > 1).verdict != "refuted"


def test_a_uniform_draw_of_no_width_is_not_continuous():
    @process(x=0)
    def positives(state):
        state.x += uniform(0, q) > 0

    claim = equal(E(positives.x, after=n), n)
    assert judged(claim, "q > 0").verdict == "proved"
    assert judged(claim, "q >= 0").witness["q"] == 0


@pytest.mark.parametrize(
    ("update", "event"),
    [
        (lambda x: x * uniform(0, 0.001), lambda x: x > 0),
        (lambda x: x + uniform() * (1 - x), lambda x: x < 1),
        (lambda x: (uniform(1, 2) + 10**17) - 10**17, lambda x: x > 0),
    ],
)
def test_rounding_in_a_simulation_refutes_nothing(update, event):
    @process(x=0.5)
    def rounded(state):
        state.x = update(state.x)

    assert judged(equal(E(event(rounded.x), after=200), ONE)).verdict != "refuted"


@pytest.mark.parametrize(
    ("drawn", "event"),
    [
        (lambda: beta(0.001, 0.001), lambda x: x > 0),
        (lambda: beta(0.001, 0.001), lambda x: x < 1),
        (lambda: uniform(1, 2), lambda x: exp(-500 * x) > 0),
        (lambda: 1 / (1 + exp(normal(0, 100))), lambda x: x < 1),
    ],
)
def test_nor_does_rounding_in_a_draw_or_in_the_event(drawn, event, monkeypatch):
    monkeypatch.setattr("derivations.judging.simulating.MOST_RUNS", 10_000)

    @process(x=0.5)
    def rounded(state):
        state.x = drawn()

    assert judged(equal(E(event(rounded.x), after=1), ONE)).verdict == "undecided"
    assert judged(equal(E(rounded.x**2 > 5, after=1), ONE)).verdict == "refuted"


def test_a_simulation_bounds_no_mean_that_rare_runs_make_infinite():
    @process(x=0)
    def gauss(state):
        state.x = normal(0, 1)

    assert judged(E(2 ** (gauss.x * gauss.x), after=1) > 10**60).verdict == "undecided"


def test_a_proof_search_that_uses_all_its_time_leaves_the_exact_evidence(monkeypatch):
    shares = []

    def fruitless(statement, assumptions, *, seconds):
        shares.append(seconds)
        return Finding(Verdict.UNDECIDED, "time ran out")

    monkeypatch.setattr("derivations.judging.moment_claims.judge_plain", fruitless)
    with time_limit(100):
        finding = judge_process_claim(equal(E(count.x, after=n), n * q), Assumptions(), seconds=100)
    assert finding.verdict == "tested"
    assert max(shares) < 80


def test_a_chance_does_not_cancel_a_divisor_where_both_are_zero():
    @process(x=0, y=0)
    def weighted(state, k):
        if bernoulli(q):
            state.x += 1 / q
        if bernoulli(chance := (k - 90) ** 2 / ((k - 90) ** 2 + k)):
            state.y += 1 / chance

    @process(x=0)
    def coin(state):
        state.x = bernoulli(q)

    claim = equal(E(weighted.x, after=n), n)
    assert judged(claim, "q > 0").verdict == "proved"
    assert judged(claim).witness == {"n": 1, "q": 0}
    assert E(where(coin.x, 1 / q, 0), after=n).closed_form().provisional
    assert not E(coin.x / q, after=n).closed_form(["q > 0"]).provisional
    assert E(weighted.y, after=90).exact() == 89
    assert judged(equal(E(weighted.y, after=n), n)).verdict != "proved"


@process(heads=0)
def toss(state):
    state.heads += bernoulli(0.5)


def heads(steps):
    return E(toss.heads, after=steps)


COUNT = ["n >= 0", "integer(n)"]


@pytest.mark.parametrize(
    ("claim", "assumed", "verdict"),
    [
        (equal(heads(2), 7), [equal(heads(4), 3)], "undecided"),
        (equal(heads(2), 1), [equal(heads(4), 2)], "proved"),
        (equal(heads(n), 7), [heads(n) > n + 1, *COUNT], "undecided"),
        (n > 2, [heads(n) > 1, *COUNT], "proved"),
        (equal(heads(n), n), ["q > 1", "q < 0", *COUNT], "undecided"),
        (equal(heads(n), n), ["q > 1", *COUNT], "refuted"),
        (equal(heads(n) * read("log(e)"), n / 2), COUNT, "undecided"),
        (equal(heads(n) * read("log(e)"), n / 2), ["e > 0", *COUNT], "refuted"),
        (equal(Sum(heads(i), i, read(3), n), (n * (n + 1) - 6) / 4), COUNT, "proved"),
        (equal(Sum(heads(i), i, read(3), n), (n * (n + 1) - 2) / 4), COUNT, "refuted"),
        (heads(2) * read("a_1") > 0, ["a_k > 0"], "undecided"),
        (equal(Derivative(heads(2) * q, alpha, alpha), 2), ["q = 2*alpha"], "undecided"),
    ],
)
def test_a_claim_about_a_process_is_read_as_any_other_is(claim, assumed, verdict):
    assert judged(claim, *assumed).verdict == verdict


def test_a_closed_form_does_not_count_by_the_subscript_of_a_parameter():
    push = symbols("c_i")

    @process(x=0)
    def fading(state, k):
        state.x = state.x / 2 + push / k

    mean, given = E(fading.x, after=n), (["n >= 1"], ["n"])
    fixed, varying = (read(f"Sum({c}/k*(1/2)^(n - k), (k, 1, n))") for c in ("c_i", "c_k"))
    assert prove(equal(mean, fixed), *given).verdict == "proved"
    assert prove(equal(mean, varying), *given).verdict != "proved"
