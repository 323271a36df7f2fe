"""Carrying out an author's moves, in a worker."""

import pickle
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import sympy

from derivations.authoring.hidden_dependence import untied
from derivations.authoring.moves import SIDE
from derivations.authoring.steps import Action, Solution
from derivations.judging.moment_formulas import with_closed_forms
from derivations.model.finding import Finding, Verdict
from derivations.model.link_sides import sides_of
from derivations.solving.answers import closed_form_of
from derivations.solving.optimum_working import best_point
from derivations.solving.quantity_working import worked_out
from derivations.solving.solving_task import solving
from derivations.solving.sorted_working import rewritten_by
from derivations.solving.working import derived
from derivations.solving.worksheet import Worksheet, linked
from symbolic.algebra.presentation import ink
from symbolic.errors import InvalidInput, Unsupported
from symbolic.processes.moment import Moment, moments_in
from symbolic.propose.desk import Desk, Move, added
from symbolic.propose.interruption import bounded
from symbolic.propose.linear_parts import weighted
from symbolic.propose.short_forms import short_forms
from symbolic.statements import elaboration
from symbolic.tree import nodes as tree
from symbolic.tree.building import equal, mirrored, replaced
from symbolic.tree.nodes import Binder, Condition, Expr, Logic, Optimum, Relation, Symbol
from symbolic.tree.traversal import children, map_children, substitute

_LONGEST_DEFINITION = 45.0


def carried_out(step: Solution, seconds: float) -> list[Finding]:
    """A row for each line. The last has the result, or says which move could not be made."""
    author = _Author(step)
    lines, result = author.sheet.lines, None
    try:
        with solving("do this", seconds):
            for action in step.actions:
                result = author.does(action)
    except InvalidInput as error:
        why = str(error).replace(
            "do this", author.doing.kind.replace("_", " ").replace("both", "act on both"), 1
        )
        return [*lines, Finding(Verdict.UNDECIDED, why, author.line, place=author.doing.place)]
    if not lines and not author.sheet.proves(linked(step.written, step.written), "nothing changes"):
        return [Finding(Verdict.UNDECIDED, "no line could be proved", step.written)]
    return [*lines[:-1], *(replace(line, result=result) for line in lines[-1:])]


class _Author:
    def __init__(self, step: Solution) -> None:
        self.step, self.doing = step, step.actions[0]
        self.sheet = Worksheet.about(step.meant, step.assumptions)[1]
        self.sheet.meaning, self.sheet.earlier = self.meaning, step.earlier
        self.line = (
            elaboration.linked(step.written, step.assumptions)[0]
            if step.written == step.meant
            else step.written
        )

    def meaning(self, line: Expr) -> Expr:
        if line == self.step.written:
            return self.step.meant
        return untied(self.step.definitions.expand(line), self.step.assumptions)

    def does(self, action: Action) -> Expr:
        """The result so far, with no defined name left in it."""
        self.doing, lines = action, self.sheet.lines
        start = len(lines)
        self.sheet.where_defined(self.line)
        result: Expr | None = None
        if action.kind in ("expand", "simplify") and not self.sheet.is_real(
            self.meaning(self.line)
        ):
            self.line = rewritten_by(action.kind, self.line, self.sheet)
        else:
            result = getattr(self, action.kind)(*action.arguments)
        lines[start:] = [replace(line, place=action.place) for line in lines[start:]]
        if action.reason and lines[start:]:
            lines[-1] = replace(lines[-1], reason=action.reason)
        return self.meaning(self.line) if result is None else result

    def becomes(self, proposals: Callable[[Expr, Desk], Iterator[Expr]], reason: str) -> None:
        """Rewrite a quantity, the sides of a relation, or the objective of an optimum."""
        line, desk = self.line, self.sheet.desk(self.line)
        if isinstance(line, Relation):
            both = zip(proposals(line.left, desk), proposals(line.right, desk), strict=False)
            options: Iterator[Expr] = (Relation(line.operator, *sides) for sides in both)
        elif isinstance(line, Optimum):
            options = (replace(line, body=body) for body in proposals(line.body, desk.within(line)))
        else:
            options = proposals(line, desk)
        for new in options:
            if str(new) == str(line) or self.sheet.proves(
                linked(line, new), reason, may_divide=True
            ):
                self.line = new
                return
        raise Unsupported("the line that SymPy proposed could not be proved")

    def expand(self) -> None:
        self.becomes(
            partial(_inside_too, lambda f, desk: desk.termwise(desk.ask(sympy.expand, f))), "expand"
        )

    def factor(self) -> None:
        def factored(f: Any, desk: Desk) -> Expr:
            product = desk.back(desk.ask(sympy.factor, f))
            return product if isinstance(neat := desk.tidy(product), tree.Add) else neat

        self.becomes(partial(_inside_too, factored), "factor")

    def simplify(self) -> None:
        self.becomes(lambda part, desk: iter(short_forms(part, desk)), "simplify")

    def collect(self, x: Symbol) -> None:
        def collected(f: Any, desk: Desk) -> Expr:
            groups = desk.ask(sympy.collect, sympy.expand(f), desk.out(x), evaluate=False)
            ordered = sorted(groups, key=lambda part: (part != 1, sympy.default_sort_key(part)))
            return added(weighted(desk.neat(groups[part]), desk.back(part)) for part in ordered)

        self.becomes(partial(_inside_too, collected), f"collect the terms in ${x}$")

    def apply(self, packed: bytes, *arguments: Expr) -> None:
        function, options = pickle.loads(packed)

        def applied(part: Expr, desk: Desk) -> Iterator[Expr]:
            given = (desk.out(each, whole=True) for each in (part, *arguments))
            yield desk.back(bounded(function, *given, **options))

        self.becomes(applied, "")

    def substitute(self, *names: str) -> None:
        found = set[str]()

        def written_out(node: Expr) -> Expr:
            name = str(node).partition("(")[0].partition("[")[0]
            if isinstance(node, Symbol | tree.Apply | tree.Indexed) and name in names:
                found.add(name)
                return self.meaning(node)
            return map_children(node, written_out)

        new = written_out(self.line) if names else self.meaning(self.line)
        if missing := [name for name in names if name not in found]:
            raise Unsupported(f"{missing[0]} does not occur in {self.line}")
        if new != self.line and not self.sheet.proves(linked(self.line, new), "by definition"):
            raise Unsupported(f"{self.line} is not shown to have a value")
        self.line = new

    def both_sides(self, operation: Expr) -> None:
        line, desk = self.line, self.sheet.desk(self.line)
        if not isinstance(line, Relation):
            raise Unsupported(f"{line} has no sides")
        sides = [
            desk.neat(desk.out(substitute(operation, {SIDE.name: side}))) for side in children(line)
        ]
        options = [
            Relation(sign, *sides)
            for sign in dict.fromkeys([line.operator, mirrored(line.operator)])
        ]
        following = self.sheet.advance(line, (Move(option, "") for option in options))
        if following is None:
            following = next(
                (new for new in options if self.sheet.proves(new, "", when=[line])), None
            )
        if following is None:
            raise Unsupported("the new line is not shown to follow; an assumption may be missing")
        self.line = following

    def differentiate(self, x: Symbol) -> Expr | None:
        line = self.line
        if not isinstance(line, Condition):
            self.line = tree.Derivative(line, x, x)
            self.sheet.where_defined(self.line)
            return self.work_out()
        if not isinstance(line, Relation) or line.operator != "==":
            raise Unsupported(f"{line} is not an identity")
        scratch = replace(self.sheet, lines=[])
        left, right = (_slope(self.meaning(side), x, scratch) for side in children(line))
        if not self.sheet.proves(new := equal(left, right), f"differentiate both sides in ${x}$"):
            raise Unsupported(
                f"the derivatives of the two sides of {line} are not shown to be equal"
            )
        self.line = new
        return None

    def solve(self, x: Symbol) -> Expr:
        if not isinstance(self.line, Condition):
            self.line = equal(self.line, 0)
        return self.work_out(x)

    def work_out(self, unknown: Symbol | None = None) -> Expr:
        written, sheet = self.line, self.sheet
        meant = Worksheet.about(self.meaning(written), self.step.assumptions)[0]
        is_named = self.meaning(written) != written
        if (
            is_named
            and ink(meant) < _LONGEST_DEFINITION
            and not moments_in(meant)
            and not isinstance(meant, Optimum)
        ):
            is_named = not sheet.proves(linked(written, meant), "by definition")
        start, sheet.meaning = len(sheet.lines), lambda line: line
        try:
            result = derived(meant, sheet, unknown, written)
        finally:
            sheet.meaning = self.meaning
            for place in range(start, len(sheet.lines)):
                if is_named or place > start:
                    sheet.lines[place] = _relabelled(sheet.lines[place], meant, written)
        last = sides_of(sheet.lines[-1].statement) if sheet.lines[start:] else None
        self.line = last[1] if last is not None and isinstance(meant, Condition) else result
        return result

    def state(self) -> None:
        meant = self.meaning(self.line)
        if isinstance(meant, Moment):  # The line itself is its proof.
            value = with_closed_forms(meant, self.step.assumptions)
        else:
            value = closed_form_of(meant, self.step.assumptions)
        if not self.sheet.proves(equal(self.line, value), "", may_divide=True):
            raise Unsupported(f"could not prove that it is {value}")
        self.line = value

    def optimise(
        self, unknowns: tuple[Symbol, ...], constraints: tuple[Relation, ...], sign: int
    ) -> Expr:
        objective, *rest = children(
            Worksheet.about(
                self.meaning(tree.Add((self.line, *constraints))), self.step.assumptions
            )[0]
        )
        start = len(self.sheet.lines)
        _, value = best_point(
            objective, unknowns, [c for c in rest if isinstance(c, Relation)], sign, self.sheet
        )
        self.sheet.lines[start:] = [
            _relabelled(line, objective, self.line) for line in self.sheet.lines[start:]
        ]
        self.line = value
        return value


def _slope(side: Expr, x: Symbol, sheet: Worksheet) -> Expr:
    """A sum or an integral stays one, since that is what the reader wants the value of."""
    if isinstance(side, tree.Sum | tree.Integral):
        inside = sheet.desk(side).within(side)
        return replace(side, body=inside.neat(inside.out(side.body).diff(inside.out(x))))
    return worked_out(tree.Derivative(side, x, x), sheet)


def _inside_too(rewrite: Callable[[Any, Desk], Expr], part: Expr, desk: Desk) -> Iterator[Expr]:
    def rewritten(node: Expr, desk: Desk) -> Expr:
        return rewrite(desk.out(bodies(node, desk)), desk)

    def bodies(node: Expr, desk: Desk) -> Expr:
        if isinstance(node, Binder):
            return replace(node, body=rewritten(node.body, desk.within(node)))
        if isinstance(node, tree.Statistic) and node.kind != "Pr":
            return replace(node, arguments=tuple(rewritten(each, desk) for each in node.arguments))
        return map_children(node, lambda child: bodies(child, desk))

    yield rewritten(part, desk)


def _relabelled(line: Finding, meant: Expr, written: Expr) -> Finding:
    """With the author's names for what the line is about."""
    names = {meant: written}
    if isinstance(meant, Optimum) and isinstance(written, Optimum):
        level: Any = meant.kind.removeprefix("arg")
        x = meant.variable
        names |= {
            tree.Derivative(meant.body, x, x): tree.Derivative(written.body, x, x),
            meant.body: written.body,
            replace(meant, kind=level): replace(written, kind=level),
        }

    def named(node: Expr) -> Expr:
        if node in names:
            return names[node]
        if isinstance(node, tree.Derivative) and node.partial:  # Of a Lagrangian.
            return replace(node, body=replaced(node.body, meant, written))
        if isinstance(node, Logic) or (
            isinstance(node, Relation)
            and (node.left in names or isinstance(node.left, tree.Derivative))
        ):
            return map_children(node, named)
        return node

    return replace(line, statement=None if line.statement is None else named(line.statement))
