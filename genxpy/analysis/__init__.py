"""Facts about functions and modules. Each is computed on first need, and cached until a change."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
