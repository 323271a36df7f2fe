"""Simulation beside hand-written NumPy, in wall seconds.

Run `python benchmarks FOLDER simulation`, where FOLDER/baselines/numpy_simulation.py has the
peer. Numba is timed twice: the first run includes loading it and compiling the process.
"""

import runpy
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from derivations import bandits
from derivations.processes import E, bernoulli, clip, process, where

ENGINES = [("NumPy", "numpy"), ("Numba, first run", "numba"), ("Numba, compiled", "numba")]


@process(p=0.5, loss=0)
def invitation(state):
    asked, willing = bernoulli(state.p), bernoulli(0.7)
    state.loss += 0.5 * asked * (1 - willing) + 0.5 * (1 - asked) * willing
    state.p = clip(state.p + asked * where(willing, 0.02, -0.02), 0, 1)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def rows(shared: Path) -> Iterator[tuple[str, float, float | None]]:
    peer = runpy.run_path(str(shared / "baselines" / "numpy_simulation.py"))
    ucb1 = bandits.ucb1([(10, 4), (7, 1), (5, 2)])
    for name, task, total, steps, runs in [
        ("UCB1", "ucb1", ucb1.regret, 90, 10_000_000),
        ("Clipped walk", "invitation", invitation.loss, 100, 20_000_000),
    ]:
        for count, engines in (10**8 // steps, [("default", None)]), (runs, ENGINES):
            theirs = seconds(partial(peer["measure"], peer[task], steps, count, 16_384, 0))
            for label, engine in engines if find_spec("numba") else ENGINES[:1]:
                ours = seconds(partial(E(total, after=steps).simulate, runs=count, engine=engine))
                yield f"{name}, {steps * count:.0e} steps, {label}", ours, theirs
