"""What a name in LaTeX stands for: a symbol, a constant, a call or a statistic."""

import re
from dataclasses import replace
from itertools import pairwise
from typing import Any

from symbolic.functions.names import CONSTANTS, FUNCTIONS
from symbolic.notation.latex_in import operators as latex_operators
from symbolic.notation.latex_in import words
from symbolic.notation.latex_in.call_odds import USUAL_FUNCTIONS, after_name, odds_of_a_call
from symbolic.notation.latex_in.cursor import Grammar
from symbolic.notation.latex_in.differentials import derived, prefixed
from symbolic.notation.latex_in.latex_tokens import Token
from symbolic.notation.latex_in.letters import (
    LONGEST_WORD,
    Name,
    is_capital,
    scripts,
    stem,
)
from symbolic.tree import latex_nodes
from symbolic.tree import nodes as tree
from symbolic.tree import sort_nodes as sorts
from symbolic.tree.latex_nodes import Operation
from symbolic.tree.nodes import Expr, Symbol
from symbolic.tree.traversal import free_symbols, fresh_symbol

_ORDERS = {"O": "O", "O_cal": "O", "o": "o", "Theta": "Theta", "Omega": "Omega"}
_LETTER_FUNCTIONS = {"Gamma": "gamma", "zeta": "zeta", "psi": "digamma", "B": "beta"}
_EVENT_MARKS = {*words.RELATIONS, "\\mid", "\\cap", "\\cup", "\\neg"}
_LISTING = _EVENT_MARKS | {",", ";"}
_CONNECTIVES: dict[str, Any] = {"cap": "and", "land": "and", "cup": "or", "lor": "or", "neg": "not"}
_LONE_D = re.compile(r"(?<![A-Za-z\\])d\s*[-+=,)_<>]|(?<![A-Za-z\\])[a-z]d\s*[-+=,)]")
_C_AND_D = re.compile(r"(?<![\\A-Za-z_])[ab]{0,2}c(?:\s?[a-z](?:_\w|\^\w)?\s*[-+]\s*)?d$")
_CONSTANT_SIGNS = {
    "e": re.compile(
        r"(?<![A-Za-z]{2})e\}?\s*\^\s*+(?!\{?\s*(?:[2T(*]|\\top|\\math|\\inter))|\\l[no]g?\W*e\b"
        r"|\\frac(?:\{?1\}?)?\{?e\b|[/^]\{?e\b|\\lim"
    ),
    "pi": re.compile(r"[0-9]\s*\\pi(?![_(])|\\pi\s*(?:/|\}\{[0-9]|r\^)|-\\pi|\\sin|\\cos|\\tan"),
}
_NOTABLE = frozenset(["d", "e", "pi", "Delta"])
_AFTER_A_NAME = frozenset(
    ["", *"+-,/;|!", "\\cdot", "\\times", "\\frac", "\\mid", *words.RELATIONS]
)
_WORDED = words.OPTIMUM_WORDS | {"arg", "lim"}
_TRIGONOMETRIC = frozenset(["sin", "cos", "tan", "cot", "sinh", "cosh", "tanh"])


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
        return parser.nested(lambda: _function(parser, word, start))
    elif bare and (kind := _statistic_kind(parser, name)):
        return parser.nested(lambda: _statistic(parser, kind, start))
    elif bare and name.is_upright and _is_function_word(parser, word):
        return parser.nested(lambda: _function(parser, word, start))
    elif word == "d" and _is_differential(parser, start):
        return prefixed(parser, "d")
    scripts(parser, name)
    is_other = name.stem in parser.notation.primed or name.text + "_prime" in parser.counters
    if name.primes == 1 and is_other and not parser.at("("):
        name.labels, name.primes = [*name.labels, "prime"], 0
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


def _is_constant(parser: Grammar, name: str, token: Token) -> bool:
    """The formula itself may show what e or pi is, whatever it is elsewhere."""
    special = parser.notation.special
    if parser.answers is None or token.note == "italic":
        return name in special and token.note != "italic"
    if name in special and f"{name} too" not in special:
        return True
    near = parser.source[max(token.start - 300, 0) : token.end + 300]
    is_usual = token.kind == "word" or bool(_CONSTANT_SIGNS[name].search(near))
    return is_usual != bool(parser.choose(name))


def _is_differential(parser: Grammar, d: Token) -> bool:
    """An italic d is one before a name, unless it also stands for a number."""
    if d.kind == "word" or (parser.expects_differentials and parser.at("^", "(")):
        return d.kind == "word" or parser.peek().gap == 0
    is_before_name = parser.peek().kind == "letter" or parser.mark() in words.DECORATIONS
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


def _is_function_word(parser: Grammar, word: str) -> bool:
    if word in words.COMPLEX_WORDS:
        return parser.starts_factor()
    known = word in words.FUNCTION_WORDS or word in words.MATRIX_WORDS
    if known and word.startswith("ar") and parser.starts_factor():
        return True  # An inverse function, which LaTeX has no command for.
    return known and (
        word in words.OPERATOR_WORDS
        or parser.at("(", "[", "\\{", "^", "\\lvert")
        or parser.tokens[parser.position - 1].note == "operator"
    )


def _is_called(parser: Grammar, name: Name, place: int) -> bool:
    if not parser.at("(", "["):
        return False
    notation, text = parser.notation, name.text
    inner = [parser.tokens[p] for p in parser.level(parser.position + 1, parser.closing())]
    if any(t.mark in _LISTING for t in inner) or _divider(parser) is not None:
        return True
    if text == "chi_squared" or name.labels[-1:] == ["inverse"]:
        return True
    if parser.answers is None and text in notation.functions:
        return parser.at("(")
    if text in _ORDERS or text in ("Gamma", "zeta"):
        return parser.at("(") and (text not in notation.variables or not parser.choose(text))
    is_sum = any(token.text in ("+", "-") for token in inner)
    is_variable = text in notation.variables or text in notation.special & {"e", "pi"}
    is_function = text in notation.functions or name.stem in USUAL_FUNCTIONS
    if name.primes == 1 and "'" in notation.special and is_capital(text) and not is_function:
        return bool(parser.choose(f"call {text}'"))
    if name.primes or (name.is_upright and not is_variable and not is_sum):
        return parser.at("(") or name.is_upright
    is_sure = text in notation.functions or (is_function and not is_sum)
    if is_sure and not is_variable and parser.at("("):
        return True
    if is_sum and _mentions(parser, place):
        return False
    if parser.answers is None:  # Nobody puts brackets around a lone factor.
        is_lone = len(inner) == 1 or (len(inner) == 3 and inner[1].text == "_")
        return not is_variable and (is_lone or (is_function and parser.at("(")))
    is_usual = name.stem in USUAL_FUNCTIONS or name.is_upright or name.stem.endswith("_cal")
    odds = odds_of_a_call(parser, place, is_usual=is_usual)
    return (odds > 1) != bool(parser.choose(f"call {text}"))


def _mentions(parser: Grammar, place: int) -> bool:
    """Whether the name at `place` stands again in the bracket after it, as in p(1 - p)."""
    tokens, pairs = parser.tokens, parser.partners
    name = [token.text for token in tokens[place : parser.position]]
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
    arguments = tuple(_arguments(parser))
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
        called = sorts.Information("entropy", *_conditioned(list(arguments)))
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


def _arguments(parser: Grammar) -> list[Expr]:
    """Those in the bracket here. Any that is no formula is kept as it was written."""
    return parser.attempt(
        lambda: parser.inside(parser.listed),
        lambda: [Operation("words", (parser.inside(parser.loosely),))],
    )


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


def _function(parser: Grammar, word: str, start: Token) -> Expr:
    def opaque() -> Expr:
        head: Expr = Symbol(word)
        for _ in range(2):
            if parser.at("_", "^"):
                script = "subscript" if parser.advance().text == "_" else "superscript"
                head = Operation(script, (head, parser.argument(parser.loosely)))
        return Operation("words", (head, parser.power()))

    return parser.attempt(lambda: _known_function(parser, word, start), opaque)


def _known_function(parser: Grammar, word: str, start: Token) -> Expr:
    function, base, power = words.FUNCTION_WORDS.get(word, word), None, None
    for _ in range(2):
        if function == "log" and base is None and parser.take("_"):
            base = parser.argument(parser.value)
        elif power is None and parser.take("^"):
            power = parser.argument(parser.value)
    if power == -tree.ONE and function in _TRIGONOMETRIC:
        function, power = f"a{function}", None
    elif power == -tree.ONE and parser.at("(") and function not in ("log", "exp"):
        return tree.Apply(f"{word}_inverse", tuple(operands(parser)))
    elif power is not None and (power.brackets or isinstance(power, tree.Neg)):
        parser.fail(f"this superscript of {word} may not be a power", start)
    if base is None and word in ("log", "lg"):
        radix = ([0, 2, 10] if word == "log" else [2, 10])[parser.choose(word, len(word))]
        base = tree.as_expr(radix) if radix else None
    arguments = operands(parser)
    is_listed = len(arguments) > 1 and function == "log"  # The comma may be a decimal one.
    if is_listed or any(isinstance(argument, sorts.Given) for argument in arguments):
        parser.fail(f"cannot read what {word} applies to", start)
    arguments += [] if base is None else [base]
    called: Expr
    if word in words.COMPLEX_WORDS and len(arguments) == 1:
        called = tree.Call(words.COMPLEX_WORDS[word], (parser.number(arguments[0]),))
    elif word in words.MATRIX_WORDS and len(arguments) == 1:
        called = sorts.MatrixCall(words.MATRIX_WORDS[word], arguments[0])
    elif len(arguments) in FUNCTIONS.get(function, ()):
        called = tree.Call(function, tuple(map(parser.number, arguments)))
    else:
        parser.fail(f"{word} does not take {len(arguments)} argument(s)", start)
    return called if power is None else tree.Pow(called, power)


def operands(parser: Grammar, *, takes_all: bool = False) -> list[Expr]:
    r"""What an operator such as \sin applies to: a bracket, or the plain factors after it."""
    start = parser.peek()
    is_braced = parser.at("{") and parser.at("(", "[", "\\{", ahead=1)
    is_braced = is_braced and parser.partners.get(parser.position + 1) == parser.closing() - 1
    if is_braced and parser.text_at(parser.closing() + 1) != "^":
        return parser.inside(lambda: operands(parser))
    if parser.at("(", "[", "\\{"):
        stop = parser.closing()
        listed = any(parser.text_at(p) == "," for p in parser.level(parser.position + 1, stop))
        follows = parser.text_at(stop + 1)
        if listed or follows not in ("^", "!") or (follows == "^" and not parser.choose("power")):
            return parser.inside(parser.listed)
    if parser.at("{") and parser.text_at(parser.closing() + 1) != "_":
        inner = parser.power()
        return [replace(inner, brackets="")]
    factors = [parser.signed()]
    while parser.starts_factor() or parser.at("/"):
        token = parser.peek()
        is_operator = token.text in words.LARGE or (token.kind == "word" and token.text == "d")
        following = parser.peek(token.text == "/")
        if is_operator or (following.kind == "word" and following.text in words.FUNCTION_WORDS):
            break
        is_differential = latex_operators.is_differential(parser, parser.position)
        if parser.position in parser.differentials or (
            is_differential and parser.expects_differentials
        ):
            break
        doubt = "where does the argument end? Add brackets"
        usual = token.kind == "letter" and token.gap < 2 and start.text != "\\frac"
        usual |= token.text == "\\ket" or (takes_all and parser.answers is not None)
        way = parser.choose("argument", 3, unsettled="" if usual or token.gap == 2 else doubt)
        if not (usual, False, True)[way]:
            break
        if parser.take("/"):
            return [tree.Div(parser.joined(tree.Mul, factors, start), parser.divisor(), slash=True)]
        factors.append(parser.juxtaposed(factors[-1]))
    return [parser.joined(tree.Mul, factors, start)]


def _statistic_kind(parser: Grammar, name: Name) -> str:
    word = name.stem
    if word in words.STATISTIC_WORDS:
        return words.STATISTIC_WORDS[word] if parser.starts_factor() or parser.at("_", "^") else ""
    is_squared = name.is_upright and parser.at("^") and parser.at("(", "[", ahead=2)
    if word == "E" and (is_squared or _has_law(parser)):
        return "E"
    if word not in ("E", "P", "E_bf", "P_bf") or not parser.at("(", "[", "\\{"):
        return ""
    inner = parser.tokens[parser.position + 1 : parser.closing()][:LONGEST_WORD]
    if word[0] == "P":
        lone = len(inner) == 1 and is_capital(inner[0].text)
        outer = [parser.tokens[p] for p in parser.level(parser.position + 1, parser.closing())]
        worded = any(
            b.kind in ("text", "word") and not a.is_mark("_", "^")
            for a, b in pairwise([parser.peek(), *outer])
        )
        event = worded or any(token.text in _EVENT_MARKS for token in inner)
        return "Pr" if name.is_upright or lone or event else ""
    if not name.is_upright and parser.at("(") and [t.text for t in inner] in (["z"], ["s"], ["t"]):
        return ""  # A signal or its transform.
    random = any(token.kind == "letter" and is_capital(token.text) for token in inner)
    usual = name.is_upright or not parser.at("(") or "E" in parser.notation.special
    return "E" if usual or (random and "E" not in parser.notation.variables) else ""


def _has_law(parser: Grammar) -> bool:
    """As in E_{x ~ p}[f(x)]."""
    if not parser.at("_") or parser.peek(1).kind == "end":
        return False
    end = parser.argument_end(parser.position + 1)
    return "\\sim" in parser.marks[parser.position : end] and parser.text_at(end) in ("(", "[")


def _statistic(parser: Grammar, kind: Any, start: Token) -> Expr:
    law = parser.argument(parser.described) if parser.take("_") else None
    power = parser.argument(parser.value) if parser.take("^") else None
    if not parser.at("(", "[", "\\{"):
        parts = operands(parser, takes_all=kind == "E" and parser.at("\\frac"))
    elif kind == "Pr":
        parts = [
            *map(
                _event,
                parser.attempt(
                    lambda: parser.inside(parser.listed), lambda: [parser.inside(parser.described)]
                ),
            )
        ]
    else:
        parts = _arguments(parser)
    arguments, given = _conditioned(parts, law)
    found: Expr
    if kind == "Pr":
        found = tree.Statistic(kind, (tree.all_of(*arguments),), given)
    elif kind == "Cov" and len(arguments) == 1 and parser.answers is not None:
        found = tree.Statistic("Var", (parser.number(arguments[0]),), given)  # That of a vector.
    elif len(arguments) == 1 + (kind == "Cov"):
        found = tree.Statistic(kind, tuple(map(parser.number, arguments)), given)
    elif law is None:
        found = Operation("words", (Symbol(kind), Operation("tuple", tuple(parts))))
    else:
        parser.fail(f"{kind} does not take {len(arguments)} argument(s)", start)
    return found if power is None else tree.Pow(found, power)


def _conditioned(
    parts: list[Expr], law: Expr | None = None
) -> tuple[tuple[Expr, ...], Expr | None]:
    """What comes before the bar, and what is given."""
    bar = next((n for n, part in enumerate(parts) if isinstance(part, sorts.Given)), len(parts))
    givens = [part.operand if isinstance(part, sorts.Given) else part for part in parts[bar:]]
    givens += [] if law is None else [law]
    return tuple(parts[:bar]), tree.all_of(*givens) if givens else None


def _event(expr: Expr) -> Expr:
    """The operations of sets, as the connectives of events."""
    match expr:
        case sorts.Given(operand):
            return replace(expr, operand=_event(operand))
        case Operation("set", (tree.Condition() as condition,)):
            return condition
        case Operation(name, operands) if name in _CONNECTIVES:
            events = tuple(map(_event, operands))
            return tree.Logic(_CONNECTIVES[name], events, brackets=expr.brackets, span=expr.span)
        case tree.Pow(base, Symbol("c" | "C") | Operation("complement")) if not isinstance(
            base, tree.Number
        ):
            return tree.Logic("not", (_event(base),), brackets=expr.brackets, span=expr.span)
    return expr
