"""How a document writes its names: which are functions, variables, sequences or words."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile

from derivations.writeups.reading.chains import Chain
from derivations.writeups.reading.script_habits import learn_scripts
from symbolic.functions.names import GREEK
from symbolic.notation.latex_in import words
from symbolic.notation.latex_in.cursor import Notation
from symbolic.notation.latex_in.latex_tokens import Token, partners
from symbolic.notation.latex_in.letters import letter_run
from symbolic.notation.latex_in.reader import standing_alone

_COUNTERS = frozenset("ijknmt")
_TRANSPOSED = re.compile(r"\^ ?\{? ?(?:\\\w+ ?\{?)?T ?\}* ?(?:\\math(?:bf|cal)|\\bold|[A-Za-z(])")
_TRANSPOSING_PRIME = re.compile(r"([A-Z])\}?' ?(?:\\\w+\{)?\1")  # As in X'X.
_EXPONENTIAL = re.compile(r"(?<![a-zA-Z\\]{2})e\}? ?\^(?!2|\{2\}|\{?(?:T|\\top)\b)|\\l[no]")
_VARIABLE_E = re.compile(
    r"E\s*=\s*e\b(?!\s*\^)|\\(?:sum_|partial|rho|dot|\||lVert)[\s{(]*e\b(?!\s*[_^])|\be\s*\\in\b"
)
_STEPPED = re.compile(r"_\{ ?\\?([xyz](?= ?[-+] ?\w)|[A-Za-z]+(?= ?[-+] ?[12] ?[,}]))")
_NUMBERED = re.compile(r"(?<![\w\\^])([A-Za-z][1-9])_\{?[i-nt]\b")
"""A name that ends in a digit, as in x1_i."""
_LONE_DELTA = re.compile(r"\\delta\b(?! *(?:[A-Za-z]|\\(?:math|bold|vec|rho|omega|theta|phi|psi)))")
_GEOMETRY = re.compile(r"\\(?:angle|triangle|parallel|overline|overrightarrow)\b|\^\{?\\circ")
_GEOMETRY_IN_WORDS = re.compile(r"triangle|segment|circle|angle|length|points? ¤")
_CALCULUS = re.compile(r"\\(?:partial|nabla|lim|int)(?![a-z])|\{d")
_CALCULUS_IN_WORDS = re.compile(r"deriva|differentia|slope|gradient|tangent")
_LETTER = r"(?:\\[A-Za-z]+|[A-Za-z])"
_ARGUMENTS = re.compile(rf"\(({_LETTER}(?:, ?{_LETTER}){{1,4}})(?:\\right)?\)")
_LAST_NAME = re.compile(rf"{_LETTER}\Z")


def learn_notation(maths: str, prose: str, chains: Sequence[Chain]) -> Notation:
    """`maths` is the text of all the formulas, and `prose` has ¤ in place of each."""
    notation = Notation()
    written = (side.tokens for chain in chains for side in chain.sides)
    sides = list(
        {"".join([t.text + t.kind + " " * t.gap for t in ts]): ts for ts in written}.values()
    )
    notation.counters = {a.text for tokens in sides for a in _summed_over(tokens)}
    counters = _COUNTERS | notation.counters
    notation.counters.update(name for name in _STEPPED.findall(maths) if _is_letter(name))
    notation.words.update(_NUMBERED.findall(maths))
    for tokens in sides:
        texts = {token.text for token in tokens}
        notation.words.update(_words(tokens))
        notation.variables.update(standing_alone(tokens) if len(tokens) > 1 else ())
        notation.functions.update(_functions(tokens) if "(" in texts else ())
        notation.sequences.update(_sequences(tokens, counters) if "_" in texts else ())
    learn_scripts(notation, maths, chains)
    notation.sequences |= notation.grids
    operands = notation.variables | {
        a[0].text for c in chains if c.relations and len(a := c.sides[0].tokens) == 1
    }
    if not _GEOMETRY.search(maths) and not _GEOMETRY_IN_WORDS.search(prose):
        notation.words -= {w for w in notation.words if len(w) == 2 and set(w) <= operands}
    matrices = {chain.sides[0].tokens[0].text for chain in chains if _gives_a_matrix(chain)}
    notation.words -= {word for word in notation.words if set(word) <= matrices}
    notation.variables |= matrices
    if "\\delta" in maths and not _LONE_DELTA.search(f"{maths} "):
        notation.special.add("variation")
    if not _CALCULUS.search(maths) and not _CALCULUS_IN_WORDS.search(prose):
        notation.special.add("no calculus")
    for found in _ARGUMENTS.finditer(maths):
        before = maths[max(found.start() - 20, 0) : found.start()].removesuffix("\\left")
        if function := _LAST_NAME.search(before):
            lists = notation.parameters.setdefault(function[0].lstrip("\\"), set())
            lists.add(tuple(re.findall("[A-Za-z]+", found[1])))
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


def _is_letter(name: str) -> bool:
    return len(name) == 1 or name in GREEK.values()


def _gives_a_matrix(chain: Chain) -> bool:
    """Whether it sets one letter equal to a table of entries."""
    if not chain.relations or len(chain.sides[0].tokens) != 1:
        return False
    return any(t.note.endswith(("matrix", "array")) for t in chain.sides[1].tokens)


def _summed_over(tokens: list[Token]) -> Iterator[Token]:
    for position, token in enumerate(tokens[:-3]):
        if token.text in ("\\sum", "\\prod") and tokens[position + 1].text == "_":
            first = tokens[position + 2 + (tokens[position + 2].text == "{")]
            if first.kind == "letter":
                yield first


def _words(tokens: list[Token]) -> Iterator[str]:
    """Upright names, and runs of letters that are a whole side, but for a subscript or argument."""
    upright = (token.text for token in tokens if token.kind == "word" and len(token.text) > 1)
    yield from (name for name in upright if name not in words.OPERATOR_WORDS)
    if [token.kind for token in tokens] == ["letter", "number"] and not tokens[1].gap:
        yield from re.findall("^[A-Za-z][0-9]$", tokens[0].text + tokens[1].text)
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
        is_label = [token.text for token in below] in (["n", "n"], ["t", "t"])  # As xx would be.
        if letters and counts and not is_label:
            yield from _stems(_without_superscript(tokens[max(position - 20, 0) : position]))


def _without_superscript(tokens: list[Token]) -> list[Token]:
    last = len(tokens) - 1
    start = next((start for start, end in partners(tokens).items() if end == last), last)
    return tokens[: start - 1] if start > 0 and tokens[start - 1].text == "^" else tokens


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
