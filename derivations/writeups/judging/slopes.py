"""Derivatives by rule, to confirm what differences have suggested.

`differentiate` knows algebra and the named functions. This adds what else a write-up may have.
"""

from dataclasses import replace

from derivations.writeups.judging.instances import stood_in
from derivations.writeups.judging.worlds import Setting
from derivations.writeups.shapes import atoms, has, has_infinite_end
from numeric.certified.interpreter import new_symbol
from symbolic.algebra.differentiation import differentiate
from symbolic.errors import Unsupported
from symbolic.tree import latex_nodes as nodes
from symbolic.tree import nodes as tree
from symbolic.tree.building import plus, times
from symbolic.tree.nodes import ONE, ZERO, Expr, Symbol
from symbolic.tree.traversal import map_children, substitute

_ALGEBRA = (tree.Add, tree.Neg, tree.Mul, tree.Div, tree.Pow, tree.Call)
_NOT_SMOOTH = frozenset(
    ["Abs", "sign", "Heaviside", "floor", "ceiling", "frac", "Min", "Max", "Mod"]
)


def without_derivatives(expr: Expr, setting: Setting) -> Expr:
    """`expr` with each derivative worked out that would else be a difference. May be refused."""
    if not has(expr, tree.Derivative):
        return expr
    expr = map_children(expr, lambda child: without_derivatives(child, setting))
    if not isinstance(expr, tree.Derivative) or has(expr.body, tree.Integral, tree.Limit):
        return expr
    if setting.order > 1 and atoms(expr.body) & (setting.matrices | setting.vectors):
        raise Unsupported("the derivative of a matrix")
    body = expr.body
    for _ in range(expr.order):
        body = _slope(body, expr.variable.name)
    return substitute(body, {expr.variable.name: expr.point})


def _slope(expr: Expr, name: str) -> Expr:
    """By the chain rule, with a symbol for each part that is no algebra."""
    parts: dict[str, Expr] = {}
    moving = {name, f"{name.rpartition('_')[0]}[]"}

    def outline(node: Expr) -> Expr:
        if isinstance(node, Symbol) or not atoms(node):
            return node
        if isinstance(node, _ALGEBRA) and getattr(node, "function", "") not in _NOT_SMOOTH:
            return map_children(node, outline)
        parts[(symbol := new_symbol()).name] = node
        return symbol

    outer = outline(expr)
    inner = (
        times(differentiate(outer, key), _slope_of_part(part, name))
        for key, part in parts.items()
        if atoms(part) & moving
    )
    return substitute(plus(differentiate(outer, name), *inner), parts)


def _slope_of_part(part: Expr, name: str) -> Expr:
    match part:
        case tree.Indexed(base, (index,)) if name.startswith(f"{base}_"):
            own = name.removeprefix(f"{base}_")
            place = tree.as_expr(int(own)) if own.isdecimal() else Symbol(own)
            return tree.Piecewise(((ONE, tree.Relation("==", index, place)), (ZERO, tree.TRUE)))
        case tree.Call("Abs", (operand,)):
            return times(operand / part, _slope(operand, name))
        case tree.Statistic("E", (operand,), None):
            return replace(part, arguments=(_slope(operand, name),))
        case tree.Apply() | tree.Statistic(kind="Pr" | "Var" | "Cov") | nodes.Given():
            return _slope(stood_in(part), name)
        case nodes.Transpose(operand):
            return _slope(operand, name)
        case tree.Sum() | tree.Product() | nodes.Over(operator="Sum" | "Product") if (
            name not in atoms(replace(part, body=ONE)) | {part.variable.name}
            and not has_infinite_end(part)
        ):
            slope = _slope(part.body, name)
            if isinstance(part, tree.Product):
                return part * tree.Sum(slope / part.body, part.variable, part.lower, part.upper)
            if isinstance(part, nodes.Over) and part.operator == "Product":
                return part * replace(part, operator="Sum", body=slope / part.body)
            return replace(part, body=slope)
    raise Unsupported(f"no rule differentiates {part}")
