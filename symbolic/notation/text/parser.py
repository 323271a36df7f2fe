"""Plain text to tree: SymPy's syntax, and also `=`, `^`, `2x`, `|x|`, `n!` and `0 <= q <= 1`."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any, NoReturn, TypeAlias, TypeVar, get_args

from symbolic.errors import InvalidInput, NotationError
from symbolic.functions.names import CONSTANTS, DISTRIBUTIONS, GREEK
from symbolic.notation.subscripts import link_subscripts
from symbolic.notation.text.calls import CALLS as _SCALAR_CALLS
from symbolic.notation.text.calls import Argument, condition, event, number
from symbolic.notation.text.sort_calls import SORT_CALLS
from symbolic.notation.text.tokens import Token, literal, tokenize
from symbolic.tree import nodes as tree
from symbolic.tree import sort_nodes as sorts
from symbolic.tree.nodes import Condition, Expr
from symbolic.tree.traversal import depth, free_symbols

MAX_NESTING = 50
MAX_DEPTH = 120

_CLOSERS = {"(": ")", "[": "]"}
_CONNECTIVES: list[tuple[Any, tuple[str, ...]]] = [
    ("iff", ("<=>", "iff")),
    ("implies", ("=>", "implies")),
    ("or", ("or", "|")),
    ("and", ("and", "&")),
]
_CONNECTING = {spelling for _, spellings in _CONNECTIVES for spelling in spellings}
_COMPARISONS = get_args(tree.Comparison)
_KEYWORDS = {"and", "or", "not", "implies", "iff"}
_PROSE = "as choose else for forall given if in is then times unless when whenever where with xor"
_WORDS = _KEYWORDS.union(_PROSE.split())
_NOT_REAL = {"nan", "zoo", "inf", "infty", "infinity"}
_STATISTICS = {"E", "Var", "Cov", "P", "Pr"}
_CALLS = {**SORT_CALLS, **_SCALAR_CALLS}
_FUNCTION_WORDS = {
    name
    for name in (*_SCALAR_CALLS, *sorts.COMPLEX_PARTS, "det", "trace")
    if len(name) > 1 and name not in GREEK.values()
}
_INDEX = re.compile(r"(?<!sin|cos|tan|exp|log|qrt)(?<!ln)\[[i-nt\d +,*-]+\]")
"""After a word such as `diff` or `sign`, it makes the term of a sequence."""
_T = TypeVar("_T")
Expander: TypeAlias = Callable[[Expr], Expr]


def parse_text(
    source: str, functions: Collection[str] = (), expand: Expander | None = None
) -> Expr:
    """Read a formula. `functions` are names that the author has declared, such as `f`, and
    `expand` writes out those that the author has defined.

    >>> str(parse_text("2x^2 = |y|"))
    '2*x**2 == Abs(y)'
    """
    parser = _Parser(source, functions, expand)
    expr = parser.logic()
    if parser.next.kind != "end":
        parser.unexpected()
    if depth(expr) > MAX_DEPTH:
        raise NotationError(f"a formula may be {MAX_DEPTH} levels deep at most", source, 0)
    return link_subscripts([expr])[0]


def _slashed(exponent: Expr) -> Expr:
    """A fraction that is a whole exponent, as in x^(-1/2), is best set on one line."""
    if isinstance(exponent, tree.Neg):
        return replace(exponent, operand=_slashed(exponent.operand))
    return replace(exponent, slash=True) if isinstance(exponent, tree.Div) else exponent


class _Parser:
    def __init__(self, source: str, functions: Collection[str], expand: Expander | None) -> None:
        self.source, self.functions, self.expand = source, functions, expand
        self.tokens = tokenize(source)[::-1]
        self.last = self.next = self.tokens[-1]
        self.nesting = 0
        self.bar_ends = False  # Inside |x| or E(X | Y), a bar after an operand opens nothing.
        self.bars_may_nest = False  # The second bar of |a - 2|b| + c| may have been meant to open.
        self.operand = condition  # Inside Pr(...), the name of an event is an operand too.

    def advance(self) -> Token:
        self.last, self.next = self.tokens.pop(), self.tokens[-1]
        return self.last

    def take(self, *texts: str) -> bool:
        return self.next.text in texts and bool(self.advance())

    def follow(self, *texts: str) -> bool:
        ahead = self.tokens[: -len(texts) - 1 : -1] if self.next.text == texts[0] else ()
        return tuple([token.text for token in ahead]) == texts

    def expect(self, text: str) -> None:
        if not self.take(text):
            self.fail(f"expected {text!r}", self.next)

    def fail(self, cause: str, token: Token) -> NoReturn:
        raise NotationError(cause, self.source, token.start)

    def unexpected(self) -> NoReturn:
        text = self.next.text
        self.fail(f"unexpected {text[:20]!r}" if text else "the formula ends too soon", self.next)

    def checked(self, token: Token, build: Callable[..., _T], *arguments: Argument) -> _T:
        try:
            return build(*arguments)
        except InvalidInput as error:
            self.fail(str(error), token)

    def numbers(self, token: Token, *parts: Argument) -> tuple[Expr, ...]:
        return tuple([self.checked(token, number, part) for part in parts])

    def placed(self, expr: Expr, start: Token) -> Expr:
        return replace(expr, span=(start.start, self.last.end))

    def logic(self, loosest: int = 0) -> Expr:
        start, left = self.next, self.relation()
        if self.next.text not in _CONNECTING:
            return left
        for level in reversed(range(loosest, len(_CONNECTIVES))):
            operator, spellings = _CONNECTIVES[level]
            operands = [left]
            while not (self.next.text == "|" and self.bar_ends) and self.take(*spellings):
                operands.append(self.logic(level + 1))
            if len(operands) > 2 and operator in ("implies", "iff"):
                self.fail(f"a chain of {spellings[0]} is ambiguous; add brackets", start)
            if len(operands) > 1:
                checked = tuple(self.checked(start, self.operand, part) for part in operands)
                left = self.placed(tree.Logic(operator, checked), start)
        return left

    def relation(self) -> Expr:
        start = self.next
        if self.take("not", "~"):
            denied = self.checked(start, self.operand, self.nested(self.relation))
            return tree.Logic("not", (denied,))
        left, links = self.sum(), []
        if self.take("~"):
            return self.distribution(*self.numbers(start, left))
        while self.take(*_COMPARISONS):
            mark: Any = self.last
            is_tight = self.source.startswith("!=", mark.start) and not mark.spaced
            if is_tight and (isinstance(left, tree.Number) or re.search("!(?!=)", self.source)):
                self.fail("write `a! = b` for a factorial, or `a != b` for unequal", mark)
            right = self.sum()
            links.append(
                self.placed(tree.Relation(mark.text, *self.numbers(mark, left, right)), start)
            )
            left = right
        return tree.all_of(*links) if links else left

    def distribution(self, variable: Expr) -> Expr:
        family = self.next
        if not self.take(*DISTRIBUTIONS):
            self.fail(f"expected a distribution: {', '.join(DISTRIBUTIONS)}", family)
        self.expect("(")
        parameters, wanted = self.arguments(")"), DISTRIBUTIONS[family.text]
        if len(parameters) != len(wanted):
            self.fail(f"write {family.text}({', '.join(wanted)})", family)
        return tree.Distributed(variable, family.text, self.numbers(family, *parameters))

    def sum(self) -> Expr:
        start, terms = self.next, [self.product()]
        while self.take("+", "-"):
            mark = self.last
            (term,) = self.numbers(mark, self.product())
            terms.append(term if mark.text == "+" else self.placed(tree.Neg(term), mark))
        if len(terms) == 1:
            return terms[0]
        return self.placed(tree.Add(self.numbers(start, *terms)), start)

    def product(self) -> Expr:
        start = self.next
        factors, numerator_from, divided = [self.signed()], 0, False

        def joined(parts: list[Expr]) -> Expr:
            return parts[0] if len(parts) == 1 else tree.Mul(self.numbers(start, *parts))

        while True:
            mark = self.next
            if self.take("*"):
                # `a * b/c` keeps a out of the fraction; the value is the same either way.
                numerator_from = len(factors) if mark.spaced or divided else numerator_from
                factors, divided = [*factors, self.signed()], False
            elif self.take("/", "%"):
                is_percent = mark.text == "%" and isinstance(factors[-1], tree.Number)
                if is_percent and self.next.spaced and not mark.spaced:
                    self.fail("write 5%*x for a percentage, or 5 % x for a remainder", mark)
                first = 0 if mark.spaced or mark.text == "%" else numerator_from
                pair = self.numbers(mark, joined(factors[first:]), self.signed())
                factors[first:] = [tree.Div(*pair) if mark.text == "/" else tree.Call("Mod", pair)]
                numerator_from, divided = first, True
            elif self.starts_factor(factors[-1]):
                if divided:
                    self.fail("is this above or below the line? Add brackets or a *", mark)
                if mark.kind == "number" and self.last.kind == "number":
                    self.fail("two numbers in a row; is an operator missing?", mark)
                if mark.text.lower() in _WORDS:
                    self.fail(f"the word {mark.text!r} means nothing here; use signs", mark)
                if self.bars_may_nest and (self.follow("|", "+") or self.follow("|", "-")):
                    self.fail("does this bar open or close? Write Abs(…)", mark)
                factors.append(self.power())
            else:
                return factors[0] if len(factors) == 1 else self.placed(joined(factors), start)

    def starts_factor(self, before: Expr) -> bool:
        token = self.next
        if isinstance(before, Condition) or token.text in _KEYWORDS:
            return False
        opens = token.text in ("(", "[", "√") or (token.text == "|" and not self.bar_ends)
        return opens or token.kind in ("name", "number")

    def signed(self) -> Expr:
        start = self.next
        if self.follow("+", "-"):
            self.fail("for plus or minus, write two cases with `or`", start)
        if not self.take("-", "+"):
            return self.power()
        (operand,) = self.numbers(start, self.nested(self.signed))
        return self.placed(tree.Neg(operand), start) if start.text == "-" else operand

    def power(self) -> Expr:
        start, base = self.next, self.atom()
        if self.take(".T"):
            base = self.placed(sorts.Transpose(*self.numbers(start, base)), start)
        if self.take("!"):
            name = "factorial2" if self.take("!") else "factorial"
            base = self.placed(tree.Call(name, self.numbers(start, base)), start)
        if self.next.kind == "raised":
            digits = self.advance().text
            size = literal(digits.lstrip("−"), self.source, self.last.start)
            exponent = size if digits.isdecimal() else -size
        elif self.take("^"):
            exponent = _slashed(replace(self.nested(self.signed), brackets=""))
        else:
            return base
        if isinstance(base, tree.Symbol):
            self.refuse_bare_function(start)
        return self.placed(tree.Pow(*self.numbers(start, base, exponent)), start)

    def nested(self, read: Callable[[], _T], bar_ends: bool | None = None) -> _T:
        if self.nesting == MAX_NESTING:
            self.fail(f"brackets and powers may be nested {MAX_NESTING} deep at most", self.next)
        outer = self.bar_ends
        self.nesting, self.bar_ends = self.nesting + 1, outer if bar_ends is None else bar_ends
        result = read()
        self.nesting, self.bar_ends = self.nesting - 1, outer
        return result

    def atom(self) -> Expr:
        token = self.next
        if token.kind == "number":
            return self.placed(literal(self.advance().text, self.source, token.start), token)
        if token.kind == "name" and token.text not in _KEYWORDS:
            return self.placed(self.named(self.advance()), token)
        if self.take("(", "["):
            inner = self.nested(self.logic, bar_ends=False)
            self.expect(_CLOSERS[token.text])
            is_fraction = isinstance(inner, tree.Div | tree.Number) and not free_symbols(inner)
            if token.text == "[" and is_fraction and self.next.text not in ("^", "**"):
                self.fail(
                    "do these brackets group, or give the floor? Write (…) or floor(…)", token
                )
            return replace(self.placed(inner, token), brackets=token.text)
        if self.take("|"):
            inner = self.nested(self.sum, bar_ends=True)
            self.expect("|")
            self.bars_may_nest |= self.next.text != "|" and self.starts_factor(inner)
            return self.placed(tree.Call("Abs", self.numbers(token, inner)), token)
        if self.take("√"):
            inner = replace(self.nested(self.atom), brackets="")
            return self.placed(tree.Call("sqrt", self.numbers(token, inner)), token)
        return self.unexpected()

    def named(self, token: Token) -> Expr:
        name, after = token.text, self.next
        declared = name in self.functions
        if after.text == "[" and not after.spaced and name not in _STATISTICS:
            if name in _FUNCTION_WORDS and not _INDEX.match(self.source, after.start):
                self.refuse_bare_function(token)
            return tree.Indexed(
                name, self.numbers(token, *self.arguments(_CLOSERS[self.advance().text]))
            )
        if after.text in _CLOSERS and not after.spaced:
            return self.call(token)
        if after.text == "(" and (name in _CALLS or declared):
            if declared or len(name) == 1 or name in GREEK.values():
                self.fail(f"write {name}(…) for a call, or {name}*(…) for a product", token)
            return self.call(token)
        if name in CONSTANTS:
            return tree.Constant(name)
        if name in ("True", "False"):
            return tree.Truth(name == "True")
        self.refuse_bare_function(token)
        if name.lower() in _NOT_REAL:
            self.fail(f"{name} is not a real number; infinity is written oo", token)
        return tree.Symbol(name)

    def refuse_bare_function(self, token: Token) -> None:
        """`sin x`, `sin^2(x)` and `log_b x` are no products, and `sin[x]` is no term."""
        name = "log" if re.fullmatch(r"log_(\d+|[a-z])", token.text) else token.text
        is_applied = self.starts_factor(tree.ONE) or (
            self.next.text == "-" and self.next.spaced and not self.tokens[-2].spaced
        )
        if (name in _FUNCTION_WORDS or name in self.functions) and is_applied:
            self.fail(f"{name} is a function; write {name}(…)", token)

    def call(self, token: Token) -> Expr:
        name, closer = token.text, _CLOSERS[self.advance().text]
        if name in self.functions:
            return tree.Apply(name, self.applied_to(token, closer))
        if name == "Matrix":
            return self.matrix(token, closer)
        if name == "N" and any(later.text == ";" for later in self.tokens):
            return self.gaussian(token, closer)
        if name not in _CALLS:
            self.fail(f"unknown function {name!r}; for a product write {name}*(…)", token)
        is_statistic = name in _STATISTICS or name == "entropy"
        outer, self.operand = (
            self.operand,
            event if is_statistic or name == "independent" else condition,
        )
        arguments = self.arguments(None, bar_ends=is_statistic)
        givens = self.arguments(None) if is_statistic and self.take("|") else []
        self.expect(closer)
        self.operand = outer
        try:
            built = self.checked(token, _CALLS[name], *arguments)
        except TypeError:
            self.fail(f"{name} does not take {len(arguments)} argument(s)", token)
        if isinstance(built, tree.Optimum) and isinstance(arguments[1], tree.Symbol):
            self.refuse_pair(built, token)
        if givens and isinstance(built, tree.Statistic | sorts.Information):
            parts = (g if isinstance(g, Expr) else self.checked(token, number, g) for g in givens)
            return replace(built, given=tree.all_of(*parts))
        return built

    def refuse_pair(self, optimum: tree.Optimum, token: Token) -> None:
        """`maximum(x, y)` is meant as the larger of the two, not as an optimum over y."""
        body, y = optimum.body, optimum.variable
        if optimum.kind.startswith("arg") or y.name in free_symbols(body):
            return
        if self.expand is None or y.name not in free_symbols(self.expand(body)):
            self.fail(
                f"{y} does not occur in {body}; write {optimum.kind.title()}({body}, {y}), "
                f"or for an optimum give the range as ({y}, lower, upper)",
                token,
            )

    def applied_to(self, token: Token, closer: str) -> tuple[Expr, ...]:
        """The arguments of the author's own function, which may be a density, as in p(x | y)."""
        has_bar = self.bars_before_closer() % 2 == 1
        arguments = self.numbers(token, *self.arguments(None, bar_ends=has_bar))
        if has_bar and self.take("|"):
            first, *more = self.numbers(token, *self.arguments(None))
            arguments += (sorts.Given(first), *more)
        self.expect(closer)
        return arguments

    def bars_before_closer(self) -> int:
        level, bars = 1, 0
        for token in reversed(self.tokens):
            level += (token.text in _CLOSERS) - (token.text in _CLOSERS.values())
            bars += level == 1 and token.text == "|"
            if level == 0:
                break
        return bars

    def gaussian(self, token: Token, closer: str) -> Expr:
        point = self.nested(self.sum, bar_ends=False)
        self.expect(";")
        parameters = self.arguments(closer)
        if len(parameters) != 2:
            self.fail("write N(x; mean, variance)", token)
        return sorts.Gaussian(*self.numbers(token, point, *parameters))

    def matrix(self, token: Token, closer: str) -> Expr:
        """Matrix([[a, b], [c, d]]), or Matrix([a, b]) for a column."""
        self.expect("[")
        rows: list[tuple[Expr, ...]] = []
        while not rows or self.take(","):
            row = self.arguments("]") if self.take("[") else [self.nested(self.sum, bar_ends=False)]
            rows.append(self.numbers(token, *row))
        self.expect("]")
        self.expect(closer)
        if len(set(map(len, rows))) > 1:
            self.fail("the rows of a matrix must be equally long", token)
        return sorts.Matrix(tuple(rows))

    def arguments(self, closer: str | None, bar_ends: bool = False) -> list[Argument]:
        found = [self.nested(self.argument, bar_ends)]
        while self.take(","):
            found.append(self.nested(self.argument, bar_ends))
        if closer:
            self.expect(closer)
        return found

    def argument(self) -> Argument:
        if self.follow("dir", "==") and self.tokens[-3].kind == "side":  # As SymPy prints a limit.
            self.advance(), self.advance()
        if self.next.kind == "side":
            return self.advance().text[1:-1]
        if self.follow("(", ")", ","):  # As in hyper((), ...).
            self.advance(), self.advance()
            return ()
        if not self.list_follows():
            return self.logic()
        start = self.advance()
        parts = [self.nested(self.argument, False)]
        while self.take(",") and self.next.text != ")":
            parts.append(self.nested(self.argument, False))
        self.expect(")")
        if not all(isinstance(part, Expr) for part in parts):
            self.fail("a list cannot hold another", start)
        return tuple(part for part in parts if isinstance(part, Expr))

    def list_follows(self) -> bool:
        """Whether the next token opens a bracket with a comma of its own, as in (i, 1, n)."""
        if self.next.text != "(":
            return False
        level = 0
        for token in reversed(self.tokens):
            level += (token.text in _CLOSERS) - (token.text in _CLOSERS.values())
            if level == 0 or (level == 1 and token.text == ","):
                break
        return level == 1
