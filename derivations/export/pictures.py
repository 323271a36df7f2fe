"""Having figures drawn, in the workers, so that this process never loads Matplotlib."""

from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path

from derivations.export.article_parts import Picture, digest
from derivations.export.stamps import Costly
from derivations.model.blocks import Drawing
from derivations.workers.pool import Stopped, run_limited
from symbolic.errors import InvalidInput, Unsupported

SECONDS = 60


def picture_file(picture: Picture, names: Mapping[str, str], kind: str) -> Costly:
    recipe = digest(repr((picture.drawing, sorted(names.items()), _drawing_code())))
    return Costly(recipe, partial(_draw, picture.id, picture.drawing, dict(names), kind))


def draw_all(files: Mapping[str, Costly]) -> list[bytes]:
    drawn = []
    results = run_limited([file.make for file in files.values()], SECONDS)
    for path, result in zip(files, results, strict=True):
        if isinstance(result, Stopped):
            raise InvalidInput(f"cannot draw {path}: {result.reason}")
        drawn.append(result)
    return drawn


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
