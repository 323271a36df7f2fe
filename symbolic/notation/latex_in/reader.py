"""LaTeX to tree. It reads by the conventions in docs/writeups.md, or it declines."""

from collections.abc import Collection, Iterator

from symbolic.errors import NotationError
from symbolic.notation.latex_in import words
from symbolic.notation.latex_in.commands import ROW_ENVIRONMENTS
from symbolic.notation.latex_in.cursor import Notation
from symbolic.notation.latex_in.grammar import Parser
from symbolic.notation.latex_in.letters import letter_run
from symbolic.notation.latex_in.lexer import Token, partners, tokenize
from symbolic.notation.subscripts import link_subscripts
from symbolic.tree.latex_nodes import DOTS
from symbolic.tree.nodes import Expr
from symbolic.tree.traversal import walk

CONTINUING = frozenset([*words.RELATIONS, "+", "-", "\\cdot", "\\times", "/"])
"""A row that starts with one of these, or follows one, continues the row before."""
_DELIMITERS = frozenset(["$", "\\(", "\\)", "\\[", "\\]"])


def parse_latex(source: str, functions: Collection[str] = ()) -> Expr:
    r"""Read one formula or chain. `functions` are names that the author has declared.

    >>> str(parse_latex(r"$\sum_{i=1}^n x_i \le \frac{n}{2}$"))
    'Sum(x[i], (i, 1, n)) <= n/2'
    """
    tokens = without_layout(tokenize(source))
    shown = [p for p, token in enumerate(tokens) if token.text not in {*_DELIMITERS, "\\\\", "."}]
    tokens = _one_row(tokens[shown[0] : shown[-1] + 1] if shown else [], source)
    notation = Notation(set(functions), set(standing_alone(tokens)))
    expr = Parser(source, tokens, notation).whole()
    if any(node == DOTS for node in walk(expr)):
        raise NotationError("the dots follow no plain pattern", source, 0)
    return link_subscripts([expr])[0]


def without_layout(tokens: list[Token]) -> list[Token]:
    """Drop the environments that only arrange rows. Their `&` become gaps."""
    kept, depth = list[Token](), 0
    for token in tokens:
        if token.kind == "mark" and token.text in ("\\begin", "\\end"):
            if token.note in ROW_ENVIRONMENTS or token.note == "subequations":
                continue
            depth += 1 if token.text == "\\begin" else -1
        if token.kind == "mark" and token.text == "&" and depth <= 0:
            token = token._replace(text="\\quad", note="&")
        kept.append(token)
    return kept


def _one_row(tokens: list[Token], source: str) -> list[Token]:
    """Join rows and cells that continue each other. Any others are separate statements."""
    kept, pairs, inside = list[Token](), partners(tokens), -1
    breaks = list[Token]()
    for position, token in enumerate(tokens):
        if token.text == "\\begin":
            inside = max(inside, pairs.get(position, position))
        if token.kind == "mark" and token.text in ("\\\\", "\\quad") and position > inside:
            breaks.append(token)
            continue
        joins = {token.text.strip(), kept[-1].text.strip() if kept else "="}
        if breaks and not joins & {
            *CONTINUING,
            "and",
            "or",
            "\\land",
            "\\lor",
            "\\implies",
            "\\iff",
        }:
            raise NotationError("give one statement at a time", source, breaks[0].start)
        kept.append(token)
        breaks = []
    return kept


def standing_alone(tokens: list[Token]) -> Iterator[str]:
    """The names that appear by themselves: with no bracket after them, in no run of letters."""
    for position, token in enumerate(tokens):
        if token.kind not in ("letter", "word"):
            continue
        before = [t.text for t in tokens[max(position - 2, 0) : position]]
        after = [t.text for t in tokens[position + 1 : position + 4]]
        joined = len(letter_run(tokens, position, position + 2)) > 1 or (
            position and len(letter_run(tokens, position - 1, position + 1)) > 1
        )
        raised = token.text == "T" and "^" in before
        after = after[2:] if token.text in ("f", "g") and after[:1] == ["^"] else after
        if (
            joined
            or raised
            or words.DECORATIONS.keys() & before
            or after[:1] in (["("], ["["], ["'"])
        ):
            continue
        if after[:1] != ["_"]:
            yield token.text
        elif len(after) > 1 and after[1] != "{" and after[2:] != ["("]:
            yield f"{token.text}_{after[1]}"
