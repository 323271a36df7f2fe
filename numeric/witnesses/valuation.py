"""Putting a witness into a formula. This is trusted, and uses none of the search."""

from dataclasses import replace
from itertools import product

from numeric.certified.balls import whole
from numeric.certified.enclosure import Unsupported, enclose
from numeric.witnesses.witness import Outcome, Witness
from symbolic.statements.hypotheses import terms_in
from symbolic.statements.sorts import unknown_of
from symbolic.tree import nodes as tree
from symbolic.tree.building import equal
from symbolic.tree.nodes import ONE, TRUE, ZERO, Expr, Indexed, Statistic, Symbol, as_expr
from symbolic.tree.traversal import (
    free_symbols,
    has_node,
    map_children,
    substitute,
    term_name,
    transform,
)

_MAX_TERMS = 1000


class NoTerm(Exception):
    """The formula reaches a term beyond those that the witness lists."""


class Valuation:
    def __init__(self, witness: Witness) -> None:
        self.witness = witness
        self.numbers = {name: as_expr(value) for name, value in witness.values.items()}

    def plain(self, expr: Expr) -> Expr:
        """With values for everything but the random variables."""
        if not has_node(expr, Indexed | tree.Apply):
            return substitute(expr, {**self.numbers, **self.witness.twins})
        named = self._with_named_terms(self._with_calls(expr), {})
        return substitute(named, {**self.numbers, **self.witness.twins})

    def with_numbers(self, expr: Expr) -> Expr:
        return substitute(expr, self.numbers)

    def with_formulas(self, expr: Expr) -> Expr:
        """With numbers and formulas put in, but terms left as they are."""
        return self.with_numbers(self._with_calls(expr))

    def place(self, subscript: Expr) -> int | None:
        subscript = self.with_numbers(subscript)
        return None if free_symbols(subscript) else whole(enclose(subscript))

    def has_begun(self, term: Indexed) -> bool:
        """Whether it, or an earlier term of its sequence, is listed."""
        ends = (self.place(index) or 0 for index in term.indices)
        earlier = product(*(range(self.witness.places.start, end + 1) for end in ends))
        listed = {*self.numbers}.union(*(outcome.values for outcome in self.witness.outcomes))
        return any(term_name(term.base, at) in listed for at in earlier)

    def beginning(self, term: Indexed) -> Expr:
        """The place from which on its sequence is checked."""
        early = map(as_expr, range(self.witness.places.start, 1))
        begun = (k for k in early if self.has_begun(Indexed(term.base, (k,) * len(term.indices))))
        return next(begun, ONE)

    def _with_calls(self, expr: Expr) -> Expr:
        def called(node: Expr) -> Expr:
            if not isinstance(node, Indexed | tree.Apply):
                return node
            if (formula := self.witness.formulas.get(unknown_of(node))) is None:
                return node
            arguments = node.indices if isinstance(node, Indexed) else node.arguments
            if len(arguments) != len(formula.variables):
                raise Unsupported(f"{node} has another number of arguments")
            return substitute(formula.body, dict(zip(formula.variables, arguments, strict=True)))

        return transform(expr, called) if self.witness.formulas else expr

    def _with_named_terms(self, expr: Expr, counts: dict[str, Expr]) -> Expr:
        """Each term as the symbol that the witness knows it by, with sums of terms written out."""
        if isinstance(expr, Symbol):
            return counts.get(expr.name, expr)
        if isinstance(expr, Indexed):
            at = [self.place(self._with_named_terms(index, counts)) for index in expr.indices]
            if any(place not in self.witness.places for place in at):
                raise NoTerm
            return Symbol(term_name(expr.base, at))
        if not isinstance(expr, tree.Binder):
            return map_children(expr, lambda child: self._with_named_terms(child, counts))
        name = expr.variable.name
        if isinstance(expr, tree.Sum | tree.Product) and any(terms_in(expr.body)):
            ends = (self._with_named_terms(end, counts) for end in (expr.lower, expr.upper))
            first, last = map(self.place, ends)
            if first is None or last is None or not -1 <= last - first < _MAX_TERMS:
                raise Unsupported("the range is not whole, runs backwards, or is too long")
            steps = ({**counts, name: as_expr(k)} for k in range(first, last + 1))
            parts = [self._with_named_terms(expr.body, step) for step in steps]
            if isinstance(expr, tree.Sum):
                return tree.Add((ZERO, *parts))
            return tree.Mul((ONE, *parts))
        if any(name in free_symbols(term) for term in terms_in(expr.body)):
            raise Unsupported(f"{name} runs over more terms than can be listed")
        inside = {other: value for other, value in counts.items() if other != name}
        body = self._with_named_terms(expr.body, inside)
        outside = self._with_named_terms_around(expr, counts)
        if isinstance(outside, tree.Derivative) and isinstance(outside.point, Symbol):
            if isinstance(getattr(expr, "point", None), Indexed):  # With j = 2, d/dx_j is d/dx_2.
                body = substitute(body, {name: outside.point})
                return replace(outside, body=body, variable=outside.point)
        elif (
            any(name.startswith(f"{t.base}_") for t in terms_in(expr)) and not name[-1].isdecimal()
        ):
            raise Unsupported(f"{name} is both a term and a bound variable")
        return replace(outside, body=body)

    def _with_named_terms_around(self, binder: tree.Binder, counts: dict[str, Expr]) -> tree.Binder:
        empty = replace(binder, body=ZERO)
        outside = map_children(empty, lambda child: self._with_named_terms(child, counts))
        assert isinstance(outside, tree.Binder)
        return outside

    def at_each_outcome(self, expr: Expr) -> list[Expr]:
        """Of a plain formula. One that does not depend on the outcome comes just once."""
        if not self.witness.outcomes:
            return [expr]
        return list(dict.fromkeys(self._at(expr, outcome) for outcome in self.witness.outcomes))

    def chance(self, event: Expr) -> Expr:
        if not self.witness.outcomes:
            return ONE
        return self._total(ONE, [self._at(event, outcome) for outcome in self.witness.outcomes])

    def _at(self, expr: Expr, outcome: Outcome) -> Expr:
        if isinstance(expr, Symbol):
            return outcome.values.get(expr.name, expr)
        if isinstance(expr, tree.Binder) and expr.variable.name in outcome.values:
            raise Unsupported("a random variable is also bound")
        if not isinstance(expr, Statistic):
            return map_children(expr, lambda child: self._at(child, outcome))
        given = TRUE if expr.given is None else expr.given
        if not isinstance(given, tree.Condition):
            given = equal(given, self._at(given, outcome))
        events = [self._at(given, other) for other in self.witness.outcomes]

        def mean(quantity: Expr) -> Expr:
            return self._total(quantity, events) / self._total(ONE, events)

        x, y = expr.arguments[0], expr.arguments[-1]
        if expr.kind in ("Var", "Cov"):
            return mean(tree.Mul((x, y))) - mean(x) * mean(y)
        return mean(_only_if(x, ONE) if expr.kind == "Pr" else x)

    def _total(self, quantity: Expr, events: list[Expr]) -> Expr:
        """The quantity times the chance, over the outcomes at which the event holds."""
        pairs = zip(self.witness.outcomes, events, strict=True)
        parts = (_only_if(e, tree.Mul((o.chance, self._at(quantity, o)))) for o, e in pairs)
        return tree.Add(tuple(parts))


def _only_if(event: Expr, value: Expr) -> Expr:
    return value if event == TRUE else tree.Piecewise(((value, event), (ZERO, TRUE)))
