import pytest

from symbolic.notation.subscripts import link_subscripts
from symbolic.notation.text.parser import parse_text
from symbolic.tree.nodes import Indexed
from symbolic.tree.traversal import depth, free_symbols, map_children, substitute, walk


def test_a_walk_goes_from_parents_to_children_and_left_to_right():
    expr = parse_text("sin(a)*b + c")
    assert [str(node) for node in walk(expr)] == [
        "sin(a)*b + c",
        "sin(a)*b",
        "sin(a)",
        "a",
        "b",
        "c",
    ]
    assert depth(expr) == 4
    assert map_children(expr, lambda child: child) is expr


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Sum(k*x, (k, 1, n)) + pi", "nx"),
        ("Integral(x, (x, 0, x))", "x"),
        ("Limit(a*x, x, 0)", "a"),
        ("Derivative(a*x, x)", "ax"),
        ("Piecewise((a, b > 0), (c[i], True))", "abi"),
    ],
)
def test_a_variable_is_bound_in_the_body_alone(text, names):
    assert free_symbols(parse_text(text)) == set(names)


@pytest.mark.parametrize(
    ("text", "values", "result"),
    [
        ("x - y", {"x": "y", "y": "x"}, "y - x"),
        ("Sum(k, (k, 1, k))", {"k": "3"}, "Sum(k, (k, 1, 3))"),
        ("Sum(k*x, (k, 1, n))", {"x": "k"}, "Sum(k1*k, (k1, 1, n))"),
        ("Derivative(x^2, x)", {"x": "3"}, "Subs(Derivative(x^2, x), x, 3)"),
        ("a[n]", {"n": "2", "a_2": "7"}, "7"),
    ],
)
def test_substitution_is_simultaneous_and_captures_nothing(text, values, result):
    values = {name: parse_text(value) for name, value in values.items()}
    assert substitute(parse_text(text), values) == parse_text(result)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("Sum(x_i, (i, 1, n)) - x_1 + p_1", "Sum(x[i], (i, 1, n)) - x[1] + p_1"),
        ("Sum(a_ij, (i, 1, n), (j, 1, n))", "Sum(a[i, j], (i, 1, n), (j, 1, n))"),
        ("Limit(a_n/n, n, oo)", "Limit(a[n]/n, n, oo)"),
    ],
)
def test_a_subscript_that_varies_makes_a_sequence(text, meant):
    assert parse_text(text) == parse_text(meant)


def test_other_subscripts_are_parts_of_names():
    expr = parse_text("Sum(i*x_max, (i, 1, n)) + Integral(x*sigma_x, (x, 0, 1))")
    assert not any(isinstance(node, Indexed) for node in walk(expr))


def test_a_sequence_in_one_formula_is_one_in_the_others():
    _, fact = link_subscripts([parse_text("Sum(x_i, (i, 1, n)) > 0"), parse_text("x_1 > 0")])
    assert fact == parse_text("x[1] > 0")
