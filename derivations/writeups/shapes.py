"""What a formula is made of, as far as that tells claims from definitions and conditions."""

from collections.abc import Iterator
from typing import NamedTuple, TypeVar

from numeric.certified.interpreter import by_identity, infinite_sign
from symbolic.notation.latex_in.dots import differences
from symbolic.statements.sorts import Form, Unknown, unknown_of
from symbolic.tree import latex_nodes as nodes
from symbolic.tree import nodes as tree
from symbolic.tree import sort_nodes as sorts
from symbolic.tree.nodes import Expr
from symbolic.tree.traversal import children, walk

Unknowns = frozenset[Unknown]
CHANCE = Unknown("Pr", Form.FUNCTION)
_Node = TypeVar("_Node", bound=Expr)


def own_unknown(node: Expr) -> Unknown | None:
    """The unknown that this very node stands for."""
    if isinstance(node, tree.Symbol | tree.Indexed | tree.Apply):
        return unknown_of(node)
    return CHANCE if isinstance(node, tree.Statistic) and node.kind == "Pr" else None


class _Summary(NamedTuple):
    unknowns: Unknowns
    kinds: frozenset[type]
    size: int


def _summarise(expr: Expr) -> _Summary:
    own, parts = own_unknown(expr), [_summary(child) for child in children(expr)]
    found = [part.unknowns for part in parts]
    if isinstance(expr, tree.Binder):
        found[0] -= {Unknown(expr.variable.name)}
    return _Summary(
        frozenset([own] if own else []).union(*found),
        frozenset(type(expr).__mro__).union(*[part.kinds for part in parts]),
        1 + sum([part.size for part in parts]),
    )


_summary = by_identity(_summarise)


def unknowns(expr: Expr) -> Unknowns:
    return _summary(expr).unknowns


def has(expr: Expr, *wanted: type) -> bool:
    return not _summary(expr).kinds.isdisjoint(wanted)


def size(expr: Expr) -> int:
    return _summary(expr).size


def nodes_of(expr: Expr, *wanted: type[_Node]) -> Iterator[_Node]:
    """The nodes of these classes, without going where there are none."""
    if isinstance(expr, wanted):
        yield expr
    for child in children(expr) if has(expr, *wanted) else ():
        yield from nodes_of(child, *wanted)


def calls(expr: Expr, *functions: str) -> bool:
    return any(call.function in functions for call in nodes_of(expr, tree.Call))


def terms_of(expr: Expr) -> tuple[Expr, ...]:
    return expr.terms if isinstance(expr, tree.Add) else (expr,)


def stem(unknown: Unknown) -> str:
    """The letter that x_1, x_hat and the sequence x share."""
    return unknown.name.split("_")[0]


def is_name(expr: Expr) -> bool:
    """Whether an equation with this side may be saying what the side is."""
    if isinstance(expr, tree.Derivative | sorts.Del | nodes.Primed | sorts.Transpose):
        return is_name(children(expr)[0])
    return isinstance(expr, tree.Symbol | tree.Indexed | tree.Apply | tree.Statistic)


def is_computed(expr: Expr) -> bool:
    """Whether it is a sum, an integral, a limit or a derivative to be worked out, or a multiple."""
    match expr:
        case tree.Mul(parts) | tree.Add(parts):
            return any(map(is_computed, parts))
        case tree.Neg(operand) | tree.Div(operand):
            return is_computed(operand)
        case tree.Derivative(body) | sorts.Del(body):
            return isinstance(body, tree.Statistic) or not is_name(body)
    return isinstance(expr, tree.Binder | sorts.MatrixCall) and not isinstance(expr, tree.Optimum)


def whole_numbers(expr: Expr) -> Unknowns:
    """The unknowns whose place in the formula shows them to be whole."""
    places: list[Expr] = []
    kinds = tree.Sum, tree.Product, tree.Indexed, tree.Call, tree.Pow, sorts.NthDerivative
    for node in nodes_of(expr, *kinds):
        match node:
            case tree.Sum() | tree.Product():
                places += [node.lower, node.upper]
            case tree.Indexed(_, parts) | tree.Call("factorial" | "factorial2" | "binomial", parts):
                places += parts
            case tree.Pow(tree.Neg(tree.Number()), count) | sorts.NthDerivative(order=count):
                places.append(count)
    return frozenset().union(*map(unknowns, places)) & unknowns(expr)


@by_identity
def is_analytic(link: Expr) -> bool:
    """Whether it has something that only analysis, and not arithmetic, can evaluate."""
    return has(link, tree.Binder) and (
        has(link, tree.Integral, tree.Limit, tree.Optimum)
        or any(node.operator == "Integral" for node in nodes_of(link, nodes.Over))
        or any(
            any(map(infinite_sign, children(node)[1:]))
            for node in nodes_of(link, tree.Sum, tree.Product)
        )
    )


def is_one_change(first: Expr, second: Expr) -> bool:
    """Whether two formulas are the same but for one detail."""
    pairs = set(differences(first, second))
    if len(pairs) != 1:
        return False
    smaller, larger = sorted(*pairs, key=size)
    is_added = size(larger) <= size(smaller) + 3 and set(terms_of(smaller)) <= set(walk(larger))
    return size(larger) == 1 or is_added


def ingredients(expr: Expr) -> list[str]:
    """What a formula is made of, whatever the order and the brackets."""
    found = (node for node in walk(expr) if not isinstance(node, tree.Add | tree.Mul))
    return sorted(
        str(own_unknown(n) or "")
        or getattr(n, "function", type(n).__name__ if children(n) else str(n))
        for n in found
    )
