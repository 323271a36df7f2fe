"""An interval that holds every value of an expression over a box."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cache, reduce
from math import floor, inf

from flint import arb

from symbolic.algebra.intervals import (
    NONNEGATIVE,
    POSITIVE,
    REALS,
    UNIT,
    Interval,
    around,
    point,
    with_signs,
)
from symbolic.algebra.signs import SIGNS_OF
from symbolic.functions.function_record import Function
from symbolic.functions.names import record_of
from symbolic.statements.assumptions import conjuncts
from symbolic.statements.templates import record, template, unfold
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Call, Expr, as_fraction

_CONSTANTS = {
    "pi": arb.pi,
    "E": arb.const_e,
    "EulerGamma": arb.const_euler,
    "Catalan": arb.const_catalan,
}
_PAST_POLES, _FROM_ONE = POSITIVE.plus(point(-1)), NONNEGATIVE.plus(point(1))


def range_of(expr: Expr, box: Mapping[str, Interval]) -> Interval:
    """Covers the points of the box where `expr` is defined. Other symbols may be anything."""
    seen: dict[int, tuple[Expr, Interval]] = {}  # Derived trees share many nodes.

    def values(part: Expr) -> Interval:
        if id(part) not in seen:
            seen[id(part)] = part, _node_range(part, box, values)
        return seen[id(part)][1]

    return values(expr)


def holds_on(condition: Expr, box: Mapping[str, Interval]) -> bool:
    """Whether ranges show the condition to be true at the points of the box where it is defined."""
    match condition:
        case tree.Relation(operator, left, right) if operator in SIGNS_OF:
            return range_of(left - right, box).signs() <= SIGNS_OF[operator]
        case tree.Logic("and" | "or" as connective, operands):
            return (all if connective == "and" else any)(holds_on(c, box) for c in operands)
    return False


def _node_range(
    expr: Expr, box: Mapping[str, Interval], values: Callable[[Expr], Interval]
) -> Interval:
    match expr:
        case tree.Number(value):
            return Interval(value, value)
        case tree.Symbol(name):
            return box.get(name, REALS)
        case tree.Add(terms):
            return reduce(Interval.plus, map(values, terms))
        case tree.Mul(factors):
            return reduce(Interval.times, map(values, factors))
        case tree.Neg(operand):
            return values(operand).negated()
        case tree.Div(top, bottom):
            return values(top).times(values(bottom).reciprocal())
        case tree.Pow(base, exponent):
            if (degree := as_fraction(exponent)) is not None:
                return values(base).power(degree)
            return _power_range(values(base), values(exponent))
        case tree.Constant(name) if name in _CONSTANTS:
            return around(_CONSTANTS[name]())
        case tree.Piecewise(branches):
            return reduce(Interval.join, (values(value) for value, _ in branches))
        case Call("Min" | "Max" as kind, arguments):
            pick, parts = min if kind == "Min" else max, list(map(values, arguments))
            low, high = pick(p.low for p in parts), pick(p.high for p in parts)
            return Interval(low, high, low == -inf, high == inf)
        case Call(function, (argument,)) if known := call_range(function, values(argument)):
            return known
    found = REALS if (definition := unfold(expr)) is None else values(definition)
    return found.meet(_bounds(record(expr).image)) if isinstance(expr, Call) else found


@cache
def _bounds(text: str) -> Interval:
    """An interval that holds the numbers which meet constant bounds such as -pi/2 < y <= 1."""
    found = REALS
    for bound in conjuncts(template(text or "True")):
        if isinstance(bound, tree.Relation):
            is_reversed = isinstance(bound.right, tree.Symbol)
            gaps = with_signs(SIGNS_OF[bound.operator])
            end = range_of(bound.left if is_reversed else bound.right, {})
            found = found.meet(end.plus(gaps.negated() if is_reversed else gaps))
    return found


def _monotone_range(known: Function, x: Interval) -> Interval | None:
    if not known.trend or not (method := known.routine(known.arb, arb)):
        return None
    domain, image = _bounds(known.domain), _bounds(known.image)
    if known.parity == 1:
        x, domain = x.magnitude(), NONNEGATIVE
    if known.trend > 0:
        return x.rising(method, domain, image)
    return x.negated().rising(lambda t: method(-t), domain.negated(), image)


def call_range(function: str, x: Interval) -> Interval | None:
    """The values that a function of one argument takes on `x`, if it is one that we know."""
    is_past_poles = x.low > -1 or (x.low == -1 and x.low_open)
    match function:
        case "sqrt":
            return x.power(Fraction(1, 2))
        case "Abs":
            return x.magnitude()
        case "sin" | "cos":
            return _wave_range(function, x)
        case "floor":
            low, high = (end if isinstance(end, float) else Fraction(floor(end)) for end in x[:2])
            return Interval(low, high, low == -inf, x.high_open and high == x.high).whole()
        case "factorial" if x.low >= 1:
            return x.rising(lambda t: (t + 1).gamma(), _FROM_ONE, _FROM_ONE)
        case "factorial" if is_past_poles:
            first, second = x.plus(point(1)), x.plus(point(2))
            further = second.rising(lambda t: (t + 1).gamma(), _FROM_ONE, _FROM_ONE)
            return further.times(first.times(second).reciprocal())
        case "harmonic" if is_past_poles:
            image = NONNEGATIVE if x.low >= 0 else REALS
            return x.rising(lambda t: (t + 1).digamma() + arb.const_euler(), _PAST_POLES, image)
    known = record_of(function)
    if (found := _monotone_range(known, x)) or known.definition:
        return found
    return _bounds(known.image) if known.image else None


def _power_range(base: Interval, exponent: Interval) -> Interval:
    if base.low < 0:
        return REALS
    if base.high == 0:
        return Interval(Fraction(0), Fraction(1))
    values = base.rising(arb.log, POSITIVE, REALS).times(exponent).rising(arb.exp, REALS, POSITIVE)
    if 0 not in base.signs():
        return values
    return values.join(point(0)).join(point(1 if 0 in exponent.signs() else 0))


def _wave_range(function: str, x: Interval) -> Interval:
    if isinstance(x.low, float) or isinstance(x.high, float):
        return UNIT
    # In these units the peaks are at the even numbers, and the troughs at the odd ones.
    turns = x.times(around(1 / arb.pi())).plus(point(Fraction(-1, 2) if function == "sin" else 0))
    first, last = -floor(-turns.low), floor(turns.high)
    if last > first:
        return UNIT
    at_ends = (
        around(getattr(arb(e.numerator) / e.denominator, function)()) for e in (x.low, x.high)
    )
    values = reduce(Interval.join, at_ends)
    return UNIT.meet(values.join(point((-1) ** (first % 2))) if first == last else values)
