"""The signs that an edit which mends a link undoes a slip, and does not fit by chance."""

from dataclasses import replace

from derivations.writeups.judging.copying import support
from derivations.writeups.judging.cores import core_of
from derivations.writeups.judging.costs import Explanation, explained
from derivations.writeups.judging.link_case import Case, Version
from derivations.writeups.shapes import (
    are_alike,
    has,
    ingredients,
    is_name,
    nodes_of,
    size,
    unknowns,
)
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, Relation
from symbolic.tree.sort_nodes import Matrix
from symbolic.tree.traversal import children, walk

_LENGTHS = {"of some length": 10, "long": 17, "very long": 32, "longer still": 60}
_STEPS = {"leaves a short step": 7, "leaves a real step": 14, "leaves a long step": 28}
_A_PART, _A_LONG_PART = 3, 9


def length_terms(version: Version) -> list[str]:
    """The longer a link is, the less likely that one edit makes it true by chance."""
    length = size(version.written) + 4 * len(version.premises)
    return [term for term, least in _LENGTHS.items() if length >= least]


def weighed(
    case: Case,
    claim: Version,
    kind: tuple[str, ...],
    old: Expr,
    new: Expr,
    mended: Relation,
    *,
    is_right: bool,
    are_numbers: bool,
    has_lone_letter: bool,
) -> Explanation:
    own = claim.whole(mended)
    side, (left, right) = children(own)[is_right], children(mended)
    is_same = left == right or (are_numbers and are_alike(left, right))
    free = unknowns(claim.link if claim.premises else claim.rewritten).union(
        *map(unknowns, claim.premises)
    )
    is_pinned = len(free) <= len(claim.premises) and (
        kind[0] == "any number" or not has(own, tree.Binder, Matrix)
    )
    is_repeat = any(ingredients(own) == ingredients(x) for x in claim.equations)
    before, after = (
        neighbour_agrees(case, claim, is_right, x) for x in (children(case.written)[is_right], side)
    )
    is_unlike = not is_pinned and not claim.said and _are_unlike(left, right)
    was, nearby = children(case.written)[is_right], case.around(is_right)
    backed, as_it_is = support(side, was, nearby), support(was, side, nearby)
    step = core_of(replace(mended, operator="==")).link
    subscripts = (y for x in nodes_of(was, tree.Indexed) for z in x.indices for y in walk(z))
    gone = unknowns(case.written) - unknowns(own)
    shrinks = size(new) < size(old)
    is_extent = kind[0] in ("term", "part", "factor", "function") and size(new) != size(old)
    stays = (
        bool(unknowns(old)) and unknowns(old) <= unknowns(side) and unknowns(new) <= unknowns(was)
    )
    return explained(
        "one small edit makes it true",
        *kind,
        *(["there is one value to hit"] if is_pinned else length_terms(claim)),
        is_unlike and "the sides look unlike",
        kind[0] == "factor" and has_lone_letter and "a factor that may be 1",
        not is_right and "on the left",
        before and not is_right and "in a side that was checked",
        after and not before and "suits its neighbours",
        (is_same or is_repeat) and "leaves nothing to say",
        is_repeat and "repeats an equation",
        *(term for term, least in _STEPS.items() if size(step) >= least and not is_same),
        len(unknowns(step)) > 2 and not is_same and "a step in many unknowns",
        before and is_right and "it is carried on",
        any(old is x for x in subscripts) and "in a subscript",
        backed >= _A_PART and backed > as_it_is and "as it stands nearby",
        backed >= _A_LONG_PART and backed > as_it_is and "as a long part stands nearby",
        as_it_is >= _A_PART and "it stands so elsewhere",
        as_it_is >= _A_LONG_PART and "a long part stands so elsewhere",
        is_extent and ("something is gone" if shrinks != is_right else "something has come"),
        is_extent and abs(size(new) - size(old)) > _A_LONG_PART and "a large part",
        kind[0] == "letter" and stays and "both letters stay",
        kind[0] == "letter"
        and bool(unknowns(old))
        and not unknowns(new)
        and "a number for a letter",
        not unknowns(own) <= unknowns(case.written) and "brings in a letter",
        bool(gone) and "takes out a letter",
        any(case.habits.is_stray(u, case.row) for u in gone) and "takes out a stray letter",
        old is was and "the whole side",
        is_name(was) and "in a name",
    )


def neighbour_agrees(case: Case, like: Version, is_right: bool, side: Expr) -> bool:
    """Whether this side equals the one beyond it in the chain."""
    link = case.link
    position = link.position + (1 if is_right else -1)
    if not 0 <= position < len(link.marks) or link.marks[position].text != "=":
        return False
    beyond = link.members[position + is_right].expr
    return beyond is not None and are_equal(case, like, side, beyond)


def are_equal(case: Case, like: Version, first: Expr, second: Expr) -> bool:
    """As they stand, or with the same definitions put in."""
    plain = replace(case.usual, written=Relation("==", first, second))
    tried = [plain, *[plain.using(*like.rewrites)] * bool(like.rewrites)]
    return any(case.holding(version) is not None for version in tried)


def _are_unlike(left: Expr, right: Expr) -> bool:
    """Whether the step changes the functions or operators, as no small edit does by chance."""
    first, second = (
        {
            getattr(x, "function", type(x))
            for x in nodes_of(side, tree.Call, tree.Binder, tree.Statistic)
        }
        for side in (left, right)
    )
    return first != second and size(left) + size(right) >= _LENGTHS["of some length"]
