"""The relations that were stated before a link, as premises in plain letters."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from derivations.writeups.judging.link_case import Case, Version
from derivations.writeups.judging.meanings import spelled_out
from derivations.writeups.judging.newton import SIGN, in_plain_letters
from derivations.writeups.judging.trials import Outcome, solving
from derivations.writeups.model.in_force import Said
from derivations.writeups.shapes import (
    has,
    is_name,
    nodes_of,
    size,
    unknowns,
)
from numeric.instances.sampler import HUGE, LARGE, NEGATIVE, SMALL
from symbolic.tree import nodes as tree
from symbolic.tree import sort_nodes as sorts
from symbolic.tree.building import terms_of
from symbolic.tree.latex_nodes import Operation
from symbolic.tree.nodes import Relation

STARTS = (LARGE, SMALL, NEGATIVE, HUGE)
NOT_SCALAR = sorts.Matrix, sorts.Transpose, sorts.Del, sorts.Order, sorts.Cross
_LARGEST = 150


def earlier(
    case: Case, operators: str = "=", *, lapsed: bool = False
) -> list[tuple[Relation, Said]]:
    """The relations that were stated lately, the latest first."""
    found, defined = list[tuple[Relation, Said]](), set[tree.Expr]()
    for said in case.scope.recent if lapsed else case.lately:
        if (relation := said.relation) is None or relation.operator[0] not in operators:
            continue
        name, is_formula = relation.left, bool(unknowns(relation.right))
        if not (lapsed or said.is_asserted) and is_formula and is_name(name) and operators == "=":
            if name in defined:  # It has been given another formula since.
                continue
            defined.add(name)
        if name not in terms_of(relation.right):  # That would be an assignment.
            found.append((relation, said))
    return found


def lettered(case: Case, relation: Relation) -> Relation:
    """Its boundary, if it is an inequality, in plain letters."""
    spelled = spelled_out(relation, case.habits) if has(relation, Operation) else relation
    return Relation("==", in_plain_letters(spelled.left), in_plain_letters(spelled.right))


def under(case: Case, given: Sequence[tuple[Relation, Said]]) -> Version:
    premises = tuple(lettered(case, relation) for relation, _ in given)
    said = tuple(said for _, said in given)
    return replace(case.usual, frame=partial(lettered, case), said=said, premises=premises)


def letters(case: Case, *relations: Relation) -> set[str]:
    found = (lettered(case, x) if has(x, Operation) else in_plain_letters(x) for x in relations)
    return {unknown.name for x in found for unknown in unknowns(x)} - {SIGN.name}


def is_scalar(case: Case, relation: Relation) -> bool:
    is_shaped = any(
        case.habits.is_matrix(u) or case.habits.is_vector(u) for u in unknowns(relation)
    )
    is_complex = has(relation, tree.Constant, tree.Call) and bool(
        letters(case, relation) & {"i", "j"}
    )
    is_plain = not is_complex and all(
        node.name in ("pm", "mp") for node in nodes_of(relation, Operation)
    )
    return (
        is_plain and not is_shaped and not has(relation, *NOT_SCALAR) and size(relation) < _LARGEST
    )


def outcomes(
    case: Case, link: Relation, premises: tuple[Relation, ...], starts: tuple[str, ...] = STARTS
) -> list[Outcome]:
    found = (x.outcome for x in case.bench.samples(link, solving(premises), starts))
    return [outcome for outcome in found if outcome in (Outcome.HOLDS, Outcome.FAILS)]
