"""Where an expression is defined and real."""

from collections.abc import Collection, Iterator

from symbolic.tree import nodes as tree
from symbolic.tree.nodes import INFINITY, ONE, TRUE, ZERO, Call, Expr, all_of, as_fraction
from symbolic.tree.traversal import children, free_symbols, substitute, walk

_WHOLE_VALUED = {"floor", "ceiling", "sign", "KroneckerDelta", "gcd", "lcm"}
_WHOLE_ON_WHOLES = {"Abs", "Min", "Max", "Mod", "factorial", "binomial", "fibonacci"}


def conditions_of(expr: Expr, integers: Collection[str] = ()) -> tuple[Expr, ...]:
    """What must hold for `expr` to be defined, each condition after those that it needs itself.

    Conditions on a bound variable are left out, and so is the existence of a series, integral,
    limit or derivative. An outermost sum or product needs whole bounds with upper >= lower - 1,
    since conventions differ beyond that.
    """
    found = dict.fromkeys(_conditions(expr, frozenset(integers), outermost=True))
    return tuple(condition for condition in found if not _is_plainly_true(condition))


def is_whole(expr: Expr, integers: Collection[str]) -> bool:
    """Whether the form of `expr` shows it to be a whole number."""
    match expr:
        case tree.Number(value):
            return value.denominator == 1
        case tree.Symbol(name) | tree.Indexed(name):
            return name in integers
        case tree.Pow(base, tree.Number(value)):
            return value.denominator == 1 and is_whole(base, integers)
        case Call(function) if function not in _WHOLE_ON_WHOLES:
            return function in _WHOLE_VALUED
        case tree.Add() | tree.Mul() | tree.Neg() | Call():
            return all(is_whole(child, integers) for child in children(expr))
    return False


def is_infinite(expr: Expr) -> bool:
    return expr == INFINITY or (isinstance(expr, tree.Neg) and is_infinite(expr.operand))


def may_not_exist(expr: Expr) -> bool:
    """Whether `expr` holds a series, integral, limit, derivative or optimum that could fail to be
    a real number. One about an arbitrary function or sequence is taken to exist."""
    match expr:
        case tree.Sum() | tree.Product() | tree.Integral():
            bounded = not is_infinite(expr.lower) and not is_infinite(expr.upper)
            regular = not isinstance(expr, tree.Integral) or not conditions_of(expr.body)
            doubtful = not (bounded and regular)
        case _:
            doubtful = isinstance(expr, tree.Binder)
    if doubtful and not any(isinstance(n, tree.Apply | tree.Indexed) for n in walk(expr)):
        return True
    return any(map(may_not_exist, children(expr)))


def negation(condition: Expr) -> Expr:
    """The opposite of a condition, at points where it is defined."""
    match condition:
        case tree.Truth(value):
            return tree.Truth(not value)
        case tree.Relation(operator, left, right) if operator in _OPPOSITES:
            return tree.Relation(_OPPOSITES[operator], left, right)
        case tree.Logic("not", (operand,)):
            return operand
        case tree.Logic("and" | "or" as connective, operands):
            return tree.Logic("or" if connective == "and" else "and", (*map(negation, operands),))
    return tree.Logic("not", (condition,))


_OPPOSITES: dict[str, tree.Comparison] = {
    "==": "!=",
    "!=": "==",
    "<": ">=",
    "<=": ">",
    ">": "<=",
    ">=": "<",
}


def _conditions(expr: Expr, integers: frozenset[str], *, outermost: bool) -> Iterator[Expr]:
    def within(part: Expr, *guards: Expr) -> Iterator[Expr]:
        return _guarded(_conditions(part, integers, outermost=outermost), *guards)

    match expr:
        case tree.Piecewise(branches):
            passed: list[Expr] = []
            for value, when in branches:
                yield from within(when, *passed)
                yield from within(value, *passed, when)
                passed.append(negation(when))
            if all(when != TRUE for _, when in branches):
                yield _any_of(*(when for _, when in branches))
        case tree.Logic("implies", (premise, conclusion)):
            yield from within(premise)
            yield from within(conclusion, premise)
        case tree.Binder():
            for part in children(expr)[1:]:
                yield from within(part)
            yield from _binder_conditions(expr, integers, outermost=outermost)
        case tree.Statistic():
            pass  # A condition inside would be about a random quantity, not a parameter.
        case _:
            for child in children(expr):
                if not isinstance(child, tree.Symbol | tree.Number):
                    yield from _conditions(child, integers, outermost=outermost)
            if isinstance(expr, tree.Div):
                yield _nonzero(expr.denominator)
            elif isinstance(expr, tree.Pow):
                yield _power_condition(expr.base, expr.exponent, integers)
            elif isinstance(expr, Call):
                yield from _call_conditions(expr.function, expr.arguments, integers)


def _binder_conditions(
    expr: tree.Binder, integers: frozenset[str], *, outermost: bool
) -> Iterator[Expr]:
    name = expr.variable.name
    inner = integers - {name}
    reached: list[Expr] = []
    if isinstance(expr, tree.Sum | tree.Product):
        inner = integers | {name}
        finite = [bound for bound in (expr.lower, expr.upper) if not is_infinite(bound)]
        yield from (_whole(bound, integers) for bound in finite)
        if len(finite) == 2:
            reached = [expr.lower <= expr.upper]
            start = as_fraction(expr.lower)
            if outermost and free_symbols(expr.upper - expr.lower):
                yield expr.upper >= (expr.lower - 1 if start is None else start - 1)
    inside = list(_conditions(expr.body, inner, outermost=False))
    if isinstance(expr, tree.Derivative):  # The function must be defined at the point itself.
        yield from (substitute(condition, {name: expr.point}) for condition in inside)
    else:
        yield from _guarded((c for c in inside if name not in free_symbols(c)), *reached)


def _guarded(conditions: Iterator[Expr], *guards: Expr) -> Iterator[Expr]:
    needed = [guard for guard in guards if not _is_plainly_true(guard)]
    for condition in conditions:
        if condition not in needed and not _is_plainly_true(condition):
            yield tree.Logic("implies", (all_of(*needed), condition)) if needed else condition


def _power_condition(base: Expr, exponent: Expr, integers: frozenset[str]) -> Expr:
    power = as_fraction(exponent)
    if power is not None and power.denominator == 1:
        return TRUE if power >= 0 else _nonzero(base)
    if power is not None:
        return base >= 0 if power > 0 else base > 0
    if is_whole(exponent, integers):
        return _any_of(_nonzero(base), exponent >= 0)
    at_zero = all_of(tree.Relation("==", base, ZERO), exponent >= 0)
    return _any_of(base > 0, at_zero, all_of(base < 0, _whole(exponent, integers)))


def _call_conditions(
    function: str, arguments: tuple[Expr, ...], integers: frozenset[str]
) -> list[Expr]:
    def off_poles(x: Expr, first: int = 0) -> Expr:
        """x is none of first, first - 1, and so on."""
        if is_whole(x, integers):
            return x > first if first == 0 else x >= first + 1
        return _any_of(x > first, negation(_whole(x, integers)))

    x, y = arguments[0], arguments[-1]
    match function, len(arguments):
        case "log", 2:
            return [x > 0, y > 0, tree.Relation("!=", y, ONE)]
        case "log" | "loggamma" | "Ci", _:
            return [x > 0]
        case "sqrt", _:
            return [x >= 0]
        case "root", _:
            odd = tree.Relation("==", Call("Mod", (y, tree.as_expr(2))), ONE)
            index = as_fraction(y)
            real = x >= 0 if index is not None else _any_of(x >= 0, odd)
            return [_nonzero(y), _any_of(y > 0, _nonzero(x)), *[real] * ((index or 0) % 2 != 1)]
        case "tan" | "sec", _:
            return [_nonzero(Call("cos", (x,)))]
        case "cot" | "csc", _:
            return [_nonzero(Call("sin", (x,)))]
        case "coth" | "csch" | "Ei" | "Mod", _:
            return [_nonzero(y)]
        case "asin" | "acos", _:
            return [x >= -1, x <= 1]
        case "atanh" | "erfinv", _:
            return [x > -1, x < 1]
        case "erfcinv", _:
            return [x > 0, x < 2]
        case "asec" | "acsc", _:
            return [Call("Abs", (x,)) >= 1]
        case "acoth", _:
            return [Call("Abs", (x,)) > 1]
        case "acosh", _:
            return [x >= 1]
        case "atan2", _:
            return [_any_of(_nonzero(x), _nonzero(y))]
        case "gamma" | "digamma" | "trigamma" | "polygamma", _:
            return [off_poles(y)]
        case "factorial" | "harmonic", _:
            return [off_poles(x, -1)]
        case "beta", _:
            return [off_poles(x), off_poles(y)]
        case "binomial", _:
            return [_any_of(_whole(y, integers), off_poles(x, -1))]
        case "gcd" | "lcm", _:
            return [_whole(x, integers), _whole(y, integers)]
        case "zeta", _:
            return [tree.Relation("!=", x, ONE), *[y > 0] * (len(arguments) - 1)]
        case "li", _:
            return [x >= 0, tree.Relation("!=", x, ONE)]
        case "LambertW", _:
            return [x >= -1 / tree.Constant("E")]
        case "elliptic_k", _:
            return [x < 1]
        case "elliptic_e" | "polylog", _:
            return [y <= 1]
        case "bessely" | "besselk", _:
            return [y > 0]
        case "besselj" | "besseli", _:
            return [_any_of(_whole(x, integers), y > 0, all_of(x >= 0, y >= 0))]
        case "lowergamma", _:
            return [off_poles(x), _power_condition(y, x, integers)]
        case "uppergamma" | "expint", _:
            return [y >= 0]
    return []


def _nonzero(expr: Expr) -> Expr:
    return tree.Relation("!=", expr, ZERO)


def _whole(expr: Expr, integers: frozenset[str]) -> Expr:
    return TRUE if is_whole(expr, integers) else tree.Property("integer", (expr,))


def _any_of(*conditions: Expr) -> Expr:
    return tree.Logic("or", conditions) if len(conditions) > 1 else conditions[0]


def _is_plainly_true(condition: Expr) -> bool:
    match condition:
        case tree.Logic("or", operands):
            return any(map(_is_plainly_true, operands))
        case tree.Relation(">" | ">=" | "!=", tree.Constant() | Call("exp"), right):
            return right == ZERO
        case tree.Relation(operator, left, right):
            a, b = as_fraction(left), as_fraction(right)
            if a is None or b is None:
                return False
            return operator in (
                ("<", "<=", "!=") if a < b else (">", ">=", "!=") if a > b else ("==", "<=", ">=")
            )
    return condition == TRUE
