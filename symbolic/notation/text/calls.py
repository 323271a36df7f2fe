"""What `name(arguments)` means in plain text: functions, and SymPy's constructors."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any

from symbolic.errors import InvalidInput
from symbolic.functions.hypergeometric_functions import hypergeometric_name
from symbolic.functions.names import ALIASES, FUNCTIONS
from symbolic.tree import nodes as tree
from symbolic.tree import sort_nodes as sorts
from symbolic.tree.nodes import INFINITY, Condition, Expr, Symbol
from symbolic.tree.traversal import free_symbols

Argument = Expr | tuple[Expr, ...] | str
"""An expression, a bracketed list such as (i, 1, n), or the side of a limit."""

MAX_ORDER = 100


def number(argument: Argument) -> Expr:
    if not isinstance(argument, Expr) or isinstance(argument, Condition):
        raise InvalidInput("expected a number here, not a condition or a list")
    return argument


def condition(argument: Argument) -> Expr:
    if not isinstance(argument, Condition):
        raise InvalidInput("expected a condition here, such as x > 0")
    return argument


def event(argument: Argument) -> Expr:
    """A condition, or the name of an event."""
    return argument if isinstance(argument, Symbol | tree.Indexed) else condition(argument)


def variable_name(argument: Argument) -> Symbol:
    if not isinstance(argument, Symbol):
        raise InvalidInput("expected the name of a variable")
    return argument


def _range(argument: Argument) -> tuple[Symbol, Expr, Expr]:
    if not isinstance(argument, tuple) or len(argument) != 3:
        raise InvalidInput("give the range as (variable, lower, upper)")
    return variable_name(argument[0]), number(argument[1]), number(argument[2])


def _over_ranges(node: Any, body: Argument, first: Argument, *more: Argument) -> Expr:
    return reduce(lambda inner, over: node(inner, *_range(over)), (first, *more), number(body))


def _limit(body: Argument, variable: Argument, point: Argument, side: Any = "+-") -> Expr:
    if side not in ("+", "-", "+-"):
        raise InvalidInput("the side of a limit is '+', '-' or '+-'")
    if point in (INFINITY, -INFINITY):
        side = "+-"
    return tree.Limit(number(body), variable_name(variable), number(point), side)


def _derivative(body: Argument, first: Argument, *more: Argument) -> Expr:
    parts, result = [first, *more], number(body)
    while parts:
        part = parts.pop(0)
        if isinstance(part, tuple) and len(part) == 2:
            part, order = part
        elif parts and isinstance(parts[0], Expr) and not isinstance(parts[0], Symbol):
            order = number(parts.pop(0))
        else:
            order = tree.ONE
        variable, count = variable_name(part), tree.as_fraction(order)
        if count is None and free_symbols(order):
            result = sorts.NthDerivative(result, variable, variable, order)
        elif count is not None and count.denominator == 1 and 1 <= count <= MAX_ORDER:
            result = tree.Derivative(result, variable, variable, int(count))
        else:
            raise InvalidInput(f"the order of a derivative is a number from 1 to {MAX_ORDER}")
    return result


def _at(body: Argument, variable: Argument, point: Argument) -> Expr:
    kinds = tree.Derivative | sorts.NthDerivative | sorts.Del
    if isinstance(body, kinds) and body.variable == body.point == variable:
        return replace(body, point=number(point), span=None, brackets="")
    raise InvalidInput("write Subs(Derivative(f, x), x, point)")


def _optimum(kind: Any, body: Argument, over: Argument) -> Expr:
    variable, lower, upper = _range((over, -INFINITY, INFINITY) if isinstance(over, Expr) else over)
    return tree.Optimum(number(body), variable, kind, lower, upper)


def _piecewise(first: Argument, *more: Argument) -> Expr:
    pairs = [pair for pair in (first, *more) if isinstance(pair, tuple) and len(pair) == 2]
    if len(pairs) != 1 + len(more):
        raise InvalidInput("give each branch as (value, condition)")
    return tree.Piecewise(tuple((number(value), condition(when)) for value, when in pairs))


def _relation(operator: Any, left: Argument, right: Argument) -> Expr:
    return tree.Relation(operator, number(left), number(right))


def _logic(operator: Any, first: Argument, second: Argument, *more: Argument) -> Expr:
    if more and operator in ("implies", "iff"):
        raise InvalidInput("this takes two conditions")
    return tree.Logic(operator, tuple(map(condition, (first, second, *more))))


def _property(name: Any, first: Argument, *more: Argument) -> Expr:
    parts = (
        x if name == "independent" and isinstance(x, tree.Logic) else number(x)
        for x in (first, *more)
    )
    return tree.Property(name, tuple(parts))


def _chance(first: Argument, *more: Argument) -> Expr:
    return tree.Statistic("Pr", (tree.all_of(*map(event, (first, *more))),))


def _function(name: str, *arguments: Argument) -> Expr:
    if len(arguments) not in FUNCTIONS[name]:
        raise InvalidInput(f"{name} does not take {len(arguments)} argument(s)")
    return tree.Call(name, tuple(map(number, arguments)))


def _hypergeometric(upper: Argument, lower: Argument, argument: Argument) -> Expr:
    above, below = (side if isinstance(side, tuple) else (side,) for side in (upper, lower))
    if (name := hypergeometric_name(len(above), len(below))) not in FUNCTIONS:
        raise InvalidInput(f"hyper does not take {len(above)} and {len(below)} parameters")
    return _function(name, *above, *below, argument)


_RELATIONS = {"Eq": "==", "Ne": "!=", "Lt": "<", "Le": "<=", "Gt": ">", "Ge": ">="}
_CONNECTIVES = {"And": "and", "Or": "or", "Implies": "implies", "Equivalent": "iff"}
_OPTIMA = {"argmin": "argmin", "argmax": "argmax", "minimum": "min", "maximum": "max"}

CALLS: dict[str, Callable[..., Expr]] = {
    **{name: partial(_function, ALIASES.get(name, name)) for name in [*FUNCTIONS, *ALIASES]},
    **{name: partial(_relation, operator) for name, operator in _RELATIONS.items()},
    **{name: partial(_logic, operator) for name, operator in _CONNECTIVES.items()},
    **{name: partial(_optimum, kind) for name, kind in _OPTIMA.items()},
    **{name: partial(_property, name) for name in ["integer", "random", "independent"]},
    **dict.fromkeys(["Sum", "sum", "summation"], partial(_over_ranges, tree.Sum)),
    **dict.fromkeys(["Product", "product"], partial(_over_ranges, tree.Product)),
    **dict.fromkeys(["Integral", "integrate"], partial(_over_ranges, tree.Integral)),
    **dict.fromkeys(["Limit", "limit"], _limit),
    **dict.fromkeys(["Derivative", "diff"], _derivative),
    **dict.fromkeys(["P", "Pr"], _chance),
    "E": lambda x: tree.Statistic("E", (number(x),)),
    "Var": lambda x: tree.Statistic("Var", (number(x),)),
    "Cov": lambda x, y: tree.Statistic("Cov", (number(x), number(y))),
    "Subs": _at,
    "Piecewise": _piecewise,
    "Not": lambda claim: tree.Logic("not", (condition(claim),)),
    "Rational": lambda top, bottom=tree.ONE: tree.Div(number(top), number(bottom)),
    "hyper": _hypergeometric,
    "log2": lambda x: tree.Call("log", (number(x), tree.as_expr(2))),
    "log10": lambda x: tree.Call("log", (number(x), tree.as_expr(10))),
}
