"""Estimates of moments by simulation, and what they say about a claim."""

from __future__ import annotations

from math import hypot
from typing import Any

from flint import arb

from derivations.judging.moment_values import numeric_question, steps_of, with_moments
from derivations.judging.refutation_gate import refuted_at
from derivations.model.report import Finding, Verdict
from numeric.certified.enclosure import decide
from numeric.processes.bounds import bounds, rounding_matters, shaken
from numeric.processes.simulation.runner import simulate
from numeric.processes.simulation.statistics import Estimate, Sample
from symbolic.errors import InvalidInput, Unsupported
from symbolic.processes.model import InvalidStep, state_symbol
from symbolic.processes.moment import Moment, Question, moments_in
from symbolic.processes.moment_solutions import from_means
from symbolic.tree.nodes import Expr, Symbol

RISK = 1e-9
STEPS_IN_ALL = 10_000_000
FEWEST_RUNS, MOST_RUNS = 1_000, 1_000_000
MAX_MOMENTS = 8
SUSPICIOUS = 6
"""Standard errors."""


def estimate(node: Moment, runs: int, seed: int = 0, **options: Any) -> Estimate:
    """The options are those of the simulator."""
    question = numeric_question(node)
    try:
        return _statistic(question, _sample(question, runs=runs, seed=seed, **options))
    except Unsupported as refusal:
        raise InvalidInput(f"cannot simulate {node}: {refusal}") from None


def _sample(question: Question, **options: Any) -> Sample:
    return simulate(question.model, question.products(), steps_of(question), **options)[0]


def _statistic(question: Question, sample: Sample) -> Estimate:
    if question.kind == "E":
        return sample.mean()
    return sample.variance(1) if question.kind == "Var" else sample.covariance(1, 2)


def _ball(lower: float, upper: float) -> arb:
    return arb(lower).union(arb(upper))


def _guaranteed(question: Question, sample: Sample, risk: float) -> arb | None:
    """A ball that misses the moment with at most this chance, whatever the shape of its law."""
    model, quantities = question.model, question.products()
    ranges = [bounds(model, quantity, steps_of(question)) for quantity in quantities]
    if None in ranges or rounding_matters(model, quantities):
        return None
    each = risk / len(ranges)
    return from_means(
        [
            _ball(*sample.bounded_interval(i, *ends, risk=each))
            for i, ends in enumerate(filter(None, ranges))
        ]
    )


def _survives_rounding(question: Question, result: Estimate) -> bool:
    """Whether whole numbers stay exact, and larger rounding errors leave the figure as it is."""
    variables = list(map(state_symbol, question.model.variables))
    try:
        again = _statistic(question, _sample(shaken(question), runs=result.runs))
        (ends,) = simulate(question.model, variables, steps_of(question), runs=FEWEST_RUNS)
    except (InvalidStep, Unsupported):
        return False
    slack = SUSPICIOUS * hypot(result.error, again.error) + 1e-9 * abs(result.value)
    largest = max(abs(end) for i in range(len(variables)) for end in ends.extremes(i))
    return abs(again.value - result.value) <= slack and largest < 2**53


def judge_by_simulation(statement: Expr, share: int = 1) -> Finding:
    """Of a claim with no free symbols, which is one of `share` that are being tried."""
    nodes = moments_in(statement)
    if len(nodes) > MAX_MOMENTS:
        raise Unsupported(f"it has more than {MAX_MOMENTS} moments to simulate")
    questions = list(map(numeric_question, nodes))
    steps = sum(map(steps_of, questions)) * share
    if steps * FEWEST_RUNS > 10 * STEPS_IN_ALL:
        raise Unsupported("it has too many steps to simulate for a check")
    runs = min(max(STEPS_IN_ALL // (steps + 1), FEWEST_RUNS), MOST_RUNS)
    holes = {node: Symbol(f"moment.{count}") for count, node in enumerate(nodes)}
    likely, sure, found, results = {}, {}, [], []
    for node, question in zip(nodes, questions, strict=True):
        sample = _sample(question, runs=runs)
        results.append(result := _statistic(question, sample))
        value, error = result.value, result.error
        likely[holes[node].name] = arb(value, SUSPICIOUS * error + 1e-12 * abs(value))
        if (ball := _guaranteed(question, sample, RISK / (len(nodes) * share))) is not None:
            sure[holes[node].name] = ball
        found.append(f"{node} = {value:.6g} ± {error:.2g}")
    claim = with_moments(statement, holes)
    evidence = f"simulation: {runs:,} runs give {', '.join(found)}"
    how = f"{evidence}; error probability 10⁻⁹ or less"
    if len(sure) == len(nodes) and (refutation := refuted_at(claim, sure, how)):
        if not all(map(_survives_rounding, questions, results)):
            return Finding(Verdict.UNDECIDED, f"{evidence}, but rounding errors may decide that")
        return refutation
    if decide(claim, likely) is False:
        doubt = f"{SUSPICIOUS} standard errors against the claim, but with no guarantee"
        return Finding(Verdict.UNDECIDED, f"{evidence}; that is over {doubt}")
    return Finding(Verdict.TESTED, evidence)
