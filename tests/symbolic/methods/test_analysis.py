"""The kernel, with no search for counterexamples, on true claims and on near misses."""

import subprocess
import sys
from pathlib import Path

import pytest

from derivations.judging.kernel import search_proof
from symbolic.notation.subscripts import link_subscripts
from symbolic.notation.text.parser import parse_text
from symbolic.statements.assumptions import Assumptions

pytestmark = pytest.mark.slow

LINES = Path(__file__).with_name("analysis_claims.txt").read_text(encoding="utf-8").splitlines()
CLAIMS = [line for line in LINES if line and line[0] not in "#["]


def is_proved(line, seconds):
    functions = ["f", "g"] if "(f(" in line else []
    statement, *facts = link_subscripts([parse_text(part, functions) for part in line.split(" ; ")])
    assumptions = Assumptions().given(*facts, integers="ijkmnN")
    return search_proof(statement, assumptions, seconds=seconds) is not None


@pytest.mark.parametrize("line", [line for line in CLAIMS if line[0] != "!"])
def test_a_true_claim_is_proved(line):
    assert is_proved(line, seconds=120)


@pytest.mark.parametrize("line", [line[1:] for line in CLAIMS if line[0] == "!"])
def test_a_near_miss_is_not_proved(line):
    assert not is_proved(line, seconds=0.15)


def test_sympy_is_not_loaded():
    script = """
import sys
from derivations.solving.solvers import closed_form
closed_form("Integral(exp(-x^2), (x, 0, t)) + Sum(k/2^k, (k, 1, oo)) + Limit(sin(x)/x, x, 0)")
sys.exit("sympy" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
