"""Expectations, variances and covariances of a process, as formulas."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import field, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Literal

from derivations.model.formulas import Formula, read, read_condition
from derivations.processes.definition import read_values
from derivations.processes.operands import model_of, tree_of
from symbolic.errors import InvalidInput
from symbolic.processes.moment import Moment, Question, own_arguments
from symbolic.processes.rewriting import relevant_part
from symbolic.statements.assumptions import Assumptions
from symbolic.tree.nodes import node_class
from symbolic.tree.traversal import free_symbols, substitute

if TYPE_CHECKING:
    from numeric.digits.rounding import Digits
    from numeric.processes.simulation.statistics import Estimate
    from symbolic.processes.moment_forms import ClosedForm


@node_class
class ProcessMoment(Moment):
    """What `E`, `Var` and `Cov` give: a formula that can stand inside any other."""

    parameters: frozenset[str] = field(default=frozenset(), compare=False, repr=False)
    """Those of the whole process, also any that cannot affect this moment."""

    def at(self, /, **values: Formula) -> ProcessMoment:
        """The same moment with some of its symbols replaced."""
        trees = read_values(values, free_symbols(self) | self.parameters, str(self))
        return replace(self, arguments=tuple(substitute(a, trees) for a in self.arguments))

    def closed_form(self, assume: Iterable[Formula] = ()) -> ClosedForm:
        """A formula in the parameters, with the conditions under which it holds."""
        from derivations.judging.moment_formulas import closed_form_of
        from derivations.judging.prove import several

        return closed_form_of(self, Assumptions().given(*map(read_condition, several(assume))))

    def exact(self, /, **values: Formula) -> Fraction:
        """The value as a fraction, given values for all the symbols."""
        from derivations.judging.moment_values import exact_value

        return exact_value(self.at(**values))

    def evaluate(self, digits: int = 15, /, **values: Formula) -> Digits:
        """The value correctly rounded, also where it is irrational or too long for `exact`."""
        from derivations.judging.evaluation import evaluate

        return evaluate(self.at(**values), digits)

    def simulate(
        self,
        *,
        runs: int = 100_000,
        seed: int = 0,
        engine: Literal["numpy", "numba"] | None = None,
        workers: int | None = None,
        **values: Formula,
    ) -> Estimate:
        """An estimate, with its standard `error` and an `interval(confidence)`."""
        from derivations.judging.simulating import estimate
        from derivations.model.progress import progress

        with progress("Simulating") as report:
            node = self.at(**values)
            return estimate(node, runs, seed, engine=engine, workers=workers, report=report)


def _moment(
    kind: Literal["E", "Var", "Cov"], values: tuple[Formula, ...], after: Formula, shown: Formula
) -> ProcessMoment:
    if (model := model_of(*values)) is None:
        raise InvalidInput(f"{kind} needs a state variable of a process, as in {kind}(walk.x, ...)")
    quantities = tuple(map(tree_of, values))
    question = Question(relevant_part(model, quantities), kind, quantities, read(after))
    label = None if shown is None else read(shown)
    return ProcessMoment(question, own_arguments(question), label, model.parameters)


def E(quantity: Formula, *, after: Formula, shown: Formula = None) -> ProcessMoment:
    """The mean of a function of the state after so many steps, or its limit if `after` is "oo".

    The mean of a condition is its probability. `shown` is a formula to print in this one's place.
    """
    return _moment("E", (quantity,), after, shown)


def Var(quantity: Formula, *, after: Formula, shown: Formula = None) -> ProcessMoment:
    return _moment("Var", (quantity,), after, shown)


def Cov(first: Formula, second: Formula, *, after: Formula, shown: Formula = None) -> ProcessMoment:
    return _moment("Cov", (first, second), after, shown)
