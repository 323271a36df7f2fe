"""Laying the rows of a display out in lines of a given width, in ems."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from derivations.export.article_parts import Inline, Row, Words
from derivations.export.characters import unspellable
from derivations.model.link_sides import sides_of
from derivations.model.report import Verdict
from symbolic.notation.latex_out.typesetting import RELATIONS, to_latex, to_latex_lines
from symbolic.notation.latex_out.width import text_width, width_of
from symbolic.tree.nodes import Expr, Relation

_MARKS = {Verdict.REFUTED: r"\times", Verdict.UNDECIDED: "?", Verdict.SKIPPED: "?"}
_RELATION = 1.7
_GAP = 2
_NOTE_SCALE = 0.93
_BOLD_LETTER = 0.56
_CODE_POINT = 4.2
_PIECES = re.compile(r"[!-~¡-ɏ‐-‧]{1,24}\s*|\S\s*|\s+")


@dataclass(frozen=True)
class Line:
    """`left` and `right` are LaTeX, and meet where the rows align."""

    row: Row
    left: str
    right: str
    note: Words = ()
    in_column: bool = False
    """Whether the note stands in a column of its own, or simply follows."""

    @property
    def opening(self) -> str:
        """`left` as it stands after a line break, where a square bracket would be an option."""
        return f"{{}}{self.left}" if self.left.startswith("[") else self.left


def words_width(words: Words, names: Mapping[str, str]) -> float:
    def width(word: Inline) -> float:
        if isinstance(word, Expr):
            return width_of(to_latex(word, names))
        if isinstance(word, str):
            return text_width(word) + _CODE_POINT * unspellable(word)
        return _BOLD_LETTER * len(word.text)

    return sum(map(width, words))


def formula_lines(rows: Sequence[Row], names: Mapping[str, str], width: float) -> list[list[Line]]:
    """Each row's lines, without its note. Rows align at their relations if that leaves room."""
    sides = [_sides(row, before) for row, before in zip(rows, [None, *rows], strict=False)]
    margin = max(width_of(_unbroken(left, names)) for left, _, _ in sides)
    widest = max(width_of(_unbroken(right, names)) for _, _, right in sides)
    aligned = margin <= width / 5 or margin + _RELATION + widest <= width
    aligned &= all(relation for _, relation, _ in sides)
    laid_out = []
    for row, (left, relation, right) in zip(rows, sides, strict=True):
        if aligned:
            first, *rest = _lines(right, names, width - margin, relation)
        else:
            first, *rest = _from_the_margin(left, relation, right, names, width)
        opening = Line(row, _unbroken(left, names) if aligned else "", first)
        laid_out.append([opening, *(Line(row, "", line) for line in rest)])
    return laid_out


def _from_the_margin(
    left: Expr | None, relation: str, right: Expr | None, names: Mapping[str, str], width: float
) -> list[str]:
    start = _unbroken(left, names)
    used = width_of(start)
    if start and (
        used < width / 4 or used + _RELATION + width_of(_unbroken(right, names)) <= width
    ):
        first, *rest = _lines(right, names, width - used, relation)
        return [f"{start} {first}", *rest]
    indent = r"\quad " if relation else ""
    below = [indent + line for line in _lines(right, names, width - 1, relation)]
    return below if left is None else [*_lines(left, names, width), *below]


def _unbroken(expr: Expr | None, names: Mapping[str, str]) -> str:
    return "" if expr is None else to_latex(expr, names)


def _lines(
    expr: Expr | None, names: Mapping[str, str], width: float, relation: str = ""
) -> list[str]:
    if expr is None:
        return [""]
    first, *rest = to_latex_lines(expr, names, width - (_RELATION if relation else 1))
    return [f"{relation} {first}".strip(), *(rf"\quad {{}}{line}" for line in rest)]


def _sides(row: Row, before: Row | None) -> tuple[Expr | None, str, Expr | None]:
    """A step that continues a chain does not repeat its left side."""
    statement = row.statement
    if (sides := sides_of(statement)) is None:
        return None, "", statement
    relation = (
        RELATIONS[statement.operator] if isinstance(statement, Relation) else r"\Leftrightarrow"
    )
    relation = relation if row.verdict else ":="
    if row.verdict in _MARKS:
        relation = rf"\overset{{{_MARKS[row.verdict]}}}{{{relation}}}"
    same_case = before and row.verdict and (row.case in (None, before.case) or before.case is None)
    previous = sides_of(before.statement) if before and same_case else None
    continues = previous is not None and previous[1] == sides[0]
    return None if continues else sides[0], relation, sides[1]


def lines_with_notes(rows: Sequence[Row], names: Mapping[str, str], width: float) -> list[Line]:
    """Notes get a column if there is room. If not, each follows its row or goes below it."""
    laid_out = formula_lines(rows, names, width)
    margin = max(width_of(line.left) for lines in laid_out for line in lines)
    widest = max(width_of(line.right) for lines in laid_out for line in lines)
    room = (width - margin - _GAP) / _NOTE_SCALE
    notes = [words_width(row.note, names) for row in rows]
    in_column = widest / _NOTE_SCALE + max(notes) <= room
    result: list[Line] = []
    for (*lines, last), note in zip(laid_out, notes, strict=True):
        if not note or width_of(last.right) / _NOTE_SCALE + note <= room:
            result += [*lines, replace(last, note=last.row.note, in_column=in_column)]
        else:
            result += [*lines, last] if last.right else []
            result += [
                Line(last.row, "", "", part) for part in _wrapped(last.row.note, names, room)
            ]
    return result


def _wrapped(words: Words, names: Mapping[str, str], width: float) -> Iterator[Words]:
    line: list[Inline] = []
    used = 0.0
    for word in words:
        pieces: list[Inline] = [word]
        if isinstance(word, str):
            pieces = _PIECES.findall(word)
        for piece in pieces:
            size = words_width((piece,), names)
            if line and used + size > width:
                yield tuple(line)
                line, used = [], 0
            if line and isinstance(piece, str) and isinstance(line[-1], str):
                line[-1] += piece
            else:
                line.append(piece)
            used += size
    yield tuple(line)
