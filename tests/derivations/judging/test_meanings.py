"""What a claim means: for which indices, with which names random, and with what taken to exist."""

from pathlib import Path

import pytest

from derivations import Derivation, InvalidInput, check
from derivations.judging import kernel, trial
from derivations.judging.judge import judge
from derivations.judging.refutation_gate import refuted
from derivations.model.formulas import read
from numeric.witnesses.witness import Outcome, Witness
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.elaboration import elaborate

ROWS = Path(__file__).with_name("meanings.txt").read_text(encoding="utf-8").splitlines()
ALLOWED = {
    "proved": {"proved"},
    "refuted": {"refuted"},
    "true": {"proved", "tested", "undecided"},
    "false": {"refuted", "tested", "undecided"},
    "open": {"tested", "undecided"},
}


def posed(row):
    claim, *facts = (read(part, ["f"]) for part in row.split(";"))
    return claim, Assumptions().given(*facts, integers="mn")


@pytest.mark.parametrize("row", [row for row in ROWS if row and row[0] != "#"])
def test_a_claim_gets_the_verdict_that_its_meaning_allows(row):
    expected, text = row.split(maxsplit=1)
    seconds = 60 if expected in ("proved", "refuted") else 0.4
    finding = judge(*posed(text), seconds=seconds, hints=False)
    assert finding.verdict in ALLOWED[expected], finding.how
    assert "internal error" not in finding.how
    assert (finding.proof is not None) == (finding.verdict == "proved")


@pytest.mark.parametrize(
    "row",
    [
        "Sum(x_i, (i, 1, n)) > 0 ; x_i > y_j ; i > j ; j >= 3",
        "E(a*X) = Var(y) ; X ~ Normal(m, 1) ; y = 2*X",
        "a[n] = 1 ; a[k + 1] = a[k] ; a[0] = 1",
    ],
)
def test_to_elaborate_twice_changes_nothing(row):
    once = elaborate(*posed(row))
    assert elaborate(once.claim, once.assumptions).assumptions == once.assumptions


@pytest.mark.parametrize(
    ("row", "note"),
    [
        ("Sum(1, (k, 1, x)) = x + O(1/x) ; tends(x, oo)", ", with x whole"),
        ("Limit(x - Sum(1, (k, 1, x)), x, oo) = 0", ", with x whole"),
        ("maximum(k*(3 - k), (k, 1, 3)) = 9/4", ", with k real"),
        ("M > 0 ; E = M*c^2", ", reading E as Euler's number"),
        ("X*A = A*X ; matrix(A, B, n, n) ; A*X = B", ", reading X as a number"),
    ],
)
def test_a_proof_says_what_it_took_a_variable_to_be(row, note):
    finding = judge(*posed(row), seconds=60)
    assert finding.verdict == "proved"
    assert finding.how.endswith(note)


@pytest.mark.parametrize(
    ("assumed", "seconds_left", "verdict", "how"),
    [
        ("E(X) = 1", 60, "undecided", "contradict each other"),
        ("E(X) = 1", 0, "undecided", "time ran out in looking for a contradiction"),
        ("E(X) = 0", 0, "undecided", "time ran out in looking for a contradiction"),
        ("E(X) = 0", 60, "proved", "no example was found"),
    ],
)
def test_a_search_for_a_contradiction_that_is_cut_off_proves_nothing(
    monkeypatch, assumed, seconds_left, verdict, how
):
    def no_example(search):
        """The clock is set here, once the proof is in hand."""
        monkeypatch.setattr(trial, "seconds_left", lambda: seconds_left)
        return False

    monkeypatch.setattr(trial, "_has_example", no_example)
    finding = judge(*posed(f"E(2*X) = 0 ; X ~ Normal(0, 1) ; {assumed}"), seconds=60)
    assert finding.verdict == verdict
    assert how in finding.how


def numbers(**values):
    return {name: read(value) for name, value in values.items()}


def coins(*rows):
    return tuple(Outcome(read(chance), numbers(X=x, Y=y)) for chance, x, y in rows)


@pytest.mark.parametrize(
    ("row", "good", "bad"),
    [
        ("x > 2 ; x > 0", Witness(numbers(x=1)), Witness(numbers(x=-1))),
        ("n > 2", Witness(numbers(n=1)), Witness(numbers(n="1/2"))),
        ("sqrt(x) > 2", Witness(numbers(x=1)), Witness(numbers(x=-1))),
        (
            "Sum(x[k + 1], (k, 1, n)) > 2 ; x[k + 1] > 0",
            Witness(numbers(n=1, x_1=1, x_2=1), places=range(1, 3)),
            Witness(numbers(n=1, x_1=1, x_2=-1), places=range(1, 3)),
        ),
        (
            "x[1] < 1 ; x[k + 1] = x[k]^2 ; x[k] <= 2 ; k >= 1 ; x[1] >= 0",
            None,
            Witness(numbers(x_1="11/10", **{"k#": 1}), places=range(1, 2)),
        ),
        (
            "E(X*Y) = 0 ; X ~ Bernoulli(1/2)",
            Witness(outcomes=coins(("1/2", 0, 0), ("1/2", 1, 1))),
            Witness(outcomes=coins(("1/4", 0, 0), ("3/4", 1, 1))),
        ),
        (
            "E(X*Y) = 0 ; independent(X, Y)",
            Witness(outcomes=coins(("1/2", 1, 0), ("1/2", 1, 1))),
            Witness(outcomes=coins(("1/2", 0, 0), ("1/2", 1, 1))),
        ),
        (
            "E(X*Y) = 0",
            Witness(outcomes=coins(("1", 1, 1))),
            Witness(outcomes=coins(("1", 1, 1), ("1", 1, 2))),
        ),
    ],
)
def test_the_gate_turns_back_a_witness_that_breaks_a_hypothesis(row, good, bad):
    statement = elaborate(*posed(row))
    assert refuted(statement, bad, kernel.holds) is None
    assert good is None or refuted(statement, good, kernel.holds).verdict == "refuted"


@pytest.mark.parametrize(
    ("name", "step", "verdict"),
    [
        ("e", "log(e) = 1", "refuted"),
        ("e", "e^x = exp(x)", "refuted"),
        ("I", "I^2 = -1", "refuted"),
        ("N", "Var(N) = 0", "proved"),
        ("N", "Var(N) = 1", "refuted"),
        ("N", "E(N*X) = N*E(X)", "proved"),
        ("c", "E(c^2) = E(c)^2", "proved"),
    ],
)
def test_a_parameter_is_a_plain_number(name, step, verdict):
    d = Derivation("Parameters")
    d.parameter(name, 3)
    d.claim("c").step(step)
    assert check(d)["c"].verdict == verdict


def test_a_parameter_cannot_be_given_a_law():
    d = Derivation("Parameters")
    d.parameter("N", 3)
    with pytest.raises(InvalidInput, match="N is a parameter"):
        d.assume("N ~ Poisson(2)")


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("h(2)", 6),
        ("Sum(g(a), (a, 1, 3))", 18),
        ("Integral(g(a), (a, 0, 2))", 6),
        ("u(2)", 4),
        ("b[2]", 6),
        ("w_2", 6),
    ],
)
def test_a_function_keeps_its_own_letters(formula, value):
    d = Derivation("Capture")
    d.parameter("a", 3)
    d.define("g(t)", "a*t")
    d.define("h(a)", "g(a)")
    d.define("b[a]", "g(a)")
    d.parameter("n", 3, integer=True)
    d.define("s(t)", "n*t")
    d.define("w_n", "s(n)")
    d.define("c", "2*a")
    d.define("u(a)", "c")  # It can depend on a only through c.
    d.value("v", formula)
    assert float(check(d).values["v"]) == value
    with pytest.raises(InvalidInput, match="ambiguous, since c has a"):
        d.define("z(a)", "c + a")


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("S(1/2)", 2),
        ("S(2)", None),
        ("T(1/4)", 2),
        ("T(1)", None),
        ("Sum(S(1/k), (k, 2, 3))", 3.5),
        ("Sum(S(k), (k, 2, 3))", None),
        ("Integral(S(t), (t, 2, 3))", None),
        ("U(2)", None),
        ("V(2)", None),
        ("V(1/2)", 2),
        ("M(-2)", None),
        ("M(1/4)", 4),
        ("E(1/X + 1) - E(1/X)", None),
    ],
)
def test_a_derived_formula_is_used_only_where_it_was_derived(formula, value):
    d = Derivation("Series")
    d.define("S(r)", d.closed_form("Sum(r^k, (k, 0, oo))", assume="0 < r < 1"))
    d.define("T(x)", "S(2*x)")
    d.symbol("z", "0 < z < 1")
    d.define("U(z)", d.closed_form("Sum(z^k, (k, 0, oo))"))
    d.define("V(r)", d.closed_form("Sum(r^k, (k, 0, oo))", assume=["0 < r < q", "q < 1"]))
    d.assume("G ~ Geometric(p)", "X ~ Normal(0, 1)")
    d.define("M(p)", "E(G)")
    d.value("v", formula)
    values = check(d).values
    assert (float(values["v"]) if values else None) == value


@pytest.mark.parametrize(
    ("assume", "cases", "verdict"),
    [
        (["random(Z)", "Abs(Z) >= 1"], {"Z >= 1": "E(Z) != 0", "Z <= -1": "E(Z) != 0"}, "refuted"),
        ("Abs(Z) >= 1", {"Z >= 1": "E(Z^2) >= 1", "Z <= -1": "E(Z^2) >= 1"}, "proved"),
        (["E(Z) = 1", "Z != 0"], {"Z > 0": "Z^3 > 0", "Z < 0": "Z^3 < 0"}, "proved"),
        ([], {"x_i > 0": "x_1 > 0", "x_i <= 0": "x_1 <= 0"}, "undecided"),
        (
            "integer(n)",
            {"x_i >= 0": "Sum(x_i, (i, 1, 2)) >= 0", "x_i < 0": "Sum(x_i, (i, 1, 2)) < 0"},
            "undecided",
        ),
    ],
)
def test_a_case_is_about_one_outcome_or_one_term(assume, cases, verdict):
    d = Derivation("Cases")
    d.claim("c", assume=assume).cases(cases)
    assert check(d)["c"].verdict == verdict


def test_a_tie_is_not_lost_when_values_are_put_in():
    d = Derivation("Ties")
    d.parameter("x", 2)
    d.assume("x^2 = y")
    d.claim("c").worked("Derivative(y, x) = 4")
    assert check(d)["c"].verdict == "undecided"
    with pytest.raises(InvalidInput, match="y changes as"):
        d.define("g(x)", "y + 1")


def test_what_a_step_assumes_holds_of_every_outcome():
    d = Derivation("Assumed")
    d.claim("c").step("E(Z) >= 1", assume="Z >= 1")
    assert check(d)["c"].verdict == "proved"
