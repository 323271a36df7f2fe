"""What a document has established so far, kept as rules for rewriting later links."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, partial
from typing import Any

from derivations.writeups.judging.worlds import Bounds
from derivations.writeups.shapes import atoms, is_name, own_atom, size
from numeric.certified.interpreter import by_identity
from symbolic.tree import nodes as tree
from symbolic.tree.latex_nodes import Given, Primed
from symbolic.tree.nodes import Expr, Symbol, as_expr, as_fraction
from symbolic.tree.traversal import children, map_children, substitute, walk

_REMEMBERED = 24
"""How many facts about one unknown are kept. This keeps checking linear in time."""


@dataclass(frozen=True)
class Provenance:
    """Where a fact was stated. `chain` counts chains and `scene` changes of subject."""

    where: str
    chain: int = -1
    scene: int = -1
    labels: frozenset[str] = frozenset()
    mistakes: frozenset[str] = frozenset()
    """The ids of the refuted links that it rests on."""
    is_declared: bool = False
    """Whether it comes from a comment or the settings, and so holds throughout."""


@dataclass(frozen=True, eq=False)
class Rule:
    """`head` may be replaced by `value`, since `equation` was stated."""

    head: Expr
    value: Expr
    equation: tree.Relation
    source: Provenance
    is_solved: bool = False
    """Whether the equation had to be rearranged to give it."""

    @cached_property
    def parameters(self) -> frozenset[str]:
        """The symbols of the head that stand for anything: x in f(x), and i in a_i."""
        found = set[str]()
        for node in walk(self.head):
            if isinstance(node, tree.Indexed):
                found.update(*map(atoms, node.indices))
        if isinstance(self.head, tree.Apply):
            bare = (a.operand if isinstance(a, Given) else a for a in self.head.arguments)
            found |= {a.name for a in bare if isinstance(a, Symbol)} & atoms(self.value)
        return frozenset() if self.is_solved else frozenset(found)

    @cached_property
    def needs(self) -> frozenset[str]:
        return atoms(self.head) - self.parameters

    @cached_property
    def is_recursive(self) -> bool:
        return own_atom(self.head) in atoms(self.value)

    @cached_property
    def rewrite(self) -> Callable[[Expr], Expr]:
        def rewritten(node: Expr) -> Expr:
            if not self.needs <= atoms(node) and not isinstance(node, tree.Binder):
                return node
            binding: dict[str, Expr] = {}
            if type(node) is type(self.head) and self.matches(self.head, node, binding):
                inner = {
                    name: remembered(part) for name, part in binding.items() if part is not node
                }
                return substitute(self.value, inner) if inner else self.value
            # No renaming: in "y = x^2, so dy/dx = 2x" the x of the rule is the derivative's own.
            body = (
                node.body if isinstance(node, tree.Binder) and node.variable == self.head else None
            )
            return map_children(node, lambda part: part if part is body else remembered(part))

        remembered = by_identity(rewritten)
        return remembered

    def matches(self, pattern: Expr, node: Expr, binding: dict[str, Expr]) -> bool:
        match pattern:
            case Symbol(name) if name in self.parameters:
                return binding.setdefault(name, node) == node
            case tree.Add((Symbol(name), shift)) if name in self.parameters and (
                step := as_fraction(shift)
            ):
                back = (
                    node.terms[0]
                    if node == replace(pattern, terms=(*children(node)[:1], shift))
                    else None
                )
                wanted = tree.Add((node, as_expr(-step)), brackets="(") if back is None else back
                return binding.setdefault(name, wanted) == wanted
        if not self.parameters or not children(pattern):
            return pattern == node
        if type(pattern) is not type(node) or _outline(pattern) != _outline(node):
            return False
        pairs = zip(children(pattern), children(node), strict=True)
        return all(self.matches(wanted, part, binding) for wanted, part in pairs)

    def unrolled(self, index: Fraction) -> Expr | None:
        """What a recurrence makes of the term at `index`, unless that is a starting term."""
        assert isinstance(self.head, tree.Indexed)
        earlier = {n for n in walk(self.value) if own_atom(n) == own_atom(self.head)}
        if index < len(earlier):
            return None
        term = tree.Indexed(self.head.base, (as_expr(index),))
        return None if (earlier_terms := self.rewrite(term)) is term else earlier_terms


def _outline(node: Expr) -> Expr:
    return map_children(node, lambda _: tree.ZERO)


def rules_from(equation: tree.Relation, source: Provenance) -> Iterator[Rule]:
    left, right = equation.left, equation.right
    defines = False
    for head, value in ((left, right), (right, left)):
        circular = isinstance(head, Symbol | Primed) and any(node == head for node in walk(value))
        if is_name(head) and not circular and (head is left or not defines or atoms(value)):
            defines = True
            yield Rule(head, value, equation, source)
            is_general = head is left and all(isinstance(a, Symbol) for a in children(head))
            if isinstance(head, tree.Apply) and is_general and own_atom(head) not in atoms(value):
                yield Rule(Symbol(head.function), value, equation, source)  # As in df/dx.
    if not defines and equation.operator == "==":
        larger, smaller = sorted((left, right), key=size, reverse=True)
        if atoms(larger):
            yield Rule(larger, smaller, equation, source, is_solved=True)
    if equation.operator == "==" and not (defines and not atoms(right)):
        yield from (
            Rule(head, value, equation, source, is_solved=True)
            for side, other in ((left, right), (right, left))
            if not is_name(side)
            for head, value in _solutions(side, other)
        )


def _solutions(side: Expr, other: Expr, depth: int = 0) -> Iterator[tuple[Expr, Expr]]:
    """Each name that can be isolated by undoing sums, products and quotients around it."""
    if is_name(side) or (isinstance(side, tree.Pow) and is_name(side.base)):
        if not any(node == side for node in walk(other)):
            yield side, other
        return
    other = replace(other, brackets="(")
    undone: list[tuple[Expr, Expr]] = []
    match side:
        case tree.Neg(operand):
            undone = [(operand, -other)]
        case tree.Div(top, bottom):
            undone = [(top, other * bottom), (bottom, top / other)]
        case tree.Add(parts) | tree.Mul(parts) if len(parts) < 8:
            for position, part in enumerate(parts):
                others = parts[:position] + parts[position + 1 :]
                rest = type(side)(others, brackets="(") if len(others) > 1 else others[0]
                undone.append((part, other - rest if isinstance(side, tree.Add) else other / rest))
    for part, value in undone if depth < 4 else ():
        yield from _solutions(part, value, depth + 1)


def _recent() -> defaultdict[str, deque[Any]]:
    return defaultdict(partial(deque, maxlen=_REMEMBERED))


@dataclass
class Facts:
    rules: defaultdict[str, deque[Rule]] = field(default_factory=_recent)
    labelled: dict[str, list[Rule]] = field(default_factory=dict)
    declared: list[Rule] = field(default_factory=list)
    constraints: defaultdict[str, deque[tuple[frozenset[str], Expr | None]]] = field(
        default_factory=_recent
    )
    """Equations that tie unknowns together in ways that rules may not capture."""
    conditions: defaultdict[str, deque[tuple[Expr, Provenance]]] = field(default_factory=_recent)
    assumed: list[Expr] = field(default_factory=list)
    latest: deque[tuple[tree.Relation, Provenance]] = field(
        default_factory=lambda: deque(maxlen=12)
    )

    def add_equation(self, equation: tree.Relation, source: Provenance) -> None:
        rules = list(rules_from(equation, source))
        rivals = [
            (e, s)
            for e, s in self.latest
            if e.left == equation.left and s.chain == source.chain - 1
        ]
        self.latest.append((equation, source))
        for rival, _ in rivals[:1]:  # Two formulas for one thing, as where supply meets demand.
            self.latest.append((replace(equation, left=rival.right), source))
        if source.is_declared:
            self.declared += rules
        for rule in rules:
            for label in source.labels:
                self.labelled.setdefault(label, []).append(rule)
            if rule.needs:
                self.rules[own_atom(rule.head) or min(rule.needs)].append(rule)
        if not any(isinstance(rule.head, Symbol) or rule.parameters for rule in rules):
            self.add_constraint(atoms(equation), equation)

    def add_constraint(self, unknowns: frozenset[str], equation: Expr | None = None) -> None:
        for atom in sorted(unknowns)[:1]:
            self.constraints[atom].append((unknowns, equation))

    def add_condition(self, condition: Expr, source: Provenance) -> None:
        for atom in atoms(condition):
            self.conditions[atom].append((condition, source))

    def rules_for(self, unknowns: frozenset[str], cited: frozenset[str]) -> list[Rule]:
        """The rules that may apply: declared, then cited, then stated, the latest first."""
        stated = [rule for atom in sorted(unknowns) for rule in reversed(self.rules.get(atom, ()))]
        stated.sort(key=lambda rule: (rule.is_solved, -rule.source.chain))
        quoted = [rule for label in sorted(cited) for rule in self.labelled.get(label, ())]
        ordered = dict.fromkeys([*self.declared[::-1], *quoted, *stated])
        return [rule for rule in ordered if rule.needs <= unknowns]

    def constraints_among(self, unknowns: frozenset[str]) -> list[Expr | None]:
        return [
            equation
            for atom in unknowns
            for among, equation in self.constraints.get(atom, ())
            if among <= unknowns
        ]

    def conditions_on(self, unknowns: frozenset[str]) -> list[Expr]:
        """What was assumed outright, and the latest words of the document on each unknown."""
        found = [fact for fact in self.assumed if atoms(fact) & unknowns]
        for atom in sorted(unknowns):
            stated = [pair for pair in self.conditions.get(atom, ()) if atoms(pair[0]) <= unknowns]
            found += [fact for fact, source in stated if source.chain == stated[-1][1].chain]
        return list(dict.fromkeys(found))


def bounds_of(conditions: list[Expr]) -> dict[str, Bounds]:
    bounds: dict[str, Bounds] = {}
    for condition in conditions:
        if isinstance(condition, tree.Relation) and condition.operator[0] in "<>":
            lesser, greater = condition.left, condition.right
            if condition.operator[0] == ">":
                lesser, greater = greater, lesser
            if (low := as_fraction(lesser)) is not None and (atom := own_atom(greater)):
                bounds[atom] = low, bounds.get(atom, (None, None))[1]
            elif (high := as_fraction(greater)) is not None and (atom := own_atom(lesser)):
                bounds[atom] = bounds.get(atom, (None, None))[0], high
    return {
        a: (low, high)
        for a, (low, high) in bounds.items()
        if low is None or high is None or low < high
    }
