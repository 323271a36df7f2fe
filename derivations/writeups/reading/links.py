"""The links of a chain, and the fair readings of each."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, product

from derivations.writeups.reading.chains import Chain, Side
from derivations.writeups.reading.laplace import with_transforms_as_integrals
from derivations.writeups.reading.passages import Passage
from symbolic.errors import NotationError
from symbolic.notation.latex_in import words
from symbolic.notation.latex_in.cursor import Notation
from symbolic.notation.latex_in.grammar import Parser
from symbolic.notation.latex_in.latex_tokens import Token
from symbolic.notation.latex_in.relations import relate
from symbolic.tree.nodes import Condition, Expr

MAX_READINGS = 48
_CUT_BEFORE = re.compile(r"(?:[\d+×/^]|\\times|\\cdot|[+=-] ?\$) ?(?:\$|\\\()$")
_CUT_AFTER = re.compile(r"(?:\$|\\\)) ?(?:[\d+×/]|\$ ?(?:[-+]|\\times|\\cdot))")
_MARKUP = re.compile(r"\]\([^()\s]*\)|(?<!\\)[\[\]*]|\\(?:emph|textbf|textit|term)\{")


def _evened(text: str) -> str:
    return re.sub(r"[\s~]+", " ", _MARKUP.sub("", text))


@dataclass
class Member:
    """One side in a chain."""

    side: Side
    passage: Passage
    notation: Notation
    is_set: bool = False
    doubts: dict[str, int] = field(default_factory=dict)
    _read: dict[tuple[tuple[str, int], ...], Expr | NotationError] = field(default_factory=dict)

    def read(self, answers: Mapping[str, int]) -> Expr | NotationError:
        key = tuple((doubt, answers[doubt]) for doubt in self.doubts if answers.get(doubt))
        if key not in self._read:
            self._read[key] = self._parsed(dict(key))
        return self._read[key]

    def _parsed(self, answers: Mapping[str, int]) -> Expr | NotationError:
        tokens = self.side.tokens
        parser = Parser(self.passage.text, tokens, self.notation, answers)
        try:
            if not tokens:
                parser.fail("one side is missing")
            is_described = self.is_set and not parser.at("[", "(")
            expr = parser.whole(parser.described if is_described else None)
            if isinstance(expr, Condition):
                parser.fail("a side is itself a condition")
        except NotationError as error:
            return error.with_traceback(None)
        finally:
            self.doubts |= {**parser.doubts, **self.doubts}
        return expr

    def again(self, side: Side, passage: Passage) -> Member:
        """The same side of the same formula, elsewhere. Neither is read twice."""
        return Member(side, passage, self.notation, self.is_set, self.doubts, self._read)

    @property
    def expr(self) -> Expr | None:
        """The usual reading, if there is one."""
        usual = self._read[()] if () in self._read else self.read({})
        return None if isinstance(usual, NotationError) else usual

    @property
    def source(self) -> str:
        tokens = self.side.tokens
        return self.passage.text[tokens[0].start : tokens[-1].end] if tokens else ""

    @property
    def letters(self) -> frozenset[str]:
        return frozenset(token.text for token in self.side.tokens if token.kind == "letter")

    @property
    def trouble(self) -> str:
        usual = self.read({})
        return usual.cause if isinstance(usual, NotationError) else ""


@dataclass
class Link:
    """The relation between `members[position]` and the member after it."""

    chain: Chain
    members: list[Member]
    marks: list[Token]
    position: int

    @property
    def left(self) -> Member:
        return self.members[self.position]

    @property
    def right(self) -> Member:
        return self.members[self.position + 1]

    @property
    def mark(self) -> str:
        return self.marks[self.position].text

    @property
    def passage(self) -> Passage:
        return self.right.passage

    @property
    def is_comparison(self) -> bool:
        return self.mark in words.COMPARISONS

    @property
    def is_cut_off(self) -> bool:
        """Whether a side may go on outside the formula, as in 2 x $3 + 4 = 10$."""
        first, last = self.left.passage, self.passage
        starts = self.left.side is first.chains[0].sides[0] and not first.is_display
        ends = self.right.side is last.chains[-1].sides[-1] and not last.is_display
        return bool(
            (starts and _CUT_BEFORE.search(_evened(first.before[-40:])))
            or (ends and _CUT_AFTER.match(_evened(last.after[:40])))
        )

    @cached_property
    def statement(self) -> Expr | None:
        left, right = self.left.expr, self.right.expr
        return None if left is None or right is None else self._related(left, right)

    @cached_property
    def readings(self) -> list[Expr]:
        """The usual one first. Past `MAX_READINGS`, some are left out."""
        return list(dict.fromkeys(self._readings()))

    @property
    def is_fully_read(self) -> bool:
        return len(list(islice(self._choices(), MAX_READINGS + 1))) <= MAX_READINGS

    def _choices(self) -> Iterator[dict[str, int]]:
        for member in (self.left, self.right):
            member.read({})  # That is how its doubts come to light.
        doubts = {**self.left.doubts, **self.right.doubts}
        for ways in product(*map(range, doubts.values())):
            yield dict(zip(doubts, ways, strict=True))

    def _readings(self) -> Iterator[Expr]:
        for answers in sorted(islice(self._choices(), MAX_READINGS), key=lambda a: sum(a.values())):
            left, right = self.left.read(answers), self.right.read(answers)
            if isinstance(left, Expr) and isinstance(right, Expr):
                yield self._related(left, right)

    def _related(self, left: Expr, right: Expr) -> Expr:
        link = relate(self.mark, left, right)
        has_braces = "\\{" in self.left.source + self.right.source
        return with_transforms_as_integrals(link) if has_braces else link
