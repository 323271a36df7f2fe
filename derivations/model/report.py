"""What checking gives: findings, and the report that holds them. Plain data that pickles."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction
from typing import TYPE_CHECKING

from derivations.model.proofs import Proof
from symbolic.tree.nodes import Expr

if TYPE_CHECKING:
    from derivations.model.blocks import Block, Text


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
    def decisive(self) -> Finding:
        """The first step that shares the claim's verdict, or the finding itself."""
        return next((step for step in self.steps if step.verdict == self.verdict), self)

    def _repr_html_(self) -> str:
        from derivations.export.notebook import finding_html

        return finding_html(self)

    def _repr_latex_(self) -> str | None:
        from derivations.export.notebook import finding_latex

        return finding_latex(self)


@dataclass(frozen=True)
class Value:
    """A named result, as a decimal."""

    name: str
    decimal: str
    certified: bool = True
    about: str = ""

    def __str__(self) -> str:
        return self.decimal

    def __float__(self) -> float:
        return float(self.decimal)


@dataclass(frozen=True)
class Report:
    """All the findings on one derivation or write-up."""

    target: str
    findings: tuple[Finding, ...]
    values: Mapping[str, Value] = field(default_factory=dict)
    title: str = ""
    is_writeup: bool = False
    parameters: Mapping[str, Expr] = field(default_factory=dict)
    """The value that each parameter had for the worked numbers."""
    symbols: Mapping[str, str] = field(default_factory=dict)
    """LaTeX for the names whose author gave some."""
    blocks: tuple[Block, ...] = ()
    """The document, in reading order. Its findings are those of `findings`."""
    sources: tuple[str, ...] = ()
    """The files that were read."""

    @property
    def status(self) -> int:
        """The exit status: 1 for a failure, 3 if a derivation has an undecided claim, else 0."""
        return 1 if self.failures else 3 if self.unsettled else 0

    @property
    def failures(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.failed]

    @property
    def doubts(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.doubt]

    @property
    def unsettled(self) -> list[Finding]:
        """What needs the author's attention: failures, and a derivation's undecided claims."""
        return [
            finding
            for finding in self.findings
            if finding.failed or (finding.verdict == Verdict.UNDECIDED and not self.is_writeup)
        ]

    def __getitem__(self, finding_id: str) -> Finding:
        return {finding.id: finding for finding in self.findings}[finding_id]

    def _repr_html_(self) -> str:
        from derivations.export.notebook import report_html

        return report_html(self)
