"""A macro: how it takes its arguments, and what it puts in their place."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from derivations.writeups.reading.tex.stream import (
    MOST_CREDIT,
    Atom,
    Endless,
    Runaway,
    Stream,
    spelled,
    split,
)

NO_VALUE, TRUE, FALSE = "\\NoValue", "\\BooleanTrue", "\\BooleanFalse"


class Parameter(NamedTuple):
    """`kind` is xparse's letter for it: m, d (also for o and r), g, t (also s), e, u or b.

    The kind "=" is text that must follow, as the bracket in \\def\\pair(#1,#2).
    """

    kind: str
    marks: tuple[str, ...] = ()
    default: tuple[str, ...] = (NO_VALUE,)

    def read(self, stream: Stream, use: Atom) -> list[Atom]:
        match self.kind:
            case "m":
                return stream.argument()
            case "u":
                return stream.until(self.marks)
            case "t":
                return use.made([TRUE if stream.take(self.marks[0]) else FALSE])
            case "d" if stream.peek() == self.marks[0]:
                return stream.optional(*self.marks) or []
            case "g" if stream.peek() == "{":
                return stream.argument()
            case "e" if stream.take(self.marks[0]):
                return stream.argument()
            case "b":
                atoms = stream.body(self.marks[0])
                stream.push(use.made(["\\end", "{", self.marks[0], "}"]))
                return atoms
            case "=" if not all(stream.take(mark) for mark in self.marks if mark != " "):
                raise Runaway
        return use.made(self.default)


MANDATORY = Parameter("m")


class Macro(NamedTuple):
    """A number in the `body` stands for that argument, counting from 0."""

    body: tuple[str | int, ...]
    parameters: tuple[Parameter, ...] = ()

    def arguments(self, stream: Stream, use: Atom) -> list[list[Atom]]:
        taken = [(parameter.kind, parameter.read(stream, use)) for parameter in self.parameters]
        arguments = [atoms for kind, atoms in taken if kind != "="]
        scripts = [n for n, parameter in enumerate(self.parameters) if parameter.kind == "e"]
        for number in scripts:  # They may come in any order.
            if spelled(arguments[number]) == NO_VALUE:
                arguments[number] = self.parameters[number].read(stream, use)
        return arguments

    def expansion(self, stream: Stream, use: Atom) -> list[Atom]:
        stream.last = use
        arguments = self.arguments(stream, use)
        return self.filled(use._replace(end=max(use.end, stream.last.end)), arguments)

    def filled(self, use: Atom, arguments: Sequence[list[Atom]]) -> list[Atom]:
        _, source, start, end, _ = use
        atoms = list[Atom]()
        for part in self.body:
            if isinstance(part, str):
                # A default is as much the macro's own text as its body.
                atoms.append(Atom(part, source, start, end, True))
            elif part < len(arguments):
                atoms += (
                    atom._replace(end=end) if atom.is_expanded and atom.start == start else atom
                    for atom in arguments[part]
                )
                if len(atoms) > MOST_CREDIT:
                    raise Endless
        return atoms


def body_of(texts: Iterable[str]) -> tuple[str | int, ...]:
    """#1 becomes its number, and ##1 becomes #1, for a macro that this one defines."""

    def part(text: str) -> str | int:
        if text[0] != "#" or text == "#":
            return text
        return text[text.count("#") // 2 :] if text[1] == "#" else int(text[1]) - 1

    return tuple(map(part, texts))


def macro(latex: str, parameters: Iterable[Parameter] = ()) -> Macro:
    return Macro(body_of(split(latex)), tuple(parameters))


def counted_parameters(stream: Stream) -> tuple[Parameter, ...]:
    """As \\newcommand has them: [2][default]."""
    count = spelled(stream.optional() or []) or "0"
    if count not in set("0123456789"):
        raise Runaway
    default = stream.optional()
    parameters = [MANDATORY] * int(count)
    if default is not None:
        parameters[:1] = [Parameter("d", ("[", "]"), tuple(atom.text for atom in default))]
    return tuple(parameters)


def keyed_parameters(stream: Stream) -> tuple[Parameter, ...] | None:
    """As \\newcommandx has them: [3][1=a, 3=b]. None if there are keys other than numbers."""
    count = spelled(stream.optional() or []) or "0"
    if count not in set("0123456789"):
        raise Runaway
    keys = "".join(atom.text for atom in stream.optional() or [])
    parameters = {str(number + 1): MANDATORY for number in range(int(count))}
    for key in filter(str.strip, keys.split(",")):
        number, _, default = map(str.strip, key.partition("="))
        if number not in parameters:
            return None
        parameters[number] = Parameter("d", ("[", "]"), tuple(split(default)))
    return tuple(parameters.values())


def delimited_parameters(stream: Stream) -> tuple[Parameter, ...]:
    """As \\def has them: all that comes before the body."""
    parts: list[list[str]] = [[]]
    while (atom := stream.single()) and atom.text != "{":
        previous = parts[-1][-1] if parts[-1] else "\\def" * (len(parts) == 1)
        if atom.text[0] == "#":
            parts.append([])
        elif not atom.text.isspace():
            parts[-1].append(atom.text)
        elif not previous[1:].isalpha() and previous != " ":
            parts[-1].append(" ")
    if atom is None:
        raise Runaway
    stream.push([atom])
    prefix, *delimiters = map(tuple, parts)
    parameters = [Parameter("u", marks) if marks else MANDATORY for marks in delimiters]
    return (*[Parameter("=", prefix)] * bool(prefix), *parameters)


def specified_parameters(stream: Stream, environment: str = "") -> tuple[Parameter, ...] | None:
    """As \\NewDocumentCommand has them: { s O{1} m }. None if one is of a kind that we lack."""
    use, specification = stream.last, stream.argument()
    stream.push([*specification, *use.made(["}"])])
    parameters = list(_specified(stream, environment))
    stream.token()
    return None if any(parameter.kind == "?" for parameter in parameters) else tuple(parameters)


def _specified(stream: Stream, environment: str) -> Iterator[Parameter]:
    def default(letter: str) -> tuple[str, ...]:
        return tuple(atom.text for atom in stream.argument()) if letter.isupper() else (NO_VALUE,)

    while stream.peek() != "}":
        letter = stream.name()
        if letter in ("m", "g", "G"):
            yield Parameter(letter.lower(), (), default(letter))
        elif letter in ("s", "t"):
            yield Parameter("t", ("*" if letter == "s" else stream.name(),))
        elif letter in ("o", "O", "d", "D", "r", "R"):
            marks = ("[", "]") if letter in "oO" else (stream.name(), stream.name())
            yield Parameter("d", marks, default(letter))
        elif letter == "e":
            yield from (Parameter("e", (mark,)) for mark in stream.name().replace(" ", ""))
        elif letter == "b":
            yield Parameter("b", (environment,))
        elif letter not in ("+", "!"):
            yield Parameter("?")
