"""Why a name in a failed step may not be the one that its author meant."""

from collections.abc import Collection, Iterable, Iterator
from difflib import get_close_matches


def likely_slips(
    undeclared: Iterable[str], known: Collection[str], declared_later: Collection[str]
) -> Iterator[str]:
    for name in sorted(undeclared):
        alike = [other for other in sorted(known) if other.lower() == name.lower()]
        if len(name) > 2 and not name[-1].isdecimal():
            alike += get_close_matches(name, sorted(known), 1, 0.7)
        if len(name) > 1 and all(letter in known for letter in name):
            alike.insert(0, " ".join(name))
        if name in declared_later:
            yield f"{name} is declared only after this step"
        elif alike:
            yield f"{name} is not declared: did you mean {alike[0]}?"
