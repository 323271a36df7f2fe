"""Certified digits beside mpmath's own estimates, on work that mpmath gets right.

Each time is the least CPU time of several runs, so both sides have their quadrature nodes at hand.
Neither keeps results, and ours includes reading the formula. mpmath runs with and without spare
digits, and its quicker right answer counts.
"""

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
        lambda: mp.quad(lambda x: x**3 / (mp.exp(x) - 1), [0, mp.inf]),
    ),
    ("Sum(1/k^2, (k, 1, oo))", lambda: mp.nsum(lambda k: 1 / k**2, [1, mp.inf])),
    ("Sum((-1)^k/k, (k, 1, oo))", lambda: mp.nsum(lambda k: (-1) ** k / k, [1, mp.inf])),
    ("Limit((1 + 1/n)^n, n, oo)", lambda: mp.limit(lambda n: (1 + 1 / n) ** n, mp.inf)),
]
OTHERS: list[tuple[str, Callable[[], Any]]] = [
    (
        "Integral(exp(x)*log(x), (x, 0, 2))",
        lambda: mp.quad(lambda x: mp.exp(x) * mp.log(x), [0, 2]),
    ),
    ("Integral(sin(x)/(2 + x), (x, 0, 5))", lambda: mp.quad(lambda x: mp.sin(x) / (2 + x), [0, 5])),
    ("Integral(sqrt(1 - x^4), (x, 0, 1))", lambda: mp.quad(lambda x: mp.sqrt(1 - x**4), [0, 1])),
    ("Integral(1/(1 + x^3), (x, 0, oo))", lambda: mp.quad(lambda x: 1 / (1 + x**3), [0, mp.inf])),
    ("Integral(x/cosh(x), (x, 0, oo))", lambda: mp.quad(lambda x: x / mp.cosh(x), [0, mp.inf])),
    ("Sum(1/(k^3 + 2), (k, 1, oo))", lambda: mp.nsum(lambda k: 1 / (k**3 + 2), [1, mp.inf])),
    ("Sum(k/(3^k - 1), (k, 1, oo))", lambda: mp.nsum(lambda k: k / (3**k - 1), [1, mp.inf])),
]
"""No method was tuned on these."""


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    times: list[float] = []
    while len(times) < 2 or (len(times) < 20 and sum(times) < 0.5):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return result, min(times)


def rows(shared: Path) -> Iterator[tuple[str, float, float | None]]:
    for digits in (15, 50, 300):
        for formula, peer in WORK + OTHERS * (digits < 300):
            ours, our_seconds = timed(partial(evaluate, formula, digits))
            right = []
            for spare in (0, 5):
                with mp.workdps(digits + spare):
                    theirs, seconds = timed(peer)
                    if abs(theirs / mp.mpf(ours) - 1) < mp.mpf(10) ** (1 - digits):
                        right.append(seconds)
            yield f"{formula}, {digits} digits", our_seconds, min(right, default=None)
