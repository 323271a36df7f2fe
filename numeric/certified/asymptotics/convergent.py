"""Expansions that converge, in which FLINT does the work of all the terms at once.

Near most ends a formula is a short sum of parts t^a log(1/t)^b g(t), with g a power series in
t = 1/x. Beside the first coefficients of each g goes a rule for its *spread* at a radius R: a bound
on the sum of |g_k| R^k over all k > 0. What is cut off after n terms is then at most the spread
times (t/R)^n. A formula of any other form is `Unsupported` here, and left to `Expansions`.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, TypeAlias

from flint import arb, arb_series, ctx, fmpq

from numeric.certified import balls, formal
from numeric.certified.asymptotics import elementary
from numeric.certified.asymptotics.expansions import Approach
from numeric.certified.asymptotics.scales import TooCoarse
from numeric.certified.failures import Diverges, Undefined, Unsupported
from numeric.certified.formal import FORMALS, HALF, ONE, ZERO, Number, is_zero, to_ball
from numeric.certified.interpreter import Arithmetic, Point
from numeric.certified.precision import flint_precision
from numeric.certified.reductions import by_definition, by_formula, formula
from symbolic.budget import check_time
from symbolic.functions.function_record import Function
from symbolic.functions.names import record_of
from symbolic.tree import nodes as tree
from symbolic.tree.traversal import free_symbols

SPREAD_BITS = 16
"""A radius is small enough when no spread is larger than its part's lead by more than this."""
_MAX_PARTS = 12
_HALVINGS = (0, 1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 25, 32)
_NONE = arb(0)


@dataclass(slots=True, eq=False)
class Part:
    """t^power log(1/t)^logs series(t), times (-1)^x if it alternates."""

    power: fmpq
    lead: Number
    """The constant term of the series, exactly if possible."""
    series: arb_series
    logs: int = 0
    alternates: bool = False
    degree: float = math.inf
    """At least that of the series, which is infinite unless it is known to be a polynomial."""
    spread: arb = _NONE
    """At the radius that was last tried."""

    @property
    def is_plain(self) -> bool:
        return not (self.logs or self.alternates)

    @property
    def is_whole(self) -> bool:
        """Whether nothing has been cut off."""
        return bool(self.degree < self.series.prec)

    @property
    def size(self) -> arb:
        return abs(to_ball(self.lead))


Parts: TypeAlias = list[Part]
_Rule: TypeAlias = Callable[[arb], arb]


def expansion(
    approach: Approach, body: tree.Expr, name: str, point: Point, length: int, most: arb
) -> tuple[Parts, arb] | None:
    """The body's parts, and a radius, at most `most` and under 1, up to which they hold.
    It is infinite if they are the body itself, as t^2 + t is of t (t + 1)."""
    with flint_precision(ctx.prec, terms=length):
        try:
            arithmetic = _Convergent(approach, name)
            parts = arithmetic.compiled(body)({**point, name: arithmetic.variable})
        except (Unsupported, Undefined, Diverges):
            return None
    if all(part.is_whole for part in (*parts, *(part for part, _ in arithmetic.rules))):
        return parts, arb.pos_inf()
    if all(formal.sign(part.lead) for part in parts):
        for halvings in _HALVINGS:
            radius = most.min(0.875).lower() / 2**halvings
            if arithmetic.holds(radius) and all(p.spread < p.size * 2**SPREAD_BITS for p in parts):
                return parts, radius
    return None


def _monomial(factor: Number, power: fmpq = ZERO, logs: int = 0, alternates: bool = False) -> Parts:
    if is_zero(factor):
        return []
    if not (ball := to_ball(factor)).is_finite():
        raise TooCoarse
    return [Part(power, factor, arb_series([ball]), logs, alternates, degree=0)]


def _constant(parts: Parts) -> Number | None:
    if not parts:
        return ZERO
    first = parts[0]
    is_constant = len(parts) == 1 and first.is_plain and not (first.degree or first.power)
    return first.lead if is_constant else None


def _single(parts: Parts) -> Part:
    if len(parts) != 1 or not parts[0].is_plain:
        raise TooCoarse
    return parts[0]


def _raised(series: arb_series, steps: int) -> arb_series:
    """Times t to that power."""
    return series * arb_series([0] * min(steps, ctx.cap) + [1]) if steps else series


def _termwise(series: arb_series, factor: Callable[[int], fmpq]) -> arb_series:
    return arb_series([c * factor(k) for k, c in enumerate(series.coeffs())], prec=series.prec)


class _Convergent(Arithmetic[Parts]):
    def __init__(self, approach: Approach, name: str) -> None:
        super().__init__()
        self.approach, self.name = approach, name
        self.rules: list[tuple[Part, _Rule]] = []
        """Each may use the spreads before it. One that is not finite rules the radius out."""
        self.unfolding: set[tuple[str, int]] = set()
        self.variable = _monomial(ONE * approach.side, -ONE if approach.target is None else ONE)
        if approach.target is not None:
            self.variable = self.add(self.variable, _monomial(approach.target))

    def holds(self, radius: arb) -> bool:
        """Sets every spread."""
        for part, rule in self.rules:
            part.spread = rule(radius)
            if not part.spread.is_finite():
                return False
        return True

    def ruled(self, part: Part, rule: _Rule) -> Part:
        self.rules.append((part, rule))
        return part

    def led(self, part: Part) -> Parts:
        """The same, with the terms that are exactly 0 dropped from the start of its series."""
        if not is_zero(part.lead):
            return [part]
        terms = part.series.coeffs()
        steps = next((k for k in range(1, len(terms)) if not terms[k].is_zero()), None)
        if steps is None and part.is_whole:
            return []
        if steps is None or 2 * steps > part.series.prec:
            raise TooCoarse
        first = terms[steps]
        lead = formal.from_value(balls.sharpened(first))
        series = arb_series(terms[steps:], prec=part.series.prec - steps)
        rest = Part(
            part.power + steps, lead, series, part.logs, part.alternates, part.degree - steps
        )
        return [self.ruled(rest, lambda radius: part.spread / radius**steps - abs(first))]

    def lift(self, value: Any) -> Parts:
        return value if isinstance(value, list) else _monomial(formal.from_value(value))

    def constant(self, name: str) -> Parts:
        return _monomial(formal.constant(name))

    def whole(self, value: Parts) -> int | None:
        return formal.whole(_constant(value))

    def add(self, left: Parts, right: Parts) -> Parts:
        total = list(left)
        for part in right:
            for other in total:
                is_alike = (part.logs, part.alternates) == (other.logs, other.alternates)
                if is_alike and (part.power - other.power).denominator == 1:
                    total.remove(other)
                    total += self._sum(*sorted((part, other), key=lambda p: p.power))
                    break
            else:
                total.append(part)
        if len(total) > _MAX_PARTS:
            raise TooCoarse
        return total

    def _sum(self, a: Part, b: Part) -> Parts:
        steps = int(b.power - a.power)
        lead = a.lead if steps else a.lead + b.lead
        if not (a.degree or b.degree or steps):
            return _monomial(lead, a.power, a.logs, a.alternates)
        total = Part(a.power, lead, a.series + _raised(b.series, steps), a.logs, a.alternates)
        total.degree, moved = max(a.degree, b.degree + steps), b.size if steps else _NONE
        return self.led(self.ruled(total, lambda r: a.spread + (moved + b.spread) * r**steps))

    def negate(self, value: Parts) -> Parts:
        return self.multiply(value, _monomial(-ONE))

    def multiply(self, left: Parts, right: Parts) -> Parts:
        check_time()
        return self.add([], [self._product(a, b) for a in left for b in right])

    def _product(self, a: Part, b: Part) -> Part:
        lead, series = FORMALS.multiply(a.lead, b.lead), a.series * b.series
        part = Part(a.power + b.power, lead, series, a.logs + b.logs, a.alternates != b.alternates)
        part.degree, p, q = a.degree + b.degree, a.size, b.size
        if not part.degree:
            return part
        return self.ruled(part, lambda _: p * b.spread + a.spread * (q + b.spread))

    def divide(self, top: Parts, bottom: Parts) -> Parts:
        if (c := _constant(bottom)) is not None:
            return self.multiply(top, _monomial(FORMALS.divide(ONE, c)))
        return self.multiply(top, self.power(bottom, _monomial(-ONE)))

    def power(self, base: Parts, exponent: Parts) -> Parts:
        p = _constant(exponent)
        if p is None:
            return self.call("exp", self.multiply(exponent, self.call("log", base)))
        if (c := _constant(base)) is not None:
            return _monomial(formal.power(c, p))
        count = formal.whole(p)
        if count is not None and 0 <= count < 2**32:
            if count < 2:
                return base if count else _monomial(ONE)
            root = self.power(base, _monomial(fmpq(count // 2)))
            return self.multiply(root, self.multiply(root, base) if count % 2 else root)
        part = _single(base)
        if (part.power and not isinstance(p, fmpq)) or not formal.sign(part.lead):
            raise TooCoarse
        factor = _monomial(formal.power(part.lead, p), part.power * p if part.power else ZERO)
        if not part.degree:
            return factor
        unit, size, steepness = part.series / to_ball(part.lead), part.size, abs(to_ball(p))
        near_one = self.ruled(
            Part(ZERO, ONE, 1 / unit if count == -1 else unit ** to_ball(p)),
            lambda _: (-steepness * (-part.spread / size).log1p()).expm1(),
        )
        return self.multiply(factor, [near_one])

    def _log(self, part: Part) -> Parts:
        if formal.sign(part.lead) != 1:
            raise TooCoarse
        total = _monomial(formal.call("log", part.lead)) + _monomial(-part.power, logs=1)
        if not part.degree:
            return total
        small, size = Part(ZERO, ZERO, (part.series / to_ball(part.lead)).log()), part.size
        self.ruled(small, lambda _: -(-part.spread / size).log1p())
        return self.add(total, self.led(small))

    def _centred(self, part: Part) -> tuple[Number, Part]:
        """The limit, and the difference from it as a power series whose lead is 0."""
        if part.power < 0 or part.power.denominator != 1:
            raise TooCoarse
        steps = int(part.power)
        small = Part(ZERO, ZERO, arb_series(_raised(part.series, steps)))
        small.series[0], moved = 0, part.size if steps else _NONE
        self.ruled(small, lambda radius: (moved + part.spread) * radius**steps)
        return ZERO if steps else part.lead, small

    def _exp(self, part: Part) -> Parts:
        c, u = self._centred(part)
        near_one = self.ruled(Part(ZERO, ONE, u.series.exp()), lambda _: u.spread.expm1())
        return self.multiply(_monomial(formal.call("exp", c)), [near_one])

    def _wave(self, part: Part, is_sine: bool) -> Parts:
        c, u = self._centred(part)
        sine, cosine = formal.call("sin", c), formal.call("cos", c)
        lead, slope = (sine, to_ball(cosine)) if is_sine else (cosine, -to_ball(sine))
        (odd, even), height = u.series.sin_cos(), to_ball(lead)
        wave = self.ruled(
            Part(ZERO, lead, even * height + odd * slope),
            lambda _: abs(height) * (u.spread.cosh() - 1) + abs(slope) * u.spread.sinh(),
        )
        return self.led(wave)

    def _loggamma(self, part: Part) -> Parts:
        c, u = self._centred(part)
        if formal.sign(c) != 1:
            raise TooCoarse
        centre = to_ball(c)
        slope, height = centre.digamma(), centre.lgamma()
        # Past the slope, the terms at -u are all positive (DLMF 5.15.1).
        total = self.ruled(
            Part(ZERO, formal.call("loggamma", c), (u.series + centre).lgamma()),
            lambda _: (centre - u.spread).lgamma() - height + (slope + abs(slope)) * u.spread,
        )
        return self.led(total)

    def _gamma(self, u: Parts) -> Parts:
        c = self._centred(_single(u))[0]
        if -8 < to_ball(c) <= 0:
            return self.divide(self._gamma(self.add(u, _monomial(ONE))), u)
        return self.call("exp", self._loggamma(_single(u)))

    def _integrated(self, known: Function, part: Part) -> Parts:
        """F(g) is its limit plus the integral of F'(g) g'."""
        if not (known.ends and formal.sign(part.lead)):
            raise TooCoarse
        if part.power < 0:
            if not (text := known.ends[formal.sign(part.lead) == 1]):
                raise TooCoarse
            limit, change = by_formula(FORMALS, known, text, []), part
        else:
            limit = formal.call(known.name, ZERO if part.power else part.lead)
            change = part if part.power else _single(self.led(self._centred(part)[1]))
        slope = _single(by_formula(self, known, known.derivatives["u"], [[part]]))
        m, product = change.power, self._product(slope, change)
        if not (power := product.power) > 0:
            raise TooCoarse
        series = slope.series * _termwise(change.series, lambda k: m + k)
        rest = Part(power, product.lead * (m / power), _termwise(series, lambda k: 1 / (power + k)))
        # Beside `product`, each pair of terms i and j has gained (m + j)/(power + i + j).
        gain = max(ONE, abs(m / power))
        return self.add(_monomial(limit), [self.ruled(rest, lambda _: product.spread * gain)])

    def _sign(self, parts: Parts) -> int:
        if not parts:
            return 0
        part = parts[0]
        if len(parts) > 1 or part.alternates or not (direction := formal.sign(part.lead)):
            raise TooCoarse
        nearby = replace(part, degree=math.inf)  # Even a polynomial keeps its sign only so far.
        self.ruled(nearby, lambda _: _NONE if part.spread < part.size else balls.UNKNOWN)
        return direction

    def _floor(self, parts: Parts) -> Parts:
        c = to_ball(self._centred(_single(parts))[0])
        nearest = (c + 0.5).mid().floor().fmpq()
        side = self._sign(self.add(parts, _monomial(-nearest)))
        if self._sign(self.add(parts, _monomial(-nearest - side))) != -side:
            raise TooCoarse
        return _monomial(nearest - int(side < 0))

    def compare(self, operator: str, difference: Parts) -> bool | None:
        return balls.compare(operator, Fraction(self._sign(difference)))

    def call(self, name: str, *arguments: Parts) -> Parts:
        constants = [_constant(argument) for argument in arguments]
        if all(c is not None for c in constants):
            return _monomial(formal.call(name, *constants))
        check_time()
        known, key = record_of(name, len(arguments)), (name, len(arguments))
        match name, arguments:
            case "exp", [u]:
                return self._exp(_single(u))
            case "log", [u]:
                return self._log(_single(u))
            case "sin" | "cos", [u]:
                return self._wave(_single(u), name == "sin")
            case "sqrt", [u]:
                return self.power(u, _monomial(HALF))
            case "gamma", [u]:
                return self._gamma(u)
            case "sign", [u]:
                return _monomial(fmpq(self._sign(u)))
            case "floor", [u]:
                return self._floor(u)
            case _, [u] if known.ends:
                return self._integrated(known, _single(u))
        if key in self.unfolding:  # Some functions are defined by each other.
            raise TooCoarse
        self.unfolding.add(key)
        # A reduction may have a value where its function has none.
        given = dict(zip(known.parameters, arguments, strict=False))
        is_inside = known.is_shorthand or self.compiled_test(formula(known.domain))(given)
        defined = by_definition(self, name, arguments) if is_inside else None
        self.unfolding.remove(key)
        if defined is None:
            raise TooCoarse
        return defined

    def binder(self, node: tree.Binder, point: Point) -> Parts:
        values = {name: _constant(self.lift(value)) for name, value in point.items()}
        known = {name: value for name, value in values.items() if value is not None}
        if not free_symbols(node) <= known.keys():
            raise TooCoarse
        return _monomial(FORMALS.binder(node, known))

    def compile(self, expr: tree.Expr) -> Callable[[Point], Parts]:
        if not (isinstance(expr, tree.Pow) and self.approach.whole):
            return super().compile(expr)
        if tree.as_fraction(expr.base) != -1 or free_symbols(expr.exponent) != {self.name}:
            return super().compile(expr)

        def signs(point: Point) -> Parts:
            """The parity of a whole polynomial follows from that of its variable."""
            germ = self.approach.expand(expr.exponent, self.name, {}, arb(4), 4)
            if point.get(self.name) is not self.variable or not elementary.is_whole(germ):
                raise TooCoarse
            constant, varying = germ.apart()
            step = sum((c for _, c in varying.terms), ZERO)
            return _monomial(
                formal.power(-ONE, constant), alternates=formal.power(-ONE, step) == -1
            )

        return signs
