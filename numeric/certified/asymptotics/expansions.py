"""The arithmetic whose numbers are expansions, and the expansion of a tree at a place."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from flint import acb, arb, fmpq

from numeric.certified import balls, formal, functions
from numeric.certified.analytic import ANALYTIC
from numeric.certified.asymptotics import elementary, special, tails
from numeric.certified.asymptotics.germs import Germ
from numeric.certified.asymptotics.scales import LOG, LOG_LOG, Region, Scale, TooCoarse
from numeric.certified.failures import Diverges, Undefined, Unsupported
from numeric.certified.formal import FORMALS, ONE, ZERO, Number, to_ball
from numeric.certified.interpreter import Arithmetic, Point, new_symbol, refuse
from numeric.certified.reductions import by_definition, by_formula, formula
from symbolic.functions.names import record_of
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr
from symbolic.tree.traversal import free_symbols


@dataclass(frozen=True)
class Approach:
    """A way for a variable to move as x grows: to `target` from `side`, or, with no target, to
    the infinity of that sign. `whole` keeps it to whole numbers."""

    target: Number | None
    side: int
    whole: bool = False

    def place(self, x: arb) -> arb:
        return x * self.side if self.target is None else to_ball(self.target) + self.side / x

    def variable(self, region: Region) -> Germ:
        if self.target is None:
            return Germ.of(region.monomial(ONE), ONE * self.side)
        return Germ.of(region.monomial(-ONE), ONE * self.side) + self.target

    def speed(self, region: Region) -> Germ:
        """The size of the variable's derivative."""
        return Germ.of(region.monomial(ZERO if self.target is None else fmpq(-2)))

    def expand(self, body: Expr, name: str, point: Point, start: arb, length: int) -> Germ:
        region = Region(start, length, whole=self.whole)
        try:
            return Expansions(region).compiled(body)({**point, name: self.variable(region)})
        except (Undefined, Diverges) as error:  # Perhaps only a definition of ours has failed.
            raise Unsupported(f"cannot expand {body}: {error}") from None


def exact_point(point: Point) -> dict[str, Number]:
    """The point with each of its balls known to be equal to itself."""
    return {name: formal.named(formal.from_value(value)) for name, value in point.items()}


class Expansions(Arithmetic[Germ]):
    def __init__(self, region: Region) -> None:
        super().__init__()
        self.region = region

    def lift(self, value: Any) -> Germ:
        if isinstance(value, Germ):
            return value
        if not to_ball(number := formal.from_value(value)).is_finite():
            raise TooCoarse
        return Germ.of(self.region.one, number)

    def constant(self, name: str) -> Germ:
        return self.lift(formal.constant(name))

    def divide(self, top: Germ, bottom: Germ) -> Germ:
        return top * self.power(bottom, self.lift(-ONE))

    def power(self, base: Germ, exponent: Germ) -> Germ:
        if base.constant is None or exponent.constant is None:
            return elementary.general_power(base, exponent)
        return self.lift(formal.power(base.constant, exponent.constant))

    def compare(self, operator: str, difference: Germ) -> bool | None:
        direction = difference.sign()
        return None if direction is None else balls.compare(operator, Fraction(direction))

    def whole(self, value: Germ) -> int | None:
        return formal.whole(value.constant)

    def either(self, values: Sequence[Callable[[], Germ]]) -> Germ:
        first, *others = (value() for value in values)
        return sum(((other - first).bounded() for other in others), first)

    def call(self, name: str, *arguments: Germ) -> Germ:
        *fixed, last = constants = [argument.constant for argument in arguments]
        if all(c is not None for c in constants):
            return self.lift(formal.call(name, *constants))
        result = None
        if last is None and all(c is not None for c in fixed):
            result = self._of_last_argument(name, fixed, arguments[-1])
        if name == "binomial":
            result = self._binomial(*arguments)
        if result is None:
            self._check_domain(name, arguments)
        return result or by_definition(self, name, arguments) or self._enclosed(name, arguments)

    def _check_domain(self, name: str, arguments: Sequence[Germ]) -> None:
        """A reduction may have a value where its function has none."""
        known = record_of(name, len(arguments))
        test = None if known.is_shorthand else self.compiled_test(formula(known.domain))
        with suppress(Unsupported):
            if test and test(dict(zip(known.parameters, arguments, strict=False))) is False:
                raise Undefined(f"{name} has no value there")

    def _of_last_argument(self, name: str, fixed: list[Number], germ: Germ) -> Germ | None:
        match name, fixed:
            case ("exp" | "log" | "floor", []):
                return getattr(elementary, name)(germ)  # type: ignore[no-any-return]
            case ("gamma" | "loggamma" | "zeta", []):
                return getattr(special, name)(germ)  # type: ignore[no-any-return]
            case ("sin" | "cos", _):
                return elementary.wave(germ, sine=name == "sin")
            case ("sign", _):
                direction = germ.sign()
                return (
                    Germ.within(self.region, arb(0, 1))
                    if direction is None
                    else self.lift(direction)
                )
            case ("polygamma", [order]):
                return special.polygamma(order, germ)
            case ("zeta", [s]) if special.infinity(germ) == 1:
                return special.hurwitz_zeta(s, germ)
            case (_, [order]) if name.startswith("bessel"):
                return special.bessel(name[-1], order, germ)
        known = record_of(name, len(fixed) + 1)
        if not (ends := known.ends) or known.parameters[-1] != "u":
            return None

        def value(x: Number | None, side: int) -> Number | None:
            if x is not None:
                return formal.call(name, *fixed, x)
            text = ends[side > 0]
            return by_formula(FORMALS, known, text, fixed) if text else None

        point = dict(zip(known.parameters, fixed, strict=False))
        return self._integrated(formula(known.derivatives["u"]), "u", point, value, germ)

    def _binomial(self, top: Germ, bottom: Germ) -> Germ | None:
        if special.infinity(top - bottom) != -1:
            return None
        reflected = "gamma(u + 1)/gamma(k + 1)*gamma(k - u)*sin(pi*(k - u))/pi"
        return by_formula(self, record_of("binomial", 2), reflected, (top, bottom))

    def _integrated(
        self,
        derivative: Expr,
        name: str,
        point: Point,
        value: Callable[[Number | None, int], Number | None],
        germ: Germ,
    ) -> Germ | None:
        """F(germ), from F's derivative and its `value` at a number or a signed infinity."""
        if side := special.infinity(germ):
            target, y = None, germ.scaled(ONE * side)
        elif (centre := germ.centred()) and (side := centre[1].sign()):
            target, y = (
                formal.named(centre[0]),
                elementary.power(centre[1].scaled(ONE * side), -ONE),
            )
        else:
            return None
        approach = Approach(target, side)
        start = (1 / elementary.power(y, -ONE).values().upper()).lower()
        inner = approach.expand(derivative, name, point, start, self.region.length)
        primitive = tails.antiderivative(inner * approach.speed(inner.region))
        primitive = primitive.scaled(ONE * (side if target is None else -side))
        try:
            constant = value(target, side) if primitive.vanishes else None
        except Undefined:
            constant = None
        if constant is None:
            constant = to_ball(value(approach.place(start), side)) - primitive.at(start)
        return self._substituted(primitive, y) + self.lift(constant)

    def _substituted(self, outer: Germ, y: Germ) -> Germ:
        def basis(a: Number, b: Number) -> Germ:
            return (
                elementary.power(y, a) * elementary.power(elementary.log(y), b)
                if b != 0
                else elementary.power(y, a)
            )

        def combined(parts: Sequence[tuple[Any, Number]]) -> Germ:
            if any(key == LOG_LOG for key, _ in parts):
                raise TooCoarse
            return sum((basis(*key).scaled(c) for key, c in parts), Germ(self.region))

        def at_y(scale: Scale) -> Germ:
            result = basis(scale.factor(LOG), scale.factor(LOG_LOG))
            if rest := [part for part in scale.growth if part[0] not in (LOG, LOG_LOG)]:
                result *= elementary.exp(combined(rest))
            if scale.phase:
                result *= elementary.wave(combined(scale.phase), sine=scale.sine)
            return result

        total = sum((at_y(scale).scaled(c) for scale, c in outer.terms), Germ(self.region))
        rest = outer.remainder
        return total + at_y(rest.scale).scaled(rest.size).bounded() if rest else total

    def _enclosed(self, name: str, arguments: Sequence[Germ]) -> Germ:
        """For any other function: to first order where it is analytic, or else by its range."""
        if not all(germ.is_bounded for germ in arguments):
            refuse(f"{name} towards infinity")
        ranges = [germ.values() for germ in arguments]
        centres = [centre for germ in arguments if (centre := germ.centred())]
        if len(centres) == len(arguments):
            radius = arb(1) / 64
            box = acb(arb(0, 2 * radius), arb(0, 2 * radius))
            discs = [acb(to_ball(c)) + (box if u.parts else 0) for c, u in centres]
            size = ANALYTIC.call(name, *discs)
            if size.is_finite() and all(abs(u.values()) < radius for _, u in centres):
                changes = (u.scaled(size.abs_upper() / radius).bounded() for _, u in centres)
                return sum(changes, self.lift(formal.call(name, *(c for c, _ in centres))))
        return Germ.within(self.region, balls.ball(functions.apply(name, *ranges)))

    def binder(self, node: tree.Binder, point: Point) -> Germ:
        values = {name: self.lift(value).constant for name, value in point.items()}
        known = {name: value for name, value in values.items() if value is not None}
        varying = values.keys() - known.keys()
        if not free_symbols(node) & varying:
            return self.lift(FORMALS.binder(node, known))
        result = self.unfolded(node, point)
        if isinstance(node, tree.Integral):
            moving = [
                end for end in ("lower", "upper") if free_symbols(getattr(node, end)) & varying
            ]
            if len(moving) == 1 and not (free_symbols(node.body) - {node.variable.name}) & varying:
                result = self._with_moving_end(node, moving[0], known, point)
        return result or refuse(f"{node} towards a singularity or infinity")

    def _with_moving_end(
        self, node: tree.Integral, end: str, known: Point, point: Point
    ) -> Germ | None:
        def value(x: Number | None, side: int) -> Number:
            infinite, place = tree.INFINITY if side > 0 else -tree.INFINITY, new_symbol()
            moved: dict[str, Any] = {end: infinite if x is None else place}
            return FORMALS.binder(
                replace(node, **moved), {**known, place.name: ZERO if x is None else x}
            )

        derivative = node.body if end == "upper" else -node.body
        germ = self.compiled(getattr(node, end))(point)
        return self._integrated(derivative, node.variable.name, known, value, germ)
