"""The working for the moments of a process."""

from derivations.judging.moment_formulas import with_closed_forms
from derivations.judging.worksheet import Worksheet, linked
from symbolic.errors import Unsupported
from symbolic.tree.nodes import Expr


def with_moments_solved(subject: Expr, sheet: Worksheet, written: Expr | None) -> Expr:
    plain = sheet.desk(subject).tidy(with_closed_forms(subject, sheet.known))
    if not sheet.proves(linked(subject, plain), "solve the recurrence"):
        raise Unsupported(f"could not prove that it is {plain}")
    return plain
