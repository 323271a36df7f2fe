import json
import os
import subprocess
import sys
from functools import partial

import pytest
import sympy
from click.testing import CliRunner

import derivations
from derivations import InvalidInput
from derivations.command.app import app

prove = partial(derivations.prove, timeout=60)


def test_text_latex_and_sympy_are_all_claims():
    x = sympy.Symbol("x")
    for claim in ["(x + 1)^2 >= 4x", r"\frac{(x+1)^2}{4} \ge x", (x + 1) ** 2 >= 4 * x]:
        assert prove(claim).verdict == "proved"
    assert prove(x**2 >= x, x > 1).verdict == "proved"


def test_one_string_is_one_assumption_or_name():
    assert prove("nu^2 >= nu", integers="nu").verdict == "proved"
    assert prove("m*n >= m", "n > 0 and m > 0", "m, n").verdict == "proved"
    assert prove("m*n >= m", "n > 0 and m > 0").verdict == "refuted"


@pytest.mark.parametrize(
    ("kind", "verdict"),
    [
        ({"integer": True}, "proved"),
        ({"nonpositive": True}, "proved"),
        ({"positive": True}, "refuted"),
    ],
)
def test_what_a_sympy_symbol_knows_is_assumed(kind, verdict):
    x = sympy.Symbol("x", **kind)
    assert prove(sympy.Ge(x**2, x, evaluate=False)).verdict == verdict


def test_the_parity_of_a_sympy_symbol_is_assumed():
    for parity, verdict in [("odd", "proved"), ("even", "refuted")]:
        k = sympy.Symbol("k", **{parity: True})
        assert prove(sympy.Ge(k**2, 1, evaluate=False)).verdict == verdict


def test_functions_are_declared():
    assert "f(t)" in prove("f(x + y) = f(x) + f(y)", functions="f").witness


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["x >"], "column 4"),
        (['__import__("os")'], "column 1"),
        (["(" * 10_000 + "x" + ")" * 10_000 + " = x"], "nested"),
        (["x + 1"], "not a claim"),
        (["x > 0", ["x"]], "not a claim or a condition"),
        (["x > 0", [], ["2n"]], "name of a variable"),
        (["x > 0", [], [], 0], "timeout"),
        (["x > 0", [], [], float("nan")], "timeout"),
        ([sympy.Symbol("p", prime=True) > 5], "prime"),
        ([sympy.Symbol("x") > sympy.Symbol("x", positive=True)], "both called x"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InvalidInput, match=message):
        derivations.prove(*arguments)


def test_the_witness_does_not_depend_on_the_hash_seed():
    script = """
from derivations.judging.judge import judge
from symbolic.statements.assumptions import Assumptions
from symbolic.notation.text.parser import parse_text as read
for claim in ["Max(u, v)*w + t < u*v + w + t^2 + 40", "Var(X + Y + Z) = Var(X) + Var(Y) + Var(Z)"]:
    print(judge(read(claim), Assumptions().given(read("u + v = t")), seconds=60).witness)
"""
    runs = {
        subprocess.check_output(
            [sys.executable, "-c", script], env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed in "12"
    }
    assert len(runs) == 1
    assert b"None" not in runs.pop()


@pytest.mark.parametrize(
    ("arguments", "status", "shown"),
    [
        (["n^2 >= n", "--integer", "n"], 0, "proved"),
        (["-x <= 0", "--assume", "-1 < x - 1"], 0, "proved"),
        (["-h <= h"], 1, "h = -1"),
        (["log(x) = log(-x)"], 3, "undecided"),
    ],
)
def test_the_command(arguments, status, shown):
    result = CliRunner().invoke(app, ["prove", *arguments, "--timeout", "60"])
    assert (result.exit_code, shown in result.stdout) == (status, True)


def test_the_command_prints_json():
    result = CliRunner().invoke(
        app, ["prove", "floor(x) >= x/2", "--assume", "x >= 0", "--format", "json"]
    )
    data = json.loads(result.stdout)
    assert (data["verdict"], data["witness"], data["sides"]) == (
        "refuted",
        {"x": "1/2"},
        ["0", "1/4"],
    )


@pytest.mark.parametrize(
    ("claim", "law", "proved"),
    [
        ("Var(1/X) >= 0", "Normal(0, 1)", False),
        ("E(sqrt(X)^2) = 0", "Normal(0, 1)", False),
        ("E(1/X - 1/X) = 0", "Bernoulli(1/2)", False),
        ("Var(exp(X)) >= 0", "Exponential(1)", False),
        ("E(sqrt(X)^2) = 1", "Exponential(1)", True),
        ("Var(exp(X)) >= 0", "Normal(0, 1)", True),
        ("E(1/(1 + X)) = 3/4", "Bernoulli(1/2)", True),
    ],
)
def test_nothing_is_proved_of_a_moment_that_does_not_exist(claim, law, proved):
    assert (prove(claim, f"X ~ {law}", timeout=60).verdict == "proved") == proved


def test_sympy_indices_keep_their_range_and_its_functions_are_arbitrary():
    i, x = sympy.Idx("i", 3), sympy.Symbol("x")
    assert prove(sympy.Le(i**2, 2 * i, evaluate=False)).verdict == "proved"
    assert prove(sympy.Le(i**2, i, evaluate=False)).witness == {"i": 2}
    assert prove(sympy.Function("f")(x) > 0).verdict == "refuted"
