"""Telling the terms of a sequence, as in Sum(x_i, (i, 1, n)), from names such as p_1."""

from collections.abc import Sequence
from dataclasses import replace

from symbolic.tree.latex_nodes import Over
from symbolic.tree.nodes import (
    INFINITY,
    Binder,
    Expr,
    Indexed,
    Integral,
    Limit,
    Number,
    Optimum,
    Product,
    Sum,
    Symbol,
    as_expr,
)
from symbolic.tree.traversal import free_symbols, map_children, term_name, transform, walk


def link_subscripts(exprs: Sequence[Expr]) -> list[Expr]:
    """Once x_i varies with an index anywhere, read x_i, x_1 and x_n everywhere as terms of x."""
    nodes = [node for expr in exprs for node in walk(expr)]
    counters = {node.variable.name for node in nodes if isinstance(node, Binder) and _counts(node)}
    sequences = {node.base for node in nodes if isinstance(node, Indexed)}
    if not counters and not sequences:
        return list(exprs)
    names = {node.name for node in nodes if isinstance(node, Symbol)} | counters

    def split(name: str) -> tuple[str, list[str]]:
        """a_i_j and a_ij give (a, [i, j]); x_bar_i gives (x_bar, [i])."""
        parts, indices = name.split("_"), list[str]()
        while len(parts) > 1 and (last := parts[-1]):
            if last.isdecimal() and last[0] == "0" and len(last) > 1:
                break  # x_01 is not x_1.
            if last.isdecimal() or len(last) == 1 or last in names:
                indices[:0] = [last]
            elif set(last) <= names | {*"ijk"} and set(last) & counters:
                indices[:0] = last
            else:
                break
            parts.pop()
        return "_".join(parts), indices

    sequences |= {base for base, indices in map(split, names) if counters.intersection(indices)}

    def linked(node: Expr, bound: frozenset[str]) -> Expr:
        if isinstance(node, Symbol) and node.name not in bound:
            base, indices = split(node.name)
            if indices and base in sequences:
                at = tuple(as_expr(int(i)) if i.isdecimal() else Symbol(i) for i in indices)
                return replace(Indexed(base, at), brackets=node.brackets, span=node.span)
        inner = bound | {node.variable.name} if isinstance(node, Binder) else bound
        return map_children(node, lambda child: linked(child, inner))

    return [linked(expr, frozenset()) for expr in exprs]


def spelling(expr: Expr) -> str | None:
    """The name that a symbol or a term has as the variable of an operator: x_i for x[i]."""
    if not isinstance(expr, Indexed):
        return str(expr) if isinstance(expr, Symbol | Number) else None
    indices = [spelling(index) for index in expr.indices]
    return None if None in indices else term_name(expr.base, indices)


def bind_terms(node: Expr) -> Expr:
    """In an integral over x_n or a limit in it, the term x[n] is that variable."""
    if not isinstance(node, Binder) or "_" not in node.variable.name:
        return node
    is_open = isinstance(node, Over) and node.operator == "Integral" and not node.domain.text
    if is_open or not isinstance(node, Integral | Limit | Optimum | Sum | Product | Over):
        return node  # Its variable is free outside it too, where it is a term.
    variable, inner = node.variable, list(walk(node.body))
    terms = [part for part in inner if isinstance(part, Indexed)]
    bases = {term.base for term in terms if spelling(term) == variable.name}
    running = {part.variable.name for part in inner if isinstance(part, Binder)}
    if any(term.base in bases and free_symbols(term) & running for term in terms):
        return node  # Another term may be the same one.

    def bound(part: Expr) -> Expr:
        is_it = isinstance(part, Indexed) and spelling(part) == variable.name
        return replace(variable, brackets=part.brackets, span=part.span) if is_it else part

    return replace(node, body=transform(node.body, bound))


def _counts(binder: Binder) -> bool:
    is_at_infinity = isinstance(binder, Limit) and binder.point == INFINITY
    return is_at_infinity or isinstance(binder, Sum | Product)
