"""Whether a moment exists. That is assumed of an arbitrary variable, but not of one that has a
declared law, or is made from one."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from symbolic.calculus.closed_forms import NoValue, resolve
from symbolic.functions.distributions import FAMILIES
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.domain import conditions_of, is_infinite
from symbolic.statements.goal import Goal, Oracle
from symbolic.statements.hypotheses import Hypothesis
from symbolic.statements.randomness import name_of, random_names, validity, variables
from symbolic.statements.templates import instance
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import INFINITY, Distributed, Expr, Indexed, Statistic, Symbol, as_fraction
from symbolic.tree.traversal import children, map_children, walk

_TAME = {"Abs", "Min", "Max", "sign", "floor", "ceiling", "sin", "cos", "sqrt", "erf", "tanh"}


def doubtful_moment(statement: Expr, assumptions: Assumptions, oracle: Oracle) -> Expr | None:
    """A moment that is not shown to exist, such as Var(1/X) for a uniform X."""
    moments = [n for n in walk(statement) if isinstance(n, Statistic) and n.kind != "Pr"]
    if not moments:
        return None
    facts = [Hypothesis.of(fact).fact for fact in assumptions.facts]
    laws = [fact for fact in facts if isinstance(fact, Distributed)]
    random = random_names(statement, assumptions)
    tied, wild = _not_arbitrary(facts, laws, random)
    for moment in moments:
        for written in moment.arguments:
            quantity = _written_out(written, facts, laws, random)
            own = [(law, x) for law in laws for x in _drawn_from(law, quantity)]
            if not all(_is_defined(quantity, x, law, assumptions, oracle) for law, x in own):
                return moment
            if (
                _names(quantity) & wild
                or not all(_is_tame(quantity, x, law) for law, x in own)
                or not all(
                    _is_polynomial(quantity, x) for x in variables(quantity) if name_of(x) in tied
                )
            ):
                mean = Statistic("E", (written if moment.kind == "E" else written**2,))
                with suppress(NoValue):
                    if all(resolve(e, assumptions, oracle) is None for e in (mean, statement)):
                        return moment
                    continue
                # An infinite mean can be compared with a number, but not calculated with.
                if moment.kind != "E" or len(moments) > 1 or moment not in children(statement):
                    return moment
    return None


def _names(expr: Expr) -> set[str]:
    return set(map(name_of, variables(expr)))


def _drawn_from(law: Distributed, quantity: Expr) -> list[Expr]:
    """What in the quantity may have this law. One for X_i may be that of any term."""
    if isinstance(law.variable, Indexed):
        return [*{x for x in variables(quantity) if name_of(x) == law.variable.base}]
    return [law.variable] if law.variable in walk(quantity) else []


def _definitions(
    facts: Sequence[Expr], laws: Sequence[Distributed], random: Collection[str]
) -> Iterator[tuple[Expr, str, Expr]]:
    """Each equation with a lone random name on a side, that name, and the other side."""
    lawful = set().union(*(_names(law.variable) for law in laws))
    for fact in facts:
        if isinstance(fact, tree.Relation) and fact.operator == "==":
            for side, other in [(fact.left, fact.right), (fact.right, fact.left)]:
                if isinstance(side, Symbol) and side.name in {*random} - lawful - _names(other):
                    yield fact, side.name, other


def _written_out(
    expr: Expr, facts: Sequence[Expr], laws: Sequence[Distributed], random: Collection[str]
) -> Expr:
    for fact, name, value in _definitions(facts, laws, random):
        if expr == Symbol(name):
            return _written_out(value, [f for f in facts if f is not fact], laws, random)
    return map_children(expr, lambda child: _written_out(child, facts, laws, random))


def _not_arbitrary(
    facts: Sequence[Expr], laws: Sequence[Distributed], random: Collection[str]
) -> tuple[set[str], set[str]]:
    """The random names that the facts tie to a law in some other way than by a plain definition:
    those that still have all their moments, and the wild ones."""
    defined = list(_definitions(facts, laws, random))
    lawful = set().union(*(_names(law.variable) for law in laws))
    wild, tied = set[str](), set(lawful)
    for law in laws:  # A mixture may lack moments that its family has.
        if not _has_few_values(law) and _names(tree.Add(law.parameters)) & {*random}:
            wild |= _names(law.variable)
    for fact in [*facts] * len(facts):
        if not isinstance(fact, tree.Relation | tree.Logic):
            continue
        is_one = isinstance(fact, tree.Relation) and fact.operator == "=="
        if is_one and INFINITY in children(fact):
            wild |= {name_of(n) for n in walk(fact) if isinstance(n, Symbol | Indexed)}
        names = _names(whole := _written_out(fact, facts, laws, random)) & {*random}
        is_definition = any(fact is equation for equation, _, _ in defined)
        if not is_definition and names & (wild | tied):
            is_mild = not names & wild and _is_mild(whole, laws, tied - lawful)
            (tied if is_mild else wild).update(names - lawful)
    return tied - lawful, wild


def _is_mild(fact: Expr, laws: Sequence[Distributed], tied: Collection[str]) -> bool:
    """Whether it compares a lone name with something that has all its moments."""
    return isinstance(fact, tree.Relation) and any(
        isinstance(side, Symbol | Indexed)
        and not any(_drawn_from(law, side) for law in laws)
        and all(_is_tame(other, x, law) for law in laws for x in _drawn_from(law, other))
        and all(_is_polynomial(other, x) for x in variables(other) if name_of(x) in tied)
        for side, other in [(fact.left, fact.right), (fact.right, fact.left)]
    )


def _support(law: Distributed) -> list[Expr]:
    family = FAMILIES[law.family]
    return [instance(end, *law.parameters) for end in (family.lower, family.upper)]


def _has_few_values(law: Distributed) -> bool:
    return FAMILIES[law.family].discrete and not any(map(is_infinite, _support(law)))


def _is_defined(
    quantity: Expr, x: Expr, law: Distributed, assumptions: Assumptions, oracle: Oracle
) -> bool:
    """With probability 1."""
    (lower, upper), discrete = _support(law), FAMILIES[law.family].discrete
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


def _is_tame(quantity: Expr, x: Expr, law: Distributed) -> bool:
    """Whether it has few values, or is bounded by a polynomial: every family has all moments."""
    return _has_few_values(law) or _is_polynomial(quantity, x)


def _is_polynomial(quantity: Expr, x: Expr) -> bool:
    """Or bounded by one."""
    for node in (node for node in walk(quantity) if x in walk(node)):
        match node:
            case tree.Div(_, bottom) if x in walk(bottom):
                return False
            case tree.Pow(_, exponent) if (as_fraction(exponent) or -1) < 0:
                return False
            case tree.Call(function) if function not in _TAME:
                return False
    return True
