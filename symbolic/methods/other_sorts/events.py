"""Claims about events, entropies and densities, in the quantities that determine them."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, product

from symbolic.algebra import forms
from symbolic.errors import Unsupported
from symbolic.methods.other_sorts.problem import Problem
from symbolic.statements.assumptions import conjuncts
from symbolic.statements.hypotheses import subscripts_in
from symbolic.statements.sorts import Sort, Values, unknown_of
from symbolic.tree import nodes as tree
from symbolic.tree.building import equal, plus, times
from symbolic.tree.nodes import ONE, ZERO, Expr, Logic, Property, Statistic, Symbol, all_of
from symbolic.tree.sort_nodes import Information
from symbolic.tree.traversal import children, has_node, map_children, walk

MAX_EVENTS, _MAX_VARIABLES = 6, 4


def is_event(problem: Problem, node: Expr) -> bool:
    return (
        isinstance(node, Symbol | tree.Indexed)
        and problem.sorts.get(unknown_of(node), Sort()).values == Values.EVENT
    )


def _subsets(items: list[Expr]) -> Iterator[tuple[Expr, ...]]:
    return (chosen for size in range(len(items) + 1) for chosen in combinations(items, size))


class Chances:
    """Each probability as a sum of the chances that some events all happen."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        nodes = walk(all_of(problem.claim, *problem.facts))
        self.events = sorted({node for node in nodes if is_event(problem, node)}, key=str)
        # A[k] and A[1 + 1] may each be the event A[2].
        is_general = None in map(tree.as_fraction, subscripts_in(*self.events))
        if len(self.events) > MAX_EVENTS or is_general:
            raise Unsupported(f"there may be {MAX_EVENTS} events at most")
        stated = (f for f in problem.facts if isinstance(f, Property) and f.name == "independent")
        self.apart = [{*fact.arguments} for fact in stated if {*fact.arguments} <= {*self.events}]
        self.is_exact = True

    def of_all(self, events: tuple[Expr, ...]) -> Expr:
        if len(events) > 1 and any({*events} <= group for group in self.apart):
            return times(*(self.of_all((event,)) for event in events))
        return Symbol(f"Pr({all_of(*events)})") if events else ONE

    def subsets(self) -> Iterator[tuple[Expr, ...]]:
        return _subsets(self.events)

    def cells(self) -> dict[tuple[bool, ...], Expr]:
        """The chance of each way for the events to fall."""
        ways = product((True, False), repeat=len(self.events))
        return {way: self.chance(all_of(*map(_either, self.events, way))) for way in ways}

    def chance(self, event: Expr) -> Expr:
        """By inclusion and exclusion."""
        weights = {s: int(self._happens(event, s)) for s in _subsets(self.events)}
        for one in self.events:
            for chosen in (s for s in weights if one in s):
                weights[chosen] -= weights[tuple(e for e in chosen if e != one)]
        return plus(*(times(weight, self.of_all(s)) for s, weight in weights.items() if weight))

    def _happens(self, event: Expr, those: tuple[Expr, ...]) -> bool:
        if event in self.events or isinstance(event, tree.Truth):
            return event in (*those, tree.TRUE)
        if not isinstance(event, Logic):
            raise Unsupported(f"{event} is not made of named events")
        truths = [self._happens(part, those) for part in event.operands]
        first, last = truths[0], truths[-1]
        table = {"and": all(truths), "or": any(truths), "not": not first, "iff": first == last}
        return table.get(event.operator, last or not first)

    def real(self, expr: Expr) -> Expr:
        match expr:
            case Statistic("Pr", (event,), None):
                return self.chance(event)
            case Statistic("Pr", (event,), Expr() as given):
                return tree.Div(self.chance(all_of(event, given)), self.chance(given))
            case Property("independent", parts) if not self.problem.is_real(expr):
                if len(parts) < 2:
                    raise Unsupported(f"{expr} has no events to compare")
                groups = (group for group in _subsets(list(parts)) if len(group) > 1)
                pairs = ((self.chance(all_of(*g)), times(*map(self.chance, g))) for g in groups)
                return all_of(*(equal(*pair) for pair in pairs))
        if is_event(self.problem, expr) or isinstance(expr, Statistic):
            raise Unsupported(f"{expr} is not a probability of named events")
        return map_children(expr, self.real)

    def real_problem(self) -> Problem:
        problem, facts = self.problem, [cell >= 0 for cell in self.cells().values()]
        known: list[Expr] = []
        for fact in problem.facts:
            try:
                known += conjuncts(
                    fact
                    if problem.is_real(fact) and not has_node(fact, Statistic)
                    else self.real(fact)
                )
            except Unsupported:
                self.is_exact = False
        known = [
            f
            for f in known
            if not (
                isinstance(f, tree.Relation)
                and forms.is_zero(f.left - f.right)
                and f.operator == "=="
                and not has_node(f, tree.Div)
            )
        ]
        sorts = {u: sort for u, sort in problem.sorts.items() if sort.values != Values.EVENT}
        ranges = [
            c
            for event in self.events
            if self.apart
            for c in (self.chance(event) >= 0, self.chance(event) <= 1)
        ]
        return Problem(self.real(problem.claim), (*known, *ranges, *facts), sorts)


def _either(event: Expr, happens: bool) -> Expr:
    return event if happens else Logic("not", (event,))


def as_indicators(problem: Problem) -> Problem:
    """Each event as the condition that a random variable of that name is positive."""

    def real(expr: Expr, parent: Expr | None = None) -> Expr:
        if not is_event(problem, expr):
            return map_children(expr, lambda part: real(part, expr))
        if isinstance(parent, Property):
            return expr
        is_condition = isinstance(parent, Logic | tree.Piecewise) or (
            isinstance(parent, Statistic) and (parent.kind == "Pr" or expr is parent.given)
        )
        if not is_condition:
            raise Unsupported(f"{expr} is an event, and not a number")
        return expr > 0

    events = {u: Sort(is_random=True) for u, s in problem.sorts.items() if s.values == Values.EVENT}
    return Problem(
        real(problem.claim), tuple(map(real, problem.facts)), {**problem.sorts, **events}
    )


def in_joint_entropies(problem: Problem) -> Problem:
    """For discrete variables. All that is used is Shannon's inequalities, and Gibbs's."""
    nodes = [n for n in walk(all_of(problem.claim, *problem.facts)) if isinstance(n, Information)]
    names = [
        x for n in nodes if n.kind == "entropy" for part in children(n) for x in conjuncts(part)
    ]
    variables = sorted(set(names), key=str)
    lawful = (f.variable for f in problem.facts if isinstance(f, tree.Distributed))
    if len(variables) > _MAX_VARIABLES or any(lawful_one is not None for lawful_one in lawful):
        raise Unsupported("these entropies cannot be compared")
    if not all(isinstance(x, Symbol) and not is_event(problem, x) for x in variables):
        raise Unsupported("only the entropies of named variables can be compared")
    if tree.INFINITY in walk(problem.claim):
        raise Unsupported("an entropy may be infinite")
    facts: list[Expr] = []

    def joint(*parts: Expr) -> Expr:
        listed = ", ".join(str(x) for x in variables if x in parts)
        return Symbol(f"entropy({listed})") if listed else ZERO

    def real(expr: Expr) -> Expr:
        match expr:
            case Information("entropy", parts, given):
                known = list(conjuncts(given)) if given is not None else []
                return joint(*parts, *known) - joint(*known)
            case Information("KL", (one, other)):
                facts.append(Symbol(str(expr)) >= 0)
                return ZERO if one == other else Symbol(str(expr))
            case tree.Binder() if has_node(expr, Information):
                raise Unsupported(f"cannot work out {expr}")
        return map_children(expr, real)

    claim = real(problem.claim)
    for fact in problem.facts:
        with suppress(Unsupported):
            facts.append(real(fact))
        if isinstance(fact, Property) and fact.name == "independent":
            apart = [x for x in variables if x in fact.arguments]
            facts += (equal(joint(*g), plus(*map(joint, g))) for g in _subsets(apart) if len(g) > 1)
    for x in variables:
        facts.append(joint(*variables) >= joint(*(y for y in variables if y != x)))
    for x, y in combinations(variables, 2):
        for rest in _subsets([z for z in variables if z not in (x, y)]):
            facts.append(joint(x, *rest) + joint(y, *rest) >= joint(x, y, *rest) + joint(*rest))
    return Problem(claim, (), problem.sorts).instead(claim, *facts)
