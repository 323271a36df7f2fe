"""The LaTeX environments that stand for a value: cases and matrices."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from symbolic.tree import latex_nodes
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr

if TYPE_CHECKING:
    from symbolic.notation.latex_in.grammar import Parser


def environment(parser: Parser) -> Expr:
    name = parser.peek().note
    if name in ("cases", "dcases"):
        return tree.Piecewise(tuple(parser.inside(lambda: _rows(parser, _case))))
    if not name.endswith("matrix") and name != "array":
        parser.fail(f"cannot read {name} here")
    rows = parser.inside(lambda: _rows(parser, _entries))
    if len({len(row) for row in rows}) != 1:
        parser.fail("the rows of the matrix differ in length")
    matrix = latex_nodes.Matrix(tuple(rows))
    return latex_nodes.MatrixCall("det", matrix) if name == "vmatrix" else matrix


def _rows(parser: Parser, read: Any) -> list[Any]:
    rows = [read(parser)]
    while parser.take("\\\\") and parser.peek().kind != "end":
        rows.append(read(parser))
    return rows


def _entries(parser: Parser) -> tuple[Expr, ...]:
    entries = [parser.value()]
    while parser.take("&"):
        entries.append(parser.value())
    return tuple(entries)


def _case(parser: Parser) -> tuple[Expr, Expr]:
    value = parser.value()
    while parser.take(",", "&", "\\quad", ":"):
        pass
    if parser.says("otherwise", "otherwise.", "else"):
        parser.advance()
        condition: Expr = tree.TRUE
    else:
        if parser.says("if", "for", "when"):
            parser.advance()
        parser.take("\\quad")
        condition = parser.condition(parser.logic())
    parser.take(",", ".", ";")
    return value, condition
