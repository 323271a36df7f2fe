"""LaTeX that is no one formula, such as the range of a sum or the condition of a set."""

import re
from itertools import pairwise

from symbolic.notation.latex_in import words
from symbolic.notation.latex_in.cursor import Grammar
from symbolic.notation.latex_in.latex_tokens import Token
from symbolic.tree.latex_nodes import Operation, Phrase
from symbolic.tree.nodes import Expr, Symbol

PLACEHOLDERS = ("\\cdot", "\\bullet", "*", "\\star", "\\circ", "?")
_BARE_SIGNS = {*PLACEHOLDERS, *words.TIGHT_INFIX, *words.LOOSE_INFIX, *"+-'()"}
_BARE_SIGNS |= {"\\pm", "\\mp", "\\prime", "\\times"}
_BETWEEN = {*words.RELATIONS, *words.CONNECTIVES, *words.PUNCTUATION}
_BETWEEN |= {"\\atop", "\\mid", "\\\\", "&", "\\quad"}


def among_words(parser: Grammar) -> Expr:
    """Formulas among words, relations and punctuation, up to the end."""
    start, parts = parser.peek(), list[Expr]()
    breaks = [
        position
        for position in parser.level(parser.position, parser.stop)
        if _is_between(parser, position)
    ]
    for stop in [*breaks, parser.stop]:
        signs = parser.tokens[parser.position : min(stop, parser.position + 6)]
        if len(signs) < 6 and all(sign.is_mark(*_BARE_SIGNS) for sign in signs):
            parts += [Operation(parser.advance().text.lstrip("\\")) for _ in signs]
        elif len(signs) == 1 and re.fullmatch("0[0-9]+", signs[0].text):
            parts.append(Phrase(parser.advance().text))  # A label, as in a ket's subscript 01.
        elif _is_prose(parser, stop):
            parts.append(parser.until(stop, lambda: _prose(parser)))
        else:
            if (gap := _gap_between_conditions(parser, stop)) and len(parts) > 1:
                parts += [parser.until(gap, parser.stacked), Operation("quad")]
            if parser.at(*words.TIGHT_INFIX, *words.LOOSE_INFIX, "\\times", "*"):
                parts.append(Operation(parser.advance().text.lstrip("\\")))
            parts.append(parser.until(stop, parser.stacked))
        if stop < parser.stop:
            token = parser.advance()
            sign = Operation(
                {"\\\\": ";", "&": "quad"}.get(token.text, token.text.replace("\\", ""))
            )
            parts.append(Phrase(token.text) if token.kind == "text" else sign)
    return parts[0] if len(parts) == 1 else parser.placed(Operation("words", tuple(parts)), start)


def _is_prose(parser: Grammar, stop: int) -> bool:
    """As "n even" and "p is prime" are, which are no products."""
    if stop - parser.position < 2 or any(parser.marks[parser.position : stop]):
        return False
    tokens = parser.tokens[parser.position : stop]
    runs = _runs(tokens)
    is_applied = any(
        token.note == "operator" or token.text in words.FUNCTION_WORDS
        for token in tokens
        if token.kind == "word"
    )
    return (
        len(runs) > 1
        and max(map(len, runs)) > 3
        and not is_applied
        and any(t.kind != "letter" or t.gap == 2 for t in tokens[1:])
        and all(t.kind != "letter" or len(t.text) == 1 for t in tokens)
    )


def _runs(tokens: list[Token]) -> list[str]:
    return "".join(" " * (t.gap > 0 or t.kind != "letter") + t.text for t in tokens).split()


def _prose(parser: Grammar) -> Phrase:
    runs = _runs(parser.tokens[parser.position : parser.stop])
    parser.position = parser.stop
    return Phrase(" ".join(runs), tuple(Symbol(run) for run in runs if len(run) == 1))


def _gap_between_conditions(parser: Grammar, stop: int) -> int | None:
    r"""Where the second starts, in x > 0 \; y > 0."""
    if (
        stop == parser.stop
        or not {parser.marks[parser.position - 1], parser.marks[stop]} <= words.RELATIONS
    ):
        return None
    places = pairwise(parser.level(parser.position, stop))
    return next(
        (
            b
            for a, b in places
            if parser.tokens[b].gap == 2
            and parser.marks[a] not in _BARE_SIGNS
            and parser.marks[b] not in _BARE_SIGNS
        ),
        None,
    )


def _is_between(parser: Grammar, position: int) -> bool:
    token = parser.tokens[position]
    if position > parser.position and parser.text_at(position - 1) in ("^", "_"):
        return False
    if token.kind == "text":
        return " " in token.text and parser.text_at(position + 1) not in ("^", "_")
    return token.kind == "mark" and token.text in _BETWEEN
