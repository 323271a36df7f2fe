"""Textbook facts about the functions that z3 does not know.

Each lemma lists the calls that set it off, and is true for all real u, v, w and z: its premises
keep it inside its functions' domains.
"""

from collections.abc import Iterator, Sequence
from itertools import islice, permutations
from typing import TypeAlias

from symbolic.statements.templates import template
from symbolic.tree.nodes import Call, Expr, Pow
from symbolic.tree.traversal import children, free_symbols, substitute

Lemmas: TypeAlias = dict[tuple[str, ...], tuple[str, ...]]

_MAX_INSTANCES = 30


def _rising(function: str, domain: str = "True") -> Lemmas:
    premise = f"{domain} and {domain.replace('u', 'v')}" if "u" in domain.split() else "True"
    f_u, f_v = f"{function}(u)", f"{function}(v)"
    return {(f_u, f_v): (f"{premise} => (u < v <=> {f_u} < {f_v})",)}


def _signed(call: str, level: str, crossing: str, domain: str = "True") -> str:
    above, below = (f"(u {side} {crossing} <=> {call} {side} {level})" for side in "><")
    return f"{domain} => {above} and {below}"


ORDER: Lemmas = {
    ("exp(u)",): ("exp(u) > 0", _signed("exp(u)", "1", "0")),
    ("log(u)",): (_signed("log(u)", "0", "1", "u > 0"),),
    ("exp(u)", "log(v)"): ("v > 0 => (u < log(v) <=> exp(u) < v) and (u > log(v) <=> exp(u) > v)",),
    ("u^v",): (
        "u > 0 => u^v > 0 and ((u - 1)*v > 0 <=> u^v > 1) and ((u - 1)*v < 0 <=> u^v < 1)",
        "u == 0 and v > 0 => u^v == 0",
        "v == 0 => u^v == 1",
        "v == 1 => u^v == u",
        "u >= 0 and u != 1 and v > 1 => u^v > 1 + v*(u - 1)",
    ),
    ("u^v", "w^v"): ("u >= 0 and w >= 0 and v > 0 => (u < w <=> u^v < w^v)",),
    ("u^v", "u^w"): ("u > 0 => ((u - 1)*(v - w) < 0 <=> u^v < u^w)",),
    ("sin(u)",): ("-1 <= sin(u) <= 1",),
    ("cos(u)",): ("-1 <= cos(u) <= 1",),
    ("sin(u)", "cos(u)"): ("sin(u)^2 + cos(u)^2 == 1",),
    ("cos(u)", "cos(v)"): ("0 <= u <= pi and 0 <= v <= pi => (u < v <=> cos(u) > cos(v))",),
    ("atan(u)",): ("-pi/2 < atan(u) < pi/2", _signed("atan(u)", "0", "0")),
    ("asin(u)",): (
        "-1 <= u <= 1 => -pi/2 <= asin(u) <= pi/2",
        _signed("asin(u)", "0", "0", "-1 <= u <= 1"),
    ),
    ("erf(u)",): ("-1 < erf(u) < 1", _signed("erf(u)", "0", "0")),
    ("LambertW(u)",): ("u >= -1/E => LambertW(u)*exp(LambertW(u)) == u and LambertW(u) >= -1",),
    ("factorial(u)",): ("u > -1 => factorial(u) > 0",),
    ("gcd(u, v)",): ("integer(u, v) and (u != 0 or v != 0) => gcd(u, v) >= 1",),
    **_rising("exp"),
    **_rising("log", "u > 0"),
    **_rising("sin", "-pi/2 <= u <= pi/2"),
    **_rising("atan"),
    **_rising("asin", "-1 <= u <= 1"),
    **_rising("erf"),
    **_rising("LambertW", "u >= -1/E"),
    **_rising("factorial", "u >= 1"),
    **_rising("harmonic", "u > -1"),
}
"""Signs, ranges, which way a function goes, and Bernoulli's inequality."""

TANGENTS: Lemmas = {
    ("exp(u)",): ("u != 0 => exp(u) > 1 + u and exp(u)*(1 - u) < 1",),
    ("exp(u)", "exp(v)"): ("u != v => exp(u) > exp(v)*(1 + u - v)",),
    ("log(u)",): ("u > 0 and u != 1 => log(u) < u - 1 < u*log(u)",),
    ("log(u)", "log(v)"): ("u > 0 and v > 0 and u != v => v*(log(u) - log(v)) < u - v",),
    ("u^v",): ("u >= 0 and u != 1 and 0 < v < 1 => u^v < 1 + v*(u - 1)",),
    ("sin(u)",): ("u > 0 => -u < sin(u) < u", "u < 0 => u < sin(u) < -u", "u == 0 => sin(u) == 0"),
    ("cos(u)",): ("cos(u) >= 1 - u^2/2",),
    ("sin(u)", "cos(u)"): (
        _signed("sin(u)", "0", "0", "-pi < u < pi"),
        "Abs(u) <= pi => sign(cos(u)) == sign(pi - 2*Abs(u))",
    ),
    ("sin(u)", "sin(v)"): ("u >= v => v - u <= sin(u) - sin(v) <= u - v",),
    ("cos(u)", "cos(v)"): ("u >= v => v - u <= cos(u) - cos(v) <= u - v",),
    ("atan(u)", "atan(v)"): ("u >= v => atan(u) - atan(v) <= u - v",),
}
"""Bounds by straight lines, and the quadrants. They make z3 slower, so they come second."""


def instances(lemmas: Lemmas, atoms: Sequence[Expr]) -> Iterator[Expr]:
    """The lemmas that these atoms set off, but for those about constants alone."""
    for triggers, texts in lemmas.items():
        patterns = [template(trigger) for trigger in triggers]
        heads = set(map(_head, patterns))
        choices = permutations([atom for atom in atoms if _head(atom) in heads], len(patterns))
        matches = (values for chosen in choices if (values := _matched(patterns, chosen)))
        for values in islice(matches, _MAX_INSTANCES):
            if any(map(free_symbols, values.values())) or triggers == ("sin(u)", "cos(u)"):
                yield from (substitute(template(text), values) for text in texts)


def _head(expr: Expr) -> tuple[str, int] | None:
    if isinstance(expr, Call):
        return expr.function, len(expr.arguments)
    return ("^", 2) if isinstance(expr, Pow) else None


def _matched(patterns: Sequence[Expr], atoms: Sequence[Expr]) -> dict[str, Expr] | None:
    values: dict[str, Expr] = {}
    for pattern, atom in zip(patterns, atoms, strict=True):
        if _head(pattern) != _head(atom):
            return None
        for name, part in zip(children(pattern), children(atom), strict=True):
            if values.setdefault(str(name), part) != part:
                return None
    return values
