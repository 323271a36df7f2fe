"""An earlier equation put into a link, by solving it for a part that it is linear in.

That needs no search for a solution, so the other parts may be sums, means or matrices.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from derivations.writeups.judging.link_case import Case, Version
from derivations.writeups.judging.meanings import is_opaque, spelled_out
from derivations.writeups.model.in_force import Said
from derivations.writeups.shapes import (
    has_dots,
    is_antiderivative,
    is_name,
    nodes_of,
    own_unknown,
    plain_parts,
    size,
    swapped,
    unknowns,
)
from symbolic.tree import nodes as tree
from symbolic.tree.latex_nodes import Over
from symbolic.tree.nodes import Expr, Relation
from symbolic.tree.sort_nodes import Matrix, Order, Transpose
from symbolic.tree.traversal import children, walk

_LARGEST, _MOST_VERSIONS = 300, 5


def versions(case: Case, stated: Sequence[tuple[Relation, Said]]) -> Iterator[Version]:
    """For each equation in much the same unknowns, once definitions are put into both."""
    if len({x.variable for x in nodes_of(case.written, Over) if is_antiderivative(x)}) > 1:
        return  # That is a substitution, which changes the differential too.
    for relation, said in stated:
        if is_name(relation.left) and (is_name(relation.right) or not unknowns(relation.right)):
            continue  # It is put in as it stands, if it is in force.
        both = replace(case.usual, written=Relation("==", _gap(relation), _gap(case.written)))
        if (
            both.sides[0].isdisjoint(both.sides[1])
            or is_opaque(both.written)
            or has_dots(both.written)
        ):
            continue
        for found in islice(case.versions(both, _MOST_VERSIONS), _MOST_VERSIONS):
            (given, link), is_own = children(found.rewritten), relation in found.equations
            if is_own or found.sides[0] != found.sides[1] or size(found.rewritten) > _LARGEST:
                continue
            if (part := _pivot(given, link)) is not None:
                at_0, at_1 = (swapped(given, {part: x}) for x in (tree.ZERO, tree.ONE))
                frame = partial(_with, case, {part: at_0 / tree.Add((at_0, -at_1))})
                yield replace(case.usual, rewrites=found.rewrites, frame=frame, said=(said,))
            break


def _gap(relation: Relation) -> Expr:
    return tree.Add((relation.left, -relation.right))


def _with(case: Case, values: dict[Expr, Expr], link: Relation) -> Relation:
    sides = (swapped(side, values) for side in children(link))
    return spelled_out(Relation(link.operator, *sides), case.habits)


def _pivot(given: Expr, link: Expr) -> Expr | None:
    """A part of both that can take any value, as nothing else in them has its unknown."""
    if any(isinstance(node, Matrix | Order) for node in (*walk(given), *walk(link))):
        return None
    for part in plain_parts(given):
        own = {own_unknown(part)} if own_unknown(part) and isinstance(part, tree.Symbol) else None
        if _degree(given, part) == 1 and (rest := swapped(link, {part: tree.ONE})) is not link:
            inner = (x for whole in (given, rest) for x in plain_parts(whole) if x != part)
            if not own or not any(own & unknowns(x) for x in inner):
                return part
    return None


def _degree(expr: Expr, part: Expr) -> int:
    """2 stands for anything more than linear."""
    if expr == part or not unknowns(part) <= unknowns(expr):
        return int(expr == part)
    degrees = [_degree(child, part) for child in children(expr)]
    if isinstance(expr, tree.Add | tree.Neg | Transpose):
        return max(degrees)
    if isinstance(expr, tree.Mul) or (isinstance(expr, tree.Div) and not degrees[1]):
        return sum(degrees)
    return 2 * any(degrees)
