"""From a report to the document that every format sets."""

import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from itertools import groupby
from pathlib import PurePath

from derivations.export import coverage
from derivations.export.article_parts import (
    Display,
    Document,
    Grid,
    Inline,
    Link,
    Listing,
    Part,
    Picture,
    Prose,
    Row,
    Section,
    Styled,
    Words,
)
from derivations.export.findings import (
    CORRECTED,
    claim_of,
    formula,
    leaves,
    prose,
    true_value,
)
from derivations.model import blocks
from derivations.model.lists import joined
from derivations.model.report import Finding, Report, Value, Verdict
from symbolic.errors import InvalidInput
from symbolic.tree.nodes import Binder, Piecewise, Relation, Symbol
from symbolic.tree.traversal import children, has_node

MOST_DIGITS = 500
"""Of a value in a table, whose rows cannot run over a page. Macros have them all."""


def document_of(report: Report) -> Document:
    name = PurePath(report.target).stem
    body = _writeup(report) if report.is_writeup else _derivation(report)
    parts = (*body, *_printed_numbers(report), *_named_values(report))
    parts += () if report.is_writeup else tuple(_errata(report))
    values = {key: formula(value.decimal) for key, value in report.values.items()}
    title = report.title or PurePath(report.target).name
    writeups: list[tuple[blocks.Manuscript, list[Finding]]] = []
    for block in report.blocks:
        if isinstance(block, blocks.Manuscript):
            writeups.append((block, []))
        elif writeups and isinstance(block, Finding):
            writeups[-1][1].append(block)
    checked = tuple(_coverage(report))
    return Document(
        name, title, _summary(report), parts, report.symbols, values, tuple(writeups), checked
    )


def _coverage(report: Report) -> Iterator[Part]:
    rows = tuple(
        (
            (Link(part.steps[0].id, part.name or PurePath(part.place).name),),
            (part.score,),
            joined({_place(step): _link(report, step) for step in part.unchecked}.values()),
        )
        for part in coverage.parts_of(report)
    )
    if rows:
        yield Grid((("Part",), ("Steps checked",), ("Not checked",)), rows, ())
    if figures := [figure for figure, _ in coverage.unchecked_figures([report])]:
        yield Prose(("Nothing checks the printed ", *joined(figures), "."))


def _link(report: Report, finding: Finding) -> Link:
    return Link(finding.id, _place(finding) if report.is_writeup else finding.id)


def _place(finding: Finding) -> str:
    if finding.place is None:
        return finding.id
    cell = "" if finding.place.cell is None else f"cell {finding.place.cell}, "
    return f"{cell}line {finding.place.line}"


def _summary(report: Report) -> Words:
    counts = Counter(finding.verdict for finding in report.findings if finding.needs_check)
    if not counts:
        return ("There are no claims to check.",)
    total = f"{counts.total()} claim{'s' * (counts.total() > 1)}"
    tally = joined(f"{counts[verdict]} {verdict}" for verdict in Verdict if counts[verdict])
    words: Words = (f"A check of {total}: ", *tally, ". ")
    refuted = [finding for finding in report.findings if finding.verdict == Verdict.REFUTED]
    groups = {
        "Known mistakes: ": [finding for finding in refuted if finding.erratum],
        "Refuted: ": [finding for finding in refuted if not finding.erratum],
        "In doubt: ": report.doubts,
        "Listed as mistakes, but not refuted: ": [f for f in report.failures if f.erratum],
    }
    for label, findings in groups.items():
        if findings:
            words += (label, *joined(_link(report, finding) for finding in findings), ". ")
    if counts[Verdict.TESTED]:
        words += ("A tested claim has no proof, but no search or simulation told against it. ",)
    if report.parameters:
        values = (Relation("==", Symbol(name), value) for name, value in report.parameters.items())
        words += ("The worked numbers take ", *joined(values), ". ")
    return words


def _derivation(report: Report) -> Iterator[Part]:
    placed = {block.id for block in report.blocks if isinstance(block, Finding)}
    unplaced = [finding for finding in report.findings if finding.id not in placed]
    figures, definitions = list[str](), list[Row]()
    for block in (*report.blocks, *unplaced, None):
        if isinstance(block, blocks.Definition):
            definitions.append(Row(Relation("==", block.name, block.value)))
            continue
        if definitions:
            yield Display(tuple(definitions))
            definitions.clear()
        match block:
            case blocks.Heading(text):
                yield Section(text)
            case blocks.Paragraph(text):
                yield Prose(text)
            case blocks.Pseudocode(lines, caption):
                yield Listing(tuple((level, _keywords(text)) for level, text in lines), caption)
            case blocks.Table(header, rows, caption):
                yield Grid(header, rows, caption)
            case blocks.Figure(figure_id, caption, drawing):
                if figure_id in figures:
                    raise InvalidInput(f"{report.target} has two figures called {figure_id}")
                figures.append(figure_id)
                yield Picture(figure_id, drawing, caption, len(figures))
            case Finding():
                yield claim_of(block)


def _keywords(line: blocks.Text) -> Words:
    """In pseudo-code, the words between formulas."""
    words: list[Inline] = []
    for part in line:
        found = (
            re.fullmatch(r"( ?)([a-z]+(?: [a-z]+)*)( ?)", part) if isinstance(part, str) else None
        )
        words += [found[1], Styled("bold", found[2]), found[3]] if found else [part]
    return tuple(words)


def _writeup(report: Report) -> Iterator[Part]:
    """What needs the author's attention comes first."""
    for verdict in (Verdict.REFUTED, Verdict.UNDECIDED, Verdict.TESTED, Verdict.PROVED):
        findings = [finding for finding in report.findings if finding.verdict == verdict]
        if findings:
            yield Section((verdict.capitalize(),))
        for finding in findings:
            yield claim_of(finding, heading=_place(finding).capitalize())
    skipped = tuple(
        ((_place(finding),), (_as_read(finding),), (finding.how,))
        for finding in report.findings
        if finding.verdict == Verdict.SKIPPED
    )
    if skipped:
        yield Section(("Skipped",))
        yield Grid((("Place",), ("Formula",), ("Why",)), skipped, ())


def _as_read(finding: Finding) -> Inline:
    return Styled("code", finding.claim) if finding.statement is None else finding.statement


def _printed_numbers(report: Report) -> Iterator[Part]:
    rows: list[tuple[Words, ...]] = []
    for finding in report.findings:
        steps = [step for step in leaves(finding) if step.printed and step.actual]
        for at, step in enumerate(steps):
            printed = formula(step.printed or "")
            sides = children(step.statement) if isinstance(step.statement, Relation) else []
            quantity = tuple(side for side in sides if side != printed)[:1]
            name = () if at else (_link(report, finding),)
            verdict = Styled(step.verdict, step.verdict)
            rows.append((name, quantity, (printed,), (true_value(step),), (verdict,)))
    if rows:
        header = ("Claim", "Quantity", "Printed", "True value", "Verdict")
        yield Section(("Printed and true values",))
        yield Grid(tuple((title,) for title in header), tuple(rows), ())


def _named_values(report: Report) -> Iterator[Part]:
    rows = tuple(
        ((Styled("code", name),), _digits(value), prose(value.about))
        for name, value in report.values.items()
    )
    columns = 3 if any(about for *_, about in rows) else 2
    if rows:
        header = (("Name",), ("Value",), ("Meaning",))[:columns]
        yield Section(("Named values",))
        yield Grid(header, tuple(row[:columns] for row in rows), ())
    twice = {name: value for name, value in report.values.items() if value.by_mpmath}
    for standing, names in groupby(twice, lambda name: twice[name].standing):
        yield Prose(
            ("Evaluated ", standing, ": ", *joined(Styled("code", name) for name in names), ".")
        )


def _digits(value: Value) -> Words:
    remark = "" if value.certified else " (not certified)"
    if len(value.decimal) <= MOST_DIGITS + 20:
        return (formula(value.decimal), remark)
    shortened = f"{Decimal(value.decimal):.{MOST_DIGITS}g}"
    return (formula(shortened), f" (shortened to {MOST_DIGITS} digits){remark}")


def _errata(report: Report) -> Iterator[Part]:
    """An index to the mistakes. Their evidence stands with each."""
    by_id = {finding.id: finding for finding in report.findings}
    refuted = [finding for finding in report.findings if finding.verdict == Verdict.REFUTED]
    rows = []
    for finding in refuted:
        correction = by_id.get(finding.id + CORRECTED)
        where: Words = (". ", *prose(finding.cited)) if finding.cited else ()
        rows.append(((_link(report, finding), *where), _in_brief(finding), _put_right(correction)))
    if rows:
        yield Section(("Errata",))
        yield Grid((("Claim",), ("False as stated",), ("Correction",)), tuple(rows), ())


def _in_brief(finding: Finding) -> Words:
    step = finding.decisive if finding.verdict == Verdict.REFUTED else leaves(finding)[-1]
    return finding.text or (_as_read(step),)


def _put_right(correction: Finding | None) -> Words:
    if correction is None:
        return ()
    verdict = Styled(correction.verdict, correction.verdict)
    standing: Words = () if correction.verdict == Verdict.PROVED else (" (", verdict, ")")
    conditions = (
        (" Provided that ", *joined(correction.conditions), ".") if correction.conditions else ()
    )
    ends = [step.statement for step in correction.steps if step.result is not None]
    last = ends[-1] if ends and correction.text else None
    is_short = isinstance(last, Relation) and not has_node(last, Binder, Piecewise)
    derived: Words = (" ", last, ".") if last is not None and is_short else ()
    return (*_in_brief(correction), *derived, *conditions, *standing)
