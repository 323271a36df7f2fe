"""Failures as workflow commands, which GitHub Actions shows on the lines of a pull request."""

from collections import Counter
from collections.abc import Iterable, Iterator

from derivations.export.evidence import claim_as_written, evidence
from derivations.model.report import Report

_IN_MESSAGE = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_PROPERTY = {**_IN_MESSAGE, ":": "%3A", ",": "%2C"}


def annotations(reports: Iterable[Report]) -> Iterator[str]:
    """GitHub shows only ten annotations of a step, so the log has a line for each, and a total."""
    levels = Counter[str]()
    for report in reports:
        for finding in {
            id(f): f for f in (*report.unsettled, *report.doubts, *report.gaps)
        }.values():
            level = "warning" if finding.is_open else "error"
            rows = (f"{label}: {text}" for label, text in evidence(finding))
            lines = [claim_as_written(finding), *rows]
            properties = {"title": f"{finding.verdict}: {finding.id}"}
            if place := finding.place:
                where = {"line": str(place.line), "col": str(place.column)}
                if place.cell is not None:  # A cell's lines are not those of the file.
                    where, lines = {}, [str(place), *lines]
                properties = {"file": place.path, **where, **properties}
            listed = ",".join(f"{k}={_escaped(v, _IN_PROPERTY)}" for k, v in properties.items())
            yield f"::{level} {listed}::" + _escaped("\n".join(filter(None, lines)), _IN_MESSAGE)
            yield _logged(f"{finding.place or report.target}: {finding.verdict}: {finding.id}")
            levels[level] += 1
    yield _logged(
        ", ".join(f"{levels[k]} {k}{'s' * (levels[k] != 1)}" for k in ("error", "warning"))
    )


def _logged(text: str) -> str:
    """On one line, and with nothing that the runner would take for a command."""
    return "derive: " + _escaped(text, {}).replace("##[", "## [")


def _escaped(text: str, escapes: dict[str, str]) -> str:
    return "".join(escapes.get(c, c if c.isprintable() else " ") for c in text)
