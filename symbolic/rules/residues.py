"""Whole numbers by cases: each residue class, or each of a few values."""

from collections.abc import Iterator
from math import lcm

from symbolic.algebra.ring import Atom, Ratio
from symbolic.building import PI, equal
from symbolic.notation.traversal import free_symbols, fresh_symbol
from symbolic.notation.tree import Symbol, all_of
from symbolic.rules.difference import Difference, may_assume, on_comparisons
from symbolic.rules.goal import Oracle, Reduction

_MAX_CASES = 64


@on_comparisons
def by_residues(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    """Mod(n^2, 4), floor(n/2), (-1)^n and sin(n pi/2) all simplify once n = 4 m + r."""
    goal, algebra = difference.goal, difference.algebra
    taken = (
        free_symbols(all_of(goal.statement, *goal.assumptions.facts)) | goal.assumptions.integers
    )
    for name in _whole_names(difference):
        periods = (
            _period(atom, Symbol(name), difference) for atom in list(algebra.ring.atoms.values())
        )
        if 1 < (modulus := lcm(*periods)) <= _MAX_CASES:
            quotient = fresh_symbol("m", taken)
            cases = (equal(Symbol(name), modulus * quotient + r) for r in range(modulus))
            subgoals = (goal.instead(goal.statement, c, integers=[quotient.name]) for c in cases)
            yield Reduction("residues", tuple(subgoals))
            return


@on_comparisons
def by_values(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    goal, box = difference.goal, difference.algebra.box()
    for name in _whole_names(difference):
        low, high = box[name][:2] if name in box else (0, _MAX_CASES)
        if high - low < _MAX_CASES:
            cases = (equal(Symbol(name), value) for value in range(int(low), int(high) + 1))
            yield Reduction("each value", tuple(goal.instead(goal.statement, c) for c in cases))
            return


def _whole_names(difference: Difference) -> list[str]:
    goal = difference.goal
    wholes = (name for name in difference.names if name in goal.assumptions.integers)
    return [name for name in wholes if may_assume(goal, Symbol(name))]


def _period(atom: Atom, symbol: Symbol, difference: Difference) -> int:
    algebra = difference.algebra
    match atom.kind, atom.argument:
        case "floor", Ratio() as turns:
            pass
        case "parity", Ratio() as count:
            turns = count / 2
        case "sin", Ratio() as angle:
            turns = angle / algebra.convert(PI) / 2
        case _:
            return 1
    variable = algebra.convert(symbol).atoms()[0]
    parts = [(c, part) for c, part in turns.summands() if variable in part.atoms()]
    return lcm(*(c.denominator for c, part in parts if algebra.facts.is_whole(part)))
