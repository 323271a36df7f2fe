"""Refutation and proof for a claim about more than real numbers."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice

from derivations.judging import kernel
from derivations.judging.proof_gate import proved
from derivations.judging.refutation_gate import refuted, refuted_by_expansion, refuted_in
from derivations.model.proofs import Proof
from derivations.model.report import Finding, Verdict
from numeric.certified.failures import Undefined
from numeric.certified.precision import flint_precision
from numeric.instances.complex_balls import Number, is_finite
from numeric.instances.evaluator import truth_of, value_of
from numeric.instances.instance import Instance
from numeric.witnesses.confirmation import at_most
from numeric.witnesses.counterexamples import Search
from numeric.witnesses.instance_check import matrix_norms
from numeric.witnesses.instance_search import (
    NO_VALUE,
    Instances,
    choose_parameters,
    is_evaluable,
    seems_to_hold,
)
from symbolic.algebra.dimensions import MATRIX_PROPERTIES
from symbolic.algebra.grids import NoSuchEntry, entries
from symbolic.budget import check_time, seconds_left
from symbolic.errors import InvalidInput, Unsupported
from symbolic.methods.other_sorts.orders_of_growth import tendency
from symbolic.methods.other_sorts.posing import maybe_complex, problem_of, readings_of
from symbolic.methods.other_sorts.problem import Problem
from symbolic.methods.other_sorts.special_forms import (
    equivalent_real_claim,
    evaluable_form,
    has_joint_reading,
    on_the_real_line,
)
from symbolic.methods.other_sorts.to_reals import conditions_to_report, tied_name
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.elaboration import Statement, elaborate
from symbolic.statements.sorts import NAMES, unknown_of
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr
from symbolic.tree.sort_nodes import Order
from symbolic.tree.traversal import children, free_symbols, has_node, walk

_OF_VALUES = MATRIX_PROPERTIES | {"integer"}
_BITS = 96
_FIRST_TRIALS, _LATER_TRIALS, _ENOUGH_POINTS = 3, 600, 150
_FIRST_SECONDS, _FIRST_PROOF_SECONDS, _LATER_SECONDS = 0.3, 1.0, 1.0


def sorted_trial(claim: Expr, assumptions: Assumptions) -> Iterator[Finding]:
    """Ever better findings, so that whoever runs out of time can keep the latest."""
    try:
        readings = readings_of(claim, assumptions)
    except InvalidInput as error:
        yield Finding(Verdict.UNDECIDED, str(error))
        return
    last: list[Finding] = []
    for words, statement in readings.items():
        is_only = len(readings) == 1
        for finding in _findings(statement):
            finding = replace(finding, how=finding.how + words, assumptions=assumptions.shown)
            if is_only or finding.verdict == Verdict.PROVED:
                yield finding
        if is_only or finding.verdict == Verdict.PROVED:
            return
        last.append(finding)
    # It is refuted only if it is so in every reading.
    yield next((each for each in last if each.verdict != Verdict.REFUTED), last[-1])


def _findings(statement: Statement) -> Iterator[Finding]:
    problem = problem_of(statement)
    if why := tied_name(problem) or _without_tendency(problem) or kernel.doubt_over_sorts(problem):
        yield Finding(Verdict.UNDECIDED, why)
        return
    search = _Search(problem_of(statement, strongest=True))
    # A false equation fails nearly everywhere, and a false bound may not.
    is_equation = getattr(problem.claim, "operator", "") == "=="
    found = search.look(_FIRST_TRIALS * (1 if is_equation else 10), _FIRST_SECONDS)
    if not found:
        yield search.unproved()
        found = (
            _proof(problem, search, min(_FIRST_PROOF_SECONDS, seconds_left() / 3), is_brief=True)
            or search.look(_LATER_TRIALS, min(_LATER_SECONDS, seconds_left() / 4))
            or (
                None
                if is_equation
                and search.held >= _ENOUGH_POINTS
                and problem.is_complex(problem.claim)
                else search.among_the_reals(seconds_left() / 3)
            )
        )
    if not found:
        yield search.unproved()
        found = _proof(problem, search, seconds_left(), is_brief=False)
    if found and found.verdict == Verdict.PROVED and (name := _needed_real(statement, problem)):
        why = f"it holds if {name} is real; say complex({name}), or im({name}) = 0"
        found = Finding(Verdict.UNDECIDED, why)
    if found:
        yield found


def _needed_real(statement: Statement, problem: Problem) -> str | None:
    """A name that may be meant as complex, if the claim is not proved in that reading too."""
    names = maybe_complex(problem, statement.written)
    wider = replace(problem, sorts={**problem.sorts, **names})
    if not names or kernel.proof_over_sorts(wider, seconds=seconds_left() / 2, is_brief=False):
        return None
    used = (n for n in walk(tree.all_of(problem.claim, *problem.facts)) if isinstance(n, NAMES))
    return min((str(node) for node in used if unknown_of(node) in names), key=len)


def _without_tendency(problem: Problem) -> str | None:
    try:
        if has_node(problem.claim, Order):
            tendency(problem)
    except Unsupported as error:
        return str(error)
    return None


def _proof(
    problem: Problem, search: "_Search", seconds: float, *, is_brief: bool
) -> Finding | None:
    proof = kernel.proof_over_sorts(problem, seconds=seconds, is_brief=is_brief)
    if proof is None:
        return None
    if not search.has_point and (
        refutation := search.among_the_reals(_FIRST_SECONDS, until_point=True)
        or (
            None
            if search.has_point
            else search.look(_LATER_TRIALS, _FIRST_SECONDS, until_point=True)
        )
    ):
        return refutation
    if not search.has_point:
        return (
            Finding(Verdict.UNDECIDED, _NO_POINT)
            if search.may_be_empty(problem)
            else _proved(problem, proof)
        )
    return _proved(problem, proof)


def _proved(problem: Problem, proof: Proof) -> Finding:
    needed = conditions_to_report(problem, partial(kernel.holds, seconds=0.2))
    how = kernel.notable_methods(proof) + ", with the Frobenius norm" * bool(matrix_norms(problem))
    if any(sort.shape for sort in problem.sorts_in(problem.claim)):
        plain = (fact for fact in problem.facts if problem.is_real(fact))
        unsaid = free_symbols(problem.claim) - free_symbols(tree.all_of(*plain))
        capitals = (tree.Symbol(name) for name in sorted(unsaid) if name[0].isupper())
        how += "".join(f", reading {x} as a number" for x in capitals if problem.is_real(x))
    is_complex = problem.is_complex(everything := tree.all_of(problem.claim, *problem.facts))
    usual = map(tree.Symbol, sorted({"w", "z"} & free_symbols(everything)) if is_complex else ())
    how += "".join(f", reading {x} as real" for x in usual if problem.is_real(x))
    return proved(replace(proof, conditions=needed), how)


_NO_POINT = "no point was found where the assumptions hold and both sides are defined"


def _require_value(side: Expr, instance: Instance, claim: Expr) -> None:
    """At a pole, as of a logarithm at 0, complex balls only fail to be finite."""
    numbers = (x for x in entries(value_of(side, instance, claim)) if isinstance(x, Number))
    if not has_node(side, tree.Binder) and not all(map(is_finite, numbers)):
        raise Undefined(f"{side} has no finite value")


class _Search:
    def __init__(self, problem: Problem) -> None:
        self.problem = evaluable_form(problem)
        self.facts = list(filter(is_evaluable, self.problem.facts))
        self.is_order = has_node(problem.claim, Order)
        if self.is_order:
            x, _ = tendency(problem)
            self.facts = [fact for fact in self.facts if x not in walk(fact)]
        self.is_whole = len(self.facts) == len(self.problem.facts)
        """Whether an instance can meet all the hypotheses."""
        self.needs = conditions_to_report(self.problem, lambda _: False)
        self.is_whole &= has_joint_reading(problem)
        self.instances = iter(Instances(self.problem, self.facts))
        self.has_point, self.held, self.undefined = False, 0, 0

    def look(self, trials: int, seconds: float, *, until_point: bool = False) -> Finding | None:
        claim = self.problem.claim
        is_closed = not self.problem.sorts_in(tree.all_of(claim, *self.facts))
        with at_most(seconds), flint_precision(_BITS):
            for instance in islice(self.instances, 1 if is_closed else trials):
                check_time()
                if instance is None:
                    continue
                if self.is_order:
                    self.has_point = True
                    choose_parameters(self.problem, instance)
                    if found := refuted_by_expansion(self.problem, instance, kernel.holds):
                        return found
                    if trials < _LATER_TRIALS or not (instance.values or instance.formulas):
                        break
                else:
                    truth = self._truth(claim, instance)
                    if truth is False and (found := refuted_in(self.problem, instance)):
                        return found
                    self.held += bool(truth)
                if self.held >= _ENOUGH_POINTS or (until_point and self.has_point):
                    break
        return None

    def _truth(self, claim: Expr, instance: Instance) -> bool | None:
        if not self.is_whole:
            self.has_point = True
            return None
        try:
            if (truth := seems_to_hold(claim, instance)) is not None:
                self.has_point = True
                return truth
            for node in walk(claim):
                if isinstance(node, tree.Relation) or getattr(node, "name", "") in _OF_VALUES:
                    for side in children(node):
                        _require_value(side, instance, claim)
        except (Undefined, NoSuchEntry):
            self.undefined += 1
            return None
        except NO_VALUE:
            pass
        with suppress(*NO_VALUE):
            self.has_point |= all(truth_of(need, instance) for need in self.needs)
        return None

    def may_be_empty(self, problem: Problem) -> bool:
        """With no point in hand: whether the claim had no value, or the assumptions may clash."""
        if self.undefined or conditions_to_report(problem, kernel.holds):
            return True
        clash = problem.instead(tree.FALSE)
        proof = kernel.proof_over_sorts(clash, seconds=_FIRST_PROOF_SECONDS, is_brief=True)
        return proof is not None or seconds_left() <= 0

    def among_the_reals(self, seconds: float, *, until_point: bool = False) -> Finding | None:
        """The search for real witnesses also knows laws, series, and equations to solve."""
        for form in (on_the_real_line, equivalent_real_claim):
            with at_most(seconds), suppress(Unsupported):
                real = form(self.problem, kernel.holds)
                statement = elaborate(real.claim, real.real_assumptions)
                gate = partial(refuted, statement, oracle=kernel.holds)
                search = Search(statement, kernel.holds, gate)
                found = search.glance() or (None if until_point else search.scrutinise())
                self.has_point |= search.has_point()
                self.held += search.held
                return found
        return None

    def unproved(self) -> Finding:
        if self.held:
            points = f"all {self.held:,} points tried" if self.held > 1 else "the one point tried"
            return Finding(Verdict.TESTED, f"no proof was found, but it held at {points}")
        if self.has_point:
            return Finding(Verdict.UNDECIDED, "no proof was found, and it could not be evaluated")
        return Finding(Verdict.UNDECIDED, _NO_POINT)
