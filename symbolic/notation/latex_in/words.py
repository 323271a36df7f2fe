"""The LaTeX vocabulary that the reader knows."""

from symbolic.functions.names import ALIASES, FUNCTIONS, GREEK, RECORDS


def _commands(names: str) -> list[str]:
    return [f"\\{name}" for name in names.split()]


def _spellings(table: dict[str, str]) -> dict[str, str]:
    return {other: usual for usual, others in table.items() for other in others.split()}


LETTERS = {
    **{f"\\{name}": name for name in [*GREEK.values(), "ell", "hbar"]},
    **{f"\\var{name}": f"var{name}" for name in ["epsilon", "theta", "phi", "rho", "sigma"]},
    **GREEK,
    **_spellings({"mu": "µ", "epsilon": "ϵ", "phi": "ϕ", "ell": "ℓ"}),
}
SPELLINGS = _spellings(
    {
        "<=": r"\le \leq \leqslant \leqq ≤ ⩽",
        ">=": r"\ge \geq \geqslant \geqq ≥ ⩾",
        "<": r"\lt &lt;",
        ">": r"\gt &gt;",
        "!=": r"\ne \neq ≠ \not=",
        "~=": r"\approx \simeq \approxeq \doteq \cong ≈",
        ":=": r"\coloneqq \triangleq \defeq \eqdef \coloneq ≔ :&=",
        "=:": r"\eqqcolon",
        "=": "==",
        "-": "− –",
        "&": "&amp;",
        "%": r"\%",
        "*": r"\ast ∗",
        "/": r"\div ÷",
        "[": r"\lbrack",
        "]": r"\rbrack",
        "|": r"\vert",
        "'": "′ ’",
        ":": r"\colon",
        "\\|": r"\Vert ‖",
        "\\{": r"\lbrace",
        "\\}": r"\rbrace",
        "\\cdot": r"· ⋅ \cdotp",
        "\\times": "×",
        "\\infty": "∞",
        "\\in": "∈",
        "\\sum": "∑",
        "\\prod": "∏",
        "\\int": "∫",
        "\\partial": "∂",
        "\\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac",
        "\\binom": r"\dbinom \tbinom",
        "\\dots": r"\ldots \cdots \dotsb \dotsc \dotsm ... … ⋯",
        "\\to": r"\rightarrow \longrightarrow →",
        "\\implies": r"\Rightarrow \Longrightarrow ⇒",
        "\\iff": r"\Leftrightarrow \Longleftrightarrow ⇔",
        "\\land": r"\wedge",
        "\\lor": r"\vee",
        "\\neg": r"\lnot",
        "\\quad": r"\qquad \hfill",
        "\\\\": r"\cr \newline",
        "\\top": r"\intercal",
    }
)
COMPARISONS = {"=": "==", **{mark: mark for mark in ["!=", "<", "<=", ">", ">=", "~="]}}
OTHER_RELATIONS = frozenset(
    [":=", "=:", *_commands("in notin subset subseteq supset supseteq sim propto equiv ll gg")]
)
RELATIONS = OTHER_RELATIONS | set(COMPARISONS)

THIN_SPACES = frozenset([*_commands(", ; : > enspace thinspace medspace thickspace space"), "~"])
UPRIGHT = frozenset(_commands("mathrm operatorname mathit mathsf mathtt"))
DECORATIONS = _spellings(
    {
        "hat": r"\hat \widehat",
        "bar": r"\bar \overline",
        "tilde": r"\tilde \widetilde",
        "dot": r"\dot",
        "ddot": r"\ddot",
        "check": r"\check",
        "under": r"\underline",
        "vec": r"\vec \overrightarrow",
        "bf": r"\mathbf \boldsymbol \bm \pmb",
        "cal": r"\mathcal \mathscr",
        "frak": r"\mathfrak",
        "bb": r"\mathbb \mathbbm \mathds",
    }
)
RAISED_LABELS = _spellings(
    {"star": r"* \star", "dagger": r"\dagger", "plus": "+", "minus": "-", "perp": r"\perp"}
)

CLOSERS = {
    "(": ")",
    "[": "]",
    "{": "}",
    "\\{": "\\}",
    "\\lvert": "\\rvert",
    "\\lVert": "\\rVert",
    "\\lfloor": "\\rfloor",
    "\\lceil": "\\rceil",
    "\\langle": "\\rangle",
    "\\left.": "\\right|",
    "\\begin": "\\end",
}

FUNCTION_WORDS = {
    **{name: name for name in FUNCTIONS},
    **ALIASES,
    **{word: name for (name, _), record in RECORDS.items() for word in record.latex_words},
}
del FUNCTION_WORDS["mod"]
MATRIX_WORDS = _spellings({"det": "det", "trace": "tr Tr trace"})
STATISTIC_WORDS = _spellings(
    {"E": "E_bb", "Var": "Var var V_bb", "Cov": "Cov cov", "Pr": "Pr P_bb Prob"}
)
OPTIMUM_WORDS = frozenset(["min", "max", "argmin", "argmax"])
OPERATOR_WORDS = frozenset(
    """sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan exp log ln lg min max gcd
    det lim arg argmin argmax Pr erf sqrt Var var Cov cov""".split()  # noqa: SIM905
)
"""Names that are read as operators with or without their backslash."""
