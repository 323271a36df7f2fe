"""Finding the maths in Markdown, MyST, Quarto and plain text."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

from derivations.writeups.reading.document import Span, blank
from symbolic.notation.latex_in.words import LAYOUTS

_BLOCKS = MarkdownIt("commonmark").disable(["inline", "html_block", "lheading", "reference"])
_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(?=\w+:)(?:.*\n){1,200}?(?:---|\.\.\.)[ \t]*$", re.M)
_CODE_DIRECTIVE = re.compile(r"\{(?:code|eval|raw|literal|mermaid|tikz|=|\.|(?:python|r|julia)\b)")
_OPTIONS = re.compile(r"^[ \t]*(?::[\w-]+:|---$|label:).*", re.M)
_QUOTE_MARKS = re.compile(r"^(?:[ \t]{0,3}>)+", re.M)
_HIDDEN = re.compile(
    r"""<!--(?P<comment>.*?)(?:-->|\Z)
    |<(?P<tag>pre|code|script|style)\b.*?(?:</(?P=tag)>|\Z)
    |(?:\$|\{math\})`(?P<maths>[^`]+)`\$?
    |(?<!`)(?P<ticks>`{1,3})(?!`)(?:[^\n]|\n(?!\s*\n)){1,1000}?(?P=ticks)""",
    re.VERBOSE | re.DOTALL,
)
_OPENER = re.compile(
    rf"""(?P<heading>^\#{{1,6}}[ \t]+(?P<title>.*))|\\\$|\$\$?|\\{{1,2}}[(\[]
    |\\begin\{{(?P<environment>(?:{"|".join(sorted(LAYOUTS))})\*?)\}}""",
    re.VERBOSE | re.MULTILINE,
)
_INLINE = re.compile(r"((?:[^$\\\n]|\\.|\n(?![ \t]*\n)){1,3000})\$")
_ESCAPED = re.compile(r"(?<!\\)\\\\(?=[{}|,;!%]|[a-z]{3})|(?<!\\)\\(?=[_*])")
_LONGEST_DISPLAY = 20_000


def shown_text(text: str) -> tuple[str, list[tuple[int, int, str]]]:
    """`text` with its code and comments blanked, and the `derive:` comments with their spans."""
    comments = []

    def hide(found: re.Match[str]) -> str:
        if found["maths"]:
            return f"${found['maths']}$".rjust(len(found[0]))
        for line in re.finditer(r"^[-\s]*derive:(.*)", found["comment"] or "", re.M):
            start = found.start("comment") + line.start(1)
            comments.append((start - len("derive:"), start + len(line[1]), line[1].strip()))
        return blank(found[0])

    text = _without_code(_FRONT_MATTER.sub(lambda found: blank(found[0]), text))
    return _HIDDEN.sub(hide, text), comments


def _without_code(text: str, depth: int = 0) -> str:
    lines = text.split("\n")
    for token in _BLOCKS.parse(text):
        if token.map is None or token.type not in ("fence", "code_block", "blockquote_open"):
            continue
        first, last = token.map
        block, info = "\n".join(lines[first:last]), token.info.strip()
        if token.type == "blockquote_open":
            block = _QUOTE_MARKS.sub(lambda found: blank(found[0]), block)
        elif token.type == "code_block":  # Indented maths is commoner than maths quoted as code.
            block = block if re.search(r"\$\$|\\begin|\\[(\[]|\$.*\\", block) else blank(block)
        elif info.startswith(("math", "{math}")):
            inner = _OPTIONS.sub(lambda found: blank(found[0]), block)
            block = re.sub(r"(```+|~~~+).*", lambda found: "$$".ljust(len(found[0])), inner)
        elif info.startswith("{") and not _CODE_DIRECTIVE.match(info) and depth < 5:
            inner = re.sub(f"(?m){token.markup}.*", lambda found: blank(found[0]), block, count=1)
            head, fence, tail = inner.rpartition(token.markup)
            block = _without_code(head + blank(fence) + tail, depth + 1)
        else:
            block = blank(block)
        lines[first:last] = block.split("\n")
    return "\n".join(lines)


def unescaped(text: str) -> str:
    r"""Undo the escapes that get maths past Markdown, as in \\{ and x\_1. Keeps the length."""
    return _ESCAPED.sub(lambda found: found[0][1:].rjust(len(found[0])), text)


def find_spans(text: str) -> Iterator[Span]:
    position = 0
    while found := _OPENER.search(text, position):
        opener, position = found[0], found.end()
        if found["heading"]:
            position = found.start("title")
            yield Span(*found.span("title"), "heading")
        elif opener == "$":
            inline = _INLINE.match(text, position)
            if inline and not _is_money(inline[1], text[inline.end() : inline.end() + 1]):
                position = inline.end()
                yield Span(*inline.span(1), "inline")
        elif opener != "\\$":
            closer = opener.replace("(", ")").replace("[", "]").replace("\\begin", "\\end")
            end = text.find(closer, position, position + _LONGEST_DISPLAY)
            if end >= 0 and not re.search(r"\n\s*\n(?:#|(?:[A-Za-z]+,? ){5})", text[position:end]):
                start = found.start() if found["environment"] else position
                position = end + len(closer)
                kind = "inline" if opener.endswith("(") else "display"
                stop = position if found["environment"] else end
                yield Span(start, stop, "inline" if kind == "inline" else "display")


def _is_money(content: str, following: str) -> bool:
    """Whether two dollar signs are those of prices, as in "$5 and $10"."""
    if following.isdigit():
        return content[0].isdigit() or content[-1].isspace()
    has_words = re.search(r"(?<![\\\w{])[a-z]{2,} [a-z]{2,}", content) and "\\" not in content
    return bool(has_words) or (
        content[0].isdigit() and content[-1].isspace() and "=" not in content
    )
