"""Proposing the minimiser of a function, case by case on its parameters."""

from collections.abc import Iterator

from symbolic.algebra.presentation import tidy
from symbolic.calculus.least_points import Problem
from symbolic.calculus.parameter_cases import MAX_CASE_DEPTH
from symbolic.calculus.setting import NeedsCases, Setting
from symbolic.errors import Unsupported
from symbolic.propose.sign_conditions import readable, without_redundancy
from symbolic.propose.subjects import Case
from symbolic.statements.domain import negation
from symbolic.tree.nodes import Expr, Logic, Relation, all_of
from symbolic.tree.traversal import free_symbols


def minimisers(problem: Problem, setting: Setting) -> tuple[Case, ...]:
    """Cases that exclude one another and cover the assumptions, with any tie last."""
    ways: dict[Expr | None, list[list[Relation]]] = {}
    for path, point in _explored(problem, setting, ()):
        shown = without_redundancy([readable(step, setting) for step in path], setting)
        where = setting.given(*path).assumptions
        ways.setdefault(point and tidy(point, where), []).append(shown)
    cases = [Case(_any_of(paths, setting), point) for point, paths in ways.items()]
    order = {problem.lower: -1, problem.upper: 1, None: 2}
    return tuple(sorted(cases, key=lambda case: order.get(case.point, 0)))


def _any_of(paths: list[list[Relation]], setting: Setting) -> Expr:
    """The disjunction of the paths, as one conjunction if there is such a one among their steps."""
    if len(paths) == 1:
        return all_of(*paths[0])
    either = Logic("or", tuple(all_of(*path) for path in paths))
    steps = [step for path in paths for step in path]
    common = [step for step in steps if setting.given(either).holds(step)]
    merged = setting.given(*common).holds(either)
    return all_of(*without_redundancy(common, setting)) if merged else either


def _explored(
    problem: Problem, setting: Setting, path: tuple[Relation, ...]
) -> Iterator[tuple[tuple[Relation, ...], Expr | None]]:
    try:
        yield path, problem.minimiser(setting.given(*path))
        return
    except NeedsCases as need:
        condition, opposite = need.condition, negation(need.condition)
    about_parameters = free_symbols(condition) and problem.x.name not in free_symbols(condition)
    if not about_parameters or len(path) > MAX_CASE_DEPTH or condition in path:
        raise Unsupported(f"cannot tell whether {condition}")
    for step in (condition, opposite):
        if isinstance(step, Relation) and not setting.given(*path).holds(negation(step)):
            yield from _explored(problem, setting, (*path, step))
