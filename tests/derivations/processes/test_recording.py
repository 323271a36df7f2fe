"""Each step here is also run as a plain loop, on fractions and along every sequence of draws."""

import contextlib
import dataclasses
import enum
import functools
import itertools
import math
import os
import random
import types
from collections import deque, namedtuple
from fractions import Fraction as F

import numpy as np
import pytest
import sympy

import derivations
from derivations import E, Var, bernoulli, process, symbols, uniform, where
from symbolic.errors import InvalidInput

H, THIRDS = F(1, 2), [F(1, 3)] * 3
POINTS = [(H, H), (0, 1), (1, F(1, 4)), (2, 2)]


def on_parameters(q, r):
    def bonus(rate):
        return 1 if rate else 0

    @dataclasses.dataclass(frozen=True, slots=True)
    class Config:
        rate: object

        @property
        def is_fair(self):
            return self.rate == H

    class Base:
        level = r

        def gain(self):
            return 3 if self.level == 1 else 5

    class Child(Base):
        def gain(self):
            return super().gain() + (q != r)

    def matched():
        match q:
            case 0:
                return 7
            case 1 | 2:
                return 9
        return 11

    def checked():
        assert q >= 0
        return q

    total, config, child = q + r, Config(q), Child()
    table, pair, queue = {"q": [q]}, namedtuple("Pair", "a b")(q, r), deque([q])
    module, array, rates = types.ModuleType("settings"), np.array([q], object), {0: 4, 1: 6}
    module.q, bound, cached = q, functools.partial(bonus, r - 1), functools.cache(lambda: q == 1)
    return [
        lambda s, k, d: d.where(q + r == 1, 1, 0),
        lambda s, k, d: 2 if total == 1 else d.bernoulli(H),
        lambda s, k, d: bonus(q),
        lambda s, k, d: q in (0, 1),
        lambda s, k, d: q not in {0, 2},
        lambda s, k, d: q == r,
        lambda s, k, d: [q, 1] == [r, 1],
        lambda s, k, d: (q and r) + (q or 5) + (not q),
        lambda s, k, d: max(q, r) + abs(q - 1) + sorted([q, r, H])[1],
        lambda s, k, d: all([q, r]) + 2 * any([q, r - 1]) + [q, r].count(2),
        lambda s, k, d: 1 / q if q else 0,
        lambda s, k, d: 0 < q < 1,
        lambda s, k, d: q // 1 + r % 2,
        lambda s, k, d: config.is_fair,
        lambda s, k, d: child.gain(),
        lambda s, k, d: matched(),
        lambda s, k, d: checked(),
        lambda s, k, d: (table["q"][0] == 1) + 2 * (pair.b == 1) + 4 * (queue[0] == 0),
        lambda s, k, d: (module.q == 2) + 2 * (array[0] == 1),
        lambda s, k, d: bound() + 2 * cached(),
        lambda s, k, d: rates.get(q, 8),
        lambda s, k, d: (q == 1) is True,
    ]


def plain_python(q, r):
    def identity(s, k, d):
        hit = d.bernoulli(H) == 1
        return 1 if hit is True else 3 * (hit is not False)

    def matched(s, k, d):
        match d.categorical(THIRDS) > 0, s.x > 1:
            case True, False:
                return 2
            case False, _:
                return q
        return -1

    def by_kind(s, k, d):
        match d.bernoulli(H):
            case int(value):
                return value + 1
        return 10

    class Move(enum.Enum):
        STAY, GO = 0, 1

    words = {"heads": 2, "tails": 0}
    return [
        identity,
        matched,
        by_kind,
        lambda s, k, d: 1 + 4 * ((s.x == 2) is True),
        lambda s, k, d: d.categorical(THIRDS) | d.categorical(THIRDS),
        lambda s, k, d: d.binomial(3, H) & d.categorical(THIRDS),
        lambda s, k, d: d.binomial(3, H) ^ d.bernoulli(H),
        lambda s, k, d: d.bernoulli(H) ^ d.bernoulli(H) | (s.x > 0),
        lambda s, k, d: {0: 5, 1: q, 2: 1}[d.categorical(THIRDS)],
        lambda s, k, d: len({d.categorical(THIRDS), d.categorical(THIRDS)}),
        lambda s, k, d: len(str(d.bernoulli(H) == 1)),
        lambda s, k, d: bin(d.binomial(3, H)).count("1"),
        lambda s, k, d: math.factorial(d.categorical(THIRDS) + 1),
        lambda s, k, d: isinstance(d.bernoulli(H), int),
        lambda s, k, d: type(s.x > 0) is bool,
        lambda s, k, d: [1, 2, 4][d.bernoulli(H) - 1],
        lambda s, k, d: sum(d.bernoulli(H) for _ in range(d.categorical(THIRDS))),
        lambda s, k, d: words[["heads", "tails"][d.bernoulli(H)]],
        lambda s, k, d: Move(d.bernoulli(H)) is Move.GO,
        lambda s, k, d: 1 + (s.x in {0, 1}),
    ]


@pytest.mark.parametrize(
    ("family", "place"),
    [(f, place) for f in (on_parameters, plain_python) for place in range(len(f(1, 1)))],
)
def test_a_step_does_what_the_plain_loop_does(family, place, enumerated):
    change = family(*symbols("q r"))[place]

    @process(x=0)
    def step(state, k):
        state.x += change(state, k, derivations)

    for q, r in POINTS if family is on_parameters else POINTS[:1]:

        def plain(state, k, draws, change=family(F(q), F(r))[place]):  # noqa: B008
            state.x += change(state, k, draws)

        values = {name: v for name, v in [("q", q), ("r", r)] if name in step.model.parameters}
        found = tuple(moment(step.x, after=3).exact(**values) for moment in (E, Var))
        assert found == enumerated(plain, {"x": 0}, lambda state: state.x, 3)[3]


def adding(change, **start):
    @process(x=0, **start)
    def step(state):
        state.x += change(state)

    return step


def test_a_test_on_parameters_gives_cases_and_prints_as_written():
    q, n = symbols("q n")
    rate = sympy.Symbol("q")

    @process(x=0)
    def step(state):
        if q == 1:
            state.x += 2
        elif rate != 0:
            state.x += bernoulli(q)

    formula = E(step.x, after=n).closed_form().formula
    assert derivations.prove(f"{formula} = 2*n", ["q = 1"]).verdict == "proved"
    assert derivations.prove(f"{formula} = q*n", ["q < 1"]).verdict == "proved"
    assert "    if q == 1 then" in str(step).splitlines()


def test_parameters_made_in_the_step_or_handed_to_sympy():
    rate = sympy.Symbol("q")
    made = adding(lambda s: (symbols("q") == 1) + 2 * (sympy.Symbol("q") == 1))
    assert E(made.x, after=1).exact(q=1) == 3
    handed = adding(lambda s: bernoulli(sympy.expand((rate / 2) ** 2)))
    assert E(handed.x, after=1).exact(q=1) == F(1, 4)


def test_a_parameter_that_cannot_be_reached_is_refused():
    q = symbols("q")
    level, members = enum.Enum("Level", {"LOW": q}), {q}
    for change in lambda s: level.LOW.value == 1, lambda s: 1 in members:
        with pytest.raises(InvalidInput, match="keep the parameter q"):
            adding(change)


def test_objects_are_still_found_as_keys_and_members():
    @dataclasses.dataclass(frozen=True)
    class Arm:
        chance: F

        @functools.cached_property
        def pull(self):
            return bernoulli(self.chance)

    good = Arm(H)
    bonus, liked = {good: 10}, {good}
    assert E(adding(lambda s: bonus.get(good, 1) + (good in liked)).x, after=1).exact() == 11
    assert E(adding(lambda s: (arm := Arm(H)).pull * arm.pull).x, after=1).exact() == H


def test_decimals_and_rounding_mean_what_they_say():
    assert E(adding(lambda s: 0.1 + 0.2 * bernoulli(H) == 0.3).x, after=1).exact() == H
    rounded = E(adding(lambda s: round(symbols("q"))).x, after=1)
    assert all(rounded.exact(q=F(top, 4)) == round(F(top, 4)) for top in range(-11, 12))


def test_a_rare_branch_is_rehearsed_too():
    rare = adding(lambda s: 1 + 7 * (s.x > 500 and (s.x == 777) is True))
    assert E(rare.x, after=780).exact() == 787


def test_lists_are_shared_as_in_python():
    @process(v=[0, 0], y=0)
    def changed_later(state):
        new = [state.v[0] + 1, 0]
        state.v = new
        new[1] = 5 * bernoulli(H)
        state.v[0] += 1
        state.y = new[0]

    assert [E(v, after=2).exact() for v in (*changed_later.v, changed_later.y)] == [4, F(5, 2), 4]


def test_bits_of_the_state_and_flags_in_it():
    x = 0
    for _ in range(5):
        x += 3 + (x & 6) + (x | 1) - (x ^ 3)
    assert E(adding(lambda s: 3 + (s.x & 6) + (s.x | 1) - (s.x ^ 3)).x, after=5).exact() == x

    @process(alive=True, age=0)
    def life(state):
        if state.alive is True:
            state.age += 1
            state.alive = bernoulli(H) == 1

    assert E(life.age, after=3).exact() == F(7, 4)
    assert E(adding(lambda s: ~(s.x > 0) & ~bernoulli(H)).x, after=2).exact() == F(3, 4)
    with pytest.raises(InvalidInput, match="step 3"):
        E(adding(lambda s: 1 + (s.x | s.x)).x, after=3).exact()


PYTHONS, NUMPYS = random.Random(1), np.random.default_rng(1)


def imported_inside(state):
    from random import random

    return random() < 1e-9


@pytest.mark.parametrize(
    ("change", "mean", "variance"),
    [
        (lambda s: random.random() < 0.05, F(1, 20), F(19, 400)),
        (imported_inside, F(1, 10**9), F(10**9 - 1, 10**18)),
        (lambda s: PYTHONS.randint(1, 6), F(7, 2), F(35, 12)),
        (lambda s: random.choice([-1, 3]), 1, 4),
        (lambda s: random.choices([0, 4], weights=[3, 1])[0], 1, 3),
        (lambda s: random.randrange(0, 6, 2), 2, F(8, 3)),
        (lambda s: random.gauss(1, 2) + random.expovariate(2), F(3, 2), F(17, 4)),
        (lambda s: NUMPYS.normal(scale=3) + NUMPYS.exponential(2), 2, 13),
        (lambda s: NUMPYS.integers(1, 3) + np.random.binomial(2, 0.5), F(5, 2), F(3, 4)),
        (lambda s: np.random.choice(2, p=[0.75, 0.25]), F(1, 4), F(3, 16)),
        (lambda s: math.sqrt(4 * bernoulli(H)), 1, 1),
    ],
)
def test_the_draws_of_python_and_numpy_are_draws_of_the_process(change, mean, variance):
    step = adding(change)
    assert (E(step.x, after=1).exact(), Var(step.x, after=1).exact()) == (mean, variance)


def with_memory():
    calls, seen, ticks, counts = 0, [], itertools.count(), np.zeros(1)
    box = types.SimpleNamespace(last=0)

    def counted(state):
        nonlocal calls
        calls += 1
        return calls > 10**6

    def tallied(state):
        counts[0] += 1
        return int(counts[0] > 10**6)

    def remembered(state):
        last, box.last = box.last, state.x
        return last + 1

    def both(state):
        hit = uniform() < H
        return (hit is True) + 2 * ~hit

    def guarded(state):
        try:
            1 / (state.x - 50)
        except ZeroDivisionError:
            return 2
        return 1

    def swallowing(state):
        with contextlib.suppress(Exception):
            return {50: 5}[state.x]
        return 1

    return [
        guarded,
        swallowing,
        lambda s: 1 + (f"{s.x}" == "50"),
        counted,
        tallied,
        remembered,
        both,
        lambda s: seen.append(1) or len(seen) > 10**6,
        lambda s: next(ticks) > 10**6,
        lambda s: os.urandom(4) == b"rare",
        lambda s: random.Random().random() < 1e-9,
        lambda s: np.random.default_rng().random() < 1e-9,
        lambda s: random.triangular() < 1e-9,
        lambda s: NUMPYS.random(3)[0],
        lambda s: where(isinstance(uniform(), float), 1, 0),
    ]


@pytest.mark.parametrize("change", with_memory())
def test_what_cannot_be_traced_is_refused(change):
    with pytest.raises(InvalidInput, match=r"each time|cannot be|one draw|cannot catch"):
        adding(change)


def test_two_names_for_one_list_of_the_state_are_refused():
    def step(state, k):
        state.a[0] += 1
        if k == 50:
            state.b = state.a

    with pytest.raises(InvalidInput, match="one name"):
        process(a=[0], b=[0])(step)
