"""The ways to bring a claim of any sort one step nearer to goals about real numbers."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from symbolic.algebra.dimensions import MATRIX_PROPERTIES, Inverse, Shapes
from symbolic.calculus.existence import TAME
from symbolic.errors import Unsupported
from symbolic.functions.distributions import MULTIVARIATE_NORMAL
from symbolic.methods.other_sorts.complex_parts import Parts
from symbolic.methods.other_sorts.definitions_of_terms import Definitions, moments_of
from symbolic.methods.other_sorts.events import Chances, as_indicators, in_joint_entropies, is_event
from symbolic.methods.other_sorts.identity_theorem import (
    by_continuation,
    clear_of_cuts,
    with_branches,
)
from symbolic.methods.other_sorts.joint_densities import Densities, density_variables
from symbolic.methods.other_sorts.matrix_derivatives import Differentials
from symbolic.methods.other_sorts.matrix_goals import (
    by_components,
    by_words,
    is_definite,
    matrix_conditions,
)
from symbolic.methods.other_sorts.orders_of_growth import Orders
from symbolic.methods.other_sorts.posing import with_shapes
from symbolic.methods.other_sorts.problem import Problem, Prover, Step
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.dependence import hidden_dependent, names_in
from symbolic.statements.domain import conditions_of, may_not_exist
from symbolic.statements.goal import Goal, Oracle, Reduction
from symbolic.statements.randomness import is_about_chance, name_of, variables
from symbolic.statements.sorts import Unknown, Values
from symbolic.tree import nodes as tree
from symbolic.tree import sort_nodes as sorts
from symbolic.tree.building import equal, unequal
from symbolic.tree.nodes import Expr, Property, Relation, Symbol, all_of
from symbolic.tree.traversal import children, free_symbols, has_node, substitute, walk

_DEFINED = (sorts.Information, sorts.NthDerivative, sorts.Gaussian)
_OF_MATRICES: tuple[type, ...] = (
    sorts.Matrix,
    sorts.Identity,
    sorts.Transpose,
    sorts.MatrixCall,
    sorts.Entry,
)
_OF_MATRICES += (sorts.Cross, sorts.Del, Inverse)


def steps(problem: Problem, oracle: Oracle, proves: Prover) -> Iterator[Step]:
    """The likeliest first."""
    with suppress(Unsupported):
        yield from _steps(problem, oracle, proves)


def _steps(problem: Problem, oracle: Oracle, proves: Prover) -> Iterator[Step]:
    claim = problem.claim
    everything = all_of(claim, *problem.facts)
    is_fixed = not isinstance(claim, tree.Logic) or not any(
        name_of(x) in problem.random for x in variables(claim)
    )
    match claim:
        case tree.Truth(True):
            yield Step("")
            return
        case tree.Logic("and", parts) if not problem.is_real(claim):
            yield Step("", tuple(map(problem.instead, parts)))
            return
        # What holds at one outcome may not be assumed of them all.
        case tree.Logic() if not is_fixed and not is_about_chance(claim) and has_matrices(problem):
            at_one = {u: replace(sort, is_random=False) for u, sort in problem.sorts.items()}
            facts = tuple(fact for fact in problem.facts if not is_about_chance(fact))
            yield Step("", (Problem(claim, facts, at_one),))
            return
        case tree.Logic("implies", (premise, result)) if is_fixed and not problem.is_real(claim):
            yield Step("", (problem.instead(result, premise),))
            return
        case tree.Logic("iff", (a, b)) if is_fixed and has_matrices(problem):
            yield Step("", (problem.instead(b, a), problem.instead(a, b)))
            return
    if (simpler := without_named_values(problem)) is not problem:
        yield Step("", (simpler,))
    elif (unfolded := with_definitions(problem)) is not None:
        defined, needs = unfolded
        # A hypothesis is worth its definition only once those conditions are shown.
        written = (fact for fact in problem.facts if fact in defined.facts)
        implied = (
            f for f in defined.facts if all(not has_node(g, *_DEFINED) for g in problem.facts)
        )
        sure = replace(defined, facts=(*written, *implied, *matrix_conditions(problem, claim)))
        yield Step("the definitions", (*map(sure.instead, dict.fromkeys(needs)), defined))
    elif has_node(claim, sorts.Order):
        if Orders(problem, oracle).outcome().holds:
            yield Step(
                "asymptotic expansion" + ", for smooth functions" * has_node(claim, tree.Apply)
            )
    elif names := density_variables(claim, *problem.facts):
        joint = Densities(problem, names).real_problem()
        # Only now does it show that p(x | y) has no value where p(y) = 0.
        if not (joint.is_real(joint.claim) and oracle(joint.real_goal().instead(tree.FALSE))):
            yield Step("the sum and product rules", (joint,))
    elif has_node(everything, sorts.Information):
        yield Step("the rules of entropy, for discrete variables", (in_joint_entropies(problem),))
    elif any(is_event(problem, node) for node in walk(everything)):
        with suppress(Unsupported):
            yield Step("the rules of probability", (Chances(problem).real_problem(),))
            return
        yield Step("", (as_indicators(problem),))
    elif has_matrices(problem):
        for method, cases in _of_matrices(problem, oracle):
            yield Step(method, (*cases, *map(problem.instead, _existence(problem))))
    elif problem.is_complex(everything):
        yield from _of_complex_numbers(problem, oracle, proves)
    else:
        yield Step("", (problem.real_goal(),))


def _existence(problem: Problem) -> list[Expr]:
    """That its series, integrals, limits and moments exist. Algebra may drop any but a side."""
    claim, kinds = (
        problem.claim,
        tree.Sum | tree.Product | tree.Integral | tree.Limit | tree.Optimum,
    )
    has_laws = any(isinstance(fact, tree.Distributed) for fact in problem.facts)
    return [
        equal(node, node)
        for node in dict.fromkeys(walk(claim))
        if (isinstance(node, kinds) and may_not_exist(node))
        or (isinstance(node, tree.Statistic) and has_laws and problem.is_real(node))
        if free_symbols(node) <= free_symbols(claim)
        if not (isinstance(claim, Relation) and node in children(claim))
    ]


def has_matrices(problem: Problem) -> bool:
    everything = all_of(problem.claim, *problem.facts)
    return (
        has_node(everything, *_OF_MATRICES)
        or any(sort.shape for sort in problem.sorts_in(everything))
        or any(
            getattr(node, "name", "") in MATRIX_PROPERTIES and isinstance(node, Property)
            for node in walk(everything)
        )
    )


def without_named_values(problem: Problem) -> Problem:
    """An assumption such as y == A*x only gives a name to something."""
    for fact in problem.facts:
        if not isinstance(fact, Relation) or fact.operator != "==":
            continue
        for name, value in [(fact.left, fact.right), (fact.right, fact.left)]:
            if (
                not isinstance(name, Symbol)
                or name in walk(value)
                or has_node(value, tree.Statistic)
            ):
                continue
            sort, others = (
                problem.sorts.get(Unknown(name.name)),
                [f for f in problem.facts if f is not fact],
            )
            if (
                not sort
                or not (sort.shape or sort.values == Values.COMPLEX)
                or not free_symbols(value)
            ):
                continue
            is_declared = any(isinstance(f, tree.Distributed) and name in walk(f) for f in others)
            if is_declared or (sort.values == Values.COMPLEX) != problem.is_complex(value):
                continue
            shapes = Shapes(problem.sorts)
            if shapes.of(value) == shapes.of(name):
                claim, *facts = (
                    substitute(part, {name.name: value}) for part in (problem.claim, *others)
                )
                return Problem(claim, (), problem.sorts).instead(
                    claim, *facts, *matrix_conditions(problem, value)
                )
    return problem


def with_definitions(problem: Problem) -> tuple[Problem, list[Expr]] | None:
    """An equivalent problem wherever the listed conditions hold. None if there is nothing to do."""
    definitions = Definitions(problem, Shapes(problem.sorts))
    claim, *facts = map(definitions.put_in, (problem.claim, *problem.facts))
    for law in [
        f for f in facts if isinstance(f, tree.Distributed) and f.family == MULTIVARIATE_NORMAL
    ]:
        if has_node(all_of(claim, *facts), sorts.Information):
            raise Unsupported("the joint law is not known")
        facts.remove(law)
        everything = all_of(claim, *facts)
        is_used = bool(names_in(law.variable) & names_in(everything))
        if is_used and names_in(all_of(*law.parameters)) & problem.random:
            raise Unsupported(f"a parameter of {law} is random")
        if any(isinstance(n, tree.Statistic) and n.kind != "Pr" for n in walk(claim)) and any(
            _may_lack_moments(node, names_in(law.variable)) for node in walk(everything)
        ):
            raise Unsupported(f"only a polynomial in {law.variable} is sure to have a mean")
        facts += moments_of(law, is_used=is_used)
    if (claim, *facts) == (problem.claim, *problem.facts):
        return None
    if (
        isinstance(claim, Relation)
        and problem.is_complex(problem.claim)
        and not problem.is_complex(claim)
    ):
        claim = with_branches(claim)
    return Problem(claim, (), problem.sorts).instead(
        claim, *facts, *definitions.implied
    ), definitions.needs


def _may_lack_moments(node: Expr, normal: frozenset[str]) -> bool:
    match node:
        case tree.Pow(_, exponent) if (tree.as_fraction(exponent) or -1) >= 0:
            return False
        case tree.Call(function) if function in TAME:
            return False
        case tree.Div(_, part) | (tree.Pow() | tree.Call() as part):
            return not normal.isdisjoint(map(name_of, variables(part)))
    return False


def _without_derivatives(
    problem: Problem, shapes: Shapes
) -> tuple[Problem, list[Problem], set[str]]:
    """Also what must be shown for the derivatives to exist, and the Hessians that came up."""
    differentials, kinds = Differentials(problem, shapes), (tree.Derivative, sorts.Del)
    conditions = matrix_conditions(problem, problem.claim)
    plain = [fact for fact in (*problem.facts, *conditions) if not has_node(fact, *kinds)]
    claim = differentials.worked_out(problem.claim)
    needs, facts = list(dict.fromkeys(differentials.needs)), list(plain)
    for fact in (fact for fact in (*problem.facts, *conditions) if has_node(fact, *kinds)):
        with suppress(Unsupported):
            differentials.needs = []
            worked_out = differentials.worked_out(fact)
            if {*differentials.needs} <= {*needs}:
                facts.append(worked_out)
    bare = Problem(claim, (), with_shapes(problem.sorts, shapes))
    first = [bare.instead(need, *plain, *needs[:k]) for k, need in enumerate(needs)]
    return bare.instead(claim, *facts, *needs), first, differentials.symmetric


def _of_matrices(problem: Problem, oracle: Oracle) -> Iterator[Step]:
    if not has_node(problem.claim, sorts.Matrix, sorts.Cross):
        with suppress(Unsupported):
            shapes = Shapes(problem.sorts)
            plain, needs, symmetric = _without_derivatives(problem, shapes)
            for method, scalar in by_words(plain, shapes, symmetric, oracle):
                yield Step(
                    method if plain.claim == problem.claim else "differentials", (*needs, scalar)
                )
    yield Step("components", (by_components(problem, Shapes(problem.sorts)),))


def _of_complex_numbers(problem: Problem, oracle: Oracle, proves: Prover) -> Iterator[Step]:
    yield from by_continuation(problem, proves)
    method = "real and imaginary parts"
    with suppress(Unsupported):
        yield Step(method, (_goal(Parts(problem, oracle).real_problem()),))
    if any(
        (isinstance(node, tree.Call) and node.function in ("log", "arg"))
        or (isinstance(node, tree.Pow) and not isinstance(node.exponent, tree.Number))
        for node in walk(problem.claim)
    ):
        yield Step(
            "modulus and argument", (_goal(Parts(problem, oracle, is_polar=True).real_problem()),)
        )


def _goal(real: Problem) -> Goal:
    """Its own conditions are among its facts already; any others came from the translation."""
    return Goal(real.claim, real.real_assumptions)


def by_partial_derivatives(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    """A rule for real goals, about arbitrary functions of several variables."""
    slopes = [node for node in walk(goal.statement) if isinstance(node, tree.Derivative)]
    calls = (node for slope in slopes for node in walk(slope) if isinstance(node, tree.Apply))
    if any(len(call.arguments) > 1 for call in calls) and not any(
        hidden_dependent(slope, goal.assumptions.facts) for slope in slopes
    ):
        problem = Problem(goal.statement, goal.assumptions.facts, {})
        plain, needs, _ = _without_derivatives(problem, Shapes({}))
        known = Assumptions(integers=goal.assumptions.integers)
        subgoals = (Goal(part.claim, known.given(*part.facts)) for part in (*needs, plain))
        existing = map(goal.instead, _existence(problem))
        yield Reduction("the chain rule, for smooth functions", (*subgoals, *existing))


def conditions_to_report(problem: Problem, oracle: Oracle) -> tuple[Expr, ...]:
    """What the claim needs to be defined, beyond what plainly follows from the assumptions."""
    sure = {"positive_definite", "orthogonal", "unitary", "invertible"}
    regular = {
        x for f in problem.facts if isinstance(f, Property) and f.name in sure for x in f.arguments
    }

    def is_given(need: Expr) -> bool:
        if isinstance(need, Property) and need.name == "invertible":
            return need.arguments[0] in regular or is_definite(problem, need.arguments[0], oracle)
        return need in problem.facts or (
            problem.is_real(need) and oracle(Goal(need, problem.real_assumptions))
        )

    if has_node(problem.claim, sorts.Order):
        return ()
    slopes = (
        n for n in walk(problem.claim) if isinstance(n, tree.Derivative) and problem.is_complex(n)
    )
    off_cuts = [need for slope in slopes for need in clear_of_cuts(slope.body, problem)]
    parts = problem.claim.operands if isinstance(problem.claim, tree.Logic) else [problem.claim]
    needs = [need for part in parts for need in matrix_conditions(problem, part)]
    if problem.is_complex(problem.claim):
        needs += (
            c
            for c in conditions_of(problem.claim, problem.integers)
            if isinstance(c, Property) and problem.is_real(c)
        )
    needs += (
        unequal(tree.Statistic("Pr", (node.given,)), 0)
        for node in walk(problem.claim)
        if isinstance(node, tree.Statistic) and node.kind == "Pr" and node.given is not None
    )
    return tuple(need for need in dict.fromkeys(needs + off_cuts) if not is_given(need))


def tied_name(problem: Problem) -> str | None:
    """Why a derivative or a limit may mean two things: an assumption ties a name in it."""
    naming = [
        fact
        for fact in problem.facts
        if isinstance(fact, Relation) and isinstance(fact.left, Symbol)
    ]
    moving = [
        f.arguments[0] for f in problem.facts if isinstance(f, Property) and f.name == "tends"
    ]
    for x in moving if has_node(problem.claim, sorts.Order) else ():
        others = names_in(problem.claim) - {str(x)}
        linked = (
            names_in(f) & others
            for f in problem.facts
            if x in walk(f) and getattr(f, "name", "") != "tends"
        )
        if found := {name for name in others if str(x) in name.split("_")[1:]}.union(*linked):
            return f"{min(found)} may move with {x}, but an order keeps its parameters fixed"
    if has_node(problem.claim, sorts.Order):
        calls = (
            x for f in problem.facts if getattr(f, "operator", "") == "==" for x in children(f)
        )
        if given := names_in(problem.claim) & {
            x.function for x in calls if isinstance(x, tree.Apply) and free_symbols(x)
        }:
            return f"an assumption gives {min(given)} a formula; write that out in the claim"
    for own_names in density_variables(problem.claim).values():
        if any({str(side) for side in children(fact)} <= {*own_names} for fact in naming):
            return "densities are told apart by their arguments, and an assumption ties two"
    limits = [
        (tree.Limit(problem.claim, x, x), problem.facts) for x in moving if isinstance(x, Symbol)
    ]
    for node in walk(problem.claim):
        if isinstance(node, sorts.Del) and node.variable.name not in free_symbols(node.body):
            if fixed := free_symbols(node.body):
                return f"{min(fixed)} does not move with {node.point}; write it as a function"
        elif isinstance(node, sorts.Del):
            named = [
                f for f in problem.facts if isinstance(f, Relation) and isinstance(f.right, Symbol)
            ]
            own = tuple(fact for fact in naming + named if node.variable not in children(fact))
            limits.append((tree.Limit(node.body, node.variable, node.variable), own))
            coordinates = () if isinstance(node.point, Symbol) else children(node.point)
            along = (x for x in coordinates if isinstance(x, Symbol))
            limits += [(tree.Limit(node.body, x, x), problem.facts) for x in along]
        elif isinstance(node, sorts.NthDerivative):
            limits.append((tree.Limit(node.body, node.variable, node.variable), problem.facts))
    binders = [
        (node, problem.facts)
        for node in walk(problem.claim)
        if isinstance(node, tree.Binder) and not isinstance(node, sorts.Del)
    ]
    for binder, facts in [*limits, *binders]:
        if other := hidden_dependent(binder, facts):
            return f"an assumption ties {other} to {binder.variable}; write it out in terms of that"
    return None
