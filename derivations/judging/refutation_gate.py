"""The only place that says `refuted`. It first evaluates the claim and every hypothesis."""

from collections.abc import Mapping
from fractions import Fraction
from typing import TYPE_CHECKING

from derivations.model.report import Finding, Verdict
from numeric.certified.enclosure import Value
from numeric.witnesses.confirmation import truth_throughout
from numeric.witnesses.verification import failure_at
from numeric.witnesses.witness import Witness
from symbolic.statements.elaboration import Statement
from symbolic.statements.goal import Oracle
from symbolic.tree.nodes import Expr

if TYPE_CHECKING:
    from numeric.instances.instance import Instance
    from symbolic.methods.other_sorts.problem import Problem


def refuted(statement: Statement, witness: Witness, oracle: Oracle) -> Finding | None:
    """None unless the witness is shown to meet the hypotheses and to break the claim."""
    if (failure := failure_at(statement, witness, oracle)) is None:
        return None
    shown = {
        name: value if isinstance(value, Fraction) else str(value)
        for name, value in sorted(witness.shown().items())
    }
    if failure.culprit is None:
        why = failure.why or "it is false" + " here" * bool(shown)
        return Finding(Verdict.REFUTED, why, witness=shown)
    culprit = failure.culprit
    return Finding(Verdict.REFUTED, culprit.finding(), witness=shown, sides=culprit.sides())


def refuted_in(problem: "Problem", instance: "Instance") -> Finding | None:
    """The same, for unknowns of any sort. The problem has the strongest hypotheses."""
    from numeric.instances.describing import described  # Real claims do without these.
    from numeric.witnesses.instance_check import breach_at

    if (breach := breach_at(problem, instance)) is None:
        return None
    return Finding(Verdict.REFUTED, breach.how, witness=described(instance), sides=breach.sides)


def refuted_by_expansion(
    problem: "Problem", instance: "Instance", oracle: Oracle
) -> Finding | None:
    """For a claim with O(·): at these values of its parameters, the true term is another."""
    from numeric.instances.describing import described
    from numeric.witnesses.instance_check import true_term_at

    if (why := true_term_at(problem, instance, oracle)) is None:
        return None
    return Finding(Verdict.REFUTED, why, witness=described(instance))


def refuted_at(
    condition: Expr, point: Mapping[str, Value], how: str, *hypotheses: Expr
) -> Finding | None:
    """If, throughout `point`, the hypotheses hold and the condition fails. The caller vouches that
    the values are certified, as an enclosure of a figure or the exact moment of a process is."""
    are_met = all(truth_throughout(fact, point) for fact in hypotheses)
    if are_met and truth_throughout(condition, point) is False:
        return Finding(Verdict.REFUTED, how)
    return None
