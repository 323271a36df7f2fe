"""The English words that say how a formula is meant. Most can only hold an alarm back."""

import re
from collections.abc import Iterator


def _either(phrases: str) -> str:
    """Phrases are parted by commas, and * stands for any ending."""
    patterns = (phrase.strip().replace("*", r"\w*") for phrase in phrases.split(","))
    return rf"\b(?:{'|'.join(patterns)})\b"


def _any_of(phrases: str) -> re.Pattern[str]:
    return re.compile(_either(phrases), re.IGNORECASE)


NEW_SUBJECT = _any_of(
    "example, exercise, problem, solve, consider, suppose, another, instead, different, next"
)
_SUPPOSES = _either(
    """if, iff, when, whenever, suppos*, assum*, such that, where, satisf*, let, conditions?,
    constraints?, set, setting, requir*, given(?! by), unless, until, wants?, needs?, find, must,
    subject to, provided, whether, case, which, model, consider, defin*, choose, impos*, try, guess,
    for$"""
)
_CONCLUDES = _either(
    """then, so, thus, hence, therefore, gives?, have, has, get, obtain, yields?, since, because,
    note, notice, recall, identity, is, are, becomes?, to, using, follows, shows?, see, know, as,
    by, says, reads"""
)
CUE = re.compile(f"(?P<supposes>{_SUPPOSES})|(?P<concludes>{_CONCLUDES})", re.IGNORECASE)
PREMISE = re.compile(r"\b(?:For|If|When|With|Given|Let) .*x(?:, x)*[,:.] ?$")
"""A clause that ends before the formula, as in "For x > 0,". Inline formulas have become x."""
BESIDE = _any_of(
    """(?:perpendicular|parallel|tangent|normal|similar) to$, (?:with|than|from|while|whereas)$,
    (?:line|curve|circle|plane|parabola)s?(?: x and| has)?$, (?:mirror|reflect)* in$"""
)
"""The word before a formula that is one more object, as in "the lines x and x"."""
SOLVING = _any_of(
    r"""solv*, roots? of, intersect*, equate, equating, condition is, normali[sz]e, equilibri*,
    indifferen*, steady, fixed point, solution (?:to|of)$, not to$,
    (?:the|an|this|differential) (?:equation|inequality)(?! ?[\\(\d])"""
)
DERIVING = _any_of(
    """therefore, thus, hence, becomes, simplif*, rewrit*, be written, substitut*, plug*, insert*,
    expand*, combin*, equivalent*, in other words, that is, it follows"""
)
VARYING = _any_of("with, without, when, if, under, case, instead, now, after, adding")
"""A formula that "becomes" another so may be a variant, and no consequence."""
ASSERTING = _any_of(
    """identity, for all, for any, for every, expand*, factor*, simplif*, always, since, because,
    note that, notice that, recall, the square"""
)
DENIAL = _any_of(
    r"""incorrect*, wrong*, false*, contradict*, absurd, mistak*, erroneous*, nonsense, paradox,
    often write, beware, impossible, fallac*, tempt*, fails?, violat*, bogus,
    (?:not|never|cannot|\w+n't) (?:true|hold|the case|valid|correct|right|write|say|imply|mean|so),
    (?:not|never|cannot|\w+n't) (?:conclude|equal|have|be|satisfy|solve|work|a (?:root|solution)),
    would (?:give|mean|imply|have|get|be), (?:might|may) (?:think|expect|guess|hope), na[iï]ve*,
    no solutions?, inconsistent, stuck, common error, misconception, counter-?examples?, ^no"""
)
LOOKING_BACK = _any_of("this, that, it, which, but, however, no, we, of course, clearly, oops")
"""The first word of a sentence that may be about the formula before it."""
QUIZ = _any_of(
    """true or false, (?:spot|find|where is) the (?:error|mistake|flaw), what(?: is|'s| went) wrong,
    which of the(?:se| following)"""
)
NOT_EXACT = _any_of(
    r"""symmetry, periodic*, vanish*, zero or one, dropping, neglect*, ignor*, omit*, discard*,
    (?:for|is|are|very|sufficiently) (?:large|small), approximately, approximating, roughly,
    (?:first|second|leading|higher)[- ]order terms?, to (?:first|second|leading) order, asymptotic*,
    up to (?:an?|the|constants?|sign|order), absorb*, redefin*, lineari[sz]*, abus*, negligib*,
    (?:leading|dominant|highest) terms?, keeping only, us(?:e|ing) th\w+ approximations?,
    (?:trapez*|midpoint|simpson's)(?: rule| method)? (?:gives|yields), letting, unchanged"""
)
ROUGH = _any_of(
    """about, roughly, approxim*, nearly, almost, around, or so, more or less, round*, estimat*,
    places, order of magnitude"""
)
UNIT = re.compile(
    r"[$\\)\s,]*"
    + _either(
        r"""thousands?, [mbt]r?illions?, per, out of, in (?:\d+|thousands|millions), basis points?,
        (?:kilo|milli|centi|micro|nano|mega|giga)\w+, (?:second|minute|hour|day|week|month|year)s?,
        (?:gram|met[er]+|lit[er]+|mile|yard|pound|ounce|ton|tonne|cent|byte|bit|degree|radian)s?,
        feet, inch*, dozen, [kmcnµ][gmlsjw], [kmgt]i?b?, [kmg]?(?:hz|wh),
        h, hrs?, min, sec, db, ppm"""
    ),
    re.IGNORECASE,
)
PROPERTY = _any_of(
    """stationar*, indicator*, drop*, approxim*, rescal*, mean zero, zero[- ]mean, sums? to,
    in the limit, steady, equilibri*, optim*, first[- ]order, assum*, propert*, theorem, lemma,
    hypothes*, definition, because, since, adds? up, normali[sz]*, rule, median, plug*"""
)

TOPICS = {
    "matrices": _any_of("matri*, (?:eigen)?vectors?, transpos*"),
    "symmetry": _any_of(
        """symmetr*, covariance*, (?:semi)?definite, diagonal, hessian, precision, hermit*,
        project*, commut*, laplacian, undirected, gram, kernel, idempot*, hat matrix,
        residual[- ](?:forming|maker), (?:variance|correlation|information) matri*"""
    ),
    "self-inverse": _any_of(
        """idempot*, project*, ortho*, unitary, indicator*, bernoulli, involut*, rotation*,
        hat matrix, residual[- ](?:forming|maker), cent[er]+ing matrix"""
    ),
    "independence": _any_of(r"independen*, uncorrelated, i\.?i\.?d"),
    "complex": _any_of("complex, imaginary, fourier, roots? of unity, euler's formula, phasors?"),
    "other algebra": _any_of(
        r"""modulo, modular, modulus, [pb]?mod, finite field, field of characteristic, xor,
        congruen*, boolean, tropical, commutator*, (?:anti|non-?)commut*, quaternion*, clifford,
        pauli, dagger, golden, (?:legendre|jacobi) symbol, a clock, o'clock, unsigned, semiring,
        nim, elliptic curve, galois, (?:cross|wedge|exterior) product, differential forms?,
        dual numbers?, nilpotent, (?:anti|skew)-?symmetric, lie (?:algebra|bracket), logical or,
        gf(?=\(), (?:mathbb|bbb)\W?[fz]\W?_\W?[\dp]+, z\W?/\W?[\dpn]+\W?(?:mathbb\W)?z"""
    ),
    "bases": _any_of(r"binary, base[- ]\$?\d+, bits?, hex, hexadecimal, octal, ternary"),
    "entrywise": _any_of(
        "hadamard, (?:element|entry|component)-?wise, convol*, cross[- ](?:correl*|product)"
    ),
    "integration": _any_of("integrat*, differential equations?, antideriv*"),
    "floats": _any_of("float*, doubles, round-?off, machine (?:eps|prec)*, ieee"),
    "expectation": _any_of("expectations?, expected values?"),
}
"""Subjects that change what a formula may mean, anywhere in a document that speaks of them."""

_KINDS = {
    "matrix": r"matri(?:x|ces)",
    "vector": r"vectors?",
    "integer": r"integers?|(?:whole|natural) numbers?",
    "random": r"random(?: variables?| vectors?)?",
    "scalar": r"scalars?|real numbers?|constants?(?! \$?\w* ?(?:matri|vector|\\times))",
}
_FORMULA = r"(?:\$[^$]*\$|\\\(.*?\\\))"
_AND = "(?:,| and|, and) "
_NAMED_BEFORE = {
    kind: re.compile(rf"\b(?:{noun})\W? (?:{_FORMULA}{_AND})*(?:\$|\\\()$")
    for kind, noun in _KINDS.items()
}
_NAMED_AFTER = {
    kind: re.compile(
        rf"(?:\$|\\\))(?:{_AND}{_FORMULA})* (?:be|is|are|denotes?|an?) "
        rf"(?:(?!(?:of|and|in|for|with|to) )(?:[\w-]+,?|{_FORMULA}) ){{0,6}}(?:{noun})\b"
    )
    for kind, noun in _KINDS.items()
}


def kinds_named(before: str, after: str) -> Iterator[str]:
    """What the words around a formula call its subject. They include its delimiters."""
    for kind in _KINDS:
        if _NAMED_BEFORE[kind].search(before[-120:]) or _NAMED_AFTER[kind].match(after):
            yield kind
