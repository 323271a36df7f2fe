"""What a document shows, in its formulas and its prose, about the names that it uses."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise, takewhile

from derivations.writeups.reading import cues
from derivations.writeups.reading.chains import Chain
from derivations.writeups.reading.links import Member
from derivations.writeups.shapes import has, own_atom
from symbolic.functions.names import GREEK
from symbolic.notation.latex_in import words
from symbolic.notation.latex_in.cursor import Notation
from symbolic.notation.latex_in.letters import letter_run
from symbolic.notation.latex_in.lexer import Token
from symbolic.notation.latex_in.reader import standing_alone
from symbolic.tree import nodes as tree
from symbolic.tree.latex_nodes import Phrase, Primed
from symbolic.tree.traversal import children, walk

_COUNTERS = frozenset("ijknmt")
_MARKED = re.compile("_bf|_vec")
_TRANSPOSING_PRIME = re.compile(r"([A-Z])\}?' ?(?:\\\w+\{)?\1")  # As in X'X.
_TWO_VALUED = re.compile(
    r"\b([a-zA-Z]{1,8})(?:_\{?\w{1,3}\}?)? ?"
    r"(?:\\in ?\\\{ ?(?:[-+]?[01], ?[-+]?|\\pm ?)1 ?\\\}|= ?\\pm ?1\b)"
)
_EXPONENTIAL = re.compile(r"(?<![a-zA-Z\\]{2})e\}? ?\^(?!\{?(?:2|T|\\top)\b)|\\l[no]")


@dataclass
class Usage:
    notation: Notation = field(default_factory=Notation)
    topics: set[str] = field(default_factory=set)
    """What the document speaks of, among the subjects that change what a formula may mean."""
    kinds: dict[str, set[str]] = field(default_factory=dict)
    """For each name, what it is: matrix, vector, scalar, integer, random, dimension, two-valued."""
    dependent: set[str] = field(default_factory=set)
    """The symbols that are differentiated somewhere, and so are functions."""

    mentions: Counter[str] = field(default_factory=Counter)
    """In how many sides each letter stands."""

    def is_a(self, kind: str, name: str) -> bool:
        return kind in self.kinds.get(name, ())

    def is_vector(self, name: str) -> bool:
        """A vector by the prose, or by being a small letter in bold or under an arrow."""
        return self.is_a("vector", name) or (name[0].islower() and bool(_MARKED.search(name)))

    def declare(self, kind: str, *names: str) -> None:
        for name in names:
            self.kinds.setdefault(name, set()).add(kind)


def learn_usage(text: str, chains: Sequence[Chain]) -> Usage:
    lowered = text.lower()
    usage = Usage(topics={topic for topic, sign in cues.TOPICS.items() if sign.search(lowered)})
    notation = usage.notation
    sides = [side.tokens for chain in chains for side in chain.sides]
    counters = _COUNTERS | {a.text for tokens in sides for a in _summed_over(tokens)}
    for tokens in sides:
        if len(tokens) > 1:
            notation.variables.update(standing_alone(tokens))
        notation.words.update(_words(tokens))
        notation.functions.update(_functions(tokens))
        notation.sequences.update(_sequences(tokens, counters))
    for tokens in sides:  # A name that is only mentioned may well be a function's.
        name = (
            letter_run(tokens, 0, len(tokens))
            if len(tokens) > 1
            else "".join(t.text for t in tokens)
        )
        if len(tokens) in (1, len(name)) and name not in notation.functions:
            notation.variables.add(name)
    if "matrices" in usage.topics:
        notation.words -= {
            w for w in notation.words if w.isupper() and set(w) <= notation.variables
        }
    for chain in chains:
        head = chain.sides[0].tokens
        if chain.relations and len(head) == 1 and head[0].text in ("e", "pi"):
            value = "".join(token.text for token in chain.sides[1].tokens)
            if re.match(r"(?!3\.1|2\.7)[-0-9.]+$", value) or not re.search(
                r"\d|\\sum|\\int", value
            ):
                notation.special.discard(head[0].text)
    if re.search(r"\\pi_|\\hat\s*\{?\\pi", text) and not re.search(r"2\s*\\pi|\\sin|\\cos", text):
        notation.special.discard("pi")
    if "matrices" in usage.topics:
        notation.special |= {"T", "'"} if _TRANSPOSING_PRIME.search(text) else {"T"}
        if not _EXPONENTIAL.search(text):
            notation.special.discard("e")
    for name, sign in {"psi": "digamma", "B": "beta function"}.items():
        if sign in lowered:
            notation.special.add(name)
    usage.declare("two-valued", *_TWO_VALUED.findall(text))
    usage.mentions.update(name for tokens in sides for name in {token.text for token in tokens})
    notation.special |= {"E"} if "expectation" in usage.topics else set()
    notation.functions -= {*notation.special, "Gamma", "zeta", "E", "P", "O"}
    return usage


def _summed_over(tokens: list[Token]) -> Iterator[Token]:
    for position, token in enumerate(tokens[:-3]):
        if token.text in ("\\sum", "\\prod") and tokens[position + 1].text == "_":
            yield tokens[position + 2 + (tokens[position + 2].text == "{")]


def _words(tokens: list[Token]) -> Iterator[str]:
    """Upright names, and runs of letters that are a whole side, but for a subscript or argument."""
    upright = (token.text for token in tokens if token.kind == "word" and len(token.text) > 1)
    yield from (name for name in upright if name not in words.OPERATOR_WORDS)
    run = letter_run(tokens, 0, len(tokens))
    rest = [token.text for token in tokens[len(run) :]]
    is_whole = not rest or (rest[0] == "_" and (len(rest) == 2 or rest[-1] in "})"))
    is_name = not rest or (run.isupper() and (is_whole or rest[0] == "("))
    if len(run) > 1 and is_name and run not in GREEK.values():
        yield run


def _functions(tokens: list[Token]) -> Iterator[str]:
    """Names before a bracket that starts with a lone letter, as in y(t) and M_x(s, t)."""
    for position, opener in enumerate(tokens[1:-2], 1):
        inner, closer = tokens[position + 1 : position + 3]
        if opener.text == "(" and inner.kind == "letter" and closer.text in (")", ","):
            before = [t.text for t in tokens[max(position - 5, 0) : position] if t.text not in "{}"]
            if before[-2:-1] == ["_"]:
                yield "".join(before[-3:])
            elif tokens[position - 1].kind == "letter" and before[-2:-1] != ["^"]:
                yield before[-1]


def _sequences(tokens: list[Token], counters: set[str] | frozenset[str]) -> Iterator[str]:
    """The names that have a counter among their subscripts."""
    for position, token in enumerate(tokens[1:-1], 1):
        if token.text != "_":
            continue
        below = tokens[position + 1 : position + 12]
        below = (
            below[:1]
            if below[0].text != "{"
            else next(list(part) for _, part in groupby(below, lambda token: token.text == "}"))
        )
        letters = [token.text for token in below if token.kind in ("letter", "word")]
        if letters and (set(letters) <= counters or {"+", "-"} & {token.text for token in below}):
            yield from _stem_before(tokens, position)


def _stem_before(tokens: list[Token], position: int) -> Iterator[str]:
    before = tokens[max(position - 4, 0) : position]
    named = [token for token in before if token.text not in ("{", "}")]
    if named and named[-1].kind in ("letter", "word"):
        decoration = words.DECORATIONS.get(named[-2].text) if len(named) > 1 else None
        yield f"{named[-1].text}_{decoration}" if decoration else named[-1].text


def learn_kinds(usage: Usage, rows: Sequence[tuple[Sequence[Member], Sequence[Token]]]) -> None:
    """Which names are matrices, integers and so on, and which are functions by being derived."""
    primed_factors = 0
    for number, (members, marks) in enumerate(rows):
        passage, exprs = members[0].passage, [m.expr for m in members if m.expr is not None]
        named = [own_atom(expr) for expr in exprs[: 1 if marks and marks[0].text == "=" else None]]
        if not passage.is_display:
            for kind in cues.kinds_named(passage.before, passage.after):
                usage.declare(kind, *filter(None, named))
        if marks and marks[0].text == "\\sim":
            usage.declare("random", *named[:1])
        if marks and marks[-1].text == "\\in" and isinstance(members[-1].expr, Phrase):
            # In "x, y \in R^n" the names before the last are chains of their own.
            listed = takewhile(
                lambda row, at=passage: not row[1] and row[0][0].passage is at,  # type: ignore[misc]
                reversed(rows[max(number - 8, 0) : number]),
            )
            others = [own_atom(row[0][0].expr) for row in listed if row[0][0].expr is not None]
            _learn_membership(usage, [*named[:1], *others], members[-1].expr)
        for expr in exprs:
            for node in walk(expr) if has(expr, Primed, tree.Derivative) else ():
                if isinstance(node, Primed | tree.Derivative):
                    usage.dependent.add(own_atom(children(node)[0]))
                if isinstance(node, tree.Mul):
                    primed_factors += any(
                        isinstance(a, Primed) and own_atom(b)[:1].isupper()
                        for a, b in pairwise(node.factors)
                    )
    if primed_factors and "matrices" in usage.topics and not any("(" in a for a in usage.dependent):
        usage.topics.add("primes transpose")


def _learn_membership(usage: Usage, names: list[str], space: Phrase) -> None:
    found = re.match(r"(?:mathbb|mathbf) ([RCZN])(?:\^(.*))?$", space.text)
    if found and found[2] and found[2] != "+":
        usage.declare("matrix" if "times" in found[2] else "vector", *names)
        usage.declare("dimension", *(own_atom(letter) for letter in space.mentions[1:]))
    elif found:
        usage.declare("integer" if found[1] in "ZN" else "scalar", *names)
