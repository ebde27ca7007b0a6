"""Read, query, rewrite, check and ship Intel GPU (GenX) LLVM IR.

Each name is listed in `__init__.pyi` and imported on first use, so that a command pays only for
what it runs.
"""

import pkgutil

import lazy_loader

__version__ = "0.1.0"
__getattr__, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)
# `genxpy.ir` needs no import of its own, but `from genxpy import *` brings no package.
__all__ = sorted(set(_names) - {module.name for module in pkgutil.iter_modules(__path__)})
