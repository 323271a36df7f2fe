"""All that checking one target gives. Plain data that pickles."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, Any

from derivations.model.finding import Finding, Fix, Place, Verdict
from symbolic.displays import DISPLAYS
from symbolic.tree.nodes import Expr

if TYPE_CHECKING:  # A worker that proves one claim starts sooner without it.
    from derivations.model.blocks import Block

__all__ = ["Finding", "Fix", "Place", "Report", "Value", "Verdict"]


@dataclass(frozen=True)
class Value:
    """A named result, as a decimal."""

    name: str
    decimal: str
    certified: bool = True
    about: str = ""
    by_mpmath: str = ""
    """For an integral: mpmath's digits, up to 50 of them, if Arb's enclosure agrees with them."""

    @property
    def standing(self) -> str:
        if not self.by_mpmath:
            return "" if self.certified else "uncertified"
        count = len(Decimal(self.by_mpmath).as_tuple().digits)
        return f"by mpmath to {count} digits; Arb's enclosure agrees"

    def _mpmath_(self, precision: int, rounding: str) -> Any:
        from mpmath import libmp, mp

        exact = Decimal(self.decimal).as_integer_ratio()
        return mp.make_mpf(libmp.from_rational(*exact, precision, rounding))

    def _sympy_(self) -> Any:
        from sympy import Float

        digits = max(15, len(Decimal(self.decimal).as_tuple().digits))
        return Float(self._mpmath_(4 * digits, "n"), digits)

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
    formulas: Mapping[str, Expr] = field(default_factory=dict)
    """The results that a derivation declares."""
    own_symbols: Mapping[str, Mapping[str, Any]] = field(default_factory=dict, repr=False)
    """What the names in each of `formulas` are in SymPy, if not plain symbols."""
    """The SymPy symbols with which it declared any of its names."""

    @cached_property
    def results(self) -> dict[str, Any]:
        """Each of `formulas` as a SymPy object."""
        from symbolic.propose.bridge import for_caller

        return {
            name: for_caller(tree, self.own_symbols.get(name))
            for name, tree in self.formulas.items()
        }

    @property
    def status(self) -> int:
        """The exit status: 1 for a failure, 3 if something was to be checked and was not."""
        is_empty = not self.findings and not self.is_writeup
        return 1 if self.failures else 3 if self.unsettled or is_empty else 0

    @property
    def failures(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.failed]

    @property
    def doubts(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.doubt]

    @property
    def gaps(self) -> list[Finding]:
        """The parts of a write-up, such as an included file, whose formulas were not even found."""
        unread = (finding for finding in self.findings if finding.how.startswith("not read"))
        return [finding for finding in unread if not finding.claim]

    @property
    def unsettled(self) -> list[Finding]:
        """What needs the author's attention: failures, a derivation's undecided claims, and the
        formulas marked `derive: check` that could not be checked."""
        return [
            finding
            for finding in self.findings
            if finding.failed
            or (finding.verdict == Verdict.UNDECIDED and not self.is_writeup)
            or (finding.is_open and finding.quote and finding.quote.is_required)
        ]

    def __getitem__(self, finding_id: str) -> Finding:
        return {finding.id: finding for finding in self.findings}[finding_id]

    def _repr_html_(self) -> str:
        return str(DISPLAYS["report as HTML"](self))
