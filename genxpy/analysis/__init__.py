"""Facts about functions and modules. Each is computed on first need, and cached until a change."""

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from genxpy.analysis.cfg.cycles import Cycle, Cycles, cycles
    from genxpy.analysis.cfg.dominators import Dominators, dominators, post_dominators
    from genxpy.analysis.cfg.groups import FunctionGroup, function_groups
    from genxpy.analysis.cfg.order import reverse_postorder
    from genxpy.analysis.cfg.structure.tree import Construct, Structure, structure
    from genxpy.analysis.divergence import Reason, Uniformity, uniformity
    from genxpy.analysis.divergence.barriers import BarrierHazard, barrier_hazards
    from genxpy.analysis.integers.intervals import Range
    from genxpy.analysis.integers.ranges import Ranges, ranges
    from genxpy.analysis.integers.sure_values import sure_cases
    from genxpy.analysis.lanes.defined_lanes import DefinedLanes, Undefined, defined_lanes
    from genxpy.analysis.lanes.demand import operand_demand
    from genxpy.analysis.lanes.footprints import Footprint, enabled_positions, footprint, lane_mask
    from genxpy.analysis.lanes.live_lanes import LiveLanes, live_lanes
    from genxpy.analysis.lanes.strip import lane_list, lane_strip
    from genxpy.analysis.memory.messages import Message, memory_message
    from genxpy.analysis.registers.pressure import RegisterPressure, register_pressure
    from genxpy.analysis.source.demangle import demangle
    from genxpy.analysis.source.location import source_location
    from genxpy.transforms.structurizer import structurize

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
    "analysis.cfg.cycles": "Cycle Cycles cycles",
    "analysis.cfg.dominators": "Dominators dominators post_dominators",
    "analysis.cfg.groups": "FunctionGroup function_groups",
    "analysis.cfg.order": "reverse_postorder",
    "analysis.divergence": "Reason Uniformity uniformity",
    "analysis.divergence.barriers": "BarrierHazard barrier_hazards",
    "analysis.integers.intervals": "Range",
    "analysis.integers.ranges": "Ranges ranges",
    "analysis.integers.sure_values": "sure_cases",
    "analysis.lanes.defined_lanes": "DefinedLanes Undefined defined_lanes",
    "analysis.lanes.demand": "operand_demand",
    "analysis.lanes.footprints": "Footprint enabled_positions footprint lane_mask",
    "analysis.lanes.live_lanes": "LiveLanes live_lanes",
    "analysis.lanes.strip": "lane_list lane_strip",
    "analysis.memory.messages": "Message memory_message",
    "analysis.registers.pressure": "RegisterPressure register_pressure",
    "analysis.source.demangle": "demangle",
    "analysis.source.location": "source_location",
    "analysis.cfg.structure.tree": "Construct Structure structure",
    "transforms.structurizer": "structurize",
}
_HOMES = {name: home for home, names in _EXPORTS.items() for name in names.split()}


class _LazyPackage(ModuleType):
    """Imports a name's module on first use, which keeps start-up short."""

    def __getattr__(self, name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
        value = vars(self)[name] = getattr(import_module(f"genxpy.{_HOMES[name]}"), name)
        return value

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *_HOMES]


sys.modules[__name__].__class__ = _LazyPackage
