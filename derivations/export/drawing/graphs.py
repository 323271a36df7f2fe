"""Curves and shaded regions. Margins are worked out here, since Matplotlib's layout is slow."""

from collections.abc import Sequence
from itertools import cycle
from math import ceil
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from derivations.export.drawing import sampling
from derivations.export.drawing.labels import Labels
from derivations.model import blocks

# Okabe and Ito's colours, which stay apart for colour-blind readers. Dashes do so in print.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"]
_DASHES: list[Any] = ["-", (0, (5, 2)), (0, (6, 1.5, 1, 1.5)), (0, (1, 1.5))]
_MOST_MARKERS = 25

# In inches.
WIDTH = 5.2
_SIDE, _BELOW, _LEGEND_ROW, _LEGEND_KEY = 0.75, 0.5, 0.22, 0.62


def draw_plot(figure: Figure, plot: blocks.Plot, labels: Labels) -> None:
    keys, y_label = [series.label for series in plot.series], plot.y_label
    if len(keys) == 1 and not y_label:
        keys, y_label = [()], keys[0]
    axes, columns = _axes(figure, (WIDTH - 2 * _SIDE + 0.3, 2.3), keys, labels)
    handles: list[Any] = []
    whole = plot.whole or any(map(sampling.counts_steps, plot.series, cycle([plot.x])))
    compared = any(isinstance(each, blocks.Curve) and not each.runs for each in plot.series)
    for series, colour, dashes in zip(plot.series, cycle(COLOURS), cycle(_DASHES)):
        if isinstance(series, blocks.Points):
            xs, ys, errors = sampling.points_of(series)
            bars = errors if errors.any() else None
            handles.append(axes.errorbar(xs, ys, bars, fmt="o", color=colour, ms=3.5, capsize=2))
        else:
            xs, ys, errors = sampling.curve_of(series, plot.x, whole)
            look = {"linestyle": dashes, "marker": "o" * (whole and len(xs) <= _MOST_MARKERS)}
            if series.runs and compared:  # Dots leave the formula beneath them in view.
                look = {"linestyle": "", "marker": "o", "markevery": ceil(len(xs) / _MOST_MARKERS)}
            handles += axes.plot(xs, ys, color=colour, ms=3.5, **look)
            if errors.any():
                axes.fill_between(xs, ys - errors, ys + errors, color=colour, alpha=0.2, lw=0)
    if whole:
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    lower, upper = sampling.ends_of(plot.x)
    marked = any(line.get_marker() == "o" for line in axes.lines)
    room = (upper - lower) * 0.02 * marked
    axes.set_xlim(lower - room, upper + room)
    axes.grid(axis="y", color="0.92", linewidth=0.6)
    _finish(axes, plot.x.label, y_label, handles, keys, columns, labels)


def draw_regions(figure: Figure, regions: blocks.Regions, labels: Labels) -> None:
    keys = [label for label, _ in regions.conditions]
    axes, columns = _axes(figure, (2.5, 2.5), keys, labels)
    handles = []
    for (_, condition), colour in zip(regions.conditions, cycle(COLOURS)):
        xs, ys, margins = sampling.margins_of(condition, regions.x, regions.y)
        fill = f"{colour}50"
        if (margins > 0).any():
            axes.contourf(xs, ys, margins, [0, np.inf], colors=[fill]).set(ec=colour, lw=0.8)
        handles.append(Patch(fc=fill, ec=colour, lw=0.8))
    axes.set(xlim=sampling.ends_of(regions.x), ylim=sampling.ends_of(regions.y))
    axes.spines[:].set_visible(True)
    _finish(axes, regions.x.label, regions.y.label, handles, keys, columns, labels)


def _axes(
    figure: Figure, size: tuple[float, float], keys: Sequence[blocks.Text], labels: Labels
) -> tuple[Axes, int]:
    """Axes of this size with room above them for the legend, and how many columns that has."""
    widths = [labels.inches(key) + _LEGEND_KEY for key in keys]
    rows = 1 if sum(widths) <= WIDTH else ceil(len(keys) / max(1, int(WIDTH / max(widths))))
    height = _BELOW + size[1] + 0.15 + _LEGEND_ROW * rows * any(keys)
    figure.set_size_inches(WIDTH, height)
    left = max(_SIDE, (WIDTH - size[0]) / 2)
    axes = figure.add_axes((left / WIDTH, _BELOW / height, size[0] / WIDTH, size[1] / height))
    axes.set_axisbelow(True)
    return axes, ceil(len(keys) / rows)


def _finish(
    axes: Axes,
    x_label: blocks.Text,
    y_label: blocks.Text,
    handles: Sequence[Artist],
    keys: Sequence[blocks.Text],
    columns: int,
    labels: Labels,
) -> None:
    axes.set(xlabel=labels.text(x_label), ylabel=labels.text(y_label))
    if any(keys):
        texts = list(map(labels.text, keys))
        axes.figure.legend(
            handles, texts, loc="upper center", ncols=columns, borderaxespad=0, columnspacing=1.4
        )
