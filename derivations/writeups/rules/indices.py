r"""An index that is another letter than the one which is counted.

Wrong: $\prod_{i=1}^n p(w_k)$; $b_i = 0$ for $j = 1, \dots, p$; $g_K$ among many $g_k$.
Fine: $\sum_{i=1}^n c$, and $x_T$ as the last $x_t$.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from derivations.writeups.reading.scripts import (
    Range,
    argument,
    ranges,
    subscripts,
    without_scripts,
)
from derivations.writeups.rows import Row
from derivations.writeups.rules.form import Oddity
from symbolic.notation.latex_in.latex_tokens import Token

_INDICES = frozenset("ijklmnt")
_OPTIMA = ("min", "max", "inf", "sup")
_LEADING = re.compile(r",?\s*(?:for(?: all| each| every)?|\\forall)")


def oddities(row: Row, position: int, near: Sequence[Row]) -> Iterator[Oddity]:
    tokens = row.members[position].side.tokens
    sums = [*ranges(tokens)]
    for total in sums:
        nested = (x for x in sums if x.letter in total.term or total.letter in x.term)
        yield from _in_a_sum(total, tokens, {x.letter.text for x in nested})
    yield from _in_the_other_case(row, tokens, near)
    yield from _quantified(row, near) if not position else ()
    yield from _optimum_for_its_place(row) if position == 1 else ()


def _letters(tokens: Iterable[Token]) -> Counter[str]:
    return Counter(token.text for token in tokens if token.kind == "letter")


def _tokens(rows: Iterable[Row]) -> list[Token]:
    return [token for row in rows for member in row.members for token in member.side.tokens]


def _in_a_sum(total: Range, tokens: list[Token], bound: set[str]) -> Iterator[Oddity]:
    x, upper = total.letter.text, [token.text for token in total.upper]
    span = tokens[total.at].start, total.letter.end
    if x in upper and {"_", "'", "="}.isdisjoint(upper):
        yield Oddity(f"the {total.name} is in {x}, but {x} is in its upper limit too", span)
    if not any(x in (token.text, *token.text * (token.kind != "mark")) for token in total.rest):
        lowered = {token.text for _, token in subscripts(total.term)}
        shown = set(_letters(total.term)) if upper == ["\\infty"] else lowered
        if len(others := shown & _INDICES - bound - set(_letters(total.lower))) == 1:
            yield Oddity(f"the {total.name} is in {x}, but its formula is in {min(others)}", span)


def _in_the_other_case(row: Row, tokens: list[Token], near: Sequence[Row]) -> Iterator[Oddity]:
    """A subscript that means nothing nearby, where its capital or small letter is usual."""
    own = [pair for pair in subscripts(tokens, alone=True) if len(pair[1].text) == 1]
    if not own:
        return
    around = _tokens(other for other in near if other is not row)
    shown, here = _letters(around), _tokens([row])
    for base, token in own:
        x, twin = token.text, token.text.swapcase()
        may_be_last = twin in _INDICES and (twin == "t" or _letters(here)[twin] < 3)
        if _letters(here)[x] == 1 and shown[twin] > 2 * shown[x] and not may_be_last:
            pairs = Counter((b, y.text) for b, y in subscripts(around + here, alone=True))
            is_meaningless = shown[x] + 1 == sum(n for (_, y), n in pairs.items() if y == x)
            if is_meaningless and pairs[base, x] == 1 and pairs[base, twin] > 1:
                why = f"{base} has the subscript {twin} everywhere nearby, but {x} here"
                yield Oddity(why, (token.start, token.end))


def _quantified(row: Row, near: Sequence[Row]) -> Iterator[Oddity]:
    """Whether this is "for j = 1, ..., n" after a formula that has another index and no j."""
    head = row.members[0].side.tokens
    if len(head) > 1 or head[0].text not in _INDICES or not row.marks:
        return
    at, passage = next(k for k, other in enumerate(near) if other is row), row.passage
    is_beside = row.chain is not passage.chains[0]
    lead = row.chain.lead if is_beside else passage.between.strip("$ ")
    if (
        not at
        or not _LEADING.fullmatch(lead.strip())
        or (near[at - 1].passage is passage) != is_beside
    ):
        return
    formula = [x for x in near[at - 1].passage.tokens if not is_beside or x.start < head[0].start]
    asides = _letters(x for x in passage.tokens if x.start > head[0].start)
    free = {x.text for _, x in subscripts(formula)} - {x.letter.text for x in ranges(formula)}
    x, found = head[0].text, free & set("ijk") - set(asides)
    if (
        len(found) == 1
        and not _letters(formula)[x]
        and "\\dots" in {y.text for y in passage.tokens}
    ):
        yield Oddity(f"this is the range of {x}, but the formula is in {min(found)}")


def _optimum_for_its_place(row: Row) -> Iterator[Oddity]:
    """As in x_(t+1) = min over x, where the next x is meant."""
    head, side = (member.side.tokens for member in row.members[:2])
    name = side[0].text.lstrip("\\")
    if name not in _OPTIMA or row.marks[0].text not in ("=", ":=") or len(side) < 4:
        return
    level = [x for x in without_scripts(head) if x.kind != "mark" or x.text in "+-"]
    over = [x for x in argument(side, 2)[0] if x.kind != "mark"] if side[1].is_mark("_") else []
    if level and [x.text for x in level] == [x.text for x in over[: len(level)]]:
        is_bounded = side[2].is_mark("{") and over[0].start > side[3].start
        term = {x.text for x in side[argument(side, 2)[1] :]}
        is_of_a_function = "(" in term and "\\{" not in term
        if is_of_a_function and not is_bounded and all(x.kind == "letter" for x in level):
            why = f"{name} gives a value, but it is set equal to its variable; perhaps arg {name}"
            yield Oddity(why, (side[0].start, side[0].end))
