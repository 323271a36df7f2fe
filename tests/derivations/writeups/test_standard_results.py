"""Each standard result meets the claim that pins it down, and a slip in it does not."""

import re
from fractions import Fraction

import pytest

from derivations.writeups.judging.fingerprints import Depth, fingerprint, in_every_lettering
from derivations.writeups.judging.trials import Bench, Setting
from derivations.writeups.model.customs import parsed
from derivations.writeups.shapes import swapped, unknowns, whole_numbers
from derivations.writeups.standard import results_by_word
from numeric.certified.precision import flint_precision
from numeric.instances.sampler import LARGE
from symbolic.statements.sorts import Unknown
from symbolic.tree.nodes import Symbol
from symbolic.tree.traversal import substitute

RESULTS = [*dict.fromkeys(x for results in results_by_word().values() for x in results)]
FIRST = {result.name: result.formula for result in RESULTS[::-1]}
LAWS = {
    r"DENSITY\((.*?), (.*?), (.*)\)": r"Integral((1 + x)*@, (x, \1, \2)) == 1 + \3",
    r"MASS\((.*?), (.*?), (.*)\)": r"Sum((1 + k)*@, (k, \1, \2)) == 1 + \3",
}
NAMED = re.compile(r"@|<([^<>]+)>")
CHANCES = tuple((Unknown(name), (Fraction(0), Fraction(1))) for name in "pq")


def written_out(check, formula):
    """The innermost names come last, so the values that are put in have none left."""
    while found := [*NAMED.finditer(check)]:
        start, end = found[-1].span()
        expr, values, depth, piece = parsed(FIRST.get(found[-1][1], formula)), [], 0, end + 1
        for k in range(end, len(check)) if check[end : end + 1] == "(" else ():
            depth += (check[k] in "([") - (check[k] in ")]")
            if not depth or (depth == 1 and check[k] == ","):
                values.append([*map(parsed, check[piece:k].strip().split("="))])
                piece = end = k + 1
            if not depth:
                break
        expr = substitute(expr, {x.name: y for x, y in values if isinstance(x, Symbol)})
        expr = swapped(expr, {x: y for x, y in values if not isinstance(x, Symbol)})
        check = f"{check[:start]}({expr}){check[end:]}"
    return parsed(check)


def outcome(check, formula):
    for pattern, claim in LAWS.items():
        check = re.sub(pattern, claim, check)
    claim = written_out(check, formula)
    wholes = unknowns(claim) & {Unknown("n"), Unknown("k")} | whole_numbers(claim)
    with flint_precision(448):
        return next(Bench([]).samples(claim, Setting(wholes, CHANCES), (LARGE,))).outcome.name


@pytest.mark.slow
@pytest.mark.parametrize("result", RESULTS, ids=lambda result: result.formula)
def test_a_standard_result_is_right(result):
    assert outcome(result.check, result.formula) == "HOLDS"
    assert outcome(result.check, f"3*({result.formula})/2") != "HOLDS"


def test_a_formula_is_known_in_any_lettering_and_arrangement():
    formula = parsed("a*exp(-b*x)/(1 + c)")
    known = {found.value for found in in_every_lettering(formula)}
    right, wrong = (parsed(f"E^({sign}t*r)/(1/u + w/u)") for sign in "-+")
    assert fingerprint(right, Depth.of(formula)).value in known
    assert fingerprint(wrong, Depth.of(formula)).value not in known
