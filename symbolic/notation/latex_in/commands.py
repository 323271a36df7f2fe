"""What each LaTeX command is: maths, layout with its arguments, or prose.

A command that is not here makes its formula unread.
"""

from typing import Literal, NamedTuple, TypeAlias

from symbolic.notation.latex_in import words

Role: TypeAlias = Literal["maths", "layout", "prose"]


class Command(NamedTuple):
    """`arguments` has a letter for each. The first two kinds are set on the page:

    k  one that is kept             n  a note above or below what is kept
    m  one that does not show       o  an optional one in [ ] that does not show
    s  a star                       d  a length with no braces, as in \\kern 2pt
    a  the slides of a Beamer frame on which it shows, as in <2>
    b  the same, if once shown it stays, as in <2->
    e  all that is left of the display
    """

    role: Role
    arguments: str = ""


def _all(role: Role, arguments: str, names: str) -> dict[str, Command]:
    return {f"\\{name}": Command(role, arguments) for name in names.split()}


_SIZES = " ".join(size + side for size in ["big", "Big", "bigg", "Bigg"] for side in ["", *"lrm"])
_SYMBOLS = [*words.LETTERS, *words.SPELLINGS, *words.SPELLINGS.values(), *words.RELATIONS]
_SYMBOLS += [*words.CONNECTIVES, *words.PUNCTUATION, *words.LOOSE_INFIX, *words.TIGHT_INFIX]
_SYMBOLS += [*words.LARGE, *words.SIGNS, *words.NAMED_OPERATORS, *words.FONT_SWITCHES]

COMMANDS = {
    **{name: Command("maths") for name in _SYMBOLS if name[1:].isalpha() and name[0] == "\\"},
    **dict.fromkeys([*words.DECORATIONS, *words.UPRIGHT], Command("maths", "k")),
    **_all("maths", "", " ".join(words.OPERATOR_WORDS - {"erf", "Var", "var", "Cov", "cov"})),
    **_all("maths", "", "lvert rvert lVert rVert lfloor rfloor lceil rceil left right mid not"),
    **_all("maths", "", "over atop choose bmod mod prime root of degree inlinecode"),
    **_all("maths", "k", "sqrt pmod pod substack num ang si unit xrightarrow xleftarrow xmapsto"),
    **_all("maths", "kk", "SI qty"),
    **_all("maths", "kkk", "prescript"),
    **_all("maths", "kk", "frac dfrac tfrac cfrac nicefrac sfrac binom dbinom tbinom"),
    **_all(
        "layout",
        "",
        f"""! displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits displaylimits
        nonumber notag allowbreak nobreak qedhere qed strut mathstrut tiny scriptsize footnotesize
        small normalsize large Large LARGE huge Huge middle relax protect $ - / * @ noindent
        centering boldmath unboldmath normalfont normalcolor hline toprule midrule bottomrule
        smallskip medskip bigskip ignorespaces unskip xspace leavevmode negthinspace negmedspace
        negthickspace hfil hidewidth hdashline IEEEnonumber IEEEnosubnumber {_SIZES}""",
    ),
    **_all("layout", "o", "pause displaybreak allowdisplaybreaks MoveEqLeft"),
    **_all("layout", "o", "linebreak pagebreak nolinebreak nopagebreak"),
    **_all("layout", "s", "IEEEeqnarraynumspace IEEEyesnumber IEEEyessubnumber"),
    **_all("layout", "d", "kern mkern hskip mskip vskip postdisplaypenalty"),
    **_all("layout", "m", "phantom vphantom hphantom mspace noalign raisetag require cline"),
    **_all("layout", "m", "leftroot uproot sout xout nocite vdotswithin shortvdotswithin"),
    **_all("layout", "e", "eqno leqno"),
    **_all("layout", "sm", "tag vspace hspace"),
    **_all("layout", "om", "label color index"),
    **_all("layout", "ak", "uncover onslide visible alert"),
    **_all("layout", "bk", "only"),
    **_all("layout", "omm", "rule"),
    **_all("layout", "ook", "mathmakebox"),
    **_all(
        "layout",
        "k",
        """boxed Aboxed ensuremath mathop mathrel mathbin mathord mathopen mathclose mathinner
        mathpunct mathnormal lefteqn shoveleft shoveright cancel bcancel xcancel hiderel
        underbrace overbrace mathmbox""",
    ),
    **_all("layout", "ok", "smash mathclap mathllap mathrlap cramped smashoperator bbox"),
    **_all("layout", "ok", "tcboxmath tcbhighmath"),
    **_all("layout", "mm", "setlength addtolength setcounter addtocounter"),
    **_all("layout", "ook", "underbracket overbracket"),
    **_all("layout", "omk", "textcolor mathcolor"),
    **_all("layout", "mk", "class cssId style href htmlClass htmlId"),
    **_all("layout", "nk", "overset underset stackrel cancelto"),
    **_all("layout", "mmk", "IEEEeqnarraymulticol multicolumn"),
    **_all("prose", "k", "text textrm textit textbf textsf texttt textnormal textup textsc emph"),
    **_all(
        "prose", "k", "mbox hbox fbox intertext shortintertext ref eqref cref Cref cite footnote"
    ),
}

ROW_ENVIRONMENTS = {
    **dict.fromkeys(["equation", "displaymath", "math", "eqnarray", "split", "multline"], ""),
    **dict.fromkeys(["align", "flalign", "gather"], ""),
    **dict.fromkeys(["aligned", "gathered", "lgathered", "rgathered"], "p"),
    **dict.fromkeys(["alignat", "xalignat", "xxalignat"], "m"),
    **dict.fromkeys(["dmath", "dseries"], "o"),
    **dict.fromkeys(["IEEEeqnarray", "IEEEeqnarraybox", "empheq"], "om"),
    "alignedat": "pm",
    "multlined": "po",
}
"""Those that only lay out rows of maths, with their arguments. p is a position, such as [t]."""

ENVIRONMENT_ARGUMENTS = {
    **ROW_ENVIRONMENTS,
    **dict.fromkeys([f"{fence}matrix*" for fence in ["", *"pbBvV"]], "p"),
    "array": "om",
    "subarray": "m",
    "subequations": "",
}
