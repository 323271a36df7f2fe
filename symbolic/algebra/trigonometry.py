"""Normal forms of sin and cos, by the addition formulas, and of their inverses."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce
from math import floor
from typing import TypeAlias

from flint import fmpz_poly

from symbolic.algebra.intervals import UNIT, with_signs
from symbolic.algebra.powers import in_units, power
from symbolic.algebra.ranges import call_range
from symbolic.algebra.ring import Atom, Ratio
from symbolic.algebra.workbench import Workbench
from symbolic.statements.templates import template
from symbolic.tree.building import HALF, PI, call
from symbolic.tree.nodes import Binder, Call, Piecewise, Pow, as_expr
from symbolic.tree.traversal import free_symbols, has_node, walk

Turn: TypeAlias = tuple[Ratio, Ratio]
"""The cosine and the sine of an angle."""

_MAX_MULTIPLE = 60
_MAX_PARTS_OF_PI = 24
_WAVES = {"sin", "cos", "tan", "cot", "sec", "csc", "sinc"}
_ROUGH_PI = Fraction(355, 113)
_COSINES = {
    Fraction(0): "1",
    Fraction(1, 12): "(sqrt(6) + sqrt(2))/4",
    Fraction(1, 6): "sqrt(3)/2",
    Fraction(1, 4): "sqrt(2)/2",
    Fraction(1, 3): "1/2",
    Fraction(5, 12): "(sqrt(6) - sqrt(2))/4",
    Fraction(1, 2): "0",
}


def _turn(algebra: Workbench, angle: Ratio) -> Turn:
    one, summands = algebra.ring.constant(1), angle.summands()
    if len(summands) > 1 and _stands_alone(algebra, angle):
        summands = [(summands[0][0], angle / summands[0][0])]
    parts = (_turn_of_term(algebra, c, part) for c, part in summands)
    return reduce(_added, parts, (one, one * 0))


def _stands_alone(algebra: Workbench, angle: Ratio) -> bool:
    """Whether a sum such as c + d x meets no other angle, so that splitting it gains nothing."""
    if not algebra.subject or any(atom.kind for atom in angle.atoms()):
        return False
    names = free_symbols(angle.tree())
    for node in (node for part in algebra.subject for node in walk(part)):
        if isinstance(node, Call) and node.function in _WAVES and names & free_symbols(node):
            if has_node(node.arguments[0], Call | Piecewise | Binder):
                return False
            if (algebra.convert(node.arguments[0]) / angle).fraction() is None:
                return False
    return True


def _added(first: Turn, second: Turn) -> Turn:
    (a, b), (c, d) = first, second
    return a * c - b * d, a * d + b * c


def _multiplied(turn: Turn, multiple: int) -> Turn:
    if abs(multiple) == 1:
        return turn[0], turn[1] * multiple
    half = _multiplied(turn, abs(multiple) // 2)
    cos, sin = _added(_added(half, half), turn) if multiple % 2 else _added(half, half)
    return cos, sin if multiple > 0 else -sin


def _turn_of_term(algebra: Workbench, coefficient: Fraction, part: Ratio) -> Turn:
    ring, one = algebra.ring, algebra.ring.constant(1)
    inverse = ring.as_atom(part.top) if part.bottom.is_one() else None
    if inverse and inverse.kind == "pi":
        return _cos_of_pi(algebra, coefficient), _cos_of_pi(algebra, coefficient - HALF)
    if inverse and inverse.argument and inverse.kind in ("asin", "atan"):
        limit = _MAX_MULTIPLE if free_symbols(inverse.expr) else _MAX_MULTIPLE**2
        if coefficient.denominator <= 2 and abs(coefficient.numerator) <= limit:
            cos, sin = _turn_of_inverse(algebra, inverse.kind, inverse.argument)
            if coefficient.denominator == 2:  # Half of the angle has a positive cosine.
                cos = power(algebra, (cos + 1) / 2, one / 2)
                sin = sin / cos / 2
            return _multiplied((cos, sin), coefficient.numerator)
    if any(atom.kind == "pi" for atom in part.atoms()):
        count = part / algebra.convert(PI)
        if algebra.facts.is_whole(count) and (whole := floor(coefficient)):
            flip = _parity(algebra, count) ** (whole % 2), one * 0
            rest = coefficient - whole
            return _added(flip, _turn_of_term(algebra, rest, part)) if rest else flip
    cos, multiple = in_units(
        algebra,
        ("cos", part.key()),
        coefficient,
        lambda unit: _new_turn(algebra, part * unit),
        _refine,
    )
    return _multiplied(_with_sine(cos), multiple)


def _turn_of_inverse(algebra: Workbench, function: str, x: Ratio) -> Turn:
    one = algebra.ring.constant(1)
    if function == "asin":
        return power(algebra, one - x * x, one / 2), x
    cos = power(algebra, one + x * x, -one / 2)
    return cos, x * cos


def _parity(algebra: Workbench, count: Ratio) -> Ratio:
    """(-1)^count, for a product of whole atoms."""
    ring = algebra.ring
    plain = ring.monomial(tuple((atom, 1) for atom in count.atoms()))
    if (expr := Pow(as_expr(-1), plain.tree())) not in ring.known:
        algebra.atom(expr, atom := Atom(expr, "parity", plain, UNIT, is_whole=True))
        ring.relate(atom, 2, ring.one, radical=True)
    return ring.known[expr]


def _new_turn(algebra: Workbench, angle: Ratio) -> Ratio:
    """Add atoms for the sine and then the cosine, and give the cosine."""
    ring, pi = algebra.ring, algebra.convert(PI)
    atoms = []
    for function, phase in (("sin", angle), ("cos", angle + pi / 2)):
        values = call_range(function, algebra.facts.range(angle)) or UNIT
        low, high = algebra.facts.range(phase)[:2]
        is_bounded = isinstance(low, Fraction) and isinstance(high, Fraction)
        for k in [floor((low + high) / 2 / _ROUGH_PI)] if is_bounded else [0, -1]:
            # Between k pi and (k + 1) pi the sine keeps one sign.
            gaps = algebra.signs(phase - pi * k)
            if -1 not in gaps and -1 not in (gaps := gaps | algebra.signs(pi * (k + 1) - phase)):
                values = values.meet(with_signs(frozenset(s * (-1) ** (k % 2) for s in gaps | {1})))
        atoms.append(Atom(call(function, angle.tree()), function, angle, values))
    sin, cos = map(ring.add, atoms)
    ring.relate(atoms[1], 2, 1 - sin.top**2)
    return cos


def _with_sine(cos: Ratio) -> Turn:
    ring = cos.ring
    return cos, ring.value(ring.atoms[cos.atoms()[0].position + 1])


def _refine(old: Ratio, new: Ratio, multiple: int) -> None:
    for coarse, fine in zip(_with_sine(old), _multiplied(_with_sine(new), multiple), strict=True):
        old.ring.retire(coarse.atoms()[0], fine.top)


def _cos_of_pi(algebra: Workbench, turns: Fraction) -> Ratio:
    ring = algebra.ring
    turns = min(turns % 2, -turns % 2)
    if turns > HALF:
        return -_cos_of_pi(algebra, 1 - turns)
    if turns in _COSINES:
        return algebra.convert(template(_COSINES[turns]))
    if turns.denominator > _MAX_MULTIPLE:
        return algebra.opaque("cos", algebra.convert(PI) * turns)

    def make(unit: Fraction) -> Ratio:
        angle = algebra.convert(PI) * unit
        values = call_range("cos", algebra.facts.range(angle)) or UNIT
        cos = ring.add(atom := Atom(call("cos", angle.tree()), "cos", angle, values))
        least = fmpz_poly.cos_minpoly(2 * unit.denominator)  # Has the root 2 cos(pi unit).
        monic = _evaluated(least, cos * 2).top / 2 ** least.degree()
        ring.relate(atom, least.degree(), cos.top ** least.degree() - monic)
        return cos

    def refine(old: Ratio, new: Ratio, multiple: int) -> None:
        ring.retire(old.atoms()[0], _evaluated(fmpz_poly.chebyshev_t(multiple), new).top)

    cos, multiple = in_units(algebra, "cos of pi", Fraction(1, turns.denominator), make, refine)
    return _evaluated(fmpz_poly.chebyshev_t(multiple * turns.numerator), cos)


def _evaluated(polynomial: fmpz_poly, x: Ratio) -> Ratio:
    return reduce(lambda total, c: total * x + int(c), reversed(polynomial.coeffs()), x * 0)


def _undone(function: str, algebra: Workbench, x: Ratio) -> Ratio | None:
    """The angle t, if x is plainly its sine or tangent and t is at most a right angle."""
    angles = [a.argument for a in x.atoms() if a.kind in ("sin", "cos") and a.argument]
    right = algebra.convert(PI) / 2 if angles else x
    for t in (t for angle in angles[:1] for t in (angle, -angle, right - angle, angle - right)):
        if -1 not in algebra.signs(right - t) | algebra.signs(right + t):
            cos, sin = _turn(algebra, t)
            if (sin - (x if function == "asin" else x * cos)).is_zero():
                return t
    return None


def _inverse(function: str, algebra: Workbench, x: Ratio) -> Ratio | None:
    """The angle, if it is a simple multiple of pi."""
    values = algebra.facts.range(x)
    if (
        isinstance(values.low, float)
        or isinstance(values.high, float)
        or values.high - values.low > Fraction(1, 10**9)
    ):
        return _undone(function, algebra, x)
    angle = call_range(function, values) or UNIT
    rough = Fraction(angle.low)
    turns = (rough / _ROUGH_PI).limit_denominator(_MAX_PARTS_OF_PI)
    if abs(turns * _ROUGH_PI - rough) > Fraction(1, 10**5):
        return None
    cos, sin = _cos_of_pi(algebra, turns), _cos_of_pi(algebra, turns - HALF)
    found = (sin - (x if function == "asin" else x * cos)).is_zero()
    return algebra.convert(PI) * turns if found else None


def _chebyshev(algebra: Workbench, n: Ratio, x: Ratio) -> Ratio | None:
    cosine = algebra.ring.as_atom(x.top) if x.bottom.is_one() else None
    angle = cosine.argument if cosine and cosine.kind == "cos" else None
    return _turn(algebra, n * angle)[0] if angle else None


FUNCTIONS: dict[tuple[str, int], Callable[..., Ratio | None]] = {
    ("cos", 1): lambda algebra, angle: _turn(algebra, angle)[0],
    ("sin", 1): lambda algebra, angle: _turn(algebra, angle)[1],
    ("chebyshevt", 2): _chebyshev,
    ("asin", 1): partial(_inverse, "asin"),
    ("atan", 1): partial(_inverse, "atan"),
}
