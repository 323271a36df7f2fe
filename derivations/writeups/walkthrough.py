"""Going through a document in order: judging each link, then learning from it."""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

from derivations.model.report import Finding, Place, Verdict
from derivations.writeups.judging.fixes import located
from derivations.writeups.judging.link_case import Case, Ruling, skipped
from derivations.writeups.judging.mending import are_equal
from derivations.writeups.judging.trials import Bench
from derivations.writeups.model.document_model import DEFINING, DocumentModel
from derivations.writeups.model.rewrites import Source
from derivations.writeups.reading import comments
from derivations.writeups.reading.document import Comment, Document
from derivations.writeups.reading.links import Link, Member
from derivations.writeups.rows import Row
from derivations.writeups.rules import conflict, declared, form
from derivations.writeups.settings import Settings
from derivations.writeups.shapes import Unknowns, unknowns
from derivations.writeups.weighing import ruling_on
from symbolic.errors import InvalidInput
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.sorts import Form
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, Relation


@dataclass
class Entry:
    """A finding, where it stands in the document's text, and what is left to do for it."""

    at: int
    finding: Finding
    attempt: tuple[Expr, Assumptions] | None = None
    tie: comments.Tie | None = None
    mistakes: frozenset[str] = frozenset()
    """The ids of the refuted links that it rests on."""


class Review:
    def __init__(self, document: Document, settings: Settings) -> None:
        defined = [name for c in document.comments for name in comments.defined_function(c)]
        self.document, self.functions = document, {*settings.functions, *defined}
        self.model = DocumentModel(document, self.functions, settings.names)
        self.passages = self.model.passages
        self.entries: list[Entry] = []
        self.ids = Counter[str]()
        self.switches: dict[int, str] = {}  # What comments say of the passage that starts here.
        self.mistakes_at: dict[str, frozenset[str]] = {}  # By equation label.
        self.is_off = False
        for text in settings.assume:
            self.declare(text, "the settings")

    def run(self) -> list[Entry]:
        pending = self.document.comments[::-1]
        for comment in self.document.comments:
            self.aim(comment)
        for number, row in enumerate(self.model.rows):
            while pending and pending[-1].at <= row.passage.span.start:
                self.obey(pending.pop())
            self.check(row, number)
        for comment in reversed(pending):
            self.obey(comment)
        troubles = [
            (p.span.start, self.document.place(*p.span[:2]), p.trouble) for p in self.passages
        ]
        troubles += [(len(self.document.text), *trouble) for trouble in self.document.troubles]
        for at, place, why in troubles:
            if why:
                self.add(at, place, Finding(Verdict.SKIPPED, why, display=False))
        return sorted(self.entries, key=lambda entry: entry.at)

    def add(self, at: int, place: Place, finding: Finding) -> Entry:
        name = f"cell-{place.cell}-" * (place.cell is not None) + f"line-{place.line}"
        self.ids[name] += 1
        name += f"-{self.ids[name]}" * (self.ids[name] > 1)
        claim = finding.claim or str("" if finding.statement is None else finding.statement)
        self.entries.append(Entry(at, replace(finding, id=name, place=place, claim=claim)))
        return self.entries[-1]

    def aim(self, comment: Comment) -> None:
        """`ignore` and `check` are about the formula that they stand in or after, else the next."""
        if (verb := comment.text.partition(" ")[0]) not in ("ignore", "check"):
            return
        following = bisect_left(self.passages, comment.at, key=lambda passage: passage.span.end)
        on_line = [
            passage
            for passage in self.passages[max(following - 20, 0) : following]
            if "\n" not in self.document.text[passage.span.end : comment.at]
        ]
        inside = self.passages[following : following + 1]
        is_inside = bool(inside) and inside[0].span.start < comment.at
        for passage in inside if is_inside or not on_line else on_line:
            self.switches[passage.span.start] = verb

    def obey(self, comment: Comment) -> None:
        try:
            verb, rest = comments.verb_of(comment)
            if verb in ("assume", "define"):
                self.declare(rest, f"line {comment.place.line}")
            elif verb == "number":
                tie = comments.read_tie(rest, comment, self.document, self.known_functions())
                if tie.value is not None:
                    tie = replace(tie, value=self.model.written_out(tie.value))
                finding = Finding(Verdict.UNDECIDED, "", claim=rest, display=False)
                self.add(comment.at, tie.place, finding).tie = tie
            elif verb in ("off", "on"):
                self.is_off = verb == "off"
        except InvalidInput as error:
            raise InvalidInput(f"{comment.place}: {error}") from None

    def known_functions(self) -> set[str]:
        """Those that are declared, or that the document applies to something."""
        defined = (u for rewrite in self.model.scope.lasting[""] for u in rewrite.needs)
        named = {name for name, kind in (*self.applied, *defined) if kind == Form.FUNCTION}
        return self.functions | named - {"Pr"}

    @cached_property
    def applied(self) -> Unknowns:
        sides = (member.expr for row in self.model.rows for member in row.members)
        return frozenset().union(*(unknowns(side) for side in sides if side is not None))

    def declare(self, text: str, where: str) -> None:
        sequences = self.model.habits.notation.sequences
        for fact in comments.read_facts(text, self.known_functions(), sequences):
            self.model.declare(fact, Source(where))

    def check(self, row: Row, number: int) -> None:
        switch = "ignore" if self.is_off else self.switches.get(row.passage.span.start, "")
        self.model.move_to(number)
        cited = (self.mistakes_at.get(label, ()) for label in row.passage.cited)
        rulings, mistakes = list[Ruling](), frozenset[str]().union(*cited)
        for link in row.links:
            try:
                ruling = self.judged(link, number, switch, rulings)
            except (RecursionError, MemoryError, OverflowError):
                ruling = Ruling(Finding(Verdict.UNDECIDED, "too large to check"))
            except Exception as error:  # One link must not cost a document all its other findings.
                how = f"internal error, please report it: {error!r}"
                ruling = Ruling(Finding(Verdict.UNDECIDED, how))
            rulings.append(ruling)
            if ruling.finding.verdict == Verdict.SKIPPED and self.model.is_prose(row):
                continue
            entry = self.record(link, ruling)
            entry.mistakes = mistakes = mistakes.union(*(x.mistakes for x in ruling.sources))
            mistakes |= {entry.finding.id} if ruling.finding.verdict == Verdict.REFUTED else set()
        if not row.links:
            self.note_expression(row.members[0])
        if mistakes:
            self.mistakes_at |= dict.fromkeys(row.passage.labels, mistakes)
        if switch != "ignore":
            self.doubt_forms(row, rulings)
            idle = [ruling.is_idle and not ruling.sources for ruling in rulings]
            follows = [ruling.holds or ruling.is_alarm or ruling.is_idle for ruling in rulings]
            self.model.learn(number, idle, follows, mistakes)

    def judged(self, link: Link, number: int, switch: str, before: list[Ruling]) -> Ruling:
        written, model = link.statement, self.model
        if switch == "ignore":
            return skipped("ignored by a comment")
        if written is None:
            return skipped(f"not read: {link.left.trouble or link.right.trouble}")
        note = link.marks[link.position].note
        if link.chain.is_modular:
            return skipped("modular arithmetic")
        if link.mark in DEFINING or ("def" in note and "ref" not in note):
            return skipped("a definition")
        if not link.is_comparison or not isinstance(written, Relation):
            return skipped("a condition")
        conditions, later = model.around(number, link, unknowns(written))
        context = model.wordings[number], model.scope, model.habits, Bench(conditions), later
        case = Case(link, written, number, *context, switch == "check")
        if before and before[-1].is_alarm and link.mark == "=" and _is_explained(case, before[-1]):
            return replace(skipped("holds once the step before is mended"), is_idle=True)
        ruling = declared.ruling(case, ruling_on(case))
        if ruling.mend is not None:
            place, fix = located(self.document, case, ruling.mend)
            ruling = replace(ruling, finding=replace(ruling.finding, place=place, fix=fix))
        if ruling.finding.verdict == Verdict.SKIPPED and (doubt := conflict.doubt_on(case)):
            return Ruling(Finding(Verdict.UNDECIDED, doubt, rule="conflict", doubt=doubt))
        return ruling

    def doubt_forms(self, row: Row, rulings: list[Ruling]) -> None:
        for position, member in enumerate(row.members if not self.model.is_prose(row) else ()):
            touching = rulings[max(position - 1, 0) : position + 1]
            if any(ruling.is_alarm for ruling in touching) or not member.side.tokens:
                continue
            if doubt := form.doubt_on(row, position):
                claim, is_display = " ".join(member.source.split()), member.passage.is_display
                found = Finding(
                    Verdict.UNDECIDED,
                    doubt,
                    claim=claim,
                    display=is_display,
                    rule="form",
                    doubt=doubt,
                )
                self.add(*self.place_of(member), found)
                return

    def place_of(self, member: Member) -> tuple[int, Place]:
        tokens, offset = member.side.tokens, member.passage.span.start
        return offset + tokens[0].start, self.document.place(
            offset + tokens[0].start, offset + tokens[-1].end
        )

    def record(self, link: Link, ruling: Ruling) -> Entry:
        mark, offset = link.marks[link.position], link.passage.span.start
        tokens = link.right.side.tokens or [mark]
        place = self.document.place(offset + tokens[0].start, offset + tokens[-1].end)
        finding = replace(ruling.finding, display=link.passage.is_display)
        if finding.statement is None and link.statement is None:
            sides = (" ".join(member.source.split()) for member in (link.left, link.right))
            finding = replace(
                finding, claim=f" {link.passage.text[mark.start : mark.end]} ".join(sides).strip()
            )
        elif finding.statement is None:
            finding = replace(finding, statement=link.statement)
        entry = self.add(offset + mark.start, finding.place or place, finding)
        entry.attempt = ruling.attempt
        return entry

    def note_expression(self, member: Member) -> None:
        """A formula with no relation is listed, so that its reading can be seen, unless trivial."""
        tokens, offset = member.side.tokens, member.passage.span.start
        is_remark = len(member.passage.chains) > 1
        if is_remark or isinstance(
            member.expr, tree.Symbol | tree.Number | tree.Indexed | tree.Constant
        ):
            return
        why = f"not read: {member.trouble}" if member.trouble else "an expression, not a claim"
        claim = " ".join(member.source.split()) if member.trouble else ""
        finding = Finding(
            Verdict.SKIPPED, why, member.expr, claim, display=member.passage.is_display
        )
        self.add(
            offset, self.document.place(offset + tokens[0].start, offset + tokens[-1].end), finding
        )


def _is_explained(case: Case, before: Ruling) -> bool:
    """Whether the side that it shares with the last link was to blame, so one alarm will do."""
    earlier, written = case.link.members[case.link.position - 1].expr, case.written
    if earlier is None or case.holding(case.usual):
        return False
    meant = [earlier, *([before.mend.mended.right] if before.mend else [])]
    return any(are_equal(case, case.usual, side, written.right) for side in meant)
