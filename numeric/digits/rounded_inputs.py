"""How far a result could move if the decimals that went into it were themselves rounded."""

from contextlib import suppress
from fractions import Fraction

from flint import arb

from numeric.certified import balls
from numeric.certified.balls import UNKNOWN, Value
from numeric.certified.enclosure import Diverges, Undefined, Unsupported, enclose
from numeric.certified.interpreter import new_symbol
from numeric.certified.precision import flint_precision
from numeric.digits.printed import Figure, figure_of, lies_within
from symbolic.algebra.intervals import Interval
from symbolic.algebra.ranges import range_of
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr
from symbolic.tree.traversal import has_node, map_children

_MAX_BOXES = 64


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

    try:
        found = enclose(general, {n: balls.between(*x.roundings) for n, x in inputs.items()}, bits)
    except (Undefined, Diverges, Unsupported):
        return UNKNOWN
    if not (isinstance(found, arb) and balls.is_wide(found) and inputs):
        return found
    # Wide balls swell with each product. Intervals are tight, since each symbol occurs once.
    ends = range_of(general, {name: Interval(*x.roundings) for name, x in inputs.items()})
    if not (isinstance(ends.low, Fraction) and isinstance(ends.high, Fraction)):
        return found
    with flint_precision(bits):
        return found.intersection(balls.between(ends.low, ends.high))


def may_reach(expr: Expr, low: Fraction, high: Fraction, bits: int) -> bool:
    """False only if no decimals that round to those in `expr` give a value in this range."""
    general, inputs = with_unknown_inputs(expr)
    if has_node(expr, tree.Binder):
        with suppress(Undefined, Diverges, Unsupported):  # Wide balls make a series slow.
            ends = ({name: x.roundings[side] for name, x in inputs.items()} for side in (0, 1))
            spread = balls.between(*(enclose(general, point, bits) for point in ends))
            if balls.is_finite(spread) and lies_within(spread, low, high) is not False:
                return True
    if balls.is_finite(spread := reach(expr, bits)):
        return lies_within(spread, low, high) is not False
    # Near a pole or the edge of a domain, intervals may still bound it on one side, or piecewise.
    boxes = [{name: Interval(*figure.roundings) for name, figure in inputs.items()}]
    if isinstance(general, tree.Div):  # Cleared of its divisor, it has no pole.
        gap = general.numerator - (quotient := new_symbol()) * general.denominator
        if 0 not in range_of(gap, {**boxes[0], quotient.name: Interval(low, high)}).signs():
            return False
    for _ in range(_MAX_BOXES):
        box = boxes.pop()
        values = range_of(general, box)
        if values.low <= high and values.high >= low:
            name = max(box, key=lambda n: (box[n].high - box[n].low) / inputs[n].unit)
            first, last = box[name].low, box[name].high
            middle = (first + last) / 2
            boxes += [{**box, name: Interval(*ends)} for ends in [(first, middle), (middle, last)]]
        if not boxes:
            return False
    return True
