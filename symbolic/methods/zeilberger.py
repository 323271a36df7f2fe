"""Zeilberger's method: a sum and its claimed value obey the same recurrence, and start alike."""

from collections.abc import Iterator
from contextlib import suppress

from symbolic.algebra.differentiation import depends_on
from symbolic.calculus.hypergeometric import step_ratio, with_binomials_related
from symbolic.calculus.polynomials import at, line
from symbolic.calculus.resolver import is_open
from symbolic.calculus.setting import NeedsCases, Setting
from symbolic.calculus.telescoping import find_certificate, telescoped
from symbolic.calculus.terms import split, whole_number
from symbolic.errors import Unsupported
from symbolic.methods.induction import inductions
from symbolic.statements.domain import may_not_exist
from symbolic.statements.goal import Goal, Oracle, Reduction
from symbolic.tree.building import equal, over, plus, replaced, times, unequal
from symbolic.tree.nodes import Expr, Relation, Sum, Symbol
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
    if not straight or is_open(plus(*straight)) or not general.holds(unequal(straight[0], 0)):
        return
    value = claim.right if claim.left == total else over(-straight[1], straight[0])
    for induction in inductions(goal, general):
        n, known = induction.n, induction.step_assumptions()
        with suppress(Unsupported, NeedsCases):
            if recurrence := _recurrence(total, n, general, general.given(*known.facts)):
                weight, rest = recurrence
                carried = equal(at(value, n, n + 1), weight * value + rest)
                step = Goal(with_binomials_related(carried, general.given(*known.facts)), known)
                yield Reduction("a checked Zeilberger certificate", (induction.base(), step))


def _recurrence(
    total: Sum, n: Symbol, general: Setting, setting: Setting
) -> tuple[Expr, Expr] | None:
    """(weight, rest), where the sum at n + 1 is weight * (the sum at n) + rest.

    `general` holds at both n and n + 1; `setting` also knows that n is not the last.
    """
    k, lower, upper = setting.fresh("k"), total.lower, total.upper
    body, inside = at(total.body, total.variable, k), setting.counting(k, lower, upper)
    later = at(body, n, n + 1)
    added = whole_number(setting.simplify(at(upper, n, n + 1) - upper))
    if added not in (0, 1, 2, 3) or depends_on(lower, n.name) or not depends_on(body, n.name):
        return None
    setting.require(lower <= upper)
    inside.require(*inside.conditions_of(body), *inside.conditions_of(later))
    terms = split(body, k, inside)
    if len(terms) != 1 or not (setting.is_whole(lower) and setting.is_whole(upper)):
        return None
    ((core, rational),) = terms.items()
    at_both = general.counting(k, lower, upper)
    by_n = split(body, n, at_both)
    if len(by_n) != 1:
        return None
    ((core_in_n, rational_in_n),) = by_n.items()
    if not (steps := step_ratio(core_in_n, n, at_both)):
        return None
    # body(n + 1) = ratio * body(n), on the old range.
    ratio = inside.quotient(steps[0] * at(rational_in_n, n, n + 1), steps[1] * rational_in_n)
    inside.require(unequal(steps[1], 0), *inside.conditions_of(ratio))
    following = inside.simplify(ratio * rational)
    if not (found := find_certificate(core, following, [times(-1, rational)], k, inside)):
        return None
    certificate, (weight,) = found
    difference = following - setting.defined(weight) * rational
    if not (boundary := telescoped(core, difference, certificate, k, (lower, upper), setting)):
        return None
    return weight, plus(boundary, *(at(later, k, upper + j + 1) for j in range(added)))
