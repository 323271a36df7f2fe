"""How the sides of a write-up's formulas are read, and how they print back."""

import re

import pytest

from derivations.writeups.reading.files import read_document
from derivations.writeups.reading.passages import passages
from derivations.writeups.rows import read_rows
from derivations.writeups.settings import Settings
from symbolic.notation.latex_in.cursor import Notation
from symbolic.notation.latex_out.typesetting import to_latex
from symbolic.tree.latex_nodes import Operation
from symbolic.tree.traversal import walk


@pytest.fixture
def links(tmp_path):
    def read(*formulas):
        path = tmp_path / "post.tex"
        path.write_text(" and ".join(rf"\[{formula}\]" for formula in formulas), encoding="utf-8")
        document = read_document(path, path.name, Settings(tmp_path))
        rows = read_rows(list(passages(document)), Notation())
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
        r"\sum_{i, j} a_i b_j",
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


def test_one_unread_member_does_not_cost_the_rest_of_its_chain(links):
    found = links(r"\begin{align} a &= \unknown[2]{b} \\ &= c \\ &= d \end{align}")
    assert [link.statement and str(link.statement) for link in found[:2]] == [None, None]
    assert (str(found[2].statement), found[0].right.trouble[:8]) == ("c == d", r"\unknown")


@pytest.mark.parametrize(
    ("unclear", "plain"),
    [
        (r"7 \stackrel{?}{=} 9", r"7 \stackrel{(1)}{=} 9"),
        (r"2 + 3 = 5 \ \ (4)", "2 + 3 = 5(4)"),
        ("y = 1.234(5)", "y = 1.2(5)"),
        (r"50\ \text{km/h} = 13.9\ \text{m/s}", r"1 \text{ cup} = 2 \text{ cups}"),
    ],
)
def test_a_side_that_may_be_no_claim_is_doubtful(links, unclear, plain):
    assert [link.right.side.is_doubtful for link in links(unclear, plain)] == [True, False]
