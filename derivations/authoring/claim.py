"""A claim of a derivation, and the ways to add steps to it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Self

from derivations.authoring.hidden_dependence import untied
from derivations.authoring.moves import Moves
from derivations.authoring.parameter_values import inputs_of
from derivations.authoring.places import calling_place, placing_errors
from derivations.authoring.scope import Scope, listed
from derivations.authoring.steps import (
    Action,
    Comparison,
    Evaluation,
    Parameters,
    Simulation,
    Solution,
    Step,
)
from derivations.model.blocks import Text
from derivations.model.formulas import Formula
from derivations.solving.questions import equation, unknowns_of
from numeric.digits.rounding import check_digits
from symbolic.errors import InvalidInput
from symbolic.notation.text.printer import chain_of
from symbolic.processes.moment import Moment
from symbolic.statements.assumptions import Assumptions
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Condition, Expr, Logic, Optimum, Relation, Symbol
from symbolic.tree.traversal import free_symbols, substitute

Values = Mapping[Formula, Formula]

_MARKS: dict[str, Any] = {
    **{mark: mark for mark in ("==", "!=", "<=", ">=", "~=", "<", ">")},
    "=": "==",
    "≠": "!=",
    "≤": "<=",
    "≥": ">=",
    "≈": "~=",
    r"\approx": "~=",
    r"\leq": "<=",
    r"\geq": ">=",
    r"\neq": "!=",
    r"\le": "<=",
    r"\ge": ">=",
}
_LEADING_MARK = re.compile(r"\s*&?([=!<>~]=|[=<>≠≤≥≈]|\\(?:approx|[lg]eq?|neq)(?![A-Za-z]))")


class Claim(Moves):
    """Made by `Derivation.claim`. Its verdict is that of its weakest step.

    A step is a statement such as "a = b <= c". One that starts with a relation, "= d", carries on
    from the step before. It may come in parts, `step(left, "=", right)`, each of which may be
    text, a number, a SymPy expression or a moment of a process.
    """

    def __init__(
        self,
        claim_id: str,
        text: Text,
        scope: Scope,
        *,
        assume: tuple[Expr, ...],
        uses: tuple[str, ...],
        erratum: bool,
        cited: str = "",
    ) -> None:
        self.id, self.text, self.assume, self.uses = claim_id, text, assume, uses
        self.erratum, self.cited, self.place = erratum, cited, calling_place()
        self.steps: list[Step] = []
        self._scope = scope
        self._last: Expr | None = None
        """What a step that starts with a relation carries on from."""
        self._start: Expr | None = None
        """What the next move acts on, if not on the last line."""
        self._carried: list[Expr] = []
        """What the SymPy symbols of this chain know of themselves."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """A `with` block only sets a claim's steps apart on the page."""

    @placing_errors
    def step(self, *parts: Formula, by: str = "", assume: Formula = ()) -> Self:
        """A step that holds for all values of the symbols that the assumptions allow."""
        return self._state(parts, Parameters.ANY, by, assume, {})

    @placing_errors
    def worked(
        self, *parts: Formula, by: str = "", assume: Formula = (), at: Values | None = None
    ) -> Self:
        """A step about the parameters' current values, or those given by `at`."""
        return self._state(parts, Parameters.CURRENT, by, assume, at)

    @placing_errors
    def printed(self, *parts: Formula, by: str = "") -> Self:
        """A figure or formula as printed for the default parameters: "P_1 ≈ 0.7492"."""
        return self._state(parts, Parameters.DEFAULT, by, (), {})

    @placing_errors
    def same_minimiser(self, objective: Formula, *, by: str = "") -> Self:
        """After an argmin or argmax: another objective, with the same optimisers."""
        if not isinstance(self._last, Optimum):
            raise InvalidInput("the step before must end in argmin(…) or argmax(…)")
        following = replace(self._last, body=self._scope.read(objective))
        statement = Relation("==", self._last, following)
        self._last = following
        self._carried += self._scope.carried([objective])
        return self._add(Step, statement, Parameters.ANY, by, self._carried, {}, objective)

    @placing_errors
    def cases(self, cases: Mapping[Formula, Formula], *, by: str = "") -> Self:
        """A statement for each condition. That the conditions cover everything is checked too."""
        conditions = tuple(map(self._scope.read_condition, cases))
        carried = self._scope.carried([*cases, *cases.values()])
        for condition, statement in zip(conditions, cases.values(), strict=True):
            stated = self._scope.read_condition(statement)
            implication = (
                stated if condition == tree.TRUE else Logic("implies", (condition, stated))
            )
            self._add(Step, implication, Parameters.ANY, by, carried, {}, statement)
        if not conditions:
            raise InvalidInput("give at least one case")
        self._last = None
        if conditions == (tree.TRUE,):
            return self
        covered = Logic("or", conditions) if conditions[1:] else conditions[0]
        return self._add(Step, covered, Parameters.ANY, "no other case", carried, {})

    @placing_errors
    def start(self, formula: Formula) -> Self:
        """The first line for the moves that follow: a quantity, an equation or a comparison."""
        self._start = self._scope.read(formula)
        self._last = None if isinstance(self._start, Condition) else self._start
        self._carried = self._scope.carried([formula])
        return self

    @placing_errors
    def derive(self, formula: Formula, *, by: str = "", working: bool = True) -> Self:
        """Work out a quantity or an optimum, or find when a comparison holds, line by line.
        Without `working`, a quantity's closed form is stated in one line."""
        return self.start(formula)._move("work_out" if working else "state", by)

    @placing_errors
    def minimise(self, objective: Formula, over: Formula, *, subject_to: Formula = ()) -> Self:
        """Derive the least value over several variables, which may have to meet equations."""
        return self._optimise(objective, over, subject_to, 1)

    @placing_errors
    def maximise(self, objective: Formula, over: Formula, *, subject_to: Formula = ()) -> Self:
        """Derive the greatest value over several variables, which may have to meet equations."""
        return self._optimise(objective, over, subject_to, -1)

    def _optimise(self, objective: Formula, over: Formula, subject_to: Formula, sign: int) -> Self:
        constraints = tuple(equation(self._scope.read(part)) for part in listed(subject_to))
        written = self._scope.read_quantity(objective)
        unknowns = unknowns_of(over, self._scope.expand(tree.all_of(written, *constraints)))
        self.start(objective)._carried = self._scope.carried([objective, *listed(subject_to)])
        self._move("optimise", "", tuple(unknowns), constraints, sign)
        self._last = None
        return self

    def _move(self, kind: str, by: str, *arguments: Any) -> Self:
        action = Action(kind, arguments, str(by), calling_place())
        if self._start is None and self.steps and isinstance(latest := self.steps[-1], Solution):
            self.steps[-1] = replace(latest, actions=(*latest.actions, action))
        elif (line := self._last if self._start is None else self._start) is None:
            raise InvalidInput("there is no line to act on; begin with start(…)")
        else:
            extra = {"actions": (action,), "definitions": self._scope.frozen_definitions()}
            extra["earlier"] = tuple(self._scope.worked_moments)
            self._add(Solution, line, Parameters.ANY, "", self._carried, {}, **extra)
            if kind == "work_out" and isinstance(meant := self.steps[-1].meant, Moment):
                self._scope.worked_moments.append(meant)
        if kind == "differentiate" and self._last is not None:
            self._last = tree.Derivative(self._last, arguments[0], arguments[0])
        elif kind == "solve":
            self._last = None
        return self

    @placing_errors
    def evaluate(
        self, quantity: Formula, *, digits: int = 6, by: str = "", at: Values | None = None
    ) -> Self:
        """Work out a quantity for the parameters' current values, and state its digits."""
        check_digits(digits)
        self._last = written = self._scope.read_quantity(quantity)
        self._carried = self._scope.carried([quantity])
        return self._add(
            Evaluation, written, Parameters.CURRENT, by, self._carried, at, digits=digits
        )

    @placing_errors
    def least(
        self,
        quantity: Formula,
        *,
        over: Formula,
        among: Iterable[Formula],
        digits: int = 6,
        assume: Formula = (),
        at: Values | None = None,
    ) -> Self:
        """Evaluate a quantity at each candidate that meets the assumptions, and find the least."""
        variable, candidates = self._scope.read(over), tuple(map(self._scope.read_quantity, among))
        if not isinstance(variable, Symbol) or not candidates:
            raise InvalidInput("give a variable as `over`, and its candidate values as `among`")
        check_digits(digits)
        written, self._last = self._scope.read_quantity(quantity), None
        if not inputs_of(self._scope.expand(written), self.assumptions, [variable.name]):
            raise InvalidInput(f"{variable} is not a variable of {written}")
        others = self._scope.expand(substitute(written, {variable.name: tree.ZERO}))
        if inputs_of(others, self.assumptions, [variable.name]):  # Or the rows would look alike.
            written = untied(self._scope.expand(written), self.assumptions, [variable.name])
        meanings = {candidate: self._number(candidate) for candidate in candidates}
        extra = {"digits": digits, "variable": variable, "candidates": meanings}
        assume = [*listed(assume), *self._scope.carried([quantity, *listed(assume)])]
        return self._add(Comparison, written, Parameters.CURRENT, "", assume, at, **extra)

    @placing_errors
    def simulate(
        self, moment: Formula, *, runs: int = 10_000, by: str = "", assume: Formula = ()
    ) -> Self:
        """Estimate a moment of a process by a seeded simulation. At best this is `tested`."""
        self._last = written = self._scope.read_quantity(moment)
        return self._add(Simulation, written, Parameters.CURRENT, by, assume, {}, runs=runs)

    def _state(
        self,
        parts: tuple[Formula, ...],
        parameters: Parameters,
        by: str,
        assume: Formula,
        at: Values | None,
    ) -> Self:
        source = next((part for part in reversed(parts) if isinstance(part, str)), None)
        if not any(isinstance(part, str) and _LEADING_MARK.match(part) for part in parts[:1]):
            self._carried = []
        self._carried += self._scope.carried([*parts, *listed(assume)])
        assume = [*listed(assume), *self._carried]
        for statement in self._statements(parts):
            self._add(Step, statement, parameters, by, assume, at, source)
            self._last = statement.right if isinstance(statement, Relation) else None
        return self

    def _statements(self, parts: tuple[Formula, ...]) -> list[Expr]:
        statements: list[Expr] = []
        left, mark, stray = self._last, None, False
        for part in parts:
            if isinstance(part, str) and (found := _LEADING_MARK.match(part)) and mark is None:
                if left is None:
                    raise InvalidInput(f"{part!r} carries on a chain, but nothing comes before it")
                mark, rest = _MARKS[found[1]], part[found.end() :]
                if not rest.strip():
                    continue
                part = rest
            if stray and mark is None:
                break
            expr = self._scope.read(part)
            links = [expr] if isinstance(expr, Relation) else chain_of(expr) or []
            if mark is not None and left is not None:
                joined = Relation(
                    mark, left, self._scope.read_quantity(links[0].left if links else expr)
                )
                statements.append(joined)
            statements += links or ([expr] if isinstance(expr, Condition) else [])
            stray = mark is None and not isinstance(expr, Condition)
            left, mark = links[-1].right if links else expr, None
        if mark is not None or not statements:
            raise InvalidInput('a step needs a relation and two sides, as in "a = b" or "<= c"')
        if stray:
            raise InvalidInput(f"{left} is joined to nothing; a reason goes in by=")
        return statements

    def _add(
        self,
        kind: type[Step],
        written: Expr,
        parameters: Parameters,
        by: str,
        assume: Formula,
        at: Values | None,
        source: Formula = None,
        **extra: Any,
    ) -> Self:
        own = tuple(dict.fromkeys(map(self._scope.read_condition, listed(assume))))
        assumptions = self.assumptions.given(*map(self._scope.expand, own))
        meant = untied(self._scope.expand(written), assumptions)
        if parameters is not Parameters.ANY:
            fixed = (self._scope.read_quantity(value) for value in (at or {}).values())
            assumptions = assumptions.given(*self._scope.needs(tree.Add((written, *fixed))))
        if own and kind is Step and parameters is Parameters.ANY:
            written = Logic("implies", (tree.all_of(*own), written))
        variables = free_symbols(tree.all_of(meant, *assumptions.facts))
        step = kind(
            written=written,
            meant=meant,
            assumptions=self._scope.with_constants(meant, assumptions),
            parameters=parameters,
            at=self._point(at or {}, variables | self._scope.definitions.parameters),
            declared=self._scope.names | free_symbols(tree.all_of(*assumptions.facts)),
            reason=str(by),
            place=calling_place(source),
            **extra,
        )
        self.steps.append(step)
        self._start = None
        return self

    def _point(self, at: Values, variables: frozenset[str]) -> dict[str, Expr]:
        point = {str(self._scope.read(name)): self._number(value) for name, value in at.items()}
        if unknown := sorted(point.keys() - variables):
            choices = ", ".join(sorted(variables)) or "none"
            raise InvalidInput(f"at= names {unknown[0]}, but the variables here are {choices}")
        return point

    def _number(self, value: Formula) -> Expr:
        """A number, or a formula in the parameters."""
        number = self._scope.expand(self._scope.read_quantity(value))
        if unknown := sorted(free_symbols(number) - self._scope.definitions.parameters):
            raise InvalidInput(f"{value} is not a number: {unknown[0]} has no value")
        return number

    @property
    def assumptions(self) -> Assumptions:
        """The derivation's so far, and this claim's own."""
        return self._scope.assumptions.given(*map(self._scope.expand, self.assume))
