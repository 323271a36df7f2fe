"""What is set over or under a relation: a reason for it, or a sense in which it is meant."""

import re

_LOOKS = re.compile(
    r"\\(?:text|math|operatorname|script|tiny|small|footnotesize|rm|it|sf|bf|cal)[a-z]*|\\[,;:! ]"
    r"|[\s{}$~]"
)
_SENSE = re.compile(
    r"""\(?(?:in|for|with)?(?:
        [dp]|L\^?[0-9p]?|law|dist(?:r|rib|ribution|n)?|prob(?:ability)?|mean(?:square)?|ms
        |(?:P|\\[a-z]+)?-?(?:as|ae|almost[a-z]+)|wp1|whp|iid|ind(?:ep[a-z]*)?
        |approx[a-z]*|asy[a-z]*|\\approx|\\sim|\\c?dot|\\bullet|set|want|must|claim|formal(?:ly)?
        |mod[a-z0-9]*|\\[pb]?mod.*|(?:upto|large).*|\+?const(?:ant)?|\+c
    )\)?|.*(?:\?|\\to(?!p)|\\rightarrow|\\gg|\\ll).*|\(?!+\)?""",
    re.VERBOSE | re.IGNORECASE,
)
_REFERENCE = re.compile(
    r"(?:by|eq)?(?:\(?\\[a-z]*ref.*|\(?[0-9]+[a-z]?\)?|\((?:[a-z]|[ivx]+|\*+|\\[a-z]+)\))"
    r"|def(?:n|inition)?|\\Delta|\\triangle",
    re.IGNORECASE,
)
_INDEPENDENCE = re.compile(r"\(?(?:iid|ind|indep[a-z]*)\)?", re.IGNORECASE)


def _bare(note: str) -> str:
    return _LOOKS.sub("", note).replace(".", "")


def gives_a_sense(note: str, source: str) -> bool:
    """As "d", "a.s." and "?" do. After a step labelled (c) in `source`, (d) is one more label."""
    bare = _bare(note)
    return bool(_SENSE.fullmatch(bare)) and not (bare == "(d)" and "(c)" in source)


def is_reference(note: str) -> bool:
    """Whether it only labels the step, points at an equation or calls it a definition."""
    return not note.strip() or bool(_REFERENCE.fullmatch(_bare(note)))


def says_independent(note: str) -> bool:
    return bool(_INDEPENDENCE.fullmatch(_bare(note)))
