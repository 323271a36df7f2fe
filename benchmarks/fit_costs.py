"""Fits the table of costs to planted slips, by logistic regression on the margin of each link.

Run `python benchmarks/fit_costs.py FOLDER...` on folders of write-ups. It fits on two thirds of the
documents, scores the rest, and prints the table as fitted on all. Links as they stand are taken
to be right, though a few are not, so no single one is allowed to weigh much.
"""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import inf
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch
from zlib import crc32

import numpy as np
from planted_slips import Trial, review
from scipy.optimize import minimize
from scipy.sparse import csr_array

from derivations.writeups import weighing
from derivations.writeups.alarms import alarm
from derivations.writeups.excusing import excuses
from derivations.writeups.judging.costs import COSTS, DOUBTING, REFUTING, explained
from derivations.writeups.judging.link_case import Case, Charge, Suspicion
from derivations.writeups.judging.trials import ANALYSES
from derivations.writeups.reading.files import writeups_in

Terms = tuple[str, ...]
TERMS = [term for term, cost in COSTS.items() if cost > -inf]
LEAST_MARGIN, MOST_CHARGES = -4.5, 2
SHARPNESS, PULL, MISLABELLED = 2.0, 0.5, 0.002
HELD = ("a custom", "no unknowns")
"""These fix the scale: what an author is free to do, and a link that can only be a claim."""


class Tried(NamedTuple):
    guilty: Terms
    stories: list[Terms]
    has_witness: bool
    mended: str


class Example(NamedTuple):
    charges: list[Tried]
    is_slip: bool
    weight: float = 1


_tried: list[Tried] = []


def _recording(case: Case, suspicions: Iterable[Suspicion]) -> Charge | None:
    """In place of `heaviest_charge`. It goes on where that would have seen enough."""
    found = sorted(weighing.charges(case, suspicions), key=lambda charge: -charge.margin)
    found = [charge for charge in found[:MOST_CHARGES] if charge.margin > LEAST_MARGIN]
    for charge in found:
        case.bench.analyses, case.bench.effort = 4 * ANALYSES, 0
        for excuse in excuses(case, charge):
            charge.stories.append(excuse)
            if charge.margin == -inf:
                break
        else:
            sure = replace(charge, stories=[explained("", *["no unknowns"] * 9)])
            has_witness = charge.margin > -3 and alarm(case, sure).finding.verdict == "refuted"
            stories = [*{story.terms for story in charge.stories}]
            mended = str(charge.mend.mended) if charge.mend else ""
            _tried.append(Tried(charge.guilty.terms, stories, has_witness, mended))
    return max(found, key=lambda charge: charge.margin, default=None)


recording = patch.object(weighing, "heaviest_charge", _recording)


def charges() -> list[Tried]:
    """Those that were tried since the last call."""
    found, _tried[:] = _tried[:], []
    return found


def margin(charge: Tried, costs: dict[str, float]) -> float:
    def cost(terms: Terms) -> float:
        return sum(costs[term] for term in terms)

    return round(min(map(cost, charge.stories)) - cost(charge.guilty), 1)


def _counts(rows: Sequence[Terms]) -> csr_array:
    places = [(k, TERMS.index(term)) for k, terms in enumerate(rows) for term in terms]
    return csr_array((np.ones(len(places)), np.transpose(places)), (len(rows), len(TERMS)))


def _soft_max(values: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each group, and the share that each value has in it."""
    top = np.maximum.reduceat(values, np.flatnonzero(np.diff(groups, prepend=-1)))
    weights = np.exp(SHARPNESS * (values - top[groups]))
    totals = np.bincount(groups, weights)
    return top + np.log(totals) / SHARPNESS, weights / totals[groups]


def fitted(examples: Sequence[Example], start: dict[str, float] = COSTS) -> dict[str, float]:
    """The costs are pulled towards `start`, so that a rare term keeps a sensible one."""
    examples = [example for example in examples if example.charges]
    tried = [charge for example in examples for charge in example.charges]
    guilty = _counts([charge.guilty for charge in tried])
    stories = _counts([story for charge in tried for story in charge.stories])
    of_charge = np.repeat(np.arange(len(tried)), [len(charge.stories) for charge in tried])
    of_link = np.repeat(np.arange(len(examples)), [len(x.charges) for x in examples])
    signs = np.array([1 if example.is_slip else -1 for example in examples])
    weights, first = np.array([x.weight for x in examples]), np.array([start[x] for x in TERMS])
    pulls = np.array([1000 if term in HELD else PULL for term in TERMS])

    def loss(costs: np.ndarray) -> tuple[float, np.ndarray]:
        cheapest, story_shares = _soft_max(-(stories @ costs), of_charge)
        margins, shares = _soft_max(-cheapest - guilty @ costs, of_link)
        right = (1 + np.tanh(signs * (margins - DOUBTING) / 2)) / 2
        slopes = (-weights * signs * right * (1 - right) / (right + MISLABELLED))[of_link] * shares
        slope = stories.T @ (slopes[of_charge] * story_shares) - guilty.T @ slopes
        total = -weights @ np.log(right + MISLABELLED) + pulls @ (costs - first) ** 2
        return total, slope + 2 * pulls * (costs - first)

    best = minimize(loss, first, jac=True, method="L-BFGS-B").x
    return start | {term: round(float(cost), 1) for term, cost in zip(TERMS, best, strict=True)}


def score(examples: Sequence[Example], costs: dict[str, float]) -> str:
    parts = []
    for is_slip, name in ((True, "slips"), (False, "links as they stand")):
        own = [example.charges for example in examples if example.is_slip == is_slip]
        tops = [max(x, key=lambda charge: margin(charge, costs)) for x in own if x]
        found = sum(margin(top, costs) >= REFUTING and top.has_witness for top in tops)
        flagged = sum(margin(top, costs) >= DOUBTING for top in tops)
        parts.append(f"of {len(own)} {name}, {found} refuted and {flagged} flagged")
    return "; ".join(parts)


def main(folders: list[Path]) -> None:
    fitting, aside = list[Example](), list[Example]()
    with recording:
        for path in (path for folder in folders for path in writeups_in(folder)):

            def see(trial: Trial, is_aside: bool = crc32(path.name.encode()) % 3 == 0) -> None:
                example = Example(charges(), bool(trial.slip), 1 if trial.slip else 8)
                (aside if is_aside else fitting).append(example)

            review(path, see, lambda trial: trial.ruling.holds)
    print("kept aside:", score(aside, fitted(fitting)))
    for term, cost in fitted(fitting + aside).items():
        print(f'    "{term}": {cost:g},')


if __name__ == "__main__":
    main([*map(Path, sys.argv[1:])])
