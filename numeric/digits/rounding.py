"""Correctly rounded significant digits, and raising the precision until they are certain."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import arb, fmpz

from numeric.certified.balls import Value, ball, is_finite, sign
from numeric.certified.failures import Unsupported
from numeric.certified.precision import bits_for, flint_precision
from symbolic.errors import InvalidInput

MAX_DIGITS = 100_000
MAX_LOST_BITS = 20_000
"""How far past the digits asked for the precision may rise, to make up for cancellation."""


@dataclass(frozen=True, slots=True)
class Digits:
    """A number rounded to so many significant digits. Converts to `float` and `mpmath.mpf`.

    `certified` says that the digits come from exact arithmetic or a rigorous enclosure.
    """

    text: str
    certified: bool = True

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return self.text if self.certified else f"{self.text} (uncertified)"

    def __float__(self) -> float:
        return float(self.text)

    def __format__(self, spec: str) -> str:
        from decimal import Decimal

        return format(Decimal(self.text), spec) if spec else self.text

    def _repr_latex_(self) -> str:
        mantissa, _, exponent = self.text.partition("e")
        power = rf" \times 10^{{{exponent.lstrip('+')}}}" if exponent else ""
        return f"${mantissa}{power}$" if self.certified else f"${mantissa}{power}$ (uncertified)"

    @property
    def _mpf_(self) -> Any:
        from mpmath.libmp import from_man_exp

        with flint_precision(bits_for(len(self.text)) + 64):
            return from_man_exp(*map(int, arb(self.text).mid().man_exp()))


class ComplexDigits(Digits):
    """Each part is rounded by itself. Converts to `complex` and `mpmath.mpc`."""

    @property
    def real(self) -> Digits:
        return Digits(self.text.split()[0], self.certified)

    @property
    def imag(self) -> Digits:
        _, sign, size = self.text.removesuffix("*I").split()
        return Digits(sign.strip("+") + size, self.certified)

    def __float__(self) -> float:
        raise TypeError(f"{self} is not real")

    def __complex__(self) -> complex:
        return complex(float(self.real), float(self.imag))

    def _repr_latex_(self) -> str:
        return repr(self)

    @property
    def _mpf_(self) -> Any:
        raise AttributeError("_mpf_")

    @property
    def _mpc_(self) -> Any:
        return self.real._mpf_, self.imag._mpf_


def with_imaginary_part(real: Digits, imag: Digits) -> Digits:
    size, certified = imag.text.removeprefix("-"), real.certified and imag.certified
    if not size.strip("0."):
        return Digits(real.text, certified)
    return ComplexDigits(f"{real} {'+' if size == imag.text else '-'} {size}*I", certified)


class Unsettled(Unsupported):
    """No precision tried made the rounding certain. `enclosure` is the last one."""

    def __init__(self, enclosure: Value) -> None:
        super().__init__("no enclosure was narrow enough to fix the digits")
        self.enclosure = enclosure


def check_digits(digits: int) -> None:
    if isinstance(digits, bool) or not isinstance(digits, int) or not 1 <= digits <= MAX_DIGITS:
        raise InvalidInput(
            f"digits must be a whole number from 1 to {MAX_DIGITS:,}, not {digits!r}"
        )


def rounded(value: Value, digits: int, *, certified: bool = True) -> Digits | None:
    """What all of `value` rounds to, if it all rounds alike. An exact tie goes to even."""
    direction = sign(value) if is_finite(value) else None
    if not direction:
        return None if direction is None else Digits("0", certified)
    if isinstance(value, Fraction):
        ends = {_round(fmpz(abs(value.numerator)), fmpz(value.denominator), 0, digits)}
    else:
        middle, radius, exponent = value.mid_rad_10exp(digits + 10 + value.bits() // 3)
        if radius >= abs(middle):
            return None
        ends = {_round(abs(middle) + r, fmpz(1), int(exponent), digits) for r in (-radius, radius)}
    if len(ends) > 1:
        return None
    return Digits(("-" if direction < 0 else "") + _written(*ends.pop()), certified)


def _round(top: fmpz, bottom: fmpz, exponent: int, digits: int) -> tuple[str, int]:
    """The figures of top/bottom * 10^exponent, and the power of ten of the first."""
    shift = digits - int((top.bit_length() - bottom.bit_length() + 1) * 0.30103) - 3
    top, bottom = top * fmpz(10) ** max(shift, 0), bottom * fmpz(10) ** max(-shift, 0)
    least = bottom * fmpz(10) ** (digits - 1)
    while top < least:
        top, shift = top * 10, shift + 1
    quotient, rest = divmod(top, bottom)
    if 2 * rest > bottom or (2 * rest == bottom and quotient % 2):
        quotient += 1
    figures = str(quotient)
    return figures[:digits], exponent - shift + len(figures) - 1


def _written(figures: str, exponent: int) -> str:
    if -6 <= exponent < 0:
        return "0." + "0" * (-exponent - 1) + figures
    if 0 <= exponent < len(figures):
        return f"{figures[: exponent + 1]}.{figures[exponent + 1 :]}".removesuffix(".")
    mantissa = f"{figures[0]}.{figures[1:]}".removesuffix(".")
    return f"{mantissa}e{'+' if exponent > 0 else ''}{fmpz(exponent)}"


def rising_bits(digits: int, lost: int = MAX_LOST_BITS) -> Iterator[int]:
    """The precisions at which to try for so many digits."""
    bits, extra = max(64, bits_for(digits)), 64
    yield bits
    while extra <= lost:
        yield bits + extra
        extra *= 4


def settle_all(enclosures: Callable[[int], Sequence[Value]], digits: int) -> list[Digits]:
    """Call `enclosures(bits)`, in a scope of rising precision, until each rounds for certain."""
    check_digits(digits)
    for bits in rising_bits(digits):
        with flint_precision(bits):
            values = enclosures(bits)
            results = [rounded(value, digits) for value in values]
        if None not in results:
            return [result for result in results if result]
    raise Unsettled(ball(values[results.index(None)]))
