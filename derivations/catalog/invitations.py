"""Whom to invite to an event that some would rather decline, and whether adapting helps."""

from collections.abc import Callable
from typing import Any

from derivations import (
    Derivation,
    E,
    Process,
    State,
    Var,
    bernoulli,
    clip,
    markov_chain,
    plot,
    process,
    regions,
    simulated,
)

d = Derivation("Whom to invite")

d.section("The model")
d.text("""
    A host has $n$ candidates and room for them all. Each wishes to come with chance $q$,
    independently, and the host does not know $q$. Inviting someone unwilling costs $alpha$; leaving
    out someone willing costs $1 - alpha$. The host invites with a fixed chance $p$, or with one
    that starts at $p_1$ and moves in steps of $delta$.
""")
n = d.parameter("n", 50, "n >= 1", integer=True)
alpha = d.parameter("alpha", 0.3, "0 <= alpha <= 1")
q = d.parameter("q", 0.8, "0 <= q <= 1")
p_1 = d.parameter("p_1", 0.5, "0 <= p_1 <= 1")
delta = d.parameter("delta", 0.01, "delta > 0")
d.symbol("p", "0 <= p <= 1")
d.symbol("K", integer=True)
d.symbol("j", integer=True)
i = d.symbol("i", integer=True)

d.text("""
    Let $I$ be 1 for an invitation and $W$ be 1 for a wish to come, and each 0 otherwise. Then one
    candidate costs
""")
d.define("ell(I, W)", "alpha I (1 - W) + (1 - alpha) (1 - I) W", latex=r"\ell")
d.text("The loss $L$ is the total of these costs. Say that $K$ candidates are willing.")
COUNTED = "0 <= K <= n"

with d.claim(
    "loss-bounds",
    "With $U$ unwilling guests and $M$ willing people left out, the loss is between 0 and $n$.",
    assume=["0 <= U <= n - K", "0 <= M <= K"],
) as c:
    c.step("0 <= U ell(1, 0) + M ell(0, 1) <= n")

with d.claim("best-case", "Inviting exactly the willing costs nothing.") as c:
    c.step("K ell(1, 1) + (n - K) ell(0, 0) = 0")

with d.erratum(
    "worst-case",
    "Inviting exactly the unwilling costs $n$.",
    assume=COUNTED,
    where="“Scenario and goal”, last paragraph",
) as c:
    c.step("K ell(0, 1) + (n - K) ell(1, 0) = n")
with d.correction("Each mistake costs only its own weight.", assume=COUNTED) as c:
    c.step("K ell(0, 1) + (n - K) ell(1, 0) = (1 - alpha) K + alpha (n - K)")
    c.step("<= Max(alpha, 1 - alpha) n")

d.section("A fixed chance of invitation")
WISHES = ["W_i ~ Bernoulli(q)"]
DRAWS = [*WISHES, "I_i ~ Bernoulli(p)", "independent(I_i, W_i)"]

with d.claim("invite-all", "Invite everybody.", assume=WISHES) as c:
    c.step("E(Sum(ell(1, W_i), (i, 1, n))) = Sum(E(ell(1, W_i)), (i, 1, n))", by="linearity")
    c.step("= alpha n (1 - q)")

with d.claim("invite-none", "Invite nobody.", assume=WISHES) as c:
    c.step("E(Sum(ell(0, W_i), (i, 1, n))) = Sum(E(ell(0, W_i)), (i, 1, n))", by="linearity")
    c.step("= (1 - alpha) n q")

LOSS = "Sum(E(ell(I_i, W_i)), (i, 1, n))"
with d.claim(
    "fixed-loss",
    "Invite each candidate with chance $p$, whatever their wish and whoever else is invited.",
    assume=DRAWS,
) as c:
    c.derive(LOSS)
    c.step("= alpha n (1 - q) p + (1 - alpha) n q (1 - p)", by="as printed")
d.result("loss", c)
d.define("L(p)", d.closed_form(LOSS, assume=DRAWS), show=False)
d.text("Call that expected loss $L(p)$.")
d.value("loss_fixed", "L(p_1)", about="the expected loss when $p$ stays at $p_1$")

with d.claim("argmin-cases", "The best fixed chance is at one end, unless there is a tie.") as c:
    c.derive("argmin(L(p), (p, 0, 1))")
d.result("argmin", c)

with d.claim("argmin-steps", "The source's rewritings keep the minimiser too.") as c:
    c.step(
        "argmin(L(p), (p, 0, 1)) = argmin(alpha n (1 - q) p + (1 - alpha) n q (1 - p), (p, 0, 1))"
    )
    c.same_minimiser("p (alpha (1 - q) + (1 - alpha) q (-1))", by="drop a constant, divide by $n$")
    c.same_minimiser("p (alpha - q)", by="expand")

with d.claim("fixed-between", "Any fixed chance does somewhere between the two extremes.") as c:
    c.step("Min(L(0), L(1)) <= L(p) <= Max(L(0), L(1))")
losses = {"chance $p$": "L(p)", "invite nobody": "L(0)", "invite everybody": "L(1)"}
d.figure("loss", "The expected loss against $p$.", plot(losses, over=("p", 0, 1), y_label="loss"))

d.section("An adaptive chance")
Move = Callable[[Any], Any]


def inviting(
    rise: Move = lambda p: delta,
    fall: Move = lambda p: delta,
    *,
    observed: bool = False,
    clipped: bool = False,
) -> Process:
    """The source's algorithm, and its variants. `observed` learns the wishes of the uninvited."""

    @process(p=p_1, invited=0, loss=0)
    def invite(state: State) -> None:
        asked = bernoulli(state.p)
        willing = bernoulli(q)
        state.invited += asked
        state.loss += alpha * asked * (1 - willing) + (1 - alpha) * (1 - asked) * willing
        if observed or asked:
            if willing:
                state.p += rise(state.p)
            else:
                state.p -= fall(state.p)
        if clipped:
            state.p = clip(state.p, 0, 1)

    return invite


walk, observed_walk, clipped_walk = inviting(), inviting(observed=True), inviting(clipped=True)
d.text("""
    Now ask the candidates one at a time. Start with chance $p_1$, raise it by $delta > 0$ after
    an acceptance and lower it by $delta$ after a refusal. Write $S_i$ for the chance with which
    candidate $i$ is invited, and $N$ for the number of invitations.
""")
d.pseudocode(walk, "The adaptive rule.")
chain = markov_chain(clipped_walk.at(p_1="1/2", delta="1/4").p, keep="q")
d.figure("chain", "The chance as a Markov chain, for $delta = 1/4$, clipped at 0 and 1.", chain)

with d.erratum(
    "step-size",
    "If the range within $n delta$ of $p_1$ covers 0 to 1, then $j$ acceptances need no clipping.",
    assume=["p_1 - n delta <= 0", "1 <= p_1 + n delta", "0 < p_1 < 1", "1 <= j < n"],
    where="“Randomized 2”, below the pseudo-code",
) as c:
    c.step("p_1 + j delta <= 1")
UNCLIPPED = ["0 <= p_1 - n delta", "p_1 + n delta <= 1"]
with d.correction(
    "That range must lie between 0 and 1 instead. Here $j$ is acceptances less refusals.",
    assume=[*UNCLIPPED, "-n <= j <= n"],
) as c:
    c.step("0 <= p_1 + j delta <= 1")

d.text("The rest of this section assumes that corrected condition, so that nothing is clipped.")
EACH = [*UNCLIPPED, "1 <= i <= n"]
d.define("E(S[i])", E(walk.p, after=i - 1), show=False)
d.define("E(N)", E(walk.invited, after=n), show=False)
d.define("E(L_adaptive)", E(walk.loss, after=n), show=False)

with d.claim("invitees-linearity", "The chances add up to the invitations.", assume=UNCLIPPED) as c:
    c.step("E(N) = Sum(E(S[i]), (i, 1, n))", by="linearity")

with d.erratum(
    "expected-state",
    "The chance drifts at a steady rate.",
    assume=EACH,
    where="“Randomized 2”, the expected state",
) as c:
    c.step("E(S[i]) = p_1 + delta (i - 1) q - delta (i - 1) (1 - q)")
with d.correction(
    "It moves only after an invitation, so it grows geometrically.", assume=EACH
) as c:
    c.derive("E(S[i])")
d.result("expected_state", c)

d.define("E(S_seen[i])", E(observed_walk.p, after=i - 1), show=False)
with d.claim(
    "expected-state-observed",
    "The printed formula fits another chance, $S_seen$, which moves after every candidate's wish.",
    assume=EACH,
) as c:
    c.step("E(S_seen[i]) = p_1 + delta (i - 1) q - delta (i - 1) (1 - q)")
states = {
    "as printed": "p_1 + delta (i - 1) (2 q - 1)",
    "corrected": E(clipped_walk.p, after=i - 1),
    "simulated": simulated(E(clipped_walk.p, after=i - 1)),
}
drift = plot(states, over=("i", 1, "Min(n, 1000)"), whole=True, y_label="$E(S[i])$")
d.figure("state", "The expected chance of inviting candidate $i$.", drift)

SEEN_RATE = "1/n * Sum(E(S_seen[i]), (i, 1, n))"
with d.claim("observed-rate", "Average $S_seen$ over the candidates.", assume=UNCLIPPED) as c:
    c.derive(SEEN_RATE)
d.result("r", c)
d.define("r", d.closed_form(SEEN_RATE, assume=UNCLIPPED), show=False)
with d.claim(
    "invitees-sum",
    "The source calls that rate $r$, and its algebra is right.",
    uses="expected-state",
) as c:
    c.step(
        "Sum(p_1 + delta (i - 1) q - delta (i - 1) (1 - q), (i, 1, n))",
        "= n p_1 + delta * n (n - 1)/2 * (2 q - 1)",
        by="arithmetic series",
    )
    c.step("= n (p_1 + delta * (n - 1)/2 * (2 q - 1)) = n r")

with d.erratum(
    "invitees",
    "The host invites at the rate $r$.",
    assume=UNCLIPPED,
    uses="invitees-sum",
    where="“Randomized 2”, the expected invitees",
) as c:
    c.step("E(N) = n r")
with d.correction(
    "The rate $E(N)/n$ is the average of the true chances. Call it $r_star$.", assume=UNCLIPPED
) as c:
    c.derive("1/n * Sum(E(S[i]), (i, 1, n))")
d.result("r_star", c)
d.define("r_star", d.closed_form("E(N)/n", assume=UNCLIPPED), show=False)

with d.erratum(
    "adaptive-loss",
    "The loss of adapting is that of the fixed chance $r$.",
    assume=UNCLIPPED,
    uses="invitees",
    where="“Randomized 2”, after the definition of $r$",
) as c:
    c.step("E(L_adaptive) = alpha n (1 - q) r + (1 - alpha) n q (1 - r)")
with d.correction("It is that of the fixed chance $r_star$.", assume=UNCLIPPED) as c:
    c.step("E(L_adaptive) = alpha n (1 - q) r_star + (1 - alpha) n q (1 - r_star) = L(r_star)")
d.value("invitees_adaptive", E(clipped_walk.invited, after=n), about="the expected invitations")
d.value("loss_adaptive", E(clipped_walk.loss, after=n), about="the expected loss when adapting")

d.section("When adapting helps")
MOVING = [*UNCLIPPED, "n >= 2"]
with d.claim("rate-direction", "Both rates move as the majority does.", assume=MOVING) as c:
    c.cases(
        {
            "q < 1/2": "r < p_1 and r_star < p_1",
            "q > 1/2": "r > p_1 and r_star > p_1",
            "q = 1/2": "r = p_1 and r_star = p_1",
        }
    )

PRINTED = "(alpha > q and q < 1/2) or (alpha < q and q > 1/2)"
with d.claim(
    "improvement",
    "The printed conditions are right, and necessary too, for any rate $s$ that moves that way:"
    " so for both $r$ and $r_star$.",
    assume=MOVING,
) as c:
    c.start("L(s) - L(p_1)").substitute().factor()
    c.derive("L(r) < L(p_1)")
    c.step(f"L(s) < L(p_1) <=> {PRINTED}", assume="sign(s - p_1) = sign(q - 1/2)", by="as printed")
d.result("improvement", c)
verdicts = {"adapting helps": "L(r) < L(p_1)", "adapting hurts": "L(r) > L(p_1)"}
d.figure(
    "helps",
    "Where adapting beats a fixed chance.",
    regions(verdicts, x=("alpha", 0, 1), y=("q", 0, 1)),
)

d.section("Many candidates")
d.text("""
    With a fixed step and ever more candidates, the walk must be clipped. Once it reaches 0 nobody
    is invited, so nothing is learnt and it stays there. Here $L_n$ is the clipped walk's loss.
""")
d.define("E(L[n])", E(clipped_walk.loss, after=n), show=False)
d.define("E(N[n])", E(clipped_walk.invited, after=n), show=False)
EXAMPLE = {"alpha": 0.3, "q": 0.6, "p_1": 0.5, "delta": 0.1}
with d.erratum(
    "convergence",
    "Where adapting helps, the loss per candidate tends to that of the best fixed chance.",
    uses="adaptive-loss",
    where="“Randomized 2”, last paragraph",
) as c:
    c.worked("Limit(E(L[n])/n, n, oo) = Min(alpha (1 - q), (1 - alpha) q)", at=EXAMPLE)
with d.correction(
    "Unless everyone is willing, the walk with $p_1 = 0.5$ and $delta = 0.1$ ends at 0. That is"
    " best only if $alpha >= q$.",
    assume="q < 1",
) as c:
    c.step(
        E(clipped_walk.at(p_1=0.5, delta=0.1).p, after="oo", shown="Limit(E(S[i]), i, oo)"), "= 0"
    )
    c.step("L(0) <= L(1) <=> alpha >= q")
    c.evaluate("Limit(E(N[n]), n, oo)", digits=14, at=EXAMPLE)
    c.evaluate("Limit(E(L[n])/n, n, oo)", at=EXAMPLE)
    c.evaluate("E(L[n])", digits=5, at={**EXAMPLE, "n": 1000})
    c.evaluate("L(p_1)", at={**EXAMPLE, "n": 1000}, by="without adapting")

d.section("Questions that the source leaves open")
aware = inviting(lambda p: delta * (1 - alpha), lambda p: delta * alpha)
d.define("E(A[i])", E(aware.p, after=i - 1), show=False)
d.define("E(L_aware)", E(aware.loss, after=n), show=False)
d.claim(
    "alpha-aware-state",
    "Let the chance rise by $delta (1 - alpha)$ and fall by $delta alpha$, and call it $A_i$.",
    assume=EACH,
).derive("E(A[i])")
with d.claim(
    "alpha-aware", "Its loss is always below a fixed chance's.", assume=[*MOVING, "q != alpha"]
) as c:
    c.step(
        "E(L_aware) - L(p_1) = (alpha - q) (Sum(E(A[i]), (i, 1, n)) - n p_1)", by="$L$ is linear"
    )
    c.work_out().step("< 0", by="Bernoulli's inequality")

d.define("Var(S[i])", Var(walk.p, after=i - 1), show=False)
d.claim(
    "state-variance", "The spread of the source's chance comes from its square.", assume=EACH
).derive("Var(S[i])")

scaling = inviting(lambda p: delta * p, lambda p: delta * p, clipped=True)
with d.claim(
    "multiplicative",
    "If the chance is multiplied by $1 + delta$ or $1 - delta$, each moment depends on the next."
    " There is no closed form, but there are exact values for a short list of candidates.",
) as c:
    d.define("E(L_scaled[n])", E(scaling.loss, after=n), show=False)
    for count in (5, 10, 15):
        c.evaluate(f"E(L_scaled[{count}])")

d.define("C(delta)", E(clipped_walk.loss, after=n), show=False)
with d.claim("best-step", "With steps of $delta$, the clipped walk's loss is $C(delta)$.") as c:
    c.least("C(delta)", over="delta", among=[0.01, 0.02, 0.05, 0.1, 0.25, 0.5])
