"""Assumptions with their quantifiers spelled out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from symbolic.tree.nodes import (
    TRUE,
    Binder,
    Condition,
    Expr,
    Indexed,
    Logic,
    Symbol,
    all_of,
    node_class,
)
from symbolic.tree.traversal import free_symbols, has_node, substitute, walk


@node_class
class ForAll(Binder, Condition):
    """`body` holds for every whole value of `variable`, or for every real one."""

    whole: bool = True

    def __str__(self) -> str:
        return str(Hypothesis.of(self))


@dataclass(frozen=True, slots=True)
class Hypothesis:
    """`fact` holds for all values of the `indices` that meet the `guards`."""

    fact: Expr
    indices: tuple[str, ...] = ()
    guards: tuple[Expr, ...] = ()
    whole: bool = True
    """Whether the indices are whole numbers, as of a sequence, or real, as of a function."""

    @staticmethod
    def of(condition: Expr) -> Hypothesis:
        """The reverse of `closed`."""
        indices, whole = [], True
        while isinstance(condition, ForAll):
            indices.append(condition.variable.name)
            whole, condition = condition.whole, condition.body
        if not indices:
            return Hypothesis(condition)
        assert isinstance(condition, Logic)
        within, fact = condition.operands
        assert isinstance(within, Logic)
        return Hypothesis(fact, tuple(indices), within.operands[1:], whole)

    @property
    def closed(self) -> Expr:
        """As one condition, in which the indices are bound."""
        if not self.indices:
            return self.fact
        condition: Expr = Logic("implies", (Logic("and", (TRUE, *self.guards)), self.fact))
        for name in reversed(self.indices):
            condition = ForAll(condition, Symbol(name), self.whole)
        return condition

    def at(self, values: Sequence[Expr]) -> tuple[Expr, Expr]:
        """Whether these values of the indices are in range, and what the fact says there."""
        chosen = dict(zip(self.indices, values, strict=True))
        return substitute(all_of(*self.guards), chosen), substitute(self.fact, chosen)

    def __str__(self) -> str:
        every = f" for every {', '.join(self.indices)}" * bool(self.indices)
        return f"{self.fact}{every}" + f" with {all_of(*self.guards)}" * bool(self.guards)


def general(facts: Iterable[Expr]) -> tuple[Hypothesis, ...]:
    """Those of the facts that have a quantifier."""
    return tuple(Hypothesis.of(fact) for fact in facts if isinstance(fact, ForAll))


def terms_in(*exprs: Expr) -> Iterator[Indexed]:
    holders = (expr for expr in exprs if has_node(expr, Indexed))
    return (node for expr in holders for node in walk(expr) if isinstance(node, Indexed))


def subscripts_in(*exprs: Expr) -> list[Expr]:
    return list(dict.fromkeys(index for term in terms_in(*exprs) for index in term.indices))


def index_names(fact: Expr) -> frozenset[str]:
    """The free names in its subscripts."""
    used = frozenset().union(*map(free_symbols, subscripts_in(fact)))
    return used & free_symbols(fact) if used else used
