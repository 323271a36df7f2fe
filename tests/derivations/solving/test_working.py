"""The working, against values that mpmath finds by itself. It is made in this process, so that
SymPy can be made to misbehave."""

import itertools

import mpmath
import pytest
import sympy

from derivations import InvalidInput, closed_form, prove, steps, to_sympy
from derivations.judging import kernel
from derivations.model.formulas import read
from derivations.model.link_sides import sides_of
from derivations.solving import solving_task
from symbolic.calculus.closed_forms import resolve
from symbolic.propose import integral_moves, interruption
from symbolic.propose.proposer import SYMPY
from symbolic.statements.assumptions import Assumptions

oo = mpmath.inf


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch):
    monkeypatch.setattr(solving_task, "run_limited", lambda tasks, _: [task() for task in tasks])


@pytest.mark.parametrize(
    ("formula", "assume", "reason", "value"),
    [
        (
            "Integral(x^2 exp(-a x), (x, 0, oo))",
            [],
            "by parts",
            lambda a: mpmath.quad(lambda x: x**2 * mpmath.exp(-a * x), [0, oo]),
        ),
        (
            "Integral(1/(x^2 + 3 x + 2), (x, 0, a))",
            [],
            "partial fractions",
            lambda a: mpmath.quad(lambda x: 1 / (x**2 + 3 * x + 2), [0, a]),
        ),
        (
            "E(exp(a X))",
            ["X ~ Normal(1, 2)"],
            "complete the square",
            lambda a: mpmath.quad(lambda x: mpmath.exp(a * x) * mpmath.npdf(x, 1, 2), [-oo, 0, oo]),
        ),
        (
            "Sum(k a^k, (k, 1, oo))",
            [],
            "geometric",
            lambda a: mpmath.nsum(lambda k: k * a**k, [1, oo]),
        ),
        (
            "Sum(a/(k (k + 1)), (k, 1, oo))",
            [],
            "telescope",
            lambda a: mpmath.nsum(lambda k: a / (k * (k + 1)), [1, oo]),
        ),
        (
            "Limit((1 + a/n)^n, n, oo)",
            [],
            "logarithms",
            lambda a: mpmath.limit(lambda n: (1 + a / n) ** n, oo),
        ),
        (
            "Derivative(a/sqrt(1 + a^2), a)",
            [],
            "quotient rule",
            lambda a: mpmath.diff(lambda x: x / mpmath.sqrt(1 + x**2), a),
        ),
        (
            "argmin(a/x + x, (x, 0, oo))",
            [],
            "slope",
            lambda a: mpmath.findroot(lambda x: 1 - a / x**2, 0.5),
        ),
        (
            "1/(1 + exp(-x)) = a",
            [],
            "logarithms",
            lambda a: mpmath.findroot(lambda x: 1 / (1 + mpmath.exp(-x)) - a, 0),
        ),
    ],
)
def test_each_kind_is_derived_in_proved_lines(formula, assume, reason, value):
    work = steps(formula, assume=["0 < a < 1", *assume])
    assert len(work.steps) >= 2
    assert {step.verdict for step in work.steps} == {"proved"}
    assert any(reason in step.reason for step in work.steps)
    assert float(work.result.subs("a", 0.3)) == pytest.approx(float(value(mpmath.mpf(0.3))))


def test_each_line_starts_where_the_last_ended():
    work = steps("Var(X)", assume=["X ~ Uniform(a, b)"])
    links = [sides_of(step.statement) for step in work.steps]
    assert all(before[1] == after[0] for before, after in itertools.pairwise(links))
    assert (str(links[0][0]), str(links[-1][1])) == ("Var(X)", "(b - a)**2/12")


def test_a_case_that_the_working_divides_away_is_in_the_result():
    work = steps("Integral(exp(a x), (x, 0, 1))")
    assert (work.result.subs("a", 0), work.conditions) == (1, ())
    assert work.steps[0].claim.startswith("a != 0 => ")


def test_a_root_that_squaring_brings_in_is_dropped():
    assert steps("sqrt(x + 2) = x").result == 2


def test_a_value_that_the_unknown_cannot_take_is_no_solution():
    assert steps("x^2/x = 0").result is sympy.false
    assert steps("2 n = 3", integers=["n"]).result is sympy.false
    assert list(map(str, steps("x - a = 0", ["x > 0"], solve_for="x").conditions)) == ["a > 0"]
    assert steps("log(x) < 0").result.subs("x", -1) is sympy.false


def test_a_sum_of_data_keeps_the_authors_counter():
    work = steps("argmin(Sum((x_j - m)^2, (j, 1, n)), m)", ["n >= 1"], ["n"])
    assert str(work.formula) == "Sum(x[j], (j, 1, n))/n"


@pytest.mark.parametrize(
    ("formula", "law", "result"),
    [
        ("E(exp(t X))", "Normal(m, s)", "exp(s**2*t**2/2 + m*t)"),
        ("E((X + u)^2)", "Normal(m, s)", "s**2 + (m + u)**2"),
    ],
)
def test_results_are_fit_to_print(formula, law, result):
    assert str(closed_form(formula, assume=[f"X ~ {law}"])) == result


def test_a_wrong_answer_from_sympy_never_comes_out(monkeypatch):
    for name in ("summation", "limit", "integrate", "simplify"):
        monkeypatch.setattr(sympy, name, lambda *_, **__: sympy.Integer(77))
    monkeypatch.setattr(sympy, "solve", lambda *_, **__: [sympy.Integer(77)])
    for formula, right in [
        ("Sum(1/k^2, (k, 1, oo))", sympy.pi**2 / 6),
        ("Limit(log(x)/x, x, oo)", 0),
    ]:
        work = steps(formula)
        assert work.result == right
        assert "77" not in str(work)
    with pytest.raises(InvalidInput, match="could be proved complete"):
        steps("exp(x) = 2")


@pytest.mark.parametrize(
    "fault", [lambda *_, **__: 1 / 0, lambda *_, **__: any(n < 0 for n in itertools.count())]
)
def test_if_sympy_fails_or_hangs_the_message_is_ours(monkeypatch, fault):
    monkeypatch.setattr(interruption, "CALL_SECONDS", 0.05)
    monkeypatch.setattr(sympy, "solve", fault)
    with pytest.raises(InvalidInput, match=r"^cannot solve exp\(x\) == 2: no list"):
        steps("exp(x) = 2")


def test_the_kernel_checks_an_antiderivative_that_sympy_proposes(monkeypatch):
    integral = "Integral((log(x) - 1)/log(x)^2, (x, 2, 3))"
    expected = mpmath.quad(lambda x: (mpmath.log(x) - 1) / mpmath.log(x) ** 2, [2, 3])
    assert float(sympy.sympify(closed_form(integral))) == pytest.approx(float(expected))
    monkeypatch.setattr(integral_moves, "_found", lambda method, f, x: x**2)
    assert resolve(read(integral), Assumptions(), kernel.holds, SYMPY) is None


def test_sympy_in_gives_sympy_out_in_the_same_symbols():
    x, a = sympy.Symbol("x"), sympy.Symbol("a", positive=True)
    assert sympy.diff(to_sympy(closed_form(sympy.Derivative(x**2, x))), x) == 2
    assert steps(sympy.Eq(a * x, 1), solve_for=x).result == 1 / a
    assert sympy.sympify(closed_form("Derivative(x^3, x)")) == 3 * x**2


@pytest.mark.parametrize(
    ("claim", "assume", "verdict"),
    [
        ("x = LambertW(1)", ["x exp(x) = 1"], True),
        ("x = LambertW(-1/4)", ["x exp(x) = -1/4"], False),  # The other branch solves it too.
        ("n/Sum(x_i, (i, 1, n)) > 0", ["x_i > 0", "n >= 1"], True),
        ("n/Sum(x_i, (i, 1, n)) > 1", ["x_i > 0", "n >= 1"], False),
    ],
)
def test_the_methods_that_the_solvers_need(claim, assume, verdict):
    assert (prove(claim, assume, ["n"], timeout=2).verdict == "proved") == verdict


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("Integral(1/x, (x, -1, 1))", "diverges"),
        ("a y = b", "which unknown"),
        ("x > 0 or y > 0", "not a quantity"),
        ("sin(x) = 0", "could be proved complete"),
    ],
)
def test_what_has_no_working_is_refused_with_the_reason(formula, message):
    with pytest.raises(InvalidInput, match=message):
        steps(formula)


@pytest.mark.parametrize(("term", "verdict"), [("x_i^2", "proved"), ("x_i^3", "refuted")])
def test_a_sum_of_squares_keeps_a_divisor_positive(term, verdict):
    total = f"(k + Sum({term}, (i, 1, n)))"
    claim, given = f"b*{total} < t", [f"b < t/{total}", "k > 0", "n >= 1"]
    assert prove(claim, assume=given, integers=["n"]).verdict == verdict
