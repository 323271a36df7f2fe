"""Replaces the moments in a tree by their exact values, given numbers for the parameters."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial

from derivations.judging.moment_formulas import NoClosedForm, holds, with_closed_forms
from numeric.certified.balls import whole
from numeric.certified.enclosure import Diverges, Undefined, enclose
from numeric.processes.exact_chains import (
    EXACT_WORK,
    MAX_STATES,
    ChainValue,
    chain_trend,
    chain_values,
)
from symbolic.errors import InvalidInput, Unsupported
from symbolic.processes.model import STEP_NUMBER
from symbolic.processes.moment import Moment, Question, moments_in
from symbolic.processes.moment_forms import closed_form
from symbolic.processes.step_limits import limit_of
from symbolic.processes.writing import tree
from symbolic.statements.assumptions import Assumptions
from symbolic.tree.nodes import (
    INFINITY,
    ONE,
    ZERO,
    Add,
    Binder,
    Expr,
    Limit,
    Mul,
    Product,
    Sum,
    as_expr,
    as_fraction,
)
from symbolic.tree.traversal import free_symbols, map_children, substitute, transform

FEW_STEPS = 200
FEW_STATES = 1_000
MAX_TERMS = 2_000
PATIENT_WORK = 100 * EXACT_WORK


class NoExactValue(InvalidInput):
    """The moment may exist, but only simulation can reach it."""


def exact_value(node: Moment) -> Fraction:
    resolved = resolve_moments(node, work=PATIENT_WORK)
    if (value := as_fraction(resolved)) is None:
        with suppress(Unsupported, Undefined, Diverges):
            value = enclose(resolved, bits=1 << 14)
    if not isinstance(value, Fraction):
        raise InvalidInput(f"{node} is no fraction, or too long a one; use evaluate() for digits")
    return value


def resolve_moments(expr: Expr, *, states: int = MAX_STATES, work: int = EXACT_WORK) -> Expr:
    """A tree that `enclose` can evaluate. Raises `NoExactValue` or `InvalidStep`."""
    expr = _unrolled(expr, states)
    while nodes := [n for n in moments_in(expr) if not any(map(moments_in, n.arguments))]:
        runs: dict[Question, dict[Moment, int]] = defaultdict(dict)
        values: dict[Moment, Expr] = {}
        for node in nodes:
            question = numeric_question(node)
            if question.after == INFINITY:
                values[node] = _in_the_limit(Limit(node, STEP_NUMBER, INFINITY), states)
            else:
                runs[replace(question, after=ZERO)][node] = steps_of(question)
        for question, counts in runs.items():
            steps = sorted(set(counts.values()))
            found = _values(question, steps, states, work, str(next(reversed(counts))))
            by_steps = dict(zip(steps, found, strict=True))
            values |= {node: by_steps[count] for node, count in counts.items()}
        expr = with_moments(expr, values)
    return expr


def with_moments(expr: Expr, values: Mapping[Moment, Expr]) -> Expr:
    return transform(
        expr, lambda node: values.get(node, node) if isinstance(node, Moment) else node
    )


def numeric_question(node: Moment) -> Question:
    if free := sorted(free_symbols(node)):
        raise InvalidInput(f"{node} needs a value for {', '.join(free)}")
    return node.question


def steps_of(question: Question) -> int:
    if (steps := _whole(question.after)) is None or steps < 0:
        raise InvalidInput(f"the number of steps must be 0, 1, 2, ..., not {question.after}")
    return steps


def _whole(expr: Expr) -> int | None:
    with suppress(Unsupported, Undefined, Diverges):
        return whole(enclose(expr))
    return None


def _unrolled(expr: Expr, states: int) -> Expr:
    """With no moment left that depends on a bound variable."""
    if not isinstance(expr, Binder) or not moments_in(expr.body):
        return map_children(expr, partial(_unrolled, states=states))
    if isinstance(expr, Limit):
        return _in_the_limit(expr, states)
    if isinstance(expr, Sum | Product):
        lower, upper = _whole(expr.lower), _whole(expr.upper)
        if lower is not None and upper is not None and upper - lower < MAX_TERMS:
            counts = ({expr.variable.name: as_expr(count)} for count in range(lower, upper + 1))
            terms = [_unrolled(substitute(expr.body, count), states) for count in counts]
            return Add((ZERO, *terms)) if isinstance(expr, Sum) else Mul((ONE, *terms))
    if any(expr.variable.name in free_symbols(node) for node in moments_in(expr.body)):
        try:
            return with_closed_forms(expr, Assumptions())
        except NoClosedForm as refusal:
            raise NoExactValue(str(refusal)) from None
    return map_children(expr, partial(_unrolled, states=states))


def _valid_formula(question: Question, *, trend: bool = False) -> Expr:
    form = closed_form(question, Assumptions(), holds, trend=trend)
    if form.conditions or form.caveat:
        raise Unsupported("its closed form is not shown to be valid here")
    return form.formula


def _first_of(name: str, *ways: Callable[[], list[Expr]]) -> list[Expr]:
    for way in ways:
        try:
            return way()
        except Unsupported as refusal:
            why = refusal
    raise NoExactValue(f"found no exact value for {name}: {why}. Estimate it with simulate()")


def _values(question: Question, steps: list[int], states: int, work: int, name: str) -> list[Expr]:
    def by_formula() -> list[Expr]:
        return [_valid_formula(replace(question, after=as_expr(count))) for count in steps]

    def by_chain(states: int) -> list[Expr]:
        values = chain_values(question, steps, states=states, work=work)
        if work == PATIENT_WORK and isinstance(values[0], ChainValue):
            with suppress(Unsupported):  # An enclosure can never show two sides to be equal.
                return by_formula()
        return values

    if states <= FEW_STATES:
        return _first_of(name, partial(by_chain, states=states), by_formula)
    quick = [partial(by_chain, states=FEW_STATES)] if steps[-1] <= FEW_STEPS * len(steps) else []
    return _first_of(name, *quick, by_formula, partial(by_chain, states=states))


def _in_the_limit(limit: Limit, states: int) -> Expr:
    def trend(node: Moment) -> Expr:
        question = replace(node.question, after=STEP_NUMBER)
        if question.parameters:
            raise InvalidInput(f"{node} needs a value for {', '.join(question.parameters)}")

        def by_chain(most: int) -> list[Expr]:
            return [tree(chain_trend(replace(question, after=ZERO), most))]

        def by_formula() -> list[Expr]:
            return [_valid_formula(question, trend=True)]

        ways = partial(by_chain, min(states, FEW_STATES)), by_formula, partial(by_chain, states)
        return _first_of(str(node), *ways)[0]

    try:
        return limit_of(limit, trend)
    except Unsupported as refusal:
        raise NoExactValue(f"found no exact value for {limit}: {refusal}") from None
