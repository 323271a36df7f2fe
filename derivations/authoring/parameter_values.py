"""Putting the values of parameters into formulas."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from derivations.authoring.definitions import Definitions, terms_among
from derivations.authoring.hidden_dependence import without_statistics
from numeric.certified.enclosure import Diverges, Undefined, decide
from symbolic.errors import InvalidInput
from symbolic.notation.subscripts import link_subscripts
from symbolic.statements.assumptions import Assumptions, conjuncts
from symbolic.statements.dependence import hidden_dependent
from symbolic.statements.elaboration import INDEX_LETTERS
from symbolic.statements.goal import Goal
from symbolic.statements.hypotheses import ForAll
from symbolic.statements.implicit_sorts import has_imaginary_unit
from symbolic.statements.randomness import validity
from symbolic.tree.building import equal
from symbolic.tree.nodes import (
    FALSE,
    Apply,
    Binder,
    Distributed,
    Expr,
    Indexed,
    Number,
    Property,
    Relation,
    Symbol,
    all_of,
    as_expr,
)
from symbolic.tree.traversal import free_symbols, has_node, substitute, transform, walk


def exact(values: Mapping[str, Expr]) -> dict[str, Expr]:
    """A parameter of 0.3 is exactly 3/10: it must not pass for an input that was rounded."""

    def unrounded(node: Expr) -> Expr:
        return as_expr(node.value) if isinstance(node, Number) else node

    return {name: transform(value, unrounded) for name, value in values.items()}


def unmet(assumptions: Assumptions, values: Mapping[str, Expr]) -> Expr | None:
    """The first assumption that these values break."""
    whole = [Property("integer", (Symbol(name),)) for name in sorted(assumptions.integers)]
    laws = [validity(fact) for fact in assumptions.facts if isinstance(fact, Distributed)]
    for fact in [*whole, *assumptions.facts, *conjuncts(all_of(*laws))]:
        if free_symbols(fact) <= values.keys():
            with suppress(Undefined, Diverges):
                closed = substitute(fact, values)
                if (
                    _is_shown(closed, Assumptions())
                    if isinstance(fact, ForAll)
                    else decide(closed) is not False
                ):
                    continue
            return fact
    return None


def at_odds(assumptions: Assumptions, values: Mapping[str, Expr]) -> Expr | None:
    """The same for a number, which also needs the other symbols to have some values."""
    if (broken := unmet(assumptions, values)) is not None:
        return broken
    facts = [
        f for f in assumptions.facts if isinstance(f, Relation) and free_symbols(f) - values.keys()
    ]
    rest = Assumptions(integers=assumptions.integers).given(*(substitute(f, values) for f in facts))
    return all_of(*facts) if len(facts) > 1 and _is_shown(FALSE, rest) else None


def _is_shown(condition: Expr, known: Assumptions) -> bool:
    from derivations.judging import kernel

    return kernel.holds(Goal(condition, known))


def at_values(
    expr: Expr, assumptions: Assumptions, values: Mapping[str, Expr]
) -> tuple[Expr, Assumptions]:
    """The formula at these values, and what is left to assume about its other symbols."""
    if not values:
        return expr, assumptions
    for binder in (node for node in walk(expr) if isinstance(node, Binder)):
        if (x := binder.variable).name in values and (
            y := hidden_dependent(binder, assumptions.facts)
        ):
            raise InvalidInput(f"an assumption ties {y} to {x}; write {y} out in terms of {x}")
    known = exact(values)
    still_open = [
        fact
        for fact in assumptions.facts
        if free_symbols(fact) - known.keys() or has_node(fact, Apply, Indexed)
    ]
    # A parameter x_n is one name, but the n of a sequence's y_n must get its value.
    whole_names = {name: value for name, value in known.items() if "_" in name}
    linked = link_subscripts([substitute(part, whole_names) for part in (expr, *still_open)])
    expr, *facts = (substitute(part, known) for part in linked)
    if _terms_in(expr, known):  # Now that its bounds are known, a sum may reach x_1 and x_2.
        expr = substitute(Definitions(parameters=set(known)).expand(expr), known)
    facts += [equal(Symbol(name), known[name]) for name in _terms_in(all_of(expr, *facts), known)]
    return expr, Assumptions(tuple(facts), assumptions.integers.difference(known))


def as_number(expr: Expr, assumptions: Assumptions, values: Mapping[str, Expr]) -> Expr:
    """Ready to be evaluated. That heeds no assumption, so it would take any I for the unit."""
    number = without_statistics(*at_values(expr, assumptions, values))
    if "I" in free_symbols(number) and not has_imaginary_unit(number, assumptions):
        raise InvalidInput("no value for the free symbol I")
    return number


def inputs_of(expr: Expr, assumptions: Assumptions, parameters: Iterable[str]) -> frozenset[str]:
    """The parameters that a value rests on, also by way of X ~ Bernoulli(p) or x > 2 n."""
    given = frozenset(parameters)

    def names(part: Expr) -> frozenset[str]:
        bases = {node.base for node in walk(part) if isinstance(node, Indexed)}
        bases |= {node.function for node in walk(part) if isinstance(node, Apply)}
        stems = {name.partition("_")[0] for name in free_symbols(part) - given}
        return free_symbols(part).union(bases, stems, _terms_in(part, given))

    ties = [names(fact) for fact in assumptions.facts if not isinstance(fact, Property)]
    reached = names(expr)
    for _ in ties:
        reached = reached.union(*(tie for tie in ties if tie & reached - given))
    return reached & given


def _terms_in(expr: Expr, names: Iterable[str]) -> list[str]:
    bases = {node.base for node in walk(expr) if isinstance(node, Indexed)}
    bases |= {name.rpartition("_")[0] for name in free_symbols(expr) if name[-1] in INDEX_LETTERS}
    return [name for base in sorted(bases) for name in terms_among(base, names)]
