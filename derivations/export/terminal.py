"""Reports for the terminal: what is wrong first, and the rest at a glance."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from heapq import nlargest
from itertools import islice
from pathlib import Path
from typing import TypeVar

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from derivations.export import coverage
from derivations.export.evidence import claim_as_written, evidence, spoken
from derivations.export.findings import prose
from derivations.model.link_sides import sides_of
from derivations.model.messages import printable
from derivations.model.report import Finding, Place, Report, Verdict
from derivations.model.worked import rows_of
from symbolic.tree.nodes import Relation

_STYLES = {
    Verdict.PROVED: "green",
    Verdict.REFUTED: "bold red",
    Verdict.TESTED: "cyan",
    Verdict.UNDECIDED: "yellow",
    Verdict.SKIPPED: "dim",
}
_MARGIN, _MAX_STEPS, _MAX_PARTS, _MAX_FIGURES = 15, 200, 12, 6
_T = TypeVar("_T")
_SIGNS = {" == ": " = ", " ~= ": " ≈ ", " <= ": " ≤ ", " >= ": " ≥ ", " != ": " ≠ ", "**": "^"}
_SIGNS |= {"_prime_prime(": "''(", "_prime(": "'("}
_Row = tuple[str | Text, str | Text]


def print_reports(reports: Sequence[Report], *, verbose: bool = False) -> None:
    console = Console(highlight=False)
    for report in reports:
        if report.is_writeup:
            _print_writeup(console, report, verbose)
        else:
            _print_derivation(console, report, verbose)
    writeups = [report for report in reports if report.is_writeup]
    findings = [finding for report in writeups for finding in report.findings]
    unchecked = [f for report in writeups for f in report.unsettled if not f.failed and not f.doubt]
    for finding in (*unchecked, *(f for f in findings if f.doubt)):
        _print_diagnostic(console, finding)
    for gap in (gap for report in writeups for gap in report.gaps):
        console.print(Text.styled(printable(f"{gap.place}: {gap.how}"), "yellow"), soft_wrap=True)
    if writeups:
        _print_rows(console, _coverage(writeups, findings, verbose), indent=0)
        files = f"{len(writeups)} write-up{'s' * (len(writeups) > 1)}: "
        console.print(Text.styled(files, "bold") + _tally(findings), soft_wrap=True)


def _coverage(reports: list[Report], findings: list[Finding], verbose: bool) -> Iterator[_Row]:
    """What was and was not checked. Of a long list, the entries that weigh most."""
    parts = [part for report in reports for part in coverage.parts_of(report)]
    shown = parts if verbose else _weightiest(parts, _MAX_PARTS, lambda part: len(part.steps))
    width = max((len(part.score) for part in shown), default=0)
    for at, part in enumerate(shown):
        is_whole = not part.unchecked and not any(step.failed for step in part.steps)
        line = _verbatim(part.score.ljust(width + 2), "green" if is_whole else "yellow")
        lines = _listed([*dict.fromkeys(spoken(step.id) for step in part.unchecked)], 3)
        is_partial = 0 < len(part.unchecked) < len(part.steps)
        missed = f"; unchecked: {lines.replace(', line', ',')}" * is_partial
        line += _verbatim(f"{part.name}  " * bool(part.name))
        yield "steps checked" * (not at), line + _verbatim(_near(part.place) + missed, "dim")
    if rest := [part for part in parts if not any(part is other for other in shown)]:
        checked = sum(not step.is_open for part in rest for step in part.steps)
        total = sum(len(part.steps) for part in rest)
        yield "", f"{checked} of {total} in {len(rest)} more parts, which -v lists"
    if unread := sum(f.how.startswith("not read") and bool(f.claim) for f in findings):
        commands = [f"{x} ({n})" for x, n in coverage.unread_commands(findings).most_common()]
        unknown = f"; unknown commands: {_listed(commands, 6)}" * bool(commands)
        yield "not read", f"{unread} formula{'s' * (unread > 1)}{unknown}"
    if late := [_location(finding.place) for finding in coverage.out_of_time(findings)]:
        yield "out of time", f"{_listed(late, 4)}; --timeout gives more"
    for at, finding in enumerate(
        coverage.loosely_right(findings)[: None if verbose else _MAX_FIGURES]
    ):
        where = _verbatim(f"{_location(finding.place)}  ", "dim")
        yield "rounding" * (not at), where + f"{finding.printed} is {finding.how}"
    figures = list(coverage.unchecked_figures(reports))
    if figures:
        yield "figures", f"nothing checks {len(figures)}; a comment beside each would:"
    for figure, place in (
        figures
        if verbose
        else _weightiest(figures, _MAX_FIGURES, lambda pair: len(pair[0].rstrip("%")))
    ):
        yield "", _verbatim(f"{_location(place)}  ", "dim") + coverage.comment_for(figure, place)


def _weightiest(items: list[_T], count: int, weight: Callable[[_T], int]) -> list[_T]:
    """In their own order."""
    return [
        items[at] for at in sorted(nlargest(count, range(len(items)), lambda k: weight(items[k])))
    ]


def _listed(items: list[str], count: int) -> str:
    return ", ".join(items[:count]) + f" and {len(items) - count} more" * (len(items) > count)


def print_findings(findings: Iterable[Finding], *, verbose: bool = False) -> None:
    """Claims that stand alone, each with all its evidence."""
    console = Console(highlight=False)
    for finding in findings:
        console.print(_verdict(finding) + _text(f"  {finding.claim}"), soft_wrap=True)
        assumed = [("assuming", ", ".join(map(str, finding.assumptions)))] * bool(
            finding.assumptions
        )
        _print_rows(console, [*assumed, *evidence(finding)])
        if verbose:
            _print_proof(console, finding)


def _print_proof(console: Console, finding: Finding) -> None:
    """The tree of steps, each under the one that it serves."""
    lines = []
    for depth, step, is_side in islice(
        finding.proof.outline() if finding.proof else (), _MAX_STEPS
    ):
        given = f"if {', '.join(map(str, step.given))}: " * bool(step.given)
        line = _text("  " * depth + "using " * is_side + given, "dim") + _text(step.statement)
        lines.append(line + _text(f"  by {step.method}" * bool(step.method), "dim"))
    if len(lines) == _MAX_STEPS:
        lines.append(_text("… and more; `Finding.proof` has every step", "dim"))
    for position, line in enumerate(lines):
        label = Text.styled(("" if position else "  proof").ljust(_MARGIN), "dim")
        console.print(label + line, soft_wrap=True)


def print_working(steps: Sequence[Finding], conditions: Sequence[object]) -> None:
    """Each line, with its reason beside it if there is room and below it if not."""
    console = Console(highlight=False)
    rows = [(_text(text), step) for text, step in rows_of(steps)]
    column = max(
        (len(text) for text, step in rows if step and len(text) < console.width * 0.6), default=0
    )
    for text, step in rows:
        reason = _text("".join(map(str, prose(step.reason))) if step else "", "dim")
        is_beside = len(text) <= column and column + len(reason) + 3 <= console.width
        gap = " " * (column + 3 - len(text)) if is_beside else "\n" + " " * 6
        console.print(text + Text(gap) + reason if reason else text, soft_wrap=True)
    provided = f", provided that {', '.join(map(str, conditions))}" if conditions else ""
    count = f"{len(steps)} line{'s' * (len(steps) != 1)}"
    console.print(
        Text.styled(f"{count} proved", "green") + _text(provided)
        if steps
        else "it is already as simple as it gets"
    )


def _text(text: object, style: str = "") -> Text:
    shown = printable(str(text))
    for typed, sign in _SIGNS.items():
        shown = shown.replace(typed, sign)
    return Text.styled(shown, style)


def _verbatim(text: str, style: str = "") -> Text:
    """What may be pasted, and so is neither respelled nor wrapped."""
    return Text.assemble((printable(text), style), no_wrap=True)


def _verdict(finding: Finding) -> Text:
    label = "doubt" if finding.doubt else finding.verdict.value
    return Text.styled(label, _STYLES[finding.verdict])


def _print_derivation(console: Console, report: Report, verbose: bool) -> None:
    console.print(_text(report.target, "bold underline") + _text(f"  {report.title}"))
    if report.parameters:
        given = ", ".join(f"{name} = {value}" for name, value in report.parameters.items())
        console.print(_text(given, "dim"))
    console.print()
    unsettled = report.unsettled
    for finding in unsettled:
        _print_diagnostic(console, finding)
    by_id = {finding.id: finding for finding in report.findings}
    shown = {finding.id for finding in unsettled}
    for finding in report.findings:
        if finding.erratum and finding.verdict == Verdict.REFUTED:
            correction = by_id.get(f"{finding.id}-corrected")
            _print_erratum(console, finding, correction)
            shown |= {finding.id, f"{finding.id}-corrected"}
    if verbose:
        for finding in report.findings:
            _print_steps(console, finding)
    rest = [finding for finding in report.findings if finding.id not in shown]
    groups = {verdict: [f.id for f in rest if f.verdict == verdict] for verdict in Verdict}
    rows = [(Text.styled(v.value, _STYLES[v]), ", ".join(ids)) for v, ids in groups.items() if ids]
    _print_rows(console, rows, indent=0)
    for position, value in enumerate(report.values.values()):
        label = Text.styled(("" if position else "values").ljust(_MARGIN), "dim")
        note = f" ({value.standing})" if value.standing else ""
        console.print(label + _text(f"{value.name} = {value}{note}"), soft_wrap=True)
    console.print()
    console.print(_text(f"{report.target}: ", "bold") + _tally(report.findings), end="\n\n")


def _print_erratum(console: Console, erratum: Finding, correction: Finding | None) -> None:
    _print_title(console, Text.styled("erratum", "bold magenta"), erratum)
    step = erratum.decisive
    rows: list[_Row] = [("printed", step.claim), *evidence(step)]
    if correction:
        label = Text.styled("corrected", _STYLES[correction.verdict])
        words = [correction.claim] if correction.text else []
        ends = [row for row in correction.steps if row.result is not None]
        shown = [_conclusion(correction.steps, row) for row in ends] or [
            row.claim for row in correction.steps
        ]
        lines = _text("\n".join([*words, *shown[:2]]))
        rows.append((label, lines + "  (" + _verdict(correction) + ")"))
    _print_rows(console, rows + _heirs(erratum))
    console.print()


def _conclusion(rows: Sequence[Finding], last: Finding) -> str:
    """The last chain of a working, from its first line to its result."""
    links = [sides_of(row.statement) for row in rows[: rows.index(last) + 1]]
    start = end = links.pop()
    while (
        start is not None
        and links
        and (before := links.pop()) is not None
        and before[1] == start[0]
    ):
        start = before
    is_quantity = isinstance(last.statement, Relation)
    return (
        f"{start[0]} == {end[1]}"
        if is_quantity and start is not None and end is not None
        else last.claim
    )


def _print_title(console: Console, label: Text, finding: Finding) -> None:
    words = _text(f"  {finding.claim}" if finding.text else "")
    _print_rows(console, [(label, _text(finding.id, "bold") + words)], indent=0)


def _heirs(finding: Finding) -> list[_Row]:
    heirs = dict.fromkeys(map(spoken, finding.inherited_by))
    return [("inherited by", ", ".join(heirs))] if heirs else []


def _print_writeup(console: Console, report: Report, verbose: bool) -> None:
    for finding in report.failures:
        _print_diagnostic(console, finding)
    for finding in report.findings if verbose else ():
        where = _text(f"{_location(finding.place)} ")
        read = finding.claim if finding.statement is None else finding.statement
        given = ", ".join(map(str, (*finding.assumptions, *finding.conditions)))
        how = finding.how + f"; given {given}" * bool(given)
        line = where + _verdict(finding) + _text(f" {read}") + _text(f"  ({how})", "dim")
        console.print(line, soft_wrap=True)


def _print_diagnostic(console: Console, finding: Finding) -> None:
    step, place = finding.decisive, finding.place
    what = _text(f" {finding.id}: {step.claim}" if finding.steps else f": {step.claim}")
    rows: list[_Row] = list(evidence(step))
    if finding.quote:
        what = _verbatim(f": {claim_as_written(finding)}")
        rows = [(label, _verbatim(text)) for label, text in evidence(finding)]
        rows[0] = rows[0][0], str(rows[0][1])
        if finding.quote.is_required and finding.is_open:
            rows.append(("note", "it is marked `derive: check`, but could not be checked"))
    head = _text(f"{_location(place)}: ", "bold") + _verdict(finding) + what
    console.print(head, soft_wrap=True)
    if place and place.source:
        _print_source(console, place, _STYLES[finding.verdict])
    rows += _heirs(finding)
    if finding.erratum:
        rows.append(("note", "it is declared an erratum, so it should have been refuted"))
    _print_rows(console, rows)
    console.print()


def _location(place: Place | None) -> str:
    return _near(str(place)) if place else ""


def _near(place: str) -> str:
    return place.removeprefix(os.path.join(Path.cwd(), ""))


def _print_source(console: Console, place: Place, style: str) -> None:
    """The line with the claim underlined. Of a long line, the part around the claim."""
    gutter = len(str(place.line)) + 3
    room, start = max(20, console.width - gutter - 3), place.column - 1
    first = max(0, start - room // 4) if start + place.width > room else 0
    line = printable(place.source)[first : first + room]
    before, marked = line[: start - first], line[start - first :][: place.width]
    console.print(Text.styled(f"{place.line:>{gutter}} | ", "blue") + Text(line), soft_wrap=True)
    carets = Text(" " * cell_len(before)) + Text.styled("^" * max(1, cell_len(marked)), style)
    console.print(Text.styled(f"{'':>{gutter}} | ", "blue") + carets, soft_wrap=True)


def _print_steps(console: Console, finding: Finding) -> None:
    _print_title(console, _verdict(finding), finding)
    for step in finding.steps:
        reason = "".join(map(str, prose(step.reason)))
        notes = [reason, *(f"{label}: {text}" for label, text in evidence(step))]
        body = _text(step.claim) + _text("\n" + "; ".join(filter(None, notes)), "dim")
        _print_rows(console, [(_verdict(step), body)])
        _print_proof(console, step)
    console.print()


def _print_rows(console: Console, rows: Iterable[_Row], indent: int = 2) -> None:
    """Labels on the left, and their texts wrapped beside them."""
    for label, body in rows:
        head = Text(" " * indent) + (Text.styled(label, "dim") if isinstance(label, str) else label)
        head.align("left", _MARGIN)
        text = _text(body) if isinstance(body, str) else body
        room = max(20, console.width - _MARGIN)
        for line in [text] if text.no_wrap else text.wrap(console, room):
            line.rstrip()
            console.print(head + line, soft_wrap=True)
            head = Text(" " * _MARGIN)


def _tally(findings: Iterable[Finding]) -> Text:
    listed = list(findings)
    counts = Counter(finding.verdict for finding in listed)
    errata = sum(f.erratum and f.verdict == Verdict.REFUTED for f in listed)
    parts = []
    for verdict in filter(counts.__getitem__, Verdict):
        note = f" ({errata} declared as errata)" if verdict == Verdict.REFUTED and errata else ""
        if verdict == Verdict.SKIPPED:
            exempt = sum(not f.needs_check and not f.how.startswith("not read") for f in listed)
            note = f" ({exempt} of them need no check)" if exempt else " (not checked)"
        if verdict == Verdict.UNDECIDED and (doubts := sum(bool(f.doubt) for f in listed)):
            note = f" ({doubts} in doubt)"
        parts.append(Text.styled(f"{counts[verdict]} {verdict.value}{note}", _STYLES[verdict]))
    return Text(", ").join(parts) if parts else Text("nothing to check was found")
