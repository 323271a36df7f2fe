"""The methods for algebra and inequalities, through the kernel."""

from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest

from derivations.judging.glance import Glance
from derivations.judging.kernel import search_proof
from numeric.certified.enclosure import decide
from symbolic.methods.classical_estimates import BINOMIAL_BOUNDS, ESTIMATES
from symbolic.methods.smt import candidate_points
from symbolic.methods.smt_lemmas import ORDER, TANGENTS
from symbolic.notation.subscripts import link_subscripts
from symbolic.notation.text.parser import parse_text
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.templates import instance
from symbolic.tree.nodes import as_expr
from symbolic.tree.traversal import free_symbols

pytestmark = pytest.mark.slow

FILES = [Path(__file__).with_name(f"{kind}_claims.txt") for kind in ("algebra", "special")]
LINES = [line for path in FILES for line in path.read_text(encoding="utf-8").splitlines()]
CLAIMS = [line for line in LINES if line and line[0] not in "#["]
GRID = [Fraction(text) for text in ["-3", "-1", "-1/2", "0", "1/3", "1", "3/2", "2", "4"]]


def proof_of(line, seconds):
    statement, *facts = link_subscripts([parse_text(text, ["f"]) for text in line.split(";")])
    return search_proof(statement, Assumptions().given(*facts, integers="kmn"), seconds=seconds)


@pytest.mark.parametrize("line", [line for line in CLAIMS if line[0] != "!"])
def test_a_true_claim_is_proved(line):
    assert proof_of(line, seconds=120)


@pytest.mark.parametrize("line", [line[1:] for line in CLAIMS if line[0] == "!"])
def test_the_methods_alone_prove_no_near_miss(line, monkeypatch):
    monkeypatch.setattr(Glance, "refutes", lambda self, goal: False)
    assert proof_of(line, seconds=0.25) is None


@pytest.mark.parametrize(
    "text", [text for table in (ORDER, TANGENTS) for texts in table.values() for text in texts]
)
def test_a_lemma_holds_across_a_grid(text):
    lemma = parse_text(text)
    names = sorted(free_symbols(lemma))
    points = (dict(zip(names, at, strict=True)) for at in product(GRID, repeat=len(names)))
    verdicts = {decide(lemma, point) for point in points}
    assert False not in verdicts
    assert True in verdicts or "==" in text  # A ball cannot confirm an equation.


@pytest.mark.parametrize("function", ESTIMATES)
def test_an_estimate_brackets_its_function(function):
    lower, upper, gain = ESTIMATES[function]
    for u in [Fraction(1, 10), 1, Fraction(5, 2), 1000]:
        assert decide(instance(f"{lower} < {function} < {upper}", as_expr(u)))
        before = instance(function, as_expr(u - 1))
        assert decide(instance(f"Abs({function} - v - ({gain})) < 1e-20", as_expr(u), before))


def test_the_bounds_on_binomial_coefficients_hold():
    for direction, operator in [(1, ">="), (-1, "<=")]:
        for (premise, bound), u, v in product(BINOMIAL_BOUNDS[direction], range(9), range(9)):
            claim = f"{premise} => binomial(u, v) {operator} {bound}"
            assert decide(instance(claim, as_expr(u), as_expr(v)))


def test_z3_offers_a_point_where_a_claim_narrowly_fails():
    claim = parse_text("x^2 - 2*x/3 + 1/9 >= 1/10^30")
    (point,) = candidate_points(claim, Assumptions(), seconds=60)
    assert decide(claim, point) is False
    assert candidate_points(parse_text("x^2 >= 0"), Assumptions(), seconds=60) == []
