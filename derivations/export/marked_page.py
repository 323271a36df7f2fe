"""A write-up as HTML in its own order. Each relation is a button that opens its evidence."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from html import escape
from pathlib import PurePath

from math_core import LatexError, LatexToMathML

from derivations.export.article_parts import Styled, Words, printable, slug
from derivations.export.evidence import cause_of
from derivations.export.findings import evidence_of
from derivations.model.blocks import Manuscript
from derivations.model.lists import joined
from derivations.model.report import Finding, Verdict

SIGNS = dict(zip(Verdict, "✓✗◐?–", strict=True))

# Characters for private use stand in for what is already HTML, and for the ends of a heading.
_HOLE, _OPEN, _CLOSE = "\ue000", "\ue001", "\ue002"
_OURS = re.compile("[\ue000-\ue002\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_HOLES = re.compile(f"{_HOLE}(\\d+){_HOLE}")
_ROWS = re.compile(
    r"\\(?:begin|end)\{(?:(?:x|fl)?align(?:at)?|equation|gather|multline|eqnarray|displaymath)\*?\}"
    r"(?:\{\d\})?|\\(?:label|tag\*?)\{[^{}]*\}|\\(?:nonumber|notag|qedhere)\b"
)
_DELIMITED = re.compile(
    rf"(?:\$\$?|\\{{1,2}}[(\[])\s{{0,200}}({_HOLE}\d+{_HOLE})\s{{0,200}}(?:\$\$?|\\{{1,2}}[)\]])"
)
_NOT_MARKDOWN = re.compile(r"!\[[^\[\]\n]{0,300}\]\([^()\n]{0,300}\)|</?[a-z][^<>\n]{0,300}>")
_DRAWING = re.compile(
    r"\\begin\{(tikzpicture|picture|axis|circuitikz)\}.*?(?:\\end\{\1\}|\Z)", re.S
)
_NAMED = re.compile(
    r"\\begin\{(theorem|lemma|proposition|corollary|definition|example|exercise|remark|proof"
    r"|solution|fact|claim)\*?\}(?:\[([^\]\n]{0,200})\])?"
)
_TEX_MARKUP = re.compile(
    r"\\(?:begin|end|label|index|usepackage|documentclass|includegraphics|[vh]space)\*?"
    r"(?:\[[^\]\n]{0,200}\])?\{[^{}\n]{0,200}\}(?:\[[^\]\n]{0,40}\])?"
    r"|\\[A-Za-z]+\*?|\\[\\,;! ]|(?<!\\)[{}]|\\(?=[$%&_#{}])"
)


class MarkedPage:
    def __init__(self, words: Callable[[Words, Mapping[str, str]], str]) -> None:
        self.words, self.filled, self.count = words, list[str](), 0
        self.converter = LatexToMathML(
            ignore_unknown_commands=True, allow_unreliable_rendering=True
        )

    def html(self, manuscript: Manuscript, findings: Sequence[Finding]) -> str:
        text = _OURS.sub(" ", manuscript.text)
        marks = sorted(
            ((*f.quote.sign, f) for f in findings if f.quote and _is_shown(f)), key=lambda m: m[:2]
        )
        starts, edits = [mark[0] for mark in marks], list[tuple[int, int, str]]()
        done, taken = 0, set[int]()
        for start, end, kind in manuscript.spans:
            if kind == "heading" and manuscript.is_tex:
                edits += [(start, start, _OPEN), (end, end, _CLOSE)]
            elif kind != "heading" and start >= done:
                inside = range(bisect_left(starts, start), bisect_right(starts, end - 1))
                own = [(a - start, b - start, f) for a, b, f in marks[inside.start : inside.stop]]
                html = self.formula(text[start:end], own, is_display=kind == "display")
                edits.append((start, end, self.hole(html)))
                done = end
                taken.update(inside)
        for start, end, finding in (mark for at, mark in enumerate(marks) if at not in taken):
            button, notes = self.mark(finding, escape(text[start:end]))
            edits.append((start, end, self.hole(button + notes)))
        prose = _DELIMITED.sub(r"\1", _edited(text, edits))
        page = _from_tex(prose) if manuscript.is_tex else _from_markdown(prose)
        return _HOLES.sub(lambda hole: self.filled[int(hole[1])], page)

    def hole(self, html: str) -> str:
        self.filled.append(html)
        return f"{_HOLE}{len(self.filled) - 1}{_HOLE}"

    def formula(self, latex: str, marks: list[tuple[int, int, Finding]], is_display: bool) -> str:
        """What math-core cannot set is shown as its source."""
        edits, after = [], ""
        for start, end, finding in marks:
            sign = self.mathml(latex[start:end]) or escape(latex[start:end]) if end > start else ""
            button, notes = self.mark(finding, sign)
            edits += [(start, end, rf"\text{{{self.hole(button)}}}")] * bool(sign)
            after += button * (not sign) + notes
        marked = _edited(latex, edits)
        rows = re.sub(r"(?<!\\)&\s*(\\text\{\ue000\d+\ue000\})\s*&", r"&\1", _ROWS.sub("", marked))
        rows = re.sub(r"\\\\\s*$", "", rows.strip())
        if is_display and re.search(r"\\\\|(?<!\\)&", rows):
            kind = "aligned" if re.search(r"(?<!\\)&", rows) else "gathered"
            rows = rf"\begin{{{kind}}}{rows}\end{{{kind}}}"
        html = self.mathml(r"\displaystyle " * is_display + rows)
        if len(_HOLES.findall(html)) != len(edits) or not html:
            source = re.sub(r"\\text\{(\ue000\d+\ue000)\}", r"\1", marked)
            html = f"<code>{escape(printable(source))}</code>"
        html = _HOLES.sub(lambda hole: self.filled[int(hole[1])], html)
        return f'<span class="{"shown" if is_display else "inline"}">{html}</span>{after}'

    def mathml(self, latex: str) -> str:
        try:
            return self.converter.convert_with_local_state(printable(latex), displaystyle=False)
        except LatexError:
            return ""

    def mark(self, finding: Finding, sign: str) -> tuple[str, str]:
        """The button and its evidence. That of an error or a doubt also stands in the text."""
        self.count += 1
        verdict, label = finding.verdict, "doubt" if finding.doubt else str(finding.verdict)
        is_step = finding.needs_check or finding.how.startswith("not read")
        button = (
            f'<button class="link {verdict}{"" if is_step else " exempt"}" id="{slug(finding.id)}" '
            f'popovertarget="evidence.{self.count}" title="{label}">'
            f"{sign}<sup>{SIGNS[verdict] if is_step else ''}</sup></button>"
        )
        letters = finding.quote.letters if finding.quote else {}
        title = Styled(verdict, f"{label.capitalize()}.")
        head = self.words((title, " ", *_evidence(finding)), letters)
        read: Words = () if finding.statement is None else ("Read as ", finding.statement, ". ")
        more = self.words((*read, Styled("code", _where(finding))), letters)
        notes = (
            f'<span popover id="evidence.{self.count}" class="evidence {verdict}">'
            f"{head}<br><small>{more}</small></span>"
        )
        is_alarm = finding.failed or finding.doubt
        return button, notes + f'<span class="alarm {verdict}">{head}</span>' * bool(is_alarm)


def _is_shown(finding: Finding) -> bool:
    return not finding.how.startswith("an expression")


def _where(finding: Finding) -> str:
    """Without the folder, so that the page is the same wherever it is built."""
    return PurePath(str(finding.place)).name


def _evidence(finding: Finding) -> Words:
    fix = finding.fix
    words = evidence_of(
        replace(finding, how=cause_of(finding), suggestion=None if fix else finding.suggestion)
    )
    for label, facts in ("Given ", finding.assumptions), ("Provided that ", finding.conditions):
        words += (label, *joined(facts), ". ") if facts else ()
    if fix:
        words += ("Write ", Styled("code", fix.new), " for ", Styled("code", fix.old), ".")
    return words


def _edited(text: str, edits: list[tuple[int, int, str]]) -> str:
    pieces, done = [], 0
    for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
        pieces += [text[done:start], new]
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def _from_markdown(text: str) -> str:
    from markdown_it import MarkdownIt

    reader = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["code", "image"])
    return str(reader.render(_NOT_MARKDOWN.sub(lambda found: _holes_in(found[0]), text)))


def _from_tex(text: str) -> str:
    preamble, begin, body = text.partition("\\begin{document}")
    text = _holes_in(preamble) + body if begin else text
    text = escape(_DRAWING.sub(lambda found: _holes_in(found[0]), text), quote=False)
    text = _NAMED.sub(lambda x: f"\n\n<b>{x[1].title()}{f' ({x[2]})' * bool(x[2])}.</b> ", text)
    text = _TEX_MARKUP.sub("", re.sub(r"\\item\b", "\n\n• ", text)).replace("~", "\xa0")
    text = text.replace(_OPEN, f"\n\n{_OPEN}").replace(_CLOSE, "\n\n")
    blocks = filter(None, map(str.strip, re.split(r"\n\s*\n", text)))
    return "\n".join(
        f"<h2>{block[1:]}</h2>" if block[0] == _OPEN else f"<p>{block}</p>" for block in blocks
    )


def _holes_in(text: str) -> str:
    """No formula is lost with the markup around it."""
    return " ".join(hole[0] for hole in _HOLES.finditer(text))
