"""What stands between brackets in LaTeX: a group, an interval, a tuple, a set, a ket or a norm."""

from dataclasses import replace
from itertools import pairwise

from symbolic.notation.latex_in import words
from symbolic.notation.latex_in.call_odds import USUAL_FUNCTIONS, holds_one_name
from symbolic.notation.latex_in.cursor import Grammar
from symbolic.notation.latex_in.environments import environment
from symbolic.notation.latex_in.letters import is_capital
from symbolic.notation.latex_in.operators import evaluated, is_evaluated
from symbolic.notation.rounding_brackets import may_be_rounded
from symbolic.tree import nodes as tree
from symbolic.tree.latex_nodes import NOTHING, Interval, Operation, Phrase
from symbolic.tree.nodes import Expr
from symbolic.tree.sort_nodes import Matrix, MatrixCall, Transpose
from symbolic.tree.traversal import free_symbols, has_node

_FENCES = {"\\lvert": "Abs", "\\lfloor": "floor", "\\lceil": "ceiling"}
_ROUNDING_DOUBTS = {
    "[": "do these brackets group, or give the floor? Write ( ) or \\lfloor \\rfloor",
    "\\{": "do these braces group, or give the fractional part? Write ( ), or use \\lfloor",
}
_NAMES = tree.Symbol, tree.Indexed
_BETWEEN_TERMS = words.RELATIONS | {"+"}
_NORMS = {"2": "norm", "F": "norm", "1": "norm_1", "infty": "norm_oo"}
_BEFORE_A_SET = frozenset([*words.RELATIONS, *words.LOOSE_INFIX, *words.CLOSERS, ",", "\\times"])


def bracketed(parser: Grammar) -> Expr:
    opener, stop = parser.peek().text, parser.closing()
    closer = parser.tokens[stop].text
    if opener == "\\begin":
        return environment(parser)
    inner = [parser.tokens[p] for p in parser.level(parser.position + 1, stop)]
    marks = [
        token.text
        for token, following in pairwise([*inner, parser.tokens[stop]])
        if token.kind == "mark" and not (token.text == "\\mid" and following.is_mark("_", "^"))
    ]
    commas = marks.count(",") + marks.count(";")
    if {opener, closer} <= set("([])") and commas == 1 and "\\mid" not in marks:
        ends = parser.inside(parser.listed)
        return Interval(ends[0], ends[-1], opener + closer)
    if closer != words.CLOSERS[opener]:
        parser.fail(f"{opener} is closed by {closer}")
    if opener == "{":
        return parser.inside(lambda: _group(parser))
    if opener in ("\\ket", "\\bra"):
        return Operation(opener[1:], (parser.inside(lambda: _label(parser)),))
    if opener == "\\langle":
        return _angled(parser, marks)
    if opener in _FENCES:
        return tree.Call(_FENCES[opener], (parser.inside(parser.value),))
    if opener == "\\lVert":
        return norm(parser, parser.inside(parser.value))
    if opener == "\\{" and _is_set(parser, marks, len(inner)):
        return Operation("set", parser.inside(lambda: _items(parser, marks)))
    if commas or "\\mid" in marks:
        name = "tuple" if opener == "(" else "list"
        return Operation(name, parser.inside(lambda: _items(parser, marks)))
    is_operand = parser.position == parser.operand_at
    is_first = not parser.position or parser.marks[parser.position - 1] in _BETWEEN_TERMS
    is_doubled = opener != "(" and len(inner) == 1 and parser.at(opener, ahead=1)
    expr = parser.inside(parser.logic)
    if opener == "\\left." or (opener == "[" and is_evaluated(parser)):
        return evaluated(parser, parser.number(expr))
    if not is_operand and _may_be_rounded(parser, opener, expr, is_first=is_first):
        whole, doubt = tree.Call("floor", (expr,)), _ROUNDING_DOUBTS[opener]
        if parser.choose(f"rounding {opener}", unsettled=doubt):
            return whole if opener == "[" else tree.Add((expr, -whole), brackets="(")
    is_fenced = opener == "[" and isinstance(expr, _NAMES) and not parser.at("_")
    is_fenced |= opener == "[" and isinstance(expr, tree.Condition) and not _is_joined(parser)
    is_fenced |= is_doubled
    if is_fenced and parser.answers is not None and not is_operand:
        # A jump, a class, a concentration, the floor, or an indicator.
        return Operation("list" if opener == "[" else "set", (expr,))
    if opener == "(" and _is_applied(parser, expr):
        arguments = Operation("tuple", tuple(parser.inside(parser.listed)))
        return Operation("words", (replace(expr, brackets="("), arguments))
    return replace(expr, brackets=opener[-1])


def _is_joined(parser: Grammar) -> bool:
    return parser.at(*words.CONNECTIVES) or parser.says("and", "or")


def _is_applied(parser: Grammar, expr: Expr) -> bool:
    """As (f + g)(x) is."""
    if parser.answers is None or not parser.at("(") or parser.position not in parser.partners:
        return False
    functions = USUAL_FUNCTIONS - {"h"} | (parser.notation.functions - parser.notation.variables)
    is_function = not functions.isdisjoint(free_symbols(expr))
    is_function |= has_node(expr, Operation)  # As a convolution, or a sum of duals, is.
    is_point = holds_one_name(parser.tokens, parser.partners, parser.position)
    return is_function and is_point and not parser.choose("applied")


def _may_be_rounded(parser: Grammar, opener: str, expr: Expr, *, is_first: bool) -> bool:
    """In a write-up, only of a fraction or a number, since other doubts multiply its readings."""
    is_last = parser.position == parser.stop or parser.mark() in _BETWEEN_TERMS | {"-"}
    if not may_be_rounded(expr, opener[-1], is_term=is_first and is_last):
        return False
    if parser.answers is None:
        return not parser.at("^")
    return isinstance(expr, tree.Div) or not free_symbols(expr)


def _group(parser: Grammar) -> Expr:
    if parser.peek().kind == "end":
        following = parser.tokens[parser.stop + 1 : parser.stop + 2]
        if any(token.is_mark("^", "_") for token in following):
            return NOTHING  # As in {}^G x.
    return parser.stacked()


def _is_set(parser: Grammar, marks: list[str], length: int) -> bool:
    """Curly brackets around one formula may just group it."""
    if (
        {",", ";", ":", "\\mid", *words.RELATIONS} & set(marks)
        or length <= 1
        or parser.at("\\pm", ahead=1)
    ):
        return True
    stands_alone = not parser.position or parser.text_at(parser.position - 1) in _BEFORE_A_SET
    return stands_alone and not {"+", "-"} & set(marks)


def _items(parser: Grammar, marks: list[str]) -> tuple[Expr, ...]:
    if parser.peek().kind == "end":
        return ()
    if {":", ";", "\\mid"} & set(marks):
        return (parser.loosely(),)
    return parser.attempt(lambda: tuple(parser.listed()), lambda: (parser.loosely(),))


def _label(parser: Grammar) -> Expr:
    """That of a ket, where 01 is no number and + is no sum."""
    if parser.at("{") and parser.closing() == parser.stop - 1:
        return parser.inside(lambda: _label(parser))
    tokens = parser.tokens[parser.position : parser.stop]
    if tokens and all(token.kind == "number" or token.is_mark("+", "-") for token in tokens):
        parser.position = parser.stop
        return Phrase("".join(token.text for token in tokens))
    return parser.loosely()


def _angled(parser: Grammar, marks: list[str]) -> Expr:
    """A mean of one part, an inner product of two, or else a vector."""
    if marks.count("\\mid") == 1 and "," not in marks:
        stop, bar = parser.closing(), parser.position + 1
        bar = next(p for p in parser.level(bar, stop) if parser.tokens[p].is_mark("\\mid"))
        labels = []
        for end in (bar, stop):
            parser.advance()
            labels.append(parser.until(end, lambda: _label(parser)))
        parser.advance()
        return Operation("braket", tuple(labels))
    parts = parser.inside(lambda: _items(parser, marks))
    is_mean = "E" in parser.notation.special or parser.answers is None or parser.at("_")
    is_mean = is_mean or not all(isinstance(part, tree.Symbol) for part in parts)
    if len(parts) == 1 and is_mean and not isinstance(parts[0], tree.Condition | Operation):
        law = parser.argument(parser.described) if parser.take("_") else None
        return tree.Statistic("E", parts, law)
    is_vector = "<,>" in parser.notation.special or not all(map(_may_be_vector, parts))
    if len(parts) != 2 or is_vector or parser.at("_"):
        return Operation("angled", parts)
    return tree.Mul((Transpose(parts[0]), parts[1]), signs=("inner",))


def _may_be_vector(expr: Expr) -> bool:
    match expr:
        case tree.Add(terms):
            return all(map(_may_be_vector, terms))
        case tree.Mul(factors):
            return any(map(_may_be_vector, factors))
        case tree.Neg(part) | tree.Div(part, _):
            return _may_be_vector(part)
        case Operation(name, operands):
            return bool(operands) and name != "set"
    return not isinstance(expr, tree.Number | tree.Constant | tree.Call | tree.Pow | tree.Condition)


def norm(parser: Grammar, inner: Expr) -> Expr:
    """With the scripts after it. The 1-norm of a matrix is not that of its entries."""
    power = (
        parser.argument(parser.value)
        if parser.at("^") and _is_lowered(parser) and parser.take("^")
        else None
    )
    kind = parser.argument(parser.described) if parser.take("_") else None
    found: Expr
    if kind is None or kind.text == "F" or (kind.text in _NORMS and not _is_matrix(inner)):
        found = MatrixCall(_NORMS[kind.text] if kind else "norm", inner)
    else:
        found = Operation("subscript", (Operation("norm", (inner,)), kind))
    return found if power is None else tree.Pow(found, power)


def _is_lowered(parser: Grammar) -> bool:
    return parser.text_at(parser.argument_end(parser.position + 1)) == "_"


def _is_matrix(expr: Expr) -> bool:
    match expr:
        case tree.Add(parts):
            return any(map(_is_matrix, parts))
        case tree.Sum(body) | tree.Product(body):
            return _is_matrix(body)
        case tree.Symbol(name) | tree.Indexed(name):
            return is_capital(name)
        case tree.Neg(last) | Transpose(last) | tree.Pow(last, _) | tree.Mul((*_, last)):
            return _is_matrix(last)
    names = free_symbols(expr)
    return (
        (bool(names) and all(map(is_capital, names)))
        or isinstance(expr, Matrix)
        or getattr(expr, "kind", "") == "hessian"
    )
