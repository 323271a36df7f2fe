"""What stands behind a verdict: the claim to hand to the kernel, or a witness for the gate."""

import re
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any

from derivations.judging.judge import judge
from derivations.judging.refutation_gate import refuted_at
from derivations.model.report import Finding, Verdict
from derivations.writeups.judging.footing import may_prove
from derivations.writeups.judging.link_case import Case, Version
from derivations.writeups.judging.meanings import is_opaque, stated_wholes
from derivations.writeups.judging.newton import SIGN
from derivations.writeups.judging.trials import (
    ORDINARY,
    Outcome,
    Setting,
    compared,
    number_pairs,
    value_in,
)
from derivations.writeups.shapes import has, nodes_of, own_unknown, unknowns, whole_numbers
from numeric.certified import balls
from numeric.certified.failures import Diverges, Undefined, Unsupported
from numeric.certified.precision import flint_precision
from numeric.instances.complex_balls import Complex
from numeric.instances.evaluator import truth_of, value_of
from numeric.instances.formal_values import NO_QUANTITIES
from numeric.instances.instance import Instance
from symbolic.algebra import grids
from symbolic.budget import OutOfTime, time_limit
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.domain import conditions_of
from symbolic.statements.sorts import Form
from symbolic.tree import nodes as tree
from symbolic.tree.latex_nodes import Over
from symbolic.tree.nodes import Expr, Relation, Symbol
from symbolic.tree.sort_nodes import Given
from symbolic.tree.traversal import children, free_symbols, map_children, substitute, walk

_SECONDS, _BITS = 2.0, 64


def for_the_judge(
    expr: Expr, names: dict[Expr, Symbol], bound: frozenset[str] = frozenset()
) -> Expr:
    """Chances of events become unknown numbers, and sums over a set run from 1 to its size."""
    if isinstance(expr, tree.Apply):
        given = [isinstance(part, Given) for part in expr.arguments]
        parts = tuple(x.operand if isinstance(x, Given) else x for x in expr.arguments)
        if any(isinstance(x, NO_QUANTITIES) for x in parts) and bound.isdisjoint(
            free_symbols(expr)
        ):
            return names.setdefault(expr, Symbol(f"chance{len(names) + 1}"))
        expr = (
            tree.Apply(f"{expr.function}_given{given.index(True)}", parts) if any(given) else expr
        )
    elif isinstance(expr, tree.Statistic):
        expr = replace(expr, given=None)
    elif (
        isinstance(expr, Over)
        and expr.operator != "Integral"
        and bound.isdisjoint(free_symbols(expr.domain))
    ):
        is_count = not expr.domain.text and expr.variable.name not in free_symbols(expr.body)
        size = names.setdefault(
            expr.variable if is_count else expr.domain, Symbol(f"size{len(names) + 1}")
        )
        expr = (tree.Sum if expr.operator == "Sum" else tree.Product)(
            expr.body, expr.variable, tree.ONE, size
        )
    inner = bound | {expr.variable.name} if isinstance(expr, tree.Binder) else bound
    return map_children(expr, lambda child: for_the_judge(child, names, inner))


def _has_one_law(link: Expr) -> bool:
    return len({node.given for node in nodes_of(link, tree.Statistic)}) < 2


def attempt(case: Case, version: Version, setting: Setting) -> tuple[Expr, Assumptions] | None:
    """The link under what the document says, and what its notation takes for granted."""
    is_custom = any(source.where == "custom" for source in version.sources)
    if setting.order or setting.table or is_custom or is_opaque(version.rewritten):
        return None
    claim = for_the_judge(version.link, {})
    if has(claim, Over) or not _has_one_law(version.link) or not may_prove(case, version):
        return None
    present = unknowns(claim)
    conditions = [
        c for c in case.bench.conditions if unknowns(c) <= present and not version.premises
    ]
    wholes = whole_numbers(claim) | stated_wholes(conditions)
    facts: list[Expr] = [c for c in conditions if isinstance(c, Relation)]
    ranges = (children(x)[2] >= children(x)[1] for x in nodes_of(claim, tree.Sum, tree.Product))
    facts += [
        fact
        for fact in ranges
        if unknowns(fact) and unknowns(fact) <= present and tree.INFINITY not in walk(fact)
    ]
    if setting.randoms:
        randoms = tuple(dict.fromkeys(n for n in walk(claim) if own_unknown(n) in setting.randoms))
        facts.append(tree.Property("random", randoms))
        facts += [tree.Property("independent", randoms)] * (
            setting.is_independent and len(randoms) > 1
        )
    return claim, Assumptions().given(*facts, *version.premises, integers=[u.name for u in wholes])


def proved(finding: Finding, claim: Expr, assumptions: Assumptions, seconds: float) -> Finding:
    """`finding`, made a proof if the kernel finds one. Runs in a worker."""
    from derivations.judging import kernel, proof_gate

    with suppress(Exception):  # It stays tested, which is true.
        if proof := kernel.search_proof(claim, assumptions, seconds=seconds):
            found = proof_gate.proved(proof, kernel.notable_methods(proof))
            wholes = tuple(map(Symbol, sorted(assumptions.integers)))
            used = (
                *finding.assumptions,
                *assumptions.facts,
                *[tree.Property("integer", wholes)] * bool(wholes),
            )
            return replace(
                finding,
                verdict=found.verdict,
                how=found.how,
                proof=found.proof,
                conditions=found.conditions,
                assumptions=tuple(dict.fromkeys(used)),
            )
    return finding


def refutation(
    case: Case, link: Relation, setting: Setting, scales: tuple[str, ...] = ORDINARY
) -> Finding | None:
    """From values that are certified, at an instance that meets the conditions."""
    if not _has_one_law(link):
        return None
    claim = link if setting.table else for_the_judge(link, {})
    assert isinstance(claim, Relation)
    setting = replace(setting, wholes=setting.wholes | whole_numbers(claim), is_formal=False)
    with suppress(OutOfTime), time_limit(_SECONDS), flint_precision(_BITS):
        for trial, scale in enumerate(scales):
            with suppress(Undefined, Diverges, Unsupported):
                if found := _refuted_at(case, claim, setting.instance(trial, scale)):
                    return found
    return None


def refutation_by_domain(case: Case, side: Expr, setting: Setting) -> Finding | None:
    """A witness at which something that the side needs, to have a value, is false."""
    needs = conditions_of(side, frozenset())
    tried = (
        refutation(case, x, setting) if isinstance(x, Relation) else refuted_at(x, {}, "")
        for x in needs
    )
    found = next(filter(None, tried), None)
    return found and replace(found, sides=None)


def _refuted_at(case: Case, claim: Relation, instance: Instance) -> Finding | None:
    left, right = (value_in(side, instance, claim) for side in (claim.left, claim.right))
    witness: dict[str, Fraction | str] = {
        str(slot): x if isinstance(x, Fraction) else shown(x) for slot, x in instance.values.items()
    }
    for unknown, formula in instance.formulas.items():
        if unknown.form == Form.FUNCTION:
            witness[f"{unknown.name}({', '.join(formula.parameters)})"] = str(formula.body)
    facts = (fact for fact in case.bench.conditions if isinstance(fact, Relation))
    is_fair = all(truth_of(fact, instance) for fact in facts if unknowns(fact) <= unknowns(claim))
    if not (is_fair and instance.is_rigorous and compared(claim, left, right) is Outcome.FAILS):
        return None
    stated = Relation(claim.operator, Symbol("left"), Symbol("right"))
    tried = (refuted_at(stated, {"left": a, "right": b}, "") for a, b in number_pairs(left, right))
    found = next(filter(None, tried), None)
    return found and replace(
        found, witness=dict(sorted(witness.items())), sides=(shown(left), shown(right))
    )


def refutation_under(
    link: Relation, premises: tuple[Expr, ...], instance: Instance | None
) -> Finding | None:
    """At the solution in hand if that is exact, and else by the judge's own search."""
    point = {str(slot): value for slot, value in instance.values.items()} if instance else {}
    if found := refuted_at(link, point, "", *premises):
        assert instance is not None
        sides = (shown(value_of(side, instance)) for side in (link.left, link.right))
        return replace(found, witness=dict(sorted(point.items())), sides=(next(sides), next(sides)))
    names = sorted(free_symbols(tree.all_of(link, *premises)))
    plain = {name: Symbol(f"v{chr(97 + k)}") for k, name in enumerate(names)}
    wholes = [plain[SIGN.name].name] if SIGN.name in plain else []
    facts = Assumptions().given(*(substitute(fact, plain) for fact in premises), integers=wholes)
    found = judge(substitute(link, plain), facts, seconds=_SECONDS, hints=False)
    if found.verdict != Verdict.REFUTED or found.witness is None:
        return None
    values = {name: found.witness[x.name] for name, x in plain.items() if x.name in found.witness}
    return replace(found, witness=values, claim="")


def shown(value: Any) -> str:
    if isinstance(value, Fraction) and max(abs(value.numerator), value.denominator) < 10**6:
        return str(value)
    if isinstance(value, grids.Grid):
        return "[" + "; ".join(", ".join(map(shown, row)) for row in value.rows) + "]"
    if isinstance(value, Complex):
        return f"{shown(value.real)} + {shown(value.imag)}*I".replace("+ -", "- ")
    if not isinstance(value, balls.Value):
        return str(value)
    return re.sub(r"(\.\d*?[1-9])0+\b|\.0+\b", r"\1", balls.ball(value).str(7, radius=False))
