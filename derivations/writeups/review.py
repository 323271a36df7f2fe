"""Going through a document in order: judging each link, then learning from it."""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass, replace
from itertools import takewhile

from derivations.model.report import Finding, Place, Verdict
from derivations.writeups.judging.explanations import Version, expanded
from derivations.writeups.judging.facts import Facts, Provenance
from derivations.writeups.judging.proofs import Attempt
from derivations.writeups.judging.refutations import refutation
from derivations.writeups.judging.trials import Bench
from derivations.writeups.judging.verdicts import Examination, Ruling, skipped
from derivations.writeups.reading import comments
from derivations.writeups.reading.document import Comment, Document
from derivations.writeups.reading.links import Link, Member
from derivations.writeups.reading.passages import passages
from derivations.writeups.reading.usage import learn_kinds, learn_usage
from derivations.writeups.rows import DEFINING, Row, read_rows
from derivations.writeups.settings import Settings
from derivations.writeups.shapes import atoms, is_name, own_atom
from symbolic.errors import InvalidInput
from symbolic.statements.assumptions import conjuncts
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, Relation

_LOOKAHEAD = 6
"""How many later chains may explain a link, as "where q = 1 - p" does."""


@dataclass
class Entry:
    """A finding, where it stands in the document's text, and what is left to do for it."""

    at: int
    finding: Finding
    attempts: tuple[Attempt, ...] = ()
    tie: comments.Tie | None = None
    mistakes: frozenset[str] = frozenset()
    """The ids of the refuted links that it rests on."""


class Review:
    def __init__(self, document: Document, settings: Settings) -> None:
        self.document, self.facts = document, Facts()
        self.passages = list(passages(document))
        self.usage = learn_usage(document.text, [c for p in self.passages for c in p.chains])
        declared = [name for c in document.comments for name in comments.defined_function(c)]
        self.functions = {*settings.functions, *declared}
        notation = self.usage.notation
        notation.functions |= self.functions
        notation.variables -= self.functions
        notation.words |= set(settings.names)
        self.entries: list[Entry] = []
        self.ids = Counter[str]()
        self.switches: dict[int, str] = {}  # What comments say of the passage that starts here.
        self.mistakes_at: dict[str, frozenset[str]] = {}  # By equation label.
        self.is_off = False
        self.inline_maths: dict[int, Expr] = {}
        for text in settings.assume:
            self.declare(text, "the settings")

    def run(self) -> list[Entry]:
        rows = read_rows(self.passages, self.usage.notation)
        learn_kinds(self.usage, [(row.members, row.marks) for row in rows])
        for row in rows:
            whole = [link.statement for link in row.links] or [row.members[0].expr]
            if len(row.passage.chains) == 1 and all(part is not None for part in whole):
                self.inline_maths[row.passage.span.start] = tree.all_of(*whole)  # type: ignore[arg-type]
        pending = self.document.comments[::-1]
        for comment in self.document.comments:
            self.aim(comment)
        for number, row in enumerate(rows):
            while pending and pending[-1].at <= row.passage.span.start:
                self.obey(pending.pop())
            self.check(row, number, rows[number + 1 : number + 1 + _LOOKAHEAD])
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
                    tie = replace(tie, value=expanded(self.as_in_document(tie.value), self.facts))
                finding = Finding(Verdict.UNDECIDED, "", claim=rest, display=False)
                self.add(comment.at, tie.place, finding).tie = tie
            elif verb in ("off", "on"):
                self.is_off = verb == "off"
        except InvalidInput as error:
            raise InvalidInput(f"{comment.place}: {error}") from None

    def known_functions(self) -> set[str]:
        """Those that are declared, or that the document has defined by now."""
        return self.functions | {atom[:-2] for atom in self.facts.rules if atom.endswith("()")} - {
            "Pr"
        }

    def as_in_document(self, expr: Expr) -> Expr:
        return comments.with_sequences(expr, self.usage.notation.sequences)

    def declare(self, text: str, where: str) -> None:
        for fact in comments.read_facts(
            text, self.known_functions(), self.usage.notation.sequences
        ):
            if isinstance(fact, Relation) and fact.operator == "==":
                self.facts.add_equation(fact, Provenance(where, is_declared=True))
            elif isinstance(fact, tree.Property) and fact.name != "independent":
                self.usage.declare(fact.name, *map(own_atom, fact.arguments))
            elif isinstance(fact, tree.Property):
                self.usage.topics.add("independence")
            else:
                self.facts.assumed.append(fact)

    def check(self, row: Row, number: int, later: list[Row]) -> None:
        switch = "ignore" if self.is_off else self.switches.get(row.passage.span.start, "")
        if not row.links:
            return self.note_expression(row.members[0])
        rulings, mistakes = [], frozenset[str]()
        for label in row.passage.cited:
            mistakes |= self.mistakes_at.get(label, frozenset())
        for link in row.links:
            try:
                ruling = self.judged(link, number, switch, later)
            except (RecursionError, MemoryError, OverflowError):
                ruling = Ruling(Finding(Verdict.UNDECIDED, "too large to check"))
            except Exception as error:  # One link must not cost a document all its other findings.
                how = f"internal error, please report it: {error!r}"
                ruling = Ruling(Finding(Verdict.UNDECIDED, how))
            entry = self.record(link, ruling)
            mistakes = mistakes.union(*(rule.source.mistakes for rule in ruling.rules))
            entry.mistakes = mistakes
            if ruling.finding.verdict == Verdict.REFUTED:
                mistakes |= {entry.finding.id}
            rulings.append(ruling)
        if mistakes:
            self.mistakes_at |= dict.fromkeys(row.passage.labels, mistakes)
        if switch != "ignore":
            self.learn(row, rulings, self.provenance(row, number, mistakes))
        return None

    def provenance(self, row: Row, number: int, mistakes: frozenset[str]) -> Provenance:
        passage = row.passage
        start = passage.span.start + row.marks[0].start
        place = self.document.place(start, start + 1)
        where = f"cell {place.cell}, " * (place.cell is not None) + f"line {place.line}"
        return Provenance(where, number, passage.scene, passage.labels, mistakes)

    def judged(self, link: Link, number: int, switch: str, later: list[Row]) -> Ruling:
        written = link.statement
        if switch == "ignore":
            return skipped("ignored by a comment")
        if written is None:
            return skipped(f"not read: {link.left.trouble or link.right.trouble}")
        note = link.marks[link.position].note
        if link.mark in DEFINING or ("def" in note and "ref" not in note):
            return skipped("a definition")
        if not link.is_comparison or not isinstance(written, Relation):
            return skipped("a condition")
        bench, usual = (
            Bench(self.facts.conditions_on(atoms(written))),
            Version(written, (), self.usage),
        )
        case = Examination(link, bench, usual, self.facts, number, switch == "check")
        ruling = case.ruling([rule for row in takewhile(Row.explains, later) for rule in row.rules])
        if ruling.is_idle or not (ruling.finding.verdict == Verdict.SKIPPED or ruling.is_open):
            return ruling
        return refutation(case, [rule for row in later for rule in row.rules]) or ruling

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
        entry = self.add(offset + mark.start, place, finding)
        entry.attempts = ruling.attempts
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

    def learn(self, row: Row, rulings: list[Ruling], source: Provenance) -> None:
        for link, ruling in zip(row.links, rulings, strict=True):
            statement = link.statement
            if ruling.finding.verdict != Verdict.SKIPPED or ruling.is_idle:
                continue
            if (
                statement is None
                and link.mark == "="
                and not (link.left.expr is not None and is_name(link.left.expr))
            ):
                self.facts.add_constraint(link.left.letters | link.right.letters)
            elif statement is not None and link.mark == "=" and link.position:
                self.facts.add_constraint(atoms(statement), statement)
            elif statement is not None and link.mark in ("<", "<=", ">", ">=", "\\in"):
                for part in conjuncts(statement):
                    if isinstance(part, Relation) and any(map(own_atom, (part.left, part.right))):
                        self.facts.add_condition(part, source)
        sound = all(ruling.is_idle for ruling in rulings)
        for equation in row.equations():
            if is_name(equation.left) or not (sound or source.mistakes):
                self.facts.add_equation(equation, source)
