"""What a decoded message says: which bytes of a register go to which address."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, Self

from genxpy.ir import Value

Kind = Literal["load", "store", "atomic", "prefetch", "fence", "barrier"]
Space = Literal["global", "local", "private", "generic", "surface", "bindless", "typed"]

SPECIAL_SURFACES: dict[int, Space] = {254: "local", 255: "global"}
REGISTER_BYTES = 64  # on every target that has 2D blocks


class Field(NamedTuple):
    """An operand from lane `first` on. With `bits`, it is first cast to lanes of that width."""

    value: Value
    first: int = 0
    bits: int = 0


class Layout(NamedTuple):
    """Each lane moves `size` bytes at each of `offsets`, which count from its address.

    In the register, piece j of lane i has the `slot` bytes from `j * pitch + i * slot` on.
    """

    size: int
    slot: int
    offsets: tuple[int, ...] = (0,)
    pitch: int = 0
    shift: int = 0
    """Where in its slot a piece lies."""
    pads_with_zero: bool = False
    """Whether a load clears the rest of a slot, or leaves it undefined."""
    step: int = 0
    """If all lanes share one address: the bytes from each lane to the next."""

    def slots(self, lane: int) -> list[int]:
        return [j * self.pitch + lane * self.slot for j in range(len(self.offsets))]

    def spans(self, lanes: int) -> tuple[tuple[int, int, int], ...]:
        """For each piece in the register: its lane, its first byte and its size."""
        starts = [j * self.pitch + self.shift for j in range(len(self.offsets))]
        return tuple([(i, at + i * self.slot, self.size) for at in starts for i in range(lanes)])


class Shape(NamedTuple):
    """`blocks` blocks side by side, each of `height` rows of `width` elements."""

    element: int
    """An element's bytes."""
    width: int
    height: int
    blocks: int = 1
    transposed: bool = False
    vnni: bool = False
    """Whether each dword of the register packs elements of several rows."""

    def encoding(self, word: int) -> Shape:
        """With the sizes that dword 7 of a header gives."""
        width, height, count = word & 255, word >> 8 & 255, word >> 16 & 15
        return self._replace(width=width + 1, height=height + 1, blocks=count + 1)

    @property
    def _grid(self) -> tuple[int, int, int, int]:
        """A block in the register: its columns, rows, elements a row and rows a dword."""
        across, down = (self.height, self.width) if self.transposed else (self.width, self.height)
        each = max(4 // self.element, 1)
        packed = each if self.vnni else 1
        return across, down, max(1 << (across - 1).bit_length(), each // packed), packed

    @property
    def row_pitch(self) -> int:
        """The bytes that a row takes in the register: a power of two."""
        return self._grid[2] * self.element

    @property
    def block_pitch(self) -> int:
        """The bytes that a block takes: whole registers."""
        _, down, _, packed = self._grid
        size = (down + -down % packed) * self.row_pitch
        return size + -size % REGISTER_BYTES

    @property
    def extent(self) -> int:
        """The bytes of the register up to the end of its last element."""
        across, down, pitch, packed = self._grid
        last = (down - 1) // packed * packed * pitch + (down - 1) % packed + (across - 1) * packed
        return (self.blocks - 1) * self.block_pitch + (last + 1) * self.element

    def places(self) -> Iterator[tuple[int, int, int]]:
        """For each element: its index in the register, and its column and row in memory."""
        across, down, pitch, packed = self._grid
        for block in range(self.blocks):
            for v in range(down):
                start = block * self.block_pitch // self.element
                start += (v - v % packed) * pitch + v % packed
                for u in range(across):
                    x, y = (v, u) if self.transposed else (u, v)
                    yield start + u * packed, block * self.width + x, y


class Image(NamedTuple):
    """Where a 2D block lies. Its corner is element `x + x_offset` of row `y + y_offset`."""

    x: Field
    y: Field
    bounds: tuple[Field, Field, Field, Field] | None = None
    """The address; then a row's bytes, the rows and the pitch, each less 1. A surface has none."""
    x_offset: Field | None = None
    y_offset: Field | None = None
    sizes: tuple[Shape, Field] | None = None
    """Of a raw send, whose header sets the block's sizes: `shape.encoding(word)` is the shape."""


class Fence(NamedTuple):
    """The thread's earlier accesses to `spaces` are seen in `scope` before its later ones."""

    spaces: tuple[Space, ...]
    scope: str
    """One of `SCOPES`."""
    flush: str = "none"


SCOPES = ("thread", "group", "local", "tile", "gpu", "gpus", "system", "sysacq")
"""From the narrowest to the widest."""


class Barrier(NamedTuple):
    """Without an `id`, it is the work-group's barrier, and every thread takes part."""

    signals: bool
    waits: bool
    id: Field | None = None
    producers: Field | None = None
    consumers: Field | None = None
    role: Field | None = None
    """1 if the thread only produces, 2 if it only consumes."""


class Plan(NamedTuple):
    """All else that an engine needs. With neither `layout` nor `image`, it cannot run an access."""

    addresses: Field | None = None
    """One a lane, even where `Message.address` is `None` since the operand has another type."""
    address_bits: int = 64
    """The sum wraps round at this width."""
    surface: Field | None = None
    layout: Layout | None = None
    image: Image | None = None
    sources: tuple[Field, ...] = ()
    """An atomic's operands. To compare and swap, the expected value comes first."""
    old: Value | None = None
    """What the result holds where the message writes nothing; else that is undefined."""


class _Access(NamedTuple):
    address: Value | None
    """An address or an offset for each lane; `None` if no operand is just that."""
    size: int
    """The bytes that a lane touches; of a 2D block, those of a row."""
    is_local: bool
    """Whether it goes to shared local memory."""
    mask: Value | None = None
    """The predicate."""
    data: Value | None = None
    """What it stores."""
    spans: tuple[tuple[int, int, int], ...] = ()
    """The bytes of `data` that are stored, without padding: a lane, a first byte, a count."""
    base: Value | None = None
    """What is added to every address."""
    scale: int = 1
    """What each address is multiplied by."""
    offset: int = 0
    """A constant that is added to every address."""
    clips: bool = False
    """Whether it drops what falls outside an image."""


class Message(_Access):
    """Lane i, if `mask` has it on, touches `size` bytes at `base + scale * address[i] + offset`.

    A block access has one lane. As a tuple it has the ten fields of that access, and those are
    empty for a prefetch, a fence and a barrier. The rest are attributes only.
    """

    kind: Kind = "load"
    """`load`, `store`, `atomic`, `prefetch`, `fence` or `barrier`."""
    space: Space | None = None
    """`global`, `local`, `private`, `generic`, `surface`, `bindless` or `typed`."""
    lanes: int = 1
    """How many addresses it has."""
    bytes: int = 0
    """How many it moves or prefetches if every lane is on."""
    cache: tuple[str, ...] = ()
    """The hint for each level, from L1 on, such as `("uc", "ca")`."""
    shape: Shape | None = None
    """Of a 2D block, if constants decide it."""
    alignment: int = 1
    """What each address must be a multiple of; for a 2D block, that of the image."""
    atomic: str | None = None
    """The operation of an atomic, such as `add`, `umax` or `cas`."""
    fence: Fence | None = None
    """The `spaces` that it orders, its `scope`, and how it will `flush` the caches."""
    barrier: Barrier | None = None
    """Whether it `signals` and whether it `waits`."""
    _plan: Plan = Plan()

    def _with(self, **facts: Any) -> Self:
        vars(self).update(facts)
        return self

    def _replace(self, **fields: Any) -> Self:
        return super()._replace(**fields)._with(**vars(self))

    def __repr__(self) -> str:
        facts = [f"{name}={fact!r}" for name, fact in vars(self).items() if fact and name[0] != "_"]
        return f"{super().__repr__()[:-1]}, {', '.join(facts)})".replace(", )", ")")


def plan_of(message: Message) -> Plan:
    return message._plan
