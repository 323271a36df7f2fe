"""The real and imaginary parts of sums, products, powers and conditions."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from typing import NamedTuple

from symbolic.algebra import forms
from symbolic.errors import Unsupported
from symbolic.methods.other_sorts.complex_formulas import (
    GAMMA_SQUARED,
)
from symbolic.methods.other_sorts.problem import Problem, is_plain_fact
from symbolic.statements.assumptions import Assumptions, conjuncts
from symbolic.statements.domain import conditions_of, is_infinite, is_whole, may_not_exist, needing
from symbolic.statements.goal import Goal, Oracle
from symbolic.statements.sorts import Sort, Unknown, Values, unknown_of
from symbolic.statements.templates import instance
from symbolic.tree import nodes as tree
from symbolic.tree.building import PI, call, equal, minus, over, plus, power, times, unequal
from symbolic.tree.nodes import ONE, TRUE, ZERO, Call, Expr, Symbol, all_of, as_fraction
from symbolic.tree.sort_nodes import IMAGINARY_UNIT
from symbolic.tree.traversal import children, free_symbols, has_node, map_children, walk

_MAX_EXPANDED = 12


class Pair(NamedTuple):
    re: Expr
    im: Expr = ZERO


class Polar(NamedTuple):
    """Any way to write a number as radius*exp(I*angle). The radius may be negative."""

    radius: Expr
    angle: Expr

    @property
    def pair(self) -> Pair:
        if self.angle == ZERO:
            return Pair(self.radius)
        return Pair(*(times(self.radius, call(wave, self.angle)) for wave in ("cos", "sin")))


def product(a: Pair, b: Pair) -> Pair:
    return Pair(
        minus(times(a.re, b.re), times(a.im, b.im)), plus(times(a.re, b.im), times(a.im, b.re))
    )


class Arithmetic(ABC):
    def __init__(self, problem: Problem, oracle: Oracle, *, is_polar: bool = False) -> None:
        """If it `is_polar`, a complex variable is its modulus and its argument."""
        self.problem, self.oracle, self.is_polar = problem, oracle, is_polar
        self.sorts = {u: s for u, s in problem.sorts.items() if s.values != Values.COMPLEX}
        self.facts: list[Expr] = []
        """True wherever the claim is defined."""
        self.is_exact = not is_polar
        """Whether the real claim is equivalent, and does not just imply the complex one."""
        self._within: tuple[Expr, ...] | None = None
        """Inside a binder or a case, what is known there."""
        self._met: list[Expr] = []
        """And the real formulas there that must have a value."""
        self._counters: frozenset[str] = frozenset()
        self._has_bound = getattr(problem.claim, "operator", "") in ("<", "<=", ">", ">=")
        self.limits: list[Expr] = []
        """The series, integrals, limits and means that were met, and so must exist."""

    def real_problem(self) -> Problem:
        problem = self.problem
        self.facts += filter(problem.is_real, problem.facts)
        for fact in (fact for fact in problem.facts if not problem.is_real(fact)):
            try:
                with self._inside() if not is_plain_fact(fact) else nullcontext():
                    real = self.condition(fact)
                self.facts += conjuncts(real)
            except Unsupported:
                self.is_exact = False
        self.limits.clear()
        claim = self.condition(problem.claim)
        # A part that cancels out must still exist.
        lost = (equal(part, part) for part in self.limits if part not in walk(claim))
        return Problem(all_of(claim, *lost), tuple(dict.fromkeys(self.facts)), self.sorts)

    @property
    def integers(self) -> frozenset[str]:
        return self.problem.integers | self._counters

    def holds(self, *conditions: Expr) -> bool:
        known = Problem(TRUE, tuple(self.facts), self.sorts).real_assumptions
        known = known.given(*self._within or (), integers=self._counters)
        return all(self.oracle(Goal(condition, known)) for condition in conditions)

    @contextmanager
    def _inside(self, *known: Expr) -> Iterator[list[Expr]]:
        outer = self._within, self._met
        self._within, self._met = (*(self._within or ()), *known), []
        try:
            yield self._met
        finally:
            self._within, self._met = outer

    def _split_inside(self, expr: Expr, *known: Expr) -> Pair:
        with self._inside(*known) as met:
            z = self.split(expr)
        return Pair(needing(z.re, met, beside=z.im), z.im)

    def _must_exist(self, parts: Iterable[Expr]) -> None:
        (self.limits if self._within is None else self._met).extend(parts)

    def _defined(self, expr: Expr) -> Expr:
        """For a real formula that has a value just where the complex one has."""
        if self._within is None:
            self.facts += conditions_of(expr, self.integers)
        else:
            self._met.append(expr)
        return expr

    def condition(self, expr: Expr) -> Expr:
        if self.problem.is_real(expr) and self._within is None:
            return self._defined(expr)
        match expr:
            case tree.Logic("implies"):
                with self._inside() as met:
                    found = map_children(expr, self.condition)
                self._must_exist(filter(may_not_exist, met))
                return found
            case tree.Logic() | tree.Truth():
                return map_children(expr, self.condition)
            case tree.Relation(operator, left, right) if operator != "~=":
                a, b = (
                    Pair(side) if is_infinite(side) else self.split(side) for side in (left, right)
                )
                if operator not in ("==", "!="):
                    are_real = (equal(side.im, 0) for side in (a, b) if side.im != ZERO)
                    return all_of(tree.Relation(operator, a.re, b.re), *are_real)
                if a.im == b.im == ZERO:
                    return tree.Relation(operator, a.re, b.re)
                pairs = (tree.Relation(operator, a.re, b.re), tree.Relation(operator, a.im, b.im))
                return tree.Logic("and" if operator == "==" else "or", pairs)
            case tree.Property("integer", (operand,)):
                z = self.split(operand)
                return all_of(tree.Property("integer", (z.re,)), equal(z.im, 0))
        raise Unsupported(f"cannot take {expr} apart")

    def split(self, expr: Expr) -> Pair:
        split = self.split
        match expr:
            case tree.Constant() if expr == IMAGINARY_UNIT:
                return Pair(ZERO, ONE)
            case tree.Number() | tree.Constant() if not is_infinite(expr):
                return Pair(expr)
            case Symbol() | tree.Indexed() | tree.Apply():
                return self._unknown(expr)
            case tree.Add(terms):
                return Pair(*(plus(*column) for column in zip(*map(split, terms), strict=True)))
            case tree.Neg(operand):
                return product(Pair(tree.Neg(ONE)), split(operand))
            case tree.Mul(factors):
                found = Pair(ONE)
                for factor in factors:
                    found = product(found, split(factor))
                return found
            case tree.Div(top, bottom):
                return self._quotient(split(top), bottom)
            case tree.Pow(base, exponent):
                return self._power(base, exponent)
            case Call():
                return self._call(expr)
            case tree.Piecewise(branches):
                with self._inside() as met:
                    cases = [(self._split_inside(x), self.condition(when)) for x, when in branches]
                self._must_exist(filter(may_not_exist, met))
                parts = (tuple((z[k], when) for z, when in cases) for k in (0, 1))
                return Pair(
                    *(
                        self._defined(tree.Piecewise(p)) if any(v != ZERO for v, _ in p) else ZERO
                        for p in parts
                    )
                )
            case tree.Statistic("E", (operand,), given) if given is None or self.problem.is_real(
                given
            ):
                z = self._split_inside(operand)
                means = [p if p == ZERO else replace(expr, arguments=(p,)) for p in z]
                self._must_exist(mean for mean in means if mean != ZERO)
                return Pair(*means)
            case tree.Statistic() if self.problem.is_real(expr) and not has_node(expr, Call):
                self._must_exist([expr])
                return Pair(expr)
            case tree.Sum() | tree.Product() | tree.Integral() | tree.Limit() | tree.Derivative():
                return self._binder(expr)
        raise Unsupported(f"cannot take {expr} apart")

    def _real(self, expr: Expr) -> Expr:
        if is_infinite(expr):
            return expr
        z = self.split(expr)
        if z.im != ZERO:
            raise Unsupported(f"{expr} may not be real")
        return z.re

    def _unknown(self, node: Symbol | tree.Indexed | tree.Apply) -> Pair:
        unknown = unknown_of(node)
        sort = self.problem.sorts.get(unknown, Sort())
        inner = [self.split(part) for part in children(node)]
        if isinstance(node, tree.Indexed) and any(z.im != ZERO for z in inner):
            raise Unsupported(f"{node} has a complex index")
        are_real = all(z.im == ZERO for z in inner) and not self._takes_complex(node)
        places = tuple(z.re for z in inner) if are_real else tuple(p for z in inner for p in z)
        if sort.values != Values.COMPLEX and are_real:
            return Pair(node if isinstance(node, Symbol) else type(node)(unknown.name, places))
        if self.is_polar and isinstance(node, Symbol) and not sort.is_random:
            return self.polar(node).pair
        self.is_exact &= not isinstance(node, tree.Apply)
        names = [f"{part}({unknown.name})" for part in ("re", "im")]
        self.sorts |= {unknown._replace(name=n): replace(sort, values=Values.REAL) for n in names}
        return Pair(
            *(Symbol(n) if isinstance(node, Symbol) else type(node)(n, places) for n in names)
        )

    def _takes_complex(self, node: Expr) -> bool:
        """An arbitrary function of a complex variable has complex values on the real line too."""
        calls = (n for n in walk(self.problem.claim) if isinstance(n, tree.Apply))
        return isinstance(node, tree.Apply) and any(
            n.function == node.function and self.problem.is_complex(n) for n in calls
        )

    def _quotient(self, top: Pair, bottom: Expr) -> Pair:
        z = self.split(bottom)
        if z.im != ZERO:
            top = product(top, Pair(z.re, times(-1, z.im)))
        size = z.re if z.im == ZERO else self.squared_modulus(bottom)
        self._defined(1 / size)
        # Even a numerator of zero needs its denominator, where nothing else notes that.
        real = tree.Div(top.re, size) if self._within is not None else over(top.re, size)
        return Pair(real, over(top.im, size))

    def squared_modulus(self, expr: Expr) -> Expr:
        z = self.split(expr)
        return (
            forms.simplify(
                plus(power(z.re, 2), power(z.im, 2)), Assumptions(integers=self.integers)
            )
            if not conditions_of(z.re + z.im) and not has_node(z.re + z.im, tree.Binder)
            else plus(power(z.re, 2), power(z.im, 2))
        )

    def modulus(self, expr: Expr) -> Expr:
        z = self.split(expr)
        if ZERO in z:
            return call("Abs", z.re if z.im == ZERO else z.im)
        match expr:
            case tree.Mul() | tree.Neg() | Call("conjugate"):
                return times(*map(self.modulus, children(expr)))
            case tree.Div(top, bottom):
                return self._defined(over(self.modulus(top), self.modulus(bottom)))
            case tree.Pow(base, exponent) if (n := self.split(exponent)).im == ZERO:
                return self._defined(tree.Pow(self.modulus(base), n.re))
            case Call("sqrt", (operand,)):
                return call("sqrt", self.modulus(operand))
            case Call("exp", (exponent,)):
                return call("exp", self.split(exponent).re)
            case Symbol(name) if self.is_polar and name not in self.problem.random:
                return self.polar(expr).radius
            case tree.Add(terms) if self._has_bound and self._within is None:
                size = call("sqrt", self.squared_modulus(expr))
                sizes = [size, *map(self.modulus, terms)]
                self.facts += (
                    2 * side <= plus(*sizes) for side in sizes
                )  # The sides of a polygon.
                return size
            case Call("gamma", (operand,)):
                x, y = self.split(operand)
                text = GAMMA_SQUARED.get(str(as_fraction(x)))
                if text and (as_fraction(x) != 1 or self.holds(unequal(y, 0))):
                    return self._defined(call("sqrt", instance(text, y)))
        return call("sqrt", self.squared_modulus(expr))

    def polar(self, expr: Expr) -> Polar:
        match expr:
            case Symbol(name) if (
                self.is_polar and self.problem.is_complex(expr) and name not in self.problem.random
            ):
                own = Polar(Symbol(f"|{name}|"), Symbol(f"arg({name})"))
                self.facts += [own.radius >= 0, own.angle > -PI, own.angle <= PI]
                return own
            case tree.Mul(factors):
                parts = list(map(self.polar, factors))
                return Polar(times(*(p.radius for p in parts)), plus(*(p.angle for p in parts)))
            case tree.Div(top, bottom):
                a, b = self.polar(top), self.polar(bottom)
                return Polar(self._defined(tree.Div(a.radius, b.radius)), minus(a.angle, b.angle))
            case Call("conjugate", (operand,)):
                a = self.polar(operand)
                return Polar(a.radius, times(-1, a.angle))
            case Call("exp", (exponent,)) | tree.Pow(tree.Constant("E"), exponent):
                z = self.split(exponent)
                return Polar(ONE if z.re == ZERO else call("exp", z.re), z.im)
            case tree.Pow(base, exponent) if is_whole(exponent, self.integers):
                a = self.polar(base)
                radius = ONE if a.radius == ONE else self._defined(tree.Pow(a.radius, exponent))
                return Polar(radius, times(exponent, a.angle))
        z = self.split(expr)
        if ZERO in z:
            return Polar(z.re, ZERO) if z.im == ZERO else Polar(z.im, PI / 2)
        waves = (n for n in walk(z.re) if isinstance(n, Call) and n.function in ("cos", "sin"))
        for angle in (times(sign, n.arguments[0]) for n in waves for sign in (1, -1)):
            cos, sin = call("cos", angle), call("sin", angle)
            if forms.is_zero(z.re * sin - z.im * cos):
                return Polar(forms.simplify(z.re * cos + z.im * sin), angle)
        if not self.holds(self.squared_modulus(expr) > 0):
            raise Unsupported(f"{expr} may be 0, which has no argument")
        return Polar(self.modulus(expr), self._angle(z))

    def _angle(self, z: Pair) -> Expr:
        angle = self._defined(call("atan2", z.im, z.re))
        if self._within is None and free_symbols(angle):
            self.facts += [angle > -PI, angle <= PI]
        return angle

    def argument(self, expr: Expr) -> Expr:
        """Where it is not zero."""
        self._defined(1 / self.modulus(expr))
        with suppress(Unsupported):
            radius, angle = self.polar(expr)
            if self.holds(radius > 0, angle > -PI, angle <= PI):
                return angle
        return self._angle(self.split(expr))

    def _power(self, base: Expr, exponent: Expr) -> Pair:
        if base == tree.Constant("E"):
            return self._call(Call("exp", (exponent,)))
        z, n, count = self.split(base), self.split(exponent), as_fraction(exponent)
        is_count = n.im == ZERO and is_whole(n.re, self.integers)
        if z.im == n.im == ZERO and (is_count or self.holds(z.re >= 0)):
            return Pair(self._defined(tree.Pow(z.re, n.re)))
        if count is not None and count.denominator <= 2 and abs(count) <= _MAX_EXPANDED:
            if count < 0:
                return self._quotient(Pair(ONE), tree.Pow(base, tree.as_expr(-count)))
            if isinstance(base, Call) and base.function == "sqrt" and not count % 2:
                return self._power(base.arguments[0], tree.as_expr(count / 2))
            found = self._root(z) if count % 1 else Pair(ONE)
            for _ in range(int(count)):
                found = product(found, z)
            return found
        if is_count:
            with suppress(Unsupported):
                return self.polar(tree.Pow(base, n.re)).pair
        if is_count or not self.holds(unequal(self.modulus(base), 0)):
            return self._arbitrary("power", [z, n])
        size, angle = self.modulus(base), self.argument(base)
        radius = times(power(size, n.re), real_exp(times(-1, n.im, angle)))
        return Polar(radius, plus(times(n.re, angle), times(n.im, call("log", size)))).pair

    def _root(self, z: Pair) -> Pair:
        if z.im == ZERO:
            if self.holds(z.re >= 0):
                return Pair(call("sqrt", z.re))
            if self.holds(z.re <= 0):
                return Pair(ZERO, call("sqrt", times(-1, z.re)))
        if not free_symbols(z.re + z.im):
            size = call("sqrt", plus(power(z.re, 2), power(z.im, 2)))
            sign = 1 if self.holds(z.im >= 0) else -1 if self.holds(z.im < 0) else 0
            if sign:
                return Pair(call("sqrt", (size + z.re) / 2), sign * call("sqrt", (size - z.re) / 2))
        self._make_up(z)
        name = f"sqrt({forms.simplify(z.re)}, {forms.simplify(z.im)})"
        p, q = Symbol(f"re {name}"), Symbol(f"im {name}")
        upper = tree.Logic("or", (p > 0, q >= 0))
        self.facts += [equal(p**2 - q**2, z.re), equal(2 * p * q, z.im), p >= 0, upper]
        return Pair(p, q)

    def _arbitrary(self, name: str, parts: list[Pair]) -> Pair:
        self._make_up(*parts)
        arguments = tuple(part for z in parts for part in z)
        return Pair(*(tree.Apply(f"{part} {name}", arguments) for part in ("re", "im")))

    def _make_up(self, *about: Pair) -> None:
        """A new name may stand only for one fixed value."""
        names = free_symbols(all_of(*(part for z in about for part in z)))
        if self._within is not None or any(
            self.sorts.get(Unknown(n), Sort()).is_random for n in names
        ):
            raise Unsupported("a function of a complex number cannot be taken apart here")
        self.is_exact = False

    @abstractmethod
    def _call(self, function: Call) -> Pair: ...

    @abstractmethod
    def _binder(
        self, node: tree.Sum | tree.Product | tree.Integral | tree.Limit | tree.Derivative
    ) -> Pair: ...


def real_exp(exponent: Expr) -> Expr:
    return ONE if exponent == ZERO else call("exp", exponent)
