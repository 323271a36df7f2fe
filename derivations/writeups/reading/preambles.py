"""The macros that YAML gives a Markdown file: in its header, or in the settings of its book."""

import re
from collections.abc import Iterator
from contextlib import suppress

from derivations.writeups.reading.document import Source
from derivations.writeups.reading.tex.typesetter import Typesetter
from symbolic.errors import InvalidInput

_BOOK_SETTINGS = ["_quarto.yml", "_output.yml"]
_HEADER = re.compile(r"\s*---[ \t]*\n(.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_ENTRY = re.compile(
    r"""^(?P<indent>[ ]*)
    (?P<key>header-includes|preamble|in_header|before_body|include-(?:in-header|before-body)|math)
    :(?P<value>.*(?:\n(?:(?P=indent)[ -].*|[ ]*$))*)""",
    re.VERBOSE | re.MULTILINE,
)
_QUOTED = re.compile(r"""^[ -]*(?:text: *)?(?:"(.*)"|'(.*)') *$""", re.MULTILINE)
_FILE = re.compile(r"(?<![\w./{-])[\w./-]+\.(?:tex|sty)\b")
_MYST_MACRO = re.compile(r"""^ +(['"]?)(\\+[A-Za-z]+)\1: *('.*'|".*") *$""", re.MULTILINE)
_JSS = re.compile(r"^\s*(?:documentclass: *\W?jss\b|(?:output: *)?rticles::jss_article)", re.M)


def learn_preambles(typesetter: Typesetter, source: Source) -> None:
    typesetter.is_markdown = True
    settings = [found.text for name in _BOOK_SETTINGS for found in _loaded(typesetter, name)]
    header = _HEADER.match(source.text)
    for yaml in [*settings, header[1] if header else ""]:
        for latex in _preambles(typesetter, yaml):
            typesetter.learn(Source(source.path, latex))


def _loaded(typesetter: Typesetter, name: str) -> Iterator[Source]:
    """If it is missing, its commands will be named where they are used."""
    with suppress(InvalidInput):
        yield from filter(None, [typesetter.load([name])])


def _preambles(typesetter: Typesetter, yaml: str) -> Iterator[str]:
    if _JSS.search(yaml):
        yield r"\documentclass{jss}"
    for entry in _ENTRY.finditer(yaml):
        value = entry["value"]
        if entry["key"] == "math":
            for quote, name, body in _MYST_MACRO.findall(value):
                count = max(re.findall("#([1-9])", body), default="0")
                name = _unquoted(f"{quote}{name}{quote}")
                yield rf"\newcommand{name}[{count}]{{{_unquoted(body)}}}"
        else:
            for name in _FILE.findall(value):
                yield from (found.text for found in _loaded(typesetter, name))
            yield _unquoted(value)


def _unquoted(value: str) -> str:
    """Only within double quotes is a backslash doubled."""
    return _QUOTED.sub(
        lambda found: (found[1] or "").replace("\\\\", "\\") + (found[2] or "").replace("''", "'"),
        value,
    )
