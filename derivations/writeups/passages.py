"""Each formula of a document, with the words around it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from derivations.writeups.chains import Chain, split_chains
from derivations.writeups.document import Document, Span
from symbolic.errors import NotationError
from symbolic.notation.latex_tokens import tokenize

_NEAR = 400
_LABEL = re.compile(r"\\(?:label|tag)\{([^{}]{1,100})\}")
_REFERENCE = re.compile(r"\\(?:eqref|ref|[cC]ref|autoref)\{([^{}]{1,100})\}")
_MARKUP = re.compile(r"\]\([^()\s]*\)|(?<!\\)[\[\]*]|\\(?:emph|textbf|textit|term)\{")
_SENTENCE_END = re.compile(r"(?<!\b[a-z])(?<!\beq)[.!?]\s")
_INLINE = re.compile(r"\$[^$]*\$")
_NEW_SUBJECT = re.compile(
    r"\b(?:example|exercise|problem|solve|consider|suppose|another|instead|different|next|now take)\b",
    re.IGNORECASE,
)
_CUE = re.compile(
    r"""\b(?:(?P<supposes>if|iff|when(?:ever)?|suppos\w+|assum\w+|such\ that|where|satisf\w+|let
    |conditions?|constraints?|set(?:ting)?|requir\w+|given(?!\ by)|unless|until|wants?|needs?|find|must
    |subject\ to|provided|whether|case|which|model|consider|defin\w+|choose|impos\w+|for(?=\ *$)|try|guess)
    |(?P<concludes>then|so|thus|hence|therefore|gives?|ha(?:ve|s)|get|obtain|yields?|since|because
    |not(?:e|ice)|recall|identity|is|are|becomes?|to|using|follows|shows?|see|know|as|by))\b""",
    re.VERBOSE | re.IGNORECASE,
)
_PREMISE = re.compile(r"\b(?:For|If|When|With|Given) [^,]*x(?:, x)*[,:] ?$")
_SOLVING = re.compile(
    r"\b(?:solv\w+|roots? of|intersect\w*|equat(?:e|ing)|condition is|normali[sz]e|equilibri\w+|steady|fixed point|"
    r"(?:the|an|this|differential) (?:equation|inequality)(?! *~?(?:\\|\(|\d)))",
    re.IGNORECASE,
)
_DENIAL = re.compile(
    r"\b(?:incorrect\w*|wrong\w*|false\w*|contradict\w+|absurd|mistak\w+|erroneous\w*|nonsense|"
    r"paradox|often write|beware|impossible|fallac\w+|tempt\w+|naive\w*|not (?:true|hold|the case|valid|correct|"
    r"write|say|have|imply|mean|conclude|equal)|(?:isn't|cannot|can't|never|don't|doesn't) "
    r"(?:true|hold|write|say|have|be)|fails?|violat\w+|would (?:give|mean|imply|have|be)|bogus)\b",
    re.IGNORECASE,
)
_PROPERTY = re.compile(
    r"\b(?:symmetry|periodic\w*|stationar\w+|vanish\w*|zero or one|indicators?|binary|drop\w*|"
    r"neglect\w*|ignor\w+|omit\w*|discard\w*|(?:for|is|are|very|ly) (?:large|small)|approximat\w+|"
    r"roughly|(?:first|second|leading|higher)[- ]order terms?|to (?:first|second|leading) order|"
    r"asymptotic\w*|up to|absorb\w*|redefin\w+|rescal\w+|lineari[sz]\w+|abus\w+|mean zero|"
    r"zero[- ]mean|sums? (?:up )?to|cancel\w* out|in the limit|steady|equilibrium)\b",
    re.IGNORECASE,
)
_ASSERTING = re.compile(
    r"\b(?:identity|for (?:all|any|every)|expand\w*|factor\w*|simplif\w+|always|since|because|"
    r"not(?:e|ice) that|recall|the square)\b",
    re.IGNORECASE,
)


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
        return self.cue == "supposes" or bool(_SOLVING.search(self.sentence))

    @cached_property
    def cue(self) -> str:
        """Whether the last telling word before it "supposes" or "concludes"."""
        if self.is_display and _PREMISE.search(self.sentence):
            return "concludes"
        cues = list(_CUE.finditer(self.sentence))
        return str(cues[-1].lastgroup) if cues else ""

    @property
    def is_asserted(self) -> bool:
        return not self.is_supposed and bool(_ASSERTING.search(self.sentence))

    @property
    def is_denied(self) -> bool:
        """Whether the author may be showing it as false, or asking if it is."""
        is_question = self.after[len(self.rest) :].startswith("?")
        return is_question or bool(_DENIAL.search(f"{self.sentence} {self.rest}"))

    @property
    def invokes_a_property(self) -> bool:
        """Whether its sentence gives a reason why something other than algebra may be at work."""
        return bool(_PROPERTY.search(f"{self.sentence} {self.rest}"))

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
    text, scene, previous = document.text, 0, 0
    for span in document.spans:
        if span.kind in ("heading", "boundary"):
            scene += 1
            continue
        between, source = text[previous : span.start], text[span.start : span.end]
        scene += bool(_NEW_SUBJECT.search(between))
        previous, trouble = span.end, ""
        try:
            chains = split_chains(tokenize(source))
        except NotationError as error:
            chains, trouble = [], error.cause
        before = _evened(text[max(span.start - _NEAR, 0) : span.start])
        after = _evened(text[span.end : span.end + _NEAR // 2])
        yield Passage(span, source, before, between, after, scene, chains, trouble)


def _evened(text: str) -> str:
    return re.sub(r"[\s~]+", " ", _MARKUP.sub("", text))
