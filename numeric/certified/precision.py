"""Working precision.

FLINT and mpmath each keep one precision for all threads, so all work with them goes on inside
these scopes, which share a lock and put back what they found.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

from flint import ctx

_LOCK = RLock()


def bits_for(digits: int) -> int:
    """Enough bits for so many decimal digits, with some to spare."""
    return math.ceil(digits * math.log2(10)) + 24


@contextmanager
def flint_precision(bits: int, *, terms: int | None = None) -> Iterator[None]:
    """Balls have `bits` bits in this scope, and power series up to `terms` terms."""
    with _LOCK:
        before = ctx.prec, ctx.cap
        ctx.prec, ctx.cap = bits, terms or ctx.cap
        try:
            yield
        finally:
            ctx.prec, ctx.cap = before


@contextmanager
def mpmath_precision(bits: int) -> Iterator[None]:
    """mpmath's numbers, and balls too, have `bits` bits in this scope."""
    import mpmath

    with flint_precision(bits), mpmath.workprec(bits):
        yield
