"""Writing exports to a folder, without harm to anything else in it."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from derivations.export import html, latex, markdown_page, pdf
from derivations.export.article import document_of
from derivations.export.article_parts import Document
from derivations.export.patch import write_atomically
from derivations.export.pictures import draw_all, picture_file, start_drawing
from derivations.export.stamps import Costly, is_ours, stamped
from derivations.model.report import Report
from symbolic.errors import InvalidInput

Content = str | bytes | Costly


class Format(NamedTuple):
    files: Callable[[Document, Mapping[str, bytes]], Mapping[str, Content]]
    """Given the figures by path, what to write where."""
    figures: str
    """The type of file in which it wants its figures."""
    owns: tuple[str, ...] = ()
    """Where, under the document's own folder, files of an earlier build may be left over."""


FORMATS = {
    "tex": Format(latex.files, "pdf", ("claims/*.tex", "figures/*.pdf")),
    "pdf": Format(pdf.files, "pdf"),
    "md": Format(markdown_page.files, "svg", ("figures/*.svg",)),
    "html": Format(html.files, "svg"),
}


def write_exports(
    reports: Sequence[Report],
    formats: Iterable[str],
    folder: str | os.PathLike[str],
    *,
    check_only: bool = False,
) -> list[Path]:
    """Bring the exports in `folder` up to date, and return their paths, main files first.

    With `check_only`, change nothing and return the paths that are out of date. Nothing is written
    if any file is in the way.
    """
    chosen, folder = formats_named(formats), Path(folder)
    documents = _documents(reports)
    with _explaining_errors(folder):
        wanted = _contents(documents, chosen, folder)
        found = {path: _read(folder / path) for path in wanted}
        changed = [path for path in wanted if not _is_current(path, wanted[path], found[path])]
        sources = {Path(source).resolve() for report in reports for source in report.sources}
        left_over = [
            path
            for path in _generated(documents, chosen, folder)
            if path not in wanted and (folder / path).resolve() not in sources
        ]
        if check_only:
            return [folder / path for path in (*changed, *left_over)]
        for path in changed:
            _check_way_is_clear(folder, path, found[path], sources)
        made = {path: _made(path, wanted[path]) for path in changed}
        for path in left_over:
            (folder / path).unlink(missing_ok=True)
        for path, content in reversed(made.items()):
            write_atomically(folder / path, content)
    return [folder / path for path in wanted]


def formats_named(names: Iterable[str]) -> list[Format]:
    listed = list(dict.fromkeys(names))
    if unknown := [name for name in listed if name not in FORMATS]:
        raise InvalidInput(f"there is no format {unknown[0]!r}; choose from {', '.join(FORMATS)}")
    return [FORMATS[name] for name in listed]


def _documents(reports: Sequence[Report]) -> list[Document]:
    """Names that differ only in case clash too, as they do on macOS and Windows."""
    targets: dict[str, str] = {}
    documents = {report.target: document_of(report) for report in reports}
    for target, document in documents.items():
        if (other := targets.setdefault(document.name.casefold(), target)) != target:
            raise InvalidInput(
                f"{other} and {target} would both be written as {document.name}; "
                "rename one, or build them into different folders"
            )
    return list(documents.values())


def draw_ahead(reports: Sequence[Report], formats: Iterable[str], folder: Path) -> None:
    """Start on the figures that `write_exports` will want. It is left to report any error."""
    with suppress(InvalidInput, OSError):
        start_drawing(_figures(_documents(reports), formats_named(formats), folder)[1].values())


def _figures(
    documents: list[Document], formats: list[Format], folder: Path
) -> tuple[dict[str, bytes], dict[str, Costly]]:
    """What each figure's file holds, and those that are out of date."""
    figures = {
        document.picture_path(picture, kind): picture_file(picture, document.names, kind)
        for document in documents
        for kind in dict.fromkeys(format.figures for format in formats)
        for picture in document.pictures
    }
    drawn = {path: _read(folder / path) or b"" for path in figures}
    return drawn, {p: f for p, f in figures.items() if not is_ours(p, drawn[p], f.recipe)}


def _contents(documents: list[Document], formats: list[Format], folder: Path) -> dict[str, Content]:
    drawn, stale = _figures(documents, formats, folder)
    for path, content in zip(stale, draw_all(stale), strict=True):
        drawn[path] = stamped(path, content, stale[path].recipe)
    contents: dict[str, Content] = {}
    for document in documents:
        for format in formats:
            paths = [document.picture_path(each, format.figures) for each in document.pictures]
            contents |= format.files(document, {path: drawn[path] for path in paths})
    folded: dict[str, str] = {}
    for path in contents:
        if (other := folded.setdefault(path.casefold(), path)) != path:
            raise InvalidInput(f"{other} and {path} differ only in case; change one of the ids")
    return dict(sorted(contents.items(), key=lambda item: "/" in item[0]))


def _generated(documents: list[Document], formats: list[Format], folder: Path) -> Iterator[str]:
    for document in documents:
        for pattern in (pattern for format in formats for pattern in format.owns):
            for file in sorted(folder.glob(document.path(pattern))):
                path = file.relative_to(folder).as_posix()
                if is_ours(path, _read(file) or b""):
                    yield path


def _read(file: Path) -> bytes | None:
    """None if nothing is there. A link or a folder reads as empty, and so as someone else's."""
    if not os.path.lexists(file):
        return None
    with suppress(FileNotFoundError):  # Another build may just have removed it.
        return file.read_bytes() if file.is_file() and not file.is_symlink() else b""
    return None


def _made(path: str, content: Content) -> bytes:
    if isinstance(content, Costly):
        return stamped(path, content.make(), content.recipe)
    return stamped(path, content.encode() if isinstance(content, str) else content)


def _is_current(path: str, content: Content, found: bytes | None) -> bool:
    if found is None or isinstance(content, Costly):
        return isinstance(content, Costly) and is_ours(path, found or b"", content.recipe)
    made = _made(path, content)
    return found == made or found.replace(b"\r\n", b"\n") == made  # As Git may check it out.


def _check_way_is_clear(folder: Path, path: str, found: bytes | None, sources: set[Path]) -> None:
    file = folder / path
    if file.resolve() in sources:
        raise InvalidInput(f"{file} is being checked, so it is not overwritten; use another folder")
    if found is not None and not is_ours(path, found):
        raise InvalidInput(
            f"{file} was not generated by derive build, so it is not overwritten; "
            "move it, or use another folder"
        )
    for parent in file.parents:
        if parent.exists() and not parent.is_dir():
            raise InvalidInput(f"cannot write {file}: {parent} is not a folder")


@contextmanager
def _explaining_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InvalidInput(f"cannot write the exports in {folder}: {error.strerror}") from None
