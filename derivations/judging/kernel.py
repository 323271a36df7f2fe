"""The only place that makes a proof.

A goal is proved when some method reduces it to subgoals that are all proved, and all defined. The
search for such a tree may be clever or unlucky; neither bears on whether a proof is sound.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import dataclass
from itertools import tee
from typing import TypeAlias

from derivations.judging.constants import by_enclosure
from derivations.judging.glance import Glance
from numeric.certified import precision
from symbolic import budget
from symbolic.errors import Unsupported
from symbolic.methods.difference import difference_of
from symbolic.methods.identities import normal_form
from symbolic.methods.logic import connectives
from symbolic.methods.order import DIRECT, ROUTINE, SPECULATIVE
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.domain import conditions_of, may_not_exist
from symbolic.statements.general_terms import with_counters_apart
from symbolic.statements.goal import Goal, Reduction, Rule
from symbolic.statements.randomness import validity
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import FALSE, Expr
from symbolic.tree.traversal import walk

Methods: TypeAlias = tuple[str, ...]

_MAX_EFFORT, _SIDE_EFFORT = 8, 2
"""How many speculative steps may follow one another, in a proof and for a side condition."""
_MAX_DEPTH, _BITS, _METHODS_NAMED = 60, 128, 4


@dataclass(frozen=True)
class Proof:
    method: str
    conditions: tuple[Expr, ...] = ()
    """What the statement needs to be defined, beyond the assumptions."""


def search_proof(statement: Expr, assumptions: Assumptions, *, seconds: float) -> Proof | None:
    """A proof that the statement holds wherever it is defined and the assumptions hold. There is
    none if the assumptions and the statement's domain are seen to leave no such point."""
    stated = _first_goal(statement, assumptions)
    conditions = conditions_of(stated.statement, stated.assumptions.integers)
    goal = stated.instead(stated.statement, *conditions)
    with _searching(seconds) as search:
        methods = search.deepen(goal, _MAX_EFFORT)
        if methods is not None and not search.is_vacuous(goal):
            notable = [method for method in methods if method not in ROUTINE] or list(methods)
            named = ", ".join(notable[:_METHODS_NAMED]) or "logic"
            return Proof(named, search.unproved(conditions, stated.assumptions))
    return None


def holds(goal: Goal, *, seconds: float = 1.0) -> bool:
    """Whether the statement is shown to be defined and true, if only vacuously."""
    with _searching(seconds) as search:
        return search.oracle(_first_goal(goal.statement, goal.assumptions))
    return False


def _first_goal(statement: Expr, assumptions: Assumptions) -> Goal:
    statement, assumptions = with_counters_apart(statement, assumptions)
    return Goal(statement, _with_domains(assumptions))


def _with_domains(assumptions: Assumptions) -> Assumptions:
    """A comparison that holds is defined, and so is a distribution that something has."""
    for fact in assumptions.facts:
        if isinstance(fact, tree.Relation):
            assumptions = assumptions.given(*conditions_of(fact, assumptions.integers))
        elif isinstance(fact, tree.Distributed):
            assumptions = assumptions.given(validity(fact))
    return assumptions


@contextmanager
def _searching(seconds: float) -> Iterator["_Search"]:
    """A scope that ends quietly when time runs out."""
    with (
        suppress(budget.OutOfTime, RecursionError),
        precision.flint_precision(_BITS),
        budget.time_limit(seconds),
    ):
        difference_of.cache_clear()  # So that no search depends on an earlier one.
        yield _Search()


class _Node:
    """What is known of one goal."""

    def __init__(self, goal: Goal) -> None:
        self.goal = goal
        self.methods: Methods | None = None
        self.is_false: bool | None = None
        self.is_open = False
        self.failed_at = -1
        self.conditions: list[_Node] | None = None
        self.ways: dict[Rule, Iterator[tuple[Reduction, list[_Node]]]] = {}


class _Search:
    def __init__(self) -> None:
        self._glance = Glance()
        self._nodes: dict[Goal, _Node] = {}
        self._depth = 0

    def deepen(self, goal: Goal, most_effort: int) -> Methods | None:
        node = self._node(goal)
        found = (self._establish(node, effort) for effort in range(most_effort + 1))
        return next((methods for methods in found if methods is not None), None)

    def oracle(self, goal: Goal) -> bool:
        return self.deepen(goal, _SIDE_EFFORT) is not None

    def is_vacuous(self, goal: Goal) -> bool:
        if not goal.assumptions.facts or self._glance.finds_point(goal):
            return False
        return self.oracle(goal.instead(FALSE))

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
        return self._nodes.setdefault(goal, _Node(goal))

    def _establish(self, node: _Node, effort: int) -> Methods | None:
        """Show that the goal is defined, and then that it is true."""
        if (
            node.methods is not None
            or node.is_open
            or effort <= node.failed_at
            or self._depth > _MAX_DEPTH
        ):
            return node.methods
        budget.check_time()
        node.is_open, self._depth = True, self._depth + 1
        try:
            if all(self._establish(c, effort) is not None for c in self._conditions(node)):
                node.methods = self._prove(node, effort)
        finally:
            node.is_open, self._depth = False, self._depth - 1
        node.failed_at = effort
        return node.methods

    def _conditions(self, node: _Node) -> list[_Node]:
        if node.conditions is None:
            goal = node.goal
            needed = conditions_of(goal.statement, goal.assumptions.integers)
            missing = (c for c in needed if not _is_assumed(c, goal.assumptions))
            node.conditions = [self._node(Goal(c, goal.assumptions)) for c in missing]
        return node.conditions

    def _prove(self, node: _Node, effort: int) -> Methods | None:
        for rule, cost in self._rules(node, effort):
            if rule not in node.ways:
                node.ways[rule] = tee(self._ways(rule, node.goal), 1)[0]
            for reduction, subgoals in copy(node.ways[rule]):
                methods = self._prove_all(subgoals, effort - cost)
                if methods is not None:
                    return tuple(dict.fromkeys(filter(None, (reduction.method, *methods))))
                if reduction.final:
                    return None
        return None

    def _prove_all(self, nodes: list[_Node], effort: int) -> Methods | None:
        if len(nodes) > 1 and any(map(self._is_false, nodes)):
            return None
        methods: Methods = ()
        for node in nodes:
            if (found := self._establish(node, effort)) is None:
                return None
            methods += found
        return methods

    def _rules(self, node: _Node, effort: int) -> Iterator[tuple[Rule, int]]:
        """The rules that are worth trying, each with the effort that it takes."""
        statement = node.goal.statement
        # Algebra treats what it cannot read as a real number, which a divergent series is not.
        is_real = not may_not_exist(statement)
        yield connectives, 0
        if is_real:
            yield normal_form, 0
        if self._is_false(node):
            return
        yield by_enclosure, 0
        if any(isinstance(part, tree.Binder | tree.Statistic) for part in walk(statement)):
            from symbolic.methods.analysis import RULES

            yield from ((rule, 0) for rule in RULES)
        if is_real:
            yield from ((rule, 0) for rule in DIRECT)
            yield from ((rule, 1) for rule, least in SPECULATIVE.items() if effort >= least)

    def _ways(self, rule: Rule, goal: Goal) -> Iterator[tuple[Reduction, list[_Node]]]:
        with suppress(Unsupported):
            for reduction in rule(goal, self.oracle):
                yield reduction, [self._node(subgoal) for subgoal in reduction.subgoals]

    def _is_false(self, node: _Node) -> bool:
        if node.is_false is None:
            budget.check_time()
            node.is_false = node.methods is None and self._glance.refutes(node.goal)
        return node.is_false


def _is_assumed(condition: Expr, assumptions: Assumptions) -> bool:
    return condition in assumptions.facts or assumptions.given(condition) == assumptions
