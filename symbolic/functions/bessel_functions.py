"""The solutions of Airy's and Bessel's equations (DLMF 9, 10)."""

from symbolic.functions.function_record import Function

_LARGEST_ORDER = 10**5
_REGULAR = "integer(a) or u > 0 or a >= 0 and u >= 0"

BESSEL = (
    Function("airyai(u)", latex_words=("Ai",), arb="airy_ai", cut="False"),
    Function("airybi(u)", latex_words=("Bi",), arb="airy_bi", cut="False"),
    Function(
        "besselj(a, u)",
        _REGULAR,
        arb="bessel_j(u, a)",
        largest_order=_LARGEST_ORDER,
        formulas=(
            ("a == 1/2 and u > 0", "sqrt(2/(pi*u))*sin(u)"),
            ("a == -1/2 and u > 0", "sqrt(2/(pi*u))*cos(u)"),
        ),
        jumps="a",
        near={"oo": ("0", "1/sqrt(u)")},
    ),
    Function(
        "bessely(a, u)",
        "u > 0",
        arb="bessel_y(u, a)",
        largest_order=_LARGEST_ORDER,
        near={"oo": ("0", "1/sqrt(u)")},
    ),
    Function(
        "besseli(a, u)", _REGULAR, arb="bessel_i(u, a)", largest_order=_LARGEST_ORDER, jumps="a"
    ),
    Function("besselk(a, u)", "u > 0", arb="bessel_k(u, a)", largest_order=_LARGEST_ORDER),
)
