"""Groups, formulas, environments and headings: what gives a LaTeX document its shape."""

import re
from functools import partial
from typing import Literal

from derivations.writeups.reading.document import Span
from derivations.writeups.reading.regions import ENTER, ITEM, LEAVE, Landmark, kind_of
from derivations.writeups.reading.tex.state import Action, Environment, Formula, State
from derivations.writeups.reading.tex.stream import Atom, Runaway, spelled
from symbolic.notation.latex_in.commands import ROW_ENVIRONMENTS

_HEADINGS = ["part", "chapter", "section", "subsection", "subsubsection"]
_LONGEST_TITLE = 1000
_VERBATIM = re.compile(
    r"[BL]?[Vv]erbatim|lstlisting|minted|comment|alltt|filecontents|luacode|py(?:code|block)"
    r"|sage(?:block|silent)|Sinput|Soutput|Highlighting|asy(?:def)?"
)
_PICTURES = re.compile(r"(?:tikz|ps|pgf)?picture|tikzcd|circuitikz|quantikz|forest")
_TABLES = frozenset(["tabular", "tabularx", "tabulary", "longtable"])
_PROSE = frozenset(
    """abstract center column columns description enumerate figure flushleft flushright itemize
    minipage multicols quotation quote subequations subfigure table thebibliography verse
    wrapfigure""".split()  # noqa: SIM905
)
_ONLY_A_PICTURE = re.compile(r"(?:\\(?:begin|end|label|tag)\{[^{}]*\}|[\s.,;]|\\q?quad|\\picture)*")


class Finished(Exception):
    """The document ends here."""


def _open_formula(state: State, use: Atom, closer: str, start: int) -> None:
    kind: Literal["inline", "display"] = "inline" if closer in ("$", "\\)", "math") else "display"
    state.formula = Formula(use, start, kind, closer, len(state.groups))
    state.begin_group(closer)


def _close_formula(state: State, formula: Formula) -> None:
    text = state.page.text_since(formula.start)
    if state.doubtful:
        test = next(filter(None, reversed(state.conditions)))
        state.trouble(formula.opener, f"cannot tell whether {test} lets this formula be set")
    elif not _ONLY_A_PICTURE.fullmatch(text):
        state.page.document.spans.append(Span(formula.start, state.page.length, formula.kind))
    state.formula = None
    state.end_groups(formula.depth)


def _dollar(state: State, use: Atom) -> None:
    """Within a group of a formula, as in \\text{if $x > 0$}, it is left to the formula's reader."""
    formula, marks = state.formula, [use]
    is_outermost = formula is not None and len(state.groups) == formula.depth + 1
    may_be_double = formula is None or (formula.closer == "$$" and is_outermost)
    if may_be_double and state.stream.may_have("$") and (following := state.stream.next()):
        (marks if following.text == "$" else state.stream.pending).append(following)
    if formula is not None and is_outermost and formula.closer == spelled(marks):
        _close_formula(state, formula)
    for mark in marks:
        state.write(mark)
    if formula is None:
        _open_formula(state, use, spelled(marks), state.page.length)


def _bracket(state: State, use: Atom) -> None:
    formula = state.formula
    is_nested = use.text == "\\)" and state.depth_of(use.text) != len(state.groups) - 1
    if formula is not None and formula.closer == use.text and not is_nested:
        _close_formula(state, formula)
    state.write(use)
    if formula is None and use.text in ("\\(", "\\["):
        _open_formula(state, use, "\\)" if use.text == "\\(" else "\\]", state.page.length)


def _ensure_maths(state: State, use: Atom) -> None:
    inner = state.stream.argument()
    is_shifted = state.formula is None and bool(inner)
    state.insert(use, *(["$", inner, "$"] if is_shifted else [inner]))


def _open_group(state: State, use: Atom) -> None:
    if use.text != "\\begingroup":
        state.write(use if use.text == "{" else use.made("{")[0])
    state.begin_group("\\endgroup" if use.text == "\\begingroup" else "}")


def _close_group(state: State, use: Atom) -> None:
    closer = "\\endgroup" if use.text == "\\endgroup" else "}"
    is_innermost = bool(state.groups) and state.groups[-1].closer == closer
    depth = len(state.groups) - 1 if is_innermost else state.depth_of(closer)
    # A stray brace must not end the formula or the environment that it stands in.
    if depth is not None and (is_innermost or state.groups[-1].closer == "$"):
        state.end_groups(depth)
    if closer == "}":
        state.write(use if use.text == "}" else use.made("}")[0])


def _edge(state: State, use: Atom, name: str) -> None:
    """Write \\begin{name} or \\end{name}."""
    whole = use._replace(end=max(use.end, state.stream.last.end))
    state.write(whole.made([f"{use.text}{{{name}}}"])[0])


def _begin(state: State, use: Atom) -> None:
    name = state.stream.name()
    own = state.meanings.get(f"environment {name}")
    if isinstance(own, Environment):
        _enter(state, name)
        arguments = own.begin.arguments(state.stream, use)
        whole = use._replace(end=max(use.end, state.stream.last.end))
        state.groups[-1].ending = own.end.filled(whole, arguments)
        state.stream.push(own.begin.filled(whole, arguments))
    else:
        _begin_builtin(state, use, name)


def _begin_builtin(state: State, use: Atom, name: str) -> None:
    stem = name.removesuffix("*")
    if state.kinds.get(name, "verbatim" * bool(_VERBATIM.fullmatch(stem))) == "verbatim":
        _pass_over(state, use, name, " ")
    elif _PICTURES.fullmatch(stem):
        _pass_over(state, use, name, "\\picture" if state.formula else " ")
    elif name == "document":
        _edge(state, use, name)
    elif state.formula is None and stem in ROW_ENVIRONMENTS:
        _open_formula(state, use, name, state.page.length)
        _edge(state, use, name)
    else:
        _enter(state, name)
        _edge(state, use, name)
        whole = use._replace(text=name, end=max(use.end, state.stream.last.end))
        if stem in _TABLES and state.formula is None and "$" in _columns(state, name):
            state.trouble(whole, f"the columns of maths in {name}")
        elif not (stem in _TABLES or stem in _PROSE or state.kinds.get(name) or kind_of(name)):
            state.groups[-1].suspect = whole
            if state.formula is None and state.stream.peek() == "[":  # Its options are no maths.
                state.insert(use, "{", "[", state.stream.optional() or [], "]", "}")


def _columns(state: State, table: str) -> str:
    if table in ("tabularx", "tabulary", "tabular*"):
        state.stream.argument()
    state.stream.optional()
    return state.stream.name() if state.stream.peek() == "{" else ""


def _pass_over(state: State, use: Atom, name: str, filler: str) -> None:
    try:
        state.stream.body(name, is_verbatim=True)
    except Runaway:
        state.trouble(use, f"all that follows, since {name} has no \\end")
    state.write(use.made([filler])[0])


def _diagram(state: State, use: Atom) -> None:
    """One that is drawn by a command, after options such as @C=1em."""
    while state.stream.peek() not in ("{", "}", "$", ""):
        state.stream.token()
    state.stream.argument()
    state.write(use.made(["\\picture" if state.formula else " "])[0])


def _enter(state: State, name: str) -> None:
    if state.formula is None:
        kind = state.kinds.get(name) or kind_of(name)
        state.page.landmarks.append(Landmark(state.page.length, ENTER, kind, name))
    state.begin_group(name, None if state.formula else partial(_leave, state, name))


def _leave(state: State, name: str) -> None:
    state.page.landmarks.append(Landmark(state.page.length, LEAVE, name=name))


def _end(state: State, use: Atom) -> None:
    name = state.stream.name()
    depth = state.depth_of(name)
    if name == "document":
        raise Finished
    owners = [group for group in state.groups[-5:] if group.closer == name and group.ending]
    if owners and owners[-1].ending:
        whole = use._replace(end=max(use.end, state.stream.last.end))
        ending, owners[-1].ending = whole.made(atom.text for atom in owners[-1].ending), []
        state.insert(use, ending, "\\end", "{", name, "}")
    elif depth is not None and state.groups[depth].ending is not None:
        state.end_groups(depth)
    else:
        _end_builtin(state, use, name)


def _end_builtin(state: State, use: Atom, name: str) -> None:
    depth, formula = state.depth_of(name), state.formula
    _edge(state, use, name)
    if formula is not None and depth == formula.depth:
        _close_formula(state, formula)
    elif depth is not None:
        state.end_groups(depth)


def _half_of_environment(state: State, use: Atom) -> None:
    """\\equation and \\endequation, by which one environment is built on another."""
    if use.text.startswith("\\end"):
        _end_builtin(state, use._replace(text="\\end"), use.text.removeprefix("\\end"))
    elif use.text in ("\\comment", "\\verbatim"):
        if not state.groups or state.groups[-1].ending is None:
            return state.write(use)
        name, state.groups[-1].ending = state.groups[-1].closer, []
        _pass_over(state, use, name, " ")
        state.end_groups(len(state.groups) - 1)
    else:
        _begin_builtin(state, use._replace(text="\\begin"), use.text[1:])
    return None


def note_stray_maths(state: State) -> None:
    """Maths outside a formula shows that the environment around it sets maths."""
    if state.groups and (begin := state.groups[-1].suspect):
        state.trouble(begin, f"the maths in {begin.text}, an unknown environment")
        state.groups[-1].suspect = None


def _heading(state: State, use: Atom) -> None:
    state.write(use)
    state.stream.take("*")
    state.stream.optional()
    if state.stream.peek() != "{" or state.formula is not None:
        return
    page, name, at = state.page, use.text[1:], state.page.length - len(use.text)
    state.write(state.stream.token())
    start = page.length

    def close() -> None:
        if state.page is page and 0 <= page.length - start < _LONGEST_TITLE:
            page.document.spans.append(Span(start, page.length, "heading"))
            if name in _HEADINGS:
                title = " ".join(page.text_since(start).split())
                page.landmarks.append(Landmark(at, _HEADINGS.index(name), "section", name, title))

    state.begin_group("}", close)


def _footnote(state: State, use: Atom) -> None:
    state.write(use)
    if state.formula is None and state.stream.peek() == "{":
        state.page.landmarks.append(Landmark(state.page.length, ENTER, "footnote", "footnote"))
        state.write(state.stream.token())
        state.begin_group("}", partial(_leave, state, "footnote"))


def _item(state: State, use: Atom) -> None:
    kind = "exercise" if use.text == "\\question" else "item"
    state.page.landmarks.append(Landmark(state.page.length, ITEM, kind, use.text[1:]))
    state.write(use)


_HALVED = [
    name + star for name in ["equation", "align", "gather", "eqnarray"] for star in ["", "*"]
]
STRUCTURE: dict[str, Action] = {
    "$": _dollar,
    **dict.fromkeys(["\\(", "\\)", "\\[", "\\]"], _bracket),
    **dict.fromkeys(["{", "\\bgroup", "\\begingroup"], _open_group),
    **dict.fromkeys(["}", "\\egroup", "\\endgroup"], _close_group),
    **dict.fromkeys([f"\\{name}" for name in [*_HEADINGS, "title", "frametitle"]], _heading),
    **{f"\\{edge}{name}": _half_of_environment for name in _HALVED for edge in ["", "end"]},
    **dict.fromkeys(["\\comment", "\\verbatim"], _half_of_environment),
    **dict.fromkeys(["\\item", "\\question"], _item),
    **dict.fromkeys(["\\Qcircuit", "\\xymatrix", "\\includegraphics"], _diagram),
    "\\ensuremath": _ensure_maths,
    "\\begin": _begin,
    "\\end": _end,
    "\\footnote": _footnote,
}
