"""Names in LaTeX: their letters, accents and scripts."""

import re
from dataclasses import dataclass, field, replace
from functools import partial

from symbolic.functions.names import GREEK
from symbolic.notation.latex_in import words
from symbolic.notation.latex_in.call_odds import USUAL_FUNCTIONS, holds_an_argument
from symbolic.notation.latex_in.cursor import Grammar
from symbolic.notation.latex_in.latex_tokens import Token
from symbolic.tree import nodes as tree
from symbolic.tree.latex_nodes import Operation, Primed
from symbolic.tree.nodes import Expr, Symbol

LONGEST_WORD = 40
_STEP = re.compile(r"[ikmnt](?:[-+](?:[12]|1/2|\\frac\{?1\}?\{?2\}?))?|0")
_TEXT_MARKUP = re.compile(r"\\color\{\w*\}|\\[A-Za-z]+\s*|[{}]")
_DESCRIBING = words.RELATIONS | {"\\{", ":"}
_COUNTING = re.compile(r"[0-9]{1,9}|[a-zKMNT]|(?!min|lim|lin)[i-n0-9]{2,3}|ell")
_ENTRIES = frozenset(row + column for row in "1234" for column in "1234")
_SHORT_WORD = re.compile("[b-df-hl-np-tv][eiou][b-dglmnprstw]|[B-Z][aeiou][b-dglmnprstw]")
_SPOKEN = re.compile("(?!abc|i[jk]|[amn]+$)[A-Za-z]?(?=[a-z]*[aeiou])[a-z]+")
_WAVES = ("e", "z", "omega", "zeta")
_REFERENCE = re.compile(r"\\(?:eq|[cC])?ref\b")
_AXES = ("x", "y", "z")
_GREEK = frozenset(GREEK.values())
_DOTS = {"\\bullet", "\\cdot", "."}


@dataclass
class Name:
    """A name with all that clings to it. `indices` are the scripts that count."""

    stem: str
    is_upright: bool = False
    labels: list[str] = field(default_factory=list)
    indices: list[Expr] = field(default_factory=list)
    exponent: Expr | None = None
    primes: int = 0
    order: Expr | None = None
    """That of a derivative written as f^(n)."""
    words: str = ""

    @property
    def text(self) -> str:
        return "_".join([self.stem, *self.labels])

    def node(self) -> Expr:
        if self.indices:
            return tree.Indexed(self.text, tuple(self.indices))
        return Symbol(self.text, words="" if self.labels else self.words)


def identifier(text: str) -> str:
    """A name for some words, such as N_invitees for "#invitees"."""
    return "_".join(re.findall(r"[^\W_]+", text.replace("#", "N "))) or "unnamed"


def is_capital(name: str) -> bool:
    return name[0].isupper()


def letter_run(tokens: list[Token], start: int, stop: int) -> str:
    """The Latin letters that stand together from `start`."""
    run = ""
    for token in tokens[start : min(stop, start + LONGEST_WORD)]:
        if token.kind != "letter" or len(token.text) > 1 or (run and token.gap):
            break
        run += token.text
    return run


def primes(parser: Grammar) -> int:
    count = 0
    while parser.take("'"):
        count += 1
    if parser.at("^") and parser.peek(1).kind != "end":
        stop = parser.argument_end(parser.position + 1)
        raised = [t.text for t in parser.tokens[parser.position + 1 : stop][:9]]
        if set(raised) - {"{", "}"} == {"\\prime"}:
            count, parser.position = count + raised.count("\\prime"), stop
    return count


def stem(parser: Grammar) -> Name:
    token = parser.peek()
    if token.kind == "mark" and token.text in words.DECORATIONS:
        parser.advance()
        decoration = words.DECORATIONS[token.text]
        name = parser.argument(lambda: _decorated(parser, decoration))
        name.stem, name.is_upright = f"{name.stem}_{decoration}", False
        return name
    if token.kind == "text" and _REFERENCE.match(parser.source, token.start):
        parser.fail("a reference stands for a formula")
    if token.kind in ("word", "text"):
        prose = token.text.strip() if parser.advance().kind == "text" else ""
        return Name(identifier(token.text), is_upright=not prose, words=_TEXT_MARKUP.sub("", prose))
    if parser.at("{"):
        return parser.inside(lambda: _decorated(parser))
    if token.kind == "number" and token.text in ("0", "1"):
        return Name(f"digit{parser.advance().text}")
    if parser.take("\\angle", "\\triangle"):
        points = parser.inside(lambda: _points(parser)) if parser.at("{") else _points(parser)
        return Name(f"{token.text[1:]}_{points}")
    if token.kind != "letter":
        parser.unexpected()
    if word := _word(parser):
        parser.position += len(word)
        return Name(word, is_upright=word in words.OPERATOR_WORDS)
    parser.advance()
    following = parser.peek()
    is_numbered = following.kind == "number" and not following.gap and not parser.at("^", ahead=1)
    if is_numbered and token.text + following.text in parser.notation.words:
        return Name(token.text + parser.advance().text)
    is_prefix = following.kind == "letter" or following.text in words.DECORATIONS
    may_vary = is_prefix and token.text == "delta" and "variation" in parser.notation.special
    if (is_prefix and token.text == "Delta") or (may_vary and not parser.choose("variation")):
        name = parser.nested(lambda: stem(parser))
        return replace(name, stem=f"{token.text}_{name.stem}")
    return Name(token.text)


def _points(parser: Grammar) -> str:
    """Those that name an angle or a triangle, as in A_1 B C."""
    name = identifier(parser.advance().text)
    for _ in range(3):
        if parser.take("_"):
            name += identifier(parser.argument(parser.phrase).text)
        name += "p" * primes(parser)
        token = parser.peek()
        if not (token.kind == "letter" and name[0].isupper() and re.fullmatch("[A-Z]", token.text)):
            break
        name += parser.advance().text
    return name


def _decorated(parser: Grammar, decoration: str = "") -> Name:
    if parser.at("{"):
        return parser.inside(lambda: _decorated(parser, decoration))
    run = letter_run(parser.tokens, parser.position, parser.stop)
    is_pair = len(run) == 2 and (
        decoration in ("cal", "frak") or (decoration == "vec" and run.isupper())
    )
    if parser.peek().kind == "number":
        name = Name(f"digit{identifier(parser.advance().text)}")
        if name.stem not in ("digit0", "digit1"):
            parser.fail("cannot read a decorated number")
    elif is_pair or (len(run) > 2 and decoration != "bar") or run in parser.notation.words:
        name, parser.position = Name(run), parser.position + len(run)
    else:
        name = stem(parser)
    if parser.take("_"):
        subscript(parser, name)
    return name


def _word(parser: Grammar) -> str:
    """The run of letters here, if it is one name and not a product."""
    if parser.position + 1 == parser.stop or parser.marks[parser.position + 1]:
        return ""
    before = parser.tokens[parser.position - 1] if parser.position else None
    is_script = parser.position > 1 and parser.text_at(parser.position - 2) in ("_", "^")
    run, notation = letter_run(parser.tokens, parser.position, parser.stop), parser.notation
    if before and letter_run([before], 0, 1) and not parser.peek().gap and not is_script:
        is_segment = before.text.islower() and run.isupper() and run in notation.words
        if not is_segment:  # As BL is in 2hBL.
            return ""
    if len(run) < 2:
        return ""
    if run in words.OPERATOR_WORDS or run in notation.functions:
        return run
    if run in GREEK.values() and len(run) > 2 and run not in notation.words:
        parser.fail(f"{run} lacks its backslash; write \\{run}")
    known = sum(letter in notation.variables for letter in run)
    if run in notation.words:
        is_product = not run.isupper() and len(run) == 2
        return "" if known == len(run) and is_product != bool(parser.choose(f"word {run}")) else run
    known += (
        len(run) == 2
        and run[-1] in notation.sequences
        and run[0] in notation.functions | notation.sequences
    )
    if run.isupper() and not known and (len(run) > 2 or parser.at("_", ahead=len(run))):
        return "" if parser.choose(f"word {run}") else run
    is_short_word = parser.answers is not None and _SHORT_WORD.fullmatch(run)
    if is_short_word and parser.at("_", "(", ahead=3):
        return "" if parser.choose(f"word {run}") else run
    is_called = parser.answers is not None and run.islower() and parser.at("(", ahead=len(run))
    if len(run) > 3 and (known < len(run) - 1 or is_called) and re.search("[aeiou]", run[1:]):
        doubt = f"is {run} one name or a product? Write \\mathrm{{{run}}}, or add spaces"
        return "" if parser.choose(f"word {run}", unsettled=doubt) else run
    return ""


def scripts(parser: Grammar, name: Name) -> None:
    """What is lowered comes first in the name, so that u^n_i and u_i^n are the same."""
    labels, indices = len(name.labels), len(name.indices)
    while parser.at("_", "^", "'"):
        if parser.take("_"):
            raised = name.labels[labels:], name.indices[indices:]
            del name.labels[labels:], name.indices[indices:]
            subscript(parser, name)
            labels, indices = len(name.labels), len(name.indices)
            name.labels += raised[0]
            name.indices += raised[1]
        elif order := primes(parser):
            name.primes += order
        elif not (parser.at("^") and name.exponent is None and _superscript(parser, name)):
            return


def subscript(parser: Grammar, name: Name) -> None:
    if word := _unbraced_word(parser):
        name.labels.append(word)
        parser.position += len(word)
        return
    parts = parser.argument(lambda: _subscript_parts(parser, name))
    counted = any(isinstance(part, Expr) for part in parts) or bool(name.indices)
    counted = counted or (parser.answers is not None and not parser.counters.isdisjoint(parts))
    is_term = name.stem.removeprefix("Delta_") in parser.notation.sequences
    for part in parts:
        is_counter = part in parser.notation.counters
        if not counted and part in ("t", "nn") and name.stem in parser.notation.fields:
            name.labels.append(str(part))
        elif (counted or is_term) and is_counter:
            name.indices.append(Symbol(str(part)))
        elif (counted or (is_term and part not in _AXES)) and _counts(part):
            is_entry = name.stem in parser.notation.tables and len(parts) == 1 and part in _ENTRIES
            name.indices += _as_indices(part, is_entry=is_entry)
        else:
            name.labels.append(str(part))


def _unbraced_word(parser: Grammar) -> str:
    """As in x_max, of which TeX lowers only the m."""
    run = letter_run(parser.tokens, parser.position, parser.stop)
    if len(run) < 3 or parser.answers is None or parser.at("_", "^", ahead=len(run)):
        return ""
    strangers = sum(letter not in parser.notation.variables for letter in run[1:])
    is_long = len(run) > 3 and strangers > 1 and run.islower() and re.search("[aeiou]", run[1:])
    is_word = (is_long and run[1:] not in words.OPERATOR_WORDS) or run in ("min", "max")
    return run if is_word and not parser.choose(f"word {run}") else ""


def _counts(part: str | Expr) -> bool:
    return isinstance(part, Expr) or bool(_COUNTING.fullmatch(part))


def _as_indices(part: str | Expr, *, is_entry: bool = False) -> list[Expr]:
    if isinstance(part, Expr):
        return [part]
    pieces = (
        list(part)
        if len(part) > 1 and part != "ell" and (is_entry or not part.isdecimal())
        else [part]
    )
    return [tree.as_expr(int(p)) if p.isdecimal() and len(p) < 10 else Symbol(p) for p in pieces]


def _is_entry(parser: Grammar, name: Name, below: list[Token]) -> bool:
    """Whether a digit and a letter are a row and a column, as in a_{2j}, and not a product."""
    row, column = below
    near = parser.source[max(row.start - 300, 0) : row.end + 300]
    has_neighbours = f"_{{1{column.text}}}" in near or f"_{{{row.text}1}}" in near
    is_table = name.stem in parser.notation.tables and column.text in ("i", "j")
    return row.text in ("0", "1") or is_table or has_neighbours


def _subscript_parts(parser: Grammar, name: Name) -> list[str | Expr]:
    """Each part between commas: a label, or arithmetic on an index."""
    if parser.position + 1 == parser.stop and parser.peek().text.isalnum():
        return [parser.advance().text]
    if "\\dots" in parser.marks[parser.position : parser.stop]:
        return [Operation("words", (parser.loosely(),))]
    parts: list[str | Expr] = []
    running = parser.counters | (parser.notation.counters & _GREEK)
    counters = {*"ijkmn", *running}
    commas = [p for p in parser.level(parser.position, parser.stop) if parser.text_at(p) == ","]
    for stop in [*commas, parser.stop]:
        tokens = parser.tokens[parser.position : stop]
        marks = {token.text for token in tokens if token.kind != "number"}
        scaled = (
            len(tokens) == 2 and tokens[0].kind == "number" and not _is_entry(parser, name, tokens)
        )
        arithmetic = marks & {"+", "-", "/", "\\frac", "\\lfloor", "\\lceil", "^"}
        texts = [token.text for token in tokens]
        if len(texts) == 3 and texts[::2] == ["(", ")"] and _counts(texts[1]):
            parser.choose("order", 1, unsettled="cannot give a meaning to an order statistic")
            parts += ["order", *_as_indices(texts[1])]  # As in the order statistic x_(i).
            parser.position = stop
            parser.take(",")
            continue
        if marks & _DESCRIBING:
            parts.append(Operation("words", (parser.until(stop, parser.loosely),)))
            parser.take(",")
            continue
        is_nested = (texts[1:2] == ["("] and tokens[0].kind != "number") or (
            texts[1:2] == ["_"] and texts[0] in tuple("ijkn")
        )
        is_counted = not parser.counters.isdisjoint(texts) or texts[-1:] in (["i"], ["j"], ["k"])
        is_nested |= (
            ("_" in texts or "(" in texts[2:]) and parser.answers is not None and is_counted
        )
        is_nested |= "'" in texts and any(f"{text}_prime" in parser.counters for text in texts)
        if len(tokens) > 1 and (arithmetic or is_nested or (scaled and marks <= counters)):
            index = parser.attempt(partial(parser.until, stop, parser.value), lambda: None)
            if index is not None:
                parts += _side_by_side(index)
                parser.take(",")
                continue
        is_pair = len(tokens) == 2 and all(t.kind != "mark" or t.text == "\\infty" for t in tokens)
        if is_pair and parser.answers is not None and marks & running:
            parts += [Symbol(text) if text in running else identifier(text) for text in texts]
            parser.position = stop
            parser.take(",")
            continue
        if marks & _DOTS and marks - _DOTS <= set("ijkl"):  # As in the mean y_{i.} over a row.
            parts.append(
                "dot" + "".join(str(k) for k, t in enumerate(tokens, 1) if t.text in _DOTS)
            )
            parts += [Symbol(token.text) for token in tokens if token.kind == "letter"]
            parser.position = stop
            parser.take(",")
            continue
        label = parser.until(stop, parser.phrase).text
        for mark, word in {"+": "plus", "-": "minus", "*": "star", "'": "prime", "(": "of"}.items():
            label = label.replace(mark, f" {word} ")
        together = all(len(token.text) == 1 or token.kind == "number" for token in tokens)
        parts.append(identifier(label.replace(" ", "") if together else label))
        parser.take(",")
    return parts


def _side_by_side(index: Expr) -> tuple[Expr, ...]:
    """The two indices of a_{i_1 j}, which are no product."""
    if isinstance(index, tree.Mul) and not any(index.signs):
        names = Symbol | tree.Indexed | tree.Apply | Primed
        if all(isinstance(factor, names) and not factor.brackets for factor in index.factors):
            return index.factors
    return (index,)


def _counts_steps(parser: Grammar, name: Name, raised: list[Token], follows: str) -> bool:
    """As n + 1 does in u^{n+1}, in a document whose u is updated so."""
    letter, notation = name.stem.removeprefix("Delta_").partition("_")[0], parser.notation
    is_gridded = letter in notation.grids and (follows == "_" or bool(name.indices))
    if not is_gridded and letter not in notation.iterates:
        return False
    text = "".join(token.text for token in raised[:12])
    is_step = bool(_STEP.fullmatch(text)) or (is_gridded and len(text) == 1 and text.islower())
    is_step |= letter in notation.iterates and text in ("1", "N")
    return is_step and not parser.choose(f"steps of {name.stem}")


def _raised_word(parser: Grammar, name: Name, raised: list[Token]) -> str:
    """A label, as in T^{ext}. The letters of e^{ikx} and of g^{abc} are none."""
    run = letter_run(raised, 0, len(raised))
    if len(run) != len(raised) or len(run) < 3:
        return ""
    if run in words.OPERATOR_WORDS:
        return run
    may_be_word = parser.answers is not None and name.stem not in _WAVES and _SPOKEN.fullmatch(run)
    return run if may_be_word and not parser.choose(f"word {run}") else ""


def _superscript(parser: Grammar, name: Name) -> bool:
    """Read a superscript that belongs to the name. A power is left, unless more name follows."""
    start = parser.position + 1
    stop = parser.argument_end(start)
    raised = parser.tokens[start:stop]
    raised = raised[1:-1] if raised[0].text == "{" else raised
    if not raised:
        parser.fail("an empty superscript")
    first, last = raised[0], raised[-1]
    is_label = first.kind in ("word", "text") and first.text not in ("T", "t", "H")
    is_label |= first.text == "pi" and is_capital(name.stem) and parser.text_at(stop) == "("
    is_label |= (
        is_capital(name.stem)
        and name.stem in parser.notation.tables
        and first.text in ("11", "12", "21", "22")
    )
    if word := _raised_word(parser, name, raised):
        name.labels.append(word)
        parser.position = stop
        return True
    is_tag = len(raised) == 1 and first.text in parser.notation.tags and name.stem != "e"
    is_tag |= len(raised) == 1 and first.text in _AXES and name.stem in parser.notation.oriented
    is_label |= is_tag and not parser.choose(f"label {first.text}")
    if len(raised) == 2 and first.text in words.RAISED_LABELS and last.text == "\\prime":
        name.labels.append(words.RAISED_LABELS[first.text])
        name.primes, parser.position = name.primes + 1, stop
        return True
    if len(raised) == 2 and first.text == last.text and first.text in ("*", "\\star"):
        name.labels += ["star", "star"]
        parser.position = stop
        return True
    if len(raised) == 1 and (first.text in words.RAISED_LABELS or is_label):
        label = f"sup{first.text}" if first.kind == "number" else identifier(first.text)
        name.labels.append(words.RAISED_LABELS.get(first.text, label))
        parser.position = stop
        return True
    inner = [token.text for token in raised[1:-1]]
    if first.text + last.text == "()" and len(inner) == 1 and inner[0] in words.RAISED_LABELS:
        name.labels.append(words.RAISED_LABELS[inner[0]])
        parser.position = stop
        return True
    if (
        first.text + last.text in ("()", "[]")
        and not {"(", "/"} & set(inner)
        and name.stem != "e"
        and (
            len(inner) == 1 or (parser.answers is not None and not parser.choose("raised bracket"))
        )
    ):
        parser.advance()
        index = replace(parser.argument(parser.value), brackets="")
        order = tree.as_fraction(index)
        smooth = {"f", "g", *parser.notation.differentiated}
        is_primed = name.stem[0] in "fgy" or (
            order not in (1, 2) and f"{name.stem}'" in parser.source
        )
        if order in range(1, 10) and parser.at("(") and is_primed:
            name.primes += int(order or 0)
        elif parser.at("(") and name.text in smooth and first.text == "(" and not name.indices:
            name.order = index
        else:
            name.labels.append("sup")
            name.indices.append(index)
        return True
    is_lowered = parser.text_at(stop) == "_" or bool(name.labels or name.indices)
    may_choose = name.stem == "C" and is_lowered and first.kind == "letter" and first.text != "T"
    is_binomial = may_choose and parser.answers is not None and not parser.choose("binomial")
    if is_binomial or _counts_steps(parser, name, raised, parser.text_at(stop)):
        parser.advance()
        name.labels.append("sup")
        name.indices.append(parser.argument(parser.value))
        return True
    follows = parser.text_at(stop)
    is_function = name.text in parser.notation.functions or name.stem in USUAL_FUNCTIONS
    texts = [token.text for token in raised]
    if name.stem == "chi" and texts == ["2"] and follows == "(" and parser.answers is not None:
        name.labels.append("squared")
        parser.position = stop
        return True
    is_inverse = texts == ["-", "1"] and (name.stem in "fgF" or name.stem.endswith("_cal"))
    is_function |= is_inverse or name.text in ("Gamma", "zeta")
    applied = (
        (follows == "(" or (follows == "[" and is_inverse))
        and is_function
        and (is_inverse or name.text not in parser.notation.variables)
    )
    if follows in ("(", "[") and stop in parser.partners and name.stem != "e":
        inner_marks = [parser.marks[p] for p in parser.level(stop + 1, parser.partners[stop])]
        applied |= follows == "(" and "," in inner_marks
        applied |= parser.answers is not None and holds_an_argument(
            parser.tokens, parser.partners, stop
        )
    if last.text in ("T", "\\top") and follows in ("(", "[") and stop in parser.partners:
        if parser.answers is not None and holds_an_argument(parser.tokens, parser.partners, stop):
            call = parser.tokens[stop : parser.partners[stop] + 1]  # x^T[k] is x[k]^T.
            parser.rewrite(start - 1, [*call, *parser.tokens[start - 1 : stop]])
        return False
    if follows != "_" and not applied:
        return False
    if last.text in ("T", "\\top"):
        if follows == "_":  # Move the subscript ahead of the transpose.
            parser.position = stop + 1
            subscript(parser, name)
            moved = parser.tokens[start - 1 : stop]
            parser.position -= len(moved)
            parser.rewrite(parser.position, moved)
        return False
    parser.advance()
    name.exponent = parser.attempt(lambda: parser.argument(parser.value), lambda: None)
    if name.exponent is None:  # A list of labels, say.
        name.labels.append("sup")
        name.indices.append(Operation("words", (parser.argument(parser.loosely),)))
    if applied and name.exponent == -tree.ONE:
        name.exponent, name.labels = None, [*name.labels, "inverse"]
    return True
