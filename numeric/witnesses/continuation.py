"""Whether sequences whose first terms meet some hypotheses can go on meeting them.

Without this, x[k+1] = x[k]^2 and x[k] <= 2 would seem to allow x[1] = 1.01. A fact about the
chances of pairs of terms is checked on the listed ones alone. This is trusted, and uses none of
the search.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product

from numeric.certified.enclosure import Unsupported, decide
from numeric.witnesses.valuation import Valuation
from symbolic.statements.assumptions import Assumptions, conjuncts
from symbolic.statements.domain import bounds_on, conditions_of, is_whole, may_not_exist, negation
from symbolic.statements.hypotheses import Hypothesis, subscripts_in, terms_in
from symbolic.statements.randomness import is_about_chance
from symbolic.statements.templates import constant_value
from symbolic.tree import nodes as tree
from symbolic.tree.building import equal
from symbolic.tree.nodes import TRUE, ZERO, Expr, Indexed, Symbol, all_of, as_expr
from symbolic.tree.traversal import children, free_symbols, has_node, substitute, transform, walk

_NEXT = Symbol("#next")
_STEPS = 50_000
_STRIDE = 60
"""A step back that keeps the usual remainders, as of a range over the even numbers."""


@dataclass(frozen=True, eq=False)
class _Demand:
    """What a hypothesis asks of the terms up to place `_NEXT`."""

    within: Expr
    fact: Expr
    is_exact: bool
    """If not, it asks more than the hypothesis does, and the listed terms need not meet it."""


def goes_on(
    hypotheses: Sequence[Hypothesis],
    integers: frozenset[str],
    at: Valuation,
    is_met: Callable[[Expr], bool],
    is_proved: Callable[[Expr, Assumptions], bool],
) -> bool:
    last = as_expr(at.witness.places.stop - 1)
    pairs = [h for h in hypotheses if len(_moving(h)) > 1 and not is_about_chance(h.fact)]
    pairs = [known for known in pairs if not _ends(known, last, at)]
    live = [demand for known in hypotheses if (demand := _demand(known, at))]
    if any(_may_reach_ahead(s, at) for demand in live for s in subscripts_in(demand.fact)):
        return False
    if pairs:  # Then the one continuation that is tried is to repeat the last terms.
        return all(_holds_of_any_pair(known, at, is_met) for known in pairs) and all(
            _holds_of_a_copy(demand, last) for demand in live
        )
    while spare := next((d for d in live if _can_be_met(d, live, integers)), None):
        if not _has_values(spare, last, is_proved):
            return False
        live.remove(spare)
    if all(_holds_of_a_copy(demand, last) for demand in live):
        return True
    with suppress(Unsupported):
        return _by_induction(live, last, integers)
    return False


def reaches_its_start(known: Hypothesis, begins: Callable[[Indexed], Expr], at: Valuation) -> bool:
    """Whether its guards give it no start before its sequences begin. A range
    that goes back without end has no start."""
    is_alike = _outside_subscripts(known.fact).isdisjoint(known.indices)
    if not known.guards or (is_alike and isinstance(known.fact, tree.Distributed | tree.Property)):
        return True
    from symbolic.methods.smt import Problem

    names = _moving(known)
    indices = {name: Symbol(f"#{name}") for name in known.indices}

    def within(*moved: str) -> Expr:
        places = [k - _STRIDE if name in moved else k for name, k in indices.items()]
        return at.plain(known.at(places)[0])

    for name in sorted(names):
        own = [(s, t) for t in terms_in(known.fact) for s in t.indices if name in free_symbols(s)]
        early = tree.Logic("or" if len(names) > 1 else "and", (*(s < begins(t) for s, t in own),))
        problem = Problem(frozenset(map(str, indices.values())))
        problem.assume([*conjuncts(within()), at.with_numbers(substitute(early, indices))])
        problem.assume(map(negation, [within(name), within(*indices)]))
        if not problem.is_impossible(_STEPS):
            return False
    return True


def reaches_its_case(
    known: Hypothesis, case: Expr, begins: Callable[[Indexed], Expr], at: Valuation
) -> bool:
    """Whether a branch of its formula neither starts before its sequences begin, as one for k = 0
    may, nor is taken only there, as the one beside k > 0 is."""
    from symbolic.methods.smt import Problem

    within = replace(known, guards=(*known.guards, case))
    indices = {name: Symbol(f"#{name}") for name in known.indices}
    begun = all_of(*(s >= begins(t) for t in terms_in(known.fact) for s in t.indices))

    def is_never(condition: Expr) -> bool:
        problem = Problem(frozenset(map(str, indices.values())))
        problem.assume(conjuncts(at.plain(substitute(condition, indices))))
        return bool(problem.is_impossible(_STEPS))

    taken = all_of(*within.guards)
    return reaches_its_start(within, begins, at) and (
        is_never(taken) or not is_never(all_of(taken, begun))
    )


def _moving(known: Hypothesis) -> frozenset[str]:
    return free_symbols(tree.Add(tuple(subscripts_in(known.fact)))) & {*known.indices}


def _may_reach_ahead(subscript: Expr, at: Valuation) -> bool:
    """As in x[k] = x[7] + 1 or x[k] < y[2*k]: a term to come bears on an earlier one."""
    if free_symbols(subscript):
        return free_symbols(subscript) == {_NEXT.name} and _offset(subscript) is None
    return (place := constant_value(subscript)) is None or place >= at.witness.places.stop


def _ends(known: Hypothesis, last: Expr, at: Valuation) -> bool:
    """Whether its guards keep it within the listed terms."""
    if not known.guards:
        return False
    from symbolic.methods.smt import Problem

    indices = [Symbol(f"#{name}") for name in known.indices]
    within, fact = map(at.with_numbers, known.at(indices))
    problem = Problem(frozenset(index.name for index in indices))
    problem.assume(
        [within, tree.Logic("or", (tree.FALSE, *(s > last for s in subscripts_in(fact))))]
    )
    return bool(problem.is_impossible(_STEPS))


def _holds_of_any_pair(known: Hypothesis, at: Valuation, is_met: Callable[[Expr], bool]) -> bool:
    """Of the last term and each listed one, itself too. Guards such as i < j still apply."""
    plain = all(isinstance(s, Symbol) or not free_symbols(s) for s in subscripts_in(known.fact))
    if not plain or _outside_subscripts(known.fact) & {*known.indices}:
        return False
    last = at.witness.places.stop - 1
    orders = [g for g in known.guards if all(str(side) in known.indices for side in children(g))]
    for indices in product(range(1, last + 3), repeat=len(known.indices)):
        in_order, _ = replace(known, guards=tuple(orders)).at(list(map(as_expr, indices)))
        _, fact = known.at([as_expr(min(index, last)) for index in indices])
        if max(indices) > last and decide(in_order) is not False and not is_met(at.plain(fact)):
            return False
    return True


def _demand(known: Hypothesis, at: Valuation) -> _Demand | None:
    names = _moving(known)
    if len(names) != 1 or getattr(known.fact, "name", "") == "independent":
        return None
    within, fact = known.at(
        [_NEXT if name in names else Symbol(f"#{name}") for name in known.indices]
    )
    within, fact = at.with_numbers(within), at.with_numbers(fact)
    offsets = [_offset(s) for s in subscripts_in(fact) if _NEXT.name in free_symbols(s)]
    if offsets == [None] and _NEXT.name not in _outside_subscripts(fact):
        return _Demand(TRUE, transform(fact, _moved_to_next), is_exact=False)  # As x[2k] > 0.
    back = {
        _NEXT.name: _NEXT - max((offset for offset in offsets if offset is not None), default=0)
    }
    is_exact = len(known.indices) == 1
    return _Demand(substitute(within, back) if is_exact else TRUE, substitute(fact, back), is_exact)


def _moved_to_next(node: Expr) -> Expr:
    moves = isinstance(node, Indexed) and len(node.indices) == 1 and free_symbols(node)
    return Indexed(node.base, (_NEXT,)) if isinstance(node, Indexed) and moves else node


def _offset(subscript: Expr) -> Fraction | None:
    """How far it is from the index, if it is a line with that distance fixed."""
    trials = (substitute(subscript - _NEXT, {_NEXT.name: as_expr(k)}) for k in (0, 1, 2, 97))
    values = set(map(constant_value, trials))
    return values.pop() if len(values) == 1 else None


def _offsets(term: Indexed) -> list[Fraction | None]:
    return [_offset(index) for index in term.indices if free_symbols(index)]


def _outside_subscripts(fact: Expr) -> frozenset[str]:
    return free_symbols(transform(fact, lambda node: ZERO if isinstance(node, Indexed) else node))


def _has_values(
    demand: _Demand, last: Expr, is_proved: Callable[[Expr, Assumptions], bool]
) -> bool:
    """Whether its formula is defined at every later place."""
    needs = list(conditions_of(demand.fact, {_NEXT.name}))
    for node in walk(demand.fact):
        if isinstance(node, tree.Binder) and may_not_exist(node):
            needs.append(equal(node, node))
        elif isinstance(node, tree.Sum | tree.Product):
            k, within = node.variable, tuple(bounds_on(node.variable, node.lower, node.upper))
            inner = conditions_of(node.body, {_NEXT.name, k.name})
            needs += (Hypothesis(need, (k.name,), within).closed for need in inner)
        elif isinstance(node, tree.Statistic) and _NEXT.name in free_symbols(node):
            if isinstance(node.given, tree.Condition):
                return False
            needs += conditions_of(all_of(*node.arguments), {_NEXT.name})
    later = Assumptions().given(demand.within, last + 1 <= _NEXT, integers=[_NEXT.name])
    needs = [need for need in needs if need not in later.facts]
    return not needs or is_proved(all_of(*needs), later)


def _can_be_met(demand: _Demand, live: Sequence[_Demand], integers: frozenset[str]) -> bool:
    """Whether it only sets the latest term of a sequence that nothing else is said of."""
    fact = demand.fact
    others = {term.base for other in live if other.fact != fact for term in terms_in(other.fact)}
    if not isinstance(fact, tree.Relation) or any(terms_in(*conditions_of(fact, {_NEXT.name}))):
        return False
    for term, value in [(fact.left, fact.right), (fact.right, fact.left)]:
        if isinstance(term, Indexed) and term.base not in others and _offsets(term) == [0]:
            earlier = [at for t in terms_in(value) if t.base == term.base for at in _offsets(t)]
            stays_whole = fact.operator != "==" or is_whole(value, {_NEXT.name, *integers})
            if all(at is not None and at < 0 for at in earlier) and (
                term.base not in integers or stays_whole
            ):
                return True
    return False


def _holds_of_a_copy(demand: _Demand, last: Expr) -> bool:
    """Whether it was checked at the last listed place, and says the same of every other."""
    offsets = {offset for term in terms_in(demand.fact) for offset in _offsets(term)}
    is_alike = offsets == {0} and _NEXT.name not in _outside_subscripts(demand.fact)
    return (
        demand.is_exact
        and is_alike
        and decide(substitute(demand.within, {_NEXT.name: last})) is True
    )


def _by_induction(live: Sequence[_Demand], last: Expr, integers: frozenset[str]) -> bool:
    """If the terms so far meet the demands, then some rule makes new ones that do."""
    from symbolic.methods.smt import Problem

    def asked(demand: _Demand, back: int) -> Expr:
        needs = conditions_of(demand.fact, {_NEXT.name})
        whole = tree.Logic("implies", (demand.within, all_of(*needs, demand.fact)))
        return transform(substitute(whole, {_NEXT.name: _NEXT - back}), _named)

    earlier = [asked(demand, 1) for demand in live if demand.is_exact]
    earlier += [tree.Logic("implies", (_NEXT >= 3, asked(d, 2))) for d in live if d.is_exact]
    bases = sorted({term.base for demand in live for term in terms_in(demand.fact)})
    wholes = [tree.Property("integer", (Symbol(f"{b}@0"),)) for b in bases if b in integers]
    wanted = all_of(*(asked(demand, 0) for demand in live), *wholes)
    if has_node(wanted, tree.Statistic | tree.Binder):
        return False
    past = (f"{base}@{-back}" for base in integers for back in range(1, 10))
    problem = Problem(frozenset({_NEXT.name, *past}))
    problem.assume([last + 1 <= _NEXT, *earlier])
    for rule in _rules([transform(demand.fact, _named) for demand in live], bases):
        problem.require(negation(substitute(wanted, rule)))
    return bool(problem.is_impossible(_STEPS))


def _named(node: Expr) -> Expr:
    """The term before the new one is x@-1."""
    if not isinstance(node, Indexed):
        return node
    if len(node.indices) != 1 or None in (offsets := _offsets(node)):
        raise Unsupported(f"{node} is at no fixed distance from the new term")
    return Symbol(f"{node.base}@{offsets[0]}") if offsets else node


def _rules(facts: Sequence[Expr], bases: Sequence[str]) -> Iterator[dict[str, Expr]]:
    """Ways to make the new terms: by their equations, at or near a bound, or from those before."""
    copies: dict[str, Expr] = {f"{base}@0": Symbol(f"{base}@-1") for base in bases}
    exact: dict[str, Expr] = {}
    tries = [copies, {name: before / 2 for name, before in copies.items()}]
    for fact in (fact for fact in facts if isinstance(fact, tree.Relation)):
        for term, value in [(fact.left, fact.right), (fact.right, fact.left)]:
            if isinstance(term, Symbol) and term.name in copies.keys() - free_symbols(value):
                tries += [{**copies, term.name: near} for near in (value, value + 1, value - 1)]
                if fact.operator == "==":
                    exact.setdefault(term.name, value)
                    break
    for rule in [*tries, *({**attempt, **exact} for attempt in tries if exact)]:
        for _ in bases:
            rule = {name: substitute(value, rule) for name, value in rule.items()}
        if not any(free_symbols(v) & copies.keys() for v in rule.values()):
            yield rule
