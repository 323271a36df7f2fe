"""A difference as a function of one variable, and what the mean value theorem needs of it."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, reduce
from math import prod

from symbolic.algebra.differentiation import depends_on, may_jump, smoothness_conditions
from symbolic.algebra.normal_form import Algebra
from symbolic.algebra.ring import Ratio
from symbolic.algebra.signs import Signs
from symbolic.errors import Unsupported
from symbolic.functions.function_record import Function
from symbolic.functions.names import PRIMITIVES
from symbolic.methods.difference import Difference
from symbolic.methods.spans import Span, span_of
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.domain import conditions_of, is_infinite
from symbolic.statements.goal import Goal
from symbolic.statements.templates import record
from symbolic.tree import nodes as tree
from symbolic.tree.building import unequal
from symbolic.tree.nodes import INFINITY, ZERO, Comparison, Expr, Relation
from symbolic.tree.traversal import has_node, substitute, walk

_LOST_BY_DIFFERENTIATING = {"log"} | PRIMITIVES
_MAX_TERMS, _MAX_VARIABLES = 60, 5


class Curve:
    """`function` has the sign of the difference at each point of the goal."""

    def __init__(self, difference: Difference, span: Span, function: Expr) -> None:
        self.difference, self.span, self.function = difference, span, function
        self._goal, self._name = difference.goal, span.variable.name

    @cached_property
    def regularity(self) -> list[Goal]:
        """That the function is defined and continuous at the points of the goal."""
        conditions = conditions_of(self.function, self._goal.assumptions.integers)
        return [self._goal.instead(c) for c in (*conditions, *self._positive_bases)]

    def smoothness(self, region: Assumptions) -> list[Goal]:
        return [Goal(condition, region) for condition in self._smoothness]

    def signs_from(self, anchor: Expr, value: Expr) -> Signs:
        """Those of value - anchor."""
        if is_infinite(anchor):
            return frozenset([-1 if anchor == INFINITY else 1])
        algebra = self.difference.algebra
        return algebra.signs(algebra.convert(value) - algebra.convert(anchor))

    def way_from(self, anchor: Expr, side: int) -> Assumptions:
        """Holds at every point strictly between the anchor and a point of the goal on that side."""
        span, operator = self.span, _BEYOND[side]
        behind, ahead = ([end.tree() for end in ends] for ends in (span.lows, span.highs)[::side])
        passed = [end for end in behind if side not in self.signs_from(anchor, end)]
        starts = [anchor] * (not is_infinite(anchor)) + passed
        return span.others.given(
            *(Relation(operator, span.variable, end) for end in starts),
            *(Relation(operator, end, span.variable) for end in ahead),
        )

    def start(self, anchor: Expr, side: int, operator: Comparison) -> list[Goal]:
        """That the function starts well at the anchor: in value if it has one, or in the limit."""
        goal, there = self._goal, {self._name: anchor}
        with suppress(Unsupported):
            # The value may be undefined, so it stays out of the goal's own algebra.
            Algebra.of(value := substitute(self.function, there), goal.assumptions)
            continuous = (substitute(condition, there) for condition in self._positive_bases)
            return [goal.instead(c) for c in (Relation(operator, value, ZERO), *continuous)]
        body = substitute(self.function, {self._name: (bound := goal.fresh("t"))})
        if is_infinite(anchor):
            return [goal.instead(Relation(operator, tree.Limit(body, bound, anchor), ZERO))]
        limit = tree.Limit(body, bound, anchor, "+" if side > 0 else "-")
        claims = Relation(operator, limit, ZERO), unequal(self.span.variable, anchor)
        return list(map(goal.instead, claims))

    @cached_property
    def _positive_bases(self) -> list[Expr]:
        """A power whose exponent moves can jump where its base is zero."""
        powers = (node for node in walk(self.function) if isinstance(node, tree.Pow))
        return list({node.base > 0: 0 for node in powers if depends_on(node.exponent, self._name)})

    @cached_property
    def _smoothness(self) -> tuple[Expr, ...]:
        defined = conditions_of(self.function, self.span.others.integers)
        return defined + smoothness_conditions(self.function, self._name)


_BEYOND: dict[int, Comparison] = {1: ">", -1: "<"}


def curves_of(difference: Difference) -> Iterator[Curve]:
    """For each variable, first the functions whose derivatives have fewer kinds of atom."""
    core, algebra = difference.core, difference.algebra
    if (
        difference.operator == "!="
        or len(difference.buried) > 1
        or len(core.top) > _MAX_TERMS
        or len(difference.names) > _MAX_VARIABLES
        or not any(atom.kind for atom in core.atoms())
        or has_node(difference.goal.statement, tree.Statistic)
    ):
        return
    for name in difference.names:
        is_whole = name in difference.goal.assumptions.integers
        if all(_is_continuous(atom.expr, name, is_whole) for atom in difference.varying(name)):
            signed = ((d, algebra.signs(d)) for d in divisors_of(difference, name))
            forms = [core / d * min(signs) for d, signs in signed if signs in ({1}, {-1})]
            span = span_of(difference, name)
            for function in dict.fromkeys(form.tree() for form in [*forms, core]):
                yield Curve(difference, span, function)


def divisors_of(difference: Difference, name: str) -> Iterator[Ratio]:
    """What multiplies the logarithms and the like; or else the variable, or an exponential."""
    ring, core, varying = difference.algebra.ring, difference.core.top, difference.varying(name)
    lost = [atom for atom in varying if atom.kind in _LOST_BY_DIFFERENTIATING]
    weights = [ring.coefficients(core, atom)[-1] for atom in lost]
    if weights:
        weights = [reduce(lambda a, b: a.gcd(b), weights), *weights[-2:]]
    for atom in varying if not lost and len(varying) > 1 else ():
        *lower, leading = ring.coefficients(core, atom)
        if not atom.kind:
            weights.insert(0, leading)
        elif atom.kind == "exp":
            weights += [leading * ring.value(atom).top ** len(lower), leading]
    for weight in weights:
        if moving := [f**n for f, n in ring.factor(weight)[1] if depends_on(ring.tree(f), name)]:
            yield ring.ratio(prod(moving))


def _is_continuous(expr: Expr, name: str, is_whole: bool) -> bool:
    """On its whole domain, ends included. At whole numbers, induction suits counting better."""

    def suits(known: Function) -> bool:
        return bool(known.derivative) and not (is_whole and known.is_counting)

    plain = tree.Symbol | tree.Add | tree.Neg | tree.Mul | tree.Div | tree.Pow
    return all(
        isinstance(node, plain)
        or (isinstance(node, tree.Call) and suits(record(node)) and not may_jump(node, name))
        for node in walk(expr)
        if depends_on(node, name)
    )
