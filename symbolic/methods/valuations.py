"""Claims about gcd, lcm and totient, one prime at a time.

The size of a product of these is the product over all primes p of p^e (1 - 1/p)^f, where f counts
the totients of multiples of p. The exponent of p in a gcd is the lesser of two.
"""

from collections.abc import Iterator
from contextlib import suppress

from flint import fmpz

from symbolic.errors import Unsupported
from symbolic.methods.difference import may_assume
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.domain import is_whole
from symbolic.statements.goal import Goal, Oracle, Reduction
from symbolic.tree import nodes as tree
from symbolic.tree.building import call, equal, minus, plus, times, unequal
from symbolic.tree.nodes import ONE, TRUE, ZERO, Call, Expr, Property, Relation, Symbol
from symbolic.tree.traversal import free_symbols, map_children, substitute, walk

_CHOICES = {"gcd": "Min", "lcm": "Max"}
_LARGEST_FACTORED = 10**12
_SHORTFALL = Symbol("w''")
"""The logarithm of 1 - 1/p to the base p. It lies in [-1, 0), and each claim is linear in it."""


def by_prime_exponents(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    claim, facts = goal.statement, goal.assumptions.facts
    is_ordering = isinstance(claim, Relation) and claim.operator != "=="
    if not any(map(_is_about_primes, (claim,) if is_ordering else (claim, *facts))):
        return
    local = _Exponents(goal.assumptions.integers)
    for_each_prime, sides = local.claim(claim)
    for fact in facts:
        with suppress(Unsupported):
            local.assume(fact)
    counts = [f for f in facts if isinstance(f, Relation) and free_symbols(f) <= local.counts]
    doubtful = [leaf for leaf in local.leaves if not oracle(goal.instead(unequal(leaf, 0)))]
    if not all(may_assume(goal, leaf) and equal(leaf, 0) not in facts for leaf in doubtful):
        return
    subgoals = []
    for prime in (0, *local.primes):  # 0 stands for all that are not named.
        named = {symbol.name: tree.as_expr(int(p == prime)) for p, symbol in local.primes.items()}
        known = Assumptions(integers=goal.assumptions.integers).given(
            *(substitute(fact, named) for fact in local.known),
            *(e >= 0 for e in local.leaves.values()),
            *counts,
            integers=[e.name for e in local.leaves.values()],
        )
        for end in (-ONE, ZERO)[: 1 if prime == 2 else 2]:
            subgoals.append(Goal(substitute(for_each_prime, named | {_SHORTFALL.name: end}), known))
    nonzero = [unequal(leaf, 0) for leaf in doubtful]
    subgoals += [goal.instead(side >= 0, *nonzero) for side in sides]
    for place, leaf in enumerate(doubtful):
        there = (_with_zero(f, leaf) if isinstance(f, Relation) else f for f in facts)
        known = Assumptions(integers=goal.assumptions.integers).given(*there, *nonzero[:place])
        subgoals.append(Goal(_with_zero(claim, leaf), known.given(equal(leaf, 0))))
    yield Reduction("the exponent of each prime", tuple(dict.fromkeys(subgoals)))


def _with_zero(expr: Expr, leaf: Expr) -> Expr:
    """Zero has no exponents, so it is taken out of what it is in."""
    if expr == leaf or isinstance(expr, tree.Binder | tree.Statistic):
        return ZERO if expr == leaf else expr
    match expr := map_children(expr, lambda child: _with_zero(child, leaf)):
        case Call("gcd", (tree.ZERO, other) | (other, tree.ZERO)):
            return ZERO if other == ZERO else call("Abs", other)
        case Call("lcm" | "Abs", parts) | tree.Mul(parts) if ZERO in parts:
            return ZERO
        case tree.Add(terms):
            return plus(*terms)
    return expr


def _is_about_primes(expr: Expr) -> bool:
    return any(isinstance(n, Call) and n.function in ("gcd", "lcm", "totient") for n in walk(expr))


class _Exponents:
    """Of one prime, where no leaf is zero. A named prime has a symbol that is 1 if it is that."""

    def __init__(self, integers: frozenset[str]) -> None:
        self.integers, self.known, self.counts = integers, list[Expr](), frozenset[str]()
        self.leaves, self.primes = dict[Expr, Symbol](), dict[int, Symbol]()

    def claim(self, claim: Expr) -> tuple[Expr, list[Expr]]:
        """What is enough for it, if it holds for each prime and the sides are not negative."""
        match claim:
            case Relation("==", Call("Mod", (multiple, divisor)), tree.ZERO):
                return self.claim(Property("integer", (multiple / divisor,)))
            case Property("integer", (quotient,)):
                gap = self.of(quotient, with_totients=True)
                for total in [leaf for leaf in self.leaves if isinstance(leaf, tree.Add)]:
                    self.known.append(self.of(total) >= call("Min", *map(self.of, total.terms)))
                without = substitute(gap, {_SHORTFALL.name: ZERO})
                return tree.all_of(gap >= 0, *[gap <= without] * (gap != without)), []
            case Relation("==" | "<=" | ">=" as operator, left, right):
                exponents = (self.of(side, with_totients=True) for side in (left, right))
                return Relation(operator, *exponents), [left, right]
        raise Unsupported(f"{claim} is not about divisors")

    def assume(self, fact: Expr) -> None:
        match fact:
            case Relation("==", Call("Mod", (multiple, divisor)), tree.ZERO):
                self.known.append(self.of(multiple) >= self.of(divisor))
            case Relation("==", Call("Mod", (a, b)), rest) if is_whole(a + b, self.integers):
                self.assume(equal(call("gcd", a, b), call("gcd", rest, b)))
            case Relation("==", left, right) if isinstance(left, Call) or _is_about_primes(fact):
                self.known.append(equal(self.of(left), self.of(right)))

    def of(self, expr: Expr, *, with_totients: bool = False) -> Expr:
        def part(inner: Expr) -> Expr:
            return self.of(inner, with_totients=with_totients)

        match expr:
            case Call(name, arguments) if name in _CHOICES:
                return call(_CHOICES[name], *map(self.of, arguments))
            case Call("totient", (n,)) if with_totients:
                return plus(e := self.of(n), tree.Piecewise(((_SHORTFALL, e > 0), (ZERO, TRUE))))
            case Call("Abs", (inner,)) | tree.Neg(inner):
                return part(inner)
            case tree.Mul(factors):
                return plus(*map(part, factors))
            case tree.Div(top, bottom):
                return minus(part(top), part(bottom))
            case tree.Pow(base, count) if is_whole(count, self.integers):
                self.counts |= free_symbols(count)
                return times(count, part(base))
            case tree.Number(value) if value.denominator == 1 and 0 < value < _LARGEST_FACTORED:
                return plus(
                    *(
                        times(int(n), self.primes.setdefault(int(p), Symbol(f"p''{p}")))
                        for p, n in fmpz(int(value)).factor()
                    )
                )
        if expr == ZERO or not is_whole(expr, self.integers):
            raise Unsupported(f"{expr} is no product of whole numbers")
        return self.leaves.setdefault(expr, Symbol(f"e''{len(self.leaves)}"))
