"""What a formula is made of, as far as that tells claims from definitions and conditions."""

from numeric.interpreter import by_identity
from symbolic.notation import latex_nodes as nodes
from symbolic.notation import tree
from symbolic.notation.traversal import children, walk
from symbolic.notation.tree import Expr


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


def _atoms(expr: Expr) -> frozenset[str]:
    parts = [atoms(child) for child in children(expr)]
    if isinstance(expr, tree.Binder):
        parts[0] -= {expr.variable.name}
    own = own_atom(expr)
    return frozenset([own] if own else []).union(*parts)


atoms = by_identity(_atoms)
"""All the unknowns that a formula depends on."""


def _kinds(expr: Expr) -> frozenset[type]:
    return frozenset([type(expr)]).union(*map(kinds, children(expr)))


kinds = by_identity(_kinds)


def has(expr: Expr, *wanted: type) -> bool:
    return not kinds(expr).isdisjoint(wanted)


def size(expr: Expr) -> int:
    return sum(1 for _ in walk(expr))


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
    return isinstance(expr, tree.Binder) and not isinstance(expr, tree.Optimum)


def whole_numbers(expr: Expr) -> set[str]:
    """The symbols whose place in the formula shows them to be whole."""
    places: list[Expr] = []
    for node in walk(expr):
        match node:
            case tree.Sum() | tree.Product():
                places += [node.lower, node.upper]
            case tree.Indexed(_, parts) | tree.Call("factorial" | "factorial2" | "binomial", parts):
                places += parts
            case tree.Pow(tree.Neg(), exponent):
                places.append(exponent)
    return {atom for place in places for atom in atoms(place)} & atoms(expr)
