"""The classical inequalities for sums and products of any number of terms.

Hölder's takes in Cauchy–Schwarz and the power means. Jensen's takes in AM–GM, Gibbs's and the
log-sum inequality, and gives way to a tangent line where the function is not convex.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, permutations

from symbolic.algebra.differentiation import depends_on, differentiate, smoothness_conditions
from symbolic.algebra.isolation import isolate
from symbolic.algebra.normal_form import Algebra
from symbolic.calculus.polynomials import at
from symbolic.calculus.setting import Setting
from symbolic.errors import Unsupported
from symbolic.methods.inequalities.totals import Totals
from symbolic.statements.goal import Goal, Oracle, Reduction
from symbolic.tree import nodes as tree
from symbolic.tree.building import HALF, equal, over, plus, power, replaced, times
from symbolic.tree.nodes import ONE, ZERO, Expr, Relation, Symbol, as_expr
from symbolic.tree.traversal import children, free_symbols, walk


def by_classical_inequalities(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    match sorted(children(goal.statement), key=lambda side: isinstance(side, tree.Product)):
        case [tree.Call("exp"), tree.Product()]:  # It comes back as sums, once logs are taken.
            return
    totals = Totals.of(goal, oracle)
    yield from _by_holder(totals)
    yield from _by_jensen(totals, list(totals.values))
    yield from _by_like_order(totals)
    before = list(totals.values)
    totals.joined()
    yield from _by_jensen(totals, [term for term in totals.values if term not in before])


def _exponents(expr: Expr, exponent: Expr = ONE) -> Iterator[tuple[Expr, Expr]]:
    """Bases and exponents such that |expr| is the product of the powers of their sizes."""
    match expr:
        case tree.Mul(factors) if exponent == ONE:
            for factor in factors:
                yield from _exponents(factor)
        case tree.Div(top, bottom) if exponent == ONE:
            yield from _exponents(top)
            yield from ((base, times(-1, degree)) for base, degree in _exponents(bottom))
        case tree.Call("Abs", (inner,)) | tree.Neg(inner):
            yield from _exponents(inner, exponent)
        case tree.Call("sqrt", (inner,)):
            yield from _exponents(inner, times(HALF, exponent))
        case tree.Pow(base, degree) if not any(type(n) is tree.Indexed for n in walk(degree)):
            yield from ((b, times(d, degree, exponent)) for b, d in _exponents(base))
        case _ if expr != ONE:
            yield expr, exponent


def _by_holder(totals: Totals) -> Iterator[Reduction]:
    """If |t| is a weighted geometric mean of other terms, |Σt| is at most that of their sums."""
    inside, powers = totals.inside, dict[Expr, dict[Expr, Expr]]()
    for term in totals.values:
        powers[term] = {}
        for base, degree in _exponents(term):
            powers[term][base] = plus(powers[term].get(base, ZERO), degree)
    bases = list(dict.fromkeys(base for own in powers.values() for base in own))
    if any(depends_on(d, totals.index.name) for own in powers.values() for d in own.values()):
        return
    means = [term for term in powers if term == ONE or inside.plainly(term >= 0)]
    for term, total in totals.values.items():
        others = [other for other in means if other != term]
        for chosen in (c for size in (2, 3, 4) for c in combinations(others, size)):
            rows = [[powers[t].get(base, ZERO) for t in (*chosen, term)] for base in bases]
            shares = _solved([*rows, [ONE] * (len(chosen) + 1)], totals.outside)
            if shares is None or not totals.outside.holds(*(share > 0 for share in shares)):
                continue
            mean = times(*(power(totals.values[t], s) for t, s in zip(chosen, shares, strict=True)))
            signs = [totals.values[t] >= 0 for t in chosen]
            if term == ONE:
                subgoal = totals.goal(*signs, total <= mean)
            else:
                part = totals.outside.fresh("r")
                ends = part <= 1, part >= (0 if term in means else -1)
                subgoal = totals.goal(*signs, *ends, values={str(total): part * mean})
            name = "the Cauchy-Schwarz" if shares == [as_expr(HALF)] * 2 else "Hölder's"
            yield Reduction(f"{name} inequality", (subgoal,))


def _solved(rows: list[list[Expr]], setting: Setting) -> list[Expr] | None:
    """A solution of the linear equations whose right sides stand last. It is checked."""
    count, work = len(rows[0]) - 1, [list(map(setting.simplify, row)) for row in rows]
    for column in range(count):
        pivot = next((row for row in work[column:] if row[column] != ZERO), None)
        if pivot is None:
            return None
        work.remove(pivot)
        pivot = [setting.simplify(over(entry, pivot[column])) for entry in pivot]
        work = [
            [setting.simplify(a - row[column] * b) for a, b in zip(row, pivot, strict=True)]
            for row in work
        ]
        work.insert(column, pivot)
    shares = [row[-1] for row in work[:count]]
    checks = (equal(plus(*map(times, row, shares)), row[-1]) for row in rows)
    return shares if setting.holds(*checks) else None


def _by_jensen(totals: Totals, curved: Sequence[Expr]) -> Iterator[Reduction]:
    """Σ w·f(y) against W·f(Σ w·y / W), where W = Σ w."""
    inside, t = totals.inside, totals.outside.fresh("t")
    for weight, weighted in permutations(list(totals.values), 2):
        mass = totals.values[weight]
        if not inside.plainly(weight >= 0) and weight != ONE:
            continue
        y, centre = inside.simplify(over(weighted, weight)), over(totals.values[weighted], mass)
        for term in (term for term in curved if term not in (weight, weighted, ONE)):
            with suppress(Unsupported):
                f = _as_function(over(term, weight), y, t, totals)
                inside.require(equal(weighted, weight * y), equal(term, weight * at(f, t, y)))
                limits = _interval(y, t, inside)
                side, value, name = _support(f, t, limits, centre, totals)
                spare, known = totals.outside.fresh("d"), totals.goal()
                values = {str(totals.values[term]): mass * value + side * spare}
                within = (at(limit, t, centre) for limit in limits)
                subgoal = totals.goal(mass > 0, spare >= 0, *within, values=values)
                yield Reduction(name, (known.instead(mass > 0), subgoal))


def _as_function(value: Expr, y: Expr, t: Symbol, totals: Totals) -> Expr:
    """A guess at the f for which `value` is f(y)."""
    inside, hole = totals.inside, totals.outside.fresh("u")
    for term in dict.fromkeys(node for node in walk(y) if isinstance(node, tree.Indexed)):
        facts = (
            replaced(fact, term, hole)
            for fact in inside.assumptions.facts
            if isinstance(fact, Relation)
        )
        known = inside.given(*facts, *[t > 0] * inside.plainly(y > 0))
        algebra, gap = Algebra.of(replaced(y, term, hole) - t, known.assumptions)
        if root := isolate(algebra, gap, hole.name):
            f = known.simplify(replaced(value, term, root.tree()))
            if t.name in free_symbols(f) and not depends_on(f, totals.index.name):
                return f
    raise Unsupported(f"{value} is no function of {y}")


def _interval(y: Expr, t: Symbol, inside: Setting) -> list[Relation]:
    """Bounds on t between which y lies. So does any weighted mean of its values."""
    ends: list[Expr] = [ZERO, ONE]
    for fact in inside.assumptions.facts:
        if isinstance(fact, Relation) and y in (fact.left, fact.right):
            ends.append(fact.right if fact.left == y else fact.left)
    fixed = (
        end for end in dict.fromkeys(ends) if not any(type(n) is tree.Indexed for n in walk(end))
    )
    limits = []
    for end in (end for end in fixed if free_symbols(end).isdisjoint(free_symbols(y))):
        for pair in (t > end, t >= end), (t < end, t <= end):
            limits += [limit for limit in pair if inside.plainly(at(limit, t, y))][:1]
    return limits


def _support(
    f: Expr, t: Symbol, limits: list[Relation], centre: Expr, totals: Totals
) -> tuple[int, Expr, str]:
    """1 if f lies above a line through its point at the centre, or -1 if below; and that value."""
    closed = totals.outside.given(*limits)
    interior = totals.outside.given(
        *(t > c.right if ">" in c.operator else t < c.right for c in limits)
    )
    closed.require(*closed.conditions_of(f))
    slope = differentiate(f, t.name)
    if closed.is_continuous(f, t) and interior.holds(*smoothness_conditions(f, t.name)):
        bend = interior.simplify(differentiate(slope, t.name))
        for side in 1, -1:
            if interior.holds(*smoothness_conditions(slope, t.name), side * bend >= 0):
                return side, at(f, t, centre), "Jensen's inequality"
    for fact in totals.facts:  # A tangent needs a centre that the assumptions fix.
        if isinstance(fact, Relation) and fact.operator == "==" and isinstance(fact.left, Symbol):
            centre = totals.outside.simplify(at(centre, fact.left, fact.right))
    if free_symbols(centre).isdisjoint(str(v) for k, v in totals.values.items() if k != ONE):
        line = at(f, t, centre) + at(slope, t, centre) * (t - centre)
        for side in 1, -1:
            if closed.holds(side * (f - line) >= 0):
                return side, at(f, t, centre), "a tangent line"
    raise Unsupported(f"{f} is not shown to lie on one side of a tangent")


def _by_like_order(totals: Totals) -> Iterator[Reduction]:
    """Chebyshev's: the mean of a·b is at least the product of the means, if both rise or fall."""
    k, values = totals.index, totals.values
    inner = totals.outside.counting(k, totals.lower, totals.upper - 1)

    def trend(term: Expr) -> int:
        rise = at(term, k, k + 1) - term
        return next((side for side in (1, -1) if inner.holds(side * rise >= 0)), 0)

    for first, second in combinations([term for term in values if term != ONE], 2):
        for both in values:
            if totals.inside.is_zero(both - first * second) and (
                side := trend(first) * trend(second)
            ):
                gap = values[ONE] * values[both] - values[first] * values[second]
                yield Reduction("Chebyshev's sum inequality", (totals.goal(side * gap >= 0),))
