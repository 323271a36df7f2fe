"""A claim about sums over one range, with a plain symbol for each sum."""

from __future__ import annotations

from dataclasses import dataclass, field

from symbolic.algebra.differentiation import depends_on
from symbolic.calculus.polynomials import at
from symbolic.calculus.resolver import is_open
from symbolic.calculus.setting import Setting
from symbolic.errors import Unsupported
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.domain import is_infinite
from symbolic.statements.goal import Goal, Oracle
from symbolic.statements.randomness import is_about_chance
from symbolic.tree import nodes as tree
from symbolic.tree.building import call, equal, plus, times
from symbolic.tree.nodes import ONE, Expr, Relation, Symbol
from symbolic.tree.traversal import free_symbols, map_children, substitute, walk

MAX_SUMS = 5


@dataclass
class Totals:
    index: Symbol
    lower: Expr
    upper: Expr
    outside: Setting
    inside: Setting
    """With `index` anywhere in the range."""
    values: dict[Expr, Expr] = field(default_factory=dict)
    """For each term, its sum."""
    claim: Expr = tree.TRUE
    facts: list[Expr] = field(default_factory=list)

    @classmethod
    def of(cls, goal: Goal, oracle: Oracle) -> Totals:
        claim = goal.statement
        if not isinstance(claim, Relation) or claim.operator not in ("<", "<=", ">", ">="):
            raise Unsupported("it is no inequality")
        sums = (node for node in walk(claim) if isinstance(node, tree.Sum | tree.Product))
        first = next((s for s in sums if any(type(n) is tree.Indexed for n in walk(s.body))), None)
        if first is None or is_about_chance(claim, *goal.assumptions.facts):
            raise Unsupported("it has no sum of arbitrary terms")
        setting, lower, upper = (
            Setting.about(claim, goal.assumptions, oracle),
            first.lower,
            first.upper,
        )
        if (
            is_infinite(lower)
            or is_infinite(upper)
            or not free_symbols(first) >= free_symbols(upper - lower)
        ):
            raise Unsupported("the range is not finite")
        setting.require(tree.Property("integer", (lower, upper)), upper >= lower - 1)
        index = setting.fresh("k")
        totals = cls(index, lower, upper, setting, setting.counting(index, lower, upper))
        totals.values[ONE] = setting.simplify(upper - lower + 1)
        totals.claim = totals._named(claim)
        facts = (totals._named(f) for f in goal.assumptions.facts if isinstance(f, Relation))
        totals.facts = [fact for fact in facts if not is_open(fact)]
        if is_open(totals.claim) or len(totals.values) > MAX_SUMS + 1:
            raise Unsupported("it has other sums, or too many")
        for term, value in totals.values.items():
            signs = [term > 0] * setting.holds(upper >= lower) + [term >= 0]
            if (
                term != ONE
                and (sign := next(filter(totals.inside.plainly, signs), None)) is not None
            ):
                totals.facts.append(Relation(sign.operator, value, tree.ZERO))
        return totals

    def _named(self, expr: Expr) -> Expr:
        if not isinstance(expr, tree.Binder):
            return map_children(expr, self._named)
        if isinstance(expr, tree.Sum | tree.Product) and not is_open(expr.body):
            term = at(expr.body, expr.variable, self.index)
            if (expr.lower, expr.upper) == (self.lower, self.upper) and self.inside.is_defined(
                term
            ):
                if isinstance(expr, tree.Sum):
                    return self.total(term)
                if self.inside.holds(term > 0):
                    return call("exp", self.total(self.inside.simplify(call("log", term))))
        return expr

    def total(self, term: Expr) -> Expr:
        if not depends_on(term, self.index.name):
            return times(term, self.values[ONE])
        if term not in self.values:
            self.values[term] = self.outside.fresh("s")
        return self.values[term]

    def joined(self) -> None:
        """Also name the sum of the terms that the claim adds up, such as p·log(p) − p·log(q)."""
        assert isinstance(self.claim, Relation)
        used = [t for t, v in self.values.items() if t != ONE and v in walk(self.claim)]
        if len(used) == 2:
            first, second = used
            both = self.total(self.inside.simplify(plus(first, -second)))
            self.facts.append(equal(self.values[first], both + self.values[second]))

    def goal(self, *lemmas: Expr, values: dict[str, Expr] | None = None) -> Goal:
        """The claim given more facts, and with these values for some of the sums."""
        claim, *facts = (substitute(part, values or {}) for part in (self.claim, *self.facts))
        known = Assumptions(integers=self.outside.assumptions.integers)
        return Goal(claim, known.given(*facts, *lemmas))
