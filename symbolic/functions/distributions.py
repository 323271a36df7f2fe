"""The families of distributions. An entry here serves claims, processes, simulation and arms."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Family:
    """Formulas in the parameters u and v, and the value w."""

    parameters: tuple[str, ...]
    validity: str
    lower: str
    upper: str
    density: str
    mean: str
    growth: str = ""
    """Moment w + 1 over moment w, for w from 1. If discrete, those of X(X − 1)(X − 2)···."""
    below: str = ""
    """The distribution function within the support, which makes the family an arm."""
    quantile: str = ""
    """A draw, from a uniform w in [0, 1). Without it, NumPy's method of the same name is used."""
    drawable: str = ""
    """What a process needs of the parameters, if that is less than `validity`."""
    discrete: bool = False


FAMILIES = {
    "Bernoulli": Family(
        ("chance",),
        validity="0 <= u <= 1",
        lower="0",
        upper="1",
        density="w*u + (1 - w)*(1 - u)",
        mean="u",
        growth="0",
        quantile="Piecewise((1, w < u), (0, True))",
        discrete=True,
    ),
    "Binomial": Family(
        ("trials", "chance"),
        validity="integer(u) and u >= 0 and 0 <= v <= 1",
        lower="0",
        upper="u",
        density="binomial(u, w)*v^w*(1 - v)^(u - w)",
        mean="u*v",
        growth="(u - w)*v",
        discrete=True,
    ),
    "Geometric": Family(  # Counts the trials, so it starts at 1.
        ("chance",),
        validity="0 < u <= 1",
        lower="1",
        upper="oo",
        density="u*(1 - u)^(w - 1)",
        mean="1/u",
        growth="(w + 1)*(1 - u)/u",
        discrete=True,
    ),
    "Poisson": Family(
        ("rate",),
        validity="u >= 0",
        lower="0",
        upper="oo",
        density="exp(-u)*u^w/factorial(w)",
        mean="u",
        growth="u",
        discrete=True,
    ),
    "Uniform": Family(
        ("lower", "upper"),
        validity="u < v",
        lower="u",
        upper="v",
        density="1/(v - u)",
        mean="(u + v)/2",
        below="(w - u)/(v - u)",
        quantile="u + (v - u)*w",
        drawable="u <= v",
    ),
    "Normal": Family(
        ("mean", "standard deviation"),
        validity="v > 0",
        lower="-oo",
        upper="oo",
        density="exp(-(w - u)^2/(2*v^2))/(v*sqrt(2*pi))",
        mean="u",
        below="(1 + erf((w - u)/(v*sqrt(2))))/2",
        drawable="v >= 0",
    ),
    "Exponential": Family(
        ("rate",),
        validity="u > 0",
        lower="0",
        upper="oo",
        density="u*exp(-u*w)",
        mean="1/u",
        growth="(w + 1)/u",
        below="1 - exp(-u*w)",
        quantile="-log(1 - w)/u",
    ),
    "Gamma": Family(
        ("shape", "scale"),
        validity="u > 0 and v > 0",
        lower="0",
        upper="oo",
        density="w^(u - 1)*exp(-w/v)/(gamma(u)*v^u)",
        mean="u*v",
        growth="(u + w)*v",
        below="lowergamma(u, w/v)/gamma(u)",
    ),
    "Beta": Family(
        ("alpha", "beta"),
        validity="u > 0 and v > 0",
        lower="0",
        upper="1",
        density="w^(u - 1)*(1 - w)^(v - 1)/beta(u, v)",
        mean="u/(u + v)",
        growth="(u + w)/(u + v + w)",
        below="betainc(u, v, 0, w)/beta(u, v)",
    ),
}
