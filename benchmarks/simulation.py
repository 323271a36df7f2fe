"""Simulation beside hand-written NumPy, over 10^8 steps.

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

WAYS = [
    ("default, wall", None, time.perf_counter),
    ("NumPy, CPU", "numpy", time.process_time),
    ("Numba, first run, CPU", "numba", time.process_time),
    ("Numba, compiled, CPU", "numba", time.process_time),
]


@process(p=0.5, loss=0)
def invitation(state):
    asked, willing = bernoulli(state.p), bernoulli(0.7)
    state.loss += 0.5 * asked * (1 - willing) + 0.5 * (1 - asked) * willing
    state.p = clip(state.p + asked * where(willing, 0.02, -0.02), 0, 1)


def seconds(work: Callable[[], object], clock: Callable[[], float]) -> float:
    start = clock()
    work()
    return clock() - start


def rows(shared: Path) -> Iterator[tuple[str, float, float | None]]:
    peer = runpy.run_path(str(shared / "baselines" / "numpy_simulation.py"))
    ucb1 = bandits.ucb1([(10, 4), (7, 1), (5, 2)])
    for name, task, total, steps in [
        ("UCB1", "ucb1", ucb1.regret, 90),
        ("Clipped walk", "invitation", invitation.loss, 100),
    ]:
        runs = 10**8 // steps
        by_hand = partial(peer["measure"], peer[task], steps, runs, 16_384, 0)
        for label, engine, clock in WAYS if find_spec("numba") else WAYS[:2]:
            ours = partial(E(total, after=steps).simulate, runs=runs, engine=engine)
            yield f"{name}, {label}", seconds(ours, clock), seconds(by_hand, clock)
