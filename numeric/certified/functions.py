"""Every named function on the real line, under the contract of `balls`."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial, reduce

from flint import acb, arb, ctx

from numeric.certified import gamma_family
from numeric.certified.balls import (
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
    floor,
    fraction,
    is_finite,
    is_wide,
    monotone,
    multiply,
    power,
    sharpened,
    sign,
    subtract,
    whole,
)
from numeric.certified.failures import OutsideDomain, Undefined, Unsupported, undefined_if
from numeric.certified.precision import flint_precision

CONSTANTS: dict[str, Callable[[], arb]] = {
    "pi": arb.pi,
    "E": arb.const_e,
    "EulerGamma": arb.const_euler,
    "Catalan": arb.const_catalan,
    "GoldenRatio": lambda: (1 + arb(5).sqrt()) / 2,
}

_MAX_ORDERS = {
    **dict.fromkeys(["lowergamma", "uppergamma", "expint", "betainc"], 10**5),
    **{f"bessel{kind}": 10**5 for kind in "jyik"},
    "polylog": 300,
}
"""Arb's time grows with the order of these, and it cannot be interrupted."""


def check_order(name: str, arguments: Sequence[Value | acb]) -> None:
    if (most := _MAX_ORDERS.get(name)) and any(abs(x) > most for x in arguments[:-1]):
        raise Unsupported(f"{name} is evaluated for orders up to {most:,}")


def apply(name: str, *arguments: Value) -> Value:
    if not all(map(is_finite, arguments)):
        return UNKNOWN
    check_order(name, arguments)
    try:
        result = _FUNCTIONS[name](*arguments)
    except OutsideDomain:
        shown = ", ".join(f"{float(ball(x)):g}" for x in arguments)
        raise Undefined(f"{name}({shown}) has no real value") from None
    if type(result) is Fraction:
        return result
    return sharpened(result) if is_finite(result) else UNKNOWN


def _monotone(
    function: Callable[[arb], arb], outside: Callable[[Value], bool] = lambda x: False
) -> Callable[[Value], Value]:
    """For one that is monotone on an interval, and not finite in Arb outside it."""

    def evaluate(x: Value) -> Value:
        undefined_if(outside(x))
        return monotone(function, ball(x))

    return evaluate


def _plain(
    function: Callable[[arb], arb], outside: Callable[[Value], bool] = lambda x: False
) -> Callable[[Value], Value]:
    def evaluate(x: Value) -> Value:
        undefined_if(outside(x))
        return function(ball(x))

    return evaluate


def _of_reciprocal(name: str) -> Callable[[Value], Value]:
    return lambda x: _FUNCTIONS[name](divide(ONE, x))


def _log(x: Value, base: Value | None = None) -> Value:
    undefined_if(x <= 0)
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
    undefined_if(x == 0 and y == 0)
    return arb.atan2(ball(y), ball(x)) if sign(x) or sign(y) else UNKNOWN


def _acot(x: Value) -> Value:
    return arb.pi() / 2 if x == 0 else ball(divide(ONE, x)).atan()


def _monotone_if_positive(method: Callable[[arb, arb], arb], order: Value, x: Value) -> Value:
    """Arb is slow with these on a wide ball, and may lose most of its bits on a narrow one."""
    t, goal = ball(x), ctx.prec - 32

    def at_end(end: arb) -> arb:
        for times in (1, 2, 4):
            with flint_precision(times * ctx.prec):
                if (value := method(end, ball(order))).rel_accuracy_bits() > goal:
                    break
        return value

    if not x >= 0:
        return method(t, ball(order))
    if not is_wide(t) and (value := method(t, ball(order))).rel_accuracy_bits() > goal:
        return value
    return between(at_end(t.lower()), at_end(t.upper()))


def _lowergamma(s: Value, x: Value) -> Value:
    if not (s > 0 and (x >= 0 or whole(s) is not None)):
        return UNKNOWN
    return _monotone_if_positive(arb.gamma_lower, s, x)


def _uppergamma(s: Value, x: Value) -> Value:
    if x == 0:
        undefined_if(s <= 0)
        return gamma_family.gamma(s) if s > 0 else UNKNOWN
    return _monotone_if_positive(arb.gamma_upper, s, x)


def _polylog(s: Value, x: Value) -> Value:
    if x == 1:
        return gamma_family.zeta(s) if s > 1 else UNKNOWN
    if x < 1 or gamma_family.is_pole(s):
        return acb(ball(x)).polylog(acb(ball(s))).real
    undefined_if(x > 1 and s > 0)
    return UNKNOWN


def _bessel(method: Callable[[arb, arb], arb], order: Value, x: Value) -> Value:
    if method in (arb.bessel_y, arb.bessel_k):
        undefined_if(x <= 0)
        if method is arb.bessel_k:
            return _monotone_if_positive(method, order, x)
    elif type(order) is Fraction:
        undefined_if(x < 0 and whole(order) is None)
    return method(ball(x), ball(order))


def _elliptic(method: Callable[[acb], acb], m: Value) -> Value:
    if m == 1 and method is acb.elliptic_e:
        return ONE
    undefined_if(m > 1 or m == 1)
    return method(acb(ball(m))).real if m < 1 else UNKNOWN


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
    "gcd": lambda a, b: Fraction(math.gcd(*gamma_family.integers(a, b))),
    "lcm": lambda a, b: Fraction(math.lcm(*gamma_family.integers(a, b))),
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
    "gamma": gamma_family.gamma,
    "loggamma": gamma_family.loggamma,
    "factorial": lambda x: gamma_family.gamma(add(x, ONE)),
    "factorial2": gamma_family.factorial2,
    "RisingFactorial": gamma_family.rising,
    "FallingFactorial": gamma_family.falling,
    "binomial": gamma_family.binomial,
    "beta": gamma_family.beta,
    "betainc": gamma_family.betainc,
    "fibonacci": gamma_family.fibonacci,
    "catalan": gamma_family.catalan,
    "harmonic": gamma_family.harmonic,
    "zeta": gamma_family.zeta,
    "digamma": partial(gamma_family.polygamma, ZERO),
    "trigamma": partial(gamma_family.polygamma, ONE),
    "polygamma": gamma_family.polygamma,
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
