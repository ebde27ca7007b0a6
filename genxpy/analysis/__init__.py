"""Facts about functions and modules. Each is computed on first need, and cached until a change."""

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from genxpy.analysis.barriers import BarrierHazard, barrier_hazards
    from genxpy.analysis.cases import sure_cases
    from genxpy.analysis.cycles import Cycle, Cycles, cycles
    from genxpy.analysis.defined_lanes import DefinedLanes, Undefined, defined_lanes
    from genxpy.analysis.demangle import demangle
    from genxpy.analysis.dominators import Dominators, dominators, post_dominators
    from genxpy.analysis.footprints import Footprint, enabled_positions, footprint, lane_mask
    from genxpy.analysis.groups import FunctionGroup, function_groups
    from genxpy.analysis.intervals import Range
    from genxpy.analysis.lane_demand import operand_demand
    from genxpy.analysis.lane_strip import lane_list, lane_strip
    from genxpy.analysis.live_lanes import LiveLanes, live_lanes
    from genxpy.analysis.messages import Message, memory_message
    from genxpy.analysis.order import reverse_postorder
    from genxpy.analysis.pressure import RegisterPressure, register_pressure
    from genxpy.analysis.ranges import Ranges, ranges
    from genxpy.analysis.source_location import source_location
    from genxpy.analysis.structure import Construct, Structure, structure, structurize
    from genxpy.analysis.uniformity import Reason, Uniformity, uniformity

__all__ = [
    "BarrierHazard",
    "Construct",
    "Cycle",
    "Cycles",
    "DefinedLanes",
    "Dominators",
    "Footprint",
    "FunctionGroup",
    "LiveLanes",
    "Message",
    "Range",
    "Ranges",
    "Reason",
    "RegisterPressure",
    "Structure",
    "Undefined",
    "Uniformity",
    "barrier_hazards",
    "cycles",
    "defined_lanes",
    "demangle",
    "dominators",
    "enabled_positions",
    "footprint",
    "function_groups",
    "lane_list",
    "lane_mask",
    "lane_strip",
    "live_lanes",
    "memory_message",
    "operand_demand",
    "post_dominators",
    "ranges",
    "register_pressure",
    "reverse_postorder",
    "source_location",
    "structure",
    "structurize",
    "sure_cases",
    "uniformity",
]

_EXPORTS = {
    "barriers": "BarrierHazard barrier_hazards",
    "cases": "sure_cases",
    "cycles": "Cycle Cycles cycles",
    "defined_lanes": "DefinedLanes Undefined defined_lanes",
    "demangle": "demangle",
    "dominators": "Dominators dominators post_dominators",
    "footprints": "Footprint enabled_positions footprint lane_mask",
    "groups": "FunctionGroup function_groups",
    "intervals": "Range",
    "lane_demand": "operand_demand",
    "lane_strip": "lane_list lane_strip",
    "live_lanes": "LiveLanes live_lanes",
    "messages": "Message memory_message",
    "order": "reverse_postorder",
    "pressure": "RegisterPressure register_pressure",
    "ranges": "Ranges ranges",
    "source_location": "source_location",
    "structure": "Construct Structure structure structurize",
    "uniformity": "Reason Uniformity uniformity",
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
