"""Setting Markdown: within its prose, what is code, what is a comment and what is maths."""

import posixpath
import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Literal, NamedTuple

from derivations.writeups.reading.document import Comment, Source, Span, blank
from derivations.writeups.reading.markdown_blocks import read_blocks
from derivations.writeups.reading.regions import LEAVE
from derivations.writeups.reading.tex.stream import Atom
from derivations.writeups.reading.tex.typesetter import MAX_DEPTH, Typesetter
from symbolic.errors import InvalidInput
from symbolic.notation.latex_in.commands import ROW_ENVIRONMENTS

_IN_PARAGRAPH = r"(?:[^\n]|\n(?![ \t>]*\n))"
_CODE_SPAN = rf"(?<!`)(?P<ticks>`{{1,4}})(?!`){_IN_PARAGRAPH}{{1,1000}}?(?<!`)(?P=ticks)(?!`)"
_INLINE_PART = re.compile(
    rf"""(?=[<${{:%\[~`(\\]|^[ \t])  # Most characters start none of these.
    (?:<!--(?P<comment>.*?)(?:-->|\Z)
    |(?:\$|\{{math\}}|:math:)`(?!r\ |\{{)(?P<quoted>[^`]{{1,3000}})`\$?
    |(?P<hidden><(?P<tag>pre|code|kbd|samp|script|style|del|s)(?:\s[^<>]{{0,300}})?>.*?(?:</(?P=tag)>|\Z)
      |\{{%-?\s*(?P<liquid>comment|highlight)\b.*?(?:\{{%-?\s*end(?P=liquid).*?%\}}|\Z)
      |<(?:https?://|[a-z]+\ [\w-]+=")[^<>\n]{{0,1000}}>
      |(?<![0-9])%%.{{0,20000}}?%%|^[ \t]*%[^\n]*|^\[(?://|comment)\]:[^\n]*
      |(?<!~)~~(?=[^\s~]){_IN_PARAGRAPH}{{1,1000}}?~~
      |(?<=\])\([^()\s]{{0,2000}}\$[^()\s]{{0,2000}}\)|{_CODE_SPAN})
    |(?:\{{\{{<\ *include|\{{include\}})\ +"?/?
      (?P<file>[\w./-]{{1,300}}\.(?:[qR]?md|tex))"?(?:\ *>\}}\}})?
    |(?P<definition>^[ \t]*\\(?:(?:re)?newcommand|def|DeclareMathOperator|DeclarePairedDelimiter
      |usepackage)\b{_IN_PARAGRAPH}*)
    |\\[$`]|\$\$?|\\{{1,2}}[(\[]|\{{%\ (?:math|m|katex)\ %\}}
    |\\begin\{{(?P<environment>(?:{"|".join(sorted(ROW_ENVIRONMENTS))})\*?)\}})""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_INLINE = re.compile(
    r"""((?:\\(?:text|mbox)\{[^{}\n]{0,200}\}|`(?:r\ |\{)[^`\n]{0,300}`
    |[^$\\\n`]{1,20}+|`|\\.|\n(?![ \t>]*\n)){1,1000}+)\$""",
    re.VERBOSE,
)
_COMPUTED = re.compile(
    r"(?:\{[\w:]+\})?`[^`\n]{1,300}`|\{\{<.{0,300}?>\}\}|\{\{ [\w.|() ]{1,80} \}\}"
)
_ESCAPED = re.compile(r"(?<!\\)\\\\(?=[{}|,;!%]|[a-z]{3})|(?<!\\)\\(?=[_*])")
_PERCENTAGE = re.compile(r"(?<![\w^{.])[0-9.]+%")
_PROSE_FOLLOWS = re.compile(r"\n\s*\n(?:#|(?:[A-Za-z]+,? ){5})")
_QUOTE_MARKS = re.compile(r"^(?:[ \t]*>)+", re.M)
_PACKAGES = re.compile(r"\\(?:usepackage|require)\{physics\}")
_LONGEST_DISPLAY = 20_000


class _Part(NamedTuple):
    """`inner` is what lies between the delimiters of `outer`."""

    kind: Literal["inline", "display", "comment", "hidden", "definition", "file", "unclosed"]
    outer: range
    inner: range


def set_markdown(typesetter: Typesetter, source: Source, text: str) -> None:
    """`text` is that of `source`, perhaps with parts blanked."""
    typesetter.is_markdown = True
    if _PACKAGES.search(text):
        typesetter.learn(Source(source.path, r"\usepackage{physics}"))
    blocks, page = read_blocks(text), typesetter.page
    parts = list(_parts(blocks.shown))
    starts = [part.outer.start for part in parts]

    def is_in_a_part(at: int) -> bool:
        number = bisect_right(starts, at - 1)
        return number > 0 and at in parts[number - 1].outer

    shown = _unquoted(blocks.shown, [q for q in blocks.quotes if not is_in_a_part(q.start)])
    maths = _ESCAPED.sub(lambda found: found[0][1:].rjust(len(found[0])), shown)
    written, done = (
        [(0, page.length)],
        0,
    )  # Where each stretch of prose starts, here and on the page.
    for kind, outer, inner in parts:
        page.write(shown[done : outer.start], source, done)
        if kind == "comment":
            for line in re.finditer(r"^[-\s]*(derive:(.*))", shown[inner.start : inner.stop], re.M):
                place = source.place(inner.start + line.start(1), inner.start + line.end())
                page.document.comments.append(Comment(page.length, line[2].strip(), place))
        elif kind == "definition":
            typesetter.learn(Source(source.path, shown[outer.start : outer.stop]))
        elif kind == "file":
            _include(
                typesetter, Atom(shown[inner.start : inner.stop], source, outer.start, outer.stop)
            )
        elif kind == "unclosed":
            opener = Atom("$$", source, outer.start, outer.stop)
            typesetter.trouble(opener, "this formula is never closed")
        if kind == "inline" or kind == "display":
            opening, closing = shown[outer.start : inner.start], shown[inner.stop : outer.stop]
            if "`" in opening or "%" in opening:
                dollars = "$" if kind == "inline" else "$$"
                opening, closing = dollars.rjust(len(opening)), dollars
            page.write(opening, source, outer.start)
            start = page.length
            _set_formula(typesetter, source, maths, inner)
            page.document.spans.append(Span(start, page.length, kind))
            page.write(closing, source, inner.stop)
        else:
            page.write(blank(shown[outer.start : outer.stop]), source, outer.start)
        done = outer.stop
        written.append((done, page.length))
    page.write(shown[done:], source, done)
    page.write("\n\n", source, len(shown))

    def on_page(at: int) -> int:
        offset, length = written[bisect_right(written, at, key=lambda pair: pair[0]) - 1]
        return min(length + at - offset, page.length)

    skipped = 0  # A line of a formula may look like an item or a heading.
    for mark in blocks.landmarks:
        if is_in_a_part(mark.at) and mark.rank != LEAVE:
            skipped = mark.rank < 0
        elif skipped:
            skipped = 0
        else:
            page.landmarks.append(mark._replace(at=on_page(mark.at)))
            if mark.kind == "section":
                title = max(shown.find(mark.title, mark.at, mark.at + 2000), mark.at)
                ends = on_page(title), on_page(title + len(mark.title))
                page.document.spans.append(Span(*ends, "heading"))
    for where, name in blocks.unknown:
        directive = Atom(name, source, where.start, where.stop)
        typesetter.trouble(directive, f"the maths in {name}")


def _include(typesetter: Typesetter, name: Atom) -> None:
    folders = typesetter.folders
    try:
        if len(folders) > MAX_DEPTH:
            raise InvalidInput(f"inputs may be nested {MAX_DEPTH} deep at most")
        source = typesetter.load([posixpath.join(folders[-1], name.text), name.text])
    except InvalidInput as error:
        return typesetter.trouble(name, str(error))
    if source is not None:
        folders.append(posixpath.join(folders[-1], posixpath.dirname(name.text)))
        set_markdown(typesetter, source, source.text)
        del folders[-1]
    return None


def _set_formula(typesetter: Typesetter, source: Source, text: str, where: range) -> None:
    """The value of inline code is not known. On one line, 5% is a percentage and no comment."""
    formula, done = text[where.start : where.stop], where.start
    marks = [(found, "\\inlinecode") for found in _COMPUTED.finditer(formula)]
    if not marks and "\n" not in formula.strip():
        marks = [(found, found[0][:-1] + "\\%") for found in _PERCENTAGE.finditer(formula)]
    for found, stand_in in marks:
        start, end = where.start + found.start(), where.start + found.end()
        typesetter.set_formula(source, text, range(done, start))
        typesetter.page.write(stand_in, source, start, end - start)
        done = end
    typesetter.set_formula(source, text, range(done, where.stop))


def _unquoted(text: str, quotes: list[range]) -> str:
    pieces, done = [], 0
    for quote in quotes:
        if quote.start >= done:
            inner = _QUOTE_MARKS.sub(lambda found: blank(found[0]), text[quote.start : quote.stop])
            pieces += [text[done : quote.start], inner]
            done = quote.stop
    return "".join([*pieces, text[done:]])


def _parts(text: str) -> Iterator[_Part]:
    position = 0
    while found := _INLINE_PART.search(text, position):
        whole = range(*found.span())
        part: _Part | None = None
        if found["comment"] is not None:
            part = _Part("comment", whole, range(*found.span("comment")))
        elif found["quoted"]:
            part = _Part("inline", whole, range(*found.span("quoted")))
        elif found["file"]:
            part = _Part("file", whole, range(*found.span("file")))
        elif found["hidden"] or found["definition"]:
            part = _Part("hidden" if found["hidden"] else "definition", whole, whole)
        elif found[0] == "$":
            inline = _INLINE.match(text, found.end())
            if inline and not _is_money(inline[1], text[inline.end() : inline.end() + 1]):
                part = _Part("inline", range(found.start(), inline.end()), range(*inline.span(1)))
        elif found[0] not in ("\\$", "\\`"):
            part = _delimited(text, found)
        position = found.end() if part is None else part.outer.stop
        if part is not None:
            yield part


def _delimited(text: str, found: re.Match[str]) -> _Part | None:
    opener, whole = found[0], range(*found.span())
    closer = opener.replace("(", ")").replace("[", "]").replace("\\begin", "\\end")
    closer = "{% em %}" if opener == "{% m %}" else closer.replace("{% ", "{% end")
    end = text.find(closer, found.end(), found.end() + _LONGEST_DISPLAY)
    if end < 0 or _PROSE_FOLLOWS.search(text, found.end(), end):
        line = text[found.end() : found.end() + 300].partition("\n\n")[0]
        is_maths = (opener == "$$" or found["environment"]) and "=" in line
        return _Part("unclosed", whole, whole) if is_maths else None
    outer = range(found.start(), end + len(closer))
    inner = outer if found["environment"] else range(found.end(), end)
    return _Part("inline" if opener.endswith(("(", " m %}")) else "display", outer, inner)


def _is_money(content: str, following: str) -> bool:
    """Whether two dollar signs are those of prices, as in "$5 and $10"."""
    if following.isdigit():
        return content[0].isdigit() or content[-1].isspace()
    has_words = re.search(r"(?<![\\\w{])[a-z]{2,} [a-z]{2,}", content) and "\\" not in content
    return bool(has_words and "`" not in content) or (
        content[0].isdigit() and content[-1].isspace() and "=" not in content
    )
