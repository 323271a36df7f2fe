"""A document as one web page, with MathML, inline figures and no scripts."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from html import escape
from pathlib import Path

from math_core import LatexError, LatexToMathML

from derivations.export.alignment import Line, formula_lines
from derivations.export.article_parts import (
    Claim,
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
    in_running_text,
    printable,
    slug,
)
from derivations.export.marked_page import SIGNS, MarkedPage
from symbolic.notation.latex_out.typesetting import to_latex_lines

# In ems: the room for a formula on a desktop and on a phone.
_WIDE, _NARROW = 34.0, 18.0
_KEY = " ".join(f'<b class="{verdict}">{sign} {verdict}</b>' for verdict, sign in SIGNS.items())
_KEY = f'<p class="key">Click a relation for its evidence. {_KEY}</p>'

_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>:root {{ color-scheme: light dark; }} body {{ margin: 2rem 1rem 4rem; }}</style>
</head>
<body>
{body}
</body>
</html>
"""


def files(document: Document, pictures: Mapping[str, bytes]) -> dict[str, str]:
    page = _PAGE.format(title=_text(document.title), body=article(document, pictures))
    return {f"{document.name}.html": page}


def article(document: Document, pictures: Mapping[str, bytes]) -> str:
    """The document with its styles, which reach nothing outside it."""
    setter = _Setter(document, pictures)
    blocks = [f"<h1>{_text(document.title)}</h1>"] if document.title else []
    if document.summary:
        blocks.append(f'<p class="summary">{setter.words(document.summary)}</p>')
    if document.writeups:
        checked = "\n".join(map(setter.part, document.coverage))
        blocks += [f"<details><summary>What was checked</summary>{checked}</details>"] * bool(
            checked
        )
        page = MarkedPage(setter.in_letters)
        blocks += [_KEY, *(page.html(*writeup) for writeup in document.writeups)]
    else:
        blocks += map(setter.part, document.parts)
    opening = f'<style>\n{_styles()}</style>\n<article class="derivation tex2jax_ignore">'
    return "\n".join([opening, *blocks, "</article>"])


@cache
def _styles() -> str:
    return Path(__file__).with_name("page.css").read_text("utf-8")


def _text(text: str) -> str:
    return escape(printable(text))


def _mathml(latex: str, *, display: bool = False) -> str:
    """LaTeX that an author gave for a name may be beyond math-core. Then it shows as source."""
    latex = re.sub(r"(\\[#$%&_]) ", r"\1{} ", latex)  # Or math-core drops the space.
    try:
        source = r"\displaystyle " * display + printable(latex)
        return LatexToMathML().convert_with_local_state(source, displaystyle=False)
    except LatexError:
        return f"<code>{_text(latex)}</code>"


@dataclass(frozen=True)
class _Setter:
    document: Document
    pictures: Mapping[str, bytes]

    def part(self, part: Part) -> str:
        match part:
            case Section(heading):
                return f"<h2>{self.words(heading)}</h2>"
            case Prose(words):
                return f"<p>{self.words(words)}</p>"
            case Display(rows):
                return self.display(rows)
            case Claim():
                return self.claim(part)
            case Listing(lines, caption):
                steps = "\n".join(
                    f'<div style="margin-left: {1.25 * level:g}em">{self.words(words)}</div>'
                    for level, words in lines
                )
                title = f"<p><b>Algorithm.</b> {self.words(caption)}</p>" if caption else ""
                return f'{title}<div class="listing">\n{steps}\n</div>'
            case Grid():
                return self.grid(part)
            case Picture():
                return self.picture(part)

    def inline(self, word: Inline) -> str:
        match word:
            case str():
                return _text(word)
            case Link(target, text):
                return f'<a href="#{slug(target)}">{_text(text)}</a>'
            case Styled("code", text):
                return f"<code>{_text(text)}</code>"
            case Styled(style, text):
                return f'<b class="{style}">{_text(text)}</b>'
        lines = to_latex_lines(in_running_text(word), self.document.names, _NARROW)
        if re.fullmatch(r"[\d.]{25,}", digits := "".join(lines)):
            return f'<span class="digits">{digits}</span>'
        return "<wbr>".join(_mathml("{}" * bool(at) + line) for at, line in enumerate(lines))

    def words(self, words: Words) -> str:
        """A browser would break a line between a formula and its comma."""
        html = "".join(map(self.inline, words)).strip()
        return re.sub(
            r"<math>(?:(?!</?math>).)*</math>[,.;:)]", r'<span class="tied">\g<0></span>', html
        )

    def in_letters(self, words: Words, letters: Mapping[str, str]) -> str:
        return replace(self, document=replace(self.document, names=letters)).words(words)

    def grid(self, grid: Grid) -> str:
        """Each cell repeats its heading, for a phone, where the rows wrap."""
        headings = list(map(self.words, grid.header))
        rows = ["".join(f"<th>{heading}</th>" for heading in headings)]
        for row in grid.rows:
            cells = zip(headings, map(self.words, row), strict=True)
            labelled = (
                cell and f'<small class="narrow">{name}</small>{cell}' for name, cell in cells
            )
            rows.append("".join(f"<td>{cell}</td>" for cell in labelled))
        caption = f"<caption>{self.words(grid.caption)}</caption>" if grid.caption else ""
        body = "".join(f"<tr>{row}</tr>\n" for row in rows)
        return f'<div class="table"><table>{caption}\n{body}</table></div>'

    def display(self, rows: Sequence[Row]) -> str:
        """Laid out for both widths where they differ. The styles show one."""
        wide, narrow = (formula_lines(rows, self.document.names, w) for w in (_WIDE, _NARROW))
        if wide == narrow:
            return self.steps(wide, "display")
        return self.steps(wide, "display wide") + self.steps(narrow, "display narrow")

    def steps(self, laid_out: list[list[Line]], classes: str) -> str:
        # Each step holds the widest left side, unseen, so that all of them align.
        struts = "".join(dict.fromkeys(_mathml(lines[0].left, display=True) for lines in laid_out))
        steps = []
        for lines in laid_out:
            row, left = lines[0].row, _mathml(lines[0].left, display=True)
            strut = f'<span class="strut" aria-hidden="true">{struts}</span>' * (left != struts)
            right = "".join(_mathml("{}" + line.right, display=True) for line in lines)
            note = f'<span class="note">{self.words(row.note)}</span>' if row.note else ""
            sides = f'<span class="left">{left}{strut}</span><span class="right">{right}</span>'
            step = f'<span class="step"><span class="formula">{sides}</span>{note}</span>'
            if row.verdict:
                sign = f'<b class="sign {row.verdict}">{SIGNS[row.verdict]}</b>'
                evidence = self.words(
                    (Styled(row.verdict, f"{row.verdict.capitalize()}."), " ", *row.evidence)
                )
                step = f"<details><summary>{sign}{step}</summary><p>{evidence}</p></details>"
            steps.append(step)
        return "\n".join([f'<div class="{classes}">', *steps, "</div>"])

    def claim(self, claim: Claim) -> str:
        standing = self.words(claim.standing)
        blocks = [
            f'<section class="claim {claim.verdict}" id="{slug(claim.id)}">',
            *map(self.part, claim.body),
            f'<details class="standing"{"" if claim.stands else " open"}>',
            f"<summary>{standing}</summary><p>{self.words(claim.evidence)}</p></details>",
            "</section>",
        ]
        return "\n".join(blocks)

    def picture(self, picture: Picture) -> str:
        svg = self.pictures[self.document.picture_path(picture, "svg")].decode().replace("\r", "")
        svg = re.sub(r"<!--.*?-->\s*", "", svg[svg.index("<svg") :], flags=re.DOTALL)
        svg = re.sub(r' xmlns(:\w+)?="[^"]*"', "", svg).replace("<svg", '<svg role="img"', 1)
        svg = re.sub(r'( id="|href="#|url\(#)', rf"\1figure{picture.number}.", svg)
        caption = f"<b>Figure {picture.number}.</b> {self.words(picture.caption)}"
        return f"<figure>\n{svg}<figcaption>{caption}</figcaption>\n</figure>"
