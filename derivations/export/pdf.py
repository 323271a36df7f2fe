"""Compiling the article with latexmk."""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from derivations.export.article_parts import Document, digest
from derivations.export.latex import article
from derivations.export.stamps import Costly
from symbolic.errors import InvalidInput

SECONDS = 300

_OPTIONS = ["-norc", "-pdf", "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error"]
# No date, and no reading or writing outside the folder and TeX's own.
_ENVIRONMENT = {"SOURCE_DATE_EPOCH": "0", "openin_any": "p", "openout_any": "p"}
_NO_RUN_DETAILS = "\\pdftrailerid{}\\pdfinfoomitdate=1\n"
_INSTALL = """a PDF needs latexmk and pdflatex. To install them:
  Debian or Ubuntu: apt install latexmk texlive-latex-recommended
  macOS: brew install --cask mactex-no-gui
  Windows: install TeX Live or MiKTeX
Or build with --to tex, and compile it elsewhere, such as on Overleaf"""


def files(document: Document, pictures: Mapping[str, bytes]) -> dict[str, Costly]:
    source = article(document)
    recipe = digest(source + repr(pictures))
    return {f"{document.name}.pdf": Costly(recipe, partial(compiled, source, pictures))}


def compiled(source: str, pictures: Mapping[str, bytes]) -> bytes:
    """Works in a folder of its own, so that nothing of the user's is read or left behind."""
    latexmk = shutil.which("latexmk")
    if not latexmk or not shutil.which("pdflatex"):
        raise InvalidInput(_INSTALL)
    with TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        for path, content in {"main.tex": (_NO_RUN_DETAILS + source).encode(), **pictures}.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)
        try:
            run = subprocess.run(
                [latexmk, *_OPTIONS, "main.tex"],
                cwd=folder,
                env={**os.environ, **_ENVIRONMENT},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise InvalidInput(f"LaTeX did not finish within {SECONDS} s") from None
        if run.returncode:
            error = re.search(r"^!.*(\n.*){0,3}", run.stdout, re.MULTILINE)
            cause = error[0] if error else run.stderr[-500:]
            raise InvalidInput(f"LaTeX could not compile the article:\n{cause}")
        return (folder / "main.pdf").read_bytes()
