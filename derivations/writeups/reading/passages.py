"""Each formula of a document, with the words around it."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from derivations.writeups.reading import cues
from derivations.writeups.reading.chains import Chain, split_chains
from derivations.writeups.reading.document import Document, Span
from derivations.writeups.reading.regions import Region
from symbolic.errors import NotationError
from symbolic.notation.latex_in.lexer import tokenize
from symbolic.notation.latex_in.numerals import decimal_mark

_NEAR = 400
_SCENES = frozenset(["section", "frame", "example", "exercise", "theorem", "item"])
_LABEL = re.compile(r"\\(?:label|tag)\{([^{}]{1,100})\}")
_REFERENCE = re.compile(r"\\(?:eqref|ref|[cC]ref|autoref)\{([^{}]{1,100})\}")
_MARKUP = re.compile(r"\]\([^()\s]*\)|(?<!\\)[\[\]*]|\\(?:emph|textbf|textit|term)\{")
_SENTENCE_END = re.compile(r"(?<!\b[a-z])(?<!\beq)[.!?]\s")
_INLINE = re.compile(r"\$[^$]*\$")


@dataclass
class Passage:
    span: Span
    text: str
    before: str
    """The text that leads up to it, with white space evened out."""
    between: str
    """The text since the formula before."""
    after: str
    scene: int
    """Goes up at each heading, example or other change of subject."""
    chains: list[Chain]
    trouble: str = ""
    regions: tuple[Region, ...] = ()
    """Those that it lies in, outermost first."""

    @property
    def is_display(self) -> bool:
        return self.span.kind == "display"

    @cached_property
    def sentence(self) -> str:
        """The words of its sentence that come before it."""
        lead = self.before.rstrip("$\\[( ")
        return _INLINE.sub("x", _SENTENCE_END.split(lead.rpartition("$$")[2] or lead)[-1])

    @cached_property
    def is_supposed(self) -> bool:
        """Whether it is brought in as something to assume or to solve."""
        return self.cue == "supposes" or bool(cues.SOLVING.search(self.sentence))

    @cached_property
    def cue(self) -> str:
        """Whether the last telling word before it "supposes" or "concludes"."""
        if self.is_display and cues.PREMISE.search(self.sentence):
            return "concludes"
        found = list(cues.CUE.finditer(self.sentence))
        return str(found[-1].lastgroup) if found else ""

    @property
    def goes_on(self) -> bool:
        """Whether it may be drawn from the formulas before, rather than be a thing of its own."""
        is_joined = self.is_display or not cues.BESIDE.search(self.sentence)
        return self.cue != "supposes" and is_joined

    @property
    def is_derived(self) -> bool:
        """Whether it is said to follow from what came before."""
        is_variant = self.cue == "supposes" or cues.VARYING.search(self.sentence)
        return not is_variant and bool(cues.DERIVING.search(self.sentence))

    @property
    def is_asserted(self) -> bool:
        return not self.is_supposed and bool(cues.ASSERTING.search(self.sentence))

    @property
    def is_denied(self) -> bool:
        """Whether the author may be showing it as false, or asking if it is."""
        is_question = self.after[len(self.rest) :].startswith("?")
        following = _SENTENCE_END.split(self.after[len(self.rest) :].lstrip(" .$\\])") + " ")[0]
        return bool(
            is_question
            or cues.DENIAL.search(f"{self.sentence} {self.rest}")
            or cues.QUIZ.search(self.before)
            or (cues.LOOKING_BACK.match(following) and cues.DENIAL.search(following))
        )

    @property
    def is_inexact(self) -> bool:
        """Whether its sentence says that terms are left out, or that more is at work."""
        return bool(cues.NOT_EXACT.search(f"{self.sentence} {self.rest}"))

    @property
    def invokes_a_property(self) -> bool:
        """Whether its sentence hints that the step rests on something else."""
        return bool(self.cited or cues.PROPERTY.search(f"{self.sentence} {self.rest}"))

    @cached_property
    def rest(self) -> str:
        """The words of its sentence that come after it."""
        if re.search(r"\.\s*(?:\\end\{\w+\*?\}\s*)*$", self.text):
            return ""
        return _SENTENCE_END.split(self.after + " ", maxsplit=1)[0]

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
    text, previous, changes = document.text, 0, 0
    parts = (r for r in document.regions if r.kind in _SCENES)
    edges = sorted(edge for region in parts for edge in (region.start, region.end))
    mark = decimal_mark(text[s.start : s.end] for s in document.spans if s.kind != "heading")
    for span in document.spans:
        if span.kind == "heading":
            continue
        between, source = text[previous : span.start], text[span.start : span.end]
        changes += bool(cues.NEW_SUBJECT.search(between))
        scene, regions = changes + bisect_right(edges, span.start), document.regions_at(span.start)
        previous, trouble = span.end, ""
        try:
            chains = split_chains(tokenize(source, mark))
        except NotationError as error:
            chains, trouble = [], f"not read: {error.cause}"
        before = _evened(text[max(span.start - _NEAR, 0) : span.start])
        after = _evened(text[span.end : span.end + _NEAR // 2])
        yield Passage(span, source, before, between, after, scene, chains, trouble, regions)


def _evened(text: str) -> str:
    return re.sub(r"[\s~]+", " ", _MARKUP.sub("", text))
