"""Every named function on the real line, under the contract of `balls`."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache, partial, reduce
from typing import Any, TypeAlias

from flint import acb, arb, ctx, fmpq, fmpz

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
    compare,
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
from numeric.certified.failures import Diverges, Undefined, Unsupported
from numeric.certified.interpreter import Arithmetic, Point, Test, refuse
from numeric.certified.precision import flint_precision
from numeric.certified.reductions import by_formula, formula
from symbolic.functions.function_record import Function
from symbolic.functions.names import record_of
from symbolic.tree.nodes import Binder, Expr, Property, Symbol

_Domain: TypeAlias = Callable[[Sequence[Value]], bool | None]

_SHORT_SUM = 40

CONSTANTS: dict[str, Callable[[], arb]] = {
    "pi": arb.pi,
    "E": arb.const_e,
    "EulerGamma": arb.const_euler,
    "Catalan": arb.const_catalan,
    "GoldenRatio": lambda: (1 + arb(5).sqrt()) / 2,
}


def check_order(known: Function, arguments: Sequence[Value | acb]) -> None:
    if most := known.largest_order:
        orders = (x for p, x in zip(known.parameters, arguments, strict=True) if p != "u")
        if any(abs(x) > most for x in orders):
            raise Unsupported(f"{known.name} is evaluated for orders up to {most:,}")


def apply(name: str, *arguments: Value) -> Value:
    """The record's domain alone says where there is a value."""
    if not all(map(is_finite, arguments)):
        return UNKNOWN
    known, domain, method = _prepared(name, len(arguments))
    check_order(known, arguments)
    is_inside = domain(arguments)
    if is_inside is False:
        shown = ", ".join(f"{float(ball(x)):g}" for x in arguments)
        raise Undefined(f"{name}({shown}) has no real value")
    try:
        result = method(*arguments) if is_inside else UNKNOWN
    except Undefined:  # It is only our formula that fails here.
        return UNKNOWN
    if type(result) is Fraction:
        return result
    return sharpened(result) if is_finite(result) else UNKNOWN


class Formulas(Arithmetic[Value]):
    """Fractions and balls, in formulas with no sum, integral or limit that is long."""

    add = staticmethod(add)
    multiply = staticmethod(multiply)
    divide = staticmethod(divide)
    power = staticmethod(power)
    compare = staticmethod(compare)
    whole = staticmethod(whole)
    call = staticmethod(apply)

    def lift(self, value: Any) -> Value:
        return Fraction(value) if type(value) is int else value

    def constant(self, name: str) -> Value:
        return CONSTANTS[name]()

    def compile_test(self, condition: Expr) -> Test:
        match condition:
            case Property("integer", (Symbol(name),)):  # Many a domain asks just this.
                general = super().compile_test(condition)
                return lambda point: (
                    x.denominator == 1 if type(x := point.get(name)) is Fraction else general(point)
                )
        return super().compile_test(condition)

    def either(self, values: Sequence[Callable[[], Value]]) -> Value:
        try:
            return reduce(between, [value() for value in values])
        except (Undefined, Diverges):
            return UNKNOWN

    def binder(self, node: Binder, point: Point) -> Value:
        short = self.unfolded(node, point)
        return refuse(node) if short is None else short


FORMULAS = Formulas()


def is_in_domain(name: str, arguments: Sequence[Value]) -> bool | None:
    return _prepared(name, len(arguments))[1](arguments)


@cache
def _prepared(name: str, count: int) -> tuple[Function, _Domain, Callable[..., Value]]:
    known = record_of(name, count)
    parameters, test = known.parameters, FORMULAS.compile_test(formula(known.domain))

    def domain(arguments: Sequence[Value]) -> bool | None:
        return known.domain == "True" or test(dict(zip(parameters, arguments, strict=True)))

    return known, domain, _TUNED.get(name) or _from_record(known)


def _from_record(known: Function) -> Callable[..., Value]:
    if known.exact:
        return partial(_exactly, known)
    real, complex_ = (known.routine(known.arb, kind) for kind in (arb, acb))
    if real and known.trend:
        return lambda x: monotone(real, ball(absolute(x) if known.parity == 1 else x))
    if not (routine := real or complex_):
        return partial(_by_formulas, known)
    if real and len(known.parameters) == 1 and not known.values:
        return lambda x: real(ball(x))

    def evaluate(*arguments: Value) -> Value:
        if (special := _special_value(known, arguments)) is not None and is_finite(special):
            return special
        return routine(*(ball(x) if real else acb(ball(x)) for x in arguments)).real

    return evaluate


def _special_value(known: Function, arguments: Sequence[Value]) -> Value | None:
    """Arb's methods are often inexact, or fail, just at these places."""
    point = dict(zip(known.parameters, arguments, strict=True))
    for premise, value in known.values:
        is_short = "Sum(" not in value or all(abs(x) < _SHORT_SUM for x in arguments[:-1])
        is_exact = "Sum(" not in value or all(type(x) is Fraction for x in arguments)
        if is_short and is_exact and FORMULAS.compiled_test(formula(premise))(point):
            return by_formula(FORMULAS, known, value, arguments)
    return None


def _exactly(known: Function, n: Value) -> Value:
    if (special := _special_value(known, [n])) is not None:
        return special
    routine = known.routine(known.exact, fmpz) or known.routine(known.exact, fmpq)
    count = whole(n if type(n) is Fraction else sharpened(n))
    return UNKNOWN if count is None or routine is None else fraction(fmpq(routine(fmpz(count))))


def _by_formulas(known: Function, *arguments: Value) -> Value:
    text = known.reduction if known.is_shorthand else ""
    text = text or known.definition or known.reduction
    return by_formula(FORMULAS, known, text, arguments) if text else refuse(known.name)


def _log(x: Value, base: Value | None = None) -> Value:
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


def _atan2(y: Value, x: Value) -> Value:
    return arb.atan2(ball(y), ball(x)) if sign(x) or sign(y) else UNKNOWN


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


def _uppergamma(s: Value, x: Value) -> Value:
    return gamma_family.gamma(s) if x == 0 else _monotone_if_positive(arb.gamma_upper, s, x)


def _expint(s: Value, x: Value) -> Value:
    return divide(ONE, subtract(s, ONE)) if x == 0 else _monotone_if_positive(arb.expint, s, x)


def _polylog(s: Value, x: Value) -> Value:
    return gamma_family.zeta(s) if x == 1 else acb(ball(x)).polylog(acb(ball(s))).real


def _kronecker(i: Value, j: Value) -> Value:
    gap = sign(subtract(i, j))
    return between(ZERO, ONE) if gap is None else Fraction(gap == 0)


def erfc(x: arb) -> arb:
    if x > 1000:  # Far enough out, Arb's own function gives only an upper bound.
        return (-x * x).exp() * (x * x).hypgeom_u(0.5, 0.5) / arb.pi().sqrt()
    return x.erfc()


_TUNED: dict[str, Callable[..., Value]] = {
    "log": _log,
    "sqrt": lambda x: power(x, HALF),
    "cbrt": lambda x: _root(x, Fraction(3)),
    "root": _root,
    "Abs": absolute,
    "sign": _sign,
    "floor": floor,
    "Max": lambda *values: reduce(_max, values),
    "Min": lambda *values: -reduce(_max, [-x for x in values]),
    "KroneckerDelta": _kronecker,
    "gcd": lambda a, b: Fraction(math.gcd(*gamma_family.integers(a, b))),
    "erfc": lambda x: monotone(erfc, ball(x)),
    "atan2": _atan2,
    "gamma": gamma_family.gamma,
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
    "polygamma": gamma_family.polygamma,
    "lowergamma": partial(_monotone_if_positive, arb.gamma_lower),
    "uppergamma": _uppergamma,
    "expint": _expint,
    "polylog": _polylog,
    "besselk": partial(_monotone_if_positive, arb.bessel_k),
}
"""These are exact at fractions, or tighter on wide balls, than their records alone would give."""
