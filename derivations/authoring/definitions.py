"""Names that stand for formulas, and how they are written out."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, partial
from itertools import islice
from typing import TypeAlias, TypeGuard, TypeVar

from derivations.authoring.hidden_dependence import untied
from numeric.certified.enclosure import Diverges, Undefined, Unsupported, enclose
from symbolic.errors import InvalidInput
from symbolic.statements.assumptions import Assumptions, conjuncts
from symbolic.statements.domain import is_infinite
from symbolic.statements.elaboration import INDEX_LETTERS
from symbolic.statements.hypotheses import Hypothesis
from symbolic.statements.randomness import validity
from symbolic.tree import nodes as tree
from symbolic.tree.coordinates import in_coordinates, over_coordinates
from symbolic.tree.nodes import Apply, Binder, Expr, Indexed, Statistic, Symbol, as_expr
from symbolic.tree.sort_nodes import Del, NthDerivative
from symbolic.tree.traversal import (
    children,
    depth,
    free_symbols,
    fresh_symbol,
    has_node,
    map_children,
    substitute,
    term_name,
    transform,
    walk,
)

MAX_NODES = 100_000
MAX_DEPTH = 150
MAX_TERMS = 10_000
PRIME = "_prime"
_SLOPES = (tree.Derivative, NthDerivative, Del)
_NEAR = Fraction(1, 10**9)
Derived: TypeAlias = Mapping[int, tuple[Expr, ...]]
"""The conditions of the solvers' results, by the identity of each."""
_Binder = TypeVar("_Binder", bound=Binder)


@dataclass(frozen=True)
class Meaning:
    arguments: tuple[str, ...]
    value: Expr
    needs: tuple[Expr, ...] = ()
    """The conditions under which a solver derived the value."""

    @cached_property
    def variables(self) -> frozenset[str]:
        return free_symbols(self.value).difference(self.arguments)

    @cached_property
    def unknowns(self) -> frozenset[str]:
        """The keys of all that it leaves arbitrary. A term such as x[0] leaves the rest open."""
        nodes = [
            node
            for node in walk(self.value)
            if isinstance(node, Apply | Statistic)
            or (isinstance(node, Indexed) and free_symbols(node))
        ]
        named = [*map(Symbol, self.variables), *nodes]
        return self.variables.union(_notation(node, INDEX_LETTERS)[0] for node in named)


@dataclass
class Definitions:
    meanings: dict[str, Meaning] = field(default_factory=dict)
    """Under keys such as r, x[], f and E(S[])."""
    parameters: set[str] = field(default_factory=set)
    """Names that have a value of their own, and so are never read as x_i for some i."""
    functions: set[str] = field(default_factory=set)
    indices: set[str] = field(default_factory=lambda: set(INDEX_LETTERS))
    """The subscripts that count, as against those that label, like the max of x_max."""

    def define(self, name: Expr, value: Expr, assumptions: Assumptions, derived: Derived) -> None:
        """The assumptions so far must not have taken the name for a variable."""
        needs = list(self.needs(value, derived))
        if has_node(value, Statistic):
            needs += _validity_of_laws(assumptions)
        if isinstance(name, Symbol) and (term := self._linked(name, self.indices)) != name:
            linked = self._linked(value, free_symbols(term))
            name, value = (term, linked) if self._arguments_apart(term, linked) else (name, value)
        if apart := self._arguments_apart(name, value):
            direct = [need for node in walk(value) for need in derived.get(id(node), ())]
            name, value = substitute(name, apart), substitute(value, apart)
            needs = [*(substitute(need, apart) for need in direct), *self.needs(value, {})]
        own = frozenset(map(str, _notation(name)[1]))  # A sum of x_i may reach an argument x_1.
        meaning = replace(self, parameters=self.parameters | own).expand(value, own)
        varying = free_symbols(self._linked(meaning, self.indices))
        key, slots = _notation(name, varying)
        arguments = tuple(slot.name for slot in slots if isinstance(slot, Symbol))
        if not key:
            raise InvalidInput(f"only a name such as r, x_i, f(x) or E(S_i) can be defined: {name}")
        if len(set(arguments)) != len(slots):
            raise InvalidInput(f"the arguments of {name} must be different names")
        if key in self.meanings:
            raise InvalidInput(f"{name} is already defined")
        counting = arguments if "[]" in key else self.indices.intersection(arguments)
        meaning = untied(self._linked(meaning, counting), assumptions, arguments)
        new = Meaning(arguments, meaning, tuple(needs))
        if key in new.unknowns:
            raise InvalidInput(f"{name} is defined in terms of itself")
        wholes = (tree.Property("integer", (Symbol(n),)) for n in sorted(assumptions.integers))
        earlier = {f"the assumption {f}": Meaning((), f) for f in (*assumptions.facts, *wholes)}
        earlier |= {f"the definition of {k}": known for k, known in self.meanings.items()}
        for where, known in earlier.items():
            if key in known.unknowns:
                raise InvalidInput(
                    f"{name} is already a variable in {where}; define it before that, "
                    f'or fix it for one claim with assume="{name} = …"'
                )
        self.meanings[key] = new

    def expand(self, expr: Expr, bound: frozenset[str] = frozenset()) -> Expr:
        """Write out the definitions. As on paper, argmin over p of L binds the p inside L."""
        expanded = self._expanded(expr, bound)
        if any(True for _ in islice(walk(expanded), MAX_NODES, None)):
            raise InvalidInput(f"written out, this has more than {MAX_NODES:,} parts")
        if depth(expanded) > MAX_DEPTH:
            raise InvalidInput(f"written out, this is more than {MAX_DEPTH} levels deep")
        return expanded

    def needs(
        self,
        expr: Expr,
        derived: Derived,
        bound: frozenset[str] = frozenset(),
    ) -> Iterator[Expr]:
        """The conditions under which the parts of `expr` were derived, at the arguments that it
        gives them."""
        yield from derived.get(id(expr), ())
        if not (isinstance(expr, Symbol) and expr.name in bound) and (
            found := self._found(expr, bound)
        ):
            known, slots = found
            given = dict(
                zip(known.arguments, (self._expanded(s, bound) for s in slots), strict=True)
            )
            yield from (substitute(need, given) for need in known.needs)
        parts = children(expr)
        if isinstance(expr, Binder):
            expr = self._with_variable_apart(expr)
            ends = [self._expanded(part, bound) for part in parts[1:]]
            inside = self.needs(expr.body, derived, bound | {expr.variable.name})
            yield from (_throughout(need, expr, ends) for need in inside)
        for part in parts[isinstance(expr, Binder) :]:
            yield from self.needs(part, derived, bound)

    def _holders(self, name: str, expr: Expr) -> Iterator[tuple[Expr, tuple[Expr, ...]]]:
        """The defined names in `expr` whose own formulas have `name`, each with its arguments."""
        for node in walk(expr):
            if (found := self._found(node, {name})) and name in found[0].variables:
                yield node, found[1]

    def _arguments_apart(self, name: Expr, value: Expr) -> dict[str, Expr]:
        """In h(a) = g(a), the a that g has of its own is not h's. But in f(p) = L, f can only
        depend on p through L."""
        apart: dict[str, Expr] = {}
        for argument in map(str, children(name) if isinstance(name, Apply | Indexed) else ()):
            holders = list(self._holders(argument, value))
            plain = next((holder for holder, slots in holders if not slots), None)
            if not holders or argument not in free_symbols(value):
                continue
            if plain is None and (isinstance(name, Apply) or argument in self.parameters):
                apart[argument] = self._unused(argument, value)
            elif isinstance(name, Apply) and (
                argument in self.parameters or any(slots for _, slots in holders)
            ):
                raise InvalidInput(
                    f"{name} is ambiguous, since {plain} has {argument} in its own formula too; "
                    f"name the argument otherwise, or define {plain} as a function of {argument}"
                )
        return apart

    def _with_variable_apart(self, binder: _Binder) -> _Binder:
        """A sum over a of g(a) does not bind the a that g has of its own."""
        name = binder.variable.name
        holders = list(self._holders(name, binder.body))
        passed = [h for h, slots in holders if name in free_symbols(tree.Add(slots))]
        if not passed or isinstance(binder, _SLOPES):
            return binder
        if other := next((holder for holder, slots in holders if not slots), None):
            raise InvalidInput(
                f"{name} is bound in {other} but not in the formula of {passed[0]}; "
                "count by another letter"
            )
        fresh = self._unused(name, binder.body)
        body = self._linked(binder.body, [name] * _counts(binder))
        return replace(binder, body=substitute(body, {name: fresh}), variable=fresh)

    def _unused(self, stem: str, expr: Expr) -> Symbol:
        hidden = (known.variables for known in self.meanings.values())
        return fresh_symbol(stem, free_symbols(expr).union(self.meanings, self.parameters, *hidden))

    def _found(self, expr: Expr, bound: Collection[str]) -> tuple[Meaning, tuple[Expr, ...]] | None:
        if isinstance(expr, Symbol) and expr.name in self.parameters:
            return None
        counting = {*self.indices, *bound}
        for key, slots in (_notation(expr), _notation(expr, None)):
            if (known := self.meanings.get(key)) is None:
                continue
            labels = {s.name for s in slots if isinstance(s, Symbol)} - counting
            if key != _notation(expr)[0] and labels.difference(known.arguments):
                continue
            if len(known.arguments) != len(slots):
                raise InvalidInput(f"{key} takes {len(known.arguments)} argument(s): {expr}")
            return known, slots
        return None

    def _expanded(self, expr: Expr, bound: frozenset[str]) -> Expr:
        if isinstance(expr, Symbol) and expr.name in bound:
            return expr
        expr = self._with_named_terms(expr, bound)
        if found := self._found(expr, bound):
            known, slots = found
            inner = {node.variable.name for node in walk(known.value) if _counts(node)}
            given = (self._linked(self._expanded(slot, bound), inner) for slot in slots)
            return substitute(known.value, dict(zip(known.arguments, given, strict=True)))
        if slope := self._slope(expr, bound):
            return slope
        self._refuse_misreading(expr)
        if not isinstance(expr, Binder):
            return map_children(expr, lambda part: self._expanded(part, bound))
        if isinstance(expr, Del) and expr.is_listed and (written := in_coordinates(expr)):
            axes = [axis for axis in written[1] if isinstance(axis, Symbol)]
            inside = self._expanded(written[0], bound.union(map(str, axes)))
            point = self._expanded(expr.point, bound)
            return replace(over_coordinates(expr.kind, inside, axes), point=point)
        expr = self._with_variable_apart(expr)
        name = expr.variable.name
        body = self._linked(self._expanded(expr.body, bound | {name}), [name] * _counts(expr))
        outside = map_children(replace(expr, body=tree.ZERO), lambda p: self._expanded(p, bound))
        assert isinstance(outside, Binder)
        return replace(outside, body=body)

    def _slope(self, expr: Expr, bound: frozenset[str]) -> Expr | None:
        """f'(a) is the derivative in f's own argument, whatever else its formula holds."""
        match expr:
            case Apply(primed, (point,)) if (name := _unprimed(primed)) != primed:
                order, written = (len(primed) - len(name)) // len(PRIME), ""
            case tree.Derivative(Apply(name, (inner,)), variable, point, order) if (
                inner == variable
            ):
                written = variable.name
            case _:
                return None
        if name not in self.functions:
            return None
        known = self.meanings.get(name, Meaning((), tree.ZERO))
        if written in known.variables:
            raise InvalidInput(
                f"{expr} is ambiguous, since {name} has {written} in its own formula too; "
                f"for the slope of {name}, write {name}'({point}) in plain text"
            )
        x = fresh_symbol(written or next(iter(known.arguments), "x"), known.variables)
        body = self._expanded(Apply(name, (x,)), bound | {x.name})
        return tree.Derivative(body, x, self._expanded(point, bound), order)

    def _refuse_misreading(self, expr: Expr) -> None:
        """Where a defined name would silently be taken for something arbitrary."""
        match expr:
            case tree.Derivative() | tree.Optimum() | tree.Limit():
                if (name := expr.variable.name) in self.meanings:
                    raise InvalidInput(
                        f"{name} is defined, so it cannot vary in {expr}; "
                        "define a function of it instead"
                    )
            case Indexed(base):
                for key, known in self.meanings.items():
                    stem, _, letter = key.rpartition("_")
                    follows = any(name.endswith(f"_{letter}") for name in known.variables)
                    if stem == base and len(letter) == 1 and letter.isalpha() and follows:
                        raise InvalidInput(
                            f"{key} is one name; for a sequence, define {base}[{letter}]"
                        )
            case Statistic():
                inside = {_notation(node, self.indices)[0] for node in walk(expr)}
                for key in self.meanings:
                    if key.endswith(")") and key.partition("(")[2][:-1] in inside:
                        raise InvalidInput(f"{key} is defined, but that does not give {expr}")

    def _linked(self, expr: Expr, indices: Collection[str]) -> Expr:
        """With y_i as y[i] for each i among `indices`, so that it follows i wherever i goes."""
        terms: dict[str, Expr] = {}
        for name in free_symbols(expr) - self.parameters if indices else ():
            base, slots = _subscripts(name, indices)
            if any(isinstance(slot, Symbol) for slot in slots):
                terms[name] = Indexed(base, slots)
        if not terms:
            return expr
        return transform(expr, lambda n: terms.get(n.name, n) if isinstance(n, Symbol) else n)

    def _with_named_terms(self, expr: Expr, bound: frozenset[str]) -> Expr:
        """Where x_1, x_2, … have values of their own, x_i under a sum must come to mean those."""
        if isinstance(expr, Indexed):
            at = [_whole(index) for index in expr.indices]
            name = term_name(expr.base, at)
            if name in self.meanings or name in self.parameters:
                return Symbol(name)
            if None in at and terms_among(expr.base, self.meanings):
                raise InvalidInput(f"{expr} needs a known index: its terms are defined one by one")
        if isinstance(expr, tree.Sum | tree.Product):
            lower, upper = _whole(expr.lower), _whole(expr.upper)
            bases = {node.base for node in walk(expr.body) if isinstance(node, Indexed)}
            named = any(terms_among(b, [*self.meanings, *self.parameters]) for b in bases)
            if named and lower is not None and upper is not None and 0 <= upper - lower < MAX_TERMS:
                name, counts = expr.variable.name, map(as_expr, range(lower, upper + 1))
                body = transform(expr.body, partial(self._by_formula, bound | {name}))
                terms = tuple(substitute(body, {name: count}) for count in counts)
                if name in free_symbols(self._linked(self._expanded(terms[0], bound), [name])):
                    return expr  # A definition has the counter in its own formula.
                if isinstance(expr, tree.Sum):
                    return tree.Add((tree.ZERO, *terms))
                return tree.Mul((tree.ONE, *terms))
        return expr

    def _by_formula(self, bound: frozenset[str], node: Expr) -> Expr:
        """A parameter r_0 is a name of its own, so a sum of a defined r_i does not reach it."""
        if not isinstance(node, Indexed) or not free_symbols(node):
            return node
        is_defined = f"{node.base}[]" in self.meanings and not terms_among(node.base, self.meanings)
        return self._expanded(node, bound) if is_defined else node


def _validity_of_laws(assumptions: Assumptions) -> list[Expr]:
    laws = (fact for fact in assumptions.facts if isinstance(fact, tree.Distributed))
    return [need for law in laws for need in conjuncts(validity(law))]


def _throughout(need: Expr, binder: Binder, ends: list[Expr]) -> Expr:
    """A condition on a bound variable must hold wherever that variable goes."""
    x = binder.variable
    if x.name not in free_symbols(need):
        return need
    if isinstance(binder, _SLOPES):
        return substitute(need, {x.name: ends[0]})
    guards: list[Expr]
    if isinstance(binder, tree.Limit):
        near = {"+": x > ends[0], "-": x < ends[0], "+-": tree.Relation("!=", x, ends[0])}
        guards = [near[binder.side], x > ends[0] - _NEAR, x < ends[0] + _NEAR]
        if is_infinite(ends[0]):
            guards = [x > 1 / _NEAR if ends[0] == tree.INFINITY else x < -1 / _NEAR]
    elif isinstance(binder, tree.Integral) and not any(map(is_infinite, ends)):
        guards = [(x - ends[0]) * (x - ends[1]) < 0]
    else:
        sides = (
            [x > ends[0], x < ends[1]]
            if type(binder) is tree.Integral
            else [x >= ends[0], x <= ends[1]]
        )
        guards = [side for side, end in zip(sides, ends, strict=True) if not is_infinite(end)]
    return Hypothesis(need, (x.name,), tuple(guards), whole=_counts(binder)).closed


def terms_among(base: str, names: Iterable[str]) -> list[str]:
    """Those of the names that are numbered terms of a sequence, such as x_1."""
    return [name for name in names if re.fullmatch(rf"{re.escape(base)}(_\d+)+", name)]


def _unprimed(function: str) -> str:
    return re.sub(f"({PRIME})+$", "", function)


def _counts(node: Expr) -> TypeGuard[tree.Sum | tree.Product]:
    return isinstance(node, tree.Sum | tree.Product)


def _whole(expr: Expr) -> int | None:
    try:
        value = None if free_symbols(expr) else enclose(expr)
    except (Diverges, Undefined, Unsupported):
        return None
    return int(value) if isinstance(value, Fraction) and value.denominator == 1 else None


def _subscripts(name: str, indices: Collection[str] | None) -> tuple[str, tuple[Expr, ...]]:
    """a_i_j gives a, i and j. With no `indices`, the last, numbers and letters all count."""
    parts, slots = name.split("_"), list[Expr]()
    while len(parts) > 1 and (last := parts[-1]):
        is_plain = last.isdecimal() or len(last) == 1 or not slots
        if not (is_plain if indices is None else last in indices):
            break
        slots.insert(0, as_expr(int(last)) if last.isdecimal() else Symbol(last))
        parts.pop()
    return "_".join(parts), tuple(slots)


def _notation(expr: Expr, indices: Collection[str] | None = ()) -> tuple[str, tuple[Expr, ...]]:
    """What a name is filed under, and its arguments: f(x) gives f and x; E(S_i), E(S[]) and i.

    A subscript counts as an argument if it is among `indices`, or if that is None.
    """
    match expr:
        case Symbol(name):
            base, slots = _subscripts(name, indices)
            return f"{base}[]" if slots else name, slots
        case Indexed(base, slots):
            return f"{base}[]", slots
        case Apply(function, slots):
            return function, slots
        case Statistic(kind, (inner,), None):
            key, slots = _notation(inner, indices)
            return key and f"{kind}({key})", slots
    return "", ()
