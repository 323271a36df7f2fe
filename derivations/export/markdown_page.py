"""A document as Markdown, in the dialect that GitHub renders."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from derivations.export.alignment import lines_with_notes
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
from symbolic.notation.latex_out.spelling import escaped
from symbolic.notation.latex_out.typesetting import to_latex
from symbolic.tree.nodes import Expr

_WIDTH = 42.0
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "$": "<span>$</span>"})
_OUTSIDE_TEXT = {
    **{escaped(mark): escaped(mark) for mark in "#$%&_{}"},
    escaped("\\"): r"\backslash ",
    escaped("^"): r"\hat{\ }",
    escaped("~"): r"{\sim}",
    escaped("<"): r"{\lt}",
    escaped(">"): r"{\gt}",
    escaped("|"): r"\vert ",
}
_ESCAPE = "|".join(map(re.escape, _OUTSIDE_TEXT))


def files(document: Document, pictures: Mapping[str, bytes]) -> dict[str, str | bytes]:
    setter = _Setter(document)
    blocks = [f"# {_text(document.title)}", f"> {setter.paragraph(document.summary)}"]
    blocks += map(setter.part, document.parts)
    return {f"{document.name}.md": "\n\n".join(blocks) + "\n", **pictures}


def aligned(rows: Sequence[Row], names: Mapping[str, str]) -> str:
    """A display as maths that MathJax and KaTeX can set."""

    def noted(word: Inline) -> str:
        if isinstance(word, Expr):
            return to_latex(word, names)
        latex = rf"\text{{{escaped(printable(word if isinstance(word, str) else word.text))}}}"
        return latex if isinstance(word, str) else latex.replace(r"\text{", r"\textbf{", 1)

    lines = []
    for line in lines_with_notes(rows, names, _WIDTH):
        gap = " && " if line.in_column else r" \qquad "
        note = gap + " ".join(map(noted, line.note)) if line.note else ""
        lines.append(f"{line.opening} &{line.right}{note}".strip())
    return for_browsers("\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}")


def for_browsers(latex: str) -> str:
    r"""GitHub refuses `\operatorname`, and takes `<`, `|` and backticks for markup.

    MathJax knows no escapes within `\text`, so those move outside it.
    """

    def operator(found: re.Match[str]) -> str:
        return rf"\mathop{{\mathrm{{{found[2]}}}}}" + (r"\limits" if found[1] else "")

    def text(found: re.Match[str]) -> str:
        pieces = filter(None, re.split(f"({_ESCAPE})", found[1]))
        return "{" + "".join(_OUTSIDE_TEXT.get(p) or rf"\text{{{p}}}" for p in pieces) + "}"

    latex = re.sub(r"\\operatorname(\*?)\{([^{}]*)\}", operator, latex)
    latex = re.sub(rf"\\text\{{([^{{}}\\]*(?:(?:{_ESCAPE})[^{{}}\\]*)+)\}}", text, latex)
    marks = {"<": r"\lt ", ">": r"\gt ", r"\|": r"\Vert ", "|": r"\vert ", "`": "‘"}
    return re.sub(r"(\\\||[<>|`])((?<!`) )?", lambda found: marks[found[1]], latex)


def _text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]#|~]", r"\\\g<0>", printable(text)).translate(_ENTITIES)


@dataclass(frozen=True)
class _Setter:
    document: Document

    def part(self, part: Part) -> str:
        match part:
            case Section(heading):
                return f"## {self.words(heading)}"
            case Prose(words):
                return self.paragraph(words)
            case Display(rows):
                return self.display(rows)
            case Claim():
                return self.claim(part)
            case Listing(lines, caption):
                steps = ("&emsp;&emsp;" * level + self.paragraph(words) for level, words in lines)
                title = f"**Algorithm.** {self.words(caption)}\n\n" if caption else ""
                return title + "> " + "\\\n> ".join(steps)
            case Grid(header, rows, caption):
                cells = [list(map(self.words, row)) for row in (header, *rows)]
                cells.insert(1, ["---"] * len(header))
                table = "\n".join(f"| {' | '.join(row)} |" for row in cells)
                return f"**Table.** {self.words(caption)}\n\n{table}" if caption else table
            case Picture(_, _, caption, number):
                image = f"![Figure {number}]({self.document.picture_path(part, 'svg')})"
                return f"{image}\n\n**Figure {number}.** {self.words(caption)}"

    def inline(self, word: Inline) -> str:
        match word:
            case str():
                return _text(word)
            case Link(target, text):
                return f"[{_text(text)}](#{slug(target).lower()})"
            case Styled("code", text):
                return f"<code>{_text(text)}</code>"
            case Styled(_, text):
                return f"**{_text(text)}**"
        return f"$`{for_browsers(to_latex(in_running_text(word), self.document.names))}`$"

    def words(self, words: Words) -> str:
        return "".join(map(self.inline, words)).strip()

    def paragraph(self, words: Words) -> str:
        """Text that starts like a list or a rule is kept from becoming one."""
        return re.sub(r"^(\d*)((?<=\d)[.)](?= |$)|(?<!\d)[-+=])", r"\1\\\2", self.words(words))

    def display(self, rows: Sequence[Row]) -> str:
        return f"```math\n{aligned(rows, self.document.names)}\n```"

    def claim(self, claim: Claim) -> str:
        standing = claim.standing + claim.evidence
        anchor = f'<a name="{slug(claim.id).lower()}"></a>'
        return "\n\n".join([anchor, *map(self.part, claim.body), f"> {self.words(standing)}"])
