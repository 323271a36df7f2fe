"""How far a result could move if the decimals that went into it were themselves rounded."""

from fractions import Fraction

from numeric.certified import balls
from numeric.certified.balls import UNKNOWN, Value
from numeric.certified.enclosure import Diverges, Undefined, Unsupported, enclose
from numeric.certified.interpreter import new_symbol
from numeric.digits.printed import Figure, figure_of
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr
from symbolic.tree.traversal import map_children

_MAX_PROBED_INPUTS = 20


def with_unknown_inputs(expr: Expr) -> tuple[Expr, dict[str, Figure]]:
    """`expr` with a symbol in place of each decimal, and the decimal that each stands for."""
    inputs: dict[str, Figure] = {}

    def replaced(node: Expr) -> Expr:
        if isinstance(node, tree.Pow) and _is_simple_exponent(node.exponent):
            return tree.Pow(replaced(node.base), node.exponent)
        figure = figure_of(node) if isinstance(node, tree.Number) else None
        if figure is None or figure.is_integer:
            return map_children(node, replaced)
        inputs[(symbol := new_symbol()).name] = figure
        return symbol

    return replaced(expr), inputs


def _is_simple_exponent(exponent: Expr) -> bool:
    """The 0.5 of x^0.5 means a square root, and is no measurement."""
    value = tree.as_fraction(exponent)
    return value is not None and value.denominator <= 2


def reach(expr: Expr, bits: int) -> Value:
    """The values that `expr` can take as each decimal moves by half a unit in its last place."""
    general, inputs = with_unknown_inputs(expr)

    def at(point: dict[str, Value]) -> Value:
        try:
            return enclose(general, point, bits)
        except (Undefined, Diverges, Unsupported):
            return UNKNOWN

    # Each symbol occurs once, so balls are tight. A sum or an integral repeats it and can widen
    # them, but that only spares a figure, where probing the ends could miss a turning point.
    spread = at({name: balls.between(*x.roundings) for name, x in inputs.items()})
    if balls.is_finite(spread):
        return spread
    if len(inputs) > _MAX_PROBED_INPUTS:
        return UNKNOWN
    printed: dict[str, Value] = {name: figure.value for name, figure in inputs.items()}
    spread, lowest, highest = at(printed), dict(printed), dict(printed)
    for name, figure in inputs.items():
        results: list[tuple[Value, Fraction]] = [
            (result, x)
            for x in (figure.value, *figure.roundings)
            if balls.is_finite(result := at({**printed, name: x}))
        ]
        results.sort(key=lambda pair: balls.ball(pair[0]).mid())
        if results:
            lowest[name], highest[name] = results[0][1], results[-1][1]
            spread = balls.between(spread, balls.between(results[0][0], results[-1][0]))
    for corner in filter(balls.is_finite, map(at, (lowest, highest))):
        spread = balls.between(spread, corner)
    return spread
