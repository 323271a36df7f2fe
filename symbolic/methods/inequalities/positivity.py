"""The rules for algebraic inequalities: by cones, and by sums of squares."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, lru_cache, partial

from symbolic.budget import now, seconds_left
from symbolic.errors import Unsupported
from symbolic.methods.difference import Difference
from symbolic.methods.inequalities.cone_cover import Cover
from symbolic.methods.inequalities.cone_search import search
from symbolic.methods.inequalities.polynomial_problems import Posing, Problem
from symbolic.methods.inequalities.squares_check import Certificate, Positivity
from symbolic.methods.inequalities.squares_posing import is_shown
from symbolic.statements.goal import Oracle, Reduction
from symbolic.tree.nodes import Expr

CONES, SQUARES = "signs of coefficients on cones", "a sum of squares"
_LITTLE_WORK, _MUCH_WORK = 200_000, 3_000_000
_FEW_ENTRIES, _MANY_ENTRIES = 400, 1_300


def by_cones(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    """A short search, which settles most claims."""
    if _is_covered(Posing.of(difference, oracle), _LITTLE_WORK):
        yield Reduction(CONES)


def by_squares_or_cones(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    """Ever longer searches of each kind."""
    posing = Posing.of(difference, oracle)
    forms = cache(lambda: [_without_radicals(posing.homogeneous()), posing.plain()])

    def by_squares(fewest: int, most: int) -> bool:
        finders = (partial(_certificate, extra, fewest, most) for extra in range(4))
        return any(is_shown(form, find) for find in finders for form in forms() if form)

    attempts: list[tuple[str, Callable[[], bool]]] = [
        (SQUARES, partial(by_squares, 0, _FEW_ENTRIES)),
        (CONES, partial(_is_covered, posing, _MUCH_WORK)),
        (SQUARES, partial(by_squares, _FEW_ENTRIES, _MANY_ENTRIES)),
    ]
    if len(posing.signs) > 4:  # Cones multiply with each variable.
        attempts.append(attempts.pop(1))
    spent = _seconds_spent(posing.relations)
    for place, (method, attempt) in enumerate(attempts):
        if 2 * spent.get(place, 0) > seconds_left():
            continue
        start, is_found = now(), False
        try:
            with suppress(Unsupported):
                is_found = attempt()
        finally:
            spent[place] = 0 if is_found else now() - start
        if is_found:
            yield Reduction(method)


@lru_cache(maxsize=64)
def _seconds_spent(relations: tuple[Expr, ...]) -> dict[int, float]:
    """The judge tries a claim twice. The second try is better spent on other methods."""
    return {}


def _is_covered(posing: Posing, work: int) -> bool:
    cover = Cover(posing.ordered().homogeneous())
    search(cover, work)
    return not cover.open


def _without_radicals(problem: Problem) -> Problem | None:
    return None if problem.ring.used([*problem.above, *problem.below])[1] else problem


def _certificate(extra: int, fewest: int, most: int, problem: Positivity) -> Certificate | None:
    # It loads Clarabel, NumPy and SciPy.
    from symbolic.methods.inequalities.squares_search import certificate

    return certificate(problem, extra, fewest, most)
