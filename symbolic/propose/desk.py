"""Where SymPy works on one part of a formula, knowing what is assumed there."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import sympy

from symbolic.algebra.presentation import tidy
from symbolic.budget import OutOfTime
from symbolic.calculus.resolver import Resolver
from symbolic.calculus.setting import Setting
from symbolic.errors import InvalidInput, Unsupported
from symbolic.propose.bridge import Naming, exported, imported, real_naming
from symbolic.propose.interruption import bounded
from symbolic.statements.domain import is_infinite
from symbolic.tree import nodes as tree
from symbolic.tree.building import plus
from symbolic.tree.nodes import Apply, Binder, Expr, Neg, Symbol
from symbolic.tree.traversal import (
    free_symbols,
    fresh_symbol,
    has_node,
    map_children,
    substitute,
    transform,
    walk,
)

_T = TypeVar("_T")
_MASK = "~"
_UNFINISHED = (sympy.Integral, sympy.Sum, sympy.Product, sympy.Limit, sympy.AccumBounds)


class Move(NamedTuple):
    """A proposal for the next line. The reason may have maths between dollar signs, and after a
    colon some detail that is left out where there is no room."""

    line: Expr
    reason: str


@dataclass(frozen=True)
class Desk:
    resolver: Resolver
    setting: Setting
    subject: Expr
    """What the whole working is about."""
    stage: int = 0
    """How many lines have been written."""
    spells_out: bool = False
    """Whether to write a line that is usually skipped, because it would be the only working."""
    _masked: list[Expr] = field(default_factory=list)

    @cached_property
    def naming(self) -> Naming:
        return replace(real_naming(self.setting.assumptions), otherwise=self._stand_in)

    def given(self, *conditions: Expr) -> Desk:
        return replace(self, setting=self.setting.given(*conditions))

    def within(self, binder: Binder) -> Desk:
        """For the body, in which the variable lies in its range."""
        x, known = binder.variable, self.setting.assumptions
        if isinstance(binder, tree.Derivative):
            return self
        facts = tuple(
            fact
            for fact in known.facts
            if x.name not in free_symbols(fact) or has_node(fact, tree.Indexed)
        )
        inside = replace(
            self.setting,
            assumptions=replace(known, facts=facts, integers=known.integers - {x.name}),
        )
        match binder:
            case tree.Sum() | tree.Product():
                inside = inside.counting(x, binder.lower, binder.upper)
            case tree.Integral() | tree.Optimum():
                ends = binder.lower, binder.upper
                is_finite = not any(map(is_infinite, ends))
                if (
                    ends[0] == tree.INFINITY
                    or ends[1] == -tree.INFINITY
                    or (is_finite and self.setting.plainly(ends[0] > ends[1]))
                ):
                    ends = ends[::-1]
                inside = inside.between(x, *ends)
            case tree.Limit(point=point) if is_infinite(point):
                inside = inside.given(x > 1 if point == tree.INFINITY else x < -1)
            case tree.Limit(point=point, side="+" | "-" as side):
                inside = inside.given(x > point if side == "+" else x < point)
        return replace(self, setting=inside)

    def is_about(self, kind: type[Expr]) -> bool:
        """Whether the reader asked about this kind of thing, and so wants it in detail."""
        return has_node(self.subject, kind)

    def unused(self, letters: str, *beside: Expr) -> Symbol:
        """A name for a new variable: the first of these letters that is free."""
        nodes = [
            node
            for part in (self.subject, *beside, *self.setting.assumptions.facts)
            for node in walk(part)
        ]
        taken = {node.name for node in nodes if isinstance(node, Symbol)}
        taken |= {node.base for node in nodes if isinstance(node, tree.Indexed)}
        taken |= self.setting.assumptions.integers
        free = [letter for letter in letters if letter not in taken]
        return (
            Symbol(free[0]) if free else fresh_symbol(f"{letters[0]}_", [f"{letters[0]}_", *taken])
        )

    def out(self, expr: Expr, *, whole: bool = False) -> Any:
        """To SymPy. Unless `whole`, it sees each sum, integral or the like as an unknown."""
        return exported(expr if whole else self._without_open_parts(expr), self.naming)

    def back(self, result: Any) -> Expr:
        """From SymPy, in the shape that SymPy gave it."""
        try:
            return transform(imported(sympy.sympify(result, strict=True)), self._unmasked)
        except (InvalidInput, sympy.SympifyError) as error:
            raise Unsupported(str(error)) from None

    def neat(self, result: Any) -> Expr:
        """From SymPy, as short as tidying makes it."""
        return self.tidy(self.back(result))

    def termwise(self, result: Any) -> Expr:
        """From SymPy, with each term tidied but none merged."""
        found = self.back(result)
        return (
            added(map(self.tidy, found.terms)) if isinstance(found, tree.Add) else self.tidy(found)
        )

    def tidy(self, expr: Expr) -> Expr:
        return tidy(expr, self.setting.assumptions)

    @staticmethod
    def ask(function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        """SymPy's finished answer, for general values of the parameters."""
        answer = bounded(function, *arguments, **options)
        if isinstance(answer, sympy.Basic):
            answer = answer.replace(sympy.Piecewise, _general_branch)
            if answer.has(sympy.nan, sympy.zoo, *_UNFINISHED):
                raise Unsupported("SymPy found no answer")
        return answer

    def _without_open_parts(self, expr: Expr) -> Expr:
        if isinstance(expr, Binder | tree.Statistic) or _is_slow(expr):
            return self._mask(expr)
        return map_children(expr, self._without_open_parts)

    def _stand_in(self, node: Expr) -> Any:
        return exported(self._mask(node), self.naming)

    def _mask(self, node: Expr) -> Expr:
        if node not in self._masked:
            self._masked.append(node)
        arguments = tuple(map(Symbol, sorted(free_symbols(node))))
        return Apply(f"{_MASK}{self._masked.index(node)}", (*arguments, tree.ZERO))

    def _unmasked(self, node: Expr) -> Expr:
        if isinstance(node, Apply) and node.function.startswith(_MASK):
            hidden = self._masked[int(node.function[1:])]
            return substitute(
                hidden, dict(zip(sorted(free_symbols(hidden)), node.arguments, strict=False))
            )
        match node:
            case tree.Add((tree.Mul() as change, tree.ONE)) if len(free_symbols(change)) > 1:
                return tree.Add((tree.ONE, change))  # As a rate of growth is written.
        return _positive_first(node)


def _is_slow(expr: Expr) -> bool:
    """SymPy compares every two arguments of a maximum, each time that it builds one."""
    return (
        isinstance(expr, tree.Call) and expr.function in ("Max", "Min") and len(expr.arguments) > 2
    )


def added(terms: Iterable[Expr]) -> Expr:
    """Their sum, which starts with a positive term if there is one."""
    return _positive_first(plus(*terms))


def _positive_first(node: Expr) -> Expr:
    if isinstance(node, tree.Add) and isinstance(node.terms[0], Neg):
        return tree.Add(tuple(sorted(node.terms, key=lambda term: isinstance(term, Neg))))
    return node


def _general_branch(*branches: Any) -> Any:
    usable = [
        v for v, when in branches if not isinstance(when, sympy.Eq) and not v.has(*_UNFINISHED)
    ]
    return usable[0] if usable else sympy.nan


def tried(*sources: Callable[[], Iterable[_T]]) -> Iterator[_T]:
    """What each source proposes, until it fails. SymPy may fail in any way at all."""
    for source in sources:
        try:
            yield from source()
        except OutOfTime:
            raise
        except Exception:
            continue
