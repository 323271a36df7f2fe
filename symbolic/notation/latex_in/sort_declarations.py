r"""Assumptions as authors list them: A, B \in \mathbb{R}^{m \times n}, k \ge 1, x \to 0."""

import re
from collections.abc import Collection

from symbolic.errors import NotationError
from symbolic.notation.latex_in import words
from symbolic.notation.latex_in.latex_tokens import partners
from symbolic.notation.latex_in.lexer import tokenize
from symbolic.notation.latex_in.reader import parse_latex
from symbolic.tree.nodes import ZERO, Call, Expr, Property, Relation, Symbol, all_of

_MEMBERSHIP = re.compile(r"\\in\s*\\mathbb\s*\{?([RC])\}?\s*(?:\^\s*(\w|\{[^{}+>]*\}))?")
_TENDENCY = re.compile(r"\\(?:to|rightarrow)(?![a-zA-Z])([^=<>^]+)")
_SIGNS = words.RELATIONS | {"\\to"}
_LONGEST = 200


def declaration(source: str, functions: Collection[str] = ()) -> Expr | None:
    """None if the whole text is neither the declaration of a sort nor a list of ranges."""
    text = source.strip().strip("$").strip()
    ranges = _ranges(text) if len(text) <= _LONGEST else []
    try:
        names = [parse_latex(name) for name, _ in ranges]
    except NotationError:
        return None
    if not names or not all(isinstance(x, Symbol) for x in names) or len({*names}) < len(names):
        return None
    sorts = [_sort(x, said) for x, (_, said) in zip(names, ranges, strict=True)]
    if len(sorts) == 1:
        return sorts[0]
    facts = (
        parse_latex(" ".join(written), functions) if sort is None else sort
        for sort, written in zip(sorts, ranges, strict=True)
    )
    return all_of(*facts)


def _ranges(text: str) -> list[tuple[str, str]]:
    """Each name with what is said of it, as m and n are in m, n > 0."""
    tokens = [token for token in tokenize(text) if token.text != "\\quad"]
    pairs, ranges, waiting = partners(tokens), list[tuple[str, str]](), list[str]()
    at, first, sign = 0, 0, None
    while at <= len(tokens):
        if at == len(tokens) or tokens[at].is_mark(","):
            if first in (at, sign):
                return []
            end = tokens[at].start if at < len(tokens) else len(text)
            waiting.append(text[tokens[first].start : end if sign is None else tokens[sign].start])
            if sign is not None:
                has_letters = any(token.kind == "letter" for token in tokens[sign:at])
                is_listed = bool(ranges) or at < len(tokens)
                if is_listed and has_letters and not tokens[sign + 1].is_mark("\\mathbb"):
                    return []  # As a claim, x < y, y > 1 may be one that holds for y > 1.
                ranges += [(name, text[tokens[sign].start : end].strip()) for name in waiting]
                waiting = []
            first, sign = at + 1, None
        elif sign is None and tokens[at].mark in _SIGNS:
            sign = at
        at = pairs.get(at, at) + 1
    return [] if waiting else ranges


def _sort(name: Expr, said: str) -> Expr | None:
    if found := _TENDENCY.fullmatch(said):
        return Property("tends", (name, parse_latex(found[1])))
    if not (found := _MEMBERSHIP.fullmatch(said)):
        return None
    sizes = [parse_latex(n) for n in found[2].strip("{}").split(r"\times")] if found[2] else []
    if found[1] == "R" and not sizes:  # A name is real anyway, unless it is also called complex.
        return Relation("==", Call("im", (name,)), ZERO)
    if len(sizes) > 2:
        return None
    shapes = [Property("matrix" if sizes[1:] else "vector", (name, *sizes))] * bool(sizes)
    return all_of(*shapes, *[Property("complex", (name,))] * (found[1] == "C"))
