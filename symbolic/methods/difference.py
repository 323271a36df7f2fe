"""A comparison as the sign of one polynomial: the view that most methods take of a goal."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache, wraps

from symbolic.algebra.differentiation import depends_on
from symbolic.algebra.normal_form import Algebra
from symbolic.algebra.ring import Atom, Poly, Ratio
from symbolic.algebra.signs import SIGNS_OF, Signs, sign_power
from symbolic.statements.domain import conditions_of, negation
from symbolic.statements.goal import Goal, Oracle, Reduction, Rule
from symbolic.statements.randomness import name_of, random_names, variables
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import ZERO, Comparison, Expr, Relation
from symbolic.tree.traversal import free_symbols, has_node

_UPRIGHT: dict[str, Comparison] = {"<": ">", "<=": ">="}
BY_SIGN: dict[int, Comparison] = {1: ">", 0: "==", -1: "<"}


@dataclass(frozen=True)
class Difference:
    """The goal says `larger operator smaller`, with one of ==, !=, > and >=."""

    goal: Goal
    larger: Expr
    operator: Comparison
    smaller: Expr
    algebra: Algebra
    value: Ratio

    @property
    def wanted(self) -> Signs:
        return SIGNS_OF[self.operator]

    @cached_property
    def factors(self) -> tuple[int, list[tuple[Poly, int]]]:
        """The sign of the factors that have a plain one, and the other factors."""
        constant, factors = self.value.factors()
        sign, doubtful = (constant > 0) - (constant < 0), []
        for factor, multiplicity in factors:
            signs = sign_power(self.algebra.facts.of_polynomial(factor), multiplicity)
            if signs in ({1}, {-1}):
                sign *= min(signs)
            elif multiplicity > 0 or self.operator not in ("==", "!="):
                doubtful.append((factor, multiplicity))
        return sign, doubtful

    @cached_property
    def core(self) -> Ratio:
        """A polynomial that compares with zero just as the difference does."""
        sign, doubtful = self.factors
        core = self.algebra.ring.constant(sign)
        for factor, multiplicity in doubtful:
            core *= self.algebra.ring.ratio(factor) ** (2 - multiplicity % 2)
        return core

    def slope(self, atom: Atom) -> Fraction | None:
        """That of the core in one of its atoms, if it is a number."""
        return self.core.ring.ratio(self.core.top.derivative(atom.position)).fraction()

    @cached_property
    def names(self) -> list[str]:
        return sorted(frozenset().union(*(free_symbols(atom.expr) for atom in self.core.atoms())))

    @cached_property
    def nested_atoms(self) -> list[Atom]:
        """Those of the difference, and those inside them, innermost first."""
        found = self.value.atoms()
        for atom in found:
            found += [a for a in atom.argument.atoms() if a not in found] if atom.argument else []
        return sorted(found, key=lambda atom: -atom.position)

    @cached_property
    def buried(self) -> list[Atom]:
        """The exponentials under a root, which squaring must bring out before much else helps."""
        radicands = (a.argument for a in self.core.atoms() if a.kind == "root" and a.argument)
        return [a for x in radicands for a in x.atoms() if a.kind == "exp" and free_symbols(a.expr)]

    def varying(self, name: str) -> list[Atom]:
        return [atom for atom in self.core.atoms() if depends_on(atom.expr, name)]

    def claim(self, left: Expr, right: Expr = ZERO) -> Relation:
        """Another comparison, with the same operator."""
        return Relation(self.operator, left, right)

    def split_on(self, value: Ratio, oracle: Oracle) -> Iterator[Reduction]:
        """The same goal for each sign that `value` may have, if that tells anything new."""
        goal, signs, expr = self.goal, self.algebra.signs(value), value.tree()
        cases = [Relation(BY_SIGN[sign], expr, ZERO) for sign in sorted(signs)]
        is_new = not any(case in goal.assumptions.facts for case in cases)
        if len(cases) > 1 and is_new and may_assume(goal, expr):
            possible = (case for case in cases if not oracle(goal.instead(negation(case))))
            yield Reduction("cases", tuple(goal.instead(goal.statement, c) for c in possible))


@lru_cache(maxsize=64)
def difference_of(goal: Goal) -> Difference | None:
    statement = goal.statement
    if not isinstance(statement, Relation) or statement.operator not in SIGNS_OF:
        return None
    larger, smaller = statement.left, statement.right
    if statement.operator in _UPRIGHT:
        larger, smaller = smaller, larger
    operator = _UPRIGHT.get(statement.operator, statement.operator)
    defined = goal.assumptions.given(*conditions_of(statement, goal.assumptions.integers))
    return Difference(
        goal, larger, operator, smaller, *Algebra.of(larger - smaller, defined, is_all=True)
    )


def on_comparisons(method: Callable[[Difference, Oracle], Iterable[Reduction]]) -> Rule:
    """Makes a rule of a method for goals that are comparisons."""

    @wraps(method)
    def rule(goal: Goal, oracle: Oracle) -> Iterable[Reduction]:
        difference = difference_of(goal)
        return () if difference is None else method(difference, oracle)

    return rule


def may_assume(goal: Goal, condition: Expr) -> bool:
    """Whether the condition can be taken as a case. Among the assumptions, one about a random
    quantity would hold for every outcome."""
    parts = (goal.statement, *goal.assumptions.facts)
    if not any(has_node(part, tree.Statistic) for part in parts):
        return True
    random = random_names(goal.statement, goal.assumptions)
    return random.isdisjoint(map(name_of, variables(condition)))
