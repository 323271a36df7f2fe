"""For your own test suites: parameters from a derivation, and formulas against processes."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from typing import Protocol, TypeGuard

from hypothesis import strategies

from derivations.judging.moment_claims import judge_process_claim
from derivations.model.formulas import Formula, read, read_condition
from derivations.model.report import Verdict
from numeric.witnesses.fraction_points import FractionPoints
from symbolic.errors import InvalidInput
from symbolic.processes.moment import moments_in
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.randomness import declares_chance
from symbolic.tree.nodes import Relation, Symbol
from symbolic.tree.traversal import free_symbols, substitute

__all__ = ["assert_agrees", "parameters"]

TRIES = 50


class HasAssumptions(Protocol):
    @property
    def assumptions(self) -> Assumptions: ...


def parameters(
    source: HasAssumptions, *more: Formula, largest: int = 20
) -> strategies.SearchStrategy[dict[str, Fraction]]:
    """Fractions for every symbol that the assumptions, or `more` conditions, mention.

    They meet those conditions, often just barely, and none is larger in size than `largest`.
    """
    given = source.assumptions.given(*map(read_condition, more))
    given = replace(given, facts=tuple(fact for fact in given.facts if not declares_chance(fact)))
    names = given.integers.union(*map(free_symbols, given.facts))
    sizes = [
        c for name in sorted(names) for c in (Symbol(name) <= largest, Symbol(name) >= -largest)
    ]
    given = given.given(*sizes)

    def drawn(seed: int) -> dict[str, Fraction] | None:
        return next(FractionPoints(names, given, seed).drawn(TRIES, simple=seed % 4 == 0), None)

    if not any(drawn(seed) is not None for seed in range(10)):
        raise InvalidInput(f"found no fractions up to {largest} in size that meet the assumptions")
    return strategies.integers(0, 2**32).map(drawn).filter(_is_found)


def _is_found(values: dict[str, Fraction] | None) -> TypeGuard[dict[str, Fraction]]:
    return values is not None


def assert_agrees(formula: Formula, moment: Formula, /, **values: Formula) -> None:
    """Fails unless `formula` equals a moment of a process, such as `E(walk.x, after=n)`.

    Symbols without a value range over all that make the process valid. The evidence is the
    closed form, else exact values, else a simulation; a claim that cannot be checked fails too.
    """
    __tracebackhide__ = True
    claim = Relation("==", read(moment), read(formula))
    if not moments_in(claim):
        raise InvalidInput(f"{moment} is no E, Var or Cov of a process")
    known = {name: read(value) for name, value in values.items()}
    finding = judge_process_claim(substitute(claim, known), Assumptions())
    if finding.verdict not in (Verdict.PROVED, Verdict.TESTED):
        point = {**known, **(finding.witness or {})}
        where = ", ".join(f"{name} = {value}" for name, value in point.items())
        sides = (
            "; the process gives {} and the formula {}".format(*finding.sides)
            if finding.sides
            else ""
        )
        raise AssertionError(
            f"{claim} is {finding.verdict}{where and ' at '}{where}: {finding.how}{sides}"
        )
