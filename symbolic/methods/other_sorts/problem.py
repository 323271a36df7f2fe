"""A claim on its way down to the real numbers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

from symbolic.algebra import forms
from symbolic.statements.assumptions import Assumptions, conjuncts
from symbolic.statements.declarations import is_beyond_reals
from symbolic.statements.domain import conditions_of
from symbolic.statements.goal import Goal
from symbolic.statements.implicit_sorts import moving_names
from symbolic.statements.randomness import is_about_chance
from symbolic.statements.sorts import Sort, Unknown, Values, unknowns_in
from symbolic.tree import nodes as tree
from symbolic.tree import sort_nodes as sorts
from symbolic.tree.nodes import Expr, Property, Symbol
from symbolic.tree.traversal import has_node, map_children, substitute, walk

_OF_REALS = (Values.REAL, Values.WHOLE)


@dataclass(frozen=True)
class Problem:
    """`claim` holds wherever it is defined and the `facts` hold. Dropping a fact is always safe."""

    claim: Expr
    facts: tuple[Expr, ...]
    sorts: Mapping[Unknown, Sort]
    """In place of declarations. An unknown that is not listed is one real number."""

    def instead(self, claim: Expr, *extra: Expr) -> Problem:
        facts = (*self.facts, *(part for fact in extra for part in conjuncts(fact)))
        return replace(self, claim=claim, facts=tuple(dict.fromkeys(facts)))

    def declaring(self, sort: Sort, names: Iterable[str]) -> Problem:
        return replace(self, sorts={**self.sorts, **dict.fromkeys(map(Unknown, names), sort)})

    @property
    def integers(self) -> frozenset[str]:
        return frozenset(u.name for u, sort in self.sorts.items() if sort.values == Values.WHOLE)

    @property
    def random(self) -> frozenset[str]:
        return frozenset(unknown.name for unknown, sort in self.sorts.items() if sort.is_random)

    def sorts_in(self, expr: Expr) -> list[Sort]:
        """x[i] may also be an entry of x."""
        unknowns = {u for own in unknowns_in(expr) for u in (own, Unknown(own.name))}
        unknowns |= set(map(Unknown, moving_names(expr)))
        return [self.sorts[unknown] for unknown in unknowns if unknown in self.sorts]

    def is_complex(self, expr: Expr) -> bool:
        """Then its functions take their principal values."""
        return any(sort.values == Values.COMPLEX for sort in self.sorts_in(expr)) or any(
            node == sorts.IMAGINARY_UNIT or getattr(node, "function", "") in sorts.COMPLEX_PARTS
            for node in walk(expr)
        )

    def is_real(self, expr: Expr) -> bool:
        return not is_beyond_reals(expr) and all(
            sort.values in _OF_REALS and not sort.shape for sort in self.sorts_in(expr)
        )

    @property
    def real_assumptions(self) -> Assumptions:
        facts = list(filter(self.is_real, self.facts))
        if is_about_chance(self.claim, *facts):
            facts.append(Property("random", tuple(map(Symbol, sorted(self.random)))))
        return Assumptions().given(*facts, integers=self.integers)

    def real_goal(self) -> Goal:
        """For a claim that is real as it stands, and is to hold where it is defined."""
        needs = conditions_of(self.claim, self.integers)
        return Goal(self.claim, self.real_assumptions.given(*needs))


def by_field_laws(expr: Expr) -> Expr:
    """Simplified with I and every function left unread, so that it is right for complex values."""
    hidden: dict[str, Expr] = {}

    def plain(node: Expr) -> Expr:
        is_whole_power = (
            isinstance(node, tree.Pow) and (tree.as_fraction(node.exponent) or 0.5) % 1 == 0
        )
        if is_whole_power or isinstance(
            node, tree.Number | Symbol | tree.Add | tree.Neg | tree.Mul | tree.Div
        ):
            return map_children(node, plain)
        hidden[name := f"#{node}"] = node
        return Symbol(name)

    return substitute(forms.simplify(plain(expr)), hidden)


def is_plain_fact(fact: Expr) -> bool:
    """Whether all its parts are defined if it holds."""
    return isinstance(fact, tree.Relation | Property) and not has_node(fact, tree.Piecewise)


class Step(NamedTuple):
    """If all the parts hold then so does the problem. A `Goal` is real, and must be defined."""

    method: str
    parts: tuple[Problem | Goal, ...] = ()


Prover: TypeAlias = Callable[[Problem], bool]
"""Whether a side condition of any sort can be proved quickly."""
