"""How a document writes its names: which are functions, variables, sequences or words."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from derivations.writeups.reading.chains import Chain
from symbolic.functions.names import GREEK
from symbolic.notation.latex_in import words
from symbolic.notation.latex_in.cursor import Notation
from symbolic.notation.latex_in.latex_tokens import Token
from symbolic.notation.latex_in.letters import letter_run
from symbolic.notation.latex_in.reader import standing_alone

_COUNTERS = frozenset("ijknmt")
_TRANSPOSED = re.compile(r"\^ ?\{? ?(?:\\\w+ ?\{?)?T ?\}* ?(?:\\math(?:bf|cal)|\\bold|[A-Za-z(])")
_TRANSPOSING_PRIME = re.compile(r"([A-Z])\}?' ?(?:\\\w+\{)?\1")  # As in X'X.
_EXPONENTIAL = re.compile(r"(?<![a-zA-Z\\]{2})e\}? ?\^(?!\{?(?:2|T|\\top)\b)|\\l[no]")


def learn_notation(maths: str, prose: str, chains: Sequence[Chain]) -> Notation:
    """`maths` is the text of all the formulas, and `prose` has ¤ in place of each."""
    notation = Notation()
    sides = [side.tokens for chain in chains for side in chain.sides]
    counters = _COUNTERS | {a.text for tokens in sides for a in _summed_over(tokens)}
    for tokens in sides:
        if len(tokens) > 1:
            notation.variables.update(standing_alone(tokens))
        notation.words.update(_words(tokens))
        notation.functions.update(_functions(tokens))
        notation.sequences.update(_sequences(tokens, counters))
    for tokens in sides:  # A name that is only mentioned may well be a function's.
        run = letter_run(tokens, 0, len(tokens))
        name = run if len(tokens) > 1 else "".join(token.text for token in tokens)
        if len(tokens) in (1, len(name)) and name not in notation.functions:
            notation.variables.add(name)
    for chain in chains:
        head = chain.sides[0].tokens
        if chain.relations and len(head) == 1 and head[0].text in ("e", "pi"):
            value = "".join(token.text for token in chain.sides[1].tokens)
            if re.fullmatch(r"(?!3\.1|2\.7)[-0-9.]+|(?:(?!\\sum|\\int)\D)*", value):
                notation.special.discard(head[0].text)
    if re.search(r"\\pi_|\\hat\s*\{?\\pi", maths) and not re.search(r"2\s*\\pi|\\sin|\\cos", maths):
        notation.special.discard("pi")
    notation.special |= {"'"} if _TRANSPOSING_PRIME.search(maths) else set()
    if _TRANSPOSED.search(maths) or re.search(r"matri\w+ ¤|¤ +matri", prose):
        notation.special.add("T")
        letters = notation.variables
        notation.words -= {w for w in notation.words if w.isupper() and set(w) <= letters}
    if notation.special & {"T", "'"} and not _EXPONENTIAL.search(maths):
        notation.special.discard("e")
    for name, noun in {"psi": "digamma", "B": "beta function", "E": "expect(?:at|ed v)"}.items():
        notation.special |= {name} if re.search(noun, prose, re.IGNORECASE) else set()
    notation.functions -= {*notation.special, "Gamma", "zeta", "E", "P", "O"}
    return notation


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
    is_name = run.isupper() and (is_whole or rest[0] == "(")
    if len(run) > 1 and (is_name or (not rest and len(run) > 3)) and run not in GREEK.values():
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


def _sequences(tokens: list[Token], counters: frozenset[str]) -> Iterator[str]:
    """The names that have a counter among their subscripts."""
    for position, token in enumerate(tokens[1:-1], 1):
        if token.text != "_":
            continue
        below = tokens[position + 1 : position + 12]
        inside = next(list(part) for _, part in groupby(below, lambda token: token.text == "}"))
        below = inside if below[0].text == "{" else below[:1]
        letters = {token.text for token in below if token.kind in ("letter", "word")}
        named = [t for t in tokens[max(position - 4, 0) : position] if t.text not in ("{", "}")]
        counts = letters <= counters or {"+", "-"} & {token.text for token in below}
        if letters and counts and named and named[-1].kind in ("letter", "word"):
            decoration = words.DECORATIONS.get(named[-2].text) if len(named) > 1 else None
            yield f"{named[-1].text}_{decoration}" if decoration else named[-1].text
