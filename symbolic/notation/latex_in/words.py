"""The LaTeX vocabulary that the reader knows."""

from symbolic.functions.names import ALIASES, FUNCTIONS, GREEK, RECORDS


def _commands(names: str) -> list[str]:
    return [f"\\{name}" for name in names.split()]


def _spellings(table: dict[str, str]) -> dict[str, str]:
    return {other: usual for usual, others in table.items() for other in others.split()}


LETTERS = {
    **{f"\\{name}": name for name in [*GREEK.values(), "ell", "hbar", "imath", "jmath", "aleph"]},
    **{f"\\var{name}": f"var{name}" for name in ["epsilon", "theta", "phi", "rho", "sigma", "pi"]},
    **{f"\\var{name}": name for name in GREEK.values() if name.istitle()},
    **{f"\\up{name}": name for name in GREEK.values() if name.islower()},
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
        "~=": r"\approx \thickapprox \simeq \approxeq \doteq \cong ≈",
        ":=": r"\coloneqq \Coloneqq \colonequals \triangleq \defeq \eqdef \coloneq ≔ :&=",
        "=:": r"\eqqcolon",
        "=": "==",
        "-": "− – —",
        "&": "&amp;",
        "%": r"\%",
        "*": r"\ast ∗",
        "/": r"\div ÷",
        "[": r"\lbrack {[}",
        "]": r"\rbrack {]}",
        "|": r"\vert \arrowvert",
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
        "\\oint": r"∮ \varoint",
        "\\partial": "∂",
        "\\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac",
        "\\binom": r"\dbinom \tbinom",
        "\\dots": r"\ldots \cdots \hdots \dotsb \dotsc \dotsm \dotsi \dotso .. ... … ⋯",
        "\\to": r"\rightarrow \longrightarrow →",
        "\\implies": r"\Rightarrow \Longrightarrow ⇒",
        "\\iff": r"\Leftrightarrow \Longleftrightarrow ⇔",
        "\\land": r"\wedge ∧",
        "\\lor": r"\vee ∨",
        "\\nabla": "∇",
        "\\pm": "±",
        "\\mp": "∓",
        "\\cup": "∪",
        "\\cap": "∩",
        "\\otimes": "⊗",
        "\\setminus": r"\backslash \smallsetminus",
        "\\emptyset": r"\varnothing \empty ∅",
        "\\equiv": "≡",
        "\\propto": r"∝ \varpropto",
        "\\subseteq": "⊆",
        "\\notin": "∉",
        "\\angle": r"∠ \measuredangle",
        "\\leftarrow": r"\gets \longleftarrow ←",
        "\\mapsto": r"\longmapsto ↦",
        "\\leftrightarrow": r"\longleftrightarrow ↔",
        "\\models": r"\vDash",
        "\\preceq": r"\preccurlyeq",
        "\\succeq": r"\succcurlyeq",
        "\\langle": r"⟨ \lang",
        "\\rangle": r"⟩ \rang",
        "(": r"\lgroup",
        ")": r"\rgroup",
        "\\neg": r"\lnot",
        "\\quad": r"\qquad \hfill \qqquad",
        "\\\\": r"\cr \newline",
        "\\top": r"\intercal ⊤",
    }
)
COMPARISONS = {"=": "==", **{mark: mark for mark in ["!=", "<", "<=", ">", ">=", "~="]}}
QUALIFIED = "is related to"
"""The mark of a comparison that holds in some sense only, as = does with a d over it."""
OTHER_RELATIONS = frozenset(
    [
        QUALIFIED,
        ":=",
        "=:",
        *_commands(
            """in notin ni subset subseteq subsetneq nsubseteq supset supseteq supsetneq sim propto
            equiv ll gg prec preceq succ succeq lesssim gtrsim asymp nleq ngeq nless ngtr nsim cong
            ncong perp parallel nmid vdash Vdash models mapsto leftarrow leftrightarrow
            hookrightarrow twoheadrightarrow rightsquigarrow leadsto rightleftharpoons lessgtr
            gtrless"""
        ),
    ]
)
RELATIONS = OTHER_RELATIONS | set(COMPARISONS)
RELATIONS |= {f"\\not {relation}" for relation in RELATIONS}
CONNECTIVES = frozenset(_commands("implies impliedby Leftarrow iff to therefore land lor"))
PUNCTUATION = frozenset([",", ";", ".", ":", *_commands("forall exists nexists because")])

LOOSE_INFIX = frozenset(_commands("cup cap setminus oplus ominus sqcup sqcap uplus amalg land lor"))
TIGHT_INFIX = frozenset(
    _commands(
        """otimes odot oslash circ star bullet circledast boxtimes diamond rtimes restriction
        colon ast"""
    )
)
LARGE = frozenset(
    _commands(
        """sum prod int oint iint iiint oiint coprod bigcup bigcap bigoplus bigotimes bigwedge
        bigvee bigsqcup sup inf limsup liminf varprojlim varinjlim"""
    )
)
"""Operators that take limits, and reach over the term after them."""
SIGNS = frozenset(
    _commands(
        """emptyset vdots ddots top bot dagger uparrow downarrow nearrow searrow square Box
        blacksquare triangle checkmark clubsuit diamondsuit heartsuit spadesuit flat sharp wp
        complement # S"""
    )
)
"""Symbols that stand by themselves, but for no number."""
NAMED_OPERATORS = frozenset(_commands("dim ker deg hom Re Im"))
UPRIGHT_OPERATORS = frozenset(
    ["proj", "span", "rank", "diag", "grad", "div", "curl", "rot", "adj", "ord"]
)
"""Set upright in any way, these apply to what follows them."""

THIN_SPACES = frozenset(
    [*_commands(", ; : > enspace enskip thinspace medspace thickspace space"), "~"]
)
UPRIGHT = frozenset(_commands("mathrm operatorname mathit mathtt"))
DECORATIONS = _spellings(
    {
        "hat": r"\hat \widehat",
        "bar": r"\bar \overline \widebar",
        "tilde": r"\tilde \widetilde",
        "dot": r"\dot",
        "ddot": r"\ddot",
        "check": r"\check \widecheck",
        **{accent: f"\\{accent}" for accent in ["breve", "acute", "grave"]},
        "under": r"\underline",
        "vec": r"\vec \overrightarrow",
        "bf": r"\mathbf \boldsymbol \bm \pmb \bold \symbf \mathbfit",
        "cal": r"\mathcal \mathscr",
        "frak": r"\mathfrak",
        "sf": r"\mathsf",
        "bb": r"\mathbb \mathbbm \mathds \Bbb",
    }
)
FONT_SWITCHES = _spellings(
    {"\\mathbf": r"\bf", "\\mathcal": r"\cal", "\\mathrm": r"\rm \sf \tt", "\\mathit": r"\it"}
)
"""Each sets the rest of its group as that command would."""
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
    "\\ket": "\\endket",
    "\\bra": "\\endbra",
    "\\left.": "\\right|",
    "\\begin": "\\end",
}

FUNCTION_WORDS = {
    **{name: name for name in FUNCTIONS},
    **ALIASES,
    **{word: name for (name, _), record in RECORDS.items() for word in record.latex_words},
}
FUNCTION_WORDS |= {f"Arc{name}": f"a{name}" for name in ["sin", "cos", "tan"]}
del FUNCTION_WORDS["mod"]
COMPLEX_WORDS = {"Re": "re", "Im": "im", "arg": "arg", "Arg": "arg"}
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
