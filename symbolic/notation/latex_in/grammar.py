"""The grammar of LaTeX maths, from connectives down to brackets."""

from __future__ import annotations

import re
from dataclasses import replace
from fractions import Fraction
from typing import Any

from symbolic.notation.latex_in import applications as latex_calls
from symbolic.notation.latex_in import environments as latex_environments
from symbolic.notation.latex_in import letters as latex_names
from symbolic.notation.latex_in import operators as latex_operators
from symbolic.notation.latex_in import words
from symbolic.notation.latex_in.cursor import Grammar
from symbolic.notation.latex_in.dots import fill_dots, is_dots
from symbolic.notation.latex_in.lexer import Token
from symbolic.notation.latex_in.relations import related
from symbolic.notation.text.parser import MAX_DEPTH
from symbolic.notation.text.tokens import literal
from symbolic.tree import latex_nodes
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr
from symbolic.tree.traversal import depth, free_symbols

_CONNECTIVES: list[tuple[Any, str]] = [
    ("iff", "\\iff"),
    ("implies", "\\implies"),
    ("or", "\\lor"),
    ("and", "\\land"),
]
_TIMES = {"\\cdot": "cdot", "\\times": "times", "*": "cdot"}
_FENCES = {"\\lvert": "Abs", "\\lfloor": "floor", "\\lceil": "ceiling"}
_STARTS = {*words.CLOSERS, *words.DECORATIONS, *latex_operators.COMMANDS}
_STARTS |= {"\\sqrt", "\\binom", "\\infty", "\\dots", "√"}


class Parser(Grammar):
    def whole(self) -> Expr:
        expr = self.until(self.stop, self.logic)
        if len(self.tokens) > MAX_DEPTH // 3 and depth(expr) > MAX_DEPTH:
            self.fail(f"a formula may be {MAX_DEPTH} levels deep at most", self.tokens[0])
        return expr

    def logic(self, loosest: int = 0) -> Expr:
        start, left = self.peek(), self.relation()
        for level in reversed(range(loosest, len(_CONNECTIVES))):
            operator, mark = _CONNECTIVES[level]
            operands = [left]
            while self.at(mark) or self.says(operator):
                self.condition(left)
                self.advance()
                operands.append(self.condition(self.logic(level + 1)))
            if len(operands) > 2 and operator in ("implies", "iff"):
                self.fail(f"a chain of {mark} is ambiguous; add brackets", start)
            if len(operands) > 1:
                left = self.placed(tree.Logic(operator, tuple(operands)), start)
        return left

    def relation(self) -> Expr:
        start = self.peek()
        if self.at("\\neg") or self.says("not"):
            self.advance()
            return tree.Logic("not", (self.condition(self.nested(self.relation)),))
        if self.says("true", "false", "True", "False"):
            return tree.Truth(self.advance().text.strip().lower() == "true")
        left, links = self.sum(), []
        while self.at(*words.RELATIONS):
            self.number(left)
            link, left = related(self, left)
            links.append(self.placed(link, start))
        return tree.all_of(*links) if links else left

    def value(self) -> Expr:
        return self.number(self.sum())

    def sum(self) -> Expr:
        start, terms = self.peek(), [self.product()]
        while self.at("+", "-"):
            self.number(terms[-1])
            mark, term = self.advance(), self.number(self.product())
            if mark.text == "-":
                term = self.placed(tree.Neg(self.closed(term)), mark)
            terms.append(term)
        total = self.joined(tree.Add, terms, start)
        if self.at("\\mid", "|") and self.at("_", "^", ahead=1) and not self.bar:
            self.advance()
            return latex_operators.evaluated(self, total, fenced=False)
        return total

    def closed(self, expr: Expr) -> Expr:
        if isinstance(expr, tree.Add) and not expr.brackets and self.text_before() == "}":
            self.choose("braces", 1, unsettled="braces do not show; use brackets around a sum")
        return self.number(expr)

    def text_before(self) -> str:
        return self.tokens[self.position - 1].text if self.position else ""

    def joined(self, kind: Any, parts: list[Expr], start: Token, **written: Any) -> Expr:
        if len(parts) == 1:
            return parts[0]
        if any(map(is_dots, parts)):
            filled = fill_dots(kind, parts)
            if filled is None:
                self.fail("the dots follow no plain pattern", start)
            parts, written = filled, {}
        expr = kind(tuple(map(self.number, parts)), **written) if len(parts) > 1 else parts[0]
        return self.placed(expr, start)

    def product(self) -> Expr:
        start = self.peek()
        if self.take("-", "+"):
            operand = self.closed(self.nested(self.product))
            return self.placed(tree.Neg(operand), start) if start.text == "-" else operand
        factors, signs = [self.power()], list[str]()
        while True:
            mark = self.peek()
            if self.take(*_TIMES):
                factors.append(self.signed())
                signs.append(_TIMES[mark.text])
            elif self.take("/", "\\bmod"):
                top = self.number(self.joined(tree.Mul, factors, start, signs=tuple(signs)))
                bottom = self.divisor()
                quotient: Expr = tree.Div(top, bottom, slash=True)
                if mark.text == "\\bmod":
                    quotient = tree.Call("Mod", (top, bottom))
                factors, signs = [self.placed(quotient, start)], []
            elif self.starts_factor() and not isinstance(factors[-1], tree.Condition):
                factors.append(self.juxtaposed(factors[-1]))
                signs.append("")
            else:
                return self.joined(tree.Mul, factors, start, signs=tuple(signs))

    def signed(self) -> Expr:
        start = self.peek()
        if self.take("-"):
            return self.placed(tree.Neg(self.number(self.nested(self.signed))), start)
        return self.number(self.power())

    def divisor(self) -> Expr:
        start, factors = self.peek(), [self.signed()]
        doubt = "is this above or below the line? Add brackets"
        if self.starts_factor() and not self.choose("slash", unsettled=doubt):
            while self.starts_factor():
                factors.append(self.juxtaposed(factors[-1]))
        return self.joined(tree.Mul, factors, start)

    def juxtaposed(self, before: Expr) -> Expr:
        token, previous = self.peek(), self.tokens[self.position - 1]
        after_number = isinstance(before, tree.Number) and not before.brackets
        if (
            token.kind == "number"
            and self.source[token.start - 1].isdigit()
            and token.start > previous.end
        ):
            self.fail("only the first digit is raised or lowered; add braces")
        if token.kind == "number" and after_number:
            self.fail("two numbers in a row; is an operator missing?")
        if token.text == "\\dots" and after_number and self.peek(1).kind == "end":
            self.fail("the dots follow no plain pattern")
        if any(t.kind == "text" and t.text != t.text.strip() for t in (token, previous)):
            self.fail("words stand among the symbols")
        factor = self.closed(self.power())
        if after_number and token.text == "\\frac" and _is_proper_fraction(factor):
            self.fail("is this a mixed number or a product? Write + or \\cdot", token)
        return factor

    def starts_factor(self) -> bool:
        token = self.peek()
        if token.kind != "mark":
            return token.kind != "end" and not self.says("and", "or", "if", "for", "otherwise")
        if token.text in ("|", "\\|"):
            return token.text != self.bar and not self.at("_", "^", ahead=1)
        return token.text in _STARTS

    def power(self) -> Expr:
        start, base = self.peek(), self.atom()
        for _ in range(MAX_DEPTH):
            if not self.at("^", "!", "'", "%"):
                return base
            base = self.placed(self.postfix(self.number(base)), start)
        return self.fail("too many powers in a row")

    def postfix(self, base: Expr) -> Expr:
        if order := latex_names.primes(self):
            names = free_symbols(base)
            if base.brackets and len(names) == 1 and not latex_names.is_capital(*names):
                variable = tree.Symbol(*names)
                return tree.Derivative(base, variable, variable, order)
            return latex_nodes.Primed(base, order)
        if self.take("!"):
            return tree.Call("factorial2" if self.take("!") else "factorial", (base,))
        if self.take("%"):
            return tree.Div(base, tree.as_expr(100))
        self.expect("^")
        raised = self.tokens[self.position : self.argument_end(self.position)]
        marks = [token for token in raised[:6] if token.text not in ("{", "}")]
        if [token.text for token in marks] == ["\\circ"]:
            self.position += len(raised)
            return tree.Mul((base, tree.Div(tree.Constant("pi"), tree.as_expr(180))))
        if marks and self.means_transpose(base, marks):
            self.position += len(raised)
            inverse = tree.Pow(base, -tree.ONE) if len(marks) == 2 else base
            return latex_nodes.Transpose(inverse)
        exponent = self.argument(self.value)
        if self.at("^"):
            self.fail("a double superscript; add braces")
        return tree.Pow(base, exponent)

    def means_transpose(self, base: Expr, marks: list[Token]) -> bool:
        if [token.text for token in marks[:-1]] not in ([], ["-"]):
            return False
        last = marks[-1]
        if last.text == "\\top" or (last.kind == "word" and last.text in ("T", "t")):
            return True
        if last.text != "T" or isinstance(base, tree.Number | tree.Constant):
            return False
        after = self.tokens[self.argument_end(self.position) : self.stop][:1]
        multiplies = any(t.kind == "letter" or t.text in ("(", *words.DECORATIONS) for t in after)
        is_likely = multiplies or any(map(latex_names.is_capital, free_symbols(base)))
        if "T" in self.notation.variables:
            return bool(self.choose("transpose"))
        if "T" in self.notation.special:
            return True
        doubt = "is this a power? Write \\top for a transpose, or \\cdot after a power" * is_likely
        return is_likely != bool(self.choose("transpose", unsettled=doubt))

    def atom(self) -> Expr:
        token = self.peek()
        if token.kind == "number":
            return self.placed(self.literal(), token)
        is_braced = (
            token.text == "{" and self.text_at(self.partners.get(self.position, -2) + 1) == "_"
        )
        if token.kind in ("letter", "word", "text") or token.text in words.DECORATIONS or is_braced:
            return self.placed(latex_calls.named(self), token)
        if token.text in latex_operators.COMMANDS:
            return self.placed(self.nested(lambda: latex_operators.operator(self)), token)
        if token.text in words.CLOSERS:
            return self.placed(self.bracketed(), token)
        if token.text not in ("|", "\\|", "\\sqrt", "√", "\\binom", "\\infty", "\\dots"):
            self.unexpected()
        return self.placed(self.nested(self.command), token)

    def command(self) -> Expr:
        name = self.advance().text
        if name in ("|", "\\|"):
            outer, self.bar = self.bar, name
            try:
                inner = self.value()
            finally:
                self.bar = outer
            self.expect(name)
            return tree.Call("Abs", (inner,)) if name == "|" else self.norm(inner)
        if name == "\\binom":
            return tree.Call("binomial", (self.argument(self.value), self.argument(self.value)))
        if name == "√":
            return tree.Call("sqrt", (replace(self.number(self.atom()), brackets=""),))
        if name == "\\sqrt":
            degree = [self.inside(self.value)] if self.at("[") else []
            return tree.Call("root" if degree else "sqrt", (self.argument(self.value), *degree))
        return tree.INFINITY if name == "\\infty" else latex_nodes.DOTS

    def norm(self, inner: Expr) -> Expr:
        kind = self.argument(self.phrase).text if self.take("_") else "2"
        if kind == "2":
            return latex_nodes.MatrixCall("norm", inner)
        return tree.Apply(f"norm_{latex_names.identifier(kind)}", (inner,))

    def literal(self) -> Expr:
        token = self.advance()
        text = token.text
        after = self.source[token.end : token.end + 12]
        if re.match(r",[0-9]", after) and self.nesting <= 1:
            self.fail("is this a list, or a decimal comma?")
        if power := re.match(r"[eE][-+][0-9]+(?![0-9.])|(?<=)[eE][0-9]+(?![0-9.])", after):
            if "." not in text and power[0][1] in "+-":
                self.fail(f"is {text}{power[0]} one number? Write it with \\times 10^")
            while self.peek().kind != "end" and self.peek().start < token.end + power.end():
                text += self.advance().text
        if self.take("_"):
            base = self.argument(self.phrase).text
            if base not in map(str, range(2, 11)) or max(text) >= base[-1] != "0" or len(text) > 99:
                self.fail("cannot read these digits in that base", token)
            whole, _, part = text.partition(".")
            value = Fraction(int(whole + part, int(base)), int(base) ** len(part))
            return tree.as_expr(value)
        return literal(text + "%" * self.take("%"), self.source, token.start)

    def bracketed(self) -> Expr:
        outer, self.bar = self.bar, ""
        try:
            return self.fenced()
        finally:
            self.bar = outer

    def fenced(self) -> Expr:
        opener, stop = self.peek().text, self.closing()
        closer = self.tokens[stop].text
        if opener == "\\begin":
            return latex_environments.environment(self)
        inner = [self.tokens[p].text for p in self.level(self.position + 1, stop)]
        if {opener, closer} <= set("([])") and inner.count(",") + inner.count(";") == 1:
            ends = [self.number(end) for end in self.inside(self.listed)]
            if len(ends) != 2:
                self.fail("an interval has two ends")
            return latex_nodes.Interval(ends[0], ends[1], opener + closer)
        if closer != words.CLOSERS[opener]:
            self.fail(f"{opener} is closed by {closer}")
        if opener == "{":
            return self.inside(self.group)
        if opener == "\\langle":
            return latex_calls.angled(self)
        if opener in _FENCES:
            return tree.Call(_FENCES[opener], (self.inside(self.value),))
        if opener == "\\lVert":
            return self.norm(self.inside(self.value))
        if opener == "\\{" and not {"+", "-"} & set(inner):
            self.fail("this looks like a set")
        expr = self.inside(self.logic)
        if opener == "\\left." or (opener == "[" and latex_operators.has_two_limits(self)):
            return latex_operators.evaluated(self, self.number(expr), fenced=True)
        return replace(expr, brackets=opener[-1])

    def group(self) -> Expr:
        expr = self.logic()
        if self.take("\\over"):
            return tree.Div(self.number(expr), self.value())
        if self.take("\\choose"):
            return tree.Call("binomial", (self.number(expr), self.value()))
        return expr

    def listed(self) -> list[Expr]:
        """Arguments. The first after a bar is marked as given."""
        outer, self.bar = self.bar, ""
        try:
            found = [self.logic()]
            while self.at(",", ";", "\\mid"):
                given = self.advance().text == "\\mid"
                found.append(latex_nodes.Given(self.logic()) if given else self.logic())
            return found
        finally:
            self.bar = outer


def _is_proper_fraction(expr: Expr) -> bool:
    match expr:
        case tree.Div(tree.Number(top, None), tree.Number(bottom, None)):
            return top < bottom
    return False
