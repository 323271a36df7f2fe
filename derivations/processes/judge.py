"""The verdict on a claim about a process: by closed form, else exact values, else simulation."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import chain, islice

from derivations.evaluation import evaluate, judge_printed
from derivations.processes.solving import (
    FEW_STATES,
    PATIENT_WORK,
    NoClosedForm,
    NoExactValue,
    closed_form_of,
    holds,
    resolve_moments,
)
from derivations.processes.witnesses import Point, small_points
from derivations.proving.judge import judge
from derivations.report import Finding, Verdict
from numeric.enclosure import Diverges, Undefined, decide, enclose
from numeric.printed import figure_of
from symbolic.assumptions import Assumptions
from symbolic.building import equal
from symbolic.errors import InvalidInput, Unsupported
from symbolic.notation.traversal import free_symbols, map_children, substitute, walk
from symbolic.notation.tree import (
    Binder,
    Call,
    Expr,
    Limit,
    Logic,
    Piecewise,
    Product,
    Relation,
    Sum,
    Symbol,
    all_of,
    as_expr,
)
from symbolic.processes.closed_form import ClosedForm
from symbolic.processes.limits import limit_of
from symbolic.processes.moment import Moment, moments_in
from symbolic.rules.goal import Goal

CONFIRMING_POINTS = 3
TESTING_POINTS = 40
SIMULATED_POINTS = 3
MAX_REFUSALS = 4


def judge_process_claim(
    statement: Expr, assumptions: Assumptions, *, seconds: float = 5.0
) -> Finding:
    """A claim is about the points where the process is valid. The finding states where that is."""
    try:
        if any(map(moments_in, assumptions.facts)):
            statement = Logic(
                "implies", (all_of(*filter(moments_in, assumptions.facts)), statement)
            )
            assumptions = replace(
                assumptions, facts=tuple(f for f in assumptions.facts if not moments_in(f))
            )
        if free_symbols(statement):
            finding = _for_all(statement, assumptions, seconds)
        else:
            finding = _for_numbers(statement, seconds)
    except (InvalidInput, Unsupported) as error:
        finding = Finding(Verdict.UNDECIDED, str(error))
    return replace(
        finding,
        statement=statement,
        claim=str(statement),
        assumptions=assumptions.facts,
        suggestion=None,
    )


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
                    return replace(finding, how=f"the exact value of the process: {finding.how}")
    if (truth := decide(resolved)) is None:
        truth = decide(resolved := resolve_moments(statement, work=PATIENT_WORK))
    if truth is None:
        finding = judge(resolved, Assumptions(), seconds=seconds, hints=False)
        return replace(finding, how=f"the exact value of the process; {finding.how}")
    if truth:
        return Finding(Verdict.PROVED, "the exact value of the process")
    return Finding(
        Verdict.REFUTED, "the exact value of the process", witness={}, sides=_sides(resolved)
    )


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
class _Solved:
    """Puts closed forms for moments, and gathers what they rest on."""

    forms: list[ClosedForm] = field(default_factory=list)
    conditions: list[Expr] = field(default_factory=list)
    necessary: list[Expr] = field(default_factory=list)
    """What the statement needs to have a meaning."""

    def solved(self, expr: Expr, assumptions: Assumptions, always: bool = True) -> Expr:
        if not moments_in(expr):
            return expr
        if isinstance(expr, Moment):
            node = map_children(expr, lambda argument: self.solved(argument, assumptions, always))
            assert isinstance(node, Moment)
            return self._formula(node, assumptions, always)
        if not isinstance(expr, Binder):
            always &= not isinstance(expr, Piecewise | Logic) or (
                isinstance(expr, Logic) and expr.operator == "and"
            )
            return map_children(expr, lambda child: self.solved(child, assumptions, always))
        index = expr.variable
        outer = tuple(fact for fact in assumptions.facts if index.name not in free_symbols(fact))
        inside = Assumptions(outer, assumptions.integers - {index.name})
        if isinstance(expr, Limit):
            return limit_of(
                expr, lambda node: self._formula(node, inside, always, trend=True), _unasked
            )
        bounds = [expr.lower, expr.upper] if isinstance(expr, Sum | Product) else []
        if bounds and index.name not in free_symbols(all_of(*bounds)):
            inside = inside.given(bounds[0] <= index, index <= bounds[1], integers=[index.name])
        earlier, self.conditions = self.conditions, []
        body = self.solved(expr.body, inside, False)
        # What is asked of a number of steps is asked most of the last.
        ends = [{index.name: bounds[1]}] if bounds else [{}]
        self.conditions = earlier + [substitute(c, end) for c in self.conditions for end in ends]
        if moments_in(replace(expr, body=body)):
            raise NoClosedForm("a moment stands in the bounds of a sum, integral or optimum")
        return replace(expr, body=body)

    def _formula(
        self, node: Moment, assumptions: Assumptions, always: bool, *, trend: bool = False
    ) -> Expr:
        form = closed_form_of(node, assumptions, trend=trend)
        given = assumptions.given(*form.necessary)
        if form.provisional and (
            unmet := [c for c in form.conditions if not holds(Goal(c, given))]
        ):
            raise NoClosedForm(f"the closed form of {node} needs {unmet[0]}, which is not assumed")
        self.forms.append(form)
        self.conditions += form.conditions
        self.necessary += form.necessary if always else ()
        return form.formula


def _unasked(condition: Expr) -> bool:
    raise Unsupported(f"the limit depends on whether {condition}")


@dataclass
class _Trials:
    """The claim at particular points, worked out from the process and not from a formula."""

    statement: Expr
    passed: int = 0
    beyond_reach: list[Point] = field(default_factory=list)
    why_not: str = "found no values of the parameters for which the process is valid"

    def refutation(self, points: Iterable[Point], enough: int) -> Finding | None:
        for point in points:
            if self.passed >= enough or len(self.beyond_reach) >= MAX_REFUSALS:
                break
            try:
                resolved = resolve_moments(_at(self.statement, point), states=FEW_STATES)
            except NoExactValue as refusal:
                self.beyond_reach.append(point)
                self.why_not = str(refusal)
            except InvalidInput:
                continue
            else:
                if (truth := decide(resolved)) is False:
                    used = {name: point[name] for name in sorted(free_symbols(self.statement))}
                    how = "the exact value of the process"
                    return Finding(Verdict.REFUTED, how, witness=used, sides=_sides(resolved))
                self.passed += truth is True or _is_close(resolved)
        return None


def _is_close(resolved: Expr) -> bool:
    """Whether both sides are defined, though too near to be told apart."""
    relations = [node for node in walk(resolved) if isinstance(node, Relation)]
    gaps = (Call("Abs", (r.left - r.right,)) >= 0 for r in relations if r.operator != "~=")
    return isinstance(resolved, Relation | Logic) and decide(all_of(*gaps)) is True


def _at(statement: Expr, point: Point) -> Expr:
    return substitute(statement, {name: as_expr(value) for name, value in point.items()})


def _for_all(statement: Expr, assumptions: Assumptions, seconds: float) -> Finding:
    if any(isinstance(node, Relation) and node.operator == "~=" for node in walk(statement)):
        raise Unsupported("an approximate claim needs a value for each symbol")
    solving, trials = _Solved(), _Trials(statement)
    try:
        solved = solving.solved(statement, assumptions)
    except (NoClosedForm, Unsupported) as refusal:
        solved, why = None, str(refusal)
    meaningful = assumptions.given(*solving.necessary)
    names = free_symbols(statement).union(*map(free_symbols, assumptions.facts))
    safe = meaningful.given(*(c for c in solving.conditions if free_symbols(c) <= names))
    points = chain(
        islice(small_points(statement, safe), TESTING_POINTS // 2 if safe != meaningful else None),
        small_points(statement, meaningful),
    )
    if refuted := trials.refutation(points, CONFIRMING_POINTS):
        return refuted
    if solved is not None:
        finding = judge(solved, meaningful, seconds=seconds, hints=False)
        methods = "; ".join(dict.fromkeys(form.method for form in solving.forms))
        if finding.verdict == Verdict.PROVED and trials.passed:
            caveat = next((f", provided that {f.caveat}" for f in solving.forms if f.caveat), "")
            conditions = tuple(dict.fromkeys([*solving.conditions, *finding.conditions]))
            how = f"closed form ({methods}){caveat}; {finding.how}"
            return Finding(Verdict.PROVED, how, conditions=conditions)
        why = "its closed form was not shown to agree"
        if finding.verdict == Verdict.REFUTED:
            # The process need not be valid at the first witness.
            again = judge(solved, safe, seconds=seconds, hints=False)
            found = (_completed(statement, meaningful, each) for each in (again, finding))
            points = chain(*found, points)
            why = "its closed form disagrees, but only where the process was not shown to be valid"
    if refuted := trials.refutation(points, TESTING_POINTS):
        return refuted
    if trials.passed:
        return Finding(Verdict.TESTED, f"agrees with exact values at {trials.passed} points; {why}")
    return _by_simulation(statement, trials.beyond_reach[:SIMULATED_POINTS], trials.why_not)


def _completed(statement: Expr, assumptions: Assumptions, finding: Finding) -> Iterator[Point]:
    """The witness against a closed form, with values for the parameters that it leaves out."""
    witness = (finding.witness or {}).items()
    fixed = [equal(Symbol(name), value) for name, value in witness if isinstance(value, Fraction)]
    return islice(small_points(statement, assumptions.given(*fixed)), 2)


def _by_simulation(statement: Expr, points: list[Point], why_not: str) -> Finding:
    from derivations.processes.simulating import judge_by_simulation

    findings = []
    for point in points:
        with suppress(InvalidInput, Unsupported):
            finding = judge_by_simulation(_at(statement, point), len(points))
            if finding.verdict == Verdict.REFUTED:
                return replace(finding, witness=point)
            where = ", ".join(f"{name} = {value}" for name, value in point.items())
            findings.append(replace(finding, how=finding.how + (where and f", at {where}")))
    doubted = [finding for finding in findings if finding.verdict == Verdict.UNDECIDED]
    return next(iter(doubted or findings), Finding(Verdict.UNDECIDED, why_not))
