"""Finite sums with symbolic bounds, term by term."""

from contextlib import suppress
from itertools import combinations

from symbolic.algebra.differentiation import depends_on
from symbolic.calculus.binomial_sums import binomial_sum
from symbolic.calculus.hypergeometric import step_ratio
from symbolic.calculus.open_sums import aligned, open_sum, outermost_sums
from symbolic.calculus.polynomials import at, coefficients, line
from symbolic.calculus.rational_sums import polynomial_sum, rational_sum
from symbolic.calculus.setting import Setting
from symbolic.calculus.telescoping import find_certificate, telescoped, wave_tail
from symbolic.calculus.terms import Core, Terms, joined, split
from symbolic.errors import Unsupported
from symbolic.functions.names import record_of
from symbolic.statements.templates import record, said_of
from symbolic.tree.building import call, minus, plus, times
from symbolic.tree.nodes import ONE, ZERO, Call, Expr, Symbol
from symbolic.tree.traversal import children, transform

_SEQUENCES = {
    "fibonacci(u)": [("integer(u)", "(((1 + sqrt(5))/2)^u - ((1 - sqrt(5))/2)^u)/sqrt(5)")],
    "lucas(u)": [("integer(u)", "((1 + sqrt(5))/2)^u + ((1 - sqrt(5))/2)^u")],
    "catalan(u)": [("integer(u) and u >= 0", "binomial(2*u, u)/(u + 1)")],
    "factorial2(u)": list(record_of("factorial2").formulas),
    "zeta(u)": [("u > 1", "1 + zeta(u, 2)")],
}


def finite_sum(body: Expr, k: Symbol, ends: tuple[Expr, Expr], setting: Setting) -> Expr:
    """For whole bounds with upper >= lower - 1, and a body that is defined between them.

    What has no closed form is left as sums in the standard shape of `open_sums`.
    """
    terms = summands(body, k, setting.counting(k, *ends))
    parts = [_term_sum(core, rational, k, ends, setting) for core, rational in terms.items()]
    return setting.defined(aligned([plus(*parts)], setting)[0])


def unrolled(term: Expr, k: Symbol, inside: Setting) -> Expr:
    """With each famous sequence in a form whose parts can be summed."""

    def by_formula(node: Expr) -> Expr:
        if isinstance(node, Call) and depends_on(node, k.name):
            for premise, value in _SEQUENCES.get(record(node).signature, ()):
                if inside.holds(said_of(node, premise)):
                    return said_of(node, value)
        return node

    return transform(term, by_formula)


def summands(body: Expr, k: Symbol, inside: Setting) -> Terms:
    """Like `split`, but factorials that cancel, as in k!/(k + 2)!, are cancelled."""
    parts = []
    for core, rational in split(body, k, inside).items():
        core, rational = _with_binomial(core, rational, k, inside)
        calls = tuple(factor for factor in core if isinstance(factor[0], Call))
        term = joined(core, rational)
        if len(calls) > 1:
            plain = inside.simplify(joined(calls))
            if [len(left) < len(calls) for left in split(plain, k, inside)] == [True]:
                term = joined(tuple(f for f in core if f not in calls), times(rational, plain))
        parts.append(term)
    return split(plus(*parts), k, inside)


def _with_binomial(core: Core, rational: Expr, k: Symbol, inside: Setting) -> tuple[Core, Expr]:
    """1/(k! (n - k)!) is binomial(n, k)/n!."""
    below = [
        (b, e) for b, e in core if isinstance(b, Call) and b.function == "factorial" and e == -ONE
    ]
    for pair in combinations(below, 2):
        first, second = (children(base)[0] for base, _ in pair)
        n = inside.simplify(first + second)
        if not depends_on(n, k.name) and inside.is_whole(first) and inside.is_whole(n):
            rest = (factor for factor in core if factor not in pair)
            return (*rest, (call("binomial", n, first), ONE)), rational / call("factorial", n)
    return core, rational


def _term_sum(
    core: Core, rational: Expr, k: Symbol, ends: tuple[Expr, Expr], setting: Setting
) -> Expr:
    lower, upper = ends
    rational = setting.simplify(rational)
    if rational == ZERO:
        return ZERO
    if any(isinstance(base, Call) and base.function == "binomial" for base, _ in core):
        term = joined(core, rational)
        if (spelled := unrolled(term, k, setting.counting(k, *ends))) != term:
            with suppress(Unsupported):
                if not any(outermost_sums(value := finite_sum(spelled, k, ends, setting))):
                    return value
    if not core and (weights := coefficients(rational, k, setting)):
        return polynomial_sum(weights, lower, upper)
    if picked := _picked_by_delta(core, rational, k, ends, setting):
        return picked
    if total := _hypergeometric_sum(core, rational, k, ends, setting):
        return total
    beyond = setting.counting(k, lower, upper + 1)
    if (wave := wave_tail(core, rational, k, beyond)) and beyond.is_defined(wave[1]):
        return at(wave[1], k, lower) - at(wave[1], k, upper + 1)
    match core:
        case [(Call("log", (argument,)), exponent)] if exponent == ONE:
            straight = line(argument, k, setting)
            plain = straight and straight[0] == ONE and not depends_on(rational, k.name)
            if plain and setting.holds(at(argument, k, lower) > 0):
                last, first = (call("gamma", at(argument, k, end)) for end in (upper + 1, lower))
                return times(rational, call("log", last / first))
    return open_sum(core, rational, k, ends, setting)


def _hypergeometric_sum(
    core: Core, rational: Expr, k: Symbol, ends: tuple[Expr, Expr], setting: Setting
) -> Expr | None:
    inside, filled = setting.counting(k, *ends), setting.given(ends[0] <= ends[1])
    if not step_ratio(core, k, inside):
        return None
    if total := binomial_sum(core, rational, k, ends, filled):
        setting.exclude_empty(*ends)
        return total
    found = find_certificate(core, rational, [], k, inside)
    if found and (total := telescoped(core, rational, found[0], k, ends, setting)):
        return total
    if core:
        return None
    setting.exclude_empty(*ends)
    return rational_sum(rational, k, ends, filled)


def _picked_by_delta(
    core: Core, rational: Expr, k: Symbol, ends: tuple[Expr, Expr], setting: Setting
) -> Expr | None:
    """A Kronecker delta leaves one term at most."""
    for factor in core:
        match factor[0]:
            case Call("KroneckerDelta", (i, j)) if setting.holds(factor[1] > 0):
                straight = line(minus(i, j), k, setting)
                if not straight or straight[0] not in (ONE, -ONE):
                    continue
                index = setting.simplify(-straight[0] * straight[1])
                if not setting.is_whole(index):
                    continue
                if not (setting.decide(index >= ends[0]) and setting.decide(index <= ends[1])):
                    return ZERO
                return at(joined(tuple(f for f in core if f != factor), rational), k, index)
    return None
