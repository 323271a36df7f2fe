"""Conditions on the parameters under which every step of a process can be made."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from flint import fmpq

from symbolic.processes.field import (
    Value,
    atoms,
    degree,
    denominator,
    factors,
    monomials,
    names,
    numerator,
    replaced,
)
from symbolic.processes.model import STEP_NUMBER
from symbolic.processes.paths import Law, Path, Requirement, unknowns
from symbolic.processes.system import System
from symbolic.processes.writing import comparison, tree
from symbolic.tree.building import unequal
from symbolic.tree.nodes import Expr, Logic, Property, Symbol, all_of

MAX_CORNERS = 256
STEPS = Symbol("steps_done_")

Follows = Callable[[Expr, Iterable[Expr]], bool]
"""Whether a statement is shown to follow from some facts, and from the caller's assumptions."""


@dataclass
class Validity:
    system: System
    follows: Follows

    def necessary(self) -> list[Requirement]:
        """What the first step needs, whichever way it goes."""
        first, *others = (path.requirements for _, path, _ in self.system.moves[0])
        shared = [r for r in first if not r.proviso and all(r in other for other in others)]
        return [r._replace(value=self._at_start(r.value)) for r in shared if not _has_draw(r.value)]

    def sufficient(self, *, for_ever: bool) -> list[Requirement] | None:
        """Enough for `STEPS` steps, or for any number of them. None if nothing is found."""
        steps = None if for_ever else self.system.field.atom(STEPS)
        pieces = list(dict.fromkeys(p for r in self.system.requirements for p in self._pieces(r)))
        random = [piece for piece in pieces if _random(piece.value)]
        certain = [piece for piece in pieces if piece not in random]
        if (settled := self._by_drift(certain, steps)) is None:
            return None
        drift = self._by_drift(random, steps)
        # A step size that is a parameter rarely respects a bound; one that counts often does.
        counts = all(isinstance(c, fmpq) for r in random for c in self._changes(r.value) or ())
        limited = drift is None or any(STEPS.name in names(r.value) for r in drift)
        if random and limited and (drift is None or counts):
            drift = self._by_induction(random, certain, settled) or drift
        return None if drift is None else [*settled, *drift]

    def _pieces(self, need: Requirement) -> list[Requirement]:
        """The same or more, asked of polynomials. A divisor is taken to be positive as written."""
        top, bottom = numerator(need.value), denominator(need.value)
        if need.relation == "!=":
            return [Requirement(top, ">" if unknowns(top) else "!=")]
        if need.relation in ("integer", "==") or bottom == 1:
            return [need]
        pieces, written = [], [r.value for r in self.system.requirements if r.relation == "!="]
        number, found = factors(bottom)
        for factor, count in found:
            scales = (divisor / factor for divisor in written)
            sign = -1 if next((s for s in scales if isinstance(s, fmpq)), 1) < 0 else 1
            pieces.append(Requirement(sign * factor, ">"))
            number *= sign**count
        return [*pieces, need._replace(value=top / number)]

    def _at_start(self, value: Value) -> Value:
        return self.system.evaluated(value, self.system.start)

    def _paths(self) -> Iterator[tuple[Path, dict[str, Value]]]:
        return ((path, new) for moves in self.system.moves for _, path, new in moves)

    def _changes(self, value: Value, *, whole: bool = False) -> list[Value] | None:
        """Values between which the change of `value` in one step lies. They are constants, or
        polynomials in what is always positive, such as the step number."""
        found: dict[Value, None] = {}
        for path, new in self._paths() if unknowns(value) else ():
            corners = _corners(self.system.evaluated(value, new) - value, path.laws, whole)
            if corners is None or any(self._growing_parts(c) is None for c in corners):
                return None
            found |= dict.fromkeys(corners)
        return list(found)

    def _growing_parts(self, change: Value) -> list[Value] | None:
        field = self.system.field
        moving = [place for place in atoms(change) if unknowns(field.generator(place))]
        if unknowns(denominator(change)) or not field.positive.issuperset(moving):
            return None
        return list(monomials(change, moving).values())

    def _by_drift(self, needs: list[Requirement], steps: Value | None) -> list[Requirement] | None:
        """Each value starts within its bound, and cannot drift past it before the last step."""
        found = []
        for need in needs:
            if (values := self._for_any_draws(need)) is None:
                return None
            for value in values:
                if (changes := self._changes(value, whole=need.relation == "integer")) is None:
                    return None
                first = self._at_start(value)
                found.append(need._replace(value=first))
                for change in changes:
                    if need.relation in ("integer", "=="):
                        if unknowns(change):
                            return None
                        found.append(need._replace(value=change))
                    elif steps is None or unknowns(change):
                        found += [Requirement(c, ">=") for c in self._growing_parts(change) or ()]
                    elif not (isinstance(change, fmpq) and change >= 0):
                        found.append(need._replace(value=first + (steps - 1) * change))
        return None if any(map(_fails, found)) else found

    def _for_any_draws(self, need: Requirement) -> list[Value] | None:
        """Values free of draws that, if they all meet the need, show that its own value does."""
        values: dict[Value, None] = {}
        if not _has_draw(need.value):
            return [need.value]
        for path, _ in self._paths():
            if any(need in self._pieces(own) for own in path.requirements):
                if (corners := _corners(need.value, path.laws, need.relation == "integer")) is None:
                    return None
                values |= dict.fromkeys(corners)
        return None if _has_draw(*values) or not values else list(values)

    def _by_induction(
        self, needs: list[Requirement], certain: list[Requirement], settled: list[Requirement]
    ) -> list[Requirement] | None:
        """The needs hold at the start and each step keeps them, given some likely conditions."""
        system = self.system
        if _has_draw(*(need.value for need in needs)):
            return None
        variables = sorted(_random(*(need.value for need in needs)))
        moves = [new[name] for _, new in self._paths() for name in variables]
        counts = [system.field.atom(Symbol(name)) for name in variables]
        bounds = _parameters(system, [need.value for need in needs])
        whole = [Requirement(value, "integer") for value in (*counts, *bounds)]
        rates = [Requirement(v, ">=") for x in _parameters(system, moves) for v in (x, 1 - x)]
        for extra in [], whole, rates:
            kept = list(dict.fromkeys([*needs, *extra]))
            start = [need._replace(value=self._at_start(need.value)) for need in kept]
            given = [r for r in (*kept, *start, *certain, *settled) if names(r.value)]
            if not any(map(_fails, start)) and self._keeps(kept, given, certain):
                return start
        return None

    def _keeps(
        self, kept: list[Requirement], given: list[Requirement], certain: list[Requirement]
    ) -> bool:
        for path, new in self._paths():
            after, next_step = (
                [r._replace(value=self.system.evaluated(r.value, new)) for r in needs]
                for needs in (kept, certain)
            )
            facts = [
                r.condition() for r in (*given, *next_step) if STEPS.name not in names(r.value)
            ]
            facts += [comparison(path.chance, "!="), STEP_NUMBER >= 1]
            facts += [Property("integer", (STEP_NUMBER,))]
            for place, law in path.laws.items():
                facts += _support(path.field.trees[place], law)
            goals = [r.condition() for r in after if r not in given]
            if goals and not self.follows(all_of(*goals), facts):
                return False
        return True


def _random(*values: Value) -> set[str]:
    return unknowns(*values) - {STEP_NUMBER.name}


def _has_draw(*values: Value) -> bool:
    return any(name.startswith("step.") for name in _random(*values))


def _parameters(system: System, values: list[Value]) -> list[Value]:
    return [system.field.atom(Symbol(name)) for name in sorted(names(*values) - unknowns(*values))]


def _fails(need: Requirement) -> bool:
    return isinstance(need.value, fmpq) and not need.is_met()


def _support(draw: Expr, law: Law) -> Iterator[Expr]:
    if law.is_discrete:
        yield Property("integer", (draw,))
    if law.family in ("Bernoulli", "Categorical"):
        first = [1 - law.parameters[0]] if law.family == "Bernoulli" else []
        for outcome, chance in enumerate([*first, *law.parameters]):
            yield Logic("or", (unequal(draw, outcome), comparison(chance, "!=")))
    if law.lower is not None:
        yield draw >= tree(law.lower)
    if law.upper is not None:
        yield draw <= tree(law.upper)


def _corners(value: Value, laws: dict[int, Law], every: bool) -> list[Value] | None:
    """Values between which `value` lies, however these draws fall; or `every` value it can take."""
    found = [value]
    for place, law in reversed(laws.items()):
        if using := [corner for corner in found if place in atoms(corner)]:
            ends = [law.lower, law.upper]
            if any(place in atoms(denominator(corner)) for corner in using):
                return None
            if law.family in ("Bernoulli", "Categorical"):
                ends = list(map(fmpq, range(int(law.upper) + 1)))
            elif every or None in ends or any(degree(corner, place) > 1 for corner in using):
                return None
            found = list(dict.fromkeys(replaced(v, {place: end}) for end in ends for v in found))
            if len(found) > MAX_CORNERS:
                return None
    return found
