"""Reading what a solver is asked, and giving the answer back in the caller's own terms."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from derivations.judging.prove import carried_by_sympy, names_of, several
from derivations.model.formulas import Formula, is_sympy, read, read_condition, sympy_names
from derivations.solving.solving_task import answer
from symbolic.errors import InvalidInput
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.declarations import declared_sorts
from symbolic.statements.implicit_sorts import has_imaginary_unit
from symbolic.tree.nodes import Condition, Expr, Relation, Symbol
from symbolic.tree.sort_nodes import IMAGINARY_UNIT
from symbolic.tree.traversal import free_symbols


@dataclass(frozen=True)
class Question:
    assumptions: Assumptions
    own: Mapping[str, Any] | None
    """The caller's SymPy symbols, if the question came in SymPy."""

    @staticmethod
    def about(
        formulas: Iterable[Formula],
        assume: Formula,
        integers: Formula,
        functions: Iterable[str] = (),
    ) -> "Question":
        given, premises = list(formulas), several(assume)
        facts = [read_condition(premise, list(functions)) for premise in premises]
        carried = carried_by_sympy([*given, *premises])
        assumptions = Assumptions().given(*facts, *carried, integers=names_of(integers))
        return Question(
            assumptions,
            sympy_names(*given, *premises, *several(integers))
            if any(map(is_sympy, given))
            else None,
        )

    def ask(self, task: str, solver: str, *arguments: Any) -> Any:
        return self.answered(answer(task, solver, *arguments, self.assumptions))

    def answered(self, found: Expr) -> Any:
        """SymPy in gives SymPy out."""
        if self.own is None:
            return found
        from symbolic.propose.bridge import for_caller

        return for_caller(found, self.own)


def sorted_names(formula: Expr, assumptions: Assumptions) -> dict[str, Any]:
    """In SymPy, the names that no plain symbol can stand for: matrices, or the imaginary unit."""
    declared = declared_sorts(assumptions.facts)
    has_matrices = any(sort.shape for sort in declared.values())
    if not has_matrices and not has_imaginary_unit(formula, assumptions):
        return {}
    from symbolic.propose.bridge import for_caller  # Only these need SymPy here.
    from symbolic.propose.sympy_sorts import matrix_symbols

    return (
        matrix_symbols(declared, for_caller) if has_matrices else {"I": for_caller(IMAGINARY_UNIT)}
    )


def quantity(formula: Formula, functions: Iterable[str] = ()) -> Expr:
    if isinstance(expr := read(formula, list(functions)), Condition):
        raise InvalidInput(f"{expr} is a claim, not a quantity")
    return expr


def variable(name: Formula) -> Symbol:
    if not isinstance(symbol := read(name), Symbol):
        raise InvalidInput(f"{name!r} is not the name of a variable")
    return symbol


def equation(formula: Formula, functions: Sequence[str] = ()) -> Relation:
    claim = read_condition(formula, functions)
    if not isinstance(claim, Relation) or claim.operator != "==":
        raise InvalidInput(f"{claim} is not an equation")
    return claim


def unknowns_of(names: Formula, within: Expr) -> list[Symbol]:
    listed = list(dict.fromkeys(names_of(names)))
    if not listed:
        raise InvalidInput("name at least one unknown")
    if absent := [name for name in listed if name not in free_symbols(within)]:
        raise InvalidInput(f"{absent[0]} does not occur in {within}")
    return list(map(Symbol, listed))
