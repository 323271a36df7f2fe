"""Splitting a plain-text formula into tokens. Anything not listed here is an error."""

import re
import unicodedata
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from symbolic.errors import NotationError
from symbolic.functions.names import GREEK
from symbolic.tree.nodes import Number

MAX_CHARACTERS = 200_000
MAX_EXPONENT = 100_000

_LETTERS = "".join(GREEK) + "µϵϕϑ"
_TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?
        (?:%(?!\s*(?!(?:and|or|implies|iff)\b)[\w({_LETTERS}√]))?)  # Before an operand, % is Mod.
    |(?P<name>[A-Za-z]\w*(?:(?<=_)[{_LETTERS}]+)?(?:'+(?=\())?
        |[{_LETTERS}](?:_\w+|_[{_LETTERS}]+|[0-9]+)?|∞)(?P<lowered>[₀-₉]*)
    |(?P<raised>⁻?[⁰¹²³⁴-⁹]+)
    |(?P<side>'(?:\+-|\+|-)'|"(?:\+-|\+|-)")
    |(?P<mark><=>|=>|\*\*|==|!=(?!=)|<=|>=|~=|\.T\b|[-+*/^=<>()\[\],;|&~!%≤≥≠≈−–×·⋅÷√⇒⇔])""",
    re.VERBOSE | re.ASCII,
)
_SPELLINGS = {
    **dict(zip("≤≥≠≈=⇒⇔", ["<=", ">=", "!=", "~=", "==", "=>", "<=>"], strict=True)),
    **dict(zip("−–×·⋅÷", "--***/", strict=True)),
    "**": "^",
    "∞": "oo",
}


class Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int
    spaced: bool
    """Whether white space comes before it."""


def check_length(source: str) -> None:
    if len(source) > MAX_CHARACTERS:
        raise NotationError(f"a formula may have {MAX_CHARACTERS:,} characters at most", source, 0)


def tokenize(source: str) -> list[Token]:
    check_length(source)
    tokens, position = list[Token](), 0
    while True:
        start = position
        while start < len(source) and source[start].isspace():
            start += 1
        if start == len(source):
            return [*tokens, Token("end", "", start, start, False)]
        found = _TOKEN.match(source, start)
        if found is None:
            raise NotationError(f"unexpected character {source[start]!r}", source, start)
        kind = "name" if found["name"] else str(found.lastgroup)
        text = _SPELLINGS.get(found[kind], unicodedata.normalize("NFKC", found[kind]))
        if kind == "name":
            lowered = unicodedata.normalize("NFKC", found["lowered"])
            text = "".join(GREEK.get(c, c) for c in text) + (f"_{lowered}" if lowered else "")
            text = text.replace("'", "_prime")
        tokens.append(Token(kind, text, start, found.end(), start > position))
        position = found.end()


def literal(text: str, source: str, offset: int) -> Number:
    """The exact value of 12, 0.50, 2.5e-3 or 74.9%, remembering how it was written."""
    if len(text) < 100 and text.isdecimal():
        return Number(Fraction(int(text)))
    digits = text.removesuffix("%")
    exponent = digits.lower().partition("e")[2].lstrip("+-0")
    if len(exponent) > 6 or int(exponent or 0) > MAX_EXPONENT:
        raise NotationError(f"an exponent may be {MAX_EXPONENT:,} at most", source, offset)
    # By way of Decimal, since int() refuses more than 4,300 digits.
    value = Fraction(Decimal(digits)) / (100 if digits != text else 1)
    return Number(value, None if text.isdecimal() else text)
