"""The verdict on a printed figure, given an enclosure of the true value."""

from decimal import Decimal
from enum import Enum, auto
from fractions import Fraction

from flint import ctx

from derivations.model.report import Finding, Verdict
from numeric.certified import balls
from numeric.certified.balls import Value
from numeric.digits.printed import Figure, lies_within
from numeric.digits.rounded_inputs import reach, with_unknown_inputs
from numeric.digits.rounding import rounded
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr
from symbolic.tree.traversal import walk

EXTRA_DIGITS = 4
"""How many more digits of the true value are shown than were printed."""


class Reading(Enum):
    """What a whole number claims. A decimal is always a rounding."""

    EQUALS = auto()  # To be exact, unless it rounds arithmetic on printed numbers.
    ROUNDS = auto()  # To be the nearest whole number.
    APPROXIMATELY = auto()  # That, or to end in zeros that only hold places.


def verdict_on(
    expr: Expr, figure: Figure, reading: Reading, value: Value, certified: bool
) -> Finding | None:
    """None if the enclosure `value` of `expr` is too wide to tell."""
    outcome = _compare(expr, figure, reading, value)
    if outcome is None:
        return None
    verdict, how = outcome
    if not certified:
        verdict = (
            Verdict.TESTED if verdict in (Verdict.PROVED, Verdict.TESTED) else Verdict.UNDECIDED
        )
        how += ", going by an uncertified value"
    return Finding(verdict, how, printed=figure.text, actual=_shown(value, figure))


def _compare(
    expr: Expr, figure: Figure, reading: Reading, value: Value
) -> tuple[Verdict, str] | None:
    if balls.subtract(value, figure.value) == 0:
        return Verdict.PROVED, "exact"
    has_decimals = bool(with_unknown_inputs(expr)[1])
    if figure.is_integer and reading == Reading.EQUALS and not has_decimals:
        return _compare_exactly(expr, figure, value)

    is_loose = figure.is_integer and reading == Reading.APPROXIMATELY
    readings = [figure, *(figure.without_zeros() if is_loose else [])]
    answers = [each.is_rounding_of(value) for each in readings]
    if True in answers:
        place = readings[answers.index(True)].place
        nearest = f" to the nearest 1{'0' * place}" if place != figure.place else ""
        return Verdict.PROVED, "correctly rounded" + nearest
    # To cut 199 down to 100 is no way of printing it.
    cuts = [x.is_truncation_of(value) for x in readings if x is figure or len(x.figures) > 1]
    right = figure.corrected(value)
    if None in answers + cuts or right is None:
        return None
    if True in cuts and figure.goes_on:
        return Verdict.PROVED, "these are its first digits"
    if True in cuts:
        return Verdict.TESTED, f"truncated; correctly rounded it is {right}"
    if figure.is_integer and reading == Reading.ROUNDS:
        rounder = [
            x.is_rounding_of(value) for x in figure.without_zeros() if x.figures.rstrip("0")[1:]
        ]
        if True in rounder:
            return Verdict.TESTED, f"right if its zeros only hold places; in full it is {right}"
    if has_decimals:
        possible = reach(expr, ctx.prec)
        if not balls.is_finite(possible):
            return Verdict.UNDECIDED, f"it should be {right}, unless the inputs were rounded"
        if lies_within(possible, *readings[-1].roundings) is not False:
            return Verdict.TESTED, f"explained by rounded inputs; as printed they give {right}"
    return Verdict.REFUTED, _wrong(figure, right)


def _compare_exactly(expr: Expr, figure: Figure, value: Value) -> tuple[Verdict, str] | None:
    is_rounding, right = figure.is_rounding_of(value), figure.corrected(value)
    if is_rounding is None or not balls.sign(balls.subtract(value, figure.value)):
        return None
    if not is_rounding:
        return (Verdict.REFUTED, _wrong(figure, right)) if right else None
    # People write 2119 × 1458/4223 = 732 and mean no harm, but 7/2 = 4 is a mistake.
    if len(figure.figures) > 1 and all(map(_is_arithmetic, walk(expr))):
        return Verdict.TESTED, f"rounded to a whole number from {_shown(value, figure)}"
    gap = rounded(abs(balls.subtract(value, figure.value)), 2)
    return (Verdict.REFUTED, f"not exactly {figure.text}: it is off by {gap}") if gap else None


def _is_arithmetic(node: Expr) -> bool:
    if isinstance(node, tree.Call):
        return node.function == "sqrt"
    return isinstance(node, tree.Number | tree.Add | tree.Neg | tree.Mul | tree.Div | tree.Pow)


def _wrong(figure: Figure, right: str) -> str:
    k = figure.first_wrong_digit(right)
    ending = "th" if k % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(k % 10, "th")
    return f"wrong from the {k}{ending} digit; it should be {right}"


def _shown(value: Value, figure: Figure) -> str | None:
    """The true value, to a few more digits than were printed if so many are certain."""
    for digits in range(len(figure.figures) + EXTRA_DIGITS, 0, -1):
        if shown := rounded(value, digits):
            is_short = isinstance(value, Fraction) and "e" not in shown.text and "." in shown.text
            if is_short and value == Fraction(Decimal(shown.text)):
                return shown.text.rstrip("0").removesuffix(".")
            return shown.text
    return None
