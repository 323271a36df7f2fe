"""TeX's conditionals, and the tests of LaTeX's packages, which take their branches in braces.

A test that we cannot decide has both of its branches read in doubt: their formulas are named as
unread, and a macro that they disagree on has no meaning.
"""

import operator
import re
from collections.abc import Callable

from derivations.writeups.reading.tex.definers import expanded
from derivations.writeups.reading.tex.macros import NO_VALUE, TRUE, Macro, macro
from derivations.writeups.reading.tex.state import UNKNOWN, Action, Builtin, State
from derivations.writeups.reading.tex.stream import Atom, Runaway, spelled

_Test = Callable[[State], bool | None]
_ORDERINGS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
_NO_CONDITIONALS = frozenset(["\\iff", "\\ifthenelse", "\\iflanguage"])
_UNDECIDED = "\\if@undecided"


def _digits(state: State) -> str:
    """A whole number that is written out, perhaps by macros. Else nothing."""
    stream, digits = state.stream, ""
    while atom := stream.single():
        meaning = state.meanings.get(atom.text)
        if isinstance(meaning, Macro):
            stream.push(meaning.expansion(stream, atom))
        elif re.fullmatch(r"-?[0-9]{0,10}", digits + atom.text):
            digits += atom.text
        elif not atom.text.isspace():
            stream.push([atom])
            break
        elif digits:
            break
    return digits.rstrip("-")


def _ifnum(state: State) -> bool | None:
    left = _digits(state)
    if not left or state.stream.peek() not in _ORDERINGS:
        return None
    ordering, right = _ORDERINGS[state.stream.token().text], _digits(state)
    return bool(ordering(int(left), int(right))) if right else None


def _ifodd(state: State) -> bool | None:
    return int(digits) % 2 == 1 if (digits := _digits(state)) else None


def _ifx(state: State) -> bool:
    def meaning() -> object:
        name = state.stream.token().text
        if name in ("\\empty", "\\@empty"):
            return Macro(())
        is_known = state.is_defined(name) or name[0] != "\\"
        found = state.meaning(name) if is_known else UNKNOWN
        return UNKNOWN if found == Builtin("\\relax") else found  # As \csname leaves a name.

    return meaning() == meaning()


def _if(state: State) -> bool | None:
    first, second = (spelled(expanded(state, [state.stream.token()])) for _ in range(2))
    return first == second if len(first) == len(second) == 1 else None


def _ifcsname(state: State) -> bool:
    return state.is_defined("\\" + spelled(expanded(state, state.stream.until(["\\endcsname"]))))


_TESTS: dict[str, _Test] = {
    "\\iftrue": lambda state: True,
    "\\iffalse": lambda state: False,
    "\\ifmmode": lambda state: state.formula is not None,
    "\\ifdefined": lambda state: state.is_defined(state.stream.token().text),
    "\\ifcsname": _ifcsname,
    "\\ifnum": _ifnum,
    "\\ifodd": _ifodd,
    "\\ifx": _ifx,
    "\\if": _if,
    _UNDECIDED: lambda state: None,
}


def is_conditional(state: State, atom: Atom) -> bool:
    """One that we have not seen declared is taken at its name, unless an argument follows."""
    meaning = state.meaning(atom.text)
    if not isinstance(meaning, Builtin) or not meaning.name.startswith("\\if"):
        return False
    if meaning.name in _TESTS or meaning.name == "\\ifcase":
        return True
    return meaning.name not in {*_NO_CONDITIONALS, *_CHOICES} and state.stream.peek() != "{"


def conditional(state: State, use: Atom, *, is_negated: bool = False) -> None:
    name = getattr(state.meaning(use.text), "name", "")
    holds = _TESTS.get(name, _TESTS[_UNDECIDED])(state)
    if name == "\\ifcase" and (digits := _digits(state)):
        ending, count = "\\or", int(digits)
        while count and ending == "\\or":
            ending, count = _skip(state, use, "\\or", "\\else"), count - 1
        state.conditions += [""] * (ending != "\\fi")
    elif holds is None:
        state.conditions.append(use.source.text[use.start : use.end].partition("{")[0][:40])
        state.doubtful += 1
        if state.formula is not None:
            state.write(use)
    elif holds != is_negated or _skip(state, use, "\\else") != "\\fi":
        state.conditions.append("")


def _skip(state: State, use: Atom, *endings: str) -> str:
    """Pass over a branch that is not taken, and say what ends it."""
    stream, depth = state.stream, 0
    stream.is_skipping = True
    try:
        while atom := stream.next():
            name = getattr(state.meaning(atom.text), "name", "") if atom.is_command else ""
            if not depth and name in ("\\fi", *endings):
                return name
            if name == "\\newif":
                stream.next()
            elif name:
                depth += is_conditional(state, atom) - (name == "\\fi")
    finally:
        stream.is_skipping = False
    state.trouble(use, f"all that follows, since {use.text} has no \\fi")
    return "\\fi"


def _else(state: State, use: Atom) -> None:
    if state.conditions and not state.conditions[-1]:
        _skip(state, use)
        state.conditions.pop()
    else:
        state.write(use if state.formula else use.made([" "])[0])


def _fi(state: State, use: Atom) -> None:
    if state.conditions and state.conditions.pop():
        state.doubtful -= 1


def _unless(state: State, use: Atom) -> None:
    conditional(state, state.stream.token(), is_negated=True)


def _switch(state: State, name: str, is_on: bool) -> None:
    is_changed = state.doubtful and state.meanings.get(f"\\if{name}") != Builtin(
        f"\\if{is_on}".lower()
    )
    state.meanings.setdefault(f"\\if{name}", Builtin("\\iffalse"))
    doubtful, state.doubtful = state.doubtful, 0
    state.define(f"\\if{name}", Builtin(_UNDECIDED if is_changed else f"\\if{is_on}".lower()))
    state.doubtful = doubtful


def _new_switch(state: State, use: Atom) -> None:
    name = state.stream.name().removeprefix("\\if")
    state.meanings[f"\\if{name}"] = Builtin("\\iffalse")
    for word in ("true", "false"):
        state.meanings[f"\\{name}{word}"] = macro(f"\\setbool{{{name}}}{{{word}}}")


def _set_switch(state: State, use: Atom) -> None:
    name = state.stream.name()
    word = use.text if use.text.endswith(("true", "false")) else state.stream.name()
    _switch(state, name, word.lower().endswith("true"))


def _is_on(state: State, name: str) -> bool | None:
    switch = getattr(state.meaning(f"\\if{name}"), "name", "")
    return _TESTS[switch](state) if switch in ("\\iftrue", "\\iffalse", "\\ifmmode") else None


def _if_then_else(state: State) -> bool | None:
    test = spelled(expanded(state, state.stream.argument()))
    negations = re.match(r"(?:\\(?:not|NOT)\b\s*)*", test)
    assert negations
    test, holds = test[negations.end() :], None
    if found := re.fullmatch(r"\\boolean\{(\w+)\}", test):
        holds = _is_on(state, found[1])
    elif found := re.fullmatch(r"\\equal\{([^{}]*)\}\{([^{}]*)\}", test):
        holds = found[1] == found[2]
    elif found := re.fullmatch(r"\\isempty\{(.*)\}", test):
        holds = not found[1]
    elif found := re.fullmatch(r"(-?[0-9]{1,10})\s*([<=>])\s*(-?[0-9]{1,10})", test):
        holds = _ORDERINGS[found[2]](int(found[1]), int(found[3]))
    return None if holds is None else holds != bool(negations[0].count("\\") % 2)


def _undecided(state: State) -> None:
    state.stream.argument()


_CHOICES: dict[str, _Test] = {
    "\\ifthenelse": _if_then_else,
    **dict.fromkeys(["\\iftoggle", "\\ifbool"], lambda state: _is_on(state, state.stream.name())),
    **dict.fromkeys(["\\ifblank", "\\ifstrempty"], lambda state: not state.stream.name()),
    **dict.fromkeys(["\\ifstrequal", "\\IfStrEq"], lambda s: s.stream.name() == s.stream.name()),
    **dict.fromkeys(["\\IfFileExists", "\\@ifpackageloaded", "\\@ifclassloaded"], _undecided),
    "\\ifdef": lambda state: state.is_defined(state.stream.name()),
    "\\ifundef": lambda state: not state.is_defined(state.stream.name()),
    "\\@ifundefined": lambda state: not state.is_defined("\\" + state.stream.name()),
    **{
        f"\\If{name}{branches}": test
        for name, test in dict[str, _Test](
            Boolean=lambda state: state.stream.name() == TRUE,
            NoValue=lambda state: state.stream.name() == NO_VALUE,
            Value=lambda state: state.stream.name() != NO_VALUE,
            Blank=lambda state: not state.stream.name(),
        ).items()
        for branches in ("T", "F", "TF")
    },
}


def _choice(state: State, use: Atom) -> None:
    holds = _CHOICES[use.text](state)
    given = re.search("T?F?$", use.text)
    branches = {letter: state.stream.argument() for letter in (given and given[0]) or "TF"}
    if holds is None:
        state.insert(use, _UNDECIDED, branches.get("T", []), "\\else", branches["F"], "\\fi")
    else:
        state.stream.push(branches.get("T" if holds else "F", []))


def _look_ahead(state: State, use: Atom) -> None:
    stream = state.stream
    wanted = "*" if use.text == "\\@ifstar" else stream.token().text
    yes, no = stream.argument(), stream.argument()
    is_next = stream.take(wanted) if use.text == "\\@ifstar" else stream.peek() == wanted
    stream.push(yes if is_next else no)


def _csname(state: State, use: Atom) -> None:
    name = spelled(expanded(state, state.stream.until(["\\endcsname"])))
    if not name:
        raise Runaway
    state.insert(use, f"\\{name}")


def _expand_after(state: State, use: Atom) -> None:
    stream, held = state.stream, list[Atom]()
    following = use
    while following.text == "\\expandafter":
        held.append(stream.token())
        following = stream.token()
    meaning = state.meaning(following.text)
    if isinstance(meaning, Macro):
        stream.push(meaning.expansion(stream, following))
    elif following.text in ("\\csname", "\\else", "\\fi"):
        CONDITIONALS[following.text](state, following)
    else:
        held.append(following)
    stream.push(held)


CONDITIONALS: dict[str, Action] = {
    **dict.fromkeys([*_TESTS, "\\ifcase"], conditional),
    **dict.fromkeys(_CHOICES, _choice),
    **dict.fromkeys(["\\else", "\\or"], _else),
    **dict.fromkeys(["\\newif", "\\newboolean", "\\newbool", "\\newtoggle"], _new_switch),
    **dict.fromkeys(["\\setboolean", "\\setbool", "\\settoggle"], _set_switch),
    **dict.fromkeys(["\\booltrue", "\\boolfalse", "\\toggletrue", "\\togglefalse"], _set_switch),
    **dict.fromkeys(["\\@ifstar", "\\@ifnextchar"], _look_ahead),
    "\\fi": _fi,
    "\\unless": _unless,
    "\\csname": _csname,
    "\\expandafter": _expand_after,
}
