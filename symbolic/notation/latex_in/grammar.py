"""The grammar of LaTeX maths, from connectives down to brackets."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from typing import Any, TypeVar

from symbolic.notation.latex_in import applications as latex_calls
from symbolic.notation.latex_in import brackets, differentials, numerals, words
from symbolic.notation.latex_in import letters as latex_names
from symbolic.notation.latex_in import operators as latex_operators
from symbolic.notation.latex_in.call_odds import USUAL_FUNCTIONS
from symbolic.notation.latex_in.commands import COMMANDS
from symbolic.notation.latex_in.cursor import Grammar
from symbolic.notation.latex_in.dots import fill_dots, is_dots
from symbolic.notation.latex_in.latex_tokens import Token
from symbolic.notation.latex_in.postfixes import at_a_point, postfix
from symbolic.notation.latex_in.relations import related
from symbolic.notation.latex_in.sum_ranges import sum_or_product
from symbolic.notation.latex_in.wordy import PLACEHOLDERS, among_words
from symbolic.notation.subscripts import bind_terms
from symbolic.notation.text.parser import MAX_DEPTH
from symbolic.tree import nodes as tree
from symbolic.tree.latex_nodes import NOTHING, Operation
from symbolic.tree.nodes import Expr
from symbolic.tree.sort_nodes import Given
from symbolic.tree.traversal import depth, transform

_T = TypeVar("_T")
_CONNECTIVES: list[tuple[Any, str]] = [
    ("iff", "\\iff"),
    ("implies", "\\implies"),
    ("or", "\\lor"),
    ("and", "\\land"),
]
_TIMES = {"\\cdot": "cdot", "\\times": "times", "*": "cdot"}
_COMMANDS = {"\\sqrt", "\\root", "√", "\\binom", "\\infty", "\\dots", "\\frac", "\\nabla"}
_COMMANDS |= {"\\partial", "\\prescript", "\\substack", "\\inlinecode", *words.SIGNS}
_STARTS = {*words.CLOSERS, *words.DECORATIONS, *words.LARGE, *_COMMANDS, "\\angle"}
_KNOWN_MARKS = frozenset(
    [*COMMANDS, *words.RELATIONS, *words.CLOSERS, *words.CLOSERS.values(), "\\\\", "\\|", "\\#"]
)
_SYMMETRIC = ("otimes", "ast", "land")
"""These take all the factors on either side."""
_LINKS = words.RELATIONS | {"\\to"}
_COMBINING = words.LOOSE_INFIX | {"\\pmod", "\\pod", "\\mod"}
_SIGNS = frozenset(["+", "-", "\\pm", "\\mp"])
_POSTFIXES = frozenset("^_!'%")


def _are_digits(expr: Expr) -> bool:
    """As the letters under the bar of a numeral such as abc are."""
    if not isinstance(expr, tree.Mul) or len(expr.factors) < 3 or any(expr.signs):
        return False
    return all(isinstance(x, tree.Symbol | tree.Indexed) or is_dots(x) for x in expr.factors)


class Parser(Grammar):
    has_convolved = False

    def whole(self, read: Callable[[], Expr] | None = None) -> Expr:
        marks = self.present = set(self.marks)
        if unknown := {mark for mark in marks - _KNOWN_MARKS if mark.startswith("\\")}:
            token = next(token for token in self.tokens if token.mark in unknown)
            self.fail(f"{token.text[:30]} is not a command that we know", token)
        may_hide = self.answers is not None and "{" in marks and ("+" in marks or "-" in marks)
        if may_hide and (unseen := self.unseen_braces()) and not self.choose("braces"):
            self.load([token for at, token in enumerate(self.tokens) if at not in unseen])
        try:
            expr = self.until(self.stop, read or self.stacked)
        except RecursionError:
            self.fail("this formula is nested too deep", self.tokens[0])
        if len(self.tokens) > MAX_DEPTH // 3 and depth(expr) > MAX_DEPTH:
            self.fail(f"a formula may be {MAX_DEPTH} levels deep at most", self.tokens[0])
        return transform(expr, bind_terms) if self.has_bound_a_term else expr

    def unseen_braces(self) -> set[int]:
        """Those around a sum that is no argument. TeX sets 2{a + b} as 2a + b."""
        arguments, found = set[int](), set[int]()
        for position, token in enumerate(self.tokens[:-1]):
            following, mark = position + 1, self.marks[position]
            if mark == "{" and position in self.partners and position not in arguments:
                inner = {self.marks[p] for p in self.level(following, self.partners[position])}
                if inner & {"+", "-"} and not inner & {"\\over", "\\choose"}:
                    found |= {position, self.partners[position]}
            elif token.kind == "word" or mark in ("^", "_", "]", "\\of", "\\nabla"):
                arguments.add(following)
                if mark in ("^", "_") and position and self.tokens[position - 1].kind == "word":
                    arguments.add(self.partners.get(following, following) + 1)
            elif mark in COMMANDS:
                for _ in COMMANDS[mark].arguments:
                    arguments.add(following)
                    following = self.partners.get(following, following) + 1
        return found

    def stacked(self) -> Expr:
        start, expr = self.peek(), self.logic()
        if self.position == self.stop:
            return expr
        if self.take("\\over"):
            return self.placed(tree.Div(self.number(expr), self.value()), start)
        if self.take("\\choose"):
            return self.placed(tree.Call("binomial", (self.number(expr), self.chosen())), start)
        if self.answers is not None and self.take("\\mid"):
            return self.placed(Operation("mid", (expr, self.logic())), start)
        return expr

    def chosen(self) -> Expr:
        """The lower half of a binomial coefficient, or of a multinomial one."""
        read = self.value
        return self.attempt(
            lambda: self.until(self.stop, read),
            lambda: Operation(
                "words", (self.inside(self.loosely) if self.at("{") else self.loosely(),)
            ),
        )

    def loosely(self) -> Expr:
        return among_words(self)

    def logic(self, loosest: int = 0) -> Expr:
        start, left = self.peek(), self.relation()
        if self.position == self.stop:
            return left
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
        if self.position + 1 == self.stop and start.kind in ("letter", "number"):
            return self.atom()
        word = start.text.strip(" ,") if start.kind in ("text", "word") else ""
        if word == "not" or start.text == "\\neg":
            self.advance()
            operand = self.nested(self.relation)
            is_condition = isinstance(operand, tree.Condition)
            return tree.Logic("not", (operand,)) if is_condition else Operation("neg", (operand,))
        if word in ("true", "false", "True", "False"):
            return tree.Truth(self.advance().text.strip().lower() == "true")
        left, links = self.combined(), []
        while self.mark() in _LINKS:
            self.number(left)
            link, left = related(self, left)
            links.append(self.placed(link, start))
        return tree.all_of(*links) if links else left

    def value(self) -> Expr:
        if self.position + 1 == self.stop and not self.marks[self.position]:
            return self.atom()
        return self.number(self.combined())

    def combined(self) -> Expr:
        """Sums, joined by the operations of sets and the like."""
        start = self.peek()
        if start.text in ("0", "1") and self.at("\\dots", ahead=1) and self.answers is not None:
            first, dots = self.atom(), self.atom()  # A range, as in k = 0 ... n - 1.
            last = [self.nested(self.sum)] if self.starts_factor() else []
            return self.placed(Operation("words", (first, dots, *last)), start)
        left = self.sum()
        for _ in range(MAX_DEPTH):
            if self.mark() not in _COMBINING or self.joins_conditions(left):
                return left
            if self.take("\\pmod", "\\pod"):
                left = Operation("mod", (left, self.argument(self.value)))
            elif self.take("\\mod"):
                left = Operation("mod", (left, self.sum()))
            else:
                left = Operation(self.advance().text[1:], (left, self.sum()))
            left = self.placed(left, start)
        return self.fail("too many operations in a row")

    def joins_conditions(self, left: Expr) -> bool:
        if not self.at("\\land", "\\lor"):
            return False
        ahead = (self.tokens[p] for p in islice(self.level(self.position, self.stop), 200))
        return (
            self.answers is None
            or isinstance(left, tree.Condition)
            or any(token.mark in words.RELATIONS for token in ahead)
        )

    def sum(self) -> Expr:
        start, terms, settled = self.peek(), [self.product()], 0
        while self.position < self.stop:
            if self.at("\\mid", "|") and self.at("_", "^", ahead=1) and not self.bar:
                self.advance()
                doubt = "what does the bar apply to? Add brackets"
                is_done = any(isinstance(term, tree.Binder) for term in terms[settled:-1])
                is_last = len(terms) - settled > 1 and (
                    is_done != bool(self.choose("bar", unsettled=doubt))
                )
                first = len(terms) - 1 if is_last else settled
                before = self.joined(tree.Add, terms[first:], start)
                terms[first:] = [self.placed(latex_operators.evaluated(self, before), start)]
                settled = len(terms)
            if self.mark() not in _SIGNS:
                break
            self.number(terms[-1])
            mark = self.advance()
            if self.is_one_sided(terms):
                return self.placed(Operation("words", (terms[0], Operation(mark.text))), start)
            terms.append(self.with_sign(mark, self.number(self.product())))
        return self.joined(tree.Add, terms, start)

    def is_one_sided(self, terms: list[Expr]) -> bool:
        """Whether the sign just read says from which side a point is neared, as in F(t-)."""
        is_last = self.position == self.stop and self.marks[self.stop : self.stop + 1] == [")"]
        is_point = len(terms) == 1 and isinstance(
            terms[0], tree.Symbol | tree.Indexed | tree.Number
        )
        return is_last and is_point and self.answers is not None and self.text_before() in "+-"

    def with_sign(self, mark: Token, term: Expr) -> Expr:
        if mark.text == "+":
            return term
        term = self.closed(term)
        signed = tree.Neg(term) if mark.text == "-" else Operation(mark.text[1:], (term,))
        return self.placed(signed, mark)

    def closed(self, expr: Expr) -> Expr:
        if isinstance(expr, tree.Add) and not expr.brackets and self.text_before() == "}":
            self.choose("braces", 1, unsettled="braces do not show; use brackets around a sum")
        return self.number(expr)

    def text_before(self) -> str:
        return self.tokens[self.position - 1].text if self.position else ""

    def joined(self, kind: Any, parts: list[Expr], start: Token, **written: Any) -> Expr:
        if len(parts) == 1:
            return parts[0]
        if (
            "\\dots" in self.present
            and any(map(is_dots, parts))
            and (filled := fill_dots(kind, parts))
        ):
            parts, written = filled, {}
        expr = kind(tuple(map(self.number, parts)), **written) if len(parts) > 1 else parts[0]
        return self.placed(expr, start)

    def product(self) -> Expr:
        start = self.peek()
        if start.text in _SIGNS and self.take(start.text):
            return self.with_sign(start, self.number(self.nested(self.product)))
        factors, signs = [self.power()], list[str]()
        while self.position < self.stop:
            mark = self.marks[self.position]
            is_wedge = mark == "\\land" and not self.joins_conditions(factors[-1])
            if (
                is_wedge
                or mark in words.TIGHT_INFIX
                or (mark == "*" and self.convolves(factors[-1]))
            ):
                left = self.joined(tree.Mul, factors, start, signs=tuple(signs))
                name = self.advance().text.lstrip("\\").replace("*", "ast")
                right = self.side_by_side([self.signed()]) if name in _SYMMETRIC else self.signed()
                if name == "ast" and self.take("\\cdot"):
                    right = tree.Mul((right, self.side_by_side([self.signed()])), signs=("cdot",))
                factors, signs = [self.placed(Operation(name, (left, right)), start)], []
            elif mark in _TIMES:
                self.advance()
                factors.append(self.signed())
                signs.append(_TIMES[mark])
            elif mark in ("/", "\\bmod"):
                self.advance()
                top = self.number(self.joined(tree.Mul, factors, start, signs=tuple(signs)))
                bottom = self.divisor()
                quotient = differentials.slashed(top, bottom)
                if mark == "\\bmod":
                    quotient = tree.Call("Mod", (top, bottom))
                factors, signs = [self.placed(quotient, start)], []
            elif (
                mark in ("\\mid", "|")
                and not self.bar
                and latex_operators.is_tagged(self, factors[-1])
            ):
                self.advance()
                span = (factors[-1].span or (start.start,))[0]
                found = latex_operators.evaluated(self, factors[-1])
                factors[-1] = self.placed(found, start._replace(start=span))
            elif self.starts_factor() and not isinstance(factors[-1], tree.Condition):
                factors.append(self.juxtaposed(factors[-1]))
                signs.append("")
            else:
                break
        return self.joined(tree.Mul, factors, start, signs=tuple(signs)) if signs else factors[0]

    def convolves(self, before: Expr) -> bool:
        """Whether the star here stands between functions."""
        names = {*USUAL_FUNCTIONS, *self.notation.functions}
        is_function = isinstance(before, tree.Apply) or getattr(before, "name", "") in names
        is_bracket = bool(before.brackets) and self.peek(1).text in names
        is_named = self.source.startswith("\\ast", self.peek().start) and not isinstance(
            before, tree.Number
        )
        is_between = (is_function or is_bracket) and self.peek(1).kind != "number"
        self.has_convolved |= self.answers is not None and (is_named or is_between)
        return self.has_convolved and (is_named or self.peek(1).kind != "number")

    def signed(self) -> Expr:
        start = self.peek()
        if self.take("-"):
            return self.placed(tree.Neg(self.number(self.nested(self.signed))), start)
        return self.number(self.power())

    def divisor(self) -> Expr:
        first, doubt = self.signed(), "is this above or below the line? Add brackets"
        if self.starts_factor() and not self.choose("slash", unsettled=doubt):
            return self.side_by_side([first])
        is_scaled = self.peek().is_mark("\\times") and self.peek(1).text == "10"
        is_scaled &= isinstance(first, tree.Number) and self.peek(2).is_mark("^")
        if is_scaled and self.answers is not None and not self.choose("slash"):
            start = self.advance()._replace(start=(first.span or (0,))[0])
            return self.joined(tree.Mul, [first, self.power()], start, signs=("times",))
        return first

    def side_by_side(self, factors: list[Expr]) -> Expr:
        start = self.peek()._replace(start=(factors[0].span or (0,))[0])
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
        for near in (token, previous):
            if near.kind == "text" and near.text != near.text.strip():
                self.fail("words stand among the symbols")
        return self.closed(self.power())

    def starts_factor(self) -> bool:
        if self.position >= self.stop:
            return False
        token = self.tokens[self.position]
        if token.kind != "mark":
            return token.kind == "letter" or not self.says("and", "or", "if", "for", "otherwise")
        if token.text in ("|", "\\|"):
            return token.text != self.bar and not self.at("_", "^", ahead=1)
        return token.text in _STARTS

    def power(self) -> Expr:
        start = self.peek()
        base = self.placed(self.operand(start), start)
        for _ in range(MAX_DEPTH):
            if self.mark() not in _POSTFIXES:
                return base
            base = self.placed(at_a_point(self, postfix(self, self.number(base))), start)
        return self.fail("too many powers in a row")

    def atom(self) -> Expr:
        token = self.peek()
        return self.placed(self.operand(token), token)

    def operand(self, token: Token) -> Expr:
        if token.kind in ("letter", "word", "text") or token.text == "\\angle":
            return latex_calls.named(self)
        if (
            token.text == "\\triangle"
            and len(latex_names.letter_run(self.tokens, self.position + 1, self.stop)) == 3
        ):
            return latex_calls.named(self)
        following = self.text_at(self.partners.get(self.position, self.position) + 1)
        is_scripted = following == "_"
        if token.kind == "number":
            is_name = is_scripted and token.text in ("0", "1") and not self.has_base_two()
            is_name |= token.text == "1" and following == "\\{" and self.answers is not None
            return latex_calls.named(self) if is_name else numerals.number(self)
        is_styled = self.mark(1) in words.DECORATIONS or following in ("(", "'")
        if token.text in words.DECORATIONS or (token.text == "{" and (is_scripted or is_styled)):
            is_name = self.attempt(self.is_at_name, lambda: False)
            if is_name:
                return latex_calls.named(self)
        if token.text in words.DECORATIONS:
            name = words.DECORATIONS[self.advance().text]
            inner = self.argument(self.value)
            if name == "bar" and self.answers is not None and _are_digits(inner):
                inner = Operation("words", inner.below)
            return Operation(name, (inner,))
        if token.text in ("\\sum", "\\prod"):
            return self.nested(lambda: sum_or_product(self))
        if token.text in words.LARGE:
            return self.nested(lambda: latex_operators.operator(self))
        if token.text in words.CLOSERS:
            return self.afresh(lambda: brackets.bracketed(self))
        if token.text == "^" and self.text_before() not in ("", "{") and self.answers is not None:
            return NOTHING  # A script on the left of a name.
        if token.text in PLACEHOLDERS and self.is_alone():
            return Operation(self.advance().text.lstrip("\\"))
        is_first = self.answers is not None and self.text_before() in ("", "(", "+", "-")
        if token.text in words.TIGHT_INFIX and following == "(" and is_first:
            sign = Operation(self.advance().text.lstrip("\\"))  # As a rounding is written.
            return Operation("words", (sign, self.nested(self.atom)))
        if token.text not in _COMMANDS and token.text not in ("|", "\\|"):
            self.unexpected()
        return self.nested(self.command)

    def has_base_two(self) -> bool:
        return self.peek(2).text == "2" or self.peek(3).text + self.peek(4).text == "2}"

    def is_at_name(self) -> bool:
        position, kept = self.position, len(self.replaced)
        latex_names.stem(self)
        self.go_back(position, kept)
        return True

    def is_alone(self) -> bool:
        """Whether this token is all of an argument, as the dot in f(., y)."""
        before = self.text_at(self.position - 1) if self.position else ","
        is_last = self.peek(1).kind == "end" or self.at(
            ",", ";", "\\mid", "&", "\\\\", self.bar, ahead=1
        )
        return is_last and before in {*words.CLOSERS, ",", ";", "\\mid", "&", "\\\\", "|", "\\|"}

    def afresh(self, read: Callable[[], _T], bar: str = "") -> _T:
        outer, self.bar = self.bar, bar
        try:
            return read()
        finally:
            self.bar = outer

    def command(self) -> Expr:
        name = self.advance().text
        match name:
            case "|" | "\\|":
                inner = self.afresh(self.value, name)
                self.expect(name)
                return tree.Call("Abs", (inner,)) if name == "|" else brackets.norm(self, inner)
            case "\\frac":
                return differentials.fraction(self)
            case "\\partial":
                return differentials.partial(self)
            case "\\nabla":
                return differentials.nabla(self)
            case "\\binom":
                return tree.Call(
                    "binomial", (self.argument(self.value), self.argument(self.chosen))
                )
            case "√":
                return tree.Call("sqrt", (replace(self.number(self.atom()), brackets=""),))
            case "\\sqrt":
                degree = [self.inside(self.value)] if self.at("[") else []
                return tree.Call("root" if degree else "sqrt", (self.argument(self.value), *degree))
            case "\\root":
                degree = [self.value()]
                self.expect("\\of")
                return tree.Call("root", (self.argument(self.value), *degree))
            case "\\substack":
                return self.argument(self.loosely)
            case "\\prescript":
                return Operation("prescript", tuple(self.argument(self.loosely) for _ in range(3)))
            case "\\infty":
                return tree.INFINITY
        return Operation("code" if name == "\\inlinecode" else name[1:])

    def listed(self) -> list[Expr]:
        """Arguments. The first after a bar is marked as given."""

        def read() -> list[Expr]:
            found = [self.logic()]
            while self.at(",", ";", "\\mid"):
                given = self.advance().text == "\\mid"
                found.append(Given(self.logic()) if given else self.logic())
            return found

        return self.afresh(read)
