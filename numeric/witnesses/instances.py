"""Special cases of a claim about arbitrary functions or sequences, with plain unknowns only."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import islice, product
from typing import TypeAlias

from numeric.certified.balls import whole
from numeric.certified.enclosure import Diverges, Undefined, Unsupported, decide, enclose
from numeric.witnesses.choices import Exact
from symbolic.notation.subscripts import link_subscripts
from symbolic.notation.text.parser import parse_text
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.goal import Goal, Oracle
from symbolic.tree import nodes as tree
from symbolic.tree.building import plus, times
from symbolic.tree.nodes import Expr, Symbol, as_expr
from symbolic.tree.traversal import (
    free_symbols,
    map_children,
    substitute,
    term_name,
    transform,
    walk,
)

Values: TypeAlias = Mapping[str, Exact | str]

MAX_TERMS = 24
_SHAPES = ["t", "t^2", "1", "1 + t", "-t", "exp(t)", "t^3", "1/(1 + t^2)", "-t^2", "exp(-t^2)"]
_SIZES = [1, 2, 3, 0, 4, 5]


@dataclass(frozen=True)
class Instance:
    """A counterexample to this is one to the claim that it came from."""

    statement: Expr
    assumptions: Assumptions
    chosen: Values = field(default_factory=dict)
    """What was fixed to get here."""
    describe: Callable[[Values], Values] = dict
    """Puts a counterexample's values in the terms of the original claim."""
    why: str = ""
    """What a counterexample shows, if that is more than that the sides differ."""

    def nodes(self) -> Iterator[Expr]:
        return walk(tree.all_of(self.statement, *self.assumptions.facts))


def mentions(expr: Expr, kinds: type | tuple[type, ...]) -> bool:
    return any(isinstance(node, kinds) for node in walk(expr))


def with_functions(claim: Instance, oracle: Oracle) -> Iterator[Instance]:
    """Simple formulas for the unknown functions. What is assumed of those has to be proved, since
    a fact such as f(x) > 0 may be meant for every x."""
    arities = {(n.function, len(n.arguments)) for n in claim.nodes() if isinstance(n, tree.Apply)}
    if not arities:
        yield claim
        return
    facts = claim.assumptions.facts
    plain = replace(claim.assumptions, facts=tuple(f for f in facts if not mentions(f, tree.Apply)))
    for turn in range(2 * len(_SHAPES) if len(arities) > 1 else len(_SHAPES)):
        spacing = 1 - turn // len(_SHAPES)  # Different formulas first, and then all alike.
        shapes = {
            key: parse_text(_SHAPES[(turn + place * spacing) % len(_SHAPES)])
            for place, key in enumerate(sorted(arities))
        }

        def concrete(node: Expr, shapes: Mapping[tuple[str, int], Expr] = shapes) -> Expr:
            if not isinstance(node, tree.Apply):
                return node
            mixed = plus(*(times(k, part) for k, part in enumerate(node.arguments, 1)))
            return substitute(shapes[node.function, len(node.arguments)], {"t": mixed})

        owed = (transform(fact, concrete) for fact in facts if fact not in plain.facts)
        if all(oracle(Goal(fact, plain)) for fact in owed):
            calls = [
                tree.Apply(name, tuple(Symbol(f"t{k + 1}" if n > 1 else "t") for k in range(n)))
                for name, n in shapes
            ]
            chosen = {str(call): str(concrete(call)) for call in calls}
            yield Instance(transform(claim.statement, concrete), plain, chosen)


def with_lengths(claim: Instance) -> Iterator[Instance]:
    """Small values for the lengths and indices, after which each term is a variable."""
    nodes = list(claim.nodes())
    if not any(isinstance(node, tree.Indexed) for node in nodes):
        yield claim
        return
    # A fact about x alone, where the claim has only its terms x_i, is about those.
    bases = {node.base: node for node in nodes if isinstance(node, tree.Indexed)}
    typical = {
        base: tree.Indexed(base, tuple(Symbol(f"#{k}") for k in range(len(term.indices))))
        for base, term in bases.items()
        if base not in free_symbols(claim.statement)
    }
    facts = tuple(
        fact if mentions(fact, tree.Indexed) else substitute(fact, typical)
        for fact in claim.assumptions.facts
    )

    def at_a_term(node: Expr) -> Expr:
        """The point of d/dx_j is the j-th term."""
        if not isinstance(node, tree.Derivative):
            return node
        return replace(node, point=link_subscripts([node.point, *bases.values()])[0])

    claim = Instance(
        transform(claim.statement, at_a_term), replace(claim.assumptions, facts=facts), claim.chosen
    )
    names = sorted(_index_names(tree.all_of(claim.statement, *facts), with_bounds=True))
    literals = [whole(n.value) for f in facts for n in walk(f) if isinstance(n, tree.Number)]
    sizes = [*_SIZES, *(k + 1 for k in literals if k and max(_SIZES) <= k < MAX_TERMS)]
    ranks = sorted(islice(product(range(len(sizes)), repeat=len(names)), 2000), key=sum)
    seen = set[tuple[Expr, Assumptions]]()
    for rank in ranks:
        values = {name: Fraction(sizes[place]) for name, place in zip(names, rank, strict=True)}
        if any(decide(fact, values) is False for fact in facts if free_symbols(fact) <= {*values}):
            continue
        try:
            written_out = _written_out(claim, {name: as_expr(v) for name, v in values.items()})
        except (Undefined, Diverges, Unsupported):
            continue
        if written_out not in seen:
            seen.add(written_out)
            shown = {name: values[name] for name in names if name in free_symbols(claim.statement)}
            yield Instance(*written_out, {**claim.chosen, **shown})


def _index_names(expr: Expr, *, with_bounds: bool) -> frozenset[str]:
    places: list[Expr] = []
    for node in walk(expr):
        if isinstance(node, tree.Indexed):
            places += node.indices
        elif with_bounds and _runs_over_terms(node):
            assert isinstance(node, tree.Sum | tree.Product)
            places += [node.lower, node.upper]
    return free_symbols(tree.Add(tuple(places))) & free_symbols(expr)


def _runs_over_terms(node: Expr) -> bool:
    return isinstance(node, tree.Sum | tree.Product) and mentions(node.body, tree.Indexed)


def _written_out(claim: Instance, values: Mapping[str, Expr]) -> tuple[Expr, Assumptions]:
    """A fact about x_i may be meant for every i, so it is imposed on all the terms in play."""
    terms: dict[str, tuple[str, list[int]]] = {}
    statement = _unrolled(substitute(claim.statement, values), terms)
    facts = [_unrolled(substitute(fact, values), terms) for fact in claim.assumptions.facts]
    used = [index for _, indices in terms.values() for index in indices] or [0]
    window = range(min(used), max(used) + 1)
    for fact in claim.assumptions.facts:
        names = sorted(_index_names(fact, with_bounds=False))
        if len(window) ** len(names) > 4 * MAX_TERMS:
            raise Unsupported("too many terms")
        for indices in product(window, repeat=len(names)):
            here = {**values, **dict(zip(names, map(as_expr, indices), strict=True))}
            reached: dict[str, tuple[str, list[int]]] = {}
            instance = _unrolled(substitute(fact, here), reached)
            if all(min(at) >= window.start for _, at in reached.values()):
                terms.update(reached)
                facts.append(instance)
    integers = claim.assumptions.integers
    wholes = [name for name, (base, _) in terms.items() if base in integers]
    return statement, Assumptions().given(*facts, integers=[*integers, *wholes])


def _unrolled(expr: Expr, terms: dict[str, tuple[str, list[int]]]) -> Expr:
    """`expr` with its sums written out and a symbol for each term, which is noted in `terms`."""
    if isinstance(expr, tree.Indexed):
        indices = [_integer(index) for index in expr.indices]
        terms[name := term_name(expr.base, indices)] = expr.base, indices
        if len(terms) > 4 * MAX_TERMS:
            raise Unsupported("too many terms")
        return Symbol(name)
    if isinstance(expr, tree.Sum | tree.Product) and _runs_over_terms(expr):
        first, last = _integer(expr.lower), _integer(expr.upper)
        if not -1 <= last - first < MAX_TERMS:
            raise Unsupported("too many terms, or a range that runs backwards")
        parts = tuple(
            _unrolled(substitute(expr.body, {expr.variable.name: as_expr(k)}), terms)
            for k in range(first, last + 1)
        )
        join, neutral = (tree.Add, tree.ZERO) if type(expr) is tree.Sum else (tree.Mul, tree.ONE)
        return join(parts) if len(parts) > 1 else [*parts, neutral][0]
    if isinstance(expr, tree.Binder) and _binds_a_general_term(expr):
        if not isinstance(expr, tree.Derivative) or not isinstance(expr.point, tree.Indexed):
            raise Unsupported(f"{expr.variable} is both a term and a bound variable")
        term = Symbol(str(_unrolled(expr.point, terms)))  # With j = 2, d/dx_j is d/dx_2.
        expr = replace(expr, body=substitute(expr.body, {expr.variable.name: term}), variable=term)
    return map_children(expr, lambda child: _unrolled(child, terms))


def _binds_a_general_term(binder: tree.Binder) -> bool:
    name = binder.variable.name
    bases = (node.base for node in walk(binder) if isinstance(node, tree.Indexed))
    return not name[-1].isdecimal() and any(name.startswith(f"{base}_") for base in bases)


def _integer(expr: Expr) -> int:
    if (value := whole(enclose(expr))) is None:
        raise Unsupported(f"{expr} is not a whole number")
    return value
