"""Powers, exponentials, logarithms, waves and rounding of expansions."""

from math import factorial

from flint import arb, fmpq

from numeric.certified import balls, formal
from numeric.certified.asymptotics.germs import Germ, Remainder
from numeric.certified.asymptotics.scales import LOG_LOG, Combination, Scale, TooCoarse, combine
from numeric.certified.failures import Undefined
from numeric.certified.formal import ONE, ZERO, Number, to_ball

_MAX_MULTIPLIED_OUT = 64


def factored(germ: Germ) -> tuple[Number, Scale, Germ]:
    factors = germ.factored()
    if factors is None:
        raise TooCoarse
    return factors


def split(germ: Germ) -> tuple[Combination, Number, Germ] | None:
    """The unbounded part, the constant and the rest, if the first can be an exponent."""
    region = germ.region
    large = [(scale.as_basis, c) for scale, c in germ.terms if scale.trend == 1]
    small = [term for term in germ.terms if term[0].trend != 1 and term[0] is not region.one]
    rest = Germ(region, small, [germ.remainder])
    bases = [(basis, c) for basis, c in large if basis]
    if len(bases) < len(large) or not rest.is_bounded:
        return None
    return combine(bases), dict(germ.terms).get(region.one, ZERO), rest


def power(base: Germ, exponent: Number) -> Germ:
    count = formal.whole(exponent)
    if count is not None and 0 <= count <= _MAX_MULTIPLIED_OUT:
        if count < 2:
            return base if count else Germ.of(base.region.one)
        root = power(base, fmpq(count // 2))
        return root * root * base if count % 2 else root * root
    c, scale, u = factored(base)
    exponent = formal.named(exponent)
    if u.vanishes:
        coefficients = [ONE]
        for k in range(base.region.length if u.parts else 1):
            coefficients.append(coefficients[-1] * (exponent - k) / (k + 1))
        last = to_ball(coefficients.pop())
        reach = balls.between(arb(1), 1 + u.values())
        steepest = balls.power(reach, to_ball(exponent) - len(coefficients))
        near_one = u.series(coefficients, last * balls.ball(steepest))
    else:
        near_one = Germ.within(
            base.region, balls.ball(balls.power(1 + u.values(), to_ball(exponent)))
        )
    return near_one.scaled(formal.power(c, exponent), scale**exponent)


def exp(germ: Germ) -> Germ:
    region, parts = germ.region, split(germ)
    if parts is None:
        return _small_exp(germ)
    growth, c, u = parts
    if u.vanishes:
        coefficients = [fmpq(1, factorial(k)) for k in range(region.length + 1)]
        near_one = u.series(coefficients[:-1], u.values().abs_upper().exp() * coefficients[-1])
    else:
        near_one = Germ.within(region, balls.monotone(arb.exp, u.values()))
    return near_one.scaled(formal.call("exp", c), region.scale(growth))


def _small_exp(germ: Germ) -> Germ:
    """A bound, for an exponent that falls too fast or too unevenly for a scale to follow."""
    region, (c, scale, u) = germ.region, factored(germ)
    slower = scale if scale.as_basis else region.monomial(fmpq(2))
    rate = (to_ball(c) * (1 + u.values()).lower() / (slower / scale).bound).upper()
    if not (rate < 0 and slower.trend == 1 and slower.as_basis):
        raise TooCoarse
    decay = region.scale(((slower.as_basis, rate.max(-(2**40)).upper().fmpq()),))
    return Germ(region, (), [Remainder(decay, arb(1))])


def log(germ: Germ) -> Germ:
    region, (c, scale, u) = germ.region, factored(germ)
    total = Germ.of(region.one, formal.call("log", c))
    for basis, factor in scale.growth:
        if basis == LOG_LOG:  # No scale is that slow, but log(log x) < log x.
            total += Germ.of(region.monomial(ZERO, ONE), factor).bounded()
        else:
            total += Germ.of(region.monomial(*basis), factor)
    if not u.vanishes:
        return total + Germ.within(region, balls.monotone(arb.log1p, u.values()))
    count = region.length
    coefficients = [ZERO, *(fmpq((-1) ** (k + 1), k) for k in range(1, count))]
    return total + u.series(coefficients, 1 / (1 + u.values()).min(1).lower() ** count / count)


def wave(germ: Germ, *, sine: bool) -> Germ:
    region, parts = germ.region, split(germ)
    if parts is None:
        return Germ.within(region, arb(0, 1))
    phase, c, u = parts
    sin_c, cos_c = formal.call("sin", c), formal.call("cos", c)
    cycle = [sin_c, cos_c, -sin_c, -cos_c] * 2

    def shifted(turns: int) -> Germ:
        """The sine of c + u and so many quarter turns."""
        if not u.vanishes:
            return Germ.within(region, (to_ball(c) + u.values() + arb.pi() * turns / 2).sin())
        count = region.length + 1
        coefficients = [cycle[(turns + k) % 4] / factorial(k) for k in range(count)]
        return u.series(coefficients, arb(fmpq(1, factorial(count))))

    total, turns = Germ(region), 0 if sine else 1
    for is_sine in (False, True):
        for scale, direction in region.wave((), phase, is_sine):
            total += Germ.of(scale, ONE * direction) * shifted(turns + is_sine)
    return total


def is_whole(germ: Germ) -> bool:
    """Whether every value is sure to be a whole number."""
    return not germ.remainder and all(
        formal.whole(c) is not None
        and (basis := scale.as_basis) is not None
        and basis[1] == 0
        and basis[0].denominator == 1
        and (basis[0] == 0 or (basis[0] > 0 and germ.region.whole))
        for scale, c in germ.terms
    )


def floor(germ: Germ) -> Germ:
    region = germ.region
    whole = Germ(region, [term for term in germ.terms if is_whole(Germ(region, [term]))])
    rest = germ - whole
    if rest.is_bounded:
        values = rest.values()
        nearest = (values + 0.5).mid().floor().fmpq()
        side = (rest - nearest).sign() if abs(values - nearest) < 1 else None
        if side is not None:
            return whole + Germ.of(region.one, nearest - int(side < 0))
        if rest.centred():
            raise TooCoarse
    return germ + Germ.within(region, arb(-0.5, 0.5))


def general_power(base: Germ, exponent: Germ) -> Germ:
    if exponent.constant is not None:
        return power(base, exponent.constant)
    direction = base.sign()
    if direction == 0 and exponent.sign() == 1:
        return base
    if direction != -1:
        return exp(exponent * log(base))
    if not is_whole(exponent):
        raise Undefined("a fractional power of a negative number is not real")
    turns = wave(exponent.scaled(formal.constant("pi")), sine=False)
    return turns * exp(exponent * log(-base))
