"""The verdict on one link, given what the document has said before it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

from derivations.report import Finding, Verdict
from derivations.writeups.arithmetic import (
    allowance,
    has_decimals,
    is_printed,
    judge_figures,
    shown,
)
from derivations.writeups.evidence import Mistake
from derivations.writeups.explanations import Version, versions
from derivations.writeups.facts import Facts, Rule
from derivations.writeups.instances import sample_function
from derivations.writeups.links import Link
from derivations.writeups.meanings import customary_rule, settings
from derivations.writeups.proofs import Attempt, attempts
from derivations.writeups.shapes import (
    atoms,
    has,
    is_analytic,
    is_computed,
    is_name,
    own_atom,
    size,
)
from derivations.writeups.suspicion import Inquiry
from derivations.writeups.trials import ORDINARY, WIDE, Bench, Outcome
from derivations.writeups.usage import Usage
from derivations.writeups.worlds import Setting
from numeric.printed import figure_of
from symbolic.notation import latex_nodes as nodes
from symbolic.notation import tree
from symbolic.notation.traversal import walk
from symbolic.notation.tree import Relation, Symbol

_QUICK_SEARCH, _FULL_SEARCH = 10, 80
_DECIDED = (Verdict.PROVED, Verdict.TESTED)
_MOST_EFFORT = 40_000


@dataclass(frozen=True)
class Ruling:
    """A finding, the rules that it rests on, and the claims that would make it a proof."""

    finding: Finding
    rules: tuple[Rule, ...] = ()
    attempts: tuple[Attempt, ...] = ()
    is_identity: bool = False
    """Whether it holds whatever the unknowns are, so that it says nothing about them."""


def skipped(why: str) -> Ruling:
    return Ruling(Finding(Verdict.SKIPPED, why))


@dataclass
class Examination:
    link: Link
    written: Relation
    facts: Facts
    usage: Usage
    chain: int
    is_declared_claim: bool
    wrong_figures: list[tuple[Version, Finding]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.usual = Version(self.written, (), self.usage)
        self.bench = Bench(self.facts.conditions_on(atoms(self.written)))
        self.inquiry = Inquiry(self.link, self.bench, self.usual, self.facts, self.chain)

    def ruling(self, later: Sequence[Rule]) -> Ruling:
        """The verdict if it holds, else why it is not a claim. `suspected` looks further."""
        if reason := self.is_no_claim():
            return skipped(reason)
        weak = None
        for version in self.candidates(_QUICK_SEARCH, later):
            ruling = self.if_it_holds(version)
            if ruling and (ruling.finding.verdict in _DECIDED or ruling.is_identity):
                return ruling
            weak = weak or ruling
        return weak or self.consequence() or self.undecided()

    def is_no_claim(self) -> str:
        written, link = self.written, self.link
        if link.chain.is_modular:
            return "modular arithmetic"
        if has(written, nodes.Order):
            return "an order of growth"
        if has(written, nodes.Interval):
            return "about intervals or pairs"
        if self.is_declared_claim or not atoms(written) or written.operator == "==":
            return ""
        if written.operator == "~=":
            is_figure = figure_of(written.right) or not atoms(written.right)
            return "" if is_figure else "an approximation"
        is_range = any(
            isinstance(side, Symbol | tree.Indexed) for side in (written.left, written.right)
        )
        is_apart = not atoms(written.left) & atoms(written.right)
        is_alone = not any(mark.text == "=" for mark in link.marks)
        if written.operator == "!=" or (is_apart and (is_alone or is_range) and size(written) < 8):
            return "a condition"
        return ""

    def candidates(self, most: int, later: Sequence[Rule]) -> Iterator[Version]:
        cited = self.link.passage.cited
        readings = [r for r in self.link.readings if isinstance(r, Relation)]
        plain = [Version(reading, (), self.usage) for reading in readings[1:]]
        found = versions(self.usual, self.facts, cited, most, later)
        yield next(found)
        yield from plain
        yield from found
        for start in plain[: most // 4]:
            yield from list(versions(start, self.facts, cited, most // 3, later))[1:]

    def if_it_holds(self, version: Version) -> Ruling | None:
        if version.is_hopeless or self.bench.effort > _MOST_EFFORT * (
            1 + 4 * bool(self.is_thorough)
        ):
            return None
        link = version.link
        if version.rules and self.is_restated(version):
            return Ruling(
                skipped(f"repeats {version.rules[0].source.where}").finding,
                version.rules,
                is_identity=True,
            )
        if is_printed(link):
            finding = judge_figures(link)
            if finding.verdict == Verdict.REFUTED:
                self.wrong_figures.append((version, finding))
            holds = finding.verdict in _DECIDED
            return self.ruled(finding, version) if holds else None
        if link.operator == "~=" or any(rule.equation.operator == "~=" for rule in version.rules):
            return None
        scales = ORDINARY if link.operator == "==" else WIDE
        for setting in settings(link, self.usage, self.bench.conditions):
            for formal in (True, False) if self.may_hold_formally(link) else (False,):
                if self.bench.holds(link, replace(setting, formal=formal), scales):
                    return self.agreed(version, setting)
        return None

    is_thorough = False

    def may_hold_formally(self, link: Relation) -> bool:
        return link.operator == "==" and is_analytic(link.left) and is_analytic(link.right)

    def is_restated(self, version: Version) -> bool:
        (rule, *more), written = version.rules, version.written
        sides = {rule.equation.left, rule.equation.right}
        return not more and sides == {written.left, written.right}

    def agreed(self, version: Version, setting: Setting) -> Ruling | None:
        if setting.order == 1:
            if version.has_known_matrices and not has(version.link, tree.Derivative):
                return None
            return self.ruled(
                Finding(Verdict.UNDECIDED, "holds for numbers, not shown for matrices"), version
            )
        if setting.independent and "independence" not in self.usage.topics:
            how = "holds if the variables are independent"
            return self.ruled(Finding(Verdict.UNDECIDED, how), version)
        if version.link.operator != "==" and not self.is_working(version):
            return skipped("a condition")
        for rule in version.rules:
            common = atoms(self.written.left) & atoms(self.written.right)
            if rule.needs <= common and not atoms(rule.value) and is_name(rule.head):
                if isinstance(rule.head, Symbol) and not rule.source.is_declared:
                    return skipped(f"holds where {rule.equation}")
        how = "holds on small exact matrices" if setting.order else "holds at ordinary values"
        ruling = self.ruled(Finding(Verdict.TESTED, how), version)
        return replace(ruling, attempts=attempts(version.link, setting, self.bench, self.usage))

    def is_working(self, version: Version) -> bool:
        """Whether an inequality is a step in an argument, and not a range."""
        written = version.written
        return (
            not atoms(written)
            or self.is_declared_claim
            or (bool(atoms(written.left) & atoms(written.right)) and not self.link.chain.is_aside)
            or any(mark.text == "=" for mark in self.link.marks)
        )

    def ruled(self, finding: Finding, version: Version) -> Ruling:
        used = tuple(dict.fromkeys(rule.equation for rule in version.rules))
        places = ", ".join(dict.fromkeys(rule.source.where for rule in version.rules))
        finding = replace(finding, statement=version.written, assumptions=used)
        finding = replace(finding, reason=f"by {places}") if used else finding
        return Ruling(
            finding, version.rules, is_identity=not used and finding.verdict != Verdict.UNDECIDED
        )

    def consequence(self) -> Ruling | None:
        """A solution that fits its equation, or a closed form that fits its recurrence."""
        for version, _ in self.inquiry.consequences():
            rule = version.recurrence
            equation = rule.equation if rule else version.solves
            if (
                equation is not None
                and atoms(version.written.right)
                and self.inquiry.holds(version)
            ):
                how = f"fits {equation} at ordinary values"
                return Ruling(Finding(Verdict.TESTED, how), (rule,) if rule else ())
        return None

    def undecided(self) -> Ruling:
        written, link = self.written, self.link
        if written.operator != "==" and atoms(written):
            return skipped("a condition" if written.operator != "~=" else "a given value")
        if is_name(written.left) and link.position == 0:
            return skipped("a definition" if atoms(written.right) else "a given value")
        setting = next(settings(self.usual.link, self.usage, self.bench.conditions))
        is_plain = (
            not has(self.usual.link, tree.Apply, tree.Indexed, nodes.Over) and not setting.order
        )
        if (
            is_plain
            and is_analytic(written)
            and self.bench.survey(self.usual.link, setting) is None
        ):
            finding = Finding(Verdict.UNDECIDED, "cannot be evaluated")
            return Ruling(
                finding, attempts=attempts(self.usual.link, setting, self.bench, self.usage)
            )
        if link.position == 0 and not is_computed(written.left) and atoms(written):
            return skipped("an equation that is assumed or solved")
        return skipped("rests on something that the formulas do not say")

    def suspected(self, later: Sequence[Rule]) -> Ruling | None:
        """The refutation, if the link is a mistake under every reading and earlier equation."""
        if self.is_no_claim() or not (self.is_declared_claim or self.may_be_refuted()):
            return None
        ruling = self.wrong_figure()
        if ruling is None and not is_printed(self.usual.link):
            mistake = self.inquiry.mistake()
            if (
                not mistake
                and self.is_declared_claim
                and (sample := self.inquiry.failure(self.usual))
            ):
                mistake = Mistake(self.usual, sample, "", self.inquiry.correction(self.usual))
            ruling = mistake and self.refuted(mistake)
        if ruling is None or ruling.finding.verdict != Verdict.REFUTED:
            return ruling
        self.is_thorough, self.bench.effort = True, 0
        # A constant of integration takes in whatever is added to it or multiplies it.
        constants = "Cc" if "integration" in self.usage.topics else "C"
        excuses = [*later, *(customary_rule(f"{c} = 0") for c in constants if self.link.position)]
        for version in self.candidates(_FULL_SEARCH, excuses):
            if self.if_it_holds(version) or self.may_hold(version):
                return None
        return ruling

    def may_hold(self, version: Version) -> bool:
        """Another reading has to fail outright, not merely be beyond us."""
        if version.rules or version.written == self.written:
            return False
        if is_printed(version.link):
            return all(version.written != wrong.written for wrong, _ in self.wrong_figures)
        samples = (self.bench.survey(version.link, s) for s in self.inquiry.settings(version))
        return any(s is not None and s.outcome is Outcome.VARIES for s in samples)

    def may_be_refuted(self) -> bool:
        link, written, topics = self.link, self.written, self.usage.topics
        if link.left.side.is_doubtful or link.right.side.is_doubtful or not link.is_fully_read:
            return False
        if (
            link.passage.is_denied
            or link.is_cut_off
            or link.chain.is_aside
            and link.passage.is_supposed
            and atoms(written)
        ):
            return False
        if atoms(written) and link.passage.invokes_a_property:
            return False
        if has(written, nodes.Matrix) and (
            "entrywise" in topics
            or type(written.left) is type(written.right) is nodes.Matrix
            and not atoms(written)
        ):
            return False
        if not atoms(written) and (written.left.brackets or written.right.brackets):
            return False  # A permutation, a Legendre symbol or the like.
        counted = {a for n in walk(written) if isinstance(n, tree.Indexed) for a in atoms(n)}
        if (atoms(written) - counted) & {"i", "j"} and (
            "complex" in topics or has(written, tree.Constant)
        ):
            return False
        is_whole = not has_decimals(written) and not has(
            written, tree.Binder, tree.Call, tree.Constant
        )
        return not ("other algebra" in topics and is_whole)

    def wrong_figure(self) -> Ruling | None:
        for version, finding in self.wrong_figures:
            if version.written == self.written and self.are_values_certain(version):
                why = (
                    "" if self.is_declared_claim else allowance(self.link, version.link, self.usage)
                )
                if why:
                    return Ruling(
                        Finding(Verdict.UNDECIDED, f"does not add up as printed, but {why}")
                    )
                return self.ruled(finding, version)
        return None

    def are_values_certain(self, version: Version) -> bool:
        """A value given earlier counts against a figure only if it can be no other."""
        if not version.rules or self.is_declared_claim:
            return True
        written, passage = version.written, self.link.passage
        figure = figure_of(written.right)
        if figure is None or figure.value in (0, 1) or passage.is_supposed:
            return False
        if self.link.position == 0 and is_name(written.left):
            # Else it is a new value for the name, and no claim.
            first = version.rules[0]
            is_fresh = any(rule.source.chain == self.chain - 1 for rule in version.rules)
            goes_on = passage.follows_at_once and passage.is_display
            is_call = isinstance(first.head, tree.Apply) and passage.cue == "concludes"
            if not (is_fresh and atoms(first.value) and (goes_on or is_call)):
                return False
        elif self.link.position == 0 and passage.cue != "concludes":
            return False
        return all(self.is_sole_value(rule) for rule in version.rules)

    def is_sole_value(self, rule: Rule) -> bool:
        if rule.source.is_declared or (rule.source.chain == self.chain - 1 and not rule.is_solved):
            return True
        if not isinstance(rule.head, Symbol | tree.Indexed):
            return False
        rivals = [r for r in self.facts.rules.get(own_atom(rule.head), ()) if r.head == rule.head]
        rivals = [
            r for r in rivals if not r.is_solved and bool(atoms(r.value)) == bool(atoms(rule.value))
        ]
        is_distinctive = len(str(rule.head)) > 3 or rule.source.scene == self.link.passage.scene
        return not rule.is_solved and is_distinctive and {r.value for r in rivals} == {rule.value}

    def refuted(self, mistake: Mistake) -> Ruling | None:
        version, sample = mistake.version, mistake.sample
        if not atoms(version.link) and not has(version.link, nodes.Matrix):
            if allowance(self.link, version.link, self.usage):
                return None
        elif (
            has_decimals(version.link)
            and not self.is_declared_claim
            and not self.is_beyond_rounding(mistake)
        ):
            return None
        unknowns = atoms(version.link)
        witness: dict[str, Fraction | str] = {
            name: value if isinstance(value, Fraction) else shown(value)
            for name, value in sorted(self.bench.values_used(version.link, sample.world).items())
        }
        for node in walk(version.link):
            if isinstance(node, tree.Apply) and own_atom(node) in unknowns:
                names = [Symbol(f"t{k or ''}") for k in range(len(node.arguments))]
                call = tree.Apply(node.function, tuple(names))
                witness[str(call)] = str(sample_function(node.function, tuple(names)))
        left, right = (
            "no real value" if x is None else shown(x) for x in (sample.left, sample.right)
        )
        how = "the sides differ" + f"; {mistake.why}" * bool(mistake.why)
        finding = Finding(
            Verdict.REFUTED,
            how,
            witness=witness,
            sides=(left, right),
            suggestion=mistake.correction,
        )
        return self.ruled(finding, version)

    def is_beyond_rounding(self, mistake: Mistake) -> bool:
        return mistake.correction is not None
