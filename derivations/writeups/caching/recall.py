"""The rulings of the last run, for the links whose surroundings an edit has left alone.

A ruling depends on its `Case` and nothing else. That is described without absolute places, so that
a new line above changes nothing. Of the tables of names, only the entries asked for count.
"""

import re
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from copy import copy
from dataclasses import fields, is_dataclass, replace
from enum import Enum
from hashlib import sha256
from typing import Any, TypeAlias

from derivations.writeups.caching.records import digest
from derivations.writeups.judging.link_case import Case, Ruling
from derivations.writeups.judging.trials import Bench
from derivations.writeups.model.in_force import Said, Scope
from derivations.writeups.model.rewrites import Rewrite, Source
from derivations.writeups.model.wording import Wording
from derivations.writeups.reading.links import Link, Member
from derivations.writeups.reading.passages import Passage
from symbolic.notation.latex_in.cursor import Notation
from symbolic.tree.nodes import Expr
from symbolic.tree.traversal import once_per_node

Asked: TypeAlias = tuple[tuple[str, Any], ...]
"""The name of a table and a key, which is None if it was gone through."""
Kept: TypeAlias = dict[str, tuple[Asked, str, Ruling]]
"""By the digest of a case: what was asked, the digest of the answers, and the ruling."""

REACH = 2000
"""No rule reads the text further from its formula than this."""
_tree_digest = once_per_node(digest)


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
    def __init__(self, old: Kept) -> None:
        self.old, self.new = old, Kept()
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

        def answers(to: Asked) -> str:
            return self.digest(case, [tables[t] if k is None else tables[t].get(k) for t, k in to])

        key = self.digest(case, [x for name, x in vars(case).items() if name != "row"])
        if (kept := self.old.get(key)) and answers(kept[0]) == kept[1]:
            self.new[key] = kept
            return kept[2]
        ruling = judge(case)
        names_a_line = re.search(r"line \d", f"{ruling.finding.how} {ruling.finding.reason}")
        if not (ruling.is_alarm or ruling.mend or ruling.sources or names_a_line):
            self.new[key] = tuple(asked), answers(tuple(asked)), ruling
        return ruling

    def digest(self, case: Case, value: object) -> str:
        row, at, words = case.row, case.scope.at, list[str]()
        for part in self.outline(value):
            if type(part) is str:
                words.append(part)
            elif type(part) is Source:
                words.append(f"{part.row is not None and row - part.row} {at < part.until}")
            else:
                words.append(f"{part} {row} {at}")  # A bare number may be a place.
        return sha256(ascii(words).encode()).hexdigest()[:32]

    def outline(self, value: Any) -> list[Any]:
        """Text for what is the same anywhere, and the sources and numbers that are not."""
        if (known := self.known.get(id(value))) is not None:
            return known[1]
        parts: Any
        match value:
            case Expr():
                return [_tree_digest(value)]
            case None | str() | bool() | float() | Enum() | _Watched():
                return ["" if isinstance(value, _Watched) else repr(value)]
            case int():
                return [value]
            case Source():
                named = {"where": value.where * (value.row is None), "row": None, "until": None}
                own = vars(value) | named | {"mistakes": bool(value.mistakes)}
                return [value, *self.outline(own)]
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
            case _:
                return [digest(value)]
        found = ["(", *[word for part in parts for word in self.outline(part)], ")"]
        if _is_settled(value):
            moving = [word for word in found if type(word) is not str]
            words = [word if type(word) is str else None for word in found]
            found = [sha256(ascii(words).encode()).hexdigest()[:32], *moving]
            self.known[id(value)] = value, found
        return found


def _is_settled(value: object) -> bool:
    """Whether it never changes, and comes up again and again."""
    return isinstance(value, Rewrite | Said | Member | Passage | Wording | Notation)


def _link_parts(link: Link) -> list[Any]:
    first, last = link.members[0].passage, link.members[-1].passage
    length = last.span.end - first.span.start
    marks = [(mark.text, mark.note, mark.start) for mark in link.marks]
    return [str((link.position, length, marks)), link.readings, link.members]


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
