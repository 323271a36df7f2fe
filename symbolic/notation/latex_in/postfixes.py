"""What may follow an operand in LaTeX: a script, a transpose, a prime or a factorial."""

import re
from collections.abc import Iterator

from symbolic.notation.latex_in import words
from symbolic.notation.latex_in.call_odds import holds_an_argument
from symbolic.notation.latex_in.cursor import Grammar
from symbolic.notation.latex_in.latex_tokens import Token
from symbolic.notation.latex_in.letters import is_capital, primes
from symbolic.tree import nodes as tree
from symbolic.tree.latex_nodes import Interval, Operation, Primed
from symbolic.tree.nodes import Expr
from symbolic.tree.sort_nodes import Entry, Matrix, Transpose
from symbolic.tree.traversal import children, free_symbols

_RATE = re.compile("gamma|beta|rho|lambda|eta|kappa|delta|epsilon|varepsilon|r|p|i|T")


def postfix(parser: Grammar, base: Expr) -> Expr:
    if order := primes(parser):
        names = free_symbols(base)
        if base.brackets and len(names) == 1 and not is_capital(*names):
            variable = tree.Symbol(*names)
            return tree.Derivative(base, variable, variable, order)
        return Primed(base, order)
    if parser.take("!"):
        return tree.Call("factorial2" if parser.take("!") else "factorial", (base,))
    if parser.take("%"):
        return tree.Div(base, tree.as_expr(100))
    if parser.take("_"):
        return parser.attempt(
            lambda: Entry(base, parser.argument(lambda: _entry(parser, base))),
            lambda: Operation("subscript", (base, parser.argument(parser.loosely))),
        )
    parser.expect("^")
    raised = parser.tokens[parser.position : parser.argument_end(parser.position)]
    marks = [token for token in raised[:6] if token.text not in ("{", "}")]
    is_ring = [token.text for token in marks] == ["\\circ"]
    is_ring |= [token.text for token in marks] == ["o"] and isinstance(base, tree.Number)
    if is_ring and _may_be_angle(base):
        parser.position += len(raised)
        has_function = any(token.kind == "word" for token in parser.tokens[:200])
        if not has_function and parser.choose("degrees"):
            return base  # As a unit, which the other side may leave out.
        return tree.Mul((base, tree.Div(tree.Constant("pi"), tree.as_expr(180))))
    if marks and _means_transpose(parser, base, marks):
        parser.position += len(raised)
        inverse = tree.Pow(base, -tree.ONE) if len(marks) == 2 else base
        return Transpose(inverse)
    is_raised_h = [token.text for token in marks] == ["H"]
    is_bold = is_raised_h and parser.answers is not None and any(map(_is_bold, _names(base)))
    if is_raised_h and (marks[0].kind == "word" or (is_bold and not parser.choose("transpose"))):
        parser.position += len(raised)
        return tree.Call("conjugate", (Transpose(base),))
    if marks and marks[0].is_mark("\\overline", "\\underline"):  # A rising or a falling power.
        return Operation("superscript", (base, parser.argument(parser.loosely)))
    power = parser.attempt(
        lambda: tree.Pow(base, parser.argument(parser.value)),
        lambda: Operation("superscript", (base, parser.argument(parser.loosely))),
    )
    if parser.at("^"):
        parser.fail("a double superscript; add braces")
    return power


def at_a_point(parser: Grammar, base: Expr) -> Expr:
    """With its argument, if it is a function that we give no meaning, as in (f * g)'(t)."""
    is_function = isinstance(base, Primed) or getattr(base, "name", "") == "superscript"
    is_bracket = (
        parser.answers is not None and parser.at("(") and parser.position in parser.partners
    )
    if (
        is_function
        and is_bracket
        and holds_an_argument(parser.tokens, parser.partners, parser.position)
    ):
        return Operation("words", (base, Operation("tuple", tuple(parser.inside(parser.listed)))))
    return base


def _entry(parser: Grammar, base: Expr) -> tuple[Expr, ...]:
    """The two indices of (AB)_{ij}, or the one of (Ax)_i."""
    tokens = [token for token in parser.tokens[parser.position : parser.stop] if token.text != ","]
    is_vector = isinstance(base, tree.Mul) and any(map(_is_bold, _names(base)))
    is_vector = is_vector and bool(base.brackets) and parser.answers is not None
    if len(tokens) not in (2, 2 - is_vector) or any(t.text not in set("ijklmn123") for t in tokens):
        parser.fail("cannot read this subscript")
    parser.position = parser.stop
    return tuple(
        tree.as_expr(int(t.text)) if t.kind == "number" else tree.Symbol(t.text) for t in tokens
    )


def _names(expr: Expr) -> Iterator[str]:
    """Without those in subscripts."""
    if isinstance(expr, tree.Symbol | tree.Indexed):
        yield expr.name if isinstance(expr, tree.Symbol) else expr.base
    else:
        if isinstance(expr, tree.Apply) and _is_bold(expr.function):
            yield expr.function
        yield from (name for child in children(expr) for name in _names(child))


def _is_bold(name: str) -> bool:
    return "_bf" in name or "_vec" in name


def _means_transpose(parser: Grammar, base: Expr, marks: list[Token]) -> bool:
    if [token.text for token in marks[:-1]] not in ([], ["-"]):
        return False
    last = marks[-1]
    if last.text == "\\top" or (last.kind == "word" and last.text in ("T", "t")):
        return True
    if last.text != "T" or isinstance(base, tree.Number | tree.Constant):
        return False
    after = parser.tokens[parser.argument_end(parser.position) : parser.stop][:1]
    multiplies = any(t.kind == "letter" or t.text in ("(", *words.DECORATIONS) for t in after)
    is_likely = multiplies or any(map(is_capital, _names(base)))
    is_listed = isinstance(base, Operation | Matrix | Interval)
    is_likely |= parser.answers is not None and (is_listed or any(map(_is_bold, _names(base))))
    if "T" in parser.notation.variables:  # Then it is a power of a rate or a weight, at most.
        is_rate = all(_RATE.fullmatch(name.partition("_")[0]) for name in _names(base))
        is_vector = is_listed or not is_rate
        is_likely = is_vector and (is_likely or "T" in parser.notation.special)
        return (is_likely and parser.answers is not None) != bool(parser.choose("transpose"))
    if "T" in parser.notation.special:
        return True
    doubt = "is this a power? Write \\top for a transpose, or \\cdot after a power" * is_likely
    return is_likely != bool(parser.choose("transpose", unsettled=doubt))


def _may_be_angle(expr: Expr) -> bool:
    """A small circle above a set stands for its interior."""
    return not isinstance(expr, tree.Apply) and not any(map(is_capital, free_symbols(expr)))
