"""Chains once their sides can be read, and the equations that they state."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from derivations.writeups.judging.facts import Provenance, Rule, rules_from
from derivations.writeups.reading.chains import Chain
from derivations.writeups.reading.links import Link, Member
from derivations.writeups.reading.passages import Passage
from derivations.writeups.shapes import is_name
from symbolic.notation.latex_in.cursor import Notation
from symbolic.notation.latex_in.lexer import Token
from symbolic.tree.nodes import Relation

DEFINING = (":=", "=:", "\\equiv")
_ANGLED_VECTOR = re.compile(
    r"(?:\\langle|\\left<)(?:\s*-?[1-9][0-9.]*\s*,|(?:(?:(?!\\rangle|\\dots)[^,()<>{}]){1,60}(?<!\\),){2})"
)
_EQUALS = ("=", *DEFINING)


@dataclass
class Row:
    """A chain that has been read."""

    chain: Chain
    members: list[Member]
    marks: list[Token]
    links: list[Link] = field(init=False)

    def __post_init__(self) -> None:
        self.links = [Link(self.chain, self.members, self.marks, k) for k in range(len(self.marks))]

    @property
    def passage(self) -> Passage:
        return self.members[0].passage

    def explains(self) -> bool:
        """Whether it says what a name in an earlier formula is, as after "where"."""
        words = f"{self.passage.sentence} {self.chain.lead}"
        return not self.marks or bool(re.search(r"\b(?:where|with|using)\b", words))

    @cached_property
    def rules(self) -> list[Rule]:
        """Its definitions, for the links just before it."""
        defining = (equation for equation in self.equations()[:1] if is_name(equation.left))
        return [rule for e in defining for rule in rules_from(e, Provenance("the lines below"))]

    def equations(self) -> list[Relation]:
        """What it says of its first side: that it equals the next one, and the last equal one."""
        head, found, operator = self.members[0].expr, [], "=="
        for mark, member in zip(self.marks, self.members[1:], strict=True):
            if head is None or mark.text not in (*_EQUALS, "~="):
                break
            operator = "~=" if mark.text == "~=" else operator
            if member.expr is not None:
                found.append(Relation("==" if operator == "==" else "~=", head, member.expr))
        return list(dict.fromkeys(found[:1] + found[-2:]))


def read_rows(passages: list[Passage], notation: Notation) -> list[Row]:
    rows: list[Row] = []
    if any(_ANGLED_VECTOR.search(passage.text) for passage in passages):
        notation.special.add("<,>")
    for passage in passages:
        for chain in passage.chains:
            is_set = [False, *(mark.text == "\\in" for mark in chain.relations)]
            members = [
                Member(side, passage, notation, of_set)
                for side, of_set in zip(chain.sides, is_set, strict=True)
            ]
            goes_on = not chain.sides[0].tokens and chain is passage.chains[0]
            if goes_on and rows and passage.follows_at_once and len(rows[-1].marks) < 200:
                last = rows.pop()
                rows.append(
                    Row(last.chain, last.members + members[1:], last.marks + chain.relations)
                )
            else:
                rows.append(Row(chain, members, chain.relations))
    return rows
