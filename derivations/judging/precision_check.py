"""The verdict on a printed figure, given an enclosure of the true value."""

from dataclasses import replace
from decimal import Decimal
from enum import Enum, auto
from fractions import Fraction

from flint import ctx

from derivations.judging.proof_gate import proved_at
from derivations.judging.refutation_gate import refuted_at
from derivations.model.report import Finding, Verdict
from numeric.certified import balls
from numeric.certified.balls import Value
from numeric.digits.printed import Figure
from numeric.digits.rounded_inputs import may_reach, with_unknown_inputs
from numeric.digits.rounding import rounded
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr
from symbolic.tree.traversal import walk

EXTRA_DIGITS = 4
"""How many more digits of the true value are shown than were printed."""
_VALUE = tree.Symbol("value")


class Reading(Enum):
    """What a whole number claims. A decimal is always a rounding."""

    EQUALS = auto()  # To be exact, unless it rounds arithmetic on printed numbers.
    ROUNDS = auto()  # To be the nearest whole number.
    APPROXIMATELY = auto()  # That, or to end in zeros that only hold places.


def verdict_on(
    expr: Expr, figure: Figure, reading: Reading, value: Value, certified: bool
) -> Finding | None:
    """None if the enclosure `value` of `expr` is too wide to tell."""
    finding = _compare(expr, figure, reading, value)
    if finding is None:
        return None
    if not certified:
        agrees = finding.verdict in (Verdict.PROVED, Verdict.TESTED)
        how = f"{finding.how}, going by an uncertified value"
        finding = Finding(Verdict.TESTED if agrees else Verdict.UNDECIDED, how)
    return replace(finding, printed=figure.text, actual=_shown(value, figure))


def rounds_to(expr: Expr, value: Value, figure: Figure, how: str) -> Finding | None:
    """Proved, if all of the enclosure `value` of `expr` rounds to the figure."""
    return _between(expr, value, *figure.roundings, how)


def _between(expr: Expr, value: Value, low: Fraction, high: Fraction, how: str) -> Finding | None:
    return proved_at(
        _within(_VALUE, low, high), {_VALUE.name: value}, how, shown=_within(expr, low, high)
    )


def _within(expr: Expr, low: Fraction, high: Fraction) -> Expr:
    return tree.all_of(tree.as_expr(low) <= expr, expr <= high)


def _outside(value: Value, low: Fraction, high: Fraction, how: str) -> Finding | None:
    return refuted_at(_within(_VALUE, low, high), {_VALUE.name: value}, how)


def _compare(expr: Expr, figure: Figure, reading: Reading, value: Value) -> Finding | None:
    if balls.subtract(value, figure.value) == 0:
        return _between(expr, value, figure.value, figure.value, "exact")
    has_decimals = bool(with_unknown_inputs(expr)[1])
    if figure.is_integer and reading == Reading.EQUALS and not has_decimals:
        return _compare_exactly(expr, figure, value)

    is_loose = figure.is_integer and reading == Reading.APPROXIMATELY
    readings = [figure, *(figure.without_zeros() if is_loose else [])]
    answers = [each.is_rounding_of(value) for each in readings]
    if True in answers:
        met = readings[answers.index(True)]
        nearest = f" to the nearest 1{'0' * met.place}" if met.place != figure.place else ""
        return rounds_to(expr, value, met, "correctly rounded" + nearest)
    # To cut 199 down to 100 is no way of printing it.
    cuts = [x.is_truncation_of(value) for x in readings if x is figure or len(x.figures) > 1]
    right = figure.corrected(value)
    if None in answers + cuts or right is None:
        return None
    if True in cuts and figure.goes_on:
        unit = readings[cuts.index(True)].unit
        ends = sorted([figure.value, figure.value + (unit if value > 0 else -unit)])
        return _between(expr, value, ends[0], ends[1], "these are its first digits")
    if True in cuts:
        return Finding(Verdict.TESTED, f"truncated; correctly rounded it is {right}")
    if figure.is_integer and reading == Reading.ROUNDS:
        rounder = [
            x.is_rounding_of(value) for x in figure.without_zeros() if x.figures.rstrip("0")[1:]
        ]
        if True in rounder:
            how = f"right if its zeros only hold places; in full it is {right}"
            return Finding(Verdict.TESTED, how)
    if has_decimals and may_reach(expr, *readings[-1].roundings, ctx.prec):
        return Finding(Verdict.TESTED, f"explained by rounded inputs; as printed they give {right}")
    return _outside(value, *figure.roundings, _wrong(figure, right))


def _compare_exactly(expr: Expr, figure: Figure, value: Value) -> Finding | None:
    is_rounding, right = figure.is_rounding_of(value), figure.corrected(value)
    if is_rounding is None or not balls.sign(balls.subtract(value, figure.value)):
        return None
    if not is_rounding:
        return _outside(value, *figure.roundings, _wrong(figure, right)) if right else None
    # People write 2119 × 1458/4223 = 732 and mean no harm, but 7/2 = 4 is a mistake.
    if len(figure.figures) > 1 and all(map(_is_arithmetic, walk(expr))):
        return Finding(Verdict.TESTED, f"rounded to a whole number from {_shown(value, figure)}")
    gap = rounded(abs(balls.subtract(value, figure.value)), 2)
    how = f"not exactly {figure.text}: it is off by {gap}"
    return _outside(value, figure.value, figure.value, how) if gap else None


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
