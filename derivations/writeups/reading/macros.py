r"""Expanding macros and \input, in one pass, into the text of a `Document`."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from derivations.writeups.reading.document import Comment, Document, Origin, Source
from symbolic.errors import InvalidInput
from symbolic.notation.latex_in.lexer import brace_pairs

MAX_DEPTH = 40
MAX_STEPS = 5_000
"""How many macros one use of a macro may expand."""
MAX_CHARACTERS = 20_000_000
_GROWTH = 20

_SPECIAL = re.compile(r"\\([A-Za-z@]+|.)\*?|#([1-9])|%", re.DOTALL)
_ARGUMENT = re.compile(r"\s*(\\[A-Za-z@]+|\\.|#[1-9]|[^\s}])")
_OPTION = re.compile(r"\s*\[([^\]\n]{0,200})\]")
_PARAMETERS = re.compile(r"(?:#[1-9])*")
_FILE = re.compile(r"\s*(?:\[[^\]]{0,200}\])?\s*(?:\{([^{}\n]+)\}|([\w./-]+))")
_UNREAD = re.compile(
    r"\\begin\{(verbatim|Verbatim|lstlisting|minted|comment|tikzpicture|filecontents)(\*?)\}"
    r"|\\(?:verb\*?|lstinline)([^\sA-Za-z{\[]).*?\3|\\(?:url|href)\{[^}\n]*\}|\\iffalse\b"
)
_DIRECTIVE = re.compile(r"%+\s*derive:(.*)")
_DEFINERS = {"newcommand", "renewcommand", "providecommand", "DeclareRobustCommand", "def", "gdef"}
_INPUTS = {"input": ".tex", "include": ".tex", "subfile": ".tex", "usepackage": ".sty"}
# Names that authors take from a file of their own, and nearly always with this meaning.
_CUSTOMARY = r"""
    \def\E{\mathbb{E}} \def\R{\mathbb{R}} \def\Z{\mathbb{Z}} \def\N{\mathbb{N}} \def\P{\Pr}
    \def\V{\mathbb{V}} \def\Var{\mathrm{Var}} \def\Cov{\mathrm{Cov}} \def\cov{\mathrm{Cov}}
    \def\argmin{\mathrm{argmin}} \def\argmax{\mathrm{argmax}} \def\tr{\mathrm{tr}}
    \def\abs#1{\lvert#1\rvert} \def\norm#1{\lVert#1\rVert} \def\dd{\,\mathrm{d}}
    \def\eps{\varepsilon} \def\erf{\mathrm{erf}}
"""


@dataclass
class _Text:
    """Text to expand: a file's, or the body of a macro with what its arguments are."""

    text: str
    source: Source
    used_at: tuple[int, int] | None = None
    arguments: list[_Range] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.braces = brace_pairs(self.text)

    def argument(self, position: int) -> _Range | None:
        found = _ARGUMENT.match(self.text, position)
        if found and found[1] == "{" and (closing := self.braces.get(found.start(1))):
            return _Range(self, found.end(), closing, closing + 1)
        return found and _Range(self, found.start(1), found.end(), found.end())


class _Range(NamedTuple):
    of: _Text
    start: int
    stop: int
    after: int = 0

    @property
    def text(self) -> str:
        return self.of.text[self.start : self.stop]


class _Macro(NamedTuple):
    body: str
    parameters: int = 0
    default: str | None = None


class _Endless(Exception):
    """A macro calls itself, or grows beyond all need."""


class Expander:
    """`load` gives the source that a name after \\input stands for, or raises `InvalidInput`."""

    def __init__(self, load: Callable[[str], Source]) -> None:
        self.load, self.document = load, Document()
        self.macros: dict[str, _Macro] = {}
        self.parts: list[str] = []
        self.length = self.steps = self.depth = 0
        self.allowance = 100_000  # How many more characters macros may add.
        self.is_tex = True
        self.learn(Source("", _CUSTOMARY))
        self.customary = set(self.macros)

    def finish(self) -> Document:
        self.document.text = "".join(self.parts)
        return self.document

    def add(self, source: Source, shown: str | None = None) -> None:
        """Append a source. For Markdown, `shown` is its text with code and comments blanked."""
        self.is_tex = shown is None
        text = _Text(source.text if shown is None else shown, source)
        self.expand(_Range(text, 0, len(text.text)))
        self.emit("\n\n", text, len(text.text))

    def learn(self, source: Source) -> None:
        """Take the macros of a source, and leave its text."""
        mark = len(self.parts), self.length
        self.add(source)
        self.take_back(*mark)

    def take_back(self, parts: int, length: int) -> None:
        del self.parts[parts:], self.document.origins[parts:]
        self.length = length

    def emit(self, piece: str, of: _Text, offset: int) -> None:
        if not piece:
            return
        if piece[0].isalpha() and self.parts and re.search(r"\\[A-Za-z]+$", self.parts[-1][-40:]):
            self.parts[-1] += " "
            self.length += 1
        origin = Origin(self.length, of.source, *(of.used_at or (offset, 0)))
        self.document.origins.append(origin)
        self.parts.append(piece)
        self.length += len(piece)
        self.allowance += _GROWTH * len(piece) if of.used_at is None else -len(piece)
        if self.length > MAX_CHARACTERS:
            limit = f"a write-up may have {MAX_CHARACTERS:,} characters at most"
            raise InvalidInput(f"{of.source.path}: {limit}, with its macros expanded")

    def expand(self, what: _Range) -> None:
        of, done = what.of, what.start
        position = done
        while found := _SPECIAL.search(of.text, position, what.stop):
            position = found.end()
            action = self.action(found, of)
            if action is not None:
                self.emit(of.text[done : found.start()], of, done)
                done = position = action(found, of)
        self.emit(of.text[done : what.stop], of, done)

    def action(
        self, found: re.Match[str], of: _Text
    ) -> Callable[[re.Match[str], _Text], int] | None:
        name = found[1]
        if found[2]:
            return self.parameter if int(found[2]) <= len(of.arguments) else None
        if name in _DEFINERS or name in ("DeclareMathOperator", "let"):
            return self.define
        if name in self.macros:
            return self.use
        if not self.is_tex:
            return None
        if name in _INPUTS:
            return self.include
        if name is None:
            return self.comment
        return self.unread if _UNREAD.match(of.text, found.start()) else None

    def parameter(self, found: re.Match[str], of: _Text) -> int:
        self.count_step()
        self.expand(of.arguments[int(found[2]) - 1])
        return found.end()

    def comment(self, found: re.Match[str], of: _Text) -> int:
        end = of.text.find("\n", found.start()) % (len(of.text) + 1)
        if of.used_at is None and (directive := _DIRECTIVE.match(of.text, found.start())):
            place = of.source.place(found.start(), end)
            self.document.comments.append(Comment(self.length, directive[1].strip(), place))
        return end if of.text[end + 1 : end + 2] == "\n" else end + 1

    def unread(self, found: re.Match[str], of: _Text) -> int:
        start = _UNREAD.match(of.text, found.start())
        assert start
        closer = f"\\end{{{start[1]}{start[2]}}}" if start[1] else "\\fi" * (found[1] == "iffalse")
        end = re.compile(re.escape(closer) + r"(?![a-z])" * bool(closer)).search(
            of.text, start.end()
        )
        return end.end() if end else len(of.text)

    def include(self, found: re.Match[str], of: _Text) -> int:
        named = _FILE.match(of.text, found.end())
        if named is None:
            return found.end()
        name, suffix = (named[1] or named[2]).strip(), _INPUTS[found[1]]
        try:
            if self.depth >= MAX_DEPTH:
                raise InvalidInput(f"inputs may be nested {MAX_DEPTH} deep at most")
            source = self.load(name if name.endswith((suffix, ".sty")) else name + suffix)
        except InvalidInput as error:
            if suffix == ".tex" and of.used_at is None:
                place = of.source.place(found.start(), named.end())
                self.document.troubles.append((place, f"not read: {error}"))
        else:
            self.depth += 1
            (self.add if suffix == ".tex" else self.learn)(source)
            self.depth -= 1
        return named.end()

    def define(self, found: re.Match[str], of: _Text) -> int:
        named = of.argument(found.end())
        if named is None:
            return found.end()
        position, count, default = named.after, 0, None
        if found[1] in ("def", "gdef") and (marks := _PARAMETERS.match(of.text, position)):
            position, count = marks.end(), len(marks[0]) // 2
        elif (option := _OPTION.match(of.text, position)) and option[1] in set("0123456789"):
            position, count = option.end(), int(option[1])
            if option := _OPTION.match(of.text, position):
                position, default = option.end(), option[1]
        body = of.argument(position + (of.text[position : position + 1] == "="))
        if body is None:
            return position
        name, macro = named.text.strip().removeprefix("\\"), _Macro(body.text, count, default)
        if found[1] == "DeclareMathOperator":
            macro = _Macro(f"\\operatorname{{{body.text}}}")
        elif found[1] == "let":
            macro = self.macros.get(body.text[1:], macro)
        elif body.after == body.stop and found[1] in ("def", "gdef"):
            return position  # Its parameters have delimiters.
        if found[1] != "providecommand" or name not in self.macros or name in self.customary:
            self.macros[name] = macro
        self.emit(" ", of, found.start())  # Or $\def\a{b}$ would leave $$.
        return body.after

    def count_step(self) -> None:
        self.steps += 1
        if self.steps > MAX_STEPS or self.depth > MAX_DEPTH or self.allowance < 0:
            raise _Endless

    def use(self, found: re.Match[str], of: _Text) -> int:
        macro, position, arguments = self.macros[found[1]], found.end(1), list[_Range]()
        if macro.default is not None:
            option = _OPTION.match(of.text, position)
            default = _Text(macro.default, of.source, of.used_at or (found.start(), len(found[0])))
            given = option and _Range(of, *option.span(1))
            arguments.append(given or _Range(default, 0, len(macro.default)))
            position = option.end() if option else position
        while len(arguments) < macro.parameters and (argument := of.argument(position)):
            arguments.append(argument)
            position = argument.after
        position += 2 * (not arguments and of.text.startswith("{}", position))
        used_at = of.used_at or (found.start(), position - found.start())
        mark, depth = (len(self.parts), self.length), self.depth
        is_outermost = of.used_at is None
        self.steps *= not is_outermost
        try:
            self.depth += 1
            self.count_step()
            self.expand(
                _Range(_Text(macro.body, of.source, used_at, arguments), 0, len(macro.body))
            )
        except _Endless:
            if not is_outermost:
                raise
            self.take_back(*mark)
            self.macros.pop(found[1], None)
            self.steps, self.allowance = 0, max(self.allowance, 1000)
            self.emit(of.text[found.start() : position], of, found.start())
            cause = f"\\{found[1]} never stops expanding"
            self.document.troubles.append((of.source.place(found.start(), position), cause))
        finally:
            self.depth = depth
        return position
