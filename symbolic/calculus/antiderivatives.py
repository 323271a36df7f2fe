"""Proposals for an antiderivative. Each is checked by differentiating, so none is trusted."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product

from symbolic.algebra.differentiation import depends_on, differentiate
from symbolic.budget import check_time
from symbolic.calculus.equation_roots import inverses
from symbolic.calculus.polynomials import (
    as_quotient,
    at,
    coefficients,
    combination,
    formula,
    line,
    over_reals,
    partial_fractions,
    polynomial_weights,
    product_of,
)
from symbolic.calculus.setting import NeedsCases, Setting
from symbolic.calculus.terms import Core, is_rational, joined, logarithm_of, split, whole_number
from symbolic.calculus.waves import as_waves, wave_value
from symbolic.errors import Unsupported
from symbolic.functions.names import PRIMITIVES
from symbolic.statements.templates import unfold
from symbolic.tree import nodes as tree
from symbolic.tree.building import HALF, call, minus, over, plus, power, replaced, times
from symbolic.tree.nodes import ONE, ZERO, Call, Expr, Symbol, as_expr, as_fraction
from symbolic.tree.traversal import children, transform, walk

MAX_DEPTH = 3
_UNFOLDED = {"tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "coth", "sech", "csch"}
_SIMPLER_DERIVATIVE = {"log", "asinh", "acosh", "atanh"} | PRIMITIVES
_TRIGONOMETRIC_SUBSTITUTIONS = [  # u, sin, cos and du/dangle
    ("sin(t)", "u", "sqrt(1 - u^2)", "sqrt(1 - u^2)"),
    ("cos(t)", "sqrt(1 - u^2)", "u", "-sqrt(1 - u^2)"),
    ("tan(t)", "u/sqrt(1 + u^2)", "1/sqrt(1 + u^2)", "1 + u^2"),
    ("tan(t/2)", "2*u/(1 + u^2)", "(1 - u^2)/(1 + u^2)", "(1 + u^2)/2"),
]


def antiderivative(body: Expr, x: Symbol, setting: Setting, depth: int = 0) -> Expr | None:
    def unfolded(node: Expr) -> Expr:
        if isinstance(node, Call) and node.function in _UNFOLDED and depends_on(node, x.name):
            return transform(unfold(node) or node, unfolded)
        return node

    if depth > MAX_DEPTH:
        return None
    search = _Search(x, setting, depth)
    body = transform(body, unfolded)
    terms = split(body, x, setting)
    parts = []
    for core, rational in terms.items():
        if (part := search.of_term(core, setting.simplify(rational))) is None:
            return search.by_substitution(body) if len(terms) > 1 else None
        parts.append(part)
    return plus(*parts)


class _Search:
    def __init__(self, x: Symbol, setting: Setting, depth: int) -> None:
        self.x, self.setting, self.depth = x, setting, depth

    def of_term(self, core: Core, rational: Expr) -> Expr | None:
        check_time()
        if not core or rational == ZERO:
            return self._rational(rational)
        return (
            self._power_of_line(core, rational)
            or self._exponential(core, rational)
            or self._root_of_quadratic(core, rational)
            or self._by_parts(core, rational)
            or self.by_substitution(joined(core, rational))
        )

    def _slope(self, expr: Expr) -> Expr:
        return differentiate(expr, self.x.name)

    def _log_of_size(self, expr: Expr) -> Expr:
        sign = self.setting.known_sign(expr)
        return call("log", times(sign, expr) if sign else call("Abs", expr))

    def _rational(self, expr: Expr) -> Expr | None:
        x, setting = self.x, self.setting
        polynomial, fractions = partial_fractions(expr, x, setting)
        weights = enumerate(polynomial_weights(polynomial, x, setting), 1)
        parts = [times(weight, Fraction(1, j), power(x, j)) for j, weight in weights]
        for top, factor, order in (part for f in fractions for part in over_reals(*f, x, setting)):
            weights_of = combination(top, [self._slope(factor), ONE], x, setting)
            if weights_of is None:
                return None
            primitive = over(power(factor, 1 - order), 1 - order) if order > 1 else None
            parts.append(times(weights_of[0], primitive or self._log_of_size(factor)))
            if weights_of[1] != ZERO:
                if (rest := self._over_quadratic(factor, order)) is None:
                    return None
                parts.append(times(weights_of[1], rest))
        return plus(*parts)

    def _over_quadratic(self, quadratic: Expr, order: int) -> Expr | None:
        match coefficients(quadratic, self.x, self.setting):
            case [c, b, a]:
                d, y = self.setting.simplify(4 * a * c - b**2), self._slope(quadratic)
            case _:
                return None
        if self.setting.sign(d) > 0:
            total = formula("2*atan(y/sqrt(d))/sqrt(d)", y=y, d=d)
        else:
            root = call("sqrt", -d)
            total = (self._log_of_size(y - root) - self._log_of_size(y + root)) / root
        for n in range(1, order):
            total = (y / quadratic**n + (4 * n - 2) * a * total) / (n * d)
        return total

    def _power_of_line(self, core: Core, rational: Expr) -> Expr | None:
        """A sum of powers of one linear base."""
        x, setting = self.x, self.setting
        base, exponent = core[0]
        if (
            len(core) > 1
            or depends_on(exponent, x.name)
            or not (straight := line(base, x, setting))
        ):
            return None
        moved = at(rational, x, (x - straight[1]) / straight[0])
        polynomial, fractions = partial_fractions(moved, x, setting)
        if any(factor != x for _, factor, _ in fractions):
            return None
        weights = [*enumerate(polynomial_weights(polynomial, x, setting))]
        parts = []
        for degree, weight in [*weights, *((-order, top) for top, _, order in fractions)]:
            if weight != ZERO:
                raised = setting.simplify(exponent + degree + 1)
                parts.append(weight * base**raised / raised)
        return plus(*parts) / straight[0]

    def _exponential(self, core: Core, rational: Expr) -> Expr | None:
        """A polynomial times an exponential, and perhaps times sines and cosines."""
        x, setting = self.x, self.setting
        growing = [(b, e) for b, e in core if not depends_on(b, x.name)]
        logarithm = logarithm_of(growing)
        exponent = coefficients(logarithm, x, setting)
        waves = as_waves([factor for factor in core if factor not in growing], x, setting)
        weights = coefficients(rational, x, setting)
        if exponent is None or weights is None or waves is None or len(exponent) > 3:
            return None
        envelope = joined(tuple(growing))
        if len(exponent) == 3:
            return self._gaussian(rational, exponent, envelope) if growing == list(core) else None
        rate = [*exponent, ZERO][1]
        parts = []
        for angle, cosine, sine in waves:
            frequency = setting.simplify(self._slope(angle))
            size = setting.simplify(rate**2 + frequency**2)
            if size == ZERO:
                steady = wave_value(angle, cosine, sine)
                parts.append(times(steady, envelope, self._rational(rational) or ZERO))
                continue
            weight = rational
            for _ in weights:  # Integrate by parts until the polynomial is gone.
                cosine, sine = (
                    setting.simplify((rate * cosine - frequency * sine) / size),
                    setting.simplify((rate * sine + frequency * cosine) / size),
                )
                wave = wave_value(angle, cosine, sine)
                parts.append(times(weight, envelope, cosine if angle == ZERO else wave))
                weight = times(-1, self._slope(weight))
        return plus(*parts)

    def _gaussian(self, polynomial: Expr, exponent: list[Expr], envelope: Expr) -> Expr | None:
        """A polynomial times the exponential, plus a multiple of erf."""
        x, (c, b, a) = self.x, exponent
        powers = [
            power(x, j) for j in range(len(polynomial_weights(polynomial, x, self.setting)) - 1)
        ]
        slopes = [self._slope(p) + p * (2 * a * x + b) for p in powers]
        if not (weights := combination(polynomial, [ONE, *slopes], x, self.setting)):
            return None
        elementary = times(plus(*map(times, weights[1:], powers)), envelope)
        if weights[0] == ZERO:
            return elementary
        sign = self.setting.sign(a)
        root = self.setting.simplify(call("sqrt", times(sign, a)))
        function = call("erfi" if sign > 0 else "erf", root * (self.x + b / (2 * a)))
        peak = formula("sqrt(pi)*exp(c - b^2/(4*a))/2", a=a, b=b, c=c)
        return plus(elementary, weights[0] * peak * function / root)

    def _root_of_quadratic(self, core: Core, rational: Expr) -> Expr | None:
        """A rational multiple of the root, plus one arcsine or logarithm for each pole."""
        x, setting = self.x, self.setting
        if any((as_fraction(exponent) or Fraction(0)).denominator != 2 for _, exponent in core):
            return None
        quadratic = times(*(base for base, _ in core))
        weights = coefficients(quadratic, x, setting)
        if not weights or len(weights) != 3:
            return None
        root, y = times(*(call("sqrt", base) for base, _ in core)), self._slope(quadratic)
        target = times(rational, *(power(base, plus(e, HALF)) for base, e in core))
        top, poles = as_quotient(target, x, setting)
        below = product_of(poles)
        size = sum(len(polynomial_weights(part, x, setting)) for part in (top, below))
        algebraic = [power(x, j) / below for j in range(size)]
        # Each function, with its derivative times the root.
        basis = [(p * root, self._slope(p) * quadratic + p * y / 2) for p in algebraic]
        basis.append((self._over_root(weights, y, root), ONE))
        for straight in filter(None, (line(factor, x, setting) for factor, _ in poles)):
            gap = x + straight[1] / straight[0]
            c, b, a = coefficients(at(quadratic, x, 2 * x - gap), x, setting) or weights
            if c != ZERO:  # In u = 1/gap, this is the integral above.
                side = setting.sign(gap)
                inverted = self._over_root([a, b, c], 2 * c / gap + b, side * root / gap)
                basis.append((-side * inverted, 1 / gap))
        for factor, _ in poles:  # A quadratic with the same axis gives an arctangent.
            if mix := combination(factor, [quadratic, ONE], x, setting):
                d = weights[1] ** 2 - 4 * weights[0] * weights[2]
                square = setting.simplify(mix[1] / (mix[0] * d - 4 * weights[2] * mix[1]))
                if setting.holds(square > 0):
                    k = call("sqrt", square)
                    basis.append(
                        (call("atan", k * y / root) / k, -d / (2 * (quadratic + square * y**2)))
                    )
        common = times(below, *(factor for factor, _ in poles))
        found = combination(target * common, [slope * common for _, slope in basis], x, setting)
        return (
            None
            if found is None
            else plus(*(times(w, f) for w, (f, _) in zip(found, basis, strict=True)))
        )

    def _over_root(self, weights: list[Expr], slope: Expr, root: Expr) -> Expr:
        """The integral of 1/root, from the quadratic's coefficients and its slope."""
        c, b, a = weights
        if self.setting.sign(a) < 0:
            return formula("-asin(y/sqrt(b^2 - 4*a*c))/sqrt(-a)", a=a, b=b, c=c, y=slope)
        return self._log_of_size(slope + 2 * call("sqrt", a) * root) / call("sqrt", a)

    def _by_parts(self, core: Core, rational: Expr) -> Expr | None:
        """Differentiate a logarithm or the like, and integrate the rest."""
        x, setting = self.x, self.setting
        for base, exponent in core:
            count = whole_number(exponent) or 0
            if count > 0 and isinstance(base, Call) and base.function in _SIMPLER_DERIVATIVE:
                rest = joined(tuple(f for f in core if f[0] != base), rational)
                if not depends_on(ratio := setting.simplify(rest / self._slope(base)), x.name):
                    return ratio * base ** (count + 1) / (count + 1)
                primitive = antiderivative(rest, x, setting, self.depth + 1)
                if primitive is None:
                    return None
                # Only another such function in the primitive can lead round in a circle.
                cost = any(
                    isinstance(n, Call) and n.function in _SIMPLER_DERIVATIVE
                    for n in walk(primitive)
                )
                left = times(primitive, self._slope(power(base, count)))
                remainder = antiderivative(left, x, setting, self.depth + 2 * cost)
                return remainder and minus(times(primitive, power(base, count)), remainder)
        return None

    def by_substitution(self, body: Expr) -> Expr | None:
        u = self.setting.fresh("u")
        for inner, changed, setting in self._substitutions(body, u):
            try:
                if found := antiderivative(changed, u, setting, self.depth + 2):
                    return at(found, u, inner)
            except NeedsCases as need:
                if not depends_on(need.condition, u.name):
                    raise
        return None

    def _substitutions(self, body: Expr, u: Symbol) -> Iterator[tuple[Expr, Expr, Setting]]:
        """Each u(x) that leaves a simpler integrand in u."""
        x, setting = self.x, self.setting
        nodes = [n for n in dict.fromkeys(walk(body)) if isinstance(n, Call | tree.Pow)]
        nodes = [node for node in nodes if not is_rational(node, x)]
        waves = [n for n in nodes if isinstance(n, Call) and n.function in ("sin", "cos")]
        if waves:
            yield from self._trigonometric(
                body, min((w.arguments[0] for w in waves), key=_length), u
            )
        arguments = [c for node in nodes for c in children(node) if depends_on(c, x.name)]
        roots = [_as_root(node) for node in nodes]
        poles = as_quotient(body, x, setting)[1]
        below = [factor for factor, _ in poles if isinstance(factor, tree.Add)]
        below = [factor for factor in below if not is_rational(factor, x)]
        lowered = [x ** (n.exponent - 1) for n in nodes if isinstance(n, tree.Pow) and n.base == x]
        for inner in dict.fromkeys([*reversed(roots), *arguments, *below, *lowered]):
            if inner == x or self.depth >= MAX_DEPTH - 1:
                continue
            positive = setting.given(u > 0) if setting.holds(inner > 0) else setting
            try:
                ratio = body / self._slope(inner)
            except Unsupported:
                continue
            changed = setting.simplify(replaced(ratio, inner, u))
            if inner in below and not depends_on(scale := setting.simplify(ratio * inner), x.name):
                changed = scale / u
            if depends_on(changed, x.name):
                back = next(inverses(inner, u, x, setting), None)
                if back is None:
                    continue
                changed = positive.simplify(at(changed, x, back))
            if _complexity(changed, u) < _complexity(body, x) or line(inner, x, setting):
                yield inner, changed, positive

    def _trigonometric(
        self, body: Expr, angle: Expr, u: Symbol
    ) -> Iterator[tuple[Expr, Expr, Setting]]:
        if not (straight := line(angle, self.x, self.setting)):
            return
        t = self.setting.fresh("t")
        plain = self.setting.simplify(at(body, self.x, (t - straight[1]) / straight[0]))
        for (form, own), texts in product(
            [(plain, t), (body, angle)], _TRIGONOMETRIC_SUBSTITUTIONS
        ):
            inner, sine, cosine, slope = (formula(text, t=angle, u=u) for text in texts)
            changed = replaced(replaced(form, call("sin", own), sine), call("cos", own), cosine)
            if not depends_on(changed, t.name) and not depends_on(changed, self.x.name):
                changed = self.setting.simplify(changed / (slope * straight[0]))
                # As written, it may keep a function that is no fault of the substitution.
                most = 0 if form is plain else _complexity(body, self.x)[0] - 2
                if _complexity(changed, u)[0] <= most and (form is plain or most > 0):
                    yield inner, changed, self.setting


def _as_root(node: Expr) -> Expr:
    """For a fractional power, the root of which it is a whole power."""
    if isinstance(node, tree.Pow) and (exponent := as_fraction(node.exponent)):
        return node.base ** as_expr(Fraction(1, exponent.denominator))
    return node


def _length(expr: Expr) -> int:
    return len(str(expr))


def _complexity(expr: Expr, x: Symbol) -> tuple[int, int]:
    """How many different parts are not rational, and how large these are."""
    parts = {n for n in walk(expr) if isinstance(n, Call | tree.Pow) and not is_rational(n, x)}
    return len(parts), sum(1 for part in parts for _ in walk(part))
