"""Splitting LaTeX maths into tokens, without what only changes its look."""

import re
import unicodedata
from typing import NamedTuple

from symbolic.errors import NotationError
from symbolic.notation.latex_in import words
from symbolic.notation.latex_in.commands import COMMANDS, ENVIRONMENT_ARGUMENTS
from symbolic.notation.text.tokens import MAX_CHARACTERS

_PIECE = re.compile(
    r"""[0-9]{1,3}(?:\.[0-9]{3}){2,}|(?P<number>[0-9]+(?:\.[0-9]+)?|(?<![\w})\]])\.[0-9]+)
    |(?P<row>(?:\\\\)+\*?(?:\[\s*[-+]?[0-9.]*\s*(?:pt|em|ex|mm|cm|in|px|\\jot|\\\w+(?:skip|amount))\s*\])?)
    |\\(?P<edge>begin|end)\s*\{(?P<environment>[A-Za-z]+\*?)\}
    |(?P<raised>⁻?[⁰¹²³⁴-⁹]+)|(?P<lowered>[₀-₉]+)
    |\\not\s*=|\\operatorname\*|\\[A-Za-z]+|\\.|:&?=|=:|==|<=|>=|\.\.\.
    |&(?:lt|gt|amp);|\S""",
    re.VERBOSE | re.DOTALL,
)
_GROUPED = re.compile(r"(?:(?:,|\{,\}|,\\!|\\,)\s?[0-9]{3}(?![0-9]))+(?:\.[0-9]+)?")
_DECIMAL_COMMA = re.compile(r"\{,\}([0-9]+)")
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_ARGUMENT = re.compile(r"\s*(\{|\\[A-Za-z]+|\\.|[^\s}])?")
_SILENT = {
    "s": re.compile(r"\*?"),
    "o": re.compile(r"(?:\s*\[(?:[^\[\]{}]|\{[^{}]{0,200}\}){0,200}\])?"),
    "p": re.compile(r"(?:\s*\[[tbclr]\])?"),
    "d": re.compile(r"\s*[-+]?[0-9.]+\s*(?:mu|pt|em|ex|mm|cm|in)"),
    "b": re.compile(r"(?:<(?:[0-9]+|[+.])->)?(?!<)"),  # What goes away again may be a rival.
}
"""The arguments that have no braces, by their letters in `Command.arguments`."""
_WIDE = frozenset(["\\hspace", "\\hskip"])
_WIDE_SPACE = re.compile(r"(?:(?:~|\\[ ;]) ?){3,}")
_LABEL = re.compile(r"\s*[_^]")
_WORD = re.compile(r"(?:[A-Za-z][A-Za-z0-9]*+|\\[_,; ]|[-.\s~])+")
_CLOSING = frozenset(words.CLOSERS.values())
_SIZED_BARS = {"|": ("\\lvert", "\\rvert"), "\\|": ("\\lVert", "\\rVert")}


class Token(NamedTuple):
    """`kind` is number, letter, word (an upright name), text (prose), mark or end."""

    kind: str
    text: str
    start: int
    end: int
    gap: int = 0
    """What comes before it: 0 for nothing, 1 for white space, 2 for a space that shows."""
    note: str = ""
    """The name of an environment, or what was set above a relation."""


def tokenize(source: str) -> list[Token]:
    """Never fails on what a formula says: an unknown command is a mark that no rule reads."""
    if len(source) > MAX_CHARACTERS:
        raise NotationError(f"a formula may have {MAX_CHARACTERS:,} characters at most", source, 0)
    return _settle_bars(_Scanner(source).run())


def partners(tokens: list[Token]) -> dict[int, int]:
    """The position of the closing bracket for that of each opening one. [0, 1) is a pair."""
    pairs, opened = dict[int, int](), list[int]()
    for position, token in enumerate(tokens):
        if token.kind != "mark":
            continue
        if token.text in words.CLOSERS:
            opened.append(position)
        elif token.text in _CLOSING and opened:
            pairs[opened.pop()] = position
    return pairs


def brace_pairs(source: str) -> dict[int, int]:
    """The offset of the closing brace for that of each opening one."""
    pairs, opened = dict[int, int](), list[int]()
    for found in _BRACE.finditer(source):
        if found[0] == "{":
            opened.append(found.start())
        elif found[0] == "}" and opened:
            pairs[opened.pop()] = found.start()
    return pairs


class _Scanner:
    def __init__(self, source: str) -> None:
        self.source, self.braces = source, brace_pairs(source)
        self.tokens: list[Token] = []
        self.position, self.gap, self.note = 0, 0, ""
        self.unwrapped: dict[int, bool] = {}  # Closing braces to drop, and if a label follows.
        self.sized: list[int] = []  # Where the open \left stand.
        self.opened: list[str] = []

    def run(self) -> list[Token]:
        while found := _PIECE.search(self.source, self.position):
            self.gap = max(self.gap, found.start() > self.position)
            self.position = found.end()
            self.read(found)
        return [token for token in self.tokens if token.text != "\\left"]

    def add(self, kind: str, text: str, start: int) -> None:
        self.tokens.append(Token(kind, text, start, self.position, self.gap, self.note))
        self.gap, self.note = 0, ""
        if kind == "mark" and text in words.CLOSERS:
            self.opened.append(text)
        elif kind == "mark" and text in _CLOSING and self.opened:
            self.opened.pop()

    def argument(self) -> str:
        """Pass over the next argument, and give its text."""
        found = _ARGUMENT.match(self.source, self.position)
        assert found
        closing = self.braces.get(found.end() - 1)
        self.position = found.end() if closing is None else closing + 1
        return (found[1] or "") if closing is None else self.source[found.end() : closing]

    def unwrap(self, labelled: bool = False) -> None:
        found = _ARGUMENT.match(self.source, self.position)
        assert found
        if found[1] == "{" and found.end() - 1 in self.braces:
            self.position = found.end()
            self.unwrapped[self.braces[found.end() - 1]] = labelled

    def read(self, found: re.Match[str]) -> None:
        start, text = found.start(), found[0].removesuffix("*") or "*"
        text = words.SPELLINGS.get(text, text)
        if start in self.unwrapped:
            if self.unwrapped[start] and (label := _LABEL.match(self.source, self.position)):
                self.position = label.end()
                self.argument()
        elif found["number"]:
            self.number(text, start)
        elif found["row"]:
            self.add("mark", "\\\\", start)
        elif found["edge"]:
            name = found["environment"].removesuffix("*")
            if found["edge"] == "begin":
                known = ENVIRONMENT_ARGUMENTS
                self.pass_over(known.get(found["environment"], known.get(name, "")))
            self.note = name
            self.add("mark", f"\\{found['edge']}", start)
        elif found["raised"] or found["lowered"]:
            digits = unicodedata.normalize("NFKC", text)
            sign = [] if digits.isdecimal() else ["-"]
            for mark in ["^" if found["raised"] else "_", "{", *sign]:
                self.add("mark", mark, start)
            self.add("number", digits.lstrip("−"), start)
            self.add("mark", "}", start)
        elif text in words.LETTERS or (text.isascii() and text.isalpha()):
            self.add("letter", words.LETTERS.get(text, text), start)
        elif text in words.THIN_SPACES or (text[0] == "\\" and text[1:].isspace()):
            self.gap = 2
            if wide := _WIDE_SPACE.match(self.source, start):
                self.position = wide.end()
                self.add("mark", "\\quad", start)
        elif text[0] == "\\":
            self.command(text, start)
        else:
            self.add("mark", text, start)

    def number(self, text: str, start: int) -> None:
        groups = _GROUPED.match(self.source, self.position)
        if groups and len(text) <= 3 and text.isdecimal() and text[0] != "0":
            # In max(1,200) the comma may part two arguments.
            listed = self.opened[-1:] in (["("], ["["], ["\\{"]) and groups[0][1].isdecimal()
            if not groups[0].startswith(", ") and (not listed or groups[0].startswith(",0")):
                text += re.sub(r"[^0-9.]", "", groups[0])
                self.position = groups.end()
        if text.isdecimal() and (decimals := _DECIMAL_COMMA.match(self.source, self.position)):
            text, self.position = f"{text}.{decimals[1]}", decimals.end()
        self.add("number", text, start)

    def command(self, name: str, start: int) -> None:
        role, arguments = COMMANDS.get(name, ("", ""))
        if name in ("\\left", "\\right"):
            self.delimiter(name, start)
        elif role == "layout":
            self.layout(name, arguments, start)
        elif name.endswith("intertext"):
            self.add("mark", "\\\\", start)
            self.add("text", f" {self.argument()} ", start)
            self.add("mark", "\\\\", start)
        elif role == "prose" or name in words.UPRIGHT:
            self.upright(name, start)
        elif name[1:] in words.OPERATOR_WORDS and name != "\\sqrt":
            self.add("word", name[1:], start)
        else:
            self.add("mark", name, start)

    def pass_over(self, arguments: str) -> str | None:
        """Those that are not kept. Gives the note among them, or None if one is malformed."""
        note = ""
        for kind in arguments.removesuffix("k"):
            if kind not in _SILENT:
                text = self.argument()
                note += text * (kind == "n")
            elif found := _SILENT[kind].match(self.source, self.position):
                self.position = found.end()
            else:
                return None
        return note

    def layout(self, name: str, arguments: str, start: int) -> None:
        note = self.pass_over(arguments)
        if note is None or name in _WIDE:
            self.add("mark", name if note is None else "\\quad", start)
        elif name == "\\underset" and self.lowered_onto_operator(note):
            pass
        elif arguments.endswith("k"):
            self.note = note
            self.unwrap(labelled=name.endswith(("brace", "bracket")))

    def lowered_onto_operator(self, limit: str) -> bool:
        r"""Read \underset{x}{\min} as \min_{x}."""
        after = self.position
        operator = re.sub(r"\\operatorname|\\mathrm|\\text|[^a-z]", "", self.argument())
        if operator not in {*words.OPTIMUM_WORDS, "lim"} or "\\underset" in limit:
            self.position = after
            return False
        self.add("word", operator, after)
        for token in _Scanner(f"_{{{limit}}}").run():
            self.add(token.kind, token.text, after)
        return True

    def upright(self, name: str, start: int) -> None:
        before, content = self.position, self.argument()
        letters = re.sub(r"\\(?=[#_%&$])", "", re.sub(r"\\[,; ]|~", " ", content))
        if re.fullmatch(r"[0-9][0-9,.]*", content.strip()) or (
            name in words.UPRIGHT and not (len(content) < 100 and _WORD.fullmatch(content))
        ):
            self.position = before
            self.unwrap()
        elif letters.replace(" ", "") in ("argmin", "argmax"):
            self.add("word", letters.replace(" ", ""), start)
        elif name == "\\mathit" and letters == "e":
            self.note = "italic"
            self.add("letter", letters, start)
        elif re.fullmatch("d[txyz]", letters):
            self.add("word", "d", start)
            self.add("letter", letters[1], start)
        elif re.fullmatch(r"[A-Za-z]\w*", letters, re.ASCII):
            self.add("word", letters, start)
        elif letters.strip():
            self.add("text", letters, start)
        else:
            self.gap = 2

    def delimiter(self, side: str, start: int) -> None:
        found = _PIECE.search(self.source, self.position)
        if found is None:
            return self.add("mark", "\\right", start)
        self.position = found.end()
        text = words.SPELLINGS.get(found[0], {"<": "\\langle", ">": "\\rangle"}.get(found[0]))
        text = text or found[0]
        if side == "\\left":
            self.sized.append(len(self.tokens))
            text = _SIZED_BARS[text][0] if text in _SIZED_BARS else text
            return self.add("mark", "\\left" if text == "." else text, start)
        left = self.sized.pop() if self.sized else None
        if text in ("|", "\\rvert") and left is not None and self.tokens[left].text == "\\left":
            self.tokens[left] = self.tokens[left]._replace(text="\\left.")
            self.opened.append("\\left.")
            return self.add("mark", "\\right|", start)
        opening = [] if left is None else self.tokens[left : left + 2]
        if text == "." and left is not None and [t.text for t in opening] == ["\\{", "\\begin"]:
            self.tokens[left : left + 2] = (
                opening[0]._replace(text="\\left"),
                opening[1]._replace(note="cases"),
            )
        if text != ".":
            self.add("mark", _SIZED_BARS[text][1] if text in _SIZED_BARS else text, start)
        return None


def _settle_bars(tokens: list[Token]) -> list[Token]:
    r"""A bar alone in its brackets is \mid, and bars that all come doubled are \|."""
    groups, finished = [list[int]()], list[list[int]]()
    for position, token in enumerate(tokens):
        if token.kind != "mark":
            continue
        if token.text == "|":
            groups[-1].append(position)
        elif token.text in words.CLOSERS:
            groups.append([])
        elif token.text in _CLOSING and len(groups) > 1:
            finished.append(groups.pop())
    dropped = set[int]()
    for bars in finished + groups:
        firsts, seconds = bars[::2], bars[1::2]
        if len(bars) == 1:
            tokens[bars[0]] = tokens[bars[0]]._replace(text="\\mid")
        elif [position + 1 for position in firsts] == seconds:
            dropped.update(seconds)
            for position in firsts:
                tokens[position] = tokens[position]._replace(
                    text="\\|" if len(bars) > 2 else "\\mid"
                )
    return [token for position, token in enumerate(tokens) if position not in dropped]
