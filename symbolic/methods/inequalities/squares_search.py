"""Finds sums of squares numerically, and rounds them to fractions. Nothing here is trusted.

Clarabel makes the least eigenvalue of the Gram matrices as large as it can. If that is positive,
rounding does no harm. If it is zero, as when the two sides can be equal, every square vanishes
somewhere: the basis is cut down to what does, and the search is made again.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, compress, product
from math import comb, lcm, prod, sqrt
from typing import Any, NamedTuple, TypeAlias

import clarabel
import numpy as np
from flint import fmpq, fmpq_mat, fmpz_mat
from scipy import linalg, sparse

from symbolic.algebra.ring import Poly
from symbolic.budget import check_time, seconds_left
from symbolic.methods.inequalities.squares_check import Certificate, Positivity, Squares

Powers: TypeAlias = tuple[int, ...]

MAX_MONOMIALS, MAX_BLOCKS, MAX_ROUNDS = 260, 300, 5
_BITS = 40
_ZERO, _INFEASIBLE = 2e-8, -2e-6


class Block(NamedTuple):
    constraints: tuple[int, ...]
    weight: Poly
    basis: list[Poly]

    def pairs(self) -> list[tuple[int, int]]:
        """In the order of Clarabel's triangles."""
        return [(i, j) for j in range(len(self.basis)) for i in range(j + 1)]


def certificate(problem: Positivity, extra: int, fewest: int, most: int) -> Certificate | None:
    """Its degree is `extra` more than the least, and its matrices have so many entries in all."""
    degree = max(
        p.total_degree() for p in (problem.target, *problem.constraints, *problem.equations)
    )
    count = problem.target.context().nvars()
    if comb(int(degree + extra) // 2 + count - 1, count - 1) > MAX_MONOMIALS:
        return None
    search = Search(problem, extra)
    if search.entries > 8 * most:
        return None
    search.prune()
    return search.certificate() if fewest < search.entries <= most else None


class Search:
    def __init__(self, problem: Positivity, extra: int) -> None:
        self.problem, self.context = problem, problem.target.context()
        polys = [problem.target, *problem.constraints, *problem.equations]
        self.is_homogeneous = all(len(set(map(sum, p.monoms()))) == 1 for p in polys)
        self.power = extra if self.is_homogeneous else 0
        self.target = problem.target * problem.size**self.power
        self.degree = int(self.target.total_degree())
        if not self.is_homogeneous:
            self.degree = max(int(p.total_degree()) for p in polys) + extra
        self.free = [
            (place, self.context.term(1, powers))
            for place, equation in enumerate(problem.equations)
            for powers in self._monomials(self.degree - int(equation.total_degree()))
        ]
        self.blocks = list(self._blocks(_even_parities(polys)))

    @property
    def entries(self) -> int:
        return sum(len(block.basis) * (len(block.basis) + 1) // 2 for block in self.blocks)

    def _monomials(self, degree: int) -> Iterator[Powers]:
        count = self.context.nvars()
        for total in range(degree if self.is_homogeneous else 0, degree + 1) if degree >= 0 else ():
            for places in combinations_with_replacement(range(count), total):
                yield tuple(map(places.count, range(count)))

    def _blocks(self, parities: list[int]) -> Iterator[Block]:
        constraints = self.problem.constraints
        leading = [equation.monomial(0) for equation in self.problem.equations]
        choices: list[tuple[int, ...]] = []
        for size in range(len(constraints) + 1):
            more = [
                chosen
                for chosen in combinations(range(len(constraints)), size)
                if sum(constraints[place].total_degree() for place in chosen) <= self.degree
            ]
            if not more or (size > 1 and len(choices) + len(more) > MAX_BLOCKS):
                break
            choices += more
        fits = self._within_target()
        for chosen in choices:
            check_time()
            weight = prod((constraints[place] for place in chosen), start=self.context.constant(1))
            half, odd = divmod(self.degree - int(weight.total_degree()), 2)
            classes: dict[int, list[Poly]] = {}
            halves = [] if odd and self.is_homogeneous else list(self._monomials(half))
            for powers in compress(halves, fits(halves, weight)):
                if not any(all(map(int.__ge__, powers, map(int, lead))) for lead in leading):
                    kind = _reduced(_parity(powers), parities)
                    classes.setdefault(kind, []).append(self.context.term(1, powers))
            yield from (Block(chosen, weight, basis) for basis in classes.values())

    @property
    def _has_plain_weights(self) -> bool:
        return not self.problem.equations and all(len(c) == 1 for c in self.problem.constraints)

    def _within_target(self) -> Callable[[list[Powers], Poly], Iterable[bool]]:
        """With monomial weights nothing cancels at the extremes, so in any set of variables a
        square's degree lies between the least and the greatest of the target's."""
        if not self._has_plain_weights:
            return lambda halves, _: [True] * len(halves)
        sets = np.array(list(product((0, 1), repeat=self.context.nvars()))).T
        degrees = np.array(self.target.monoms(), int) @ sets
        low, high = degrees.min(axis=0), degrees.max(axis=0)

        def fits(halves: list[Powers], weight: Poly) -> Iterable[bool]:
            own = (
                2 * np.reshape(halves, (-1, len(sets))) + np.array(weight.monomial(0), int)
            ) @ sets
            return list(((low <= own) & (own <= high)).all(axis=1))

        return fits

    def prune(self) -> None:
        self._drop_idle_monomials()
        for zero in self._plain_zeros():
            self.blocks = [_vanishing_at(block, zero) for block in self.blocks]

    def certificate(self) -> Certificate | None:
        for _ in range(MAX_ROUNDS):
            self.blocks = [block for block in self.blocks if block.basis]
            if not self.blocks:
                return None
            system = _System(self)
            if (found := system.solved()) is None or (least := found[-1]) < _INFEASIBLE:
                return None
            if least > _ZERO / 100 and (certificate := system.rounded(found)):
                return certificate
            grams = system.grams(found)
            cut = _widest_gap(np.concatenate([np.linalg.eigvalsh(gram) for gram in grams]))
            parts = zip(self.blocks, grams, system.sizes, strict=True)
            if (blocks := [_on_range(*part, cut) for part in parts]) == self.blocks:
                return None
            self.blocks = blocks
        return None

    def _drop_idle_monomials(self) -> None:
        """A term that the target lacks, and that only squares of monomials give, has none."""
        if not self._has_plain_weights:
            return
        wanted = {tuple(map(int, powers)) for powers in self.target.monoms()}
        halves = [np.array([q.monomial(0) for q in b.basis], int) for b in self.blocks]
        weights = [np.array(block.weight.monomial(0), int) for block in self.blocks]
        while True:
            check_time()
            made = set(wanted)
            for half, weight in zip(halves, weights, strict=True):
                first, second = np.triu_indices(len(half), 1)
                made.update(map(tuple, (half[first] + half[second] + weight).tolist()))
            kept = [
                half[[tuple(powers) in made for powers in (2 * half + weight).tolist()]]
                for half, weight in zip(halves, weights, strict=True)
            ]
            if sum(map(len, kept)) == sum(map(len, halves)):
                break
            halves = kept
        self.blocks = [
            block._replace(basis=[self.context.term(1, tuple(powers)) for powers in half.tolist()])
            for block, half in zip(self.blocks, halves, strict=True)
        ]

    def _plain_zeros(self) -> Iterator[Powers]:
        """The cases of equality at small whole numbers."""
        problem, variables = self.problem, self.context.gens()
        reach = {1: 4, 2: 4, 3: 4, 4: 2}.get(len(variables), 1)
        ranges = (range(0 if x in problem.constraints else -reach, reach + 1) for x in variables)
        for point in product(*ranges):
            is_new = not self.is_homogeneous or np.gcd.reduce(point) == 1
            if is_new and not any(poly(*point) for poly in (problem.target, *problem.equations)):
                check_time()
                if all(constraint(*point) >= 0 for constraint in problem.constraints):
                    yield point


class _System:
    """The linear equations in the Gram matrices' entries and the multipliers' coefficients."""

    def __init__(self, search: Search) -> None:
        self.search = search
        self.blocks = search.blocks
        columns = [
            (1 if i == j else 2) * block.weight * block.basis[i] * block.basis[j]
            for block in self.blocks
            for i, j in block.pairs()
        ]
        columns += [search.problem.equations[place] * term for place, term in search.free]
        rows: dict[Any, int] = {}
        self.exact = [
            {rows.setdefault(powers, len(rows)): number for powers, number in poly.terms()}
            for poly in (*columns, search.target)
        ]
        check_time()
        matrix = np.zeros((len(rows), len(self.exact)))
        for place, column in enumerate(self.exact):
            matrix[list(column), place] = [float(number) for number in column.values()]
        # Each basis polynomial is scaled to make its square about as large as the target.
        self.sizes, start = list[Any](), 0
        weights = 1 / np.maximum(abs(matrix[:, :-1]).max(axis=1), 1e-300)
        target = abs(matrix[:, -1] * weights).max()
        scales = []
        for block in self.blocks:
            own = [start + j * (j + 3) // 2 for j in range(len(block.basis))]
            self.sizes.append(size := np.sqrt(target / abs(matrix[:, own].T * weights).max(axis=1)))
            scales += [size[i] * size[j] / (1 if i == j else sqrt(2)) for i, j in block.pairs()]
            start = len(scales)
        self.scales = np.array([*scales, *[target] * len(search.free)])
        self.count = len(scales)
        self.matrix = matrix[:, :-1] * self.scales * weights[:, None] / target
        self.right = matrix[:, -1] * weights / target
        self.rows = _independent(self.matrix.T)

    def solved(self) -> Any:
        """The scaled unknowns, and last the least eigenvalue."""
        matrix, right = self.matrix[self.rows], self.right[self.rows]
        guess = linalg.lstsq(matrix, right, lapack_driver="gelsy")[0]
        if abs(self.matrix @ guess - self.right).max() > 1e-9:
            return None
        size = matrix.shape[1]
        diagonal = [[float(i == j)] for block in self.blocks for i, j in block.pairs()]
        parts = [
            [sparse.csc_matrix(matrix), None],
            [-sparse.eye(self.count, size), sparse.csc_matrix(diagonal)],
            [None, sparse.eye(1)],
        ]
        cones = [
            clarabel.ZeroConeT(len(right)),
            *(clarabel.PSDTriangleConeT(len(block.basis)) for block in self.blocks),
            clarabel.NonnegativeConeT(1),
        ]
        settings = clarabel.DefaultSettings()
        settings.verbose, settings.max_threads, settings.max_iter = False, 1, 60
        settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = 1e-11
        settings.time_limit, settings.chordal_decomposition_enable = max(seconds_left(), 0), False
        found = clarabel.DefaultSolver(
            sparse.csc_matrix((size + 1, size + 1)),
            np.array([*[0.0] * size, -1.0]),
            sparse.bmat(parts, format="csc"),
            np.array([*right, *[0.0] * self.count, 1.0]),
            cones,
            settings,
        ).solve()
        check_time()
        return np.array(found.x) if np.isfinite(found.x).all() else None

    def grams(self, found: Any) -> list[Any]:
        """In the scaled bases."""
        values, grams = iter(found), []
        for block in self.blocks:
            grams.append(gram := np.zeros((len(block.basis),) * 2))
            for i, j in block.pairs():
                gram[i, j] = gram[j, i] = next(values) / (1 if i == j else sqrt(2))
        return grams

    def rounded(self, found: Any) -> Certificate | None:
        """Rounds all the unknowns, and solves exactly for as many as there are equations."""
        values = [
            fmpq(round(x * 2**_BITS), 2**_BITS) * fmpq(2) ** int(e)
            for x, e in zip(*np.frexp(found[:-1] * self.scales), strict=True)
        ]
        solved, rows = _independent(self.matrix[self.rows]), {r: i for i, r in enumerate(self.rows)}
        if len(solved) != len(rows):
            return None
        left, right = fmpq_mat(len(rows), len(rows)), fmpq_mat(len(rows), 1)
        for value, column in zip([*values, fmpq(-1)], self.exact, strict=True):
            for row in column.keys() & rows.keys():
                right[rows[row], 0] -= value * column[row]
        for place, unknown in enumerate(solved):
            for row in self.exact[unknown].keys() & rows.keys():
                left[rows[row], place] = self.exact[unknown][row]
        try:
            changes = left.solve(right).entries()
        except ZeroDivisionError:
            return None
        for unknown, change in zip(solved, changes, strict=True):
            values[unknown] += change
        exact, squares, search = iter(values), [], self.search
        for block in self.blocks:
            gram = fmpq_mat(len(block.basis), len(block.basis))
            for i, j in block.pairs():
                gram[i, j] = gram[j, i] = next(exact)
            squares.append(Squares(block.constraints, block.basis, gram))
        multipliers = [search.context.constant(0) for _ in search.problem.equations]
        for place, term in search.free:
            multipliers[place] += next(exact) * term
        certificate = Certificate(search.power, squares, multipliers)
        return certificate if search.problem.is_shown_by(certificate) else None


def _independent(matrix: Any) -> list[int]:
    """The places of well-conditioned columns that span the rest."""
    upper, order = linalg.qr(matrix, mode="r", pivoting=True)
    sizes = abs(np.diag(upper))
    return [int(place) for place in order[: int((sizes > 1e-11 * sizes[0]).sum())]]


def _widest_gap(eigenvalues: Any) -> float:
    """A size between those that are zero and those that are not."""
    sizes = np.sort(np.maximum([*eigenvalues, 1.0], 1e-10))
    gaps = np.where(sizes[:-1] < 1e-4, sizes[1:] / sizes[:-1], 0)
    return float(np.sqrt(sizes[gaps.argmax()] * sizes[gaps.argmax() + 1])) if gaps.any() else 0.0


def _on_range(block: Block, gram: Any, size: Any, cut: float) -> Block:
    """With a basis of whole combinations that spans the range of the Gram matrix."""
    values, vectors = np.linalg.eigh(gram)
    if not (rank := int((values > cut).sum())) or rank == len(values):
        return block if rank else block._replace(basis=[])
    span = linalg.orth(vectors[:, -rank:] * size[:, None], rcond=0).T
    noise = 3 * sqrt(max(values[-rank - 1], 1e-12) / values[-rank])
    echelon = np.linalg.solve(span[:, _independent(span)], span)
    rows = [[_simplest(x, min(noise, 1e-3)) for x in row] for row in echelon]
    if max(x.denominator for row in rows for x in row) ** 2 * min(noise, 1e-3) > 0.2:
        whole = _short_vectors(linalg.null_space(span), noise)
    else:
        whole = [[int(x * lcm(*(y.denominator for y in row))) for x in row] for row in rows]
    combined = (sum(c * q for c, q in zip(row, block.basis, strict=True)) for row in whole)
    return block._replace(basis=list(combined))


def _simplest(value: float, tolerance: float) -> Fraction:
    near = (Fraction(value).limit_denominator(4**n) for n in range(12))
    return next((x for x in near if abs(x - value) < tolerance), Fraction(value))


def _short_vectors(kernel: Any, noise: float) -> list[list[int]]:
    """Whole vectors at right angles to the kernel. Where the sides are equal at an irrational
    point, they span only part of the range: what vanishes at its conjugates too."""
    size, scale = len(kernel), 1 / min(noise, 1e-3)
    lattice = np.hstack([np.eye(size), np.round(kernel * scale * 8)]).astype(int)
    rows = [[int(x) for x in row[:size]] for row in fmpz_mat(lattice.tolist()).lll().tolist()]
    return [row for row in rows if np.linalg.norm(row @ kernel) * scale < np.linalg.norm(row) / 8]


def _vanishing_at(block: Block, zero: Powers) -> Block:
    values = [poly(*zero) for poly in block.basis] if block.weight(*zero) else []
    if not any(values):
        return block
    pivot = min(
        (place for place, value in enumerate(values) if value), key=lambda p: abs(values[p])
    )
    basis = [
        q - block.basis[pivot] * (v / values[pivot])
        for q, v in zip(block.basis, values, strict=True)
    ]
    return block._replace(basis=basis[:pivot] + basis[pivot + 1 :])


def _parity(powers: Powers) -> int:
    return sum(int(degree) % 2 << place for place, degree in enumerate(powers))


def _even_parities(polys: list[Poly]) -> list[int]:
    """A basis of the patterns of odd exponents that occur. Monomials that differ by another
    pattern need not share a square, since a change of signs tells them apart."""
    basis: list[int] = []
    for pattern in {_parity(powers) for poly in polys for powers in poly.monoms()}:
        if rest := _reduced(pattern, basis):
            basis = sorted([*basis, rest], reverse=True)
    return basis


def _reduced(pattern: int, basis: list[int]) -> int:
    for other in basis:
        pattern = min(pattern, pattern ^ other)
    return pattern
