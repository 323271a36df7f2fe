"""Sums and products that are written with dots, against plain loops."""

from fractions import Fraction
from math import prod

import pytest

from symbolic.errors import NotationError
from symbolic.notation.latex_in.reader import parse_latex
from symbolic.tree import nodes as tree
from symbolic.tree.traversal import children

N = 9


def value(expr, known):
    """x[k] is k^2 + 1."""
    if isinstance(expr, tree.Sum | tree.Product):
        counted = range(int(value(expr.lower, known)), int(value(expr.upper, known)) + 1)
        terms = [value(expr.body, known | {expr.variable.name: Fraction(k)}) for k in counted]
        return sum(terms) if isinstance(expr, tree.Sum) else prod(terms)
    parts = [value(child, known) for child in children(expr)]
    return {
        tree.Number: lambda: expr.value,
        tree.Symbol: lambda: known[expr.name],
        tree.Indexed: lambda: parts[0] ** 2 + 1,
        tree.Add: lambda: sum(parts),
        tree.Mul: lambda: prod(parts),
        tree.Neg: lambda: -parts[0],
        tree.Div: lambda: parts[0] / parts[1],
        tree.Pow: lambda: parts[0] ** parts[1],
    }[type(expr)]()


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"(1-2)+(3-4)+\dots+(17-18)+(19-20)", -10),
        (r"(1-2)+(3-4)+\dots+(19-20)", -10),
        (r"(20-19)+(18-17)+\dots+(2-1)", 10),
        (r"\frac{2}{1} \cdot \frac{4}{2} \cdots \frac{2n}{n}", 2**N),
        (r"1 + 3 + 5 + \dots + 99", sum(range(1, 100, 2))),
        (r"1 + 3 + \dots + (2n - 1)", N**2),
        (r"100 + 95 + 90 + \dots + 5", sum(range(5, 101, 5))),
        (r"1 + 2 + 4 + \dots + 1024", 2047),
        (r"1 + 4 + 9 + \dots + 100", 385),
        (r"1 - 2 + 3 - \dots + 99", 50),
        (
            r"\frac1{1 \cdot 3} + \frac1{3 \cdot 5} + \dots + \frac1{9 \cdot 11}",
            Fraction(5, 11),
        ),
        (r"1 + 2 + \dots + (n - 1) + n", 45),
        (r"n + (n - 1) + \dots + 2 + 1", 45),
        (r"n (n - 1) \cdots 2 \cdot 1", prod(range(1, N + 1))),
        (r"c + x_1 + \dots + x_n", 2 + 285 + N),
        (r"1 + c + c^2 + \dots + c^n + n", 1023 + N),
    ],
)
def test_the_pattern_has_the_value_of_the_loop(latex, expected):
    assert value(parse_latex(latex), {"n": Fraction(N), "c": Fraction(2)}) == expected


@pytest.mark.parametrize(
    "latex",
    [
        r"x_1 + x_3 + \dots + x_n",
        r"x_1 + \dots + x_{n-2} + x_n",
        r"a_0 + a_2 x^2 + \dots + a_n x^n",
        r"x_1 - \dots + x_n",
        r"2 + 4 + \dots + 64",
        r"1 + 3 + 5 + \dots + 100",
        r"1 + 3 + \dots + n",
        r"1 + 1 + 2 + 3 + \dots + 55",
        r"2 + 3 + \dots + 11 + 13",
        r"1 + \frac14 + \frac15 + \dots + \frac1n",
        r"2 + 3 + 5 + 7 + 9 + \dots",
        r"5 + 6 + \dots + 2",
    ],
)
def test_dots_are_unread_unless_one_pattern_gives_every_term(latex):
    with pytest.raises(NotationError):
        parse_latex(latex)
