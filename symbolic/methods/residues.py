"""Whole numbers by cases: each residue class, or each of a few values."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, product
from math import lcm, prod

from symbolic.algebra.differentiation import depends_on
from symbolic.algebra.intervals import REALS
from symbolic.algebra.normal_form import Algebra
from symbolic.algebra.ring import Atom, Ratio
from symbolic.methods.difference import Difference, may_assume, on_comparisons
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.domain import negation
from symbolic.statements.goal import Goal, Oracle, Reduction
from symbolic.statements.templates import evaluated_parts, with_part
from symbolic.tree import nodes as tree
from symbolic.tree.building import PI, call, equal
from symbolic.tree.nodes import Call, Pow, Property, Relation, Symbol, as_fraction
from symbolic.tree.traversal import free_symbols

_MAX_CASES, _MAX_TRIALS, _FEW = 64, 5_000, 12


@on_comparisons
def by_residues(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    """Mod(n^2, 4), floor(n/2), (-1)^n and sin(n pi/2) all simplify once n = 4 m + r."""
    goal = difference.goal
    for name in _whole_names(difference):
        periods = (_period(atom, Symbol(name), difference) for atom in difference.nested_atoms)
        if 1 < (modulus := lcm(*periods)) <= _MAX_CASES:
            quotient = goal.fresh("q")
            cases = (equal(Symbol(name), modulus * quotient + r) for r in range(modulus))
            subgoals = (goal.instead(goal.statement, c, integers=[quotient.name]) for c in cases)
            yield Reduction("residues", tuple(subgoals))
            return


def by_cycles(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    """The powers of a whole number repeat modulo another, as those of 10 do modulo 9."""
    comparisons = [goal.statement, *goal.assumptions.facts]
    parts = [node for c in comparisons if isinstance(c, Relation) for node in evaluated_parts(c)]
    for mod in (node for node in parts if isinstance(node, Call) and node.function == "Mod"):
        modulus = as_fraction(mod.arguments[1])
        for power in (node for node in evaluated_parts(mod) if isinstance(node, Pow)):
            base, n = as_fraction(power.base), power.exponent
            if not (base and modulus and free_symbols(n) and may_assume(goal, n)):
                continue
            if base.denominator == modulus.denominator == 1 and modulus > 0:
                yield from _cycled(goal, power, int(base), int(modulus))
                return


def _cycled(goal: Goal, power: Pow, base: int, modulus: int) -> Iterator[Reduction]:
    residues = [1 % modulus]
    while (following := residues[-1] * base % modulus) not in residues:
        residues.append(following)
        if len(residues) > _MAX_CASES:
            return
    start, n = residues.index(following), power.exponent
    laps, multiple = goal.fresh("q"), goal.fresh("t")
    subgoals = [goal.instead(Property("integer", (n,))), goal.instead(n >= 0)]
    for place, residue in enumerate(residues):
        claim = with_part(goal.statement, power, modulus * multiple + residue)
        case = equal(n, place if place < start else (len(residues) - start) * laps + place)
        facts = [
            with_part(fact, power, modulus * multiple + residue) for fact in goal.assumptions.facts
        ]
        known = Assumptions(integers=goal.assumptions.integers | {laps.name, multiple.name})
        subgoals.append(Goal(claim, known.given(*facts, case)))
    yield Reduction("the cycle of powers", tuple(subgoals))


@on_comparisons
def by_division(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    """floor(x/d) simplifies once x = d q + r, with q whole and r/d in [0, 1)."""
    goal, algebra = difference.goal, difference.algebra
    floors = [a.argument for a in difference.nested_atoms if a.kind == "floor" and a.argument]
    for name in difference.names:
        x = algebra.convert(Symbol(name))
        position = x.atoms()[0].position
        slopes = (x.ring.quotient(a.top.derivative(position), a.bottom) for a in floors)
        divisors = [slope**-1 for slope in slopes if 0 not in algebra.signs(slope)]
        for divisor in {d.key(): d for d in divisors if not depends_on(d.tree(), name)}.values():
            quotient = goal.fresh("q")
            r, d = goal.fresh("r"), divisor.tree()
            is_reduced = algebra.convert(call("floor", Symbol(name) / d)).fraction() is not None
            if not is_reduced and may_assume(goal, Symbol(name) / d):
                is_whole = algebra.facts.is_whole(x) and algebra.facts.is_whole(divisor)
                parts = equal(Symbol(name), d * quotient + r), r / d >= 0, r / d < 1
                wholes = [quotient.name, *[r.name] * is_whole]
                subgoal = goal.instead(goal.statement, *parts, integers=wholes)
                yield Reduction("division with remainder", (subgoal,))


@on_comparisons
def by_values(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    goal, box = difference.goal, difference.algebra.box()
    for name in _whole_names(difference):
        low, high = box.get(name, REALS)[:2]
        if isinstance(low, Fraction) and isinstance(high, Fraction) and high - low < _MAX_CASES:
            cases = (equal(Symbol(name), value) for value in range(int(low), int(high) + 1))
            yield Reduction("each value", tuple(goal.instead(goal.statement, c) for c in cases))
            return


def by_few_solutions(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    """An assumed equation in one whole number, such as n! == 120, may fail for all large values."""
    for fact in goal.assumptions.facts:
        if isinstance(fact, Relation) and fact.operator == "==" and len(free_symbols(fact)) == 1:
            (n,) = map(Symbol, free_symbols(fact))
            if n.name in goal.assumptions.integers and may_assume(goal, fact):
                facts = tuple(other for other in goal.assumptions.facts if other != fact)
                others = Assumptions(facts, goal.assumptions.integers)
                tails = (Goal(negation(fact), others.given(far)) for far in (n > _FEW, n < -_FEW))
                cases = (goal.instead(goal.statement, equal(n, k)) for k in range(-_FEW, _FEW + 1))
                yield Reduction("each value", (*tails, *cases))
                return


def by_quotients(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    """b divides a if it divides what is left once a multiple of an assumed zero is taken away."""
    match goal.statement:
        case Relation("==", Call("Mod", (a, b)), tree.ZERO) if free_symbols(b):
            algebra = Algebra(goal.assumptions)
        case _:
            return
    multiple, divisor = algebra.convert(a), algebra.convert(b)
    for zero in _assumed_zeros(goal, algebra):
        own, other = (algebra.ring.ratio(x.top % divisor.top) for x in (multiple, zero))
        if not other.is_zero() and (share := (own / other).fraction()):
            quotient = (multiple - zero * share) / divisor
            yield Reduction(
                "exact division", (goal.instead(Property("integer", (quotient.tree(),))),)
            )


def _assumed_zeros(goal: Goal, algebra: Algebra) -> Iterator[Ratio]:
    for fact in goal.assumptions.facts:
        if isinstance(fact, Relation) and fact.operator == "==":
            yield algebra.convert(fact.left - fact.right)


@on_comparisons
def by_impossible_residues(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    """A polynomial in whole numbers is never zero if it is not even so modulo some small number.
    That proves a claim that it is not, and rules out a case in which it is assumed to be."""
    goal = difference.goal
    claimed = [difference.core] * (difference.operator == "!=")
    zeros = _assumed_zeros(goal, difference.algebra) if goal.assumptions.integers else ()
    assumed = (zero for zero in zeros if zero.top.total_degree() > 1)
    if modulus := next(filter(None, map(_excluding_modulus, chain(claimed, assumed))), None):
        yield Reduction(f"residues modulo {modulus}")


def _excluding_modulus(value: Ratio) -> int | None:
    atoms, terms = value.ring.atoms_in(value.top), value.ring.terms(value.top)
    if not atoms or not all(atom.is_whole for atom in atoms):
        return None
    scale = lcm(*(c.denominator for c, _ in terms))
    whole = [(int(c * scale), [(atoms.index(a), n) for a, n in powers]) for c, powers in terms]
    for modulus in range(2, _MAX_CASES):
        if modulus ** len(atoms) * len(terms) > _MAX_TRIALS:
            break
        if all(
            sum(c * prod(pow(at[i], n, modulus) for i, n in powers) for c, powers in whole)
            % modulus
            for at in product(range(modulus), repeat=len(atoms))
        ):
            return modulus
    return None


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
        case "sin" | "cos", Ratio() as angle:
            turns = angle / algebra.convert(PI) / 2
        case _:
            return 1
    variable = algebra.convert(symbol).atoms()[0]
    parts = [(c, part) for c, part in turns.summands() if variable in part.atoms()]
    return lcm(*(c.denominator for c, part in parts if algebra.facts.is_whole(part)))
