"""From a link as it is written to what it says, and the fair ways to take its unknowns."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import pairwise, product

from derivations.writeups.judging.newton import SIGN
from derivations.writeups.judging.trials import Setting
from derivations.writeups.model.customs import AXES
from derivations.writeups.model.habits import Habits, primes_transpose
from derivations.writeups.shapes import (
    CHANCE,
    Unknowns,
    has,
    is_antiderivative,
    nodes_of,
    own_unknown,
    stem,
    unknowns,
    whole_numbers,
)
from numeric.instances.sampler import Bounds
from symbolic.statements.sorts import Form, Unknown
from symbolic.tree import latex_nodes as nodes
from symbolic.tree import nodes as tree
from symbolic.tree import sort_nodes as sorts
from symbolic.tree.nodes import Expr, Relation, Symbol, as_expr, as_fraction
from symbolic.tree.traversal import children, free_symbols, map_children, substitute, transform

USUALLY_WHOLE = frozenset(map(Unknown, "ijkmnN"))
_USUALLY_VARYING = {"x": "yuv", "t": "xyzuv"}
_MATRIX_LETTERS = ("Sigma", "Lambda", "Omega", "Psi")
_AN_ITERATE = re.compile(r"_(?:star|\d)$")
"""Beside x*, x_t is another vector, and no entry of one."""
_MOST_UNSHAPED, _MOST_IN_A_TABLE = 3, 5
_NOTATION = nodes.Primed, nodes.Operation, tree.Statistic, sorts.Information
_UNDERSTOOD = ("pm", "mp", "tuple", "angled", "d", "dots")
_D = Symbol("d")


def spelled_out(link: Relation, habits: Habits) -> Relation:
    """With each prime a derivative or a transpose, each dependent symbol a function, and other
    notation an arbitrary function. An equation of antiderivatives becomes that of derivatives."""
    link = _in_one_form(link)
    has_vectors = has(link, sorts.Matrix, nodes.Operation) or any(
        map(habits.is_vector, unknowns(link))
    )
    if not (
        has(link, *_NOTATION, tree.Derivative, nodes.Over)
        or has_vectors
        or _D.name in free_symbols(link)
    ):
        return link
    indefinite = {node.variable for node in nodes_of(link, nodes.Over) if is_antiderivative(node)}
    if len(indefinite) == 1 and (
        free_symbols(link) & {x.name for x in indefinite} or not has(link, tree.Apply)
    ):
        (x,) = indefinite
        link = replace(link, left=_slope(link.left, x), right=_slope(link.right, x))
    by = sorted({node.variable.name for node in nodes_of(link, tree.Derivative)})
    primed = {own_unknown(children(node)[0]) for node in nodes_of(link, nodes.Primed)}
    free = [x for x in "xtzs" if x in free_symbols(link) and Unknown(x) not in primed]
    free.sort(key=lambda x: habits.is_a("dependent", Unknown(x)))
    variable = Symbol([*by, *free, "x" if "x" not in free_symbols(link) else "t"][0])
    are_transposes = has(link, nodes.Primed) and primes_transpose(habits, link)

    def plain(node: Expr) -> Expr:
        if isinstance(node, tree.Sum) and has(node, nodes.Operation):
            node = replace(node, body=transform(node.body, partial(_over_the_others, node)))
        node = map_children(node, plain) if has_vectors or has(node, *_NOTATION) else node
        match node:
            case nodes.Primed(operand, 1) if are_transposes:
                return sorts.Transpose(operand)
            case nodes.Primed(operand, order):
                return tree.Derivative(operand, variable, variable, order)
            case tree.Statistic("Pr", events, given):
                lists = [*map(_listed, events), *([] if given is None else [_listed(given)])]
                lists[1:] = [[sorts.Given(first), *rest] for first, *rest in lists[1:]]
                return tree.Apply(CHANCE.name, tuple(x for part in lists for x in part))
            case nodes.Operation():
                return _operation(node)
            case sorts.Information(kind, parts, given):
                return tree.Apply(kind, (*parts, *([] if given is None else [sorts.Given(given)])))

            case tree.Mul() if has_vectors:
                return _of_vectors(node, habits)
        return node

    found = _with_dependence(_of_differentials(plain(link)), habits)
    assert isinstance(found, Relation)
    return found


def _in_one_form(link: Relation) -> Relation:
    """With dx that of x(t) where the link has both, the root of a negative number imaginary,
    I as large as the square matrices beside it, and a determinant with the axes a cross product."""
    if not has(link, tree.Apply, tree.Call, sorts.Matrix):
        return link
    changes = dict[Expr, Expr]()
    orders = {len(x.rows) for x in nodes_of(link, sorts.Matrix) if len(x.rows) == len(x.rows[0])}
    entries = {x for y in nodes_of(link, sorts.Matrix) for x in nodes_of(y, Symbol)}
    for letter in {*nodes_of(link, Symbol)} - entries if len(orders) == 1 else ():
        if is_identity(Unknown(letter.name)):
            places = range(min(orders))
            rows = (tuple(as_expr(int(i == j)) for j in places) for i in places)
            changes[letter] = sorts.Matrix(tuple(rows))
    for varied in (y for x in nodes_of(link, nodes.Operation) if x.name == "d" for y in x.operands):
        uses = {x for x in nodes_of(link, tree.Apply) if x.function == str(varied)}
        changes |= {varied: uses.pop()} if len(uses) == 1 else {}
    for root in (x for x in nodes_of(link, tree.Call) if x.function == "sqrt"):
        if (square := as_fraction(root.arguments[0])) is not None and square < 0:
            changes[root] = sorts.IMAGINARY_UNIT * replace(root, arguments=(as_expr(-square),))
    for node in nodes_of(link, sorts.MatrixCall):
        match node:
            case sorts.MatrixCall("det", sorts.Matrix((axes, first, second))):
                names, letters = [*map(str, axes)], Counter(nodes_of(link, Symbol))
                if names in AXES and all(letters[Symbol(name)] == 1 for name in names):
                    columns = (sorts.Matrix(tuple((x,) for x in row)) for row in (first, second))
                    changes[node] = sorts.Cross(*columns)
    if not changes:
        return link
    return Relation(
        link.operator, *(transform(x, lambda y: changes.get(y, y)) for x in children(link))
    )


def _listed(event: Expr) -> list[Expr]:
    return (
        [*event.operands] if isinstance(event, tree.Logic) and event.operator == "and" else [event]
    )


def _operation(node: nodes.Operation) -> Expr:
    match node.name, node.operands:
        case "pm" | "mp", (operand,):
            return (-tree.ONE) ** (SIGN + int(node.name == "mp")) * operand
        case "tuple" | "angled", parts if len(parts) > 1:
            return sorts.Matrix(tuple((part,) for part in parts))
        case "d", (operand,):
            return tree.Mul((_D, operand))
    return tree.Apply(f"{node.name} of", node.operands or (tree.ONE,))


def _unequal_letters(node: Expr) -> tuple[Symbol, Symbol] | None:
    """The j and i of a sum over j other than i."""
    match node:
        case nodes.Operation("sum", (_, nodes.Operation("words", words), nodes.NOTHING)):
            match words:
                case (Symbol() as j, nodes.Operation("!="), Symbol() as i):
                    return j, i
    return None


def _over_the_others(outer: tree.Sum, node: Expr) -> Expr:
    """Such a sum runs over the range of i."""
    if (letters := _unequal_letters(node)) is None or letters[1] != outer.variable:
        return node
    (j, i), body = letters, children(node)[0]
    return tree.Add((replace(outer, body=body, variable=j), -substitute(body, {j.name: i})))


def _of_vectors(node: tree.Mul, habits: Habits) -> Expr:
    """With a dot or a cross between two vectors as that product."""

    def is_vector(part: Expr) -> bool:
        own = own_unknown(part)
        if isinstance(part, tree.Add | tree.Neg):
            return is_vector(children(part)[0])
        if isinstance(part, tree.Mul) and part.brackets == "":
            return sum(map(is_vector, part.factors)) == 1
        return (
            isinstance(part, sorts.Cross)
            or (isinstance(part, sorts.Matrix) and len(part.rows[0]) == 1)
            or bool(own and own.form != Form.FUNCTION and habits.is_vector(own))
        )

    for k, sign in enumerate(node.signs[: len(node.factors) - 1]):
        a, b = node.factors[k : k + 2]
        if sign in ("cdot", "times") and is_vector(a) and is_vector(b):
            product = sorts.Cross(a, b) if sign == "times" else tree.Mul((sorts.Transpose(a), b))
            rest = (*node.factors[:k], *node.factors[k + 2 :])
            return tree.Mul((*rest, product)) if rest else product
    return node


def _of_differentials(link: Expr) -> Expr:
    """du = 2x dx, if d is never more than a mark before something, says what du/dx is."""
    if _D.name not in free_symbols(link):
        return link
    products = [node.factors for node in nodes_of(link, tree.Mul)]
    marked = [b for factors in products for a, b in pairwise(factors) if a == _D]
    letters = sorted({x for x in marked if isinstance(x, Symbol)}, key=lambda x: x.name not in "xt")
    if len(marked) < max(2, sum(x == _D for x in nodes_of(link, Symbol))) or not letters:
        return link

    def slope(node: Expr) -> Expr:
        if not isinstance(node, tree.Mul) or _D not in node.factors[:-1]:
            return node
        k, x = node.factors.index(_D), letters[0]
        found = tree.ONE if node.factors[k + 1] == x else tree.Derivative(node.factors[k + 1], x, x)
        return tree.Mul((tree.ONE, *node.factors[:k], found, *node.factors[k + 2 :]))

    return transform(link, slope)


def is_opaque(link: Expr) -> bool:
    """Whether it has notation whose laws are not known here."""
    if isinstance(link, tree.Sum) and has(link, nodes.Operation):
        return is_opaque(transform(link.body, partial(_over_the_others, link)))
    if isinstance(link, nodes.Operation) and link.name not in _UNDERSTOOD:
        return True
    return has(link, nodes.Operation) and any(map(is_opaque, children(link)))


def _with_dependence(link: Expr, habits: Habits) -> Expr:
    if not (slopes := list(nodes_of(link, tree.Derivative))):
        return link
    variables = tuple(sorted({node.variable for node in slopes}, key=str))
    dependent = set[Unknown]()
    for node in slopes:
        inside, x = unknowns(node.body), node.variable.name
        usual = "" if node.partial else _USUALLY_VARYING.get(x, "")
        is_hidden = not any(stem(u) == x.split("_")[0] for u in inside) and (
            own_unknown(node.body) or not inside & set(map(Unknown, "abckCK"))
        )
        dependent |= {
            u for u in inside if is_hidden or u.name in usual or habits.is_a("dependent", u)
        }
    dependent -= {Unknown(variable.name) for variable in variables}

    def applied(node: Expr) -> Expr:
        if isinstance(node, Symbol | tree.Indexed) and (own := own_unknown(node)) in dependent:
            return tree.Apply(own.name, (*children(node), *variables))
        is_own = isinstance(node, tree.Binder) and Unknown(node.variable.name) in dependent
        return (
            node if is_own or dependent.isdisjoint(unknowns(node)) else map_children(node, applied)
        )

    return applied(link)


def _slope(expr: Expr, x: Symbol) -> Expr:
    """The derivative, which undoes an indefinite integral and its constant."""
    if isinstance(expr, nodes.Over) and is_antiderivative(expr):
        return expr.body
    varying = [p for p in children(expr) if has(p, nodes.Over) or x.name in free_symbols(p)]
    if not varying and x != expr:
        return tree.ZERO
    if isinstance(expr, tree.Add | tree.Neg):
        return map_children(expr, lambda part: _slope(part, x))
    is_scaled = isinstance(expr, tree.Div) and varying == [expr.numerator]
    if len(varying) == 1 and (is_scaled or isinstance(expr, tree.Mul)):
        return map_children(expr, lambda part: _slope(part, x) if part is varying[0] else part)
    return tree.Derivative(expr, x, x)


def _plain_value(bound: Expr) -> Fraction | None:
    if not isinstance(bound, tree.Pow):
        return as_fraction(bound)
    base, times = map(as_fraction, children(bound))
    return base ** int(times) if base and times in range(-200, 200) and times else None


def bounds_of(conditions: list[Expr]) -> dict[Unknown, Bounds]:
    bounds: dict[Unknown, Bounds] = {}
    for fact in conditions:
        if isinstance(fact, Relation) and fact.operator[0] in "<>":
            lesser, greater = children(fact)[:: 1 if fact.operator[0] == "<" else -1]
            if (low := _plain_value(lesser)) is not None and (name := own_unknown(greater)):
                bounds[name] = low, bounds.get(name, (None, None))[1]
            elif (high := _plain_value(greater)) is not None and (name := own_unknown(lesser)):
                bounds[name] = bounds.get(name, (None, None))[0], high
            elif isinstance(lesser, tree.Call) and high and lesser.function == "Abs":
                bounds |= dict.fromkeys(
                    filter(None, map(own_unknown, children(lesser))), (-high, high)
                )
    return {
        name: (low, high)
        for name, (low, high) in bounds.items()
        if low is None or high is None or Fraction(low) < high
    }


def stated_wholes(conditions: list[Expr]) -> Unknowns:
    facts = (fact for fact in conditions if isinstance(fact, tree.Property))
    return frozenset().union(*(unknowns(fact) for fact in facts if fact.name == "integer"))


def _least_counts(link: Relation) -> list[Expr]:
    """(n - 17)! has no value for an ordinary n."""
    found = []
    for call in nodes_of(link, tree.Call):
        match call:
            case tree.Call("factorial", (tree.Add((Symbol() as n, tree.Neg(least))),)):
                found.append((as_fraction(least) or 0, n))
            case tree.Call("binomial", (Symbol() as n, least)):
                found.append((as_fraction(least) or 0, n))
    return [n > least for least, n in sorted(found, key=lambda x: x[0]) if 2 < least < 100]


def settings(link: Relation, habits: Habits, conditions: list[Expr]) -> Iterator[Setting]:
    """The first is the one that the document best supports."""
    present = unknowns(link)
    whole = whole_numbers(link) | (present & (USUALLY_WHOLE | stated_wholes(conditions)))
    found = bounds_of([*_least_counts(link), *conditions])
    bounds = tuple(pair for pair in found.items() if pair[0] in present)
    plain = Setting(whole, bounds)
    if has(link, sorts.Given) and (table := _table(link)):
        yield replace(plain, table=table)
    for shaped in _shapes(link, habits, plain):
        if not has(link, tree.Statistic):
            yield shaped
            continue
        for independent, randoms in product((False, True), _randoms(link, habits, whole)):
            yield replace(shaped, randoms=randoms, is_independent=independent)


def _table(link: Relation) -> tuple[str, tuple[str, ...]] | None:
    """A density such as p(x | y) and its variables, if it is only ever taken at plain letters."""
    uses = list(nodes_of(link, tree.Apply))
    name = next(
        call.function
        for call in [*uses, tree.Apply("", ())]
        if call.function in ("p", "P", "Pr", "")
    )
    parts = [a for call in uses if call.function == name for a in call.arguments]
    bare = {part.operand if isinstance(part, sorts.Given) else part for part in parts}
    letters = sorted(part.name for part in bare if isinstance(part, Symbol))
    return (name, tuple(letters)) if 0 < len(bare) == len(letters) <= _MOST_IN_A_TABLE else None


def _randoms(link: Relation, habits: Habits, whole: Unknowns) -> list[Unknowns]:
    """A symbol that also stands outside every expectation is a constant."""

    def outside(node: Expr) -> set[Unknown | None]:
        if isinstance(node, tree.Statistic):
            return set()
        own = own_unknown(node.variable if isinstance(node, tree.Derivative) else node)
        family = Unknown(stem(own), Form.SEQUENCE) if own and "_" in own.name else None
        return {own, family}.union(*map(outside, children(node)))

    candidates = {u for u in unknowns(link) - outside(link) - whole if u.form != Form.FUNCTION}
    inside = frozenset(u for u in candidates if not habits.is_a("scalar", u))
    declared = frozenset(u for u in unknowns(link) if habits.is_a("random", u))
    capitals = frozenset(u for u in inside if len(stem(u)) == 1 and u.name[0].isupper())
    ways = filter(None, [inside | declared, capitals | declared, declared])
    return list(dict.fromkeys(ways)) or [inside]


def is_identity(unknown: Unknown) -> bool:
    return unknown.name.removeprefix("I").removeprefix("_bf") in (
        "",
        "_n",
        "_p",
        "_d",
        "_k",
        "_m",
        "_N",
    )


def _shapes(link: Relation, habits: Habits, plain: Setting) -> Iterator[Setting]:
    present = {u for u in unknowns(link) - plain.wholes if u.form != Form.FUNCTION}
    capitals = {u for u in present if u.name[0].isupper() and stem(u) != "Delta"}
    hats = {u for u in present if "_hat" in u.name}
    capitals |= hats if _order_may_matter(link, set(), hats) else set()
    matrices = set(filter(habits.is_matrix, present))
    # The axes in the determinant of a cross product act as letters do.
    rows = (x.operand for x in nodes_of(link, sorts.MatrixCall) if x.function == "det")
    axes = {own_unknown(x) for y in rows if isinstance(y, sorts.Matrix) for x in y.rows[0]}
    vectors = set(filter(habits.is_vector, present)) - matrices - axes
    may_be_square = matrices | {u for u in capitals if stem(u) in _MATRIX_LETTERS}
    barred = (call for call in nodes_of(link, tree.Call) if call.function == "Abs")
    has_determinant = has(link, sorts.MatrixCall) or any(
        unknowns(c) & may_be_square for c in barred
    )
    has_vectors = has(link, sorts.Transpose, sorts.Del, sorts.Cross, sorts.Entry) or has_determinant
    if not (has_vectors or _order_may_matter(link, matrices | vectors, capitals)) or (
        has(link, sorts.Matrix) and not (matrices or vectors)
    ):
        yield plain
        return
    wholes = (u for u in present if u.form == Form.SINGLE and not _AN_ITERATE.search(u.name))
    entries = {Unknown(stem(u), Form.SEQUENCE) for u in wholes}
    identities = frozenset(filter(is_identity, present))
    free = {u for u in present - matrices - vectors - entries if not habits.is_a("scalar", u)}
    matrices = (matrices | (free & capitals)) - identities
    marked = nodes_of(link, sorts.Transpose, sorts.Del, sorts.MatrixCall)
    vectors |= (free - capitals) & {own_unknown(children(node)[-1]) for node in marked}
    is_sized = has_determinant or has(link, sorts.Gaussian)
    sizes = unknowns(link) & set(map(Unknown, "dDkmnNp")) if is_sized else frozenset()
    if entries & present:
        sizes = sizes.union(*(unknowns(node.upper) for node in nodes_of(link, tree.Sum)))
    base = replace(plain, matrices=frozenset(matrices), identities=identities, sizes=sizes)
    unshaped = sorted(free - capitals - vectors, key=lambda u: len(stem(u)))[:_MOST_UNSHAPED]
    said = {u for u in matrices if habits.is_a("symmetric", u) or stem(u) in _MATRIX_LETTERS}
    transposed = {own_unknown(node.operand) for node in nodes_of(link, sorts.Transpose)}
    # Nobody transposes what they know to be symmetric.
    base = replace(base, lopsided=frozenset((matrices & transposed) - said if said else ()))
    is_said = bool(said)
    for is_symmetric in (True,) if is_said else (False, True) if matrices else (False,):
        for chosen in product((False, True), repeat=len(unshaped)):
            more = {name for name, is_vector in zip(unshaped, chosen, strict=True) if is_vector}
            yield replace(
                base, order=3, vectors=frozenset(vectors | more), is_symmetric=is_symmetric
            )
    yield replace(base, order=1, vectors=frozenset(vectors))


def _order_may_matter(link: Relation, shaped: set[Unknown], capitals: set[Unknown]) -> bool:
    """Whether two of these are multiplied, one being a matrix. Else they act as numbers do."""
    names = shaped | capitals
    pairs = {
        pair
        for node in nodes_of(link, tree.Mul)
        for pair in pairwise(map(own_unknown, node.factors))
    }
    if any(a != b and {a, b} <= capitals and (b, a) in pairs for a, b in pairs):
        return True  # Nobody writes both AB and BA of numbers.
    if len(names) < 2 or not shaped:
        return False
    if any(map(is_identity, names)):
        return True
    for node in nodes_of(link, tree.Mul):
        factors = [unknowns(f) & names for f in node.factors if not isinstance(f, tree.Call)]
        if sum(map(bool, factors)) > 1 and any(factor & capitals for factor in factors):
            return True
    return False
