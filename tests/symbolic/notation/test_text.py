import pickle
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symbolic.errors import InvalidInput, NotationError
from symbolic.notation.text.parser import parse_text
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Symbol, as_expr, as_fraction
from symbolic.tree.traversal import transform


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("2x^2 = |y|", "2*x**2 == Abs(y)"),
        ("-x^2", "-(x**2)"),
        ("2^3^4", "2**(3**4)"),
        ("2^-x", "2**(-x)"),
        ("a/b/c", "(a/b)/c"),
        ("(a + b)(a - b)", "(a + b)*(a - b)"),
        ("n! != 5!!", "Ne(factorial(n), factorial2(5))"),
        ("||x| - |y||", "Abs(Abs(x) - Abs(y))"),
        ("n % 2", "Mod(n, 2)"),
        ("z_α/2 + σ_β", "z_alpha/2 + sigma_beta"),
        ("max^2 - beta^2 x", "max**2 - beta**2*x"),
        ("0 <= q < 1", "And(0 <= q, q < 1)"),
        ("(x > 0) | (y > 0) & (z > 0)", "Or(x > 0, And(y > 0, z > 0))"),
        ("not x > 0 => y > 0", "Implies(Not(x > 0), y > 0)"),
        ("α² ≤ √x₁ × π", "alpha**2 <= sqrt(x_1)*pi"),
        ("ln(x) + log2(x)", "log(x) + log(x, 2)"),
        ("gamma*gamma(x)", "gamma*Gamma(x)"),
        ("sum(i*j, (i, 1, j), (j, 1, n))", "Sum(Sum(i*j, (i, 1, j)), (j, 1, n))"),
        ("diff(x*y, x, 2, y)", "Derivative(Derivative(x*y, x, 2), y)"),
        ("Limit(x, x, 0, dir='-')", "Limit(x, x, 0, '-')"),
        ("limit(x, x, oo, '-')", "Limit(x, x, oo)"),
        ("E[X | Y > 0] + P(X > 1)", "E(X | Y > 0) + Pr(X > 1)"),
    ],
)
def test_shorthand_means_what_its_long_form_does(written, meant):
    assert parse_text(written) == parse_text(meant)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.1", Fraction(1, 10)),
        ("2.5e-3", Fraction(1, 400)),
        ("74.9%", Fraction(749, 1000)),
        ("-2/6", Fraction(-1, 3)),
    ],
)
def test_numbers_are_exact_and_print_as_written(text, value):
    assert (as_fraction(parse_text(text)), str(parse_text(text))) == (value, text)


def test_a_number_may_be_longer_than_python_will_convert():
    assert str(parse_text("7" * 5000)) == "7" * 5000


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        ("1 +", 4, "ends too soon"),
        ("(x + 1", 7, "expected"),
        ('__import__("os")', 1, "unexpected character"),
        ("x.real", 2, "unexpected character"),
        ("1 + foo(x)", 5, "unknown function"),
        ("sin x", 1, "is a function"),
        ("sin^2(x)", 1, "is a function"),
        ("1 - cos²x", 5, "is a function"),
        ("tan^-1 (x)", 1, "is a function"),
        ("n log_2 n", 3, "is a function"),
        ("sin(x, y)", 1, "does not take 2"),
        ("1/2x", 4, "above or below"),
        ("2 3", 3, "two numbers"),
        ("1 + (x > 0)", 3, "expected a number"),
        ("x and y > 0", 1, "expected a condition"),
        ("Sum(i, i)", 1, "range"),
        ("X ~ Normal(0)", 5, "standard deviation"),
        ("1e999999999", 1, "exponent"),
        ("-" * 10_000 + "x", 52, "nested"),
        ("x" + "/x" * 500, 1, "levels deep"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_error_points_at_its_column(text, column, cause):
    with pytest.raises(NotationError, match=f"column {column}: .*{cause}"):
        parse_text(text)


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*"x12.+-*/^()[]|,=<!~% ", "sin(", "Sum(", "E(", "'+'", " and "])))
def test_any_text_is_read_or_refused_with_our_own_error(pieces):
    try:
        expr = parse_text("".join(pieces))
    except NotationError as error:
        assert 0 <= error.offset <= len(error.source)
    else:
        assert regrouped(parse_text(str(expr))) == regrouped(expr)


def _compound(inner):
    x, some = st.just(Symbol("x")), st.lists(inner, min_size=2, max_size=3).map(tuple)
    relations = st.builds(tree.Relation, st.sampled_from(["<", "==", ">=", "!="]), inner, inner)
    return st.one_of(
        *(st.builds(kind, some) for kind in (tree.Add, tree.Mul)),
        *(st.builds(kind, inner, inner) for kind in (tree.Div, tree.Pow)),
        st.builds(tree.Neg, inner),
        st.builds(tree.Call, st.sampled_from(["sin", "Abs", "factorial"]), st.tuples(inner)),
        st.builds(tree.Indexed, st.just("a"), some),
        *(st.builds(kind, inner, x, inner, inner) for kind in (tree.Sum, tree.Integral)),
        st.builds(tree.Derivative, inner, x, inner, st.integers(1, 3)),
        st.builds(tree.Piecewise, st.tuples(st.tuples(inner, relations))),
        st.builds(tree.Statistic, st.just("E"), st.tuples(inner), given=st.none() | relations),
    )


leaves = st.sampled_from(["x", "y", "pi", "2", "0.50", "5%"]).map(parse_text)
numbers = st.recursive(leaves, _compound, max_leaves=8)
conditions = st.recursive(
    st.builds(tree.Relation, st.sampled_from(["<", "=="]), leaves, leaves),
    lambda inner: (
        st.builds(
            tree.Logic, st.sampled_from(["and", "or", "implies", "iff"]), st.tuples(inner, inner)
        )
        | st.builds(tree.Logic, st.just("not"), st.tuples(inner))
    ),
    max_leaves=5,
)


def regrouped(expr):
    """The same for trees that differ only in how a run of terms, or of factors, is grouped."""

    def parts(node):
        match node:
            case tree.Mul(factors):
                return factors
        return (node,)

    def flat(node):
        match node:
            case tree.Add(terms):
                return tree.Add(tuple(t for term in terms for t in getattr(term, "terms", [term])))
            case tree.Neg(operand):
                return tree.Mul((Symbol("-1"), *parts(operand)))
            case tree.Mul(factors):
                return tree.Mul(tuple(part for factor in factors for part in parts(factor)))
            case tree.Div(top, bottom):
                return tree.Mul((*parts(top), tree.Call("1/", (bottom,))))
        return node

    return transform(expr, flat)


@settings(max_examples=200)
@given(numbers | conditions)
def test_what_is_printed_reads_back(expr):
    assert regrouped(parse_text(str(expr))) == regrouped(expr)
    assert pickle.loads(pickle.dumps(expr)) == expr


def test_operators_build_trees_and_python_may_not_decide_them():
    x = Symbol("x")
    assert (2 * x - Fraction(1, 2) <= x**-1) == parse_text("2*x - 1/2 <= x^-1")
    assert str(as_expr(0.1)) == "0.1"
    with pytest.raises(InvalidInput, match="Python cannot decide"):
        assert 0 < x < 1
    with pytest.raises(InvalidInput, match="NaN"):
        as_expr(float("nan"))


def test_a_symbolic_order_is_not_read_as_a_second_variable():
    assert parse_text("Derivative(exp(a*x), (x, n))").order == parse_text("n")
    with pytest.raises(InvalidInput, match="order of a derivative"):
        parse_text("Derivative(exp(a*x), (x, 1/2))")


@pytest.mark.parametrize(
    ("misread", "says", "near", "meant"),
    [
        ("maximum(x, y)", r"Max\(x, y\)", "maximum(x y, y)", "maximum(x*y, (y, -oo, oo))"),
        ("x^2 >= x for x >= 1", "the word", "2 form x", "2*form*x"),
        ("x > 0 AND y > 0", "the word", "2*times", "2*(times)"),
        ("exp[x]", "is a function", "gamma[k] gamma_1", "gamma[k]*gamma[1]"),
        ("sin -x", "is a function", "det - x", "(det) - x"),
        ("sign[x]", "is a function", "diff[i + 1] sign[t]", "diff[i + 1]*sign[t]"),
        ("log[n]", "is a function", "2 trace[0]", "2*trace[0]"),
        ("det A", "is a function", "det*A", "(det)*A"),
        ("log_b x", "is a function", "log_odds x", "log_odds*x"),
        ("|x - 2|y| + 1|", "open or close", "|x| + 2|-y|", "Abs(x) + 2*Abs(-y)"),
        ("n!=n*(n - 1)!", "for a factorial", "n!=0", "Ne(n, 0)"),
        ("50% x", "for a percentage", "50 % x", "Mod(50, x)"),
        ("x = +-1", "plus or minus", "x+-1", "x + (-1)"),
        ("Sum(r^k, (k, 1, infinity))", "written oo", "7%α", "Mod(7, alpha)"),
    ],
)
def test_what_would_be_read_as_something_else_is_refused(misread, says, near, meant):
    with pytest.raises(NotationError, match=says):
        parse_text(misread)
    assert parse_text(near) == parse_text(meant)
