"""What `derive check --fix` does to slips that a script has planted in links that are proved.

Run `python benchmarks/planted_fixes.py FOLDER [COUNT [SEED]]` on a folder of write-ups. Each slip
goes in either side of a link, in a copy of one displayed formula and the words that lead to it.
"""

import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import redirect_stderr
from io import StringIO
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from planted_slips import SLIPS

import derivations
from derivations.command.fixing import apply_fixes
from derivations.writeups.reading.files import read_document, writeups_in
from derivations.writeups.reading.passages import passages
from derivations.writeups.settings import settings_for
from derivations.writeups.shapes import are_alike
from symbolic.notation.latex_in.latex_tokens import Token

PER_DOCUMENT = 3


def excerpts(folder: Path, choose: random.Random) -> Iterator[tuple[str, str, list[Token]]]:
    """The words before a formula, the formula, and a side of one of its equations."""
    paths = list(writeups_in(folder))
    for path in choose.sample(paths, len(paths)):
        document = read_document(path.absolute(), path.name, settings_for(path.parent))
        found = [
            (re.sub(r"[^\w .,:]", "", p.between[-200:]), p.text, side.tokens)
            for p in passages(document)
            for chain in p.chains
            if p.is_display and len(chain.relations) > 1 and len(p.text) < 600
            for side in chain.sides
            if len(side.tokens) > 3 and all(mark.text == "=" for mark in chain.relations)
        ]
        yield from choose.sample(found, min(len(found), PER_DOCUMENT))


def outcomes(folder: Path, choose: random.Random, file: Path) -> Iterator[str]:
    def checked(words: str, formula: str) -> derivations.Report:
        file.write_text(f"{words.strip()}\n$$\n{formula.strip()}\n$$\n", "utf-8")
        return derivations.check(file)

    def holding(report: derivations.Report) -> int:
        return sum(finding.verdict == "proved" for finding in report.findings)

    for words, text, tokens in excerpts(folder, choose):
        original = checked(words, text)
        letters = sorted({x.text for x in tokens if x.kind == "letter" and len(x.text) == 1})
        is_sound = holding(original) and not original.failures
        for slip in SLIPS if is_sound else ():
            if not (edits := [x for k in range(len(tokens)) for x in slip(tokens, k, letters)]):
                continue
            start, end, new = choose.choice(edits)
            before, after = text[: tokens[start].start], text[tokens[end - 1].end :]
            planted = checked(words, " ".join([before, *(x.text for x in new), after]))
            if holding(planted) >= holding(original):
                continue
            if not apply_fixes(planted):
                yield "declined" if planted.failures else "not refuted"
                continue
            fixed = derivations.check(file)
            was, now = ([f.statement for f in report.findings] for report in (original, fixed))
            is_same = all(a == b or are_alike(a, b) for a, b in zip(was, now, strict=True))
            if not is_same:
                print(f"{text}\nbecame {file.read_text('utf-8')}")
            is_harmed = holding(fixed) < holding(original)
            yield "restored" if is_same else "a link lost" if is_harmed else "fixed otherwise"


if __name__ == "__main__":
    count, seed = map(int, [*sys.argv[2:], *("200", "0")[len(sys.argv) - 2 :]])
    with TemporaryDirectory() as scratch, redirect_stderr(StringIO()):
        found = outcomes(Path(sys.argv[1]), random.Random(seed), Path(scratch, "post.md"))
        print(dict(Counter(islice(found, count))))
