"""The verdict on one claim, with its evidence. Plain data that pickles."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction
from typing import TypeAlias, cast

from derivations.model.proofs import Proof
from symbolic.displays import DISPLAYS
from symbolic.tree.nodes import Expr

Text: TypeAlias = tuple[str | Expr, ...]
"""Running text. The strings are literal, never markup; the trees are inline maths."""


class Verdict(StrEnum):
    PROVED = "proved"
    REFUTED = "refuted"
    TESTED = "tested"
    UNDECIDED = "undecided"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Place:
    """Where a claim stands. Lines and columns count from 1, within `cell` in a notebook."""

    path: str
    line: int
    column: int = 1
    width: int = 0
    """How many characters of `source` to underline."""
    source: str = ""
    """The text of that line."""
    cell: int | None = None

    def __str__(self) -> str:
        cell = "" if self.cell is None else f":cell {self.cell}"
        return f"{self.path}{cell}:{self.line}:{self.column}"


@dataclass(frozen=True)
class Fix:
    """The author's own text at `place`, and what to write instead."""

    old: str
    new: str
    place: Place


@dataclass(frozen=True)
class Quote:
    """How a finding stands in a write-up."""

    sign: tuple[int, int]
    """Where its relation is in the text of the report's `Manuscript`."""
    part: str = ""
    """The theorem or section that it belongs to."""
    part_place: str = ""
    text: str = ""
    """For a step: its two sides as the author wrote them."""
    letters: Mapping[str, str] = field(default_factory=dict)
    """The author's LaTeX for the names in its evidence."""
    is_step: bool = False
    """Whether it needs a check, which a definition or a condition does not."""
    is_required: bool = False
    """Whether a comment asks for that check."""


@dataclass(frozen=True)
class Finding:
    """The verdict on one claim, with its evidence."""

    verdict: Verdict
    how: str
    """The method of proof, the evidence against, what was tried, or why there is no answer."""
    statement: Expr | None = None
    claim: str = ""
    """The claim in plain text or in words."""
    witness: Mapping[str, Fraction | str] | None = None
    """A point where the claim fails. Exact values other than fractions are given as text."""
    sides: tuple[str, str] | None = None
    """The values of the left and right sides at the witness."""
    assumptions: tuple[Expr, ...] = ()
    conditions: tuple[Expr, ...] = ()
    """What the verdict needs beyond the assumptions, such as a divisor that is not zero."""
    suggestion: Expr | None = None
    """The claim after one small edit that makes it true."""
    missing: Expr | None = None
    """A simple assumption under which the refuted claim would hold."""
    printed: str | None = None
    """For a printed number: the figure as printed. `actual` has the true one."""
    actual: str | None = None
    rule: str = ""
    """In a write-up: the rule that made this finding, such as "step"."""
    doubt: str | None = None
    """What looks wrong and what was probably meant, where that cannot be refuted."""
    fix: Fix | None = None
    quote: Quote | None = field(default=None, compare=False, repr=False)

    proof: Proof | None = field(default=None, compare=False, repr=False)
    """For `proved`: the tree of steps."""

    id: str = ""
    place: Place | None = None
    display: bool = True
    """In a write-up: whether the formula is in display maths."""
    text: Text = ()
    """The author's words for a claim, with their maths. `claim` has them as plain text."""
    reason: str = ""
    """The author's reason for a step."""
    at: Mapping[str, Expr] = field(default_factory=dict)
    """Values that the author fixed for this step alone, in place of the report's parameters."""
    steps: tuple[Finding, ...] = ()
    erratum: bool = False
    """Whether the author declared it a known mistake."""
    cited: str = ""
    """For an erratum: where the source makes it."""
    result: Expr | None = None
    """What derived lines came to, on the last of them and on their claim."""
    inherited_by: tuple[str, ...] = ()
    """The ids of later findings that rest on this one, if it is refuted."""

    @property
    def line(self) -> int | None:
        return self.place.line if self.place else None

    @property
    def failed(self) -> bool:
        """Refuted but not a declared erratum; or a declared erratum that was not refuted."""
        return self.verdict != Verdict.SKIPPED and (self.verdict == Verdict.REFUTED) != self.erratum

    @property
    def is_open(self) -> bool:
        """Whether it is still to be shown true or false."""
        return self.verdict in (Verdict.UNDECIDED, Verdict.SKIPPED)

    @property
    def needs_check(self) -> bool:
        """In a write-up, a definition or a condition does not."""
        return not self.quote or self.quote.is_step or self.verdict != Verdict.SKIPPED

    @property
    def decisive(self) -> Finding:
        """The first step that shares the claim's verdict, or the finding itself."""
        return next((step for step in self.steps if step.verdict == self.verdict), self)

    def _repr_html_(self) -> str:
        return str(DISPLAYS["finding as HTML"](self))

    def _repr_latex_(self) -> str | None:
        return cast(str | None, DISPLAYS["finding as LaTeX"](self))
