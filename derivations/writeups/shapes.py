"""What a formula is made of, as far as that tells claims from definitions and conditions."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from itertools import count
from typing import Any, TypeVar

from numeric.certified.interpreter import infinite_sign
from symbolic.notation.latex_in.dots import differences
from symbolic.statements.sorts import Form, Unknown, unknown_of
from symbolic.tree import latex_nodes as nodes
from symbolic.tree import nodes as tree
from symbolic.tree import sort_nodes as sorts
from symbolic.tree.building import terms_of
from symbolic.tree.nodes import Expr
from symbolic.tree.traversal import children, map_children, once_per_node, transform, walk

Unknowns = frozenset[Unknown]
CHANCE = Unknown("Pr", Form.FUNCTION)
_NONE = Unknowns()
_NAMING = tree.Symbol, tree.Indexed, tree.Apply
_ERASING = (
    *(tree.Derivative, tree.Limit, tree.Optimum, tree.Piecewise),
    *(sorts.NthDerivative, sorts.Del, sorts.Matrix, sorts.Gaussian, sorts.Given),
)
"""These may leave no trace of an unknown that stands just once."""
_Node = TypeVar("_Node", bound=Expr)


@once_per_node
def own_unknown(node: Expr) -> Unknown | None:
    """The unknown that this very node stands for."""
    if isinstance(node, tree.Statistic):
        return CHANCE if node.kind == "Pr" else None
    return unknown_of(node) if isinstance(node, _NAMING) else None


class _Bits(dict[Any, int]):
    """A bit for each class. A tuple of classes has the bits of them all."""

    def __missing__(self, key: type | tuple[type, ...]) -> int:
        self[key] = sum({self[x] for x in key}) if isinstance(key, tuple) else 1 << next(_PLACES)
        return self[key]


_BITS, _PLACES = _Bits(), count()


def is_antiderivative(node: Expr) -> bool:
    """Its variable is still free."""
    return isinstance(node, nodes.Over) and node.operator == "Integral" and not node.domain.text


@once_per_node
def _summary(expr: Expr) -> tuple[Unknowns, int, int]:
    """Its unknowns, the bits of its nodes' classes, and its size."""
    found, kinds, total = _NONE, _BITS[type(expr).__mro__], 1
    for among, theirs, nodes_there in map(_summary, expr.below):
        if total == 1 and isinstance(expr, tree.Binder) and not is_antiderivative(expr):
            among = among - {Unknown(expr.variable.name)}
        if not among <= found:
            found = found | among if found else among
        kinds, total = kinds | theirs, total + nodes_there
    if own := own_unknown(expr):
        found |= {own}
    return found, kinds, total


@once_per_node
def unknowns(expr: Expr) -> Unknowns:
    return _summary(expr)[0]


def has(expr: Expr, *wanted: type) -> bool:
    return _summary(expr)[1] & _BITS[wanted] != 0


@once_per_node
def size(expr: Expr) -> int:
    return _summary(expr)[2]


def nodes_of(expr: Expr, *wanted: type[_Node]) -> Iterator[_Node]:
    """The nodes of these classes, without going where there are none."""
    kinds: Any = wanted
    return iter(_finder(kinds)(expr) if _summary(expr)[1] & _BITS[kinds] else ())


@cache
def _finder(wanted: tuple[type, ...]) -> Callable[[Expr], Any]:
    """An edit leaves most parts as they were, and each part keeps what was found in it."""
    bits = _BITS[wanted]

    @once_per_node
    def inside(expr: Expr) -> list[Expr]:
        found = []
        for part in expr.below:
            if _summary(part)[1] & bits:
                if isinstance(part, wanted):
                    found.append(part)
                if part.below:
                    found += inside(part)
        return found

    return lambda expr: [expr, *inside(expr)] if isinstance(expr, wanted) else inside(expr)


def calls(expr: Expr, *functions: str) -> bool:
    return any(call.function in functions for call in nodes_of(expr, tree.Call))


def has_dots(expr: Expr) -> bool:
    return nodes.DOTS in nodes_of(expr, nodes.Operation)


def has_permutations(expr: Expr) -> bool:
    """Whether it has arrays, and each has two rows that both hold 1 to n in some order."""

    def is_one(array: sorts.Matrix) -> bool:
        each = {*range(1, len(array.rows[0]) + 1)}
        return len(array.rows) == 2 and all({*map(tree.as_fraction, x)} == each for x in array.rows)

    return has(expr, sorts.Matrix) and all(map(is_one, nodes_of(expr, sorts.Matrix)))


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
            case tree.Pow(tree.Neg(tree.Number()), times) | sorts.NthDerivative(order=times):
                places.append(times)
    return frozenset().union(*map(unknowns, places)) & unknowns(expr)


@once_per_node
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


def is_far_fetched(link: tree.Relation) -> bool:
    """Whether so much would have to cancel in an equation that it is not worth trying."""
    left, right = ({unknown.name for unknown in unknowns(side)} for side in children(link))
    if link.operator != "==" or left == right or not (left and right):
        return False
    if left - right and right - left and len(left ^ right) > 2:
        return True
    kinds = {node.kind for node in nodes_of(link, tree.Statistic)}
    if has(link, *_ERASING) or kinds & {"Var", "Cov"} or tree.ZERO in nodes_of(link, tree.Number):
        return False
    named = Counter(map(own_unknown, nodes_of(link, *_NAMING)))
    lone = {u for u in unknowns(link) if named[u] == 1 and u.name in left ^ right}
    return len(lone - whole_numbers(link)) > 1 or any(u.form == Form.FUNCTION for u in lone)


def is_one_change(first: Expr, second: Expr) -> bool:
    """Whether two formulas are the same but for one detail."""
    pairs = set(differences(first, second))
    if len(pairs) != 1:
        return False
    smaller, larger = sorted(*pairs, key=size)
    is_added = size(larger) <= size(smaller) + 3 and set(terms_of(smaller)) <= set(walk(larger))
    return size(larger) == 1 or is_added


def are_alike(first: Expr, second: Expr) -> bool:
    """Whether they differ only in the order of terms and factors, and in brackets."""

    def parts(node: Expr, kind: type) -> list[Expr]:
        return [y for x in children(node) for y in parts(x, kind)] if type(node) is kind else [node]

    def in_order(node: Expr) -> Expr:
        if isinstance(node, tree.Add | tree.Mul):
            return type(node)(tuple(sorted(parts(node, type(node)), key=str)))
        return node

    return transform(first, in_order) == transform(second, in_order)


def swapped(expr: Expr, parts: Mapping[Any, Expr]) -> Expr:
    return parts[expr] if expr in parts else map_children(expr, lambda x: swapped(x, parts))


def plain_parts(expr: Expr) -> Iterator[Expr]:
    """What is joined by arithmetic alone."""
    if isinstance(expr, tree.Add | tree.Neg | tree.Mul | tree.Div | sorts.Transpose):
        yield from (part for child in children(expr) for part in plain_parts(child))
    elif unknowns(expr):
        yield expr


def ingredients(expr: Expr) -> list[str]:
    """What a formula is made of, whatever the order and the brackets."""
    found = (node for node in walk(expr) if not isinstance(node, tree.Add | tree.Mul))
    return sorted(
        str(own_unknown(n) or "")
        or getattr(n, "function", type(n).__name__ if children(n) else str(n))
        for n in found
    )
