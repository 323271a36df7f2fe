"""Whether a moment exists. That is assumed of an arbitrary variable, but not of one that has a
declared law, or is made from one."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from symbolic.algebra import forms
from symbolic.calculus.closed_forms import NoValue, resolve
from symbolic.functions.distributions import FAMILIES, MULTIVARIATE_NORMAL
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.dependence import names_in
from symbolic.statements.domain import bounds_on, conditions_of, is_infinite
from symbolic.statements.goal import Goal, Oracle
from symbolic.statements.hypotheses import Hypothesis
from symbolic.statements.randomness import name_of, random_names, validity, variables
from symbolic.statements.templates import instance
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import INFINITY, Distributed, Expr, Indexed, Statistic, Symbol, as_fraction
from symbolic.tree.sort_nodes import Entry
from symbolic.tree.traversal import children, map_children, transform, walk

TAME = {"Abs", "Min", "Max", "sign", "floor", "ceiling", "sin", "cos", "sqrt", "erf", "tanh"}


def doubtful_moment(statement: Expr, assumptions: Assumptions, oracle: Oracle) -> Expr | None:
    """A moment that is not shown to exist, such as Var(1/X) for a uniform X."""
    for node in walk(statement):
        if isinstance(node, Statistic) and _is_never_met(node.given, assumptions, oracle):
            return node
    moments = [n for n in walk(statement) if isinstance(n, Statistic) and n.kind != "Pr"]
    if not moments:
        return None
    chance = _Chance(statement, assumptions)
    match statement:
        case tree.Logic("implies", (premise, _)) if not _names(premise) & chance.random:
            assumptions = assumptions.given(premise)
    for moment in moments:
        for written in moment.arguments:
            quantity = chance.written_out(written)
            wild = _names(quantity) & chance.wild
            needs = chance.light_tails(quantity, 1 if moment.kind == "E" else 2)
            if needs and all(oracle(Goal(need, assumptions)) for need in needs):
                continue
            if wild or not is_defined(quantity, assumptions, oracle):
                return moment
            if not (rough := list(chance.rough_parts(quantity))):
                continue
            # Each part must have a mean of its own: a factor whose mean is 0 would hide the lack.
            parts = dict.fromkeys([quantity, *rough * (len(_names(quantity) & chance.random) > 1)])
            means = [Statistic("E", (x if moment.kind == "E" else x**2,)) for x in parts]
            with suppress(NoValue):
                if any(resolve(mean, assumptions, oracle) is None for mean in means):
                    return moment
                continue
            # An infinite mean can be compared with a number, but not calculated with.
            if moment.kind != "E" or len(moments) > 1 or moment not in children(statement):
                return moment
    return None


def _is_never_met(given: Expr | None, assumptions: Assumptions, oracle: Oracle) -> bool:
    """To condition on X = x is usual, though that has no chance either."""
    if not isinstance(given, tree.Condition) or any(
        getattr(node, "operator", "") == "==" for node in walk(given)
    ):
        return False
    with suppress(NoValue):
        return resolve(Statistic("Pr", (given,)), assumptions, oracle) == tree.ZERO
    return False


def wild_moment(statement: Expr, assumptions: Assumptions) -> Expr | None:
    """For a claim of any sort: a moment of something that the facts may give heavy tails, as
    norm(V) = 1/X does V. The algebra of vectors would take it to exist."""

    def as_numbers(node: Expr) -> Expr:
        match node:
            case Entry(Symbol(name), indices):
                return Indexed(name, indices)
            case Distributed(variable, family) if family == MULTIVARIATE_NORMAL:
                return Distributed(variable, "Normal", (tree.ZERO, tree.ONE))
        return node

    facts = tuple(transform(fact, as_numbers) for fact in assumptions.facts)
    chance = _Chance(statement, Assumptions(facts, assumptions.integers))
    # A real variable with a heavy law keeps it, and is looked into among the real goals.
    wild = chance.wild - {x.name for x in chance.heavy if isinstance(x, Symbol)}
    moments = (n for n in walk(statement) if isinstance(n, Statistic) and n.kind != "Pr")
    return next(
        (m for m in moments if any(_names(chance.written_out(x)) & wild for x in m.arguments)), None
    )


def is_defined(quantity: Expr, assumptions: Assumptions, oracle: Oracle) -> bool:
    """With probability 1, as far as that hangs on variables with declared laws."""
    for law in (Hypothesis.of(fact).fact for fact in assumptions.facts):
        if isinstance(law, Distributed):
            drawn = {x for x in walk(quantity) if _may_be(x, law.variable)}
            if not all(_is_defined_for(quantity, x, law, assumptions, oracle) for x in drawn):
                return False
    return True


class _Chance:
    """What the facts make of each random name."""

    def __init__(self, statement: Expr, assumptions: Assumptions) -> None:
        self.facts = [Hypothesis.of(fact).fact for fact in assumptions.facts]
        self.random = listed = random_names(statement, assumptions)
        self.constrained = frozenset().union(*map(names_in, self.facts))
        self.lawful, self.wild = set[str](), set[str]()
        self.heavy: dict[Expr, Expr] = {}
        """For a variable that lacks some moments, the order from which on it does."""
        self.bounded = set[str]()
        self.unbounded = set[str]()
        """Not arbitrary, and with all their moments, but perhaps with no more than that."""
        for law in (fact for fact in self.facts if isinstance(fact, Distributed)):
            names = _names(law.variable) & self.random
            self.lawful |= names
            is_mixture = _names(tree.Add(law.parameters)) & self.random
            if not isinstance(law.variable, Symbol | Indexed):
                self.wild |= names
            elif limit := FAMILIES[law.family].moments_below:
                self.wild |= names
                if not is_mixture:
                    self.heavy[law.variable] = instance(limit, *law.parameters)
            elif not _has_few_values(law) or _names(tree.Add(tuple(support(law)))) & self.random:
                (self.wild if is_mixture else self.unbounded).update(names)
                self.bounded.update(() if any(map(is_infinite, support(law))) else names)
        # What lies above something unbounded cannot be a constant, however it is spelled.
        for fact in self.facts * len(self.facts):
            match fact:
                case tree.Relation("<" | "<=", low, Symbol(name)) | tree.Relation(
                    ">" | ">=", Symbol(name), low
                ):
                    if _names(low) & (self.unbounded - self.bounded | self.random - listed):
                        self.random |= {name}
        self.asked = names_in(statement)
        self.definitions = list(self._definitions())
        for fact in self.facts * len(self.facts):
            if isinstance(fact, tree.Relation | tree.Logic):
                self._learn(fact)

    def light_tails(self, quantity: Expr, order: int) -> list[Expr]:
        """For a polynomial in heavy variables alone, when its power of that order has a mean."""
        drawn = [x for x in dict.fromkeys(variables(quantity)) if name_of(x) in self.random]
        if not drawn or not all(x in self.heavy and isinstance(x, Symbol) for x in drawn):
            return []
        polynomials = [forms.coefficients(quantity, name_of(x)) for x in drawn]
        if None in polynomials:
            return []
        degree = sum(len(polynomial or ()) - 1 for polynomial in polynomials)
        return [self.heavy[x] > order * degree for x in drawn]

    def _definitions(self) -> Iterator[tuple[Expr, Expr, Expr]]:
        """Each equation with a lone random name on a side, that name, and the other side."""
        for fact in self.facts:
            if isinstance(fact, tree.Relation) and fact.operator == "==":
                for side, other in [(fact.left, fact.right), (fact.right, fact.left)]:
                    free = self.random - self.lawful - _names(other)
                    if isinstance(side, Symbol) and side.name in free:
                        yield fact, side, other

    def written_out(self, expr: Expr, used: Sequence[Expr] = ()) -> Expr:
        for fact, name, value in self.definitions:
            if expr == name and not any(fact is other for other in used):
                return self.written_out(value, [*used, fact])
        return map_children(expr, lambda child: self.written_out(child, used))

    def _learn(self, fact: Expr) -> None:
        match fact:
            case tree.Relation("==" | ">=", _, tree.INFINITY) | tree.Relation(
                "==" | "<=", tree.INFINITY
            ):
                self.wild |= names_in(fact)
            # As Pr(Z > t) = 1/t, which may be meant for every t.
            case tree.Relation("==" | ">" | ">=", Statistic("Pr") as tail, _):
                if names_in(tail) - self.random - self.asked:
                    self.wild |= names_in(tail) & self.random - self.lawful
        if any(fact is equation for equation, _, _ in self.definitions):
            return
        names = _names(whole := self.written_out(fact)) & self.random
        if names & self.wild:
            self.wild |= names - self.lawful
        elif names & (self.lawful | self.unbounded):
            (self.unbounded if self._is_mild(whole) else self.wild).update(names - self.lawful)

    def _is_mild(self, fact: Expr) -> bool:
        """Whether it compares a lone name with something that has all its moments."""
        return isinstance(fact, tree.Relation) and any(
            isinstance(side, Symbol | Indexed)
            and name_of(side) in self.random - self.lawful
            and next(self.rough_parts(other), None) is None
            for side, other in [(fact.left, fact.right), (fact.right, fact.left)]
        )

    def rough_parts(self, expr: Expr) -> Iterator[Expr]:
        """The largest parts that no polynomial in the unbounded names is seen to bound."""

        def varies(*parts: Expr) -> bool:
            return any(_names(part) & self.unbounded for part in parts)

        parts = children(expr)
        match expr:
            case _ if not varies(expr):
                parts = []
            case tree.Div(top, bottom) if varies(bottom):
                yield 1 / bottom
                parts = [top]
            case tree.Pow(_, exponent) if (as_fraction(exponent) or -1) >= 0:
                pass
            case tree.Call("exp") if _names(expr) & self.random <= self.bounded:
                pass
            case tree.Call(function) if function in TAME:
                pass
            case tree.Sum() | tree.Product() if not varies(*parts[1:]) and INFINITY not in walk(
                expr
            ):
                pass
            case tree.Apply(name) | Indexed(name) if name not in self.constrained or not varies(
                *parts
            ):
                pass
            case tree.Pow() | tree.Call() | tree.Binder() | tree.Apply() | Indexed():
                yield expr
                parts = []
        for part in parts:
            yield from self.rough_parts(part)


def _names(expr: Expr) -> set[str]:
    return set(map(name_of, variables(expr)))


def _may_be(node: Expr, variable: Expr) -> bool:
    """A law for X_i may be that of any term."""
    if isinstance(node, Indexed) and isinstance(variable, Indexed):
        return node.base == variable.base
    return node == variable


def support(law: Distributed) -> list[Expr]:
    family = FAMILIES[law.family]
    return [instance(end, *law.parameters) for end in (family.lower, family.upper)]


def _has_few_values(law: Distributed) -> bool:
    return FAMILIES[law.family].discrete and not any(map(is_infinite, support(law)))


def _is_defined_for(
    quantity: Expr, x: Expr, law: Distributed, assumptions: Assumptions, oracle: Oracle
) -> bool:
    (lower, upper), discrete = support(law), FAMILIES[law.family].discrete
    within = assumptions.given(
        validity(law),
        *bounds_on(x, lower, upper, strictly=not discrete),
        *[tree.Property("integer", (x,))] * discrete,
    )
    return all(
        (not discrete and isinstance(c, tree.Relation) and c.operator == "!=")
        or oracle(Goal(c, within))
        for c in conditions_of(quantity, within.integers)
        if x in walk(c)
    )
