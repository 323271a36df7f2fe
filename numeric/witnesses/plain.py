"""The search for a claim whose only unknowns are real numbers and integers."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import chain, filterfalse
from typing import TYPE_CHECKING

from numeric.certified.balls import Value
from numeric.witnesses.bracketed_roots import can_jump
from numeric.witnesses.choices import is_modest
from numeric.witnesses.confirmation import Spot, at_most
from numeric.witnesses.floats import NOISE, Floats, as_float
from numeric.witnesses.probes import Probes
from numeric.witnesses.shrinking import shrink
from numeric.witnesses.space import Point, Space
from numeric.witnesses.witness import Witness
from symbolic.budget import check_time
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.domain import conditions_of, is_infinite, is_whole, negation
from symbolic.statements.goal import Goal, Oracle
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr
from symbolic.tree.traversal import free_symbols, has_node, walk

if TYPE_CHECKING:
    from numeric.witnesses.equation_systems import EquationSystem


@dataclass(frozen=True)
class _Effort:
    """How hard to look. All but `seconds` are counts, so that a search always goes the same way."""

    checks: int
    """In one sweep, how many points of each doubtful kind are worked out rigorously."""
    terms: int
    """How long a sum may be."""
    ladder: tuple[int, ...]
    costly_ladder: tuple[int, ...]
    """The precisions for a claim with an integral, a series or a limit."""
    seconds: float
    """For working out one point."""


_GLANCE = _Effort(5, 60, (128, 512), (64,), 0.25)
_SCRUTINY = _Effort(40, 3000, (128, 1024, 4096), (64, 192), 1.0)
_LAST_WORD = _Effort(0, 0, (16_384, 131_072), (512, 2048), 1.0)  # For a claim with no variables.
_KINKED = {"Min", "Max", "Abs"}


def is_costly(node: Expr) -> bool:
    """Whether floats cannot evaluate this node, and balls take milliseconds."""
    if isinstance(node, tree.Sum | tree.Product):
        return is_infinite(node.lower) or is_infinite(node.upper)
    return isinstance(node, tree.Integral | tree.Limit | tree.Optimum)


class PlainSearch:
    def __init__(self, statement: Expr, assumptions: Assumptions, oracle: Oracle) -> None:
        self.statement, self.oracle = statement, oracle
        self.assumptions = assumptions.given(*conditions_of(statement, assumptions.integers))
        facts, nodes = self.assumptions.facts, list(walk(statement))
        names = free_symbols(tree.all_of(statement, *facts))
        self.floats = Floats()
        self.margin = self.floats.margin(statement)
        self.space = Space(names, facts, self.assumptions.integers, self.floats)
        self.probes = Probes(statement, facts, self.space)
        self.size = len(nodes)
        self.is_costly = any(map(is_costly, nodes))
        # An equation between smooth sides that fails at all fails over a whole region.
        self.is_smooth_equation = (
            isinstance(statement, tree.Relation)
            and statement.operator == "=="
            and not any(isinstance(n, tree.Call) and n.function in _KINKED for n in nodes)
            and not can_jump(statement)
        )
        lengths = [n.upper - n.lower for n in nodes if isinstance(n, tree.Sum | tree.Product)]
        self.counters = free_symbols(tree.Add(tuple(lengths))) & names
        self.effort = _GLANCE
        self.held = 0
        """At how many points the claim was seen to hold."""
        self.met_undefined = False
        self.is_doubted = False
        """Whether an uncertified estimate speaks against the claim."""

    def peek(self) -> Witness | None:
        """A handful of simple points, which is enough for most mistakes."""
        if self.is_costly or not self.space.variables:
            return self.glance()
        return self._sweep(self.probes.draws(8, simple=True), checks=1)

    def glance(self) -> Witness | None:
        """A few milliseconds' search, which finds nearly all counterexamples."""
        probes, draws = self.probes, min(100, max(12, 3000 // self.size))
        if not self.space.variables:
            return self._check_all([Point({}, {})])
        if self.is_costly:
            points = chain(probes.draws(2, simple=True), probes.corners())
            return self._sweep(points, checks=4)
        if self.is_smooth_equation and _is_rational(self.statement):
            return self.peek() or self._sweep(probes.draws(12), checks=1) or self._check_solutions()
        return (
            self.peek()
            or self._sweep(probes.corners(), checks=1 if self.is_smooth_equation else None)
            or self._sweep(probes.grid(draws), checks=1)
            or (
                self._sweep(probes.draws(draws // 4), checks=1)
                if self.is_smooth_equation
                else self._explore(draws, lines=1, minima=2, steps=draws // 2)
            )
            or self._check_solutions()
        )

    def scrutinise(self) -> Witness | None:
        """A search a hundred times as long, for a claim that is hard to prove."""
        self.effort, probes = _SCRUTINY, self.probes
        if not self.space.variables:
            return self._scrutinise_closed()
        self.held -= sum(margin >= 0 for margin, _ in probes.seen.values())
        probes.seen.clear()
        if self.is_costly:
            probes.mark_landmarks()
            points = chain(probes.draws(12, simple=True), probes.corners(), probes.draws(40))
            return self._sweep(points)
        return (
            self._explore(1500, lines=6, minima=16, steps=400)
            or self._sweep(probes.grid(3000))
            or self._sweep(probes.combs(3000))
            or self._sweep(probes.crossings())
            or self._sweep(probes.minima(4, 400))
            or self._sweep(probes.valleys(400))
            or self._check_all(
                filterfalse(self._is_long, chain(probes.extremes(), probes.resonances()))
            )
            or self._check_all(probes.fine_minima())
            or self._check_all(probes.long_sums(() if self.is_smooth_equation else self.counters))
        )

    def examine(self, candidates: Iterable[Mapping[str, Fraction]]) -> Witness | None:
        """Try points that were found in some other way."""
        points = []
        for values in candidates:
            exact = {name: values.get(name, Fraction(0)) for name in self.space.variables}
            points.append(Point({name: as_float(v) for name, v in exact.items()}, {**exact}))
        self.space.found += points
        return self._check_all(points)

    def consult_estimates(self) -> None:
        """Where balls gave nothing, see what uncertified values say. They never refute."""
        if self.held or self.is_doubted or not self.is_costly:
            return
        from numeric.estimates.agreement import estimate

        def estimated(side: Expr, at: Mapping[str, Value], bits: int) -> Value:
            return estimate(side, bits, at)

        points = self.space.found if self.space.variables else [Point({}, {})]
        for point in points[: 1 if self.effort is _GLANCE else 4]:
            with at_most(self.effort.seconds):
                if not self._is_long(point) and self._spot(point).meets(self.assumptions):
                    spot = Spot(self.space.exact(point), (48,), self.oracle, estimated)
                    self.held += bool(spot.seems_true(self.statement))
                    self.is_doubted |= spot.is_surely(False, self.statement, proving_ties=False)

    def samples(self, count: int) -> list[Point]:
        """The corners, and random points that are not far out."""
        points = chain(self.probes.corners(), self.probes.draws(count * bool(self.space.variables)))
        return [point for point in points if all(abs(x) < 30 for x in point.rough.values())]

    def has_point(self) -> bool:
        """Whether a point is known that surely meets the assumptions and is in the domain."""
        if self.met_undefined and not self.held:
            return False
        return self._has_exact_point() or bool(self._system and self._system.has_solution())

    @cached_property
    def _system(self) -> "EquationSystem | None":
        """The assumed equations, if taking them one at a time led to no point."""
        facts = self.assumptions.facts
        equations = [f for f in facts if isinstance(f, tree.Relation) and f.operator == "=="]
        if not equations or self._has_exact_point():
            return None
        from numeric.witnesses.equation_systems import EquationSystem  # It loads NumPy.

        return EquationSystem(list(self.space.variables), self.assumptions)

    def _check_solutions(self) -> Witness | None:
        guesses = self._system.exact_points() if self._system else ()
        points = [point for point in guesses if self._spot(point).meets(self.assumptions)]
        self.space.found += points
        return self._check_all(points)

    def _has_exact_point(self) -> bool:
        found = self.space.found
        points = chain(found[:3], found[-20:]) if found else self.probes.draws(30)
        return any(self._spot(point).meets(self.assumptions) for point in points)

    def _explore(self, draws: int, *, lines: int, minima: int, steps: int) -> Witness | None:
        probes = self.probes
        probes.mark_landmarks()
        is_line = len(probes.free) == 1
        return (
            self._sweep(probes.corners())
            or self._sweep(probes.draws(draws // 6 if is_line else draws))
            or self._sweep(probes.lines(lines, far=is_line or lines > 1))
            or self._sweep(probes.minima(minima, steps))
        )

    def _scrutinise_closed(self) -> Witness | None:
        for self.effort in (_SCRUTINY, _LAST_WORD):
            if found := self._check_all([Point({}, {})]):
                return found
        # No precision shows that 9^9^9 + 1 is not 9^9^9, but algebra does.
        if self.has_point() and self.oracle(Goal(negation(self.statement), Assumptions())):
            return Witness(ladder=(64,))
        return None

    def _sweep(self, points: Iterable[Point], checks: int | None = None) -> Witness | None:
        """Work out rigorously the first few points where floats see each kind of trouble."""
        left = Counter(
            dict.fromkeys(["unknown", "close", "tied", "rounded"], checks or self.effort.checks)
        )
        left["failing"] = 3 * self.effort.checks
        last_term = self.floats.terms + 15 * self.effort.terms
        for point in points:
            check_time()
            # An edge may differ from the plain number beside it by less than floats can show.
            key = (*point.rough.values(), *(exact is None for exact in point.exact.values()))
            if key in self.probes.seen:
                continue
            self.floats.max_terms = self.effort.terms if self.floats.terms < last_term else 12
            margin = self.margin(point.rough)
            self.probes.seen[key] = margin, point
            self.held += margin >= 0
            doubt = _doubt(margin) or _rounding_doubt(point)
            if left[doubt] and not (doubt == "unknown" and self._is_long(point)):
                left[doubt] -= 1
                if found := self._refutation(point, counts=not margin >= 0):
                    return self._shrunk(point) or found
        return None

    def _check_all(self, points: Iterable[Point]) -> Witness | None:
        for point in points:
            check_time()
            if found := self._refutation(point, counts=True):
                return self._shrunk(point) or found
        return None

    def _is_long(self, point: Point) -> bool:
        """Whether a sum has too many terms there to be worth working out."""
        return not all(abs(point.rough[name]) <= self.effort.terms / 10 for name in self.counters)

    def _spot(self, point: Point) -> Spot:
        ladder = self.effort.costly_ladder if self.is_costly else self.effort.ladder
        return Spot(self.space.exact(point), ladder, self.oracle)

    def _refutation(self, point: Point, *, counts: bool = False) -> Witness | None:
        with at_most(self.effort.seconds):
            spot = self._spot(point)
            seems = spot.seems_true(self.statement)
            self.met_undefined |= spot.is_undefined
            if seems and counts:
                self.held += spot.meets(self.assumptions)
            if seems is False:
                # Far out, sides may agree to every digit and yet differ, so no proof will be found.
                ties = all(map(is_modest, spot.values.values()))
                fails = spot.is_surely(False, self.statement, proving_ties=ties)
                if fails and spot.meets(self.assumptions):
                    return Witness(spot.values, ladder=tuple(spot.ladder))
        return None

    def _shrunk(self, start: Point) -> Witness | None:
        """A simpler counterexample. If the failure is plain, floats can do all but confirm it."""
        if self.margin(start.rough) < -1e-6:
            point = shrink(self.space, start, lambda point: self.margin(point.rough) < -1e-7)
            if point is start:
                return None
            if found := self._refutation(point):
                return found
        tries = iter(range(4 if self.is_costly else 150))

        def fails(point: Point) -> bool:
            in_doubt = _doubt(self.margin(point.rough)) and not self._is_long(point)
            return bool(in_doubt and next(tries, None) is not None and self._refutation(point))

        point = shrink(self.space, start, fails)
        return None if point is start else self._refutation(point)


def _is_rational(statement: Expr) -> bool:
    """Such an equation has no branches, so if it fails it fails nearly everywhere."""
    degrees = (n.exponent for n in walk(statement) if isinstance(n, tree.Pow))
    return not has_node(statement, tree.Call, tree.Binder) and all(is_whole(n, ()) for n in degrees)


def _rounding_doubt(point: Point) -> str:
    """Floats miss the zero of cos(x) at pi/2, and nothing in the result shows it."""
    edges = (value for value in point.exact.values() if isinstance(value, Expr))
    is_irrational = any(type(n) in (tree.Constant, tree.Call) for edge in edges for n in walk(edge))
    return "rounded" if is_irrational else ""


def _doubt(margin: float) -> str:
    if margin != margin:
        return "unknown"
    if margin >= 0:
        return "close" if margin < 3 * NOISE else ""
    return "tied" if margin > -3 * NOISE else "failing"
