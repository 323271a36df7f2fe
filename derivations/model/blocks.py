"""The parts of a checked document, as exports see them.

A `Finding` is a block too. Its `steps` are its rows: a step whose left side is the right side of
the step before continues a chain. An erratum is followed by its correction, `<id>-corrected`.
"""

from dataclasses import dataclass
from typing import TypeAlias

from derivations.model.finding import Finding, Place
from derivations.model.finding import Text as Text
from symbolic.tree.nodes import Expr, Symbol


@dataclass(frozen=True)
class Heading:
    text: Text


@dataclass(frozen=True)
class Paragraph:
    text: Text


@dataclass(frozen=True)
class Definition:
    """`name := value`, displayed."""

    name: Expr
    value: Expr


@dataclass(frozen=True)
class Pseudocode:
    lines: tuple[tuple[int, Text], ...]
    """Each line with its depth of indentation."""
    caption: Text = ()


@dataclass(frozen=True)
class Table:
    header: tuple[Text, ...]
    rows: tuple[tuple[Text, ...], ...]
    caption: Text = ()


@dataclass(frozen=True)
class Axis:
    variable: Symbol
    lower: Expr
    upper: Expr
    label: Text


@dataclass(frozen=True)
class Curve:
    """A formula in the variable of the axis. It is sampled only when it is drawn."""

    label: Text
    formula: Expr
    runs: int = 0
    """If not 0, the formula is a moment of a process, estimated from so many simulated runs."""


@dataclass(frozen=True)
class Points:
    """Each point is (x, y), or (x, y, half the height of its error bar)."""

    label: Text
    points: tuple[tuple[Expr, ...], ...]


@dataclass(frozen=True)
class Plot:
    series: tuple[Curve | Points, ...]
    x: Axis
    y_label: Text
    whole: bool
    """Whether the variable takes whole values only."""


@dataclass(frozen=True)
class Regions:
    """Where each labelled condition on two variables holds."""

    conditions: tuple[tuple[Text, Expr], ...]
    x: Axis
    y: Axis


@dataclass(frozen=True)
class Chain:
    """States in a row. Each arrow is (from, to, label)."""

    arrows: tuple[tuple[Expr, Expr, Expr], ...]


@dataclass(frozen=True)
class ProcessChain:
    """The states that a process can reach, for the quantity that `moment` asks about."""

    moment: Expr


Drawing: TypeAlias = Plot | Regions | Chain | ProcessChain


@dataclass(frozen=True)
class Figure:
    id: str
    caption: Text
    drawing: Drawing


@dataclass(frozen=True)
class Manuscript:
    """A write-up as it was read, with its macros expanded. Its findings are the next blocks."""

    text: str
    spans: tuple[tuple[int, int, str], ...]
    """The start, the end and the kind of each formula and heading: inline, display or heading."""
    is_tex: bool
    figures: tuple[tuple[str, Place], ...] = ()
    """The printed figures that nothing checks."""


Block: TypeAlias = (
    Heading | Paragraph | Definition | Pseudocode | Table | Figure | Finding | Manuscript
)
