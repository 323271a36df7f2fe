"""How much to stake on a favourable bet. Run `derive build examples/kelly.py`."""

from derivations import Derivation, E, bernoulli, log, plot, process, where

d = Derivation("The Kelly fraction")
d.text(
    "A bet wins with chance $p$ and pays $b$ to 1. Each time, stake a fraction $f$ of wealth $W$."
)
p = d.parameter("p", 0.6, "0 < p < 1")
b = d.parameter("b", 1, "b > 0")
f = d.symbol("f", "0 <= f < 1")
n = d.symbol("n", "n >= 1", integer=True)


@process(W=1)
def bet(state):
    state.W *= where(bernoulli(p), 1 + b * f, 1 - f)


d.pseudocode(bet, "Betting a fixed fraction.")
d.define("G(f)", "p log(1 + b f) + (1 - p) log(1 - f)")

with d.claim("growth", "The logarithm of wealth grows at the rate $G(f)$.") as c:
    c.step(E(log(bet.W), after=n), "= n G(f)", by="the logarithms add up")

with d.claim("concave", "That rate is strictly concave.") as c:
    c.step("G'(f) = p b/(1 + b f) - (1 - p)/(1 - f)")
    c.step("G''(f) = -p b^2/(1 + b f)^2 - (1 - p)/(1 - f)^2 < 0")

with d.claim("edge", "So it pays to bet only with an edge.") as c:
    c.cases(d.optimisers("argmax(G(f), (f, 0, 1))"))
d.figure("growth", "The rate of growth.", plot({"$G(f)$": "G(f)"}, over=("f", 0, 0.5)))

d.assume("p b > 1 - p")
d.define("f_star", d.solve_for("G'(f) = 0", "f"))
d.value("f_star", about="the best fraction to stake")

with d.claim("kelly", "The best stake is the edge over the odds, and it makes wealth grow.") as c:
    c.step("f_star = (p b - (1 - p))/b")
    c.step("G(f_star) = p log(p (1 + b)) + (1 - p) log((1 - p) (1 + b)/b)")
    c.step("> 0")

with d.claim("coin", "On a 60% coin at even odds, stake a fifth. Twice that loses money.") as c:
    c.printed("f_star = 20%")
    c.printed("G(f_star) ≈ 0.0201")
    c.printed("G(2 f_star) < 0")
