"""Runs a program with one NumPy call an instruction, across a chunk of runs."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from numeric.simulation.draws import SAMPLERS, Sampler
from numeric.simulation.lowering import Program
from numeric.simulation.tape import Instruction

Array = Any
_TESTS = ("less", "less_equal", "equal", "isfinite")
_CLOSED = ("add", "subtract", "multiply", "maximum", "minimum")


class Fault(Exception):
    """A check failed at this step. `state` is from before it; `registers` has the evidence."""

    def __init__(self, step: int, state: Sequence[Array], registers: Mapping[int, Array]) -> None:
        self.step, self.state, self.registers = step, state, registers


class _Call(NamedTuple):
    register: int
    function: Callable[..., Array]
    arguments: tuple[int, ...]
    finished: tuple[int, ...]
    """The registers that nothing reads after this. Freeing them keeps the rest in the cache."""


class NumpyEngine:
    def __init__(self, program: Program) -> None:
        self.program, code = program, program.code
        self._generator, self._size, self._step = -1, -2, -3  # Registers of our own.
        self._constants = {
            r: made.range.dtype(made.range.low)
            for r, made in code.items()
            if made.operation == "constant"
        }
        self._inputs = {r: made.label for r, made in code.items() if made.operation == "input"}
        last_use = {argument: r for r, made in code.items() for argument in made.arguments}
        kept = {*program.outputs, *program.evidence, *self._constants, *self._inputs}
        self._calls: list[_Call] = []
        for register, made in code.items():
            if register in self._constants or register in self._inputs:
                continue
            finished = tuple({a for a in made.arguments if last_use[a] == register} - kept)
            spare = [a for a in finished if a in program.varying]
            self._calls.append(_Call(register, *self._bound(made, spare), finished))

    def _bound(
        self, made: Instruction, spare: list[int]
    ) -> tuple[Callable[..., Array], tuple[int, ...]]:
        """A function and its arguments. It may overwrite one of the `spare` arrays."""
        operation, arguments, dtype = made.operation, made.arguments, made.range.dtype
        if operation == "step":
            return dtype, (self._step,)
        if operation in SAMPLERS:
            return partial(_sample, SAMPLERS[operation]), (self._generator, self._size, *arguments)
        if operation == "where":
            return partial(_where, dtype), arguments
        ufunc = getattr(np, operation)
        if operation in _TESTS:
            return lambda *sides: ufunc(*sides).view(np.int8), arguments
        dtypes = {a: self.program.code[a].range.dtype for a in arguments}
        wide = np.result_type(dtype, *dtypes.values()) if operation in _CLOSED else np.float64
        if wide != dtype:
            return lambda *parts: ufunc(*parts, dtype=wide).astype(dtype), arguments
        if reused := [a for a in spare if dtypes[a] is dtype]:
            return lambda out, *parts: ufunc(*parts, out=out, dtype=dtype), (reused[0], *arguments)
        return partial(ufunc, dtype=dtype), arguments

    def run(self, state: Sequence[Array], step: int = 0, generator: Any = None) -> dict[int, Array]:
        """The registers that are kept. Call it with NumPy's warnings off."""
        registers: dict[int, Array] = {r: state[place] for r, place in self._inputs.items()}
        registers |= self._constants
        size = len(state[0]) if len(state) else 1
        registers |= {self._generator: generator, self._size: size, self._step: step}
        for register, function, arguments, finished in self._calls:
            registers[register] = function(*[registers[argument] for argument in arguments])
            for argument in finished:
                del registers[argument]
        return registers

    def outputs(self, state: Sequence[Array], step: int, generator: Any = None) -> list[Array]:
        registers = self.run(state, step, generator)
        if not all(registers[check.passed].min() for check in self.program.checks):
            raise Fault(step, state, registers)
        return [registers[output] for output in self.program.outputs]

    def advance(self, state: Sequence[Array], steps: range, generator: Any) -> Sequence[Array]:
        size, dtypes = len(state[0]), [shape.range.dtype for shape in self.program.shapes]
        for step in steps:
            state = [
                new.astype(dtype, copy=False) if new.ndim else np.full(size, new, dtype)
                for new, dtype in zip(self.outputs(state, step, generator), dtypes, strict=True)
            ]
        return state


def _where(dtype: type[np.number], test: Array, then: Array, otherwise: Array) -> Array:
    if dtype is np.float64:
        return np.where(test.view(np.bool_), then, otherwise).astype(dtype, copy=False)[()]
    return np.subtract(then, otherwise, dtype=dtype) * test + otherwise  # Wraps round, and back.


def _sample(sampler: Sampler, generator: Any, size: int, *parameters: Array) -> Array:
    parameters = tuple(parameter.astype(np.float64, copy=False) for parameter in parameters)
    values = sampler.draw(generator, size, *parameters).astype(np.float64, copy=False)
    if sampler.rejects and (again := np.flatnonzero(np.isnan(values))).size:
        chosen = (parameter[again] if parameter.ndim else parameter for parameter in parameters)
        values[again] = _sample(sampler, generator, again.size, *chosen)
    return values
