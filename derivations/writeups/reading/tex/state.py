"""What TeX keeps in mind as it reads: the meanings of names, and the groups that are open."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from derivations.writeups.reading.page import Page
from derivations.writeups.reading.tex.macros import Macro
from derivations.writeups.reading.tex.stream import Atom, Stream
from symbolic.notation.latex_in.commands import COMMANDS

_SEARCHED = 255
"""TeX itself allows no more groups to be open."""

Action: TypeAlias = "Callable[[State, Atom], None]"


class Builtin(NamedTuple):
    """The meaning that LaTeX gives to `name`, which \\let may pass on to another name."""

    name: str


class Environment(NamedTuple):
    begin: Macro
    end: Macro


Meaning: TypeAlias = Macro | Builtin | Environment
UNKNOWN = Builtin("\\undefined")


@dataclass
class Group:
    """`closer` is "}", "$", "\\endgroup" or the name of an environment."""

    closer: str
    on_close: Callable[[], None] | None = None
    hidden: dict[str, Meaning | None] = field(default_factory=dict)
    """What the names that it defines meant before."""
    owed: int = 0
    """How many more arguments the command before it takes."""
    ending: list[Atom] | None = None
    """For an author's environment: what its \\end sets, if that has not been done."""
    suspect: Atom | None = None
    """For an environment that we do not know: its \\begin, until maths is seen in it."""


class Formula(NamedTuple):
    """One that is open. `depth` groups were open before it."""

    opener: Atom
    start: int
    kind: Literal["inline", "display"]
    closer: str
    depth: int


class State:
    def __init__(self, meanings: dict[str, Meaning], stream: Stream) -> None:
        self.meanings, self.stream, self.page = meanings, stream, Page()
        self.customary = set(meanings)
        """The names that have only the meaning that most authors give them."""
        self.groups: list[Group] = []
        self.formula: Formula | None = None
        self.conditions: list[str] = []
        """For each open conditional: "" if it was decided, else its name."""
        self.doubtful = 0
        """How many of them were not decided."""
        self.is_global = self.is_markdown = False
        self.owed = 0
        """How many arguments the last command of maths still takes."""
        self.kinds: dict[str, str] = {}
        """The kinds of region, or "verbatim", of the environments that have been declared."""

    def write(self, atom: Atom) -> None:
        text, source, start, end, is_expanded = atom
        self.page.write(text, source, start, max(end - start, 1) if is_expanded else 0)

    def insert(self, use: Atom, *parts: str | list[Atom]) -> None:
        """Have the `parts` read next, in place of `use` and the arguments that it took."""
        whole = use._replace(end=max(use.end, self.stream.last.end))
        lists = (whole.made([part]) if isinstance(part, str) else part for part in parts)
        self.stream.push([atom for atoms in lists for atom in atoms])

    def trouble(self, atom: Atom, cause: str) -> None:
        place = atom.source.place(atom.start, atom.end)
        self.page.document.troubles.append((place, f"not read: {cause}"))

    def meaning(self, name: str) -> Meaning:
        return self.meanings.get(name) or Builtin(name)

    def is_defined(self, name: str) -> bool:
        return (name in self.meanings and name not in self.customary) or name in COMMANDS

    def define(self, name: str, meaning: Meaning) -> None:
        if self.doubtful and self.is_defined(name) and self.meaning(name) != meaning:
            meaning = UNKNOWN  # We cannot tell which of the two is in force.
        self.customary.discard(name)
        if self.is_global or self.is_markdown:
            for group in self.groups[-_SEARCHED:]:
                group.hidden.pop(name, None)
        elif self.groups:
            self.groups[-1].hidden.setdefault(name, self.meanings.get(name))
        self.meanings[name], self.is_global = meaning, False

    def begin_group(self, closer: str, on_close: Callable[[], None] | None = None) -> Group:
        self.groups.append(Group(closer, on_close, owed=max(self.owed - 1, 0)))
        self.owed = 0
        return self.groups[-1]

    def depth_of(self, closer: str) -> int | None:
        """How many groups lie outside the innermost one that `closer` ends."""
        depths = range(len(self.groups) - 1, -1, -1)[:_SEARCHED]
        return next((depth for depth in depths if self.groups[depth].closer == closer), None)

    def end_groups(self, depth: int) -> None:
        if self.formula is not None and depth <= self.formula.depth:
            self.trouble(self.formula.opener, "this formula is never closed")
            self.formula = None
        while len(self.groups) > depth:
            group = self.groups.pop()
            self.owed = group.owed
            for name, meaning in group.hidden.items():
                if meaning is None:
                    self.meanings.pop(name, None)
                else:
                    self.meanings[name] = meaning
            if group.on_close is not None:
                group.on_close()
