"""Finite sums with no closed form, such as that of x_i, in one standard shape.

Constants come out, the index is shifted to a fixed place, and sums of the same term are cut at
the same points. Sums that are equal by linearity, shifts and splitting then cancel as atoms.
"""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from math import floor

from symbolic.algebra.differentiation import depends_on
from symbolic.calculus.polynomials import at, coefficients, factored, polynomial_weights, product_of
from symbolic.calculus.setting import Setting
from symbolic.calculus.terms import Core, Power, joined, split, whole_number
from symbolic.statements.domain import is_infinite
from symbolic.tree import nodes as tree
from symbolic.tree.building import factors_of, minus, over, plus, power, times
from symbolic.tree.nodes import ONE, ZERO, Expr, Sum, Symbol, as_fraction
from symbolic.tree.traversal import children, free_symbols, map_children, walk

MAX_GAP = 12


def open_sum(
    core: Core, rational: Expr, k: Symbol, ends: tuple[Expr, Expr], setting: Setting
) -> Expr:
    slope, shift = _standard_index(joined(core), k, setting)
    lower, upper = (setting.simplify(slope * end + shift) for end in ends[::slope])
    term = at(joined(core, rational), k, times(slope, minus(k, shift)))
    parts = []
    for moved, factor in split(term, k, setting.counting(k, lower, upper)).items():
        moved, scale = _without_constant_exponents(moved, k, setting)
        constant, factors = factored(scale * factor, k, setting)
        top = product_of([(f, m) for f, m in factors if m > 0])
        bottom = product_of([(f, -m) for f, m in factors if m < 0])
        for degree, weight in enumerate(polynomial_weights(top, k, setting)):
            body = joined(moved, over(power(k, degree), bottom))
            parts.append(times(constant, weight, _in_standard_order(Sum(body, k, lower, upper))))
    return plus(*parts)


def _without_constant_exponents(core: Core, k: Symbol, setting: Setting) -> tuple[Core, Expr]:
    """b^(u + c) is b^u times the constant b^c, for a positive b."""
    kept = list[Power]()
    scale: Expr = ONE
    for base, exponent in core:
        if not depends_on(base, k.name) and setting.holds(base > 0):
            rational = split(exponent, k, setting).get((), ZERO)
            constant = (coefficients(rational, k, setting) or [ZERO])[0]
            scale = times(scale, joined(((base, constant),)))
            exponent = setting.simplify(exponent - constant)
        kept.append((base, exponent))
    return tuple(kept), scale


def with_standard_name(total: Sum | tree.Product) -> Expr:
    """The index is named by how many sums lie within, so equal sums are equal trees."""
    name = f"k''{_height(total.body) or ''}"
    if name in free_symbols(total.body) - {total.variable.name}:
        return total
    return replace(total, body=at(total.body, total.variable, Symbol(name)), variable=Symbol(name))


def with_triangle_turned(
    body: Expr, i: Symbol, ends: tuple[Expr, Expr], setting: Setting
) -> Expr | None:
    """A sum over i <= j, counted by j first: the one standard order for a triangle."""
    *outside, inner = factors_of(body)
    if not isinstance(inner, Sum) or is_infinite(inner.upper) or depends_on(inner.upper, i.name):
        return None
    gap = whole_number(setting.simplify(inner.lower - i))
    if gap is None or not setting.holds(inner.upper - gap <= ends[1]):
        return None
    j = setting.fresh("k")
    term = times(*outside, at(inner.body, inner.variable, j))
    return Sum(Sum(term, i, ends[0], j - gap), j, ends[0] + gap, inner.upper)


def _in_standard_order(total: Sum) -> Expr:
    """Over a rectangle, whichever order of summation comes first in the alphabet."""
    orders, inner = [total], total.body
    if isinstance(inner, Sum) and not depends_on(inner.lower + inner.upper, total.variable.name):
        j = Symbol(f"{total.variable.name}'j")
        term = at(inner.body, inner.variable, j)
        across = with_standard_name(replace(total, body=term))
        orders.append(replace(inner, body=across, variable=j))
    return min(map(with_standard_name, orders), key=str)


def _height(expr: Expr) -> int:
    return isinstance(expr, tree.Binder) + max(map(_height, children(expr)), default=0)


def _standard_index(term: Expr, k: Symbol, setting: Setting) -> tuple[int, Expr]:
    """(slope, shift) such that counting by slope * k + shift puts the term in standard form."""
    polynomials = [
        found for part in _arguments(term, k) if (found := coefficients(part, k, setting))
    ]
    # Under a shift, the top two coefficients of any polynomial move as those of a line do.
    lines = list(dict.fromkeys((times(len(p) - 1, p[-1]), p[-2]) for p in polynomials if p[1:]))
    if not lines:
        return 1, ZERO
    slope, shift = lines[0]
    if len(lines) == 1 and slope in (ONE, -ONE) and setting.is_whole(shift):
        return whole_number(slope) or 1, shift
    offsets = []
    for slope, shift in lines:
        at_origin = shift
        for name in free_symbols(shift):
            at_origin = at(at_origin, Symbol(name), 0)
        rate = as_fraction(slope)
        if rate and not setting.conditions_of(at_origin):
            offsets.append(floor((as_fraction(setting.simplify(at_origin)) or Fraction(0)) / rate))
    return 1, tree.as_expr(min(offsets, default=0))


def _arguments(term: Expr, k: Symbol) -> list[Expr]:
    """The indices of the term's sequences that vary with k, or else what its functions act on."""
    nodes = [node for node in walk(term) if depends_on(node, k.name)]
    for kinds in [(tree.Indexed, tree.Apply), (tree.Call,), (tree.Pow,)]:
        parts = [part for node in nodes if isinstance(node, kinds) for part in children(node)]
        if found := [part for part in parts if depends_on(part, k.name)]:
            return found
    return []


def aligned(exprs: list[Expr], setting: Setting) -> list[Expr]:
    """The same values, with all the outermost sums of one term starting at the same index."""
    groups: dict[tuple[Expr, Symbol], list[Sum]] = {}
    for total in dict.fromkeys(total for expr in exprs for total in outermost_sums(expr)):
        groups.setdefault((total.body, total.variable), []).append(total)
    values: dict[Expr, Expr] = {}
    for totals in groups.values():
        values |= _cut_alike(totals, setting) if len(totals) > 1 else {}

    def replaced(expr: Expr) -> Expr:
        return (
            values.get(expr, expr)
            if isinstance(expr, tree.Binder)
            else map_children(expr, replaced)
        )

    return [*map(replaced, exprs)] if values else exprs


def outermost_sums(expr: Expr) -> Iterator[Sum]:
    """The finite sums that lie within no binder or expectation."""
    if isinstance(expr, Sum) and not is_infinite(expr.lower) and not is_infinite(expr.upper):
        yield expr
    elif not isinstance(expr, tree.Binder | tree.Statistic):
        for child in children(expr):
            yield from outermost_sums(child)


def _cut_alike(totals: list[Sum], setting: Setting) -> dict[Expr, Expr]:
    """Each sum as a difference of running totals, kept only at cuts that lie far apart."""
    cuts = list(dict.fromkeys(setting.simplify(c) for t in totals for c in (t.lower, t.upper + 1)))
    anchors: dict[Expr, tuple[Expr, int]] = {}
    for cut in cuts:
        gaps = [(whole_number(setting.simplify(cut - other)), other) for other in cuts]
        gap, anchor = max(
            ((g, c) for g, c in gaps if g is not None and g <= MAX_GAP), key=lambda p: p[0]
        )
        anchors[cut] = anchor, gap
    kept = list(dict.fromkeys(anchor for anchor, _ in anchors.values()))
    start = next((a for a in kept if setting.holds(*(a <= other for other in kept))), None)
    ranges = all(setting.holds(t.upper >= t.lower - 1) for t in totals)
    if start is None or not ranges or not all(map(setting.is_whole, cuts)):
        return {}
    model, k = totals[0], setting.fresh("k")
    term = at(model.body, model.variable, k)
    if not all(setting.counting(k, start, cut - 1).is_defined(term) for cut in cuts):
        return {}

    def running_total(cut: Expr) -> Expr:
        anchor, gap = anchors[setting.simplify(cut)]
        far = replace(model, lower=start, upper=setting.simplify(anchor - 1))
        near = [at(term, k, setting.simplify(anchor + j)) for j in range(gap)]
        return plus(ZERO if anchor == start else far, *near)

    return {t: minus(running_total(t.upper + 1), running_total(t.lower)) for t in totals}
