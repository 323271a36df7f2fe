"""Whole numbers of which only finitely many could break a claim: try them all."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import reduce
from itertools import product
from math import ceil, floor, lcm, prod

from flint import fmpz, fmpz_poly

from symbolic.algebra.normal_form import Algebra
from symbolic.budget import check_time
from symbolic.errors import Unsupported
from symbolic.methods.smt import relevant
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.domain import negation
from symbolic.statements.goal import Goal, Oracle, Reduction
from symbolic.tree import nodes as tree
from symbolic.tree.building import call
from symbolic.tree.nodes import Call, Expr, Relation, Symbol, as_expr, as_fraction
from symbolic.tree.traversal import free_symbols, substitute, walk

_MAX_TRIALS, _LARGEST_FACTORED = 3_000, 10**15
_NOT_NUMBERS = tree.Statistic | tree.Distributed | tree.Indexed | tree.Apply | tree.Binder
_ARITHMETICAL = {"Mod", "gcd", "lcm", "totient"}


def by_finite_search(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    if next(exceptions(goal), None) is None:
        yield Reduction("trying each whole number that could fail")


def exceptions(goal: Goal) -> Iterator[dict[str, Fraction]]:
    """Every point at which the goal may fail. Raises `Unsupported` if they cannot be listed."""
    integers = goal.assumptions.integers
    if not integers or not free_symbols(goal.statement) <= integers:
        raise Unsupported("it is not about whole numbers")
    known = [f for f in goal.assumptions.facts if free_symbols(f) <= integers and _is_plain(f)]
    known = relevant(goal.statement, known)
    nodes = walk(tree.all_of(goal.statement, *known))
    is_worthwhile = any(getattr(fact, "operator", "") == "==" for fact in known) or any(
        isinstance(node, Call) and node.function in _ARITHMETICAL for node in nodes
    )
    if not is_worthwhile or not _is_plain(goal.statement):
        raise Unsupported("other methods suit it better")
    trials = iter(range(_MAX_TRIALS))

    def search(facts: Sequence[Expr], point: dict[str, Fraction]) -> Iterator[dict[str, Fraction]]:
        check_time()
        if next(trials, None) is None:
            raise Unsupported("there are too many points to try")
        left = [fact for fact in facts if free_symbols(fact)]
        if any(_is_false(fact) for fact in facts if fact not in left):
            return
        if not left:
            yield point
            return
        name, values = _narrowest(Assumptions(tuple(left), integers))
        for value in values:
            at = {name: as_expr(value)}
            yield from search([substitute(f, at) for f in left], point | {name: Fraction(value)})

    return search(Assumptions().given(*known, negation(goal.statement)).facts, {})


def _is_plain(expr: Expr) -> bool:
    return not any(isinstance(node, _NOT_NUMBERS) for node in walk(expr))


def _is_false(closed: Expr) -> bool:
    try:
        return Algebra(Assumptions()).truth(closed) is False
    except Unsupported:
        return False


def _narrowest(assumptions: Assumptions) -> tuple[str, Sequence[int]]:
    """The name with the fewest possible values, and those."""
    algebra, names = Algebra(assumptions), free_symbols(tree.all_of(*assumptions.facts))
    choices: list[tuple[str, Sequence[int]]] = [
        (name, range(ceil(low), floor(high) + 1))
        for name, (low, high, *_) in algebra.box().items()
        if name in names and high - low < _MAX_TRIALS
    ]
    choices += [choice for fact in assumptions.facts for choice in _by_divisors(fact, algebra)]
    if not choices:
        raise Unsupported("nothing bounds the numbers")
    return min(choices, key=lambda choice: len(choice[1]))


def _by_divisors(fact: Expr, algebra: Algebra) -> Iterator[tuple[str, Sequence[int]]]:
    match fact:
        case Relation("==" | "<" | "<=" as operator, Call("lcm", arguments), bound):
            most = floor(as_fraction(bound) or 0)
            is_nonzero = operator == "==" or 0 not in algebra.signs(algebra.convert(fact.left))
            if is_nonzero and 0 < most < (_LARGEST_FACTORED if operator == "==" else _MAX_TRIALS):
                values = _divisors(most) if operator == "==" else range(-most, most + 1)
                yield from ((x.name, values) for x in arguments if isinstance(x, Symbol))
        case Relation("==", left, right):
            yield from _in_equation(left - right, algebra)
            yield from _by_factors(left - right, algebra)
        case tree.Property("integer", (value,)):
            yield from _in_equation(value - call("floor", value), algebra)


def _in_equation(gap: Expr, algebra: Algebra) -> Iterator[tuple[str, Sequence[int]]]:
    """If c(x) + g(x) m = 0 for a whole m, then g(x) divides c(x), and so their resultant."""
    ring, top = algebra.ring, algebra.convert(gap).top
    atoms, terms = ring.atoms_in(top), ring.terms(top)
    scale = lcm(*(c.denominator for c, _ in terms))
    for x in atoms if all(atom.is_whole for atom in atoms) else ():
        if not isinstance(x.expr, Symbol):
            continue
        weights: dict[object, fmpz_poly] = {}
        for c, monomial in terms:
            others = tuple(pair for pair in monomial if pair[0] is not x)
            term = fmpz_poly([0] * dict(monomial).get(x, 0) + [int(c * scale)])
            weights[others] = weights.get(others, fmpz_poly()) + term
        rest = weights.pop((), fmpz_poly())
        factor = reduce(fmpz_poly.gcd, weights.values(), fmpz_poly())
        if not weights:
            yield x.expr.name, [int(root) for root, _ in rest.roots()]
        elif (
            factor.degree() > 0 and 0 < abs(size := int(factor.resultant(rest))) < _LARGEST_FACTORED
        ):
            yield (
                x.expr.name,
                [int(root) for d in _divisors(size) for root, _ in (factor - d).roots()],
            )


def _by_factors(gap: Expr, algebra: Algebra) -> Iterator[tuple[str, Sequence[int]]]:
    """If f(x, y) g(x, y) = c, then f is a divisor of c, and two equations leave few values of x."""
    ring, value = algebra.ring, algebra.ring.ratio(algebra.convert(gap).top)
    (rest, constant), atoms = value.split_constant(), value.atoms()
    if len(atoms) != 2 or not all(isinstance(atom.expr, Symbol) for atom in atoms):
        return
    scale, factors = rest.factors()
    size = abs((constant / scale).numerator)
    if sum(n for _, n in factors) > 1 and 0 < size < _MAX_TRIALS**2:
        y = ring.context.names()[atoms[1].position]
        eliminants = [value.top.resultant(factors[0][0] - d, y) for d in _divisors(size)]
        if all(
            poly.degrees()[atoms[1].position] > 0 for poly in (value.top, factors[0][0])
        ) and all(eliminants):
            found = (next(_in_equation(ring.tree(poly), algebra), ("", ())) for poly in eliminants)
            yield str(atoms[0].expr), sorted({x for _, roots in found for x in roots})


def _divisors(number: int) -> list[int]:
    powers = [[int(p) ** j for j in range(n + 1)] for p, n in fmpz(number).factor()]
    return sorted(map(prod, product((1, -1), *powers)))
