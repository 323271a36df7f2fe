"""Runs a step function on plain numbers beside its model, and compares the two.

Half of the trials follow the process from its start. The others reach rare branches: their numbers
are long random fractions, and a comparison of those is settled by a coin that both sides share.
"""

from __future__ import annotations

import math
import operator
import random
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import fmpq

from derivations.model.formulas import Formula
from derivations.processes.operands import Operand, Random, Run, known, tree_of
from derivations.processes.random_values import Vector
from derivations.processes.rebinding import Copier
from derivations.processes.step_state import State, Step, flat, is_list
from derivations.processes.tracing import UNDEFINED
from symbolic.algebra.ring import fraction, rational
from symbolic.errors import InvalidInput, Unsupported
from symbolic.processes.field import Field, Value
from symbolic.processes.model import STEP_NUMBER, Draw, Model, state_symbol
from symbolic.processes.paths import Fault, Path, undecided
from symbolic.processes.writing import tree as written
from symbolic.tree.building import indicator
from symbolic.tree.nodes import INFINITY, Apply, Comparison, Expr, Symbol
from symbolic.tree.traversal import free_symbols, walk

STEPS = 4
FEWEST_TRIALS, MOST_TRIALS, NODES_IN_ALL = 2, 16, 2_000
_LONG, _MAX_BITS = 2**40, 900
_SMALL = [fmpq(*pair) for pair in [(1, 2), (0, 1), (1, 1), (2, 1), (1, 4), (3, 1), (3, 4), (-1, 1)]]
_ROUGH: dict[str, Callable[[float], float]] = {"sqrt": math.sqrt, "log": math.log, "exp": math.exp}
_BITS: dict[str, Callable[..., int]] = {
    "and": operator.and_,
    "or": operator.or_,
    "not": operator.invert,
}
_NO_VALUE = (Fault, Unsupported, ArithmeticError, ValueError)


@dataclass
class Outcome:
    agreed: int = 0
    """In how many steps."""
    has_gaps: bool = False
    """Whether the model was undefined in a step that the function made."""


class _Numbers(Path):
    """Works with fractions alone. What is irrational is rounded, alike on both sides."""

    toss: Callable[[Value, str], bool] | None = None

    def value(self, expr: Expr) -> Value:
        if expr is INFINITY:
            return fmpq(_LONG**15)
        if isinstance(expr, Apply) and expr.function in _BITS:
            return fmpq(_BITS[expr.function](*(int(self.value(a)) for a in expr.arguments)))
        if not isinstance(found := super().value(expr), fmpq):
            from numeric.witnesses.floats import Floats

            self.field = Field()
            found = rational(Fraction(Floats().function(written(found))({})))
        if found.height_bits() > _MAX_BITS:
            raise Unsupported("its numbers grow too large")
        return found

    def call(self, function: str, *arguments: Value) -> Value:
        if function in _ROUGH and len(arguments) == 1:
            return rational(Fraction(_ROUGH[function](float(arguments[0]))))
        return super().call(function, *arguments)

    def compare(self, value: Value, relation: Comparison) -> bool:
        if self.toss and value.q > _LONG > abs(value):
            return self.toss(value, relation)
        return super().compare(value, relation)


class _Trial(Run):
    """Some steps in a row, with one value for each parameter."""

    def __init__(self, seed: int, is_tossed: bool, real_bools: bool, bitwise: bool) -> None:
        self.seed, self.random, self.is_tossed = seed, random.Random(seed), is_tossed
        self.real_bools, self.bitwise = real_bools, bitwise
        self.parameters: dict[str, Value] = {}
        self.numbers = self.path({}, {})
        self.draws: list[tuple[str, list[Value], Value]] = []
        self.coins: dict[tuple[Value, Value, str], bool] = {}

    def path(self, definitions: Mapping[str, Expr], values: dict[str, Value]) -> _Numbers:
        path = _Numbers(Field(), undecided, False, definitions, values | self.parameters)
        path.toss = self._toss if self.is_tossed else None
        return path

    def _toss(self, value: Value, relation: str) -> bool:
        if value < 0:  # Python may ask b > a for a < b.
            value, relation = -value, relation.translate(str.maketrans("<>", "><"))
        return self.coins.setdefault((value.p, value.q, relation), self.random.random() < 0.5)

    def long(self) -> Value:
        return fmpq(self.random.randrange(_LONG**2), self.random.randrange(_LONG**2, 2 * _LONG**2))

    def parameter(self, tree: Expr) -> Any:
        for name in sorted(free_symbols(tree) - self.parameters.keys()):
            is_long = self.is_tossed and self.random.random() < 0.8
            value = self.long() if is_long else self._small()
            self.parameters[name] = self.numbers.values[name] = value
        return self.value(tree_of(tree))

    def _small(self) -> Value:
        """The first parameter takes each small value in turn."""
        return (
            self.random.choice(_SMALL) if self.parameters else _SMALL[self.seed // 2 % len(_SMALL)]
        )

    def number(self, value: Value) -> Any:
        self.numbers.values[name := f"value.{len(self.numbers.values)}"] = value
        return known(fraction(value), Symbol(name))

    def value(self, tree: Expr, operands: tuple[Formula, ...] = ()) -> Any:
        try:
            return self.number(self.numbers.value(tree))
        except _NO_VALUE:
            return Random(UNDEFINED)  # No fault, so long as a `where` leaves it aside.

    def truth(self, condition: Expr, operands: tuple[Formula, ...] = ()) -> Any:
        flag = self.value(indicator(condition))
        return bool(flag.numerator) if self.real_bools and isinstance(flag, int) else flag

    def logic(self, connective: Any, *operands: Formula) -> Any:
        if self.bitwise:
            return self.value(Apply(connective, tuple(map(tree_of, operands))))
        return super().logic(connective, *operands)

    def decide(self, test: Expr, *, is_lookup: bool = False) -> bool:
        return self.numbers.compare(self.numbers.value(test), "!=")

    def draw(self, family: str, parameters: tuple[Expr, ...]) -> Any:
        law = Draw("", family, parameters)
        last = _value_or_none(self.numbers, law.ends()[1]) if law.is_discrete else None
        if last is not None and last.q == 1 and 0 <= last < (8 if self.is_tossed else 10**6):
            value = fmpq(self.random.randint(0, int(last)))
        elif law.is_discrete and not self.is_tossed:
            value = fmpq(self.random.randint(0, 4))
        else:
            value = self.long() if self.is_tossed else fmpq(self.random.randint(1, 15), 16)
        self.draws.append((family, [_value_or_none(self.numbers, p) for p in parameters], value))
        return self.number(value)

    def stored(self, value: Any) -> Any:
        is_kept = isinstance(value, list | Operand) or (self.real_bools and isinstance(value, bool))
        return value if is_kept else list(value) if is_list(value) else self.value(tree_of(value))

    def scattered(self, value: Any) -> Any:
        """In a tossed trial, most of the state is replaced by long fractions."""
        if is_list(value):
            return Vector(map(self.scattered, value))
        is_long = self.is_tossed and not isinstance(value, bool) and self.random.random() < 0.7
        return self.number(self.long()) if is_long else self.stored(value)


def _value_or_none(path: Path, expr: Expr) -> Value | None:
    with suppress(*_NO_VALUE):
        return path.value(expr)
    return None


def rehearse(
    step: Step,
    model: Model,
    places: Mapping[str, int],
    *,
    real_bools: bool = True,
    bitwise: bool = False,
    tossing: bool = True,
) -> Outcome:
    """Raises `InvalidInput` with a step in which the two differ."""
    outcome, size = Outcome(), sum(1 for tree in model.trees() for _ in walk(tree))
    names = [*(state_symbol(variable).name for variable in model.variables), STEP_NUMBER.name]
    definitions = model.definitions()
    for seed in range(min(max(NODES_IN_ALL // size, FEWEST_TRIALS), MOST_TRIALS)):
        trial = _Trial(seed, tossing and seed % 2 == 1, real_bools, bitwise)
        with trial.active():
            for name in sorted(model.parameters):
                trial.parameter(Symbol(name))
            copy = Copier(step.function, trial.parameter).copy(step.function)
            state = State({n: trial.scattered(v) for n, v in step.start.items()}, trial.stored)
            for count in range(1, 1 + (STEPS if size < NODES_IN_ALL else 1)):
                if trial.is_tossed:
                    vars(state).update({n: trial.scattered(v) for n, v in vars(state).items()})
                number, trial.draws = trial.scattered(count), []
                try:
                    before = list(map(trial.numbers.value, (*flat(vars(state)), number.tree)))
                    after = list(map(trial.numbers.value, step.made(copy, state, number)))
                except Exception:  # These numbers need not suit the function.
                    break
                path = trial.path(definitions, dict(zip(names, before, strict=True)))
                try:
                    difference = _difference(model, places, path, trial, after)
                except _NO_VALUE:
                    outcome.has_gaps |= not trial.is_tossed
                    continue
                if difference:
                    raise _unfaithful(model, trial, before, difference)
                outcome.agreed += 1
    return outcome


def _difference(
    model: Model, places: Mapping[str, int], path: Path, trial: _Trial, after: list[Value]
) -> str | None:
    for line in model.lines:
        if isinstance(line, Draw) and path.holds(line.when):
            if places[line.name] >= len(trial.draws):
                return "it makes fewer draws than"
            family, parameters, path.values[line.name] = trial.draws[places[line.name]]
            own = [_value_or_none(path, parameter) for parameter in line.parameters]
            if (family, len(parameters)) != (line.family, len(own)) or any(
                None not in pair and not _are_close(*pair)
                for pair in zip(parameters, own, strict=True)
            ):
                return "it makes other draws than"
    for variable, update, value in zip(model.variables, model.updates, after, strict=True):
        if not _are_close(path.value(update), value):
            return f"it gives {variable} another value than"
    return None


def _are_close(first: Value, second: Value) -> bool:
    """Python rounds where it multiplies one of its own bools by a float."""
    return bool(first == second or abs(first - second) * 10**13 < max(abs(first), abs(second)))


def _unfaithful(model: Model, trial: _Trial, before: list[Value], difference: str) -> InvalidInput:
    values = {**dict(zip(model.variables, before, strict=False)), **trial.parameters}
    shown = ", ".join(f"{name} = {value}" for name, value in list(values.items())[:8])
    return InvalidInput(
        f"{model.name} cannot be traced: on plain numbers{f' ({shown})' * (not trial.is_tossed)} "
        f"{difference} on random values. Compare with == and not with `is` or isinstance, give "
        "each list of the state one name, and let the step depend on its state and draws alone"
    )
