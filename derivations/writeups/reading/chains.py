"""Splitting a formula into chains such as a = b <= c, however its rows and columns are laid out."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise

from derivations.writeups.reading.units import is_converted, without_units
from symbolic.notation.latex_in import words
from symbolic.notation.latex_in.latex_tokens import Token, partners
from symbolic.notation.latex_in.reader import CONTINUING, without_layout

_CONNECTIVES = words.CONNECTIVES
_SEPARATORS = words.PUNCTUATION | _CONNECTIVES
_JOINING_WORDS = re.compile(
    r"[\s,.;]*(?:(?:i\.e|s\.t|e\.g)\.|(?:if|for|where|when|whenever|with|and|or|so|since|as|"
    r"then|thus|hence|but|by|because|such that|subject to|given|otherwise|let|at|on|implies|gives)"
    r"\b)|.*:\s*$",
    re.IGNORECASE,
)
_TRANSLATED = {
    word: english
    for english, others in {
        "and": "et und",
        "if": "si wenn falls",
        "for": "pour para für",
        "with": "avec mit con",
        "where": "où wobei donde",
        "on": "sur dans auf",
    }.items()
    for word in others.split()
}
_MODULUS = frozenset(["\\pmod", "\\mod", "\\pod", "mod"])
_BREAKS = frozenset(["\\\\", "\\quad"])
_LAYOUT = _BREAKS | {"&", "\\begin", "\\end", "\\vdots", "\\dots"}
_PARTING = _SEPARATORS | words.RELATIONS | _MODULUS | _LAYOUT
"""A formula with none of these, and no words, is a single side."""
_IN_A_LABEL = frozenset(["_", "{", "}", "\\triangle", "\\angle"])
_ALSO_OPERATIONS = frozenset(["\\parallel", "\\ll", "\\gg"])
_CLOSING_SIGNS = frozenset(["\\checkmark", "\\blacksquare"])
_REMAINDER = re.compile(r"\W*(?:with (?:a )?)?(?:remainder|rem\b|R\s*$)")


@dataclass
class Side:
    tokens: list[Token] = field(default_factory=list)
    has_words: bool = False
    """Whether words after it, such as a unit, were set aside."""
    units: Mapping[str, int] = field(default_factory=dict)
    """The power of each of those words."""
    is_cut_short: bool = False
    """Whether dots after its last digit were set aside, as in 2.718..."""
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
    kinds, texts = {token.kind for token in tokens}, {token.text for token in tokens}
    if tokens and texts.isdisjoint(_PARTING) and kinds.isdisjoint(("text", "word")):
        return [Chain(sides=[Side(tokens, is_doubtful=_may_end_in_a_label(tokens))])]
    splitter = _Splitter()
    for row in _rows(without_layout(tokens)):
        splitter.read_row(_with_condition_opened(row))
    chains = [chain for chain in splitter.chains if chain.relations or chain.last]
    is_modular = any(text.strip("( ") in _MODULUS for text in texts)
    has_words = "text" in kinds or "word" in kinds or "\\dots" in texts
    for chain in chains:
        chain.is_modular = is_modular
        head = [token.text for token in chain.sides[0].tokens]
        for side in chain.sides[1:-1]:  # As in "y = a y = b", two statements with no break.
            tail = side.tokens[-len(head) :] if 0 < len(head) < len(side.tokens) else []
            side.is_doubtful |= [token.text for token in tail] == head and bool(
                tail and tail[0].gap
            )
        for side in chain.sides:
            if has_words and any(
                t.kind == "text" or t.gap == 2 or t.text == "\\dots" for t in side.tokens
            ):
                _set_words_aside(side, is_first=side is chain.sides[0])
            if len(side.tokens) > 1 and side.tokens[-1].text in _CLOSING_SIGNS:
                side.tokens.pop()
            side.is_doubtful |= _may_end_in_a_label(side.tokens)
        for mark, (left, right) in zip(chain.relations, pairwise(chain.sides), strict=True):
            is_apart = (
                len(left.tokens) > 1 and left.tokens[-1].gap == 2 and left is not chain.sides[0]
            )
            left.is_doubtful |= (
                is_apart and mark.text in ("<", "<=", ">", ">=", "!=") and len(right.tokens) == 1
            )  # As in y = 2x  x > 0.
            right.is_doubtful |= is_converted(left.units, right.units) or "?" in mark.note
        _doubt_operands(chain)
    for chain, following in pairwise([*chains, Chain()] if has_words or "R" in texts else []):
        rest = [*chain.last[1:3], *following.sides[0].tokens[:1], *chain.relations[:1]]
        is_quotient = bool(chain.last) and chain.last[0].kind == "number"
        chain.sides[-1].is_doubtful |= is_quotient and any(
            _REMAINDER.match(a.text) and (a.kind != "letter" or b.kind == "number")
            for a, b in pairwise(rest)
        )
    return chains


def _doubt_operands(chain: Chain) -> None:
    r"""Beside an equals sign, a relation may be an operation: 6 \parallel 3 = 2, 1 << 3 = 8."""
    signs = [mark.text for mark in chain.relations]
    for k, sign in enumerate(signs if "=" in signs else ()):
        is_doubled = sign in ("<", ">") and signs[k + 1 : k + 2] == [sign]
        if sign in _ALSO_OPERATIONS or (is_doubled and not chain.sides[k + 1].tokens):
            for side in chain.sides[k : k + 2 + is_doubled]:
                side.is_doubtful = True


def _may_end_in_a_label(tokens: list[Token]) -> bool:
    """An equation's number, set apart as in 5  (4), or an uncertainty, as in 1.234(5)."""
    if len(tokens) > 4 and tokens[-2].text == "%" and tokens[-4].text == "(":
        return tokens[-4].gap == 2  # The same again, as in 0.5  (50%).
    if len(tokens) < 4 or tokens[-3].text != "(" or tokens[-1].text != ")":
        return False
    if not re.fullmatch("[0-9]{1,2}", tokens[-2].text):
        return False
    return tokens[-3].gap == 2 or bool(re.search(r"\.[0-9]{3}", tokens[-4].text))


def _is_done_to_both_sides(row: list[list[Token]]) -> bool:
    """As the row -5 && -5 below an equation."""
    if not any(item[0].note == "&" for item in row):
        return False
    cells = "".join("&" if item[0].note == "&" else item[0].text for item in row).split("&")
    has_relation = any(_is_relation(item[0]) for item in row)
    return not has_relation and len(cells) == 3 and not cells[1] and cells[0] == cells[2]


def _rows(tokens: list[Token]) -> Iterator[list[list[Token]]]:
    """Rows of items. An item is a token, or a bracket with all that it holds."""
    pairs, row, position = partners(tokens), list[list[Token]](), 0
    while position < len(tokens):
        end = pairs.get(position, position) + 1
        first = tokens[position]
        if first.text in ("^", "_") and end < len(tokens) and end not in pairs:
            end += first.kind == "mark"  # The script of V^\perp is no relation.
        item, position = tokens[position:end], end
        if first.text == "\\\\" and first.kind == "mark":
            yield row
            row = []
        elif len(item) > 1 and not _BREAKS.isdisjoint([token.text for token in item]):
            row.append(list(_without_breaks(item)))
        else:
            row.append(item)
    yield row


def _with_condition_opened(row: list[list[Token]]) -> list[list[Token]]:
    """One that is set apart at the end of the row, as (t > 0) is, comes after a comma instead."""
    last = len(row) - 1 - (len(row) > 1 and row[-1][0].is_mark(".", ","))
    if last < 2 or row[last][0].text != "(":
        return row
    (opener, *inner), is_apart = row[last], row[last - 1][0].text == "\\quad"
    if (is_apart or opener.gap == 2) and len(inner) > 2 and _is_relation(inner[0]):
        return [*row[: last - is_apart], *next(_rows(inner[:-1]))]  # As (= c) goes on with a = b.
    if not is_apart:
        return row
    items = next(_rows(inner[:-1]))
    if inner[-1:] and inner[-1].text == ")" and any(_is_relation(item[0]) for item in items):
        return [*row[:last], [opener._replace(text=",")], *items]
    return row


def _without_breaks(item: list[Token]) -> Iterator[Token]:
    """Those of an environment or a stack of limits stay."""
    depth, stack_end, pairs = 0, 0, partners(item)
    for position, token in enumerate(item):
        depth += token.is_mark("\\begin") - token.is_mark("\\end")
        if token.is_mark("\\substack"):
            stack_end = pairs.get(position + 1, 0)
        if depth or position < stack_end or not token.is_mark("\\\\", "\\quad"):
            yield token


def _is_open(tokens: list[Token]) -> bool:
    """Whether they end in a sign that needs more. That of P^- does not."""
    return tokens[-1].mark in CONTINUING and not any(t.is_mark("^", "_") for t in tokens[-2:-1])


def _is_relation(token: Token) -> bool:
    return token.kind == "mark" and token.text in words.RELATIONS


def _starts_a_name(token: Token) -> bool:
    return token.kind == "letter" or token.is_mark("\\partial", *words.DECORATIONS)


def _in_english(token: Token) -> str:
    return (
        _TRANSLATED.get(token.text.strip(" ,"), token.text) if token.kind == "text" else token.text
    )


class _Splitter:
    def __init__(self) -> None:
        self.chains = [Chain()]
        self.current = self.main = self.chains[0]
        self.aligned: Chain | None = None
        self.relation_follows = self.domain_follows = False
        self.columns: dict[int, Chain] = {}  # The chain that last had a relation in each column.

    def start(self, lead: str = "", *, is_aside: bool = False) -> None:
        if not self.current.relations and not self.current.last:
            lead = f"{self.current.lead} {lead}".strip()
            is_aside = is_aside or self.current.is_aside
        self.current = Chain(lead, is_aside=is_aside)
        self.chains.append(self.current)

    def read_row(self, row: list[list[Token]]) -> None:
        shown = [item[0] for item in row if item[0].text != "\\quad"]
        if all(token.is_mark("\\vdots") for token in shown) or _is_done_to_both_sides(row):
            return
        if self.is_repeated(shown[0]):
            row = row[next(n for n, item in enumerate(row) if item[0] is shown[0]) + 1 :]
            self.current = self.main
        else:
            self.open_row(shown)
        self.aligned = None
        column, gaps, is_first = 0, list[Token](), True
        relations = [number for number, item in enumerate(row) if item[0].text in words.RELATIONS]
        for number, item in enumerate(row):
            token = item[0]
            if not gaps and token.text not in _PARTING and token.kind not in ("text", "word"):
                self.current.sides[-1].tokens += item
                is_first = False
                continue
            self.relation_follows = bool(relations) and number < relations[-1]
            self.domain_follows = any(_starts_a_name(x[0]) for x in row[number + 1 : number + 2])
            if token.is_mark("\\quad"):
                column += token.note == "&"
                gaps.append(token)
                continue
            ampersands = sum(gap.note == "&" for gap in gaps)
            is_next_column = ampersands == 1 and self.aligned is self.current
            is_tight = (ampersands == len(gaps) and not is_next_column) or not self.relation_follows
            if _is_relation(token) and (
                (is_first and ampersands) or (ampersands > 1 and not is_first)
            ):
                self.resume(column, is_first)
            elif gaps and not is_first and not self.continues(token, ampersands * is_tight):
                self.start(is_aside=token.kind in ("text", "word") or token.text == "(")
            self.read_item(item, column if ampersands else None, ampersands)
            gaps, is_first = [], False

    def is_repeated(self, first: Token) -> bool:
        """Whether the row starts with the sign that the row before ends with."""
        ending = self.main.last or self.main.relations[-1:]
        return bool(ending) and _is_open(ending) and ending[-1].text == first.text

    def resume(self, column: int, is_first: bool) -> None:
        if column in self.columns and (not is_first or self.main.relations):
            self.current = self.columns[column]
        elif not is_first and not self.current.last:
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
        if not last or _is_open(last):
            return True
        return (
            token.kind == "mark"
            and token.text in CONTINUING
            and (token.text != "-" or ampersands > 0)
        )

    def read_item(self, item: list[Token], column: int | None, ampersands: int) -> None:
        token, chain = item[0], self.current
        if _is_relation(token):
            chain.relations.append(token)
            chain.sides.append(Side(is_doubtful=token.text == "=" and self.has_had_a_case(chain)))
            if not chain.is_aside or column is not None:
                self.main = chain
            if column is not None:
                # Two aligned relations in one row: a row break may be lost, unless && parts them.
                chain.sides[-2].is_doubtful |= self.aligned is chain and ampersands == 1
                if self.aligned is chain:  # This column goes on from the left, not from above.
                    self.columns.pop(column, None)
                else:
                    self.columns[column] = chain
                self.aligned = chain
        elif token.kind == "mark" and token.text in _SEPARATORS and not self.is_in_side(token):
            self.start(token.text, is_aside=token.text not in _CONNECTIVES)
            if token.text == ":":  # A ratio may look like this too.
                chain.sides[-1].is_doubtful = self.current.sides[0].is_doubtful = True
        elif token.kind in ("text", "word") and _JOINING_WORDS.match(said := _in_english(token)):
            self.start(said.strip(), is_aside=bool(chain.last))
        elif token.kind == "text" and token.text.strip() == "in" and self.domain_follows:
            self.start("in", is_aside=True)
        else:
            chain.last.extend(item)

    def has_had_a_case(self, chain: Chain) -> bool:
        """Whether its last row ended with a condition, so that this one may be another case."""
        latest = self.chains[-1]
        return latest is not chain and (
            any(mark.text != "=" for mark in latest.relations)
            or latest.lead.endswith(("if", "for", "when"))
        )

    def is_in_side(self, token: Token) -> bool:
        """A wedge is "and" only between relations."""
        chain = self.current
        if token.text not in ("\\land", "\\lor"):
            return False
        is_product = any(earlier.text == token.text for earlier in chain.sides[0].tokens)
        return is_product or not (chain.relations and self.relation_follows)


def _set_words_aside(side: Side, *, is_first: bool) -> None:
    """Join the parts of a label such as "R_2 value", or else drop a closing unit or remark."""
    tokens = side.tokens
    if len(tokens) > 1 and tokens[-1].text == "\\dots" and "." in tokens[-2].text:
        side.is_cut_short = bool(tokens.pop())
    has_prose = any(token.kind == "text" and token.text != token.text.strip() for token in tokens)
    is_label = all(token.kind != "mark" or token.text in _IN_A_LABEL for token in tokens)
    if is_first and has_prose and tokens[0].kind != "number" and is_label:
        label = " ".join(token.text.lstrip("\\") for token in tokens)
        side.tokens = [Token("text", label.strip(), tokens[0].start, tokens[-1].end)]
        return
    side.tokens, side.units, is_unclear = without_units(tokens)
    side.has_words = bool(side.units)
    side.is_doubtful |= is_unclear
