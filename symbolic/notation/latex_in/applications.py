"""What a name in LaTeX stands for: a symbol, a constant, a call or a statistic."""

from dataclasses import replace
from typing import Any

from symbolic.errors import NotationError
from symbolic.functions.names import CONSTANTS, FUNCTIONS
from symbolic.notation.latex_in import operators as latex_operators
from symbolic.notation.latex_in import words
from symbolic.notation.latex_in.cursor import Grammar
from symbolic.notation.latex_in.letters import (
    LONGEST_WORD,
    USUAL_FUNCTIONS,
    Name,
    identifier,
    is_capital,
    scripts,
    stem,
)
from symbolic.notation.latex_in.lexer import Token
from symbolic.tree import latex_nodes
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, Symbol
from symbolic.tree.traversal import free_symbols, fresh_symbol

_ORDERS = {"O": "O", "O_cal": "O", "o": "o", "Theta": "Theta", "Omega": "Omega"}
_LETTER_FUNCTIONS = {"Gamma": "gamma", "zeta": "zeta", "psi": "digamma", "B": "beta"}
_EVENT_MARKS = {*words.RELATIONS, "\\mid", "\\cap", "\\cup"}
_TRIGONOMETRIC = frozenset(["sin", "cos", "tan", "cot", "sinh", "cosh", "tanh"])


def named(parser: Grammar) -> Expr:
    if parser.position in parser.differentials:
        parser.position = parser.differentials[parser.position]
        return tree.ONE
    start, name = parser.peek(), stem(parser)
    word, bare = name.stem, not name.labels and not name.indices
    if bare and word in parser.notation.functions and parser.answers is None:
        pass
    elif bare and name.is_upright and word in {*words.OPTIMUM_WORDS, "arg", "lim"}:
        if word in ("arg", "lim") or parser.at("_"):
            return parser.nested(lambda: latex_operators.worded(parser, word))
        return parser.nested(lambda: _function(parser, word, start))
    elif bare and (kind := _statistic_kind(parser, name)):
        return parser.nested(lambda: _statistic(parser, kind, start))
    elif bare and name.is_upright and _is_function_word(parser, word):
        return parser.nested(lambda: _function(parser, word, start))
    elif name.is_upright and word == "d":
        parser.fail("a differential stands outside an integral", start)
    scripts(parser, name)
    if _is_called(parser, name):
        return _applied(parser, name)
    if name.primes and parser.answers is None:
        name.labels, name.primes = name.labels + ["prime"] * name.primes, 0
    plain = name.node()
    if isinstance(plain, Symbol) and not name.primes:
        if name.text in parser.notation.special & {"e", "pi"} and start.note != "italic":
            plain = tree.Constant("E" if name.text == "e" else "pi")
        elif name.text == "gamma_E":
            plain = tree.Constant("EulerGamma")
        elif name.is_upright and name.text in CONSTANTS - {"E"}:
            plain = tree.Constant(name.text)
    if name.primes:
        plain = latex_nodes.Primed(plain, name.primes)
    return plain if name.exponent is None else tree.Pow(plain, name.exponent)


def _is_function_word(parser: Grammar, word: str) -> bool:
    known = word in words.FUNCTION_WORDS or word in words.MATRIX_WORDS
    return known and (word in words.OPERATOR_WORDS or parser.at("(", "[", "^", "\\lvert"))


def _is_called(parser: Grammar, name: Name) -> bool:
    if not parser.at("(", "["):
        return False
    notation, text = parser.notation, name.text
    inner = [parser.tokens[p] for p in parser.level(parser.position + 1, parser.closing())]
    if any(t.kind == "mark" and t.text in {",", ";", *_EVENT_MARKS} for t in inner):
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
    if name.primes or (name.is_upright and text not in notation.variables and not is_sum):
        return parser.at("(") or name.is_upright
    if is_function and not is_variable and parser.at("("):
        return text in notation.functions or not is_sum or not parser.choose(f"call {text}")
    if is_sum and any(t.text == text for t in inner):
        return False
    # Nobody puts brackets around a lone factor.
    lone = len(inner) == 1 or (len(inner) == 3 and inner[1].text == "_")
    usual = (lone and not is_variable) or (text in notation.functions and parser.at("("))
    usual = usual or (lone and parser.at("[") and parser.answers is not None)
    return usual != bool(parser.choose(f"call {text}"))


def _applied(parser: Grammar, name: Name) -> Expr:
    start, text = parser.peek(), name.text
    arguments = tuple(parser.inside(parser.listed))
    function = _LETTER_FUNCTIONS.get(text, "")
    plain = not name.indices and not name.primes and text not in parser.notation.functions
    usual = text in ("Gamma", "zeta") or text in parser.notation.special or name.is_upright
    called: Expr
    if text in _ORDERS and len(arguments) == 1 and not name.indices and start.text == "(":
        called = latex_nodes.Order(_ORDERS[text], arguments[0])
    elif function and plain and usual and len(arguments) in FUNCTIONS[function]:
        called = tree.Call(function, tuple(map(parser.number, arguments)))
    elif name.is_upright and text in ("integer", "random", "independent"):
        kind: Any = text
        called = tree.Property(kind, tuple(map(parser.number, arguments)))
    elif name.primes and len(arguments) == 1:
        point = parser.number(arguments[0])
        taken = frozenset().union(*map(free_symbols, name.indices))
        own = isinstance(point, Symbol) and point.name not in taken
        variable = Symbol(str(point)) if own else fresh_symbol("x", taken)
        body = tree.Apply(text, (*name.indices, variable))
        called = tree.Derivative(body, variable, point, name.primes)
    else:
        called = tree.Apply(text + "_prime" * name.primes, (*name.indices, *arguments))
    return called if name.exponent is None else tree.Pow(called, name.exponent)


def _function(parser: Grammar, word: str, start: Token) -> Expr:
    function, base, power = words.FUNCTION_WORDS.get(word, word), None, None
    for _ in range(2):
        if function == "log" and base is None and parser.take("_"):
            base = parser.argument(parser.value)
        elif power is None and parser.take("^"):
            power = parser.argument(parser.value)
    if power == -tree.ONE and function in _TRIGONOMETRIC:
        function, power = f"a{function}", None
    elif power is not None and (power.brackets or isinstance(power, tree.Neg)):
        parser.fail(f"this superscript of {word} may not be a power", start)
    if base is None and word in ("log", "lg"):
        radix = ([0, 2, 10] if word == "log" else [2, 10])[parser.choose(word, len(word))]
        base = tree.as_expr(radix) if radix else None
    arguments = [*operands(parser), *([] if base is None else [base])]
    called: Expr
    if word in words.MATRIX_WORDS and len(arguments) == 1:
        called = latex_nodes.MatrixCall(words.MATRIX_WORDS[word], arguments[0])
    elif len(arguments) in FUNCTIONS.get(function, ()):
        called = tree.Call(function, tuple(map(parser.number, arguments)))
    else:
        parser.fail(f"{word} does not take {len(arguments)} argument(s)", start)
    return called if power is None else tree.Pow(called, power)


def operands(parser: Grammar) -> list[Expr]:
    r"""What an operator such as \sin applies to: a bracket, or the plain factors after it."""
    start = parser.peek()
    if parser.at("(", "[", "\\{"):
        stop = parser.closing()
        listed = any(parser.text_at(p) == "," for p in parser.level(parser.position + 1, stop))
        follows = parser.text_at(stop + 1)
        if listed or follows not in ("^", "!") or (follows == "^" and not parser.choose("power")):
            return parser.inside(parser.listed)
    if parser.at("{"):
        inner = parser.power()
        return [replace(inner, brackets="")]
    factors = [parser.signed()]
    while parser.starts_factor() or parser.at("/"):
        token = parser.peek()
        is_operator = token.text in latex_operators.COMMANDS and token.text != "\\frac"
        following = parser.peek(token.text == "/")
        if is_operator or (following.kind == "word" and following.text in words.FUNCTION_WORDS):
            break
        if parser.position in parser.differentials:
            break
        doubt = "where does the argument end? Add brackets"
        usual = token.kind == "letter" and token.gap < 2 and start.text != "\\frac"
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
    if word not in ("E", "P", "E_bf", "P_bf") or not parser.at("(", "[", "\\{"):
        return ""
    inner = parser.tokens[parser.position + 1 : parser.closing()][:LONGEST_WORD]
    if word[0] == "P":
        lone = len(inner) == 1 and is_capital(inner[0].text)
        event = any(t.kind in ("text", "word") or t.text in _EVENT_MARKS for t in inner)
        return "Pr" if name.is_upright or lone or event else ""
    random = any(token.kind == "letter" and is_capital(token.text) for token in inner)
    usual = name.is_upright or parser.at("[") or "E" in parser.notation.special
    return "E" if usual or (random and "E" not in parser.notation.variables) else ""


def _statistic(parser: Grammar, kind: Any, start: Token) -> Expr:
    law = parser.argument(parser.phrase) if parser.take("_") else None
    power = parser.argument(parser.value) if parser.take("^") else None
    if not parser.at("(", "[", "\\{"):
        parts = operands(parser)
    elif kind == "Pr":
        parts = _event(parser)
    else:
        parts = parser.inside(parser.listed)
    bar = next((i for i, p in enumerate(parts) if isinstance(p, latex_nodes.Given)), len(parts))
    arguments = parts[:bar]
    givens = [part.operand if isinstance(part, latex_nodes.Given) else part for part in parts[bar:]]
    givens += [] if law is None else [law]
    if kind == "Pr":
        arguments = [tree.all_of(*arguments)]
    elif len(arguments) != 1 + (kind == "Cov"):
        parser.fail(f"{kind} does not take {len(arguments)} argument(s)", start)
    else:
        arguments = [parser.number(argument) for argument in arguments]
    found = tree.Statistic(kind, tuple(arguments), tree.all_of(*givens) if givens else None)
    return found if power is None else tree.Pow(found, power)


def _event(parser: Grammar) -> list[Expr]:
    """An event that is no formula is kept as it was written."""
    opening = parser.position
    try:
        return parser.inside(parser.listed)
    except NotationError:
        if parser.answers is None:
            raise
        parser.position = opening
        return [parser.inside(parser.phrase)]


def angled(parser: Grammar) -> Expr:
    """An inner product if there are two parts, else a mean."""
    parts = tuple(map(parser.number, parser.inside(parser.listed)))
    law = parser.argument(parser.phrase) if parser.take("_") else None
    if len(parts) == 1:
        return tree.Statistic("E", parts, law)
    return tree.Apply("inner" if law is None else f"inner_{identifier(law.text)}", parts)
