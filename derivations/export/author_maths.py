"""An author's own LaTeX as MathML. What the reader knows and math-core does not is respelled."""

import re
from collections.abc import Callable
from functools import cache

from math_core import LatexError, LatexToMathML

from derivations.export.article_parts import printable
from symbolic.notation.latex_in.commands import COMMANDS, Command
from symbolic.notation.latex_in.words import SPELLINGS

_ALIKE = {
    **dict.fromkeys(["pmb", "mathbfit"], r"\boldsymbol"),
    **dict.fromkeys(["mathbbm", "mathds"], r"\mathbb"),
    **dict.fromkeys(["si", "unit"], r"\,\mathrm"),
    **dict.fromkeys(["SI", "qty"], r"#1\,\mathrm{#2}"),
    "widebar": r"\overline",
    "num": "{#1}",
    "ang": r"{#1}^\circ",
    "thickapprox": r"\approx",
}
_SECOND = "secondoftwo"
_RESPELLINGS: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"(\\(?:begin|end))\{split\}": r"\1{aligned}",
    r"(\\(?:begin|end))\{multlined\}": r"\1{gathered}",
    r"(\\(?:begin|end)\{[pbBvV]?)smallmatrix": r"\1matrix",
    r"(\\(?:left|[bB]igg?l?))\s*<": r"\1\\langle ",
    r"(\\(?:right|[bB]igg?r?))\s*>": r"\1\\rangle ",
    r"\\operatorname\*?(?=\{\\)": r"\\mathop",
    r"\\(?:eq|[cC])?ref\{([\w:.-]*)\}": lambda found: rf"\text{{({found[1].replace('_', ' ')})}}",
    # A unit by its name, as in \si{\per\second}.
    r"(\\(?:(?:SI|qty)\{[^{}]*\}|si|unit)\{)([^{}]*)": lambda found: (
        found[1] + re.sub(r"\\(?=[a-z])", r"\\,", found[2])
    ),
    # Maths within text, as in \text{if $x$ is odd}.
    r"(\\(?:text\w*|mbox)\{)((?:[^{}$]*(?<!\\)\$[^$]*\$)+[^{}$]*)\}": lambda found: "".join(
        ("{" if k % 2 else found[1]) + f"{piece}}}" for k, piece in enumerate(found[2].split("$"))
    ).join("{}"),
}


def mathml(latex: str) -> str:
    """Empty if it cannot be set."""
    latex = printable(latex)
    for pattern, spelling in _RESPELLINGS.items():
        latex = re.sub(pattern, spelling, latex)
    try:
        return _converter().convert_with_local_state(latex, displaystyle=False)
    except LatexError:
        return ""


@cache
def _converter() -> LatexToMathML:
    """An error shows a command that neither knows, and spoils nothing around it."""
    plain = LatexToMathML(ignore_unknown_commands=True, allow_unreliable_rendering=True)

    def is_unknown(name: str) -> bool:
        try:
            return "<merror" in plain.convert_with_local_state(name + "{a}" * 3, displaystyle=False)
        except LatexError:
            return False

    unknown = (name for name in COMMANDS if name[1:].isalpha() and is_unknown(name))
    macros = {name[1:]: x for name in unknown if (x := _stand_in(name, COMMANDS[name])) is not None}
    return LatexToMathML(
        macros=macros | {_SECOND: "#2"},
        ignore_unknown_commands=True,
        allow_unreliable_rendering=True,
    )


def _stand_in(name: str, command: Command) -> str | None:
    if name[1:] in _ALIKE or name in SPELLINGS:
        return _ALIKE.get(name[1:]) or SPELLINGS[name]
    if command.role == "maths":
        return f"\\{name[3:]}" if name.startswith("\\up") else None
    if command.role == "prose":
        return r"\text"
    braced = re.sub("[^kmn]", "", command.arguments)  # A macro takes all up to the last it uses.
    last = f"#{len(braced)}"
    return f"{{{last}}}" if braced.endswith("k") else rf"\{_SECOND}{{{last}}}{{}}" * bool(braced)
