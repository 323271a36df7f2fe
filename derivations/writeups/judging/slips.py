"""Near misses: a link that one small edit turns into an identity was most likely meant as one.

The edits are those that a deliberate step hardly ever looks like. Dropping a term or a factor is
not among them, since authors do that whenever the prose has made it 0 or 1.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

from derivations.judging.edits import lost_sign, wrong_letter, wrong_number, wrong_sign
from derivations.writeups.shapes import atoms, has, nodes_of, own_atom, size, stem
from symbolic.tree import latex_nodes as nodes
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, Relation, Symbol, as_expr
from symbolic.tree.traversal import children, map_children, transform

_SMALL = 6


@dataclass(frozen=True)
class Editor:
    letters: tuple[Expr, ...]
    """The names that may have been meant in place of another."""
    shared: frozenset[str]
    """The unknowns of both sides. Any other that goes missing as a factor may have been 1."""
    replaceable: frozenset[str]
    """The unknowns that may have been written by mistake."""
    numbers: tuple[Expr, ...]
    arbitrary: frozenset[str]
    """The functions that may be even, periodic or the like, for all that we know."""
    copied: frozenset[Expr]
    """The large parts that are the same on both sides, and so hardly hold the slip."""
    has_matrices: bool
    adds_letters: bool
    """Whether a number may stand for a letter, rather than for a value given to it."""
    powers_may_vanish: bool
    """Whether X^2 = X or Q^-1 = Q could be meant."""

    def edits(self, link: Relation, *, right: bool, wary: bool) -> Iterator[Relation]:
        side = link.right if right else link.left
        boldly = chain(
            self.repeated(link, side),
            self.variants(link, side, self.likely, ()),
            self.variants(link, side, self.less_likely, ()),
        )
        for new in self.variants(link, side, _sign_or_factor, ()) if wary else boldly:
            yield replace(link, right=new) if right else replace(link, left=new)

    def repeated(self, link: Relation, side: Expr) -> Iterator[Expr]:
        """A slip is often copied to every place where the same part stands."""

        def everywhere(old: Expr, new: Expr) -> Expr:
            return transform(side, lambda node: new if node == old else node)

        counts = Counter(nodes_of(side, tree.Pow, tree.Neg, tree.Div, tree.Mul))
        for old in (node for node, count in counts.items() if count > 1 and size(node) < 12):
            lowered = [old.base] if isinstance(old, tree.Pow) and not self.powers_may_vanish else []
            for new in (*lowered, *self.variants(link, old, self.likely, ())):
                yield everywhere(old, new)

    def variants(
        self,
        parent: Expr,
        node: Expr,
        kind: Callable[[Expr, Expr], Iterator[Expr]],
        bound: tuple[Expr, ...],
    ) -> Iterator[Expr]:
        if isinstance(node, tree.Condition | nodes.Phrase) or own_atom(node) == "Pr()":
            return
        is_argument = isinstance(parent, nodes.Given) or own_atom(parent) in self.arbitrary
        if not is_argument:
            yield from kind(parent, node)
        if kind == self.likely:
            yield from self.other_letters(node, bound, siblings_only=is_argument)
        if size(node) > _SMALL and node in self.copied:
            return
        inner = (*bound, node.variable) if isinstance(node, tree.Binder) else bound
        for position, child in enumerate(children(node)):
            for new in self.variants(node, child, kind, inner if position == 0 else bound):
                yield _with_child(node, position, new)

    def other_letters(
        self, node: Expr, bound: tuple[Expr, ...], *, siblings_only: bool
    ) -> Iterator[Expr]:
        atom = own_atom(node)
        if not isinstance(node, Symbol | tree.Indexed) or (
            atom not in self.replaceable and node not in bound
        ):
            return
        for other in (*self.letters, *bound):
            is_like = not self.has_matrices or own_atom(other)[0].isupper() == atom[0].isupper()
            # To put one letter for each term of a sum is to say that it is their mean.
            is_like &= node in bound or _is_counted(node, bound) == _is_counted(other, bound)
            if (
                other != node
                and is_like
                and (not siblings_only or stem(own_atom(other)) == stem(atom))
            ):
                yield replace(other)

    def likely(self, parent: Expr, node: Expr) -> Iterator[Expr]:
        if self.powers_may_vanish and _is_power_of_capital(parent, node):
            return
        for slip in (wrong_sign, lost_sign, wrong_number):
            yield from slip(parent, node)
        is_own_square = self.powers_may_vanish and own_atom(node)[:1].isupper()
        is_index = isinstance(parent, tree.Indexed)
        if atoms(node) and not (is_own_square or is_index or isinstance(node, tree.Neg)):
            yield node**2
        is_count = isinstance(parent, tree.Indexed | tree.Call) or (
            isinstance(parent, tree.Binder | tree.Pow) and children(parent)[0] is not node
        )
        if (is_count or isinstance(node, Symbol)) and not isinstance(node, tree.Number):
            yield from (node + 1, node - 1)
        match node:
            case tree.Add((*first, last)) if is_count and tree.as_fraction(last) is not None:
                yield tree.Add(tuple(first)) if len(first) > 1 else first[0]
            case tree.Number(value, None):
                yield from (number for number in self.numbers if number != node)
                yield from (as_expr(value + step) for step in (1, -1) if is_count)
                yield from (
                    letter
                    for letter in self.letters
                    if is_count and value < 2 and self.adds_letters
                )
            case Symbol() if is_count and isinstance(parent, tree.Sum | tree.Product):
                yield from (tree.ZERO, tree.ONE)
            case tree.Call(name, (tree.Call(inner),)) if name == inner:
                yield node.arguments[0]
            case tree.Statistic("E", (tree.Pow(base, exponent),)):
                yield replace(node, arguments=(base,)) ** exponent
            case tree.Pow(tree.Statistic("E", (operand,)) as mean, exponent):
                yield replace(mean, arguments=(operand**exponent,))
            case nodes.Transpose(operand):
                yield operand
        if isinstance(parent, nodes.Matrix):
            yield -node
        if self.has_matrices and isinstance(node, Symbol):
            yield nodes.Transpose(node)
        if self.has_matrices and isinstance(node, tree.Mul) and node.brackets:
            yield node**-1

    def less_likely(self, parent: Expr, node: Expr) -> Iterator[Expr]:
        if isinstance(parent, tree.Indexed) or isinstance(node, tree.Constant):
            return
        yield from wrong_letter((), parent, node)
        is_scalable = isinstance(parent, tree.Add | tree.Relation | tree.Call | tree.Pow | tree.Div)
        if is_scalable and not isinstance(node, tree.Number):
            yield from (2 * node, node / 2)
        is_exponent = isinstance(parent, tree.Pow) and node is parent.exponent
        is_exponent &= children(parent)[0] == tree.Constant("E")
        if (is_exponent or isinstance(parent, tree.Add | Relation)) and self.adds_letters:
            inner = node.operand if isinstance(node, tree.Neg) else node
            scales = [x for x in self.letters if own_atom(x) in self.shared][:5]
            scales += [x for x in self.numbers if x not in (tree.ZERO, tree.ONE)][:2]
            for new in (scaled for x in scales for scaled in (x * inner, inner / x)):
                yield new if inner is node else -new
        is_factor = isinstance(parent, tree.Mul) and not isinstance(node, tree.Neg)
        if atoms(node) and is_factor and self.adds_letters:
            yield from (node**n for n in self.letters if own_atom(n) in set("nktT"))
        match node:
            case Symbol() if isinstance(parent, tree.Mul) and self.adds_letters:
                yield from (1 - node, tree.Call("log", (node,)))
            case tree.Call("sqrt" | "log" | "exp", (operand,)) if has(parent, tree.Call):
                yield operand
            case tree.Pow(base):
                yield base
            case tree.Div(top, bottom):
                yield tree.Div(bottom, top)
            case tree.Mul(factors):
                for cut in range(1, len(factors)):
                    head, tail = (_product(part) for part in (factors[:cut], factors[cut:]))
                    yield from (tree.Add((head, tail)), tree.Add((head, -tail)))
                    if self.has_matrices:
                        swapped = (factors[cut], factors[cut - 1])
                        yield tree.Mul((*factors[: cut - 1], *swapped, *factors[cut + 1 :]))
            case tree.Add((first, second)) if not isinstance(second, tree.Neg):
                yield tree.Mul((first, second))


def _sign_or_factor(parent: Expr, node: Expr) -> Iterator[Expr]:
    if isinstance(parent, tree.Add | tree.Mul | tree.Div | Relation):
        yield from chain(wrong_sign(parent, node), wrong_number(parent, node))


def _is_counted(node: Expr, bound: tuple[Expr, ...]) -> bool:
    return isinstance(node, tree.Indexed) and any(str(index) in atoms(node) for index in bound)


def _product(factors: tuple[Expr, ...]) -> Expr:
    return tree.Mul(factors) if len(factors) > 1 else factors[0]


def _is_power_of_capital(parent: Expr, node: Expr) -> bool:
    powers = (part for part in (parent, node) if isinstance(part, tree.Pow))
    return any(own_atom(power.base)[:1].isupper() for power in powers)


def _with_child(node: Expr, position: int, new: Expr) -> Expr:
    count = iter(range(-position, len(children(node))))
    return map_children(node, lambda child: child if next(count) else new)
