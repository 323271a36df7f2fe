import pytest

from derivations.writeups.batches import BITS
from derivations.writeups.reading.files import read_document
from derivations.writeups.settings import Settings
from derivations.writeups.walkthrough import Review
from numeric.certified.precision import flint_precision


@pytest.fixture
def review(tmp_path):
    """The findings on a text before any proof is tried, so what holds is `tested`."""

    def findings(text, suffix=".md"):
        path, settings = tmp_path / f"post{suffix}", Settings(tmp_path.resolve())
        path.write_text(text, encoding="utf-8")
        with flint_precision(BITS):
            entries = Review(read_document(path, path.name, settings), settings).run()
        assert not any("internal error" in entry.finding.how for entry in entries)
        return [entry.finding for entry in entries]

    return findings
