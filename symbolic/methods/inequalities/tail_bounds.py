"""Upper bounds on the chance of a tail: Markov's, Chebyshev's, Cantelli's and Chernoff's."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product

from symbolic.algebra.differentiation import depends_on, differentiate
from symbolic.algebra.isolation import isolate
from symbolic.algebra.normal_form import Algebra
from symbolic.calculus.closed_forms import NoValue, prepare, resolve, resolve_statistics
from symbolic.calculus.expectations import Expectations, mean_of
from symbolic.calculus.polynomials import at, coefficients
from symbolic.calculus.resolver import is_open
from symbolic.calculus.setting import NeedsCases, Setting
from symbolic.errors import Unsupported
from symbolic.functions.distributions import FAMILIES
from symbolic.statements.domain import is_infinite
from symbolic.statements.goal import Goal, Oracle, Reduction
from symbolic.statements.randomness import name_of
from symbolic.statements.templates import instance
from symbolic.tree import nodes as tree
from symbolic.tree.building import call, plus, replaced, times
from symbolic.tree.nodes import ZERO, Expr, Indexed, Relation, Statistic, Symbol
from symbolic.tree.traversal import children, walk


def by_tail_bounds(goal: Goal, oracle: Oracle) -> Iterator[Reduction]:
    match goal.statement:
        case Relation("<" | "<=", small, large) | Relation(">" | ">=", large, small):
            chances = {n for n in walk(small) if isinstance(n, Statistic) and n.kind == "Pr"}
        case _:
            return
    if len(chances) != 1 or (chance := chances.pop()).given is not None or chance in walk(large):
        return
    resolver, setting = prepare(goal.statement, goal.assumptions, oracle)
    hole, means = setting.fresh("p"), Expectations(resolver.random, setting, resolver.part)
    parts = coefficients(replaced(small, chance, hole), hole, setting)
    if not parts or len(parts) != 2 or is_open(parts[1]) or not setting.holds(parts[1] >= 0):
        return
    match chance.arguments[0]:
        case Relation(">" | ">=", high, low) | Relation("<" | "<=", low, high):
            for name, bound in _bounds(high, low, means, goal):
                subgoal = _with(bound, chance, goal, means)
                oracle(subgoal)  # At once, since the exact tail would be slow to work out.
                yield Reduction(name, (subgoal,))


def _with(bound: Expr, chance: Expr, goal: Goal, means: Expectations) -> Goal:
    """What is left is usually about plain numbers, and facts about chance would only hinder."""
    claim, known = replaced(goal.statement, chance, bound), means.setting.assumptions
    if is_open(claim) or means.variables(claim):
        return goal.instead(claim)
    match claim:
        case Relation(operator, tree.Call("exp", (left,)), tree.Call("exp", (right,))):
            claim = Relation(operator, left, right)
    facts = (f for f in known.facts if isinstance(f, Relation) and not is_open(f))
    return Goal(claim, replace(known, facts=tuple(f for f in facts if not means.variables(f))))


def _bounds(high: Expr, low: Expr, means: Expectations, goal: Goal) -> Iterator[tuple[str, Expr]]:
    """On the chance that high ≥ low."""
    setting, gaps = means.setting, [high - low]
    if isinstance(high, tree.Call) and high.function == "Abs" and not means.variables(low):
        (inner,) = high.arguments
        gaps = [inner - low, -inner - low]
        if setting.holds(low > 0) and (square := _moment(mean_of(inner**2), goal, setting)):
            yield "Chebyshev's inequality", square / low**2
    with suppress(Unsupported):
        for bounds in product(*(_exponential_bounds(gap, means) for gap in gaps)):
            yield "the Chernoff bound", plus(*bounds)
    if len(gaps) == 1:
        yield from (("Markov's inequality", bound) for bound in _by_facts(high, low, means))
        mean = _moment(mean_of(gaps[0]), goal, setting)
        if mean and not is_open(mean) and setting.holds(mean < 0):
            spread = _moment(Statistic("Var", (gaps[0],)), goal, setting)
            if spread and setting.holds(spread >= 0):
                yield "Cantelli's inequality", spread / (spread + mean**2)


def _moment(statistic: Expr, goal: Goal, setting: Setting) -> Expr | None:
    """Its value, if that rests only on moments that are known or that the claim is about."""
    with suppress(NoValue, NeedsCases):
        if not any(isinstance(n, Statistic) and n.kind != "Pr" for n in walk(goal.statement)):
            return resolve(statistic, goal.assumptions, setting.oracle)
        stated = (n for n in walk(goal.statement) if isinstance(n, Statistic) and n.kind != "Pr")
        value, *known = (
            resolve_statistics(s, goal.assumptions, setting.oracle) for s in (statistic, *stated)
        )
        rests_on = {n for n in walk(value) if isinstance(n, Statistic | tree.Binder)}
        return value if rests_on <= {n for part in known for n in walk(part)} else None
    return None


def _by_facts(high: Expr, low: Expr, means: Expectations) -> Iterator[Expr]:
    """From E(g(X)) ≤ b, if g is not negative, and in the tail is at least what it is at its end."""
    setting = means.setting
    if len(found := means.variables(high, low)) != 1 or (x := found[0]) not in (high, low):
        return
    end, outcome = low if x == high else high, setting.fresh("x")
    plain = [f for f in setting.assumptions.facts if isinstance(f, Relation) and not is_open(f)]
    anywhere = setting.given(*(replaced(f, x, outcome) for f in plain if means.variables(f) == [x]))
    in_tail = anywhere.given(outcome >= end if x == high else outcome <= end)
    for fact in setting.assumptions.facts if not means.variables(end) else ():
        match fact:
            case Relation("<" | "<=" | "==", Statistic("E", (g,), None), bound) if (
                means.variables(g) == [x] and not is_open(g) and not means.variables(bound)
            ):
                value, least = replaced(g, x, outcome), replaced(g, x, end)
                if anywhere.holds(least > 0, value >= 0) and in_tail.holds(value >= least):
                    yield bound / least


def _exponential_bounds(gap: Expr, means: Expectations) -> list[Expr]:
    """Pr(gap ≥ 0) ≤ E(exp(t·gap)) for any t ≥ 0, and so for the t that makes a bound least."""
    setting, t = means.setting, means.setting.fresh("t")
    weights = means.products(gap)
    constant = means.resolve(weights.pop((), ZERO), setting)
    if not weights or any(len(factors) != 1 for factors in weights):
        raise Unsupported("it is not linear in the random variables")
    parts = [factors[0] for factors in weights]
    sources = [Symbol(name_of(x)) for part in parts for x in means.variables(part)]
    if len(parts) > 1 and not (len({*sources}) == len(parts) and means.independent(sources)):
        raise Unsupported("the variables are not known to be independent")
    ways = [
        _cumulants(part, times(means.resolve(weight, setting), t), means)
        for part, weight in zip(parts, weights.values(), strict=True)
    ]
    # Any t will do, so it may be sought as if no count were zero.
    usual = setting.assumptions.given(*(Symbol(n) >= 1 for n in setting.assumptions.integers))
    bounds = []
    for choice in list(product(*ways))[:9]:
        exponent = plus(constant * t, *choice)
        with suppress(Unsupported):
            algebra, slope = Algebra.of(differentiate(exponent, t.name), usual)
            if (best := isolate(algebra, slope, t.name)) and setting.holds(best.tree() >= 0):
                least = at(exponent, t, best.tree())
                setting.require(*setting.conditions_of(least))
                bounds.append(call("exp", setting.simplify(least)))
    return bounds


def _cumulants(part: Expr, t: Expr, means: Expectations) -> list[Expr]:
    """Upper bounds on log E(exp(t·part)), each wherever it is defined. The simplest come first."""
    setting = means.setting
    if isinstance(part, tree.Sum) and not is_infinite(part.lower) and not is_infinite(part.upper):
        k = setting.fresh("k")
        inside = setting.counting(k, part.lower, part.upper)
        term, count = at(part.body, part.variable, k), setting.simplify(part.upper - part.lower + 1)
        each = Expectations(means.random, inside, means.resolve)
        is_fixed = not means.variables(part.lower, part.upper)
        is_term = isinstance(term, Indexed) and term.indices == (k,) and is_fixed
        if not is_term or not _is_independent_sequence(term, k, inside):
            raise Unsupported("its terms are not known to be independent")
        setting.require(tree.Property("integer", (part.lower, part.upper)), count >= 0)
        return [
            count * bound for bound in _cumulants(term, t, each) if not depends_on(bound, k.name)
        ]
    if not isinstance(part, Symbol | Indexed):
        raise Unsupported(f"{part} is no plain random variable")
    if (law := means.law(part)) is not None:
        if means.variables(*law.parameters):
            raise Unsupported(f"a parameter of {law} is random")
        u, v = law.parameters[0], law.parameters[-1]
        return [instance(text, u, v, t) for text in FAMILIES[law.family].cumulants]
    return list(_by_hoeffding(part, t, means))


def _is_independent_sequence(term: Expr, k: Symbol, inside: Setting) -> bool:
    declared = tree.Property("independent", (term,))
    return any(declared in inside.instances(known, [k]) for known in inside.general)


def _by_hoeffding(x: Expr, t: Expr, means: Expectations) -> Iterator[Expr]:
    """For a variable between two constants."""
    setting = means.setting
    facts = (f for f in setting.assumptions.facts if isinstance(f, Relation) and x in children(f))
    ends = [
        e for fact in facts for e in children(fact) if not means.variables(e) and not is_open(e)
    ]
    lower = next((end for end in ends if setting.plainly(x >= end)), None)
    upper = next((end for end in ends if setting.plainly(x <= end)), None)
    if lower and upper:
        yield t * means.resolve(mean_of(x), setting) + t**2 * (upper - lower) ** 2 / 8
