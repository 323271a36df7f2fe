"""mpmath's digits of an integral, held against Arb's enclosure of it."""

import math
from collections.abc import Callable
from contextlib import suppress

from flint import arb

from numeric.certified import balls
from numeric.certified.enclosure import enclose
from numeric.certified.precision import flint_precision
from numeric.digits.rounding import rounded
from numeric.estimates.plain_quadrature import by_quad
from symbolic.budget import OutOfTime, time_limit
from symbolic.errors import Unsupported
from symbolic.tree.nodes import Integral

MOST_DIGITS = 50
_SECONDS = 20


def digits_by_mpmath(integral: Integral, digits: int) -> str:
    """Empty unless they are those of the enclosure."""
    digits = min(digits, MOST_DIGITS)
    bits = math.ceil((digits + 2) * math.log2(10))
    methods: list[Callable[[Integral, int], arb]] = [by_quad, _after_a_survey]
    for method in methods:
        with (
            suppress(Unsupported, OutOfTime, ArithmeticError),
            time_limit(_SECONDS),
            flint_precision(bits + 32),
        ):
            theirs = rounded(method(integral, bits), digits)
            ours = rounded(enclose(integral, {}, bits + 32), digits)
            if theirs is not None and ours is not None and theirs.text == ours.text:
                return theirs.text
    return ""


def _after_a_survey(integral: Integral, bits: int) -> arb:
    """Slower, but it finds a narrow peak."""
    from numeric.estimates.agreement import by_mpmath

    return balls.ball(by_mpmath(integral, bits + 32)[0]).mid()
