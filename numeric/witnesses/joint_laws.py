"""Special cases of a claim about random variables: small joint distributions, written out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations, product
from math import comb, prod

from numeric.certified.balls import whole
from numeric.certified.enclosure import Unsupported
from numeric.witnesses.space import simplified
from numeric.witnesses.special_cases import SpecialCase
from numeric.witnesses.witness import Outcome, Witness
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.randomness import declares_chance, validity
from symbolic.tree import nodes as tree
from symbolic.tree.building import equal, minus, over, plus, power, times
from symbolic.tree.nodes import ONE, TRUE, ZERO, Expr, Symbol, all_of, as_expr, as_fraction
from symbolic.tree.traversal import free_symbols, has_node, map_children, substitute

MAX_OUTCOMES = 32


def couplings(claim: SpecialCase) -> Iterator[SpecialCase]:
    """The claim itself, and then with two alike variables that may be dependent made one."""
    yield claim
    facts = claim.assumptions.facts
    apart = free_symbols(all_of(*(f for f in facts if getattr(f, "name", "") == "independent")))
    laws = [fact for fact in facts if isinstance(fact, tree.Distributed)]
    for one, other in combinations(laws, 2):
        twin = other.variable
        if (
            isinstance(twin, Symbol)
            and twin.name not in apart
            and replace(one, variable=twin) == other
        ):
            same = {twin.name: one.variable}
            merged = Assumptions().given(
                *(substitute(fact, same) for fact in facts), integers=claim.assumptions.integers
            )
            chosen = replace(claim.chosen, twins=same)
            yield SpecialCase(substitute(claim.statement, same), merged, chosen)
            return


def with_outcomes(claim: SpecialCase, random: Sequence[str]) -> Iterator[SpecialCase]:
    """`random` names the random variables. Two equal chances come first, being easiest to check."""
    for faces, fair in [(2, True), (2, False), (3, True), (3, False)]:
        try:
            outcomes, ranges = _outcomes(claim.assumptions.facts, random, faces, fair=fair)
            statement, *facts = (
                _at_every(part, outcomes)
                for part in (claim.statement, *claim.assumptions.facts)
                if not declares_chance(part)
            )
        except Unsupported:
            continue
        integers = claim.assumptions.integers
        wholes = [
            tree.Property("integer", (outcome.values[name],))
            for outcome in outcomes
            for name in random
            if name in integers
        ]
        assumptions = Assumptions().given(*facts, *ranges, *wholes, integers=integers - {*random})
        yield SpecialCase(statement, assumptions, claim.chosen, partial(_tabulated, outcomes))
        if sum(isinstance(fact, tree.Distributed) for fact in claim.assumptions.facts) == len(
            random
        ):
            return  # The laws leave nothing to choose.


def _outcomes(
    facts: Sequence[Expr], random: Sequence[str], faces: int, *, fair: bool
) -> tuple[list[Outcome], list[Expr]]:
    """Each variable with a law, or declared independent, has a die of its own. Any other variable
    takes a value of its own at every outcome. Also gives the conditions on the chances."""
    ranges: list[Expr] = []

    def die(name: str) -> list[tuple[Expr, Expr]]:
        chances: list[Expr] = [Symbol(f"#P({name}#{k})") for k in range(1, faces)]
        chances = [over(1, faces)] * faces if fair else [minus(1, plus(*chances)), *chances]
        ranges.extend(chance > 0 for chance in chances if not fair)
        return [(chance, Symbol(f"{name}#{k}")) for k, chance in enumerate(chances)]

    dice: dict[str, list[tuple[Expr, Expr]]] = {}
    for fact in facts:
        if isinstance(fact, tree.Distributed):
            if str(fact.variable) not in set(random) - dice.keys():
                raise Unsupported("a law for a formula, or a second law")
            dice[str(fact.variable)] = _finite_law(fact, random)
            ranges += [validity(fact), *(chance > 0 for chance, _ in dice[str(fact.variable)])]
    for fact in facts:
        if isinstance(fact, tree.Property) and fact.name == "independent":
            groups = [free_symbols(part) & {*random} for part in dict.fromkeys(fact.arguments)]
            if any(one & other for one, other in combinations(groups, 2)):
                raise Unsupported("independent quantities that share a variable")
            dice |= {
                name: die(name) for group in groups for name in sorted(group) if name not in dice
            }
    loose = [name for name in random if name not in dice]
    if loose:
        dice[loose[0]] = die(loose[0])
    if prod(map(len, dice.values())) > MAX_OUTCOMES:
        raise Unsupported("too many outcomes")
    outcomes = []
    for number, throw in enumerate(product(*dice.values())):
        values = {name: value for name, (_, value) in zip(dice, throw, strict=True)}
        values |= {name: Symbol(f"{name}#{number}") for name in loose}
        outcomes.append(Outcome(times(*(chance for chance, _ in throw)), values))
    return outcomes, ranges


def _finite_law(law: tree.Distributed, random: Sequence[str]) -> list[tuple[Expr, Expr]]:
    """Pairs of a chance and a value."""
    trials = 1 if law.family == "Bernoulli" else whole(as_fraction(law.parameters[0]))
    chance = law.parameters[-1]
    if (
        law.family not in ("Bernoulli", "Binomial")
        or not trials
        or trials > MAX_OUTCOMES
        or free_symbols(chance) & {*random}
    ):
        raise Unsupported("not a small finite law")
    return [
        (times(comb(trials, k), power(chance, k), power(minus(1, chance), trials - k)), as_expr(k))
        for k in range(trials + 1)
    ]


def _at_every(condition: Expr, outcomes: Sequence[Outcome]) -> Expr:
    is_random = free_symbols(_outside_statistics(condition)) & outcomes[0].values.keys()
    return all_of(
        *(_at(condition, each, outcomes) for each in outcomes[: None if is_random else 1])
    )


def _outside_statistics(expr: Expr) -> Expr:
    """`expr` without its expectations, but with the variables that those are conditional on."""
    if not isinstance(expr, tree.Statistic):
        return map_children(expr, _outside_statistics)
    return ZERO if expr.given is None or isinstance(expr.given, tree.Condition) else expr.given


def _at(expr: Expr, outcome: Outcome, outcomes: Sequence[Outcome]) -> Expr:
    """What `expr` comes to at one outcome, with its expectations as sums over all of them."""
    if declares_chance(expr):
        raise Unsupported("a declaration within a formula")
    if not has_node(expr, tree.Statistic, tree.Distributed, tree.Property):
        return substitute(expr, outcome.values)
    if isinstance(expr, tree.Binder) and expr.variable.name in outcome.values:
        raise Unsupported("a random variable that is also bound")
    if not isinstance(expr, tree.Statistic):
        return map_children(expr, lambda child: _at(child, outcome, outcomes))

    weights = [other.chance for other in outcomes]
    if (given := expr.given) is not None:
        events = [_at(given, other, outcomes) for other in outcomes]
        if not isinstance(given, tree.Condition):
            events = [equal(value, _at(given, outcome, outcomes)) for value in events]
        weights = [_where(event, chance) for event, chance in zip(events, weights, strict=True)]

    def mean(values: Sequence[Expr]) -> Expr:
        total = tree.Add(
            tuple(weight * value for weight, value in zip(weights, values, strict=True))
        )
        return total if given is None else total / tree.Add(tuple(weights))

    first, last = ([_at(expr.arguments[k], other, outcomes) for other in outcomes] for k in (0, -1))
    if expr.kind == "Pr":
        if not isinstance(expr.arguments[0], tree.Condition):
            raise Unsupported("the chance of something that is not a condition")
        return mean([_where(event, ONE) for event in first])
    if expr.kind == "E":
        return mean(first)
    return mean([a * b for a, b in zip(first, last, strict=True)]) - mean(first) * mean(last)


def _where(event: Expr, value: Expr) -> Expr:
    return tree.Piecewise(((value, event), (ZERO, TRUE)))


def _tabulated(outcomes: Sequence[Outcome], found: Witness) -> Witness:
    known = {name: as_expr(value) for name, value in found.values.items()}

    def value(entry: Expr) -> Expr:
        """One that the claim does not depend on may as well be zero."""
        return as_expr(
            simplified(substitute(entry, dict.fromkeys(free_symbols(entry), ZERO) | known))
        )

    table = (Outcome(value(o.chance), {n: value(x) for n, x in o.values.items()}) for o in outcomes)
    return replace(found, outcomes=tuple(table))
