"""How plain data shows itself, in `str` and in Jupyter.

The printers lie above the data that they print, so each package lists its own here as it loads.
"""

from collections.abc import Callable
from typing import Any

DISPLAYS: dict[str, Callable[[Any], Any]] = {}
