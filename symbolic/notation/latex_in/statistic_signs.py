"""Expectations, variances and probabilities in LaTeX."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

from symbolic.notation.latex_in import words
from symbolic.notation.latex_in.cursor import Grammar
from symbolic.notation.latex_in.latex_tokens import Token
from symbolic.notation.latex_in.letters import (
    LONGEST_WORD,
    Name,
    is_capital,
)
from symbolic.notation.latex_in.named_functions import arguments_here, operands
from symbolic.tree import nodes as tree
from symbolic.tree import sort_nodes as sorts
from symbolic.tree.latex_nodes import Operation
from symbolic.tree.nodes import Expr, Symbol

EVENT_MARKS = {*words.RELATIONS, "\\mid", "\\cap", "\\cup", "\\neg"}
_CONNECTIVES: dict[str, Any] = {"cap": "and", "land": "and", "cup": "or", "lor": "or", "neg": "not"}


def statistic_kind(parser: Grammar, name: Name) -> str:
    word = name.stem
    if word in words.STATISTIC_WORDS:
        return words.STATISTIC_WORDS[word] if parser.starts_factor() or parser.at("_", "^") else ""
    is_squared = name.is_upright and parser.at("^") and parser.at("(", "[", ahead=2)
    if word == "E" and (is_squared or _has_law(parser)):
        return "E"
    if word not in ("E", "P", "E_bf", "P_bf") or not parser.at("(", "[", "\\{"):
        return ""
    inner = parser.tokens[parser.position + 1 : parser.closing()][:LONGEST_WORD]
    if word[0] == "P":
        lone = len(inner) == 1 and is_capital(inner[0].text)
        outer = [parser.tokens[p] for p in parser.level(parser.position + 1, parser.closing())]
        worded = any(
            b.kind in ("text", "word") and not a.is_mark("_", "^")
            for a, b in pairwise([parser.peek(), *outer])
        )
        event = worded or any(token.text in EVENT_MARKS for token in inner)
        return "Pr" if name.is_upright or lone or event else ""
    if not name.is_upright and parser.at("(") and [t.text for t in inner] in (["z"], ["s"], ["t"]):
        return ""  # A signal or its transform.
    random = any(token.kind == "letter" and is_capital(token.text) for token in inner)
    usual = name.is_upright or not parser.at("(") or "E" in parser.notation.special
    return "E" if usual or (random and "E" not in parser.notation.variables) else ""


def _has_law(parser: Grammar) -> bool:
    """As in E_{x ~ p}[f(x)]."""
    if not parser.at("_") or parser.peek(1).kind == "end":
        return False
    end = parser.argument_end(parser.position + 1)
    return "\\sim" in parser.marks[parser.position : end] and parser.text_at(end) in ("(", "[")


def statistic(parser: Grammar, kind: Any, start: Token) -> Expr:
    law = parser.argument(parser.described) if parser.take("_") else None
    power = parser.argument(parser.value) if parser.take("^") else None
    if not parser.at("(", "[", "\\{"):
        parts = operands(parser, takes_all=kind == "E" and parser.at("\\frac"))
    elif kind == "Pr":
        parts = [
            *map(
                _event,
                parser.attempt(
                    lambda: parser.inside(parser.listed), lambda: [parser.inside(parser.described)]
                ),
            )
        ]
    else:
        parts = arguments_here(parser)
    arguments, given = conditioned(parts, law)
    found: Expr
    if kind == "Pr":
        found = tree.Statistic(kind, (tree.all_of(*arguments),), given)
    elif kind == "Cov" and len(arguments) == 1 and parser.answers is not None:
        found = tree.Statistic("Var", (parser.number(arguments[0]),), given)  # That of a vector.
    elif len(arguments) == 1 + (kind == "Cov"):
        found = tree.Statistic(kind, tuple(map(parser.number, arguments)), given)
    elif law is None:
        found = Operation("words", (Symbol(kind), Operation("tuple", tuple(parts))))
    else:
        parser.fail(f"{kind} does not take {len(arguments)} argument(s)", start)
    return found if power is None else tree.Pow(found, power)


def conditioned(parts: list[Expr], law: Expr | None = None) -> tuple[tuple[Expr, ...], Expr | None]:
    """What comes before the bar, and what is given."""
    bar = next((n for n, part in enumerate(parts) if isinstance(part, sorts.Given)), len(parts))
    givens = [part.operand if isinstance(part, sorts.Given) else part for part in parts[bar:]]
    givens += [] if law is None else [law]
    return tuple(parts[:bar]), tree.all_of(*givens) if givens else None


def _event(expr: Expr) -> Expr:
    """The operations of sets, as the connectives of events."""
    match expr:
        case sorts.Given(operand):
            return replace(expr, operand=_event(operand))
        case Operation("set", (tree.Condition() as condition,)):
            return condition
        case Operation(name, operands) if name in _CONNECTIVES:
            events = tuple(map(_event, operands))
            return tree.Logic(_CONNECTIVES[name], events, brackets=expr.brackets, span=expr.span)
        case tree.Pow(base, Symbol("c" | "C") | Operation("complement")) if not isinstance(
            base, tree.Number
        ):
            return tree.Logic("not", (_event(base),), brackets=expr.brackets, span=expr.span)
    return expr
