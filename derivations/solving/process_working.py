"""The working for a moment of a process: one step, the recurrence, and SymPy's solution of it."""

from collections.abc import Iterator, Sequence
from functools import partial

import sympy

from derivations.judging.moment_formulas import with_closed_forms
from derivations.solving.moment_working import WorkingLine, moment_working
from derivations.solving.worksheet import Worksheet, linked
from symbolic.calculus.resolver import is_open
from symbolic.errors import Unsupported
from symbolic.processes.model import state_symbol
from symbolic.processes.moment import Moment, moments_in
from symbolic.propose.desk import Desk, tried
from symbolic.propose.linear_parts import linear_parts
from symbolic.statements.domain import is_infinite
from symbolic.tree.building import equal, replaced
from symbolic.tree.nodes import Apply, Expr, Indexed, Piecewise, Pow, Statistic, Symbol, as_fraction
from symbolic.tree.traversal import free_symbols, transform


def with_moments_solved(subject: Expr, sheet: Worksheet, written: Expr | None) -> Expr:
    """Only a moment that is asked for by itself has its recurrences shown."""
    desk = sheet.desk(subject)
    known, reason = with_closed_forms(subject, sheet.known), "put in the moments"
    proposals: list[Expr] = []
    if isinstance(subject, Moment):
        *lines, last = moment_working(
            subject, sheet.known, *_naming(subject, written, desk), sheet.earlier
        )
        before = None
        for line in lines:
            is_collected = before is not None and before.left == line.claim.left
            claim = (
                equal(before.right, line.claim.right)
                if before is not None and is_collected
                else line.claim
            )
            why, given = "collect" if is_collected else line.reason, line.given
            later, steps = claim.left, subject.question.after
            if line.kind == "recurrence" and isinstance(later, Moment) and not is_infinite(steps):
                k = Symbol(*free_symbols(later.question.after))
                limit = k < desk.tidy(steps + k + 1 - later.question.after)
                why, given = f"{why}, for ${limit}$", (*given, limit)
            if sheet.proves(claim, why, given=given, may_limit=True):
                before = line.claim
        reason = last.reason
        if not isinstance(known, Piecewise):
            proposals += tried(partial(_by_rsolve, subject, lines, desk))
    elif not is_open(known):
        known = desk.tidy(known)
    for formula in [*proposals, known]:
        if sheet.proves(linked(subject, formula), reason):
            return formula
    raise Unsupported(f"could not prove that it is {known}")


def _naming(moment: Moment, written: Expr | None, desk: Desk) -> tuple[dict[str, str], int]:
    """If the author calls it E(S[i]) after i - 1 steps, then the state is S and counts from 1."""
    question = moment.question
    match written:
        case Statistic(_, (Indexed(name, (index,)),)):
            first = as_fraction(desk.tidy(index - question.after))
            for variable in question.model.variables:
                if (
                    question.quantities[0] == state_symbol(variable)
                    and first is not None
                    and first.denominator == 1
                ):
                    return {variable: name}, int(first)
    return {}, 0


def _by_rsolve(moment: Moment, lines: Sequence[WorkingLine], desk: Desk) -> Iterator[Expr]:
    """For a mean whose recurrence holds no other moment."""
    (rule,) = (line.claim for line in lines if line.kind == "recurrence")
    (start,) = (line.claim.right for line in lines if line.kind == "start")
    (earlier,) = moments_in(rule.right)
    (k,) = free_symbols(earlier.question.after)
    if moment.question.kind == "E":
        done, y = earlier.question.after, sympy.Function("~y", real=True)
        n, count = desk.out(done).free_symbols.pop(), sympy.Dummy(k, integer=True)
        following = desk.out(replaced(rule.right, earlier, Apply("~y", (done,))))
        following = following.subs(n, count + n - desk.out(done))
        solution = desk.ask(
            sympy.rsolve, y(count + 1) - following, y(count), {y(0): desk.out(start)}
        )
        rate = linear_parts(rule.right, lambda part: bool(moments_in(part)))[earlier]

        def as_in_the_rule(node: Expr) -> Expr:
            is_rate = isinstance(node, Pow) and desk.setting.is_zero(node.base - rate)
            return Pow(rate, node.exponent) if is_rate and isinstance(node, Pow) else node

        found = desk.neat(solution.subs(count, desk.out(moment.question.after)))
        yield transform(found, as_in_the_rule)
