"""What `name(arguments)` means in plain text: functions, and SymPy's constructors."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from symbolic.errors import InvalidInput
from symbolic.functions.names import ALIASES, FUNCTIONS
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import INFINITY, Condition, Expr, Symbol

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


def _variable(argument: Argument) -> Symbol:
    if not isinstance(argument, Symbol):
        raise InvalidInput("expected the name of a variable")
    return argument


def _range(argument: Argument) -> tuple[Symbol, Expr, Expr]:
    if not isinstance(argument, tuple) or len(argument) != 3:
        raise InvalidInput("give the range as (variable, lower, upper)")
    return _variable(argument[0]), number(argument[1]), number(argument[2])


def _over_ranges(node: Any, body: Argument, first: Argument, *more: Argument) -> Expr:
    return reduce(lambda inner, over: node(inner, *_range(over)), (first, *more), number(body))


def _limit(body: Argument, variable: Argument, point: Argument, side: Any = "+-") -> Expr:
    if side not in ("+", "-", "+-"):
        raise InvalidInput("the side of a limit is '+', '-' or '+-'")
    if point in (INFINITY, -INFINITY):
        side = "+-"
    return tree.Limit(number(body), _variable(variable), number(point), side)


def _derivative(body: Argument, first: Argument, *more: Argument) -> Expr:
    for part in (first, *more):
        if isinstance(part, tuple) and not isinstance(part[-1], tree.Number):
            raise InvalidInput(f"the order of a derivative is a number from 1 to {MAX_ORDER}")
    parts = [p for part in (first, *more) for p in (part if isinstance(part, tuple) else [part])]
    result = number(body)
    while parts:
        variable, order = _variable(parts.pop(0)), 1
        if parts and isinstance(count := parts[0], tree.Number):
            if count.value.denominator != 1 or not 1 <= count.value <= MAX_ORDER:
                raise InvalidInput(f"the order of a derivative is a number from 1 to {MAX_ORDER}")
            order, parts = int(count.value), parts[1:]
        result = tree.Derivative(result, variable, variable, order)
    return result


def _at(body: Argument, variable: Argument, point: Argument) -> Expr:
    if isinstance(body, tree.Derivative) and body.variable == body.point == variable:
        return tree.Derivative(body.body, body.variable, number(point), body.order)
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
    return tree.Property(name, tuple(map(number, (first, *more))))


def _function(name: str, *arguments: Argument) -> Expr:
    if len(arguments) not in FUNCTIONS[name]:
        raise InvalidInput(f"{name} does not take {len(arguments)} argument(s)")
    return tree.Call(name, tuple(map(number, arguments)))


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
    **dict.fromkeys(["P", "Pr"], lambda event: tree.Statistic("Pr", (condition(event),))),
    "E": lambda x: tree.Statistic("E", (number(x),)),
    "Var": lambda x: tree.Statistic("Var", (number(x),)),
    "Cov": lambda x, y: tree.Statistic("Cov", (number(x), number(y))),
    "Subs": _at,
    "Piecewise": _piecewise,
    "Not": lambda claim: tree.Logic("not", (condition(claim),)),
    "Rational": lambda top, bottom=tree.ONE: tree.Div(number(top), number(bottom)),
    "log2": lambda x: tree.Call("log", (number(x), tree.as_expr(2))),
    "log10": lambda x: tree.Call("log", (number(x), tree.as_expr(10))),
}
