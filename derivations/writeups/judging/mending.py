"""The cheapest single edit under which a link holds, and the side that is to blame."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import product

from derivations.judging import edits
from derivations.writeups.judging.backing import shown
from derivations.writeups.judging.costs import COSTS, Explanation, explained
from derivations.writeups.judging.link_case import Case, Mend, Version, is_hopeless
from derivations.writeups.judging.trials import Outcome, Sample, Setting, number_pairs
from derivations.writeups.shapes import (
    Unknowns,
    has,
    ingredients,
    is_analytic,
    nodes_of,
    own_unknown,
    size,
    unknowns,
)
from numeric.certified import balls
from numeric.instances.sampler import LARGE
from symbolic.statements.sorts import Form
from symbolic.tree import nodes as tree
from symbolic.tree.building import PI
from symbolic.tree.latex_nodes import Phrase
from symbolic.tree.nodes import Expr, Relation, Symbol, as_expr
from symbolic.tree.sort_nodes import Matrix, Order
from symbolic.tree.traversal import children, map_children, substitute, walk

_EFFORT, _EFFORT_OF_AN_EDIT = 8_000, 20
_COPIED = 5
"""A part larger than this that is the same on both sides hardly holds the slip."""
_MOST_NAMES, _MORE_ANALYSES = 8, 8
_LENGTHS = {"of some length": 10, "long": 17, "very long": 32}
_Path = tuple[tuple[Expr, int], ...]


def length_terms(link: Expr, equations: int = 0) -> list[str]:
    """The longer a link is, the less likely that one edit makes it true by chance."""
    return [term for term, least in _LENGTHS.items() if size(link) + 4 * equations >= least]


def unmatched(case: Case, version: Version, sample: Sample) -> tuple[Unknowns, Unknowns]:
    """For each side, the unknowns that it alone has, and that do not cancel out of it."""
    link = version.link

    def among(side: Expr, other: Expr) -> Iterator[object]:
        shared = {u.name for u in unknowns(other) | sample.setting.sizes if u.form != Form.FUNCTION}
        is_shaped = sample.setting.order > 1
        for unknown in (
            u for u in unknowns(side) - unknowns(other) if not (is_shaped and u.name in shared)
        ):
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


@dataclass
class Mender:
    case: Case
    version: Version
    failures: Sequence[Sample]
    lacking: tuple[Unknowns, Unknowns] = (frozenset(), frozenset())
    """What each side would have to gain."""

    @cached_property
    def settings(self) -> list[Setting]:
        link = self.version.link
        is_formal = is_analytic(link.left) and is_analytic(link.right)
        first = self.failures[0].setting
        is_near = not is_formal and has(link, tree.Limit)
        return [
            replace(x.setting, is_formal=is_formal, is_near=is_near)
            for x in self.failures[: 1 + (first.order > 1) + 2 * bool(first.randoms)]
        ]

    def best(self, dearest: float) -> Mend | None:
        """Of those whose kind costs at most `dearest`."""
        written = self.version.written
        sides = sorted((True, False), key=lambda right: is_analytic(children(written)[right]))
        found = [mend for right in sides if (mend := self.first(right, dearest))]
        if written.operator[0] in "<>" and not self.version.premises:
            turned = replace(written, operator=edits.other_comparisons(written)[-1][1].operator)  # type: ignore[attr-defined]
            if self.holds(turned):
                found.append(
                    Mend(
                        turned,
                        True,
                        written,
                        turned,
                        explained("", "direction"),
                    )
                )
        return min(found, key=lambda mend: mend.explanation.cost, default=None)

    def first(self, is_right: bool, dearest: float) -> Mend | None:
        written, bench = self.version.written, self.case.bench
        side, lacking = children(written)[is_right], self.lacking[is_right]
        is_slow = is_analytic(side) and not (self.settings[0].is_formal or self.settings[0].is_near)
        # Sides in the same unknowns that fail are rare, and mostly slips.
        is_promising = not any(self.lacking) and not self.version.premises
        limit = bench.effort + _EFFORT * (1 + 7 * is_promising)
        bench.analyses += _MORE_ANALYSES * (bench.analyses >= 0)
        surplus = self.lacking[not is_right]
        if len(lacking) > 1 or len(surplus) > 2:
            return None
        for kind, old, new, edited in self.edits(side, lacking, dearest):
            if (
                surplus
                and surplus <= unknowns(edited)
                and (is_slow or kind[0] != "sign")
                and not self.version.rewrites
            ):
                continue
            bench.effort += _EFFORT_OF_AN_EDIT
            if bench.effort > limit or (bench.analyses < 2 and is_slow):
                break
            mended = replace(written, right=edited) if is_right else replace(written, left=edited)
            if self.holds(mended) and not self.is_empty(mended):
                return Mend(mended, is_right, old, new, self.weighed(kind, mended, is_right))
        return None

    def holds(self, mended: Relation) -> bool:
        link = replace(self.version, written=mended).link
        is_possible = self.version.premises or not is_hopeless(link)
        return bool(is_possible) and any(self.case.bench.holds(link, s) for s in self.settings)

    def edits(
        self, side: Expr, lacking: Unknowns, dearest: float
    ) -> Iterator[tuple[tuple[str, ...], Expr, Expr, Expr]]:
        """The kind, the node, its replacement and the edited side. Cheap and shallow ones first."""
        written, link = self.version.written, self.version.link
        shown = [*nodes_of(written, Symbol, tree.Indexed, tree.Apply), *nodes_of(link, Symbol)]
        shown = [
            x for x in shown if own_unknown(x) in (lacking or unknowns(written) | unknowns(link))
        ]
        names = [*dict.fromkeys(replace(name, brackets="") for name in shown)][:_MOST_NAMES]
        names += [PI] * (PI in walk(written) and not lacking)
        sites = list(self.sites(written, side, ()))
        repeated = Counter(node for _, node, _ in sites if 1 < size(node) < 12 or own_unknown(node))
        firsts = {node: path for _, node, path in reversed(sites)}
        kinds = ["letter", "factor", "function"] if lacking else [*edits.slips(()), "any number"]
        kinds = [
            k for k in kinds if COSTS[k] <= dearest and (k != "order" or self.settings[0].order > 1)
        ]

        def rank(job: tuple[str, tuple[Expr, Expr, _Path]]) -> float:
            kind, (_, node, path) = job
            return (
                COSTS[kind]
                + 0.7 * (kind == "letter" and not any(self.lacking))
                + (0 if isinstance(node, tree.Number | tree.Neg) else 0.1 + len(path) / 8)
            )

        for kind, (parent, node, path) in sorted(product(kinds, sites), key=rank):
            bound = [x.variable for x, k in path if isinstance(x, tree.Binder) and not k]
            slips = edits.slips([*names, *bound]).get(kind, ())
            found = (new for slip in slips for new in slip(parent, node))
            for new in found if slips else self.solved(parent, node, path, side):
                yield (kind,), node, new, _put(path, new)
                if repeated[node] > 1 and firsts[node] is path:
                    yield (kind, "in several places"), node, new, self.everywhere(side, node, new)

    def sites(self, parent: Expr, node: Expr, path: _Path) -> Iterator[tuple[Expr, Expr, _Path]]:
        if (
            isinstance(node, tree.Condition | Phrase | tree.Constant | Order | tree.Piecewise)
            and node != PI
        ):
            return
        yield parent, node, path
        if node not in self.copied:
            for position, child in enumerate(children(node)):
                yield from self.sites(node, child, (*path, (node, position)))

    @cached_property
    def copied(self) -> set[Expr]:
        """The terms and factors that have their equal on the other side, and so hold no slip."""
        version, bench = self.version, self.case.bench
        setting = replace(self.settings[0], is_formal=True)
        instance, found = bench.instance(setting, 0, LARGE), list[dict[str, list[Expr]]]()
        for side in children(version.written) if not version.said else ():
            found.append(defaultdict(list))
            parts = (
                x for node in nodes_of(side, tree.Add, tree.Mul, tree.Div) for x in children(node)
            )
            for part in dict.fromkeys(x for x in parts if size(x) > _COPIED):
                alone = self.case.usual.using(*version.rewrites)
                link = replace(alone, written=Relation("==", part, tree.ZERO)).link
                value = bench.sample(link, setting, instance).left
                found[-1][str(part) if value in (None, 0) else shown(value)].append(part)
        return {x for side in found for key in found[0].keys() & found[1].keys() for x in side[key]}

    def everywhere(self, node: Expr, old: Expr, new: Expr) -> Expr:
        """A slip is often copied to wherever the same part stands."""
        if node == old or node in self.copied:
            return new if node == old else node
        return map_children(node, lambda child: self.everywhere(child, old, new))

    def solved(self, parent: Expr, node: Expr, path: _Path, side: Expr) -> Iterator[Expr]:
        """Whatever simple number would do, in place of one or as a factor of a term."""
        is_number = isinstance(node, tree.Number) and not isinstance(parent, tree.Indexed)
        is_term = isinstance(parent, tree.Add | Relation) and bool(unknowns(node))
        if not (is_number or is_term) or self.version.link.operator != "==":
            return
        setting, written, gaps = self.settings[0], self.version.written, []

        def at(number: Fraction) -> Expr:
            return as_expr(number) if is_number else tree.Mul((as_expr(number), node))

        for number in map(Fraction, (2, 3, 5)):
            edited = _put(((written, int(side is written.right)), *path), at(number))
            assert isinstance(edited, Relation)
            link = replace(self.version, written=edited).link
            sample = next(self.case.bench.samples(link, setting, (LARGE,)))
            if sample.outcome not in (Outcome.HOLDS, Outcome.FAILS):
                return
            pairs = number_pairs(sample.left, sample.right)
            gaps.append(sum(balls.fraction(balls.ball(a) - balls.ball(b)) for a, b in pairs))
        # The zero of the ratio of linear functions that goes through the three gaps.
        a, b, c = gaps
        if slope := 2 * a * b - 3 * a * c + b * c:
            exact = Fraction(10 * a * b - 9 * a * c + 2 * b * c) / slope
            simple = exact.limit_denominator(1 if is_number else 12)
            if simple and abs(exact - simple) < 1e-5 and abs(simple) < (1e6 if is_number else 25):
                yield at(simple)

    def is_empty(self, mended: Relation) -> bool:
        """Whether the edit only makes both sides nothing, or a bound that says little."""
        link = replace(self.version, written=mended).link
        nothing = Relation("==", link.left, tree.ZERO)
        if link.operator != "==":
            return link.operator == mended.operator
        if self.version.premises:
            return self.case.bench.holds(link, Setting())
        has_letters = all(map(unknowns, children(mended)))
        return (
            has_letters
            and not self.version.said
            and self.case.bench.holds(nothing, self.settings[0])
        )

    def weighed(self, kind: tuple[str, ...], mended: Relation, is_right: bool) -> Explanation:
        case, version = self.case, self.version
        is_same = ingredients(mended.left) == ingredients(mended.right) and not (
            mended.left != mended.right
            and (has(mended, tree.Binder, tree.Statistic) or self.settings[0].order > 1)
        )
        free = unknowns(version.link if version.premises else version.rewritten).union(
            *map(unknowns, version.premises)
        )
        is_pinned = len(free) <= len(version.premises) and (
            kind[0] == "any number" or not has(mended, tree.Binder, Matrix)
        )
        earlier = (
            e for e, s in zip(version.equations, version.sources, strict=False) if case.back(s) < 2
        )
        is_repeat = (case.wording.is_straight_after or not version.premises) and any(
            ingredients(mended) == ingredients(equation) for equation in earlier
        )
        before, after = (
            self.neighbour(is_right, side)
            for side in (children(version.written)[is_right], children(mended)[is_right])
        )
        return explained(
            "one small edit makes it true",
            *kind,
            *(
                ["there is one value to hit"]
                if is_pinned
                else length_terms(version.written, len(version.said))
            ),
            not is_pinned
            and not version.said
            and _are_unlike(*children(mended))
            and "the sides look unlike",
            not is_right and "on the left",
            before and not is_right and "in a side that was checked",
            after and not before and "suits its neighbours",
            (is_same or is_repeat) and "leaves nothing to say",
        )

    def neighbour(self, is_right: bool, side: Expr) -> bool:
        """Whether this side equals the one beyond it in the chain."""
        link = self.case.link
        position = link.position + (1 if is_right else -1)
        if not 0 <= position < len(link.marks) or link.marks[position].text != "=":
            return False
        beyond = link.members[position + is_right].expr
        return beyond is not None and are_equal(self.case, self.version, side, beyond)


def are_equal(case: Case, like: Version, first: Expr, second: Expr) -> bool:
    """As they stand, or with the same definitions put in."""
    plain = replace(case.usual, written=Relation("==", first, second))
    tried = [plain, *[plain.using(*like.rewrites)] * bool(like.rewrites)]
    return any(case.holding(version) is not None for version in tried)


def _are_unlike(left: Expr, right: Expr) -> bool:
    """Whether the step changes the functions or operators, as no small edit does by chance."""
    first, second = (
        {
            getattr(x, "function", type(x))
            for x in nodes_of(side, tree.Call, tree.Binder, tree.Statistic)
        }
        for side in (left, right)
    )
    return first != second and size(left) + size(right) >= _LENGTHS["of some length"]


def _put(path: _Path, new: Expr) -> Expr:
    for node, position in reversed(path):
        places = iter(range(-position, len(children(node))))
        new = map_children(node, lambda child: child if next(places) else new)  # noqa: B023
    return new
