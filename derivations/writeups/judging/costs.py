"""What each explanation of a failing link costs. The cheaper, the likelier; a unit is about a
factor of e. benchmarks/fit_costs.py fits them to tell slips from the rest."""

from math import inf
from typing import NamedTuple

BEYOND_DOUBT, REFUTING, DOUBTING = 7.0, 4.0, 3.0
"""By how much a mistake must be cheaper than all else: to look no further, for a refutation, and
for a doubt."""

COSTS = {
    # It is a mistake: one slip of some kind, or more than that.
    "sign": 2.1,
    "number": 2.4,
    "count": 3.3,
    "power": 2,
    "letter": 2.8,
    "order": 0.7,
    "direction": 1.4,
    "any number": 2.6,
    "factor": 3.4,
    "function": 3.7,
    "operator": 5.8,
    "term": 3.8,
    "part": 6.4,
    "no one slip": 5.1,
    "a wrong figure": 5.3,
    # What the edit that mends it is like.
    "takes out a stray letter": -1.9,
    "leaves a short step": -0.8,
    "leaves a long step": -0.1,
    "a step in many unknowns": -0.8,
    "it is carried on": 0.8,
    "in a subscript": -0.6,
    "the sides share a part": -0.4,
    "the sides share a long part": -0.3,
    "no unknown comes or goes": 0,
    "of some length": -0.3,
    "long": -1,
    "very long": 0,
    "longer still": -1.1,
    "the sides look unlike": -0.4,
    "on the left": 1.3,
    "in a side that was checked": -0.3,
    "leaves nothing to say": 2.8,
    "a factor that may be 1": 1.8,
    "suits its neighbours": -4.1,
    "in several places": 1.7,
    "there is one value to hit": 1,
    "the odd one out": -1.2,
    "repeats an equation": -0.7,
    "leaves a real step": -0.3,
    "as it stands nearby": -0.5,
    "as a long part stands nearby": -0.5,
    "it stands so elsewhere": 1,
    "a long part stands so elsewhere": -1.4,
    "something is gone": 0.3,
    "something has come": 1.3,
    "a large part": -0.1,
    "both letters stay": 0.9,
    "a number for a letter": 1.6,
    "brings in a letter": 1.1,
    "takes out a letter": -0.1,
    "the whole side": 0.1,
    "in a name": 0.4,
    # Where the link stands, and what was put into it.
    "in a sentence": -0.1,
    "late in a chain": 0.1,
    "after a word that derives": -0.1,
    "after a word that supposes": 1.5,
    "after a word that contrasts": 0.1,
    "with a reason over its sign": 1.1,
    "near another arithmetic": 1.4,
    "by itself": -0.3,
    "by two equations": -0.3,
    "by many equations": -0.8,
    "by an equation some way back": 0.7,
    "by an equation far back": -0.3,
    "by a plain value": 0,
    "by solving": -0.8,
    "by restating": -0.4,
    "by putting in": 0.1,
    "with unknown notation": 0.9,
    "with an arbitrary function": 0.6,
    "with subscripts": 0.4,
    "with a known function": -0.1,
    "with a sum or an integral": -0.3,
    "not an equation": 0.1,
    "in numbers alone": -1,
    "found by copying": -0.1,
    "only its core fails": -0.6,
    "a side has no value": -0.5,
    "after a step that holds": -0.5,
    "two forms of a detail": -2.9,
    # It is no claim.
    "by its form": -inf,
    "supposed": 4,
    "stated": 4,
    "derived": 5,
    "asserted": 7.8,
    "working": 10.7,
    "within a chain": 9.2,
    "a chain that is an equation": 4.9,
    "the chain goes on": 2.7,
    "the same unknowns": 0.3,
    "no unknowns": 10,
    # It is a new equation, and not drawn from the earlier ones.
    "listed": 3.3,
    "after other words": 2.9,
    "straight after": 4.4,
    "said to follow": 4.5,
    "nothing is left free": 3.6,
    "one side is kept": 4,
    "said to be rewritten": 3.5,
    "restated": 3.3,
    "drawn from it": 1.1,
    "only a number is kept": 0.3,
    "far back": -0.7,
    "a variant": -2,
    "a new value": -4.5,
    "a guess": 3.1,
    "said to solve": 7.9,
    "the word is further back": -0.4,
    "restated in the same unknowns": 1.2,
    "in the unknowns of the last": 0.5,
    # It rests on something that the formulas do not say.
    "unmatched unknowns": 4.8,
    "a law of arbitrary things": 4.7,
    "a tie between letters": 7.1,
    "an equation that was not used": 4,
    "the change is the point": 2.2,
    "a series": 11.1,
    "an approximation": 5.8,
    "a tie within plain working": 9.6,
    "an appeal": 0.4,
    "short": -1.5,
    "a side condition": 3.4,
    "all ranges are given": 3.6,
    "it holds nowhere": 0.4,
    "a value that has changed": 8,
    "given just now": 2.3,
    # A liberty under which it holds.
    "said so": -inf,
    "a custom": 1.5,
    "unsaid": 4.4,
    "a length": 2.3,
    "a part that may be 0 or 1": 2.2,
    "a letter that may be 0 or 1": 3.3,
    "a decorated letter": 3,
    "an even or odd function": 2.1,
    "said to be inexact": 4.5,
    "a value that may be stale": 2.7,
    "two formulas for one name": 3.1,
    "an equation that may not hold": 2.5,
    "two letters that may be one": 6.3,
    "a value not in force": 1.7,
    "forced to hold": 9.6,
    "with nothing against it": -4.4,
    "a solution by chance": 9.5,
    "a letter met nowhere else": 3,
    "loosely": 10.1,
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
