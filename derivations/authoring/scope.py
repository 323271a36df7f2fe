"""What a derivation has declared so far, and so what its formulas mean."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice

from derivations.blocks import Text
from derivations.formulas import Formula, read, read_condition
from numeric.enclosure import Diverges, Undefined, Unsupported, enclose
from symbolic.assumptions import Assumptions
from symbolic.errors import InvalidInput
from symbolic.notation.traversal import (
    depth,
    free_symbols,
    map_children,
    substitute,
    term_name,
    walk,
)
from symbolic.notation.tree import (
    ONE,
    ZERO,
    Add,
    Apply,
    Binder,
    Condition,
    Expr,
    Indexed,
    Mul,
    Product,
    Statistic,
    Sum,
    Symbol,
    as_expr,
)

MAX_NODES = 100_000
MAX_DEPTH = 150
MAX_TERMS = 10_000

_INLINE_MATHS = re.compile(r"(?<!\\)\$(.*?)(?<!\\)\$", re.DOTALL)


@dataclass(frozen=True)
class Meaning:
    arguments: tuple[str, ...]
    value: Expr


class Scope:
    def __init__(self) -> None:
        self.assumptions = Assumptions()
        self.functions: set[str] = set()
        self.parameters: set[str] = set()
        self.meanings: dict[str, Meaning] = {}

    def read(self, formula: Formula) -> Expr:
        return read(formula, self.functions)

    def read_condition(self, formula: Formula) -> Expr:
        return read_condition(formula, self.functions)

    def read_quantity(self, formula: Formula) -> Expr:
        quantity = self.read(formula)
        if isinstance(quantity, Condition):
            raise InvalidInput(f"expected a quantity, not the condition {quantity}")
        return quantity

    def read_text(self, text: str) -> Text:
        r"""Prose with `$maths$` in it. `\$` is a dollar sign."""
        if not isinstance(text, str):
            raise InvalidInput(f"expected text, not {text!r}")
        parts = _INLINE_MATHS.split(" ".join(text.split()))
        pieces = (
            self.read(part) if position % 2 else part.replace("\\$", "$")
            for position, part in enumerate(parts)
        )
        return tuple(piece for piece in pieces if piece != "")

    def define(self, name: Expr, value: Expr) -> None:
        meaning = self.expand(value, frozenset(map(str, _notation(name)[1])))
        key, slots = _notation(name, free_symbols(meaning))
        arguments = tuple(slot.name for slot in slots if isinstance(slot, Symbol))
        if not key:
            raise InvalidInput(f"only a name such as r, x_i, f(x) or E(S_i) can be defined: {name}")
        if len(set(arguments)) != len(slots):
            raise InvalidInput(f"the arguments of {name} must be different names")
        if key in self.meanings:
            raise InvalidInput(f"{name} is already defined")
        if key in free_symbols(meaning) - set(arguments) or any(
            _notation(node)[0] == key for node in walk(meaning) if not isinstance(node, Symbol)
        ):
            raise InvalidInput(f"{name} is defined in terms of itself")
        self.meanings[key] = Meaning(arguments, meaning)

    def expand(self, expr: Expr, bound: frozenset[str] = frozenset()) -> Expr:
        """Write out the definitions. As on paper, argmin over p of L binds the p inside L."""
        expanded = self._expanded(expr, bound)
        if any(True for _ in islice(walk(expanded), MAX_NODES, None)):
            raise InvalidInput(f"written out, this has more than {MAX_NODES:,} parts")
        if depth(expanded) > MAX_DEPTH:
            raise InvalidInput(f"written out, this is more than {MAX_DEPTH} levels deep")
        return expanded

    def _expanded(self, expr: Expr, bound: frozenset[str]) -> Expr:
        if isinstance(expr, Symbol) and expr.name in bound:
            return expr
        expr = self._with_named_terms(expr)
        for key, slots in (_notation(expr), _notation(expr, None)):
            if known := self.meanings.get(key):
                if len(known.arguments) != len(slots):
                    raise InvalidInput(f"{key} takes {len(known.arguments)} argument(s): {expr}")
                given = (self._expanded(slot, bound) for slot in slots)
                return substitute(known.value, dict(zip(known.arguments, given, strict=True)))
        if not isinstance(expr, Binder):
            return map_children(expr, lambda part: self._expanded(part, bound))
        body, inner = expr.body, bound | {expr.variable.name}
        return map_children(
            expr, lambda part: self._expanded(part, inner if part is body else bound)
        )

    def _with_named_terms(self, expr: Expr) -> Expr:
        """Where x_1, x_2, … have values of their own, x_i under a sum must come to mean those."""
        if isinstance(expr, Indexed):
            at = [_whole(index) for index in expr.indices]
            name = term_name(expr.base, at)
            if name in self.meanings or name in self.parameters:
                return Symbol(name)
            if None in at and self._has_terms(expr.base, self.meanings):
                raise InvalidInput(f"{expr} needs a known index: its terms are defined one by one")
        if isinstance(expr, Sum | Product):
            lower, upper = _whole(expr.lower), _whole(expr.upper)
            bases = {node.base for node in walk(expr.body) if isinstance(node, Indexed)}
            named = any(self._has_terms(b, [*self.meanings, *self.parameters]) for b in bases)
            if named and lower is not None and upper is not None and 0 <= upper - lower < MAX_TERMS:
                counts = ({expr.variable.name: as_expr(k)} for k in range(lower, upper + 1))
                terms = tuple(substitute(expr.body, count) for count in counts)
                return Add((ZERO, *terms)) if isinstance(expr, Sum) else Mul((ONE, *terms))
        return expr

    @staticmethod
    def _has_terms(base: str, names: Iterable[str]) -> bool:
        return any(re.fullmatch(rf"{re.escape(base)}(_\d+)+", name) for name in names)


def _whole(expr: Expr) -> int | None:
    try:
        value = None if free_symbols(expr) else enclose(expr)
    except (Diverges, Undefined, Unsupported):
        return None
    return int(value) if isinstance(value, Fraction) and value.denominator == 1 else None


def _notation(expr: Expr, indices: Collection[str] | None = ()) -> tuple[str, tuple[Expr, ...]]:
    """What a name is filed under, and its arguments: f(x) gives f and x; E(S_i), E(S[]) and i.

    A subscript counts as an argument if it is among `indices`, or if that is None.
    """
    match expr:
        case Symbol(name):
            base, _, index = name.rpartition("_")
            if base and index and (indices is None or index in indices):
                return f"{base}[]", (as_expr(int(index)) if index.isdecimal() else Symbol(index),)
            return name, ()
        case Indexed(base, slots):
            return f"{base}[]", slots
        case Apply(function, slots):
            return function, slots
        case Statistic(kind, (inner,), None):
            key, slots = _notation(inner, indices)
            return key and f"{kind}({key})", slots
    return "", ()


def listed(formulas: Formula | Iterable[Formula]) -> list[Formula]:
    """One formula or several, as a list."""
    return list(formulas) if isinstance(formulas, list | tuple | set) else [formulas]
