"""Replace each sum, product, limit, derivative, integral and expectation by its proved value."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from symbolic.algebra.differentiation import depends_on
from symbolic.algebra.signs import SIGNS_OF
from symbolic.calculus.closed_forms import prepare
from symbolic.calculus.hypergeometric import with_binomials_related
from symbolic.calculus.open_sums import aligned
from symbolic.calculus.polynomials import at
from symbolic.calculus.resolver import Resolver, is_open
from symbolic.calculus.setting import NoValue, Proposer, Setting
from symbolic.calculus.special_values import with_gammas_reflected, with_special_values
from symbolic.errors import Unsupported
from symbolic.methods.zeilberger import by_recurrence
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.domain import is_infinite, may_not_exist
from symbolic.statements.goal import Goal, Oracle, Reduction
from symbolic.statements.hypotheses import ForAll, Hypothesis
from symbolic.statements.templates import evaluated_parts
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import INFINITY, Expr, Relation, Statistic
from symbolic.tree.traversal import children, has_node, walk

_METHODS: dict[type, str] = {
    Statistic: "the algebra of expectations",
    tree.Optimum: "the sign of the slope",
    tree.Integral: "integration",
    tree.Limit: "asymptotic expansion",
    tree.Derivative: "differentiation",
    tree.Product: "products in closed form",
    tree.Sum: "summation",
}


def by_closed_forms(
    goal: Goal, oracle: Oracle, proposer: Proposer | None = None
) -> Iterator[Reduction]:
    resolver, setting = prepare(goal.statement, goal.assumptions, oracle, proposer)
    kinds = {type(node) for node in walk(goal.statement)}
    method = " and ".join(name for kind, name in _METHODS.items() if kind in kinds)
    if needed := _needed_of_terms(goal.statement, setting):
        setting = replace(setting, general=setting.general + needed)
        method += ", where every term is defined"
    if {tree.Derivative, tree.Apply} <= kinds:
        method += ", for smooth functions"
    with suppress(Unsupported, NoValue):
        if (reduced := _resolved(goal, resolver, setting)).statement != goal.statement or (
            reduced.assumptions.facts[: len(goal.assumptions.facts)] != goal.assumptions.facts
        ):
            if is_open(reduced.statement):  # The sum as written suits this better.
                yield from by_recurrence(reduced if may_not_exist(goal.statement) else goal, oracle)
            # Where there is a finite sum, induction may yet do better than its closed form.
            final = not kinds & {tree.Sum, tree.Product} and not is_open(reduced.statement)
            yield Reduction(method, (reduced,), final)


def _needed_of_terms(statement: Expr, setting: Setting) -> tuple[Hypothesis, ...]:
    """What arbitrary terms must meet for the sums to be defined, as x_i > 0 in one of log(x_i)."""
    needed, k = [], setting.fresh("k")
    for total in evaluated_parts(statement):
        if isinstance(total, tree.Sum | tree.Product) and not may_not_exist(total):
            inside = setting.counting(k, total.lower, total.upper)
            conditions = [
                condition
                for condition in inside.conditions_of(at(total.body, total.variable, k))
                if has_node(condition, tree.Indexed | tree.Apply)
                if depends_on(condition, k.name) and not is_open(condition)
                if not inside.holds(condition)
            ]
            guards = (k >= total.lower, k <= total.upper)
            needed += [Hypothesis(condition, (k.name,), guards) for condition in conditions]
    # Were they at odds with each other or with the assumptions, anything would follow.
    known = setting.given(*(c for n in needed for c in (n.fact, *n.guards)), integers=[k.name])
    if needed and known.oracle(Goal(tree.FALSE, known.given(*known.facts_at([k])).assumptions)):
        return ()
    return tuple(needed)


def _resolved(goal: Goal, resolver: Resolver, setting: Setting) -> Goal:
    statement = _with_infinities(goal.statement, resolver, setting)
    facts = []
    for fact in [*setting.assumptions.facts, *_implied(goal.statement)]:
        if is_open(fact) and not isinstance(fact, ForAll):
            # A fact must not be used to work itself out.
            others = tuple(f for f in setting.assumptions.facts if f != fact)
            without = replace(setting, assumptions=replace(setting.assumptions, facts=others))
            with suppress(Unsupported):
                fact = resolver.part(fact, without)
        facts.append(fact)
    statement, *facts = aligned([statement, *facts], setting)
    known = Assumptions(integers=setting.assumptions.integers).given(*facts)
    statement = with_gammas_reflected(with_binomials_related(statement, setting), setting)
    return Goal(with_special_values(statement), known)


def _with_infinities(statement: Expr, resolver: Resolver, setting: Setting) -> Expr:
    """A whole side of a relation may be infinite, if it is compared with a number or infinity."""
    if not isinstance(statement, Relation):
        return resolver.resolve(statement, setting)
    sides = []
    for side in (statement.left, statement.right):
        try:
            sides.append(resolver.resolve(side, setting))
        except NoValue as absence:
            if not absence.infinity or not isinstance(side, tree.Binder):
                raise
            sides.append(INFINITY if absence.infinity > 0 else -INFINITY)
    if not any(map(is_infinite, sides)):
        return Relation(statement.operator, *sides)
    finite = [side for side in sides if not is_infinite(side)]
    if any(INFINITY in walk(side) or not setting.is_defined(side) for side in finite):
        raise Unsupported("arithmetic with infinity")
    if any(has_node(side, Statistic) for side in finite):
        raise Unsupported("a moment is only taken to be finite")
    if not finite and not any(map(is_infinite, children(statement))):
        raise Unsupported("both sides diverge")
    left, right = ((side == INFINITY) - (side == -INFINITY) for side in sides)
    return tree.Truth((left > right) - (left < right) in SIGNS_OF.get(statement.operator, ()))


def _implied(statement: Expr) -> Iterator[Expr]:
    """What is true of the statement's own variances and probabilities."""
    is_equation = isinstance(statement, Relation) and statement.operator == "=="
    for node in evaluated_parts(statement):
        if isinstance(node, Statistic):
            if isinstance(node.given, tree.Condition):
                yield Statistic("Pr", (node.given,)) > 0
            if node.kind in ("Var", "Pr") and not is_equation:
                yield tree.all_of(node >= 0, *[node <= 1] * (node.kind == "Pr"))
