"""A write-up as one text, which remembers where each of its parts came from."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from derivations.model.report import Place
from derivations.writeups.reading.regions import Region

_NEIGHBOURS = 200
"""How many pieces on each side of a stretch may share a macro with it."""


@dataclass(eq=False)
class Source:
    """A file, or one cell of a notebook. Each line of `text` ends in a line feed alone."""

    path: str
    text: str = field(repr=False)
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


class Excerpt(NamedTuple):
    """What the author wrote for a stretch of the document's text."""

    source: Source
    start: int
    end: int
    through_macro: bool
    """Whether some of the stretch comes from the body of a macro."""
    is_exact: bool
    """Whether replacing this range of the source would replace the stretch, and nothing else."""

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]


class Span(NamedTuple):
    start: int
    end: int
    kind: Literal["inline", "display", "heading"]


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
    regions: list[Region] = field(default_factory=list)
    """In order of their starts, and each after those that it lies in."""
    comments: list[Comment] = field(default_factory=list)
    troubles: list[tuple[Place, str]] = field(default_factory=list)
    """Parts that could not be read, and why."""
    paths: list[str] = field(default_factory=list)
    grounds: dict[tuple[str, str], str] = field(default_factory=dict)
    """All that was looked at on the disk, with its `state_of`."""

    def regions_at(self, offset: int) -> tuple[Region, ...]:
        """Outermost first."""
        begun = bisect_right(self.regions, offset, key=lambda region: region.start)
        region, found = self.regions[begun - 1] if begun else None, []
        while region is not None:
            found += [region] * (offset < region.end)
            region = region.parent
        return tuple(reversed(found))

    def place(self, start: int, end: int) -> Place:
        source, first, last = self._hull(start, end)
        return source.place(first, last)

    def excerpt(self, start: int, end: int) -> Excerpt:
        source, first, last = self._hull(start, end)
        inside = self._pieces(start, end)
        origins = self.origins[inside.start : inside.stop]
        near = range(max(inside.start - _NEIGHBOURS, 0), inside.stop + _NEIGHBOURS)
        is_shared = any(
            self.origins[number].source is source
            and self.text[slice(*part)].strip()
            and _cuts_into(self._written(number, *part), first, last)
            for number in near[: len(self.origins) - near.start]
            for part in self._outside(number, start, end)
        )
        is_exact = (
            not is_shared
            and all(origin.source is source for origin in origins)
            and _depths(source.text[first:last]) == _depths(self.text[start:end])
        )
        return Excerpt(source, first, last, any(o.macro_width for o in origins), is_exact)

    def _pieces(self, start: int, end: int) -> range:
        first = bisect_right(self.origins, start, key=lambda origin: origin.at) - 1
        return range(first, max(bisect_left(self.origins, end, key=lambda o: o.at), first + 1))

    def _end_of(self, number: int) -> int:
        return self.origins[number + 1].at if number + 1 < len(self.origins) else len(self.text)

    def _outside(self, number: int, start: int, end: int) -> list[tuple[int, int]]:
        first, last = self.origins[number].at, self._end_of(number)
        return [(first, min(last, start)), (max(first, end), last)]

    def _written(self, number: int, start: int, end: int) -> tuple[int, int]:
        """The range of the source that gave the part of a piece between `start` and `end`."""
        at, _, offset, macro_width = self.origins[number]
        if macro_width:
            return offset, offset + macro_width
        return offset + max(start - at, 0), offset + min(end, self._end_of(number)) - at

    def _hull(self, start: int, end: int) -> tuple[Source, int, int]:
        pieces = self._pieces(start, end)
        source = self.origins[pieces.start].source
        ranges = [self._written(n, start, end) for n in pieces if self.origins[n].source is source]
        return source, min(first for first, _ in ranges), max(last for _, last in ranges)


def _cuts_into(other: tuple[int, int], first: int, last: int) -> bool:
    """Whether it overlaps the range, other than as a macro whose argument holds the range."""
    return other[0] < last and first < other[1] and not other[0] < first <= last <= other[1]


def _depths(text: str) -> tuple[int, int]:
    """How far the braces close beyond the start, and how many stay open."""
    depth = lowest = 0
    for mark in re.findall(r"\\.|[{}]", text):
        depth += (mark == "{") - (mark == "}")
        lowest = min(lowest, depth)
    return lowest, depth


def blank(text: str) -> str:
    """Spaces in place of `text`, so that what follows keeps its line and column."""
    return re.sub(r"[^\n]", " ", text)
