"""Short cuts for matrices whose entries are all fractions."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import chain
from math import gcd
from typing import Any

from flint import fmpq, fmpq_mat

from numeric.certified import balls
from numeric.certified.failures import Undefined
from symbolic.algebra import grids


class ExactLinear(grids.Linear):
    def dot(self, lefts: Sequence[Any], rights: Sequence[Any]) -> Any:
        top, bottom = 0, 1
        for a, b in zip(lefts, rights, strict=True):
            if type(a) is not Fraction or type(b) is not Fraction:
                return super().dot(lefts, rights)
            (p, q), (r, s) = balls.ratio(a), balls.ratio(b)
            above, below = p * r, q * s
            if below == bottom:
                top += above
            else:
                shared = gcd(below, bottom)
                top = top * (below // shared) + above * (bottom // shared)
                bottom *= below // shared
        return balls.in_lowest_terms(top // (common := gcd(top, bottom)), bottom // common)

    def det(self, value: Any) -> Any:
        return super().det(value) if (square := _square(value)) is None else _plain(square.det())

    def inverse(self, value: Any) -> Any:
        if (square := _square(value)) is None:
            return super().inverse(value)
        if not square.det():
            raise Undefined("division by zero")
        return grids.Grid(tuple([tuple(map(_plain, row)) for row in square.inv().table()]))


def _square(value: Any) -> fmpq_mat | None:
    if type(value) is not grids.Grid or {*map(type, chain(*value.rows))} != {Fraction}:
        return None
    rows = [[fmpq(*balls.ratio(entry)) for entry in row] for row in value.rows]
    return fmpq_mat(rows) if len(rows) == len(rows[0]) <= grids.MAX_DETERMINANT else None


def _plain(value: fmpq) -> balls.Value:
    return balls.in_lowest_terms(int(value.p), int(value.q))
