import math
import pickle
import random
from fractions import Fraction as F

import pytest
import sympy

from derivations.model.messages import InvalidInput
from derivations.processes import E, bernoulli, categorical, clip, normal, process, symbols, where
from symbolic.tree.traversal import free_symbols, substitute

i, p, q = symbols("i p q")


@process(p=p, wins=0)
def game(state, turn):
    won = bernoulli(q)
    if won and state.p < 1:
        state.p = clip(state.p + 1 / turn, 0, 1)
    elif won:
        state.wins += 1
    else:
        state.wins -= where(turn > 2, 1, 0)


def test_pseudocode_keeps_the_names_and_the_branches():
    assert str(game.at(q=0.25)).splitlines() == [
        "p ← p",
        "wins ← 0",
        "for turn = 1, 2, ... do",
        "    draw won from Bernoulli(0.25)",
        "    if won and p < 1 then",
        "        p ← clip(p + 1/turn, 0, 1)",
        "    else if won then",
        "        wins ← wins + 1",
        "    else if turn > 2 then",
        "        wins ← wins - 1",
        "    else",
        "        wins ← wins - 0",
    ]


def test_any_other_python_prints_as_its_traced_step():
    @process(x=0)
    def twice(state):
        for _ in range(2):
            state.x += normal()

    assert str(twice).splitlines()[2:] == [
        "    draw v_1 from Normal(0, 1)",
        "    draw v_2 from Normal(0, 1)",
        "    x ← x + v_1 + v_2",
    ]


def test_a_draw_that_is_used_twice_is_printed_once():
    def squared():
        return (draw := normal()) * draw

    @process(x=0)
    def chi(state):
        state.x += squared()

    assert str(chi).count("Normal") == 1


def test_a_moment_is_a_tree_whose_symbols_are_the_parameters():
    mean = E(game.wins, after=i - 1, shown="E(S[i])")
    assert free_symbols(2 * mean) == {"i", "p", "q"}
    assert str(substitute(mean + 1, {"i": i + 1})) == "E(S[i + 1]) + 1"
    assert str(E(game.p**2, after=i)) == "E(p[i]**2)"
    assert pickle.loads(pickle.dumps(mean)) == mean != E(game.p, after=i - 1)


def test_parameters_may_be_trees_sympy_text_or_decimals():
    @process(x="2*a")
    def mixed(state):
        state.x = sympy.Symbol("b") * state.x + q * bernoulli(0.1) + (q < state.x) * "c"

    assert E(mixed.x, after=1).exact(a=1, b=3, c=100, q=1) == F(1061, 10)


def test_a_draw_or_a_division_counts_only_in_its_own_branch():
    @process(x=0)
    def guarded(state):
        state.x += bernoulli(1 / state.x) if state.x > 0 else 2

    assert E(guarded.x, after=2).exact() == F(5, 2)


def test_lists_take_random_indices():
    @process(counts=[0, 0, 0], gain=0)
    def pulls(state):
        arm = categorical([1 / 3] * 3)
        state.counts[arm] += 1
        state.gain += [3, 6, 9][arm] + categorical({10: 0.25, 20: 0.75})

    assert E(pulls.counts[0] * pulls.counts[2], after=3).exact() == F(2, 3)
    assert E(pulls.gain, after=2).exact() == 47


def endless(state):
    while bernoulli(0.5):
        state.x += 1


def many_branches(state):
    for _ in range(20):
        state.x = max(state.x, normal())


def misspelt(state):
    state.y = 1


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (endless, "while"),
        (many_branches, "maximum"),
        (misspelt, "state.y has no start value"),
        (lambda state: state.x + 1, "returns a value"),
        (lambda state: math.sin(state.x), "no float"),
        (lambda state: {0: 1}[state.x], "use a list"),
        (lambda state: setattr(state, "x", state.x + game.p), "another"),
        (lambda state: setattr(state, "x", random.getrandbits(3)), "something else each time"),
        (lambda: None, "must take the state"),
    ],
)
def test_a_step_that_cannot_be_traced_says_what_to_write(step, message):
    with pytest.raises(InvalidInput, match=message):
        process(x=0)(step)


def test_misuse_outside_a_step():
    with pytest.raises(InvalidInput, match="inside the step"):
        bernoulli(0.5)
    with pytest.raises(InvalidInput, match="no parameter r; it has p, q"):
        game.at(r=1)
    with pytest.raises(InvalidInput, match="needs a state variable"):
        E(q, after=1)


def test_pythons_fractions_are_read_as_meant():
    @process(x=0)
    def dice(state):
        state.x += bernoulli(1 / 6) + bernoulli(1 - 0.7) + bernoulli(q) + 0.3333333333

    assert E(dice.x, after=1).exact(q=2 / 3) == F(17, 15) + F("0.3333333333")


def test_the_state_can_index_a_list():
    @process(x=0)
    def weather(state):
        state.x = categorical([[0.5, 0.5], [0.25, 0.5, 0, 0.25]][state.x])

    assert E(weather.x, after=2).exact() == F(7, 8)
    assert "x" in str(weather)
    for attempt in E(weather.x, after=3).exact, E(weather.x, after=3).simulate:
        with pytest.raises(InvalidInput, match=r"step 3 of weather, from x = 3"):
            attempt()
