import mpmath
import pytest
import sympy

from derivations import InvalidInput, maximise, minimise, series, solve, solve_ode, solve_recurrence


def test_a_system_has_just_the_solutions_that_a_search_of_a_grid_finds():
    found = {
        (int(str(p["x"])), int(str(p["y"]))) for p in solve(["x^2 + y^2 = 5", "x y = 2"], "x, y")
    }
    grid = range(-3, 4)
    assert found == {(x, y) for x in grid for y in grid if x * x + y * y == 5 and x * y == 2}


def test_a_constrained_optimum_comes_in_the_callers_symbols():
    x, y, s = sympy.symbols("x y s")
    best = maximise(x * y, [x, y], subject_to=sympy.Eq(x + y, s))
    assert (best.point, best.value) == ({x: s / 2, y: s / 2}, s**2 / 4)


def test_a_recurrence_agrees_with_a_loop():
    formula = solve_recurrence("a[n] = a[n - 1] + 2 a[n - 2]", "a[n]", ["a[1] = 1", "a[2] = 5"])
    terms = [1, 5]
    for _ in range(6):
        terms.append(terms[-1] + 2 * terms[-2])
    assert [sympy.sympify(formula).subs("n", n) for n in range(1, 9)] == terms


@pytest.mark.parametrize("unknown", ["y(t)", "y"])
def test_a_differential_equation_agrees_with_stepping_it(unknown):
    formula = solve_ode(f"y'(t) = t - 2 {unknown}", "y(t)", "y(0) = 1")
    stepped = mpmath.odefun(lambda t, y: t - 2 * y, 0, 1)(1)
    assert float(sympy.sympify(formula).subs("t", 1)) == pytest.approx(float(stepped))


def test_a_series_has_the_coefficients_of_numerical_differentiation():
    terms = sympy.Poly(sympy.sympify(series("exp(sin(x))", "x", order=5))).all_coeffs()[::-1]
    expected = mpmath.taylor(lambda x: mpmath.exp(mpmath.sin(x)), 0, 4)
    assert list(map(float, terms)) == pytest.approx(list(map(float, expected)), abs=1e-9)


@pytest.mark.parametrize(
    ("solver", "reason"),
    [
        (lambda: minimise("x^2 - y^2", "x, y"), "could be shown to be the best"),
        (lambda: minimise("x^2", "x, z"), "z does not occur"),
        (lambda: solve(["a x + y = 1", "y = 0"], "x, y"), "depends on whether"),
        (lambda: solve(["x + y = 1"], "x, y"), "do not fix every unknown"),
        (lambda: solve_recurrence("a(n + 2) = a(n)", "a(n)", "a(0) = 1"), "first 2 value"),
        (lambda: solve_recurrence("n a(n + 1) = a(n)", "a(n)", "a(0) = 0"), "not shown to fix"),
        (lambda: solve_recurrence("a(n + 1) = a(n) + c_n", "a(n)", "a(0) = 0"), "cannot solve"),
        (lambda: solve_ode("y(t) = 1", "y(t)"), "no derivative"),
        (lambda: solve_ode("y'(t) = a y(t) + 1", "y(t)"), "depends on whether"),
        (lambda: series("Abs(x)", "x"), "on both sides"),
    ],
)
def test_what_cannot_be_solved_is_refused_with_the_reason(solver, reason):
    with pytest.raises(InvalidInput, match=reason):
        solver()


def test_an_unknown_that_is_read_as_a_constant_does_not_give_an_empty_answer():
    with pytest.raises(InvalidInput, match="not a variable"):
        solve("e^2 = 4", "e")
    assert [str(point["e"]) for point in solve("e^2 = 4", "e", assume="e > 0")] == ["2"]


def test_a_name_that_moves_with_the_variable_is_not_held_fixed():
    rule = "a(n + 1) = a(n) + c", "a(n)", "a(0) = 0"
    assert str(solve_recurrence(*rule, assume="c > 0")) == "c*n"
    with pytest.raises(InvalidInput, match="c may change with n"):
        solve_recurrence(*rule, assume="c = n")
    with pytest.raises(InvalidInput, match="a_t may change with t"):
        solve_ode("y'(t) = a_t", "y(t)")


def test_a_series_has_a_value_on_each_side_where_the_function_has_one():
    assert str(series("sin(sqrt(x))", "x", order=2)) == "sqrt(x) - x**(3/2)/6"
    with pytest.raises(InvalidInput, match="both sides"):
        series("Piecewise((sqrt(x), x > 0), (5, True))", "x")


def test_a_bare_y_prime_is_the_slope_of_the_unknown():
    assert str(solve_ode("y''(t) = y_prime", "y(t)", ["y(0) = 1", "y'(0) = 1"])) == "exp(t)"
