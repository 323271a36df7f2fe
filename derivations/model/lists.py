"""Lists in running text."""

from collections.abc import Iterable
from typing import Any


def joined(items: Iterable[Any], comma: str = ", ", last: str = " and ") -> tuple[Any, ...]:
    """a, b and c. Each item is a word, or a tuple of words."""
    phrases = [item if isinstance(item, tuple) else (item,) for item in items]
    words: list[Any] = []
    for at, phrase in enumerate(phrases):
        words += [last if at == len(phrases) - 1 else comma, *phrase] if at else phrase
    return tuple(words)
