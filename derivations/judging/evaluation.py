"""Evaluating a closed expression to correctly rounded digits, and checking a printed figure."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Literal, TypeAlias, TypeVar

from derivations.judging import approximations
from derivations.judging.approximations import Approximation, NoFiniteValue
from derivations.model.formulas import Formula, read
from numeric.certified import balls
from numeric.certified.balls import Value
from numeric.certified.failures import Diverges, Undefined, Unsupported
from numeric.certified.precision import flint_precision
from numeric.digits.rounding import Digits, check_digits, rounded, with_imaginary_part
from symbolic.budget import OutOfTime, seconds_left, time_limit
from symbolic.errors import InvalidInput
from symbolic.processes.moment import moments_in
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.implicit_sorts import has_other_sorts
from symbolic.tree import nodes as tree
from symbolic.tree.building import equal
from symbolic.tree.nodes import Expr
from symbolic.tree.traversal import free_symbols

if TYPE_CHECKING:  # Digits alone need no verdict, so the gates load only with a figure to judge.
    from derivations.judging.precision_check import Reading
    from derivations.model.report import Finding

__all__ = ["Digits", "NoDigits", "check_figure", "evaluate", "judge_printed", "proved_digits"]

Engine: TypeAlias = Literal["arb", "mpmath"]
_T = TypeVar("_T")
_Route: TypeAlias = Callable[[Expr, int], Iterator[Approximation]]

_ROUTES: dict[str, _Route] = {
    "arb": approximations.all_approximations,
    "mpmath": approximations.mpmath_approximations,
}
_IN_PROCESS_DIGITS = 2000
"""Past this, one call into Arb may outlast any time limit, so the work goes to another process."""
_IN_PROCESS_SECONDS = 3


class NoDigits(InvalidInput):
    """The expression may have a value, but its digits could not be established."""


def evaluate(
    expr: Formula, digits: int = 15, *, engine: Engine = "arb", timeout: float | None = None
) -> Digits:
    """The value of a closed expression, correctly rounded to so many significant digits.

    >>> evaluate("Integral(exp(-x**2), (x, 0, oo))", digits=20)
    0.88622692545275801365

    Raises `InvalidInput` if there is no value, or if its digits cannot be established within
    `timeout` seconds: by default a minute, and more as the square of the digits.
    """
    if not _is_of_other_sorts(formula := read(expr)):
        return _concluded(formula, digits, _digits, engine, timeout)
    from derivations.judging.complex_digits import real_parts  # Real numbers do without it.

    parts = real_parts(_closed(formula))
    real, imag = (_concluded(part, digits, _digits, engine, timeout) for part in parts)
    return with_imaginary_part(real, imag)


def _is_of_other_sorts(expr: Expr) -> bool:
    return has_other_sorts(expr, Assumptions())


def proved_digits(expr: Formula, digits: int) -> tuple[Digits, Finding | None]:
    """The digits, and if they are certified, the finding that they are the right rounding."""
    return _concluded(expr, digits, _digits_with_proof, "arb", None)


def _concluded(
    expr: Formula,
    digits: int,
    conclude: Callable[[Expr, int, Value, bool], _T | None],
    engine: Engine,
    timeout: float | None,
) -> _T:
    check_digits(digits)
    closed = _closed(expr)
    try:
        plain = _plain(closed)
        return _settle(plain, digits, partial(conclude, plain, digits), engine, timeout)
    except Undefined as error:
        raise InvalidInput(f"{closed} is undefined: {error}") from None
    except (Diverges, NoFiniteValue) as error:
        raise InvalidInput(str(error)) from None


def _digits(expr: Expr, digits: int, value: Value, certified: bool) -> Digits | None:
    return rounded(value, digits, certified=certified)


def _digits_with_proof(
    expr: Expr, digits: int, value: Value, certified: bool
) -> tuple[Digits, Finding | None] | None:
    from derivations.judging.precision_check import rounds_to
    from numeric.digits.printed import read_figure

    if (number := rounded(value, digits, certified=certified)) is None:
        return None
    if not certified:
        return number, None
    found = rounds_to(expr, value, read_figure(number.text), "a rigorous enclosure rounds to it")
    return (number, found) if found else None


def judge_printed(expr: Formula, printed: Expr | str, *, approximate: bool = False) -> Finding:
    """Whether `printed` is right for `expr`, at its own precision, after = or, if so said, ≈."""
    from derivations.judging.precision_check import Reading

    return check_figure(expr, printed, Reading.APPROXIMATELY if approximate else Reading.EQUALS)


def check_figure(
    expr: Formula,
    printed: Expr | str,
    reading: Reading,
    *,
    engine: Engine = "arb",
    timeout: float | None = None,
) -> Finding:
    from derivations.judging.precision_check import EXTRA_DIGITS, Reading, verdict_on
    from derivations.judging.refutation_gate import refuted
    from derivations.model.report import Finding, Verdict
    from numeric.digits.printed import figure_of, read_figure
    from numeric.witnesses.witness import Witness
    from symbolic.statements.elaboration import elaborate

    closed = _closed(expr)
    figure = read_figure(printed) if isinstance(printed, str) else figure_of(printed)
    if figure is None:
        raise InvalidInput(f"{printed} is not a printed number")
    check_digits(len(figure.figures))
    plain = _plain(closed)
    conclude = partial(verdict_on, plain, figure, reading)
    try:
        finding = _settle(plain, len(figure.figures) + EXTRA_DIGITS, conclude, engine, timeout)
    except (Undefined, Diverges, NoFiniteValue, NoDigits) as error:
        finding = Finding(Verdict.UNDECIDED, str(error))
        if isinstance(error, Diverges):
            finite = elaborate(equal(plain, figure.value), Assumptions())
            if found := refuted(finite, Witness(ladder=(64,)), lambda goal: False):
                finding = replace(found, how=str(error), witness=None, sides=None)
    relation = "==" if reading == Reading.EQUALS else "~="
    return replace(finding, claim=f"{closed} {relation} {figure.text}", printed=figure.text)


def _closed(formula: Formula) -> Expr:
    expr = read(formula)
    if isinstance(expr, tree.Condition):
        raise InvalidInput(f"{expr} is a claim, not a number; use prove for it")
    if free := sorted(free_symbols(expr) - {"I"}):
        raise InvalidInput(f"no value for the free symbol{'s' * (len(free) > 1)} {', '.join(free)}")
    return expr


def _plain(expr: Expr) -> Expr:
    """With the moments of processes worked out."""
    if _is_of_other_sorts(expr):
        from derivations.judging.complex_digits import real_parts

        real, imag = real_parts(expr)
        if imag != tree.ZERO:
            raise InvalidInput(f"{expr} may not be real; ask for its re(…) or its im(…)")
        return real
    if not moments_in(expr):
        return expr
    from derivations.judging.moment_values import resolve_moments

    return resolve_moments(expr)


def _settle(
    expr: Expr,
    digits: int,
    conclude: Callable[[Value, bool], _T | None],
    engine: Engine,
    timeout: float | None,
) -> _T:
    """What `conclude` makes of the first approximation that is good enough for it."""
    if engine not in _ROUTES:
        raise InvalidInput(f"the engine is 'arb' or 'mpmath', not {engine!r}")
    if timeout is not None and not 0 < timeout < math.inf:
        raise InvalidInput(f"the timeout must be a positive number of seconds, not {timeout!r}")
    seconds = min(timeout or 60 + (digits / 10) ** 2, seconds_left())
    search = partial(_search, expr, digits, conclude)
    if engine == "arb" and digits <= _IN_PROCESS_DIGITS:
        with suppress(NoDigits):
            return search(approximations.quick_approximations, min(seconds, _IN_PROCESS_SECONDS))
    from derivations.workers.pool import Stopped, run_limited

    (result,) = run_limited([partial(search, _ROUTES[engine], seconds)], seconds + 1)
    if isinstance(result, Stopped):
        raise NoDigits(f"cannot establish the digits of {expr}: {result.reason}")
    return result


def _search(
    expr: Expr,
    digits: int,
    conclude: Callable[[Value, bool], _T | None],
    route: _Route,
    seconds: float,
) -> _T:
    known = "no method gave a value that can be trusted"
    try:
        with time_limit(seconds):
            for value, bits, certified in route(expr, digits):
                with flint_precision(bits):
                    if (result := conclude(value, certified)) is not None:
                        return result
                    if balls.is_finite(value):
                        within = balls.ball(value).str(min(digits + 2, 30), more=True)
                        known = f"it {'lies' if certified else 'seems to lie'} in {within}"
    except Unsupported as error:
        known = str(error)
    except OutOfTime:
        known = f"time ran out after {seconds:.3g} s"
    if route is approximations.mpmath_approximations:
        known += "; the arb engine may do better"
    raise NoDigits(f"cannot establish the digits of {expr}: {known}")
