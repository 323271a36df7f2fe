r"""A link that follows from what comments assume and define, about things that have no formula.

Proved: $f(x_{t+1}) \le f(x_t)$, given $f(x_{t+1}) \le f(x_t) - \|\nabla f(x_t)\|^2$.

Each of f(x_t), x_t and a gradient becomes a letter of its own. So a fact about step t says nothing
of step t + 1, and an induction cannot assume what it has to show.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from derivations.judging.judge import judge
from derivations.model.report import Finding, Verdict
from derivations.writeups.judging import footing
from derivations.writeups.judging.link_case import Case, Ruling
from derivations.writeups.reading.comments import with_sequences
from derivations.writeups.rules.holding import may_be_identity
from derivations.writeups.shapes import has, nodes_of, own_unknown, unknowns
from symbolic.errors import InvalidInput, Unsupported
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.sorts import Form
from symbolic.tree import nodes as tree
from symbolic.tree.latex_nodes import Operation, Phrase, Primed
from symbolic.tree.nodes import Expr, Relation, Symbol
from symbolic.tree.sort_nodes import Del, Matrix, MatrixCall, Order, Transpose
from symbolic.tree.traversal import children, map_children, substitute, transform, walk

_SECONDS, _MOST_FACTS, _ROUNDS = 2.0, 24, 4
_BOUND = Symbol("x")
_THINGS = tree.Apply, tree.Indexed, tree.Binder, tree.Statistic, Primed


def ruling(case: Case, usual: Ruling) -> Ruling:
    """A proof if there is one, and else the `usual` ruling."""
    is_settled = usual.is_idle and usual.finding.verdict != Verdict.TESTED
    has_comments = case.scope.assumed or case.scope.lasting[""] or case.is_declared_claim
    if is_settled or not has_comments or not may_be_identity(case):
        return usual
    claim = _written_out(case, case.written)
    facts = _bearing_on(case, claim)
    if not any(has(fact, *_THINGS) for fact in facts):
        says_much = claim != case.written or any(len(unknowns(fact)) > 1 for fact in facts)
        if usual.attempt or not (says_much or case.is_declared_claim):
            return usual
    if proof := _proof(case, claim, facts):
        return Ruling(proof, is_idle=usual.is_idle)
    unused = (x for x in facts if x not in usual.finding.assumptions and isinstance(x, Relation))
    if usual.finding.verdict == Verdict.REFUTED and any(
        fact.operator == "==" and fact.left in walk(claim) for fact in unused
    ):  # The witness need not meet that equation.
        doubt = "it does not seem to follow from what the comments declare"
        found = replace(usual.finding, verdict=Verdict.UNDECIDED, witness=None, sides=None)
        return replace(usual, finding=replace(found, how=doubt, doubt=doubt))
    return usual


def _proof(case: Case, claim: Expr, facts: dict[Expr, Expr]) -> Finding | None:
    letters: dict[Expr, Symbol] = {}
    plain, *given = (_in_letters(x, letters) for x in (claim, *facts.values()))
    things = {letter.name: thing for thing, letter in letters.items()}
    vectors = _vectors(case, [plain, *given], things)
    is_exact = all(x.operator != "~=" for x in nodes_of(tree.all_of(plain, *given), Relation))
    if vectors is None or not is_exact or not footing.may_prove(case, case.usual):
        return None
    shapes = [tree.Property("vector", (x, Symbol("size"))) for x in sorted(vectors, key=str)]
    try:
        found = judge(plain, Assumptions().given(*shapes, *given), seconds=_SECONDS, hints=False)
    except (InvalidInput, Unsupported):
        return None
    if found.verdict != Verdict.PROVED:
        return None
    defined = (r.equation for r in case.scope.lasting[""] if r.needs <= unknowns(case.written))
    return replace(
        found,
        how=found.how.partition(", reading")[0],
        statement=case.written,
        claim="",
        assumptions=tuple(dict.fromkeys([*defined, *facts])),
        conditions=tuple(substitute(condition, things) for condition in found.conditions),
        reason="by the comments",
        rule="step",
    )


def _written_out(case: Case, expr: Expr) -> Expr:
    for _ in range(_ROUNDS):
        for rewrite in case.scope.lasting[""][::-1]:
            expr = rewrite.applied(expr) if rewrite.defines else expr
    return with_sequences(transform(expr, _in_one_letter), case.habits.notation.sequences)


def _in_one_letter(node: Expr) -> Expr:
    """The gradient of f at a point is one thing, whatever its bound letter is called."""
    match node:
        case Del(tree.Apply(_, (argument,)) as call, variable) if argument == variable:
            return replace(node, body=replace(call, arguments=(_BOUND,)), variable=_BOUND)
    return node


def _bearing_on(case: Case, claim: Expr) -> dict[Expr, Expr]:
    """The facts that share a name with it, or with one that does; each with definitions put in."""
    latest = {rewrite.equation.left: rewrite.equation for rewrite in case.scope.lasting[""]}
    defining = {rewrite.equation for rewrite in case.scope.lasting[""] if rewrite.defines}
    stated = [*case.scope.assumed, *(x for x in latest.values() if x not in defining)]
    # A fact from before a name was defined anew is about its old value.
    heads = Counter(equation.left for equation in defining)
    stated = [x for x in stated if not any(heads[node] > 1 for node in walk(x))]
    written = {fact: _written_out(case, fact) for fact in stated[-_MOST_FACTS:]}
    among = unknowns(claim)
    for _ in range(_ROUNDS):
        among = among.union(*(unknowns(x) for x in written.values() if unknowns(x) & among))
    return {fact: x for fact, x in written.items() if unknowns(x) & among}


def _in_letters(expr: Expr, letters: dict[Expr, Symbol]) -> Expr:
    """Plain letters are renamed too, so that no spelling makes one an index or a constant."""
    if isinstance(expr, (Symbol, *_THINGS)):
        count = len(letters)
        return letters.setdefault(expr, Symbol(f"v{chr(97 + count // 26)}{chr(97 + count % 26)}"))
    return map_children(expr, lambda child: _in_letters(child, letters))


def _vectors(case: Case, trees: list[Expr], things: dict[str, Expr]) -> set[Symbol] | None:
    """The letters that stand for vectors. None if any may be something else than that or real."""
    habits, whole = case.habits, tree.all_of(*trees)
    named = {name: own for name, thing in things.items() if (own := own_unknown(thing))}
    if (
        has(whole, Operation, Phrase, Order, Matrix)
        or any(habits.is_matrix(x) or habits.is_a("complex", x) for x in named.values())
        or any(isinstance(x, Del) and x.kind != "gradient" for x in things.values())
        or footing.may_be_matrices(case, case.written)
        or case.wording.may_be_other_arithmetic
    ):
        return None
    found = {Symbol(name) for name, thing in things.items() if isinstance(thing, Del)}
    found |= {
        Symbol(name) for name, x in named.items() if x.form != Form.FUNCTION and habits.is_vector(x)
    }
    for node in nodes_of(whole, Transpose, MatrixCall):
        found.update(_heads(children(node)[0]))
    for node in [*nodes_of(whole, tree.Mul, Relation)] * 2:
        parts = children(node)
        if isinstance(node, Relation) and not found.isdisjoint(_heads(tree.Add(tuple(parts)))):
            found.update(_heads(tree.Add(tuple(parts))))
        elif len(parts) > 1 and isinstance(parts[-2], Transpose):
            found.update(_heads(parts[-1]))
    signed = {x for fact in trees[1:] if tree.ZERO in children(fact) for x in children(fact)}
    signed &= {node.denominator for node in nodes_of(whole, tree.Div)}  # H > 0 may be a matrix.
    capitals = {Symbol(name) for name, x in named.items() if x.name[0].isupper()} - signed
    for product in nodes_of(whole, tree.Mul, tree.Div):
        bare = (x.operand if isinstance(x, Transpose) else x for x in children(product))
        if capitals & {*walk(product)} and any(found & {*_heads(x)} for x in bare):
            return None  # It may be a matrix.
    return None if capitals & found else found


def _heads(expr: Expr) -> Iterator[Symbol]:
    """The letters that are vectors if this is one. A number is written before its vector."""
    match expr:
        case Symbol():
            yield expr
        case tree.Mul(factors) if not any(isinstance(x, Transpose) for x in factors):
            yield from _heads(factors[-1])
        case tree.Neg(operand) | tree.Div(operand):
            yield from _heads(operand)
        case tree.Add(terms):
            yield from (head for term in terms for head in _heads(term))
