"""Chooses where to cut the cones. Nothing here is trusted: `Cover` checks each move."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from itertools import combinations
from math import gcd

from symbolic.algebra.ring import Poly
from symbolic.budget import check_time
from symbolic.methods.inequalities.cone_cover import Corner, Cover, View
from symbolic.methods.inequalities.evident_signs import MAX_OUTWEIGHED
from symbolic.methods.inequalities.radical_signs import Surd

MAX_CONES, MAX_DEPTH = 2_000, 60
_TERMS_WEIGHED, _STUBBORN = 24, 8
_WEIGHTS = [(p, q) for p in range(1, 7) for q in range(1, 7) if p != q and gcd(p, q) == 1]
_WORK_OF_A_CONE = 300


def search(cover: Cover, work: int) -> None:
    """Ends when no cone is open, when it has done about so much work, or when it sees no hope."""
    flat = _cut_along_planes(cover)
    curved = [place for place in range(len(cover.constraints)) if place not in flat]
    pending, seen = deque((cone, 0) for cone in cover.open), set[Corner]()
    while pending and work > 0:
        check_time()
        cone, depth = pending.popleft()
        view = View(cover, cone)
        view.tower.most_work = work
        if depth >= _STUBBORN and depth % 2 == 0:
            view.tower.multipliers = _multipliers
        parts = next((p for c in curved if (p := cover.narrow(view, c)) is not None), None)
        if parts is None and not cover.close(view):
            if len(cone) < 2 or depth > MAX_DEPTH:
                return
            if any(_fails_at(cover, corner) for corner in cone - seen):
                return
            seen |= cone
            parts = cover.split(cone, *_edge(view))
        pending += [(part, depth + 1) for part in parts or ()]
        work -= _WORK_OF_A_CONE + view.tower.work + view.work


def _cut_along_planes(cover: Cover) -> set[int]:
    """Cuts wherever a linear factor is zero. Gives the constraints that this settles."""
    settled = set()
    for place, (surd, _) in enumerate(cover.constraints):
        if not surd or any(map(any, surd)):
            continue
        (poly,) = surd.values()
        for plane, _ in poly.factor()[1]:
            _cut(cover, plane)
        is_plane = poly.total_degree() == 1
        for cone in list(cover.open):
            if not is_plane or all(poly(*corner) <= 0 for corner in cone):
                cover.narrow(View(cover, cone), place)
        size = max(map(len, cover.open), default=0)
        for cone in [cone for cone in cover.open if len(cone) < size]:
            cover.absorb(cone)
        views = (View(cover, cone) for cone in cover.open)
        if is_plane or all(view.tower.sign(view.of(surd)) in (0, 1) for view in views):
            settled.add(place)
    for surd in (*cover.below, *cover.above):
        if surd and not any(map(any, surd)):
            _cut(cover, *surd.values())
    return settled


def _cut(cover: Cover, plane: Poly) -> None:
    pending = list(cover.open) if plane.total_degree() == 1 else []
    while pending and len(cover.open) < MAX_CONES:
        check_time()
        heights = {corner: int(plane(*corner)) for corner in sorted(pending[-1])}
        cone = pending.pop()
        above, below = ([c for c, h in heights.items() if sign * h > 0] for sign in (1, -1))
        if above and below:
            pending += cover.split(cone, above[0], below[0], -heights[below[0]], heights[above[0]])


def _fails_at(cover: Cover, corner: Corner) -> bool:
    view = View(cover, frozenset([corner]))
    sign = view.sign()
    if sign != -1 and not (sign == 0 and cover.problem.is_strict):
        return False
    if sign == -1 and not all(_is_nonzero(view, surd) for surd in (*cover.above, *cover.below)):
        return False
    signs = ((view.tower.sign(view.of(surd)), strict) for surd, strict in cover.constraints)
    return all(own == 1 or (own == 0 and not strict) for own, strict in signs)


def _is_nonzero(view: View, surd: Surd) -> bool:
    return view.tower.is_nonzero(view.of(surd), lambda _: True)


def _multipliers(poly: Poly) -> Iterator[Poly]:
    """At a corner the lowest terms may be alike only with weights, as y² is with z. No straight cut
    parts those, but a power of their sum smooths the coefficients as cuts would."""
    terms = [(tuple(map(int, powers)), number > 0) for powers, number in poly.terms()]
    wrong = [powers for powers, is_positive in terms if not is_positive]
    if len(wrong) > MAX_OUTWEIGHED:
        return
    apex = max(range(len(wrong[0])), key=lambda place: sum(powers[place] for powers in wrong))
    variables = poly.context().gens()
    for i, j in combinations([place for place in range(len(variables)) if place != apex], 2):
        plane = {(powers[i], powers[j]) for powers, _ in terms}
        for p, q in _WEIGHTS:
            least = min(q * a + p * b for a, b in plane)
            if any(q * powers[i] + p * powers[j] == least for powers in wrong):
                first, second = variables[i] ** p, variables[j] ** q
                both = first * variables[apex] ** q + second * variables[apex] ** p
                yield from (both**power for power in (4, 24))


def _edge(view: View) -> tuple[Corner, Corner]:
    """The edge along which the coefficients of the wrong sign bend the most."""
    corners, poly = view.corners, view.tower.mixed
    pairs = list(combinations(range(len(corners)), 2))
    scores = dict.fromkeys(pairs, 0.0)
    units = [[int(i == j) for j in range(len(corners[0]))] for i in range(len(corners))]
    values = [poly(*unit) for unit in units] if poly is not None else [-1, 1]
    # If it really changes sign, as one from a norm may, only a smaller cone can help.
    if poly is not None and len(pairs) > 1 and not min(values) < 0 < max(values):
        numbers = poly.coeffs()
        sign = 1 if sum(numbers) >= 0 else -1
        wrong = [place for place, number in enumerate(numbers) if (number < 0) == (sign > 0)]
        for place in wrong[:: 1 + len(wrong) // _TERMS_WEIGHED]:
            powers = list(map(int, poly.monomial(place)))
            own = -sign * numbers[place]
            for i, j in pairs:
                if powers[i] and powers[j]:
                    sides = (_neighbour(poly, powers, *way) for way in ((i, j), (j, i)))
                    near = [sign * side * top for side, top in sides]
                    scores[i, j] += _bend(near, own, powers[i], powers[j])
    i, j = max(
        pairs,
        key=lambda pair: (scores[pair] * _length(corners, pair) ** 0.5, _length(corners, pair)),
    )
    return corners[i], corners[j]


def _neighbour(poly: Poly, powers: list[int], up: int, down: int) -> tuple[int, int]:
    moved = list(powers)
    moved[up] += 1
    moved[down] -= 1
    return int(poly[tuple(moved)]), moved[up]


def _bend(near: list[int], own: int, first: int, second: int) -> float:
    """The second difference of three Bernstein coefficients, as a share of their size."""
    left, right, middle = near[0] * first, near[1] * second, 2 * int(own) * first * second
    return abs(left + right + middle) / (abs(left) + abs(right) + middle)


def _length(corners: list[Corner], pair: tuple[int, int]) -> float:
    first, second = (corners[place] for place in pair)
    a, b = sum(map(abs, first)), sum(map(abs, second))
    return sum(abs(x / a - y / b) for x, y in zip(first, second, strict=True))
