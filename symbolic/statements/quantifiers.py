"""For which indices an assumption on the terms of a sequence, or on a function, is meant.

Often there is more than one fair answer. A proof may use only what all of them grant, and a
witness has to meet the strongest.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from symbolic.statements.assumptions import Assumptions, conjuncts
from symbolic.statements.domain import bounds_on, conditions_of, is_infinite, is_whole, negation
from symbolic.statements.hypotheses import Hypothesis, index_names, subscripts_in, terms_in
from symbolic.statements.sorts import Form, Unknown, unknowns_in
from symbolic.statements.templates import constant_value, possible_cases, settled
from symbolic.tree import nodes as tree
from symbolic.tree.building import call
from symbolic.tree.nodes import (
    INFINITY,
    ONE,
    ZERO,
    Expr,
    Indexed,
    Symbol,
    all_of,
    as_expr,
    as_fraction,
)
from symbolic.tree.traversal import children, free_symbols, has_node, substitute, transform, walk

_USUAL_INDICES = frozenset("ijk")
_SHAPES = ("vector", "matrix")
_EARLY = range(-3, 6)
_CHANCE = tree.Statistic | tree.Distributed | tree.Property


def quantified(claim: Expr, given: Assumptions) -> tuple[list[Hypothesis], list[Hypothesis]]:
    """What every fair reading grants, and what the strongest one says."""
    every = _general_indices(claim, given.facts)
    # A fact that has a general index only outside its subscripts, as i >= 2 has, is a guard.
    guards = [fact for fact in given.facts if free_symbols(fact) & every - _ranged_over(fact)]
    others = [fact for fact in given.facts if fact not in guards]
    particular = [fact for fact in others if not free_symbols(fact) & every]
    unsettled = _USUAL_INDICES.union(*map(index_names, others)) - free_symbols(claim)
    shaped = {f.arguments[0] for f in others if isinstance(f, tree.Property) and f.name in _SHAPES}
    granted, strongest = _some_index(guards, every), _some_index(guards, every)
    for fact in others:
        weak = strong = _with_guards(fact, free_symbols(fact) & every, guards, every)
        if family := _family(fact, claim, given.facts):
            weak = strong = family if not weak.indices else weak
            if free_symbols(claim).intersection(weak.indices):
                strong = replace(weak, guards=())
        elif loose := (index_names(fact) | _ranged_over(fact) & unsettled) - every:
            strong = _for_every(weak, loose, claim)
        elif not weak.indices:
            strong = _typical(fact, claim) or _of_functions(fact, claim, given.facts) or weak
        # In k > j and j >= 2, a j that nothing else speaks of may be any such j.
        if idle := free_symbols(all_of(*strong.guards)) & unsettled - {*strong.indices}:
            indices = (*strong.indices, *sorted(idle))
            within = (*strong.guards, *_limits_on(idle, particular))
            strong = replace(strong, indices=indices, guards=within) if strong.whole else strong
        granted.append(_ranged(_off_the_diagonal(weak), claim, particular, generously=False))
        strongest.append(ranged := _ranged(strong, claim, particular, generously=True))
        limits = all_of(*strong.guards, *_limits_on(strong.indices, particular))
        has_entries = not shaped.isdisjoint(Symbol(term.base) for term in terms_in(fact))
        early = [] if has_entries else [*_at_early_starts(ranged, limits, given.integers)]
        strongest += early
        strongest += () if has_entries else _at_early_cases(strong, limits)
        if not early:  # Then the range must reach the terms that a witness has.
            reached = (Symbol(k) >= ONE for k in index_names(fact) & every & free_symbols(limits))
            strongest += _some_index(sorted(reached, key=str), every)
    strongest += map(Hypothesis, _among_the_summed(claim, given.facts))
    for fact in (known.fact for known in granted if not known.indices):
        strongest += map(Hypothesis, proper_ranges(fact, given))
    return granted, list(dict.fromkeys([*strongest, *granted]))


def _limits_on(indices: Collection[str], facts: Sequence[Expr]) -> list[Expr]:
    return [f for f in facts if not free_symbols(f).isdisjoint(indices) and not any(terms_in(f))]


def with_stated_limits(
    known: Hypothesis, written: Sequence[Expr], others: Collection[str]
) -> Hypothesis:
    """Guarded by just what the author says of its indices: in other facts, through `others` that
    are indices too, or in its own premise."""
    stated = [*known.guards] if known.closed in written else [*written]
    match known.fact:
        case tree.Logic("implies", (premise, _)):
            stated += conjuncts(premise)
        case tree.Logic("or", cases):
            stated += map(negation, cases)
    every = frozenset([*known.indices, *others])
    limits = [
        fact
        for fact in stated
        if _ranged_over(fact).isdisjoint(every)
        # An equation such as p = 2^n only names a value.
        if getattr(fact, "operator", "") != "==" or free_symbols(children(fact)[0]) & every
    ]
    return _with_guards(known.fact, frozenset(known.indices), limits, every)


def cases_of_index(known: Hypothesis) -> Iterator[Expr]:
    """The conditions on its indices alone under which its formula takes one branch or another."""
    free = free_symbols(known.fact)
    for node in walk(known.fact):
        match node:
            case tree.Piecewise(branches):
                whens = [when for _, when in branches]
                cases = [all_of(when, *map(negation, whens[:k])) for k, when in enumerate(whens)]
            case tree.Call("KroneckerDelta", (left, right)):
                cases = [tree.Relation("==", left, right)]
            case tree.Call("Heaviside", (place, *_)):
                cases = [place >= 0]
            case _:
                continue
        for case in cases:
            plain = all_of(*filter(_is_of_numbers, conjuncts(case)))
            if (names := free_symbols(plain)) & {*known.indices} and names <= free:
                yield plain


def _at_early_cases(known: Hypothesis, limits: Expr) -> Iterator[Hypothesis]:
    """A branch for k = 0, or beside one for k > 0, speaks of that term too. So does one on which
    a recurrence rests, though its other branch would there reach back too far."""
    cases = [case for case in cases_of_index(known) if not has_node(case, tree.Call)]
    if not (cases and known.whole and len(known.indices) == 1 and index_names(known.fact)):
        return

    def at(expr: Expr, place: int) -> Expr:
        there = substitute(expr, {known.indices[0]: as_expr(place)})
        return settled(transform(there, possible_cases), lambda _: False)

    def reach(place: int) -> set[Fraction]:
        values = map(constant_value, subscripts_in(at(known.fact, place)))
        return {value for value in values if value is not None}

    places = [place for place in _EARLY if at(limits, place) != tree.FALSE]
    if not (bases := [place for place in places if len(reach(place)) == 1]):
        return
    edges = (p for p in bases for c in cases if {at(c, p), at(c, p + 1)} == {tree.TRUE, tree.FALSE})
    first = Fraction(min([1, *edges]))
    for place in reversed([place for place in places if place >= bases[0]]):
        if place >= first and place < 1:
            within = at(all_of(*known.guards), place)
            yield Hypothesis(tree.Logic("implies", (within, at(known.fact, place))))
        if place >= first and place not in bases:
            first = min([first, *reach(place)])


def _at_early_starts(
    known: Hypothesis, limits: Expr, integers: frozenset[str]
) -> Iterator[Hypothesis]:
    """A witness begins at term 1 unless an earlier one is spoken of, as a[0] is by k >= 0."""
    is_plain = isinstance(known.fact, tree.Relation | tree.Logic) and len(known.indices) == 1
    if not (is_plain and known.whole and index_names(known.fact) & {*known.indices}):
        return
    k, starts = Symbol(*known.indices), list(map(as_expr, _EARLY))
    for limit in conjuncts(limits):
        match limit:
            case tree.Relation("<" | "<=", low, high) | tree.Relation(">" | ">=", high, low):
                first = low + 1 if len(limit.operator) == 1 else low
                if high == k and is_whole(low, integers):
                    starts.append(call("Min", first, ONE) if free_symbols(low) else first)

    def is_out(place: Expr) -> bool:
        return settled(substitute(limits, {k.name: place}), lambda _: False) == tree.FALSE

    moving = [at for at in subscripts_in(known.fact) if k.name in free_symbols(at)]
    for start in starts:
        places = (constant_value(substitute(at, {k.name: start})) for at in moving)
        is_first = free_symbols(start) or start == ONE or is_out(start - 1)
        if is_first and not is_out(start) and all((place or 0) < 1 for place in places):
            yield Hypothesis(tree.Logic("implies", known.at([start])))


def proper_ranges(fact: Expr, given: Assumptions) -> list[Expr]:
    """Whoever assumes S = Sum(k, (k, 1, N)) may mean N to be whole and not negative."""
    if not has_node(fact, tree.Sum, tree.Product):
        return []
    others = conditions_of(fact, given.integers, with_ranges=False)
    return [need for need in conditions_of(fact, given.integers) if need not in others]


def _off_the_diagonal(known: Hypothesis) -> Hypothesis:
    """Cov(X_i, X_j) = 0 may be meant only of different terms, though it does not say so."""
    fact, terms = known.fact, list(dict.fromkeys(terms_in(known.fact)))
    pair = [Symbol(name) for name in known.indices]
    is_of_pairs = len(pair) == 2 and {*terms} == {
        Indexed(t.base, (k,)) for t in terms for k in pair
    }
    if not is_of_pairs or len(terms) != 2 or not isinstance(fact, tree.Relation):
        return known
    is_loose = fact.operator in ("<=", ">=") and not _is_about_chance(replace(fact, operator="=="))
    is_settled = any({*pair} <= {*walk(guard)} for guard in known.guards)
    if (
        is_loose
        or is_settled
        or all(free_symbols(side) & {*known.indices} for side in children(fact))
    ):
        return known
    return replace(known, guards=(*known.guards, tree.Relation("!=", *pair)))


def _among_the_summed(claim: Expr, facts: Sequence[Expr]) -> Iterator[Expr]:
    """Beside a sum of x_i, an x_j may be meant as one of its terms, unless j has limits."""
    nodes = (node for part in (claim, *facts) for node in walk(part))
    totals = [node for node in nodes if isinstance(node, tree.Sum | tree.Product)]
    limited = [*(t.upper - t.lower for t in totals), *(f for f in facts if not any(terms_in(f)))]
    for name in sorted(index_names(claim) - free_symbols(all_of(*limited))) if totals else ():
        j = Symbol(name)
        bases = {term.base for term in terms_in(claim) if j in term.indices}
        ranges = [
            all_of(*bounds_on(j, total.lower, total.upper))
            for total in totals
            if free_symbols(total.upper - total.lower) <= free_symbols(all_of(claim, *facts))
            if any(t.base in bases and total.variable in t.indices for t in terms_in(total.body))
        ]
        if ranges := list(dict.fromkeys(ranges)):
            yield tree.Logic("or", tuple(ranges)) if ranges[1:] else ranges[0]


def _general_indices(claim: Expr, facts: Sequence[Expr]) -> frozenset[str]:
    """The names in subscripts that can only mean "every". The claim does not have them free, and
    some sum counts by them; or they are i, j or k, with no other index that they could pick out."""
    names = frozenset().union(*map(index_names, facts)) - free_symbols(claim)
    if not names:
        return names
    picked = frozenset().union(*(index_names(fact) for fact in facts if _picks_a_term(fact, facts)))
    nodes = (node for part in (claim, *facts) for node in walk(part))
    counters = {n.variable.name for n in nodes if isinstance(n, tree.Sum | tree.Product)}
    # With a last value and no sum, as in x[k] = Max(x[1], x[2]) and k <= 2, it may be some one k.
    if len(names | counters) == 1 and not any(_bounds(f, min(names), above=True) for f in facts):
        return names & (counters | _USUAL_INDICES) - picked
    by_chance = (index_names(fact) for fact in facts if _is_about_chance(fact))
    return names & counters.union(*(own & _USUAL_INDICES for own in by_chance)) - picked


def _picks_a_term(fact: Expr, facts: Sequence[Expr]) -> bool:
    """M = x_k may name one term. So may x_k = M beside x_j <= M, and x_k = Max(x_1, x_2)."""
    if not isinstance(fact, tree.Relation) or fact.operator != "==" or _is_about_chance(fact):
        return False
    own = index_names(fact)
    moving = {term for term in terms_in(fact) if free_symbols(term) & own}
    fixed = [side for side in children(fact) if not free_symbols(side) & own]
    if len(moving) != 1 or not fixed:
        return False
    base = moving.pop().base
    rivals = (t for f in facts if f != fact for t in terms_in(f) if t.base == base)
    is_best = getattr(fixed[0], "function", "") in ("Min", "Max") and any(terms_in(*fixed))
    is_named = isinstance(fact.left, Symbol) and fact.left in fixed
    return is_named or is_best or any(index_names(term) - own for term in rivals)


def _is_about_chance(fact: Expr) -> bool:
    is_equation = isinstance(fact, tree.Relation) and fact.operator == "=="
    return any(isinstance(part, _CHANCE) for part in (children(fact) if is_equation else [fact]))


def _ranged_over(fact: Expr) -> frozenset[str]:
    """The names that it has in a subscript, or in the bounds of a sum of terms."""
    totals = (n for n in walk(fact) if isinstance(n, tree.Sum | tree.Product) and any(terms_in(n)))
    return index_names(fact).union(*(free_symbols(n.upper - n.lower) for n in totals))


def _with_guards(
    fact: Expr, indices: frozenset[str], guards: Sequence[Expr], every: frozenset[str]
) -> Hypothesis:
    """A guard such as i > j brings in the guards of j, and then the fact is for all such pairs."""
    for _ in guards:
        own = (free_symbols(guard) & every for guard in guards)
        indices = indices.union(*(names for names in own if names & indices))
    limits = tuple(guard for guard in guards if free_symbols(guard) & indices)
    return Hypothesis(fact, tuple(sorted(indices)), limits)


def _some_index(guards: Sequence[Expr], every: frozenset[str]) -> list[Hypothesis]:
    """Whoever writes 1 <= i <= n also means that there is such an i."""
    used = sorted(every & free_symbols(all_of(*guards)))
    examples = {name: Symbol(f"{name}#") for name in used}
    wholes = [tree.Property("integer", (example,)) for example in examples.values()]
    return [Hypothesis(substitute(fact, examples)) for fact in (*guards, *wholes)]


def _family(fact: Expr, claim: Expr, facts: Sequence[Expr]) -> Hypothesis | None:
    """independent(X_i) can only be about all the terms, even where the claim speaks of X_i."""
    match fact:
        case tree.Property("independent", (Symbol(),)):
            return _typical(fact, claim)
        case tree.Property("independent", (Indexed(),)) if own := index_names(fact):
            limits = _limits_on(own, facts)
            # i != j or i < j picks out the claim's two terms, and does not limit the family.
            guards = tuple(f for f in limits if not _is_between_indices(f, index_names(claim)))
            return Hypothesis(fact, tuple(sorted(own)), guards)
    return None


def _is_between_indices(fact: Expr, indices: frozenset[str]) -> bool:
    letters = indices if getattr(fact, "operator", "") == "!=" else indices & _USUAL_INDICES
    return isinstance(fact, tree.Relation) and all(
        isinstance(side, Symbol) and side.name in letters for side in children(fact)
    )


def _for_every(known: Hypothesis, loose: frozenset[str], claim: Expr) -> Hypothesis:
    """x_n > x_m cannot be for all n and m. It may be for every other m."""
    if len(loose) == 2 and getattr(known.fact, "operator", "") in ("<", ">", "!="):
        first, second = map(Symbol, sorted(loose))
        if len({term.base for term in terms_in(known.fact)}) == 1:
            known = replace(known, guards=(*known.guards, tree.Relation("!=", first, second)))
            loose -= free_symbols(claim)
            if not loose and not known.indices:
                return Hypothesis(known.fact)
    return replace(known, indices=(*known.indices, *sorted(loose)))


def _typical(fact: Expr, claim: Expr) -> Hypothesis | None:
    """A fact about x alone, where the claim has only its terms, as one about every term."""
    bare = free_symbols(fact) - free_symbols(claim)
    arities = {term.base: len(term.indices) for term in terms_in(claim) if term.base in bare}
    if not arities or any(terms_in(fact)):
        return None
    indices = [Symbol(f"i#{k}") for k in range(max(arities.values()))]
    terms = {base: Indexed(base, tuple(indices[:arity])) for base, arity in arities.items()}
    return Hypothesis(substitute(fact, terms), tuple(index.name for index in indices))


def _of_functions(fact: Expr, claim: Expr, facts: Sequence[Expr]) -> Hypothesis | None:
    """f(x) > 0 may be meant for every x that the other facts allow. Beside f(y), x < y only tells
    two points apart."""
    calls = [node for node in walk(fact) if isinstance(node, tree.Apply)]
    names = free_symbols(all_of(*calls)) & free_symbols(fact)
    points = {x for node in walk(claim) if isinstance(node, tree.Apply) for x in node.arguments}
    others = {x for x in points if isinstance(x, Symbol) and x.name not in names}
    limits = (f for f in facts if free_symbols(f) & names and _is_of_numbers(f))
    guards = tuple(f for f in limits if others.isdisjoint(children(f)))
    return Hypothesis(fact, tuple(sorted(names)), guards, whole=False) if names else None


def _is_of_numbers(fact: Expr) -> bool:
    return all(unknown == Unknown(unknown.name, Form.SINGLE) for unknown in unknowns_in(fact))


def _ranged(
    hypothesis: Hypothesis, claim: Expr, particular: Sequence[Expr], *, generously: bool
) -> Hypothesis:
    """With the limits that go without saying: 1/k is not meant at 0, nor a[k-1] before a begins.
    But sqrt(1 - c*k) may be meant at every k in range, and so say something of c."""
    fact, indices = hypothesis.fact, hypothesis.indices
    if not indices or isinstance(fact, tree.Property) or not hypothesis.whole:
        return hypothesis
    needed = [
        condition
        for condition in conditions_of(fact, indices)
        if free_symbols(condition) & {*indices} and _is_of_numbers(condition)
    ]
    if generously:
        limits = _limits_on(indices, particular)
        needed = [
            need if free_symbols(need) <= {*indices} else tree.Logic("or", (need, all_of(*limits)))
            for need in needed
            if limits or free_symbols(need) <= {*indices}
        ]
    for name in indices:
        subscripts = [s for s in subscripts_in(fact) if free_symbols(s) == {name}]
        if len(subscripts) > 1 and not any(
            _bounds(g, name, above=False) for g in hypothesis.guards
        ):
            needed.append(_from_the_start(fact, name, subscripts, claim, particular, generously))
    return replace(hypothesis, guards=(*hypothesis.guards, *needed))


def _bounds(guard: Expr, name: str, *, above: bool) -> bool:
    match guard:
        case tree.Relation("<" | "<=", low, high) | tree.Relation(">" | ">=", high, low):
            near, far = (low, high) if above else (high, low)
            return name in free_symbols(near) - free_symbols(far) - index_names(guard)
    return False


def _from_the_start(
    fact: Expr,
    name: str,
    subscripts: Sequence[Expr],
    claim: Expr,
    particular: Sequence[Expr],
    generously: bool,
) -> Expr:
    """A recurrence reaches back only to terms that are spoken of. Unless it has a first term of
    its own, it also holds from index 1, and perhaps from term 0."""
    bases = {term.base for term in terms_in(fact)}
    stated = [at for part in particular for at in first_places(part, bases)]
    has_first_term = any(as_fraction(at) is not None for at in stated)
    starts = [*stated, *first_places(claim, bases), *[ZERO] * (generously and not has_first_term)]
    if any(map(is_infinite, starts)):
        return tree.TRUE
    numbers = [value for value in map(as_fraction, starts) if value is not None]
    starts = [at for at in starts if as_fraction(at) is None and name not in free_symbols(at)]
    starts += [as_expr(min(numbers))] if numbers else []
    ways = [all_of(*(s >= start for s in subscripts)) for start in dict.fromkeys(starts)]
    ways += [Symbol(name) >= ONE] * (generously or not has_first_term)
    return ways[0] if len(ways) == 1 else tree.Logic("or", tuple(ways))


def first_places(expr: Expr, bases: Iterable[str]) -> Iterator[Expr]:
    """The subscripts at which these sequences are used; under a sum, the least of them."""
    if isinstance(expr, Indexed) and expr.base in bases:
        for index in expr.indices:
            value = constant_value(index)
            yield index if value is None else as_expr(value)
    elif isinstance(expr, tree.Sum | tree.Product):
        first = substitute(expr.body, {expr.variable.name: expr.lower})
        if _ascends(expr, bases):
            yield from [-INFINITY] if is_infinite(expr.lower) else first_places(first, bases)
        elif is_infinite(expr.lower) or is_infinite(expr.upper):
            yield -INFINITY
        else:
            last = substitute(expr.body, {expr.variable.name: expr.upper})
            yield from first_places(tree.Add((first, last)), bases)
    else:
        bound = expr.variable.name if isinstance(expr, tree.Binder) else None
        places = (at for child in children(expr) for at in first_places(child, bases))
        yield from (at for at in places if bound not in free_symbols(at))


def _ascends(total: tree.Sum | tree.Product, bases: Iterable[str]) -> bool:
    """Whether the form of these sequences' subscripts shows that none falls as the count rises."""

    def rises(expr: Expr) -> bool:
        moving = [part for part in children(expr) if total.variable.name in free_symbols(part)]
        scales = (isinstance(part, tree.Number) for part in children(expr) if part not in moving)
        is_plain = isinstance(expr, tree.Add) or (isinstance(expr, tree.Mul) and all(scales))
        return not moving or (is_plain and all(map(rises, moving)))

    return all(rises(at) for t in terms_in(total.body) if t.base in bases for at in t.indices)
