"""Several ways each to estimate a series, a limit and a derivative."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import accumulate
from math import comb

from mpmath import mp, mpf

from numeric.estimates.multiprecision import Failure
from numeric.estimates.quadrature import (
    Function,
    Method,
    fading,
    fejer,
    gauss,
    integrate,
    towards_infinity,
)

_MAX_TERMS = 2**19
_BLOCK = 256


def series_methods(term: Function, *, whole: bool, has_steps: bool) -> Iterator[Method]:
    """For the sum of term(0), term(1) and so on. If `whole`, it has no values in between."""
    glance = 2 if whole else 7  # Such terms are costly.
    size = cache(lambda k: max(abs(term(mpf(k + j))) for j in range(glance)))
    length = _length(size)
    if has_steps:
        _check_for_stragglers(term, length)
    if length is not None:
        yield lambda: mp.fsum(term(mpf(k)) for k in range(2 * length))
        yield partial(_faded_sum, term, length)
        return
    if len({term(mpf(_BLOCK + k)) > 0 for k in range(glance**3)}) > 1:
        _check_convergence(term)
        yield partial(_faded_sum, term, 0)
        yield from (partial(_accelerated, term, method) for method in ["shanks", "levin"])
        return
    if not 4 * size(4 * _BLOCK - 1) < 0.99 * size(
        _BLOCK - 1
    ):  # Acceleration gives many a divergent series a sum.
        raise Failure
    if not whole:
        yield partial(_euler_maclaurin, term)
        yield partial(_sum_into_integral, term)
    sums = cache(partial(_partial_sums, term, mp.prec))
    yield from (partial(_extrapolated, sums, method) for method in (_richardson, _levin))


def _length(size: Callable[[int], mpf]) -> int | None:
    """How many terms matter, if they die away quickly and do not seem to come back."""
    largest = mpf(0)
    for k in ((1 << j) - 1 for j in range(_MAX_TERMS.bit_length() - 1)):
        largest = max(largest, here := size(k))
        if k > 16 and here * k < largest * mp.eps and size(3 * k) <= here:
            return k
        if k > 4 * _BLOCK and here * 2**12 > size(k // 2) > here and size(k // 4) < here * 2**24:
            slopes = [mp.log(size(k // d) / size(2 * k // d)) for d in (2, 4)]
            if slopes[0] < 1.2 * slopes[1]:  # It falls like a power.
                return None
    return None


def _check_for_stragglers(term: Function, length: int | None) -> None:
    """Terms with steps in them defeat acceleration, and may vanish for a while and come back."""
    if length is None:
        raise Failure
    sizes = [abs(term(mpf(k))) for k in range(4 * (length + _BLOCK))]
    if not 0 < max(sizes[length:]) < max(sizes) * mp.eps:
        raise Failure


def _check_convergence(term: Function) -> None:
    """Acceleration gives many a divergent series a sum, so see that blocks of terms shrink."""
    peaks, sums = [], []
    for start in (_BLOCK, 4 * _BLOCK):
        block = [term(mpf(start + k)) for k in range(start)]
        peaks.append(max(map(abs, block)))
        sums.append(abs(mp.fdot(block, [mp.sinpi(mpf(k) / start) ** 4 for k in range(start)])))
    if not (peaks[1] < 0.95 * peaks[0] and (sums[1] < 0.99 * sums[0] or sums[1] < peaks[1] / 100)):
        raise Failure


def _faded_sum(term: Function, length: int) -> mpf:
    weight, end = fading(length)
    return mp.fsum(term(mpf(k)) * (weight(k) if k > length else 1) for k in range(int(end)))


def _sum_into_integral(term: Function) -> mpf:
    """What fading leaves out is so smooth that its sum is its integral."""
    weight, end = fading(_BLOCK)
    head = _faded_sum(term, _BLOCK)
    rest = integrate(
        lambda x: term(x) * (1 - weight(x)), mpf(_BLOCK), end, gauss, abs(head) * mp.eps
    )
    return head + rest + towards_infinity(term, end, gauss, abs(head))


def _accelerated(term: Function, method: str) -> mpf:
    # mpmath stops once the terms are small beside 1, so the first must be large, and about 1.
    size = max(abs(term(mpf(k))) for k in range(8))
    if any(abs(term(mpf(1 << j))) >= 100 * size for j in range(3, 13)):
        raise Failure
    options = {"method": method, "strict": True, "maxterms": 60 + mp.prec}
    return size * mp.nsum(lambda k: term(k) / size, [0, mp.inf], **options)


def _euler_maclaurin(term: Function) -> mpf:
    start = 4 * mp.prec
    integral = towards_infinity(term, mpf(start), fejer)
    head = mp.fsum(term(mpf(k)) for k in range(start))
    return head + mp.sumem(term, [start, mp.inf], integral=integral, tol=mp.eps * abs(head))


def limit_methods(value: Function, *, whole: bool) -> Iterator[Method]:
    """For the limit of value(x) as x grows. If `whole`, x must be a whole number, and modest."""
    if not whole:
        yield partial(_far_out, value, 3)
    values = cache(partial(_samples, value, mp.prec, 1))

    def extrapolated(method: Callable[[list[mpf]], mpf]) -> mpf:
        first, second, third, last = (value(mpf(n)) for n in (64, 129, 256, 513))
        if abs(last - third) > 0.9 * abs(second - first):
            raise Failure
        limit, far = _extrapolated(values, method), last
        if not whole:
            with suppress(Failure):
                far = _far_out(value, 1)
        # The first values may all be heading one way, and later ones turn aside.
        if abs(limit - far) > 8 * (abs(last - third) + abs(far) * mp.eps):
            raise Failure
        return limit

    yield from (partial(extrapolated, method) for method in (_richardson, _levin))
    if not whole:
        yield partial(_far_out, value, 8)


def _far_out(value: Function, reach: int) -> mpf:
    exponent = reach * mp.prec
    with mp.workprec(10 * exponent):
        return value(mp.ldexp(mp.euler, exponent))


def _samples(value: Function, bits: int, start: int) -> list[mpf]:
    """Enough, and precise enough, to extrapolate from."""
    with mp.workprec(2 * bits):
        return [value(mpf(start + k)) for k in range(bits // 3 + 8)]


def _partial_sums(term: Function, bits: int) -> list[mpf]:
    terms = _samples(term, bits, 0)
    if abs(term(mpf(4 * len(terms)))) > abs(terms[-1]):  # The bulk of it is yet to come.
        raise Failure
    return list(accumulate(terms, partial(mp.fadd, exact=True)))


def _extrapolated(values: Callable[[], list[mpf]], method: Callable[[list[mpf]], mpf]) -> mpf:
    known = values()
    with mp.workprec(4 * mp.prec):
        return method(known)


def _richardson(values: list[mpf]) -> mpf:
    """The value at 0 of the polynomial in 1/n through all but the first few."""
    last, order = len(values), len(values) * 7 // 8
    terms = (
        (-1) ** j * comb(order, j) * (last - j) ** order * values[-1 - j] for j in range(order + 1)
    )
    return mp.fsum(terms) / mp.factorial(order)


def _levin(values: list[mpf]) -> mpf:
    return mp.levin(method="levin", variant="u").update_psum(values)[0]


def derivative_methods(
    function: Function, place: Callable[[], mpf], order: int
) -> Iterator[Method]:
    """Differences to the right and to the left, which disagree at a kink."""
    for side in (1, -1):
        yield lambda side=side: mp.diff(function, place(), order, direction=side)  # type: ignore[misc]
