"""The blocks of Markdown, in any of its dialects: which are code, maths or prose."""

import re
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.colon_fence import colon_fence_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from derivations.writeups.reading.document import blank
from derivations.writeups.reading.regions import ENTER, LEAVE, Landmark, kind_of


def _comment(state: StateBlock, first: int, last: int, silent: bool) -> bool:
    """Of HTML's blocks only a comment hides the Markdown in it."""
    is_comment = state.src.startswith("<!--", state.bMarks[first] + state.tShift[first])
    return is_comment and html_block(state, first, last, silent)


_PARSER = (
    MarkdownIt("commonmark")
    .use(front_matter_plugin)
    .use(colon_fence_plugin)
    .use(admon_plugin)
    .use(deflist_plugin)
    .use(footnote_plugin, inline=False, move_to_end=False)
    .use(dollarmath_plugin, allow_blank_lines=False)
    .disable(["inline", "text_join", "html_block", "reference"])
)
_PARSER.block.ruler.before("heading", "comment", _comment, {"alt": ["paragraph"]})
_MATHS = re.compile(r"\{?\.?(?:math|katex|amsmath)\b(?![-:])")
_CODE = re.compile(
    r"""\{?\.?(?:code|sourcecode|eval|raw|literal|mermaid|tikz|graphviz|dot|ojs|=html|python|ipython
    |r|julia|bash|sh|sql|stan|cpp|rcpp|js|css|cat|comment|verbatim|embed|octave|matlab|jupyter)\b""",
    re.VERBOSE | re.IGNORECASE,
)
_PROSE = re.compile(
    r"""\{(?:prf:|=(?:la)?tex|admonition|attention|caution|danger|error|important|seealso|tip
    |margin|sidebar|aside|dropdown|toggle|card|grid|tab|figure|list-table|topic|epigraph|div
    |container|only|glossary|block|asis)|ad-""",
    re.VERBOSE,
)
_OPTIONS = re.compile(r"\A(?:\s*---\n.*?\n\s*---|(?:\s*(?::[\w-]+:|label:|\#\|)[^\n]*)+)", re.S)
_DISPLAY = re.compile(r"^\s*(?:\$\$|\\\[|\\begin\{(?:align|equation))", re.M)
_CALLOUT = re.compile(r"\s*>\s*\[!([\w-]+)\]")
_HARD_SPACE = re.compile(r"^(#{1,6})\xa0", re.M)
"""Where # is typed with Alt, the space after it often comes out as a no-break one."""
_DEEPEST = 8


@dataclass
class Blocks:
    """All places are offsets into the source."""

    shown: str
    """The source, with its code blanked and its fences of maths turned into $$."""
    landmarks: list[Landmark] = field(default_factory=list)
    quotes: list[range] = field(default_factory=list)
    unknown: list[tuple[range, str]] = field(default_factory=list)
    """The blocks that hold maths but are taken for code, and what they are."""


def read_blocks(text: str) -> Blocks:
    blocks, lines = Blocks(text), text.split("\n")
    starts = [0, *(found.end() for found in re.finditer("\n", text)), len(text) + 1]
    _read(blocks, lines, starts, range(len(lines)), 0)
    blocks.shown = "\n".join(lines)
    return blocks


def _read(blocks: Blocks, lines: list[str], starts: list[int], rows: range, depth: int) -> None:
    own = lines[rows.start : rows.stop]
    indents = (len(line) - len(line.lstrip(" >")) for line in own if line.strip(" >"))
    margin = min(indents, default=0) if depth else 0
    text = "\n".join([line[margin:] for line in own] if margin else own)
    for token in _PARSER.parse(_HARD_SPACE.sub(r"\1 ", text)):
        if token.map is None:
            continue
        first, last = (min(rows.start + row, rows.stop) for row in token.map)
        where = range(starts[first], starts[last] - 1)
        if token.type in ("fence", "colon_fence"):
            name = _fence(blocks, token, lines, starts, range(first, last), depth)
            _mark(blocks, where, kind_of(name), name)
        elif _is_code(token):
            if token.type == "code_block" and _DISPLAY.search(token.content):
                blocks.unknown.append((where, "an indented block, which is set as code"))
            lines[first:last] = map(blank, lines[first:last])
        elif token.type == "heading_open" and (token.markup[0] == "#" or last - first == 2):
            title = lines[first].strip("#> \t\xa0")
            rank = int(token.tag[1])
            blocks.landmarks.append(Landmark(where.start, rank, "section", token.tag, title))
        elif token.type == "list_item_open":
            _mark(blocks, where, "item", "item")
        elif token.type == "footnote_reference_open":
            _mark(blocks, where, "footnote", "footnote")
        elif token.type == "admonition_open":
            _mark(blocks, where, kind_of(token.info), "admonition")
        elif token.type == "blockquote_open":
            blocks.quotes.append(where)
            callout = _CALLOUT.match(lines[first])
            _mark(blocks, where, kind_of(callout[1]) if callout else "", "quote")


def _is_code(token: Token) -> bool:
    if token.type == "front_matter":
        return bool(re.match(r"\s*(?:#.*\s*)*[\w\"'-]+\s*:", token.content))
    return token.type == "code_block"


def _mark(blocks: Blocks, where: range, kind: str, name: str) -> None:
    if kind:
        blocks.landmarks += [
            Landmark(where.start, ENTER, kind, name),
            Landmark(where.stop, LEAVE, name=name),
        ]


def _fence(
    blocks: Blocks, token: Token, lines: list[str], starts: list[int], rows: range, depth: int
) -> str:
    """Blank what is no prose, and give the name of the directive if it holds prose."""
    info = token.info.strip()
    name = re.split(r"[\s,}]", info.lstrip("{ .#"), maxsplit=1)[0]
    is_closed = len(rows) > 1 and lines[rows[-1]].strip(" \t>").startswith(token.markup)
    inner = rows[1 : len(rows) - is_closed]
    is_directive = info.startswith(("{", "ad-")) and not info.startswith(("{.", "{{"))
    is_prose = not _CODE.match(info) and (
        token.type == "colon_fence" or (is_directive and bool(_PROSE.match(info) or kind_of(name)))
    )
    is_maths = bool(_MATHS.match(info)) and is_closed
    if info.startswith("{include}"):
        lines[rows.start + 1 : rows.stop] = map(blank, lines[rows.start + 1 : rows.stop])
        lines[rows.start] = lines[rows.start].replace(token.markup, blank(token.markup))
        return ""
    if not (is_maths or is_prose) or depth == _DEEPEST:
        if is_directive and not _CODE.match(info) and re.search(r"\$\$|\$[^$]*\\", token.content):
            blocks.unknown.append(
                (
                    range(starts[rows.start], starts[rows.start + 1] - 1),
                    f"{name}, an unknown directive",
                )
            )
        lines[rows.start : rows.stop] = map(blank, lines[rows.start : rows.stop])
        return ""
    body = _OPTIONS.sub(lambda found: blank(found[0]), "\n".join(lines[inner.start : inner.stop]))
    lines[inner.start : inner.stop] = body.split("\n") if inner else []
    opening = lines[rows.start]
    for row in [rows.start, *[rows[-1]] * is_closed]:
        lines[row] = ("$$" if is_maths and "$$" not in body else "").ljust(len(lines[row]))
    if is_directive:  # What follows its name is its title, or more of its maths.
        after = opening.find("}") + 1 or len(opening)
        lines[rows.start] = lines[rows.start][:after] + opening[after:]
    if is_maths:
        return ""
    _read(blocks, lines, starts, inner, depth + 1)
    return name
