"""What each explanation of a failing link costs. The cheaper, the likelier; a unit is about a
factor of e. benchmarks/fit_costs.py fits them to tell slips from the rest."""

from math import inf
from typing import NamedTuple

BEYOND_DOUBT, REFUTING, DOUBTING = 7.0, 4.0, 3.0
"""By how much a mistake must be cheaper than all else: to look no further, for a refutation, and
for a doubt."""

COSTS = {
    # It is a mistake: one slip of some kind, or more than that.
    "sign": 1.9,
    "number": 2.5,
    "count": 3.3,
    "power": 2,
    "letter": 2.8,
    "order": -0.1,
    "direction": 1.8,
    "any number": 2.6,
    "factor": 3.1,
    "function": 4.3,
    "operator": 5.8,
    "term": 4.1,
    "part": 7,
    "no one slip": 5.3,
    "a wrong figure": 4.9,
    # What the edit that mends it is like.
    "takes out a stray letter": -2,
    "leaves a short step": -0.5,
    "leaves a long step": -0.2,
    "a step in many unknowns": -1,
    "it is carried on": 1.6,
    "in a subscript": -0.1,
    "the sides share a part": -0.3,
    "the sides share a long part": -0.5,
    "no unknown comes or goes": 0.3,
    "of some length": -0.7,
    "long": -1,
    "very long": 0,
    "longer still": -1.9,
    "the sides look unlike": -0.6,
    "on the left": 1.3,
    "in a side that was checked": 0.2,
    "leaves nothing to say": 3.7,
    "a factor that may be 1": 2.1,
    "suits its neighbours": -4.1,
    "in several places": 1.5,
    "there is one value to hit": 0.9,
    "the odd one out": -0.8,
    "repeats an equation": -0.5,
    "leaves a real step": -0.3,
    "as it stands nearby": -0.6,
    "as a long part stands nearby": -0.8,
    "it stands so elsewhere": 0.8,
    "a long part stands so elsewhere": -1.7,
    "something is gone": 0.7,
    "something has come": 1.6,
    "a large part": 0,
    "both letters stay": 1.2,
    "a number for a letter": 1.4,
    "brings in a letter": 1.2,
    "takes out a letter": 0.3,
    "the whole side": 0.6,
    "in a name": 0.8,
    # Where the link stands, and what was put into it.
    "in a sentence": 0,
    "late in a chain": 0.2,
    "after a word that derives": 0.1,
    "after a word that supposes": 2.1,
    "after a word that contrasts": -0.3,
    "with a reason over its sign": 1.4,
    "near another arithmetic": 2.5,
    "by itself": -0.1,
    "by two equations": -0.1,
    "by many equations": -0.5,
    "by an equation some way back": 0.4,
    "by an equation far back": 0,
    "by a plain value": 0,
    "by solving": -0.8,
    "by restating": -0.4,
    "by putting in": 0.2,
    "with unknown notation": 0.9,
    "with an arbitrary function": 0.5,
    "with subscripts": 0.5,
    "with a known function": 0,
    "with a sum or an integral": -0.5,
    "not an equation": 0.3,
    "in numbers alone": -1.6,
    "found by copying": 0.3,
    "only its core fails": -0.8,
    "a side has no value": -1.2,
    "after a step that holds": -0.3,
    "two forms of a detail": -3.4,
    # It is no claim.
    "by its form": -inf,
    "supposed": 4.1,
    "stated": 4.3,
    "derived": 5,
    "asserted": 8.1,
    "working": 10.8,
    "within a chain": 9.8,
    "a chain that is an equation": 4.3,
    "the chain goes on": 2.8,
    "the same unknowns": 0.6,
    "no unknowns": 10,
    # It is a new equation, and not drawn from the earlier ones.
    "listed": 2.5,
    "after other words": 2.6,
    "straight after": 4.8,
    "said to follow": 5,
    "nothing is left free": 4.6,
    "one side is kept": 4,
    "said to be rewritten": 4.4,
    "restated": 3.1,
    "drawn from it": 1.4,
    "only a number is kept": 0.5,
    "far back": -0.7,
    "a variant": -2.4,
    "a new value": -4.5,
    "a guess": 3.2,
    "said to solve": 8.5,
    "the word is further back": -0.5,
    "restated in the same unknowns": 1.4,
    "in the unknowns of the last": 0.5,
    # It rests on something that the formulas do not say.
    "unmatched unknowns": 5.4,
    "a law of arbitrary things": 5.4,
    "a tie between letters": 7.3,
    "an equation that was not used": 3.7,
    "the change is the point": 2.7,
    "a series": 11.2,
    "an approximation": 6,
    "a tie within plain working": 11.1,
    "an appeal": 0.5,
    "short": -1.6,
    "a side condition": 4,
    "all ranges are given": 4,
    "it holds nowhere": 1.4,
    "a value that has changed": 8.1,
    "given just now": 2,
    # A liberty under which it holds.
    "said so": -inf,
    "a custom": 1.5,
    "unsaid": 4.4,
    "a length": 2.3,
    "a part that may be 0 or 1": 1.8,
    "a letter that may be 0 or 1": 3.1,
    "a decorated letter": 3,
    "an even or odd function": 2.4,
    "said to be inexact": 4.7,
    "a value that may be stale": 2.9,
    "two formulas for one name": 3.1,
    "an equation that may not hold": 2.9,
    "two letters that may be one": 6.6,
    "a value not in force": 1.6,
    "forced to hold": 9.6,
    "with nothing against it": -4.5,
    "a solution by chance": 9.5,
    "a letter met nowhere else": 3.1,
    "loosely": 10.2,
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
