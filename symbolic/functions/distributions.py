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
    characteristic: str = ""
    """E(exp(I*w*X)), for a real w."""
    cumulants: tuple[str, ...] = ()
    """Upper bounds on log E(exp(w·X)), each wherever it is defined. The simplest come first."""
    discrete: bool = False
    variance: str = ""
    entropy: str = ""
    """These two are given where working them out from the density is slow."""
    moments_below: str = ""
    """If it lacks some moments, the order from which on it does."""
    is_drawn: bool = True
    """Whether a process may draw from it."""


FAMILIES = {
    "Bernoulli": Family(
        ("chance",),
        validity="0 <= u <= 1",
        lower="0",
        upper="1",
        density="w*u + (1 - w)*(1 - u)",
        mean="u",
        cumulants=("u*w + w^2/8", "u*(exp(w) - 1)", "log(1 - u + u*exp(w))"),
        characteristic="1 - u + u*exp(I*w)",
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
        cumulants=("u*(v*w + w^2/8)", "u*v*(exp(w) - 1)", "u*log(1 - v + v*exp(w))"),
        characteristic="(1 - v + v*exp(I*w))^u",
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
        cumulants=("log(u*exp(w)/(1 - (1 - u)*exp(w)))",),
        characteristic="u*exp(I*w)/(1 - (1 - u)*exp(I*w))",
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
        cumulants=("u*(exp(w) - 1)",),
        characteristic="exp(u*(exp(I*w) - 1))",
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
        cumulants=("(u + v)*w/2 + (v - u)^2*w^2/24",),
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
        cumulants=("u*w + v^2*w^2/2",),
        characteristic="exp(I*u*w - v^2*w^2/2)",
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
        cumulants=("-log(1 - w/u)",),
        characteristic="u/(u - I*w)",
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
        entropy="u + log(v) + loggamma(u) + (1 - u)*digamma(u)",
        cumulants=("-u*log(1 - v*w)",),
        characteristic="(1 - I*v*w)^(-u)",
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
        entropy="log(beta(u, v)) - (u - 1)*digamma(u) - (v - 1)*digamma(v)"
        " + (u + v - 2)*digamma(u + v)",
        cumulants=("u*w/(u + v) + w^2/(8*(u + v + 1))",),
        growth="(u + w)/(u + v + w)",
        below="betainc(u, v, 0, w)/beta(u, v)",
    ),
    "Laplace": Family(
        ("mean", "scale"),
        validity="v > 0",
        lower="-oo",
        upper="oo",
        density="exp(-Abs(w - u)/v)/(2*v)",
        mean="u",
        characteristic="exp(I*u*w)/(1 + v^2*w^2)",
        is_drawn=False,
    ),
    "Logistic": Family(
        ("mean", "scale"),
        validity="v > 0",
        lower="-oo",
        upper="oo",
        density="exp(-(w - u)/v)/(v*(1 + exp(-(w - u)/v))^2)",
        variance="pi^2*v^2/3",
        mean="u",
        entropy="log(v) + 2",
        is_drawn=False,
    ),
    "ChiSquared": Family(
        ("degrees of freedom",),
        validity="u > 0",
        lower="0",
        upper="oo",
        density="w^(u/2 - 1)*exp(-w/2)/(gamma(u/2)*2^(u/2))",
        mean="u",
        entropy="u/2 + log(2) + loggamma(u/2) + (1 - u/2)*digamma(u/2)",
        variance="2*u",
        characteristic="(1 - 2*I*w)^(-u/2)",
        is_drawn=False,
    ),
    "StudentT": Family(
        ("degrees of freedom",),
        validity="u > 0",
        lower="-oo",
        upper="oo",
        density="gamma((u + 1)/2)*(1 + w^2/u)^(-(u + 1)/2)/(sqrt(u*pi)*gamma(u/2))",
        mean="0",
        variance="u/(u - 2)",
        moments_below="u",
        is_drawn=False,
    ),
    "LogNormal": Family(
        ("mean of the logarithm", "its standard deviation"),
        validity="v > 0",
        lower="0",
        upper="oo",
        density="exp(-(log(w) - u)^2/(2*v^2))/(w*v*sqrt(2*pi))",
        mean="exp(u + v^2/2)",
        entropy="u + log(v) + (1 + log(2*pi))/2",
        variance="(exp(v^2) - 1)*exp(2*u + v^2)",
        is_drawn=False,
    ),
    "NegativeBinomial": Family(  # Counts the failures before that many successes.
        ("successes", "chance"),
        validity="u > 0 and 0 < v <= 1",
        lower="0",
        upper="oo",
        density="gamma(w + u)*v^u*(1 - v)^w/(gamma(u)*factorial(w))",
        mean="u*(1 - v)/v",
        variance="u*(1 - v)/v^2",
        characteristic="(v/(1 - (1 - v)*exp(I*w)))^u",
        discrete=True,
        is_drawn=False,
    ),
}
MULTIVARIATE_NORMAL = "MultivariateNormal"
"""The law of a vector, which only the methods for matrices know."""
