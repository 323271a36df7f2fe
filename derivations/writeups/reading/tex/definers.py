"""The commands that define macros and environments."""

from derivations.writeups.reading.regions import kind_of
from derivations.writeups.reading.tex import macros
from derivations.writeups.reading.tex.macros import MANDATORY, Macro, Parameter, body_of, macro
from derivations.writeups.reading.tex.state import UNKNOWN, Action, Builtin, Environment, State
from derivations.writeups.reading.tex.stream import Atom, Runaway, spelled


def _body(state: State) -> tuple[str | int, ...]:
    return body_of(atom.text for atom in state.stream.argument())


def _define(state: State, use: Atom, name: str, meaning: Macro | Builtin) -> None:
    name = name if name.startswith("\\") else f"\\{name}"  # MathJax does not need the backslash.
    if not (use.text.lower().startswith("\\provide") and state.is_defined(name)):
        state.define(name, meaning)


def _new_command(state: State, use: Atom) -> None:
    state.stream.take("*")
    name, parameters = state.stream.name(), macros.counted_parameters(state.stream)
    _define(state, use, name, Macro(_body(state), parameters))


def _document_command(state: State, use: Atom) -> None:
    state.stream.take("*")
    read = macros.keyed_parameters if use.text.endswith("x") else macros.specified_parameters
    name, parameters = state.stream.name(), read(state.stream)
    body = _body(state)
    _define(state, use, name, UNKNOWN if parameters is None else Macro(body, parameters))


def _def(state: State, use: Atom) -> None:
    name, parameters = state.stream.token().text, macros.delimited_parameters(state.stream)
    body = state.stream.argument()
    if use.text in ("\\edef", "\\xdef"):
        body = expanded(state, body)
    state.is_global |= use.text in ("\\gdef", "\\xdef")
    state.define(name, Macro(body_of(atom.text for atom in body), parameters))


def expanded(state: State, atoms: list[Atom]) -> list[Atom]:
    """With the macros that are known now put in."""
    stream, done = state.stream, list[Atom]()
    end = stream.last._replace(text="}")
    stream.push([*atoms, end])
    while (atom := stream.next()) is not end:
        if atom is None:
            raise Runaway
        if atom.text in ("\\noexpand", "\\protect"):
            done.append(stream.token())
        elif isinstance(meaning := state.meanings.get(atom.text), Macro):
            stream.push(meaning.expansion(stream, atom))
        else:
            done.append(atom)
    return done


def _let(state: State, use: Atom) -> None:
    name = state.stream.name()
    state.stream.take("=")
    other = state.stream.token().text if use.text == "\\let" else state.stream.name()
    meaning = state.meaning(other) if other[:1] == "\\" else macro(other)
    state.define(name, meaning)


def _global(state: State, use: Atom) -> None:
    following = state.stream.peek()
    is_switch = following.endswith(("true", "false")) and following in state.meanings
    state.is_global = is_switch or following in {*DEFINERS, "\\long", "\\expandafter"}


def _operator(state: State, use: Atom) -> None:
    state.stream.take("*")
    name = state.stream.name()
    state.define(name, Macro(("\\operatorname", "{", *_body(state), "}")))


def _paired_delimiter(state: State, use: Atom) -> None:
    """The forms that end in X and XPP have a body, and the last has code before and after."""
    stream, name = state.stream, state.stream.name()
    is_plain, has_code = use.text.endswith("Delimiter"), use.text.endswith("PP")
    parameters = (MANDATORY,) if is_plain else macros.counted_parameters(stream)
    before = _body(state) if has_code else ()
    left, right = _body(state), _body(state)
    after = _body(state) if has_code else ()
    inner = (0,) if is_plain else _body(state)
    body = (*before, "\\left", *left, *inner, "\\right", *right, *after)
    sizing = Parameter("t", ("*",)), Parameter("d", ("[", "]"))
    shifted = tuple(part + len(sizing) if isinstance(part, int) else part for part in body)
    state.define(name, Macro(shifted, (*sizing, *parameters)))


def _environment(state: State, use: Atom) -> None:
    state.stream.take("*")
    name = state.stream.name()
    if "Document" in use.text:
        parameters = macros.specified_parameters(state.stream, name)
    else:
        parameters = macros.counted_parameters(state.stream)
    begin, end = _body(state), _body(state) if not use.text.endswith("Environ") else ()
    if parameters is not None and use.text.endswith("Environ"):
        begin = tuple(len(parameters) if part == "\\BODY" else part for part in begin)
        parameters = (*parameters, Parameter("b", (name,)))
    known = UNKNOWN if parameters is None else Environment(Macro(begin, parameters), Macro(end))
    state.define(f"environment {name}", known)


def _theorem(state: State, use: Atom) -> None:
    state.stream.take("*")
    state.stream.optional()
    name = state.stream.name()
    state.stream.optional()
    title = state.stream.name() if use.text != "\\declaretheorem" else ""
    state.stream.optional()
    state.kinds[name] = kind_of(title) or kind_of(name) or "theorem"


def _verbatim(state: State, use: Atom) -> None:
    option = spelled(state.stream.optional() or [])
    name = state.stream.name()
    if use.text == "\\newminted":
        name = option or f"{name}code"
    state.kinds[name] = "" if use.text == "\\includecomment" else "verbatim"


def _each(action: Action, names: str) -> dict[str, Action]:
    return {f"\\{name}": action for name in names.split()}


def _kin(stem: str) -> str:
    return " ".join(verb + stem for verb in ["New", "Renew", "Provide", "Declare"])


DEFINERS = {
    **_each(_new_command, "newcommand renewcommand providecommand DeclareRobustCommand"),
    **_each(_new_command, "newrobustcmd renewrobustcmd providerobustcmd"),
    **_each(_document_command, f"{_kin('DocumentCommand')} {_kin('ExpandableDocumentCommand')}"),
    **_each(_document_command, "newcommandx renewcommandx providecommandx"),
    **_each(_def, "def gdef edef xdef"),
    **_each(_let, f"let LetLtxMacro {_kin('CommandCopy')}"),
    **_each(_global, "global"),
    **_each(_operator, "DeclareMathOperator"),
    **_each(_paired_delimiter, "DeclarePairedDelimiter DeclarePairedDelimiterX"),
    **_each(_paired_delimiter, "DeclarePairedDelimiterXPP"),
    **_each(_environment, "newenvironment renewenvironment NewEnviron RenewEnviron"),
    **_each(_environment, _kin("DocumentEnvironment")),
    **_each(_theorem, "newtheorem declaretheorem newmdtheoremenv newtcbtheorem"),
    **_each(_verbatim, "excludecomment includecomment lstnewenvironment newminted"),
    **_each(_verbatim, "DefineVerbatimEnvironment newtcblisting"),
}
