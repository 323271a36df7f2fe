"""Every named function on the real line, under the contract of `balls`."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial, reduce

from flint import acb, arb, fmpq, fmpz

from numeric.balls import (
    HALF,
    ONE,
    UNKNOWN,
    ZERO,
    Value,
    absolute,
    add,
    ball,
    between,
    divide,
    exact_bits,
    floor,
    fraction,
    is_finite,
    monotone,
    multiply,
    power,
    sharpened,
    sign,
    subtract,
    whole,
)
from numeric.errors import Undefined, Unsupported

CONSTANTS: dict[str, Callable[[], arb]] = {
    "pi": arb.pi,
    "E": arb.const_e,
    "EulerGamma": arb.const_euler,
    "Catalan": arb.const_catalan,
    "GoldenRatio": lambda: (1 + arb(5).sqrt()) / 2,
}


_HYPERGEOMETRIC = {
    "lowergamma",
    "uppergamma",
    "expint",
    "betainc",
    "polylog",
    *(f"bessel{k}" for k in "jyik"),
}
_MAX_ORDER = 10**5
"""Arb takes time in proportion to the order of those, and cannot be interrupted."""


def check_order(name: str, arguments: Sequence[Value | acb]) -> None:
    if name in _HYPERGEOMETRIC and any(abs(x) > _MAX_ORDER for x in arguments[:-1]):
        raise Unsupported(f"{name} is evaluated for orders up to {_MAX_ORDER:,}")


def apply(name: str, *arguments: Value) -> Value:
    if not all(map(is_finite, arguments)):
        return UNKNOWN
    check_order(name, arguments)
    try:
        result = _FUNCTIONS[name](*arguments)
    except _Outside:
        shown = ", ".join(f"{float(ball(x)):g}" for x in arguments)
        raise Undefined(f"{name}({shown}) has no real value") from None
    if type(result) is Fraction:
        return result
    return sharpened(result) if is_finite(result) else UNKNOWN


class _Outside(Exception):
    """The arguments are certainly outside the function's domain."""


def _refuse(outside: bool) -> None:
    if outside:
        raise _Outside


def _real(value: acb) -> arb:
    """For a function that is known to be real here."""
    return value.real if value.is_finite() else UNKNOWN


def _monotone(
    function: Callable[[arb], arb], outside: Callable[[Value], bool] = lambda x: False
) -> Callable[[Value], Value]:
    """For one that is monotone on an interval, and not finite in Arb outside it."""

    def evaluate(x: Value) -> Value:
        _refuse(outside(x))
        return monotone(function, ball(x))

    return evaluate


def _plain(
    function: Callable[[arb], arb], outside: Callable[[Value], bool] = lambda x: False
) -> Callable[[Value], Value]:
    def evaluate(x: Value) -> Value:
        _refuse(outside(x))
        return function(ball(x))

    return evaluate


def _of_reciprocal(name: str) -> Callable[[Value], Value]:
    return lambda x: _FUNCTIONS[name](divide(ONE, x))


def _is_pole(x: Value) -> bool:
    """Whether gamma has a pole at x."""
    return whole(x) is not None and x <= 0


def _is_small(count: int | None, size: Value = ONE) -> bool:
    """Whether a product of `count` factors like `size` is worth having exactly."""
    if count is None or type(size) is not Fraction:
        return False
    each = count.bit_length() + size.numerator.bit_length() + size.denominator.bit_length()
    return abs(count) * each < 2 * exact_bits()


def _log(x: Value, base: Value | None = None) -> Value:
    _refuse(x <= 0)
    if base is None:
        return sharpened(monotone(arb.log, ball(x)))
    ratio = divide(_log(x), _log(base))
    if type(x) is type(base) is Fraction and is_finite(ratio):
        guess = fraction(ball(ratio)).limit_denominator(64)
        if ball(ratio).overlaps(ball(guess)) and type(back := power(base, guess)) is Fraction:
            return guess if back == x else ratio
    return ratio


def _root(x: Value, degree: Value) -> Value:
    exponent, count = divide(ONE, degree), whole(degree)
    if x >= 0 or (count is not None and count % 2 == 0):
        return power(x, exponent)
    if count is None:
        return power(x, exponent) if type(degree) is Fraction else UNKNOWN
    if x < 0:
        return -power(-x, exponent)
    ends = ball(x).lower(), ball(x).upper()
    return (
        between(-power(-ends[0], exponent), power(abs(ends[1]), exponent)) if count > 0 else UNKNOWN
    )


def _sign(x: Value) -> Value:
    known = sign(x)
    return ball(x).sgn() if known is None else Fraction(known)


def _max(left: Value, right: Value) -> Value:
    gap = subtract(left, right)
    return left if gap >= 0 else right if gap <= 0 else ball(left).max(ball(right))


def _mod(x: Value, modulus: Value) -> Value:
    return subtract(x, multiply(modulus, floor(divide(x, modulus))))


def _atan2(y: Value, x: Value) -> Value:
    _refuse(x == 0 and y == 0)
    return arb.atan2(ball(y), ball(x)) if sign(x) or sign(y) else UNKNOWN


def _acot(x: Value) -> Value:
    return arb.pi() / 2 if x == 0 else ball(divide(ONE, x)).atan()


def _gamma(x: Value) -> Value:
    _refuse(_is_pole(x))
    if _is_small(whole(x)):
        return fraction(fmpz.fac_ui(int(x) - 1))
    return monotone(arb.gamma, ball(x)) if x > 2 else ball(x).gamma()


def _loggamma(x: Value) -> Value:
    _refuse(x <= 0)
    return ball(x).lgamma()


def _factorial2(x: Value) -> Value:
    (n,) = _integers(x)
    _refuse(n < 0 and n % 2 == 0)
    count = (n + 1) // 2
    return multiply(
        power(Fraction(2), Fraction(count)), _rising(HALF if n % 2 else ONE, Fraction(count))
    )


def _rising(x: Value, length: Value) -> Value:
    count = whole(length)
    if count is not None and count < 0:
        return divide(ONE, _rising(add(x, length), -length))
    if count is not None and type(x) is Fraction and _is_small(count, x):
        top, bottom = x.as_integer_ratio()
        return Fraction(math.prod(range(top, top + count * bottom, bottom)), bottom**count)
    if count is None:
        _refuse(_is_pole(add(x, length)))
    return ball(x).rising(ball(length))


def _falling(x: Value, length: Value) -> Value:
    return _rising(add(subtract(x, length), ONE), length)


def _binomial(n: Value, k: Value) -> Value:
    top, count = whole(n), whole(k)
    if count is not None:
        if top is not None and top >= 0:
            count = min(count, top - count)
        if count < 0:
            return ZERO
        if top is not None and top >= 0 and _is_small(count, n):
            return Fraction(math.comb(top, count))
        return divide(_falling(n, Fraction(count)), _gamma(Fraction(count + 1)))
    if top is not None and top < 0 and type(k) is not Fraction:
        return UNKNOWN
    rest = add(subtract(n, k), ONE)
    return ball(_gamma(add(n, ONE))) * ball(add(k, ONE)).rgamma() * ball(rest).rgamma()


def _beta(a: Value, b: Value) -> Value:
    if _is_pole(a) or _is_pole(b):
        _refuse(type(a) is type(b) and not _is_pole(add(a, b)))
        return UNKNOWN
    if whole(a) is not None and not (whole(b) is not None and b < a):
        a, b = b, a
    if whole(b) is not None:
        return divide(_gamma(b), _rising(a, b))
    return ball(a).gamma() * ball(b).gamma() * ball(add(a, b)).rgamma()


def _betainc(a: Value, b: Value, start: Value, end: Value) -> Value:
    def up_to(x: Value) -> Value:
        if not (a > 0 and b > 0 and x >= 0 and x <= 1):
            return UNKNOWN
        if x == 0 or x == 1:
            return ZERO if x == 0 else _beta(a, b)
        return monotone(lambda t: t.beta_lower(ball(a), ball(b)), ball(x))

    return subtract(up_to(end), up_to(start))


def _fibonacci(x: Value) -> Value:
    n = whole(x)
    if n is None:
        growth = CONSTANTS["GoldenRatio"]() ** ball(x)
        return (growth - ball(x).cos_pi() / growth) / arb(5).sqrt()
    size = fraction(fmpz.fib_ui(abs(n))) if abs(n) < exact_bits() else arb.fib(abs(n))
    return -size if n < 0 and n % 2 == 0 else size


def _catalan(x: Value) -> Value:
    if x < 0 and whole(x) is not None:
        return -HALF if x == -1 else ZERO
    return divide(_binomial(add(x, x), x), add(x, ONE))


def _harmonic(x: Value, order: Value = ONE) -> Value:
    n, s = whole(x), whole(order)
    if n is not None and n < 0:
        _refuse(order > 0)
        return UNKNOWN
    if n is not None and s is not None and n * max(1, abs(s)) < exact_bits() // 2:
        return fraction(
            fmpq.harmonic(n) if s == 1 else sum((fmpq(k) ** -s for k in range(1, n + 1)), fmpq())
        )
    if s == 1:
        return ball(add(x, ONE)).digamma() + arb.const_euler()
    return subtract(_zeta(order), _zeta(order, add(x, ONE)))


def _zeta(s: Value, shift: Value = ONE) -> Value:
    _refuse(s == 1)
    if s < -1000 and shift != 1:
        raise Unsupported("zeta(s, a) is evaluated for s from -1,000 up")
    n = whole(s)
    if n is not None and -200 < n <= 0 and type(shift) is Fraction:
        terms = (
            math.comb(1 - n, k) * fraction(fmpq.bernoulli(k)) * shift ** (1 - n - k)
            for k in range(2 - n)
        )
        return sum(terms, ZERO) / (n - 1)
    if shift == 1:
        return ball(s).zeta()
    return ball(s).zeta(ball(shift)) if shift > 0 or n is not None else UNKNOWN


def _polygamma(order: Value, x: Value) -> Value:
    (n,) = _integers(order)
    if n < 0 or (n and not x > -_MAX_ORDER):
        raise Unsupported(f"polygamma(n, x) is evaluated for n >= 0 and x > -{_MAX_ORDER:,}")
    _refuse(_is_pole(x))
    if n == 0:
        return monotone(arb.digamma, ball(x)) if x > 0 else ball(x).digamma()
    return _real(acb(ball(x)).polygamma(n))


def _monotone_if_positive(method: Callable[[arb, arb], arb], order: Value, x: Value) -> Value:
    """Arb is slow with these on a wide ball, as well as loose."""
    if x >= 0:
        return monotone(lambda t: method(t, ball(order)), ball(x))
    return method(ball(x), ball(order))


def _lowergamma(s: Value, x: Value) -> Value:
    if not (s > 0 and (x >= 0 or whole(s) is not None)):
        return UNKNOWN
    return _monotone_if_positive(arb.gamma_lower, s, x)


def _uppergamma(s: Value, x: Value) -> Value:
    if x == 0:
        _refuse(s <= 0)
        return _gamma(s) if s > 0 else UNKNOWN
    return _monotone_if_positive(arb.gamma_upper, s, x)


def _polylog(s: Value, x: Value) -> Value:
    if x == 1:
        return _zeta(s) if s > 1 else UNKNOWN
    if x < 1 or _is_pole(s):
        return _real(acb(ball(x)).polylog(acb(ball(s))))
    _refuse(x > 1 and s > 0)
    return UNKNOWN


def _bessel(method: Callable[[arb, arb], arb], order: Value, x: Value) -> Value:
    if method in (arb.bessel_y, arb.bessel_k):
        _refuse(x <= 0)
        if method is arb.bessel_k:
            return _monotone_if_positive(method, order, x)
    elif type(order) is Fraction:
        _refuse(x < 0 and whole(order) is None)
    return method(ball(x), ball(order))


def _elliptic(method: Callable[[acb], acb], m: Value) -> Value:
    if m == 1 and method is acb.elliptic_e:
        return ONE
    _refuse(m > 1 or m == 1)
    return _real(method(acb(ball(m)))) if m < 1 else UNKNOWN


def _integers(*values: Value) -> list[int]:
    known = [n for value in values if (n := whole(value)) is not None]
    if len(known) < len(values):
        raise Unsupported("this function is evaluated at whole numbers only")
    return known


def _kronecker(i: Value, j: Value) -> Value:
    gap = sign(subtract(i, j))
    return between(ZERO, ONE) if gap is None else Fraction(gap == 0)


def erfc(x: arb) -> arb:
    if x > 1000:  # Far enough out, Arb's own function gives only an upper bound.
        return (-x * x).exp() * (x * x).hypgeom_u(0.5, 0.5) / arb.pi().sqrt()
    return x.erfc()


def _is_zero(x: Value) -> bool:
    return bool(x == 0)


_FUNCTIONS: dict[str, Callable[..., Value]] = {
    "exp": _monotone(arb.exp),
    "log": _log,
    "sqrt": lambda x: power(x, HALF),
    "cbrt": lambda x: _root(x, Fraction(3)),
    "root": _root,
    "Abs": absolute,
    "sign": _sign,
    "Heaviside": lambda x: multiply(add(_sign(x), ONE), HALF),
    "floor": floor,
    "ceiling": lambda x: -floor(-x),
    "frac": lambda x: _mod(x, ONE),
    "Mod": _mod,
    "Max": lambda *values: reduce(_max, values),
    "Min": lambda *values: -reduce(_max, [-x for x in values]),
    "KroneckerDelta": _kronecker,
    "gcd": lambda a, b: Fraction(math.gcd(*_integers(a, b))),
    "lcm": lambda a, b: Fraction(math.lcm(*_integers(a, b))),
    **{name: _plain(getattr(arb, name)) for name in ["sin", "cos", "tan", "sec", "sinc"]},
    **{name: _plain(getattr(arb, name), _is_zero) for name in ["cot", "csc", "coth", "csch"]},
    **{
        name: _monotone(getattr(arb, name))
        for name in ["atan", "sinh", "tanh", "asinh", "erf", "erfi"]
    },
    "erfc": _monotone(erfc),
    "cosh": lambda x: monotone(arb.cosh, ball(absolute(x))),
    "sech": lambda x: monotone(arb.sech, ball(absolute(x))),
    "asin": _monotone(arb.asin, lambda x: abs(x) > 1),
    "acos": _monotone(arb.acos, lambda x: abs(x) > 1),
    "acosh": _monotone(arb.acosh, lambda x: x < 1),
    "atanh": _monotone(arb.atanh, lambda x: abs(x) >= 1),
    "acot": _acot,
    "asec": _of_reciprocal("acos"),
    "acsc": _of_reciprocal("asin"),
    "acoth": _of_reciprocal("atanh"),
    "atan2": _atan2,
    "gamma": _gamma,
    "loggamma": _loggamma,
    "factorial": lambda x: _gamma(add(x, ONE)),
    "factorial2": _factorial2,
    "RisingFactorial": _rising,
    "FallingFactorial": _falling,
    "binomial": _binomial,
    "beta": _beta,
    "betainc": _betainc,
    "fibonacci": _fibonacci,
    "catalan": _catalan,
    "harmonic": _harmonic,
    "zeta": _zeta,
    "digamma": partial(_polygamma, ZERO),
    "trigamma": partial(_polygamma, ONE),
    "polygamma": _polygamma,
    "lowergamma": _lowergamma,
    "uppergamma": _uppergamma,
    "polylog": _polylog,
    "expint": partial(_monotone_if_positive, arb.expint),
    "erfinv": _monotone(arb.erfinv, lambda x: abs(x) >= 1),
    "erfcinv": _monotone(arb.erfcinv, lambda x: x <= 0 or x >= 2),
    "Ei": _plain(arb.ei, _is_zero),
    "Si": _plain(arb.si),
    "Ci": _plain(arb.ci, lambda x: x <= 0),
    "li": _plain(arb.li, lambda x: x < 0 or x == 1),
    "LambertW": _monotone(arb.lambertw, lambda x: ball(x) * arb.const_e() < -1),
    "elliptic_k": partial(_elliptic, acb.elliptic_k),
    "elliptic_e": partial(_elliptic, acb.elliptic_e),
    "airyai": _plain(arb.airy_ai),
    "airybi": _plain(arb.airy_bi),
    **{f"bessel{kind}": partial(_bessel, getattr(arb, f"bessel_{kind}")) for kind in "jyik"},
}
