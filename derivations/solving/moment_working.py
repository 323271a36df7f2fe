"""The working for a moment of a process. Each line is a claim that the judge can prove of it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from derivations.judging.moment_formulas import NoClosedForm, closed_form_of, holds
from symbolic.errors import Unsupported
from symbolic.processes.field import NIL, Powers, Value, monomial_at, replaced
from symbolic.processes.matrices import blocks
from symbolic.processes.model import STEP_NUMBER, Draw, Model, state_symbol
from symbolic.processes.moment import Moment, Question, own_arguments, shown_mean
from symbolic.processes.moment_solutions import MAX_STATES
from symbolic.processes.rewriting import relevant_part, with_logarithms
from symbolic.processes.step_outcomes import expectation, outcomes
from symbolic.processes.system import Limits, Row, System, Unknown, derive
from symbolic.processes.writing import sum_of, tree
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.domain import negation
from symbolic.statements.goal import Goal
from symbolic.tree.building import call, equal, indicator, minus, plus, power, times
from symbolic.tree.nodes import (
    INFINITY,
    ONE,
    ZERO,
    Expr,
    Indexed,
    Mul,
    Property,
    Relation,
    Symbol,
    all_of,
)
from symbolic.tree.traversal import free_symbols, fresh_symbol, substitute

MAX_RECURRENCES, MAX_BRANCHES = 8, 6

Kind = Literal["step", "recurrence", "start", "solution"]


@dataclass(frozen=True)
class WorkingLine:
    kind: Kind
    reason: str
    claim: Relation
    given: tuple[Expr, ...] = ()
    """To be assumed as well, when it is judged."""


def moment_working(
    node: Moment,
    assumptions: Assumptions,
    names: Mapping[str, str] | None = None,
    first: int = 0,
    earlier: Sequence[Moment] = (),
) -> tuple[WorkingLine, ...]:
    """The one-step conditional expectations, the recurrences, their starts, and their solutions.

    The variable x after k steps prints as `names[x]` with the index k + `first`. The last line is
    the closed form of `node`; where the recurrences are many, it is the only one. Those of
    the `earlier` moments are not shown again. Raises `NoClosedForm`.
    """
    last = equal(node, closed_form_of(node, assumptions).formula)
    lines: list[WorkingLine] = []
    with suppress(Unsupported, NoClosedForm):
        lines = list(_Working(node, assumptions, names or {}, first).lines(earlier))
    reason = (
        "the limit of the solution" if node.question.after == INFINITY else "solve the recurrence"
    )
    if node.question.kind == "Var":
        reason = "the mean square less the squared mean"
    elif node.question.kind == "Cov":
        reason = "the mean of the product, less the product of the means"
    return (*lines, WorkingLine("solution", reason, last))


class _Working:
    def __init__(
        self, node: Moment, assumptions: Assumptions, names: Mapping[str, str], first: int
    ) -> None:
        self.question, self.assumptions, self.first = node.question, assumptions, first
        model, extended = self.question.model, with_logarithms(self.question)
        self.system: System = derive(
            extended.model, extended.products(), Limits(self._decide, MAX_STATES)
        )
        self.names = {state_symbol(v).name: names.get(v, v) for v in model.variables}
        self.logs = {
            state_symbol(f"log {v}").name: call("log", state_symbol(v)) for v in model.variables
        }
        if self.system.model != extended.model:
            raise Unsupported("its recurrences are of another process")
        taken = free_symbols(all_of(node, *assumptions.facts)) | assumptions.integers
        self.k = fresh_symbol("k", taken | {*self.names.values()})
        self.done, self.number = minus(self.k, first), plus(self.k, 1 - first)
        self.given = Property("integer", (self.k,)), self.k >= first
        self.now: dict[str, Expr] = {
            name: fresh_symbol(f"{shown}_{self.k}", taken) for name, shown in self.names.items()
        }

    def _decide(self, test: Expr) -> bool:
        for truth, condition in (True, test), (False, negation(test)):
            if holds(Goal(condition, self.assumptions)):
                return truth
        raise Unsupported(f"it depends on whether {test}")

    def lines(self, earlier: Sequence[Moment]) -> Iterator[WorkingLine]:
        system = self.system
        rows = {unknown: system.rows[unknown] for unknown in system.needed()}
        unknowns = [u for block in blocks(rows) for u in block if self._quantity(u) != ONE]
        if len(unknowns) > MAX_RECURRENCES:
            return
        solved = {replace(moment.question, after=ZERO) for moment in earlier}
        fresh = [u for u in unknowns if self._question(u) not in solved] or unknowns
        for state, monomial in fresh:
            if monomial and not system.known:
                yield from self._steps(monomial, rows[state, monomial])
        for state in range(len(system.states)) if system.known else ():
            for unknown in fresh:
                if row := {u: c for u, c in rows[unknown].items() if u[0] == state}:
                    claim = equal(self._after_one_step(unknown, state), self._outcome(row))
                    yield WorkingLine("step", "one step from this state", claim, self.given)
        for unknown in fresh:
            terms = [self._term(c, self._mean(u, self.done)) for u, c in rows[unknown].items()]
            claim = equal(self._mean(unknown, self.number), sum_of(terms))
            yield WorkingLine("recurrence", "take expectations", claim, self.given)
        for unknown in fresh:
            claim = equal(self._mean(unknown, ZERO), tree(system.initial.get(unknown, NIL)))
            yield WorkingLine("start", "before the first step", claim)
        after, given = self.question.after, tuple[Expr, ...]()
        if after == INFINITY:
            after, given = self.done, self.given
        for mean in (self._mean(unknown, after) for unknown in fresh):
            if isinstance(mean, Moment) and mean.question != self.question:
                formula = closed_form_of(mean, self.assumptions.given(*given)).formula
                yield WorkingLine("solution", "solve the recurrence", equal(mean, formula), given)

    def _steps(self, monomial: Powers, row: Row) -> Iterator[WorkingLine]:
        mean = self._after_one_step((0, monomial), 0)
        with suppress(Unsupported):
            branches = [
                Mul((self._written(self._tree(chance)), self._written(value)))
                for value, chance in self._branches(monomial).items()
                if value != ZERO and chance != 0
            ]
            if 1 < len(branches) <= MAX_BRANCHES:
                reason = "each outcome of a step, times its chance"
                yield WorkingLine("step", reason, equal(mean, sum_of([*branches])), self.given)
        reason = "average over the draws of one step"
        yield WorkingLine("step", reason, equal(mean, self._outcome(row)), self.given)

    def _branches(self, monomial: Powers) -> dict[Expr, Value]:
        """Each value that the monomial may take next, with its chance."""
        system, found = self.system, dict[Expr, Value]()
        draws = [line for line in system.model.lines if isinstance(line, Draw)]
        coins = [draw.name for draw in draws if draw.family in ("Bernoulli", "Categorical")]
        for path, news in outcomes(system.path_from(0), draws, system.model.updates, coins):
            after = path.with_values(dict(zip(system.names, news, strict=False)))
            values = {place: after.value(system.field.trees[place]) for place, _ in monomial}
            chance, product = expectation(path, path.chance), monomial_at(monomial, values)
            if chance != path.chance:
                raise Unsupported("its chances depend on a draw")
            mean = expectation(path, product)
            plain = times(*(power(self._tree(values[place]), count) for place, count in monomial))
            value = plain if mean == product else self._tree(mean)
            found[value] = found.get(value, NIL) + chance
        return found

    def _product(self, monomial: Powers) -> Expr:
        powers = (power(self.system.field.trees[place], count) for place, count in monomial)
        return substitute(times(*powers), self.logs)

    def _quantity(self, unknown: Unknown) -> Expr:
        pairs = zip(self.system.known, self.system.states[unknown[0]], strict=True)
        tests = [equal(Symbol(name), tree(value)) for name, value in pairs]
        return times(self._product(unknown[1]), indicator(all_of(*tests)) if tests else ONE)

    def _tree(self, value: Value, *, in_sum: bool = False) -> Expr:
        """For the step that follows the state with index k."""
        number = self.system.field.atom(self.k) + (1 - self.first)
        written = tree(replaced(value, {self.system.clock: number}), in_sum=in_sum)
        return substitute(written, {STEP_NUMBER.name: self.number})

    def _written(self, expr: Expr) -> Expr:
        return substitute(substitute(expr, self.logs), self.now)

    def _term(self, coefficient: Value, factor: Expr) -> Expr:
        return times(self._written(self._tree(coefficient, in_sum=True)), factor)

    def _outcome(self, row: Row) -> Expr:
        return sum_of([self._term(c, self._written(self._product(m))) for (_, m), c in row.items()])

    def _question(self, unknown: Unknown) -> Question:
        return self._moment(self.question.model, self._quantity(unknown), ZERO, ZERO).question

    def _mean(self, unknown: Unknown, after: Expr) -> Expr:
        if (quantity := self._quantity(unknown)) == ONE:
            return ONE
        return self._moment(self.question.model, quantity, after, plus(after, self.first))

    def _after_one_step(self, unknown: Unknown, state: int) -> Moment:
        """The process started afresh from the state after k steps, and run for one."""
        values = self.system.values_in(state)
        start = tuple(self._written(self._tree(values[name])) for name in self.names)
        model = self.question.model.at({STEP_NUMBER.name: plus(STEP_NUMBER, self.done)})
        known = [equal(self.now[name], tree(values[name])) for name in self.system.known]
        only = next(iter(self.now.values())) if len(self.now) == 1 else Symbol(f"state_{self.k}")
        quantity, given = self._quantity(unknown), all_of(*known) if known else only
        return self._moment(replace(model, start=start), quantity, ONE, plus(self.k, 1), given)

    def _moment(
        self, model: Model, quantity: Expr, after: Expr, index: Expr, given: Expr | None = None
    ) -> Moment:
        question = Question(relevant_part(model, [quantity]), "E", (quantity,), after)
        terms: dict[str, Expr] = {
            name: Indexed(shown, (index,)) for name, shown in self.names.items()
        }
        return Moment(
            question, own_arguments(question), shown_mean(substitute(quantity, terms), given)
        )
