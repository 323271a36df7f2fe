"""Flipping a sign in a step makes the check fail there, and only if the step becomes false.

Each step gets one mutant. For every sign and every number: ALL_MUTANTS=1 pytest -m slow -s <this
file>
"""

import copy
import os
import random
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest

from derivations import check
from derivations.authoring import targets
from derivations.authoring.steps import Parameters, Step
from symbolic.tree import nodes as tree
from symbolic.tree.traversal import children, free_symbols, map_children, walk

pytestmark = pytest.mark.slow

EVERY = bool(os.environ.get("ALL_MUTANTS"))
EXAMPLES = sorted(map(str, (Path(__file__).parents[3] / "examples").glob("*.py")))
RANDOM = tree.Statistic | tree.Distributed | tree.Property
VALUES = sorted({Fraction(top, bottom) for top in range(-1, 4) for bottom in (1, 2, 3, 4, 10)})


def mutants(expr):
    """Rightmost first, since the right of a step is what its author typed."""
    for position, child in reversed(list(enumerate(children(expr)))):
        changed = list(mutants(child))
        if isinstance(expr, tree.Add) and position and not isinstance(child, tree.Neg):
            changed.append(-child)
        for mutant in changed:
            places = iter(range(len(children(expr))))
            yield map_children(
                expr, lambda old, m=mutant, p=places, k=position: m if next(p) == k else old
            )
    if isinstance(expr, tree.Neg):
        yield expr.operand
    if EVERY and isinstance(expr, tree.Number):
        yield tree.as_expr(expr.value + 1)


def points(derivation, step, holds):
    """Points that meet the step's assumptions."""
    known = {}
    if step.parameters is not Parameters.ANY:
        given = {name: p.default for name, p in derivation.parameters.items()} | dict(step.at)
        known = {name: tree.as_fraction(value) for name, value in given.items()}
    facts = [f for f in step.assumptions.facts if not any(isinstance(n, RANDOM) for n in walk(f))]
    names = sorted(free_symbols(tree.all_of(step.meant, *step.assumptions.facts)) - known.keys())
    bases = {node.base for node in walk(step.meant) if isinstance(node, tree.Indexed)}
    names += [f"{base}_{k}" for base in sorted(bases) for k in (1, 2, 3)]
    if free_symbols(step.meant) <= known.keys() and not bases:
        return [known]
    rng, found = random.Random(0), []
    for _ in range(3000):
        point = known | {
            name: rng.randint(0, 3) if name in step.assumptions.integers else rng.choice(VALUES)
            for name in names
        }
        if all(holds(fact, point) for fact in facts) and len(found := [*found, point]) == 20:
            break
    return found


@pytest.mark.parametrize("target", [*targets.built_in_names(), *EXAMPLES], ids=os.path.basename)
def test_false_mutants_are_refuted_at_their_line_and_true_ones_are_not(target, holds):
    (original,) = targets.load(target).values()
    mutated = copy.copy(original)
    mutated.claims, mutated.page, mutated.values, mutated.results = {}, [], {}, {}
    expected = {}
    for claim in original.claims.values():
        for step in claim.steps if not claim.erratum else ():
            if type(step) is not Step:
                continue
            laws = step.assumptions.facts
            tried = points(original, step, holds)
            for statement in mutants(step.meant):
                false = any(holds(statement, point, laws) is False for point in tried)
                if false or EVERY:
                    mutant = copy.copy(claim)
                    mutant.id, mutant.uses = f"{claim.id}-{len(expected)}", ()
                    mutant.steps = [replace(step, written=statement, meant=statement)]
                    mutated.claims[mutant.id] = mutant
                    expected[mutant.id] = (statement, step.place.line, false, tried, laws)
                if false and not EVERY:
                    break

    if not expected:  # Every line of it is derived.
        return
    report = check(mutated, timeout=60)
    assert report.status == 1
    tally, faults = Counter(), []
    for finding in report.findings:
        statement, line, false, tried, laws = expected[finding.id]
        tally["false" if false else "not seen false", finding.verdict.value] += 1
        if finding.verdict == "refuted":
            witness = {**(tried or [{}])[0], **(finding.witness or {})}
            in_words = any(isinstance(value, str) for value in witness.values())
            is_confirmed = false or in_words or not holds(statement, witness, laws)
            right = finding.line == line and is_confirmed
        else:
            right = not false or (EVERY and finding.verdict != "proved")
        faults += [] if right else [f"{finding.id}: {finding.verdict}: {statement}: {finding.how}"]
    print(target, dict(tally))
    assert not faults, "\n".join(faults)


def test_a_sign_flipped_in_the_file_itself_fails_at_that_line(tmp_path):
    source = Path(targets.load("invitations")["invitations"].place.path).read_text(encoding="utf-8")
    step = '"= alpha n (1 - q)"'
    path = tmp_path / "flipped.py"
    path.write_text(source.replace(step, step.replace("-", "+")), encoding="utf-8")
    (failure,) = check(path, timeout=60).failures
    assert failure.line == source[: source.index(step)].count("\n") + 1
