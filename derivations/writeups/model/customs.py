"""What authors take for granted."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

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
AXES = [
    [f"{x}{math if x != 'k' else ''}{mark}" for x in "ijk"]
    for math in ("", "math")
    for mark in ("_bf", "_hat", "_bf_hat", "_vec")
] + [["i", "j", "k"]]
_DEFINED = {name: text for names, text in _DEFINITIONS.items() for name in names.split()}


@cache
def parsed(text: str) -> Expr:
    return parse_text(text, ["f", "g"])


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


@lru_cache(maxsize=256)
def customs(among: Unknowns) -> tuple[Rewrite, ...]:
    """What may be taken for granted of these unknowns, unless the text says otherwise."""
    return tuple(_customs(among))


def _customs(among: Unknowns) -> Iterator[Rewrite]:
    yield from (rewrite for rewrite in IMAGINARY if rewrite.needs <= among)
    for name, constant in _CONSTANTS.items():
        if Unknown(name) in among:
            yield _meaning(name, constant)
    for axes in AXES:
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
