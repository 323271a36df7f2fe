"""What was and was not checked in write-ups."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from derivations.model.blocks import Manuscript
from derivations.model.report import Finding, Place, Report


class Part(NamedTuple):
    """A theorem with its proof, or the rest of a section."""

    name: str
    place: str
    steps: list[Finding]

    @property
    def unchecked(self) -> list[Finding]:
        return [step for step in self.steps if step.is_open]

    @property
    def score(self) -> str:
        wrong = sum(step.failed for step in self.steps)
        checked = len(self.steps) - len(self.unchecked)
        return f"{checked} of {len(self.steps)}" + f" ({wrong} refuted)" * bool(wrong)


def parts_of(report: Report) -> list[Part]:
    steps = defaultdict[tuple[str, str], list[Finding]](list)
    for finding in report.findings:
        if finding.quote and finding.quote.is_step:
            steps[finding.quote.part, finding.quote.part_place or report.target].append(finding)
    return [Part(*key, found) for key, found in steps.items()]


def unread_commands(findings: Iterable[Finding]) -> Counter[str]:
    """How many formulas each unknown command has kept from being read."""
    causes = (re.match(r"not read: (\\\S+) is not a command", f.how) for f in findings)
    return Counter(cause[1] for cause in causes if cause)


def out_of_time(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if "out of time" in finding.how]


def loosely_right(findings: Iterable[Finding]) -> list[Finding]:
    """Figures that are wrong if the numbers in their formulas are exact."""
    return [f for f in findings if f.printed and f.how.startswith("explained by rounded inputs")]


def unchecked_figures(reports: Sequence[Report]) -> Iterator[tuple[str, Place]]:
    for block in (block for report in reports for block in report.blocks):
        yield from block.figures if isinstance(block, Manuscript) else ()


def comment_for(figure: str, place: Place) -> str:
    """The comment that would check it, once its formula is filled in."""
    words = f"derive: number {figure} = FORMULA"
    return f"% {words}" if place.path.lower().endswith(".tex") else f"<!-- {words} -->"
