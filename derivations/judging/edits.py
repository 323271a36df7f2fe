"""The small slips that people make in a formula, as the edits that undo them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

from symbolic.tree import nodes as tree
from symbolic.tree.building import call, over, times
from symbolic.tree.nodes import Expr, Relation, as_expr
from symbolic.tree.traversal import children, map_children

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


def wrong_sign(parent: Expr, node: Expr) -> Iterator[Expr]:
    if isinstance(node, tree.Neg):
        yield node.operand
    elif isinstance(parent, tree.Add):
        yield -replace(node)
    elif isinstance(node, tree.Add) and len(node.terms) == 2 and type(node.terms[1]) is tree.Neg:
        yield replace(node, terms=(node.terms[1].operand, -node.terms[0]))


def lost_sign(parent: Expr, node: Expr) -> Iterator[Expr]:
    if isinstance(parent, Relation | tree.Call | tree.Pow) and not isinstance(node, tree.Neg):
        yield -replace(node)


def wrong_number(parent: Expr, node: Expr) -> Iterator[Expr]:
    if isinstance(node, tree.Number) and node.text is None:
        # A factor or an exponent that should be 1 is better dropped.
        least = 2 if isinstance(parent, tree.Mul | tree.Div | tree.Pow) else 0
        near = dict.fromkeys([node.value + 1, node.value - 1, 2 * node.value, node.value / 2])
        yield from (as_expr(value) for value in near if value.denominator == 1 and value >= least)
    elif isinstance(node, tree.Mul) and isinstance(node.factors[0], tree.Number):
        yield times(*node.factors[1:])
    elif isinstance(node, tree.Div) and isinstance(node.denominator, tree.Number):
        yield node.numerator


def off_by_one(parent: Expr, node: Expr) -> Iterator[Expr]:
    if isinstance(node, tree.Symbol) or isinstance(parent, Relation):
        yield from (replace(node) + 1, replace(node) - 1)
    if isinstance(node, tree.Add):
        yield tree.Add(node.terms[:-1]) if len(node.terms) > 2 else node.terms[0]


def wrong_letter(letters: Sequence[str], parent: Expr, node: Expr) -> Iterator[Expr]:
    if isinstance(node, tree.Symbol):
        yield from (tree.Symbol(name) for name in letters if name != node.name)
    elif isinstance(node, tree.Call) and node.function in _PARTNERS:
        yield replace(node, function=_PARTNERS[node.function])


def lost_factor(parent: Expr, node: Expr) -> Iterator[Expr]:
    if isinstance(node, tree.Symbol):
        yield from (2 * replace(node), replace(node) / 2, call("Abs", replace(node)))


def wrong_power(parent: Expr, node: Expr) -> Iterator[Expr]:
    if isinstance(node, tree.Symbol | tree.Constant | tree.Call | tree.Add):
        yield from (replace(node) ** 2, over(1, replace(node)))
    if isinstance(node, tree.Call):
        yield call("Abs", replace(node))
    elif isinstance(node, tree.Div):
        yield node.denominator / node.numerator
    elif isinstance(node, tree.Pow):
        yield node.base


def places(expr: Expr, is_closed: Callable[[Expr], bool]) -> Iterator[tuple[Expr, Expr]]:
    """Each number-valued node with its parent, the right-hand ones first."""
    for child in reversed(children(expr)):
        if not isinstance(child, tree.Condition):
            yield expr, child
        if not is_closed(child):
            yield from places(child, is_closed)
