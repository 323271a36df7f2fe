"""How likely it is that a link states something new, and is not drawn from earlier equations."""

from derivations.writeups.judging.costs import Explanation, explained
from derivations.writeups.judging.link_case import NEAR, Case, Version
from derivations.writeups.model.wording import Stance
from derivations.writeups.shapes import is_name, is_one_change, unknowns
from symbolic.tree.nodes import as_fraction
from symbolic.tree.traversal import children


def anew(case: Case, version: Version, *, is_pinned: bool = False) -> Explanation:
    """That the link is a new equation, and is not drawn from those in `version`."""
    wording, written = case.wording, case.written
    back = [max(case.back(source), 1) for source in version.sources]
    is_adjacent = min(back) == 1 and wording.is_straight_after
    if is_adjacent and written.operator != "==" and not wording.is_implied:
        return explained("one of a list of bounds", "listed")
    if wording.stance == Stance.SUPPOSED:
        return explained("an equation that is assumed or solved", "supposed")
    is_derived = wording.stance == Stance.DERIVED and (not is_adjacent or wording.is_implied)
    # Words before a display lead to its first row, and not from one row to the next.
    is_derived &= bool(case.link.chain is case.link.passage.chains[0] or wording.lead.strip())
    if min(back) == 1 and wording.is_listed:
        return explained("one of a list of equations", "listed")
    last = version.equations[0]
    kept = {*children(written)} & {*children(last)}
    is_kept = any(map(unknowns, kept)) and unknowns(last) == unknowns(written)
    is_like = back == [1] and not is_pinned and unknowns(last) == unknowns(written)
    are_values = all(
        is_name(a) and as_fraction(b) is not None for a, b in map(children, (written, last))
    )
    heads = (children(equation)[0] for equation in version.equations)
    if wording.opens_a_case and is_name(written.left) and written.left in heads:
        return explained("a value in another case", "supposed", "a new value")
    own = [r for r in case.scope.rewrites_for(unknowns(written.left)) if r.head == written.left]
    if any(
        as_fraction(r.value) is not None and r.source.row == own[0].source.row and is_name(r.head)
        for r in own
    ):
        return explained("a new value", "stated", wording.is_variant and "a variant")
    if not are_values and min(back) == 1 and is_one_change(last, written):
        return explained("a variant of the last equation", "the change is the point")
    # Another line or curve need not pass through the point where the last ones meet.
    is_value = any(map(is_name, children(written))) and not all(map(unknowns, children(written)))
    is_led = is_derived and wording.is_led_to and not wording.is_a_complement
    is_pinned &= (is_value or is_adjacent or is_led) and not wording.opens_a_case
    since = (said for said in case.lately if case.back(said.source) < min(back))
    if any(said.is_tried_out for said in since) or (is_value and wording.is_for_one_case):
        return explained("it is about another case", "a guess", "a variant")
    return explained(
        "an equation that is assumed or solved",
        "said to follow"
        if is_derived
        else "straight after"
        if is_adjacent
        else "after other words",
        "nothing is left free"
        if is_pinned
        else is_kept and is_derived and min(back) == 1 and "one side is kept",
        min(back) > NEAR and "far back",
        max(back) > 2 * NEAR and "far back",
        (wording.is_variant or wording.opens_a_case) and "a variant",
        is_derived and not wording.is_led_to and "the word is further back",
        is_like and "in the unknowns of the last",
        is_like and is_derived and wording.is_rewriting and "said to be rewritten",
        are_values and unknowns(last) == unknowns(written) and "a new value",
    )
