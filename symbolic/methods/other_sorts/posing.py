"""From a claim as it was written to a `Problem`, with its shapes checked."""

from collections.abc import Mapping
from dataclasses import replace

from symbolic.algebra.dimensions import ANY_SQUARE, SCALAR, Shapes
from symbolic.errors import InvalidInput
from symbolic.functions.distributions import MULTIVARIATE_NORMAL
from symbolic.methods.other_sorts.problem import Problem
from symbolic.statements.assumptions import Assumptions, conjuncts
from symbolic.statements.declarations import declared_sorts
from symbolic.statements.elaboration import Statement, elaborate
from symbolic.statements.implicit_sorts import has_imaginary_unit, with_events, with_unit
from symbolic.statements.randomness import validity
from symbolic.statements.sorts import Sort, Unknown, Values, unknowns_in
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, Property, Relation, Symbol
from symbolic.tree.sort_nodes import IMAGINARY_UNIT, Identity, Information
from symbolic.tree.traversal import children, free_symbols, walk

_IN_THE_SORTS = ("vector", "matrix", "complex", "event")


def stated(claim: Expr, assumptions: Assumptions) -> Statement:
    """Raises `InvalidInput` if the shapes do not fit. `I` is the identity where only that fits."""
    assumptions = with_events(claim, assumptions)
    if not has_imaginary_unit(claim, assumptions):
        return _checked(claim, assumptions)
    try:
        return _checked(*with_unit(claim, assumptions, "I", IMAGINARY_UNIT))
    except InvalidInput:
        return _checked(*with_unit(claim, assumptions, "I", Identity()))


def _checked(claim: Expr, assumptions: Assumptions) -> Statement:
    for fact in assumptions.facts * 2:
        assumptions = assumptions.given(*_inherited(fact, assumptions))
    sizes = (size for s in declared_sorts(assumptions.facts).values() for size in s.shape or ())
    wholes = [Property("integer", (size,)) for size in sizes if free_symbols(size)]
    statement = elaborate(claim, assumptions.given(*wholes))
    problem_of(statement)
    return statement


def _inherited(fact: Expr, assumptions: Assumptions) -> list[Expr]:
    """In y == A*x or z == x + I*y, an undeclared name has the sort of what it names."""
    known = declared_sorts(assumptions.facts)
    match fact:
        case Relation("==", Symbol() as name, value) | tree.Distributed(
            Symbol() as name, "MultivariateNormal", (value, _)
        ) if Unknown(name.name) not in known and name.name not in assumptions.integers:
            shapes = Shapes(known, assumptions.facts)
            try:
                shape = shapes.of(shapes.typed(value))
            except InvalidInput:
                return []
            is_complex = _may_be_complex(Problem(value, (), known), value)
            return [
                *[Property("matrix", (name, *shape))] * (shape not in (SCALAR, ANY_SQUARE)),
                *[Property("complex", (name,))] * is_complex,
            ]
    return []


def _may_be_complex(problem: Problem, expr: Expr) -> bool:
    if getattr(expr, "function", "") in ("Abs", "re", "im", "arg", "norm"):
        return False
    if isinstance(expr, tree.Add | tree.Mul | tree.Neg | tree.Div):
        return any(_may_be_complex(problem, part) for part in children(expr))
    if (
        isinstance(expr, tree.Pow)
        and isinstance(expr.exponent, tree.Number)
        and not expr.exponent.value % 1
    ):
        return _may_be_complex(problem, expr.base)
    return problem.is_complex(expr)


def problem_of(statement: Statement, *, strongest: bool = False) -> Problem:
    """`strongest` gives the hypotheses that a witness must meet, and not those of a proof."""
    facts = [known.closed for known in (statement.strongest if strongest else statement.hypotheses)]
    facts = [fact for fact in facts if not _is_in_the_sorts(fact)]
    shapes = Shapes(statement.sorts, facts)
    claim, *facts = map(shapes.typed, (statement.claim, *facts))
    sorts = with_shapes(statement.sorts, shapes)
    for node in walk(tree.all_of(claim, *facts)):
        if isinstance(node, Information):
            own = (u for part in children(node) for u in unknowns_in(part))
            sorts |= {
                u: replace(sorts[u], is_random=True)
                for u in own
                if _is_averaged(u, node, statement)
            }
    if strongest:
        sorts |= {
            u: replace(s, is_random=False)
            for u, s in sorts.items()
            if u.name in statement.maybe_constant and s.values != Values.EVENT
        }
    laws = (f for f in facts if isinstance(f, tree.Distributed) and f.family != MULTIVARIATE_NORMAL)
    valid = [need for law in laws for need in conjuncts(validity(law))]
    return Problem(claim, (), sorts).instead(claim, *facts, *valid)


def _is_averaged(unknown: Unknown, node: Information, statement: Statement) -> bool:
    parts = (part for child in children(node) for part in conjuncts(child))
    return Symbol(unknown.name) in parts or (unknown.name[0].isupper() and not statement.random)


def with_shapes(sorts: Mapping[Unknown, Sort], shapes: Shapes) -> dict[Unknown, Sort]:
    """Including those of the names that were made up on the way."""
    own = {
        u: replace(sorts.get(u, Sort()), shape=None if s == SCALAR else s)
        for u, s in shapes.declared.items()
    }
    return {**sorts, **own}


def _is_in_the_sorts(fact: Expr) -> bool:
    while isinstance(fact, tree.Binder):
        fact = children(fact.body)[-1] if isinstance(fact.body, tree.Logic) else fact.body
    return isinstance(fact, Property) and fact.name in _IN_THE_SORTS
