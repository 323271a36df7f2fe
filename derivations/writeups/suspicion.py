"""Whether a link that is no identity is a mistake.

Most such links are definitions, conditions, or steps that rest on the prose. So failing is never
enough: there has to be a sign that the author meant an identity, and no sign of a hidden relation.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from derivations.writeups.explanations import Version, versions
from derivations.writeups.facts import Facts, Rule
from derivations.writeups.links import Link
from derivations.writeups.meanings import is_analytic, settings
from derivations.writeups.shapes import atoms, has, is_computed, is_name, own_atom, size, stem
from derivations.writeups.slips import Editor
from derivations.writeups.trials import Bench, Outcome, Sample
from derivations.writeups.worlds import Setting
from symbolic.notation import latex_nodes as nodes
from symbolic.notation import tree
from symbolic.notation.traversal import children, walk
from symbolic.notation.tree import Expr, Relation

_EDIT_EFFORT = 60_000
_EDITS = 1500


@dataclass(frozen=True)
class Mistake:
    version: Version
    sample: Sample
    why: str
    correction: Relation | None = None


@dataclass
class Inquiry:
    link: Link
    usual: Version
    facts: Facts
    bench: Bench
    chain: int
    is_declared_claim: bool

    @property
    def written(self) -> Relation:
        return self.usual.written

    @property
    def is_first(self) -> bool:
        return self.link.position == 0

    @cached_property
    def sides(self) -> tuple[frozenset[str], frozenset[str]]:
        """The unknowns on each side, but for constants of integration."""
        link = self.usual.link
        return atoms(link.left), atoms(link.right)

    @property
    def is_balanced(self) -> bool:
        return self.sides[0] == self.sides[1]

    def mistake(self) -> Mistake | None:
        if self.is_declared_claim:
            sample = self.failure(self.usual)
            return sample and Mistake(self.usual, sample, "", self.correction(self.usual))
        if self.written.operator != "==":
            return self.reversed_inequality() if self.written.operator[0] in "<>" else None
        if self.is_first and (follower := self.follows_from_a_neighbour()):
            return follower
        if not self.looks_like_a_claim() or not (sample := self.failure(self.usual)):
            return None
        is_tied = bool(self.facts.constraints_among(atoms(self.written)))
        for version in self.nearby_versions():
            if is_tied and not self.accounts_for_constraints(version):
                continue
            if version.rules and not (sample := self.failure(version)):
                return None
            if (correction := self.correction(version)) is not None:
                return Mistake(version, sample, "one small edit makes it true", correction)
            if sample.outcome is Outcome.FAILS and self.is_odd_one_out(version):
                return Mistake(version, sample, "the sides around it agree with each other")
        if not is_tied and self.is_self_contained() and (sample := self.failure(self.usual)):
            return Mistake(self.usual, sample, "") if sample.outcome is Outcome.FAILS else None
        return None

    def looks_like_a_claim(self) -> bool:
        left, right = self.written.left, self.written.right
        head = self.link.members[0].expr
        if not atoms(self.usual.link):
            return True
        if any(
            is_name(side) and not isinstance(side, tree.Statistic | tree.Derivative)
            for side in (left, right)
        ):
            # A vector's length and the like can be written out, but a plain name is being defined.
            return False
        if not self.is_first and (
            head == tree.ZERO
            or (isinstance(head, tree.Symbol) and head.name in atoms(self.written))
        ):
            return False
        if not all(self.sides):
            worked = left if self.sides[0] else right
            if has(worked, tree.Derivative) or tree.ZERO in (left, right):
                return (
                    has(worked, tree.Sum, tree.Integral)
                    and not self.is_first
                    and not has(worked, tree.Derivative)
                )
            return (is_computed(worked) or not self.is_first) and size(worked) > 7
        if not self.is_first or is_computed(left) or is_computed(right):
            return not set(map(stem, self.sides[0])).isdisjoint(map(stem, self.sides[1]))
        if is_name(left) or is_name(right):
            return self.sides[0] >= self.sides[1] or self.is_balanced
        is_chain = len(self.link.marks) > 1 and self.link.members[2].expr != tree.ZERO
        if self.link.passage.is_supposed or self.link.chain.is_aside:
            return is_chain
        return is_chain or self.link.passage.is_asserted or not _is_an_exercise(self.written)

    def is_self_contained(self) -> bool:
        """Plain algebra or calculus in the same unknowns on both sides, with nothing to hide in."""
        link, unknowns = self.usual.link, atoms(self.usual.link)
        if not unknowns:
            return True
        is_worked = is_computed(self.written.left) or is_computed(self.written.right)
        plain = not has(
            link, tree.Apply, tree.Indexed, nodes.Over, nodes.Transpose, nodes.MatrixCall
        )
        if not (self.is_balanced and plain) or (has(link, tree.Statistic) and not is_worked):
            return False
        if any(re.search("_(?:hat|bar|tilde|star|bf|vec)|Delta|^C$|^C_", a) for a in unknowns):
            return False
        if any(setting.order for setting in self.settings(self.usual)):
            return False
        if self.is_first:
            return is_worked and not self.link.passage.is_supposed and _is_worked_out(self.written)
        return min(size(link.left), size(link.right)) > 4 and not _is_an_exercise(link)

    def settings(self, version: Version) -> list[Setting]:
        found = list(settings(version.link, version.usage, self.bench.conditions))
        recurrences = tuple(self.recurrences()) if version is self.unrolled else ()
        return [replace(setting, recurrences=recurrences) for setting in found]

    def failure(self, version: Version) -> Sample | None:
        """A typical failing sample, provided that it fails in every setting in which it has values."""
        if has(version.link, tree.Optimum, nodes.Over) and is_analytic(version.link):
            return None
        if any(isinstance(n, tree.Statistic) and n.given is not None for n in walk(version.link)):
            return None
        found = [(s, self.bench.survey(version.link, s)) for s in self.settings(version)]
        samples = [(s, sample) for s, sample in found if sample is not None]
        wanted = (Outcome.FAILS, Outcome.LOPSIDED)
        if self.has_known_matrices(version) and any(s.order > 1 for s, _ in samples):
            samples = [(s, sample) for s, sample in samples if s.order > 1]
        if not samples or any(sample.outcome not in wanted for _, sample in samples):
            return None
        return samples[0][1]

    def has_known_matrices(self, version: Version) -> bool:
        capitals = [a for a in atoms(version.link) if a[0].isupper() and a[-1] != ")" and a != "I"]
        return bool(capitals) and all(
            version.usage.is_a("matrix", a) or "_bf" in a for a in capitals
        )

    def nearby_versions(self) -> Iterator[Version]:
        found = versions(self.usual, self.facts, self.link.passage.cited, 12)
        yield next(found)
        sound = (v for v in found if all(self.is_current(rule) for rule in v.rules))
        yield from islice((v for v in sound if atoms(v.link)), 3)

    def is_current(self, rule: Rule) -> bool:
        source, passage = rule.source, self.link.passage
        if source.is_declared or source.labels & passage.cited:
            return True
        return (
            source.scene == passage.scene
            and self.chain - source.chain < 12
            and bool(atoms(rule.value))
        )

    def accounts_for_constraints(self, version: Version) -> bool:
        used = [rule.equation for rule in version.rules]
        return all(
            equation in used for equation in self.facts.constraints_among(atoms(self.written))
        )

    def correction(self, version: Version) -> Relation | None:
        """An edit of what was written under which the version holds."""
        viable = [s for s in self.settings(version) if self.bench.survey(version.link, s)]
        both = all(is_analytic(side) for side in (version.link.left, version.link.right))
        viable = [replace(s, formal=both) for s in viable[:2]]
        if not viable:
            return None
        editor = self.editor(version, viable[0])
        limit = self.bench.effort + _EDIT_EFFORT
        for right in sorted((True, False), key=lambda r: is_analytic(children(version.written)[r])):
            for edited in islice(editor.edits(version.written, right=right), _EDITS):
                if self.bench.effort > limit:
                    return None
                link = replace(version, written=edited).link
                if any(self.bench.holds(link, s) for s in viable) and self.is_telling(
                    edited, link, viable[0]
                ):
                    return edited
        return None

    def is_telling(self, edited: Relation, link: Relation, setting: Setting) -> bool:
        """Not an edit that merely makes both sides the same words, or both nothing."""
        if self.bench.holds(replace(link, right=tree.ZERO), setting) and all(self.sides):
            return False
        is_echo = _ingredients(edited.left) == _ingredients(edited.right)
        return not is_echo or (not self.is_first and size(edited.left) > 6)

    def editor(self, version: Version, setting: Setting) -> Editor:
        written, (left, right) = version.written, self.sides
        free = atoms(written)
        names = [n for n in walk(written) if isinstance(n, tree.Symbol | tree.Indexed)]
        # Putting one letter for another throughout is substitution; in one place only, a slip.
        shared = (
            free if self.is_balanced else left & right if not self.is_first else frozenset[str]()
        )
        if version.rules and self.is_first:
            shared = free
        if re.search(r"equal|identical|same|symmetr|evaluat|\bat\b", self.link.passage.sentence):
            shared = shared if self.is_balanced else frozenset()
        topics = version.usage.topics
        return Editor(
            letters=tuple(
                dict.fromkeys(replace(n, brackets="") for n in names if own_atom(n) in free)
            )[:10],
            replaceable=shared,
            numbers=tuple(dict.fromkeys(n for n in walk(written) if isinstance(n, tree.Number)))[
                :5
            ],
            arbitrary=frozenset(a for a in atoms(version.link) if a.endswith(")")),
            has_matrices=setting.order > 1,
            powers_may_vanish="self-inverse" in topics and not version.rules,
            adds_letters=self.is_balanced or bool(version.rules),
        )

    def is_odd_one_out(self, version: Version) -> bool:
        """Whether one of its sides stands between two that are equal, and brings nothing new."""
        members, marks = self.link.members, self.link.marks
        for middle in (self.link.position + 1, self.link.position):
            if not 0 < middle < len(marks) or {m.text for m in marks[middle - 1 : middle + 1]} != {
                "="
            }:
                continue
            before, odd, after = (member.expr for member in members[middle - 1 : middle + 2])
            if before is None or odd is None or after is None or is_name(odd) or not atoms(odd):
                continue
            around = replace(version, written=Relation("==", before, after))
            if atoms(odd) <= atoms(around.written) and not has(odd, nodes.Over) and before != after:
                if any(self.bench.holds(around.link, s) for s in self.settings(around)[:2]):
                    return True
        return False

    def follows_from_a_neighbour(self) -> Mistake | None:
        """A derivative of a function just defined, a recurrence unrolled, an equation rearranged."""
        left, right = self.written.left, self.written.right
        rules = [
            r for r in self.facts.rules_for(atoms(self.written), frozenset()) if self.is_current(r)
        ]
        candidates: list[tuple[Version, str]] = []
        if isinstance(left, tree.Derivative | nodes.Primed) and is_name(left) and size(right) > 2:
            function = next(own_atom(node) for node in walk(left) if own_atom(node))
            defining = [r for r in rules if own_atom(r.head) == function and not r.is_solved]
            if defining and function not in atoms(right) and not self.link.passage.is_supposed:
                candidates.append((self.usual.using(defining[0]), "it is not the derivative"))
        elif self.unrolled is not None:
            candidates.append((self.unrolled, "it does not follow from the recurrence"))
        elif size(self.written) > 12 and not self.link.chain.lead.strip("\\implesf "):
            same = [r for r in rules if atoms(r.equation) == atoms(self.written)]
            latest = [r for r in same if r.source.chain == self.chain - 1 and not r.is_recursive]
            if latest and len(atoms(self.written)) > 2 and left != latest[0].equation.left:
                candidates.append(
                    (self.usual.using(latest[0]), "it does not follow from the equation before")
                )
        for version, why in candidates:
            if (sample := self.failure(version)) and (
                correction := self.correction(version)
            ) is not None:
                if all(_ingredients(correction) != _ingredients(r.equation) for r in version.rules):
                    return Mistake(version, sample, why, correction)
        return None

    def recurrences(self) -> Iterator[Rule]:
        """The latest rule that gives the next term of the sequence on the left."""
        left = self.written.left
        if isinstance(left, tree.Indexed) and len(left.indices) == 1 and atoms(left.indices[0]):
            rules = reversed(self.facts.rules.get(own_atom(left), ()))
            yield from islice(
                (r for r in rules if r.is_recursive and r.parameters and self.is_current(r)), 1
            )

    @cached_property
    def unrolled(self) -> Version | None:
        """The link, if it gives a term of a recurrence by way of the first ones."""
        own = own_atom(self.written.left)
        terms = [node for node in walk(self.written.right) if own_atom(node) == own]
        is_closed_form = bool(terms) and all(atoms(term) == {own} for term in terms)
        return replace(self.usual) if is_closed_form and any(self.recurrences()) else None

    def reversed_inequality(self) -> Mistake | None:
        """An inequality in a chain of working that is false for all ordinary values."""
        is_working = len(self.link.marks) > 1 and any(m.text == "=" for m in self.link.marks)
        if not (is_working or self.link.passage.is_asserted) or self.link.passage.is_supposed:
            return None
        link = self.usual.link
        if not (self.is_balanced and self.sides[0]) or has(link, tree.Apply) or size(link) < 9:
            return None
        if self.facts.constraints_among(atoms(link)) or any(
            stem(a) == "lambda" for a in atoms(link)
        ):
            return None
        sample = self.failure(self.usual)
        if sample is None or sample.outcome is not Outcome.FAILS or sample.left == sample.right:
            return None
        return Mistake(self.usual, sample, "it fails at every value tried")


def _ingredients(expr: Expr) -> list[str]:
    """What a formula is made of, whatever the order and the brackets."""
    found = (n for n in walk(expr) if not isinstance(n, tree.Add | tree.Mul))
    return sorted(own_atom(n) or (type(n).__name__ if children(n) else str(n)) for n in found)


def _is_an_exercise(link: Relation) -> bool:
    """A short equation in one unknown, such as x^2 = x, is there to be solved."""
    return (
        len(atoms(link)) == 1
        and (size(link) < 12 or not has(link, tree.Call, tree.Binder))
        and size(link) < 24
    )


def _is_worked_out(link: Relation) -> bool:
    """Whether one side has a sum, an integral or the like, and the other is free of it."""
    return any(
        is_computed(side)
        and not has(other, *{type(n) for n in walk(side) if isinstance(n, tree.Binder)})
        for side, other in ((link.left, link.right), (link.right, link.left))
    )
