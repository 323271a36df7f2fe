"""Runs a program with one NumPy call an instruction, in place, across a chunk of runs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from numeric.processes.simulation.draws import SAMPLERS, normals, throws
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

    They may be the same arrays: none is written until the checks have passed. A register takes over
    the array of one that is finished with, so few are in use and they stay in the cache.
    """

    def __init__(
        self,
        program: Program,
        sources: Sequence[Array],
        targets: Sequence[Array],
        generator: Any = None,
    ) -> None:
        self.program, self.state = program, list(sources)
        self._step, self._generator = np.zeros(()), generator
        self._checking: list[Callable[[], object]] = []
        self._updating: list[Callable[[], object]] = []
        self.registers: dict[int, Array] = {}
        checking = dict.fromkeys(program.tape.needed_for(program.evidence))
        code = {register: program.code[register] for register in checking | program.code}
        spare, homes = (
            defaultdict[Any, list[Array]](list),
            dict(zip(program.outputs, targets, strict=True)),
        )
        reads = Counter(argument for made in code.values() for argument in made.arguments)
        reads.update([*program.outputs, *program.evidence])
        inputs = {id(sources[m.label]): r for r, m in code.items() if m.operation == "input"}
        borrowed = set[int]()
        for register, made in code.items():
            dtype, home = np.dtype(made.range.dtype), homes.get(register)
            for argument in made.arguments:
                reads[argument] -= 1
                if argument in borrowed and not reads[argument]:
                    spare[self.registers[argument].dtype].append(self.registers[argument])
            is_free = register not in checking and not reads[inputs.get(id(home), -1)]
            if made.operation == "input":
                out = sources[made.label]
            elif register not in program.varying:
                out = np.array(made.range.low if made.operation == "constant" else 0, dtype)
            elif home is not None and home.dtype == dtype and is_free:
                out = home
            else:
                out = spare[dtype].pop() if spare[dtype] else np.empty(len(targets[0]), dtype)
                borrowed.add(register)
            self.registers[register] = out
            if made.operation not in ("input", "constant"):
                calls = self._checking if register in checking else self._updating
                calls.append(self._bound(made, out))
        copies = []
        for output, target in zip(program.outputs, targets, strict=True):
            if (result := self.registers[output]) is not target:
                if id(result) in inputs:  # It may be overwritten first, as in x, y = y, x.
                    result, source = np.empty_like(result), result
                    self._updating.append(partial(np.copyto, result, source))
                copies.append(partial(np.copyto, target, result, "unsafe"))
        self._updating += copies

    def _bound(self, made: Instruction, out: Array) -> Callable[[], object]:
        operation, parts = made.operation, [self.registers[a] for a in made.arguments]
        if operation == "step":
            return partial(np.copyto, out, self._step, "unsafe")
        if operation == "where":
            return partial(_where, out, *parts)
        if operation == "unit" and made.range.whole:
            return partial(throws, self._generator, int(made.range.high) + 1, out)
        if operation == "unit":
            return partial(self._generator.random, out=out)
        if operation == "gauss":
            return partial(normals, self._generator, out)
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

    def advance(self, steps: range) -> None:
        """Call it with NumPy's warnings off."""
        for step in steps:
            self._step[...] = step
            for call in self._checking:
                call()
            if not all(self.registers[check.passed].min() for check in self.program.checks):
                raise Fault(step, self.state, self.registers)
            for call in self._updating:
                call()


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
