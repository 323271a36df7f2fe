"""How one run checks its targets."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from derivations.model.formulas import Formula
from numeric.digits.rounding import check_digits
from symbolic.errors import InvalidInput


@dataclass(frozen=True)
class Options:
    changes: Mapping[str, Formula] = field(default_factory=dict)
    """New values for parameters."""
    digits: int = 15
    timeout: float | None = None
    """Seconds for each step. None leaves it to the kind of target."""
    engine: str = "arb"
    is_cached: bool = False
    """Whether to keep the work on write-ups for the next run."""

    def __post_init__(self) -> None:
        check_digits(self.digits)
        if self.timeout is not None and not self.timeout > 0:
            raise InvalidInput(f"the timeout is a positive number of seconds, not {self.timeout}")
        if self.engine not in ("arb", "mpmath"):
            raise InvalidInput(f"the engine is 'arb' or 'mpmath', not {self.engine!r}")
