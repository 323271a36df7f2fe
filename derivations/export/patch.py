"""Fixes as edits of a file's bytes, which leave every other byte alone."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from difflib import diff_bytes, unified_diff
from pathlib import Path
from uuid import uuid4

from derivations.model.report import Fix
from derivations.writeups.reading.projects import decoded
from symbolic.errors import InvalidInput

_JSON_MARK = re.compile(r'"(?:[^"\\]++|\\.)*+"|[\[\]{},]')
_JSON_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.")


def patched(data: bytes, fixes: Iterable[Fix]) -> bytes:
    """`InvalidInput` says why, if a fix does not fit this text."""
    text, encoding = decoded(data)
    try:
        if not data.endswith(body := text.encode(encoding)):
            raise InvalidInput("the file's encoding is not certain")
        limit = len(text)
        for start, end, new in sorted({_edit(text, fix) for fix in fixes}, reverse=True):
            if end > limit:
                raise InvalidInput("it overlaps another fix")
            text, limit = text[:start] + new + text[end:], start
        return data.removesuffix(body) + text.encode(encoding)
    except UnicodeError:
        raise InvalidInput("the file's encoding cannot hold it") from None


def _edit(raw: str, fix: Fix) -> tuple[int, int, str]:
    """Where it is, and what to put, in the file's own text."""
    place = fix.place
    cell = None if place.cell is None else list(_characters_of_cell(raw, place.cell))
    text = raw if cell is None else "".join(character for character, _, _ in cell)
    starts = [0, *(found.end() for found in re.finditer(r"\r\n?|\n", text))]
    start = starts[min(place.line, len(starts)) - 1] + place.column - 1
    if "\n" in fix.old + fix.new:
        raise InvalidInput("it runs over the end of a line")
    if not text.startswith(fix.old, start):
        raise InvalidInput("the file has changed since it was read")
    end = start + len(fix.old)
    if cell is None:
        return start, end, fix.new
    first, last = cell[start][1], cell[end - 1][2]
    if '"' in re.sub(r"\\.", "", raw[first:last]):
        raise InvalidInput("it runs over the end of a line")
    return first, last, json.dumps(fix.new, ensure_ascii=raw.isascii())[1:-1]


def _characters_of_cell(notebook: str, cell: int) -> Iterator[tuple[str, int, int]]:
    """Each with where it stands in the JSON, which a parser would not say."""
    path: list[int | str | None] = []  # None stands where a key comes next.
    for found in _JSON_MARK.finditer(notebook):
        mark = found[0]
        if mark in "[{":
            path.append(0 if mark == "[" else None)
        elif mark in "]}":
            del path[-1:]
        elif mark == "," and path:
            path[-1] = path[-1] + 1 if isinstance(path[-1], int) else None
        elif path[-1:] == [None]:
            path[-1] = mark[1:-1]
        elif path[:3] == ["cells", cell - 1, "source"]:
            for unit in _JSON_CHARACTER.finditer(notebook, found.start() + 1, found.end() - 1):
                yield json.loads(f'"{unit[0]}"'), *unit.span()


def as_patch(name: str, old: bytes, new: bytes) -> bytes:
    """For `git apply` or `patch -p1`."""
    path = Path(os.path.relpath(name)).as_posix()
    labels = [f"{side}/{path}" for side in "ab"]
    if not path.isprintable() or re.search(r'[ "\\]', path):
        labels = [json.dumps(label, ensure_ascii=False) for label in labels]
    before, after = (re.findall(rb"[^\n]*\n|[^\n]+", data) for data in (old, new))
    lines = diff_bytes(unified_diff, before, after, os.fsencode(labels[0]), os.fsencode(labels[1]))
    return b"".join(
        x if x.endswith(b"\n") else x + b"\n\\ No newline at end of file\n" for x in lines
    )


def write_atomically(file: Path, content: bytes, mode: int | None = None) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    temporary = file.with_name(f".{uuid4().hex}.tmp")
    try:
        temporary.touch(0o666 if mode is None else 0o600)
        temporary.write_bytes(content)
        if mode is not None:
            temporary.chmod(mode)
        temporary.replace(file)
    finally:
        temporary.unlink(missing_ok=True)
