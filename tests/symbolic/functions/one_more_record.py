"""Adds a function, under a new name, to a list of records, and then uses it in every layer."""

from symbolic.functions import integral_functions
from symbolic.functions.function_record import Function

integral_functions.INTEGRAL += (
    Function(
        "Sih(u)",
        sympy="Shi",
        mpmath="shi",
        arb="shi",
        cut="False",
        derivative="sinh(u)/u",
        smooth="u != 0",
        parity=-1,
        trend=1,
    ),
)


def main():
    import mpmath

    from derivations.judging.judge import judge
    from numeric.certified.enclosure import enclose
    from numeric.estimates.agreement import estimate
    from symbolic.algebra.differentiation import differentiate
    from symbolic.notation.latex_in.reader import parse_latex
    from symbolic.notation.latex_out.typesetting import to_latex
    from symbolic.notation.text.parser import parse_text
    from symbolic.propose.bridge import from_sympy, to_sympy
    from symbolic.statements.assumptions import Assumptions

    def verdict(claim, *facts):
        known = Assumptions().given(*map(parse_text, facts))
        return judge(parse_text(claim), known, seconds=60).verdict

    call = parse_text("Sih(x^2)")
    assert str(call) == "Sih(x**2)"
    assert parse_latex(to_latex(call)) == call
    assert str(to_sympy(call)) == "Shi(x**2)" and from_sympy(to_sympy(call)) == call
    assert abs(enclose(parse_text("Sih(2)")) - float(mpmath.shi(2))) < 1e-14
    assert abs(estimate(parse_text("Sih(2)"), 64, {}) - float(mpmath.shi(2))) < 1e-14
    area = enclose(parse_text("Integral(Sih(x), (x, 0, 1)) - Sih(1) + cosh(1) - 1"))
    assert abs(area) < 1e-14
    assert str(differentiate(parse_text("Sih(x)"), "x")) == "sinh(x)/x"
    assert verdict("Derivative(Sih(x^2), x) == 2*sinh(x^2)/x", "x > 0") == "proved"
    assert verdict("Sih(-x) + Sih(x) == 0") == "proved"
    assert verdict("Sih(x) < Sih(y)", "x < y") == "proved"
    assert verdict("Sih(x) >= x", "x >= 0") == "proved"
    assert verdict("Sih(x) >= x") == "refuted"
    print("passed")


if __name__ == "__main__":
    main()
