import math
import random
import statistics

import pytest

from derivations import bandits
from derivations.model.messages import InvalidInput
from derivations.processes import E
from derivations.processes.definition import definer

ARMS = [(7, 1), (5, 2), (10, 4), (8, 3)]
STEPS, LOOPS = 30, 1500


def best(scores):
    return scores.index(max(scores))


def averages(history):
    return [sum(rewards) / len(rewards) for rewards in history]


def commit(tries):
    return lambda t, history, _: (
        t % len(ARMS) if t < tries * len(ARMS) else best([sum(h[:tries]) for h in history])
    )


def once_each(choose):
    return lambda t, history, chance: t if t < len(ARMS) else choose(t, history, chance)


def greedy(t, history, chance):
    return chance.randrange(len(ARMS)) if chance.random() < 0.3 else best(averages(history))


def upper_bound(scales):
    def choose(t, history, _):
        rows = zip(averages(history), scales, history, strict=True)
        return best([mean + s * math.sqrt(2 * math.log(t) / len(h)) for mean, s, h in rows])

    return once_each(choose)


def posterior(t, history, chance):
    rows = zip(averages(history), ARMS, history, strict=True)
    return best([chance.gauss(mean, sd / math.sqrt(len(h))) for mean, (_, sd), h in rows])


def assert_agrees(strategy, choose, means, draw):
    chance, regrets = random.Random(0), []
    for _ in range(LOOPS):
        history = [[] for _ in means]
        for t in range(STEPS):
            arm = choose(t, history, chance)
            history[arm].append(draw(arm, chance))
        regrets.append(sum((max(means) - m) * len(h) for m, h in zip(means, history, strict=True)))
    error = statistics.stdev(regrets) / math.sqrt(LOOPS)
    shortfall = STEPS * max(means) - strategy.reward
    for quantity in strategy.regret, shortfall:
        estimate = E(quantity, after=STEPS).simulate(runs=20_000)
        assert abs(estimate.value - statistics.mean(regrets)) < 4 * (error + estimate.error)


@pytest.mark.parametrize(
    ("make", "choose"),
    [
        (bandits.explore_only, lambda t, history, chance: chance.randrange(len(ARMS))),
        (bandits.exploit_only, commit(1)),
        (lambda arms: bandits.explore_then_commit(arms, 3), commit(3)),
        (lambda arms: bandits.epsilon_greedy(arms, 0.3), once_each(greedy)),
        (bandits.ucb1, upper_bound([1] * len(ARMS))),
        (lambda arms: bandits.ucb1(arms, scaled=True), upper_bound([sd for _, sd in ARMS])),
        (bandits.thompson, once_each(posterior)),
    ],
)
def test_a_strategy_agrees_with_a_plain_loop(make, choose):
    means = [mean for mean, _ in ARMS]
    assert_agrees(make(ARMS), choose, means, lambda arm, chance: chance.gauss(*ARMS[arm]))


def test_thompson_sampling_of_bernoulli_arms_agrees_with_a_plain_loop():
    def choose(t, history, chance):
        return best([chance.betavariate(1 + sum(h), 1 + len(h) - sum(h)) for h in history])

    strategy, means = bandits.thompson(["Bernoulli(0.3)", "Bernoulli(0.6)"]), [0.3, 0.6]
    assert_agrees(strategy, choose, means, lambda arm, chance: chance.random() < means[arm])


@pytest.mark.parametrize("make", [bandits.explore_only, bandits.ucb1, bandits.thompson])
def test_one_arm_has_no_regret(make):
    assert E(make([(3, 1)]).regret, after=5).simulate(runs=10).value == 0


def test_ucb1_counts_the_steps_already_done():
    # With next to no noise, the second arm is next pulled once sqrt(2 ln t) overcomes the gap:
    # at t = 6 it has 1.893 against 1 + 0.847, and at t = 5 it had 1.794 against 1 + 0.897.
    strategy = bandits.ucb1([(1, 1e-9), (0, 1e-9)])
    assert [E(strategy.regret, after=n).simulate(runs=2).value for n in (6, 7)] == [1, 2]


@pytest.mark.parametrize(
    "make",
    [
        lambda: bandits.ucb1([]),
        lambda: bandits.ucb1([(0, 1), "Bernoulli(0.5)"]),
        lambda: bandits.thompson(["Bernoulli(2)"]),
        lambda: bandits.epsilon_greedy(ARMS, 1.5),
        lambda: bandits.explore_then_commit(ARMS, 2.5),
    ],
)
def test_bad_input_is_refused(make):
    with pytest.raises(InvalidInput):
        make()


@pytest.mark.parametrize("arms", [ARMS[:3], ["Bernoulli(0.3)", "Bernoulli(p)"]])
def test_each_strategy_agrees_with_its_own_function_on_plain_numbers(arms, monkeypatch):
    def strategies():
        plain = bandits.explore_only, bandits.exploit_only, bandits.ucb1, bandits.thompson
        return [make(arms).model for make in plain] + [bandits.epsilon_greedy(arms, 0.1).model]

    unrehearsed = strategies()
    monkeypatch.setattr(bandits, "definer", lambda start, is_rehearsed: definer(start))
    assert strategies() == unrehearsed
