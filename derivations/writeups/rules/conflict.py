r"""One quantity that is given two forms in one scope, a slip apart.

Wrong: $V = (n-2) s^2/c^2$, and later $V = (n-1) s^2/c^2$.  Fine: two cases, or two examples.
"""

from collections.abc import Iterator
from itertools import islice

from derivations.writeups.judging.costs import explained
from derivations.writeups.judging.link_case import Case, Suspicion
from derivations.writeups.model.wording import Stance
from derivations.writeups.rules.consequence import under
from derivations.writeups.shapes import ingredients, size, unknowns

_CLASHES = [{"==", "<"}, {"==", ">"}, {"==", "!="}]
_LEAST_SIZE, _MOST_APART = 6, 2


def suspicions(case: Case) -> Iterator[Suspicion]:
    written = case.written
    if written.operator != "==" or not case.is_first or size(written) < _LEAST_SIZE:
        return
    own, is_plain = ingredients(written), case.wording.stance != Stance.SUPPOSED
    for said in case.scope.recent:
        other = said.relation
        if other is None or other.operator != "==" or not case.scope.is_open(said.source):
            continue
        if other.left == written.left and unknowns(other) == unknowns(written):
            apart = set(own) ^ set(ingredients(other))
            if len(apart) <= _MOST_APART and abs(size(other) - size(written)) <= _MOST_APART:
                innocent = explained(
                    "a new equation",
                    "stated" if is_plain else "supposed",
                    case.wording.is_variant and "a variant",
                )
                yield Suspicion(
                    "conflict",
                    under(case, [(other, said)]),
                    f"it differs from {said.source.where}",
                    (innocent,),
                    may_refute=False,
                )
            return


def doubt_on(case: Case) -> str | None:
    """The same two sides were joined just before by a sign that this one excludes."""
    written, wording = case.written, case.wording
    if (
        wording.stance == Stance.SUPPOSED
        or wording.is_denied
        or wording.is_variant
        or size(written) < _LEAST_SIZE + 1
    ):
        return None
    for said in islice(case.scope.recent, 2):
        other = said.relation
        is_alike = other is not None and (other.left, other.right) == (written.left, written.right)
        clashes = other is not None and {other.operator, written.operator} in _CLASHES
        if is_alike and clashes and said.is_asserted and case.back(said.source) < 3:
            return f"it contradicts {said.source.where}, so a letter or the sign may be wrong"
    return None
