"""Integrals, limits, optima and evaluation bars in LaTeX, and how far an operator reaches."""

import re
from itertools import pairwise, takewhile
from typing import Any

from symbolic.notation.latex_in import letters as latex_names
from symbolic.notation.latex_in import words
from symbolic.notation.latex_in.cursor import Grammar
from symbolic.notation.subscripts import spelling
from symbolic.tree import nodes as tree
from symbolic.tree.latex_nodes import NOTHING, Interval, Operation, Over, Phrase, Primed
from symbolic.tree.nodes import INFINITY, Expr, Symbol
from symbolic.tree.traversal import children, free_symbols, has_node, substitute, walk

_LOOKAHEAD = 1000
"""How many tokens an operator may reach over. This keeps reading linear in time."""
_ENDS = {*words.RELATIONS, ",", ";", "&", "\\\\", "\\mid", "\\pmod", "\\mod", *words.CONNECTIVES}
_ENDS |= {"\\over", "\\choose"}
_BINDERS = words.OPTIMUM_WORDS | {"\\sum", "\\prod", "\\int", "lim"}
_NO_LIMITS = range(0)


def operator(parser: Grammar) -> Expr:
    name = parser.advance().text
    if name in ("\\int", "\\oint"):
        return parser.attempt(lambda: _integral(parser, name), lambda: valueless(parser, name[1:]))
    return valueless(parser, name[1:])


def valueless(parser: Grammar, name: str) -> Expr:
    """One that we give no meaning, with the term after it."""
    lower, upper = limits_here(parser)
    limits = [reread(parser, w, parser.loosely) if w else NOTHING for w in (lower, upper)]
    named = takewhile(lambda p: parser.marks[p] not in words.RELATIONS | {"\\to"}, lower)
    letters = [parser.text_at(p) for p in named if parser.tokens[p].kind == "letter"]
    if name.endswith("int"):
        end = _form_end(parser)
        body = parser.with_differentials(lambda: parser.until(end, parser.value))
    elif name.startswith("big") and upper and not lower and parser.at("("):
        body = parser.atom()  # An exterior or a tensor power of that alone.
    else:
        body = body_of(parser, Symbol(letters[0] if letters else ""))
    return Operation(name, (body, *limits))


def _form_end(parser: Grammar) -> int:
    """Where P dx + Q dy stops."""
    ends = term_ends(parser)
    for start, end in pairwise(ends):
        if not _is_of_a_form(parser, start, end):
            return start
    return ends[-1]


def variable(parser: Grammar) -> Symbol:
    if parser.peek().kind == "letter" and parser.peek().text != "Delta":
        name = latex_names.Name(parser.advance().text)
    else:
        name = latex_names.stem(parser)
    if parser.take("_"):
        latex_names.subscript(parser, name)
    elif parser.at("'"):
        parser.fail("cannot read a primed variable")
    if (spelled := spelling(name.node())) is None:
        parser.fail("cannot read this subscript of a variable")
    parser.has_bound_a_term |= bool(name.indices)
    return Symbol(spelled)


def limits_here(parser: Grammar) -> tuple[range, range]:
    """Pass over the lower and upper limits, in either order, and say where they are."""
    found = {"_": _NO_LIMITS, "^": _NO_LIMITS}
    while parser.at("_", "^") and not found[parser.peek().text]:
        mark, start = parser.advance().text, parser.position
        if parser.peek().kind == "number" and len(parser.peek().text) > 1:
            parser.fail("only the first digit of this limit is raised or lowered; add braces")
        parser.position = parser.argument_end(start)
        braced = parser.text_at(start) == "{"
        found[mark] = range(start + braced, parser.position - braced)
    return found["_"], found["^"]


def reread(parser: Grammar, where: range, read: Any) -> Any:
    resume, parser.position = parser.position, where.start
    result = parser.until(where.stop, read)
    parser.position = resume
    return result


def marks_in(parser: Grammar, where: range) -> list[str]:
    return [parser.text_at(p) for p in parser.level(where.start, where.stop)]


def _assignment(parser: Grammar, *marks: str) -> tuple[Symbol, Expr]:
    name = variable(parser)
    if not parser.take(*marks):
        parser.fail(f"expected {marks[0]}")
    return name, parser.value()


def term_ends(parser: Grammar) -> list[int]:
    """Where each of the terms from here on stops."""
    ends, stop = list[int](), min(parser.stop, parser.position + _LOOKAHEAD)
    bars = 0
    for position in parser.level(parser.position, stop):
        token, before = parser.tokens[position], parser.tokens[position - 1].text
        is_script = before in ("^", "_") or parser.text_at(position + 1) in ("^", "_")
        is_end = token.kind == "mark" and token.text in _ENDS and not is_script
        if token.text == "\\land" and parser.answers is not None:  # It may be a wedge product.
            is_end = is_end and not words.RELATIONS.isdisjoint(parser.marks[position:stop])
        if is_end or token.text == parser.bar:
            return [*ends, position]
        if token.kind in ("text", "word") and token.text.strip() in ("and", "or", "if", "for"):
            return [*ends, position]
        bars += token.text in ("|", "\\|")
        unary = position == parser.position or before in ("\\cdot", "\\times", "/", "^", "_")
        if token.is_mark("+", "-", "\\pm", "\\mp") and not unary and not bars % 2:
            ends.append(position)
    if stop < parser.stop and not ends:
        parser.fail("this operator reaches too far; add brackets")
    return ends if stop < parser.stop else [*ends, stop]


def body_of(parser: Grammar, bound: Symbol) -> Expr:
    """The first term, and as many more as the variable is needed for."""
    ends, letter = term_ends(parser), bound.name.split("_")[0]
    stop = ends[0]
    for start, end in pairwise(ends):
        texts = [token.text for token in parser.tokens[start:end]]
        uses = (
            k
            for k, pair in enumerate(pairwise([*texts, ""]))
            if pair[0] == letter and pair[1] != "["
        )
        first = next(uses, 0)
        if first and _is_bound_again(texts, first):
            break
        stop = end if first else stop
    ways = list(dict.fromkeys([stop, ends[0], ends[-1]]))
    if len(ways) > 1:
        stop = ways[parser.choose("scope", len(ways))]
    return parser.until(stop, parser.value)


def _is_bound_again(texts: list[str], first: int) -> bool:
    """Whether the letter at `first` is the variable of another operator among `texts`."""
    if _BINDERS.isdisjoint(texts):
        return False
    before = "".join(texts[:first]).rpartition("_")[2]
    is_below = before.startswith("{") and "}" not in before and "=" not in before.replace("<=", "")
    return is_below or texts[first - 1] in ("_", "{", "d") or "\\int" in texts


def is_differential(parser: Grammar, position: int) -> bool:
    following = parser.tokens[position + 1] if position + 1 < parser.stop else None
    named = following and (
        following.kind in ("letter", "word") or following.is_mark("{", *words.DECORATIONS)
    )
    return parser.text_at(position) == "d" and bool(named)


def _integral(parser: Grammar, name: str) -> Expr:
    lower, upper = limits_here(parser)
    start, inner = parser.position, 0
    stop = term_ends(parser)[-1]
    for position in parser.level(start, stop):
        inner += parser.tokens[position].is_mark("\\int", "\\oint")
        if is_differential(parser, position) and (inner := inner - 1) < 0:
            body = parser.until(position, parser.value) if position > start else tree.ONE
            parser.advance()
            over = variable(parser)
            if parser.at("^") or is_differential(parser, parser.position):
                parser.fail("cannot read this differential")
            if (
                parser.at("(")
                and not parser.peek().gap
                and (position > start or over.name not in "xyztr")
            ):
                parser.fail("cannot read this differential")
            if position == start and parser.starts_factor():
                body = body_of(parser, over)
            elif isinstance(body, tree.Binder) and body.body is tree.ONE and parser.starts_factor():
                parser.fail("the differentials come before the integrand")
            break
    else:
        body, over = _integrand_with_differential_on_top(parser)
    if lower and upper and name == "\\int":
        first, last = (reread(parser, where, lambda: _end(parser)) for where in (lower, upper))
        return tree.Integral(body, over, first, last)
    if name == "\\int" and not upper and (ends := _ends_of(parser, lower)):
        return tree.Integral(body, over, *ends)
    if parser.answers is None or upper:
        parser.fail("give both limits of the integral")
    if parser.at("+", "-") and _is_of_a_form(parser, parser.position, term_ends(parser)[0]):
        parser.fail("this is the integral of a form")
    unnamed = Phrase("a closed curve", shown=NOTHING) if name == "\\oint" else Phrase("")
    domain = reread(parser, lower, parser.described) if lower else unnamed
    return Over(body, over, "Integral", domain, is_closed=name == "\\oint")


def _is_of_a_form(parser: Grammar, start: int, end: int) -> bool:
    """Whether the term there ends in a differential, and has no integral sign for it."""
    places = list(parser.level(start, end))
    is_another = any(parser.marks[p] in words.LARGE for p in places)
    return not is_another and any(is_differential(parser, p) for p in places[-2:-1])


def _ends_of(parser: Grammar, domain: range) -> tuple[Expr, Expr] | None:
    """Those of the real line, or of an interval."""
    texts = [parser.text_at(p) for p in domain if not parser.tokens[p].is_mark("{", "}")]
    if texts == ["\\mathbb", "R"]:
        return -INFINITY, INFINITY
    if texts[:1] == ["["] and isinstance(found := reread(parser, domain, parser.value), Interval):
        return found.lower, found.upper
    return None


def _end(parser: Grammar) -> Expr:
    return (
        _assignment(parser, "=")[1] if parser.at("=", ahead=1) else parser.number(parser.stacked())
    )


def _integrand_with_differential_on_top(parser: Grammar) -> tuple[Expr, Symbol]:
    end = term_ends(parser)[0]
    for start in parser.level(parser.position, end):
        if parser.marks[start] in words.LARGE:
            break
        if parser.marks[start] != "\\frac" or parser.text_at(start + 1) != "{":
            continue
        top = range(start + 2, parser.argument_end(start + 1) - 1)
        for position in parser.level(top.start, top.stop):
            if is_differential(parser, position) and parser.text_at(top.stop + 2) != "d":
                over = reread(parser, range(position + 1, top.stop), lambda: variable(parser))
                parser.differentials[position] = top.stop
                after = parser.argument_end(start)
                rest = [token.text for token in parser.tokens[after:end]]
                goes_on = over.name in rest and "=" not in rest and words.LARGE.isdisjoint(rest)
                return parser.until(end if goes_on else after, parser.value), over
    return parser.fail("the integral has no differential, such as dx")


def worded(parser: Grammar, word: str) -> Expr:
    """A limit or an optimum, after its name."""
    if word == "arg":
        word += parser.advance().text
    return parser.attempt(lambda: _worded(parser, word), lambda: valueless(parser, word))


def _worded(parser: Grammar, word: str) -> Expr:
    lower, upper = limits_here(parser)
    if upper or not lower or word not in {*words.OPTIMUM_WORDS, "lim"}:
        parser.fail(f"expected the variable of {word} below it")
    if word == "lim":
        return _limit(parser, lower)
    over, first, last = reread(parser, lower, lambda: _feasible(parser))
    kind: Any = word
    if word in ("min", "max"):
        body = body_of(parser, over)
    else:
        body = parser.until(term_ends(parser)[-1], parser.value)
    is_index = any(over in getattr(node, "indices", ()) for node in walk(body))
    if parser.answers is not None and (over.name in ("i", "j", "k", "n") or is_index):
        parser.fail("this optimum is over whole numbers")
    return tree.Optimum(body, over, kind, first, last)


def _feasible(parser: Grammar) -> tuple[Symbol, Expr, Expr]:
    if [parser.text_at(p) for p in range(parser.stop - 5, parser.stop) if p >= 0] == [
        *("\\in", "\\mathbb", "{", "R", "}")
    ]:
        over, parser.position = variable(parser), parser.stop
        return over, -INFINITY, INFINITY
    match parser.logic():
        case Symbol() as over:
            return over, -INFINITY, INFINITY
        case tree.Logic(
            "and", (tree.Relation("<=", first, Symbol() as over), tree.Relation("<=", same, last))
        ) if same == over:
            return over, first, last
        case tree.Relation(">=", Symbol() as over, first):
            return over, first, INFINITY
        case tree.Relation("<=", Symbol() as over, last):
            return over, -INFINITY, last
        case tree.Relation("<=", first, Symbol() as over):
            return over, first, INFINITY
    return parser.fail("an optimum is over one variable, in a closed interval")


def _limit(parser: Grammar, below: range) -> Expr:
    marks = [token.text for token in parser.tokens[below.start : below.stop]]
    sides = {"\\downarrow": "+", "\\searrow": "+", "\\uparrow": "-", "\\nearrow": "-"}
    side: Any = next((sides[mark] for mark in marks if mark in sides), "+-")
    for sign in "+-":
        for ending in (["^", "{", sign, "}"], ["^", sign], [sign]):
            if side == "+-" and marks[-len(ending) :] == ending:
                side, below = sign, below[: -len(ending)]
    over, point = reread(parser, below, lambda: _assignment(parser, "\\to", *sides))
    side = "+-" if point in (INFINITY, -INFINITY) else side
    return tree.Limit(body_of(parser, over), over, point, side)


def is_evaluated(parser: Grammar) -> bool:
    """Whether the scripts here are two limits, or a point such as x = 0."""
    if not parser.at("_", "^") or parser.peek(1).kind == "end":
        return False
    end = parser.argument_end(parser.position + 1)
    is_point = parser.at("_") and "=" in marks_in(parser, range(parser.position + 2, end))
    is_transposed = parser.text_at(end + 1 if parser.at("_") else parser.position + 1) == "\\top"
    return is_point or ({parser.peek().text, parser.text_at(end)} == {*"_^"} and not is_transposed)


def is_tagged(parser: Grammar, factor: Expr) -> bool:
    """Whether the bar here is about that factor alone: it names a place, or ends a derivative."""
    if not parser.at("_", ahead=1) or parser.peek(2).kind == "end":
        return False
    end = parser.argument_end(parser.position + 2)
    below = [token.text for token in parser.tokens[parser.position + 2 : end]]
    if parser.text_at(end) == "^" or "=" not in below:
        return parser.text_at(end) != "^"
    start = (factor.span or (0,))[0]
    earlier = {token.text for token in parser.tokens[: parser.position] if token.start < start}
    return isinstance(factor, tree.Derivative) and below[1] not in earlier


def evaluated(parser: Grammar, expr: Expr) -> Expr:
    """`expr` at the point after the bar, or its change between two."""

    def opaque() -> Expr:
        limits = [reread(parser, w, parser.loosely) if w else NOTHING for w in limits_here(parser)]
        return Operation("evaluated", (expr, *limits))

    return parser.attempt(lambda: _evaluated(parser, expr), opaque)


def _unlikeliness(parser: Grammar, name: str) -> tuple[int, int, str]:
    """That a bar is about this name. It follows an integral over it that is no longer there."""
    differential = re.compile(rf"d[{{}}\s\\]*{re.escape(name)}(?![a-z])")
    start, end = parser.tokens[0].start, parser.tokens[-1].end
    was = bool(differential.search(parser.source, max(start - _LOOKAHEAD, 0), start))
    still = bool(differential.search(parser.source, max(start, end - _LOOKAHEAD), end))
    is_open = "\\int" in parser.marks[: parser.position][-_LOOKAHEAD:]
    return (0 if still and is_open else -was), "xtuyzs".find(name) % 7, name


def _point(parser: Grammar, below: range) -> dict[str, Expr]:
    """Values for several letters, as in x = 1, y = 2 or (x, y) = (1, 2). Else it is empty."""
    if "," not in [token.mark for token in parser.tokens[below.start : below.stop]]:
        return {}
    pairs: list[tuple[Expr, Expr]] = []
    for part in reread(parser, below, parser.listed):
        if not isinstance(part, tree.Relation) or part.operator != "==":
            return {}
        are_lists = all(isinstance(x, Operation | Interval) for x in children(part))
        names, values = map(children, children(part)) if are_lists else ([part.left], [part.right])
        pairs += zip(names, values, strict=False) if len(names) == len(values) else []
    is_point = all(isinstance(x, Symbol) and not has_node(y, Operation) for x, y in pairs)
    return {str(name): value for name, value in pairs} if is_point else {}


def _evaluated(parser: Grammar, expr: Expr) -> Expr:
    lower, upper = limits_here(parser)
    if sum(1 for _ in walk(expr)) > _LOOKAHEAD:
        parser.fail("the expression before the bar is too long")
    notation = (x for x in walk(expr) if isinstance(x, Operation | Primed))
    if any(getattr(x, "name", "") not in ("tuple", "angled") for x in notation):
        parser.fail("cannot put a value into what stands before the bar")
    if not upper and (point := parser.attempt(lambda: _point(parser, lower), dict[str, Expr])):
        if not point.keys() <= free_symbols(expr) or has_node(expr, tree.Derivative):
            parser.fail("cannot put these values into what stands before the bar")
        return substitute(expr, point)
    if "=" in marks_in(parser, lower):
        over, first = reread(parser, lower, lambda: _assignment(parser, "="))
    elif lower and upper and free_symbols(expr):
        first = reread(parser, lower, parser.value)
        names = sorted(free_symbols(expr), key=lambda name: _unlikeliness(parser, name))
        doubt = "name the variable, as in |_{x=0}^{1}" if len(names) > 1 else ""
        over = Symbol(names[parser.choose("variable", min(len(names), 3), unsettled=doubt)])
        if len(over.name) > 1 and over.name not in words.LETTERS.values() and "_" not in over.name:
            parser.fail(f"is {over} one variable?")
    else:
        parser.fail("expected a point after the bar, as in |_{x=0}")

    def at(point: Expr) -> Expr:
        if point in (INFINITY, -INFINITY):
            return tree.Limit(expr, over, point)
        if not isinstance(expr, tree.Derivative) and over.name not in free_symbols(expr):
            parser.fail(f"{over} does not appear before the bar")
        return substitute(expr, {over.name: point})

    if not upper:
        return at(first)
    result = tree.Add((at(reread(parser, upper, lambda: _end(parser))), -at(first)), brackets="[")
    if sum(1 for _ in walk(result)) > 4 * _LOOKAHEAD:
        parser.fail("the expression before the bar is too long")
    return result
