"""Whether the bracket after a name holds its argument or a factor, as in u(t - 1) and n(1 - q).

The odds of a call start from what is in the bracket. They rise the nearer the name is plainly
called, as in u(t), and fall the nearer it stands for a number, as in n + 1.
"""

from collections.abc import Mapping

from symbolic.notation.latex_in import words
from symbolic.notation.latex_in.cursor import FAR, Grammar, Use
from symbolic.notation.latex_in.latex_tokens import Token

USUAL_FUNCTIONS = frozenset(["f", "g", "h", "F", "G", "Phi"])
_OFTEN_FUNCTIONS = frozenset(["Gamma", "delta", "phi", "varphi", "psi", "chi", "sigma", "T", "L"])
_IN_AN_INDEX = frozenset([*"ijklmnMN+-_", "kappa", "mu", "nu"])
_BOLD = frozenset(k for k, name in words.DECORATIONS.items() if name in ("bf", "vec", "cal"))
_DRESSING = frozenset([*words.DECORATIONS, "{", "}"])
_ODDS = {
    "argument": 1000.0,
    "number": 10.0,
    "term": 5.0,  # Authors seldom put brackets round a factor such as 2t or x^2,
    "fenced term": 0.3,  # though they do round -x, a tall fraction or what is raised to a power.
    "short sum": 0.2,
    "sum": 0.05,
}
_SHORT = 7
_NEAR = 10
"""Within this many tokens, one use is about as near as another."""


def after_name(tokens: list[Token], pairs: Mapping[int, int], position: int) -> int:
    """Where the name that starts here ends, with its accents, scripts and primes."""
    stop = len(tokens)
    while position < stop - 1 and tokens[position].text in words.DECORATIONS:
        position += 1
    position = pairs.get(position, position) + 1
    while position < stop and (text := tokens[position].text) in ("_", "^", "'"):
        position += text != "'"
        while position < stop - 1 and tokens[position].text in words.DECORATIONS:
            position += 1
        position = pairs.get(position, position) + 1
    return position


def key_of(tokens: list[Token], pairs: Mapping[int, int], start: int) -> str:
    """What names have in common if they are likely to be used alike, as H_1 and H_d are."""
    name = tokens[start : after_name(tokens, pairs, start)]
    texts = [token.text for token in name]
    letter = next((token for token in name if token.kind != "mark"), name[0])
    is_bold = not _BOLD.isdisjoint(texts[:3])
    return letter.text + "*" * (is_bold or letter.kind == "word") + "_" * ("_" in texts)


def holds_one_name(tokens: list[Token], pairs: Mapping[int, int], opener: int) -> bool:
    first, closer = tokens[opener + 1], pairs[opener]
    group = tokens[opener + 1 : pairs.get(opener + 1, closer)] if first.text == "{" else []
    is_braced = 0 < len(group) < 6 or sum(t.text not in _DRESSING for t in group[:20]) == 1
    if first.kind != "letter" and first.text not in words.DECORATIONS and not is_braced:
        return False
    is_power_of_e = first.text == "e" and tokens[opener + 2].text != "_"
    return after_name(tokens, pairs, opener + 1) == closer and not is_power_of_e


def holds_an_argument(tokens: list[Token], pairs: Mapping[int, int], opener: int) -> bool:
    """Whether it is what nobody would bracket as a factor: (x), (0), (t + Δt), [2] or [k - 1]."""
    inner = tokens[opener + 1 : pairs[opener]]
    if tokens[opener].text == "[" and len(inner) <= _SHORT:
        is_index = all(t.text in _IN_AN_INDEX or t.text.isdecimal() for t in inner)
        if is_index:
            return True
    is_point = len(inner) == 1 and inner[0].text in ("0", "\\infty", "\\cdot")
    is_point |= [token.text for token in inner[:5]] == ["t", "+", "Delta", "t"]
    return is_point or holds_one_name(tokens, pairs, opener)


def use_of(parser: Grammar, start: int) -> Use:
    """That of the name at `start`, with the bracket here."""
    key = key_of(parser.tokens, parser.partners, start)
    return parser.notation.uses.get(key + parser.peek().text, Use())


def odds_of_a_call(parser: Grammar, start: int, *, is_usual: bool) -> float:
    """For the bracket here, after the name at `start`. `is_usual` if functions have such names."""
    tokens, opener, closer = parser.tokens, parser.position, parser.closing()
    bracket, key = tokens[opener], key_of(tokens, parser.partners, start)
    use, shape = use_of(parser, start), _shape(parser)
    odds = _ODDS[shape] * (20 if is_usual and bracket.text == "(" else 1)
    odds *= 8 if key.rstrip("_") in _OFTEN_FUNCTIONS else 1
    letters = {token.text for token in tokens[opener + 1 : closer] if token.kind == "letter"}
    called = use.called
    if shape == "short sum":
        if bracket.text == "[" and called == FAR:  # Signals are written alike: x[k] and h[k - 1].
            use = parser.notation.uses.get("[", use)._replace(alone=use.alone)
            called = use.called if letters & use.arguments else FAR
        odds *= 10 if letters & use.arguments else 0.2 if tokens[opener + 1].text == "1" else 1
    elif bracket.text == "[" and shape not in ("argument", "number"):
        odds /= 10  # Square brackets are the usual way to group.
    if not start and closer == len(tokens) - 1 and "sum" not in shape:
        odds *= 100 if shape == "number" else 20  # It is a whole side, as in y(1) = 2.
    before = tokens[start - 1] if start else bracket
    is_crowded = before.kind == "letter" and not tokens[start].gap
    if is_crowded or bracket.gap == 2 or parser.text_at(closer + 1) == "(":
        odds /= 5
    is_matrix = key[:1].isupper() and key[1:2] == "*" and "".join(letters).isupper()
    if (is_matrix or key in ("pi", "Delta")) and shape != "argument":
        odds /= 50
    return odds * (use.alone + _NEAR) / (called + _NEAR)


def _shape(parser: Grammar) -> str:
    opener, closer = parser.position, parser.closing()
    places = list(parser.level(opener + 1, closer))
    marks = [parser.marks[p] for p in places if parser.marks[p - 1] not in ("^", "_")]
    is_raised = parser.text_at(closer + 1) in ("^", "!")
    if not places or holds_an_argument(parser.tokens, parser.partners, opener):
        return "argument"
    if {"+", "-", "\\pm"} & set(marks[1:]):
        return "short sum" if len(marks) <= _SHORT else "sum"
    if is_raised or marks[0] == "-" or "\\frac" in marks or not words.LARGE.isdisjoint(marks):
        return "fenced term"
    return "number" if len(places) == 1 else "term"
