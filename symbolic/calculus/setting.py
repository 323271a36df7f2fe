"""What is known while a closed form is sought, and how a method asks for more."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import product
from typing import Protocol

from symbolic.algebra import forms
from symbolic.algebra.differentiation import depends_on, may_jump
from symbolic.algebra.signs import SIGNS_OF
from symbolic.budget import check_time
from symbolic.errors import Unsupported
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.domain import bounds_on, conditions_of, is_whole, negation
from symbolic.statements.goal import Goal, Oracle
from symbolic.statements.hypotheses import ForAll, Hypothesis, general, subscripts_in
from symbolic.statements.randomness import is_about_chance, name_of, random_names, variables
from symbolic.tree import nodes as tree
from symbolic.tree.building import equal, minus, over, unequal
from symbolic.tree.nodes import ONE, TRUE, ZERO, Expr, Relation, Symbol, as_expr, as_fraction
from symbolic.tree.traversal import free_symbols, fresh_symbol, substitute, transform, walk


class NoValue(Exception):
    """A series, integral, limit or derivative is proved to have no finite value."""

    def __init__(self, reason: str, infinity: int = 0) -> None:
        super().__init__(reason)
        self.infinity = infinity
        """1 or -1 if it is proved to tend to that infinity, else 0."""


class NeedsCases(Exception):
    """The answer depends on a condition that the assumptions leave open."""

    def __init__(self, condition: Expr) -> None:
        super().__init__(condition)
        self.condition = condition


class Proposer(Protocol):
    """Somewhere to turn when our own search finds nothing. What it gives must be checked."""

    @property
    def is_quick(self) -> bool:
        """Whether to ask it before the search instead."""

    def antiderivatives(self, body: Expr, x: Symbol, setting: Setting) -> Iterator[Expr]: ...

    def zeros(self, expr: Expr, x: Symbol, setting: Setting) -> Iterator[Expr]: ...


@dataclass(frozen=True)
class Setting:
    assumptions: Assumptions
    oracle: Oracle
    taken: set[str]
    """Every name in use. Settings derived from one another share it."""
    general: tuple[Hypothesis, ...] = ()
    random: frozenset[str] = frozenset()
    """The random names, if there are moments about."""
    case_depth: int = 0
    proposer: Proposer | None = None
    _answers: dict[Expr, bool] = field(default_factory=dict, init=False)

    @staticmethod
    def about(expr: Expr, assumptions: Assumptions, oracle: Oracle) -> Setting:
        nodes = [node for part in (expr, *assumptions.facts) for node in walk(part)]
        names = {node.name for node in nodes if isinstance(node, Symbol)}
        bound = {node.variable.name for node in nodes if isinstance(node, tree.Binder)}
        taken = names | bound | assumptions.integers
        has_moments = any(isinstance(node, tree.Statistic) for node in nodes)
        random = random_names(expr, assumptions) if has_moments else frozenset()
        return Setting(assumptions, oracle, taken, general(assumptions.facts), random)

    def given(self, *conditions: Expr, integers: Iterable[str] = ()) -> Setting:
        """A condition on one outcome is left out: among the facts it would be said of them all."""
        kept = (c for c in conditions if not self.is_random(c))
        return replace(self, assumptions=self.assumptions.given(*kept, integers=integers))

    def is_random(self, expr: Expr) -> bool:
        return bool(self.random) and not self.random.isdisjoint(map(name_of, variables(expr)))

    def fresh(self, stem: str) -> Symbol:
        symbol = fresh_symbol(f"{stem}'", self.taken)
        self.taken.add(symbol.name)
        return symbol

    def counting(self, index: Symbol, lower: Expr, upper: Expr) -> Setting:
        """With a fresh `index` that is any whole number of the range."""
        inside = self.given(*bounds_on(index, lower, upper), integers=[index.name])
        instances = list(inside.facts_at([index]))
        return replace(inside, assumptions=inside.assumptions.given(*instances))

    def facts_at(self, places: Sequence[Expr]) -> Iterator[Expr]:
        """What the facts about every term say of the terms at these places, and of those that
        they are defined from."""
        found = [fact for known in self.general for fact in self.instances(known, places)]
        further = [at for at in subscripts_in(*found) if at not in places]
        yield from found
        for known in self.general if further else ():
            if len(subscripts_in(known.fact)) == 1:
                yield from self.instances(known, further)

    def instances(self, known: Hypothesis, places: Sequence[Expr]) -> Iterator[Expr]:
        """The fact at each index that is shown to be in its range and puts a term at a place."""
        if is_about_chance(known.fact):  # E(X[i]) > 0 says nothing of X[N], if N is random.
            random = random_names(known.fact, self.assumptions)
            places = [at for at in places if random.isdisjoint(map(name_of, variables(at)))]
        choices = [self._indices_for(known, Symbol(name), places) for name in known.indices]
        for chosen in product(*choices):
            within, fact = known.at(chosen)
            if self._is_in_range(within):
                yield transform(fact, self._with_simple_subscripts)

    def _indices_for(self, known: Hypothesis, index: Symbol, places: Sequence[Expr]) -> list[Expr]:
        found = [place for place in places if self.is_whole(place) or isinstance(place, Symbol)]
        own = [at for at in subscripts_in(known.fact) if index.name in free_symbols(at)]
        if not own:  # It only limits other indices, so one value that the guards allow will do.
            ends = [end for g in known.guards if type(g) is Relation for end in (g.left, g.right)]
            found += [end for end in ends if free_symbols(end).isdisjoint(known.indices)]
            near = [self.simplify(at + step) for at in found for step in (0, 1, -1)]
            return [at for at in dict.fromkeys(near) if self.is_whole(at)]
        for subscript in (at for at in own if at != index):
            shift = self.simplify(substitute(subscript, {index.name: ZERO}))
            slope = as_fraction(self.simplify(substitute(subscript, {index.name: ONE}) - shift))
            if slope and free_symbols(shift).isdisjoint(known.indices):
                solved = (self.simplify((place - shift) / slope) for place in places)
                found += [at for at in solved if abs(slope) == 1 or self.is_whole(at)]
        return list(dict.fromkeys(found))

    def _is_in_range(self, guard: Expr) -> bool:
        if isinstance(guard, tree.Logic) and guard.operator in ("and", "or"):
            return (all if guard.operator == "and" else any)(map(self._is_in_range, guard.operands))
        return self.plainly(guard)

    def _with_simple_subscripts(self, node: Expr) -> Expr:
        if not isinstance(node, tree.Indexed):
            return node
        return replace(node, indices=tuple(map(self.simplify, node.indices)))

    def between(self, variable: Symbol, lower: Expr, upper: Expr) -> Setting:
        """With a fresh `variable` that is any point of the open interval."""
        return self.given(*bounds_on(variable, lower, upper, strictly=True))

    def simplify(self, expr: Expr) -> Expr:
        if (value := as_fraction(expr)) is not None:
            return as_expr(value)
        return expr if isinstance(expr, Symbol) else forms.simplify(expr, self.assumptions)

    def is_zero(self, expr: Expr) -> bool:
        """By algebra alone."""
        return self.simplify(expr) == ZERO

    def quotient(self, top: Expr, bottom: Expr) -> Expr:
        """Some q with q * bottom == top wherever all three are defined, even if bottom is 0."""
        cancelled = self.simplify(over(top, bottom))
        if not self.is_zero(cancelled * bottom - top):
            raise Unsupported(f"cannot divide by {bottom}")
        return cancelled

    def holds(self, *conditions: Expr) -> bool:
        return all(map(self._holds, conditions))

    def _holds(self, condition: Expr) -> bool:
        if condition not in self._answers:
            check_time()
            known = condition == TRUE or condition in self.assumptions.facts
            self._answers[condition] = known or self.oracle(self._question(condition))
        return self._answers[condition]

    def _question(self, condition: Expr) -> Goal:
        """Facts on sequences or chance would only keep the kernel from seeing that it is false."""
        kinds = _unknowns_in(condition)
        if tree.Statistic in kinds:
            return Goal(condition, self.assumptions)
        facts = tuple(fact for fact in self.assumptions.facts if _unknowns_in(fact) <= kinds)
        return Goal(condition, replace(self.assumptions, facts=facts))

    def plainly(self, condition: Expr) -> bool:
        """Like `holds`, but from a quick look alone. For questions whose answer is often no."""
        if not isinstance(condition, Relation):
            return self.holds(condition)
        signs = forms.sign_of(condition.left - condition.right, self.assumptions)
        return signs <= SIGNS_OF.get(condition.operator, frozenset()) and self.is_defined(condition)

    def is_whole(self, expr: Expr) -> bool:
        if (value := as_fraction(expr)) is not None:
            return value.denominator == 1
        whole = tree.Property("integer", (expr,))
        return is_whole(expr, self.assumptions.integers) or self.holds(whole)

    def conditions_of(self, expr: Expr) -> tuple[Expr, ...]:
        return conditions_of(expr, self.assumptions.integers)

    def is_defined(self, expr: Expr) -> bool:
        return self.holds(*self.conditions_of(expr))

    def is_continuous(self, expr: Expr, x: Symbol) -> bool:
        """Whether its form shows that it is continuous in x wherever it is defined."""
        for node in (node for node in walk(expr) if depends_on(node, x.name)):
            match node:
                case (
                    tree.Piecewise()
                    | tree.Binder()
                    | tree.Apply()
                    | tree.Indexed()
                    | tree.Statistic()
                ):
                    return False
                case tree.Call() if may_jump(node, x.name):
                    return False
                case tree.Pow(base, exponent) if depends_on(exponent, x.name):
                    if not self.holds(base > 0):
                        return False
        return True

    def require(self, *conditions: Expr) -> None:
        for condition in conditions:
            if not self.holds(condition):
                raise Unsupported(f"cannot show that {condition}")

    def decide(self, condition: Expr) -> bool:
        if self.holds(condition):
            return True
        if self.holds(negation(condition)):
            return False
        raise NeedsCases(condition)

    def known_sign(self, expr: Expr) -> int | None:
        """1 or -1 if `expr` is shown to have that strict sign."""
        if (value := as_fraction(expr)) is not None:
            return (value > 0) - (value < 0) or None
        return 1 if self.holds(expr > 0) else -1 if self.holds(expr < 0) else None

    def sign(self, expr: Expr) -> int:
        if expr == ZERO:
            return 0
        if sign := self.known_sign(expr):
            return sign
        self.exclude_zero(expr)
        raise NeedsCases(expr > 0)

    def exclude_zero(self, expr: Expr) -> None:
        """Go on only if `expr` is not zero. The case in which it is zero is worked apart."""
        if as_fraction(expr) or self.holds(unequal(expr, 0)):
            return
        constant, parts = forms.factors(expr, self.assumptions)
        if not constant:
            raise Unsupported(f"{expr} is zero")
        for factor, multiplicity in parts:
            if multiplicity > 0 and not self.holds(unequal(factor, 0)):
                raise NeedsCases(equal(factor, 0))

    def exclude_empty(self, lower: Expr, upper: Expr) -> None:
        """Go on only if a range with whole ends and upper >= lower - 1 holds a term."""
        if not self.holds(lower <= upper):
            self.exclude_zero(upper - lower + 1)

    def enforce(self, condition: Expr) -> None:
        """Like `require`, but a denominator or base that may vanish makes cases."""
        match condition:
            case Relation("!=", left, right):
                self.exclude_zero(minus(left, right))
            case tree.Logic("or", (Relation("!=", base, tree.ZERO), _)):
                if not self.holds(condition):
                    self.exclude_zero(base)
            case _:
                self.require(condition)

    def defined(self, expr: Expr) -> Expr:
        """`expr`, once it is shown to be defined."""
        for condition in self.conditions_of(expr):
            self.enforce(condition)
        return expr


@lru_cache(maxsize=1024)
def _unknowns_in(condition: Expr) -> frozenset[type]:
    unknown = tree.Indexed | tree.Apply | tree.Binder | tree.Statistic | tree.Distributed
    nodes = walk(condition)
    return frozenset(
        type(node)
        for node in nodes
        if not isinstance(node, ForAll)
        if isinstance(node, unknown) or (isinstance(node, tree.Property) and node.name != "integer")
    )
