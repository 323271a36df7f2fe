"""The files of a project: reading them, and finding the main file that a chapter belongs to."""

import os
import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping
from contextlib import suppress
from hashlib import sha256
from itertools import islice
from pathlib import Path

from derivations.writeups.reading.document import Source
from derivations.writeups.reading.page import MAX_CHARACTERS
from symbolic.errors import InvalidInput

MAX_BYTES = 10 * MAX_CHARACTERS
"""More than the text may have, since notebooks hold pictures too."""
_MOST_NEIGHBOURS, _MOST_MAINS, _MOST_FOLDERS = 200, 5, 200
_STYLES = (".sty", ".cls")
_NOT_WRITTEN = frozenset(["node_modules", "site-packages", "__pycache__", "_build"])
_NAMED_ROOT = re.compile(
    r"^%\s*!\s*TeX\s+root\s*=\s*(.+?)\s*$|^[^%\n]*\\documentclass\[(.+?)\]\{subfiles\}", re.I | re.M
)
_CLASS = re.compile(r"%.*|(\\documentclass)")
_INCLUDES = re.compile(r"\\(?:input|include|subfile|(?:sub)?import)")


class Reached(Exception):
    """A main file has come to the chapter that it was read for."""


def read_text(path: Path, name: str) -> str:
    try:
        if path.exists() and not path.is_file():
            raise InvalidInput(f"{name}: not a regular file")
        if path.stat().st_size > MAX_BYTES:
            raise InvalidInput(f"{name}: a file may have {MAX_BYTES:,} bytes at most")
        data = path.read_bytes()
    except OSError as error:
        raise InvalidInput(f"{name}: {error.strerror}") from None
    text, _ = decoded(data)
    if "\0" in text:
        raise InvalidInput(f"{name}: a binary file, not text")
    return with_line_feeds(text)


def decoded(data: bytes) -> tuple[str, str]:
    """The text, without any byte order mark, and its encoding."""
    from bs4.dammit import UnicodeDammit

    if data in (b"", BOM_UTF8):
        return "", "utf-8"  # The library would warn that it could decode nothing.
    found = UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "latin-1"])
    return found.unicode_markup or "", found.original_encoding or "utf-8"


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def state_of(aspect: str, path: str) -> str:
    """A file's "content", the "target" of its name, the "names" of a folder's TeX files, or the
    "styles" in and below it, one to a line."""
    with suppress(OSError, ValueError):
        if aspect == "styles":
            return "\n".join(_styles_below(path))
        if aspect == "names":
            return str(sorted(found.name for found in Path(path).glob("*.tex")))
        if aspect == "target" and os.path.lexists(path):
            return f"{os.path.isfile(path)} {os.path.realpath(path)}"
        if os.path.isfile(path) and os.path.getsize(path) <= MAX_BYTES:
            return sha256(Path(path).read_bytes()).hexdigest()
    return ""


def _styles_below(top: str) -> Iterator[str]:
    """The shallowest folders are searched first, and links to folders are not followed."""
    folders = [top]
    for folder in islice(folders, _MOST_FOLDERS):
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in sorted(entries, key=lambda entry: entry.name):
                if entry.is_dir(follow_symlinks=False):
                    folders += [entry.path] * is_authors(entry.name)
                elif entry.name.endswith(_STYLES):
                    yield entry.path


def is_authors(folder: str) -> bool:
    """Whether a folder of this name holds what the author wrote, and not what a tool made."""
    return folder[0] != "." and folder not in _NOT_WRITTEN


def _has_class(text: str) -> bool:
    """Outside a comment."""
    return "\\documentclass" in text and any(_CLASS.findall(text))


class Project:
    """Loads what one write-up takes in. `name` is what the user calls it. The text of
    the files in `unsaved` is taken from there."""

    def __init__(self, path: Path, name: str, root: Path, unsaved: Mapping[Path, str]) -> None:
        self.unsaved = unsaved
        self.path, self.name, self.root = path.resolve(), name, root
        self.folder = self.start = path.parent.resolve()
        """`start` is where TeX would be started."""
        self.above = [parent for parent in self.folder.parents if parent.is_relative_to(root)]
        self.read = {self.path: name}
        self.is_seeking = False
        self.grounds: dict[tuple[str, str], str] = {}

    def note(self, aspect: str, path: Path | str) -> None:
        if (key := (aspect, str(path))) not in self.grounds:
            self.grounds[key] = state_of(*key)

    def name_of(self, path: Path) -> str:
        return os.path.normpath(Path(self.name).parent / os.path.relpath(path, self.folder))

    def source(self, path: Path, name: str) -> Source:
        self.note("content", path)
        return Source(name, self.unsaved.get(path) or read_text(path, name))

    def folders(self) -> list[Path]:
        return list(dict.fromkeys([self.start, self.folder, *self.above]))

    def paths(self, names: list[str]) -> list[str]:
        found = [os.path.join(start, name) for start in self.folders() for name in names]
        for path in found:
            self.note("target", path)
        if names[0].endswith(_STYLES) and not any(map(os.path.isfile, found)):
            found += self._style_elsewhere(names[0])
        return found

    def _style_elsewhere(self, name: str) -> list[str]:
        """A build may put any folder on TeX's path. Of two that are as near, neither is taken."""
        for folder in self.folders():
            self.note("styles", folder)
            styles = self.grounds["styles", str(folder)].split("\n")
            if found := [path for path in styles if path.endswith(os.sep + name)]:
                for path in found:
                    self.note("content", path)
                return found[:1] if len({self.grounds["content", p] for p in found}) == 1 else []
        return []

    def has(self, names: list[str]) -> bool:
        return any(map(os.path.isfile, self.paths(names)))

    def load(self, names: list[str]) -> Source | None:
        try:
            paths = self.paths(names)
            path = Path(os.path.realpath(next(filter(os.path.isfile, paths), paths[0])))
        except ValueError:
            raise InvalidInput(f"{names[0]!r} is no name for a file") from None
        if not path.is_relative_to(self.root):
            raise InvalidInput(f"{names[0]} is outside the project")
        if path == self.path and self.is_seeking:
            raise Reached
        if path in self.read:
            return None
        source = self.source(path, self.name_of(path))
        self.read[path] = source.path
        return source

    def mains(self, text: str) -> Iterator[tuple[Path, Source, bool]]:
        """The files that may include this one, and whether it names each as its root."""
        if named := _NAMED_ROOT.search(text[:5000]):
            wanted = (named[1] or named[2]).strip('"').removesuffix(".tex") + ".tex"
            for path, source in self._sources([self.folder / wanted]):
                yield path, source, True
        if not _has_class(text):
            for folder in self.folders():
                self.note("names", folder)
            near = (path for folder in self.folders() for path in sorted(folder.glob("*.tex")))
            found = [
                (path, source, False)
                for path, source in self._sources(list(islice(near, _MOST_NEIGHBOURS)))
                if _has_class(source.text) and _INCLUDES.search(source.text)
            ]
            yield from sorted(found, key=lambda f: self.path.stem not in f[1].text)[:_MOST_MAINS]

    def _sources(self, paths: list[Path]) -> Iterator[tuple[Path, Source]]:
        for given in paths:
            self.note("target", given)
            path = Path(os.path.realpath(given))
            if path.is_relative_to(self.root) and path != self.path:
                with suppress(InvalidInput):
                    yield path, self.source(path, self.name_of(path))
