"""Points that meet several equations at once. Newton's method finds them in floats; then either
their exact values are recognised, or Krawczyk's test shows that a solution lies close by."""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, product
from typing import Any

import numpy as np
from flint import arb, arb_mat

from numeric.certified.balls import Value, ball
from numeric.certified.enclosure import Diverges, Undefined, Unsupported, decide, enclose
from numeric.witnesses.choices import Exact, recognised
from numeric.witnesses.floats import Floats
from numeric.witnesses.space import Point, Space
from symbolic.algebra.differentiation import differentiate, smoothness_conditions
from symbolic.budget import check_time
from symbolic.statements.assumptions import Assumptions
from symbolic.tree import nodes as tree
from symbolic.tree.building import call, over, plus, times
from symbolic.tree.traversal import free_symbols, walk

_STARTS, _STEPS, _MAX_UNKNOWNS = 16, 40, 8
_TOLERANCE, _RADIUS = 1e-11, 1e-9


class EquationSystem:
    def __init__(self, names: list[str], assumptions: Assumptions) -> None:
        equations = [f for f in assumptions.facts if getattr(f, "operator", "") == "=="]
        self.others = [fact for fact in assumptions.facts if fact not in equations]
        self.gaps = [f.left - f.right for f in equations if isinstance(f, tree.Relation)]
        self.unknowns = sorted(free_symbols(tree.all_of(*equations)) - assumptions.integers)
        floats = Floats()
        self._gaps = [floats.function(gap) for gap in self.gaps]
        self._margin = floats.margin(tree.all_of(*assumptions.facts))
        self._space = Space(names, self.others, assumptions.integers, floats)
        self.solutions: list[dict[str, float]] = []
        for _ in range(_STARTS if 0 < len(self.unknowns) <= _MAX_UNKNOWNS else 0):
            if start := self._space.draw(simple=True):
                with suppress(np.linalg.LinAlgError), np.errstate(all="ignore"):
                    self._descend_from(start.rough)

    def exact_points(self) -> Iterator[Point]:
        """Guesses, which may not meet the equations."""
        for rough in self.solutions:
            exact = {name: _closed_form(rough[name]) for name in self.unknowns}
            if None not in exact.values():
                yield Point(rough, dict.fromkeys(rough) | exact)

    def has_solution(self) -> bool:
        for rough in self.solutions[:2]:
            with suppress(Unsupported, Undefined, Diverges, np.linalg.LinAlgError):
                if self._has_solution_near(rough):
                    return True
        return False

    def _values(self, point: dict[str, float]) -> Any:
        return np.array([gap(point) for gap in self._gaps])

    def _slopes(self, point: dict[str, float]) -> Any:
        here, steps = self._values(point), {x: 1e-7 * (1 + abs(point[x])) for x in self.unknowns}
        rows = [(self._values(point | {x: point[x] + h}) - here) / h for x, h in steps.items()]
        return np.array(rows).T

    def _descend_from(self, start: dict[str, float]) -> None:
        # Simple values are where slopes tend to vanish.
        point = start | {x: start[x] + self._space.random.random() / 3 for x in self.unknowns}
        for _ in range(_STEPS):
            check_time()
            values, slopes = self._values(point), self._slopes(point)
            if not np.isfinite(slopes).all():
                return
            step = dict(
                zip(self.unknowns, np.linalg.lstsq(slopes, values)[0].tolist(), strict=True)
            )
            moves = (point | {x: point[x] - d / 2**n for x, d in step.items()} for n in range(8))
            size = math.hypot(*values)
            if not (
                better := next((p for p in moves if math.hypot(*self._values(p)) < size), None)
            ):
                break
            point = better
        is_new = all(math.dist(point.values(), old.values()) > 1e-6 for old in self.solutions)
        if is_new and self._margin(point) >= 0:
            self.solutions.append(point)

    def _has_solution_near(self, rough: dict[str, float]) -> bool:
        """If a Newton step maps a box into itself, some point of it solves the equations."""
        count, slopes = len(self.gaps), self._slopes(rough)
        has_binder = any(isinstance(node, tree.Binder) for gap in self.gaps for node in walk(gap))
        if count > len(self.unknowns) or has_binder:
            return False
        columns = max(
            map(list, combinations(range(len(self.unknowns)), count)),
            key=lambda chosen: abs(np.linalg.det(slopes[:, chosen])),
        )
        offsets = {self.unknowns[j]: arb(0, _RADIUS) for j in columns}
        centre: dict[str, Value] = {name: Fraction(value) for name, value in rough.items()}
        box = centre | {x: ball(centre[x]) + offset for x, offset in offsets.items()}
        smooth = [c for gap in self.gaps for x in offsets for c in smoothness_conditions(gap, x)]
        if not all(decide(condition, box) for condition in (*self.others, *smooth)):
            return False
        if not all(ball(enclose(gap, box)).is_finite() for gap in self.gaps):
            return False
        inverse = arb_mat(np.linalg.inv(slopes[:, columns]).tolist())
        values = arb_mat([[ball(enclose(gap, centre, 128))] for gap in self.gaps])
        jacobian = [[ball(enclose(differentiate(g, x), box)) for x in offsets] for g in self.gaps]
        shrink = arb_mat(np.eye(count).tolist()) - inverse * arb_mat(jacobian)
        image = shrink * arb_mat(count, 1, list(offsets.values())) - inverse * values
        return all(abs(entry) < _RADIUS for entry in image.entries())


def _closed_form(value: float) -> Exact | None:
    """A simple number, or the root of a quadratic with small coefficients."""
    if choice := recognised(value, _TOLERANCE):
        return choice.exact or Fraction(0)
    for a, b in product(range(1, 10), range(-60, 61)) if abs(value) < 100 else ():
        if abs((c := round(rest := -(a * value + b) * value)) - rest) < _TOLERANCE:
            root = call("sqrt", b * b - 4 * a * c)
            return over(plus(-b, times(1 if 2 * a * value + b > 0 else -1, root)), 2 * a)
    return None
