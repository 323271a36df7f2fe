import re

import pytest

from symbolic.notation.latex_in.reader import parse_latex
from symbolic.notation.latex_out.typesetting import notebook_latex, to_latex, to_latex_lines
from symbolic.notation.latex_out.width import width_of
from symbolic.notation.text.parser import parse_text
from symbolic.tree import nodes as tree
from symbolic.tree import sort_nodes

WORDS = {
    "L": r"\mathcal{L}",
    "U": r"\text{\#unwilling guests}",
    "W": r"\text{\#willing guests}",
    "asked": r"\text{not asked}",
}


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("(n - 1)/2", r"\frac{n - 1}{2}"),
        ("1 - q", "1 - q"),
        ("Limit(k, k, r_star, '+')", r"\lim_{k \to (r^*)^+} k"),
        ("a < q and q > 1", r"a < q \text{ and } q > 1"),
        ("-1/2 * x + 0.5 * 8", r"-\frac{1}{2} x + 0.5 \times 8"),
        ("alpha n (1 - q) p", r"\alpha n (1 - q) p"),
        ("sqrt(2 ln(t)/n)", r"\sqrt{\frac{2 \ln t}{n}}"),
        ("0.50 + 74.9% - 2.5e-3", r"0.50 + 74.9\% - 2.5 \times 10^{-3}"),
        ("[a + b] (c) + ((d))", r"[a + b] (c) + (d)"),
        ("(1 + x/2)^2", r"\left(1 + \frac{x}{2}\right)^2"),
        ("p_hat + x_bar_i + r_star^2", r"\hat{p} + \bar{x}_i + (r^*)^2"),
        ("87 HR_2 + TF HR_1", r"87\, \mathrm{HR}_2 + \mathrm{TF} \cdot \mathrm{HR}_1"),
        ("x * 2 + 2 * 1/2", r"x \cdot 2 + 2 \cdot \frac{1}{2}"),
        ("f * (x + 1) + n * (x) + Delta x", r"f \cdot (x + 1) + n \cdot (x) + \Delta \cdot x"),
        ("sin(x)^2 + sin(x) cos(x) + ln(x) y", r"\sin^2 x + \sin x \cos x + \ln(x) y"),
        ("Sum(k, (k, 1, n)) * n", r"\left(\sum_{k=1}^n k\right) n"),
        ("Sum(k, (k, 1, n)) + k", r"\left(\sum_{k=1}^n k\right) + k"),
        ("Sum(k + 1, (k, 1, n))", r"\sum_{k=1}^n (k + 1)"),
        ("Integral(x^2, (x, 0, oo))", r"\int_0^{\infty} x^2 \, dx"),
        ("E(X | Y > 0) = Var(X)", r"\mathbb{E}[X \mid Y > 0] = \operatorname{Var}[X]"),
        ("P(X <= x)", r"\Pr[X \le x]"),
        ("argmin(p a, (p, 0, 1))", r"\operatorname*{arg\,min}_{p \in [0, 1]} \, p a"),
        ("0 <= q <= 1 and not a > q", r"0 \le q \le 1 \text{ and } \text{not } (a > q)"),
        ("a > 0 and b > 0 or a < 0", r"(a > 0 \text{ and } b > 0) \text{ or } a < 0"),
        (
            "Piecewise((0, a > q), (1, True))",
            r"\begin{cases} 0 & \text{if } a > q \\ 1 & \text{otherwise} \end{cases}",
        ),
    ],
)
def test_plain_text_is_set_as_by_hand(text, latex):
    assert to_latex(parse_text(text)) == latex


def test_brackets_are_added_where_a_built_tree_needs_them():
    a, b, c = map(tree.Symbol, "abc")
    assert to_latex(a - (b - c)) == "a - (b - c)"
    assert to_latex((a + b) * -c) == "(a + b) (-c)"
    assert to_latex((-a) ** (b**c)) == "(-a)^{b^c}"
    assert to_latex((a**b) ** c) == "(a^b)^c"


def skeleton(latex):
    """The order of symbols, fractions and brackets, with no spacing or sizing."""
    return re.sub(r"\\left|\\right|\\,|\\cdot|\s|(?<=[_^])\{(.)\}", r"\1", latex)


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        (
            "E[L] = alpha E[U]",
            r"\mathbb{E}[\mathcal{L}] = \alpha \mathbb{E}[\text{\#unwilling guests}]",
        ),
        (
            "(1 - alpha) E[W] Pr[asked > 0]",
            r"(1 - \alpha) \mathbb{E}[\text{\#willing guests}] \Pr[\text{not asked} > 0]",
        ),
        ("alpha n (1 - q) p + (1 - alpha) n q (1 - p)", r"\alpha n (1-q) p + (1-\alpha)n q (1-p)"),
        ("p (alpha (1 - q) + (1 - alpha) q (-1))", r"p (\alpha (1 - q) + (1 - \alpha)q(-1))"),
        ("p_1 + delta (i-1) q - delta (i-1) (1-q)", r"p_1 + \delta (i-1)q - \delta(i-1)(1-q)"),
        ("E[Sum(S_i, (i, 1, n))]", r"\mathbb{E}[\sum_{i=1}^n S_i]"),
        ("n p_1 + delta * n (n-1)/2 * (2q - 1)", r"n p_1 + \delta \frac{n(n-1)}{2}(2q - 1)"),
        ("n (p_1 + delta * (n-1)/2 * (2q - 1))", r"n (p_1 + \delta \frac{n-1}{2}(2q - 1))"),
    ],
)
def test_rows_keep_their_order_fractions_and_brackets(text, latex):
    assert skeleton(to_latex(parse_text(text), WORDS)) == skeleton(latex)
    assert skeleton(to_latex(parse_latex(latex))) == skeleton(latex)


@pytest.mark.parametrize(
    "latex",
    [
        r"\sum_{i=1}^n p_1 + \delta (i - 1) q",
        r"0.749 \times 8 + a \cdot b",
        r"x/2 + \frac{-x}{2}",
        r"\left. \frac{d}{dx} f(x) \right|_{x = 0}",
    ],
)
def test_a_latex_authors_choices_are_kept(latex):
    assert to_latex(parse_latex(latex)) == latex


def test_names_take_any_latex():
    names = {"HR": r"\mu", "f": r"\varphi", "S": "S_{#1}", "x": "x^{(0)}"}
    expr = parse_text("HR_1 + f(a) + S(i + 1) + x[i]^2", functions=["f", "S"])
    assert to_latex(expr, names) == r"\mu_1 + \varphi(a) + S_{i + 1} + (x^{(0)}_i)^2"


def test_a_name_that_is_not_an_identifier_stays_text():
    assert to_latex(tree.Symbol(r"#a_b \x")) == r"\text{\#a\_b \textbackslash{}x}"


def test_a_node_from_elsewhere_prints_as_what_it_shows():
    @tree.node_class
    class Opaque(tree.Expr):
        shown: tree.Expr

    assert to_latex(2 * Opaque(parse_text("a + b"))) == "2 (a + b)"


def test_matrices_are_set():
    one, a = tree.ONE, tree.Symbol("a")
    matrix = sort_nodes.Transpose(sort_nodes.Matrix(((one, a), (a, one))))
    assert to_latex(matrix) == r"{\begin{pmatrix} 1 & a \\ {}a & 1 \end{pmatrix}}^\top"


def test_lines_break_before_the_loosest_operators():
    expr = parse_text("alpha n (1 - q) p + (1 - alpha) n q (1 - p)")
    assert to_latex_lines(expr, {}, 12) == [r"\alpha n (1 - q) p", r"+ (1 - \alpha) n q (1 - p)"]
    assert len(to_latex_lines(expr, {}, 30)) == 1


@pytest.mark.parametrize(
    "shape",
    ["{0}", "Piecewise(({0}, x > 0), (0, True))", "x ({0})/2", "sqrt({0})", "E^({0})", "0.{1}"],
)
def test_long_formulas_fit(shape):
    terms = " + ".join(f"x^{k}/{k}" for k in range(1, 30))
    lines = to_latex_lines(parse_text(shape.format(terms, "123456789" * 20)), {}, 25)
    assert all(width_of(line) <= 25 for line in lines)
    assert all(line.count(r"\left") == line.count(r"\right") for line in lines)


def test_a_notebook_wraps_long_numbers():
    assert notebook_latex(parse_text("0.5")) == r"$\displaystyle 0.5$"
    assert r"\\" in notebook_latex(parse_text("0." + "1" * 500))


def test_deeply_nested_sums_print():
    nested = parse_text("Sum(" * 40 + "k" + ", (k, 1, n))" * 40)
    assert to_latex(nested) == r"\sum_{k=1}^n " * 40 + "k"
