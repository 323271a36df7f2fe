"""Solves a system of linear recurrences, and proves the solution by substituting it back."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from functools import reduce
from math import gcd
from typing import Any, TypeAlias

from flint import fmpq, fmpz

from symbolic.errors import Unsupported
from symbolic.processes.field import (
    NIL,
    UNIT,
    Value,
    atoms,
    coefficients,
    denominator,
    factors,
    replaced,
)
from symbolic.processes.matrices import blocks, combination, dot, eliminated, null_vector
from symbolic.processes.solved_sequences import Sequence, Sequences
from symbolic.processes.writing import comparison, tree
from symbolic.tree.building import call
from symbolic.tree.nodes import Expr, Symbol
from symbolic.tree.sort_nodes import IMAGINARY_UNIT

MAX_START = 50
MAX_BLOCK = 40

Vector: TypeAlias = dict[Any, Value]
Matrix: TypeAlias = Mapping[Any, Vector]


class Periodic(Exception):
    """The recurrences are simpler when `period` steps are taken at a time."""

    def __init__(self, period: int) -> None:
        self.period = period


class Recurrences:
    """v(n) = matrix·v(n − 1), with v(0) = `initial`. `solution` holds from n = `start` on."""

    def __init__(
        self, matrix: Matrix, initial: Vector, ring: Sequences, decide: Callable[[Expr], bool]
    ) -> None:
        self.matrix, self.ring, self._decide = matrix, ring, decide
        self.solution: dict[Hashable, Sequence] = {}
        self._before: dict[Hashable, Sequence] = {}
        self._history = [initial]
        entries = (entry for row in matrix.values() for entry in row.values())
        self.start = max([0, *(ring.last_zero(denominator(entry)) for entry in entries)])

    def exact(self, n: int) -> Vector:
        """v(n), by making n steps."""
        if n > MAX_START:
            raise Unsupported(f"its recurrences are irregular for more than {MAX_START} steps")
        while (step := len(self._history)) <= n:
            # A branch that is not taken at this step may well divide by zero.
            live = {key for key, value in self._history[-1].items() if value != 0}
            rows = {
                key: self._row_at({j: row[j] for j in row if j in live}, fmpq(step))
                for key, row in self.matrix.items()
            }
            self._history.append({key: dot(row, self._history[-1]) for key, row in rows.items()})
        return self._history[n]

    def _row_at(self, row: Vector, step: Value) -> Vector:
        return {key: replaced(entry, {self.ring.clock: step}) for key, entry in row.items()}

    def every(self, period: int, remainder: int) -> Recurrences:
        """Those of v(period·n + remainder)."""
        product: Matrix = {key: {key: UNIT} for key in self.matrix}
        for back in reversed(range(period)):
            step = period * self.ring.n + remainder - back
            product = {
                key: combination((e, product[j]) for j, e in self._row_at(row, step).items())
                for key, row in self.matrix.items()
            }
        return Recurrences(product, self.exact(remainder), self.ring, self._decide)

    def solve(self, *, whole_steps: bool = False) -> None:
        """Raises `Periodic` if that would help, unless `whole_steps` is set."""
        ordered = [(block, self._eigenvalues(block, whole_steps)) for block in blocks(self.matrix)]
        starts: dict[Hashable, int] = {}
        for block, eigenvalues in ordered:
            own, added, start = {}, {}, self.start
            for key in block:
                row = self.matrix[key]
                own[key] = {j: entry for j, entry in row.items() if j in block}
                added[key] = combination((row[j], self._before[j]) for j in row if j not in block)
                start = max([start, *(starts[j] for j in row if j not in block)])
            starts |= dict.fromkeys(block, self._solve_block(own, added, eigenvalues, start))
        self.start = max([self.start, *starts.values()])
        self._verify()

    def _verify(self) -> None:
        """By induction: the solution is right at the start, and each step keeps it so."""
        ring, first = self.ring, self.exact(self.start)
        before = {key: ring.previous(sequence) for key, sequence in self.solution.items()}
        for key, row in self.matrix.items():
            sequence = self.solution[key]
            regular = all(ring.last_zero(denominator(c)) < self.start for c in sequence.values())
            stepped = combination((entry, before[j]) for j, entry in row.items())
            if not regular or stepped != sequence or ring.value(sequence, self.start) != first[key]:
                raise Unsupported("the solution of its recurrences could not be confirmed")

    def _solve_block(
        self, own: Matrix, added: dict[Any, Sequence], eigenvalues: list[Value], start: int
    ) -> int:
        """Split off one combination that has a recurrence of its own, then solve for the rest."""
        if not own:
            return start
        keys, eigenvalue = list(own), eigenvalues[0]
        columns = [
            combination(
                [(UNIT, {i: own[i][j] for i in keys if j in own[i]}), (-eigenvalue, {j: UNIT})]
            )
            for j in keys
        ]
        weights = null_vector(columns, keys)
        if weights is None or any(self.ring.clock in atoms(w) for w in weights.values()):
            raise Unsupported("its recurrences are coupled in a way that changes with the step")
        pivot = next(key for key, weight in weights.items() if weight == 1)
        forcing = combination((weight, added[key]) for key, weight in weights.items())
        mixed, start = self._solve_one(weights, eigenvalue, forcing, start)

        before, rest = self.ring.previous(mixed), [key for key in keys if key != pivot]
        shares = {key: own[key].get(pivot, NIL) for key in rest}
        smaller = {key: combination([(UNIT, own[key]), (-shares[key], weights)]) for key in rest}
        added = {key: combination([(UNIT, added[key]), (shares[key], before)]) for key in rest}
        start = self._solve_block(smaller, added, eigenvalues[1:], start)
        others = [(-weight, self.solution[key]) for key, weight in weights.items() if key != pivot]
        self.solution[pivot] = combination([(UNIT, mixed), *others])
        self._before[pivot] = self.ring.previous(self.solution[pivot])
        return start

    def _solve_one(
        self, weights: Vector, factor: Value, added: Sequence, start: int
    ) -> tuple[Sequence, int]:
        ring = self.ring
        if factor == 0:
            return added, start + 1
        particular, free, start = ring.solve(factor, added, start)
        missing = dot(weights, self.exact(start)) - ring.value(particular, start)
        return combination([(UNIT, particular), (missing / ring.value(free, start), free)]), start

    def _eigenvalues(self, block: list[Hashable], whole_steps: bool) -> list[Value]:
        if len(block) == 1:
            return [self.matrix[block[0]].get(block[0], NIL)]
        if len(block) > MAX_BLOCK:
            raise Unsupported(f"more than {MAX_BLOCK} of its recurrences are coupled")
        field = self.ring.field
        place = field.place(Symbol("matrix.eigenvalue"))
        rows = [
            combination(
                [
                    (-UNIT, {j: e for j, e in self.matrix[i].items() if j in block}),
                    (field.generator(place), {i: UNIT}),
                ]
            )
            for i in block
        ]
        pivots, _ = eliminated(rows, block)
        characteristic = reduce(lambda a, b: a * b, (row[key] for key, row in pivots))
        pieces = [(coefficients(f, place), count) for f, count in factors(characteristic)[1]]
        for piece, _ in pieces:
            if (period := gcd(*piece)) > 1 and len(piece) > 1 and not whole_steps:
                raise Periodic(period)
        return [root for piece, count in pieces for root in self._roots(piece) * count]

    def _roots(self, polynomial: dict[int, Value]) -> list[Value]:
        c, b, a = (polynomial.get(degree, NIL) for degree in range(3))
        if (top := max(polynomial)) < 2:
            return [-c / b] if top else []
        if top > 2 or self.ring.clock in atoms(b * b - 4 * a * c):
            raise Unsupported(f"its recurrences need the roots of a polynomial of degree {top}")
        root = self._square_root(b * b - 4 * a * c)
        return [(-b + root) / (2 * a), (-b - root) / (2 * a)]

    def _square_root(self, square: Value) -> Value:
        """Either of the two, with as little as possible under the sign."""
        number, found = factors(square)
        field, outside, inside = self.ring.field, fmpq(1, number.q), fmpq(1 if number > 0 else -1)
        primes = fmpz(abs(number.p * number.q)).factor_smooth()
        for factor, count in [*found, *((fmpq(prime), int(count)) for prime, count in primes)]:
            outside, inside = outside * factor ** (count // 2), inside * factor ** (count % 2)
        if inside < 0 if isinstance(inside, fmpq) else not self._decide(comparison(inside, ">=")):
            outside, inside = outside * field.root(IMAGINARY_UNIT, -UNIT), -inside
        return outside if inside == 1 else outside * field.root(call("sqrt", tree(inside)), inside)
