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
from symbolic.tree.nodes import Constant, Symbol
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
        (r"(f + g)(x) + (x + 1)(x)", "", "(f + g) tuple(x) + (x + 1)*(x)"),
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


@pytest.mark.parametrize(
    ("formula", "evidence", "meant", "without"),
    [
        (r"x^t", r"x^t \sim p", "x_sup[t]", "x**t"),
        (r"s_t^i", r"Q(s_t^i, a) > 0", "s_sup[t, i]", "s[t]**i"),
        (r"x^n", r"\{x^1, \dots, x^n\}", "x_sup[n]", "x**n"),
        (r"\Delta x^k", r"x^{k+1} = x^k + h", "Delta_x_sup[k]", "Delta_x**k"),
        (r"w_n^0 + w_n^k", r"w_n^2 = 1", "w[n]**0 + w[n]**k", "w_sup[n, 0] + w_sup[n, k]"),
        (r"\sigma^x", r"\sigma^z > 0", "sigma_x", "sigma**x"),
        (r"\phi^f", r"f(x) > 0", "phi_f", "phi**f"),
        (r"H^d", r"H^d > H^d \omega_d \, dt", "H_d", "H**d"),
        (r"u^{(p)}(t)", r"u'(t) > 0", "Derivative(u(t), (t, p))", "u_sup(p, t)"),
        (r"\Phi'(D_1)", r"\partial x > 0", "Derivative(Phi(D_1), D_1)", "Phi_prime(D_1)"),
        (r"u_t(x, t)", r"u_{xx} > 0", "u_t(x, t)", "u(t, x, t)"),
        (r"\Phi_{nn}(s) + \Phi_k", r"\Phi_{xx} > 0", "Phi_nn(s) + Phi[k]", "Phi(n, n, s) + Phi[k]"),
        (r"l_x + l_n", r"l_{x+1} > 0", "l[x] + l[n]", "l_x + l[n]"),
        (r"s_{0 \mu}", r"\sum_{\mu=0}^Q s_\mu", "s[0, mu]", "s_0_mu"),
        (r"\delta x", r"\delta > 0", "delta*x", "delta_x"),
        (r"A^{-1}(a + b)", "A(k) > 0", "A_inverse(a + b)", "A**(-1)*(a + b)"),
        (r"SC", r"S + C > 0", "S*C", "SC"),
        (r"AB", r"A + B > \angle C", "AB", "AB"),
        (r"t(1, 2)", r"2t > 0", "t*(1, 2)", "t(1, 2)"),
        (r"u'(a + b)", r"u' + u > 0", "u'*(a + b)", "Subs(Derivative(u(x), x), x, a + b)"),
    ],
)
def test_evidence_elsewhere_settles_a_reading(links, formula, evidence, meant, without):
    found = [links(f"z = {formula}", nearby, learns=True)[0] for nearby in (evidence, "")]
    assert [str(link.right.expr) for link in found] == [meant, without]


@pytest.mark.parametrize(
    ("formula", "meant"),
    [
        (r"a^{n+1}_{i-1} - a_{i-1}^{n+1}", "a_sup[i - 1, n + 1] - a_sup[i - 1, n + 1]"),
        (r"x^*_S - x_S^*", "x_S_star - x_S_star"),
        (r"\int_0^1 t_n \, dt_n + t_n", "Integral(t_n, (t_n, 0, 1)) + t[n]"),
        (r"\lim_{h_t \to 0} h_t h_{t+1}", "Limit(h_t*h[t + 1], h_t, 0)"),
        (r"\int t_n \, dt_n", "Integral(t[n], t_n)"),
        (
            r"\int_0^1 x_1 \sum_{i=1}^n x_i \, dx_1",
            "Integral(x[1]*Sum(x[i], (i, 1, n)), (x_1, 0, 1))",
        ),
        (r"\frac{\partial}{\partial W_{hx}} W_{hx}^2", "Derivative(W_hx**2, W_hx)"),
        (r"\frac{\partial f}{\partial x_j}(x)", "Derivative(f, x_j) tuple(x)"),
        (r"\sum_{j=1}^n b_{pj}", "Sum(b[p, j], (j, 1, n))"),
        (r"\sum_{k=1}^n x_{i_k k}", "Sum(x[i[k], k], (k, 1, n))"),
        (r"\prod_{i=1}^n x_{i \sigma(i)}", "Product(x[i, sigma(i)], (i, 1, n))"),
        (r"p_{X_1, \dots, X_n}(x)", "p(X[1] , ... , X[n], x)"),
        (r"x_max + a_nxy", "x_max + a[n]*x*y"),
        (r"num_heads + cost(a)", "num_heads + cost(a)"),
        (r"C_k^n + C_k^2", "C_sup[k, n] + C[k]**2"),
        (r"\mathrm{proj}_b \, a + \text{rate}_b \, a", "proj_b(a) + rate_b*a"),
        (r"\mathbf{h}^T[k] + A^T(x + y)", "transpose(h_bf(k)) + transpose(A)*(x + y)"),
        (r"{\bf F}({\boldsymbol{\mathcal{U}}}) + 2 {\bf F}", "F_bf(U_cal_bf) + 2*F_bf"),
        (r"u(t + \Delta t) - 2u", "u(t + Delta_t) - 2*u"),
        (r"\mathbb{Q}(\sqrt{2})", "Q_bb(sqrt(2))"),
        (r"(f * g)'(t)", "(ast(f, g))' tuple(t)"),
        (r"e_1^\vee(e_2)", "superscript(e_1, lor) tuple(e_2)"),
        (r"f(t) * a \cdot g(t)", "ast(f(t), a*g(t))"),
        (r"p \nabla \cdot k \nabla u", "p*cdot(nabla, k*nabla(u))"),
        (r"\frac{Dp}{Dt}", "D p/D t"),
        (r"\int_C P \, dx + Q \, dy + 1", "int(P*d(x) + Q*d(y), C) + 1"),
        (r"\int_0^1 \frac{du}{2} (1 - u)", "Integral(1/2*(1 - u), (u, 0, 1))"),
        (r"\int \frac{du}{u} \Big|_{u=t}", "evaluated(Integral(1/u, u), u = t)"),
        (r"\sum_{j=1}^n a_j \wedge b_j", "Sum(land(a[j], b[j]), (j, 1, n))"),
        (r"\bigwedge^n(S) \circ T", "circ(bigwedge(S, n), T)"),
        (r"\sum_{p\ is\ prime} p", "sum(p, p is prime)"),
        (r"\sup_{x > 0 ~ y > 0} x", "sup(x, x > 0 quad y > 0)"),
        (r"s[i \dots j - 1] + a[1 + 2 + \dots + n]", "s(i ... j - 1) + a*(Sum(k, (k, 1, n)))"),
        (r"0 \dots n - 1", "0 ... n - 1"),
        (r"\overline{abc} + \overline{ab}", "bar(a b c) + bar(a*b)"),
        (r"|0\rangle_{01}", "subscript(ket(0), 01)"),
    ],
)
def test_what_a_formula_shows_by_itself(links, formula, meant):
    steps = "a^{n+1} = a^n + h"
    assert str(links(f"z = {formula}", steps, learns=True)[0].right.expr) == meant


def test_e_raised_to_twice_something_is_the_constant_where_e_is_also_a_variable(links):
    found = links("z = e^{2x}", "z = e^2", r"\partial e > 0", learns=True)
    assert [link.right.expr.base for link in found[:2]] == [Constant("E"), Symbol("e")]


def test_isomorphic_is_not_approximately_equal(links):
    found = links(r"\mathbb{Z} \cong G", r"G/N \simeq H", r"\sin x \simeq x", r"3.1 \cong A")
    assert [link.mark for link in found] == [r"\cong", r"\cong", "~=", "~="]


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


def test_a_sign_that_is_applied_like_a_function_is_read_and_given_no_value(review):
    (found,) = review(r"$$\circ \left( 1 + 2 \right) + \diamond(4) = 8$$")
    assert found.verdict == "skipped"
    assert not found.how.startswith("not read")
