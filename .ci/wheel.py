"""Builds the wheel with numeric/ and symbolic/ inside the `derivations` package.

Installed under their own names, they would clash with a user's numeric.py or symbolic.py.
"""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

INNER = ("numeric", "symbolic")
IMPORT = re.compile(rf"\bfrom ({'|'.join(INNER)})\b(?=[\w.]* import )")


class Nesting(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = TemporaryDirectory()
        if version == "editable":
            return
        for package in ("derivations", *INNER):
            for source in Path(self.root, package).rglob("*.py"):
                path = source.relative_to(self.root).as_posix()
                nested = f"derivations/_{path}" if package in INNER else path
                copy = Path(self.scratch.name, nested)
                copy.parent.mkdir(parents=True, exist_ok=True)
                text = IMPORT.sub(r"from derivations._\1", source.read_text(encoding="utf-8"))
                copy.write_text(text, encoding="utf-8")
                build_data["force_include"][str(copy)] = nested

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
