"""The only place that says `proved`. It needs a proof from the kernel, which the finding keeps."""

from collections.abc import Mapping, Sequence

from derivations.model.proofs import Proof
from derivations.model.report import Finding, Verdict
from numeric.certified.enclosure import Value
from numeric.witnesses.confirmation import truth_throughout
from symbolic.tree.nodes import Expr, all_of


def proved(proof: Proof, how: str) -> Finding:
    return Finding(Verdict.PROVED, how, conditions=proof.conditions, proof=proof)


def proved_at(
    condition: Expr, point: Mapping[str, Value], how: str, *, shown: Expr | None = None
) -> Finding | None:
    """If exact or ball arithmetic shows it throughout `point`, whose values must be certified.
    `shown` is the condition in the author's terms."""
    if truth_throughout(condition, point) is not True:
        return None
    return proved(Proof(condition if shown is None else shown, how), how)


def all_proved(parts: Sequence[Finding], how: str) -> Finding | None:
    """The conjunction of the parts."""
    proofs = [part.proof for part in parts if part.verdict == Verdict.PROVED and part.proof]
    if not parts or len(proofs) < len(parts):
        return None
    whole = all_of(*(proof.statement for proof in proofs))
    conditions = dict.fromkeys(condition for part in parts for condition in part.conditions)
    return proved(Proof(whole, "", tuple(proofs), conditions=tuple(conditions)), how)
