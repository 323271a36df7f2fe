"""Whether a moment exists. That is assumed of an arbitrary variable, but not of a declared law."""

from contextlib import suppress

from symbolic.calculus.closed_forms import NoValue, resolve
from symbolic.functions.distributions import FAMILIES
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.domain import conditions_of, is_infinite
from symbolic.statements.goal import Goal, Oracle
from symbolic.statements.randomness import validity
from symbolic.statements.templates import instance
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Distributed, Expr, Statistic, as_fraction
from symbolic.tree.traversal import walk

_TAME = {"Abs", "Min", "Max", "sign", "floor", "ceiling", "sin", "cos", "sqrt", "erf", "tanh"}


def doubtful_moment(statement: Expr, assumptions: Assumptions, oracle: Oracle) -> Expr | None:
    """A moment that is not shown to exist under the declared distributions, such as Var(1/X)."""
    laws = [fact for fact in assumptions.facts if isinstance(fact, Distributed)]
    moments = (n for n in walk(statement) if isinstance(n, Statistic) and n.kind != "Pr")
    for moment in moments if laws else ():
        for quantity in moment.arguments:
            own = [law for law in laws if law.variable in walk(quantity)]
            if not all(_is_defined(quantity, law, assumptions, oracle) for law in own):
                return moment
            if not all(_is_tame(quantity, law) for law in own):
                mean = Statistic("E", (quantity if moment.kind == "E" else quantity**2,))
                with suppress(NoValue):  # An infinite mean is compared as that.
                    if all(resolve(e, assumptions, oracle) is None for e in (mean, statement)):
                        return moment
                    continue
                if moment.kind != "E":
                    return moment
    return None


def _support(law: Distributed) -> list[Expr]:
    family = FAMILIES[law.family]
    return [instance(end, *law.parameters) for end in (family.lower, family.upper)]


def _is_defined(quantity: Expr, law: Distributed, assumptions: Assumptions, oracle: Oracle) -> bool:
    """With probability 1."""
    x, (lower, upper), discrete = law.variable, _support(law), FAMILIES[law.family].discrete
    ends = (
        {lower: x >= lower, upper: x <= upper} if discrete else {lower: x > lower, upper: x < upper}
    )
    within = assumptions.given(
        validity(law),
        *(side for end, side in ends.items() if not is_infinite(end)),
        *[tree.Property("integer", (x,))] * discrete,
    )
    return all(
        (not discrete and isinstance(c, tree.Relation) and c.operator == "!=")
        or oracle(Goal(c, within))
        for c in conditions_of(quantity, within.integers)
        if x in walk(c)
    )


def _is_tame(quantity: Expr, law: Distributed) -> bool:
    """Whether it has few values, or is bounded by a polynomial: every family has all moments."""
    if FAMILIES[law.family].discrete and not any(map(is_infinite, _support(law))):
        return True
    for node in (node for node in walk(quantity) if law.variable in walk(node)):
        match node:
            case tree.Div(_, bottom) if law.variable in walk(bottom):
                return False
            case tree.Pow(_, exponent) if (as_fraction(exponent) or -1) < 0:
                return False
            case tree.Call(function) if function not in _TAME:
                return False
    return True
