"""Help with a refuted claim: a small edit, or a simple assumption, under which it is proved.

Floats weed out the candidates, so that only one or two cost a proof.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import chain, islice, permutations

from derivations.proving import edits
from derivations.proving.edits import Edit
from numeric.interpreter import Point
from numeric.search.confirmation import at_most
from numeric.search.counterexamples import Search
from numeric.search.floats import NOISE, Floats, Function, as_float
from numeric.search.plain import Counterexample, is_costly
from numeric.search.values import recognised, rough_values
from symbolic.assumptions import Assumptions
from symbolic.building import call, times, unequal
from symbolic.notation import tree
from symbolic.notation.traversal import free_symbols, walk
from symbolic.notation.tree import Expr, Relation, as_expr, as_fraction

MAX_NODES = 400
_ATTEMPTS = 2
_SAMPLES = 60
_SLACK = 1e-9


class _Workbench(Floats):
    """Floats in which any node can be swapped for another without compiling the rest again."""

    def __init__(self) -> None:
        super().__init__()
        self.swapped: dict[int, Function] = {}

    def compile(self, expr: Expr) -> Callable[[Point], float]:
        own, key, swapped = super().compile(expr), id(expr), self.swapped
        return lambda point: swapped.get(key, own)(point)


class Hints:
    """`is_proved` has the last word on each candidate."""

    def __init__(
        self, search: Search, found: Counterexample, is_proved: Callable[[Expr, Assumptions], bool]
    ) -> None:
        self.statement, self.assumptions = search.claim.statement, search.claim.assumptions
        self.is_proved, self.found, self.oracle = is_proved, found, search.oracle
        self.bench, self.search = _Workbench(), search
        self.witness = rough_values(found.values)
        self.places = list(edits.places(self.statement, is_costly))
        self.letters = sorted(free_symbols(self.statement))

    def find(self) -> tuple[Expr | None, Expr | None]:
        """The corrected claim and the missing assumption."""
        nodes = list(walk(self.statement))
        if len(nodes) > MAX_NODES:
            return None, None
        for node in filter(is_costly, nodes):
            self._stand_in(node)
        relations = [node for node in nodes if isinstance(node, Relation)]
        # A sum of one term, so that a swap of a whole side is seen too.
        whole = self.statement
        if isinstance(whole, Relation):
            whole = replace(
                whole,
                left=tree.Add((whole.left, tree.ZERO)),
                right=tree.Add((whole.right, tree.ZERO)),
            )
        self.margin = self.bench.margin(whole)
        self.samples = [self.witness, *self.search.samples(12)]
        if isinstance(self.statement, Relation) and self.statement.operator == "==":
            self.gap = self.bench.function(tree.Add((self.statement.left, -self.statement.right)))
            suggestion = self._first_proved(self._equation_edits())
            is_reshaped = suggestion is not None and "Abs" not in str(suggestion)
            return suggestion, None if is_reshaped else self._missing()
        flips = [edit for relation in relations for edit in edits.other_comparisons(relation)]
        suggestion = self._first_proved(filter(self._flip_survives, flips))
        missing = self._missing()
        if suggestion is None and missing is None and flips:
            suggestion = self._first_proved(self._tightest_edits())
        return suggestion, missing

    def _stand_in(self, node: Expr) -> None:
        from symbolic.closed_forms import NoValue, resolve

        with at_most(0.2), suppress(NoValue):
            if (closed := resolve(node, self.assumptions, self.oracle)) is not None:
                self.bench.swapped[id(node)] = self.bench.compiled(closed)

    def _first_proved(self, candidates: Iterable[Edit]) -> Expr | None:
        claims = (edits.applied(self.statement, edit) for edit in candidates)
        worthwhile = (claim for claim in claims if not _is_trivial(claim))
        return next(
            (c for c in islice(worthwhile, _ATTEMPTS) if self.is_proved(c, self.assumptions)), None
        )

    def _slips(self, *kinds: Callable[[Expr, Expr], Iterator[Expr]]) -> Iterator[Edit]:
        for kind in kinds:
            yield from ((node, new) for parent, node in self.places for new in kind(parent, node))

    def _equation_edits(self) -> Iterator[Edit]:
        bound = [n.variable.name for n in walk(self.statement) if isinstance(n, tree.Binder)]
        wrong_letter = partial(edits.wrong_letter, list(dict.fromkeys(self.letters + bound))[:8])
        candidates = chain(
            self._slips(edits.wrong_sign, edits.lost_sign, edits.wrong_number),
            self._slips(self._solved_number, self._solved_factor),
            self._slips(edits.off_by_one, wrong_letter, edits.lost_factor, edits.wrong_power),
        )
        return (edit for edit in candidates if self._slack(edit) is not None)

    def _tightest_edits(self) -> Iterator[Edit]:
        """Many edits make an inequality true. The one that leaves least room is the likeliest."""
        self.samples += self.search.samples(_SAMPLES)
        candidates = self._slips(edits.wrong_sign, edits.wrong_number)
        scored = [(slack, edit) for edit in candidates if (slack := self._slack(edit)) is not None]
        yield from (edit for _, edit in sorted(scored, key=lambda pair: pair[0]))

    def _slack(self, edit: Edit) -> float | None:
        """By how much the edited claim holds, over all the samples. None if it does not."""
        total, unknown = 0.0, 0
        with self._swap(edit[0], self.bench.compiled(edit[1])):
            for sample in self.samples:
                margin = self.margin(sample)
                if margin < -_SLACK or (margin != margin and sample is self.witness):
                    return None
                total, unknown = (
                    total + (margin if margin == margin else 0),
                    unknown + (margin != margin),
                )
        return total if unknown <= len(self.samples) // 2 else None

    def _flip_survives(self, edit: Edit) -> bool:
        margin = self.bench.margin(edits.applied(self.statement, edit))
        return not any(margin(sample) < -3 * NOISE for sample in self.samples)

    @contextmanager
    def _swap(self, node: Expr, function: Function) -> Iterator[None]:
        swapped = self.bench.swapped
        before = dict(swapped)
        swapped[id(node)] = function
        try:
            yield
        finally:
            swapped.clear()
            swapped.update(before)

    def _solved_number(self, parent: Expr, node: Expr) -> Iterator[Expr]:
        if isinstance(node, tree.Number):
            start = as_float(node.value)
            value = self._solved(node, lambda point, t: t, start)
            if value is not None and (
                value.denominator == 1 or type(parent) in (Relation, tree.Add)
            ):
                yield as_expr(value)

    def _solved_factor(self, parent: Expr, node: Expr) -> Iterator[Expr]:
        if isinstance(parent, Relation | tree.Add):
            own = self.bench.swapped.get(id(node)) or self.bench.compiled(replace(node))
            if factor := self._solved(node, lambda point, t: t * own(point), 1.0):
                is_literal = (value := as_fraction(node)) is not None
                yield as_expr(factor * value) if is_literal else times(factor, replace(node))

    def _solved(
        self, node: Expr, family: Callable[[Point, float], float], start: float
    ) -> Fraction | None:
        """The simple t, if there is one, with which the equation holds at one point."""

        def gap(t: float) -> float:
            with self._swap(node, lambda point: family(point, t)):
                return self.gap(self.samples[-1])

        choice = recognised(_secant(gap, start), 1e-12)
        return choice.exact if choice and isinstance(choice.exact, Fraction) else None

    def _missing(self) -> Expr | None:
        samples = [self.witness, *self.search.samples(_SAMPLES)] if self.letters else []
        margins = [self.margin(sample) for sample in samples]
        failing = [
            self.witness,
            *(
                s
                for s, m in zip(samples, margins, strict=True)
                if m < -_SLACK or -2 * NOISE < m < 0
            ),
        ]
        holding = [s for s, m in zip(samples, margins, strict=True) if not m < 0]
        kept: list[tuple[int, Expr]] = []
        for condition in self._simple_conditions(failing) if len(holding) > 3 else ():
            test = self.bench.margin(condition)
            if not any(test(sample) >= 0 for sample in failing):
                inside = [sample for sample in holding if test(sample) >= 0]
                # An assumption that pins a variable to one value is no help.
                if all(len({s.get(name) for s in inside}) > 2 for name in free_symbols(condition)):
                    kept.append((len(inside), condition))
        kept.sort(key=lambda pair: -pair[0])
        is_blind = all(margin != margin for margin in margins)
        likely = [condition for _, condition in kept][: _ATTEMPTS * (1 + 2 * is_blind)]
        return next(
            (c for c in likely if self.is_proved(self.statement, self.assumptions.given(c))), None
        )

    def _simple_conditions(self, failing: list[Mapping[str, float]]) -> Iterator[Expr]:
        """For each variable the weaker ones come first."""
        symbols = [tree.Symbol(name) for name in self.letters[:6]]
        for x in symbols:
            worst = max(sample.get(x.name, 0) for sample in failing)
            if x.name in self.assumptions.integers:
                yield from [x >= int(worst) + 1] if worst < 100 else []
            else:
                yield from (
                    x >= 0,
                    x > 0,
                    x >= 1,
                    x > 1,
                    x >= -1,
                    x > -1,
                    x <= 0,
                    x < 0,
                    x <= 1,
                    x < 1,
                )
                yield from (unequal(x, 0), call("Abs", x) < 1, tree.all_of(x >= 0, x <= 1))
        for x, y in permutations(symbols, 2):
            yield from (x <= y, unequal(x, y))[: 1 + (x.name < y.name)]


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
    if not isinstance(claim, Relation):
        return False
    are_literals = None not in (as_fraction(claim.left), as_fraction(claim.right))
    return are_literals or claim.left == claim.right
