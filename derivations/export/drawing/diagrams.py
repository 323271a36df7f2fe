"""A Markov chain: its states in a row, with arrows to the right above and to the left below."""

from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.patches import Ellipse, FancyArrowPatch
from matplotlib.path import Path

from derivations.export.drawing.graphs import COLOURS, WIDTH
from derivations.export.drawing.labels import FONT_SIZE, Labels
from symbolic.errors import InvalidInput
from symbolic.tree.nodes import Expr, as_fraction

MAX_STATES = 12

# In inches, before the whole is scaled down to fit.
_RADIUS, _LOOP, _ARC, _TEXT = 0.2, 0.62, 0.2, 0.24


def draw_chain(figure: Figure, arrows: Sequence[tuple[Expr, Expr, Expr]], labels: Labels) -> None:
    states = list(dict.fromkeys(state for arrow in arrows for state in arrow[:2]))
    if len(states) > MAX_STATES:
        raise InvalidInput(f"a diagram has room for {MAX_STATES} states, not {len(states)}")
    if None not in map(as_fraction, states):
        states.sort(key=lambda state: as_fraction(state) or 0)
    half = max(_RADIUS, *(labels.inches((state,)) / 2 + 0.06 for state in states))
    pitch = max(2 * half + 0.55, *(labels.inches((label,)) + 0.2 for *_, label in arrows))
    jumps = [states.index(end) - states.index(start) for start, end, _ in arrows]
    top = max(_rise(jump) for jump in [1, *jumps] if jump >= 0) + _TEXT
    bottom = max(_rise(-jump) for jump in [-1, *jumps] if jump < 0) + _TEXT
    scale = min(1, 1.15 * WIDTH / (pitch * len(states)))
    figure.set_size_inches(scale * pitch * len(states), scale * (top + bottom))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-pitch / 2, pitch * (len(states) - 0.5)))
    axes.set(ylim=(-bottom, top))
    axes.set_axis_off()

    def write(x: float, y: float, expr: Expr, anchor: str) -> None:
        axes.text(x, y, labels.text((expr,)), ha="center", va=anchor, size=FONT_SIZE * scale)

    for place, state in enumerate(states):
        shape = Ellipse((pitch * place, 0), 2 * half, 2 * _RADIUS, fc="#e8f1f8", ec=COLOURS[0])
        axes.add_patch(shape)
        write(pitch * place, -0.01, state, "center")
    for (start, _, label), jump in zip(arrows, jumps, strict=True):
        x, side = pitch * states.index(start), -1 if jump < 0 else 1
        middle, peak = x + pitch * jump / 2, side * _rise(abs(jump))
        # Each arrow leaves the rim, and the cubic between its ends rises 3/4 of the way.
        across, up = (
            (side * 0.87 * half, side * 0.5 * _RADIUS) if jump else (-0.4 * half, 0.92 * _RADIUS)
        )
        ends = x + across, x + pitch * jump - across
        reach = (ends[1] - ends[0]) / 4 if jump else -0.17
        pull = up + (peak - up) / 0.75
        points = [(ends[0], up), (ends[0] + reach, pull), (ends[1] - reach, pull), (ends[1], up)]
        path = Path(points, [Path.MOVETO, Path.CURVE4, Path.CURVE4, Path.CURVE4])
        arrow = FancyArrowPatch(path=path, arrowstyle="-|>", mutation_scale=9 * scale)
        axes.add_patch(arrow).set(color="0.2", linewidth=0.8)
        write(middle, peak + side * 0.04, label, "top" if side < 0 else "bottom")


def _rise(jump: int) -> float:
    return _ARC + (jump - 1) * (_LOOP if jump > 1 else 0) if jump else _LOOP * 0.8
