"""Values by Python's own parser and mpmath, which share no code with the product."""

import ast
import operator
from functools import cache

import mpmath

mp = mpmath.mp.clone()
mp.dps = 80
NOISE, DUST, TINY, CLOSE, HUGE = (mp.mpf(10) ** power for power in (-50, -70, -100, -30, 12))
OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


def root(x, n):
    return -mp.root(-x, int(n)) if x < 0 and n % 2 == 1 else x ** (1 / n)


FUNCTIONS = {
    "root": root,
    "Abs": abs,
    "Max": max,
    "Min": min,
    "Mod": operator.mod,
    "ceiling": mp.ceil,
}


def value(node, point):
    """By mpmath. Raises ArithmeticError where it is not real, or too extreme to trust."""
    result = unrounded(node, point)
    if isinstance(result, bool):
        return result
    if not isinstance(result, mp.mpf) or not abs(result) < HUGE:
        raise ArithmeticError
    if mp.isint(result):
        return result
    nearest = mp.nint(result * 5040) / 5040  # So that floor(log(exp(2))) is 2.
    if DUST < abs(result - nearest) < CLOSE or abs(result) < TINY:
        raise ArithmeticError
    return nearest if abs(result - nearest) < NOISE else result


def unrounded(node, point):
    match node:
        case ast.Constant(True):
            return True
        case ast.Constant(number):
            return mp.mpf(number)
        case ast.Name(name):
            return +mp.pi if name == "pi" else point[name]
        case ast.Subscript(ast.Name(name), index):
            return point[f"{name}_{int(value(index, point))}"]
        case ast.Call(ast.Name("E" | "Pr"), [quantity]):
            return mp.fsum(p * value(quantity, {**point, **at}) for p, at in point["outcomes"])
        case ast.Call(ast.Name("Var" | "Cov"), quantities):
            pairs = [
                (p, *(value(quantities[k], {**point, **at}) for k in (0, -1)))
                for p, at in point["outcomes"]
            ]
            return mp.fsum(p * q * a * (b - d) for p, a, b in pairs for q, _, d in pairs)
        case ast.UnaryOp(_, operand):
            return -value(operand, point)
        case ast.BinOp(_, ast.Div(), ast.BinOp(ast.Constant(10), ast.Pow(), ast.Constant(25))):
            return value(node.left, point) / 10**25
        case ast.BinOp(left, op, right):
            return OPERATORS[type(op)](value(left, point), value(right, point))
        case ast.Compare(left, [op], [right]):
            gap = value(left, point) - value(right, point)
            return OPERATORS[type(op)](gap * (abs(gap) > NOISE), 0)
        case ast.Call(ast.Name("Piecewise"), branches):
            return next(value(b.elts[0], point) for b in branches if value(b.elts[1], point))
        case ast.Call(ast.Name("Sum"), [body, ast.Tuple([ast.Name(name), *ends])]):
            first, last = (int(value(end, point)) for end in ends)
            if not -1 <= last - first < 100:
                raise ArithmeticError
            return mp.fsum(value(body, {**point, name: mp.mpf(k)}) for k in range(first, last + 1))
        case ast.Call(ast.Name("Integral"), [body, ast.Tuple([ast.Name(name), *ends])]):
            # Every integrand is a cubic at most on each side of zero, so Simpson's rule is exact.
            def from_zero(end):
                a, b, c = (value(body, {**point, name: end * k / 2}) for k in range(3))
                return end * (a + 4 * b + c) / 6

            return from_zero(value(ends[1], point)) - from_zero(value(ends[0], point))
        case ast.Call(ast.Name(name), arguments):
            return (FUNCTIONS.get(name) or getattr(mp, name))(*(value(a, point) for a in arguments))


@cache
def parsed(text):
    return ast.parse(text.strip(), mode="eval").body


def lifted(given):
    """Fractions as mpmath's numbers, also within a list of outcomes."""
    if isinstance(given, list):
        return [(lifted(p), {name: lifted(v) for name, v in at.items()}) for p, at in given]
    return mp.mpf(given.numerator) / given.denominator


def truth_at(claim, witness):
    """True or False, or None where the claim is undefined."""
    try:
        return value(parsed(claim), {name: lifted(v) for name, v in witness.items()})
    except (ArithmeticError, ValueError):
        return None
