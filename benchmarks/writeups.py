"""How many published mistakes are found in write-ups, how many alarms are raised, and how fast.

Run `python benchmarks/writeups.py FOLDER`, where FOLDER has writeups/ and documents/.
With `--beside CHECKOUT`, it times writeups/library against that version of the project instead.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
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


def score_real_slips(shared: Path) -> None:
    """real_slips.tsv has the lines, as CELL:LINE in a notebook, where a model saw a mistake."""
    table = Path(__file__).with_name("real_slips.tsv").read_text(encoding="utf-8")
    places = dict(row.split("\t") for row in table.splitlines())
    counts = Counter[str]()
    reports = findings(*(shared / "writeups" / name for name in places))
    for found, lines in zip(reports, places.values(), strict=True):
        for line in lines.split():
            own = [f for f in found if f"{f.place.cell or ''}:{f.line}".lstrip(":") == line]
            counts["lines"] += 1
            counts["found"] += bool(alarms(own))
            counts["flagged"] += bool(alarms(own)) or any(f.doubt for f in own)
    print("Real slips: {found} found and {flagged} flagged, of {lines}".format_map(counts))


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


def timed(title: str, checkout: Path, *arguments: str | Path) -> tuple[float, float]:
    """The seconds on the clock and on the cores for `derive check`, with its workers."""
    command = [sys.executable, "-m", "derivations", "check", "--format", "json", *arguments]
    start = time.perf_counter()
    with tempfile.TemporaryFile() as output:
        env = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
        with subprocess.Popen(command, cwd=checkout, env=env, stdout=output) as process:
            usage = os.wait4(process.pid, 0)[2]
        wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
        output.seek(0)
        if not (text := output.read()).startswith(b"{"):
            sys.exit(f"{checkout} gave no report; are its dependencies on PYTHONPATH?")
        verdicts = re.findall(rb'"verdict": ?"(proved|tested|refuted)"', text)
    memory = usage.ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024)
    print(f"{title:32} {wall:7.1f} s {cpu:7.1f} CPU s {memory:5.0f} MB {len(verdicts):6} decided")
    return wall, cpu


def edit(path: Path) -> None:
    """A new sentence with a formula, halfway through."""
    text = path.read_text(encoding="utf-8")
    middle = text.index("\n\n", len(text) // 2)
    path.write_text(f"{text[:middle]}\n\nAlso $2 + 3 = 5$.{text[middle:]}", encoding="utf-8")


def compare(shared: Path, release: Path, every: int) -> None:
    def ratio(title: str, first: tuple[float, float], second: tuple[float, float]) -> None:
        print(
            f"  {title}: {first[0] / second[0]:.3f} by the clock, {first[1] / second[1]:.3f} by CPU"
        )

    ours = Path(__file__).resolve().parents[1]
    with tempfile.TemporaryDirectory() as folder:
        library = Path(shutil.copytree(shared / "writeups" / "library", Path(folder, "library")))
        for path in [library, *library.rglob("*")]:
            path.chmod(0o700)
        files = sorted(p for p in library.rglob("*") if p.suffix in (".md", ".tex", ".ipynb"))
        targets = [library] if every == 1 else (files := files[every // 2 :: every])
        texts = sorted((p for p in files if p.suffix != ".ipynb"), key=lambda p: p.stat().st_size)
        timed("Warming up the release", release, texts[0])
        timed("Warming up", ours, "--no-cache", texts[0])
        before = timed("The release", release, *targets)
        ratio("of the release", timed("No cache", ours, "--no-cache", *targets), before)
        timed("Filling the cache", ours, *targets)
        for size, path in [("a middling", texts[len(texts) // 2]), ("the longest", texts[-1])]:
            edit(path)
            ratio("of the release", timed(f"One edit in {size} file", ours, *targets), before)
        post = max(
            (p for p in texts if p.suffix == ".md"), key=lambda p: p.read_bytes().count(b"frac")
        )
        once = timed("A post with many steps", ours, "--no-cache", post)
        post.write_text("\n\n".join([post.read_text(encoding="utf-8")] * 10), encoding="utf-8")
        ratio("of once", timed("Ten times over", ours, "--no-cache", post), once)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--beside", type=Path, help="a checkout of the version to time against")
    parser.add_argument("--every", type=int, default=1, help="time only every n-th document")
    given = parser.parse_args()
    if given.beside:
        compare(given.folder, given.beside.resolve(), given.every)
    measures = list_formulas, score_errata, score_corpus, score_real_slips
    for measure in () if given.beside else measures:
        measure(given.folder)
