"""The closed form of a moment: its cases, and the conditions under which it holds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

from flint import fmpq

from symbolic.errors import Unsupported
from symbolic.processes.field import (
    NIL,
    Value,
    atoms,
    coefficients,
    degree,
    factors,
    names,
    numerator,
)
from symbolic.processes.model import STEP_NUMBER, InvalidStep
from symbolic.processes.moment import Question
from symbolic.processes.moment_solutions import Solution, solve, solve_long_run
from symbolic.processes.paths import Fault, Requirement, unknowns
from symbolic.processes.rewriting import with_logarithms
from symbolic.processes.running_extremes import with_record_coins
from symbolic.processes.step_limits import rational_limit
from symbolic.processes.validity import STEPS, Validity
from symbolic.processes.writing import comparison, size, tree
from symbolic.statements.assumptions import Assumptions, conjuncts
from symbolic.statements.goal import Goal, Oracle
from symbolic.tree.building import plus
from symbolic.tree.nodes import (
    INFINITY,
    TRUE,
    Add,
    Expr,
    Logic,
    Piecewise,
    Property,
    Relation,
    Symbol,
    all_of,
)
from symbolic.tree.traversal import free_symbols, substitute, transform

MAX_TESTS = 3
MAX_SPECIAL_CASES = 16
CAVEAT = "no draw's parameters leave their range"


@dataclass(frozen=True)
class ClosedForm:
    """`formula` is the moment wherever it is defined and `conditions` hold."""

    formula: Expr
    conditions: tuple[Expr, ...]
    """Enough for every step to be valid, such as for no probability to leave [0, 1]. What the
    assumptions imply is left out."""
    method: str
    caveat: str = ""
    """If not empty, the conditions are not known to be enough, and this must hold as well."""
    necessary: tuple[Expr, ...] = ()
    """Without these there is no moment: the first step cannot be made, or `after` is no count."""
    provisional: bool = False
    """Whether the formula may be wrong outside the conditions even where the process is valid."""

    def __str__(self) -> str:
        needs = ", ".join(filter(None, [*map(str, self.conditions), self.caveat]))
        return f"{self.formula}{needs and ', provided that '}{needs}"


class _Untested(Exception):
    """The step, or the kind of solution, depends on this condition on the parameters."""

    def __init__(self, condition: Expr) -> None:
        self.condition = condition


class _TurnsOnParameters(Exception):
    pass


@lru_cache(maxsize=64)
def _solved_for_all(question: Question) -> Solution:
    """A derivation asks about one moment many times, with other counts and assumptions."""

    def decide(test: Expr) -> bool:
        raise _TurnsOnParameters

    return solve(question, decide)


def closed_form(
    question: Question, assumptions: Assumptions, holds: Oracle, *, trend: bool = False
) -> ClosedForm:
    """Raises `Unsupported` with the reason if there is none.

    With `trend`, a rational function of `STEP_NUMBER` that it approaches geometrically fast.
    """
    search = _Search(assumptions, holds, trend)
    form = search.by_cases(with_logarithms(with_record_coins(question)), {})
    after = STEP_NUMBER if trend else question.after
    counts = [] if trend or after == INFINITY else [Property("integer", (after,)), after >= 0]

    def counted(expr: Expr) -> Expr:
        return _folded(substitute(expr, {STEPS.name: after, STEP_NUMBER.name: after}))

    # A step that is never made needs nothing, so what is asked of the last may take it to exist.
    def is_implied(condition: Expr, others: list[Expr]) -> bool:
        is_bound = isinstance(condition, Relation) and condition.operator != "!="
        last = [after >= 1] if is_bound and STEPS.name in free_symbols(condition) else []
        return search.follows(counted(condition), [*_about(counted(condition), others), *last])

    conditions: list[Expr] = []
    for condition in dict.fromkeys([*counts, *sorted(form.conditions, key=_plainness)]):
        if not is_implied(condition, conditions):
            conditions.append(counted(condition))
            if not free_symbols(conditions[-1]):
                raise Unsupported(f"it is shown to hold only if {conditions[-1]}")
    necessary = (*counts, *form.necessary)
    return replace(
        form, formula=counted(form.formula), conditions=tuple(conditions), necessary=necessary
    )


def _about(condition: Expr, facts: list[Expr]) -> list[Expr]:
    return [fact for fact in facts if frozenset() < free_symbols(fact) <= free_symbols(condition)]


def _plainness(condition: Expr) -> tuple[int, list[str], int]:
    """Short conditions first, and among them the strong: m > 0 makes m != 0 needless."""
    weakness = {">": 0, "<": 0, "!=": 2}.get(getattr(condition, "operator", ""), 1)
    return size(condition)[0], sorted(free_symbols(condition)), weakness


@dataclass
class _Search:
    assumptions: Assumptions
    holds: Oracle
    trend: bool
    special_cases: int = 0

    def follows(self, statement: Expr, facts: Iterable[Expr] = ()) -> bool:
        return self.holds(Goal(statement, self.assumptions.given(*facts)))

    def by_cases(self, question: Question, tests: dict[Expr, bool]) -> ClosedForm:
        """`tests` holds the outcomes supposed so far."""
        try:
            return self._supposing(question, tests)
        except _Untested as untested:
            test = untested.condition
        if len(tests) == MAX_TESTS:
            raise Unsupported(f"it needs too many cases on the parameters, such as {test}")
        yes, no = (self.by_cases(question, tests | {test: outcome}) for outcome in (True, False))
        conditions = [c for c in yes.conditions if c in no.conditions]
        for case, form in (test, yes), (Logic("not", (test,)), no):
            if own := [
                c for c in form.conditions if c not in yes.conditions or c not in no.conditions
            ]:
                conditions.append(Logic("implies", (case, all_of(*own))))
        return ClosedForm(
            _cases([(yes.formula, test), (no.formula, TRUE)]),
            tuple(conditions),
            no.method,
            yes.caveat or no.caveat,
            tuple(c for c in yes.necessary if c in no.necessary),
            yes.provisional or no.provisional,
        )

    def _solution(self, question: Question, tests: dict[Expr, bool]) -> Solution:
        def decide(test: Expr) -> bool:
            if test in tests:
                return tests[test]
            facts = [t if outcome else Logic("not", (t,)) for t, outcome in tests.items()]
            if (truth := self.follows(test, facts)) or self.follows(Logic("not", (test,)), facts):
                return truth
            raise _Untested(test)

        try:
            if question.after != INFINITY and not self.trend:
                return solve(question, decide)
            system, value = solve_long_run(
                question, decide, lambda chance: self.follows(comparison(chance, ">"))
            )
        except ZeroDivisionError:
            raise Unsupported("at some step it divides by zero") from None
        formula = tree(value) if self.trend else rational_limit(value, system.clock)
        return Solution(system, formula, method="limit of the recurrence")

    def _supposing(self, question: Question, tests: dict[Expr, bool]) -> ClosedForm:
        if question.after != INFINITY and not self.trend:
            with suppress(_TurnsOnParameters, ZeroDivisionError):
                shared = _solved_for_all(replace(question, after=STEP_NUMBER))
                return self._form(question, shared, tests)
        return self._form(question, self._solution(question, tests), tests)

    def _form(self, question: Question, solution: Solution, tests: dict[Expr, bool]) -> ClosedForm:
        validity = Validity(solution.system, self.follows)
        try:
            necessary = validity.necessary()
            sufficient = validity.sufficient(for_ever=self.trend or question.after == INFINITY)
        except (Fault, ZeroDivisionError):
            raise Unsupported("it divides by zero at the start") from None
        provisos = [need for need in solution.system.requirements if need.proviso]
        provisos += _cancelled_divisors(solution)
        if sufficient is None and (moving := [n for n in provisos if unknowns(n.value)]):
            shown = str(moving[0].condition()).replace("state.", "").replace(STEP_NUMBER.name, "k")
            raise Unsupported(f"it needs {shown} at every step, which is not shown to hold")
        conditions = _conditions([*necessary, *provisos] if sufficient is None else sufficient)
        formula, nonzero = self._with_special_cases(question, solution, tests, conditions)
        caveat = CAVEAT if sufficient is None else ""
        return ClosedForm(
            formula,
            (*conditions, *nonzero),
            solution.method,
            caveat,
            _conditions(necessary),
            bool(provisos),
        )

    def _with_special_cases(
        self,
        question: Question,
        solution: Solution,
        tests: dict[Expr, bool],
        given: tuple[Expr, ...],
    ) -> tuple[Expr, list[Expr]]:
        """The formula with a branch for each divisor that can be 0, and the divisors left over."""
        branches, left = [], []
        lasting = [c for c in given if STEPS.name not in free_symbols(c)]
        for divisor in solution.divisors:
            nonzero = comparison(divisor, "!=")
            if nonzero in given or self.follows(nonzero, lasting):
                continue
            special = None if tests or unknowns(divisor) else self._special(question, divisor)
            if special is None:
                left.append(substitute(nonzero, {STEP_NUMBER.name: STEPS}))
            elif special[1] in self.assumptions.facts:
                return special[0], []
            else:
                branches.append(special)
        return _cases([*branches, (solution.formula, TRUE)]), left

    def _special(self, question: Question, divisor: Value) -> tuple[Expr, Expr] | None:
        """The formula where the divisor is 0, from the process with one parameter solved for."""
        self.special_cases += 1
        if self.special_cases > MAX_SPECIAL_CASES or not (ways := list(_zeros(divisor))):
            return None
        name, value, where = min(ways, key=lambda way: len(list(conjuncts(way[2]))))
        special = question.at({name: value})
        facts = (substitute(fact, {name: value}) for fact in self.assumptions.facts)
        inner = replace(self, assumptions=Assumptions(tuple(facts), self.assumptions.integers))
        try:
            solution = inner._solution(special, {})
        except (Unsupported, InvalidStep, _Untested):
            return None
        formula, _ = inner._with_special_cases(special, solution, {}, ())
        self.special_cases = inner.special_cases
        return formula, where


def _cancelled_divisors(solution: Solution) -> list[Requirement]:
    """With chance p, 1/p is added: the formula has lost its p, and is wrong at p = 0, where the
    process is valid. These are the divisors that some paths need, and that a chance may cancel."""
    system = solution.system
    paths = [path for moves in system.moves for _, path, _ in moves]
    chances = [path.chance for path in paths]
    return [
        need
        for need in system.requirements
        if need.relation == "!=" and (unknowns(*chances) or names(need.value) & names(*chances))
        if (count := sum(need in path.requirements for path in paths)) < len(paths)
        if count or system.known  # The quantity may need it in some states only.
        if any(f not in solution.divisors for f, _ in factors(numerator(need.value))[1])
    ]


def _folded(expr: Expr) -> Expr:
    """With (i − 1) − 1 as i − 2, and the like, once a count has taken the place of n."""

    def fold(node: Expr) -> Expr:
        nested = isinstance(node, Add) and any(isinstance(term, Add) for term in node.terms)
        return plus(*node.terms) if isinstance(node, Add) and nested else node

    return transform(expr, fold)


def _zeros(divisor: Value) -> Iterator[tuple[str, Expr, Expr]]:
    """A parameter in which `divisor` is linear, its value at the zero, and where that is so."""
    for place in reversed(atoms(divisor)):
        symbol, line = divisor.ring.trees[place], coefficients(divisor, place)
        if isinstance(symbol, Symbol) and degree(divisor, place) == 1:
            slope, rest = line[1], line.get(0, NIL)
            if symbol.name not in names(slope, rest):
                sure = isinstance(slope, fmpq) or (isinstance(rest, fmpq) and rest != 0)
                where = [comparison(divisor, "=="), *([] if sure else [comparison(slope, "!=")])]
                yield symbol.name, tree(-rest / slope), all_of(*where)


def _conditions(needs: list[Requirement]) -> tuple[Expr, ...]:
    open_needs = (need for need in needs if not (isinstance(need.value, fmpq) and need.is_met()))
    return tuple(dict.fromkeys(need.condition() for need in open_needs))


def _cases(branches: list[tuple[Expr, Expr]]) -> Expr:
    """One flat `Piecewise`, in which neighbours with the same value are joined."""
    flat: list[tuple[Expr, Expr]] = []
    for outer_value, outer in branches:
        inner = (
            outer_value.branches if isinstance(outer_value, Piecewise) else [(outer_value, TRUE)]
        )
        for value, condition in inner:
            where = all_of(
                *(c for part in (outer, condition) for c in conjuncts(part) if c != TRUE)
            )
            if flat and flat[-1][0] == value:
                earlier = flat.pop()[1]
                where = TRUE if where == TRUE else Logic("or", (earlier, where))
            flat.append((value, where))
    return Piecewise(tuple(flat)) if len(flat) > 1 else flat[0][0]
