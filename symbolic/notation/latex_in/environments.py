"""The LaTeX environments that stand for a value: cases and matrices."""

from typing import Any

from symbolic.notation.latex_in.cursor import Grammar
from symbolic.tree import latex_nodes
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr


def environment(parser: Grammar) -> Expr:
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


def _rows(parser: Grammar, read: Any) -> list[Any]:
    rows = [read(parser)]
    while parser.take("\\\\") and parser.peek().kind != "end":
        rows.append(read(parser))
    return rows


def _entries(parser: Grammar) -> tuple[Expr, ...]:
    entries = [parser.value()]
    while parser.take("&"):
        entries.append(parser.value())
    return tuple(entries)


def _case(parser: Grammar) -> tuple[Expr, Expr]:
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
