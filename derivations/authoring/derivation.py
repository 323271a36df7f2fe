"""A derivation: symbols, prose, definitions and claims, in the order of the page."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeAlias

from derivations.authoring.claim import Claim
from derivations.authoring.hidden_dependence import untied, without_statistics
from derivations.authoring.parameter_values import at_values
from derivations.authoring.places import calling_place, placing_errors
from derivations.authoring.scope import Scope, listed
from derivations.authoring.steps import Solution
from derivations.judging.prove import carried_by_sympy
from derivations.model import blocks
from derivations.model.formulas import Formula, read, sympy_names
from derivations.model.report import Place
from derivations.solving.questions import variable
from derivations.solving.solving_task import answer
from symbolic.displays import DISPLAYS
from symbolic.errors import InvalidInput
from symbolic.statements.assumptions import Assumptions
from symbolic.statements.elaboration import linked
from symbolic.statements.randomness import is_about_chance, with_valid_laws
from symbolic.tree.nodes import Distributed, Expr, Optimum, Property, Relation, Symbol
from symbolic.tree.traversal import free_symbols, walk

if TYPE_CHECKING:
    from derivations.authoring.figures import Sketch
    from derivations.processes import Process

_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,79}")
_FUNCTION = re.compile(r"\s*(?!(?:E|Var)\()(\w+)\(")

Deferred: TypeAlias = Callable[[Mapping[str, Expr]], blocks.Block]
"""A block that waits for the values of the parameters."""


@dataclass(frozen=True)
class Parameter:
    default: Expr
    domain: Assumptions


@dataclass(frozen=True)
class NamedValue:
    meant: Expr
    assumptions: Assumptions
    about: str
    place: Place


@dataclass(frozen=True)
class Premise:
    """A condition as its author wrote it. Neighbours on the page make one sentence."""

    condition: Expr


class Derivation:
    """Collects a derivation. Nothing is checked until `derivations.check` or `derive check`.

    >>> d = Derivation("Triangular numbers")
    >>> n = d.parameter("n", 100, "n >= 1", integer=True)
    >>> _ = d.claim("gauss").step("Sum(k, (k, 1, n)) = n (n + 1)/2", by="pair the terms")
    """

    def __init__(self, title: str, *, name: str = "") -> None:
        self.title, self.name = str(title), name
        self.place = calling_place()
        self.parameters: dict[str, Parameter] = {}
        self.latex: dict[str, str] = {}
        self.values: dict[str, NamedValue] = {}
        self.results: dict[str, tuple[Expr | Claim, Assumptions]] = {}
        self.own_symbols: dict[str, Any] = {}
        self.claims: dict[str, Claim] = {}
        self.page: list[blocks.Block | Claim | Premise | Deferred] = []
        self._scope = Scope()

    @property
    def assumptions(self) -> Assumptions:
        return self._scope.assumptions

    @property
    def names(self) -> frozenset[str]:
        """Everything declared or defined so far."""
        return frozenset({*self._scope.symbols, *self._scope.definitions.meanings})

    @placing_errors
    def symbol(
        self, name: Formula, *domain: Formula, integer: bool = False, latex: str = ""
    ) -> Symbol:
        """A real or whole variable, with the conditions that it always meets."""
        symbol = self._new_symbol(name, latex)
        self._scope.symbols.add(symbol.name)
        if integer:
            self._scope.definitions.indices.add(symbol.name)
        self.assume(
            *domain, *[Property("integer", (symbol,))] * integer, *self._scope.carried([name])
        )
        return symbol

    @placing_errors
    def parameter(
        self,
        name: Formula,
        default: Formula,
        *domain: Formula,
        integer: bool = False,
        latex: str = "",
    ) -> Symbol:
        """A symbol that also has a value, for worked numbers. `--set` changes the value."""
        symbol = self.symbol(name, *domain, integer=integer, latex=latex)
        conditions = (self.expand(self._scope.read_condition(part)) for part in domain)
        allowed = Assumptions().given(
            *conditions, *carried_by_sympy([name]), integers=[symbol.name] * integer
        )
        self._scope.definitions.parameters.add(symbol.name)
        self.parameters[symbol.name] = Parameter(self._scope.read_quantity(default), allowed)
        return symbol

    @placing_errors
    def function(self, name: str, *, latex: str = "") -> None:
        """Declare an arbitrary function, so that `f(x)` may be written."""
        self._scope.definitions.functions.add(self._new_symbol(str(name), latex).name)

    @placing_errors
    def assume(self, *conditions: Formula) -> None:
        """Take conditions for granted from here on: "a < b", "X ~ Bernoulli(p)"."""
        given = [part for condition in conditions for part in listed(condition)]
        written = [*map(self._scope.read_condition, given), *self._scope.carried(given)]
        for law in (
            node for fact in written for node in walk(fact) if isinstance(node, Distributed)
        ):
            if str(law.variable) in self.parameters:
                raise InvalidInput(f"{law.variable} is a parameter, so it cannot be random")
        self._scope.assumptions = self.assumptions.given(*map(self.expand, written))
        self.page += map(Premise, written)

    @placing_errors
    def define(self, name: Formula, value: Formula, *, latex: str = "", show: bool = True) -> Expr:
        """Let a name stand for a formula from here on: "r", "x_i", "f(x)" or "E(S_i)"."""
        written = self._scope.read_quantity(value)
        if call := _FUNCTION.match(str(name)):
            self.function(call[1], latex=latex)
        defined = self._scope.read(name)
        if isinstance(defined, Symbol):
            self._new_symbol(name, latex)
        self._scope.definitions.define(
            defined, written, self.assumptions, self._scope.derived_needs
        )
        self.assume(self._scope.carried([value]))
        if show:
            self.page.append(blocks.Definition(defined, written))
        return defined

    @placing_errors
    def value(self, name: str, formula: Formula = None, *, about: str = "") -> None:
        """Report a number under `name`: the value of `formula`, or else of the name itself."""
        if (name := str(name)) in self.values:
            raise InvalidInput(f"there is already a value called {name}")
        written = self._scope.read_quantity(name if formula is None else formula)
        known = self.assumptions.given(*self._scope.needs(written), *self._scope.carried([formula]))
        meant = untied(self.expand(written), known)
        value = NamedValue(meant, self._scope.with_constants(meant, known), about, calling_place())
        self.values[_checked_id(name)] = value

    @placing_errors
    def result(self, name: str, source: Formula | Claim = None) -> None:
        """Report a formula under `name`: what a claim's last derived line comes to, a formula with
        its definitions written out, or else the meaning of the name itself."""
        if _checked_id(name := str(name)) in self.results:
            raise InvalidInput(f"there is already a result called {name}")
        if not isinstance(source, Claim):
            source = untied(self.expand(name if source is None else source), self.assumptions)
        elif not any(isinstance(step, Solution) for step in source.steps):
            raise InvalidInput(f"{source.id} derives nothing, so it has no result")
        known = (source if isinstance(source, Claim) else self).assumptions
        self.results[name] = source, self._scope.with_constants(Symbol("I"), known)

    @placing_errors
    def expand(self, formula: Formula) -> Expr:
        """The formula as a tree, with the definitions written out."""
        meant = self._scope.expand(written := self._scope.read(formula))
        needs = (*self._scope.needs(written), *self._scope.carried([formula]))
        return self._scope.needing(meant, needs) if needs else meant

    @placing_errors
    def closed_form(self, quantity: Formula, *, assume: Formula = ()) -> Expr:
        """The quantity with its sums, integrals, limits and expectations worked out."""
        found = self._answer("find a closed form of", "closed_form_of", quantity, assume)
        return self._derived(found, quantity, assume)

    @placing_errors
    def solve_for(self, equation: Formula, name: Formula, *, assume: Formula = ()) -> Expr:
        """The one value of `name` that meets the equation."""
        found = self._answer("solve", "solution_of", equation, assume, variable(name))
        return self._derived(found, equation, assume)

    @placing_errors
    def conditions_for(self, comparison: Formula, *, assume: Formula = ()) -> Expr:
        """A simple condition that holds exactly when the comparison does."""
        found: Expr = self._answer(
            "find the conditions for", "equivalent_condition", comparison, assume
        )
        return found

    @placing_errors
    def optimisers(self, optimum: Formula, *, assume: Formula = ()) -> dict[Expr, Expr]:
        """Solve "argmin(f, (x, a, b))" or an argmax: a statement for each case, for `cases`."""
        if not isinstance(written := self._scope.read(optimum), Optimum):
            raise InvalidInput(f"expected argmin(…) or argmax(…), not {written}")
        level = replace(written, kind="min" if written.kind == "argmin" else "max")
        return {
            case.condition: Relation("==", written.body, level)
            if case.point is None
            else Relation("==", written, case.point)
            for case in self._answer("find", "optimisers_of", optimum, assume)
        }

    def _answer(
        self, task: str, solver: str, formula: Formula, assume: Formula, *more: Expr
    ) -> Any:
        problem, assumptions = self._problem(formula, assume)
        return answer(f"{task} {problem}", f"answers:{solver}", problem, *more, assumptions)

    def _problem(self, formula: Formula, assume: Formula) -> tuple[Expr, Assumptions]:
        extra = (self.expand(self._scope.read_condition(fact)) for fact in listed(assume))
        known = self.assumptions.given(*extra, *self._scope.carried([formula, *listed(assume)]))
        meant = untied(self.expand(formula), known)
        return linked(meant, self._scope.with_constants(meant, known))

    def _derived(self, result: Expr, formula: Formula, assume: Formula) -> Expr:
        """Remember what a result needs, so that no number is taken from it where that fails."""
        assumed = (self.expand(self._scope.read_condition(fact)) for fact in listed(assume))
        extra = (fact for fact in assumed if not is_about_chance(fact))
        names = free_symbols(self.expand(formula)) | free_symbols(result)
        wholes = (
            Property("integer", (Symbol(n),)) for n in sorted(self.assumptions.integers & names)
        )
        standing = (
            f
            for f in with_valid_laws(self.assumptions).facts
            if free_symbols(f) & names and not is_about_chance(f)
        )
        needs = (*extra, *self._scope.needs(self._scope.read(formula)), *standing, *wholes)
        return self._scope.needing(
            result, (*needs, *self._scope.carried([formula, *listed(assume)]))
        )

    def _repr_html_(self) -> str:
        return str(DISPLAYS["derivation as HTML"](self))

    @placing_errors
    def section(self, title: str) -> None:
        self.page.append(blocks.Heading(self._scope.read_text(title)))

    @placing_errors
    def text(self, prose: str) -> None:
        """Paragraphs, with maths between dollar signs. Everything else is literal."""
        for paragraph in re.split(r"\n\s*\n", str(prose).strip()):
            self.page.append(blocks.Paragraph(self._scope.read_text(paragraph)))

    @placing_errors
    def pseudocode(self, process: Process, caption: str = "") -> None:
        lines = process.pseudocode().lines
        self.page.append(blocks.Pseudocode(lines, self._scope.read_text(caption)))

    @placing_errors
    def figure(self, figure_id: str, caption: str, sketch: Sketch) -> None:
        """A figure from `plot`, `regions` or `markov_chain`, drawn when an export needs it."""
        words = self._scope.read_text(caption)
        definitions, assumptions = self._scope.frozen_definitions(), self.assumptions

        def figure(values: Mapping[str, Expr]) -> blocks.Figure:
            def meaning(formula: Formula, variables: Iterable[str]) -> Expr:
                known = {name: value for name, value in values.items() if name not in variables}
                meant = untied(definitions.expand(self._scope.read(formula)), assumptions)
                return without_statistics(*at_values(meant, assumptions, known))

            return blocks.Figure(figure_id, words, sketch.resolve(meaning, self._scope.read_text))

        _checked_id(figure_id)
        figure({name: parameter.default for name, parameter in self.parameters.items()})
        self.page.append(figure)

    @placing_errors
    def claim(
        self, claim_id: str, text: str = "", *, assume: Formula = (), uses: Any = ()
    ) -> Claim:
        """Start a claim. `uses` names earlier claims, whose mistakes it would inherit."""
        return self._new_claim(claim_id, text, assume, uses, erratum=False)

    @placing_errors
    def erratum(
        self,
        claim_id: str,
        text: str = "",
        *,
        assume: Formula = (),
        uses: Any = (),
        where: str = "",
    ) -> Claim:
        """Start a claim that is known to be wrong, and say `where` its source makes it. The check
        fails unless it is refuted."""
        return self._new_claim(claim_id, text, assume, uses, erratum=True, cited=str(where))

    @placing_errors
    def correction(self, text: str = "", *, assume: Formula = ()) -> Claim:
        """Start the claim that puts the latest erratum right. Its id ends in `-corrected`."""
        latest = next((claim for claim in reversed(self.claims.values()) if claim.erratum), None)
        if latest is None:
            raise InvalidInput("a correction must follow an erratum")
        return self._new_claim(f"{latest.id}-corrected", text, assume, (), erratum=False)

    def _new_claim(
        self,
        claim_id: str,
        text: str,
        assume: Formula,
        uses: Any,
        *,
        erratum: bool,
        cited: str = "",
    ) -> Claim:
        if _checked_id(claim_id) in self.claims:
            raise InvalidInput(f"there is already a claim called {claim_id}")
        for used in listed(uses):
            if used not in self.claims:
                raise InvalidInput(f"{claim_id} uses {used!r}, but no earlier claim has that id")
        given = listed(assume)
        claim = self.claims[claim_id] = Claim(
            claim_id,
            self._scope.read_text(text),
            self._scope,
            assume=(*map(self._scope.read_condition, given), *self._scope.carried(given)),
            uses=tuple(listed(uses)),
            erratum=erratum,
            cited=cited,
        )
        self.page.append(claim)
        return claim

    def _new_symbol(self, name: Formula, latex: str) -> Symbol:
        symbol = read(name)
        if not isinstance(symbol, Symbol):
            raise InvalidInput(f"{name!r} cannot be the name of a symbol")
        if symbol.name in self.parameters or symbol.name in self._scope.definitions.meanings:
            raise InvalidInput(f"{symbol.name} already has a meaning")
        self.own_symbols |= sympy_names(name)
        if latex:
            self.latex[symbol.name] = latex
        return symbol


def _checked_id(name: str) -> str:
    if not isinstance(name, str) or not _ID.fullmatch(name):
        raise InvalidInput(f"{name!r} cannot be an id; use letters, digits, '-', '_' and '.'")
    return name
