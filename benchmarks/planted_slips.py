"""How many slips are caught that a script has planted in links that hold.

Run `python benchmarks/planted_slips.py FOLDER [HALF]` on a folder of write-ups. HALF is 0 or 1, and
splits the documents: set the costs on one half, and measure on the other. The slips are edits of
the source text, and owe nothing to the table of edits that the judge searches.
"""

import random
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from zlib import crc32

from derivations.model.report import Finding
from derivations.writeups.batches import BITS
from derivations.writeups.reading.document import Document
from derivations.writeups.reading.files import read_document, writeups_in
from derivations.writeups.settings import Settings, settings_for
from derivations.writeups.walkthrough import Entry, Review
from numeric.certified.precision import flint_precision

PER_DOCUMENT, CONTEXT = 3, 1200
LETTER = r"(?<![\\a-zA-Z])[a-ce-z](?![a-zA-Z])"
SLIPS: dict[str, tuple[str, Callable[[str, str], str]]] = {
    "sign": (r"[-+]", lambda old, _: "+" if old == "-" else "-"),
    "digit": (r"[1-8]", lambda old, _: str(int(old) + 1)),
    "power": (r"\^(?:\d|\{\d\})", lambda old, _: " " * len(old)),
    "letter": (LETTER, lambda old, side: min(set(re.findall(LETTER, side)) - {old}, default=old)),
    "factor": (r"(?<=[-+ ])(?:\d|[a-ce-z])(?= ?[a-z(\\])(?![a-z]{2})", lambda old, _: " "),
}


def judged(document: Document, at: int | None = None) -> list[Entry]:
    """With `at`, only the formulas near that offset."""
    if at is not None:
        spans = [span for span in document.spans if at - CONTEXT < span.end and span.start <= at]
        document = replace(document, spans=spans)
    with flint_precision(BITS):
        return Review(document, Settings(Path.cwd())).run()


def planted(document: Document, choose: random.Random) -> Iterator[tuple[str, list[Finding]]]:
    """The kind of each slip, and the findings that it changed."""
    rows = Review(document, Settings(Path.cwd())).model.rows
    links = [x for row in rows for x in row.links if x.mark == "=" and len(x.right.source) > 5]
    left = PER_DOCUMENT
    for link in choose.sample(links, min(len(links), 3 * PER_DOCUMENT)):
        offset, side = link.passage.span.start, link.right.source
        start, mark = offset + link.right.side.tokens[0].start, link.marks[link.position]
        kind = choose.choice(list(SLIPS))
        if not left or not (places := list(re.finditer(SLIPS[kind][0], side))):
            continue
        before = {entry.at: entry.finding for entry in judged(document, start)}
        own, place = before.get(offset + mark.start), choose.choice(places)
        if own is None or own.verdict not in ("proved", "tested"):
            continue
        text, new = document.text, SLIPS[kind][1](place[0], side)
        text = text[: start + place.start()] + new + text[start + place.end() :]
        after = {e.at: e.finding for e in judged(replace(document, text=text), start)}
        now = after.get(offset + mark.start)
        if now and now.statement is not None and now.verdict not in ("proved", "tested"):
            left -= 1
            yield kind, [now, *(f for at, f in after.items() if f != before.get(at))]


def main(folder: Path, half: int) -> None:
    counts: dict[str, Counter[str]] = {kind: Counter() for kind in [*SLIPS, "all"]}
    for path in writeups_in(folder):
        if crc32(path.name.encode()) % 2 == half:
            document = read_document(path.absolute(), path.name, settings_for(path.parent))
            for kind, findings in planted(document, random.Random(path.name)):
                found = any(finding.verdict == "refuted" for finding in findings)
                flagged = found or any(finding.doubt for finding in findings)
                for total in (counts[kind], counts["all"]):
                    total.update(planted=1, found=int(found), flagged=int(flagged))
    for kind, total in counts.items():
        print(f"{kind}: of {total['planted']}, {total['found']} found, {total['flagged']} flagged")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int([*sys.argv, "0"][2]))
