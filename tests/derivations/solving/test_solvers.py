import pytest

from derivations.model.messages import InvalidInput
from derivations.solving.solvers import argmax, argmin, closed_form, conditions_for, solve_for


def texts(cases):
    return [str(case) for case in cases]


def test_a_linear_loss_has_two_ends_and_a_tie():
    loss = "alpha*n*(1 - q)*p + (1 - alpha)*n*q*(1 - p)"
    assert texts(argmin(loss, over=("p", 0, 1), assume=["n >= 1"])) == [
        "0 if alpha > q",
        "1 if alpha < q",
        "any point if alpha == q",
    ]


def test_the_kelly_bettor_stakes_nothing_without_an_edge():
    growth = "p*log(1 + b*f) + (1 - p)*log(1 - f)"
    assert texts(argmax(growth, over=("f", 0, 1), assume=["0 < p < 1", "b > 0"])) == [
        "0 if p*(b + 1) <= 1",
        "(p*(b + 1) - 1)/b if p*(b + 1) > 1",
    ]


def test_chernoffs_best_exponent():
    bound = "exp(-t*a)*(1 - p + p*exp(t))"
    cases = argmin(bound, over=("t", 0, "oo"), assume=["0 < p < a < 1"])
    assert texts(cases) == ["log(a*(1 - p)/(p*(1 - a)))"]


def test_exploring_pays_only_over_a_long_horizon():
    regret = "m*d + T*d*exp(-m*d^2/4)"
    assert texts(argmin(regret, over=("m", 0, "oo"), assume=["d > 0", "T > 0"])) == [
        "0 if T*d**2 <= 4",
        "4*log(T*d**2/4)/d**2 if T*d**2 > 4",
    ]


def test_soft_thresholding_has_its_optimum_at_the_kink():
    cases = argmin("(x - y)^2/2 + Abs(x)", over="x")
    assert sorted(str(case.point) for case in cases) == ["0", "y + 1", "y - 1"]


def test_the_signs_of_factors_give_the_conditions():
    found = conditions_for("n*d*(2*q - 1)*(alpha - q) < 0", assume=["n >= 1", "d > 0"])
    assert str(found) == "q > 1/2 and alpha < q or q < 1/2 and alpha > q"
    assert str(conditions_for("x^2*y <= 0")) == "y <= 0 or x == 0"


def test_a_geometric_sum_keeps_the_case_of_ratio_one():
    found = closed_form("Sum(r^k, (k, 0, n - 1))", assume=["n >= 1"], integers=["n"])
    assert str(found) == "Piecewise((n, r == 1), ((1 - r**n)/(1 - r), True))"


def test_the_normal_distribution_function():
    area = "Integral(exp(-(t - mu)^2/(2*sigma^2))/(sigma*sqrt(2*pi)), (t, -oo, x))"
    assert str(closed_form(area, assume=["sigma > 0"])) == "(1 + erf((x - mu)/(sigma*sqrt(2))))/2"


def test_the_width_of_a_confidence_bound():
    width = solve_for("exp(-2*n*eps^2) == t^-4", "eps", assume=["eps > 0", "n >= 1", "t > 1"])
    assert str(width) == "sqrt(2*log(t)/n)"


@pytest.mark.parametrize(
    ("solve", "reason"),
    [
        (lambda: argmin("exp(x)", over="x"), "no point could be shown"),
        (lambda: argmin("x^4 - 2*x^2", over="x"), "no point could be shown"),
        (lambda: argmin("x", over=("x", 0)), "name, lower, upper"),
        (lambda: argmin("x", over="2*x"), "not the name of a variable"),
        (lambda: argmin("x > 0", over="x"), "not claims"),
        (lambda: argmin("(n - 1/2)^2", over="n", integers=["n"]), "not an integer"),
        (lambda: argmin("x^2", over="x", assume=["x > 1"]), "give the range"),
        (lambda: closed_form("Sum(1/k, (k, 1, oo))"), "diverges"),
        (lambda: closed_form("Sum(x_i, (i, 1, n))"), "no method applies"),
        (lambda: closed_form("x > 0"), "not a quantity"),
        (lambda: closed_form("Sum(k, (k, 1, n))", assume=["n > 1", "n < 0"]), "cannot find"),
        (lambda: conditions_for("x > 0 or y > 0"), "not a single comparison"),
        (lambda: solve_for("x^2 == 4", "x"), "both 2 and -2"),
        (lambda: solve_for("a*x == b", "x"), "no solution is shown to exist"),
        (lambda: solve_for("x^3 - 3*x + 1 == 0", "y"), "does not occur"),
        (lambda: solve_for("x < 1", "x"), "not an equation"),
    ],
)
def test_what_cannot_be_solved_is_refused_with_the_reason(solve, reason):
    with pytest.raises(InvalidInput, match=reason):
        solve()


@pytest.mark.parametrize(
    ("subject", "open_to_doubt", "plain", "value"),
    [
        ("E(X)", r"X \sim \mathrm{Gamma}(3, 2)", "X ~ Gamma(3, 2)", "6"),
        ("Var(X)", r"X \sim \mathrm{Normal}(1, 4)", r"X \sim N(1, 4)", "4"),
        ("Limit(k/n, n, oo)", "k > n/2", "k > 1/2", "0"),
        ("Derivative(x*y, x)", "y_prime = 2", "y > 2", "y"),
    ],
)
def test_an_answer_that_hangs_on_a_reading_is_refused(subject, open_to_doubt, plain, value):
    with pytest.raises(InvalidInput, match=r"may be another if|would hold if"):
        closed_form(subject, assume=[open_to_doubt])
    assert str(closed_form(subject, assume=[plain])) == value


def test_an_answer_that_is_the_same_by_every_convention_is_given():
    assert str(closed_form("E(X)", assume=[r"X \sim \mathrm{Normal}(1, 4)"])) == "1"
    assert str(solve_for("n^2 = 4", "n", assume=[r"n \in \mathbb{N}"])) == "2"
    with pytest.raises(InvalidInput, match="start at 1"):
        solve_for("n*(n + 1) = 0", "n", assume=[r"n \in \mathbb{N}"])
