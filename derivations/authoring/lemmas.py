"""A second try at a step that is only tested, given the earlier steps that are proved."""

from collections.abc import Iterable
from dataclasses import replace

from derivations.authoring.steps import Parameters, Step
from derivations.model.report import Finding, Verdict
from symbolic.processes.moment import Moment, moments_in
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.dependence import as_functions
from symbolic.statements.elaboration import linked
from symbolic.statements.implicit_sorts import said_to_be_variables
from symbolic.tree.nodes import Expr, Indexed, Optimum, Relation, Statistic, all_of
from symbolic.tree.traversal import free_symbols, has_node


def lemmas_for(step: Step, earlier: Iterable[tuple[Step, Finding]]) -> list[Expr]:
    """The earlier statements about its symbols that are known to hold wherever it is meant to."""
    if type(step) is not Step or step.parameters is not Parameters.ANY or moments_in(step.meant):
        return []
    known = step.posed[1]
    symbols = free_symbols(all_of(step.meant, *known.facts))
    lemmas = []
    for other, finding in earlier:
        lemma, needs = other.posed
        if (
            type(other) is Step
            and other.parameters is Parameters.ANY
            and finding.verdict == Verdict.PROVED
            and not finding.conditions
            and "e" not in free_symbols(lemma) - free_symbols(all_of(*known.facts))
            and "I" not in free_symbols(lemma) - said_to_be_variables(needs)  # It was the unit.
            and known.given(*needs.facts, integers=needs.integers) == known
            and free_symbols(lemma) <= symbols
            and _is_plain(lemma, step.meant, known)
        ):
            lemmas.append(lemma)
    return lemmas


def retried(step: Step, tested: Finding, lemmas: list[Expr], seconds: float) -> list[Finding]:
    """That it was tested shows that the step is about something, so a proof is all it lacks."""
    from derivations.judging.doubts import doubt_of_proof
    from derivations.judging.kernel import notable_methods, search_proof
    from derivations.judging.kindred_names import doubt_of_names
    from derivations.judging.proof_gate import proved

    statement, known = step.posed
    doubt = doubt_of_proof(statement, known) or doubt_of_names(statement, known, "holds")
    if doubt or as_functions(statement, known):
        return [tested]  # A proof would be of one reading only.
    if (proof := search_proof(statement, known.given(*lemmas), seconds=seconds)) is None:
        return [tested]
    finding = proved(proof, f"earlier steps, {notable_methods(proof)}")
    return [replace(finding, statement=tested.statement, assumptions=tested.assumptions)]


def _is_plain(lemma: Expr, claim: Expr, known: Assumptions) -> bool:
    """Whether it means as an assumption what it did as a claim. One on x[i] would cover all i."""
    lemma = linked(lemma, known.given(claim))[0]
    return (
        isinstance(lemma, Relation)
        and lemma.operator != "~="
        and not has_node(lemma, Indexed | Optimum | Statistic | Moment)
    )
