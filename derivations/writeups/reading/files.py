"""From paths to documents: which files are write-ups, and how each kind is read."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from derivations.model.messages import STAMP
from derivations.writeups.reading.document import Document, Source, blank
from derivations.writeups.reading.preambles import learn_preambles
from derivations.writeups.reading.projects import Project, Reached, is_authors, with_line_feeds
from derivations.writeups.reading.tex.typesetter import Typesetter
from derivations.writeups.settings import Settings
from symbolic.errors import InvalidInput

SUFFIXES = frozenset([".md", ".markdown", ".qmd", ".rmd", ".myst", ".txt", ".tex", ".ipynb"])
_NO_PROSE = re.compile(r"\.|(?:licen[cs]e|copying|requirements|cmakelists).*\.txt$", re.IGNORECASE)
_MAGIC = re.compile(r"\s*%%(latex|markdown)\b.*")


def writeups_in(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(filter(is_authors, folders))
        paths = (Path(parent, name) for name in sorted(names) if not _NO_PROSE.match(name))
        yield from (p for p in paths if p.suffix.lower() in SUFFIXES and not _is_export(p))


def _is_export(path: Path) -> bool:
    """Our own reports quote the mistakes that they are about."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return STAMP.encode() in file.readline(200)
    return False


def read_document(
    path: Path, name: str, settings: Settings, unsaved: Mapping[Path, str] | None = None
) -> Document:
    """`path` is absolute, and `name` is what the user calls it."""
    project = Project(path, name, settings.root, unsaved or {})
    project.note("target", path)
    source, suffix = project.source(project.path, name), path.suffix.lower()
    if suffix == ".tex":
        typesetter = _within_main(project, source, settings) or _prepared(project, settings)
        typesetter.set_file(source)
    else:
        from derivations.writeups.reading.markdown import set_markdown

        typesetter = _prepared(project, settings)
        learn_preambles(typesetter, source)
        for part in _cells(source) if suffix == ".ipynb" else [source]:
            magic = _MAGIC.match(part.text) if part.cell else None
            hidden = blank(magic[0]) if magic else ""
            set_markdown(typesetter, part, hidden + part.text[len(hidden) :])
    document = typesetter.page.finish()
    document.paths, document.grounds = list(project.read.values()), project.grounds
    return document


def _prepared(project: Project, settings: Settings) -> Typesetter:
    project.start, project.read = project.folder, {project.path: project.name}
    texts = {name: project.source(settings.root / name, name).text for name in settings.macros}
    typesetter = Typesetter(project.load)
    typesetter.learn_once(tuple(texts.items()), project.has)
    return typesetter


def _within_main(project: Project, chapter: Source, settings: Settings) -> Typesetter | None:
    """As it would be when the main file comes to `chapter`, if there is such a file."""
    for path, main, is_named in project.mains(chapter.text):
        typesetter = _prepared(project, settings)
        project.start, project.is_seeking = path.parent, True
        try:
            typesetter.set_file(main)
            if not is_named:
                continue
        except Reached:
            pass
        except InvalidInput:
            continue
        finally:
            project.is_seeking = False
        project.read = {project.path: project.name}
        typesetter.new_page()
        return typesetter
    return None


def _cells(notebook: Source) -> list[Source]:
    """Those of Markdown, and those of code that start with %%latex or %%markdown."""
    name = notebook.path
    try:
        cells = [
            (cell["cell_type"], Source(name, with_line_feeds("".join(cell["source"])), number))
            for number, cell in enumerate(json.loads(notebook.text)["cells"], 1)
        ]
    except json.JSONDecodeError as error:
        raise InvalidInput(f"{name}:{error.lineno}: not a notebook: {error.msg}") from None
    except (KeyError, TypeError, ValueError, RecursionError):
        raise InvalidInput(f"{name}: not a notebook of format 4") from None
    return [cell for kind, cell in cells if kind == "markdown" or _MAGIC.match(cell.text)]
