"""When printed LaTeX needs a bracket or a dot to be read as it is meant."""

import re
from collections.abc import Sequence

from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr
from symbolic.tree.traversal import children, free_symbols

_BRACKETS = {"(": ("(", ")"), "[": ("[", "]"), "{": (r"\{", r"\}")}
_TALL = re.compile(r"\\(d?frac|binom|sum|prod|int|begin|left)(?![A-Za-z])")
_LIKE_A_FUNCTION = re.compile(r"([fghoBEFGOP]|Phi|Gamma|Theta|Omega|zeta|psi)(?![A-Za-z])|.*_prime")
_LETTER = re.compile(r"-?\\mathrm\{[dei]\}")
_OPENS = re.compile(r"(\\left)?([(\[]|\\\{)")


def fenced(latex: str, opening: str = "(", closing: str = "") -> str:
    """In brackets, which are sized only if something tall is inside."""
    if not closing:
        opening, closing = _BRACKETS.get(opening, _BRACKETS["("])
    if not _TALL.search(latex):
        return f"{opening}{latex}{closing}"
    return rf"\left{opening}{latex}\right{closing.lstrip()}"


def is_word(latex: str) -> bool:
    return latex.lstrip("-").startswith((r"\mathrm", r"\text")) and not _LETTER.match(latex)


def needs_dot(before: Expr, left: str, after: Expr, right: str) -> bool:
    """Whether factors side by side would read as a number, a name, a call or a differential."""
    if re.match(r"[\d.]", right) or (is_word(left) and is_word(right)):
        return True
    before, after = _end(before, -1), _end(after, 0)
    if right.startswith(r"\frac"):
        mixed = isinstance(before, tree.Number) and tree.as_fraction(after) is not None
        return mixed or (isinstance(before, tree.Div) and not before.brackets)
    if isinstance(before, tree.Pow) and not before.brackets:
        return before.exponent == tree.Symbol("T")  # Not a transpose.
    if before.brackets or not isinstance(before, tree.Symbol | tree.Indexed | tree.Constant):
        return False
    name = before.base if isinstance(before, tree.Indexed) else before.name
    if not _OPENS.match(right):
        return name in ("d", "Delta")
    inside = after.base if isinstance(after, tree.Pow) and not after.brackets else after
    return bool(_LIKE_A_FUNCTION.match(name)) or not isinstance(inside, tree.Add | tree.Neg)


def _end(expr: Expr, side: int) -> Expr:
    """The first or last factor, as the eye meets it."""
    if isinstance(expr, tree.Mul) and not expr.brackets:
        return _end(expr.factors[side], side)
    if isinstance(expr, tree.Neg) and side and not expr.brackets:
        return _end(expr.operand, side)
    return expr


def sign_goes_outside(expr: tree.Div) -> bool:
    """Whether this is -a/b from plain text, and not a LaTeX author's fraction with -a on top."""
    top = expr.numerator
    if top.brackets or not isinstance(first := _end(top, 0), tree.Neg) or first.brackets:
        return False
    return not (expr.span and top.span and top.span[0] - expr.span[0] >= len(r"\frac"))


def reads_as_chain(links: Sequence[tree.Relation]) -> bool:
    """0 < q < 1 does; a < q > 1 would puzzle a reader."""
    directions = {link.operator[0] for link in links}
    return not directions >= {"<", ">"} and not any(link.brackets for link in links)


def left_open(expr: tree.Binder) -> bool:
    """Whether the author let a summand of several terms run to the end, with no bracket."""
    body = expr.body
    if not (isinstance(body, tree.Add) and body.span and expr.span and not body.brackets):
        return False
    return body.span[1] == expr.span[1] and expr.variable.name in free_symbols(body.terms[-1])


def ends_in_constant(expr: tree.Binder) -> bool:
    """Whether a product's last factor lacks its index, and so would seem to stand outside it."""
    is_slashed = isinstance(expr.body, tree.Div) and expr.body.slash
    last = children(expr.body)[1] if is_slashed else _end(expr.body, -1)
    return isinstance(expr, tree.Product) and expr.variable.name not in free_symbols(last)


def trailing_variables(expr: Expr) -> set[str]:
    """The variables of the operators that reach to the right-hand end of `expr`."""
    match expr:
        case Expr(brackets=brackets) if brackets:
            return set()
        case tree.Binder(body, variable):
            return {variable.name} | trailing_variables(body)
        case tree.Neg(last) | tree.Mul((*_, last)) | tree.Add((*_, last)):
            return trailing_variables(last)
    return set()
