"""The sorts that an author leaves unsaid: of `I`, and of a name that stands for an event."""

from collections.abc import Iterator

from symbolic.statements.assumptions import Assumptions
from symbolic.statements.declarations import declared_sorts, is_beyond_reals
from symbolic.statements.dependence import names_in
from symbolic.statements.domain import conditions_of
from symbolic.statements.hypotheses import subscripts_in
from symbolic.statements.sorts import NAMES, Sort, Unknown, Values, unknown_of, unknowns_in
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, Property, Relation, Symbol
from symbolic.tree.sort_nodes import COMPLEX_PARTS, IMAGINARY_UNIT, Entry, Identity, Transpose
from symbolic.tree.traversal import children, free_symbols, substitute, transform, walk

_UNIT = Symbol("I")
_SIZED = ("vector", "matrix", "tends")
REAL_VALUED = ("Abs", "re", "im", "arg", "norm")


def has_other_sorts(claim: Expr, assumptions: Assumptions) -> bool:
    facts = with_events(claim, assumptions).facts
    return is_beyond_reals(claim, *facts) or has_imaginary_unit(claim, assumptions)


def without_idle_declarations(claim: Expr, assumptions: Assumptions) -> Assumptions:
    """A real claim stays one in a document that also has matrices or complex numbers."""
    own = [f for f in assumptions.facts if isinstance(f, Property) and is_beyond_reals(f)]
    if not own or is_beyond_reals(claim):
        return _without_real_declarations(claim, assumptions)
    others = tuple(fact for fact in assumptions.facts if fact not in own)
    subjects = (x for f in own for x in f.arguments[: 1 if f.name in _SIZED else None])
    declared = names_in(tree.all_of(*subjects, *_limited_sizes(own)))
    used = _names_used(tree.all_of(claim, *others))
    if declared & used or _stems(declared) & _stems(used):
        return assumptions
    sizes = (
        size for fact in own if fact.name in ("vector", "matrix") for size in fact.arguments[1:]
    )
    counts = (
        need for n in sizes if free_symbols(n) for need in (Property("integer", (n,)), n >= 1)
    )
    points = (need for fact in own if fact.name == "tends" for need in conditions_of(fact))
    return Assumptions(others, assumptions.integers).given(*counts, *points)


def _stems(names: frozenset[str]) -> set[str]:
    """The A of A_r and of A_1, which may be terms of one sequence."""
    split = (name.rpartition("_") for name in names)
    return {stem for stem, _, index in split if stem and (len(index) == 1 or index.isdecimal())}


def _limited_sizes(declarations: list[Property]) -> Iterator[Expr]:
    """An orthogonal matrix is square, and A - A' is invertible only if its size is even."""
    shapes = [f.arguments for f in declarations if f.name in ("vector", "matrix")]
    square = {subject for subject, *sizes in shapes if sizes[1:] and sizes[0] == sizes[1]}
    said = (f for f in declarations if f.name not in (*_SIZED, "complex"))
    doubtful = names_in(tree.all_of(*(x for f in said for x in f.arguments if x not in square)))
    for subject, *sizes in shapes:
        if names_in(subject) & doubtful:
            yield from sizes


def _without_real_declarations(claim: Expr, assumptions: Assumptions) -> Assumptions:
    """im(x) = 0 goes without saying, unless something is or may be complex, or x is an e."""
    others = tuple(fact for fact in assumptions.facts if not _says_real(fact))
    if len(others) == len(assumptions.facts) or is_beyond_reals(claim, *others):
        return assumptions
    said = free_symbols(tree.all_of(*filter(_says_real, assumptions.facts)))
    if "e" in said or free_symbols(tree.all_of(claim, *assumptions.facts)) & {"i", "j", "I"}:
        return assumptions
    return Assumptions(others, assumptions.integers)


def _says_real(fact: Expr) -> bool:
    match fact:
        case Relation("==", tree.Call("im", (Symbol(),)), tree.ZERO):
            return True
    return False


def _names_used(expr: Expr) -> frozenset[str]:
    names = names_in(expr) | moving_names(expr)
    return names | {name.partition("_")[0] for name in names}


def moving_names(expr: Expr) -> set[str]:
    """Bound variables that move as a free one of that name could, as in a limit at a point."""
    on_a_line = tree.Sum | tree.Product | tree.Integral
    binders = (node for node in walk(expr) if isinstance(node, tree.Binder))
    return {node.variable.name for node in binders if not isinstance(node, on_a_line)}


def has_imaginary_unit(claim: Expr, assumptions: Assumptions) -> bool:
    """`I` is the imaginary unit, unless it is declared or used as only a variable can be."""
    everything = tree.all_of(claim, *assumptions.facts)
    if "I" not in free_symbols(everything) or "I" in assumptions.integers:
        return False
    is_plain = not is_beyond_reals(everything)
    moduli = (n for n in walk(everything) if getattr(n, "function", "") == "Abs")
    is_plain &= not any(_UNIT in walk(modulus) for modulus in moduli)
    for fact in assumptions.facts:
        if isinstance(fact, Relation) and (
            fact.left == _UNIT or (is_plain and fact.right == _UNIT and fact.operator != "==")
        ):
            return False
    for node in walk(everything):
        match node:
            case Property() | tree.Distributed() | tree.Statistic() if _UNIT in children(node):
                return False
            case tree.Binder(_, variable) if variable == _UNIT:
                return False
            case tree.Sum() | tree.Product() if _UNIT in walk(node.upper - node.lower):
                return False
            case Relation("<" | "<=" | ">" | ">=") if is_plain and _UNIT in walk(node):
                return False
    return not any(_UNIT in walk(index) for index in subscripts_in(everything))


def said_to_be_variables(assumptions: Assumptions) -> frozenset[str]:
    """The names that an assumption is about. To occur in one, as e does in y = e^x, is not that."""
    found = set(assumptions.integers)
    for fact in (part for whole in assumptions.facts for part in walk(whole)):
        if isinstance(fact, Property) or (
            isinstance(fact, Relation) and len(free_symbols(fact)) == 1
        ):
            found |= free_symbols(fact)
        elif isinstance(fact, Relation | tree.Distributed):
            found.update(side.name for side in children(fact)[:1] if isinstance(side, Symbol))
    return frozenset(found)


def compared_by_size(*conditions: Expr) -> set[Unknown]:
    """The unknowns whose values stand in an inequality, which takes them to be real."""
    relations = (node for part in conditions for node in walk(part) if isinstance(node, Relation))
    bounds = (node for node in relations if node.operator in ("<", "<=", ">", ">="))
    return {unknown for bound in bounds for unknown in unknowns_in_value(bound)}


def unknowns_in_value(expr: Expr) -> frozenset[Unknown]:
    """Leaving out arguments and indices, and those of which only a modulus or a part is taken."""
    if isinstance(expr, NAMES):
        return frozenset([unknown_of(expr)])
    parts = () if getattr(expr, "function", "") in REAL_VALUED else children(expr)
    return unknowns_in(expr) & frozenset().union(*map(unknowns_in_value, parts))


def with_unit(
    claim: Expr, assumptions: Assumptions, name: str, unit: Expr
) -> tuple[Expr, Assumptions]:
    claim, *facts = (_put_in(part, name, unit) for part in (claim, *assumptions.facts))
    return claim, Assumptions(tuple(facts), assumptions.integers)


def _put_in(expr: Expr, name: str, value: Expr) -> Expr:
    """With capture, since a gradient in x binds the x that x_1 is an entry of."""
    hole = tree.Constant(f"#{name}")
    return transform(substitute(expr, {name: hole}), lambda node: value if node == hole else node)


def with_usual_letters(claim: Expr, assumptions: Assumptions) -> tuple[Expr, Assumptions]:
    """Beside complex numbers, i is the unit and e^(…) the exponential. Beside matrices, I_n is the
    identity, and x_1 and A_12 are entries. A name that is declared stays what it is."""
    known, everything = declared_sorts(assumptions.facts), tree.all_of(claim, *assumptions.facts)
    nodes = list(walk(everything))
    fixed = {str(x) for n in nodes if isinstance(n, Property) for x in n.arguments}
    fixed |= {str(f.left) for f in assumptions.facts if isinstance(f, Relation)}
    fixed |= assumptions.integers | free_symbols(tree.all_of(*subscripts_in(everything)))
    fixed |= {
        name
        for n in nodes
        if isinstance(n, tree.Sum | tree.Product)
        for name in free_symbols(n.upper - n.lower)
    }
    is_complex = has_imaginary_unit(claim, assumptions) or any(
        getattr(n, "function", "") in COMPLEX_PARTS
        or (isinstance(n, Property) and n.name == "complex")
        for n in nodes
    )
    complex_names = {u.name for u, sort in known.items() if sort.values == Values.COMPLEX}
    values: dict[str, Expr] = {}
    for name in free_symbols(everything) - fixed:
        stem, _, mark = name.partition("_")
        shape, digits = known.get(Unknown(stem), Sort()).shape, mark.replace("_", "")
        if is_complex and name == "i":
            values[name] = IMAGINARY_UNIT
        elif stem in complex_names and mark in ("bar", "star", "dagger"):
            is_adjoint = shape is not None and mark != "bar"
            values[name] = tree.Call(
                "conjugate", (Transpose(Symbol(stem)) if is_adjoint else Symbol(stem),)
            )
        elif name == "e" and any(isinstance(n, tree.Pow) and n.base == Symbol("e") for n in nodes):
            values[name] = tree.Constant("E")
        elif stem == "I" and mark.isalnum() and any(sort.shape for sort in known.values()):
            values[name] = Identity(tree.as_expr(int(mark)) if mark.isdecimal() else Symbol(mark))
        elif (
            shape
            and digits.isdecimal()
            and "0" not in digits
            and len(digits) == 2 - (tree.ONE in shape)
        ):
            values[name] = Entry(Symbol(stem), tuple(tree.as_expr(int(k)) for k in digits))
    for name, value in values.items():
        claim, assumptions = with_unit(claim, assumptions, name, value)
    # What is said of z is said of z[k] and z_1.
    scalars = complex_names - {u.name for u, sort in known.items() if sort.shape}
    terms = [
        node
        for node in walk(tree.all_of(claim, *assumptions.facts))
        if isinstance(node, Symbol | tree.Indexed) and unknown_of(node) not in known
        if unknown_of(node).name.partition("_")[0] in scalars
        and str(node) not in assumptions.integers
    ]
    return claim, assumptions.given(
        *(Property("complex", (term,)) for term in dict.fromkeys(terms))
    )


def with_events(claim: Expr, assumptions: Assumptions) -> Assumptions:
    """A bare name whose probability is asked for is an event."""
    chances = (
        n
        for part in (claim, *assumptions.facts)
        for n in walk(part)
        if isinstance(n, tree.Statistic)
    )
    names = [name for node in chances if node.kind == "Pr" for name in _names(node.arguments[0])]
    if not names:
        return assumptions
    givens = (n.given for n in walk(claim) if isinstance(n, tree.Statistic) and n.kind == "Pr")
    laws = (
        f
        for f in assumptions.facts
        if isinstance(f, tree.Distributed) or getattr(f, "name", "") == "random"
    )
    means = (n for n in walk(claim) if isinstance(n, tree.Statistic) and n.kind != "Pr")
    drawn = free_symbols(tree.all_of(*laws, *means))
    names += (
        x for given in givens if given is not None for x in _names(given) if str(x) not in drawn
    )
    return assumptions.given(Property("event", tuple(dict.fromkeys(names))))


def _names(event: Expr) -> Iterator[Expr]:
    if isinstance(event, Symbol):
        yield event
    elif isinstance(event, tree.Logic):
        for part in event.operands:
            yield from _names(part)
