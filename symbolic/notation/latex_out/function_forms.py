"""How each of `names.FUNCTIONS` is set."""

OPERATORS = {
    **{f: f"\\{f}" for f in ["sin", "cos", "tan", "cot", "sec", "csc"]},
    **{f: f"\\{f}" for f in ["sinh", "cosh", "tanh", "coth"]},
    **{f"a{f}": f"\\arc{f}" for f in ["sin", "cos", "tan"]},
    "log": r"\ln",
}
"""Those that need no brackets round a simple argument, as in ln t."""

CALLED = {
    "exp": r"\exp",
    "Min": r"\min",
    "Max": r"\max",
    "gcd": r"\gcd",
    "gamma": r"\Gamma",
    "beta": r"\mathrm{B}",
    "zeta": r"\zeta",
    "sign": r"\operatorname{sgn}",
    **{f"a{f}": rf"\operatorname{{arc{f}}}" for f in ["cot", "sinh", "cosh", "tanh"]},
}
"""Those whose name differs from ours. Any other is its own name, upright."""

FENCES = {
    "Abs": (r"\lvert ", r" \rvert"),
    "floor": (r"\lfloor ", r" \rfloor"),
    "ceiling": (r"\lceil ", r" \rceil"),
}

TEMPLATES = {
    "sqrt": r"\sqrt{#1}",
    "cbrt": r"\sqrt[3]{#1}",
    "binomial": r"\binom{#1}{#2}",
}
"""Those that enclose their arguments themselves."""
