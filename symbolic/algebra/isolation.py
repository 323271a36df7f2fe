"""Solving for a symbol that occurs in one place."""

from symbolic.algebra import powers
from symbolic.algebra.differentiation import depends_on
from symbolic.algebra.normal_form import Algebra
from symbolic.algebra.ring import Ratio
from symbolic.tree.nodes import Symbol


def isolate(algebra: Algebra, value: Ratio, name: str) -> Ratio | None:
    """What the symbol must equal wherever `value` is zero, if undoing one step after another
    shows it. Where `value` is not zero, the answer may be undefined."""
    ring = algebra.ring
    varying = [atom for atom in ring.atoms_in(value.top) if depends_on(atom.expr, name)]
    if len(varying) > 1 and all(atom.kind == "log" for atom in varying):
        top, weight = ring.ratio(value.top), ring.ratio(value.top.derivative(varying[0].position))
        is_plain = weight.fraction() is not None
        return isolate(algebra, powers.exp(algebra, top / weight) - 1, name) if is_plain else None
    if len(varying) > 1 and all(atom.kind == "exp" for atom in varying) and len(value.top) == 2:
        first, second = (part * c for c, part in ring.ratio(value.top).summands())
        if 0 not in algebra.signs(first) or 0 not in algebra.signs(second):
            return isolate(algebra, powers.log(algebra, first / second), name)
    if len(varying) != 1:
        return None
    (atom,) = varying
    constant, *between, leading = map(ring.ratio, ring.coefficients(value.top, atom))
    if not all(c.is_zero() for c in between) or 0 in algebra.signs(leading):
        return None
    target = -constant / leading
    if between and not target.is_zero():
        if atom.values.low < 0:
            return None
        target = powers.power(algebra, target, ring.constant(1) / (len(between) + 1))
    match atom.kind, atom.argument:
        case "exp", Ratio() as exponent if not target.is_zero():
            return isolate(algebra, exponent - powers.log(algebra, target), name)
        case "log", Ratio() as inner if len(signs := algebra.signs(inner) - {0}) == 1:
            return isolate(algebra, inner * min(signs) - powers.exp(algebra, target), name)
        case "root", Ratio() as radicand:
            degree = ring.constant(1 / powers.root_exponent(atom.expr))
            return isolate(algebra, radicand - powers.power(algebra, target, degree), name)
    return target if atom.expr == Symbol(name) else None
