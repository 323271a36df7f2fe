"""From a link as it is written to what it says: primes, indefinite integrals, and its settings."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import product

from derivations.writeups.judging.facts import Provenance, Rule, bounds_of
from derivations.writeups.judging.worlds import Setting, is_identity
from derivations.writeups.reading.usage import Usage
from derivations.writeups.shapes import atoms, has, nodes_of, own_atom, stem, whole_numbers
from symbolic.notation.text.parser import parse_text
from symbolic.tree import latex_nodes as nodes
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, Relation, Symbol
from symbolic.tree.traversal import children, free_symbols, map_children, transform, walk

_USUALLY_WHOLE = frozenset("ijkmnN")
_USUALLY_VARYING = {"x": "yuv", "t": "xyzuv"}
_MATRIX_LETTERS = ("Sigma", "Lambda", "Omega", "Psi")
_MOST_UNSHAPED = 4


def customs(unknowns: frozenset[str]) -> Iterator[Rule]:
    """What authors take for granted, unless they say otherwise."""
    said = ["q = 1 - p"] * ({"p", "q"} <= unknowns)
    said += ["Phi(x) = (1 + erf(x/sqrt(2)))/2"] * ("Phi()" in unknowns)
    said += ["psi(x) = digamma(x)"] * ("psi()" in unknowns)
    counts = [n for n in "nNmT" if n in unknowns]
    for name in sorted(unknowns):
        if re.fullmatch("[A-Za-z]_bar", name) and f"{name[0]}[]" in unknowns:
            said += [f"{name} = Sum({name[0]}[i], (i, 1, {n}))/{n}" for n in counts]
    return map(customary_rule, said)


@cache
def customary_rule(text: str) -> Rule:
    equation = parse_text(text, ["Phi", "psi"])
    assert isinstance(equation, Relation)
    return Rule(equation.left, equation.right, equation, Provenance("custom", is_declared=True))


def spelled_out(link: Relation, usage: Usage) -> Relation:
    """With each prime a derivative or a transpose, and each dependent symbol a function."""
    if not has(link, nodes.Primed, tree.Derivative, nodes.Over):
        return link
    indefinite = {node.variable for node in nodes_of(link, nodes.Over) if _is_indefinite(node)}
    if len(indefinite) == 1 and any(variable.name in atoms(link) for variable in indefinite):
        (variable,) = indefinite
        link = replace(link, left=_slope(link.left, variable), right=_slope(link.right, variable))
    by = {node.variable.name for node in walk(link) if isinstance(node, tree.Derivative)}
    letters = sorted(by) or [name for name in "xtzs" if name in atoms(link) - usage.dependent]
    variable = Symbol([*letters, "x" if "x" not in atoms(link) else "t"][0])

    def unprimed(node: Expr) -> Expr:
        if not isinstance(node, nodes.Primed):
            return node
        if "primes transpose" in usage.topics and node.order == 1:
            return nodes.Transpose(node.operand)
        return tree.Derivative(node.operand, variable, variable, node.order)

    plain = transform(link, unprimed)
    slopes = [node for node in walk(plain) if isinstance(node, tree.Derivative)]
    variables = tuple(sorted({node.variable for node in slopes}, key=str))
    dependent = usage.dependent & frozenset().union(*(atoms(node.body) for node in slopes))
    for node in slopes:
        if not node.partial:
            dependent |= atoms(node.body) & set(_USUALLY_VARYING.get(node.variable.name, ""))
        if not any(stem(atom) == stem(node.variable.name) for atom in atoms(node.body)):
            dependent |= atoms(node.body)
    dependent -= {variable.name for variable in variables}

    def applied(node: Expr) -> Expr:
        if own_atom(node) in dependent and isinstance(node, Symbol | tree.Indexed):
            return tree.Apply(own_atom(node).removesuffix("[]"), (*children(node), *variables))
        if isinstance(node, tree.Binder) and node.variable.name in dependent:
            return node
        return map_children(node, applied)

    return replace(link, left=applied(children(plain)[0]), right=applied(children(plain)[1]))


def _is_indefinite(node: nodes.Over) -> bool:
    return node.operator == "Integral" and not node.domain.text


def _slope(expr: Expr, variable: Symbol) -> Expr:
    """The derivative, which undoes an indefinite integral and its constant."""
    if isinstance(expr, nodes.Over) and _is_indefinite(expr):
        return expr.body
    varying = [p for p in children(expr) if has(p, nodes.Over) or variable.name in atoms(p)]
    if not varying and variable != expr:
        return tree.ZERO
    is_scaled = isinstance(expr, tree.Mul) or (
        isinstance(expr, tree.Div) and varying == [expr.numerator]
    )
    if isinstance(expr, tree.Add | tree.Neg):
        return map_children(expr, lambda part: _slope(part, variable))
    if is_scaled and len(varying) == 1:
        return map_children(
            expr, lambda part: _slope(part, variable) if part is varying[0] else part
        )
    return tree.Derivative(expr, variable, variable)


def settings(link: Relation, usage: Usage, conditions: list[Expr]) -> Iterator[Setting]:
    """The fair ways to take the unknowns. The first is the one that the document best supports."""
    unknowns = atoms(link)
    whole = whole_numbers(link) | {a for a in unknowns if usage.is_a("integer", a)}
    plain = Setting(
        frozenset(whole | (unknowns & _USUALLY_WHOLE)), tuple(bounds_of(conditions).items())
    )
    for shaped in _shapes(link, usage, plain):
        if not has(link, tree.Statistic):
            yield shaped
            continue
        starts, ends = (
            any(node.kind == "Cov" for node in nodes_of(side, tree.Statistic))
            for side in (link.left, link.right)
        )
        # Nobody brings in a covariance that they know to be zero.
        may_be_zero = "independence" in usage.topics if starts else not ends
        fair = (False, True) if may_be_zero else (False,)
        for independent, randoms in product(fair, _randoms(link, usage, plain)):
            yield replace(shaped, randoms=randoms, independent=independent)


def _randoms(link: Relation, usage: Usage, plain: Setting) -> list[frozenset[str]]:
    """A symbol that also stands outside every expectation is a constant."""

    def outside(node: Expr) -> frozenset[str]:
        if isinstance(node, tree.Statistic):
            return frozenset()
        own = node.variable.name if isinstance(node, tree.Derivative) else own_atom(node)
        return frozenset([own, f"{stem(own)}[]" * ("_" in own)]).union(
            *map(outside, children(node))
        )

    candidates = {a for a in atoms(link) - outside(link) - plain.integers if not a.endswith(")")}
    inside = frozenset(a for a in candidates if not usage.is_a("scalar", a))
    declared = frozenset(a for a in atoms(link) if usage.is_a("random", a))
    capitals = frozenset(a for a in inside if len(stem(a)) == 1 and a[0].isupper())
    return list(
        dict.fromkeys(filter(None, [inside | declared, capitals | declared, declared]))
    ) or [inside]


def _shapes(link: Relation, usage: Usage, plain: Setting) -> Iterator[Setting]:
    unknowns = {a for a in atoms(link) - plain.integers if not a.endswith(")")}
    capitals = {a for a in unknowns if a[0].isupper() and stem(a) != "Delta"}
    marked = {a for a in unknowns if "_bf" in a or "_vec" in a}
    matrices = {a for a in unknowns if usage.is_a("matrix", a)} | (marked & capitals)
    vectors = ({a for a in unknowns if usage.is_a("vector", a)} | marked) - matrices
    barred = [call for call in nodes_of(link, tree.Call) if call.function == "Abs"]
    may_be_barred = {
        a for a in capitals if "matrices" in usage.topics or stem(a) in _MATRIX_LETTERS
    }
    has_determinant = has(link, nodes.MatrixCall) or any(atoms(c) & may_be_barred for c in barred)
    possible = (
        matrices
        | vectors
        | (capitals if "matrices" in usage.topics and not has(link, tree.Statistic) else set())
    )
    if not (has(link, nodes.Transpose) or has_determinant or _order_may_matter(link, possible)) or (
        has(link, nodes.Matrix) and not matrices
    ):
        yield plain
        return
    entries = {f"{stem(a)}[]" for a in unknowns if not a.endswith("]")}
    free = {a for a in unknowns - matrices - vectors - entries if not usage.is_a("scalar", a)}
    matrices |= {a for a in free & capitals if not is_identity(a)}
    transposed = {own_atom(n.operand) for n in nodes_of(link, nodes.Transpose)}
    vectors |= (free - capitals) & transposed
    unshaped = sorted(free - capitals - vectors)[:_MOST_UNSHAPED]
    dimensions = {a for a in atoms(link) if usage.is_a("dimension", a)}
    if has_determinant:
        dimensions |= atoms(link) & set("nNd")
    if entries & unknowns:
        dimensions.update(*(free_symbols(n.upper) for n in nodes_of(link, tree.Sum)))
    base = replace(plain, matrices=frozenset(matrices), dimensions=frozenset(dimensions))
    may_be_symmetric = "symmetry" in usage.topics or any(
        stem(name) in _MATRIX_LETTERS for name in matrices
    )
    for symmetric in (False, True) if matrices and may_be_symmetric else (False,):
        for chosen in product((False, True), repeat=len(unshaped)):
            more = {name for name, is_vector in zip(unshaped, chosen, strict=True) if is_vector}
            yield replace(base, order=3, vectors=frozenset(vectors | more), symmetric=symmetric)
    yield replace(base, order=1, vectors=frozenset(vectors))


def _order_may_matter(link: Relation, names: set[str]) -> bool:
    """Whether two of these are multiplied, one being a matrix. Else they act as numbers do."""
    if any(map(is_identity, names)) and len(names) > 1:
        return True
    for product_ in nodes_of(link, tree.Mul) if len(names) > 1 else ():
        factors = [atoms(f) & names for f in product_.factors if not isinstance(f, tree.Call)]
        if sum(map(bool, factors)) > 1 and any(a[0].isupper() for f in factors for a in f):
            return True
    return False
