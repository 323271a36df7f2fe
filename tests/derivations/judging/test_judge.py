from fractions import Fraction

import pytest

from derivations import Finding, Verdict
from derivations.judging import kernel
from derivations.judging.judge import judge, settled
from derivations.workers.pool import Stopped
from symbolic.notation.text.parser import parse_text
from symbolic.statements.assumptions import Assumptions


def judged(row, **options):
    statement, *facts = map(parse_text, row.split(";"))
    return judge(statement, Assumptions().given(*facts), **{"seconds": 60, **options})


@pytest.fixture
def unhurried_hints(monkeypatch):
    for name in ("_HINT_SECONDS", "_HINT_PROOF_SECONDS"):
        monkeypatch.setattr(f"derivations.judging.trial.{name}", 30)


@pytest.mark.parametrize(
    ("row", "verdict", "how"),
    [
        ("x > 5 ; x > 1 ; x < 0", "undecided", "contradict"),
        ("x > 5 ; y > 1 ; y < 0", "undecided", "contradict"),
        ("x = x ; 0 < n < 1 ; integer(n)", "undecided", "contradict"),
        ("E(X) = m ; X ~ Normal(m, -1)", "undecided", "contradict"),
        ("log(x) = log(-x)", "undecided", "not both defined"),
        ("1/0 = 1/0", "undecided", "not both defined"),
        ("x > 1/2 ; x^3 + x = 1", "proved", ""),
        ("Sum(1/k, (k, 1, oo)) = 25", "refuted", "is oo"),
        ("(x + 1)^2 = x^2 + 2x + 1 >= 0", "proved", ""),
        ("(x + 1)^2 = x^2 + 2x + 1 > 0", "refuted", "equal"),
        ("0.1 + 0.2 = 0.3", "proved", ""),
        ("1/3 = 0.333", "refuted", "1/3000"),
        ("1/3 ~= 0.333", "proved", "correctly rounded"),
        ("0.343 ~= 1/3", "refuted", "2nd digit"),
        ("x^2 ~= 1.2 ; x = 1.1", "proved", "correctly rounded"),
        ("2/6 = 1/3 ~= 0.33", "proved", "correctly rounded"),
        ("2/7 = 1/3 ~= 0.33", "refuted", "1/21"),
        ("sin(x) ~= x", "undecided", "printed number"),
        ("x + x ~= 2x", "proved", "exactly equal"),
        ("e^x = exp(x)", "proved", "Euler"),
        ("log(e) = 1", "proved", "Euler"),
        ("(a + e)^2 = a^2 + 2a*e + e^2", "proved", "whatever e"),
        ("e^(x + y) = e^x + e^y", "refuted", ""),
        ("e^x = exp(x) ; e > 0", "refuted", ""),
        ("exp(i*x) = cos(x) + i*sin(x)", "proved", "imaginary"),
        ("I^2 = -1", "proved", "imaginary"),
        ("I^2 >= 0", "proved", "real variable"),
        ("z^2 >= 0 ; z = i*y", "proved", "i as a real variable"),
        ("Abs(exp(I*z)) = 1", "proved", "z as real"),
        ("Derivative(y, x) = 0", "proved", "y fixed"),
        ("(i + 1)^2 = i^2 + 1", "refuted", ""),
        ("i^2 = -1 ; integer(i)", "refuted", ""),
        ("Derivative(y, x) = 2x ; y = x^2", "undecided", "ties them together"),
        ("Derivative(y, x) = 8x ; y = u^2 ; u = 2x", "undecided", "ties them together"),
        ("Derivative(E(X), m) = 1 ; X ~ Normal(m, 1)", "undecided", ""),
        ("argmin(x^2, x) = 1 ; x >= 1", "undecided", "limit its range"),
        ("Limit(exp(-1/x), x, 0) = 0 ; x > 0", "undecided", "limit its range"),
        ("Limit(sin(x)/x, x, 0) = 2 ; x != 0", "refuted", ""),
        ("minimum(x^2, x) = 0 ; x >= 1", "undecided", "give its range"),
        ("minimum((n - 1/2)^2, (n, 0, 5)) = 0 ; integer(n)", "undecided", "give its range"),
        ("Sum(k, (k, 5, 1)) = -9", "undecided", "conventions differ"),
        ("q > 0 => argmin(p*q, (p, 0, 1)) = 1 ; X ~ Bernoulli(q) ; 0 <= p <= 1", "refuted", "only"),
        ("Sum(x_i^2, (i, 1, 2)) >= x_1 + x_2 ; integer(x_1)", "refuted", ""),
        ("Sum(x_i, (i, 1, n)) >= 0 ; x_i > 0", "proved", ""),
        ("9^9^9 < 10^100", "refuted", "e+369693099"),
        ("9^9^9 + 1 = 9^9^9", "refuted", "opposite"),
        ("factorial(10^9) > 1", "proved", ""),
    ],
)
def test_verdicts(row, verdict, how):
    finding = judged(row, hints=False)
    assert (finding.verdict, how in finding.how) == (verdict, True), finding.how


def test_a_proof_states_what_it_needs_and_only_the_assumptions_that_bear_on_it():
    finding = judged("x/x = y/y ; y > 0 ; z > 0")
    assert [str(condition) for condition in finding.conditions] == ["x != 0"]
    assert [str(fact) for fact in finding.assumptions] == ["y > 0"]


def test_a_faulty_proof_does_not_survive_the_search(monkeypatch):
    monkeypatch.setattr(
        kernel, "proof_of", lambda *_, seconds: kernel.Proof(parse_text("True"), "a fault")
    )
    assert judged("exp(x) <= 1 + x + x^2 ; x <= 2").verdict == "refuted"
    assert judged("x > 5 ; x > 1 ; x < 0").verdict == "undecided"


def test_without_a_proof_it_says_what_was_tried(monkeypatch):
    monkeypatch.setattr(kernel, "proof_of", lambda *_, seconds: None)
    finding = judged("1 + x <= exp(x)")
    assert finding.verdict == "tested"
    assert "local minima" in finding.how


def test_a_crash_in_the_kernel_costs_neither_a_refutation_nor_a_test(monkeypatch):
    monkeypatch.setattr(kernel, "proof_of", lambda *_, seconds: 1 / 0)
    assert judged("Abs(sin(n)) > 1/10^4 ; n >= 1 ; integer(n)").verdict == "refuted"
    finding = judged("x^2 >= 0")
    assert finding.verdict == "tested"
    assert "internal error" in finding.how


def test_running_out_of_time_is_given_as_the_reason():
    finding = judged("1 + x <= exp(x)", seconds=1e-9)
    assert (finding.verdict, finding.how) == ("undecided", "time ran out after 1e-09 s")


def test_whole_terms_stay_whole():
    assert judged("Sum(x_i^2, (i, 1, 2)) >= x_1 + x_2 ; integer(x_1, x_2)").verdict != "refuted"


def test_a_finding_in_hand_outlives_a_hard_stop():
    statement = parse_text("x > 0")
    in_hand = Finding(Verdict.REFUTED, "", statement, "x > 0", witness={"x": Fraction(0)})
    assert settled(Stopped("time ran out", in_hand), statement) is in_hand
    other = settled(Stopped("time ran out", in_hand), parse_text("y > 0"))
    assert (other.verdict, other.how) == ("undecided", "time ran out")


@pytest.mark.parametrize(
    ("row", "right_side"),
    [
        ("(x - y)^2 = x^2 + 2*x*y + y^2", "x^2 - 2*x*y + y^2"),
        ("(x - y)^3 = x^3 - 3*x^2*y - 3*x*y^2 - y^3", "x^3 - 3*x^2*y + 3*x*y^2 - y^3"),
        ("Sum(i, (i, 1, n)) = n*(n + 1)/3", "n*(n + 1)/2"),
        ("Sum(2^k, (k, 0, n)) = 2^(n + 2) - 1", "2^(n + 1) - 1"),
        ("(2 - p)/p^2 - 1/p^2 = (1 - p)/p", "(1 - p)/p^2"),
        ("a*(b + c) = a*b + b*c", "a*b + a*c"),
        ("Sum(1/k^4, (k, 1, oo)) = pi^4/96", "pi^4/90"),
        ("123*456 + x = 56188 + x", "56088 + x"),
        ("(a + b + c)^2 <= 2*(a^2 + b^2 + c^2)", "3*(a^2 + b^2 + c^2)"),
    ],
)
@pytest.mark.usefixtures("unhurried_hints")
def test_one_small_edit_is_suggested(row, right_side):
    assert judged(row).suggestion.right == parse_text(right_side)


@pytest.mark.parametrize(
    ("row", "missing"),
    [
        ("sqrt(x^2) = x", "x >= 0"),
        ("d*(n - 1) > 0 ; d > 0 ; n >= 1 ; integer(n)", "n >= 2"),
        ("Min(Max(x, a), b) = Max(Min(x, b), a)", "a <= b"),
        ("sqrt(a) + sqrt(b) <= sqrt(a + b)", "None"),  # Not a <= 0, which leaves only a = 0.
    ],
)
@pytest.mark.usefixtures("unhurried_hints")
def test_a_missing_assumption_is_named(row, missing):
    assert str(judged(row).missing) == missing


def test_nothing_unproved_is_suggested(monkeypatch):
    monkeypatch.setattr(kernel, "proof_of", lambda *_, seconds: None)
    finding = judged("sqrt(x^2) = x")
    assert (finding.verdict, finding.suggestion, finding.missing) == ("refuted", None, None)
