"""How the sides of a write-up's formulas are read, and how they print back."""

import re

import pytest

from derivations.writeups.model.prose_sums import prose_sums
from derivations.writeups.reading.files import read_document
from derivations.writeups.reading.passages import passages
from derivations.writeups.reading.usage import learn_notation
from derivations.writeups.rows import read_rows
from derivations.writeups.settings import Settings
from symbolic.notation.latex_in.cursor import Notation
from symbolic.notation.latex_out.typesetting import to_latex
from symbolic.tree.latex_nodes import Operation
from symbolic.tree.traversal import walk


@pytest.fixture
def links(tmp_path):
    def read(*formulas, learns=False):
        path = tmp_path / "post.tex"
        path.write_text(" and ".join(rf"\[{formula}\]" for formula in formulas), encoding="utf-8")
        document = read_document(path, path.name, Settings(tmp_path))
        found = list(passages(document))
        chains = [chain for passage in found for chain in passage.chains]
        notation = learn_notation(" ".join(formulas), "", chains) if learns else Notation()
        rows = read_rows(found, notation)
        return [link for row in rows for link in row.links]

    return read


@pytest.mark.parametrize(
    "latex",
    [
        r"\frac{-b \pm \sqrt{D}}{2a}",
        r"\{(x, y) \mid x^2 < y\} \cup \{0\}",
        r"(1, a, \dots, b)",
        r"\langle 1, 2 \rangle",
        r"1 + x + \frac{x^2}{2} + \dots",
        r"\sum_{i + j = n} a_i b_j",
        r"\max_{a \in A} Q(a) + \sup_x f(x)",
        r"\iint_D f \mathrm{d} x \mathrm{d} y",
        r"\left. y \right|_{x = 0}",
        r"\lvert 01 \rangle \otimes \lvert + \rangle \langle a \mid b \rangle",
        r"b \pmod{n}",
        r"\mathcal{L}^{-1} \{a + b\}",
        r"f(x) \ast g(x)",
        r"\nabla f + \partial \Omega",
        r"\begin{pmatrix} a & \\ \vdots & b \end{pmatrix}",
        r"\lVert A \rVert_2",
    ],
)
def test_notation_with_no_algebra_is_marked_and_prints_back(links, latex):
    def bare(text):
        return re.sub(r"\\left\b|\\right\b|(?<!\\)[{}]|\s", "", text)

    (link,) = links(f"z = {latex}")
    assert any(isinstance(node, Operation) for node in walk(link.right.expr))
    assert bare(to_latex(link.right.expr)) == bare(latex)


@pytest.mark.parametrize(
    ("formulas", "readings"),
    [
        ([r"y = 4\frac{3}{4}"], ["y == 4 + 3/4", "y == 4*3/4"]),
        ([r"y = 2{a + b}"], ["y == 2*a + b", "y == 2*(a + b)"]),
        ([r"y = 1{,}500"], ["y == 1500", "y == 1.500"]),
        ([r"y = 1{,}500", "0.25"], ["y == 1500"]),
        ([r"y = 1{,}500", "0{,}25"], ["y == 1.500"]),
        (["1,5 + 1 = 2,5"], ["1.5 + 1 == 2.5"]),
        (["1,5 = y", "0.25"], []),
        ([r"y = 5 \text{ cups} \times \SI{3}{\gram}"], ["y == 5*3"]),
        (["T(n) = T(n/2)"], ["T(n) == T(n/2)", "T*(n) == T*(n/2)"]),
        ([r"y = \frac{df(x_0)}{dx}"], ["y == Subs(Derivative(f(x), x), x, x_0)"]),
        ([r"y_i = \sum_{i \ne j} i j"], ["y_i == Sum(i*j, j over i != j)"]),
        ([r"y = 2~000 \hspace{1pt} a \\ [2mm] + b \rule{0pt}{2ex}"], ["y == 2000*a + b"]),
        ([r"y = \overset{\circ}{a}"], []),
        ([r"y = \cancel{6}^3"], []),
        ([r"y = 30^\circ"], ["y == 30*pi/180", "y == 30"]),
        ([r"y = 1_2 + 10_2"], ["y == 1 + 2"]),
        ([r"y = \sum_{p=1}^n \Delta x_p"], ["y == Sum(Delta_x[p], (p, 1, n))"]),
        ([r"y = \max{(a, b)} + \text{E}^2[X]"], ["y == Max(a, b) + E(X)**2"]),
        ([r"y = \sum_{\substack{a < k \\ m > 0}} m"], ["y == sum(m, a < k ; m > 0)"]),
        ([r"\left<1, 2\right>=y"], ["angled(1, 2) == y"]),
        ([r"y = p(\left. a \right| b)"], ["y == p(a | b)"]),
        ([r"y = q^2(a, b) + \mathop{\rm arccot} a"], ["y == q(a, b)**2 + acot(a)"]),
        ([r"\begin{align} y = \sum_{i < j} i j \end{align}"], ["y == sum(i*j, i < j)"]),
        (["y = 3.2.1"], []),
        (["y = 5.4!"], []),
        (["y = 1.200"], ["y == 1.200", "y == 1200"]),
        ([r"y = 2\{7/2\}"], ["y == 2*(7/2)", "y == 2*(7/2 - floor(7/2))"]),
        (["y = [7/2]"], ["y == 7/2", "y == floor(7/2)"]),
        ([r"\begin{array}{rcl} y &=& 12 \\ -5 && -5 \end{array}"], ["y == 12"]),
        ([r"y = a - \\ - b"], ["y == a - b"]),
        ([r"\begin{array}{rcl} y &=& a \\ && + b \end{array}"], ["y == a + b"]),
        ([r"y = x^2 \Big|_0^1 - 3"], ["y == (1**2 - 0**2) - 3"]),
        ([r"y = \frac{d}{dx} x_{\unknown}"], []),
        ([r"y = \only<1>{a} \only<2>{b}"], []),
    ],
)
def test_the_fair_readings(links, formulas, readings):
    assert list(map(str, links(*formulas)[0].readings)) == readings


@pytest.mark.parametrize(
    ("formula", "nearby", "meant"),
    [
        (r"u(t - a)", "u(t) > 0", "u(t - a)"),
        (r"u(t - a)", "2u + 1 > 0", "u*(t - a)"),
        (r"v' + v(x + 1)", "v(x) > 0", "v' + v*(x + 1)"),
        (r"H_d(e^{j w})", "", "H_d(E**(j*w))"),
        (r"f(x^*) + G_{t+1}(G_{t+1} - 1)", "2f > 0", "f(x_star) + G[t + 1]*(G[t + 1] - 1)"),
        (r"x^2[k] + h[k - 1] + a[1 - b]", "", "x(k)**2 + h(k - 1) + a*(1 - b)"),
        (r"\text{rect}(w - 1) + n(1 - q)", "", "rect(w - 1) + n*(1 - q)"),
        (r"a(2)^2 + x(0)", "a + x > 0", "a*(2)**2 + x(0)"),
        (r"u_i^n", "u_i^{n+1} = u_i^n + h", "u_sup[i, n]"),
        (r"u_i^n", "", "u[i]**n"),
        (r"a_{2j} + b_{2j}", "a_{ij} > 0", "a[2, j] + b[2*j]"),
        (r"\bar{\mathbf{x}}_k", r"\bar{\mathbf{x}}_{k+1} > 0", "x_bf_bar[k]"),
        (r"x_i^T w + \gamma^T", "2T > 1", "transpose(x[i])*w + gamma**T"),
        (r"k(x, x') + y'", "", "k(x, x_prime) + y'"),
        (r"\rho e", r"\partial e > 0", "rho*e"),
        (r"e^n", r"\partial e > 0", "E**n"),
        (r"(f + g)(x) + (x + 1)(x)", "", "f + g tuple(x) + (x + 1)*(x)"),
        (r"\underbrace{a + b}_\text{two terms} + [p]", "", "a + b + list(p)"),
        (
            r"\frac{\partial U}{\partial V}(1, 2)",
            "U(p, V) > U(V, T)",
            "Derivative(U, V) tuple(1, 2)",
        ),
        (r"a \otimes 2 b", "", "otimes(a, 2*b)"),
        (r"y(1)", "y' = 2y", "y(1)"),
        (r"y'(2y + 1)", "", "y'*(2*y + 1)"),
        (r"w^0 + w^k + x^0", "x^2 > 0", "w_sup[0] + w_sup[k] + x**0"),
        (r"u^L + x^y", "p^L > u^L y", "u_L + x**y"),
        (r"\sum_{j=1}^n x_{S_j}", "", "Sum(x[S[j]], (j, 1, n))"),
        (
            r"\prod_{i=1}^n i \prod_{i=1}^n i \cdot c",
            "",
            "Product(i, (i, 1, n))*(Product(i, (i, 1, n))*c)",
        ),
        (r"1\{x > 0\}", "", "transform(digit1, x > 0)"),
        (r"\frac{d}{dx} x^2 \frac{d}{dx} x", "", "Derivative(x**2, x)*Derivative(x, x)"),
        (r"\prod_{i=1}^3 i / \prod_{i=1}^3 2", "", "Product(i, (i, 1, 3))/Product(2, (i, 1, 3))"),
        (r"\sum_0^N x^n", "", "Sum(x**n, (n, 0, N))"),
        (r"c_p + 2 c_p + 3 c_p + \dots + n c_p", "", "Sum(k*c_p, (k, 1, n))"),
        (r"\min E + 1", "", "min E + 1"),
        (r"\$15 \times 8 \text{ hours} \times (1,500) \checkmark", "", "15*8*(1500)"),
        (r"a \wedge 2 b + c", "", "land(a, 2*b) + c"),
        (r"w^{i+1} - w^*", "", "w_sup[i + 1] - w_star"),
        (r"\int_0^{\pi \over 2} x \, dx", "", "Integral(x, (x, 0, pi/2))"),
        (r"cy - dx", "", "c*y - d*x"),
        (r"||x||_1 + |y|", "", "norm_1(x) + Abs(y)"),
        (r"\angle BA_1C + \angle{DAC}", "", "angle_BA1C + angle_DAC"),
        (r"P^- \\ \text{Next step}", "", "P_minus"),
        (r"t \qquad & -a < t", "", "t"),
        (r"1 + 2 + \dots + 2^n", "", "1 + 2 + ... + 2**n"),
        (r"3 + \boxed{\phantom{2}} + 4", "", "3 + square + 4"),
        (r"a + b u'|_i", "", "a + b*evaluated(u', i)"),
        (
            r"\frac{\partial U}{\partial V}(1, 2)",
            "U(p, V) > 0",
            "Subs(Derivative(U(1, V), V), V, 2)",
        ),
        (r"\sum_{t'=1}^L a_{t'}", "", "Sum(a[t_prime], (t_prime, 1, L))"),
        (r"\sum_{i,j=1}^n i j", "", "Sum(Sum(i*j, (j, 1, n)), (i, 1, n))"),
        (r"\sum_{1 \le i < j \le n} j", "", "Sum(Sum(j, (j, i + 1, n)), (i, 1, n))"),
        (
            r"\sum_{k \ge 0} q^k + \int_{[0, 1]} x \, dx",
            "",
            "Sum(q**k, (k, 0, oo)) + Integral(x, (x, 0, 1))",
        ),
        (r"\int_1^2 y \frac{dx}{x}", "", "Integral(y*1/x, (x, 1, 2))"),
        (r"\begin{pmatrix} 1 & \\ 2 & 1 \end{pmatrix}", "", "Matrix([[1, 0], [2, 1]])"),
        (r"\frac{6 \text{ miles}}{2 \text{ hours}} + \$4", "", "6/2 + 4"),
    ],
)
def test_the_usual_reading_follows_the_rest_of_the_document(links, formula, nearby, meant):
    assert str(links(f"z = {formula}", nearby, learns=True)[0].right.expr) == meant


def test_a_bar_is_about_the_variable_of_the_integral_before_it(links):
    (link,) = links(r"\int_0^1 2 x r \, dr = [x r^2]_0^1")
    assert str(link.right.expr) == "x*1**2 - x*0**2"


def test_a_condition_in_brackets_at_the_end_of_a_row_is_an_aside(links):
    found = links(r"\begin{aligned} a &\ge b & (0 < c \le 1) \\ &\ge d & (3) \end{aligned}")
    asides = [(str(link.statement), link.chain.is_aside) for link in found]
    assert asides == [("a >= b", False), ("b >= d", False), ("0 < c", True), ("c <= 1", True)]
    assert not found[1].right.side.is_doubtful


def test_the_nearer_use_of_a_name_decides(links):
    apart = ["a + b + c > 0"] * 20
    found = links("q(t) > 0", "z = q(t - s)", *apart, "2q > 1", "z = q(t - s)", learns=True)
    assert [str(found[k].right.expr) for k in (1, -1)] == ["q(t - s)", "q*(t - s)"]


@pytest.mark.parametrize(
    ("prose", "sums"),
    [
        ("The rise is 20% of $24 = 0.20 × $24 = $4.80.", ["0.20×24=4.80"]),
        ("He earns $50/day × 7 days/week = $350/week.", ["50×7=350"]),
        ("So 2 + 2 = 4 = 2 times 2.", ["2+2=4"]),
        ("So P(rain) = 0.2 * 3 = 0.6.", ["0.2*3=0.6"]),
        ("Since 1 foot = 12 inches, it fits.", []),
    ],
)
def test_only_whole_sides_of_a_sum_in_prose_are_read(prose, sums):
    assert [passage.text.replace(" ", "") for passage in prose_sums(prose)] == sums


def test_one_unread_member_does_not_cost_the_rest_of_its_chain(links):
    found = links(r"\begin{align} a &= \unknown[2]{b} \\ &= c \\ &= d \end{align}")
    assert [link.statement and str(link.statement) for link in found[:2]] == [None, None]
    assert (str(found[2].statement), found[0].right.trouble[:8]) == ("c == d", r"\unknown")


@pytest.mark.parametrize(
    ("unclear", "plain"),
    [
        (r"7 \stackrel{?}{=} 9", r"7 \stackrel{(1)}{=} 9"),
        (r"2 + 3 = 5 \ \ (4)", "2 + 3 = 5(4)"),
        (
            r"60 \text{ km/h} \times 30 \text{ min} = 30 \text{ km}",
            r"4 \text{ days/week} \times 2 \text{ hours/day} = 8 \text{ hours/week}",
        ),
        (r"2000000 = 2 \text{ million}", r"2 = 2 \text{ cows}"),
        (r"21 \div 14 = 1 \quad \text{remainder} \quad 7", r"28 \div 14 = 2 \quad \text{exactly}"),
        (r"y = x + 2\,\mathrm{SE}", r"y = 1\,\mathrm{m} + 2\,\mathrm{m}"),
        (r"y = 0.5 \; (50\%)", r"y = 0.5(50\%)"),
        ("y = 1.234(5)", "y = 1.2(5)"),
        (r"50\ \text{km/h} = 13.9\ \text{m/s}", r"1 \text{ cup} = 2 \text{ cups}"),
    ],
)
def test_a_side_that_may_be_no_claim_is_doubtful(links, unclear, plain):
    assert [link.right.side.is_doubtful for link in links(unclear, plain)] == [True, False]


def test_a_relation_in_some_sense_is_shown_in_words(links):
    (link,) = links(r"X \overset{d}{=} Y")
    assert str(link.statement) == "X is related to Y"
    assert to_latex(link.statement) == r"X \mathrel{\text{is related to}} Y"
