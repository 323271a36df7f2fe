"""A holiday as a bandit problem, after Redjon Cacani's "Decisions, decisions"."""

from derivations import Derivation, E, bandits, plot, simulated

d = Derivation("Three restaurants: explore or exploit?")

d.section("The model")
d.text("""
    This rebuilds “Decisions, decisions”, by Redjon Cacani. A traveller eats out on each of $TF$
    days. A meal at restaurant $a$ gives an independent Gaussian amount of happiness, with mean
    $HR_a$ and standard deviation $sigma_a$, neither of which the traveller knows. The regret
    of a strategy is how far its expected happiness falls short of always eating at the best place.
""")
TF = d.parameter("TF", 90, "TF >= 3", integer=True)
means = [d.parameter(f"HR_{a}", mean) for a, mean in [(1, 10), (2, 7), (3, 5)]]
deviations = [d.parameter(f"sigma_{a}", sd, f"sigma_{a} > 0") for a, sd in [(1, 4), (2, 1), (3, 2)]]
arms = list(zip(means, deviations, strict=True))
RIVALS = {1: (2, 3), 2: (1, 3), 3: (1, 2)}

d.text("The best mean, and the most happiness that any strategy can expect, are")
d.define("HR_star", "Max(HR_1, HR_2, HR_3)")
d.define("MaxH", "TF HR_star")
with d.claim("max-happiness", "Someone who knew the means would expect 900.") as c:
    c.printed("MaxH = 900")

d.section("Exploring only")
d.text("""
    Choose a restaurant at random each day, and learn nothing from the meals. The expected
    happiness and the regret are
""")
d.define("FH_explore", "TF * (HR_1 + HR_2 + HR_3)/3")
d.define("rho_explore", "MaxH - FH_explore")
d.value("regret_explore", "rho_explore", about="the regret of exploring only")
with d.claim("explore-only", "Each restaurant gets a third of the days, on average.") as c:
    c.printed("FH_explore = 660")
    c.printed("rho_explore = 240")
    c.printed("rho_explore/MaxH ≈ 26.7%")

d.section("Exploiting only")
d.text("""
    Try each restaurant once, then stay with the one that gave the best meal. If that is
    restaurant $a$, the happiness and the regret are as follows.
""")
d.define("FH(HR_a)", "HR_1 + HR_2 + HR_3 + (TF - 3) HR_a")
d.define("rho(HR_a)", "MaxH - FH(HR_a)")
with d.claim("ideal-exploit", "If meals never varied, the best restaurant would be kept.") as c:
    c.printed("FH(HR_star) = 88 HR_1 + HR_2 + HR_3 = 892")
    c.printed("rho(HR_star) = 8")
    c.printed("rho(HR_star)/MaxH ≈ 0.9%")

d.text("Meals do vary. A restaurant with mean $mu$ and deviation $sigma$ has the laws below.")
d.symbol("sigma", "sigma > 0")
d.define("f(x, mu, sigma)", "1/(sigma sqrt(2 pi)) * exp(-1/2 * ((x - mu)/sigma)^2)")
d.define("F(x, mu, sigma)", "1/2 * [1 + erf((x - mu)/(sigma sqrt(2)))]")
d.text("Below, $f_a$ and $F_a$ are those of restaurant $a$.")
for a in RIVALS:
    d.define(f"f_{a}(x)", f"f(x, HR_{a}, sigma_{a})", show=False)
    d.define(f"F_{a}(x)", f"F(x, HR_{a}, sigma_{a})", show=False)

with d.claim("density", "The density has mass 1, also when cut off at 0 and rescaled.") as c:
    c.step("Integral(f(x, mu, sigma), (x, -oo, oo)) = 1")
    c.step("Integral(f(x, mu, sigma)/(1 - F(0, mu, sigma)), (x, 0, oo)) = 1")

with d.claim("negative-mass", "A meal is rarely worse than nothing.") as c:
    c.printed("F_1(0) ≈ 0.006")
    c.printed("F_2(0) ≈ 0")
    c.printed("F_3(0) ≈ 0.006")

with d.claim("cdf", "The distribution function is the density's integral from $-oo$, not 0.") as c:
    c.step("Integral(f(t, mu, sigma), (t, -oo, x)) = F(x, mu, sigma)")

with d.claim("cdf-printed", "For the second and third restaurants it is as printed.") as c:
    c.printed("F_2(x) = 1/2 * [1 + erf((x - 7)/sqrt(2))]")
    c.printed("F_3(x) = 1/2 * [1 + erf((x - 5)/(2 sqrt(2)))]")

HAPPINESS = (
    "x",
    "Min(HR_1 - 3 sigma_1, HR_2 - 3 sigma_2, HR_3 - 3 sigma_3)",
    "Max(HR_1 + 3 sigma_1, HR_2 + 3 sigma_2, HR_3 + 3 sigma_3)",
)


def draw(figure_id: str, caption: str, function: str) -> None:
    curves = {f"restaurant {a}": f"{function}_{a}(x)" for a in RIVALS}
    d.figure(figure_id, caption, plot(curves, over=HAPPINESS, x_label="happiness $x$"))


draw("densities", "The three densities.", "f")
draw("distributions", "The three distribution functions.", "F")

d.section("Which restaurant is kept")
d.text("""
    A restaurant is kept if its first meal is worth some $x$ and both other meals are worth less.
    The source integrates from 0, which gives $P_a$. Over the whole line the same integral gives
    $Q_a$; the three of those add up to 1 for any parameters.
""")
for a, (j, k) in RIVALS.items():
    d.define(f"w_{a}(x)", f"f_{a}(x) F_{j}(x) F_{k}(x)", show=False)
    d.define(f"P_{a}", f"Integral(f_{a}(x) F_{j}(x) F_{k}(x), (x, 0, oo))")
    d.define(f"Q_{a}", f"Integral(w_{a}(x), (x, -oo, oo))", show=False)
    d.value(f"P_{a}", about=f"the chance that restaurant {a} is kept")
    d.result(f"P_{a}")
draw("integrands", "The three integrands. The area under each is $Q_a$.", "w")

with d.claim("p-best-1", "The first restaurant is kept about three times in four.") as c:
    c.printed("P_1 ≈ 0.7492")
    c.printed("P_1 ≈ 74.9%")
    c.printed("1 - P_1 ≈ 25.1%")

CHANCES = "“Strategy B”, after the first integral"
with d.erratum("p-best-2", "The second restaurant is kept with chance 0.1953.", where=CHANCES) as c:
    c.printed("P_2 ≈ 0.1953")
    c.printed("P_2 ≈ 19.5%")
d.correction().evaluate("P_2", digits=4)

with d.erratum("p-best-3", "The third restaurant is kept with chance 0.0555.", where=CHANCES) as c:
    c.printed("P_3 ≈ 0.0555")
    c.printed("P_3 ≈ 5.6%")
d.correction().evaluate("P_3", digits=3)

d.section("The expected regret of exploiting")
with d.claim("scenario-regrets", "Keeping a worse restaurant is costly.") as c:
    c.printed("HR_1 + HR_2 + HR_3 = 22")
    c.printed("FH(HR_2) = 631")
    c.printed("rho(HR_2) = 269")
    c.printed("FH(HR_3) = 457")
    c.printed("rho(HR_3) = 443")

with d.claim(
    "weighted-sum", "The source's arithmetic is right.", uses=["p-best-2", "p-best-3"]
) as c:
    c.step("0.749 × 8 + 0.195 × 269 + 0.056 × 443 = 83.255")

d.text("""
    Given which restaurant won, the first three meals do not average their means. Over all three
    outcomes they do, so the expected regret is exactly the mean of $rho$. Let $K_a$ be 1 if
    restaurant $a$ is kept, and 0 if not.
""")
KEPT = [f"E(K_{a}) = v_{a}" for a in RIVALS]
MEAN_REGRET = "E(rho(K_1 HR_1 + K_2 HR_2 + K_3 HR_3))"
d.claim("weighting", "Each restaurant's mean is weighted by its chance.", assume=KEPT).derive(
    MEAN_REGRET
)
d.define("W(v_1, v_2, v_3)", d.closed_form(MEAN_REGRET, assume=KEPT), show=False)
d.text("Call that $W(v_1, v_2, v_3)$. With the true chances it is")
d.define("rho_exploit", "W(Q_1, Q_2, Q_3)")
d.result("regret_exploit", "rho_exploit")
d.value("regret_exploit", "rho_exploit", about="the regret of exploiting only")
with d.erratum(
    "expected-regret",
    "The expected regret of exploiting is 83.255.",
    uses="weighted-sum",
    where="“Strategy B”, the last formula",
) as c:
    c.printed("rho_exploit ≈ 83.255")
d.correction().evaluate("rho_exploit", digits=5)

with d.claim("exploit-beats-explore", "On average, exploiting beats exploring.") as c:
    c.worked("rho_exploit < rho_explore")

d.section("The upper confidence bound")
d.text("""
    After $t$ days, $n_a$ of them at restaurant $a$, UCB1 adds a bonus $epsilon$ to that
    restaurant's average and eats where the total is highest. For rewards between 0 and 1,
    Hoeffding's bound says that the average falls $epsilon$ short of the mean with chance at most
    $exp(-2 n_a epsilon^2)$. These rewards are not so bounded, so here the bonus is only a guide.
""")
d.symbol("t", "t >= 2", integer=True)
d.symbol("n_a", "n_a >= 1", integer=True)
with d.claim("ucb-bonus", "The bonus makes that bound equal to $t^-4$.", assume="epsilon > 0") as c:
    c.start("exp(-2 n_a epsilon^2) = t^-4").solve("epsilon")
    c.step("exp(-2 n_a sqrt(2 ln(t)/n_a)^2) = t^-4", by="the printed bonus")
d.result("ucb_bonus", c)

d.section("Questions that the source leaves open")
d.text("""
    Cutting each density off at 0, and rescaling it, gives other chances $T_a$ and means $M_a$.
    Here and below, a definition is shown for the first restaurant; the others follow its pattern.
""")
d.define("Z", "(1 - F_1(0)) (1 - F_2(0)) (1 - F_3(0))")
for a, (j, k) in RIVALS.items():
    beaten = f"(F_{j}(x) - F_{j}(0)) (F_{k}(x) - F_{k}(0))"
    d.define(f"T_{a}", f"1/Z * Integral(f_{a}(x) {beaten}, (x, 0, oo))", show=a == 1)
    d.define(f"M_{a}", f"1/(1 - F_{a}(0)) * Integral(x f_{a}(x), (x, 0, oo))", show=a == 1)
with d.claim("truncation", "The negative mass is small, but it need not be negligible.") as c:
    c.evaluate("T_1").evaluate("T_2").evaluate("T_3", digits=5)
    c.evaluate("M_1", digits=9).evaluate("M_2", digits=8).evaluate("M_3", digits=8)

d.text("""
    A restaurant wins when its two margins over the others are both positive. The margins are
    jointly Gaussian, so the chance is a bivariate normal probability $B$, where $h$ and
    $k$ are their standardised means and $r$ is their correlation. Owen's function $T$ gives it.
""")
d.define("T(h, s)", "1/(2 pi) * Integral(exp(-h^2 (1 + x^2)/2)/(1 + x^2), (x, 0, s))")
d.define("U(h, k, r)", "F(h, 0, 1)/2 - T(h, (k - r h)/(h sqrt(1 - r^2)))")
d.define("B(h, k, r)", "U(h, k, r) + U(k, h, r) - (1 - sign(h k))/4")
for a, (j, k) in RIVALS.items():
    first, second = (f"sqrt(sigma_{a}^2 + sigma_{b}^2)" for b in (j, k))
    margins = f"(HR_{a} - HR_{j})/{first}, (HR_{a} - HR_{k})/{second}"
    d.define(f"B_{a}", f"B({margins}, sigma_{a}^2/({first} {second}))", show=a == 1)
with d.claim("closed-form", "The formula agrees with each integral to twelve places.") as c:
    for a, rivals in RIVALS.items():
        c.worked(f"|Q_{a} - B_{a}| < 10^-12", assume=[f"HR_{a} != HR_{j}" for j in rivals])

d.text("The regret of exploiting has three possible values, and this standard deviation.")
d.define("SD", "sqrt(" + " + ".join(f"Q_{a} (rho(HR_{a}) - rho_exploit)^2" for a in RIVALS) + ")")
d.claim("regret-spread", "Compare it with the expected regret.").evaluate("SD", digits=7)

d.text("""
    Trying each restaurant $m$ times before committing divides the deviation of its average by
    $sqrt(m)$. Write $C_a$ for the chance that restaurant $a$ is then kept, and $Delta_a$ for how
    far its mean is below the best.
""")
d.symbol("m", "m >= 1", integer=True)
for a, (j, k) in RIVALS.items():
    own, first, second = (f"(x, HR_{b}, sigma_{b}/sqrt(m))" for b in (a, j, k))
    d.define(f"C_{a}(m)", f"Integral(f{own} F{first} F{second}, (x, -oo, oo))", show=a == 1)
    d.define(f"Delta_{a}", f"HR_star - HR_{a}", show=a == 1)
d.define(
    "R(m)",
    "m (Delta_1 + Delta_2 + Delta_3)"
    " + (TF - 3 m) (C_1(m) Delta_1 + C_2(m) Delta_2 + C_3(m) Delta_3)",
)
with d.claim("explore-then-commit", "One to five tries give these regrets.") as c:
    c.least("R(m)", over="m", among=range(1, 6), digits=5, assume="3 m <= TF")
tries = plot({"$R(m)$": "R(m)"}, over=("m", 1, "Min(8, floor(TF/3))"), whole=True)
d.figure("tries", "The regret of trying each restaurant $m$ times, then committing.", tries)

ucb1 = bandits.ucb1(arms)
with d.claim("ucb1", "The regret of UCB1 has no closed form, so it is simulated.") as c:
    c.simulate(E(ucb1.regret, after=TF, shown="rho_UCB"), runs=10_000)
d.text("""
    One holiday's regret varies so much that this interval is wide. Where it contains another
    strategy's regret, it does not say which of the two is better.
""")
strategies = {
    "explore only": bandits.explore_only(arms),
    "exploit only": bandits.exploit_only(arms),
    "commit after 4 tries": bandits.explore_then_commit(arms, 4),
    "UCB1": ucb1,
}
regrets = {name: simulated(E(rule.regret, after="t")) for name, rule in strategies.items()}
over_time = plot(regrets, over=("t", 1, "Min(TF, 1000)"), whole=True, y_label="regret")
d.figure("strategies", "Simulated regret after $t$ days.", over_time)
