"""What kind of thing each unknown of a claim stands for."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, TypeAlias

from symbolic.tree.nodes import Apply, Expr, Indexed, Symbol
from symbolic.tree.traversal import free_symbols, walk

NAMES: TypeAlias = Symbol | Indexed | Apply
"""The nodes that stand for an unknown."""


class Form(StrEnum):
    SINGLE = "single"
    SEQUENCE = "sequence"
    FUNCTION = "function"


class Unknown(NamedTuple):
    """One letter may name three unknowns, as in x, x_i and x(t)."""

    name: str
    form: Form = Form.SINGLE


class Values(StrEnum):
    REAL = "real"
    WHOLE = "whole"
    COMPLEX = "complex"
    EVENT = "event"


@dataclass(frozen=True, slots=True)
class Sort:
    """The sort of a single unknown, of a sequence's terms, or of a function's values."""

    values: Values = Values.REAL
    shape: tuple[Expr, Expr] | None = None
    """Rows and columns, for a vector or a matrix."""
    is_random: bool = False


def unknown_of(node: Symbol | Indexed | Apply) -> Unknown:
    if isinstance(node, Symbol):
        return Unknown(node.name)
    if isinstance(node, Indexed):
        return Unknown(node.base, Form.SEQUENCE)
    return Unknown(node.function, Form.FUNCTION)


def unknowns_in(expr: Expr) -> frozenset[Unknown]:
    others = (unknown_of(node) for node in walk(expr) if isinstance(node, Indexed | Apply))
    return frozenset([*map(Unknown, free_symbols(expr)), *others])
