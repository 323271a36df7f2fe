"""Limits, integrals and sums of expansions, out to infinity."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import mul

from flint import acb, acb_series, arb, ctx

from numeric.certified import formal
from numeric.certified.asymptotics.germs import Germ, Remainder, Term
from numeric.certified.asymptotics.scales import LINEAR, LOG, LOG_LOG, Region, Scale, TooCoarse
from numeric.certified.failures import Diverges
from numeric.certified.formal import ONE, ZERO, Number, to_ball
from numeric.certified.precision import flint_precision


def limit(germ: Germ) -> Number:
    constant, varying = germ.apart()
    if varying.vanishes:
        return constant
    factors = germ.factored()
    if factors and factors[1].trend == 1:
        raise Diverges(formal.sign(factors[0]) or 0)
    if _keeps_swinging(varying):
        raise Diverges
    raise TooCoarse


def _keeps_swinging(germ: Germ) -> bool:
    """Whether a single wave that does not die away outweighs all else."""
    if not germ.terms:
        return False
    scale, c = germ.terms[0]
    if not (scale.phase and scale.trend in (0, 1) and formal.sign(c)):
        return False
    (basis, frequency), *more = scale.phase
    if not formal.sign(frequency):
        return False
    if germ.region.whole:  # The whole numbers must not all miss the swings.
        if more or basis != LINEAR:
            return False
        if frequency != formal.constant("pi") and not formal.sign(to_ball(frequency).sin()):
            return False
    return all((other / scale.envelope).trend == -1 for other, _ in germ.parts[1:])


def _refuse_divergent(germ: Germ) -> None:
    """The comparison test, with 1/(x log x)."""
    factors = germ.factored()
    if factors and (factors[1] * germ.region.monomial(ONE, ONE)).trend in (0, 1):
        raise Diverges(formal.sign(factors[0]) or 0)


def _integral_bound(rest: Remainder | None) -> Remainder | None:
    """A bound on the integral from x on of whatever `rest` bounds."""
    if rest is None:
        return None
    scale, region = rest.scale, rest.scale.region
    excess = -scale.factor(LOG) - 1
    if not scale.is_rapid and excess == 0:
        # If s x log(x)^(1 + d) falls, the integral of s from x on is at most s x log(x)/d.
        margin, step = -scale.factor(LOG_LOG) - 1, region.monomial(ONE, ONE)
        falling = scale * region.monomial(ONE, margin + 1)
    else:
        # If s x^(1 + d) falls, it is at most s x/d.
        margin, step = ONE if scale.is_rapid else excess / 2, region.monomial(ONE)
        falling = scale * region.monomial(margin + 1)
    if formal.sign(margin) != 1 or not falling.is_falling:
        raise TooCoarse
    return Remainder(scale * step, rest.size / to_ball(margin))


def antiderivative(germ: Germ) -> Germ:
    """The one with no constant term: minus the integral from x on, where that converges.

    Each step guesses an antiderivative of the largest term that is left, and takes away its
    exact derivative. What is left at the end is bounded.
    """
    found: list[Term] = []
    for _ in range(germ.region.length):
        if not germ.terms:
            break
        scale, c = germ.terms[0]
        guess = _guess(scale, c)
        found += guess
        left = [
            (new, -factor * k)
            for part, factor in guess
            for new, k in part.derivative
            if new.envelope is not scale.envelope
        ]
        germ = Germ(germ.region, germ.terms[1:] + left, [germ.remainder])
    return Germ(germ.region, found, [_integral_bound(germ.magnitude())])


def _guess(scale: Scale, c: Number) -> list[Term]:
    """Terms whose derivative, on the envelope of `scale`, is exactly c times `scale`."""
    region = scale.region
    steps = [region.monomial(ONE), region.monomial(ONE, ONE)]
    if scale.derivative:
        steepest = max((new for new, _ in scale.derivative), key=lambda new: new.order)
        if (step := scale.envelope / steepest.envelope).order < steps[0].order:
            steps = [step]
    for step in steps:
        part = scale * step
        on_envelope = {new: k for new, k in part.derivative if new.envelope is scale.envelope}
        same, turned = on_envelope.pop(scale, ZERO), sum(on_envelope.values(), ZERO)
        if turned == 0 and formal.sign(same):
            return [(part, c / same)]
        if formal.sign(norm := same * same + turned * turned):
            other = region.scale(part.growth, part.phase, not part.sine)
            return [(part, c * same / norm), (other, -c * turned / norm)]
    raise TooCoarse


def tail_integral(germ: Germ) -> Germ:
    """From x on."""
    _refuse_divergent(germ)
    primitive = antiderivative(germ)
    limit(primitive)
    return -primitive


def tail_sum(germ: Germ) -> arb:
    """Over the whole numbers of the region."""
    _refuse_divergent(germ)
    if _keeps_swinging(germ):
        raise Diverges
    if not germ.vanishes:
        raise TooCoarse
    total = sum_from(germ, germ.region.start)
    limit(antiderivative(Germ(germ.region, _by_rate(germ.terms)[0].get((ZERO, ZERO, False), []))))
    return total


_Rate = tuple[Number, Number, bool]


def _by_rate(terms: Iterable[Term]) -> tuple[dict[_Rate, list[Term]], list[Term]]:
    """Terms as exp(r x) cos(w x) or exp(r x) sin(w x) times a slow factor; and the others."""
    groups, others = defaultdict[_Rate, list[Term]](list), []
    for scale, c in terms:
        slow = tuple(part for part in scale.growth if part[0] != LINEAR)
        if any(basis > LINEAR for basis, _ in slow) or any(b != LINEAR for b, _ in scale.phase):
            others.append((scale, c))
        else:
            rate = scale.factor(LINEAR), dict(scale.phase).get(LINEAR, ZERO), scale.sine
            groups[rate].append((scale.region.scale(slow), c))
    return groups, others


def sum_from(germ: Germ, x: arb) -> arb:
    """S(x), for one S with S(x) - S(x + 1) = germ: the sum from x on, where that converges."""
    groups, others = _by_rate(germ.terms)
    total = size_of_sum(Germ(germ.region, others, [germ.remainder])).at(x)
    for rate, terms in groups.items():
        total += _sum_at_rate(Germ(germ.region, terms), rate, x)
    return total


def size_of_sum(germ: Germ) -> Germ:
    """A bound on the sum from x on."""
    rest = germ.magnitude()
    return Germ(germ.region, (), [rest, _integral_bound(rest)])  # That also shows that it falls.


def _sum_at_rate(slow: Germ, rate: _Rate, x: arb) -> arb:
    region, (r, w, sine) = slow.region, rate
    # Room for every term of every derivative, so that nothing is left out.
    roomy, slopes = Region(region.start, 1 << 20), []
    derivative = Germ(roomy, [(roomy.scale(scale.growth), c) for scale, c in slow.terms])
    for _ in range(region.length + 2):
        slopes.append(derivative.at(x))
        derivative = derivative.derivative()
    decay = roomy.scale(((LINEAR, r),) if r != 0 else ())
    rest = Germ(roomy, (), [_integral_bound(derivative.scaled(ONE, decay).magnitude())]).at(x)
    turns = (to_ball(w) / (2 * arb.pi()) + 0.5).mid().floor()
    z = acb(to_ball(r), to_ball(w) - 2 * arb.pi() * turns)
    total = euler_maclaurin(z, x, slopes, rest) - (antiderivative(slow).at(x) if z.is_zero() else 0)
    return total.imag if sine else total.real


def euler_maclaurin(z: acb, x: arb, slopes: Sequence[arb], rest: arb) -> acb:
    """The sum of exp(z k) g(k) from x on, given the first J derivatives of g at x, from the 0th.

    By Poisson's formula it is half its first term plus the integrals of exp((z + 2 pi i n) t) g(t)
    for all n. Integrating each J times by parts gives exp(z x) times the sum of c_j g^(j)(x) for
    j < J, where the c_j are the Taylor coefficients of 1/(1 - exp(z + t)). What is left is at most
    the sum of |z + 2 pi i n|^-J times `rest`, which bounds the integral of |exp(z t) g^(J)(t)|.
    If z = 0, the integral for n = 0 is left out.
    """
    count = len(slopes)
    factor = 4 / (2 * arb.pi() - abs(z.imag)) ** count
    if z.is_zero():
        weights = [-arb.bernoulli(j) / arb.fac_ui(j) for j in range(1, count + 1)]
    elif abs(z) > 0:
        factor += 1 / abs(z) ** count
        with flint_precision(ctx.prec + count, terms=count):
            weights = (1 / (1 - acb_series([z, 1]).exp())).coeffs()
    else:
        raise TooCoarse
    error = arb(0, 1) * rest * factor
    return sum(map(mul, weights, slopes), acb(0)) * (z * x).exp() + acb(error, error)
