"""Expectations, variances and covariances of a process, as formulas."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from derivations.formulas import Formula, read
from derivations.processes.values import model_of, tree_of
from symbolic.errors import InvalidInput
from symbolic.processes.moment import Moment, Question, own_arguments


@dataclass(frozen=True, slots=True)
class ProcessMoment(Moment):
    """What `E`, `Var` and `Cov` give: a formula that can stand inside any other."""


def _moment(
    kind: Literal["E", "Var", "Cov"], values: tuple[Formula, ...], after: Formula, shown: Formula
) -> ProcessMoment:
    if (model := model_of(*values)) is None:
        raise InvalidInput(f"{kind} needs a state variable of a process, as in {kind}(walk.x, ...)")
    question = Question(model, kind, tuple(map(tree_of, values)), read(after))
    return ProcessMoment(question, own_arguments(question), None if shown is None else read(shown))


def E(quantity: Formula, *, after: Formula, shown: Formula = None) -> ProcessMoment:
    """The mean of a function of the state after so many steps, or its limit if `after` is "oo".

    The mean of a condition is its probability. `shown` is a formula to print in this one's place.
    """
    return _moment("E", (quantity,), after, shown)


def Var(quantity: Formula, *, after: Formula, shown: Formula = None) -> ProcessMoment:
    return _moment("Var", (quantity,), after, shown)


def Cov(first: Formula, second: Formula, *, after: Formula, shown: Formula = None) -> ProcessMoment:
    return _moment("Cov", (first, second), after, shown)
