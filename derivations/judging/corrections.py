"""Small edits that seem to make a refuted claim true. Floats pick them; the caller proves one."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import chain
from typing import TypeAlias

from derivations.judging import edits
from derivations.judging.edits import Edit
from numeric.certified.interpreter import Point
from numeric.witnesses.choices import recognised
from numeric.witnesses.confirmation import at_most
from numeric.witnesses.floats import Floats, Function, as_float
from numeric.witnesses.plain import is_costly
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.goal import Oracle
from symbolic.tree import nodes as tree
from symbolic.tree.building import times
from symbolic.tree.nodes import ONE, Expr, Relation, as_expr, as_fraction
from symbolic.tree.traversal import free_symbols, walk

Sample: TypeAlias = Mapping[str, float]

SLACK = 1e-9
_MAX_LETTERS = 8
_CLOSED_FORM_SECONDS = 0.2


class Workbench(Floats):
    """A claim in floats, in which any node can be swapped without compiling the rest again.

    Closed forms stand in for its integrals, series and limits.
    """

    def __init__(self, statement: Expr, assumptions: Assumptions, oracle: Oracle) -> None:
        super().__init__()
        self.statement = statement
        self.swapped: dict[int, Function] = {}
        for node in filter(is_costly, walk(statement)):
            from symbolic.calculus.closed_forms import NoValue, resolve

            with at_most(_CLOSED_FORM_SECONDS), suppress(NoValue):
                if (closed := resolve(node, assumptions, oracle)) is not None:
                    self.swapped[id(node)] = self.compiled(closed)

    def compile(self, expr: Expr) -> Callable[[Point], float]:
        own, key, swapped = super().compile(expr), id(expr), self.swapped
        return lambda point: swapped.get(key, own)(point)

    @contextmanager
    def swap(self, node: Expr, function: Function) -> Iterator[None]:
        before = dict(self.swapped)
        self.swapped[id(node)] = function
        try:
            yield
        finally:
            self.swapped.clear()
            self.swapped.update(before)


class Corrections:
    """The first of `samples` is the witness."""

    def __init__(self, bench: Workbench, samples: Sequence[Sample]) -> None:
        self.bench, self.samples, self.statement = bench, samples, bench.statement
        self.places = list(edits.places(self.statement, is_costly))
        padded = self.statement
        if isinstance(padded, Relation):  # Makes each side one term, and tiny gaps no gaps.
            left, right = (tree.Add((side, ONE)) for side in (padded.left, padded.right))
            padded, self.gap = (
                replace(padded, left=left, right=right),
                bench.function(left + -right),
            )
        self.margin = bench.margin(padded)

    def of_equation(self) -> Iterator[Expr]:
        """The likeliest slips first."""
        bound = [n.variable.name for n in walk(self.statement) if isinstance(n, tree.Binder)]
        letters = list(dict.fromkeys(sorted(free_symbols(self.statement)) + bound))[:_MAX_LETTERS]
        candidates = self._slips(
            *(edits.wrong_sign, edits.lost_sign, edits.wrong_number),
            *(self._solved_number, self._solved_factor, edits.off_by_one),
            *(partial(edits.wrong_letter, letters), edits.lost_factor, edits.wrong_power),
        )
        claims = (self._after(edit) for edit in candidates if self._room(edit) is not None)
        return (claim for claim in claims if not _is_trivial(claim))

    def of_comparison(self) -> Iterator[Expr]:
        """A strict sign made weak, or a sign turned round."""
        relations = (node for node in walk(self.statement) if isinstance(node, Relation))
        for edit in chain.from_iterable(map(edits.other_comparisons, relations)):
            margin = self.bench.margin(claim := self._after(edit))
            if not any(margin(sample) < -SLACK for sample in self.samples):
                yield claim

    def of_bound(self) -> Iterator[Expr]:
        """Many edits make an inequality true. The one that leaves least room is the likeliest."""
        candidates = self._slips(edits.wrong_sign, edits.wrong_number)
        scored = [(room, edit) for edit in candidates if (room := self._room(edit)) is not None]
        yield from (self._after(edit) for _, edit in sorted(scored, key=lambda pair: pair[0]))

    def _after(self, edit: Edit) -> Expr:
        return edits.applied(self.statement, edit)

    def _slips(self, *kinds: Callable[[Expr, Expr], Iterator[Expr]]) -> Iterator[Edit]:
        for kind in kinds:
            yield from ((node, new) for parent, node in self.places for new in kind(parent, node))

    def _room(self, edit: Edit) -> float | None:
        """By how much the edited claim holds, over all the samples. None if it does not."""
        margins: list[float] = []
        with self.bench.swap(edit[0], self.bench.compiled(edit[1])):
            for margin in map(self.margin, self.samples):
                if margin < -SLACK or (math.isnan(margin) and not margins):
                    return None
                margins += [] if math.isnan(margin) else [margin]
        return sum(margins) if 2 * len(margins) >= len(self.samples) else None

    def _solved_number(self, parent: Expr, node: Expr) -> Iterator[Expr]:
        if isinstance(node, tree.Number):
            value = self._solved(node, lambda point, t: t, as_float(node.value))
            if value is not None and (value.denominator == 1 or isinstance(parent, Relation)):
                yield as_expr(value)

    def _solved_factor(self, parent: Expr, node: Expr) -> Iterator[Expr]:
        if isinstance(parent, Relation | tree.Add):
            own = self.bench.swapped.get(id(node)) or self.bench.compiled(replace(node))
            if factor := self._solved(node, lambda point, t: t * own(point), 1.0):
                yield times(factor, replace(node))

    def _solved(
        self, node: Expr, family: Callable[[Point, float], float], start: float
    ) -> Fraction | None:
        """The simple t, if there is one, with which the equation holds at one point."""

        def gap(t: float) -> float:
            with self.bench.swap(node, lambda point: family(point, t)):
                return self.gap(self.samples[-1])

        choice = recognised(_secant(gap, start), 1e-12)
        return choice.exact if choice and isinstance(choice.exact, Fraction) else None


def _secant(function: Callable[[float], float], start: float) -> float:
    """A zero near `start`, or NaN."""
    before, now = start, 1.1 * start + 0.1
    was = function(before)
    for _ in range(10):
        value = function(now)
        if value == was or not math.isfinite(value):
            break
        before, now, was = now, now - value * (now - before) / (value - was), value
        if abs(now - before) <= 1e-13 * abs(now):
            return now
    return math.nan


def _is_trivial(claim: Expr) -> bool:
    assert isinstance(claim, Relation)
    are_literals = None not in (as_fraction(claim.left), as_fraction(claim.right))
    return are_literals or claim.left == claim.right
