"""Which formulas a document sets, what they say, and where they came from."""

import json
import re
import resource
import subprocess
import sys

import pytest

from derivations import InvalidInput
from derivations.writeups.reading.files import read_document
from derivations.writeups.settings import Settings


@pytest.fixture
def read(tmp_path):
    def document(text, suffix=".tex", name="post", **others):
        for other, content in others.items():
            path = tmp_path / other.replace("__", "/").replace("_", ".")
            path.parent.mkdir(exist_ok=True, parents=True)
            path.write_text(content)
        path = tmp_path / f"{name}{suffix}"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_document(path, path.name, Settings(tmp_path.resolve()))

    return document


def formulas(document):
    texts = (document.text[s.start : s.end] for s in document.spans if s.kind != "heading")
    return [re.sub(r"\s", "", text) for text in texts]


def causes(document):
    return " ".join(why for _, why in document.troubles)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\\newcommand{\\h}%\n  {\\frac12}$\\h$", r"\frac12"),
        ("$1%\n  2$ \\verb|%| $3$ \\url{a%20$b} $4$", "12 3 4"),
        (r"\def\a{1}{\def\a{2}$\a$}$\a${\gdef\a{3}}$\a$", "2 1 3"),
        (r"\def\a{1}\begin{quote}\def\a{2}\end{quote}$\a\def\a{5}$$\a$", "1 1"),
        (r"\def\p(#1,#2){#2-#1}$\p(a,{b,c})$", "b,c-a"),
        (r"\def\a{\b}\def\b#1{(#1)}$\a{x}\a yz$", "(x)(y)z"),
        (r"\def\a#1{\def\b##1{#1##1}}\a x$\b y$", "xy"),
        (r"\def\a{1}\edef\b{\a}\let\c\a\def\a{2}$\a\b\c$", "211"),
        (r"\def\s{a+b}$\frac\s\s\s$ $\sqrt\s$", r"\frac{a+b}{a+b}a+b \sqrt{a+b}"),
        (r"\let\old\sqrt\renewcommand\sqrt[1]{\old{2#1}}$\sqrt x$", r"\sqrt{2x}"),
        (r"\providecommand{\frac}{x}\providecommand\E{e}$\frac\E2$", r"\frac{e}2"),
        (r"\expandafter\def\csname a\endcsname{7}$\a$", "7"),
        (r"\newcommand\R{\ensuremath{r}}\R{} and $\R$", "r r"),
        (r"\NewDocumentCommand\f{sO{2}m}{\IfBooleanT{#1}-#3^#2}$\f*x\f[3]y$", "-x^2y^3"),
        (r"\NewDocumentCommand\f{e{_^}}{#1#2}$\f^a_b$", "ba"),
        (r"\def\a{\@ifstar{1}{2}}$\a*\a$", "12"),
        (r"\DeclarePairedDelimiter\p{(}{)}$\p*{a}\p[\big]{b}$", r"\left(a\right)\left(b\right)"),
        (r"\DeclarePairedDelimiterX\p[2]{[}{]}{#2,#1}$\p{a}{b}$", r"\left[b,a\right]"),
        (r"\newenvironment{e}[1]{\[#1}{\]}\begin{e}{a}b\end{e}", "ab"),
        (r"\NewEnviron{e}{\[\BODY+\BODY\]}\begin{e}a\end{e}$b$", "a+a b"),
        (r"\newenvironment{e}{\align}{\endalign}\begin{e}a\end{e}", r"\begin{align}a\end{align}"),
        (r"\newenvironment{e}{\comment}{\endcomment}\begin{e}$a$\end{e}$b$", "b"),
        (r"\excludecomment{old}\begin{old}$a$ 5% \end{old}$b$", "b"),
        (r"\newif\ifa\atrue\ifa$1$\iffalse$2$\else$3$\fi\else$4$\ifa\fi\fi", "1 3"),
        (r"\def\n{2}\ifnum\n>1 $a$\fi\ifcase\n$b$\or$c$\or$d$\else$e$\fi", "a d"),
        (r"\ifx\no\undefined$a$\fi\ifdefined\no$b$\fi\iffalse$c\iff d$\fi$e$", "a e"),
        (r"\newtoggle{t}\iftoggle{t}{$a$}{$b$}\ifthenelse{\equal{x}{x}}{$c$}{$d$}", "b c"),
        (r"\begin{document}$a$\index{$b$}\end{document}$c$", "a"),
        (r"$a\text{if $b$}$ \[c\]", r"a\text{if$b$} c"),
        (r"\usepackage{bm,physics}$\sin[2](x)\cos[y]$", r"\sin^{2}(x)\cos[y]"),
        (r"$\dv[2]{f}{x}$", r"\frac{\mathrm{d}^{2}f}{\mathrm{d}x^{2}}"),
        (r"\usepackage{physics}$\mqty[a&b]$", r"\begin{bmatrix}a&b\end{bmatrix}"),
    ],
)
def test_latex_is_set_by_the_rules_of_tex(read, text, expected):
    document = read(text)
    assert (formulas(document), causes(document)) == (expected.split(), "")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("```{bash}\n$a$\n```\n```mathematica\nb\n```\n\n    echo $c=1$\n\n$d$", "d"),
        (":::{math}\n:label: x\na\n:::\n\n:::{note}\n$b$\n```python\n$c$\n```\n:::", "a b"),
        ("::: {.theorem}\n$a$\n:::\n\n:::{code-block} tex\n$b$\n:::", "a"),
        ("1. Item\n\n   ```{note}\n   $a$\n   ```\n\n!!! tip\n\n    $b$", "a b"),
        ("---\ntitle: $a$\n---\n%% $b$ %% ~~$c$~~\n% $d$\n$e$", "e"),
        ("$$\na % note\n+ b\n> c\n$$\n\n> $$\n> d\n> $$", "a+b>c d"),
        ("$5% = x$ and $y^2 % z$", r"5\%=x y^2"),
        ("$1 + `r x$y`$ and `$z$` and $`w`$", r"1+\inlinecode w"),
        ("\\newcommand{\\a}{1}\n\n$\\a {\\def\\b{2}}$ $\\b$", "1{} 2"),
        ("{% math %}a{% endmath %} {% m %}b{% em %} {% comment %}$c${% endcomment %}", "a b"),
        ("<!-- $a$\n\n    b -->\n$c$ <kbd>$d$</kbd>\n\n:::{note} $e$\n:::", "c e"),
        ("$a \\text{ if $b$}$", r"a\text{if$b$}"),
    ],
)
def test_markdown_is_set_by_the_rules_of_its_dialects(read, text, expected):
    document = read(text, ".md")
    assert (formulas(document), causes(document)) == (expected.split(), "")


@pytest.mark.parametrize("line", ["{{< include own.md >}}", "```{include} own.md\n```"])
def test_markdown_takes_in_the_files_that_it_includes(read, line):
    document = read(line + "\n\n$\\a$", ".md", own_md="::: {.hidden}\n$\\def\\a{2}1$\n:::")
    assert formulas(document) == ["1", "2"]


def test_latex_cells_of_a_notebook_count(read):
    cells = [{"cell_type": "code", "source": text} for text in ["%%latex\n$a$", "%%bash\n$b$"]]
    assert formulas(read(json.dumps({"cells": cells}), ".ipynb")) == ["a"]


@pytest.mark.parametrize(
    ("text", "suffix", "named"),
    [
        (r"\input{missing}", ".tex", "missing.tex"),
        (r"\begin{sums} a^2 = b \end{sums}", ".tex", "sums, an unknown environment"),
        (r"\begin{sums}[at=\x, b=1] 2 + 2 = 5 \end{sums}", ".tex", "sums, an unknown"),
        (r"\begin{tabular}{>{$}c<{$}} a = b \end{tabular}", ".tex", "columns of maths"),
        ("Text\n\n    $$a = b$$", ".md", "set as code"),
        ("{{< include gone.qmd >}}", ".qmd", "gone.qmd"),
        (r"\ifshown $a = b$ \fi", ".tex", r"whether \ifshown"),
        (r"\iffalse $a = b$", ".tex", r"no \fi"),
        ("$a = b\n\nc", ".tex", "never closed"),
        ("```{sums}\n$$a = b$$\n```", ".md", "sums, an unknown directive"),
    ],
)
def test_what_is_not_read_is_named(read, text, suffix, named):
    document = read(text, suffix)
    assert not formulas(document)
    assert named in causes(document)


def test_a_macro_that_undecided_branches_disagree_on_is_unknown(read):
    text = r"\ifshown \def\a{1}\def\b{3} \else \def\a{2}\def\b{3} \fi $\a\b$"
    assert formulas(read(text)) == [r"\a3"]


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8", "utf-8-sig", "utf-16"])
def test_files_are_read_as_people_save_them(read, encoding):
    document = read("Théorème\r\n\r\n$2 × 3$\r\n".encode(encoding))
    assert formulas(document) == ["2×3"]
    assert document.place(*document.spans[0][:2]).line == 3


def test_imports_and_subfiles_are_followed(read):
    document = read(
        r"\usepackage{amsmath, own}\import{a/}{one}\subfile{b/three}$\x$",
        own_sty=r"\def\x{4}",
        a__one_tex=r"$1$\input{two}",
        a__two_tex="$2$\\endinput\n$0$",
        b__three_tex=r"\documentclass[../post]{subfiles}\begin{document}$3$\end{document}",
    )
    assert formulas(document) == ["1", "2", "3", "4"]


@pytest.mark.parametrize("first_line", ["", "% !TeX root = ../book.tex\n"])
def test_a_chapter_has_the_macros_that_its_main_file_gives_it(read, first_line):
    book = r"\documentclass{book}\def\a{1}$0$\input{parts/all}\def\a{3}"
    document = read(
        first_line + r"$\a\b$",
        name="parts/two",
        article_tex=r"\documentclass{article}\def\a{9}\input{other}",
        book_tex=book,
        parts__all_tex=r"\def\b{2}\include{parts/two}",
    )
    assert (formulas(document), document.paths) == (["12"], ["two.tex"])


def test_an_excerpt_says_whether_it_can_be_edited(read):
    document = read(r"\def\h{\frac12}\def\t#1{#1+#1}\def\p#1{(#1)} $a - \h b + \t{c} + \p{d}$")

    def excerpt(text):
        start = document.text.index(text)
        found = document.excerpt(start, start + len(text))
        return found.text, found.through_macro, found.is_exact

    assert excerpt("a -") == ("a -", False, True)
    assert excerpt(r"\frac12 b") == (r"\h b", True, True)
    assert excerpt("2") == (r"\h", True, False)
    assert excerpt("c+c") == (r"\t{c}", True, True)
    assert excerpt("+c") == (r"\t{c}", True, False)
    assert excerpt("d") == ("d", False, True)


@pytest.mark.parametrize(
    ("text", "suffix"),
    [
        (
            r"\newtheorem{t}{Lemma}\section{A}\begin{t}$a$\end{t}\begin{proof}"
            "\n\nCase 1. $b$\n\n"
            r"\begin{itemize}\item $c$\end{itemize}\end{proof}\subsection{B}$d$\section{C}$e$",
            ".tex",
        ),
        ("# A\n\n**Lemma.** $a$\n\n*Proof.*\n\nCase 1. $b$\n\n- $c$\n\n## B\n$d$\n# C\n$e$", ".md"),
    ],
)
def test_regions_nest_and_end(read, text, suffix):
    document = read(text, suffix)
    spans = [span for span in document.spans if span.kind != "heading"]
    paths = [" ".join(r.title or r.kind for r in document.regions_at(s.start)) for s in spans]
    assert paths == ["A theorem", "A proof case", "A proof case item", "A B", "C"]


@pytest.mark.parametrize(
    "macro", [r"\def\a{\a}", r"\def\a{x\a\a}", r"\def\a{\b x}\def\b#1{\b{#1#1}}", r"\def\a{{\a}}"]
)
def test_an_endless_macro_costs_only_its_own_formula(read, macro):
    document = read(macro + r" $\a = 1$ and $b$")
    assert formulas(document) == [r"\undefined=1", "b"]
    assert r"\a never stops" in causes(document)


def test_many_endless_macros_are_refused(read):
    with pytest.raises(InvalidInput, match="never stops"):
        read(r"\def\a{\a}\a " * 100)


def test_a_macro_that_doubles_its_text_fits_under_a_cap_on_memory(tmp_path):
    (tmp_path / "a.tex").write_text(r"\def\a#1{\a{" + "#1" * 900 + r"}} $\a{" + "{x}" * 9000 + "}$")
    program = (
        "import sys, pathlib; from derivations.writeups.reading.files import *;"
        "p = pathlib.Path(sys.argv[1]); print(read_document(p, 'a', Settings(p.parent)).troubles)"
    )
    run = subprocess.run(
        [sys.executable, "-c", program, tmp_path / "a.tex"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (150 << 20, 150 << 20)),
        capture_output=True,
        text=True,
    )
    assert "never stops" in run.stdout, run.stderr


def test_a_heading_may_start_with_a_no_break_space(read):
    document = read("##\xa0Two\xa0words\n\n$a$", ".md")
    assert [region.title for region in document.regions] == ["Two\xa0words"]
