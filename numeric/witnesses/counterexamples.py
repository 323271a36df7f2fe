"""The search for a counterexample to any claim, by way of its plain special cases."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial
from itertools import chain, islice, takewhile
from typing import Generic, TypeAlias, TypeVar

from numeric.witnesses.choices import rough_values
from numeric.witnesses.confirmation import at_most
from numeric.witnesses.joint_laws import couplings, with_outcomes
from numeric.witnesses.optimisers import with_rivals
from numeric.witnesses.plain import PlainSearch
from numeric.witnesses.special_cases import SpecialCase, with_formulas, with_lengths
from numeric.witnesses.verification import failure_at
from numeric.witnesses.witness import Witness
from symbolic.errors import Unsupported
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.elaboration import Statement
from symbolic.statements.goal import Goal, Oracle
from symbolic.statements.randomness import (
    declares_chance,
    random_definitions,
    with_definitions,
    with_valid_laws,
)
from symbolic.tree import nodes as tree
from symbolic.tree.traversal import free_symbols, has_node

Case: TypeAlias = tuple[SpecialCase, PlainSearch]
Accepted = TypeVar("Accepted")

_RANDOM = (tree.Statistic, tree.Distributed)
_ABSTRACT = (tree.Apply, tree.Indexed, *_RANDOM)
_PEEKED, _GLANCED, _SCRUTINISED = 3, 20, 2
"""How many special cases get each degree of attention."""
_PEEKED_NODES, _GLANCED_NODES = 200, 5000
_HELPER_SECONDS = 0.5


class Search(Generic[Accepted]):
    """Call `glance`, and then `scrutinise` if it is worth the time. The same claim always leads
    to the same points. `oracle` proves that two sides which balls cannot separate are equal.
    Each likely witness goes to `accept`, and the search ends when that gives something back."""

    def __init__(
        self, statement: Statement, oracle: Oracle, accept: Callable[[Witness], Accepted | None]
    ) -> None:
        self.statement, self.oracle, self.accept = statement, oracle, accept
        facts = tuple(f for f in statement.demands.facts if getattr(f, "name", "") != "random")
        self.claim = SpecialCase(
            statement.claim, replace(statement.demands, facts=facts), Witness()
        )
        self.is_suspected = False
        """Whether a likely witness was not accepted."""
        self.witness = Witness()
        """The latest that was offered."""
        self.is_plain = not any(
            isinstance(node, _ABSTRACT) or declares_chance(node) for node in self.claim.nodes()
        )
        self.cases: list[Case] = []
        self._has_point = False
        self._instances = iter([self.claim]) if self.is_plain else self._special_cases()

    def glance(self) -> Accepted | None:
        if self.is_plain:
            return self._try(self._opened(self._instances), PlainSearch.glance)
        return self.peek()

    def peek(self) -> Accepted | None:
        small = takewhile(lambda _: self._size < _PEEKED_NODES, range(_PEEKED))
        cases = self._opened(instance for _, instance in zip(small, self._instances, strict=False))
        return self._try(cases, PlainSearch.peek)

    def scrutinise(self) -> Accepted | None:
        if not self.is_plain:
            more = takewhile(lambda _: self._size < _GLANCED_NODES, self._instances)
            cases = chain(self.cases[:], self._opened(islice(more, _GLANCED)))
            if found := self._try(cases, PlainSearch.glance):
                return found
        few, known = self.cases[:_SCRUTINISED], len(self.cases)
        return (
            self._try(few, lambda search: search.examine(_models(search)))
            or self._try(self._opened(self._closed_forms()), PlainSearch.glance)
            or self._try(self.cases[known:] + few, PlainSearch.scrutinise)
        )

    def each_peek(self) -> Iterator[Accepted | None]:
        """A brief look at one special case after another."""
        cases = self._opened(islice(self._instances, _GLANCED))
        return (self._try([case], PlainSearch.peek) for case in cases)

    @property
    def held(self) -> int:
        """At how many points the claim was seen to hold."""
        return sum(search.held for _, search in self.cases)

    @property
    def is_doubted(self) -> bool:
        """Whether an uncertified estimate speaks against the claim."""
        return self.is_plain and any(search.is_doubted for _, search in self.cases)

    def summary(self) -> str:
        """What was tried, in words."""
        if not self.is_plain:
            among = f"in {len(self.cases)} special case{'s' * (len(self.cases) > 1)}"
        elif not (search := self.cases[0][1]).space.variables:
            return "the values of its sides agree with it, as far as they were worked out"
        elif search.is_costly or search.is_smooth_equation:
            among = "at edges and at random"
        else:
            among = "at edges, zeros and local minima, and at random"
        return f"it held at all {self.held:,} points tried, {among}"

    def samples(self, count: int) -> list[dict[str, float]]:
        """Points, in floats, that seem to meet the assumptions of the latest special case."""
        instance, search = self.cases[-1]
        fixed = rough_values(instance.chosen.values)
        return [{**fixed, **point.rough} for point in search.samples(count)]

    def has_point(self) -> bool:
        """Whether the claim is surely about something: a point meets all that it assumes."""
        self._has_point = self._has_point or any(search.has_point() for _, search in self.cases)
        return self._has_point

    def plain_facts_have_point(self) -> bool:
        """The same, for what it assumes of real numbers alone."""
        assumptions = with_valid_laws(self.claim.assumptions)
        facts = [*assumptions.facts, *self.statement.conditions]
        plain = [f for f in facts if not has_node(f, _ABSTRACT) and not declares_chance(f)]
        return is_satisfiable(replace(assumptions, facts=tuple(plain)), self.oracle)

    @property
    def _size(self) -> int:
        return sum(search.size for _, search in self.cases)

    def _opened(self, instances: Iterable[SpecialCase]) -> Iterator[Case]:
        for instance in instances:
            search = PlainSearch(instance.statement, instance.assumptions, self.oracle)
            self.cases.append((instance, search))
            yield instance, search

    def _try(
        self, cases: Iterable[Case], look: Callable[[PlainSearch], Witness | None]
    ) -> Accepted | None:
        for instance, search in cases:
            found = look(search)
            if found and (accepted := self.accept(self._completed(instance, found))):
                return accepted
            self.is_suspected |= bool(found) and not instance.chosen.formulas
            search.consult_estimates()
        return None

    def _completed(self, instance: SpecialCase, found: Witness) -> Witness:
        # A name that a closed form has lost may have any value.
        lost = free_symbols(self.claim.statement) - self._random if self.is_plain else ()
        values = {**dict.fromkeys(lost, Fraction(1)), **instance.chosen.values, **found.values}
        whole = replace(instance.chosen, values=values, ladder=found.ladder)
        self.witness = instance.complete(whole)
        return self.witness

    def _special_cases(self) -> Iterator[SpecialCase]:
        later: list[Iterator[SpecialCase]] = []
        for concrete in islice(self._concrete(), _GLANCED if not self._random else 4):
            if not any(isinstance(node, _RANDOM) for node in concrete.nodes()):
                facts = tuple(f for f in concrete.assumptions.facts if not declares_chance(f))
                yield replace(concrete, assumptions=replace(concrete.assumptions, facts=facts))
                continue
            for coupled in couplings(concrete):
                random = self._random_in(coupled)
                cases = with_outcomes(coupled, random)
                if first := next(cases, None):
                    yield first
                    later.append(cases)  # Longer sequences tell sooner than finer distributions.
                else:
                    yield from _resolved(coupled, random, self.oracle)
        yield from chain.from_iterable(later)

    def _concrete(self) -> Iterator[SpecialCase]:
        for instance in with_formulas(self.claim):
            yield from islice(with_lengths(instance), 3 if instance.chosen.formulas else None)

    def _random_in(self, instance: SpecialCase) -> list[str]:
        terms = tuple(f"{name}_" for name in self._random & self._sequences)
        names = free_symbols(tree.all_of(instance.statement, *instance.assumptions.facts))
        return sorted(name for name in names if name in self._random or name.startswith(terms))

    @cached_property
    def _random(self) -> frozenset[str]:
        return self.statement.random - self.statement.maybe_constant

    @cached_property
    def _sequences(self) -> frozenset[str]:
        return frozenset(n.base for n in self.claim.nodes() if isinstance(n, tree.Indexed))

    def _closed_forms(self) -> Iterator[SpecialCase]:
        """A closed form can be searched far more widely than a sum or an integral."""
        if self.is_plain and has_node(self.claim.statement, tree.Binder):
            inside = replace(self.claim, assumptions=self.cases[0][1].assumptions)
            yield from with_rivals(inside, self.oracle)
            yield from _resolved(inside, [], self.oracle)


def has_example(statement: Statement, oracle: Oracle) -> bool:
    """Whether something meets the hypotheses and gives a value to all that must exist. That is a
    witness against the claim that their sizes add up to less than nothing."""
    sizes = tree.Add(tuple(tree.Call("Abs", (part,)) for part in statement.must_exist))
    absurd = replace(statement, claim=sizes < -1)
    search = Search(absurd, oracle, partial(failure_at, absurd, oracle=oracle))
    return any(search.each_peek())


def is_satisfiable(assumptions: Assumptions, oracle: Oracle) -> bool:
    """Whether a point was found that meets these assumptions, which are about real numbers."""
    search = PlainSearch(tree.TRUE, assumptions, oracle)
    return search.has_point() or (not search.examine(_models(search)) and search.has_point())


def _models(search: PlainSearch) -> list[dict[str, Fraction]]:
    """z3's points where the claim may fail, or if none is known, any that meet the assumptions."""
    from symbolic.methods.finite_search import exceptions
    from symbolic.methods.smt import candidate_points

    statements = [search.statement] + [tree.FALSE] * (not search.has_point())
    points = []
    for statement in statements if search.space.variables else []:
        with at_most(_HELPER_SECONDS):
            points += candidate_points(statement, search.assumptions, seconds=_HELPER_SECONDS / 2)
        with at_most(_HELPER_SECONDS), suppress(Unsupported):
            points += islice(exceptions(Goal(statement, search.assumptions)), 2)
    return points


def _resolved(claim: SpecialCase, random: list[str], oracle: Oracle) -> list[SpecialCase]:
    """The claim with proved closed forms in it, if that leaves nothing but real numbers."""
    from symbolic.calculus.closed_forms import NoValue, resolve

    assumptions = with_valid_laws(claim.assumptions)
    drawn = [fact.variable for fact in assumptions.facts if isinstance(fact, tree.Distributed)]
    if len({*drawn}) < len(drawn):  # Two laws for one variable may be at odds.
        return []
    named = random_definitions(assumptions.facts, random)
    statement, *facts = (
        with_definitions(part, named.values())
        for part in (claim.statement, *assumptions.facts)
        if part not in named
    )
    listed = tree.Property("random", tuple(map(tree.Symbol, random)))
    assumptions = replace(assumptions, facts=(*facts, *[listed] * has_node(statement, _RANDOM)))
    # A fact about moments constrains the parameters, so it must not be used to work itself out.
    moments = [fact for fact in assumptions.facts if has_node(fact, tree.Statistic)]
    basis = replace(assumptions, facts=tuple(f for f in assumptions.facts if f not in moments))
    plain = [fact for fact in basis.facts if not declares_chance(fact)]
    with at_most(_HELPER_SECONDS), suppress(NoValue):
        closed = [resolve(part, basis, oracle) for part in (statement, *moments)]
        if all(part is not None for part in closed):
            statement, *rest = (part for part in closed if part is not None)
            assumptions = Assumptions().given(*rest, *plain, integers=basis.integers)
            if not free_symbols(tree.all_of(statement, *assumptions.facts)) & {*random}:
                return [SpecialCase(statement, assumptions, claim.chosen)]
    return []
