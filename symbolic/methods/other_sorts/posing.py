"""From a claim as it was written to a `Problem`, with its shapes checked."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from symbolic.algebra.dimensions import ANY_SQUARE, MATRIX_PROPERTIES, SCALAR, Shapes
from symbolic.errors import InvalidInput
from symbolic.functions.distributions import MULTIVARIATE_NORMAL
from symbolic.methods.other_sorts.problem import Problem
from symbolic.statements.assumptions import Assumptions, conjuncts
from symbolic.statements.declarations import DECLARING, check_declarations, declared_sorts
from symbolic.statements.elaboration import Statement, elaborate
from symbolic.statements.implicit_sorts import (
    REAL_VALUED,
    compared_by_size,
    has_imaginary_unit,
    unknowns_in_value,
    with_events,
    with_unit,
    with_usual_letters,
)
from symbolic.statements.randomness import declares_chance, is_about_chance, validity
from symbolic.statements.sorts import NAMES, Sort, Unknown, Values, unknown_of, unknowns_in
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, Property, Relation, Symbol
from symbolic.tree.sort_nodes import (
    COMPLEX_PARTS,
    IMAGINARY_UNIT,
    Cross,
    Del,
    Entry,
    Identity,
    Information,
    Matrix,
    MatrixCall,
    Transpose,
)
from symbolic.tree.traversal import children, free_symbols, has_node, transform, walk

_OF_MATRICES = Transpose | MatrixCall | Cross | Entry | Del


def stated(claim: Expr, assumptions: Assumptions) -> Statement:
    return next(iter(readings_of(claim, assumptions).values()))


def readings_of(claim: Expr, assumptions: Assumptions) -> dict[str, Statement]:
    """Each fair one, under the words that say what it takes a letter for.

    Raises `InvalidInput` if there is none, as when the shapes do not fit.
    """
    check_declarations(claim, assumptions.facts)
    assumptions = with_events(claim, assumptions)
    claim, assumptions = with_usual_letters(claim, assumptions)
    if not has_imaginary_unit(claim, assumptions):
        return {"": _checked(claim, assumptions)}
    units: dict[str, Expr] = {"": IMAGINARY_UNIT}
    known = declared_sorts(assumptions.facts).values()
    if any(sort.shape for sort in known) or has_node(claim, Matrix):
        units[", reading I as the identity"] = Identity()
    found, errors = dict[str, Statement](), list[InvalidInput]()
    for words, unit in units.items():
        try:
            found[words] = _checked(*with_unit(claim, assumptions, "I", unit))
        except InvalidInput as error:
            errors.append(error)
    if not found:
        raise errors[-1]
    return found


def _checked(claim: Expr, assumptions: Assumptions) -> Statement:
    for fact in assumptions.facts * 2:
        mirrored = (
            [Relation("==", fact.right, fact.left)]
            if getattr(fact, "operator", "") == "==" and isinstance(fact, Relation)
            else []
        )
        for each in (fact, *mirrored):
            assumptions = assumptions.given(*_inherited(each, assumptions))
    _require_fixed_shapes(claim, assumptions.facts)
    sizes = (size for s in declared_sorts(assumptions.facts).values() for size in s.shape or ())
    wholes = [Property("integer", (size,)) for size in sizes if free_symbols(size)]
    statement = elaborate(claim, assumptions.given(*wholes, *_fixed_matrices(claim, assumptions)))
    _require_declarations(problem_of(statement), declared_sorts(assumptions.facts))
    return statement


def _require_fixed_shapes(claim: Expr, facts: Sequence[Expr]) -> None:
    """A sort has one shape, and matrix(A[k], k, k) gives each term its own."""
    used = [n for n in walk(tree.all_of(claim, *facts)) if isinstance(n, tree.Indexed | tree.Apply)]
    for fact in facts:
        match fact:
            case Property("vector" | "matrix", (tree.Indexed() | tree.Apply() as name, *sizes)):
                letters = (x for size in free_symbols(tree.all_of(*sizes)) for x in size.split("_"))
                varies = free_symbols(name).intersection(letters)
                if varies and any(n != name and unknown_of(n) == unknown_of(name) for n in used):
                    raise InvalidInput(f"the shape of {name} cannot change with {min(varies)}")


def _require_declarations(problem: Problem, declared: Mapping[Unknown, Sort]) -> None:
    """An undeclared name is a real number, which nobody means in det(A) or in re(z)."""
    shapes, everything = Shapes(problem.sorts), tree.all_of(problem.claim, *problem.facts)
    names = {unknown.name for unknown in declared}
    shaped = {unknown.name for unknown, sort in declared.items() if sort.shape}
    unsaid = free_symbols(everything) - free_symbols(tree.all_of(*problem.facts)) - problem.integers
    is_complex = IMAGINARY_UNIT in walk(everything) or Values.COMPLEX in {
        s.values for s in declared.values()
    }
    for node in walk(everything):
        operands = children(node)[-1:] if isinstance(node, Del) else children(node)
        if isinstance(node, _OF_MATRICES) or (
            isinstance(node, Property) and node.name in MATRIX_PROPERTIES
        ):
            for operand in operands[: 1 if isinstance(node, Entry) else None]:
                has_shape = any(
                    shapes.of(n) != SCALAR or isinstance(n, Matrix) for n in walk(operand)
                )
                if not has_shape and shaped.isdisjoint(free_symbols(operand)):
                    raise InvalidInput(
                        f"{operand} has no shape; declare it with vector(…) or matrix(…)"
                    )
        is_part = getattr(node, "function", "") in COMPLEX_PARTS and not is_complex
        if is_part and (loose := sorted(free_symbols(node) & unsaid)):
            raise InvalidInput(f"say complex({loose[0]}), or assume something of it if it is real")
        own = node.variable if isinstance(node, tree.Binder) else node
        if isinstance(own, Symbol) and own.name not in names:
            stem, _, mark = own.name.partition("_")
            if stem in shaped or (stem in names and mark in ("bar", "star")):
                raise InvalidInput(f"{own} is not declared, and may be meant to depend on {stem}")


def _fixed_matrices(claim: Expr, assumptions: Assumptions) -> list[Expr]:
    """A matrix has a capital anyway. In E(A*X) = A*E(X) it is constant, since it stands outside."""
    nodes = list(walk(tree.all_of(claim, *assumptions.facts)))
    drawn = (n for n in nodes if isinstance(n, tree.Statistic) or declares_chance(n))
    alone = {
        names
        for n in drawn
        for part in children(n)[: 1 if isinstance(n, tree.Distributed) else None]
        if len(names := free_symbols(part)) == 1
    }
    outside = free_symbols(
        transform(claim, lambda n: tree.ZERO if isinstance(n, tree.Statistic) else n)
    )
    fixed = [
        Symbol(unknown.name)
        for unknown, sort in declared_sorts(assumptions.facts).items()
        if sort.shape and tree.ONE not in sort.shape and unknown.name in outside
        if frozenset([unknown.name]) not in alone
    ]
    return [Property("constant", tuple(fixed))] if fixed and is_about_chance(claim) else []


def _inherited(fact: Expr, assumptions: Assumptions) -> list[Expr]:
    """In y == A*x or z == x + I*y, an undeclared name has the sort of what it names."""
    known = declared_sorts(assumptions.facts)
    match fact:
        case Relation(
            "==", Symbol() | tree.Indexed() | tree.Apply() as name, value
        ) | tree.Distributed(Symbol() as name, "MultivariateNormal", (value, _)) if (
            own := unknown_of(name)
        ) not in known and own.name not in assumptions.integers:
            if isinstance(name, tree.Indexed) and Unknown(name.base) in known:
                return []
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


def maybe_complex(problem: Problem, written: Assumptions) -> dict[Unknown, Sort]:
    """The undeclared unknowns that are used as complex ones are: z in im(z), or in z^2 = w."""
    everything, found = tree.all_of(problem.claim, *problem.facts), set[Unknown]()
    cases = (node for node in walk(problem.claim) if isinstance(node, tree.Logic))
    premises = [case.operands[0] for case in cases if case.operator == "implies"]
    given = list(walk(tree.all_of(*problem.facts, *premises)))
    real = compared_by_size(*problem.facts, *premises).union(
        *(unknowns_in(fact) for fact in written.facts if isinstance(fact, Property)),
        *(unknowns_in(law) for law in given if isinstance(law, tree.Distributed)),
    )
    for node in walk(everything):
        is_part = getattr(node, "function", "") in COMPLEX_PARTS
        if is_part and not problem.is_complex(operand := children(node)[0]):
            found |= unknowns_in_value(operand)
    for fact in (node for node in given if isinstance(node, Relation) and node.operator == "=="):
        for side, other in [(fact.left, fact.right), (fact.right, fact.left)]:
            if _may_be_complex(problem, other) and not problem.is_complex(side):
                found |= unknowns_in_value(side)
            elif _may_be_complex(problem, side) and IMAGINARY_UNIT not in walk(fact):
                found |= unknowns_in_value(side)  # The w of w*z = 1, unlike the x of z = x + I*y.
            elif other == tree.ZERO and isinstance(side, tree.Call) and side.function == "im":
                real.update(unknown_of(x) for x in side.arguments if isinstance(x, NAMES))
    plain = (u for u in found - real if problem.sorts.get(u) == Sort())
    wider = dict.fromkeys(plain, Sort(Values.COMPLEX))
    if wider:  # In y^2 = w and w^2 = I, it goes on from w to y.
        wider |= maybe_complex(replace(problem, sorts={**problem.sorts, **wider}), written)
    return wider


def _may_be_complex(problem: Problem, expr: Expr) -> bool:
    if getattr(expr, "function", "") in REAL_VALUED:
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
    return isinstance(fact, Property) and fact.name in DECLARING
