"""Fuzzes a parser with atheris. Only our own error may come out, and what is read must print.

python tests/fuzz.py text|latex -max_total_time=600
"""

import sys

import atheris

with atheris.instrument_imports(include=["symbolic"]):
    from symbolic.errors import InvalidInput
    from symbolic.notation.latex_in.reader import parse_latex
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
"""
PARSE, WORDS = {
    "text": (parse_text, [*f"{SHARED} {TEXT}".split(), " ", *(f"{name}(" for name in CALLS)]),
    "latex": (parse_latex, [*f"{SHARED} {LATEX}".split(), " "]),
}[sys.argv.pop(1)]


def read(data):
    # Raw text finds faults in splitting; a word for each byte gets deep into the grammar.
    raw = data[:1] < b"\x40"
    source = (
        data[1:].decode(errors="replace")
        if raw
        else "".join(WORDS[b % len(WORDS)] for b in data[1:])
    )
    try:
        tree = PARSE(source)
        assert str(tree) and to_latex(tree)
    except InvalidInput as error:
        assert str(error)
    except Exception:
        print(repr(source))
        raise


atheris.Setup([*sys.argv, "-timeout=20"], read)
atheris.Fuzz()
