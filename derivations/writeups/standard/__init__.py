"""The table of standard results, one file for each field.

An entry has the `words` that name it. With `of`, the formula must also be called one of these
things; with `scaled`, any constant multiple will do. Its other keys are the forms in use, each
beside a claim that pins it down, which the tests check. There @ is the form, <name> is the first
form of an entry, and (x=1) after either puts in a value.
"""

import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple


class Result(NamedTuple):
    name: str
    formula: str
    check: str
    of: tuple[str, ...]
    is_scaled: bool


@cache
def results_by_word() -> Mapping[str, list[Result]]:
    found = defaultdict[str, list[Result]](list)
    for word, result in _entries():
        found[word].append(result)
    return dict(found)


def _entries() -> Iterator[tuple[str, Result]]:
    tables = (path for path in files(__name__).iterdir() if path.name.endswith(".toml"))
    for path in sorted(tables, key=lambda path: path.name):
        for name, entry in tomllib.loads(path.read_text("utf-8")).items():
            words, of, is_scaled = (
                entry.pop("words"),
                entry.pop("of", ""),
                entry.pop("scaled", False),
            )
            for formula, check in entry.items():
                result = Result(name, formula, check, (*filter(None, of.split(", ")),), is_scaled)
                yield from ((word, result) for word in words.split(", "))
