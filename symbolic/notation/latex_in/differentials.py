"""Derivatives in LaTeX, by d, by partial and by nabla, and the fractions that are none."""

from dataclasses import replace

from symbolic.notation.latex_in.call_odds import holds_an_argument
from symbolic.notation.latex_in.cursor import Grammar
from symbolic.notation.latex_in.letters import is_capital
from symbolic.notation.latex_in.operators import is_differential, marks_in, term_ends, variable
from symbolic.notation.subscripts import spelling
from symbolic.notation.text.calls import MAX_ORDER
from symbolic.tree import nodes as tree
from symbolic.tree.coordinates import over_coordinates
from symbolic.tree.latex_nodes import Interval, Operation
from symbolic.tree.nodes import Expr, Symbol
from symbolic.tree.sort_nodes import Del, DelKind, NthDerivative
from symbolic.tree.traversal import free_symbols, fresh_symbol, walk

_Orders = list[tuple[Symbol, Expr]]
_PRODUCTS: dict[str, DelKind] = {"\\cdot": "divergence", "\\times": "curl"}


def fraction(parser: Grammar) -> Expr:
    def plain() -> Expr:
        return tree.Div(parser.argument(parser.value), parser.argument(parser.value))

    def prefixed_by_letter() -> Expr:
        """A half of a material or a functional derivative."""
        sign = Symbol(parser.advance().text)
        return Operation(
            "words", (sign,) if parser.peek().kind == "end" else (sign, parser.value())
        )

    top, bottom = parser.position + parser.at("{"), parser.argument_end(parser.position)
    mark = parser.text_at(top)
    if mark in ("d", "\\partial") and parser.text_at(bottom) == "{":
        is_operator = mark != "d" or is_differential(parser, bottom + 1)
        if parser.text_at(bottom + 1) == mark and is_operator:
            if parser.text_at(top + 1) == "}" and parser.answers is None:  # It can be no quotient.
                return _derivative(parser, mark)
            return parser.attempt(
                lambda: _derivative(parser, mark), lambda: parser.with_differentials(plain)
            )
    if (
        mark in ("D", "delta")
        and parser.text_at(bottom) == "{"
        and parser.text_at(bottom + 1) == mark
    ):
        is_by_letter = parser.partners.get(bottom) == bottom + 3 and not parser.marks[bottom + 2]
        if parser.answers is not None and is_by_letter:
            return parser.attempt(
                lambda: tree.Div(*(parser.argument(prefixed_by_letter) for _ in range(2))),
                lambda: Operation("words", (plain(),)),
            )
    return plain()


def _order(parser: Grammar) -> Expr:
    order = parser.argument(parser.value) if parser.take("^") else tree.ONE
    is_usual = free_symbols(order) or tree.as_fraction(order) in range(1, MAX_ORDER + 1)
    if order.brackets or not is_usual:
        parser.fail(f"the order of a derivative is a number from 1 to {MAX_ORDER}")
    return order


def derived(body: Expr, by: Symbol, at: Expr, order: Expr, *, partial: bool = False) -> Expr:
    if (count := tree.as_fraction(order)) is None:
        return NthDerivative(body, by, at, order)
    return tree.Derivative(body, by, at, int(count), partial=partial)


def _derivative(parser: Grammar, mark: str) -> Expr:
    def top() -> tuple[Expr, Expr | None]:
        parser.advance()
        order = _order(parser)
        return order, None if parser.peek().kind == "end" else parser.value()

    def bottom() -> _Orders:
        found: _Orders = []
        while parser.peek().text == mark and len(found) < MAX_ORDER:
            parser.advance()
            found.append((variable(parser), _order(parser)))
        return found

    (total, body), variables = parser.argument(top), parser.inside(bottom)
    orders = [order for _, order in variables]
    counts = [tree.as_fraction(order) or -(MAX_ORDER**2) for order in orders]
    if total == tree.ONE and counts == [2] and variables[0][0].name.startswith("sigma"):
        by = variables[0][0]  # It is taken in the variance.
        body = _operand(parser, by) if body is None else body
        return derived(body, by, by, total, partial=mark != "d") / (2 * by)
    if [total] != orders and tree.as_fraction(total) != sum(counts):
        parser.fail("the orders above and below the line differ")
    if body is None:
        body = _operand(parser, variables[0][0])
    elif isinstance(body, Symbol) and parser.at("(") and not _is_factor(parser, body):
        return _derivative_at(parser, body.name, variables, partial=mark != "d")
    elif (
        isinstance(body, tree.Apply) and len(variables) == 1 and _is_at_point(body, variables[0][0])
    ):
        by, order = variables[0]
        general = replace(body, arguments=(*body.arguments[:-1], by))
        return derived(general, by, body.arguments[-1], order, partial=mark != "d")
    is_at_point = isinstance(body, tree.Indexed) and parser.at("(") and parser.answers is not None
    is_at_point = is_at_point and parser.position in parser.partners
    for by, order in reversed(variables):
        body = derived(body, by, by, order, partial=mark != "d")
    if is_at_point and holds_an_argument(parser.tokens, parser.partners, parser.position):
        return Operation("words", (body, Operation("tuple", tuple(parser.inside(parser.listed)))))
    return body


def _is_at_point(call: tree.Apply, by: Symbol) -> bool:
    """In df(0)/dx and df(x_0)/dx the argument says where the derivative is taken."""
    point = call.arguments[-1]
    name = getattr(point, "name", None) or f"{getattr(point, 'base', '')}_"
    is_value = tree.as_fraction(point) is not None or name.startswith(f"{by.name}_")
    return is_value and len(call.arguments) == call.scripts + 1


def _operand(parser: Grammar, by: Symbol) -> Expr:
    start = parser.operand_at = parser.position
    doubt = "how far does this derivative reach? Add brackets"
    if parser.at("(", "[", "\\{"):
        goes_on = parser.at("(") and parser.text_at(parser.closing() + 1) == "("
        if not parser.choose("derivative", unsettled=doubt * goes_on):
            return parser.number(parser.power())
    ends = term_ends(parser)
    places = list(parser.level(start, ends[0]))
    bars = [p for p in places if parser.marks[p] == "\\mid"]  # One says where it is taken.
    end = bars[0] if bars else ends[-1] if ends[1:] and parser.choose("scope") else ends[0]
    texts = [token.text for token in parser.tokens[start:end]]
    first = start + texts.index(by.name) if by.name in texts else end
    for place in (p for p in places if first < p < end):
        is_signed = parser.marks[place] in ("\\cdot", "\\times")
        is_another = _is_operator(parser, place + is_signed)
        if is_signed or is_another or parser.tokens[place].gap == 2:
            is_open = is_signed or is_another
            is_cut = is_another != bool(parser.choose("reach", unsettled=doubt * is_open))
            return parser.until(place if is_cut else end, parser.value)
    return parser.until(end, parser.value)


def _is_operator(parser: Grammar, place: int) -> bool:
    """Whether d/dx, with nothing more above the line, stands there."""
    texts = [parser.text_at(p) for p in range(place, place + 4)]
    return texts[:2] == ["\\frac", "{"] and texts[2] in ("d", "\\partial") and texts[3] == "}"


def _is_factor(parser: Grammar, function: Symbol) -> bool:
    """Whether the bracket after df/dx multiplies it, rather than saying where it is taken."""
    inner = marks_in(parser, range(parser.position + 1, parser.closing()))
    is_sum = "," not in inner and bool({"+", "-"} & set(inner))
    usual = function.name not in parser.notation.functions
    return is_sum and usual != bool(parser.choose(f"call {function.name}"))


def _derivative_at(parser: Grammar, function: str, variables: _Orders, *, partial: bool) -> Expr:
    arguments = tuple(map(parser.number, parser.inside(parser.listed)))
    if len(arguments) == len(variables) == 1:
        by, order = variables[0]
        if not partial or "_" not in by.name or arguments[0] == by:  # Else it may be an entry.
            return derived(tree.Apply(function, (by,)), by, arguments[0], order, partial=partial)
    if all(by in arguments for by, _ in variables):
        result: Expr = tree.Apply(function, arguments)
        for by, order in reversed(variables):
            result = derived(result, by, by, order, partial=partial)
        return result
    places = [_place(parser, function, by.name, arguments) for by, _ in variables]
    known = [place for place in places if place is not None]
    if len(set(known)) < len(places):
        if variables[1:] or variables[0][1] != tree.ONE:
            parser.fail("cannot tell by which argument this is a derivative")
        head = tree.Derivative(Symbol(function), variables[0][0], variables[0][0], partial=partial)
        return Operation("words", (head, Operation("tuple", arguments)))
    taken = frozenset().union(*map(free_symbols, arguments))
    bound = {k: fresh_symbol(by.name, taken) for k, (by, _) in zip(known, variables, strict=True)}
    result = tree.Apply(function, tuple(bound.get(k, part) for k, part in enumerate(arguments)))
    for k, (_, order) in zip(reversed(known), reversed(variables), strict=True):
        result = derived(result, bound[k], arguments[k], order, partial=partial)
    return result


def _place(parser: Grammar, function: str, by: str, arguments: tuple[Expr, ...]) -> int | None:
    """Which argument stands for `by`: the one named after it, or else where the document has it."""
    stems = tuple(str(getattr(part, "base", part)).partition("_")[0] for part in arguments)
    usual = {("x", "y", "z")[: len(arguments)]} if function not in ("x", "y") else set()
    written = parser.notation.parameters.get(function, usual)
    for lists in ({stems}, written if parser.answers is not None else ()):
        places = {
            names.index(by) for names in lists if names.count(by) == 1 and len(names) == len(stems)
        }
        if places:
            return places.pop() if len(places) == 1 else None
    return None


def slashed(top: Expr, bottom: Expr) -> Expr:
    """A quotient, unless it is dy/dx."""
    match top, bottom:
        case Operation("d" | "partial" as d, (body,)), Operation(same, (Symbol() as by,)):
            if same == d:
                return tree.Derivative(body, by, by, partial=d != "d")
    return tree.Div(top, bottom, slash=True)


def prefixed(parser: Grammar, name: str) -> Expr:
    """A sign such as d or nabla that we give no meaning, with its scripts and its operand."""
    sign: Expr = Operation(name)
    while parser.at("_", "^"):
        script = "subscript" if parser.advance().text == "_" else "superscript"
        sign = Operation(script, (sign, parser.argument(parser.loosely)))
        if len(str(sign)) > 1000:
            parser.fail("too many scripts in a row")
    if name == "nabla" and parser.mark() in _PRODUCTS:
        product, field = parser.advance().text[1:], parser.nested(parser.power)
        if parser.at("\\nabla"):  # As in the divergence of k ∇u.
            field = tree.Mul((field, parser.nested(parser.power)), signs=("",))
        return Operation(product, (sign, field))
    if not parser.starts_factor():
        return sign
    operand = parser.nested(parser.atom)
    return (
        Operation(name, (operand,))
        if sign == Operation(name)
        else Operation("words", (sign, operand))
    )


def partial(parser: Grammar) -> Expr:
    """With a subscript it is a derivative, if that names a variable and not its number."""

    def read() -> Expr:
        parser.expect("_")
        by = parser.argument(lambda: variable(parser))
        order, body = _order(parser), _operand(parser, by)
        terms = (spelling(node) for node in walk(body) if isinstance(node, tree.Indexed))
        is_variable = by.name in {*free_symbols(body), *terms, *"xyzt"}
        if by.name in ("i", "j", "k", "mu", "nu") or not is_variable:
            parser.fail("cannot tell by which variable this is a derivative")
        if isinstance(body, tree.Mul) and not body.brackets:
            parser.fail("how far does this derivative reach? Add brackets")
        return derived(body, by, by, order, partial=True)

    if not parser.at("_"):
        return prefixed(parser, "partial")
    return parser.attempt(read, lambda: prefixed(parser, "partial"))


def nabla(parser: Grammar) -> Expr:
    return parser.attempt(lambda: _del(parser), lambda: prefixed(parser, "nabla"))


def _del(parser: Grammar) -> Expr:
    kind: DelKind = "gradient"
    by: Expr | None = None
    for _ in range(2):
        if by is None and parser.take("_"):
            by = parser.argument(parser.value)
        elif parser.take("^"):
            if kind != "gradient" or parser.argument(parser.value) != tree.as_expr(2):
                parser.fail("cannot read this power of nabla")
            kind = "laplacian" if parser.choose("laplacian") else "hessian"
    if kind == "gradient" and parser.at(*_PRODUCTS):
        kind = _PRODUCTS[parser.advance().text]
    if by is None:
        return _of_function(parser, kind)
    names = (by.lower, by.upper) if isinstance(by, Interval) else getattr(by, "operands", (by,))
    variables = [replace(name, span=None) for name in names if isinstance(name, Symbol)]
    if not variables or len(variables) != len(names):
        parser.fail("nabla is taken in a variable, or a list of them")
    is_called = parser.peek().kind == "letter" and parser.at("(", ahead=1)
    is_called = is_called and parser.peek().text != variables[0].name
    is_called = is_called and not parser.choose("derivative")
    body = parser.atom() if is_called else _operand(parser, variables[0])
    if len(variables) > 1:
        return over_coordinates(kind, body, variables)
    is_named = isinstance(body, Symbol) and body != variables[0] and parser.answers is not None
    if isinstance(body, Symbol) and is_named and variables[0].name != "h":  # h is a mesh's width.
        body = tree.Apply(body.name, (variables[0],))  # A function by its name alone.
    indices = (index for node in walk(body) for index in getattr(node, "indices", ()))
    if variables[0].name not in free_symbols(body) or variables[0] in indices:
        parser.fail(f"{variables[0]} does not appear after nabla")
    return Del(body, variables[0], variables[0], kind)


def _of_function(parser: Grammar, kind: DelKind) -> Expr:
    """Of f at a point. Any arguments before that are subscripts, as in f_i(x)."""
    match parser.atom():
        case tree.Apply(_, (*indices, point), brackets="") as call if call.scripts == len(indices):
            if kind in _PRODUCTS.values() and parser.answers is not None and is_capital(str(point)):
                parser.fail("the flux of a field varies in space, not in that field")
            taken = frozenset().union(*map(free_symbols, indices))
            by = Symbol(point.name) if isinstance(point, Symbol) else fresh_symbol("x", taken)
            return Del(replace(call, arguments=(*indices, by)), by, parser.number(point), kind)
    return parser.fail("say in which variable nabla is taken, as in \\nabla_x")
