"""Evaluating a closed expression to correctly rounded digits, and checking a printed figure."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Literal, TypeVar

from derivations.formulas import Formula, read
from derivations.precision_check import Reading, verdict_on
from derivations.report import Finding, Verdict
from numeric.balls import Value
from numeric.digits import Digits, check_digits, rising_bits, rounded
from numeric.enclosure import Diverges, Undefined, Unsupported, enclose
from numeric.precision import flint_precision
from numeric.printed import figure_of, read_figure
from symbolic.errors import InvalidInput
from symbolic.notation import tree
from symbolic.notation.traversal import free_symbols
from symbolic.notation.tree import Expr

_T = TypeVar("_T")


class NoDigits(InvalidInput):
    """The expression may have a value, but its digits could not be established."""


def evaluate(
    expr: Formula,
    digits: int = 15,
    *,
    engine: Literal["arb", "mpmath"] = "arb",
    timeout: float | None = None,
) -> Digits:
    check_digits(digits)
    closed = _closed(expr)
    try:
        return _settle(closed, digits, partial(_digits, digits))
    except (Undefined, Diverges) as error:
        raise InvalidInput(str(error)) from None


def _digits(digits: int, value: Value, certified: bool) -> Digits | None:
    return rounded(value, digits, certified=certified)


def judge_printed(expr: Formula, printed: Expr | str, *, approximate: bool = False) -> Finding:
    """Whether `printed` is right for `expr` at its own precision. `approximate` is for ≈."""
    closed = _closed(expr)
    figure = read_figure(printed) if isinstance(printed, str) else figure_of(printed)
    if figure is None:
        raise InvalidInput(f"{printed} is not a printed number")
    reading = Reading.APPROXIMATELY if approximate else Reading.EQUALS
    try:
        return _settle(
            closed, len(figure.figures) + 6, partial(verdict_on, closed, figure, reading)
        )
    except (Undefined, Diverges, NoDigits) as error:
        return Finding(Verdict.UNDECIDED, str(error), printed=figure.text)


def _closed(formula: Formula) -> Expr:
    expr = read(formula)
    if isinstance(expr, tree.Condition):
        raise InvalidInput(f"{expr} is a claim, not a number; use prove for it")
    if free := sorted(free_symbols(expr)):
        raise InvalidInput(f"no value for the free symbol{'s' * (len(free) > 1)} {', '.join(free)}")
    return expr


def _settle(expr: Expr, digits: int, conclude: Callable[[Value, bool], _T | None]) -> _T:
    with suppress(Unsupported):
        for bits in rising_bits(digits):
            with flint_precision(bits):
                if (result := conclude(enclose(expr, {}, bits), True)) is not None:
                    return result
    raise NoDigits(f"cannot establish the digits of {expr}")
