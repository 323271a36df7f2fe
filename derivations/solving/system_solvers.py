"""Solvers for systems, optima in several variables, recurrences, differential equations and series.

As in `solvers`, a worker finds the answer, and it is proved before it is returned.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from derivations.judging.prove import several
from derivations.model.formulas import Formula, read
from derivations.solving.questions import Question, equation, quantity, unknowns_of, variable
from derivations.solving.solving_task import answer
from symbolic.errors import InvalidInput
from symbolic.notation.subscripts import link_subscripts
from symbolic.tree.nodes import ZERO, Apply, Expr, Indexed, Sum, Symbol, all_of
from symbolic.tree.traversal import children, transform

MAX_ORDER = 30
_PRIMES = ("", "_prime", "_prime_prime")


@dataclass(frozen=True)
class Best:
    """A point than which no other is better, and the objective's value there."""

    point: dict[Any, Any]
    value: Any


def solve(
    equations: Formula | Iterable[Formula],
    unknowns: Formula,
    *,
    assume: Iterable[Formula] = (),
    integers: Iterable[Formula] = (),
) -> list[dict[Any, Any]]:
    """Every real solution that meets the assumptions.

    >>> solve(["x + y = a", "x - y = b"], "x, y")
    [{'x': (a + b)/2, 'y': (a - b)/2}]
    """
    given = several(equations)
    question = Question.about([*given, *several(unknowns)], assume, integers)
    system = list(map(equation, given))
    names = unknowns_of(unknowns, all_of(*system))
    task = f"solve {all_of(*system)} for {', '.join(map(str, names))}"
    points = answer(task, "system_answers:solutions_of", system, names, question.assumptions)
    return [_point(point, question) for point in points]


def minimise(
    objective: Formula,
    over: Formula,
    *,
    subject_to: Formula = (),
    assume: Iterable[Formula] = (),
    integers: Iterable[Formula] = (),
) -> Best:
    """The least value, over the variables that meet the equations `subject_to` and `assume`."""
    return _best(1, objective, over, subject_to, assume, integers)


def maximise(
    objective: Formula,
    over: Formula,
    *,
    subject_to: Formula = (),
    assume: Iterable[Formula] = (),
    integers: Iterable[Formula] = (),
) -> Best:
    """The greatest value, over the variables that meet the equations `subject_to` and `assume`."""
    return _best(-1, objective, over, subject_to, assume, integers)


def solve_recurrence(
    recurrence: Formula,
    term: Formula,
    start: Formula,
    *,
    assume: Iterable[Formula] = (),
    integers: Iterable[Formula] = (),
) -> Any:
    """The formula for `term`, such as "a(n)" or "a[n]", from the first index in `start` on.

    >>> print(solve_recurrence("a(n + 1) = 2 a(n) + 1", "a(n)", start="a(0) = 0"))
    2**n - 1
    """
    return _function("recurrence_solved", recurrence, term, start, assume, integers)


def solve_ode(
    ode: Formula,
    function: Formula,
    start: Formula = (),
    *,
    assume: Iterable[Formula] = (),
    integers: Iterable[Formula] = (),
) -> Any:
    """A formula for `function`, such as "y(t)", that meets the equation wherever it is defined.
    It has a constant C_1, C_2 for each condition that `start` leaves out.

    >>> print(solve_ode("y'(t) = -k y(t)", "y(t)", start="y(0) = a"))
    a*exp(-k*t)
    """
    return _function("ode_solved", ode, function, start, assume, integers)


def series(
    expr: Formula,
    name: Formula,
    at: Formula = 0,
    order: int = 6,
    *,
    assume: Iterable[Formula] = (),
    integers: Iterable[Formula] = (),
) -> Any:
    """The terms below `order` in the powers of `name - at`, or of 1/`name` at infinity.

    >>> print(series("log(1 + x)", "x", order=4))
    x - x**2/2 + x**3/3
    """
    if isinstance(order, bool) or not isinstance(order, int) or not 1 <= order <= MAX_ORDER:
        raise InvalidInput(f"the order is a whole number from 1 to {MAX_ORDER}, not {order!r}")
    question, f = Question.about([expr, name, at], assume, integers), quantity(expr)
    given = f, variable(name), quantity(at), order
    return question.ask(f"find the series of {f}", "system_answers:series_of", *given)


def _best(
    sign: int,
    objective: Formula,
    over: Formula,
    subject_to: Formula,
    assume: Formula,
    integers: Formula,
) -> Best:
    question = Question.about([objective, *several(over), *several(subject_to)], assume, integers)
    f, constraints = quantity(objective), list(map(equation, several(subject_to)))
    names = unknowns_of(over, all_of(f, *constraints))
    task = f"{'minimise' if sign > 0 else 'maximise'} {f}"
    given = f, names, constraints, sign, question.assumptions
    point, value = answer(task, "system_answers:best_of", *given)
    return Best(_point(point, question), question.answered(value))


def _point(point: dict[str, Expr], question: Question) -> dict[Any, Any]:
    def key(name: str) -> Any:
        return name if question.own is None else question.answered(Symbol(name))

    return {key(name): question.answered(value) for name, value in point.items()}


def _function(
    twin: str, law: Formula, term: Formula, start: Formula, assume: Formula, integers: Formula
) -> Any:
    called = re.match(r"\s*(\w+)\s*\(", term) if isinstance(term, str) else None
    functions = [called[1] + primes for primes in _PRIMES] if called else []
    match read(term, functions):
        case Apply(name, (Symbol() as x,)) | Indexed(name, (Symbol() as x,)):
            functions = [name + primes for primes in _PRIMES]
        case _:
            raise InvalidInput(f"expected an unknown such as y(t) or a[n], not {term!r}")

    def as_calls(node: Expr) -> Expr:
        if twin == "ode_solved" and isinstance(node, Symbol) and node.name in functions:
            return Apply(node.name, (x,))
        return (
            Apply(name, node.indices) if isinstance(node, Indexed) and node.base == name else node
        )

    given = [law, *several(start)]
    question = Question.about([term, *given], assume, integers)
    stated: list[Expr] = [equation(formula, functions) for formula in given]
    if twin == "recurrence_solved":  # As under a sum, c_n changes with n.
        stated[0] = children(link_subscripts([Sum(stated[0], x, ZERO, ZERO)])[0])[0]
    rule, *first = (transform(fact, as_calls) for fact in stated)
    return question.ask(f"solve {rule}", f"system_answers:{twin}", rule, Apply(name, (x,)), first)
