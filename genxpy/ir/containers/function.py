"""Functions and their arguments."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Protocol

from genxpy.diagnostics import GenxpyError
from genxpy.genx import Intrinsic, Operation, Target
from genxpy.ir.containers.block import Block
from genxpy.ir.containers.globals import LINKAGES, GlobalValue
from genxpy.ir.instructions.instruction import Instruction, erase_all
from genxpy.ir.values.attributes import NO_ATTRIBUTES, Attributes, HasAttributes
from genxpy.ir.values.types import FunctionType, PointerType, Type
from genxpy.ir.values.value import ERASED, Stale, Value

if TYPE_CHECKING:
    from genxpy.ir.containers.module import Module


class Watcher(Protocol):
    """Hears of changes in a function; see `Function.watch`."""

    def changed(self, op: Instruction) -> None:
        """`op` was inserted or moved, or its operands, flags or detail changed."""

    def released(self, values: Iterable[Value]) -> None:
        """Each of these lost a use."""


class Argument(Value, HasAttributes):
    """The parameter of `function` at position `index`. Its `attributes` can be assigned."""

    __slots__ = ("_attributes", "function", "index")

    def __init__(self, function: Function, index: int, type: Type) -> None:
        super().__init__(type)
        self.function = function
        self.index = index
        self._attributes = NO_ATTRIBUTES

    def __str__(self) -> str:
        return f"{self.type} {self.label}"

    @property
    def _home(self) -> Function:
        return self.function

    @property
    def attributes(self) -> Attributes:
        return self._attributes

    @attributes.setter
    def attributes(self, attributes: Attributes) -> None:
        self._attributes = attributes
        self.function._touch()

    def _rename(self, name: str | None) -> None:
        self._name = self.function._swap_name(self._name, name)
        self.function._touch()

    def _retire(self) -> None:
        """Its function no longer has it."""
        self.function._release(self._name)
        self._users = ERASED


class Function(GlobalValue):
    """A definition or, with no blocks, a declaration.

    Its operands are its `prefix`, `prologue` and `personality`, where it has them. `arguments`,
    `blocks` and `instructions` are copies, in order. `entry` is the first block. `is_declaration`
    says that it has no body. `is_kernel` says that the host can launch it. `return_type` and
    `result_attributes` describe its result.
    """

    __slots__ = (
        "_analyses", "_arguments", "_cfg_version", "_comments", "_first", "_footer", "_last",
        "_names", "_operand_kinds", "_result_attributes", "_source", "_spaced", "_suffix",
        "_version", "_visits", "_watcher", "intrinsic", "operation",
    )  # fmt: skip
    value_type: FunctionType
    intrinsic: Intrinsic | None
    """The catalogue's entry for its name."""
    operation: Operation | None
    """The record for its name, which holds for its calls as long as it has no body."""

    def __init__(
        self, module: Module, name: str | int | None, type: PointerType, value_type: FunctionType
    ) -> None:
        """Use `Module.add_function`."""
        super().__init__(module, name, type, value_type)
        self.intrinsic = module.catalogue.lookup(name) if isinstance(name, str) else None
        self.operation = module.catalogue.operation(name) if isinstance(name, str) else None
        self._arguments: tuple[Argument, ...] | None = None
        self._result_attributes = NO_ATTRIBUTES
        self._operand_kinds: tuple[str, ...] = ()
        self._first: Block | None = None
        self._last: Block | None = None
        self._names: set[str] | None = None  # those in use
        self._suffix = 0
        self._source: list[str] | None = None  # its lines, for as long as they are still true
        self._comments: list[tuple[int, str]] = []  # the body's lines that hold no code
        self._footer = "}"
        self._spaced = False  # whether blank lines stood on both sides of it
        self._version = self._cfg_version = self._visits = 0
        self._watcher: Watcher | None = None
        self._analyses: dict[Any, tuple[Any, bool, Any]] = {}

    def __str__(self) -> str:
        return self.to_text()

    def to_text(self, *, reformat: bool = False, keep_numbers: bool = False) -> str:
        """As `Module.to_text`, for this function alone."""
        from genxpy.ir.printer.module import function_text

        self._visit()
        return function_text(self, reformat=reformat, keep_numbers=keep_numbers)

    @property
    def arguments(self) -> list[Argument]:
        self._visit()
        if self._arguments is None:
            types = enumerate(self.value_type.parameters)
            self._arguments = tuple([Argument(self, index, type) for index, type in types])
        return list(self._arguments)

    @property
    def return_type(self) -> Type:
        return self.value_type.result

    @property
    def result_attributes(self) -> Attributes:
        return self._result_attributes

    @result_attributes.setter
    def result_attributes(self, attributes: Attributes) -> None:
        self._result_attributes = attributes
        self._touch()

    @property
    def convention(self) -> str | None:
        """The calling convention, such as `spir_kernel`; `None` for the default."""
        return next(filter(is_convention, self._qualifiers), None)

    @property
    def personality(self) -> Value | None:
        """The function that handles its exceptions. It can be assigned."""
        return dict(zip(self._operand_kinds, self.operands, strict=True)).get("personality")

    @personality.setter
    def personality(self, handler: Value | None) -> None:
        given = dict(zip(self._operand_kinds, self.operands, strict=True))
        given.pop("personality", None)
        given |= {"personality": handler} if handler else {}
        self.set_operands(given.values())
        self._operand_kinds = tuple(given)

    @property
    def is_declaration(self) -> bool:
        return self._first is None

    @property
    def is_kernel(self) -> bool:
        marked = "dllexport" in self._qualifiers or "spir_kernel" in self._qualifiers
        return not self.is_declaration and (marked or "CMGenxMain" in self._attributes)

    @property
    def target(self) -> Target | None:
        """The target that the running pipeline was given, else the one of its `"target-cpu"`."""
        name = self._attributes.get("target-cpu")
        return self.module._chosen(self.module.catalogue.find_target(name) if name else None)

    @property
    def version(self) -> int:
        """A number that grows with each change."""
        self._visit()
        return self._version

    @property
    def entry(self) -> Block:
        self._visit()
        if self._first is None:
            raise GenxpyError(f"{self.label} is a declaration, and has no blocks", self.location)
        return self._first

    @property
    def blocks(self) -> list[Block]:
        self._visit()
        found, block = [], self._first
        while block is not None:
            found.append(block)
            block = block.next
        return found

    @property
    def instructions(self) -> list[Instruction]:
        found = []
        for block in self.blocks:
            found += block.instructions
        return found

    def add_block(self, name: str | None = None, after: Block | None = None) -> Block:
        """A new empty block, after another or at the end."""
        if after is not None and (after.function is not self or after.is_erased):
            raise GenxpyError(f"block {after.label} is not in {self.label}")
        if self._first is None:
            self._touch()
        block = Block(self, self._swap_name(None, name))
        self._link_block(block, after or self._last)
        return block

    def erase_blocks(self, blocks: Iterable[Block]) -> None:
        """Erase blocks that only each other reach and use, such as an unreachable loop."""
        doomed = dict.fromkeys(blocks)
        for successor in {s: None for block in doomed for s in block.successors if s not in doomed}:
            for phi in successor.phis:
                phi.set_incoming(pair for pair in phi.incoming if pair[1] not in doomed)
        erase_all(op for block in doomed for op in block.instructions)
        for block in doomed:
            block.erase()

    def erase(self) -> None:
        for user in self._users:
            inside = isinstance(user, Instruction) and not user.is_erased and user.function is self
            if not inside and user is not self:
                raise GenxpyError(f"cannot erase {self.label}: it is still used")
        self.erase_blocks(self.blocks)
        super().erase()

    @contextmanager
    def watch(self, watcher: Watcher) -> Iterator[None]:
        """Within the `with`, tell `watcher` of each change to this function's instructions."""
        outer, self._watcher = self._watcher, watcher
        try:
            yield
        finally:
            self._watcher = outer

    def _visit(self) -> None:
        """Someone reads its body. `analysis` goes by these counts."""
        self._visits += 1
        self.module._visits += 1

    def _set_signature(self, result: Type, arguments: Iterable[Argument]) -> None:
        """Change its type in place. Its calls and its returns are left to the caller."""
        self._arguments = tuple(arguments)
        for index, argument in enumerate(self._arguments):
            argument.index = index
        parameters = [argument.type for argument in self._arguments]
        self.value_type = FunctionType(result, parameters, self.value_type.variadic)
        if self.type.pointee is not None:
            self.type = PointerType(self.value_type, self.address_space)
            self._respell_holders()
        self._touch()

    def _take_body(self, other: Function) -> None:
        """Take the blocks of `other`, which is left a valid declaration."""
        blocks = other.blocks
        for value in (*blocks, *other.instructions):
            value._name = self._swap_name(None, value.name)
        for block in blocks:
            block.function = self
            block._text = block._text and Stale(block._text)
            for op in block.instructions:  # names and numbers may have changed
                op._respell()
                for record in op.records:
                    record._respell()
        self._first, self._last, self._comments = other._first, other._last, other._comments
        other._first, other._last, other._comments, other._names = None, None, [], None
        other._qualifiers = tuple([word for word in other._qualifiers if word not in LINKAGES])
        other._properties = tuple([pair for pair in other._properties if pair[0] != "comdat"])
        for function in (self, other):
            function._touch()
            function._changed(cfg=True)

    def _link_block(self, block: Block, after: Block | None) -> None:
        before = after.next if after is not None else self._first
        block.prev, block.next = after, before
        if after is None:
            self._first = block
        else:
            after.next = block
        if before is None:
            self._last = block
        else:
            before.prev = block
        self._changed(cfg=True)

    def _unlink(self, block: Block) -> None:
        if block.prev is None:
            self._first = block.next
        else:
            block.prev.next = block.next
        if block.next is None:
            self._last = block.prev
        else:
            block.next.prev = block.prev
        block.prev = block.next = None
        if self._first is None:
            self._touch()
        self._changed(cfg=True)

    def _swap_name(self, old: str | int | None, new: str | None) -> str | None:
        """Give up `old` and take `new`, with a suffix if it is in use."""
        if new and self._names is None:
            values = (*self.arguments, *self.blocks, *self.instructions)
            self._names = {v._name for v in values if isinstance(v._name, str)}
        self._release(old)
        if not new or self._names is None:
            return None
        name = new
        while name in self._names:
            self._suffix += 1  # one count for all names, as in LLVM
            name = f"{new}{self._suffix}"
        self._names.add(name)
        return name

    def _release(self, name: str | int | None) -> None:
        if self._names is not None and isinstance(name, str):
            self._names.discard(name)

    def _rename(self, name: str | None) -> None:
        super()._rename(name)
        self._look_up()

    def _look_up(self) -> None:
        """Find the catalogue's entry again, and have each call take the class that goes with it."""
        catalogue, name = self.module.catalogue, self.name or ""
        if (operation := catalogue.operation(name)) is not self.operation:
            self.operation, self.intrinsic = operation, catalogue.lookup(name)
            self.module._has_ties = None
            for user in self.users:
                user._operands_changed([], respell=False)

    def _respell(self) -> None:
        super()._respell()
        self._source = None

    def _touch(self) -> None:
        self._respell()
        self._changed()
        self.module._outline_changed()

    def _changed(self, cfg: bool = False) -> None:
        self._source = None
        self._version += 1
        self._cfg_version += cfg
        self.module._version += 1


_CONVENTION_PREFIXES = (
    "cc ", "spir_", "ptx_", "amdgpu_", "x86_", "arm_", "aarch64_", "avr_", "msp430_", "riscv_",
    "intel_ocl_", "cheriot_",
)  # fmt: skip
_NOT_CONVENTIONS = frozenset({"x86_fp80", "x86_mmx", "x86_amx"})


def is_convention(word: str) -> bool:
    """Whether a word names a calling convention."""
    named = word.endswith("cc") or word.startswith(_CONVENTION_PREFIXES)
    return named and word not in _NOT_CONVENTIONS
