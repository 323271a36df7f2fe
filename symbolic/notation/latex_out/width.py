"""Estimating how wide LaTeX maths will be set, and breaking it into lines that fit.

Widths are in ems of Computer Modern, and err on the wide side.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

BETWEEN_FACTORS = "\t"
"""How the printer marks a product that has no sign. TeX takes it for a space."""

_TOKEN = re.compile(r"\\(?:begin|end)\{\w+\*?\}|\\[A-Za-z]+\*?|\\.|.", re.DOTALL)
_RELATIONS = {"=", "<", ">", r"\le", r"\ge", r"\ne", r"\approx", r"\sim", r"\in", r"\to", r"\mid"}
_ARROWS = {r"\implies", r"\iff"}
_BINARY = {"+": 1.23, "-": 1.23, r"\times": 1.23, r"\cdot": 0.73, r"\bmod": 2.45}
_OPENING = {"(", "[", r"\{", r"\lvert", r"\lfloor", r"\lceil"}
_CLOSING = {")", "]", r"\}", r"\rvert", r"\rfloor", r"\rceil"}
_STACKED = {r"\frac": 0.25, r"\dfrac": 0.25, r"\tfrac": 0.25, r"\binom": 1.5}
_LIMITS = {r"\sum": 1.62, r"\prod": 1.45, r"\lim": 1.56, r"\min": 1.84, r"\max": 2.03}
_WORDS = re.compile(r"\\(ln|log|exp|gcd|Pr|(arc)?(sin|cos|tan|cot|sec|csc)h?)")
_MARKUP = re.compile(
    r"\\(math[a-z]+|hat|bar|tilde|d?dot|vec|check|breve|acute|grave|displaystyle|not|end\{.*)"
)
_WIDTHS = {
    **dict.fromkeys("0123456789/*", 0.5),
    **dict.fromkeys("ijlt", 0.42),
    **dict.fromkeys("mw", 0.88),
    **dict.fromkeys("MW", 1.09),
    **dict.fromkeys(".!'", 0.28),
    **dict.fromkeys(_OPENING | _CLOSING | {",", r"\left", r"\right", r"\biggl", r"\biggr"}, 0.45),
    **dict.fromkeys(_RELATIONS, 1.34),
    **dict.fromkeys(_ARROWS, 3.0),
    **_BINARY,
    **_LIMITS,
    **dict.fromkeys([" ", BETWEEN_FACTORS], 0.0),
    r"\,": 0.17,
    r"\;": 0.28,
    r"\ ": 0.34,
    "&": 1.0,
    r"\quad": 1.0,
    r"\qquad": 2.0,
    r"\int": 1.2,
    r"\sqrt": 1.0,
    r"\infty": 1.0,
    r"\%": 0.84,
    r"\operatorname": 0.34,
}
_DISPLAY, _TEXT, _SCRIPT = range(3)
_DIGITS_PER_GROUP = 10
_LONG_NUMBER = 3 * _DIGITS_PER_GROUP


def text_width(text: str) -> float:
    """The width of upright words."""
    narrow = sum(map(text.count, " .,:;'-()fijlrt"))
    wide = sum(mark.isupper() or mark in "mw#%&<>@" for mark in text)
    return 0.53 * len(text) - 0.18 * narrow + 0.3 * wide


@lru_cache(maxsize=4096)
def width_of(latex: str) -> float:
    return _group(_TOKEN.findall(latex)[::-1], _DISPLAY)


def _group(tokens: list[str], style: int) -> float:
    """Consume tokens up to the end of this group. Of several rows, each column's widest counts."""
    columns, column, width = dict[int, float](), 0, 0.0
    while True:
        token = tokens[-1] if tokens else "}"
        ends = token == "}" or token.startswith(r"\end{")
        if not ends and token not in ("&", "\\\\"):
            width += _atom(tokens, style)
            continue
        del tokens[-1:]
        columns[column] = max(columns.get(column, 0), width)
        if ends:
            return sum(columns.values()) + len(columns) - 1
        column, width = column + 1 if token == "&" else 0, 0.0


def _atom(tokens: list[str], style: int) -> float:
    limits = tokens[-1] in (*_LIMITS, r"\operatorname*")
    width, scripts = _nucleus(tokens, style), 0.0
    while tokens and tokens[-1] in ("_", "^"):
        tokens.pop()
        scripts = max(scripts, 0.82 * _nucleus(tokens, _SCRIPT))
    return max(width, scripts + 0.17) if limits and style == _DISPLAY else width + scripts


def _nucleus(tokens: list[str], style: int) -> float:
    token = tokens.pop() if tokens else " "
    if token == "{":
        return _group(tokens, style)
    if token.startswith(r"\begin{"):
        return _group(tokens, _TEXT) + 1.2
    if token in _STACKED:
        inner = max(style, _TEXT)
        return max(_nucleus(tokens, inner), _nucleus(tokens, inner)) + _STACKED[token]
    if token in (r"\text", r"\operatorname*"):
        return text_width(_characters(tokens))
    if style == _SCRIPT and (token in _BINARY or token in _RELATIONS):
        return 0.8
    if token in _WIDTHS:
        return _WIDTHS[token]
    if _WORDS.fullmatch(token):
        return text_width(token[1:]) + 0.34
    return 0.0 if _MARKUP.fullmatch(token) else 0.85 if token[-1].isupper() else 0.6


def _characters(tokens: list[str]) -> str:
    """Consume one argument, giving a character for each that it shows."""
    shown, depth = "", 0
    while tokens:
        token = tokens.pop()
        depth += (token == "{") - (token == "}")
        shown += "" if token in "{}" else token[-1]
        if depth <= 0:
            break
    return shown


class _Piece(NamedTuple):
    latex: str
    cost: float
    """Of starting a line with this piece."""
    lead: str = ""
    """What such a line starts with, so that it reads as a continuation."""


def break_lines(latex: str, width: float) -> list[str]:
    """Split the printer's LaTeX before operators, as few and as little enclosed as will do.

    Each line is balanced on its own. What has no place to break is left too wide.
    """
    if width_of(latex) <= width:
        return [latex]
    pieces = list(_pieces(latex))
    widths = [width_of(piece.latex) for piece in pieces]
    best = [(0.0, 0)]  # For the first n pieces: the least cost, and where the last line starts.
    for end in range(1, len(pieces) + 1):
        options, used = list[tuple[float, int]](), 0.0
        for start in reversed(range(end)):
            used += widths[start]
            spare = 1 - (used + bool(pieces[start].lead) * _BINARY[r"\times"]) / width
            if spare < 0 and options:
                break
            options.append((best[start][0] + 1 + pieces[start].cost + spare**2, start))
        best.append(min(options))
    lines, end = [], len(pieces)
    while end:
        start = best[end][1]
        line = "".join(piece.latex for piece in pieces[start:end]).strip()
        lines.append(_balanced(pieces[start].lead + line))
        end = start
    return lines[::-1]


def _pieces(latex: str) -> Iterator[_Piece]:
    """The printer puts a space wherever a line may break. Long numbers may break too."""
    tokens = _TOKEN.findall(latex)
    piece, start, braces, brackets, digits = _Piece("", 0), 0, 0, 0, 0
    for at, token in enumerate(tokens):
        before, after = tokens[at - 1], "".join(tokens[at + 1 : at + 2])
        digits = digits + 1 if token.isdecimal() else 0
        opening = None
        if braces == 0 and token == BETWEEN_FACTORS:
            opening = _Piece("", 5, r"\times ")
        elif braces == 0 and token == " ":
            opening = _opening(before, "".join(tokens[at + 1 : at + 4]), after)
        elif braces == 0 and digits > _LONG_NUMBER and digits % _DIGITS_PER_GROUP == 1:
            opening = _Piece("", 8)
        if opening and at:
            yield piece._replace(latex="".join(tokens[start:at]))
            piece, start = opening._replace(cost=opening.cost + 8 * brackets), at
        braces += token == "{" or token.startswith(r"\begin{")
        braces -= token == "}" or token.startswith(r"\end{")
        brackets += (token in _OPENING) - (token in _CLOSING)
    yield piece._replace(latex="".join(tokens[start:]))


def _opening(before: str, ahead: str, after: str) -> _Piece | None:
    """What it would take to break at a space between these tokens, if a line may break there."""
    if after in _ARROWS or ahead == r"\text{ " or before == ",":
        return _Piece("", 0)
    if after in _RELATIONS:
        return _Piece("", 1)
    if after in _BINARY or after == "/":
        return _Piece("", 2 if after in "+-" else 4)
    return None


def _balanced(line: str) -> str:
    r"""Give a fixed size to each `\left` or `\right` whose partner is on another line."""
    parts, opened = re.split(r"(\\left\b|\\right\b)", line), []
    for at, part in enumerate(parts):
        if part == r"\left":
            opened.append(at)
        elif part == r"\right" and opened:
            opened.pop()
        elif part == r"\right":
            parts[at] = r"\biggr"
    for at in opened:
        parts[at] = r"\biggl"
    return "".join(parts)
