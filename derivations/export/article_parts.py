"""The structure that every format sets. Formats decide how a part looks, never what it says."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Literal, TypeAlias

from derivations.model.blocks import Drawing, Manuscript
from derivations.model.report import Finding, Verdict
from symbolic.tree.nodes import Add, Div, Expr, Mul
from symbolic.tree.traversal import children, map_children


@dataclass(frozen=True)
class Styled:
    style: Literal["bold", "code"] | Verdict
    text: str


@dataclass(frozen=True)
class Link:
    """To the claim with this id."""

    id: str
    text: str


Inline: TypeAlias = str | Expr | Styled | Link
Words: TypeAlias = tuple[Inline, ...]
"""Running text. The strings are literal, never markup; the trees are maths."""


@dataclass(frozen=True)
class Section:
    title: Words


@dataclass(frozen=True)
class Prose:
    words: Words


@dataclass(frozen=True)
class Row:
    """A step or, with no verdict, a definition."""

    statement: Expr | None
    verdict: Verdict | None = None
    note: Words = ()
    """Stands beside the row. It always says so if the row is not proved."""
    evidence: Words = ()
    case: Expr | None = None
    """The condition in the note, if the step holds under one."""


@dataclass(frozen=True)
class Display:
    rows: tuple[Row, ...]


@dataclass(frozen=True)
class Claim:
    id: str
    verdict: Verdict
    body: tuple[Prose | Display, ...]
    proviso: Words
    """The conditions that checking found it to need."""
    evidence: Words

    @property
    def standing(self) -> Words:
        name = (" (", Styled("code", self.id), ")") if self.id else ()
        return (Styled(self.verdict, self.verdict.capitalize()), *name, ". ", *self.proviso)

    @property
    def stands(self) -> bool:
        return self.verdict in (Verdict.PROVED, Verdict.TESTED)


@dataclass(frozen=True)
class Listing:
    lines: tuple[tuple[int, Words], ...]
    caption: Words


@dataclass(frozen=True)
class Grid:
    header: tuple[Words, ...]
    rows: tuple[tuple[Words, ...], ...]
    caption: Words


@dataclass(frozen=True)
class Picture:
    id: str
    drawing: Drawing
    caption: Words
    number: int


Part: TypeAlias = Section | Prose | Display | Claim | Listing | Grid | Picture


@dataclass(frozen=True)
class Document:
    name: str
    title: str
    summary: Words
    parts: tuple[Part, ...]
    names: Mapping[str, str]
    values: Mapping[str, Expr | str]
    writeups: tuple[tuple[Manuscript, list[Finding]], ...] = ()
    """A format that can set these shows them in place of `parts`, with `coverage` before them."""
    coverage: tuple[Part, ...] = ()

    @property
    def pictures(self) -> list[Picture]:
        return [part for part in self.parts if isinstance(part, Picture)]

    def path(self, *steps: str) -> str:
        """Where one of this document's further files goes, within the output folder."""
        return "/".join([slug(self.name), *steps])

    def picture_path(self, picture: Picture, extension: str) -> str:
        return self.path("figures", f"{slug(picture.id)}.{extension}")


def slug(name: str) -> str:
    """`name`, if it is safe in a path, a label and a URL; else a safe name that is its alone."""
    reserved = re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", name, re.IGNORECASE)  # On Windows.
    safe = "-".join(re.findall(r"[A-Za-z0-9_]+", name))[:80]
    return name if name and safe == name and not reserved else f"{safe or 'x'}-{digest(name)[:8]}"


def digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:24]


def in_running_text(expr: Expr) -> Expr:
    """There 21/40 reads better than a small stacked fraction. Larger fractions stay stacked."""
    if isinstance(expr, Div) and not any(
        isinstance(part, Add | Mul | Div) for part in children(expr)
    ):
        return replace(expr, slash=True)
    return expr if isinstance(expr, Mul) else map_children(expr, in_running_text)


def printable(text: str) -> str:
    """On one line, with a mark for each control character."""
    spaced = re.sub(r"\s+", " ", text)
    return re.sub("[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "\N{REPLACEMENT CHARACTER}", spaced)
