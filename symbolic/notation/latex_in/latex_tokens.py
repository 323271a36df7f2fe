"""The tokens of LaTeX maths, and the marks whose meaning depends on the tokens around them."""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from symbolic.notation.latex_in import words

CLOSING = frozenset(words.CLOSERS.values())
TAKING_ARGUMENTS = ("^", "_", "\\frac", "\\sqrt", "\\binom")
_BRACKETS = CLOSING.union(words.CLOSERS)
_BARS = ("|", "\\lvert", "\\rvert", "\\mid")
_OPERATORS = frozenset(["+", "-", "\\pm", "\\cdot", "\\times", "\\partial", "\\nabla"])
_SPACED = _OPERATORS | words.RELATIONS
_UNBRACED = {"d", *words.OPERATOR_WORDS, *words.UPRIGHT_OPERATORS}
_DIRAC_REACH = 60


class Token(NamedTuple):
    """`kind` is number, letter, word (an upright name), text (prose), mark or end."""

    kind: str
    text: str
    start: int
    end: int
    gap: int = 0
    """What comes before it: 0 for nothing, 1 for white space, 2 for a space that shows."""
    note: str = ""
    """The name of an environment, what was set above a relation, or how else to read a number."""

    @property
    def mark(self) -> str:
        return self.text if self.kind == "mark" else ""

    def is_mark(self, *marks: str) -> bool:
        return self.kind == "mark" and self.text in marks


def partners(tokens: list[Token]) -> dict[int, int]:
    """The position of the closing bracket for that of each opening one. [0, 1) is a pair."""
    pairs, opened = dict[int, int](), list[int]()
    for position, token in enumerate(tokens):
        if token.text in _BRACKETS and token.kind == "mark":
            if token.text not in CLOSING:
                opened.append(position)
            elif opened:
                pairs[opened.pop()] = position
    return pairs


def settled(tokens: list[Token]) -> list[Token]:
    texts = {token.text for token in tokens}
    if "\\nabla" in texts:
        tokens = list(_without(tokens, set(_around_nabla(tokens))))
    if "{" in texts and (idle := _idle_braces(tokens)):
        tokens = list(_without(tokens, idle))
    if "^" in texts and texts & {"'", "\\prime"}:
        tokens = _with_primes_ahead(tokens)
    if texts & {"\\langle", "\\rangle"}:
        _settle_dirac(tokens)
    if texts & {"mod", "mod ", " mod ", "\\bmod", "\\mod"}:
        _settle_moduli(tokens)
    return _settle_bars(tokens) if texts & {"|", "\\rvert"} else tokens


def _around_nabla(tokens: list[Token]) -> Iterator[int]:
    """The arrows, lines and bold type that only recall that it is a vector."""
    marks = ["", "", *(token.mark for token in tokens), ""]
    for first in (at for at, mark in enumerate(marks) if mark == "\\nabla"):
        last = first
        while True:
            braces = marks[first - 1] == "{" and marks[last + 1] == "}"
            if words.DECORATIONS.get(marks[first - 1 - braces]) not in ("vec", "bf", "under"):
                break
            first, last = first - 1 - braces, last + braces
            yield from [first - 2, first - 1, last - 2] if braces else [first - 2]


def _idle_braces(tokens: list[Token]) -> set[int]:
    """Those of {}, {=}, {'} and {\\rm d} only change the spacing."""
    idle, pairs = set[int](), partners(tokens)
    for start, end in pairs.items():
        if tokens[start].text != "{" or tokens[end].text != "}":
            continue
        before, first = tokens[start - 1].mark if start else "", tokens[start + 1]
        if before == "{" and pairs.get(start - 1) == end + 1:
            is_stack = any(t.is_mark("\\over", "\\choose") for t in tokens[start:end][:200])
            idle |= set() if is_stack else {start, end}
        elif before in TAKING_ARGUMENTS:
            continue
        elif first.mark == "'" and all(token.mark == "'" for token in tokens[start + 1 : end]):
            idle |= {start, end}
        elif end > start + 2:
            continue
        elif end == start + 1:
            after = tokens[min(end + 1, len(tokens) - 1)].mark
            near = tokens[max(start - 30, 0) : start]
            is_argument = (
                before in ("}", "\\prescript")
                and any(t.is_mark("\\frac", "\\binom", "\\prescript") for t in near)
                and after not in ("+", "-", "[", *words.RELATIONS)
            )
            idle |= set() if is_argument or after in ("^", "_") else {start, end}
        elif first.mark in _SPACED or (first.kind == "word" and first.text in _UNBRACED):
            idle |= {start, end}
    return idle


def _without(tokens: list[Token], skipped: set[int]) -> Iterator[Token]:
    gap = 0
    for position, token in enumerate(tokens):
        if position in skipped:
            gap = max(gap, token.gap)
        else:
            yield token._replace(gap=gap) if gap > token.gap else token
            gap = 0


def _with_primes_ahead(tokens: list[Token]) -> list[Token]:
    r"""Read x^{\prime 2} as x'^{2}, and x^{'} as x'."""
    dropped = set[int]()
    for start, end in partners(tokens).items():
        if not start or not tokens[start - 1].is_mark("^") or not tokens[start].is_mark("{"):
            continue
        inner = tokens[start + 1 : min(end, start + 6)]
        count = len(list(takewhile(lambda token: token.is_mark("'", "\\prime"), inner)))
        for at, mark in enumerate(["'"] * count + ["^", "{"] if count else [], start - 1):
            tokens[at] = tokens[at]._replace(text=mark)
        if count and count == end - start - 1:
            tokens[end - 3] = tokens[end - 3]._replace(end=tokens[end].end)
            dropped |= {end - 2, end - 1, end}
    return list(_without(tokens, dropped))


def _settle_dirac(tokens: list[Token]) -> None:
    r"""Give the bars of |a>, <a| and <a|b> marks of their own, so that they pair as brackets."""

    def outside_brackets(start: int, step: int) -> Iterator[int]:
        depth = 0
        for position in range(start + step, len(tokens) if step > 0 else -1, step)[:_DIRAC_REACH]:
            token = tokens[position]
            depth += step * (token.is_mark("(", "[", "{") - token.is_mark(")", "]", "}"))
            if depth < 0:
                return
            if not depth and token.is_mark(*_BARS, "\\langle", "\\rangle", "\\ket", "\\bra"):
                yield position

    def mark(position: int, text: str) -> None:
        tokens[position] = tokens[position]._replace(text=text)

    opened = 0
    for position, token in enumerate(tokens):
        if token.is_mark("\\langle"):
            ahead = list(outside_brackets(position, 1))[:2]
            is_bar = [tokens[p].text in _BARS and tokens[p].text != "\\lvert" for p in ahead]
            is_bra = is_bar[:1] == [True] and ahead[0] > position + 1
            is_bra = is_bra and not any(t.is_mark(",") for t in tokens[position : ahead[0]])
            if is_bra and len(ahead) > 1 and tokens[ahead[1]].text == "\\rangle":
                mark(ahead[0], "\\mid")
                opened += 1
            elif is_bra and not (
                ahead[1:] and tokens[ahead[1] + 1 :][:1] and _closes(tokens, ahead)
            ):
                mark(position, "\\bra")
                mark(ahead[0], "\\endbra")
            else:
                opened += 1
        elif token.is_mark("\\rangle") and opened:
            opened -= 1
        elif token.is_mark("\\rangle"):
            bar = next(outside_brackets(position, -1), position)
            if tokens[bar].text in _BARS:
                mark(bar, "\\ket")
                mark(position, "\\endket")


def _closes(tokens: list[Token], bars: list[int]) -> bool:
    """Whether the second bar ends an absolute value, as in <2|x|>."""
    return tokens[bars[1] + 1].is_mark("\\rangle", "^")


def _settle_moduli(tokens: list[Token]) -> None:
    r"""Read (mod n) as \pmod{n}."""
    for opening, closing in partners(tokens).items():
        if tokens[opening].text == "(" and tokens[opening + 1].text.strip("\\b ") == "mod":
            for position, text in [(opening, "\\pmod"), (opening + 1, "{"), (closing, "}")]:
                tokens[position] = tokens[position]._replace(kind="mark", text=text)
    for position, token in enumerate(tokens):
        if token.kind in ("word", "text") and token.text.strip() == "mod":
            tokens[position] = token._replace(kind="mark", text="\\mod")


def _settle_bars(tokens: list[Token]) -> list[Token]:
    r"""A bar with no partner in its brackets is \mid, and bars that all come doubled are \|."""
    groups, finished = [("", list[int]())], list[list[int]]()
    for position, token in enumerate(tokens):
        if token.kind != "mark":
            continue
        if token.text == "|" or (token.text == "\\rvert" and groups[-1][0] != "\\lvert"):
            tokens[position] = token._replace(text="|")
            groups[-1][1].append(position)
        elif token.text in words.CLOSERS:
            groups.append((token.text, []))
        elif token.text in CLOSING and len(groups) > 1:
            finished.append(groups.pop()[1])
        elif token.text in words.COMPARISONS and groups[-1][0] in ("", "\\begin"):
            finished.append(groups[-1][1][:])
            groups[-1][1].clear()
    dropped = set[int]()
    for bars in finished + [bars for _, bars in groups]:
        doubled = _doubled(bars)
        for position in doubled:
            tokens[position] = tokens[position]._replace(text="\\|")
            dropped.add(position + 1)
        if len(bars) % 2:
            firsts = [p for p in bars if p not in doubled and p not in dropped][::2]
            scripted = [p for p in firsts if any(t.is_mark("_") for t in tokens[p + 1 : p + 2])]
            closing = [p for p in firsts if p and _ends_operand(tokens[p - 1])]
            lone = [*scripted, *closing, firsts[-1]][0]
            tokens[lone] = tokens[lone]._replace(text="\\mid")
    return [token for position, token in enumerate(tokens) if position not in dropped]


def _doubled(bars: list[int]) -> set[int]:
    """The first of each two that stand for one double bar: in ||x|| + |y|, but not in ||x| - 1|."""
    if [position + 1 for position in bars[::2]] == bars[1::2]:
        return set(bars[::2])
    found, k = set[int](), 0
    while k + 3 < len(bars):
        is_norm = bars[k] + 1 == bars[k + 1] and bars[k + 2] + 1 == bars[k + 3]
        found |= {bars[k], bars[k + 2]} if is_norm else set()
        k += 4 if is_norm else 2
    return found


def _ends_operand(token: Token) -> bool:
    if token.kind != "mark":
        return token.text not in words.OPERATOR_WORDS
    return token.text in CLOSING or token.text in ("|", "'")
