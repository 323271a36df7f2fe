"""The verdict on one link, given what the document has said before it.

A link may always be shown to hold. `refutation` is asked about only if it has not been.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from derivations.model.report import Finding, Verdict
from derivations.writeups.judging.arithmetic import is_printed, judge_figures
from derivations.writeups.judging.explanations import Version, versions
from derivations.writeups.judging.facts import Rule
from derivations.writeups.judging.proofs import Attempt, attempts
from derivations.writeups.judging.suspicion import Inquiry
from derivations.writeups.judging.trials import ORDINARY, WIDE
from derivations.writeups.judging.worlds import Setting
from derivations.writeups.shapes import (
    atoms,
    has,
    is_analytic,
    is_computed,
    is_name,
    nodes_of,
    size,
)
from symbolic.tree import latex_nodes as nodes
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Relation, Symbol

DECIDED = (Verdict.PROVED, Verdict.TESTED)
_VERSIONS = 10
_EFFORT = 40_000


@dataclass(frozen=True)
class Ruling:
    """A finding, the rules that it rests on, and the claims that would make it a proof."""

    finding: Finding
    rules: tuple[Rule, ...] = ()
    attempts: tuple[Attempt, ...] = ()
    is_idle: bool = False
    """Whether it says nothing new about its unknowns: it is an identity, or was said before."""
    is_open: bool = False
    """Whether it is undecided only for want of values, which a longer search may find."""


def skipped(why: str) -> Ruling:
    return Ruling(Finding(Verdict.SKIPPED, why))


def ruled(finding: Finding, version: Version) -> Ruling:
    used = tuple(dict.fromkeys(rule.equation for rule in version.rules))
    places = ", ".join(dict.fromkeys(rule.source.where for rule in version.rules))
    reason = f"by {places}" if used else ""
    finding = replace(finding, statement=version.written, assumptions=used, reason=reason)
    return Ruling(finding, version.rules, is_idle=not used and finding.verdict in DECIDED)


@dataclass
class Examination(Inquiry):
    is_declared_claim: bool
    wrong_figures: list[tuple[Version, Finding]] = field(default_factory=list)

    def ruling(self, later: Sequence[Rule]) -> Ruling:
        """The verdict if it holds, and else why it is taken for no claim."""
        if reason := self.why_no_claim():
            return skipped(reason)
        weak = None
        for version in self.candidates(_VERSIONS, later):
            ruling = self.if_it_holds(version)
            if ruling and (ruling.finding.verdict in DECIDED or ruling.is_idle):
                return ruling
            weak = weak or ruling
            if self.bench.effort > _EFFORT:
                break
        return weak or self.consequence() or self.unexplained()

    def why_no_claim(self) -> str:
        written, link = self.written, self.link
        if link.chain.is_modular:
            return "modular arithmetic"
        if has(written, nodes.Order):
            return "an order of growth"
        if any("times" in product.signs for product in self.products_of_vectors(written)):
            return "a cross product"
        if has(written, nodes.Interval):
            return "about intervals or pairs"
        if self.is_declared_claim or not atoms(written) or written.operator == "==":
            return ""
        if written.operator == "~=":
            return "an approximation" if atoms(written.right) else ""
        is_apart = not atoms(written.left) & atoms(written.right)
        is_alone = not any(mark.text == "=" for mark in link.marks)
        is_range = is_name(written.left) or is_name(written.right) or size(written) < 8
        is_condition = link.chain.is_aside or (is_apart and (is_alone or is_range))
        return "a condition" if is_condition or written.operator == "!=" else ""

    def products_of_vectors(self, link: Relation) -> list[tree.Mul]:
        vectors = {atom for atom in atoms(link) if self.usual.usage.is_vector(atom)}
        return [
            product
            for product in (nodes_of(link, tree.Mul) if vectors else ())
            if sum(bool(atoms(factor) & vectors) for factor in product.factors) > 1
        ]

    def candidates(self, most: int, later: Sequence[Rule]) -> Iterator[Version]:
        """Each reading as it stands, and then with earlier equations put in."""
        readings = [r for r in self.link.readings[1:] if isinstance(r, Relation)]
        others = [replace(self.usual, written=reading) for reading in readings]
        found = versions(self.usual, self.facts, self.passage.cited, most, later)
        yield next(found)
        yield from others
        yield from found
        for start in others[: most // 4]:
            yield from list(versions(start, self.facts, self.passage.cited, most // 3, later))[1:]

    def if_it_holds(self, version: Version) -> Ruling | None:
        # An indefinite integral has no one value to solve for.
        if version.is_hopeless or any(
            r.is_solved and has(r.value, nodes.Over) for r in version.rules
        ):
            return None
        link, rules = version.link, version.rules
        sides = {version.written.left, version.written.right}
        if len(rules) == 1 and sides == {rules[0].equation.left, rules[0].equation.right}:
            return replace(skipped(f"repeats {rules[0].source.where}"), rules=rules, is_idle=True)
        if is_printed(link):
            finding = judge_figures(link)
            if finding.verdict == Verdict.REFUTED:
                self.wrong_figures.append((version, finding))
            return ruled(finding, version) if finding.verdict in DECIDED else None
        if any(equation.operator == "~=" for equation in (link, *(r.equation for r in rules))):
            return None
        is_equation = link.operator == "=="
        may_be_formal = is_equation and is_analytic(link.left) and is_analytic(link.right)
        for setting in self.settings(version):
            for formal in (True, False) if may_be_formal else (False,):
                scales = ORDINARY if is_equation else WIDE
                if self.bench.holds(link, replace(setting, formal=formal), scales):
                    return self.agreed(version, setting)
        return None

    def agreed(self, version: Version, setting: Setting) -> Ruling | None:
        if setting.order == 1:
            if version.has_known_matrices and not has(version.link, tree.Derivative):
                return None
            return ruled(
                Finding(Verdict.UNDECIDED, "holds for numbers; not shown for matrices"), version
            )
        if setting.independent and "independence" not in version.usage.topics:
            return ruled(
                Finding(Verdict.UNDECIDED, "holds if the variables are independent"), version
            )
        if lost := self.calls_lost(version):
            return ruled(Finding(Verdict.UNDECIDED, f"holds if {lost} is a product"), version)
        if not setting.order and self.products_of_vectors(version.link):
            return ruled(Finding(Verdict.TESTED, "holds with numbers for the vectors"), version)
        common = atoms(self.written.left) & atoms(self.written.right)
        for rule in version.rules:
            is_value = isinstance(rule.head, Symbol) and not atoms(rule.value)
            if is_value and rule.needs <= common and not rule.source.is_declared:
                return (
                    skipped(f"holds where {rule.equation}")
                    if self.is_current(rule.source)
                    else None
                )
        how = "holds on small exact matrices" if setting.order else "holds at ordinary values"
        tries = attempts(version.link, setting, self.bench, version.usage)
        return replace(ruled(Finding(Verdict.TESTED, how), version), attempts=tries)

    def calls_lost(self, version: Version) -> str:
        """A call such as f(x) that this reading takes for a product, though f is never bare."""
        kept = atoms(version.written)
        lost = (
            str(call)
            for call in nodes_of(self.written, tree.Apply)
            if call.function in kept - atoms(self.written) and size(call) == 2
        )
        return next(lost, "")

    def consequence(self) -> Ruling | None:
        """A solution that fits its equation, or a closed form that fits its recurrence."""
        for version, _ in self.consequences():
            rule = version.recurrence
            equation = rule.equation if rule else version.solves
            if equation is not None and atoms(version.written.right) and self.holds(version):
                how = f"fits {equation} at ordinary values"
                return Ruling(Finding(Verdict.TESTED, how), (rule,) if rule else ())
        return None

    def unexplained(self) -> Ruling:
        written, link = self.written, self.usual.link
        if written.operator != "==" and atoms(written) and not self.is_declared_claim:
            return skipped("a condition" if written.operator != "~=" else "a given value")
        if self.is_first and is_name(written.left) and not is_computed(written.left):
            return skipped("a definition" if atoms(written.right) else "a given value")
        setting = self.settings(self.usual)[0]
        is_plain = not has(link, tree.Apply, tree.Indexed, nodes.Over) and not setting.order
        is_matched = self.sides[0] >= self.sides[1] and link.operator != "~="
        if is_plain and is_matched and is_analytic(link) and not self.bench.survey(link, setting):
            tries = attempts(link, setting, self.bench, self.usual.usage)
            finding = Finding(Verdict.UNDECIDED, "cannot be evaluated")
            return Ruling(finding, attempts=tries, is_open=True)
        if self.is_first and not is_computed(written.left) and atoms(written):
            return skipped("an equation that is assumed or solved")
        return skipped("rests on something that the formulas do not say")
