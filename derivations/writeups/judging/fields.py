"""The gradient, divergence and curl of a formula in x, y and z, as plain derivatives."""

from dataclasses import replace

from derivations.writeups.shapes import unknowns
from symbolic.statements.sorts import Unknown
from symbolic.tree import nodes as tree
from symbolic.tree.latex_nodes import Interval, Operation
from symbolic.tree.nodes import Expr, Relation, Symbol
from symbolic.tree.traversal import children

_AXES = tuple(map(Symbol, "xyz"))
_POINTS = _AXES[:2], _AXES
_PLAIN = frozenset(map(Unknown, "xyzabc"))
"""Any other letter may vary from place to place."""
_NAMED = {"div": "cdot", "curl": "times", "grad": ""}


def with_fields(link: Relation, name: Expr) -> Relation:
    """Only if the other side has as many entries, since the space may have more axes."""
    if (found := _sign_and_operand(link.left)) is None:
        return link
    left, right = _worked_out(*found), link.right
    if isinstance(right, Interval) and right.ends == "()":
        right = Operation("tuple", (right.lower, right.upper))
    is_like = left is not None and len(_entries(left)) == len(_entries(right))
    if isinstance(name, tree.Apply) and not found[0]:
        is_like &= name.arguments == _AXES[: len(_entries(right))]
    return replace(link, left=left, right=right) if left is not None and is_like else link


def _entries(node: Expr) -> list[Expr]:
    return children(node) if getattr(node, "name", "") in ("tuple", "angled") else []


def is_of_a_field(side: Expr) -> bool:
    """Whether it is such a derivative of a name, which may have a formula."""
    found = _sign_and_operand(side)
    name = found and found[1]
    # In f(1, 2) the values would be put in before the derivative is taken.
    return isinstance(name, Symbol) or (isinstance(name, tree.Apply) and name.arguments in _POINTS)


def _sign_and_operand(node: Expr) -> tuple[str, Expr] | None:
    match node:
        case Operation("cdot" | "times" as sign, (Operation("nabla", ()), operand)):
            return sign, operand
        case Operation("nabla", (operand,)):
            return "", operand
        case tree.Apply(name, (operand,)) if name in _NAMED:
            return _NAMED[name], operand
    return None


def _worked_out(sign: str, operand: Expr) -> Expr | None:
    present, parts = unknowns(operand), _entries(operand)
    if not present <= _PLAIN or present.isdisjoint(map(Unknown, "xyz")):
        return None

    def slope(part: Expr, axis: int) -> Expr:
        return tree.Derivative(part, _AXES[axis], _AXES[axis])

    if sign == "cdot" and len(parts) in (2, 3):
        return tree.Add(tuple(slope(part, k) for k, part in enumerate(parts)))
    if sign == "times" and len(parts) == len(_AXES):
        turns = ((1, 2), (2, 0), (0, 1))
        return Operation("tuple", tuple(slope(parts[b], a) - slope(parts[a], b) for a, b in turns))
    if not sign and not parts and {Unknown("x"), Unknown("y")} <= present:
        axes = range(2 + (Unknown("z") in present))
        return Operation("tuple", tuple(slope(operand, axis) for axis in axes))
    return None
