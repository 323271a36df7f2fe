"""Verdicts and times of `derivations.prove` beside plain SymPy, on a set of labelled claims.

Run `python benchmarks FOLDER claims`, where FOLDER has claims/claims.jsonl, claims/wider.jsonl and
baselines/sympy_claims.py. Both are CPU time, and ours includes parsing and the workers, as Linux
counts them. Neither counts loading libraries.
"""

import json
import resource
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

from derivations import prove

WARM_UP = ["Sum(k, (k, 1, n)) == Integral(sin(t), (t, 0, n))", "a^2 + b^2 + c^2 >= a*b + b*c + c*a"]


class Result(NamedTuple):
    id: str
    outcome: str
    seconds: float


def cpu_seconds() -> float:
    threads = Path("/proc/self/task").glob("*/children")
    workers = [pid for thread in threads for pid in thread.read_text().split()]
    counts = (Path(f"/proc/{pid}/schedstat").read_text().split()[0] for pid in workers)
    ended = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    return time.process_time() + ended + sum(map(int, counts)) / 1e9


def ours(shared: Path, name: str = "claims.jsonl") -> Iterator[Result]:
    for claim in WARM_UP:
        prove(claim)
    for line in (shared / "claims" / name).read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        start = cpu_seconds()
        verdict = prove(
            row["claim"], row["assume"], row["integers"], functions=row.get("functions", ())
        ).verdict.value
        seconds = cpu_seconds() - start
        if verdict in ("proved", "refuted"):
            verdict = "right" if (verdict == "proved") == row["truth"] else "wrong"
        yield Result(row["id"], verdict, seconds)


def theirs(shared: Path) -> Iterator[Result]:
    script, claims = shared / "baselines" / "sympy_claims.py", shared / "claims" / "claims.jsonl"
    output = subprocess.run([sys.executable, script, claims], capture_output=True, check=True)
    for row in map(json.loads, output.stdout.splitlines()):
        yield Result(row["id"], row["outcome"], row["cpu"])


def rows(shared: Path) -> Iterator[tuple[str, float, float | None]]:
    both = {"derivations": list(ours(shared)), "SymPy": list(theirs(shared))}
    for name, results in both.items():
        print(name, dict(Counter(result.outcome for result in results)), file=sys.stderr)
    for result in both["derivations"]:
        if result.outcome != "right":
            print(f"  {result.id}: {result.outcome}", file=sys.stderr)
    mine, peer = ([result.seconds for result in results] for results in both.values())
    yield "The median claim, against SymPy", median(mine), median(peer)
    yield f"All {len(mine)} claims, against SymPy", sum(mine), sum(peer)
    wider = list(ours(shared, "wider.jsonl"))
    print("other sorts", dict(Counter(result.outcome for result in wider)), file=sys.stderr)
    yield "The median claim on matrices, orders or events", median(r.seconds for r in wider), None
