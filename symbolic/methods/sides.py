"""Apply one increasing function to both sides: the logarithm, the exponential, or the square."""

from collections.abc import Iterator

from symbolic.algebra.ring import Atom, Ratio
from symbolic.methods.difference import Difference, on_comparisons
from symbolic.statements.goal import Oracle, Reduction
from symbolic.tree.building import call
from symbolic.tree.nodes import ONE, Call, Expr, Logic
from symbolic.tree.traversal import free_symbols


@on_comparisons
def by_logarithms(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    goal, core = difference.goal, difference.core
    growing = [a for a in core.atoms() if a.kind in ("exp", "factorial") and free_symbols(a.expr)]

    def left_inside(atom: Atom) -> list[Atom]:
        """The growing atoms that would stay on, inside a logarithm."""
        rest, *_ = core.ring.coefficients(core.top, atom)
        sides = [side // side.term_content() for side in (rest, core.top - rest) if side]
        return [a for a in growing if any(a in core.ring.atoms_in(side) for side in sides)]

    removable = [a for a in reversed(growing) if a not in (*difference.buried, *left_inside(a))]
    best = min(removable, key=lambda atom: len(left_inside(atom)), default=None)
    for larger, smaller in _balances(core, best) if best else ():
        claim: Expr = difference.claim(call("log", larger), call("log", smaller))
        if difference.operator != "==":
            claim = Logic("implies", (smaller > 0, claim))
        yield Reduction("logarithms", (goal.instead(larger > 0), goal.instead(claim)))


@on_comparisons
def by_exponentials(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    core = difference.core
    logarithms = [atom for atom in core.atoms() if atom.kind == "log"]
    slopes = [difference.slope(a) for a in logarithms]
    weights = [abs(slope) for slope in slopes if slope]
    if weights and len(weights) == len(slopes):
        power = call("exp", (core / min(weights)).tree())
        known = list(core.ring.atoms.values())
        arriving = [a for a in difference.algebra.convert(power).atoms() if a not in known]
        if not any(atom.kind == "exp" and free_symbols(atom.expr) for atom in arriving):
            yield Reduction(
                "exponentials", (difference.goal.instead(difference.claim(power, ONE)),)
            )


@on_comparisons
def by_squares(difference: Difference, oracle: Oracle) -> Iterator[Reduction]:
    goal, core = difference.goal, difference.core
    roots = [atom for atom in core.atoms() if atom.kind == "root" and free_symbols(atom.expr)]
    squares = [atom for atom in roots if atom not in (core.ring.value(atom) ** 2).atoms()]
    balances = _balances(core, squares[-1]) if squares else []
    if squares and any(map(_radicand, written := (difference.larger, difference.smaller))):
        balances.insert(0, written)
    for larger, smaller in balances:
        squared = (_radicand(side) or side**2 for side in (larger, smaller))
        claims: list[Expr] = [larger >= 0, difference.claim(*squared)]
        if difference.operator in (">", ">="):
            claims = [difference.claim(larger), Logic("implies", (smaller > 0, claims[1]))]
        elif difference.operator == "==":
            claims.append(smaller >= 0)
        yield Reduction("squaring", tuple(map(goal.instead, claims)))


def _radicand(side: Expr) -> Expr | None:
    return side.arguments[0] if isinstance(side, Call) and side.function == "sqrt" else None


def _balances(core: Ratio, atom: Atom) -> list[tuple[Expr, Expr]]:
    """Ways to write the core as one side less another, with the atom on one side only."""
    rest, *_ = core.ring.coefficients(core.top, atom)
    without, having = core.ring.ratio(rest), core.ring.ratio(core.top - rest)
    return [(having.tree(), (-without).tree()), (without.tree(), (-having).tree())]
