"""Normal forms of exp, log, Abs and powers. Each splits its argument as far as it can."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from fractions import Fraction
from itertools import product
from math import floor, gcd, isqrt, lcm, prod
from typing import Any

from flint import fmpz

from symbolic.algebra.intervals import NONNEGATIVE, POSITIVE, REALS, with_signs
from symbolic.algebra.ranges import call_range, range_of
from symbolic.algebra.ring import Atom, Poly, Ratio
from symbolic.algebra.workbench import Workbench
from symbolic.errors import Unsupported
from symbolic.tree import building
from symbolic.tree import nodes as tree
from symbolic.tree.traversal import free_symbols

_MAX_MULTIPLE = 60
_MAX_FACTORED_BITS = 2_000


def in_units(
    algebra: Workbench,
    key: Hashable,
    amount: Fraction,
    make: Callable[[Fraction], Ratio],
    refine: Callable[[Ratio, Ratio, int], None],
) -> tuple[Ratio, int]:
    """The atom `make(unit)` of a family such as exp(c x), and how many units make the amount.

    If the amount calls for a finer unit, `refine(old, new, how many)` retires the old atom.
    """
    members = algebra.families.setdefault(key, [])
    for place, (unit, atom) in enumerate(members):
        finer = Fraction(
            gcd(unit.numerator, amount.numerator), lcm(unit.denominator, amount.denominator)
        )
        if max(unit, abs(amount)) <= _MAX_MULTIPLE * finer:
            if finer != unit:
                members[place] = finer, make(finer)
                refine(atom, members[place][1], int(unit / finer))
            return members[place][1], int(amount / finer)
    members.append((abs(amount), make(abs(amount))))
    return members[-1][1], 1 if amount > 0 else -1


def _refine_power(old: Ratio, new: Ratio, multiple: int) -> None:
    old.ring.retire(old.atoms()[0], new.top**multiple)


def exp(algebra: Workbench, argument: Ratio) -> Ratio:
    parts = (_exp_of_term(algebra, c, part) for c, part in argument.summands())
    return prod(parts, start=algebra.ring.constant(1))


def _exp_of_term(algebra: Workbench, coefficient: Fraction, part: Ratio) -> Ratio:
    ring = algebra.ring
    inner = ring.as_atom(part.top) if part.bottom.is_one() else None
    if inner and inner.kind == "log" and inner.argument:
        return _magnitude_power(algebra, inner.argument.top, coefficient)
    is_power = coefficient.denominator == 1 and abs(coefficient) <= _MAX_MULTIPLE
    value = inner.argument if inner and inner.kind == "LambertW" and is_power else None
    if value and 0 not in algebra.signs(value):  # W(x) exp(W(x)) = x
        return (value / part) ** coefficient.numerator

    def make(unit: Fraction) -> Ratio:
        exponent = part * unit
        values = call_range("exp", algebra.facts.range(exponent)) or POSITIVE
        return ring.add(Atom(_exp_tree(exponent), "exp", exponent, values))

    atom, multiple = in_units(algebra, ("exp", part.key()), coefficient, make, _refine_power)
    return atom**multiple


def _exp_tree(exponent: Ratio) -> tree.Expr:
    if exponent.fraction() == 1:
        return tree.Constant("E")
    for atom in exponent.ring.atoms_in(exponent.top):
        if atom.kind == "log" and isinstance(atom.expr, tree.Call):
            rest = exponent / exponent.ring.value(atom)
            if atom not in rest.atoms():
                return tree.Pow(atom.expr.arguments[0], rest.tree())
    return building.call("exp", exponent.tree())


def log(algebra: Workbench, argument: Ratio) -> Ratio:
    """The logarithm of the magnitude, which splits over a product whatever the signs."""
    if argument.is_zero():
        raise Unsupported("the logarithm of zero")
    parts = (_log_of_factor(algebra, factor) * n for factor, n in _all_factors(argument))
    return sum(parts, start=algebra.ring.constant(0))


def _log_of_factor(algebra: Workbench, factor: Poly) -> Ratio:
    ring, value = algebra.ring, algebra.ring.ratio(factor)
    match ring.as_atom(factor):
        case Atom(kind="exp", argument=Ratio() as exponent):
            return exponent * 1
        case Atom(kind="root", argument=Ratio() as radicand, expr=expr):
            return log(algebra, radicand * 1) * root_exponent(expr)
        case Atom(kind="Abs", argument=Ratio() as inner):
            return log(algebra, inner * 1)
    if (key := ("log", value.key())) in ring.known:
        return ring.known[key]
    if (related := _log_by_relation(algebra, value)) is not None:
        return related
    size = _magnitude(algebra, factor)
    values = call_range("log", algebra.facts.range(size)) or REALS
    values = values.meet(with_signs(algebra.signs(size - 1)))
    return algebra.atom(key, Atom(building.call("log", size.tree()), "log", value, values))


def _is_surd(value: Ratio) -> bool:
    atoms = value.atoms()
    return bool(atoms) and all(a.kind == "root" and not free_symbols(a.expr) for a in atoms)


def _log_by_relation(algebra: Workbench, value: Ratio) -> Ratio | None:
    """By the logarithm of an earlier surd, if a power of one is a multiple of one of the other."""
    if not _is_surd(value):
        return None
    earlier = algebra.families.setdefault("logarithms of surds", [])
    for (_, other), own, count in product(earlier, (2, 4, 6), range(-12, 13, 2)):
        if count and other != value and (scale := value**own * other**-count).fraction():
            return (log(algebra, scale) + _log_of_factor(algebra, other.top) * count) / own
    earlier.append((Fraction(0), value))
    return None


def _denested(algebra: Workbench, size: Ratio) -> Ratio | None:
    """The square root of a + b sqrt(c), if a^2 - b^2 c is a square or -c times one."""
    rest, a = size.split_constant()
    if not (square := (rest * rest).fraction()) or not a or len(signs := algebra.signs(rest)) != 1:
        return None
    if (gap := a * a - square) <= 0:
        inner = _denested(algebra, size / rest) if gap else None
        return inner and inner * _real_power(algebra, rest, building.HALF)
    root = Fraction(isqrt(gap.numerator), isqrt(gap.denominator))
    if root**2 != gap:
        return None
    halves = (algebra.ring.constant((a + side) / 2) for side in (root, -root))
    larger, smaller = (_real_power(algebra, half, building.HALF) for half in halves)
    return larger + smaller * min(signs)


def _all_factors(value: Ratio) -> list[tuple[Poly, int]]:
    """The factors of the magnitude, with the constant split into primes."""
    constant, factors = value.factors()
    primes = [
        (value.ring.context.constant(prime), int(n) * side)
        for whole, side in ((abs(constant.numerator), 1), (constant.denominator, -1))
        for prime, n in _primes(whole)
    ]
    return primes + factors


def _primes(whole: int) -> Any:
    """A large factor may be left composite, which loses identities but makes none."""
    if whole.bit_length() > _MAX_FACTORED_BITS:
        return [(whole, 1)]
    return fmpz(whole).factor_smooth(16)


def _magnitude(algebra: Workbench, poly: Poly) -> Ratio:
    ring, value = algebra.ring, algebra.ring.ratio(poly)
    signs = algebra.signs(value)
    if not {-1, 1} <= signs:
        return -value if -1 in signs else value
    if (key := ("Abs", value.key())) not in ring.known:
        values = (
            algebra.facts.range(value).magnitude().meet(NONNEGATIVE if 0 in signs else POSITIVE)
        )
        atom = Atom(
            building.call("Abs", value.tree()), "Abs", value, values, algebra.facts.is_whole(value)
        )
        algebra.atom(key, atom)
        ring.relate(atom, 2, value.top**2)
    return ring.known[key]


def root_exponent(expr: tree.Expr) -> Fraction:
    exponent = tree.as_fraction(expr.exponent) if isinstance(expr, tree.Pow) else None
    return exponent or building.HALF


def _conjugate_under_root(algebra: Workbench, size: Ratio) -> Ratio | None:
    """For p + q sqrt(r): p - q sqrt(r) or its opposite, if that is positive and has a root."""
    ring = algebra.ring
    if ("root", size.key()) in algebra.families:
        return None
    for atom in size.atoms():
        if atom.kind == "root" and root_exponent(atom.expr) == building.HALF:
            conjugate = size - ring.value(atom) * ring.ratio(size.top.derivative(atom.position)) * 2
            for other in (conjugate, -conjugate):
                if ("root", other.key()) in algebra.families and algebra.signs(other) == {1}:
                    return other
    return None


def _magnitude_power(algebra: Workbench, factor: Poly, exponent: Fraction) -> Ratio:
    ring = algebra.ring
    if exponent.denominator == 1:
        odd = exponent.numerator % 2
        even_part = ring.ratio(factor) ** (exponent.numerator - odd)
        return even_part * _magnitude(algebra, factor) if odd else even_part
    match ring.as_atom(factor):
        case Atom(kind="exp", argument=Ratio() as inner):
            return exp(algebra, inner * exponent)
        case Atom(kind="root", argument=Ratio() as inner, expr=expr):
            return _real_power(algebra, inner * 1, exponent * root_exponent(expr))
        case Atom(kind="Abs", argument=Ratio() as inner):
            return _real_power(algebra, inner * 1, exponent)
    size = _magnitude(algebra, factor)
    if exponent.denominator == 2 and _is_surd(size) and (plain := _denested(algebra, size)):
        return plain**exponent.numerator
    if exponent.denominator == 2 and (other := _conjugate_under_root(algebra, size)):
        norm = size * other
        return _real_power(algebra, norm, exponent) / _real_power(algebra, other, exponent)

    def make(unit: Fraction) -> Ratio:
        root = building.call("sqrt", size.tree()) if unit == building.HALF else size.tree() ** unit
        atom = Atom(root, "root", size, algebra.facts.range(size).meet(NONNEGATIVE).power(unit))
        value = ring.add(atom)
        if unit.denominator <= _MAX_MULTIPLE:
            ring.relate(atom, unit.denominator, size.top, radical=True)
        return value

    whole, degree = floor(exponent), exponent.denominator
    if degree > _MAX_MULTIPLE:
        key = ("root", size.key(), exponent - whole)
        return in_units(algebra, key, exponent - whole, make, _refine_power)[0] * size**whole
    root, multiple = in_units(
        algebra, ("root", size.key()), Fraction(1, degree), make, _refine_power
    )
    return root ** (multiple * (exponent.numerator % degree)) * size**whole


def _in_roots(algebra: Workbench, factor: Poly) -> list[tuple[Poly, int]]:
    """The factors of the magnitude that show once a is written as sqrt(a)^2, if there is a square
    among them, as in a + 2 sqrt(a) + 1."""
    ring, images = algebra.ring, list(algebra.ring.context.gens())
    is_lifted = False
    for atom in ring.atoms_in(factor) if len(factor) > 2 else ():
        radicand = atom.argument if atom.kind == "root" else None
        inner = ring.as_atom(radicand.top) if radicand and radicand.bottom.is_one() else None
        if inner and not inner.kind and (unit := root_exponent(atom.expr)).numerator == 1:
            images[inner.position], is_lifted = ring.value(atom).top ** unit.denominator, True
    if is_lifted:
        constant, parts = ring.factor(factor.compose(*images))
        if abs(constant) == 1 and any(n > 1 for _, n in parts):
            return [(ring.reduce(part), n) for part, n in parts]
    return [(factor, 1)]


def _real_power(algebra: Workbench, base: Ratio, exponent: Fraction) -> Ratio:
    """The magnitude of `base`, to a rational power."""
    if base.is_zero():
        return base ** (1 if exponent > 0 else -1)
    factors = [
        (part, n * m) for factor, n in _all_factors(base) for part, m in _in_roots(algebra, factor)
    ]
    # Factors of unknown sign stay together if their product's sign is known.
    unsigned = [f for f, n in factors if n == 1 and {-1, 1} <= algebra.facts.of_polynomial(f)]
    if len(unsigned) > 1 and not {-1, 1} <= algebra.facts.of_polynomial(prod(unsigned)):
        factors = [(f, n) for f, n in factors if f not in unsigned] + [(prod(unsigned), 1)]
    parts = (_magnitude_power(algebra, factor, n * exponent) for factor, n in factors)
    return prod(parts, start=algebra.ring.constant(1))


def power(algebra: Workbench, base: Ratio, exponent: Ratio) -> Ratio:
    if (degree := exponent.fraction()) is not None:
        try:
            if degree.denominator == 1:
                return base**degree.numerator
            return _real_power(algebra, base, degree)
        except Unsupported:
            if base.is_zero():
                raise
            return _opaque_power(algebra, base, exponent)
    signs = algebra.signs(base)
    if signs == {1}:
        return exp(algebra, exponent * log(algebra, base))
    if signs == {-1}:  # The power is defined, so the exponent is whole.
        parity = algebra.convert(building.call("cos", building.PI * exponent.tree()))
        return exp(algebra, exponent * log(algebra, base)) * parity
    if signs == {0} and (degree_signs := algebra.signs(exponent)) in ({0}, {1}):
        return algebra.ring.constant(int(degree_signs == {0}))
    if algebra.facts.is_whole(exponent) and not base.is_zero():
        scale, factors = base.factors()
        bases = []
        for factor, n in factors:
            side = 1 if 1 in algebra.facts.of_polynomial(factor) else -1
            bases.append((algebra.ring.ratio(factor * side), n))
            scale *= side ** (n % 2)
        if scale != 1 or [n for _, n in bases] != [1]:
            parts = (power(algebra, part, exponent) ** n for part, n in bases)
            return prod(parts, start=power(algebra, algebra.ring.constant(scale), exponent))
    _, constant = exponent.split_constant()
    for shift in range(floor(constant) + 2, floor(constant) - 3, -1):
        safe = (
            shift == floor(constant)
            if 0 not in signs
            else shift >= 0 and -1 not in algebra.signs(exponent - shift)
        )
        if safe:
            return _opaque_power(algebra, base, exponent - shift) * base**shift
    return _opaque_power(algebra, base, exponent)


def _opaque_power(algebra: Workbench, base: Ratio, exponent: Ratio) -> Ratio:
    if exponent.fraction() is None and algebra.facts.is_whole(exponent):
        multiple = gcd(*(int(c) for c, _ in exponent.summands()))
        if 1 < multiple <= _MAX_MULTIPLE:
            return _opaque_power(algebra, base, exponent / multiple) ** multiple
    expr = tree.Pow(base.tree(), exponent.tree())
    box = {"b": algebra.facts.range(base), "e": algebra.facts.range(exponent)}
    values = range_of(tree.Symbol("b") ** tree.Symbol("e"), box)
    whole = all(map(algebra.facts.is_whole, (base, exponent))) and box["e"].low >= 0
    value = algebra.atom(expr, Atom(expr, "power", base, values, whole))
    if 0 not in algebra.signs(base):
        algebra.facts.learn(value, frozenset({-1, 1}))
    return value


def _lambert(algebra: Workbench, x: Ratio, branch: Ratio | None = None) -> Ratio | None:
    """w, if x is seen to be w exp(w), with w >= -1 on the main branch and w <= -1 on the other."""
    wrong_side = -1 if branch is None else 1
    if branch is not None and branch.fraction() != -1:
        return None
    factors = [(algebra.ring.as_atom(factor), n) for factor, n in x.factors()[1]]
    exponents = (a.argument * n for a, n in factors if a and a.argument and a.kind == "exp")
    logarithms = (x.ring.value(a) for a in x.atoms() if a.kind == "log")
    for w in (sum(exponents, x * 0), *(y * side for y in logarithms for side in (1, -1))):
        if (w * exp(algebra, w) - x).is_zero() and wrong_side not in algebra.signs(w + 1):
            return w
    return None


FUNCTIONS: dict[tuple[str, int], Callable[..., Ratio | None]] = {
    ("exp", 1): exp,
    ("log", 1): log,
    ("LambertW", 1): _lambert,
    ("LambertW", 2): _lambert,
    ("Abs", 1): lambda algebra, x: _real_power(algebra, x, Fraction(1)),
}
