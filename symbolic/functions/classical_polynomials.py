"""The orthogonal polynomials, and Bernoulli's (DLMF 18, 24). The degree n is a whole number."""

from functools import partial

from symbolic.functions.function_record import Function

_Polynomial = partial(Function, cut="False", largest_order=10_000, jumps="n", is_counting=True)
_NATURAL = "integer(n) and n >= 0"
_BY_DEGREE = ("True", "(-1)^n")
_CHEBYSHEV = (
    "Piecewise((cosh(n*acosh(u)), u > 1), ((-1)^n*cosh(n*acosh(-u)), u < -1),"
    " (cos(n*acos(u)), True))"
)
_SECOND_CHEBYSHEV = (
    "Piecewise((sinh((n + 1)*acosh(u))/sqrt(u^2 - 1), u > 1),"
    " ((-1)^n*sinh((n + 1)*acosh(-u))/sqrt(u^2 - 1), u < -1),"
    " (n + 1, u == 1), ((-1)^n*(n + 1), u == -1), (sin((n + 1)*acos(u))/sqrt(1 - u^2), True))"
)

POLYNOMIALS = (
    _Polynomial(
        "legendre(n, u)",
        "integer(n)",
        arb="legendre_p(u, n)",
        values=(
            ("u == 1", "1"),
            ("n <= -1", "legendre(-n - 1, u)"),
            ("n >= 0", "Sum(binomial(n, k)^2*(u - 1)^(n - k)*(u + 1)^k, (k, 0, n))/2^n"),
            ("u == 0 and n >= 0", "cos(pi*n/2)*gamma((n + 1)/2)/(sqrt(pi)*gamma(n/2 + 1))"),
        ),
        mirror=("n >= 0", "(-1)^n"),
        formulas=(
            ("n >= 0", "hyp2f1(-n, n + 1, 1, (1 - u)/2)"),
            ("True", "legendre(-n - 1, u)"),
        ),
        recurrences=(
            ("n != 0", "((2*n - 1)*u*legendre(n - 1, u) - (n - 1)*legendre(n - 2, u))/n"),
        ),
        derivative="gegenbauer(n - 1, 3/2, u) + gegenbauer(-n - 2, 3/2, u)",
        smooth="True",
        lemmas=("integer(n) and -1 <= u <= 1 => -1 <= legendre(n, u) <= 1",),
    ),
    _Polynomial(
        "chebyshevt(n, u)",
        "integer(n)",
        mpmath="chebyt",
        arb="chebyshev_t(u, n)",
        values=(
            ("u == 1", "1"),
            ("n < 0", "chebyshevt(-n, u)"),
            ("n >= 0", "Sum(binomial(n, 2*k)*(u^2 - 1)^k*u^(n - 2*k), (k, 0, floor(n/2)))"),
            ("u == 0", "cos(pi*n/2)"),
        ),
        mirror=_BY_DEGREE,
        formulas=(
            ("True", _CHEBYSHEV),
            ("True", "chebyshevu(n, u) - u*chebyshevu(n - 1, u)"),
        ),
        recurrences=(("True", "2*u*chebyshevt(n - 1, u) - chebyshevt(n - 2, u)"),),
        derivative="n*chebyshevu(n - 1, u)",
        smooth="True",
        whole="on wholes",
        lemmas=(
            "integer(n) and -1 <= u <= 1 => -1 <= chebyshevt(n, u) <= 1",
            "integer(n) and u >= 1 => chebyshevt(n, u) >= 1",
        ),
    ),
    _Polynomial(
        "chebyshevu(n, u)",
        "integer(n)",
        mpmath="chebyu",
        arb="chebyshev_u(u, n)",
        values=(
            ("u == 1", "n + 1"),
            ("n < -1", "-chebyshevu(-n - 2, u)"),
            ("n >= -1", "Sum((-1)^k*binomial(n - k, k)*(2*u)^(n - 2*k), (k, 0, floor(n/2)))"),
            ("u == 0", "cos(pi*n/2)"),
        ),
        mirror=_BY_DEGREE,
        formulas=(
            ("True", _SECOND_CHEBYSHEV),
            ("True", "-chebyshevu(-n - 2, u)"),
        ),
        recurrences=(("True", "2*u*chebyshevu(n - 1, u) - chebyshevu(n - 2, u)"),),
        derivative="2*gegenbauer(n - 1, 2, u) - 2*gegenbauer(-n - 3, 2, u)",
        smooth="True",
        whole="on wholes",
        lemmas=("integer(n) and -1 <= u <= 1 => Abs(chebyshevu(n, u)) <= Abs(n + 1)",),
    ),
    _Polynomial(
        "gegenbauer(n, a, u)",
        "integer(n) and (a > 0 or not integer(a))",  # Conventions differ at a = 0, -1, ...
        arb="gegenbauer_c(u, n, a)",
        values=(
            ("n < 0", "0"),
            ("a == 1/2 and n >= 0", "legendre(n, u)"),
            ("a == 1 and n >= -1", "chebyshevu(n, u)"),
            ("u == 1 and n >= 0", "rf(2*a, n)/n!"),
            (
                "n >= 0",
                "Sum((-1)^k*rf(a, n - k)*(2*u)^(n - 2*k)/(k!*(n - 2*k)!), (k, 0, floor(n/2)))",
            ),
        ),
        mirror=_BY_DEGREE,
        formulas=(
            (
                "a > 1 and u^2 != 1",
                "((n + 2*a - 2)*gegenbauer(n, a - 1, u) - (n + 1)*u*gegenbauer(n + 1, a - 1, u))"
                "/((2*a - 2)*(1 - u^2))",
            ),
        ),
        recurrences=(
            (
                "n != 0",
                "(2*(n + a - 1)*u*gegenbauer(n - 1, a, u) - (n + 2*a - 2)*gegenbauer(n - 2, a, u))"
                "/n",
            ),
        ),
        derivative="2*a*gegenbauer(n - 1, a + 1, u)",
        smooth="True",
    ),
    _Polynomial(
        "jacobi(n, a, b, u)",
        _NATURAL,
        arb="jacobi_p(u, n, a, b)",
        values=(
            ("u == 1", "binomial(n + a, n)"),
            (
                "True",
                "Sum(binomial(n + a, n - k)*binomial(n + b, k)*(u - 1)^k*(u + 1)^(n - k),"
                " (k, 0, n))/2^n",
            ),
        ),
        formulas=(("a == 0 and b == 0", "legendre(n, u)"), ("True", "(-1)^n*jacobi(n, b, a, -u)")),
        derivative="(n + a + b + 1)/2*jacobi(n - 1, a + 1, b + 1, u)",
        smooth="n != 0",
    ),
    _Polynomial(
        "hermite(n, u)",
        _NATURAL,
        arb="hermite_h(u, n)",
        values=(
            ("True", "Sum((-1)^k*n!*(2*u)^(n - 2*k)/(k!*(n - 2*k)!), (k, 0, floor(n/2)))"),
            ("u == 0", "cos(pi*n/2)*n!/gamma(n/2 + 1)"),
        ),
        mirror=_BY_DEGREE,
        recurrences=(("n >= 2", "2*u*hermite(n - 1, u) - 2*(n - 1)*hermite(n - 2, u)"),),
        derivative="2*u*hermite(n, u) - hermite(n + 1, u)",
        smooth="True",
        whole="on wholes",
    ),
    _Polynomial(
        "laguerre(n, u)",
        _NATURAL,
        mpmath="laguerre(n, 0, u)",
        arb="laguerre_l(u, n)",
        definition="assoc_laguerre(n, 0, u)",
    ),
    _Polynomial(
        "assoc_laguerre(n, a, u)",
        _NATURAL,
        mpmath="laguerre",
        arb="laguerre_l(u, n, a)",
        values=(
            ("u == 0", "binomial(n + a, n)"),
            ("True", "Sum(binomial(n + a, n - k)*(-u)^k/k!, (k, 0, n))"),
        ),
        formulas=(
            (
                "a > 0 and u != 0",
                "((n + a)*assoc_laguerre(n, a - 1, u) - (n + 1)*assoc_laguerre(n + 1, a - 1, u))/u",
            ),
        ),
        recurrences=(
            (
                "n >= 2",
                "((2*n + a - 1 - u)*assoc_laguerre(n - 1, a, u)"
                " - (n + a - 1)*assoc_laguerre(n - 2, a, u))/n",
            ),
        ),
        derivative="assoc_laguerre(n, a, u) - assoc_laguerre(n, a + 1, u)",
        smooth="True",
    ),
    _Polynomial(
        "bernoulli(n, u)",
        _NATURAL,
        mpmath="bernpoly",
        arb="bernoulli_poly(u, #n)",
        values=(
            ("u == 1", "bernoulli(n)"),
            ("u == 0", "(-1)^n*bernoulli(n)"),
            ("u == 1/2", "(2^(1 - n) - 1)*bernoulli(n)"),
            ("True", "Sum(binomial(n, k)*(-1)^k*bernoulli(k)*u^(n - k), (k, 0, n))"),
        ),
        formulas=(("True", "(-1)^n*bernoulli(n, 1 - u)"),),
        recurrences=(("n >= 1", "bernoulli(n, u - 1) + n*(u - 1)^(n - 1)"),),
        derivative="n*bernoulli(n - 1, u)",
        smooth="n != 0",
    ),
)
