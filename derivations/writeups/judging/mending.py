"""The cheapest single edit under which a link holds, and the side that is to blame."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import ndiff
from fractions import Fraction
from functools import cached_property, partial
from itertools import chain, pairwise, product

from derivations.judging import edits
from derivations.writeups.judging.backing import shown
from derivations.writeups.judging.copying import Copy, copies
from derivations.writeups.judging.cores import Path, core_of, put, sites
from derivations.writeups.judging.costs import explained
from derivations.writeups.judging.link_case import Case, Mend, Version, is_hopeless
from derivations.writeups.judging.signs import weighed
from derivations.writeups.judging.trials import Outcome, Sample, Setting, number_pairs
from derivations.writeups.shapes import (
    Unknowns,
    has,
    is_analytic,
    nodes_of,
    own_unknown,
    size,
    swapped,
    unknowns,
)
from numeric.certified import balls
from numeric.digits.printed import figure_of
from numeric.instances.sampler import LARGE, MIXED
from symbolic.statements.sorts import Form
from symbolic.tree import nodes as tree
from symbolic.tree.building import PI, terms_of
from symbolic.tree.latex_nodes import Operation
from symbolic.tree.nodes import Expr, Relation, Symbol, as_expr, as_fraction
from symbolic.tree.sort_nodes import Order
from symbolic.tree.traversal import children, substitute, walk

_EFFORT, _EFFORT_OF_AN_EDIT, _MOST_FOR_AN_EDIT = 6_000, 20, 4_000
_MOST_NAMES, _MORE_ANALYSES, _MOST_PARTS = 8, 8, 16
_MOST_COPIES, _SMALL = 24, 4
_ORDER = {
    **dict.fromkeys(["sign", "number"], 2.0),
    **dict.fromkeys(["count", "power", "letter", "order"], 2.5),
    **dict.fromkeys(["any number", "factor", "function", "operator"], 3.0),
    **dict.fromkeys(["term", "part"], 4.0),
}
"""In which the kinds of slip are looked for."""


def unmatched(case: Case, version: Version, sample: Sample) -> tuple[Unknowns, Unknowns]:
    """For each side, the unknowns that it alone has, and that do not cancel out of it."""
    link = version.link

    def among(side: Expr, other: Expr) -> Iterator[object]:
        shared = {u.name for u in unknowns(other) | sample.setting.sizes if u.form != Form.FUNCTION}
        is_shaped = sample.setting.order > 1
        own = unknowns(side) - unknowns(other) - sample.setting.identities
        for unknown in (u for u in own if not (is_shaped and u.name in shared)):
            letter = Symbol(unknown.name)
            same = Relation("==", side, substitute(side, {letter.name: letter + 1}))
            may_cancel = unknown.form == Form.SINGLE and (
                has(side, tree.Derivative, tree.Statistic)
                or sum(n == letter for n in walk(side)) > 1
            )
            if not may_cancel or is_analytic(side) or not case.bench.holds(same, sample.setting):
                yield unknown

    left, right = (frozenset(among(*pair)) for pair in (children(link), children(link)[::-1]))
    return unknowns(link) & left, unknowns(link) & right


def narrowed(case: Case, version: Version, setting: Setting | None = None) -> Version:
    """Without the parts that both sides have, or that have one value in `setting`."""
    if not version.compares_sides:
        return version
    formal = replace(setting or Setting(), is_formal=True)

    def key(part: Expr) -> Hashable:
        if setting is None or not children(part):
            return part
        link = replace(version, written=Relation("==", part, tree.ZERO)).link
        # At one point alone, parts in a small whole number agree by chance.
        points = (case.bench.instance(formal, trial, LARGE) for trial in (0, 2))
        first, second = (case.bench.sample(link, formal, point).left for point in points)
        return part if first in (None, 0, 1) or second is None else (shown(first), shown(second))

    core = core_of(version.written, key)
    is_absorbed = tree.ZERO in children(core.link) and has(version.written, Order, Operation)
    if not core.ways_out or is_absorbed:
        return version
    return replace(version, written=core.link, whole=lambda x: version.whole(core.restored(x)))


def cheapest_mend(
    case: Case, version: Version, failures: Sequence[Sample], *, is_thorough: bool = True
) -> Mend | None:
    """It looks first where the sides differ."""
    alone = replace(version, whole=lambda link: link)
    core = narrowed(case, alone, failures[0].setting)
    searches = [_Search(case, alone, version, failures, is_thorough)]
    if core is not alone and (failing := case.failures(core, formally=True)):
        searches = [
            _Search(case, core, version, failing, is_thorough),
            replace(searches[0], share=0.3),
        ]
    found = []
    for mend in filter(None, (search.best() for search in searches)):
        found.append(mend)
        if mend.explanation.terms[0] != "part":  # A part that is copied over mends any core.
            break
    return min(found, key=lambda mend: mend.explanation.cost, default=None)


@dataclass
class _Search:
    case: Case
    version: Version
    """What is edited: the `claim`, or the core of it."""
    claim: Version
    failures: Sequence[Sample]
    is_thorough: bool
    """Whether to try edits that nothing nearby suggests."""
    share: float = 1

    @cached_property
    def settings(self) -> list[Setting]:
        link = self.version.link
        is_formal = is_analytic(link.left) and is_analytic(link.right)
        is_near = not is_formal and has(link, tree.Limit)
        first = self.failures[0].setting
        found = [x.setting for x in self.failures if x.setting.order == first.order]
        if first.order > 1 and not first.randoms:  # It is not known which letters are vectors.
            shaped = (x for x in self.case.settings(self.version) if x.order == first.order)
            found = [x for x in shaped if x.is_symmetric == first.is_symmetric] or found
        return [replace(setting, is_formal=is_formal, is_near=is_near) for setting in found]

    @cached_property
    def lacking(self) -> tuple[Unknowns, Unknowns]:
        """What each side would have to gain."""
        if not self.version.compares_sides or self.case.is_declared_claim:
            return frozenset(), frozenset()
        left, right = unmatched(self.case, self.version, self.failures[0])
        return right, left

    @property
    def has_lone_letter(self) -> bool:
        named = map(own_unknown, nodes_of(self.version.written, Symbol, tree.Indexed))
        return sum(x in self.lacking[0] | self.lacking[1] for x in named) == 1

    def best(self) -> Mend | None:
        written, found, dearest = self.version.written, list[Mend](), max(_ORDER.values())
        if written.operator[0] in "<>" and not self.version.premises:
            turned = edits.other_comparisons(written)[-1][1]
            if isinstance(turned, Relation) and self.holds(turned):
                found.append(Mend(turned, True, written, turned, explained("", "direction")))
        is_result = not unknowns(written) and figure_of(written.right)
        for is_right in self.version.editable[: 1 if is_result else 2]:
            is_settled = any("suits its neighbours" in x.explanation.terms for x in found)
            if not is_settled and (mend := self.first(is_right, dearest)):
                found.append(mend)
                dearest = min(dearest, _ORDER[mend.explanation.terms[0]])
        if not found:
            return None
        # What comes later is the more often wrong.
        costs = {id(x): x.explanation.cost + (not x.is_right) for x in found}
        likeliest = min(found, key=lambda x: costs[id(x)])
        chosen = min(found, key=lambda x: costs[id(x)] + 2.5 * self.oddity(x))
        return replace(chosen, explanation=likeliest.explanation)

    def oddity(self, mend: Mend) -> int:
        """Some number will always do. One that was given, or is unlike the new, was no slip."""
        if mend.explanation.terms[0] != "any number" or not isinstance(mend.old, tree.Number):
            return 0
        given = (x for y in self.claim.equations for x in nodes_of(y, tree.Number))
        changes = sum(x[0] != " " for x in ndiff(str(mend.old), str(mend.new)))
        return (mend.old in given and mend.old.value > _SMALL) + (changes > 2)

    def first(self, is_right: bool, dearest: float) -> Mend | None:
        written, bench = self.version.written, self.case.bench
        side, lacking = children(written)[is_right], self.lacking[is_right]
        is_slow = is_analytic(side) and not (self.settings[0].is_formal or self.settings[0].is_near)
        # Sides in the same unknowns that fail are rare, and mostly slips.
        is_promising = not any(self.lacking) and not self.version.premises
        limit = bench.effort + _EFFORT * self.share * (1 + 2 * is_promising)
        bench.analyses += _MORE_ANALYSES * (bench.analyses >= 0)
        surplus = self.lacking[not is_right]
        copied = (((x.kind,), x.old, x.new, x.edited) for x in self.copies(is_right))
        is_far = len(lacking) > 2 or len(surplus) > 2 or not self.is_thorough
        for kind, old, new, edited in chain(
            copied, () if is_far else self.edits(is_right, dearest)
        ):
            may_cancel = self.version.rewrites or (kind[0] == "sign" and not is_slow)
            if not (may_cancel or (lacking <= unknowns(edited) and not surplus & unknowns(edited))):
                continue
            if new == -tree.ZERO:
                continue
            bench.effort += _EFFORT_OF_AN_EDIT
            if bench.effort > limit or (bench.analyses < 2 and is_slow):
                break
            mended = replace(written, right=edited) if is_right else replace(written, left=edited)
            is_term = kind[0] == "sign" and old in terms_of(side)
            if self.holds(mended, in_earnest=is_term) and not (
                self.is_empty(mended) or _is_odd(edited) > _is_odd(side) or self.is_lucky(mended)
            ):
                claimed = self.version.whole(mended)
                why = weighed(
                    self.case,
                    self.claim,
                    kind,
                    old,
                    new,
                    claimed,
                    is_right=is_right,
                    are_numbers=self.settings[0].order < 2,
                    has_lone_letter=self.has_lone_letter,
                )
                return Mend(self.claim.whole(claimed), is_right, old, new, why)
        return None

    def holds(self, mended: Relation, *, in_earnest: bool = False) -> bool:
        """`in_earnest`, integrals on both sides are worked out, as integration by parts needs."""
        link = replace(self.version, written=mended).link
        is_possible = self.version.premises or not is_hopeless(link)
        bench, most = self.case.bench, self.case.bench.effort + _MOST_FOR_AN_EDIT
        first = self.failures[0].setting
        settings = [*self.settings, *[first] * (in_earnest and first != self.settings[0])]
        does_hold = bool(is_possible) and any(bench.holds(link, s) for s in settings)
        bench.effort = min(bench.effort, most)  # One that makes a sum long must not end the search.
        return does_hold

    def is_lucky(self, mended: Relation) -> bool:
        """Whether it holds only because small whole numbers are often one apart."""
        link, setting = replace(self.version, written=mended).link, self.settings[0]
        if len(setting.wholes) < 2 or not has(link, tree.Sum) or is_analytic(link):
            return False
        found = self.case.bench.samples(link, setting, (MIXED,) * 10)
        return len(self.settings) == 1 and any(x.outcome is Outcome.FAILS for x in found)

    def copies(self, is_right: bool) -> list[Copy]:
        side = children(self.version.written)[is_right]
        if side is children(self.case.written)[is_right]:
            return self.case.copies(is_right)[:_MOST_COPIES]
        return copies(side, self.case.around(is_right))[:_MOST_COPIES]

    def edits(
        self, is_right: bool, dearest: float
    ) -> Iterator[tuple[tuple[str, ...], Expr, Expr, Expr]]:
        """The kind, the node, its replacement and the edited side. Cheap and shallow ones first."""
        written, link, lacking = self.version.written, self.version.link, self.lacking[is_right]
        side, other = children(written)[is_right], children(written)[not is_right]
        shown = [*nodes_of(written, Symbol, tree.Indexed, tree.Apply), *nodes_of(link, Symbol)]
        shown = [
            x for x in shown if own_unknown(x) in (lacking or unknowns(written) | unknowns(link))
        ]
        shown = [x for x in shown if x != children(self.claim.written)[not is_right]]
        names = [*dict.fromkeys(replace(name, brackets="") for name in shown)][:_MOST_NAMES]
        names += [PI] * (PI in walk(written) and not lacking)
        places = list(sites(written, side, ()))
        repeated = Counter(
            node for _, node, _ in places if 1 < size(node) < 12 or own_unknown(node)
        )
        firsts = {node: path for _, node, path in reversed(places)}
        kinds = ["letter", "factor", "function"] if lacking else [*edits.slips(()), "any number"]
        kinds = [
            k
            for k in [*kinds * (len(lacking) < 2), "part"]
            if _ORDER[k] <= dearest and (k != "order" or self.settings[0].order > 1)
        ]
        own: dict[str, Callable[..., Iterator[Expr]]]
        own = {"any number": self.solved, "part": partial(_with_a_part_of, other)}

        def rank(job: tuple[str, tuple[Expr, Expr, Path]]) -> float:
            kind, (_, node, path) = job
            return (
                _ORDER[kind]
                + 0.7 * (kind == "letter" and not any(self.lacking))
                + (0 if isinstance(node, tree.Number | tree.Neg) else 0.1 + len(path) / 8)
            )

        for kind, (parent, node, path) in sorted(product(kinds, places), key=rank):
            bound = [x.variable for x, k in path if isinstance(x, tree.Binder) and not k]
            slips = edits.slips([*names, *bound]).get(kind, ())
            found = (new for slip in slips for new in slip(parent, node))
            for new in found if slips else own[kind](parent, node, path, is_right):
                yield (kind,), node, new, put(path, new)
                if repeated[node] > 1 and firsts[node] is path:
                    yield (kind, "in several places"), node, new, swapped(side, {node: new})

    def solved(self, parent: Expr, node: Expr, path: Path, is_right: bool) -> Iterator[Expr]:
        """Whatever simple number would do, in place of one or as a factor of a term."""
        is_number = isinstance(node, tree.Number) and not isinstance(parent, tree.Indexed)
        is_term = isinstance(parent, tree.Add | Relation) and bool(unknowns(node))
        if not (is_number or is_term) or self.version.link.operator != "==":
            return
        setting, written, gaps = self.settings[0], self.version.written, []

        def at(number: Fraction) -> Expr:
            return as_expr(number) if is_number else tree.Mul((as_expr(number), node))

        for number in map(Fraction, (2, 3, 5)):
            edited = put(((written, int(is_right)), *path), at(number))
            assert isinstance(edited, Relation)
            link = replace(self.version, written=edited).link
            sample = next(self.case.bench.samples(link, setting, (LARGE,)))
            if sample.outcome not in (Outcome.HOLDS, Outcome.FAILS):
                return
            pairs = number_pairs(sample.left, sample.right)
            gaps.append(sum((balls.ball(a) - balls.ball(b)).mid() for a, b in pairs))
        # The zero of the ratio of linear functions that goes through the three gaps.
        a, b, c = gaps
        zero = float((10 * a * b - 9 * a * c + 2 * b * c) / (2 * a * b - 3 * a * c + b * c))
        if abs(zero) < 1e6:
            exact = Fraction(zero)
            simple = exact.limit_denominator(1 if is_number else 12)
            if simple and abs(exact - simple) < 1e-5 and (is_number or abs(simple) < 25):
                yield at(simple)

    def is_empty(self, mended: Relation) -> bool:
        """Whether the edit only makes both sides nothing, or a bound that says little."""
        link = replace(self.version, written=mended).link
        if link.operator != "==":
            return link.operator == mended.operator
        if self.version.premises:
            return self.case.bench.holds(link, Setting())
        if self.version.said and not self.version.compares_sides:
            return self.case.holding(replace(self.case.usual, written=mended)) is not None
        is_whole = self.version.written is self.claim.written and self.version.compares_sides
        nothing = Relation("==", link.left, tree.ZERO)
        has_letters = all(map(unknowns, children(mended)))
        return is_whole and has_letters and self.case.bench.holds(nothing, self.settings[0])


def _with_a_part_of(other: Expr, parent: Expr, node: Expr, *_: object) -> Iterator[Expr]:
    """A term or a factor of the other side that was not carried over."""
    if isinstance(parent, Relation) or (isinstance(node, tree.Add) and node.brackets):
        found = (x for y in nodes_of(other, tree.Add, tree.Mul, tree.Div) for x in children(y))
        for part in [*dict.fromkeys([other, *found])][:_MOST_PARTS]:
            if part is not other or node == tree.ZERO:
                yield tree.Add((*terms_of(node), part)) if node != tree.ZERO else part
            if part is not other and children(part):
                yield from (tree.Mul((node, part)), node / part)


def _is_odd(side: Expr) -> bool:
    """Whether it takes a term from itself, counts below 0 or nests limits, as few mean to."""
    sums = (pairwise(total.terms) for total in nodes_of(side, tree.Add))
    indices = (as_fraction(x) for term in nodes_of(side, tree.Indexed) for x in term.indices)
    cancels = any(b == -a or a == -b for pairs in sums for a, b in pairs)
    limits = (x for x in nodes_of(side, tree.Limit) if has(x.body, tree.Limit))
    return (
        cancels
        or next(limits, None) is not None
        or any(index is not None and index < 0 for index in indices)
    )
