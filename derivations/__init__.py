"""Checks the maths in a write-up. Every public name is listed in docs/reference.md."""

import lazy_loader

# Names load on first use, so that the command starts quickly. They are listed in __init__.pyi.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
