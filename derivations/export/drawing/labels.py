"""Text with maths in it, for Matplotlib's own typesetter, which knows only part of LaTeX."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from derivations.export.alignment import words_width
from derivations.export.article_parts import printable
from derivations.model.blocks import Text
from symbolic.notation.latex_out.typesetting import to_latex
from symbolic.tree.nodes import Div, Expr
from symbolic.tree.traversal import transform

FONT_SIZE = 10

_SPELLINGS = {
    r"\le": r"\leq",
    r"\ge": r"\geq",
    r"\lvert": "|",
    r"\rvert": "|",
    r"\Pr": r"\mathrm{Pr}",
    r"\implies": r"\Rightarrow",
    r"\iff": r"\Leftrightarrow",
    r"\bmod": r"\ \mathrm{mod}\ ",
    r"\mathbb{E}": r"\mathrm{\mathbb{E}}",
    r"\operatorname*": r"\operatorname",
}


def _slashed(node: Expr) -> Expr:
    """Stacked fractions come out too small to read."""
    return replace(node, slash=True) if isinstance(node, Div) else node


@dataclass(frozen=True)
class Labels:
    names: Mapping[str, str]

    def text(self, text: Text) -> str:
        return "".join(
            printable(part).replace("$", r"\$") if isinstance(part, str) else self._maths(part)
            for part in text
        )

    def inches(self, text: Text) -> float:
        """About how wide it is. Measuring would take as long as drawing."""
        flat = (part if isinstance(part, str) else transform(part, _slashed) for part in text)
        return words_width(tuple(flat), self.names) * FONT_SIZE / 72

    def _maths(self, expr: Expr) -> str:
        """Where the author's LaTeX is too much for it, try ours, and then plain text."""
        for names in (self.names, {}):
            latex = to_latex(transform(expr, _slashed), names)
            maths = (
                "$"
                + re.sub(
                    r"\\mathbb\{E\}|\\[A-Za-z]+\*?", lambda c: _SPELLINGS.get(c[0], c[0]), latex
                )
                + "$"
            )
            try:
                text_to_path.get_text_width_height_descent(maths, FontProperties(), ismath=True)
            except ValueError:
                continue
            return maths
        return self.text((str(expr),))
