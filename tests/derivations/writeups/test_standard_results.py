"""Each standard result meets the claim that pins it down, and a slip in it does not."""

from fractions import Fraction

import pytest

from derivations.writeups.judging.trials import Bench, Setting
from derivations.writeups.model.standard_results import RESULTS, parsed
from derivations.writeups.shapes import whole_numbers
from numeric.certified.precision import flint_precision
from numeric.instances.sampler import LARGE
from symbolic.statements.sorts import Unknown

SCALES = (LARGE, LARGE)


def outcome(result, formula):
    claim = parsed(result.check.replace("@", f"({formula})"))
    shaped = {"order": 3, "matrices": {Unknown("X")}, "vectors": {Unknown("y")}}
    sorts = {k: frozenset(v) if k != "order" else v for k, v in shaped.items()}
    roots = ((Unknown("b"), (Fraction(20), None)),) if "4*a*c" in formula else ()
    setting = Setting(whole_numbers(claim), roots, **(sorts if "transpose" in formula else {}))
    with flint_precision(448):
        return next(Bench([]).samples(claim, setting, SCALES)).outcome.name


@pytest.mark.parametrize("result", RESULTS, ids=lambda result: result.formula)
def test_a_standard_result_is_right(result):
    assert outcome(result, result.formula) == "HOLDS"
    assert outcome(result, f"2*({result.formula})") != "HOLDS"
