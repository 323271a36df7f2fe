"""Each domain against mpmath's or SymPy's. A claim is silent outside it, so a domain that is too
narrow proves what is false."""

import random
from fractions import Fraction
from itertools import product

import mpmath
import pytest

from numeric.certified.enclosure import decide
from symbolic.errors import Unsupported
from symbolic.functions.names import RECORDS
from symbolic.propose.bridge import to_sympy
from symbolic.statements.templates import template
from symbolic.tree.nodes import Call, as_expr

PLACES = [Fraction(n, 2) for n in (-6, -4, -3, -2, -1, 0, 1, 2, 3, 4)]

# Where we differ on purpose, under the reason.
LEFT_OUT = {
    # Only complex logarithms, or a convention of programs, give a value.
    "log(u, b)": "u <= 0 or b <= 0",
    "root(u, n)": "u < 0 and not integer(n)",
    "atan2(u, v)": "u == 0 and v == 0",
    "agm(u, v)": "u < 0 or v < 0",
    # What counts, or names a branch, is a whole number. The libraries round it or interpolate.
    **dict.fromkeys(["gcd(u, v)", "lcm(u, v)"], "not integer(u, v)"),
    "factorial2(u)": "not integer(u)",
    "LambertW(u, k)": "not integer(k)",
    **{
        record.signature: "not integer(n)" + " or n < 0" * ("n >= 0" in record.domain)
        for record in RECORDS.values()
        if record.domain.startswith("integer(n)")
    },
    "gegenbauer(n, a, u)": "not integer(n) or integer(a) and a <= 0",
    "harmonic(u, s)": "u <= -1 and (integer(u) or not integer(s))",
    # The series or integral diverges, or has a term with no value. The libraries continue it.
    "beta(u, v)": "integer(u, v) and Min(u, v) <= 0",
    "betainc(a, b, t, u)": "Min(a, b) <= 0 or Min(t, u) < 0 or Max(t, u) > 1",
    "elliptic_pi(n, m)": "Max(n, m) > 1",
    "elliptic_pi(n, u, m)": "Max(n, m)*sin(Min(Abs(u), pi/2))^2 > 1",
    "lowergamma(s, u)": "s <= 0",
    "uppergamma(s, u)": "u == 0 and s <= 0",
    "zeta(s, u)": "u == 0",
    "polylog(s, u)": "u == 1 and s <= 1",
    "bessely(a, u)": "u == 0",
}


def left_out(record):
    """The transformations of a hypergeometric series fail if it ends just before a pole. Past its
    radius it is real only by chance."""
    if not record.name.startswith("hyp"):
        return LEFT_OUT.get(record.signature, "False")
    poles = [f"integer({c}) and {c} <= 0" for c in record.parameters if c in "cdh"]
    return " or ".join([*poles, "u >= 1" if "u < 1" in record.domain else "False"])


def has_real_value(record, at):
    try:
        if routine := record.routine(record.mpmath, mpmath):
            y = complex(routine(*(mpmath.mpf(float(x)) for x in at)))
        else:
            y = complex(to_sympy(Call(record.name, tuple(map(as_expr, at)))).doit())
    except (ValueError, ZeroDivisionError, TypeError, Unsupported):
        return False
    return mpmath.isfinite(y) and abs(y.imag) < 1e-12


@pytest.mark.parametrize(
    "record", [r for r in RECORDS.values() if r.domain != "True"], ids=lambda r: r.signature
)
def test_no_point_with_a_real_value_is_left_out_without_a_reason(record):
    count, rng = len(record.parameters), random.Random(0)
    drawn = (rng.choices(PLACES, k=count) for _ in range(60))
    known = template(f"({record.domain}) or {left_out(record)}")
    for at in product(PLACES, repeat=count) if count <= 2 else drawn:
        if not decide(known, dict(zip(record.parameters, at, strict=True))):
            assert not has_real_value(record, at), at
