"""The names that have a fixed meaning. Each means what it does in SymPy, on the real line."""

from symbolic.functions.distributions import FAMILIES

CONSTANTS = frozenset({"pi", "E", "oo", "EulerGamma", "Catalan", "GoldenRatio"})

_ONE_ARGUMENT = """
    exp sqrt cbrt Abs sign floor ceiling frac Heaviside
    sin cos tan cot sec csc asin acos atan acot asec acsc sinc
    sinh cosh tanh coth sech csch asinh acosh atanh acoth
    factorial factorial2 gamma loggamma digamma trigamma fibonacci catalan
    erf erfc erfi erfinv erfcinv Ei Si Ci li LambertW elliptic_k elliptic_e airyai airybi
"""
_TWO_ARGUMENTS = """
    root atan2 Mod binomial beta polygamma lowergamma uppergamma polylog expint KroneckerDelta
    RisingFactorial FallingFactorial gcd lcm besselj bessely besseli besselk
"""
_ANY = 10_000

FUNCTIONS: dict[str, range] = {
    **dict.fromkeys(_ONE_ARGUMENT.split(), range(1, 2)),
    **dict.fromkeys(_TWO_ARGUMENTS.split(), range(2, 3)),
    **dict.fromkeys(["log", "harmonic", "zeta"], range(1, 3)),
    **dict.fromkeys(["Min", "Max"], range(1, _ANY)),
    "betainc": range(4, 5),  # betainc(a, b, start, end), not divided by beta(a, b).
}
"""How many arguments each takes. Unlike SymPy's, `cbrt` and odd `root`s of negatives are real."""

ALIASES = {
    "ln": "log",
    "abs": "Abs",
    "min": "Min",
    "max": "Max",
    "ceil": "ceiling",
    "sgn": "sign",
    "mod": "Mod",
    "Gamma": "gamma",
    "real_root": "root",
    "rf": "RisingFactorial",
    "ff": "FallingFactorial",
    **{f"arc{f}": f"a{f}" for f in ["sin", "cos", "tan", "cot", "sinh", "cosh", "tanh"]},
}

DISTRIBUTIONS = {name: family.parameters for name, family in FAMILIES.items()}

_GREEK_NAMES = """
    alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau
    upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega
"""
GREEK = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", _GREEK_NAMES.split(), strict=True))
