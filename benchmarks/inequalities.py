"""The true inequalities of other people's suites, beside Triple-SOS, with 5 s for each.

Run `python benchmarks FOLDER inequalities`, where FOLDER has claims/suites.jsonl. Triple-SOS is
under the GPL, so it is no dependency: install `triples` in an environment of its own, and name that
environment's Python in TRIPLES_PYTHON. EVERY=3 takes every third claim. Times are wall times, and
neither counts loading libraries.
"""

import json
import os
import pickle
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from derivations import prove, to_sympy
from derivations.model.formulas import read
from symbolic.statements.assumptions import conjuncts

SECONDS = 5
WARM_UP = "a*b + b*c + c*d + d*x + x*a >= -1", ["a^2 + b^2 + c^2 + d^2 + x^2 = 1"]
PEER = f"""
import os, pickle, signal, sys, time
import sympy
from triples import sum_of_squares

def is_proved(claim, inequalities, equations):
    names = set().union(*(e.free_symbols for e in (claim, *inequalities, *equations)))
    plain = {{x: sympy.Symbol(x.name) for x in names}}
    parts = ([e.xreplace(plain) for e in part] for part in (inequalities, equations))
    return sum_of_squares(claim.xreplace(plain), *parts) is not None

warm_up, *problems = pickle.load(sys.stdin.buffer)
is_proved(*warm_up)
for problem in problems:
    start = time.perf_counter()
    if not os.fork():
        signal.alarm({SECONDS})
        try:
            os._exit(0 if is_proved(*problem) else 1)
        finally:
            os._exit(1)
    print("RESULT", os.wait()[1] == 0, time.perf_counter() - start, flush=True)
"""


def for_peer(claim: str, assume: list[str]):
    """Values that are not negative, or zero. The peer need not show a strict claim to be strict."""

    def gap(relation):
        sign = -1 if "<" in relation.operator else 1
        return sign * to_sympy(relation.left - relation.right)

    facts = [fact for text in assume for fact in conjuncts(read(text))]
    inequalities = [gap(fact) for fact in facts if fact.operator not in ("==", "!=")]
    return gap(read(claim)), inequalities, [gap(fact) for fact in facts if fact.operator == "=="]


def ours(claims: list[dict]) -> Iterator[tuple[bool, float]]:
    prove(*WARM_UP)
    for row in claims:
        start = time.perf_counter()
        verdict = prove(row["claim"], row["assume"], row["integers"]).verdict
        yield verdict == "proved", time.perf_counter() - start


def theirs(claims: list[dict], python: str) -> Iterator[tuple[bool, float]]:
    problems = [for_peer(*WARM_UP), *(for_peer(row["claim"], row["assume"]) for row in claims)]
    run = subprocess.run(
        [python, "-c", PEER], input=pickle.dumps(problems), capture_output=True, check=True
    )
    for words in map(str.split, run.stdout.decode().splitlines()):
        if words[:1] == ["RESULT"]:
            yield words[1] == "True", float(words[2])


def rows(shared: Path) -> Iterator[tuple[str, float, float | None]]:
    lines = (shared / "claims" / "suites.jsonl").read_text(encoding="utf-8").splitlines()
    claims = [
        row for row in map(json.loads, lines) if row["group"] == "inequalities" and row["truth"]
    ]
    claims = claims[:: int(os.environ.get("EVERY", "1"))]
    mine = list(ours(claims))
    times = [seconds for is_proved, seconds in mine if is_proved]
    yield f"The median of the {len(times)} of {len(claims)} that we prove", median(times), None
    if not (python := os.environ.get("TRIPLES_PYTHON")):
        print("Set TRIPLES_PYTHON to time the peer", file=sys.stderr)
        return
    peer = list(theirs(claims, python))
    both = [(a[1], b[1]) for a, b in zip(mine, peer, strict=True) if a[0] and b[0]]
    count = sum(is_proved for is_proved, _ in peer)
    work = f"The median of the {len(both)} that both prove; Triple-SOS proves {count}"
    yield work, median(a for a, _ in both), median(b for _, b in both)
