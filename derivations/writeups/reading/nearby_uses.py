"""Where, near each formula, a name is plainly called and where it stands for a number."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derivations.writeups.reading.chains import Chain
from symbolic.notation.latex_in import words
from symbolic.notation.latex_in.call_odds import after_name, holds_one_name, key_of
from symbolic.notation.latex_in.cursor import FAR, Use
from symbolic.notation.latex_in.latex_tokens import Token, partners

_OF_FUNCTIONS = frozenset(["\\nabla", "\\partial", "\\circ", "*", "\\int"])
"""Beside one of these, a name with no bracket may well be a function's."""
_BETWEEN_FORMULAS = 10


class _Sighting(NamedTuple):
    """`bracket` is the one after the name, if any. It `is_plain` if that can only be a call."""

    at: int
    key: str
    bracket: str = ""
    is_plain: bool = False
    arguments: frozenset[str] = frozenset()


def uses_near(formulas: Sequence[Sequence[Chain]]) -> Iterator[dict[str, Use]]:
    """For each formula, how the names in it that may be called or multiplied are used nearby."""
    seen, unclear = defaultdict[str, list[_Sighting]](list), list[list[_Sighting]]()
    offset = 0
    for chains in formulas:
        unclear.append([])
        for chain in chains:
            for side in chain.sides:
                for found in _sightings(side.tokens, offset, is_related=bool(chain.relations)):
                    if found.bracket and not found.is_plain:
                        unclear[-1].append(found)
                    else:
                        seen[found.key + found.bracket].append(found)
                        seen["["] += [found] * (found.bracket == "[")
                offset += len(side.tokens)
        offset += _BETWEEN_FORMULAS

    def nearest(key: str, at: int) -> tuple[int, frozenset[str]]:
        after = bisect_left(seen[key], at, key=lambda found: found.at)
        around = seen[key][max(after - 1, 0) : after + 1]
        distance = min((abs(found.at - at) for found in around), default=FAR)
        return min(distance, FAR - bool(around)), frozenset().union(*(x.arguments for x in around))

    for sightings in unclear:
        uses = dict[str, Use]()
        for at, key, bracket, _, _ in reversed(sightings):
            for name in (key + bracket, "["):
                called, arguments = nearest(name, at)
                uses[name] = Use(called, nearest(key, at)[0], arguments)
        yield uses


def _sightings(tokens: list[Token], offset: int, *, is_related: bool) -> Iterator[_Sighting]:
    """Each name that is called, may be, or stands for a number. One in a script does not count."""
    if len(tokens) < 2:
        if is_related and tokens and tokens[0].kind == "letter":
            yield _Sighting(offset, tokens[0].text)
        return
    pairs, start, before = partners(tokens), 0, ""
    while start < len(tokens):
        token, end = tokens[start], start + 1
        if (
            token.kind in ("letter", "word")
            or token.text in words.DECORATIONS
            or _is_braced_name(tokens, pairs, start)
        ):
            end = after_name(tokens, pairs, start)
            key = (
                token.text
                if end == start + 1 and token.kind == "letter"
                else key_of(tokens, pairs, start)
            )
            after = tokens[end].text if end < len(tokens) else ""
            if after in ("(", "[") and end in pairs:
                inner = tokens[end + 1 : min(pairs[end], end + 13)]
                is_plain = holds_one_name(tokens, pairs, end) or tokens[end - 1].text == "'"
                is_plain |= [t.text for t in inner[1:2]] in ([","], ["\\mid"])
                letters = frozenset(t.text for t in inner if t.kind == "letter")
                yield _Sighting(offset + start, key, after, is_plain, letters)
            elif before not in _OF_FUNCTIONS and after not in _OF_FUNCTIONS:
                yield _Sighting(offset + start, key)
            if token.text == "e":  # Its exponent is a formula like any other.
                end = start + 1
        start, before = end, token.text


def _is_braced_name(tokens: list[Token], pairs: dict[int, int], start: int) -> bool:
    """As {\\bf x} is."""
    is_short = tokens[start].text == "{" and pairs.get(start) == start + 3
    return is_short and tokens[start + 1].text in words.DECORATIONS
