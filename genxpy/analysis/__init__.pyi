from .cfg.cycles import Cycle as Cycle, Cycles as Cycles, cycles as cycles
from .cfg.dominators import (
    Dominators as Dominators,
    dominators as dominators,
    post_dominators as post_dominators,
)
from .cfg.groups import (
    FunctionGroup as FunctionGroup,
    call_sites as call_sites,
    callees_first as callees_first,
    function_groups as function_groups,
    is_address_taken as is_address_taken,
    reachable_functions as reachable_functions,
)
from .cfg.order import reverse_postorder as reverse_postorder
from .cfg.structure.tree import (
    Construct as Construct,
    Structure as Structure,
    structure as structure,
)
from .divergence import Reason as Reason, Uniformity as Uniformity, uniformity as uniformity
from .divergence.barriers import BarrierHazard as BarrierHazard, barrier_hazards as barrier_hazards
from .integers.intervals import Range as Range
from .integers.ranges import Ranges as Ranges, ranges as ranges
from .integers.sure_values import sure_cases as sure_cases
from .undefined.defined_lanes import (
    DefinedLanes as DefinedLanes,
    Undefined as Undefined,
    defined_lanes as defined_lanes,
)
from .lanes.operand_demand import operand_demand as operand_demand
from .lanes.footprints import (
    Footprint as Footprint,
    enabled_positions as enabled_positions,
    footprint as footprint,
)
from .lanes.origins import value_sources as value_sources, value_users as value_users
from .lanes.masks import lane_mask as lane_mask
from .lanes.live_lanes import LiveLanes as LiveLanes, live_lanes as live_lanes
from .lanes.descriptions import lane_list as lane_list, lane_strip as lane_strip
from .matrices import Dpas as Dpas, dpas as dpas
from .memory.messages import memory_message as memory_message
from .memory.view import Message as Message
from .moved import structurize as structurize
from .registers.pressure import (
    RegisterPressure as RegisterPressure,
    register_pressure as register_pressure,
)
from .source.demangle import demangle as demangle
from .source.location import source_location as source_location
from .integers.trips import trip_count as trip_count
from .cost.functions import GenCost as GenCost, gen_cost as gen_cost
from .cost.moves import region_cost as region_cost
from .cost.operations import Cost as Cost
