"""What authors take for granted, and the standard results that a formula may be one slip from."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from derivations.writeups.model.rewrites import Rewrite, Source
from derivations.writeups.shapes import Unknowns
from symbolic.notation.text.parser import parse_text
from symbolic.statements.sorts import Form, Unknown
from symbolic.tree.nodes import Apply, Constant, Expr, Relation, Symbol, as_expr
from symbolic.tree.sort_nodes import IMAGINARY_UNIT, Given, Matrix

CUSTOM = Source("custom")
IMAGINARY = tuple(
    Rewrite(x, IMAGINARY_UNIT, Relation("==", x, IMAGINARY_UNIT), Source("the imaginary unit"))
    for x in map(Symbol, "ij")
)


class Result(NamedTuple):
    name: str
    words: str
    """What the prose must have said just before, for a formula to be taken for this."""
    formula: str
    check: str
    """A claim that pins it down, with @ for the formula. Every letter in it is positive."""


def _density(name: str, words: str, formula: str, start: str, mean: str, end: str = "oo") -> Result:
    total, first = (f"Integral({weight}*(@), (x, {start}, {end}))" for weight in ("1", "x"))
    return Result(f"the {name} density", words, formula, f"{total} + {first} == 1 + {mean}")


_NORMAL = "normal, gaussian"
RESULTS = (
    _density("normal", _NORMAL, "exp(-(x - m)^2/(2*s^2))/(s*sqrt(2*pi))", "-oo", "m"),
    _density("normal", _NORMAL, "exp(-(x - m)^2/(2*v))/sqrt(2*pi*v)", "-oo", "m"),
    _density("normal", _NORMAL, "sqrt(t/(2*pi))*exp(-t*(x - m)^2/2)", "-oo", "m"),
    _density("normal", _NORMAL, "exp(-x^2/(2*s^2))/(s*sqrt(2*pi))", "-oo", "0"),
    _density("normal", _NORMAL, "exp(-x^2/(2*v))/sqrt(2*pi*v)", "-oo", "0"),
    _density("normal", _NORMAL, "exp(-x^2/2)/sqrt(2*pi)", "-oo", "0"),
    _density(
        "log-normal",
        "log-?normal",
        "exp(-(log(x) - m)^2/(2*s^2))/(x*s*sqrt(2*pi))",
        "0",
        "exp(m + s^2/2)",
    ),
    _density("exponential", "exponential distribution", "r*exp(-r*x)", "0", "1/r"),
    _density("exponential", "exponential distribution", "exp(-x/b)/b", "0", "b"),
    _density("gamma", "gamma distribution", "b^a*x^(a - 1)*exp(-b*x)/gamma(a)", "0", "a/b"),
    _density("gamma", "gamma distribution", "x^(a - 1)*exp(-x/b)/(gamma(a)*b^a)", "0", "a*b"),
    _density(
        "beta",
        "beta distribution",
        "x^(a - 1)*(1 - x)^(b - 1)*gamma(a + b)/(gamma(a)*gamma(b))",
        "0",
        "a/(a + b)",
        "1",
    ),
    _density("Laplace", "laplace distribution", "exp(-Abs(x - m)/b)/(2*b)", "-oo", "m"),
    Result(
        "the Poisson law",
        "poisson",
        "r^k*exp(-r)/factorial(k)",
        "Sum((1 + k)*(@), (k, 0, oo)) == 1 + r",
    ),
    Result(
        "the binomial law",
        "binomial",
        "binomial(n, k)*p^k*(1 - p)^(n - k)",
        "Sum((1 + k)*(@), (k, 0, n)) == 1 + n*p",
    ),
    Result(
        "the logistic function",
        "sigmoid, logistic function",
        "1/(1 + exp(-x))",
        "log((@)/(1 - (@))) == x",
    ),
    Result(
        "the hyperbolic tangent",
        "tanh, hyperbolic tangent",
        "(1 - exp(-2*x))/(1 + exp(-2*x))",
        "@ == tanh(x)",
    ),
    Result(
        "Stirling's formula",
        "stirling*",
        "sqrt(2*pi*n)*(n/E)^n",
        "Limit(factorial(n)/(@), n, oo) == 1",
    ),
    Result(
        "the quadratic formula",
        "quadratic formula",
        "(-b + sqrt(b^2 - 4*a*c))/(2*a)",
        "a*(@)^2 + b*(@) + c == 0",
    ),
    Result(
        "the quadratic formula",
        "quadratic formula",
        "(-b - sqrt(b^2 - 4*a*c))/(2*a)",
        "a*(@)^2 + b*(@) + c == 0",
    ),
    Result(
        "the difference quotient",
        "definition of the derivative",
        "Limit((f(x + h) - f(x))/h, h, 0)",
        "@ == Derivative(f(x), x)",
    ),
    Result(
        "Newton's step",
        "newton*",
        "x - f(x)/Derivative(f(x), x)",
        "f(x) + ((@) - x)*Derivative(f(x), x) == 0",
    ),
    Result(
        "the Taylor polynomial",
        "taylor*",
        "Sum(Derivative(f(a), (a, k))*(x - a)^k/factorial(k), (k, 0, n))",
        "Limit((f(x) - (@))/(x - a)^n, x, a) == 0",
    ),
    Result(
        "the Laplace transform",
        "laplace, transform*",
        "Integral(f(t)*exp(-s*t), (t, 0, oo))",
        "s*(@) - f(0) == Integral(Derivative(f(t), t)*exp(-s*t), (t, 0, oo))",
    ),
    Result(
        "the sample variance",
        "sample variance",
        "Sum((x[i] - m)^2, (i, 1, n))/(n - 1)",
        "(n - 1)*(@) == Sum(x[i]^2 - 2*m*x[i], (i, 1, n)) + n*m^2",
    ),
    Result(
        "the sample variance",
        "sample variance",
        "Sum((x[i] - m)^2, (i, 1, n))/n",
        "n*(@) == Sum(x[i]^2 - 2*m*x[i], (i, 1, n)) + n*m^2",
    ),
    Result(
        "the least-squares estimate",
        "least.squares, normal equations?",
        "(transpose(X)*X)^-1*transpose(X)*y",
        "transpose(X)*X*(@) == transpose(X)*y",
    ),
)

_DEFINITIONS = {
    "Phi": "f(x) = (1 + erf(x/sqrt(2)))/2",
    "psi": "f(x) = digamma(x)",
    "sigmoid": "f(x) = 1/(1 + exp(-x))",
    "C": "f(n, k) = binomial(n, k)",
    "B": "f(a, b) = beta(a, b)",
    "N N_cal": "f(x, m, v) = exp(-(x - m)^2/(2*v))/sqrt(2*pi*v)",
    "Beta Bet": "f(x, a, b) = x^(a - 1)*(1 - x)^(b - 1)/beta(a, b)",
    "Gam": "f(x, a, b) = b^a*x^(a - 1)*exp(-b*x)/gamma(a)",
    "Poiss Poisson": "f(k, r) = r^k*exp(-r)/factorial(k)",
    "Bin": "f(k, n, p) = binomial(n, k)*p^k*(1 - p)^(n - k)",
}
_CONSTANTS = {"pi": Constant("pi"), "e": Constant("E")}
_AXES = [
    [f"{x}{math if x != 'k' else ''}{mark}" for x in "ijk"]
    for math in ("", "math")
    for mark in ("_bf", "_hat", "_bf_hat", "_vec")
] + [["i", "j", "k"]]
_DEFINED = {name: text for names, text in _DEFINITIONS.items() for name in names.split()}


@cache
def parsed(text: str) -> Expr:
    return parse_text(text, ["f"])


@cache
def _custom(text: str, name: str = "") -> tuple[Rewrite, ...]:
    equation = parsed(text)
    assert isinstance(equation, Relation)
    heads = [equation.left]
    if isinstance(call := equation.left, Apply):
        first, *rest = call.arguments
        barred = [(first, Given(rest[0]), *rest[1:])] if rest else []
        heads = [Apply(name, arguments) for arguments in (call.arguments, *barred)]
    return tuple(
        Rewrite(x, equation.right, Relation("==", x, equation.right), CUSTOM) for x in heads
    )


@cache
def _meaning(name: str, value: Expr) -> Rewrite:
    return Rewrite(Symbol(name), value, Relation("==", Symbol(name), value), CUSTOM)


def customs(among: Unknowns) -> Iterator[Rewrite]:
    """What may be taken for granted of these unknowns, unless the text says otherwise."""
    yield from (rewrite for rewrite in IMAGINARY if rewrite.needs <= among)
    for name, constant in _CONSTANTS.items():
        if Unknown(name) in among:
            yield _meaning(name, constant)
    for axes in _AXES:
        used = [name for name in axes if Unknown(name) in among]
        if len(used) > 1 and (axes[0] != "i" or all(u.form == Form.SINGLE for u in among)):
            for name in used:
                yield _meaning(name, Matrix(tuple((as_expr(int(x == name)),) for x in axes)))
    if {Unknown("p"), Unknown("q")} <= among:
        yield from _custom("q = 1 - p")
    for name, form in sorted(among):
        if form == Form.FUNCTION and name in _DEFINED:
            yield from _custom(_DEFINED[name], name)
        elif re.fullmatch("[A-Za-z]_bar", name) and Unknown(name[0], Form.SEQUENCE) in among:
            for n in (n for n in "nNmMT" if Unknown(n) in among):
                yield from _custom(f"{name} = Sum({name[0]}[i], (i, 1, {n}))/{n}")
