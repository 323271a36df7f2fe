"""Famous sequences, and the functions of number theory (DLMF 24, 26, 27)."""

from functools import partial

from symbolic.functions.function_record import Function

_Sequence = partial(Function, arb="", jumps="n", whole="always", is_counting=True)
_NATURAL = "integer(n) and n >= 0"
_POSITIVE = "integer(n) and n >= 1"
_LARGEST_FACTORED = 10**30

WHOLE_NUMBER = (
    _Sequence(  # As in SymPy, the first is +1/2. With the other sign it is bernoulli(n, 0).
        "bernoulli(n)",
        _NATURAL,
        mpmath="bernpoly(n, 1)",
        exact="bernoulli",
        largest_order=10_000,
        values=(("n == 1", "1/2"), ("n > 1 and integer((n - 1)/2)", "0")),
        formulas=(
            ("integer(n/2) and n >= 2", "-2*(-1)^(n/2)*n!*zeta(n)/(2*pi)^n"),
            ("n != 0", "-n*zeta(1 - n)"),
        ),
        whole="",
    ),
    _Sequence(
        "euler(n)",
        _NATURAL,
        mpmath="eulernum",
        exact="euler_number",
        largest_order=10_000,
        values=(("integer((n - 1)/2)", "0"),),
    ),
    _Sequence(
        "bell(n)",
        _NATURAL,
        exact="bell_number",
        largest_order=3_000,
        formulas=(("n >= 1", "Sum(binomial(n - 1, k)*bell(k), (k, 0, n - 1))"),),
        image="y >= 1",
        lemmas=(
            f"{_POSITIVE} => 2^(n - 1) <= bell(n) <= n!",
            "integer(m) and integer(n) and 1 <= m < n => 2*bell(m) <= bell(n)",
        ),
    ),
    _Sequence(
        "partition(n)",
        "integer(n)",
        mpmath="",
        exact="partitions_p",
        largest_order=10**8,
        values=(("n < 0", "0"),),
        image="y >= 0",
        lemmas=(
            f"{_NATURAL} => Max(1, n) <= partition(n) <= 2^n",
            "integer(m) and integer(n) and m <= n => partition(m) <= partition(n)",
            "integer(m) and integer(n) and 1 <= m < n => partition(m) < partition(n)",
        ),
    ),
    _Sequence(
        "totient(n)",
        _POSITIVE,
        mpmath="",
        exact="euler_phi",
        largest_order=_LARGEST_FACTORED,
        image="y >= 1",
        lemmas=(f"{_POSITIVE} => totient(n) <= Max(1, n - 1) and n <= 2*totient(n)^2",),
    ),
    _Sequence(
        "mobius(n)",
        _POSITIVE,
        mpmath="",
        exact="moebius_mu",
        largest_order=_LARGEST_FACTORED,
        image="-1 <= y <= 1",
    ),
    Function(
        "lucas(u)",
        mpmath="",
        arb="",
        definition="fibonacci(u - 1) + fibonacci(u + 1)",
        formulas=(("integer(u)", "GoldenRatio^u + (-1)^u/GoldenRatio^u"),),
        whole="on wholes",
        is_counting=True,
    ),
)
