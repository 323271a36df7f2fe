"""A place in a list of LaTeX tokens, and the choices that were made on the way there."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, NoReturn, TypeVar

from symbolic.errors import NotationError
from symbolic.notation.latex_in.commands import COMMANDS
from symbolic.notation.latex_in.latex_tokens import Token, partners
from symbolic.tree.latex_nodes import Operation, Phrase
from symbolic.tree.nodes import Condition, Constant, Expr, Number, Symbol, Truth

MAX_NESTING = 40
FAR = 3000
_MOST_RETRIES = 100
_SHARED = frozenset([Number, Constant, Operation, Truth])
"""The kinds of node of which there are ready-made ones, such as ONE and DOTS."""
_T = TypeVar("_T")


class Use(NamedTuple):
    """How a name that has a bracket after it is used nearby. Distances count tokens."""

    called: int = FAR
    """To where it is plainly called."""
    alone: int = FAR
    """To where it stands for a number."""
    arguments: frozenset[str] = frozenset()
    """The letters that it is called with there."""


@dataclass
class Notation:
    """How an author uses names."""

    functions: set[str] = field(default_factory=set)
    """Names that are applied to the bracket after them."""
    variables: set[str] = field(default_factory=set)
    """Names that stand by themselves somewhere, so that a bracket after them may be a factor."""
    words: set[str] = field(default_factory=set)
    """Runs of letters that are one name."""
    sequences: set[str] = field(default_factory=set)
    """Names whose subscripts count."""
    counters: set[str] = field(default_factory=set)
    """Letters that a sum runs over, or that are stepped in a subscript, as in l_{x+1}."""
    special: set[str] = field(default_factory=lambda: {"e", "pi"})
    """Which of e, pi, psi (digamma), B (beta), E (mean), T and ' (transpose) mean that.
    With <,> angle brackets hold the entries of a vector. With "e too" e is also a variable.
    With "variation" δx is one name. With "no calculus" a prime may make another function."""
    tables: set[str] = field(default_factory=set)
    """Names with two subscripts side by side, so that a_{2j} is in row 2."""
    iterates: set[str] = field(default_factory=set)
    """Names whose superscripts count steps, as in u^{n+1} = u^n + h."""
    grids: set[str] = field(default_factory=set)
    """Names whose superscripts count if they have a subscript too, as in u^n_i."""
    primed: set[str] = field(default_factory=set)
    """Names whose primes make other names, as in k(x, x')."""
    differentiated: set[str] = field(default_factory=set)
    """Functions that are written with a prime, so that u^{(p)}(t) is a derivative too."""
    tags: set[str] = field(default_factory=set)
    """Letters that only ever stand raised, and so are labels, as the L of u^L is."""
    fields: set[str] = field(default_factory=set)
    """Names with subscripts such as x or xx, beside which u_t and φ_nn are no terms either."""
    oriented: set[str] = field(default_factory=set)
    """Names that have the axes as superscripts, as σ^x and σ^z do."""
    parameters: dict[str, set[tuple[str, ...]]] = field(default_factory=dict)
    """The letters that each function of several is written with, as in U(p, V, T)."""
    uses: Mapping[str, Use] = field(default_factory=dict)
    """Near one formula, by `call_odds.key_of` and the bracket."""


class Cursor:
    """With `answers`, a formula that has several fair readings is read in the way that they say.

    Each doubt that arose is then in `doubts`, with the number of ways to settle it. Without
    `answers`, doubts that no convention settles are errors.
    """

    def __init__(
        self,
        source: str,
        tokens: list[Token],
        notation: Notation,
        answers: Mapping[str, int] | None = None,
    ) -> None:
        self.source, self.notation, self.answers = source, notation, answers
        self.position = self.nesting = 0
        self.load(tokens)
        self.doubts: dict[str, int] = {}
        self.differentials: dict[int, int] = {}  # Where each dx in a numerator starts and stops.
        self.setbacks: list[NotationError] = []
        """Why each attempt that was given up failed."""
        self.replaced: list[tuple[int, Token, int | None]] = []  # Each with its place and partner.

    def load(self, tokens: list[Token]) -> None:
        self.tokens, self.partners, self.stop = list(tokens), partners(tokens), len(tokens)
        self.marks = [token.text if token.kind == "mark" else "" for token in tokens]

    def peek(self, ahead: int = 0) -> Token:
        if self.position + ahead < self.stop:
            return self.tokens[self.position + ahead]
        end = self.tokens[self.stop - 1].end if self.stop else 0
        return Token("end", "", end, end)

    def mark(self, ahead: int = 0) -> str:
        """The mark that comes next. Empty if a name or a number does, or nothing."""
        position = self.position + ahead
        return self.marks[position] if position < self.stop else ""

    def at(self, *marks: str, ahead: int = 0) -> bool:
        position = self.position + ahead
        return position < self.stop and self.marks[position] in marks

    def says(self, *texts: str) -> bool:
        token = self.peek()
        return token.kind in ("text", "word") and token.text.strip(" ,") in texts

    def advance(self) -> Token:
        if self.position >= self.stop:
            self.unexpected()
        self.position += 1
        return self.tokens[self.position - 1]

    def take(self, *marks: str) -> bool:
        is_next = self.position < self.stop and self.marks[self.position] in marks
        self.position += is_next
        return is_next

    def expect(self, mark: str) -> None:
        if not self.take(mark):
            self.fail(f"expected {mark}")

    def fail(self, cause: str, token: Token | None = None) -> NoReturn:
        raise NotationError(cause, self.source, (token or self.peek()).start)

    def unexpected(self) -> NoReturn:
        token = self.peek()
        if token.kind == "end":
            self.fail("the formula ends too soon")
        self.fail(f"cannot read {self.source[token.start : token.end][:30]} here")

    def choose(self, doubt: str, ways: int = 2, *, unsettled: str = "") -> int:
        """Which way to read on. Way 0 is the convention, unless `unsettled` says there is none."""
        if self.answers is None:
            return self.fail(unsettled) if unsettled else 0
        self.doubts[doubt] = max(ways, self.doubts.get(doubt, 0))
        return min(self.answers.get(doubt, 0), ways - 1)

    def rewrite(self, position: int, tokens: list[Token]) -> None:
        """Put `tokens` in place of as many that have been read, so that they come next."""
        pairs = partners(tokens)
        for offset, token in enumerate(tokens):
            at = position + offset
            self.replaced.append((at, self.tokens[at], self.partners.get(at)))
            self._put(at, token, position + pairs[offset] if offset in pairs else None)

    def _put(self, position: int, token: Token, partner: int | None) -> None:
        self.tokens[position], self.marks[position] = token, token.mark
        self.partners.pop(position, None)
        if partner is not None:
            self.partners[position] = partner

    def attempt(self, read: Callable[[], _T], otherwise: Callable[[], _T]) -> _T:
        """If `read` fails, go back and read the same tokens in the other way."""
        position, kept, differentials = self.position, len(self.replaced), dict(self.differentials)
        try:
            return read()
        except NotationError as error:
            self.setbacks.append(error)
            if len(self.setbacks) > _MOST_RETRIES:
                raise
        self.go_back(position, kept)
        self.differentials = differentials
        return otherwise()

    def go_back(self, position: int, kept: int) -> None:
        """To where it was when `kept` tokens had been replaced."""
        while len(self.replaced) > kept:
            self._put(*self.replaced.pop())
        self.position = position

    def closing(self) -> int:
        """Where the bracket that opens here closes."""
        if self.partners.get(self.position, self.stop) >= self.stop:
            self.fail("this bracket is never closed")
        return self.partners[self.position]

    def level(self, start: int, stop: int) -> Iterator[int]:
        """The positions in a range, without the insides and ends of its brackets."""
        while start < stop:
            yield start
            start = self.partners.get(start, start) + 1

    def nested(self, read: Callable[[], _T]) -> _T:
        if self.nesting == MAX_NESTING:
            self.fail(f"brackets and operators may be nested {MAX_NESTING} deep at most")
        self.nesting += 1
        try:
            return read()
        finally:
            self.nesting -= 1

    def until(self, stop: int, read: Callable[[], _T]) -> _T:
        """Read all the tokens before `stop`, and no more."""
        outer, self.stop = self.stop, stop
        try:
            result = self.nested(read)
            if self.position < stop:
                self.unexpected()
            return result
        finally:
            self.stop = outer

    def inside(self, read: Callable[[], _T]) -> _T:
        """Read what is between the bracket that opens here and its partner."""
        stop = self.closing()
        self.position += 1
        result = self.until(stop, read)
        self.position += 1
        return result

    def argument(self, read: Callable[[], _T]) -> _T:
        r"""Read a command's argument: a group, or one token, as in \frac12."""
        if self.at("{"):
            return self.inside(read)
        token = self.peek()
        if token.kind == "number" and len(token.text) > 1:
            if "." in token.text:
                self.fail("a command takes only the first digit of this number; add braces")
            # Splitting in place keeps every other position as it is.
            self.rewrite(self.position, [token._replace(text=token.text[0], end=token.start + 1)])
            result = self.until(self.position + 1, read)
            self.position -= 1
            self.rewrite(
                self.position, [token._replace(text=token.text[1:], start=token.start + 1)]
            )
            return result
        return self.until(self.argument_end(self.position), read)

    def argument_end(self, start: int) -> int:
        """A command that is the argument brings its own arguments along."""
        end, wanted = start, 1
        if start >= self.stop:
            self.fail("the formula ends too soon")
        while wanted > 0 and end < self.stop:
            token = self.tokens[end]
            is_command = token.kind == "mark" and token.text in COMMANDS
            wanted += len(COMMANDS[token.text].arguments) if is_command else 0
            wanted -= len(token.text) if token.kind == "number" else 1
            end = (self.partners.get(end, end) if token.is_mark("{") else end) + 1
        return min(end, self.stop)

    def text_at(self, position: int) -> str:
        return self.tokens[position].text if position < self.stop else ""

    def phrase(self) -> Phrase:
        """All that is left, as it was written."""
        tokens, self.position = self.tokens[self.position : self.stop], self.stop
        text = " ".join(t.text.strip().lstrip("\\") for t in tokens if t.text not in ("{", "}"))
        letters = dict.fromkeys(token.text for token in tokens if token.kind == "letter")
        return Phrase(text.replace(" _ ", "_").replace(" ^ ", "^"), tuple(map(Symbol, letters)))

    def placed(self, expr: Expr, start: Token) -> Expr:
        """A node that is not shared was made by this parser, so it need not be copied."""
        span = start.start, self.tokens[self.position - 1 if self.position else 0].end
        if expr.span is not None or type(expr) in _SHARED:
            return expr if span == expr.span else replace(expr, span=span)
        object.__setattr__(expr, "span", span)
        return expr

    def number(self, expr: Expr) -> Expr:
        if isinstance(expr, Condition):
            self.fail("expected a number before this, not a condition")
        return expr

    def condition(self, expr: Expr) -> Expr:
        if not isinstance(expr, Condition):
            self.fail("expected a condition before this, such as x > 0")
        return expr


class Grammar(Cursor, ABC):
    """The rules that the readers of names, operators and environments call for their parts."""

    bar = ""
    """The bar that would close the innermost |x|. After an operand, it opens nothing."""
    expects_differentials = False
    counters: frozenset[str] = frozenset()
    """The indices of the sums and products that are open."""
    has_bound_a_term = False
    """Whether an operator's variable is a term of a sequence, as in an integral over x_n."""
    operand_at = -1
    """Where the operand of a derivative starts, whose brackets only group."""

    def with_differentials(self, read: Callable[[], _T]) -> _T:
        """Read with an italic d before a letter taken as a differential."""
        outer, self.expects_differentials = self.expects_differentials, True
        try:
            return read()
        finally:
            self.expects_differentials = outer

    def described(self) -> Phrase:
        """All that is left, as a set, a range or an event that we give no meaning."""
        start, phrase = self.position, self.phrase()
        self.position = start
        return replace(phrase, shown=self.loosely())

    @abstractmethod
    def loosely(self) -> Expr: ...

    @abstractmethod
    def stacked(self) -> Expr: ...

    @abstractmethod
    def atom(self) -> Expr: ...

    @abstractmethod
    def logic(self, loosest: int = 0) -> Expr: ...

    @abstractmethod
    def value(self) -> Expr: ...

    @abstractmethod
    def product(self) -> Expr: ...

    @abstractmethod
    def signed(self) -> Expr: ...

    @abstractmethod
    def divisor(self) -> Expr: ...

    @abstractmethod
    def juxtaposed(self, before: Expr) -> Expr: ...

    @abstractmethod
    def power(self) -> Expr: ...

    @abstractmethod
    def listed(self) -> list[Expr]: ...

    @abstractmethod
    def starts_factor(self) -> bool: ...

    @abstractmethod
    def joined(self, kind: Any, parts: list[Expr], start: Token, **written: Any) -> Expr: ...
