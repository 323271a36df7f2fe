"""TeX's main loop: expand what has a meaning, obey what we know, and set the rest on the page."""

import posixpath
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, lru_cache, partial

from derivations.writeups.reading.document import Comment, Source, Span
from derivations.writeups.reading.page import Page
from derivations.writeups.reading.tex.conditionals import CONDITIONALS, conditional, is_conditional
from derivations.writeups.reading.tex.definers import DEFINERS, expanded
from derivations.writeups.reading.tex.macros import Macro
from derivations.writeups.reading.tex.packages import CUSTOMARY, PACKAGES
from derivations.writeups.reading.tex.state import UNKNOWN, Action, Builtin, Formula, Meaning, State
from derivations.writeups.reading.tex.stream import (
    FIRST_CREDIT,
    Atom,
    Endless,
    Runaway,
    Stream,
    spelled,
)
from derivations.writeups.reading.tex.structure import STRUCTURE, Finished, note_stray_maths
from symbolic.errors import InvalidInput
from symbolic.notation.latex_in.commands import COMMANDS

MAX_DEPTH = 40
_MOST_ENDLESS = 5
_DIRECTIVE = re.compile(r"%+\s*derive:(.*)")
_STRAY_MATHS = re.compile(r"\^|&\s*=|\A(?![^=]*[A-Za-z]{3}|\s*\[).*=(?!.*[A-Za-z]{3})", re.DOTALL)
_SURELY_MATHS = frozenset(["\\frac", "\\sum", "\\int", "\\sqrt", "\\leq", "\\geq", "\\cdot"])
_NOTABLE = re.compile(
    r"""\\(?P<edge>begin|end)\{(?P<environment>
        (?:align|equation|gather|eqnarray|split|array|[pbBvV]?matrix|cases)(?:ed)?\*?)\}
    |\\[A-Za-z@]+|\\.|[{}$%\#]|\n[ \t]*\n""",
    re.VERBOSE,
)
_WORDS_AND_MATHS = re.compile(r"[^\\%#{}$]*+\$(?P<maths>(?:[A-Za-z0-9(]|\\[a-z])[^$]{0,500}+)\$")
_ACTIVE = re.compile(r"[%#\n]|\\(?:if(?!f$)|verb|lstinline|mintinline|url|href|path|nolinkurl)")
_LONGEST_PLAIN = 5000
_INPUTS = ["\\input", "\\include", "\\subfile", "\\includestandalone", "\\InputIfFileExists"]
_IMPORTS = [
    f"\\{sub}{verb}" for sub in ["", "sub"] for verb in ["import", "inputfrom", "includefrom"]
]
_LIBRARIES = {"\\usepackage": ".sty", "\\RequirePackage": ".sty"}
_LIBRARIES |= {"\\documentclass": ".cls", "\\LoadClass": ".cls"}

Loader = Callable[[list[str]], Source | None]
"""Gives the first of some files that exists, or None if it has been read. Else `InvalidInput`."""
_Files = tuple[tuple[str, str], ...]


@cache
def _customary() -> dict[str, Meaning]:
    typesetter = Typesetter(lambda names: None, {})
    typesetter.learn(Source("", CUSTOMARY))
    return typesetter.meanings


@lru_cache(maxsize=4)
def _learned_alone(files: _Files) -> tuple["Typesetter", list[list[str]]]:
    """As if there were no other files. Also gives those that were asked for."""
    wanted = list[list[str]]()
    typesetter = Typesetter(wanted.append)
    for name, text in files:
        typesetter.learn(Source(name, text))
    return typesetter, wanted


class Typesetter(State):
    def __init__(self, load: Loader, meanings: dict[str, Meaning] | None = None) -> None:
        meanings = dict(_customary() if meanings is None else meanings)
        super().__init__(meanings, Stream(Source("", ""), "", range(0), lambda at, text: None))
        self.load, self.folders = load, [""]
        self.loaded, self.endless = set[str](), 0
        self.actions: dict[str, Action] = {
            **DEFINERS,
            **CONDITIONALS,
            **STRUCTURE,
            **dict.fromkeys([*_INPUTS, *_IMPORTS], lambda _, use: self.include(use)),
            **dict.fromkeys(_LIBRARIES, lambda _, use: self.use_packages(use)),
            "\\endinput": lambda _, use: self.end_input(),
        }

    def new_page(self) -> None:
        """Keep only the meanings of what has been read."""
        self.page, self.formula, self.groups = Page(), None, []
        self.conditions, self.doubtful, self.folders = [], 0, self.folders[-1:]

    def set_file(self, source: Source) -> None:
        """\\end{document} ends an included file only if that has begun a document itself."""
        try:
            self.run(source, source.text, range(len(source.text)))
        except Finished:
            if len(self.folders) > 1 and "\\begin{document}" not in source.text:
                raise
        if len(self.folders) == 1:
            self.end_groups(0)
        if self.formula is None:
            self.page.write("\n\n", source, len(source.text))

    def set_formula(self, source: Source, text: str, where: range) -> None:
        """For Markdown, which has found where the formula is."""
        if self.end_of_plain_maths(text, where) == where.stop:
            return self.page.write(text[where.start : where.stop], source, where.start)
        opener = Atom("$", source, where.start, where.stop)
        self.formula = Formula(opener, self.page.length, "display", "", -1)
        self.begin_group("")
        with suppress(Finished):
            self.run(source, text, where)
        self.formula, self.groups, self.conditions, self.doubtful = None, [], [], 0
        return None

    def end_of_plain_maths(self, text: str, where: range) -> int | None:
        """Where the formula from here ends, if TeX has nothing to expand or obey in it."""
        opened = list[str]()
        for found in _NOTABLE.finditer(text, where.start, where.stop):
            name, environment = found[0], found["environment"]
            if not opened and (name in ("$", "\\)", "\\]") or found["edge"] == "end"):
                return found.start()
            if environment and f"environment {environment}" in self.meanings:
                return None
            if name == "{" or found["edge"] == "begin":
                opened.append(environment)
            elif name == "}" or environment:
                if not opened or opened.pop() != environment:
                    return None
            elif name in self.meanings or name in self.actions or _ACTIVE.match(name):
                return None
        return None if opened else where.stop

    def copy_plain_maths(self) -> None:
        stream, start = self.stream, self.stream.position
        stop = min(stream.stop, start + _LONGEST_PLAIN)
        end = self.end_of_plain_maths(stream.text, range(start, stop))
        if end is not None and end < stop:
            self.page.write(stream.text[start:end], stream.source, start)
            stream.position = end

    def copy_plain_prose(self) -> None:
        """Words and inline formulas, for as long as there is nothing to expand or obey."""
        stream, page = self.stream, self.page
        if self.doubtful or (self.groups and self.groups[-1].suspect):
            return
        start = done = stream.position
        while found := _WORDS_AND_MATHS.match(stream.text, done, stream.stop):
            first, last = found.span("maths")
            if self.end_of_plain_maths(stream.text, range(first, last)) != last:
                break
            shift, done = page.length - start, found.end()
            page.document.spans.append(Span(first + shift, last + shift, "inline"))
        page.write(stream.text[start:done], stream.source, start)
        stream.position = done

    def learn(self, source: Source) -> None:
        """Take the macros of a source, and leave its text."""
        with self.aside():
            self.run(source, source.text, range(len(source.text)))

    def learn_once(self, files: _Files, exists: Callable[[list[str]], bool]) -> None:
        """To begin with, the macros of some files, given by name and text.

        Most chapters of a book have the same ones, so they are kept unless they take in others.
        """
        alone, wanted = _learned_alone(files)
        if any(map(exists, wanted)):
            for name, text in files:
                self.learn(Source(name, text))
        else:
            self.meanings, self.customary = dict(alone.meanings), set(alone.customary)
            self.kinds, self.loaded = dict(alone.kinds), set(alone.loaded)

    @contextmanager
    def aside(self) -> Iterator[None]:
        kept = self.page, self.formula, self.groups, self.conditions, self.doubtful
        self.page, self.formula, self.groups = Page(), None, []
        self.conditions = list(self.conditions)
        try:
            yield
        except Finished:
            pass
        finally:
            self.page, self.formula, self.groups, self.conditions, self.doubtful = kept

    def run(self, source: Source, text: str, where: range) -> None:
        outer = self.stream
        stream = self.stream = Stream(source, text, where, partial(self.comment, source))
        first, length, depth = stream.last, self.page.length, len(self.groups)
        try:
            while True:
                is_fresh = not stream.pending
                atom = stream.next() if is_fresh else stream.pending.pop()
                if atom is None:
                    return
                if is_fresh or (not atom.is_expanded and atom.start > first.start):
                    first, length, depth = atom, self.page.length, len(self.groups)
                try:
                    was_in_prose = self.formula is None
                    self.obey(atom)
                    if was_in_prose and self.formula is not None and not stream.pending:
                        self.copy_plain_maths()
                    elif atom.text == "$" and self.formula is None and not stream.pending:
                        self.copy_plain_prose()
                except Runaway:
                    self.write(atom.made([atom.text if self.formula else " "])[0])
                except Endless:
                    self.give_up(first, length, depth)
        finally:
            self.stream = outer

    def obey(self, atom: Atom) -> None:
        name = atom.text
        if name[0] not in "\\{}$":
            return self.set_text(atom)
        self.stream.last = atom
        meaning = self.meanings.get(name)
        if meaning is None and name in self.actions:
            return self.actions[name](self, atom)
        if meaning is None and not name.startswith("\\if"):
            return self.set_command(atom)
        if isinstance(meaning, Macro):
            atoms = meaning.expansion(self.stream, atom)
            if self.owed and not meaning.parameters:  # In \frac\a\b each macro is one argument.
                atoms = [*atom.made("{"), *atoms, *atom.made("}")]
            return self.stream.push(atoms)
        if meaning == UNKNOWN:
            return self.write(atom.made(["\\undefined"])[0] if name in COMMANDS else atom)
        if isinstance(meaning, Builtin):
            name, atom = meaning.name, atom.made([meaning.name])[0]
        if name in self.actions:
            return self.actions[name](self, atom)
        if name.startswith("\\if") and is_conditional(self, atom):
            return conditional(self, atom)
        return self.set_command(atom)

    def set_text(self, atom: Atom) -> None:
        formula = self.formula
        if formula is None:
            if self.groups and self.groups[-1].suspect and _STRAY_MATHS.search(atom.text):
                note_stray_maths(self)
        elif atom.ends_paragraph and formula.closer in ("$", "\\)"):
            self.end_groups(formula.depth)
        elif self.owed and not atom.text.startswith("["):
            self.owed = max(self.owed - len("".join(atom.text.split())), 0)
        self.write(atom)

    def set_command(self, atom: Atom) -> None:
        command = COMMANDS.get(atom.text)
        if self.formula is not None:
            takes = len(command.arguments) if command and command.role != "layout" else 0
            self.owed = takes or max(self.owed - 1, 0)
        elif atom.text in _SURELY_MATHS:
            note_stray_maths(self)
        elif command and command.arguments in ("m", "om") and atom.text != "\\label":
            self.stream.optional()
            self.stream.argument()
            return
        self.write(atom)

    def give_up(self, use: Atom, length: int, depth: int) -> None:
        self.endless += 1
        cause = f"{use.text.strip()[:40]} never stops expanding"
        if self.endless > _MOST_ENDLESS:
            raise InvalidInput(f"{use.source.place(use.start, use.end)}: {cause}")
        stream = self.stream
        unread = {a.start: a for a in stream.pending if not a.is_expanded and a.start > use.start}
        stream.pending = [unread[start] for start in sorted(unread, reverse=True)]
        stream.credit = FIRST_CREDIT
        if self.formula is not None and self.formula.depth >= depth:
            self.formula = None
        self.end_groups(depth)
        self.page.take_back(length)
        self.meanings[use.text] = UNKNOWN
        self.write(use.made(["\\undefined"])[0])
        self.trouble(use, cause)

    def comment(self, source: Source, at: int, text: str) -> None:
        if not self.is_markdown and (directive := _DIRECTIVE.match(text)):
            place = source.place(at, at + len(text))
            self.page.document.comments.append(
                Comment(self.page.length, directive[1].strip(), place)
            )

    def end_input(self) -> None:
        """TeX still reads the rest of the line."""
        stream = self.stream
        line_end = stream.text.find("\n", stream.last.end, stream.stop)
        stream.stop = stream.stop if line_end < 0 else line_end

    def file_name(self) -> str:
        stream = self.stream
        if stream.peek() == "{":
            return spelled(expanded(self, stream.argument())).strip('"')
        name = stream.token().text
        while (atom := stream.single()) and re.fullmatch(r"[\w./-]", atom.text):
            name += atom.text
        stream.pending += [atom] if atom else []
        return name

    def on_the_path(self, names: list[str], folder: str = "") -> list[str]:
        """In `folder`, where TeX was started, and in the folders that \\input@path lists."""
        path = self.meanings.get("\\input@path")
        listed = "".join(map(str, path.body)) if isinstance(path, Macro) else ""
        folders = dict.fromkeys([folder, "", *re.findall(r"\{([^{}]*)\}", listed)[:MAX_DEPTH]])
        return [posixpath.join(start, name) for start in folders for name in names]

    def include(self, use: Atom) -> None:
        if self.is_markdown:
            return self.write(use)
        self.stream.take("*")
        self.stream.optional()
        folder = self.folders[-1]
        if use.text in _IMPORTS:
            folder = posixpath.join(folder if "sub" in use.text else "", self.file_name())
        name = self.file_name()
        whole = use._replace(end=max(use.end, self.stream.last.end))
        names = [name] if name.endswith((".tex", ".sty")) else [f"{name}.tex", name]
        try:
            if name.startswith("|"):
                raise InvalidInput("the output of a program, which is not run")
            if len(self.folders) > MAX_DEPTH:
                raise InvalidInput(f"inputs may be nested {MAX_DEPTH} deep at most")
            source = self.load(self.on_the_path(names, folder))
        except InvalidInput as error:
            source = None
            if use.text != "\\InputIfFileExists":
                self.trouble(whole, str(error))
        if source is None:
            return self.write(whole.made([use.text if self.formula else " "])[0])
        if name.endswith(".sty"):
            return self.learn(source)
        is_moved = use.text == "\\subfile"
        self.folders.append(posixpath.join(folder, posixpath.dirname(name)) if is_moved else folder)
        self.set_file(source)
        del self.folders[-1]
        return None

    def use_packages(self, use: Atom) -> None:
        self.stream.optional()
        for name in map(str.strip, self.stream.name().split(",")):
            if name in self.loaded or len(self.folders) > MAX_DEPTH:
                continue
            self.loaded.add(name)
            source: Source | None = Source(name, PACKAGES.get(name, ""))
            if name not in PACKAGES and not self.is_markdown:
                try:
                    source = self.load(self.on_the_path([name + _LIBRARIES[use.text]]))
                except InvalidInput:
                    continue  # It comes with TeX. Its commands will be named where they are used.
            if source is not None:
                self.folders.append(self.folders[-1])
                self.learn(source)
                del self.folders[-1]
