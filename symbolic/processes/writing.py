"""From a ratio of polynomials back to a short tree."""

from collections.abc import Sequence
from functools import lru_cache

from flint import fmpq

from symbolic.algebra.ring import Monomial, Ratio, fraction, rational
from symbolic.processes.field import NIL, Field, Value, atoms, coefficients, factors, parts
from symbolic.tree.building import mirrored, over, plus, power, terms_of, times
from symbolic.tree.nodes import ZERO, Add, Comparison, Expr, Neg, Relation, Symbol, as_expr
from symbolic.tree.traversal import walk

MAX_REGROUPED_TERMS = 8


def size(expr: Expr) -> tuple[int, int, int]:
    """Orders ways of writing one thing, the most readable first."""
    nodes = list(walk(expr))
    minuses = sum(isinstance(node, Neg) for node in nodes)
    return sum(isinstance(node, Symbol) for node in nodes), len(nodes) - minuses, minuses


def tree(value: Value, *extra: Expr, under: Sequence[Expr] = (), in_sum: bool = False) -> Expr:
    """In factors, with `extra` ones above the line. Only a term of a sum keeps a minus sign."""
    number, found = factors(value)
    found.sort(key=lambda pair: (len(pair[0].top), _names(pair[0])))
    for place, (factor, exponent) in enumerate(found):
        if _reads_backwards(factor):
            found[place], number = (-factor, exponent), number * (-1) ** abs(exponent)
    for place, (factor, exponent) in enumerate(found):
        if number < 0 and exponent == 1 and not (extra or in_sum) and min(factor.top.coeffs()) < 0:
            found[place], number = (-factor, 1), -number
    above = [power(_sum(factor), exponent) for factor, exponent in found if exponent > 0]
    below = [power(_sum(factor), -exponent) for factor, exponent in found if exponent < 0]
    return over(times(int(number.p), *above, *extra), times(int(number.q), *below, *under))


def sum_of(terms: list[Expr]) -> Expr:
    """In this order, but never starting with a minus sign if that can be helped."""
    terms = [part for t in terms for part in terms_of(t) if t != ZERO]
    if len(terms) < 2:
        return plus(*terms)
    first = next((place for place, term in enumerate(terms) if not isinstance(term, Neg)), 0)
    return Add((terms[first], *terms[:first], *terms[first + 1 :]))


@lru_cache(maxsize=256)
def comparison(value: Value, operator: Comparison) -> Expr:
    """`value` compared with 0, with the constant or the negative terms moved to the right."""
    if not isinstance(value, Ratio) or not value.bottom.is_one():
        return Relation(operator, tree(value), ZERO)
    if (len(terms := _terms(value)) < 3 and isinstance(terms[-1], fmpq)) or len(terms) == 1:
        value /= abs(terms[0].top.leading_coefficient())
    ways = []
    for signed, relation in (value, operator), (-value, mirrored(operator)):
        negative = sum((t for t in _terms(signed) if parts(t)[0].leading_coefficient() < 0), NIL)
        moved = (
            part for part in (negative, constant_term(signed)) if isinstance(signed - part, Ratio)
        )
        ways += [Relation(relation, _sum(signed - part), _sum(-part)) for part in moved]
    return min(ways, key=size)


def _names(term: Value) -> list[str]:
    return sorted(str(term.ring.trees[place]) for place in atoms(term))


def constant_term(polynomial: Value) -> fmpq:
    top = parts(polynomial)[0]
    return NIL if any(top.monomial(len(top) - 1)) else top.coeffs()[-1]


def _reads_backwards(polynomial: Value) -> bool:
    """People write 1 − p and 1 − a − b, but 2q − 1 and n − 1."""
    numbers, constant = polynomial.top.coeffs(), constant_term(polynomial)
    if constant == -1:
        return numbers != [2, -1] and not {"step.number", "steps_done_"} & {*_names(polynomial)}
    return constant != 1 and sum(number < 0 for number in numbers) > len(numbers) / 2


def _terms(polynomial: Value) -> list[Value]:
    """By rising degree, but with the constant last."""
    field: Field = polynomial.ring

    def rank(monomial: Monomial) -> tuple[bool, int, list[str]]:
        return not monomial, sum(n for _, n in monomial), sorted(str(a.expr) for a, _ in monomial)

    terms = sorted(field.terms(polynomial.top), key=lambda term: rank(term[1]))
    return [field.ratio(field.monomial(monomial).top * rational(c)) for c, monomial in terms]


def _sum(polynomial: Value) -> Expr:
    if not isinstance(polynomial, Ratio):
        return as_expr(fraction(polynomial))
    assert isinstance(polynomial.ring, Field)
    written = polynomial.ring.written
    if polynomial not in written:
        written[polynomial] = _shortest(polynomial)
    return written[polynomial]


def _shortest(polynomial: Value) -> Expr:
    """Of a polynomial written out, and grouped by the powers of each atom."""
    field: Field = polynomial.ring
    places = atoms(polynomial)
    if polynomial == field.generator(places[0]):
        return field.trees[places[0]]
    terms = _terms(polynomial)
    leads = terms[-1] == 1 and polynomial.top.total_degree() > 1
    ways = [[terms[-1], *terms[:-1]] if leads else terms]
    if 2 < len(terms) <= MAX_REGROUPED_TERMS:
        groupings = [[terms[-1], polynomial - 1]] if leads else []
        for place in places[:4]:
            grouped = sorted(coefficients(polynomial, place).items())
            groupings.append([part * field.generator(place) ** e for e, part in grouped])
        ways += [way for way in groupings if 1 < len(way) < len(terms)]
    return min((sum_of([tree(part, in_sum=True) for part in way]) for way in ways), key=size)
