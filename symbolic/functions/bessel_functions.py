"""The solutions of Airy's and Bessel's equations (DLMF 9, 10)."""

from symbolic.functions.function_record import Function

_LARGEST_ORDER = 10**5
_REGULAR = "integer(a) or u > 0 or a >= 0 and u >= 0"
_AT_ZERO = (("u == 0 and a == 0", "1"), ("u == 0 and a != 0", "0"))


def _airy(name: str, at_zero: str, slope_at_zero: str) -> tuple[Function, Function]:
    return (
        Function(
            f"airy{name}(u)",
            latex_words=(name.title(),),
            arb=f"airy_{name}",
            cut="False",
            values=(("u == 0", at_zero),),
            derivative=f"airy{name}prime(u)",
        ),
        Function(
            f"airy{name}prime(u)",
            mpmath=f"airy{name}(u, 1)",
            arb=f"airy_{name}(u, 1)",
            cut="False",
            values=(("u == 0", slope_at_zero),),
            derivative=f"u*airy{name}(u)",
        ),
    )


BESSEL = (
    *_airy("ai", "1/(3^(2/3)*gamma(2/3))", "-1/(3^(1/3)*gamma(1/3))"),
    *_airy("bi", "1/(3^(1/6)*gamma(2/3))", "3^(1/6)/gamma(1/3)"),
    Function(
        "besselj(a, u)",
        _REGULAR,
        arb="bessel_j(u, a)",
        largest_order=_LARGEST_ORDER,
        values=(
            *_AT_ZERO,
            ("a == 1/2 and u > 0", "sqrt(2/(pi*u))*sin(u)"),
            ("a == -1/2", "sqrt(2/(pi*u))*cos(u)"),
            ("integer(a) and a < 0", "(-1)^a*besselj(-a, u)"),
        ),
        mirror=("integer(a)", "(-1)^a"),
        formulas=(("integer(a)", "(-1)^a*besselj(-a, u)"),),
        recurrences=(("u != 0", "2*(a - 1)/u*besselj(a - 1, u) - besselj(a - 2, u)"),),
        derivative="(besselj(a - 1, u) - besselj(a + 1, u))/2",
        smooth="u > 0 or integer(a)",
        jumps="a",
        near={
            "0": ("(u/2)^a/gamma(a + 1)*(1 - u^2/(4*a + 4))", "u^(a + 4)"),
            "oo": ("0", "1/sqrt(u)"),
        },
        mellin=("2^(s - 1)*gamma((a + s)/2)/gamma((a - s)/2 + 1)", "-a < s < 3/2"),
        laplace=("(sqrt(s^2 + 1) - s)^a/sqrt(s^2 + 1)", "a > -1 and s > 0"),
        lemmas=("integer(a) or a >= 0 and u >= 0 => -1 <= besselj(a, u) <= 1",),
        at_imaginary=("integer(a) or u > 0", "I^a*besseli(a, u)"),
    ),
    Function(
        "bessely(a, u)",
        "u > 0",
        arb="bessel_y(u, a)",
        largest_order=_LARGEST_ORDER,
        values=(
            ("a == 1/2", "-sqrt(2/(pi*u))*cos(u)"),
            ("a == -1/2", "sqrt(2/(pi*u))*sin(u)"),
            ("integer(a) and a < 0", "(-1)^a*bessely(-a, u)"),
        ),
        formulas=(("sin(pi*a) != 0", "(besselj(a, u)*cos(pi*a) - besselj(-a, u))/sin(pi*a)"),),
        recurrences=(("True", "2*(a - 1)/u*bessely(a - 1, u) - bessely(a - 2, u)"),),
        derivative="(bessely(a - 1, u) - bessely(a + 1, u))/2",
        near={"oo": ("0", "1/sqrt(u)")},
    ),
    Function(
        "besseli(a, u)",
        _REGULAR,
        arb="bessel_i(u, a)",
        largest_order=_LARGEST_ORDER,
        values=(
            *_AT_ZERO,
            ("a == 1/2 and u > 0", "sqrt(2/(pi*u))*sinh(u)"),
            ("a == -1/2", "sqrt(2/(pi*u))*cosh(u)"),
            ("integer(a) and a < 0", "besseli(-a, u)"),
        ),
        mirror=("integer(a)", "(-1)^a"),
        formulas=(("integer(a)", "besseli(-a, u)"),),
        recurrences=(("u != 0", "besseli(a - 2, u) - 2*(a - 1)/u*besseli(a - 1, u)"),),
        derivative="(besseli(a - 1, u) + besseli(a + 1, u))/2",
        smooth="u > 0 or integer(a)",
        jumps="a",
        near={
            "0": ("(u/2)^a/gamma(a + 1)*(1 + u^2/(4*a + 4))", "u^(a + 4)"),
            "oo": ("exp(u)/sqrt(2*pi*u)*(1 - (4*a^2 - 1)/(8*u))", "exp(u)/u^(5/2)"),
        },
        laplace=("(s - sqrt(s^2 - 1))^a/sqrt(s^2 - 1)", "a > -1 and s > 1"),
        lemmas=(
            "a >= 0 and u > 0 => 0 < besseli(a, u) < exp(u)",
            "a == 0 => 1 <= besseli(a, u) <= exp(Abs(u))",
        ),
        at_imaginary=("integer(a) or u > 0", "I^a*besselj(a, u)"),
    ),
    Function(
        "besselk(a, u)",
        "u > 0",
        arb="bessel_k(u, a)",
        largest_order=_LARGEST_ORDER,
        values=(("a == 1/2", "sqrt(pi/(2*u))*exp(-u)"), ("a < 0", "besselk(-a, u)")),
        formulas=(
            ("True", "besselk(-a, u)"),
            ("sin(pi*a) != 0", "pi*(besseli(-a, u) - besseli(a, u))/(2*sin(pi*a))"),
        ),
        recurrences=(("True", "besselk(a - 2, u) + 2*(a - 1)/u*besselk(a - 1, u)"),),
        derivative="-(besselk(a - 1, u) + besselk(a + 1, u))/2",
        near={
            "0": (
                "Piecewise((-log(u/2) - EulerGamma, a == 0), (gamma(Abs(a))*(2/u)^Abs(a)/2, True))",
                "Piecewise((u^2, a == 0), (u^(Min(2, 2*Abs(a)) - Abs(a)), True))*log(u)",
            ),
            "oo": ("sqrt(pi/(2*u))*exp(-u)*(1 + (4*a^2 - 1)/(8*u))", "exp(-u)/u^(5/2)"),
        },
        mellin=("2^(s - 2)*gamma((s - a)/2)*gamma((s + a)/2)", "s > a and s > -a"),
        image="y > 0",
    ),
)
