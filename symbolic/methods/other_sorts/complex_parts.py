"""A claim about complex numbers, as one about their real and imaginary parts."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from itertools import combinations_with_replacement
from typing import NamedTuple

from symbolic.algebra import forms
from symbolic.errors import Unsupported
from symbolic.methods.other_sorts.complex_formulas import (
    COMPOSITIONS,
    GAMMA_SQUARED,
    IN_LOGARITHMS,
    IN_OTHERS,
    OF_IMAGINARY,
    formula,
)
from symbolic.methods.other_sorts.continuation import cut_of, off_the_cut
from symbolic.methods.other_sorts.problem import Problem, has_node, is_plain_fact
from symbolic.statements.assumptions import Assumptions, conjuncts
from symbolic.statements.domain import conditions_of, is_infinite, is_whole, may_not_exist
from symbolic.statements.goal import Goal, Oracle
from symbolic.statements.sorts import Sort, Unknown, Values, unknown_of
from symbolic.statements.templates import domain_of, instance, record
from symbolic.tree import nodes as tree
from symbolic.tree.building import PI, call, equal, minus, over, plus, power, times, unequal
from symbolic.tree.nodes import ONE, TRUE, ZERO, Call, Expr, Symbol, all_of, as_fraction
from symbolic.tree.sort_nodes import IMAGINARY_UNIT
from symbolic.tree.traversal import children, free_symbols, map_children, substitute, walk

_MAX_EXPANDED = 12
_OF_REALS_ONLY = {"floor", "ceiling", "frac", "Mod", "Max", "Min", "Heaviside", "atan2", "sign"}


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


def _product(a: Pair, b: Pair) -> Pair:
    return Pair(
        minus(times(a.re, b.re), times(a.im, b.im)), plus(times(a.re, b.im), times(a.im, b.re))
    )


class Parts:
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
        self._counters: frozenset[str] = frozenset()
        self._limits: list[Expr] = []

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
        self._limits.clear()
        claim = self.condition(problem.claim)
        # A part that cancels out must still exist.
        lost = (equal(part, part) for part in self._limits if part not in walk(claim))
        return Problem(all_of(claim, *lost), tuple(dict.fromkeys(self.facts)), self.sorts)

    @property
    def integers(self) -> frozenset[str]:
        return self.problem.integers | self._counters

    def holds(self, *conditions: Expr) -> bool:
        known = Problem(TRUE, tuple(self.facts), self.sorts).real_assumptions
        known = known.given(*self._within or (), integers=self._counters)
        return all(self.oracle(Goal(condition, known)) for condition in conditions)

    @contextmanager
    def _inside(self, *known: Expr) -> Iterator[None]:
        outer, self._within = self._within, (*(self._within or ()), *known)
        try:
            yield
        finally:
            self._within = outer

    def _defined(self, expr: Expr) -> Expr:
        """For a real formula that has a value just where the complex one has."""
        if self._within is None:
            self.facts += conditions_of(expr, self.integers)
        return expr

    def condition(self, expr: Expr) -> Expr:
        if self.problem.is_real(expr) and self._within is None:
            return self._defined(expr)
        match expr:
            case tree.Logic("implies"):
                with self._inside():
                    return map_children(expr, self.condition)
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
                return _product(Pair(tree.Neg(ONE)), split(operand))
            case tree.Mul(factors):
                found = Pair(ONE)
                for factor in factors:
                    found = _product(found, split(factor))
                return found
            case tree.Div(top, bottom):
                return self._quotient(split(top), bottom)
            case tree.Pow(base, exponent):
                return self._power(base, exponent)
            case Call():
                return self._call(expr)
            case tree.Piecewise(branches):
                with self._inside():
                    cases = [(split(value), self.condition(when)) for value, when in branches]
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
                with self._inside():
                    means = [
                        p if p == ZERO else replace(expr, arguments=(p,)) for p in split(operand)
                    ]
                return Pair(*means)
            case tree.Statistic() if self.problem.is_real(expr) and not has_node(expr, Call):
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
            top = _product(top, Pair(z.re, times(-1, z.im)))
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
            case Symbol() if self.is_polar:
                return self.polar(expr).radius
            case Call("gamma", (operand,)):
                x, y = self.split(operand)
                text = GAMMA_SQUARED.get(str(as_fraction(x)))
                if text and (as_fraction(x) != 1 or self.holds(unequal(y, 0))):
                    return self._defined(call("sqrt", instance(text, y)))
        return call("sqrt", self.squared_modulus(expr))

    def polar(self, expr: Expr) -> Polar:
        match expr:
            case Symbol(name) if self.is_polar and self.problem.is_complex(expr):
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
                found = _product(found, z)
            return found
        if is_count:
            return self.polar(tree.Pow(base, n.re)).pair
        if not self.holds(unequal(self.modulus(base), 0)):
            raise Unsupported(f"{base} may be 0")
        size, angle = self.modulus(base), self.argument(base)
        radius = times(power(size, n.re), _exp(times(-1, n.im, angle)))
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

    def _make_up(self, *about: Pair) -> None:
        """A new name may stand only for one fixed value."""
        names = free_symbols(all_of(*(part for z in about for part in z)))
        if self._within is not None or any(
            self.sorts.get(Unknown(n), Sort()).is_random for n in names
        ):
            raise Unsupported("a function of a complex number cannot be taken apart here")
        self.is_exact = False

    def _call(self, function: Call) -> Pair:
        name, (first, *_) = function.function, function.arguments
        match name:
            case "re" | "im":
                return Pair(self.split(first)[name == "im"])
            case "conjugate":
                z = self.split(first)
                return Pair(z.re, times(-1, z.im))
            case "Abs":
                return Pair(self.modulus(first))
            case "arg":
                return Pair(self.argument(first))
            case "sqrt":
                return self._root(self.split(first))
            case "exp":
                return self._exponential(first)
            case "log" if len(function.arguments) == 1:
                z = self.split(first)
                if z.im == ZERO and self.holds(z.re >= 0):
                    return Pair(self._defined(call("log", z.re)))
                angle = self.argument(first)
                return Pair(call("log", self.modulus(first)), angle)
        if isinstance(first, Call) and (text := COMPOSITIONS.get((name, first.function))):
            return self.split(formula(text, u=first.arguments[0]))
        parts = list(map(self.split, function.arguments))
        cut = cut_of(function, self.integers)
        if all(z.im == ZERO for z in parts):
            real = Call(name, tuple(z.re for z in parts))
            if cut == "False" or name in _OF_REALS_ONLY or record(real).whole == "always":
                # Poles and whole numbers are part of its meaning. A bound may be the real line's.
                bounds = (
                    c
                    for c in domain_of(real, lambda _: False)
                    if getattr(c, "operator", "")[:1] in ("<", ">")
                )
                if self.holds(*bounds):
                    return Pair(self._defined(real))
            needs = [real.arguments[0] >= 0] * (name in ("cbrt", "root"))
            if self.holds(*needs, *conditions_of(real, self.integers)):
                return Pair(real)
        if parts[-1].re == ZERO and all(z.im == ZERO for z in parts[:-1]) and name in OF_IMAGINARY:
            turned, where = (formula(t, u=parts[-1].im, n=parts[0].re) for t in OF_IMAGINARY[name])
            if self.holds(where):
                return self.split(turned)
        if text := IN_OTHERS.get((name, len(parts))):
            return self.split(instance(text, *function.arguments))
        has_logs = any(
            getattr(n, "function", "") in ("log", "sqrt") for n in walk(self.problem.claim)
        )
        if name in IN_LOGARITHMS and has_logs:
            return self.split(formula(IN_LOGARITHMS[name], u=first))
        if name in ("sin", "cos"):
            (a, b), other = parts[0], "cos" if name == "sin" else "sin"
            sign = 1 if name == "sin" else -1
            return Pair(
                call(name, a) * call("cosh", b), times(sign, call(other, a), call("sinh", b))
            )
        if name == "sinc" and self.holds(unequal(self.modulus(first), 0)):
            return self.split(call("sin", first) / first)
        if name == "sign" and self.holds(unequal(self.modulus(first), 0)):
            return self.split(first / call("Abs", first))
        return self._opaque(function, parts, cut)

    def _exponential(self, exponent: Expr) -> Pair:
        """exp(n log w) is w^n, whatever the argument of w is."""
        terms = list(exponent.terms if isinstance(exponent, tree.Add) else [exponent])
        for place, term in enumerate(terms):
            operand = term.operand if isinstance(term, tree.Neg) else term
            *counts, last = operand.factors if isinstance(operand, tree.Mul) else [operand]
            count = times(-1 if term is not operand else 1, *counts)
            match last:
                case Call("log", (base,)) if (
                    is_whole(count, self.integers) and self._within is None
                ):
                    self._defined(1 / self.modulus(base))
                    rest = plus(*terms[:place], *terms[place + 1 :])
                    return _product(self._power(base, count), self._exponential(rest))
        z = self.split(exponent)
        return Polar(_exp(z.re), z.im).pair

    def _opaque(self, function: Call, parts: list[Pair], cut: str | None) -> Pair:
        """Off its cut, a function that is real on the real line commutes with conjugation."""
        self._make_up(*parts)
        name, reals, imaginaries = function.function, [z.re for z in parts], [z.im for z in parts]
        is_symmetric = cut == "False" and record(function).arb != ""
        if cut not in (None, "False") and len(parts) == 1:
            inside = (cut or "").replace("=", "")  # Its end points do no harm.
            is_symmetric = self.holds(self.condition(off_the_cut(function, inside)))
        if not is_symmetric:
            return Pair(
                *(tree.Apply(f"{part} {name}", (*reals, *imaginaries)) for part in ("re", "im"))
            )
        even = (*reals, *(times(*pair) for pair in combinations_with_replacement(imaginaries, 2)))
        odd = (times(b, tree.Apply(f"odd{k} {name}", even)) for k, b in enumerate(imaginaries))
        return Pair(tree.Apply(f"even {name}", even), plus(*odd))

    def _binder(
        self, node: tree.Sum | tree.Product | tree.Integral | tree.Limit | tree.Derivative
    ) -> Pair:
        is_bounded = not any(map(is_infinite, children(node)[1:]))
        if (
            isinstance(node, tree.Integral)
            and is_bounded
            and any(self.split(end).im != ZERO for end in (node.lower, node.upper))
        ):
            length, t = node.upper - node.lower, Symbol(f"t'{len(self._within or ())}")
            body = substitute(node.body, {node.variable.name: node.lower + t * length})
            return self.split(tree.Integral(body * length, t, ZERO, ONE))  # The straight segment.
        k = Symbol(f"{node.variable.name}'{len(self._limits)}'{len(self._within or ())}")
        is_planar = self.problem.is_complex(node.variable) and isinstance(
            node, tree.Limit | tree.Derivative
        )
        if is_planar:
            raise Unsupported(f"{node.variable} may move in any direction")
        if "_" in node.variable.name and has_node(node.body, tree.Indexed):
            raise Unsupported(f"{node.variable} may be a term of a sequence")
        outside = map_children(replace(node, body=ZERO), self._real)
        assert isinstance(outside, tree.Binder)
        counts, ends = isinstance(node, tree.Sum | tree.Product), children(outside)[1:]
        known: list[Expr] = []
        if counts:
            self._counters |= {k.name}
            self._defined(outside)
            known += [
                c
                for end, c in zip(ends, (k >= ends[0], k <= ends[1]), strict=True)
                if not is_infinite(end)
            ]
        elif isinstance(node, tree.Integral) and (
            (any(map(is_infinite, ends)) and ends[0] != tree.INFINITY and ends[1] != -tree.INFINITY)
            or (not any(map(is_infinite, ends)) and self.holds(ends[0] <= ends[1]))
        ):
            known += [
                c
                for end, c in zip(ends, (k > ends[0], k < ends[1]), strict=True)
                if not is_infinite(end)
            ]
        elif isinstance(node, tree.Limit) and is_infinite(ends[0]):
            known.append(k > 1000 if ends[0] == tree.INFINITY else k < -1000)
        elif not isinstance(node, tree.Integral) and not is_infinite(ends[0]):
            # What holds strictly at the point holds near it.
            known += [
                substitute(f, {str(ends[0]): k}) for f in self.facts if _is_open_bound(f, ends[0])
            ]
        with self._inside(*known):
            z = self.split(substitute(node.body, {node.variable.name: k}))
        if isinstance(node, tree.Product) and z.im != ZERO:
            raise Unsupported("a product of complex factors")
        found = Pair(
            *(
                ZERO if p == ZERO and n else replace(outside, body=p, variable=k)
                for n, p in enumerate(z)
            )
        )
        if self._within is None:
            self._limits += filter(may_not_exist, found)
            self._defined(found.re + found.im)
        return found


def _is_open_bound(fact: Expr, point: Expr) -> bool:
    return (
        isinstance(fact, tree.Relation)
        and fact.operator in ("<", ">")
        and isinstance(point, Symbol)
        and fact.left == point
        and not free_symbols(fact.right)
    )


def _exp(exponent: Expr) -> Expr:
    return ONE if exponent == ZERO else call("exp", exponent)
