"""The parts of a checked document, as exports see them.

A `Finding` is a block too. Its `steps` are its rows: a step whose left side is the right side of
the step before continues a chain. An erratum is followed by its correction, `<id>-corrected`.
"""

from dataclasses import dataclass
from typing import TypeAlias

from derivations.report import Finding
from symbolic.notation.tree import Expr

Text: TypeAlias = tuple[str | Expr, ...]
"""Running text. The strings are literal, never markup; the trees are inline maths."""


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


Block: TypeAlias = Heading | Paragraph | Definition | Pseudocode | Table | Finding
