"""The parts of a document that lie within each other: sections, theorems, items and the like."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

ENTER, LEAVE = -1, -2
"""The ranks of the two ends of an environment. Headings have ranks from 0 to 7."""
ITEM, _RUN_IN, _CASE = 8, 9, 10
_DEEPEST = 100

_KINDS = {
    "theorem": "theorem thm lemma lem corollary cor proposition prop prp claim fact conjecture",
    "proof": "proof pf prf subproof",
    "definition": "definition defn def dfn axiom assumption notation",
    "example": "example examples ex eg exm exmp exam",
    "exercise": "exercise exer exr problem prob question task homework",
    "solution": "solution soln sol answer hint",
    "remark": "remark rem rmk note warning observation",
    "frame": "frame slide",
}
_KIND_OF = {name: kind for kind, names in _KINDS.items() for name in names.split()}
_LONG_NAMES = re.compile("|".join(name for name in _KIND_OF if len(name) > 5 or name in _KINDS))
_HEAD = re.compile(
    rf"""\n(?:[ \t]*\n|(?=[ \t]*(?:\*\*|\\noindent|\\paragraph)))\s{{0,80}}+
    (?P<head>(?:\\noindent\s*)?(?P<font>[*_]{{1,3}}|\\[a-z]+\{{|\{{\\[a-z]+\s*|<(?:b|strong)>)?
    (?:(?P<case>Case)\s\(?(?:[0-9]+|[ivxIVX]+|[a-dA-D])\b
    |(?P<name>{"|".join(name.title() for name in _KIND_OF if len(name) > 4)})
    (?:\s[0-9][0-9.]{{0,10}})?(?:\s\([^()\n]{{0,80}}\))?(?:[.:]|(?(font)[*_}}<]|(?!)))))""",
    re.VERBOSE,
)


@dataclass(eq=False)
class Region:
    """`kind` is section, item, case, footnote, or one of those in `_KINDS`."""

    kind: str
    start: int
    end: int
    name: str = ""
    """What the author calls it, such as "lemma" or "subsection"."""
    title: str = ""
    parent: Region | None = field(default=None, repr=False)


class Landmark(NamedTuple):
    """Where a part begins. It ends at the next of a rank as low, or with its environment."""

    at: int
    rank: int
    kind: str = ""
    name: str = ""
    title: str = ""


def kind_of(name: str) -> str:
    """The kind of region for an environment's name or title, or "" if it is none."""
    name = name.lower()
    known = [word for word in re.findall("[a-z]+", name) if word in _KIND_OF and word != "prf"]
    return next((_KIND_OF[word] for word in [*known, *_LONG_NAMES.findall(name)]), "")


def nested_regions(landmarks: Iterable[Landmark], text: str) -> list[Region]:
    regions, opened = list[Region](), list[tuple[Landmark, Region | None]]()
    for mark in sorted([*landmarks, *_run_in_heads(text)], key=lambda mark: mark.at):
        kept = len(opened)
        if mark.rank == LEAVE:
            entered = (
                n for n, (m, _) in enumerate(opened) if (m.rank, m.name) == (ENTER, mark.name)
            )
            kept = max(entered, default=kept)
        elif mark.rank != ENTER:
            while kept and opened[kept - 1][0].rank >= mark.rank:
                kept -= 1
        for _, region in opened[kept:]:
            if region is not None:
                region.end = mark.at
        del opened[kept:]
        if mark.rank != LEAVE and len(opened) < _DEEPEST:
            parent = next((region for _, region in reversed(opened) if region), None)
            region = Region(mark.kind, mark.at, len(text), mark.name, mark.title, parent)
            opened.append((mark, region if mark.kind else None))
            regions += [region] * bool(mark.kind)
    return regions


def _run_in_heads(text: str) -> Iterator[Landmark]:
    """Paragraphs that start with **Proof:** or Case 2."""
    for found in _HEAD.finditer(f"\n\n{text}"):
        start = found.start("head") - 2
        if found["case"]:
            yield Landmark(start, _CASE, "case", "case")
        else:
            name = found["name"].lower()
            yield Landmark(start, _RUN_IN, _KIND_OF[name], name)
