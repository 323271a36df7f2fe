"""Enclosures of the integrals of g_i for Gaussian arms, each tight relative to its own size."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial, reduce
from math import isqrt
from typing import TypeAlias

from flint import arb, fmpq

from numeric.certified.balls import Value
from numeric.certified.gaussians import legendre, taylor
from numeric.certified.gaussians.laws import Arms, Gaussian, Real, Survey
from numeric.certified.gaussians.panels import Budget, Panel, bits_in
from numeric.certified.precision import flint_precision
from symbolic.budget import check_time
from symbolic.errors import Unsupported
from symbolic.tree.nodes import Expr

MAX_PANELS = 50_000
MAX_SPREAD_BITS = 1_000

Evaluator: TypeAlias = Callable[[Expr, int], Value]
"""Gives a constant exactly, or to so many bits."""
Job: TypeAlias = Callable[[], dict[int, arb]]


def integrals(
    arms: Sequence[tuple[Expr, Expr]],
    constant: Evaluator,
    bits: int,
    *,
    lower: Expr | None = None,
    truncate: bool = False,
    wanted: Iterable[int] | None = None,
    weighted: bool = False,
    report: Callable[[float], None] = lambda share: None,
) -> list[arb]:
    """The integral of each g_i from `lower` up, for arms given as (mean, positive variance).

    `truncate` conditions each arm on exceeding `lower`. With `weighted`, the integrands are
    (x - c) g_i and c is appended, so that where the chances sum to 1 the list sums to E[max].
    """

    def read(precision: int) -> tuple[Arms, "Real | None"]:
        def real(expr: Expr) -> Real:
            value = constant(expr, precision)
            return fmpq(*value.as_integer_ratio()) if isinstance(value, Fraction) else value

        start = None if lower is None else real(lower)
        laws = (Gaussian(real(m), real(v), start if truncate else None) for m, v in arms)
        return dict(enumerate(laws)), start

    with flint_precision(bits):
        guard = 3 * _spread_bits(*read(bits)) + len(arms).bit_length() + 16
    fine, coarse = taylor.MAX_PRECISION * bits + guard, 32 + guard
    with flint_precision(fine):
        laws, start = read(fine)
        left, right = _range(laws, start, bits)
        chosen = list(laws if wanted is None else wanted)
        budget = Budget(chosen, bits, left if weighted else None)
        whole = Panel((left + right) / 2, (right - left) / 2, laws, chosen)
    with flint_precision(coarse):
        for edge, side in [(right, 1)] if left is start else [(right, 1), (left, -1)]:
            budget.charge(chosen, Survey(laws, edge), side)
        jobs = list(_plan(whole, budget, guard, fine))
        totals = dict.fromkeys(chosen, arb(0))
        for done, job in enumerate(jobs):
            report(done / len(jobs))
            check_time()
            parts = job()
            with flint_precision(fine):
                totals.update({i: totals[i] + part for i, part in parts.items()})
    with flint_precision(bits + guard):
        unit = arb(0, 1)
        saturated = 1 + unit * budget.relative
        balls = [totals[i] * saturated + unit * budget.errors[i] for i in chosen]
        return [*balls, arb(left)] if weighted else balls


def _spread_bits(arms: Arms, lower: "Real | None") -> int:
    """How many bits separate the largest mean, limit or deviation from the narrowest deviation."""
    places = [arm.mean for arm in arms.values()] + ([] if lower is None else [lower])
    deviations = [arm.deviation for arm in arms.values()]
    widest = reduce(arb.max, [*deviations, *(abs(arb(place)) for place in places)])
    spread = bits_in(widest / reduce(arb.min, deviations))
    if spread > MAX_SPREAD_BITS:
        raise Unsupported("a mean, limit or deviation is over 1e300 times another deviation")
    return spread


def _range(arms: Arms, lower: "Real | None", bits: int) -> tuple[Real, Real]:
    """Ends beyond which every integral is negligible. Short fractions keep the recurrence fast."""
    widest = reduce(arb.max, (arm.deviation for arm in arms.values()))
    reach, unit = 2 + isqrt(3 * (bits + len(arms)) // 2), fmpq(2) ** (bits_in(widest) - 1)

    def below(place: arb) -> fmpq:
        return (place / unit).mid().fmpq().floor() * unit

    left = below(reduce(arb.min, (arm.mean - reach * arm.deviation for arm in arms.values())))
    if lower is not None and not lower < left - widest:
        left = lower
    highest = reduce(arb.max, (arb(arm.mean) for arm in arms.values()), arb(left))
    return left, below(highest + (reach + 1) * widest)


def _plan(whole: Panel, budget: Budget, guard: int, fine: int) -> Iterator[Job]:
    """Halve panels until a rule suits each. Breadth first, so that every peak is found early."""
    pending: deque[tuple[Panel, Survey | None, Survey | None]] = deque([(whole, None, None)])
    slack = budget.relative / len(whole.arms)
    for _ in range(MAX_PANELS):
        if not pending:
            return
        check_time()
        panel, left, right = pending.popleft()
        for edge, side in (left, 1), (right, -1):
            if edge is not None:
                panel.wanted = budget.without_negligible(panel.wanted, edge, side)
        if not panel.wanted:
            continue
        if left is not None:
            kept = {i for i in panel.arms if not left.is_saturated(i, slack)}.union(panel.wanted)
            panel.arms = {i: panel.arms[i] for i in kept}
        budget.learn(panel)
        if job := _job(panel, budget, guard):
            yield job
            continue
        with flint_precision(fine):
            half = panel.radius / 2
            for side, first, last in (-1, left, panel.centre), (1, panel.centre, right):
                child = Panel(panel.middle + side * half, half, panel.arms, panel.wanted)
                pending.append((child, first, last))
    raise Unsupported(f"the arms need more than {MAX_PANELS:,} panels")


def _job(panel: Panel, budget: Budget, guard: int) -> Job | None:
    bits = budget.bits
    if taylor.few_enough(len(panel.arms), bits):
        if not taylor.is_narrow(panel, bits):
            return None
        if taylor.is_gentle(panel, bits):
            return partial(taylor.integrate, panel, budget, guard)
    scales = legendre.error_scales(panel)
    if legendre.nodes_needed(scales, budget) > 3 * bits // 4:
        return None
    return partial(legendre.integrate, panel, scales, budget, guard)
