"""How a document writes its names: which are functions, variables, sequences or words."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile
from typing import NamedTuple

from derivations.writeups.reading.chains import Chain
from symbolic.functions.names import GREEK
from symbolic.notation.latex_in import words
from symbolic.notation.latex_in.call_odds import USUAL_FUNCTIONS, after_name, holds_one_name, key_of
from symbolic.notation.latex_in.cursor import FAR, Notation, Use
from symbolic.notation.latex_in.latex_tokens import Token, partners
from symbolic.notation.latex_in.letters import letter_run
from symbolic.notation.latex_in.reader import standing_alone

_OF_FUNCTIONS = frozenset(["\\nabla", "\\partial", "\\circ", "*", "\\int"])
"""Beside one of these, a name with no bracket may well be a function's."""
_BETWEEN_FORMULAS = 10
_USUAL_POWERS = frozenset([*"abdkmnpqrstxNTH", "alpha", "beta", "gamma", "nu"])
_USUAL_BASES = frozenset([*"abehnpqrtxyzA", "alpha", "beta", "gamma", "lambda", "xi", "zeta"])
_COUNTERS = frozenset("ijknmt")
_TRANSPOSED = re.compile(r"\^ ?\{? ?(?:\\\w+ ?\{?)?T ?\}* ?(?:\\math(?:bf|cal)|\\bold|[A-Za-z(])")
_TRANSPOSING_PRIME = re.compile(r"([A-Z])\}?' ?(?:\\\w+\{)?\1")  # As in X'X.
_EXPONENTIAL = re.compile(r"(?<![a-zA-Z\\]{2})e\}? ?\^(?!\{?(?:2|T|\\top)\b)|\\l[no]")
_VARIABLE_E = re.compile(
    r"\bE\s*=\s*e\b(?!\s*\^)|\\sum_\{?e\b|\be\s*\\in\b|(?:\\partial|\\rho|\\dot|\\\||\\lVert)[\s{(]*e\b(?!\s*[_^])"
)
_UPDATE = re.compile(
    r"""(?P<name>[A-Za-z]+)(?P<below>(?:_[\w,]+)?)\^(?P<n>[kmnt])(?P<next>\+1)?(?:_[\w,]+)?
      =(?:.*[-+(])?(?P=name)(?P=below)\^(?P=n)(?(next)|-1)(?:_[\w,]+)?[-+](?![12])
    |\\frac(?P<other>[A-Za-z]+)(?P<at>_[\w,]+)\^[nk]\+1-(?P=other)(?P=at)\^[nk]""",
    re.VERBOSE,
)
_LETTER = r"(?:\\[A-Za-z]+|[A-Za-z])"
_TABLE = re.compile(rf"({_LETTER})_\{{(?:[01][i-n]|[i-n][i-n1]|11)\}}")
_GRID = re.compile(rf"({_LETTER})(?:\^\{{?[a-z](?:\+1)?\}}?_\{{?[ij]|_\{{?[ij]\}}?\^\{{n\+1)")
_PRIMED_ARGUMENT = re.compile(
    rf"(?:[\w}}]\(|[,|]|\\mid)\s*({_LETTER})(?:_\w)?'(?:_\w)?\s*(?:[),|]|\\mid)"
)
_STEPPED = re.compile(rf"({_LETTER})[}}]*(?:_\w)?\^\{{[nt][-+]1(?:/2)?\}}")
_SLOPE = re.compile(rf"({_LETTER})(?:_\w)?'['(]")
_SIGNATURE = re.compile(
    rf"({_LETTER})(?:\\left)?\(({_LETTER}(?:, ?{_LETTER}){{1,4}})(?:\\right)?\)"
)


def learn_notation(maths: str, prose: str, chains: Sequence[Chain]) -> Notation:
    """`maths` is the text of all the formulas, and `prose` has ¤ in place of each."""
    notation = Notation()
    distinct = {tuple(side.tokens): side.tokens for chain in chains for side in chain.sides}
    sides = list(distinct.values())
    counters = _COUNTERS | {a.text for tokens in sides for a in _summed_over(tokens)}
    for tokens in sides:
        notation.words.update(_words(tokens))
        if len(tokens) > 1:
            notation.variables.update(standing_alone(tokens))
            notation.functions.update(_functions(tokens))
            notation.sequences.update(_sequences(tokens, counters))
    notation.tables = {name.lstrip("\\") for name in _TABLE.findall(maths)}
    notation.grids = {name.lstrip("\\") for name in _GRID.findall(maths)}
    if notation.iterates or notation.grids:  # Then its other superscripts n + 1 count too.
        notation.iterates |= {name.lstrip("\\") for name in _STEPPED.findall(maths)} - _USUAL_BASES
    others, slopes = (set(sign.findall(maths)) for sign in (_PRIMED_ARGUMENT, _SLOPE))
    notation.primed = {name.lstrip("\\") for name in others - slopes} - USUAL_FUNCTIONS
    uses = Counter(token.text for tokens in sides for token in tokens if token.kind == "letter")
    raised = Counter(letter for tokens in sides for letter in _raised(tokens))
    notation.tags = {x for x in raised.keys() - _USUAL_POWERS if raised[x] == uses[x] > 2}
    notation.iterates = set(filter(None, map(_iterate, chains)))
    for name, letters in set(_SIGNATURE.findall(maths)):
        written = notation.parameters.setdefault(name.lstrip("\\"), set())
        written.add(tuple(re.findall(r"[A-Za-z]+", letters)))
    notation.special |= {"e too"} if _VARIABLE_E.search(maths) else set()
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


def _raised(tokens: list[Token]) -> Iterator[str]:
    """The letters that are all of a name's superscript."""
    for position, token in enumerate(tokens):
        if token.text == "^" and position and tokens[position - 1].kind != "number":
            above = tokens[position + 1 : position + 4]
            is_braced = [t.text for t in above[::2]] == ["{", "}"]
            yield from (t.text for t in above[is_braced:][:1] if t.kind == "letter")


def _iterate(chain: Chain) -> str:
    """The u of u^{n+1} = u^n + h, or of a difference u^{n+1} - u^n over a step."""
    if not chain.relations or not any(token.text == "^" for token in chain.sides[0].tokens[:16]):
        return ""
    spelled = [
        "".join(t.text for t in side.tokens[:60] if t.text not in words.DECORATIONS)
        for side in chain.sides[:2]
    ]
    found = _UPDATE.match("=".join(spelled).replace("{", "").replace("}", ""))
    return found["name"] or found["other"] if found else ""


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
        counts = letters <= counters or {"+", "-"} & {token.text for token in below}
        if letters and counts:
            yield from _stems(tokens[max(position - 12, 0) : position])


def _stems(tokens: list[Token]) -> Iterator[str]:
    """Those of the name that ends here: x, x_bf and x_bf_bar for a bar over a bold x."""
    marks = [token for token in reversed(tokens) if token.text not in ("{", "}")]
    marks = marks[2:] if marks[1:2] and marks[1].text == "^" else marks
    if not marks or marks[0].kind not in ("letter", "word"):
        return
    stem = marks[0].text
    yield stem
    for token in takewhile(lambda token: token.text in words.DECORATIONS, marks[1:]):
        yield (stem := f"{stem}_{words.DECORATIONS[token.text]}")
    run = list(takewhile(lambda token: token.kind == "letter", marks))
    if len(run) > 2 and not any(token.gap for token in run[:-1]):
        yield "".join(token.text for token in reversed(run))


class _Sighting(NamedTuple):
    """`bracket` is the one after the name, if any. It `is_plain` if that can only be a call."""

    at: int
    key: str
    bracket: str = ""
    is_plain: bool = False
    arguments: frozenset[str] = frozenset()


def uses_near(formulas: Sequence[Sequence[Chain]]) -> Iterator[dict[str, Use]]:
    """For each formula, how the names in it that may be called or multiplied are used nearby."""
    seen, unclear = defaultdict[str, list[_Sighting]](list), list[list[_Sighting]]()
    offset = 0
    for chains in formulas:
        unclear.append([])
        for chain in chains:
            for side in chain.sides:
                for found in _sightings(side.tokens, offset, is_related=bool(chain.relations)):
                    if found.bracket and not found.is_plain:
                        unclear[-1].append(found)
                    else:
                        seen[found.key + found.bracket].append(found)
                        seen["["] += [found] * (found.bracket == "[")
                offset += len(side.tokens)
        offset += _BETWEEN_FORMULAS

    def nearest(key: str, at: int) -> tuple[int, frozenset[str]]:
        after = bisect_left(seen[key], at, key=lambda found: found.at)
        around = seen[key][max(after - 1, 0) : after + 1]
        distance = min((abs(found.at - at) for found in around), default=FAR)
        return min(distance, FAR - bool(around)), frozenset().union(*(x.arguments for x in around))

    for sightings in unclear:
        uses = dict[str, Use]()
        for at, key, bracket, _, _ in reversed(sightings):
            for name in (key + bracket, "["):
                called, arguments = nearest(name, at)
                uses[name] = Use(called, nearest(key, at)[0], arguments)
        yield uses


def _sightings(tokens: list[Token], offset: int, *, is_related: bool) -> Iterator[_Sighting]:
    """Each name that is called, may be, or stands for a number. One in a script does not count."""
    if len(tokens) < 2:
        if is_related and tokens and tokens[0].kind == "letter":
            yield _Sighting(offset, tokens[0].text)
        return
    pairs, start, before = partners(tokens), 0, ""
    while start < len(tokens):
        token, end = tokens[start], start + 1
        if (
            token.kind in ("letter", "word")
            or token.text in words.DECORATIONS
            or _is_braced_name(tokens, pairs, start)
        ):
            end = after_name(tokens, pairs, start)
            key = (
                token.text
                if end == start + 1 and token.kind == "letter"
                else key_of(tokens, pairs, start)
            )
            after = tokens[end].text if end < len(tokens) else ""
            if after in ("(", "[") and end in pairs:
                inner = tokens[end + 1 : pairs[end]][:12]
                is_plain = holds_one_name(tokens, pairs, end) or tokens[end - 1].text == "'"
                is_plain |= [t.text for t in inner[1:2]] in ([","], ["\\mid"])
                letters = frozenset(t.text for t in inner if t.kind == "letter")
                yield _Sighting(offset + start, key, after, is_plain, letters)
            elif before not in _OF_FUNCTIONS and after not in _OF_FUNCTIONS:
                yield _Sighting(offset + start, key)
            if token.text == "e":  # Its exponent is a formula like any other.
                end = start + 1
        start, before = end, token.text


def _is_braced_name(tokens: list[Token], pairs: dict[int, int], start: int) -> bool:
    """As {\\bf x} is."""
    is_short = tokens[start].text == "{" and pairs.get(start) == start + 3
    return is_short and tokens[start + 1].text in words.DECORATIONS
