"""Facts about GenX that need no IR: intrinsics, targets, registers and regions."""

from genxpy.genx.catalogue import Catalogue, builtin_catalogue
from genxpy.genx.operation import Intrinsic, Operation
from genxpy.genx.region import Region
from genxpy.genx.registers import PREDEFINED_REGISTERS
from genxpy.genx.targets import Target

__all__ = [
    "PREDEFINED_REGISTERS",
    "Catalogue",
    "Intrinsic",
    "Operation",
    "Region",
    "Target",
    "builtin_catalogue",
]
