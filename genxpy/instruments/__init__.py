"""The built-in wrappers round each pass. Each module here is a plugin, loaded by entry point."""

from pkgutil import iter_modules

genxpy_plugins = [f"{__name__}.{module.name}" for module in iter_modules(__path__)]
