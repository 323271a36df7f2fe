"""Why a verdict on a claim as it stands may not be that of the claim as it was meant.

A doubt only ever takes a verdict away, so it may go by spelling.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, pairwise, permutations

from derivations.judging import kernel
from numeric.certified.enclosure import decide
from symbolic.algebra.differentiation import may_jump
from symbolic.statements.assumptions import Assumptions, conjuncts
from symbolic.statements.declarations import declared_sorts, is_beyond_reals
from symbolic.statements.dependence import (
    bounded_dependent,
    changing_name,
    differentiated_name,
    hidden_dependent,
    is_limited,
    linked_facts,
    names_in,
    recurrent_term,
    subscripted_dependent,
)
from symbolic.statements.domain import counted_by, is_whole
from symbolic.statements.goal import Goal
from symbolic.statements.hypotheses import index_names, terms_in
from symbolic.statements.implicit_sorts import compared_by_size, has_imaginary_unit
from symbolic.statements.randomness import variables
from symbolic.statements.sorts import Sort, Unknown, unknown_of
from symbolic.tree import nodes as tree
from symbolic.tree.latex_nodes import OtherRelation
from symbolic.tree.nodes import INFINITY, Expr, all_of
from symbolic.tree.sort_nodes import Entry
from symbolic.tree.traversal import children, free_symbols, has_node, substitute, walk

IF_FIXED = "it {0} if {1} stays fixed as {2} varies; for a function, write {1}({2})"
_COUNTERS = frozenset("ijklmnpqrst")
_WHOLES = frozenset("ijkn")
_INDICES = frozenset("ijkmnt")
_RUNNING = frozenset("ijkmnstxyz")
_FIXED_IN_BOLD = frozenset([*"IOeijk", "digit0", "digit1"])
_NOT_REAL = re.compile(r" in mathbb (?:[CFHKS]|\w\^[^+*>0-])| succ| prec")
_OPERATOR = re.compile(r"[A-Za-z]_(?:cal|hat|frak)(?:_.*)?")


def doubt_of_proof(claim: Expr, assumptions: Assumptions) -> str | None:
    claim, assumptions = without_premises(claim, assumptions)
    return (
        _hidden_tie(claim, assumptions, "holds")
        or _jumping_function(claim, assumptions)
        or _optimiser_out_of_bounds(claim, assumptions)
        or _undeclared_kin(claim, assumptions)
        or _unread_declaration(claim, assumptions)
        or _real_unit(claim, assumptions, "holds")
        or _bold_product(claim, assumptions, "holds")
    )


def doubt_of_refutation(claim: Expr, assumptions: Assumptions) -> str | None:
    claim, assumptions = without_premises(claim, assumptions)
    bearing = linked_facts(claim, assumptions.facts)
    of_facts = (why for fact, why in doubted_facts(assumptions, "fails") if fact in bearing)
    senses = (_other_senses(*posed) for posed in _written_out(claim, assumptions))
    return next(filter(None, chain(*senses, of_facts)), None)


def _written_out(claim: Expr, assumptions: Assumptions) -> Iterator[tuple[Expr, Assumptions]]:
    """As it is, and with one formula after another in place of the name that it is given."""
    yield claim, assumptions
    for fact in (fact for fact in assumptions.facts if getattr(fact, "operator", "") == "=="):
        for name, value in permutations(children(fact)):
            is_formula = free_symbols(value) or has_node(value, tree.Binder)
            if is_formula and str(name) in free_symbols(claim):
                others = replace(
                    assumptions, facts=tuple(f for f in assumptions.facts if f != fact)
                )
                yield from _written_out(substitute(claim, {str(name): value}), others)
                return


def doubted_facts(assumptions: Assumptions, outcome: str) -> Iterator[tuple[Expr, str]]:
    """Assumptions with a sum, a derivative or the like that may have been meant otherwise."""
    for fact in (fact for fact in assumptions.facts if has_node(fact, tree.Binder)):
        others = replace(assumptions, facts=tuple(f for f in assumptions.facts if f != fact))
        binders = (node for node in walk(fact) if isinstance(node, tree.Binder))
        ranges = (why for binder in binders for why in _other_ranges(binder, others, outcome))
        pair = differentiated_name(fact, others.facts) if outcome == "fails" else None
        if why := _hidden_tie(fact, others, outcome) or next(ranges, None):
            yield fact, why
        elif pair:
            yield fact, IF_FIXED.format(outcome, *pair)


def without_premises(claim: Expr, assumptions: Assumptions) -> tuple[Expr, Assumptions]:
    """P => C says what C does if P is assumed."""
    while isinstance(claim, tree.Logic) and claim.operator == "implies":
        premise, claim = claim.operands
        assumptions = assumptions.given(premise)
    return claim, assumptions


def running_in_premise(claim: Expr) -> str | None:
    """The k of a_k > 0 => a_1 > 0: a subscript or an argument that the conclusion lacks."""
    conclusion, premises = without_premises(claim, Assumptions())
    said = all_of(*premises.facts, *map(tree.Symbol, premises.integers))
    uses = (node for node in walk(said) if isinstance(node, tree.Apply | tree.Indexed))
    running = free_symbols(all_of(*uses)) & free_symbols(said)
    running |= {k for name in free_symbols(said) for k in name.split("_")[1:] if k in _INDICES}
    return min(running.difference(*(x.split("_") for x in free_symbols(conclusion))), default=None)


def notes_on_letters(claim: Expr, assumptions: Assumptions) -> str:
    """For a proof, on each letter that it takes in another sense than custom may suggest."""
    notes = []
    for node in walk(all_of(claim, *assumptions.facts)):
        match node:
            case tree.Optimum(variable=k) if _may_count(node, assumptions):
                notes.append(f", with {k} real")
            case tree.Limit(variable=x) | tree.Property("tends", (tree.Symbol() as x, _)):
                is_usual = x.name.lower() in _COUNTERS or x.name in assumptions.integers
                notes += [f", with {x} whole"] * (not is_usual and counted_by(claim, x.name))
    for fact in assumptions.facts:  # As an energy is in E = m*c^2.
        if isinstance(fact, tree.Relation) and fact.left == tree.Constant("E"):
            notes.append(", reading E as Euler's number")
    return "".join(dict.fromkeys(notes))


def _hidden_tie(claim: Expr, assumptions: Assumptions, outcome: str) -> str | None:
    nodes = list(walk(claim))
    premises = [
        n.operands[0] for n in nodes if isinstance(n, tree.Logic) and n.operator == "implies"
    ]
    facts = assumptions.given(*premises).facts if premises else assumptions.facts
    for binder in (node for node in nodes if isinstance(node, tree.Binder)):
        x, other = binder.variable, hidden_dependent(binder, facts)
        is_dummy = x.name not in free_symbols(claim)
        if is_dummy and (name := subscripted_dependent(binder, facts)):
            return (
                f"it {outcome} if {name} stays fixed as {x} varies, though its name says otherwise"
            )
        is_smooth = isinstance(binder, tree.Derivative | tree.Integral | tree.Limit)
        if is_smooth and (name := changing_name(binder, all_of(claim, *facts))):
            return IF_FIXED.format(outcome, name, x)
        if isinstance(binder, tree.Derivative):
            other = other or recurrent_term(binder, facts)
            is_number = Unknown(x.name) not in declared_sorts(assumptions.facts)
            if is_number and any(term.base == x.name for term in terms_in(binder.body)):
                return f"it {outcome} if {x} is a number; if it is a vector, declare that"
        if not other and is_dummy and (outcome == "fails" or isinstance(binder, tree.Limit)):
            other = bounded_dependent(binder, replace(assumptions, facts=facts), kernel.holds)
        if other:
            return (
                f"it {outcome} if {other} stays fixed as {x} varies, but an "
                f"assumption ties them together; write {other} out in terms of {x}"
            )
    return None


def _jumping_function(claim: Expr, assumptions: Assumptions) -> str | None:
    """Under a derivative a function is taken to be smooth, which f(t) = sign(t)^2 is not."""
    slopes = (node for node in walk(claim) if isinstance(node, tree.Derivative))
    smooth = {n.function for slope in slopes for n in walk(slope) if isinstance(n, tree.Apply)}
    for fact in assumptions.facts if smooth else ():
        calls = [n for n in walk(fact) if isinstance(n, tree.Apply) and n.function in smooth]
        moving = free_symbols(all_of(*calls))
        if getattr(fact, "operator", "") == "==" and any(
            (isinstance(node, tree.Piecewise) and x in free_symbols(node))
            or (isinstance(node, tree.Call) and may_jump(node, x))
            for node in walk(fact)
            for x in moving
        ):
            return f"it holds if {calls[0].function} is smooth, but its formula may jump"
    return None


def _optimiser_out_of_bounds(claim: Expr, assumptions: Assumptions) -> str | None:
    """One that meets what is assumed of its variable is the best within those limits too."""
    equations = (node for node in walk(claim) if getattr(node, "operator", "") == "==")
    for optimum, point in (pair for node in equations for pair in permutations(children(node))):
        if isinstance(optimum, tree.Optimum):
            x = optimum.variable.name
            limits = [
                fact
                for fact in assumptions.facts
                if isinstance(fact, tree.Relation | tree.Logic) and x in free_symbols(fact)
                if getattr(fact, "operator", "") != "==" or free_symbols(fact) == {x}
            ]
            there = Goal(substitute(all_of(*limits), {x: point}), assumptions)
            if is_limited(optimum, assumptions, kernel.holds) and not kernel.holds(there):
                return f"it holds as written, but what is assumed of {x} may limit its range"
    return None


def _undeclared_kin(claim: Expr, assumptions: Assumptions) -> str | None:
    """What is declared of A may be meant of A(t), and what is declared of A_r, of A_1."""
    known = declared_sorts(assumptions.facts)
    claim = all_of(claim, *linked_facts(claim, assumptions.facts))
    for call in (node for node in walk(claim) if isinstance(node, tree.Apply)):
        if unknown_of(call) not in known and known.get(Unknown(call.function), Sort()).shape:
            return f"it holds if {call} is a number; if it is not, declare {call}"
    sorted_names = {unknown.name for unknown in known}
    drawn = {str(f.variable) for f in assumptions.facts if isinstance(f, tree.Distributed)}
    averaged = all_of(*(node for node in walk(claim) if isinstance(node, tree.Statistic)))
    constants = {name for name in free_symbols(averaged) if name[0].islower()}
    for names, declared in [(free_symbols(claim), sorted_names), (constants, drawn)]:
        for name in sorted(names - sorted_names - drawn):
            if other := _like(name, declared, free_symbols(claim)):
                return f"it holds if {name} is a plain number; if it is like {other}, declare that"
    return None


def _unread_declaration(claim: Expr, assumptions: Assumptions) -> str | None:
    """Membership of a space is read as a declaration only where it is a whole assumption."""
    for node in walk(all_of(claim, *linked_facts(claim, assumptions.facts))):
        if isinstance(node, OtherRelation) and _NOT_REAL.search(str(node)):
            return f"it holds if {node.left} is a real number; declare it in an assumption"
    return None


def _real_unit(claim: Expr, assumptions: Assumptions, outcome: str) -> str | None:
    """As a current is, where P = I^2*R is compared by size and nothing else is complex."""
    if is_beyond_reals(claim, *assumptions.facts) or not has_imaginary_unit(claim, assumptions):
        return None
    made = {"I"}
    for fact in assumptions.facts * 2:
        if isinstance(fact, tree.Relation) and _defines(fact) and free_symbols(fact.right) & made:
            made.add(str(fact.left))
    if made.isdisjoint(u.name for u in compared_by_size(claim, *assumptions.facts)):
        return None
    return f"it {outcome} if I is the imaginary unit; for a variable, assume something of I"


def _bold_product(claim: Expr, assumptions: Assumptions, outcome: str) -> str | None:
    """Letters in bold or under arrows need not commute, cancel or have squares above 0. What
    fails for numbers fails for them too, unless it is a cross product."""
    facts = linked_facts(claim, assumptions.facts)
    everything = all_of(claim, *facts)
    declarations = all_of(*(f for f in assumptions.facts if isinstance(f, tree.Property)))
    loose = names_in(everything) - names_in(declarations)
    bold = {name for name in loose if not {"bf", "vec", "sf"}.isdisjoint(name.split("_")[1:])}
    products = [node for node in walk(everything) if isinstance(node, tree.Mul)]
    found = set[str]()
    for product in products if bold else ():
        marked = [min(own) for factor in product.factors if (own := names_in(factor) & bold)]
        if len({*marked}) > 1 if outcome == "holds" else marked[1:] and "times" in product.signs:
            found.add(marked[0])
    if outcome == "holds":
        # An identity in the powers of one matrix is one in the powers of a number.
        is_identity = all(getattr(part, "operator", "") == "==" for part in conjuncts(claim))
        for node in walk(everything) if bold else ():
            if len(names_in(node) & bold) > 1:
                found |= _not_linear_in(node, bold)
        for node in walk(all_of(*facts) if is_identity else everything) if bold else ():
            found |= _not_linear_in(node, bold)
        pairs = {(str(a), str(b)) for x in products for a, b in pairwise(x.factors) if a != b}
        operators = {name for name in loose if _OPERATOR.fullmatch(name)}
        found |= {a for a, b in pairs if (b, a) in pairs and {a, b} <= operators}
        sizes = (x for x in walk(everything) if getattr(x, "function", "") == "Abs")
        made = (x for size in sizes for x in children(size) if isinstance(x, tree.Add | tree.Mul))
        if sets := [y for x in made for y in names_in(x) & operators if "_cal" in y]:
            return f"it holds if {min(sets)} is a number, but the bars may count a set"
    if not found:
        return None
    return f"it {outcome} for numbers; if {min(found)} is a vector or a matrix, declare that"


def _not_linear_in(node: Expr, names: set[str]) -> frozenset[str]:
    match node:
        case tree.Pow() | tree.Call():
            return names_in(node) & names
        case tree.Div(_, denominator):
            return names_in(denominator) & names
        case tree.Mul(factors) if sum(bool(names_in(x) & names) for x in factors) > 1:
            return names_in(node) & names
    return frozenset()


def _other_senses(claim: Expr, assumptions: Assumptions) -> Iterator[str | None]:
    """How else the author may have meant a claim that fails as it stands."""
    facts = all_of(*assumptions.facts)
    yield _hidden_tie(claim, assumptions, "fails")
    yield _bold_product(claim, assumptions, "fails")
    yield _real_unit(claim, assumptions, "fails")
    if pair := differentiated_name(claim, assumptions.facts):
        yield IF_FIXED.format("fails", *pair)
    for name in sorted(names_in(claim) - names_in(facts)):
        if sense := _sense_of(name, claim, assumptions):
            yield f"it fails if nothing is known of {name}; if it is {sense}, write that out"
    if siblings := _sibling(claim, assumptions):
        yield "it fails if {} is not a term like {}; if it is, write that out".format(*siblings)
    for node in walk(all_of(claim, facts)):
        if isinstance(node, tree.Apply) and node.function in assumptions.integers:
            yield f"it fails if {node} need not be whole; if it is, assume integer({node})"
    bearing = linked_facts(claim, assumptions.facts)
    fixed = {str(children(f)[0]) for f in bearing if getattr(f, "operator", "") == "=="}
    for fact in assumptions.facts:
        typical = {*_typical_values(fact, claim), *_typical_places(fact, claim)} - fixed
        if t := _running_name(fact) or (fact in bearing and min(typical, default=None)):
            yield f"it fails if {fact} holds for one {t}, but that may be meant for every {t}"
    if k := _lone_index(claim, assumptions):
        yield f"it fails if the assumptions hold for one {k}, but they may be meant for every {k}"
    for node in walk(all_of(claim, facts)):
        match node:
            case tree.Distributed(_, "Normal" | "LogNormal", (_, spread)) if _is_square(spread):
                yield f"it fails if {spread} is a standard deviation; give a variance by its root"
            case tree.Mul(factors) if any(
                left == tree.Symbol("E") and right.brackets for left, right in pairwise(factors)
            ):
                yield r"it fails if E is a factor; for a mean, write \mathbb{E}"
    for binder in (node for node in walk(claim) if isinstance(node, tree.Binder)):
        yield from _other_ranges(binder, assumptions, "fails")


def _running_name(fact: Expr) -> str | None:
    """The t of Pr(X > t) = exp(-t) or Pr(X > t) = Pr(Y > t), or the n of E(X^n) = n!."""
    moments = (n for n in walk(fact) if isinstance(n, tree.Statistic) and n.given is None)
    inside = {x for moment in moments for part in moment.arguments for x in variables(part)}
    shared = {str(x) for x in variables(fact) if x in inside and isinstance(x, tree.Symbol)}
    if isinstance(fact, tree.Relation) and not all(str(x).islower() for x in inside):
        shared |= free_symbols(fact.left) & free_symbols(fact.right) & {*map(str, inside)}
    indices = index_names(fact)  # Those have their quantifiers.
    return min((name for name in shared if name.islower() and name not in indices), default=None)


def _typical_values(fact: Expr, claim: Expr) -> set[str]:
    """The k of Pr(X = k) = 1/6, the n of E(X^n) = 1, or the x of E(Y | X = x) = 2*x. In a claim
    that has it too, it is just that one, unless the assumption is a formula in it."""
    compared, picked = set[str](), set[str]()
    for node in walk(all_of(*(n for n in walk(fact) if isinstance(n, tree.Statistic)))):
        if isinstance(node, tree.Relation | tree.Pow) and not _is_lower_case(node):
            parts = [node.exponent] if isinstance(node, tree.Pow) else children(node)
            compared |= (own := free_symbols(all_of(*filter(_is_lower_case, parts))))
            picked |= own if getattr(node, "operator", "==") == "==" else set()
    names = compared & {*map(str, variables(fact))} | picked & _RUNNING - free_symbols(claim)
    return names & free_symbols(fact) - index_names(fact)


def _typical_places(fact: Expr, claim: Expr) -> Iterator[str]:
    """The i of entry(A*B, i, i) = 0. And where the claim speaks of single terms or values, the n
    of Sum(a[k], (k, 1, n)) = n^2 or the x of a power series that is equated with another."""
    for node in walk(fact):
        if isinstance(node, Entry):
            own = free_symbols(all_of(*node.indices)) & free_symbols(fact) & _INDICES
            yield from own - free_symbols(claim)
    if not isinstance(fact, tree.Relation) or fact.operator != "==":
        return
    slopes = (node.variable for node in walk(claim) if isinstance(node, tree.Derivative))
    points = free_symbols(all_of(claim, *slopes))
    uses = (node for node in walk(claim) if isinstance(node, tree.Apply | tree.Indexed))
    singled = {unknown_of(use).name for use in uses if free_symbols(use) <= points}
    for side, other in permutations(children(fact)):
        for binder in (node for node in walk(side) if isinstance(node, tree.Binder)):
            if names_in(binder.body) & singled:
                # Two sums that are equal are seldom meant to be so at every length.
                own = free_symbols(binder.body if has_node(other, tree.Binder) else binder)
                yield from own & free_symbols(other) & _RUNNING - index_names(fact)


def _is_lower_case(expr: Expr) -> bool:
    return all(map(str.islower, names_in(expr)))


def _lone_index(claim: Expr, assumptions: Assumptions) -> str | None:
    """The k of x_k = p + 1/k, where x_k is read as one name and the claim is about p alone."""
    assumed = free_symbols(all_of(*linked_facts(claim, assumptions.facts)))
    indices = {part for name in assumed for part in name.split("_")[1:]} & assumed & _INDICES
    return min(indices.difference(*(name.split("_") for name in free_symbols(claim))), default=None)


def _sense_of(name: str, claim: Expr, assumptions: Assumptions) -> str | None:
    """What a name of which nothing is assumed may stand for, by custom or beside the others."""
    facts = all_of(*assumptions.facts)
    nodes, names = list(walk(all_of(claim, facts))), names_in(all_of(claim, facts))
    stem, *marks = name.split("_")
    events = names_in(all_of(*(node for node in nodes if _is_chance_of_names(node))))
    if name in events and (name == "Omega" or (stem in events and marks in (["bar"], ["prime"]))):
        return f"not {stem}" if marks else "the sure event"
    if {"bf", "vec"} & {*marks} and ("hat" in marks or stem in _FIXED_IN_BOLD):
        return "a unit vector, a zero or an identity"
    sized = {x for node in nodes if _is_size(node) for x in names_in(node)}
    if {f"{name}_bf", f"{name}_vec"} & sized:
        return "the length of that vector"
    if "bar" in marks:
        whole = name[: name.index("_bar")]
        terms = {f"{whole}_{k}" for k in _COUNTERS} & names
        if terms or any(term.base == whole for term in terms_in(claim, facts)):
            return "a mean"
        if tree.Call("Abs", (tree.Symbol(whole),)) in nodes:
            return f"the conjugate of {whole}"
    pairs = (term for term in terms_in(claim) if term.base == name and len(term.indices) == 2)
    if stem == "delta" and (any(pairs) or (len(at := "".join(marks)) == 2 and {*at} <= _COUNTERS)):
        return "KroneckerDelta"
    # Beside a formula for u, u_x, Δu or u with a dot may be how it changes.
    given = (f.left for f in assumptions.facts if isinstance(f, tree.Relation) and _defines(f))
    defined = {getattr(left, "function", str(left)) for left in given}
    if made_from := defined.intersection(marks if stem == "Delta" else [stem] * bool(marks)):
        return f"made from {min(made_from)}"
    return None


def _is_size(node: Expr) -> bool:
    is_bars = getattr(node, "function", getattr(node, "name", "")) in ("Abs", "norm")
    return is_bars or isinstance(node, tree.Mul | tree.Pow)


def _is_chance_of_names(node: Expr) -> bool:
    return getattr(node, "kind", "") == "Pr" and not has_node(node, tree.Relation)


def _defines(fact: tree.Relation) -> bool:
    is_named = isinstance(fact.left, tree.Symbol | tree.Apply)
    return fact.operator == "==" and is_named and bool(free_symbols(fact.right))


def _sibling(claim: Expr, assumptions: Assumptions) -> tuple[str, str] | None:
    """An a_N, a_r or a_2, and the a_n of an assumption that may be about every term. It is not, if
    the two are each assumed something of and stand side by side."""
    facts, own = assumptions.facts, free_symbols(claim)
    assumed = free_symbols(all_of(*facts)) | assumptions.integers
    for name in sorted(free_symbols(all_of(claim, *linked_facts(claim, facts)))):
        if "_" in name:
            beside = own.union(*(names for names in map(free_symbols, facts) if name in names))
            others = assumed - beside if name in assumed else assumed
            if other := _like(name, others, own | assumed):
                return name, other
    return None


def _like(name: str, others: Iterable[str], letters: frozenset[str]) -> str | None:
    """One that differs from it in a subscript that may count, as one of the `letters` may."""

    def may_count(index: str) -> bool:
        return index.lower() in _COUNTERS or index in letters

    stem, _, index = name.rpartition("_")
    if not stem or not (may_count(index) or index.isdecimal()):
        return None
    split = ((other, *other.rpartition("_")[::2]) for other in others)
    return min((other for other, base, at in split if base == stem and may_count(at)), default=None)


def _is_square(expr: Expr) -> bool:
    """As σ² and σ²/n are."""
    if isinstance(expr, tree.Mul | tree.Div):
        return any(map(_is_square, children(expr)))
    return isinstance(expr, tree.Pow) and tree.as_fraction(expr.exponent) == 2


def _other_ranges(binder: tree.Binder, assumptions: Assumptions, outcome: str) -> Iterator[str]:
    x = binder.variable
    if is_limited(binder, assumptions, kernel.holds) or _is_thinned(binder, assumptions):
        yield f"it {outcome} as written, but what is assumed of {x} may limit its range"
    if isinstance(binder, tree.Optimum) and _may_count(binder, assumptions):
        yield f"it {outcome} if {x} is any real number in its range, but it may be meant to count"
    if isinstance(binder, tree.Sum | tree.Product):
        count = binder.upper - binder.lower + 1
        if not free_symbols(count) and INFINITY not in walk(count) and decide(count < 0):
            yield f"it {outcome} if a range that runs backwards is empty, but conventions differ"


def _is_thinned(binder: tree.Binder, assumptions: Assumptions) -> bool:
    """As a limit is by Mod(n, 2) = 0 or n = 2*m, which leave it only some points on its way."""
    x = binder.variable.name
    for fact in assumptions.facts if isinstance(binder, tree.Limit) else ():
        if x in free_symbols(fact) and names_in(fact) <= {x, *assumptions.integers}:
            is_tie = getattr(fact, "operator", "") == "==" and len(free_symbols(fact)) > 1
            powers = (node.exponent for node in walk(fact) if isinstance(node, tree.Pow))
            if is_tie or has_node(fact, tree.Call, tree.Property) or any(map(free_symbols, powers)):
                return True
    return False


def _may_count(optimum: tree.Optimum, assumptions: Assumptions) -> bool:
    """As the k of a maximum over 1 <= k <= n may."""
    starts_whole = is_whole(optimum.lower, assumptions.integers)
    return optimum.variable.name in _WHOLES and starts_whole
