"""The working for a quantity or an equation that is about more than real numbers."""

from derivations.judging import kernel
from derivations.solving.quantity_working import MAX_LINES, worked_out
from derivations.solving.worksheet import Worksheet, linked
from symbolic.errors import InvalidInput, Unsupported
from symbolic.methods.other_sorts.to_reals import conditions_to_report, has_matrices
from symbolic.propose.sort_moves import SortMoves, as_written
from symbolic.tree import nodes as tree
from symbolic.tree import sort_nodes as sorts
from symbolic.tree.nodes import Expr, Relation, Symbol
from symbolic.tree.traversal import free_symbols, has_node

_UNFINISHED = (sorts.Del, sorts.NthDerivative, sorts.Information, tree.Derivative, tree.Integral)


def moves_on(line: Expr, sheet: Worksheet) -> SortMoves:
    """What the line needs in order to be defined becomes a proviso."""
    moves = SortMoves(line, sheet.known, kernel.holds)
    sheet.provisos += map(as_written, conditions_to_report(moves.problem, kernel.holds))
    return moves


def sorted_result(subject: Expr, sheet: Worksheet, unknown: Symbol | None) -> Expr:
    if isinstance(subject, Relation) and subject.operator == "==":
        return _solved(subject, sheet, unknown)
    if isinstance(subject, tree.Condition | tree.Optimum) or has_node(subject, sorts.Order):
        raise Unsupported("beyond the real numbers, only quantities and equations are worked")
    line = _worked_out(subject, sheet)
    if has_node(line, *_UNFINISHED) and not has_node(line, tree.Apply):
        raise Unsupported(f"no way was found to work out {line}")
    return line


def rewritten_by(move: str, line: Expr, sheet: Worksheet) -> Expr:
    """The move is "expand" or "simplify"."""
    moves = moves_on(sheet.meaning(line), sheet)
    if has_matrices(moves.problem):
        new = moves.expanded() if move == "expand" else moves.simplified()
    else:
        new = next((new for new, _ in moves.next_lines()), line)
    if str(new) != str(line) and not _follows(line, new, move, sheet):
        raise Unsupported(f"{new} is not shown to follow")
    return new


def _worked_out(line: Expr, sheet: Worksheet, *, until_plain: bool = False) -> Expr:
    seen = {line}
    for _ in range(MAX_LINES):
        if until_plain and not has_node(line, sorts.Del, tree.Derivative):
            break
        if sheet.is_real(line):
            return worked_out(line, sheet)
        proposed = (move for move in moves_on(line, sheet).next_lines() if move[0] not in seen)
        new = next((new for new, why in proposed if _follows(line, new, why, sheet)), None)
        if new is None:
            break
        seen.add(line := new)
    return line


def _follows(line: Expr, new: Expr, reason: str, sheet: Worksheet) -> bool:
    known = len(sheet.provisos)
    moves_on(new, sheet)
    if not (is_proved := sheet.proves(linked(line, new), reason, may_divide=True)):
        del sheet.provisos[known:]
    return is_proved


def _solved(equation: Relation, sheet: Worksheet, x: Symbol | None) -> Expr:
    if x is None or x.name not in free_symbols(equation):
        raise InvalidInput(f"say which unknown of {equation} to solve for")
    line = _worked_out(equation, sheet, until_plain=True)
    for new, reason in moves_on(line, sheet).towards_solution(x):
        if str(new) != str(line) and not _follows(line, new, reason, sheet):
            raise Unsupported(f"{new} is not shown to follow")
        line = new
    assert isinstance(line, Relation)
    return line.right
