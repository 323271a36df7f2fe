"""Sums and products in LaTeX, and what their indices range over."""

import re
from dataclasses import replace
from itertools import pairwise

from symbolic.notation.latex_in import words
from symbolic.notation.latex_in.cursor import Grammar
from symbolic.notation.latex_in.operators import (
    body_of,
    limits_here,
    marks_in,
    reread,
    term_ends,
    valueless,
    variable,
)
from symbolic.tree import nodes as tree
from symbolic.tree.building import plus
from symbolic.tree.latex_nodes import NOTHING, Operation, Over, Phrase
from symbolic.tree.nodes import INFINITY, Expr, Symbol
from symbolic.tree.traversal import children, free_symbols, walk

_COUNTERS = frozenset("ijklmn")
_MOST_INDICES = 4
_WHOLE = Symbol, tree.Add, tree.Neg, tree.Mul, tree.Number


def sum_or_product(parser: Grammar) -> Expr:
    name = parser.advance().text
    return parser.attempt(lambda: _repeated(parser, name), lambda: valueless(parser, name[1:]))


def _index(parser: Grammar) -> Symbol:
    """That of a sum, which may have a prime."""
    if parser.peek().kind == "letter" and parser.at("'", ahead=1):
        parser.position += 2
        return Symbol(f"{parser.text_at(parser.position - 2)}_prime")
    return variable(parser)


def _indices(parser: Grammar) -> list[Symbol]:
    if parser.at("("):
        return parser.inside(lambda: _indices(parser))
    found = [_index(parser)]
    while parser.take(",") and len(found) < _MOST_INDICES:
        found.append(_index(parser))
    return found


def _terms_of(parser: Grammar, indices: list[Symbol]) -> Expr:
    outer, parser.counters = parser.counters, parser.counters | {index.name for index in indices}
    try:
        return body_of(parser, indices[-1])
    finally:
        parser.counters = outer


def _repeated(parser: Grammar, command: str) -> Expr:
    lower, upper = limits_here(parser)
    marks, kind = marks_in(parser, lower), tree.Sum if command == "\\sum" else tree.Product
    related = [
        p for p in parser.level(lower.start, lower.stop) if parser.marks[p] in words.RELATIONS
    ]
    named = range(lower.start, related[0] if related else lower.stop)
    if upper and len(related) == 1 and "=" in marks:
        first = reread(parser, range(related[0] + 1, lower.stop), parser.value)
        last = reread(parser, upper, parser.value)
        ranges = [(index, first, last) for index in reread(parser, named, lambda: _indices(parser))]
    elif upper and len(marks) == 1 and marks[0].isdecimal() and parser.answers is not None:
        ahead = parser.tokens[parser.position : term_ends(parser)[0]]
        above = {parser.text_at(p) for p in upper}
        counters = {token.text for token in ahead} & _COUNTERS - above - parser.counters
        if len(counters) != 1:
            parser.fail("the sum does not name its index")
        first, last = (reread(parser, where, parser.value) for where in (lower, upper))
        ranges = [(Symbol(counters.pop()), first, last)]
    elif len(related) > 1 and not upper and "," not in marks:
        ranges = _in_order(parser, reread(parser, lower, parser.logic))
    elif (
        not upper
        and len(marks) == 3
        and marks[0] in _COUNTERS
        and marks[1] == ">="
        and marks[2] in set("0123456789")
    ):
        ranges = [(Symbol(marks[0]), tree.as_expr(int(marks[2])), INFINITY)]
    else:
        return _over_a_set(parser, command, lower, upper, named)
    body = _terms_of(parser, [index for index, _, _ in ranges])
    if isinstance(body, tree.Neg) and any(
        isinstance(node, tree.Binder) and node.variable == ranges[0][0] for node in walk(body)
    ):
        parser.fail("this operator has no terms")
    for index, first, last in reversed(ranges):
        node = body = kind(body, index, first, last)
    return _product_scope(parser, node)


def _in_order(parser: Grammar, chain: Expr) -> list[tuple[Symbol, Expr, Expr]]:
    """The range of each index in a chain such as 1 <= i < j <= n."""
    links = [link for link in children(chain) if isinstance(link, tree.Relation)]
    if len(links) not in (2, 3) or any(link.operator[0] != "<" for link in links):
        parser.fail("cannot read the range of this operator")
    if {str(links[0].left), str(links[-1].right)} <= set("ijkl"):
        parser.fail("this may be a sum over all of these indices")

    def within(link: tree.Relation, end: Expr, step: int) -> Expr:
        is_whole = all(
            isinstance(part, _WHOLE) and not getattr(part, "text", "") for part in walk(end)
        )
        if link.operator == "<" and not (is_whole and free_symbols(end) <= set("ijklmnN")):
            parser.fail("this limit may not be a whole number")
        return end if link.operator == "<=" else plus(end, step)

    last = within(links[-1], links[-1].right, -1)
    return [
        (
            link.right if isinstance(link.right, Symbol) else parser.unexpected(),
            within(link, link.left, 1),
            last,
        )
        for link in links[:-1]
    ]


def _over_a_set(parser: Grammar, command: str, lower: range, upper: range, named: range) -> Expr:
    marks = marks_in(parser, lower)
    if parser.answers is None:
        parser.fail(f"give the range, as in {command}_{{i=1}}^{{n}}")
    if sum(mark in words.RELATIONS for mark in marks) > 1 or "," in marks_in(
        parser, range(named.stop, lower.stop)
    ):
        parser.fail("cannot read the range of this operator")
    below, above = (
        reread(parser, w, parser.described) if w else Phrase("") for w in (lower, upper)
    )
    indices = reread(parser, named, lambda: _indices(parser)) if lower else [_counter(parser)]
    is_stated = bool(upper) or len(named) < len(lower)
    text = " to ".join(
        part.text for part in (below, above) if part.text not in ("", indices[0].name)
    )
    shown = Operation("words", (below.shown or NOTHING, above.shown or NOTHING))
    own = {Symbol(index.name.removesuffix("_prime")) for index in indices}
    mentions = tuple(m for m in below.mentions + above.mentions if m not in own)
    domain = Phrase(text if is_stated else "", mentions, shown=shown)
    body = _terms_of(parser, indices)
    pair = [Symbol(t.text) for t in parser.tokens[lower.start : lower.stop] if t.kind == "letter"]
    if (
        len(lower) == 3
        and len(named) == 1
        and len(pair) == 2
        and marks[1] != "\\in"
        and pair[1].name in tuple("ijkl")
    ):
        indices = [_one_of(parser, pair, body, command)]
    for index in reversed(indices):
        if len(named) > 1 and index.name not in free_symbols(body):
            parser.fail(f"cannot tell where {index} stands in the terms")
        node = body = Over(body, index, "Sum" if command == "\\sum" else "Product", domain)
    return _product_scope(parser, node)


def _one_of(parser: Grammar, pair: list[Symbol], body: Expr, command: str) -> Symbol:
    """The index of a sum over i != j, if only one of the two can be."""
    used = [index for index in pair if index.name in free_symbols(body)]
    outside = re.findall(
        r"\\?[A-Za-z]{3,}|\\[A-Za-z]+|[a-z]", parser.source.partition(command)[0][-300:]
    )
    unbound = [index for index in used if len(used) == 1 or index.name not in outside]
    if used and len(unbound) != 1:
        parser.fail("this may be a sum over both indices")
    return (unbound or pair)[0]


def _counter(parser: Grammar) -> Symbol:
    """The index of a bare sum: the first letter that is a subscript after it."""
    ahead = parser.tokens[parser.position : term_ends(parser)[0]]
    marks = [token for token in ahead if token.text != "{"]
    lowered = (b.text for a, b in pairwise(marks) if a.text == "_" and b.text in set("ijkt"))
    return Symbol(next(lowered, "") or parser.fail("the sum does not name its index"))


def _depends(expr: Expr, index: str) -> bool:
    return any(name == index or f"_{index}" in name for name in free_symbols(expr))


def _product_scope(parser: Grammar, node: tree.Binder) -> Expr:
    """A product may stop before factors that have no use for its index."""
    is_product = isinstance(node, tree.Product) or getattr(node, "operator", "") == "Product"
    if not is_product or node.body.brackets:
        return node
    if isinstance(node.body, tree.Div) and node.body.slash:
        top, bottom = node.body.numerator, node.body.denominator
        is_rebound = isinstance(bottom, tree.Binder) and bottom.variable == node.variable
        if not is_rebound and _depends(bottom, node.variable.name):
            return node
        doubt = "is each factor divided, or the product? Add brackets"
        is_outside = isinstance(bottom, tree.Binder) != bool(
            parser.choose("divided", unsettled=doubt)
        )
        return replace(node.body, numerator=replace(node, body=top)) if is_outside else node
    if not isinstance(node.body, tree.Mul):
        return node
    factors, name = node.body.factors, node.variable.name
    uses = [_depends(factor, name) for factor in factors]
    kept = max((position + 1 for position, used in enumerate(uses) if used), default=len(uses))
    if kept == len(factors):
        return node
    following = getattr(factors[kept], "factors", factors[kept:])[0]
    usual = isinstance(following, tree.Binder) or "cdot" in node.body.signs[kept - 1 : kept]
    usual |= kept == 1 and bool(factors[0].brackets) and parser.answers is not None
    if usual == bool(parser.choose(f"product {node.body.span}")):
        return node
    inner = tree.Mul(factors[:kept]) if kept > 1 else factors[0]
    return tree.Mul((replace(node, body=inner), *factors[kept:]))
