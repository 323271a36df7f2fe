"""Least squares in matrix form, and the bias of ridge. Run `derive build` on this file."""

from derivations import Derivation

d = Derivation("Least squares, and the bias of a ridge penalty")
d.text(
    "The rows of $X$ are $m$ observations of $n$ features, and $y$ holds the responses. "
    "We fit coefficients $b$, with a penalty $lambda$ on their size."
)
d.assume("matrix(X, m, n)", "vector(y, m)", "vector(b, beta, n)", "lambda > 0", "random(y)")

d.section("The estimates")
with d.claim("normal", "With no penalty, the slope of the loss vanishes at one point.") as c:
    c.start("gradient(norm(y - X*b)^2, b) = 0").solve("b")

with d.claim("ridge", "The penalty adds $lambda$ along the diagonal.") as c:
    c.start("gradient(norm(y - X*b)^2 + lambda*norm(b)^2, b) = 0").solve("b")

d.text("Call that solution")
d.define("b_hat", "(transpose(X)*X + lambda*Identity(n))^-1*transpose(X)*y")

with d.claim("least", "No other $b$ has a smaller penalised loss.", uses="ridge") as c:
    c.step(
        "norm(y - X*b)^2 + lambda*norm(b)^2 - (norm(y - X*b_hat)^2 + lambda*norm(b_hat)^2)"
        " = norm(X*(b - b_hat))^2 + lambda*norm(b - b_hat)^2",
        by="complete the square",
    )
    c.step(">= 0")

d.section("The bias")
d.text("Suppose that the model is right on average, with true coefficients $beta$.")
d.assume("E(y) = X*beta")

with d.claim("unbiased", "Least squares is then right on average too.", uses="normal") as c:
    c.derive("E((transpose(X)*X)^-1*transpose(X)*y)")

with d.claim("bias", "The ridge estimate is drawn towards zero.", uses="ridge") as c:
    c.derive("E(b_hat) - beta")
