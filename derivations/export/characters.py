"""Spelling Unicode so that pdfLaTeX can set it, with no package beyond amssymb."""

import re
import unicodedata
from itertools import groupby

from symbolic.functions.names import GREEK

_IN_MATHS = """
    ≤le ≥ge ≠ne ≈approx ≡equiv ∼sim ≃simeq ≅cong ∝propto ≪ll ≫gg ±pm ∓mp ×times ÷div ·cdot ⋅cdot
    ∘circ •bullet ∗ast ⋆star ∞infty ∂partial ∇nabla ∑sum ∏prod ∫int √surd ∈in ∉notin ⊂subset
    ⊃supset ⊆subseteq ⊇supseteq ∪cup ∩cap ∅emptyset ∀forall ∃exists ¬neg ∧wedge ∨vee ⊕oplus ⊗otimes
    ⊥perp ∥parallel ∣mid →to ←leftarrow ↔leftrightarrow ↑uparrow ↓downarrow ↦mapsto ⇒Rightarrow
    ⇐Leftarrow ⇔Leftrightarrow ⟨langle ⟩rangle ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil ℓell ℏhbar ✓checkmark
    ✗times ∆Delta ⋯cdots §mathsection ¶mathparagraph †dagger ‡ddagger £mathsterling µmu ςvarsigma
    ϑvartheta ϕphi ϵepsilon εvarepsilon φvarphi
"""
_MATHS = {
    **{letter: f"\\{name}" for letter, name in GREEK.items()},
    **{entry[0]: f"\\{entry[1:]}" for entry in _IN_MATHS.split()},
    **{a: rf"\mathrm{{{b}}}" for a, b in zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True)},
    **{a: rf"\mathbb{{{b}}}" for a, b in zip("ℕℤℚℝℂ𝔼ℙ", "NZQRCEP", strict=True)},
    "−": "-",
    "°": r"{}^\circ",
    "′": "{}'",
    "″": "{}''",
    "⁄": "/",
}
_TEXT = {
    **dict(zip("–—‘’“”„‐‑", ["--", "---", "`", "'", "``", "''", ",,", "-", "-"], strict=True)),
    **dict(
        zip(
            "ßæÆœŒøØłŁıȷ",
            [r"\ss", r"\ae", r"\AE", r"\oe", r"\OE", r"\o", r"\O", r"\l", r"\L", r"\i", r"\j"],
            strict=True,
        )
    ),
    "…": r"\dots",
    "¡": "!`",
    "¿": "?`",
    "©": r"\copyright",
    "€": r"\texteuro",
    "\N{ZERO WIDTH JOINER}": "",
    "\N{VARIATION SELECTOR-16}": "",
    "\N{SOFT HYPHEN}": r"\-",
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0331",
        "`'^~=u.\"rHvdcb",
        strict=True,
    )
)


def portable(latex: str) -> str:
    """`latex` with a command for each character outside ASCII.

    pdfLaTeX has no font for the rest, such as Chinese or emoji, and shows their code points.
    They stay in the source for XeLaTeX and LuaLaTeX.
    """
    composed = unicodedata.normalize("NFC", latex)
    return re.sub(r"[^\x00-\x7f]+", lambda run: _run(run[0]), composed)


def unspellable(text: str) -> int:
    """How many of its characters would show as code points."""
    return sum(not mark.isascii() and _spelled(mark) is None for mark in text)


def _run(characters: str) -> str:
    written = []
    for known, group in groupby(characters, lambda c: _spelled(c) is not None):
        run = "".join(group)
        if known:
            written += [_spelled(c) or "" for c in run]
        else:
            points = r"\allowbreak".join(rf"\mbox{{\scriptsize[U+{ord(c):04X}]}}" for c in run)
            written.append(rf"{{\ifx\Umathchar\undefined{points}\else {run}\fi}}")
    return "".join(written)


def _spelled(character: str) -> str | None:
    if character.isascii():
        return character if character.isalnum() or character in "+-=()./" else None
    if character in _MATHS:
        return rf"\ensuremath{{{_MATHS[character]}}}"
    if character in _TEXT:
        return f"{{{_TEXT[character]}}}"
    kind, _, _ = unicodedata.decomposition(character).partition(" ")
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if marks and all(mark in _ACCENTS for mark in marks) and (latex := _spelled(letter)):
        latex = latex if letter.isascii() else rf"\relax{latex}"  # An accent reads its first token.
        for mark in marks:
            latex = f"\\{_ACCENTS[mark]}{{{latex}}}"
        return f"{{{latex}}}"
    parts = [_spelled(c) for c in unicodedata.normalize("NFKC", character) if c != character]
    if not kind.startswith("<") or None in parts:
        return None
    command = {"<super>": r"\textsuperscript", "<sub>": r"\textsubscript"}.get(kind, "")
    return f"{command}{{{''.join(map(str, parts))}}}"
