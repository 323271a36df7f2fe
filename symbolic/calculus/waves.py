"""Products of sines and cosines as sums, and the Fourier series of Bernoulli's polynomials."""

from collections.abc import Sequence
from math import comb, factorial
from typing import TypeAlias

from symbolic.algebra.ring import bernoulli
from symbolic.calculus.polynomials import at, line, partial_fractions
from symbolic.calculus.setting import Setting
from symbolic.calculus.terms import Core, Power, whole_number
from symbolic.errors import Unsupported
from symbolic.tree.building import HALF, PI, call, minus, over, plus, power, times
from symbolic.tree.nodes import ONE, ZERO, Call, Expr, Symbol

Wave: TypeAlias = tuple[Expr, Expr, Expr]
"""(angle, a, b) stands for a cos(angle) + b sin(angle)."""

MAX_SKIPPED_TERMS = 12


def as_waves(factors: Sequence[Power], x: Symbol, setting: Setting) -> list[Wave] | None:
    """A product of sines and cosines of linear angles, as a sum."""
    waves: dict[Expr, tuple[Expr, Expr]] = {ZERO: (ONE, ZERO)}
    for base, exponent in factors:
        count = whole_number(exponent)
        if not isinstance(base, Call) or base.function not in ("sin", "cos"):
            return None
        if count is None or count < 0 or not line(base.arguments[0], x, setting):
            return None
        for _ in range(count):
            earlier, waves = waves, {}
            for angle, (a, b) in earlier.items():
                for side in (1, -1):
                    new = setting.simplify(angle + side * base.arguments[0])
                    c, d = (a, b) if base.function == "cos" else (times(-side, b), times(side, a))
                    old = waves.get(new, (ZERO, ZERO))
                    waves[new] = plus(old[0], times(HALF, c)), plus(old[1], times(HALF, d))
    return [(angle, a, b) for angle, (a, b) in waves.items()]


def wave_value(angle: Expr, a: Expr, b: Expr) -> Expr:
    return plus(times(a, call("cos", angle)), times(b, call("sin", angle)))


def fourier_series(core: Core, rational: Expr, k: Symbol, setting: Setting) -> Expr | None:
    """From k = 0, of sines, cosines and signs over powers of k + h, where 2 h is whole."""
    factors = [(call("cos", PI * e), ONE) if base == -ONE else (base, e) for base, e in core]
    if not all(setting.is_whole(at(e, k, j)) for base, e in core if base == -ONE for j in (0, 1)):
        return None
    if (waves := as_waves(factors, k, setting)) is None:
        return None
    polynomial, fractions = partial_fractions(rational, k, setting)
    if polynomial != ZERO:
        return None
    parts = []
    for top, factor, order in fractions:
        if not (straight := line(factor, k, setting)):
            return None
        weight = setting.defined(over(top, power(straight[0], order)))
        halves = whole_number(setting.simplify(2 * straight[1] / straight[0]))
        if halves is None or not 0 < halves <= 2 * MAX_SKIPPED_TERMS:
            return None
        try:
            parts += [
                times(weight, _wave_series(wave, halves, order, k, setting)) for wave in waves
            ]
        except Unsupported:
            return None
    return plus(*parts)


def _wave_series(wave: Wave, halves: int, order: int, k: Symbol, setting: Setting) -> Expr:
    """Counted by m = k + halves/2, which runs over the whole numbers or over the odd halves."""
    angle, a, b = wave
    step, phase = setting.simplify(at(angle, k, 1) - at(angle, k, 0)), at(angle, k, -HALF * halves)
    parts = []
    for name, weight in [("cos", wave_value(phase, a, b)), ("sin", wave_value(phase, b, -a))]:
        if not setting.is_zero(weight):
            total = _clausen(name, order, step, setting)
            if halves % 2:
                total = minus(times(2**order, _clausen(name, order, step / 2, setting)), total)
            skipped = [HALF * j for j in range(halves - 2, 0, -2)]
            head = plus(*(over(call(name, times(m, step)), m**order) for m in skipped))
            parts.append(times(weight, minus(total, head)))
    return plus(*parts)


def _clausen(name: str, order: int, angle: Expr, setting: Setting) -> Expr:
    """The sum of cos(m angle)/m^order, or of the sines, from m = 1 (DLMF 24.8.1-2, 4.22)."""
    if name == "sin" and setting.is_zero(call("sin", angle)):
        return ZERO
    if order == 1:
        setting.exclude_zero(call("sin", angle / 2))
    if name == "cos" and order == 1:
        return -call("log", call("Abs", 2 * call("sin", angle / 2)))
    if order % 2 != (name == "sin"):
        raise Unsupported("Clausen's function has no closed form")
    turns = setting.simplify(angle / (2 * PI))
    for side, whole in [(1, ZERO), (-1, ZERO), (1, setting.simplify(call("floor", turns)))]:
        if setting.holds((t := times(side, minus(turns, whole))) >= 0, t <= 1):
            terms = (comb(order, j) * bernoulli(j) * power(t, order - j) for j in range(order + 1))
            sign = -((-1) ** (order // 2)) * side**order
            return over(times(sign, power(2 * PI, order), plus(*terms)), 2 * factorial(order))
    raise Unsupported(f"cannot place {angle} in one period")
