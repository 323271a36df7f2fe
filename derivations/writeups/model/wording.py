"""How the sentence around a formula means it. Words bear on their own sentence, and no further."""

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import dropwhile, islice, takewhile

from derivations.writeups.reading.chains import Chain
from derivations.writeups.reading.document import Document
from derivations.writeups.reading.passages import Passage

_REACH, _CLAUSE = 600, 90
PASSING = 700
"""For how many characters something lasts that is only tried out."""
FORMULA = "¤"
"""What stands for a formula in the prose."""


def any_of(phrases: str) -> re.Pattern[str]:
    """Phrases are parted by commas, and * stands for any ending."""
    patterns = (phrase.strip().replace("*", r"\w*") for phrase in phrases.split(","))
    # The search passes over a phrase at once if its first letter is spelled out in both cases.
    cased = (
        f"[{x[0]}{x[0].upper()}](?i:{x[1:]})"
        if re.match(r"[a-z]{2}[^|]*(\(|$)", x)
        else f"(?i:{x})"
        for x in patterns
    )
    return re.compile(rf"\b(?:{'|'.join(cased)})(?!\w)")


class Stance(StrEnum):
    """What the last telling word before a formula makes of it."""

    SUPPOSED = "supposed"
    STATED = "stated"
    DERIVED = "derived"
    ASSERTED = "asserted"


_STANCES = {
    Stance.SUPPOSED: any_of(
        """if, iff, when*, suppos*, assum*, such that, where, satisf*, conditions?, set,
        constraints?, setting, requir*, given(?! by), unless, until, wants?, needs?, find, must,
        for which, let(?!(?:['’]s| us| me)(?: \\w+)? (?:calculat|comput|evaluat|work|verif|see)),
        subject to, provided, whether, case, consider, defin*, choose, tak(?:e|ing), try*, guess,
        (?:for|at|with|on|or|say|from|than|solve|solving|of)(?= ?¤?$),
        (?:substitut(?:e|ing)|the substitution|put(?:ting)?|plug(?:ging)? in)$"""
    ),
    Stance.STATED: any_of("have, has, is, are, know, using, by, as, says, reads, also, similarly"),
    Stance.DERIVED: any_of(
        """then, so, thus, w?hence, therefore, gives?, giving, gets?, obtain*, yield*, becomes?,
        simplif*, rewrit*, rearrang*, substitut*, plug*, expand*, combin*, factor*, equivalent*,
        impl(?:y|ies), means, that is, follows, leads? to, reduces?, both sides, results? in,
        (?:solv|multiply|divid|subtract|add|squar)ing(?= .), solve for, we find,
        (?:divide|multiply) (?:by|through)(?= .)"""
    ),
    Stance.ASSERTED: any_of("identity, for (?:all|any|every), always, (?:not(?:ic)?e|recall) that"),
}
_SPENT = re.compile(rf"{FORMULA}[^{FORMULA}]*\b(?:we|one|you|it|this|there)\b[^{FORMULA}]*$")
"""A supposing word is used up by its formula, once another clause begins."""
_SEVERAL = re.compile(
    rf"\b(?:system|equations|lines|planes|curves|pair)\b[^.{FORMULA}]*[.:]?[\s$\\\[\]]*(?:{FORMULA}[\s$\\\[\],]*)?$"
)
_ASKING = re.compile(
    r"\b(?:Is|Are|Does|Do|Can|Check|Test|Determine|Decide)\b[^.?]*(?:\?|\b(?:whether|if)\b)"
)
_ANSWERING = re.compile(r"\b(?:False|No|not (?:an?|equal|true))\b|≠|\\neq?\b")
_ROOTS = re.compile(
    r"(?i)\b(?:so|thus|hence|therefore|gives?(?: us)?|get|yields|(?:solutions|roots) are),?:?$"
)
_REWRITING = any_of(
    """simplif*, expand*, rearrang*, rewrit*, factor*, both sides, combin*, collect*, distribut*,
    cancel*, complet* the squares?, cross-multipl*, (?:multiply|divid)* (?:through|by),
    reduces? to"""
)
_OPERAND = re.compile(rf"(?i)\b(by|add(?:ing)?|subtract(?:ing)?|for) {FORMULA}")
_BRINGING_IN = any_of(
    """substitut*, plug*, us(?:e|ing), since, equations, (?:first|second|third|other) equation,
    differentia*, derivative, integra*, limit, transform*, replac*"""
)
_ERRING = r"""incorrect*, wrong*, mistak*, erroneous*, nonsense, fallac*, tempt*,
    (?<!not )(?<!n.t )(?<!never )forget*,
    na[iï]ve*, joke, invalid,
    (?:not|never|cannot|\w+n't) (?:\w+ )?(?:valid|correct|right|write|say),
    (?:might|may) (?:think|expect|guess|hope), (?:spot|find|where is) the (?:error|flaw)"""
_REFUTING = r"""(?:is|are|clearly|be) false, contradict*, absurd, impossible, fails?, violat*,
    reject*, (?:not|never|cannot|\w+n't) (?:\w+ )?(?:true|hold|the case|imply),
    (?:not|never|cannot|\w+n't) (?:conclude|equal|have|be|satisfy|solve|work|possible|an?|match),
    would (?:give|mean|imply|have|get|be|need|require), ^no(?! other),
    no (?:\w+ )?solutions?, inconsistent, counter-?examples?, extraneous"""
_ERROR, _DENIAL = any_of(_ERRING), any_of(f"{_ERRING}, {_REFUTING}")
_FEIGNING = any_of("pretend*, (?:for|towards?) (?:the sake of |a )?contradiction, to the contrary")
_CHOICE = any_of("true or false, which (?:one )?of the(?:se| following)")
_LOOKING_BACK = any_of("this, that, it, which, but, however, no, we, of course, clearly, since, so")
_INEXACT = any_of(
    r"""dropping, neglect*, ignor*, omit*, discard*, (?:for|very|sufficiently) (?:large|small),
    approximat(?:ely|ing), roughly, (?:leading|higher|first|second)[- ]order terms?, asymptotic*,
    to (?:first|second|leading) order, up to (?:an?|the|constants?|signs?|order), absorb*, redefin*,
    lineari[sz]*, abus*, negligib*, (?:leading|dominant) terms?,
    us(?:e|ing) th\w+ approximations?"""
)
_ROUGH = any_of("about, roughly, approxim*, nearly, almost, around, or so, round*, estimat*")
_APPEAL = any_of(
    """assum*, propert*, theorem, lemma, hypothes*, definition, because, since, symmetr*, periodic*,
    vanish*, stationar*, normali[sz]*, independen*, ortho*, in the limit"""
)
_VARIANT = any_of(
    """instead, however, chang*, another, other, different,
    similar*, likewise, alternative*, whereas, while, case,
    without, compare*, complement*, opposite, versus, either, respectively,
    for example, for instance"""
)
_OTHER_ARITHMETIC = any_of(
    r"""modulo, modul(?:ar|us), mod, congruen*, finite field, xor,
    characteristic (?:\d|¤|two),
    boolean, tropical, (?:anti|non-?)commut*, quaternion*, nilpotent, (?:legendre|jacobi) symbol,
    (?:permutation|abelian|dihedral) group, group (?:¤|elements?|with), (?:semi-?)?rings?,
    reciprocity,
    (?:be|is|of|in) an? (?:\w+ )?group(?! of), non-?abelian, not commute, clock, logic*,
    (?:plus|addition|multiplication|product|sum|symbols?|signs?) (?:means|stands? for|denotes?),
    integer division, (?:single|double).precision, regular expressions?,
    base[- ](?:\d+|¤|two), binary, hex*, octal, ternary, float*, round-?off"""
)
_NO_ARITHMETIC = re.compile(
    r"(?i)log[^.]{0,40}base|binary (?:tree|search|heap|classif|label|entropy)"
)
_FINITE_RING = re.compile(r"\\math(?:bb|bf) ?\{?[ZF]\}?(?:_\{?[\dpnq]|/)|GF\}?\(")
_MODULUS = re.compile(r"(?:mod(?:ulo)?\W{0,4}|(?:Z|b[bf] ?\{?F)\}?[_/]\{?)(?!1\b)([1-9]\d{0,5})")
_IN_A_NAME = re.compile(r"[A-Z]\}?(?:_\{?|\(|/)([1-9]\d{0,5})")
_TWO_VALUES = re.compile(
    r"\\pm ?1\b|±1|\\\{ ?[-+]?[01], ?[-+]?1 ?\\\}"
    r"|(?<![\w.])[-+−]?[01]\W{0,3} or \W{0,3}[-+−]?[01]\b"
)
_TURN = any_of("otherwise, else, in general, conversely, case [2-9], on the other hand")
_IF = re.compile(r"\b(?:If|When|Otherwise|(?:First|Second|Third|Next|Finally|But),? (?:if|when))\b")
_SENTENCE_END = re.compile(r"(?<!\b[a-z])(?<!\beq)[.!?]\s|\n[ \t]*(?:[-*] |\d+\. |\\item)")
_MARKUP = re.compile(r"\]\([^()\s]*\)|\\(?:label|index|begin|end)\{[^{}]*\}|\\\w+|[\\$\[\]{}*]")


def masked(document: Document) -> str:
    """The text with one mark for each formula, and a full stop if the formula has one."""
    text, parts, done = document.text, [], 0
    for span in document.spans:
        if span.kind in ("inline", "display") and span.start >= done and span.end > span.start:
            stops = re.search(r"\.(?:\s|\\\\|\\end\{\w+\*?\})*$", text[span.start : span.end][-60:])
            mark = (FORMULA + "." * bool(stops)).ljust(span.end - span.start)
            parts += [text[done : span.start], mark[: span.end - span.start]]
            done = span.end
    return re.sub(r"\\[()]", "  ", "".join([*parts, text[done:]]))


def _plain(text: str) -> str:
    return re.sub(r"[\s~]+", " ", _MARKUP.sub(" ", text)).strip()


@dataclass
class Wording:
    """The words around one chain."""

    text: str
    prose: str
    """The document's text, and the same when `masked`."""
    passage: Passage
    chain: Chain
    floor: int
    """Where its section, exercise or the like starts."""

    @cached_property
    def near(self) -> str:
        start = self.passage.span.start
        return self.prose[max(start - _REACH, self.floor) : start]

    @property
    def with_formulas(self) -> str:
        start, end = self.passage.span[:2]
        return self.text[max(start - _REACH, self.floor) : end + _REACH // 4]

    @property
    def is_implied(self) -> bool:
        return bool(re.search(r"implies|iff|therefore|\\to", self.lead))

    @property
    def is_straight_after(self) -> bool:
        """Whether no word stands between it and the formula before."""
        if self.is_implied or self.passage.chains[0] is not self.chain:
            return self.is_implied or not self.lead.strip(" .")
        return FORMULA in self.near and not _plain(self.near.rpartition(FORMULA)[2]).strip(". ")

    @property
    def is_listed(self) -> bool:
        """Whether only a comma or "and" parts it from the formula before."""
        is_first = self.passage.chains[0] is self.chain
        gap = _plain(self.near.rpartition(FORMULA)[2]) if is_first else self.lead.strip()
        is_announced = (
            not gap and not self.is_implied and _SEVERAL.search(self.near[-_CLAUSE * 2 :])
        )
        return bool(is_announced or re.fullmatch(r",|,? ?and", gap)) and (
            FORMULA in self.near or not is_first
        )

    @property
    def lead(self) -> str:
        return self.chain.lead

    @cached_property
    def before(self) -> str:
        """Its sentence so far. A display that stands alone belongs to the sentence before it."""
        sentences = [_plain(part) for part in _SENTENCE_END.split(self.near)[-2:]]
        is_alone = self.passage.is_display and not sentences[-1]
        return f"{sentences[0] if is_alone else sentences[-1]} {_plain(self.lead)}".strip()

    @cached_property
    def following(self) -> list[str]:
        """The rest of its sentence, and the next one."""
        start, end = self.passage.span[:2]
        text = self.prose[start + 1 : end + _REACH // 2]
        return [_plain(part) for part in [*_SENTENCE_END.split(text + " ", maxsplit=2), ""][:2]]

    @cached_property
    def after(self) -> str:
        rest = ". " * self.passage.is_display + self.following[0]
        return re.split(r"(?<=[^,]) (?=[A-Z][a-z])", rest, maxsplit=1)[0].removeprefix(".").strip()

    @property
    def sentence(self) -> str:
        return f"{self.before} {FORMULA} {self.after}"

    @cached_property
    def stance(self) -> Stance:
        if self.is_implied:
            return Stance.DERIVED
        # A clause such as "For x > 0," is over before the formula starts.
        words = re.sub(r"^(?:For|If|When|With|At) (?!all|any|every).*[,:]$", "then", self.before)
        if re.fullmatch(r"(?:If [^,:¤]* so|(?:Suppose|Assume) [^:¤]*) that", words):
            return Stance.SUPPOSED
        found = [
            (match.end(), -match.start(), stance)
            for stance, pattern in _STANCES.items()
            for match in pattern.finditer(words)
        ]
        last = [stance for *_, stance in sorted(found)[-2:]]
        if last[-1:] == [Stance.SUPPOSED] and _SPENT.search(words, max(found)[0]):
            return Stance.STATED
        # In "so we have", the verb adds nothing.
        is_filler = last[-1:] == [Stance.STATED] and last[0] != Stance.SUPPOSED
        return last[0] if is_filler else last[-1] if last else Stance.STATED

    @cached_property
    def is_denied(self) -> bool:
        """Whether the author may be showing it as false, or asking if it is."""
        rest, then = self.following
        end = self.passage.span.end
        is_question = re.match(r"[^.:\n]{0,80}\?", self.prose[end : end + 81])
        looks_back = _LOOKING_BACK.match(then) and _DENIAL.search(then[:_CLAUSE])
        clause = f"{self.before[-_CLAUSE:]} {rest[:_CLAUSE]}"
        is_item = any(region.kind == "item" for region in self.passage.regions)
        is_question = is_question or _CHOICE.search(self.near if is_item else clause)
        is_feigned = _FEIGNING.search(self.near[-2 * _CLAUSE :])
        return bool(is_question or looks_back or is_feigned or _DENIAL.search(clause))

    @property
    def is_refuting(self) -> bool:
        """Whether it is denied for where it leads, with nothing said against the working."""
        start, end = self.passage.span[:2]
        return not _ERROR.search(self.prose, max(start - _REACH, self.floor), end + _REACH // 2)

    @property
    def is_a_test(self) -> bool:
        """Whether a question before it, or an answer after it, shows that it may come out false."""
        end = self.passage.span.end
        return bool(
            _ASKING.search(self.near[-3 * _CLAUSE :])
            or _ANSWERING.search(self.text, end, end + _CLAUSE)
        )

    @property
    def is_rewriting(self) -> bool:
        """Whether the words since the last formula say that it is only put in another form."""
        words = self.since_last if FORMULA in self.before[:3] else self.before
        return bool(_REWRITING.search(words)) and not _BRINGING_IN.search(words)

    @property
    def is_simplifying(self) -> bool:
        """Whether it is rewritten, and not scaled."""
        return self.is_rewriting and not re.search("(?i)divid|multipl", self.since_last)

    @property
    def is_led_to(self) -> bool:
        """Whether a word that derives stands between it and the formula before."""
        return self.is_implied or bool(_STANCES[Stance.DERIVED].search(self.since_last))

    @property
    def formulas_before(self) -> int:
        """How many its sentence has had so far."""
        earlier = takewhile(lambda chain: chain is not self.chain, self.passage.chains)
        return self.before.count(FORMULA) + sum(1 for _ in earlier)

    @property
    def is_for_one_case(self) -> bool:
        """As a value is in "p = 41 at n = 0" and in "k = 2 gives"."""
        return bool(re.match(r"(?:at|for|when|if) ¤|(?:gives|yields) ¤", self.after))

    @property
    def is_a_complement(self) -> bool:
        """As in "the tangent is", which says what the formula is about."""
        return bool(re.search(r"\b(?:is|are)[:,]?$", self.before))

    @property
    def since_last(self) -> str:
        """The words since the last formula, other than one that both sides are worked with."""
        return _OPERAND.sub(r"\1", self.before).rpartition(FORMULA)[2]

    @property
    def is_inexact(self) -> bool:
        return bool(_INEXACT.search(self.sentence))

    @property
    def is_rough(self) -> bool:
        return bool(_ROUGH.search(self.sentence))

    @property
    def appeals(self) -> bool:
        """Whether it hints that the step rests on something else."""
        return bool(self.passage.cited or _APPEAL.search(self.sentence))

    @property
    def opens_a_case(self) -> bool:
        """As in "For the second die, p = 1/4", where words alone say what it is about."""
        opening = re.match(r"(?:For|If|When|With|At|In|On|After) [^¤,]*,[^¤]*$", self.before)
        return bool(opening) and not self.is_rewriting

    @property
    def is_conditional(self) -> bool:
        return self.opens_a_case or bool(re.match(r"(?:For|If|When) ¤", self.before))

    @property
    def is_variant(self) -> bool:
        return bool(_VARIANT.search(self.before.rpartition(FORMULA)[2]))

    @property
    def is_other_arithmetic(self) -> bool:
        return bool(_OTHER_ARITHMETIC.search(_NO_ARITHMETIC.sub("", self.sentence)))

    @cached_property
    def may_be_other_arithmetic(self) -> bool:
        """By the words just before it, or by the heading that it stands under."""
        titles = " ".join(region.title for region in self.passage.regions[-2:])
        words = _NO_ARITHMETIC.sub("", f"{titles} {self.near[-_REACH // 2 :]}")
        return bool(_OTHER_ARITHMETIC.search(words) or _FINITE_RING.search(self.with_formulas))

    @property
    def moduli(self) -> list[int]:
        return [int(found) for found in _MODULUS.findall(self.with_formulas)]

    @property
    def numbers(self) -> set[int]:
        """The whole numbers in the text just before it, of which one may be a modulus."""
        start = self.passage.span.start
        text = self.text[max(start - _REACH, self.floor) : start]
        return {int(found) for found in _IN_A_NAME.findall(text)}

    @property
    def has_two_values(self) -> bool:
        """Whether something just before it is said to be plus or minus one, or else 0 or 1."""
        return bool(_TWO_VALUES.search(self.with_formulas))

    def equates(self, *names: str) -> bool:
        """Whether the words just before it give the one name for the other."""
        either = rf"\b(?:{'|'.join(map(re.escape, names))})"
        pattern = rf"{either}\W{{1,6}}(?:as|by|be|is|equals)\W{{1,6}}{either} ?(?:\$|\\\))"
        return bool(re.search(pattern, self.with_formulas))

    @property
    def introduces(self) -> bool:
        """Whether a name that stands alone here is given a new meaning."""
        is_let = re.search(r"(?i)\blet$", self.before) and self.after.startswith("be ")
        return bool(
            is_let or re.search(r"\b(?:any|all|every|arbitrary)(?: \w+){0,3}$", self.before)
        )

    @property
    def passes_at(self) -> int | None:
        """Where it stops to hold, if it is only tried out, as in "if x > 0" or "at x = 2"."""
        end = self.passage.span.end
        if not re.search(
            r"(?i)\b(?:if|when|at|for|case \w+:?|case|try)(?!\w)[^,.:]{0,12}$", self.before
        ):
            # What follows from one "if" ends at the next.
            other = _IF.match(self.before) and _IF.search(self.prose, end, end + PASSING)
            return other.start() if other else None
        turn = _TURN.search(self.prose, end, end + PASSING)
        return turn.start() if turn else end + PASSING

    @property
    def is_one_case(self) -> bool:
        return bool(
            re.match(
                r",? ?(?:if|when|whenever|unless|otherwise"
                r"|for(?! (?:all|any|every|each|some|the|an?|which)\b))(?!\w)",
                self.after,
            )
        )

    @property
    def has_other_cases(self) -> bool:
        return bool(re.search(r"\b(?:if|when|unless|otherwise|else)", self.sentence + self.lead))

    @property
    def is_range(self) -> bool:
        """As in "from s = 1 to s = t" and "x = 1 or x = 2", which give no values."""
        listed = (
            r"(?i)(?:¤ ?(?:up )?(?:to|until|through)"
            r"|\b(?:between|until|or|either|unless|except(?: \w+)?))$"
        )
        return bool(
            re.search(listed, self.before)
            or re.match(r"(?:, )?(?:or|(?:to|until) ¤)(?!\w)", self.after)
        )

    @property
    def is_alternative(self) -> bool:
        """Whether "or" joins it to the formula before or after."""
        later = dropwhile(lambda chain: chain is not self.chain, self.passage.chains)
        return (
            any(chain.lead.strip(", ") == "or" for chain in islice(later, 2))
            or bool(re.search(r"¤,? or$", self.before))
            or self.after.lstrip(", ").startswith("or ¤")
        )

    @property
    def is_among_roots(self) -> bool:
        """As in "so x = 1 or x = 2", where each is said to solve what came before."""
        words = re.sub(r"(?:¤,? ?)?\bor$", "", self.before).strip()
        is_drawn = any("implies" in chain.lead for chain in self.passage.chains) or _ROOTS.search(
            words
        )
        leads = {chain.lead.strip() for chain in self.passage.chains}
        is_listed = (
            "or" in leads
            or self.before.endswith(" or")
            or self.after.lstrip(", ").startswith("or ")
        )
        return bool(is_drawn) and is_listed

    @property
    def is_listing_values(self) -> bool:
        """As in "r = 1, 2, 3", where what follows has no relation of its own."""
        later = dropwhile(lambda chain: chain is not self.chain, self.passage.chains)
        return any(x.lead == "," and not x.relations for x in islice(later, 1, 2))

    @property
    def explains(self) -> bool:
        """Whether it says what something in an earlier formula is."""
        clauses = self.before.split(FORMULA)[not self.before[:1].islower() :]
        return any(re.match(r"\W*(?:where|with|using|since|because|for)\b", x) for x in clauses)
