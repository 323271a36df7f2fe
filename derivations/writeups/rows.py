"""Chains once their sides can be read."""

import re
from dataclasses import dataclass, field, replace

from derivations.writeups.reading.chains import Chain
from derivations.writeups.reading.links import Link, Member
from derivations.writeups.reading.nearby_uses import uses_near
from derivations.writeups.reading.passages import Passage
from symbolic.notation.latex_in.cursor import Notation
from symbolic.notation.latex_in.latex_tokens import Token

_ANGLED_VECTOR = re.compile(
    r"(?:\\langle|\\left<)(?:\s*-?[1-9][0-9.]*\s*,|(?:(?:(?!\\rangle|\\dots)[^,()<>{}]){1,60}(?<!\\),){2})"
)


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


def read_rows(passages: list[Passage], notation: Notation) -> list[Row]:
    rows: list[Row] = []
    seen: dict[tuple[str, int, int], list[Member]] = {}
    if any(_ANGLED_VECTOR.search(passage.text) for passage in passages):
        notation.special.add("<,>")
    for passage, uses in zip(passages, uses_near([p.chains for p in passages]), strict=True):
        local = replace(notation, uses=uses) if uses else notation
        for number, chain in enumerate(passage.chains):
            is_set = [False, *(mark.text == "\\in" for mark in chain.relations)]
            key = passage.text, number, len(chain.sides)
            if not uses and (earlier := seen.get(key)):
                members = [m.again(s, passage) for m, s in zip(earlier, chain.sides, strict=True)]
            else:
                members = seen[key] = [
                    Member(side, passage, local, of_set)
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
