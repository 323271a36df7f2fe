"""Definite integrals known by a theorem: the gamma, beta and Gaussian families.

Each entry lists the conditions under which it converges, and is used only if they are proved.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, TypeAlias

from symbolic.algebra.differentiation import depends_on, differentiate
from symbolic.calculus.limits import is_small_near, limit
from symbolic.calculus.monomials import Monomial, monomials
from symbolic.calculus.polynomials import at, coefficients, formula, line
from symbolic.calculus.setting import NoValue, Setting
from symbolic.calculus.terms import is_rational, joined, logarithm_of, whole_number
from symbolic.calculus.waves import as_waves, wave_value
from symbolic.errors import Unsupported
from symbolic.statements.assumptions import conjuncts
from symbolic.statements.templates import named_arguments, record, template
from symbolic.tree import nodes as tree
from symbolic.tree.building import E, call, over, plus, power, times
from symbolic.tree.nodes import INFINITY, ONE, ZERO, Call, Expr, Symbol, as_expr, as_fraction
from symbolic.tree.traversal import substitute

Family: TypeAlias = Callable[[Monomial, Symbol, Setting], Expr | None]

MAX_DEGREE = 12

# The integral of u^(s - 1) g(u) over u > 0, and where it converges (DLMF 1.14, table 5), for
# exp(-u), 1/(exp(u) - 1), 1/(exp(u) + 1), log(1 + u) and sin(u)^2. The records have more.
_MELLIN = {
    "exp": ("gamma(s)", "s > 0"),
    "bose": ("gamma(s)*zeta(s)", "s > 1"),
    "fermi": ("gamma(s)*zeta(s)*(1 - 2^(1 - s))", "s > 1"),
    "log": ("pi/(s*sin(pi*s))", "-1 < s < 0"),
    "sin^2": ("-pi*2^(-s - 2)/(gamma(1 - s)*sin(pi*s/2))", "-2 < s < 0"),
}


def over_half_line(term: Monomial, x: Symbol, setting: Setting) -> Expr | None:
    """From 0 to infinity."""
    powers = _merged(term.powers, x, setting)
    degree = powers.pop(x, ZERO)
    for method in (_damped_sinc, _laplace_transform) * (not depends_on(degree, x.name)):
        if value := method(powers, degree, x, setting):
            return times(term.coefficient, value)
    found = _mellin_transform(term, x, ZERO, setting)
    return found.value if found and setting.holds(*found.near_zero, *found.far_out) else None


def by_continuation(
    terms: list[Monomial], x: Symbol, inside: Setting, setting: Setting
) -> Expr | None:
    """From 0 to infinity, where terms diverge but their sum does not, as in Frullani's integral.

    With a factor x^e, the integral is analytic about e = 0, and is the sum of the continuations in
    e of the terms' integrals. That of a plain power is zero.
    """
    e, values, slow = setting.fresh("e"), list[Expr](), list[Expr]()
    for term in terms:
        if term.powers.keys() <= {x, call("log", x)}:
            exponents = term.powers.get(x, ZERO), term.powers.get(call("log", x), ZERO)
            if depends_on(exponents[0], x.name) or whole_number(exponents[1]) not in range(
                MAX_DEGREE
            ):
                return None
            slow.append(term.as_expr())
        elif found := _mellin_transform(term, x, e, inside):
            values.append(found.value)
            slow += [] if setting.holds(*found.far_out) else [term.as_expr()]
        else:
            return None
    whole = plus(*(term.as_expr() for term in terms))
    if is_small_near(whole, x, ZERO, "+", setting) and is_small_near(
        plus(*slow), x, INFINITY, "-", setting
    ):
        with suppress(Unsupported, NoValue):
            return limit(plus(*values), e, ZERO, "+", setting)
    return None


class _Transform(NamedTuple):
    value: Expr
    near_zero: list[Expr]
    far_out: list[Expr]
    """What it takes for the term itself to converge at each end."""


def _mellin_transform(
    term: Monomial, x: Symbol, extra: Expr, setting: Setting
) -> _Transform | None:
    """Of the term times x^extra."""
    powers = _merged(term.powers, x, setting)
    degree, logs = powers.pop(x, ZERO), _take_count(powers, call("log", x))
    if logs is None or depends_on(degree, x.name):
        return None
    # Beside a power of 1 + b x^c, its logarithm is a derivative in that power.
    sums = [base for base in powers if isinstance(base, tree.Add) and call("log", base) in powers]
    is_plain = len(powers) == 2 and sums and (_binomial_shape(sums[0], x, setting) or [0])[0] == ONE
    far_logs = _take_count(powers, call("log", sums[0])) if is_plain else 0
    if far_logs is None or (shape := _mellin_shape(powers, x, setting)) is None:
        return None
    (transform, convergence), scale, rate, stretch, t = shape
    if not setting.holds(rate > 0) or not (sign := setting.known_sign(stretch)):
        return None
    # Substituting u = rate * x^stretch gives the table's form. Each log x is a derivative in s.
    s = setting.simplify((degree + 1) / stretch)
    value = formula(f"({transform})*r^(-s)")
    for _ in range(logs):
        value = differentiate(value, "s")
    for _ in range(far_logs):
        value = -differentiate(value, "a")
    value = substitute(value, {"s": plus(s, over(extra, stretch)), "a": t, "r": rate})
    sides: dict[int, list[Expr]] = {1: [], -1: []}
    for bound in conjuncts(template(convergence)):
        assert isinstance(bound, tree.Relation)
        is_lower = (bound.left == Symbol("s")) == (bound.operator == ">")
        sides[sign if is_lower else -sign].append(substitute(bound, {"s": s, "a": t}))
    total = times(term.coefficient, scale, sign, value) / power(stretch, logs + 1)
    return _Transform(total, sides[1], sides[-1])


def _laplace_transform(
    powers: dict[Expr, Expr], degree: Expr, x: Symbol, setting: Setting
) -> Expr | None:
    """exp(-s x) times a whole power of x times a function whose record has the transform."""
    count, fall = whole_number(degree), line(-powers.get(E, ZERO), x, setting)
    match [pair for pair in powers.items() if pair[0] != E]:
        case [(Call(_, (*orders, argument)) as function, tree.ONE)] if record(function).laplace:
            straight = line(argument, x, setting)
        case _:
            return None
    if count is None or not 0 <= count <= MAX_DEGREE or not fall or not straight:
        return None
    value, convergence = map(template, record(function).laplace or ())
    for _ in range(count):
        value = -differentiate(value, "s")
    named = named_arguments(function) | {"s": fall[0] / straight[0]}
    if straight[1] != ZERO or depends_on(plus(*orders), x.name):
        return None
    if not setting.holds(straight[0] > 0, substitute(convergence, named)):
        return None
    return call("exp", -fall[1]) * substitute(value, named) / power(straight[0], count + 1)


def _damped_sinc(
    powers: dict[Expr, Expr], degree: Expr, x: Symbol, setting: Setting
) -> Expr | None:
    """exp(-a x) sin(w x)/x."""
    fall = line(-powers.get(E, ZERO), x, setting)
    match [pair for pair in powers.items() if pair[0] != E]:
        case [(Call("sin", (angle,)), tree.ONE)] if degree == -ONE and fall:
            wave = line(angle, x, setting)
            if wave and wave[1] == ZERO and setting.holds(fall[0] > 0):
                return formula("exp(-c)*atan(w/a)", w=wave[0], a=fall[0], c=fall[1])
    return None


def _mellin_shape(
    powers: dict[Expr, Expr], x: Symbol, setting: Setting
) -> tuple[tuple[str, str], Expr, Expr, Expr, Expr] | None:
    """(entry, k, b, c, a) where the product is k g(b x^c), and a is a parameter of g."""
    rising = [(b, e) for b, e in powers.items() if not depends_on(b, x.name)]
    others = [(b, e) for b, e in powers.items() if depends_on(b, x.name)]
    logarithm = logarithm_of(rising)
    match others:
        case []:
            if shape := _binomial_shape(logarithm, x, setting):
                return _MELLIN["exp"], call("exp", shape[0]), -shape[1], shape[2], ZERO
        case [(Call(_, (*orders, argument)) as function, exponent)] if not rising:
            name = function.function if exponent == ONE else f"{function.function}^{exponent}"
            known, shape = record(function), _binomial_shape(argument, x, setting)
            entry = None if orders or name not in ("log", "sin^2") else _MELLIN[name]
            entry = entry or (known.mellin if exponent == ONE else None)
            is_fixed = not depends_on(plus(*orders), x.name)
            if entry and is_fixed and shape and shape[0] == (ONE if name == "log" else ZERO):
                side = -1 if known.parity and setting.holds(shape[1] < 0) else 1
                scale = as_expr(side if known.parity < 0 and exponent == ONE else 1)
                return entry, scale, times(side, shape[1]), shape[2], [*orders, ZERO][0]
        case [(base, exponent)] if not depends_on(exponent, x.name):
            shape = _binomial_shape(base, x, setting)
            if not rising and shape and setting.holds(shape[0] > 0):
                entry = "gamma(s)*gamma(a - s)/gamma(a)", "0 < s < a"
                t = setting.simplify(-exponent)
                return entry, power(shape[0], exponent), shape[1] / shape[0], shape[2], t
            if exponent == -ONE:
                return _statistics_shape(base / call("exp", logarithm), x, setting)
    return None


def _statistics_shape(
    bottom: Expr, x: Symbol, setting: Setting
) -> tuple[tuple[str, str], Expr, Expr, Expr, Expr] | None:
    """For 1/bottom, where bottom is a multiple of exp(b x) - 1 or exp(b x) + 1."""
    parts = sorted(monomials(bottom, x, setting), key=lambda part: len(part.powers))
    if len(parts) != 2 or parts[0].powers or set(parts[1].powers) != {E}:
        return None
    straight = line(parts[1].powers[E], x, setting)
    ratio = as_fraction(setting.simplify(parts[0].coefficient / parts[1].coefficient))
    if not straight or straight[1] != ZERO or ratio not in (1, -1):
        return None
    return (
        _MELLIN["fermi" if ratio == 1 else "bose"],
        1 / parts[1].coefficient,
        straight[0],
        ONE,
        ZERO,
    )


def over_unit_interval(
    term: Monomial, x: Symbol, setting: Setting, *, finite_part: bool = False
) -> Expr | None:
    """Euler's beta integral, with powers of log x and log(1 - x^c).

    The `finite_part` leaves out a multiple of the logarithm of the distance from 1.
    """
    powers = _merged(term.powers, x, setting)
    degree, logs = powers.pop(x, ZERO), _take_count(powers, call("log", x))
    match list(powers.items()):
        case [(Call("log", (argument,)), tree.ONE)] if degree == -ONE and logs == 0:
            shape = _binomial_shape(argument, x, setting)
            if (
                shape
                and shape[0] == ONE
                and setting.holds(shape[1] >= -1, shape[1] <= 1, shape[2] > 0)
            ):
                return -term.coefficient * call("polylog", 2, -shape[1]) / shape[2]
        case [(base, raised)] if raised == -ONE and logs is not None:
            shape = _binomial_shape(base, x, setting)
            if shape and setting.is_zero(shape[0] - shape[1]) and not depends_on(degree, x.name):
                return _alternating(term.coefficient / shape[0], degree, logs, shape[2], setting)
    stretch, far_logs = None, 0
    exponent, scale = list[Expr]([ZERO, ONE])
    for base, raised in powers.items():
        is_log = isinstance(base, Call) and base.function == "log"
        shape = _binomial_shape(
            base.arguments[0] if isinstance(base, Call) and is_log else base, x, setting
        )
        if not shape or not setting.is_zero(shape[0] + shape[1]) or stretch not in (None, shape[2]):
            return None
        if depends_on(raised, x.name) or not setting.holds(shape[0] > 0):
            return None
        stretch = shape[2]
        if not is_log:
            exponent, scale = plus(exponent, raised), times(scale, power(shape[0], raised))
        elif shape[0] == ONE and 0 < (count := whole_number(raised) or 0) <= MAX_DEGREE:
            far_logs += count
        else:
            return None
    stretch = stretch or ONE
    if logs is None or depends_on(degree, x.name) or not setting.holds(stretch > 0):
        return None
    s, t = setting.simplify((degree + 1) / stretch), setting.simplify(exponent + 1)
    has_pole = t == ZERO and not far_logs and (logs or finite_part)
    if not setting.holds(s > 0) or not (has_pole or setting.holds(t > 0)):
        return None
    at_pole = "-digamma(s) - EulerGamma - log(c)"
    value = formula(at_pole if has_pole else "gamma(s)*gamma(t)/gamma(s + t)")
    for name in "s" * logs + "t" * far_logs:
        value = differentiate(value, name)
    value = substitute(value, {"s": s, "t": t, "c": stretch})
    return times(term.coefficient, scale, value) / power(stretch, logs + 1)


def _alternating(scale: Expr, degree: Expr, logs: int, c: Expr, setting: Setting) -> Expr | None:
    """The integral of scale x^degree log(x)^logs/(1 + x^c) from 0 to 1 (DLMF 5.7.7)."""
    if not setting.holds(c > 0, degree > -1):
        return None
    value = formula("(digamma((s/c + 1)/2) - digamma(s/(2*c)))/(2*c)")
    for _ in range(logs):
        value = differentiate(value, "s")
    return times(scale, substitute(value, {"s": plus(degree, 1), "c": c}))


def over_whole_line(term: Monomial, x: Symbol, setting: Setting) -> Expr | None:
    """A power of x times a Gaussian, times waves or a function with a known mean, of lines."""
    powers = dict(term.powers)
    degree, exponent = _take_count(powers, x), coefficients(powers.pop(E, ZERO), x, setting)
    if degree is None or not exponent or len(exponent) != 3 or not setting.holds(exponent[2] < 0):
        return None
    straight: tuple[Expr, Expr]
    match list(powers.items()):
        case []:
            mean, straight = "1", (ZERO, ZERO)
        case [(Call("erf", (_,)) as erf, raised)] if 1 < (whole_number(raised) or 0) <= MAX_DEGREE:
            return _by_stein(term, erf, degree, exponent, x, setting)
        case [(Call(_, (argument,)) as function, tree.ONE)] if record(function).normal_mean:
            if not (found := line(argument, x, setting)):
                return None
            mean, straight = record(function).normal_mean, found
        case factors if waves := as_waves(factors, x, setting):
            rest = joined(tuple(pair for pair in term.powers.items() if pair not in factors))
            body = plus(*(times(term.coefficient, rest, wave_value(*wave)) for wave in waves))
            parts = monomials(body, x, setting)
            if any(
                len(part.powers.keys() - {x, E}) > 1 or part.powers == term.powers for part in parts
            ):
                return None
            values = [over_whole_line(part, x, setting) for part in parts]
            return plus(*filter(None, values)) if all(values) else None
        case _:
            return None
    # Each power of x is a derivative with respect to the linear coefficient b.
    b, variance = setting.fresh("b"), setting.simplify(-1 / (2 * exponent[2]))
    centre = straight[0] * b * variance + straight[1]
    value = call("exp", b**2 * variance / 2) * formula(
        mean, m=centre, v=straight[0] ** 2 * variance
    )
    for _ in range(degree):
        value = setting.simplify(differentiate(value, b.name))
    scale = formula("exp(c)*sqrt(2*pi*v)", c=exponent[0], v=variance)
    return times(term.coefficient, scale, at(value, b, exponent[1]))


def _by_stein(
    term: Monomial, erf: Call, degree: int, exponent: list[Expr], x: Symbol, setting: Setting
) -> Expr | None:
    """With a higher power of erf: by parts until no x is left, and then by symmetry."""
    (c, b, a), count = exponent, term.powers[erf]
    if not (straight := line(erf.arguments[0], x, setting)):
        return None
    if not degree:
        if b != ZERO or straight[1] != ZERO:
            return None
        if count == tree.as_expr(2):  # Sheppard's formula for an orthant.
            mean = formula("2*exp(c)*asin(w^2/(w^2 - a))/sqrt(-a*pi)", a=a, c=c, w=straight[0])
            return times(term.coefficient, mean)
        return ZERO if (whole_number(count) or 0) % 2 else None
    rest = times(term.coefficient, power(x, degree - 1), power(erf, count))
    moved = -(differentiate(rest, x.name) + b * rest) / (2 * a) * call("exp", term.powers[E])
    values = [over_whole_line(part, x, setting) for part in monomials(moved, x, setting)]
    return plus(*filter(None, values)) if all(values) else None


def _merged(powers: dict[Expr, Expr], x: Symbol, setting: Setting) -> dict[Expr, Expr]:
    """With the factors of a polynomial, such as 1 - x and 1 + x, put together again."""
    factors = {b: e for b, e in powers.items() if isinstance(b, tree.Add) and is_rational(b, x)}
    if len(factors) < 2 or len(exponents := set(factors.values())) > 1:
        return dict(powers)
    others = {b: e for b, e in powers.items() if b not in factors}
    whole = setting.simplify(times(*factors))
    return dict(powers) if whole in others else {**others, whole: exponents.pop()}


def _take_count(powers: dict[Expr, Expr], base: Expr) -> int | None:
    count = whole_number(powers.pop(base, ZERO))
    return count if count is not None and 0 <= count <= MAX_DEGREE else None


def _binomial_shape(expr: Expr, x: Symbol, setting: Setting) -> tuple[Expr, Expr, Expr] | None:
    """(a, b, c) where expr is a + b x^c."""
    parts = monomials(expr, x, setting)
    varying = [part for part in parts if part.powers]
    if (
        len(varying) != 1
        or set(varying[0].powers) != {x}
        or depends_on(varying[0].powers[x], x.name)
    ):
        return None
    constant = plus(*(part.coefficient for part in parts if not part.powers))
    return constant, varying[0].coefficient, varying[0].powers[x]
