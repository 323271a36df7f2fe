"""Our own records as JSON. Loading fills in their fields, and calls none of their code.

The text is a table. A row is a plain value, or a kind and the numbers of earlier rows.
"""

import json
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from enum import Enum
from fractions import Fraction
from functools import cache
from hashlib import sha256
from importlib import import_module
from typing import Any

_PLAIN = frozenset([str, int, float, bool, type(None)])
_OURS = ("derivations.", "numeric.", "symbolic.")
_MAKERS: dict[str, Callable[[list[Any]], Any]] = {
    "tuple": tuple,
    "list": list,
    "set": set,
    "frozenset": frozenset,
    "dict": lambda parts: dict(zip(parts[::2], parts[1::2], strict=True)),
    "Fraction": lambda parts: Fraction(int(parts[0], 16), int(parts[1], 16)),
}


def dumps(whole: object) -> bytes:
    """Equal parts are written once. Raises `TypeError` on what is not a record."""
    rows: dict[Any, int] = {}
    seen: dict[int, int] = {}
    alive: list[object] = []  # So that no id is used twice.

    def number(value: Any) -> int:
        if (found := seen.get(id(value))) is None:
            if type(value) in _PLAIN:
                found = rows.setdefault((type(value), value), len(rows))
            else:
                kind, parts = _taker(type(value))  # type: ignore[arg-type]
                found = rows.setdefault((kind, *map(number, parts(value))), len(rows))
            seen[id(value)] = found
            alive.append(value)
        return found

    number(whole)
    table = [row if type(row[0]) is str else row[1] for row in rows]
    return json.dumps(table, separators=(",", ":")).encode()


def loads(text: bytes) -> Any:
    values: list[Any] = []
    for row in json.loads(text):
        values.append(_maker(row[0])([values[k] for k in row[1:]]) if type(row) is list else row)
    return values[-1]


def digest(value: object) -> str:
    return sha256(dumps(value)).hexdigest()[:32]


@cache
def _taker(kind: type[Any]) -> tuple[str, Callable[[Any], Any]]:
    """The name of a kind, and how to take one of it apart."""
    if kind in (tuple, list, set, frozenset):
        return kind.__name__, iter if kind in (tuple, list) else lambda xs: sorted(xs, key=repr)
    if kind is dict:
        return "dict", lambda value: [part for pair in value.items() for part in pair]
    if kind is Fraction:
        return "Fraction", lambda value: map(hex, value.as_integer_ratio())
    _maker(name := f"{kind.__module__}:{kind.__qualname__}")
    if is_dataclass(kind):
        names = [part.name for part in fields(kind)]
        return name, lambda value: [getattr(value, part) for part in names]
    return name, (lambda value: [value.value]) if issubclass(kind, Enum) else iter


@cache
def _maker(name: str) -> Callable[[list[Any]], Any]:
    if name in _MAKERS:
        return _MAKERS[name]
    module, _, own = name.partition(":")
    kind: Any = getattr(import_module(module), own, None) if module.startswith(_OURS) else None
    if isinstance(kind, type) and issubclass(kind, Enum):
        return lambda parts: kind(*parts)
    if isinstance(kind, type) and issubclass(kind, tuple):
        return lambda parts: tuple.__new__(kind, parts)
    if not (isinstance(kind, type) and is_dataclass(kind)):
        raise TypeError(f"{name} is not a record")
    names = [part.name for part in fields(kind)]

    def record(parts: list[Any]) -> Any:
        made = object.__new__(kind)
        for part, value in zip(names, parts, strict=True):
            object.__setattr__(made, part, value)
        return made

    return record
