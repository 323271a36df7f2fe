"""Names that are read as unrelated, though their spelling relates them: a_ij and A, dy and y."""

from itertools import pairwise

from symbolic.functions.names import GREEK
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.declarations import declared_sorts, is_beyond_reals
from symbolic.statements.dependence import names_in
from symbolic.tree import nodes as tree
from symbolic.tree.nodes import Expr, Symbol, all_of
from symbolic.tree.sort_nodes import Transpose
from symbolic.tree.traversal import free_symbols, walk

_NOT_OF_ARRAYS = ("complex", "event", "density", "tends")


def doubt_of_names(claim: Expr, assumptions: Assumptions, outcome: str) -> str | None:
    """`outcome` is "holds" or "fails". What holds for any two values holds for related ones too,
    unless one of them was held fixed as the other moved."""
    everything = all_of(claim, *assumptions.facts)
    if len(_after_d(everything)) > 1:
        return f"it {outcome} if d is a factor; for differentials, write a derivative"
    binders = [node for node in walk(everything) if isinstance(node, tree.Binder)]
    for part, whole in _entries(everything, assumptions):
        is_held = any(
            f"{binder.variable.name}_".startswith(f"{moved}_") and held in names_in(binder.body)
            for binder in binders
            for moved, held in [(part, whole), (whole, part)]
        )
        if (outcome == "fails" and names_in(claim) & {part, whole}) or is_held:
            return f"it {outcome} if {part} is no part of {whole}; name its entries after it"
    names = free_symbols(everything)
    changing = {y for name in names if name[0] == "d" and _is_letter(y := name[1:])}
    fixed = {y for b in binders for y in free_symbols(b.body) - {b.variable.name}}
    for y in sorted(changing & (fixed if outcome == "holds" else names | fixed)):
        return f"it {outcome} if d{y} has nothing to do with {y}; write a derivative"
    return None


def _is_letter(name: str) -> bool:
    stem = name.partition("_")[0]
    return len(stem) == 1 or stem in GREEK.values()


def _after_d(everything: Expr) -> set[Expr]:
    """What follows a d with nothing between, as x and y do in dy = 2x dx."""
    found = set[Expr]()
    for node in walk(everything):
        if isinstance(node, tree.Apply) and node.function == "d" and len(node.arguments) == 1:
            found.add(Symbol("d"))
        for d, after in pairwise(node.factors if isinstance(node, tree.Mul) else ()):
            touch = d.span and after.span and d.span[1] == after.span[0]
            if d == Symbol("d") and touch and not isinstance(after, tree.Call):
                found.add(after)
    return found


def _entries(everything: Expr, assumptions: Assumptions) -> list[tuple[str, str]]:
    """Each name with a subscript, and the vector or matrix that goes by the same letter."""
    names = names_in(everything)
    arrays = {name for name in names if name.split("_")[1:] in (["bf"], ["vec"])}
    for node in walk(everything) if is_beyond_reals(everything) else ():
        if isinstance(node, tree.Property) and node.name not in _NOT_OF_ARRAYS:
            named = node.arguments[: 1 if node.name in ("matrix", "vector") else None]
            arrays |= free_symbols(all_of(*named)) if is_beyond_reals(node) else set()
        elif isinstance(node, Transpose):
            arrays |= free_symbols(node)
    if not arrays:
        return []
    declared = arrays | {unknown.name for unknown in declared_sorts(assumptions.facts)}
    terms = {node.base for node in walk(everything) if isinstance(node, tree.Indexed)}
    terms |= {name for name in names if len(name.partition("_")[2].split("_")[0]) in (1, 2)}
    return [
        (part, whole)
        for whole in sorted(arrays)
        for part in sorted(terms - declared)
        if whole.split("_")[1:] in ([], ["bf"], ["vec"])
        if (stem := part.partition("_")[0]) != whole
        if stem.lower() == whole.partition("_")[0].lower()
    ]
