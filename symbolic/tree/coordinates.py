"""Gradients and their kin in named coordinates, as in curl(F, (x, y, z))."""

from collections.abc import Sequence

from symbolic.tree.nodes import Expr, Symbol, as_expr
from symbolic.tree.sort_nodes import Del, DelKind, Entry, Matrix
from symbolic.tree.traversal import free_symbols, fresh_symbol, substitute, transform, walk


def column(entries: Sequence[Expr]) -> Matrix:
    return Matrix(tuple((entry,) for entry in entries))


def over_coordinates(kind: DelKind, body: Expr, coordinates: Sequence[Symbol]) -> Del:
    names = {node.name for node in walk(body) if isinstance(node, Symbol)}
    vector = fresh_symbol("r", names | {x.name for x in coordinates})
    entries = {x.name: Entry(vector, (as_expr(k),)) for k, x in enumerate(coordinates, 1)}
    return Del(substitute(body, entries), vector, column(coordinates), kind, is_listed=True)


def in_coordinates(node: Del) -> tuple[Expr, tuple[Expr, ...]] | None:
    """The body and the coordinates as they were written, if they were."""
    if not isinstance(node.point, Matrix):
        return None
    coordinates = tuple(entry for row in node.point.rows for entry in row)
    names = {x.name for x in coordinates if isinstance(x, Symbol)}
    if len(names) != len(node.point.rows) or names & free_symbols(node.body):
        return None
    at = {Entry(node.point, (as_expr(k),)): x for k, x in enumerate(coordinates, 1)}
    marker = fresh_symbol("#point", free_symbols(node.body))

    def named(part: Expr) -> Expr:
        if isinstance(part, Entry) and part.operand == marker:
            return at.get(Entry(node.point, part.indices), part)
        return part

    body = transform(substitute(node.body, {node.variable.name: marker}), named)
    return None if marker.name in free_symbols(body) else (body, coordinates)
