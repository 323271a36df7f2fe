"""Exact moments of a process with few states, by following the chance of each state."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from math import lcm
from typing import Any

from flint import arb, arb_mat, fmpq

from numeric.certified.balls import ball
from numeric.certified.enclosure import decide, enclose
from numeric.certified.precision import flint_precision
from symbolic.algebra.ring import fraction
from symbolic.budget import check_time
from symbolic.errors import InvalidInput, Unsupported
from symbolic.processes.field import Value
from symbolic.processes.long_run import trends
from symbolic.processes.model import STEP_NUMBER, Model
from symbolic.processes.moment import Question
from symbolic.processes.moment_solutions import from_means
from symbolic.processes.system import FEW_STATES, Limits, System, derive
from symbolic.processes.writing import tree
from symbolic.tree.nodes import Expr, as_expr, node_class

MAX_STATES = 12_000
MAX_PRODUCTS = 20_000_000
"""How many multiplications a run may take."""
EXACT_WORK = 300_000_000
"""Bits handled, past which fractions give way to enclosures."""


def decided(condition: Expr) -> bool:
    if (truth := decide(condition)) is None:
        raise Unsupported(f"it cannot be told whether {condition}")
    return truth


@lru_cache(maxsize=4)
def _system(model: Model, quantities: tuple[Expr, ...], steps: int | None, states: int) -> System:
    return derive(model, quantities, Limits(decided, states, steps, True, MAX_PRODUCTS))


class Chain:
    """For a question with no parameters. Raises `Unsupported`, or `InvalidStep` with the state."""

    def __init__(self, question: Question, steps: int, states: int = MAX_STATES) -> None:
        self.system = system = _system(question.model, question.products(), steps, states)
        places = {unknown: place for place, unknown in enumerate(system.needed())}
        self.size = len(places)
        self.columns: list[list[tuple[int, Value]]] = [[] for _ in places]
        for unknown, place in places.items():
            for source, entry in system.rows[unknown].items():
                self.columns[places[source]].append((place, entry))
        self.initial = {places[u]: value for u, value in system.initial.items() if u in places}
        self.targets = [{places[u]: entry for u, entry in t.items()} for t in system.targets]
        self.one_way = STEP_NUMBER.name in system.known
        self.products = sum(map(len, self.columns)) * (1 if self.one_way else steps)
        self.squares = (
            self.size <= FEW_STATES and self.size**3 * steps.bit_length() < 100 * self.products
        )
        if self.products > MAX_PRODUCTS and not self.squares:
            raise Unsupported(f"{len(system.states):,} states are too many for {steps:,} steps")

    def check_defined(self, steps: Sequence[int]) -> None:
        """A quantity such as wins/games may well have no value in states that are left behind."""
        system, reached = self.system, {0}
        if system.undefined and steps[-1] * len(system.states) > MAX_PRODUCTS:
            raise Unsupported("the quantity has no value in some states")
        for step in range(steps[-1] + 1) if system.undefined else ():
            if step:
                reached = {to for state in reached for to, _, _ in system.moves[state]}
            if step in steps and (faulty := reached & system.undefined.keys()):
                raise InvalidInput(
                    f"after {step} steps the quantity {system.undefined[min(faulty)]}"
                )

    def exact(self, steps: Sequence[int], work: int = EXACT_WORK) -> list[Fraction] | None:
        """After each of these rising numbers of steps. None if irrational or too long to find."""
        entries = [entry for column in self.columns for _, entry in column]
        others = [value for row in (self.initial, *self.targets) for value in row.values()]
        if not all(isinstance(value, fmpq) for value in (*entries, *others)):
            return None
        # Whole numbers over one denominator spare a gcd at every operation.
        scale = 1 if self.one_way else lcm(*{int(entry.q) for entry in entries})
        heights = (entry.height_bits() for entry in entries)
        growth = max(heights, default=0) if self.one_way else max([scale.bit_length(), *heights])
        if self.products * steps[-1] * growth * (1 + growth // 500) // 2 > work:
            return None
        whole = (lambda entry: entry) if self.one_way else (lambda entry: (entry * scale).p)
        first = lcm(*(int(value.q) for value in self.initial.values()))
        vectors = self._run({i: (v * first).p for i, v in self.initial.items()}, whole, steps)
        return [
            fraction(self._statistic(vector, lambda entry: entry, fmpq(scale) ** n * first))
            for n, vector in zip(steps, vectors, strict=True)
        ]

    def enclosed(self, steps: Sequence[int], bits: int) -> list[arb]:
        bits += 2 * steps[-1].bit_length() + 16

        def rounded(value: Value) -> arb:
            return arb(value) if isinstance(value, fmpq) else ball(enclose(tree(value), bits=bits))

        with flint_precision(bits):
            initial = {place: rounded(value) for place, value in self.initial.items()}
            run = self._squared if self.squares and len(steps) < 10 else self._run
            return [self._statistic(v, rounded, arb(1)) for v in run(initial, rounded, steps)]

    def _statistic(
        self, vector: dict[int, Any], convert: Callable[[Value], Any], scale: Any
    ) -> Any:
        sums = (
            sum(convert(e) * vector[i] for i, e in t.items() if i in vector) for t in self.targets
        )
        return from_means([total / scale for total in sums])

    def _run(
        self, vector: dict[int, Any], convert: Callable[[Value], Any], steps: Sequence[int]
    ) -> Iterator[dict[int, Any]]:
        if self.products > MAX_PRODUCTS:
            raise Unsupported(f"{steps[-1]:,} steps are too many to follow one by one")
        columns = [[(place, convert(entry)) for place, entry in column] for column in self.columns]
        done = 0
        for wanted in steps:
            for _ in range(wanted - done):
                check_time()
                following: dict[int, Any] = defaultdict(int)
                for source, value in vector.items():
                    for place, entry in columns[source]:
                        following[place] += entry * value
                vector = following
            done = wanted
            yield vector

    def _squared(
        self, initial: dict[int, Any], convert: Callable[[Value], Any], steps: Sequence[int]
    ) -> Iterator[dict[int, Any]]:
        matrix = arb_mat(self.size, self.size)
        for source, column in enumerate(self.columns):
            for place, entry in column:
                matrix[place, source] = convert(entry)
        vectors = [arb_mat([[initial.get(place, 0)] for place in range(self.size)])] * len(steps)
        left = list(steps)
        # One squaring costs as much as very many products with a vector.
        while max(left) > 32:
            vectors = [matrix * v if n % 2 else v for v, n in zip(vectors, left, strict=True)]
            matrix, left = matrix * matrix, [n // 2 for n in left]
        for vector, n in zip(vectors, left, strict=True):
            for _ in range(n):
                vector = matrix * vector
            yield dict(enumerate(vector.entries()))


@node_class
class ChainValue(Expr):
    """A moment too long to write as a fraction, as a leaf that `enclose` can evaluate."""

    question: Question
    steps: int

    def enclosure(self, bits: int) -> arb:
        return _enclosure(self.question, self.steps, max(bits, 96))

    def __str__(self) -> str:
        return str(self.enclosure(64).str(15, radius=False))


@lru_cache(maxsize=64)
def _enclosure(question: Question, steps: int, bits: int) -> arb:
    return Chain(question, steps).enclosed([steps], bits)[0]


def chain_values(
    question: Question, steps: Sequence[int], *, states: int = MAX_STATES, work: int = EXACT_WORK
) -> list[Expr]:
    """The moment after each of these rising numbers of steps, whatever `question.after` is."""
    question = replace(question, after=as_expr(0))
    chain = Chain(question, steps[-1], states)
    chain.check_defined(steps)
    if (exact := chain.exact(steps, work)) is not None:
        return list(map(as_expr, exact))
    return [ChainValue(question, n) for n in steps]


def chain_trend(question: Question, states: int = MAX_STATES) -> Value:
    """The polynomial that the moment approaches."""
    system = _system(question.model, question.products(), None, states)
    means, provisos = trends(system, lambda chance: decided(tree(chance) > 0))
    if provisos:
        raise Unsupported("one of its chances is zero in disguise")
    return from_means(means)
