"""Describe a random process once; get its formulas, exact values and simulation."""

from derivations.processes.definition import Process, process, symbols
from derivations.processes.moments import Cov, E, Var
from derivations.processes.random_values import (
    bernoulli,
    beta,
    binomial,
    categorical,
    clip,
    draw,
    exp,
    log,
    maximum,
    minimum,
    normal,
    poisson,
    sqrt,
    truncated_normal,
    uniform,
    where,
)
from derivations.processes.state import State

__all__ = [
    "Cov",
    "E",
    "Process",
    "State",
    "Var",
    "bernoulli",
    "beta",
    "binomial",
    "categorical",
    "clip",
    "draw",
    "exp",
    "log",
    "maximum",
    "minimum",
    "normal",
    "poisson",
    "process",
    "sqrt",
    "symbols",
    "truncated_normal",
    "uniform",
    "where",
]
