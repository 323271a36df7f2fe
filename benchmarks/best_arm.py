"""Certified best-arm chances beside Arb's integrator and mpmath.quad, in CPU seconds.

Run `python benchmarks FOLDER best_arm`, where FOLDER/baselines/best_arm.py has the peers.
"""

import runpy
import time
from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path

from derivations import probability_best

RESTAURANTS = [(10, 4), (7, 1), (5, 2)]
FRACTIONS = [(10.37, 3.91), (Fraction(22, 3), Fraction(8, 7)), (5.2, 2.05)]


def many(count: int) -> list[tuple[int, int]]:
    return [(5 + i % 11, 1 + i % 4) for i in range(count)]


def seconds(method: Callable[..., object], arms: object, digits: int) -> float:
    """The best of up to five runs, as many as fit in a second."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 1:
        start = time.process_time()
        method(arms, digits, lower=0)
        times.append(time.process_time() - start)
    return min(times)


def rows(shared: Path) -> Iterator[tuple[str, float, float | None]]:
    peers = runpy.run_path(str(shared / "baselines" / "best_arm.py"))
    for name, arms, digits, rivals in [
        ("Restaurants", RESTAURANTS, 50, ["Arb", "mpmath"]),
        ("Restaurants", RESTAURANTS, 300, ["Arb", "mpmath"]),
        ("Restaurants", RESTAURANTS, 1_000, ["Arb"]),
        ("Three arms with fractions", FRACTIONS, 1_000, []),
        ("Restaurants", RESTAURANTS, 10_000, []),
        ("100 arms", many(100), 30, ["Arb"]),
        ("1,000 arms", many(1_000), 30, []),
    ]:
        work, ours = f"{name}, {digits:,} digits", seconds(probability_best, arms, digits)
        for rival in rivals:
            theirs = seconds(peers[f"with_{rival.lower()}"], arms, digits)
            yield f"{work}, against {rival}", ours, theirs
        if not rivals:
            yield work, ours, None
