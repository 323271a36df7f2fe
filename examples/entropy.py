"""Maximum entropy on three outcomes. Run `derive build examples/entropy.py`."""

from derivations import Derivation, plot

d = Derivation("Maximum entropy on three outcomes")
d.section("When nothing is known")
d.text("Three outcomes have the chances $p$, $q$ and $r$.")
d.assume("p > 0", "q > 0", "r > 0")
d.text("Their entropy, in nats, is")
d.define("H(p, q, r)", "-p log(p) - q log(q) - r log(r)")

with d.claim(
    "uniform", "With a multiplier $lambda$ for the total, equal chances have the most entropy."
) as c:
    c.maximise("H(p, q, r)", over="p, q, r", subject_to="p + q + r = 1")
d.result("most", c)

d.section("When one chance is known")
d.text("If the first chance is known to be $a$, the other two share what is left.")
d.symbol("a", "0 < a < 1")
with d.claim("share", "They share it equally.") as c:
    c.derive("argmax(H(a, x, 1 - a - x), (x, 0, 1 - a))")
d.result("share", c)

best = d.solve_for("Derivative(H(a, x, 1 - a - x), x) = 0", "x", assume="0 < x < 1 - a")
d.define("x_star", best, show=False)
most = plot({"most entropy": "H(a, x_star, 1 - a - x_star)"}, over=("a", 0.01, 0.99))
d.figure("most", "The most entropy that is left, against the known chance $a$.", most)
