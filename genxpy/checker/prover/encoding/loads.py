"""What is known of a load from its address alone."""

from __future__ import annotations

from genxpy.checker.initial_globals import Byte, Image, InitialGlobals, member_offsets
from genxpy.checker.prover.encoding.computations import ComputationTerms
from genxpy.checker.prover.terms.graph import Row
from genxpy.genx import Operation
from genxpy.ir import (
    ArrayType,
    Block,
    Effect,
    GlobalVariable,
    Load,
    Module,
    Poison,
    Store,
    StructType,
    Type,
    Undef,
    Value,
    VectorType,
    effect,
    strip_casts,
)
from genxpy.semantics.casts import LOCAL_SPACE
from genxpy.semantics.lanes import signed_value

_GENERIC_SPACE = 4
_MOST_STEPS = 32  # from an address back to its variable


class Loads:
    def __init__(self, lanes: ComputationTerms, module: Module, initial: InitialGlobals) -> None:
        self._lanes, self._terms, self._initial = lanes, lanes.terms, initial
        self._alignments: dict[Load | Store, int] = {}
        self._variables = {variable.label: variable for variable in module.variables}

    def direct(self, pointer: int, space: int) -> tuple[int, int]:
        """The same place in its own address space, if `pointer` is a generic copy."""
        node = self._terms.nodes[pointer]
        if node[0].name == "space" and (space == _GENERIC_SPACE or self._locate(pointer)[0]):
            return node[1], node[0].detail[0]
        return pointer, space

    def _locate(self, pointer: int) -> tuple[GlobalVariable | None, int | None]:
        """The variable that `pointer` was computed from, and its offset if that is constant."""
        terms = self._terms
        offset: int | None = 0
        for _ in range(_MOST_STEPS):
            node = terms.nodes[pointer]
            if node[0].name == "global":
                return self._variables.get(node[0].detail), offset
            if node[0].name == "advance":
                step = terms.numbers.get(node[2])
                known = offset is not None and step is not None
                offset = (offset or 0) + signed_value(step or 0, node[0].bits) if known else None
            elif node[0].name != "space":
                break
            elif LOCAL_SPACE in node[0].detail and _GENERIC_SPACE not in node[0].detail:
                break  # shared local memory has addresses of its own
            pointer = node[1]
        return None, None

    def alignment(self, op: Load | Store) -> int:
        """What `op` promises, or what an access to its address does that is sure to follow."""
        if op not in self._alignments:
            self._find_alignments(op.block)
        return self._alignments[op]

    def _find_alignments(self, block: Block) -> None:
        later: dict[Value, int] = {}
        for op in reversed(block.instructions):
            if isinstance(op, (Load, Store)) and op.is_simple:
                type = op.value.type if isinstance(op, Store) else op.type
                own, pointer = (
                    op.align or self._terms.layout.alignment(type),
                    strip_casts(op.pointer),
                )
                self._alignments[op] = later[pointer] = max(own, later.get(pointer, 1))
            elif later and effect(op) is Effect.WRITES:  # it may not return
                later.clear()

    def is_aligned(self, pointer: int, align: int) -> bool:
        """Whether its variable and its offset bear that alignment out."""
        variable, offset = self._locate(pointer)
        if variable is None or offset is None:
            return False
        own = variable.align or self._terms.layout.alignment(variable.value_type)
        return own >= align and not offset % align

    def built_in(self, pointer: int) -> Operation | None:
        """The record of the built-in variable, if `pointer` is at one of its 64-bit members."""
        variable, offset = self._locate(pointer)
        if variable is None or variable.initializer or offset not in (0, 8, 16):
            return None
        return variable.module.catalogue.operation(variable.name or "")

    def is_unchanging(self, pointer: int) -> bool:
        variable, _ = self._locate(pointer)
        return variable is not None and self._initial.is_unchanging(variable)

    def constant(self, pointer: int, loaded: Type) -> Row | None:
        """The lanes that every load of this type at `pointer` gives."""
        variable, offset = self._locate(pointer)
        if variable is None or offset is None or not self._initial.is_unchanging(variable):
            return None
        image, layout = self._initial.image(variable), self._terms.layout
        # An `undef` initializer holds the place of what comes from outside.
        unset = type(variable.initializer) is Undef and variable not in self._initial.constructed
        if image is None or unset:
            return None
        inside = 0 <= offset <= layout.size(variable.value_type) - layout.store_size(loaded)
        return self._read(image, offset, loaded) if inside else None

    def _read(self, image: Image, offset: int, type: Type) -> Row | None:
        if isinstance(type, (StructType, ArrayType, VectorType)):
            offsets = member_offsets(self._terms.layout, type)
            if offsets is None:
                return None
            types = type.fields if isinstance(type, StructType) else (type.element,) * type.count
            rows = [self._read(image, offset + at, t) for at, t in zip(offsets, types, strict=True)]
            if None in rows:
                return None
            found = tuple([term for row in rows for term in row or ()])
            return (self._terms.lanes(found),) if isinstance(type, VectorType) else found
        bits, a = self._lanes.bits(type), self._lanes.algebra
        data = [self._byte(image.get(offset + i, 0)) for i in range(-(-bits // 8))]
        return (a.slice(a.concat(data), 0, bits),)

    def _byte(self, byte: Byte) -> int:
        if isinstance(byte, int):
            return self._terms.constant(8, byte)
        value, index = byte
        if isinstance(value, Undef):
            return self._terms.poison(8) if isinstance(value, Poison) else self._terms.undef(8)
        a, (whole,) = self._lanes.algebra, self._lanes.row(value)
        return a.slice(a.resize(whole, -(-self._terms.bits(whole) // 8) * 8), 8 * index, 8)
