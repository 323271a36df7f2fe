"""Sequences in closed form, and the solution of y(n) = a(n)·y(n − 1) + b(n) among them.

A sequence is a sum of coefficients times kernels. A kernel is a product r(1)·r(2)···r(n), known
by its ratio r, or a sum that has no closed form. A coefficient is a rational function of n and of
harmonic sums.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from itertools import combinations_with_replacement
from math import prod
from typing import TypeAlias

from flint import fmpq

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
    factors,
    monomials,
    numerator,
    replaced,
)
from symbolic.processes.matrices import combination, null_vector
from symbolic.processes.writing import tree
from symbolic.tree.building import call, minus, over

MAX_SHIFT = 20
MAX_TRIED = 120


@dataclass(frozen=True, eq=False)
class Unsolved:
    """The kernel with y(start) = 0 and y(n) = factor·y(n − 1) + added."""

    factor: Value
    added: Sequence
    start: int


Sequence: TypeAlias = dict[Value, Value]
"""From each kernel, which is a ratio or `Unsolved`, to its coefficient."""


class Sequences:
    """The arithmetic of sequences in the atom at `clock`."""

    def __init__(self, field: Field, clock: int) -> None:
        self.field, self.clock, self.n = field, clock, field.generator(clock)
        self.harmonics: dict[int, tuple[Value, int]] = {}
        """The atoms that stand for the sum of 1/f(j)^order over j = 1 to n, with f and order."""
        self._representatives: list[Value] = [self.n]

    def at(self, value: Value, n: int) -> Value:
        values = {self.clock: fmpq(n)}
        for place, (factor, order) in self.harmonics.items():
            terms = (replaced(factor, {self.clock: fmpq(j)}) ** -order for j in range(1, n + 1))
            values[place] = sum(terms, NIL)
        return replaced(value, values)

    def value(self, sequence: Sequence, n: int) -> Value:
        total = NIL
        for kernel, coefficient in sequence.items():
            if isinstance(kernel, Unsolved):
                size = NIL
                for j in range(kernel.start + 1, n + 1):
                    size = self.at(kernel.factor, j) * size + self.value(kernel.added, j)
            else:
                size = prod((self.at(kernel, j) for j in range(1, n + 1)), start=UNIT)
            total += self.at(coefficient, n) * size
        return total

    def _shifted(self, value: Value, by: int) -> Value:
        return replaced(value, {self.clock: self.n + by})

    def _before(self, value: Value) -> Value:
        values = {self.clock: self.n - 1}
        for place, (factor, order) in self.harmonics.items():
            values[place] = self.field.generator(place) - factor**-order
        return replaced(value, values)

    def previous(self, sequence: Sequence) -> Sequence:
        """The sequence at n − 1."""
        terms: list[tuple[Value, Sequence]] = []
        for kernel, coefficient in sequence.items():
            if isinstance(kernel, Unsolved):
                scale = self._before(coefficient) / kernel.factor
                terms += [(scale, {kernel: UNIT}), (-scale, kernel.added)]
            else:
                terms.append((self._before(coefficient), {kernel: 1 / kernel}))
        return combination(terms)

    def product(self, first: Sequence, second: Sequence) -> Sequence:
        """Of two sequences with nothing unsolved."""
        return combination((a, {r * s: b for s, b in second.items()}) for r, a in first.items())

    def moving(self, value: Value) -> list[tuple[Value, int]]:
        """The irreducible factors that involve n, monic in it, with their exponents."""
        if self.clock not in atoms(value):
            return []
        return [
            (factor / coefficients(factor, self.clock)[top], exponent)
            for factor, exponent in factors(value)[1]
            if (top := degree(factor, self.clock))
        ]

    def last_zero(self, value: Value) -> int:
        """The largest whole n at which `value` vanishes or has a pole for all parameters, or −1."""
        roots = (self.n - factor for factor, _ in self.moving(value))
        return max([-1, *(int(root) for root in roots if isinstance(root, fmpq) and root.q == 1)])

    def _placed(self, factor: Value) -> tuple[Value, int]:
        """The f and the shift s with factor(n) = f(n + s), where f serves for all its shifts."""
        top = degree(factor, self.clock)
        for known in self._representatives:
            shift = coefficients(factor - known, self.clock).get(top - 1, NIL) / top
            near = isinstance(shift, fmpq) and shift.q == 1 and abs(shift) <= MAX_SHIFT
            if near and self._shifted(known, int(shift)) == factor:
                return known, int(shift)
        offset = factor - self.n  # No factor of a kernel may vanish at a whole n > 0.
        if isinstance(offset, fmpq) and offset.q == 1 and offset < 0:
            raise Unsupported(f"its recurrences are irregular at step {-offset}")
        self._representatives.append(factor)
        return factor, 0

    def _split(self, ratio: Value) -> tuple[Value, Value]:
        """A kernel r and a rational function g with ratio(n) = r(n)·g(n)/g(n − 1)."""
        part = UNIT
        for factor, exponent in self.moving(ratio):
            known, shift = self._placed(factor)
            for j in range(min(shift, 0) + 1, max(shift, 0) + 1):
                part *= self._shifted(known, j) ** (exponent if shift > 0 else -exponent)
        return ratio * self._before(part) / part, part

    def solve(self, factor: Value, added: Sequence, start: int) -> tuple[Sequence, Sequence, int]:
        """One solution, one without `added`, and the n (at least `start`) from which they hold."""
        kernel, part = self._split(factor)
        solved: Sequence = {}
        left: Sequence = {}
        for other, coefficient in added.items():
            found = None
            if not isinstance(other, Unsolved):
                found = self._rational_solution(kernel / other, coefficient / part)
            if found is None:
                left[other] = coefficient
            elif found != 0:
                solved[other] = found * part
        poles = [self.last_zero(denominator(value)) + 1 for value in solved.values()]
        start = max(start, self.last_zero(factor), self.last_zero(part) + 1, *poles)
        if left:
            solved[Unsolved(factor, left, start)] = UNIT
        return solved, {kernel: part}, start

    def _rational_solution(self, ratio: Value, added: Value) -> Value | None:
        """A coefficient u with u(n) − ratio·u(n − 1) = added, by undetermined coefficients."""
        places = [self.clock, *self.harmonics]
        if ratio != 1 and not set(places) & {*atoms(ratio), *atoms(added)}:
            return added / (1 - ratio)
        shifts: dict[Value, list[int]] = {}
        orders = Counter[Value]()
        for value in denominator(added), ratio:
            own = Counter[Value]()
            for factor, exponent in self.moving(value):
                known, shift = self._placed(factor)
                shifts.setdefault(known, []).append(shift)
                own[known] = max(own[known], abs(exponent))
            orders += own
        bottom = UNIT
        for known, seen in shifts.items():
            for shift in range(min(seen), max(seen) + 1):
                bottom *= self._shifted(known, shift) ** orders[known]
        sums = {place for place in atoms(added) if place in self.harmonics}
        most = max(sum(e for _, e in powers) for powers in monomials(added, sums))
        if ratio == 1:  # Harmonic sums take up the poles that do not telescope.
            linear = [known for known in shifts if degree(known, self.clock) == 1]
            sums |= {self._harmonic(f, j + 1) for f in linear for j in range(orders[f] + most)}
            most += 1
        growth = degree(numerator(added), self.clock) - degree(denominator(added), self.clock)
        tried = [
            prod(map(self.field.generator, chosen), start=UNIT) * self.n**j / bottom
            for count in range(most + 1)
            for chosen in combinations_with_replacement(sorted(sums), count)
            for j in range(degree(bottom, self.clock) + max(growth, -1) + 2)
        ]
        if len(tried) > MAX_TRIED:
            return None
        images = [*(u - ratio * self._before(u) for u in tried), -added]
        common = UNIT
        for image in images:
            common *= denominator(image * common)
        rows: dict[object, dict[int, Value]] = {}
        for column, image in enumerate(images):
            for powers, entry in monomials(image * common, [self.clock, *self.harmonics]).items():
                rows.setdefault(powers, {})[column] = entry
        columns = list(range(len(images)))
        # Elimination with symbols is costly, so first see that numbers for them give a solution.
        sample = {place: fmpq(101 + 37 * place**2, 53) for place in range(len(self.field.trees))}
        numbers = [{j: replaced(e, sample) for j, e in row.items()} for row in rows.values()]
        hopeful = (combination([(UNIT, row)]) for row in numbers)
        if not self.field.squares and null_vector(hopeful, columns, last=len(tried)) is None:
            return None
        weights = null_vector(rows.values(), columns, last=len(tried))
        if weights is None:
            return None
        return sum((weights.get(column, NIL) * u for column, u in enumerate(tried)), NIL)

    def _harmonic(self, factor: Value, order: int) -> int:
        offset = factor - self.n
        if offset == 0:
            written = call("harmonic", tree(self.n), *([order] if order > 1 else []))
        else:
            ends = [call("polygamma", order - 1, tree(end + 1)) for end in (factor, offset)]
            difference = minus(*ends) if order % 2 else minus(*reversed(ends))
            written = over(difference, prod(range(1, order)))
        self.harmonics[place := self.field.place(written)] = factor, order
        return place
