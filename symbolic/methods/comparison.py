"""Inequalities between sums, integrals and expectations, from what lies inside them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, permutations, product
from typing import TypeVar

from symbolic.algebra import forms
from symbolic.algebra.differentiation import differentiate, smoothness_conditions
from symbolic.calculus.closed_forms import prepare
from symbolic.calculus.open_sums import outermost_sums
from symbolic.calculus.polynomials import at, coefficients, line, product_of
from symbolic.calculus.resolver import is_open
from symbolic.calculus.setting import Setting
from symbolic.calculus.special_values import with_special_values
from symbolic.errors import Unsupported
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.domain import is_infinite, may_not_exist
from symbolic.statements.goal import Goal, Oracle, Reduction
from symbolic.statements.randomness import name_of, variables
from symbolic.statements.templates import evaluated_parts, with_part
from symbolic.tree import nodes as tree
from symbolic.tree.building import call, equal, indicator, minus, plus, power, times
from symbolic.tree.nodes import INFINITY, ONE, ZERO, Expr, Relation, Statistic, Sum, Symbol
from symbolic.tree.traversal import children, free_symbols, has_node, map_children, walk

_STRICT: dict[str, tree.Comparison] = {"<": "<", "<=": "<", ">": ">", ">=": ">"}
_Node = TypeVar("_Node", bound=Expr)


def by_termwise_comparison(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    """Sums over one range are compared term by term, with the rest shared out equally."""
    setting, margin = (
        Setting.about(goal.statement, goal.assumptions, oracle),
        _margin(goal.statement),
    )
    match goal.statement:
        case Relation("==", left, right) if setting.general and INFINITY not in walk(left - right):
            margin = left - right
    if not margin or not (sums := _distinct(outermost_sums(margin))):
        return
    lower, upper, k = sums[0].lower, sums[0].upper, setting.fresh("k")
    alike = [total for total in sums if (total.lower, total.upper) == (lower, upper)]
    if (
        setting.is_whole(lower)
        and setting.is_whole(upper)
        and (parts := _linear(margin, alike, setting))
    ):
        weights, rest = parts
        term = plus(*(w * at(s.body, s.variable, k) for w, s in zip(weights, alike, strict=True)))
        inside = setting.counting(k, lower, upper).assumptions
        if setting.holds(lower <= upper):
            shared = _signed(goal, term + rest / (upper - lower + 1))
            yield Reduction("comparing terms", (Goal(shared, inside),))
        else:
            each = _signed(goal, term) if _margin(goal.statement) is None else term >= 0
            rest = _signed(goal, rest)
            yield Reduction("comparing terms", (Goal(each, inside), goal.instead(rest)))


def by_factors_as_terms(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    """A product of positive factors is compared by the sum of their logarithms."""
    claim = goal.statement
    if not _margin(claim) or not any(isinstance(side, tree.Product) for side in children(claim)):
        return
    setting = Setting.about(claim, goal.assumptions, oracle)

    def logarithm(side: Expr) -> Expr:
        match side:
            case tree.Product(body, index, lower, upper) if not may_not_exist(side):
                k = setting.fresh("k")
                setting.counting(k, lower, upper).require(at(body, index, k) > 0)
                return Sum(call("log", body), index, lower, upper)
            case tree.Call("exp", (exponent,)):
                return exponent
        setting.require(side > 0)
        return call("log", side)

    has_no_formula = has_node(claim, tree.Indexed)
    yield Reduction("logarithms", (goal.instead(map_children(claim, logarithm)),), has_no_formula)


def by_single_terms(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    """A sum of terms that are not negative is at least each of them."""
    if not (margin := _margin(goal.statement)):
        return
    setting = Setting.about(goal.statement, goal.assumptions, oracle)
    terms = (node for node in evaluated_parts(margin) if isinstance(node, tree.Indexed))
    known, k = list[Expr](), setting.fresh("k")
    for j, total in product(_distinct(i for t in terms for i in t.indices), outermost_sums(margin)):
        term, inside = (
            at(total.body, total.variable, k),
            setting.counting(k, total.lower, total.upper),
        )
        is_index = tree.Property("integer", (j, total.lower, total.upper))
        if setting.holds(is_index, j >= total.lower, j <= total.upper) and inside.holds(term >= 0):
            known += [*setting.facts_at([j]), total >= at(term, k, j)]
    if set(known) - set(goal.assumptions.facts):
        yield Reduction("keeping one term", (goal.instead(goal.statement, *known),))


def by_integrands(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    """Proper integrals over one interval are compared point by point, with the rest shared out."""
    margin = _margin(goal.statement) or ZERO
    integrals = _distinct(n for n in evaluated_parts(margin) if isinstance(n, tree.Integral))
    if len({(total.lower, total.upper) for total in integrals}) != 1:
        return
    setting = Setting.about(goal.statement, goal.assumptions, oracle)
    lower, upper, x = integrals[0].lower, integrals[0].upper, setting.fresh("x")
    if INFINITY in walk(lower + upper) or not (parts := _linear(margin, integrals, setting)):
        return
    bodies = [at(total.body, total.variable, x) for total in integrals]
    closed = setting.given(x >= lower, x <= upper)
    if setting.holds(lower < upper) and all(
        closed.is_defined(body) and closed.is_continuous(body, x) for body in bodies
    ):
        shared = plus(*map(times, parts[0], bodies), parts[1] / (upper - lower))
        inside = setting.between(x, lower, upper).assumptions
        yield Reduction("comparing integrands", (Goal(_signed(goal, shared), inside),))


def by_pointwise_comparison(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    """What holds for every outcome holds for the expectation."""
    claim = goal.statement
    is_equation = isinstance(claim, Relation) and claim.operator == "=="
    margin = minus(*children(claim)) if is_equation else _margin(claim)
    if not margin or not (means := _distinct(_outermost_statistics(margin))):
        return
    if is_equation and any(mean.kind != "Pr" for mean in means):
        return  # The algebra of expectations does these better.
    resolver, setting = prepare(goal.statement, goal.assumptions, oracle)
    if not resolver.random or _random_in(margin, resolver.random):
        return
    if any(mean.given is not None for mean in means) or not (
        parts := _linear(margin, means, setting)
    ):
        return
    outcome = plus(
        *(w * _averaged(mean) for w, mean in zip(parts[0], means, strict=True)), parts[1]
    )
    # The moments that are left are numbers, which must not follow the outcome.
    numbers: dict[Expr, Expr] = {}

    def fixed(expr: Expr) -> Expr:
        if isinstance(expr, Statistic):
            return numbers.setdefault(expr, setting.fresh("m"))
        return map_children(expr, fixed)

    facts = [f for f in setting.assumptions.facts if isinstance(f, Relation | tree.Logic)]
    if not any(has_node(part, tree.Binder) for part in (outcome, *facts)):
        known = Assumptions(integers=goal.assumptions.integers).given(*map(fixed, facts))
        yield Reduction("comparing outcomes", (Goal(_signed(goal, fixed(outcome)), known),))


def by_jensen(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    """E g(X) >= g(E X), if g is convex on an interval in which X lies."""
    if not (margin := _margin(goal.statement)):
        return
    resolver, setting = prepare(goal.statement, goal.assumptions, oracle)
    means = [m for m in _outermost_statistics(margin) if m.kind == "E" and m.given is None]
    known: list[Expr] = []
    for centre, mean in permutations(dict.fromkeys(means), 2):
        x, g = centre.arguments[0], mean.arguments[0]
        if not isinstance(x, Symbol) or is_open(g) or _random_in(g, resolver.random) != {x}:
            continue
        limits = [
            fact
            for fact in goal.assumptions.facts
            if isinstance(fact, Relation) and fact.operator in _STRICT and not is_open(fact)
            if _random_in(fact, resolver.random) == {x}
            if (straight := line(fact.left - fact.right, x, setting))
            and setting.known_sign(straight[0])
        ]
        t = setting.fresh("x")
        closed = setting.given(*(at(fact, x, t) for fact in limits))
        inside = setting.given(
            *(at(replace(f, operator=_STRICT[f.operator]), x, t) for f in limits)
        )
        curve = at(g, x, t)
        with suppress(Unsupported):
            inside.require(*smoothness_conditions(curve, t.name))
            bend = differentiate(differentiate(curve, t.name), t.name)
            side = next((s for s in (1, -1) if inside.holds(s * bend >= 0)), None)
            if side and closed.is_defined(curve) and closed.is_continuous(curve, t):
                known += [at(fact, x, centre) for fact in limits]
                known.append(side * (mean - at(g, x, centre)) >= 0)
    if set(known) - set(goal.assumptions.facts):
        yield Reduction("Jensen's inequality", (goal.instead(goal.statement, *known),))


def _random_in(expr: Expr, random: frozenset[str]) -> set[Expr]:
    return {variable for variable in variables(expr) if name_of(variable) in random}


def by_integral_test(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    """A monotone sum lies between two integrals, and a sum of positive terms below its series."""
    margin = _margin(goal.statement)
    sums = _distinct(n for n in walk(margin or ZERO) if isinstance(n, Sum))
    if not margin or len(sums) != 1 or is_open(sums[0].body) or is_infinite(sums[0].lower):
        return
    resolver, setting = prepare(goal.statement, goal.assumptions, oracle)
    (total,), x = sums, setting.fresh("x")
    parts = _linear(margin, sums, setting)
    if not parts or not (side := setting.known_sign(parts[0][0])):
        return
    f = at(total.body, total.variable, x)
    with suppress(Unsupported):
        if is_infinite(total.upper):  # With a monotone term, the two converge together.
            resolver.part(tree.Integral(f, x, total.lower, INFINITY), setting)
        for bound in _bounds(f, x, total.lower, total.upper, side, setting):
            with suppress(Unsupported):
                value = with_special_values(resolver.part(bound, setting))
                weaker = goal.instead(_signed(goal, parts[0][0] * value + parts[1]))
                yield Reduction("comparing the sum with an integral or series", (weaker,))


def _bounds(f: Expr, x: Symbol, a: Expr, b: Expr, side: int, setting: Setting) -> Iterator[Expr]:
    """Lower bounds on the sum of f from a to b if `side` is 1, and upper ones if it is -1."""
    finite = not is_infinite(b)
    setting.require(tree.Property("integer", (a, b) if finite else (a,)), *[a <= b] * finite)
    terms = setting.counting(x, a, INFINITY)
    if finite and side < 0 and terms.holds(f >= 0):
        yield Sum(f, x, a, INFINITY)
    smooth, slope = (
        [*setting.conditions_of(f), *smoothness_conditions(f, x.name)],
        differentiate(f, x.name),
    )
    onwards = setting.given(x >= a)
    onwards.require(*smooth)
    trend = 1 if onwards.holds(slope >= 0) else -1 if onwards.holds(slope <= 0) else 0
    if trend == -side:
        yield tree.Integral(f, x, a, b + 1 if finite else b)
    if trend == side or (trend and finite):
        yield at(f, x, a if trend == side else b) + tree.Integral(f, x, a, b)
    if trend == side and setting.given(x >= a - 1).holds(*smooth, trend * slope >= 0):
        yield tree.Integral(f, x, a - 1, b)


def by_cauchy_schwarz(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    """Sums or means of products form a Gram matrix, whose principal minors are not negative."""
    if not (margin := _margin(goal.statement)):
        return
    setting = Setting.about(goal.statement, goal.assumptions, oracle)
    equations = (
        f for f in goal.assumptions.facts if isinstance(f, Relation) and f.operator == "=="
    )
    totalled = ((total, part) for part in (margin, *equations) for total in outermost_sums(part))
    sums = _distinct(total for total, part in totalled if total in evaluated_parts(part))
    means = [m for m in _outermost_statistics(margin) if m.kind == "E" and m.given is None]
    totals: dict[Expr, Expr] = {ONE: ONE, **{mean.arguments[0]: mean for mean in means}}
    if sums and setting.holds(sums[0].upper >= sums[0].lower - 1):
        alike = [s for s in sums if replace(s, body=ONE) == replace(sums[0], body=ONE)]
        totals = {ONE: sums[0].upper - sums[0].lower + 1, **{s.body: s for s in alike}}
    elif sums:
        return
    roots = [root for body in totals if (root := _square_root(body))]
    minors = []
    for chosen in (c for size in (1, 2, 3) for c in combinations(roots[:5], size)):
        gram = [
            [
                next((v for body, v in totals.items() if forms.is_zero(body - a * b)), None)
                for b in chosen
            ]
            for a in chosen
        ]
        if chosen != (ONE,) and all(map(all, gram)):
            minors.append(_determinant([list(filter(None, row)) for row in gram]) >= 0)
    if set(minors) - set(goal.assumptions.facts):
        yield Reduction("the Cauchy-Schwarz inequality", (goal.instead(goal.statement, *minors),))


def _margin(claim: Expr) -> Expr | None:
    """The larger side of an inequality, less the smaller."""
    match claim:
        case Relation("<" | "<=", small, large) | Relation(">" | ">=", large, small):
            return None if is_infinite(small) or is_infinite(large) else large - small
    return None


def _signed(goal: Goal, margin: Expr) -> Expr:
    assert isinstance(goal.statement, Relation)
    if goal.statement.operator == "==":
        return equal(margin, 0)
    return margin > 0 if goal.statement.operator in ("<", ">") else margin >= 0


def _linear(expr: Expr, atoms: Sequence[Expr], setting: Setting) -> tuple[list[Expr], Expr] | None:
    """The weight of each atom and the rest, if `expr` is linear in them."""
    symbols = [setting.fresh("s") for _ in atoms]
    for atom, symbol in zip(atoms, symbols, strict=True):
        expr = with_part(expr, atom, symbol)
    if may_not_exist(expr):
        return None
    weights = []
    for symbol in symbols:
        if not (found := coefficients(expr, symbol, setting)) or len(found) > 2:
            return None
        expr = found[0]
        weights.append([*found, ZERO][1])
    mixed = any(symbol.name in free_symbols(weight) for weight in weights for symbol in symbols)
    return None if mixed else (weights, expr)


def _distinct(nodes: Iterator[_Node]) -> list[_Node]:
    return list(dict.fromkeys(nodes))


def _outermost_statistics(expr: Expr) -> Iterator[Statistic]:
    """Not those in a branch, which may have no value where it is not taken."""
    return (node for node in evaluated_parts(expr) if isinstance(node, Statistic))


def _averaged(statistic: Statistic) -> Expr:
    """The quantity of which the statistic is the mean."""
    first, last = statistic.arguments[0], statistic.arguments[-1]
    if statistic.kind in ("Var", "Cov"):
        return (first - Statistic("E", (first,))) * (last - Statistic("E", (last,)))
    return indicator(first) if statistic.kind == "Pr" else first


def _square_root(body: Expr) -> Expr | None:
    number, factors = forms.factors(body)
    if number != 1 or any(count % 2 for _, count in factors):
        return None
    return product_of([(factor, count // 2) for factor, count in factors])


def _determinant(rows: list[list[Expr]]) -> Expr:
    if not rows:
        return ONE
    minors = (_determinant([row[:j] + row[j + 1 :] for row in rows[1:]]) for j in range(len(rows)))
    return plus(*(times(power(-1, j), rows[0][j], minor) for j, minor in enumerate(minors)))
