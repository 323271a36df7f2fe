"""The LaTeX environments that stand for a value: cases and matrices."""

from collections.abc import Callable
from typing import TypeVar

from symbolic.notation.latex_in.cursor import Grammar
from symbolic.tree import nodes as tree
from symbolic.tree.latex_nodes import NOTHING, Operation
from symbolic.tree.nodes import Expr
from symbolic.tree.sort_nodes import Matrix, MatrixCall

_T = TypeVar("_T")
_OTHERWISE = ("otherwise", "else", "elsewhere", "o.w", "o/w")


def environment(parser: Grammar) -> Expr:
    name = parser.peek().note
    if name.endswith("cases"):
        return tree.Piecewise(tuple(parser.inside(lambda: _rows(parser, _case))))
    if not name.endswith("matrix") and name != "array":
        parser.fail(f"{name} is not an environment that we know")
    rows = parser.inside(lambda: _rows(parser, _entries))
    width = max(map(len, rows))
    rows = [row + (NOTHING,) * (width - len(row)) for row in rows]
    lines = [*rows, *zip(*rows, strict=True)]
    is_sparse = name != "array" and all(set(line) != {NOTHING} for line in lines)
    if is_sparse and all(x == NOTHING or not isinstance(x, Operation) for row in rows for x in row):
        rows = [tuple(tree.ZERO if x == NOTHING else x for x in row) for row in rows]
    matrix = Matrix(tuple(rows))
    function = {"v": "det", "V": "norm"}.get(name[0])
    return MatrixCall(function, matrix) if function else matrix


def _rows(parser: Grammar, read: Callable[[Grammar], _T]) -> list[_T]:
    rows = [_up_to(parser, read, "\\\\")]
    while parser.take("\\\\") and parser.peek().kind != "end":
        if read is _entries or not parser.at("\\\\"):  # A blank row only spaces cases out.
            rows.append(_up_to(parser, read, "\\\\"))
    return rows


def _up_to(parser: Grammar, read: Callable[[Grammar], _T], *marks: str) -> _T:
    ends = (
        p for p in parser.level(parser.position, parser.stop) if parser.tokens[p].is_mark(*marks)
    )
    return parser.until(next(ends, parser.stop), lambda: read(parser))


def _entries(parser: Grammar) -> tuple[Expr, ...]:
    entries = [_up_to(parser, _entry, "&")]
    while parser.take("&"):
        entries.append(_up_to(parser, _entry, "&"))
    return tuple(entries)


def _entry(parser: Grammar) -> Expr:
    _skip(parser, "\\quad")
    entry = NOTHING if parser.peek().kind == "end" else parser.value()
    _skip(parser, "\\quad", ",", ".")
    return entry


def _skip(parser: Grammar, *marks: str) -> None:
    while parser.take(*marks):
        pass


def _case(parser: Grammar) -> tuple[Expr, Expr]:
    _skip(parser, "&", "\\quad")
    value = parser.value()
    _skip(parser, ",", ";", "&", "\\quad", ":")
    stop = parser.stop
    while stop > parser.position and parser.tokens[stop - 1].is_mark(",", ".", ";", "\\quad", "&"):
        stop -= 1
    condition = parser.until(stop, lambda: _condition(parser))
    parser.position = parser.stop
    return value, condition


def _condition(parser: Grammar) -> Expr:
    if parser.peek().text.strip(" ,.;").lower() in _OTHERWISE and parser.advance():
        return tree.TRUE
    if parser.says("if", "for", "when", "If"):
        parser.advance()
    _skip(parser, "\\quad", "&")
    if parser.peek().kind == "end":
        parser.fail("this case has no condition")
    return parser.attempt(
        lambda: parser.until(parser.stop, lambda: parser.condition(parser.logic())),
        lambda: Operation("words", (parser.loosely(),)),
    )
