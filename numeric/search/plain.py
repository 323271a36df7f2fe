"""The search for a claim whose only unknowns are real numbers and integers."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import chain, islice, product

from numeric.search.confirmation import Comparison, Spot, at_most
from numeric.search.descent import descend, polished, snapped
from numeric.search.floats import NOISE, Floats, Scale, as_float
from numeric.search.landmarks import notable_equations, relations_in, solutions
from numeric.search.roots import Root, can_jump, roots
from numeric.search.shrinking import shrink
from numeric.search.space import Point, Space
from numeric.search.values import SIMPLE, SPREAD, Choice, Exact, complexity
from symbolic.assumptions import Assumptions
from symbolic.budget import check_time
from symbolic.domain import conditions_of, is_infinite
from symbolic.notation import tree
from symbolic.notation.traversal import free_symbols, walk
from symbolic.notation.tree import Expr
from symbolic.rules.goal import Oracle


@dataclass(frozen=True)
class Counterexample:
    values: Mapping[str, Exact | str]
    culprit: Comparison | None
    """The relation that fails there, if it comes down to one."""
    why: str = ""


@dataclass(frozen=True)
class Effort:
    """How hard to look. All but `seconds` are counts, so that a search always goes the same way."""

    draws: int
    descents: int
    steps: int
    checks: int
    """In one sweep, how many points of each doubtful kind are worked out rigorously."""
    terms: int
    """How long a sum may be."""
    ladder: tuple[int, ...]
    costly_ladder: tuple[int, ...]
    """The precisions for a claim with an integral, a series or a limit."""
    seconds: float
    """For working out one point."""


GLANCE = Effort(120, 2, 60, 6, 60, (128, 512), (64,), 0.25)
SCRUTINY = Effort(1500, 16, 400, 40, 3000, (128, 1024, 4096), (64, 192), 1.0)

_VAST = tree.as_expr(10) ** 100_000
_CLOSED_BITS = (16_384, 131_072)
_KINKED = {"Min", "Max", "Abs"}


class PlainSearch:
    def __init__(self, statement: Expr, assumptions: Assumptions, oracle: Oracle) -> None:
        self.statement, self.oracle = statement, oracle
        domain = conditions_of(statement, assumptions.integers)
        self.assumptions = assumptions.given(*domain)
        facts = self.assumptions.facts
        self.nodes = list(walk(statement))
        self.is_costly = any(map(is_costly, self.nodes))
        self.floats = Floats()
        self.margin = self.floats.margin(statement)
        names = free_symbols(tree.all_of(statement, *facts))
        self.space = Space(names, facts, self.assumptions.integers, self.floats)
        self.effort = GLANCE
        self.margins: dict[tuple[float, ...], tuple[float, Point]] = {}
        self.held = 0
        """At how many points the claim was seen to hold."""
        self.undefined = 0
        self.has_descended = False

    def glance(self, draws: int = GLANCE.draws) -> Counterexample | None:
        """A few milliseconds' search, which finds most counterexamples."""
        self._adopt(GLANCE)
        if not self.space.variables:
            return self._sweep([Point({}, {})], every=True)
        if self.is_costly:
            return self._sweep(
                chain(islice(self._draws(12, simple=True), 2), self._corners()), checks=4
            )
        return (
            self._sweep(self._draws(12, simple=True), checks=2)
            or self._sweep(self._corners())
            or self._sweep(self._grid(draws), checks=2)
            or (
                self._sweep(self._draws(draws // 4), checks=2)
                if self._is_identity
                else self._explore(draws)
            )
        )

    def scrutinise(self) -> Counterexample | None:
        """A search a hundred times as long, for a claim that is hard to prove."""
        self._adopt(SCRUTINY)
        self.margins.clear()
        if not self.space.variables:
            return self._sweep([Point({}, {})], every=True)
        if self.is_costly:
            self._mark_landmarks()
            return self._sweep(
                chain(self._draws(12, simple=True), self._corners(), self._draws(40))
            )
        return (
            self._explore(SCRUTINY.draws)
            or self._sweep(self._grid(2 * SCRUTINY.draws))
            or self._sweep(self._dense_lines())
            or self._sweep(self._crossings())
            or self._sweep(self._descents(4))
            or self._sweep(self._extremes(), every=True)
            or self._sweep(self._polished(), every=True)
        )

    def examine(self, candidates: Iterable[Mapping[str, Fraction]]) -> Counterexample | None:
        """Try points that were found in some other way."""
        names, points = self.space.variables, []
        for values in candidates:
            exact = {name: values.get(name, Fraction(0)) for name in names}
            points.append(Point({name: as_float(v) for name, v in exact.items()}, {**exact}))
        self.space.found += points
        return self._sweep(points, every=True)

    def samples(self, count: int) -> list[Point]:
        """The corners, and moderate random points."""
        points = chain(self._corners(), self._draws(count)) if self.space.variables else []
        return [p for p in points if all(abs(value) < 30 for value in p.rough.values())]

    def has_point(self) -> bool:
        """Whether a point is known that surely meets the assumptions and is in the domain."""
        if self.undefined and not self.held:
            return False
        points = sorted(self.space.found[:30] or self._draws(200), key=_has_recipes)
        return any(self._spot(point).meets(self.assumptions) for point in points[:30])

    def _adopt(self, effort: Effort) -> None:
        self.effort, self.floats.max_terms = effort, effort.terms

    @property
    def _is_identity(self) -> bool:
        """Such an equation that fails at all will fail over a whole region."""
        is_kinked = any(isinstance(n, tree.Call) and n.function in _KINKED for n in self.nodes)
        is_equation = isinstance(self.statement, tree.Relation) and self.statement.operator == "=="
        return is_equation and not is_kinked and not can_jump(self.statement)

    # Where to look.

    def _draws(self, count: int, *, simple: bool = False) -> Iterator[Point]:
        points = (self.space.draw(simple=simple) for _ in range(count * 2))
        return islice(filter(None, points), count)

    def _corners(self) -> Iterator[Point]:
        """From a plain point, each variable in turn on its edges, at zero and at one."""
        for start in self.space.found[:1] or self._draws(1):
            for name, variable in self.space.variables.items():
                choices = [*self.space.on_edges(variable, start), Choice(0.0), Choice(1.0)]
                yield from self.space.line(start, name, choices)

    def _grid(self, count: int) -> Iterator[Point]:
        """All the simplest points, about `count` of them. Signs and parities combine in odd ways."""
        width = round(count ** (1 / len(self.space.variables)))
        return self.space.grid(SIMPLE[: min(width, 8 + count // 200)] if width > 1 else [])

    def _explore(self, draws: int) -> Counterexample | None:
        self._mark_landmarks()
        is_line = sum(not variable.is_solved for variable in self.space.variables.values()) == 1
        return (
            self._sweep(self._corners())
            or self._sweep(self._draws(draws // 6 if is_line else draws))
            or self._sweep(self._lines(1 if is_line or self.effort is GLANCE else 6, full=is_line))
            or self._sweep(self._descents(self.effort.descents))
        )

    def _mark_landmarks(self) -> None:
        if self.space.pool is SPREAD:
            self.space.mark(islice(notable_equations(self.statement), 60))
            nodes = walk(tree.all_of(self.statement, *self.assumptions.facts))
            numbers = dict.fromkeys(as_float(n.value) for n in nodes if type(n) is tree.Number)
            related = [y for x in numbers if x for y in (x, -x, x - 1, x + 1, 1 / x, 2 * x)]
            self.space.pool = list(dict.fromkeys(SPREAD + related[:120]))

    def _lowest(self, count: int) -> list[Point]:
        """Where the claim came closest to failing. Ties come last: they may be all there is."""
        known = [pair for pair in self.margins.values() if pair[0] == pair[0]]
        known.sort(key=lambda pair: (pair[0] < 3 * NOISE, pair[0]))
        return [point for _, point in known[:count]] or self.space.found[:count]

    def _lines(self, count: int, *, full: bool) -> Iterator[Point]:
        for start in self._lowest(count):
            for name, variable in self.space.variables.items():
                pool = self.space.pool if full or self.effort is SCRUTINY else []
                choices = chain(self.space.around_edges(variable, start), map(Choice, pool))
                yield from self.space.line(start, name, choices)

    def _dense_lines(self) -> Iterator[Point]:
        """Every small integer, and a fine comb between the edges of each real variable."""
        count = max(100, 3000 // len(self.space.variables))
        for start in self.space.found[:1]:
            for name, variable in self.space.variables.items():
                edges = [edge.rough for edge in self.space.on_edges(variable, start)] or [0.0]
                if variable.is_whole:
                    values = [float(k) for k in chain(range(count), range(-1, -count // 10, -1))]
                else:
                    spans = [(min(edges), max(edges)), (min(edges) - 10, max(edges) + 10), (0, 300)]
                    values = [
                        a + (b - a) * 3 * k / count for a, b in spans for k in range(count // 3)
                    ]
                values += [sign * 10 ** (k / 8) for k in range(-160, 320) for sign in (1, -1)]
                yield from self.space.line(start, name, map(Choice, values))

    def _crossings(self) -> Iterator[Point]:
        """The landmarks that no formula gives."""
        self.space.mark(islice(notable_equations(self.statement), 12), _roots_if_unsolved)
        for start in self._lowest(1) + self.space.found[:1]:
            for name, variable in self.space.variables.items():
                yield from self.space.line(start, name, self.space.on_edges(variable, start))
        for variable in self.space.variables.values():  # They are too slow to draw from.
            if not variable.is_solved:
                variable.edges = {e: at for e, at in variable.edges.items() if type(e) is not Root}

    def _descents(self, count: int) -> Iterator[Point]:
        """Half from the most promising points, and half from anywhere."""
        self.has_descended = True
        starts = self._lowest((count + 1) // 2)
        starts += [self.space.random.choice(self.space.found) for _ in starts[: count // 2]]
        scales: list[Scale] = ["sides", "none"]
        heights = [self.floats.margin(self.statement, scale) for scale in scales]
        for start, height in product(starts, heights):
            end = descend(self.space, start, height, self.effort.steps)
            yield from snapped(self.space, end)
            yield end

    def _extremes(self) -> Iterator[Point]:
        """Beyond the reach of floats: huge, tiny, and a hair's breadth from an edge."""
        for start in dict.fromkeys([0, len(self.space.found) // 2]) if self.space.found else ():
            point = self.space.found[start]
            for name, variable in self.space.variables.items():
                sizes = [Fraction(10) ** power for power in (3, 5, 18, 40, 100, 1000)]
                values: list[Exact] = [sign * size for size in sizes for sign in (1, -1)]
                values += [_VAST, -_VAST if variable.is_whole else 1 / _VAST]
                if variable.is_whole:  # Floats lose the last digits of what grows fast.
                    values += map(Fraction, range(64))
                else:
                    edges = [tree.ZERO, *list(variable.edges)[:6]]
                    values += [
                        e + sign / size for e in edges for size in sizes[2:5] for sign in (1, -1)
                    ]
                yield from (self.space.forced(point, name, value) for value in values)

    def _polished(self) -> Iterator[Point]:
        ties = [point for margin, point in self.margins.values() if abs(margin) < 3 * NOISE]
        for relation in relations_in(self.statement):
            for point in ties[-3:] if relation.operator != "==" else []:
                if better := polished(self.space, point, relation.left - relation.right):
                    yield better

    # Looking.

    def _sweep(
        self, points: Iterable[Point], *, checks: int = 0, every: bool = False
    ) -> Counterexample | None:
        """Work out rigorously the points where floats see trouble, or else `every` point."""
        checked = Counter[str]()
        last_term = self.floats.terms + 15 * self.effort.terms
        for point in points:
            check_time()
            key = tuple(point.rough.values())
            if key in self.margins and not every:
                continue
            self.floats.max_terms = self.effort.terms if self.floats.terms < last_term else 12
            margin = self.margin(point.rough)
            self.margins[key] = margin, point
            doubt = _doubt(margin)
            self.held += margin >= 0 and not every
            if doubt == "unknown" and not self.is_costly and self._is_long(point):
                continue
            checked[doubt] += 1
            is_due = every or (
                doubt
                and checked[doubt]
                <= (checks or self.effort.checks) * (1 + 2 * (doubt == "failing"))
            )
            if is_due and (found := self._refutation(point, is_news=every or not margin >= 0)):
                return self._shrunk(point, margin) or found
        return None

    def _is_long(self, point: Point) -> bool:
        """Whether a sum has too many terms there to be worth working out."""
        return any(abs(point.rough[name]) > self.effort.terms / 10 for name in self._counters)

    @cached_property
    def _counters(self) -> frozenset[str]:
        sums = [node for node in self.nodes if isinstance(node, tree.Sum | tree.Product)]
        ends = free_symbols(tree.Add(tuple(node.upper - node.lower for node in sums)))
        return ends & frozenset(self.space.variables)

    def _spot(self, point: Point) -> Spot:
        ladder = self.effort.costly_ladder if self.is_costly else self.effort.ladder
        if not self.space.variables and self.effort is SCRUTINY:
            ladder += (512,) if self.is_costly else _CLOSED_BITS
        return Spot(self.space.exact(point), ladder, self.oracle)

    def _refutation(self, point: Point, *, is_news: bool = False) -> Counterexample | None:
        with at_most(self.effort.seconds):
            spot = self._spot(point)
            seems = spot.seems_true(self.statement)
            self.undefined += spot.is_undefined
            if seems and is_news:
                self.held += spot.meets(self.assumptions)
            if seems is False:
                # Far out, sides may agree to every digit and yet differ; no proof will be found.
                is_plain = all(
                    complexity(value) < 12 or type(value) is Root for value in spot.values.values()
                ) and all(abs(value) <= 20 for value in point.rough.values())
                fails = spot.is_surely(False, self.statement, proving_ties=is_plain)
                if fails and spot.meets(self.assumptions):
                    return Counterexample(spot.values, spot.culprit(self.statement))
        return None

    def _shrunk(self, start: Point, margin: float) -> Counterexample | None:
        if margin < -1e-6:
            point = shrink(self.space, start, lambda point: self.margin(point.rough) < -1e-7)
            if point is start or (found := self._refutation(point)):
                return None if point is start else found
        tries = iter(range(3 if self.is_costly else 150))

        def fails(point: Point) -> bool:
            in_doubt = _doubt(self.margin(point.rough)) and not self._is_long(point)
            return bool(in_doubt and next(tries, None) is not None and self._refutation(point))

        point = shrink(self.space, start, fails)
        return None if point is start else self._refutation(point)


def _roots_if_unsolved(left: Expr, right: Expr, name: str) -> list[Expr]:
    return [] if solutions(left, right, name) else roots(left, right, name)


def _doubt(margin: float) -> str:
    if margin != margin:
        return "unknown"
    if margin >= 0:
        return "close" if margin < 3 * NOISE else ""
    return "tied" if margin > -3 * NOISE else "failing"


def _has_recipes(point: Point) -> bool:
    return any(isinstance(value, Expr) for value in point.exact.values())


def is_costly(node: Expr) -> bool:
    if isinstance(node, tree.Sum | tree.Product):
        return is_infinite(node.lower) or is_infinite(node.upper)
    return isinstance(node, tree.Integral | tree.Limit | tree.Optimum)
