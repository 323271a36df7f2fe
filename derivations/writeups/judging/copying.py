"""Most slips are made in copying, so what was meant often stands nearby. These are the edits that
make a part of a formula read as it does there."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from derivations.writeups.judging.cores import put, sites
from derivations.writeups.model.rewrites import outline
from derivations.writeups.shapes import size
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr
from symbolic.tree.sort_nodes import Transpose
from symbolic.tree.traversal import children, once_per_node, walk

_LEAST_SUPPORT, _LARGEST_PART, _MOST_FILLERS = 3, 24, 6
_WRAPPERS: dict[type, str] = {
    tree.Neg: "sign",
    tree.Pow: "power",
    tree.Add: "term",
    tree.Mul: "factor",
    tree.Div: "factor",
    Transpose: "order",
}
_SPELLINGS = {tree.Apply, tree.Indexed}, {tree.Apply, tree.Call}
"""Of one thing, as x(0) and x_0 are."""
_NAMES = tree.Symbol, tree.Indexed, tree.Constant


class Copy(NamedTuple):
    kind: str
    old: Expr
    new: Expr
    edited: Expr
    support: int
    """The size of the largest part around the edit that stands nearby, less what it adds."""


def slip_between(old: Expr, new: Expr) -> str | None:
    """The kind of slip by which one becomes the other, at their tops."""
    smaller, larger = sorted((old, new), key=size)
    few, many = children(smaller), children(larger)
    if size(larger) - size(smaller) > _LARGEST_PART or old == new:
        return None
    is_part = isinstance(larger, tree.Add | tree.Mul) and type(smaller) is type(larger)
    inside = many[:1] if isinstance(larger, tree.Binder) else many
    if smaller in inside or (is_part and len(many) == len(few) + 1 and {*few} <= {*many}):
        rest = [x for x in many if x != smaller and not (is_part and x in few)]
        kind = _WRAPPERS.get(type(larger), "function")
        if len(rest) == 1 and (number := tree.as_fraction(rest[0])) is not None:
            return {"factor": "number", "term": "count" if abs(number) == 1 else kind}.get(
                kind, kind
            )
        return kind
    if isinstance(old, tree.Number) and isinstance(new, tree.Number):
        return "any number"
    if isinstance(old, (*_NAMES, tree.Number)) and isinstance(new, (*_NAMES, tree.Number)):
        return "letter"
    if few and few == many:
        if {type(old), type(new)} in _SPELLINGS:
            return None
        is_named = isinstance(old, tree.Apply | tree.Binder) and type(old) is type(new)
        return "letter" if is_named else "function" if type(old) is type(new) else "operator"
    if isinstance(old, tree.Add | tree.Div) and type(old) is type(new) and len(few) == 2:
        turned = [-few[1], -few[0]] if isinstance(old, tree.Add) else few[::-1]
        if [*map(_without_two_signs, turned)] in (many, many[::-1]):
            return "sign" if isinstance(old, tree.Add) else "power"
    return None


def _without_two_signs(node: Expr) -> Expr:
    match node:
        case tree.Neg(tree.Neg(operand)):
            return operand
    return node


def _holes(node: Expr) -> Iterator[tuple[Hashable, Expr]]:
    """Each child, by what stands around it."""
    parts = children(node)
    if isinstance(node, tree.Add | tree.Mul):
        total, kind = sum(map(hash, parts)), type(node).__name__
        yield from (((kind, total - hash(part)), part) for part in parts)
    elif 0 < len(parts) <= _LARGEST_PART:
        frame = outline(node)
        yield from (((frame, k, *parts[:k], *parts[k + 1 :]), x) for k, x in enumerate(parts))


def _likenesses(node: Expr) -> Iterator[Hashable]:
    """What it has in common with anything that is one slip away, if that is enough to go by."""
    parts = children(node)
    if size(node) >= _LEAST_SUPPORT:
        yield from (node, (*parts,))
        yield from (part for part in parts if size(part) >= _LEAST_SUPPORT)
    if isinstance(node, tree.Add | tree.Mul):
        total = sum(map(hash, parts))
        yield type(node).__name__, total
        yield from ((type(node).__name__, total - hash(part)) for part in parts if len(parts) > 2)


@once_per_node
def _index(side: Expr) -> dict[Hashable, list[Expr]]:
    found = defaultdict[Hashable, list[Expr]](list)
    for node in dict.fromkeys(walk(side)):
        for key, part in (*_holes(node), *((key, node) for key in _likenesses(node))):
            found[key].append(part)
    return dict(found)


@once_per_node
def _parts(side: Expr) -> frozenset[Expr]:
    return frozenset(walk(side))


def support(side: Expr, instead_of: Expr, nearby: Sequence[Expr]) -> int:
    """The size of the largest part that stands nearby, of those that the other form lacks."""
    own = _parts(side) - _parts(instead_of)
    return max((size(part) for other in nearby for part in own & _parts(other)), default=0)


def copies(side: Expr, nearby: Sequence[Expr]) -> list[Copy]:
    """The best supported first. One that only breaks up a longer likeness is left out."""
    own = _index(side)
    fillers = defaultdict[Hashable, dict[Expr, None]](dict)
    for index in map(_index, nearby):
        for key in own.keys() & index.keys():
            fillers[key] |= dict.fromkeys(index[key])
    found: dict[Expr, Copy] = {}
    for parent, node, path in sites(side, side, ()) if fillers else ():
        keys = [(key, size(node)) for key in _likenesses(node)]
        if path and size(parent) >= _LEAST_SUPPORT - isinstance(parent, tree.Indexed):
            keys += [(key, size(parent)) for key, part in _holes(parent) if part is node]
        for key, shared in keys:
            for new in [*fillers.get(key, ())][:_MOST_FILLERS]:
                if (kind := slip_between(node, new)) and (edited := put(path, new)) not in found:
                    backed = max(support(edited, side, nearby), shared - size(node) + 1)
                    around = backed - max(size(new) - size(node), 0)
                    if around >= _LEAST_SUPPORT and backed > support(side, edited, nearby):
                        found[edited] = Copy(kind, node, new, edited, around)
    return sorted(found.values(), key=lambda copy: -copy.support)
