"""Numbers as authors print them, each with its own precision."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction

from flint import fmpq, fmpz

from numeric.certified import balls
from numeric.certified.balls import Value
from numeric.digits.rounding import rounded
from symbolic.errors import InvalidInput
from symbolic.notation.text.tokens import MAX_EXPONENT
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, as_fraction

_NOISE = re.compile(r"^\s*(?:[≈~=]|\\approx)|\\[,;! ]|\\(?=[%$])|[\s{}$€£¥]|(?<=\d)[_'’](?=\d{3})")
_FIGURE = re.compile(
    r"""(?P<sign>[-+]?)
    (?P<mantissa>(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d*)?|\.\d+)
    (?P<dots>\.\.\.|\\[lc]?dots)?
    (?:(?:[eE]|(?:[×x*·⋅]|\\times|\\cdot)10(?:\^|\*\*))\(?(?P<exponent>[-+]?\d{1,6})\)?)?
    (?P<word>%|thousand|million|billion|trillion|)""",
    re.VERBOSE | re.ASCII,
)
_WORDS = {"": 0, "%": -2, "thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_TEN = Fraction(10)


@dataclass(frozen=True, slots=True)
class Figure:
    """A printed number: `units` in its last place, which is worth 10^`place`."""

    text: str
    units: int
    place: int
    exponent: int | None = None
    """The power of ten that was written after it."""
    word: str = ""
    """What scales it, such as % or million."""
    goes_on: bool = False
    """Whether dots say that further digits were cut off."""

    @property
    def unit(self) -> Fraction:
        return _TEN**self.place

    @property
    def value(self) -> Fraction:
        return self.units * self.unit

    @property
    def figures(self) -> str:
        return str(fmpz(abs(self.units)))

    @property
    def is_integer(self) -> bool:
        return self.place == 0 and self.exponent is None and not self.word

    @property
    def roundings(self) -> tuple[Fraction, Fraction]:
        """The least and greatest numbers that round to this, ties included."""
        return self.value - self.unit / 2, self.value + self.unit / 2

    def without_zeros(self) -> list[Figure]:
        """The readings in which trailing zeros only hold places, finest first."""
        zeros = len(self.figures) - len(self.figures.rstrip("0")) if self.units else 0
        return [
            replace(self, units=self.units // 10**count, place=self.place + count)
            for count in range(1, zeros + 1)
        ]

    def is_rounding_of(self, value: Value) -> bool | None:
        return lies_within(value, *self.roundings)

    def is_truncation_of(self, value: Value) -> bool | None:
        size = -value if self.text.startswith(("-", "−")) else value
        beyond = abs(self.value) + self.unit
        return False if size == beyond else lies_within(size, abs(self.value), beyond)

    def corrected(self, value: Value) -> str | None:
        """`value` in this figure's style and to its last place, if that is certain."""
        units = balls.divide(value, self.unit)
        if not abs(units) < 10 ** (len(self.figures) + 20):
            return str(rounded(value, len(self.figures)) or "") or None
        count = balls.whole(balls.floor(balls.add(abs(units), balls.HALF)))
        if count is None:
            return None
        places = -self.place + (self.exponent or 0) + _WORDS[self.word]
        figures = tuple(map(int, str(fmpz(count))))
        number = Decimal((units < 0 and count > 0, figures, -places))
        power = "" if self.exponent is None else f"e{self.exponent}"
        word = " " * self.word.isalpha() + self.word
        return format(number, ",f" if "," in self.text else "f") + power + word

    def first_wrong_digit(self, corrected: str) -> int:
        """Where, counting significant digits, this parts from the figure that it should be."""
        try:
            right = read_figure(corrected)
        except InvalidInput:  # Its exponent is beyond any that is printed.
            return 1
        if right.place != self.place or right.units * self.units <= 0:
            return 1
        if len(right.figures) != len(self.figures):
            return 1
        pairs = enumerate(zip(self.figures, right.figures, strict=True), 1)
        return next((k for k, (ours, theirs) in pairs if ours != theirs), len(self.figures))


def lies_within(value: Value, low: Fraction, high: Fraction) -> bool | None:
    above, below = balls.subtract(value, low), balls.subtract(value, high)
    return True if above >= 0 and below <= 0 else False if above < 0 or below > 0 else None


def read_figure(text: str) -> Figure:
    """Read 0.7492, 74.9%, 1,000, −2.5e-3, 2.5 × 10^-3, 3.1415… or $1.2 million."""
    plain = re.sub(r"(?=[⁻⁰¹²³⁴-⁹])", "^", _NOISE.sub("", text), count=1)
    plain = re.sub(r"^([-+−]?)(?=10(\^|\*\*))", r"\g<1>1*", plain)
    found = _FIGURE.fullmatch(re.sub("[−–]", "-", unicodedata.normalize("NFKC", plain)))
    if not found or abs(int(found["exponent"] or 0)) > MAX_EXPONENT:
        raise InvalidInput(
            f"cannot read {text[:40]!r} as a printed number, such as 0.7492, 74.9%, 1,000 or 2.5e-3"
        )
    whole, _, decimals = found["mantissa"].replace(",", "").partition(".")
    exponent = int(found["exponent"]) if found["exponent"] else None
    units = int(Decimal(found["sign"] + whole + decimals))
    place = (exponent or 0) - len(decimals) + _WORDS[found["word"]]
    return Figure(text.strip(), units, place, exponent, found["word"], bool(found["dots"]))


def figure_of(expr: Expr) -> Figure | None:
    """The printed number that a tree is, if it is one."""
    text = _as_printed(expr)
    try:
        return read_figure(text) if text else None
    except InvalidInput:
        return None


def _as_printed(expr: Expr) -> str | None:
    match expr:
        case tree.Number(value, text):
            return text or str(fmpq(*value.as_integer_ratio()))
        case tree.Neg(operand) if inner := _as_printed(operand):
            return "-" + inner
        case tree.Mul((first, tree.Pow(tree.Number(10), exponent))) if inner := _as_printed(first):
            return f"{inner} × 10^{as_fraction(exponent)}"
    return None
