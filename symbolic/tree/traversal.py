"""Walking and rebuilding trees. Works for any dataclass that extends `Expr`."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import fields, replace
from functools import cache
from itertools import count
from operator import attrgetter, is_
from typing import Any, TypeVar

from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Binder, Expr, Indexed, Symbol, as_fraction, compared_fields

_T = TypeVar("_T")
_SERIALS, _NO_NAMES = count(), frozenset[str]()

# Most nodes are of these kinds, and every rewriting of a tree takes them apart and makes them anew.
_PARTS: dict[Any, Any] = {
    tree.Add: vars(tree.Add)["terms"],
    tree.Mul: vars(tree.Mul)["factors"],
    tree.Div: property(attrgetter("numerator", "denominator")),
    tree.Pow: property(attrgetter("base", "exponent")),
    tree.Relation: property(attrgetter("left", "right")),
    tree.Neg: property(lambda node: (node.operand,)),
    tree.Indexed: vars(tree.Indexed)["indices"],
    **{kind: vars(kind)["arguments"] for kind in (tree.Call, tree.Apply)},
    **dict.fromkeys([tree.Number, tree.Symbol, tree.Constant], ()),
}
_ANEW: dict[type, Callable[[Any, tuple[Expr, ...]], Any]] = {
    tree.Add: lambda old, parts: tree.Add(parts),
    tree.Mul: lambda old, parts: tree.Mul(parts, signs=old.signs),
    tree.Div: lambda old, parts: tree.Div(*parts, slash=old.slash),
    tree.Pow: lambda old, parts: tree.Pow(*parts),
    tree.Relation: lambda old, parts: tree.Relation(
        old.operator, *parts, convention=old.convention
    ),
    tree.Indexed: lambda old, parts: tree.Indexed(old.base, parts),
    tree.Neg: lambda old, parts: tree.Neg(*parts),
    tree.Call: lambda old, parts: tree.Call(old.function, parts),
    tree.Apply: lambda old, parts: tree.Apply(old.function, parts, scripts=old.scripts),
}


@cache
def _layout(kind: Any) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The fields that may hold children, and the others."""
    parts = [n for n in compared_fields(kind) if n != "variable" or not issubclass(kind, Binder)]
    return tuple(parts), tuple(part.name for part in fields(kind) if part.name not in parts)


def once_per_node(function: Callable[[Expr], _T]) -> Callable[[Expr], _T]:
    """Keep the result on the node for as long as that lives. Asking again runs no Python."""
    _keep_as(name := f"_known_{next(_SERIALS)}", function)
    return attrgetter(name)


def _keep_as(name: str, function: Callable[[Expr], object]) -> None:
    class UntilKnown:
        def __get__(self, expr: Expr | None, kind: object = None) -> Any:
            if expr is None:
                return self
            setattr(expr, name, found := function(expr))
            return found

    setattr(Expr, name, UntilKnown())


def children(expr: Expr) -> list[Expr]:
    """The nodes directly below `expr`, leaving out a binder's own variable."""
    return [*expr.below]


def _other_parts(expr: Expr) -> tuple[Expr, ...]:
    found: list[Expr] = []
    kind: Any = type(expr)
    for name in _layout(kind)[0]:
        _collect(getattr(expr, name), found)
    return tuple(found)


_keep_as("below", _other_parts)
for _kind, _parts in _PARTS.items():
    _kind.below = _parts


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
        pending += node.below[::-1]


def depth(expr: Expr) -> int:
    """How many levels the tree has. Uses no recursion, so it can guard code that does."""
    levels, level = 0, [expr]
    while level:
        levels, level = levels + 1, [child for node in level for child in children(node)]
    return levels


def map_children(expr: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """`expr` with `change` applied to each child; the very same object if none changed."""
    old = expr.below
    if not old or all(map(is_, old, new := tuple(map(change, old)))):
        return expr
    return with_children(expr, new)


def with_children(expr: Expr, new: tuple[Expr, ...]) -> Expr:
    """Written as `expr` was."""
    kind: Any = type(expr)
    if anew := _ANEW.get(kind):
        copy = anew(expr, new)
        copy.brackets, copy.span = expr.brackets, expr.span
    else:
        copy, (parts, others), fresh = object.__new__(kind), _layout(kind), iter(new)
        for name in parts:
            setattr(copy, name, _refilled(getattr(expr, name), fresh))
        for name in others:
            setattr(copy, name, getattr(expr, name))
    return copy  # type: ignore[no-any-return]


def _refilled(part: object, fresh: Iterator[Expr]) -> object:
    if type(part) is tuple:
        return tuple([next(fresh) if isinstance(x, Expr) else _refilled(x, fresh) for x in part])
    return next(fresh) if isinstance(part, Expr) else part


def transform(expr: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """Apply `change` to every node, children first. Pays no heed to bound variables."""
    old = expr.below
    if old and not all(map(is_, old, new := [transform(child, change) for child in old])):
        expr = with_children(expr, tuple(new))
    return change(expr)


@once_per_node
def free_symbols(expr: Expr) -> frozenset[str]:
    if isinstance(expr, Symbol):
        return frozenset([expr.name])
    parts = list(map(free_symbols, expr.below))
    if isinstance(expr, Binder):
        parts[0] -= {expr.variable.name}
    return parts[0] if len(parts) == 1 else _NO_NAMES.union(*parts)


@once_per_node
def _kinds(expr: Expr) -> frozenset[type]:
    return frozenset([type(expr)]).union(*map(_kinds, expr.below))


def has_node(expr: Expr, *kinds: Any) -> bool:
    """Whether some node is of one of these classes, or unions of them."""
    return any(issubclass(kind, kinds) for kind in _kinds(expr))


def fresh_symbol(stem: str, taken: Iterable[str]) -> Symbol:
    """Nor is it a subscript of a taken name, since a sum over i would make c_i vary."""
    used = set(taken)
    subscripts = [part for name in used if "_" in name for part in name.split("_")[1:]]
    used.update(subscripts, *(part for part in subscripts if len(part) == 2))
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
