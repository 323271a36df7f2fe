"""Derivatives by the textbook rules, and the conditions under which those rules are right."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from symbolic.errors import Unsupported
from symbolic.statements.templates import template, unfold
from symbolic.tree import nodes as tree
from symbolic.tree.building import call, minus, over, plus, power, times, unequal
from symbolic.tree.nodes import ONE, ZERO, Call, Expr, Symbol, as_fraction
from symbolic.tree.traversal import children, free_symbols, fresh_symbol, substitute, walk

# For each function of u (and a fixed first argument a): its derivative, and where it is analytic.
_RULES = {
    "exp": ("exp(u)", "True"),
    "log": ("1/u", "u > 0"),
    "sqrt": ("1/(2*sqrt(u))", "u > 0"),
    "cbrt": ("1/(3*cbrt(u)^2)", "u != 0"),
    "Abs": ("sign(u)", "u != 0"),
    "sign": ("0", "u != 0"),
    "Heaviside": ("0", "u != 0"),
    "floor": ("0", "floor(u) != u"),
    "ceiling": ("0", "floor(u) != u"),
    "frac": ("1", "floor(u) != u"),
    "sin": ("cos(u)", "True"),
    "cos": ("-sin(u)", "True"),
    "tan": ("1 + tan(u)^2", "cos(u) != 0"),
    "cot": ("-1 - cot(u)^2", "sin(u) != 0"),
    "sec": ("sec(u)*tan(u)", "cos(u) != 0"),
    "csc": ("-csc(u)*cot(u)", "sin(u) != 0"),
    "sinc": ("(u*cos(u) - sin(u))/u^2", "u != 0"),
    "asin": ("1/sqrt(1 - u^2)", "-1 < u < 1"),
    "acos": ("-1/sqrt(1 - u^2)", "-1 < u < 1"),
    "atan": ("1/(1 + u^2)", "True"),
    "acot": ("-1/(1 + u^2)", "u != 0"),
    "asec": ("1/(Abs(u)*sqrt(u^2 - 1))", "u^2 > 1"),
    "acsc": ("-1/(Abs(u)*sqrt(u^2 - 1))", "u^2 > 1"),
    "sinh": ("cosh(u)", "True"),
    "cosh": ("sinh(u)", "True"),
    "tanh": ("1 - tanh(u)^2", "True"),
    "coth": ("1 - coth(u)^2", "u != 0"),
    "sech": ("-sech(u)*tanh(u)", "True"),
    "csch": ("-csch(u)*coth(u)", "u != 0"),
    "asinh": ("1/sqrt(u^2 + 1)", "True"),
    "acosh": ("1/sqrt(u^2 - 1)", "u > 1"),
    "atanh": ("1/(1 - u^2)", "-1 < u < 1"),
    "acoth": ("1/(1 - u^2)", "u^2 > 1"),
    "erf": ("2*exp(-u^2)/sqrt(pi)", "True"),
    "erfc": ("-2*exp(-u^2)/sqrt(pi)", "True"),
    "erfi": ("2*exp(u^2)/sqrt(pi)", "True"),
    "erfinv": ("sqrt(pi)*exp(erfinv(u)^2)/2", "-1 < u < 1"),
    "erfcinv": ("-sqrt(pi)*exp(erfcinv(u)^2)/2", "0 < u < 2"),
    "gamma": ("gamma(u)*digamma(u)", "u > 0"),
    "factorial": ("factorial(u)*digamma(u + 1)", "u > -1"),
    "loggamma": ("digamma(u)", "u > 0"),
    "digamma": ("trigamma(u)", "u > 0"),
    "trigamma": ("polygamma(2, u)", "u > 0"),
    "harmonic": ("trigamma(u + 1)", "u > -1"),
    "Ei": ("exp(u)/u", "u != 0"),
    "Si": ("sin(u)/u", "u != 0"),
    "Ci": ("cos(u)/u", "u > 0"),
    "li": ("1/log(u)", "u > 0 and u != 1"),
    "LambertW": ("1/(u + exp(LambertW(u)))", "u > -1/E"),
}
_RULES_WITH_PARAMETER = {
    "polygamma": ("polygamma(a + 1, u)", "u > 0"),
    "lowergamma": ("u^(a - 1)*exp(-u)", "u > 0 and a > 0"),
    "uppergamma": ("-u^(a - 1)*exp(-u)", "u > 0"),
    "polylog": ("polylog(a - 1, u)/u", "-1 < u < 1 and u != 0"),
}
_DUMMY = Symbol("u")


def depends_on(expr: Expr, name: str) -> bool:
    """Whether the value may change with `name`. A term x_i may be the one called x_1."""
    if name in free_symbols(expr):
        return True
    return "_" in name and any(
        isinstance(node, tree.Indexed) and name.startswith(f"{node.base}_") for node in walk(expr)
    )


def differentiate(expr: Expr, name: str) -> Expr:
    """The derivative, right wherever `smoothness_conditions` hold. May raise `Unsupported`.

    >>> str(differentiate(template("x^3 + sin(2x)"), "x"))
    '3*x**2 + 2*cos(2*x)'
    """
    if not depends_on(expr, name):
        return ZERO

    def slope(part: Expr) -> Expr:
        return differentiate(part, name)

    match expr:
        case Symbol():
            return ONE
        case tree.Add(terms):
            return plus(*map(slope, terms))
        case tree.Neg(operand):
            return times(-1, slope(operand))
        case tree.Mul(parts):
            return plus(
                *(times(*parts[:i], slope(p), *parts[i + 1 :]) for i, p in enumerate(parts))
            )
        case tree.Div(top, bottom):
            return minus(
                over(slope(top), bottom), over(times(top, slope(bottom)), power(bottom, 2))
            )
        case tree.Pow(tree.Constant("E"), exponent):
            return times(slope(exponent), expr)
        case tree.Pow(base, exponent):
            return plus(
                times(exponent, power(base, minus(exponent, 1)), slope(base)),
                times(expr, call("log", base), slope(exponent)),
            )
        case Call("root", (radicand, degree)) if not depends_on(degree, name):
            return over(times(expr, slope(radicand)), times(degree, radicand))
        case Call("atan2", (y, x)):
            return over(minus(times(x, slope(y)), times(y, slope(x))), x**2 + y**2)
        case Call():
            if plainer := _in_plainer_terms(expr):
                return slope(plainer)
            return times(slope(expr.arguments[-1]), _rule(expr, name)[0])
        case tree.Piecewise(branches):
            return tree.Piecewise(tuple((slope(value), when) for value, when in branches))
        case tree.Sum(body, index, lower, upper) if _has_fixed_finite_range(expr, name):
            return tree.Sum(slope(body), index, lower, upper)
        case tree.Apply(function, (argument,)):
            prime = tree.Derivative(tree.Apply(function, (_DUMMY,)), _DUMMY, argument)
            return times(prime, slope(argument))
        case tree.Derivative(body, variable, point, order):
            if variable.name == name or not depends_on(body, name):
                return times(replace(expr, order=order + 1), slope(point))
    raise Unsupported(f"no rule differentiates {expr}")


def smoothness_conditions(expr: Expr, name: str, *, trusting: bool = False) -> tuple[Expr, ...]:
    """At a point where `expr` is defined and these hold, it is analytic in `name`.

    An arbitrary function f has no such conditions, so it raises `Unsupported`, unless `trusting`
    takes it to be smooth.
    """
    return tuple(dict.fromkeys(c for c in _smoothness(expr, name, trusting) if c != tree.TRUE))


def _smoothness(expr: Expr, name: str, trusting: bool) -> Iterator[Expr]:
    if isinstance(expr, Symbol) or not depends_on(expr, name):
        return
    match expr:
        case tree.Add() | tree.Neg() | tree.Mul() | tree.Piecewise() | tree.Logic():
            pass
        case tree.Apply() if trusting:
            pass
        case tree.Derivative(tree.Apply(_, (argument,)), variable) if (
            trusting and argument == variable
        ):
            pass
        case tree.Div(_, bottom):
            yield unequal(bottom, 0)
        case tree.Pow(base, exponent):
            yield _power_condition(base, exponent, name)
        case tree.Relation(_, left, right):
            yield unequal(left, right)
        case Call("root", (radicand, degree)) if not depends_on(degree, name):
            yield unequal(radicand, 0)
        case Call("atan2", (y, x)):
            yield tree.Logic("or", (x > 0, unequal(y, 0)))
        case Call("Min" | "Max", arguments):
            yield from (unequal(a, b) for a, b in combinations(arguments, 2))
        case Call():
            if plainer := _in_plainer_terms(expr):
                yield from _smoothness(plainer, name, trusting)
                return
            yield _rule(expr, name)[1]
        case tree.Sum(body, index, lower, upper) if _has_fixed_finite_range(expr, name):
            term = fresh_symbol("any'", free_symbols(body))  # No assumption speaks of it.
            within = tree.all_of(tree.Property("integer", (term,)), lower <= term, term <= upper)
            for condition in smoothness_conditions(substitute(body, {index.name: term}), name):
                yield tree.Logic("implies", (within, condition))
            return
        case _:
            raise Unsupported(f"cannot tell where {expr} is smooth")
    for child in children(expr):
        yield from _smoothness(child, name, trusting)


def _power_condition(base: Expr, exponent: Expr, name: str) -> Expr:
    degree = as_fraction(exponent)
    if degree is not None and degree.denominator == 1:
        return tree.TRUE if degree >= 0 else unequal(base, 0)
    if degree is not None or depends_on(exponent, name):
        return base > 0
    whole = tree.all_of(
        tree.Property("integer", (exponent,)), tree.Logic("or", (exponent >= 1, unequal(base, 0)))
    )
    return tree.Logic("or", (base > 0, whole))


def _has_fixed_finite_range(total: tree.Sum, name: str) -> bool:
    ends = total.lower + total.upper
    return not depends_on(ends, name) and tree.INFINITY not in walk(ends)


def _rule(function: Call, name: str) -> tuple[Expr, Expr]:
    *parameters, argument = function.arguments
    table = _RULES_WITH_PARAMETER if parameters else _RULES
    if function.function not in table or any(depends_on(p, name) for p in parameters):
        raise Unsupported(f"no rule differentiates {function}")
    values = dict(zip("ua", [argument, *parameters], strict=False))
    derivative, condition = (substitute(template(t), values) for t in table[function.function])
    return derivative, condition


def _in_plainer_terms(function: Call) -> Expr | None:
    match function:
        case Call("log", (_, _)) | Call("Min" | "Max" | "Mod"):
            return unfold(function)
        case Call("beta", (a, b)):
            return call("gamma", a) * call("gamma", b) / call("gamma", a + b)
        case Call("binomial", (n, k)):
            return call("factorial", n) / (call("factorial", k) * call("factorial", n - k))
    return None
