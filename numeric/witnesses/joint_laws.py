"""Special cases of a claim about random variables: small joint distributions, written out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, product
from math import comb, prod

from numeric.certified.balls import whole
from numeric.certified.enclosure import Unsupported
from numeric.witnesses.instances import Instance, Values, mentions
from numeric.witnesses.space import simplified
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.randomness import validity
from symbolic.tree import nodes as tree
from symbolic.tree.building import equal, minus, over, plus, power, times
from symbolic.tree.nodes import ONE, TRUE, ZERO, Expr, Symbol, all_of, as_expr, as_fraction
from symbolic.tree.traversal import free_symbols, map_children, substitute

MAX_OUTCOMES = 32


def is_declaration(fact: Expr) -> bool:
    """Whether `fact` says that something is random, independent or distributed in some way."""
    return isinstance(fact, tree.Distributed) or (
        isinstance(fact, tree.Property) and fact.name != "integer"
    )


def with_valid_laws(assumptions: Assumptions) -> Assumptions:
    """To declare X ~ Normal(m, s) is also to assume s > 0."""
    laws = (fact for fact in assumptions.facts if isinstance(fact, tree.Distributed))
    return assumptions.given(*map(validity, laws))


def couplings(claim: Instance) -> Iterator[Instance]:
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
            chosen = {**claim.chosen, twin.name: str(one.variable)}
            yield Instance(substitute(claim.statement, same), merged, chosen)
            return


@dataclass(frozen=True)
class _Outcome:
    chance: Expr
    values: Mapping[str, Expr]


def with_outcomes(claim: Instance, random: Sequence[str]) -> Iterator[Instance]:
    """`random` names the random variables. Two equal chances come first, being easiest to check."""
    for faces, fair in [(2, True), (2, False), (3, True), (3, False)]:
        try:
            outcomes, ranges = _outcomes(claim.assumptions.facts, random, faces, fair=fair)
            statement, *facts = (
                _at_every(part, outcomes)
                for part in (claim.statement, *claim.assumptions.facts)
                if not is_declaration(part)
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
        yield Instance(statement, assumptions, claim.chosen, partial(_tabulated, outcomes))
        if sum(isinstance(fact, tree.Distributed) for fact in claim.assumptions.facts) == len(
            random
        ):
            return  # The laws leave nothing to choose.


def _outcomes(
    facts: Sequence[Expr], random: Sequence[str], faces: int, *, fair: bool
) -> tuple[list[_Outcome], list[Expr]]:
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
        outcomes.append(_Outcome(times(*(chance for chance, _ in throw)), values))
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


def _at_every(condition: Expr, outcomes: Sequence[_Outcome]) -> Expr:
    is_random = free_symbols(_outside_statistics(condition)) & outcomes[0].values.keys()
    return all_of(
        *(_at(condition, each, outcomes) for each in outcomes[: None if is_random else 1])
    )


def _outside_statistics(expr: Expr) -> Expr:
    """`expr` without its expectations, but with the variables that those are conditional on."""
    if not isinstance(expr, tree.Statistic):
        return map_children(expr, _outside_statistics)
    return ZERO if expr.given is None or isinstance(expr.given, tree.Condition) else expr.given


def _at(expr: Expr, outcome: _Outcome, outcomes: Sequence[_Outcome]) -> Expr:
    """What `expr` comes to at one outcome, with its expectations as sums over all of them."""
    if is_declaration(expr):
        raise Unsupported("a declaration within a formula")
    if not mentions(expr, (tree.Statistic, tree.Distributed, tree.Property)):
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


def _tabulated(outcomes: Sequence[_Outcome], values: Values) -> Values:
    """Each random variable as its list of values, and the chances of those outcomes."""
    known = {name: as_expr(value) for name, value in values.items() if not isinstance(value, str)}

    def listed(column: Sequence[Expr]) -> str:
        # A value that the claim does not depend on may as well be zero.
        full = [substitute(e, {n: known.get(n, ZERO) for n in free_symbols(e)}) for e in column]
        return f"({', '.join(str(simplified(entry)) for entry in full)})"

    return {
        **{name: value for name, value in values.items() if "#" not in name},
        **{name: listed([each.values[name] for each in outcomes]) for name in outcomes[0].values},
        "chances": listed([each.chance for each in outcomes]),
    }
