"""Parts that have no value, in the places where a method may drop them unseen.

The kernel looks after plain arithmetic. The rules for chance and for the other sorts each reshape a
formula in their own way, so this one check stands behind them all. It only takes verdicts away.
"""

from collections.abc import Iterator
from contextlib import suppress

from derivations.judging import kernel
from numeric.certified.enclosure import Diverges, Undefined, Unsupported, decide, enclose
from numeric.certified.precision import flint_precision
from numeric.witnesses.confirmation import at_most
from symbolic.budget import check_time
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.declarations import is_beyond_reals
from symbolic.statements.dependence import names_in
from symbolic.statements.domain import conditions_of, may_not_exist
from symbolic.statements.goal import Goal
from symbolic.statements.implicit_sorts import has_other_sorts
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, all_of
from symbolic.tree.sort_nodes import COMPLEX_PARTS, IMAGINARY_UNIT
from symbolic.tree.traversal import children, has_node, substitute, walk

_SECONDS, _BITS = 0.3, 256
_LIMITING = tree.Sum | tree.Product | tree.Integral | tree.Limit
_SHELTERS = tree.Statistic | tree.Distributed | tree.Property


def doubt_of_parts(claim: Expr, assumptions: Assumptions) -> str | None:
    is_real = not has_other_sorts(claim, assumptions)
    everything = all_of(claim, *assumptions.facts)
    is_complex = not is_real and any(map(_makes_complex, walk(everything)))
    for part, is_side in dict.fromkeys(_sheltered(everything, not is_real)):
        with at_most(_SECONDS), suppress(Unsupported):
            if isinstance(part, _LIMITING):
                sign = _divergence(part, assumptions, is_complex)
                lacks_value = sign is not None and not (sign and is_side)
            else:
                lacks_value = _is_undefined(part, is_complex)
            if lacks_value:
                return f"{part} has no value"
        check_time()  # Less time must not give a stronger verdict.
    return None


def _makes_complex(node: Expr) -> bool:
    name = getattr(node, "name", None) or getattr(node, "function", "")
    return name in ("I", "complex", *COMPLEX_PARTS)


def _sheltered(expr: Expr, inside: bool, is_side: bool = False) -> Iterator[tuple[Expr, bool]]:
    """The series and the like, and the closed formulas, that need a value for `expr` to have one.
    Each comes with whether it is a whole side, which may be infinite."""
    parts = children(expr)
    match expr:
        case tree.Piecewise(branches):
            parts = []
            for value, when in branches:
                yield from _sheltered(when, True)
                if (truth := _truth(when)) is not False:
                    parts = [value] * bool(truth)
                    break
        case tree.Logic("implies", (premise, conclusion)):
            yield from _sheltered(premise, True)
            parts = [conclusion] * (_truth(premise) is not False)
        case tree.Sum() | tree.Product() if _truth(expr.lower > expr.upper):
            parts = parts[1:]
    for part in parts:
        yield from _sheltered(
            part, inside or isinstance(expr, _SHELTERS), isinstance(expr, tree.Relation)
        )
    if isinstance(expr, _LIMITING):
        is_doubtful = inside and may_not_exist(expr)
    else:
        is_partial = isinstance(expr, tree.Div | tree.Pow | tree.Call)
        is_doubtful = inside and is_partial and _is_plain_number(expr) and bool(conditions_of(expr))
    if is_doubtful:
        yield expr, is_side


def _truth(condition: Expr) -> bool | None:
    return None if names_in(condition) or has_node(condition, tree.Binder) else decide(condition)


def _is_plain_number(expr: Expr) -> bool:
    return names_in(expr) <= {"I"} and not has_node(expr, tree.Binder | tree.Statistic)


def _is_undefined(number: Expr, is_complex: bool) -> bool:
    """At a pole such as that of tan(pi/2), balls only fail to be finite."""
    from numeric.instances import complex_balls
    from numeric.instances.scalars import PRINCIPAL_VALUES, REAL_VALUES

    values = PRINCIPAL_VALUES if is_complex else REAL_VALUES
    number = substitute(number, {"I": IMAGINARY_UNIT} if is_complex else {})
    try:
        with flint_precision(_BITS):
            if complex_balls.is_finite(values.compiled(number)({})):
                return False
    except Undefined:
        return True
    return not kernel.holds(Goal(all_of(*conditions_of(number)), Assumptions()))


def _divergence(part: Expr, assumptions: Assumptions, is_complex: bool) -> int | None:
    """If it is shown to have no finite value: the sign of its infinity, or else 0."""
    from symbolic.calculus.closed_forms import NoValue, resolve

    declared = names_in(all_of(*filter(is_beyond_reals, assumptions.facts))) | {"I"}
    if is_beyond_reals(part) or names_in(part) & declared or has_node(part, tree.Statistic):
        return None
    plain = (
        fact
        for fact in assumptions.facts
        if isinstance(fact, tree.Relation) and not is_beyond_reals(fact)
        if not has_node(fact, tree.Binder | tree.Statistic)
    )
    try:
        known = Assumptions(tuple(plain), assumptions.integers)
        if resolve(part, known, kernel.holds) is None and not names_in(part):
            enclose(part)
    except NoValue as absence:
        return absence.infinity
    except Diverges as divergence:
        return divergence.sign
    except Undefined:
        return None if is_complex else 0
    return None
