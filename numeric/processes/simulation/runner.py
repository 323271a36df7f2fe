"""Splits a simulation into chunks of runs, and shares them among threads.

Each chunk has its own stream of random numbers, and the chunks are merged in order, so the
number of threads has no effect on the result.
"""

import os
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing
from functools import partial
from importlib.util import find_spec
from threading import Event
from typing import Any, Literal, Protocol

import numpy as np

from numeric.processes.simulation.draws import SAMPLERS
from numeric.processes.simulation.lowering import Program, lower_formulas, lower_model, shown
from numeric.processes.simulation.numpy_engine import Array, Fault, Pass
from numeric.processes.simulation.statistics import Sample
from symbolic.budget import check_time
from symbolic.errors import InvalidInput, Unsupported
from symbolic.processes.model import InvalidStep, Model, invalid_step, parameters_of, state_symbol
from symbolic.tree.nodes import Expr

MAX_STEPS = 10**15
"""Of all the runs together."""
MAX_OBSERVATIONS = 100_000
LARGEST_CHUNK = 2**17
"""Long calls, since threads take turns in the Python between them."""
CALL_RUNS = 4_000
"""The cost of calling NumPy, in runs."""
DRAW_WORK = 15
"""The cost of a draw, in operations."""
SPAN_WORK = 2**27
"""Operations between looks at whether to stop."""
NUMBA_WORK = 15 * 10**9
"""Operations that NumPy takes longer over than Numba does to load and compile a short step."""

EngineName = Literal["numpy", "numba"]


class Chunk(Protocol):
    state: list[Array]

    def advance(self, steps: range) -> None: ...


def simulate(
    model: Model,
    quantities: Sequence[Expr],
    steps: int,
    *,
    runs: int = 100_000,
    seed: int = 0,
    every_step: bool = False,
    workers: int | None = None,
    engine: EngineName | None = None,
    report: Callable[[float], None] | None = None,
) -> list[Sample]:
    """The sample of these functions of the state after the last step, or after each from 0 on.

    `report` hears the share done, and may raise to stop the work.
    """
    workers = os.cpu_count() or 1 if workers is None else workers
    for name, value, least in [
        ("steps", steps, 0),
        ("runs", runs, 2),
        ("seed", seed, 0),
        ("workers", workers, 1),
    ]:
        if not isinstance(value, int) or value < least:
            raise InvalidInput(f"{name} must be a whole number from {least}, not {value!r}")
    if runs * max(1, steps) > MAX_STEPS or (every_step and steps > MAX_OBSERVATIONS):
        limits = f"{MAX_STEPS:.0e} steps in all, and {MAX_OBSERVATIONS:,} if each is observed"
        raise InvalidInput(f"a simulation is limited to {limits}")
    if free := sorted(model.parameters | parameters_of(*quantities)):
        raise InvalidInput(f"to simulate {model.name}, give a value for {', '.join(free)}")
    job = _Job(model, quantities, steps, runs, seed, every_step, engine)
    with closing(job.results(workers, report)) as results, np.errstate(all="ignore"):
        samples = next(results)
        for more in results:
            samples = [old + new for old, new in zip(samples, more, strict=True)]
    if not all(np.isfinite(sample.sums).all() for sample in samples):
        raise Unsupported(f"the values of {model.name} are too large for floating point")
    return samples


class _Job:
    def __init__(
        self,
        model: Model,
        quantities: Sequence[Expr],
        steps: int,
        runs: int,
        seed: int,
        every_step: bool,
        engine: EngineName | None,
    ) -> None:
        self.model, self.steps, self.runs = model, steps, runs
        self.seed, self.every_step = seed, every_step
        self.start, self.program = lower_model(model, steps)
        names = [state_symbol(variable).name for variable in model.variables]
        self.observer = lower_formulas(quantities, names, self.program.shapes)
        self.chunk = _chunk_size(runs, min(LARGEST_CHUNK, max(1024, 2**20 // len(names))))
        code = self.program.code
        costs = [
            (DRAW_WORK if x.operation in SAMPLERS else 1, x.range.dtype) for x in code.values()
        ]
        work = sum(cost for cost, _ in costs)
        if engine is None:
            # NumPy is quick on narrow integers, which Numba carries as floats.
            each_run = sum(cost * np.dtype(kind).itemsize / 8 for cost, kind in costs)
            # The time to compile grows as the square of the code's length.
            compiling = NUMBA_WORK * (1 + (len(code) / 250) ** 2)
            repaid = steps * (each_run * runs + work * CALL_RUNS) > compiling
            engine = "numba" if repaid and not every_step and find_spec("numba") else "numpy"
        self.engine = _engine(engine, self.program, self.chunk)
        if engine == "numba":  # It is as quick on short chunks, so few runs can fill the cores.
            self.chunk = min(self.chunk, 256 * (1 + runs // 8192), 2**15)
        self.span = 1 if every_step else max(1, SPAN_WORK // (work * (self.chunk + CALL_RUNS)))
        self.stopped, self.done = Event(), 0

    def results(
        self, workers: int, report: Callable[[float], None] | None
    ) -> Generator[list[Sample]]:
        """Each chunk's samples, in order, with only a few chunks in hand at a time."""
        starts = iter(range(0, self.runs, self.chunk))
        pending: deque[Future[list[Sample]]] = deque()
        with ThreadPoolExecutor(workers) as pool:
            try:
                while True:
                    while len(pending) < 2 * workers and (start := next(starts, None)) is not None:
                        pending.append(pool.submit(self._run_chunk, start))
                    if not pending:
                        return
                    if wait([pending[0]], timeout=0.1).done:
                        yield pending.popleft().result()
                    check_time()
                    if report:
                        report(self.done / max(1, self.runs * self.steps))
            finally:
                self.stopped.set()

    def _run_chunk(self, first_run: int) -> list[Sample]:
        size, shapes = min(self.chunk, self.runs - first_run), self.program.shapes
        generator = np.random.Generator(np.random.SFC64([first_run // self.chunk, self.seed]))
        start = [
            np.full(size, value, shape.range.dtype)
            for value, shape in zip(self.start, shapes, strict=True)
        ]
        chunk, samples = self.engine(start, generator), []
        with np.errstate(all="ignore"):
            for done in range(0, self.steps, self.span):
                if self.stopped.is_set():
                    return []
                if self.every_step:
                    samples.append(self._observe(chunk.state, done))
                steps = range(done + 1, min(done + self.span, self.steps) + 1)
                try:
                    chunk.advance(steps)
                except Fault as fault:
                    values, cause = self._describe(self.program, fault)
                    raise invalid_step(self.model, fault.step, values, cause) from None
                self.done += size * len(steps)
            return [*samples, self._observe(chunk.state, self.steps)]

    def _observe(self, state: Sequence[Array], step: int) -> Sample:
        values = np.empty((len(self.observer.outputs), len(state[0])))
        shapes = zip(state, self.observer.shapes, strict=True)
        sources = [row.astype(shape.range.dtype, copy=False) for row, shape in shapes]
        try:
            Pass(self.observer, sources, list(values)).advance(range(step, step + 1))
        except Fault as fault:
            state_shown, cause = self._describe(self.observer, fault)
            at = ", ".join(f"{name} = {value}" for name, value in state_shown.items())
            raise InvalidStep(f"after step {step} of {self.model.name}, at {at}, {cause}") from None
        return Sample.of(values)

    def _describe(self, program: Program, fault: Fault) -> tuple[dict[str, str], str]:
        """The state of one run at fault, and the cause."""
        check = next(c for c in program.checks if not np.min(fault.registers[c.passed]) > 0)
        run = np.argmin(fault.registers[check.passed])

        def at_run(values: Array) -> float:
            return float(values[run] if values.ndim else values)

        state = zip(self.model.variables, fault.state, program.shapes, strict=True)
        parameters = (
            shown(at_run(fault.registers[register]), scale)
            if at_run(fault.registers[defined])
            else "undefined"
            for register, scale, defined in check.shown
        )
        values = {name: shown(at_run(row), shape.scale) for name, row, shape in state}
        return values, check.fault.format(*parameters)


def _chunk_size(runs: int, most: int) -> int:
    """Equal chunks, and a power of two of them, so that the threads finish together."""
    count = max(-(-runs // most), min(4, runs // 2**14))
    return -(-runs // (1 << (count - 1).bit_length()))


def _engine(name: EngineName, program: Program, chunk: int) -> Callable[[list[Array], Any], Chunk]:
    if name == "numpy":
        return lambda state, generator: Pass(program, state, state, generator)
    if name != "numba":
        raise InvalidInput(f"the engine is 'numpy' or 'numba', not {name!r}")
    if not find_spec("numba"):
        raise InvalidInput("the engine 'numba' needs the extra 'fast': pip install numba")
    from numeric.processes.simulation.numba_engine import Kernel, NumbaChunk

    return partial(NumbaChunk, Kernel(program, chunk))
