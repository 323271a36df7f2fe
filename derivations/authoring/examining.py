"""Checking one step of a derivation. This is the part that runs in a worker."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from fractions import Fraction
from typing import Any

from derivations.authoring.hidden_dependence import without_statistics
from derivations.authoring.parameter_values import as_number, at_odds, at_values, unmet
from derivations.authoring.steps import (
    Comparison,
    Evaluation,
    Parameters,
    Simulation,
    Solution,
    Step,
    posed,
)
from derivations.judging.evaluation import evaluate, judge_printed, proved_digits
from derivations.judging.judge import judge
from derivations.judging.proof_gate import all_proved, proved_at
from derivations.model.report import Finding, Verdict
from numeric.certified.enclosure import Unsupported, enclose
from numeric.digits.printed import figure_of
from numeric.digits.rounding import Digits
from symbolic.errors import InvalidInput
from symbolic.notation.text.parser import parse_text
from symbolic.processes.moment import Moment, moments_in
from symbolic.statements.assumptions import Assumptions
from symbolic.tree.nodes import Call, Expr, Relation, all_of, as_fraction
from symbolic.tree.traversal import free_symbols, substitute

CONFIDENCE = 0.999


def examine(step: Step, values: Mapping[str, Expr], seconds: float) -> list[Finding]:
    """The rows that a step gives, with `values` for the symbols that it takes to be known."""
    try:
        if isinstance(step, Comparison):
            return _comparison(step, values, seconds)
        breaks = unmet if step.parameters is Parameters.ANY else at_odds
        if (broken := breaks(step.assumptions, values)) is not None:
            why = f"it assumes {broken}, which these values do not meet"
            return [Finding(Verdict.SKIPPED, why, step.written)]
        if isinstance(step, Evaluation):
            meant = as_number(step.meant, step.assumptions, values)
            return [_evaluation(step.written, meant, step.digits)[1]]
        meant, assumptions = at_values(step.meant, step.assumptions, values)
        if step.parameters is not Parameters.ANY:
            meant = without_statistics(meant, assumptions)
        if isinstance(step, Simulation):
            return [_simulation(step.written, meant, step.runs)]
        if isinstance(step, Solution):
            from derivations.authoring.carrying_out import carried_out

            return carried_out(step, seconds)
        return [_statement(step, meant, assumptions, seconds)]
    except (InvalidInput, Unsupported) as error:
        return [Finding(Verdict.UNDECIDED, str(error), step.written)]


def digits_of(quantity: Expr, digits: int, engine: Any = "arb") -> tuple[Digits, bool]:
    """A closed quantity's digits, and whether they are all of it: 15.5, not 15.5000."""
    quantity = _resolved(quantity)
    return _without_zeros(quantity, evaluate(quantity, digits=digits, engine=engine))


def _without_zeros(quantity: Expr, number: Digits) -> tuple[Digits, bool]:
    decimal = Decimal(number.text)
    if number.text.endswith("0") and "." in number.text and "e" not in number.text:
        short = Digits(number.text.rstrip("0").removesuffix("."), number.certified)
        with suppress(Unsupported):
            value = enclose(quantity)
            if isinstance(value, Fraction) and value == Fraction(decimal):
                return short, True
    return number, False


def _statement(step: Step, meant: Expr, assumptions: Assumptions, seconds: float) -> Finding:
    is_as_written = meant == step.written
    meant, assumptions = posed(meant, assumptions)
    if step.parameters is Parameters.DEFAULT and (sides := _quantity_and_figure(step, meant)):
        quantity, figure = sides
        if not free_symbols(quantity):
            return replace(judge_printed(_resolved(quantity), figure), statement=step.written)
        if "." in str(figure):
            meant = Relation("~=", quantity, figure)
    finding = judge(meant, assumptions, seconds=seconds)
    if finding.verdict == Verdict.REFUTED and step.at:
        fixed = {name: as_fraction(value) or str(value) for name, value in step.at.items()}
        finding = replace(finding, witness={**fixed, **(finding.witness or {})})
    # A suggestion in other terms than the author's would only puzzle.
    suggestion = finding.suggestion if is_as_written else None
    return replace(finding, statement=step.written, suggestion=suggestion)


def _quantity_and_figure(step: Step, meant: Expr) -> tuple[Expr, Expr] | None:
    """In print, = beside a figure means "to the digits shown"."""
    match step.written, meant:
        case Relation("==", _, figure), Relation(_, quantity, _) if figure_of(figure):
            return quantity, figure
        case Relation("==", figure, _), Relation(_, _, quantity) if figure_of(figure):
            return quantity, figure
    return None


def _resolved(quantity: Expr) -> Expr:
    if not moments_in(quantity):
        return quantity
    from derivations.judging.moment_values import resolve_moments

    return resolve_moments(quantity)


def _evaluation(written: Expr, meant: Expr, digits: int) -> tuple[Digits, Finding]:
    number, finding = proved_digits(meant := _resolved(meant), digits)
    number, whole = _without_zeros(meant, number)
    figure = parse_text(number.text)
    if whole:
        finding = proved_at(Relation("==", meant, figure), {}, "exact arithmetic")
    finding = finding or Finding(Verdict.TESTED, "two methods agree, but there is no enclosure")
    return number, replace(finding, statement=Relation("==" if whole else "~=", written, figure))


def _comparison(step: Comparison, values: Mapping[str, Expr], seconds: float) -> list[Finding]:
    name = step.variable.name
    rows, left_out = {}, []
    for candidate, number in step.candidates.items():
        point = {**values, name: substitute(number, values)}
        if unmet(step.assumptions, point) is None:
            meant = as_number(step.meant, step.assumptions, point)
            rows[substitute(step.written, {name: candidate})] = meant
        else:
            left_out.append(str(candidate))
    if not rows:
        return [Finding(Verdict.SKIPPED, "no candidate meets the assumptions", step.written)]
    numbers = {written: _evaluation(written, meant, step.digits) for written, meant in rows.items()}
    findings = [finding for _, finding in numbers.values()]
    # Rounding keeps order, so only the candidates that round to the least need a closer look.
    lowest = min(Decimal(number.text) for number, _ in numbers.values())
    close = [w for w, (n, _) in numbers.items() if Decimal(n.text) == lowest or not n.certified]
    best, least = close[0], all_proved(findings, "its digits are the lowest")
    for other in close[1:]:
        best = other if _is_lower(rows[other], rows[best], seconds) else best
    if len(close) > 1 or least is None:
        beaten = all_of(*(rows[best] <= meant for meant in rows.values() if meant != rows[best]))
        least = judge(beaten, Assumptions(), seconds=seconds, hints=False)
    statement = Relation("==", Call("Min", tuple(rows)), best)
    note = f"; the assumptions rule out {name} = {' and '.join(left_out)}" if left_out else ""
    return [*findings, replace(least, how=least.how + note, statement=statement, suggestion=None)]


def _is_lower(value: Expr, other: Expr, seconds: float) -> bool:
    """No fixed number of digits tells every two values apart."""
    finding = judge(other <= value, Assumptions(), seconds=seconds, hints=False)
    return finding.verdict == Verdict.REFUTED


def _simulation(written: Expr, meant: Expr, runs: int) -> Finding:
    from derivations.judging.simulating import estimate

    if not isinstance(meant, Moment):
        raise InvalidInput(f"only E, Var or Cov of a process can be simulated, not {written}")
    result = estimate(meant, runs, seed=0)
    lower, upper = result.interval(CONFIDENCE)
    # Two figures of the interval's width, rounded outwards.
    unit = Decimal(1).scaleb(Decimal(upper - lower or 1e-5).adjusted() - 1)
    ends = [
        Decimal(lower).quantize(unit, ROUND_FLOOR),
        Decimal(upper).quantize(unit, ROUND_CEILING),
    ]
    low, high = (parse_text(f"{end:f}") for end in ends)
    how = f"simulation gives {result}; the interval has {CONFIDENCE:.1%} confidence"
    return Finding(Verdict.TESTED, how, all_of(low <= written, written <= high))
