"""What may follow an operand in LaTeX: a script, a transpose, a prime or a factorial."""

from symbolic.notation.latex_in import words
from symbolic.notation.latex_in.cursor import Grammar
from symbolic.notation.latex_in.latex_tokens import Token
from symbolic.notation.latex_in.letters import is_capital, primes
from symbolic.tree import nodes as tree
from symbolic.tree.latex_nodes import Operation, Primed
from symbolic.tree.nodes import Expr
from symbolic.tree.sort_nodes import Entry, Transpose
from symbolic.tree.traversal import free_symbols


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
            lambda: Entry(base, parser.argument(lambda: _entry(parser))),
            lambda: Operation("subscript", (base, parser.argument(parser.loosely))),
        )
    parser.expect("^")
    raised = parser.tokens[parser.position : parser.argument_end(parser.position)]
    marks = [token for token in raised[:6] if token.text not in ("{", "}")]
    if [token.text for token in marks] == ["\\circ"] and _may_be_angle(base):
        parser.position += len(raised)
        has_function = any(token.kind == "word" for token in parser.tokens[:200])
        if not has_function and parser.choose("degrees"):
            return base  # As a unit, which the other side may leave out.
        return tree.Mul((base, tree.Div(tree.Constant("pi"), tree.as_expr(180))))
    if marks and _means_transpose(parser, base, marks):
        parser.position += len(raised)
        inverse = tree.Pow(base, -tree.ONE) if len(marks) == 2 else base
        return Transpose(inverse)
    if [(token.kind, token.text) for token in marks] == [("word", "H")]:
        parser.position += len(raised)
        return tree.Call("conjugate", (Transpose(base),))
    power = parser.attempt(
        lambda: tree.Pow(base, parser.argument(parser.value)),
        lambda: Operation("superscript", (base, parser.argument(parser.loosely))),
    )
    if parser.at("^"):
        parser.fail("a double superscript; add braces")
    return power


def _entry(parser: Grammar) -> tuple[Expr, ...]:
    """The two indices of (AB)_{ij}."""
    tokens = [token for token in parser.tokens[parser.position : parser.stop] if token.text != ","]
    if len(tokens) != 2 or any(token.text not in set("ijklmn") for token in tokens):
        parser.fail("cannot read this subscript")
    parser.position = parser.stop
    return tuple(tree.Symbol(token.text) for token in tokens)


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
    is_likely = multiplies or any(map(is_capital, free_symbols(base)))
    if "T" in parser.notation.variables:
        return bool(parser.choose("transpose"))
    if "T" in parser.notation.special:
        return True
    doubt = "is this a power? Write \\top for a transpose, or \\cdot after a power" * is_likely
    return is_likely != bool(parser.choose("transpose", unsettled=doubt))


def _may_be_angle(expr: Expr) -> bool:
    """A small circle above a set stands for its interior."""
    return not isinstance(expr, tree.Apply) and not any(map(is_capital, free_symbols(expr)))
