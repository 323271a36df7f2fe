"""Checking a witness against a statement. This is trusted, and uses none of the search.

The witness is put into each formula, which leaves a closed one for balls to decide.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import chain, product
from typing import NamedTuple

from numeric.certified.enclosure import Diverges, Undefined, Unsupported
from numeric.witnesses.confirmation import Comparison, Spot, at_most
from numeric.witnesses.continuation import goes_on, reaches_its_case, reaches_its_start
from numeric.witnesses.valuation import NoTerm, Valuation
from numeric.witnesses.witness import Witness
from symbolic.budget import check_time
from symbolic.functions.distributions import FAMILIES
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.domain import conditions_of, is_whole, negation
from symbolic.statements.elaboration import Statement
from symbolic.statements.goal import Goal, Oracle
from symbolic.statements.hypotheses import Hypothesis, subscripts_in, terms_in
from symbolic.statements.quantifiers import cases_of_index, first_places, with_stated_limits
from symbolic.statements.randomness import (
    declares_chance,
    random_definitions,
    validity,
    variables,
    with_definitions,
)
from symbolic.statements.sorts import Form, Values, unknowns_in
from symbolic.statements.templates import constant_value, instance
from symbolic.tree import nodes as tree
from symbolic.tree.building import equal, unequal
from symbolic.tree.nodes import Expr, Optimum, Property, Symbol, all_of, as_expr
from symbolic.tree.traversal import children, free_symbols, has_node, substitute, walk

_PROOF_SECONDS = 0.5
_OTHER_INDICES = range(-8, 32)
"""Tried for an index that is in no subscript, as the end of a sum may be."""


class Failure(NamedTuple):
    culprit: Comparison | None = None
    """The relation that fails, if it comes down to one."""
    why: str = ""


def failure_at(statement: Statement, witness: Witness, oracle: Oracle) -> Failure | None:
    """How the claim fails there. None if that, or any hypothesis, is not shown."""
    with suppress(NoTerm, Unsupported, Undefined, Diverges):
        return _Verification(statement, witness, oracle).failure()
    return None


def _sources(
    laws: Sequence[tree.Distributed], definitions: Sequence[Expr], random: frozenset[str]
) -> dict[str, frozenset[str]]:
    """For each drawn variable, the random ones that its parameters come from, however remotely."""
    found = {
        str(law.variable): free_symbols(with_definitions(tree.Add(law.parameters), definitions))
        & random
        for law in laws
    }
    for name in [*found] * len(found):
        found[name] = found[name].union(*(found.get(other, ()) for other in found[name]))
    return found


def _keeps_pace(subscript: Expr, indices: Sequence[str]) -> bool:
    """Whether it moves off at least as fast as an index does, and never turns back."""
    products = (node for node in walk(subscript) if isinstance(node, tree.Mul))
    is_curved = has_node(subscript, tree.Pow) or any(
        sum(not free_symbols(x).isdisjoint(indices) for x in p.factors) > 1 for p in products
    )
    return not has_node(subscript, tree.Call, tree.Div, *[tree.Add] * is_curved)


def _numbers_in(expr: Expr) -> Iterator[Expr]:
    """Its largest parts that are not random, and may have no value."""
    if isinstance(expr, tree.Condition) or next(variables(expr), None) is not None:
        for part in children(expr):
            yield from _numbers_in(part)
    elif conditions_of(expr) or has_node(expr, tree.Binder, tree.Statistic):
        yield expr


class _Verification:
    def __init__(self, statement: Statement, witness: Witness, oracle: Oracle) -> None:
        self.statement, self.witness, self.oracle = statement, witness, oracle
        self.valuation = Valuation(witness)
        self.spot = Spot({}, witness.ladder, oracle)
        self.laws, self.definitions = Assumptions(), list[Expr]()

    def failure(self) -> Failure | None:
        facts = [fact for known in self.statement.strongest for fact in self._instances(known)]
        if not self.witness.outcomes:
            facts = self._without_laws(facts)
        if not self._has_its_sorts() or not all(map(self._is_met, facts)):
            return None
        listed = [h for h in self.statement.strongest if h.indices and not self._needs_proof(h)]
        if not all(self._reaches_its_start(h, self.valuation.beginning) for h in listed):
            return None
        if listed and not goes_on(
            listed,
            self.statement.assumptions.integers,
            self.valuation,
            self._is_met,
            self._is_proved,
        ):
            return None
        claims = self.valuation.at_each_outcome(self.valuation.plain(self.statement.claim))
        return next(filter(None, map(self._failure_of, claims)), None)

    def _instances(self, known: Hypothesis) -> Iterator[Expr]:
        """What it says at each index that matters, in terms of numbers and random variables."""
        if not known.indices:
            yield self.valuation.plain(known.fact)
        elif self._needs_proof(known):
            yield tree.Truth(self._is_proved(self._from_its_start(known).closed))
        else:
            facts = list(self._at_listed_terms(known))
            match known.fact:
                case Property("independent", (_,)):
                    members = (member for fact in facts for member in children(fact))
                    facts = [Property("independent", tuple(dict.fromkeys(members)))]
            yield from facts

    def _needs_proof(self, known: Hypothesis) -> bool:
        return not known.whole or bool(unknowns_in(known.fact) & self.witness.formulas.keys())

    def _reaches_its_start(self, known: Hypothesis, begins: Callable[[tree.Indexed], Expr]) -> bool:
        indices = {name for other in self.statement.strongest for name in other.indices}
        indices -= free_symbols(self.statement.claim)
        limited = with_stated_limits(known, self.statement.written.facts, indices)
        return reaches_its_start(limited, begins, self.valuation) and all(
            reaches_its_case(limited, case, begins, self.valuation)
            for case in cases_of_index(limited)
        )

    def _from_its_start(self, known: Hypothesis) -> Hypothesis:
        """A sequence has no terms before the first that is spoken of, or before term 1."""
        bases = {term.base for term in terms_in(known.fact)}
        parts = [self.statement.claim, *(h.fact for h in self.statement.strongest if not h.indices)]
        places = (at for part in parts for at in first_places(part, bases))
        starts = [constant_value(self.valuation.with_numbers(at)) for at in places]
        if not known.whole or None in starts:
            return known
        start = as_expr(min([Fraction(1), *(start for start in starts if start is not None)]))
        if not self._reaches_its_start(known, lambda _: start):
            return known
        reaching = tree.Logic("or", (tree.FALSE, *(s >= start for s in subscripts_in(known.fact))))
        return replace(known, guards=(*known.guards, reaching))

    def _at_listed_terms(self, known: Hypothesis) -> Iterator[Expr]:
        places = self.witness.places
        subscripts = [s for s in subscripts_in(known.fact) if free_symbols(s) & {*known.indices}]
        in_use = free_symbols(tree.Add(tuple(subscripts)))
        # A subscript such as floor(k/20) is at a listed place for indices that are never tried.
        paced = [s for s in subscripts if _keeps_pace(s, known.indices)]
        paces = [own for s in paced if len(own := free_symbols(s) & {*known.indices}) == 1]
        unguarded = free_symbols(all_of(*paced)) - free_symbols(all_of(*known.guards))
        if in_use.intersection(known.indices).difference(unguarded, *paces):
            raise Unsupported("any index may reach the listed terms")
        # An index outside the listed places may be shifted into them.
        at_zero = (substitute(s, dict.fromkeys(known.indices, tree.ZERO)) for s in subscripts)
        shift = max((abs(self.valuation.place(s) or 0) for s in at_zero), default=0)
        reach = shift + max(-places.start, places.stop)
        hidden = tuple(name for name in known.indices if name not in free_symbols(known.fact))
        known = replace(known, indices=tuple(n for n in known.indices if n not in hidden))
        # An index that is only in the guards, as j is in i > j, may be anywhere.
        outside = Hypothesis(negation(all_of(*known.guards)), hidden).closed
        ranges = [range(-reach, reach) if n in in_use else _OTHER_INDICES for n in known.indices]
        seen = set[Expr]()
        for indices in product(*ranges):
            check_time()
            chosen = dict(zip(known.indices, map(as_expr, indices), strict=True))
            at = [self.valuation.place(substitute(s, chosen)) for s in subscripts]
            last = max((place for place in at if place is not None), default=1)
            if last >= places.stop or last < places.start:
                continue
            if len(in_use & {*chosen}) > 1 and any(p is not None and p < places.start for p in at):
                continue
            fact = substitute(known.fact, chosen)
            if fact in seen or (
                last < 1 and not any(map(self.valuation.has_begun, terms_in(fact)))
            ):
                continue
            is_out = self.valuation.plain(substitute(outside, chosen))
            if not (self._is_proved(is_out) if hidden else self.spot.is_surely(True, is_out)):
                seen.add(fact)
                yield self.valuation.plain(fact)

    def _without_laws(self, facts: list[Expr]) -> list[Expr]:
        """With no table of outcomes, laws are met by construction if each variable has just one."""
        declared = [fact for fact in facts if declares_chance(fact)]
        laws = [fact for fact in dict.fromkeys(declared) if isinstance(fact, tree.Distributed)]
        listed = (fact.arguments for fact in declared if isinstance(fact, Property))
        apart = [list(filter(free_symbols, group)) for group in listed]
        drawn = [law.variable for law in laws]
        if any(len({*group}) < len(group) for group in [drawn, *apart]) or not all(
            isinstance(x, Symbol) for group in [drawn, *apart] for x in group
        ):
            raise Unsupported("the laws may be at odds")
        random = free_symbols(all_of(*facts))
        definitions = random_definitions(facts, random)
        self.definitions = list(definitions.values())
        if any(children(d)[0] in group for d in self.definitions for group in apart):
            raise Unsupported("a defined variable may not be independent")
        sources = _sources(laws, self.definitions, frozenset(map(str, chain(drawn, *apart))))
        for group in apart:
            behind = [name for x in group for name in {str(x), *sources.get(str(x), ())}]
            if len({*behind}) < len(behind):
                raise Unsupported("a variable may not be independent of its law's parameters")
        if any(name in own for name, own in sources.items()):
            raise Unsupported("a law's parameters depend on what is drawn from it")
        names = Property("random", tuple(map(Symbol, sorted(random))))
        self.laws = Assumptions().given(*declared, names)
        if any(map(conditions_of, self.definitions)):
            from symbolic.calculus.existence import is_defined

            if not all(is_defined(fact, self.laws, self.oracle) for fact in self.definitions):
                raise Undefined("a random variable is defined by a formula that has no value")
        rest = [fact for fact in facts if fact not in declared and fact not in definitions]
        self._check_wholes(laws)
        formulas = [*(x for law in laws for x in law.parameters), *self.definitions]
        finite = (tree.Call("Abs", (x,)) < tree.INFINITY for f in formulas for x in _numbers_in(f))
        return [*rest, *map(validity, laws), *finite]

    def _check_wholes(self, laws: Sequence[tree.Distributed]) -> None:
        """A random variable that is declared whole must be so by its law or its formula."""
        counts = {str(law.variable) for law in laws if FAMILIES[law.family].discrete}
        values = [*((law.variable, law.variable) for law in laws), *map(children, self.definitions)]
        for name, value in values:
            if self._is_declared_whole(str(name)) and not is_whole(value, counts):
                raise Unsupported(f"{name} may not be whole")

    def _is_declared_whole(self, name: str) -> bool:
        return any(
            name == u.name if u.form == Form.SINGLE else name.startswith(f"{u.name}_")
            for u, sort in self.statement.sorts.items()
            if sort.values == Values.WHOLE
        )

    def _has_its_sorts(self) -> bool:
        wholes = [u for u, sort in self.statement.sorts.items() if sort.values == Values.WHOLE]
        tables = [self.witness.values, *(outcome.values for outcome in self.witness.outcomes)]
        values = [
            as_expr(value)
            for table in tables
            for name, value in table.items()
            if self._is_declared_whole(name)
        ]
        random = {name for outcome in self.witness.outcomes for name in outcome.values}
        may_vary = self.statement.random - self.statement.maybe_constant
        return (
            not any(unknown in self.witness.formulas for unknown in wholes)
            and all(is_whole(x, ()) or self._is_true(Property("integer", (x,))) for x in values)
            and all(any(name == r or name.startswith(f"{r}_") for r in may_vary) for name in random)
            and all(self._is_true(outcome.chance > 0) for outcome in self.witness.outcomes)
            and self._is_true(equal(self.valuation.chance(tree.TRUE), 1))
        )

    def _is_met(self, fact: Expr) -> bool:
        if isinstance(fact, tree.Distributed):
            return self._has_law(fact)
        if isinstance(fact, Property) and fact.name == "independent":
            return self._are_independent(fact.arguments)
        return all(map(self._is_true, self.valuation.at_each_outcome(fact)))

    def _has_law(self, law: tree.Distributed) -> bool:
        """Its values have the law's chances. These add up to 1, so no value is left out."""
        family, u, v = FAMILIES[law.family], law.parameters[0], law.parameters[-1]
        conditions = [validity(law)]
        for value in set(self.valuation.at_each_outcome(law.variable)):
            chance = self.valuation.chance(equal(law.variable, value))
            conditions += [
                Property("integer", (value,)),
                value >= instance(family.lower, u, v),
                value <= instance(family.upper, u, v),
                equal(chance, instance(family.density, u, v, value)),
            ]
        return family.discrete and all(map(self._is_true, conditions))

    def _are_independent(self, quantities: Sequence[Expr]) -> bool:
        columns = [self.valuation.at_each_outcome(quantity) for quantity in quantities]
        for values in product(*map(set, columns)):
            events = [equal(x, value) for x, value in zip(quantities, values, strict=True)]
            apart = tree.Mul((tree.ONE, *map(self.valuation.chance, events)))
            if not self._is_true(equal(self.valuation.chance(all_of(*events)), apart)):
                return False
        return True

    def _is_true(self, condition: Expr) -> bool:
        return self.spot.is_surely(True, self._worked_out(condition))

    def _worked_out(self, expr: Expr) -> Expr:
        """With the moments of declared laws replaced by their proved values."""
        if not has_node(expr, tree.Statistic):
            return expr
        from symbolic.calculus.closed_forms import NoValue, resolve

        with at_most(_PROOF_SECONDS), suppress(NoValue):
            closed = resolve(with_definitions(expr, self.definitions), self.laws, self.oracle)
            if closed is not None:
                return closed
        raise Unsupported(f"cannot work out {expr}")

    def _is_proved(self, condition: Expr, given: Assumptions | None = None) -> bool:
        with at_most(_PROOF_SECONDS):
            return self.oracle(
                Goal(self.valuation.with_formulas(condition), given or Assumptions())
            )
        return False

    def _failure_of(self, claim: Expr) -> Failure | None:
        claim = self._worked_out(claim)
        if self.witness.rivalry:
            return self._failure_by_rival(claim)
        if free_symbols(claim) or not all(map(self._is_true, conditions_of(claim))):
            return None
        if self.witness.formulas and not self._is_finite_where_it_should_be():
            return None
        with at_most(4 * _PROOF_SECONDS):
            if self.spot.is_surely(False, claim):
                return Failure(self.spot.culprit(claim))
            if self.spot.is_undefined or self.spot.is_surely(True, claim, proving_ties=False):
                return None
        # No precision shows that 9^9^9 + 1 is not 9^9^9, but algebra does.
        if self._is_proved(negation(claim)):
            return Failure(why="its opposite is proved" + " here" * bool(self.witness.values))
        return None

    def _is_finite_where_it_should_be(self) -> bool:
        """Whoever integrates an arbitrary function means one that can be integrated."""
        sizes = (tree.Call("Abs", (part,)) for part in self.statement.must_exist)
        return all(self._is_true(self.valuation.plain(size) < tree.INFINITY) for size in sizes)

    def _failure_by_rival(self, claim: Expr) -> Failure | None:
        match claim:
            case tree.Logic("implies", (premise, conclusion)) if self._is_true(premise):
                return self._failure_by_rival(conclusion)
            case tree.Logic("and", parts):
                return next(filter(None, map(self._failure_by_rival, parts)), None)
            case tree.Relation("==", left, right):
                return self._beaten(left, right) or self._beaten(right, left)
        return None

    def _beaten(self, optimum: Expr, other: Expr) -> Failure | None:
        """`other` stands for one point, which is out of range or not the only optimiser."""
        assert self.witness.rivalry
        point, rival = self.witness.rivalry
        if not isinstance(optimum, Optimum) or not optimum.kind.startswith("arg"):
            return None
        same = equal(other, point)
        if not (self._is_proved(same) if isinstance(other, Optimum) else self._is_true(same)):
            return None

        def within(x: Expr) -> Expr:
            return all_of(optimum.lower <= x, x <= optimum.upper)

        at_rival, at_point = (
            substitute(optimum.body, {optimum.variable.name: x}) for x in (rival, point)
        )
        is_as_good = at_rival <= at_point if optimum.kind == "argmin" else at_rival >= at_point
        beats = all_of(within(rival), unequal(rival, point), is_as_good)
        if self._is_true(negation(within(point))) or self._is_true(beats):
            return Failure(why=f"{point} is not the only {optimum.kind}")
        return None
