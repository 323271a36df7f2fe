"""The time that a search may take. Long loops call `check_time`, and so stop by themselves.

The clock stands still while the process waits for a core, so a busy machine changes no verdict.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf
from time import monotonic

_limits: ContextVar[tuple[float, float | None]] = ContextVar("limits", default=(inf, None))
"""The deadline, and in counted time the last check that may pass."""

_REFRESH_SECONDS, _CHECKS_A_SECOND, _LEEWAY = 0.005, 2000, 4
_checks = 0.0
_loading = _waited = _refreshed = 0.0


class OutOfTime(Exception):
    """The time limit has passed."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Limit the work inside. An enclosing limit still applies."""
    deadline, last_check = _limits.get()
    if last_check is not None:
        last_check = min(last_check, _checks + seconds * _CHECKS_A_SECOND)
        seconds = _LEEWAY * (seconds + 0.25)
    token = _limits.set((min(deadline, now() + seconds), last_check))
    try:
        yield
    finally:
        _limits.reset(token)


@contextmanager
def counted_time() -> Iterator[None]:
    """Limits inside count the calls of `check_time`, and so end at the same step on any machine.
    The clock stops only work that is far slower than its count."""
    deadline, last_check = _limits.get()
    token = _limits.set((deadline, inf if last_check is None else last_check))
    try:
        yield
    finally:
        _limits.reset(token)


def discount(seconds: float) -> None:
    """Count time that went on loading a library against no limit."""
    global _loading
    _loading += seconds


def waited_for_a_core(process: int | str = "self") -> float:
    """In seconds so far. Only Linux tells."""
    try:
        with open(f"/proc/{process}/schedstat", "rb", buffering=0) as counts:
            return int(counts.read(100).split()[1]) / 1e9
    except (OSError, IndexError):
        return 0.0


def now() -> float:
    global _waited, _refreshed
    if (wall := monotonic()) - _refreshed > _REFRESH_SECONDS:
        _waited, _refreshed = waited_for_a_core(), wall
    return wall - _waited - _loading


def seconds_left() -> float:
    deadline, last_check = _limits.get()
    left = deadline if deadline == inf else deadline - now()
    return left if last_check is None else min(left, (last_check - _checks) / _CHECKS_A_SECOND)


def check_time(steps: float = 1) -> None:
    """In counted time, a step stands for half a millisecond. Quick loops pass a power of 1/2."""
    global _checks
    _checks += steps
    if seconds_left() <= 0:
        raise OutOfTime
