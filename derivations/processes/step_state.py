"""The state that a step function reads and assigns, and one call of that function."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from derivations.model.formulas import Formula
from derivations.processes.operands import Random, model_of, tree_of
from derivations.processes.random_values import Vector
from symbolic.errors import InvalidInput
from symbolic.processes.model import Model, state_symbol
from symbolic.tree.nodes import Expr

Layout = Mapping[str, int | None]
"""Each name of the state, with its length if it is a list."""


def is_list(value: object) -> bool:
    return isinstance(value, list | tuple)


def layout_of(values: Mapping[str, Any]) -> Layout:
    return {name: len(value) if is_list(value) else None for name, value in values.items()}


def variables_of(layout: Layout) -> tuple[str, ...]:
    return tuple(
        name if length is None else f"{name}_{place}"
        for name, length in layout.items()
        for place in range(1 if length is None else length)
    )


def read_state(layout: Layout, name: str, model: Model | None = None) -> Any:
    values = Vector(Random(state_symbol(v), model) for v in variables_of({name: layout[name]}))
    return values[0] if layout[name] is None else values


def flat(values: Mapping[str, Any]) -> tuple[Expr, ...]:
    items = [item for value in values.values() for item in (value if is_list(value) else [value])]
    if model_of(*items):
        raise InvalidInput("a process cannot use the state variables of another")
    return tuple(map(tree_of, items))


class State:
    """What a step function reads and assigns. A variable keeps its value unless it is assigned."""

    __slots__ = ("__dict__", "_given", "_stored")

    def __init__(self, values: Mapping[str, Any], stored: Callable[[Any], Any]) -> None:
        object.__setattr__(self, "_stored", stored)
        object.__setattr__(self, "_given", dict(values))
        vars(self).update(values)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        raise InvalidInput(f"state.{name} has no start value; give one as @process({name}=...)")

    def __setattr__(self, name: str, value: Any) -> None:
        old = getattr(self, name)
        if is_list(old) != is_list(value) or (is_list(old) and len(old) != len(value)):
            shape = f"a list of {len(old)} numbers" if is_list(old) else "a number"
            raise InvalidInput(f"state.{name} must remain {shape}")
        # A list that is stored as a copy still goes back to the one that was given.
        sources = (self._given[other] for other, held in vars(self).items() if held is value)
        self._given[name] = next(sources, value)
        vars(self)[name] = self._stored(value)


@dataclass(frozen=True)
class Step:
    function: Callable[..., object]
    is_numbered: bool
    start: Mapping[str, Formula]
    is_rehearsed: bool = True

    def made(self, copy: Callable[..., object], state: State, number: Any) -> list[Expr]:
        """The state after a copy of the function has made the step with this number."""
        name = self.function.__name__
        if copy(*(state, number)[: 1 + self.is_numbered]) is not None:
            raise InvalidInput(f"{name} returns a value; assign it instead: state.x = ...")
        if layout_of(vars(state)) != layout_of(self.start):
            raise InvalidInput(f"{name} changes the length of a list in the state")
        lists = [id(value) for value in state._given.values() if isinstance(value, list)]
        if len(set(lists)) < len(lists):
            raise InvalidInput(f"{name} must give each list one name; copy it with list(...)")
        return list(flat(vars(state)))
