"""Small values of the parameters at which a claim about a process can be worked out exactly."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import chain, islice, zip_longest

from numeric.witnesses.choices import complexity
from numeric.witnesses.fraction_points import FractionPoints
from symbolic.errors import Unsupported
from symbolic.methods.smt import relevant
from symbolic.processes.moment import moments_in
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.randomness import declares_chance
from symbolic.tree.nodes import Distributed, Expr, Product, Sum, Symbol, all_of
from symbolic.tree.traversal import free_symbols, walk

DRAWS = 100
FEW = 12
LARGEST = 60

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


def _cost(name: str, value: Fraction, counts: frozenset[str]) -> float:
    """A chance of 0 or 1, or no steps at all, shows little of the process."""
    is_dull = value == 0 if name in counts else value in (0, 1) or value < 0
    return complexity(value) + 3 * is_dull


def _sampler(statement: Expr, assumptions: Assumptions) -> FractionPoints:
    names = free_symbols(all_of(statement, *assumptions.facts))
    return FractionPoints(names, assumptions.given(integers=counts_in(statement)))


def small_points(statement: Expr, assumptions: Assumptions) -> Iterator[Point]:
    """Points that meet the assumptions: the most telling of a few simple ones, then a spread."""
    counts = counts_in(statement)
    sizes = [Symbol(name) <= LARGEST for name in sorted(counts)]
    for given in assumptions.given(*sizes), assumptions:
        sampler = _sampler(statement, given)
        simple = sampler.drawn(DRAWS, simple=True)
        few = sorted(
            islice(simple, FEW), key=lambda p: sum(_cost(n, v, counts) for n, v in p.items())
        )
        mixed = chain.from_iterable(zip_longest(sampler.drawn(DRAWS), simple))
        point = None
        for point in filter(None, chain(few, mixed)):
            yield point
        if point:
            return


def shrunk(
    point: Point, statement: Expr, assumptions: Assumptions, is_witness: Callable[[Point], bool]
) -> Point:
    """A plainer witness, which is no duller."""
    counts = counts_in(statement)

    def is_better(other: Point) -> bool:
        costs = ([_cost(name, p[name], counts) for p in (other, point)] for name in point)
        return all(new <= old for new, old in costs) and is_witness(other)

    return _sampler(statement, assumptions).shrunk(point, is_better)
