"""Numbers as LaTeX authors write them: with groups of digits, decimal commas, bars and bases."""

import re
from collections.abc import Iterable
from fractions import Fraction
from typing import Literal, TypeAlias

from symbolic.notation.latex_in.cursor import Grammar
from symbolic.notation.latex_in.latex_tokens import Token
from symbolic.notation.text.tokens import literal
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr

DecimalMark: TypeAlias = Literal[".", ",", ""]
"""The one that a document uses, or "" if it shows neither or both."""

_GROUPED = re.compile(r"(?:(?:,|\{,\}|,\\!|\\[,;: ]|~)\s?[0-9]{3}(?![0-9]))+(?:\.[0-9]+)?")
_BRACED_COMMA = re.compile(r"\{,\}\s?([0-9]+)")
_BARE_COMMA = re.compile(r",([0-9]+)(?![0-9]|[.,][0-9]|,\s*\\[lc]?dots)")
_REPEATING = re.compile(r"\.?\\(?:overline|bar|dot(?![a-z]))\s*(?:\{([0-9]{1,50})\}|([0-9]))")
_EXPONENT = re.compile(r"[eE][-+]?[0-9]+(?![0-9.])")
_MORE_POINTS = re.compile(r"(?:\.[0-9]+)+")
_LISTS = re.compile(r"[(\[][^()\[\]]*[)\]]|\\\{.*?\\\}|[_^]\{[^{}]*\}")
_DECIMALS = r"(?:[0-9]{1,2}|[0-9]{4,})(?![0-9]|[.,][0-9])"
_SHOWS_COMMA = re.compile(
    rf"""[0-9]\{{,\}}{_DECIMALS}|(?<![0-9.,])0(?:\{{,\}}|,(?=[0-9]{{2}}))[0-9]+(?![0-9,])
    |(?:[+/]|\\cdot|\\times)\s*[0-9]+,{_DECIMALS}
    |(?<![0-9.,_^])[0-9]+,{_DECIMALS}\s*(?:[-+/=]|\\cdot|\\times)""",
    re.VERBOSE,
)
_SHOWS_POINT = re.compile(rf"[0-9]\.{_DECIMALS}|(?<![0-9.])0\.[0-9]")


def decimal_mark(formulas: Iterable[str]) -> DecimalMark:
    text = _LISTS.sub(
        lambda found: found[0].replace(",", ";") if "{,}" not in found[0] else found[0],
        " ; ".join(formulas),
    )
    commas, points = (len(sign.findall(text)) for sign in (_SHOWS_COMMA, _SHOWS_POINT))
    return "," if commas > 4 * points else "." if points > 4 * commas else ""


def scan_number(
    digits: str, source: str, position: int, mark: DecimalMark, *, may_be_listed: bool
) -> tuple[str, str, int]:
    """The number whose first `digits` end at `position`, its other reading, and where it ends."""
    if source[position : position + 1] not in (".", ",", "\\", "{", "~") and "." not in digits:
        return digits, "", position
    is_short = digits[0] != "0" and len(digits.partition(".")[0]) <= 3
    if "." in digits and (more := _MORE_POINTS.match(source, position)):
        return digits + more[0], "", more.end()
    if (
        not mark
        and is_short
        and re.fullmatch(r"[0-9]+\.[0-9]{3}", digits)
        and source[position : position + 1] != "\\"
    ):
        return digits, digits.replace(".", ""), position
    if digits.count(".") > 1:
        digits = digits.replace(".", "")
    elif mark == "," and is_short and digits[-4:-3] == "." and digits[0] != ".":
        if not _BARE_COMMA.match(source, position) and not _BRACED_COMMA.match(source, position):
            return digits.replace(".", ""), digits, position
        digits = digits.replace(".", "")
    groups = _GROUPED.match(source, position) if is_short and digits.isdecimal() else None
    has_comma = groups is not None and "," in groups[0].replace("\\,", "")
    if groups and (
        groups[0].startswith(", ") or (mark == "," and groups[0].count(",") == 1 and has_comma)
    ):
        groups = None
    # In max(1,200) the comma may part two arguments.
    if groups and not (may_be_listed and groups[0][1] in "123456789"):
        rest = re.sub(r"[^0-9.]", "", groups[0])
        is_open = not mark and len(rest) == 3 and has_comma
        digits, position = digits + rest, groups.end()
        if is_open:
            return digits, f"{digits[:-3]}.{rest}", position
    decimals = _BRACED_COMMA.match(source, position)
    if (
        mark == ","
        and not may_be_listed
        and not re.search(r"[0-9],[0-9]+\Z", source[max(position - 30, 0) : position])
    ):
        decimals = decimals or _BARE_COMMA.match(source, position)
    if decimals and digits.isdecimal():
        digits, position = f"{digits}.{decimals[1]}", decimals.end()
    repeating = _REPEATING.match(source, position)
    if repeating and (repeating[0] + digits).count(".") == 1 and len(digits) < 100:
        digits += "." * ("." not in digits)
        return digits, f"({repeating[1] or repeating[2]})", repeating.end()
    return digits, "", position


def number(parser: Grammar) -> Expr:
    token = parser.advance()
    text, source = token.text, parser.source
    if text.count(".") > 1:
        parser.fail("this number has two decimal points", token)
    if token.note.startswith("("):
        return _repeating(text, token.note[1:-1])
    if token.note and parser.choose("comma"):
        text = token.note
    if parser.nesting <= 1 and "," in source and _has_stray_comma(source, token):
        parser.fail("is this a list, or a decimal comma?", token)
    if power := _EXPONENT.match(source, token.end, token.end + 12):
        if "." not in text and power[0][1] in "+-":
            parser.fail(f"is {text}{power[0]} one number? Write it with \\times 10^")
        while parser.peek().kind != "end" and parser.peek().start < power.end():
            text += parser.advance().text
        if not re.fullmatch(r"[0-9.]+[eE][-+]?[0-9]+", text):
            parser.fail("cannot read this number", token)
    if "." in text and parser.at("!") and parser.answers is not None:
        parser.fail("is this point a sign for times?", token)
    if parser.take("_"):
        return _in_base(parser, token)
    whole = literal(text + "%" * parser.take("%"), source, token.start)
    return _mixed(parser, whole) if whole.text is None and parser.at("\\frac") else whole


def _has_stray_comma(source: str, token: Token) -> bool:
    around = source[max(token.start - 2, 0) : token.start], source[token.end : token.end + 2]
    return bool(re.fullmatch(r"[0-9],", around[0]) or re.fullmatch(r",[0-9]", around[1]))


def _repeating(digits: str, period: str) -> Expr:
    scale = 10 ** len(digits.partition(".")[2])
    tail = Fraction(int(period), scale * (10 ** len(period) - 1))
    return tree.as_expr(Fraction(digits + "0") + tail)


def _in_base(parser: Grammar, token: Token) -> Expr:
    base, text = parser.argument(parser.phrase).text, token.text
    is_valid = base in map(str, range(2, 37)) and text.replace(".", "").isdecimal()
    if not is_valid or int(max(text)) >= int(base) or len(text) > 99:
        parser.fail("cannot read these digits in that base", token)
    whole, _, part = text.partition(".")
    return tree.as_expr(Fraction(int(whole + part, int(base)), int(base) ** len(part)))


def _mixed(parser: Grammar, whole: tree.Number) -> Expr:
    r"""4\frac{3}{4} is a sum, or else a product."""
    start, parts = parser.position, list[str]()
    stop = parser.argument_end(start)
    for token in parser.tokens[start + 1 : min(stop, start + 8)]:
        parts += [] if token.is_mark("{", "}") else [token.text]
    if parser.peek(1).kind == "number" and len(parts[0]) == 2:
        parts = list(parts[0])
    is_proper = len(parts) == 2 and all(part.isdecimal() and len(part) < 9 for part in parts)
    if not is_proper or int(parts[0]) >= int(parts[1]):
        return whole
    if parser.choose("mixed", unsettled="is this a mixed number or a product? Write + or \\cdot"):
        return whole
    return tree.Add((whole, parser.atom()), brackets="(")
