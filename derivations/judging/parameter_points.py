"""Small values of the parameters at which a claim about a process can be worked out exactly."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import partial
from itertools import chain, islice, zip_longest

from numeric.certified.enclosure import decide
from numeric.witnesses.choices import complexity
from numeric.witnesses.floats import Floats
from numeric.witnesses.space import Space
from symbolic.errors import Unsupported
from symbolic.methods.smt import relevant
from symbolic.processes.moment import moments_in
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.randomness import declares_chance
from symbolic.tree.nodes import Distributed, Expr, Product, Property, Sum, Symbol, all_of
from symbolic.tree.traversal import free_symbols, walk

DRAWS = 100
FEW = 12
LARGEST = 60
MAX_DENOMINATOR = 1000

_PLAIN = [*map(Fraction, ["1", "2", "3", "1/2", "1/4", "3/4", "1/10"])]

Point = dict[str, Fraction]


def on_numbers(statement: Expr, assumptions: Assumptions) -> Assumptions:
    """The assumptions that bear on the statement, which must be free of random variables."""
    declared = list(filter(declares_chance, assumptions.facts))
    random = (fact.variable if isinstance(fact, Distributed) else fact for fact in declared)
    facts = relevant(statement, [fact for fact in assumptions.facts if fact not in declared])
    if mixed := free_symbols(all_of(statement, *facts)) & free_symbols(all_of(*random)):
        raise Unsupported(f"it mixes a process with the random variable {min(mixed)}")
    names = free_symbols(all_of(statement, *facts))
    return Assumptions(tuple(facts), assumptions.integers & names)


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


def _cost(name: str, value: Fraction, counts: frozenset[str]) -> float:
    """A chance of 0 or 1, or no steps at all, shows little of the process."""
    is_dull = value == 0 if name in counts else value in (0, 1) or value < 0
    return complexity(value) + 3 * is_dull


def small_points(statement: Expr, assumptions: Assumptions) -> Iterator[Point]:
    """Points that meet the assumptions: the most telling of a few simple ones, then a spread."""
    names = free_symbols(all_of(statement, *assumptions.facts))
    counts, seen = counts_in(statement), list[Point]()

    def drawn(space: Space, simple: bool) -> Iterator[Point]:
        for _ in range(DRAWS):
            if rough := space.draw(simple=simple):
                point = {n: v for n, v in space.exact(rough).items() if isinstance(v, Fraction)}
                plain = all(value.denominator <= MAX_DENOMINATOR for value in point.values())
                if plain and len(point) == len(names) and point not in seen:
                    seen.append(point)
                    yield point

    sizes = [Symbol(name) <= LARGEST for name in sorted(counts)]
    for facts in [*assumptions.facts, *sizes], assumptions.facts:
        space = Space(names, facts, assumptions.integers | counts, Floats())
        simple = drawn(space, True)
        few = sorted(
            islice(simple, FEW), key=lambda p: sum(_cost(n, v, counts) for n, v in p.items())
        )
        mixed = chain.from_iterable(zip_longest(drawn(space, False), simple))
        yield from (p for p in chain(few, mixed) if p is not None and meets(assumptions, p))
        if seen:
            return


def shrunk(point: Point, statement: Expr, is_witness: Callable[[Point], bool]) -> Point:
    """A witness with plainer values, changed one at a time."""
    counts = counts_in(statement)
    for name in sorted(free_symbols(statement), key=lambda name: (name not in counts, name)):
        cost = partial(_cost, name, counts=counts)
        plainer = sorted((value for value in _PLAIN if cost(value) < cost(point[name])), key=cost)
        point = next(filter(is_witness, (point | {name: value} for value in plainer)), point)
    return point
