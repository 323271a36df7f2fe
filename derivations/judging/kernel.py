"""The only place that makes a proof.

A goal is proved when some method reduces it to subgoals that are all proved, and all defined. The
search for such a tree may be clever or unlucky; neither bears on whether a proof is sound.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import replace
from itertools import tee
from typing import TYPE_CHECKING, NamedTuple

from derivations.judging.constants import by_enclosure
from derivations.judging.glance import Glance
from derivations.model.proofs import Proof
from numeric.certified import precision
from numeric.witnesses.counterexamples import has_example
from symbolic import budget
from symbolic.errors import Unsupported
from symbolic.methods.difference import difference_of
from symbolic.methods.identities import normal_form
from symbolic.methods.logic import connectives
from symbolic.methods.order import DIRECT, ROUTINE, SPECULATIVE
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.declarations import is_beyond_reals
from symbolic.statements.domain import conditions_of, may_not_exist
from symbolic.statements.elaboration import Statement, elaborate
from symbolic.statements.goal import Goal, Reduction, Rule
from symbolic.statements.hypotheses import ForAll, Hypothesis
from symbolic.statements.randomness import is_about_chance, with_valid_laws
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import FALSE, Expr
from symbolic.tree.traversal import has_node, walk

if TYPE_CHECKING:
    from symbolic.methods.other_sorts.problem import Problem

_MAX_EFFORT, _SIDE_EFFORT = 8, 2
"""How many speculative steps may follow one another, in a proof and for a side condition."""
_VACUITY_SECONDS = 0.5
_MAX_DEPTH, _BITS, _METHODS_NAMED = 60, 128, 4
_MAX_STEPS_DOWN, _SHARE_OF_A_GOAL = 24, 0.6
_NO_MOMENT = "{} is not shown to exist for the declared distribution"


def search_proof(claim: Expr, assumptions: Assumptions, *, seconds: float) -> Proof | None:
    """For a claim as its author wrote it."""
    statement = elaborate(claim, assumptions)
    with _searching(seconds):
        if not doubt_of_existence(statement):
            return proof_of(statement, seconds=budget.seconds_left())
    return None


def proof_of(statement: Statement, *, seconds: float) -> Proof | None:
    """A proof that the claim holds wherever it is defined and the hypotheses hold. There is none
    if those are seen to leave no such point. The caller has had no `doubt_of_existence`."""
    stated = Goal(statement.claim, _with_domains(statement.assumptions))
    goal = stated.instead(statement.claim, *statement.conditions)
    with _searching(seconds) as search:
        proof = search.deepen(goal, _MAX_EFFORT) if _is_real(goal) else None
        if proof is not None and not search.is_vacuous(goal):
            needed = search.unproved(statement.conditions, stated.assumptions)
            finite = (tree.Call("Abs", (part,)) < tree.INFINITY for part in statement.must_exist)
            return replace(proof, conditions=(*needed, *finite))
    return None


def proof_over_sorts(problem: "Problem", *, seconds: float, is_brief: bool) -> Proof | None:
    """For a claim about more than real numbers. No rule sees it: it is first brought down, step
    by step, to real goals. If it `is_brief`, each of those gets little effort."""
    with _searching(seconds) as search:
        if not doubt_over_sorts(problem):
            return search.bring_down(problem, _SIDE_EFFORT if is_brief else _MAX_EFFORT)
    return None


def doubt_over_sorts(problem: "Problem") -> str | None:
    if not is_about_chance(problem.claim):
        return None
    from symbolic.calculus.existence import wild_moment

    random = tree.Property("random", tuple(map(tree.Symbol, sorted(problem.random))))
    moment = wild_moment(problem.claim, Assumptions((random, *problem.facts), problem.integers))
    return None if moment is None else _NO_MOMENT.format(moment)


def doubt_of_existence(statement: Statement) -> str | None:
    """Why the claim may be about things that have no value. The methods take it that they have."""
    if moment := _doubtful_moment(statement.claim, statement.assumptions):
        return _NO_MOMENT.format(moment)
    if statement.must_exist and not has_example(statement, holds):
        first = statement.must_exist[0]
        return f"no example was found that meets the assumptions and gives {first} a value"
    return None


def notable_methods(proof: Proof) -> str:
    methods = list(dict.fromkeys(proof.methods()))
    notable = [method for method in methods if method not in ROUTINE] or methods
    return ", ".join(notable[:_METHODS_NAMED]) or "logic"


def holds(goal: Goal, *, seconds: float = 1.0) -> bool:
    """Whether the statement is shown to be defined and true, if only vacuously. Its assumptions
    come from an elaborated statement, or are about plain numbers."""
    with _searching(seconds) as search:
        return _is_real(goal) and search.oracle(
            Goal(goal.statement, _with_domains(goal.assumptions))
        )
    return False


def _real_proof(goal: Goal, effort: int) -> Proof | None:
    """It gets a share of the time only, since another way down may lead to an easier goal."""
    if not _is_real(goal) or _doubtful_moment(goal.statement, goal.assumptions):
        return None
    with _searching(budget.seconds_left() * _SHARE_OF_A_GOAL) as search:
        proof = search.deepen(Goal(goal.statement, _with_domains(goal.assumptions)), effort)
        return proof and replace(proof, given=goal.assumptions.facts)
    return None


def _doubtful_moment(claim: Expr, assumptions: Assumptions) -> Expr | None:
    if not is_about_chance(claim):
        return None
    from symbolic.calculus.existence import doubtful_moment

    return doubtful_moment(claim, assumptions, holds)


def _is_real(goal: Goal) -> bool:
    return not is_beyond_reals(goal.statement, *goal.assumptions.facts)


def _with_domains(assumptions: Assumptions) -> Assumptions:
    """A comparison that holds is defined, and so is a distribution that something has. A sum has a
    value over any range, though, so its range follows from nothing."""
    for known in map(Hypothesis.of, assumptions.facts):
        if isinstance(known.fact, tree.Relation):
            integers = {*assumptions.integers, *known.indices * known.whole}
            needs = conditions_of(known.fact, integers, with_ranges=False)
            new = (need for need in needs if need not in known.guards)
            assumptions = assumptions.given(*(replace(known, fact=need).closed for need in new))
    return with_valid_laws(assumptions)


@contextmanager
def _searching(seconds: float) -> Iterator["_Search"]:
    """A scope that ends quietly when time runs out."""
    with (
        suppress(budget.OutOfTime, RecursionError),
        precision.flint_precision(_BITS),
        budget.time_limit(seconds),
    ):
        difference_of.cache_clear()  # So that no search depends on an earlier one.
        search = _Search()
        try:
            yield search
        finally:
            search.forget()


class _Node:
    """What is known of one goal."""

    def __init__(self, goal: Goal) -> None:
        self.goal = goal
        self.proof: Proof | None = None
        self.is_false: bool | None = None
        self.is_open = False
        self.failed_at = -1
        self.conditions: list[_Node] | None = None
        self.ways: dict[Rule, Iterator[_Way]] = {}


class _Way(NamedTuple):
    reduction: Reduction
    subgoals: list[_Node]
    sides: tuple[Proof, ...]


class _Search:
    def __init__(self) -> None:
        self._glance = Glance()
        self._nodes: dict[Goal, _Node] = {}
        self._depth = 0

    def deepen(self, goal: Goal, most_effort: int) -> Proof | None:
        node = self._node(goal)
        found = (self._establish(node, effort) for effort in range(most_effort + 1))
        return next(filter(None, found), None)

    def forget(self) -> None:
        """Frees the suspended methods now. They form cycles, which are slow to collect."""
        for node in self._nodes.values():
            node.ways.clear()
        self._nodes.clear()

    def oracle(self, goal: Goal) -> bool:
        return self.deepen(goal, _SIDE_EFFORT) is not None

    def bring_down(self, problem: "Problem", effort: int, depth: int = 0) -> Proof | None:
        from symbolic.methods.other_sorts.to_reals import steps  # Real claims do without it.

        def is_proved(side: "Problem") -> bool:
            return self.bring_down(side, _SIDE_EFFORT, depth + 1) is not None

        def oracle(side: Goal) -> bool:
            return _is_real(side) and self.oracle(side)

        for method, parts in steps(problem, oracle, is_proved) if depth < _MAX_STEPS_DOWN else ():
            premises = []
            for part in parts:
                if isinstance(part, Goal):
                    found = _real_proof(part, effort)
                else:
                    found = self.bring_down(part, effort, depth + 1)
                if found is None:
                    break
                premises.append(found)
            else:
                return Proof(problem.claim, method, tuple(premises))
        return None

    def is_vacuous(self, goal: Goal) -> bool:
        if not goal.assumptions.facts or self._glance.finds_point(goal):
            return False
        with suppress(budget.OutOfTime), budget.time_limit(_VACUITY_SECONDS):
            return self.oracle(goal.instead(FALSE))
        return False

    def unproved(self, conditions: tuple[Expr, ...], assumptions: Assumptions) -> tuple[Expr, ...]:
        needed = list(conditions)
        with suppress(budget.OutOfTime):
            for condition in conditions:
                if self.oracle(Goal(condition, assumptions)):
                    needed.remove(condition)
                else:
                    assumptions = assumptions.given(condition)
        return tuple(needed)

    def _node(self, goal: Goal) -> _Node:
        return self._nodes.get(goal) or self._nodes.setdefault(goal, _Node(goal))

    def _establish(self, node: _Node, effort: int) -> Proof | None:
        """Show that the goal is defined, and then that it is true."""
        if (
            node.proof is not None
            or node.is_open
            or effort <= node.failed_at
            or self._depth > _MAX_DEPTH
        ):
            return node.proof
        budget.check_time()
        node.is_open, self._depth = True, self._depth + 1
        try:
            if all(self._establish(c, effort) is not None for c in self._conditions(node)):
                node.proof = self._prove(node, effort)
        finally:
            node.is_open, self._depth = False, self._depth - 1
        node.failed_at = effort
        return node.proof

    def _conditions(self, node: _Node) -> list[_Node]:
        if node.conditions is None:
            goal = node.goal
            needed = conditions_of(goal.statement, goal.assumptions.integers)
            missing = (c for c in needed if not _is_assumed(c, goal.assumptions))
            node.conditions = [self._node(Goal(c, goal.assumptions)) for c in missing]
        return node.conditions

    def _prove(self, node: _Node, effort: int) -> Proof | None:
        for rule, cost in self._rules(node, effort):
            if rule not in node.ways:
                node.ways[rule] = tee(self._ways(rule, node.goal), 1)[0]
            for reduction, subgoals, sides in copy(node.ways[rule]):
                premises = self._prove_all(node, subgoals, effort - cost)
                if premises is not None:
                    defined = (c.proof for c in self._conditions(node) if c.proof)
                    claim = node.goal.statement
                    return Proof(claim, reduction.method, premises, sides=(*defined, *sides))
                if reduction.final:
                    return None
        return None

    def _prove_all(
        self, parent: _Node, nodes: list[_Node], effort: int
    ) -> tuple[Proof, ...] | None:
        if len(nodes) > 1 and any(map(self._is_false, nodes)):
            return None
        premises = []
        for node in nodes:
            if (found := self._establish(node, effort)) is None:
                return None
            premises.append(_supposing(found, node.goal, parent.goal))
        return tuple(premises)

    def _rules(self, node: _Node, effort: int) -> Iterator[tuple[Rule, int]]:
        """The rules that are worth trying, each with the effort that it takes."""
        statement = node.goal.statement
        # Algebra treats what it cannot read as a real number, which a divergent series is not.
        is_real = not may_not_exist(statement)
        yield connectives, 0
        if any(isinstance(part, ForAll) for part in (statement, *node.goal.assumptions.facts)):
            from symbolic.methods.general_facts import by_arbitrary_index, by_instances

            yield by_arbitrary_index, 0
            yield by_instances, 0
        if is_real:
            yield normal_form, 0
        if self._is_false(node):
            return
        yield by_enclosure, 0
        if has_node(statement, tree.Binder | tree.Statistic):
            from symbolic.methods.analysis import RULES

            yield from ((rule, 0) for rule in RULES)
            if any(isinstance(n, tree.Apply) and len(n.arguments) > 1 for n in walk(statement)):
                from symbolic.methods.other_sorts.to_reals import by_partial_derivatives

                yield by_partial_derivatives, 0
            if effort > _SIDE_EFFORT:  # SymPy is too slow to ask about a side condition.
                from symbolic.propose.proposer import by_proposed_antiderivatives

                yield by_proposed_antiderivatives, 0
        if is_real:
            yield from ((rule, 0) for rule in DIRECT)
            yield from ((rule, 1) for rule, least in SPECULATIVE.items() if effort >= least)

    def _ways(self, rule: Rule, goal: Goal) -> Iterator[_Way]:
        sides: dict[Goal, Proof] = {}

        def oracle(side: Goal) -> bool:
            if proof := self.deepen(side, _SIDE_EFFORT):
                sides[side] = _supposing(proof, side, goal)
            return proof is not None

        with suppress(Unsupported):
            for reduction in rule(goal, oracle):
                subgoals = [self._node(subgoal) for subgoal in reduction.subgoals]
                yield _Way(reduction, subgoals, tuple(sides.values()))

    def _is_false(self, node: _Node) -> bool:
        if node.is_false is None:
            budget.check_time()
            node.is_false = node.proof is None and self._glance.refutes(node.goal)
        return node.is_false


def _supposing(proof: Proof, goal: Goal, parent: Goal) -> Proof:
    known = set(parent.assumptions.facts)
    given = tuple(fact for fact in goal.assumptions.facts if fact not in known)
    return replace(proof, given=given) if given else proof


def _is_assumed(condition: Expr, assumptions: Assumptions) -> bool:
    return condition in assumptions.facts or assumptions.given(condition) == assumptions
