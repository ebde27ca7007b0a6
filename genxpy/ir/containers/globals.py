"""Global variables and aliases, and what functions share with them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, cast

from genxpy.diagnostics import GenxpyError, Location, did_you_mean
from genxpy.ir.containers.placement import place
from genxpy.ir.values.attributes import NO_ATTRIBUTES, Attributes, HasAttributes
from genxpy.ir.values.constants import Constant, Undef
from genxpy.ir.values.metadata import Annotated
from genxpy.ir.values.types import PointerType, Type
from genxpy.ir.values.value import ERASED, User, Value

if TYPE_CHECKING:
    from genxpy.ir.containers.module import Module

LINKAGES = frozenset({
    "private", "internal", "available_externally", "linkonce", "weak", "common", "appending",
    "extern_weak", "linkonce_odr", "weak_odr", "external",
})  # fmt: skip
# What only a symbol that others can name may say.
_VISIBLE = frozenset(
    {"dso_local", "dso_preemptable", "hidden", "protected", "dllimport", "dllexport"}
)


class GlobalValue(Constant, Annotated, HasAttributes):
    """Something with an address and a module-wide name. As a value, it is that address.

    `value_type` is the type of what is stored there. `address_space`, `align`, `linkage` and
    `attributes` are as the text gives them, and the last three can be assigned.
    `module` holds it until `is_erased`. `location` is its
    place in the file.
    """

    __slots__ = (
        "_attributes", "_properties", "_qualifiers", "is_erased", "module", "value_type",
    )  # fmt: skip
    type: PointerType
    _sigil = "@"
    _may_use_itself = True

    def __init__(
        self, module: Module, name: str | int | None, type: PointerType, value_type: Type
    ) -> None:
        """Use `Module.add_global` or `Module.add_function`."""
        User.__init__(self, type, (), name)
        self.module = module
        self.value_type = value_type
        self.is_erased = False
        self._qualifiers: tuple[str, ...] = ()
        self._properties: tuple[tuple[str, str], ...] = ()
        self._attributes = NO_ATTRIBUTES
        self._attachments = ()

    @property
    def globals(self) -> tuple[Value, ...]:
        return (self,)

    @property
    def address_space(self) -> int:
        return self.type.address_space

    @property
    def location(self) -> Location:
        return Location(self.module.path, self.line, self.line and 1)

    @property
    def qualifiers(self) -> tuple[str, ...]:
        """The words before its type, in order: linkage, `dllexport`, `spir_kernel`, `constant`."""
        return self._qualifiers

    @qualifiers.setter
    def qualifiers(self, words: Iterable[str]) -> None:
        self._qualifiers = tuple(words)
        self._touch()

    @property
    def linkage(self) -> str:
        return next((word for word in self._qualifiers if word in LINKAGES), "external")

    @linkage.setter
    def linkage(self, linkage: str) -> None:
        if linkage not in LINKAGES:
            raise GenxpyError(f"'{linkage}' is no linkage{did_you_mean(linkage, LINKAGES)}")
        gone = LINKAGES | _VISIBLE if linkage in ("internal", "private") else LINKAGES
        is_implied = linkage == "external" and (self.operands or type(self) is not GlobalVariable)
        rest = [word for word in self._qualifiers if word not in gone]
        self.qualifiers = rest if is_implied else [linkage, *rest]

    @property
    def is_internal(self) -> bool:
        """Whether nothing outside the module can name it."""
        return self.linkage in ("internal", "private")

    @property
    def properties(self) -> dict[str, str]:
        """A copy of the trailing clauses, as spelt: `{"align": "4", "section": '"x"'}`."""
        return dict(self._properties)

    @properties.setter
    def properties(self, properties: dict[str, str]) -> None:
        self._properties = tuple(properties.items())
        self._touch()

    @property
    def align(self) -> int | None:
        return int(self.properties.get("align", 0)) or None

    @align.setter
    def align(self, align: int | None) -> None:
        rest = {key: value for key, value in self._properties if key != "align"}
        self.properties = rest | {"align": str(align)} if align else rest

    @property
    def attributes(self) -> Attributes:
        return self._attributes

    @attributes.setter
    def attributes(self, attributes: Attributes) -> None:
        self._attributes = attributes
        self._touch()

    @property
    def is_mentioned(self) -> bool:
        """Whether metadata, such as `!genx.kernels`, may name it."""
        return bool(self._mentions)

    @property
    def users(self) -> list[User]:
        self.module._visits += 1  # they lead into other functions; see `analysis`
        return super().users

    @property
    def use_count(self) -> int:
        self.module._visits += 1
        return len(self._users)

    def move_before(self, other: GlobalValue) -> None:
        """Print it just before another function, if it is one, or else another variable."""
        place(self, other, after=False)

    def move_after(self, other: GlobalValue) -> None:
        """As `move_before`."""
        place(self, other, after=True)

    def erase(self) -> None:
        """Remove it from the module. It must have no uses; metadata that names it gets `undef`."""
        if any(user is not self for user in self._users):
            raise GenxpyError(f"cannot erase {self.label}: it is still used")
        self._move_mentions(Undef(self.type))
        self._link(())
        self.is_erased, self._users = True, ERASED
        self.module._forget(self)

    def _rename(self, name: str | None) -> None:
        self.module._rename(self, name)
        self._touch()

    def _touch(self) -> None:
        self._respell()
        self.module._has_ties = None
        self.module._outline_changed()

    def _rewire_user(self, user: User, value: Value, respell: bool) -> None:
        operands = [operand._substitute(self, value) for operand in user.operands]
        user._operands_changed(user._link(operands), respell)

    def _operands_changed(self, dropped: list[Value], respell: bool = True) -> None:
        super()._operands_changed(dropped, respell)
        self.module._outline_changed()


class GlobalVariable(GlobalValue):
    """A variable. Its one operand, if it has one, is the `initializer`.

    `is_constant` says that it is never written.
    """

    __slots__ = ()

    @property
    def initializer(self) -> Constant | None:
        return cast("Constant", self.operands[0]) if self.operands else None

    @initializer.setter
    def initializer(self, value: Constant | None) -> None:
        self.set_operands(() if value is None else (value,))

    @property
    def is_constant(self) -> bool:
        return "constant" in self._qualifiers

    @property
    def is_volatile(self) -> bool:
        """Whether it lives in a register, which `genx.vload` and `genx.vstore` name."""
        return "genx_volatile" in self._attributes or "VCVolatile" in self._attributes


class GlobalAlias(GlobalValue):
    """An `alias` or `ifunc`. Its one operand is what it stands for."""

    __slots__ = ()
