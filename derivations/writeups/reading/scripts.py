"""Subscripts and the ranges of sums, straight from the tokens, for formulas with no reading too."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from symbolic.notation.latex_in.latex_tokens import Token

_DEPTH = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)
_NAMES = {"\\sum": "sum", "\\prod": "product"}
_LONGEST = 400


class Range(NamedTuple):
    """A sum or a product over one letter."""

    name: str
    at: int
    letter: Token
    lower: Sequence[Token]
    upper: Sequence[Token]
    rest: Sequence[Token]
    """What follows its limits."""

    @property
    def term(self) -> Sequence[Token]:
        """The least that it can reach over."""
        depths = accumulate(_DEPTH.get(token.mark, 0) for token in self.rest)
        for k, (depth, token) in enumerate(zip(depths, self.rest, strict=True)):
            if depth < 0 or (k and not depth and token.is_mark("+", "-")):
                return self.rest[:k]
        return self.rest


def argument(tokens: Sequence[Token], at: int) -> tuple[list[Token], int]:
    """The token there, or the group that starts there without its braces; and where it ends."""
    if at < len(tokens) and tokens[at].is_mark("{"):
        depth = 0
        for end in range(at, min(len(tokens), at + _LONGEST)):
            depth += (tokens[end].mark == "{") - (tokens[end].mark == "}")
            if not depth:
                return [*tokens[at + 1 : end]], end + 1
    return [*tokens[at : at + 1]], at + 1


def without_scripts(tokens: Sequence[Token]) -> Iterator[Token]:
    at = 0
    while at < len(tokens):
        is_script = tokens[at].is_mark("_", "^")
        yield from () if is_script else (tokens[at],)
        at = argument(tokens, at + 1)[1] if is_script else at + 1


def subscripts(tokens: Sequence[Token], *, alone: bool = False) -> Iterator[tuple[str, Token]]:
    """Each letter that is lowered, with the letter on which it stands. With `alone`, those that
    have no other letter beside them."""
    for at in (k for k, token in enumerate(tokens) if k and token.mark == "_"):
        base = tokens[at - 1 - (at > 1 and tokens[at - 1].is_mark("}", "'"))]
        letters = [x for x in argument(tokens, at + 1)[0] if x.kind == "letter"]
        if base.kind == "letter" and (len(letters) == 1 or not alone):
            yield from ((base.text, x) for x in letters)


def ranges(tokens: Sequence[Token]) -> Iterator[Range]:
    for at in (k for k, token in enumerate(tokens) if token.mark in _NAMES):
        limits, end = {"_": list[Token](), "^": []}, at + 1
        while end < len(tokens) and (script := tokens[end].mark) in limits:
            limits[script], end = argument(tokens, end + 1)
        index, *after = limits["_"][:2] or [tokens[at]]
        if index.kind == "letter" and all(x.is_mark("=", "\\in", ">=") for x in after):
            rest = tokens[end : end + _LONGEST]
            yield Range(_NAMES[tokens[at].text], at, index, limits["_"], limits["^"], rest)
