"""The tokens of a source, as TeX's mouth takes them, and the arguments of commands."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from derivations.writeups.reading.document import Source

_TOKEN = re.compile(
    r"""(?:[^\\%#{}$\n]{1,120}+|\n(?![ \t]*\n)){1,6}+
    |(?P<code>\\(?:verb\*?|(?:lstinline|mintinline)(?:\[[^\]\n]{0,200}\])?(?:\{\w+\}(?=[{|]))?)
        (?:\{(?:[^{}\n]|\{[^{}\n]{0,200}\}){0,500}\}|(?P<fence>[^\sA-Za-z{\[*]).{0,500}?(?P=fence))
      |\\(?:url|href|path|nolinkurl)\{[^{}\n]{0,2000}\})
    |\\[A-Za-z@]+|\\[^\n]?|[{}$]|\#+[1-9]?|\n\s*\n
    |(?P<comment>%[^\n]*)(?:\n(?![ \t]*\n)[ \t]*)?""",
    re.VERBOSE,
)
_PLAIN_GROUP = re.compile(r"\{([^\\%#{}$\n]{1,120})\}")
_CREDIT_FOR_A_CHARACTER = 10
FIRST_CREDIT, MOST_CREDIT = 60_000, 300_000
"""How many tokens macros may make. Reading on in the source earns more."""


class Atom(NamedTuple):
    """A command, a brace, a dollar sign, a paragraph's end, or a run of other characters."""

    text: str
    source: Source
    start: int
    end: int
    is_expanded: bool = False
    """If so, `start` and `end` are those of the macro that it came from, with its arguments."""

    @property
    def is_command(self) -> bool:
        return self.text[0] == "\\"

    @property
    def ends_paragraph(self) -> bool:
        return self.text.isspace() and self.text.count("\n") > 1

    def made(self, texts: Iterable[str]) -> list["Atom"]:
        """Atoms that stand in for this one."""
        return [Atom(text, self.source, self.start, self.end, True) for text in texts]


class Endless(Exception):
    """A macro calls itself, or grows beyond all need."""


class Runaway(Exception):
    """An argument is missing, or never closed."""


def split(latex: str) -> list[str]:
    return [found[0] for found in _TOKEN.finditer(latex)]


def spelled(atoms: Iterable[Atom]) -> str:
    return "".join(atom.text for atom in atoms).strip()


class Stream:
    """`text` is that of `source`, or as long, with parts blanked."""

    def __init__(
        self, source: Source, text: str, where: range, on_comment: Callable[[int, str], None]
    ) -> None:
        self.source, self.text, self.on_comment = source, text, on_comment
        self.position, self.stop = where.start, where.stop
        self.pending: list[Atom] = []
        self.credit, self._credited = FIRST_CREDIT, where.start
        self.is_skipping = self.is_verbatim = False
        self.last = Atom(" ", source, where.start, where.start)
        """The last atom that was taken as part of an argument."""

    def next(self) -> Atom | None:
        if self.pending:
            return self.pending.pop()
        while found := _TOKEN.match(self.text, self.position, self.stop):
            start, self.position = found.span()
            if found.lastgroup is None:
                return Atom(found[0], self.source, start, self.position)
            if found["code"]:
                return Atom(" ", self.source, start, self.position, True)
            if self.is_verbatim:
                self.position = start + 1
            elif not self.is_skipping:
                self.on_comment(start, found["comment"])
        return None

    def push(self, atoms: Sequence[Atom]) -> None:
        """Have `atoms` come next."""
        earned = _CREDIT_FOR_A_CHARACTER * (self.position - self._credited)
        self.credit = min(self.credit + earned, MOST_CREDIT) - len(atoms) - 5
        self._credited = self.position
        if self.credit < 0:
            raise Endless
        self.pending += reversed(atoms)

    def single(self) -> Atom | None:
        """The next of TeX's own tokens: a command or one character."""
        atom = self.next()
        if atom is None or atom.text[0] in "\\#" or len(atom.text) == 1 or atom.ends_paragraph:
            return atom
        text, source, start, end, is_expanded = atom
        self.pending.append(Atom(text[1:], source, start + (not is_expanded), end, is_expanded))
        return Atom(text[0], source, start, end if is_expanded else start + 1, is_expanded)

    def peek(self) -> str:
        """The next of TeX's tokens after any spaces, all of which are left to be read."""
        if not self.pending and self.position < self.stop:
            first = self.text[self.position]
            if first not in "\\%#" and not first.isspace():
                return first
        passed, found = [], ""
        while not found and (atom := self.next()):
            passed.append(atom)
            is_whole = atom.text[0] in "\\#" or atom.ends_paragraph
            found = atom.text if is_whole else atom.text.lstrip()[:1]
        self.pending += reversed(passed)
        return found

    def may_have(self, character: str) -> bool:
        """False only if the next atom surely does not start with it. Takes nothing."""
        return bool(self.pending) or self.text.startswith((character, "%"), self.position)

    def token(self) -> Atom:
        """Take the next of TeX's tokens after any spaces."""
        while atom := self.single():
            if not atom.text.isspace() or atom.ends_paragraph:
                self.last = atom
                return atom
        raise Runaway

    def take(self, text: str) -> bool:
        return self.peek() == text and bool(self.token())

    def argument(self) -> list[Atom]:
        """A group without its braces, or else one token."""
        if not self.pending and (plain := _PLAIN_GROUP.match(self.text, self.position, self.stop)):
            self.position = end = plain.end()
            self.last = Atom("}", self.source, end - 1, end)
            return [Atom(plain[1], self.source, plain.start(1), end - 1)]
        if self.peek() == "}":
            raise Runaway
        first = self.token()
        if first.text != "{":
            return [first]
        atoms, depth = [first], 1
        while atom := self.next():
            depth += (atom.text == "{") - (atom.text == "}")
            if not depth:
                self.last = atom
                return atoms[1:]
            atoms.append(atom)
        self.push(atoms)
        raise Runaway

    def name(self) -> str:
        return spelled(self.argument())

    def optional(self, opener: str = "[", closer: str = "]") -> list[Atom] | None:
        return self.until([closer], opener) if self.take(opener) else None

    def until(self, delimiter: Sequence[str], opener: str = "") -> list[Atom]:
        """What comes before `delimiter`, outside braces. Each `opener` takes one to close it."""
        atoms, braces, opened = list[Atom](), 0, 0
        while atom := self.next() if braces else self.single():
            atoms.append(atom)
            tail = [" " if a.text.isspace() else a.text for a in atoms[-len(delimiter) :]]
            if not braces and tail == list(delimiter):
                if not opened:
                    self.last = atom
                    return _unbraced(atoms[: -len(delimiter)])
                opened -= 1
            elif not braces and atom.text == opener:
                opened += 1
            braces += (atom.text == "{") - (atom.text == "}")
            if braces < 0 or (opener and atom.ends_paragraph):
                break
        self.push(atoms)
        raise Runaway

    def body(self, environment: str, *, is_verbatim: bool = False) -> list[Atom]:
        """What comes before the environment's \\end, which is taken too. None of it if verbatim."""
        atoms, depth = list[Atom](), 1
        self.is_verbatim = is_verbatim
        try:
            while atom := self.next():
                edge = [atom]
                if atom.text in ("\\begin", "\\end") and self.peek() == "{":
                    edge += filter(None, [self.token(), self.next(), self.next()])
                    if spelled(edge[1:]) != f"{{{environment}}}":
                        self.pending += reversed(edge[1:])
                        del edge[1:]
                    elif not (depth := depth - 1 if atom.text == "\\end" else depth + 1):
                        return atoms
                    elif is_verbatim:
                        depth = 1
                atoms += [] if is_verbatim else edge
        finally:
            self.is_verbatim = False
        self.push(atoms)
        raise Runaway


def _unbraced(atoms: list[Atom]) -> list[Atom]:
    """TeX drops the braces of an argument that is one group."""
    depth = 0
    for count, atom in enumerate(atoms, 1):
        depth += (atom.text == "{") - (atom.text == "}")
        if not depth:
            return atoms[1:-1] if 1 < count == len(atoms) else atoms
    return atoms
