"""Where authors keep their macros, and the signs that they make do with."""

import pytest

from derivations import prove
from derivations.writeups.batches import check_writeups
from derivations.writeups.model.document_model import DocumentModel
from derivations.writeups.reading.files import read_document
from derivations.writeups.settings import Settings
from symbolic.notation.latex_in.reader import parse_latex
from symbolic.notation.latex_out.typesetting import to_latex

TWO, THREE = r"\def\two{2}", r"\def\two{3}"
USE = r"$\two + 2 = 4$"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True, parents=True)
        (folder / name).write_text(text, encoding="utf-8")


@pytest.fixture
def read(tmp_path):
    """The usual reading of each link of the first file, or None."""

    def links(files):
        write(tmp_path / "project", files)
        path = tmp_path / "project" / next(iter(files))
        document = read_document(path, path.name, Settings((tmp_path / "project").resolve()))
        found = (link for row in DocumentModel(document, set(), []).rows for link in row.links)
        return [None if link.statement is None else str(link.statement) for link in found]

    return links


@pytest.mark.parametrize(
    ("styles", "is_read"),
    [
        ({"style/names.sty": TWO}, True),
        ({"texmf/tex/latex/names/names.sty": TWO}, True),
        ({"paper/style/names.sty": TWO, "other/names.sty": THREE}, True),
        ({"a/names.sty": TWO, "b/names.sty": TWO}, True),
        ({"a/names.sty": TWO, "b/names.sty": THREE}, False),
        ({"a/surnames.sty": TWO, ".old/names.sty": TWO}, False),
        ({"../outside/names.sty": TWO}, False),
    ],
)
def test_a_style_is_found_in_another_folder_unless_two_compete(read, styles, is_read):
    found = read({"paper/main.tex": r"\usepackage{names}" + USE, **styles})
    assert found == ["2 + 2 == 4" if is_read else None]


def test_a_chapter_gets_the_class_of_its_main_file_from_another_folder(read):
    main = r"\documentclass{house}\begin{document}\input{parts/one}\end{document}"
    files = {"book/parts/one.tex": USE, "book/main.tex": main, "style/house.cls": TWO}
    assert read(files) == ["2 + 2 == 4"]


def test_an_input_is_sought_only_on_the_path_that_is_given(read):
    path, text = r"\makeatletter\def\input@path{{a/}{../common/}}", r"\input{names}" + USE
    assert read({"paper/main.tex": path + text, "common/names.tex": TWO}) == ["2 + 2 == 4"]
    assert read({"paper/main.tex": text}) == [None]


def test_a_style_that_turns_up_later_changes_the_report(tmp_path):
    write(tmp_path, {"pyproject.toml": "", "paper/main.tex": r"\usepackage{names}" + USE})
    for files, verdict in [({}, "skipped"), ({"style/names.sty": THREE}, "refuted")]:
        write(tmp_path, files)
        (report,) = check_writeups([tmp_path / "paper/main.tex"])
        assert [finding.verdict for finding in report.findings] == [verdict]


@pytest.mark.parametrize(
    ("header", "files", "is_read"),
    [
        ("header-includes:\n- \\newcommand{\\two}{2}", {}, True),
        ("header-includes: |\n  \\usepackage{bm}\n\n  \\def\\two{2}", {}, True),
        ('header-includes:\n  - "\\\\newcommand{\\\\two}{2}"', {}, True),
        ("output:\n  pdf_document:\n    includes:\n      in_header: a.tex", {"a.tex": TWO}, True),
        ("include-in-header:\n  - file: tex/a.tex", {"tex/a.tex": TWO}, True),
        ("math:\n  '\\two': '2'", {}, True),
        ("title: Sums", {"_quarto.yml": "include-in-header: a.tex\n", "a.tex": TWO}, True),
        ("header-includes: []\nabstract: \\def\\two{2}", {}, False),
        ("template: a.tex", {"a.tex": TWO}, False),
        ("include-in-header: ../a.tex", {"../a.tex": TWO}, False),
    ],
)
def test_markdown_gets_the_macros_that_its_yaml_gives(read, header, files, is_read):
    found = read({"post.Rmd": f"---\n{header}\n---\n\n{USE}\n", **files})
    assert found == ["2 + 2 == 4" if is_read else None]


@pytest.mark.parametrize(
    "block",
    ["::: {.hidden}\n$$\n@\n$$\n:::", '<div style="display:none">$@$</div>', "```{=latex}\n@\n```"],
)
def test_macros_in_a_hidden_block_count(read, block):
    assert read({"post.qmd": f"{block.replace('@', TWO)}\n\n{USE}"}) == ["2 + 2 == 4"]


@pytest.mark.parametrize(
    ("preamble", "formula", "meant"),
    [
        (r"\documentclass[nojss]{jss}", r"\VAR(X) + \COV(X, Y)", "Var(X) + Cov(X, Y)"),
        (r"\usepackage{esvect}", r"\vv{u} + \vv*{w}{1}", "u_vec + w_vec_1"),
        (r"\newcommandx{\mix}[3][1=a, 3=c]{#1 + #2 + #3}", r"\mix{b}[4]", "a + b + 4"),
    ],
)
def test_a_package_gives_its_commands_only_when_it_is_loaded(read, preamble, formula, meant):
    assert read({"a.tex": f"{preamble} $z = {formula}$"}) == [f"z == {meant}"]
    assert read({"a.tex": f"$z = {formula}$"}) == [None]


@pytest.mark.parametrize(
    ("formula", "meant"),
    [
        ("z = a.b + 2.(c + 1)", ["z == a*b + 2*(c + 1)"]),
        (r"z = \frac{p_1 \,.\, q}{2}", ["z == p_1*q/2"]),
        (r"z = 3. \; y = 4", ["z == 3", "y == 4"]),
        (r"z = 3. \; (4)", ["z == 3"]),
        ("z = (2.e-3)", [None]),
        ("z = (2.(3))", [None]),
        (r"z = (a_0.a_1 a_2 \dots)", [None]),
        ("z = (n.obs)", [None]),
        ("z = n.obs", [None]),
        ("z = 1.e-3", [None]),
        ("z = 1, i.e. y = 2", ["z == 1", "y == 2"]),
        ("z = a.b.c", ["z == a*b*c"]),
        (r"z = \mathrm{gain}.u", ["z == gain*u"]),
        (r"z = \mathbf{A} : \nabla u", ["z == colon(A_bf, nabla(u))"]),
        (r"\mathbf{P} : \mathbf{u} = 1", ["u_bf == 1"]),
        (r"z = a + b \ (= c)", ["z == a + b", "a + b == c"]),
        (r"z = {\rm div}\, u + \nabla_h u", ["z == div(u) + subscript(nabla, h) u"]),
        (r"z = \sum_{k=1}^2 P_{m^\prime k}", ["z == Sum(P[m', k], (k, 1, 2))"]),
        (r"\forall x.y > 0", ["y > 0"]),
        (r"z = (\mathbf{A} : \mathbf{B})", ["z == colon(A_bf, B_bf)"]),
        ("z = (a : b)", [None]),
        ("<u, v> = z", ["transpose(u)*v == z"]),
        ("<u, v>=z", ["transpose(u)*v == z"]),
        ("z = 2 + <u, v>", ["z == 2 + transpose(u)*v"]),
        ("a < b, c > d", ["a < b", "c > d"]),
        ("a < b, c >= -1", ["a < b", "c >= -1"]),
        (r"z = \parallel u \parallel + \mid a \mid", ["z == norm(u) + Abs(a)"]),
        (r"z = 2 \parallel u \parallel \\ y = 1", ["z == 2*norm(u)", "y == 1"]),
        ("v2 = 2v", ["v2 == 2*v"]),
        (r"a \parallel b \parallel c", ["a parallel b", "b parallel c"]),
        (r"z = {[} a + b {]} c", ["z == (a + b)*c"]),
        (r"z = \mbox{\boldmath $u$}_1 + \mbox{$a + b$}", ["z == u_bf_1 + a + b"]),
        (r"z = \frac\mbox{\small $a + b$}{\hbox{\large{$2$}}}", ["z == (a + b)/2"]),
        (r"z = c_{\mbox{\tiny top}} + a_{}", ["z == c_top + a"]),
        (r"z = \underline{\underline{\nabla}} u + \vec\nabla v", ["z == nabla(u) + nabla(v)"]),
        (r"z \in I\!\!R^+", ["z > 0"]),
        (r"z = u^{\prime 2} + v^{''} + w{'}", ["z == u'**2 + v'' + w'"]),
        (r"z = q^{out} + g^{abc} + q^{ijk}", ["z == q_out + g**(a*b*c) + q**(i*j*k)"]),
        (r"z = u^{1, 2}_i", ["z == u_sup[i, 1 , 2]"]),
        (r"z = 2 [x > 0]", ["z == 2*list(x > 0)"]),
        (r"z = 2 [\![ a + b ]\!]", ["z == 2*list(a + b)"]),
        ("z = F(t-)", ["z == F(t -)"]),
        ("z = F(t + 1 -)", [None]),
        (r"z = x1_i + \bar{x1} + x2", ["z == x1_i + x1_bar + x*2"]),
        (r"z = {\sum_{k=1}^3 k \over 2}", ["z == Sum(k, (k, 1, 3))/2"]),
        (r"z = \frac{{n \choose 2}}{3}", ["z == binomial(n, 2)/3"]),
        (r"z = 1 \eqno(2.3)", ["z == 1"]),
        (r"z = 1 (\#eq:one)", ["z == 1"]),
        (r"z = 0 \text{ in } \Omega", ["z == 0"]),
        (r"z = 2 \text{ in } + 3 \text{ in }", ["z == 2 + 3"]),
        (r"z = x \text{ si } x > 0 \mbox{ , } y = 1", ["z == x", "x > 0", "y == 1"]),
        (r"\begin{array}[rcl]{rcl} z &=& 1 \end{array}", ["z == 1"]),
        ("z = p_I - p_{I-1}", ["z == p[I] - p[I - 1]"]),
        ("z = p_I - p_{n-1}", ["z == p_I - p[n - 1]"]),
    ],
)
def test_makeshift_notation_and_its_lookalikes(read, formula, meant):
    assert read({"a.tex": f"$${formula}$$"}) == meant


def test_a_star_beside_a_point_may_be_another_product(review):
    (plain,) = review("$$(a + b).(a + b) = a.a + 3(a.b) + b.b$$")
    (mixed,) = review("$$(a + b)*(a + b) = a.a + 3(a.b) + b.b$$")
    assert (plain.verdict, mixed.verdict) == ("refuted", "skipped")


def test_a_blank_row_is_no_case():
    spaced = r"z = \begin{cases} 1 & x > 0 \\ \\ 2 & x \le 0 \end{cases}"
    assert parse_latex(spaced) == parse_latex(spaced.replace(r"\\ \\", r"\\"))


def test_rarer_accents_print_back():
    assert to_latex(parse_latex(r"\breve{a} + \acute{b}")) == r"\breve{a} + \acute{b}"


@pytest.mark.parametrize(
    ("name", "last", "verdict"),
    [("PQ", 7, "tested"), ("PQ", 8, "refuted"), ("QPQ", 5, "tested"), ("QPQ", 6, "refuted")],
)
def test_the_letters_of_matrices_multiply(review, name, last, verdict):
    def matrix(entries):
        return r"\begin{bmatrix}" + entries + r"\end{bmatrix}"

    p, q = matrix(r"5&6\\7&9"), matrix(r"0&1\\1&0")
    product = matrix(rf"6&5\\9&{last}" if name == "PQ" else rf"9&7\\6&{last}")
    text = f"Rows have length two. Let $P = {p}$ and $Q = {q}$. Then\n\n$${name} = {product}$$"
    assert review(text)[-1].verdict == verdict


def test_a_derivative_by_a_term_is_read_in_both_notations(read):
    text = r"$\partial_{x_i} x_i^3 = y$ and $\frac{\partial}{\partial x_i} x_i^3 = y$"
    assert read({"a.tex": text}) == ["Derivative(x[i]**3, x_i) == y"] * 2


@pytest.mark.parametrize(
    ("half", "verdict"),
    [("^+", "proved"), (r"_{\ge 0}", "proved"), ("_{>0}", "proved"), ("^-", "refuted")],
)
def test_a_half_line_gives_a_sign(half, verdict):
    assert prove(r"\sqrt{x^2} = x", [rf"x\in\mathbb{{R}}{half}"]).verdict == verdict
