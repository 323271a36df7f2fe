"""A write-up as HTML in its own order. Each relation is a button that opens its evidence."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from html import escape
from pathlib import PurePath

from derivations.export.article_parts import Styled, Words, printable, slug
from derivations.export.author_maths import mathml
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
_AFTER_FORMULA = re.compile(r"(?:\s*(?:\$\$|\\{1,2}\]|\\end\{[^{}]*\}))?")
_PARAGRAPH_END = re.compile(r"(?=\n[ \t]*\n)")
_SHORT = 40
_PRINTED = {"~": "\xa0", "``": "“", "''": "”", "---": "—", "--": "–", " &amp; ": " | "}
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

    def html(self, manuscript: Manuscript, findings: Sequence[Finding]) -> str:
        text = _OURS.sub(" ", manuscript.text)
        marks = sorted(
            (
                (*f.quote.sign, f)
                for f in findings
                if f.quote and not f.how.startswith("an expression")
            ),
            key=lambda m: m[:2],
        )
        starts, edits = [mark[0] for mark in marks], list[tuple[int, int, str]]()
        done, ends = 0, dict[int, int | None]()
        for start, end, kind in manuscript.spans:
            if kind == "heading" and manuscript.is_tex:
                edits += [(start, start, _OPEN), (end, end, _CLOSE)]
            elif kind != "heading" and start >= done:
                inside = range(bisect_left(starts, start), bisect_right(starts, end - 1))
                own = [(a - start, b - start, f) for a, b, f in marks[inside.start : inside.stop]]
                is_display = kind == "display" and not _is_in_a_line(text, start, end)
                edits.append((start, end, self.formula(text[start:end], own, is_display)))
                ends |= dict.fromkeys(inside, end if is_display else None)
                done = end
        for at, (start, end, finding) in enumerate(marks):
            if at not in ends:
                label = escape(printable(text[start:end] or finding.claim or finding.how))
                edits.append((start, end, self.hole("".join(self.mark(finding, label)))))
            if finding.failed or finding.doubt:  # Its evidence also stands in the text.
                stop = (_AFTER_FORMULA if ends.get(at) else _PARAGRAPH_END).search(
                    text, ends.get(at) or end
                )
                note = f'<span class="alarm {finding.verdict}">{self.evidence(finding)}</span>'
                where = stop.end() if stop else len(text)
                edits.append((where, where, self.hole(note)))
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
            sign = mathml(latex[start:end]) or escape(latex[start:end]) if end > start else ""
            button, notes = self.mark(finding, sign)
            edits += [(start, end, rf"\text{{{self.hole(button)}}}")] * bool(sign)
            after += button * (not sign) + notes
        marked = _edited(latex, edits)
        rows = re.sub(r"(?<!\\)&\s*(\\text\{\ue000\d+\ue000\})\s*&", r"&\1", _ROWS.sub("", marked))
        rows = re.sub(r"\\\\\s*$", "", rows.strip())
        if is_display and re.search(r"\\\\|(?<!\\)&", rows):
            kind = "aligned" if re.search(r"(?<!\\)&", rows) else "gathered"
            rows = rf"\begin{{{kind}}}{rows}\end{{{kind}}}"
        html = mathml(r"\displaystyle " * is_display + rows)
        if len(_HOLES.findall(html)) != len(edits) or not html:
            source = re.sub(r"\\text\{(\ue000\d+\ue000)\}", r"\1", marked)
            html = f"<code>{escape(printable(source))}</code>"
        html = _HOLES.sub(lambda hole: self.filled[int(hole[1])], html)
        kind = "shown" if is_display else "inline long" if len(latex) > _SHORT else "inline"
        return self.hole(f'<span class="{kind}">{html}</span>{after}')

    def mark(self, finding: Finding, sign: str) -> tuple[str, str]:
        """The button, and the box that it opens."""
        self.count += 1
        verdict, box = finding.verdict, f"evidence.{self.count}"
        is_step = finding.needs_check or finding.how.startswith("not read")
        badge = f"<sup>{SIGNS[verdict]}</sup>" * (verdict != Verdict.SKIPPED or not sign)
        read: Words = () if finding.statement is None else ("Read as ", finding.statement, ". ")
        place = Styled("code", PurePath(str(finding.place)).name)
        more = self.words((*read, place), finding.quote.letters if finding.quote else {})
        return (
            f'<button class="link {verdict}{" exempt" * (not is_step)}" id="{slug(finding.id)}" '
            f'popovertarget="{box}" title="{verdict}">{sign}{badge}</button>',
            f'<span popover id="{box}" class="evidence {verdict}">'
            f"{self.evidence(finding)}<br><small>{more}</small></span>",
        )

    def evidence(self, finding: Finding) -> str:
        fix, title = finding.fix, "Doubt" if finding.doubt else finding.verdict.capitalize()
        hint = None if fix else finding.suggestion
        words = evidence_of(replace(finding, how=cause_of(finding), suggestion=hint))
        for label, facts in ("Given ", finding.assumptions), ("Provided ", finding.conditions):
            words += (label, *joined(facts), ". ") if facts else ()
        if fix:
            words += ("Write ", Styled("code", fix.new), " for ", Styled("code", fix.old), ".")
        letters = finding.quote.letters if finding.quote else {}
        return self.words((Styled(finding.verdict, f"{title}."), " ", *words), letters)


def _is_in_a_line(text: str, start: int, end: int) -> bool:
    """Some kinds of Markdown have $$ round inline maths too."""
    around = text[max(start - 4, 0) : start], text[end : end + 4]
    is_joined = re.fullmatch(r"\S[ (]\$\$", around[0]) or re.fullmatch(r"\$\$ ?[\w,.].?", around[1])
    return bool(is_joined) and end - start <= _SHORT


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
    text = re.sub(r"\\hyperref\[[^\]\n]{0,200}\]", "", text).replace("\\\\", "<br>")
    text = _NAMED.sub(_run_in_head, text)
    text = _TEX_MARKUP.sub("", re.sub(r"\\item\b", "\n\n• ", text))
    for typed, printed in _PRINTED.items():
        text = text.replace(typed, printed)
    text = text.replace(_OPEN, f"\n\n{_OPEN}").replace(_CLOSE, "\n\n")
    blocks = filter(None, map(str.strip, re.split(r"\n\s*\n", text)))
    return "\n".join(
        f"<h2>{block[1:]}</h2>" if block[0] == _OPEN else f"<p>{block}</p>" for block in blocks
    )


def _run_in_head(found: re.Match[str]) -> str:
    kind, title = found[1].title(), (found[2] or "").rstrip(".")
    return f"\n\n<b>{title if title.startswith(kind) else kind + f' ({title})' * bool(title)}.</b> "


def _holes_in(text: str) -> str:
    """No formula is lost with the markup around it."""
    return " ".join(hole[0] for hole in _HOLES.finditer(text))
