"""An edit of a link as an edit of the author's own text. It is offered only if it reads back."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from derivations.model.report import Fix, Place
from derivations.writeups.judging.link_case import Case, Mend
from derivations.writeups.judging.signs import are_equal
from derivations.writeups.reading.chains import split_chains
from derivations.writeups.reading.document import Document
from derivations.writeups.reading.links import Member
from symbolic.errors import InvalidInput, Unsupported
from symbolic.notation.latex_in.lexer import tokenize
from symbolic.notation.latex_out.typesetting import to_latex
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr
from symbolic.tree.traversal import children, map_children, walk

_COMMAND = re.compile(r"\\[A-Za-z]+")
_TURNED = {"le": "ge", "ge": "le", "<": ">", ">": "<", "≤": "≥", "≥": "≤", "lt": "gt", "gt": "lt"}


def located(document: Document, case: Case, mend: Mend) -> tuple[Place, Fix | None]:
    """Where the slip is, and what to write there."""
    member = case.link.right if mend.is_right else case.link.left
    offset, tokens = member.passage.span.start, member.side.tokens
    whole = tokens[0].start, tokens[-1].end
    if isinstance(mend.old, tree.Relation):
        mark = case.link.marks[case.link.position]
        sign = re.sub(
            "|".join(_TURNED), lambda m: _TURNED[m[0]], member.passage.text[mark.start : mark.end]
        )
        return document.place(offset + whole[0], offset + whole[1]), _fix(
            document, offset + mark.start, offset + mark.end, sign
        )
    wanted = children(mend.mended)[mend.is_right]
    for old, new in _widening(member.expr, wanted):
        for start, end, text in _spellings(document, member, old, new, whole):
            fix = _fix(document, offset + start, offset + end, text)
            if fix and _reads_as(case, member, (start, end, text), wanted):
                return fix.place, fix
    start, end = (
        mend.old.span if mend.old.span and whole[0] <= mend.old.span[0] < whole[1] else whole
    )
    return document.place(offset + start, offset + end), None


def _fix(document: Document, start: int, end: int, new: str) -> Fix | None:
    excerpt = document.excerpt(start, end)
    # A slip in the body of a macro is for the author to mend, since other formulas share it.
    lost = excerpt.through_macro and {*_COMMAND.findall(excerpt.text)} - {*_COMMAND.findall(new)}
    is_own = excerpt.is_exact and not lost
    return Fix(excerpt.text, new, document.place(start, end)) if is_own else None


def _widening(old: Expr | None, new: Expr) -> Iterator[tuple[Expr, Expr]]:
    """The smallest part that differs and its replacement, then each part around that."""
    if old is None:
        return
    if type(old) is type(new) and len(children(old)) == len(children(new)):
        changed = [
            pair for pair in zip(children(old), children(new), strict=True) if pair[0] != pair[1]
        ]
        yield from _widening(*changed[0]) if len(changed) == 1 else ()
    yield old, new


def _spellings(
    document: Document, member: Member, old: Expr, new: Expr, whole: tuple[int, int]
) -> Iterator[tuple[int, int, str]]:
    span, text, offset = (
        whole if old is member.expr else old.span,
        member.passage.text,
        member.passage.span.start,
    )
    if span is None or not whole[0] <= span[0] < span[1] <= whole[1]:
        return
    own = {(node, node.brackets): node.span for node in walk(old) if node.span}
    quoted: dict[str, str] = {}

    def quoting(node: Expr) -> Expr:
        """What the edit leaves alone keeps the author's spelling."""
        is_tight = not isinstance(node, tree.Add | tree.Neg | tree.Mul | tree.Div | tree.Number)
        is_tight |= bool(node.brackets) or (isinstance(node, tree.Div) and not node.slash)
        if (key := (node, node.brackets)) in own and (is_tight or node is new):
            start, end = own[key]
            quoted[name := f"part{len(quoted)}"] = document.excerpt(
                offset + start, offset + end
            ).text
            return tree.Symbol(name)
        return map_children(node, quoting)

    try:
        latex = to_latex(replace(quoting(new), brackets=""), quoted)
    except (InvalidInput, Unsupported):
        return
    start, end = span
    if "\\cdot" not in text[start:end]:
        latex = re.sub(r" \\cdot (?=\(|\\left)", " ", latex)
    if (plus := re.search(r"\+\s*$", text[whole[0] : start])) and latex.startswith("-"):
        yield whole[0] + plus.start(), end, "- " + latex[1:].lstrip()
    if text[start] == "-" and start > whole[0] and not latex.startswith("-"):
        yield start, end, f"+ {latex}"
    is_script = text[start - 1 : start] in ("^", "_") and len(latex) > 1
    for form in (
        ["{{{}}}"] if is_script else ["({})"] * bool(old.brackets) + ["{}", "({})", "{{{}}}"]
    ):
        yield start, end, form.format(latex)


def _reads_as(case: Case, member: Member, edit: tuple[int, int, str], wanted: Expr) -> bool:
    (start, end, new), text, tokens = edit, member.passage.text, member.side.tokens
    edited = text[tokens[0].start : start] + new + text[end : tokens[-1].end]
    with suppress(InvalidInput):
        match split_chains(tokenize(edited.replace("&", " ").replace("\\\\", " "))):
            case [chain] if not chain.relations:
                read = Member(
                    chain.sides[0], replace(member.passage, text=edited), member.notation
                ).expr
                return read is not None and (
                    read == wanted or are_equal(case, case.usual, read, wanted)
                )
    return False
