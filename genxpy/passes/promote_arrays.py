"""`promote-arrays`: private arrays of vectors become one vector, that regions index.

Intel's compiler keeps such an array in registers too, but at a variable index it moves each lane on
its own.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from genxpy.genx import Region, Target
from genxpy.ir import (
    I16,
    VOID,
    Alloca,
    Builder,
    Function,
    GetElementPtr,
    Instruction,
    IntType,
    Load,
    PointerType,
    Store,
    Type,
    Undef,
    Value,
    VectorType,
    as_int,
    constant,
    erase_all,
)
from genxpy.ir.instructions.offsets import address_offset
from genxpy.passes import gen_code
from genxpy.passes.region_shapes import lane_bytes

_LEAST_LANES = 4
_MOST_BYTES = 8192  # of all arrays; past that, Intel's compiler leaves some in memory


class PromoteArrays(gen_code.GenPass):
    """Turn a private array of vectors that a variable indexes into regions of one vector."""

    name = "promote-arrays"

    def steps(self) -> list[gen_code.Step]:
        return [_indexed_arrays]


class _Place(NamedTuple):
    """`fixed` bytes into an array, and then each index times its scale."""

    fixed: int = 0
    scaled: tuple[tuple[Value, int], ...] = ()

    def varies(self, fixed: set[Value]) -> bool:
        return any(index not in fixed for index, _ in self.scaled)

    def is_multiple_of(self, size: int) -> bool:
        return not any(n % size for n in (self.fixed, *[scale for _, scale in self.scaled]))


def _indexed_arrays(function: Function, _: Target) -> Iterator[gen_code.Rewrite]:
    from genxpy.analysis.cost.loops import unrolling
    from genxpy.analysis.cost.operations import REGISTER_ARRAY_BYTES

    sizes = {
        op: size
        for op in function.entry.instructions
        if type(op) is Alloca and all(as_int(count) == 1 for count in op.operands)
        if (size := function.module.layout.size(op.allocated_type)) <= REGISTER_ARRAY_BYTES
    }
    for array, total in sizes.items() if sum(sizes.values()) <= _MOST_BYTES else ():
        places = _places(array)
        types = {op: found for op in places if (found := _accessed(op))}
        element = next(iter(types.values()), VOID).scalar
        if not (size := lane_bytes(element)) or total % size:
            continue
        if not all(_fits(t, places[op], element, size, total) for op, t in types.items()):
            continue
        wide = [places[op] for op, t in types.items() if t.lanes >= _LEAST_LANES]
        if any(place.varies(unrolling(function).fixed) for place in wide):
            whole = VectorType(element, total // size)
            yield gen_code.Rewrite("promote_array", array, partial(_promote, array, whole))


def _accessed(op: Instruction) -> Type | None:
    return op.value.type if type(op) is Store else op.type if type(op) is Load else None


def _fits(type: Type, place: _Place, element: Type, size: int, total: int) -> bool:
    is_inside = 0 <= place.fixed <= total - type.lanes * size
    return type.scalar is element and place.is_multiple_of(size) and is_inside


def _places(array: Alloca) -> dict[Instruction, _Place]:
    """Its addresses, and their loads, stores and lifetime marks; nothing if it has another user."""
    places: dict[Instruction, _Place] = {array: _Place()}
    addresses: list[Instruction] = [array]
    for address in addresses:
        for user in address.users:
            assert isinstance(user, Instruction)
            place = places[address]
            if isinstance(user, GetElementPtr) and not isinstance(user.type, VectorType):
                offset = address_offset(array.module.layout, user.source_type, user.operands)
                if offset is None:
                    return {}
                scaled = [(user.operands[at], scale) for at, scale in offset.scaled]
                place = _Place(place.fixed + offset.fixed, (*place.scaled, *scaled))
                addresses.append(user)
            elif user.opcode in ("bitcast", "addrspacecast") and type(user.type) is type(
                array.type
            ):
                addresses.append(user)
            elif not (user.has_trait("lifetime") or _is_plain_access(user, address)):
                return {}
            places[user] = place
    return places


def _is_plain_access(op: Instruction, address: Value) -> bool:
    if not isinstance(op, (Load, Store)) or not op.is_simple:
        return False
    return not isinstance(op, Store) or op.value is not address


def _promote(array: Alloca, whole: VectorType) -> None:
    from genxpy.analysis.cost.loops import unrolling
    from genxpy.transforms import promote_allocas

    places, fixed = _places(array), unrolling(array.function).fixed
    assert isinstance(array.type, PointerType)
    vector = array.module.pointer_to(whole, array.type.address_space)
    pointer = Builder.after(array).bitcast(array, vector)
    # All offsets come first, since an index may itself be loaded from the array.
    accesses = [op for op in places if isinstance(op, (Load, Store))]
    offsets = {op: _offset(Builder.before(op), places[op], fixed) for op in accesses}
    for op, place in places.items():
        if isinstance(op, (Load, Store)):
            _access(op, pointer, whole, offsets[op])
        elif op.has_trait("lifetime") and place == _Place() and _covers(op, whole):
            Builder.before(op).store(Undef(whole), pointer)
    erase_all(op for op in places if op is not array)
    promote_allocas(array.function, [array])


def _access(op: Load | Store, pointer: Value, whole: VectorType, offset: Value) -> None:
    build, type = Builder.before(op), op.value.type if isinstance(op, Store) else op.type
    region = Region(0, type.lanes, 1, type.lanes, None, lane_bytes(whole))
    old = build.load(whole, pointer)
    if isinstance(op, Store):
        build.store(build.wr_region(old, op.value, region, offset=offset), pointer)
    else:
        op.replace_uses_with(build.rd_region(old, region, type=type, offset=offset))


def _covers(mark: Instruction, whole: VectorType) -> bool:
    size = mark.named_operands.get("bytes")
    return size is None or as_int(size) in (whole.count * lane_bytes(whole), -1)


def _offset(build: Builder, place: _Place, fixed: set[Value]) -> Value:
    """An access outside the array was undefined, so 16 bits of each index are enough."""
    offset: Value = constant(I16, place.fixed)
    for index, scale in place.scaled:
        assert isinstance(index.type, IntType)
        low = build.sext(index, I16) if index.type.bits < 16 else build.trunc(index, I16)
        # If LLVM folds the scale into a select, the offset's alignment is lost, and with it
        # the wide moves.
        low = low if index in fixed else gen_code.opaque_copy(build, low)
        offset = build.add(build.mul(low, scale % (1 << 16)), offset)
    return offset
