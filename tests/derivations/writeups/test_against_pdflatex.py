"""Documents made at random from macros, groups, comments and conditionals, set by pdfLaTeX too."""

import random
import re
import subprocess
from itertools import count

import pytest

from derivations.writeups.reading.files import read_document
from derivations.writeups.settings import Settings

PREAMBLE = r"""\documentclass{article}\usepackage{amsmath,mathtools,ifthen,verbatim}
\newif\ifone \newif\iftwo \newboolean{three} \def\va{1}\def\vb{2}\def\vc{3}
\newcommand{\pair}[2][0]%
  {#2#1}
\def\upto#1;{#1#1} \NewDocumentCommand{\pick}{s o m}{\IfBooleanTF{#1}{8}{#3}\IfValueT{#2}{#2}}
\newcommand\hide[1]{} \newcommand\twice[1]{#1 #1} \DeclarePairedDelimiter\bars{.}{.}
\newenvironment{shown}[1]{\[#1}{\]} \newenvironment{local}{\def\va{44}}{}
\showoutput \pagestyle{empty} \hfuzz=\maxdimen \hbadness=10000 \vbadness=10000
\begin{document}
"""


class Writer:
    """Each formula is digits between two x's, so that it can be found among the typeset glyphs."""

    def __init__(self, seed):
        self.random, self.numbers = random.Random(seed), count(100)

    def any(self, *forms):
        return self.random.choice(forms)

    def digits(self, depth=2):
        name, number = self.any(r"\va ", r"\vb ", r"\vc "), str(next(self.numbers))
        if not depth:
            return self.any(name, number)
        a, b = self.digits(depth - 1), self.digits(depth - 1)
        return self.any(
            a + b,
            f"{a}% 9 $\n  {b}",
            rf"\pair{{{a}}}{b}",
            rf"\pair [{{{a}}}] {{{b}}}",
            rf"\pair {number}",
            rf"\upto {{{a}}}{number};",
            rf"\pick*{{{a}}}",
            rf"\pick[{number}]{{{b}}}",
            rf"\bars*{{{a}}}",
            rf"{{\def{name}{{{number}}}{a}}}{b}",
            rf"{self.test()} {a}\else {b}\fi ",
        )

    def test(self):
        return self.any(
            *(r"\iftrue", r"\iffalse", r"\ifone", r"\iftwo", r"\unless\ifone", r"\ifmmode"),
            *(r"\ifx\va\vb", r"\ifdefined\vd", r"\ifnum\va>\vb\relax", r"\ifodd\vc\relax"),
        )

    def formula(self):
        inner = f"x{self.digits()}x"
        return self.any(
            *(f"${inner}$ ", rf"\({inner}\)", rf"\[{inner}\]", f"$${inner}$$"),
            rf"\begin{{equation*}}{inner}\end{{equation*}}",
            rf"\begin{{shown}}{{x}}{inner[1:]}\end{{shown}}",
            rf"\ensuremath{{{inner}}}",
        )

    def statement(self):
        name, other, number = self.any(r"\va", r"\vb", r"\vc"), r"\vb", next(self.numbers)
        return self.any(
            *(rf"\def{name}{{{number}}}", rf"\gdef{name}{{{number}}}", r"\def\vd{}"),
            *(rf"\let{name}={other} ", rf"\global\let{name}{other} ", rf"\edef{name}{{{other}}}"),
            f"\\renewcommand*{{{name}}}% $x0x$\n{{{number}}}",
            *(rf"\providecommand{name}{{5}}", r"\onetrue ", r"\onefalse ", r"\global\twotrue "),
            *(r"\twofalse ", r"\setboolean{three}{true}", "% $x0x$\n", r"\% ", "\n\n"),
        )

    def text(self, depth):
        return "".join(self.part(depth) for _ in range(self.random.randint(1, 4)))

    def part(self, depth):
        if not depth or self.random.random() < 0.5:
            return self.any(self.formula, self.statement)()
        a, b = self.text(depth - 1), self.text(depth - 1)
        return self.any(
            *(f"{{{a}}}", rf"\begingroup {a}\endgroup ", rf"\begin{{local}}{a}\end{{local}}"),
            *(rf"{self.test()} {a}\fi ", rf"{self.test()} {a}\else {b}\fi "),
            *(rf"\hide{{{a}}}", rf"\twice{{{a}}}", rf"\ifcase 1 {a}\or {b}\else {a}\fi "),
            rf"\ifthenelse{{\boolean{{three}}}}{{{a}}}{{{b}}}",
        )

    def document(self):
        hidden = "\\verb|$x0x$|\n\\begin{comment}\n$x0x$\n\\end{comment}\n"
        body = hidden.join(self.text(3) for _ in range(25))
        return f"{PREAMBLE}{body}\n\\end{{document}}\n$x0x$"


@pytest.mark.external
@pytest.mark.parametrize("seed", range(12))
def test_pdflatex_sets_the_same_formulas(tmp_path, seed):
    path = tmp_path / "made.tex"
    path.write_text(Writer(seed).document())
    command = ["pdflatex", "-interaction=batchmode", "-halt-on-error", "-draftmode", path.name]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    log = path.with_suffix(".log").read_text(errors="replace")
    glyphs = "".join(re.findall(r"\\O(?:T1/cmr|ML/cmm)/m/\w+/10 ([0-9x])$", log, re.MULTILINE))
    document = read_document(path, path.name, Settings(tmp_path))
    texts = (document.text[span.start : span.end] for span in document.spans)
    ours = [re.sub(r"\\[a-z]+|[^0-9x]", "", text) for text in texts]
    assert len(ours) > 20
    assert ours == re.findall("x[0-9]*x", glyphs)
    assert not document.troubles
