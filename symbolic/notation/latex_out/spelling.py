"""Names and literal text as LaTeX."""

import re
from collections.abc import Mapping, Sequence

from symbolic.functions.names import GREEK

_ESCAPES = {
    **{mark: f"\\{mark}" for mark in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}
_TRANSLATION = str.maketrans(_ESCAPES)
_GREEK = {*GREEK.values(), "varepsilon", "vartheta", "varphi", "varrho", "varsigma", "varpi"}
_GREEK |= {"ell", "hbar", "imath", "jmath", "aleph"}
_ACCENTS = {
    **{accent: accent for accent in ["hat", "bar", "tilde", "dot", "ddot", "vec", "check"]},
    **{accent: accent for accent in ["breve", "acute", "grave"]},
    "under": "underline",
    **{font: f"math{font}" for font in ["cal", "bb", "bf", "frak", "sf"]},
}
_FONTS = frozenset(["mathcal", "mathbb", "mathbf", "mathfrak", "mathsf", "boldsymbol", "overline"])
_SIGNS = frozenset(["infty", "times", "circ", "cap", "cup"])
_MARKS = {
    "plus": "^+",
    "minus": "^-",
    "star": "^*",
    "prime": "'",
    "dagger": r"^\dagger",
    "perp": r"^\perp",
    "inverse": "^{-1}",
    "squared": "^2",
}


def escaped(text: str) -> str:
    """`text` with nothing left in it that TeX would act on. Other scripts stay as they are."""
    return re.sub(r"\s+", " ", text).translate(_TRANSLATION)


def script(latex: str) -> str:
    """What follows `_` or `^`."""
    return latex if len(latex) == 1 and latex.isascii() else f"{{{latex}}}"


def has_script(latex: str, marks: str) -> bool:
    """Whether one of `marks` stands outside all braces, so that TeX would refuse a second."""
    level = 0
    for token in re.findall(r"\\.|.", latex):
        level += (token == "{") - (token == "}")
        if level == 0 and token in marks:
            return True
    return False


def name_latex(name: str, names: Mapping[str, str], indices: Sequence[str] = ()) -> str:
    r"""A name, with `indices` added to its subscript. `names` may cover it or just its stem.

    >>> [name_latex(name, {}) for name in ["sigma_1", "x_bar_i", "r_star", "HR_2"]]
    ['\\sigma_1', '\\bar{x}_i', 'r^*', '\\mathrm{HR}_2']
    """
    parts = name.split("_")
    known = next((n for n in range(len(parts), 0, -1) if "_".join(parts[:n]) in names), 0)
    if known:
        stem, parts = (
            names["_".join(parts[:known])],
            [p.replace("\\", "") or " " for p in parts[known:]],
        )
    elif not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*", name):
        stem, parts = rf"\text{{{escaped(name)}}}", []
    else:
        if parts[0] in ("digit0", "digit1"):
            parts[0] = parts[0][-1]
        elif parts[0] == "angle" and len(parts) == 2:
            return rf"\angle {parts[1] if parts[1].isupper() else _word(parts[1])}"
        letters = parts[0].rstrip("0123456789")
        if letters != parts[0] and (len(letters) == 1 or letters in _GREEK):
            parts[:1] = letters, parts[0][len(letters) :]
        stem, parts = _word(parts[0]), parts[1:]
    marks, lowered = "", list[str]()
    if parts[-1:] == ["sup"] and indices:
        parts, marks, indices = parts[:-1], f"^{{({indices[-1]})}}", indices[:-1]
    elif parts[-1:] == ["order"] and indices:
        parts, indices = parts[:-1], [f"({indices[0]})", *indices[1:]]
    for part in _with_fonts(parts):
        if part in _ACCENTS:
            stem = rf"\{_ACCENTS[part]}{{{stem}}}"
        elif (
            part in _MARKS
            and "^" not in marks
            and (part not in ("plus", "minus") or part == parts[-1])
        ):
            marks += _MARKS[part]
        elif lowered and _is_word(part) and _is_word(lowered[-1].split()[-1]):
            lowered[-1] += f" {part}"
        else:
            lowered.append(part)
    lowered = [*(part if part[0] == "\\" else _word(part) for part in lowered), *indices]
    if has_script(stem, "_" * bool(lowered) + "^" * bool(marks)):
        stem = f"{{{stem}}}"
    return stem + (f"_{script(','.join(lowered))}" if lowered else "") + marks


def _with_fonts(parts: list[str]) -> list[str]:
    """The subscript of a name such as V_mathbb_C was written with a command."""
    done: list[str] = []
    for part in parts:
        if done and done[-1] in _FONTS and part.isalnum():
            done[-1] = rf"\{done[-1]}{{{_word(part)}}}"
        else:
            done.append(rf"\{part}" if part in _SIGNS else part)
    return done


def _is_word(part: str) -> bool:
    return len(part) > 1 and part.isalpha() and part not in _GREEK


def _word(word: str) -> str:
    if not re.fullmatch("[A-Za-z0-9]+", word):
        return rf"\text{{{escaped(word)}}}"
    if word in _GREEK:
        return f"\\{word}"
    return word if len(word) == 1 or word.isdecimal() else rf"\mathrm{{{word}}}"
