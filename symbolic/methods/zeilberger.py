"""Zeilberger's method: a sum and its claimed value obey the same recurrence, and start alike."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product

from symbolic.algebra.differentiation import depends_on
from symbolic.calculus.hypergeometric import step_ratio, with_binomials_related
from symbolic.calculus.polynomials import as_quotient, at, line, polynomial_weights, product_of
from symbolic.calculus.resolver import is_open
from symbolic.calculus.setting import NeedsCases, Setting
from symbolic.calculus.telescoping import find_certificate, telescoped
from symbolic.calculus.terms import split, whole_number
from symbolic.errors import Unsupported
from symbolic.methods.induction import inductions
from symbolic.statements.domain import may_not_exist
from symbolic.statements.goal import Goal, Oracle, Reduction
from symbolic.tree.building import equal, minus, over, plus, replaced, times, unequal
from symbolic.tree.nodes import ONE, Call, Div, Expr, Number, Relation, Sum, Symbol
from symbolic.tree.traversal import walk


def by_recurrence(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    claim = goal.statement
    sums = [node for node in walk(claim) if isinstance(node, Sum)]
    if not isinstance(claim, Relation) or claim.operator != "==" or len(sums) != 1:
        return
    (total,), general = sums, Setting.about(claim, goal.assumptions, oracle)
    if is_open(total.body) or may_not_exist(claim):
        return
    s = general.fresh("s")
    straight = line(replaced(claim.left - claim.right, total, s), s, general)
    if not straight or not general.holds(unequal(straight[0], 0)):
        return
    value = claim.right if claim.left == total else over(-straight[1], straight[0])
    total = _with_plain_end(total, general)
    orders = range(1, _largest_order(total, general) + 1)
    for order, induction in product(orders, inductions(goal, general)):
        n = induction.n  # The first step is often special, so it is taken as one more start.
        known = induction.step_assumptions(order).given(n >= induction.start + 1)
        setting = general.given(*known.facts)
        for base in (0, order):
            with suppress(Unsupported, NeedsCases):
                if recurrence := _recurrence(total, n, order, base, general, setting):
                    weights, rest = recurrence
                    earlier = (times(w, at(value, n, plus(n, j))) for j, w in enumerate(weights))
                    rest = setting.simplify(rest)
                    carried = equal(at(value, n, n + order), plus(*earlier, rest))
                    step = Goal(with_binomials_related(carried, setting), known)
                    starts = map(induction.base, range(order + 1))
                    yield Reduction("a checked Zeilberger certificate", (*starts, step))
                    return


def _with_plain_end(total: Sum, setting: Setting) -> Sum:
    """Up to n in place of floor(n/2), if that only adds zeros."""
    match total.upper:
        case Call("floor", (Div(end, Number()),)) if setting.is_whole(end):
            k = setting.fresh("k")
            added, term = (
                setting.counting(k, total.upper + 1, end),
                at(total.body, total.variable, k),
            )
            is_range = setting.holds(total.lower <= total.upper + 1, total.upper <= end)
            if is_range and added.holds(equal(term, 0)):
                return replace(total, upper=end)
    return total


def _largest_order(total: Sum, setting: Setting) -> int:
    """The degree of the ratio of successive terms bounds it (Apagodu and Zeilberger, 2005)."""
    k = setting.fresh("k")
    inside = setting.counting(k, total.lower, total.upper)
    match [*split(at(total.body, total.variable, k), k, inside).items()]:
        case [(core, rational)] if steps := step_ratio(core, k, inside):
            bottom = product_of(as_quotient(rational, k, inside)[1])
            return max(2, *(len(polynomial_weights(p * bottom, k, inside)) - 1 for p in steps))
    return 0


def _recurrence(
    total: Sum, n: Symbol, order: int, base: int, general: Setting, setting: Setting
) -> tuple[list[Expr], Expr] | None:
    """Weights and a rest that give the sum at n + order from those at n, n + 1 and so on.

    On the range that they share, each term is a rational multiple of the one at n + base.
    `general` holds at each of these places; `setting` knows of them all at once.
    """
    k, lower, upper = setting.fresh("k"), total.lower, total.upper
    body, inside = at(total.body, total.variable, k), setting.counting(k, lower, upper)
    added = whole_number(setting.simplify(at(upper, n, n + 1) - upper))
    if added is None or not 0 <= added <= 3 or depends_on(lower, n.name):
        return None
    if not depends_on(body, n.name) or not (setting.is_whole(lower) and setting.is_whole(upper)):
        return None
    if not setting.holds(lower <= upper + 1):
        return None
    bodies = [at(body, n, plus(n, j)) for j in range(order + 1)]
    inside.require(*(condition for term in bodies for condition in inside.conditions_of(term)))
    terms = split(bodies[base], k, inside)
    multiples = _multiples(body, n, order, base, general.counting(k, lower, upper), inside)
    if len(terms) != 1 or multiples is None:
        return None
    ((core, rational),) = terms.items()
    *others, last = (inside.simplify(multiple * rational) for multiple in multiples)
    if not (found := find_certificate(core, last, [times(-1, r) for r in others], k, inside)):
        return None
    certificate, weights = found
    difference = minus(last, plus(*map(times, map(setting.defined, weights), others)))
    if not (boundary := telescoped(core, difference, certificate, k, (lower, upper), setting)):
        return None
    beyond = [
        plus(*(at(term, k, upper + i + 1) for i in range(j * added)))
        for j, term in enumerate(bodies)
    ]
    return weights, minus(plus(boundary, beyond[-1]), plus(*map(times, weights, beyond)))


def _multiples(
    body: Expr, n: Symbol, order: int, base: int, anywhere: Setting, inside: Setting
) -> list[Expr] | None:
    """What the body at the first or the last place is multiplied by to give each of them."""
    terms = split(body, n, anywhere)
    if len(terms) != 1:
        return None
    ((core, rational),) = terms.items()
    if not (steps := step_ratio(core, n, anywhere)):
        return None
    # The body at n + 1, times `below`, is the body at n times `above`.
    above, below = steps[0] * at(rational, n, n + 1), steps[1] * rational
    top, bottom, divisor = (below, above, steps[0]) if base else (above, below, steps[1])
    multiples: list[Expr] = [ONE]
    for j in range(order)[:: -1 if base else 1]:
        ratio = inside.quotient(at(top, n, plus(n, j)), at(bottom, n, plus(n, j)))
        inside.require(unequal(at(divisor, n, plus(n, j)), 0), *inside.conditions_of(ratio))
        multiples.append(times(multiples[-1], ratio))
    return multiples[::-1] if base else multiples
