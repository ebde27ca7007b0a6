"""Edits of whole functions and modules. Each is done in full, or refused before it starts."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
