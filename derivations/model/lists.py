"""Lists in running text."""

from collections.abc import Iterable
from typing import TypeVar

_Word = TypeVar("_Word")


def joined(
    items: Iterable[_Word | tuple[_Word, ...]], comma: str = ", ", last: str = " and "
) -> tuple[_Word | str, ...]:
    """a, b and c."""
    phrases = [item if isinstance(item, tuple) else (item,) for item in items]
    words: list[_Word | str] = []
    for at, phrase in enumerate(phrases):
        words += [last if at == len(phrases) - 1 else comma, *phrase] if at else phrase
    return tuple(words)
