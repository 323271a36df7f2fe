"""A write-up as one text, which remembers where each of its parts came from."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from derivations.model.report import Place


@dataclass
class Source:
    """A file, or one cell of a notebook."""

    path: str
    text: str
    cell: int | None = None

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text)), len(self.text) + 1]

    def place(self, start: int, end: int) -> Place:
        line = bisect_right(self.line_starts, start)
        first, last = self.line_starts[line - 1], self.line_starts[line] - 1
        width = max(min(end, last) - start, 1)
        return Place(self.path, line, start - first + 1, width, self.text[first:last], self.cell)


class Origin(NamedTuple):
    """The text from `at` on is that of `source` from `offset`, or else a macro's, used there."""

    at: int
    source: Source
    offset: int
    macro_width: int = 0


class Span(NamedTuple):
    start: int
    end: int
    kind: Literal["inline", "display", "heading", "boundary"]


class Comment(NamedTuple):
    """What follows `derive:` in a comment, and where in the document's text the comment stood."""

    at: int
    text: str
    place: Place


@dataclass
class Document:
    """`text` has its macros expanded, its inputs put in, and its code and comments taken out."""

    text: str = ""
    origins: list[Origin] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)
    troubles: list[tuple[Place, str]] = field(default_factory=list)
    """Parts that could not be read, and why."""
    paths: list[str] = field(default_factory=list)

    def place(self, start: int, end: int) -> Place:
        first, last = (
            self.origins[bisect_right(self.origins, at, key=lambda origin: origin.at) - 1]
            for at in (start, max(start, end - 1))
        )
        begins = first.offset + (0 if first.macro_width else start - first.at)
        ends = last.offset + (last.macro_width or end - last.at)
        return first.source.place(begins, ends if last.source is first.source else begins)


def blank(text: str) -> str:
    """Spaces in place of `text`, so that what follows keeps its line and column."""
    return re.sub(r"[^\n]", " ", text)
