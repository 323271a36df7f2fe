"""The look that all figures share, and saving them as the same bytes every time."""

import logging
import warnings
from collections.abc import Mapping
from io import BytesIO
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.patheffects import Normal
from matplotlib.text import Text

from derivations.export.drawing.diagrams import MAX_STATES, draw_chain
from derivations.export.drawing.graphs import draw_plot, draw_regions
from derivations.export.drawing.labels import FONT_SIZE, Labels
from derivations.export.drawing.sampling import arrows_of
from derivations.model import blocks

_STYLE: dict[Any, Any] = {
    "font.family": ["STIXGeneral", "DejaVu Sans"],
    "font.size": FONT_SIZE,
    "mathtext.fontset": "cm",
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "lines.linewidth": 1.4,
    "legend.frameon": False,
    "svg.hashsalt": "derivations",
}
_NO_METADATA = {
    "pdf": dict.fromkeys(["CreationDate", "Creator", "Producer"]),
    "svg": dict.fromkeys(["Date", "Creator", "Format", "Type"]),
}


def draw(drawing: blocks.Drawing, names: Mapping[str, str], kind: str) -> bytes:
    """A PDF or SVG file. The user's matplotlibrc has no say in it."""
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    with matplotlib.rc_context(), warnings.catch_warnings(action="ignore"):
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        figure, labels = Figure(), Labels(names)
        match drawing:
            case blocks.Plot():
                draw_plot(figure, drawing, labels)
            case blocks.Regions():
                draw_regions(figure, drawing, labels)
            case blocks.Chain(arrows):
                draw_chain(figure, arrows, labels)
            case blocks.ProcessChain(moment):
                draw_chain(figure, arrows_of(moment, MAX_STATES), labels)
        if kind == "pdf":  # As outlines. Publishers reject Type 3 fonts, and others embed slowly.
            for text in figure.findobj(Text):
                text.set_path_effects([Normal()])
        file = BytesIO()
        figure.savefig(file, format=kind, metadata=_NO_METADATA[kind])
    return file.getvalue()
