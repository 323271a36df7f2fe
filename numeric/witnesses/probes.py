"""Where to look for a counterexample: each method gives one family of points."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import chain, islice, product

from numeric.certified import balls
from numeric.certified.enclosure import Diverges, Undefined, Unsupported, enclose
from numeric.witnesses.bracketed_roots import Root, can_jump, roots
from numeric.witnesses.choices import SIMPLE, SPREAD, Choice, Exact
from numeric.witnesses.descent import descend, polished, snapped
from numeric.witnesses.floats import NOISE, as_float
from numeric.witnesses.landmarks import notable_equations, relations_in, solutions
from numeric.witnesses.space import Point, Space
from symbolic.tree import nodes as tree
from symbolic.tree.building import PI, call
from symbolic.tree.nodes import Expr
from symbolic.tree.traversal import free_symbols, walk

_MAX_LANDMARKS, _MAX_UNSOLVED, _MAX_NUMBERS = 60, 12, 20
_FAR = [10.0**power for power in (20, 30, 50, 100, 300, -20, -50)]
_HUGE = [Fraction(10) ** power for power in (3, 5, 18, 40, 100, 1000)]
_VAST = tree.as_expr(10) ** 100_000


class Probes:
    def __init__(self, statement: Expr, facts: Sequence[Expr], space: Space) -> None:
        self.statement, self.facts, self.space = statement, facts, space
        self.free = [name for name, variable in space.variables.items() if not variable.is_solved]
        self.seen: dict[tuple[float, ...], tuple[float, Point]] = {}
        """The margin at each point so far, which the caller fills in."""

    def draws(self, count: int, *, simple: bool = False) -> Iterator[Point]:
        points = (self.space.draw(simple=simple) for _ in range(count * 2))
        return islice(filter(None, points), count)

    def corners(self) -> Iterator[Point]:
        """From a plain point, each variable in turn on its edges, at zero and at one."""
        for start in self.space.found[:1] or self.draws(1):
            for name, variable in self.space.variables.items():
                choices = [*self.space.on_edges(variable, start), Choice(0.0), Choice(1.0)]
                yield from self.space.line(start, name, choices)

    def grid(self, count: int) -> Iterator[Point]:
        """About so many of the simplest points. Signs and parities combine in odd ways."""
        width = min(round(count ** (1 / max(1, len(self.free)))), 8 + count // 200)
        rows = product(map(Choice, SIMPLE[:width]), repeat=len(self.free)) if width > 1 else ()
        for start, row in product(self.space.found[:1], rows):
            if point := self.space.jump(start, dict(zip(self.free, row, strict=True))):
                yield point

    def mark_landmarks(self) -> None:
        """From now on, take in the claim's own zeros, kinks and constants."""
        if self.space.pool is SPREAD:
            self.space.mark(islice(notable_equations(self.statement), _MAX_LANDMARKS))
            nodes = walk(tree.all_of(self.statement, *self.facts))
            numbers = dict.fromkeys(as_float(n.value) for n in nodes if type(n) is tree.Number)
            some = islice(filter(None, numbers), _MAX_NUMBERS)
            related = [y for x in some for y in (x, -x, x - 1, x + 1, 1 / x, 2 * x)]
            self.space.pool = list(dict.fromkeys(SPREAD + related))

    def lines(self, count: int, *, far: bool) -> Iterator[Point]:
        """Through the most promising points, along each axis: near its edges, and perhaps far."""
        for start in self._promising(count):
            for name, variable in self.space.variables.items():
                pool = map(Choice, self.space.pool + _FAR if far else [])
                yield from self.space.line(
                    start, name, chain(self.space.around_edges(variable, start), pool)
                )

    def combs(self, count: int) -> Iterator[Point]:
        """Every small integer, close steps between a real's edges, and all orders of magnitude."""
        count = max(100, count // len(self.space.variables))
        for start, name in product(self.space.found[:1], self.free):
            variable = self.space.variables[name]
            if variable.is_whole:
                values = [float(k) for k in chain(range(count), range(-1, -count // 10, -1))]
            else:
                edges = [edge.rough for edge in self.space.on_edges(variable, start)] or [0.0]
                spans = [(min(edges), max(edges)), (min(edges) - 10, max(edges) + 10), (0, 300)]
                values = [a + (b - a) * 3 * k / count for a, b in spans for k in range(count // 3)]
            values += [sign * 10 ** (k / 8) for k in range(-160, 320) for sign in (1, -1)]
            yield from self.space.line(start, name, map(Choice, values))

    def crossings(self) -> Iterator[Point]:
        """The landmarks that no formula gives."""
        self.space.mark(islice(notable_equations(self.statement), _MAX_UNSOLVED), _unsolved)
        for start, name in product(self._promising(1) + self.space.found[:1], self.free):
            edges = self.space.on_edges(self.space.variables[name], start)
            yield from self.space.line(start, name, edges)
        for variable in (self.space.variables[name] for name in self.free):  # Too slow to keep.
            variable.edges = {e: at for e, at in variable.edges.items() if type(e) is not Root}

    def minima(self, count: int, steps: int) -> Iterator[Point]:
        """Of the gap, relative and absolute. Half start somewhere promising, and half anywhere."""
        starts = self._promising((count + 1) // 2)
        starts += [self.space.random.choice(self.space.found) for _ in starts[: count // 2]]
        margin = self.space.floats.margin
        heights = margin(self.statement, "sides"), margin(self.statement, "none")
        for start, height in product(starts, heights):
            end = descend(self.space, start, height, steps)
            yield from snapped(self.space, end)
            yield end

    def valleys(self, steps: int) -> Iterator[Point]:
        """Where an inner part comes nearest to zero. A narrow spike shows no slope from afar."""
        parts = (left for left, right in notable_equations(self.statement) if right == tree.ZERO)
        joint = (part for part in dict.fromkeys(parts) if len(free_symbols(part)) > 1)
        for part, start in product(islice(joint, 3), self.space.found[:2]):
            yield descend(self.space, start, self.space.floats.function(call("Abs", part)), steps)

    def resonances(self) -> Iterator[Point]:
        """Integers that come very near a multiple of pi/2, or of an irrational in the claim."""
        wholes = [name for name in self.free if self.space.variables[name].is_whole]
        nodes = [
            node for node in walk(self.statement) if isinstance(node, tree.Call | tree.Constant)
        ]
        is_periodic = any(getattr(node, "function", "") in ("sin", "cos", "tan") for node in nodes)
        constants = [PI / 2] * is_periodic + [
            n for n in nodes if can_jump(self.statement) and not free_symbols(n)
        ]
        for start, name, constant in product(self.space.found[:1], wholes, constants[:3]):
            yield from (self.space.forced(start, name, Fraction(n)) for n in _convergents(constant))

    def long_sums(self, names: Iterable[str]) -> Iterator[Point]:
        for start, name, power in product(self.space.found[:1], sorted(names), (4, 6, 12)):
            yield self.space.forced(start, name, Fraction(10**power))

    def extremes(self) -> Iterator[Point]:
        """Beyond the reach of floats: huge, tiny, and a hair's breadth from an edge."""
        found = self.space.found
        for start, name in product(found[:: len(found) // 2 + 1], self.free):
            variable = self.space.variables[name]
            values: list[Exact] = [sign * size for size in _HUGE for sign in (1, -1)]
            values += [_VAST, -_VAST if variable.is_whole else 1 / _VAST]
            if variable.is_whole:  # Floats lose the last digits of what grows fast.
                values += map(Fraction, range(64))
            else:
                edges = [tree.ZERO, *list(variable.edges)[:6]]
                values += [
                    e + side / size for e in edges for size in _HUGE[2:5] for side in (1, -1)
                ]
            yield from (self.space.forced(start, name, value) for value in values)

    def fine_minima(self) -> Iterator[Point]:
        """Where floats saw the sides touch, they may cross by less than floats can see."""
        ties = [point for margin, point in self.seen.values() if abs(margin) < 3 * NOISE]
        inequalities = [r for r in relations_in(self.statement) if r.operator != "=="]
        for relation, point in product(inequalities, ties[-3:]):
            if better := polished(self.space, point, relation.left - relation.right):
                yield better

    def _promising(self, count: int) -> list[Point]:
        """Where the claim came closest to failing. Ties, which give no slope, come last."""
        known = [pair for pair in self.seen.values() if pair[0] == pair[0]]
        known.sort(key=lambda pair: (pair[0] < 3 * NOISE, pair[0]))
        return [point for _, point in known[:count]] or self.space.found[:count]


def _convergents(constant: Expr) -> Iterator[int]:
    """The tops and bottoms of the best fractions for it."""
    with suppress(Undefined, Diverges, Unsupported):
        if 1e-9 < abs(value := enclose(constant, {}, 256)) < 1e9:
            rough = abs(value if isinstance(value, Fraction) else balls.fraction(value))
            best = dict.fromkeys(rough.limit_denominator(2**bits) for bits in range(10, 100))
            yield from (part for fraction in best for part in fraction.as_integer_ratio())


def _unsolved(left: Expr, right: Expr, name: str) -> list[Expr]:
    return [] if solutions(left, right, name) else roots(left, right, name)
