"""What is rigorously known of a condition at one exact point."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from numeric.certified import balls, precision
from numeric.certified.balls import UNKNOWN, Value
from numeric.certified.enclosure import REALS, Diverges, Undefined, Unsupported, decide, enclose
from numeric.certified.interpreter import infinite_sign
from numeric.digits.rounding import rounded
from numeric.witnesses.bracketed_roots import Root
from numeric.witnesses.landmarks import relations_in
from numeric.witnesses.witness import Exact
from symbolic import budget
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.domain import is_whole, may_not_exist
from symbolic.statements.goal import Goal, Oracle
from symbolic.tree import nodes as tree
from symbolic.tree.building import equal
from symbolic.tree.nodes import Expr, as_expr
from symbolic.tree.traversal import children, has_node, substitute, walk

_TIE_SECONDS = 0.25
_ENDS = {1: "is oo", -1: "is -oo", 0: "does not converge"}


@contextmanager
def at_most(seconds: float) -> Iterator[None]:
    """Give up quietly on what is inside once it has taken so long."""
    with suppress(budget.OutOfTime), budget.time_limit(seconds):
        yield


def truth_throughout(condition: Expr, point: Mapping[str, Value]) -> bool | None:
    """At the working precision, for which the balls of `point` were made, or else at others."""
    with suppress(Unsupported):
        if (truth := REALS.compiled_test(condition)(point)) is not None:
            return truth
    return decide(condition, point)


class Infinite(NamedTuple):
    """A side that is oo or -oo, or diverges. A `sign` of 0 says only that it is not finite."""

    sign: int


Side: TypeAlias = Value | Infinite
Evaluator: TypeAlias = Callable[[Expr, Mapping[str, Value], int], Value]


@dataclass(frozen=True)
class Comparison:
    """The two sides of a relation, worked out."""

    relation: tree.Relation
    left: Side
    right: Side
    gap: Value | None
    """Left minus right, or any number of that sign if a side is infinite."""
    holds: bool | None
    is_close: bool = False
    """Whether the sides are equal as far as their narrow enclosures can tell."""

    @property
    def seems_to_hold(self) -> bool | None:
        return self.relation.operator in ("==", "<=", ">=") if self.is_close else self.holds

    def sides(self) -> tuple[str, str]:
        """To as many digits as it takes to show the difference, within reason."""
        digits = 6
        if self.gap is not None and not self.has_infinite_side:
            assert not isinstance(self.left, Infinite)
            size = abs(balls.ball(self.gap))
            shows = (n for n in range(6, 40) if size * 10 ** (n - 3) > abs(balls.ball(self.left)))
            with precision.flint_precision(64):
                digits = next(shows, digits)
        return _text(self.left, digits), _text(self.right, digits)

    @property
    def has_infinite_side(self) -> bool:
        return isinstance(self.left, Infinite) or isinstance(self.right, Infinite)

    def finding(self) -> str:
        if self.has_infinite_side:
            left, right = (
                _ENDS[side.sign] if isinstance(side, Infinite) else "is finite"
                for side in (self.left, self.right)
            )
            return f"the left side {left}, and the right side {right}"
        assert self.gap is not None
        if not balls.sign(self.gap):
            return "the sides are equal"
        larger = "left" if self.gap > 0 else "right"
        size = _text(abs(self.gap), 3)
        return f"the {larger} side is larger" + (f" by {size}" if size != "?" else "")


def _text(side: Side, digits: int) -> str:
    if isinstance(side, Infinite):
        return {1: "oo", -1: "-oo", 0: "divergent"}[side.sign]
    if isinstance(side, Fraction) and abs(side.numerator) * side.denominator**2 < 10**15:
        return str(side)
    with precision.flint_precision(256):
        found = (rounded(side, fewer) for fewer in range(digits, 0, -1))
        return next((str(number) for number in found if number), "0" if abs(side) < 1e-9 else "?")


class Spot:
    """One exact point. `ladder` lists the precisions to try, in bits. With an `evaluate` that is
    not rigorous, nothing here is."""

    def __init__(
        self,
        values: Mapping[str, Exact],
        ladder: Sequence[int],
        oracle: Oracle,
        evaluate: Evaluator = enclose,
    ) -> None:
        self.values, self.ladder, self.oracle, self.evaluate = values, ladder, oracle, evaluate
        self.fractions = {name: v for name, v in values.items() if isinstance(v, Fraction)}
        self.others = {name: v for name, v in values.items() if isinstance(v, Expr)}
        self.comparisons: dict[int, Comparison] = {}
        self.is_undefined = False

    def seems_true(self, condition: Expr) -> bool | None:
        """Taking sides that no precision can tell apart to be equal."""
        return self._truth(condition, trusting=True)

    def is_surely(self, truth: bool, condition: Expr, *, proving_ties: bool = True) -> bool:
        """Where that hangs on two sides being exactly equal, the oracle has to prove it."""
        if self._truth(condition, trusting=False) is truth:
            return True
        if not proving_ties or self.seems_true(condition) is not truth:
            return False
        for relation in relations_in(condition):
            comparison = self._comparison(relation)
            if comparison.is_close and self._proved_equal(relation):
                self.comparisons[id(relation)] = replace(
                    comparison, gap=balls.ZERO, holds=comparison.seems_to_hold, is_close=False
                )
        return self._truth(condition, trusting=False) is truth

    def meets(self, assumptions: Assumptions) -> bool:
        wholes = [self.values[name] for name in self.values.keys() & assumptions.integers]
        return all(is_whole(as_expr(value), ()) for value in wholes) and all(
            self.is_surely(True, fact) for fact in assumptions.facts
        )

    def culprit(self, statement: Expr) -> Comparison | None:
        """The relation that fails, if the statement is one, or a chain, or concludes with one."""
        match statement:
            case tree.Relation():
                comparison = self._comparison(statement)
                return comparison if comparison.holds is False else None
            case tree.Logic("and", parts) | tree.Logic("implies", (_, *parts)):
                return next(filter(None, map(self.culprit, parts)), None)
        return None

    def _truth(self, condition: Expr, *, trusting: bool) -> bool | None:
        if isinstance(condition, tree.Relation):
            comparison = self._comparison(condition)
            return comparison.seems_to_hold if trusting else comparison.holds
        if isinstance(condition, tree.Logic):
            truths = [self._truth(part, trusting=trusting) for part in condition.operands]
            parts = (tree.Condition() if truth is None else tree.Truth(truth) for truth in truths)
            return decide(tree.Logic(condition.operator, tuple(parts)))
        return decide(substitute(condition, self.others), self.fractions)

    def _comparison(self, relation: tree.Relation) -> Comparison:
        if id(relation) not in self.comparisons:
            self.comparisons[id(relation)] = Comparison(relation, UNKNOWN, UNKNOWN, None, None)
            left, right = relation.left, relation.right
            if self.others:
                left, right = substitute(left, self.others), substitute(right, self.others)
            for bits in self.ladder if relation.operator != "~=" else ():
                try:
                    sides = self._value(left, bits), self._value(right, bits)
                except (Undefined, Unsupported) as error:
                    self.is_undefined |= isinstance(error, Undefined)
                    break
                with precision.flint_precision(bits):
                    found = _compare(relation, *sides, bits, are_same=left == right)
                self.comparisons[id(relation)] = found
                if found.holds is not None or found.gap is None:
                    break
        return self.comparisons[id(relation)]

    def _value(self, side: Expr, bits: int) -> Side:
        if sign := infinite_sign(side):
            return Infinite(sign)
        try:
            value = self.evaluate(side, self.fractions, bits)
        except Diverges as divergence:
            return self._divergent(side, divergence.expr, divergence.sign)
        except Unsupported:
            if not _has_binder(side):
                raise
            return self._closed_form(side, bits)
        return (
            value
            if balls.is_finite(value) or not _has_binder(side)
            else self._closed_form(side, bits)
        )

    def _closed_form(self, side: Expr, bits: int) -> Side:
        from symbolic.calculus.closed_forms import NoValue, resolve

        try:
            closed = resolve(self._closed(side), Assumptions(), self.oracle)
        except NoValue as divergence:
            suspects = [node for node in walk(side) if isinstance(node, tree.Binder)]
            return self._divergent(
                side, suspects[0] if len(suspects) == 1 else None, divergence.infinity
            )
        if closed is None or _has_binder(closed):
            raise Unsupported(f"cannot evaluate {side}")
        return self._value(closed, bits)

    def _divergent(self, side: Expr, part: Expr | None, sign: int) -> Infinite:
        """A side has no finite value if it is a + b*part, with a and b finite and b not zero."""
        if side == part and isinstance(side, tree.Sum | tree.Product | tree.Integral | tree.Limit):
            return Infinite(sign)
        holders = [child for child in children(side) if may_not_exist(child)]
        is_linear = isinstance(side, tree.Add | tree.Neg | tree.Mul) or (
            isinstance(side, tree.Div) and not may_not_exist(side.denominator)
        )
        if not is_linear or len(holders) != 1:
            raise Unsupported(f"{part} diverges, which leaves {side} without a clear meaning")
        for other in (child for child in children(side) if child is not holders[0]):
            value = enclose(other, self.fractions)
            factor = 1 if isinstance(side, tree.Add) else balls.sign(value)
            if not factor or not balls.is_finite(value):
                raise Unsupported(f"{part} diverges, and {other} may cancel that")
            sign *= factor
        return self._divergent(holders[0], part, -sign if isinstance(side, tree.Neg) else sign)

    def _closed(self, expr: Expr) -> Expr:
        return substitute(expr, {name: as_expr(value) for name, value in self.values.items()})

    def _proved_equal(self, relation: tree.Relation) -> bool:
        tie = self._closed(equal(relation.left, relation.right))
        if roots := [node for node in walk(tie) if isinstance(node, Root)]:
            gap = self._closed(tree.Add((relation.left, -relation.right)))
            return any(root.at(root) == gap for root in roots)
        with at_most(_TIE_SECONDS):
            return self.oracle(Goal(tie, Assumptions()))
        return False


def _compare(
    relation: tree.Relation, left: Side, right: Side, bits: int, *, are_same: bool
) -> Comparison:
    operator, sides = relation.operator, (left, right)
    if isinstance(left, Infinite) or isinstance(right, Infinite):
        signs = [side.sign for side in sides if isinstance(side, Infinite)]
        finite = [side for side in sides if not isinstance(side, Infinite)]
        if not all(map(balls.is_finite, finite)):
            return Comparison(relation, left, right, UNKNOWN, None)
        if not all(signs):
            return Comparison(
                relation, left, right, None, False if operator == "==" and finite else None
            )
        ends = [side.sign if isinstance(side, Infinite) else 0 for side in sides]
        if ends[0] == ends[1] and operator in ("<", ">", "!="):
            return Comparison(relation, left, right, None, None)
        order = Fraction(ends[0] - ends[1])
        return Comparison(relation, left, right, order, balls.compare(operator, order))
    gap = balls.ZERO if are_same and balls.is_finite(left) else balls.subtract(left, right)
    holds = balls.compare(operator, gap)
    is_close = holds is None and bool(abs(gap) * 2 ** (bits // 2) < 1 + abs(balls.ball(left)))
    return Comparison(relation, left, right, gap, holds, is_close)


def _has_binder(expr: Expr) -> bool:
    return has_node(expr, tree.Binder)
