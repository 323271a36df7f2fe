r"""A row or an item that repeats the last with one symbol changed throughout, but for one place.

Wrong: $a_1 x + b_1 y = c_1$ above $a_2 x + b_1 y = c_2$, or such rows of a matrix;
$(x + a \Delta x, y + a \Delta x)$.
It compares the symbols as they are written, so it needs no meaning for them.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from derivations.writeups.reading.chains import Chain
from derivations.writeups.reading.scripts import without_scripts
from derivations.writeups.rows import Row
from derivations.writeups.rules.form import Oddity
from symbolic.notation.latex_in.latex_tokens import Token, partners

_SHORTEST = 8


def oddities(row: Row, position: int, _: Sequence[Row]) -> Iterator[Oddity]:
    """Those whose place is in this side."""
    own = row.members[position].side.tokens
    in_rows = filter(None, (_left_unchanged(*pair) for pair in _rows_above(row, own)))
    found = (*in_rows, *_in_lists(row, own))
    yield from (x for x in found if x.span and own[0].start <= x.span[0] < own[-1].end)


def _rows_above(row: Row, side: list[Token]) -> Iterator[tuple[list[Token], list[Token]]]:
    def whole(chain: Chain) -> list[Token]:
        return [token for part in chain.sides for token in part.tokens]

    for above, chain in pairwise(x for x in row.passage.chains if x.relations):
        if chain is row.chain:
            yield whole(above), whole(chain)
    ends = [k for k, token in enumerate(side) if token.is_mark("\\begin", "\\end")]
    if len(ends) == 2:
        lines = groupby(side[ends[0] + 1 : ends[1]], lambda token: token.is_mark("\\\\"))
        yield from pairwise([*line] for is_break, line in lines if not is_break)


def _left_unchanged(above: list[Token], below: list[Token]) -> Oddity | None:
    above, below = ([x for x in tokens if not x.is_mark("{", "}")] for tokens in (above, below))
    if len(above) != len(below) or len(above) < _SHORTEST:
        return None
    changed = [k for k, token in enumerate(above) if token.text != below[k].text]
    if len(changed) < 2 or len({(above[k].text, below[k].text) for k in changed}) > 1:
        return None
    old, new, texts = above[changed[0]].text, below[changed[0]].text, [x.text for x in above]

    def role(k: int) -> str:
        """What marks a symbol as a label or a variable, as a digit in a number is not."""
        return (
            "after _"
            if texts[k - 1 : k] == ["_"]
            else "".join(
                x for x in (*texts[k - 1 : k], *texts[k + 1 : k + 2]) if x in ("_", "\\partial")
            )
        )

    roles = set(map(role, changed))
    kept = [k for k, x in enumerate(texts) if x == old and k not in changed and role(k) in roles]
    if len(kept) != 1 or not old.isalnum() or "" in roles:
        return None
    if roles == {"after _"} and _is_counted_along(texts, kept[0]):
        return None
    why = f"this row has {new} wherever the one above has {old}, except here"
    return Oddity(why, (below[kept[0]].start, below[kept[0]].end))


def _is_counted_along(texts: list[str], label: int) -> bool:
    """Whether the labelled letter has another label in the same row, and so counts the columns."""
    letter = texts[label - 2 : label]
    return any(texts[k - 2 : k] == letter and x != texts[label] for k, x in enumerate(texts))


def _in_lists(row: Row, side: list[Token]) -> Iterator[Oddity]:
    """An item that repeats the one before, wholly or but for half a change."""
    chains = row.passage.chains
    is_list = len(chains) > 1 and all(not x.relations and x.lead in ("", ",") for x in chains)
    for is_bare, items in [*_lists(side), *[(True, [x.last for x in chains])] * is_list]:
        texts = [tuple(token.text for token in item) for item in items]
        are_names = is_bare and len(items) > 2 and all(len(x) > 2 and x[1] == "_" for x in texts)
        for before, own, item in zip(texts, texts[1:], items[1:], strict=False):
            if are_names and before == own and len({*texts}) == len(texts) - 1:
                yield Oddity("this item repeats the one before", (item[0].start, item[-1].end))
            yield from _half_changed(before, item)


def _lists(tokens: list[Token]) -> Iterator[tuple[bool, list[list[Token]]]]:
    """The items between each pair of brackets that has a comma, and whether it stands alone. A
    function may well take one argument twice."""
    pairs = partners(tokens) if any(token.mark == "," for token in tokens) else {}
    for start, end in pairs.items():
        items, at = [list[Token]()], start + 1
        while at < end:
            after = pairs.get(at, at) + 1
            items += [[]] * (tokens[at].mark == ",")
            items[-1] += tokens[at:after] if tokens[at].mark != "," else []
            at = after
        yield not start or tokens[start - 1].is_mark("\\left", ",", "("), items


def _half_changed(before: Sequence[str], item: list[Token]) -> Iterator[Oddity]:
    """As in (x + a dx, y + a dx). A product or a pair may well keep one of two like letters."""
    if len(before) == len(item) > 4 and "+" in [x.mark for x in without_scripts(item)]:
        changes = [(old, new) for old, new in zip(before, item, strict=True) if old != new.text]
        if len(changes) == 1 and changes[0][1].kind == "letter":
            old, new = changes[0][0], changes[0][1].text
            kept = [token for token in item if token.text == old and token.kind == "letter"]
            if len(kept) == 1 and new not in before:
                why = f"this item has {new} where the one before has {old}, except here"
                yield Oddity(why, (kept[0].start, kept[0].end))
