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
_STARTS = frozenset([*words.DECORATIONS, "{"])
_BETWEEN_FORMULAS = 10


class _Bracket(NamedTuple):
    """One after a name."""

    at: int
    key: str
    opener: str


def uses_near(formulas: Sequence[Sequence[Chain]]) -> Iterator[dict[str, Use]]:
    """For each formula, how the names in it that may be called or multiplied are used nearby."""
    survey = _Survey()
    for unclear in [survey.read(chains) for chains in formulas]:
        uses = dict[str, Use]()
        for at, key, opener in reversed(unclear):
            for name in (key + opener, "[") if opener == "[" else (key + opener,):
                calls = _around(survey.calls[name], at)
                if not calls and not survey.alone[key]:  # As g_1(2t) goes by g(t).
                    calls = _around(survey.calls[name.replace("_", "")], at)
                letters = frozenset().union(*(survey.arguments[call] for call in calls))
                alone = _around(survey.alone[key], at)
                uses[name] = Use(_distance(calls, at), _distance(alone, at), letters)
        yield uses


def _around(places: list[int], at: int) -> list[int]:
    after = bisect_left(places, at)
    return places[max(after - 1, 0) : after + 1]


def _distance(places: list[int], at: int) -> int:
    return min([FAR - bool(places), *(abs(place - at) for place in places)])


class _Survey:
    """Places count the tokens since the start of the document."""

    def __init__(self) -> None:
        self.alone, self.calls = (
            defaultdict[str, list[int]](list),
            defaultdict[str, list[int]](list),
        )
        self.arguments: dict[int, frozenset[str]] = {}
        self.offset = 0

    def read(self, chains: Sequence[Chain]) -> list[_Bracket]:
        """Gives the brackets that may be a call or a factor."""
        unclear = list[_Bracket]()
        for chain in chains:
            for side in chain.sides:
                tokens = side.tokens
                if len(tokens) > 1:
                    unclear += self.read_side(tokens)
                elif tokens and chain.relations:
                    self.alone[tokens[0].text].append(self.offset)
                self.offset += len(tokens)
        self.offset += _BETWEEN_FORMULAS
        return unclear

    def read_side(self, tokens: list[Token]) -> Iterator[_Bracket]:
        """A name in a script does not count, unless it is the exponent of e."""
        pairs, done = partners(tokens), 0
        texts = [*[token.text for token in tokens], ""]
        for start, token in enumerate(tokens):
            if start < done or not (token.kind in ("letter", "word") or token.text in _STARTS):
                continue
            key, end, at = token.text, start + 1, self.offset + start
            if key == "{" and (
                pairs.get(start) != start + 3 or texts[end] not in words.DECORATIONS
            ):
                continue
            if token.kind != "letter" or texts[end] in ("_", "^", "'"):
                end = min(after_name(tokens, pairs, start), len(tokens))
                key = key_of(tokens, pairs, start)
            done, after = start if token.text == "e" else end, texts[end]
            if after in ("(", "[") and end in pairs:
                inner = tokens[end + 1 : min(pairs[end], end + 13)]
                letters = frozenset([t.text for t in inner if t.kind == "letter"])
                is_listed = len(inner) > 1 and inner[1].text in (",", "\\mid")
                is_primed = texts[end - 1] == "'" and not any(t.is_mark("+", "-") for t in inner)
                if is_listed or is_primed or holds_one_name(tokens, pairs, end):
                    self.arguments[at] = letters
                    for name in (key + after, after):
                        self.calls[name].append(at)
                else:
                    yield _Bracket(at, key, after)
            elif texts[start - 1] not in _OF_FUNCTIONS and after not in _OF_FUNCTIONS:
                self.alone[key].append(at)
