"""Finding the maths in LaTeX whose macros and comments have been dealt with."""

import re
from collections.abc import Iterator
from typing import Any

from pylatexenc import latexwalker, macrospec

from derivations.writeups.reading.document import Document, Span
from symbolic.notation.latex_in.words import LAYOUTS

# TeX allows no blank line in a formula. So a paragraph can be read alone, and a fault in one spoils
# no other.
_PARAGRAPH = re.compile(r"(?:[^\n]|\n(?![ \t]*\n))+")
_MATHS = re.compile(r"\$|\\[(\[]|\\begin")
_HEADING = re.compile(
    r"\\(?:(?:sub)*section|chapter|(?:frame)?title)\*?\s*(?:\[[^\]]{0,300}\])?\s*"
    r"\{((?:[^{}]|\{[^{}]{0,300}\}){0,300})\}"
)
_BOUNDARY = re.compile(r"\\item\b|\\(?:begin|end)\{\w*(?:frame|example|exercise|problem|theorem)")
_NO_MACROS = macrospec.LatexContextDb()
_NO_MACROS.set_unknown_macro_spec(macrospec.MacroSpec(""))
_NO_MACROS.set_unknown_environment_spec(macrospec.EnvironmentSpec(""))


def find_spans(document: Document) -> Iterator[Span]:
    text = document.text
    yield from (Span(*found.span(1), "heading") for found in _HEADING.finditer(text))
    yield from (Span(*found.span(), "boundary") for found in _BOUNDARY.finditer(text))
    for paragraph in _PARAGRAPH.finditer(text):
        if first := _MATHS.search(paragraph[0]):
            skipped = first.start() - paragraph[0].endswith("\\", 0, first.start())
            try:
                yield from _maths_in(paragraph[0][skipped:], paragraph.start() + skipped)
            except (RecursionError, latexwalker.LatexWalkerError):
                place = document.place(*paragraph.span())
                document.troubles.append((place, "cannot follow the braces in this paragraph"))


def _maths_in(text: str, offset: int) -> list[Span]:
    walker = latexwalker.LatexWalker(text, latex_context=_NO_MACROS, tolerant_parsing=True)
    spans = []
    pending: list[Any] = walker.get_latex_nodes()[0]
    while pending:
        node = pending.pop()
        start, end = offset + node.pos, offset + node.pos + node.len
        if isinstance(node, latexwalker.LatexMathNode):
            opener, closer = node.delimiters
            if node.len > len(opener) and text.endswith(closer, 0, node.pos + node.len):
                spans.append(Span(start + len(opener), end - len(closer), node.displaytype))
        elif getattr(node, "environmentname", "").rstrip("*") in LAYOUTS - {"subequations"}:
            spans.append(Span(start, end, "display"))
        else:
            pending += getattr(node, "nodelist", None) or []
    return spans
