"""What each explanation of a failing link costs. The cheaper, the likelier; a unit is about a
factor of e. benchmarks/planted_slips.py measures how well they tell slips from the rest."""

from math import inf
from typing import NamedTuple

BEYOND_DOUBT, REFUTING, DOUBTING = 7.0, 4.0, 3.0
"""By how much a mistake must be cheaper than all else: to look no further, for a refutation, and
for a doubt."""

COSTS = {
    # It is a mistake: one slip of some kind, or more than that.
    "sign": 2.5,
    "number": 2.5,
    "count": 3.5,
    "power": 2,
    "letter": 2.5,
    "order": 1,
    "direction": 2.5,
    "any number": 2.5,
    "factor": 3.5,
    "function": 4,
    "operator": 6,
    "term": 3.5,
    "part": 5.5,
    "no one slip": 4,
    "with a reason over its sign": 0,
    "near another arithmetic": 0,
    "the word is further back": 0,
    "takes out a stray letter": 0,
    "a guess": 3,
    "said to solve": 7,
    "leaves a short step": -1,
    "leaves a long step": 0,
    "a step in many unknowns": -0.5,
    "it is carried on": 0,
    "in a subscript": -1,
    "a side has no value": 0.5,
    "after a step that holds": -0.5,
    "the sides share a part": 0,
    "the sides share a long part": 0,
    "no unknown comes or goes": 0,
    "late in a chain": 0,
    "after a word that derives": -0.5,
    "after a word that supposes": 1,
    "after a word that contrasts": 0.5,
    "by itself": 0,
    "by an equation far back": -0.5,
    "with an arbitrary function": 0.5,
    "with subscripts": 0,
    "with a known function": -0.5,
    "with a sum or an integral": -0.5,
    # What makes a slip more or less likely.
    "of some length": 0,
    "long": -0.5,
    "very long": 0,
    "longer still": -0.5,
    "the sides look unlike": 0,
    "on the left": 1,
    "in a side that was checked": -0.5,
    "leaves nothing to say": 2.5,
    "a factor that may be 1": 1.5,
    "suits its neighbours": -5.5,
    "in several places": 1.5,
    "there is one value to hit": 1,
    "a wrong figure": 6,
    "the odd one out": -2,
    "found by copying": 0.5,
    "repeats an equation": -0.5,
    "leaves a real step": -0.5,
    "as it stands nearby": -1.5,
    "as a long part stands nearby": -0.5,
    "it stands so elsewhere": 0.5,
    "a long part stands so elsewhere": 0.5,
    "something is gone": -0.5,
    "something has come": 1,
    "a large part": -0.5,
    "both letters stay": 0.5,
    "a number for a letter": 1.5,
    "brings in a letter": 0.5,
    "takes out a letter": 0,
    "the whole side": 0.5,
    "in a name": -0.5,
    "only its core fails": 0.5,
    "two forms of a detail": -3,
    "in a sentence": 0,
    "by two equations": -0.5,
    "by many equations": -0.5,
    "by an equation some way back": 0.5,
    "by a plain value": 0.5,
    "by solving": 0,
    "by putting in": 0,
    "by restating": -1,
    "with unknown notation": 0,
    "not an equation": 0,
    "in numbers alone": -0.5,
    "restated in the same unknowns": 0.5,
    "in the unknowns of the last": 0,
    # It is no claim.
    "by its form": -inf,
    "supposed": 4,
    "stated": 4,
    "derived": 4.5,
    "asserted": 7.5,
    "working": 10.5,
    "within a chain": 7,
    "a chain that is an equation": 5.5,
    "the chain goes on": 2.5,
    "the same unknowns": 0,
    "no unknowns": 10,
    # It is a new equation, and not drawn from the earlier ones.
    "listed": 2,
    "after other words": 2.5,
    "straight after": 5,
    "said to follow": 4,
    "nothing is left free": 3.5,
    "one side is kept": 4,
    "said to be rewritten": 1.5,
    "restated": 2.5,
    "drawn from it": 0.5,
    "only a number is kept": -1,
    "far back": -0.5,
    "a variant": -1,
    "a new value": -4.5,
    # It rests on something that the formulas do not say.
    "unmatched unknowns": 4,
    "a law of arbitrary things": 4,
    "a tie between letters": 9,
    "an equation that was not used": 4.5,
    "the change is the point": 2,
    "a series": 11,
    "an approximation": 5.5,
    "a tie within plain working": 7.5,
    "an appeal": 0,
    "short": -1.5,
    "a side condition": 3.5,
    "all ranges are given": 3,
    "it holds nowhere": 0,
    "a value that has changed": 8,
    "given just now": 3,
    # A liberty under which it holds.
    "said so": -inf,
    "a custom": 2,
    "unsaid": 5,
    "a length": 2.5,
    "a part that may be 0 or 1": 3,
    "a letter that may be 0 or 1": 3.5,
    "a decorated letter": 3.5,
    "an even or odd function": 2,
    "said to be inexact": 4,
    "a value that may be stale": 2.5,
    "two formulas for one name": 3,
    "two letters that may be one": 6,
    "a value not in force": 2.5,
    "forced to hold": 10,
    "with nothing against it": -4,
    "a solution by chance": 9.5,
    "a letter met nowhere else": 3,
    "loosely": 10,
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
