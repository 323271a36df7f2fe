"""Legendre's elliptic integrals (DLMF 19). As in SymPy, the parameter m is the modulus squared."""

from symbolic.functions.function_record import Function

_IN_REACH = "Abs(u) < pi/2 and m*sin(u)^2 <= 1"
_QUARTERS = "integer(2*u/pi)"
_DESCENDED = "((1 - sqrt(1 - u))/(1 + sqrt(1 - u)))^2"  # Landen's transformation.
_RECIPROCAL = "asin(sqrt(m)*sin(u)), 1/m"
_ODD = ("True", "-1")
_AT_THE_FIRST_SINGULAR_VALUE = "gamma(1/4)^2/(4*sqrt(pi))"

ELLIPTIC = (
    Function(
        "elliptic_k(u)",
        "u < 1",
        mpmath="ellipk",
        cut="u >= 1",
        values=(
            ("u == 0", "pi/2"),
            ("u == 1/2", _AT_THE_FIRST_SINGULAR_VALUE),
            ("u < 0", "elliptic_k(u/(u - 1))/sqrt(1 - u)"),
        ),
        formulas=(
            ("True", "pi/2*hyp2f1(1/2, 1/2, 1, u)"),
            ("u >= 0", "elliptic_k(4*sqrt(u)/(1 + sqrt(u))^2)/(1 + sqrt(u))"),
            ("True", f"2*elliptic_k({_DESCENDED})/(1 + sqrt(1 - u))"),
        ),
        derivative="(elliptic_e(u) - (1 - u)*elliptic_k(u))/(2*u*(1 - u))",
        smooth="u < 1 and u != 0",
        near={
            "0": ("pi/2*(1 + u/4 + 9*u^2/64 + 25*u^3/256)", "u^4"),
            "1": ("log(4/sqrt(1 - u))", "(1 - u)*log(1 - u)"),
        },
        image="y > 0",
        lemmas=("u < v < 1 => elliptic_k(u) < elliptic_k(v)",),
    ),
    Function(
        "agm(u, v)",
        "u >= 0 and v >= 0",
        definition="Piecewise((0, u*v == 0),"
        " (pi*(u + v)/(4*elliptic_k(((u - v)/(u + v))^2)), True))",
        image="y >= 0",
    ),
    Function(
        "elliptic_e(u)",
        "u <= 1",
        mpmath="ellipe",
        cut="u >= 1",
        values=(
            ("u == 0", "pi/2"),
            ("u == 1", "1"),
            ("u == 1/2", "elliptic_k(1/2)/2 + pi/(4*elliptic_k(1/2))"),
            ("u < 0", "sqrt(1 - u)*elliptic_e(u/(u - 1))"),
        ),
        formulas=(("True", "pi/2*hyp2f1(-1/2, 1/2, 1, u)"),),
        derivative="(elliptic_e(u) - elliptic_k(u))/(2*u)",
        smooth="u < 1 and u != 0",
        near={
            "0": ("pi/2*(1 - u/4 - 3*u^2/64 - 5*u^3/256)", "u^4"),
            "1": ("1", "(1 - u)*log(1 - u)"),
        },
        image="y >= 1",
        lemmas=("u < v <= 1 => elliptic_e(u) > elliptic_e(v)",),
    ),
    Function(
        "elliptic_f(u, m)",
        f"m < 1 or {_IN_REACH}",
        mpmath="ellipf",
        values=(
            ("u == 0", "0"),
            ("m == 0", "u"),
            ("m == 1", "atanh(sin(u))"),
            (f"m < 1 and {_QUARTERS}", "2*u/pi*elliptic_k(m)"),
        ),
        mirror=_ODD,
        period=("m < 1", "pi", "2*elliptic_k(m)"),
        formulas=(("m > 1", f"elliptic_f({_RECIPROCAL})/sqrt(m)"),),
        derivative="1/sqrt(1 - m*sin(u)^2)",
        smooth="m*sin(u)^2 < 1",
    ),
    Function(
        "elliptic_e(u, m)",
        f"m <= 1 or {_IN_REACH}",
        mpmath="ellipe",
        arb="elliptic_e_inc",
        values=(
            ("u == 0", "0"),
            ("m == 0", "u"),
            (f"m <= 1 and {_QUARTERS}", "2*u/pi*elliptic_e(m)"),
            ("m == 1", "2*floor(u/pi + 1/2) + sin(u - pi*floor(u/pi + 1/2))"),
        ),
        mirror=_ODD,
        period=("m <= 1", "pi", "2*elliptic_e(m)"),
        formulas=(
            ("m > 1", f"(m*elliptic_e({_RECIPROCAL}) + (1 - m)*elliptic_f({_RECIPROCAL}))/sqrt(m)"),
        ),
        derivative="sqrt(1 - m*sin(u)^2)",
        smooth="m*sin(u)^2 < 1",
    ),
    Function(
        "elliptic_pi(n, m)",
        "n < 1 and m < 1",
        mpmath="ellippi",
        values=(
            ("n == 0", "elliptic_k(m)"),
            ("m == 0", "pi/(2*sqrt(1 - n))"),
            ("n == m", "elliptic_e(m)/(1 - m)"),
        ),
    ),
    Function(
        "elliptic_pi(n, u, m)",
        f"n < 1 and m < 1 or {_IN_REACH} and n*sin(u)^2 < 1",
        mpmath="ellippi",
        arb="elliptic_pi_inc",
        values=(
            ("u == 0", "0"),
            ("n == 0", "elliptic_f(u, m)"),
            (f"n < 1 and m < 1 and {_QUARTERS}", "2*u/pi*elliptic_pi(n, m)"),
        ),
        mirror=_ODD,
        period=("n < 1 and m < 1", "pi", "2*elliptic_pi(n, m)"),
        derivative="1/((1 - n*sin(u)^2)*sqrt(1 - m*sin(u)^2))",
        smooth="m*sin(u)^2 < 1",
    ),
)
