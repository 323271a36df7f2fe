"""Runs a program with one NumPy call an instruction, in place, across a chunk of runs."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from numeric.processes.simulation.draws import SAMPLERS
from numeric.processes.simulation.lowering import Program
from numeric.processes.simulation.tape import Instruction

Array = Any
_TESTS = ("less", "less_equal", "equal", "isfinite")
_CLOSED = ("add", "subtract", "multiply", "maximum", "minimum")


@dataclass
class Fault(Exception):
    """A check failed at this step. `state` is from before it; `registers` has the evidence."""

    step: int
    state: Sequence[Array]
    registers: Mapping[int, Array]


class Pass:
    """The program as calls on fixed arrays, which fill `targets` from `sources`.

    A register takes over the array of one that is finished with, so few are in use and they stay
    in the cache. `spare` holds the idle ones, by type, and passes may share it.
    """

    def __init__(
        self,
        program: Program,
        sources: Sequence[Array],
        targets: Sequence[Array],
        generator: Any = None,
        spare: defaultdict[Any, list[Array]] | None = None,
    ) -> None:
        self.program, self.sources, self.targets = program, sources, targets
        self._step, self._generator = np.zeros(()), generator
        self._calls: list[Callable[[], object]] = []
        self.registers: dict[int, Array] = {}
        spare, code = defaultdict(list) if spare is None else spare, program.code
        homes = dict(zip(program.outputs, targets, strict=True))
        last_use = {argument: r for r, made in code.items() for argument in made.arguments}
        kept, borrowed = {*program.outputs, *program.evidence}, set[int]()
        for register, made in code.items():
            dtype = np.dtype(made.range.dtype)
            for argument in made.arguments:
                if argument in borrowed and argument not in kept and last_use[argument] == register:
                    borrowed.remove(argument)
                    spare[self.registers[argument].dtype].append(self.registers[argument])
            if made.operation == "input":
                out = sources[made.label]
            elif register not in program.varying:
                out = np.array(made.range.low if made.operation == "constant" else 0, dtype)
            elif register in homes and homes[register].dtype == dtype:
                out = homes[register]
            else:
                out = spare[dtype].pop() if spare[dtype] else np.empty(len(targets[0]), dtype)
                borrowed.add(register)
            self.registers[register] = out
            if made.operation not in ("input", "constant"):
                self._calls.append(self._bound(made, out))
        for output, target in zip(program.outputs, targets, strict=True):
            if (result := self.registers[output]) is not target:
                self._calls.append(partial(np.copyto, target, result, "unsafe"))
        for register in borrowed:
            spare[self.registers[register].dtype].append(self.registers[register])

    def _bound(self, made: Instruction, out: Array) -> Callable[[], object]:
        operation, parts = made.operation, [self.registers[a] for a in made.arguments]
        if operation == "step":
            return partial(np.copyto, out, self._step, "unsafe")
        if operation == "where":
            return partial(_where, out, *parts)
        if operation in SAMPLERS:
            generator = self._generator  # Not `self`: a cycle would keep the arrays alive.
            return lambda: np.copyto(out, _sample(operation, generator, len(out), parts))
        if operation in _TESTS:
            return partial(getattr(np, operation), *parts, out=out.view(np.bool_))
        wide = np.result_type(out, *parts) if operation in _CLOSED else np.float64
        if operation in ("maximum", "minimum") and out.ndim and wide != np.float64:
            limit = self.program.tape.known(made.arguments[1])
            if limit is not None:  # On integers, NumPy vectorises these only for two arrays.
                parts[1] = np.full(len(out), limit, wide)
        return partial(getattr(np, operation), *parts, out=out, dtype=wide, casting="unsafe")

    def run(self, step: int) -> None:
        """Call it with NumPy's warnings off."""
        self._step[...] = step
        for call in self._calls:
            call()
        if not all(self.registers[check.passed].min() for check in self.program.checks):
            raise Fault(step, self.sources, self.registers)


class NumpyChunk:
    def __init__(self, program: Program, state: list[Array], generator: Any) -> None:
        other, spare = [np.empty_like(row) for row in state], defaultdict[Any, list[Array]](list)
        self.state = state
        self._passes = [
            Pass(program, other, state, generator, spare),
            Pass(program, state, other, generator, spare),
        ]

    def advance(self, steps: range) -> None:
        for step in steps:
            self._passes[step % 2].run(step)
        self.state = list(self._passes[steps[-1] % 2].targets)


def _where(out: Array, test: Array, then: Array, otherwise: Array) -> None:
    if not test.ndim:
        out[...] = then if test else otherwise
    elif out.dtype == np.float64:
        out[...] = np.where(test.view(np.bool_), then, otherwise)
    else:  # Quicker on narrow types. The difference may wrap round; the sum wraps back.
        np.add(np.subtract(then, otherwise, dtype=out.dtype) * test, otherwise, out=out)


def _sample(name: str, generator: Any, size: int, parameters: Sequence[Array]) -> Array:
    parameters = [parameter.astype(np.float64, copy=False) for parameter in parameters]
    if (sampler := SAMPLERS[name]).draw is None:
        return getattr(generator, name.lower())(*parameters, size)
    values = sampler.draw(generator, size, *parameters)
    if sampler.rejects and (again := np.flatnonzero(np.isnan(values))).size:
        chosen = [parameter[again] if parameter.ndim else parameter for parameter in parameters]
        values[again] = _sample(name, generator, again.size, chosen)
    return values
