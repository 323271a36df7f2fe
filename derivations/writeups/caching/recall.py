"""The rulings of the last run, for the links whose surroundings an edit has left alone.

A ruling depends on its `Case` and nothing else. That is described without absolute places, so that
a new line above changes nothing. Of the tables of names, only the entries asked for count.
"""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from copy import copy
from dataclasses import fields, is_dataclass, replace
from enum import Enum
from fractions import Fraction
from hashlib import sha256
from typing import Any, NamedTuple, cast

from derivations.model.report import Finding
from derivations.writeups.caching.records import digest
from derivations.writeups.judging.link_case import FAR, Case, Ruling
from derivations.writeups.judging.trials import Bench
from derivations.writeups.model.customs import CUSTOM
from derivations.writeups.model.in_force import Said, Scope
from derivations.writeups.model.rewrites import Rewrite, Source
from derivations.writeups.model.wording import Wording
from derivations.writeups.reading.links import Link, Member
from derivations.writeups.reading.passages import Passage
from symbolic.notation.latex_in.cursor import Notation
from symbolic.tree.nodes import Expr
from symbolic.tree.traversal import once_per_node

REACH = 2000
"""No rule reads the text further from its formula than this."""
_WHERE = re.compile(r"(?:cell \d+, )?line \d+")


class Kept(NamedTuple):
    asked: tuple[tuple[str, Any], ...]
    """The name of each table, with the key. That is None if it was gone through."""
    answers: str
    """The digest of what they held."""
    ruling: Ruling
    sources: tuple[int | Source, ...]
    """Which of the sources in the outline the ruling rests on. A custom is in none."""
    lines: dict[str, int]
    """And which of them each line that it names is."""


class _Watched(Mapping[Any, Any]):
    def __init__(self, table: Mapping[Any, Any], name: str, asked: dict[Any, None]) -> None:
        self.table, self.name, self.asked = table, name, asked

    def at(self, key: object) -> Mapping[Any, Any]:
        self.asked[self.name, key] = None
        return self.table

    def __getitem__(self, key: object) -> Any:
        return self.at(key)[key]

    def get(self, key: object, default: Any = None) -> Any:
        return self.at(key).get(key, default)

    def __contains__(self, key: object) -> bool:
        return key in self.at(key)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.at(None))

    def __len__(self) -> int:
        return len(self.at(None))


class Recall:
    def __init__(self, old: dict[str, Kept]) -> None:
        self.old, self.new = old, dict[str, Kept]()
        self.known: dict[int, tuple[object, list[Any]]] = {}

    def ruling(self, case: Case, judge: Callable[[Case], Ruling]) -> Ruling:
        models = {"scope": copy(case.scope), "habits": copy(case.habits)}
        asked, tables = dict[Any, None](), dict[str, Mapping[Any, Any]]()
        for owner, model in models.items():
            for name, table in vars(model).items():
                if isinstance(table, dict):
                    tables[f"{owner}.{name}"] = table
                    setattr(model, name, _Watched(table, f"{owner}.{name}", asked))
        case = replace(case, **models)  # type: ignore[arg-type]
        own = self.outline([part for name, part in vars(case).items() if name != "row"])

        def answers(questions: Iterable[tuple[str, Any]]) -> tuple[str, list[Source]]:
            parts = own.copy()
            for name, key in questions:
                found = tables[name] if key is None else tables[name].get(key)
                is_row = name == "scope.mentions" and type(found) is int
                parts += [Source("", cast(int, found))] if is_row else self.outline(found)
            return _digest(case, parts), [part for part in parts if type(part) is Source]

        kept = self.old.get(key := _digest(case, own))
        if kept and (now := answers(kept.asked))[0] == kept.answers:
            self.new[key] = kept
            return _moved(kept, now[1])
        ruling = judge(case)
        found, sources = answers(asked)
        places = {id(x): k for k, x in enumerate(sources)} | {
            x.where: k for k, x in enumerate(sources)
        }
        with suppress(KeyError):
            used = tuple(x if x is CUSTOM else places[id(x)] for x in ruling.sources)
            lines = {x: places[x] for x in _WHERE.findall(str(_texts(ruling.finding)))}
            self.new[key] = Kept(tuple(asked), found, replace(ruling, sources=()), used, lines)
        return ruling

    def outline(self, value: Any) -> list[Any]:
        """Text for what is the same anywhere, and the sources and numbers that are not."""
        if (known := self.known.get(id(value))) is not None:
            return known[1]
        parts: Any
        found: list[Any]
        match value:
            case Expr():
                return [_tree_digest(value)]
            case None | str() | bool() | float() | Enum():
                return [repr(value)]
            case int():
                return [value]
            case Source():
                own = {"where": _WHERE.sub("", value.where), "row": value.row is None, "until": ""}
                parts = [str(vars(value) | own | {"mistakes": bool(value.mistakes)})]
            case Link():
                parts = _link_parts(value)
            case Member():
                parts = value.expr, value.source, value.passage
            case Passage():
                parts = value.text, value.span.kind, value.before, value.after
            case Wording():
                parts = _wording_parts(value)
            case Bench():
                parts = value.conditions
            case Scope():
                parts = [part for name, part in vars(value).items() if name != "at"]
            case set() | frozenset():
                parts = sorted(value, key=repr)
            case dict():
                parts = value.items()
            case list() | tuple() | deque():
                parts = value
            case _ if is_dataclass(value):
                parts = [getattr(value, part.name) for part in fields(value)]
            case _Watched():
                return []
            case _:
                return [digest(value)]
        found = ["(", *[word for part in parts for word in self.outline(part)], ")"]
        if _is_settled(value):
            moving = [value] * (type(value) is Source) + [x for x in found if type(x) is not str]
            words = [word if type(word) is str else None for word in found]
            found = [sha256(ascii(words).encode()).hexdigest()[:32], *moving]
            self.known[id(value)] = value, found
        return found


@once_per_node
def _tree_digest(expr: Expr) -> str:
    """With how it was written."""
    kind: Any = type(expr)
    text = f"{kind.__name__}{[_spelled(getattr(expr, name)) for name in kind.__dataclass_fields__]}"
    return sha256(text.encode()).hexdigest()[:32]


def _spelled(part: Any) -> Any:
    if type(part) is tuple:
        return [*map(_spelled, part)]
    if type(part) is Fraction:
        return [*map(hex, part.as_integer_ratio())]
    return _tree_digest(part) if isinstance(part, Expr) else part


def _digest(case: Case, parts: list[Any]) -> str:
    """A source counts by how far back it is, its place among the others, and whether it is open."""
    row, at, sources = case.row, case.scope.at, [part for part in parts if type(part) is Source]
    ranks = {x: k for k, x in enumerate(sorted({source.row or 0 for source in sources}))}
    lines: dict[str, int] = {}
    places = [
        (
            min(row - (x.row or 0), FAR),
            ranks[x.row or 0],
            at < x.until,
            lines.setdefault(x.where, k),
        )
        for k, x in enumerate(sources)
    ]
    # A bare number may be a place too.
    words = [x if type(x) is str else f"{x} {row} {at}" for x in parts if type(x) is not Source]
    return sha256(f"{places} {' '.join(words)}".encode(errors="replace")).hexdigest()[:32]


def _texts(finding: Finding) -> dict[str, str]:
    return {name: value for name, value in vars(finding).items() if type(value) is str}


def _moved(kept: Kept, sources: list[Source]) -> Ruling:
    """With the sources as they now stand."""
    finding = kept.ruling.finding
    texts: dict[str, Any] = {
        name: _WHERE.sub(lambda line: sources[kept.lines[line[0]]].where, text)
        for name, text in _texts(finding).items()
        if kept.lines
    }
    used = [sources[k] if isinstance(k, int) else k for k in kept.sources]
    return replace(kept.ruling, finding=replace(finding, **texts), sources=used)


def _is_settled(value: object) -> bool:
    """Whether it never changes, and comes up again and again."""
    return isinstance(value, Source | Rewrite | Said | Member | Passage | Wording | Notation)


def _link_parts(link: Link) -> list[Any]:
    first, last = link.members[0].passage, link.members[-1].passage
    length = last.span.end - first.span.start
    marks = [(mark.text, mark.note, mark.start) for mark in link.marks]
    return [
        str((link.position, length, marks, link.left.doubts, link.right.doubts)),
        link.readings,
        link.members,
    ]


def _wording_parts(wording: Wording) -> list[Any]:
    passage = wording.passage
    start, end = max(passage.span.start - REACH, 0), passage.span.end + REACH
    regions = [(x.kind, x.name, x.title, max(x.start - start, 0)) for x in passage.regions]
    which = next((k for k, chain in enumerate(passage.chains) if chain is wording.chain), None)
    places = passage.span.start - start, max(wording.floor - start, 0), which
    others = {part.name for part in fields(wording)} - {
        "text",
        "prose",
        "passage",
        "chain",
        "floor",
    }
    texts = [wording.text[start:end], wording.prose[start:end], str((regions, places))]
    return [*texts, *(getattr(wording, name) for name in sorted(others))]
