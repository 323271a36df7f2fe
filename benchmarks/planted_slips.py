"""How many slips are caught that a script has planted in published documents.

Run `python benchmarks/planted_slips.py FOLDER...`. A slip is an edit of a formula's tokens, and
owes nothing to the table of edits that the judge searches. It is planted in display links of every
kind, definitions too, and is judged with all that stands before it.
"""

import random
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

from derivations.writeups.batches import BITS
from derivations.writeups.judging.link_case import Case, Ruling
from derivations.writeups.reading.files import read_document, writeups_in
from derivations.writeups.reading.links import Link, Member
from derivations.writeups.settings import settings_for
from derivations.writeups.walkthrough import Review
from numeric.certified.precision import flint_precision
from symbolic.notation.latex_in.latex_tokens import Token, partners

Edit = tuple[int, int, list[Token]]
"""The tokens from one place to another, and those that take their place."""
SHARE, CARRIED_ON = 0.5, 0.3
"""Of the links that get a slip, and of the slips that nothing after them gives away."""


def wrong_sign(tokens: list[Token], k: int, letters: list[str]) -> Iterator[Edit]:
    if tokens[k].is_mark("+", "-"):
        is_leading = k == 0 or tokens[k - 1].is_mark("(", "{", "[")
        other = tokens[k]._replace(text="+" if tokens[k].text == "-" else "-")
        yield k, k + 1, [] if is_leading else [other]


def wrong_digit(tokens: list[Token], k: int, letters: list[str]) -> Iterator[Edit]:
    if tokens[k].kind == "number":
        text = tokens[k].text
        for at, digit in ((at, int(x)) for at, x in enumerate(text[:3]) if x.isdigit()):
            for new in {(digit + 1) % 10, abs(digit - 1), (digit + 3) % 10}:
                yield k, k + 1, [tokens[k]._replace(text=f"{text[:at]}{new}{text[at + 1 :]}")]


def wrong_letter(tokens: list[Token], k: int, letters: list[str]) -> Iterator[Edit]:
    if tokens[k].kind == "letter" and tokens[k].text not in ("d", "e"):
        others = (x for x in letters if x not in (tokens[k].text, "d", "e"))
        yield from ((k, k + 1, [tokens[k]._replace(text=x)]) for x in others)


def lost_mark(tokens: list[Token], k: int, letters: list[str]) -> Iterator[Edit]:
    """A power, a prime, a factorial, a root or a function."""
    if tokens[k].is_mark("^") and k + 1 < len(tokens):
        yield k, partners(tokens).get(k + 1, k + 1) + 1, []
    elif tokens[k].is_mark("'", "!", "\\sqrt") or tokens[k].kind == "word":
        yield k, k + 1, []


def lost_factor(tokens: list[Token], k: int, letters: list[str]) -> Iterator[Edit]:
    is_plain = tokens[k].kind in ("letter", "number") and tokens[k].text != "d"
    if is_plain and not (k and tokens[k - 1].is_mark("^", "_")):
        yield k, k + 1, []


def lost_term(tokens: list[Token], k: int, letters: list[str]) -> Iterator[Edit]:
    if k and tokens[k].is_mark("+", "-"):
        end, closing = k + 1, partners(tokens)
        while end < len(tokens) and not tokens[end].is_mark("+", "-", ")", "}", "]", ","):
            end = closing.get(end, end) + 1
        yield k, end, []


SLIPS = {wrong_sign: 3, wrong_digit: 4, wrong_letter: 5, lost_mark: 2, lost_factor: 3, lost_term: 2}
"""With how often each is made, going by the mistakes that authors have corrected."""


def with_a_slip(link: Link, choose: random.Random) -> tuple[str, Link] | None:
    place = link.position + (link.position > 0 or choose.random() < 0.85)
    member, letters = link.members[place], sorted(link.left.letters | link.right.letters)
    tokens = member.side.tokens
    letters += [choose.choice(ascii_lowercase)]
    for slip in choose.choices(list(SLIPS), list(SLIPS.values()), k=6):
        found = [edits for k in range(len(tokens)) if (edits := [*slip(tokens, k, letters)])]
        if not found:
            continue
        start, end, new = choose.choice(choose.choice(found))
        side = replace(member.side, tokens=[*tokens[:start], *new, *tokens[end:]])
        wrong = Member(side, member.passage, member.notation, member.is_set)
        if wrong.expr is not None and wrong.expr != member.expr:
            members = [*link.members[:place], wrong, *link.members[place + 1 :]]
            return slip.__name__, replace(link, members=members)
    return None


class Trial(NamedTuple):
    case: Case
    ruling: Ruling
    slip: str = ""
    """The kind that was planted, if any."""
    original: Ruling | None = None


class Planting(Review):
    """A review that shows each link to `see`, as it stands and with a slip."""

    see: Callable[[Trial], None]
    wants: Callable[[Trial], bool]
    share = SHARE
    _last: Trial | None = None

    def ruled(self, case: Case, *, is_alone: bool) -> Ruling:
        self._last = Trial(case, super().ruled(case, is_alone=is_alone))
        return self._last.ruling

    def judged(self, link: Link, number: int, switch: str, before: list[Ruling]) -> Ruling:
        self._last = None
        ruling = super().judged(link, number, switch, before)
        if (own := self._last) is None:
            return ruling
        self.see(own)
        choose = random.Random(f"{number} {link.position} {link.right.source}")
        is_wanted = self.wants(own) and choose.random() < self.share
        if is_wanted and not ruling.is_alarm and (planted := with_a_slip(link, choose)):
            kind, link = planted
            case = self.case_of(link, number, switch)
            if choose.random() < CARRIED_ON:
                end, later = link.position + 1, self.model.rows[number + 1 : number + 20]
                members = link.members[: end + 1] + [link.right] * (end < len(link.marks))
                link = replace(link, members=members, marks=link.marks[: end + 1])
                hidden = {id(member.expr) for row in later for member in row.members}
                nearby = [side for side in case.nearby if id(side) not in hidden]
                case = replace(self.case_of(link, number, switch), nearby=nearby)
            if not (found := self.ruled(case, is_alone=True)).holds or not ruling.holds:
                self.see(Trial(case, found, kind, ruling))
        return ruling


def is_displayed(trial: Trial) -> bool:
    return trial.case.link.passage.is_display


def review(
    path: Path,
    see: Callable[[Trial], None],
    wants: Callable[[Trial], bool] = is_displayed,
    share: float = SHARE,
) -> None:
    settings = settings_for(path.parent)
    with flint_precision(BITS):
        planting = Planting(read_document(path.absolute(), path.name, settings), settings)
        planting.see, planting.wants, planting.share = see, wants, share
        planting.run()


def main(folders: list[Path]) -> None:
    counts = {kind: Counter[str]() for kind in ("a link that held", "any other link", "all")}

    def see(trial: Trial) -> None:
        if trial.original is not None:
            found = trial.ruling.finding.verdict == "refuted"
            for kind in ("a link that held" if trial.original.holds else "any other link", "all"):
                counts[kind].update(planted=1, found=found, flagged=trial.ruling.is_alarm)

    for path in (path for folder in folders for path in writeups_in(folder)):
        review(path, see)
    for kind, total in counts.items():
        print(f"{kind}: of {total['planted']}, {total['found']} found, {total['flagged']} flagged")


if __name__ == "__main__":
    main([*map(Path, sys.argv[1:])])
