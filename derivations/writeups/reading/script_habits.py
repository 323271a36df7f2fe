"""What a document means by the scripts and primes on its names."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from derivations.writeups.reading.chains import Chain
from symbolic.notation.latex_in import words
from symbolic.notation.latex_in.call_odds import USUAL_FUNCTIONS
from symbolic.notation.latex_in.cursor import Notation
from symbolic.notation.latex_in.latex_tokens import Token

_USUAL_POWERS = frozenset("abkmnpqrstxNTH")
_USUAL_BASES = frozenset([*"abehnpqrtxyzA", "alpha", "beta", "gamma", "lambda", "xi", "zeta"])
_SCRIPTED = re.compile(
    r"""(?:\\([A-Za-z]++)|([A-Za-z]))\}{0,3}+
    ((?:[_^](?:\{[^{}]{0,20}+\}|\\(?:star|ast)|[^\s{\\])|'){1,4}+\(?)""",
    re.VERBOSE,
)
_PRIMED_ARGUMENT = re.compile(
    r"(?:\((?<=[\w}].)|[,|]|\\mid)\s*\\?([A-Za-z]+)(?:_\w)?'(?:_\w)?\s*(?=[),|]|\\mid)"
)
_DRAWN = re.compile(
    r"[(,|] *([a-z])(?:_\w)?\^[it] *(?=[),|]|\\mid)|(?<![\w\\])([a-z])(?:_\w)?\^[it] *\\sim"
)
"""A sample, as in x^t ~ p, or a whole argument, as in f(x^t)."""
_LISTED = re.compile(r"(?<![\w\\])(?:([A-Za-z])\^1 *, *(?:\\[lc]?dots|\1\^2)|([a-z])\^k *= *\()")
"""As in x^1, ..., x^T, or w^k = (x^k, z^k)."""
_UPDATE = re.compile(
    r"""(?P<name>[A-Za-z]+)(?P<below>(?:_[\w,]+)?)\^(?P<n>[kmnt])(?P<next>\+1)?(?:_[\w,]+)?
      =(?:.*[-+(])?(?P=name)(?P=below)\^(?P=n)(?(next)|-1)(?:_[\w,]+)?[-+](?![12])
    |\\frac(?P<other>[A-Za-z]+)(?P<at>_[\w,]+)\^[nk]\+1-(?P=other)(?P=at)\^[nk]""",
    re.VERBOSE,
)


def learn_scripts(notation: Notation, maths: str, chains: Sequence[Chain]) -> None:
    letters_with, raised = defaultdict[str, set[str]](set), Counter[str]()
    for (command, letter, written), count in Counter(_SCRIPTED.findall(maths)).items():
        scripts = re.sub(r"[\s{}]", "", written)
        letters_with[scripts].add(command or letter)
        raised.update(dict.fromkeys(re.findall(r"\^([A-Za-z])(?![^_(])", scripts), count))

    def having(scripts: str) -> set[str]:
        return set().union(*(v for k, v in letters_with.items() if re.match(scripts, k)))

    notation.tables = having(r"_(?:[01][i-n]|[i-n][i-n1]|11)(?!\w)")
    notation.grids = having(r"\^[a-z](?:\+1)?_[ij]|_[ij]\^n\+1")
    notation.iterates = set(filter(None, map(_iterate, chains)))
    if notation.iterates or notation.grids:  # Then the others that have a step n + 1 count too.
        notation.iterates |= having(r"(?:_\w)?\^[nt][-+]1(?:/2)?(?![\w/])") - _USUAL_BASES
    started = having(r"(?:_\w)?\^0(?![\w.])") - {"e", "int", "sum"}
    started |= having(r"(?:_\w)?\^[iknt]\+1(?![\w/])") & having(r"\^(?:\*|\\star|\\ast)")
    powered = having(r"\^[123]") | (having(r"_\w\^0") & having(r"_\w\^[23]"))
    notation.iterates |= started - powered
    notation.fields = having(r"_(?:x|xx|tt)(?!\w)") - having(r"_t[-+]")
    drawn = {a or b for a, b in _DRAWN.findall(maths)} - {"e"}
    notation.iterates |= drawn - having(r"(?:_\w)?\^[23]")
    notation.iterates |= {a or b for a, b in _LISTED.findall(maths)}
    notation.oriented = (having(r"(?:_\w)?\^x(?![^_])") & having(r"(?:_\w)?\^z(?![^_])")) - {*"abe"}
    notation.differentiated = having(r"'+\(")
    functions = USUAL_FUNCTIONS | having(r"(?:_\w)?'['(]")
    notation.primed = set(_PRIMED_ARGUMENT.findall(maths)) - functions
    if tags := {x for x in raised.keys() - _USUAL_POWERS if raised[x] > 2}:
        counters = notation.counters | set("ijl")
        sides = (side.tokens for chain in chains for side in chain.sides)
        uses = Counter(
            token.text
            for tokens in sides
            for at, token in enumerate(tokens)
            if token.text in tags and (token.text in counters or _may_be_number(tokens, at))
        )
        notation.tags = {x for x in tags if uses[x] <= raised[x]}
    if re.search(r"(?<![A-Za-z\\])f[(_]", maths):  # A function is no exponent.
        notation.tags.add("f")


def _may_be_number(tokens: list[Token], at: int) -> bool:
    """The L of p_L and the d of dt are none."""
    before, after = (tokens[k].text if 0 <= k < len(tokens) else "" for k in (at - 1, at + 1))
    is_raised = "^" in [token.text for token in tokens[max(at - 2, 0) : at]]
    is_sign = tokens[at].text + after in ("dt", "dx", "d}")
    return before != "_" and (is_raised or not is_sign)


def _iterate(chain: Chain) -> str:
    """The u of u^{n+1} = u^n + h, or of a difference u^{n+1} - u^n over a step."""
    if not chain.relations or not any(token.text == "^" for token in chain.sides[0].tokens[:16]):
        return ""
    spelled = "=".join(
        "".join(t.text for t in side.tokens[:60] if t.text not in words.DECORATIONS)
        for side in chain.sides[:2]
    )
    found = _UPDATE.match(spelled.replace("{", "").replace("}", ""))
    return found["name"] or found["other"] if found else ""
