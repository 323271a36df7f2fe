"""Finding the kinks, jumps and singularities of an integrand, and guessing their exact places.

A wrong guess costs only time: an expansion at the place is what shows how the integrand behaves.
"""

import math
from collections.abc import Callable
from fractions import Fraction

from flint import arb, fmpq

from numeric.certified import balls, formal
from numeric.certified.formal import HALF, Number
from symbolic.budget import check_time

_MAX_SUSPECTS = 1024
_EXTRA_DEPTH = 150
_MAX_HEIGHT = 2**44

# Ways to turn a place into what may be a simple fraction, and back.
_FORMS: list[tuple[Callable[[arb], arb], Callable[[fmpq], Number]]] = [
    (lambda x: x, lambda q: q),
    (lambda x: x / arb.pi(), lambda q: formal.constant("pi") * q),
    (lambda x: x * abs(x), lambda q: formal.power(abs(q), HALF) * (1 if q > 0 else -1)),
    (lambda x: x.exp(), lambda q: formal.call("log", q)),
    (lambda x: x.log(), lambda q: formal.call("exp", q)),
]


def rough_places(
    is_smooth: Callable[[arb], bool], low: arb, high: arb, accuracy: int = 56
) -> list[arb] | None:
    """Small balls, in order, outside which `is_smooth` holds. None if it fails too widely."""
    suspects, found = [(low.lower(), high.upper())], []
    for depth in range(_EXTRA_DEPTH + accuracy):
        check_time()
        rough = [(a, b) for a, b in suspects if not is_smooth(a.union(b))]
        suspects = []
        for a, b in rough:
            if a.union(b).rel_accuracy_bits() > accuracy or (a <= 0 <= b and depth > 100):
                found.append((a, b))
            else:
                middle = ((a + b) / 2).mid()
                suspects += [(a, middle), (middle, b)]
        if len(suspects) > 2 * _MAX_SUSPECTS:
            if len(suspects) > 2**depth:
                return None
            break
        if not suspects:
            break
    places: list[arb] = []
    for a, b in sorted(found + suspects, key=lambda pair: pair[0]):
        touches = places and places[-1].overlaps(a)
        places.append((places.pop() if touches else a).union(b))
    return places


def simplest_number(place: arb) -> Number | None:
    guesses = []
    for simplify, restore in _FORMS:
        image = simplify(place)
        if image.contains(0):
            guesses.append((0, restore, Fraction(0)))
        elif 2**-100 < abs(image) < 2**100:
            q = _simplest(balls.fraction(image.lower()), balls.fraction(image.upper()))
            guesses.append((abs(q.numerator) * q.denominator, restore, q))
        if guesses and guesses[-1][0] < 1000:
            break
    if not guesses:
        return None
    height, restore, q = min(guesses, key=lambda guess: guess[0])
    return restore(formal.from_value(q)) if height < _MAX_HEIGHT else None


def _simplest(low: Fraction, high: Fraction) -> Fraction:
    """The fraction with the least denominator in a range, by continued fractions."""
    whole = math.floor(low)
    if whole == low or whole + 1 <= high:
        return Fraction(math.ceil(low))
    return whole + 1 / _simplest(1 / (high - whole), 1 / (low - whole))
