"""Splitting LaTeX maths into tokens, without what only changes its look."""

import re
import unicodedata
from functools import cached_property
from string import ascii_letters

from symbolic.notation.latex_in import words
from symbolic.notation.latex_in.commands import COMMANDS, ENVIRONMENT_ARGUMENTS
from symbolic.notation.latex_in.latex_tokens import CLOSING, TAKING_ARGUMENTS, Token, settled
from symbolic.notation.latex_in.numerals import DecimalMark, scan_number
from symbolic.notation.latex_in.relation_notes import gives_a_sense
from symbolic.notation.text.tokens import check_length

_PIECE = re.compile(
    r"""(?P<number>[0-9]{1,3}(?:\.[0-9]{3}){2,}|[0-9]+(?:\.[0-9]+)?|(?<![\w})\]])\.[0-9]+)
    |(?P<row>(?:\\\\)+\*?(?:\s*\[\s*[-+]?[0-9.]*\s*(?:pt|em|ex|mm|cm|in|px|\\jot|\\\w+(?:skip|amount))\s*\])?)
    |\\(?P<edge>begin|end)\s*\{(?P<environment>[A-Za-z]+\*?)\}
    |(?P<raised>⁻?[⁰¹²³⁴-⁹]+)|(?P<lowered>[₀-₉]+)
    |(?P<nothing>[_^]\{\s*\}(?!\s*[_^]))|I(?:\\!\s*){1,2}(?P<blackboard>[RNHPE])
    |(?P<label>\(\\\#eq:[\w/-]{1,100}\))|(?<![_^])\{[\[\]]\}
    |\\operatorname\*|\\[A-Za-z]+|\\.|:&?\ ?=|=:|==|<=|>=|\.\.\.?
    |&(?:lt|gt|amp);|\S""",
    re.VERBOSE | re.DOTALL,
)
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_ARGUMENT = re.compile(r"\s*(\{|\\[A-Za-z]+|\\.|[^\s}])?")
_SILENT = {
    "s": re.compile(r"\*?"),
    "o": re.compile(r"(?:\s*\[(?:[^\[\]{}]|\{[^{}]{0,200}\}){0,200}\])?"),
    "p": re.compile(r"(?:\s*\[[tbclr]\])?"),
    "d": re.compile(r"\s*[-+]?[0-9.]+\s*(?:mu|pt|em|ex|mm|cm|in)|\s*=\s*-?[0-9]+"),
    "e": re.compile(r"(?:(?!\\end\b).)*", re.DOTALL),
    "a": re.compile(r"(?:<[^<>]{0,40}>)?"),
    "b": re.compile(r"(?:<(?:[0-9]+|[+.])->)?(?!<)"),  # What goes away again may be a rival.
}
"""The arguments that have no braces, by their letters in `Command.arguments`."""
_LENGTH = re.compile(r"(-?[0-9]*\.?[0-9]+)\s*(pt|px|mu|mm|ex|em|cm|in)")
_POINTS = {"pt": 1, "px": 1, "mu": 0.6, "mm": 2.8, "ex": 4.3, "em": 10, "cm": 28, "in": 72}
_ACCENT = re.compile(
    r"\s*(?:\\(?:circ|sim|[a-z]*arrow|[a-z]*harpoon[a-z]*|to|frown|wedge|cdot)|[-.*~])\s*"
)
_LETTER = re.compile(r"[\s{]*(?:[A-Za-z]|\\(?:math|bold))")
_BLANK = re.compile(r"\s*\{(?:\s|\\[,; ]|\\q?quad|\\h?phantom\{[^{}]*\})*\}")
_PRICE = re.compile(r"(?:[$€£]|\\pounds\s*|\\euro\s*)(?=[0-9])")
_UPRIGHT_EXPONENT = re.compile(
    r"\\(?:mathrm|text)\{[eE](?:\}\{([-+][0-9]{1,3})|([-+]?[0-9]{1,3}))\}"
)
_STRUCK = re.compile(r"\s*\{?[0-9.]+\}?\s*[_^]")
_BLANK_LINE = re.compile(r"\n\s*\n")
_SPACES = frozenset(["\\hspace", "\\hskip"])
_WIDE_SPACE = re.compile(r"(?:(?:~|\\[ ;]) ?){3,}")
_LABEL = re.compile(r"(?:\s|\\[,!])*[_^]")
_WORD = re.compile(r"(?:[A-Za-z][A-Za-z0-9]*+|\\[_,; ]|[-.\s~])+")
_NAME = re.compile(
    r"""[\s{]*(?:\\(?:hat|bar|tilde|d?dot|vec|math[a-z]+|wide[a-z]+|overline)\b[\s{]*)*
    (?:[A-Za-z01]|[A-Za-z]{3,}|\\(?!nabla|cdot|times|partial)[A-Za-z]+|[^\x00-\x7f])[\s}]*
    (?:_\s*(?:[^\s{\\]|\\[A-Za-z]+|\{[^{}]*\}))?[\s}]*""",
    re.VERBOSE,
)
_SANS_MATRIX = re.compile(r"\s*+(?!\{?[EPHN]\}?\s*(?:[_(\[]|\\left|\\[Bb]ig))(?:\{[A-Z]\}|[A-Z])")
"""A capital, unless it is the sign of an expectation, a probability, an entropy or a law."""
_STRUCTURE = re.compile(r"\\(?:mathbb\W*[^\WEP]|mathfrak|oplus|otimes|triangle|angle)")
_CAPITAL = re.compile(r"[\s&]*[A-Z](?:_\w|\^\w)?\s*(?:[,.}/]|\\times|\\cong|\\simeq|\Z)")
_UNIT = re.compile(r"(?![deij]\b)(?:[A-Za-z/.\s~]|\\[,; ]|\\cdot|\^\{?-?[0-9]\}?){1,40}")
_CONDITION = re.compile(r"[\s,]*(?:if|for|when|where|and|with|since|as)\b")
_INNER_MATHS = re.compile(r"(?<!\\)\$([^$]*)\$|\\\((.*?)\\\)", re.DOTALL)
_LOOK = r"\\(?:boldmath|(?:text)?(?:rm|bf|sf|it|tt|sc)|tiny|small|[a-z]+size|[lL]arge|[hH]uge)\b"
_BOXED_MATHS = re.compile(rf"\s*\{{((?:[\s{{]|{_LOOK})*+)\$([^$]+)\$[\s}}]*\}}")
_STYLED_WORD = re.compile(rf"(?:{_LOOK}[\s{{]*)++([A-Za-z][A-Za-z0-9]*)\}}*")
_SI_NUMBER = re.compile(r"([-+]?)([0-9]*[.,]?[0-9]+)(?:[eEdD]([-+]?[0-9]{1,4}))?")
_CELL_END = re.compile(r"&|\\\\|\\end\b|\Z")
_NEGATED = {"=": "!=", "\\in": "\\notin", "\\mid": "\\nmid", "|": "\\nmid"}
_TAKING_A_GROUP = (*TAKING_ARGUMENTS, *words.DECORATIONS, "}")
_ARROWS = {"\\xrightarrow": "\\to", "\\xleftarrow": "\\leftarrow", "\\xmapsto": "\\mapsto"}
_SIZED_BARS = {"|": ("\\lvert", "\\rvert"), "\\|": ("\\lVert", "\\rVert")}
_PLAIN = {
    **{mark: ("mark", mark) for mark in [*"+-=()[]{^_,/|!<>'", "\\frac", "\\sum", "\\cdot"]},
    **{letter: ("letter", letter) for letter in ascii_letters},
    **{command: ("letter", name) for command, name in words.LETTERS.items()},
    "}": ("mark", "}"),
}
"""The commonest pieces, which need no thought unless a font or a wrapper is in force."""


def tokenize(source: str, decimal_mark: DecimalMark = ".") -> list[Token]:
    """Never fails on what a formula says: an unknown command is a mark that no rule reads."""
    check_length(source)
    return settled(_Scanner(source, decimal_mark).run())


class _Scanner:
    def __init__(self, source: str, decimal_mark: DecimalMark = ".") -> None:
        self.source = source
        self.decimal_mark: DecimalMark = decimal_mark
        self.bold_until, self.bold_depth = 0, 0
        self.has_text_column = self.is_in_text = False
        self.tokens: list[Token] = []
        self.position, self.gap, self.note = 0, 0, ""
        self.unwrapped: dict[int, bool] = {}  # Closing braces to drop, and if a label follows.
        self.sized: list[int] = []  # Where the open \left stand.
        self.opened: list[str] = []

    @cached_property
    def braces(self) -> dict[int, int]:
        """The offset of the closing brace for that of each opening one."""
        pairs, opened = dict[int, int](), list[int]()
        for found in _BRACE.finditer(self.source):
            if found[0] == "{":
                opened.append(found.start())
            elif found[0] == "}" and opened:
                pairs[opened.pop()] = found.start()
        return pairs

    def run(self) -> list[Token]:
        self.scan(len(self.source))
        return [token for token in self.tokens if token.text != "\\left"]

    def scan(self, stop: int) -> None:
        source = self.source
        while found := _PIECE.search(source, self.position, stop):
            start, end = found.span()
            if (space := start - self.position) > 0:
                self.gap = self.gap or 1
                if (
                    space > 1
                    and not self.opened
                    and _BLANK_LINE.search(source, start - space, start)
                ):
                    self.add("mark", "\\\\", self.position)  # MyST parts equations so.
            self.position, plain = end, _PLAIN.get(found[0])
            if found[0] == "]" and not self.opened and _LABEL.match(source, end):
                self.add("mark", "\\mid", start)  # An evaluation bar, as some books write it.
            elif plain and start >= self.bold_until and start not in self.unwrapped:
                self.add(plain[0], plain[1], start)
            else:
                self.read(found)

    def add(self, kind: str, text: str, start: int) -> None:
        tokens = self.tokens
        before = tokens[-1].text if tokens else ""
        if before == "\\not" and (text in _NEGATED or f"\\not {text}" in words.RELATIONS):
            self.note = self.note or tokens[-1].note
            start = tokens.pop().start
            text = _NEGATED.get(text, f"\\not {text}")
        if self.note and text in words.COMPARISONS and gives_a_sense(self.note, self.source):
            text = words.QUALIFIED
        tokens.append(Token(kind, text, start, self.position, self.gap, self.note))
        self.gap, self.note = 0, self.note if text == "{" else ""
        if kind == "mark" and text in words.CLOSERS:
            is_script = text == "{" and before in ("_", "^")
            is_factor = text == "(" and before in ("\\cdot", "\\times", "*", "/")  # No list, then.
            self.opened.append("_" if is_script else "{" if is_factor else text)
        elif kind == "mark" and text in CLOSING and self.opened:
            self.opened.pop()

    def argument(self) -> str:
        """Pass over the next argument, and give its text."""
        found = _ARGUMENT.match(self.source, self.position)
        assert found
        closing = self.braces.get(found.end() - 1)
        self.position = found.end() if closing is None else closing + 1
        return (found[1] or "") if closing is None else self.source[found.end() : closing]

    def unwrap(self, labelled: bool = False) -> None:
        found = _ARGUMENT.match(self.source, self.position)
        assert found
        is_argument = bool(self.tokens) and self.tokens[-1].is_mark(*TAKING_ARGUMENTS)
        if found[1] == "{" and found.end() - 1 in self.braces and not is_argument:
            self.position = found.end()
            self.unwrapped[self.braces[found.end() - 1]] = labelled

    def read(self, found: re.Match[str]) -> None:
        start, text = found.start(), found[0].removesuffix("*") or "*"
        text = ":=" if text == ": =" else words.SPELLINGS.get(text, text)
        if found[0] in ("\\cong", "\\simeq") and self.compares_structures(start):
            text = "\\cong"
        if start in self.unwrapped:
            if self.unwrapped[start] and (label := _LABEL.match(self.source, self.position)):
                self.position, wanted = label.end(), 1
                while wanted:  # A command brings its own arguments along, as in _\text{why}.
                    is_braced = (
                        self.source[self.position : self.position + 50].lstrip().startswith("{")
                    )
                    command = COMMANDS.get(self.argument())
                    wanted += (0 if is_braced or not command else command.arguments.count("k")) - 1
        elif found["nothing"] or found["label"]:
            pass  # An empty script, or the label of an equation in bookdown.
        elif found["blackboard"]:
            self.add("mark", "\\mathbb", start)
            self.add("letter", found["blackboard"], start)
        elif found["number"]:
            self.number(text, start)
        elif found["row"]:
            self.add("mark", "\\\\", start)
        elif found["edge"]:
            name = found["environment"].removesuffix("*")
            if found["edge"] == "begin":
                known = ENVIRONMENT_ARGUMENTS
                self.pass_over(known.get(found["environment"], known.get(name, "")))
            self.note = name
            self.has_text_column = found[0].startswith("\\begin") and found[0].endswith("cases*}")
            self.add("mark", f"\\{found['edge']}", start)
        elif found["raised"] or found["lowered"]:
            digits = unicodedata.normalize("NFKC", text)
            sign = [] if digits.isdecimal() else ["-"]
            for mark in ["^" if found["raised"] else "_", "{", *sign]:
                self.add("mark", mark, start)
            self.add("number", digits.lstrip("−"), start)
            self.add("mark", "}", start)
        elif text in words.LETTERS or (text.isascii() and text.isalpha()):
            self.letter(words.LETTERS.get(text, text), start)
        elif _PRICE.match(self.source, start) and (
            text != "$" or any(t.kind == "mark" for t in self.tokens[-1:])
        ):
            pass  # A price is its number.
        elif text == '"' and self.tokens and self.tokens[-1].kind == "letter" and not self.gap:
            self.add("mark", "'", start)
            self.add("mark", "'", start)
        elif text in ("°", "\\degree"):
            self.add("mark", "^", start)
            self.add("mark", "\\circ", start)
        elif text in words.THIN_SPACES or (text[0] == "\\" and text[1:].isspace()):
            self.gap = 2
            if wide := _WIDE_SPACE.match(self.source, start):
                self.position = wide.end()
                self.add("mark", "\\quad", start)
        elif text[0] == "\\":
            self.command(text, start)
        else:
            self.add("mark", text, start)
            if text == "&" and self.has_text_column:
                inner, cell = self.position, _CELL_END.search(self.source, self.position)
                self.position = cell.start() if cell else inner
                self.upright("\\text", self.source[inner : self.position], inner, inner)

    def compares_structures(self, start: int) -> bool:
        """Whether ≅ stands between groups, spaces or figures, and not between close numbers."""
        near = self.source[max(start - 60, 0) : self.position + 60]
        is_named = _CAPITAL.match(self.source, self.position)
        return bool(is_named or _STRUCTURE.search(near)) and not re.search(r"[0-9]\.[0-9]", near)

    def is_in_script(self, depth: int = 0) -> bool:
        is_next = bool(self.tokens) and self.tokens[-1].is_mark("_", "^")
        return is_next or "_" in self.opened[depth:][-20:]

    def letter(self, name: str, start: int) -> None:
        if start < self.bold_until and not self.is_in_script(self.bold_depth):
            self.add("mark", "\\mathbf", start)
        self.add("letter", name, start)

    def number(self, digits: str, start: int) -> None:
        self.note = ""
        if not self.tokens or not self.tokens[-1].is_mark("_", "^", "\\frac"):
            is_listed = bool(self.opened) and self.opened[-1] not in ("{", "\\begin")
            digits, self.note, self.position = scan_number(
                digits, self.source, self.position, self.decimal_mark, may_be_listed=is_listed
            )
            if power := _UPRIGHT_EXPONENT.match(self.source, self.position):
                digits, self.note = f"{digits}e{power[1] or power[2]}", ""
                self.position = power.end()
        self.add("number", digits, start)

    def quantity(self, name: str, start: int) -> None:
        """Those of siunitx. A unit is a word after the number."""
        self.pass_over("o")
        if name not in ("\\si", "\\unit"):
            found = _SI_NUMBER.fullmatch(re.sub(r"\s|\\,", "", self.argument()))
            if found is None:
                return self.add("mark", name, start)
            if found[1]:
                self.add("mark", found[1], start)
            self.add("number", found[2].replace(",", ".") + f"e{found[3]}" * bool(found[3]), start)
        if name == "\\ang":
            self.add("mark", "^", start)
            self.add("mark", "\\circ", start)
        elif name != "\\num":
            unit = self.argument().replace("\\", " ").strip()
            self.add(*(("mark", "%") if unit in ("percent", "%") else ("text", f" {unit}")), start)
        return None

    def command(self, name: str, start: int) -> None:
        role, arguments = COMMANDS.get(name, ("", ""))
        if name in ("\\left", "\\right"):
            self.delimiter(name, start)
        elif role == "layout":
            self.layout(name, arguments, start)
        elif name.endswith("intertext"):
            self.add("mark", "\\\\", start)
            self.add("text", f" {self.argument()} ", start)
            self.add("mark", "\\\\", start)
        elif name.endswith(("ref", "cite", "footnote")) and role == "prose":
            self.add("text", f" ({self.argument()}) ", start)
        elif name == "\\mathsf":
            if _SANS_MATRIX.match(self.source, self.position) and not self.is_in_script():
                self.add("mark", name, start)
            else:
                self.styled("\\mathrm", start)
        elif role == "prose" and (box := self.boxed_maths()):
            self.unbox(box, start)
        elif role == "prose" or name in words.UPRIGHT or name in words.FONT_SWITCHES:
            self.styled(name, start)
        elif words.DECORATIONS.get(name) == "bf":
            self.styled("\\mathbf", start)
        elif name in ("\\num", "\\SI", "\\qty", "\\si", "\\unit", "\\ang"):
            self.quantity(name, start)
        elif name in _ARROWS:
            self.note = self.pass_over("on") or ""
            self.add("mark", _ARROWS[name], start)
        elif name in words.NAMED_OPERATORS:
            self.note = "operator"
            self.add("word", name[1:], start)
        elif name[1:] in words.OPERATOR_WORDS and name != "\\sqrt":
            self.add("word", name[1:], start)
        else:
            self.add("mark", name, start)

    def boxed_maths(self) -> re.Match[str] | None:
        r"""An argument that is one formula and no words, as in \mbox{\boldmath $x$}."""
        found = _ARGUMENT.match(self.source, self.position)
        closing = self.braces.get(found.end() - 1) if found and not self.is_in_text else None
        return _BOXED_MATHS.fullmatch(self.source, self.position, closing + 1) if closing else None

    def unbox(self, box: re.Match[str], start: int) -> None:
        is_bold, was_bold = "\\boldmath" in box[1], (self.bold_until, self.bold_depth)
        is_name = is_bold and bool(_NAME.fullmatch(box[2][:200]))
        is_grouped = is_name or (bool(self.tokens) and self.tokens[-1].is_mark(*_TAKING_A_GROUP))
        self.position, self.is_in_text = box.start(2), True
        if is_bold and not is_name:
            self.bold_until, self.bold_depth = box.end(2), len(self.opened)
        for mark in ["\\mathbf"] * is_name + ["{"] * is_grouped:
            self.add("mark", mark, start)
        self.scan(box.end(2))
        self.position, self.is_in_text = box.end(), False
        self.bold_until, self.bold_depth = was_bold
        if is_grouped:
            self.add("mark", "}", box.end() - 1)

    def pass_over(self, arguments: str) -> str | None:
        """Those that are not kept. Gives the note among them, or None if one is malformed."""
        note = ""
        for kind in arguments.removesuffix("k"):
            if kind not in _SILENT:
                text = self.argument()
                note += text * (kind == "n")
            elif found := _SILENT[kind].match(self.source, self.position):
                self.position = found.end()
            else:
                return None
        return note

    def layout(self, name: str, arguments: str, start: int) -> None:
        before, note = self.position, self.pass_over(arguments)
        if note is None:
            self.pass_over("a")
            self.add("mark", name, start)
        elif name in _SPACES:
            length = _LENGTH.search(self.source, before, self.position)
            if length is None or float(length[1]) * _POINTS[length[2]] >= _POINTS["em"] * 0.8:
                self.add("mark", "\\quad", start)
            else:
                self.gap = 2
        elif name == "\\underset" and self.lowered_onto_operator(note):
            pass
        elif name == "\\boxed" and (blank := _BLANK.match(self.source, self.position)):
            self.position = blank.end()
            self.add("mark", "\\square", start)
        elif self.changes_the_meaning(name, note):
            self.add("mark", name, start)
        elif arguments.endswith("k"):
            self.note = note or self.note  # A wrapper inside keeps what is set over it.
            self.unwrap(labelled=name.endswith(("brace", "bracket")))

    def changes_the_meaning(self, name: str, note: str) -> bool:
        """As an accent on a letter does, or what is written beside a number that is struck out."""
        pattern = (
            _STRUCK if name.endswith("cancel") else _LETTER if _ACCENT.fullmatch(note) else None
        )
        return bool(pattern and pattern.match(self.source, self.position))

    def lowered_onto_operator(self, limit: str) -> bool:
        r"""Read \underset{x}{\min} as \min_{x}."""
        after = self.position
        operator = re.sub(r"\\operatorname|\\mathrm|\\text|[^a-z]", "", self.argument())
        if operator not in {*words.OPTIMUM_WORDS, "lim", "sup", "inf"} or "\\underset" in limit:
            self.position = after
            return False
        is_large = f"\\{operator}" in words.LARGE
        self.add(*(("mark", f"\\{operator}") if is_large else ("word", operator)), after)
        for token in _Scanner(f"_{{{limit}}}").run():
            self.add(token.kind, token.text, after)
        return True

    def styled(self, name: str, start: int) -> None:
        """What is set in another font: a name, some words, or else a formula as any other."""
        before, is_switch = self.position, name in words.FONT_SWITCHES
        if is_switch:
            name, self.position = words.FONT_SWITCHES[name], self.group_end()
            content = self.source[before : self.position]
            content, inner = content.strip(), before
        else:
            content = self.argument()
            inner = self.position - len(content) - self.source.endswith("}", 0, self.position)
        end = self.position
        if name not in words.DECORATIONS and self.upright(name, content, inner, start):
            return
        self.position = before
        if name == "\\mathcal" or (name == "\\mathbf" and _NAME.fullmatch(content[:200])):
            self.add("mark", name, start)
            return
        if name == "\\mathbf":
            self.bold_until, self.bold_depth = end, len(self.opened)
        if not is_switch:
            self.unwrap()

    def group_end(self) -> int:
        opener = self.tokens[-1].start if self.tokens else -1
        cell = _CELL_END.search(self.source, self.position, self.position + 200)
        closer = self.source.find("}", self.position, self.position + 200) % (len(self.source) + 1)
        return self.braces.get(opener) or min(closer, cell.start() if cell else closer)

    def upright(self, name: str, content: str, inner: int, start: int) -> bool:
        """Whether `content`, which starts at `inner`, could be taken as a name or as words."""
        if name not in words.UPRIGHT and (styled := _STYLED_WORD.fullmatch(content)):
            content = styled[1]
        letters = re.sub(r"\\(?=[#_%&$])", "", re.sub(r"\\[,; ]|~", " ", content))
        is_word = len(content) < 100 and _WORD.fullmatch(content)
        is_condition = self.opened or _CONDITION.match(content)
        follows_number = bool(self.tokens) and self.tokens[-1].kind == "number"
        if re.fullmatch(r"[0-9][0-9,.]*", content.strip()):
            return False
        if name in words.UPRIGHT and not is_word:
            if follows_number and _UNIT.fullmatch(content):
                self.add("text", f" {letters}", start)
                return True
            return False
        if letters.replace(" ", "") in ("argmin", "argmax"):
            self.add("word", letters.replace(" ", ""), start)
        elif name == "\\mathit" and letters == "e":
            self.note = "italic"
            self.add("letter", letters, start)
        elif re.fullmatch("d[txyz]", letters):
            self.add("word", "d", start)
            self.add("letter", letters[1], start)
        elif re.fullmatch(r"[A-Za-z]\w*", letters, re.ASCII):
            self.note = "operator" * (
                name == "\\operatorname" or letters in words.UPRIGHT_OPERATORS
            )
            self.add("word", letters, start)
        elif is_condition and not self.is_in_text and _INNER_MATHS.search(content):
            self.text_with_maths(content, inner)
        elif letters.strip() in (",", ";") and (len(letters) > 1 or not follows_number):
            self.add("mark", letters.strip(), start)
        elif letters.strip():
            self.add("text", letters, start)
        else:
            self.gap = 2
        return True

    def text_with_maths(self, content: str, inner: int) -> None:
        end, done, self.is_in_text = self.position, 0, True
        for found in [*_INNER_MATHS.finditer(content), None]:
            stop = len(content) if found is None else found.start()
            self.position, text = inner + stop, content[done:stop]
            if text.strip():
                is_mark = text.strip() in words.PUNCTUATION
                self.add(*(("mark", text.strip()) if is_mark else ("text", text)), inner + done)
            if found is not None:
                self.position, done = inner + found.start(found.lastindex or 0), found.end()
                self.scan(inner + found.end(found.lastindex or 0))
        self.position, self.is_in_text = end, False

    def delimiter(self, side: str, start: int) -> None:
        found = _PIECE.search(self.source, self.position)
        if found is None:
            return self.add("mark", "\\right", start)
        angle = {"<": "\\langle", ">": "\\rangle"}.get(found[0][0])
        self.position = found.start() + 1 if angle or found[0][0] == "." else found.end()
        text = angle or ("." if found[0][0] == "." else words.SPELLINGS.get(found[0], found[0]))
        if side == "\\left":
            self.sized.append(len(self.tokens))
            text = _SIZED_BARS[text][0] if text in _SIZED_BARS else text
            return self.add("mark", "\\left" if text == "." else text, start)
        left = self.sized.pop() if self.sized else None
        if text in ("|", "\\rvert") and left is not None and self.tokens[left].text == "\\left":
            if not _LABEL.match(self.source, self.position):
                return self.add("mark", "\\mid", start)
            self.tokens[left] = self.tokens[left]._replace(text="\\left.")
            self.opened.append("\\left.")
            return self.add("mark", "\\right|", start)
        opening = [] if left is None else self.tokens[left : left + 2]
        if text == "." and left is not None and [t.text for t in opening] == ["\\{", "\\begin"]:
            del self.opened[-1:]
            self.tokens[left : left + 2] = (
                opening[0]._replace(text="\\left"),
                opening[1]._replace(note="cases"),
            )
        if text != ".":
            self.add("mark", _SIZED_BARS[text][1] if text in _SIZED_BARS else text, start)
        return None
