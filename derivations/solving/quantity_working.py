"""Working out a quantity line by line, down to its shortest form."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

import sympy

from derivations.judging import kernel
from derivations.model.finding import Finding
from derivations.solving.worksheet import Worksheet
from symbolic.algebra.presentation import ink
from symbolic.calculus.closed_forms import resolve
from symbolic.calculus.resolver import is_open
from symbolic.errors import Unsupported
from symbolic.propose.desk import Desk, Move, tried
from symbolic.propose.next_lines import by_definition, next_lines
from symbolic.propose.proposer import SYMPY
from symbolic.propose.short_forms import short_forms
from symbolic.propose.sign_conditions import readable
from symbolic.tree import nodes as tree
from symbolic.tree.building import equal
from symbolic.tree.nodes import Expr
from symbolic.tree.traversal import children, free_symbols, has_node, walk

MAX_LINES = 16
_LAST_STEPS: dict[type, str] = {
    tree.Limit: "take the limit",
    tree.Sum: "the sum telescopes",
    tree.Integral: "",
}
_WORTH_A_LINE = 0.5
"""The least ink that a simplification must save."""


def worked_out(quantity: Expr, sheet: Worksheet) -> Expr:
    """Raises `Unsupported` if some part is left that is not about arbitrary things."""
    line, earlier = quantity, len(sheet.provisos)
    for stage in range(MAX_LINES):
        moves = tried(partial(next_lines, line, replace(sheet.desk(quantity), stage=stage)))
        if not is_open(line) or (following := sheet.advance(line, moves)) is None:
            break
        line = following
    if (left := _unfinished(line)) is not None:
        resolve(quantity, sheet.known, kernel.holds)  # This says so if it diverges.
        raise Unsupported(
            f"no way was found to work out {left}"
            + "; an assumption may be missing" * bool(free_symbols(left))
        )
    line = simplified(line, sheet, quantity)
    if len(sheet.provisos) > earlier:
        return _in_every_case(quantity, sheet, earlier) or line
    return line


def shown_in_full(quantity: Expr, sheet: Worksheet) -> Expr:
    """Like `worked_out`, but a result that comes in one line is given a line before it."""
    start, desk = len(sheet.lines), sheet.desk(quantity)
    line = quantity
    if not is_open(quantity):
        line = sheet.advance(quantity, tried(partial(_expanded, quantity, desk))) or quantity
    result = worked_out(line, sheet)
    if len(sheet.lines) == start and is_open(quantity):
        raise Unsupported("no move could be proved; an assumption may be missing")
    if len(sheet.lines) == start + 1 and is_open(quantity):
        only = sheet.lines.pop()
        for (opening, first), second in tried(
            partial(_openings, quantity, result, only.reason, desk)
        ):
            if opening != result and sheet.proves(equal(quantity, opening), first):
                if sheet.proves(equal(opening, result), second):
                    return result
                sheet.lines.pop()
        sheet.lines.append(only)
    return result


def simplified(line: Expr, sheet: Worksheet, subject: Expr) -> Expr:
    """The shortest form that is proved."""
    forms = short_forms(line, sheet.desk(subject))
    shorter = (Move(form, "simplify") for form in forms if ink(form) <= ink(line) - _WORTH_A_LINE)
    return sheet.advance(line, shorter, may_divide=False) or line


def _openings(quantity: Expr, result: Expr, reason: str, desk: Desk) -> Iterator[tuple[Move, str]]:
    """Each with the reason for going on from it to the result."""
    for move in islice(next_lines(quantity, replace(desk, spells_out=True)), 1):
        kinds = {type(node) for node in walk(move.line)}
        yield (
            move,
            next((why for kind, why in _LAST_STEPS.items() if kind in kinds), "simplify") or reason,
        )
    for move in by_definition(quantity, desk):
        yield move, reason
    raw = desk.resolver.part(quantity, desk.setting)
    if ink(raw) > ink(result) and not is_open(raw):
        yield Move(raw, reason), "simplify"


def _expanded(quantity: Expr, desk: Desk) -> Iterator[Move]:
    terms = desk.termwise(desk.ask(sympy.expand, desk.out(quantity)))
    if ink(desk.tidy(quantity)) < ink(quantity) or ink(terms) < ink(quantity):
        yield Move(terms, "expand")


def _unfinished(line: Expr) -> Expr | None:
    """A sum of arbitrary terms, or a moment of an arbitrary variable, is as far as one can go."""
    match line:
        case tree.Sum() | tree.Product() | tree.Integral() | tree.Derivative():
            if not has_node(line, tree.Indexed | tree.Apply):
                return line
        case tree.Binder():
            return line
    return next(
        (left for child in children(line) if (left := _unfinished(child)) is not None), None
    )


def _in_every_case(quantity: Expr, sheet: Worksheet, earlier: int) -> Expr | None:
    """The working divided by something. This line adds the cases in which that is zero."""
    whole = Worksheet(sheet.assumptions, provisos=sheet.provisos[:earlier], meaning=sheet.meaning)
    if (value := resolve(quantity, whole.known, kernel.holds, SYMPY)) is None:
        return None
    for form in short_forms(value, whole.desk(quantity)):
        if whole.proves(equal(quantity, form), "with the cases that were left out"):
            sheet.lines[:] = [*(_as_a_case(line, whole) for line in sheet.lines), *whole.lines]
            del sheet.provisos[earlier:]
            return form
    return None


def _as_a_case(line: Finding, whole: Worksheet) -> Finding:
    """With its own provisos stated as the case in which it holds, and as plainly as they can be."""
    if (
        not (own := [c for c in line.conditions if c not in whole.provisos])
        or line.statement is None
    ):
        return line
    setting = whole.desk(line.statement).setting
    plain = [readable(c, setting) if isinstance(c, tree.Relation) else c for c in own]
    plain = [c for c in dict.fromkeys(plain) if not setting.holds(c)]
    case = tree.all_of(*(plain if plain and setting.given(*plain).holds(*own) else own))
    statement = tree.Logic("implies", (case, line.statement))
    return replace(
        line, statement=statement, claim=str(statement), conditions=tuple(whole.provisos)
    )
