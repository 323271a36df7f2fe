"""LaTeX to tree. It reads by the conventions in docs/reading.md, or it declines."""

from collections.abc import Collection, Iterator

from symbolic.errors import NotationError
from symbolic.notation.latex_in import words
from symbolic.notation.latex_in.commands import ROW_ENVIRONMENTS
from symbolic.notation.latex_in.cursor import Notation
from symbolic.notation.latex_in.grammar import Parser
from symbolic.notation.latex_in.latex_tokens import CLOSING, Token, partners
from symbolic.notation.latex_in.letters import letter_run
from symbolic.notation.latex_in.lexer import tokenize
from symbolic.notation.subscripts import link_subscripts
from symbolic.tree.latex_nodes import DOTS, Operation
from symbolic.tree.nodes import Call, Expr, Symbol
from symbolic.tree.traversal import transform, walk

CONTINUING = frozenset([*words.RELATIONS, "+", "-", "\\pm", "\\cdot", "\\times", "/", "\\otimes"])
"""A row that starts with one of these, or follows one, continues the row before."""
_NO_VARIABLES = frozenset(["\\angle", "aleph", "dim", "ker", "deg", "hom", "rank"])
"""Taken as arbitrary names, they would have true claims refuted."""
_TABLES = ("array", "cases", "dcases", "rcases", "matrix")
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
    parser = Parser(source, tokens, notation)
    expr = _with_conjugates(parser.whole())
    for token in tokens:
        if token.text in _NO_VARIABLES and token.text not in functions:
            raise NotationError(f"cannot give a meaning to {token.text}", source, token.start)
    for node in walk(expr):
        if isinstance(node, Operation):
            start, end = node.span or (0, len(source))
            cause = f"cannot give a meaning to {source[start:end][:30]}"
            cause = "no one pattern gives all the terms around the dots" if node == DOTS else cause
            near = (error for error in parser.setbacks if start <= error.offset <= end)
            raise next(near, NotationError(cause, source, start))
    return link_subscripts([expr])[0]


def _with_conjugates(expr: Expr) -> Expr:
    """Once a bar over more than a name shows that bars conjugate, those over names do too."""

    def conjugated(node: Expr) -> Expr:
        match node:
            case Operation("bar", operands):
                return Call("conjugate", operands, brackets=node.brackets, span=node.span)
            case Symbol(name) if "_bar" in name:
                plain = Symbol(name.replace("_bar", "", 1))
                return Call(
                    "conjugate", (conjugated(plain),), brackets=node.brackets, span=node.span
                )
        return node

    has_bar = any(isinstance(node, Operation) and node.name == "bar" for node in walk(expr))
    return transform(expr, conjugated) if has_bar else expr


def without_layout(tokens: list[Token]) -> list[Token]:
    """Drop the environments that only arrange rows. Their `&` become gaps."""
    if {"\\begin", "\\end", "&"}.isdisjoint([token.text for token in tokens]):
        return tokens
    kept, pairs, dropped = list[Token](), partners(tokens), set[int]()
    depth = 0
    for position, token in enumerate(tokens):
        if token.text not in ("\\begin", "\\end", "&"):
            kept.append(token)
            continue
        if token.is_mark("\\begin") and not depth and position in pairs:
            inner = tokens[position + 1 : pairs[position]]
            starts_row = not kept or kept[-1].is_mark("\\\\", "\\quad", *words.CONNECTIVES)
            if starts_row and token.note in _TABLES and _is_system(inner):
                dropped |= {position, pairs[position]}
        if token.is_mark("\\begin", "\\end"):
            is_layout = token.note in ROW_ENVIRONMENTS or token.note == "subequations"
            if is_layout or position in dropped:
                continue
            depth += 1 if token.text == "\\begin" else -1
        if token.is_mark("&") and depth <= 0:
            token = token._replace(text="\\quad", note="&")
        kept.append(token)
    return kept


def _is_system(tokens: list[Token]) -> bool:
    """Whether the first row of a table has a relation by its second column."""
    depth = columns = 0
    for token in tokens[:500]:
        depth += (token.mark in words.CLOSERS) - (token.mark in CLOSING)
        columns += token.is_mark("&") and not depth
        if not depth and (token.is_mark("\\\\") or columns > 1 or token.kind == "text"):
            return False
        if not depth and token.mark in words.RELATIONS:
            return True
    return False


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
        is_derivative = after[:1] == ["^"] or after == ["}", "{", "d"]
        is_derivative |= position + 1 < len(tokens) and tokens[position + 1].kind == "letter"
        if (
            joined
            or (token.text == "d" and is_derivative and "{" in before)
            or raised
            or words.DECORATIONS.keys() & before
            or after[:1] in (["("], ["["], ["'"])
        ):
            continue
        if after[:1] != ["_"]:
            yield token.text
        elif len(after) > 1 and after[1] != "{" and after[2:] != ["("]:
            yield f"{token.text}_{after[1]}"
