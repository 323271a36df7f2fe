"""The small slips that people make in a formula, as the edits that undo them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TypeAlias

from symbolic.building import call, over, times
from symbolic.notation import tree
from symbolic.notation.traversal import children, map_children
from symbolic.notation.tree import Expr, Relation, as_expr

Edit: TypeAlias = tuple[Expr, Expr]
"""A node, and what to put in its place."""

_CONFUSED = [
    ("sin", "cos"),
    ("sinh", "cosh"),
    ("Min", "Max"),
    ("floor", "ceiling"),
    ("erf", "erfc"),
]
_PARTNERS = {one: other for pair in _CONFUSED for one, other in (pair, pair[::-1])}
_COMPARISONS: dict[str, tuple[tree.Comparison, ...]] = {
    "<": ("<=", ">", ">="),
    ">": (">=", "<", "<="),
    "<=": (">=",),
    ">=": ("<=",),
}


def applied(expr: Expr, edit: Edit) -> Expr:
    old, new = edit
    return new if expr is old else map_children(expr, lambda child: applied(child, edit))


def other_comparisons(relation: Relation) -> list[Edit]:
    return [
        (relation, replace(relation, operator=o)) for o in _COMPARISONS.get(relation.operator, ())
    ]


def sign_slips(parent: Expr, node: Expr) -> Iterator[Expr]:
    match node:
        case tree.Neg(operand):
            yield operand
        case tree.Add((first, tree.Neg(second))):
            yield tree.Add((second, -first), brackets=node.brackets)
        case _ if not isinstance(parent, tree.Neg | tree.Mul | tree.Div):
            yield -replace(node)


def number_slips(parent: Expr, node: Expr) -> Iterator[Expr]:
    if isinstance(node, tree.Number) and node.text is None:
        near = [node.value + 1, node.value - 1, 2 * node.value, node.value / 2]
        yield from (
            as_expr(value)
            for value in near
            if value.denominator == 1
            and value
            > (
                -1
                if isinstance(parent, tree.Binder)
                else 1
                if isinstance(parent, tree.Mul | tree.Div | tree.Pow)
                else 0
            )
        )
    elif isinstance(node, tree.Pow) and isinstance(node.exponent, tree.Number):
        yield node.base
    elif isinstance(node, tree.Mul):
        rest = [factor for factor in node.factors if not isinstance(factor, tree.Number)]
        yield from [times(*rest)] * (len(rest) < len(node.factors))
    elif isinstance(node, tree.Div):
        yield from [node.numerator] * isinstance(node.denominator, tree.Number)


def letter_slips(letters: Sequence[str], parent: Expr, node: Expr) -> Iterator[Expr]:
    """A wrong letter, an index or bound that is off by one, a lost square."""
    if isinstance(node, tree.Symbol):
        same = replace(node)
        yield from (tree.Symbol(name) for name in letters if name != node.name)
        yield from (same + 1, same - 1, same**2)
    elif isinstance(node, tree.Add) and isinstance(node.terms[-1], tree.Neg | tree.Number):
        yield tree.Add(node.terms[:-1]) if len(node.terms) > 2 else node.terms[0]


def other_slips(parent: Expr, node: Expr) -> Iterator[Expr]:
    same = replace(node)
    if isinstance(node, tree.Call) and node.function in _PARTNERS:
        yield replace(node, function=_PARTNERS[node.function])
    if isinstance(node, tree.Div):
        yield node.denominator / node.numerator
    if isinstance(node, tree.Symbol | tree.Call) or isinstance(parent, Relation):
        yield from (call("Abs", same), 2 * same, same / 2, over(1, same))
    if isinstance(node, tree.Call | tree.Add):
        yield same**2
    if isinstance(parent, Relation):
        yield from (same + 1, same - 1)


def scalings(parent: Expr, node: Expr) -> Callable[[Fraction], Expr] | None:
    """For a node whose size may be wrong by any amount: what it becomes when multiplied."""
    if isinstance(node, tree.Number):
        return lambda factor: as_expr(factor * node.value)
    if isinstance(parent, Relation | tree.Add):
        return lambda factor: times(factor, replace(node))
    return None


def places(expr: Expr, is_closed: Callable[[Expr], bool]) -> Iterator[tuple[Expr, Expr]]:
    """Each number-valued node with its parent, the right-hand ones first."""
    for child in reversed(children(expr)):
        if not isinstance(child, tree.Condition):
            yield expr, child
        if not is_closed(child):
            yield from places(child, is_closed)
