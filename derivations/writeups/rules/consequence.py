r"""An equation or inequality that does not follow from those just before it.

Wrong: $2x + 6 = 10$, so $x = 8$.  Right: $2x + 6 = 10$, so $x = 2$.  Fine: $x+y=3$, $x-y=1$.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from derivations.model.report import Finding, Verdict
from derivations.writeups.judging import backing, footing, solving_for
from derivations.writeups.judging.costs import Explanation, explained
from derivations.writeups.judging.link_case import Case, Ruling, Suspicion, Version
from derivations.writeups.judging.meanings import is_opaque, spelled_out
from derivations.writeups.judging.novelty import anew
from derivations.writeups.judging.premises import (
    NOT_SCALAR,
    STARTS,
    earlier,
    is_scalar,
    letters,
    outcomes,
    under,
)
from derivations.writeups.judging.trials import Outcome, Setting, solving
from derivations.writeups.model.in_force import Said
from derivations.writeups.model.rewrites import Source, rewrites_from
from derivations.writeups.model.wording import Stance
from derivations.writeups.rules import bounds
from derivations.writeups.shapes import (
    has,
    is_name,
    nodes_of,
    own_unknown,
    size,
    unknowns,
)
from numeric.instances.instance import Formula
from numeric.instances.sampler import NEGATIVE, SIGNED
from symbolic.tree import nodes as tree
from symbolic.tree import sort_nodes as sorts
from symbolic.tree.latex_nodes import Operation, Primed
from symbolic.tree.nodes import Relation, Symbol
from symbolic.tree.traversal import children, free_symbols, walk

_NEAR, _MOST_PREMISES = 7, 5
_MORE_STARTS = (*STARTS, NEGATIVE, SIGNED, NEGATIVE, SIGNED)
_COMPLEX_LETTERS = {"z", "w", "omega", "zeta", "i"}
_LEAST_SHAPING, _LEAST_WORKING, _MOST_WAYS = 6, 8, 3


def _systems(case: Case, stated: list[tuple[Relation, Said]]) -> Iterator[Version]:
    """More and more of the equations before it, leaving out those that add nothing or clash."""
    wanted, given = letters(case, case.written), list[tuple[Relation, Said]]()
    stated = [pair for pair in stated if is_scalar(case, pair[0])]
    if (
        not wanted
        or not is_scalar(case, case.written)
        or not wanted <= letters(case, *(x for x, _ in stated))
    ):
        return
    pending, reached = stated[: 3 * _MOST_PREMISES], set[str]()
    while len(given) < _MOST_PREMISES:
        pair = next((p for p in pending if letters(case, p[0]) & (wanted | reached)), None)
        if pair is None or (wanted <= reached and len(given) == len(reached)):
            return
        pending.remove(pair)
        old, new = under(case, given), under(case, [*given, pair])
        if footing.is_overdetermined(new) and unknowns(case.written.right):
            continue  # Two formulas for one name may meet at a value, but give no third.
        is_reached = letters(case, pair[0]) <= reached
        found = outcomes(case, new.premises[-1], old.premises) if is_reached else []
        # While something is left free, one solution may meet it by chance.
        is_known = Outcome.HOLDS in found and (len(given) >= len(reached) or len({*found}) == 1)
        setting = solving(new.premises)
        if not is_known and any(
            case.bench.instance(setting, k, x) for k, x in enumerate(STARTS[:3])
        ):
            given.append(pair)
            reached |= letters(case, pair[0])
            yield from [new] * (wanted <= reached)


def _solves(case: Case, version: Version) -> bool:
    """Whether it gives a solution of the one premise, if not the only one."""
    is_like = letters(case, *version.premises) == letters(case, case.written)
    if len(version.premises) > 1 or not is_like:
        return False
    found = outcomes(case, version.premises[0], (version.link,), _MORE_STARTS)
    return len(found) > 1 and Outcome.FAILS not in found


def _others(case: Case) -> Iterator[tuple[Version, str]]:
    """It may be the last relation with the same done to both sides, or solve or unroll one."""
    written, left = case.written, case.written.left
    for relation, said in earlier(case, "=<>")[:2]:
        is_like = (
            unknowns(relation) <= unknowns(written)
            and len(unknowns(written) - unknowns(relation)) < 2
        )
        is_new = has(written, tree.Binder, tree.Apply, tree.Statistic, *NOT_SCALAR) and not is_name(
            left
        )
        if is_like and is_new and relation.operator[0] == written.operator[0]:
            yield (
                replace(case.usual, frame=partial(_beside, case, relation), said=(said,)),
                "follow from",
            )
    has_signs = any(node.name in ("pm", "mp") for node in nodes_of(written.right, Operation))
    for relation, said in earlier(case)[:1] if has_signs and isinstance(left, Symbol) else ():
        is_solved = unknowns(left) <= unknowns(relation) <= unknowns(written)
        if is_solved and not is_name(relation.left) and left not in walk(written.right):
            # The roots may be complex.
            among = replace(relation, left=relation.left + tree.ZERO * sorts.IMAGINARY_UNIT)
            yield replace(case.usual, frame=partial(_put_into, case, among), said=(said,)), "solve"
    subject = own_unknown(left)
    for relation, said in earlier(case) if subject and written.operator == "==" else ():
        assert subject is not None
        if isinstance(left, tree.Indexed) and (formula := _recurrence(relation, written)):
            yield replace(case.usual, formulas=((subject, formula),), said=(said,)), "follow from"
            return
        found = nodes_of(relation, tree.Derivative, Primed)  # One at a point is a starting value.
        slopes = (x for x in found if not isinstance(x, tree.Derivative) or x.point == x.variable)
        is_about = any(subject.name in {u.name for u in unknowns(slope)} for slope in slopes)
        rest = {u for u in unknowns(relation) if u.name != subject.name}
        formulas = (r for r in case.scope.rewrites_for(unknowns(left)) if r.defines)
        if said.source.is_derived and subject not in unknowns(relation.right) and any(formulas):
            return  # That was the derivative of an earlier formula, and no equation to solve.
        if (
            is_about
            and rest <= unknowns(written)
            and subject not in unknowns(written.right)
            and unknowns(written.right)
        ):
            yield (
                replace(case.usual, frame=partial(_put_into, case, relation), said=(said,)),
                "solve",
            )
            return


def _beside(case: Case, relation: Relation, link: Relation) -> Relation:
    def gap(of: Relation) -> tree.Expr:
        return tree.Add((of.left, -of.right))

    return spelled_out(Relation("==", gap(link), gap(relation)), case.habits)


def _put_into(case: Case, equation: Relation, solution: Relation) -> Relation:
    left, right = equation.left, equation.right
    for rewrite in (r for r in rewrites_from(solution, Source("")) if r.value is solution.right):
        left, right = rewrite.applied(left), rewrite.applied(right)
    return spelled_out(Relation("==", left, right), case.habits)


def _recurrence(step: Relation, link: Relation) -> Formula | None:
    """The terms that `step` gives, if the link states one by way of the first or of far ones."""
    head, own = step.left, own_unknown(link.left)
    terms, used = (
        {x for x in nodes_of(r.right, tree.Indexed) if own_unknown(x) == own} for r in (step, link)
    )
    if (
        not isinstance(head, tree.Indexed)
        or own_unknown(head) != own
        or len(head.indices) > 1
        or not terms
    ):
        return None
    is_closed = not any(map(free_symbols, used)) and bool(free_symbols(link.left))
    if not used or not (is_closed or (link.left == head and not terms & used)):
        return None
    term, index = tree.Indexed(head.base, (Symbol("#n"),)), Symbol("#n")
    body = next(rewrites_from(step, Source(""))).applied(term)
    return (
        None
        if body is term or term in walk(body)
        else Formula((index.name,), body, index >= len(terms))
    )


def _as_a_root(case: Case) -> Iterator[Version]:
    """One of several values that are given for the one letter of the last equation."""
    written = case.written
    if written.operator != "==" or not isinstance(written.left, Symbol) or unknowns(written.right):
        return
    lately = (
        x
        for x in earlier(case)
        if case.back(x[1].source) < _NEAR
        and size(x[0].left) + size(x[0].right) > 3
        and not is_name(x[0].left)
    )
    for relation, said in islice(lately, 1):
        if unknowns(relation) == unknowns(written) and is_scalar(case, relation):
            yield replace(case.usual, frame=partial(_put_into, case, relation), said=(said,))


def _applies(case: Case) -> bool:
    is_range = [mark.text[0] in "<>" for mark in case.link.marks] == [True, True]
    return (
        (case.is_first or is_range)
        and not is_opaque(case.written)
        and bool(unknowns(case.written))
        and case.written.operator[0] in "=<>"
    )


def _late_in_a_chain(case: Case) -> Iterator[Version]:
    """A later step may put in the last equation, as Y/X = 2 puts in Y - 2X = 0."""
    written, left = case.written, unknowns(case.written.left)
    is_ratio = isinstance(written.left, tree.Div) or has(written.left, tree.Call)
    if (
        not case.is_first
        and written.operator == "=="
        and is_ratio
        and len(left - unknowns(written.right)) == 2
    ):
        stated = (x for x in earlier(case)[:1] if left <= unknowns(x[0]) and size(x[0]) > _NEAR)
        scalar = [pair for pair in stated if is_scalar(case, pair[0]) and is_scalar(case, written)]
        yield from solving_for.versions(case, scalar)


def _keeps_a_value(case: Case, version: Version) -> bool:
    """Whether both sides keep a letter that a premise gives, as if it were still free."""
    kept = unknowns(case.written.left) & unknowns(case.written.right)
    given = (x for x in version.premises if isinstance(x.left, Symbol) and not unknowns(x.right))
    return any(unknowns(x.left) <= kept for x in given)


def holding(case: Case) -> Ruling | None:
    def ruled(version: Version, verb: str, verdict: Verdict = Verdict.TESTED) -> Ruling:
        found = Finding(verdict, f"{verb} {version.where} at ordinary values")
        return Ruling(version.finding(found, "consequence"), version.sources)

    if not _applies(case):
        late = filter(case.holding, _late_in_a_chain(case))
        return next((ruled(v, "follows from") for v in late), None)
    if case.wording.is_range:
        return next((ruled(v, "solves") for v in _as_a_root(case) if case.holding(v)), None)
    for version, verb in _others(case):
        if case.holding(version):
            return ruled(version, verb.replace("follow", "follows").replace("solve", "solves"))
    if case.written.operator != "==":
        return bounds.holding(case)
    weak = None
    for version in _systems(case, earlier(case)):
        found = outcomes(case, version.link, version.premises)
        if Outcome.HOLDS in found and _keeps_a_value(case, version):
            weak = ruled(version, "holds at the value from", Verdict.UNDECIDED)
            continue
        if len(found) > 1 and Outcome.FAILS not in found:
            is_small = size(version.link) + sum(map(size, version.premises)) < 80
            attempt = backing.attempt(case, version, Setting()) if is_small else None
            return replace(ruled(version, "follows from"), attempt=attempt)
        if case.wording.stance != Stance.SUPPOSED and _solves(case, version):
            return ruled(version, "solves")
        if Outcome.HOLDS in found:
            weak = ruled(version, "fits some solutions of", Verdict.UNDECIDED)
    for version in solving_for.versions(case, earlier(case)[:_MOST_WAYS]):
        if (setting := case.holding(version)) and setting.order != 1:
            if setting.is_symmetric:
                return ruled(version, "holds for symmetric matrices by", Verdict.UNDECIDED)
            return ruled(version, "follows from")
        if setting:
            return ruled(
                version, "holds for numbers, not shown for matrices, by", Verdict.UNDECIDED
            )
    return weak


def suspicions(case: Case) -> Iterator[Suspicion]:
    for version in _as_a_root(case) if _applies(case) and case.wording.is_among_roots else ():
        innocent = explained("a value that is tried", "said to follow", "nothing is left free")
        yield Suspicion("consequence", version, f"it does not solve {version.where}", (innocent,))
    for version in _late_in_a_chain(case):
        innocent = explained("it rests on something else", "a tie between letters")
        yield Suspicion(
            "consequence", version, f"it does not follow from {version.where}", (innocent,)
        )
    if not _applies(case) or case.wording.is_range:
        return
    for version, verb in _others(case):
        is_solution = verb == "solve" or bool(version.formulas)
        is_tried = case.wording.stance == Stance.SUPPOSED
        said = explained("a new equation", "a guess" if is_tried else "said to solve")
        innocent = said if is_solution else anew(case, version)
        why = f"it does not {verb} {version.where}"
        yield Suspicion("consequence", version, why, (innocent,))
    yield from bounds.suspicions(case) if case.written.operator != "==" else ()
    systems = [*_systems(case, earlier(case))] if case.written.operator == "==" else []
    pinned = [v for v in systems if len(v.premises) == len(letters(case, *v.premises))]
    # Plain values say nothing of a formula that has other letters too.
    shaping = [v for v in systems if any(size(x) >= _LEAST_SHAPING for x in v.premises)]
    last = [v for v in systems[:1] if [case.back(source) for source in v.sources] == [1]]
    for version in dict.fromkeys([*last, *(pinned[:1] or shaping[:1] + shaping[-1:])]):
        yield from suspicions_in(case, version)
    for version in solving_for.versions(case, earlier(case)[:1]) if not last else ():
        yield from suspicions_in(case, version)


def ways(case: Case) -> Iterator[Version]:
    if _applies(case) and case.written.operator == "==" and not case.wording.is_range:
        yield from islice(_systems(case, earlier(case)), _MOST_WAYS)
        yield from solving_for.versions(case, earlier(case)[:_MOST_WAYS])


def _says_nothing(case: Case, version: Version) -> bool:
    """An equation that gives a letter which stands nowhere else puts no bound on the rest."""
    premises = [*version.premises]
    for premise in [*premises] * len(premises):
        others = letters(case, case.written, *(x for x in premises if x is not premise))
        name = premise.left
        if premise in premises and isinstance(name, Symbol) and name.name not in others:
            premises.remove(premise)
    return bool(version.premises) and not premises


def suspicions_in(case: Case, version: Version) -> Iterator[Suspicion]:
    if _says_nothing(case, version):
        return
    is_pinned = 0 < len(version.premises) == len(letters(case, *version.premises))
    stories = [anew(case, version, is_pinned=is_pinned)]
    rows = max(case.back(source) for source in version.sources)
    if (
        version.premises
        and letters(case, case.written) & _COMPLEX_LETTERS
        and not outcomes(case, version.link, (version.link,))
    ):
        stories.append(explained("it may be about complex roots", "a custom"))
    named = {u for x in version.equations for u in unknowns(x)}
    if any(
        s.relation is None and case.back(s.source) <= rows and s.among & named
        for s in case.scope.recent
    ):
        stories.append(
            explained("it may follow from what was not read", "an equation that was not used")
        )
    why = f"it does not follow from {version.where}"
    is_whole = len(version.premises) == 1 and not is_name(case.written.left)
    yield Suspicion(
        "consequence", version, why, tuple(stories), varies=stories[0] if is_whole else None
    )


def excuses(case: Case, *, is_mended_step: bool) -> Iterator[Explanation]:
    """It may follow from, or solve, any run of the equations before it, in force or not."""
    stated = earlier(case, lapsed=True) if case.written.operator == "==" else []
    # A value that is tried out ends those that were tried before it, and what came of them.
    afresh = stated[:1] + [x for x in stated[1:] if size(x[0]) > 3 and not x[1].source.is_derived]
    runs = [
        stated[skip:]
        for skip, (first, _) in enumerate(stated[: 3 * _MOST_PREMISES])
        if size(first) > 3 and letters(case, first) & letters(case, case.written)
    ]
    is_value = any(map(is_name, children(case.written))) or size(case.written) < _LEAST_WORKING
    is_value |= isinstance(case.written.left, tree.Call) and not unknowns(case.written.right)
    for version in (x for run in (afresh, *runs) for x in _systems(case, run)):
        found = outcomes(case, version.link, version.premises, _MORE_STARTS)
        is_met = Outcome.HOLDS in found and Outcome.FAILS not in found
        # A value may be one solution of several.
        is_root = (is_value and Outcome.HOLDS in found) or _solves(case, version)
        if is_met or is_root:
            is_fair = is_value or all(
                case.scope.is_open(x) or case.back(x) < _NEAR for x in version.sources
            )
            if is_mended_step:  # With few values left free, a step holds at them by chance.
                first, *others = version.equations
                is_fair &= is_met and not others and not is_name(children(first)[0])
            yield explained(
                f"it holds by {version.where}", "said so" if is_fair else "a solution by chance"
            )
