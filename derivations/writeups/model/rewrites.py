"""An equation of the document as a way to rewrite later formulas."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from sys import maxsize

from derivations.writeups.shapes import (
    Unknowns,
    is_antiderivative,
    is_name,
    own_unknown,
    size,
    unknowns,
)
from numeric.certified.interpreter import by_identity
from symbolic.statements.sorts import Form, Unknown
from symbolic.tree import nodes as tree
from symbolic.tree.latex_nodes import Primed
from symbolic.tree.nodes import Expr, Relation, Symbol, as_expr, as_fraction
from symbolic.tree.sort_nodes import Given
from symbolic.tree.traversal import (
    children,
    free_symbols,
    fresh_symbol,
    map_children,
    substitute,
    walk,
)

_MOST_STEPS = 3


@dataclass(frozen=True)
class Source:
    """Where something was stated. One that is in no `row` is declared, and holds throughout."""

    where: str
    row: int | None = None
    until: int = maxsize
    """Where in the document's text its scope ends."""
    labels: frozenset[str] = frozenset()
    mistakes: frozenset[str] = frozenset()
    """The ids of the refuted links that it rests on."""
    is_derived: bool = False
    """Whether it follows from what came before, and so replaces none of that."""
    is_unsure: bool = False
    """Whether it is one of several alternatives, or may have been cut short in the reading."""
    has_range: bool = False
    """Whether it is given only for some values, so that it serves for derivatives alone."""


@dataclass(frozen=True, eq=False)
class Rewrite:
    """`head` may be replaced by `value`, since `equation` was stated."""

    head: Expr
    value: Expr
    equation: Relation
    source: Source
    is_converse: bool = False
    """Whether it reads the equation as other than a definition of its left side."""
    is_instance: bool = False
    """Whether it is about just the term that is its head, as one step of a recurrence is."""

    @cached_property
    def parameters(self) -> frozenset[str]:
        """The symbols of the head that stand for anything: x in f(x), and i in a_i."""
        if self.is_instance or not is_name(self.head):
            return frozenset()
        terms = (node for node in walk(self.head) if isinstance(node, tree.Indexed))
        found = set[str]().union(*map(free_symbols, terms)) & free_symbols(self.value)
        if isinstance(self.head, tree.Apply):
            bare = (a.operand if isinstance(a, Given) else a for a in self.head.arguments)
            found |= {a.name for a in bare if isinstance(a, Symbol)} & free_symbols(self.value)
        return frozenset(found)

    @cached_property
    def needs(self) -> Unknowns:
        return unknowns(self.head) - set(map(Unknown, self.parameters))

    @cached_property
    def brings(self) -> Unknowns:
        return unknowns(self.value) - set(map(Unknown, self.parameters))

    @cached_property
    def is_recursive(self) -> bool:
        return own_unknown(self.head) in unknowns(self.value)

    @cached_property
    def defines(self) -> bool:
        """Whether it may be put in without a thought."""
        return not self.is_converse and not self.is_recursive

    @cached_property
    def applied(self) -> Callable[[Expr], Expr]:
        def rewritten(node: Expr) -> Expr:
            if not self.needs <= unknowns(node) and not isinstance(node, tree.Binder):
                return node
            binding: dict[str, Expr] = {}
            if type(node) is type(self.head) and self.matches(self.head, node, binding):
                inner = {name: remembered(x) for name, x in binding.items() if x is not node}
                return substitute(self.value, inner) if inner else self.value
            if isinstance(node, tree.Binder) and node.variable == self.head:
                return self.under_binder(node, remembered)
            if isinstance(node, tree.Derivative) and self.captures(node):
                fresh = fresh_symbol(
                    node.variable.name, free_symbols(self.value) | free_symbols(node)
                )
                body = substitute(node.body, {node.variable.name: fresh})
                return replace(node, body=rewritten(body), variable=fresh)
            # No renaming: in "y = x^2, so dy/dx = 2x" the x of the rule is the derivative's own.
            return map_children(node, remembered)

        remembered = by_identity(rewritten)
        return remembered

    def steps_in(self, link: Relation) -> Iterator[Rewrite]:
        """Put in everywhere, a recurrence would move both sides on alike."""
        left, right = (
            {x for x in walk(side) if type(x) is type(self.head)} for side in children(link)
        )
        first, second = (sorted(x, key=str) for x in sorted([left - right, right - left], key=len))
        for term in [*first, *second][:_MOST_STEPS]:  # The side with fewer is to be unrolled.
            binding: dict[str, Expr] = {}
            if self.matches(self.head, term, binding):
                value = substitute(self.value, binding)
                yield replace(self, head=term, value=value, is_instance=True)

    def captures(self, slope: tree.Derivative) -> bool:
        """As in f'(m), where the formula for f(x) has an m of its own."""
        is_call = isinstance(self.head, tree.Apply) and isinstance(slope.body, tree.Apply)
        is_own = Unknown(slope.variable.name) in self.brings
        return is_call and is_own and slope.variable in children(slope.body)

    def under_binder(self, node: tree.Binder, rewritten: Callable[[Expr], Expr]) -> Expr:
        """The variable is the binder's own, unless this is a substitution in an antiderivative."""
        inner = sorted(free_symbols(self.value), key=lambda name: name not in ("x", "t"))
        if is_antiderivative(node) and inner:
            x = Symbol(inner[0])
            slope = tree.Derivative(self.value, x, x)
            return replace(node, body=tree.Mul((rewritten(node.body), slope)), variable=x)
        return map_children(node, lambda part: part if part is node.body else rewritten(part))

    def matches(self, pattern: Expr, node: Expr, binding: dict[str, Expr]) -> bool:
        match pattern:
            case Symbol(name) if name in self.parameters:
                return binding.setdefault(name, node) == node
            case tree.Add((Symbol(name), shift)) if name in self.parameters and (
                step := as_fraction(shift)
            ):
                is_shifted = isinstance(node, tree.Add) and node.terms[1:] == (shift,)
                wanted = children(node)[0] if is_shifted else tree.Add((node, as_expr(-step)))
                return binding.setdefault(name, wanted) == wanted
        if not self.parameters or not children(pattern):
            return pattern == node
        if type(pattern) is not type(node) or outline(pattern) != outline(node):
            return False
        pairs = zip(children(pattern), children(node), strict=True)
        return all(self.matches(wanted, part, binding) for wanted, part in pairs)


def outline(node: Expr) -> Expr:
    return map_children(node, lambda _: tree.ZERO)


def rewrites_from(equation: Relation, source: Source) -> Iterator[Rewrite]:
    left, right = equation.left, equation.right
    if not unknowns(left):
        left, right = right, left
    for head, value in ((left, right), (right, left)):
        is_circular = isinstance(head, Symbol | Primed) and head in walk(value)
        is_converse = head is not left and (is_name(left) or not isinstance(head, Symbol))
        if is_name(head) and not is_circular and not _is_slope_at_a_point(value):
            yield Rewrite(head, value, equation, source, is_converse)
            if isinstance(head, tree.Apply) and not is_converse:
                yield from _by_name_alone(head, value, equation, source)
    match left:
        case tree.Call("log", (tree.Apply(name) as call,)) if unknowns(right):
            if own_unknown(call) not in unknowns(right):  # Then log f says the same.
                yield Rewrite(replace(left, arguments=(Symbol(name),)), right, equation, source)
    if not is_name(left) and unknowns(left) and equation.operator == "==":
        larger, smaller = sorted((left, right), key=lambda side: (not unknowns(side), -size(side)))
        yield Rewrite(larger, smaller, equation, source, is_converse=True)


def _by_name_alone(
    call: tree.Apply, value: Expr, equation: Relation, source: Source
) -> Iterator[Rewrite]:
    """After f(x, y) = ..., also f as in df/dx, and the partial derivatives f_x and f_y."""
    is_variance = (isinstance(x, tree.Pow) and str(x).startswith("sigma") for x in call.arguments)
    bases = (children(x)[0] if y else x for x, y in zip(call.arguments, is_variance, strict=True))
    variables = [part for part in bases if isinstance(part, Symbol)]
    if len(variables) < len(call.arguments) or Unknown(call.function, Form.FUNCTION) in unknowns(
        value
    ):
        return
    yield Rewrite(Symbol(call.function), value, equation, source)
    for x in variables if 1 < len(variables) < 4 else ():
        slope = _partial(value, x)
        yield Rewrite(replace(call, function=f"{call.function}_{x}"), slope, equation, source)
        names: list[Expr] = [Symbol(f"{call.function}_{x}"), tree.Indexed(call.function, (x,))]
        for name in names:
            yield Rewrite(name, slope, equation, source, is_instance=True)
        for y in variables:
            second = replace(call, function=f"{call.function}_{x}{y}")
            for name in (second, Symbol(second.function)):
                yield Rewrite(name, _partial(slope, y), equation, source)


def _partial(value: Expr, x: Symbol) -> Expr:
    """In a variable of its own, so that a later y = x^2 names a point and no curve to follow."""
    own = fresh_symbol(x.name, free_symbols(value) | {x.name})
    return tree.Derivative(substitute(value, {x.name: own}), own, x, partial=True)


def _is_slope_at_a_point(side: Expr) -> bool:
    """As d/dx f(a) is meant, though as it stands it is 0."""
    match side:
        case tree.Derivative(tree.Apply() as call, x):
            return x.name not in free_symbols(call)
    return False
