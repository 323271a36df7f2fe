"""Ridge regression through the origin. Run `derive build examples/ridge.py`."""

from derivations import Derivation

d = Derivation("Ridge regression")
d.section("The best slope")
d.text("""
    Fit a line through the origin to $n$ points, each with an input $x_i$ and an output $y_i$. Ridge
    regression adds a penalty on the slope $b$ to the squared errors.
""")
d.symbol("n", "n >= 1", integer=True)
d.symbol("lambda", "lambda > 0")
d.define("J(b)", "Sum((y_i - b x_i)^2, (i, 1, n)) + lambda b^2")

with d.claim("slope", "The best slope is where the derivative vanishes.") as c:
    c.derive("argmin(J(b), b)")
d.result("slope", c)

d.section("Bias and variance")
d.text("""
    Suppose that the outputs are the inputs times $beta$, plus noise of variance $sigma^2$. Write
    $s$ for the sum of the squared inputs, and $Z$ for the sum of each input times its noise. Then
    the best slope is $B$.
""")
d.assume("s > 0", "sigma > 0", "beta > 0", "E(Z) = 0", "Var(Z) = sigma^2 s")
d.define("B", "(beta s + Z)/(s + lambda)")

with d.claim("bias", "The penalty shrinks the slope towards zero.") as c:
    c.derive("E(B) - beta")

with d.claim("variance", "In return, the slope varies less.") as c:
    c.derive("Var(B)")

d.text("The mean squared error is the variance plus the squared bias.")
d.define("M(lambda)", "Var(B) + (E(B) - beta)^2")
with d.claim("penalty", "It is least at a positive penalty.") as c:
    c.derive("argmin(M(lambda), (lambda, 0, oo))")
d.result("penalty", c)
