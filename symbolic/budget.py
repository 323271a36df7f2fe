"""The time that a search may take. Long loops call `check_time`, and so stop by themselves."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf
from time import monotonic

_deadline: ContextVar[float] = ContextVar("deadline", default=inf)


_uncounted = 0.0


class OutOfTime(Exception):
    """The time limit has passed."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Limit the work inside. An enclosing limit still applies."""
    token = _deadline.set(min(_deadline.get(), _now() + seconds))
    try:
        yield
    finally:
        _deadline.reset(token)


def discount(seconds: float) -> None:
    """Count time that went on loading a library against no limit."""
    global _uncounted
    _uncounted += seconds


def _now() -> float:
    return monotonic() - _uncounted


def seconds_left() -> float:
    return _deadline.get() - _now()


def check_time() -> None:
    if seconds_left() <= 0:
        raise OutOfTime
