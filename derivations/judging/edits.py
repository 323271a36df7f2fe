"""The small slips that people make in a formula, as the edits that undo them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeAlias

from symbolic.functions.names import RECORDS
from symbolic.tree import nodes as tree
from symbolic.tree.building import call, over, times
from symbolic.tree.nodes import Expr, Relation, as_expr
from symbolic.tree.sort_nodes import Matrix, Transpose
from symbolic.tree.traversal import children, map_children

Edit: TypeAlias = tuple[Expr, Expr]
"""A node, and what to put in its place."""
Slip: TypeAlias = Callable[[Expr, Expr], Iterator[Expr]]
"""From a node's parent and the node, what may have been meant in its place."""

_CONFUSED = [(f.name, f.confused_with) for f in RECORDS.values() if f.confused_with]
_COUNTS = frozenset("kmnNtT")
_PARTNERS = {one: other for pair in _CONFUSED for one, other in (pair, pair[::-1])}
_COMPARISONS: dict[str, tuple[tree.Comparison, ...]] = {
    "<": ("<=", ">", ">="),
    ">": (">=", "<", "<="),
    "<=": (">=",),
    ">=": ("<=",),
}


def applied(expr: Expr, edit: Edit) -> Expr:
    old, new = edit
    return new if expr is old else map_children(expr, lambda child: applied(child, edit))


def other_comparisons(relation: Relation) -> list[Edit]:
    return [
        (relation, replace(relation, operator=o)) for o in _COMPARISONS.get(relation.operator, ())
    ]


def wrong_sign(parent: Expr, node: Expr) -> Iterator[Expr]:
    if isinstance(node, tree.Neg):
        yield node.operand
    elif isinstance(parent, tree.Add):
        yield -replace(node)
    elif isinstance(node, tree.Add) and len(node.terms) == 2 and type(node.terms[1]) is tree.Neg:
        yield replace(node, terms=(node.terms[1].operand, -node.terms[0]))


def lost_sign(parent: Expr, node: Expr) -> Iterator[Expr]:
    if isinstance(parent, Relation | tree.Call | tree.Pow) and not isinstance(node, tree.Neg):
        yield from [-replace(node)] * (node != tree.ZERO)


def wrong_number(parent: Expr, node: Expr) -> Iterator[Expr]:
    if isinstance(node, tree.Number) and node.text is None:
        # A factor or an exponent that should be 1, or a term that should be 0, is better dropped.
        is_factor = isinstance(parent, tree.Mul | tree.Div | tree.Pow)
        least = 2 if is_factor else int(isinstance(parent, tree.Add | tree.Neg))
        near = dict.fromkeys([node.value + 1, node.value - 1, 2 * node.value, node.value / 2])
        yield from (as_expr(value) for value in near if value.denominator == 1 and value >= least)
    elif isinstance(node, tree.Mul) and isinstance(node.factors[0], tree.Number):
        yield times(*node.factors[1:])
    elif isinstance(node, tree.Div) and isinstance(node.denominator, tree.Number):
        yield node.numerator


def off_by_one(parent: Expr, node: Expr) -> Iterator[Expr]:
    if isinstance(node, tree.Symbol) or isinstance(parent, Relation):
        yield from (replace(node) + 1, replace(node) - 1)
    if isinstance(node, tree.Add):
        yield tree.Add(node.terms[:-1]) if len(node.terms) > 2 else node.terms[0]


def wrong_letter(letters: Sequence[str], parent: Expr, node: Expr) -> Iterator[Expr]:
    if isinstance(node, tree.Symbol):
        yield from (tree.Symbol(name) for name in letters if name != node.name)
    elif isinstance(node, tree.Call) and node.function in _PARTNERS:
        yield replace(node, function=_PARTNERS[node.function])


def lost_factor(parent: Expr, node: Expr) -> Iterator[Expr]:
    if isinstance(node, tree.Symbol):
        yield from (2 * replace(node), replace(node) / 2, call("Abs", replace(node)))


def wrong_power(parent: Expr, node: Expr) -> Iterator[Expr]:
    if isinstance(node, tree.Symbol | tree.Constant | tree.Call | tree.Add):
        yield from (replace(node) ** 2, over(1, replace(node)))
    if isinstance(node, tree.Call):
        yield call("Abs", replace(node))
    elif isinstance(node, tree.Div):
        yield node.denominator / node.numerator
    elif isinstance(node, tree.Pow):
        yield node.base


def lost_minus(parent: Expr, node: Expr) -> Iterator[Expr]:
    """In the places where it is less often lost, and where it has moved."""
    is_term = isinstance(parent, tree.Add | tree.Mul | tree.Div | tree.Neg | tree.Symbol)
    if not is_term and not isinstance(node, tree.Neg) and not [*lost_sign(parent, node)]:
        yield -node
    match node:
        case tree.Neg(tree.Call(name, (operand,))):
            yield call(name, -operand)
        case tree.Neg(tree.Pow(base, exponent)):
            yield from (base**-exponent, (-base) ** exponent)
        case tree.Add(terms) if len(terms) > 2:  # A minus that reached only the first term.
            for start in range(1, len(terms) - 1):
                yield tree.Add((*terms[:start], *(_opposite(term) for term in terms[start:])))


def lost_half(parent: Expr, node: Expr) -> Iterator[Expr]:
    is_term = isinstance(parent, tree.Add | tree.Neg | tree.Call | tree.Pow | Relation)
    is_angle = isinstance(parent, tree.Call) and isinstance(node, tree.Symbol)
    if is_angle or (is_term and children(node) and not isinstance(node, tree.Indexed | tree.Neg)):
        yield from (2 * node, node / 2)


def _opposite(term: Expr) -> Expr:
    return term.operand if isinstance(term, tree.Neg) else -term


def _is_count(parent: Expr, node: Expr) -> bool:
    is_second = isinstance(parent, tree.Binder | tree.Pow) and children(parent)[0] is not node
    return is_second or isinstance(parent, tree.Indexed | tree.Call | tree.Apply)


def wrong_count(parent: Expr, node: Expr) -> Iterator[Expr]:
    """An index, a bound, an exponent or an order that is off by one."""
    if isinstance(node, tree.Derivative):
        yield from (replace(node, order=k) for k in (node.order + 1, node.order - 1) if k)
    if isinstance(node, tree.Add) and tree.as_fraction(node.terms[-1]) in (1, -1):
        yield _joined(tree.Add, node.terms[:-1])
    if isinstance(node, tree.Number):
        if _is_count(parent, node) and node.value in (1, 2):
            yield as_expr(node.value - 1)
    elif _is_count(parent, node) or isinstance(node, tree.Symbol):
        yield from (node + 1, node - 1)


def lost_power(parent: Expr, node: Expr) -> Iterator[Expr]:
    if not isinstance(node, tree.Neg | tree.Pow) and not isinstance(parent, tree.Indexed):
        yield node**2
    match node:
        case tree.Pow(tree.Statistic("E", (operand,)) as mean, exponent):
            yield from (mean, replace(mean, arguments=(operand**exponent,)))
        case tree.Statistic("E", (tree.Pow(base, exponent),)):
            yield replace(node, arguments=(base,)) ** exponent
        case tree.Pow(base, tree.Number() as exponent) if exponent.value:
            yield from (base, base ** over(1, exponent))
        case tree.Pow(base) | tree.Call("sqrt" | "factorial", (base,)):
            yield base
        case tree.Div(top, bottom):
            yield tree.Div(bottom, top)
        case tree.Number() if isinstance(parent, tree.Div) and node is parent.denominator:
            yield call("factorial", node)
        case tree.Symbol() | tree.Add() if isinstance(parent, tree.Div | tree.Mul | tree.Pow):
            yield from (call("sqrt", node), over(1, node))


def lost_exponent(names: Sequence[Expr], parent: Expr, node: Expr) -> Iterator[Expr]:
    is_base = node.brackets or isinstance(node, tree.Symbol | tree.Call)
    if isinstance(parent, tree.Mul) and is_base:
        yield from (node**x for x in names if isinstance(x, tree.Symbol) and x.name in _COUNTS)


def other_name(names: Sequence[Expr], parent: Expr, node: Expr) -> Iterator[Expr]:
    """One letter for another, or a small number for a letter and the reverse."""
    letters = [name for name in names if isinstance(name, tree.Symbol)]
    if isinstance(node, tree.Symbol) and _is_count(parent, node):
        yield from map(as_expr, (2, 1, 0))
    if isinstance(node, tree.Symbol | tree.Indexed | tree.Number) and (
        _is_count(parent, node) or not isinstance(node, tree.Number)
    ):
        yield from (name for name in names if name != node and not isinstance(name, tree.Apply))
    if isinstance(node, tree.Apply):
        others = {name.function for name in names if isinstance(name, tree.Apply)} - {node.function}
        yield from (replace(node, function=name) for name in sorted(others))
    elif isinstance(node, tree.Binder):
        for letter in (letter for letter in letters if letter != node.variable):
            if isinstance(node, tree.Derivative) and node.point == node.variable:
                yield replace(node, variable=letter, point=letter)
            else:
                yield replace(node, variable=letter)


def wrong_factor(names: Sequence[Expr], parent: Expr, node: Expr) -> Iterator[Expr]:
    """A letter or pi that was lost from a term, or left in it."""
    is_term = isinstance(parent, tree.Add | Relation | tree.Neg | tree.Call | tree.Pow)
    if (is_term or isinstance(parent, tree.Binder)) and not isinstance(node, tree.Neg):
        for name in (name for name in names if not isinstance(name, tree.Apply)):
            yield name if node == tree.ONE else tree.Mul((node, name))
            yield from () if name in (node, *children(node)) else (node / name,)
    if isinstance(node, tree.Mul) and len(node.factors) < 7:
        for k, factor in enumerate(node.factors):
            if not isinstance(factor, tree.Number):
                yield _joined(tree.Mul, node.factors[:k] + node.factors[k + 1 :])


def wrong_function(names: Sequence[Expr], parent: Expr, node: Expr) -> Iterator[Expr]:
    """One that was taken for its partner, left on, or left off."""
    yield from wrong_letter((), parent, node) if isinstance(node, tree.Call) else ()
    if isinstance(node, tree.Call | tree.Apply) and len(node.arguments) == 1:
        yield node.arguments[0]
    elif isinstance(node, tree.Pow) and node.base == tree.Constant("E"):
        yield node.exponent
    if node.brackets or isinstance(parent, Relation) or isinstance(node, tree.Symbol):
        functions = (name for name in names if isinstance(name, tree.Apply))
        yield from (replace(f, arguments=(node,)) for f in functions if len(f.arguments) == 1)
        yield from () if node.brackets else (call("log", node),)


def wrong_operator(parent: Expr, node: Expr) -> Iterator[Expr]:
    """A plus, a slash or a pair of brackets that was lost."""
    if isinstance(node, tree.Mul):
        for cut in range(1, min(len(node.factors), 5)):
            head, tail = (_joined(tree.Mul, x) for x in (node.factors[:cut], node.factors[cut:]))
            yield from (tree.Add((head, tail)), tree.Add((head, -tail)), head / tail)
    elif isinstance(node, tree.Add):
        for k, term in enumerate(node.terms[:-1]):
            before, after, then = node.terms[:k], node.terms[k + 1], node.terms[k + 2 :]
            yield _joined(tree.Add, (*before, tree.Mul((term, after)), *then))
            if isinstance(term, tree.Mul):
                wider = (*term.factors[:-1], tree.Add((term.factors[-1], after), brackets="("))
                yield _joined(tree.Add, (*before, tree.Mul(wider), *then))
    elif isinstance(node, tree.Div):
        yield tree.Mul((node.numerator, node.denominator))


def wrong_order(parent: Expr, node: Expr) -> Iterator[Expr]:
    """Among matrices: a transpose, an inverse, or factors the wrong way round."""
    if isinstance(node, Transpose):
        yield node.operand
    elif isinstance(node, tree.Symbol | Matrix) and not isinstance(parent, Transpose):
        yield Transpose(node)
    elif isinstance(node, tree.Mul):
        for k in range(1, len(parts := node.factors)):
            yield tree.Mul((*parts[: k - 1], parts[k], parts[k - 1], *parts[k + 1 :]))
        yield from [tree.Mul(parts[::-1])] * (len(parts) > 2)
        yield from (node**-1,) if node.brackets else ()


def extra_term(parent: Expr, node: Expr) -> Iterator[Expr]:
    if isinstance(node, tree.Add):
        for k in range(len(node.terms)):
            yield _joined(tree.Add, node.terms[:k] + node.terms[k + 1 :])


def _joined(kind: type[tree.Add | tree.Mul], parts: tuple[Expr, ...]) -> Expr:
    return kind(parts) if len(parts) > 1 else parts[0]


def slips(names: Sequence[Expr]) -> dict[str, tuple[Slip, ...]]:
    """Every kind of slip, for a formula that has these names in it."""
    return {
        "sign": (wrong_sign, lost_sign, lost_minus),
        "number": (wrong_number, lost_half),
        "count": (wrong_count,),
        "power": (lost_power, partial(lost_exponent, names)),
        "letter": (partial(other_name, names),),
        "factor": (partial(wrong_factor, names),),
        "function": (partial(wrong_function, names),),
        "operator": (wrong_operator,),
        "order": (wrong_order,),
        "term": (extra_term,),
    }


def places(expr: Expr, is_closed: Callable[[Expr], bool]) -> Iterator[tuple[Expr, Expr]]:
    """Each number-valued node with its parent, the right-hand ones first."""
    for child in reversed(children(expr)):
        if not isinstance(child, tree.Condition):
            yield expr, child
        if not is_closed(child):
            yield from places(child, is_closed)
