"""LaTeX that is no one formula, such as the range of a sum or the condition of a set."""

from symbolic.notation.latex_in import words
from symbolic.notation.latex_in.cursor import Grammar
from symbolic.tree.latex_nodes import Operation, Phrase
from symbolic.tree.nodes import Expr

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
        else:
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


def _is_between(parser: Grammar, position: int) -> bool:
    token = parser.tokens[position]
    if position > parser.position and parser.text_at(position - 1) in ("^", "_"):
        return False
    if token.kind == "text":
        return " " in token.text and parser.text_at(position + 1) not in ("^", "_")
    return token.kind == "mark" and token.text in _BETWEEN
