"""The one error that the public API raises."""

from symbolic.errors import InvalidInput

__all__ = ["InvalidInput"]
