"""What a name in LaTeX stands for: a symbol, a constant or a call."""

import re
from dataclasses import replace
from typing import Any

from symbolic.functions.names import CONSTANTS, FUNCTIONS
from symbolic.notation.latex_in import operators as latex_operators
from symbolic.notation.latex_in import words
from symbolic.notation.latex_in.call_odds import USUAL_FUNCTIONS, after_name, odds_of_a_call, use_of
from symbolic.notation.latex_in.cursor import Grammar, Use
from symbolic.notation.latex_in.differentials import derived, prefixed
from symbolic.notation.latex_in.latex_tokens import Token
from symbolic.notation.latex_in.letters import (
    Name,
    is_capital,
    scripts,
    stem,
)
from symbolic.notation.latex_in.named_functions import (
    arguments_here,
    function_here,
    is_function_word,
    operands,
    slice_dots,
)
from symbolic.notation.latex_in.statistic_signs import (
    EVENT_MARKS,
    conditioned,
    statistic,
    statistic_kind,
)
from symbolic.tree import latex_nodes
from symbolic.tree import nodes as tree
from symbolic.tree import sort_nodes as sorts
from symbolic.tree.latex_nodes import Operation
from symbolic.tree.nodes import Expr, Symbol
from symbolic.tree.traversal import free_symbols, fresh_symbol

_ORDERS = {"O": "O", "O_cal": "O", "o": "o", "Theta": "Theta", "Omega": "Omega"}
_LETTER_FUNCTIONS = {"Gamma": "gamma", "zeta": "zeta", "psi": "digamma", "B": "beta"}
_RINGS = frozenset(["Z_bb", "Q_bb", "R_bb", "C_bb"])
_SCALARS = frozenset([*"abcst", "lambda"])
_LISTING = EVENT_MARKS | {",", ";"}
_LONE_D = re.compile(r"(?<![A-Za-z\\])d\s*[-+=,)_<>]|(?<![A-Za-z\\])[a-z]d\s*[-+=,)]|[_^]\{d\}")
_C_AND_D = re.compile(r"(?<![\\A-Za-z_])[ab]{0,2}c(?:\s?[a-z](?:_\w|\^\w)?\s*[-+]\s*)?d$")
_CONSTANT_SIGNS = {
    "e": re.compile(
        r"(?<![A-Za-z]{2})e\}?\s*\^\s*+(?!\{?\s*(?:(?<!\{)2|2\s*\}|[T(*]|\\top|\\math|\\inter))|\\l[no]g?\W*e\b"
        r"|\\frac(?:\{?1\}?)?\{?e\b|[/^]\{?e\b|\\lim"
    ),
    "pi": re.compile(r"[0-9][\s}]*\\pi(?![_(])|\\pi\s*(?:/|\}\{[0-9]|r\^)|-\\pi|\\sin|\\cos|\\tan"),
}
_VARIED = {
    name: re.compile(
        rf"(?:\\i+nt(?![a-z])[^=]*(?<![A-Za-z\\])d\}}?|\}}\s*\{{\s*(?:d|\\mathrm\{{d\}}|\\partial))"
        rf"\s*{letter}(?![A-Za-z_^(])|\\(?:sum|prod|lim)_\{{\s*{letter}\s*(?:=|\\to)"
    )
    for name, letter in (("e", "e"), ("pi", r"\\pi"))
}
"""The letter of an integral, a derivative, a sum or a limit is no constant."""
_RAISED_TO_A_LETTER = re.compile(r"\s*\^\s*(?:\{[^{}]*)?[A-Za-z]")
_GIVEN = re.compile(r"(?:\\mid|E ?=) ?$")
_BESIDE = 20
_NOTABLE = frozenset(["d", "e", "pi", "Delta"])
_AFTER_A_NAME = frozenset(
    ["", *"+-,/;|!", "\\cdot", "\\times", "\\frac", "\\mid", *words.RELATIONS]
)
_WORDED = words.OPTIMUM_WORDS | {"arg", "lim"}


def named(parser: Grammar) -> Expr:
    if parser.position in parser.differentials:
        parser.position = parser.differentials[parser.position]
        return tree.ONE
    start = parser.peek()
    if start.kind == "letter" and start.text not in _NOTABLE and parser.mark(1) in _AFTER_A_NAME:
        is_last = parser.position + 1 == parser.stop
        if is_last or parser.marks[parser.position + 1]:  # Most names are a letter and no more.
            return Symbol(parser.advance().text)
    place, name = parser.position, stem(parser)
    word, bare = name.stem, not name.labels and not name.indices
    if bare and word in parser.notation.functions and parser.answers is None:
        pass
    elif bare and name.is_upright and word in _WORDED:
        is_optimum = word == "arg" and parser.says("min", "max")
        if word in ("lim", "argmin", "argmax") or is_optimum or parser.at("_"):
            return parser.nested(lambda: latex_operators.worded(parser, word))
        return parser.nested(lambda: function_here(parser, word, start))
    elif bare and (kind := statistic_kind(parser, name)):
        return parser.nested(lambda: statistic(parser, kind, start))
    elif bare and name.is_upright and is_function_word(parser, word):
        return parser.nested(lambda: function_here(parser, word, start))
    elif word == "d" and _is_differential(parser, start):
        return prefixed(parser, "d")
    scripts(parser, name)
    is_other = name.stem in parser.notation.primed or name.text + "_prime" in parser.counters
    if name.primes == 1 and is_other and not parser.at("("):
        name.labels, name.primes = [*name.labels, "prime"], 0
    if name.primes == 1 and _is_another_function(parser):
        name.labels, name.primes = [*name.labels, "prime"], 0
        return _applied(parser, name)
    if parser.at("^", "\\{") and _is_transform(parser, name):
        return _transformed(parser, name)
    if name.order is not None or _is_called(parser, name, place):
        if parser.answers is not None and name.exponent is not None and free_symbols(name.exponent):
            is_taylor = "!" in parser.marks and not name.indices and name.stem in USUAL_FUNCTIONS
            if is_taylor and not parser.choose("order"):
                return _applied(parser, replace(name, order=name.exponent, exponent=None))
            name.labels.append("sup")  # In f^n(x) it may be no power.
            name.indices, name.exponent = [*name.indices, name.exponent], None
        return _applied(parser, name)
    if start.note == "operator" and parser.starts_factor():
        called = tree.Apply(
            name.text,
            (*name.indices, *parser.nested(lambda: operands(parser))),
            scripts=len(name.indices),
        )
        return called if name.exponent is None else tree.Pow(called, name.exponent)
    if name.primes and parser.answers is None:
        name.labels, name.primes = name.labels + ["prime"] * name.primes, 0
    plain = name.node()
    if isinstance(plain, Symbol) and not name.primes:
        if name.text in ("e", "pi") and _is_constant(parser, name.text, start):
            plain = tree.Constant("E" if name.text == "e" else "pi")
        elif name.is_upright and name.text == "i" and parser.answers is None:
            plain = sorts.IMAGINARY_UNIT
        elif name.text == "gamma_E":
            plain = tree.Constant("EulerGamma")
        elif name.is_upright and name.text in CONSTANTS - {"E"}:
            plain = tree.Constant(name.text)
    if name.primes:
        plain = latex_nodes.Primed(plain, name.primes)
    return plain if name.exponent is None else tree.Pow(plain, name.exponent)


def _is_another_function(parser: Grammar) -> bool:
    """As Φ'(D_i) is, in a document with no calculus. At x or at 0 it is still a derivative."""
    if "no calculus" not in parser.notation.special or not parser.at("("):
        return False
    is_term = parser.position in parser.partners and is_capital(parser.peek(1).text)
    return is_term and parser.at("_", ahead=2) and not parser.choose("primed function")


def _is_constant(parser: Grammar, name: str, token: Token) -> bool:
    """The formula itself may show what e or pi is, whatever it is elsewhere."""
    special = parser.notation.special
    near = parser.source[max(token.start - 300, 0) : token.end + 300]
    is_base = name == "e" and _RAISED_TO_A_LETTER.match(parser.source, token.end)
    if token.kind != "word" and not is_base and _VARIED[name].search(near):
        return False
    if parser.answers is None or token.note == "italic":
        return name in special and token.note != "italic"
    if name in special and f"{name} too" not in special:
        return True
    is_given = _GIVEN.search(parser.source, max(token.start - 8, 0), token.start) and not is_base
    is_usual = token.kind == "word" or bool(_CONSTANT_SIGNS[name].search(near) and not is_given)
    return is_usual != bool(parser.choose(name))


def _is_differential(parser: Grammar, d: Token) -> bool:
    """An italic d is one before a name, unless it also stands for a number."""
    if d.kind == "word" or (parser.expects_differentials and parser.at("^", "(")):
        return d.kind == "word" or parser.peek().gap == 0
    is_before_name = (
        parser.peek().kind == "letter" or parser.mark(parser.at("{")) in words.DECORATIONS
    )
    is_lone = _LONE_D.search(parser.source, max(d.start - 200, 0), d.end + 200)
    is_close = parser.peek().gap == 0 or len(parser.peek().text) > 1
    is_lone = is_lone or _C_AND_D.search(parser.source, max(d.start - 20, 0), d.start + 1)
    is_free = parser.answers is not None and (d.gap == 2 or (is_close and not is_lone))
    is_alone = (
        parser.expects_differentials
        and parser.peek().kind == "end"
        and parser.text_at(parser.position - 2) == "{"
    )
    return is_alone or (is_before_name and (parser.expects_differentials or is_free))


def _is_transform(parser: Grammar, name: Name) -> bool:
    r"""Whether it acts on all of a function, as in \mathcal{L}\{f(t)\}."""
    after = parser.argument_end(parser.position + 1) if parser.at("^") else parser.position
    is_operator = (
        name.is_upright or name.stem.endswith(("_cal", "_frak")) or name.stem.startswith("digit1")
    )
    return parser.text_at(after) == "\\{" and (is_operator or name.text in ("L", "F", "Z", "I"))


def _transformed(parser: Grammar, name: Name) -> Expr:
    exponent = parser.argument(parser.value) if parser.take("^") else name.exponent
    operator = name.node() if exponent is None else tree.Pow(name.node(), exponent)
    return Operation("transform", (operator, parser.inside(parser.loosely)))


def _is_called(parser: Grammar, name: Name, place: int) -> bool:
    if not parser.at("(", "["):
        return False
    notation, text = parser.notation, name.text
    inner = [parser.tokens[p] for p in parser.level(parser.position + 1, parser.closing())]
    listing = {token.mark for token in inner} & _LISTING
    is_scalar = text in _SCALARS and text in notation.variables and text not in notation.functions
    is_point = listing == {","} and (inner[0].kind == "number" or inner[0].is_mark("-", "\\frac"))
    if is_point and is_scalar and parser.answers is not None:
        return bool(parser.choose(f"call {text}"))  # As in the line (1, 0) + t(1, 2).
    if listing or slice_dots(parser) or _divider(parser) is not None:
        return True
    if text == "chi_squared" or name.labels[-1:] == ["inverse"] or text in _RINGS:
        return True
    if parser.answers is None and text in notation.functions:
        return parser.at("(")
    if text in _ORDERS or text in ("Gamma", "zeta"):
        return parser.at("(") and (text not in notation.variables or not parser.choose(text))
    is_sum = any(token.text in ("+", "-") for token in inner)
    is_variable = text in notation.variables or text in notation.special & {"e", "pi"}
    is_function = text in notation.functions or name.stem in USUAL_FUNCTIONS
    is_word = name.is_upright and name.stem not in ("e", "i", "j")
    is_repeated = is_sum and _mentions(parser, place, name.primes)
    is_transposed = "'" in notation.special and is_capital(text) and not is_function
    use = use_of(parser, place) if name.primes and is_sum else Use()
    is_factor = use.alone < min(use.called, _BESIDE)
    if (name.primes == 1 and is_transposed) or (name.primes and (is_repeated or is_factor)):
        return bool(parser.choose(f"call {text}'", unsettled="is this a call or a product?"))
    if name.primes or (is_word and not is_variable and not is_sum):
        return parser.at("(") or name.is_upright
    is_sure = text in notation.functions or (is_function and not is_sum)
    is_variable |= is_sum and use_of(parser, place).alone < _BESIDE
    if is_sure and not is_variable and parser.at("("):
        return True
    if is_repeated:
        return False
    if parser.answers is None:  # Nobody puts brackets around a lone factor.
        is_lone = len(inner) == 1 or (len(inner) == 3 and inner[1].text == "_")
        return not is_variable and (is_lone or (is_function and parser.at("(")))
    is_usual = name.stem in USUAL_FUNCTIONS or is_word or name.stem.endswith("_cal")
    odds = odds_of_a_call(parser, place, is_usual=is_usual)
    return (odds > 1) != bool(parser.choose(f"call {text}"))


def _mentions(parser: Grammar, place: int, primes: int) -> bool:
    """Whether the name at `place` stands again in the bracket after it, as in p(1 - p)."""
    tokens, pairs = parser.tokens, parser.partners
    name = [token.text for token in tokens[place : max(parser.position - primes, place + 1)]]
    return any(
        [token.text for token in tokens[p : p + len(name)]] == name
        and parser.marks[p - 1] != "_"
        and parser.text_at(p + len(name)) != "_"
        and parser.text_at(after_name(tokens, pairs, p)) != parser.peek().text
        for p in parser.level(parser.position + 1, parser.closing())
    )


def _applied(parser: Grammar, name: Name) -> Expr:
    start, text = parser.peek(), name.text
    if (divider := _divider(parser)) is not None:
        return _divergence(parser, name, divider)
    arguments = tuple(arguments_here(parser))
    function = _LETTER_FUNCTIONS.get(text, "")
    plain = not name.indices and not name.primes and text not in parser.notation.functions
    usual = text in ("Gamma", "zeta") or text in parser.notation.special or name.is_upright
    called: Expr
    if text in _ORDERS and len(arguments) == 1 and not name.indices and start.text == "(":
        called = sorts.Order(_ORDERS[text], arguments[0])
    elif function and plain and usual and len(arguments) in FUNCTIONS[function]:
        called = tree.Call(function, tuple(map(parser.number, arguments)))
    elif name.is_upright and text in ("integer", "random", "independent"):
        kind: Any = text
        called = tree.Property(kind, tuple(map(parser.number, arguments)))
    elif text in ("N", "N_cal") and (density := _gaussian(parser, arguments)):
        called = density
    elif text == "H" and name.is_upright and parser.answers is None:
        called = sorts.Information("entropy", *conditioned(list(arguments)))
    elif name.order is not None and len(arguments) != 1:
        called = tree.Apply(f"{text}_sup", (name.order, *arguments), scripts=1)
    elif (name.primes or name.order is not None) and len(arguments) == 1:
        point = parser.number(arguments[0])
        taken = frozenset().union(*map(free_symbols, name.indices))
        own = isinstance(point, Symbol) and point.name not in taken
        variable = Symbol(str(point)) if own else fresh_symbol("t" if text == "x" else "x", taken)
        body = tree.Apply(text, (*name.indices, variable), scripts=len(name.indices))
        order = tree.as_expr(name.primes) if name.order is None else name.order
        called = derived(body, variable, point, order)
    else:
        called = tree.Apply(
            text + "_prime" * name.primes, (*name.indices, *arguments), scripts=len(name.indices)
        )
    return called if name.exponent is None else tree.Pow(called, name.exponent)


def _divider(parser: Grammar) -> int | None:
    """Where the one double bar of D(p || q) stands."""
    inner = parser.level(parser.position + 1, parser.closing())
    bars = [p for p in inner if parser.tokens[p].is_mark("\\|", "\\parallel")]
    return bars[0] if len(bars) == 1 else None


def _divergence(parser: Grammar, name: Name, divider: int) -> Expr:
    laws = []
    for stop in (divider, parser.closing()):
        parser.advance()
        laws.append(parser.until(stop, parser.value))
    parser.advance()
    if "KL" in name.text.split("_") and name.exponent is None:
        return sorts.Information("KL", tuple(laws))
    head = name.node() if name.exponent is None else tree.Pow(name.node(), name.exponent)
    return Operation("words", (head, Operation("tuple", (Operation("parallel", tuple(laws)),))))


def _gaussian(parser: Grammar, arguments: tuple[Expr, ...]) -> Expr | None:
    """N(x; mean, variance) or N(x | mean, variance)."""
    if len(arguments) != 3 or any(isinstance(part, tree.Condition) for part in arguments):
        return None
    point, mean, variance = arguments
    if isinstance(mean, sorts.Given):
        return sorts.Gaussian(point, mean.operand, variance)
    between = parser.source[(point.span or (0, 0))[1] : (mean.span or (0, 0))[0]]
    return sorts.Gaussian(point, mean, variance) if ";" in between else None
