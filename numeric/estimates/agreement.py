"""Believing a sum, integral or limit when two methods, at two precisions, agree on it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial

from flint import arb, ctx
from mpmath import mp, mpf

from numeric.certified import balls
from numeric.certified.balls import UNKNOWN, Value
from numeric.certified.failures import Diverges, Undefined, Unsupported
from numeric.certified.interpreter import Point, has_infinite_end, infinite_sign, refuse
from numeric.certified.precision import flint_precision, mpmath_precision
from numeric.certified.reals import REALS, Reals
from numeric.estimates.extrapolation import derivative_methods, limit_methods, series_methods
from numeric.estimates.holes import has_hole
from numeric.estimates.mass import has_steps, integral_methods
from numeric.estimates.multiprecision import Failure, Floats, to_ball, to_float
from numeric.estimates.periods import by_periods
from numeric.estimates.quadrature import Function, Method
from symbolic.budget import check_time
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr
from symbolic.tree.traversal import has_node, substitute, transform

_GUARD_BITS = 16
_LEAST_AGREEMENT = 32
_CHECK_BITS = 256
_MAX_TERMS = 10**6
_MAX_DOUBLINGS = 5


def estimate(expr: Expr, bits: int, point: Point | None = None) -> Value:
    """Like `enclose`, but where that fails it trusts mpmath, so the ball is not rigorous."""
    with mpmath_precision(bits):
        return _ESTIMATES.compiled(expr)(point or {})


def by_mpmath(expr: Expr, bits: int) -> tuple[Value, bool]:
    """A ball around mpmath's value, and whether it is rigorous.

    The arithmetic around the sums and integrals is done in balls as well, because floats at two
    precisions can lose the same digits to cancellation and so agree on a wrong answer.
    """
    estimated: dict[tuple[tree.Binder, tuple[object, ...]], Value] = {}

    def once(node: tree.Binder, point: Point) -> Value:
        key = node, tuple(point.values())
        if key not in estimated:
            estimated[key] = _checked(node, point, in_floats=True)
        return estimated[key]

    class Outer(Reals):
        def binder(self, node: tree.Binder, point: Point) -> Value:
            is_finite = isinstance(node, tree.Sum | tree.Product)
            short = self.unfolded(node, point) if is_finite else None
            return once(node, point) if short is None else short

    with mpmath_precision(bits):
        enclosure = Outer().compile(expr)({})
        if isinstance(enclosure, Fraction) or not enclosure.is_finite():
            return enclosure, not estimated
        return balls.between(enclosure, to_ball(Floats(once).compile(expr)({}))), not estimated


class _Estimates(Reals):
    def binder(self, node: tree.Binder, point: Point) -> Value:
        if (value := _narrow(node, point)) is not None:
            return value
        if not isinstance(node.body, tree.Add) or isinstance(node, tree.Product):
            return _checked(node, point)
        # Leave as few terms as possible to samples, which can miss a peak or a slow divergence.
        total: Value = balls.ZERO
        unknown, divergent = list[Expr](), list[Expr]()
        for term in node.body.terms:
            try:
                value = _narrow(replace(node, body=term), point)
            except (Diverges, Undefined):
                divergent.append(term)
                continue
            if value is None:
                unknown.append(term)
            else:
                total = balls.add(total, value)

        def rest(*terms: Expr) -> Value:
            return _checked(replace(node, body=tree.Add((tree.ZERO, *terms))), point)

        if len(divergent) == 1 and balls.is_finite(rest(*unknown)):
            return UNKNOWN
        return balls.add(total, rest(*unknown, *divergent)) if unknown or divergent else total


def _narrow(node: tree.Binder, point: Point) -> Value | None:
    with suppress(Unsupported):
        value = REALS.binder(node, point)
        if balls.ball(value).rel_one_accuracy_bits() > ctx.prec // 2:
            return value
    return None


_ESTIMATES = _Estimates()
_FLOATS = Floats(_ESTIMATES.binder)


def _checked(node: tree.Binder, point: Point, *, in_floats: bool = False) -> Value:
    """The agreed value, unless a rough enclosure shows divergence or contradicts it."""
    if has_hole(node, point):
        raise Undefined(f"{node.body} has no value at some {node.variable} in its range")
    rough = UNKNOWN
    with suppress(Unsupported), flint_precision(min(ctx.prec, _CHECK_BITS)):
        rough = balls.ball(REALS.binder(node, point))
    value = agreed_value(node, point, in_floats=in_floats)
    return value if value.overlaps(rough) else UNKNOWN


def agreed_value(node: tree.Binder, point: Point, *, in_floats: bool = True) -> arb:
    """A ball around the two methods that agree best. Not finite if none agree.

    They take their samples from mpmath if `in_floats`, and otherwise from Arb, which is quicker.
    """
    agreed = partial(agreed_value, point=point, in_floats=in_floats)
    node = replace(node, body=transform(node.body, _with_erfc))
    sample = _sampler(node, point, in_floats)
    match node:
        case tree.Product(body, variable, lower, upper):
            logs = tree.Sum(tree.Call("log", (body,)), variable, lower, upper)
            return agreed(logs).exp()
        case tree.Sum(body, variable, lower, upper) if infinite_sign(lower):
            mirrored = replace(node, body=substitute(body, {variable.name: -variable}))
            if not infinite_sign(upper):
                return agreed(replace(mirrored, lower=-upper, upper=-lower))
            halves = replace(node, lower=tree.ZERO), replace(mirrored, lower=tree.ONE)
            return sum(map(agreed, halves))
        case tree.Integral() if series := by_periods(node, point, sample):
            return agreed(series)
        case tree.Limit(side="+-") if not infinite_sign(node.point):
            left, right = (agreed(replace(node, side=side)) for side in ("-", "+"))
            return balls.between(left, right) if left.overlaps(right) else UNKNOWN
    bits, found, best = ctx.prec, list[arb](), UNKNOWN
    with suppress(Failure), mpmath_precision(bits + _GUARD_BITS):
        for method in _methods(node, point, sample):
            with (
                suppress(Failure, ArithmeticError, ValueError, mp.NoConvergence),
                mpmath_precision(bits + _GUARD_BITS * (1 + len(found))),
            ):
                value = to_ball(method())
                for other in found:
                    doubt = 256 * abs(value - other) + abs(value) * arb(2) ** -bits
                    is_better = not best.is_finite() or doubt < best.rad()
                    if is_better and doubt <= abs(value) * 2**-_LEAST_AGREEMENT:
                        best = arb(value, doubt.abs_upper())
                found.append(value)
            if best.rel_accuracy_bits() > bits - _GUARD_BITS:
                break
    return best


def _with_erfc(expr: Expr) -> Expr:
    """The normal distribution function, as usually written, cancels to nothing in its tail."""
    if isinstance(expr, tree.Add) and len(expr.terms) == 2 and tree.ONE in expr.terms:
        match expr.terms[expr.terms[0] == tree.ONE]:
            case tree.Call("erf", (x,)):
                return tree.Call("erfc", (-x,))
            case tree.Neg(tree.Call("erf", (x,))):
                return tree.Call("erfc", (x,))
    return expr


def _sampler(node: tree.Binder, point: Point, in_floats: bool) -> Function:
    """The body as a function. Balls show what precision it needs: floats that cancel to nothing
    would give every method the same wrong samples."""
    name, least = node.variable.name, mp.prec
    floats, reals = _FLOATS.compiled(node.body), _ESTIMATES.compiled(node.body)
    is_integral = isinstance(node, tree.Integral)

    def sample(x: mpf) -> mpf:
        check_time()
        goal = min(least, mp.prec) if is_integral else mp.prec
        place = balls.sharpened(to_ball(x)) if mp.isint(x) else to_ball(x)
        for bits in ((mp.prec + 2 * _GUARD_BITS) << k for k in range(_MAX_DOUBLINGS)):
            with mpmath_precision(bits):
                try:
                    value = balls.ball(reals({**point, name: place}))
                except (Undefined, Diverges):
                    raise Failure from None
                is_nothing = bits > 8 * goal and value.rad() < arb(2) ** (-8 * goal)
                if value.rel_accuracy_bits() >= goal or is_nothing:
                    return floats({**point, name: x}) if in_floats else to_float(value)
        raise Failure

    return sample


def _methods(node: tree.Binder, point: Point, f: Function) -> Iterator[Method]:
    # Where each sample is a sum or an integral, take few, at modest whole numbers.
    counts = has_node(node.body, tree.Sum | tree.Product | tree.Integral)

    def at(end: Expr) -> mpf:
        return _FLOATS.compiled(end)(point)

    match node:
        case tree.Integral():
            yield from integral_methods(_FLOATS, f, node, point)
        case tree.Sum(lower=lower) if has_infinite_end(node):
            first = mp.ceil(at(lower))
            steps = has_steps(node.body) and not isinstance(node.body, tree.Integral)
            yield from series_methods(lambda k: f(first + k), whole=counts, has_steps=steps)
        case tree.Sum(lower=lower, upper=upper) if at(upper) - at(lower) < _MAX_TERMS:
            indices = range(int(mp.ceil(at(lower))), int(mp.floor(at(upper))) + 1)
            for order in (indices, indices[::-1]):
                yield partial(sum, map(f, map(mpf, order)))
        case tree.Limit(point=target) if side := infinite_sign(target):
            yield from limit_methods(lambda x: f(side * x), whole=counts)
        case tree.Limit(point=target, side=mark):
            step = 1 if mark == "+" else -1
            yield from limit_methods(lambda x: f(at(target) + step / x), whole=False)
        case tree.Derivative(point=place, order=order):
            yield from derivative_methods(f, partial(at, place), order)
        case _:
            refuse(node)
