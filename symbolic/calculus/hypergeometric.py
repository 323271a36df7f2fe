"""How a product of powers, factorials and binomials changes when its index goes up by one."""

from itertools import permutations

from symbolic.algebra.differentiation import depends_on
from symbolic.calculus.polynomials import falling, line
from symbolic.calculus.setting import Setting
from symbolic.calculus.terms import Core, joined, whole_number
from symbolic.statements.templates import evaluated_parts
from symbolic.tree.building import power, replaced, times, unequal
from symbolic.tree.nodes import ONE, Call, Expr, Symbol, as_expr
from symbolic.tree.traversal import free_symbols

MAX_SLOPE = 8


def step_ratio(core: Core, k: Symbol, setting: Setting) -> tuple[Expr, Expr] | None:
    """Polynomials p and q with h(k + 1) q(k) = h(k) p(k), wherever h is defined at both.

    They are not cancelled, so this holds even where they vanish.
    """
    above, below = list[Expr](), list[Expr]()
    for base, exponent in core:
        if not depends_on(exponent, k.name):
            count, steps = whole_number(exponent), _function_steps(base, k, setting)
        elif not depends_on(base, k.name):
            count, steps = 1, _power_steps(base, exponent, k, setting)
        else:
            return None
        if count is None or steps is None:
            return None
        for p, q in steps:
            above.append(power(p if count > 0 else q, abs(count)))
            below.append(power(q if count > 0 else p, abs(count)))
    return times(*above), times(*below)


def with_binomials_related(expr: Expr, setting: Setting) -> Expr:
    """Binomials that are a few steps apart in Pascal's triangle, as multiples of one of them."""
    found = [n for n in evaluated_parts(expr) if isinstance(n, Call) and n.function == "binomial"]
    entries = [n for n in dict.fromkeys(found) if free_symbols(n.arguments[1])]
    entries = [entry for entry in entries if setting.is_whole(entry.arguments[1])]
    for source, target in permutations(entries, 2):
        moves = zip(source.arguments, target.arguments, strict=True)
        rise, advance = (whole_number(setting.simplify(new - old)) for old, new in moves)
        if rise is None or advance is None or max(abs(rise), abs(advance)) > MAX_SLOPE:
            continue
        steps = _binomial_steps(source.arguments[0], source.arguments[1], rise, advance)
        if setting.holds(*(unequal(q, 0) for _, q in steps)):
            multiple = times(*(p / q for p, q in steps), source)
            return with_binomials_related(replaced(expr, target, multiple), setting)
    return expr


def _power_steps(
    base: Expr, exponent: Expr, k: Symbol, setting: Setting
) -> list[tuple[Expr, Expr]] | None:
    if not (straight := line(exponent, k, setting)):
        return None
    slope, whole = straight[0], whole_number(straight[0])
    if whole is not None:
        factor = joined(((base, as_expr(abs(whole))),))
        return [(factor, ONE) if whole > 0 else (ONE, factor)]
    if setting.holds(slope > 0) or setting.holds(unequal(base, 0)):
        return [(joined(((base, slope),)), ONE)]
    return None


def _function_steps(function: Expr, k: Symbol, setting: Setting) -> list[tuple[Expr, Expr]] | None:
    if not isinstance(function, Call):
        return None
    slopes = []
    for argument in function.arguments:
        straight = line(argument, k, setting)
        if not straight or (slope := whole_number(straight[0])) is None or abs(slope) > MAX_SLOPE:
            return None
        slopes.append(slope)
    match function.function, function.arguments, slopes:
        case "gamma" | "factorial", (argument,), [slope]:
            last = argument - 1 if function.function == "gamma" else argument
            if slope > 0:
                return [(falling(last + slope, slope), ONE)]
            return [(ONE, falling(last, -slope))]
        case "binomial", (top, bottom), [rise, advance] if setting.is_whole(bottom):
            return _binomial_steps(top, bottom, rise, advance)
        case "RisingFactorial", (start, count), [0, 1]:
            return [(start + count, ONE)]
        case "FallingFactorial", (start, count), [0, 1]:
            return [(start - count, ONE)]
    return None


def _binomial_steps(n: Expr, k: Expr, rise: int, advance: int) -> list[tuple[Expr, Expr]]:
    """A path of single moves in Pascal's triangle. Each holds for every n and every whole k."""
    steps: list[tuple[Expr, Expr]] = []
    while rise or advance:
        if rise * advance > 0:
            up = right = 1 if rise > 0 else -1
        else:
            up, right = (1 if rise > 0 else -1, 0) if rise else (0, 1 if advance > 0 else -1)
        backwards = up + right < 0
        a, b = (n + up, k + right) if backwards else (n, k)
        p, q = (a + 1, b + 1) if up and right else (a + 1, a + 1 - b) if up else (a - b, b + 1)
        steps.append((q, p) if backwards else (p, q))
        n, k, rise, advance = n + up, k + right, rise - up, advance - right
    return steps
