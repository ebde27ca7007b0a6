"""Statements for the routine that is being written: calls, branches, loops and memory.

A *word* is one lane of 64 bits. Addresses are words, and an `int` may stand for one.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial, wraps
from typing import NamedTuple, ParamSpec, TypeAlias

from genxpy.native.code.bits import Code
from genxpy.native.code.writer import Text, current, digest, emit, line, write
from genxpy.runtime.errors import require
from genxpy.semantics.bits import Bits

Word: TypeAlias = Code | int
_P = ParamSpec("_P")
VECTOR_BYTES = 64
"""How much a loop handles at a time. A load may read so far past the end of what it needs."""
_UNROLLED = 4
_LARGEST_SCRATCH = 1 << 18
_RARELY = '!prof !{!"branch_weights", i32 1, i32 2000}'


def word(value: Bits | int, signed: bool = False) -> Code:
    result = Code.filled(64, 1, value) if isinstance(value, int) else value.resize(64, signed)
    assert isinstance(result, Code)
    return result


class Routine(NamedTuple):
    text: Text

    def __call__(self, *arguments: Bits | int) -> Code:
        assert len(arguments) == self.text.arity, self.text.name
        current().callees[self.text] = None
        return _call(f"@{self.text.name}", arguments)


def _call(callee: str, arguments: Sequence[Bits | int]) -> Code:
    listed = ", ".join([f"i64 {x if isinstance(x, int) else word(x).text}" for x in arguments])
    return Code(64, 1, emit(f"call i64 {callee}({listed})"))


def call_at(address: Code, *arguments: Bits | int) -> Code:
    return _call(_pointer(address), arguments)


_written: dict[Hashable, Routine] = {}


def specialized(title: str, key: Hashable, describe: Callable[[], object]) -> Routine:
    """The routine for `key`, which must hold all that `describe` depends on."""
    if (found := _written.get((title, key))) is None:
        found = _written[title, key] = Routine(write(title, describe))
    return found


def routine(describe: Callable[_P, object]) -> Callable[_P, Routine]:
    """The function's arguments choose a variant. Those of the routine come from `parameters`."""

    @wraps(describe)
    def variant(*choices: _P.args, **named: _P.kwargs) -> Routine:
        key = (describe, choices, *named.items())
        return specialized(describe.__name__, key, partial(describe, *choices, **named))

    return variant


def parameter() -> Code:
    return parameters(1)[0]


def parameters(count: int) -> list[Code]:
    """The next so many."""
    writer = current()
    writer.arity += count
    return [Code(64, 1, f"%p{n}") for n in range(writer.arity - count, writer.arity)]


# Control


def label() -> str:
    return current().fresh()


def start(block: str) -> None:
    """The code so far falls through to it."""
    line(f"br label %{block}\n{block}:")


def end(terminator: str) -> None:
    line(f"{terminator}\n{label()}:")


def jump(block: str) -> None:
    end(f"br label %{block}")


def leave(result: Bits | int = 0) -> None:
    end(f"ret {word(result)}")


def switch(value: Code, default: str, cases: dict[int, str]) -> None:
    listed = " ".join([f"{value.type} {case}, label %{block}" for case, block in cases.items()])
    end(f"switch {value}, label %{default} [{listed}]")


class _Branch(NamedTuple):
    other: list[str]

    def otherwise(self) -> None:
        """What follows runs if the condition does not hold."""
        other, self.other[0] = self.other[0], label()
        line(f"br label %{self.other[0]}\n{other}:")


@contextmanager
def when(condition: Bits, rarely: bool = False) -> Iterator[_Branch]:
    """If one lane is not 0."""
    taken, branch = label(), _Branch([label()])
    test = condition if condition.width == 1 else condition.differs(0)
    line(f"br {test}, label %{taken}, label %{branch.other[0]}{f', {_RARELY}' * rarely}\n{taken}:")
    yield branch
    start(branch.other[0])


@contextmanager
def repeat() -> Iterator[str]:
    """An endless loop. It gives the label after it."""
    top, after = label(), label()
    start(top)
    yield after
    line(f"br label %{top}\n{after}:")


@contextmanager
def each(count: Word) -> Iterator[Code]:
    if isinstance(count, int) and count == 1:
        yield word(0)
        return
    counter = Variable(word(0))
    with repeat() as after:
        index = counter.get()
        with when(~index.below(count)):
            jump(after)
        yield index
        counter.set(index + 1)


def in_pieces(count: int, step: int, body: Callable[[Code, int], object]) -> None:
    """`body(first, size)` for `count` things, at most `step` at a time."""
    if count > step * 2:
        with each(count // step) as index:
            body(index * step, step)
    for first in range(count - count % step if count > step * 2 else 0, count, step):
        body(word(first), min(step, count - first))


# Memory


def _pointer(address: Word) -> str:
    return emit(f"inttoptr {word(address)} to ptr")


def _allocate(type: str) -> str:
    writer = current()
    writer.allocas.append(f"%{(name := writer.fresh())} = alloca {type}")
    return f"%{name}"


class Variable:
    def __init__(self, first: Code) -> None:
        self._like, self._place = first, _allocate(first.type)
        self.set(first)

    def get(self) -> Code:
        like = self._like
        return Code(like.width, like.count, emit(f"load {like.type}, ptr {self._place}"))

    def set(self, value: Bits | int) -> None:
        line(f"store {self._like.like(value)}, ptr {self._place}")  # type: ignore[arg-type]


def scratch(size: int) -> Code:
    """The address of bytes that last until the routine returns."""
    require(size <= _LARGEST_SCRATCH)
    place = _allocate(f"[{size + VECTOR_BYTES} x i8], align {VECTOR_BYTES}")
    return Code(64, 1, emit(f"ptrtoint ptr {place} to i64"))


def look_up(numbers: Sequence[int], index: Code) -> Code:
    """An entry of a constant table of signed 32-bit numbers."""
    table = f"[{len(numbers)} x i32] [{', '.join([f'i32 {number}' for number in numbers])}]"
    name = f"@table.{digest(table)}"
    current().declarations.add(f"{name} = private constant {table}")
    return word(load(Code(64, 1, emit(f"ptrtoint ptr {name} to i64")) + index * 4, 32), True)


def load(address: Word, width: int = 64, count: int = 1) -> Code:
    shape = Code(width, count, "")
    return Code(width, count, emit(f"load {shape.type}, ptr {_pointer(address)}, align 1"))


def store(address: Word, value: Bits | int) -> None:
    bits = word(value) if isinstance(value, int) else value
    line(f"store {bits}, ptr {_pointer(address)}, align 1")


def copy(target: Word, source: Word, size: Word) -> None:
    """The two do not overlap."""
    if isinstance(size, int):
        _by_vectors(size, lambda at, count: store(at + target, load(at + source, 8, count)))
    else:
        _on_bytes("memcpy.p0.p0", target, "ptr", _pointer(source), size)


def fill(target: Word, byte: int, size: Word) -> None:
    if isinstance(size, int):
        _by_vectors(size, lambda at, count: store(at + target, Code.filled(8, count, byte)))
    else:
        _on_bytes("memset.p0", target, "i8", str(byte), size)


def _on_bytes(name: str, target: Word, type: str, operand: str, size: Code) -> None:
    current().declarations.add(f"declare void @llvm.{name}.i64(ptr, {type}, i64, i1)")
    line(f"call void @llvm.{name}.i64(ptr {_pointer(target)}, {type} {operand}, {size}, i1 false)")


def _by_vectors(size: int, body: Callable[[Code, int], object]) -> None:
    def piece(first: Code, count: int) -> None:
        done = 0
        while done < count:
            part = min(VECTOR_BYTES, 1 << (count - done).bit_length() - 1)
            body(first + done, part)
            done += part

    in_pieces(size, _UNROLLED * VECTOR_BYTES, piece)


def over_bytes(size: Word, body: Callable[[Code, int], object]) -> None:
    """`body(first, count)` for all of so many bytes, in the widest steps that are at hand."""
    if isinstance(size, int):
        _by_vectors(size, body)
        return
    with each(size >> 4) as index:
        body(index << 4, 16)
    with each(size & 15) as index:
        body((size & ~15) + index, 1)


def any_set(size: Word, *addresses: Code) -> Code:
    """Whether some byte is not 0, among so many at each address."""
    unions: dict[int, Variable] = {}
    for count in (64, 32, 16, 8, 4, 2, 1):
        unions[count] = Variable(Code.filled(min(8 * count, 64), max(count // 8, 1), 0))

    def gather(first: Code, count: int) -> None:
        union = unions[count].get()
        for address in addresses:
            union |= load(address + first, union.width, union.count)
        unions[count].set(union)
        used[count] = None

    used: dict[int, None] = {}
    over_bytes(size, gather)
    found = Code.filled(1, 1, 0)
    for count in used:
        found |= unions[count].get().any()
    return found


def add_atomically(address: Code, amount: Word) -> Code:
    """Gives the word that was there."""
    return Code(64, 1, emit(f"atomicrmw add ptr {_pointer(address)}, {word(amount)} seq_cst"))


def swap_if(address: Code, expected: Bits, new: Bits) -> Code:
    """An atomic compare and swap, at an aligned address. Gives whether it took place."""
    pair = emit(f"cmpxchg ptr {_pointer(address)}, {expected}, {new} seq_cst seq_cst")
    return Code(1, 1, emit(f"extractvalue {{i{new.width}, i1}} {pair}, 1"))


def fence() -> None:
    line("fence seq_cst")
