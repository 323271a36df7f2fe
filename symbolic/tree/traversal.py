"""Walking and rebuilding trees. Works for any dataclass that extends `Expr`."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import fields, replace
from functools import cache
from itertools import count
from operator import is_
from typing import Any, TypeVar

from symbolic.tree.nodes import Binder, Expr, Indexed, Symbol, as_fraction, compared_fields

_T = TypeVar("_T")
_SERIALS = count()


@cache
def _layout(kind: Any) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The fields that may hold children, and the others."""
    parts = [n for n in compared_fields(kind) if n != "variable" or not issubclass(kind, Binder)]
    return tuple(parts), tuple(part.name for part in fields(kind) if part.name not in parts)


def once_per_node(function: Callable[[Expr], _T]) -> Callable[[Expr], _T]:
    """Keep the result, which is never None, on the node for as long as that lives."""
    name = f"_known_{next(_SERIALS)}"

    def remembered(expr: Expr) -> _T:
        found: _T | None = getattr(expr, name, None)
        if found is None:
            object.__setattr__(expr, name, found := function(expr))
        return found

    return remembered


def children(expr: Expr) -> list[Expr]:
    """The nodes directly below `expr`, leaving out a binder's own variable."""
    return [*(expr._children or _children(expr))]


def _children(expr: Expr) -> tuple[Expr, ...]:
    if (known := expr._children) is None:
        found: list[Expr] = []
        kind: Any = type(expr)
        for name in _layout(kind)[0]:
            _collect(getattr(expr, name), found)
        object.__setattr__(expr, "_children", known := tuple(found))
    return known


def _collect(part: object, found: list[Expr]) -> None:
    if type(part) is tuple:
        for item in part:
            found.append(item) if isinstance(item, Expr) else _collect(item, found)
    elif isinstance(part, Expr):
        found.append(part)


def walk(expr: Expr) -> Iterator[Expr]:
    """Every node, parents first, left to right."""
    pending = [expr]
    while pending:
        node = pending.pop()
        yield node
        pending += _children(node)[::-1]


def depth(expr: Expr) -> int:
    """How many levels the tree has. Uses no recursion, so it can guard code that does."""
    levels, level = 0, [expr]
    while level:
        levels, level = levels + 1, [child for node in level for child in children(node)]
    return levels


def map_children(expr: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """`expr` with `change` applied to each child; the very same object if none changed."""
    old = _children(expr)
    if not old or all(map(is_, old, new := list(map(change, old)))):
        return expr
    # Several times as quick as `replace`, and every rewriting of a tree comes through here.
    kind: Any = type(expr)
    copy: Expr = object.__new__(kind)
    (parts, others), fresh = _layout(kind), iter(new)
    for name in parts:
        object.__setattr__(copy, name, _refilled(getattr(expr, name), fresh))
    for name in others:
        object.__setattr__(copy, name, getattr(expr, name))
    object.__setattr__(copy, "_children", tuple(new))
    return copy


def _refilled(part: object, fresh: Iterator[Expr]) -> object:
    if type(part) is tuple:
        return tuple([next(fresh) if isinstance(x, Expr) else _refilled(x, fresh) for x in part])
    return next(fresh) if isinstance(part, Expr) else part


def transform(expr: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """Apply `change` to every node, children first. Pays no heed to bound variables."""
    return change(map_children(expr, lambda child: transform(child, change)))


@once_per_node
def free_symbols(expr: Expr) -> frozenset[str]:
    parts = list(map(free_symbols, _children(expr)))
    if isinstance(expr, Binder):
        parts[0] -= {expr.variable.name}
    return frozenset([expr.name] if isinstance(expr, Symbol) else []).union(*parts)


@once_per_node
def _kinds(expr: Expr) -> frozenset[type]:
    return frozenset([type(expr)]).union(*map(_kinds, _children(expr)))


def has_node(expr: Expr, *kinds: Any) -> bool:
    """Whether some node is of one of these classes, or unions of them."""
    return any(issubclass(kind, kinds) for kind in _kinds(expr))


def fresh_symbol(stem: str, taken: Iterable[str]) -> Symbol:
    used = set(taken)
    names = (f"{stem}{number or ''}" for number in count())
    return Symbol(next(name for name in names if name not in used))


def term_name(base: str, indices: Iterable[object]) -> str:
    """What a sequence's term at known indices is called in points and witnesses: x_2, a_1_3."""
    return "_".join([base, *map(str, indices)])


def substitute(expr: Expr, values: Mapping[str, Expr]) -> Expr:
    """Replace free symbols all at once, renaming a bound variable that would capture one."""
    if isinstance(expr, Symbol):
        return values.get(expr.name, expr)
    if isinstance(expr, Binder):
        return _substitute_in_binder(expr, values)
    new = map_children(expr, lambda child: substitute(child, values))
    if isinstance(new, Indexed):
        return values.get(term_name(new.base, map(as_fraction, new.indices)), new)
    return new


def _substitute_in_binder(expr: Binder, values: Mapping[str, Expr]) -> Expr:
    variable, used = expr.variable, free_symbols(expr.body)
    sequences = tuple(f"{node.base}_" for node in walk(expr.body) if isinstance(node, Indexed))
    inside = {
        name: value
        for name, value in values.items()
        if name != variable.name and (name in used or name.startswith(sequences))
    }
    arriving = frozenset().union(*map(free_symbols, inside.values()))
    if variable.name in arriving:
        inside[expr.variable.name] = variable = fresh_symbol(variable.name, arriving | used)
    outside = map_children(replace(expr, body=Expr()), lambda child: substitute(child, values))
    assert isinstance(outside, Binder)
    return replace(outside, body=substitute(expr.body, inside), variable=variable)
