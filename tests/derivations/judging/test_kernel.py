"""The kernel's own logic, mostly under made-up methods."""

import ast
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from flint import ctx

import derivations
from derivations.judging import kernel
from derivations.judging.glance import Glance
from derivations.judging.kernel import holds, notable_methods, search_proof
from symbolic.budget import OutOfTime
from symbolic.errors import Unsupported
from symbolic.notation.text.parser import parse_text
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.goal import Goal, Reduction


def read(text):
    return parse_text(text, ["f"])


def given(*facts):
    return Assumptions().given(*map(read, facts), integers=["n"])


def proof_of(text, *facts, seconds=60):
    return search_proof(read(text), given(*facts), seconds=seconds)


def step(start, *ends, final=False):
    """A method that reduces one statement to others."""

    def rule(goal, oracle):
        if goal.statement == read(start):
            yield Reduction("a step", tuple(goal.instead(read(end)) for end in ends), final)

    return rule


@pytest.fixture
def methods(monkeypatch):
    def install(*direct, speculative=()):
        monkeypatch.setattr(kernel, "DIRECT", direct)
        monkeypatch.setattr(kernel, "SPECULATIVE", dict.fromkeys(speculative, 1))

    return install


def test_only_the_kernel_makes_proofs():
    root = Path(derivations.__file__).parent.parent
    sources = [
        p for name in ("derivations", "numeric", "symbolic") for p in root.glob(f"{name}/**/*.py")
    ]
    makers = {p.name for p in sources if re.search(r"\bProof\(", p.read_text(encoding="utf-8"))}
    assert makers == {"kernel.py", "proof_gate.py"}


def final_verdicts_made_in(source):
    """Those that it does more with than compare them, or list them in a table."""
    for parent in ast.walk(ast.parse(source)):
        parts = list(ast.iter_child_nodes(parent))
        is_row = isinstance(parent, ast.Tuple) and all(
            isinstance(item, ast.Attribute) for item in parent.elts
        )
        if isinstance(parent, ast.Dict):
            parts = parent.values
        elif is_row or isinstance(parent, ast.Compare | ast.List | ast.Set | ast.MatchValue):
            continue
        for node in parts:
            if isinstance(node, ast.Attribute) and node.attr in ("PROVED", "REFUTED"):
                yield node.attr
        if isinstance(parent, ast.Call) and ast.unparse(parent.func) == "Verdict":
            yield "any"


def test_only_the_gates_give_a_final_verdict():
    sources = Path(derivations.__file__).parent.rglob("*.py")
    texts = ((path.name, path.read_text(encoding="utf-8")) for path in sources)
    suspects = (pair for pair in texts if re.search(r"PROVED|REFUTED|Verdict\(", pair[1]))
    makers = {(name, made) for name, text in suspects for made in final_verdicts_made_in(text)}
    assert makers == {("proof_gate.py", "PROVED"), ("refutation_gate.py", "REFUTED")}


@pytest.mark.parametrize(
    "source",
    [
        "Finding(Verdict.PROVED, how)",
        "replace(finding, verdict=Verdict.REFUTED)",
        "verdict = Verdict.PROVED if holds else Verdict.TESTED",
        "table = {True: Verdict.PROVED}",
        "Verdict(word)",
    ],
)
def test_a_verdict_that_goes_round_the_gates_is_noticed(source):
    assert any(final_verdicts_made_in(source))


def test_a_proof_names_its_methods_and_needs_every_subgoal(methods):
    methods(step("f(1) > 0", "x == x", "f(2) > 0"))
    proof = proof_of("f(1) > 0", "f(2) > 0")
    assert [(depth, str(step.statement), step.method) for depth, step, _ in proof.outline()] == [
        (0, "f(1) > 0", "a step"),
        (1, "x == x", "normal form"),
        (1, "f(2) > 0", "the assumptions"),
    ]
    assert notable_methods(proof) == "a step"
    assert notable_methods(proof_of("x == x and 0 < x", "0 < x")) == "normal form, the assumptions"
    assert proof_of("f(1) > 0") is None


def test_a_subgoal_must_be_defined(methods):
    methods(step("f(x) > 0", "x/x == 1"))
    assert proof_of("f(x) > 0", "x > 1")
    assert proof_of("f(x) > 0") is None


def test_a_circle_proves_nothing(methods):
    methods(step("f(1) > 0", "f(2) > 0"), step("f(2) > 0", "f(1) > 0"))
    assert proof_of("f(1) > 0") is None


def test_an_endless_descent_is_cut_off(methods):
    def onwards(goal, oracle):
        yield Reduction("onwards", (goal.instead(goal.statement.left + 1 > 0),))

    methods(onwards)
    assert proof_of("f(1) > 0") is None


def test_a_final_reduction_ends_the_search(methods):
    for final in (False, True):
        methods(step("f(1) > 0", "f(2) > 0", final=final), step("f(1) > 0"))
        assert (proof_of("f(1) > 0") is None) == final


def test_speculative_steps_are_chained_up_to_a_limit(methods):
    chain = [step(f"f({k}) > 0", f"f({k - 1}) > 0") for k in range(1, 20)]
    methods(speculative=chain)
    assert proof_of("f(5) > 0", "f(0) > 0")
    assert proof_of("f(19) > 0", "f(0) > 0") is None


def test_no_method_sees_a_goal_that_is_plainly_false(methods):
    methods(step("x > 0"), step("f(1) > 0", "x == x", "x > 0"))
    assert proof_of("x > 0") is None
    assert proof_of("f(1) > 0") is None


def test_a_method_that_cannot_cope_is_passed_over(methods):
    def refusing(goal, oracle):
        raise Unsupported

    methods(refusing, step("f(1) > 0"))
    assert proof_of("f(1) > 0")


def test_a_method_may_ask_the_oracle(methods):
    def asking(goal, oracle):
        if goal.statement == read("f(x) > 0") and oracle(goal.instead(read("x > 0"))):
            yield Reduction("asking")

    methods(asking)
    assert proof_of("f(x) > 0", "x > 1")
    assert proof_of("f(x) > 0", "x > -1") is None


def test_only_conditions_beyond_the_assumptions_are_reported():
    assert proof_of("x/x == 1").conditions == (read("x != 0"),)
    assert proof_of("x/x == 1", "x > 0").conditions == ()
    assert proof_of("x/x == 1", "log(x) < 5").conditions == ()
    assert proof_of("x/x == 1", "x == 0 or log(x) < 5").conditions == (read("x != 0"),)
    assert proof_of("r/r == 1", "X ~ Exponential(r)").conditions == ()


def test_conditions_stay_reported_if_time_runs_out_on_them(methods):
    def stalling(goal, oracle):
        if goal.statement == read("f(1) != 0"):
            raise OutOfTime
        return ()

    methods(stalling)
    assert proof_of("f(1)/f(1) == 1").conditions == (read("f(1) != 0"),)


@pytest.mark.parametrize(
    "claim",
    [
        ("log(x) == log(-x)",),
        ("x == x", "x > 1", "x < 0"),
        ("x > 0", "exp(x) < x"),
        ("1/0 == 1/0",),
    ],
)
def test_nothing_is_proved_vacuously(claim):
    assert proof_of(*claim) is None


def test_assumptions_that_cannot_be_sampled_are_not_taken_for_a_contradiction():
    assert proof_of("f(x) > 0", "f(x) > 1")


def test_holds_needs_the_statement_defined_and_allows_vacuity():
    assert holds(Goal(read("1/x > 0"), given("x > 0")), seconds=60)
    assert not holds(Goal(read("x/x == 1"), given()), seconds=60)
    assert holds(Goal(read("False"), given("x > 1", "x < 0")), seconds=60)


def test_a_divergent_series_is_not_treated_as_a_number(monkeypatch):
    monkeypatch.setattr(Glance, "refutes", lambda self, goal: False)
    assert proof_of("Sum(1/k, (k, 1, oo)) + 1 > Sum(1/k, (k, 1, oo))", seconds=1) is None
    assert proof_of("Sum(1/k^2, (k, 1, oo)) + 1 > Sum(1/k^2, (k, 1, oo))")


def test_with_no_time_there_is_no_proof():
    assert proof_of("x == x", seconds=0) is None
    assert not holds(Goal(read("x == x"), given()), seconds=0)


def test_threads_get_their_own_answers_and_leave_the_precision_alone():
    before = ctx.prec
    claims = [f"x^2 + {k} >= 2*x" for k in range(-2, 4)]
    with ThreadPoolExecutor(3) as pool:
        assert [bool(p) for p in pool.map(proof_of, claims)] == [k >= 1 for k in range(-2, 4)]
    assert ctx.prec == before
