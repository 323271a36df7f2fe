"""Turns a step function into a model that does the same, or says why it cannot.

Python lets no object see `is`, `isinstance` or a change made through a second name, so a trace can
miss them. A trace therefore counts only once the function, run on plain numbers, agrees with it.
"""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from derivations.model.formulas import Formula
from derivations.processes.operands import Operand, Random, Run, known, model_of, tree_of
from derivations.processes.random_values import Vector
from derivations.processes.rebinding import Copier
from derivations.processes.rehearsal import Outcome, rehearse
from derivations.processes.step_state import (
    State,
    Step,
    flat,
    is_list,
    layout_of,
    read_state,
    variables_of,
)
from derivations.processes.tracing import MAX_NESTING, TooManyPaths, Trace, is_certain
from symbolic.algebra.ring import fraction
from symbolic.errors import InvalidInput, Unsupported
from symbolic.processes.field import Field
from symbolic.processes.model import STEP_NUMBER, Draw, Model
from symbolic.processes.paths import Fault, Path, undecided
from symbolic.statements.domain import conditions_of
from symbolic.tree.building import equal, indicator
from symbolic.tree.nodes import Apply, Expr, Logic, Truth, as_expr, as_fraction
from symbolic.tree.traversal import depth, free_symbols


@dataclass
class _Recording(Run):
    """Keeps every value random until Python asks which way to go."""

    trace: Trace = field(default_factory=Trace)
    inverts: bool = False
    """Whether `~` was met. It means "not" here, which it does not on Python's own True."""
    flags: set[Expr] = field(default_factory=set)

    def value(self, tree: Expr, operands: tuple[Formula, ...] = ()) -> Any:
        if not is_certain(tree) or depth(tree) > MAX_NESTING // 4:
            is_flag, tree = self.is_flag(tree), self.trace.name(tree)
            self.flags |= {tree} if is_flag else set()
        return Random(tree, model_of(*operands))

    def text(self, tree: Expr) -> str:
        if not is_certain(tree):
            self.refuse("a random value cannot be made into text")
        return str(tree)

    def is_flag(self, tree: Expr) -> bool:
        return tree in self.flags or super().is_flag(tree)

    def logic(self, connective: Any, *operands: Formula) -> Any:
        self.inverts |= connective == "not"
        return super().logic(connective, *operands)

    def draw(self, family: str, parameters: tuple[Expr, ...]) -> Any:
        symbol = self.trace.draw(family, parameters)
        self.flags |= {symbol} if family == "Bernoulli" else set()
        return Random(symbol)

    def decide(self, test: Expr, *, is_lookup: bool = False) -> bool:
        if (number := _number(test)) is not None:
            return bool(number)
        return self.trace.is_index(test) if is_lookup else self.trace.decide(test)

    def index(self, tree: Expr) -> int:
        """Lets a random value index a Python list, by branching on 0, 1, 2, ..."""
        if (number := _number(tree)) is not None and number.denominator == 1:
            return int(number)
        tests = (_Recording.value(self, indicator(equal(tree, i))).tree for i in count())
        last = self._last(tree)
        return next(i for i, t in enumerate(tests) if i == last or self.decide(t, is_lookup=True))

    def _last(self, tree: Expr) -> Any:
        """The greatest value of a whole number, if that is plain to see."""
        match self.trace.sources.get(tree):
            case (_, family, parameters) if (law := Draw("", family, parameters)).is_discrete:
                return as_fraction(law.ends()[1])
        return 1 if self.is_flag(tree) else None

    def stored(self, value: Any) -> Any:
        return Vector(value) if is_list(value) else Random(tree_of(value), model_of(value))

    def read(self, value: Any, start: Formula) -> Any:
        return value


class _Bitwise(_Recording):
    """Gives `&`, `|` and `~` Python's meaning, in nodes that only a rehearsal can work out."""

    def logic(self, connective: Any, *operands: Formula) -> Any:
        return self.value(Apply(connective, tuple(map(tree_of, operands))))


class _Probe(ZeroDivisionError, ValueError, LookupError):
    """What a partial operation may raise. As a `LookupError`, it only ends its path."""


class _Probing(_Recording):
    """Lets each operation that can fail do so, to see whether the function catches that."""

    def value(self, tree: Expr, operands: tuple[Formula, ...] = ()) -> Any:
        number = super().value(tree, operands)
        if free_symbols(tree) and conditions_of(tree, frozenset()) and self.trace.is_index(tree):
            self.refusal = InvalidInput(
                "a step cannot catch an error in its arithmetic; test first"
            )
            raise _Probe
        return number


class _Branching(_Recording):
    """Branches at every comparison and every draw with few values, so as to hand the function real
    bools and ints. It has many more paths, but whatever Python does with those is then right."""

    def value(self, tree: Expr, operands: tuple[Formula, ...] = ()) -> Any:
        number = _number(tree)
        return super().value(tree, operands) if number is None else known(number, as_expr(number))

    def truth(self, condition: Expr, operands: tuple[Formula, ...] = ()) -> Any:
        if isinstance(condition, Logic) and not all(self.is_flag(tree_of(o)) for o in operands):
            return super().truth(condition, operands)  # It may be neither true nor false.
        holds = self.decide(self.value(indicator(condition)).tree)
        return self.value(as_expr(int(holds))) if self.inverts else holds

    def draw(self, family: str, parameters: tuple[Expr, ...]) -> Any:
        drawn = super().draw(family, parameters)
        is_few = self._last(drawn.tree) is not None
        return self.value(as_expr(self.index(drawn.tree))) if is_few else drawn

    def stored(self, value: Any) -> Any:
        is_kept = is_list(value) or isinstance(value, Operand | bool)
        return value if is_kept else self.value(tree_of(value))

    def read(self, value: Any, start: Formula) -> Any:
        if is_list(start):
            return Vector(map(self.read, value, start))
        for flag in (1, 0) if isinstance(start, bool) else ():
            if value == flag:
                return self.truth(Truth(bool(flag)))
        return value


class _BranchingProbe(_Probing, _Branching):
    pass


def _number(tree: Expr) -> Any:
    """Its value, if that is a fraction."""
    if not free_symbols(tree):
        with suppress(Fault, Unsupported, AttributeError):
            return fraction(Path(Field(), undecided, False, {}, {}).value(tree))
    return None


def _record(step: Step, run: _Recording, copier: Copier) -> Model:
    layout = layout_of(step.start)
    variables = variables_of(layout)
    run.trace.size, copy = len(variables), copier.copy(step.function)

    def make() -> list[Expr]:
        values = {name: run.read(read_state(layout, name), step.start[name]) for name in layout}
        with copier.watching():
            run.refusal = None
            updates = step.made(copy, State(values, run.stored), Random(STEP_NUMBER))
        if run.refusal:
            raise run.refusal
        return updates

    with run.active():
        lines, updates = run.trace.record(make, repeating=step.is_rehearsed)
    return Model(step.function.__name__, variables, flat(step.start), lines, updates)


def traced(step: Step) -> tuple[Model, Mapping[str, object] | None]:
    """The model, and what the function's names stand for if its source can be read with those."""
    first, copier = _Recording(), Copier(step.function, _parameter)
    model = None
    try:
        model = _record(step, first, copier)
        outcome = _checked(step, model, first, copier)
    except TooManyPaths:
        raise
    except Exception as error:  # The function may raise anything, and only for random values.
        with suppress(Exception):
            return _by_branching(step, first.inverts), None
        with suppress(Exception):
            if model is None and (model := _with_trees(step)):
                return model, None
        raise error from None
    if outcome.has_gaps:
        with suppress(Exception):
            return _by_branching(step, first.inverts), None
    copy = copier.copy(step.function)
    seen, arguments = inspect.getclosurevars(copy), inspect.signature(copy).parameters
    defaults = {name: a.default for name, a in arguments.items() if a.default is not a.empty}
    return model, {**seen.builtins, **seen.globals, **seen.nonlocals, **defaults}


def _parameter(tree: Expr) -> Random:
    return Random(tree_of(tree))


def _by_branching(step: Step, inverts: bool) -> Model:
    run, copier = _Branching(inverts=inverts), Copier(step.function, _parameter)
    _checked(step, model := _record(step, run, copier), run, copier)
    return model


def _with_trees(step: Step) -> Model | None:
    """For a function that hands its parameters to SymPy, which tossed comparisons would mislead."""
    run, copier = _Recording(), Copier(step.function, None)
    model = _record(step, run, copier)
    return model if _checked(step, model, run, copier, tossing=False).agreed else None


def _checked(
    step: Step, model: Model, run: _Recording, copier: Copier, *, tossing: bool = True
) -> Outcome:
    """Raises `InvalidInput` if the function is seen to do something else than its trace."""
    if not step.is_rehearsed:
        return Outcome()
    if copier.has_handlers:
        _record(step, _BranchingProbe() if isinstance(run, _Branching) else _Probing(), copier)
    outcome = rehearse(step, model, run.trace.places, real_bools=not run.inverts, tossing=tossing)
    if run.inverts:  # That rehearsal had no real bools, so it could not see `is True`.
        model_of_bits = _record(step, bitwise := _Bitwise(), copier)
        rehearse(step, model_of_bits, bitwise.trace.places, bitwise=True, tossing=tossing)
    return outcome
