"""The formulas of a function's record, said of one call."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cache
from math import prod

from symbolic.functions.function_record import Function
from symbolic.functions.names import record_of
from symbolic.notation.text.parser import parse_text
from symbolic.statements.assumptions import conjuncts
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import FALSE, TRUE, Call, Expr, as_fraction
from symbolic.tree.traversal import children, free_symbols, map_children, substitute, transform

_COMPARISONS = {-1: ("<", "<=", "!="), 0: ("==", "<=", ">="), 1: (">", ">=", "!=")}

template = cache(parse_text)


def instance(text: str, *arguments: Expr) -> Expr:
    """The formula `text`, with the arguments in place of u, v and w."""
    return substitute(template(text), dict(zip("uvw", arguments, strict=False)))


def record(call: Call) -> Function:
    return record_of(call.function, len(call.arguments))


def named_arguments(call: Call) -> dict[str, Expr]:
    return dict(zip(record(call).parameters, call.arguments, strict=False))


def said_of(call: Call, text: str) -> Expr:
    """A formula from the call's record, with the arguments in place of the parameters."""
    return substitute(template(text), named_arguments(call))


def domain_of(call: Call, is_whole: Callable[[Expr], bool]) -> list[Expr]:
    """What must hold for the function to be defined at these arguments, less what plainly does."""
    if (text := record(call).domain) == "True":
        return []
    return [c for c in conjuncts(settled(said_of(call, text), is_whole)) if c != TRUE]


def unfold(expr: Expr) -> Expr | None:
    """The definition of the function or constant at the top of `expr`, if it has one."""
    match expr:
        case tree.Constant("GoldenRatio"):
            return template("(1 + sqrt(5))/2")
        case Call(name, arguments) if len(arguments) != 2 and record(expr).is_variadic:
            half = len(arguments) // 2
            halves = Call(name, arguments[:half]), Call(name, arguments[half:])
            return Call(name, halves) if half else arguments[0]
        case Call("polygamma", (order, argument)) if as_fraction(order) in (0, 1):
            return Call("trigamma" if as_fraction(order) else "digamma", (argument,))
        case Call() if text := record(expr).definition:
            return possible_cases(said_of(expr, text))
    return None


def with_whole_bounds(expr: Expr) -> Expr:
    """With the constant bounds of sums and products rounded inwards, which changes no value."""

    def rounded(end: Expr, rounding: str) -> Expr:
        value = constant_value(end)
        is_whole = value is not None and value.denominator == 1
        is_infinite = end in (tree.INFINITY, -tree.INFINITY)
        return end if is_whole or is_infinite or free_symbols(end) else Call(rounding, (end,))

    def changed(node: Expr) -> Expr:
        if not isinstance(node, tree.Sum | tree.Product):
            return node
        lower, upper = rounded(node.lower, "ceiling"), rounded(node.upper, "floor")
        is_same = lower is node.lower and upper is node.upper
        return node if is_same else replace(node, lower=lower, upper=upper)

    return transform(expr, changed)


def possible_cases(definition: Expr) -> Expr:
    """Less the branches that literals rule out, unless that is all of them."""
    if not isinstance(definition, tree.Piecewise):
        return definition
    branches = []
    for value, when in definition.branches:
        if (when := settled(when, lambda _: False)) != FALSE:
            branches.append((value, when))
        if when == TRUE:
            break
    if not branches:
        return definition
    return branches[0][0] if branches[0][1] == TRUE else tree.Piecewise(tuple(branches))


def settled(condition: Expr, is_whole: Callable[[Expr], bool]) -> Expr:
    """The same condition, less the parts that literals or whole forms decide."""
    match condition:
        case tree.Logic("and" | "or" as connective, operands):
            idle, decisive = (TRUE, FALSE) if connective == "and" else (FALSE, TRUE)
            parts = [p for c in operands if (p := settled(c, is_whole)) != idle]
            if decisive in parts:
                return decisive
            return tree.Logic(connective, tuple(parts)) if len(parts) > 1 else [*parts, idle][0]
        case tree.Logic("not", (operand,)):
            inner = settled(operand, is_whole)
            return tree.Truth(not inner.value) if isinstance(inner, tree.Truth) else condition
        case tree.Property("integer", (argument,)):
            if (value := constant_value(argument)) is not None:
                return tree.Truth(value.denominator == 1)
            return TRUE if is_whole(argument) else condition
        case tree.Relation(operator, left, right) if (bound := constant_value(right)) is not None:
            if (value := constant_value(left)) is not None:
                return tree.Truth(operator in _COMPARISONS[(value > bound) - (value < bound)])
            if operator == ">" and bound == -1 and is_whole(left):
                return left >= 0
    return condition


def constant_value(expr: Expr) -> Fraction | None:
    """The value of plain arithmetic on literals."""
    if isinstance(expr, tree.Number):
        return expr.value
    is_remainder = isinstance(expr, Call) and expr.function == "Mod"
    if not is_remainder and not isinstance(expr, tree.Add | tree.Neg | tree.Mul | tree.Div):
        return None
    values = []
    for child in children(expr):
        if (value := constant_value(child)) is None:
            return None
        values.append(value)
    match expr:
        case tree.Add():
            return sum(values, Fraction(0))
        case tree.Neg():
            return -values[0]
        case tree.Mul():
            return prod(values, start=Fraction(1))
    if not values[1]:
        return None
    return values[0] % values[1] if is_remainder else values[0] / values[1]


def evaluated_parts(expr: Expr) -> Iterator[Expr]:
    """The nodes that have a value wherever `expr` has, children first. That leaves out what
    stands under a binder, a statistic, a connective or a branch."""
    if isinstance(expr, tree.Piecewise):
        yield from evaluated_parts(expr.branches[0][1])
    elif not isinstance(expr, tree.Binder | tree.Statistic | tree.Logic):
        for child in children(expr):
            yield from evaluated_parts(child)
    yield expr


def with_part(expr: Expr, old: Expr, new: Expr) -> Expr:
    """`expr` with `new` for `old`, except under a binder or a statistic."""
    if expr == old:
        return new
    if isinstance(expr, tree.Binder | tree.Statistic):
        return expr
    return map_children(expr, lambda child: with_part(child, old, new))
