"""Fuzzes a reader with atheris. Only our own error may come out, and what is read must print.

python tests/fuzz.py text|latex|tex|md -max_total_time=600
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["symbolic", "derivations"]):
    from derivations.writeups.reading import markdown  # noqa: F401
    from derivations.writeups.reading.files import read_document
    from derivations.writeups.reading.passages import passages
    from derivations.writeups.reading.usage import learn_notation
    from derivations.writeups.rows import read_rows
    from derivations.writeups.settings import Settings
    from symbolic.errors import InvalidInput
    from symbolic.notation.latex_in.reader import parse_latex
    from symbolic.notation.latex_in.sort_declarations import declaration
    from symbolic.notation.latex_out.typesetting import to_latex
    from symbolic.notation.text.calls import CALLS
    from symbolic.notation.text.parser import parse_text

SHARED = "x y n k e f _ ^ ( ) [ ] , + - / = < > ! | ' . % 0 1 2 2.5 1e3 ≤ σ ² √ ∞"
TEXT = "* ** == ~ & and or not oo pi True x_i (k,1,n) '+' Normal( => <=>"
LATEX = r"""
    { } & \\ \, \quad \frac \sqrt \binom \sum_{k=1}^n \prod \int \int_0^1 dx \lim_{x\to0} \to
    \infty \left( \right) \left| \right| \left. \sin \log \exp \max \min \arg \cdot \times \cdots
    \dots \le \approx \sim \in \mid \pm \partial \frac{d}{dx} \hat \bar \mathbb{E} \mathrm{Var} \Pr
    \text{ \operatorname{ \mathcal{N} \Gamma \alpha \Delta \top \lfloor \rfloor \langle \rangle \|
    \{ \} \% \bmod \over \choose \begin{cases} \end{cases} \begin{pmatrix} \end{pmatrix} if O
    \nabla \cup \otimes \pmod \not \bf \rm \mathbf \overline \SI \sum \ne \angle \underset {,} d :
    \boxed \triangle _{i,j} ^{n+1} T i \mathsf \cong \wedge \delta C \mathbb{R}
    \mbox{$ $} \boldmath \parallel \prime \underline \eqno {[} "
"""
TEX = r"""
    $ $$ \[ \] \def \a \b #1 ## \newcommand \let \edef \iftrue \iffalse \ifx \ifnum \ifa \else \fi
    \newif \csname \endcsname \expandafter \NewDocumentCommand {m} {o} \newenvironment {e} \begin
    \end {align} {comment} {document} \section \item \footnote \usepackage{physics} \dv \mqty \input
    \ensuremath \global \ifthenelse \DeclarePairedDelimiter \verb \equation \begingroup \endgroup
    \newcommandx \input@path
"""
MARKDOWN = r"$ $$ \[ \] ` ``` ::: {math} {note} math <!-- --> %% ~~ # * 1. --- !!! [^1]: \def \a"
MARKDOWN += " header-includes: math: a.tex"
FOLDER = tempfile.TemporaryDirectory()


def parse_formula(parse, source):
    return [parse(source)]


def parse_condition(source):
    return parse_latex(source) if (found := declaration(source)) is None else found


def parse_document(suffix, source):
    """A side that cannot be read is no error, so all readings of every other one are given."""
    path = Path(FOLDER.name, f"post{suffix}")
    path.write_text(source, encoding="utf-8")
    document = read_document(path, path.name, Settings(path.parent))
    for span in document.spans:
        assert document.place(span.start, span.end) and document.excerpt(span.start, span.end)
    found = list(passages(document))
    chains = [chain for passage in found for chain in passage.chains]
    rows = read_rows(found, learn_notation(document.text, "", chains))
    sides = [member.expr for row in rows for member in row.members if member.expr is not None]
    return sides + [reading for row in rows for link in row.links for reading in link.readings]


BREAKS = ["\n", "\n", "\n\n", "    ", "> ", "- "]
PARSE, WORDS = {
    "text": (
        partial(parse_formula, parse_text),
        [*f"{SHARED} {TEXT}".split(), *(f"{name}(" for name in CALLS)],
    ),
    "latex": (partial(parse_formula, parse_condition), f"{SHARED} {LATEX}".split()),
    "tex": (partial(parse_document, ".tex"), [*f"{SHARED} {LATEX} {TEX}".split(), *BREAKS]),
    "md": (partial(parse_document, ".md"), [*f"{SHARED} {LATEX} {MARKDOWN}".split(), *BREAKS * 3]),
}[sys.argv.pop(1)]
WORDS = [" ", *(f"{word} " if word[0] == "\\" and word[1:].isalpha() else word for word in WORDS)]


def read(data):
    # Raw text finds faults in splitting; a word for each byte gets deep into the grammar.
    raw = data[:1] < b"\x40"
    source = (
        data[1:].decode(errors="replace")
        if raw
        else "".join(WORDS[b % len(WORDS)] for b in data[1:])
    )
    if data[:1] > b"\xc0" and PARSE.func is parse_document:
        source = f"$${source}$$"
    try:
        for tree in PARSE(source):
            shown = str(tree), to_latex(tree)
            assert all(shown) or PARSE.func is parse_document
    except InvalidInput as error:
        assert str(error)
    except Exception:
        print(repr(source))
        raise


atheris.Setup([*sys.argv, "-timeout=20"], read)
atheris.Fuzz()
