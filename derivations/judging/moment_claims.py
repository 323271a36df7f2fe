"""The verdict on a claim about a process: by closed form, else exact values, else simulation."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import chain, islice

from derivations.judging.doubts import doubt_of_proof, doubt_of_refutation
from derivations.judging.evaluation import evaluate, judge_printed
from derivations.judging.moment_formulas import NoClosedForm, Solver, holds
from derivations.judging.moment_values import (
    FEW_STATES,
    PATIENT_WORK,
    NoExactValue,
    resolve_moments,
)
from derivations.judging.parameter_points import Point, on_numbers, shrunk, small_points
from derivations.judging.proof_gate import proved_at
from derivations.judging.readings import judge_plain
from derivations.judging.refutation_gate import refuted_at
from derivations.judging.trial import can_hold
from derivations.model.report import Finding, Verdict
from numeric.certified.enclosure import Diverges, Undefined, decide, enclose
from numeric.digits.printed import figure_of
from symbolic.budget import OutOfTime, seconds_left, time_limit
from symbolic.errors import InvalidInput, Unsupported
from symbolic.processes.moment import moments_in
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.elaboration import linked
from symbolic.statements.goal import Goal
from symbolic.statements.hypotheses import terms_in
from symbolic.statements.quantifiers import proper_ranges
from symbolic.tree.building import equal
from symbolic.tree.nodes import (
    FALSE,
    Call,
    Expr,
    Logic,
    Property,
    Relation,
    Symbol,
    all_of,
    as_expr,
)
from symbolic.tree.traversal import free_symbols, substitute, walk

CONFIRMING_POINTS = 3
TESTING_POINTS = 40
SIMULATED_POINTS = 3
MAX_REFUSALS = 4
SHARE = 0.75
DIFFERS = "it fails for the exact value of the process"
EXACTLY = "the exact value of the process"


def judge_process_claim(
    statement: Expr, assumptions: Assumptions, *, seconds: float = 5.0
) -> Finding:
    """A claim is about the points where the process is valid. The finding states where that is."""
    facts = tuple(fact for fact in assumptions.facts if getattr(fact, "name", "") != "constant")
    plain = replace(assumptions, facts=tuple(fact for fact in facts if not moments_in(fact)))
    premises = [fact for fact in facts if moments_in(fact)]

    def judged(conclusion: Expr) -> Finding:
        claim = Logic("implies", (all_of(*premises), conclusion)) if premises else conclusion
        if free_symbols(claim):
            return _for_all(claim, on_numbers(claim, plain), seconds)
        return _for_numbers(claim, seconds)

    try:
        finding = judged(statement)
        if finding.verdict in (Verdict.PROVED, Verdict.REFUTED):
            is_proved = finding.verdict == Verdict.PROVED
            if (plain.facts and not can_hold(plain)) or (
                is_proved and premises and judged(FALSE).verdict != Verdict.REFUTED
            ):
                raise Unsupported("no point was found where the assumptions hold")
            if why := (doubt_of_proof if is_proved else _doubt)(statement, assumptions):
                raise Unsupported(why)
    except (InvalidInput, Unsupported) as error:
        finding = Finding(Verdict.UNDECIDED, str(error))
    return replace(
        finding,
        statement=statement,
        claim=str(statement),
        assumptions=facts,
        suggestion=None,
    )


def _doubt(statement: Expr, assumptions: Assumptions) -> str | None:
    """A witness takes each name for a number of its own, which may not be what was meant."""
    said = free_symbols(all_of(*assumptions.facts, *moments_in(statement))) | assumptions.integers
    if letters := free_symbols(statement) & {"e", "i", "I"} - said:
        return f"it fails if {min(letters)} is a variable; for a variable, assume something of it"
    if term := next(terms_in(linked(statement, assumptions)[0]), None):
        return f"it fails if {term} is no term of a sequence"
    return doubt_of_refutation(statement, assumptions)


def _for_numbers(statement: Expr, seconds: float) -> Finding:
    try:
        resolved = resolve_moments(statement)
    except NoExactValue as refusal:
        return _by_simulation(statement, [{}], str(refusal))
    match resolved, statement:
        case Relation("~=", left, right), Relation(_, written_left, written_right):
            for value, written in (left, written_right), (right, written_left):
                if figure_of(written) is not None:
                    finding = judge_printed(value, written, approximate=True)
                    return replace(finding, how=f"{EXACTLY}: {finding.how}")
    if decide(resolved) is None:
        resolved = resolve_moments(statement, work=PATIENT_WORK)
    if found := proved_at(resolved, {}, EXACTLY, shown=statement) or _refutation(resolved, {}):
        return found
    finding = judge_plain(resolved, Assumptions(), seconds=seconds)
    return replace(finding, how=f"{EXACTLY}; {finding.how}")


def _refutation(resolved: Expr, point: Point, *hypotheses: Expr) -> Finding | None:
    """`resolved` is the claim at the point, with the exact values of its moments."""
    finding = refuted_at(resolved, point, DIFFERS, *hypotheses)
    return finding and replace(finding, witness={}, sides=_sides(resolved))


def _sides(resolved: Expr) -> tuple[str, str] | None:
    def shown(side: Expr) -> str:
        with suppress(Unsupported, Undefined, Diverges):
            value = enclose(side)
            if (
                isinstance(value, Fraction)
                and max(abs(value.numerator), value.denominator) < 10**12
            ):
                return str(value)
            with suppress(InvalidInput):
                return str(evaluate(side, 12))
        return str(side)

    return (shown(resolved.left), shown(resolved.right)) if isinstance(resolved, Relation) else None


@dataclass
class _Trials:
    """The claim at particular points, worked out from the process and not from a formula."""

    statement: Expr
    assumptions: Assumptions
    passed: int = 0
    beyond_reach: list[Point] = field(default_factory=list)
    why_not: str = "found no values at which the process is valid and the claim has a meaning"

    def refutation(self, points: Iterable[Point], enough: int) -> Finding | None:
        for point in points:
            try:
                resolved = self._resolved(point)
            except NoExactValue as refusal:
                self.beyond_reach.append(point)
                self.why_not = str(refusal)
            except InvalidInput as error:
                self.why_not = (
                    self.why_not if self.beyond_reach else f"at {_listed(point)}: {error}"
                )
            else:
                truth = decide(resolved)
                if truth is False and (finding := self._refutation_near(point)):
                    return finding
                self.passed += truth is True or _is_close(resolved)
            if self.passed >= enough or len(self.beyond_reach) >= MAX_REFUSALS:
                break
        return None

    def _refutation_near(self, point: Point) -> Finding | None:
        point = shrunk(point, self.statement, self.assumptions, self._is_witness)
        whole = (Property("integer", (Symbol(n),)) for n in self.assumptions.integers & {*point})
        finding = _refutation(self._resolved(point), point, *whole, *self.assumptions.facts)
        used = {name: point[name] for name in sorted(free_symbols(self.statement))}
        return finding and replace(finding, witness=used)

    def _resolved(self, point: Point) -> Expr:
        return resolve_moments(_at(self.statement, point), states=FEW_STATES)

    def _is_witness(self, point: Point) -> bool:
        with suppress(InvalidInput):
            return decide(self._resolved(point)) is False
        return False


def _is_close(resolved: Expr) -> bool:
    """Whether both sides are defined, though too near to be told apart."""
    relations = [node for node in walk(resolved) if isinstance(node, Relation)]
    gaps = (Call("Abs", (r.left - r.right,)) >= 0 for r in relations if r.operator != "~=")
    return isinstance(resolved, Relation | Logic) and decide(all_of(*gaps)) is True


def _listed(point: Point) -> str:
    return ", ".join(f"{name} = {value}" for name, value in point.items())


def _at(statement: Expr, point: Point) -> Expr:
    return substitute(statement, {name: as_expr(value) for name, value in point.items()})


def _for_all(statement: Expr, assumptions: Assumptions, seconds: float) -> Finding:
    if any(isinstance(node, Relation) and node.operator == "~=" for node in walk(statement)):
        raise Unsupported("an approximate claim needs a value for each symbol")
    solver, why = Solver(), "its closed form was not shown to agree"
    try:
        solved = solver.solved(statement, assumptions)
    except NoClosedForm as refusal:
        solved, why = None, str(refusal)
    ranges = [need for need in proper_ranges(statement, assumptions) if not moments_in(need)]
    solver.conditions += ranges
    meaningful = assumptions.given(*solver.necessary, *ranges)
    names = free_symbols(all_of(statement, *assumptions.facts))
    safe = meaningful.given(*(c for c in solver.conditions if free_symbols(c) <= names))
    points: Iterator[Point] = small_points(statement, meaningful)
    if safe != meaningful:
        points = chain(islice(small_points(statement, safe), TESTING_POINTS // 2), points)
    trials = _Trials(statement, meaningful)
    if refuted := trials.refutation(points, CONFIRMING_POINTS):
        return refuted
    if solved is not None:
        # A closed form is right wherever the process is valid, so the proof must not assume
        # the sufficient conditions. But the process has to be valid somewhere.
        finding = _judged(solved, meaningful, seconds)
        is_sure = solver.is_complete and (trials.passed or any(small_points(statement, safe)))
        if finding.verdict == Verdict.PROVED and (trials.passed or is_sure):
            return _by_closed_form(finding, solver, assumptions)
        if finding.verdict == Verdict.REFUTED:
            again, passed = _judged(solved, safe, seconds), trials.passed
            if refuted := trials.refutation(_completed(statement, meaningful, again), passed + 1):
                return refuted
            if again.verdict == Verdict.REFUTED and is_sure and trials.passed == passed:
                return _by_closed_form(again, solver, assumptions)  # Beyond the chain's reach.
            points = chain(_completed(statement, meaningful, finding), points)
            why = "its closed form disagrees, but only where the process was not shown to be valid"
    with suppress(OutOfTime), time_limit(SHARE * seconds_left()):
        if refuted := trials.refutation(points, TESTING_POINTS):
            return refuted
    if trials.passed:
        return Finding(Verdict.TESTED, f"agrees with exact values at {trials.passed} points; {why}")
    return _by_simulation(statement, trials.beyond_reach[:SIMULATED_POINTS], trials.why_not)


def _judged(statement: Expr, assumptions: Assumptions, seconds: float) -> Finding:
    """Leaves time to compare exact values, if no proof is found."""
    return judge_plain(statement, assumptions, seconds=min(seconds, SHARE * seconds_left()))


def _by_closed_form(finding: Finding, solver: Solver, assumptions: Assumptions) -> Finding:
    methods = "; ".join(dict.fromkeys(form.method for form in solver.forms))
    caveat = next((f", provided that {form.caveat}" for form in solver.forms if form.caveat), "")
    needed = [c for c in solver.conditions if not holds(Goal(c, assumptions))]
    conditions = tuple(dict.fromkeys([*needed, *finding.conditions]))
    how = f"closed form ({methods}){caveat}; {finding.how}"
    return replace(finding, how=how, conditions=conditions)


def _completed(statement: Expr, assumptions: Assumptions, finding: Finding) -> Iterator[Point]:
    """The witness against a closed form, with values for the parameters that it leaves out."""
    witness = (finding.witness or {}).items()
    fixed = [equal(Symbol(name), value) for name, value in witness if isinstance(value, Fraction)]
    return islice(small_points(statement, assumptions.given(*fixed)), 2 if fixed else 0)


def _by_simulation(statement: Expr, points: list[Point], why_not: str) -> Finding:
    from derivations.judging.simulating import judge_by_simulation

    findings = []
    for point in points:
        with suppress(InvalidInput, Unsupported):
            finding = judge_by_simulation(_at(statement, point), len(points))
            if finding.verdict == Verdict.REFUTED:
                return replace(finding, witness=point)
            where = _listed(point)
            findings.append(replace(finding, how=finding.how + (where and f", at {where}")))
    doubted = [finding for finding in findings if finding.verdict == Verdict.UNDECIDED]
    return next(iter(doubted or findings), Finding(Verdict.UNDECIDED, why_not))
