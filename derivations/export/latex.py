"""A document as LaTeX: the article, a fragment for each claim, and macros for the values."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from textwrap import fill

from derivations.export.alignment import Line, lines_with_notes, words_width
from derivations.export.article_parts import (
    Claim,
    Display,
    Document,
    Grid,
    Inline,
    Link,
    Listing,
    Part,
    Picture,
    Prose,
    Row,
    Section,
    Styled,
    Words,
    digest,
    in_running_text,
    printable,
    slug,
)
from derivations.export.characters import portable
from derivations.model.report import Verdict
from symbolic.notation.latex_out.spelling import escaped
from symbolic.notation.latex_out.typesetting import to_latex, to_latex_lines
from symbolic.notation.latex_out.width import width_of
from symbolic.tree.nodes import Expr

# In ems: our own page, and the narrowest of the standard classes (article at 12 pt).
_ARTICLE_WIDTH, _FRAGMENT_WIDTH = 41.0, 33.0
_DISPLAY_MARGIN = 2.5
_COLUMN_GAP = 1.1
_UNBROKEN_LINES = 24
_MAY_BREAK = r"\allowbreak\hspace{0pt plus 1.5em}"
_TYPED, _TYPED_IN_CODE = '"`', "\\{}<>|_^~"
"""Marks that are taken from the typewriter font, as the others lack them."""
_DIGIT_NAMES = ["Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine"]

_PREAMBLE = r"""\documentclass[11pt]{article}
\usepackage[a4paper,textwidth=452pt,vmargin=27mm]{geometry}
\usepackage{amsmath,amssymb,array,booktabs,graphicx,longtable,xcolor}
\usepackage[font=small,labelfont=bf,labelsep=period,margin=2em,hypcap=false]{caption}
\usepackage[hidelinks,hypertexnames=false,unicode,pdfusetitle]{hyperref}
\definecolor{proved}{HTML}{1B6B3A}
\definecolor{refuted}{HTML}{B3261E}
\definecolor{tested}{HTML}{1F5FA8}
\definecolor{undecided}{HTML}{8A5A00}
\definecolor{skipped}{HTML}{5F6368}
\newcommand{\verdict}[2]{\textcolor{#1}{\textbf{#2}}}
\newcommand{\checked}[1]{{\footnotesize#1\par}\smallskip}
\DeclareTextCommand{\textunderscore}{OT1}{{\ttfamily\char95}}
\setlength{\parindent}{0pt}
\setlength{\parskip}{.5\baselineskip plus 2pt}
\setlength{\emergencystretch}{6em}
\allowdisplaybreaks[1]
\widowpenalty=10000 \clubpenalty=10000 \postdisplaypenalty=10000
\renewcommand{\abstractname}{Summary}
"""


def article(document: Document) -> str:
    setter = _Setter(document, _ARTICLE_WIDTH, standalone=True)
    body = [
        rf"\title{{{setter.heading((document.title,))}}}" + "\n\\author{}\n\\date{}",
        "\\begin{document}\n\\maketitle\n\\vspace{-4\\baselineskip}",
        f"\\begin{{abstract}}\n\\noindent {setter.paragraph(document.summary)}\n\\end{{abstract}}",
    ]
    text = _PREAMBLE + "\n" + "\n\n".join(body)
    for before, part in zip([None, *document.parts], document.parts, strict=False):
        latex = setter.part(part)
        if not latex.startswith(r"\begin{align"):
            text += f"\n\n{latex}"
        elif isinstance(before, Prose):  # A display belongs to the paragraph that leads into it.
            text += f"\n{latex}"
        else:
            text += f"\n\n\\vspace{{-\\baselineskip}}\n{latex}"
    return portable(text + "\n\n\\end{document}\n")


def fragments(document: Document) -> Iterator[tuple[str, str]]:
    """Each claim's id, and LaTeX that needs only amsmath and amssymb."""
    setter = _Setter(document, _FRAGMENT_WIDTH, standalone=False)
    for claim in document.parts:
        if isinstance(claim, Claim):
            yield claim.id, portable(f"% Verdict: {claim.verdict}.\n{setter.claim(claim)}\n")


def macros(document: Document) -> str:
    r"""`\restaurantsPTwo` for the value `P_2` of `restaurants`. Each works in text and in maths."""
    stem = _letters(document.name)
    stem = stem[:1].lower() + stem[1:]
    stem = f"derived{stem}" if not stem or stem.startswith("end") else stem  # LaTeX reserves \end….
    uses = Counter(map(_letters, document.values))
    lines = []
    for name, value in document.values.items():
        command = _letters(name)
        if uses[command] > 1 or not command:
            command += digest(name)[:6].translate(str.maketrans("0123456789", "ghijklmnop"))
        latex = to_latex(value) if isinstance(value, Expr) else rf"\text{{{_text(value)}}}"
        body = portable(rf"\ensuremath{{{_breakable_digits(latex)}}}")
        lines.append(f"\\newcommand{{\\{stem}{command}}}{{{body}}}% {printable(name)}\n")
    return "".join(lines)


def _letters(name: str) -> str:
    words = re.findall(r"[A-Za-z]+|[0-9]", name)
    return "".join(_DIGIT_NAMES[int(w)] if w.isdecimal() else w[0].upper() + w[1:] for w in words)


def _breakable_digits(latex: str) -> str:
    return re.sub(r"\d{25,}", lambda run: _MAY_BREAK.join(re.findall(r"\d{1,10}", run[0])), latex)


def _text(text: str, typed: str = _TYPED) -> str:
    """Literal text, with no ligatures of punctuation, and places to break an overlong word."""

    def literal(piece: str) -> str:
        latex = "".join(_typed(mark) if mark in typed else escaped(mark) for mark in piece)
        return re.sub(r"([-'])(?=\1)", r"\1{}", latex)

    pieces = re.split(r"(\S{25,})", printable(text))
    return "".join(
        _MAY_BREAK.join(map(literal, re.findall(".{1,8}", piece))) if at % 2 else literal(piece)
        for at, piece in enumerate(pieces)
    )


def _typed(mark: str) -> str:
    return rf"\texttt{{\char{18 if mark == '`' else ord(mark)}}}"


@dataclass(frozen=True)
class _Setter:
    document: Document
    width: float
    standalone: bool
    """Whether our own preamble is there."""

    def part(self, part: Part) -> str:
        match part:
            case Section(title):
                return rf"\section{{{self.heading(title)}}}"
            case Prose(words):
                return self.paragraph(words)
            case Display(rows):
                return self.display(rows)
            case Claim():
                return self.claim(part)
            case Listing():
                return self.listing(part)
            case Grid():
                return self.grid(part)
            case Picture():
                return self.picture(part)

    def label(self, kind: str, name: str) -> str:
        return f"{kind}:{slug(self.document.name)}:{slug(name)}"

    def inline(self, word: Inline) -> str:
        match word:
            case str():
                return _text(word)
            case Link(target, text) if self.standalone:
                code = self.inline(Styled("code", text))
                return rf"\hyperlink{{{self.label('claim', target)}}}{{{code}}}"
            case Link(_, text) | Styled("code", text):
                return rf"\texttt{{{_text(text, _TYPED + _TYPED_IN_CODE)}}}"
            case Styled(Verdict() as verdict, text) if self.standalone:
                return rf"\verdict{{{verdict}}}{{{_text(text)}}}"
            case Styled(_, text):
                return rf"\textbf{{{_text(text)}}}"
        lines = to_latex_lines(in_running_text(word), self.document.names, self.width)
        if all(re.fullmatch(r"-?[\d.]+", line) for line in lines):
            lines = ["".join(lines)]
        return " ".join(f"${_breakable_digits(line)}$" for line in lines)

    def words(self, words: Words) -> str:
        return "".join(map(self.inline, words)).strip()

    def paragraph(self, words: Words) -> str:
        return fill(self.words(words), 100, break_long_words=False, break_on_hyphens=False)

    def heading(self, words: Words) -> str:
        """With plain text for the PDF's bookmarks, where the two differ."""
        latex = self.words(words)
        if latex.isascii() and not re.search(r"[\\$]", latex):
            return latex
        plain = re.sub(r"[^ -~]", "?", printable("".join(map(str, words))))
        return rf"\texorpdfstring{{{latex}}}{{{escaped(plain)}}}"

    def display(self, rows: Sequence[Row], label: str = "") -> str:
        room = self.width - _DISPLAY_MARGIN
        lines = lines_with_notes(rows, self.document.names, room)
        written = [self.line(line, room) for line in lines]
        if not label:
            return "\\begin{align*}\n  " + " \\\\\n  ".join(written) + "\n\\end{align*}"
        numbered = max((at for at, line in enumerate(lines) if line.right), default=0)
        ends = [rf"\label{{{label}}}" if at == numbered else r"\notag" for at in range(len(lines))]
        body = " \\\\\n  ".join(map(" ".join, zip(written, ends, strict=True)))
        return f"\\begin{{align}}\n  {body}\n\\end{{align}}"

    def line(self, line: Line, room: float) -> str:
        left, right = line.opening, line.right
        if self.standalone and width_of(left + right) > self.width:
            share = (room - width_of(left)) / self.width
            right = rf"\resizebox{{{share:.2f}\linewidth}}{{!}}{{$\displaystyle {{}}{right}$}}"
        latex = f"{left} &{right}".strip()
        if not line.note:
            return latex
        gap = "&&" if line.in_column else r"\qquad"
        return rf"{latex} {gap} \text{{\small {self.words(line.note)}}}"

    def claim(self, claim: Claim) -> str:
        """The last display has the claim's label."""
        *earlier, last = claim.body
        pieces = list(map(self.part, earlier))
        if isinstance(last, Display):
            pieces.append(self.display(last.rows, self.label("eq", claim.id)))
        else:
            pieces.append(self.part(last) + "\n")
        standing = self.paragraph(claim.standing + claim.evidence)
        if self.standalone:
            anchor = rf"\hypertarget{{{self.label('claim', claim.id)}}}{{}}"
            pieces.append(anchor + (rf"\checked{{{standing}}}" if claim.stands else standing))
        else:
            pieces.append(
                self.paragraph(claim.proviso) if claim.verdict == Verdict.PROVED else standing
            )
        return "\n".join(filter(None, pieces))

    def listing(self, listing: Listing) -> str:
        lines = [
            rf"\hangindent={2 * level + 4}em \hspace*{{{2 * level}em}}{self.words(words)}\par"
            for level, words in listing.lines
        ]
        caption = [rf"\textbf{{Algorithm.}} {self.words(listing.caption)}\par\nopagebreak"]
        rule = r"\smallskip\hrule\nopagebreak\medskip"
        is_short = len(lines) <= _UNBROKEN_LINES
        opening = r"\noindent\parbox{\linewidth}{" if is_short else "{"
        start = rf"\bigskip{opening}\parskip=0pt \raggedright"
        body = [*(caption if listing.caption else []), rule, *lines]
        return "\n".join([start, *body, r"\medskip\hrule}\medskip"])

    def grid(self, grid: Grid) -> str:
        names = self.document.names
        columns = list(zip(grid.header, *grid.rows, strict=True))
        natural = [max(words_width(cell, names) for cell in column) for column in columns]
        widths = _shared_out(natural, self.width - _COLUMN_GAP * len(columns))
        layout = "".join(
            "l" if given >= wanted else rf">{{\raggedright\arraybackslash}}p{{{given:.1f}em}}"
            for given, wanted in zip(widths, natural, strict=True)
        )
        setters = [replace(self, width=max(width, 4)) for width in widths]

        wraps = widths != natural

        def row(cells: Sequence[Words]) -> str:
            latex = " & ".join(setter.words(c) for setter, c in zip(setters, cells, strict=True))
            return (
                "{}" * latex.startswith(("[", "*"))
                + latex
                + (r" \\ \addlinespace" if wraps else r" \\")
            )

        caption, head = self.words(grid.caption), [r"\toprule", row(grid.header), r"\midrule"]
        lines = sum(natural) / sum(widths) * len(grid.rows) if sum(widths) else 0
        if lines <= _UNBROKEN_LINES:
            above = [rf"\captionof{{table}}{{{caption}}}\smallskip"] if caption else []
            start = [r"\smallskip\begin{minipage}{\linewidth}\centering", *above]
            body = [rf"\begin{{tabular}}{{@{{}}{layout}@{{}}}}", *head, *map(row, grid.rows)]
            return "\n".join(
                [*start, *body, r"\bottomrule", r"\end{tabular}\end{minipage}\medskip"]
            )
        above = [rf"\caption{{{caption}}} \\", *head, r"\endfirsthead"] if caption else []
        start = [rf"\begin{{longtable}}{{@{{}}{layout}@{{}}}}", *above, *head, r"\endhead"]
        end = r"\end{longtable}" + ("" if caption else r"\addtocounter{table}{-1}")
        return "\n".join([*start, r"\bottomrule", r"\endfoot", *map(row, grid.rows), end])

    def picture(self, picture: Picture) -> str:
        path = self.document.picture_path(picture, "pdf")
        return "\n".join(
            [
                r"\begin{figure}[htbp]",
                r"  \centering",
                rf"  \IfFileExists{{{path}}}{{\includegraphics{{{path}}}}}",
                r"    {\fbox{The file for this figure is missing.}}",
                rf"  \caption{{{self.words(picture.caption)}}}",
                rf"  \label{{{self.label('fig', picture.id)}}}",
                r"\end{figure}",
            ]
        )


def _shared_out(wanted: Sequence[float], total: float) -> list[float]:
    """Narrow columns get all that they want, and the others share the rest equally."""
    for at, width in enumerate(sorted(wanted)):
        if width > (share := total / (len(wanted) - at)):
            return [min(each, share) for each in wanted]
        total -= width
    return list(wanted)


def files(document: Document, pictures: Mapping[str, bytes]) -> dict[str, str | bytes]:
    claims = {document.path("claims", f"{slug(id)}.tex"): text for id, text in fragments(document)}
    values = {document.path("values.tex"): macros(document)}
    return {f"{document.name}.tex": article(document), **values, **claims, **pictures}
