"""Whether a link that is no identity is a mistake.

Most such links are definitions, conditions, or steps that rest on the prose. So failing is never
enough: there has to be a sign that the author meant an identity, and no sign of a hidden relation.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from derivations.writeups.judging.evidence import Evidence, Mistake
from derivations.writeups.judging.explanations import Version, versions
from derivations.writeups.judging.facts import Facts, Provenance, Rule
from derivations.writeups.judging.trials import ENOUGH, Outcome
from derivations.writeups.shapes import (
    NOT_NUMBERS,
    atoms,
    has,
    is_computed,
    is_name,
    nodes_of,
    own_atom,
    size,
    stem,
)
from symbolic.notation.latex_in.dots import differences
from symbolic.tree import latex_nodes as nodes
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import ZERO, Expr, Relation
from symbolic.tree.traversal import walk

_RECENT = 12
"""For how many chains an equation stays in the reader's mind."""
_FREE_IN_A_SOLUTION = re.compile(r"[xt]|[A-Dc](?:_\d)?")
_TIED_BY_CUSTOM = re.compile("_(?:hat|bar|tilde|star|bf|vec)|Delta|^C$|^C_")


@dataclass
class Inquiry(Evidence):
    usual: Version
    facts: Facts
    chain: int

    def __post_init__(self) -> None:
        self.written, self.passage = self.usual.written, self.link.passage
        self.is_first = self.link.position == 0
        self.sides = atoms(self.usual.link.left), atoms(self.usual.link.right)
        self.is_balanced = self.sides[0] == self.sides[1]

    def mistake(self) -> Mistake | None:
        if self.written.operator != "==":
            return self.reversed_inequality()
        for version, why in self.consequences() if self.passage.goes_on else ():
            if size(self.written.right) > (5 if version.solves is not None else 2) and (
                mistake := self.near_miss(version, why)
            ):
                return mistake
        if mistake := self.wrong_restatement():
            return mistake
        if not self.looks_like_a_claim() or not (sample := self.failure(self.usual)):
            return None
        ties = self.facts.constraints_among(atoms(self.written))
        for version in self.nearby_versions():
            self.bench.analyses = max(self.bench.analyses, ENOUGH)  # Edits may have used them up.
            used = [rule.equation for rule in version.rules]
            is_tied = any(tie not in used for tie in ties)
            if not (failing := self.failure(version)):
                return None
            left, right = version.sides
            # A slip brings in one unknown at most; others vanish only by cancelling.
            may_be_slip = min(len(left - right), len(right - left)) < 2 and len(right - left) < 3
            if may_be_slip and (
                mistake := self.near_miss(version, "one small edit makes it true", wary=bool(ties))
            ):
                return mistake
            if not is_tied and failing.outcome is Outcome.FAILS and self.is_odd_one_out(version):
                return Mistake(version, failing, "the sides around it agree with each other")
        if not ties and sample.outcome is Outcome.FAILS and self.is_self_contained():
            return Mistake(self.usual, sample, "")
        return None

    def wrong_restatement(self) -> Mistake | None:
        """A name that has just had a formula is said to come to another, in the same unknowns."""
        left, right = self.written.left, self.written.right
        if not (
            is_name(left) and self.passage.is_derived and self.link.chain is self.passage.chains[0]
        ):
            return None
        if size(right) < 8 or len(atoms(right)) < 2 or own_atom(left) in atoms(right):
            return None
        for version in islice(self.nearby_versions(), 1, 3):
            link = version.rewritten
            is_like = atoms(link.left) == atoms(link.right) and _terms(link.left) == _terms(
                link.right
            )
            if (
                is_like
                and not _changes_one_thing(link)
                and not any(r.is_solved for r in version.rules)
            ):
                return self.near_miss(
                    version, "it does not follow from the formulas before", wary=True
                )
        return None

    def looks_like_a_claim(self) -> bool:
        left, right, head = self.written.left, self.written.right, self.link.members[0].expr
        if not any(self.sides):
            return True
        if not self.is_first and (
            head == ZERO or (isinstance(head, tree.Symbol) and head.name in atoms(self.written))
        ):
            return False  # The chain is an equation, which its steps may scale or use.
        if _changes_one_thing(self.written):
            return False
        if self.is_first and is_name(left) and self.passage.is_supposed:
            return False
        if any(isinstance(side, tree.Symbol | tree.Indexed | tree.Apply) for side in (left, right)):
            # A plain name is being defined, unless it is what some working comes to.
            return (
                self.is_balanced and not is_name(left) and (is_computed(left) or not self.is_first)
            )
        if self.is_first and isinstance(_root(left), tree.Symbol) and not self.is_balanced:
            return False  # The square is the name, as with a variance.
        if not all(self.sides):
            worked = left if self.sides[0] else right
            if has(worked, tree.Derivative):
                return False
            if ZERO in (left, right):
                return has(worked, tree.Sum, tree.Integral) and not self.is_first
            return (is_computed(worked) or not self.is_first) and size(worked) > 7
        if not self.is_first or is_computed(left) or is_computed(right):
            return not set(map(stem, self.sides[0])).isdisjoint(map(stem, self.sides[1]))
        if is_name(left) or is_name(right):
            return self.sides[0] >= self.sides[1]
        is_chain = len(self.link.marks) > 1
        if self.passage.is_supposed or self.link.chain.is_aside:
            return is_chain and size(self.written) > 12
        if len(atoms(self.written)) > 1 or self.passage.is_asserted:
            return True
        # In one unknown it may be an exercise, such as x^2 = x.
        is_told = is_chain or self.passage.cue == "concludes" or has(self.written, tree.Call)
        return is_told and size(self.written) > 11

    def is_self_contained(self) -> bool:
        """Plain algebra or calculus in the same unknowns on both sides: nothing to hide in."""
        link = self.usual.link
        if not any(self.sides):
            return True
        if self.passage.invokes_a_property or self.link.marks[self.link.position].note:
            return False
        if not self.is_balanced or has(link, tree.Apply, nodes.Over, nodes.Phrase):
            return False
        if any(mark.text == "\\propto" for mark in self.link.marks):
            return False
        if any(call.function in ("floor", "ceiling") for call in nodes_of(link, tree.Call)):
            return False  # Sizes are often taken to divide evenly.
        if set(nodes_of(link.left, nodes.Matrix)) & set(nodes_of(link.right, nodes.Matrix)):
            return False  # As for an eigenvector.
        terms = set(nodes_of(link, tree.Indexed))  # One term of a sequence is as good as a letter.
        if terms and (
            has(link, tree.Sum, tree.Product) or len({t.base for t in terms}) < len(terms)
        ):
            return False
        if any(map(_TIED_BY_CUSTOM.search, atoms(link))) or self.settings(self.usual)[0].order:
            return False
        if _is_worked_out(self.written):
            return not (self.is_first and self.passage.is_supposed)
        if self.is_first or has(link, tree.Statistic):
            return False
        is_exercise = len(atoms(link)) == 1 and size(link) < 24
        return min(size(link.left), size(link.right)) > 4 and not is_exercise

    def nearby_versions(self) -> Iterator[Version]:
        """The link alone, and with such recent equations as bring its sides no further apart."""
        found = versions(self.usual, self.facts, self.passage.cited, 12)
        yield next(found)
        apart = len(self.sides[0] ^ self.sides[1])
        sound = (version for version in found if all(map(self.is_at_hand, version.rules)))
        near = [v for v in sound if len(v.sides[0] ^ v.sides[1]) <= apart]
        yield from near[:2]
        yield from islice((v for v in near[2:] if v.sides[0] == v.sides[1] and v.rules[1:]), 1)

    def is_at_hand(self, rule: Rule) -> bool:
        """Whether the author would have had this rule in mind, and as a formula."""
        is_definition = not rule.is_solved and (bool(rule.parameters) or size(rule.head) < 3)
        is_relevant = is_definition or not self.is_first
        return is_relevant and self.is_current(rule.source) and bool(atoms(rule.value))

    def is_current(self, source: Provenance) -> bool:
        if source.is_declared or source.labels & self.passage.cited:
            return True
        return source.scene == self.passage.scene and self.chain - source.chain < _RECENT

    def consequences(self) -> Iterator[tuple[Version, str]]:
        """The ways in which what looks like a definition may follow from what came just before."""
        written, left, right = self.written, self.written.left, self.written.right
        if not self.is_first or written.operator != "==":
            return
        stated = self.facts.rules_for(atoms(written), frozenset())
        rules = [rule for rule in stated if self.is_current(rule.source)]
        subject = next((own_atom(node) for node in walk(left) if own_atom(node)), "")
        about = [rule for rule in rules if own_atom(rule.head) == subject and not rule.is_solved]
        if isinstance(left, tree.Derivative | nodes.Primed) and is_name(left):
            if about and subject not in atoms(right) and not self.passage.is_supposed:
                yield self.usual.using(about[0]), "it is not the derivative"
            return
        for step in [rule for rule in about if rule.is_recursive and rule.parameters][:1]:
            if _unrolls(written, step):
                yield replace(self.usual, recurrence=step), "it does not follow from the recurrence"
                return
        if self.link.chain.lead.strip() not in ("", "\\implies", "\\iff", "\\to"):
            return
        same = (r for r in rules if r.source.chain == self.chain - 1 and not r.is_recursive)
        for rule in islice((r for r in same if atoms(r.equation) == atoms(written)), 1):
            terms = _terms(written)  # Two difference schemes may well look alike.
            is_like = terms == _terms(rule.equation) and len(set(map(own_atom, terms))) == len(
                terms
            )
            is_large = len(atoms(written)) > 2 and size(written) > 8
            if is_like and is_large and left != rule.equation.left:
                yield self.usual.using(rule), "it does not follow from the equation before"
        root = _root(left)
        if isinstance(root, tree.Symbol | tree.Apply | tree.Indexed) and root not in walk(right):
            yield from islice(self.equations_solved(root), 1)

    def equations_solved(self, left: Expr) -> Iterator[tuple[Version, str]]:
        """Recent equations in which this name is the one unknown."""
        unknowns = atoms(self.written)
        name = own_atom(left).removesuffix("()")
        for equation, source in reversed(self.facts.latest):
            if isinstance(left, tree.Indexed):
                uses = sum(node == left for node in walk(equation))
            else:
                uses = sum(own_atom(node).removesuffix("()") == name for node in walk(equation))
            lost, new = (
                {atom for atom in one - other if atom.removesuffix("()") != name}
                for one, other in ((atoms(equation), unknowns), (unknowns, atoms(equation)))
            )
            # A solution of a differential equation brings in its variable and its constants.
            is_differential = has(equation, tree.Derivative, nodes.Primed)
            fits = not lost and all(
                is_differential and _FREE_IN_A_SOLUTION.fullmatch(a) for a in new
            )
            is_open = uses > (equation.left == self.written.left) and equation.operator == "=="
            if fits and is_open and size(equation) > 4 and self.is_current(source):
                why = f"it does not solve the equation at {source.where}"
                yield replace(self.usual, solves=equation), why

    def reversed_inequality(self) -> Mistake | None:
        """An inequality that is asserted or worked out, but false at all ordinary values."""
        link = self.usual.link
        # The last step of a bound is often the one that was hoped for, and does not come off.
        is_working = size(link) > 8 and any(
            mark.text == "=" for mark in self.link.marks[self.link.position :]
        )
        if not (is_working or self.passage.is_asserted) or self.passage.is_supposed:
            return None
        if (
            link.operator[0] not in "<>"
            or not (self.is_balanced and self.sides[0])
            or size(link) < 6
        ):
            return None
        if has(link, tree.Apply, tree.Statistic, *NOT_NUMBERS) or self.facts.constraints_among(
            atoms(link)
        ):
            return None
        sample = self.failure(self.usual)
        if sample is None or sample.outcome is not Outcome.FAILS or sample.left == sample.right:
            return None
        return Mistake(self.usual, sample, "it fails at every value tried")


def _changes_one_thing(link: Relation) -> bool:
    """Nobody writes a step that does nothing. So if just one detail changes, that is the step."""
    pairs = set(differences(link.left, link.right))
    if len(pairs) != 1:
        return False
    smaller, larger = sorted(*pairs, key=size)
    return size(larger) == 1 or (size(larger) <= size(smaller) + 3 and smaller in walk(larger))


def _root(side: Expr) -> Expr:
    return side.base if isinstance(side, tree.Pow) and side.exponent == tree.as_expr(2) else side


def _unrolls(link: Relation, step: Rule) -> bool:
    """Whether the link gives a term by way of the first ones, or of ones further back."""
    if not isinstance(link.left, tree.Indexed) or len(link.left.indices) != 1:
        return False
    own = own_atom(link.left)
    terms = [term for term in nodes_of(link.right, tree.Indexed) if own_atom(term) == own]
    is_closed = all(atoms(term) == {own} for term in terms)
    reaches_further = link.left == step.head and not set(terms) & set(walk(step.value))
    return bool(terms) and atoms(link.left) != {own} and (is_closed or reaches_further)


def _terms(expr: Expr) -> set[Expr]:
    return set(nodes_of(expr, tree.Indexed, tree.Apply, tree.Statistic, tree.Derivative))


def _is_worked_out(link: Relation) -> bool:
    """Whether one side has a sum, an integral or the like, and the other is free of it."""
    operators = (
        tree.Sum,
        tree.Product,
        tree.Integral,
        tree.Limit,
        tree.Derivative,
        nodes.MatrixCall,
    )
    return any(
        is_computed(side) and not has(other, *{type(node) for node in nodes_of(side, *operators)})
        for side, other in ((link.left, link.right), (link.right, link.left))
    )
