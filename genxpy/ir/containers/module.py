"""Modules."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import TYPE_CHECKING, Any, NoReturn, Protocol, TypeAlias, TypeVar, cast

from genxpy.diagnostics import Diagnostic, GenxpyError, Location, did_you_mean
from genxpy.genx import Catalogue, Target, builtin_catalogue
from genxpy.genx.features import Switches, with_features
from genxpy.ir.containers.dialect import Dialect
from genxpy.ir.containers.function import Function
from genxpy.ir.containers.globals import GlobalValue, GlobalVariable
from genxpy.ir.instructions.memory import Alloca, Load, Store
from genxpy.ir.values.attributes import NO_ATTRIBUTES, AttributeGroup, Attributes
from genxpy.ir.values.constants import Constant, constant
from genxpy.ir.values.layout import data_layout
from genxpy.ir.values.metadata import MDNode, Metadata, MetadataOperand, NamedMetadata, NodeTable
from genxpy.ir.values.types import FunctionType, PointerType, StructType, Type

if TYPE_CHECKING:
    from genxpy.ir.containers.kernels import Kernel

_G = TypeVar("_G", bound=GlobalValue)


class Host(Protocol):
    """The plugins that a module was loaded under, as the layers below the framework see them."""

    @property
    def catalogue(self) -> Catalogue: ...

    def implementations(self, hook: str) -> list[Any]:
        """The functions that implement a hook, in calling order. Arguments go by position."""
        ...


class NoPlugins:
    """The `Host` of a module that was read without the framework."""

    @property
    def catalogue(self) -> Catalogue:
        return builtin_catalogue()

    def implementations(self, hook: str) -> list[Any]:
        return []


class Directive:
    """A top-level statement that is a key and a value: `target triple`, `module asm`, a comdat."""

    __slots__ = ("_text", "key", "value")

    def __init__(self, key: str, value: str) -> None:
        self.key = key
        self.value = value
        self._text: str | None = None


class TypeDefinition:
    """`%name = type ...`."""

    __slots__ = ("_text", "name", "type")

    def __init__(self, name: str | int, type: Type) -> None:
        self.name = name
        self.type = type
        self._text: str | None = None


Statement: TypeAlias = (
    Directive | TypeDefinition | GlobalValue | AttributeGroup | NamedMetadata | MDNode
)


class Module:
    """One file of IR. What no pass touched prints back as it was read.

    `definitions`, `variables` and `kernels` list its functions that have a body, its global
    variables and its kernels. `symbol` finds a global by name, or gives `None`. `triple` is the
    target triple. `dialect` is the spelling that new text gets. `host` stands for the plugins that
    it was loaded under, and `catalogue` has the intrinsics and targets that they know.
    """

    def __init__(
        self, path: str | None = None, dialect: Dialect | None = None, host: Host | None = None
    ) -> None:
        self.path = path
        self.warnings: list[Diagnostic] = []
        """What loading found that the user should hear of."""
        self.layout = data_layout("")
        self._host = host or NoPlugins()
        self._dialect = dialect  # the reader leaves it to be found on first need, but for this:
        self._typed_pointers = dialect.typed_pointers if dialect else True
        self._lines: list[str] = []
        self._newline = "\n"
        self._afresh = False
        # What was read, in order, a line or more each. A str is a comment or a blank line, and
        # None joins its neighbours on one line.
        self._statements: list[Statement | str | None] = []
        self._added: list[Statement] = []
        self._removed: set[Statement] = set()
        self._symbols: dict[str | int, GlobalValue] = {}
        self._globals: dict[GlobalValue, None] = {}
        self._directives: dict[str, Directive] = {}
        self._types: dict[str | int, Type] = {}
        self._nodes = NodeTable()
        self._named: dict[str, NamedMetadata] = {}
        self._conflicts: list[GenxpyError] = []  # pointee types that the text spelt wrongly
        self._has_ties: bool | None = None
        self._version = self._suffix = 0
        self._analyses: dict[Any, tuple[Any, bool, Any]] = {}
        self._outline = 0  # grows when a global or a list of metadata changes, but for a body
        self._visits = 0
        self._choice: tuple[Target | None, Switches] = None, ()

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        return f"<Module {self.path or ''}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("to copy or send a module, use its text: genxpy.parse(str(module))")

    def to_text(self, *, reformat: bool = False, keep_numbers: bool = False) -> str:
        """The module as LLVM text, in the dialect that it was read in.

        `reformat` prints it afresh from the objects alone. `keep_numbers` leaves unnamed values
        their old numbers, which makes a small diff, though LLVM may not read it.
        """
        from genxpy.ir.printer.module import module_text

        return module_text(self, reformat=reformat or self._afresh, keep_numbers=keep_numbers)

    def reformat(self) -> None:
        """From now on print all of it as `opt -S` would, with its order, numbers and `align`s."""
        self._afresh, layout = True, self.layout
        for op in [op for function in self.definitions for op in function.instructions]:
            if isinstance(op, Alloca) and not op.align:
                op.detail = op.detail._replace(align=layout.preferred_alignment(op.detail.type))
            elif isinstance(op, (Load, Store)) and not op.align:
                type = op.value.type if isinstance(op, Store) else op.type
                op.detail = op.detail._replace(align=layout.alignment(type))

    # What it is

    @property
    def version(self) -> int:
        """A number that grows with each change to a function, a global or metadata."""
        return self._version + self._nodes.edits

    @property
    def host(self) -> Host:
        return self._host

    @host.setter
    def host(self, host: Host) -> None:
        if host is not self._host:
            self._host = host
            self._forget_analyses()
            for function in self.functions:
                function._look_up()

    @property
    def catalogue(self) -> Catalogue:
        return self._host.catalogue

    @property
    def dialect(self) -> Dialect:
        if self._dialect is None:
            self._dialect = Dialect.of("\n".join(self._lines))
        return self._dialect

    @property
    def triple(self) -> str | None:
        return self.directive("target triple")

    @property
    def target(self) -> Target | None:
        """The target that the running pipeline was given, else the one its functions agree on."""
        if self._choice[0]:
            return self._chosen(None)
        known = self._analyses.get("target")  # each function's analyses ask
        if known is None or known[0] != self.version:
            targets = {function.target for function in self.definitions} - {None}
            agreed = targets.pop() if len(targets) == 1 else None
            known = self._analyses["target"] = (self.version, True, agreed)
        return known[2]

    @property
    def has_registers_or_simd_flow(self) -> bool:
        """Whether it has a volatile global, or declares an intrinsic that ties its users in place.

        Most modules have neither, and then `is_pinned` need not look at operands and users.
        """
        if self._has_ties is None:
            ties = any(map(_ties_users, self.functions))
            self._has_ties = ties or any(v.is_volatile for v in self.variables)
        return self._has_ties

    def directive(self, key: str) -> str | None:
        """The value of `source_filename`, `target triple` or `target datalayout`."""
        return self._directives[key].value if key in self._directives else None

    def source_line(self, line: int | None) -> str | None:
        """A line of the text that was read."""
        return self._lines[line - 1] if line and line <= len(self._lines) else None

    def pointer_to(self, pointee: Type, address_space: int = 0) -> PointerType:
        """The pointer type of this module's dialect."""
        return PointerType(pointee if self.dialect.typed_pointers else None, address_space)

    # What it holds

    @property
    def functions(self) -> list[Function]:
        """Definitions and declarations, in order."""
        return [value for value in self.globals if isinstance(value, Function)]

    @property
    def definitions(self) -> list[Function]:
        return [function for function in self.functions if not function.is_declaration]

    @property
    def variables(self) -> list[GlobalVariable]:
        return [value for value in self.globals if isinstance(value, GlobalVariable)]

    @property
    def globals(self) -> list[GlobalValue]:
        """Variables, aliases and functions, in order."""
        self._visits += 1  # see `analysis`
        return list(self._globals)

    @property
    def kernels(self) -> list[Kernel]:
        from genxpy.ir.containers.kernels import kernels

        return kernels(self)

    def symbol(self, name: str) -> GlobalValue | None:
        self._visits += 1
        return self._symbols.get(name)

    def function(self, name: str) -> Function:
        """The function of this name, with or without its `@`."""
        name = name if name in self._symbols else name.removeprefix("@")
        found = self._symbols.get(name)
        if not isinstance(found, Function):
            near = did_you_mean(name, [f.name for f in self.functions if f.name], "@")
            raise GenxpyError(f"no function @{name}{near}", Location(self.path))
        return found

    @property
    def named_metadata(self) -> dict[str, tuple[MDNode, ...]]:
        """A copy, by name without its `!`."""
        return {
            name: sum((repeat.nodes for repeat in named.repeats), named.nodes)
            for name, named in self._named.items()
        }

    # Changes

    def add_function(
        self,
        name: str,
        type: FunctionType,
        attributes: Attributes = NO_ATTRIBUTES,
        qualifiers: Iterable[str] = (),
    ) -> Function:
        """A new declaration; `add_block` makes it a definition. A taken name gets a suffix."""
        pointer = self.pointer_to(type, self.layout.default_space("P"))
        function = Function(self, self._free_name(name), pointer, type)
        function._attributes, function._qualifiers = attributes, tuple(qualifiers)
        return self._register(self._add(function))

    def declare(
        self, name: str, type: FunctionType, attributes: Attributes = NO_ATTRIBUTES
    ) -> Function:
        """The function of this name and type, declared if need be.

        If the name is taken by another type, as careless mangling can cause, it gets a suffix.
        """
        candidate, suffix = name, 0
        while (found := self._symbols.get(candidate)) is not None:
            if isinstance(found, Function) and found.value_type is type:
                return found
            candidate = f"{name}.{(suffix := suffix + 1)}"
        return self.add_function(candidate, type, attributes)

    def add_global(
        self,
        name: str,
        type: Type,
        initializer: Constant | float | Sequence[Any] | None = None,
        address_space: int = 0,
        qualifiers: Iterable[str] = ("internal", "global"),
    ) -> GlobalVariable:
        """A new variable. `qualifiers` end in `global` or `constant`."""
        pointer = self.pointer_to(type, address_space)
        variable = GlobalVariable(self, self._free_name(name), pointer, type)
        variable._qualifiers = tuple(qualifiers)
        is_made = initializer is None or isinstance(initializer, Constant)
        variable.initializer = (
            cast("Constant", initializer) if is_made else constant(type, initializer)
        )
        return self._register(self._add(variable))

    def add_struct(self, name: str, fields: Iterable[Type], packed: bool = False) -> StructType:
        """A new named type. A taken name gets a suffix."""
        names = (f"{name}.{number}" if number >= 0 else name for number in count(-1))
        free = next(candidate for candidate in names if candidate not in self._types)
        self._types[free] = struct = StructType.named(free)
        struct.set_body(fields, packed)
        self._add(TypeDefinition(free, struct))
        return struct

    def set_named_metadata(self, name: str, nodes: Iterable[MDNode] | None) -> None:
        """Set `!name` or, with `None`, remove it."""
        if name in self._named:
            self._removed.update(self._named[name].repeats)
            self._named[name].repeats.clear()
        if nodes is None:
            if name not in self._named:
                return
            self._removed.add(self._named.pop(name))
        elif name in self._named:
            self._named[name].nodes, self._named[name]._text = tuple(nodes), None
        else:
            self._named[name] = self._add(NamedMetadata(name, nodes))
        self._outline_changed()

    def drop_unused_metadata(self) -> None:
        """Remove each numbered node that nothing in the module refers to."""
        reached: set[MDNode] = set()
        stack = list(self._metadata_roots())
        while stack:
            node = stack.pop()
            if isinstance(node, MDNode) and node not in reached:
                reached.add(node)
                stack += node.operands
        for number, node in list(self._nodes.items()):
            if node not in reached:
                self._removed.add(self._nodes.pop(number))
                node.number = None
                self._version += 1

    def take_over(self, other: Module) -> None:
        """Become `other`, as when an outside tool rewrote the whole module. `other` is spent."""
        kept = {"path": self.path, "warnings": self.warnings, "_version": self.version + 1}
        vars(self).update(vars(other), **kept, _analyses={}, _choice=self._choice)
        for value in self._globals:
            value.module = self

    def _choose(self, target: Target | None, switches: Switches) -> None:
        """Have `target` and these features stand for whatever its functions name."""
        if (target, switches) != self._choice:
            self._choice = target, switches
            self._forget_analyses()

    def _chosen(self, own: Target | None) -> Target | None:
        target, switches = self._choice[0] or own, self._choice[1]
        return with_features(target, switches) if target and switches else target

    def _forget_analyses(self) -> None:
        self._analyses.clear()
        for function in self.functions:
            function._analyses.clear()

    def _outline_changed(self) -> None:
        self._outline += 1
        self._version += 1

    def _metadata_roots(self) -> Iterator[Metadata]:
        """In the order in which LLVM numbers them."""
        for value in self._globals:
            yield from (node for _, node in value._attachments if not isinstance(value, Function))
        for nodes in self.named_metadata.values():
            yield from nodes
        for function in self.functions:
            yield from (node for _, node in function._attachments)
            for op in function.instructions:
                for record in op.records:
                    yield from record.operands
                yield from (v.metadata for v in op.operands if type(v) is MetadataOperand)
                yield from (node for _, node in op._attachments)

    def _add(self, statement: _S) -> _S:
        self._added.append(statement)
        self._version += 1
        return statement

    def _register(self, value: _G) -> _G:
        self._globals[value] = None
        if not isinstance(value, Function) or _ties_users(value):
            self._has_ties = None
        if value._name is not None:
            self._symbols[value._name] = value
        return value

    def _forget(self, value: GlobalValue) -> None:
        del self._globals[value]
        self._symbols.pop(value._name, None)  # type: ignore[arg-type]
        self._removed.add(value)
        self._version += 1

    def _free_name(self, name: str) -> str:
        free = name
        while free in self._symbols:
            self._suffix += 1  # one count for all names, as in LLVM
            free = f"{name}.{self._suffix}"
        return free

    def _rename(self, value: GlobalValue, name: str | None) -> None:
        if not name:
            raise GenxpyError(f"{value.label} needs a name")
        self._symbols.pop(value._name, None)  # type: ignore[arg-type]
        if value.properties.get("comdat") == "":  # a bare `comdat` means the old name
            value.properties = {**value.properties, "comdat": f"(${value.label[1:]})"}
        value._name = self._free_name(name)
        self._register(value)


_S = TypeVar("_S", bound=Statement)


def _ties_users(function: Function) -> bool:
    record = function.operation
    ties = ("register", "simd-flow", "simd-branch")
    return record is not None and not record.traits.isdisjoint(ties)
