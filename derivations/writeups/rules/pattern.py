r"""A row that repeats the one above with one symbol changed throughout, but for one place.

Wrong: $a_1 x + b_1 y = c_1$ above $a_2 x + b_1 y = c_2$, or such rows of a matrix.
It compares the symbols as they are written, so it needs no meaning for them.
"""

from collections.abc import Iterator
from itertools import groupby, pairwise

from derivations.writeups.reading.chains import Chain
from derivations.writeups.rows import Row
from derivations.writeups.rules.form import Oddity
from symbolic.notation.latex_in.latex_tokens import Token

_SHORTEST = 8


def doubt_on(row: Row, position: int) -> Oddity | None:
    """If the place is in this side."""
    own = row.members[position].side.tokens
    found = (_left_unchanged(*pair) for pair in _rows_above(row, own))
    return next(
        (x for x in found if x and x.span and own[0].start <= x.span[0] < own[-1].end), None
    )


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
