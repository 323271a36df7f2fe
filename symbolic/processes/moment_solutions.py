"""A moment as a formula in the number of steps, for parameters in general position."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from flint import fmpq

from symbolic.errors import Unsupported
from symbolic.processes.field import (
    NIL,
    UNIT,
    Value,
    atoms,
    denominator,
    factors,
    names,
    replaced,
)
from symbolic.processes.in_steps import formula
from symbolic.processes.long_run import trends
from symbolic.processes.matrices import combination, dot
from symbolic.processes.model import STEP_NUMBER
from symbolic.processes.moment import Question
from symbolic.processes.paths import Requirement, unknowns
from symbolic.processes.recurrences import Periodic, Recurrences
from symbolic.processes.running_extremes import record_means
from symbolic.processes.solved_sequences import Sequence, Sequences, Unsolved
from symbolic.processes.system import Limits, System, derive
from symbolic.processes.writing import tree
from symbolic.tree.building import call, equal, minus, over, times
from symbolic.tree.nodes import TRUE, Expr, Piecewise
from symbolic.tree.sort_nodes import IMAGINARY_UNIT
from symbolic.tree.traversal import substitute, walk

MAX_STATES = 60
MAX_STATES_IN_THE_LONG_RUN = 300


@dataclass
class Solution:
    system: System
    formula: Expr
    """In `STEP_NUMBER`, which here is the number of steps done."""
    divisors: list[Value] = field(default_factory=list)
    """Irreducible polynomials with parameters, at whose zeros the formula is undefined."""
    method: str = "recurrence solved and substituted back"


def from_means(means: list[Value]) -> Value:
    """The statistic, given the means of `Question.products`."""
    return means[0] - means[1] * means[2] if len(means) > 1 else means[0]


def solve(question: Question, decide: Callable[[Expr], bool]) -> Solution:
    try:
        system = derive(question.model, question.products(), Limits(decide, MAX_STATES))
    except Unsupported:
        if (found := record_means(question.model, question.products(), decide)) is None:
            raise
        return _record(question, *found)
    recurrences = _recurrences(system)
    try:
        recurrences.solve()
        parts = [recurrences]
    except Periodic as periodic:
        parts = [recurrences.every(periodic.period, r) for r in range(periodic.period)]
        for part in parts:
            part.solve(whole_steps=True)
    period, branches, divisors = len(parts), list[tuple[Expr, Expr]](), []
    for remainder, part in enumerate(parts):
        targets = _targets(system, period * part.ring.n + remainder)
        means = [combination((c, part.solution[u]) for u, c in t.items()) for t in targets]
        written, sequences = _statistic(part.ring, means)
        found_divisors = (divisor for sequence in sequences for divisor in _divisors(sequence))
        divisors += [divisor for divisor in found_divisors if period == 1 or not unknowns(divisor)]
        start = max(
            [
                part.start,
                *(part.ring.last_zero(denominator(c)) + 1 for t in targets for c in t.values()),
            ]
        )
        for n in reversed(range(start)):
            steps = period * n + remainder
            true = from_means([dot(t, part.exact(n)) for t in _targets(system, fmpq(steps))])
            if not _agrees(part.ring, means, n, true):
                branches.insert(0, (tree(true), equal(STEP_NUMBER, steps)))
        rounds = over(minus(STEP_NUMBER, remainder), period)
        turn = equal(call("Mod", STEP_NUMBER, period), remainder) if part is not parts[-1] else TRUE
        branches.append((substitute(written, {STEP_NUMBER.name: rounds}), turn))
    whole = Piecewise(tuple(branches)) if len(branches) > 1 else branches[0][0]
    if any(node == IMAGINARY_UNIT for node in walk(whole)):
        raise Unsupported("its recurrences have complex solutions that change with the step")
    return Solution(system, whole, list(dict.fromkeys(divisors)))


def _record(question: Question, system: System, means: list[Sequence]) -> Solution:
    ring = Sequences(system.field, system.clock)
    written, _ = _statistic(ring, means)
    start = system.path_from(0).with_values(dict(system.start))
    first = from_means([start.value(quantity) for quantity in question.products()])
    if not _agrees(ring, means, 0, first):
        written = Piecewise(((tree(first), equal(STEP_NUMBER, 0)), (written, TRUE)))
    return Solution(system, written, method="the law of a running extreme of uniform draws")


def _recurrences(system: System) -> Recurrences:
    matrix = {unknown: system.rows[unknown] for unknown in system.needed()}
    initial = {unknown: system.initial.get(unknown, NIL) for unknown in matrix}
    return Recurrences(matrix, initial, Sequences(system.field, system.clock), system.limits.decide)


def _targets(system: System, steps: Value) -> list[dict[object, Value]]:
    """A target's step number is that of the step to come."""
    now = {system.clock: steps + 1}
    return [{u: replaced(c, now) for u, c in target.items()} for target in system.targets]


def _is_solved(sequence: Sequence) -> bool:
    return not any(isinstance(kernel, Unsolved) for kernel in sequence)


def _combined(ring: Sequences, means: list[Sequence]) -> Sequence:
    if len(means) == 1:
        return means[0]
    return combination([(UNIT, means[0]), (-UNIT, ring.product(means[1], means[2]))])


def _statistic(ring: Sequences, means: list[Sequence]) -> tuple[Expr, list[Sequence]]:
    """Its formula, and the sequences in that."""
    if all(map(_is_solved, means[1:])):
        return formula(ring, combined := _combined(ring, means)), [combined]
    whole, first, second = (formula(ring, mean) for mean in means)
    return minus(whole, times(first, second)), means


def _agrees(ring: Sequences, means: list[Sequence], n: int, true: Value) -> bool:
    """Whether the formula is right at an n before that from which it was proved."""
    if not all(map(_is_solved, means)):
        return False
    try:
        return bool(ring.value(_combined(ring, means), n) == true)
    except ZeroDivisionError:
        return False


def _divisors(sequence: Sequence) -> Iterator[Value]:
    for kernel, coefficient in sequence.items():
        if isinstance(kernel, Unsolved):
            yield from _divisors(kernel.added)
        yield from (f for f, _ in factors(denominator(coefficient))[1] if names(f) - unknowns(f))


def solve_long_run(
    question: Question, decide: Callable[[Expr], bool], is_positive: Callable[[Value], bool]
) -> tuple[System, Value]:
    """A rational function of n that the moment approaches geometrically fast."""
    limits = Limits(decide, MAX_STATES_IN_THE_LONG_RUN)
    try:
        system = derive(question.model, question.products(), limits)
    except Unsupported:
        if (found := record_means(question.model, question.products(), decide)) is None:
            raise
        system, means = found
    else:
        try:
            means, provisos = trends(system, is_positive)
        except Unsupported:
            recurrences = _recurrences(system)
            recurrences.solve(whole_steps=True)
            targets = _targets(system, recurrences.ring.n)
            solution = recurrences.solution
            means = [combination((c, solution[u]) for u, c in t.items()) for t in targets]
        else:
            system.requirements |= dict.fromkeys(provisos)
            return system, from_means(means)
    ring = Sequences(system.field, system.clock)
    if not all(map(_is_solved, means)):
        raise Unsupported("it is a sum with no closed form")
    combined = _combined(ring, means)
    for kernel in combined.keys() - {UNIT}:
        if unknowns(kernel):
            raise Unsupported("it does not settle at a geometric rate")
        if isinstance(kernel, fmpq) and abs(kernel) >= 1:
            raise Unsupported(f"it has a term in ({kernel})**n, which does not die away")
        system.requirements |= {Requirement(gap, ">", True): None for gap in _gaps(kernel)}
    return system, combined.get(UNIT, NIL)


def _gaps(kernel: Value) -> list[Value]:
    """What is positive if the powers of `kernel` die away."""
    for place in atoms(kernel):
        if kernel.ring.trees[place] == IMAGINARY_UNIT:
            return [1 - kernel * replaced(kernel, {place: -kernel.ring.generator(place)})]
    return [1 - kernel, 1 + kernel]
