"""Where the moments of a finite chain, and of running totals on it, go in the long run.

With s = 1 − z, an unknown's generating function Σ v(n)·zⁿ is a Laurent series in s. If no closed
class of the chain is periodic, its negative powers give v(n) up to a term that dies geometrically.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from math import gcd

from flint import fmpq

from symbolic.errors import Unsupported
from symbolic.processes.field import NIL, UNIT, Value, atoms
from symbolic.processes.matrices import blocks, combination, dot, null_vector
from symbolic.processes.paths import Requirement
from symbolic.processes.system import Row, System, Unknown

_CONSTANT: Unknown = (-1, ())


def trends(
    system: System, is_positive: Callable[[Value], bool]
) -> tuple[list[Value], list[Requirement]]:
    """The polynomial in n that each target approaches, and the provisos for that."""
    entries = [e for row in (*system.rows.values(), *system.targets) for e in row.values()]
    if any(atoms(e) and (e.ring is not system.field or system.clock in atoms(e)) for e in entries):
        raise Unsupported("its step changes with the step number, or has too many irrationals")
    arrows: dict[int, dict[int, Value]] = {state: {} for state in range(len(system.states))}
    for state in arrows:
        for (source, monomial), chance in system.rows[state, ()].items():
            if monomial:
                raise Unsupported("its chances depend on a variable with endless values")
            arrows[source][state] = chance
    closed = _closed_classes(arrows)
    doubtful = {c for out in arrows.values() for c in out.values() if not isinstance(c, fmpq)}
    doubtful = {chance for chance in doubtful if not is_positive(chance)}
    sure = {a: {b: c for b, c in out.items() if c not in doubtful} for a, out in arrows.items()}
    if _settles(sure, len(closed)):
        doubtful = set()
    elif not _settles(arrows, len(closed)):
        raise Unsupported("the chain is periodic")
    series = _series(system, {state for states in closed for state in states})
    n, found = system.field.generator(system.clock), []
    for target in system.targets:
        trend, growth = NIL, UNIT
        for order in range(1, 1 - min(series, default=0)):
            trend += growth * dot(target, series[-order])
            growth *= (n + order) / order
        found.append(trend)
    chances = dict.fromkeys(c for out in arrows.values() for c in out.values() if c in doubtful)
    return found, [Requirement(chance, ">", proviso=True) for chance in chances]


def _closed_classes(arrows: Mapping[int, Mapping[int, Value]]) -> list[list[int]]:
    classes = blocks(arrows)
    return [states for states in classes if {b for a in states for b in arrows[a]} <= set(states)]


def _settles(arrows: Mapping[int, Mapping[int, Value]], count: int) -> bool:
    """Whether these arrows give so many closed classes, none of them periodic."""
    classes = _closed_classes(arrows)
    for states in classes:
        levels, queue, period = {states[0]: 0}, [states[0]], 0
        for state in queue:
            for following in arrows[state]:
                if following not in levels:
                    levels[following] = levels[state] + 1
                    queue.append(following)
                period = gcd(period, levels[state] + 1 - levels[following])
        if period != 1:
            return False
    return len(classes) == count


def _series(system: System, recurrent: set[int]) -> dict[int, Row]:
    """The unknowns' coefficients of each power of s, as far as the negative ones depend on them."""
    rows = {unknown: system.rows[unknown] for unknown in system.needed()}
    ordered = blocks(rows)
    highest = dict.fromkeys(rows, -1)
    for block in reversed(ordered):
        own = max(highest[unknown] for unknown in block)
        for used in (used for unknown in block for used in rows[unknown]):
            highest[used] = max(highest[used], own + (block[0][0] in recurrent))
        highest |= dict.fromkeys(block, own)
    for (state, monomial), row in rows.items():
        own_row = {source: entry for (source, m), entry in row.items() if m == monomial}
        if own_row != {source: entry for (source, _), entry in system.rows[state, ()].items()}:
            raise Unsupported("a variable is neither finite nor a running total")
    series: dict[int, Row] = defaultdict(dict)
    for block in ordered:
        if len({monomial for _, monomial in block}) > 1:
            raise Unsupported("a variable is neither finite nor a running total")
        lowest = min([0, *(order for order in series if series[order])]) - 1
        for order in range(lowest, highest[block[0]] + 1):
            series[order] |= _solved(system, block, series, order, block[0][0] in recurrent)
    return series


def _solved(
    system: System, block: list[Unknown], series: dict[int, Row], order: int, closed: bool
) -> Row:
    """One power of s in G = v(0) + (1 − s)·rows·G. The block's own terms are not yet in it."""
    members = set(block)

    def inflow(unknown: Unknown, order: int, row: Row) -> Value:
        start = system.initial.get(unknown, NIL) if order == 0 else NIL
        return start + dot(row, series[order]) - dot(row, series[order - 1])

    equations = [
        combination(
            [
                (UNIT, {j: entry for j, entry in system.rows[i].items() if j in members}),
                (UNIT, {i: -UNIT, _CONSTANT: inflow(i, order, system.rows[i])}),
            ]
        )
        for i in block
    ]
    if closed:  # The equations sum to 0 = 0 here; their sum at the next power takes one's place.
        outside = {i: {j: e for j, e in system.rows[i].items() if j not in members} for i in block}
        total = sum((inflow(i, order + 1, outside[i]) for i in block), NIL)
        equations[0] = combination([(UNIT, dict.fromkeys(block, -UNIT) | {_CONSTANT: total})])
    if not any(_CONSTANT in equation for equation in equations):
        return {}
    solution = null_vector(equations, [*sorted(block), _CONSTANT], last=_CONSTANT)
    assert solution is not None  # A transient block is regular, and so is a closed one by now.
    del solution[_CONSTANT]
    return solution
