"""Case splits: on the pieces of Abs, Min, Max and Piecewise, and on signs that a form needs."""

from collections.abc import Iterator
from dataclasses import replace

from symbolic.algebra.ring import Atom, Ratio
from symbolic.methods.difference import Difference, may_assume, on_comparisons
from symbolic.statements.domain import negation
from symbolic.statements.goal import Oracle, Reduction
from symbolic.statements.templates import evaluated_parts, unfold, with_part
from symbolic.tree.nodes import TRUE, Call, Expr, Piecewise, Pow


@on_comparisons
def by_pieces(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    goal = difference.goal
    for node in evaluated_parts(goal.statement):
        if not isinstance(pieces := _pieces(node), Piecewise):
            continue
        (value, when), *others = pieces.branches
        rest = others[0][0] if others and others[0][1] == TRUE else Piecewise(tuple(others))
        truth = difference.algebra.truth(when) if others else True
        if truth is not None or may_assume(goal, when):
            cases = [(value, when)] * (truth is not False) + [(rest, negation(when))] * (not truth)
            subgoals = (
                goal.instead(with_part(goal.statement, node, piece), *[case] * (truth is None))
                for piece, case in cases
            )
            yield Reduction("cases", tuple(subgoals), final=True)
            return


@on_comparisons
def by_signs(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    """Powers, roots and binomials have simpler forms once the signs inside them are known."""
    for atom in difference.nested_atoms:
        for value in _deciding(atom, difference):
            for split in difference.split_on(value, oracle):
                yield replace(split, final=True)


def _pieces(node: Expr) -> Expr:
    while (definition := unfold(node)) and isinstance(node, Call):
        node = definition
    return node


def _deciding(atom: Atom, difference: Difference) -> list[Ratio]:
    algebra = difference.algebra
    match atom:
        case Atom(Pow(base, exponent), "power") if algebra.convert(exponent).fraction() is None:
            return [algebra.convert(base), algebra.convert(exponent)]
        case Atom(Call("binomial", (n, k))) if algebra.facts.is_whole(algebra.convert(k)):
            return [algebra.convert(part) for part in (k, n - k, n)]
        case Atom(_, "Abs", Ratio() as inner):
            return [inner]
        case Atom(Call("LambertW"), _, Ratio() as inner):  # Which branch undoes x log x.
            return [algebra.ring.value(a) + 1 for a in inner.atoms() if a.kind == "log"]
    return []
