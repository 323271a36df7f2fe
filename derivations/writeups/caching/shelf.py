"""The files in `.derive_cache`, at the root of a project.

Each is signed with a key that stays in the user's home, together with our own code. So a file that
is damaged, or out of date, or that came with a repository, is simply not there.
"""

import hmac
import os
import sys
import zlib
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path
from secrets import token_bytes
from tempfile import mkstemp
from typing import Any

from derivations.writeups.caching import records
from numeric import __file__ as numeric_file
from symbolic import __file__ as symbolic_file

FOLDER = ".derive_cache"
_KEY_BYTES = 32


@dataclass(frozen=True)
class Shelf:
    """What is kept for one write-up, by part. With no `folder`, nothing is."""

    folder: Path | None = None
    name: str = ""
    key: bytes = b""

    def load(self, part: str) -> Any:
        with suppress(OSError):
            if self.folder and (path := self.folder / f"{self.name}.{part}").is_file():
                signature, _, packed = path.read_bytes().partition(b"\n")
                if hmac.compare_digest(signature, self.signature(part, packed)):
                    return records.loads(zlib.decompress(packed))
        return None

    def save(self, part: str, value: object) -> None:
        with suppress(OSError, TypeError, ValueError, RecursionError):
            if self.folder:
                packed = zlib.compress(records.dumps(value), 1)
                self.folder.mkdir(exist_ok=True)
                if not os.path.lexists(self.folder / ".gitignore"):
                    _put(self.folder / ".gitignore", b"*\n")
                signed = self.signature(part, packed) + b"\n" + packed
                _put(self.folder / f"{self.name}.{part}", signed)

    def signature(self, part: str, packed: bytes) -> bytes:
        return hmac.new(self.key, f"{part}\n".encode() + packed, sha256).hexdigest().encode()


def shelf_for(root: Path, name: str, context: str) -> Shelf:
    """What was kept under one `name` is replaced when the `context` changes."""
    with suppress(OSError, RuntimeError):
        if root.stat().st_mode & 0o222 and not (root / FOLDER).is_symlink():
            secret = _secret()
            own = hmac.digest(secret, ascii(name).encode(), sha256).hex()[:24]
            key = hmac.digest(secret, ascii((name, context, _our_code())).encode(), sha256)
            return Shelf(root / FOLDER, own, key)
    return Shelf()


def _secret() -> bytes:
    from platformdirs import user_cache_path

    path = user_cache_path("derivations", appauthor=False) / "key"
    if not path.is_file() or path.stat().st_size != _KEY_BYTES:
        path.parent.mkdir(parents=True, exist_ok=True)
        _put(path, token_bytes(_KEY_BYTES))
    return path.read_bytes()


def _put(path: Path, data: bytes) -> None:
    """All at once, so that another run sees the old file or the new. Only its owner may read it."""
    handle, draft = mkstemp(dir=path.parent)
    try:
        with open(handle, "wb") as file:
            file.write(data)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)


@cache
def _our_code() -> str:
    """With the versions of Python and of every installed library."""
    homes = {Path(__file__).parents[2], Path(numeric_file).parent, Path(symbolic_file).parent}
    found = sha256(sys.version.encode())
    for path in sorted(
        {path for home in homes for x in ("*.py", "*.toml") for path in home.rglob(x)}
    ):
        found.update(sha256(path.read_bytes()).digest())
    libraries = {path.name for place in sys.path for path in Path(place).glob("*.dist-info")}
    return f"{found.hexdigest()} {sorted(libraries)}"
