"""Instances that meet the hypotheses of a claim over matrices, complex numbers or events."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import count
from typing import Any

from flint import fmpq, fmpq_mat

from numeric.certified import balls
from numeric.certified.failures import Diverges, Undefined, Unsupported
from numeric.instances import complex_balls as complexes
from numeric.instances import sampler as scales
from numeric.instances.evaluator import truth_of, value_of
from numeric.instances.instance import Formula, Instance, Slot
from numeric.instances.sampler import Bounds, Sampler, checksum
from symbolic.algebra import grids
from symbolic.algebra.dimensions import MATRIX_PROPERTIES
from symbolic.budget import OutOfTime
from symbolic.methods.other_sorts.joint_densities import density_variables
from symbolic.methods.other_sorts.orders_of_growth import tendency
from symbolic.methods.other_sorts.problem import Problem
from symbolic.statements.hypotheses import Hypothesis
from symbolic.statements.sorts import Form, Sort, Unknown, Values, unknown_of
from symbolic.tree import nodes as tree
from symbolic.tree.building import call, plus, times
from symbolic.tree.nodes import Expr, Indexed, Property, Relation, Symbol, as_fraction
from symbolic.tree.traversal import free_symbols, walk

NO_VALUE = (Undefined, Diverges, Unsupported)
_FIRST = (scales.SIMPLE, scales.EDGE, scales.SIGNED, scales.SMALL, scales.SIMPLE, scales.LARGE)
_LATER = (scales.EDGE, scales.SIGNED, scales.EDGE, scales.SIMPLE, scales.MIXED, scales.SIGNED)
_FLAVOURS = ("", "orthogonal", "", "projection", "diagonal", "")
"""Kinds of matrix that meet the equations which authors tend to assume."""
_MAX_OUTCOMES = 64


class Instances:
    def __init__(self, problem: Problem, facts: list[Expr]) -> None:
        """Each instance meets `facts`, which are those of the problem that can be evaluated."""
        self.problem, self.facts = problem, facts
        self.equations = [f for f in facts if isinstance(f, Relation) and f.operator == "=="]
        self.bounds: dict[Unknown, Bounds] = {}
        self.properties: dict[Unknown, frozenset[str]] = {}
        self.formulas: dict[Unknown, Formula] = {}
        self.independent: set[Unknown] = set()
        for fact in facts:
            self._read(fact)
        self.densities = density_variables(problem.claim, *problem.facts)
        self.tied = sorted(
            free_symbols(tree.all_of(*self.equations)) - problem.integers - problem.random
        )

    def _read(self, fact: Expr) -> None:
        match fact:
            case Relation("<" | "<=", low, high) | Relation(">" | ">=", high, low):
                for name, limit, side in [(high, low, 0), (low, high, 1)]:
                    if isinstance(name, Symbol) and (end := as_fraction(limit)) is not None:
                        ends = list(self.bounds.get(Unknown(name.name), (None, None)))
                        is_closed = (
                            fact.operator in ("<=", ">=") and name.name in self.problem.integers
                        )
                        ends[side] = end + (2 * side - 1) * is_closed
                        self.bounds[Unknown(name.name)] = ends[0], ends[1]
            case Relation("==", left, right):
                for name, value in [(left, right), (right, left)]:
                    if isinstance(name, Symbol) and self._can_define(name, value):
                        self.formulas[Unknown(name.name)] = Formula((), value)
                        self.equations.remove(fact)
                        break
            case Property(quality, parts) if quality in MATRIX_PROPERTIES | {"independent"}:
                for unknown in (unknown_of(x) for x in parts if isinstance(x, Symbol | Indexed)):
                    if quality == "independent":
                        self.independent.add(unknown)
                    else:
                        self.properties[unknown] = self.properties.get(unknown, frozenset()) | {
                            quality
                        }

    def _can_define(self, name: Symbol, value: Expr) -> bool:
        used, sort = set(free_symbols(value)), self.problem.sorts.get(Unknown(name.name))
        for _ in self.formulas:
            used = used.union(
                *(free_symbols(f.body) for u, f in self.formulas.items() if u.name in used)
            )
        is_zero_matrix = sort is not None and sort.shape is not None and not used
        return (
            name.name not in used and Unknown(name.name) not in self.formulas and not is_zero_matrix
        )

    def __iter__(self) -> Iterator[Instance | None]:
        """Without end. None stands for an attempt that failed."""
        for trial in count():
            instance = self._sampled(trial)
            try:
                if self.equations and self.tied and not self._meets(instance, self.equations):
                    self._repair(instance, Unknown(self.tied[trial // 2 % len(self.tied)]))
                is_met = self._meets(instance, self.facts)
            except (*NO_VALUE, OutOfTime):
                is_met = False
            yield instance if is_met else None

    def _meets(self, instance: Instance, facts: list[Any]) -> bool:
        return all(truth_of(fact, instance) for fact in facts)

    def _sampled(self, trial: int) -> Instance:
        sorts, properties = self.problem.sorts, dict(self.properties)
        for name in self.tied:
            flavour = _FLAVOURS[checksum(name, trial) % len(_FLAVOURS)]
            sort = sorts.get(Unknown(name))
            if flavour and sort and (sort.shape or sort.values == Values.COMPLEX):
                properties.setdefault(Unknown(name), frozenset([flavour]))
        events = sum(sort.values == Values.EVENT for sort in sorts.values())
        scale = _FIRST[trial] if trial < len(_FIRST) else _LATER[trial % len(_LATER)]
        outcomes = min(_MAX_OUTCOMES, 2**events) if events else 4 + trial % 2
        sampler = Sampler(trial, scale, self.bounds, properties, outcomes=max(outcomes, 3))
        instance = Instance(sorts, {}, dict(self.formulas), independent=frozenset(self.independent))
        instance.sampler = sampler
        instance.joints = {
            name: sampler.joint(name, variables, are_apart=trial % 3 == 2)
            for name, variables in self.densities.items()
            if len(variables) <= 6
        }
        if scale in (scales.SMALL, scales.LARGE):  # The real line has the most engines.
            for unknown, sort in sorts.items():
                is_one = (sort, unknown.form) == (Sort(Values.COMPLEX), Form.SINGLE)
                if is_one and unknown not in self.formulas:
                    instance.values[Slot(unknown)] = sampler.pick(unknown, sampler.reals(unknown))
        return instance

    def _repair(self, instance: Instance, unknown: Unknown) -> None:
        """Takes the equations to be linear in one unknown, and moves it to where they hold."""
        slot = Slot(unknown)
        start = value_of(Symbol(unknown.name), instance)
        if slot not in instance.values:
            return
        steps: list[Any] = [balls.ONE]
        steps += [complexes.UNIT] * (instance.sort(unknown).values == Values.COMPLEX)
        (rows, columns), entries = grids.shape(start), grids.entries(start)
        moves = [(place, step) for place in range(len(entries)) for step in steps]

        def gaps(shifts: dict[int, Fraction]) -> list[Fraction]:
            moved = list(entries)
            for k, amount in shifts.items():
                place, step = moves[k]
                moved[place] = complexes.add(moved[place], complexes.multiply(amount, step))
            instance.values[slot] = grids.grid(rows, columns, lambda i, j: moved[i * columns + j])
            instance.kept.clear()
            values = (value_of(e.left - e.right, instance) for e in self.equations)
            found = [
                p for value in values for z in grids.entries(value) for p in complexes.parts(z)
            ]
            if not all(type(part) is Fraction for part in found):
                raise Unsupported("the equations are not exact")
            return found

        base = gaps({})
        slopes = [
            [a - b for a, b in zip(gaps({k: balls.ONE}), base, strict=True)]
            for k in range(len(moves))
        ]
        table = [
            [fmpq(*x.as_integer_ratio()) for x in row] for row in zip(*slopes, base, strict=True)
        ]
        reduced, rank = fmpq_mat(table).rref()
        pivots = (
            (next(k for k, x in enumerate(row) if x), row[-1]) for row in reduced.tolist()[:rank]
        )
        gaps({k: -balls.fraction(amount) for k, amount in pivots if k < len(moves)})


def seems_to_hold(claim: Expr, instance: Instance) -> bool | None:
    """Sides that narrow balls cannot tell apart are taken to be equal."""
    if (truth := truth_of(claim, instance)) is not None:
        return truth
    if isinstance(claim, tree.Logic) and claim.operator == "and":
        return all(seems_to_hold(part, instance) for part in claim.operands) or None
    if isinstance(claim, Relation) and claim.operator in ("==", "<=", ">="):
        with suppress(*NO_VALUE):
            gaps = grids.entries(value_of(claim.left - claim.right, instance, claim))
            return all(abs(complexes.to_acb(gap)) < 1e-12 for gap in gaps) or None
    return None


def is_evaluable(fact: Expr) -> bool:
    """Whether one instance can show that it holds."""
    if density_variables(fact) and not Hypothesis.of(fact).guards:
        return True
    return not any(
        (isinstance(node, tree.Binder) and isinstance(node, tree.Condition))
        or isinstance(node, tree.Distributed)
        or (isinstance(node, Property) and node.name == "tends")
        for node in walk(fact)
    )


def choose_parameters(problem: Problem, instance: Instance) -> None:
    """For a claim with O(·): values for all but the variable that moves, and for each function
    one whose derivatives are all different, and none of them 0."""
    x, _ = tendency(problem)
    everything = tree.all_of(problem.claim, *problem.facts)
    for name in sorted(free_symbols(everything) - {x.name}):
        with suppress(*NO_VALUE):
            value_of(Symbol(name), instance)
    calls = {n.function: len(n.arguments) for n in walk(everything) if isinstance(n, tree.Apply)}
    for rate, (name, arity) in enumerate(sorted(calls.items()), 2):
        names = tuple(f"t{k + 1}" if arity > 1 else "t" for k in range(arity))
        exponent = plus(*(times(rate + k, Symbol(t)) for k, t in enumerate(names)))
        instance.formulas.setdefault(
            Unknown(name, Form.FUNCTION), Formula(names, call("exp", exponent))
        )
