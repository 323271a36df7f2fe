"""Having figures drawn, in the workers, so that this process never loads Matplotlib."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from threading import Thread

from derivations.export.article_parts import Picture, digest
from derivations.export.stamps import Costly
from derivations.model.blocks import Drawing
from derivations.workers.pool import CORES, Stopped, run_limited
from symbolic.errors import InvalidInput, Unsupported
from symbolic.tree.nodes import structure

SECONDS = 60
_CANVAS = "derivations.export.drawing.canvas"

_drawing: list[Thread] = []
_drawn: dict[str, bytes] = {}
"""By recipe."""


def picture_file(picture: Picture, names: Mapping[str, str], kind: str) -> Costly:
    recipe = digest(structure((picture.drawing, kind, sorted(names.items()), _drawing_code())))
    return Costly(recipe, partial(_draw, picture.id, picture.drawing, dict(names), kind))


def start_drawing(files: Iterable[Costly]) -> None:
    """On half of the cores, in the background, so that the others need not load Matplotlib."""

    def draw_each(share: list[Costly]) -> None:
        with suppress(Exception):  # `draw_all` tries it again, and says what is wrong.
            (contents,) = run_limited([partial(_made, share)], SECONDS, [_CANVAS])
            _drawn.update({} if isinstance(contents, Stopped) else contents)

    wanted = list(files)
    count = min(len(wanted), CORES // 2)
    for first in range(count):
        _drawing.append(Thread(target=draw_each, args=[wanted[first::count]], daemon=True))
        _drawing[-1].start()


def draw_all(files: Mapping[str, Costly]) -> list[bytes]:
    while _drawing:
        _drawing.pop().join()
    drawn = {path: _drawn.pop(f.recipe) for path, f in files.items() if f.recipe in _drawn}
    left = {path: file.make for path, file in files.items() if path not in drawn}
    results = run_limited(list(left.values()), SECONDS, [_CANVAS] * len(left))
    for path, result in zip(left, results, strict=True):
        if isinstance(result, Stopped):
            raise InvalidInput(f"cannot draw {path}: {result.reason}")
        drawn[path] = result
    return [drawn[path] for path in files]


def _made(files: list[Costly]) -> dict[str, bytes]:
    return {file.recipe: file.make() for file in files}


@cache
def _drawing_code() -> str:
    """A new way of drawing makes the old figures out of date."""
    files = sorted(Path(__file__).with_name("drawing").glob("*.py"))
    return digest("".join(file.read_text("utf-8") for file in files))


def _draw(figure_id: str, drawing: Drawing, names: Mapping[str, str], kind: str) -> bytes:
    from derivations.export.drawing.canvas import draw

    try:
        return draw(drawing, names, kind)
    except (InvalidInput, Unsupported) as error:
        raise InvalidInput(f"cannot draw the figure {figure_id}: {error}") from None
