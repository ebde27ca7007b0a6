"""Facts about functions and modules. Each is computed on first need, and cached until a change."""

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from genxpy.analysis.barriers import BarrierHazard, barrier_hazards
    from genxpy.analysis.cycles import Cycle, Cycles, cycles
    from genxpy.analysis.dominators import Dominators, dominators, post_dominators
    from genxpy.analysis.footprints import Footprint, footprint
    from genxpy.analysis.groups import FunctionGroup, function_groups
    from genxpy.analysis.live_lanes import LiveLanes, live_lanes
    from genxpy.analysis.order import reverse_postorder
    from genxpy.analysis.structure import Construct, Structure, structure, structurize
    from genxpy.analysis.uniformity import Reason, Uniformity, uniformity

__all__ = [
    "BarrierHazard",
    "Construct",
    "Cycle",
    "Cycles",
    "Dominators",
    "Footprint",
    "FunctionGroup",
    "LiveLanes",
    "Reason",
    "Structure",
    "Uniformity",
    "barrier_hazards",
    "cycles",
    "dominators",
    "footprint",
    "function_groups",
    "live_lanes",
    "post_dominators",
    "reverse_postorder",
    "structure",
    "structurize",
    "uniformity",
]

_EXPORTS = {
    "cycles": "Cycle Cycles cycles",
    "dominators": "Dominators dominators post_dominators",
    "groups": "FunctionGroup function_groups",
    "footprints": "Footprint footprint",
    "live_lanes": "LiveLanes live_lanes",
    "order": "reverse_postorder",
    "structure": "Construct Structure structure structurize",
    "uniformity": "Reason Uniformity uniformity",
    "barriers": "BarrierHazard barrier_hazards",
}
_HOMES = {name: home for home, names in _EXPORTS.items() for name in names.split()}


class _LazyPackage(ModuleType):
    """Imports a name's module on first use, which keeps start-up short."""

    def __getattr__(self, name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
        value = vars(self)[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        return value

    def __setattr__(self, name: str, value: object) -> None:
        # Importing the module `cycles` would otherwise hide the function `cycles`.
        if name not in _HOMES or not isinstance(value, ModuleType):
            super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *_HOMES]


sys.modules[__name__].__class__ = _LazyPackage
