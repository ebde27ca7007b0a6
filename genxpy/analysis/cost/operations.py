"""What one instruction costs after legalization, given its operands and its users.

The numbers are read off the assembly that IGC 1.0.17537 writes. benchmarks/gen_code.py measures
how far their sums are from its counts.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from genxpy.analysis.cost.loops import unrolling
from genxpy.analysis.cost.moves import MOST_LANES, copy_cost, pieces
from genxpy.analysis.lanes.moves import lane_map
from genxpy.analysis.memory.messages import decoder_of
from genxpy.genx import Target
from genxpy.ir import (
    I1,
    I8,
    I16,
    Alloca,
    Call,
    Constant,
    FloatType,
    Function,
    GetElementPtr,
    GlobalVariable,
    Instruction,
    IntType,
    MemoryAccess,
    Phi,
    PointerType,
    RdRegion,
    RegionCall,
    Store,
    Type,
    Undef,
    Value,
    VectorType,
    WrRegion,
    as_int,
    strip_casts,
)
from genxpy.ir.instructions.offsets import address_offset

DEFAULT_TARGET = "XeHPC"
OPAQUE_COPY = "llvm.genx.ssshl"
WIDE_PRODUCTS = {True: "llvm.genx.ssmul", False: "llvm.genx.uumul"}
"""By whether the factors are signed."""
REGISTER_ARRAY_BYTES = 3072
"""Intel's compiler keeps a private array of up to this size in registers."""
_FREE = ("bitcast", "addrspacecast", "ptrtoint", "inttoptr", "freeze", "fneg", "alloca", "ret")
_BITWISE = ("and", "or", "xor")
_EXTENSIONS = ("zext", "sext")
_TAKE_NARROW = ("add", "sub", "and", "or", "xor", "shl", "icmp", "getelementptr")


class Cost(NamedTuple):
    """Gen `instructions`, and how many of them are `moves`. Conversions are moves too."""

    instructions: int = 0
    moves: int = 0


def _moves(count: int) -> Cost:
    return Cost(count, count)


def target_for(function: Function, target: Target | None = None) -> Target:
    """The one given, else the one that the IR names, else XeHPC."""
    module = function.module
    found = target or function.target or module.target
    found = found or module.catalogue.find_target(DEFAULT_TARGET)
    assert found is not None
    return found


class CostModel:
    """The cost of one copy of each instruction of a function."""

    def __init__(self, function: Function, target: Target | None = None) -> None:
        self.target = target_for(function, target)
        self._layout = function.module.layout
        self._fixed = unrolling(function).fixed
        self._emulates_long = not self.target.has("HasLongLong")
        # These targets have no byte arithmetic, and want float operands in line with the result.
        self._is_strict = self.target.grf_bytes > 32

    def cost(self, op: Instruction) -> Cost:
        if op.opcode in _FREE or op in self._fixed:
            return Cost()
        if isinstance(op, (RdRegion, WrRegion)):
            return self._read(op) if isinstance(op, RdRegion) else self._write(op)
        rule: Callable[[CostModel, Instruction], Cost] | None = _RULES.get(op.opcode)
        return rule(self, op) if rule else Cost(self._pieces(op))

    def calls_routine(self, op: Instruction) -> bool:
        """Whether it is a division that the hardware leaves to a subroutine."""
        if not op.has_trait("division") or self.target.has("HasIntDivRem32"):
            return False
        return not self._is_constant(op.operands[1])

    def _bytes(self, type: Type) -> int:
        scalar = type.scalar
        if isinstance(scalar, (IntType, FloatType)):
            return -(-scalar.bits // 8)
        return self._layout.store_size(scalar) if isinstance(scalar, PointerType) else 4

    def _pieces(self, op: Instruction, most: int = MOST_LANES) -> int:
        values = (op, *(op.arguments if isinstance(op, Call) else op.operands)[:1])
        size = max([self._bytes(value.type) for value in values])
        return pieces(max([value.type.lanes for value in values]), size, self.target, most)

    def _copy(self, type: Type) -> int:
        return pieces(type.lanes, self._bytes(type), self.target)

    def _is_constant(self, value: Value) -> bool:
        return isinstance(value, Constant) or value in self._fixed

    # Arithmetic

    def _integer(self, op: Instruction) -> Cost:
        count, size = self._pieces(op), self._bytes(op.type)
        if op.type.scalar is I1:
            return Cost(count * (1 if op.type.lanes > 1 else 3))
        if size == 8 and (self._emulates_long or op.opcode in _BITWISE):
            return Cost(count * (2 if op.opcode in _BITWISE else 4))
        if size < 4 and _masks_dwords(op):
            return Cost(pieces(-(-op.type.lanes * size // 4), 4, self.target) * size)
        if op.type.lanes == 1 and self._is_offset(op):
            return Cost()
        if size == 1 and self._is_strict and op.type.lanes > 1:  # made at a stride, then packed
            return Cost(2 * count, count)
        return Cost(count)

    def _is_offset(self, op: Instruction) -> bool:
        """Whether it steps an address register by what becomes an immediate offset."""
        user = next(iter(op.users), None)
        return op.operands[1] in self._fixed and user is not None and user.type is I16

    def _multiply(self, op: Instruction) -> Cost:
        count, size, factor = self._pieces(op), self._bytes(op.type), _number(op.operands[1])
        if size < 4 or (factor is not None and factor > 0 and factor.bit_count() == 1):
            return self._integer(op)
        if size == 8:
            kinds = {_extension(value) for value in op.operands if not self._is_constant(value)}
            is_widening = len(kinds) == 1 and None not in kinds
            return Cost(count * (5 if is_widening else 9), count * (3 if is_widening else 2))
        if factor is not None and abs(factor) < 1 << 15:
            return Cost(count)
        return Cost(2 * self._pieces(op, self.target.grf_bytes // 4))

    def _divide(self, op: Instruction) -> Cost:
        count, divisor = self._pieces(op), _number(op.operands[1])
        if divisor is None:  # perhaps a call; `gen_cost` counts the routine
            return Cost(4 * count, 2 * count)
        is_plain = op.opcode[0] == "u" or "exact" in op.flags
        return Cost(count * (1 if is_plain else 4) * (1 if divisor.bit_count() == 1 else 4))

    def _compare(self, op: Instruction) -> Cost:
        if op.opcode == "icmp" and self._bytes(op.operands[0].type) == 8:
            return Cost(self._pieces(op) * (2 if op.detail in ("eq", "ne") else 6))
        return Cost(self._pieces(op, self._masked_lanes(op.operands[0].type)))

    def _masked_lanes(self, type: Type) -> int:
        """A compare of dwords, and so what it masks, takes 16 lanes at a time."""
        return 16 if self._bytes(type) == 4 else MOST_LANES

    def _float_multiply(self, op: Instruction) -> Cost:
        if op.use_count == 1 and ("contract" in op.flags or "fast" in op.flags):
            (user,) = op.users
            if isinstance(user, Instruction) and user.opcode in ("fadd", "fsub"):
                products = [v for v in user.operands if getattr(v, "opcode", "") == "fmul"]
                if products[-1] is op:  # a mad
                    return Cost()
        return Cost(self._pieces(op))

    def _float_divide(self, op: Instruction) -> Cost:
        return Cost(self._pieces(op) * (2 if {"arcp", "fast"} & {*op.flags} else 12))

    def _resize(self, op: Instruction) -> Cost:
        if op.opcode == "trunc" and op.type.lanes == 1:
            return Cost()
        if op.opcode in _EXTENSIONS and all(_takes_narrow(user) for user in op.users):
            return Cost()
        return _moves(self._pieces(op))

    def _convert(self, op: Instruction) -> Cost:
        narrow = min(self._bytes(op.type), self._bytes(op.operands[0].type))
        if op.opcode in ("fpext", "fptrunc"):
            return _moves(self._pieces(op, self.target.grf_bytes // 4))
        is_spread = self._is_strict and narrow < 4 and op.type.lanes > 1
        return _moves(self._pieces(op) * (1 + is_spread))

    # Moves

    def _lanes(self, op: RegionCall) -> tuple[int, ...]:
        return op.region.indices or op.region.pattern

    def _address(self, op: RegionCall) -> int:
        return int(not self._is_constant(op.offset_operand))

    def _read(self, op: RdRegion) -> Cost:
        lanes, size, grf = self._lanes(op), op.region.element_bytes, self.target.grf_bytes
        count, address = len(lanes), self._address(op)
        if all(isinstance(user, WrRegion) and user.old is not op for user in op.users):
            return Cost(address)  # the write counts the move
        moves = copy_cost(tuple(range(count)), lanes, size, self.target)
        is_packed = lanes[-1] - lanes[0] == count - 1 and not lanes[0] * size % grf
        if is_packed or lanes[0] == lanes[-1]:
            return Cost(address)
        is_operand = all(
            isinstance(user, Instruction) and user.has_trait("lanewise") for user in op.users
        ) and not (self._is_strict and isinstance(op.type.scalar, FloatType))
        moves -= self._copy(op.type) if is_operand else 0
        return Cost(moves + address, moves)

    def _write(self, op: WrRegion) -> Cost:
        lanes, size, grf = self._lanes(op), op.region.element_bytes, self.target.grf_bytes
        new, address = _before_casts(op.operands[1]), self._address(op)
        is_read = isinstance(new, RdRegion) and new.region.count == len(lanes)
        source = self._lanes(new) if isinstance(new, RdRegion) and is_read else range(len(lanes))
        moves = copy_cost(lanes, tuple(source), size, self.target)
        if isinstance(new, RdRegion) and _before_casts(new.source) is op.old and source == lanes:
            return Cost(address)
        is_packed = lanes[-1] - lanes[0] == len(lanes) - 1
        if isinstance(new, Instruction) and not is_read and new.use_count == 1:
            if is_made_in_place(new, is_packed):
                moves = max(moves - self._copy(op.operands[1].type), 0) * (size > 1)
            elif isinstance(new, (Call, MemoryAccess)) and is_packed and not address:
                moves *= bool(lanes[0] * size % grf)
        if op.is_masked and not self._is_constant(op.mask):  # a select
            return Cost(pieces(len(lanes), size, self.target, self._masked_lanes(op.type)))
        moves += self._loaded(op.operands[0])
        return Cost(moves + address, moves)

    def _loaded(self, value: Value) -> int:
        """The moves that put a constant in registers."""
        if not isinstance(value, Constant) or isinstance(value, Undef):
            return 0
        return self._copy(value.type)

    def _shuffle(self, op: Instruction) -> Cost:
        moves = lane_map(op)
        if moves is None or moves.index is not None:
            return Cost(2, 1)
        if op.opcode == "extractelement" or isinstance(op.operands[0], Undef):
            return Cost()
        if op.opcode == "insertelement":
            return _moves(1)
        if len({(run.operand, run.start, run.length) for run in moves.runs}) == 1:
            return Cost()  # a broadcast or a slice, which is an operand's region
        size = self._bytes(op.type)
        found = [list(moves.lanes(operand)) for operand in moves.sources]
        sides = [(tuple(p[0] for p in part), tuple(p[2] for p in part)) for part in found]
        return _moves(sum(copy_cost(to, source, size, self.target) for to, source in sides))

    def _phi(self, op: Instruction) -> Cost:
        assert isinstance(op, Phi)
        return _moves(sum(self._loaded(value) for value, _ in op.incoming))

    # Memory and control

    def _access(self, op: Instruction) -> Cost:
        assert isinstance(op, MemoryAccess)
        type = op.value.type if isinstance(op, Store) else op.type
        base, size = strip_casts(op.pointer, offsets=True), self._bytes(type) * type.lanes
        if isinstance(base, GlobalVariable) and base.module.catalogue.operation(base.name or ""):
            return _moves(1)
        if isinstance(base, Alloca) and self._is_in_registers(base):
            place = strip_casts(op.pointer)
            indices = place.indices if isinstance(place, GetElementPtr) else ()
            if all(map(self._is_constant, indices)):
                return Cost()
            parts = [
                user.type.lanes if isinstance(user, RdRegion) else type.lanes for user in op.users
            ]
            return _moves(min(sum(parts) or type.lanes, type.lanes))  # lane by lane
        align = op.align or 1
        most = 8 * self.target.grf_bytes if align >= 8 else 256 if align >= 4 else 32
        sends = size // most + (size % most).bit_count()
        widened = isinstance(op, Store) and size < 4
        return Cost(2 * sends - 1 + widened, widened)

    def _is_in_registers(self, array: Alloca) -> bool:
        return self._layout.size(array.allocated_type) <= REGISTER_ARRAY_BYTES

    def _element(self, op: Instruction) -> Cost:
        offset = address_offset(self._layout, op.detail, op.operands)
        base = strip_casts(op, offsets=True)
        if offset is None or (isinstance(base, Alloca) and self._is_in_registers(base)):
            return Cost()
        count = 0
        for place, scale in offset.scaled:
            index = op.operands[place]
            first = next(user for user in index.users if isinstance(user, GetElementPtr))
            count += 1 + (scale > 1 and first is op and not self._is_constant(index))
        return Cost((count + bool(offset.fixed)) * (4 if self._emulates_long else 1))

    def _branch(self, op: Instruction) -> Cost:
        return Cost(len(op.operands) > 1 and not self._is_constant(op.operands[0]))

    def _call(self, op: Instruction) -> Cost:
        assert isinstance(op, Call)
        record = op.operation
        if record is None:
            return Cost(1 + len(op.arguments), len(op.arguments))
        traits = record.traits
        if traits & {"debug", "hint", "lifetime"}:
            return Cost()
        if "barrier" in traits:
            return Cost(4, 2)
        if decoder_of(record):
            return Cost(1)
        if record.name in WIDE_PRODUCTS.values() and self._bytes(op.type) == 8:
            return Cost(5 * self._pieces(op), 3 * self._pieces(op))
        if is_plain_copy(op):
            return Cost()
        if "dpas" in traits or not isinstance(op.type, VectorType):
            return Cost(1)
        return Cost(self._pieces(op))


def _number(value: Value) -> int | None:
    return as_int(value.splat or value) if isinstance(value, Constant) else None


def _masks_dwords(op: Instruction) -> bool:
    """Logic on narrow lanes with a constant is done on dwords."""
    return op.opcode in _BITWISE and _number(op.operands[1]) is not None


def is_made_in_place(value: Value, is_packed: bool) -> bool:
    """Whether the instruction that computes it can put it straight into a region."""
    if not isinstance(value, Instruction) or value.use_count > 1 or not value.has_trait("lanewise"):
        return False
    scalar = value.type.scalar
    return is_packed or (
        isinstance(scalar, IntType) and not (scalar is I8 and _masks_dwords(value))
    )


def _before_casts(value: Value) -> Value:
    """The value that it is under another type, if nothing else uses the steps between."""
    while isinstance(value, Instruction) and value.use_count == 1:
        if value.opcode == "insertelement" and value.type.lanes == 1:
            value = value.operands[1]
        elif value.opcode == "bitcast":
            value = value.operands[0]
        else:
            break
    return value


def is_plain_copy(value: Value) -> bool:
    """Whether it is a GenX shift by 0, which LLVM cannot see through, and which leaves no code."""
    if not isinstance(value, Call) or not value.operation or value.operation.name != OPAQUE_COPY:
        return False
    return value.operands[0].type is value.type and _number(value.operands[1]) == 0


def _extension(value: Value) -> str | None:
    is_extension = isinstance(value, Instruction) and value.opcode in _EXTENSIONS
    return value.opcode if isinstance(value, Instruction) and is_extension else None


def _takes_narrow(user: object) -> bool:
    """Whether it reads an operand of a narrower type than its own with no move."""
    return isinstance(user, Instruction) and user.opcode in _TAKE_NARROW


_RULES: dict[str, Callable[[CostModel, Instruction], Cost]] = {
    opcode: rule
    for opcodes, rule in {
        "add sub and or xor shl lshr ashr": CostModel._integer,
        "mul": CostModel._multiply,
        "udiv sdiv urem srem": CostModel._divide,
        "icmp fcmp": CostModel._compare,
        "fmul": CostModel._float_multiply,
        "fdiv": CostModel._float_divide,
        "zext sext trunc": CostModel._resize,
        "fpext fptrunc sitofp uitofp fptosi fptoui": CostModel._convert,
        "shufflevector insertelement extractelement": CostModel._shuffle,
        "phi": CostModel._phi,
        "load store": CostModel._access,
        "getelementptr": CostModel._element,
        "br": CostModel._branch,
        "call": CostModel._call,
    }.items()
    for opcode in opcodes.split()
}
