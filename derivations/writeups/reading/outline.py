"""The headings and paragraphs of a write-up, for the page that shows its findings in place."""

import re
from collections.abc import Iterator, Mapping

from derivations.model.blocks import Block, Heading, Paragraph
from derivations.writeups.reading.document import Document
from symbolic.tree.nodes import Expr

_MARKUP = re.compile(
    r"\\(?:begin|end|label|index|usepackage|documentclass|includegraphics|[vh]space)\*?"
    r"(?:\[[^\]\n]{0,200}\])?\{[^{}\n]{0,200}\}|\\[A-Za-z]+\*?|\\[()\[\]\\]|(?<!\\)[{}$]|\\(?=[$%&_#])"
    r"|\]\([^()\s]{0,300}\)|\*\*|</?[a-z][^<>\n]{0,200}>|^#+ |\[(?=[^\[\]\n]{0,200}\]\()",
    re.MULTILINE,
)


def prose(document: Document, inline: Mapping[int, Expr]) -> Iterator[tuple[int, Block]]:
    """Each block with where it starts. `inline` has the inline formulas that were read."""
    text, parts = document.text, list[str | Expr]()
    done = start = max(text.find("\\begin{document}"), 0)

    def paragraph() -> Iterator[tuple[int, Block]]:
        if any(isinstance(part, Expr) or part.strip() for part in parts):
            yield start, Paragraph(tuple(parts))
        parts.clear()

    for span in [*document.spans, None]:
        if span is not None and span.start < done:
            continue
        stop = len(text) if span is None else span.start
        for piece in re.finditer(r"(?P<gap>\n\s*\n)|(?:[^\n]|\n(?![ \t]*\n))+|\n", text[done:stop]):
            if piece["gap"]:
                yield from paragraph()
                start = done + piece.end()
            else:
                parts.append(_plain(piece[0]))
        if span is not None and span.kind == "inline":
            parts.append(inline.get(span.start, text[span.start : span.end]))
        else:
            yield from paragraph()
            start = stop if span is None else span.end
        if span is not None and span.kind == "heading":
            yield span.start, Heading((_plain(text[span.start : span.end]),))
        done = stop if span is None else span.end


def _plain(text: str) -> str:
    return re.sub(r"[\s~]+", " ", _MARKUP.sub("", text))
