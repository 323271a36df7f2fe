"""Describe a random process once; get its formulas, exact values and simulation."""

import lazy_loader

# Names load on first use, since `derive best` needs none of them. They are listed in __init__.pyi.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
