"""The decorator that turns a step function into a process."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from derivations.model.formulas import Formula
from derivations.processes.operands import ACTIVE, tree_of
from derivations.processes.recording import traced
from derivations.processes.step_state import Layout, Step, layout_of, read_state, variables_of
from symbolic.errors import InvalidInput
from symbolic.processes.model import Model
from symbolic.tree.nodes import Expr, Symbol

if TYPE_CHECKING:
    from derivations.model.blocks import Pseudocode


def symbols(names: str) -> Any:
    """`a, b = symbols("a b")`. A single name gives a single symbol."""
    found = [Symbol(name) for name in re.findall(r"[^\s,]+", names)]
    if not found or not all(symbol.name.isidentifier() for symbol in found):
        raise InvalidInput(f"expected names such as 'n p_1', not {names!r}")
    values = tuple(map(ACTIVE.get().value, found))
    return values[0] if len(values) == 1 else values


@dataclass(frozen=True, eq=False, repr=False)
class Process:
    """A random process. Its state variables are attributes, for use in `E`, `Var` and `Cov`."""

    model: Model
    _visible: Mapping[str, object] | None
    _layout: Layout
    _function: Callable[..., object]
    _values: tuple[Mapping[str, Expr], ...] = ()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self._layout:
            known = ", ".join(self._layout)
            raise AttributeError(f"{self.model.name} has no state variable {name}; it has {known}")
        return read_state(self._layout, name, self.model)

    def at(self, /, **values: Formula) -> Process:
        """The same process with some of its parameters replaced."""
        trees = read_values(values, self.model.parameters, self.model.name)
        return replace(self, model=self.model.at(trees), _values=(*self._values, trees))

    def pseudocode(self) -> Pseudocode:
        from derivations.processes.pseudocode import pseudocode_of

        return pseudocode_of(self.model, self._function, self._visible, self._values)

    def __repr__(self) -> str:
        lines = self.pseudocode().lines
        return "\n".join("    " * level + "".join(map(str, text)) for level, text in lines)


def read_values(
    values: Mapping[str, Formula], known: frozenset[str], owner: str
) -> dict[str, Expr]:
    if unknown := sorted(values.keys() - known):
        names = ", ".join(sorted(known)) or "none"
        raise InvalidInput(f"{owner} has no parameter {unknown[0]}; it has {names}")
    return {name: tree_of(value) for name, value in values.items()}


def process(*misplaced: object, **start: Formula) -> Callable[[Callable[..., object]], Process]:
    """Decorates `step(state)` or `step(state, k)`, where k is the number of the step, from 1.

    Each keyword names a state variable and gives its start value, or a list of them.
    """
    if misplaced or not start:
        raise InvalidInput("name the state variables and their start values: @process(x=0)")
    return definer(start)


def definer(
    start: Mapping[str, Formula], *, is_rehearsed: bool = True
) -> Callable[[Callable[..., object]], Process]:
    """Our own strategies are rehearsed by the tests, and not each time that one is made."""
    layout = layout_of(start)
    variables = variables_of(layout)
    for name in (*layout, *variables):
        taken = name == "model" or name.startswith("_") or hasattr(Process, name)
        if taken or not name.isidentifier() or variables.count(name) > 1:
            raise InvalidInput(f"{name!r} cannot name a state variable here; choose another name")

    def define(function: Callable[..., object]) -> Process:
        if not inspect.isfunction(function):
            raise InvalidInput(f"a step must be a plain function, not {function!r}")
        name = function.__name__
        arguments = inspect.signature(function).parameters.values()
        count = sum(argument.default is argument.empty for argument in arguments)
        if count not in (1, 2):
            raise InvalidInput(f"{name} must take the state, and the step number if it needs it")

        return Process(*traced(Step(function, count == 2, start, is_rehearsed)), layout, function)

    return define
