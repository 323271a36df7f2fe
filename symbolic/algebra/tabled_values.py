"""The normal form of a function that has no rule of its own, from what its record says."""

from fractions import Fraction
from functools import reduce
from operator import add

from flint import fmpq, fmpz

from symbolic.algebra.ring import Ratio
from symbolic.algebra.workbench import Workbench
from symbolic.errors import Unsupported
from symbolic.functions.function_record import Function
from symbolic.statements.templates import named_arguments, record, said_of
from symbolic.tree.nodes import Call, Expr, Sum, as_expr
from symbolic.tree.traversal import map_children, substitute

_MAX_TERMS = 64
_MAX_EXACT = 2_000


class _StaysASum(Exception):
    """Its bounds are not plain numbers, or lie far apart."""


def tabled_value(algebra: Workbench, call: Call) -> Ratio | None:
    known = record(call)
    for premise, formula in known.values:
        if algebra.truth(said_of(call, premise)):
            try:
                return algebra.convert(_written_out(algebra, said_of(call, formula)))
            except _StaysASum:
                continue
            except RecursionError:  # Where no point meets the assumptions, every premise holds.
                raise Unsupported(f"the values of {call.function} lead in a circle") from None
    if known.exact:
        return _exactly(algebra, known, algebra.convert(call.arguments[0]).fraction())
    if known.mirror or known.period:
        return _by_symmetry(algebra, call)
    return None


def _written_out(algebra: Workbench, expr: Expr) -> Expr:
    if not isinstance(expr, Sum):
        return map_children(expr, lambda part: _written_out(algebra, part))
    first, last = (algebra.convert(end).fraction() for end in (expr.lower, expr.upper))
    if first is None or last is None or last - first > _MAX_TERMS:
        raise _StaysASum
    if first.denominator != 1 or last.denominator != 1:
        raise _StaysASum
    indices = map(as_expr, range(int(first), int(last) + 1))
    return reduce(
        add, (substitute(expr.body, {expr.variable.name: k}) for k in indices), as_expr(0)
    )


def _exactly(algebra: Workbench, known: Function, n: Fraction | None) -> Ratio | None:
    routine = known.routine(known.exact, fmpz) or known.routine(known.exact, fmpq)
    if routine is None or n is None or n.denominator != 1 or not 0 <= n <= _MAX_EXACT:
        return None
    return algebra.ring.constant(fmpq(routine(fmpz(int(n)))))


def _by_symmetry(algebra: Workbench, call: Call) -> Ratio | None:
    """With whole periods taken out of u, and then its sign."""
    known, named = record(call), named_arguments(call)
    u = algebra.convert(named["u"])

    def moved_to(place: Ratio) -> Ratio:
        return algebra.convert(Call(call.function, (*(named | {"u": place.tree()}).values(),)))

    if known.period and algebra.truth(said_of(call, known.period[0])):
        step, gain = (algebra.convert(said_of(call, text)) for text in known.period[1:])
        parts = (u / step).summands()
        laps = sum((p * int(c) for c, p in parts if algebra.facts.is_whole(p)), u * 0)
        if not laps.is_zero():
            return moved_to(u - laps * step) + laps * gain
    is_negated = not u.is_zero() and u.top.leading_coefficient() < 0
    if known.mirror and is_negated and algebra.truth(said_of(call, known.mirror[0])):
        return algebra.convert(said_of(call, known.mirror[1])) * moved_to(-u)
    return None
