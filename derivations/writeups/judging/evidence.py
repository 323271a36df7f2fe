"""Evidence about a link that is no identity: where it fails, and what would mend it."""

import re
from dataclasses import dataclass, replace

from derivations.writeups.judging.explanations import Version
from derivations.writeups.judging.meanings import settings
from derivations.writeups.judging.slips import Editor
from derivations.writeups.judging.trials import Bench, Outcome, Sample
from derivations.writeups.judging.worlds import Setting
from derivations.writeups.reading.links import Link
from derivations.writeups.shapes import atoms, has, is_analytic, nodes_of, own_atom, size, stem
from symbolic.tree import latex_nodes as nodes
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, Relation
from symbolic.tree.traversal import children, walk

_EDIT_EFFORT = 100_000
_EFFORT_OF_AN_EDIT = 100
_SUBSTITUTING = re.compile(r"equal|identical|same|symmetr|evaluat|\bat\b|replac|renam|swap")


@dataclass(frozen=True)
class Mistake:
    version: Version
    sample: Sample
    why: str
    correction: Relation | None = None


@dataclass
class Evidence:
    link: Link
    bench: Bench

    def settings(self, version: Version) -> list[Setting]:
        found = settings(version.link, version.usage, self.bench.conditions)
        return [replace(setting, recurrence=version.recurrence) for setting in found]

    def holds(self, version: Version) -> bool:
        return any(self.bench.holds(version.link, s) for s in self.settings(version)[:2])

    def failure(self, version: Version) -> Sample | None:
        """A typical failing sample, if it fails in every setting in which it has values."""
        link = version.link
        if has(link, tree.Optimum, nodes.Over) and is_analytic(link):
            return None
        if len({node.given for node in nodes_of(link, tree.Statistic) if node.kind != "Pr"}) > 1:
            return None  # We know nothing of how the laws are related.
        samples = self.surveys(version)
        if all(sample.outcome in (Outcome.FAILS, Outcome.LOPSIDED) for sample in samples):
            return next(iter(samples), None)
        return None

    def surveys(self, version: Version) -> list[Sample]:
        found = (self.bench.survey(version.link, setting) for setting in self.settings(version))
        samples = [sample for sample in found if sample is not None]
        of_matrices = [sample for sample in samples if sample.world.setting.order > 1]
        return of_matrices if of_matrices and version.has_known_matrices else samples

    def near_miss(self, version: Version, why: str, *, wary: bool = False) -> Mistake | None:
        sample = self.failure(version)
        correction = None if sample is None else self.correction(version, wary=wary)
        return (
            None
            if sample is None or correction is None
            else Mistake(version, sample, why, correction)
        )

    def correction(self, version: Version, *, wary: bool = False) -> Relation | None:
        """An edit of what was written under which it holds; if `wary`, of a sign or a factor."""
        link, written = version.link, version.written
        viable = [sample.world.setting for sample in self.surveys(version)[:2]]
        viable = [
            replace(s, formal=is_analytic(link.left) and is_analytic(link.right)) for s in viable
        ]
        if not viable:
            return None
        editor, limit = self.editor(version, viable[0]), self.bench.effort + _EDIT_EFFORT
        is_stated = version.solves is not None or version.recurrence is not None
        sides = (
            [True] if is_stated else [not is_analytic(written.right), is_analytic(written.right)]
        )
        for right in sides:
            for edited in editor.edits(written, right=right, wary=wary):
                self.bench.effort += _EFFORT_OF_AN_EDIT
                if self.bench.effort > limit:
                    return None
                mended = replace(version, written=edited)
                if any(
                    self.bench.holds(mended.link, s) and self.is_telling(mended, s) for s in viable
                ):
                    return edited
        return None

    def is_telling(self, mended: Version, setting: Setting) -> bool:
        """Not an edit that merely makes both sides the same words, or both nothing."""
        edited = mended.written
        nothing = replace(mended, written=replace(edited, left=tree.ZERO), solves=None)
        if atoms(edited.left) and atoms(edited.right) and self.bench.holds(nothing.link, setting):
            return False
        if any(ingredients(edited) == ingredients(rule.equation) for rule in mended.rules):
            return False
        if ingredients(edited.left) != ingredients(edited.right):
            return True
        has_operator = has(edited, tree.Binder, tree.Statistic) or setting.order > 1
        return edited.left != edited.right and (has_operator or self.link.position > 0)

    def editor(self, version: Version, setting: Setting) -> Editor:
        written, usage = version.written, version.usage
        left, right = (atoms(side) for side in (version.link.left, version.link.right))
        is_balanced, is_first = left == right, self.link.position == 0
        # One letter for another is a substitution if it is done throughout, and else a slip.
        suspect = atoms(written)
        if not is_balanced and not (is_first and version.rules):
            strays = {atom for atom in right - left if usage.mentions[stem(atom)] == 1}
            may_substitute = is_first or _SUBSTITUTING.search(self.link.passage.sentence)
            suspect = frozenset() if may_substitute else (left & right) | strays
        names = [
            n for n in nodes_of(written, tree.Symbol, tree.Indexed) if own_atom(n) in atoms(written)
        ]
        if version.rules or version.solves is not None:
            names += [tree.Symbol(atom) for atom in sorted(left | right) if atom[-1] not in "])"]
        return Editor(
            letters=tuple(dict.fromkeys(replace(name, brackets="") for name in names))[:10],
            shared=atoms(version.recurrence.equation) if version.recurrence else left & right,
            replaceable=suspect,
            numbers=tuple(dict.fromkeys(nodes_of(written, tree.Number)))[:5],
            arbitrary=frozenset(atom for atom in left | right if atom.endswith(")")),
            copied=frozenset(walk(written.left)) & frozenset(walk(written.right)),
            has_matrices=setting.order > 1,
            powers_may_vanish="self-inverse" in usage.topics and not version.rules,
            adds_letters=(is_balanced or bool(version.rules) or version.recurrence is not None)
            and version.solves is None,
        )

    def is_odd_one_out(self, version: Version) -> bool:
        """Whether one of its sides stands between two that are equal, and brings nothing new."""
        members, marks = self.link.members, self.link.marks
        for middle in (self.link.position + 1, self.link.position):
            if not middle or [mark.text for mark in marks[middle - 1 : middle + 1]] != ["=", "="]:
                continue
            before, odd, after = (member.expr for member in members[middle - 1 : middle + 2])
            if before is None or odd is None or after is None or before == after:
                continue
            around = replace(version, written=Relation("==", before, after))
            is_plain = size(odd) > 3 and atoms(odd) and not has(odd, nodes.Over)
            if is_plain and atoms(odd) <= atoms(around.written) and self.holds(around):
                return True
        return False


def ingredients(expr: Expr) -> list[str]:
    """What a formula is made of, whatever the order and the brackets."""
    found = (node for node in walk(expr) if not isinstance(node, tree.Add | tree.Mul))
    return sorted(
        own_atom(n) or getattr(n, "function", type(n).__name__ if children(n) else str(n))
        for n in found
    )
