"""Choosing the working for a formula, by its kind."""

from derivations.solving.equation_working import conditions_when, solved
from derivations.solving.optimum_working import optimum_found
from derivations.solving.quantity_working import shown_in_full, worked_out
from derivations.solving.worksheet import Worksheet
from symbolic.calculus.polynomials import at
from symbolic.calculus.resolver import is_open
from symbolic.errors import InvalidInput
from symbolic.processes.moment import Moment, moments_in
from symbolic.propose.equation_moves import any_of
from symbolic.tree.building import equal
from symbolic.tree.nodes import Condition, Expr, Optimum, Relation, Symbol, all_of
from symbolic.tree.traversal import free_symbols


def derived(
    subject: Expr, sheet: Worksheet, unknown: Symbol | None = None, written: Expr | None = None
) -> Expr:
    """The result, with its working on the sheet. An equation with one solution gives that.
    `written` is the subject in its author's names, which the states of a process then take."""
    if moments_in(subject):
        from derivations.solving.process_working import with_moments_solved

        asked, subject = subject, with_moments_solved(subject, sheet, written)
        if isinstance(asked, Moment) and not is_open(subject):
            return subject  # With a term for each rate of growth, which a shorter form would hide.
        if not isinstance(subject, Condition | Optimum):
            return worked_out(subject, sheet)
    if not sheet.is_real(subject):
        from derivations.solving.sorted_working import sorted_result  # Real work does without it.

        return sorted_result(subject, sheet, unknown)
    sheet.where_defined(subject)
    match subject:
        case Optimum():
            return optimum_found(subject, sheet)
        case Relation("=="):
            x = unknown or _unknown_of(subject, sheet)
            if x.name not in free_symbols(subject):
                raise InvalidInput(f"{x} does not occur in {subject}")
            return _where_allowed(solved(subject, x, sheet), x, sheet)
        case Relation(operator) if operator != "~=":
            domain = list(sheet.provisos)
            return all_of(*domain, conditions_when(subject, sheet))
        case Condition():
            raise InvalidInput(f"{subject} is not a quantity, an equation or a single comparison")
    return shown_in_full(subject, sheet)


def _where_allowed(roots: list[Expr], x: Symbol, sheet: Worksheet) -> Expr:
    """A root is a solution only where it meets what is known of the unknown."""
    outside, limits = sheet.apart_from([x])
    needs = {
        root: [
            c
            for c in (at(limit, x, root) for limit in limits)
            if not outside.desk(c).setting.holds(c)
        ]
        for root in roots
    }
    sheet.provisos = [proviso for proviso in sheet.provisos if proviso not in limits]
    if len(roots) != 1:
        return any_of(all_of(equal(x, root), *needs[root]) for root in roots)
    sheet.provisos += needs[roots[0]]
    return roots[0]


def _unknown_of(equation: Relation, sheet: Worksheet) -> Symbol:
    """The only symbol; or x; or the only one of which nothing is assumed."""
    names = free_symbols(equation)
    assumed = sheet.assumptions.integers.union(*map(free_symbols, sheet.assumptions.facts))
    for choice in (names, names & {"x"}, names - assumed):
        if len(choice) == 1:
            return Symbol(*choice)
    raise InvalidInput(f"say which unknown of {equation} to solve for")
