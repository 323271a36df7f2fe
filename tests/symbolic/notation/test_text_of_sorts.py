import pytest

from symbolic.errors import InvalidInput
from symbolic.notation.text.parser import parse_text
from symbolic.statements.declarations import is_beyond_reals, with_whole_orders


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        ("A.T*B^-1", "transpose(A)*B**(-1)"),
        ("dot(u, v) + norm(u, oo)", "transpose(u)*v + norm_oo(u)"),
        ("Matrix([a, b]) + Matrix([[1], [2]])", "Matrix([[a], [b]]) + Matrix([[1], [2]])"),
        ("adjoint(A)*Identity(n)", "conjugate(transpose(A))*Identity(n)"),
        ("curl(Matrix([y, r, 0]), (x, y, z))", "curl(Matrix([[y], [r], [0]]), (x, y, z))"),
        ("Subs(gradient(f(x), x), x, y)", "Subs(gradient(f(x), x), x, y)"),
        ("Derivative(f(x), x, n + 1)", "Derivative(f(x), (x, n + 1))"),
        ("f(x, y | z, w) + f(|x|)", "f(x, y | z, w) + f(Abs(x))"),
        ("N(x; m, s^2) + entropy(X | Y)", "N(x; m, s**2) + entropy(X | Y)"),
        ("vector(u, v, n)", "vector(u, n) and vector(v, n)"),
        ("x = O(x^2) + o(1)", "x == O(x**2) + o(1)"),
    ],
)
def test_other_sorts_are_read_and_printed(written, printed):
    expr = parse_text(written, ["f"])
    assert str(expr) == printed
    assert parse_text(printed, ["f"]) == expr
    assert is_beyond_reals(expr)


def test_names_are_events_only_inside_a_probability():
    assert str(parse_text("Pr(A, not B | C or D)")) == "Pr(A and not B | C or D)"
    with pytest.raises(InvalidInput, match="expected a condition"):
        parse_text("A and B")


def test_a_whole_number_after_the_variable_is_an_order():
    flat, nested = parse_text("diff(x^n, x, n)"), parse_text("diff(diff(x^n, x), n)")
    assert with_whole_orders(flat, {"n"}) == parse_text("diff(x^n, (x, n))")
    assert with_whole_orders(flat, {"m"}) == with_whole_orders(nested, {"n"}) == nested
