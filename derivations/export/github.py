"""Failures as workflow commands, which GitHub Actions shows on the lines of a pull request."""

from collections.abc import Iterable, Iterator

from derivations.export.evidence import evidence
from derivations.model.report import Report, Verdict

_IN_MESSAGE = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_PROPERTY = {**_IN_MESSAGE, ":": "%3A", ",": "%2C"}


def annotations(reports: Iterable[Report]) -> Iterator[str]:
    for report in reports:
        for finding in (*report.unsettled, *report.doubts):
            level = "warning" if finding.verdict == Verdict.UNDECIDED else "error"
            lines = [finding.claim, *(f"{label}: {text}" for label, text in evidence(finding))]
            properties = {"title": f"{finding.verdict}: {finding.id}"}
            if place := finding.place:
                where = {"line": str(place.line), "col": str(place.column)}
                if place.cell is not None:  # A cell's lines are not those of the file.
                    where, lines = {}, [str(place), *lines]
                properties = {"file": place.path, **where, **properties}
            listed = ",".join(f"{k}={_escaped(v, _IN_PROPERTY)}" for k, v in properties.items())
            yield f"::{level} {listed}::" + _escaped("\n".join(lines), _IN_MESSAGE)


def _escaped(text: str, escapes: dict[str, str]) -> str:
    return "".join(escapes.get(c, c if c.isprintable() else " ") for c in text)
