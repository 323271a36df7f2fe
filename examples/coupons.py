"""How many packets it takes to collect every coupon. Run `derive build examples/coupons.py`."""

from derivations import Derivation, E, bernoulli, plot, process

d = Derivation("Collecting coupons")
m = d.parameter("m", 50, "m >= 2", integer=True)
t = d.symbol("t", "t >= 0", integer=True)

d.text("Each packet holds one of $m$ kinds of coupon, all equally likely.")


@process(kinds=0)
def collect(state):
    state.kinds += bernoulli(1 - state.kinds / m)


d.pseudocode(collect, "Opening packets.")
d.define("E(K[t])", E(collect.kinds, after=t), show=False)

with d.claim("kinds", "After $t$ packets the collector has $K[t]$ kinds.") as c:
    c.step("E(K[t]) = m (1 - (1 - 1/m)^t)", by="each kind is missed with chance $(1 - 1/m)^t$")
    c.step(">= m (1 - exp(-t/m))", by="since $1 + x <= exp(x)$")
d.figure("kinds", "The expected kinds.", plot({"$E(K[t])$": "E(K[t])"}, over=("t", 0, "5 m")))

d.text("With $j$ kinds in hand, a new one takes $m/(m - j)$ packets on average. All of them take")
d.define("T", "Sum(m/(m - j), (j, 0, m - 1))")
d.value("T", about="the expected number of packets")

with d.claim("wait", "That is a harmonic number, times $m$.") as c:
    c.step("T = m harmonic(m)", by="reverse the sum")
    c.step("<= m (1 + log(m))", by="compare with an integral")

with d.erratum("rule-of-thumb", "The rule of thumb $m log(m)$ is not an upper bound.") as c:
    c.step("T <= m log(m)")
d.correction("It is a lower one.").step("T > m log(m)")

d.claim("fifty", "Fifty kinds take about 225 packets.").printed("T ≈ 225")
