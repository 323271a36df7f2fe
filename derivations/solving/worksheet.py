"""The lines of a working. A line is written down only once the judge has proved it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from derivations.judging import kernel
from derivations.judging.judge import judge
from derivations.judging.readings import with_e_settled
from derivations.model.link_sides import sides_of
from derivations.model.report import Finding, Verdict
from symbolic.budget import check_time, seconds_left
from symbolic.calculus.closed_forms import prepare
from symbolic.processes.moment import Moment, moments_in
from symbolic.propose.desk import Desk, Move
from symbolic.propose.proposer import SYMPY
from symbolic.propose.subjects import domain_of_subject
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.elaboration import elaborate
from symbolic.statements.goal import Goal
from symbolic.statements.implicit_sorts import (
    has_other_sorts,
    without_idle_declarations,
)
from symbolic.tree.building import equal
from symbolic.tree.nodes import Condition, Expr, Logic, Property, Relation, Symbol, all_of
from symbolic.tree.traversal import free_symbols

LINE_SECONDS = 4.0


@dataclass
class Worksheet:
    assumptions: Assumptions
    lines: list[Finding] = field(default_factory=list)
    provisos: list[Expr] = field(default_factory=list)
    """What the lines need beyond the assumptions: a domain, or a divisor that is not zero."""
    _failed: set[Expr] = field(default_factory=set)

    meaning: Callable[[Expr], Expr] = lambda line: line
    """Writes out the names that an author has defined."""
    earlier: Sequence[Moment] = ()
    """Moments of processes whose working the reader has seen."""

    @staticmethod
    def about(subject: Expr, assumptions: Assumptions) -> tuple[Expr, Worksheet]:
        """The subject settles what each name means, for every line."""
        assumptions = without_idle_declarations(subject, assumptions)
        statement = elaborate(*with_e_settled(subject, assumptions))
        known = statement.written if moments_in(subject) else statement.assumptions
        # Elaboration drops the declaration by which such a letter is a variable.
        letters = {"I", "e", "i"} if has_other_sorts(subject, known) else {"I"}
        lists = (f for f in statement.written.facts if getattr(f, "name", "") == "constant")
        declared = map(Symbol, sorted(letters & free_symbols(all_of(*lists))))
        return statement.claim, Worksheet(known.given(*(x <= x for x in declared)))

    def apart_from(self, unknowns: Sequence[Symbol]) -> tuple[Worksheet, list[Expr]]:
        """A blank sheet that knows nothing of the unknowns, and what this one knows of them."""
        names, known = {x.name for x in unknowns}, self.known
        limits = [fact for fact in known.facts if free_symbols(fact) & names]
        rest = Assumptions(tuple(f for f in known.facts if f not in limits), known.integers - names)
        wholes = [Property("integer", (x,)) for x in unknowns if x.name in known.integers]
        return Worksheet(rest, meaning=self.meaning), [*limits, *wholes]

    @property
    def known(self) -> Assumptions:
        return self.assumptions.given(*self.provisos)

    def desk(self, subject: Expr) -> Desk:
        return Desk(*prepare(subject, self.known, kernel.holds, SYMPY), subject)

    def is_real(self, line: Expr) -> bool:
        return not has_other_sorts(line, without_idle_declarations(line, self.known))

    def where_defined(self, subject: Expr) -> None:
        if not self.is_real(self.meaning(subject)):
            return  # The working for other sorts finds its own provisos.
        needed = domain_of_subject(self.meaning(subject), self.assumptions)
        self.provisos += [c for c in needed if not kernel.holds(Goal(c, self.known))]

    def proves(
        self,
        statement: Expr,
        reason: str,
        *,
        when: Iterable[Expr] = (),
        given: Iterable[Expr] = (),
        may_divide: bool = False,
        may_limit: bool = False,
    ) -> bool:
        """Write the statement down, if it is proved.

        The line says that it holds `when` some conditions do. `given` are facts that it need not
        repeat: earlier lines, or what the reader has been told. With `may_divide`, a divisor that
        could be zero becomes a proviso. With `may_limit`, whatever it needs becomes its case.
        """
        cases, facts = tuple(when), tuple(given)
        shown = Logic("implies", (all_of(*cases), statement)) if cases else statement
        if shown in self._failed:
            return False
        check_time()
        seconds = min(LINE_SECONDS, seconds_left())
        known = self.known.given(*map(self.meaning, (*cases, *facts)))
        finding = judge(self.meaning(statement), known, seconds=seconds, hints=False)
        if may_limit and finding.verdict == Verdict.PROVED and finding.conditions:
            shown = Logic("implies", (all_of(*cases, *_as_a_range(finding.conditions)), statement))
            finding = replace(finding, conditions=())
        is_mild = may_divide and all(map(_excludes_one_value, finding.conditions))
        if finding.verdict != Verdict.PROVED or (finding.conditions and not is_mild):
            self._failed.add(shown)
            return False
        self.provisos += finding.conditions
        line = replace(finding, statement=shown, claim=str(shown), reason=reason)
        self.lines.append(replace(line, conditions=tuple(self.provisos), assumptions=()))
        return True

    def advance(self, line: Expr, moves: Iterable[Move], *, may_divide: bool = True) -> Expr | None:
        """The first of the proposed lines that is proved equal, or equivalent, to this one."""
        seen = {
            str(side) for done in self.lines for side in (sides_of(done.statement) or ())[:1]
        } | {str(line)}
        for new, reason in moves:
            if str(new) not in seen and self.proves(
                linked(line, new), reason, may_divide=may_divide
            ):
                return new
        return None


def linked(line: Expr, following: Expr) -> Expr:
    return (
        Logic("iff", (line, following)) if isinstance(line, Condition) else equal(line, following)
    )


def _as_a_range(conditions: Sequence[Expr]) -> Sequence[Expr]:
    match conditions:
        case [Relation(">=", x, lower), Relation("<=", same, _) as above] if x == same:
            return lower <= x, above
    return conditions


def _excludes_one_value(condition: Expr) -> bool:
    if isinstance(condition, Logic) and condition.operator == "or":
        return any(map(_excludes_one_value, condition.operands))
    return isinstance(condition, Relation) and condition.operator == "!="
