"""Closed forms of eighteen well-known random loops, and exact values of a clipped walk.

Run `python benchmarks/processes.py FOLDER`, where FOLDER/processes/loops.md lists each loop under
a heading, with its formulas and the time that Polar took. Every formula is checked against ours,
and a near miss of it must be refuted.
"""

import re
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

from derivations.judging.moment_claims import judge_process_claim
from derivations.model.formulas import read, read_condition
from derivations.model.messages import InvalidInput
from derivations.processes import (
    E,
    Var,
    bernoulli,
    binomial,
    categorical,
    clip,
    maximum,
    normal,
    process,
    symbols,
    uniform,
    where,
)
from symbolic.statements.assumptions import Assumptions
from symbolic.tree.nodes import Relation

a, al, b, c, d, f, g, h, m, mu, n = symbols("a al b c d f g h m mu n")
p, p0, p1, q, s, x0 = symbols("p p0 p1 q s x0")
HALF, THIRD = Fraction(1, 2), Fraction(1, 3)


def invitation_walk(bound):
    @process(p=p1, loss=0, invited=0)
    def invite(state):
        asked, willing = bernoulli(state.p), bernoulli(q)
        state.invited += asked
        state.loss += al * asked * (1 - willing) + (1 - al) * (1 - asked) * willing
        state.p = bound(state.p + asked * where(willing, d, -d))

    return invite


@process(x=0)
def biased(state):
    state.x += 1 if bernoulli(p) else -1


@process(r=a)
def polya(state, k):
    state.r += bernoulli(state.r / (a + b + k - 1))


@process(x=x0)
def ehrenfest(state):
    state.x += -1 if bernoulli(state.x / m) else 1


@process(x=0)
def coupons(state):
    state.x += bernoulli(1 - state.x / m)


@process(x=x0)
def wright_fisher(state):
    state.x = binomial(m, state.x / m)


@process(x=x0)
def autoregression(state):
    state.x = a * state.x + c + s * normal()


@process(x=0)
def running_mean(state, k):
    state.x += (normal(mu, s) - state.x) / k


@process(p=p0)
def reward_inaction(state):
    action = bernoulli(state.p)
    if bernoulli(c):
        state.p += h * (action - state.p)


@process(x=x0)
def descent(state):
    curvature = 2 * h * bernoulli(HALF)
    state.x -= g * (curvature * state.x + s * normal())


@process(x=0, t=0)
def two_states(state):
    state.x = bernoulli(a) if state.x == 0 else 1 - bernoulli(b)
    state.t += state.x


@process(w=1)
def wealth(state):
    state.w *= 1 + f if bernoulli(p) else 1 - f


@process(c=0)
def morris(state):
    state.c += bernoulli(2**-state.c)


@process(x=0)
def tables(state, k):
    state.x += bernoulli(h / (h + k - 1))


@process(x=0)
def record(state):
    state.x = maximum(state.x, uniform(0, 1))


@process(x=2)
def ruin(state):
    if 0 < state.x < 4:
        state.x += 1 if bernoulli(p) else -1


@process(x=0)
def reflected(state):
    state.x += 1 if state.x == 0 or bernoulli(HALF) else -1


@process(r=0)
def explore(state):
    arm = categorical([THIRD] * 3)
    state.r += 10 - normal([10, 7, 5][arm], [4, 1, 2][arm])


LOOPS = {
    "Invitation walk": invitation_walk(lambda value: value),
    "Biased walk": biased,
    "Polya urn": polya,
    "Ehrenfest urn": ehrenfest,
    "Coupon collector": coupons,
    "Wright-Fisher": wright_fisher,
    "AR(1)": autoregression,
    "Running mean": running_mean,
    "Linear reward-inaction": reward_inaction,
    "SGD": descent,
    "Two-state": two_states,
    "Multiplicative wealth": wealth,
    "Morris counter": morris,
    "Chinese restaurant": tables,
    "Running maximum": record,
    "Gambler's ruin": ruin,
    "Reflected": reflected,
    "Explore-only": explore,
}


def listed(shared: Path):
    """Each loop's name, its moments with their formulas, the least n, and Polar's time."""
    sections = (shared / "processes" / "loops.md").read_text(encoding="utf-8").split("\n## ")
    for name, loop in LOOPS.items():
        section = next(section for section in sections if section.startswith(name))
        formulas = {}
        for kind, variable, square, text in re.findall(r"(E|Var)\[(\w+)(\^2)?\] = `(.*)`", section):
            quantity = 2**loop.c if loop is morris else getattr(loop, variable)
            moment = (E if kind == "E" else Var)(quantity**2 if square else quantity, after=n)
            formulas[moment] = read(text)
        polar = re.search(r"Polar: solved \(([\d.]+) s", section)
        yield name, formulas, re.findall(r"for (n >= \d)", section)[0], polar and float(polar[1])


def rows(shared: Path) -> Iterator[tuple[str, float, float | None]]:
    E(ehrenfest.x**3, after=n).closed_form()  # Polar's times leave out its imports too.
    for name, formulas, _, polar in listed(shared):
        start, outcome = time.process_time(), "no closed form"
        with suppress(InvalidInput):
            for moment in formulas:
                moment.closed_form()
            outcome = "closed forms"
        yield f"{name}: {outcome}", time.process_time() - start, polar
    clipped = invitation_walk(lambda value: clip(value, 0, 1)).at(p1=0.5, q=0.7, al=0.5)
    for steps, size in (100, 0.02), (100_000, 0.01):
        start = time.process_time()
        E(clipped.loss, after=steps).evaluate(d=size)
        yield f"Clipped walk, {steps:,} steps", time.process_time() - start, None


def verdicts(shared: Path) -> Iterator[str]:
    for name, formulas, least, _ in listed(shared):
        assumptions = Assumptions().given(read_condition(least), integers=["n"])
        for moment, formula in formulas.items():
            right, wrong = (
                judge_process_claim(Relation("==", moment, side), assumptions).verdict
                for side in (formula, formula + n / 100)
            )
            yield f"{name}, {moment}: {right}; a near miss: {wrong}"


if __name__ == "__main__":
    print(*verdicts(Path(sys.argv[1])), sep="\n")
