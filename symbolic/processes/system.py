"""The linear recurrences that a process's moments obey.

Some state variables are *known*: their values are listed, as the states of a chain. The others
stay atoms. The unknowns of the recurrences are E[monomial in those atoms; the chain is in a given
state]. With nothing known these are the plain moments; with everything known, the chances of a
finite chain; and a running total on a chain lies between. Nothing is known until it has to be.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from math import inf
from typing import TypeAlias

from flint import fmpq

from symbolic.budget import check_time
from symbolic.errors import Unsupported
from symbolic.processes.field import (
    MAX_ATOMS,
    NIL,
    UNIT,
    Field,
    Powers,
    Value,
    atoms,
    coefficients,
    degree,
    denominator,
    factors,
    monomial_at,
    monomials,
    parts,
    replaced,
)
from symbolic.processes.model import (
    STEP_NUMBER,
    Draw,
    Model,
    invalid_step,
    state_symbol,
)
from symbolic.processes.paths import Fault, MustBeKnown, Path, Requirement, is_wide, unknowns
from symbolic.processes.rewriting import with_caps, with_counters
from symbolic.processes.step_outcomes import expectation, outcomes
from symbolic.processes.writing import tree
from symbolic.tree.building import power, times
from symbolic.tree.nodes import Expr, Symbol
from symbolic.tree.traversal import free_symbols, substitute

MAX_MONOMIALS = 200
FEW_STATES = 500
MAX_BITS, MAX_TERMS = 20_000, 12

State: TypeAlias = tuple[Value, ...]
Unknown: TypeAlias = tuple[int, Powers]
"""A state of the chain, by its number, and a monomial."""
Row: TypeAlias = dict[Unknown, Value]


@dataclass(frozen=True)
class Limits:
    decide: Callable[[Expr], bool]
    states: int
    steps: int | None = None
    """How far to follow the chain, if not until no new state appears."""
    strict: bool = False
    """With no parameters: whether to know the step number, and all that the validity of a step
    depends on. Then the rows are numbers, and every step is checked."""
    moves: float = inf
    """How many moves in all a chain may need, unless it has only `FEW_STATES`."""


@dataclass
class Plan:
    known: set[str] = field(default_factory=set)
    divisors: list[Expr] = field(default_factory=list)
    """Sums of state variables, such as the balls in an urn, that chance may not affect."""


def derive(
    model: Model, quantities: tuple[Expr, ...], limits: Limits, known: Iterable[str] = ()
) -> System:
    """Raises `Unsupported` with the reason, or `InvalidStep`."""
    model = with_caps(model, quantities)
    model = model if limits.strict else with_counters(model)
    plan, reason = Plan(set(known)), ""
    if limits.strict and any(STEP_NUMBER.name in free_symbols(t) for t in model.trees()):
        plan.known.add(STEP_NUMBER.name)
    draws = [line for line in model.lines if isinstance(line, Draw)]
    coins = {draw.name for draw in draws if draw.family in ("Bernoulli", "Categorical")}
    while True:
        try:
            return System(model, quantities, limits, plan)
        except MustBeKnown as need:
            if need.divisor is not None and tree(need.divisor) not in plan.divisors:
                plan.divisors.append(tree(need.divisor))
                continue
            unknown = need.unknown - plan.known
            # A coin is cheaper to know than a state variable, and that than any other draw.
            if not (chosen := unknown & coins):
                chosen = {name for name in unknown if name.startswith("state.")} or unknown
                culprits = " and ".join(sorted({_described(model, name) for name in chosen}))
                reason = str(need).replace("{}", culprits)
            elif (
                len(wide := [d.name for d in draws if d.name in chosen and is_wide(d.parameters)])
                > 1
            ):
                chosen = {wide[0]}  # The other is then only tested against a number.
            if not chosen or (STEP_NUMBER.name in chosen and not limits.strict):
                raise Unsupported(reason) from None
            plan.known |= chosen
            plan.divisors.clear()
        except ZeroDivisionError:
            raise Unsupported("it divides by roots that depend on each other") from None
        except Unsupported as refusal:
            raise Unsupported(f"{reason}, and {refusal}" if reason else str(refusal)) from None


def _described(model: Model, name: str) -> str:
    for line in model.lines:
        if isinstance(line, Draw) and line.name == name:
            return f"a {line.family} draw"
    return "the step number" if name == STEP_NUMBER.name else name.removeprefix("state.")


class System:
    """After each step an unknown is its row times the unknowns before; rows may use the step
    number. The mean of each quantity is its row of `targets` times the unknowns."""

    def __init__(
        self, model: Model, quantities: tuple[Expr, ...], limits: Limits, plan: Plan
    ) -> None:
        self.model, self.limits, self.field = model, limits, Field()
        self.names = [*(state_symbol(v).name for v in model.variables), STEP_NUMBER.name]
        self.known = [name for name in self.names if name in plan.known]
        self._plan, self._updates = plan, (*model.updates, STEP_NUMBER + 1)
        self._draws = [line for line in model.lines if isinstance(line, Draw)]
        self._definitions = model.definitions()
        self._atoms = {n: self.field.atom(Symbol(n)) for n in self.names if n not in plan.known}
        self.clock = self.field.place(STEP_NUMBER)
        self.field.positive.add(self.clock)

        self.requirements: dict[Requirement, None] = {}
        self.states: list[State] = []
        self.depths: list[int] = []
        self.moves: list[list[tuple[int, Path, dict[str, Value]]]] = []
        """For each state that is left: where each path leads, the path, and the new values."""
        self.rows: dict[Unknown, Row] = defaultdict(dict)
        self.targets: list[Row] = [{} for _ in quantities]
        self.undefined: dict[int, str] = {}
        """Why a quantity has no value in these states, which `targets` leaves out."""
        self._numbers: dict[State, int] = {}
        self._parents: dict[Powers, Powers] = {(): ()}

        first = self._path({})
        try:
            self.start = dict(zip(self.names, [*map(first.value, model.start), UNIT], strict=True))
        except Fault as fault:
            raise invalid_step(model, 0, {}, str(fault)) from None
        self._eliminate(plan.divisors)
        self._number(self.start, 0)
        self._explore(quantities)
        self._close()
        self.initial: Row = {(0, m): self._monomial(m, first, self.start) for m in self._parents}
        self.requirements |= dict.fromkeys(first.requirements)

    def _path(self, values: dict[str, Value], field: Field | None = None) -> Path:
        limits = self.limits
        return Path(field or self.field, limits.decide, limits.strict, self._definitions, values)

    def values_in(self, number: int) -> dict[str, Value]:
        return self._atoms | dict(zip(self.known, self.states[number], strict=True))

    def evaluated(self, value: Value, state: dict[str, Value]) -> Value:
        """A function of the state, at another state."""
        path = self._path(dict(state))
        return replaced(value, {p: path.value(self.field.trees[p]) for p in atoms(value)})

    def path_from(self, number: int) -> Path:
        values = self.values_in(number)
        if not self.limits.strict or len(self.field.trees) < MAX_ATOMS // 2:
            return self._path(values)
        # Each state brings irrational numbers of its own, too many in all for one field.
        field = Field()
        for atom in self.field.trees[: self.clock + 1]:
            field.place(atom)
        return self._path({name: self._moved(v, field) for name, v in values.items()}, field)

    def _moved(self, value: Value, field: Field) -> Value:
        if isinstance(value, fmpq) or value.ring is field:
            return value
        return self._path({}, field).value(tree(value))

    def _number(self, values: dict[str, Value], depth: int) -> int:
        state = tuple(self._moved(values[name], self.field) for name in self.known)
        # An fmpq is many times slower to hash than its two halves.
        key = tuple((v.p, v.q) if isinstance(v, fmpq) else v for v in state)
        if (number := self._numbers.setdefault(key, len(self.states))) == len(self.states):
            for value in state:
                if unknown := unknowns(value):
                    raise MustBeKnown(unknown, "the next state depends on {}")
                is_number = isinstance(value, fmpq)
                if value.height_bits() > MAX_BITS if is_number else len(value.top) > MAX_TERMS:
                    raise Unsupported("its states grow too long to write down")
            if number == self.limits.states:
                raise Unsupported(f"there are more than {self.limits.states:,} states")
            self.states.append(state)
            self.depths.append(depth)
        return number

    def _step(self, path: Path) -> list[tuple[Path, dict[str, Value]]]:
        found = outcomes(path, self._draws, self._updates, self._plan.known)
        return [(path, dict(zip(self.names, values, strict=True))) for path, values in found]

    def _explore(self, quantities: tuple[Expr, ...]) -> None:
        # With the step number in the state, each move is made once; otherwise at every step.
        moves, repeats = 0, 1 if STEP_NUMBER.name in self.known else self.limits.steps or 1
        for number, depth in enumerate(self.depths):  # The list grows as new states are met.
            check_time()
            self._aim(number, quantities)
            if depth == self.limits.steps:
                continue
            try:
                found = self._step(self.path_from(number))
            except Fault as fault:
                raise self._error(number, depth + 1, str(fault)) from None
            for path, _ in found if depth else ():
                path.requirements[:] = (r for r in path.requirements if not self._is_past(r, depth))
            self.moves.append([(self._number(new, depth + 1), path, new) for path, new in found])
            moves += repeats * len({to for to, _, _ in self.moves[-1]})
            if moves > self.limits.moves and len(self.states) > FEW_STATES:
                raise Unsupported(f"there are too many states for {repeats:,} steps")

    def _is_past(self, need: Requirement, depth: int) -> bool:
        """Whether it asks only of the step number, and every step after so many meets it."""
        if need.relation not in ("!=", ">", ">=") or atoms(need.value) != [self.clock]:
            return False
        later = replaced(need.value, {self.clock: self.field.generator(self.clock) + depth})
        return all(number > 0 for part in parts(later) for number in part.coeffs())

    def _error(self, number: int, step: int, fault: str) -> Exception:
        pairs = zip(self.known, self.states[number], strict=True)
        state = {_described(self.model, n): tree(v) for n, v in pairs if n != STEP_NUMBER.name}
        error = invalid_step(self.model, step, state, fault)
        # Unless every chance is a number, we cannot tell that the state is ever reached.
        return error if self.limits.strict else Unsupported(str(error))

    def _eliminate(self, divisors: list[Expr]) -> None:
        """Write a variable of each divisor by the others and the step number, if it can be."""
        for divisor in divisors:
            before = self._path(dict(self._atoms)).value(divisor)
            random = self._random(before)
            if self.known or self.limits.strict or not random or random[-1] > self.clock:
                return
            try:
                found = self._step(self._path(dict(self._atoms)))
            except Fault:
                return
            after, *others = {path.with_values(dict(new)).value(divisor) for path, new in found}
            last, line = random[-1], coefficients(before, random[-1])
            if others or degree(before, last) != 1 or not isinstance(line[1], fmpq):
                return
            rest, first = line.get(0, NIL), self._path(dict(self.start)).value(divisor)
            # The divisor takes the place of its last variable.
            move = replaced(after, {last: (self.field.generator(last) - rest) / line[1]})
            if (orbit := self._orbit(first, move, last)) is not None:
                value = (orbit - rest) / line[1]
                self._atoms = {name: replaced(v, {last: value}) for name, v in self._atoms.items()}

    def _orbit(self, first: Value, move: Value, place: int) -> Value | None:
        """What starts as `first` and goes from x, the atom at `place`, to `move`: as a ratio of
        linear functions of the step number. It is fitted to three values, and then checked."""
        if self._random(move) != [place]:
            return None
        k = self.field.generator(self.clock)
        with suppress(ZeroDivisionError):
            second = replaced(move, {place: first, self.clock: UNIT})
            one, two = second - first, replaced(move, {place: second, self.clock: fmpq(2)}) - first
            bend = NIL if two == 2 * one else (two / 2 - one) / (one - two)
            orbit = first + (k - 1) * one * (1 + bend) / (1 + (k - 1) * bend)
            if replaced(move, {place: orbit}) == replaced(orbit, {self.clock: k + 1}):
                return orbit
        return None

    def _random(self, value: Value) -> list[int]:
        places = (place for place in atoms(value) if place != self.clock)
        return [place for place in places if any("." in name for name in value.ring.names[place])]

    def _terms(self, value: Value) -> dict[Powers, Value]:
        if isinstance(value, fmpq):
            return {(): value} if value else {}
        random = self._random(value)
        if roots := [value.ring.generator(p) for p in random if p in value.ring.squares]:
            raise MustBeKnown(unknowns(*roots), "it takes a root of {}")
        for factor, _ in factors(denominator(value))[1]:
            below = [place for place in atoms(factor) if place in random]
            is_power = len(factor.top) == 1 and not isinstance(tree(factor), Symbol)
            if below and not is_power:
                culprits = unknowns(*map(self.field.generator, below))
                raise MustBeKnown(culprits, "it divides by {}", divisor=factor)
        return monomials(value, random)

    def _aim(self, number: int, quantities: tuple[Expr, ...]) -> None:
        path = self.path_from(number)
        for target, quantity in zip(self.targets, quantities, strict=True):
            try:
                value = path.value(quantity)
            except Fault as fault:
                if self.limits.steps is None:
                    raise Unsupported(f"in some state the quantity {fault}") from None
                self.undefined[number] = str(fault)
                return
            for monomial, coefficient in self._terms(value).items():
                target[number, monomial] = coefficient
                self._parents.setdefault(monomial, ())
        self.requirements |= dict.fromkeys(path.requirements)

    def _monomial(self, monomial: Powers, path: Path, values: dict[str, Value]) -> Value:
        after = path.with_values(dict(values))
        return monomial_at(monomial, {p: after.value(self.field.trees[p]) for p, _ in monomial})

    def _close(self) -> None:
        pending = list(self._parents)
        for monomial in pending:
            for number, moves in enumerate(self.moves):
                means: dict[int, Value] = {}
                for to, path, new in moves:
                    value = path.chance
                    if monomial:
                        value *= self._monomial(monomial, path, new)
                    means[to] = means.get(to, NIL) + expectation(path, value)
                for to, mean in means.items():
                    for needed, coefficient in self._terms(mean).items():
                        self.rows[to, monomial][number, needed] = coefficient
                        if needed not in self._parents:
                            self._admit(needed, monomial)
                            pending.append(needed)
        for moves in self.moves:
            for _, path, _ in moves:
                self.requirements |= dict.fromkeys(path.requirements)

    def _admit(self, monomial: Powers, parent: Powers) -> None:
        """Refuse the third in a line of moments, each of which needs a multiple of itself."""
        self._parents[monomial], powers, divisors = parent, dict(monomial), list[Powers]()
        while parent:
            if all(powers.get(place, 0) / exponent >= 1 for place, exponent in parent):
                divisors.insert(0, parent)
            parent = self._parents[parent]
        if len(divisors) >= 2:
            first, second, third = (f"E({self.written(m)})" for m in (*divisors[-2:], monomial))
            grown = [place for place, e in monomial if e != dict(divisors[-1]).get(place)]
            why = f"the moments do not close: {first} needs {second}, which needs {third}"
            raise MustBeKnown(unknowns(*map(self.field.generator, grown)), why)
        if len(self._parents) > MAX_MONOMIALS:
            raise Unsupported(f"it needs more than {MAX_MONOMIALS} moments")

    def written(self, monomial: Powers) -> Expr:
        plain = {state_symbol(v).name: Symbol(v) for v in self.model.variables}
        product = times(*(power(self.field.trees[place], count) for place, count in monomial))
        return substitute(product, plain | {STEP_NUMBER.name: Symbol("k")})

    def needed(self) -> list[Unknown]:
        """The unknowns that the targets rest on."""
        found = list(dict.fromkeys(unknown for target in self.targets for unknown in target))
        seen = set(found)
        for unknown in found:
            found += (new := [other for other in self.rows[unknown] if other not in seen])
            seen.update(new)
        return found
