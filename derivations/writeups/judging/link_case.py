"""One link with all that bears on it, and the versions in which it may be tried."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from heapq import heappop, heappush
from itertools import count, islice, takewhile

from derivations.model.report import Finding, Verdict
from derivations.writeups.judging.copying import Copy, copies
from derivations.writeups.judging.costs import Explanation, cheapest
from derivations.writeups.judging.fields import is_of_a_field, with_fields
from derivations.writeups.judging.meanings import is_identity, settings, spelled_out
from derivations.writeups.judging.trials import Bench, Outcome, Sample, Setting, solving
from derivations.writeups.model.customs import customs
from derivations.writeups.model.habits import Habits
from derivations.writeups.model.in_force import Said, Scope
from derivations.writeups.model.rewrites import Rewrite, Source
from derivations.writeups.model.wording import Wording
from derivations.writeups.reading.links import Link
from derivations.writeups.shapes import (
    Unknowns,
    has,
    is_analytic,
    is_far_fetched,
    nodes_of,
    own_unknown,
    size,
    unknowns,
)
from numeric.instances.instance import Formula
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.sorts import Unknown
from symbolic.tree.latex_nodes import Operation, Primed
from symbolic.tree.nodes import (
    ZERO,
    Apply,
    Binder,
    Derivative,
    Expr,
    Indexed,
    Number,
    Piecewise,
    Pow,
    Relation,
    Statistic,
    Symbol,
)
from symbolic.tree.sort_nodes import Matrix, MatrixCall
from symbolic.tree.traversal import children

Frame = Callable[[Relation], Relation]
FAR = 120
"""Greater distances in rows are not told apart, so that the cache outlasts a new formula."""
_MOST_REWRITES, _LARGEST, NEAR, _NEIGHBOURS = 6, 1200, 3, 7
_EFFORT, _ROWS_BACK = 25_000, 14


@dataclass(frozen=True)
class Version:
    """A reading of a link, with some of what the document has said put into it."""

    written: Relation
    habits: Habits = field(compare=False)
    frame: Frame | None = None
    """Makes what is evaluated, if that is not the link itself: an equation that it must solve."""
    rewrites: tuple[Rewrite, ...] = ()
    said: tuple[Said, ...] = ()
    """What the frame, the premises or the formulas come from."""
    premises: tuple[Relation, ...] = ()
    formulas: tuple[tuple[Unknown, Formula], ...] = ()
    whole: Frame = lambda link: link
    """The link as it stands in the text, if `written` is part of it or has an earlier side."""
    editable: tuple[bool, ...] = (True, False)
    """The sides that are the link's own. True is the right one."""

    @cached_property
    def rewritten(self) -> Relation:
        left, right = self.written.left, self.written.right
        for rewrite in self.rewrites:
            left, right = rewrite.applied(left), rewrite.applied(right)
        link = Relation(self.written.operator, left, right)
        is_field = self.rewrites and is_of_a_field(self.written.left)
        return with_fields(link, self.rewrites[0].equation.left) if is_field else link

    @cached_property
    def link(self) -> Relation:
        return (
            self.frame(self.rewritten) if self.frame else spelled_out(self.rewritten, self.habits)
        )

    @property
    def compares_sides(self) -> bool:
        return self.frame is None and not self.formulas

    @property
    def sides(self) -> tuple[Unknowns, Unknowns]:
        return unknowns(self.rewritten.left), unknowns(self.rewritten.right)

    @property
    def sources(self) -> list[Source]:
        return [rewrite.source for rewrite in self.rewrites] + [said.source for said in self.said]

    @property
    def equations(self) -> tuple[Expr, ...]:
        given = [said.relation for said in self.said if said.relation is not None]
        return tuple(dict.fromkeys([*(rewrite.equation for rewrite in self.rewrites), *given]))

    @property
    def where(self) -> str:
        return ", ".join(dict.fromkeys(source.where for source in self.sources))

    def using(self, *rewrites: Rewrite) -> Version:
        return replace(self, rewrites=(*self.rewrites, *rewrites))

    def finding(self, found: Finding, rule: str) -> Finding:
        reason = f"by {self.where}" if self.sources else ""
        stated = self.whole(self.written)
        return replace(
            found, statement=stated, assumptions=self.equations, reason=reason, rule=rule
        )


@dataclass(frozen=True)
class Ruling:
    """A finding, what it rests on, and the claim that would make it a proof."""

    finding: Finding
    sources: Sequence[Source] = ()
    attempt: tuple[Expr, Assumptions] | None = None
    is_idle: bool = False
    """Whether it says nothing new about its unknowns: it is an identity, or was said before."""
    mend: Mend | None = None

    @property
    def holds(self) -> bool:
        return self.finding.verdict in (Verdict.PROVED, Verdict.TESTED)

    @property
    def is_alarm(self) -> bool:
        return self.finding.verdict == Verdict.REFUTED or bool(self.finding.doubt)


def skipped(why: str) -> Ruling:
    return Ruling(Finding(Verdict.SKIPPED, why))


@dataclass(frozen=True)
class Mend:
    """An edit under which a link holds."""

    mended: Relation
    is_right: bool
    old: Expr
    new: Expr
    explanation: Explanation


@dataclass(frozen=True)
class Suspicion:
    """A rule's view of a link: the version that should hold, and why else it might not."""

    rule: str
    version: Version
    why: str
    innocent: tuple[Explanation, ...]
    finding: Finding | None = None
    """A refutation that the rule has already."""
    denied: Frame | None = None
    """What a witness must break, if that is not the version's own link."""
    may_refute: bool = True
    granted: tuple[Expr, ...] = ()
    """What a witness must meet, if that is not the version's own premises."""
    varies: Explanation | None = None
    """Why else it might fail at only some values. Without this, such a link is left alone."""
    is_by_copying: bool = False
    """Whether the version was found from an edit, so that no others need be tried."""
    witnessed: Version | None = None
    """In which a witness is to be found, if one for `version` would not do."""
    turned: tuple[Sample, Mend] | None = None
    """Where it fails, and its mend, if only the way that an inequality points is wrong."""


@dataclass
class Charge:
    """A suspicion that has been tried."""

    suspicion: Suspicion
    sample: Sample | None
    mend: Mend | None
    guilty: Explanation
    stories: list[Explanation]
    """All the ways in which it may be right."""

    @property
    def innocent(self) -> Explanation:
        return cheapest(*self.stories)

    @property
    def margin(self) -> float:
        return round(self.innocent.cost - self.guilty.cost, 1)


@dataclass
class Case:
    link: Link
    written: Relation
    row: int
    wording: Wording
    scope: Scope
    habits: Habits
    bench: Bench
    later: Sequence[Rewrite] = ()
    """From the formulas just after it, as in "where q = 1 - p"."""
    is_declared_claim: bool = False
    nearby: Sequence[Expr] = ()
    """The sides of the rows around it, the nearest first."""
    drawn: Sequence[Rewrite] = ()
    """From the next formula, as in "so b = 0"."""
    _settings: dict[Relation, list[Setting]] = field(default_factory=dict)
    _rewrites: dict[tuple[Unknowns, bool], list[Rewrite]] = field(default_factory=dict)
    _copies: dict[bool, list[Copy]] = field(default_factory=dict, init=False)

    @cached_property
    def usual(self) -> Version:
        return Version(self.written, self.habits)

    @cached_property
    def lately(self) -> list[Said]:
        """What was said in the last few rows, and is in force."""
        near = (said for said in self.scope.recent if self.back(said.source) <= _ROWS_BACK)
        return [said for said in near if self.scope.is_open(said.source)]

    def around(self, is_right: bool) -> list[Expr]:
        """What this side may have been copied from, or to."""
        link, place = self.link, self.link.position + is_right
        others = sorted(enumerate(link.members), key=lambda pair: abs(pair[0] - place))[
            1:_NEIGHBOURS
        ]
        stated = (r.value for r in self.scope.rewrites_for(unknowns(self.written))[:_NEIGHBOURS])
        sides = (*(member.expr for _, member in others), *stated, *self.nearby)
        return [side for side in sides if side is not None]

    def copies(self, is_right: bool) -> list[Copy]:
        if is_right not in self._copies:
            self._copies[is_right] = copies(children(self.written)[is_right], self.around(is_right))
        return self._copies[is_right]

    @property
    def is_first(self) -> bool:
        return self.link.position == 0

    def back(self, source: Source) -> int:
        """How many rows ago it was stated. What is cited or declared is always at hand."""
        is_at_hand = source.row is None or not self.scope.cited.isdisjoint(source.labels)
        return 1 if is_at_hand or source.row is None else min(self.row - source.row, FAR)

    def settings(self, version: Version) -> list[Setting]:
        if version.premises:
            return [solving(version.premises)]
        if (link := version.link) not in self._settings:
            conditions = self.bench.conditions + self.scope.conditions_on(unknowns(link))
            self._settings[link] = list(settings(link, self.habits, conditions))
        found = self._settings[link]
        return [replace(s, formulas=version.formulas) for s in found] if version.formulas else found

    def holding(self, version: Version) -> Setting | None:
        """The first setting in which it holds."""
        link = version.link
        may_be_formal = link.operator == "==" and is_analytic(link.left) and is_analytic(link.right)
        if not (version.premises or version.formulas) and is_far_fetched(link):
            return None
        limit = self.bench.effort + _EFFORT
        for setting in takewhile(lambda _: self.bench.effort < limit, self.settings(version)):
            for tried in (
                [replace(setting, is_formal=True), setting] if may_be_formal else [setting]
            ):
                if self.bench.holds(link, tried):
                    return tried
        return None

    def failures(self, version: Version, *, formally: bool = False) -> list[Sample]:
        """A typical sample in the first setting where it fails. Matrices and chance get a few."""
        link, settings = version.link, self.settings(version)[:12]
        if formally and is_analytic(link.left) and is_analytic(link.right):
            settings = [replace(setting, is_formal=True) for setting in settings]
        squares = {x.base for x in nodes_of(link, Pow) if unknowns(x.base)}
        if any(x.function != "norm" or x not in squares for x in nodes_of(link, MatrixCall)):
            # The trace or determinant of a number tells nothing, nor does a norm that may be any.
            settings = [setting for setting in settings if setting.order != 1]
        found = (self.bench.survey(link, setting) for setting in settings)
        failing = (x for x in found if x is not None and x.outcome is not Outcome.HOLDS)
        if (first := next(failing, None)) is None:
            return []
        more = (first.setting.order > 1) + 2 * bool(first.setting.randoms)
        return [first, *islice(failing, more)]

    def rewrites_for(self, among: Unknowns, *, lapsed: bool = False) -> list[Rewrite]:
        if (among, lapsed) not in self._rewrites:
            later = [rewrite for rewrite in self.later if rewrite.needs <= among]
            stated = self.scope.rewrites_for(among, lapsed=lapsed)
            usable = (r for r in stated if lapsed or self.is_within_range(r.source))
            self._rewrites[among, lapsed] = [*usable, *later, *customs(among)]
        return self._rewrites[among, lapsed]

    def is_within_range(self, source: Source) -> bool:
        """A formula that was given with a range serves for the derivatives that come next."""
        if not source.has_range:
            return True
        slope, is_next = self.written.left, self.back(source) <= NEAR + 1
        is_general = isinstance(slope, Derivative) and slope.point == slope.variable
        return is_general and is_next and not self.wording.is_conditional

    def expanded(self, start: Version, wanted: Callable[[Rewrite], bool]) -> Iterator[Version]:
        """With one definition after another put in, for as long as there are any."""
        for _ in range(3 * _MOST_REWRITES):
            spent = {id(rewrite.equation) for rewrite in start.rewrites}
            usable = (r for r in self.rewrites_for(unknowns(start.rewritten)) if r.defines)
            tried = (start.using(r) for r in usable if id(r.equation) not in spent and wanted(r))
            found = next((v for v in tried if _differs(v, start)), None)
            if found is None or size(found.rewritten) > _LARGEST:
                return
            yield (start := found)

    def versions(self, start: Version, most: int, *, lapsed: bool = False) -> Iterator[Version]:
        """`start`, and what equations make of it; first those that leave fewest unknowns apart."""
        order, seen = count(), set[frozenset[Rewrite]]()
        pending: list[tuple[float, int, Version, Version | None]] = [(0, next(order), start, None)]
        for _ in range(4 * most):
            if not pending or len(seen) == most:
                return
            _, _, version, parent = heappop(pending)
            is_new = parent is None or _differs(version, parent)
            if (
                not is_new
                or size(version.rewritten) > _LARGEST
                or frozenset(version.rewrites) in seen
            ):
                continue
            seen.add(frozenset(version.rewrites))
            yield version
            for move in self.moves(version, lapsed):
                left, right = (_after(move, side) for side in version.sides)
                cost = len(left ^ right) + len(version.rewrites) + move[0].is_converse
                heappush(pending, (cost, next(order), version.using(*move), version))

    def moves(self, version: Version, lapsed: bool) -> Iterator[tuple[Rewrite, ...]]:
        """Each rewrite that may apply, and also all the latest definitions of what is unmatched."""
        if len(version.rewrites) >= _MOST_REWRITES:
            return
        (left, right), spent = version.sides, {id(r.equation) for r in version.rewrites}
        found = self.rewrites_for(left | right, lapsed=lapsed)
        usable = [rewrite for rewrite in found if id(rewrite.equation) not in spent]
        recurrences = [r for r in usable if r.is_recursive and r.parameters and not r.is_converse]
        usable += [step for r in recurrences[:1] for step in r.steps_in(version.rewritten)]
        latest = {r.head: r for r in reversed(usable) if r.defines and r.needs <= left ^ right}
        values = [rewrite for rewrite in latest.values() if not rewrite.brings]
        yield from (tuple(group) for group in (values, latest.values()) if len(group) > 1)
        yield from ((rewrite,) for rewrite in usable)


def is_hopeless(link: Relation) -> bool:
    """An unknown that stands just once has nothing to cancel with."""
    left, right = unknowns(link.left), unknowns(link.right)
    if link.operator != "==" or left == right:
        return False
    if any(own_unknown(side) in left ^ right for side in children(link) if not has(side, Binder)):
        return True
    if has(link, Binder, Statistic, Primed, Operation, Piecewise, Matrix):
        return False
    named = Counter(map(own_unknown, nodes_of(link, Symbol, Indexed, Apply)))
    has_zero = any(side != ZERO and ZERO in nodes_of(side, Number) for side in children(link))
    return not has_zero and any(named[u] == 1 and not is_identity(u) for u in left ^ right)


def _differs(version: Version, parent: Version) -> bool:
    new, old = version.rewritten, parent.rewritten
    return new.left is not old.left or new.right is not old.right


def _after(move: tuple[Rewrite, ...], among: Unknowns) -> Unknowns:
    """A guess at the unknowns of a side once it has been rewritten."""
    for rewrite in move:
        among = (among - rewrite.needs) | rewrite.brings if rewrite.needs <= among else among
    return among
