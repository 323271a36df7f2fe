import pytest
import sympy

from derivations import Derivation, InvalidInput, check


def having(definitions):
    d = Derivation("Test")
    d.parameter("n", 10, "n >= 1", integer=True)
    for name, value in definitions.items():
        d.define(name, value)
    return d


@pytest.mark.parametrize(
    ("definitions", "true", "false"),
    [
        (
            {"r_i": "y_i - 1"},
            "Sum(r_j, (j, 1, n)) = Sum(y_i, (i, 1, n)) - n",
            "Sum(r_j, (j, 1, n)) = Sum(y_i, (i, 1, n))",
        ),
        ({"r_i": "y_i - 1"}, "r_2 = y_2 - 1", "r_2 = r_3"),
        ({"L": "r x^2"}, "laplacian(L, (x, y)) = 2 r", "laplacian(L, (x, y)) = 0"),
        ({"f(x_1, x_2)": "Sum(x_i^2, (i, 1, 2))"}, "f(1, 2) = 5", "f(1, 2) = f(1, 3)"),
        (
            {"g(t)": "exp(a + t)"},
            "Derivative(3 g(a), (a, n)) = 3*2^n exp(2 a)",
            "Derivative(3 g(a), (a, n)) = 3 exp(2 a)",
        ),
        ({"f(i)": "y_i^2"}, "f(2) = y_2^2", "f(2) = f(3)"),
        ({"a_i_j": "i - j"}, "a_3_1 = 2", "a_1_3 = 2"),
        ({"w_i": "i^2"}, "w_k >= 0", "w_max >= 0"),
        (
            {"g(y)": "Sum(x_i y, (i, 1, n))"},
            "g(z_i) = z_i Sum(x_j, (j, 1, n))",
            "g(z_i) = Sum(x_j z_j, (j, 1, n))",
        ),
        ({"G(x)": "a x^2"}, "G'(a) = 2 a^2", "G'(a) = 3 a^2"),
        ({"G(x)": "x^3", "b": "2"}, r"G''(b) = 3 \cdot 4", "G''(b) = 0"),
    ],
)
def test_a_definition_means_what_it_would_on_paper(definitions, true, false):
    d = having(definitions)
    d.claim("true").step(true)
    d.claim("false").step(false)
    assert [finding.verdict for finding in check(d).findings] == ["proved", "refuted"]


def test_a_parameter_is_not_a_term_of_a_defined_sequence():
    d = having({"w_i": "i^2"})
    d.parameter("w_k", 7)
    d.claim("own").worked("w_k = 7")
    assert check(d)["own"].verdict == "proved"


def test_a_term_follows_the_value_of_its_index():
    d = having({"u_n": "y_n"})
    d.claim("same").worked("u_n = y_n")
    assert check(d)["same"].verdict == "proved"


@pytest.mark.parametrize(
    ("definitions", "step", "message"),
    [
        ({"a": "b + 1", "b": "2"}, "a = 3", "already a variable in the definition of a"),
        ({"s": "Sum(r_i, (i, 1, n))", "r_i": "i"}, "s > 0", "already a variable"),
        ({"rho": "x/2", "L": "rho^2"}, "Derivative(L, rho) = 0", "cannot vary"),
        ({"E(N)": "n"}, "E(N + 1) = E(N) + 1", "does not give"),
        ({"r_a": "y_a"}, "Sum(r_j, (j, 1, n)) = 0", r"define r\[a\]"),
        ({"G(x)": "a x^2"}, r"G'(a) = 2 \cdot a^2", "ambiguous"),
    ],
)
def test_a_defined_name_is_never_taken_for_an_arbitrary_one(definitions, step, message):
    with pytest.raises(InvalidInput, match=message):
        having(definitions).claim("step").step(step)


def test_a_name_cannot_be_defined_after_something_is_assumed_of_it():
    d = having({})
    d.assume("b > 0")
    with pytest.raises(InvalidInput, match="in the assumption b > 0"):
        d.define("b", "x - 1")


def verdicts(d, **options):
    return [step.verdict for claim in check(d, **options).findings for step in claim.steps]


def test_a_sum_over_named_terms_binds_the_counter_of_a_definition():
    d = Derivation("Test")
    d.parameter("x_1", 1)
    d.parameter("x_2", 2)
    d.define("w", "k^2")
    d.claim("c").worked("Sum(x_k w, (k, 1, 2)) = 9").worked("Sum(x_k w, (k, 1, 2)) = 3 k^2")
    assert verdicts(d) == ["proved", "refuted"]


def test_a_worked_step_keeps_what_is_assumed_of_a_function_or_a_term():
    d = having({})
    d.function("f")
    d.assume("f(n) = 7", "a[0] = 2")
    d.claim("c").worked("f(10) + a[0] = n - 1").worked("f(10) + a[0] = n")
    assert [verdict == "proved" for verdict in verdicts(d)] == [True, False]


def test_a_printed_step_follows_a_parameter_through_any_assumption():
    d = having({})
    d.function("f")
    d.assume("x > n", "f(n) > 1")
    d.claim("c").printed("x > 9").printed("f(10) > 0").printed("y^2 >= 0")
    assert verdicts(d) == ["proved"] * 3
    assert verdicts(d, set={"n": 1}) == ["skipped", "skipped", "proved"]


@pytest.mark.parametrize(("quantity", "least"), [("L", "0"), ("Var(X)", "0.09")])
def test_candidates_reach_a_variable_that_a_name_hides(quantity, least):
    d = having({"L": "(m - 0.2)^2"})
    d.assume("X ~ Bernoulli(m)")
    d.claim("c").least(quantity, over="m", among=[0.1, 0.2, 0.5])
    *rows, last = check(d)["c"].steps
    values = {row.statement.left: str(row.statement.right) for row in rows}
    assert (len(values), values[last.statement.right], last.verdict) == (3, least, "proved")


@pytest.mark.parametrize("formula", ["Abs(x) + 1", "2 Abs(x)"])
def test_a_closed_form_keeps_its_conditions_in_python_arithmetic(formula):
    d = Derivation("Test")
    d.parameter("x", 3)
    found = d.closed_form(formula, assume="x > 0")
    d.claim("c").worked(found + 1, "<", 0).worked(found * 2, "<", 0)
    assert verdicts(d) == ["refuted"] * 2
    assert verdicts(d, set={"x": -3}) == ["skipped"] * 2


@pytest.mark.parametrize(
    ("name", "assumed", "step"),
    [
        ("j", (), "j^2 = -1"),
        ("I", "y = I^2", "y = -1"),
        ("I", (), "E(I^2) = -1"),
        ("I", (), "Var(I) = 0"),
        ("e", "y = e^x", "log(y) = x"),
    ],
)
def test_a_declared_letter_is_no_famous_constant(name, assumed, step):
    d = Derivation("Test")
    d.symbol(name)
    d.assume(assumed)
    d.claim("c").step(step)
    assert verdicts(d) == ["refuted"]


@pytest.mark.parametrize(("is_so", "verdict"), [(True, "proved"), (None, "refuted")])
def test_what_a_sympy_symbol_carries_goes_with_it(is_so, verdict):
    x, y = sympy.Symbol("x", positive=is_so), sympy.Symbol("y")
    k = sympy.Symbol("k", integer=is_so)
    d = Derivation("Test")
    d.claim("cases").cases({k <= 0: k**2 >= k, k >= 1: k**2 >= k})
    d.claim("chain").step(2 * x + 1, ">", 2 * x).step("> 0")
    d.claim("moves").start(x * (x**2 + 1)).expand().step("> 0")
    d.claim("assumed", assume=y > x).step("y > 0")
    d.claim("afresh").step(2 * x + 1, ">", 2 * x).step("x > 0")
    assert [finding.verdict for finding in check(d).findings] == [*[verdict] * 4, "refuted"]


@pytest.mark.parametrize(
    ("assumed", "quantity"),
    [("S = Sum(p_i, (i, 1, 2))", "S"), ("X_i ~ Bernoulli(p_i)", "E(X_1 + X_2)")],
)
def test_parameters_reach_the_terms_of_an_assumption(assumed, quantity):
    d = Derivation("Test")
    d.parameter("p_1", 0.2)
    d.parameter("p_2", 0.5)
    d.assume(assumed)
    d.claim("c").worked(quantity, "= 0.7").worked(quantity, "= 0.4").printed(quantity, "> 0.6")
    assert [verdict == "proved" for verdict in verdicts(d)] == [True, False, True]
    assert verdicts(d, set={"p_2": 0.2})[1:] == ["proved", "skipped"]


def test_a_sum_of_a_defined_sequence_does_not_reach_a_parameter():
    d = having({})
    d.parameter("r_0", 5)
    d.define("r_i", "i")
    d.value("known", "r_0 + Sum(r_i, (i, 0, 10))")
    d.value("open", "r_0 + Sum(r_i, (i, 0, n))")
    assert {str(value) for value in check(d).values.values()} == {str(5 + sum(range(11)))}


def test_an_optimum_may_have_its_variable_in_a_definition():
    d = having({"L": "(p - 1)^2"})
    d.claim("c").step("minimum(L, p) = 0").step("minimum(L, p) = 1")
    assert verdicts(d) == ["proved", "refuted"]
    with pytest.raises(InvalidInput, match=r"Min\(L, q\)"):
        d.expand("minimum(L, q)")


def test_a_defined_name_among_the_natural_numbers_keeps_both_conventions():
    d = having({"m": "2 k"})
    d.claim("c", assume=r"m \in \mathbb{N}").step("m >= 1").step("m >= 3")
    assert verdicts(d) == ["undecided", "refuted"]


@pytest.mark.parametrize(("default", "count"), [(2, 2), (-2, 0)])
def test_no_number_is_taken_where_a_sympy_symbol_is_not_what_it_carries(default, count):
    a, x = sympy.Symbol("a", positive=True), sympy.Symbol("x")
    d = Derivation("Test")
    d.parameter("a", default)
    d.value("size", abs(a))
    d.value("area", d.closed_form(sympy.Integral(sympy.exp(-a * x), (x, 0, sympy.oo))))
    d.claim("c").evaluate(abs(a))
    report = check(d)
    assert (len(report.values), report["c"].verdict == "proved") == (count, default > 0)


def test_what_a_sympy_symbol_is_not_is_assumed():
    x = sympy.Symbol("x", negative=False)
    d = Derivation("Test")
    d.claim("c").step(x >= 0).step(x > 0)
    assert verdicts(d) == ["proved", "refuted"]


@pytest.mark.parametrize("is_declared", [True, False])
def test_a_declared_i_is_a_variable_in_numbers_and_results(is_declared):
    d = Derivation("Test")
    if is_declared:
        d.symbol("I")
    d.claim("c").evaluate("I^2")
    d.result("square", "I^2")
    d.result("area", d.claim("moves").derive("Integral(I^2, (t, 0, 1))"))
    report = check(d)
    expected = ("undecided", sympy.Symbol("I") ** 2) if is_declared else ("proved", -1)
    assert (report["c"].verdict, report.results["square"]) == expected
    assert report.results["area"] == expected[1]


def test_a_result_keeps_its_value_in_sympy():
    d = Derivation("Test")
    d.symbol(sympy.Symbol("k", positive=True))
    d.result("total", "Sum(Abs(k), (k, -2, 2))")
    d.result("square", d.claim("c", assume="matrix(A, B, 2, 2)").start("(A + B)^2").expand())
    d.assume("matrix(M[j], 2, 2)")
    d.result("bracket", "M[1] M[2] - M[2] M[1]")
    results = check(d).results
    assert results["bracket"] != 0
    assert results["total"].doit() == sum(map(abs, range(-2, 3)))
    a, b = sympy.ImmutableMatrix([[0, 1], [0, 0]]), sympy.ImmutableMatrix([[0, 0], [1, 0]])
    given = {sympy.MatrixSymbol("A", 2, 2): a, sympy.MatrixSymbol("B", 2, 2): b}
    assert results["square"].subs(given).doit() == (a + b) ** 2


@pytest.mark.parametrize("is_declared", [True, False])
def test_a_declared_small_i_is_real_in_a_working_on_complex_numbers(is_declared):
    d = Derivation("Test")
    if is_declared:
        d.symbol("i")
    d.assume("complex(z)")
    d.result("part", d.claim("c").derive("re(z*i^2)"))
    assert check(d).results["part"].subs({"z": 1, "i": 3}) == (9 if is_declared else -1)
