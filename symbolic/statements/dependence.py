"""Dependence that a formula does not show: given y == x^2, the y of dy/dx is not held fixed."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from symbolic.statements.assumptions import Assumptions
from symbolic.statements.domain import bounds_on, is_infinite
from symbolic.statements.goal import Goal, Oracle
from symbolic.statements.hypotheses import Hypothesis, index_names, terms_in
from symbolic.tree import nodes as tree
from symbolic.tree.building import equal, unequal
from symbolic.tree.nodes import Expr, all_of
from symbolic.tree.traversal import children, free_symbols, has_node, substitute, transform, walk

_NEAR = Fraction(1, 10**9)


def names_in(expr: Expr) -> frozenset[str]:
    """Of the variables, sequences and functions."""
    return free_symbols(expr) | {
        node.base if isinstance(node, tree.Indexed) else node.function
        for node in walk(expr)
        if isinstance(node, tree.Indexed | tree.Apply)
    }


def linked_facts(claim: Expr, facts: Sequence[Expr]) -> tuple[Expr, ...]:
    """Those that share a name with the claim, or with others that do."""
    names = names_in(claim)
    apart = {fact: names_in(fact) for fact in facts}
    while linked := [fact for fact, own in apart.items() if own & names]:
        names = names.union(*map(apart.pop, linked))
    return tuple(fact for fact in facts if fact not in apart)


def hidden_dependent(binder: tree.Binder, facts: Sequence[Expr]) -> str | None:
    """A name in the body that an assumed equation or distribution ties to the bound variable.

    In a likelihood the data stay fixed, so a distribution moves only what is averaged, or what
    is followed out to infinity.
    """
    facts = [part for fact in facts for part in _parts(Hypothesis.of(fact).fact)]
    runs_off = isinstance(binder, tree.Limit) and is_infinite(binder.point)
    equations = [fact for fact in facts if runs_off or not isinstance(fact, tree.Distributed)]
    found = _tied(binder, equations) & names_in(binder.body)
    for statistic in (node for node in walk(binder.body) if isinstance(node, tree.Statistic)):
        found |= _tied(binder, facts) & names_in(statistic)
    for moment in (fact for fact in equations if has_node(fact, tree.Statistic)):
        if isinstance(moment, tree.Relation) and isinstance(moment.left, tree.Symbol):
            found |= _tied(binder, facts) & {moment.left.name} & names_in(binder.body)
    # In f(x) and a_k, the dependence shows.
    uses = [node for node in walk(binder.body) if isinstance(node, tree.Apply | tree.Indexed)]
    hidden = free_symbols(binder.body).union(
        *(names_in(use) for use in uses if binder.variable.name not in free_symbols(use))
    )
    return min(found & hidden - _moved_by(binder, facts), default=None)


def recurrent_term(derivative: tree.Derivative, facts: Sequence[Expr]) -> str | None:
    """Another term in the body, of a sequence in which a recurrence makes one move the next."""
    x = derivative.variable.name
    stem = x.rpartition("_")[0]
    for fact in (fact for fact in facts if getattr(fact, "operator", "") == "=="):
        terms = {term for term in terms_in(fact) if term.base == stem}
        if len(terms) > 1 and not has_node(fact, tree.Binder):
            names = (y for y in free_symbols(derivative.body) if y.startswith(f"{stem}_"))
            others = (str(term) for term in terms_in(derivative.body) if term.base == stem)
            return min({*names, *others} - {x, f"{stem}[{x.rpartition('_')[2]}]"}, default=None)
    return None


def _moved_by(binder: tree.Binder, facts: Sequence[Expr]) -> set[str]:
    """Its variable; and for d/dx_j, the sequence too."""
    name = binder.variable.name
    terms = terms_in(*facts) if isinstance(binder, tree.Derivative) else ()
    return {name, *(term.base for term in terms if name.startswith(f"{term.base}_"))}


def bounded_dependent(binder: tree.Binder, assumptions: Assumptions, oracle: Oracle) -> str | None:
    """A name in the body that cannot stay fixed and also keep an assumed bound, as the variable
    runs over its range: the k of k > n/2 as n grows."""
    x, ends = binder.variable, children(binder)[1:]
    fixed = {x.name} | free_symbols(tree.Add(tuple(ends)))
    parts = (part for fact in assumptions.facts for part in _parts(fact))
    relations = [part for part in parts if isinstance(part, tree.Relation)]
    for fact in relations:
        compared = free_symbols(fact) - index_names(fact)
        if fact.operator[0] not in "<>" or x.name not in compared:
            continue
        moving = compared - fixed
        for other in relations * len(relations):  # In y > z > n, y goes where z does.
            moving |= free_symbols(other) - fixed if free_symbols(other) & moving else set()
        if not (names := free_symbols(binder.body) & moving):
            continue
        if isinstance(binder, tree.Limit):
            small, large = children(fact)[:: 1 if "<" in fact.operator else -1]
            kept = Goal(replace(binder, body=large - small) >= 0, assumptions)
        elif isinstance(binder, tree.Sum | tree.Product | tree.Integral):
            at = Goal(fact, assumptions).fresh("t")
            inside = bounds_on(at, ends[0], ends[1])
            kept = Goal(substitute(fact, {x.name: at}), assumptions.given(*inside))
        else:
            continue
        if not oracle(kept):
            return min(names)
    if isinstance(binder, tree.Limit):
        return _bounded_by_terms(binder, relations, assumptions, oracle)
    return None


def _bounded_by_terms(
    limit: tree.Limit, relations: Sequence[tree.Relation], assumptions: Assumptions, oracle: Oracle
) -> str | None:
    """The S of S > a_n, where a_n > n keeps the terms moving, or of S > a_n + n."""
    x = limit.variable.name

    def still(node: Expr) -> Expr:
        is_term = isinstance(node, tree.Indexed | tree.Apply) and x in free_symbols(node)
        return tree.Symbol(f"#{min(names_in(node) - free_symbols(node))}") if is_term else node

    held = {fact: form for fact in relations if (form := transform(fact, still)) != fact}
    terms = {fact: free_symbols(form) - free_symbols(fact) for fact, form in held.items()}
    fixed = free_symbols(limit.body) - {x}
    bounds = {fact: free_symbols(fact) & fixed for fact in held if fact.operator[0] in "<>"}
    for fact, form in held.items() if any(bounds.values()) else ():
        small, large = children(form)[:: 1 if "<" in fact.operator else -1]
        gap = replace(limit, body=large - small)
        if bounds.get(fact) and oracle(Goal(equal(gap, -tree.INFINITY), assumptions)):
            return min(bounds[fact])
        moving = terms[fact]
        for other in [*held] * len(held):
            moving |= terms[other] if terms[other] & moving else set()
        names = {y for other in bounds if terms[other] & moving for y in bounds[other]}
        is_recurrence = len(set(terms_in(fact))) > len(terms[fact])
        if (names := names - free_symbols(fact)) and (x in free_symbols(form) or is_recurrence):
            kept = equal(gap, 0) if fact.operator == "==" else gap >= 0
            if not oracle(Goal(kept, assumptions)):
                return min(names)
    return None


def subscripted_dependent(binder: tree.Binder, facts: Sequence[Expr]) -> str | None:
    """A name in the body that has the bound variable in its subscript, though it is not read as a
    term of a sequence: x_t under an integral in t, or x_2k under a sum."""
    x = binder.variable.name
    for name in sorted(free_symbols(binder.body) - _constants(facts)):
        if any(x == part or (len(part) == 2 and x in part) for part in name.split("_")[1:]):
            return name
    return None


def _constants(facts: Sequence[Expr]) -> frozenset[str]:
    return free_symbols(all_of(*(f for f in facts if getattr(f, "name", "") == "constant")))


def changing_name(binder: tree.Binder, everything: Expr) -> str | None:
    """A name in the body whose rate of change is spoken of outside it, as y_dot or y_prime."""
    x, inside = binder.variable.name, free_symbols(binder.body)
    outside = free_symbols(everything) - inside - {x}
    marks = ["prime", *["dot", "ddot"] * (x == "t")]
    found = (y for y in inside - {x} if any(f"{y}_{mark}" in outside for mark in marks))
    return min(found, default=None)


def differentiated_name(claim: Expr, facts: Sequence[Expr]) -> tuple[str, str] | None:
    """A y that is seldom meant to stay fixed in d/dx, and that x: the whole of dy/dx, the y_t of
    d/dt, or the x_1 of d/dx_i."""
    for node in (node for node in walk(claim) if isinstance(node, tree.Derivative)):
        x = node.variable.name
        stem, _, index = x.rpartition("_")
        for y in sorted(free_symbols(node.body) - {x} - _constants(facts)):
            is_sibling = y.startswith(f"{stem}_" if index in ("i", "j", "k") else f"{stem}_bar")
            if node.body == tree.Symbol(y) or is_sibling or y == subscripted_dependent(node, facts):
                return y, x
    return None


def as_functions(claim: Expr, assumptions: Assumptions) -> tuple[Expr, Assumptions] | None:
    """With y(x) for the y of each dy/dx. None if there is none, or the claim is dy/dx = 0."""
    calls: dict[Expr, Expr] = {}
    for node in walk(all_of(claim, *assumptions.facts)):
        match node:
            case tree.Derivative(tree.Symbol(name) as y, x) if claim != equal(node, 0):
                if name not in {x.name, *_constants(assumptions.facts)}:
                    calls[y] = tree.Apply(name, (x,))
    if not calls:
        return None
    parts = (claim, *assumptions.facts)
    claim, *facts = (transform(part, lambda node: calls.get(node, node)) for part in parts)
    return claim, replace(assumptions, facts=tuple(facts))


def _parts(fact: Expr) -> list[Expr]:
    """An equation ties names together even where it holds only in some case."""
    if not isinstance(fact, tree.Logic):
        return [fact]
    operands = fact.operands[fact.operator == "implies" :]
    parts = [part for operand in operands for part in _parts(operand)]
    # In "b > 0 or b == 0 and ...", the equation is only the edge of a range, as it is in b >= 0.
    edges = [
        equal(p.left, p.right) for p in parts if type(p) is tree.Relation and p.operator == ">"
    ]
    return [part for part in parts if fact.operator != "or" or part not in edges]


def _tied(binder: tree.Binder, facts: Sequence[Expr]) -> set[str]:
    tied, before = _moved_by(binder, facts), 0
    while len(tied) > before:
        before = len(tied)
        for fact in facts:
            match fact:
                case tree.Distributed(follower):
                    pass
                case tree.Relation("==", left) if not _is_about_functions(fact, tied):
                    # Where the variable is a dummy, z == x - m defines z and leaves m alone.
                    moves = isinstance(binder, tree.Derivative | tree.Limit)
                    defines = isinstance(left, tree.Symbol) and left.name not in tied
                    follower = left if defines and not moves else fact
                case _:
                    continue
            if not tied.isdisjoint(names_in(fact) - _for_every(fact)):
                totals = (n for n in walk(fact) if isinstance(n, tree.Sum | tree.Product))
                counts = free_symbols(all_of(*(n.upper - n.lower for n in totals)))
                is_defined = follower is not fact or binder.variable.name in free_symbols(fact)
                tied |= names_in(follower) - index_names(fact) - (set() if is_defined else counts)
    return tied


def is_limited(binder: tree.Binder, assumptions: Assumptions, oracle: Oracle) -> bool:
    """Whether its variable goes where the assumptions would not let a free one of that name."""
    x = binder.variable
    match binder:
        case tree.Optimum(lower=lower, upper=upper):
            reached = bounds_on(x, lower, upper, strictly=True)
        case tree.Limit(point=point, side="+-") if not is_infinite(point):
            reached = [unequal(x, point), x > point - _NEAR, x < point + _NEAR]
        case _:
            return False
    limits = [
        f
        for f in assumptions.facts
        if isinstance(f, tree.Relation | tree.Logic) and x.name in free_symbols(f)
    ]
    others = Assumptions(tuple(fact for fact in assumptions.facts if fact not in limits))
    return x.name in assumptions.integers or (
        bool(limits) and not oracle(Goal(all_of(*limits), others.given(*reached)))
    )


def _is_about_functions(fact: tree.Relation, tied: set[str]) -> bool:
    """As x moves, f(x) == a*x says what f is, and nothing of a. But y == f(x, y), y^2 == f(x) and
    f(x, y) == 0 say what y is; and as a moves, f does."""
    calls = [node for node in walk(fact) if isinstance(node, tree.Apply)]
    if not calls or isinstance(fact.left, tree.Symbol):
        return False
    shared = free_symbols(fact.left) & free_symbols(fact.right)
    calls = [fact.left] if isinstance(fact.left, tree.Apply) else calls
    places = {x.name for call in calls for x in call.arguments if isinstance(x, tree.Symbol)}
    is_identity = bool(shared) or has_node(fact, tree.Binder, tree.Statistic)
    return is_identity and tied & free_symbols(fact) <= shared | places


def _for_every(fact: Expr) -> frozenset[str]:
    """The indices that tie nothing together. In y == a_k, though, y may follow k."""
    is_named = isinstance(fact, tree.Relation) and not has_node(fact.left, tree.Indexed)
    is_term = is_named and len(index_names(fact)) == 1 and not has_node(fact, tree.Statistic)
    return frozenset() if is_term else index_names(fact)
