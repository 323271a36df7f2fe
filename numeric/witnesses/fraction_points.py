"""Points of the search's space at which every value is a short fraction."""

from collections.abc import Callable, Collection, Iterator
from fractions import Fraction
from random import Random
from typing import TypeAlias

from numeric.certified.enclosure import decide
from numeric.witnesses.floats import Floats, as_float
from numeric.witnesses.shrinking import shrink
from numeric.witnesses.space import Point, Space
from symbolic.statements.assumptions import Assumptions
from symbolic.tree.nodes import Property, Symbol, all_of

MAX_DENOMINATOR = 1000

Fractions: TypeAlias = dict[str, Fraction]


class FractionPoints:
    """All that it gives meet the assumptions exactly."""

    def __init__(self, names: Collection[str], assumptions: Assumptions, seed: int = 0) -> None:
        self._space = Space(names, assumptions.facts, assumptions.integers, Floats())
        self._space.random = Random(seed)
        whole = (Property("integer", (Symbol(n),)) for n in names if n in assumptions.integers)
        self._condition = all_of(*whole, *assumptions.facts)
        self._seen: list[Fractions] = []

    def drawn(self, tries: int, *, simple: bool = False) -> Iterator[Fractions]:
        """Each is new."""
        for _ in range(tries):
            point = self._space.draw(simple=simple)
            if point and (values := self._short(point)) is not None and values not in self._seen:
                self._seen.append(values)
                if decide(self._condition, values):
                    yield values

    def shrunk(self, start: Fractions, is_wanted: Callable[[Fractions], bool]) -> Fractions:
        def is_still_wanted(point: Point) -> bool:
            values = self._short(point)
            return (
                values is not None and bool(decide(self._condition, values)) and is_wanted(values)
            )

        first = Point({name: as_float(value) for name, value in start.items()}, {**start})
        best = shrink(self._space, first, is_still_wanted)
        return start if best is first else self._short(best) or start

    def _short(self, point: Point) -> Fractions | None:
        exact = self._space.exact(point)
        values = {
            name: value.limit_denominator(MAX_DENOMINATOR)
            for name, value in exact.items()
            if isinstance(value, Fraction)
        }
        return values if len(values) == len(exact) else None
