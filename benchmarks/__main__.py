"""Prints the tables of docs/performance.md: `python benchmarks FOLDER [TOPIC...]`.

FOLDER holds the sample sets and the peers' scripts. Each topic is a file beside this one, whose
`rows(folder)` yields a piece of work, our seconds, and the peer's seconds if there is a peer.
"""

import argparse
import runpy
from pathlib import Path

HERE = Path(__file__).parent
TOPICS = sorted(path.stem for path in HERE.glob("[!_]*.py"))

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("topics", nargs="*", default=TOPICS, help=", ".join(TOPICS))
arguments = parser.parse_args()
for topic in arguments.topics:
    print(f"\n## {topic}\n\n| Work | Ours, s | Peer, s | Ratio |\n|---|---:|---:|---:|")
    for work, ours, peer in runpy.run_path(str(HERE / f"{topic}.py"))["rows"](arguments.folder):
        comparison = f"{peer:.3g} | {peer / ours:.1f}×" if peer else "|"
        print(f"| {work} | {ours:.3g} | {comparison} |", flush=True)
