"""Normal forms of floor, and of factorials and other functions that obey a recurrence."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from fractions import Fraction
from math import factorial as whole_factorial
from math import floor, gcd, lcm, prod

from flint import fmpz

from symbolic.algebra.intervals import NONNEGATIVE, POSITIVE, REALS, point
from symbolic.algebra.ring import Ratio, bernoulli
from symbolic.algebra.workbench import Workbench
from symbolic.errors import Unsupported
from symbolic.statements.templates import instance, template
from symbolic.tree.building import HALF, PI

_MAX_WORKED_OUT = 20_000
_MAX_SHIFT, _EUCLID_STEPS = 64, 8


def _floor(algebra: Workbench, x: Ratio) -> Ratio:
    whole = algebra.ring.constant(0)
    for coefficient, part in x.summands():
        if algebra.facts.is_whole(part):
            whole += part * floor(coefficient)
    rest = x - whole
    low = algebra.facts.range(rest).low
    if isinstance(low, Fraction) and algebra.signs(rest - (floor(low) + 1)) == {-1}:
        return whole + floor(low)
    return whole + algebra.opaque("floor", rest)


def _small_whole(x: Ratio, limit: int = _MAX_WORKED_OUT) -> int | None:
    value = x.fraction()
    return (
        int(value) if value is not None and value.denominator == 1 and abs(value) <= limit else None
    )


def _family(function: str, x: Ratio) -> Hashable:
    rest, constant = x.split_constant()
    return function, rest.key(), constant % 1


def _nearest(algebra: Workbench, function: str, x: Ratio) -> tuple[Ratio, int]:
    """The first argument met that differs from x by a small whole number, and that number."""
    _, constant = x.split_constant()
    members = algebra.families.setdefault(_family(function, x), [])
    for offset, argument in members:
        if abs(constant - offset) <= _MAX_SHIFT:
            return argument * 1, int(constant - offset)
    members.append((constant, x))
    return x, 0


def _rising(x: Ratio, count: int) -> Ratio:
    """(x + count)! / x!"""
    if count < 0:
        return _rising(x + count, -count) ** -1
    return prod((x + k for k in range(1, count + 1)), start=x.ring.constant(1))


def _are_positive(algebra: Workbench, *values: Ratio) -> bool:
    return all(algebra.signs(value) == {1} for value in values)


def _factorial(algebra: Workbench, x: Ratio) -> Ratio:
    if (n := _small_whole(x)) is not None:
        if n < 0:
            raise Unsupported("the factorial of a negative whole number")
        return algebra.ring.constant(whole_factorial(n))
    if (n := _small_whole(x + HALF, _MAX_SHIFT)) is not None:
        return algebra.convert(template("sqrt(pi)")) * _rising(x - n, n)
    if algebra.facts.is_whole(x + HALF) and _are_positive(algebra, x + 1):
        duplication = "sqrt(pi)*factorial(2*u)/(4^u*factorial(u))"
        return algebra.convert(instance(duplication, (x + HALF).tree()))
    if (
        _family("factorial", x) not in algebra.families
        and _family("factorial", -x) in algebra.families
    ):
        sine = algebra.convert(instance("sin(pi*u)", x.tree()))
        if 0 not in algebra.signs(sine):  # Euler's reflection formula.
            return algebra.convert(PI) * x / sine / _factorial(algebra, -x)
    base, shift = _nearest(algebra, "factorial", x)
    values = POSITIVE if _are_positive(algebra, base + 1) else REALS
    if algebra.facts.is_whole(base):
        values = NONNEGATIVE.plus(point(1))
    return algebra.opaque("factorial", base, values=values) * _rising(base, shift)


def _binomial(algebra: Workbench, n: Ratio, k: Ratio) -> Ratio | None:
    ring, is_whole = algebra.ring, algebra.facts.is_whole
    top, bottom = _small_whole(n), _small_whole(k)
    if top is not None and bottom is not None and min(top, bottom) >= 0:
        return ring.constant(int(fmpz.bin_uiui(top, bottom)))
    if is_whole(k) and algebra.signs(k) == {-1}:
        return ring.constant(0)
    if bottom is not None and bottom <= _MAX_SHIFT:
        return _rising(n - bottom, bottom) / whole_factorial(bottom)
    if _are_positive(algebra, n + 1, k + 1, n - k + 1):
        return _factorial(algebra, n) / _factorial(algebra, k) / _factorial(algebra, n - k)
    if is_whole(n) and is_whole(k) and _are_positive(algebra, n + 1, k - n):
        return ring.constant(0)
    if is_whole(n) and is_whole(k) and _are_positive(algebra, -n, k + 1):
        return algebra.convert(instance("(-1)^v*binomial(v - u - 1, v)", n.tree(), k.tree()))
    if is_whole(n) and is_whole(k) and _are_positive(algebra, n + 1):
        return algebra.opaque("binomial", n, k, values=NONNEGATIVE)
    return None


def _falling_factorial(algebra: Workbench, x: Ratio, k: Ratio) -> Ratio | None:
    if (count := _small_whole(k, _MAX_SHIFT)) is not None:
        return _rising(x - count, count)
    if _are_positive(algebra, x + 1, x - k + 1):
        return _factorial(algebra, x) / _factorial(algebra, x - k)
    return None


def _beta(algebra: Workbench, a: Ratio, b: Ratio) -> Ratio | None:
    if not _are_positive(algebra, a, b):
        return None
    return _factorial(algebra, a - 1) * _factorial(algebra, b - 1) / _factorial(algebra, a + b - 1)


def _catalan(algebra: Workbench, n: Ratio) -> Ratio | None:
    central = _binomial(algebra, n * 2, n) if -1 not in algebra.signs(n) else None
    return central and central / (n + 1)


def _harmonic(algebra: Workbench, x: Ratio, order: Ratio | None = None) -> Ratio | None:
    degree = 1 if order is None else _small_whole(order, _MAX_SHIFT)
    if degree is None or degree < 1:
        return None
    if (n := _small_whole(x, _MAX_WORKED_OUT // degree**2 // 10)) is not None and n >= 0:
        return algebra.ring.constant(sum(Fraction(1, k**degree) for k in range(1, n + 1)))
    base, shift = _nearest(algebra, f"harmonic {degree}", x)
    known = algebra.opaque("harmonic", base, *[base * 0 + degree] * (degree > 1))
    steps = sum(((base + k) ** -degree for k in range(min(shift, 0) + 1, max(shift, 0) + 1)), x * 0)
    return known + steps if shift > 0 else known - steps


def _fibonacci(algebra: Workbench, x: Ratio) -> Ratio:
    def number(n: int) -> int:
        return int(fmpz.fib_ui(abs(n))) * (-1 if n < 0 and n % 2 == 0 else 1)

    if (n := _small_whole(x)) is not None:
        return algebra.ring.constant(number(n))
    base, shift = _nearest(algebra, "fibonacci", x)
    values = (
        NONNEGATIVE if algebra.facts.is_whole(base) and _are_positive(algebra, base + 1) else REALS
    )
    this, following = (algebra.opaque("fibonacci", base + k, values=values) for k in (0, 1))
    return this * number(shift - 1) + following * number(shift)


def _zeta(algebra: Workbench, s: Ratio) -> Ratio | None:
    n = _small_whole(s, _MAX_SHIFT)
    if n is None or (n > 0 and n % 2):
        return None
    number = bernoulli(n if n > 0 else 1 - n)
    if n <= 0:
        return algebra.ring.constant((-1) ** -n * number / (1 - n))
    return (algebra.convert(PI) * 2) ** n * (abs(number) / (2 * whole_factorial(n)))


def _gcd(algebra: Workbench, a: Ratio, b: Ratio) -> Ratio | None:
    """By Euclid's algorithm, as far as its quotients are plainly whole."""
    is_whole = algebra.facts.is_whole
    for _ in range(_EUCLID_STEPS):
        x, y = a.fraction(), b.fraction()
        if x is not None and y is not None:
            return algebra.ring.constant(gcd(x.numerator, y.numerator))
        if abs(x or y or 0) == 1:
            return algebra.ring.constant(1)
        if b.is_zero():
            return algebra.convert(instance("Abs(u)", a.tree()))
        terms = (a / b).summands()
        quotient = sum((part * int(c) for c, part in terms if is_whole(part)), a * 0)
        a, b = b, a - quotient * b
    if not (is_whole(a) and is_whole(b)) or a.is_zero() or b.is_zero():
        return None
    atoms = (algebra.ring.as_atom(side.top * side.top.leading_coefficient()) for side in (a, b))
    places = [x.argument for x in atoms if x and x.kind == "fibonacci" and x.argument]
    if len(places) == 2 and all(map(is_whole, places)):  # Lucas's theorem.
        return algebra.convert(instance("fibonacci(gcd(u, v))", *(n.tree() for n in places)))
    common = algebra.ring.ratio(a.top.gcd(b.top))
    common *= lcm(*(c.denominator for c, _ in common.summands()))
    common *= gcd(*(c.numerator for side in (a, b) for c, _ in (side / common).summands()))
    if common.fraction() != 1 and is_whole(a / common) and is_whole(b / common):
        parts = common.tree(), (a / common).tree(), (b / common).tree()
        return algebra.convert(instance("Abs(u)*gcd(v, w)", *parts))
    sides = (-side if side.top.leading_coefficient() < 0 else side for side in (a, b))
    values = NONNEGATIVE if 0 in algebra.signs(a) & algebra.signs(b) else POSITIVE
    return algebra.opaque("gcd", *sorted(sides, key=Ratio.key), values=values)


FUNCTIONS: dict[tuple[str, int], Callable[..., Ratio | None]] = {
    ("floor", 1): _floor,
    ("factorial", 1): _factorial,
    ("binomial", 2): _binomial,
    ("FallingFactorial", 2): _falling_factorial,
    ("RisingFactorial", 2): lambda algebra, x, k: _falling_factorial(algebra, x + k - 1, k),
    ("beta", 2): _beta,
    ("catalan", 1): _catalan,
    ("harmonic", 1): _harmonic,
    ("harmonic", 2): _harmonic,
    ("fibonacci", 1): _fibonacci,
    ("zeta", 1): _zeta,
    ("gcd", 2): _gcd,
}
