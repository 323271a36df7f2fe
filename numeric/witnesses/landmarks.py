"""Where something happens: the values of a variable that solve an equation or make a kink.

These are guesses at where to look, so none of them needs to be right.
"""

from collections.abc import Iterator
from itertools import pairwise, zip_longest

from symbolic.statements.templates import record, template
from symbolic.tree import nodes as tree
from symbolic.tree.building import PI, call, minus, over, plus, power, times
from symbolic.tree.nodes import ONE, ZERO, Expr, as_fraction
from symbolic.tree.traversal import children, free_symbols, substitute, walk

_SPECIAL_ARGUMENTS = {
    **dict.fromkeys(["sin", "cos"], tuple(times(k / 2, PI) for k in (0, 1, 2, 3, 4, -1, -2))),
    "tan": (ZERO, PI / 4),
    **dict.fromkeys(["log", "floor", "ceiling", "frac"], (ONE, ZERO)),
}


def relations_in(condition: Expr) -> Iterator[tree.Relation]:
    """Those that the connectives of `condition` join."""
    if isinstance(condition, tree.Relation):
        yield condition
    elif isinstance(condition, tree.Logic):
        for operand in condition.operands:
            yield from relations_in(operand)


def notable_equations(expr: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Pairs whose meeting may matter: the two sides, a factor and zero, the arguments of a Max."""
    for node in walk(expr):
        match node:
            case tree.Relation(_, left, right):
                yield left, right
            case tree.Call("Min" | "Max" | "Mod" | "binomial" | "KroneckerDelta", arguments):
                yield from pairwise(arguments)
            case tree.Call(function, (argument, *_)):
                yield from ((argument, at) for at in _SPECIAL_ARGUMENTS.get(function, [ZERO]))
            case tree.Mul() | tree.Div() | tree.Pow():
                yield from ((part, ZERO) for part in children(node) if type(part) is tree.Add)


def solutions(left: Expr, right: Expr, name: str) -> list[Expr]:
    """Values of `name` at which the two may be equal."""
    if name in free_symbols(right):
        left, right = (minus(left, right), ZERO) if name in free_symbols(left) else (right, left)
    if left == tree.Symbol(name):
        return [right]
    parts = children(left)
    inside = [part for part in parts if name in free_symbols(part)]
    rest = [part for part in parts if name not in free_symbols(part)]
    targets: list[Expr] = []
    match left, len(inside):
        case _, 0:
            pass
        case tree.Neg(), _:
            targets = [times(-1, right)]
        case tree.Add(), 1:
            targets = [minus(right, plus(*rest))]
        case tree.Mul(), _ if right == ZERO:
            return [found for part in inside for found in solutions(part, ZERO, name)]
        case tree.Mul(), 1:
            targets = [over(right, times(*rest))]
        case tree.Div(top, bottom), _:
            return solutions(top, times(right, bottom), name)
        case tree.Pow(_, tree.ONE), _:
            targets = [right]
        case tree.Pow(base, exponent), 1 if inside[0] is base:
            degree = as_fraction(exponent)
            root = call("sqrt", right) if degree == 2 else call("root", right, exponent)
            targets = [ZERO] if right == ZERO else [root, -root][: 1 + ((degree or 1) % 2 == 0)]
        case tree.Pow(base, _), 1:
            targets = [call("log", right, base)]
        case tree.Call(_, (_,)), _ if guesses := record(left).inverse:
            values = {"y": right, "j": ZERO}
            targets = [substitute(template(guess), values) for guess in guesses]
        case _:
            return _roots(_coefficients(minus(left, right), name))
    return [found for target in targets for found in solutions(inside[0], target, name)]


def _roots(coefficients: list[Expr] | None) -> list[Expr]:
    match coefficients:
        case [c, b] | [c, b, tree.Number(0)] if b != ZERO:
            return [over(times(-1, c), b)]
        case [c, b, a]:
            root = call("sqrt", minus(power(b, 2), times(4, a, c)))
            return [over(minus(times(sign, root), b), times(2, a)) for sign in (1, -1)]
    return []


def _coefficients(expr: Expr, name: str) -> list[Expr] | None:
    """Those of a polynomial of degree two at most, lowest first."""
    if name not in free_symbols(expr):
        return [expr]
    match expr:
        case tree.Symbol():
            return [ZERO, ONE]
        case tree.Add(terms):
            rows = [_coefficients(term, name) or [] for term in terms]
            columns = zip_longest(*rows, fillvalue=ZERO)
            return [plus(*column) for column in columns] if all(rows) else None
        case tree.Neg(operand):
            factors: tuple[Expr, ...] = (tree.as_expr(-1), operand)
        case tree.Div(top, bottom) if name not in free_symbols(bottom):
            factors = (top, over(1, bottom))
        case tree.Pow(base, tree.Number(2)):
            factors = (base, base)
        case tree.Mul(factors):
            pass
        case _:
            return None
    product: list[Expr] = [ONE]
    for factor in factors:
        row = _coefficients(factor, name)
        if row is None or len(product) + len(row) > 4:
            return None
        product = [
            plus(*(times(a, row[k - i]) for i, a in enumerate(product) if 0 <= k - i < len(row)))
            for k in range(len(product) + len(row) - 1)
        ]
    return product
