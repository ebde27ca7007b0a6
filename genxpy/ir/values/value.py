"""Values, and the uses that link them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, Protocol

from genxpy.diagnostics import GenxpyError
from genxpy.ir.values.names import spell
from genxpy.ir.values.types import Type, same_but_for_pointees


class Stale(str):
    """Source text that no longer says what its object is. Only its indent and comment are kept."""

    __slots__ = ()


class UserBag:
    """The users of a much-used value, where removing one from a list would take linear time."""

    __slots__ = ("_counts", "_size")

    def __init__(self, users: Iterable[User]) -> None:
        self._counts: dict[User, int] = {}
        self._size = 0
        for user in users:
            self.append(user)

    def append(self, user: User) -> None:
        self._counts[user] = self._counts.get(user, 0) + 1
        self._size += 1

    def remove(self, user: User) -> None:
        self._size -= 1
        self._counts[user] -= 1
        if not self._counts[user]:
            del self._counts[user]

    def __iter__(self) -> Iterator[User]:
        return iter(self._counts)

    def __len__(self) -> int:
        return self._size


class _Erased(tuple[Any, ...]):
    """The operands and users of an erased instruction: none, and to ask for one says why."""

    __slots__ = ()

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return ()
        raise GenxpyError("this instruction was erased; read its operands before it goes")


ERASED = _Erased()


def check_operand(value: object, function: object = None) -> None:
    """Refuse what would print as another value: one that is erased, or local to other code."""
    if not isinstance(value, Value):
        raise TypeError(f"expected a genxpy value, not {value!r}")
    if value._users is ERASED:
        raise GenxpyError(f"{value.label} was erased; use the value that replaced it")
    if function is not None and (home := value._home) is not None and home is not function:
        raise GenxpyError(f"{value.label} belongs to another function, {home.label}")


class Mentioner(Protocol):
    """Something whose metadata names a value."""

    def _remention(self, old: Value, new: Value) -> None: ...

    def _respell(self) -> None: ...


class Value:
    """Anything that can be an operand. Each has a `type`."""

    __slots__ = ("_mentions", "_name", "_users", "type")
    type: Type
    _name: str | int | None  # an int is the number that an unnamed value had in the file
    _users: Any  # a list or UserBag with an entry a use; None where uses aren't tracked
    _mentions: dict[Mentioner, None] | None
    _sigil = "%"

    def __init__(self, type: Type, name: str | int | None = None) -> None:
        self.type = type
        self._name = name
        self._users = []
        self._mentions = None

    @property
    def name(self) -> str | None:
        """The name without its sigil; `None` for a numbered value. A taken name gets a suffix."""
        return self._name if isinstance(self._name, str) else None

    @name.setter
    def name(self, name: str | None) -> None:
        self._rename(name or None)
        self._respell_holders()

    def _respell_holders(self) -> None:
        for holder in (*self.users, *(self._mentions or ())):
            holder._respell()

    def _rename(self, name: str | None) -> None:
        raise GenxpyError(f"{self.label} cannot have a name")

    @property
    def label(self) -> str:
        """How a message names it: `%x`, `@f`, `%7` as numbered in the file, or a constant."""
        return self._sigil + ("<new>" if self._name is None else spell(self._name))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.type} {self.label}>"

    @property
    def _home(self) -> Value | None:
        """The function that it is local to."""
        return None

    @property
    def users(self) -> list[User]:
        """Each instruction or global that uses it, once. Plain constants track none."""
        return list(dict.fromkeys(self._users or ()))

    @property
    def uses(self) -> list[Use]:
        """Each operand that is this value or, for a global, a constant built from it."""
        return [
            Use(user, index)
            for user in self.users
            for index, operand in enumerate(user.operands)
            if operand is self or operand._holds(self)
        ]

    @property
    def use_count(self) -> int:
        """How many uses it has, in constant time."""
        return len(self._users or ())

    def replace_uses_with(self, value: Value) -> None:
        """Point every use, and every reference from metadata, at `value`.

        If `value` itself uses this one, that use stays: it wraps the old value.
        """
        if value is not self:
            self._check_replacement(value)
            self._rewire(value, respell=True)

    def _check_replacement(self, value: Value) -> None:
        user = next(iter(self._users or ()), self)  # in an inlined body, not where this one is
        check_operand(value, user._home)
        if not same_but_for_pointees(value.type, self.type):
            raise GenxpyError(
                f"cannot replace {self.label}, of type {self.type}, "
                f"with {value.label}, of type {value.type}"
            )

    def _rewire(self, value: Value, *, respell: bool) -> None:
        for user in self.users:
            if user is not value or user._may_use_itself:
                self._rewire_user(user, value, respell)
        self._move_mentions(value, respell=respell)

    def _rewire_user(self, user: User, value: Value, respell: bool) -> None:
        user._operands_changed(user._swap(self, value), respell)

    def _move_mentions(self, value: Value, *, respell: bool = True) -> None:
        for holder in list(self._mentions or ()):
            holder._remention(self, value)
            if respell:
                holder._respell()
        self._mentions = None

    def _substitute(self, old: Value, new: Value) -> Value:
        """This operand with `new` in place of `old`."""
        return new if self is old else self

    def _holds(self, value: Value) -> bool:
        return False

    def _drop_user(self, user: User) -> None:
        users = self._users
        if users is not None:
            if type(users) is list and len(users) > 16:
                users = self._users = UserBag(users)
            users.remove(user)

    def _mention(self, holder: Mentioner) -> None:
        if self._mentions is None:
            self._mentions = {}
        self._mentions[holder] = None


class User(Value):
    """A value with `operands`: an instruction or a global.

    `set_operand` changes one of them, and `set_operands` replaces them all.
    """

    __slots__ = ("_text", "line", "operands")
    operands: tuple[Value, ...]
    line: int | None
    """Its line in the file. What a `Builder` makes has the line of the place it was put."""
    _text: str | None
    _may_use_itself = False

    def __init__(self, type: Type, operands: Iterable[Value], name: str | int | None) -> None:
        super().__init__(type, name)
        self.line = None
        self._text = None
        self.operands = tuple(operands)
        for operand in self.operands:
            if operand._users is not None:
                operand._users.append(self)

    def set_operand(self, index: int, value: Value) -> None:
        check_operand(value, self._home)
        if self.operands[index] is not value:
            operands = list(self.operands)
            old, operands[index] = operands[index], value
            self.operands = tuple(operands)
            old._drop_user(self)
            if value._users is not None:
                value._users.append(self)
            self._operands_changed([old])

    def set_operands(self, operands: Iterable[Value]) -> None:
        if (operands := tuple(operands)) != self.operands:
            for value in set(operands).difference(self.operands):
                check_operand(value, self._home)
            self._operands_changed(self._link(operands))

    def _swap(self, old: Value, new: Value) -> list[Value]:
        """As `_link`, with `new` for each `old`. It searches at C's speed, for a very wide phi."""
        operands, index = list(self.operands), -1
        for _ in range(operands.count(old)):
            index = operands.index(old, index + 1)
            operands[index] = new
            old._drop_user(self)
            if new._users is not None:
                new._users.append(self)
        self.operands = tuple(operands)
        return [old]

    def _link(self, operands: Iterable[Value]) -> list[Value]:
        """Set the operands and mend the use lists. Returns those that lost a use."""
        old, new = self.operands, tuple(operands)
        self.operands = new
        if len(old) == len(new):
            changed = [pair for pair in zip(old, new, strict=True) if pair[0] is not pair[1]]
            dropped, added = [pair[0] for pair in changed], [pair[1] for pair in changed]
        else:
            dropped, added = list(old), list(new)
        for value in dropped:
            value._drop_user(self)
        for value in added:
            if value._users is not None:
                value._users.append(self)
        return dropped

    def _operands_changed(self, dropped: list[Value], respell: bool = True) -> None:
        if respell:
            self._respell()

    def _respell(self) -> None:
        """Have this printed afresh."""
        if type(self._text) is str:
            self._text = Stale(self._text)


class Use:
    """The operand at `index` of one `user`. `value` is what it holds, and `set` changes that."""

    __slots__ = ("index", "user")

    def __init__(self, user: User, index: int) -> None:
        self.user = user
        self.index = index

    def __eq__(self, other: object) -> bool:
        return type(other) is Use and other.user is self.user and other.index == self.index

    def __hash__(self) -> int:
        return hash((self.user, self.index))

    def __repr__(self) -> str:
        return f"<Use {self.index} of {self.user!r}>"

    @property
    def value(self) -> Value:
        return self.user.operands[self.index]

    def set(self, value: Value) -> None:
        self.user.set_operand(self.index, value)
