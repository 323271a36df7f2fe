"""The next line for a definite integral, from SymPy's step-by-step rules."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from typing import Any

import sympy
from sympy.integrals import manualintegrate as rules

from symbolic.budget import seconds_left
from symbolic.calculus.polynomials import at
from symbolic.errors import Unsupported
from symbolic.propose.desk import Desk, Move, added, tried
from symbolic.propose.interruption import CALL_SECONDS, bounded
from symbolic.propose.linear_parts import combined, weighted
from symbolic.statements.domain import bounds_on, is_infinite
from symbolic.tree import nodes as tree
from symbolic.tree.building import call, over, power, times
from symbolic.tree.nodes import ONE, Expr, Integral, Neg, Symbol
from symbolic.tree.traversal import walk

DETAILED_LINES = 5
"""After so many, what is left is done at once."""
_SHORT = 24
_ANGLES = {sympy.sin: sympy.asin, sympy.tan: sympy.atan, sympy.sec: sympy.asec}
_KINKS = (sympy.Abs, sympy.Max, sympy.Min)


def integral_moves(node: Integral, desk: Desk) -> Iterator[Move]:
    work = _Integration(node, desk)
    detailed = [work.at_kink, work.gaussian, work.partial_fractions, work.as_beta, work.as_series]
    detailed += [work.by_rule, work.rescaled]
    return tried(*detailed * (desk.stage < DETAILED_LINES), work.by_antiderivative, work.whole)


def antiderivatives(body: Expr, x: Symbol, desk: Desk) -> Iterator[Expr]:
    def by(method: Callable[..., Any]) -> Iterator[Expr]:
        found = _found(method, desk.out(body), desk.out(x))
        for form in dict.fromkeys([found, real_logarithms(found)]):
            yield desk.back(form)

    return tried(partial(by, sympy.integrate), partial(by, rules.manualintegrate))


def _found(method: Callable[..., Any], f: Any, x: Any) -> Any:
    """Each line of a working may ask for the same antiderivative, or fail to find it again."""
    if (found := _remembered(method, f, x, seconds_left() > 2 * CALL_SECONDS)) is None:
        raise Unsupported("SymPy found no antiderivative")
    return found


@lru_cache(maxsize=256)
def _remembered(method: Callable[..., Any], f: Any, x: Any, is_unhurried: bool) -> Any:
    with suppress(Unsupported):
        return Desk.ask(method, f, x)
    return None


def real_logarithms(primitive: Any) -> Any:
    """SymPy leaves the absolute value out of an antiderivative's logarithms."""
    lone = {
        factor: sympy.log(abs(factor.args[0]))
        for factor in primitive.atoms(sympy.log)
        if not factor.args[0].is_positive
    }
    return primitive.xreplace(lone)


class _Integration:
    def __init__(self, node: Integral, desk: Desk) -> None:
        self.node, self.desk, self.inside = node, desk, desk.within(node)
        self.x = self.inside.out(node.variable)
        self.ends = desk.out(node.lower), desk.out(node.upper)
        self.constant, self.f = self.inside.out(node.body).as_independent(self.x, as_Add=False)

    @cached_property
    def rule(self) -> Any:
        return _chosen(bounded(rules.integral_steps, self.f, self.x))

    def integral(self, f: Any, **changes: Any) -> Expr:
        """The constant times an integral of f, by default over the same range."""
        node = replace(self.node, **changes)
        inside = self.desk.within(node)
        if f.is_Add:
            return weighted(self.desk.neat(self.constant), replace(node, body=inside.termwise(f)))
        x = sympy.Symbol(node.variable.name) if changes.get("variable") else self.x
        constant, rest = f.as_independent(
            *(s for s in f.free_symbols if str(s) == str(x)), as_Add=False
        )
        body = inside.termwise(rest)
        return weighted(self.desk.neat(self.constant * constant), replace(node, body=body))

    def at_ends(self, f: Any) -> list[Any]:
        def value(end: Any, side: str) -> Any:
            plain = sympy.nan if end.is_infinite else f.subs(self.x, end)
            if not plain.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo):
                return plain
            return self.desk.ask(sympy.limit, f, self.x, end, side)

        return [value(end, side) for end, side in zip(self.ends, "+-", strict=True)]

    def at_kink(self) -> Iterator[Move]:
        lower, upper = self.node.lower, self.node.upper
        for kink in sorted(self.f.atoms(*_KINKS), key=str):
            choices = kink.args if len(kink.args) == 2 else (kink.args[0], -kink.args[0])
            gap = (choices[0] - choices[1]) * (-1 if isinstance(kink, sympy.Min) else 1)
            for root in self.desk.ask(sympy.solve, gap, self.x):
                cut = self.desk.neat(root)
                if self.desk.setting.holds(*bounds_on(cut, lower, upper, strictly=True)):
                    is_rising = gap.diff(self.x).subs(self.x, root).is_positive
                    left, right = (
                        self.f.xreplace({kink: c}) for c in choices[:: -1 if is_rising else 1]
                    )
                    pieces = self.integral(left, upper=cut), self.integral(right, lower=cut)
                    yield Move(added(pieces), f"split the range at ${self.node.variable} = {cut}$")

    def gaussian(self) -> Iterator[Move]:
        """A polynomial times the exponential of a quadratic, over the whole line."""
        factors = sympy.Mul.make_args(self.f)
        exponent = sympy.Add(*(f.args[0] for f in factors if isinstance(f, sympy.exp)))
        weight = sympy.Mul(*(f for f in factors if not isinstance(f, sympy.exp)))
        if self.ends != (-sympy.oo, sympy.oo) or not weight.is_polynomial(self.x):
            return
        a, b, c = map(sympy.factor, sympy.Poly(exponent, self.x).all_coeffs())
        centre, peak = sympy.factor(-b / (2 * a)), sympy.factor(c - b**2 / (4 * a))
        desk, x = self.desk, self.node.variable

        def bell(weight: Any, offset: Expr) -> Expr:
            top, bottom = map(desk.neat, sympy.fraction(-a))
            curve = call("exp", Neg(over(times(top, power(offset, 2)), bottom)))
            return weighted(desk.termwise(weight), curve)

        offset = added([x, desk.neat(-centre)])
        if peak != 0 or exponent.is_Add:
            scale = desk.neat(self.constant * sympy.exp(peak))
            yield Move(
                weighted(scale, replace(self.node, body=bell(weight, offset))),
                "complete the square",
            )
        u = desk.unused("uzw", self.node)
        moved = sympy.Poly(weight.subs(self.x, desk.out(u) + centre), desk.out(u))
        if centre != 0 and weight != 1:
            changed = replace(self.node, body=bell(moved.as_expr(), u), variable=u)
            yield Move(weighted(desk.neat(self.constant), changed), f"substitute ${u} = {offset}$")
        if desk.spells_out and moved.degree() > 1 and moved.is_monomial:
            yield Move(
                self.integral(sympy.powsimp((moved.degree() - 1) * self.f / (-2 * a * self.x**2))),
                "by parts",
            )
        elif desk.spells_out and a != -1 and centre == 0:
            yield self.substituted(
                self.f.subs(self.x, desk.out(u) / sympy.sqrt(-a)) / sympy.sqrt(-a),
                desk.out(u),
                sympy.sqrt(-a) * self.x,
            )
        rate, z = sympy.Dummy(positive=True), sympy.Dummy(positive=True)
        value = sum(
            2
            * w
            * desk.ask(
                sympy.integrate, z**k * sympy.exp(-rate * z**2), (z, 0, sympy.oo), meijerg=True
            )
            for (k,), w in moved.terms()
            if k % 2 == 0
        )
        reason = "the Gaussian integral" + "; odd terms vanish" * any(
            k % 2 for (k,) in moved.monoms()
        )
        area = desk.neat(sympy.sympify(value).subs(rate, -a))
        yield Move(weighted(desk.neat(self.constant), area), reason)

    def partial_fractions(self) -> Iterator[Move]:
        if self.f.is_rational_function(self.x):
            if self.f.is_polynomial(self.x):
                terms, reason = sympy.expand(self.f), "expand"
            else:
                terms, reason = self.desk.ask(sympy.apart, self.f, self.x), "partial fractions"
            if (
                terms.is_Add
                and not self.f.is_Add
                and not (self.f.is_Pow and self.f.base.diff(self.x, 2) == 0)
            ):
                yield Move(self.integral(terms), reason)
            elif self.f.is_Add:
                yield from self.by_antiderivative()

    def by_rule(self) -> Iterator[Move]:
        rule, desk, inside = self.rule, self.desk, self.inside
        if rule.contains_dont_know():
            return
        if isinstance(rule, rules.URule) and not _is_immediate(rule):
            yield self.substituted(rule.substep.integrand, rule.u_var, rule.u_func)
        elif isinstance(rule, rules.TrigSubstitutionRule):
            radius, wave = rule.func.as_independent(rule.theta)
            angle = desk.unused("tuv", self.node)
            lower, upper = (desk.neat(_ANGLES[wave.func](end / radius)) for end in self.ends)
            f, old = (
                part.subs(rule.theta, desk.out(angle)) for part in (rule.rewritten, rule.func)
            )
            changed = self.integral(f, variable=angle, lower=lower, upper=upper)
            yield Move(changed, f"substitute ${self.node.variable} = {desk.neat(old)}$")
        elif isinstance(rule, rules.PartsRule):
            u, v = rule.u, desk.ask(rule.v_step.eval)
            first, last = self.at_ends(u * v)
            edge = desk.neat(self.constant * (last - first))
            rest = self.integral(sympy.factor_terms(-v * u.diff(self.x)))
            reason = f"by parts: differentiate ${inside.neat(u)}$"
            yield Move(combined({ONE: edge, rest: ONE}), reason)
        elif isinstance(rule, rules.RewriteRule) and rule.rewritten != self.f:
            is_square = isinstance(rule, rules.CompleteSquareRule)
            is_wave = self.f.has(sympy.sin, sympy.cos, sympy.tan, sympy.sec)
            if sympy.expand(self.f) == rule.rewritten:
                reason = "expand"
            else:
                reason = (
                    "complete the square"
                    if is_square
                    else "a trigonometric identity"
                    if is_wave
                    else "rewrite"
                )
            as_given = replace(self.node, body=inside.back(rule.rewritten))
            line = (
                self.integral(rule.rewritten)
                if rule.rewritten.is_Add
                else weighted(desk.neat(self.constant), as_given)
            )
            yield Move(line, reason)
        elif isinstance(rule, rules.AddRule) and not _is_immediate(rule):
            yield Move(
                added(self.integral(term) for term in self.f.as_ordered_terms()), "linearity"
            )
        if not self.rule.eval().has(sympy.uppergamma):
            yield from self.by_antiderivative()

    def substituted(self, f: Any, variable: Any, inner: Any) -> Move:
        desk, u = self.desk, self.desk.unused("uvwz", self.node)
        lower, upper = self.at_ends(inner)
        if (lower - upper).is_extended_positive:
            lower, upper, f = upper, lower, -f
        f = f.subs(variable, desk.out(u))
        changed = self.integral(f, variable=u, lower=desk.neat(lower), upper=desk.neat(upper))
        return Move(changed, f"substitute ${u} = {self.inside.neat(inner)}$")

    def as_beta(self) -> Iterator[Move]:
        x, desk = self.x, self.desk
        rest = sympy.Dummy(positive=True)
        powers = sympy.expand_power_base(self.f.subs(1 - x, rest), force=True).as_powers_dict()
        if self.ends != (0, 1) or set(powers) != {x, rest} or self.f.is_rational_function(x):
            return
        a, b = (desk.neat(powers[base] + 1) for base in (x, rest))
        if desk.spells_out:
            body = self.node.variable ** tree.Add((a, -ONE)) * (1 - self.node.variable) ** tree.Add(
                (b, -ONE)
            )
            yield Move(
                weighted(desk.neat(self.constant), replace(self.node, body=body)),
                "write it in the standard form",
            )
        yield Move(weighted(desk.neat(self.constant), call("beta", a, b)), "the beta function")

    def as_series(self) -> Iterator[Move]:
        """Over exp(c x) - 1 or exp(c x) + 1."""
        top, bottom = sympy.fraction(self.f, exact=True)
        sign, growth = bottom.as_coeff_Add()
        if (
            self.ends == (0, sympy.oo)
            and abs(sign) == 1
            and isinstance(growth, sympy.exp)
            and not top.has(sympy.exp)
        ):
            k = self.desk.unused("kjm", self.node)
            count = self.desk.out(k)
            term = self.integral((-sign) ** (count - 1) * top * sympy.exp(-count * growth.args[0]))
            yield Move(tree.Sum(term, k, ONE, tree.INFINITY), "expand as a geometric series")

    def rescaled(self) -> Iterator[Move]:
        """Towards the gamma function."""
        (decay,) = self.f.atoms(sympy.exp)
        inner, u = -decay.args[0], sympy.Dummy(positive=True)
        if self.ends == (0, sympy.oo) and inner != self.x:
            old = self.desk.ask(sympy.solve, inner - u, self.x)[-1]
            f = sympy.powsimp(sympy.expand_power_base(self.f.subs(self.x, old) * old.diff(u)))
            yield self.substituted(f, u, inner)

    def by_antiderivative(self) -> Iterator[Move]:
        desk, x = self.desk, self.node.variable
        if self.f.is_rational_function(self.x) or self.rule.contains_dont_know():
            found = _found(sympy.integrate, self.f, self.x)
        else:
            found = desk.ask(self.rule.eval)
        if found.has(sympy.uppergamma, sympy.lowergamma):
            return
        found = real_logarithms(self.constant * found)
        primitive = self.inside.termwise(found)
        is_cyclic = not self.f.is_rational_function(self.x) and isinstance(
            self.rule, rules.CyclicPartsRule
        )
        reason = f"{'by parts twice' if is_cyclic else 'antiderivative'}: ${primitive}$"
        is_short = desk.spells_out or (
            len(list(walk(primitive))) <= _SHORT and desk.is_about(Integral)
        )

        def at_end(end: Expr, value: Any) -> Expr:
            put_in = at(primitive, x, end)
            is_plain = is_short and not is_infinite(end) and desk.setting.is_defined(put_in)
            if desk.spells_out and not is_plain:
                return tree.Limit(
                    primitive,
                    x,
                    end,
                    "+-" if is_infinite(end) else "+" if end is self.node.lower else "-",
                )
            return put_in if is_plain else desk.termwise(value)

        first, last = map(at_end, (self.node.lower, self.node.upper), self.at_ends(found))
        yield Move(combined({last: ONE, first: -ONE} if last != first else {}), reason)

    def whole(self) -> Iterator[Move]:
        value = self.desk.ask(sympy.integrate, self.f, (self.x, *self.ends))
        is_gamma = value.has(sympy.gamma) and self.ends == (0, sympy.oo)
        reason = "the gamma function" if is_gamma else "a standard integral"
        yield Move(weighted(self.desk.neat(self.constant), self.desk.neat(value)), reason)


def _chosen(rule: Any) -> Any:
    """The rule that does the work, from among alternatives and special cases."""
    if isinstance(rule, rules.AlternativeRule):
        known = [way for way in rule.alternatives if not way.contains_dont_know()]
        return _chosen(min(known or rule.alternatives, key=_roundabout))
    return _chosen(rule.subfunctions[0][0]) if isinstance(rule, rules.PiecewiseRule) else rule


def _roundabout(rule: Any) -> int:
    """A textbook substitutes if that all but finishes the job, and otherwise tries parts."""
    if not isinstance(rule, rules.URule):
        return 1 if isinstance(rule, rules.PartsRule | rules.CyclicPartsRule) else 2
    return (
        0
        if _is_immediate(rule.substep) or rule.substep.integrand.is_rational_function(rule.u_var)
        else 3
    )


def _is_immediate(rule: Any) -> bool:
    """Whether a reader would write the antiderivative down at sight."""
    rule = _chosen(rule)
    if isinstance(rule, rules.AddRule):
        return all(map(_is_immediate, rule.substeps))
    if isinstance(rule, rules.URule):
        is_linear = rule.u_func.diff(rule.variable, 2) == 0
        return (is_linear and _is_immediate(rule.substep)) or not rule.substep.integrand.has(
            rule.u_var
        )
    if isinstance(rule, rules.ConstantTimesRule):
        return _is_immediate(rule.substep)
    return isinstance(rule, rules.AtomicRule)
