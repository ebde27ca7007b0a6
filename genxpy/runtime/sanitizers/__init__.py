"""The built-in sanitizers. They hear each batch in this order, so a cause precedes its effects."""

from genxpy.runtime.sanitizers.alignment import MisalignedAccess
from genxpy.runtime.sanitizers.allocations import OutOfBounds, UninitializedRead, UseAfterFree
from genxpy.runtime.sanitizers.non_finite import NonFinite
from genxpy.runtime.sanitizers.operands import Block2DShape, NamedBarrier
from genxpy.runtime.sanitizers.pairs import UnpairedDpas
from genxpy.runtime.sanitizers.races import GlobalRace, MissingFence, SlmRace
from genxpy.runtime.sanitizers.regions import RegionOutOfBounds
from genxpy.runtime.sanitizers.undefined import UndefinedStore, UndefinedUse

BUILT_IN = (
    NamedBarrier, Block2DShape, MisalignedAccess, OutOfBounds, SlmRace, GlobalRace, MissingFence,
    RegionOutOfBounds, UseAfterFree, UninitializedRead, UndefinedUse, UndefinedStore, NonFinite,
    UnpairedDpas,
)  # fmt: skip
