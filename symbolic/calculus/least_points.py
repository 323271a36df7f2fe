"""Where a function of one variable is least on a closed interval."""

from collections.abc import Iterator
from dataclasses import dataclass

from symbolic.algebra.differentiation import differentiate, smoothness_conditions
from symbolic.calculus.equation_roots import zeros
from symbolic.calculus.polynomials import at, factored, product_of
from symbolic.calculus.setting import Setting
from symbolic.calculus.smooth_pieces import Cut, Interval
from symbolic.errors import Unsupported
from symbolic.statements.domain import bounds_on, is_infinite
from symbolic.tree.building import equal, unequal
from symbolic.tree.nodes import INFINITY, ONE, ZERO, Expr, Symbol
from symbolic.tree.traversal import walk

MAX_PIECES = 12


@dataclass(frozen=True)
class Problem:
    """To minimise `body`, over those points of the interval at which it is defined."""

    body: Expr
    x: Symbol
    lower: Expr
    upper: Expr

    def within(self, point: Expr) -> list[Expr]:
        return bounds_on(point, self.lower, self.upper)

    def some_point(self) -> Expr:
        if is_infinite(self.lower):
            return ZERO if is_infinite(self.upper) else self.upper - 1
        return self.lower + ONE if is_infinite(self.upper) else (self.lower + self.upper) / 2

    def minimiser(self, setting: Setting, *, unique: bool = True) -> Expr | None:
        """A point at which the minimum is attained, or None if every point will do."""
        finite = [end for end in (self.lower, self.upper) if not is_infinite(end)]
        if len(finite) == 2:
            setting.require(self.lower < self.upper)
        whole = Interval(self.x, self.lower, self.upper, setting)
        whole.inside.require(*setting.conditions_of(self.body))
        scale, varying = factored(differentiate(self.body, self.x.name), self.x, whole.inside)
        if scale == ZERO or setting.holds(equal(scale, 0)):
            anywhere = setting.given(*self.within(self.x))
            anywhere.require(equal(self.body, at(self.body, self.x, self.some_point())))
            return None
        setting.exclude_zero(scale)
        if not varying:
            setting.sign(scale)
        inner = [setting.simplify(p) for p in self._turning_points(whole) if setting.is_defined(p)]
        points = [*filter(whole.contains, dict.fromkeys(inner)), *finite]
        for check in (self._by_slopes, self._by_comparison):
            for point in points:
                if self._admits(point, setting) and check(point, setting, unique):
                    return point
            setting.sign(scale)
        raise Unsupported("no point could be shown to be the best")

    def is_minimiser(self, point: Expr, setting: Setting, *, unique: bool = True) -> bool:
        checks = (self._by_slopes, self._by_comparison)
        return self._admits(point, setting) and any(c(point, setting, unique) for c in checks)

    def _admits(self, point: Expr, setting: Setting) -> bool:
        if INFINITY in walk(point):
            return False
        return setting.holds(*self.within(point)) and setting.is_defined(
            at(self.body, self.x, point)
        )

    def _pieces(
        self, lower: Expr, upper: Expr, setting: Setting
    ) -> Iterator[tuple[Expr, Interval]]:
        """The slope on each open piece on which the body is smooth."""
        pending = [(lower, upper)]
        for _ in range(MAX_PIECES):
            if not pending:
                return
            piece = Interval(self.x, *pending.pop(), setting)
            piece.inside = piece.inside.between(self.x, self.lower, self.upper)
            try:
                body = piece.one_formula(self.body)
                piece.inside.require(*setting.conditions_of(body))
                piece.require(smoothness_conditions(body, self.x.name))
            except Cut as cut:
                pending += [(piece.lower, cut.point), (cut.point, piece.upper)]
            else:
                yield differentiate(body, self.x.name), piece
        raise Unsupported("the function has too many pieces")

    def _turning_points(self, whole: Interval) -> Iterator[Expr]:
        for slope, piece in self._pieces(self.lower, self.upper, whole.setting):
            yield from zeros(slope, self.x, piece.inside)
            if piece.lower != self.lower:
                yield piece.lower

    def _by_slopes(self, point: Expr, setting: Setting, unique: bool) -> bool:
        """A continuous function that falls up to the point, and rises after it."""
        if not setting.is_continuous(self.body, self.x):
            return False
        if not setting.between(self.x, self.lower, self.upper).is_defined(self.body):
            return False
        for lower, upper, sign in [(self.lower, point, -1), (point, self.upper, 1)]:
            if lower == upper:
                continue
            for slope, piece in self._pieces(lower, upper, setting):
                constant, factors = factored(sign * slope, self.x, piece.inside)
                unclear = [(f, count) for f, count in factors if not piece.inside.plainly(f > 0)]
                rise = constant * product_of(unclear)
                if not piece.inside.holds(rise > 0 if unique else rise >= 0):
                    return False
        return True

    def _by_comparison(self, point: Expr, setting: Setting, unique: bool) -> bool:
        least = at(self.body, self.x, point)
        elsewhere = setting.given(
            *self.within(self.x), unequal(self.x, point), *setting.conditions_of(self.body)
        )
        return elsewhere.holds(self.body > least if unique else self.body >= least)
