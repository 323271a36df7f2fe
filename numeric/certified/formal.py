"""Constants that remember what they are, so that sin(pi) and sqrt(2)^2 - 2 are exactly 0.

A `Formal` is a short polynomial in atoms such as pi, log 2 and sin 1. Equal forms are equal
numbers, though unequal forms may be too. A form that grows long gives way to its ball.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, TypeAlias

from flint import arb, fmpq, fmpz

from numeric.certified import balls, functions
from numeric.certified.balls import Value
from numeric.certified.failures import Undefined
from numeric.certified.interpreter import Arithmetic, Point
from numeric.certified.reals import REALS
from numeric.certified.reductions import by_definition
from symbolic.functions.names import record_of
from symbolic.tree import nodes as tree

Powers: TypeAlias = frozenset[tuple["Atom", fmpq]]

ZERO, HALF, ONE = fmpq(0), fmpq(1, 2), fmpq(1)
_MAX_TERMS = 6
_MAX_BITS = 256
_COSINES_SQUARED = {0: ONE, 2: fmpq(3, 4), 3: HALF, 4: fmpq(1, 4), 6: ZERO}  # Of pi/12 times these.


@dataclass(frozen=True, slots=True)
class Atom:
    """A function's value. The function "" is the identity, which keeps roots of primes and sums."""

    function: str
    arguments: tuple[Any, ...]
    ball: arb = field(compare=False)


class Formal:
    """Mixes with `fmpq` and `arb` in arithmetic. Never rational: those are `fmpq`s."""

    __slots__ = ("ball", "terms")

    def __init__(self, terms: dict[Powers, fmpq], ball: arb) -> None:
        self.terms, self.ball = terms, ball

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Formal) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(frozenset(self.terms))

    def __neg__(self) -> Number:
        return self * -1

    def __add__(self, other: Number | int) -> Number:
        ball = self.ball + to_ball(other)
        if isinstance(other, arb):
            return ball
        terms = dict(self.terms)
        for powers, factor in _terms(other).items():
            terms[powers] = terms.get(powers, ZERO) + factor
        return _from_terms(terms, ball)

    def __mul__(self, other: Number | int) -> Number:
        ball = self.ball * to_ball(other)
        if isinstance(other, arb):
            return ball
        if not isinstance(other, Formal):
            return _from_terms({powers: c * other for powers, c in self.terms.items()}, ball)
        pairs = [(p, q, b * c) for p, b in self.terms.items() for q, c in other.terms.items()]
        if len(pairs) > 2 * _MAX_TERMS:
            return ball
        return sum((_product([*p, *q]) * factor for p, q, factor in pairs), ZERO)

    __radd__, __rmul__ = __add__, __mul__

    def __sub__(self, other: Number | int) -> Number:
        return self + -other

    def __rsub__(self, other: Number | int) -> Number:
        return -self + other

    def __truediv__(self, other: Number | int) -> Number:
        if isinstance(other, Formal) and self.terms.keys() == other.terms.keys():
            ratio, *more = {c / other.terms[powers] for powers, c in self.terms.items()}
            if not more:
                return ratio
        return self * (ONE / other)

    def __rtruediv__(self, other: Number | int) -> Number:
        return power(self, -ONE) * other


Number: TypeAlias = fmpq | Formal | arb


def _terms(number: Number | int) -> dict[Powers, fmpq]:
    return number.terms if isinstance(number, Formal) else {frozenset(): fmpq(number)}


def _from_terms(terms: dict[Powers, fmpq], ball: arb) -> Number:
    terms = {powers: factor for powers, factor in terms.items() if factor}
    if not any(terms):
        return terms.get(frozenset(), ZERO)
    return Formal(terms, ball) if len(terms) <= _MAX_TERMS else ball


def _product(powers: Iterable[tuple[Atom, fmpq]]) -> Number:
    exponents: dict[Atom, fmpq] = {}
    for atom, exponent in powers:
        exponents[atom] = exponents.get(atom, ZERO) + exponent
    outside, ball, kept = ONE, arb(1), []
    for atom, exponent in exponents.items():
        if not atom.function and (exponent >= 1 or isinstance(atom.arguments[0], fmpq)):
            count = fmpq(exponent.floor())
            outside, exponent = outside * power(atom.arguments[0], count), exponent - count
        if exponent:
            kept.append((atom, exponent))
            ball *= atom.ball if exponent == 1 else atom.ball**exponent
    return _from_terms({frozenset(kept): ONE}, ball) * outside


def _atom(function: str, arguments: tuple[Any, ...], ball: arb, exponent: fmpq = ONE) -> Number:
    return _product([(Atom(function, arguments, ball), exponent)])


def to_ball(number: Number | int) -> arb:
    return number.ball if isinstance(number, Formal) else arb(number)


def to_value(number: Number) -> Value:
    return balls.fraction(number) if isinstance(number, fmpq) else to_ball(number)


def from_value(value: Value | int) -> Number:
    return fmpq(*value.as_integer_ratio()) if isinstance(value, Fraction | int) else value


def named(number: Number) -> Number:
    """The same number, but equal to itself even if all that is known of it is a ball."""
    if not isinstance(number, arb):
        return number
    exact = from_value(balls.sharpened(number))
    return exact if isinstance(exact, fmpq) else _atom("ball", (object(),), number)


def sign(number: Number) -> int | None:
    return balls.sign(to_ball(number))


def is_zero(number: Number) -> bool:
    """Whether it is certainly 0. For a ball, `!=` is not the opposite of this."""
    return bool(number == 0)


def whole(number: Number | None) -> int | None:
    """The integer that it is known to be."""
    return int(number) if isinstance(number, fmpq) and number.denominator == 1 else None


def constant(name: str) -> Number:
    if name == "GoldenRatio":
        return (power(fmpq(5), HALF) + 1) / 2
    return _exp(ONE) if name == "E" else _atom(name, (), functions.CONSTANTS[name]())


def _factors(number: Number) -> list[tuple[Atom, fmpq]]:
    """A positive number as a product of powers of positive atoms."""
    (powers, factor), *more = _terms(number).items()
    if more or factor.height_bits() > _MAX_BITS or not all(atom.ball > 0 for atom, _ in powers):
        return [(Atom("", (number,), to_ball(number)), ONE)]
    primes = [
        (Atom("", (fmpq(prime),), arb(prime)), fmpq(direction * count))
        for part, direction in [(factor.numerator, 1), (factor.denominator, -1)]
        for prime, count in fmpz(part).factor_smooth(12)
    ]
    return [*powers, *primes]


def power(base: Number, exponent: Number) -> Number:
    plain = from_value(balls.power(to_value(base), to_value(exponent)))
    if not isinstance(plain, arb) or isinstance(base, arb) or isinstance(exponent, arb):
        return plain
    if not plain.is_finite() or (isinstance(exponent, fmpq) and abs(exponent) > _MAX_BITS):
        return plain
    count = whole(exponent)
    if count is not None and count > 0:
        if count == 1 or isinstance(base, fmpq):
            return base if count == 1 else plain
        root = power(base, fmpq(count // 2))
        return root * root * (base if count % 2 else 1)
    if count is not None and sign(base) == -1:
        return power(-base, exponent) * (-1 if count % 2 else 1)
    if sign(base) != 1:
        return plain
    if isinstance(exponent, Formal):
        return _exp(exponent * _log(base))
    return _product((atom, times * exponent) for atom, times in _factors(base))


def _exp(x: Number) -> Number:
    if isinstance(x, arb) or not abs(to_ball(x)) < 2**32:
        return to_ball(x).exp()
    result = ONE
    for powers, factor in _terms(x).items():
        (atom, count), *more = powers or [(None, ONE)]
        if atom and not more and count == 1 and atom.function == "log":
            result *= power(atom.arguments[0], factor)
        elif isinstance(unit := _product(powers), arb):
            return to_ball(x).exp()
        else:
            result *= _atom("exp", (unit,), to_ball(unit).exp(), factor)
    return result


def _log(x: Number) -> Number:
    def log_of(atom: Atom) -> Number:
        if atom.function == "exp":
            return atom.arguments[0]
        inner = _product([(atom, ONE)]) if atom.function else atom.arguments[0]
        return _atom("log", (inner,), atom.ball.log())

    return sum((log_of(atom) * count for atom, count in _factors(x)), ZERO)


def _cosine(x: Number) -> Number | None:
    """At the angles for which schools teach it."""
    twelfths = whole(x / constant("pi") * 12)
    if twelfths is None:
        return None
    angle = abs((twelfths + 12) % 24 - 12)
    square = _COSINES_SQUARED.get(min(angle, 12 - angle))
    return None if square is None else power(square, HALF) * (1 if angle < 6 else -1)


def _special_value(name: str, x: Number, ball: arb) -> Number | None:
    match name:
        case "exp":
            return _exp(x)
        case "log":
            return _log(x)
        case "cos" | "sin":
            return _cosine(x if name == "cos" else x - constant("pi") / 2)
        case "asin" | "acos" | "atan":
            twelfths = round(float(ball / arb.pi()) * 12)
            angle = constant("pi") * fmpq(twelfths, 12)
            is_vertical = name == "atan" and abs(twelfths) == 6
            return angle if not is_vertical and call(name[1:], angle) == x else None
        case "gamma" if whole(x - HALF) is not None:
            ratio = call("RisingFactorial", HALF, x - HALF)
            return power(constant("pi"), HALF) * ratio
        case "zeta" if (n := whole(x) or 0) in range(2, _MAX_BITS, 2):
            factor = abs(fmpq.bernoulli(n)) / fmpz.fac_ui(n) / 2
            return power(constant("pi") * 2, x) * factor
    return None


def call(name: str, *arguments: Number) -> Number:
    plain = from_value(functions.apply(name, *map(to_value, arguments)))
    if not isinstance(plain, arb) or any(isinstance(x, arb) for x in arguments):
        return plain
    if record_of(name, len(arguments)).is_shorthand:
        return by_definition(FORMALS, name, arguments)
    if not plain.is_finite():
        return plain
    special = _special_value(name, arguments[0], plain) if len(arguments) == 1 else None
    return _atom(name, arguments, plain) if special is None else special


class Formals(Arithmetic[Number]):
    constant = staticmethod(constant)
    power = staticmethod(power)
    call = staticmethod(call)
    whole = staticmethod(whole)

    def lift(self, value: Any) -> Number:
        return from_value(value)

    def add(self, left: Number, right: Number) -> Number:
        return _short(left + right)

    def multiply(self, left: Number, right: Number) -> Number:
        return _short(left * right)

    def divide(self, top: Number, bottom: Number) -> Number:
        if bottom == 0:
            raise Undefined("division by zero")
        return _short(top / bottom) if sign(bottom) else balls.UNKNOWN

    def compare(self, operator: str, difference: Number) -> bool | None:
        return balls.compare(operator, to_value(difference))

    def binder(self, node: tree.Binder, point: Point) -> Number:
        values = {name: to_value(from_value(value)) for name, value in point.items()}
        return from_value(REALS.binder(node, values))


def _short(number: Number) -> Number:
    is_long = isinstance(number, fmpq) and number.height_bits() > balls.exact_bits()
    return to_ball(number) if is_long or not to_ball(number).is_finite() else number


FORMALS = Formals()
