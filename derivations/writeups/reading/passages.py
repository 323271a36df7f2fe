"""Each formula of a document, with the words around it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from derivations.writeups.reading.borrowed_signs import with_signs_settled
from derivations.writeups.reading.chains import Chain, split_chains
from derivations.writeups.reading.document import Document, Span
from derivations.writeups.reading.regions import Region
from symbolic.errors import NotationError
from symbolic.notation.latex_in.latex_tokens import Token
from symbolic.notation.latex_in.lexer import tokenize
from symbolic.notation.latex_in.numerals import decimal_mark

_NEAR = 400
_LABEL = re.compile(r"\\(?:label|tag)\{([^{}]{1,100})\}")
_REFERENCE = re.compile(r"\\(?:eqref|ref|[cC]ref|autoref)\{([^{}]{1,100})\}")


@dataclass
class Passage:
    span: Span
    text: str
    before: str
    """The text that leads up to it."""
    between: str
    """The text since the formula before."""
    after: str
    chains: list[Chain]
    trouble: str = ""
    regions: tuple[Region, ...] = ()
    """Those that it lies in, outermost first."""
    tokens: Sequence[Token] = ()

    @property
    def is_display(self) -> bool:
        return self.span.kind == "display"

    @property
    def follows_at_once(self) -> bool:
        return not re.sub(r"\\(?:pause|q?quad|\w+skip)|[\s$\\()\[\]]", "", self.between)

    @cached_property
    def labels(self) -> frozenset[str]:
        return frozenset(_LABEL.findall(self.text))

    @cached_property
    def cited(self) -> frozenset[str]:
        return frozenset(_REFERENCE.findall(self.between[-_NEAR:] + self.text))


def passages(document: Document) -> Iterator[Passage]:
    text, previous, tokens = document.text, 0, dict[str, list[Token]]()
    mark = decimal_mark(text[s.start : s.end] for s in document.spans if s.kind != "heading")
    for span in document.spans:
        if span.kind == "heading":
            continue
        between, source = text[previous : span.start], text[span.start : span.end]
        regions = document.regions_at(span.start)
        previous, trouble = span.end, ""
        try:
            if source not in tokens:
                tokens[source] = with_signs_settled(tokenize(source, mark))
            chains = split_chains(tokens[source])
        except NotationError as error:
            chains, trouble = [], f"not read: {error.cause}"
        before = text[max(span.start - _NEAR, 0) : span.start]
        after = text[span.end : span.end + _NEAR // 2]
        yield Passage(
            span, source, before, between, after, chains, trouble, regions, tokens.get(source, ())
        )
