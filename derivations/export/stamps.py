"""The line by which a build knows its own files.

It names the file, so a copy under another name is the user's. In a file that is slow to make, it
also sums up what went into it.
"""

import re
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import quote

from derivations.model.messages import STAMP

_PROLOGUE = re.compile(rb"(<!doctype html>\n|<\?xml[^>]*>\n)?")
_REACH = 1000


class Costly(NamedTuple):
    """The content of a file that is made only if `recipe` has changed."""

    recipe: str
    make: Callable[[], bytes]


def _mark(path: str, recipe: str = "") -> bytes:
    name = re.sub("-(?=-)", "%2D", quote(path, errors="replace"))  # XML comments cannot hold "--".
    return f"{STAMP} {name}; {recipe}".encode()


def stamped(path: str, content: bytes, recipe: str = "") -> bytes:
    if is_ours(path, content):
        return content
    mark = _mark(path, recipe or "edits will be lost unless this line is removed.")
    if path.endswith(".pdf"):  # Here a comment moves none of the offsets that the file records.
        head, keyword, tail = content.rpartition(b"startxref")
        return b"%s%% %s\n%s%s" % (head, mark, keyword, tail)
    if path.endswith(".tex"):
        return b"%% %s\n%s" % (mark, content)
    return _PROLOGUE.sub(lambda start: b"%s<!-- %s -->\n" % (start[0], mark), content, count=1)


def is_ours(path: str, content: bytes, recipe: str = "") -> bool:
    """With a recipe, whether it is also up to date."""
    return _mark(path, recipe) in (content[-_REACH:] if path.endswith(".pdf") else content[:_REACH])
