"""Special cases of a claim about arbitrary functions or sequences, with plain unknowns only.

These only say where to look. What is found in one is checked against the claim itself.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import compress, islice, product
from operator import le
from typing import TypeAlias

from numeric.certified.balls import whole
from numeric.certified.enclosure import Diverges, Undefined, Unsupported, decide, enclose
from numeric.witnesses.witness import Formula, Witness
from symbolic.notation.text.parser import parse_text
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.domain import taken_to_exist
from symbolic.statements.hypotheses import Hypothesis, subscripts_in, terms_in
from symbolic.statements.sorts import Form, Unknown, unknown_of, unknowns_in
from symbolic.statements.templates import constant_value
from symbolic.tree import nodes as tree
from symbolic.tree.building import plus, times
from symbolic.tree.nodes import Expr, Symbol, as_expr
from symbolic.tree.traversal import (
    children,
    free_symbols,
    has_node,
    map_children,
    substitute,
    term_name,
    transform,
    walk,
)

Terms: TypeAlias = dict[str, tuple[str, list[int]]]
"""For a name such as x_2, its sequence and its indices."""

MAX_TERMS = 24
_SHAPES = ["t", "t^2", "1", "1 + t", "-t", "exp(t)", "t^3", "1/(1 + t^2)", "-t^2", "exp(-t^2)"]
_FADING = ["2^(-t)", "1/(1 + t^2)", "-2^(-t)", "1", "0", "t*exp(-t^2)", "1 + 2^(-t)", "t"]
"""For what is summed or integrated without end."""
_SIZES = [1, 2, 3, 0, 4, 5]
_SAMPLES = [1, 2, 3, 4, 10]


@dataclass(frozen=True)
class SpecialCase:
    statement: Expr
    assumptions: Assumptions
    chosen: Witness
    """What was fixed to get here."""
    complete: Callable[[Witness], Witness] = lambda witness: witness
    """Puts the values that were found in the terms of the original claim."""

    def nodes(self) -> Iterator[Expr]:
        return walk(tree.all_of(self.statement, *self.assumptions.facts))


def with_formulas(claim: SpecialCase) -> Iterator[SpecialCase]:
    """Simple formulas for the unknown functions, and for sequences that have no end."""
    known = [Hypothesis.of(fact) for fact in claim.assumptions.facts]
    endless = taken_to_exist(tree.all_of(claim.statement, *(h.fact for h in known)))
    kinds = (tree.Apply, tree.Indexed) if any(terms_in(*endless)) else (tree.Apply,)
    arities = {unknown_of(n): len(children(n)) for n in claim.nodes() if isinstance(n, kinds)}
    if not arities:
        yield claim
        return
    shapes = list(dict.fromkeys([*_FADING * bool(endless), *_SHAPES]))
    defined = _defined(known)
    for turn in range(2 * len(shapes) if len(arities) > 1 else len(shapes)):
        spacing = 1 - turn // len(shapes)  # Different formulas first, and then all alike.
        formulas = {
            unknown: _shaped(shapes[(turn + place * spacing) % len(shapes)], unknown, arity)
            for place, (unknown, arity) in enumerate(sorted(arities.items()))
        }
        formulas |= {unknown: own for unknown, own in defined.items() if unknown in formulas}

        def concrete(node: Expr, formulas: Mapping[Unknown, Formula] = formulas) -> Expr:
            if not isinstance(node, tree.Apply | tree.Indexed) or unknown_of(node) not in formulas:
                return node
            variables, body = formulas[unknown_of(node)]
            return substitute(body, dict(zip(variables, children(node), strict=False)))

        facts = [fact for h in known for fact in _sampled(h, formulas)]
        statement, *facts = (transform(part, concrete) for part in (claim.statement, *facts))
        assumptions = Assumptions().given(*facts, integers=claim.assumptions.integers)
        yield SpecialCase(statement, assumptions, replace(claim.chosen, formulas=formulas))
        if arities.keys() <= defined.keys():
            return


def _shaped(shape: str, unknown: Unknown, arity: int) -> Formula:
    letter = "t" if unknown.form == Form.FUNCTION else "k"
    variables = tuple(f"{letter}{k + 1}" if arity > 1 else letter for k in range(arity))
    mixed = plus(*(times(k, Symbol(name)) for k, name in enumerate(variables, 1)))
    return Formula(variables, substitute(parse_text(shape), {"t": mixed}))


def _defined(known: Sequence[Hypothesis]) -> dict[Unknown, Formula]:
    """By facts such as x[k] = 1/k for every k."""
    found = {}
    for hypothesis in known:
        match hypothesis.fact:
            case tree.Relation("==", tree.Apply() | tree.Indexed() as call, value):
                names = tuple(x.name for x in children(call) if isinstance(x, Symbol))
                is_general = len(names) == len(children(call)) and {*names} <= {*hypothesis.indices}
                if is_general and not has_node(value, tree.Apply, tree.Indexed):
                    found[unknown_of(call)] = Formula(names, value)
    return found


def _sampled(known: Hypothesis, formulas: Mapping[Unknown, Formula]) -> list[Expr]:
    """A fact about all of a formula's values, at a few of them."""
    if not known.indices or not unknowns_in(known.fact) & formulas.keys():
        return [known.closed]
    if not known.whole:  # Its letters may be parameters, which keep the values that they have.
        return []
    points = ([as_expr(k)] * len(known.indices) for k in _SAMPLES)
    return [tree.Logic("implies", known.at(point)) for point in points]


def with_lengths(claim: SpecialCase) -> Iterator[SpecialCase]:
    """Small values for the lengths and indices, after which each term is a variable."""
    if not any(isinstance(node, tree.Indexed) for node in claim.nodes()):
        yield claim
        return
    facts, integers = claim.assumptions.facts, claim.assumptions.integers
    whole_claim = tree.all_of(claim.statement, *facts)
    guards = (guard for fact in facts for guard in Hypothesis.of(fact).guards)
    in_guards = free_symbols(tree.all_of(*guards)) & integers
    names = sorted((_counts(whole_claim) | in_guards) & free_symbols(whole_claim))
    literals = [whole(n.value) for f in facts for n in walk(f) if isinstance(n, tree.Number)]
    sizes = [*_SIZES, *(k + 1 for k in literals if k and max(_SIZES) <= k < MAX_TERMS)]
    ranks = sorted(islice(product(range(len(sizes)), repeat=len(names)), 2000), key=sum)
    seen = set[tuple[Expr, Assumptions]]()
    for rank in ranks:
        values = {name: Fraction(sizes[place]) for name, place in zip(names, rank, strict=True)}
        if any(decide(fact, values) is False for fact in facts if free_symbols(fact) <= {*values}):
            continue
        try:
            case = _written_out(claim, values)
        except (Undefined, Diverges, Unsupported):
            continue
        if (case.statement, case.assumptions) not in seen:
            seen.add((case.statement, case.assumptions))
            yield case


def _counts(expr: Expr) -> frozenset[str]:
    """The names in subscripts, and in the bounds of sums of terms."""
    totals = (n for n in walk(expr) if isinstance(n, tree.Sum | tree.Product))
    bounds = [end for n in totals if any(terms_in(n.body)) for end in (n.lower, n.upper)]
    return free_symbols(tree.Add((*subscripts_in(expr), *bounds)))


def _written_out(claim: SpecialCase, numbers: Mapping[str, Fraction]) -> SpecialCase:
    values = {name: as_expr(number) for name, number in numbers.items()}
    terms: Terms = {}
    known = [Hypothesis.of(substitute(fact, values)) for fact in claim.assumptions.facts]
    statement = _unrolled(substitute(claim.statement, values), terms)
    facts = [_unrolled(h.fact, terms) for h in known if not h.indices]
    last = max([1, *(index for _, indices in terms.values() for index in indices)])
    general = [h for h in known if h.indices]
    if general and last > MAX_TERMS:
        raise Unsupported("too many terms")
    instances: dict[Hypothesis, list[Expr]] = {}
    for _ in range(4):  # One fact may bring in an early term that another is about.
        count = len(terms)
        instances = {h: list(_instances(h, terms, last)) for h in general}
        if len(terms) == count:
            break
    for hypothesis, found in instances.items():
        match hypothesis.fact:
            case tree.Property("independent", (_,)):
                members = (member for fact in found for member in children(fact))
                found = [tree.Property("independent", tuple(members))]
        facts += found
    integers = claim.assumptions.integers
    wholes = [name for name, (base, _) in terms.items() if base in integers]
    first = min([1, *(index for _, indices in terms.values() for index in indices)])
    chosen = replace(claim.chosen, values=numbers, places=range(first, last + 1))
    return SpecialCase(
        statement, Assumptions().given(*facts, integers=[*integers, *wholes]), chosen
    )


def _instances(known: Hypothesis, terms: Terms, last: int) -> Iterator[Expr]:
    """At each index that reaches no further than the `last` term, from term 1 or one in use."""
    first = min([1, *(index for _, indices in terms.values() for index in indices)])
    origin = dict.fromkeys(known.indices, tree.ZERO)
    shifts = (constant_value(substitute(at, origin)) for at in subscripts_in(known.fact))
    shift = max((abs(int(shift or 0)) for shift in shifts), default=0)
    in_use = _counts(known.fact)
    ranges = [
        range(first - shift, last + shift + 1) if name in in_use else range(-2, MAX_TERMS)
        for name in known.indices
    ]
    guard, settled = tree.all_of(*known.guards), set[tuple[int, ...]]()
    in_fact = [name in free_symbols(known.fact) for name in known.indices]
    for count, indices in enumerate(product(*ranges)):
        if count > 100 * MAX_TERMS:
            raise Unsupported("too many terms")
        if (own := tuple(compress(indices, in_fact))) in settled:
            continue
        applies = decide(guard, dict(zip(known.indices, map(Fraction, indices), strict=True)))
        if applies is False:
            continue
        settled.update([own] if applies else [])
        within, fact = known.at(list(map(as_expr, indices)))
        reached: Terms = {}
        try:
            fact = _unrolled(fact, reached)
        except Unsupported:
            continue
        latest = max((index for _, at in reached.values() for index in at), default=1)
        has_begun = (
            base == other and all(map(le, before, at))
            for (base, at), (other, before) in product(reached.values(), terms.values())
        )
        if latest <= last and (latest >= 1 or any(has_begun)):
            terms |= reached
            yield fact if applies else tree.Logic("implies", (_unrolled(within, terms), fact))


def _unrolled(expr: Expr, terms: Terms) -> Expr:
    """`expr` with its sums written out and a symbol for each term, which is noted in `terms`."""
    if isinstance(expr, tree.Indexed):
        indices = [_integer(index) for index in expr.indices]
        terms[name := term_name(expr.base, indices)] = expr.base, indices
        if len(terms) > 4 * MAX_TERMS:
            raise Unsupported("too many terms")
        return Symbol(name)
    if isinstance(expr, tree.Sum | tree.Product) and any(terms_in(expr.body)):
        first, last = _integer(expr.lower), _integer(expr.upper)
        if not -1 <= last - first < MAX_TERMS:
            raise Unsupported("too many terms, or a range that runs backwards")
        parts = tuple(
            _unrolled(substitute(expr.body, {expr.variable.name: as_expr(k)}), terms)
            for k in range(first, last + 1)
        )
        join, neutral = (tree.Add, tree.ZERO) if type(expr) is tree.Sum else (tree.Mul, tree.ONE)
        return join(parts) if len(parts) > 1 else [*parts, neutral][0]
    if isinstance(expr, tree.Derivative) and isinstance(expr.point, tree.Indexed):
        term = Symbol(str(_unrolled(expr.point, terms)))  # With j = 2, d/dx_j is d/dx_2.
        expr = replace(expr, body=substitute(expr.body, {expr.variable.name: term}), variable=term)
    return map_children(expr, lambda child: _unrolled(child, terms))


def _integer(expr: Expr) -> int:
    if (value := whole(enclose(expr))) is None:
        raise Unsupported(f"{expr} is not a whole number")
    return value
