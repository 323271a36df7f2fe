"""Bandit strategies for any number of arms, each a process whose step is one pull.

Arms are (mean, standard deviation) pairs, or are all written like "Bernoulli(0.3)". Every process
has `reward`, the total drawn, and `regret`, the total by which the means of the arms pulled fall
short of the highest mean. Of arms that tie, the first is pulled.
"""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any

from derivations.model.formulas import Formula, read
from derivations.processes import (
    Process,
    bernoulli,
    beta,
    categorical,
    log,
    maximum,
    normal,
    sqrt,
    where,
)
from derivations.processes.arms import ArmInput, read_arms
from derivations.processes.definition import definer
from numeric.arms.integrands import greatest
from numeric.certified.enclosure import decide
from symbolic.errors import InvalidInput
from symbolic.tree.nodes import Expr, Property, all_of
from symbolic.tree.traversal import free_symbols

MAX_ARMS = 200


class _Bandit:
    def __init__(self, arms: Iterable[ArmInput]) -> None:
        known = read_arms(arms, closed=False, families=("Normal", "Bernoulli"))
        if len({arm.family for arm in known}) > 1:
            raise InvalidInput("the arms must be all Gaussian or all Bernoulli")
        if len(known) > MAX_ARMS:
            raise InvalidInput(f"a strategy takes at most {MAX_ARMS} arms")
        self.count, self.is_gaussian = len(known), known[0].family == "Normal"
        self.means = [arm.parameters[0] for arm in known]
        if self.is_gaussian:
            self.deviations = [arm.parameters[1] for arm in known]
        else:
            self.deviations = [sqrt(mean * (1 - mean)) for mean in self.means]
        symbolic = any(map(free_symbols, self.means))
        self.best_mean = maximum(*self.means) if symbolic else greatest(self.means)

    def learner(self, **more: Formula) -> Callable[[Callable[..., object]], Process]:
        """The decorator for a strategy that keeps each arm's pulls and total reward."""
        zeros = [0] * self.count
        return _strategy(pulls=zeros, totals=zeros, **more)

    def any_arm(self) -> Any:
        return categorical([Fraction(1, self.count)] * self.count)

    def pull(self, state: Any, arm: Any, *, learn: bool = True) -> None:
        chosen = [arm == place for place in range(self.count)]
        mean = _selected(chosen, self.means)
        reward = (
            normal(mean, _selected(chosen, self.deviations))
            if self.is_gaussian
            else bernoulli(mean)
        )
        state.regret += self.best_mean - mean
        state.reward += reward
        for place in range(self.count if learn else 0):
            state.pulls[place] += chosen[place]
            state.totals[place] += chosen[place] * reward


def _strategy(**more: Formula) -> Callable[[Callable[..., object]], Process]:
    return definer({"regret": 0, "reward": 0, **more}, is_rehearsed=False)


def _selected(chosen: Sequence[Any], values: Sequence[Expr]) -> Any:
    value = values[-1]
    for is_chosen, candidate in zip(chosen[-2::-1], values[-2::-1], strict=True):
        value = where(is_chosen, candidate, value)
    return value


def _highest(scores: Iterable[Any]) -> Any:
    """The place of the highest score."""
    (best, *others), leader = scores, 0
    for place, score in enumerate(others, 1):
        leader, best = where(score > best, place, leader), maximum(score, best)
    return leader


def _averages(state: Any) -> list[Any]:
    return [total / pulls for total, pulls in zip(state.totals, state.pulls, strict=True)]


def explore_only(arms: Iterable[ArmInput]) -> Process:
    """Pull an arm chosen uniformly, every time."""
    bandit = _Bandit(arms)

    @_strategy()
    def explore_only(state: Any) -> None:
        bandit.pull(state, bandit.any_arm(), learn=False)

    return explore_only


def exploit_only(arms: Iterable[ArmInput]) -> Process:
    """Try each arm once, then keep to the one that drew highest."""
    return explore_then_commit(arms, 1)


def explore_then_commit(arms: Iterable[ArmInput], tries: Formula) -> Process:
    """Try the arms in turn, `tries` times each, then keep to the one with the highest total."""
    bandit, rounds = _Bandit(arms), read(tries)
    if not free_symbols(rounds) and not decide(all_of(rounds >= 1, Property("integer", (rounds,)))):
        raise InvalidInput(f"tries must be a whole number from 1, not {rounds}")
    trials = bandit.count * rounds

    @bandit.learner(arm=0)
    def explore_then_commit(state: Any, t: Any) -> None:
        kept = where(t == trials + 1, _highest(state.totals), state.arm)
        state.arm = where(t <= trials, (t - 1) % bandit.count, kept)
        bandit.pull(state, state.arm)

    return explore_then_commit


def epsilon_greedy(arms: Iterable[ArmInput], epsilon: Formula) -> Process:
    """Try each arm once. Then pull any arm with chance `epsilon`, else the best on average."""
    bandit, chance = _Bandit(arms), read(epsilon)
    if not free_symbols(chance) and not decide(all_of(chance >= 0, chance <= 1)):
        raise InvalidInput(f"epsilon must lie in [0, 1], not {chance}")

    @bandit.learner()
    def epsilon_greedy(state: Any, t: Any) -> None:
        arm = where(bernoulli(chance), bandit.any_arm(), _highest(_averages(state)))
        bandit.pull(state, where(t <= bandit.count, t - 1, arm))

    return epsilon_greedy


def ucb1(arms: Iterable[ArmInput], *, scaled: bool = False) -> Process:
    """Try each arm once. Then pull the highest average + sqrt(2 ln(steps done) / pulls).

    `scaled` multiplies that bonus by the arm's standard deviation.
    """
    bandit = _Bandit(arms)
    scales = bandit.deviations if scaled else [read(1)] * bandit.count

    @bandit.learner()
    def ucb1(state: Any, t: Any) -> None:
        bounds = [
            average + scale * sqrt(2 * log(t - 1) / pulls)
            for average, scale, pulls in zip(_averages(state), scales, state.pulls, strict=True)
        ]
        bandit.pull(state, where(t <= bandit.count, t - 1, _highest(bounds)))

    return ucb1


def thompson(arms: Iterable[ArmInput]) -> Process:
    """Draw each arm's mean from its posterior under a flat prior, and pull the highest.

    Gaussian arms have known deviations, and are each tried once first.
    """
    bandit = _Bandit(arms)

    @bandit.learner()
    def thompson(state: Any, t: Any) -> None:
        records = zip(state.totals, state.pulls, bandit.deviations, strict=True)
        if not bandit.is_gaussian:
            arm = _highest([beta(1 + wins, 1 + n - wins) for wins, n, _ in records])
        elif t <= bandit.count:
            arm = t - 1
        else:
            arm = _highest([normal(total / n, spread / sqrt(n)) for total, n, spread in records])
        bandit.pull(state, arm)

    return thompson
