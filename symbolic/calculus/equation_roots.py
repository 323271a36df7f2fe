"""Proposals for the solutions of an equation. Whoever uses one must check it."""

from collections.abc import Iterator
from itertools import product

from symbolic.algebra.differentiation import depends_on
from symbolic.calculus.monomials import monomials
from symbolic.calculus.polynomials import at, coefficients, factored, formula
from symbolic.calculus.setting import Setting
from symbolic.calculus.terms import is_rational, joined, whole_number
from symbolic.errors import Unsupported
from symbolic.statements.templates import record
from symbolic.tree import nodes as tree
from symbolic.tree.building import E, call, minus, over, plus, times
from symbolic.tree.nodes import ZERO, Call, Expr, Symbol
from symbolic.tree.traversal import children, walk

MAX_PERIODS = 8


def zeros(expr: Expr, x: Symbol, setting: Setting) -> Iterator[Expr]:
    """Points, not always defined or distinct, at which `expr` may vanish."""
    if direct := list(inverses(expr, ZERO, x, setting)):
        yield from direct
        return
    for factor, multiplicity in factored(expr, x, setting)[1]:
        if multiplicity > 0:
            found = list(inverses(factor, ZERO, x, setting)) or list(
                _mixed_zeros(factor, x, setting)
            )
            yield from (
                found
                if found or not setting.proposer
                else setting.proposer.zeros(factor, x, setting)
            )


def inverses(expr: Expr, value: Expr, x: Symbol, setting: Setting) -> Iterator[Expr]:
    """Solutions of expr == value, found by undoing one operation after another."""
    varying = [child for child in children(expr) if depends_on(child, x.name)]
    if expr == x:
        yield value
    elif len(varying) == 1:
        for inner in _undone(expr, varying[0], value):
            yield from inverses(varying[0], inner, x, setting)
    elif is_rational(expr, x):
        for factor, multiplicity in factored(expr - value, x, setting)[1]:
            if multiplicity > 0:
                yield from _polynomial_zeros(coefficients(factor, x, setting) or [])


def _undone(expr: Expr, inner: Expr, value: Expr) -> list[Expr]:
    others = [child for child in children(expr) if child is not inner]
    match expr:
        case tree.Add():
            return [minus(value, plus(*others))]
        case tree.Neg():
            return [times(-1, value)]
        case tree.Mul():
            return [over(value, times(*others))]
        case tree.Div(top, bottom):
            return [times(value, bottom) if top is inner else top / value]
        case tree.Pow(base, exponent) if base is inner:
            if (degree := whole_number(exponent)) is None:
                return [value ** over(1, exponent)]
            root = call("sqrt", value) if abs(degree) == 2 else call("root", value, abs(degree))
            root = value if abs(degree) == 1 or value == ZERO else root
            root = root if degree > 0 else 1 / root
            return [root] if degree % 2 else [root, -root]
        case tree.Pow(base, _):
            return [call("log", value) if base == E else call("log", value) / call("log", base)]
        case Call("log", (_, base)) if base is not inner:
            return [base**value]
        case Call(_, (_,)) if texts := record(expr).inverse:
            turns = (
                sorted(range(-MAX_PERIODS, MAX_PERIODS + 1), key=abs) if "j" in texts[0] else [0]
            )
            return [formula(text, y=value, j=j) for j, text in product(turns, texts)]
    return []


def _polynomial_zeros(weights: list[Expr]) -> list[Expr]:
    match weights:
        case [c, b]:
            return [-c / b]
        case [c, *middle, a] if all(weight == ZERO for weight in middle):
            u = Symbol("u")
            return _undone(u ** (len(weights) - 1), u, -c / a)
        case [c, b, a]:
            return [(-b + s * call("sqrt", b**2 - 4 * a * c)) / (2 * a) for s in (1, -1)]
    return []


def _mixed_zeros(expr: Expr, x: Symbol, setting: Setting) -> Iterator[Expr]:
    """For a variable that occurs more than once: in two powers, in logarithms, or in one guise."""
    try:
        parts = monomials(expr, x, setting)
    except Unsupported:
        return
    if len(parts) == 2:
        for ratio in monomials(parts[0].as_expr() / parts[1].as_expr(), x, setting)[:1]:
            alone = joined(tuple(ratio.powers.items()))
            yield from inverses(alone, -1 / ratio.coefficient, x, setting)
    if all(len(p.powers) <= 1 and all(map(_is_logarithm, p.powers)) for p in parts):
        scale = next(part.coefficient for part in parts if part.powers)
        raised = setting.simplify(call("exp", expr / scale))
        yield from inverses(raised, tree.ONE, x, setting)
    u = setting.fresh("u")
    for node in dict.fromkeys(walk(expr)):
        if isinstance(node, Call | tree.Pow) and not is_rational(node, x):
            for back in list(inverses(node, u, x, setting))[:1]:
                plain = setting.given(u > 0).simplify(at(expr, x, back))
                if is_rational(plain, u):
                    for value in zeros(plain, u, setting):
                        yield from inverses(node, value, x, setting)
                    return


def _is_logarithm(expr: Expr) -> bool:
    return isinstance(expr, Call) and expr.function == "log"
