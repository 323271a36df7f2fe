"""The points that meet a claim's assumptions: drawing them, and moving among them.

Variables get their values in a fixed order, and each fact is tested as soon as its last variable
has one. A variable that sits on an edge, such as h = 2/L, stays on it when an earlier one moves.
"""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise
from random import Random
from typing import NamedTuple, TypeAlias

from numeric.certified.enclosure import Diverges, Undefined, Unsupported, enclose
from numeric.witnesses.bracketed_roots import Root, roots
from numeric.witnesses.choices import SIMPLE, SPREAD, Choice, Exact, fraction_of
from numeric.witnesses.floats import Floats, Function
from numeric.witnesses.landmarks import relations_in, solutions
from symbolic.statements.assumptions import Assumptions
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, as_expr
from symbolic.tree.traversal import free_symbols, substitute, walk

Solver: TypeAlias = Callable[[Expr, Expr, str], list[Expr]]

_TRIES = 12


class Point(NamedTuple):
    rough: dict[str, float]
    exact: dict[str, Exact | None]


@dataclass
class Variable:
    name: str
    is_whole: bool
    earlier: Sequence[tree.Symbol]
    gates: list[Function] = field(default_factory=list)
    """The margins of the facts that end with this variable."""
    edges: dict[Expr, Function] = field(default_factory=dict)
    """Values, in terms of earlier variables, at which a fact or the claim may change."""
    is_solved: bool = False
    """Whether an equation confines it to its edges."""


class Space:
    def __init__(
        self, names: Collection[str], facts: Sequence[Expr], whole: Collection[str], floats: Floats
    ) -> None:
        self.floats, self.random = floats, Random(0)
        self.pool = SPREAD
        self.found: list[Point] = []
        solved = _solve_equations(facts, whole)
        # Whole numbers go first: a real one can sit on the edge that they make, but not vice versa.
        free = sorted(set(names) - set(solved), key=lambda name: (name not in whole, name))
        order = [tree.Symbol(name) for name in [*free, *solved]]
        self.variables = {
            symbol.name: Variable(symbol.name, symbol.name in whole, order[:place])
            for place, symbol in enumerate(order)
        }
        for name, values in solved.items():
            self._add_edges(self.variables[name], values)
            self.variables[name].is_solved = True
        for fact in facts:
            if last := self._last(free_symbols(fact)):
                last.gates.append(floats.margin(fact))
        self.mark((part.left, part.right) for fact in facts for part in relations_in(fact))

    def mark(self, equations: Iterable[tuple[Expr, Expr]], solve: Solver = solutions) -> None:
        """Make edges of the places where these pairs meet."""
        for left, right in dict.fromkeys(equations):
            last = self._last(free_symbols(left) | free_symbols(right))
            if last and not last.is_solved:
                self._add_edges(last, solve(left, right, last.name))

    def _last(self, names: frozenset[str]) -> Variable | None:
        if not names or not names <= self.variables.keys():
            return None
        return next(v for v in reversed(self.variables.values()) if v.name in names)

    def _add_edges(self, variable: Variable, values: Iterable[Expr]) -> None:
        variable.edges.update((value, self.floats.function(value)) for value in values)

    def draw(self, *, simple: bool = False) -> Point | None:
        """A random point that seems to meet the facts."""
        point = Point({}, {})
        for variable in self.variables.values():
            guesses = (self._guess(variable, point, simple and n < 6) for n in range(_TRIES))
            if not self._settle(variable, point, guesses):
                break
        else:
            self.found.append(point)
            return point
        if not self.found:
            return None
        # In a narrow region it is easier to walk from a known point than to hit a new one.
        start = self.random.choice(self.found)
        variable = self.random.choice(list(self.variables.values()))
        moved = self.move(start, variable.name, self._guess(variable, start, simple))
        self.found += [moved] if moved else []
        return moved

    def move(self, start: Point, name: str, choice: Choice) -> Point | None:
        return self.jump(start, {name: choice})

    def jump(self, start: Point, changes: Mapping[str, Choice]) -> Point | None:
        """`start` with some values changed, and later ones too if they have to be."""
        point, has_moved = Point(dict(start.rough), dict(start.exact)), False
        for name, variable in self.variables.items():
            if name in changes:
                has_moved = True
                if not self._place(variable, point, changes[name]):
                    return None
            elif has_moved:
                rough, exact = point.rough[name], point.exact[name]
                if isinstance(exact, Expr):
                    rough = self.floats.function(exact)(point.rough)
                if not self._place(variable, point, Choice(rough, exact)) and not self._settle(
                    variable, point, self.around_edges(variable, point)
                ):
                    return None
        return point

    def forced(self, start: Point, name: str, value: Exact) -> Point:
        """`start` with a value that floats cannot tell to meet the facts or not."""
        rough = self.floats.function(as_expr(value))(start.rough)
        return Point({**start.rough, name: rough}, {**start.exact, name: value})

    def line(self, start: Point, name: str, choices: Iterable[Choice]) -> Iterator[Point]:
        moved = (self.move(start, name, choice) for choice in choices)
        return (point for point in moved if point)

    def on_edges(self, variable: Variable, point: Point) -> list[Choice]:
        values = [Choice(at(point.rough), edge) for edge, at in variable.edges.items()]
        return [choice for choice in values if math.isfinite(choice.rough)]

    def around_edges(self, variable: Variable, point: Point) -> Iterator[Choice]:
        """On each edge, half-way between neighbours, and then ever closer to each."""
        edges = self.on_edges(variable, point)
        yield from edges
        places = sorted({edge.rough for edge in edges})
        yield from (Choice((a + b) / 2) for a, b in pairwise(places))
        for step in (1, 2) if variable.is_whole else (1, 0.1, 1e-3, 1e-6):
            for place in places:
                offset = step * (1 if step >= 1 else abs(place) or 1)
                yield from (Choice(place + offset), Choice(place - offset))

    def _settle(self, variable: Variable, point: Point, choices: Iterable[Choice]) -> bool:
        return any(self._place(variable, point, choice) for choice in choices)

    def _place(self, variable: Variable, point: Point, choice: Choice) -> bool:
        rough, exact = choice
        if not math.isfinite(rough):
            return False
        if variable.is_whole and (rough % 1 or (type(exact) is Fraction and exact.denominator > 1)):
            rough, exact = float(round(rough)), None
        point.rough[variable.name], point.exact[variable.name] = rough, exact
        for gate in variable.gates:  # noqa: SIM110  (This is the innermost loop of the search.)
            if gate(point.rough) < 0:
                return False
        return True

    def _guess(self, variable: Variable, point: Point, simple: bool) -> Choice:
        random = self.random
        if simple and not variable.is_solved:
            return Choice(SIMPLE[int(len(SIMPLE) * random.random() ** 1.5)])
        kind = 0 if variable.is_solved else random.random()
        if kind < 0.5 and (edges := self.on_edges(variable, point)):
            edge, other = random.choice(edges), random.choice(edges)
            if kind < 0.2:
                return edge
            reach = other.rough - edge.rough or random.choice([-1, 1]) * max(1, abs(edge.rough))
            parts = random.choice([2, 4, 16, 1024])
            share = (
                random.randrange(1, parts) / parts if kind < 0.4 else 2 ** random.randint(-14, 3)
            )
            return Choice(edge.rough + share * reach)
        kind = random.random()
        if kind < 0.15 and variable.earlier:
            twin = random.choice(variable.earlier)
            return Choice(point.rough[twin.name], twin)
        if kind < 0.7:
            return Choice(random.choice(SIMPLE if kind < 0.4 else self.pool))
        size = 4 * random.random() if kind < 0.85 else 10 ** random.uniform(-4, 4)
        return Choice(random.choice([-size, size, size]))

    def exact(self, point: Point) -> dict[str, Exact]:
        """Each value as a fraction if it is found to be one, or else as a closed expression."""
        values: dict[str, Exact] = {}
        for name in self.variables:
            value = point.exact[name]
            if isinstance(value, Expr):
                known = {used: as_expr(values[used]) for used in free_symbols(value)}
                value = simplified(substitute(value, known))
            values[name] = fraction_of(point.rough[name]) if value is None else value
        return values


def simplified(closed: Expr) -> Exact:
    try:
        value = enclose(closed)
    except (Undefined, Diverges, Unsupported):
        return closed
    return value if isinstance(value, Fraction) else closed


def _solve_equations(facts: Sequence[Expr], whole: Collection[str]) -> dict[str, list[Expr]]:
    """Solve each equation for one variable. A solution mentions none that is listed after it."""
    solved: dict[str, list[Expr]] = {}
    for fact in facts:
        if not isinstance(fact, tree.Relation) or fact.operator != "==":
            continue
        left, right = fact.left, fact.right
        for name, (value, *_) in solved.items():
            left, right = substitute(left, {name: value}), substitute(right, {name: value})
        names = sorted(free_symbols(left) | free_symbols(right), reverse=True)
        ways = [(name, found) for name in names if (found := solutions(left, right, name))]
        ways = ways or _ways_by_factors(left - right, names, facts)
        ways = ways or [
            (name, found)
            for name in names
            if name not in whole and (found := roots(left, right, name))
        ]
        if ways:
            name, found = min(
                ways, key=lambda way: (way[0] in whole, len(way[1]), len(list(walk(way[1][0]))))
            )
            solved[name] = found
        elif names:  # Hardly a draw will meet it, so slow ways to meet the others are wasted.
            solved = {x: values for x, values in solved.items() if type(values[0]) is not Root}
    return dict(reversed(solved.items()))


def _ways_by_factors(
    gap: Expr, names: Sequence[str], facts: Sequence[Expr]
) -> list[tuple[str, list[Expr]]]:
    """The normal form may gather a variable into one place, or split the equation in plain ones."""
    from symbolic.algebra.forms import factors

    signs = Assumptions(tuple(f for f in facts if type(f) is tree.Relation and f.operator != "=="))
    parts = [part for part, multiplicity in factors(gap, signs)[1] if multiplicity > 0]
    ways = []
    for name in names:
        found = [solutions(part, tree.ZERO, name) for part in parts if name in free_symbols(part)]
        ways += [(name, [value for values in found for value in values])] * bool(
            found and all(found)
        )
    return ways
