"""The hypergeometric functions, such as hyp2f1(a, b, c, u) (DLMF 13, 15, 16)."""

from symbolic.functions.function_record import Function

_Cases = tuple[tuple[str, str], ...]
_ARCTANGENT = "A == 1/2 and B == 1 and c == 3/2 and u != 0"


def hypergeometric_name(above: int, below: int) -> str:
    return f"hyp{above}f{below}"


def _function(
    upper: str, lower: str, values: _Cases = (), formulas: _Cases = (), recurrences: _Cases = ()
) -> Function:
    """Each letter of `upper` and of `lower` is a parameter."""
    name, parameters = hypergeometric_name(len(upper), len(lower)), upper + lower
    conditions = [f"({c} > 0 or not integer({c}))" for c in lower]
    smooth = "True"
    if len(upper) > len(lower):  # The series has radius 1, unless it ends.
        smooth = " or ".join(["u < 1", *(f"integer({a}) and {a} <= 0" for a in upper)])
        conditions.append(f"({smooth} or u <= 1 and {' + '.join(lower) or 0} > {'+'.join(upper)})")

    def quotient(factor: str) -> str:
        top, bottom = ("*".join(map(factor.format, side)) or "1" for side in (upper, lower))
        return f"{top}/({bottom})"

    def without(a: str, c: str) -> str:
        others = [*(p for p in parameters if p not in (a, c)), "u"]
        rest = f"{hypergeometric_name(len(upper) - 1, len(lower) - 1)}({', '.join(others)})"
        return rest if len(others) > 1 else "exp(u)"

    term, lists = f"{quotient('rf({}, k)')}*u^k/k!", f"[{', '.join(upper)}], [{', '.join(lower)}]"
    raised = ", ".join(f"{p} + 1" for p in parameters)
    return Function(
        f"{name}({', '.join(parameters)}, u)",
        " and ".join(conditions),
        sympy=f"hyper({lists}, u)",
        mpmath=f"hyper({lists}, u)",
        arb=f"hypgeom(u, {lists})",
        cut="False" if smooth == "True" else "u >= 1",
        largest_order=1_000,
        values=(
            ("u == 0", "1"),
            *((f"{a} == {c}", without(a, c)) for a in upper for c in lower),
            *values,
            *((f"integer({a}) and {a} <= 0", f"Sum({term}, (k, 0, -{a}))") for a in upper),
        ),
        formulas=formulas,
        recurrences=recurrences,
        derivative=f"{quotient('{}')}*{name}({raised}, u)",
        smooth="True" if smooth == "True" else "u < 1",
        jumps=" ".join(parameters),
        symmetric=" ".join(upper),
        is_counting=True,
    )


def _both_ways(*cases: tuple[str, str]) -> _Cases:
    """With A and B for the two upper parameters, in either order."""
    return tuple(
        (premise.translate(order), value.translate(order))
        for premise, value in cases
        for order in (str.maketrans("AB", "ab"), str.maketrans("AB", "ba"))
    )


HYPERGEOMETRIC = (
    _function("a", "", values=(("u < 1", "(1 - u)^(-a)"),)),
    _function(
        "",
        "c",
        formulas=(
            ("u < 0", "gamma(c)*(-u)^((1 - c)/2)*besselj(c - 1, 2*sqrt(-u))"),
            ("u > 0", "gamma(c)*u^((1 - c)/2)*besseli(c - 1, 2*sqrt(u))"),
        ),
    ),
    _function(
        "a",
        "c",
        formulas=(
            ("a == 1 and c == 2 and u != 0", "(exp(u) - 1)/u"),
            ("c == a + 1 and a > 0 and u != 0 and u <= 0", "a*lowergamma(a, -u)/(-u)^a"),
            ("True", "exp(u)*hyp1f1(c - a, c, -u)"),
        ),
        recurrences=(
            ("c == a + 1 and a != 1 and u != 0", "a*(exp(u) - hyp1f1(a - 1, c - 1, u))/u"),
        ),
    ),
    _function(
        "ab",
        "c",
        values=(
            (
                "u == 1 and c > a + b and c > a and c > b",
                "gamma(c)*gamma(c - a - b)/(gamma(c - a)*gamma(c - b))",
            ),
        ),
        formulas=(
            ("a == 1 and b == 1 and c == 2 and u != 0", "-log(1 - u)/u"),
            ("a == 1/2 and b == 1/2 and c == 1", "2/pi*elliptic_k(u)"),
            ("a == 1/2 and b == 1/2 and c == 3/2 and u != 0 and u >= 0", "asin(sqrt(u))/sqrt(u)"),
            *_both_ways(
                (f"{_ARCTANGENT} and u <= 0", "atan(sqrt(-u))/sqrt(-u)"),
                (f"{_ARCTANGENT} and u >= 0", "atanh(sqrt(u))/sqrt(u)"),
                ("u < 1", "(1 - u)^(-A)*hyp2f1(A, c - B, c, u/(u - 1))"),
            ),
            ("u < 1", "(1 - u)^(c - a - b)*hyp2f1(c - a, c - b, c, u)"),
        ),
        recurrences=_both_ways(
            (
                "c == B + 1 and u < 1 and u != 0 and A != 1 and B != 1",
                "B*((1 - u)^(1 - A) - hyp2f1(A - 1, B - 1, c - 1, u))/((A - 1)*u)",
            )
        ),
    ),
    *(
        _function(upper, lower)
        for upper, lower in [("", "cd"), ("a", "cd"), ("ab", "cd"), ("abe", "cd"), ("abeg", "cdh")]
    ),
)
