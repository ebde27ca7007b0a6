"""The IR: mutable, typed objects with use lists, which print back as they were read."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
