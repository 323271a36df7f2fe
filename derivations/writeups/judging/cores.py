"""Where two sides differ, once all that they share is set aside. If those parts are equal, so are
the sides."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from derivations.writeups.model.rewrites import outline
from symbolic.tree import nodes as tree
from symbolic.tree.building import PI
from symbolic.tree.latex_nodes import Operation, Phrase
from symbolic.tree.nodes import Expr, Relation
from symbolic.tree.sort_nodes import Order
from symbolic.tree.traversal import children, map_children

Path = tuple[tuple[Expr, int], ...]
"""The way down to a node: each node above it, with the place of the next."""
Key = Callable[[Expr], Hashable]
"""The same for parts that are taken to be equal."""
_Put = Callable[[Expr], Expr]
_AROUND = tree.Neg, tree.Div, tree.Call, tree.Binder, tree.Statistic, Operation


class Core(NamedTuple):
    link: Relation
    ways_out: tuple[tuple[_Put, _Put], ...]
    """For each layer that was set aside, how to put a part back into either side."""

    def restored(self, edited: Relation) -> Relation:
        left, right = edited.left, edited.right
        for put_left, put_right in reversed(self.ways_out):
            left, right = put_left(left), put_right(right)
        return Relation(edited.operator, left, right)


def core_of(link: Relation, key: Key = lambda part: part) -> Core:
    left, right, ways_out = link.left, link.right, []
    while link.operator == "==" and (inner := _one_layer_in(left, right, key)):
        (left, put_left), (right, put_right) = inner
        ways_out.append((put_left, put_right))
    return Core(Relation(link.operator, left, right), tuple(ways_out))


def _one_layer_in(left: Expr, right: Expr, key: Key) -> list[tuple[Expr, _Put]] | None:
    for kind in (tree.Add, tree.Mul):
        if isinstance(left, kind) or isinstance(right, kind):
            a, b = (children(x) if isinstance(x, kind) else (x,) for x in (left, right))
            kept = _unshared(a, b, key) if kind is tree.Add else _between_the_ends(a, b, key)
            if 0 < sum(map(len, kept)) < len(a) + len(b):
                return [_part(kind, *pair) for pair in zip((a, b), kept, strict=True)]
    if not isinstance(left, _AROUND) or outline(left) != outline(right):
        return None
    pairs = enumerate(zip(children(left), children(right), strict=True))
    apart = [k for k, (a, b) in pairs if a != b and key(a) != key(b)]
    if len(apart) != 1 or (apart[0] and isinstance(left, tree.Binder)):
        return None
    return [(children(x)[apart[0]], partial(_with_child, x, apart[0])) for x in (left, right)]


def _unshared(a: Sequence[Expr], b: Sequence[Expr], key: Key) -> list[list[int]]:
    """The places of the terms that have no equal on the other side."""
    places = [[*range(len(a))], [*range(len(b))]]
    for name in (lambda part: part, key):
        names = [{k: name(x[k]) for k in own} for x, own in zip((a, b), places, strict=True)]
        for own, mine, theirs in zip(places, names, names[::-1], strict=True):
            spare = Counter(theirs.values())
            for k in mine:
                spare[mine[k]] -= 1
                if spare[mine[k]] >= 0:
                    own.remove(k)
    return places


def _between_the_ends(a: Sequence[Expr], b: Sequence[Expr], key: Key) -> list[list[int]]:
    """Factors may not commute, so only those at the ends are set aside."""
    first, second = [*range(len(a))], [*range(len(b))]
    for end in (0, -1):
        while first and second and key(a[first[end]]) == key(b[second[end]]):
            del first[end], second[end]
    return [first, second]


def _part(
    kind: type[tree.Add | tree.Mul], parts: Sequence[Expr], places: list[int]
) -> tuple[Expr, _Put]:
    empty = tree.ZERO if kind is tree.Add else tree.ONE

    def joined(some: Sequence[Expr]) -> Expr:
        return kind(tuple(some)) if len(some) > 1 else some[0] if some else empty

    def put_back(new: Expr) -> Expr:
        is_spread = isinstance(new, kind) and len(places) > 1
        fresh = [*children(new)] if is_spread else [new] * (new != empty)
        whole = [
            fresh.pop(0) if k in places else x
            for k, x in enumerate(parts)
            if k not in places or fresh
        ]
        return joined([*whole, *fresh])

    return joined([parts[k] for k in places]), put_back


def sites(parent: Expr, node: Expr, path: Path) -> Iterator[tuple[Expr, Expr, Path]]:
    """Each node that an edit may replace, with its parent."""
    is_closed = isinstance(node, tree.Condition | Phrase | tree.Constant | Order)
    if not is_closed or node == PI:
        yield parent, node, path
        for position, child in enumerate(children(node)):
            yield from sites(node, child, (*path, (node, position)))


def put(path: Path, new: Expr) -> Expr:
    for node, position in reversed(path):
        new = _with_child(node, position, new)
    return new


def _with_child(node: Expr, position: int, new: Expr) -> Expr:
    places = iter(range(-position, len(children(node))))
    return map_children(node, lambda child: child if next(places) else new)
