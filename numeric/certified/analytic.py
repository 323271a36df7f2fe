"""Complex balls, for bounding the continuation of a real function off the real line.

A finite result shows that the expression is holomorphic throughout the balls of the point.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from typing import Any, TypeAlias

from flint import acb, arb

from numeric.certified import balls, functions
from numeric.certified.failures import Diverges, Undefined
from numeric.certified.interpreter import Arithmetic, Point, has_infinite_end, refuse
from numeric.certified.precision import flint_precision
from numeric.certified.reals import REALS
from numeric.certified.reductions import by_definition, by_formula, formula
from symbolic.functions.names import record_of
from symbolic.tree import nodes as tree
from symbolic.tree.traversal import free_symbols

NOWHERE = acb(balls.UNKNOWN, balls.UNKNOWN)


def _off_left(z: acb, edge: float = 0) -> bool:
    """Whether z is clear of the real numbers up to `edge`."""
    return bool(z.real > edge or not z.imag.contains(0))


def _bessel(kind: str) -> tuple[Callable[..., acb], Callable[..., bool]]:
    def is_entire(order: acb) -> bool:
        return bool(kind in "ji" and order.is_exact() and order.real.is_integer())

    def function(order: acb, z: acb) -> acb:
        """Arb's is loose on a wide box, where the integrals of DLMF 10.9 and 10.32 do better."""
        value, size = getattr(z, f"bessel_{kind}")(order), balls.UNKNOWN
        if kind == "k" and order.imag == 0 and z.real > 0:
            size = balls.ball(functions.apply("besselk", order.real, z.real.lower()))
        elif is_entire(order) and order.imag == 0:
            size = (z.imag if kind == "j" else z.real).abs_upper().exp()
        is_better = size.is_finite() and not value.abs_upper() <= 2 * size
        return _within(size) if is_better else value

    return function, lambda order, z: _off_left(z) or is_entire(order)


def _within(size: arb) -> acb:
    return acb(arb(0, size.abs_upper()), arb(0, size.abs_upper()))


def _anywhere(*arguments: acb) -> bool:
    return True


_Continuation: TypeAlias = tuple[Callable[..., acb], Callable[..., bool]]
"""A function, and a test that its arguments are clear of its branch cuts."""

_TUNED: dict[tuple[str, int], _Continuation] = {
    **{(f"bessel{kind}", 2): _bessel(kind) for kind in "jyik"},
    ("sign", 1): (lambda z: acb(z.real.sgn()), lambda z: not z.real.contains(0) or z == 0),
    ("floor", 1): (lambda z: z.real_floor(analytic=not z.is_exact()), _anywhere),
    ("zeta", 2): (acb.zeta, lambda s, z: bool(z.real > 0)),
    ("polygamma", 2): (lambda n, z: z.polygamma(n), lambda n, z: n.is_exact()),
    ("betainc", 4): (
        lambda a, b, start, z: z.beta_lower(a, b),
        lambda a, b, start, z: start == 0 and _off_left(z) and _off_left(1 - z),
    ),
    ("Ei", 1): (
        lambda z: z.ei() if z.real > 0 else -(-z).expint(1),
        lambda z: not z.real.contains(0),
    ),
}
_LOOSE_ON_WIDE_BALLS = {"lowergamma", "uppergamma", "betainc"}


@cache
def _continuation(name: str, count: int) -> _Continuation | None:
    known = record_of(name, count)
    function = known.routine(known.arb, acb)
    if (name, count) in _TUNED or known.cut is None or function is None:
        return _TUNED.get((name, count))
    if known.cut == "False" and count == 1:
        return function, _anywhere
    place, is_on_cut = known.parameters.index("u"), REALS.compile_test(formula(known.cut))

    fixed = [known.parameters.index(p) for p in known.jumps.split()]

    def is_clear(*arguments: acb) -> bool:
        is_real = all(arguments[i].imag == 0 for i in fixed)
        if fixed and not (is_real and functions.is_in_domain(name, [z.real for z in arguments])):
            return False
        z = arguments[place] * -1j if known.is_cut_imaginary else arguments[place]
        return not z.imag.contains(0) or is_on_cut({"u": z.real}) is False

    return function, is_clear


class _Ring(acb):  # type: ignore[misc]
    """A ball whose values are also known to keep a distance `least` from zero.

    A ball that holds exp(z) or z^4 for a wide z holds 0 too, so 1/(exp(z) - 1) would have no bound.
    """

    least: arb


def _ring(values: acb, least: arb) -> acb:
    if not (least > 0 and values.is_finite()):
        return values
    ring = _Ring(values)
    ring.least = least
    return ring


def _least(z: acb) -> arb:
    return z.least if type(z) is _Ring else z.abs_lower()


class Analytic(Arithmetic[acb]):
    def lift(self, value: Any) -> acb:
        return acb(balls.ball(value) if type(value) is Fraction else value)

    def constant(self, name: str) -> acb:
        return acb(functions.CONSTANTS[name]())

    def add(self, left: acb, right: acb) -> acb:
        if _Ring not in (type(left), type(right)):
            return left + right
        margins = _least(left) - right.abs_upper(), _least(right) - left.abs_upper()
        return _ring(left + right, arb.max(*margins))

    def multiply(self, left: acb, right: acb) -> acb:
        if _Ring not in (type(left), type(right)):
            return left * right
        return _ring(left * right, _least(left) * _least(right))

    def divide(self, top: acb, bottom: acb) -> acb:
        ratio = top / bottom
        if (ratio.is_finite() and not ratio.contains(0)) or not bottom.is_finite():
            return ratio
        if (size := top.abs_upper() / _least(bottom)).is_finite() and not ratio.abs_upper() < size:
            ratio = _within(size)
        return _ring(ratio, _least(top) / bottom.abs_upper())

    def power(self, base: acb, exponent: acb) -> acb:
        if not (base.is_finite() and exponent.is_finite()):
            return NOWHERE
        count = self.whole(exponent)
        if count is None:
            return base**exponent if _off_left(base) else NOWHERE
        if type(base) is not _Ring and (abs(count) < 2 or base.rel_accuracy_bits() > 6):
            return base**exponent
        raised = _ring(base ** abs(count), _least(base) ** abs(count))
        return raised if count >= 0 else self.divide(acb(1), raised)

    def call(self, name: str, *arguments: acb) -> acb:
        if not all(z.is_finite() for z in arguments):
            return NOWHERE
        known = record_of(name, len(arguments))
        functions.check_order(known, arguments)
        reals, has_order = (z.real for z in arguments), len(arguments) > 1 or known.jumps
        if has_order and functions.is_in_domain(name, [*reals]) is False:
            return NOWHERE  # Arb continues some functions to orders for which ours have no value.
        if entry := _continuation(name, len(arguments)):
            function, is_clear = entry
            if not is_clear(*arguments):
                return NOWHERE
            if name in ("exp", "cosh", "sinh"):
                x = arguments[0].real
                least = x.lower().exp() if name == "exp" else x.abs_lower().sinh()
                return _ring(function(*arguments), least)
            if name == "tan":
                z = arguments[0]
                return _ring(z.tan(), z.sin().abs_lower() / z.cos().abs_upper())
            if name not in _LOOSE_ON_WIDE_BALLS:
                return function(*arguments)
            *fixed, z = arguments
            steepness = by_formula(self, known, known.derivatives["u"], arguments)
            return function(*fixed, z.mid()) + (z - z.mid()) * steepness
        defined = by_definition(self, name, arguments)
        return refuse(f"{name} inside an integral") if defined is None else defined

    def compare(self, operator: str, difference: acb) -> bool | None:
        is_clear = difference == 0 or (difference.is_finite() and balls.sign(difference.real))
        return balls.compare(operator, difference.real) if is_clear else None

    def whole(self, value: acb) -> int | None:
        is_whole = value.is_exact() and value.imag == 0 and value.real.is_integer()
        return int(value.real.unique_fmpz()) if is_whole and abs(value.real) < 2**62 else None

    def either(self, values: Sequence[Callable[[], acb]]) -> acb:
        return NOWHERE

    def binder(self, node: tree.Binder, point: Point) -> acb:
        if (unfolded := self.unfolded(node, point)) is not None:
            return unfolded
        real = {name: value for name, value in point.items() if not isinstance(value, acb)}
        varying = point.keys() - real.keys()
        if not free_symbols(node) & varying:
            return self.lift(REALS.binder(node, real))
        if isinstance(node, tree.Integral):
            if not (free_symbols(node.body) - {node.variable.name}) & varying:
                return self._with_moving_ends(node, point, real)
            if not has_infinite_end(node):
                return self._crude_integral(node, point)
        return refuse(f"{node} inside an integral")

    def _with_moving_ends(self, node: tree.Integral, point: Point, real: Point) -> acb:
        """The integral between real points close to the ends, and what moving them can add."""
        body, total, fixed = self.compiled(node.body), acb(0), dict[str, Any]()
        for name, direction in [("lower", -1), ("upper", 1)]:
            end = getattr(node, name)
            if not free_symbols(end) <= real.keys():
                z = self.compiled(end)(point)
                if not z.is_finite():
                    return NOWHERE
                near = z.real.mid()
                fixed[name] = tree.as_expr(balls.fraction(near))
                total += (
                    direction * (z - near) * body({**point, node.variable.name: z.union(acb(near))})
                )
        if not total.is_finite():
            return NOWHERE
        with flint_precision(30):
            return total + self.lift(REALS.binder(replace(node, **fixed), real))

    def _crude_integral(self, node: tree.Integral, point: Point, steps: int = 4) -> acb:
        lower, upper = (self.compiled(end)(point) for end in (node.lower, node.upper))
        body, step = self.compiled(node.body), (upper - lower) / steps
        places = (lower + step * arb(k + 0.5, 0.5) for k in range(steps))
        return step * sum(body({**point, node.variable.name: z}) for z in places)


ANALYTIC = Analytic()


def bound_near(expr: tree.Expr, point: Point) -> acb:
    """The values of `expr` on the complex balls of `point`, if it is holomorphic there."""
    try:
        return ANALYTIC.compiled(expr)(point)
    except (Undefined, Diverges):
        return NOWHERE
