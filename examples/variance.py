"""Why the sample variance divides by n - 1. Run `derive build examples/variance.py`."""

from derivations import Derivation, plot

d = Derivation("The bias of the sample variance")
d.text("Take $n$ independent draws from any distribution that has a variance.")
d.parameter("n", 5, "n >= 2", integer=True)
d.parameter("sigma", 2, "sigma > 0")
d.assume("independent(X_i)", "E(X_i) = mu", "Var(X_i) = sigma^2")

d.text("The sample's mean, and its mean squared deviation, are")
d.define("X_bar", "Sum(X_i, (i, 1, n))/n")
d.define("V", "1/n * Sum((X_i - X_bar)^2, (i, 1, n))")

with d.claim("mean", "The sample mean is right on average, but it varies.") as c:
    c.step("E(X_bar) = mu", by="linearity")
    c.step(r"\operatorname{Var}(\bar{X}) = \frac{\sigma^2}{n}", by="independence")

with d.claim("split", "The draws lie closer to their own mean than to $mu$.") as c:
    c.step("V = 1/n * Sum(((X_i - mu) - (X_bar - mu))^2, (i, 1, n))")
    c.step("= 1/n * Sum((X_i - mu)^2, (i, 1, n)) - (X_bar - mu)^2", by="expand")

with d.claim("bias", "So $V$ is too small on average.", uses=["mean", "split"]) as c:
    c.step("E(V) = sigma^2 - Var(X_bar)")
    c.step("= (n - 1)/n * sigma^2")
    c.step("< sigma^2")
means = plot({"$E(V)$": "E(V)", "$sigma^2$": "sigma^2"}, over=("n", 2, 20), whole=True)
d.figure("bias", "The bias fades as the sample grows.", means)

with d.claim("bessel", "Dividing by $n - 1$ removes the bias.", uses="bias") as c:
    c.step("E(1/(n - 1) * Sum((X_i - X_bar)^2, (i, 1, n))) = sigma^2")

d.claim("five", "With five draws, a fifth is lost.").printed("1 - E(V)/sigma^2 = 20%")
