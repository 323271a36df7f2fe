"""The names that have a fixed meaning. Each means what it does in SymPy, on the real line."""

from symbolic.functions.bessel_functions import BESSEL
from symbolic.functions.circular_functions import CIRCULAR
from symbolic.functions.classical_polynomials import POLYNOMIALS
from symbolic.functions.counting_functions import COUNTING
from symbolic.functions.distributions import FAMILIES, MULTIVARIATE_NORMAL
from symbolic.functions.elliptic_integrals import ELLIPTIC
from symbolic.functions.everyday_functions import EVERYDAY
from symbolic.functions.function_record import Function
from symbolic.functions.hyperbolic_functions import HYPERBOLIC
from symbolic.functions.hypergeometric_functions import HYPERGEOMETRIC
from symbolic.functions.integral_functions import INTEGRAL
from symbolic.functions.whole_number_functions import WHOLE_NUMBER

CONSTANTS = frozenset({"pi", "E", "oo", "EulerGamma", "Catalan", "GoldenRatio"})

_FAMILIES = (
    *(EVERYDAY, CIRCULAR, HYPERBOLIC, COUNTING, WHOLE_NUMBER),
    *(INTEGRAL, ELLIPTIC, BESSEL, POLYNOMIALS, HYPERGEOMETRIC),
)
RECORDS: dict[tuple[str, int], Function] = {
    (record.name, len(record.parameters)): record for family in _FAMILIES for record in family
}
"""By name and number of arguments."""

_ANY = 10_000


def _arities() -> dict[str, range]:
    found: dict[str, range] = {}
    for (name, count), record in sorted(RECORDS.items()):
        least = found[name].start if name in found else count
        found[name] = range(1, _ANY) if record.is_variadic else range(least, count + 1)
    return found


FUNCTIONS = _arities()
"""How many arguments each takes."""

ROUNDINGS = frozenset({"floor", "ceiling", "frac", "Mod"})
PRIMITIVES = frozenset(name for (name, n), record in RECORDS.items() if record.ends and n == 1)
"""The functions of one argument that are integrals of plainer ones."""
ALIASES = {alias: name for (name, _), record in RECORDS.items() for alias in record.aliases}


def record_of(name: str, count: int = 1) -> Function:
    """A variadic function has the one record, which is for two arguments."""
    return RECORDS.get((name, count)) or RECORDS[name, 2]


DISTRIBUTIONS = {name: family.parameters for name, family in FAMILIES.items()}
DISTRIBUTIONS[MULTIVARIATE_NORMAL] = ("mean", "covariance")

_GREEK_NAMES = """
    alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau
    upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega
"""
GREEK = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", _GREEK_NAMES.split(), strict=True))
