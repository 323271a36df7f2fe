"""How a document uses its names, by the sentences that introduce each."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from derivations.writeups.model.wording import FORMULA, Wording, any_of
from derivations.writeups.rows import Row
from derivations.writeups.shapes import nodes_of, own_unknown, stem, unknowns
from symbolic.notation.latex_in.cursor import Notation
from symbolic.statements.sorts import Unknown
from symbolic.tree import nodes as tree
from symbolic.tree.latex_nodes import Primed
from symbolic.tree.traversal import children

_NOUNS = {
    "matrix": "matri(?:x|ces)|operators?",
    "vector": "vectors?",
    "integer": "integers?|(?:whole|natural) numbers?",
    "complex": "complex(?: numbers?)?",
    "random": "random(?: variables?| vectors?)?",
    "scalar": "scalars?|real(?: numbers?)?|constants?(?! .{0,9}(?:matri|vector))",
    "positive": "positive(?: real| integers?)?(?: numbers?| constants?)?(?![- ](?:semi|def))",
}
_LIST = rf"(?:(?:,| and|, and) {FORMULA})*"
_NAMED_BEFORE = {
    kind: re.compile(rf"\b(?:{noun})(?: {FORMULA}{_LIST}(?:,| and|, and))?$")
    for kind, noun in _NOUNS.items()
}
_NAMED_AFTER = {
    kind: re.compile(
        rf"{FORMULA}{_LIST} (?:be|is|are|denotes?|an?) "
        rf"(?:(?!(?:of|and|in|for|with|to|not) )\S+ ){{0,6}}(?:{noun})\b"
    )
    for kind, noun in _NOUNS.items()
}
QUALITIES = {
    "symmetric": any_of(
        """symmetr*, covariance*, (?:semi)?definite, diagonal, hessian, precision, hermit*, gram,
        project*, commut*, laplacian, (?:variance|correlation|information|hat) matri*"""
    ),
    "idempotent": any_of("idempot*, project*, indicator*, bernoulli, hat matrix, residual-*"),
    "orthogonal": any_of("ortho*, unitary, rotation*, unit vectors?"),
    "independent": any_of(r"independen*, uncorrelated, i\.?i\.?d"),
}
"""These are taken of every name in the sentence, since they only ever excuse a link."""
_SPACE = re.compile(r"\{?\\math(?:bb|bf) ?\{?([RCZN])\}*(?:\^(.*))?$")
_TWO_VALUED = re.compile(r"\\\{ ?(?:[-+]?[01], ?[-+]?|\\pm ?)1 ?\\\}|\\pm ?1")
_MARKED = re.compile("_bf|_vec")


@dataclass
class Habits:
    notation: Notation = field(default_factory=Notation)
    kinds: defaultdict[Unknown, set[str]] = field(default_factory=lambda: defaultdict(set))
    """What each name has been called: one of the nouns or qualities, "two-valued", "dependent"."""
    rows_with: defaultdict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    """The rows in which each letter stands."""
    made_of: defaultdict[Unknown, set[Unknown]] = field(default_factory=lambda: defaultdict(set))
    """The unknowns in the formulas that a letter is anywhere said to equal."""

    def is_a(self, kind: str, unknown: Unknown) -> bool:
        return kind in self.kinds.get(unknown, ())

    def is_vector(self, unknown: Unknown) -> bool:
        """A vector by the prose, or by being a small letter in bold or under an arrow."""
        is_marked = unknown.name[0].islower() and bool(_MARKED.search(unknown.name))
        return is_marked or self.is_a("vector", unknown)

    def is_matrix(self, unknown: Unknown) -> bool:
        is_marked = unknown.name[0].isupper() and "_bf" in unknown.name
        return is_marked or self.is_a("matrix", unknown)

    def may_vary(self, letters: Iterable[Unknown], by: Unknown) -> bool:
        """Whether one of them is made of it, at first or second hand."""
        parts = {x for letter in letters for x in self.made_of.get(letter, ())}
        return by in parts or any(by in self.made_of.get(x, ()) for x in sorted(parts))

    def is_stray(self, unknown: Unknown, row: int, reach: int = 12) -> bool:
        """Whether no other formula nearby has its letter. A name of several letters never is."""
        rows = self.rows_with[stem(unknown)]
        return bool(rows) and not any(0 < abs(row - k) <= reach for k in rows)


def learn_names(
    habits: Habits, rows: Sequence[Row], kinds: Sequence[Sequence[tuple[Unknown, str]]]
) -> None:
    for number, row in enumerate(rows):
        for letter in frozenset().union(*(member.letters for member in row.members)):
            habits.rows_with[letter].append(number)
        for unknown, kind in kinds[number]:
            habits.kinds[unknown].add(kind)
        for link in row.links[:1]:
            name, value = link.left.expr, link.right.expr
            if isinstance(name, tree.Symbol) and value is not None and link.mark in ("=", ":="):
                for unknown in unknowns(value):
                    habits.made_of[Unknown(name.name)].add(unknown)
        for expr in filter(lambda expr: expr is not None, (member.expr for member in row.members)):
            assert expr is not None
            for node in nodes_of(expr, Primed, tree.Derivative):
                if varying := own_unknown(children(node)[0]):
                    habits.kinds[varying].add("dependent")


def kinds_given(
    rows: Sequence[Row], number: int, wording: Wording
) -> Iterator[tuple[Unknown, str]]:
    """What this row, and the sentence around it, say that its subject is."""
    row = rows[number]
    if (head := row.members[0].expr) is None:
        return
    if (subject := own_unknown(head)) is None:
        if _NAMED_BEFORE["matrix"].search(wording.before.replace(" ,", ",")):
            yield from ((unknown, "matrix") for unknown in unknowns(head) if unknown.name.isupper())
        return
    kinds = []
    if not row.passage.is_display and FORMULA not in wording.lead:
        after = f"{FORMULA} {wording.after}".replace(" ,", ",")
        before = wording.before.replace(" ,", ",")
        kinds = [
            k for k in _NOUNS if _NAMED_BEFORE[k].search(before) or _NAMED_AFTER[k].match(after)
        ]
        if re.search(
            r"\b(?:all|any|every) real(?: numbers?| values of)?(?: ¤,?(?: and)?)*$", before
        ):
            kinds.append("any real")
    kinds += [quality for quality, sign in QUALITIES.items() if sign.search(wording.sentence)]
    # In "x, y \in R^n" the names before the last are chains of their own.
    listed = (r for r in rows[number : number + 6] if r.passage is row.passage and r.marks)
    if (last := next(listed, None)) is not None:
        mark, of = last.marks[0].text, last.members[1].source.strip()
        if mark == "\\sim":
            kinds.append("random")
        elif _TWO_VALUED.fullmatch(of):
            kinds.append("two-valued")
        elif mark == "\\in" and (space := _SPACE.match(of)):
            if space[2] and space[2].strip("{}") != "+":
                kinds.append("matrix" if "times" in space[2] else "vector")
                if len({side.strip("{} ") for side in space[2].split("\\times")}) > 1:
                    kinds = [kind for kind in kinds if kind != "symmetric"]
            else:
                kinds.append({"R": "scalar", "C": "complex"}.get(space[1], "integer"))
                is_any = re.search(r"\b(?:all|any|every)$|forall", wording.before + wording.lead)
                kinds += ["any real"] * bool(is_any and space[1] == "R" and not space[2])
    yield from ((subject, kind) for kind in kinds)


def primes_transpose(habits: Habits, expr: tree.Expr) -> bool:
    """Whether a prime in this formula is a transpose, as in X'y."""
    products = nodes_of(expr, tree.Mul)
    is_factor = any(isinstance(a, Primed) for p in products for a, _ in pairwise(p.factors))
    return is_factor and "'" in habits.notation.special
