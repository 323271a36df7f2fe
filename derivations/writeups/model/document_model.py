"""A document's chains in order, with their wording, its habits, and what is in force at each."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice, takewhile

from derivations.writeups.model.habits import Habits, kinds_given, learn_names
from derivations.writeups.model.in_force import Said, Scope, end_of_scope, scope_ends
from derivations.writeups.model.prose_sums import prose_sums
from derivations.writeups.model.rewrites import Rewrite, Source, rewrites_from
from derivations.writeups.model.wording import PASSING, Stance, Wording, masked
from derivations.writeups.reading.comments import with_sequences
from derivations.writeups.reading.document import Document
from derivations.writeups.reading.links import Link
from derivations.writeups.reading.passages import passages
from derivations.writeups.reading.usage import learn_notation
from derivations.writeups.rows import Row, read_rows
from derivations.writeups.shapes import Unknowns, has, is_name, own_unknown, size, unknowns
from symbolic.statements.assumptions import conjuncts
from symbolic.statements.sorts import Unknown
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, Relation
from symbolic.tree.traversal import children

DEFINING = (":=", "=:", "\\equiv")
_LOOKAHEAD = 8
"""How many later chains may explain a link, as "where q = 1 - p" does."""

_RANGES: dict[str, Callable[[Expr], Expr]] = {
    "positive": lambda name: name > 0,
    "integer": lambda name: tree.Property("integer", (name,)),
    "any real": lambda name: tree.Property("constant", (name,)),
}
_MOST_EXPANSIONS, _LARGEST = 50, 1500
_REACH, _SIDES_BEFORE, _SIDES_AFTER = 20, 10, 4


class DocumentModel:
    def __init__(self, document: Document, functions: set[str], names: Collection[str]) -> None:
        self.document, self.scope = document, Scope()
        self.passages, prose = list(passages(document)), masked(document)
        maths = " ".join(passage.text for passage in self.passages)
        notation = learn_notation(maths, prose, [c for p in self.passages for c in p.chains])
        notation.functions |= functions
        notation.variables -= functions
        notation.words |= set(names)
        self.habits, self.ends = Habits(notation), scope_ends(document.regions)
        sums = [replace(p, regions=document.regions_at(p.span.start)) for p in prose_sums(prose)]
        self.in_prose = {passage.span.start for passage in sums}
        self.rows = read_rows(sorted([*self.passages, *sums], key=lambda p: p.span.start), notation)
        self.wordings = [
            Wording(document.text, prose, row.passage, row.chain, _floor(row)) for row in self.rows
        ]
        self.kinds_given = [[*kinds_given(self.rows, *pair)] for pair in enumerate(self.wordings)]
        learn_names(self.habits, self.rows, self.kinds_given)

    def is_prose(self, row: Row) -> bool:
        return row.passage.span.start in self.in_prose

    def move_to(self, number: int) -> None:
        passage = self.rows[number].passage
        self.scope.at, self.scope.cited = passage.span.start, passage.cited

    def declare(self, fact: Expr, source: Source) -> None:
        if isinstance(fact, Relation) and fact.operator == "==":
            self.scope.add_equation(fact, source)
        elif isinstance(fact, tree.Property) and fact.name != "integer":
            is_sized = fact.name in ("vector", "matrix")
            for unknown in unknowns(children(fact)[0] if is_sized else fact):
                self.habits.kinds[unknown].add(fact.name.replace("positive_definite", "symmetric"))
        else:
            self.scope.assumed.append(fact)

    def written_out(self, expr: Expr) -> Expr:
        """With the latest definition of each name put in, as far as they go."""
        expr = with_sequences(expr, self.habits.notation.sequences)
        for _ in range(_MOST_EXPANSIONS):
            found = self.scope.rewrites_for(unknowns(expr), lapsed=True)
            changes = (r.applied(expr) for r in found if r.defines and not is_name(r.value))
            changed = next((new for new in changes if new is not expr), None)
            if changed is None or size(changed) > _LARGEST:
                break
            expr = changed
        return expr

    def around(self, number: int, link: Link, among: Unknowns) -> tuple[list[Expr], list[Rewrite]]:
        """The conditions on a link, and the definitions that come just after it."""
        own = self.rows[number]

        def belongs(later: int) -> bool:
            row, wording = self.rows[later], self.wordings[later]
            is_beside = row.passage is link.passage and row.chain.is_aside
            return (
                not row.marks or is_beside or (wording.explains and row.passage is not own.passage)
            )

        ahead = range(number + 1, min(number + 1 + _LOOKAHEAD, len(self.rows)))
        rows = [self.rows[later] for later in takewhile(belongs, ahead)]
        beside = [fact for row in rows for fact in _conditions(row) if unknowns(fact) <= among]
        bounded = frozenset().union(*map(unknowns, beside))
        earlier = [
            c
            for c in self.scope.conditions_on(among)
            if not (isinstance(c, Relation) and unknowns(c) <= bounded)
        ]
        below = Source("the lines below", number + 1)
        stated = (e for row in rows for e in _equations(row)[:1])
        defining = (e for e in stated if is_name(e.left) and e.left != own.members[0].expr)
        return [*earlier, *beside], [r for e in defining for r in rewrites_from(e, below)]

    def drawn_from(self, number: int) -> list[Rewrite]:
        """The value that the next formula is said to draw from this one."""
        pairs = zip(
            self.rows[number + 1 : number + 2], self.wordings[number + 1 : number + 2], strict=True
        )
        drawn = (e for row, x in pairs if x.is_led_to for e in _equations(row)[:1])
        values = (e for e in drawn if isinstance(e.left, tree.Symbol))
        return [r for e in values for r in rewrites_from(e, Source("the next formula", number + 1))]

    def nearby(self, number: int) -> tuple[Expr, ...]:
        """The sides of the rows around this one in its section, the nearest first."""
        floor, found = _floor(self.rows[number]), list[tuple[int, Expr]]()
        for step, most in ((-1, _SIDES_BEFORE), (1, _SIDES_AFTER)):
            places = (number + step * k for k in range(1, _REACH) if number + step * k >= 0)
            rows = (row for k in places for row in self.rows[k : k + 1] if _floor(row) == floor)
            sides = (member.expr for row in rows for member in row.members[::step])
            found += enumerate(islice((x for x in sides if x is not None and size(x) > 2), most))
        return tuple(side for _, side in sorted(found, key=lambda pair: pair[0]))

    def learn(
        self, number: int, idle: Sequence[bool], follows: Sequence[bool], mistakes: frozenset[str]
    ) -> None:
        """For each link: whether it is an identity, and whether it is meant to follow."""
        row, wording, scope = self.rows[number], self.wordings[number], self.scope
        source = self.source(number, mistakes, is_derived=bool(follows) and follows[0])
        if not row.marks and (alone := own_unknown(row.members[0].expr or tree.ONE)):
            scope.mentions[alone] = number
            if wording.introduces:
                scope.forget(alone)
        for unknown, kind in self.kinds_given[number]:
            name = row.members[0].expr
            if name is not None and own_unknown(name) == unknown and kind in _RANGES:
                until = (
                    min(source.until, scope.at + PASSING) if kind == "any real" else source.until
                )
                scope.add_condition(_RANGES[kind](name), replace(source, until=until))
        listed = self.rows[number + 1 : number + 2]
        if (
            not row.links
            or wording.is_denied
            or row.chain.is_modular
            or (
                (wording.is_range or wording.is_listing_values)
                and size(row.members[0].expr or tree.ONE) == 1
            )
        ):
            return
        for fact in _conditions(row) if not any(follows) else ():
            scope.add_condition(fact, source)
        is_asserted = wording.stance != Stance.SUPPOSED
        equations = _equations(row)
        for tried in equations[:1] if not is_asserted else ():
            if size(tried.left) == 1 and not unknowns(tried.right):
                scope.try_another(tried.left)
        is_level = all(link.mark == "=" for link in row.links)
        reached = row.members[-1].expr if is_level else None
        for link, is_idle, is_step in zip(row.links, idle, follows, strict=True):
            said = link.statement
            if said is None and link.mark == "=":
                letters = frozenset(map(Unknown, link.left.letters | link.right.letters))
                scope.recent.appendleft(Said(None, letters, source))
            elif (
                isinstance(said, Relation)
                and unknowns(said)
                and not is_idle
                and not (is_step and link.position)
            ):
                last = None if link.position else reached
                scope.recent.appendleft(Said(said, unknowns(said), source, is_asserted, last))
        is_worked = (
            bool(equations)
            and not is_name(equations[0].left)
            and has(equations[0].right, tree.Binder)
        )
        if (
            (mistakes or is_worked)
            and len(equations) > 1
            and not idle[0]
            and unknowns(equations[-1])
        ):
            # What comes next goes on from the end.
            scope.recent.appendleft(Said(equations[-1], unknowns(equations[-1]), source))
        is_qualified = any(
            r.passage is row.passage
            and r.chain.is_aside
            and r.marks
            and r.marks[0].text in ("<", "=")
            and re.search("for|if|when", r.chain.lead)
            for r in listed
        )
        if wording.is_one_case or is_qualified:
            is_alone = self.is_only_case(number) and not wording.has_other_cases
            ended = replace(source, until=row.passage.span.end)
            source = replace(source, has_range=True) if is_alone else ended
        for equation in equations:
            if is_name(equation.left) or not (all(idle) or mistakes):
                scope.add_equation(equation, source)

    def is_only_case(self, number: int) -> bool:
        """Whether it gives a function, which no row nearby gives too."""
        head, near = self.rows[number].members[0].expr, self.rows[max(number - 6, 0) : number + 7]
        names = [own_unknown(row.members[0].expr or tree.ONE) for row in near if row.marks]
        return isinstance(head, tree.Apply) and names.count(own_unknown(head)) == 1

    def source(self, number: int, mistakes: frozenset[str], *, is_derived: bool) -> Source:
        row, passage = self.rows[number], self.rows[number].passage
        start = passage.span.start + (row.marks[0].start if row.marks else 0)
        place = self.document.place(start, start + 1)
        where = f"cell {place.cell}, " * (place.cell is not None) + f"line {place.line}"
        until = end_of_scope(passage.regions, self.ends)
        if (passes_at := self.wordings[number].passes_at) is not None:
            until = min(until, passes_at)
        is_cut = any(member.side.is_doubtful for member in row.members[:2])
        is_unsure = is_cut or self.wordings[number].is_alternative
        return Source(where, number, until, passage.labels, mistakes, is_derived, is_unsure)


def _floor(row: Row) -> int:
    parts = (region for region in row.passage.regions[::-1] if region.kind not in ("item", "case"))
    return next((region.start for region in parts), 0)


def _conditions(row: Row) -> Iterator[Expr]:
    """The bounds that it sets on a name, and that a name is whole."""
    for link in row.links:
        if link.statement is not None and link.mark in ("<", "<=", ">", ">=", "\\in"):
            for part in conjuncts(link.statement):
                names = (children(x)[0] if isinstance(x, tree.Call) else x for x in children(part))
                if isinstance(part, Relation | tree.Property) and any(map(own_unknown, names)):
                    yield part


def _equations(row: Row) -> list[Relation]:
    """What it says of its first side: that it equals the next one, and the last equal ones."""
    head, found, is_exact = row.members[0].expr, [], True
    for mark, member in zip(row.marks, row.members[1:], strict=True):
        if head is None or mark.text not in ("=", "~=", *DEFINING):
            break
        is_exact &= mark.text != "~="
        if member.expr is not None:
            found.append(Relation("==" if is_exact else "~=", head, member.expr))
    return list(dict.fromkeys(found[:1] + found[-2:]))
