"""Giving a claim its meaning, once. Nothing below this decides anything from a spelling."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from symbolic.notation.subscripts import link_subscripts
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.declarations import declared_sorts, with_whole_orders
from symbolic.statements.domain import conditions_in_moments, conditions_of, taken_to_exist
from symbolic.statements.hypotheses import Hypothesis, terms_in
from symbolic.statements.quantifiers import quantified
from symbolic.statements.randomness import is_about_chance, random_readings
from symbolic.statements.sorts import Form, Sort, Unknown, Values, unknowns_in
from symbolic.statements.templates import with_whole_bounds
from symbolic.tree.nodes import ZERO, Derivative, Expr, Indexed, Property, Symbol, all_of
from symbolic.tree.traversal import free_symbols, substitute, transform

INDEX_LETTERS = frozenset("ijklmnt")
_INDEX_PAIRS = {first + second for first in "ijk" for second in "ijk"}


@dataclass(frozen=True)
class Statement:
    """`claim` holds wherever it is defined, for all values of these sorts that meet the hypotheses.

    The claim may also be a quantity, for a solver or the evaluator.
    """

    claim: Expr
    sorts: Mapping[Unknown, Sort]
    hypotheses: tuple[Hypothesis, ...]
    """What every fair reading of the assumptions grants. A proof may use no more."""
    strongest: tuple[Hypothesis, ...]
    """What some fair reading says. A witness must meet all of it."""
    maybe_constant: frozenset[str]
    """Random names that may have been meant as constants, and so are constant in a witness."""
    written: Assumptions
    """The author's assumptions, to show, or to elaborate another claim under."""

    @cached_property
    def assumptions(self) -> Assumptions:
        """For the proof methods: the hypotheses, and a full list of the random names."""
        return self._spelled_out(self.hypotheses, self.random)

    @cached_property
    def demands(self) -> Assumptions:
        """The same, for the search for a witness."""
        return self._spelled_out(self.strongest, self.random - self.maybe_constant)

    @cached_property
    def random(self) -> frozenset[str]:
        return frozenset(unknown.name for unknown, sort in self.sorts.items() if sort.is_random)

    @cached_property
    def conditions(self) -> tuple[Expr, ...]:
        """What must hold for the claim to be defined."""
        integers = self.assumptions.integers
        inside = conditions_in_moments(self.claim, integers, self.random)
        return tuple(dict.fromkeys([*inside, *conditions_of(self.claim, integers)]))

    @cached_property
    def must_exist(self) -> tuple[Expr, ...]:
        """Series, integrals and limits of arbitrary things. The claim is about where they exist."""
        described = (known.fact for known in self.strongest if known.indices and not known.whole)
        return taken_to_exist(self.claim, unknowns_in(all_of(*described)))

    def _spelled_out(self, hypotheses: Sequence[Hypothesis], random: frozenset[str]) -> Assumptions:
        facts = [hypothesis.closed for hypothesis in hypotheses]
        if is_about_chance(self.claim, *self.written.facts):
            facts.append(Property("random", tuple(map(Symbol, sorted(random)))))
        return Assumptions().given(*facts, integers=self.written.integers)


def elaborate(claim: Expr, assumptions: Assumptions) -> Statement:
    """Definitions are already written out. `constant(a, …)` among the facts lists the names that
    the author declared as plain numbers. To elaborate a statement's `assumptions` changes nothing.
    """
    claim, written = linked(with_whole_orders(claim, assumptions.integers), assumptions)
    claim = with_whole_bounds(transform(claim, partial(_at_its_term, claim)))
    written = replace(written, facts=tuple(map(with_whole_bounds, written.facts)))
    random, maybe_constant = random_readings(claim, written)
    stated = tuple(fact for fact in written.facts if not _lists_names(fact))
    hypotheses, strongest = quantified(claim, replace(written, facts=stated))
    sorts = declared_sorts(written.facts)
    for unknown in unknowns_in(all_of(claim, *written.facts)):
        sort = sorts.get(unknown, Sort())
        if unknown.form != Form.FUNCTION:
            is_whole = unknown.name in written.integers and sort.values == Values.REAL
            sort = replace(
                sort,
                values=Values.WHOLE if is_whole else sort.values,
                is_random=sort.is_random or unknown.name in random,
            )
        sorts[unknown] = sort
    return Statement(claim, sorts, tuple(hypotheses), tuple(strongest), maybe_constant, written)


def linked(claim: Expr, assumptions: Assumptions) -> tuple[Expr, Assumptions]:
    """With each subscripted name read, everywhere, as a term or as a name of its own."""
    wholes = Property("integer", tuple(map(Symbol, sorted(assumptions.integers))))
    parts = [claim, *assumptions.facts, wholes]
    if apart := _run_together(all_of(*parts)):
        parts = [substitute(part, apart) for part in parts]
    seeds = list(_sequences_by_letter(parts[0], Assumptions().given(*parts[1:])))
    claim, *facts = link_subscripts([*parts, *seeds])[: len(parts)]
    return claim, Assumptions().given(*facts)


def _run_together(everything: Expr) -> dict[str, Expr]:
    """Beside a_ij, a_12 is a_1_2."""
    split = [(name, *name.rpartition("_")[::2]) for name in free_symbols(everything)]
    tables = {base for _, base, last in split if base and last in _INDEX_PAIRS}
    tables &= {base for _, base, last in split if len(last) == 2 and last.isdecimal()}
    return {
        name: Symbol("_".join([base, *last]))
        for name, base, last in split
        if base in tables and len(last) == 2 and (last.isdecimal() or last in _INDEX_PAIRS)
    }


def _sequences_by_letter(claim: Expr, assumptions: Assumptions) -> Iterator[Expr]:
    """An assumption on x_i bears on x_1 and x_n, even with no sum in sight."""
    letters = INDEX_LETTERS | assumptions.integers
    assumed = free_symbols(all_of(*assumptions.facts)) | assumptions.integers
    if declared := {u.name.rpartition("_")[::2] for u in declared_sorts(assumptions.facts)}:
        # The shape of A_t is that of A_s too.
        stems = {stem for stem, index in declared if index in letters}
        split = (name.rpartition("_") for name in free_symbols(claim))
        letters |= {index for stem, _, index in split if stem in stems and len(index) == 1}
    names: dict[str, set[str]] = {}
    general = set[str]()
    for name in assumed | free_symbols(claim):
        base, *subscripts = name.split("_")
        while subscripts and not all(part.isdecimal() or part in letters for part in subscripts):
            base += f"_{subscripts.pop(0)}"
        if subscripts:
            names.setdefault(base, set()).add(name)
            general.update([base] * (name in assumed and not letters.isdisjoint(subscripts)))
    return (Indexed(base, (ZERO,)) for base in sorted(general) if len(names[base]) > 1)


def _at_its_term(claim: Expr, node: Expr) -> Expr:
    """The point of d/dx_j is the j-th term, if x is a sequence."""
    if isinstance(node, Derivative) and node.point == node.variable and "_" in node.variable.name:
        return replace(node, point=link_subscripts([node.point, *terms_in(claim)])[0])
    return node


def _lists_names(fact: Expr) -> bool:
    return isinstance(fact, Property) and fact.name in ("random", "constant")
