"""From paths to documents: which files are write-ups, and how each kind is read."""

import json
import os
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from derivations.writeups.reading.document import Comment, Document, Source
from derivations.writeups.reading.macros import MAX_CHARACTERS, Expander
from derivations.writeups.settings import Settings
from symbolic.errors import InvalidInput

SUFFIXES = frozenset([".md", ".markdown", ".qmd", ".rmd", ".myst", ".txt", ".tex", ".ipynb"])
MAX_BYTES = 10 * MAX_CHARACTERS
"""More than the text may have, since notebooks hold pictures too."""
_NO_PROSE = re.compile(r"\.|(?:licen[cs]e|copying|requirements|cmakelists).*\.txt$", re.IGNORECASE)
_NOT_WRITTEN = frozenset(["node_modules", "site-packages", "__pycache__", "_build"])


def writeups_in(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(n for n in folders if n[0] != "." and n not in _NOT_WRITTEN)
        paths = (Path(parent, name) for name in sorted(names) if not _NO_PROSE.match(name))
        yield from (path for path in paths if path.suffix.lower() in SUFFIXES)


def read_text(path: Path, name: str) -> str:
    try:
        if path.exists() and not path.is_file():
            raise InvalidInput(f"{name}: not a regular file")
        if path.stat().st_size > MAX_BYTES:
            raise InvalidInput(f"{name}: a file may have {MAX_BYTES:,} bytes at most")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InvalidInput(f"{name}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InvalidInput(f"{name}:{line}: not UTF-8 text; save the file as UTF-8") from None
    if "\0" in text:
        raise InvalidInput(f"{name}: a binary file, or not UTF-8 text")
    return text


def read_document(path: Path, name: str, settings: Settings) -> Document:
    """`path` is absolute, and `name` is what the user calls it."""
    read = {path.resolve(): name}
    expander = Expander(partial(_input, path.parent, Path(name).parent, settings.root, read))
    for macros in settings.macros:
        expander.learn(Source(macros, read_text(settings.root / macros, macros)))
    text, suffix = read_text(path, name), path.suffix.lower()
    if suffix == ".tex":
        from derivations.writeups.reading import tex

        expander.add(Source(name, text))
        document = expander.finish()
        document.spans = sorted(tex.find_spans(document))
    else:
        sources = _cells(text, name) if suffix == ".ipynb" else [Source(name, text)]
        document = _markdown(expander, sources)
    document.paths = list(read.values())
    return document


def _input(folder: Path, shown: Path, root: Path, read: dict[Path, str], wanted: str) -> Source:
    """TeX looks from where it was started: beside the main file, or in a folder above."""
    above = [parent for parent in folder.resolve().parents if parent.is_relative_to(root)]
    candidates = [os.path.realpath(start / wanted) for start in [folder, *above]]
    path = Path(next(filter(os.path.isfile, candidates), candidates[0]))
    if not path.is_relative_to(root):
        raise InvalidInput(f"{wanted} is outside the project")
    if path in read:
        raise InvalidInput(f"{wanted} has been read already")
    name = os.path.normpath(shown / os.path.relpath(path, folder.resolve()))
    source = Source(name, read_text(path, name))
    read[path] = name
    return source


def _cells(text: str, name: str) -> list[Source]:
    try:
        return [
            Source(name, "".join(cell["source"]).replace("\r\n", "\n").replace("\r", "\n"), number)
            for number, cell in enumerate(json.loads(text)["cells"], 1)
            if cell["cell_type"] == "markdown"
        ]
    except json.JSONDecodeError as error:
        raise InvalidInput(f"{name}:{error.lineno}: not a notebook: {error.msg}") from None
    except (KeyError, TypeError, ValueError, RecursionError):
        raise InvalidInput(f"{name}: not a notebook of format 4") from None


def _markdown(expander: Expander, sources: list[Source]) -> Document:
    from derivations.writeups.reading import markdown

    document, bounds = expander.document, []
    for source in sources:
        shown, comments = markdown.shown_text(source.text)
        first, start = len(document.origins), expander.length
        expander.add(source, markdown.unescaped(shown))
        bounds.append((start, expander.length))
        copied = [origin for origin in document.origins[first:] if not origin.macro_width]
        for begins, ends, words in comments:
            origin = copied[bisect_right(copied, begins, key=lambda origin: origin.offset) - 1]
            at = origin.at + begins - origin.offset
            document.comments.append(Comment(at, words, source.place(begins, ends)))
    text = expander.finish().text
    document.spans = [
        span._replace(start=span.start + start, end=span.end + start)
        for start, end in bounds
        for span in markdown.find_spans(text[start:end])
    ]
    return document
