"""What a derivation has declared so far, and so what its formulas mean."""

import re
from collections.abc import Iterable
from dataclasses import replace

from derivations.authoring.definitions import PRIME, Definitions, Derived
from derivations.model.blocks import Text
from derivations.model.formulas import Formula, read, read_condition
from symbolic.errors import InvalidInput
from symbolic.processes.moment import Moment
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.randomness import is_about_chance
from symbolic.tree.nodes import Add, Condition, Expr, Mul, Property, Symbol, all_of
from symbolic.tree.traversal import free_symbols, with_children

_INLINE_MATHS = re.compile(r"(?<!\\)\$(.*?)(?<!\\)\$", re.DOTALL)


class Scope:
    def __init__(self) -> None:
        self.assumptions = Assumptions()
        self.symbols: set[str] = set()
        self.definitions = Definitions()
        self._derived: list[tuple[Expr, tuple[Expr, ...]]] = []
        """What the solvers gave, each with the further conditions that they were told to assume."""
        self.worked_moments: list[Moment] = []

    @property
    def names(self) -> frozenset[str]:
        """Everything that has been declared, defined or assumed about."""
        assumed = free_symbols(all_of(*self.assumptions.facts)) | self.assumptions.integers
        return assumed.union(self.symbols, self.definitions.meanings)

    @property
    def functions(self) -> set[str]:
        """Each with its first derivatives, written f'(x) and so on."""
        return {name + PRIME * order for name in self.definitions.functions for order in range(4)}

    def read(self, formula: Formula) -> Expr:
        if isinstance(formula, bool):
            return read_condition(formula)
        return read(formula, self.functions, self.expand)

    def read_condition(self, formula: Formula) -> Expr:
        return read_condition(formula, self.functions, self.expand)

    def read_quantity(self, formula: Formula) -> Expr:
        quantity = self.read(formula)
        if isinstance(quantity, Condition):
            raise InvalidInput(f"expected a quantity, not the condition {quantity}")
        return quantity

    def read_text(self, text: str) -> Text:
        r"""Prose with `$maths$` in it. `\$` is a dollar sign."""
        if not isinstance(text, str):
            raise InvalidInput(f"expected text, not {text!r}")
        parts = _INLINE_MATHS.split(" ".join(text.split()))
        try:
            pieces = [
                self.read(part) if position % 2 else part.replace("\\$", "$")
                for position, part in enumerate(parts)
            ]
        except InvalidInput as error:
            raise InvalidInput(rf"in maths between $ signs (\$ is a dollar), {error}") from None
        return tuple(piece for piece in pieces if piece != "")

    def expand(self, expr: Expr) -> Expr:
        return self.definitions.expand(expr)

    def frozen_definitions(self) -> Definitions:
        """As they are now, for a part of the page that is worked out later."""
        return replace(self.definitions, meanings=dict(self.definitions.meanings))

    def needs(self, written: Expr) -> tuple[Expr, ...]:
        """The conditions under which the solvers derived the parts of a formula."""
        return tuple(dict.fromkeys(self.definitions.needs(written, self.derived_needs)))

    @property
    def derived_needs(self) -> Derived:
        return {id(result): needs for result, needs in self._derived}

    def needing(self, result: Expr, needs: tuple[Expr, ...]) -> Expr:
        """A copy by which `needs` are known. Python's `+` and `*` keep only its parts."""
        if isinstance(result, Add | Mul):
            first, *rest = result.below
            return with_children(result, (self.needing(first, needs), *rest))
        self._derived.append((result := replace(result), needs))
        return result

    def with_constants(self, meant: Expr, assumptions: Assumptions) -> Assumptions:
        """A parameter is never random, and a declared e, i, j or I is a real variable."""
        whole = all_of(meant, *assumptions.facts)
        names = (self.symbols & {"e", "i", "j", "I"} & free_symbols(whole)) - assumptions.integers
        if is_about_chance(whole):
            if "I" in names - self.definitions.parameters:  # It is real, but may be random.
                names, assumptions = names - {"I"}, assumptions.given(Symbol("I") <= Symbol("I"))
            names |= self.definitions.parameters & free_symbols(whole)
        if not names:
            return assumptions
        return assumptions.given(Property("constant", tuple(map(Symbol, sorted(names)))))

    def carried(self, formulas: Iterable[Formula]) -> list[Expr]:
        """What SymPy's symbols know of themselves, as from `Symbol("x", positive=True)`."""
        from derivations.judging.prove import carried_by_sympy

        known = self.assumptions
        return [fact for fact in carried_by_sympy(list(formulas)) if known.given(fact) != known]


def listed(formulas: Formula | Iterable[Formula]) -> list[Formula]:
    """One formula or several, as a list."""
    return list(formulas) if isinstance(formulas, list | tuple | set) else [formulas]
