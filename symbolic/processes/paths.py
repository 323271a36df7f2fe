"""Evaluating the trees of a step along one way through it, with parts of the state unknown."""

from __future__ import annotations

import dataclasses
import operator
from collections.abc import Callable, Mapping, Sized
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from typing import Any, Literal, NamedTuple

from flint import fmpq, fmpz

from symbolic.algebra.ring import Ratio, rational
from symbolic.errors import Unsupported
from symbolic.processes.field import (
    NIL,
    UNIT,
    Field,
    Value,
    atoms,
    coefficients,
    degree,
    denominator,
    monomial_at,
    monomials,
    names,
    numerator,
)
from symbolic.processes.writing import comparison, tree
from symbolic.tree import nodes
from symbolic.tree.building import E, call
from symbolic.tree.nodes import Comparison, Constant, Expr, Pow, Symbol

MAX_BITS = 1_000_000
MAX_DEGREE = 1_000
_CONTINUOUS = ("Uniform", "Normal", "TruncatedNormal")
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class MustBeKnown(Unsupported):
    """Going on needs the values of these state variables or draws, not just their moments."""

    def __init__(self, unknown: set[str], why: str, divisor: Value = None) -> None:
        super().__init__(why)
        self.unknown, self.divisor = unknown, divisor


class Fault(Exception):
    """The step cannot be made. The message completes a sentence about it."""


class Split(Exception):
    """The path must be followed on each side of a threshold for a draw."""

    def __init__(self, place: int, threshold: Value) -> None:
        self.place, self.threshold = place, threshold


def is_wide(chances: Sized) -> bool:
    return len(chances) > 16


class Law(NamedTuple):
    """A draw that is still an atom. It lies between `lower` and `upper`, where None is no end."""

    family: str
    parameters: tuple[Value, ...]
    lower: Value = None
    upper: Value = None
    is_discrete: bool = False
    cuts: tuple[tuple[Value, int], ...] = ()
    """The thresholds that it has been tested against, each with the side that it lies on."""

    @property
    def is_countable(self) -> bool:
        """Whether to find the chance of a range by adding, and not by a path for each value."""
        are_numbers = all(isinstance(chance, fmpq) for chance in self.parameters)
        return self.family == "Categorical" and is_wide(self.parameters) and are_numbers

    @property
    def spread(self) -> Value:
        """If this is 0, the draw is no longer continuous."""
        first, second = self.parameters[:2]
        return second - first if self.family == "Uniform" else second


class Requirement(NamedTuple):
    """What `value` must be. The process is invalid without it, unless it is a mere `proviso`
    of the way that we found the moments."""

    value: Value
    relation: Comparison | Literal["integer"]
    proviso: bool = False

    def is_met(self) -> bool:
        """For a value that is a fraction."""
        if self.relation == "integer":
            return bool(self.value.q == 1)
        return _COMPARISONS[self.relation](self.value, 0)

    def condition(self) -> Expr:
        if self.relation == "integer":
            return nodes.Property("integer", (tree(self.value),))
        return comparison(self.value, self.relation)


def unknowns(*values: Value) -> set[str]:
    """The state variables and draws in the values, and the step number."""
    return {name for name in names(*values) if "." in name}


@lru_cache(maxsize=1024)
def _literal(expr: Expr) -> fmpq | None:
    return None if (value := nodes.as_fraction(expr)) is None else rational(value)


def undecided(condition: Expr) -> bool:
    """For a path on which nothing is known about the parameters."""
    raise Unsupported(f"it depends on whether {condition}")


@dataclass
class Path:
    field: Field
    decide: Callable[[Expr], bool]
    """Settles a condition on the parameters, or on irrational numbers."""
    strict: bool
    """Whether to settle every requirement now, or to collect those that have unknowns."""
    definitions: Mapping[str, Expr]
    values: dict[str, Value]
    chance: Value = UNIT
    laws: dict[int, Law] = dataclasses.field(default_factory=dict)
    requirements: list[Requirement] = dataclasses.field(default_factory=list)

    def fork(self, chance: Value) -> Path:
        return Path(
            self.field,
            self.decide,
            self.strict,
            self.definitions,
            dict(self.values),
            self.chance * chance,
            dict(self.laws),
            list(self.requirements),
        )

    def with_values(self, values: dict[str, Value]) -> Path:
        shared = self.chance, self.laws, self.requirements
        return Path(self.field, self.decide, self.strict, self.definitions, values, *shared)

    def value(self, expr: Expr) -> Value:
        match expr:
            case Symbol():
                if (found := self.values.get(expr.name)) is None:
                    # A line is worked out only when it is used, as it may be undefined otherwise.
                    line = self.definitions.get(expr.name)
                    found = self.field.atom(expr) if line is None else self.value(line)
                    self.values[expr.name] = found
                return found
            case nodes.Number() | nodes.Div() if (literal := _literal(expr)) is not None:
                return literal
            case nodes.Add():
                total = self.value(expr.terms[0])
                for term in expr.terms[1:]:
                    total += self.value(term)
                return total
            case nodes.Mul():
                product = self.value(expr.factors[0])
                for factor in expr.factors[1:]:
                    product *= self.value(factor)
                return product
            case nodes.Neg():
                return -self.value(expr.operand)
            case nodes.Div():
                return self.value(expr.numerator) * self.power(self.value(expr.denominator), -UNIT)
            case nodes.Piecewise():
                for branch, condition in expr.branches:
                    if self.holds(condition):
                        return self.value(branch)
                raise Fault("has no case that applies, or an index out of range")
            case nodes.Call():
                return self.call(expr.function, *map(self.value, expr.arguments))
            case Pow():
                return self.power(self.value(expr.base), self.value(expr.exponent))
            case Constant() if expr != nodes.INFINITY:
                return self.field.atom(expr)
        raise Unsupported(f"a step cannot use {expr}")

    def holds(self, condition: Expr) -> bool:
        match condition:
            case nodes.Relation() if condition.operator != "~=":
                difference = self.value(condition.left) - self.value(condition.right)
                return self.compare(difference, condition.operator)
            case nodes.Truth():
                return condition.value
            case nodes.Logic("and", operands):
                return all(map(self.holds, operands))
            case nodes.Logic("or", operands):
                return any(map(self.holds, operands))
            case nodes.Logic("not", (operand,)):
                return not self.holds(operand)
        raise Unsupported(f"a step cannot test {condition}")

    def compare(self, value: Value, relation: Comparison) -> bool:
        """Whether `value` stands in that relation to 0."""
        if isinstance(value, Ratio):
            if not unknowns(value):
                return self.decide(comparison(value, relation))
            value = self._side(value)
        return _COMPARISONS[relation](value, 0)

    def _side(self, value: Value) -> Value:
        """A number with the sign of `value`, if that is set by where its latest draw lies."""
        drawn = [place for place in self.laws if place in atoms(value)]
        if drawn and denominator(value) == 1 and degree(value, drawn[-1]) == 1:
            law, line = self.laws[drawn[-1]], coefficients(value, drawn[-1])
            slope, threshold = line[1], -line.get(0, NIL) / line[1]
            if law.is_countable and isinstance(slope, fmpq) and isinstance(threshold, fmpq):
                if law.lower == law.upper or not law.lower <= threshold <= law.upper:
                    return slope * (law.lower - threshold)
                raise Split(drawn[-1], threshold)
            hidden = names(threshold) & {str(self.field.trees[place]) for place in self.laws}
            # A uniform draw's chances are polynomials, which an earlier draw can be averaged in.
            is_nested = law.family == "Uniform" and self.is_of_earlier_draws(threshold, drawn[-1])
            if law.family in _CONTINUOUS and (is_nested or not hidden) and not unknowns(slope):
                slope = slope if isinstance(slope, fmpq) else self._sign(slope)
                if side := self._side_of(drawn[-1], threshold):
                    return side * slope
                raise Split(drawn[-1], threshold)
        raise MustBeKnown(unknowns(value), "a condition tests {}")

    def is_of_earlier_draws(self, value: Value, place: int) -> bool:
        """Whether its unknowns are continuous draws made before this one, and it has some."""
        earlier = takewhile(lambda other: other != place, self.laws)
        usable = {str(self.field.trees[p]) for p in earlier if self.laws[p].family in _CONTINUOUS}
        return set() < unknowns(value) <= usable

    def _side_of(self, place: int, threshold: Value) -> int:
        """1 if the draw is known to lie above the threshold, -1 if below, and otherwise 0."""
        law = self.laws[place]
        for end, side in (*law.cuts, (law.lower, 1), (law.upper, -1)):
            if end == threshold:
                self.require(law.spread, ">", proviso=True)
                return side
        for end, side in (law.lower, 1), (law.upper, -1):
            if end is not None:
                gap = side * (end - threshold)
                # Cases are made for the order of two thresholds; the law's own ends are provisos.
                can_tell = not (unknowns if (end, side) in law.cuts else names)(gap)
                if (can_tell or self.is_of_earlier_draws(gap, place)) and self.compare(gap, ">"):
                    return side
        return 0

    def _sign(self, value: Value) -> fmpq:
        self.require(value, "!=", proviso=True)
        return UNIT if self.compare(value, ">") else -UNIT

    def require(
        self, value: Value, relation: Any, fault: str = "", *, proviso: bool = False
    ) -> None:
        requirement = Requirement(value, relation, proviso)
        if isinstance(value, fmpq):
            met = requirement.is_met()
        elif not names(value):
            met = self.decide(requirement.condition())
        elif relation in ("!=", ">", ">=") and self._is_plainly_positive(value):
            met = True
        elif self.strict:
            raise MustBeKnown(unknowns(value), "a draw or a function depends on {}")
        else:
            return self.requirements.append(requirement)
        if not met:
            raise Unsupported(f"it fails {requirement.condition()}") if proviso else Fault(fault)
        return None

    def _is_plainly_positive(self, value: Value) -> bool:
        signs = (*value.top.coeffs(), *value.bottom.coeffs())
        return min(signs) > 0 and self.field.positive.issuperset(atoms(value))

    def power(self, base: Value, exponent: Value) -> Value:
        if isinstance(exponent, fmpq):
            if exponent < 0:
                self.require(base, "!=", "divides by zero")
            if exponent.q == 1:
                size = base.height_bits() - 1 if isinstance(base, fmpq) else MAX_BITS // MAX_DEGREE
                if size * abs(exponent.p) > MAX_BITS:
                    raise Unsupported("its numbers grow too large")
                return base ** int(exponent.p)
            self.require(base, ">=", "takes a root of a negative number")
            if isinstance(base, fmpq) and exponent.q < MAX_BITS:
                root = fmpq(base.p.root(int(exponent.q)), base.q.root(int(exponent.q)))
                if root ** int(exponent.q) == base:
                    return self.power(root, fmpq(exponent.p))
            if exponent.q == 2:
                root = self.field.root(call("sqrt", tree(base)), base)
                if isinstance(base, Ratio) and self._is_plainly_positive(base):
                    self.field.positive.update(atoms(root))
                return self.power(root, fmpq(abs(exponent.p))) ** (1 if exponent > 0 else -1)
        stays_atom = not self.strict and not (isinstance(base, fmpq) and base <= 0)
        if unknown := unknowns(base, denominator(exponent) if stays_atom else exponent):
            raise MustBeKnown(unknown | unknowns(exponent), "a power involves {}")
        self.require(base, ">", proviso=True)
        return self._exponential(base, exponent)

    def _exponential(self, base: Value, exponent: Value) -> Value:
        """One atom for each prime of the base and term of the exponent: 4^(c + 1) is 4·(2^c)²."""
        bases = [(base, 1)]
        if isinstance(base, fmpq) and base.height_bits() < 64:
            bases = [(fmpq(p), e) for p, e in fmpz(base.p).factor()]
            bases += [(fmpq(p), -e) for p, e in fmpz(base.q).factor()]
        top, bottom, product = numerator(exponent), denominator(exponent), UNIT
        generators = {place: self.field.generator(place) for place in atoms(top)}
        for powers, number in monomials(top, generators).items():
            unit = monomial_at(powers, generators) / (bottom * number.q)
            whole = int(number.p)
            if abs(whole) > MAX_DEGREE:
                unit, whole = unit * abs(whole), whole // abs(whole)
            for part, count in bases:
                named = tree(part), tree(unit)
                atom = call("exp", named[1]) if named[0] == E else Pow(*named)
                self.field.positive |= set() if unit == 1 else {self.field.place(atom)}
                product *= (part if unit == 1 else self.field.atom(atom)) ** (count * whole)
        return product

    def call(self, function: str, *arguments: Value) -> Value:
        first = arguments[0]
        match function:
            case "Min" | "Max":
                for other in arguments[1:]:
                    if self.compare(other - first, "<" if function == "Min" else ">"):
                        first = other
                return first
            case "Abs":
                return -first if self.compare(first, "<") else first
            case "sqrt":
                return self.power(first, fmpq(1, 2))
            case "exp":
                return self.power(self.field.atom(E), first)
        if unknown := unknowns(*arguments):
            raise MustBeKnown(unknown, f"it takes {function} of {{}}")
        match function:
            case "Mod":
                quotient = first * self.power(arguments[1], -UNIT)
                return first - arguments[1] * self.call("floor", quotient)
            case "floor" | "ceiling" if isinstance(first, fmpq):
                return fmpq(first.floor() if function == "floor" else first.ceil())
            case "log":
                self.require(first, ">", "takes the logarithm of a number that is not positive")
                if first == 1 and len(arguments) == 1:
                    return NIL
            case "erf" if first == 0:
                return NIL
        return self.field.atom(call(function, *map(tree, arguments)))
