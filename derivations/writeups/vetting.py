"""Whether fixes may be applied unseen: the write-up is read again with them in it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from derivations.judging import edits
from derivations.model.blocks import Manuscript
from derivations.model.report import Finding, Report, Verdict
from derivations.writeups.batches import BITS
from derivations.writeups.judging.backing import proved
from derivations.writeups.judging.link_case import Version
from derivations.writeups.judging.meanings import settings
from derivations.writeups.judging.trials import Bench
from derivations.writeups.model.habits import Habits
from derivations.writeups.reading.files import read_document
from derivations.writeups.rules import figure
from derivations.writeups.settings import settings_for
from derivations.writeups.shapes import nodes_of, size, unknowns
from derivations.writeups.ties import judge_ties
from derivations.writeups.walkthrough import Review
from numeric.certified.precision import flint_precision
from numeric.digits.printed import read_figure
from symbolic.tree import nodes as tree
from symbolic.tree.building import PI
from symbolic.tree.nodes import Expr, Relation
from symbolic.tree.traversal import children, map_children

CHANGED = "the file has changed since it was read"
_SECONDS_FOR_A_PROOF, _ANALYSES = 5.0, 10_000
_NODES_IN_A_SLIP, _TELLING_DIGITS = 2, 3


def objection(path: Path, report: Report, fixed: Sequence[int], unsaved: Mapping[Path, str]) -> str:
    """Why not to apply the fixes of these findings, given the text of the files with them in.

    The last is the one on trial, and the others have passed. Runs in a worker.
    """
    chosen = settings_for(path.parent)
    texts = [block.text for block in report.blocks if isinstance(block, Manuscript)]
    if texts != [read_document(path, report.target, chosen).text]:
        return CHANGED
    with flint_precision(BITS):
        review = Review(read_document(path, report.target, chosen, unsaved), chosen)
        entries = review.run()
        judge_ties([x for x in entries if x.tie and x.tie.value is not None], path.parent, (), None)
        before, after = report.findings, [entry.finding for entry in entries]
        if len(before) != len(after):
            return "the formulas would be read differently"
        for old, new, entry in zip(before, after, entries, strict=True):
            if entry.tie and entry.tie.value is None:  # No edit here changes a derivation's value.
                continue
            if (_holds(old) and not _holds(new)) or (_is_alarm(new) and not _is_alarm(old)):
                return f"line {old.line} would then fail, so the slip may have been carried on"
        for number in fixed:
            if attempt := entries[number].attempt:
                after[number] = proved(after[number], *attempt, _SECONDS_FOR_A_PROOF)
            if after[number].verdict != Verdict.PROVED:
                return "the mended step is not proved"
        return _rival(before, after, fixed[-1], review.model.habits)


def _holds(finding: Finding) -> bool:
    return not (finding.is_open or finding.failed) or finding.how.startswith("holds")


def _is_alarm(finding: Finding) -> bool:
    return finding.failed or bool(finding.doubt)


def _rival(before: Sequence[Finding], after: Sequence[Finding], at: int, habits: Habits) -> str:
    """Another place where the slip may be. The links on either side may rule some out."""
    written, mended = before[at].statement, after[at].statement
    if not isinstance(written, Relation) or not isinstance(mended, Relation):
        return "the formulas would be read differently"
    if written.operator not in ("==", "~="):
        return "many edits would make a bound true"
    if written.left != mended.left:
        return "it changes what the step starts from"
    if abs(size(mended.right) - size(written.right)) > _NODES_IN_A_SLIP:
        return "it adds or drops a whole part, where other parts would do as well"
    if _inner_signs(mended.right) > _inner_signs(written.right):
        return "the sign could stand before the product as well"

    def has_side(number: int, side: Expr, is_right: bool) -> bool:
        link = after[number].statement if 0 <= number < len(after) else None
        return (
            isinstance(link, Relation)
            and link.operator == "=="
            and (link.right if is_right else link.left) == side
            and after[number].verdict in (Verdict.PROVED, Verdict.TESTED)
            and not after[number].reason
        )

    if has_side(at + 1, mended.right, is_right=True) or mended.left == mended.right:
        return "a step would be left with both sides the same"
    is_borne_out = has_side(at + 1, mended.right, is_right=False)
    if (reason := before[at].reason or after[at].reason) and not is_borne_out:
        return f"the slip may be in {reason.removeprefix('by ')}"
    bench = Bench([x for x in after[at].assumptions if getattr(x, "operator", "==") != "=="])
    bench.analyses = _ANALYSES

    def holds(link: Relation) -> bool:
        version = Version(link, habits)
        if figure.is_printed(version.link):
            return figure.agrees(version) is not None
        ways = settings(version.link, habits, bench.conditions)
        return any(bench.holds(version.link, setting) for setting in ways)

    same = mended if not reason else replace(mended, left=mended.right)
    for side in _edited(written, written.right):
        is_other = size(side) <= size(mended.right) and _outline(side) != _outline(mended.right)
        if is_other and holds(replace(same, right=side)):
            return "another edit of the same side would do as well"
    is_anchored = is_borne_out or has_side(at - 1, written.left, is_right=True)
    if not is_anchored and any(
        holds(replace(written, left=side)) for side in _edited(written, written.left)
    ):
        return "an edit of the left side would do as well"
    # Some lost term makes up any difference, but seldom one digit of a rounded figure.
    is_rounded = len(read_figure(after[at].printed or "0").figures) >= _TELLING_DIGITS
    if not (is_anchored or is_rounded or unknowns(written)):
        return "the left side may have lost a term"
    return "" if bench.analyses > 0 and holds(same) else "other edits could not be ruled out"


def _outline(expr: Expr) -> str:
    """The same for formulas that differ only in the order of their terms, factors and signs."""
    if isinstance(expr, tree.Mul | tree.Neg):
        return "*".join(sorted(_factors(expr)))
    if isinstance(expr, tree.Add):
        return f"({'+'.join(sorted(map(_outline, expr.terms)))})"
    return tree.structure(map_children(expr, lambda x: tree.Symbol(_outline(x))))


def _inner_signs(expr: Expr) -> int:
    later = (factor for product in nodes_of(expr, tree.Mul) for factor in product.factors[1:])
    return sum(isinstance(factor, tree.Neg) for factor in later)


def _factors(expr: Expr) -> list[str]:
    if not isinstance(expr, tree.Mul | tree.Neg):
        return [_outline(expr)]
    return ["-"] * isinstance(expr, tree.Neg) + [x for c in children(expr) for x in _factors(c)]


def _edited(link: Relation, side: Expr) -> Iterator[Expr]:
    """Every side that is one slip from this one."""
    letters = nodes_of(link, tree.Symbol, tree.Indexed, tree.Apply)
    bound = (binder.variable for binder in nodes_of(link, tree.Binder))
    names = [*dict.fromkeys(replace(name, brackets="") for name in (*letters, *bound)), PI]
    slips = [_any_digit, *(slip for kind in edits.slips(names).values() for slip in kind)]
    for parent, node in [(link, side), *edits.places(side, lambda _: False)]:
        for new in (new for slip in slips for new in slip(parent, node)):
            yield edits.applied(side, (node, new))


def _any_digit(parent: Expr, node: Expr) -> Iterator[Expr]:
    """One that is wrong, doubled or lost, in a number or as a factor or an exponent."""
    for digit in map(tree.as_expr, range(2, 10)):
        yield from (digit * node, node / digit, node**digit)
    text = str(node) if isinstance(node, tree.Number) else ""
    for at in range(len(text) + 1) if text.replace(".", "").isdecimal() else ():
        for new in (text[:at] + x + text[at + n :] for x in ["", *"0123456789"] for n in (0, 1)):
            if new.strip(".") == new and new.replace(".", "", 1).isdecimal():
                yield tree.Number(read_figure(new).value, new if "." in new else None)
