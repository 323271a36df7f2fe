"""Splitting a formula into chains such as a = b <= c, however its rows and columns are laid out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from symbolic.notation.latex_in import words
from symbolic.notation.latex_in.lexer import Token, partners
from symbolic.notation.latex_in.reader import CONTINUING, without_layout

_CONNECTIVES = frozenset(["\\implies", "\\iff", "\\to", "\\therefore", "\\land", "\\lor"])
_SEPARATORS = frozenset([",", ";", ".", ":", "\\forall", "\\exists", "\\because", *_CONNECTIVES])
_JOINING_WORDS = re.compile(
    r"[\s,.;]*(?:(?:i\.e|s\.t|e\.g)\.|(?:if|for|where|when|whenever|with|and|or|so|since|as|"
    r"then|thus|hence|but|by|because|such that|subject to|given|otherwise|let|at|on|implies|gives)"
    r"\b)|.*:\s*$",
    re.IGNORECASE,
)
_MODULUS = frozenset(["\\pmod", "\\mod", "\\pod", "mod"])


@dataclass
class Side:
    tokens: list[Token] = field(default_factory=list)
    has_words: bool = False
    """Whether words after it, such as a unit, were set aside."""
    is_doubtful: bool = False
    """Whether the layout leaves it unclear where this side starts or ends."""


@dataclass
class Chain:
    """There is a relation between each side and the next. A side may be empty."""

    lead: str = ""
    """The words or the sign that bring it in: "if", "\\implies"."""
    sides: list[Side] = field(default_factory=lambda: [Side()])
    relations: list[Token] = field(default_factory=list)
    is_aside: bool = False
    is_modular: bool = False

    @property
    def last(self) -> list[Token]:
        return self.sides[-1].tokens


def split_chains(tokens: list[Token]) -> list[Chain]:
    splitter = _Splitter()
    for row in _rows(without_layout(tokens)):
        splitter.read_row(row)
    chains = [chain for chain in splitter.chains if chain.relations or chain.last]
    is_modular = any(token.text.strip("( ") in _MODULUS for token in tokens)
    for chain in chains:
        chain.is_modular = is_modular
        head = [token.text for token in chain.sides[0].tokens]
        for side in chain.sides[1:-1]:  # As in "y = a y = b", two statements with no break.
            tail = side.tokens[-len(head) :] if 0 < len(head) < len(side.tokens) else []
            side.is_doubtful |= [token.text for token in tail] == head and bool(
                tail and tail[0].gap
            )
        for side in chain.sides:
            _set_words_aside(side, is_first=side is chain.sides[0])
    return chains


def _rows(tokens: list[Token]) -> Iterator[list[list[Token]]]:
    """Rows of items. An item is a token, or a bracket with all that it holds."""
    pairs, row, position = partners(tokens), list[list[Token]](), 0
    while position < len(tokens):
        end = pairs.get(position, position) + 1
        item = tokens[position:end]
        if item[0].text == "{" and len(item) == 3 and item[1].text in words.RELATIONS:
            item = item[1:2]
        position = end
        if _is_mark(item[0], "\\\\"):
            yield row
            row = []
        else:
            row.append(list(_without_breaks(item)) if len(item) > 1 else item)
    yield row


def _without_breaks(item: list[Token]) -> Iterator[Token]:
    depth = 0
    for token in item:
        depth += _is_mark(token, "\\begin") - _is_mark(token, "\\end")
        if depth or not _is_mark(token, "\\\\", "\\quad"):
            yield token


def _is_mark(token: Token, *marks: str) -> bool:
    return token.kind == "mark" and token.text in marks


def _is_relation(token: Token) -> bool:
    return token.kind == "mark" and token.text in words.RELATIONS


class _Splitter:
    def __init__(self) -> None:
        self.chains = [Chain()]
        self.current = self.main = self.chains[0]
        self.aligned: Chain | None = None
        self.columns: dict[int, Chain] = {}  # The chain that last had a relation in each column.

    def start(self, lead: str = "", *, is_aside: bool = False) -> None:
        if not self.current.relations and not self.current.last:
            lead = f"{self.current.lead} {lead}".strip()
            is_aside = is_aside or self.current.is_aside
        self.current = Chain(lead, is_aside=is_aside)
        self.chains.append(self.current)

    def read_row(self, row: list[list[Token]]) -> None:
        shown = [item[0] for item in row if not _is_mark(item[0], "\\quad")]
        if not shown:
            return
        self.open_row(shown)
        self.aligned = None
        column, gaps, is_first = 0, list[Token](), True
        for item in row:
            token = item[0]
            if _is_mark(token, "\\quad"):
                column += token.note == "&"
                gaps.append(token)
                continue
            ampersands = sum(gap.note == "&" for gap in gaps)
            if _is_relation(token) and (
                (is_first and ampersands) or (ampersands > 1 and not is_first)
            ):
                self.resume(column, is_first)
            elif gaps and not is_first and not self.continues(token, ampersands):
                self.start(is_aside=token.kind in ("text", "word") or token.text == "(")
            self.read_item(item, column if ampersands else None)
            gaps, is_first = [], False

    def resume(self, column: int, is_first: bool) -> None:
        if column in self.columns and (not is_first or self.main.relations):
            self.current = self.columns[column]
        elif not is_first:
            self.start()

    def open_row(self, shown: list[Token]) -> None:
        first, has_relation = shown[0], any(map(_is_relation, shown))
        self.current = chain = self.main
        if self.continues(first, 1) and not (first.text == "-" and has_relation and chain.last):
            return
        if not has_relation and chain.relations and first.kind in ("letter", "number", "mark"):
            chain.sides[-1].is_doubtful = True  # A product that goes on, or a new formula.
            return
        is_unclear = first.text == "-"
        chain.sides[-1].is_doubtful |= is_unclear
        self.start()
        self.current.sides[0].is_doubtful = is_unclear
        if first.kind != "text" or has_relation:
            self.main = self.current

    def continues(self, token: Token, ampersands: int) -> bool:
        last = self.current.last
        if not last or (last[-1].kind == "mark" and last[-1].text in CONTINUING):
            return True
        return (
            token.kind == "mark"
            and token.text in CONTINUING
            and (token.text != "-" or ampersands > 0)
        )

    def read_item(self, item: list[Token], column: int | None) -> None:
        token, chain = item[0], self.current
        if _is_relation(token):
            chain.relations.append(token)
            chain.sides.append(Side(is_doubtful=self.has_had_a_case(chain)))
            if not chain.is_aside or column is not None:
                self.main = chain
            if column is not None:
                # Two aligned relations in one row: a row break may have been lost between them.
                chain.sides[-2].is_doubtful |= self.aligned is chain
                self.aligned = chain
                self.columns[column] = chain
        elif token.kind == "mark" and token.text in _SEPARATORS and not self.is_in_number(token):
            self.start(token.text, is_aside=token.text not in _CONNECTIVES)
            if token.text == ":" or token.text in _CONNECTIVES:
                # A ratio or a limit may look like this too.
                chain.sides[-1].is_doubtful |= token.text == ":"
                self.current.sides[0].is_doubtful = token.text == ":"
        elif token.kind in ("text", "word") and _JOINING_WORDS.match(token.text):
            self.start(token.text.strip(), is_aside=bool(chain.last))
        else:
            chain.last.extend(item)

    def has_had_a_case(self, chain: Chain) -> bool:
        """Whether its last row ended with a condition, so that this one may be another case."""
        latest = self.chains[-1]
        return latest is not chain and (
            any(mark.text != "=" for mark in latest.relations)
            or latest.lead.endswith(("if", "for", "when"))
        )

    def is_in_number(self, token: Token) -> bool:
        """As the point in 0.\\overline{3}, which the side's reader will decline."""
        last = self.current.last[-1:]
        return token.text == "." and bool(last) and last[0].text in ("0", "_", "^")


def _set_words_aside(side: Side, *, is_first: bool) -> None:
    """Join the parts of a label such as "R_2 value", or else drop a closing unit or remark."""
    tokens = side.tokens
    if tokens[-2:] and [token.text for token in tokens[-2:]] == ["0", "."]:
        tokens.pop()
    if len(tokens) > 1 and tokens[-1].text == "\\dots" and "." in tokens[-2].text:
        tokens.pop()  # As in 2.718...
    has_prose = any(token.kind == "text" and token.text != token.text.strip() for token in tokens)
    if is_first and has_prose and tokens[0].kind != "number":
        if all(token.kind != "mark" or token.text in "_{}" for token in tokens):
            label = " ".join(token.text for token in tokens)
            side.tokens = [Token("text", label.strip(), tokens[0].start, tokens[-1].end)]
        return
    while len(tokens) > 1 and tokens[-1].kind in ("text", "word"):
        last, before = tokens[-1], tokens[-2]
        spaced = last.text[0] in " (" or last.gap == 2
        if not spaced or (before.kind == "mark" and before.text not in ")]}%!"):
            break
        if last.kind == "word" and before.kind != "number":
            break
        side.has_words |= not tokens.pop().text.strip().startswith("(")
