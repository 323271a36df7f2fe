"""Runs a step function as plain Python on fractions, along every sequence of draws."""

from collections import Counter
from fractions import Fraction
from math import comb
from types import SimpleNamespace

import pytest


class Replay:
    """Draws that follow a script of choices, and note the choices not taken."""

    def __init__(self, script):
        self.script, self.made, self.chance, self.others = script, [], Fraction(1), []

    def _choose(self, outcomes):
        assert all(0 <= chance <= 1 for _, chance in outcomes)
        outcomes = [outcome for outcome in outcomes if outcome[1]]
        if len(self.made) < len(self.script):
            choice = self.script[len(self.made)]
        else:
            choice = 0
            self.others += [[*self.made, other] for other in range(1, len(outcomes))]
        self.made.append(choice)
        self.chance *= outcomes[choice][1]
        return outcomes[choice][0]

    def bernoulli(self, chance):
        return self._choose([(0, 1 - chance), (1, chance)])

    def categorical(self, chances):
        return self._choose(list(enumerate(chances)))

    def binomial(self, trials, p):
        n = int(trials)
        return self._choose([(j, comb(n, j) * p**j * (1 - p) ** (n - j)) for j in range(n + 1)])

    def normal(self, mean=0, deviation=1):
        """Has the first five moments of a normal, but for the fourth."""
        return self._choose([(mean + s * deviation, Fraction(1, 2)) for s in (-1, 1)])

    @staticmethod
    def where(condition, then, otherwise):
        return then if condition else otherwise

    @staticmethod
    def clip(value, lower, upper):
        return min(max(value, lower), upper)


def _laws(step, start):
    law = Counter({tuple(map(Fraction, start.values())): Fraction(1)})
    for k in range(1, 1000):
        yield [(SimpleNamespace(**dict(zip(start, s, strict=True))), p) for s, p in law.items()]
        before, law = law, Counter()
        for values, chance in before.items():
            scripts = [[]]
            while scripts:
                state = SimpleNamespace(**dict(zip(start, values, strict=True)))
                step(state, Fraction(k), draws := Replay(scripts.pop()))
                law[tuple(map(Fraction, vars(state).values()))] += chance * draws.chance
                scripts += draws.others


def _moments(step, start, quantity, steps):
    found = []
    for _, law in zip(range(steps + 1), _laws(step, start), strict=False):
        mean = sum(quantity(state) * p for state, p in law)
        found.append((mean, sum((quantity(state) - mean) ** 2 * p for state, p in law)))
    return found


@pytest.fixture(scope="session")
def enumerated():
    """The mean and variance of a quantity after 0, 1, ..., `steps` steps."""
    return _moments
