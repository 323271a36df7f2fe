"""A claim about complex numbers, as one about their real and imaginary parts."""

from dataclasses import replace
from itertools import combinations_with_replacement

from symbolic.errors import Unsupported
from symbolic.functions.names import ROUNDINGS
from symbolic.methods.other_sorts.complex_arithmetic import (
    Arithmetic,
    Pair,
    Polar,
    product,
    real_exp,
)
from symbolic.methods.other_sorts.complex_formulas import (
    COMPOSITIONS,
    formula,
)
from symbolic.methods.other_sorts.identity_theorem import cut_of, off_the_cut
from symbolic.statements.domain import (
    bounds_on,
    conditions_of,
    is_infinite,
    is_whole,
    may_not_exist,
)
from symbolic.statements.templates import domain_of, record, said_of
from symbolic.tree import nodes as tree
from symbolic.tree.building import call, factors_of, plus, terms_of, times, unequal
from symbolic.tree.nodes import ONE, ZERO, Call, Expr, Symbol
from symbolic.tree.traversal import children, free_symbols, has_node, map_children, substitute, walk

_OF_REALS_ONLY = {*ROUNDINGS, "Max", "Min", "Heaviside", "atan2", "sign"}


class Parts(Arithmetic):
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
        known = record(function)
        if known.at_imaginary and parts[-1].re == ZERO and all(z.im == ZERO for z in parts[:-1]):
            reals = [*(z.re for z in parts[:-1]), parts[-1].im]
            named = dict(zip(known.parameters, reals, strict=True))
            where, turned = (formula(text, **named) for text in known.at_imaginary)
            if self.holds(where):
                return self.split(turned)
        if known.continuation:
            return self.split(said_of(function, known.continuation))
        has_logs = any(
            getattr(n, "function", "") in ("log", "sqrt") for n in walk(self.problem.claim)
        )
        if known.in_logarithms and has_logs:
            return self.split(formula(known.in_logarithms, u=first))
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
        terms = list(terms_of(exponent))
        for place, term in enumerate(terms):
            operand = term.operand if isinstance(term, tree.Neg) else term
            *counts, last = factors_of(operand)
            count = times(-1 if term is not operand else 1, *counts)
            match last:
                case Call("log", (base,)) if (
                    is_whole(count, self.integers) and self._within is None
                ):
                    self._defined(1 / self.modulus(base))
                    rest = plus(*terms[:place], *terms[place + 1 :])
                    return product(self._power(base, count), self._exponential(rest))
        z = self.split(exponent)
        return Polar(real_exp(z.re), z.im).pair

    def _opaque(self, function: Call, parts: list[Pair], cut: str | None) -> Pair:
        """Off its cut, a function that is real on the real line commutes with conjugation."""
        self._make_up(*parts)
        name, reals, imaginaries = function.function, [z.re for z in parts], [z.im for z in parts]
        is_symmetric = cut == "False" and record(function).arb != ""
        if cut not in (None, "False"):
            inside = (cut or "").replace("=", "")  # Its end points do no harm.
            is_symmetric = self.holds(self.condition(off_the_cut(function, inside)))
        if not is_symmetric:
            return self._arbitrary(name, parts)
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
        k = Symbol(f"{node.variable.name}'{len(self.limits)}'{len(self._within or ())}")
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
            known += bounds_on(k, ends[0], ends[1])
        elif isinstance(node, tree.Integral) and (
            (any(map(is_infinite, ends)) and ends[0] != tree.INFINITY and ends[1] != -tree.INFINITY)
            or (not any(map(is_infinite, ends)) and self.holds(ends[0] <= ends[1]))
        ):
            known += bounds_on(k, ends[0], ends[1], strictly=True)
        elif isinstance(node, tree.Limit) and is_infinite(ends[0]):
            known.append(k > 1000 if ends[0] == tree.INFINITY else k < -1000)
        elif not isinstance(node, tree.Integral) and not is_infinite(ends[0]):
            # What holds strictly at the point holds near it.
            known += [
                substitute(f, {str(ends[0]): k}) for f in self.facts if _is_open_bound(f, ends[0])
            ]
        z = self._split_inside(substitute(node.body, {node.variable.name: k}), *known)
        if isinstance(node, tree.Product) and z.im != ZERO:
            raise Unsupported("a product of complex factors")
        found = Pair(
            *(
                ZERO if p == ZERO and n else replace(outside, body=p, variable=k)
                for n, p in enumerate(z)
            )
        )
        self._must_exist(filter(may_not_exist, found))
        return Pair(*map(self._defined, found))


def _is_open_bound(fact: Expr, point: Expr) -> bool:
    return (
        isinstance(fact, tree.Relation)
        and fact.operator in ("<", ">")
        and isinstance(point, Symbol)
        and fact.left == point
        and not free_symbols(fact.right)
    )
