"""How many published mistakes are found in write-ups, how many alarms are raised, and how fast.

Run `python benchmarks/writeups.py FOLDER`, where FOLDER has writeups/ and documents/.
"""

import json
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from derivations.model.report import Finding, Report, Verdict
from derivations.writeups.batches import check_writeups

DECIDED = (Verdict.PROVED, Verdict.TESTED, Verdict.REFUTED)


def findings(*paths: Path) -> list[list[Finding]]:
    reports = check_writeups(paths)
    if errors := [report for report in reports if not isinstance(report, Report)]:
        raise errors[0]
    return [list(report.findings) for report in reports if isinstance(report, Report)]


def alarms(found: list[Finding]) -> list[Finding]:
    return [finding for finding in found if finding.verdict == Verdict.REFUTED]


def records(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def score_errata(shared: Path) -> None:
    errata, found, false = records(shared / "writeups" / "errata.jsonl"), 0, 0
    with tempfile.TemporaryDirectory() as folder:
        for erratum in errata:
            paths = [Path(folder, f"{side}.{erratum['ext']}") for side in ("wrong", "right")]
            for path in paths:
                path.write_text(erratum[path.stem], encoding="utf-8")
            wrong, right = map(alarms, findings(*paths))
            found += any(finding.line in erratum["bad_lines"] for finding in wrong)
            false += bool(right)
    print(f"Errata: {found} of {len(errata)} found, {false} alarms on the right versions")


def score_corpus(shared: Path) -> None:
    found = [finding for each in findings(shared / "writeups" / "corpus") for finding in each]
    display = [finding for finding in found if finding.display]
    decided = sum(finding.verdict in DECIDED for finding in display)
    print(f"Corpus: {decided} of {len(display)} display links decided. Alarms, to be read:")
    for finding in alarms(found):
        print(f"  {finding.place}: {finding.claim}")


def list_formulas(shared: Path) -> None:
    """The meanings are in words, so each reading is printed beside its meaning, to be compared."""
    with tempfile.TemporaryDirectory() as folder:
        for formula in records(shared / "writeups" / "formulas.jsonl"):
            home = shared / "documents" / formula["from"].replace(" ", ":").split(":")[0]
            context = home.read_text(encoding="utf-8") if home.is_file() else ""
            text = f"<!-- derive: off -->\n{context}\n\n<!-- derive: on -->\n"
            path = Path(folder, "formula.md")
            path.write_text(f"{text}$${formula['latex']}$$", encoding="utf-8")
            own = [f for f in findings(path)[0] if f.line == text.count("\n") + 1]
            read = "; ".join(f.how if f.statement is None else f.claim for f in own)
            print(f"{formula['meaning']}\n    {read or 'a lone name or number'}")


def rows(shared: Path) -> Iterator[tuple[str, float, float | None]]:
    post = shared / "documents" / "invitations.md"
    with tempfile.TemporaryDirectory() as folder:
        tenfold = Path(folder, "tenfold.md")
        tenfold.write_text("\n\n".join([post.read_text(encoding="utf-8")] * 10), encoding="utf-8")
        findings(post)  # Start the workers.
        for work, path in [
            ("A blog post", post),
            ("The post ten times over", tenfold),
            ("60 published documents", shared / "writeups" / "corpus"),
        ]:
            start = time.perf_counter()
            findings(path)
            yield work, time.perf_counter() - start, None


if __name__ == "__main__":
    for measure in (list_formulas, score_errata, score_corpus):
        measure(Path(sys.argv[1]))
