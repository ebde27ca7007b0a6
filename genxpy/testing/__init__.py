"""Help with testing passes and rules: the pytest plugin, random programs and checks."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from genxpy.testing.checks import assert_refines
    from genxpy.testing.generate import random_program
else:

    def __getattr__(name):
        # Every pytest run imports this package, and random programs need no pytest.
        home = {"assert_refines": "checks", "random_program": "generate"}.get(name)
        if home is None:
            raise AttributeError(f"module '{__name__}' has no attribute '{name}'", name=name)
        return getattr(import_module(f"{__name__}.{home}"), name)


__all__ = ["assert_refines", "random_program"]
