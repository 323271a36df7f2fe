"""Independent arms: which draws highest, how high, and what choosing by a few draws costs."""

from collections.abc import Callable, Collection, Iterable, Sequence
from fractions import Fraction

from derivations.model.formulas import Formula, read
from numeric.arms import integrands
from numeric.arms.integrands import LAWS, Arm, greatest
from numeric.certified.balls import Value, ball, is_finite
from numeric.certified.enclosure import Diverges, Undefined, Unsupported, decide, enclose
from numeric.certified.gaussians.gaussian import integrals
from numeric.certified.gaussians.recognition import square
from numeric.certified.precision import bits_for
from numeric.digits.rounding import Digits, Unsettled, check_digits, settle_all
from symbolic.errors import InvalidInput
from symbolic.functions.names import DISTRIBUTIONS
from symbolic.statements.randomness import validity
from symbolic.tree.building import plain_sum
from symbolic.tree.nodes import (
    INFINITY,
    ONE,
    ZERO,
    Apply,
    Call,
    Condition,
    Distributed,
    Expr,
    Symbol,
    as_expr,
)
from symbolic.tree.traversal import free_symbols, substitute

MAX_ARMS = 10_000
MAX_OTHER_ARMS = 50
MAX_EXTRA_BITS = 1_100

ArmInput = Sequence[Formula] | str
"""(mean, standard deviation), or text such as "10, 4" or "Beta(2, 3)"."""
Report = Callable[[float], None]


def probability_best(
    arms: Iterable[ArmInput],
    digits: int = 15,
    lower: Formula = None,
    truncate: bool = False,
    *,
    report: Report = lambda share: None,
) -> list[Digits]:
    """For each arm, the chance that its draw is the highest, and above `lower` if that is given.

    `truncate` conditions every arm on exceeding `lower`, or 0. `report` hears the share done.
    """
    known, start = read_arms(arms), _read_lower(lower, truncate)
    if len(set(known)) == 1 and (start is None or (truncate and _are_gaussian(known))):
        return _settled(lambda _: [Fraction(1, len(known))], digits) * len(known)
    if not _are_gaussian(known):
        return _evaluated(integrands.chances(known, start, truncate), digits, report)
    pairs = _variances(known)
    return _settled(
        lambda bits: integrals(pairs, _value, bits, lower=start, truncate=truncate, report=report),
        digits,
    )


def best_arm_integrals(
    arms: Iterable[ArmInput], lower: Formula = None, truncate: bool = False
) -> list[Expr]:
    """The chances of `probability_best` as formulas. Gaussian arms may have free symbols."""
    known = read_arms(arms, closed=False)
    return integrands.chances(known, _read_lower(lower, truncate, closed=False), truncate)


def expected_maximum(
    arms: Iterable[ArmInput], digits: int = 15, lower: Formula = None, truncate: bool = False
) -> Digits:
    """The mean of the highest draw. `lower` is where `truncate` cuts, and needs it."""
    known, start = read_arms(arms), _read_lower(lower, truncate)
    if start is not None and not truncate:
        raise InvalidInput("the expected maximum takes a lower limit only with truncate=True")
    if len(known) == 1 and not truncate:
        return _evaluated([known[0].law().mean], digits)[0]
    if not _are_gaussian(known):
        parts = integrands.chances(known, start, truncate, weighted=True)
        return _evaluated([plain_sum(parts)], digits)[0]

    def enclosure(bits: int) -> list[Value]:
        pairs = _variances(known)
        return [sum(integrals(pairs, _value, bits, lower=start, truncate=truncate, weighted=True))]

    return _settled(enclosure, digits)[0]


def regret_exploit_only(arms: Iterable[ArmInput], horizon: int, digits: int = 15) -> Digits:
    """The expected regret of trying each arm once, then keeping to the one that drew highest."""
    return regret_explore_then_commit(arms, horizon, 1, digits)


def regret_explore_then_commit(
    arms: Iterable[ArmInput], horizon: int, tries: int, digits: int = 15
) -> Digits:
    """The same with `tries` draws of each arm. Regret is measured against the highest mean."""
    known = read_arms(arms)
    if not isinstance(tries, int) or tries < 1:
        raise InvalidInput(f"tries must be a whole number from 1, not {tries!r}")
    if not isinstance(horizon, int) or horizon < tries * len(known):
        raise InvalidInput(f"the horizon must be a whole number from {tries * len(known)}")
    averages = [_average(arm, tries) for arm in known]
    means = [arm.law().mean for arm in known]
    best, rest = greatest(means), horizon - tries * len(known)
    names = [f"P_{i}" for i in range(len(known))]
    terms = zip(means, map(Symbol, names), strict=True)
    regret = plain_sum([(best - mean) * (tries + rest * p) for mean, p in terms if mean != best])
    if not _are_gaussian(known):
        chances = dict(zip(names, integrands.chances(averages, None, False), strict=True))
        return _evaluated([substitute(regret, chances)], digits)[0]

    def enclosure(bits: int) -> list[Value]:
        chances = integrals(_variances(averages), _value, bits)
        return [enclose(regret, dict(zip(names, chances, strict=True)), bits)]

    return _settled(enclosure, digits)[0]


def _average(arm: Arm, count: int) -> Arm:
    """The law of the mean of `count` draws."""
    match arm.family, arm.parameters:
        case _ if count == 1:
            return arm
        case "Normal", (mean, deviation):
            return Arm("Normal", (mean, deviation / Call("sqrt", (as_expr(count),))))
        case "Gamma", (shape, scale):
            return Arm("Gamma", (count * shape, scale / count))
        case "Exponential", (rate,):
            return Arm("Gamma", (as_expr(count), ONE / (count * rate)))
    raise InvalidInput(f"the mean of several {arm.family} draws has no law here; simulate it")


def _are_gaussian(arms: Sequence[Arm]) -> bool:
    return all(arm.family == "Normal" for arm in arms)


def _variances(arms: Sequence[Arm]) -> list[tuple[Expr, Expr]]:
    return [(arm.parameters[0], square(arm.parameters[1])) for arm in arms]


def _value(expr: Expr, bits: int) -> Value:
    return enclose(expr, {}, bits)


def _settled(enclosures: Callable[[int], Sequence[Value]], digits: int) -> list[Digits]:
    def within_reason(bits: int) -> Sequence[Value]:
        if bits > bits_for(digits) + MAX_EXTRA_BITS:
            raise Unsettled(ball(0))
        return enclosures(bits)

    try:
        return settle_all(within_reason, digits)
    except Unsettled:
        cause = "a result is too near zero or a rounding tie; try one digit more"
        raise InvalidInput(f"cannot fix {digits} digit(s): {cause}") from None
    except Unsupported as error:
        raise InvalidInput(str(error)) from None


def _evaluated(
    exprs: Sequence[Expr], digits: int, report: Report = lambda share: None
) -> list[Digits]:
    from derivations.judging.evaluation import evaluate

    check_digits(digits)
    results = []
    for expr in exprs:
        results.append(evaluate(expr, digits))
        report(len(results) / len(exprs))
    return results


def read_arms(
    arms: Iterable[ArmInput], *, closed: bool = True, families: Collection[str] = LAWS
) -> list[Arm]:
    if isinstance(arms, str) or not isinstance(arms, Iterable):
        raise InvalidInput(f"expected a list of arms such as [(10, 4), (7, 1)], not {arms!r}")
    known = []
    for number, arm in enumerate(arms, 1):
        if number > MAX_ARMS:
            raise InvalidInput(f"there are more than {MAX_ARMS:,} arms")
        try:
            known.append(_read_arm(arm, closed, families))
        except InvalidInput as error:
            raise InvalidInput(f"arm {number}: {error}") from None
    if not known:
        raise InvalidInput("there are no arms")
    if closed and len(known) > MAX_OTHER_ARMS and not _are_gaussian(known):
        raise InvalidInput(f"there are more than {MAX_OTHER_ARMS} arms, and not all are Gaussian")
    return known


def _read_arm(given: ArmInput, closed: bool, families: Collection[str]) -> Arm:
    """An arm whose parameters are in range, as far as they have no free symbols."""
    if isinstance(given, str):
        named = given.partition("(")[0].strip() in DISTRIBUTIONS
        call = read(given if named else f"Normal({given})", DISTRIBUTIONS)
        if not isinstance(call, Apply) or call.function not in families:
            raise InvalidInput(f"expected MEAN,SD or one of {', '.join(families)}, not {given!r}")
        arm = Arm(call.function, call.arguments)
    elif isinstance(given, Iterable):
        arm = Arm("Normal", tuple(map(read, given)))
    else:
        raise InvalidInput(f"expected a mean and a standard deviation, not {given!r}")
    names = DISTRIBUTIONS[arm.family]
    if len(arm.parameters) != len(names):
        raise InvalidInput(f"expected its {' and '.join(names)}, not {given!r}")
    if not closed and any(map(free_symbols, arm.parameters)):
        return arm
    for name, value in zip(names, arm.parameters, strict=True):
        _check_number(name, value)
    if not decide(validity(Distributed(ZERO, arm.family, arm.parameters))):
        needed = validity(Distributed(ZERO, arm.family, tuple(map(Symbol, names))))
        found = ", ".join(f"{n} = {value}" for n, value in zip(names, arm.parameters, strict=True))
        raise InvalidInput(f"needs {needed}, but has {found}")
    return arm


def _read_lower(lower: Formula, truncate: bool, *, closed: bool = True) -> Expr | None:
    if lower is None:
        return ZERO if truncate else None
    limit = read(lower)
    if limit == -INFINITY:
        return None
    if closed:
        _check_number("lower limit", limit)
    return limit


def _check_number(name: str, value: Expr) -> None:
    try:
        is_number = not (isinstance(value, Condition) or free_symbols(value))
        if is_number and any(is_finite(_value(value, bits)) for bits in (64, 1024)):
            return
    except (Undefined, Diverges, Unsupported):
        pass
    raise InvalidInput(f"{name} must be a finite number, not {value}")
