"""Working out once the parts of a summand or integrand that do not vary."""

from dataclasses import replace
from typing import Any, TypeVar

from numeric.certified.failures import Diverges, Undefined
from numeric.certified.interpreter import Point, by_identity, infinite_sign, new_symbol
from numeric.certified.reals import REALS
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr
from symbolic.tree.traversal import free_symbols, map_children

_Binder = TypeVar("_Binder", bound=tree.Binder)


@by_identity
def _with_named_constants(binder: Any) -> tuple[Any, dict[str, Expr]]:
    constants: dict[str, Expr] = {}

    def named(node: Expr) -> Expr:
        if isinstance(node, tree.Number | tree.Symbol | tree.Constant) or infinite_sign(node):
            return node
        if binder.variable.name in free_symbols(node) or isinstance(node, tree.Condition):
            return node if isinstance(node, tree.Binder) else map_children(node, named)
        constants[(symbol := new_symbol()).name] = node
        return symbol

    return replace(binder, body=named(binder.body)), constants


def hoisted(binder: _Binder, point: Point) -> tuple[_Binder, Point]:
    """An equal binder and point, in which the body's constant parts are symbols."""
    lighter, constants = _with_named_constants(binder)
    try:
        values = {name: REALS.compiled(part)(point) for name, part in constants.items()}
    except (Undefined, Diverges):  # It may be in a case that is never reached.
        return binder, point
    return lighter, {**point, **values}
