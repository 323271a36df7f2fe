"""Turning a link that holds at ordinary values into claims for the judge."""

from contextlib import suppress
from dataclasses import replace
from typing import TypeAlias

from derivations.model.report import Finding, Verdict
from derivations.writeups.judging.trials import UNUSUAL, Bench
from derivations.writeups.judging.worlds import Setting
from derivations.writeups.reading.usage import Usage
from derivations.writeups.shapes import (
    NOT_NUMBERS,
    atoms,
    has,
    is_analytic,
    nodes_of,
    own_atom,
    whole_numbers,
)
from symbolic.statements.assumptions import Assumptions
from symbolic.tree import latex_nodes as nodes
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, Relation, Symbol
from symbolic.tree.traversal import map_children, walk

Attempt: TypeAlias = tuple[Expr, Assumptions]
_OPEN_TO_READING = (tree.Statistic, tree.Optimum, tree.Derivative)
"""The nodes of which the judge first asks whether they exist, and over what they range."""


def attempts(link: Relation, setting: Setting, bench: Bench, usage: Usage) -> tuple[Attempt, ...]:
    """The link under what the document says, and then with its unknowns positive as well."""
    means = [node for node in nodes_of(link, tree.Statistic) if node.kind != "Pr"]
    if len({node.given for node in means}) > 1:
        return ()
    statement = _for_the_judge(link, {}, frozenset())
    if setting.order or has(statement, *NOT_NUMBERS):
        return ()
    unknowns = atoms(statement)
    whole = whole_numbers(statement) | {a for a in unknowns if usage.is_a("integer", a)}
    stated = Assumptions().given(*bench.conditions, integers=[a.rstrip("[]") for a in whole])
    for node in walk(statement):
        if (
            isinstance(node, tree.Sum | tree.Product)
            and atoms(node.upper)
            and atoms(node.upper >= node.lower) <= unknowns
        ):
            stated = stated.given(node.upper >= node.lower)
    if setting.randoms and has(statement, tree.Statistic):
        randoms = tuple(dict.fromkeys(n for n in walk(statement) if own_atom(n) in setting.randoms))
        stated = stated.given(tree.Property("random", randoms))
        if setting.independent and len(randoms) > 1:
            stated = stated.given(tree.Property("independent", randoms))
    signed = {name for name, (low, high) in setting.bounds if high is not None and high <= 0}
    names = sorted(a for a in unknowns - signed - setting.randoms if a[-1] not in "])")
    positive = stated.given(
        *(Symbol(name) > 0 for name in names), integers=setting.integers & unknowns
    )
    if link.operator == "==" and not has(
        statement, tree.Call, tree.Binder, tree.Pow, tree.Statistic, tree.Piecewise
    ):
        return ((statement, replace(stated, facts=())),)
    if any(call.function in ("Abs", "sign") for call in nodes_of(link, tree.Call)):
        return ((statement, stated),)  # It is about signs, so they cannot be taken for granted.
    if not is_analytic(link) and not bench.holds(link, setting, UNUSUAL):
        return ((statement, positive),)
    return (statement, stated), (statement, positive)


def _for_the_judge(expr: Expr, names: dict[Expr, Symbol], bound: frozenset[str]) -> Expr:
    """Probabilities become unknown numbers, and sums over a set become sums over 1 to its size."""
    if isinstance(expr, tree.Statistic) and expr.kind != "Pr":
        expr = replace(expr, given=None)  # They are all under one law.
    elif isinstance(expr, tree.Statistic) and bound.isdisjoint(atoms(expr)):
        return names.setdefault(expr, Symbol(f"chance{len(names) + 1}"))
    if isinstance(expr, tree.Apply) and has(expr, nodes.Given):
        given = [isinstance(argument, nodes.Given) for argument in expr.arguments]
        parts = tuple(a.operand if isinstance(a, nodes.Given) else a for a in expr.arguments)
        if any(given):
            expr = tree.Apply(f"{expr.function}_given{given.index(True)}", parts)
    if (
        isinstance(expr, nodes.Over)
        and expr.operator != "Integral"
        and not atoms(expr.domain) & bound
    ):
        is_count = not expr.domain.text and expr.variable.name not in atoms(expr.body)
        size = names.setdefault(
            expr.variable if is_count else expr.domain, Symbol(f"size{len(names) + 1}")
        )
        kind = tree.Sum if expr.operator == "Sum" else tree.Product
        expr = kind(expr.body, expr.variable, tree.ONE, size)
    inner = bound | {expr.variable.name} if isinstance(expr, tree.Binder) else bound
    return map_children(expr, lambda child: _for_the_judge(child, names, inner))


def proved(finding: Finding, tries: tuple[Attempt, ...], seconds: float) -> Finding:
    """`finding`, made a proof if one is found. Runs in a worker."""
    for statement, assumptions in dict.fromkeys(tries):
        result = _judged(statement, assumptions, seconds)
        if result.verdict == Verdict.PROVED:
            used = (*finding.assumptions, *result.assumptions)
            return replace(
                finding,
                verdict=result.verdict,
                how=result.how,
                assumptions=used,
                conditions=result.conditions,
            )
        if result.verdict == Verdict.REFUTED and (statement, assumptions) == tries[-1]:
            how = "holds at ordinary values, but not at all; it needs a range"
            return replace(finding, verdict=Verdict.UNDECIDED, how=how)
    return finding


def _judged(statement: Expr, assumptions: Assumptions, seconds: float) -> Finding:
    """An equation has been sampled already, so the kernel comes first, and mostly suffices."""
    from derivations.judging.judge import judge
    from derivations.judging.kernel import notable_methods, search_proof
    from derivations.judging.proof_gate import proved

    if isinstance(statement, Relation) and statement.operator == "==":
        with suppress(Exception):  # The judge will meet it again, and say what went wrong.
            proof = search_proof(statement, assumptions, seconds=seconds / 2)
            if proof is None:
                return Finding(Verdict.UNDECIDED, "no proof was found")
            if not has(statement, *_OPEN_TO_READING):
                wholes = tuple(map(Symbol, sorted(assumptions.integers)))
                used = (*assumptions.facts, *[tree.Property("integer", wholes)] * bool(wholes))
                return replace(proved(proof, notable_methods(proof)), assumptions=used)
    return judge(statement, assumptions, seconds=seconds, hints=False)
