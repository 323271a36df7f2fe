"""An integral by mpmath's own `quad`: a quick second opinion on an enclosure, sharing nothing
with it. It can miss a narrow peak, so it is worth something only where the two agree."""

from itertools import pairwise

from flint import arb
from mpmath import mp, mpf

from numeric.certified.failures import Unsupported
from numeric.certified.interpreter import infinite_sign, refuse
from numeric.certified.precision import mpmath_precision
from numeric.estimates.multiprecision import Floats, to_ball
from symbolic.budget import check_time
from symbolic.tree.nodes import Integral

_GUARD_BITS = 10
_OCTAVES = range(-1, 24)
_PANELS = 4


def by_quad(node: Integral, bits: int) -> arb:
    """The midpoint is mpmath's value. Raises `Unsupported` if it has none."""
    floats = Floats(lambda inner, _: refuse(inner))
    with mpmath_precision(bits + _GUARD_BITS):
        body = floats.compiled(node.body)

        def f(x: mpf) -> mpf:
            check_time()
            return body({node.variable.name: x})

        low, high = (
            mp.inf * sign if (sign := infinite_sign(end)) else floats.compiled(end)({})
            for end in (node.lower, node.upper)
        )
        marks = sorted(x for k in _OCTAVES for x in (mpf(2) ** k, -(mpf(2) ** k)) if low < x < high)
        if not marks or (mp.isfinite(low) and mp.isfinite(high)):
            return to_ball(mp.quad(f, mp.linspace(low, high, _PANELS) if marks else [low, high]))
        heights = [abs(f(x) * x) for x in marks]
        kept = [place for place, height in enumerate(heights) if height > max(heights) * mp.eps]
        if not kept:
            raise Unsupported("mpmath saw no mass")
        cuts = [low, *marks, high][kept[0] : kept[-1] + 3]
        pieces = (
            mp.quad(
                f, ends, method="gauss-legendre" if all(map(mp.isfinite, ends)) else "tanh-sinh"
            )
            for ends in pairwise(cuts)
        )
        return to_ball(mp.fsum(pieces))
