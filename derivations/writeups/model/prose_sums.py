"""Plain arithmetic in the prose, such as 12 × 3 = 38 or $8 / 2 shirts = $4."""

import re
from collections.abc import Iterator
from itertools import dropwhile

from derivations.writeups.reading.chains import split_chains
from derivations.writeups.reading.document import Span
from derivations.writeups.reading.passages import Passage
from symbolic.errors import NotationError
from symbolic.notation.latex_in.lexer import tokenize

_REACH = 200
_NUMBER = r"(?:\\?[$€£])?\d+(?:,\d{3})*(?:\.\d+)?%?"
_WORD = r"(?!(?:of|and|or|so|is|to|in|plus|minus|times|then|mod|choose|squared)\b)[A-Za-z]{2,}"
_UNITS = rf"(?:[ /]{_WORD}){{1,3}}+(?: \({_WORD}(?: [a-z]+)*\))?| \({_WORD}(?: [a-z]+)*\)"
_SIGN = r"[-+−*×·/÷^=≈]|(?<=[\d)] )x(?= [\d($])"
_PIECE = re.compile(
    rf"(?P<operand>{_NUMBER}(?![A-Za-z]{{2}})|(?<![A-Za-z'’\\])(?!x [\d($])[a-z](?![A-Za-z'’]))!?"
    rf"(?P<units>(?<=[\d%])(?:{_UNITS})(?= ?(?:{_SIGN}|x [\d($]|\))))?"
    rf"|(?P<sign>{_SIGN})|(?P<open>\()|(?P<close>\)!?)|(?P<other>[A-Za-z]+|\S)"
)
_CLEAN_START = re.compile(
    r"(?:^\s*(?:[-*] )?|[:,;.=] +|\*\* |(?<![\w)] )(?<!\d)[A-Za-z]{2,} |[a-z] [a-z]{2,} |[:,] - )$"
)
_GOES_ON = re.compile(r"\b(?:of|times|plus|minus|by|over|root|mod|sin|cos|tan|log|ln|choose) $")
_CLEAN_END = re.compile(
    r"\s*$|[.,;:](?:\s|$)|\*\*"
    r"|,? (?:with a )?remainder |[ /](?!(?:of|times|plus|minus|and|with|mod|pi) )\(?[a-z]{2}"
)


def prose_sums(prose: str) -> Iterator[Passage]:
    """Each run of arithmetic with an equals sign."""
    for line in re.finditer(r"^.*[=≈].*$", prose, re.MULTILINE):
        for run in filter(None, (_whole_sides(line[0], run) for run in _runs(line[0]))):
            start, end = run[0].start(), run[-1].end()
            before, after = line[0][max(start - _REACH, 0) : start], line[0][end : end + _REACH]
            text = "".join(map(_as_maths, run, [*(piece.start() for piece in run[1:]), end]))
            has_units = any(piece["units"] for piece in run)
            is_conversion = has_units and len(run) == 3  # As in 1 foot = 12 inches.
            if re.search(r"[=≈]", text) and re.search(r"\d", text) and not is_conversion:
                span = Span(line.start() + start, line.start() + end, "inline")
                try:
                    chains = split_chains(tokenize(text))
                except NotationError:
                    continue
                for side in (side for chain in chains for side in chain.sides):
                    side.has_words = has_units
                chains[-1].sides[-1].is_doubtful |= "remainder" in after[:20]
                yield Passage(span, text, before, "?", after, chains)


def _whole_sides(line: str, run: list[re.Match[str]]) -> list[re.Match[str]]:
    """Without a first or last side that may go on in the words, as in 20% of 24 = 0.2 × 24."""
    start, end = run[0].start(), run[-1].end()
    before = line[max(start - _REACH, 0) : start]
    equals = [number for number, piece in enumerate(run) if piece["sign"] in ("=", "≈")]
    if not equals:
        return []
    goes_on = _GOES_ON.search(before) or line.startswith("+ ", start)
    is_whole = _CLEAN_START.search(before) and not goes_on
    first = 0 if is_whole and equals[0] else equals[0] + 1
    last = len(run) if _CLEAN_END.match(line, end) and equals[-1] < len(run) - 1 else equals[-1]
    sides = run[first:last]
    return sides if sides and not _depth(sides) and not sides[-1]["sign"] else []


def _runs(line: str) -> Iterator[list[re.Match[str]]]:
    """The longest stretches in which operands and signs take turns."""
    run: list[re.Match[str]] = []
    for piece in (*_PIECE.finditer(line), None):
        ended = bool(run) and bool(run[-1]["operand"] or run[-1]["close"])
        starts = piece is not None and bool(piece["operand"] or piece["open"])
        is_apart = piece is not None and ended and starts and piece.start() > run[-1].end()
        if piece is None or piece["other"] or is_apart:
            run = list(dropwhile(lambda first: first["close"], run))  # As in P(rain) = 0.2 × 3.
            while run and (run[-1]["open"] or run[-1]["sign"] == "/" or _depth(run) < 0):
                run.pop()
            while run and run[0]["sign"] and line[run[0].start() :][:2] in ("= ", "- ", "* "):
                run.pop(0)
            if len(run) > 2:
                yield run
            run = []
        if piece is not None and not piece["other"]:
            run.append(piece)


def _depth(run: list[re.Match[str]]) -> int:
    return sum(bool(piece["open"]) - bool(piece["close"]) for piece in run)


def _as_maths(piece: re.Match[str], until: int) -> str:
    """As long as what it stands for, so that places are kept."""
    text = piece[0].removesuffix(piece["units"] or "")
    text = "*" if piece["sign"] == "x" else re.sub(r"[\\$€£]", " ", text)
    return text.ljust(until - piece.start())
