"""The units of quantities, as in 4 meetings/week x 2 hours/meeting = 8 hours/week."""

import re
from collections import Counter
from collections.abc import Mapping

from symbolic.notation.latex_in.latex_tokens import Token, partners
from symbolic.notation.latex_in.reader import CONTINUING

_SCALES = re.compile(
    r"\s*(?:hundred|thousand|[mb]illion|dozen|percent|squared|cubed|choose|times|of|[eij]$)s?\b"
)
_LEVEL = re.compile(r"dB|[Dd]ecibel|Np$|[Nn]eper")
_POWER = re.compile(r"\^([23])|\^\{(-?[123])\}")
_TEN_TO_A_POWER = re.compile(r"10\^\{[-+]?\d+\}$")
_AFTER_A_UNIT = CONTINUING | {"}", ")", "\\over"}


def without_units(tokens: list[Token]) -> tuple[list[Token], Counter[str], bool]:
    """Also gives the units of the first term, and whether leaving them out may change the sense."""
    kept, terms, below = list[Token](), [Counter[str]()], _divisors(tokens)
    position, is_unclear, may_be_name = 0, False, False
    while position < len(tokens):
        token, end = tokens[position], position + 1
        if kept and token.kind in ("text", "word"):
            power = _POWER.match("".join(t.text for t in tokens[end : end + 5]))
            end += len(power[0]) if power else 0
            is_last = all(t.kind == "text" for t in tokens[end : end + 3])
            if _is_unit(kept, token, is_last and not power) and (
                is_last or tokens[end].mark in _AFTER_A_UNIT
            ):
                degree = int(power[1] or power[2]) if power else 1
                _count(terms[-1], token.text, -degree if position in below else degree)
                is_unclear |= bool(_SCALES.match(token.text))
                may_be_name |= token.kind == "word"
                position = end
                continue
        if token.is_mark("+", "-") and kept and not kept[-1].is_mark("{", "(", "^"):
            terms.append(Counter())
        kept.append(token)
        position += 1
    has_letters = any(token.kind == "letter" and token.text != "pi" for token in kept)
    is_unclear |= may_be_name and (has_letters or not all(terms))  # As in x + 2 SE.
    named = [term for term in terms if term] or terms
    # The levels of two sources combine by their powers, and those of two gains by their figures.
    is_unclear |= len(terms) > 1 and any(map(_LEVEL.match, named[0]))
    return kept, named[0], is_unclear or any(_net(term) != _net(named[0]) for term in named)


def _is_unit(before: list[Token], word: Token, is_last: bool) -> bool:
    """Words set apart from a number are, and so is any remark at the end."""
    previous = before[-1]
    if word.gap < 2 and word.text[0] not in " (":
        return False
    if is_last and word.kind == "text":
        return previous.kind != "mark" or previous.text in ")]}%!"
    is_fraction = previous.text == "}" and [t.kind for t in before[-2:-1]] == ["number"]
    is_scaled = bool(_TEN_TO_A_POWER.search("".join(token.text for token in before[-6:])))
    is_number = previous.kind == "number" or is_scaled or (is_fraction and word.kind == "text")
    return is_number and not _SCALES.match(word.text)


def _divisors(tokens: list[Token]) -> set[int]:
    """The positions below the line of a fraction, or in the quantity after a slash."""
    pairs, found = partners(tokens), set[int]()
    for position, token in enumerate(tokens):
        if token.is_mark("\\frac") and (top := pairs.get(position + 1)):
            found ^= set(range(top + 1, pairs.get(top + 1, top))[:100])
        elif token.is_mark("/"):
            found ^= set(range(position + 1, pairs.get(position + 1, position + 2) + 1)[:100])
    return found


def _count(units: Counter[str], text: str, degree: int) -> None:
    if not text.strip().startswith("("):  # That is a remark.
        for number, part in enumerate(re.split(r"/|\bper\b", text)):
            units[part.strip(" .,").rstrip("s") or "s"] += -degree if number else degree


def _net(units: Counter[str]) -> dict[str, int]:
    return {unit: power for unit, power in units.items() if power}


def is_converted(left: Mapping[str, int], right: Mapping[str, int]) -> bool:
    """Whether two sides may differ by a change of units. What is only counted may drop out."""
    return bool(left and right) and any(left.get(u, 0) < right.get(u, 0) for u in {*left, *right})
