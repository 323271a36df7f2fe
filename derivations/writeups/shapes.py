"""What a formula is made of, as far as that tells claims from definitions and conditions."""

from collections.abc import Iterator
from typing import NamedTuple, TypeVar

from numeric.certified.interpreter import by_identity, infinite_sign
from symbolic.tree import latex_nodes as nodes
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr
from symbolic.tree.traversal import children

NOT_NUMBERS = (nodes.Matrix, nodes.Transpose, nodes.MatrixCall, nodes.Over, nodes.Phrase)
"""The nodes that the rigorous engines and the judge do not know."""
_Node = TypeVar("_Node", bound=Expr)


def own_atom(node: Expr) -> str:
    """The unknown that this very node stands for: `x`, `x[]` for a sequence, `f()`, or none."""
    match node:
        case tree.Symbol(name):
            return name
        case tree.Indexed(base):
            return f"{base}[]"
        case tree.Apply(function):
            return f"{function}()"
        case tree.Statistic("Pr"):
            return "Pr()"
    return ""


class _Summary(NamedTuple):
    atoms: frozenset[str]
    kinds: frozenset[type]
    size: int


def _summarise(expr: Expr) -> _Summary:
    own, parts = own_atom(expr), [_summary(child) for child in children(expr)]
    unknowns = [part.atoms for part in parts]
    if isinstance(expr, tree.Binder):
        unknowns[0] -= {expr.variable.name}
    return _Summary(
        frozenset([own] if own else []).union(*unknowns),
        frozenset(type(expr).__mro__).union(*[part.kinds for part in parts]),
        1 + sum([part.size for part in parts]),
    )


_summary = by_identity(_summarise)


def atoms(expr: Expr) -> frozenset[str]:
    """All the unknowns that a formula depends on."""
    return _summary(expr).atoms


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


def stem(atom: str) -> str:
    """The letter that x_1, x_hat and x[] share."""
    return atom.rstrip("[]()").split("_")[0]


def is_name(expr: Expr) -> bool:
    """Whether an equation with this side may be saying what the side is."""
    match expr:
        case tree.Derivative(operand) | nodes.Primed(operand) | nodes.Transpose(operand):
            return is_name(operand)
        case tree.Symbol() | tree.Indexed() | tree.Apply() | tree.Statistic():
            return True
    return False


def is_computed(expr: Expr) -> bool:
    """Whether it is a sum, an integral, a limit or a derivative to be worked out, or a multiple."""
    match expr:
        case tree.Mul(parts) | tree.Add(parts):
            return any(map(is_computed, parts))
        case tree.Neg(operand) | tree.Div(operand):
            return is_computed(operand)
        case tree.Derivative(body):
            return isinstance(body, tree.Statistic) or not is_name(body)
    return isinstance(expr, tree.Binder | nodes.MatrixCall) and not isinstance(expr, tree.Optimum)


def whole_numbers(expr: Expr) -> set[str]:
    """The symbols whose place in the formula shows them to be whole."""
    places: list[Expr] = []
    for node in nodes_of(expr, tree.Sum, tree.Product, tree.Indexed, tree.Call, tree.Pow):
        match node:
            case tree.Sum() | tree.Product():
                places += [node.lower, node.upper]
            case tree.Indexed(_, parts) | tree.Call("factorial" | "factorial2" | "binomial", parts):
                places += parts
            case tree.Pow(tree.Neg(), exponent):
                places.append(exponent)
    return {atom for place in places for atom in atoms(place)} & atoms(expr)


def has_infinite_end(node: tree.Binder) -> bool:
    return any(map(infinite_sign, children(node)[1:]))


def is_analytic(link: Expr) -> bool:
    """Whether it has something that only analysis, and not arithmetic, can evaluate."""
    return (
        has(link, tree.Integral, tree.Limit, tree.Optimum)
        or any(node.operator == "Integral" for node in nodes_of(link, nodes.Over))
        or any(map(has_infinite_end, nodes_of(link, tree.Sum, tree.Product)))
    )
