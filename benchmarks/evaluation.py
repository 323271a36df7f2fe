"""Certified digits beside mpmath's own estimates, on work that mpmath gets right."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from mpmath import mp

from derivations import evaluate

WORK: list[tuple[str, Callable[[], Any]]] = [
    ("Integral(exp(-x^2), (x, 0, oo))", lambda: mp.quad(lambda x: mp.exp(-x * x), [0, mp.inf])),
    (
        "Integral(sqrt(1 - x)*log(1 - x), (x, 0, 1))",
        lambda: mp.quad(lambda x: mp.sqrt(1 - x) * mp.log(1 - x), [0, 1]),
    ),
    (
        "Integral(x^3/(exp(x) - 1), (x, 0, oo))",
        lambda: mp.quad(lambda x: x**3 / mp.expm1(x), [0, mp.inf]),
    ),
    ("Sum(1/k^2, (k, 1, oo))", lambda: mp.nsum(lambda k: 1 / k**2, [1, mp.inf])),
    ("Sum((-1)^k/k, (k, 1, oo))", lambda: mp.nsum(lambda k: (-1) ** k / k, [1, mp.inf])),
    ("Limit((1 + 1/n)^n, n, oo)", lambda: mp.limit(lambda n: (1 + 1 / n) ** n, mp.inf)),
]


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def rows(shared: Path) -> Iterator[tuple[str, float, float | None]]:
    evaluate("Integral(1/(1 + x^2), (x, 0, oo)) + Sum(1/k!, (k, 0, oo))")  # Loads the modules.
    for digits in (50, 300):
        for formula, peer in WORK:
            ours, our_seconds = timed(partial(evaluate, formula, digits))
            with mp.workdps(digits + 5):
                theirs, their_seconds = timed(peer)
                agree = abs(theirs / mp.mpf(ours) - 1) < mp.mpf(10) ** (1 - digits)
            yield f"{formula}, {digits} digits", our_seconds, their_seconds if agree else None
