"""Functions that LaTeX writes as words, such as sin and det, and what they apply to."""

from dataclasses import replace

from symbolic.functions.names import FUNCTIONS
from symbolic.notation.latex_in import operators as latex_operators
from symbolic.notation.latex_in import words
from symbolic.notation.latex_in.cursor import Grammar
from symbolic.notation.latex_in.latex_tokens import Token
from symbolic.tree import nodes as tree
from symbolic.tree import sort_nodes as sorts
from symbolic.tree.latex_nodes import DOTS, Operation
from symbolic.tree.nodes import Expr, Symbol

_BETWEEN_TERMS = frozenset(["+", "-", ",", "\\cdot", "\\times"])


def is_function_word(parser: Grammar, word: str) -> bool:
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


def function_here(parser: Grammar, word: str, start: Token) -> Expr:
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
    if power == -tree.ONE and f"a{function}" in FUNCTIONS:
        function, power = f"a{function}", None
    elif power == -tree.ONE and f"{function}inv" in FUNCTIONS:
        function, power = f"{function}inv", None
    elif power is not None and (power.brackets or isinstance(power, tree.Neg)):
        parser.fail(f"this superscript of {word} may not be a power", start)
    if base is None and word in ("log", "lg"):
        radix = ([0, 2, 10] if word == "log" else [2, 10])[parser.choose(word, len(word))]
        base = tree.as_expr(radix) if radix else None
    arguments = operands(parser)
    is_listed = len(arguments) > 1 and function == "log"  # The comma may be a decimal one.
    if is_listed or any(isinstance(argument, sorts.Given) for argument in arguments):
        parser.fail(f"cannot read what {word} applies to", start)
    if function in ("Min", "Max") and len(arguments) == 1:
        parser.fail(f"what is this {word} taken over?", start)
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


def slice_dots(parser: Grammar) -> int | None:
    """Where the dots of s[i ... j - 1] stand, if the bracket here is such a slice."""
    if parser.answers is None or not parser.at("["):
        return None
    places = list(parser.level(parser.position + 1, parser.closing()))
    dots = [p for p in places[1:-1] if parser.marks[p] == "\\dots"]
    is_series = any(parser.marks[p + side] in _BETWEEN_TERMS for p in dots for side in (-1, 1))
    return dots[0] if len(dots) == 1 and not is_series else None


def arguments_here(parser: Grammar) -> list[Expr]:
    """Those in the bracket here. Any that is no formula is kept as it was written."""
    if dots := slice_dots(parser):
        stop = parser.closing()
        halves = range(parser.position + 1, dots), range(dots + 1, stop)
        first, last = (latex_operators.reread(parser, half, parser.loosely) for half in halves)
        parser.position = stop + 1
        return [Operation("words", (first, DOTS, last))]
    return parser.attempt(
        lambda: parser.inside(parser.listed),
        lambda: [Operation("words", (parser.inside(parser.loosely),))],
    )
