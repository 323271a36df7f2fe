"""Solvers whose answers are proved before they are returned.

Each reads its formulas, and has a worker run its twin in `answers`. An answer is a tree, or a
SymPy expression in the caller's own symbols if the question was one.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Literal

from derivations.judging.prove import check_timeout
from derivations.model.formulas import Formula, read, read_condition
from derivations.model.worked import Working
from derivations.solving.questions import Question, quantity, sorted_names, variable
from derivations.solving.solving_task import SECONDS, answer
from symbolic.errors import InvalidInput
from symbolic.propose.subjects import Case
from symbolic.statements.elaboration import linked
from symbolic.tree.nodes import INFINITY, Condition, Optimum

__all__ = ["Case", "argmax", "argmin", "closed_form", "conditions_for", "solve_for", "steps"]

Over = Formula | tuple[Formula, Formula, Formula]
"""A name, for the whole real line, or (name, lower, upper)."""


def steps(
    formula: Formula,
    assume: Iterable[Formula] = (),
    integers: Iterable[Formula] = (),
    *,
    solve_for: Formula = None,
    timeout: float = SECONDS,
) -> Working:
    """Work out a quantity or an optimum, or solve an equation or a comparison, line by line.

    >>> print(steps("Limit((1 - cos(x))/x^2, x, 0)"))
    Limit((1 - cos(x))/x**2, x, 0)
      == Limit((1 - (1 - x**2/2))/x**2, x, 0)  [the leading terms of the series]
      == 1/2  [cancel]
    """
    check_timeout(timeout)
    question, subject = Question.about([formula, solve_for], assume, integers), read(formula)
    unknown = None if solve_for is None else variable(solve_for)
    if unknown is not None and not isinstance(subject, Condition):
        raise InvalidInput(f"{subject} is not an equation, so it cannot be solved for {unknown}")
    task = f"{'solve' if isinstance(subject, Condition) else 'work out'} {subject}"
    work: Working = answer(
        task, "answers:working_of", subject, unknown, question.assumptions, seconds=timeout
    )
    return replace(
        work, own={**sorted_names(subject, question.assumptions), **(question.own or {})}
    )


def argmin(
    expr: Formula, over: Over, *, assume: Iterable[Formula] = (), integers: Iterable[Formula] = ()
) -> tuple[Case, ...]:
    """Where `expr` is least, with one case for each range of the parameters.

    >>> [str(case) for case in argmin("p*(a - q)", over=("p", 0, 1))]
    ['0 if a > q', '1 if a < q', 'any point if a == q']
    """
    return _optimisers("argmin", expr, over, assume, integers)


def argmax(
    expr: Formula, over: Over, *, assume: Iterable[Formula] = (), integers: Iterable[Formula] = ()
) -> tuple[Case, ...]:
    """Where `expr` is greatest, with one case for each range of the parameters."""
    return _optimisers("argmax", expr, over, assume, integers)


def conditions_for(
    claim: Formula, *, assume: Iterable[Formula] = (), integers: Iterable[Formula] = ()
) -> Any:
    """A condition on the signs of its factors that is equivalent to the comparison `claim`."""
    question, comparison = Question.about([claim], assume, integers), read_condition(claim)
    return question.ask(
        f"find the conditions for {comparison}", "answers:equivalent_condition", comparison
    )


def closed_form(
    expr: Formula, *, assume: Iterable[Formula] = (), integers: Iterable[Formula] = ()
) -> Any:
    """`expr` with its sums, products, limits, derivatives, integrals and moments worked out."""
    question, subject = Question.about([expr], assume, integers), quantity(expr)
    return question.ask(f"find a closed form of {subject}", "answers:closed_form_of", subject)


def solve_for(
    equation: Formula,
    name: Formula,
    *,
    assume: Iterable[Formula] = (),
    integers: Iterable[Formula] = (),
) -> Any:
    """The one value of `name` that meets the equation and the assumptions."""
    question, claim = Question.about([equation, name], assume, integers), read_condition(equation)
    return question.ask(f"solve {claim} for {name}", "answers:solution_of", claim, variable(name))


def _optimisers(
    kind: Literal["argmin", "argmax"],
    expr: Formula,
    over: Over,
    assume: Iterable[Formula],
    integers: Iterable[Formula],
) -> tuple[Case, ...]:
    bounds = over if isinstance(over, tuple | list) else (over, -INFINITY, INFINITY)
    if len(bounds) != 3:
        raise InvalidInput(f"over={over!r} should be a name, or (name, lower, upper)")
    body, lower, upper = map(read, (expr, *bounds[1:]))
    if any(isinstance(part, Condition) for part in (body, lower, upper)):
        raise InvalidInput(f"{kind} takes quantities, not claims")
    question = Question.about([expr, *bounds], assume, integers)
    optimum, known = linked(
        Optimum(body, variable(bounds[0]), kind, lower, upper), question.assumptions
    )
    return tuple(
        Case(
            question.answered(case.condition),
            None if case.point is None else question.answered(case.point),
        )
        for case in answer(f"find {optimum}", "answers:optimisers_in_range", optimum, known)
    )
