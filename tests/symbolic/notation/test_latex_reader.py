import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symbolic.errors import NotationError
from symbolic.notation.latex_in.reader import parse_latex
from symbolic.notation.latex_in.sort_declarations import declaration
from symbolic.notation.text.parser import parse_text
from symbolic.statements.assumptions import conjuncts
from symbolic.tree.nodes import Sum


@pytest.mark.parametrize(
    ("latex", "plain"),
    [
        (r"$\frac12 + \tfrac{a}{b}$", "1/2 + a/b"),
        (r"np(1-p)", "n*p*(1 - p)"),
        (r"h(1+x) + h", "h*(1 + x) + h"),
        (r"g(x+1)", "g(x + 1)"),
        (r"30\text{HR}_1 + HR_2", "30*HR_1 + HR_2"),
        (r"\hat{p} - \bar x_1 + r^* + \Delta t", "p_hat - x_bar_1 + r_star + Delta_t"),
        (r"\sigma^2_1", "sigma_1^2"),
        (r"1{,}000 + 10\,000 + 3,000,000", "1000 + 10000 + 3000000"),
        (r"\max(1,200)", "Max(1, 200)"),
        (r"σ² ≤ 1", "sigma^2 <= 1"),
        (r"2\{3(a + b) + 1\} - [a/b]^2", "2*(3*(a + b) + 1) - (a/b)^2"),
        (r"\frac{d}{dx}[1/x] + \exp\{x\}", "Derivative(1/x, x) + exp(x)"),
        (r"\sqrt[3]{x}", "root(x, 3)"),
        (r"\sin^2 x \cos 2x + \tan^{-1} y", "sin(x)^2*cos(2*x) + atan(y)"),
        (r"\log_2 n \cdot m", "log(n, 2)*m"),
        (r"\left| |x| - |y| \right|", "Abs(Abs(x) - Abs(y))"),
        (r"{n \choose k} \lfloor n/2 \rfloor", "binomial(n, k)*floor(n/2)"),
        (r"\sum_{i=1}^n a + b i", "Sum(a + b*i, (i, 1, n))"),
        (r"\sum_{i=1}^n x_i + c", "Sum(x[i], (i, 1, n)) + c"),
        (r"\sum_{i=1}^n i + \sum^n_{i=1} 1", "Sum(i, (i, 1, n)) + Sum(1, (i, 1, n))"),
        (r"\prod_{i=1}^n i \cdot c", "Product(i, (i, 1, n))*c"),
        (r"\int_0^1 x + 1 \, \mathrm{d}x", "Integral(x + 1, (x, 0, 1))"),
        (r"\int_1^2 \frac{dx}{x}", "Integral(1/x, (x, 1, 2))"),
        (r"\lim_{x \to 0^+} x \ln x", "Limit(x*log(x), x, 0, '+')"),
        (r"\frac{d^2}{dx^2} x^3 + 1", "Derivative(x^3, x, 2) + 1"),
        (r"\frac{df}{dx}(x)", "Derivative(f(x), x)"),
        (r"\frac{d}{dx} x^2 \Big|_{x=1}", "Subs(Derivative(x^2, x), x, 1)"),
        (r"\Gamma^2(x)", "gamma(x)^2"),
        (r"1.2\mathrm{e}{-3} + 0.\dot{3} + x^2 \cos 60^o", "1.2e-3 + 1/3 + x^2*cos(60*(pi/180))"),
        (r"x^2 \big]_1^3", "3^2 - 1^2"),
        (r"\operatorname{erf}^{-1}(0) + \sec^{-1}(1)", "erfinv(0) + asec(1)"),
        (r"f''(2)", "Subs(Derivative(f(x), x, 2), x, 2)"),
        (r"\left[ x^2 \right]_1^3", "3^2 - 1^2"),
        (r"\underset{p \in [0,1]}{\operatorname{argmin}} p^2 - p", "argmin(p^2 - p, (p, 0, 1))"),
        (r"\mathbb{E}[X^2] - \mathbb{E}[X]^2", "E(X^2) - E(X)^2"),
        (r"\Pr[X \ge a \mid Y < 1]", "Pr(X >= a | Y < 1)"),
        (r"X \sim \mathcal{N}(\mu, \sigma^2)", "X ~ Normal(mu, sigma)"),
        (r"p \in (0, 1]", "0 < p <= 1"),
        (
            r"\begin{cases} 0 & \text{if } a > q \\ 1 & \text{otherwise} \end{cases}",
            "Piecewise((0, a > q), (1, True))",
        ),
        (r"\begin{align} a &= \underbrace{b}_{\text{why}} \\ &\le c \end{align}", "a = b <= c"),
        (r"\nabla f(y)^\top v", "transpose(gradient(f(y), y))*v"),
        (r"\nabla_x (x^\top A x)", "gradient(transpose(x)*A*x, x)"),
        (r"\nabla_{(x, y)} \cdot (g(x, y))", "divergence(g(x, y), (x, y))"),
        (r"\partial_x x^2 + \frac{d^n}{dx^n} x^3", "Derivative(x^2, x) + Derivative(x^3, (x, n))"),
        (r"\|u\|^2_2 - \langle u, v \rangle", "norm(u)^2 - transpose(u)*v"),
        (r"A^{\mathsf H}", "conjugate(transpose(A))"),
        (r"\overline{z w} - \bar{z} \Re w", "conjugate(z*w) - conjugate(z)*re(w)"),
        (r"P(A \cap B^c \mid C)", "Pr(A and not B | C)"),
        (r"\mathcal{N}(x; \mu, \sigma^2)", "N(x; mu, sigma^2)"),
        (r"D_{\mathrm{KL}}(X \| Y) + \mathrm{H}(X)", "KL(X, Y) + entropy(X)"),
        (r"\int_0^1 dx \, x^2", "Integral(x^2, (x, 0, 1))"),
        (r"0.1\overline{6} + \num{1,5e3}", "1/6 + 1.5e3"),
        (r"{\bf x} + \mathbf{a - b}", "x_bf + a_bf - b_bf"),
        (r"\begin{aligned}[b] a \displaybreak[0] \\[2pt] + b \kern-2pt \end{aligned}", "a + b"),
        (r"1 + 2 + \cdots + n", "Sum(k, (k, 1, n))"),
        (r"x_1^2 + \dots + x_n^2", "Sum(x[k]^2, (k, 1, n))"),
        (r"1 + 2 + 4 + \dots + 2^n", "Sum(2^k, (k, 0, n))"),
    ],
)
def test_reads_what_the_plain_text_says(latex, plain):
    assert parse_latex(latex) == parse_text(plain, ["f", "g"])


@pytest.mark.parametrize(
    "latex",
    [
        r"a/bc",
        r"2\frac{1}{2}",
        r"2\{5/2\}",
        r"2\{x + 1\}",
        r"\left[\frac{n}{2}\right]",
        r"\sum_{i<j<k} x_i x_j x_k",
        r"y'(2y + 1)",
        r"x + \frac{d}{dx} x^2 \Big|_{x=1}",
        r"[x + \frac12] = x",
        r"f^{-1}(f(x))",
        r"\Phi^{-1}(1/2)",
        r"\frac{d}{dx} (x+1)(x-1)",
        r"\frac{d}{dx} x^2 \cdot x",
        r"\prod_{i=1}^3 i / 2",
        r"2^10",
        r"x^T A x",
        r"\sin x / 2",
        r"delta + 1",
        r"1 + 5 + 7 + \dots + n^2",
        r"a = 1 \quad b = 2",
        r"a \pm b",
        r"\dim V \ge 0",
        r"x_{(1)} \le x_{(2)}",
        r"\|A\|_2",
        r"x_{\unknown}",
        r"\int x \, dx",
        r"\frac{1}{",
        "",
        "(" * 5000 + "x" + ")" * 5000,
        "x" + "^{y" * 5000,
        "-" * 5000 + "x",
        "1" + "/2" * 5000,
    ],
    ids=lambda latex: latex[:20],
)
def test_declines_rather_than_guesses(latex):
    with pytest.raises(NotationError):
        parse_latex(latex)


def test_a_declared_function_is_called():
    assert parse_latex("u(t-1)", ["u"]) == parse_text("u(t - 1)", ["u"])
    assert parse_latex("u(t-1)") == parse_text("u*(t - 1)")


def test_keeps_how_it_was_written():
    source = r"2 \times [a + b] c + \sum_{i=1}^n i/3"
    product, total = parse_latex(source).terms
    assert product.signs == ("times", "")
    assert product.factors[1].brackets == "["
    assert isinstance(total, Sum)
    assert total.body.slash
    assert source[slice(*total.body.span)] == "i/3"


PIECES = r"""x T d e f 1 2.5 + - = , ^ _ ' ! / | { } ( ) [ ] & \\ \frac \sum \int \lim \to \dots
\left. \right| \text \hat \sin \min \in \mathbb \Pr \begin{cases} \end{cases} \underset""".split()  # noqa: SIM905


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map(" ".join))
def test_only_our_own_error_comes_out(source):
    try:
        assert str(parse_latex(source))
    except NotationError as error:
        assert 0 <= error.offset <= len(source)


def test_a_long_word_that_is_no_name_is_not_split_every_way():
    with pytest.raises(NotationError):
        parse_latex(r"\operatorname{" + "dx" * 40 + "|}")


def test_a_derivative_of_unclear_reach_asks_for_brackets():
    with pytest.raises(NotationError, match="Add brackets"):
        parse_latex(r"\frac{d}{dx} x^2 \cdot x = 3x^2")


@pytest.mark.parametrize(
    ("latex", "facts"),
    [
        (r"n,m\in\mathbb{N}", ["integer(n)", "n >= 0", "integer(m)", "m >= 0"]),
        (r"x \in \mathbb{R}", ["im(x) = 0"]),
        (r"x, y \in [0, 1)", ["0 <= x", "x < 1", "0 <= y", "y < 1"]),
        (r"$a_1, b \ge 2, \quad z \in \mathbb{C}$", ["a_1 >= 2", "b >= 2", "complex(z)"]),
        (r"x \in \mathbb{R}_{>0}, v \in \mathbb{R}^n", ["x > 0", "vector(v, n)"]),
        (r"A, B \in \mathbb{R}^{m \times n}", ["matrix(A, m, n)", "matrix(B, m, n)"]),
    ],
)
def test_assumptions_may_be_listed(latex, facts):
    assert list(conjuncts(declaration(latex))) == [parse_text(fact) for fact in facts]


@pytest.mark.parametrize(
    "latex",
    [
        r"0 \le x, y \le 1",
        r"x \le x^2, x \ge 1",
        r"x^2 \ge 1, x \in \mathbb{N}",
        r"x \ge 0, x \in \mathbb{N}",
        r"x \ne 0, 1",
        r"x \le 1,000",
        r"\sqrt{x} \in \mathbb{R}",
        r"x \in \mathbb{R}^{+}",
        r"x, \le 1",
    ],
)
def test_a_list_that_may_mean_something_else_declares_nothing(latex):
    assert declaration(latex) is None


def test_a_sans_serif_capital_is_a_name_of_its_own():
    assert parse_latex(r"\mathsf{A}^\mathsf{T} \mathsf B") == parse_text("transpose(A_sf)*B_sf")
    assert parse_latex(r"\mathsf{E}[X] + \mathsf{Var}(X)") == parse_text("E(X) + Var(X)")
