"""The decorator that turns a step function into a process."""

from __future__ import annotations

import dis
import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from numbers import Number
from typing import TYPE_CHECKING, Any

from derivations.model.formulas import Formula
from derivations.processes.random_values import Random, Vector, model_of, tree_of
from derivations.processes.tracing import UNREPEATABLE, Trace
from symbolic.errors import InvalidInput
from symbolic.processes.model import STEP_NUMBER, Model, state_symbol
from symbolic.tree.nodes import Expr, Symbol

if TYPE_CHECKING:
    from derivations.model.blocks import Pseudocode

Layout = Mapping[str, int | None]
"""Each name of the state, with its length if it is a list."""


_TRUTH_TEST = re.compile("TO_BOOL|UNARY_NOT|IF_TRUE|IF_FALSE")


def symbols(names: str) -> Any:
    """`a, b = symbols("a b")`. A single name gives a single symbol."""
    found = [Symbol(name) for name in re.findall(r"[^\s,]+", names)]
    if not found or not all(symbol.name.isidentifier() for symbol in found):
        raise InvalidInput(f"expected names such as 'n p_1', not {names!r}")
    return found[0] if len(found) == 1 else tuple(found)


def _variables(name: str, length: int | None) -> list[str]:
    return [name] if length is None else [f"{name}_{place}" for place in range(length)]


def _read_state(layout: Layout, name: str, model: Model | None = None) -> Any:
    values = Vector(Random(state_symbol(v), model) for v in _variables(name, layout[name]))
    return values[0] if layout[name] is None else values


def _is_list(value: object) -> bool:
    return isinstance(value, list | tuple)


class State:
    """What a step function reads and assigns. A variable keeps its value unless it is assigned."""

    def __init__(self, layout: Layout) -> None:
        vars(self).update({name: _read_state(layout, name) for name in layout})

    def __getattr__(self, name: str) -> Any:
        raise InvalidInput(f"state.{name} has no start value; give one as @process({name}=...)")

    def __setattr__(self, name: str, value: Any) -> None:
        old = getattr(self, name)
        if _is_list(old) != _is_list(value) or (_is_list(old) and len(old) != len(value)):
            shape = f"a list of {len(old)} numbers" if _is_list(old) else "a number"
            raise InvalidInput(f"state.{name} must remain {shape}")
        vars(self)[name] = (
            Vector(value) if _is_list(value) else Random(tree_of(value), model_of(value))
        )


@dataclass(frozen=True, eq=False, repr=False)
class Process:
    """A random process. Its state variables are attributes, for use in `E`, `Var` and `Cov`."""

    model: Model
    _layout: Layout
    _function: Callable[..., object]
    _visible: Mapping[str, object]
    _values: tuple[Mapping[str, Expr], ...] = ()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self._layout:
            known = ", ".join(self._layout)
            raise AttributeError(f"{self.model.name} has no state variable {name}; it has {known}")
        return _read_state(self._layout, name, self.model)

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


def _flat(values: Mapping[str, Any]) -> tuple[Expr, ...]:
    items = [item for value in values.values() for item in (value if _is_list(value) else [value])]
    if model_of(*items):
        raise InvalidInput("a process cannot use the state variables of another")
    return tuple(map(tree_of, items))


def _refuse_untraceable(function: Callable[..., object], visible: Mapping[str, object]) -> None:
    """Python would settle these once, unseen, and the trace would be of another process."""
    loaded: list[object] = []
    for instruction in dis.get_instructions(function):
        value = instruction.argval if "LOAD_CONST" in instruction.opname else None
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
            value = visible.get(instruction.argval)
        elif instruction.opname in ("LOAD_ATTR", "LOAD_METHOD") and inspect.ismodule(loaded[-1]):
            value = getattr(loaded[-1], instruction.argval, None)
        elif instruction.opname == "COMPARE_OP" and instruction.argval in ("==", "!="):
            sides = loaded[-2:]
            numbers = [side for side in sides if isinstance(side, Expr | Number)]
            if len(numbers) == 2 and any(isinstance(side, Expr) for side in sides):
                test = f"{sides[0]} {instruction.argval} {sides[1]}"
                raise InvalidInput(f'Python cannot decide {test}; write where("{test}", a, b)')
        elif instruction.opname == "COPY" and instruction.arg == 1:
            value = loaded[-1]
        elif _TRUTH_TEST.search(instruction.opname) and isinstance(loaded[-1], Expr):
            test = f"{loaded[-1]} != 0"
            raise InvalidInput(f'Python cannot decide {test}; write where("{test}", a, b)')
        source = getattr(value, "__self__", value)
        home = source.__name__ if inspect.ismodule(source) else type(source).__module__
        if home == "random" or home.startswith("numpy.random"):
            raise InvalidInput(UNREPEATABLE)
        loaded.append(value)


def process(*misplaced: object, **start: Formula) -> Callable[[Callable[..., object]], Process]:
    """Decorates `step(state)` or `step(state, k)`, where k is the number of the step, from 1.

    Each keyword names a state variable and gives its start value, or a list of them.
    """
    if misplaced or not start:
        raise InvalidInput("name the state variables and their start values: @process(x=0)")
    layout = {name: len(value) if _is_list(value) else None for name, value in start.items()}
    variables = tuple(v for name, length in layout.items() for v in _variables(name, length))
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

        def run() -> list[Expr]:
            state = State(layout)
            if function(*(state, Random(STEP_NUMBER))[:count]) is not None:
                raise InvalidInput(f"{name} returns a value; assign it instead: state.x = ...")
            if len(updates := _flat(vars(state))) != len(variables):
                raise InvalidInput(f"{name} changes the length of a list in the state")
            return list(updates)

        seen = inspect.getclosurevars(function)
        visible = {**seen.builtins, **seen.globals, **seen.nonlocals}
        _refuse_untraceable(function, visible)
        model = Model(name, variables, _flat(start), *Trace(len(variables)).record(run))
        return Process(model, layout, function, visible)

    return define
