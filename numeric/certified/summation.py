"""Long and infinite sums and products: the first terms one by one, the rest by expansion."""

import math
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import reduce

from flint import arb, ctx

from numeric.certified import balls
from numeric.certified.asymptotics import elementary, tails
from numeric.certified.asymptotics.convergent_tails import UPWARDS, sum_beyond
from numeric.certified.asymptotics.expansions import exact_point
from numeric.certified.asymptotics.germs import Germ
from numeric.certified.asymptotics.scales import TooCoarse
from numeric.certified.balls import UNKNOWN, Value
from numeric.certified.failures import Diverges, Unsupported
from numeric.certified.hoisting import hoisted
from numeric.certified.interpreter import Point, infinite_sign, refuse
from numeric.certified.narrow import values_at
from numeric.certified.precision import flint_precision
from numeric.certified.reals import REALS
from symbolic.budget import seconds_left
from symbolic.tree import nodes as tree
from symbolic.tree.traversal import substitute, walk

Series = tree.Sum | tree.Product

_SHORTEST_LENGTH, _SHORT_LENGTH = 4, 6
_MAX_LENGTH = 400
_MAX_PERIOD = 100
_BATCH = 128
_EXACT_TERMS = 20_000
"""Up to this many terms are added one by one, so that a rational sum can stay exact."""


def _max_terms() -> int:
    """Fewer if there is no time limit to stop us."""
    return 10**7 if seconds_left() < math.inf else 2**17


def enclose_series(node: Series, point: Point) -> Value:
    if infinite_sign(node.lower) > 0 or infinite_sign(node.upper) < 0:
        refuse(node)
    if infinite_sign(node.lower):
        return _from_minus_infinity(node, point)
    first = _index(-node.lower, point)
    last = None if infinite_sign(node.upper) else _index(node.upper, point)
    if first is None or (last is None and not infinite_sign(node.upper)):
        return UNKNOWN
    if last is None and isinstance(node, tree.Sum) and 1 < (period := _period(node)) <= _MAX_PERIOD:
        with suppress(Diverges, Unsupported):  # The whole may converge though its parts do not.
            return _by_residues(node, point, -first, period)
    with flint_precision(ctx.prec + 24):
        return _Summation(node, point, -first, last).total()


def _period(node: Series) -> int:
    """A guess at a stride along which roundings such as floor(k/2) and Mod(k, 3) go smoothly."""
    period = 1
    for part in walk(node.body):
        match part:
            case tree.Call("factorial2"):
                period = math.lcm(period, 2)
            case tree.Call("Mod", (_, tree.Number(divisor))) | tree.Call(
                "floor" | "ceiling" | "frac", (tree.Div(_, tree.Number(divisor)),)
            ):
                period = math.lcm(period, divisor.numerator)
    return period


def _by_residues(node: tree.Sum, point: Point, first: int, period: int) -> Value:
    parts = []
    for start in range(first, first + period):
        body = substitute(node.body, {node.variable.name: period * node.variable + start})
        with flint_precision(ctx.prec + 24):
            parts.append(_Summation(replace(node, body=body), point, 0, None).total())
    return reduce(balls.add, parts)


def _index(end: tree.Expr, point: Point) -> int | None:
    """The greatest whole number that is no more than `end`."""
    return balls.whole(balls.floor(REALS.compiled(end)(point)))


def _from_minus_infinity(node: Series, point: Point) -> Value:
    backwards = replace(node, body=substitute(node.body, {node.variable.name: -node.variable}))
    if not infinite_sign(node.upper):
        return enclose_series(replace(backwards, lower=-node.upper, upper=tree.INFINITY), point)
    halves = replace(node, lower=tree.ZERO), replace(backwards, lower=tree.ONE)
    try:
        up, down = (enclose_series(half, point) for half in halves)
    except Diverges:
        raise Diverges from None
    return balls.add(up, down) if isinstance(node, tree.Sum) else balls.multiply(up, down)


class _Summation:
    def __init__(self, node: Series, point: Point, first: int, last: int | None) -> None:
        self.node, self.point, self.first, self.last = node, point, first, last
        self.is_sum = isinstance(node, tree.Sum)
        self.join = balls.add if self.is_sum else balls.multiply
        self.reached, self.head = first, Fraction(not self.is_sum)
        self.lighter, self.is_exact = hoisted(node, point), False

    def up_to(self, stop: int, *, exactly: bool = False) -> Value:
        """The terms before `stop`. As balls, unless they cancel."""
        if stop - self.first > _max_terms():
            refuse(f"{self.node}, which needs too many terms")
        node, point = self.lighter
        if stop < self.reached or (exactly and not self.is_exact):
            self.reached, self.head = self.first, Fraction(not self.is_sum)
        self.is_exact |= exactly
        indices, self.reached = range(self.reached, stop), stop
        if self.is_exact:
            self.head = self.join(self.head, REALS.term_by_term(node, indices, point))
            return self.head
        head = balls.ball(self.head)
        for k in range(0, len(indices), _BATCH):
            places = [*map(arb, indices[k : k + _BATCH])]
            terms = values_at(node.body, node.variable.name, point, places)
            head = sum(terms, head) if self.is_sum else math.prod(terms, start=head)
        self.head = head
        is_accurate = head.rel_accuracy_bits() > ctx.prec - 40 and not head.is_zero()
        return head if is_accurate else self.up_to(stop, exactly=True)

    def total(self) -> Value:
        if self.last is None:
            return self.with_tail()
        if self.last - self.first > _EXACT_TERMS:
            with suppress(Unsupported):
                value = self.with_tail()
                if balls.ball(value).rel_accuracy_bits() > ctx.prec // 2:
                    return value
        return self.up_to(self.last + 1, exactly=True)

    def with_tail(self) -> Value:
        goal, known = ctx.prec - 24, exact_point(self.point)
        body = self.node.body if self.is_sum else tree.Call("log", (self.node.body,))
        name = self.node.variable.name
        found = None if self.last is not None else sum_beyond(body, name, known, self.first, goal)
        if found and found[0] - self.first <= _max_terms():
            return self.join(self.up_to(found[0]), found[1] if self.is_sum else found[1].exp())
        start, length, best = max(self.first, 16), _SHORT_LENGTH, UNKNOWN
        with suppress(Unsupported):
            first = UPWARDS.expand(self.node.body, name, known, arb(start), _SHORTEST_LENGTH)
            if (total := self.without_tail(first, start, goal)) is not None:
                return total
        most = (
            _max_terms() if self.last is None else min(_max_terms(), (self.last - self.first) // 4)
        )
        while start - self.first <= most:
            germ = None
            with suppress(TooCoarse):
                germ = UPWARDS.expand(self.node.body, name, known, arb(start), length)
                if (total := self.without_tail(germ, start, goal)) is not None:
                    return total
                tail = self.tail(germ)
                head = self.up_to(start, exactly=isinstance(tail, Fraction))
                total = self.join(head, tail)
                size = balls.ball(abs(tail) if not self.is_sum else head).abs_upper()
                size = size.max(balls.ball(tail).abs_lower())
                if isinstance(tail, Fraction) or tail.rad() <= size * arb(2) ** -goal:
                    return total
                if not balls.is_finite(head):
                    return UNKNOWN
                if balls.is_finite(total):
                    # Wide balls in the point, or a crude bound, can put the goal out of reach.
                    is_stuck = best.is_finite() and balls.ball(total).rad() * 64 > best.rad()
                    best = balls.ball(total)
                    if is_stuck and start - self.first > 16 * goal:
                        return best
            if germ and germ.parts and germ.parts[0][0].is_rapid and start < 16 * goal:
                start *= 2
            elif germ and length == _SHORT_LENGTH:
                start = max(start, 4 * goal)
                length = min(goal // (start.bit_length() - 4) + 4, _MAX_LENGTH)
            else:
                start *= 4
        return best if best.is_finite() else refuse(self.node)

    def without_tail(self, germ: Germ, start: int, goal: int) -> Value | None:
        """The whole, if the terms fall so fast that the rest is soon too small to matter."""
        small = germ if self.is_sum else germ - 1
        is_rapid = small.parts and small.parts[0][0].is_rapid and small.vanishes
        if self.last is not None or not is_rapid:
            return None
        rest = tails.size_of_sum(small if self.is_sum else elementary.log(germ))
        stop, most, tolerance = start, start + 16 * goal, arb(2) ** -goal
        if not rest.at(arb(most)).rad() < rest.at(arb(start)).rad() * tolerance:
            return None
        while stop < most and balls.is_finite(head := self.up_to(stop)):
            allowed = tolerance * (balls.ball(head).abs_upper() if self.is_sum else 1)
            if (tail := rest.at(arb(stop))).rad() <= allowed:
                return self.join(head, tail if self.is_sum else tail.exp())
            # The head may yet cancel, so it is looked at again.
            while stop < most and not rest.at(arb(stop)).rad() <= allowed:
                stop += max(1, (stop - self.first) // 4)
        return None

    def tail(self, germ: Germ) -> Value:
        """The sum or product of the terms from the start of the germ's region."""
        try:
            return self._sum(germ) if self.is_sum else self._product(germ)
        except Diverges as error:
            # A term that is undefined, or a factor that is zero, would come first.
            head = self.up_to(int(germ.region.start.unique_fmpz()), exactly=True)
            if not balls.is_finite(head):
                return UNKNOWN
            if self.is_sum:
                raise
            if error.sign < 0 or head == 0:
                return balls.ZERO
            if error.sign and (direction := balls.sign(head)):
                raise Diverges(direction) from None
            refuse(self.node)

    def _sum(self, germ: Germ) -> Value:
        if not germ.parts:
            return balls.ZERO
        if self.last is None:
            return tails.tail_sum(germ)
        return tails.sum_from(germ, germ.region.start) - tails.sum_from(germ, arb(self.last + 1))

    def _product(self, germ: Germ) -> Value:
        if not germ.parts:
            return balls.ZERO
        if germ.sign() == -1:
            refuse(self.node)
        return balls.sharpened(balls.ball(self._sum(elementary.log(germ))).exp())
