"""Replace a special function by a known value, by its recurrence, or by another formula."""

from collections.abc import Iterable, Iterator
from fractions import Fraction

from symbolic.methods.difference import Difference, difference_of, may_assume, on_comparisons
from symbolic.statements.assumptions import conjuncts
from symbolic.statements.domain import negation
from symbolic.statements.goal import Goal, Oracle, Reduction
from symbolic.statements.templates import evaluated_parts, record, said_of, with_part
from symbolic.tree.building import equal
from symbolic.tree.nodes import Call, Expr, Number, Pow, Relation
from symbolic.tree.traversal import free_symbols, walk

_TABULATED = {"zeta", "digamma", "trigamma", "polygamma"}
_SWINGING = {"fibonacci(u)", "bernoulli(n)", "polygamma(n, u)"}
_MAX_STEPS = 24


def by_formulas_in_equations(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    """Little else proves an equation of special functions, so this comes early."""
    if isinstance(goal.statement, Relation) and goal.statement.operator == "==":
        yield from _by_formulas(goal, oracle)


def by_formulas(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    if isinstance(goal.statement, Relation) and goal.statement.operator != "==":
        yield from _by_formulas(goal, oracle)


@on_comparisons
def by_signed_forms(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    """The sign and size of some sequences show only in their formulas, so those come first."""
    calls = (atom.expr for atom in difference.nested_atoms if isinstance(atom.expr, Call))
    changes = [
        (call, *(said_of(call, text) for text in record(call).formulas[0]))
        for call in calls
        if record(call).signature in _SWINGING and free_symbols(call)
    ]
    goal, claim = difference.goal, difference.value.tree()
    is_suited = (oracle(goal.instead(premise)) for _, premise, _ in changes)
    if changes and difference.operator in (">", ">=") and all(is_suited):
        for call, _, value in changes:
            claim = with_part(claim, call, value)
        yield Reduction("a formula that shows the sign", (goal.instead(difference.claim(claim)),))


def _by_formulas(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    """Each formula is tried on all the calls that it suits at once, and on each alone."""
    statement = goal.statement
    calls = [node for node in dict.fromkeys(evaluated_parts(statement)) if isinstance(node, Call)]
    if any(isinstance(n, Call) and n.function in _TABULATED for n in walk(statement)):
        from symbolic.calculus.special_values import with_special_values

        if (tabulated := with_special_values(statement)) != statement:
            yield Reduction("known values", (goal.instead(tabulated),))
    for known in {record(call).signature: record(call) for call in calls}.values():
        own = [call for call in reversed(calls) if record(call) is known]
        for premise, formula in (*known.formulas, *known.values):
            premises = {call: said_of(call, premise) for call in own}
            suited = [call for call in own if _is_all_but_sure(premises[call], goal, oracle)]
            is_circular = f"{known.name}(" in formula
            for chosen in [[call] for call in suited] * is_circular + [suited] * bool(suited):
                changes = [(call, premises[call], said_of(call, formula)) for call in chosen]
                yield from _replaced(
                    goal, statement, changes, f"a formula for {known.name}", oracle
                )


@on_comparisons
def by_recurrences(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    """Step a call back towards another of the same function, or towards its first values."""
    goal, claim = difference.goal, difference.value
    calls = [atom.expr for atom in difference.nested_atoms if isinstance(atom.expr, Call)]
    for call in (call for call in calls if record(call).recurrences):
        if call.function == "binomial" and difference.operator != "==":
            continue  # Bounds on these come from the signs of their factorials.
        own = [other for other in calls if record(other) is record(call)]
        for premise, formula in record(call).recurrences:
            condition, earlier = said_of(call, premise), said_of(call, formula)
            if _leads_somewhere(call, earlier, own, difference) and _is_all_but_sure(
                condition, goal, oracle
            ):
                method, changes = f"the recurrence of {call.function}", [(call, condition, earlier)]
                yield from _replaced(goal, difference.claim(claim.tree()), changes, method, oracle)
                return


def _leads_somewhere(call: Call, earlier: Expr, others: list[Call], difference: Difference) -> bool:
    """Whether no call lies a step further on, and the steps back pass none of the others."""
    convert = difference.algebra.convert

    def gaps(first: Call, second: Call) -> list[Fraction | None]:
        pairs = zip(first.arguments, second.arguments, strict=True)
        return [(convert(a) - convert(b)).fraction() for a, b in pairs]

    def steps(first: Call, second: Call) -> int | None:
        found = gaps(first, second)
        counts = range(1, _MAX_STEPS)
        return next((n for n in counts if found == [n * (x or 0) for x in step]), None)

    back = [
        node
        for node in dict.fromkeys(walk(earlier))
        if isinstance(node, Call) and node.function == call.function
        if None not in gaps(call, node) and all(0 <= (x or 0) <= 2 for x in gaps(call, node))
    ]
    if not back:
        return False
    step = min((gaps(call, node) for node in back), key=lambda found: sum(filter(None, found)))
    if any(steps(other, call) for other in others):
        return False
    if any((steps(call, other) or 0) >= len(back) for other in others):
        return True
    places = [convert(x).fraction() for x, size in zip(call.arguments, step, strict=True) if size]
    return all(x is not None and 1 < x < _MAX_STEPS for x in places)


def _doubts(premise: Expr, goal: Goal, oracle: Oracle) -> Iterator[Expr]:
    """Most premises are plainly true or false, or pick out a value that is not plainly taken."""
    difference = difference_of(goal)
    for part in conjuncts(premise):
        truth = difference.algebra.truth(part) if difference else None
        is_hopeless = truth is False or (isinstance(part, Relation) and part.operator == "==")
        if not truth and (is_hopeless or not oracle(goal.instead(part))):
            yield part


def _is_all_but_sure(premise: Expr, goal: Goal, oracle: Oracle) -> bool:
    """Whether it holds but for special points, which can be taken as cases."""
    return all(
        isinstance(doubt, Relation)
        and doubt.operator == "!="
        and free_symbols(doubt)
        and may_assume(goal, doubt)
        and not oracle(goal.instead(negation(doubt)))
        for doubt in _doubts(premise, goal, oracle)
    )


def _replaced(
    goal: Goal,
    claim: Expr,
    changes: Iterable[tuple[Call, Expr, Expr]],
    method: str,
    oracle: Oracle,
) -> Iterator[Reduction]:
    """Each change is a call, a premise that is all but sure, and the call's value under it."""
    doubts: dict[Expr, None] = {}
    facts = goal.assumptions.facts
    for call, premise, value in changes:
        doubts |= dict.fromkeys(_doubts(premise, goal, oracle))
        claim = with_part(claim, call, value)
        facts = tuple(with_part(f, call, value) if type(f) is Relation else f for f in facts)
    if all(may_assume(goal, doubt) for doubt in doubts):
        special = [
            goal.instead(goal.statement, case) for doubt in doubts for case in _opposites(doubt)
        ]
        yield Reduction(method, (Goal(claim, goal.assumptions.given(*doubts, *facts)), *special))


def _opposites(doubt: Expr) -> list[Expr]:
    """The cases in which it fails."""
    match doubt:
        case Relation("!=", Pow(base, Number(2)), Number(1)):
            return [equal(base, 1), equal(base, -1)]
    return [negation(doubt)]
