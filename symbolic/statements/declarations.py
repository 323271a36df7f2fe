"""What declarations such as `matrix(A, m, n)` say of names, and whether a claim is all real."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from symbolic.errors import InvalidInput
from symbolic.functions.distributions import MULTIVARIATE_NORMAL
from symbolic.statements.assumptions import Assumptions, conjuncts
from symbolic.statements.sorts import Sort, Unknown, Values, unknown_of
from symbolic.tree import nodes as tree
from symbolic.tree import sort_nodes as sorts
from symbolic.tree.nodes import ONE, Apply, Expr, Indexed, Property, Symbol
from symbolic.tree.traversal import children, once_per_node, transform, walk

_REAL_PROPERTIES = ("integer", "constant", "random", "independent")
DECLARING = ("vector", "matrix", "complex", "event")
_VALUES = {"complex": Values.COMPLEX, "event": Values.EVENT}


def is_beyond_reals(*parts: Expr) -> bool:
    """Whether anything here is of another sort, so that no rule for real numbers may see it."""
    return any(map(_holds_another_sort, parts))


@once_per_node
def _holds_another_sort(expr: Expr) -> bool:
    return _is_of_another_sort(expr) or is_beyond_reals(*children(expr))


def _is_of_another_sort(node: Expr) -> bool:
    if isinstance(node, Property):
        return node.name not in _REAL_PROPERTIES
    if isinstance(node, tree.Distributed):
        return node.family == MULTIVARIATE_NORMAL
    if isinstance(node, tree.Call):
        return node.function in sorts.COMPLEX_PARTS
    if isinstance(node, tree.Constant):
        return node == sorts.IMAGINARY_UNIT
    return type(node).__module__ == sorts.__name__


def declared_sorts(facts: Iterable[Expr]) -> dict[Unknown, Sort]:
    """Of the names in `complex`, `event`, `vector` and `matrix`. These may be combined."""
    found: dict[Unknown, Sort] = {}
    for fact in facts:
        match fact:
            case Property("complex" | "event" as word, names):
                for unknown in map(_declared, names):
                    sort = found.get(unknown, Sort())
                    if sort.values not in (Values.REAL, _VALUES[word]):
                        raise InvalidInput(f"{unknown.name} cannot be both complex and an event")
                    found[unknown] = replace(sort, values=_VALUES[word], is_random=word == "event")
            case Property("vector" | "matrix", (name, rows, *columns)):
                unknown, shape = _declared(name), (rows, *columns, ONE)[:2]
                sort = found.get(unknown, Sort())
                if sort.shape not in (None, shape):
                    raise InvalidInput(f"{unknown.name} is declared with two different shapes")
                found[unknown] = replace(sort, shape=(shape[0], shape[1]))
    return found


def with_declarations_assumed(claim: Expr, assumptions: Assumptions) -> tuple[Expr, Assumptions]:
    """complex(z) => C says what C does if z is declared so."""
    if not isinstance(claim, tree.Logic) or claim.operator != "implies":
        return claim, assumptions
    if not is_beyond_reals(claim):
        return claim, assumptions
    premises = list(conjuncts(claim.operands[0]))
    said = [p for p in premises if isinstance(p, Property) and _is_of_another_sort(p)]
    conclusion, assumptions = with_declarations_assumed(claim.operands[1], assumptions.given(*said))
    if not said:
        return replace(claim, operands=(claim.operands[0], conclusion)), assumptions
    if others := [premise for premise in premises if premise not in said]:
        return tree.Logic("implies", (tree.all_of(*others), conclusion)), assumptions
    return conclusion, assumptions


def check_declarations(claim: Expr, facts: Iterable[Expr]) -> None:
    """A name has one sort throughout, so that cannot be claimed, denied or said in one case."""
    cases = (fact for fact in facts if not isinstance(fact, Property))
    for node in walk(tree.all_of(claim, *cases)):
        if isinstance(node, Property) and node.name in DECLARING:
            raise InvalidInput(f"{node} is a declaration; make it an assumption of its own")


def _declared(name: Expr) -> Unknown:
    if not isinstance(name, Symbol | Indexed | Apply):
        raise InvalidInput(f"only a name can be declared, not {name}")
    return unknown_of(name)


def with_whole_orders(expr: Expr, integers: Collection[str]) -> Expr:
    """In Derivative(f, z, n), a whole number n is the order, and not a second variable."""

    def reread(node: Expr) -> Expr:
        match node:
            case tree.Derivative(tree.Derivative(body, z, point, 1) as inner, n, at, 1) if (
                n.name in integers and at == n != z and inner.span is None
            ):
                return sorts.NthDerivative(body, z, point, n, brackets=node.brackets)
        return node

    return transform(expr, reread) if integers else expr
