"""All that is known of one function, as plain data."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, Literal, NamedTuple


class Function(NamedTuple):
    """Formulas are plain text in the signature's parameters, of which u is the main one.

    A signature, a domain and one way to a value (`arb` or `definition`) are enough to read, print,
    evaluate and refute. Each further field lets more be proved.
    """

    signature: str
    domain: str = "True"
    """Just where it has a real value, for the kernel and the evaluator alike."""

    aliases: tuple[str, ...] = ()
    latex_words: tuple[str, ...] = ()
    """Further names, in LaTeX alone."""
    latex: str = ""
    r"""A head (`\Gamma`), an operator (`\sin #1`), fences (`\lvert #1 \rvert`) or a template
    (`\binom{#1}{#2}`). By default its own name, upright."""
    confused_with: str = ""
    """A function for which it is often mistaken, and the reverse."""
    sympy: str | None = None
    """SymPy's function. Here and for `mpmath` and `arb`, None is our own name and "" is none; a
    call such as "bessel_j(u, a)" gives another order of the arguments. Where a library has none,
    the definition stands in; for a value, so does the reduction."""
    mpmath: str | None = None
    arb: str | None = None
    """A method of Arb's real or complex balls. In a call, #n passes n as an integer."""
    exact: str = ""
    """A method of FLINT's whole numbers or fractions, for a function of one n >= 0."""
    math: str = ""
    """The function of floats in Python's `math`."""
    numpy: str = ""
    cut: str | None = None
    """For which real u Arb's complex method has its branch cut. None if it is not to be used."""
    is_cut_imaginary: bool = False
    """Whether the cut is at i u instead."""
    largest_order: int | None = None
    """Of the parameters other than u, if Arb's time grows with them. It cannot be interrupted."""

    definition: str = ""
    """Defined and equal to it throughout its domain. Algebra puts this in its place."""
    reduction: str = ""
    """In functions that have expansions and continuations. Right where it is defined, which may
    be less than the domain. By default the definition."""
    is_shorthand: bool = False
    """Whether the reduction has the very same domain, and loses no accuracy."""
    values: tuple[tuple[str, str], ...] = ()
    """Where, in its domain, it equals which plainer formula. The normal form takes the first that
    plainly applies, and a sum only if it can be written out."""
    formulas: tuple[tuple[str, str], ...] = ()
    """More of these that are not plainer, and so are only tried."""
    recurrences: tuple[tuple[str, str], ...] = ()
    """More of these, each in terms of the function itself one or two steps back."""
    mirror: tuple[str, str] | None = None
    """Where a change in the sign of u multiplies it by a factor, and that factor."""
    period: tuple[str, str, str] | None = None
    """Where a step in u adds a constant to it, the step, and that constant."""

    derivative: str | Mapping[str, str] = ""
    """In u, or in each parameter that is named. Right wherever both it and the slope exist."""
    smooth: str | None = None
    """Where it is analytic in those parameters. By default the domain, which must then be open."""
    jumps: str = ""
    """The parameters in which it is not continuous throughout its domain."""
    ends: tuple[str, str] | None = None
    """Given if it is best expanded by integrating its derivative: its limits at -oo and oo."""
    near: Mapping[str, tuple[str, str]] = {}
    """As u tends to a number, to "oo", to "-oo" or to any "singularity": its first terms, and the
    order of their error. With no error, they are the function in a form that can be expanded."""
    series: tuple[str, str, str, str] | None = None
    """As u tends to oo: where it is so, its first terms, a factor, and the c(k) of the asymptotic
    series of c(k)/u^(2 k), from k = 1, that the factor multiplies."""
    mellin: tuple[str, str] | None = None
    """The integral of u^(s - 1) times it over u > 0, and where that converges."""
    laplace: tuple[str, str] | None = None
    """The same with exp(-s u)."""
    normal_mean: str = ""
    """Its mean, if u is normal with mean m and variance v."""

    continuation: str = ""
    """In other functions, for complex arguments. It is defined just where the function is."""
    in_logarithms: str = ""
    """The definition of its principal branch, on the cuts too."""
    at_imaginary: tuple[str, str] | None = None
    """For which real u its value at I*u is which formula."""

    parity: Literal[-1, 0, 1] = 0
    """-1 if it is odd, and 1 if it is even."""
    trend: Literal[-1, 0, 1] = 0
    """1 if it rises strictly and -1 if it falls, on a domain that is an interval. If it is even,
    this is for u >= 0."""
    image: str = ""
    """Constant bounds on its value y."""
    inverse: tuple[str, ...] = ()
    """Guesses at the u that give the value y. In them, j is any whole number."""
    undoes: str = ""
    """A function g with f(g(u)) = u."""
    symmetric: str = ""
    """The leading parameters whose order does not matter."""
    is_variadic: bool = False
    """Whether it takes any number of arguments, two at a time."""
    whole: Literal["", "always", "on wholes"] = ""
    """When its value is a whole number."""
    is_counting: bool = False
    """Whether SymPy works it out in full at whole numbers, however large."""
    lemmas: tuple[str, ...] = ()
    """Facts for z3, true for all real values of their letters. The calls in one set it off."""
    tangents: tuple[str, ...] = ()
    """More of these, which slow z3 down and so come second."""

    @property
    def name(self) -> str:
        return self.signature.partition("(")[0]

    @property
    def parameters(self) -> list[str]:
        return _parameters(self.signature)

    @property
    def derivatives(self) -> Mapping[str, str]:
        if isinstance(self.derivative, str):
            return {"u": self.derivative} if self.derivative else {}
        return self.derivative

    def routine(self, text: str | None, library: object) -> Callable[..., Any] | None:
        """What a field such as `arb` names in that library, taking arguments in our order."""
        name, passed = _parts(self.name if text is None else text)
        function: Callable[..., Any] | None = getattr(library, name, None)
        if function is None or not passed:
            return function
        parameters = self.parameters

        def reordered(*arguments: Any) -> Any:
            values = dict(zip(parameters, arguments, strict=True))

            def value(word: str) -> Any:
                if word[0] == "[":
                    return [values[p] for p in re.findall(r"\w+", word)]
                if word[0] == "#":
                    return int(values[word[1:]].real.unique_fmpz())
                return values[word] if word in values else int(word)

            return function(*map(value, passed))

        return reordered


@cache
def _parameters(signature: str) -> list[str]:
    return signature.partition("(")[2][:-1].split(", ")


def _parts(call: str) -> tuple[str, list[str]]:
    name, _, arguments = call.partition("(")
    return name, re.findall(r"\[.*?\]|#?\w+", arguments)


def rising(function: str, where: str = "") -> str:
    """The lemma that a function of u rises strictly on an interval."""
    claim = f"(u < v <=> {function}(u) < {function}(v))"
    in_v = " ".join("v" if word == "u" else word for word in where.split())
    return f"{where} and {in_v} => {claim}" if where else claim


def crossing(call: str, level: str, place: str, where: str = "True") -> str:
    """The lemma that a function of u is above a level just where u is beyond a place."""
    above, below = (f"(u {side} {place} <=> {call} {side} {level})" for side in "><")
    return f"{where} => {above} and {below}"
