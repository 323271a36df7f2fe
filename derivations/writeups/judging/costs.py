"""What each explanation of a failing link costs. The cheaper, the likelier; a unit is about a
factor of e. benchmarks/planted_slips.py measures how well they tell slips from the rest."""

from math import inf
from typing import NamedTuple

BEYOND_DOUBT, REFUTING, DOUBTING = 7.0, 4.0, 3.0
"""By how much a mistake must be cheaper than all else: to look no further, for a refutation, and
for a doubt."""

COSTS = {
    # It is a mistake: one slip of some kind, or more than that.
    "sign": 2,
    "number": 2,
    "count": 2.5,
    "power": 2.5,
    "letter": 2.5,
    "order": 2.5,
    "direction": 2.5,
    "any number": 3,
    "factor": 3,
    "function": 3,
    "operator": 3,
    "term": 4,
    "part": 4,
    "no one slip": 7,
    "rest": 4,
    "not worked out": 3,
    "no plain working": 3,
    **dict.fromkeys(["leaves a short step","leaves a long step","a step in many unknowns","it is carried on","in a subscript","a side has no value","after a step that holds","the sides share a part","the sides share a long part","no unknown comes or goes","late in a chain","after a word that derives","after a word that supposes","after a word that contrasts","by itself","by an equation far back","with an arbitrary function","with subscripts","with a known function","with a sum or an integral"],0),
    # What makes a slip more or less likely.
    "of some length": -1,
    "long": -1,
    "very long": -1,
    "longer still": -1,
    "the sides look unlike": -1,
    "on the left": 0.5,
    "in a side that was checked": 1.5,
    "leaves nothing to say": 4.5,
    "a factor that may be 1": 1.5,
    "suits its neighbours": -4,
    "in several places": 1,
    "there is one value to hit": 3.5,
    "a wrong figure": 7,
    "the odd one out": -4,
    **dict.fromkeys(["found by copying","repeats an equation","leaves a real step","as it stands nearby","as a long part stands nearby","it stands so elsewhere","a long part stands so elsewhere","something is gone","something has come","a large part","both letters stay","a number for a letter","brings in a letter","takes out a letter","the whole side","in a name","only its core fails","two forms of a detail","in a sentence","by two equations","by many equations","by an equation some way back","by a plain value","by solving","by putting in","by restating","with unknown notation","not an equation","in numbers alone"], 0),
    "restated in the same unknowns": 1,
    "in the unknowns of the last": 1,
    # It is no claim.
    "by its form": -inf,
    "supposed": 0.5,
    "stated": 3.5,
    "derived": 5,
    "asserted": 7,
    "working": 10,
    "within a chain": 10,
    "a chain that is an equation": 3,
    "the chain goes on": 3,
    "the same unknowns": 1,
    "no unknowns": 12,
    # It is a new equation, and not drawn from the earlier ones.
    "listed": 2.5,
    "after other words": 3,
    "straight after": 6,
    "said to follow": 8,
    "nothing is left free": 5,
    "one side is kept": 3,
    "said to be rewritten": 2.5,
    "restated": 3.5,
    "drawn from it": 4,
    "only a number is kept": -2,
    "far back": -2,
    "a variant": -3,
    "a new value": -4,
    # It rests on something that the formulas do not say.
    "unmatched unknowns": 5.5,
    "a law of arbitrary things": 7,
    "a tie between letters": 9,
    "an equation that was not used": 4.5,
    "the change is the point": 2.5,
    "a series": 11,
    "an approximation": 6,
    "a tie within plain working": 11,
    "an appeal": -1,
    "short": -2,
    "a side condition": 3,
    "all ranges are given": 4,
    "it holds nowhere": 2.5,
    "a value that has changed": 8,
    "given just now": 3,
    # A liberty under which it holds.
    "said so": -inf,
    "a custom": 2,
    "unsaid": 5,
    **dict.fromkeys(["a length","a part that may be 0 or 1","a letter that may be 0 or 1","a decorated letter","an even or odd function"],2),
    "said to be inexact": 0,
    "a value that may be stale": 1,
    "two formulas for one name": 1,
    "two letters that may be one": 5,
    "a value not in force": 5,
    "forced to hold": 9.5,
    "with nothing against it": -4.5,
    "a solution by chance": 9.5,
    "a letter met nowhere else": 3,
    "loosely": 9.5,
}


class Explanation(NamedTuple):
    text: str
    terms: tuple[str, ...]

    @property
    def cost(self) -> float:
        return sum(COSTS[term] for term in self.terms)


def explained(text: str, *terms: str | bool | None) -> Explanation:
    """Terms that are False do not apply, so that one can write `is_long and "long"`."""
    return Explanation(text, tuple(term for term in terms if isinstance(term, str)))


def cheapest(*explanations: Explanation) -> Explanation:
    return min(explanations, key=lambda explanation: explanation.cost)
