"""Forms of a claim in which to seek a witness. One against these is one against the claim."""

from contextlib import suppress
from dataclasses import replace

from symbolic.errors import Unsupported
from symbolic.functions.distributions import MULTIVARIATE_NORMAL
from symbolic.methods.other_sorts.complex_parts import Parts
from symbolic.methods.other_sorts.events import Chances, is_event
from symbolic.methods.other_sorts.identity_theorem import with_branches
from symbolic.methods.other_sorts.joint_densities import density_variables
from symbolic.methods.other_sorts.problem import Problem
from symbolic.methods.other_sorts.to_reals import has_matrices, with_definitions
from symbolic.statements.goal import Oracle
from symbolic.statements.randomness import are_unrelated, declares_chance
from symbolic.statements.sorts import Form, Sort, Values
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, all_of
from symbolic.tree.sort_nodes import Gaussian, Information, MatrixCall, Transpose
from symbolic.tree.traversal import children, free_symbols, has_node, transform, walk

_BEYOND = 3


def evaluable_form(problem: Problem) -> Problem:
    """A finite table has no continuous laws, so what they determine is put in by its formula."""
    laws = [fact for fact in problem.facts if isinstance(fact, tree.Distributed)]
    if not laws and not has_node(problem.claim, Gaussian):
        return problem
    with suppress(Unsupported):
        if unfolded := with_definitions(problem):
            special = unfolded[0].instead(unfolded[0].claim, *unfolded[1])
            normal = {str(law.variable) for law in laws if law.family == MULTIVARIATE_NORMAL}
            # A table can stand in for a normal vector as far as its second moments only.
            if all(_degree(part, normal) < _BEYOND for part in (special.claim, *special.facts)):
                problem = special
    chance = [fact for fact in problem.facts if declares_chance(fact)]
    others = tuple(fact for fact in problem.facts if fact not in chance)
    is_simple = are_unrelated(chance) and not any(
        not isinstance(law.variable, tree.Symbol)
        or free_symbols(tree.Add(law.parameters)) & problem.random
        or has_node(law, tree.Binder)
        for law in laws
    )
    if is_simple and not free_symbols(all_of(problem.claim, *others)) & problem.random:
        return replace(problem, facts=others)
    return problem


def _degree(expr: Expr, names: set[str], *, is_averaged: bool = False) -> int:
    """Of the moments that it depends on."""
    if names.isdisjoint(free_symbols(expr)):
        return 0
    is_moment = isinstance(expr, tree.Statistic)
    degrees = [
        _degree(part, names, is_averaged=is_averaged or is_moment) for part in children(expr)
    ]
    match expr:
        case tree.Statistic(kind, _, None) if kind != "Pr":
            return 0 if sum(degrees) * (1 + (kind == "Var")) < _BEYOND else _BEYOND
        case tree.Symbol() if is_averaged:
            return 1
        case tree.Property("independent"):
            return 0
        case tree.Mul():
            return sum(degrees)
        case tree.Pow(MatrixCall("norm", operand), tree.Number(value)) if value == 2:
            return 2 * _degree(operand, names, is_averaged=is_averaged)
        case tree.Add() | tree.Neg() | Transpose() | MatrixCall("trace"):
            return max(degrees)
    return (
        _BEYOND if is_moment or isinstance(expr, tree.Symbol | Information) or any(degrees) else 0
    )


def equivalent_real_claim(problem: Problem, oracle: Oracle) -> Problem:
    everything = all_of(problem.claim, *problem.facts)
    if has_matrices(problem):
        raise Unsupported("it is about matrices")
    if any(is_event(problem, node) for node in walk(everything)):
        chances = Chances(problem)
        problem, is_exact = chances.real_problem(), chances.is_exact
    elif problem.is_complex(everything):
        parts = Parts(problem, oracle)
        problem, is_exact = parts.real_problem(), parts.is_exact
    else:
        is_exact = True
    if not is_exact or not problem.is_real(all_of(problem.claim, *problem.facts)):
        raise Unsupported("no real claim is equivalent")
    return problem


def on_the_real_line(problem: Problem, oracle: Oracle) -> Problem:
    """The special case of real values. A real value of a function is its principal one."""
    names = [
        u.name
        for u, sort in problem.sorts.items()
        if (sort, u.form) == (Sort(Values.COMPLEX), Form.SINGLE)
    ]
    special = problem.declaring(Sort(), names)
    has_roots = any(
        getattr(node, "function", "") in ("cbrt", "root") for node in walk(problem.claim)
    )
    if not names or has_roots or not special.is_real(problem.claim):
        raise Unsupported("it is not about real numbers even then")
    # Of the hypotheses, those that were complex keep their principal values.
    facts = (transform(f, with_branches) if problem.is_complex(f) else f for f in problem.facts)
    known = equivalent_real_claim(replace(special, claim=tree.TRUE, facts=tuple(facts)), oracle)
    return replace(known, claim=problem.claim)


def has_joint_reading(problem: Problem) -> bool:
    """A density that always has one argument may be one function, whatever that is called."""
    calls = [node for node in walk(problem.claim) if isinstance(node, tree.Apply)]
    return all(
        len(variables) < 2 or any(len(c.arguments) > 1 for c in calls if c.function == name)
        for name, variables in density_variables(problem.claim, *problem.facts).items()
    )
