"""Going through a document in order: judging each link, then learning from it.

A long document is cut into stretches. Within one, the model learns from the verdicts. What one
hands on to the next is known from the text alone, so each can be judged on a core of its own.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

from derivations.model.finding import Quote
from derivations.model.report import Finding, Place, Verdict
from derivations.writeups.caching.recall import Recall
from derivations.writeups.judging.fixes import located
from derivations.writeups.judging.link_case import Case, Ruling, skipped
from derivations.writeups.judging.trials import Bench
from derivations.writeups.model.document_model import DEFINING, DocumentModel
from derivations.writeups.model.in_force import Scope
from derivations.writeups.model.rewrites import Source
from derivations.writeups.model.wording import Stance
from derivations.writeups.reading import comments
from derivations.writeups.reading.document import Comment, Document
from derivations.writeups.reading.links import Link, Member
from derivations.writeups.reading.passages import Passage
from derivations.writeups.rows import Row
from derivations.writeups.rules import (
    by_comments,
    conflict,
    congruence,
    form,
    indices,
    known,
    misprints,
    pattern,
    proportion,
)
from derivations.writeups.settings import Settings
from derivations.writeups.shapes import Unknowns, unknowns
from derivations.writeups.weighing import ruling_on
from numeric.certified.interpreter import forget_recent
from symbolic.budget import counted_time
from symbolic.errors import InvalidInput
from symbolic.notation.latex_in.relations import relate
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.sorts import Form
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, Relation
from symbolic.tree.traversal import children

_VERSIONS, _NEAR = 4, 15
STRETCH = 300
"""After this many rows a stretch ends with its section, and after twice as many, anywhere."""


@dataclass
class Entry:
    """A finding, where it stands in the document's text, and what is left to do for it."""

    at: int
    finding: Finding
    attempt: tuple[Expr, Assumptions] | None = None
    tie: comments.Tie | None = None
    row: int | None = None
    rests_on: frozenset[int] = frozenset()
    """The rows that it uses or cites."""


class Review:
    def __init__(
        self, document: Document, settings: Settings, recall: Recall | None = None
    ) -> None:
        defined = [name for c in document.comments for name in comments.defined_function(c)]
        self.document, self.functions = document, {*settings.functions, *defined}
        self.model = DocumentModel(document, self.functions, settings.names)
        self.passages, self.recall = self.model.passages, recall
        self.entries: list[Entry] = []
        self.rows_labelled = defaultdict[str, list[int]](list)
        self.unjudged = self.model.scope  # What is in force by the text alone.
        self.switches: dict[int, str] = {}  # What comments say of the passage that starts here.
        self.mistakes_at: dict[str, frozenset[str]] = {}  # By equation label.
        self.is_off = False
        for text in settings.assume:
            self.declare(text, "the settings")

    @cached_property
    def stretches(self) -> list[range]:
        """The rows of each. They depend on the document alone, and not on the cores."""
        rows, starts = self.model.rows, [0]
        sections = [[x for x in row.passage.regions if x.kind == "section"] for row in rows]
        for k in range(1, len(rows)):
            least = STRETCH if sections[k] != sections[k - 1] else 2 * STRETCH
            if k - starts[-1] >= least and rows[k].passage is not rows[k - 1].passage:
                starts.append(k)
        return [range(*ends) for ends in pairwise([*starts, len(rows) + 1])]

    @counted_time()
    def run(self, wanted: Collection[int] | None = None) -> list[Entry]:
        """The findings on the `wanted` rows, or on all. What follows the last row is one more."""
        rows, starts = self.model.rows, {stretch.start for stretch in self.stretches}
        wanted = range(len(rows) + 1) if wanted is None else wanted
        fresh = {k for k in wanted if k in starts or k - 1 not in wanted}
        pending, last = self.document.comments[::-1], max(fresh, default=0)
        for comment in self.document.comments:
            if (verb := comment.text.partition(" ")[0]) in ("ignore", "check"):
                self.switches |= {passage.span.start: verb for passage in self.aim_of(comment)}
        for number in range(max(wanted, default=-1) + 1):
            if number in fresh:
                self.model.scope, self.mistakes_at = _copied(self.unjudged), {}
            at = rows[number].passage.span.start if number < len(rows) else len(self.document.text)
            while pending and (pending[-1].at <= at or number == len(rows)):
                self.obey(pending.pop(), number in wanted)
            for row in rows[number : number + 1]:
                if number in wanted:
                    self.check(row, number)
                if number < last:
                    self.take_as_read(row, number)
                for label in row.passage.labels:
                    self.rows_labelled[label].append(number)
        if len(rows) in wanted:
            self.note_troubles()
        return in_order(self.entries)

    def note_troubles(self) -> None:
        unread = (passage for passage in self.passages if passage.trouble)
        troubles = [(p.span.start, self.document.place(*p.span[:2]), p.trouble) for p in unread]
        troubles += [(len(self.document.text), *trouble) for trouble in self.document.troubles]
        for at, place, why in troubles:
            self.add(at, place, Finding(Verdict.SKIPPED, why, display=False))

    def add(self, at: int, place: Place, finding: Finding) -> Entry:
        claim = finding.claim or str("" if finding.statement is None else finding.statement)
        self.entries.append(Entry(at, replace(finding, place=place, claim=claim)))
        return self.entries[-1]

    def aim_of(self, comment: Comment) -> Sequence[Passage]:
        """`ignore` and `check` are about the formula that they stand in or after, else the next."""
        following = bisect_left(self.passages, comment.at, key=lambda passage: passage.span.end)
        on_line = [
            passage
            for passage in self.passages[max(following - 20, 0) : following]
            if "\n" not in self.document.text[passage.span.end : comment.at]
        ]
        inside = self.passages[following : following + 1]
        is_inside = bool(inside) and inside[0].span.start < comment.at
        return inside if is_inside or not on_line else on_line

    def obey(self, comment: Comment, is_wanted: bool) -> None:
        try:
            verb, rest = comments.verb_of(comment)
            if verb in ("assume", "define"):
                self.declare(rest, f"line {comment.place.line}")
            elif verb == "number" and is_wanted:
                tie = comments.read_tie(rest, comment, self.document, self.known_functions())
                if tie.value is not None:
                    tie = replace(tie, value=self.model.written_out(tie.value))
                finding = Finding(Verdict.UNDECIDED, "", claim=rest, display=False)
                self.add(comment.at, tie.place, finding).tie = tie
            elif verb == "check" and is_wanted and not any(p.chains for p in self.aim_of(comment)):
                quote = Quote((comment.at, comment.at), "", "", is_step=True, is_required=True)
                why, claim = "no formula follows this comment", "derive: check"
                finding = Finding(Verdict.UNDECIDED, why, claim=claim, display=False, quote=quote)
                self.add(comment.at, comment.place, finding)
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

    @cached_property
    def sequences(self) -> set[str]:
        """Those of the formulas, and those such as d_{t+1} that only comments have."""
        said = " ".join(comment.text for comment in self.document.comments)
        return {
            *self.model.habits.notation.sequences,
            *re.findall(r"([A-Za-z]+)(?:\[|_\{\w[-+])", said),
        }

    def declare(self, text: str, where: str) -> None:
        for fact in comments.read_facts(text, self.known_functions(), self.sequences):
            for _ in self.in_each_scope():
                self.model.declare(fact, Source(where))

    def in_each_scope(self) -> Iterator[None]:
        own, self.model.scope = self.model.scope, self.unjudged
        yield
        if own is not self.unjudged:
            self.model.scope = own
            yield

    def switch_at(self, row: Row) -> str:
        return "ignore" if self.is_off else self.switches.get(row.passage.span.start, "")

    def take_as_read(self, row: Row, number: int) -> None:
        """Learn from a row without judging it."""
        is_derived = self.model.wordings[number].stance == Stance.DERIVED
        follows = [link.mark == "=" and (is_derived or link.position > 0) for link in row.links]
        own, self.model.scope = self.model.scope, self.unjudged
        self.model.move_to(number)
        if self.switch_at(row) != "ignore":
            self.model.learn(number, [False] * len(follows), follows, frozenset())
        self.model.scope = own

    def check(self, row: Row, number: int) -> None:
        switch = self.switch_at(row)
        self.model.move_to(number)
        rows_cited = {k for label in row.passage.cited for k in self.rows_labelled[label]}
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
            used = {source.row for source in ruling.sources if source.row is not None}
            entry.row, entry.rests_on = number, frozenset(rows_cited | used)
            mistakes = mistakes.union(*(source.mistakes for source in ruling.sources))
            mistakes |= {str(entry.at)} if ruling.finding.verdict == Verdict.REFUTED else set()
        if not row.links:
            self.note_expression(row.members[0])
        if mistakes:
            self.mistakes_at |= dict.fromkeys(row.passage.labels, mistakes)
        if switch != "ignore":
            with suppress(RecursionError, MemoryError, OverflowError):
                self.doubt_forms(number, rulings)
            idle = [ruling.is_idle and not ruling.sources for ruling in rulings]
            follows = [ruling.holds or ruling.is_alarm or ruling.is_idle for ruling in rulings]
            self.model.learn(number, idle, follows, mistakes)

    def judged(self, link: Link, number: int, switch: str, before: list[Ruling]) -> Ruling:
        written, model = link.statement, self.model
        if switch == "ignore":
            return skipped("ignored by a comment")
        if divided := congruence.with_remainder(link, model.wordings[number]):
            return divided
        if written is None:
            return skipped(f"not read: {link.left.trouble or link.right.trouble}")
        note = link.marks[link.position].note
        if link.chain.is_modular:
            return congruence.ruling(link, model.wordings[number])
        if link.mark in DEFINING or ("def" in note and "ref" not in note):
            ruling = skipped("a definition")
        elif not (link.is_comparison and isinstance(written, Relation)) and not proportion.applies(
            link
        ):
            ruling = skipped("a condition")
        else:
            ruling = self.ruled(self.case_of(link, number, switch), before)
        if ruling.finding.verdict == Verdict.SKIPPED and not ruling.is_idle:
            ruling = known.doubt_on(link, model.wordings[number]) or ruling
        if not isinstance(written, Relation) and ruling.finding.rule == "step":
            meant = relate(link.mark, *children(ruling.mend.mended)) if ruling.mend else None
            found = replace(ruling.finding, statement=written, suggestion=meant)
            ruling = replace(ruling, finding=found)
        if ruling.mend is not None:
            place, fix = located(self.document, self.case_of(link, number, switch), ruling.mend)
            ruling = replace(ruling, finding=replace(ruling.finding, place=place, fix=fix))
        return ruling

    def case_of(self, link: Link, number: int, switch: str) -> Case:
        written, model = link.statement, self.model
        assert written is not None
        if not isinstance(written, Relation):
            written = Relation("==", *children(written))
        forget_recent()
        _ = link.readings  # They bring a side's doubts to light, whether or not it is judged anew.
        conditions, later = model.around(number, link, unknowns(written))
        context = model.wordings[number], model.scope, model.habits, Bench(conditions), later
        neighbours = model.nearby(number), model.drawn_from(number)
        return Case(link, written, number, *context, switch == "check", *neighbours)

    def ruled(self, case: Case, before: list[Ruling]) -> Ruling:
        if not (before and before[-1].is_alarm and before[-1].finding.rule != "known"):
            return self.recall.ruling(case, _ruled) if self.recall else _ruled(case)
        if case.link.mark == "=" and _is_explained(case, before[-1]):
            return replace(skipped("holds once the step before is mended"), is_idle=True)
        return _ruled(case)

    def doubt_forms(self, number: int, rulings: list[Ruling]) -> None:
        row = self.model.rows[number]
        near = self.model.rows[max(number - _NEAR, 0) : number + _NEAR + 1]
        for position, member in enumerate(row.members if not self.model.is_prose(row) else ()):
            touching, tokens = rulings[max(position - 1, 0) : position + 1], member.side.tokens
            if any(ruling.is_alarm for ruling in touching) or not tokens:
                continue
            rules = [
                pattern,
                misprints,
                *[indices] * (not any(ruling.holds for ruling in touching)),
            ]
            odd = form.doubt_on(row, position, self.model.habits)
            found = (x for rule in rules for x in rule.oddities(row, position, near))
            if odd := odd or next(found, None):
                offset, (start, end) = member.passage.span.start, (tokens[0].start, tokens[-1].end)
                start, end = odd.span if odd.span and start <= odd.span[0] < end else (start, end)
                claim, is_display = " ".join(member.source.split()), member.passage.is_display
                doubt = Finding(Verdict.UNDECIDED, odd.why, claim=claim, display=is_display)
                place = self.document.place(offset + start, offset + end)
                self.add(
                    offset + tokens[0].start, place, replace(doubt, rule="form", doubt=odd.why)
                )
                return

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
        is_trivial = is_remark or isinstance(
            member.expr, tree.Symbol | tree.Number | tree.Indexed | tree.Constant
        )
        if is_trivial and self.switches.get(offset) != "check":
            return
        why = f"not read: {member.trouble}" if member.trouble else "an expression, not a claim"
        claim = " ".join(member.source.split()) if member.trouble else ""
        finding = Finding(
            Verdict.SKIPPED, why, member.expr, claim, display=member.passage.is_display
        )
        self.add(
            offset, self.document.place(offset + tokens[0].start, offset + tokens[-1].end), finding
        )


def in_order(entries: Iterable[Entry]) -> list[Entry]:
    """As they stand in the document, each with its id and the later ones that rest on it."""
    entries = sorted(entries, key=lambda entry: entry.at)
    on_line, heirs = Counter[str](), dict[str, list[str]]()
    ids, mistakes = list[str](), defaultdict[int | None, frozenset[str]](frozenset)
    for entry in entries:
        place = entry.finding.place
        assert place is not None
        name = f"cell-{place.cell}-" * (place.cell is not None) + f"line-{place.line}"
        on_line[name] += 1
        ids.append(name := name + f"-{on_line[name]}" * (on_line[name] > 1))
        if entry.row is not None:
            mistakes[entry.row] = mistakes[entry.row].union(*(mistakes[k] for k in entry.rests_on))
            if entry.finding.verdict == Verdict.REFUTED:
                mistakes[entry.row] |= {name}
            else:
                for mistake in mistakes[entry.row]:
                    heirs.setdefault(mistake, []).append(name)
                if any(mistakes[k] for k in entry.rests_on):
                    entry.attempt = None  # Nothing is proved from a mistake.
    for entry, name in zip(entries, ids, strict=True):
        if (entry.finding.id, entry.finding.inherited_by) != (name, (*heirs.get(name, ()),)):
            entry.finding = replace(entry.finding, id=name, inherited_by=(*heirs.get(name, ()),))
    return entries


def _copied(part: Any) -> Any:
    """With containers of its own. What they hold never changes."""
    if isinstance(part, Scope):
        vars(scope := copy(part)).update(_copied(vars(part)))
        return scope
    if isinstance(part, dict):
        (new := copy(part)).update({key: _copied(value) for key, value in part.items()})
        return new
    return copy(part) if isinstance(part, list | deque | set) else part


def _ruled(case: Case) -> Ruling:
    ruling = by_comments.ruling(case, ruling_on(case))
    if case.bench.is_late and not (ruling.holds or ruling.is_alarm):
        how = f"{ruling.finding.how}; working it out ran out of time"
        ruling = replace(ruling, finding=replace(ruling.finding, how=how))
    if ruling.finding.verdict == Verdict.SKIPPED and (doubt := conflict.doubt_on(case)):
        return Ruling(Finding(Verdict.UNDECIDED, doubt, rule="conflict", doubt=doubt))
    return ruling


def _is_explained(case: Case, before: Ruling) -> bool:
    """Whether the side that it shares with the last link was to blame, so one alarm will do."""
    earlier, written = case.link.members[case.link.position - 1].expr, case.written
    if earlier is None or case.holding(case.usual):
        return False
    meant = [earlier, *([before.mend.mended.right] if before.mend else [])]
    starts = (replace(case.usual, written=replace(written, left=side)) for side in meant)
    return any(case.holding(x) for start in starts for x in case.versions(start, _VERSIONS))
