"""Punctuation and relations that authors borrow for products and brackets: a.b, <u, v>."""

import re

from symbolic.notation.latex_in import words
from symbolic.notation.latex_in.latex_tokens import CLOSING, Token

_FENCES = {
    "<": (">", "\\langle", "\\rangle"),
    "\\parallel": ("\\parallel", "\\lVert", "\\rVert"),
    "\\mid": ("\\mid", "\\lvert", "\\rvert"),
}
_BORROWED = frozenset([".", ":", *_FENCES])
_STARTING = {
    *words.CLOSERS,
    *words.DECORATIONS,
    "\\frac",
    "\\sqrt",
    "\\nabla",
    "\\partial",
    "\\sum",
}
_STARTING -= {"\\begin", "\\{"}
_NEEDING_MORE = {*words.CLOSERS, *words.RELATIONS, "+", "-", "\\cdot", "\\times", "/"} - {"{"}
_ABBREVIATION = re.compile(r".*(?:i\.[ei]|e\.g|s\.[dte]|a\.[se]|w\.[pr]|d\.f|o\.w)", re.I)
_UNARY = frozenset([*words.LARGE, "-", "\\infty", "|", "\\|", "\\pm", "\\dots", "\\\\", "&", ""])
_REACH = 60


def with_signs_settled(tokens: list[Token]) -> list[Token]:
    if _BORROWED.isdisjoint(token.text for token in tokens):
        return tokens
    tokens, opened, at = list(tokens), list[str](), 0
    while at < len(tokens):
        mark = tokens[at].mark
        if mark in _FENCES and "_" not in opened[-_REACH:]:
            _pair(tokens, at)
        elif mark in (".", ":") and _is_product(tokens, at, opened[-_REACH:]):
            tokens[at] = tokens[at]._replace(text="\\cdot" if mark == "." else "\\colon", note=mark)
        elif mark == "." and opened[-1:] in ([], ["\\begin"]) and _is_within_a_term(tokens, at):
            tokens[at] = tokens[at]._replace(text="point")  # No rule reads it.
        if tokens[at].mark in words.CLOSERS:
            opened.append("_" if at and tokens[at - 1].is_mark("_") else tokens[at].text)
        elif tokens[at].mark in CLOSING:
            del opened[-1:]
        at += 1
    if any(token.note == "." for token in tokens):  # Then a star is some other product.
        for at in range(1, len(tokens) - 1):
            before, star, after = tokens[at - 1 : at + 2]
            if star.is_mark("*") and _ends_operand(before) and _starts_operand(after):
                tokens[at] = star._replace(text="\\ast")
    return tokens


def _starts_operand(token: Token) -> bool:
    return token.kind in ("letter", "number", "word") or token.mark in _STARTING


def _ends_operand(token: Token) -> bool:
    if token.kind == "word":
        return token.text not in words.OPERATOR_WORDS
    is_closing = token.mark in CLOSING or token.is_mark("'", "\\nabla")
    return is_closing or token.kind in ("letter", "number")


def _is_within_a_term(tokens: list[Token], at: int) -> bool:
    """As the point of n.obs or 1.e-3 is, where it would else be taken to end the formula."""
    earlier, later = tokens[max(at - 8, 0) : at], tokens[at + 1 : at + 12]
    if not earlier or not later or tokens[at].gap or later[0].gap or _quantifies(earlier):
        return False
    is_between = _ends_operand(earlier[-1]) and later[0].kind in ("letter", "number")
    return is_between and not _ABBREVIATION.match(".".join(_letters_around(earlier, later)))


def _quantifies(tokens: list[Token]) -> bool:
    return any(token.is_mark("\\forall", "\\exists") for token in tokens)


def _is_product(tokens: list[Token], at: int, opened: list[str]) -> bool:
    if not 0 < at < len(tokens) - 1 or "_" in opened:
        return False
    before, sign, after = tokens[at - 1 : at + 2]
    earlier, later = tokens[max(at - 8, 0) : at], tokens[at + 1 : at + 12]
    is_enclosed = opened[-1:] in (["("], ["["], ["{"])
    if not _ends_operand(before) or not _starts_operand(after):
        return False
    if not is_enclosed and _quantifies(earlier):
        return False
    if sign.text == ":":  # Between tensors it is a double contraction.
        is_tensor = all(any(map(_marks_a_tensor, near)) for near in (earlier, later[:4]))
        is_map = any(token.is_mark("\\to", "\\mapsto") for token in later)
        return is_tensor and not is_map and (is_enclosed or _is_in_a_value(tokens, at))
    is_number = before.kind == "number" and not any(t.is_mark("_", "^") for t in earlier[-2:])
    is_float = before.text in ("0", "1") or after.text in ("e", "E", "d") or _is_period(later)
    if (is_number and is_float) or any(token.is_mark("\\dots") for token in later):
        return False  # The point of a numeral, as in 1.e-3 or in a_0.a_1 a_2 ...
    has_statement = after.is_mark("(") or _reaches_a_relation(tokens, at)
    is_full_stop = after.gap > sign.gap and not is_enclosed and has_statement
    return not is_full_stop and not _is_word(earlier, later)


def _reaches_a_relation(tokens: list[Token], at: int) -> bool:
    marks = (token.mark for token in tokens[at : at + _REACH])
    return next((m for m in marks if m == "\\\\" or m in words.RELATIONS), "") in words.RELATIONS


def _marks_a_tensor(token: Token) -> bool:
    return words.DECORATIONS.get(token.mark) in ("bf", "under", "sf") or token.mark == "\\nabla"


def _is_in_a_value(tokens: list[Token], at: int) -> bool:
    """An integrand or a right side, and no label at the start of a statement."""
    marks = (token.mark for token in reversed(tokens[max(at - _REACH, 0) : at]))
    starts = ("\\int", "\\\\", ",", "\\quad", "\\{", *words.RELATIONS)
    return next((mark for mark in marks if mark in starts), "") in ("\\int", "=")


def _is_period(tokens: list[Token]) -> bool:
    """That of a repeating decimal, as in 2.(3)."""
    return [token.mark or token.kind for token in tokens[:3]] == ["(", "number", ")"]


def _letters_around(earlier: list[Token], later: list[Token]) -> tuple[str, str]:
    """The Latin letters and points that stand on either side of a point."""

    def spelled(tokens: list[Token]) -> str:
        is_plain = (t.is_mark(".") or (t.kind == "letter" and len(t.text) == 1) for t in tokens)
        return "".join(t.text if plain else " " for t, plain in zip(tokens, is_plain, strict=True))

    return spelled(earlier).rpartition(" ")[2], spelled(later).partition(" ")[0]


def _is_word(earlier: list[Token], later: list[Token]) -> bool:
    """Whether the point between them belongs to an abbreviation or a name: s.t., n.obs."""
    left, right = _letters_around(earlier, later)
    if not left or not right:
        return len(right.partition(".")[0]) > 3
    is_long = any(len(run) > 2 for run in [left, *right.split(".")])
    return is_long or bool(_ABBREVIATION.match(f"{left}.{right}"))


def _pair(tokens: list[Token], start: int) -> None:
    """A relation is a bracket if it, or its partner, has nothing to compare on the outer side."""
    closer, left, right = _FENCES[tokens[start].text]
    end = _partner(tokens, start, closer)
    if end is None:
        return
    last, after = tokens[end], tokens[end + 1 : end + 2]
    is_joined = last.text == ">="
    if closer == "\\mid" and after and after[0].is_mark("_"):
        return  # It may say where something is evaluated.
    is_first = start > 0 and tokens[start - 1].mark in _NEEDING_MORE
    is_last = not after or not (_starts_operand(after[0]) or after[0].mark in _UNARY)
    is_last |= closer == "\\parallel" and any(token.is_mark("\\\\") for token in after)
    if is_first or (is_last and not is_joined) or (is_joined and _has_comma(tokens, start, end)):
        tokens[start] = tokens[start]._replace(text=left)
        tokens[end] = last._replace(text=right, end=last.end - is_joined)
        if is_joined:
            tokens.insert(end + 1, Token("mark", "=", last.end - 1, last.end))


def _has_comma(tokens: list[Token], start: int, end: int) -> bool:
    is_open = not start or not _ends_operand(tokens[start - 1])
    return is_open and any(token.is_mark(",") for token in tokens[start:end])


def _partner(tokens: list[Token], start: int, closer: str) -> int | None:
    depth = 0
    for at in range(start + 1, min(start + _REACH, len(tokens))):
        token = tokens[at]
        is_typed_together = token.text == ">=" and token.end - token.start == 2
        if not depth and (token.mark == closer or (is_typed_together and closer == ">")):
            return at if at > start + 1 else None
        if not depth and (token.mark in words.RELATIONS or token.is_mark("&", "\\\\", "\\quad")):
            return None
        depth += (token.mark in words.CLOSERS) - (token.mark in CLOSING)
        if depth < 0:
            return None
    return None
