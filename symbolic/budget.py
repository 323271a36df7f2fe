"""The time that a search may take. Long loops call `check_time`, and so stop by themselves.

The clock stands still while the process waits for a core, so a busy machine changes no verdict.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf
from time import monotonic

_deadline: ContextVar[float] = ContextVar("deadline", default=inf)

_REFRESH_SECONDS = 0.005
_loading = _waited = _refreshed = 0.0


class OutOfTime(Exception):
    """The time limit has passed."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Limit the work inside. An enclosing limit still applies."""
    token = _deadline.set(min(_deadline.get(), now() + seconds))
    try:
        yield
    finally:
        _deadline.reset(token)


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
    return _deadline.get() - now()


def check_time() -> None:
    if seconds_left() <= 0:
        raise OutOfTime
