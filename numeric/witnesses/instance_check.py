"""Whether a claim fails at an instance that meets every hypothesis. Nothing is made up here."""

from dataclasses import replace
from typing import Any, NamedTuple

from numeric.certified import balls
from numeric.certified.failures import Diverges, Undefined, Unsupported
from numeric.certified.interpreter import infinite_sign
from numeric.certified.precision import flint_precision
from numeric.instances.complex_balls import Complex, is_finite
from numeric.instances.describing import text_of
from numeric.instances.evaluator import closed_form_of, truth_of, value_of
from numeric.instances.instance import Instance
from numeric.witnesses.landmarks import relations_in
from numeric.witnesses.remainders import leaves_its_order
from symbolic.algebra import grids
from symbolic.algebra.dimensions import Shapes
from symbolic.methods.other_sorts.orders_of_growth import Orders, tendency
from symbolic.methods.other_sorts.problem import Problem
from symbolic.statements.goal import Oracle
from symbolic.statements.sorts import Form, Sort, Unknown, Values
from symbolic.tree import nodes as tree
from symbolic.tree.building import call
from symbolic.tree.nodes import Expr, Symbol
from symbolic.tree.sort_nodes import MatrixCall, Transpose
from symbolic.tree.traversal import children, free_symbols, has_node, substitute, transform, walk

_BITS = 128


class Breach(NamedTuple):
    how: str
    sides: tuple[str, str] | None = None


def copy_to_check(problem: Problem, instance: Instance) -> Instance:
    return replace(
        instance, sorts=problem.sorts, sampler=None, is_formal=False, kept={}, is_rigorous=True
    )


def meets_hypotheses(problem: Problem, instance: Instance, facts: list[Expr]) -> bool:
    values = [(slot.unknown, value) for slot, value in instance.values.items()]
    values += [
        (u, value_of(Symbol(u.name), instance)) for u in instance.formulas if u.form == Form.SINGLE
    ]
    return all(
        _is_of_sort(value, problem.sorts.get(u, Sort()), instance) for u, value in values
    ) and all(truth_of(fact, instance) for fact in facts)


def _is_of_sort(value: Any, sort: Sort, instance: Instance) -> bool:
    if sort.values == Values.EVENT or type(value) is bool:
        return sort.values == Values.EVENT and type(value) is bool
    sizes = tuple(value_of(size, instance) for size in sort.shape or (tree.ONE, tree.ONE))
    return grids.shape(value) == sizes and all(
        sort.values == Values.COMPLEX
        or (
            balls.whole(x) is not None
            if sort.values == Values.WHOLE
            else not isinstance(x, Complex)
        )
        for x in grids.entries(value)
    )


def breach_at(problem: Problem, found: Instance) -> Breach | None:
    instance, claim = copy_to_check(problem, found), problem.claim
    try:
        with flint_precision(_BITS):
            # Every part of the claim must have a value, even one that its truth does not hang on.
            sides = {
                r: [_side(side, r, instance) for side in children(r)] for r in relations_in(claim)
            }
            fails = (
                meets_hypotheses(problem, instance, [*problem.facts])
                and truth_of(claim, instance) is False
            )
            fails = fails and _fails_by_spectral_norms(problem, instance)
            culprit = next((r for r in sides if truth_of(r, instance) is False), None)
    except (Undefined, Diverges, Unsupported):
        return None
    if not (fails and instance.is_rigorous):
        return None
    is_plain = not isinstance(claim, tree.Logic) or claim.operator in ("and", "implies")
    if culprit is None or not is_plain:
        return Breach("it is false" + " here" * bool(instance.values))
    left, right = sides[culprit]
    if culprit.operator == "!=":
        return Breach("the sides are equal", (text_of(left), text_of(right)))
    digits = next((n for n in (6, 12, 24) if text_of(left, n) != text_of(right, n)), None)
    if digits is None:
        return Breach("it is false" + " here" * bool(instance.values))
    larger = {"<": "the left side is larger", ">": "the right side is larger"}
    return Breach(
        larger.get(culprit.operator[0], "the sides differ"),
        (text_of(left, digits), text_of(right, digits)),
    )


def matrix_norms(problem: Problem) -> list[MatrixCall]:
    shapes, nodes = Shapes(problem.sorts), walk(tree.all_of(problem.claim, *problem.facts))
    norms = (node for node in nodes if isinstance(node, MatrixCall) and node.function == "norm")
    return [norm for norm in norms if tree.ONE not in shapes.of(norm.operand)]


def _fails_by_spectral_norms(problem: Problem, instance: Instance) -> bool:
    """That is a fair reading of a matrix's norm too. With two rows or columns it has a formula."""
    if not (norms := matrix_norms(problem)):
        return True
    shapes = Shapes(problem.sorts)
    if any(min(value_of(size, instance) for size in shapes.of(n.operand)) > 2 for n in norms):
        return False

    def spectral(node: Expr) -> Expr:
        if not isinstance(node, MatrixCall) or node.function != "norm":
            return node
        matrix = node.operand
        mirrored = (
            call("conjugate", Transpose(matrix))
            if problem.is_complex(matrix)
            else Transpose(matrix)
        )
        total, fourth = node**2, MatrixCall("norm", tree.Mul((mirrored, matrix))) ** 2
        return call("sqrt", (total + call("sqrt", 2 * fourth - total**2)) / 2)

    claim, *facts = (transform(part, spectral) for part in (problem.claim, *problem.facts))
    return all(truth_of(fact, instance) for fact in facts) and truth_of(claim, instance) is False


def _side(side: Expr, relation: Expr, instance: Instance) -> Any:
    if infinite_sign(side):
        return side
    value = value_of(side, instance, relation)
    entries = [value.factor] if isinstance(value, grids.Stretch) else grids.entries(value)
    if not all(map(is_finite, entries)):
        raise Unsupported(f"{side} is not shown to have a value")
    return value


def true_term_at(problem: Problem, found: Instance, oracle: Oracle) -> str | None:
    """Why a claim with O(·) fails at these values of its parameters, if it is shown to."""
    instance, (x, point) = copy_to_check(problem, found), tendency(problem)

    def put_in(node: Expr) -> Expr:
        if isinstance(node, tree.Apply):
            parameters, body, _ = instance.formulas[Unknown(node.function, Form.FUNCTION)]
            if len(parameters) != len(node.arguments):
                raise Unsupported(f"{node.function} has different numbers of arguments")
            return substitute(body, dict(zip(parameters, node.arguments, strict=True)))
        return node

    try:
        everything = tree.all_of(problem.claim, *problem.facts)
        if problem.random or has_node(everything, tree.Indexed) or problem.is_complex(everything):
            return None
        with flint_precision(_BITS):
            if not meets_hypotheses(
                problem, instance, [f for f in problem.facts if x not in walk(f)]
            ):
                return None
        values = {
            n: tree.as_expr(grids.scalar(closed_form_of(Symbol(n), instance)))
            for n in free_symbols(everything) - {x.name}
        }
        moving = (fact for fact in problem.facts if x in walk(fact))
        claim, *facts = (
            substitute(transform(part, put_in), values) for part in (problem.claim, *moving)
        )
        orders = Orders(Problem(claim, tuple(facts), problem.sorts), oracle)
        if (outcome := orders.outcome(refuting=True)).holds or not isinstance(claim, tree.Relation):
            return None
        point = substitute(point, values)
        is_seen = leaves_its_order(claim, x, point, orders.limits, is_whole=orders.counts)
    except (Undefined, Diverges, Unsupported):
        return None
    return outcome.why if is_seen else None
