"""What a report needs of the author's own text: words, letters, theorems and printed figures."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from derivations.model.blocks import Manuscript
from derivations.model.finding import Quote
from derivations.model.report import Finding, Place, Verdict
from derivations.writeups.model.document_model import DocumentModel
from derivations.writeups.model.wording import Stance
from derivations.writeups.reading.document import Document
from derivations.writeups.reading.links import Link
from derivations.writeups.reading.regions import Region
from derivations.writeups.shapes import is_name, nodes_of, unknowns
from symbolic.tree.nodes import Symbol
from symbolic.tree.traversal import children

_NO_CLAIMS = ("a definition", "a given value", "a condition", "an equation that is assumed")
_ROWS_BACK = 100
_LAYOUT = re.compile(r"\\\\(?:\[[^\]]*\])?|(?<!\\)&|\\(?:nonumber|notag)\b|\\label\{[^{}]*\}")
_TITLE = re.compile(
    r"\\begin\{[^{}]*\}\s*(?:\[((?:[^][\n]|\[[^][\n]*\]){1,120})\]|\\label\{([^{}]{1,80})\})"
)
_MARKUP = re.compile(r"\\label\{.*?\}|\\hyperref\[.*?\]|\{#.*?\}|\\(?:\w*ref|emph|text\w+)|[$*{}]")
_NUMBERED = re.compile(r"\W*(?:\\\w+\W*)*[A-Z][a-z]+ ([0-9.]*[0-9](?: \([^()\n]{1,80}\))?)")
_FIGURE = re.compile(r"(?<![\w.,/:§#(\[{=])\d+\.\d+(?:\\?%|(?![\w\\/%)\]}]|[.,-]\d))")
_A_LABEL = re.compile(r"(?:\b[A-Z]\w*\.?|section|version|equation|§)[ ~]$|[$€£]$")
_A_RESULT = re.compile(r"(?:\\approx|\\simeq|≈)[\s&-]*$")


def quoted(
    model: DocumentModel, switches: Mapping[int, str], found: Sequence[tuple[int, Finding]]
) -> list[Finding]:
    """Each finding with its `quote`. It comes with where it stands in the document's text."""
    links = {
        link.passage.span.start + link.marks[link.position].start: (number, link)
        for number, row in enumerate(model.rows)
        for link in row.links
    }
    parts, quotes = _parts(model.document), []
    for at, finding in found:
        regions = model.document.regions_at(at)[::-1]
        quote = Quote((at, at), *next((parts[r] for r in regions if r in parts), ("", "")))
        if at in links and finding.rule != "form":
            number, link = links.pop(at)
            is_marked = switches.get(link.passage.span.start) == "check"
            quote = _of_link(model, number, link, finding, quote, is_marked)
        quotes.append(finding.quote or quote)
    for span in (p.span for p in model.passages if switches.get(p.span.start) == "check"):
        inside = [k for k, (at, _) in enumerate(found) if span.start <= at < span.end]
        for k in [k for k in inside if quotes[k].is_step] or inside:
            quotes[k] = replace(quotes[k], is_step=True, is_required=True)
    return [replace(pair[1], quote=quote) for pair, quote in zip(found, quotes, strict=True)]


def _of_link(
    model: DocumentModel, number: int, link: Link, finding: Finding, quote: Quote, is_marked: bool
) -> Quote:
    mark, at = link.marks[link.position], quote.sign[0]
    is_step = finding.verdict != Verdict.SKIPPED or _needs_a_check(model, number, link, finding.how)
    is_given = link.mark == "=" and finding.how.startswith(("a definition", "a given", "repeats"))
    is_step |= is_marked and link.is_comparison and not (link.chain.is_aside or is_given)
    quote = replace(quote, sign=(at, at + mark.end - mark.start), is_step=is_step)
    if not (is_step or is_marked):
        return quote
    sign = link.passage.text[mark.start : mark.end]
    text = f"{link.left.source} {sign} {link.right.source}"
    is_shown = finding.verdict in (Verdict.REFUTED, Verdict.UNDECIDED)
    if is_shown and link.left.side.tokens and link.right.side.tokens:
        start = link.left.passage.span.start + link.left.side.tokens[0].start
        own = model.document.excerpt(start, at - mark.start + link.right.side.tokens[-1].end)
        text = own.text if own.is_exact and link.left.passage is link.passage else text
    text = " ".join((text if "\\begin" in text else _LAYOUT.sub(" ", text)).split())
    return replace(quote, text=text, letters=_letters(model, number, finding) if is_shown else {})


def _needs_a_check(model: DocumentModel, number: int, link: Link, why: str) -> bool:
    """A displayed bound is a step of an argument, unless it only gives a range."""
    if not link.is_comparison or why.startswith(("repeats", "ignored")):
        return False
    if link.mark in ("=", "~=") and link.statement is not None:
        return not why.startswith(_NO_CLAIMS)
    if any(region.kind == "definition" for region in link.passage.regions):
        return False
    if link.chain.is_aside or model.wordings[number].stance == Stance.SUPPOSED:
        return False
    if link.statement is None:
        return link.passage.is_display or link.position > 0
    sides = children(link.statement)
    is_range = any(isinstance(side, Symbol) for side in sides) or (
        any(map(is_name, sides)) and not all(map(unknowns, sides))
    )
    return link.passage.is_display and link.mark != "!=" and not is_range


def _letters(model: DocumentModel, number: int, finding: Finding) -> dict[str, str]:
    """The LaTeX of each name in the finding, from the nearest formula that has it."""
    trees = (x for x in (finding.statement, *finding.assumptions) if x is not None)
    wanted = {x.name for tree in trees for x in nodes_of(tree, Symbol)} | {*(finding.witness or ())}
    letters: dict[str, str] = {}
    for row in model.rows[max(number - _ROWS_BACK, 0) : number + 1]:
        for member in row.members:
            for name in nodes_of(member.expr, Symbol) if member.expr is not None else ():
                if name.name in wanted and name.span and not name.brackets:
                    latex = member.passage.text[slice(*name.span)].strip()
                    if latex and latex.count("{") == latex.count("}"):
                        letters[name.name] = latex
    return letters


def _parts(document: Document) -> dict[Region, tuple[str, str]]:
    """The name and the place of each theorem or section. A proof goes by its theorem's."""
    parts: dict[Region, tuple[str, str]] = {}
    before: dict[Region | None, Region] = {}
    for region in document.regions:
        elder, before[region.parent] = before.get(region.parent), region
        head = _TITLE.match(document.text, region.start)
        is_sequel = region.kind in ("proof", "solution") and not (head and head[1])
        if is_sequel and elder in parts and elder.kind != "section":
            parts[region] = parts[elder]
        elif region.kind in ("section", "theorem", "exercise", "example", "proof", "solution"):
            head = head or _NUMBERED.match(document.text[region.start : region.start + 120])
            title = region.title or (head[head.lastindex or 0] if head else "")
            title = " ".join(_MARKUP.sub("", title).replace("~", " ").split()).rstrip(".")
            kind = region.name if region.name in ("lemma", "corollary") else region.kind
            label = f" {title}" if title[:1].isdigit() else f" ({title})" * bool(title)
            name = (
                title
                if kind == "section" or title.lower().startswith(kind)
                else kind.capitalize() + label
            )
            where = str(document.place(region.start, region.start + 1)).rpartition(":")[0]
            parts[region] = name, where
    return parts


def manuscript(document: Document, findings: Sequence[Finding], tied: Sequence[str]) -> Manuscript:
    """`tied` are the figures that comments tie to a value."""
    checked = [f.quote.text for f in findings if f.quote and f.verdict != Verdict.SKIPPED]
    known = set(re.findall(r"\d+\.\d+", " ".join([*checked, *tied])))
    figures: dict[str, Place] = {}
    for figure, place in _printed_figures(document):
        if figure.removesuffix("%") not in known:
            figures.setdefault(figure, place)
    spans = tuple((span.start, span.end, str(span.kind)) for span in document.spans)
    is_tex = document.paths[0].lower().endswith(".tex")
    return Manuscript(document.text, spans, is_tex, tuple(figures.items()))


def _printed_figures(document: Document) -> Iterator[tuple[str, Place]]:
    """Decimals of three digits or more, in the prose or as what a formula comes to."""
    text, spans = document.text, document.spans
    for found in _FIGURE.finditer(text, max(text.find("\\begin{document}"), 0)):
        start, figure = found.start(), found[0].replace("\\", "")
        begun = bisect_right(spans, start, key=lambda span: span.start)
        span = spans[begun - 1] if begun and start < spans[begun - 1].end else None
        before = text[max(start - 30, 0) : start]
        if span is None:
            line = text[max(start - 200, 0) : found.end() + 200]
            is_result = not _A_LABEL.search(before) and _is_in_a_sentence(line, min(start, 200))
        else:
            is_alone = text[span.start : span.end].strip() == found[0]
            is_result = span.kind != "heading" and (is_alone or bool(_A_RESULT.search(before)))
        if is_result and len(figure.replace(".", "").strip("%").lstrip("0")) >= 3:
            yield figure, document.place(*found.span())


def _is_in_a_sentence(text: str, at: int) -> bool:
    """And not in a table of data, or among the coordinates of a drawing."""
    line = text[:at].rpartition("\n")[2] + text[at:].partition("\n")[0]
    return bool(re.search(r"(?<![\\\w])[a-z]+ [a-z]+", line)) and not re.search(r"[&|]|;\s*$", line)
