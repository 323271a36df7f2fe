"""The next line for an expectation, a variance, a covariance or a probability."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import sympy

from symbolic.functions.distributions import FAMILIES
from symbolic.propose.desk import Desk, Move, tried
from symbolic.propose.linear_parts import combined, linear_parts, weighted
from symbolic.statements.randomness import name_of, variables
from symbolic.statements.templates import instance
from symbolic.tree import nodes as tree
from symbolic.tree.building import minus, plus, power, replaced, times
from symbolic.tree.nodes import ONE, Expr, Indexed, Statistic, Symbol
from symbolic.tree.traversal import has_node, transform


def expectation_moves(node: Statistic, desk: Desk) -> Iterator[Move]:
    work = _Averaging(node, desk)
    sources = {
        "E": [
            work.by_linearity,
            work.quoted,
            work.about_the_mean,
            work.by_independence,
            work.expanded,
            work.by_density,
        ],
        "Var": [work.of_a_sum, work.quoted, work.by_moments],
        "Cov": [work.quoted, work.by_moments],
        "Pr": [work.over_the_event],
    }
    return tried(*sources[node.kind] if node.given is None else ())


def _mean(expr: Expr) -> Expr:
    return Statistic("E", (replace(expr, brackets=""),))


def _variance(expr: Expr) -> Expr:
    return Statistic("Var", (replace(expr, brackets=""),))


class _Averaging:
    def __init__(self, node: Statistic, desk: Desk) -> None:
        self.node, self.desk, self.inner = node, desk, node.arguments[0]
        self.parts = {
            part: desk.tidy(w) for part, w in linear_parts(self.inner, self.varies).items()
        }

    def random_in(self, expr: Expr) -> list[Expr]:
        random = self.desk.resolver.random
        return list(dict.fromkeys(v for v in variables(expr) if name_of(v) in random))

    def varies(self, expr: Expr) -> bool:
        return bool(self.random_in(expr))

    def law_of(self, variable: Expr) -> tree.Distributed | None:
        setting = self.desk.setting
        facts = [
            *setting.assumptions.facts,
            *setting.facts_at(variable.indices if isinstance(variable, Indexed) else ()),
        ]
        return next(
            (f for f in facts if isinstance(f, tree.Distributed) and f.variable == variable), None
        )

    def by_linearity(self) -> Iterator[Move]:
        def mean(part: Expr) -> Expr:
            if isinstance(part, tree.Sum):
                return replace(part, body=_mean(part.body))
            return part if part == ONE else _mean(part)

        if (
            self.desk.stage > 1
            and len(self.parts) == 2
            and all(
                p == ONE or (isinstance(p, Symbol | Indexed) and self.law_of(p) is not None)
                for p in self.parts
            )
        ):
            yield from self._known_value()
        if (line := combined({mean(part): w for part, w in self.parts.items()})) != self.node:
            yield Move(line, "linearity")

    def quoted(self) -> Iterator[Move]:
        """A moment that was assumed, or that is well known and is not what was asked for."""
        subject = self.desk.subject
        if not all(map(_is_moment, self.node.arguments)):
            return
        law = self.law_of(self.random_in(self.inner)[0])
        is_asked = isinstance(subject, Statistic) and _is_moment(subject.arguments[0])
        if (
            law is None
            or not is_asked
            or (subject != self.node and law.family not in ("Uniform", "Exponential", "Bernoulli"))
        ):
            yield from self._known_value()

    def _known_value(self) -> Iterator[Move]:
        setting, law = self.desk.setting, self.law_of(self.random_in(self.inner)[0])
        value = setting.simplify(self.desk.resolver.part(self.node, setting))
        if not has_node(value, Statistic):
            reason = "by assumption" if law is None else f"the {_named(law.family)} moments"
            yield Move(self.desk.tidy(value), reason)

    def about_the_mean(self) -> Iterator[Move]:
        match self.inner:
            case tree.Pow(tree.Add() as gap, exponent) if exponent == tree.as_expr(2):
                parts = linear_parts(gap, self.varies)
                shift = parts.pop(ONE, tree.ZERO)
                if len(parts) == 1 and abs(tree.as_fraction(*parts.values()) or 0) == 1:
                    bias = power(plus(combined({_mean(p): w for p, w in parts.items()}), shift), 2)
                    yield Move(_variance(*parts) + bias, "variance plus squared bias")

    def by_independence(self) -> Iterator[Move]:
        groups: dict[tuple[Expr, ...], list[Expr]] = {}
        for factor in self.inner.factors if isinstance(self.inner, tree.Mul) else ():
            groups.setdefault(tuple(self.random_in(factor)), []).append(factor)
        if len(groups) > 1 and all(len(found) == 1 for found in groups):
            yield Move(
                tree.Mul(tuple(_mean(times(*group)) for group in groups.values())), "independence"
            )

    def expanded(self) -> Iterator[Move]:
        desk = self.desk
        terms = desk.ask(sympy.expand, desk.out(self.inner), power_exp=False, log=False)
        if terms.is_Add:
            parts = linear_parts(desk.back(terms), self.varies)
            line = combined({p if p == ONE else _mean(p): desk.tidy(w) for p, w in parts.items()})
            yield Move(line, "expand, and use linearity")

    def by_density(self) -> Iterator[Move]:
        *others, last = self.random_in(self.inner)
        for line, reason in self._averaged(last, self.inner):
            for variable in others:
                line = next(self._averaged(variable, line)).line
            yield Move(line, "independence, and the distributions" if others else reason)

    def over_the_event(self) -> Iterator[Move]:
        (variable,), desk = self.random_in(self.inner), self.desk
        law = self.law_of(variable)
        step = int(law is not None and FAMILIES[law.family].discrete)
        ends: dict[str, Expr] = {}
        for link in self.inner.operands if isinstance(self.inner, tree.Logic) else [self.inner]:
            if not isinstance(link, tree.Relation) or variable not in (link.left, link.right):
                return
            bound = link.right if link.left == variable else link.left
            gap = step * (len(link.operator) == 1)
            if link.operator == "==":
                ends = {"lower": bound, "upper": bound}
            elif ("<" in link.operator) == (link.left == variable):
                ends["upper"] = desk.tidy(minus(bound, gap))
            else:
                ends["lower"] = desk.tidy(plus(bound, gap))
        yield from self._averaged(variable, ONE, **ends)

    def _averaged(self, variable: Expr, quantity: Expr, **ends: Expr) -> Iterator[Move]:
        if (law := self.law_of(variable)) is None:
            return
        family, desk = FAMILIES[law.family], self.desk
        x = desk.unused("kjm" if family.discrete else "xyzu", self.node, quantity)
        lower, upper, density = (
            instance(text, law.parameters[0], law.parameters[-1], x)
            for text in (family.lower, family.upper, family.density)
        )
        if any(tree.as_fraction(parameter) is not None for parameter in law.parameters):
            density = desk.tidy(density)
        name = _named(law.family)
        if (lower, upper) == (tree.ZERO, ONE) and family.discrete and not ends:
            chances = [desk.tidy(replaced(density, x, value)) for value in (upper, lower)]
            terms = (
                tree.Mul((chance, replaced(quantity, variable, value)))
                for chance, value in zip(chances, (upper, lower), strict=True)
            )
            yield Move(tree.Add(tuple(terms)), "weight each outcome by its chance")
        body = weighted(transform(quantity, lambda node: x if node == variable else node), density)
        kind = tree.Sum if family.discrete else tree.Integral
        reason = f"the {name} chances" if family.discrete else f"the {name} density"
        yield Move(kind(body, x, ends.get("lower", lower), ends.get("upper", upper)), reason)

    def of_a_sum(self) -> Iterator[Move]:
        desk, parts = self.desk, {part: w for part, w in self.parts.items() if part != ONE}
        squares = {_variance(part): desk.neat(desk.out(w) ** 2) for part, w in parts.items()}
        if isinstance(self.inner, tree.Sum):
            yield Move(replace(self.inner, body=_variance(self.inner.body)), "independence")
        elif len(parts) == 1 and self.inner not in parts:
            yield Move(combined(squares), "a shift drops out, and a factor is squared")
        elif len(parts) > 1:
            if any(
                isinstance(f, tree.Property) and f.name == "independent"
                for f in self.desk.setting.assumptions.facts
            ):
                yield Move(combined(squares), "independence")
            pairs = combinations(parts, 2)
            crossed: dict[Expr, Expr] = {
                Statistic("Cov", (a, b)): self.desk.tidy(2 * parts[a] * parts[b]) for a, b in pairs
            }
            yield Move(combined({**squares, **crossed}), "the variance of a sum")

    def by_moments(self) -> Iterator[Move]:
        first, last = self.node.arguments[0], self.node.arguments[-1]
        is_known = any(
            has_node(f, Statistic | tree.Distributed) for f in self.desk.setting.assumptions.facts
        )
        if not is_known and all(isinstance(part, Symbol | Indexed) for part in (first, last)):
            return
        if self.node.kind == "Var":
            square = (
                self.desk.tidy(first**2)
                if isinstance(first, tree.Pow | tree.Call | tree.Mul)
                else first**2
            )
            yield Move(_mean(square) - _mean(first) ** 2, "the mean square less the squared mean")
        else:
            product = _mean(self.desk.tidy(tree.Mul((first, last))))
            yield Move(
                product - tree.Mul((_mean(first), _mean(last))), "the definition of covariance"
            )


def _is_moment(expr: Expr) -> bool:
    is_power = isinstance(expr, tree.Pow) and isinstance(expr.exponent, tree.Number)
    return isinstance(
        expr.base if isinstance(expr, tree.Pow) and is_power else expr, Symbol | Indexed
    )


def _named(family: str) -> str:
    """Only a family that is named after someone keeps its capital."""
    return family if family in ("Bernoulli", "Poisson", "Laplace") else family.lower()
