"""Whether an instance meets a declaration, such as `orthogonal(Q)` or `independent(X, Y)`."""

from collections.abc import Callable
from fractions import Fraction
from itertools import combinations
from math import comb
from typing import Any

from numeric.certified.failures import Undefined
from numeric.certified.interpreter import Point
from numeric.instances import outcomes
from numeric.instances.frames import INSTANCE, Evaluation
from numeric.instances.unknown_values import MatrixArithmetic
from symbolic.algebra import grids
from symbolic.statements.sorts import unknown_of
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr


def declaration_holds(
    arithmetic: MatrixArithmetic, outcome_of: Callable[[Expr], Evaluation], fact: Expr, point: Point
) -> bool | None:
    def value(expr: Expr) -> Any:
        return arithmetic.compiled(expr)(point)

    try:
        match fact:
            case tree.Property("random" | "complex" | "event" | "density"):
                return True
            case tree.Property("independent", (tree.Indexed() as family,)):
                return unknown_of(family) in point[INSTANCE].independent or None
            case tree.Property("independent", parts):
                return outcomes.are_independent([outcome_of(part) for part in parts], point)
            case tree.Property("vector" | "matrix", (name, *sizes)):
                wanted = (*map(value, sizes), 1)[:2]
                if not isinstance(
                    name, tree.Symbol
                ):  # Each term or value is checked as it is made.
                    return all(arithmetic.count(size) >= 1 for size in wanted[: len(sizes)])
                return grids.shape(value(name)) == wanted
            case tree.Property(quality, matrices) if quality != "tends":
                truths = {_has(arithmetic, quality, value(matrix)) for matrix in matrices}
                return False if False in truths else None if None in truths else True
            case tree.Distributed(variable, "Bernoulli" | "Binomial", (*trials, chance)):
                count = arithmetic.count(value(trials[0])) if trials else 1
                law, p = (
                    outcomes.law_of(outcome_of(variable), point),
                    outcomes.exactly(value(chance)),
                )
                return type(p) is Fraction and 0 <= p <= 1 and law == binomial_law(count, p)
    except Undefined:
        pass
    return None


def binomial_law(trials: int, chance: Fraction) -> outcomes.Law:
    every = {
        k: comb(trials, k) * chance**k * (1 - chance) ** (trials - k) for k in range(trials + 1)
    }
    return {Fraction(k): p for k, p in every.items() if p}


def _has(arithmetic: MatrixArithmetic, quality: str, matrix: Any) -> bool | None:
    linear, compare = arithmetic.linear, arithmetic.compare
    (size, columns), rows = grids.shape(matrix), grids.rows_of(matrix)
    if size != columns:
        return False
    adjoint = arithmetic.call("conjugate", grids.transposed(matrix))
    mirrored = grids.transposed(matrix) if quality in ("symmetric", "orthogonal") else adjoint
    match quality:
        case "invertible":
            return compare("!=", linear.det(matrix))
        case "orthogonal" | "unitary":
            gram = linear.multiply(mirrored, matrix)
            return compare("==", linear.subtract(gram, grids.identity(size)))
        case "diagonal":
            return compare(
                "==", grids.grid(size, size, lambda i, j: rows[i][j] if i != j else Fraction(0))
            )
        case "symmetric" | "hermitian":
            return compare("==", linear.subtract(matrix, mirrored))
        case "positive_definite" | "positive_semidefinite":
            minor, sign = linear.minors(matrix), ">" if quality == "positive_definite" else ">="
            chosen = (places for k in range(size) for places in combinations(range(size), k + 1))
            truths = {compare(sign, minor(places, places)) for places in chosen}
            truths.add(compare("==", linear.subtract(matrix, mirrored)))
            return False if False in truths else None if None in truths else True
    return None
