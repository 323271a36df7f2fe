r"""Signs that make no formula as they are printed.

Wrong: $(a + b(c + d)$; $n^(k-1)$; $\frac{\partial z}{x}$; $\sum_{i=1}^n = n$; a row that ends in +.
Fine: $[0, 1)$, and a bracket that the next formula closes.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from derivations.writeups.reading.links import Member
from derivations.writeups.reading.passages import Passage
from derivations.writeups.reading.scripts import argument, ranges, without_scripts
from derivations.writeups.rows import Row
from derivations.writeups.rules.form import Oddity
from symbolic.notation.latex_in.latex_tokens import Token

_JOINING = frozenset(["+", "\\cdot", "\\times", "\\circ", "\\otimes"])
_PROSE = re.compile(r"(?:\$+|\\[)\]]|[(\[]\\)?([^$\\]{0,80})")
"""After a formula, or backwards before it."""
_SHORTEST = 3
"""Fewer tokens than this may be a sign that is spoken of, or a label such as a)."""


def oddities(row: Row, position: int, near: Sequence[Row]) -> Iterator[Oddity]:
    member = row.members[position]
    tokens, goes_on = member.side.tokens, position < len(row.marks)
    if len(tokens) < _SHORTEST:
        return
    yield from _brackets(member, near) if row.marks or member.passage.is_display else ()
    yield from _in_fractions(tokens)
    for sign, following in pairwise(tokens):
        if sign.is_mark("^", "\\sqrt") and following.is_mark("("):
            why = f"{sign.text} takes only the bracket after it, so braces may be missing"
            yield Oddity(why, (sign.start, following.end))
    is_shorthand = any(not x.rest for x in ranges(row.members[-1].side.tokens))
    if member.expr is not None or member.side.is_doubtful:
        return
    if goes_on and any(not x.rest for x in ranges(tokens)) and not is_shorthand:
        yield Oddity("a sum or a product has nothing after it")
    level = [*without_scripts(tokens)]
    marks = [token.mark or "x" for token in level]
    is_cut = "\\dots" in marks or not member.passage.is_display
    if goes_on and not is_cut and marks[-1:] in (["+"], ["-"]) and marks[-2:-1] != ["("]:
        yield Oddity(f"this side ends in {marks[-1]}, so a term may be missing")
    for first, second in pairwise(level):
        is_one_sign = first.end == second.start and first.mark == "\\cdot"  # Dots, or a double dot.
        is_twice = first.mark in _JOINING and first.mark == second.mark and not is_one_sign
        if is_twice and "x" in marks[:1] + marks[-1:]:
            why = "two signs stand together, so something between them may be missing"
            yield Oddity(why, (first.start, second.end))


def _left_open(tokens: Sequence[Token]) -> int:
    """Round and square brackets count together, since an interval has one of each."""
    signs = "".join(x.text for x in tokens if x.kind == "text" or len(x.mark) == 1)
    return sum(map(signs.count, "([")) - sum(map(signs.count, ")]"))


def _brackets(member: Member, near: Sequence[Row]) -> Iterator[Oddity]:
    passage, own = member.passage, _left_open(member.side.tokens)
    if abs(own) != 1 or own != _left_open(passage.tokens) or _may_be_on_purpose(passage):
        return
    formulas = [*{id(row.passage): row.passage for row in near}.values(), passage]
    at = next(k for k, other in enumerate(formulas) if other is passage)
    partners = formulas[at + 1 : at + 5] if own > 0 else formulas[max(at - 4, 0) : at]
    words = _PROSE.match(passage.after if own > 0 else passage.before[::-1])
    is_in_prose = words and words[1].count(")") - words[1].count("(") == own
    if not is_in_prose and all(_left_open(other.tokens) != -own for other in partners):
        yield Oddity(
            f"a bracket is {'never closed' if own > 0 else 'closed that was never opened'}"
        )


def _may_be_on_purpose(passage: Passage) -> bool:
    """As the one bracket before a list of cases is, or after a label."""
    is_label = any(token.is_mark(")") for token in passage.tokens[:2])
    return is_label or "\\left." in passage.text or "\\right." in passage.text


def _in_fractions(tokens: list[Token]) -> Iterator[Oddity]:
    for at in (k for k, token in enumerate(tokens) if token.is_mark("\\frac")):
        above, end = argument(tokens, at + 1)
        below, end = argument(tokens, end)
        is_slope = len(above) > 1 and above[0].is_mark("\\partial") and len(below) > 0
        if is_slope and not any(x.text in ("\\partial", "d") for x in (*above[1:], *below)):
            is_name = not any(x.is_mark("+", "-", "/") for x in without_scripts(above + below))
            if is_name and below[0].kind == "letter" and below[0].text != "Delta":
                why = "a derivative has \\partial above its line, but none below"
                yield Oddity(why, (tokens[at].start, below[-1].end))
