"""Limits of towers of exponentials, by Gruntz's method.

The expression is expanded in powers of its fastest exponential, t = exp(G). The coefficients are
expressions in x whose parts all vary more slowly than any power of t, and are examined in turn.
"""

from __future__ import annotations

from dataclasses import dataclass, fields
from math import factorial
from typing import Any

from symbolic.algebra.differentiation import depends_on, smoothness_conditions
from symbolic.calculus.asymptotics import Approach, taylor_coefficient
from symbolic.calculus.growth import UNIT, Expansion, Imprecise, OutsideDomain, iterated_log
from symbolic.calculus.polynomials import at
from symbolic.calculus.setting import Setting
from symbolic.errors import Unsupported
from symbolic.statements.domain import is_infinite
from symbolic.statements.templates import named_arguments, record, said_of, template, unfold
from symbolic.tree.building import E, call, minus, over, plus, times
from symbolic.tree.nodes import INFINITY, ZERO, Binder, Call, Expr, Pow, Symbol, as_fraction
from symbolic.tree.traversal import map_children, substitute, walk

_LENGTHS = (2, 4, 7)
_MAX_DEPTH = 16
_FAR_OUT = 1000
_TAME_FAR_OUT = {"loggamma", "digamma", "trigamma", "polygamma", "atan"}
"""These and their derivatives vary no faster than powers of a large argument."""


def tower_limit(body: Expr, x: Symbol, point: Expr, side: int, setting: Setting) -> Expr:
    """From one side. The result may be infinite."""
    far = setting.fresh("x")
    moved = times(-side, far) if is_infinite(point) else point + side / far
    try:
        return _Growth(far, setting.given(far > _FAR_OUT)).limit(at(body, x, moved))
    except (Imprecise, OutsideDomain):  # It may be only our rewriting that is undefined, as of 0^x.
        raise Unsupported(f"cannot find the leading term of {body}") from None


def has_tower(body: Expr, x: Symbol) -> bool:
    """Whether it has an exponential of something that grows exponentially."""

    def exponent_of(node: Expr) -> Expr | None:
        is_steep = isinstance(node, Call) and node.function in ("exp", "gamma", "factorial")
        inner = node.exponent if isinstance(node, Pow) else node if is_steep else None
        inner = inner.arguments[0] if isinstance(inner, Call) and is_steep else inner
        return inner if inner is not None and depends_on(inner, x.name) else None

    exponents = filter(None, map(exponent_of, walk(body)))
    return any(exponent_of(node) for exponent in exponents for node in walk(exponent))


class _Growth:
    """Signs and limits as x tends to infinity."""

    def __init__(self, x: Symbol, setting: Setting) -> None:
        self.x, self.setting, self.depth = x, setting, 0
        known = {f.name: getattr(setting, f.name) for f in fields(Setting) if f.init}
        self.eventually = _Eventually(**known, growth=self)
        self._expansions: dict[Expr, tuple[_Tower, Expansion]] = {}

    def moves(self, expr: Expr) -> bool:
        return depends_on(expr, self.x.name)

    def sign(self, expr: Expr) -> int:
        if not self.moves(expr):
            return self.setting.sign(self.setting.simplify(expr))
        tower, series = self._expanded(expr)
        return tower.sign(series)

    def limit(self, expr: Expr) -> Expr:
        if not self.moves(expr):
            return self.setting.simplify(self.setting.defined(expr))
        tower, series = self._expanded(expr)
        if not series.terms or tower.growth(series.terms[0][0]) < 0:
            return ZERO
        if not tower.is_large(series):
            return self.limit(series.terms[0][1])
        return INFINITY if tower.sign(series) > 0 else -INFINITY

    def ratio(self, top: Expr, bottom: Expr) -> Expr:
        """The limit of a quotient of parts that are expanded anyway, and so shown to be defined."""
        return self.limit(self.eventually.simplify(top / bottom))

    def _expanded(self, expr: Expr) -> tuple[_Tower, Expansion]:
        if expr not in self._expansions:
            if self.depth > _MAX_DEPTH:
                raise Unsupported("the tower of exponentials is too high")
            self.depth += 1
            try:
                self._expansions[expr] = self._leading_terms(self._in_exponentials(expr))
            finally:
                self.depth -= 1
        return self._expansions[expr]

    def _leading_terms(self, expr: Expr) -> tuple[_Tower, Expansion]:
        exponent = self._fastest(expr)
        if exponent is None:  # Nothing outruns the powers of x, so let x itself be exponential.
            expr, exponent = at(expr, self.x, call("exp", self.x)), self.x
        for length in _LENGTHS:
            tower = _Tower(self, exponent, length)
            try:
                series = tower.expand(expr)
            except Imprecise:
                continue
            if series.error is None and not series.terms:
                return tower, series
            if series.terms:
                coefficient = series.terms[0][1]
                if self.moves(coefficient):
                    tower.setting.exclude_zero(coefficient)
                return tower, series
        raise Unsupported(f"cannot find the leading term of {expr}")

    def _in_exponentials(self, expr: Expr) -> Expr:
        """With every fast function written as an exponential."""
        if not self.moves(expr):
            return expr
        if isinstance(expr, Binder):
            raise Unsupported(f"cannot expand {expr}")
        match expr := map_children(expr, self._in_exponentials):
            case Pow(base, exponent) if self.moves(exponent):
                return call("exp", exponent if base == E else exponent * call("log", base))
            case Call("gamma", (argument,)) if self.limit(argument) == INFINITY:
                return call("exp", call("loggamma", argument))
            case Call(name) if name not in _TAME_FAR_OUT and not record(expr).ends:
                known = record(expr)
                if known.jumps and name not in ("sign", "binomial"):
                    raise Unsupported(f"{name} may jump")
                if known.reduction and not known.definition:
                    return self._in_exponentials(said_of(expr, known.reduction))
                is_same = known.is_shorthand or known.domain == "True"
                if is_same and (definition := unfold(expr)):
                    return self._in_exponentials(definition)
        return expr

    def _fastest(self, expr: Expr) -> Expr | None:
        """The plainest of the fastest exponents, made positive; or None if log x is among them."""
        exponents = {
            node.arguments[0]: None
            for node in walk(expr)
            if isinstance(node, Call) and node.function == "exp" and self.moves(node)
        }
        fastest: Expr | None = None
        for exponent in sorted(exponents, key=lambda part: len(list(walk(part)))):
            rival = call("log", self.x) if fastest is None else fastest
            if exponent == self.x and fastest is None:
                fastest = exponent
            elif is_infinite(ratio := self.ratio(exponent, rival)):
                fastest = exponent if ratio == INFINITY else times(-1, exponent)
        return fastest


@dataclass(frozen=True)
class _Eventually(Setting):
    """A setting in which questions about x are answered for all large x."""

    growth: Any = None

    def sign(self, expr: Expr) -> int:
        return int(self.growth.sign(expr))

    def exclude_zero(self, expr: Expr) -> None:
        if not self.growth.moves(expr):
            super().exclude_zero(expr)
        elif not self.sign(expr):
            raise Unsupported(f"{expr} is zero")

    def simplify(self, expr: Expr) -> Expr:
        """The normal form would write slow functions in fast ones, so they are hidden from it."""
        names: dict[Call, Symbol] = {}

        def hidden(node: Expr) -> Expr:
            if isinstance(node, Call) and node.function != "log" and self.growth.moves(node):
                return names.setdefault(node, Symbol(f"{self.growth.x}e{len(names)}"))
            return map_children(node, hidden)

        plain, masked = self.growth.setting, hidden(expr)
        if len(names) > 1 and plain.is_zero(expr):
            return ZERO
        positive = (name > 0 for node, name in names.items() if node.function == "exp")
        simple = plain.given(*positive).simplify(masked)
        return substitute(simple, {name.name: node for node, name in names.items()})


class _Tower(Approach):
    """Expansions in t = exp(exponent), with coefficients in x."""

    def __init__(self, growth: _Growth, exponent: Expr, length: int) -> None:
        super().__init__(growth.x, INFINITY, -1, growth.eventually, length)
        self.slower, self.exponent = growth, exponent
        self._known = {growth.x: self.constant(growth.x)}

    def _cancelled(self, expr: Expr, total: Expansion) -> Expansion:
        return total

    def exp(self, a: Expansion) -> Expansion:
        large, centre, small = self.parts(a)
        degree = self.slower.ratio(centre, self.exponent) if self.slower.moves(centre) else ZERO
        if large or is_infinite(degree):
            raise Unsupported("an exponential is faster than was thought")
        rest = self.setting.simplify(minus(centre, times(degree, self.exponent)))
        series = self.power_series(lambda j: over(1, factorial(j)), small)
        order = self.order_product(UNIT, iterated_log(0), degree)
        return self.scaled(series, call("exp", rest), order)

    def log(self, a: Expansion) -> Expansion:
        """The logarithm of t is a coefficient like any other."""
        if not a.terms:
            return super().log(a)
        order = a.terms[0][0]
        steady = self.scaled(a, 1, self.order_product(UNIT, order, -1))
        whole = times(plus(*(degree for _, degree in order)), self.exponent)
        return self.add(super().log(steady), self.constant(whole))

    def _taylor(self, function: Call) -> Expansion | None:
        *parameters, last = function.arguments
        _, centre, small = self.parts(self.expand(last))
        if not self.slower.moves(centre):
            return super()._taylor(function)
        end, name, u = self.slower.limit(centre), function.function, Symbol("u")
        shape = Call(name, (*parameters, u))
        if None in map(as_fraction, parameters):
            is_tame = False
        elif not is_infinite(end):
            conditions = (at(c, u, end) for c in smoothness_conditions(shape, u.name))
            is_tame = self.slower.setting.holds(*conditions)
        elif exponent := _exponent_of_slope(Call(name, (*parameters, centre))):
            is_tame = self.slower.ratio(exponent, self.exponent) == ZERO
        else:
            is_tame = name in _TAME_FAR_OUT and end == INFINITY
        if not is_tame:
            raise Unsupported(f"cannot expand {function} about {centre}")
        return self.power_series(lambda j: at(taylor_coefficient(shape, j), u, centre), small)


def _exponent_of_slope(function: Call) -> Expr | None:
    """The g of a function whose derivative is exp(g) times powers of its argument, as erf's is."""
    known = record(function)
    slope = template(known.derivatives["u"]) if known.ends else ZERO
    match [node for node in walk(slope) if isinstance(node, Call) and depends_on(node, "u")]:
        case [Call("exp", (exponent,))]:
            return substitute(exponent, named_arguments(function))
    return None
