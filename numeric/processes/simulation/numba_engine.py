"""Runs a program as one compiled loop, which the compiler vectorises across runs.

The source holds nothing but register numbers, float literals and names from this package.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from itertools import count
from typing import Any

import numba
import numpy as np

from numeric.processes.simulation.draws import SAMPLERS
from numeric.processes.simulation.lowering import Program
from numeric.processes.simulation.numpy_engine import Array, Fault
from numeric.processes.simulation.tape import Instruction

BLOCK = 256  # Runs that go through all the steps together, in the first-level cache.
PADDING = 72  # Keeps the rows out of each other's cache sets.

_FORMS = {
    "add": "{} + {}",
    "subtract": "{} - {}",
    "multiply": "{} * {}",
    "divide": "{} / {}",
    "maximum": "{0} if {0} > {1} else {1}",
    "minimum": "{0} if {0} < {1} else {1}",
    "less": "1.0 * ({} < {})",
    "less_equal": "1.0 * ({} <= {})",
    "equal": "1.0 * ({} == {})",
    "isfinite": "1.0 * (abs({}) < inf)",
    "where": "{1} if {0} > 0.0 else {2}",
    "step": "1.0 * step",
}

_KERNEL = """
def kernel(rows, size, first, last, counter, generator):
    for block in range(0, size, {block}):
        start, count = uint64(block), uint64(min({block}, size - block))
        for step in range(first, last):
            {shared}
            for lane in range(count):
                run = start + lane
                {ahead}
            faults = 0
            for lane in range(count):
                run = start + lane
                {body}
            if faults:
                return step
            counter += uint64({draws})
    return 0
"""


def _unit(counter: Any) -> Any:
    """The SplitMix64 generator at this place in its sequence. It has no state, so it vectorises."""
    z = counter * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((z ^ (z >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@cache
def _namespace() -> dict[str, Any]:
    inlined = numba.njit(error_model="numpy", forceinline=True)
    names = {name: inlined(sampler.draw) for name, sampler in SAMPLERS.items() if sampler.draw}
    return {**names, "unit": inlined(_unit), "np": np, "inf": np.inf, "uint64": np.uint64}


@lru_cache(maxsize=32)
def _compiled(source: str) -> Callable[..., int]:
    scope = dict(_namespace())
    exec(source, scope)
    return numba.njit(nogil=True, error_model="numpy")(scope["kernel"])  # type: ignore[no-any-return]


class Kernel:
    """One flat array has a row for each state variable, piece of evidence and normal draw."""

    def __init__(self, program: Program, chunk: int) -> None:
        self.program, self.stride = program, chunk + PADDING
        code = program.code
        self._units = [r for r, made in code.items() if made.operation == "unit"]
        # These are drawn in a loop of their own, since a call would stop the step's vectorising.
        normals = [r for r, made in code.items() if made.operation == "gauss"]
        rows = count(len(program.shapes))
        self.evidence = {register: next(rows) for register in program.evidence}
        self._normals = {register: next(rows) for register in normals}
        self.height = next(rows)
        shared = self._lines(register for register in code if register not in program.varying)
        ahead = [f"{self._cell(row)} = gauss(generator, None)" for row in self._normals.values()]
        source = _KERNEL.format(
            block=BLOCK,
            shared=("\n" + " " * 12).join(shared),
            ahead=("\n" + " " * 16).join(ahead),
            body=("\n" + " " * 16).join(self._body()),
            draws=BLOCK * len(self._units),
        )
        self.function = _compiled(source)

    def _cell(self, row: int) -> str:
        return f"rows[uint64({row * self.stride}) + run]"

    def _lines(self, registers: Iterable[int]) -> Iterator[str]:
        for register in registers:
            made = self.program.code[register]
            yield (line := f"v{register} = {self._formula(register, made)}")
            if made.operation in SAMPLERS and SAMPLERS[made.operation].rejects:
                yield f"while np.isnan(v{register}): {line}"

    def _body(self) -> Iterator[str]:
        program = self.program
        yield from self._lines(sorted(program.varying))
        passed = " & ".join(f"(v{check.passed} > 0.0)" for check in program.checks)
        yield f"passed = {passed or True}"
        yield "faults += not passed"  # A count, as the compiler will not vectorise `|=`.
        for register, row in self.evidence.items():
            yield f"{self._cell(row)} = v{register}"
        for row, output in enumerate(program.outputs):
            yield f"old = {self._cell(row)}"
            yield f"{self._cell(row)} = v{output} if passed else old"

    def _formula(self, register: int, made: Instruction) -> str:
        arguments = [f"v{argument}" for argument in made.arguments]
        match made.operation:
            case "constant":
                return repr(made.range.low)
            case "input":
                return self._cell(made.label)
            case "gauss":
                return self._cell(self._normals[register])
            case "unit":
                unit = f"unit(counter + uint64({BLOCK * self._units.index(register)}) + lane)"
                return f"np.floor({unit} * {made.range.high + 1.0})" if made.range.whole else unit
            case operation if operation in SAMPLERS and SAMPLERS[operation].draw is None:
                return f"1.0 * generator.{operation.lower()}({', '.join(arguments)})"
            case operation if operation in SAMPLERS:
                return f"1.0 * {operation}(generator, None, {', '.join(arguments)})"
            case operation if operation in _FORMS:
                return _FORMS[operation].format(*arguments)
        return f"np.{made.operation}({', '.join(arguments)})"


class NumbaChunk:
    def __init__(self, kernel: Kernel, state: list[Array], generator: Any) -> None:
        self._kernel, self._generator = kernel, generator
        self._storage = np.empty((kernel.height, kernel.stride))
        self._rows = self._storage[:, : len(state[0])]
        self._rows[len(state) :] = 1  # A fault stops the work before later blocks fill these.
        self.state = list(self._rows[: len(state)])
        for row, start in zip(self.state, state, strict=True):
            row[:] = start

    def advance(self, steps: range) -> None:
        counter, size = np.uint64(self._generator.bit_generator.random_raw()), self._rows.shape[1]
        step = self._kernel.function(
            self._storage.ravel(), size, steps.start, steps.stop, counter, self._generator
        )
        if step:
            evidence = {r: self._rows[row] for r, row in self._kernel.evidence.items()}
            raise Fault(step, self.state, evidence)
