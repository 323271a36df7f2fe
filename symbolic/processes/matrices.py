"""Sparse linear algebra over any exact field. A row maps columns to entries that are not zero."""

from collections.abc import Hashable, Iterable, Mapping
from typing import TypeVar

from symbolic.processes.field import NIL, UNIT, Value

Key = TypeVar("Key", bound=Hashable)


def combination(scaled: Iterable[tuple[Value, Mapping[Key, Value]]]) -> dict[Key, Value]:
    total: dict[Key, Value] = {}
    for scale, row in scaled:
        for column, entry in row.items():
            total[column] = total.get(column, NIL) + scale * entry
    return {column: entry for column, entry in total.items() if entry != 0}


def dot(row: Mapping[Key, Value], vector: Mapping[Key, Value]) -> Value:
    return sum((entry * vector[column] for column, entry in row.items() if column in vector), NIL)


def eliminated(
    rows: Iterable[Mapping[Key, Value]], columns: Iterable[Key]
) -> tuple[list[tuple[Key, Mapping[Key, Value]]], list[Mapping[Key, Value]]]:
    """Gaussian elimination: the pivot rows with their columns, and what is left of the others."""
    rest, pivots = list(rows), []
    for column in columns:
        if using := [row for row in rest if column in row]:
            pivot = min(using, key=len)
            pivots.append((column, pivot))
            rest = [
                combination([(UNIT, row), (-row[column] / pivot[column], pivot)])
                if column in row
                else row
                for row in rest
                if row is not pivot
            ]
    return pivots, rest


def null_vector(
    rows: Iterable[Mapping[Key, Value]], columns: list[Key], last: Key | None = None
) -> dict[Key, Value] | None:
    """A vector, not zero, that every row annihilates; 1 at `last`, if that is given."""
    pivots, _ = eliminated(rows, columns)
    bound = {column for column, _ in pivots}
    free = [column for column in columns if column not in bound and last in (None, column)]
    if not free:
        return None
    vector = {free[0]: UNIT}
    for column, row in reversed(pivots):
        if (entry := -dot(row, vector) / row[column]) != 0:
            vector[column] = entry
    return vector


def blocks(uses: Mapping[Key, Iterable[Key]]) -> list[list[Key]]:
    """The strongly connected components, each after those that it uses (Kosaraju's method)."""
    users: dict[Key, list[Key]] = {key: [] for key in uses}
    for key, used in uses.items():
        for other in used:
            users[other].append(key)

    def finishing(start: Key, arrows: Mapping[Key, Iterable[Key]], seen: set[Key]) -> list[Key]:
        done, stack = [], [] if start in seen else [(start, iter(arrows[start]))]
        seen.add(start)
        while stack:
            for key in stack[-1][1]:
                if key not in seen:
                    seen.add(key)
                    stack.append((key, iter(arrows[key])))
                    break
            else:
                done.append(stack.pop()[0])
        return done

    visited, placed = set[Key](), set[Key]()
    order = [key for start in uses for key in finishing(start, users, visited)]
    return [block for start in reversed(order) if (block := finishing(start, uses, placed))]
