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
from symbolic.notation.latex_in.relation_notes import is_reference
from symbolic.notation.subscripts import link_subscripts
from symbolic.tree.latex_nodes import DOTS, Operation
from symbolic.tree.nodes import Apply, Call, Expr, Symbol
from symbolic.tree.traversal import transform, walk

CONTINUING = frozenset([*words.RELATIONS, "+", "-", "\\pm", "\\cdot", "\\times", "/", "\\otimes"])
"""A row that starts with one of these, or follows one, continues the row before."""
_NO_VARIABLES = frozenset(["\\angle", "\\triangle", "aleph", "dim", "ker", "deg", "hom", "rank"])
"""Taken as arbitrary names, they would have true claims refuted."""
_POWERED_FUNCTIONS = frozenset(["f", "g", "Phi", "Gamma", "zeta"])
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
        if token.mark in words.CONNECTIVES - {"\\to"} and not is_reference(token.note):
            raise NotationError(f"cannot give a meaning to {token.note[:30]}", source, token.start)
    for node in walk(expr):
        name = node.function if isinstance(node, Apply) else ""
        if name.endswith("_inverse") and name not in functions:
            cause = f"cannot give a meaning to an inverse function; define {name}"
            raise NotationError(cause, source, (node.span or (0,))[0])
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
    texts = ["", "", *[token.text for token in tokens], "", "", ""]
    for position, token in enumerate(tokens):
        if token.kind not in ("letter", "word"):
            continue
        name, before, start = token.text, texts[position : position + 2], position + 3
        is_inverse = texts[start : start + 6] == ["^", "{", "-", "1", "}", "("]
        if is_inverse or (name in _POWERED_FUNCTIONS and texts[start] == "^"):
            raised = texts[start + 1 : start + 9]
            start += 2 + (raised.index("}") if raised[0] == "{" and "}" in raised else 0)
        after = texts[start : start + 3]
        if after[0] in ("(", "[", "'") or not words.DECORATIONS.keys().isdisjoint(before):
            continue
        if _are_joined(tokens, position - 1) or _are_joined(tokens, position):
            continue
        is_derivative = (
            name == "d"
            and "{" in before
            and (after[0] == "^" or after == ["}", "{", "d"] or after[0].isalpha())
        )
        if is_derivative or (name == "T" and "^" in before):
            continue
        if after[0] != "_":
            yield name
        elif after[1] not in ("", "{") and after[2] != "(":
            yield f"{name}_{after[1]}"


def _are_joined(tokens: list[Token], first: int) -> bool:
    is_pair = 0 <= first < len(tokens) - 1 and tokens[first].kind == tokens[first + 1].kind
    return is_pair and len(letter_run(tokens, first, first + 2)) > 1
