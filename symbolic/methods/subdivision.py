"""Comparisons by interval arithmetic on ever smaller cells.

Cells around a point where the sides touch, or at an infinite end, never close this way. In one
variable they are handed on as smaller goals.
"""

from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import product
from math import inf
from typing import TypeAlias

from symbolic.algebra.differentiation import differentiate, smoothness_conditions
from symbolic.algebra.intervals import REALS, Interval, point
from symbolic.algebra.ranges import holds_on, range_of
from symbolic.budget import check_time
from symbolic.errors import Unsupported
from symbolic.methods.difference import Difference, on_comparisons
from symbolic.statements.domain import conditions_of, negation
from symbolic.statements.goal import Goal, Oracle, Reduction
from symbolic.tree.nodes import Apply, Binder, Expr, Indexed, Statistic, Symbol
from symbolic.tree.traversal import free_symbols, has_node

Cell: TypeAlias = Mapping[str, Interval]

_MAX_VARIABLES, _MAX_LEFTOVERS = 3, 4


@on_comparisons
def by_subdivision(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    """For a comparison with room to spare at the ends, where sides most often touch."""
    gap, box = difference.larger - difference.smaller, difference.algebra.box()
    corners = product(*(_ends(box.get(name, REALS)) for name in difference.names[:_MAX_VARIABLES]))
    if all(range_of(gap, dict(zip(difference.names, c, strict=False))).low > 0 for c in corners):
        yield from _subdivided(difference, stages=(400,))


@on_comparisons
def by_partial_subdivision(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    return _subdivided(difference, stages=(16, 48))


@on_comparisons
def by_fine_subdivision(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    return _subdivided(difference, stages=(150, 600))


def _subdivided(difference: Difference, stages: tuple[int, ...]) -> Iterator[Reduction]:
    """At each stage, a count of cells, what is left is handed on."""
    goal, written = difference.goal, difference.larger - difference.smaller
    names = sorted(free_symbols(written))
    unknown = has_node(written, Apply | Indexed | Binder | Statistic)
    if difference.operator == "==" or unknown or not 0 < len(names) <= _MAX_VARIABLES:
        return
    box = difference.algebra.box()
    tests = [_SignTest(form, names, difference) for form in (written, difference.core.tree())]
    excluded = [negation(fact) for fact in goal.assumptions.facts if len(free_symbols(fact)) > 1]
    whole = {name: box.get(name, REALS) for name in names}
    pending, stuck = deque[Cell]([whole]), list[Cell]()
    for count in range(1, stages[-1] + 1):
        check_time()
        cell = pending.popleft()
        if not any(holds_on(c, box | dict(cell)) for c in excluded) and not any(
            t.passes(cell) for t in tests
        ):
            halves = _halves(cell, goal.assumptions.integers)
            pending += halves
            stuck += [cell] * (not halves)
        if not pending and not stuck:
            yield Reduction("interval subdivision")
        elif len(names) == 1 and (count in stages or not pending):
            left = _merged([cell[names[0]] for cell in (*pending, *stuck)])
            if len(left) <= _MAX_LEFTOVERS and left != [whole[names[0]]]:
                yield Reduction(
                    "interval subdivision", tuple(_within(goal, names[0], part) for part in left)
                )
        if not pending:
            return


class _SignTest:
    """Shows that a function has a wanted sign on a cell, at once or by the mean value theorem."""

    def __init__(self, function: Expr, names: list[str], difference: Difference) -> None:
        self.function, self.wanted = function, difference.wanted
        self.slopes: dict[str, Expr] = {}
        with suppress(Unsupported):
            smooth = (c for name in names for c in smoothness_conditions(function, name))
            self.conditions = dict.fromkeys([*conditions_of(function), *smooth])
            self.slopes = {name: differentiate(function, name) for name in names}

    def passes(self, cell: Cell) -> bool:
        if range_of(self.function, cell).signs() <= self.wanted:
            return True
        is_bounded = all(-inf < x.low and x.high < inf for x in cell.values())
        closed = {name: Interval(x.low, x.high) for name, x in cell.items()}
        if not (is_bounded and self.slopes and all(holds_on(c, closed) for c in self.conditions)):
            return False
        centre, change = {}, point(0)
        for name, x in closed.items():
            slope = range_of(self.slopes[name], closed)
            # The best centre is where the function is least.
            at = x.low if slope.low >= 0 else x.high if slope.high <= 0 else (x.low + x.high) / 2
            centre[name] = Interval(at, at)
            change = change.plus(slope.times(x.plus(centre[name].negated())))
        return range_of(self.function, centre).plus(change).signs() <= self.wanted


def _ends(x: Interval) -> list[Interval]:
    """The ends and zero; for an infinite end, all that is far out."""
    far = Interval(Fraction(10**6), inf, False, True)
    ends = [far if e == inf else far.negated() if e == -inf else Interval(e, e) for e in x[:2]]
    return ends + [point(0)] * (x.low < 0 < x.high)


def _halves(cell: Cell, integers: frozenset[str]) -> list[Cell]:
    name = max(cell, key=lambda name: _squashed(cell[name].high) - _squashed(cell[name].low))
    x = cell[name]
    if x.low == x.high:
        return []
    middle = _middle(x)
    halves = [
        Interval(x.low, middle, x.low_open),
        Interval(middle, x.high, name in integers, x.high_open),
    ]
    if name in integers:
        halves = [half.whole() for half in halves]
    return [{**cell, name: half} for half in halves]


def _squashed(end: Fraction | float) -> Fraction:
    return Fraction(1 if end > 0 else -1) if isinstance(end, float) else end / (1 + abs(end))


def _middle(x: Interval) -> Fraction:
    """A plain number well inside, midway in size if the ends differ greatly."""
    if x.low < 0 < x.high:
        return Fraction(0)
    if x.high <= 0:
        return -_middle(x.negated())
    low = Fraction(x.low)
    if x.high > 16 and x.high > 16 * low:
        further = max(Fraction(1), 2 * low, low * low / 4)
        return further if x.high == inf else min(further, Fraction(x.high) / 4)
    high = Fraction(x.high)
    unit = Fraction(1)
    while 2 * unit > high - low:
        unit /= 2
    return round((low + high) / 2 / unit) * unit


def _merged(cells: list[Interval]) -> list[Interval]:
    merged: list[Interval] = []
    for cell in sorted(cells):
        if merged and cell.low <= merged[-1].high:
            cell = merged.pop().join(cell)
        merged.append(cell)
    return merged


def _within(goal: Goal, name: str, x: Interval) -> Goal:
    low, high = Symbol(name) >= x.low, Symbol(name) <= x.high
    return goal.instead(goal.statement, *[low] * (x.low > -inf), *[high] * (x.high < inf))
