"""What a document has said so far, and which of it is in force at the formula in hand.

What is in force may prove a link or count against it. What has lapsed can only excuse one.
"""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from sys import maxsize
from typing import Any, NamedTuple

from derivations.writeups.model.rewrites import Rewrite, Source, rewrites_from
from derivations.writeups.reading.regions import Region
from derivations.writeups.shapes import Unknowns, own_unknown, unknowns
from symbolic.statements.sorts import Form, Unknown
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, Relation, Symbol
from symbolic.tree.traversal import free_symbols, substitute

_REMEMBERED = 24
"""How many facts about one unknown are kept. This keeps checking linear in time."""
_RECENT = 60
_SEQUELS = ("proof", "solution")


class Said(NamedTuple):
    """A relation that is no identity. If a side could not be read, only its letters are known."""

    relation: Relation | None
    among: Unknowns
    source: Source
    is_asserted: bool = True
    reached: Expr | None = None
    """The last side of its chain, if all are joined by equals signs."""

    @property
    def is_tried_out(self) -> bool:
        """Whether it brings in a value for a letter, and so opens a case."""
        match self.relation:
            case Relation("==", Symbol(), value):
                return not (self.source.is_derived or unknowns(value))
        return False


def scope_ends(regions: Sequence[Region]) -> dict[Region, int]:
    """A theorem lasts through its proof, and an exercise through its solution. A definition has
    no scope of its own."""
    ends: dict[Region, int] = {}
    following: dict[Region | None, Region] = {}
    for region in reversed(regions):
        sequel = following.get(region.parent)
        if sequel and sequel.kind in _SEQUELS and region.kind not in ("section", "item", "case"):
            ends[region] = ends[sequel]
        elif region.kind != "definition":
            ends[region] = region.end
        following[region.parent] = region
    return ends


def _by_unknown() -> defaultdict[Unknown, deque[Any]]:
    return defaultdict(partial(deque, maxlen=_REMEMBERED))


@dataclass
class Scope:
    at: int = 0
    cited: frozenset[str] = frozenset()
    """The labels that the formula in hand refers to, which are in force for it."""
    rewrites: defaultdict[Unknown, deque[Rewrite]] = field(default_factory=_by_unknown)
    conditions: defaultdict[Unknown, deque[tuple[Expr, Source]]] = field(
        default_factory=_by_unknown
    )
    lasting: defaultdict[str, list[Rewrite]] = field(default_factory=partial(defaultdict, list))
    """By label, and under "" those that were declared."""
    assumed: list[Expr] = field(default_factory=list)
    recent: deque[Said] = field(default_factory=partial(deque, maxlen=_RECENT))
    """The latest first."""
    mentions: dict[Unknown, int] = field(default_factory=dict)
    """The last row in which each name stood alone in the prose."""

    def is_open(self, source: Source) -> bool:
        return self.at < source.until or not self.cited.isdisjoint(source.labels)

    def add_equation(self, equation: Relation, source: Source) -> None:
        for rewrite in rewrites_from(equation, source):
            for label in source.labels | ({""} if source.row is None else set()):
                self.lasting[label].append(rewrite)
            if rewrite.needs and source.row is not None:
                self.rewrites[own_unknown(rewrite.head) or min(rewrite.needs)].appendleft(rewrite)

    def forget(self, unknown: Unknown) -> None:
        """Its range and its values, but not its formulas."""
        self.conditions.pop(unknown, None)
        for rewrite in [r for r in self.rewrites.get(unknown, ()) if not unknowns(r.value)]:
            self.rewrites[unknown].remove(rewrite)
        for said in [said for said in self.recent if said.among == {unknown}]:
            self.recent.remove(said)

    def try_another(self, name: Expr) -> None:
        """What came of the last value that was tried for a name ends when the next is."""
        tried = (x for x in self.recent if x.relation is not None and x.relation.left == name)
        if (last := next(tried, None)) is None or last.is_asserted or len(last.among) > 1:
            return
        start = last.source.row or 0
        while self.recent and (self.recent[0].source.row or 0) > start:
            said = self.recent.popleft()
            for unknown in said.among:
                own = self.rewrites.get(unknown, deque())
                for ended in [r for r in own if (r.source.row or 0) > start and not r.parameters]:
                    # A formula stays, unless its name has had a value that it did not give.
                    if not ended.brings or said.is_tried_out:
                        own.remove(ended)

    def add_condition(self, condition: Expr, source: Source) -> None:
        for unknown in unknowns(condition):
            self.conditions[unknown].appendleft((condition, source))

    def rewrites_for(self, among: Unknowns, *, lapsed: bool = False) -> list[Rewrite]:
        """Those that may apply: declared, then cited, then stated, the latest first."""
        stated = [r for unknown in sorted(among) for r in self._stated(unknown, lapsed)]
        stated.sort(key=lambda rewrite: (rewrite.is_converse, -(rewrite.source.row or 0)))
        lasting = [r for label in ("", *sorted(self.cited)) for r in self.lasting[label][::-1]]
        return [r for r in dict.fromkeys([*lasting, *stated]) if r.needs <= among]

    def _stated(self, unknown: Unknown, lapsed: bool) -> Iterator[Rewrite]:
        """A new formula for a name ends all that it had. A new value ends only its values."""
        restated: dict[tuple[Expr, bool], int | None] = {}
        for rewrite in self.rewrites.get(unknown, ()):
            if not self.is_open(source := rewrite.source):
                yield from (rewrite,) * lapsed
                continue
            is_value = not unknowns(rewrite.value)
            if lapsed or restated.get((rewrite.head, is_value), source.row) == source.row:
                yield rewrite
            if not rewrite.is_converse:
                restated.setdefault((rewrite.head, True), source.row)
                if not is_value and not source.is_derived:
                    restated.setdefault((rewrite.head, False), source.row)
        if unknown.form == Form.FUNCTION and unknown not in self.rewrites:
            yield from self._instance(unknown.name)

    def _instance(self, name: str) -> Iterator[Rewrite]:
        """Given f(x) in m and s, and values for m_1 and s_1, f_1 is known."""
        general, _, label = name.rpartition("_")
        for rewrite in self._stated(Unknown(general, Form.FUNCTION), False) if general else ():
            letters = free_symbols(rewrite.value) - rewrite.parameters
            named = {x: self._with_label(x, label) for x in letters}
            own = {x: found for x, found in named.items() if found is not None}
            if own and rewrite.defines and isinstance(rewrite.head, tree.Apply):
                head = replace(rewrite.head, function=name)
                yield replace(rewrite, head=head, value=substitute(rewrite.value, own))

    def _with_label(self, letter: str, label: str) -> Expr | None:
        kinds = Unknown(f"{letter}_{label}"), Unknown(letter, Form.SEQUENCE)
        heads = (rewrite.head for kind in kinds for rewrite in self._stated(kind, False))
        wanted = Symbol(f"{letter}_{label}"), tree.Indexed(letter, (_index(label),))
        return next((head for head in heads if head in wanted), None)

    def conditions_on(self, among: Unknowns) -> list[Expr]:
        """What was assumed outright, and the latest words in force on each unknown."""
        found = [fact for fact in self.assumed if unknowns(fact) & among]
        for unknown in sorted(among):
            stated = [
                (fact, source)
                for fact, source in self.conditions.get(unknown, ())
                if self.is_open(source) and unknowns(fact) <= among
            ]
            ranges = [pair for pair in stated if isinstance(pair[0], Relation)]
            found += [fact for fact, source in ranges if source.row == ranges[0][1].row]
            found += [fact for fact, _ in stated if not isinstance(fact, Relation)]
        return list(dict.fromkeys(found))


def _index(label: str) -> Expr:
    return tree.as_expr(int(label)) if label.isdecimal() and len(label) < 9 else Symbol(label)


def end_of_scope(regions: Sequence[Region], ends: dict[Region, int]) -> int:
    return next((ends[region] for region in reversed(regions) if region in ends), maxsize)
