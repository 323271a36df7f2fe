"""Small values of the parameters at which a claim about a process can be worked out exactly."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction

from numeric.enclosure import decide
from numeric.search.floats import Floats
from numeric.search.space import Space
from numeric.search.values import complexity
from symbolic.assumptions import Assumptions
from symbolic.notation.traversal import free_symbols, walk
from symbolic.notation.tree import Expr, Product, Property, Sum, Symbol, all_of
from symbolic.processes.moment import moments_in

DRAWS = 150
LARGEST = 60
MAX_DENOMINATOR = 1000

Point = dict[str, Fraction]


def counts_in(statement: Expr) -> frozenset[str]:
    """The symbols that say how many steps are made."""
    counts = [node.question.after for node in moments_in(statement)]
    for node in walk(statement):
        if isinstance(node, Sum | Product) and moments_in(node):
            counts += [node.lower, node.upper]
    return frozenset().union(*map(free_symbols, counts)) & free_symbols(statement)


def meets(assumptions: Assumptions, point: Mapping[str, Fraction]) -> bool:
    whole = [Property("integer", (Symbol(name),)) for name in assumptions.integers & point.keys()]
    return decide(all_of(*whole, *assumptions.facts), point) is True


def small_points(statement: Expr, assumptions: Assumptions) -> Iterator[Point]:
    """Points that meet the assumptions: the most telling of the simple ones, then a spread."""
    names = free_symbols(statement).union(*map(free_symbols, assumptions.facts))
    counts = counts_in(statement)
    sizes = [Symbol(name) <= LARGEST for name in sorted(counts)]
    found: dict[tuple[Fraction, ...], Point] = {}
    for facts in [*assumptions.facts, *sizes], assumptions.facts:
        space = Space(names, facts, assumptions.integers | counts, Floats())
        for count in range(DRAWS):
            if drawn := space.draw(simple=count % 3 > 0):
                point = {n: v for n, v in space.exact(drawn).items() if isinstance(v, Fraction)}
                plain = all(v.denominator <= MAX_DENOMINATOR for v in point.values())
                if plain and len(point) == len(names):
                    found[tuple(point.values())] = point
        if found:
            break

    def cost(point: Point) -> float:
        # A chance of 0 or 1, or no steps at all, shows little of the process.
        dull = sum(v == 0 if name in counts else v in (0, 1) or v < 0 for name, v in point.items())
        return sum(map(complexity, point.values())) + 3 * dull

    ranked = sorted(found.values(), key=cost)
    # The simplest first, and in between them the others, far apart.
    order = [*range(8), *(place * 37 % max(len(ranked), 1) for place in range(len(ranked)))]
    places = dict.fromkeys([*order, *range(len(ranked))])
    return (ranked[p] for p in places if p < len(ranked) and meets(assumptions, ranked[p]))
