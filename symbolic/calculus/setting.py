"""What is known while a closed form is sought, and how a method asks for more."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import TypeVar

from symbolic.algebra import forms
from symbolic.assumptions import Assumptions
from symbolic.budget import check_time
from symbolic.building import equal, minus, over, times, unequal
from symbolic.domain import conditions_of, is_infinite, is_whole, negation
from symbolic.errors import Unsupported
from symbolic.notation import tree
from symbolic.notation.traversal import free_symbols, fresh_symbol, substitute, walk
from symbolic.notation.tree import TRUE, ZERO, Expr, Relation, Symbol, as_expr, as_fraction
from symbolic.rules.goal import Goal, Oracle
from symbolic.sequences import GeneralFact, general_facts

MAX_CASE_DEPTH = 4
_Node = TypeVar("_Node", bound=Expr)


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


@dataclass(frozen=True)
class Setting:
    assumptions: Assumptions
    oracle: Oracle
    taken: set[str]
    """Every name in use. Settings derived from one another share it."""
    general: tuple[GeneralFact, ...] = ()
    thorough: bool = False
    """Whether SymPy may be loaded to propose an answer."""
    case_depth: int = 0
    _answers: dict[Expr, bool] = field(default_factory=dict, init=False)

    @staticmethod
    def about(expr: Expr, assumptions: Assumptions, oracle: Oracle) -> Setting:
        nodes = [node for part in (expr, *assumptions.facts) for node in walk(part)]
        names = {node.name for node in nodes if isinstance(node, Symbol)}
        bound = {node.variable.name for node in nodes if isinstance(node, tree.Binder)}
        taken = names | bound | assumptions.integers
        return Setting(assumptions, oracle, taken, general_facts(expr, assumptions))

    def given(self, *conditions: Expr, integers: Iterable[str] = ()) -> Setting:
        return replace(self, assumptions=self.assumptions.given(*conditions, integers=integers))

    def fresh(self, stem: str) -> Symbol:
        symbol = fresh_symbol(f"{stem}'", self.taken)
        self.taken.add(symbol.name)
        return symbol

    def counting(self, index: Symbol, lower: Expr, upper: Expr) -> Setting:
        """With a fresh `index` that is any whole number of the range."""
        ends = [(lower, index >= lower), (upper, index <= upper)]
        inside = self.given(*(c for end, c in ends if not is_infinite(end)), integers=[index.name])
        instances = list(inside.facts_at([index]))
        return inside.given(*instances) if instances else inside

    def facts_at(self, indices: Sequence[Expr]) -> Iterator[Expr]:
        """What the facts about every term of a sequence say at these indices."""
        for general in self.general:
            for chosen in product(indices, repeat=len(general.indices)):
                values = dict(zip(general.indices, chosen, strict=True))
                if self.holds(*(substitute(guard, values) for guard in general.guards)):
                    yield substitute(general.fact, values)

    def between(self, variable: Symbol, lower: Expr, upper: Expr) -> Setting:
        """With a fresh `variable` that is any point of the open interval."""
        ends = [(lower, variable > lower), (upper, variable < upper)]
        return self.given(*(c for end, c in ends if not is_infinite(end)))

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
            self._answers[condition] = known or self.oracle(Goal(condition, self.assumptions))
        return self._answers[condition]

    def is_whole(self, expr: Expr) -> bool:
        if (value := as_fraction(expr)) is not None:
            return value.denominator == 1
        whole = tree.Property("integer", (expr,))
        return is_whole(expr, self.assumptions.integers) or self.holds(whole)

    def conditions_of(self, expr: Expr) -> tuple[Expr, ...]:
        return conditions_of(expr, self.assumptions.integers)

    def is_defined(self, expr: Expr) -> bool:
        return self.holds(*self.conditions_of(expr))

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


def by_cases(node: _Node, setting: Setting, evaluate: Callable[[_Node, Setting], Expr]) -> Expr:
    """`evaluate(node, setting)`, worked once for each case that it asks for."""
    try:
        return evaluate(node, setting)
    except NeedsCases as need:
        condition = need.condition
    names = free_symbols(condition)
    about_parameters = names and names <= free_symbols(node)
    if not about_parameters or setting.case_depth == MAX_CASE_DEPTH:
        raise Unsupported(f"cannot tell whether {condition}")
    setting.require(*setting.conditions_of(condition))
    deeper = replace(setting, case_depth=setting.case_depth + 1)
    solved = solved_for_a_symbol(condition, setting)
    special = substitute(node, solved)
    assert isinstance(special, type(node))
    if setting.holds(condition):
        return by_cases(special, deeper, evaluate)
    try:
        usual = by_cases(node, deeper.given(negation(condition)), evaluate)
        there = deeper.given(condition)
        value = by_cases(special, there, evaluate)
    except NoValue as absence:
        raise Unsupported(f"{absence} in some cases") from None
    continued = substitute(usual, solved)
    if there.is_defined(continued) and there.is_zero(continued - value):
        return usual
    others = usual.branches if isinstance(usual, tree.Piecewise) else ((usual, TRUE),)
    return tree.Piecewise(((value, condition), *others))


def solved_for_a_symbol(condition: Expr, setting: Setting) -> dict[str, Expr]:
    """The value that an equation gives to one of its symbols, if it is plainly linear in one."""
    if isinstance(condition, Relation) and condition.operator == "==":
        for name in sorted(free_symbols(condition)):
            line = forms.coefficients(condition.left - condition.right, name)
            if line and len(line) == 2 and as_fraction(line[1]):
                return {name: setting.simplify(over(times(-1, line[0]), line[1]))}
    return {}
