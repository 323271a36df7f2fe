from pathlib import Path

import mpmath
import pytest
import sympy

from derivations import InvalidInput, evaluate, prove, steps, to_latex, to_sympy
from derivations.judging.judge import judge
from derivations.model.formulas import read_condition
from derivations.solving.sorted_working import rewritten_by
from derivations.solving.worksheet import Worksheet
from numeric.certified.precision import flint_precision
from numeric.instances.complex_balls import to_acb
from numeric.instances.evaluator import value_of
from numeric.instances.instance import Instance
from symbolic.functions.distributions import FAMILIES
from symbolic.methods.other_sorts.complex_formulas import formula
from symbolic.notation.text.parser import parse_text
from symbolic.statements.assumptions import Assumptions
from symbolic.tree.nodes import as_expr

MATRICES = ["matrix(X, m, n)", "vector(y, m)", "vector(b, n)"]
MAY_BE = {"!": ("tested", "undecided"), "not": ("refuted", "tested", "undecided")}


def listed_claims():
    given = []
    for line in Path(__file__).with_name("sorted_claims.txt").read_text("utf-8").splitlines():
        word, _, rest = line.partition(" ")
        if word == "given":
            given = rest.split(" ;; ") if rest else []
        elif word in MAY_BE:
            claim, *own = rest.split(" ;; ")
            yield claim, given + own, MAY_BE[word]
        elif word != "#":
            pair, *own = line.split(" ;; ")
            for claim, verdict in zip(pair.split(" ## "), ["proved", "refuted"], strict=True):
                yield claim, given + own, (verdict,)


@pytest.mark.parametrize(("claim", "given", "verdicts"), list(listed_claims()))
def test_a_listed_claim_gets_its_verdict(claim, given, verdicts):
    known = Assumptions().given(*(parse_text(fact, "fp") for fact in given))
    finding = judge(parse_text(claim, "fp"), known, seconds=5 if len(verdicts) == 1 else 0.3)
    assert finding.verdict in verdicts, finding.how
    assert "internal error" not in finding.how


def test_shapes_that_do_not_fit_are_an_error_that_names_both():
    with pytest.raises(InvalidInput, match=r"X, which is m × n, and y, which is m × 1"):
        prove("X*y = b", MATRICES)


def test_a_derivative_is_claimed_only_off_the_cut():
    finding = prove("Derivative(log(z), z) = 1/z", "complex(z)")
    assert finding.verdict == "proved"
    assert "re(z) <= 0" in str(finding.conditions[-1])


@pytest.mark.parametrize("text", ["matrix(A, m, n)", "vector(x, 3)", "complex(z)", "tends(n, oo)"])
def test_a_declaration_comes_back_from_its_latex(text):
    assert read_condition(to_latex(text)) == parse_text(text)


def test_a_declaration_of_two_names_comes_back_as_one_of_each():
    assert read_condition(to_latex("complex(z, w)")) == parse_text("complex(z) and complex(w)")


def test_a_wrong_expansion_is_told_its_true_term():
    assert "-x**2/2" in prove("log(1 + x) = x + O(x^3)", "tends(x, 0)").how


def test_sympy_s_matrices_complex_symbols_and_orders_keep_their_sorts():
    n, x, z = sympy.Symbol("n"), sympy.Symbol("x"), sympy.Symbol("z", complex=True)
    a, b = (sympy.MatrixSymbol(name, n, n) for name in "AB")
    assert prove(sympy.Eq(a * b, b * a)).verdict == "refuted"
    assert prove(sympy.Eq(sympy.Abs(z) ** 2, z**2)).verdict == "refuted"
    assert prove(sympy.Eq(sympy.Symbol("I") ** 2, -1)).verdict == "refuted"
    assert prove(sympy.Eq(sympy.sin(x), x + sympy.O(x**3))).verdict == "proved"


def test_the_normal_equations_are_derived():
    work = steps("gradient(norm(y - X*b)^2, b) = 0", MATRICES, solve_for="b")
    assert str(work.result) == "(X.T*X)**(-1)*X.T*y"
    assert len(work.steps) >= 3


def test_a_product_of_matrices_is_expanded_in_order():
    known = Assumptions().given(parse_text("matrix(A, B, n, n)"))
    line = rewritten_by("expand", parse_text("(A + B)^2"), Worksheet(known))
    assert sorted(map(str, line.terms)) == ["A*A", "A*B", "B*A", "B*B"]


def test_a_complex_number_has_digits():
    assert complex(evaluate("gamma(1 + I)")) == pytest.approx(complex(mpmath.gamma(1 + 1j)), 1e-14)
    assert str(evaluate("exp(I*pi)", 3)) == "-1.00"


@pytest.mark.parametrize("name", FAMILIES)
def test_the_formulas_of_a_family_agree_with_its_density(name):
    family = FAMILIES[name]
    u, v = {"Bernoulli": (0.25, 0), "Geometric": (0.25, 0), "Uniform": (1, 3)}.get(name, (5, 0.5))
    u = 0.25 if name == "LogNormal" else u

    def value(text, w=0.75):
        with flint_precision(64):
            closed = formula(text, u=as_expr(u), v=as_expr(v), w=as_expr(w))
            return complex(to_acb(value_of(closed, Instance())))

    density = sympy.lambdify(
        "w", to_sympy(formula(family.density, u=as_expr(u), v=as_expr(v))), "mpmath"
    )
    low, high = (
        mpmath.mpf(end.replace("oo", "inf")) if "oo" in end else value(end).real
        for end in (family.lower, family.upper)
    )

    def mean(g):
        if family.discrete:
            return sum(g(k) * density(k) for k in range(int(low), int(min(high, 150)) + 1))
        return mpmath.quad(
            lambda x: g(x) * density(x), [low, value(family.mean).real, high], maxdegree=6
        )

    wanted = {
        "1": lambda x: 1,
        family.mean: lambda x: x,
        family.variance: lambda x, centre=value(family.mean).real: (x - centre) ** 2,  # noqa: B008
        family.entropy: lambda x: -mpmath.log(density(x)),
        family.characteristic: lambda x: mpmath.expj(0.75 * x),
    }
    for text in filter(None, wanted):
        assert value(text) == pytest.approx(complex(mean(wanted[text])), abs=1e-4), text


@pytest.mark.parametrize(
    ("formula", "good", "bad"),
    [
        ("im(Sum(1/k^{}, (k, 1, oo)) + I)", 2, 1),
        ("Sum(im(1/(k - {}) + I/100), (k, 1, 100))", 101, 60),
        ("entry(Matrix([1, 1/{}]), 1)", 2, 0),
        ("det(Matrix([[1, 1/{}], [0, 1]])^0)", 2, 0),
        ("Sum(Piecewise((1, 1/(k - {}) > 0), (1, True)), (k, 1, 1))", 2, 1),
    ],
)
def test_there_are_no_digits_if_a_part_that_drops_out_has_no_value(formula, good, bad):
    assert float(evaluate(formula.format(good))) == 1
    with pytest.raises(InvalidInput):
        evaluate(formula.format(bad))


@pytest.mark.parametrize("formula", ["Sum(I/k, (k, 1, oo))", "im(Sum(1/k, (k, 1, oo)) + I)"])
def test_a_message_has_the_letters_of_the_author(formula):
    with pytest.raises(InvalidInput, match=r"Sum\(1/k, \(k, 1, oo\)\) diverges"):
        evaluate(formula)
