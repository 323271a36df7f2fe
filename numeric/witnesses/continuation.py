"""Whether sequences whose first terms meet some hypotheses can go on meeting them.

Without this, x[k+1] = x[k]^2 and x[k] <= 2 would seem to allow x[1] = 1.01. A fact about pairs of
terms is checked on the listed ones alone. This is trusted, and uses none of the search.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from numeric.certified.enclosure import decide
from numeric.witnesses.valuation import Valuation
from symbolic.statements.domain import conditions_of, is_whole
from symbolic.statements.elaboration import Statement
from symbolic.statements.hypotheses import Hypothesis, subscripts_in, terms_in
from symbolic.statements.quantifiers import constant_value
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import ONE, ZERO, Expr, Indexed, Symbol, all_of, as_expr
from symbolic.tree.traversal import children, free_symbols, substitute, transform

_NEXT = Symbol("#next")
_STEPS: list[Callable[[Expr], Expr]] = [
    lambda x: x,
    lambda x: x + 1,
    lambda x: x - 1,
    lambda x: x / 2,
    lambda x: 2 * x,
]


def goes_on(
    hypotheses: Sequence[Hypothesis],
    statement: Statement,
    valuation: Valuation,
    is_proved: Callable[[Expr], bool],
) -> bool:
    last = as_expr(valuation.witness.places.stop - 1)
    integers = statement.assumptions.integers
    live = [
        _at_next(known, valuation)
        for known in hypotheses
        if len(known.indices) == 1 and getattr(known.fact, "name", "") != "independent"
    ]
    while spare := next((h for h in live if _can_be_met(h, live, integers)), None):
        live.remove(spare)
    if all(_holds_of_a_copy(known, last) for known in live):
        return True

    def beyond(fact: Expr, *guards: Expr) -> bool:
        return is_proved(Hypothesis(fact, (_NEXT.name,), (last < _NEXT, *guards)).closed)

    live = [h for h in live if not h.guards or not beyond(tree.FALSE, *h.guards)]
    if any(None in _offsets(known.fact) for known in live):
        return False
    # By induction: each new term is made by a rule from those before it, which meet the facts.
    earlier = [tree.Logic("implies", known.at([_NEXT - 1])) for known in live]
    wanted = all_of(*(tree.Logic("implies", known.at([_NEXT])) for known in live))
    wholes = [tree.Property("integer", (term,)) for term in _newest(live) if term.base in integers]
    before = [substitute(whole, {_NEXT.name: _NEXT - 1}) for whole in wholes]
    return any(
        beyond(_with_rules(all_of(wanted, *wholes), rules), *earlier, *before)
        for rules in _rules(live)
    )


def _at_next(known: Hypothesis, valuation: Valuation) -> Hypothesis:
    """Counted by the place of its latest term."""
    within, fact = map(valuation.with_numbers, known.at([_NEXT]))
    latest = max((offset for offset in _offsets(fact) if offset is not None), default=0)
    within, fact = (substitute(part, {_NEXT.name: _NEXT - latest}) for part in (within, fact))

    def tidied(node: Expr) -> Expr:
        if isinstance(node, Indexed) and _offsets(node) == [0]:
            return Indexed(node.base, (_NEXT,))
        return node

    guards = (within,) if known.guards else ()
    return Hypothesis(transform(fact, tidied), (_NEXT.name,), guards)


def _offsets(expr: Expr) -> list[Fraction | None]:
    """How far each moving subscript is from the index, or None where that distance changes."""
    offsets: list[Fraction | None] = []
    for subscript in (at for at in subscripts_in(expr) if free_symbols(at)):
        trials = (substitute(subscript - _NEXT, {_NEXT.name: as_expr(k)}) for k in (0, 1, 2, 97))
        values = set(map(constant_value, trials))
        offsets.append(values.pop() if len(values) == 1 else None)
    return offsets


def _can_be_met(known: Hypothesis, live: Sequence[Hypothesis], integers: frozenset[str]) -> bool:
    """Whether it only sets the latest term of a sequence that nothing else is said of."""
    fact = known.fact
    others = {term.base for other in live if other is not known for term in terms_in(other.fact)}
    needs = conditions_of(fact, {_NEXT.name})
    if not isinstance(fact, tree.Relation) or any(terms_in(*needs)):
        return False
    for term, value in [(fact.left, fact.right), (fact.right, fact.left)]:
        if isinstance(term, Indexed) and term.base not in others and free_symbols(term):
            own = [_offsets(t) for t in terms_in(value) if t.base == term.base]
            is_latest = not own or (
                _offsets(term) == [0] and all(at is not None and at < 0 for o in own for at in o)
            )
            stays_whole = fact.operator != "==" or is_whole(value, {_NEXT.name, *integers})
            if is_latest and (term.base not in integers or stays_whole):
                return True
    return False


def _holds_of_a_copy(known: Hypothesis, last: Expr) -> bool:
    """Whether it was checked at the last listed place, and says the same of every other."""
    bare = transform(known.fact, lambda node: ZERO if isinstance(node, Indexed) else node)
    within, _ = known.at([last])
    is_alike = _NEXT.name not in free_symbols(bare) and set(_offsets(known.fact)) == {0}
    return is_alike and decide(within) is True


def _newest(live: Sequence[Hypothesis]) -> list[Indexed]:
    bases = sorted({term.base for known in live for term in terms_in(known.fact)})
    return [Indexed(base, (_NEXT,)) for base in bases]


def _rules(live: Sequence[Hypothesis]) -> Iterator[dict[Expr, Expr]]:
    """Ways to make the new terms: by their own equations, by their bounds, or by a simple step."""
    newest = _newest(live)
    exact: dict[Expr, Expr] = {}
    bounds: list[dict[Expr, Expr]] = []
    for fact in (known.fact for known in live if isinstance(known.fact, tree.Relation)):
        for term, value in [children(fact), children(fact)[::-1]]:
            if term in newest and term not in terms_in(value):
                if fact.operator == "==":
                    exact.setdefault(term, value)
                    break
                bounds += [{term: value}] * (fact.operator in ("<=", ">="))
    previous = {term: Indexed(term.base, (_NEXT - ONE,)) for term in newest}
    for step, bound in [*((step, {}) for step in _STEPS), *((_STEPS[0], b) for b in bounds)]:
        rules: dict[Expr, Expr] = {term: step(previous[term]) for term in newest}
        rules |= bound | exact
        for _ in newest:
            rules = {term: _with_rules(value, rules) for term, value in rules.items()}
        if not any(term in newest for term in terms_in(*rules.values())):
            yield rules
        if len(exact) == len(newest):
            return


def _with_rules(expr: Expr, rules: dict[Expr, Expr]) -> Expr:
    return transform(expr, lambda node: rules.get(node, node))
