"""Works through an expression from the inside out, handing each node to its method."""

from contextlib import suppress
from dataclasses import replace

from symbolic.algebra.differentiation import depends_on
from symbolic.budget import check_time
from symbolic.calculus.binomial_sums import last_term
from symbolic.calculus.derivatives import (
    by_one_term,
    derivative,
    near,
    under_the_integral,
)
from symbolic.calculus.expectations import Expectations
from symbolic.calculus.finite_sums import finite_sum
from symbolic.calculus.integrals import integral
from symbolic.calculus.least_points import Problem
from symbolic.calculus.limits import limit
from symbolic.calculus.open_sums import with_triangle_turned
from symbolic.calculus.parameter_cases import by_cases
from symbolic.calculus.polynomials import at
from symbolic.calculus.products import finite_product
from symbolic.calculus.series import limit_of_sum, series
from symbolic.calculus.setting import NoValue, Setting
from symbolic.calculus.smooth_pieces import Cut, Range
from symbolic.calculus.terms import whole_number
from symbolic.errors import Unsupported
from symbolic.statements.dependence import hidden_dependent
from symbolic.statements.domain import counted_by, is_infinite, negation
from symbolic.tree import nodes as tree
from symbolic.tree.building import call, minus, plus, times
from symbolic.tree.nodes import INFINITY, ONE, ZERO, Binder, Expr, Product, Sum, Symbol
from symbolic.tree.traversal import children, map_children, walk

MAX_WRITTEN_OUT, MAX_NESTED_OUT = 200, 12
"""How many terms are written out one by one: if they are plain, and if they hold more sums."""


def is_open(expr: Expr) -> bool:
    """Whether a binder or a statistic is left in it."""
    return any(isinstance(node, Binder | tree.Statistic) for node in walk(expr))


def _require_plain_dependence(binder: Binder, setting: Setting) -> None:
    if other := hidden_dependent(binder, setting.assumptions.facts):
        raise Unsupported(f"the assumptions tie {other} to {binder.variable}")


class Resolver:
    """Leaves only finite sums and products, plain moments and derivatives of arbitrary functions;
    else it raises `Unsupported`."""

    def __init__(self, random: frozenset[str]) -> None:
        self.random = random

    def resolve(self, expr: Expr, setting: Setting) -> Expr:
        match expr:
            case Binder() | tree.Statistic():
                return by_cases(expr, setting, self._node)
            case tree.Piecewise(branches) if is_open(expr):
                resolved = []
                for value, when in branches:
                    when = self.part(when, setting)
                    resolved.append((self.part(value, setting.given(when)), when))
                    setting = setting.given(negation(when))
                return tree.Piecewise(tuple(resolved))
            case tree.Logic("implies", (premise, conclusion)):
                premise = self.part(premise, setting)
                return tree.Logic(
                    "implies", (premise, self.part(conclusion, setting.given(premise)))
                )
        return map_children(expr, lambda child: self.resolve(child, setting))

    def part(self, expr: Expr, setting: Setting) -> Expr:
        """For a part whose having no value would say nothing of the whole."""
        try:
            return self.resolve(expr, setting)
        except NoValue as absence:
            raise Unsupported(str(absence)) from None

    def problem(self, optimum: tree.Optimum, setting: Setting) -> Problem:
        if optimum.variable.name in setting.assumptions.integers:
            raise Unsupported(
                f"{optimum.variable} ranges over an interval, so it is not an integer"
            )
        _require_plain_dependence(optimum, setting)
        x = setting.fresh("x")
        body = at(optimum.body, optimum.variable, x)
        lower, upper = (self._end(end, setting) for end in (optimum.lower, optimum.upper))
        if lower == INFINITY or upper == -INFINITY:
            raise Unsupported("the interval runs backwards from infinity")
        problem = Problem(body if optimum.kind.endswith("min") else -body, x, lower, upper)
        anywhere = setting.given(*problem.within(x))
        needs = [c for c in setting.conditions_of(body) if is_open(body) and depends_on(c, x.name)]
        resolved = self.part(problem.body, anywhere.given(*needs))
        # Working it out must not add a point, such as an end, to those that compete.
        anywhere.given(*setting.conditions_of(resolved)).require(*needs)
        return replace(problem, body=resolved)

    def _end(self, end: Expr, setting: Setting) -> Expr:
        value = self.part(end, setting)
        if value not in (INFINITY, -INFINITY) and INFINITY in walk(value):
            raise Unsupported(f"{end} is neither a real number nor plainly infinite")
        return value

    def _node(self, node: Expr, setting: Setting) -> Expr:
        check_time()
        if isinstance(node, tree.Statistic):
            return Expectations(self.random, setting, self.part).value(node)
        assert isinstance(node, Binder)
        if isinstance(node, tree.Optimum):
            return self._extreme_value(node, setting)
        _require_plain_dependence(node, setting)
        x = setting.fresh("k" if isinstance(node, Sum | Product) else "x")
        if depends_on(body := at(node.body, node.variable, x), node.variable.name):
            if isinstance(node, tree.Derivative):
                return self.part(by_one_term(node, setting), setting)
            raise Unsupported(f"{node.variable} is also a term of a sequence")
        ends = [self._end(end, setting) for end in children(node)[1:]]
        match node:
            case Sum() | Product():
                return self._over_range(type(node), body, x, (ends[0], ends[1]), setting)
            case tree.Integral():
                return self._integral(body, x, ends[0], ends[1], setting)
            case tree.Limit(side=side):
                return self._limit(body, x, ends[0], side, setting)
            case tree.Derivative():
                try:
                    return self._derivative(node, body, x, ends[0], setting)
                except NoValue:
                    raise NoValue(f"{node.body} has no derivative at {node.point}") from None
        raise Unsupported(f"no method works out {node}")

    def _derivative(
        self, node: tree.Derivative, body: Expr, x: Symbol, point: Expr, setting: Setting
    ) -> Expr:
        try:
            body = self.part(body, near(point, x, setting))
        except Unsupported:
            if not isinstance(body, tree.Integral) or node.order > 1:
                raise
            return self.part(under_the_integral(body, x, point, setting), setting)
        return derivative(body, x, point, node.order, setting)

    def _extreme_value(self, optimum: tree.Optimum, setting: Setting) -> Expr:
        if optimum.kind.startswith("arg"):
            raise Unsupported(f"{optimum.kind} is a set, not a number")
        problem = self.problem(optimum, setting)
        point = problem.minimiser(setting, unique=False) or problem.some_point()
        return times(1 if optimum.kind == "min" else -1, at(problem.body, problem.x, point))

    def _limit(self, body: Expr, x: Symbol, point: Expr, side: str, setting: Setting) -> Expr:
        if point == INFINITY and (known := limit_of_sum(body, x, setting)):
            with suppress(Unsupported):
                return self.part(known, setting)
        if is_open(body):
            if is_infinite(point):
                far = setting.given(x >= 1000 if point == INFINITY else x <= -1000)
                close = far.given(integers=[x.name]) if counted_by(body, x.name) else far
            else:
                sides = {"+": x > point, "-": x < point, "+-": tree.Relation("!=", x, point)}
                close = near(point, x, setting).given(sides[side])
            body = self.part(body, close)
        return limit(body, x, point, side, setting)

    def _integral(self, body: Expr, x: Symbol, lower: Expr, upper: Expr, setting: Setting) -> Expr:
        if is_infinite(lower) or is_infinite(upper):
            if lower == upper:
                return ZERO
            direction = -1 if lower == INFINITY or upper == -INFINITY else 1
        elif not (direction := setting.sign(setting.simplify(upper - lower))):
            return ZERO
        if direction < 0:
            body, lower, upper = -body, upper, lower
        return integral(self.part(body, setting.between(x, lower, upper)), x, lower, upper, setting)

    def _over_range(
        self,
        kind: type[Sum | Product],
        body: Expr,
        k: Symbol,
        ends: tuple[Expr, Expr],
        setting: Setting,
    ) -> Expr:
        lower, upper = ends
        combine, empty = (plus, ZERO) if kind is Sum else (times, ONE)
        if lower == INFINITY or upper == -INFINITY:
            raise Unsupported("the range runs backwards from infinity")
        if is_infinite(lower):
            top = ZERO if is_infinite(upper) else upper
            halves = [
                (at(body, k, -k), (-top, INFINITY)),
                *[(body, (ONE, upper))] * is_infinite(upper),
            ]
            try:
                return combine(*(self._over_range(kind, b, k, e, setting) for b, e in halves))
            except NoValue as absence:
                raise NoValue(str(absence)) if kind is Sum else Unsupported(str(absence)) from None
        if not all(setting.is_whole(end) for end in ends if not is_infinite(end)):
            raise Unsupported("the bounds of a sum or product must be whole numbers")
        if not is_infinite(upper):
            count = whole_number(setting.simplify(upper - lower + 1))
            if count is not None and count <= (
                MAX_NESTED_OUT if is_open(body) else MAX_WRITTEN_OUT
            ):
                terms = (at(body, k, setting.simplify(lower + j)) for j in range(count))
                return combine(*(setting.defined(self.part(term, setting)) for term in terms))
            if not setting.decide(upper >= lower - 1):
                return empty
            if kind is Sum and (swapped := with_triangle_turned(body, k, ends, setting)):
                return self.part(swapped, setting)
        span = Range(k, lower, upper, setting)
        body = self.part(body, span.inside)
        try:
            body = span.one_formula_if_plain(body)
        except Cut as cut:
            below, above = (setting.simplify(call(f, cut.point)) for f in ("ceiling", "floor"))
            pieces = [(lower, minus(below, 1)), (below, above), (plus(above, 1), upper)]
            return combine(*(self.part(kind(body, k, *piece), setting) for piece in pieces))
        for condition in span.inside.conditions_of(body):
            (span.inside.require if depends_on(condition, k.name) else span.inside.enforce)(
                condition
            )
        if not is_infinite(upper):
            return (finite_sum if kind is Sum else finite_product)(body, k, ends, setting)
        if (
            kind is Sum
            and (last := last_term(body, k, span.inside))
            and setting.holds(last >= lower)
        ):
            return finite_sum(body, k, (lower, last), setting)
        if kind is Sum:
            return series(body, k, lower, setting)
        return self._infinite_product(body, k, lower, setting)

    def _infinite_product(self, body: Expr, k: Symbol, lower: Expr, setting: Setting) -> Expr:
        if any(isinstance(n, tree.Pow) and n.base == -ONE for n in walk(body)):
            # If the factors tend to 1, they may be multiplied in pairs.
            inside = setting.counting(k, ZERO, INFINITY)
            pair = [inside.simplify(at(body, k, lower + 2 * k + r)) for r in (0, 1)]
            with suppress(NoValue):
                if all(setting.is_zero(limit(f, k, INFINITY, "+-", setting) - 1) for f in pair):
                    body, lower = inside.simplify(times(*pair)), ZERO
        n = setting.fresh("n")
        partial = finite_product(body, k, (lower, n), setting.given(n >= lower, integers=[n.name]))
        return limit(partial, n, INFINITY, "+-", setting)
