"""The expansion of an expression as its variable approaches a point from one side."""

from functools import cache
from math import factorial

from symbolic.algebra import forms
from symbolic.algebra.differentiation import depends_on, differentiate, smoothness_conditions
from symbolic.algebra.ranges import range_of
from symbolic.algebra.signs import SIGNS_OF
from symbolic.calculus.growth import (
    UNIT,
    Arithmetic,
    Expansion,
    Imprecise,
    OutsideDomain,
    iterated_log,
)
from symbolic.calculus.polynomials import at, factored, formula, product_of
from symbolic.calculus.setting import Setting
from symbolic.errors import Unsupported
from symbolic.statements.domain import is_infinite, is_whole
from symbolic.statements.templates import domain_of, named_arguments, record, said_of, unfold
from symbolic.tree import nodes as tree
from symbolic.tree.building import E, call, equal, minus, over, plus, power, times, unequal
from symbolic.tree.nodes import INFINITY, ONE, Call, Expr, Symbol, as_expr, as_fraction
from symbolic.tree.traversal import substitute, walk

_U = Symbol("u")
_BIG_O = "O'"
_CANCELLING_LENGTH = 4
_REWRITTEN = {"sqrt", "cbrt", "root", "log", "Abs", "sign", "Heaviside", "Min", "Max"}
_REWRITTEN |= {"ceiling", "frac", "Mod"}


class Approach(Arithmetic):
    """x = point + side/t, or x = t or -t for an infinite point, as t tends to infinity."""

    def __init__(self, x: Symbol, point: Expr, side: int, setting: Setting, length: int) -> None:
        super().__init__(setting, length)
        self.x, self.point = x, point
        t = iterated_log(0)
        if is_infinite(point):
            variable = Expansion(((t, as_expr(-side)),))
        else:
            step = self.order_product(UNIT, t, -1)
            variable = self.collected([(UNIT, point), (step, as_expr(side))])
        self._known: dict[Expr, Expansion] = {x: variable}

    def expand(self, expr: Expr) -> Expansion:
        if expr not in self._known:
            self._known[expr] = self._expand(expr)
        return self._known[expr]

    def _expand(self, expr: Expr) -> Expansion:
        if not depends_on(expr, self.x.name):
            return self.constant(self.setting.defined(expr))
        match expr:
            case tree.Add(terms):
                total = self.add(*map(self.expand, terms))
                return total if total.terms or total.error is None else self._cancelled(expr, total)
            case tree.Neg(operand):
                return self.scaled(self.expand(operand), -1)
            case tree.Mul((first, *others)):
                return self.multiply(self.expand(first), self.expand(times(*others)))
            case tree.Div(top, bottom):
                return self.multiply(self.expand(top), self.power(self.expand(bottom), -ONE))
            case tree.Pow(base, exponent):
                return self._power(base, exponent)
            case tree.Piecewise(branches):
                for value, when in branches:
                    if self.eventually(when):
                        return self.expand(value)
            case tree.Apply(name, (bound,)) if name == _BIG_O:
                return Expansion(error=self.expand(bound).size)
            case Call():
                return self._call(expr)
        raise Unsupported(f"cannot expand {expr}")

    def _cancelled(self, expr: Expr, total: Expansion) -> Expansion:
        """In exp(a + tiny) - exp(a), the terms agree beyond all orders; so take exp(a) out."""
        exponents = [
            n.arguments[0] for n in walk(expr) if isinstance(n, Call) and n.function == "exp"
        ]
        if len(exponents) < 2 or self.length < _CANCELLING_LENGTH:
            return total
        if any(isinstance(n, tree.Apply) and n.function == _BIG_O for n in walk(expr)):
            return total  # Two errors that are spelled alike are not the same.
        constant, parts = factored(expr, self.x, self.setting)
        if len(parts) < 2:
            return total
        return self.expand(times(constant, product_of(parts)))

    def eventually(self, condition: Expr) -> bool:
        if not depends_on(condition, self.x.name):
            return self.setting.decide(condition)
        match condition:
            case tree.Relation(operator, left, right) if operator in SIGNS_OF:
                return self.sign(self.expand(left - right)) in SIGNS_OF[operator]
            case tree.Logic("and", operands):
                return all(map(self.eventually, operands))
            case tree.Logic("or", operands):
                return any(map(self.eventually, operands))
            case tree.Logic("not", (operand,)):
                return not self.eventually(operand)
        raise Unsupported(f"cannot tell whether {condition} holds near the point")

    def _power(self, base: Expr, exponent: Expr) -> Expansion:
        setting = self.setting
        if not depends_on(exponent, self.x.name):
            return self.power(self.expand(base), setting.simplify(setting.defined(exponent)))
        if base == E:
            return self.exp(self.expand(exponent))
        counts = is_whole(exponent, setting.assumptions.integers | {self.x.name})
        fixed = not depends_on(base, self.x.name)
        if fixed and not setting.holds(base > 0) and counts and self.point == INFINITY:
            # A sequence of any sign: only its size can be told.
            size = call("Abs", base)
            if not setting.holds(unequal(base, 0)) and setting.holds(base > -1, base < 1):
                size = setting.fresh("r")  # Some number between the size and 1.
                self.setting = setting.given(size > 0, size < 1)
                if self.sign(self.expand(exponent)) <= 0:
                    raise Unsupported(f"{base} may be zero")
            else:
                setting.exclude_zero(base)
            return Expansion(error=self.expand(call("exp", exponent * call("log", size))).size)
        if self.sign(self.expand(base)) <= 0:
            raise Unsupported(f"{base} is not positive")
        return self.exp(self.multiply(self.expand(exponent), self.log(self.expand(base))))

    def _call(self, function: Call) -> Expansion:
        name, (*parameters, last) = function.function, function.arguments
        if name in ("exp", "log") and not parameters:
            return (self.exp if name == "exp" else self.log)(self.expand(last))
        known, counts = record(function), {self.x.name} if is_infinite(self.point) else set()
        wholes = self.setting.assumptions.integers - {self.x.name} | counts
        for need in domain_of(function, lambda part: is_whole(part, wholes)):
            if isinstance(need, tree.Property) and depends_on(need, self.x.name):
                raise Unsupported(f"{function} has values at whole numbers only")
        plainer = None if known.near and known.is_counting else unfold(function)
        try:
            # A definition may have a value in more places.
            if known.definition and not known.is_shorthand and self._leaves_domain(function):
                raise OutsideDomain
            if known.reduction and not known.definition and not known.near:
                found: Expr | None = said_of(function, known.reduction)
            elif name in _REWRITTEN or any(depends_on(p, self.x.name) for p in parameters):
                found = plainer
            elif self.is_large(self.expand(last)):
                found = self._at_infinity(function) or plainer
            elif name == "floor":
                return self._floor(self.expand(last))
            elif taylor := self._taylor(function):
                return taylor
            else:
                found = self._at_singularity(function) or plainer
            if found is None:
                raise Unsupported(f"cannot expand {function}")
            return self._in_place_of(function, found)
        except Imprecise:
            if name == "Abs":
                return Expansion(error=self.expand(last).size)
            values = range_of(Call(name, (_U,) * len(function.arguments)), {})
            if known.domain != "True" or isinstance(values.high - values.low, float):
                raise
            for argument in function.arguments:
                self.expand(argument)  # It must still be defined.
            return Expansion(error=UNIT)

    def _leaves_domain(self, function: Call) -> bool:
        bounds = domain_of(function, lambda _: False)
        return not all(self.eventually(c) for c in bounds if isinstance(c, tree.Relation))

    def _in_place_of(self, function: Call, plainer: Expr) -> Expansion:
        """A formula may have no value where its function has one, as Ei(log(0)) for li(0)."""
        try:
            return self.expand(plainer)
        except OutsideDomain:
            for argument in function.arguments:
                self.expand(argument)
            if record(function).is_shorthand or self._leaves_domain(function):
                raise
            raise Unsupported(f"cannot expand {function}") from None

    def _floor(self, argument: Expansion) -> Expansion:
        _, centre, small = self.parts(argument)
        below = self.setting.simplify(call("floor", centre))
        drops = self.setting.decide(equal(below, centre)) and self.sign(small) < 0
        return self.constant(minus(below, int(drops)))

    def _taylor(self, function: Call) -> Expansion | None:
        *parameters, last = function.arguments
        known = record(function)
        if known.parameters[-1] not in known.derivatives or None in map(as_fraction, parameters):
            return None
        _, centre, small = self.parts(self.expand(last))
        shape = Call(function.function, (*parameters, _U))
        conditions = (at(c, _U, centre) for c in smoothness_conditions(shape, _U.name))
        if not self.setting.holds(*conditions):
            return None
        return self.power_series(
            lambda j: self.setting.defined(at(taylor_coefficient(shape, j), _U, centre)),
            small,
        )

    def _at_singularity(self, function: Call) -> Expr | None:
        centre = as_fraction(self.parts(self.expand(function.arguments[-1]))[1])
        if centre is None or centre < -20:
            return None
        return _first_terms(function, str(centre)) or _first_terms(function, "singularity")

    def _at_infinity(self, function: Call) -> Expr | None:
        name, u = function.function, function.arguments[-1]
        if name in ("sin", "cos"):
            return big_o(u / u)
        if name == "floor":
            return u + big_o(u / u)
        if self.sign(self.expand(u)) < 0:
            return _first_terms(function, "-oo")
        return _first_terms(function, "oo") or self._asymptotic_series(function)

    def _asymptotic_series(self, function: Call) -> Expr | None:
        if (series := record(function).series) is None:
            return None
        premise, first, factor = (said_of(function, text) for text in series[:3])
        if not self.setting.holds(premise):
            return None
        u, count, named = function.arguments[-1], self.length // 2, named_arguments(function)
        weights = (substitute(_weight(series[3], k), named) for k in range(1, count + 1))
        terms = (times(weight, power(u, -2 * k)) for k, weight in enumerate(weights, 1))
        return first + factor * plus(*terms, big_o(power(u, -2 * count - 2)))


@cache
def _weight(text: str, k: int) -> Expr:
    return forms.simplify(formula(text, k=k))


def _first_terms(function: Call, point: str) -> Expr | None:
    known = record(function)
    if point not in known.near or known.parameters[-1] != "u":
        return None
    terms, error = known.near[point]
    value = said_of(function, terms)
    return value + big_o(said_of(function, error)) if error else value


def big_o(bound: Expr) -> Expr:
    return tree.Apply(_BIG_O, (bound,))


def taylor_coefficient(function: Expr, degree: int) -> Expr:
    """Of a function of u, about u."""
    return over(_derivative(function, degree), factorial(degree))


@cache
def _derivative(function: Expr, order: int) -> Expr:
    if order == 0:
        return function
    return forms.simplify(differentiate(_derivative(function, order - 1), _U.name))
