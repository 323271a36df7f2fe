"""Which names in a claim stand for random variables, and what their distributions mean."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from symbolic.functions.distributions import FAMILIES
from symbolic.statements.assumptions import Assumptions, conjuncts
from symbolic.statements.domain import conditions_of
from symbolic.statements.hypotheses import Hypothesis, subscripts_in
from symbolic.statements.templates import instance
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, Indexed, Statistic, Symbol
from symbolic.tree.traversal import children, free_symbols, has_node, transform, walk

ANY_INDEX = Symbol("#any")
_USUAL_VARIABLES, _USUAL_CONSTANTS = frozenset("UVWXYZ"), frozenset("ABCKLM")


def validity(law: tree.Distributed) -> Expr:
    """What declaring the distribution takes for granted about its parameters."""
    needs = conditions_of(tree.Add(law.parameters))
    return tree.all_of(*needs, instance(FAMILIES[law.family].validity, *law.parameters))


def with_valid_laws(assumptions: Assumptions) -> Assumptions:
    """To declare X ~ Normal(m, s) is also to assume s > 0."""
    implied = []
    for known in map(Hypothesis.of, assumptions.facts):
        if isinstance(known.fact, tree.Distributed):
            for need in conjuncts(validity(known.fact)):
                varies = free_symbols(need) & {*known.indices}
                implied.append(replace(known, fact=need).closed if varies else need)
    return assumptions.given(*implied) if implied else assumptions


def declares_chance(fact: Expr) -> bool:
    """Whether `fact` says that something is random, independent or distributed in some way."""
    return isinstance(fact, tree.Distributed) or (
        isinstance(fact, tree.Property) and fact.name in ("random", "independent")
    )


def are_unrelated(laws: Sequence[Expr]) -> bool:
    """Two laws for one thing say something of their parameters. So does independent(X, 1 - X)."""
    drawn = tuple(law.variable for law in laws if isinstance(law, tree.Distributed))
    groups = [drawn, *(law.arguments for law in laws if isinstance(law, tree.Property))]
    return all(
        len({name_of(x) for x in group if isinstance(x, Symbol | Indexed)}) == len(group)
        for group in groups
    )


def is_about_chance(*parts: Expr) -> bool:
    suspects = (p for p in parts if has_node(p, Statistic, tree.Distributed, tree.Property))
    nodes = (node for part in suspects for node in walk(part))
    return any(isinstance(node, Statistic) or declares_chance(node) for node in nodes)


def random_names(statement: Expr, assumptions: Assumptions) -> frozenset[str]:
    """Those that elaboration has listed. Where chance comes up without a list, any name may be."""
    for fact in assumptions.facts:
        if isinstance(fact, tree.Property) and fact.name == "random":
            return frozenset(_names(fact))
    parts = (statement, *assumptions.facts)
    if any(has_node(part, Statistic) for part in parts):
        return frozenset(_all_names(parts))
    return frozenset()


def random_readings(claim: Expr, given: Assumptions) -> tuple[frozenset[str], frozenset[str]]:
    """For elaboration: the names that may be random, and those of them that may be constant.

    Names in `random(...)`, in `independent(...)` or left of a `~` are random, and so are those
    that an equation defines from them. Unless `random(...)` lists them all, so is each name with a
    capital letter inside E, Var, Cov or Pr, if it is no parameter of a distribution, bound of a
    sum or declared constant. In doubt is a name that would make an expectation or an equation
    trivial if it were constant, and a capital that also stands outside them or is a usual
    letter for a constant.
    """
    if not is_about_chance(claim, *given.facts):
        return frozenset(), frozenset()
    declared, fixed, capitals, alone = set[str](), set[str](), set[str](), set[str]()
    constants, whole, counters, inner = set[str](), set[str](), set[str](), set[str]()
    mixed, is_listed = set[str](), False
    for node in (node for part in (claim, *given.facts) for node in walk(part)):
        match node:
            case tree.Property("random" | "independent" as word):
                declared |= _names(node)
                is_listed |= word == "random"
            case tree.Property("constant"):
                constants |= _names(node)
            case tree.Distributed(variable, _, parameters):
                declared |= _names(variable)
                own = set[str]().union(*map(_names, parameters))
                mixed |= {name for name in own if name[0] in "XYZ"}
                fixed |= own - mixed
            case tree.Sum() | tree.Product():
                fixed |= _names(node.lower) | _names(node.upper) | {node.variable.name}
                counters.add(node.variable.name)
            case Statistic():
                inside = [_names(part) for part in children(node)]
                inner.update(*inside)
                capitals.update(name for part in inside for name in part if name[0].isupper())
                alone.update(*(part for part in inside if len(part) == 1))
                whole.update(x.name for x in node.arguments if isinstance(x, Symbol))
                picks = free_symbols(tree.Add(tuple(subscripts_in(node)))) & free_symbols(node)
                capitals.update(name for name in picks if name[0].isupper())
    fixed |= constants
    equations = [f for f in given.facts if isinstance(f, tree.Relation) and f.operator == "=="]
    # The c of X + Y = c may name that sum, or say that it is constant.
    totals = {e.right.name for e in equations if isinstance(e.right, Symbol)} - declared - inner
    totals = {name for name in totals if name[0].islower()} - {str(e.left) for e in equations}
    declared = _with_defined(declared, equations, constants)
    if is_listed:
        return frozenset(declared), frozenset(declared & totals)
    likely = _with_defined(declared | capitals - fixed, equations, constants)
    for equation in equations:  # In Var(Z) with X + Y = Z, they cannot all be constants.
        if len(_names(equation) & likely) == 1:
            likely |= {name for name in _names(equation) - fixed if name[0] in _USUAL_VARIABLES}
    assumed = (n for fact in given.facts for n in walk(fact) if isinstance(n, Statistic))
    averaged = {name for node in assumed for part in children(node) for name in _names(part)}
    # Beside what is surely random, the b of E(X) + E(b) = E(X) + b is a constant.
    outside = _names(claim) - averaged if likely else set()
    names = likely | (alone - fixed | whole - constants - counters) - outside
    names |= mixed - fixed  # The Y of X ~ Normal(Y, 1).
    if not names:  # Something in E((x - u)^2) is meant to be random.
        names = _all_names(n for n in walk(claim) if isinstance(n, Statistic)) - fixed
    for equation in equations:  # The Y of s = 2*Y, where only s is averaged.
        if _names(equation) & inner - fixed:
            names |= {name for name in _names(equation) - fixed if name[0] in _USUAL_VARIABLES}
    names = _with_defined(names, equations, constants)
    for equation in equations * len(equations):
        if len(_names(equation) & names) == 1:
            names |= _names(equation) - fixed
        elif _names(equation) & names:  # The X of Z = X + Y, though only Z and Y are averaged.
            names |= {name for name in _names(equation) - fixed if name[0].isupper()}
    tied = _tied_in_some_case(names, claim, given.facts, fixed)
    names |= tied if tied & inner - names else set()
    bare = _all_names([transform(claim, lambda n: tree.ZERO if isinstance(n, Statistic) else n)])
    if any(name[0] in _USUAL_VARIABLES for name in likely):  # The C of Var(X + C).
        bare |= {name for name in capitals - alone - averaged if name[0] in _USUAL_CONSTANTS}
    return frozenset(names), frozenset(names - likely | (likely & bare) - declared | names & totals)


def _tied_in_some_case(
    random: set[str], claim: Expr, facts: Sequence[Expr], fixed: set[str]
) -> set[str]:
    """With the y of y = X, where that is a premise, one case among others, or almost sure."""

    def equations(part: Expr) -> Iterator[Expr]:
        match part:
            case tree.Logic("not", (tree.Relation("!=") as denied,)):
                yield denied
            case tree.Logic(_, cases) | tree.Relation("==", Statistic("Pr", cases), tree.ONE):
                yield from (found for case in cases for found in equations(case))
            case tree.Relation("=="):
                yield part

    premises = (children(n)[0] for n in walk(claim) if getattr(n, "operator", "") == "implies")
    groups = [_names(found) - fixed for part in (*premises, *facts) for found in equations(part)]
    tied = set(random)
    for group in groups * len(groups):
        tied |= group if group & tied else set()
    return tied


def held_constant(claim: Expr, given: Assumptions, random: Collection[str]) -> list[str]:
    """The names that add nothing to a variance, though nothing but their spelling says so."""
    named = random_definitions(given.facts, random)
    nodes = walk(with_definitions(claim, named.values()))
    spread = (node for node in nodes if isinstance(node, Statistic) and node.kind in ("Var", "Cov"))
    shown = [fact for fact in given.facts if fact not in named]
    outside = transform(claim, lambda n: tree.ZERO if isinstance(n, Statistic) else n)
    names = {name for node in spread for part in node.arguments for name in _names(part)}
    return sorted(names - {*random, *given.integers} - _all_names([outside, *shown]))


def _with_defined(
    names: set[str], equations: Sequence[tree.Relation], constants: Collection[str]
) -> set[str]:
    found = set(names)
    for equation in [*equations] * len(equations):
        for side, other in [(equation.left, equation.right), (equation.right, equation.left)]:
            if isinstance(side, Symbol | Indexed) and found & {*map(name_of, variables(other))}:
                found |= _names(side).difference(constants)
    return found


def random_definitions(facts: Sequence[Expr], random: Collection[str]) -> dict[Expr, Expr]:
    """The equations that only give a name to a random quantity, each with what it comes to once
    the others are put in. They can be met whatever else holds."""
    lawful = {fact.variable for fact in facts if isinstance(fact, tree.Distributed)}
    values: dict[Expr, Expr] = {}
    named: dict[Expr, Expr] = {}
    for fact in facts:
        if not isinstance(fact, tree.Relation) or fact.operator != "==":
            continue
        for name, written in [(fact.left, fact.right), (fact.right, fact.left)]:
            value = with_values(written, values)
            is_name = isinstance(name, Symbol | Indexed) and name_of(name) in random
            if is_name and name not in lawful and name not in values and name not in walk(value):
                values = {key: with_values(old, {name: value}) for key, old in values.items()}
                values[name], named[fact] = value, name
                break
    return {fact: tree.Relation("==", name, values[name]) for fact, name in named.items()}


def with_definitions(expr: Expr, definitions: Iterable[Expr]) -> Expr:
    """With the values of `random_definitions` put in."""
    return with_values(expr, {children(d)[0]: children(d)[1] for d in definitions})


def with_values(expr: Expr, values: dict[Expr, Expr]) -> Expr:
    return transform(expr, lambda node: values.get(node, node)) if values else expr


def variables(expr: Expr) -> Iterator[Symbol | Indexed]:
    """The symbols and terms on which the value depends; for E(X | Y) that is Y alone. All the
    terms that a sum runs over come as one, at `ANY_INDEX`."""
    match expr:
        case Symbol() | Indexed():
            yield expr
            yield from (found for index in children(expr) for found in variables(index))
        case Statistic(given=given):
            if given is not None and not isinstance(given, tree.Condition):
                yield from variables(given)
        case tree.Binder(body, variable):
            inside = (found for found in variables(body) if found != variable)
            yield from (_at_any_index(found, variable) for found in inside)
            yield from (found for part in children(expr)[1:] for found in variables(part))
        case _:
            yield from (found for part in children(expr) for found in variables(part))


def _at_any_index(found: Symbol | Indexed, bound: Symbol) -> Symbol | Indexed:
    if isinstance(found, Indexed) and bound.name in free_symbols(found):
        return Indexed(found.base, (ANY_INDEX,) * len(found.indices))
    return found


def name_of(variable: Symbol | Indexed) -> str:
    return variable.name if isinstance(variable, Symbol) else variable.base


def _names(expr: Expr) -> set[str]:
    """Leaving out those that are only in subscripts."""
    bare = transform(expr, lambda n: Indexed(n.base, ()) if isinstance(n, Indexed) else n)
    return set(map(name_of, variables(bare)))


def _all_names(parts: Iterable[Expr]) -> set[str]:
    return {name_of(n) for part in parts for n in walk(part) if isinstance(n, Symbol | Indexed)}
