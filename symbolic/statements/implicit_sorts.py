"""The sorts that an author leaves unsaid: of `I`, and of a name that stands for an event."""

from collections.abc import Iterator

from symbolic.statements.assumptions import Assumptions
from symbolic.statements.declarations import is_beyond_reals
from symbolic.statements.dependence import names_in
from symbolic.statements.hypotheses import subscripts_in
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, Property, Relation, Symbol
from symbolic.tree.traversal import children, free_symbols, substitute, walk

_UNIT = Symbol("I")
_SIZED = ("vector", "matrix", "tends")


def has_other_sorts(claim: Expr, assumptions: Assumptions) -> bool:
    facts = with_events(claim, assumptions).facts
    return is_beyond_reals(claim, *facts) or has_imaginary_unit(claim, assumptions)


def without_idle_declarations(claim: Expr, assumptions: Assumptions) -> Assumptions:
    """A real claim stays one in a document that also has matrices or complex numbers."""
    own = [f for f in assumptions.facts if isinstance(f, Property) and is_beyond_reals(f)]
    if not own or is_beyond_reals(claim):
        return assumptions
    others = tuple(fact for fact in assumptions.facts if fact not in own)
    subjects = (x for f in own for x in f.arguments[: 1 if f.name in _SIZED else None])
    if names_in(tree.all_of(*subjects)) & _names_used(tree.all_of(claim, *others)):
        return assumptions
    sizes = (
        size for fact in own if fact.name in ("vector", "matrix") for size in fact.arguments[1:]
    )
    counts = (
        need for n in sizes if free_symbols(n) for need in (Property("integer", (n,)), n >= 1)
    )
    return Assumptions(others, assumptions.integers).given(*counts)


def _names_used(expr: Expr) -> frozenset[str]:
    return names_in(expr) | moving_names(expr)


def moving_names(expr: Expr) -> set[str]:
    """Bound variables that move as a free one of that name could, as in a limit at a point."""
    on_a_line = tree.Sum | tree.Product | tree.Integral
    binders = (node for node in walk(expr) if isinstance(node, tree.Binder))
    return {node.variable.name for node in binders if not isinstance(node, on_a_line)}


def has_imaginary_unit(claim: Expr, assumptions: Assumptions) -> bool:
    """`I` is the imaginary unit, unless it is declared or used as only a variable can be."""
    everything = tree.all_of(claim, *assumptions.facts)
    if "I" not in free_symbols(everything) or "I" in assumptions.integers:
        return False
    is_plain = not is_beyond_reals(everything)
    moduli = (n for n in walk(everything) if getattr(n, "function", "") == "Abs")
    is_plain &= not any(_UNIT in walk(modulus) for modulus in moduli)
    for fact in assumptions.facts:
        if isinstance(fact, Relation) and (
            fact.left == _UNIT or (is_plain and fact.right == _UNIT and fact.operator != "==")
        ):
            return False
    for node in walk(everything):
        match node:
            case Property() | tree.Distributed() | tree.Statistic() if _UNIT in children(node):
                return False
            case tree.Binder(_, variable) if variable == _UNIT:
                return False
            case tree.Sum() | tree.Product() if _UNIT in walk(node.upper - node.lower):
                return False
            case Relation("<" | "<=" | ">" | ">=") if is_plain and _UNIT in walk(node):
                return False
    return not any(_UNIT in walk(index) for index in subscripts_in(everything))


def with_unit(
    claim: Expr, assumptions: Assumptions, name: str, unit: Expr
) -> tuple[Expr, Assumptions]:
    claim, *facts = (substitute(part, {name: unit}) for part in (claim, *assumptions.facts))
    return claim, Assumptions(tuple(facts), assumptions.integers)


def with_events(claim: Expr, assumptions: Assumptions) -> Assumptions:
    """A bare name whose probability is asked for is an event."""
    chances = (
        n
        for part in (claim, *assumptions.facts)
        for n in walk(part)
        if isinstance(n, tree.Statistic)
    )
    names = [name for node in chances if node.kind == "Pr" for name in _names(node.arguments[0])]
    if not names:
        return assumptions
    givens = (n.given for n in walk(claim) if isinstance(n, tree.Statistic) and n.kind == "Pr")
    names += (name for given in givens if given is not None for name in _names(given))
    return assumptions.given(Property("event", tuple(dict.fromkeys(names))))


def _names(event: Expr) -> Iterator[Expr]:
    if isinstance(event, Symbol):
        yield event
    elif isinstance(event, tree.Logic):
        for part in event.operands:
            yield from _names(part)
