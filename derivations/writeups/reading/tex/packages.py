"""The notation of common packages, as macros that give the same maths in plain LaTeX."""

_TRIGONOMETRIC = "sin cos tan csc sec cot arcsin arccos arctan sinh cosh tanh coth log ln"
_QUAD_WORDS = "if then else otherwise unless given using assume since let for all and or as in"

# Names that authors take from a package or a file of their own, nearly always with this meaning.
CUSTOMARY = r"""
\def\E{\mathbb{E}} \def\R{\mathbb{R}} \def\Z{\mathbb{Z}} \def\N{\mathbb{N}} \def\P{\Pr}
\def\V{\mathbb{V}} \def\Var{\mathrm{Var}} \def\Cov{\mathrm{Cov}} \def\cov{\mathrm{Cov}}
\def\argmin{\mathrm{argmin}} \def\argmax{\mathrm{argmax}} \def\tr{\mathrm{tr}}
\def\Tr{\mathrm{Tr}} \def\diag{\mathrm{diag}} \def\eps{\varepsilon} \def\erf{\mathrm{erf}}
\NewDocumentCommand\abs{s o m}{\lvert#3\rvert} \NewDocumentCommand\norm{s o m}{\lVert#3\rVert}
\def\@raised#1{\IfValueT{#1}{^{#1}}}
\NewDocumentCommand\dd{o g}{\,\mathrm{d}\@raised{#1}\IfValueT{#2}{#2}}
\NewDocumentCommand\@derivative{m s o m g}{\IfNoValueTF{#5}
  {\frac{#1\@raised{#3}}{#1#4\@raised{#3}}}{\frac{#1\@raised{#3}#4}{#1#5\@raised{#3}}}}
\def\dv{\@derivative{\mathrm{d}}}
\NewDocumentCommand\pdv{s o m g g}{\IfNoValueTF{#5}
  {\IfNoValueTF{#4}{\@derivative\partial[#2]{#3}\relax}{\@derivative\partial[#2]{#3}{#4}}}
  {\frac{\partial^2#3}{\partial#4\partial#5}}}
\NewDocumentCommand\bra{s m}{\langle#2\rvert} \NewDocumentCommand\ket{s m}{\lvert#2\rangle}
\NewDocumentCommand\braket{s m g}{\langle#2\IfValueT{#3}{|#3}\rangle}
\let\Bra\bra \let\Ket\ket \let\Braket\braket
\def\texorpdfstring#1#2{#1} \def\AtBeginDocument#1{#1} \def\AtEndPreamble#1{#1}
\def\long{} \def\protected{} \def\noexpand{} \def\delimsize{} \def\@empty{}
\def\makeatletter{} \def\makeatother{} \def\endcomment{} \def\endverbatim{}
\def\@firstoftwo#1#2{#1} \def\@secondoftwo#1#2{#2} \def\@gobble#1{} \def\mathchoice#1#2#3#4{#1}
\def\ExplSyntaxOn#1\ExplSyntaxOff{} \def\lparen{(} \def\rparen{)} \def\qedsymbol{}
\def\Sexpr#1{\inlinecode} \def\splitfrac#1#2{#1#2} \def\splitdfrac#1#2{#1#2}
\NewDocumentCommand\newcolumntype{m o m}{} \def\pgfmathsetmacro#1#2{\let#1\undefined}
\let\pgfmathtruncatemacro\pgfmathsetmacro \def\foreach#1{\let#1\undefined}
\newenvironment{numcases}[1]{\[#1\begin{cases*}}{\end{cases*}\]}
\NewDocumentCommand\condition{s o m}{\quad\text{#3}}
"""

_PHYSICS = r"""
\NewDocumentCommand\@fenced{m m s t\big t\Big t\bigg t\Bigg m}{\left#1#8\right#2}
\def\pqty{\@fenced()} \def\bqty{\@fenced[]} \def\Bqty{\@fenced\{\}} \def\vqty{\@fenced||}
\let\abs\vqty \let\absolutevalue\abs \def\norm{\@fenced\|\|} \def\order{\mathcal{O}\pqty}
\NewDocumentCommand\qty{t\big t\Big t\bigg t\Bigg g g}
  {\IfValueT{#5}{\IfValueTF{#6}{\SI{#5}{#6}}{\left\{#5\right\}}}} \let\quantity\qty
\NewDocumentCommand\eval{s g d[| d(|}{\left.\IfValueT{#2}{#2}\IfValueT{#3}{#3}%
  \IfValueT{#4}{#4}\right|} \let\evaluated\eval
\NewDocumentCommand\comm{s m m}{[#2,#3]} \let\commutator\comm
\NewDocumentCommand\acomm{s m m}{\{#2,#3\}} \let\anticommutator\acomm \let\pb\acomm
\NewDocumentCommand\vb{s m}{\mathbf{#2}} \NewDocumentCommand\va{s m}{\vec{#2}}
\NewDocumentCommand\vu{s m}{\hat{\mathbf{#2}}} \let\vectorbold\vb \let\vectorarrow\va
\let\vdot\cdot \let\dotproduct\cdot \let\cross\times \let\cp\times \let\crossproduct\times
\def\grad{\nabla} \let\gradient\grad \def\curl{\nabla\times} \def\laplacian{\nabla^2}
\let\divisionsymbol\div \def\div{\nabla\cdot} \let\divergence\div
\let\differential\dd \let\derivative\dv \let\partialderivative\pdv \let\pderivative\pdv
\def\fdv{\@derivative\delta} \def\var{\delta} \def\flatfrac#1#2{\left.#1\middle/#2\right.}
\NewDocumentCommand\braket{s m g}{\langle#2|\IfValueTF{#3}{#3}{#2}\rangle}
\let\ip\braket \let\innerproduct\braket
\NewDocumentCommand\ketbra{s m g}{\ket{#2}\IfValueTF{#3}{\bra{#3}}{\bra{#2}}}
\let\dyad\ketbra \let\op\ketbra \let\outerproduct\ketbra
\NewDocumentCommand\ev{s s m g}{\langle\IfValueTF{#4}{#4|#3|#4}{#3}\rangle} \let\expval\ev
\NewDocumentCommand\mel{s s m m m}{\langle#3|#4|#5\rangle} \let\matrixel\mel
\def\@matrix#1#2{\IfValueT{#2}{\begin{#1matrix}#2\end{#1matrix}}}
\NewDocumentCommand\mqty{s g}{\IfValueTF{#2}{\@matrix{}{#2}}{\@fencedmatrix}} \let\smqty\mqty
\def\@fencedmatrix{\@ifnextchar({\@matrixin(){p}}{\@ifnextchar[{\@matrixin[]{b}}{\@matrixin||v}}}
\def\@matrixin#1#2#3{\DeclareDocumentCommand\@rows{r#1#2}{\@matrix{#3}{##1}}\@rows}
\def\pmqty{\@matrix p} \def\bmqty{\@matrix b} \def\vmqty{\@matrix v} \let\mdet\vmqty
\def\trace{\operatorname{tr}} \def\rank{\operatorname{rank}} \def\sech{\operatorname{sech}}
\def\csch{\operatorname{csch}} \def\qc{,\quad} \NewDocumentCommand\qq{s m}{\quad\text{#2}\quad}
\NewDocumentCommand\@powered{m o d()}
  {#1\IfValueTF{#3}{\@raised{#2}(#3)}{\IfValueT{#2}{[#2]}}}
"""
_PHYSICS += "".join(
    rf"\let\@{name}\{name} \def\{name}{{\@powered\@{name}}}" for name in _TRIGONOMETRIC.split()
)
_PHYSICS += "".join(rf"\def\q{word}{{\qq{{{word}}}}}" for word in _QUAD_WORDS.split())

PACKAGES = {
    "physics": _PHYSICS,
    "braket": r"\def\braket#1{\langle#1\rangle} \let\Braket\braket \def\set#1{\{#1\}} \let\Set\set",
    "bm": r"\let\hm\bm",
    "esvect": r"\NewDocumentCommand\vv{s m}{\vec{#2}\IfBooleanT{#1}{_}}",
    "jss": r"\def\E{\mathbb{E}} \def\VAR{\mathrm{Var}} \def\COV{\mathrm{Cov}} \def\Prob{\Pr}"
    r"\let\code\texttt \let\pkg\textbf \let\proglang\textsf",
}
