"""Writes a solved sequence as a formula in the number of steps."""

from math import gcd, prod

from flint import fmpq

from symbolic.processes.field import (
    NIL,
    UNIT,
    Value,
    atoms,
    coefficients,
    degree,
    denominator,
    factors,
    monomial_at,
    monomials,
    numerator,
)
from symbolic.processes.model import STEP_NUMBER
from symbolic.processes.solved_sequences import Sequence, Sequences, Unsolved
from symbolic.processes.writing import constant_term, size, sum_of, tree
from symbolic.tree.building import call, over, plus, power, times
from symbolic.tree.nodes import Add, Expr, Pow, Product, Sum, as_expr
from symbolic.tree.sort_nodes import IMAGINARY_UNIT
from symbolic.tree.traversal import free_symbols, fresh_symbol, substitute


def formula(ring: Sequences, sequence: Sequence) -> Expr:
    """A tree in `STEP_NUMBER`, which here is the number of steps done."""
    plain = sequence.get(UNIT, NIL)
    rest = {kernel: c for kernel, c in sequence.items() if kernel != 1}
    terms = {kernel: _term(ring, kernel, coefficient) for kernel, coefficient in rest.items()}
    ways = [sum_of([_rational(ring, plain), *terms.values()])]
    constant = NIL if ring.clock in atoms(denominator(plain)) else ring.at(plain, 0)
    if constant != 0 and 0 < len(rest) < 3 and not any(isinstance(k, Unsolved) for k in rest):
        steady = _rational(ring, plain - constant)
        for kernel, coefficient in rest.items():  # As in c·(1 − r^n).
            grown = _term(ring, kernel, UNIT)
            others = terms | {kernel: _term(ring, kernel, coefficient + constant)}
            for pair in tree(constant, 1 - grown), tree(-constant, Add((grown, -as_expr(1)))):
                ways.append(sum_of([steady, *others.values(), pair]))
    return min(ways, key=size)


def _rational(ring: Sequences, value: Value) -> Expr:
    """In factors, or by the powers of n and of the harmonic sums if that is shorter."""
    places = [place for place in atoms(value) if place in (ring.clock, *ring.harmonics)]
    generators = {place: ring.field.generator(place) for place in places}
    apart = [
        tree(part * monomial_at(powers, generators))
        for powers, part in monomials(value, set(places) - set(atoms(denominator(value)))).items()
    ]
    return min(tree(value), sum_of(apart), key=size)


def _term(ring: Sequences, kernel: Value, coefficient: Value) -> Expr:
    if coefficient == 0:
        return as_expr(0)
    if isinstance(kernel, Unsolved):
        return tree(coefficient, _as_sum(ring, kernel))
    base, above, below = kernel, list[Expr](), list[Expr]()
    for factor, exponent in ring.moving(kernel):
        base /= factor**exponent
        (above if exponent > 0 else below).append(power(_running(ring, factor), abs(exponent)))
    if IMAGINARY_UNIT in (ring.field.trees[place] for place in atoms(base)):
        return over(times(_real_part(ring, base, coefficient), *above), times(*below))
    # c/r·r^n is c·r^(n − 1), which also holds at r = 0; and (r²)^n is r^(2n).
    steps = ring.n
    while not isinstance(numerator(base), fmpq) and _cancels(coefficient, base):
        coefficient, steps = coefficient * base, steps - 1
    number, found = factors(base)
    bases = [base]
    if number == 1 and (common := gcd(*(exponent for _, exponent in found))) > 1:
        root, steps = prod(factor ** (e // common) for factor, e in found), steps * common
        root = root if common % 2 or constant_term(numerator(root)) >= 0 else -root
        bases = [root] if common % 2 else [root, -root]
    ways = [w for b in bases for w in (tree(b), sum_of([as_expr(1), tree(b - 1, in_sum=True)]))]
    grown = [] if base == 1 else [Pow(min(ways, key=lambda way: size(way)[:2]), tree(steps))]
    return tree(coefficient, *grown, *above, under=below)


def _cancels(coefficient: Value, base: Value) -> bool:
    has_root = any(place in base.ring.squares for place in atoms(base))
    return not has_root and denominator(denominator(coefficient) / numerator(base)) == 1


def _running(ring: Sequences, factor: Value) -> Expr:
    """f(1)·f(2)···f(n)."""
    if factor == ring.n:
        return call("factorial", STEP_NUMBER)
    if degree(factor, ring.clock) == 1:
        return call("RisingFactorial", tree(ring.at(factor, 1)), STEP_NUMBER)
    return _over_steps(Product, tree(factor), as_expr(1))


def _over_steps(kind: type[Sum | Product], body: Expr, first: Expr) -> Expr:
    index = fresh_symbol("j", free_symbols(body) | free_symbols(first))
    return kind(substitute(body, {STEP_NUMBER.name: index}), index, first, STEP_NUMBER)


def _as_sum(ring: Sequences, kernel: Unsolved) -> Expr:
    """What is added at each step, times the factors of all the later steps."""
    added, factor = formula(ring, kernel.added), tree(kernel.factor)
    index = fresh_symbol("i", free_symbols(added) | free_symbols(factor))
    if ring.clock in atoms(kernel.factor):
        later = _over_steps(Product, factor, plus(index, 1))
    else:
        later = power(factor, STEP_NUMBER - index)
    body = times(substitute(added, {STEP_NUMBER.name: index}), later)
    return Sum(body, index, as_expr(kernel.start + 1), STEP_NUMBER)


def _real_part(ring: Sequences, base: Value, coefficient: Value) -> Expr:
    """Of coefficient·base^n, doubled for one of two conjugate terms and dropped for the other."""
    place = ring.field.place(IMAGINARY_UNIT)
    (x, y), (c, d) = (
        [coefficients(v, place).get(j, NIL) for j in (0, 1)] for v in (base, coefficient)
    )
    if factors(y)[0] < 0:
        return as_expr(0)
    angle = times(STEP_NUMBER, call("atan2", tree(y), tree(x)))
    waves = sum_of([tree(2 * c, call("cos", angle)), tree(-2 * d, call("sin", angle))])
    return times(power(tree(x * x + y * y), over(STEP_NUMBER, 2)), waves)
