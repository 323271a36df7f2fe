"""Replaces the moments in a tree by their closed forms, and gathers what those rest on."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import lru_cache

from numeric.certified.enclosure import decide
from symbolic.errors import InvalidInput, Unsupported
from symbolic.processes.moment import Moment, moments_in
from symbolic.processes.moment_forms import ClosedForm, closed_form
from symbolic.processes.step_limits import limit_of
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.domain import is_infinite
from symbolic.statements.goal import Goal
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Binder, Expr
from symbolic.tree.traversal import free_symbols, map_children, substitute

SECONDS = 5
"""For a side condition. Nearly all are settled, or given up, long before."""


class NoClosedForm(InvalidInput):
    """The message says why."""


@lru_cache(maxsize=4096)
def holds(goal: Goal) -> bool:
    if not free_symbols(goal.statement):
        return decide(goal.statement) is True
    from derivations.judging import kernel

    return kernel.holds(goal, seconds=SECONDS)


@lru_cache(maxsize=256)
def closed_form_of(node: Moment, assumptions: Assumptions, *, trend: bool = False) -> ClosedForm:
    """Raises `NoClosedForm`. With `trend`, what the moment approaches as the steps go on."""
    try:
        return closed_form(node.question, assumptions, holds, trend=trend)
    except Unsupported as refusal:
        raise NoClosedForm(f"found no closed form for {node}: {refusal}") from None


@dataclass
class Solver:
    """What it gives is right wherever the process is valid."""

    forms: list[ClosedForm] = field(default_factory=list)
    conditions: list[Expr] = field(default_factory=list)
    """For the process to be valid. Under a sum, they are stated for its last term."""
    necessary: list[Expr] = field(default_factory=list)
    """What the tree needs to have any meaning."""
    is_complete: bool = True
    """Whether the conditions are sure to be enough."""

    def solved(self, expr: Expr, assumptions: Assumptions, always: bool = True) -> Expr:
        """`always` says that the value of `expr` is needed at every point."""
        if not moments_in(expr):
            return expr
        if isinstance(expr, Binder):
            return self._under(expr, assumptions, always)
        chooses = isinstance(expr, tree.Logic) and expr.operator != "and"
        always = always and not chooses and not isinstance(expr, tree.Piecewise)
        node = map_children(expr, lambda child: self.solved(child, assumptions, always))
        return self._formula(node, assumptions, always) if isinstance(node, Moment) else node

    def _under(self, binder: Binder, assumptions: Assumptions, always: bool) -> Expr:
        index = binder.variable
        outer = tuple(fact for fact in assumptions.facts if index.name not in free_symbols(fact))
        inside, last = Assumptions(outer, assumptions.integers - {index.name}), None
        match binder:
            case tree.Limit():
                try:
                    return limit_of(binder, lambda n: self._formula(n, inside, always, trend=True))
                except Unsupported as refusal:
                    raise NoClosedForm(f"found no closed form for {binder}: {refusal}") from None
            case tree.Derivative():
                last = binder.point
            case tree.Sum() | tree.Product() | tree.Integral() | tree.Optimum():
                low, high = binder.lower, binder.upper
                last = None if is_infinite(high) else high
                ends = [(low, low <= index), (high, index <= high)]
                counts = isinstance(binder, tree.Sum | tree.Product)
                # An integral may run backwards.
                if not isinstance(binder, tree.Integral) or holds(Goal(low <= high, assumptions)):
                    usable = (
                        c
                        for end, c in ends
                        if not is_infinite(end) and index.name not in free_symbols(end)
                    )
                    inside = inside.given(*usable, integers=[index.name] * counts)
        earlier, self.conditions = self.conditions, []
        solved = replace(binder, body=self.solved(binder.body, inside, always=False))
        if any(index.name in free_symbols(condition) for condition in self.conditions):
            self.is_complete &= isinstance(binder, tree.Derivative)
        at_last = {} if last is None else {index.name: last}
        self.conditions = earlier + [substitute(c, at_last) for c in self.conditions]
        if moments_in(solved):
            raise NoClosedForm(f"a moment stands in the bounds of {binder}")
        return solved

    def _formula(
        self, node: Moment, assumptions: Assumptions, always: bool, *, trend: bool = False
    ) -> Expr:
        form = closed_form_of(node, assumptions, trend=trend)
        given = assumptions.given(*form.necessary)
        for condition in form.conditions if form.provisional else ():
            if not holds(Goal(condition, given)):
                raise NoClosedForm(f"the closed form of {node} needs {condition}; assume that")
        self.forms.append(form)
        self.conditions += form.conditions
        self.necessary += form.necessary if always else ()
        self.is_complete &= not form.caveat
        return form.formula


def with_closed_forms(expr: Expr, assumptions: Assumptions) -> Expr:
    """Raises `NoClosedForm` unless the assumptions are shown to keep the process valid."""
    solver = Solver()
    solved = solver.solved(expr, assumptions)
    unmet = [str(c) for c in dict.fromkeys(solver.conditions) if not holds(Goal(c, assumptions))]
    if unmet or not solver.is_complete:
        needs = ", ".join(unmet) or "the process is valid, which is not shown"
        raise NoClosedForm(f"the closed form of {expr} holds provided that {needs}")
    return solved
