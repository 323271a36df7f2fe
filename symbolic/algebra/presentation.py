"""Setting a derived result as a person would: factored, collected, and with few minus signs."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import combinations

from symbolic.algebra import forms
from symbolic.algebra.signs import Signs
from symbolic.functions.names import GREEK
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.domain import is_infinite, is_whole
from symbolic.statements.templates import evaluated_parts
from symbolic.tree import nodes as tree
from symbolic.tree.building import HALF, E, call, over, plus, power, replaced, times
from symbolic.tree.nodes import ONE, ZERO, Add, Call, Expr, Neg, Symbol, as_expr, as_fraction
from symbolic.tree.traversal import (
    children,
    free_symbols,
    fresh_symbol,
    map_children,
    substitute,
    transform,
    walk,
)

MAX_COLLECTED_TERMS = 12
_BRACKETS = 0.3


def tidy(expr: Expr, assumptions: Assumptions = Assumptions()) -> Expr:  # noqa: B008
    """An expression with the same value wherever `expr` is defined and the assumptions hold.

    >>> from symbolic.notation.text.parser import parse_text
    >>> str(tidy(parse_text("p*(2*delta*q - delta + 1)^(i - 1) * (n/2 - 1/2)")))
    'p*(n - 1)*(1 + delta*(2*q - 1))**(i - 1)/2'
    """
    return _Setter(assumptions).tidy(expr)


def with_plain_counters(expr: Expr, source: Expr) -> Expr:
    """With a letter for each bound variable that a method made up: the source's, if it can be."""
    expr = map_children(expr, lambda child: with_plain_counters(child, source))
    if not isinstance(expr, tree.Binder) or "'" not in expr.variable.name:
        return expr
    own = [
        node.variable.name
        for node in walk(source)
        if type(node) is type(expr) and isinstance(node, tree.Binder)
    ]
    taken = {node.name for node in walk(expr) if isinstance(node, Symbol)}
    letters = [*own, *("xtuvw" if isinstance(expr, tree.Integral) else "ijklm")]
    name = next((letter for letter in letters if letter not in taken and "'" not in letter), None)
    plain = Symbol(name) if name else fresh_symbol("k", taken)
    return replace(expr, body=substitute(expr.body, {expr.variable.name: plain}), variable=plain)


def ink(expr: Expr) -> float:
    """Roughly how much of it the formula takes."""
    match expr:
        case (
            Call(_, (tree.ZERO,))
            | Call("log" | "sqrt", (tree.ONE,))
            | tree.Pow(_, tree.ZERO | tree.ONE)
            | Neg(tree.ZERO)
        ):
            return 6.0  # Seldom anything but an unfinished calculation.
        case tree.Number(value):
            return 0.7 + value.numerator.bit_length() / 30
        case Neg(operand):
            return 0.2 + ink(operand) + 3 * _BRACKETS * isinstance(operand, Add)
        case Add(terms):
            return (
                0.2 * len(terms) * min(len(terms), 3)
                + 0.4 * isinstance(terms[0], Neg)
                + sum(map(ink, terms))
            )
        case tree.Div(top, bottom):
            return (
                0.7
                + ink(top)
                + ink(bottom)
                + any(isinstance(n, Neg) for n in [bottom, *children(bottom)[:1]])
            )
        case tree.Mul(factors):
            return sum(ink(factor) + _BRACKETS * isinstance(factor, Add) for factor in factors)
        case tree.Pow():
            return _BRACKETS + sum(map(ink, children(expr)))
    return 1.3 + sum(map(ink, children(expr)))


class _Setter:
    def __init__(self, assumptions: Assumptions) -> None:
        self.assumptions = assumptions
        self._facts = [(fact, free_symbols(fact)) for fact in assumptions.facts]
        self.parts: dict[str, Expr] = {}
        """The parts that are not arithmetic, by the names that stand for them meanwhile."""
        self._tidied: dict[Expr, Expr] = {}
        self._collected: dict[Expr, Expr] = {}
        self._products: dict[Expr, Expr] = {}
        self._signs: dict[Expr, Signs] = {}

    def tidy(self, expr: Expr) -> Expr:
        if isinstance(expr, tree.Number | Symbol | tree.Constant) or is_infinite(expr):
            return expr
        if isinstance(expr, tree.Binder):  # Assumptions may be about its variable's namesake.
            return map_children(expr, tidy)
        if isinstance(expr, tree.Condition | tree.Piecewise | tree.Statistic):
            return map_children(expr, self.tidy)
        if len(choices := [n for n in evaluated_parts(expr) if isinstance(n, tree.Piecewise)]) == 1:
            branches = ((replaced(expr, choices[0], v), when) for v, when in choices[0].branches)
            return self.tidy(tree.Piecewise(tuple(branches)))
        if expr not in self._tidied:
            self._tidied[expr] = expr  # The normal form may hold the expression itself.
            normal = forms.simplify(expr, self._facts_on(expr))
            if not any(isinstance(n, Call) and n.function == "factorial" for n in walk(expr)):
                normal = transform(normal, self._as_gamma)
            shapes = dict.fromkeys([expr, normal])
            ways = [way for shape in shapes for way in self._ways(self._masked(shape))]
            ways += [grouped for way in ways[:2] for grouped in _with_a_bracket_taken_out(way)]
            self._tidied[expr] = min([expr, *ways], key=lambda way: round(ink(way), 3))
        return self._tidied[expr]

    def _as_gamma(self, node: Expr) -> Expr:
        """The normal form writes gamma as a factorial, which a reader expects to be whole."""
        match node:
            case Call("factorial", (n,)) if not is_whole(n, self.assumptions.integers):
                return call("gamma", plus(n, 1))
        return node

    def _facts_on(self, expr: Expr) -> Assumptions:
        """Reading the others would take most of the time, and seldom tell anything."""
        names = free_symbols(expr)
        facts = tuple(fact for fact, used in self._facts if used <= names)
        return Assumptions(facts, self.assumptions.integers)

    def _masked(self, expr: Expr) -> Expr:
        """A rational function, in which each other part is tidied and then given a name."""
        match expr:
            case tree.Number() | Symbol():
                return expr
            case Add() | Neg() | tree.Mul() | tree.Div():
                return map_children(expr, self._masked)
            case tree.Pow(base, exponent) if (as_fraction(exponent) or HALF).denominator == 1:
                return self._masked(base) ** exponent
        part = self.tidy(expr) if isinstance(expr, tree.Binder) else map_children(expr, self.tidy)
        name = next((n for n, known in self.parts.items() if known == part), f"~{len(self.parts)}")
        self.parts[name] = part
        return Symbol(name)

    def _ways(self, rational: Expr) -> list[Expr]:
        ways = [self._factored(rational)]
        match ways[0]:
            case tree.Div(Add(terms), tree.Number(divisor)):
                ways.append(self._sum([over(term, divisor) for term in terms]))
        if isinstance(rational, Add):
            ways.append(self._sum([self._factored(term) for term in rational.terms]))
        match forms.simplify(rational):
            case Add(terms) if (
                len(terms) == 2 and (number := _factors(rational)[0]).denominator > 1
            ):
                whole = [self._factored(term * number.denominator) for term in terms]
                ways.append(over(self._sum(whole), number.denominator))
            case tree.Div(Add(terms), bottom) if len(terms) <= MAX_COLLECTED_TERMS:
                ways.append(self._sum([self._factored(term / bottom) for term in terms]))
                top = self._sum([self._factored(term) for term in terms])
                if not isinstance(children(top)[0], Neg):
                    ways.append(over(top, self._factored(bottom)))
                alike: dict[object, list[Expr]] = {}
                for term in terms:
                    below = [factor for factor in _factors(term / bottom)[1] if factor[1] < 0]
                    alike.setdefault(
                        (*below, *sorted(self.parts.keys() & free_symbols(term))), []
                    ).append(term)
                if 1 < len(alike) < len(terms) and self.parts.keys() & free_symbols(rational):
                    ways.append(
                        self._sum([self._factored(plus(*g) / bottom) for g in alike.values()])
                    )
        return ways

    def _factored(self, rational: Expr) -> Expr:
        if rational not in self._products:
            number, factors = _factors(rational)
            collected = [(self._collect(factor), count) for factor, count in factors]
            self._products[rational] = self._product(number, collected)
        return self._products[rational]

    def _collect(self, polynomial: Expr) -> Expr:
        """An irreducible polynomial, grouped by whichever symbol saves the most."""
        if not isinstance(polynomial, Add):
            return substitute(polynomial, self.parts)
        if polynomial not in self._collected:
            terms = polynomial.terms
            ways = [self._sum([self._factored(term) for term in terms])]
            uses = {
                n: [t for t in terms if n in free_symbols(t)]
                for n in sorted(free_symbols(polynomial))
            }
            shared = sorted(
                (n for n in uses if 1 < len(uses[n]) < len(terms) and len(uses) > 1),
                key=lambda n: -len(uses[n]),
            )
            for name in shared[: 3 if len(terms) <= MAX_COLLECTED_TERMS else 1]:
                groups = uses[name], [term for term in terms if term not in uses[name]]
                ways.append(self._sum([self._factored(plus(*group)) for group in groups]))
            for a, b in combinations(uses, 2) if len(terms) <= MAX_COLLECTED_TERMS else ():
                pair = [term for term in terms if term in uses[a] or term in uses[b]]
                if 2 < len(pair) < min(len(terms), len(uses[a]) + len(uses[b])) and _has_square(
                    pair
                ):
                    groups = pair, [term for term in terms if term not in pair]
                    ways.append(self._sum([self._factored(plus(*group)) for group in groups]))
            self._collected[polynomial] = min(ways, key=ink)
        return self._collected[polynomial]

    def _sum(self, parts: list[Expr]) -> Expr:
        total = plus(*self._with_one_logarithm(parts))
        if not isinstance(total, Add):
            return total
        if (
            len(total.terms) > 2
            and len(free_symbols(total)) == 1
            and not isinstance(total.terms[0], Neg)
        ):
            return total  # In falling powers.
        terms = sorted(total.terms, key=_term_place)
        match terms:
            case [first, tree.ONE] if len(free_symbols(first)) != 1 or any(
                isinstance(n, Call) for n in walk(first)
            ):
                terms.reverse()
        return Add(tuple(terms))

    def _with_one_logarithm(self, terms: list[Expr]) -> list[Expr]:
        logs = {term: found for term in terms if (found := _log_argument(term))}
        if len(logs) < 2:
            return terms
        argument = self.tidy(times(*logs.values()))
        return [call("log", argument), *(term for term in terms if term not in logs)]

    def _product(self, number: Fraction, factors: list[tuple[Expr, int]]) -> Expr:
        number, factors = self._oriented(number, factors)
        for place, (factor, count) in enumerate(factors):
            if number < 0 and count % 2 and isinstance(inside := _log_argument(factor), tree.Div):
                factors[place], number = (call("log", self.tidy(1 / inside)), count), -number
        exponents: dict[Expr, Expr] = {}
        bases = [_as_power(factor)[0] for factor, _ in factors]
        for factor, count in factors:
            base, exponent = _as_power(factor)
            opposite = self._negated(base) if isinstance(base, Add) and exponent == ONE else None
            if opposite and opposite in bases:
                base, number = opposite, number * (-1) ** abs(count)
            exponents[base] = plus(exponents.get(base, ZERO), times(exponent, count))
        above, below, rooted = list[Expr](), list[Expr](), list[tuple[Expr, int]]()
        for base, total in sorted(exponents.items(), key=lambda pair: _place(*pair)):
            exponent = self.tidy(total)
            if exponent == ZERO:
                continue
            if abs(as_fraction(exponent) or 0) == HALF:
                rooted.append((base, 1 if as_fraction(exponent) == HALF else -1))
            elif base == E and exponent != ONE:
                above.append(call("exp", exponent))
            elif isinstance(exponent, Neg) and (as_fraction(exponent) or as_fraction(base)):
                below.append(power(base, exponent.operand))
            else:
                above.append(power(base, exponent))
        number = self._place_roots(number, rooted, above, below)
        return over(times(number.numerator, *above), times(number.denominator, *below))

    def _place_roots(
        self, number: Fraction, rooted: list[tuple[Expr, int]], above: list[Expr], below: list[Expr]
    ) -> Fraction:
        """Puts all the square roots under one sign, and gives what is left of the number."""
        inside = Fraction(1)
        for base, side in rooted:
            if (value := as_fraction(base)) == 0:
                return Fraction(0)
            if value is not None:
                company = len(rooted) + len(above) + len(below) > 1
                lowered = side > 0 and company and number.denominator % value == 0
                inside, number = (
                    (inside / value, number * value) if lowered else (inside * value**side, number)
                )
        top, bottom = (
            times(whole, *(b for b, s in rooted if s == side and as_fraction(b) is None))
            for whole, side in [(inside.numerator, 1), (inside.denominator, -1)]
        )
        if top != ONE:
            above.append(call("sqrt", over(top, bottom)))
        elif bottom != ONE:
            below.append(call("sqrt", bottom))
        return number

    def _negated(self, total: Add) -> Expr:
        return self._sum([times(-1, term) for term in total.terms])

    def _oriented(
        self, number: Fraction, factors: list[tuple[Expr, int]]
    ) -> tuple[Fraction, list[tuple[Expr, int]]]:
        """Turns differences round: to make them positive, and to use up a leading minus."""
        factors, free = list(factors), list[tuple[int, Expr]]()
        for place, (factor, count) in enumerate(factors):
            if isinstance(factor, Add) and any(isinstance(term, Neg) for term in factor.terms):
                if (signs := self._signs.get(factor)) is None:
                    signs = self._signs[factor] = forms.sign_of(factor, self._facts_on(factor))
                if 1 not in signs and free_symbols(factor):
                    factors[place], number = (
                        (self._negated(factor), count),
                        number * (-1) ** abs(count),
                    )
                elif (-1 in signs or not free_symbols(factor)) and count % 2:
                    free.append((place, self._negated(factor)))
        free.sort(key=lambda pair: (not _is_complement(pair[1]), factors[pair[0]][1] < 0))
        wanted = sum(_is_complement(turned) for _, turned in free)
        if (wanted % 2 == 1) != (number < 0):
            wanted = wanted - 1 if wanted else min(1, len(free))
        for place, turned in free[:wanted]:
            factors[place], number = (turned, factors[place][1]), -number
        return number, factors


def _factors(rational: Expr) -> tuple[Fraction, list[tuple[Expr, int]]]:
    """Most of what is asked about is one term, whose factors can be read off."""
    number, counts, pending = Fraction(1), dict[Expr, int](), [(rational, 1)]
    while pending:
        match pending.pop():
            case Symbol() as symbol, count:
                counts[symbol] = counts.get(symbol, 0) + count
            case tree.Number(value), 1 if value:
                number *= value
            case Neg(operand), 1:
                number, pending = -number, [*pending, (operand, 1)]
            case tree.Mul(factors), 1:
                pending += [(factor, 1) for factor in reversed(factors)]
            case tree.Pow(Symbol() as symbol, tree.Number(n)), 1 if n and n.denominator == 1:
                pending.append((symbol, n.numerator))
            case _:
                return forms.factors(rational)
    return number, list(counts.items())


def _with_a_bracket_taken_out(total: Expr) -> Iterator[Expr]:
    """a (x - y) + b (x - y) + c as (x - y) (a + b) + c."""
    terms = total.terms if isinstance(total, Add) else ()
    products = {
        t: p.factors
        for t in terms
        if isinstance(p := t.operand if isinstance(t, Neg) else t, tree.Mul)
    }
    for bracket in dict.fromkeys(
        f for factors in products.values() for f in factors if isinstance(f, Add)
    ):
        holders = [term for term in products if products[term].count(bracket) == 1]
        if len(holders) > 1 and len(set(terms)) == len(terms):
            sign = -1 if all(isinstance(term, Neg) for term in holders) else 1
            rests = (
                times(
                    -sign if isinstance(t, Neg) else sign, *(f for f in products[t] if f != bracket)
                )
                for t in holders
            )
            yield plus(
                *(term for term in terms if term not in holders), times(sign, bracket, plus(*rests))
            )


def _has_square(terms: list[Expr]) -> bool:
    return any(isinstance(f, Add) and count > 1 for f, count in _factors(plus(*terms))[1])


def _log_argument(term: Expr) -> Expr | None:
    """The u for which the term is log u, if it is a whole multiple of a logarithm."""
    match term:
        case Call("log", (argument,)):
            return argument
        case Neg(operand) if inner := _log_argument(operand):
            return over(1, inner)
        case tree.Mul((tree.Number(count), Call("log", (argument,)))) if count.denominator == 1:
            return power(argument, count)
    return None


def _is_complement(expr: Expr) -> bool:
    """Such as 1 - q, but not 1 - n."""
    match expr:
        case Add((tree.ONE, Neg(Symbol(name) | tree.Pow(Symbol(name), _)))):
            return name[0].lower() not in "ijkmnt"
    return False


def _as_power(factor: Expr) -> tuple[Expr, Expr]:
    match factor:
        case tree.Pow(base, exponent):
            return base, exponent
        case Call("exp", (exponent,)):
            return E, exponent
        case Call("sqrt", (radicand,)):
            return radicand, as_expr(HALF)
    return factor, ONE


def _term_place(term: Expr) -> tuple[bool, bool, str]:
    """Plain symbols go in alphabetical order; other terms keep theirs. A sum goes last, or what
    follows it would seem to be inside."""
    if isinstance(term, tree.Sum):
        return False, True, "~"
    if isinstance(term, tree.Pow) and isinstance(term.base, Symbol) and term.exponent == as_expr(2):
        return False, False, term.base.name
    plain = isinstance(term, Symbol | tree.Number)
    return isinstance(term, Neg), plain, term.name if isinstance(term, Symbol) else "~"


def _place(base: Expr, exponent: Expr) -> tuple[int, bool, float, str]:
    """Constants, Greek and Latin letters, brackets, and then functions and varying powers."""
    kinds = [tree.Number, tree.Constant, Symbol, Add, Expr]
    rank = next(rank for rank, kind in enumerate(kinds) if isinstance(base, kind))
    latin = not (isinstance(base, Symbol) and base.name.split("_")[0] in GREEK.values())
    return len(kinds) if as_fraction(exponent) is None else rank, latin, ink(base), str(base)
