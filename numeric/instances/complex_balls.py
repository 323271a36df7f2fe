"""Complex arithmetic with principal branches, exact while it can be, under the contract of `balls`.

A number whose imaginary part is exactly 0 is always a plain real value. So a point on a branch
cut is known to be on it, and takes the value that mpmath gives there.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from flint import acb, arb

from numeric.certified import balls, functions
from numeric.certified.balls import HALF, ONE, UNKNOWN, ZERO, Value
from numeric.certified.failures import Undefined, Unsupported
from numeric.certified.interpreter import refuse
from symbolic.functions.function_record import Function
from symbolic.functions.names import RECORDS, record_of
from symbolic.statements.assumptions import conjuncts
from symbolic.statements.templates import template
from symbolic.tree.nodes import Logic
from symbolic.tree.traversal import free_symbols

_MAX_EXACT_POWER = 1024


@dataclass(frozen=True, slots=True)
class Complex:
    real: Value
    imag: Value


Number: TypeAlias = Value | Complex
UNIT = Complex(ZERO, ONE)


def joined(real: Value, imag: Value) -> Number:
    return real if imag == 0 else Complex(real, imag)


def parts(z: Number) -> tuple[Value, Value]:
    return (z.real, z.imag) if type(z) is Complex else (z, ZERO)


def to_acb(z: Number) -> acb:
    return acb(*map(balls.ball, parts(z)))


def from_acb(z: acb) -> Number:
    if not z.is_finite():
        return UNKNOWN
    return joined(balls.sharpened(z.real), balls.sharpened(z.imag))


def is_finite(z: Number) -> bool:
    return all(map(balls.is_finite, parts(z)))


def add(left: Number, right: Number) -> Number:
    (a, b), (c, d) = parts(left), parts(right)
    return joined(balls.add(a, c), balls.add(b, d))


def multiply(left: Number, right: Number) -> Number:
    (a, b), (c, d), times = parts(left), parts(right), balls.multiply
    return joined(balls.subtract(times(a, c), times(b, d)), balls.add(times(a, d), times(b, c)))


def squared_modulus(z: Number) -> Value:
    a, b = (balls.power(part, Fraction(2)) for part in parts(z))
    return balls.add(a, b)


def conjugate(z: Number) -> Number:
    return Complex(z.real, -z.imag) if isinstance(z, Complex) else z


def divide(top: Number, bottom: Number) -> Number:
    if isinstance(bottom, Complex):
        top, bottom = multiply(top, conjugate(bottom)), squared_modulus(bottom)
    a, b = parts(top)
    return joined(balls.divide(a, bottom), balls.divide(b, bottom))


def power(base: Number, exponent: Number) -> Number:
    if not isinstance(base, Complex) and not isinstance(exponent, Complex):
        with suppress(Undefined):
            return balls.power(base, exponent)
    if not (is_finite(base) and is_finite(exponent)):
        return UNKNOWN
    if base == 0:
        growth = balls.sign(parts(exponent)[0])
        if growth is not None and growth <= 0:
            raise Undefined("this power of 0 has no value")
        return ZERO if growth else UNKNOWN
    count = balls.whole(exponent)
    if count is not None and abs(count) <= _MAX_EXACT_POWER:
        result: Number = ONE
        for bit in bin(abs(count))[2:]:
            result = multiply(multiply(result, result), base if bit == "1" else ONE)
        return result if count >= 0 else divide(ONE, result)
    if exponent == HALF and not isinstance(base, Complex):
        return joined(ZERO, balls.power(-base, HALF))
    return from_acb(to_acb(base) ** to_acb(exponent))


def compare(operator: str, difference: Number) -> bool | None:
    """Numbers that are not both real have no order."""
    if not isinstance(difference, Complex):
        return balls.compare(operator, difference)
    if operator not in ("==", "!=") or not is_finite(difference):
        return None
    return operator == "!=" if any(map(balls.sign, parts(difference))) else None


def _argument(z: Number) -> Value:
    if z == 0:
        raise Undefined("0 has no argument")
    return functions.apply("atan2", *parts(z)[::-1])


def _sign(z: Number) -> Number:
    return z if z == 0 else divide(z, apply("Abs", z))


_OF_PARTS: dict[str, Callable[[Number], Number]] = {
    "re": lambda z: parts(z)[0],
    "im": lambda z: parts(z)[1],
    "conjugate": conjugate,
    "arg": _argument,
}
_OFF_THE_LINE: dict[str, Callable[[Number], Number]] = {
    "Abs": lambda z: balls.power(squared_modulus(z), HALF),
    "sign": _sign,
    "sqrt": lambda z: power(z, HALF),
}


def _for_counts(function: Callable[[acb, int], acb]) -> Callable[[acb, acb], acb]:
    def checked(z: acb, count: acb) -> acb:
        whole = balls.whole(from_acb(count))
        return function(z, whole) if whole is not None and whole >= 0 else refuse("this order")

    return checked


def _binomial(top: acb, bottom: acb) -> acb:
    if (count := balls.whole(from_acb(bottom))) is not None and count >= 0:
        return (top - count + 1).rising(count) / arb(count + 1).gamma()
    return (top + 1).gamma() * (bottom + 1).rgamma() * (top - bottom + 1).rgamma()


_WITH_UNLISTED_CUTS = [
    *((f"bessel{kind}", 2) for kind in "jyik"),
    *[("Ei", 1), ("expint", 2), ("zeta", 2), ("RisingFactorial", 2), ("LambertW", 2)],
    *[("elliptic_f", 2), ("elliptic_e", 2), ("elliptic_pi", 2)],
]
_BY_ARB = {
    key: record.routine(record.arb, acb)
    for key, record in RECORDS.items()
    if record.cut is not None or key in _WITH_UNLISTED_CUTS
}
PRINCIPAL: dict[tuple[str, int], Callable[..., acb]] = {
    **{key: routine for key, routine in _BY_ARB.items() if routine},
    ("laguerre", 2): lambda n, z: z.laguerre_l(n, 0),
    ("log", 2): lambda z, base: z.log() / base.log(),
    ("acot", 1): lambda z: (1 / z).atan(),
    ("asec", 1): lambda z: (1 / z).acos(),
    ("acsc", 1): lambda z: (1 / z).asin(),
    ("acoth", 1): lambda z: (1 / z).atanh(),
    ("factorial", 1): lambda z: (z + 1).gamma(),
    ("harmonic", 1): lambda z: (z + 1).digamma() + arb.const_euler(),
    ("trigamma", 1): lambda z: z.polygamma(1),
    ("polygamma", 2): lambda n, z: _for_counts(acb.polygamma)(z, n),
    ("beta", 2): lambda a, b: a.gamma() * b.gamma() * (a + b).rgamma(),
    ("binomial", 2): _binomial,
    ("FallingFactorial", 2): lambda z, k: (z - k + 1).rising(k),
}


def _are_parameters_valid(record: Function, arguments: Sequence[Number]) -> bool:
    """Continuing a function in u leaves what its domain asks of the other parameters alone."""
    if record.cut is None:
        return record.name != "LambertW" or balls.whole(arguments[-1]) is not None
    point = dict(zip(record.parameters, arguments, strict=True))
    for need in conjuncts(template(record.domain)) if len(point) > 1 else ():
        names = free_symbols(need)
        if "u" in names:
            continue
        if any(isinstance(point[name], Complex) for name in names):
            if not isinstance(need, Logic):  # Only a pole is left out by a choice of cases.
                return False
        elif not functions.FORMULAS.compiled_test(need)(point):
            return False
    return True


def apply(name: str, *arguments: Number, is_principal: bool = True) -> Number:
    """Unless it `is_principal`, a function of real numbers has a real value or none."""
    if not all(map(is_finite, arguments)):
        return UNKNOWN
    if name in _OF_PARTS:
        return _OF_PARTS[name](*arguments)
    key = name, len(arguments)
    reals = [z for z in arguments if not isinstance(z, Complex)]
    if len(reals) == len(arguments):
        if is_principal and name in ("cbrt", "root") and not reals[0] >= 0:
            raise Unsupported("the root of a negative number may be the real or the principal one")
        try:
            value = functions.apply(name, *reals)
            if not is_principal or balls.is_finite(value) or key not in PRINCIPAL:
                return value
        except Undefined:
            if not is_principal:
                raise
    if name in _OFF_THE_LINE:
        return _OFF_THE_LINE[name](*arguments)
    if key in PRINCIPAL and not _are_parameters_valid(RECORDS[key], arguments):
        refuse(f"{name} with these parameters")
    boxes = [to_acb(z) for z in arguments]
    functions.check_order(record_of(name, len(boxes)), boxes)
    function = PRINCIPAL.get(key)
    return from_acb(function(*boxes)) if function else refuse(f"{name} of a complex number")
