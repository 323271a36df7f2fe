"""The binomial theorem and Vandermonde's convolution, with a polynomial weight on the terms."""

from symbolic.algebra.differentiation import depends_on
from symbolic.calculus.polynomials import at, coefficients, falling, in_falling_powers, line
from symbolic.calculus.setting import Setting
from symbolic.calculus.terms import Core, Power, joined, split, whole_number
from symbolic.tree import nodes as tree
from symbolic.tree.building import call, equal, minus, plus, power, times
from symbolic.tree.nodes import ONE, ZERO, Call, Expr, Symbol, as_expr

MAX_MISSING_TERMS = 6


def binomial_sum(
    core: Core, rational: Expr, k: Symbol, ends: tuple[Expr, Expr], setting: Setting
) -> Expr | None:
    """The sum over a range that is not empty, if it is nearly a whole row of the triangle."""
    for base, exponent in core:
        match base:
            case Call("binomial", (n, bottom)) if exponent == ONE and not depends_on(n, k.name):
                straight = line(bottom, k, setting)
                if (
                    not straight
                    or straight[0] not in (ONE, -ONE)
                    or not setting.is_whole(straight[1])
                ):
                    continue
                # Count by the lower entry itself.
                first, last = (setting.simplify(at(bottom, k, end)) for end in ends)
                first, last = (first, last) if straight[0] == ONE else (last, first)
                term = at(joined(core, rational), k, straight[0] * (k - straight[1]))
                if total := _along_row(term, n, k, (first, last), setting):
                    return total
    return None


def last_term(body: Expr, k: Symbol, inside: Setting) -> Expr | None:
    """The n of a factor such as binomial(n, k) or binomial(n, 2 k), which is 0 for larger k."""
    match body:
        case tree.Mul(factors):
            return next(filter(None, (last_term(factor, k, inside) for factor in factors)), None)
        case tree.Div(top) | tree.Neg(top):
            return last_term(top, k, inside)
        case Call("binomial", (n, bottom)) if not depends_on(n, k.name):
            is_whole = inside.is_whole(n) and inside.is_whole(bottom)
            return n if is_whole and inside.holds(n >= 0, bottom >= k) else None
    return None


def _along_row(
    term: Expr, n: Expr, k: Symbol, ends: tuple[Expr, Expr], setting: Setting
) -> Expr | None:
    (first, last), terms = ends, split(term, k, setting.counting(k, *ends))
    if len(terms) != 1:
        return None
    ((core, rational),) = terms.items()
    weights = coefficients(rational, k, setting)
    rest = [factor for factor in core if factor != (call("binomial", n, k), ONE)]
    if weights is None or len(rest) == len(core):
        return None
    natural = setting.is_whole(n) and setting.holds(n >= 0)
    supports = [n] if natural else []
    match rest:
        case [(Call("binomial", (m, other)), exponent)] if exponent == ONE:
            if (r := _convolution_order(m, other, k, setting)) is None:
                return None
            supports.append(r)
            moments = [call("binomial", n + m - j, r - j) for j in range(len(weights))]
        case _:
            if not natural or not (parts := _geometric_parts(rest, n, k, setting)):
                return None
            scale, x, y = parts
            moments = [
                times(scale, power(x, j), _row_total(x + y, minus(n, j), setting))
                for j in range(len(weights))
            ]
    missing = _missing_indices(first, last, supports, setting)
    if missing is None:
        return None
    weighted = enumerate(zip(in_falling_powers(weights), moments, strict=True))
    whole_row = plus(*(times(w, falling(n, j), moment) for j, (w, moment) in weighted))
    return minus(
        whole_row, plus(*(setting.defined(at(joined(core, rational), k, i)) for i in missing))
    )


def _convolution_order(m: Expr, bottom: Expr, k: Symbol, setting: Setting) -> Expr | None:
    """The whole r with binomial(m, bottom) = binomial(m, r - k)."""
    straight = line(bottom, k, setting)
    if depends_on(m, k.name) or not straight or not setting.is_whole(straight[1]):
        return None
    if straight[0] == ONE and setting.is_whole(m) and setting.holds(m >= 0):
        return setting.simplify(m - straight[1])
    return straight[1] if straight[0] == -ONE else None


def _geometric_parts(
    powers: list[Power], n: Expr, k: Symbol, setting: Setting
) -> tuple[Expr, Expr, Expr] | None:
    """(c, x, y) such that the product is c x^k y^(n - k), even where x or y is zero."""
    scale, x, y = list[Expr]([ONE] * 3)
    for base, exponent in powers:
        if depends_on(base, k.name) or not (straight := line(exponent, k, setting)):
            return None
        slope, start = straight
        if (whole_number(slope) or 0) < 0:
            y, start = times(y, joined(((base, times(-1, slope)),))), start + slope * n
        else:
            x = times(x, joined(((base, slope),)))
        scale = times(scale, joined(((base, setting.simplify(start)),)))
    return setting.defined(scale), setting.defined(x), y


def _row_total(base: Expr, exponent: Expr, setting: Setting) -> Expr:
    """base^exponent, except that any value will do for a negative exponent."""
    base = setting.simplify(base)
    if base == ZERO:
        return as_expr(int(setting.decide(equal(exponent, 0))))
    raised = power(base, exponent)
    return raised if setting.is_defined(raised) else power(base, call("Max", exponent, 0))


def _missing_indices(
    first: Expr, last: Expr, supports: list[Expr], setting: Setting
) -> list[Expr] | None:
    """Where terms outside the range may not vanish. All do below 0 and beyond each support."""
    head = 0 if setting.holds(first <= 0) else whole_number(first)
    gaps = (
        0 if setting.holds(last >= end) else whole_number(setting.simplify(end - last))
        for end in supports
    )
    tail = next((gap for gap in gaps if gap is not None), None)
    if head is None or tail is None or head + tail > MAX_MISSING_TERMS:
        return None
    return [*map(as_expr, range(head)), *(last + j for j in range(1, tail + 1))]
