"""Straight-line code on numbers, with each operation made once and its range known.

A truth value is the whole number 0 or 1, so "and" is a product and "or" a maximum.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from math import inf, isfinite
from typing import NamedTuple

import numpy as np


class Range(NamedTuple):
    low: float = -inf
    high: float = inf
    whole: bool = False

    def union(self, other: "Range") -> "Range":
        low, high = min(self.low, other.low), max(self.high, other.high)
        return Range(low, high, self.whole and other.whole)

    @property
    def dtype(self) -> type[np.number]:
        """The narrowest type that holds the range. Floats hold whole numbers up to 2**53."""
        size = max(-self.low, self.high) if self.whole else inf
        narrow = ((np.int8, 2**7), (np.int16, 2**15), (np.int32, 2**31))
        return next((dtype for dtype, limit in narrow if size < limit), np.float64)


BIT = Range(0, 1, whole=True)


class Instruction(NamedTuple):
    """`operation` is a NumPy ufunc, a sampler, or "constant", "input", "step" or "where".

    The sampler "unit" with a whole range draws one of the numbers in it, which start at 0.
    """

    operation: str
    arguments: tuple[int, ...]
    range: Range
    label: int = 0
    """Which input this is, or which draw."""


@dataclass
class Tape:
    """A register is the place of the instruction that fills it."""

    instructions: list[Instruction] = field(default_factory=list)
    _registers: dict[Instruction, int] = field(default_factory=dict)

    def range(self, register: int) -> Range:
        return self.instructions[register].range

    def known(self, register: int) -> float | None:
        low, high, _ = self.range(register)
        return low if low == high else None

    def record(self, instruction: Instruction) -> int:
        low, high, _ = instruction.range
        if low == high:
            whole = float(low).is_integer()
            instruction = Instruction("constant", (), Range(float(low), float(low), whole))
        if instruction not in self._registers:
            self._registers[instruction] = len(self.instructions)
            self.instructions.append(instruction)
        return self._registers[instruction]

    def constant(self, value: float) -> int:
        return self.record(Instruction("constant", (), Range(value, value)))

    def apply(self, operation: str, *arguments: int) -> int:
        if operation in ("add", "multiply", "maximum", "minimum", "equal"):
            arguments = tuple(sorted(arguments, key=lambda r: (self.known(r) is not None, r)))
        ranges = [self.range(argument) for argument in arguments]
        match operation, [self.known(argument) for argument in arguments]:
            case ("add" | "subtract", [_, 0]) | ("multiply" | "divide", [_, 1]):
                return arguments[0]
            case "maximum" | "minimum", _ if (side := _dominant(operation, *ranges)) is not None:
                return arguments[side]
            case "where", [test, _, _] if test is not None or arguments[1] == arguments[2]:
                return arguments[1 if test else 2]
            case "where", [_, _, 0] if ranges[1].dtype is not np.float64:
                return self.apply("multiply", *arguments[:2])
            case "multiply", _ if arguments[0] == arguments[1] and ranges[0] == BIT:
                return arguments[0]
            case "equal", [_, 1] if ranges[0] == BIT:
                return arguments[0]
        return self.record(Instruction(operation, arguments, _range_of(operation, ranges)))

    def negation(self, test: int) -> int:
        one, made = self.constant(1), self.instructions[test]
        if made.operation == "subtract" and made.arguments[0] == one:
            return made.arguments[1]
        return self.apply("subtract", one, test)

    def drifts(self) -> dict[int, tuple[int, Range]]:
        """The registers that are an input plus something bounded: which input, and the bounds."""
        found: dict[int, tuple[int, Range]] = {}
        for register, (operation, arguments, _, label) in enumerate(self.instructions):
            if operation == "input":
                found[register] = label, Range(0, 0)
            elif operation == "where" and all(branch in found for branch in arguments[1:]):
                (first, then), (second, otherwise) = (found[branch] for branch in arguments[1:])
                if first == second:
                    found[register] = first, then.union(otherwise)
            elif operation in ("add", "subtract"):
                for base, change in [arguments, arguments[::-1]][: 1 + (operation == "add")]:
                    if base in found and all(map(isfinite, self.range(change)[:2])):
                        source, drift = found[base]
                        found[register] = source, _range_of(operation, [drift, self.range(change)])
                        break
        return found

    def needed_for(self, outputs: Iterable[int]) -> list[int]:
        needed = set(outputs)
        for register in reversed(range(len(self.instructions))):
            if register in needed:
                needed.update(self.instructions[register].arguments)
        return sorted(needed)


def _dominant(operation: str, first: Range, second: Range) -> int | None:
    """Which of the two the maximum or minimum always is."""
    if first.low >= second.high or second.low >= first.high:
        return int((first.low >= second.high) != (operation == "maximum"))
    return None


def _range_of(operation: str, ranges: list[Range]) -> Range:
    """Rounding is monotone, so bounds found in floats hold for results found in floats."""
    a, b = ranges[0], ranges[-1]
    whole = a.whole and b.whole
    match operation:
        case "add":
            return _spanning([a.low + b.low, a.high + b.high], whole)
        case "subtract":
            return _spanning([a.low - b.high, a.high - b.low], whole)
        case "multiply":
            return _spanning([x and y and x * y for x in a[:2] for y in b[:2]], whole)
        case "divide" if b.low > 0 or b.high < 0:
            return _spanning([x / y for x in a[:2] for y in b[:2]], False)
        case "maximum" | "minimum":
            pick = max if operation == "maximum" else min
            return Range(pick(a.low, b.low), pick(a.high, b.high), whole)
        case "where":
            return ranges[1].union(b)
        case "less":
            return Range(a.high < b.low, a.low < b.high, True)
        case "less_equal":
            return Range(a.high <= b.low, a.low <= b.high, True)
        case "equal":
            return Range(
                a.low == a.high == b.low == b.high, a.low <= b.high and b.low <= a.high, True
            )
        case "isfinite":
            return BIT
        case "floor" | "rint":
            low, high = getattr(np, operation)(a[:2]).tolist()
            return Range(low, high, True)
        case "remainder":
            return Range(min(0, b.low + whole), max(0, b.high - whole), whole)
        case "sqrt" | "exp":
            return Range(0, inf)
    return Range()


def _spanning(ends: list[float], whole: bool) -> Range:
    if any(end != end for end in ends):
        return Range(whole=whole)
    return Range(min(ends), max(ends), whole and (min(ends) < max(ends) or isfinite(ends[0])))
