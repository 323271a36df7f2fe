"""The only place that says `refuted`. It first evaluates the claim and every hypothesis."""

from collections.abc import Mapping
from fractions import Fraction

from derivations.model.report import Finding, Verdict
from numeric.certified.enclosure import Value
from numeric.witnesses.confirmation import truth_throughout
from numeric.witnesses.verification import failure_at
from numeric.witnesses.witness import Witness
from symbolic.statements.elaboration import Statement
from symbolic.statements.goal import Oracle
from symbolic.tree.nodes import Expr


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


def refuted_at(
    condition: Expr, point: Mapping[str, Value], how: str, *hypotheses: Expr
) -> Finding | None:
    """If, throughout `point`, the hypotheses hold and the condition fails. The caller vouches that
    the values are certified, as an enclosure of a figure or the exact moment of a process is."""
    are_met = all(truth_throughout(fact, point) for fact in hypotheses)
    if are_met and truth_throughout(condition, point) is False:
        return Finding(Verdict.REFUTED, how)
    return None
