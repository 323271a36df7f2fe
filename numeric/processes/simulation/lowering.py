"""A process as a flat program: its step, the checks on that step, and what is observed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import inf, lcm
from typing import NamedTuple

from numeric.processes.simulation.draws import COINS, MOST_FACES, NOISE, RECIPES, SAMPLERS
from numeric.processes.simulation.expressions import MAX_SCALE, Translator, Value
from numeric.processes.simulation.tape import Instruction, Range, Tape
from symbolic.errors import InvalidInput
from symbolic.processes.model import STEP_NUMBER, Assign, Draw, Model, state_symbol
from symbolic.tree.nodes import Expr

MAX_REFINEMENTS = 3


class Shape(NamedTuple):
    """A state variable is stored times `scale`, and then lies in `range`."""

    range: Range
    scale: int = 1

    def rescaled(self, scale: int) -> Range:
        low, high, whole = self.range
        if scale % self.scale:
            return Range(low / self.scale, high / self.scale)
        return Range(low * (scale // self.scale), high * (scale // self.scale), whole)

    def union(self, other: "Shape") -> "Shape":
        scale = lcm(self.scale, other.scale)
        if scale > MAX_SCALE or not (self.range.whole and other.range.whole):
            return Shape(self.rescaled(1).union(other.rescaled(1))._replace(whole=False))
        return Shape(self.rescaled(scale).union(other.rescaled(scale)), scale)


class Check(NamedTuple):
    """Where the register `passed` is 0, the step cannot be made."""

    passed: int
    fault: str
    """Completes a sentence, once the values `shown` fill its {}."""
    shown: tuple[Value, ...] = ()


@dataclass(frozen=True)
class Program:
    """Takes the state, of these `shapes`, to `outputs`."""

    tape: Tape
    shapes: tuple[Shape, ...]
    outputs: tuple[int, ...]
    checks: tuple[Check, ...]

    @cached_property
    def evidence(self) -> list[int]:
        """The registers that describe a fault."""
        shown = (
            r for c in self.checks for value in c.shown for r in (value.register, value.defined)
        )
        return sorted({*shown, *(check.passed for check in self.checks)})

    @cached_property
    def code(self) -> dict[int, Instruction]:
        needed = self.tape.needed_for([*self.outputs, *self.evidence])
        return {register: self.tape.instructions[register] for register in needed}

    @cached_property
    def varying(self) -> set[int]:
        """The registers that differ from run to run."""
        found: set[int] = set()
        for register, (operation, arguments, *_) in self.code.items():
            if operation == "input" or operation in SAMPLERS or found.intersection(arguments):
                found.add(register)
        return found


class _Step(Translator):
    def __init__(self, names: Sequence[str], shapes: Sequence[Shape], steps: int = 1) -> None:
        super().__init__()
        self.shapes, self.checks = tuple(shapes), list[Check]()
        number = self.tape.record(Instruction("step", (), Range(1, max(1, steps), whole=True)))
        self.names[STEP_NUMBER.name] = self.plain(number)
        for place, (name, shape) in enumerate(zip(names, shapes, strict=True)):
            register = self.tape.record(Instruction("input", (), shape.range, place))
            self.names[name] = self.plain(register, scale=shape.scale)

    def follow(self, model: Model) -> list[Value]:
        """The new state."""
        for place, line in enumerate(model.lines):
            made = self.number(line.value) if isinstance(line, Assign) else self._draw(line, place)
            self.names[line.name] = made
        updates = [self.number(update) for update in model.updates]
        for variable, update in zip(model.variables, updates, strict=True):
            self.require(update.defined, f"leaves {_literal(variable)} undefined")
        return updates

    def require(self, passed: int, fault: str, shown: Sequence[Value] = ()) -> None:
        if passed != self.true and all(passed != check.passed for check in self.checks):
            self.checks.append(Check(passed, fault, tuple(shown)))

    def _draw(self, draw: Draw, place: int) -> Value:
        tape, sampler = self.tape, SAMPLERS.get(draw.family)
        when, parameters = self.test(draw.when), [self.number(p) for p in draw.parameters]
        needs = list(draw.requirements())
        if sampler and sampler.largest:
            needs.append(draw.parameters[0] <= sampler.largest)
        lenient = sampler is None or sampler.draw is not None
        tests = [self.test(need, lenient=lenient).register for need in needs]
        valid = self.all([*tests, *(parameter.defined for parameter in parameters)])
        made = self.all([when.register, when.defined])
        fault = f"cannot draw {draw.family}({', '.join(['{}'] * len(parameters))})"
        self.require(tape.apply("maximum", valid, tape.negation(made)), fault, parameters)
        if sampler is None:
            noise, recipe = RECIPES[draw.family]
            values, scale = SAMPLERS[noise].range, lcm(*(chance.scale for chance in parameters))
            if draw.family in COINS and scale <= MOST_FACES and all(map(self.is_exact, parameters)):
                values = Range(0, scale - 1, whole=True)  # No finer digit could tip a comparison.
            drawn = tape.record(Instruction(noise, (), values, place))
            self.names[NOISE.name] = self.plain(drawn, scale=scale if values.whole else 1)
            return self.number(recipe(*draw.parameters))._replace(defined=self.true)
        arguments = tuple(
            tape.apply("where", self.all([valid, made]), self.real(given), tape.constant(harmless))
            for given, harmless in zip(parameters, sampler.harmless, strict=True)
        )
        return self.plain(tape.record(Instruction(draw.family, arguments, sampler.range, place)))

    def shape_of(self, value: Value) -> Shape:
        return Shape(self.tape.range(value.register), value.scale)

    def stored(self, value: Value, shape: Shape) -> int:
        if not shape.range.whole:
            return self.real(value)
        factor = self.tape.constant(shape.scale / value.scale)
        scaled = self.tape.apply("multiply", value.register, factor)
        return scaled if self.tape.range(scaled).whole else self.tape.apply("rint", scaled)

    def program(self, outputs: Sequence[int]) -> Program:
        return Program(self.tape, self.shapes, tuple(outputs), tuple(self.checks))


def _literal(text: object) -> str:
    return str(text).replace("{", "{{").replace("}", "}}")


def lower_model(model: Model, steps: int) -> tuple[list[float], Program]:
    """The state at the start, as it is stored, and the step."""
    names = [state_symbol(variable).name for variable in model.variables]
    opening = _Step((), ())
    start = [opening.number(value) for value in model.start]
    for variable, value in zip(model.variables, start, strict=True):
        if value.defined != opening.true or opening.tape.known(value.register) is None:
            raise InvalidInput(f"the start value of {variable} in {model.name} is undefined")
    first = [opening.shape_of(value) for value in start]

    def after(shapes: list[Shape]) -> list[Shape]:
        step = _Step(names, shapes, steps)
        return [step.shape_of(value) for value in step.follow(model)]

    # Widen the shapes until a step keeps within them; one more step then shows any clipping.
    shapes, refinements = first, [0] * len(first)
    while True:
        reached = after(shapes)
        grown = [old.union(new) for old, new in zip(shapes, reached, strict=True)]
        if grown == shapes:
            break
        for i, (old, new) in enumerate(zip(shapes, grown, strict=True)):
            refinements[i] += new.scale != old.scale
            grown[i] = _widened(old, new, refinements[i])
        shapes = grown
    narrowed = [a.union(b) for a, b in zip(first, reached, strict=True)]
    stored = [opening.stored(*pair) for pair in zip(start, narrowed, strict=True)]
    numbers = [opening.tape.range(register).low for register in stored]

    def program_for(shapes: list[Shape]) -> Program:
        step = _Step(names, shapes, steps)
        updates = zip(step.follow(model), shapes, strict=True)
        return step.program([step.stored(*pair) for pair in updates])

    return numbers, program_for(list(_within_reach(program_for(narrowed), numbers, steps)))


def _within_reach(program: Program, start: list[float], steps: int) -> Iterator[Shape]:
    """A count can go only so far in so many steps, and then fits a narrower type."""
    drifts = program.tape.drifts()
    for place, (shape, output) in enumerate(zip(program.shapes, program.outputs, strict=True)):
        (low, high, whole), (source, drift) = shape.range, drifts.get(output, (None, Range()))
        if whole and source == place:
            low = max(low, start[place] + steps * min(drift.low, 0))
            high = min(high, start[place] + steps * max(drift.high, 0))
        yield Shape(Range(low, high, whole), shape.scale)


def _widened(old: Shape, new: Shape, refinements: int) -> Shape:
    """An end that moves is taken to have no limit, and a lattice that keeps refining to be none."""
    if refinements > MAX_REFINEMENTS:
        new = Shape(new.rescaled(1)._replace(whole=False))
    before, (low, high, whole) = old.rescaled(new.scale), new.range
    if before.low == before.high:
        return new
    low, high = low if low == before.low else -inf, high if high == before.high else inf
    return Shape(Range(low, high, whole), new.scale)


def lower_formulas(exprs: Sequence[Expr], names: Sequence[str], shapes: Sequence[Shape]) -> Program:
    """A program whose outputs are these functions of the named inputs."""
    step = _Step(names, shapes)
    values = [step.number(expr) for expr in exprs]
    for expr, value in zip(exprs, values, strict=True):
        step.require(value.defined, f"{_literal(expr).replace('state.', '')} is undefined")
    return step.program([step.real(value) for value in values])


def shown(stored: float, scale: int) -> str:
    """A stored number as a message gives it."""
    if stored.is_integer() and abs(stored) < 2**53:
        return str(Fraction(int(stored), scale))
    return f"{stored / scale:.15g}"
