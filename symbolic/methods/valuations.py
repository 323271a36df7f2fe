"""Identities of gcd and lcm, one prime at a time: its exponent in a gcd is the lesser of two."""

from collections.abc import Iterator

from flint import fmpz

from symbolic.errors import Unsupported
from symbolic.methods.difference import may_assume
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.domain import is_whole
from symbolic.statements.goal import Goal, Oracle, Reduction
from symbolic.statements.templates import with_part
from symbolic.tree import nodes as tree
from symbolic.tree.building import call, equal, plus, times, unequal
from symbolic.tree.nodes import ZERO, Call, Expr, Property, Relation, Symbol
from symbolic.tree.traversal import walk

_CHOICES = {"gcd": "Min", "lcm": "Max"}
_LARGEST_FACTORED = 10**12


def by_prime_exponents(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    """Positive fractions are equal if each prime has the same exponent in both."""
    claim, exponents = goal.statement, dict[Expr, Symbol]()
    if not any(isinstance(node, Call) and node.function in _CHOICES for node in walk(claim)):
        return

    def of_leaf(leaf: Expr) -> Expr:
        return exponents.setdefault(leaf, Symbol(f"e{len(exponents)}"))

    def exponent(expr: Expr) -> Expr:
        match expr:
            case Call(name, arguments) if name in _CHOICES:
                return call(_CHOICES[name], *map(exponent, arguments))
            case Call("Abs", (inner,)) | tree.Neg(inner):
                return exponent(inner)
            case tree.Mul(factors):
                return plus(*map(exponent, factors))
            case tree.Div(top, bottom):
                return exponent(top) - exponent(bottom)
            case tree.Pow(base, tree.Number(count)) if count.denominator == 1:
                return times(count, exponent(base))
            case tree.Number(value) if value.denominator == 1 and 0 < value < _LARGEST_FACTORED:
                primes = fmpz(int(value)).factor()
                return plus(*(times(int(n), of_leaf(tree.as_expr(int(p)))) for p, n in primes))
        if expr == ZERO or not is_whole(expr, goal.assumptions.integers):
            raise Unsupported(f"{expr} is no product of whole numbers")
        return of_leaf(expr)

    match claim:
        case Relation("==", Call("Mod", (multiple, divisor)), tree.ZERO):
            for_each_prime, signs = exponent(multiple) >= exponent(divisor), []
        case Relation("==", left, right):
            for_each_prime, signs = equal(exponent(left), exponent(right)), [left >= 0, right >= 0]
        case Property("integer", (quotient,)):
            for_each_prime, signs = exponent(quotient) >= 0, []
        case _:
            return
    doubtful = [leaf for leaf in exponents if not oracle(goal.instead(unequal(leaf, 0)))]
    if any(equal(leaf, 0) in goal.assumptions.facts for leaf in doubtful):
        return
    if all(may_assume(goal, leaf) for leaf in doubtful):
        subgoals = (
            Goal(for_each_prime, Assumptions().given(*(e >= 0 for e in exponents.values()))),
            *(goal.instead(sign, *(unequal(leaf, 0) for leaf in doubtful)) for sign in signs),
            *(goal.instead(with_part(claim, leaf, ZERO), equal(leaf, 0)) for leaf in doubtful),
        )
        yield Reduction("the exponent of each prime", subgoals)
