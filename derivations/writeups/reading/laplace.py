r"""\mathcal{L}\{f\} as its integral, where f is a formula in t and the link is in s."""

from collections.abc import Callable, Iterator

from symbolic.tree import nodes as tree
from symbolic.tree.building import terms_of
from symbolic.tree.latex_nodes import Operation, Primed
from symbolic.tree.nodes import Expr, Relation, Symbol
from symbolic.tree.traversal import children, free_symbols, has_node, map_children, walk

_T, _S, _L = Symbol("t"), Symbol("s"), Symbol("L_cal")
_UNKNOWN = tree.Apply | tree.Indexed | tree.Derivative | Primed | Operation


def with_transforms_as_integrals(link: Expr) -> Expr:
    """A link with inverse transforms becomes that of the transforms of its sides."""
    found = [*_transforms(link)] if isinstance(link, Relation) and link.operator == "==" else []
    operators, operands = ({x.operands[k] for x in found} for k in (0, 1))
    if len(operators) != 1 or not operators <= {_L, _L**-tree.ONE}:
        return link
    is_forward = operators == {_L}
    rest = _each(link, lambda _: tree.ONE)
    inside, outside = (_T, _S) if is_forward else (_S, _T)
    # A letter that stands only inside, as y does in L{y}, is a function.
    letters = frozenset().union(*map(free_symbols, operands))
    is_explicit = letters <= free_symbols(rest) - {outside.name} | {inside.name}
    is_explicit &= not any(has_node(x, _UNKNOWN) for x in (*operands, rest))
    if not is_explicit or inside.name in free_symbols(rest):
        return link
    if is_forward:
        return _each(link, _integral) if _S.name in free_symbols(rest) else link
    sides = [_transformed(side) for side in children(link)]
    return link if sides[0] is None or sides[1] is None else Relation("==", sides[0], sides[1])


def _transforms(expr: Expr) -> Iterator[Operation]:
    return (x for x in walk(expr) if isinstance(x, Operation) and x.name == "transform")


def _each(expr: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """With each transform replaced by what `change` makes of its operand."""
    if isinstance(expr, Operation) and expr.name == "transform":
        return change(expr.operands[1])
    return map_children(expr, lambda child: _each(child, change))


def _integral(function: Expr) -> Expr:
    kernel = tree.Call("exp", (-(_S * _T),))
    return tree.Integral(tree.Mul((function, kernel)), _T, tree.ZERO, tree.INFINITY)


def _transformed(side: Expr) -> Expr | None:
    """None unless each of its terms is a function of t, or a multiple of one inverse transform."""
    terms = []
    for term in terms_of(side):
        inverses = [*_transforms(term)]
        factor = term.operand if isinstance(term, tree.Neg) else term
        is_multiple = inverses[:1] == [factor] or (
            isinstance(factor, tree.Mul) and len(inverses) == 1 and inverses[0] in factor.factors
        )
        if inverses and (not is_multiple or _T.name in free_symbols(term)):
            return None
        terms.append(_each(term, lambda image: image) if inverses else _integral(term))
    return tree.Add(tuple(terms)) if len(terms) > 1 else terms[0]
