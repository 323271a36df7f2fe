"""What a proof method takes and gives."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeAlias

from symbolic.statements.assumptions import Assumptions
from symbolic.tree.nodes import Expr, Symbol, all_of
from symbolic.tree.traversal import fresh_symbol, walk


@dataclass(frozen=True, slots=True)
class Goal:
    """`statement` is defined, real and true at every point that meets the assumptions.

    The kernel adds a claim's own domain conditions to the assumptions of the first goal, so
    methods may rely on the statement that they are given being defined. That does not cover the
    existence of a series, integral, limit or derivative in it: a method must show that.
    """

    statement: Expr
    assumptions: Assumptions

    def instead(self, statement: Expr, *extra: Expr, integers: Iterable[str] = ()) -> Goal:
        """Another statement, under these assumptions and the `extra` ones."""
        return Goal(statement, self.assumptions.given(*extra, integers=integers))

    def fresh(self, stem: str) -> Symbol:
        """A symbol about which the goal says nothing."""
        nodes = walk(all_of(self.statement, *self.assumptions.facts))
        taken = {node.name for node in nodes if isinstance(node, Symbol)}
        return fresh_symbol(stem, taken | self.assumptions.integers)


@dataclass(frozen=True, slots=True)
class Reduction:
    """If all the subgoals hold then so does the goal. With none, the method has settled it."""

    method: str
    subgoals: tuple[Goal, ...] = ()
    final: bool = False
    """Whether nothing is lost by it, so that if it fails no other way is worth trying."""


Oracle: TypeAlias = Callable[[Goal], bool]
"""Whether the kernel can prove a side condition quickly. False means "not shown"."""

Rule: TypeAlias = Callable[[Goal, Oracle], Iterable[Reduction]]
"""Yields the ways that it has to reduce a goal, best first."""
